//! Everything that is known about the program while it is lowered, and the loop that lowers it until types settle.

use std::collections::BTreeSet;
use std::rc::Rc;

use ruff_python_ast::{Expr, Stmt, StmtFunctionDef};
use ruff_text_size::TextRange;
use rustc_hash::FxHashMap;
use silu_ir::{FileId, FunctionId, GlobalId, Integers, Origin, RecordId, SourceFile, Span, Type};

use crate::classes::Class;
use crate::dynamic::Dynamics;
use crate::fault::{Fault, Lowering};
use crate::lower::{self, Output};
use crate::modules::Modules;
use crate::scope::Scope;
use crate::signature::Signature;
use crate::slots::Slots;
use crate::ty::Ty;
use crate::{Options, library};

pub struct World<'a> {
    pub options: Options,
    /// Dynamic values, special methods and ranges as values are allowed. The prover understands none of them.
    pub is_dynamic: bool,
    pub dynamics: Dynamics<'a>,
    pub integers: Integers,
    pub files: Vec<SourceFile>,
    pub modules: &'a Modules,
    /// One for each file.
    pub scopes: Vec<Scope<'a>>,
    pub main: FunctionId,
    pub slots: Slots,
    pub classes: Vec<Class<'a>>,
    pub globals: Vec<GlobalEntry>,
    pub routines: Vec<Routine<'a>>,
    /// Routines made on demand: instances of builtins, and the operations on each record.
    pub instances: FxHashMap<(&'a str, Vec<Type>), FunctionId>,
    /// Functions lowered again for numbers of another type than their annotations name.
    pub variants: FxHashMap<(FunctionId, Vec<Type>), FunctionId>,
}

/// A function of the IR, before and while it is lowered.
pub struct Routine<'a> {
    pub name: String,
    pub origin: Origin,
    pub span: Span,
    pub source: Source<'a>,
    pub signature: Lowering<Rc<Signature<'a>>>,
    pub type_arguments: Vec<(&'a str, Ty)>,
    pub nesting: Nesting<'a>,
    /// The variables, by their first binding, that the last pass found may be read while unassigned.
    pub maybe_unbound: Vec<TextRange>,
    /// It serves an operation on dynamic values, for types that may never reach it. So what would be a fault in it
    /// is an abort instead.
    pub is_lenient: bool,
    pub output: Option<Output<'a>>,
}

#[derive(Clone, Copy)]
pub enum Source<'a> {
    Def(&'a StmtFunctionDef),
    Module(&'a [Stmt]),
    Value(&'a Expr),
    RecordRepr(RecordId),
    RecordEqual(RecordId),
    /// An index into [`Dynamics::operations`].
    Operation(usize),
}

/// How a function is tied to those around and inside it.
#[derive(Default)]
pub struct Nesting<'a> {
    pub parent: Option<FunctionId>,
    pub children: FxHashMap<&'a str, FunctionId>,
    /// Its variables, for its children to read.
    pub variables: FxHashMap<&'a str, Ty>,
    /// The enclosing functions' variables that each call passes along.
    pub captures: Vec<(FunctionId, &'a str)>,
    pub callers: BTreeSet<FunctionId>,
}

pub struct GlobalEntry {
    pub name: String,
    pub ty: Lowering<Ty>,
    pub is_annotated: bool,
    pub initializer: Option<FunctionId>,
    pub stays_set: bool,
    pub hidden: bool,
}

impl<'a> World<'a> {
    pub fn new(modules: &'a Modules, options: Options, dynamics: Option<Dynamics<'a>>) -> Self {
        let is_dynamic = dynamics.is_some();
        let parsed = library::FILES.iter().chain(modules.iter().map(|(_, module)| &module.parsed));
        let files: Vec<_> = parsed.map(|file| &file.source).chain(&modules.rejected).cloned().collect();
        let is_python = files[modules.entry().0 as usize].is_python();
        let mut world = World {
            options,
            is_dynamic,
            dynamics: dynamics.unwrap_or_default(),
            integers: if is_python && !options.is_for_compiling { Integers::Unbounded } else { Integers::Signed64 },
            scopes: files.iter().map(|_| Scope::default()).collect(),
            files,
            modules,
            main: FunctionId(0),
            slots: Slots::new(is_dynamic),
            classes: Vec::new(),
            globals: Vec::new(),
            routines: Vec::new(),
            instances: FxHashMap::default(),
            variants: FxHashMap::default(),
        };
        let statements = modules.iter().flat_map(|(_, module)| module.parsed.body());
        world.slots.wrappers.first_id = statements.filter(|stmt| stmt.is_class_def_stmt()).count();
        let rebound = crate::imports::assigned_from_outside(modules);
        for (file, module) in modules.iter() {
            world.main = world.declare_module(file, module, &rebound);
        }
        world
    }

    pub fn lower_all(&mut self) {
        loop {
            while let Some(id) = self.slots.stale.pop_first() {
                self.slots.reader = id;
                let output = lower::lower(self, id);
                self.routine_mut(id).output = Some(output);
            }
            let goes_on = if self.is_dynamic { self.settle_dynamics() } else { self.slots.default_empty_containers() };
            if !goes_on {
                return;
            }
        }
    }

    pub fn add_routine(&mut self, name: String, origin: Origin, span: Span, source: Source<'a>) -> FunctionId {
        let id = FunctionId(self.routines.len() as u32);
        self.routines.push(Routine {
            name,
            origin,
            span,
            source,
            signature: Ok(Signature::of(Vec::new(), Ty::None)),
            type_arguments: Vec::new(),
            nesting: Nesting::default(),
            maybe_unbound: Vec::new(),
            is_lenient: false,
            output: None,
        });
        self.slots.stale.insert(id);
        id
    }

    /// Makes `value` the only source of the global's value.
    pub fn add_initializer(&mut self, global: GlobalId, value: &'a Expr, span: Span) {
        let entry = &self.globals[global.index()];
        let (name, signature) = (format!("<{}>", entry.name), entry.ty.clone().map(|ty| Signature::of(Vec::new(), ty)));
        let id = self.add_routine(name, Origin::Initializer(global), span, Source::Value(value));
        self.routine_mut(id).signature = signature;
        self.globals[global.index()].initializer = Some(id);
    }

    pub fn routine(&self, id: FunctionId) -> &Routine<'a> {
        &self.routines[id.index()]
    }

    pub fn routine_mut(&mut self, id: FunctionId) -> &mut Routine<'a> {
        &mut self.routines[id.index()]
    }

    /// The type of a place with this annotation. CPython converts nothing, so unless it is an input an `int` may
    /// hold a bool, and in a `.py` file a `float` an int. `slot` is for when the place needs one.
    pub fn declared(&mut self, annotated: Ty, is_input: bool, file: FileId, slot: Option<Ty>) -> Ty {
        let mut admits = match annotated {
            _ if is_input || library::contains(file) => Vec::new(),
            _ if self.ignores_annotations(file) && annotated.members().iter().any(Ty::is_number) => {
                vec![Ty::Bool, Ty::Int, Ty::Float]
            }
            Ty::Float if self.is_python(file) => vec![Ty::Int, Ty::Bool],
            Ty::Int => vec![Ty::Bool],
            _ => Vec::new(),
        };
        admits.extend((self.options.lets_none_through && !library::contains(file)).then_some(Ty::None));
        if admits.is_empty() {
            return annotated;
        }
        let slot = slot.unwrap_or_else(|| self.slots.fresh());
        self.slots.declare(&slot, &annotated, admits);
        slot
    }

    /// Whether the types of locals and results are inferred where their annotations do not fit, as befits code that
    /// CPython runs.
    pub fn ignores_annotations(&self, file: FileId) -> bool {
        self.options.for_prover && self.is_python(file) && !self.is_dynamic
    }

    pub fn is_python(&self, file: FileId) -> bool {
        self.files[file.0 as usize].is_python()
    }

    pub fn text(&self, span: Span) -> &str {
        &self.files[span.file.0 as usize].text[span.start as usize..span.end as usize]
    }

    pub fn resolve(&mut self, ty: &Ty, span: Span, what: &str) -> Lowering<Type> {
        self.slots.resolve(ty).map_err(|part| match part {
            Ty::Dynamic => dynamic(span, what),
            _ => Fault::undecided(span, what),
        })
    }

    /// The type as an annotation would spell it, for a message.
    pub fn type_name(&mut self, ty: &Ty) -> String {
        match self.slots.resolve(ty) {
            Ok(resolved) => resolved.name(&|record| match self.slots.wrappers.get(record) {
                Some((wrapper, _)) => wrapper.name().into(),
                None => self.classes[record.index()].name.into(),
            }),
            Err(_) => self.slots.read(ty).map_or("object", |ty| ty.builtin_name()).into(),
        }
    }

    /// As in `type(x).__name__`.
    pub fn class_name(&self, ty: &Ty) -> &'a str {
        match ty {
            Ty::Record(record) => self.classes[record.index()].name,
            _ => ty.builtin_name(),
        }
    }
}

pub fn dynamic(span: Span, what: &str) -> Fault {
    Fault::outside(span, format!("{what} is dynamic: it has no single type"))
}
