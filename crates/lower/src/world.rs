//! What is known about the program while it is lowered, and the loop that lowers it until types settle.

use std::collections::BTreeSet;
use std::rc::Rc;

use ruff_python_ast::Expr;
use ruff_text_size::TextRange;
use rustc_hash::FxHashMap;
use silu_ir::{FileId, FunctionId, Integers, Origin, SourceFile, Span, Target, Type};
use silu_semantic::{ClassId, Def, Known, Project, Unit, library};
use silu_syntax::names::bound_in;
use silu_syntax::shapes::count_statements;

use crate::body::{self, Output};
use crate::dynamic::Dynamics;
use crate::fault::{Fault, FaultKind, Lowering};
use crate::fields::Fields;
use crate::globals::Globals;
use crate::horizon::{Horizon, Standing};
use crate::imports::ImportOrder;
use crate::nesting::Nesting;
use crate::signature::Signature;
use crate::slots::Slots;
use crate::ty::Ty;
use crate::{Amendment, Entry, Options, Purpose};
use silu_ir::RecordId;

/// What becomes of a value that has no single type, and of code outside the subset.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    /// Both are refused.
    Static,
    /// The value is a union of what [inference over the whole program](crate::closed) finds there. The code is refused.
    Closed,
    /// The value is one of the types that the whole program has. The code is refused.
    Dynamic,
    /// For the prover: the value is a union or `Any`, and the code is outside or not modelled.
    Open,
}

pub struct World<'a> {
    pub project: &'a Project<'a>,
    pub entry: FileId,
    pub options: Options,
    pub mode: Mode,
    /// In a `.py` file that is run, a value is converted or rejected for the sake of an annotation, as CPython would not.
    pub trusts_annotations: bool,
    pub amendment: Option<Amendment<'a>>,
    pub dynamics: Dynamics<'a>,
    pub closure: crate::closed::Closure,
    pub helpers: crate::helpers::Helpers,
    pub raised: crate::raised::Raised,
    /// What the `defaultdict`s make their values with, beyond the builtin classes.
    pub factories: Vec<(FileId, &'a Expr)>,
    /// The types of the annotations inside functions, which have the same slots in every pass.
    pub annotations: FxHashMap<(FunctionId, TextRange), Ty>,
    pub integers: Integers,
    pub files: Vec<SourceFile>,
    pub imports: ImportOrder,
    pub horizon: Horizon<'a>,
    pub main: FunctionId,
    pub targets: Vec<Target>,
    pub access: silu_ir::Access,
    pub slots: Slots<'a>,
    pub fields: Fields,
    pub globals: Globals<'a>,
    /// The faults that values of unknown type come from.
    pub causes: Vec<Fault>,
    pub routines: Vec<Routine<'a>>,
    /// The routines that stand for something with a name, each made on first use.
    declared: FxHashMap<Source<'a>, FunctionId>,
    /// Instances of builtins, by their type arguments.
    pub instances: FxHashMap<(&'a str, Vec<Type>), FunctionId>,
    /// Functions lowered again for arguments of other types than their annotations name.
    pub variants: FxHashMap<(FunctionId, Vec<Type>), FunctionId>,
    pub eager_variants: FxHashMap<FunctionId, FunctionId>,
    /// Whether the project gives some deque a `maxlen`.
    pub bounds_deques: std::cell::OnceCell<bool>,
    /// A slot that is empty for as long as no int is converted to fit a place that is declared to hold floats.
    pub stores_int_as_float: Ty,
    /// Likewise, for as long as no code that runs on import gives up track of a function or a class of the project.
    pub hides_callables: Ty,
}

/// A function of the IR, before and while it is lowered.
pub struct Routine<'a> {
    pub name: String,
    pub origin: Origin,
    pub span: Span,
    pub source: Source<'a>,
    /// The class whose body it is written in.
    pub class: Option<ClassId>,
    pub signature: Lowering<Rc<Signature<'a>>>,
    pub type_arguments: Vec<(&'a str, Ty)>,
    pub nesting: Nesting<'a>,
    /// The variables, by their first binding, that the last pass found may be read while unassigned.
    pub maybe_unbound: Vec<TextRange>,
    /// It serves an operation on dynamic values, for types that may never reach it. So what would be a fault in it
    /// is an abort instead.
    pub is_lenient: bool,
    /// Its types come from inference, so an operation that they do not allow fails only if it is reached.
    pub may_be_dead: bool,
    /// The generators whose code is fused into its own.
    pub fused: BTreeSet<FunctionId>,
    /// Its faults have outlasted inference, so whatever a faulty statement binds or changes gets an unknown type.
    pub is_given_up: bool,
    /// It returns an iterator, and is not taken for a generator; see [`World::delegate`].
    pub is_eager: bool,
    /// Lowering it ran into a bug of ours.
    pub is_lost: bool,
    pub is_demanded: bool,
    /// How many statements of the project it has.
    pub size: usize,
    pub standing: Standing,
    pub output: Option<Output<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source<'a> {
    Def(Def<'a>),
    Module(FileId),
    /// The index of an expression in [`Globals::values`].
    Value(usize),
    /// What `@dataclass` writes for a class.
    Derived(ClassId, Derived),
    /// Calls the class.
    Constructor(ClassId),
    /// Calls the class that it is given, which has this one's `__init__`.
    ConstructorOfAny(ClassId),
    /// Calls the function by its name, and uses the result as a caller would. It is that function's target.
    Use(FunctionId),
    /// Applies the project's own decorators to the function.
    Decorated(Def<'a>),
    /// Runs a generator that is kept in such a record up to its next `yield`.
    Resume(RecordId),
    /// A target that has no code.
    Skipped(Def<'a>),
    /// An index into [`Dynamics::operations`].
    Operation(usize),
    /// An index into [`Helpers::all`](crate::helpers::Helpers::all).
    Helper(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Derived {
    Init,
    Repr,
    Equal,
}

impl<'a> World<'a> {
    pub fn new(entry: Entry<'a>, mode: Mode, amendment: Option<Amendment<'a>>, demanded: BTreeSet<Type>) -> Self {
        let Entry { project, file, options } = entry;
        let is_narrow = options.has_narrow_ints || options.purpose == Purpose::Compile || !project.is_python(file);
        let mut slots = Slots::new(project, mode);
        let mut world = World {
            closure: Default::default(),
            helpers: Default::default(),
            raised: crate::raised::Raised::new(&mut slots),
            factories: Vec::new(),
            annotations: FxHashMap::default(),
            project,
            entry: file,
            options,
            mode,
            trusts_annotations: false,
            amendment,
            dynamics: Dynamics::new(demanded),
            integers: if is_narrow { Integers::Signed64 } else { Integers::Unbounded },
            files: project.files.clone(),
            imports: ImportOrder::from_entry(project, file),
            horizon: Horizon::default(),
            main: FunctionId(0),
            targets: Vec::new(),
            access: Default::default(),
            slots,
            fields: Fields::default(),
            globals: Globals::default(),
            causes: Vec::new(),
            routines: Vec::new(),
            declared: FxHashMap::default(),
            instances: FxHashMap::default(),
            variants: FxHashMap::default(),
            eager_variants: FxHashMap::default(),
            bounds_deques: Default::default(),
            stores_int_as_float: Ty::None,
            hides_callables: Ty::None,
        };
        (world.stores_int_as_float, world.hides_callables) = (world.slots.fresh_flag(), world.slots.fresh_flag());
        if let Some(amendment) = amendment {
            let source = &mut world.files[file.0 as usize];
            *source = SourceFile::new(source.path.clone(), amendment.text);
        }
        world.files.iter_mut().for_each(|file| file.marks_lines = options.marks_lines);
        world.demand_roots();
        world
    }

    pub fn lower_all(&mut self) {
        loop {
            // A function that is demanded late is a callee, whose result its callers may be waiting for.
            while let Some(id) =
                if self.has_unions() { self.slots.stale.pop_last() } else { self.slots.stale.pop_first() }
            {
                if self.routine(id).standing != Standing::Unsettled {
                    self.slots.reader = id;
                    let output = self.lower_guarded(id);
                    self.routine_mut(id).output = Some(output);
                    self.slots.fill_box();
                }
            }
            let goes_on = match self.mode {
                Mode::Static => self.slots.default_empty_containers(),
                Mode::Closed => self.settle_closed(),
                Mode::Dynamic => self.settle_dynamics(),
                Mode::Open => {
                    self.move_horizon()
                        || self.give_up(|kind| kind != FaultKind::Undecided)
                        || self.slots.default_empty_containers()
                        || self.default_results()
                        || self.slots.default_all()
                        || self.give_up(|_| true)
                        || self.demand_constructors()
                        || self.demand_entrances()
                }
            };
            if !goes_on {
                return;
            }
        }
    }

    /// A bug of ours then costs the verdicts that rest on this function. Tests have debug assertions, and fail.
    fn lower_guarded(&mut self, id: FunctionId) -> Output<'a> {
        if cfg!(debug_assertions) || !self.is_open() {
            return body::lower(self, id);
        }
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| body::lower(self, id))).unwrap_or_else(|_| {
            self.routine_mut(id).is_lost = true;
            body::lower(self, id)
        })
    }

    /// Gives up on the routines that have a fault of such a kind. False when there was none left.
    fn give_up(&mut self, is_final: fn(FaultKind) -> bool) -> bool {
        let routines = (0..).map(FunctionId).zip(&mut self.routines).filter(|(_, routine)| !routine.is_given_up);
        for (id, routine) in routines {
            routine.is_given_up =
                routine.output.iter().filter_map(|it| it.faults.first()).any(|fault| is_final(fault.kind));
            self.slots.stale.extend(routine.is_given_up.then_some(id));
        }
        !self.slots.stale.is_empty()
    }

    /// It is lowered only once it is demanded.
    pub fn add_routine(&mut self, name: String, origin: Origin, span: Span, source: Source<'a>) -> FunctionId {
        let code = match source {
            _ if library::contains(span.file) => &[],
            Source::Def(def) | Source::Skipped(def) | Source::Decorated(def) => def.body(),
            Source::Module(file) => self.project.body(file),
            _ => &[],
        };
        let size = count_statements(code);
        self.routines.push(Routine {
            name,
            origin,
            span,
            source,
            class: if let Source::Def(def) = source { def.class } else { None },
            signature: Ok(Signature::of(Vec::new(), Ty::None)),
            type_arguments: Vec::new(),
            nesting: Nesting::default(),
            maybe_unbound: Vec::new(),
            is_lenient: false,
            may_be_dead: false,
            fused: BTreeSet::new(),
            is_given_up: false,
            is_eager: false,
            is_lost: false,
            is_demanded: false,
            size,
            standing: Standing::default(),
            output: None,
        });
        FunctionId(self.routines.len() as u32 - 1)
    }

    pub fn demand(&mut self, id: FunctionId) -> FunctionId {
        self.routine_mut(id).is_demanded = true;
        self.approach(id);
        id
    }

    /// The unit's own comes first.
    pub fn routines_of(&mut self, unit: Unit<'a>) -> Vec<FunctionId> {
        let id = self.declare(match unit {
            Unit::Def(def) => Source::Def(def),
            Unit::Module(file) => Source::Module(file),
        });
        // A generator's code stays in the program only where something runs it.
        let needs_user = self.is_open() && matches!(unit, Unit::Def(def) if bound_in(def.body()).yields);
        [id].into_iter().chain(needs_user.then(|| self.declare(Source::Use(id)))).collect()
    }

    /// The one routine with this source.
    pub fn declare(&mut self, source: Source<'a>) -> FunctionId {
        if let Some(id) = self.declared.get(&source) {
            return *id;
        }
        let project = self.project;
        let (name, origin, span) = match source {
            Source::Def(def) | Source::Skipped(def) => {
                let origin = match def.class {
                    _ if silu_semantic::library::contains(def.file) => Origin::Library { summarized: false },
                    Some(class) => Origin::Method(self.slots.catalog.class(class)),
                    None => Origin::TopLevel,
                };
                (project.name_of(def), origin, def.span())
            }
            Source::Module(file) => {
                let acting = self.first_action(file);
                let span = silu_syntax::span_in(file, acting.unwrap_or_default());
                ("<module>".into(), Origin::Module { acts: acting.is_some() }, span)
            }
            Source::Derived(class, method) => {
                let (name, origin) = match method {
                    Derived::Init if library::contains(project[class].file) => {
                        ("__init__", Origin::Library { summarized: false })
                    }
                    Derived::Init => ("__init__", Origin::Nested),
                    Derived::Repr => ("__repr__", Origin::Library { summarized: !self.is_dynamic() }),
                    Derived::Equal => ("__eq__", Origin::Library { summarized: false }),
                };
                (format!("{}.{name}", project[class].name), origin, project[class].span())
            }
            Source::Constructor(class) | Source::ConstructorOfAny(class) => {
                (project[class].name.clone(), Origin::Nested, project[class].span())
            }
            Source::Use(function) => (self.routine(function).name.clone(), Origin::Nested, self.routine(function).span),
            Source::Resume(frame) => {
                let routine = self.routine(self.suspended_in(frame));
                let is_library = matches!(routine.origin, Origin::Library { .. });
                (
                    routine.name.clone(),
                    if is_library { Origin::Library { summarized: false } } else { Origin::Nested },
                    routine.span,
                )
            }
            Source::Value(_) | Source::Decorated(_) | Source::Operation(_) | Source::Helper(_) => {
                unreachable!("these are made with their signatures")
            }
        };
        let module = project
            .module_of(span.file)
            .filter(|_| span.file != self.entry && !matches!(source, Source::Use(_) | Source::Resume(_)));
        let name = module.map_or(name.clone(), |module| format!("{}.{name}", module.name));
        let id = self.add_routine(name, origin, span, source);
        self.declared.insert(source, id);
        self.define_signature(id);
        id
    }

    pub fn declared_as(&self, source: Source<'a>) -> Option<FunctionId> {
        self.declared.get(&source).copied().filter(|id| self.routine(*id).is_demanded)
    }

    /// The generator that such a record keeps.
    pub fn suspended_in(&self, frame: RecordId) -> FunctionId {
        match self.tracked(&self.restore(&Type::Record(frame))) {
            Some(crate::tracked::Tracked::Suspended(generator)) => generator,
            _ => unreachable!("only a suspended generator is resumed"),
        }
    }

    pub fn routine(&self, id: FunctionId) -> &Routine<'a> {
        &self.routines[id.index()]
    }

    pub fn routine_mut(&mut self, id: FunctionId) -> &mut Routine<'a> {
        &mut self.routines[id.index()]
    }

    /// The expression that a routine computes, if it is an initializer.
    pub fn value_of(&self, id: FunctionId) -> Option<&'a Expr> {
        if let Source::Value(index) = self.routine(id).source { Some(self.globals.values[index]) } else { None }
    }

    /// The type of a place with this annotation. CPython converts nothing, so unless it is an input an `int` may
    /// hold a bool, and in a `.py` file a `float` an int. `slot` is for when the place needs one.
    pub fn declared(&mut self, annotated: Ty, is_input: bool, file: FileId, slot: Option<Ty>) -> Ty {
        let annotated = if is_input { annotated } else { annotated.without_literals() };
        let mut admits = match annotated {
            _ if is_input && !(self.is_closed() && self.is_python(file)) || library::contains(file) => Vec::new(),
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

    pub fn is_dynamic(&self) -> bool {
        self.mode == Mode::Dynamic
    }

    pub fn is_open(&self) -> bool {
        self.mode == Mode::Open
    }

    /// Whether the program is run, and has more than static types.
    pub fn is_beyond_static(&self) -> bool {
        matches!(self.mode, Mode::Closed | Mode::Dynamic)
    }

    pub fn is_closed(&self) -> bool {
        self.mode == Mode::Closed
    }

    /// Otherwise the program may have exceptions, and functions and generators as values.
    pub fn is_static(&self) -> bool {
        self.mode == Mode::Static
    }

    /// Whether any types can be the members of a union.
    pub fn has_unions(&self) -> bool {
        matches!(self.mode, Mode::Open | Mode::Closed)
    }

    /// The index that a `defaultdict` with this factory has.
    pub fn other_factory(&mut self, file: FileId, factory: &'a Expr) -> usize {
        let comparable = ruff_python_ast::comparable::ComparableExpr::from;
        let known = self.factories.iter().position(|it| it.0 == file && comparable(it.1) == comparable(factory));
        self.factories.extend(known.is_none().then_some((file, factory)));
        crate::wrappers::FACTORIES.len() + known.unwrap_or(self.factories.len() - 1)
    }

    /// Whether the types of locals and results are inferred where their annotations do not fit, as befits code that
    /// CPython runs.
    pub fn ignores_annotations(&self, file: FileId) -> bool {
        self.has_unions() && self.is_python(file)
    }

    /// A file is in the runtime's dialect when it imports `raw`.
    pub fn is_in_dialect(&self, file: FileId) -> bool {
        self.options.allows_raw && self.project.lookup(file, "raw").known() == Some(Known::Raw)
    }

    pub fn is_python(&self, file: FileId) -> bool {
        self.project.is_python(file)
    }

    pub fn text(&self, span: Span) -> &str {
        self.files[span.file.0 as usize].text_of(span)
    }

    /// For a message about `beside`, whose file needs no naming.
    pub fn place(&self, span: Span, beside: Span) -> String {
        let file = &self.files[span.file.0 as usize];
        let line = file.line_label(span);
        match file.path.file_name().filter(|_| span.file != self.entry || beside.file != self.entry) {
            Some(name) => format!("{}:{line}", name.display()),
            None => format!("line {line}"),
        }
    }

    pub fn resolve(&mut self, ty: &Ty, span: Span, what: &str) -> Lowering<Type> {
        self.slots.resolve(ty).map_err(|part| match part {
            Ty::Dynamic | Ty::Any | Ty::Outside(..) => dynamic(span, what),
            _ => Fault::undecided(span, what),
        })
    }

    /// The type that was resolved to this one.
    pub fn restore(&self, ty: &Type) -> Ty {
        self.slots.catalog.restore(ty)
    }

    /// The type as an annotation would spell it, for a message.
    pub fn type_name(&mut self, ty: &Ty) -> String {
        let Some(ty) = self.slots.read(ty) else { return "object".into() };
        let parts = Vec::from_iter(ty.parts().into_iter().map(|part| self.type_name(part)));
        match &ty {
            Ty::Union(_) => parts.join(" | "),
            Ty::None => "None".into(),
            Ty::Outside(_, hint) => self.hint_name(hint),
            Ty::Any => "Any".into(),
            Ty::Tracked(..) => {
                let hint = self.hint_of(&ty);
                self.hint_name(&hint)
            }
            Ty::List(_) | Ty::Set(_) | Ty::Dict(..) | Ty::Tuple(_) => {
                format!("{}[{}]", ty.builtin_name(), parts.join(", "))
            }
            _ => self.class_name(&ty).into(),
        }
    }

    /// As in `type(x).__name__`.
    pub fn class_name(&self, ty: &Ty) -> &'a str {
        match ty {
            _ if let Some(name) = self.modelled(ty) => name.rsplit('.').next().unwrap_or(name),
            Ty::Object(class, _) | Ty::Enum(class) => self.stands_for(ty).unwrap_or(&self.project[*class].def.name),
            _ => ty.builtin_name(),
        }
    }
}

pub fn dynamic(span: Span, what: &str) -> Fault {
    Fault::outside(span, format!("{what} is dynamic: it has no single type"))
}
