//! Calls: finding the callee, and matching arguments to its parameters.

use ruff_python_ast::{self as ast, Expr};
use silu_ir::{CheckKind, FunctionId, Op, Passing, Stmt};

use super::Body;
use super::collections::Container;
use super::emit::{Failure, Value};
use super::variables::Meaning;
use crate::fault::{Fault, FaultKind, Lowering};
use crate::signature::{DefaultValue, Parameter, Signature};
use crate::ty::Ty;
use crate::wrappers::Wrapper;
use silu_semantic::Binding;

/// An argument that may not have been evaluated yet, so that a generator can still be fused with its consumer.
#[derive(Clone)]
pub enum Arg<'a> {
    Expr(&'a Expr),
    Value(Value),
}

#[derive(Clone, Default)]
pub struct Call<'a> {
    pub positional: Vec<Arg<'a>>,
    /// The name is empty for `**mapping`.
    pub keywords: Vec<(&'a str, Arg<'a>)>,
}

impl<'a> From<&'a ast::ExprCall> for Call<'a> {
    fn from(call: &'a ast::ExprCall) -> Self {
        let keywords = call.arguments.keywords.iter().map(|it| (it.arg.as_deref().unwrap_or(""), Arg::Expr(&it.value)));
        Self { positional: call.arguments.args.iter().map(Arg::Expr).collect(), keywords: keywords.collect() }
    }
}

impl<'a> Call<'a> {
    pub fn of(values: &[Value]) -> Self {
        Self { positional: values.iter().cloned().map(Arg::Value).collect(), keywords: Vec::new() }
    }

    /// The same call with `first` as its first argument.
    pub fn on(&self, first: &Value) -> Self {
        let mut call = self.clone();
        call.positional.insert(0, Arg::Value(first.clone()));
        call
    }

    /// Whether it has `*` or `**`.
    pub fn is_spread(&self) -> bool {
        self.keywords.iter().any(|it| it.0.is_empty())
            || self.positional.iter().any(|it| matches!(it, Arg::Expr(Expr::Starred(_))))
    }
}

/// A parameter as far as matching goes: its name, how it is passed, and whether it has a default.
pub type Slot<'n> = (&'n str, Passing, bool);

impl<'a> Body<'_, 'a> {
    pub(super) fn argument(&mut self, argument: &Arg<'a>) -> Lowering<Value> {
        self.argument_for(argument, &Ty::None)
    }

    pub(super) fn argument_for(&mut self, argument: &Arg<'a>, hint: &Ty) -> Lowering<Value> {
        match argument {
            Arg::Expr(expr) => self.expr_for(expr, hint),
            Arg::Value(value) => Ok(value.clone()),
        }
    }

    pub(super) fn call_expr(&mut self, call: &'a ast::ExprCall, hint: &Ty) -> Lowering<Value> {
        let written = Call::from(call);
        let whole = if self.world.has_unions() { self.spelled_out(&written)? } else { written };
        self.call(&call.func, &whole, hint)
    }

    pub(super) fn call(&mut self, callee: &'a Expr, call: &Call<'a>, hint: &Ty) -> Lowering<Value> {
        if let Expr::Name(name) = callee
            && let Some((owner, nested)) = self.nested_function(&name.id)
        {
            // Reading its name makes sure that the `def` has run.
            self.read_enclosing(owner, &name.id)?;
            return self.call_function(nested, call);
        }
        // `Stack[int]()` calls `Stack`.
        if let Expr::Subscript(generic) = callee
            && let Some(Binding::Class(class)) = self.top_level(&generic.value)
            && !matches!(self.world.project[class].kind, silu_semantic::ClassKind::Enum(_))
        {
            let hint = self.local_annotation(callee, "this class").unwrap_or(Ty::None);
            return self.construct(class, call, &hint);
        }
        let binding = self.top_level(callee);
        if matches!(
            binding,
            Some(Binding::Function(_) | Binding::Functions(_) | Binding::Class(_) | Binding::Outside(_))
        ) {
            self.require_defined(callee)?;
        }
        match (binding, callee) {
            (Some(Binding::Function(def)), _) => self.call_def(def, call),
            (Some(Binding::Class(class)), _) => self.construct(class, call, hint),
            (Some(Binding::Outside(name)), _) => self.call_builtin(&name, call, hint),
            (Some(Binding::NewType(..)), _) => {
                self.arguments(call, "a new type", [""], []).and_then(|([value], [])| self.argument_for(&value, hint))
            }
            (Some(Binding::Refused(reason)), _) => Err(Fault::outside(self.span, reason)),
            (None, Expr::Attribute(method)) if self.is_super(&method.value) => {
                self.on_super(&self.attribute_name(&method.attr), Some(call))
            }
            (None, Expr::Attribute(method))
                if method.attr.as_str() == "format"
                    && let Some(originals) = self.untranslated(&method.value) =>
            {
                self.format_translation(&method.value, &originals, call)
            }
            (None, Expr::Attribute(method)) => {
                let receiver = self.owner(&method.value)?;
                self.check_unless_object(&method.value, &receiver, &method.attr)?;
                self.call_on_value(&receiver, &self.attribute_name(&method.attr), call)
            }
            (binding, _) => {
                let is_parameter =
                    matches!(callee, Expr::Name(name) if matches!(self.meaning(&name.id), Meaning::Value(_)));
                let is_given = is_parameter || binding == Some(Binding::Anything) || self.names_outside_value(callee);
                self.expr(callee).and_then(|value| self.call_value(&value, call, is_given))
            }
        }
    }

    /// Whether all that the file assigns to the name is an attribute of something outside, or one that `getattr` finds.
    fn names_outside_value(&self, callee: &Expr) -> bool {
        let (Expr::Name(name), project, file) = (callee, self.world.project, self.span.file) else { return false };
        let is_outside = |it: &silu_semantic::Use| match it.access {
            silu_semantic::Access::Store(Some(Expr::Call(call))) => silu_syntax::shapes::is_name(&call.func, "getattr"),
            silu_semantic::Access::Store(Some(path)) => {
                matches!(project.lookup_path(file, path), Some(Binding::Outside(_)))
            }
            _ => false,
        };
        let stores = project.uses(&name.id).iter().filter(|it| it.access.binds() && it.unit.file() == file);
        stores.clone().next().is_some() && stores.into_iter().all(is_outside)
    }

    /// A value of `Any` is outside code, unless it may come from a table of the project's. One that `is_given` by a caller
    /// does not.
    pub(super) fn call_value(&mut self, callee: &Value, call: &Call<'a>, is_given: bool) -> Lowering<Value> {
        if callee.is_dynamic() {
            return self.unsupported("calling a value");
        }
        // CPython evaluates the arguments before it finds that it cannot call the value.
        let call = &self.evaluated_if(callee.ty.members().contains(&Ty::None), call)?;
        self.dispatch(callee, |body, callee| match callee.ty {
            Ty::Class(_) => {
                let call = body.evaluated_if(body.classes_of(&callee).len() > 1, call)?;

                let project = body.world.project;
                let concrete =
                    Vec::from_iter(body.classes_of(&callee).iter().copied().filter(|it| !project.is_abstract(*it)));
                let is_concrete = body.has_class(&callee, |it| concrete.contains(&it));
                body.check(
                    &is_concrete,
                    Failure::new(CheckKind::Type, "Can't instantiate an abstract class").summary("class is abstract"),
                );
                let callee = if concrete.is_empty() || callee.operand.local().is_none() {
                    callee
                } else {
                    body.narrow_to(&callee, &concrete)
                };
                // A subclass whose constructor takes other arguments fails, if it is the one.
                let construct = |body: &mut Self, class: &_, _| {
                    body.construct(*class, &call, &Ty::None).map_err(|fault| match fault.kind {
                        FaultKind::Arguments if body.world.has_unions() => {
                            Fault { kind: FaultKind::Inapplicable("TypeError"), ..fault }
                        }
                        _ => fault,
                    })
                };
                body.by_class(&callee, |_, class| class, construct)
            }
            _ if let Some(function) = body.generic_method(&callee, "__call__") => {
                body.call_generic(function, &call.on(&callee))
            }
            Ty::Object(..) if !body.world.is_closed() || body.has_special(&callee, "__call__") => {
                body.call_attribute(&callee, "__call__", call)
            }
            _ if let Some(kind) = body.world.tracked(&callee.ty) => body.call_tracked(kind, &callee, call),
            Ty::Any if !is_given && body.world.slots.read(&body.world.hides_callables.clone()).is_some() => {
                body.unsupported("calling a value")
            }
            Ty::Any | Ty::Outside(..) => body.opaque_call(&callee, call),
            _ => body.inapplicable(format!("'{}' object is not callable", body.world.class_name(&callee.ty))),
        })
    }

    pub(super) fn call_on_value(&mut self, receiver: &Value, method: &str, call: &Call<'a>) -> Lowering<Value> {
        if receiver.is_dynamic() {
            return self.call_dynamic_method(receiver, method, call);
        }
        self.dispatch(receiver, |body, receiver| body.call_method(&receiver, method, call))
    }

    pub(super) fn signature_of(&mut self, callee: FunctionId) -> Lowering<std::rc::Rc<Signature<'a>>> {
        self.world.routine_mut(callee).nesting.callers.insert(self.id);
        let routine = self.world.routine(callee);
        routine.signature.clone().map_err(|cause| match routine.source {
            _ if self.world.is_open() => cause,
            crate::world::Source::Def(_) => Fault {
                kind: FaultKind::Inherited,
                span: self.span,
                message: format!("calls '{}', which is refused", routine.name),
            },
            _ => cause,
        })
    }

    pub(super) fn call_function(&mut self, callee: FunctionId, call: &Call<'a>) -> Lowering<Value> {
        let (name, signature) = (self.world.routine(callee).name.clone(), self.signature_of(callee)?);
        let is_nested = self.world.has_unions() && self.world.routine(callee).nesting.parent.is_some();
        let is_exact = is_nested || self.world.forwards_extras(callee);
        let values = self.arguments_for(&name, &signature.parameters, call, is_exact.then_some((callee, &[])))?;
        self.check_receiver_is_unnamed(&signature.parameters, call, &values);
        self.call_with(callee, values)
    }

    /// With a value for each parameter.
    pub(super) fn call_with(&mut self, callee: FunctionId, values: Vec<Value>) -> Lowering<Value> {
        self.call_through(callee, values, None)
    }

    /// A nested function gets what it captures from the closure, or without one from the variables here.
    pub(super) fn call_through(
        &mut self,
        original: FunctionId,
        values: Vec<Value>,
        closure: Option<&Value>,
    ) -> Lowering<Value> {
        let (signature, values) =
            (self.signature_of(original)?, values.into_iter().map(|it| self.keep(it)).collect::<Lowering<Vec<_>>>()?);
        let callee = self.world.variant(original, &signature, &Vec::from_iter(values.iter().map(|value| &value.ty)))?;
        let signature = self.signature_of(callee)?;
        let mut arguments =
            if self.world.routine(callee).class.is_some_and(|class| self.world.modelled_name(class).is_some()) {
                values
                    .into_iter()
                    .zip(&signature.parameters)
                    .map(|(value, it)| match self.world.is_closed() && self.world.slots.is_open(&it.ty) {
                        true => self.hand_over(value, &it.ty),
                        false => self.operand_of_type(value, &it.ty),
                    })
                    .collect::<Lowering<_>>()?
            } else {
                self.hand_over_each(values, &signature.parameters)?
            };
        self.world.demand(callee);
        if self.world.usage(callee) != silu_ir::Usage::Call {
            if self.world.routine(callee).nesting.parent.is_some() {
                arguments.push(closure.cloned().map_or_else(|| self.closure(original, &[]), Ok)?);
            }
            return Ok(self.deferred(callee, &arguments));
        }
        arguments.extend(self.captured_arguments(callee, closure)?);
        let result = self.known(&signature.result, &format!("what '{}' returns", self.world.routine(callee).name))?;
        Ok(self.emit_call(callee, &arguments, result))
    }

    pub(super) fn emit_call(&mut self, callee: FunctionId, arguments: &[Value], result: Ty) -> Value {
        self.world.demand(callee);
        let result = self.temporary(result);
        let args = arguments.iter().map(|argument| argument.operand.clone()).collect();
        self.code.push(Stmt::Call { dest: result.local(), callee, args, span: self.span });
        if result.ty.is_box() { self.loaded(result) } else { result }
    }

    fn hand_over_each(&mut self, values: Vec<Value>, parameters: &[Parameter<'a>]) -> Lowering<Vec<Value>> {
        values.into_iter().zip(parameters).map(|(value, parameter)| self.hand_over(value, &parameter.ty)).collect()
    }

    /// The arguments that `*args` and `**kwargs` take, and the call without them. A tuple after `*` is spread out.
    fn set_apart(&mut self, parameters: &[Parameter<'a>], call: &Call<'a>) -> Lowering<(Call<'a>, Call<'a>)> {
        let has = |passing| parameters.iter().any(|it| it.passing == passing);
        let is_starred = |it: &Arg| matches!(it, Arg::Expr(Expr::Starred(_)));
        let positions =
            parameters.iter().filter(|it| matches!(it.passing, Passing::Position | Passing::Either)).count();
        let (mut named, mut extra) = (call.clone(), Call::default());
        if named.positional.iter().take(if has(Passing::Rest) { positions } else { usize::MAX }).any(is_starred) {
            named.positional.clear();
            for argument in &call.positional {
                let Arg::Expr(Expr::Starred(starred)) = argument else {
                    named.positional.push(Arg::Value(self.argument(argument)?));
                    continue;
                };
                let tuple = self.expr(&starred.value).and_then(|it| self.as_builtin(it))?;
                if !matches!(tuple.ty, Ty::Tuple(_)) {
                    return self.unsupported("unpacking a sequence of unknown length into a call's arguments");
                }
                named.positional.extend(self.tuple_items(&tuple)?.into_iter().map(Arg::Value));
            }
        }
        if has(Passing::Rest) && named.positional.len() > positions {
            extra.positional = named.positional.split_off(positions);
        }
        let takes = |name: &str| {
            parameters.iter().any(|it| it.name == name && matches!(it.passing, Passing::Either | Passing::Keyword))
        };
        // What `**` brings could also be meant for a parameter of that name.
        let is_extra = |name: &str| {
            has(Passing::Keywords)
                && !takes(name)
                && (!name.is_empty()
                    || parameters.iter().all(|it| !takes(it.name) || it.hint == silu_semantic::Hint::Never))
        };
        (extra.keywords, named.keywords) = named.keywords.into_iter().partition(|it| is_extra(it.0));
        Ok((named, extra))
    }

    /// The same call with the items of each `*tuple` in its place, if all such have a fixed length.
    pub(super) fn with_tuples_spread(&mut self, call: &Call<'a>) -> Call<'a> {
        let is_spread = call.positional.iter().any(|it| matches!(it, Arg::Expr(Expr::Starred(_))));
        let spread = is_spread.then(|| self.arm(|body| body.set_apart(&[], call)).ok()).flatten();
        spread.map_or_else(|| call.clone(), |arm| self.place(arm).0)
    }

    /// The tuple of `*args` or the dict of `**kwargs`.
    pub(super) fn gather_extra(&mut self, parameter: &Parameter<'a>, extra: &Call<'a>) -> Lowering<Value> {
        if parameter.passing == Passing::Keywords {
            let dict = self.empty(Container::Dict, &parameter.ty);
            for (name, argument) in &extra.keywords {
                match argument {
                    Arg::Expr(mapping) if name.is_empty() && extra.keywords.len() == 1 => {
                        self.add_entries(&dict, mapping)?
                    }
                    _ if name.is_empty() => return self.unsupported("`**` beside other keywords"),
                    _ => self
                        .argument_for(argument, dict.ty.parts()[1])
                        .and_then(|value| self.put(&dict, Value::text(name), Some(value)))?,
                }
            }
            return Ok(dict);
        }
        let list = self.empty(Container::List, parameter.ty.parts().first().copied().unwrap_or(&crate::slots::LOOSE));
        self.add_arguments(&list, &extra.positional, list.ty.parts()[0])?;
        if self.world.is_dynamic() {
            self.library("tuple_from", &[list])
        } else {
            Ok(self.enclose(Wrapper::Tuple, &list))
        }
    }

    /// In the order written. Returns a value for each parameter.
    pub(super) fn evaluate_arguments(
        &mut self,
        callee: &str,
        parameters: &[Parameter<'a>],
        call: &Call<'a>,
    ) -> Lowering<Vec<Value>> {
        self.arguments_for(callee, parameters, call, None)
    }

    /// As `evaluate_arguments`. A `nested` function comes with the defaults that its closure holds, if it has one.
    pub(super) fn arguments_for(
        &mut self,
        callee: &str,
        parameters: &[Parameter<'a>],
        call: &Call<'a>,
        nested: Option<(FunctionId, &[Value])>,
    ) -> Lowering<Vec<Value>> {
        if !call.is_spread() || !self.world.has_unions() {
            return self.matched_arguments(callee, parameters, call, nested);
        }
        match self.arm(|body| body.matched_arguments(callee, parameters, call, nested)) {
            Err(fault) if fault.kind == FaultKind::Unsupported => {
                self.spread_arguments(callee, parameters, call, nested).unwrap_or(Err(fault))
            }
            matched => matched.map(|arm| self.place(arm)),
        }
    }

    /// Where the source tells which parameter each argument is for.
    fn matched_arguments(
        &mut self,
        callee: &str,
        parameters: &[Parameter<'a>],
        call: &Call<'a>,
        nested: Option<(FunctionId, &[Value])>,
    ) -> Lowering<Vec<Value>> {
        let is_variadic = |it: &Parameter| matches!(it.passing, Passing::Rest | Passing::Keywords);
        let slots: Vec<Slot> = parameters
            .iter()
            .map(|it| {
                if is_variadic(it) {
                    ("*", Passing::Keyword, true)
                } else {
                    (it.name, it.passing, it.default.is_some())
                }
            })
            .collect();
        let ((named, extra), mut values) = (self.set_apart(parameters, call)?, vec![None; parameters.len()]);
        let mut matched = Vec::from_iter(
            self.match_arguments(callee, &slots, &named)?.into_iter().map(|(index, argument)| (index, Some(argument))),
        );
        if let Some(rest) = parameters.iter().position(|it| it.passing == Passing::Rest) {
            matched.insert(named.positional.len(), (rest, None));
        }
        matched.extend(parameters.iter().position(|it| it.passing == Passing::Keywords).map(|index| (index, None)));
        for (index, argument) in matched {
            values[index] = Some(match argument {
                Some(argument) => self.argument_for(&argument, &parameters[index].ty)?,
                None if nested.is_some() && !extra.is_spread() => {
                    self.exact_extra(parameters[index].passing, &extra)?
                }
                None => self.gather_extra(&parameters[index], &extra)?,
            });
        }
        parameters
            .iter()
            .zip(values)
            .map(|(parameter, value)| value.map_or_else(|| self.default_of(callee, parameter, nested), Ok))
            .collect()
    }

    pub(super) fn default_of(
        &mut self,
        callee: &str,
        parameter: &Parameter<'a>,
        nested: Option<(FunctionId, &[Value])>,
    ) -> Lowering<Value> {
        Ok(match parameter.default.expect("each parameter without a default has an argument") {
            DefaultValue::Literal(file, literal) => self.in_file(file, |body| body.expr(literal))?,
            DefaultValue::Enclosing(owner, variable, _) => {
                let held = nested.and_then(|(function, held)| {
                    held.get(self.computed_defaults(function).iter().position(|it| it.0 == variable)?)
                });
                held.cloned().map_or_else(|| self.read_enclosing(owner, variable), Ok)?
            }
            DefaultValue::Stored(global) => {
                // A method of a dynamic value can get here before the `def` has run.
                if self.world.is_dynamic() {
                    let (is_set, message) =
                        (self.op(Op::GlobalIsSet(global), &[], Ty::Bool), format!("name '{callee}' is not defined"));
                    self.check(&is_set, Failure::new(CheckKind::Unbound, &message).class("NameError"));
                }
                self.load_global(global)?
            }
            DefaultValue::Factory(file, factory) => self.made_by_factory(file, factory, &parameter.ty)?,
        })
    }

    /// Each argument, in the order written, with the index of its parameter.
    pub(super) fn match_arguments(
        &self,
        callee: &str,
        slots: &[Slot],
        call: &Call<'a>,
    ) -> Lowering<Vec<(usize, Arg<'a>)>> {
        let misfit = |message| Err(Fault { kind: FaultKind::Arguments, span: self.span, message });
        if call.is_spread() {
            return self.unsupported("unpacking into a call's arguments");
        }
        if call.positional.len() > slots.iter().filter(|slot| slot.1 != Passing::Keyword).count() {
            return misfit(format!("too many arguments for {callee}()"));
        }
        let mut matched: Vec<(usize, Arg)> = call.positional.iter().cloned().enumerate().collect();
        for (name, argument) in &call.keywords {
            match slots.iter().position(|slot| slot.0 == *name && slot.1 != Passing::Position) {
                Some(index) if matched.iter().all(|found| found.0 != index) => matched.push((index, argument.clone())),
                Some(_) => return misfit(format!("{callee}() got multiple values for argument '{name}'")),
                None => return misfit(format!("{callee}() got an unexpected keyword argument '{name}'")),
            }
        }
        match slots.iter().enumerate().find(|(index, slot)| !slot.2 && matched.iter().all(|found| found.0 != *index)) {
            Some((_, ("", ..))) => misfit(format!("too few arguments for {callee}()")),
            Some((_, slot)) => misfit(format!("{callee}() is missing the argument '{}'", slot.0)),
            None => Ok(matched),
        }
    }

    /// The arguments of a builtin, unevaluated. An empty name is positional only, and `*name` is keyword only.
    pub(super) fn arguments<const N: usize, const M: usize>(
        &mut self,
        call: &Call<'a>,
        callee: &str,
        required: [&str; N],
        optional: [&str; M],
    ) -> Lowering<([Arg<'a>; N], [Option<Arg<'a>>; M])> {
        let names = required.into_iter().map(|name| (name, false)).chain(optional.into_iter().map(|name| (name, true)));
        let slots = names.map(|(name, has_default)| match name.strip_prefix('*') {
            Some(keyword) => (keyword, Passing::Keyword, has_default),
            None => (name, Passing::Either, has_default),
        });
        let mut matched = self.match_arguments(callee, &Vec::from_iter(slots), call)?;
        let acts = |it: &(usize, Arg)| matches!(it.1, Arg::Expr(expr) if !expr.is_lambda_expr() && may_act(expr));
        // Callers evaluate them in the order of the parameters, which must not show.
        if !matched.is_sorted_by_key(|it| it.0) && matched.iter().skip(call.positional.len()).any(acts) {
            for (_, argument) in &mut matched {
                if let Arg::Expr(expr) = *argument
                    && !expr.is_lambda_expr()
                    && !self.top_level(expr).is_some_and(|it| !matches!(it, Binding::Variable(_)))
                    && !self.is_iterator(expr)
                {
                    *argument = Arg::Value(self.expr(expr).map(|value| self.snapshot(value))?);
                }
            }
        }
        let find = |index| matched.iter().find(|found| found.0 == index).map(|found| found.1.clone());
        Ok((
            std::array::from_fn(|index| find(index).expect("matching found it")),
            std::array::from_fn(|index| find(N + index)),
        ))
    }
}

pub(super) fn may_act(expr: &Expr) -> bool {
    !silu_syntax::names::mentioned_by(expr).calls.is_empty() || !silu_syntax::names::bound_by(expr).bindings.is_empty()
}
