//! The parameters and result of each function, which is all that a call needs to know.

use std::rc::Rc;

use ruff_python_ast::{Expr, ParameterWithDefault, StmtFunctionDef, UnaryOp};
use ruff_text_size::{Ranged, TextRange};
use silu_ir::{FileId, FunctionId, GlobalId, Origin};

use crate::annotation::Context;
use crate::fault::{Fault, Lowering};
use crate::read::span_in;
use crate::ty::Ty;
use crate::world::{GlobalEntry, Routine, Source, World};

pub struct Signature<'a> {
    pub parameters: Vec<Parameter<'a>>,
    pub result: Ty,
    pub result_is_declared: bool,
}

#[derive(Clone)]
pub struct Parameter<'a> {
    pub name: &'a str,
    pub ty: Ty,
    pub default: Option<DefaultValue<'a>>,
    pub passing: Passing,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Passing {
    Position,
    Either,
    Keyword,
}

#[derive(Clone, Copy)]
pub enum DefaultValue<'a> {
    Literal(FileId, &'a Expr),
    /// Evaluated once, where the function is defined.
    Stored(GlobalId),
    /// A nested function's: it is kept in a variable of this enclosing function, under a name that no source can spell.
    Enclosing(FunctionId, &'a str, &'a Expr),
    /// A dataclass field's `default_factory`.
    Factory(&'a Expr),
}

impl<'a> Signature<'a> {
    pub fn of(parameters: Vec<Parameter<'a>>, result: Ty) -> Rc<Self> {
        Rc::new(Self { parameters, result, result_is_declared: true })
    }
}

impl<'a> Parameter<'a> {
    pub fn plain(name: &'a str, ty: Ty) -> Self {
        Self { name, ty, default: None, passing: Passing::Either }
    }
}

/// Immutable, and the same wherever it is evaluated.
pub fn is_literal(expr: &Expr) -> bool {
    match expr {
        Expr::UnaryOp(negated) => negated.op == UnaryOp::USub && negated.operand.is_number_literal_expr(),
        Expr::Tuple(items) => items.iter().all(is_literal),
        _ => expr.is_literal_expr(),
    }
}

pub fn parameters_of(def: &StmtFunctionDef) -> impl Iterator<Item = (&ParameterWithDefault, Passing)> {
    let all = &def.parameters;
    let groups =
        [(&all.posonlyargs, Passing::Position), (&all.args, Passing::Either), (&all.kwonlyargs, Passing::Keyword)];
    groups.into_iter().flat_map(|(group, passing)| group.iter().map(move |parameter| (parameter, passing)))
}

impl<'a> World<'a> {
    pub fn define_signature(&mut self, id: FunctionId) {
        let Source::Def(def) = self.routine(id).source else { unreachable!("only a `def` spells out a signature") };
        self.routine_mut(id).signature = self.signature(id, def).map(Rc::new);
    }

    fn signature(&mut self, id: FunctionId, def: &'a StmtFunctionDef) -> Lowering<Signature<'a>> {
        self.refuse_unusual(id, def)?;
        let routine = self.routine(id);
        let (file, origin, type_arguments) = (routine.span.file, routine.origin, routine.type_arguments.clone());
        let annotated = |world: &mut Self, annotation: &Expr, what: &str| {
            let mut context = Context::new(file, annotation, what);
            context.type_arguments = &type_arguments;
            world.annotation(annotation, &context)
        };
        let mut parameters = Vec::new();
        for (parameter, passing) in parameters_of(def) {
            let (name, span) = (parameter.name().as_str(), span_in(file, parameter.name().range));
            // Every call of a nested function is in sight, so its arguments can give the types.
            let is_inferred =
                origin == Origin::Nested && parameter.annotation().is_none() && self.ignores_annotations(file);
            let ty = match (origin, parameter.annotation()) {
                _ if is_inferred => self.slots.fresh(),
                (Origin::Method(record), _) if parameters.is_empty() => self.usable_class(record, span)?,
                (_, Some(annotation)) => annotated(self, annotation, &format!("parameter '{name}'"))?,
                (_, None) if self.options.unannotated_is_int => Ty::Int,
                (_, None) if self.is_dynamic => Ty::Dynamic,
                (_, None) => return Err(Fault::outside(span, format!("parameter '{name}' has no annotation"))),
            };
            let ty = if is_inferred { ty } else { self.declared(ty, true, file, None) };
            let default = match parameter.default() {
                Some(value) if origin == Origin::Nested && !is_literal(value) => {
                    let owner = self.routine(id).nesting.parent.filter(|_| self.is_dynamic);
                    let Some((owner, module)) = owner.zip(self.modules.get(file)) else {
                        return Err(Fault::unsupported(span, "a computed default in a nested function"));
                    };
                    let variable = &module.parsed.source.text[TextRange::new(def.name.start(), value.end())];
                    Some(DefaultValue::Enclosing(owner, variable, value))
                }
                value => {
                    value.map(|value| self.default_value(value, &ty, span, format!("{}.{name}", self.routine(id).name)))
                }
            };
            parameters.push(Parameter { name, ty, default, passing });
        }
        if matches!(origin, Origin::Method(_)) && parameters.is_empty() {
            return Err(Fault::type_error(self.routine(id).span, "a method needs a `self` parameter"));
        }
        self.with_result(id, def, parameters)
    }

    fn with_result(
        &mut self,
        id: FunctionId,
        def: &StmtFunctionDef,
        parameters: Vec<Parameter<'a>>,
    ) -> Lowering<Signature<'a>> {
        let Some(annotation) = def.returns.as_deref() else {
            return Ok(Signature { parameters, result: self.slots.fresh(), result_is_declared: false });
        };
        let (file, type_arguments) = (self.routine(id).span.file, self.routine(id).type_arguments.clone());
        let mut context = Context::new(file, annotation, "the result");
        context.type_arguments = &type_arguments;
        let annotated = self.annotation(annotation, &context);
        let head = annotation.as_subscript_expr().map_or(annotation, |generic| &generic.value);
        let is_one_of = |names: &str| names.split(' ').any(|name| self.is_builtin(file, head, name));
        let mentions = |class| self.text(span_in(file, def.range)).contains(class);
        let (is_inferred, result_is_declared) = match annotated {
            _ if !self.ignores_annotations(file) => (false, true),
            Ok(Ty::Dict(..)) => (mentions("defaultdict") || mentions("Counter"), true),
            Ok(_) => (false, true),
            Err(_) if is_one_of("object typing.Any") => (true, false),
            Err(_) => (is_one_of("dict list set tuple typing.Dict typing.List typing.Set typing.Tuple"), true),
        };
        let result = if is_inferred { self.slots.fresh() } else { self.declared(annotated?, false, file, None) };
        Ok(Signature { parameters, result, result_is_declared })
    }

    /// The function as CPython would run it on arguments of these types: it converts no number to fit an annotation.
    pub fn variant(&mut self, id: FunctionId, signature: &Signature<'a>, arguments: &[&Ty]) -> Lowering<FunctionId> {
        let Routine { ref name, origin, span, source, .. } = *self.routine(id);
        let (Source::Def(def), Origin::TopLevel | Origin::Method(_)) = (source, origin) else { return Ok(id) };
        if !self.ignores_annotations(span.file) || def.name.as_str() == "__init__" || self.is_cached(id) {
            return Ok(id);
        }
        let (name, mut parameters, mut differs) = (name.clone(), signature.parameters.clone(), false);
        for (parameter, argument) in parameters.iter_mut().zip(arguments) {
            let Some(declared) = self.slots.read(&parameter.ty).filter(|ty| ty.members()[0].is_number()) else {
                continue;
            };
            let numbers = || argument.members().iter().filter(|ty| ty.is_number());
            if numbers().any(|number| !declared.members().contains(number)) {
                let absent = declared.members().iter().filter(|ty| **ty == Ty::None);
                (parameter.ty, differs) = (Ty::union(numbers().chain(absent).cloned().collect()), true);
            }
        }
        if !differs {
            return Ok(id);
        }
        let types = parameters.iter().map(|parameter| self.resolve(&parameter.ty, span, "this parameter"));
        let key = (id, types.collect::<Lowering<Vec<_>>>()?);
        if !self.variants.contains_key(&key) {
            // Like a nested function, it is verified only through its callers.
            let variant = self.add_routine(name, Origin::Nested, span, source);
            self.routine_mut(variant).signature = self.with_result(variant, def, parameters).map(Rc::new);
            self.variants.insert(key.clone(), variant);
        }
        Ok(self.variants[&key])
    }

    fn refuse_unusual(&self, id: FunctionId, def: &StmtFunctionDef) -> Lowering<()> {
        let routine = self.routine(id);
        let refuse = |range, what: &str| Err(Fault::unsupported(span_in(routine.span.file, range), what));
        if crate::library::contains(routine.span.file) {
            return Ok(());
        }
        // Only the prover can do without the cache: a program may need it to finish.
        let is_left_out = |it: &&_| self.options.for_prover && self.is_cache(routine.span.file, it);
        for decorator in def.decorator_list.iter().filter(|it| !is_left_out(it)) {
            let callee = decorator.expression.as_call_expr().map(|call| &call.func);
            let is_spec =
                self.options.allows_raw && self.is_builtin(routine.span.file, &decorator.expression, "silu.raw.spec");
            if !is_spec && !callee.is_some_and(|callee| self.is_builtin(routine.span.file, callee, "silu.ensure")) {
                let text = self.text(span_in(routine.span.file, decorator.range));
                return refuse(decorator.range, &format!("the decorator `{}`", text.split('(').next().unwrap_or(text)));
            }
        }
        let bound = crate::names::bound_in(&def.body);
        let unusual = [
            (def.is_async.then_some(def.name.range), "`async`"),
            (bound.first_yield, "`yield`"),
            (bound.first_nonlocal, "`nonlocal`"),
            (def.type_params.as_ref().map(|parameters| parameters.range), "a generic function"),
            (def.parameters.vararg.as_ref().map(|parameter| parameter.range), "`*args`"),
            (def.parameters.kwarg.as_ref().map(|parameter| parameter.range), "`**kwargs`"),
        ];
        unusual.into_iter().try_for_each(|(range, what)| range.map_or(Ok(()), |range| refuse(range, what)))
    }

    pub fn default_value(&mut self, value: &'a Expr, ty: &Ty, owner: silu_ir::Span, name: String) -> DefaultValue<'a> {
        if is_literal(value) {
            return DefaultValue::Literal(owner.file, value);
        }
        let global = GlobalId(self.globals.len() as u32);
        let ty = Ok(ty.clone());
        self.globals.push(GlobalEntry {
            name,
            ty,
            is_annotated: true,
            initializer: None,
            stays_set: true,
            hidden: true,
        });
        self.add_initializer(global, value, span_in(owner.file, value.range()));
        DefaultValue::Stored(global)
    }
}
