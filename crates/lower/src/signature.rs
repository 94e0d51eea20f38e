//! The parameters and result of each function, which is all that a call needs to know.

use std::rc::Rc;

use ruff_python_ast::{Expr, Stmt, StmtFunctionDef};
use ruff_text_size::{Ranged, TextRange};
use silu_ir::{FileId, FunctionId, GlobalId, Passing};
use silu_semantic::{Binding, ClassId, ClassKind, Context, Def, Hint, Known, MethodKind, library};
use silu_syntax::names::{bound_in, mentioned_in};
use silu_syntax::shapes::{first_parameter, is_literal, is_placeholder, parameters_of};
use silu_syntax::span_in;

use crate::fault::{Fault, Lowering};
use crate::hints::{Site, is_vague};
use crate::slots::LOOSE;
use crate::ty::Ty;
use crate::world::{Derived, Routine, Source, World};
use crate::wrappers::Wrapper;

/// A function that takes `Any` is lowered again for the types of its arguments only if it has at most this many statements.
pub const MAX_VARIANT_STATEMENTS: usize = 45;
/// And no function for a type with more parts than this, which recursion could otherwise build without end.
pub const MAX_VARIANT_PARTS: usize = 12;
/// A function that wraps its argument and calls itself makes a new type of closure each time.
pub const MAX_VARIANTS: usize = 200;

#[derive(Clone)]
pub struct Signature<'a> {
    pub parameters: Vec<Parameter<'a>>,
    /// For a generator, the type of its items.
    pub result: Ty,
    /// Falling off the end is a mistake, unless the result may be `None`.
    pub result_is_declared: bool,
    pub is_generator: bool,
}

#[derive(Clone)]
pub struct Parameter<'a> {
    pub name: &'a str,
    pub ty: Ty,
    pub default: Option<DefaultValue<'a>>,
    pub passing: Passing,
    pub hint: Hint,
}

#[derive(Clone, Copy)]
pub enum DefaultValue<'a> {
    Literal(FileId, &'a Expr),
    /// Evaluated once, where the function is defined.
    Stored(GlobalId),
    /// A nested function's: it is kept in a variable of this enclosing function, under a name that no source can spell.
    Enclosing(FunctionId, &'a str, &'a Expr),
    /// A dataclass field's `default_factory`.
    Factory(FileId, &'a Expr),
}

impl<'a> Signature<'a> {
    pub fn of(parameters: Vec<Parameter<'a>>, result: Ty) -> Rc<Self> {
        Rc::new(Self { parameters, result, result_is_declared: true, is_generator: false })
    }
}

impl<'a> Parameter<'a> {
    pub fn plain(name: &'a str, ty: Ty) -> Self {
        Self { name, ty, default: None, passing: Passing::Either, hint: Hint::Never }
    }
}

impl<'a> World<'a> {
    pub fn define_signature(&mut self, id: FunctionId) {
        let object = |name, class| Parameter::plain(name, Ty::object(class));
        let signature = match self.routine(id).source {
            Source::Def(def) => self.signature(id, def).map(Rc::new),
            Source::Module(_) | Source::Skipped(_) => return,
            Source::Derived(class, Derived::Init) => self
                .data_parameters(class)
                .map(|all| Signature::of([vec![object("self", class)], all].concat(), Ty::None)),
            Source::Derived(class, Derived::Repr) => Ok(Signature::of(vec![object("self", class)], Ty::Str)),
            Source::Derived(class, Derived::Equal) => {
                Ok(Signature::of(vec![object("self", class), object("other", class)], Ty::Bool))
            }
            Source::Constructor(class) => {
                self.constructor_parameters(class).map(|all| Signature::of(all, Ty::object(class)))
            }
            Source::ConstructorOfAny(class) => self.constructor_parameters(class).map(|all| {
                let first = Parameter { passing: Passing::Position, ..Parameter::plain("cls", Ty::Class(class)) };
                Signature::of([vec![first], all].concat(), Ty::None)
            }),
            Source::Use(function) => self.routine(function).signature.clone().map(|it| {
                let mut parameters = it.parameters.clone();
                // A wrapper can tell how its arguments are passed, so a witness has to pass them as the target does.
                if matches!(self.routine(function).source, Source::Def(def) if self.is_wrapped(def)) {
                    for parameter in &mut parameters {
                        parameter.default = None;
                        parameter.passing =
                            if parameter.passing == Passing::Either { Passing::Position } else { parameter.passing };
                    }
                }
                Signature::of(parameters, Ty::None)
            }),
            Source::Resume(frame) => self.routine(self.suspended_in(frame)).signature.clone().map(|it| {
                let frame = Parameter::plain("generator", self.restore(&silu_ir::Type::Record(frame)));
                Signature::of(vec![frame], Ty::Tuple([Ty::Bool, it.result.clone()].into()))
            }),
            Source::Value(_) | Source::Decorated(_) | Source::Operation(_) | Source::Helper(_) => {
                unreachable!("these are made with their signatures")
            }
        };
        self.routine_mut(id).signature = signature;
    }

    pub fn signature(&mut self, id: FunctionId, def: Def<'a>) -> Lowering<Signature<'a>> {
        self.refuse_unusual(id, def)?;
        let (Def { file, syntax, class }, kind) = (def, self.project.traits(def).kind);
        let mut parameters = Vec::new();
        for (written, passing) in parameters_of(syntax) {
            let is_receiver = parameters.is_empty() && passing != Passing::Keyword && kind != MethodKind::Static;
            let parameter = match class.filter(|_| is_receiver) {
                Some(class) => {
                    Parameter { passing, ..Parameter::plain(written.name(), self.receiver_type(class, kind, def)?) }
                }
                None => self.parameter(id, def, &written.parameter, written.default(), passing)?,
            };
            parameters.push(parameter);
        }
        if let Some(rest) = &syntax.parameters.vararg {
            let parameter = self.parameter(id, def, rest, None, Passing::Rest)?;
            let ty = if self.is_dynamic() { Ty::Dynamic } else { Wrapper::Tuple.of(Ty::list(parameter.ty.clone())) };
            parameters
                .insert(parameters.partition_point(|it| it.passing != Passing::Keyword), Parameter { ty, ..parameter });
        }
        if let Some(keywords) = &syntax.parameters.kwarg {
            let parameter = self.parameter(id, def, keywords, None, Passing::Keywords)?;
            let values = if parameter.ty == LOOSE { Ty::Dynamic } else { parameter.ty.clone() };
            parameters.push(Parameter { ty: Ty::Dict(Rc::new(Ty::Str), Rc::new(values)), ..parameter });
        }
        if kind != MethodKind::Static && first_parameter(syntax).is_none() && !self.is_python(file) {
            return Err(Fault::type_error(def.span(), "a method needs a `self` parameter"));
        }
        self.with_result(id, def, parameters)
    }

    fn receiver_type(&mut self, class: ClassId, kind: MethodKind, def: Def<'a>) -> Lowering<Ty> {
        let site = Site { span: def.span(), what: "`self`", type_arguments: &[], takes_functions: false };
        let instance = Hint::Class(class, Vec::new());
        match (self.project[class].kind, kind) {
            (ClassKind::Enum(_), MethodKind::Class) if self.enum_values(class).is_some() => Ok(Ty::Class(class)),
            (ClassKind::Enum(_), _) => self.ty_of(&instance, site),
            (_, MethodKind::Class) => Ok(Ty::Class(class)),
            _ => Ok(Ty::object(class)),
        }
    }

    pub fn parameter(
        &mut self,
        id: FunctionId,
        def: Def<'a>,
        written: &'a ruff_python_ast::Parameter,
        default: Option<&'a Expr>,
        passing: Passing,
    ) -> Lowering<Parameter<'a>> {
        let Routine { ref type_arguments, ref nesting, class, .. } = *self.routine(id);
        let (file, name, parent, type_arguments) =
            (def.file, written.name.as_str(), nesting.parent, type_arguments.clone());
        let (span, what) = (span_in(file, written.name.range), format!("parameter '{name}'"));
        let hint = written
            .annotation()
            .map(|it| self.with_receiver(&self.project.hint(it, Context { class, ..Context::of_def(def) }), class));
        let ty = match (written.annotation(), &hint) {
            (Some(_), Some(hint)) if default.is_some_and(|it| self.may_be_other_class(hint, def, it)) => {
                return Err(Fault::unsupported(span, format!("a default of '{name}' that may be of another class")));
            }
            (Some(annotation), Some(hint)) => {
                let widened = default
                    .filter(|_| self.ignores_annotations(file))
                    .map_or(hint.clone(), |it| self.admitting(hint, file, it));
                // An int may be passed for a float, and fails a test that is meant to tell the float from the others.
                let is_mixed = widened.members().contains(&Hint::named("float"))
                    && widened.members().iter().filter(|it| **it != Hint::None).count() > 1;
                let widened = if is_mixed && self.is_open() && self.is_python(file) {
                    Hint::union([widened, Hint::named("int")])
                } else {
                    widened
                };
                let takes_functions = default.is_some_and(|it| !is_literal(it));
                let ty = self.ty_of(
                    &widened,
                    Site { type_arguments: &type_arguments, takes_functions, ..Site::of(file, annotation, &what) },
                )?;
                if matches!(passing, Passing::Rest | Passing::Keywords) {
                    ty
                } else {
                    self.declared(ty, true, file, None)
                }
            }
            // Every call of a nested function is in sight, so its arguments can give the types.
            _ if parent.is_some() && (self.ignores_annotations(file) || def.syntax.name.starts_with('<')) => {
                self.slots.fresh()
            }
            _ if self.options.unannotated_is_int => Ty::Int,
            _ if self.is_dynamic() => Ty::Dynamic,
            _ if self.is_closed() => self.slots.fresh(),
            _ if self.is_open() && default.is_some_and(Expr::is_none_literal_expr) => {
                Ty::any_of(vec![Ty::Any, Ty::None])
            }
            _ if self.is_open() => Ty::Any,
            _ => return Err(Fault::outside(span, format!("parameter '{name}' has no annotation"))),
        };
        let default = match (default, parent) {
            (Some(value), Some(owner)) if !is_literal(value) => {
                let variable =
                    &self.project.files[file.0 as usize].text[TextRange::new(def.syntax.name.start(), value.end())];
                Some(DefaultValue::Enclosing(owner, variable, value))
            }
            (value, _) => value
                .map(|it| self.default_value(it, &ty, (file, def.class), format!("{}.{name}", self.routine(id).name))),
        };
        Ok(Parameter { name, ty, default, passing, hint: hint.unwrap_or(Hint::Any) })
    }

    /// The hint, widened by a default that lies outside it, as in `x: int = None`.
    pub fn admitting(&self, hint: &Hint, file: FileId, default: &'a Expr) -> Hint {
        let constant = match self.project.lookup_path(file, default) {
            Some(Binding::Variable(variable)) => {
                self.project.bindings(&variable, false).only_value.map(|it| (variable.file, it.0))
            }
            _ => None,
        };
        let (file, default) = constant.unwrap_or((file, default));
        let is_scalar = |it: &Hint| {
            matches!(it, Hint::None)
                || ["int", "float", "bool", "str", "bytes"].iter().any(|name| *it == Hint::named(name))
        };
        let lacks = |names: &[&str]| {
            hint.members().iter().all(|it| is_scalar(it) && !names.iter().any(|name| *it == Hint::named(name)))
        };
        let added = match default {
            Expr::NoneLiteral(_) => Hint::None,
            _ if *hint == Hint::Any => Hint::Never,
            Expr::EllipsisLiteral(_) => Hint::unknown_object(),
            Expr::Call(call) if self.project.known(file, &call.func) == Some(Known::Object) => Hint::unknown_object(),
            Expr::StringLiteral(_) if lacks(&["str"]) => Hint::named("str"),
            Expr::NumberLiteral(number) if number.value.is_float() && lacks(&["float"]) => Hint::named("float"),
            Expr::NumberLiteral(_) if lacks(&["int", "float"]) => Hint::named("int"),
            _ => Hint::Never,
        };
        Hint::union([hint.clone(), added])
    }

    /// For a parameter that is declared as `type[C]`, whose default may be no subclass of that.
    fn may_be_other_class(&self, hint: &Hint, def: Def<'a>, default: &'a Expr) -> bool {
        let (Hint::Type(declared), Expr::Name(_) | Expr::Attribute(_)) = (hint, default) else { return false };
        let (Hint::Class(base, _), project) = (&**declared, self.project) else { return false };
        let named = def.class.zip(default.as_name_expr());
        let in_class =
            named.and_then(|(class, name)| project.lookup_in_class(class, &name.id, name.range.start().into()));
        project[*base].kind != ClassKind::Protocol
            && !matches!(in_class.or_else(|| project.lookup_path(def.file, default)), Some(Binding::Class(class)) if project.is_subclass(class, *base))
    }

    pub fn with_result(
        &mut self,
        id: FunctionId,
        def: Def<'a>,
        parameters: Vec<Parameter<'a>>,
    ) -> Lowering<Signature<'a>> {
        let Routine { ref type_arguments, ref nesting, class, .. } = *self.routine(id);
        let (file, type_arguments) = (def.file, type_arguments.clone());
        let is_generator = bound_in(def.body()).yields
            || (nesting.parent.is_none()
                && !self.is_closed()
                && !self.routine(id).is_eager
                && self.delegate(def).is_some());
        let Some(annotation) = def.syntax.returns.as_deref().filter(|_| !is_generator) else {
            return Ok(Signature { parameters, result: self.slots.fresh(), result_is_declared: false, is_generator });
        };
        let hint = self.project.hint(annotation, Context { class, ..Context::of_def(def) });
        let site = Site { type_arguments: &type_arguments, ..Site::of(file, annotation, "the result") };
        let annotated = self.ty_of(&self.with_receiver(&hint, class), site)?;
        let is_called = |classes: [Known; 2]| {
            mentioned_in(def.body())
                .calls
                .iter()
                .any(|it| self.project.known(file, &it.func).is_some_and(|it| classes.contains(&it)))
        };
        let is_inferred = match &annotated {
            _ if library::contains(file) => false,
            _ if !self.project.uses(Known::NotImplemented.name()).is_empty()
                && mentioned_in(def.body()).names.contains(Known::NotImplemented.name()) =>
            {
                true
            }
            _ if is_placeholder(def.body()) && self.is_python(file) => true,
            _ if self.is_closed() => false,
            _ if !self.is_open() => false,
            Ty::Dict(..) if self.is_python(file) && is_called([Known::DefaultDict, Known::Counter]) => true,
            _ => is_vague(&hint) || matches!(&annotated, Ty::Outside(_, hint) if matches!(**hint, Hint::Class(..))),
        };
        let is_optional = |it: &Hint| matches!(it, Hint::Any | Hint::None | Hint::Never | Hint::Variable(..));
        let result_is_declared = !hint.members().iter().any(is_optional);
        // Under CPython a `return` may have to make room in the result, so that needs a slot.
        let result = match self.declared(annotated.clone(), false, file, None) {
            _ if is_inferred => self.slots.fresh(),
            fixed if self.ignores_annotations(file) && !matches!(fixed, Ty::Slot(_)) => {
                let slot = self.slots.fresh();
                self.slots.declare(&slot, &fixed, Vec::new());
                slot
            }
            declared => declared,
        };
        if is_inferred && is_placeholder(def.body()) && !self.is_open() {
            // Its callers are typed by the annotation, and fail only if they run.
            self.slots.read(&annotated).iter().for_each(|annotated| self.slots.widen(&result, annotated));
        }
        Ok(Signature { parameters, result, result_is_declared, is_generator })
    }

    /// The iterable of a function that only does `return iter(iterable)`, or returns a generator expression. Such a
    /// function is taken for a generator.
    pub fn delegate(&self, def: Def<'a>) -> Option<&'a Expr> {
        let (Stmt::Return(returned), before) = def.body().split_last()? else { return None };
        match returned
            .value
            .as_deref()
            .filter(|_| is_placeholder(before) && !def.syntax.is_async && !def.syntax.parameters.includes("iter"))?
        {
            Expr::Call(call)
                if call.arguments.len() == 1 && self.project.known(def.file, &call.func) == Some(Known::Iter) =>
            {
                call.arguments.args.first()
            }
            value => value.is_generator_expr().then_some(value),
        }
    }

    fn refuse_unusual(&self, id: FunctionId, def: Def<'a>) -> Lowering<()> {
        if library::contains(def.file) {
            return Ok(());
        }
        let refuse = |range, what: &str| Err(Fault::unsupported(span_in(def.file, range), what));
        let (traits, bound, is_nested) =
            (self.project.traits(def), bound_in(def.body()), self.routine(id).nesting.parent.is_some());
        match () {
            // The prover still looks at the body of such a function.
            () if self.is_open() => Ok(()),
            () if let Some(fault) = self.decorator_fault(def) => Err(fault),
            () if def.syntax.is_async => refuse(def.syntax.name.range, "`async`"),
            () if !self.is_static() => Ok(()),
            () if traits.is_manager => refuse(def.syntax.decorator_list[0].range, "`contextmanager`"),
            () if traits.is_cached => {
                refuse(def.syntax.decorator_list[0].range, "the decorator `functools.cache`, and `lru_cache`,")
            }
            () if !bound.nonlocals.is_empty() => refuse(def.syntax.name.range, "`nonlocal`"),
            () if bound.yields && is_nested => refuse(def.syntax.name.range, "`yield` in a nested function"),
            () => Ok(()),
        }
    }

    /// What keeps a call of the function's name from being a call of its body.
    pub fn decorator_fault(&self, def: Def<'a>) -> Option<Fault> {
        let span =
            span_in(def.file, self.project.traits(def).unknown_decorator.filter(|_| !self.is_wrapped(def))?.0.range);
        Some(Fault::unsupported(span, format!("the decorator `{}`", self.text(span).split('(').next().unwrap_or(""))))
    }

    /// Whether a call of the function's name is a call of what the project's own decorators made of it.
    pub fn is_wrapped(&self, def: Def<'a>) -> bool {
        let parameters = &def.syntax.parameters;
        !self.is_static()
            && !self.wrappers(def).is_empty()
            && (!self.is_open() || parameters.vararg.is_none() && parameters.kwarg.is_none())
            && !matches!(def.syntax.name.as_str(), "__init__" | "__post_init__")
    }

    pub fn wrappers(&self, def: Def<'a>) -> &'a [ruff_python_ast::Decorator] {
        if self.is_open() { self.project.traits(def).wrappers } else { self.project.traits(def).applied }
    }

    pub fn default_value(
        &mut self,
        value: &'a Expr,
        ty: &Ty,
        scope: (FileId, Option<ClassId>),
        name: String,
    ) -> DefaultValue<'a> {
        if is_literal(value) {
            DefaultValue::Literal(scope.0, value)
        } else {
            // Each variant of the function has slots of its own, which the default widens like any argument.
            let held = if self.is_closed() && self.slots.is_open(ty) { self.slots.fresh() } else { ty.clone() };
            let global = self.hidden_global(name, held, scope, value);
            self.stored_default(global, ty)
        }
    }

    pub fn stored_default(&mut self, global: GlobalId, parameter: &Ty) -> DefaultValue<'a> {
        self.globals.entries[global.index()].is_default = true;
        // The default is among what the parameter may hold, whether or not any call leaves it out.
        if self.slots.any_part(parameter, |ty| matches!(ty, Ty::Outside(_, hint) if crate::hints::is_callable(hint))) {
            _ = self.global_type(global);
        }
        DefaultValue::Stored(global)
    }
}

/// Whether the function has a parameter, beyond `self` or `cls`, that the prover has no type for.
pub fn lacks_annotations(
    def: &StmtFunctionDef,
    kind: MethodKind,
    is_python: bool,
) -> Option<&ruff_python_ast::Identifier> {
    let own = || def.parameters.iter().skip(usize::from(kind != MethodKind::Static && first_parameter(def).is_some()));
    let has_none = def.returns.is_none() && def.parameters.iter().all(|it| it.annotation().is_none());
    own().find(|it| it.annotation().is_none()).filter(|_| has_none || !is_python).map(|it| it.name())
}
