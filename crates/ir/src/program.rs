//! A whole program: its files, records, globals and functions.

use std::ops::Index;

use crate::code::walk_mut;
use crate::{Block, FileId, LocalId, Operand, Position, SourceFile, Span, Stmt, Type, walk};

#[derive(Clone, Debug)]
pub struct Program {
    /// The library, then every file that was read.
    pub files: Vec<SourceFile>,
    pub records: Vec<Record>,
    pub globals: Vec<Global>,
    pub functions: Vec<Function>,
    /// The entry file's top-level code.
    pub main: FunctionId,
    pub integers: Integers,
    /// What a dynamic value can hold, in sorted order; empty when the program has none. No member is a union or
    /// dynamic, and every item of a tuple among them is dynamic.
    pub dynamic_members: Vec<Type>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Integers {
    Signed64,
    Unbounded,
}

#[derive(Clone, Debug)]
pub struct Function {
    /// As a user names it: `f`, `Class.method` or `<module>`, after `m.` in an imported module.
    pub name: String,
    pub origin: Origin,
    pub dialect: crate::proof::Dialect,
    pub span: Span,
    /// The first locals. They are never assigned.
    pub parameter_count: usize,
    /// How many of the parameters a call may pass by position.
    pub positional_count: usize,
    /// The parameters that have no annotation and were taken to be ints.
    pub assumed_ints: Vec<String>,
    pub locals: Vec<Local>,
    pub result: Type,
    /// Evaluates and checks the preconditions.
    pub requires: Block,
    /// Never runs off its end.
    pub body: Block,
    pub ensures: Option<Ensures>,
    /// Why there is no code. Every caller of a skipped function is skipped too.
    pub skip: Option<Skip>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    TopLevel,
    Method(RecordId),
    /// Receives the names that it reads from enclosing functions as its last parameters.
    Nested,
    /// Top-level code, which for an imported file is called once. `acts` is false when it only defines things.
    Module {
        acts: bool,
    },
    /// Computes the one value that a global is ever bound to.
    Initializer(GlobalId),
    /// A builtin. When `summarized` it cannot abort, and the prover reads its `ensures` in place of its body.
    Library {
        summarized: bool,
    },
}

/// Runs on return, with the returned value in `result`.
#[derive(Clone, Debug)]
pub struct Ensures {
    pub result: LocalId,
    pub code: Block,
}

#[derive(Clone, Debug)]
pub struct Skip {
    pub reason: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Local {
    /// `None` for a temporary.
    pub name: Option<String>,
    pub ty: Type,
}

#[derive(Clone, Debug)]
pub struct Record {
    pub name: String,
    /// How code in the entry file's namespace names the class, such as `shapes.Point`.
    pub spelling: String,
    pub fields: Vec<Field>,
    pub construction: Construction,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub ty: Type,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Construction {
    /// The constructor takes the fields in order.
    Dataclass,
    Init(FunctionId),
    /// A builtin class such as `deque`, around the list or dict in its first field. The record's spelling has `{}`
    /// where that goes. With `copies` the constructor copies it, so nothing else can refer to it.
    Wrapper {
        copies: bool,
    },
}

#[derive(Clone, Debug)]
pub struct Global {
    /// As code in the entry file's namespace would write it, such as `count` or `stats.count`.
    pub name: String,
    /// The other names that imports give it.
    pub aliases: Vec<String>,
    pub ty: Type,
    /// Present when the global is bound once, unconditionally, and skipped code never names it.
    pub initializer: Option<FunctionId>,
    /// Top-level code assigns it and nothing deletes it.
    pub stays_set: bool,
    /// It holds a default argument, so no source can name it.
    pub hidden: bool,
}

macro_rules! ids {
    ($($id:ident => $table:ident: $item:ty),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $id(pub u32);

        impl $id {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl Index<$id> for Program {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$table[id.index()]
            }
        }
    )*};
}

ids!(FunctionId => functions: Function, RecordId => records: Record, GlobalId => globals: Global);

impl Index<FileId> for Program {
    type Output = SourceFile;

    fn index(&self, id: FileId) -> &SourceFile {
        &self.files[id.0 as usize]
    }
}

impl Program {
    pub fn function_ids(&self) -> impl Iterator<Item = FunctionId> + use<> {
        (0..self.functions.len() as u32).map(FunctionId)
    }

    pub fn position(&self, span: Span) -> Position {
        self[span.file].position(span.start)
    }

    pub fn text(&self, span: Span) -> &str {
        &self[span.file].text[span.start as usize..span.end as usize]
    }
}

impl Record {
    /// How source names a field of this object. A wrapper stands for what it holds.
    pub fn member(&self, object: &str, field: usize) -> String {
        match self.construction {
            Construction::Wrapper { .. } if field == 0 => object.into(),
            _ => format!("{object}.{}", self.fields[field].name),
        }
    }
}

impl Function {
    pub fn parameters(&self) -> &[Local] {
        &self.locals[..self.parameter_count]
    }

    pub fn is_library(&self) -> bool {
        matches!(self.origin, Origin::Library { .. })
    }

    pub fn type_of(&self, operand: &Operand) -> Type {
        match operand {
            Operand::Local(local) => self.locals[local.index()].ty.clone(),
            Operand::Constant(constant) => constant.ty(),
        }
    }

    /// Visits every statement, the contracts' too.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Stmt)) {
        walk(&self.requires, visit);
        walk(&self.body, visit);
        if let Some(ensures) = &self.ensures {
            walk(&ensures.code, visit);
        }
    }

    pub fn walk_mut(&mut self, visit: &mut impl FnMut(&mut Stmt)) {
        let ensures = self.ensures.iter_mut().map(|ensures| &mut ensures.code);
        [&mut self.requires, &mut self.body].into_iter().chain(ensures).for_each(|block| walk_mut(block, visit));
    }
}
