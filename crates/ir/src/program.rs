//! A whole program: its files, records, globals and functions.

use std::ops::Index;

use crate::code::walk_mut;
use crate::{
    Block, Choice, Constant, FileId, Invocation, LocalId, Operand, OutsideType, Position, Record, SourceFile, Span,
    Stmt, Type, walk,
};

#[derive(Clone, Debug)]
pub struct Program {
    /// The library, then every file that was read.
    pub files: Vec<SourceFile>,
    pub records: Vec<Record>,
    pub choices: Vec<Choice>,
    pub outside_types: Vec<OutsideType>,
    pub globals: Vec<Global>,
    pub functions: Vec<Function>,
    /// The entry file's top-level code.
    pub main: FunctionId,
    /// What a report lists, in source order. Top-level code is not among them.
    pub targets: Vec<Target>,
    pub access: crate::Access,
    pub integers: Integers,
    /// What a dynamic value can hold, in sorted order; empty when the program has none. No member is a union or
    /// dynamic, and every item of a tuple among them is dynamic.
    pub dynamic_members: Vec<Type>,
    pub keyings: Vec<Keying>,
}

/// How the tables of a program that is run compare keys of one type, where equal keys need not be [`crate::Op::Same`].
/// Neither function changes an object that it did not make.
#[derive(Clone, Debug)]
pub struct Keying {
    pub key: Type,
    /// (key): an int.
    pub hash: FunctionId,
    /// (key, key): a bool.
    pub equal: FunctionId,
}

/// A function of the entry file, as a caller uses it.
#[derive(Clone, Debug)]
pub struct Target {
    /// `f`, `Class.method` or `Class.name.setter`.
    pub name: String,
    /// Of that name.
    pub span: Span,
    pub function: FunctionId,
    pub invocation: Invocation,
    pub usage: Usage,
    /// For a method, the classes of its first argument. Empty for any other function.
    pub receivers: Vec<Receiver>,
}

/// What the target's code does with the result of the call, and so what a witness must do too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Usage {
    #[default]
    Call,
    /// Runs a generator to its end.
    Drain,
    /// Enters a context manager and leaves it.
    Enter,
    Await,
    AsyncDrain,
    AsyncEnter,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Receiver {
    pub class: RecordId,
    /// False when the class overrides the method and reaches it only through `super()`. No witness then uses it.
    pub is_direct: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
    /// For each parameter that source can pass.
    pub signature: Vec<Parameter>,
    /// The parameters that have no annotation and were taken to be ints.
    pub assumed_ints: Vec<String>,
    pub locals: Vec<Local>,
    pub result: Type,
    /// Evaluates and checks the preconditions.
    pub requires: Block,
    /// Never runs off its end.
    pub body: Block,
    pub ensures: Option<Ensures>,
    /// Why there is no code. No function that has code calls it.
    pub skip: Option<Skip>,
}

#[derive(Clone, Debug, Hash)]
pub struct Parameter {
    pub passing: Passing,
    /// What it gets when a call leaves it out, where that is simple enough to say.
    pub default: Option<DefaultValue>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Passing {
    Position,
    Either,
    /// `*args`: a tuple of any length.
    Rest,
    Keyword,
    /// `**kwargs`: a dict.
    Keywords,
}

#[derive(Clone, Debug, Hash)]
pub enum DefaultValue {
    /// The parameter's type has the constant's as a member, or is `Any`.
    Constant(Constant),
    Global(GlobalId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    TopLevel,
    Method(RecordId),
    /// It is verified only through its callers. One that is written inside another function receives the names that it
    /// reads from there as its last parameters.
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

#[derive(Clone, Debug, Hash)]
pub struct Local {
    /// `None` for a temporary.
    pub name: Option<String>,
    pub ty: Type,
}

#[derive(Clone, Debug)]
pub struct Global {
    /// As code in the entry file's namespace would write it, such as `count` or `stats.count`.
    pub name: String,
    /// The other names that imports give it.
    pub aliases: Vec<String>,
    pub ty: Type,
    /// Present when the global is bound once, unconditionally.
    pub initializer: Option<FunctionId>,
    /// Code that is not in the program may change the object, so it is no constant even if it has an initializer.
    pub changes_unseen: bool,
    /// Top-level code assigns it and nothing deletes it.
    pub stays_set: bool,
    /// Importing its file may assign it.
    pub is_set_on_import: bool,
    /// It holds the default of a parameter or a field. Assigning a class attribute of its name leaves that as it was.
    pub is_default: bool,
    /// No source can name it.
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

ids!(FunctionId => functions: Function, RecordId => records: Record, GlobalId => globals: Global, ChoiceId => choices: Choice, OutsideId => outside_types: OutsideType);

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

    pub fn keying(&self, key: &Type) -> Option<&Keying> {
        self.keyings.iter().find(|keying| keying.key == *key)
    }

    pub fn position(&self, span: Span) -> Position {
        self[span.file].position(span.start)
    }

    pub fn text(&self, span: Span) -> &str {
        self[span.file].text_of(span)
    }

    pub fn line_label(&self, span: Span) -> String {
        self[span.file].line_label(span)
    }
}

impl Target {
    /// The entry file's top-level code.
    pub fn of_module(program: &Program) -> Self {
        let (function, Function { name, span, .. }) = (program.main, &program[program.main]);
        Self {
            name: name.clone(),
            span: *span,
            function,
            invocation: Invocation::Module,
            usage: Usage::Call,
            receivers: Vec::new(),
        }
    }
}

impl Function {
    pub fn parameters(&self) -> &[Local] {
        &self.locals[..self.parameter_count]
    }

    pub fn without_code(&self) -> Self {
        Self {
            name: self.name.clone(),
            signature: self.signature.clone(),
            assumed_ints: self.assumed_ints.clone(),
            locals: self.locals.clone(),
            result: self.result.clone(),
            requires: Vec::new(),
            body: Vec::new(),
            ensures: None,
            skip: self.skip.clone(),
            ..*self
        }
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
