//! One pass over one function: checks its types and emits its IR together.
//!
//! A statement that fails is recorded and passed over, because a later one may supply the type that it lacked.

mod advance;
mod aggregates;
mod arithmetic;
mod assign;
mod attributes;
mod builtins;
mod caching;
mod call;
mod class_variables;
mod closures;
mod collections;
mod compare;
mod comprehension;
mod computed_templates;
mod convert;
mod copies;
mod coroutines;
mod data_views;
mod declarations;
mod deep_copies;
mod definitions;
mod deques;
mod dynamic;
mod emit;
mod enums;
mod environment;
mod exceptions;
mod expr;
mod failures;
mod flags;
mod format;
mod function;
mod function_objects;
mod functions;
mod generators;
mod generic;
mod hashing;
mod instances;
mod introspection;
mod invoke;
mod iterate;
mod iterators;
mod lazy_builtins;
mod managers;
mod membership;
mod methods;
mod models;
mod narrowing;
mod objects;
mod opaque;
mod outside;
mod pattern;
mod pieces;
mod preconditions;
mod print;
mod proof;
mod raising;
mod raw;
mod reflection;
mod regex;
mod resuming;
mod running;
mod set_methods;
mod special;
mod split;
mod spreading;
mod standard;
mod stmt;
mod stores;
mod subclasses;
mod subscript;
mod templates;
mod top_level;
mod tracked;
mod typed_dicts;
mod variables;
mod wrappers;

use ruff_python_ast::Expr;
use ruff_text_size::TextRange;
use rustc_hash::FxHashMap;
use silu_ir::{Block, Ensures, FileId, FunctionId, Label, Local, LocalId, Origin, Span, Type};
use silu_semantic::ClassId;
use silu_syntax::shapes::parameters_of;

pub use self::builtins::is_undefined;
use self::collections::Container;
pub use self::dynamic::Operation;
use self::emit::{Flow, Value};
pub use self::instances::Class;
pub use self::iterate::View;
pub use self::outside::not_modelled;
pub use self::raw::byte_buffer;
use self::variables::Variables;
use crate::fault::{Fault, FaultKind, Lowering};
use crate::signature::{DefaultValue, Signature};
use crate::ty::Ty;
use crate::world::{Routine, Source, World};
use silu_syntax::span_in;

/// Types only widen, so this many passes mean that some type grows without end.
const MAX_PASSES: usize = 2_000;

pub struct Output<'a> {
    pub function: silu_ir::Function,
    /// The first is the one that says most.
    pub faults: Vec<Fault>,
    /// Of the top-level definitions that the function uses, the last in the file: its offset and name.
    pub latest_use: Option<(u32, &'a str)>,
    /// The objects that it makes into dynamic values.
    pub wrapped: Vec<Ty>,
    passes: usize,
}

struct Body<'w, 'a> {
    world: &'w mut World<'a>,
    id: FunctionId,
    /// The construct being lowered. Checks and faults point here.
    span: Span,
    result: Ty,
    locals: Vec<(Option<String>, Ty, Span)>,
    code: Block,
    flow: Flow,
    /// For each open block, what is assigned on every jump out of it.
    exits: Vec<(Label, Flow)>,
    label_count: u32,
    /// The targets of `break` and `continue`.
    loops: Vec<(Label, Label)>,
    variables: Variables<'a>,
    faults: Vec<Fault>,
    /// How many checks on values of unknown type there are so far.
    blind_checks: usize,
    /// What the latest fault follows from, if that is inherited.
    root_cause: Option<Fault>,
    /// The temporaries that are known to have one of these classes.
    narrowed: FxHashMap<LocalId, std::rc::Rc<[ClassId]>>,
    narrowing: narrowing::Narrowing,
    /// How many splits into cases are under way.
    split_depth: usize,
    /// Each expression whose class the function tests, with the classes.
    class_tests: Vec<(&'a Expr, &'a Expr)>,
    /// The class in whose own body this code stands.
    class_body: Option<ClassId>,
    /// In a generator, where `return` goes.
    generator_end: Option<Label>,
    /// The innermost `finally` or `with` that a `return` has to pass through.
    detour: Option<exceptions::Detour>,
    /// The exceptions whose handlers this code stands in, innermost last.
    handling: Vec<exceptions::Handling<'a>>,
    /// How many `try` statements this code stands in the body of.
    try_depth: usize,
    /// The types of the values whose code is being run on behalf of outside code.
    letting_out: Vec<Ty>,
    /// The classes whose fields are being hashed.
    hashing: Vec<ClassId>,
    latest_use: Option<(u32, &'a str)>,
    wrapped: Vec<Ty>,
    /// The containers that nothing else refers to yet, so that a copy of another type can take their place.
    unshared: Vec<(LocalId, Container)>,
    requires: Block,
    ensures: Option<Ensures>,
}

pub fn lower<'a>(world: &mut World<'a>, id: FunctionId) -> Output<'a> {
    let routine = world.routine(id);
    let (span, signature) = (routine.span, routine.signature.clone());
    let passes = routine.output.as_ref().map_or(1, |output| output.passes + 1);
    let is_beyond = routine.standing == crate::horizon::Standing::Beyond;
    let class_body = routine.class.filter(|_| matches!(routine.source, Source::Value(_)));
    let mut body = Body {
        world,
        id,
        span,
        result: Ty::None,
        locals: Vec::new(),
        code: Vec::new(),
        flow: Flow::start(),
        exits: Vec::new(),
        label_count: 0,
        loops: Vec::new(),
        variables: Variables::default(),
        faults: Vec::new(),
        blind_checks: 0,
        root_cause: None,
        narrowed: FxHashMap::default(),
        narrowing: Default::default(),
        split_depth: 0,
        class_tests: Vec::new(),
        class_body,
        generator_end: None,
        detour: None,
        handling: Vec::new(),
        try_depth: 0,
        letting_out: Vec::new(),
        hashing: Vec::new(),
        latest_use: None,
        wrapped: Vec::new(),
        unshared: Vec::new(),
        requires: Vec::new(),
        ensures: None,
    };
    let lowered = match &signature {
        _ if passes > MAX_PASSES && !body.is_outlined() => Err(Fault::outside(span, "the types here do not settle")),
        Ok(signature) if body.world.routine(id).is_lost => {
            body.leave_out(signature, "a bug in Silu keeps it from reading this function".into())
        }
        Ok(signature) if is_beyond => body.leave_out(signature, body.world.why_left_out(id)),
        Ok(signature) => body.routine(signature),
        Err(fault) => Err(fault.clone()),
    };
    if let Err(fault) = lowered {
        body.record_fault(fault);
        if let Source::Def(def) = body.world.routine(id).source
            && !is_beyond
        {
            body.give_up_on(def.body());
        }
        if body.world.routine(id).is_given_up {
            let unknown = body.unmodelled();
            body.world.slots.widen(&body.result, &unknown);
            body.world.value_of(id).into_iter().for_each(|value| body.give_up_on_value(value));
        }
    }
    body.into_output(signature.as_deref().ok(), passes)
}

impl<'a> Body<'_, 'a> {
    fn routine(&mut self, signature: &Signature<'a>) -> Lowering<()> {
        self.result = signature.result.clone();
        let arguments = self.declare_parameters(signature)?;
        let result = match self.world.routine(self.id).source {
            Source::Def(def) => return self.def(def, signature, &arguments),
            Source::Operation(index) => return self.operation(index, &arguments),
            Source::Skipped(_) => Value::none(),
            Source::Module(file) => {
                let code = self.world.project.body(file);
                self.note_class_tests(code);
                // An amended program is about one function alone.
                self.stmts(if self.world.amendment.is_some() && self.id == self.world.main { &[] } else { code });
                Value::none()
            }
            Source::Value(index) => self.expr_for_place(self.world.globals.values[index], &signature.result)?,
            Source::Derived(class, method) => self.derived(class, method, signature, &arguments)?,
            Source::Constructor(class) => self.constructor(class, &arguments)?,
            Source::ConstructorOfAny(class) => {
                self.world.initializer_of(class)?.map_or(Ok(()), |init| self.adopt_preconditions(init, &arguments))?;
                let written =
                    ["__init__", "__post_init__"].iter().filter_map(|it| self.world.project.own_member(class, it));
                let excuses = written.flat_map(|it| {
                    if let silu_semantic::Member::Method(def) = it { self.world.excuses(def) } else { Vec::new() }
                });
                let run = &mut |body: &mut Self| body.constructor_of_any(class, &arguments).map(drop);
                self.passing_on(crate::marks::Passing::Excused, &Vec::from_iter(excuses), run)
                    .map(|()| Value::none())?
            }
            Source::Use(function) => self.use_as_caller(function, &arguments)?,
            Source::Helper(index) => self.helper_body(index, &arguments)?,
            Source::Decorated(def) => self.decorated(def)?,
            Source::Resume(frame) => return self.resume_body(self.world.suspended_in(frame), &arguments[0]),
        };
        if self.flow.is_reachable() { self.return_value(result) } else { Ok(()) }
    }

    fn leave_out(&mut self, signature: &Signature<'a>, reason: String) -> Lowering<()> {
        self.result = signature.result.clone();
        self.declare_parameters(signature).and(Err(Fault::outside(self.span, reason)))
    }

    fn into_output(mut self, signature: Option<&Signature>, passes: usize) -> Output<'a> {
        let (parameter_count, dialect, fault_count) = (self.finish_variables(), self.dialect(), self.faults.len());
        let mut resolve = |ty: &Ty, span, what: &str| {
            self.world.resolve(ty, span, what).unwrap_or_else(|fault| {
                self.faults.push(fault);
                Type::None
            })
        };
        let locals = self.locals.iter().map(|(name, ty, span)| {
            let what = name.as_ref().map_or("this value".into(), |name| format!("'{name}'"));
            Local { name: name.clone(), ty: resolve(ty, *span, &what) }
        });
        let locals = locals.collect();
        // A function that never returns has nothing to infer its result from.
        let result = self.world.slots.resolve(&self.result).unwrap_or(Type::None);
        let decisive = self.faults.iter().position(|fault| fault.kind != FaultKind::Undecided);
        let routine = self.world.routine(self.id);
        let unannotated = match routine.source {
            Source::Def(def) => parameters_of(def.syntax).filter(|it| it.0.annotation().is_none()).collect(),
            _ => Vec::new(),
        };
        let parameters = || signature.iter().flat_map(|it| &it.parameters);
        let is_int = |name: &&str| parameters().any(|it| it.name == *name && it.ty == Ty::Int);
        let mut function = silu_ir::Function {
            assumed_ints: unannotated.iter().map(|it| it.0.name().as_str()).filter(is_int).map(String::from).collect(),
            dialect,
            parameter_count,
            signature: parameters()
                .map(|it| silu_ir::Parameter { passing: it.passing, default: written_default(it) })
                .collect(),
            locals,
            result,
            requires: self.requires,
            body: self.code,
            ensures: self.ensures,
            ..placeholder(routine)
        };
        match (routine.source, self.faults.get(fault_count)) {
            (Source::Skipped(def), _) => function.skip = Some(self.world.why_skipped(def)),
            // What it calls is still wanted, and a program with a fault is not run.
            _ if self.world.is_closed() => {}
            // The code is ill-typed without the types that are missing.
            (_, Some(fault)) => {
                (function.requires, function.ensures, function.body) =
                    (Vec::new(), None, not_modelled(&mut function, fault.clone()))
            }
            _ => {}
        }
        self.faults.drain(..decisive.unwrap_or(0));
        Output { function, faults: self.faults, latest_use: self.latest_use, wrapped: self.wrapped, passes }
    }

    fn span_of(&self, range: TextRange) -> Span {
        span_in(self.span.file, range)
    }

    /// Lowers something with checks and faults pointing at `range`.
    fn at<T>(&mut self, range: TextRange, lower: impl FnOnce(&mut Self) -> T) -> T {
        let span = self.span_of(range);
        let outer = std::mem::replace(&mut self.span, span);
        let lowered = lower(self);
        self.span = outer;
        lowered
    }

    /// Lowers an expression that stands in another file.
    fn in_file<T>(&mut self, file: FileId, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.span, Span { file, start: 0, end: 0 });
        let lowered = lower(self);
        self.span = outer;
        lowered
    }

    fn in_library(&self) -> bool {
        matches!(self.world.routine(self.id).origin, Origin::Library { .. })
    }

    fn unsupported<T>(&self, what: impl std::fmt::Display) -> Lowering<T> {
        Err(Fault::unsupported(self.span, what))
    }

    fn inapplicable<T>(&self, message: impl Into<String>) -> Lowering<T> {
        Err(Fault::inapplicable(self.span, message))
    }

    fn type_error<T>(&self, message: impl Into<String>) -> Lowering<T> {
        Err(Fault::type_error(self.span, message))
    }

    /// The type with no slot at its top.
    fn known(&mut self, ty: &Ty, what: &str) -> Lowering<Ty> {
        match self.world.slots.read(ty) {
            None => Err(Fault::undecided(self.span, what)),
            Some(Ty::Dynamic) if !self.world.is_dynamic() => Err(crate::world::dynamic(self.span, what)),
            Some(known) => Ok(known),
        }
    }
}

/// A function with no code, for a routine that has not been lowered.
pub fn placeholder(routine: &Routine) -> silu_ir::Function {
    silu_ir::Function {
        name: routine.name.clone(),
        origin: routine.origin,
        dialect: silu_ir::proof::Dialect::Ordinary,
        span: routine.span,
        parameter_count: 0,
        signature: Vec::new(),
        assumed_ints: Vec::new(),
        locals: Vec::new(),
        result: Type::None,
        requires: Vec::new(),
        body: Vec::new(),
        ensures: None,
        skip: None,
    }
}

fn written_default(parameter: &crate::signature::Parameter) -> Option<silu_ir::DefaultValue> {
    use silu_ir::Constant;
    let constant = match parameter.default? {
        DefaultValue::Stored(global) => return Some(silu_ir::DefaultValue::Global(global)),
        DefaultValue::Literal(_, Expr::NoneLiteral(_)) => Constant::None,
        DefaultValue::Literal(_, Expr::BooleanLiteral(flag)) => Constant::Bool(flag.value),
        DefaultValue::Literal(_, Expr::NumberLiteral(number)) if let Some(value) = number.value.as_float() => {
            Constant::Float(*value)
        }
        DefaultValue::Literal(_, Expr::NumberLiteral(number)) => Constant::Int(number.value.as_int()?.as_i64()?),
        DefaultValue::Literal(_, Expr::StringLiteral(text)) => Constant::text(text.value.to_str()),
        _ => return None,
    };
    parameter.ty.members().contains(&Ty::of(&constant)).then_some(silu_ir::DefaultValue::Constant(constant))
}
