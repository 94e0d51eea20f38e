//! Calls: finding the callee, and matching arguments to its parameters.

use ruff_python_ast::{self as ast, Expr};
use silu_ir::{CheckKind, FunctionId, Op, Stmt};

use super::Body;
use super::emit::{Failure, Value};
use crate::fault::{Fault, FaultKind, Lowering};
use crate::scope::Binding;
use crate::signature::{DefaultValue, Parameter, Passing};
use crate::ty::Ty;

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
        self.call(&call.func, &Call::from(call), hint)
    }

    /// Calls what `key=` or `map` was given.
    pub(super) fn apply(&mut self, function: &'a Expr, arguments: &[Value]) -> Lowering<Value> {
        let Expr::Lambda(lambda) = function else { return self.call(function, &Call::of(arguments), &Ty::None) };
        match lambda.parameters.as_deref() {
            Some(parameters)
                if [parameters.len(), parameters.args.len()] == [arguments.len(); 2]
                    && crate::names::bound_by(&lambda.body).bindings.is_empty() =>
            {
                let named = parameters.args.iter().map(|it| it.name().as_str()).zip(arguments.iter().cloned());
                self.with_values(&Vec::from_iter(named), |body| body.expr(&lambda.body))
            }
            _ => self.unsupported("a `lambda` here that is more than an expression in a parameter for each value"),
        }
    }

    fn call(&mut self, callee: &'a Expr, call: &Call<'a>, hint: &Ty) -> Lowering<Value> {
        if let Expr::Name(name) = callee
            && let Some((owner, nested)) = self.nested_function(&name.id)
        {
            // Reading its name makes sure that the `def` has run.
            self.load_enclosing(owner, &name.id)?;
            return self.call_function(nested, call);
        }
        let binding = self.top_level(callee);
        if matches!(binding, Some(Binding::Function(_) | Binding::Class(_) | Binding::Builtin(_))) {
            self.require_defined(callee)?;
        }
        match (binding, callee) {
            (Some(Binding::Function(function)), _) => self.call_function(function, call),
            (Some(Binding::Class(record)), _) => self.construct(record, call),
            (Some(Binding::Builtin(name)), _) => self.call_builtin(&name, call, hint),
            (Some(Binding::Refused(reason)), _) => Err(Fault::outside(self.span, reason)),
            (None, Expr::Attribute(method)) => {
                let receiver = self.expr(&method.value)?;
                self.call_on_value(&receiver, &method.attr, call)
            }
            _ => self.unsupported("calling a value"),
        }
    }

    pub(super) fn call_on_value(&mut self, receiver: &Value, method: &'a str, call: &Call<'a>) -> Lowering<Value> {
        if receiver.is_dynamic() {
            return self.call_dynamic_method(receiver, method, call);
        }
        self.dispatch(receiver, |body, receiver| body.call_method(&receiver, method, call))
    }

    pub(super) fn call_function(&mut self, callee: FunctionId, call: &Call<'a>) -> Lowering<Value> {
        let name = self.world.routine(callee).name.clone();
        self.world.routine_mut(callee).nesting.callers.insert(self.id);
        let skipped = || Fault {
            kind: FaultKind::Inherited,
            span: self.span,
            message: format!("calls '{name}', which is skipped"),
        };
        let signature = self.world.routine(callee).signature.clone().map_err(|_| skipped())?;
        let values = self.evaluate_arguments(&name, &signature.parameters, call)?;
        let callee = self.world.variant(callee, &signature, &Vec::from_iter(values.iter().map(|value| &value.ty)))?;
        let signature = self.world.routine(callee).signature.clone()?;
        let mut arguments = self.hand_over_each(values, &signature.parameters)?;
        for (owner, name) in self.world.routine(callee).nesting.captures.clone() {
            arguments.push(self.load_enclosing(owner, name)?);
        }
        let result = self.known(&signature.result, &format!("what '{name}' returns"))?;
        Ok(self.emit_call(callee, &arguments, result))
    }

    pub(super) fn emit_call(&mut self, callee: FunctionId, arguments: &[Value], result: Ty) -> Value {
        let result = self.temporary(result);
        let args = arguments.iter().map(|argument| argument.operand.clone()).collect();
        self.code.push(Stmt::Call { dest: result.local(), callee, args, span: self.span });
        result
    }

    /// A converted value for each parameter.
    pub(super) fn bind(&mut self, callee: &str, parameters: &[Parameter<'a>], call: &Call<'a>) -> Lowering<Vec<Value>> {
        self.evaluate_arguments(callee, parameters, call).and_then(|values| self.hand_over_each(values, parameters))
    }

    fn hand_over_each(&mut self, values: Vec<Value>, parameters: &[Parameter<'a>]) -> Lowering<Vec<Value>> {
        values.into_iter().zip(parameters).map(|(value, parameter)| self.hand_over(value, &parameter.ty)).collect()
    }

    /// In the order written. Returns a value for each parameter.
    fn evaluate_arguments(
        &mut self,
        callee: &str,
        parameters: &[Parameter<'a>],
        call: &Call<'a>,
    ) -> Lowering<Vec<Value>> {
        let slots: Vec<Slot> = parameters.iter().map(|it| (it.name, it.passing, it.default.is_some())).collect();
        let mut values = vec![None; parameters.len()];
        for (index, argument) in self.match_arguments(callee, &slots, call)? {
            values[index] = Some(self.argument_for(&argument, &parameters[index].ty)?);
        }
        let completed = parameters.iter().zip(values).map(|(parameter, value)| {
            Ok(match (value, parameter.default) {
                (Some(value), _) => value,
                (None, Some(DefaultValue::Literal(file, literal))) => self.in_file(file, |body| body.expr(literal))?,
                (None, Some(DefaultValue::Enclosing(owner, variable, _))) => self.load_enclosing(owner, variable)?,
                (None, Some(DefaultValue::Stored(global))) => {
                    // A method of a dynamic value can get here before the `def` has run.
                    if self.world.is_dynamic {
                        let (is_set, message) = (
                            self.op(Op::GlobalIsSet(global), &[], Ty::Bool),
                            format!("name '{callee}' is not defined"),
                        );
                        self.check(&is_set, Failure::new(CheckKind::Unbound, &message).class("NameError"));
                    }
                    self.load_global(global)?
                }
                (None, Some(DefaultValue::Factory(class))) => {
                    let name = class.as_name_expr().map_or("", |name| name.id.as_str());
                    self.call_builtin(name, &Call::default(), &parameter.ty)?
                }
                (None, None) => unreachable!("matching found an argument for each parameter without a default"),
            })
        });
        completed.collect()
    }

    /// Each argument, in the order written, with the index of its parameter.
    pub(super) fn match_arguments(
        &self,
        callee: &str,
        slots: &[Slot],
        call: &Call<'a>,
    ) -> Lowering<Vec<(usize, Arg<'a>)>> {
        if call.positional.iter().any(|it| matches!(it, Arg::Expr(Expr::Starred(_))))
            || call.keywords.iter().any(|it| it.0.is_empty())
        {
            return self.unsupported("unpacking into a call's arguments");
        }
        if call.positional.len() > slots.iter().filter(|slot| slot.1 != Passing::Keyword).count() {
            return self.type_error(format!("too many arguments for {callee}()"));
        }
        let mut matched: Vec<(usize, Arg)> = call.positional.iter().cloned().enumerate().collect();
        for (name, argument) in &call.keywords {
            match slots.iter().position(|slot| slot.0 == *name && slot.1 != Passing::Position) {
                Some(index) if matched.iter().all(|found| found.0 != index) => matched.push((index, argument.clone())),
                Some(_) => return self.type_error(format!("{callee}() got multiple values for argument '{name}'")),
                None => return self.type_error(format!("{callee}() got an unexpected keyword argument '{name}'")),
            }
        }
        match slots.iter().enumerate().find(|(index, slot)| !slot.2 && matched.iter().all(|found| found.0 != *index)) {
            Some((_, ("", ..))) => self.type_error(format!("too few arguments for {callee}()")),
            Some((_, slot)) => self.type_error(format!("{callee}() is missing the argument '{}'", slot.0)),
            None => Ok(matched),
        }
    }

    /// The arguments of a builtin, unevaluated. An empty name is positional only, and `*name` is keyword only.
    pub(super) fn arguments<const N: usize, const M: usize>(
        &self,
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
        let matched = self.match_arguments(callee, &Vec::from_iter(slots), call)?;
        let find = |index| matched.iter().find(|found| found.0 == index).map(|found| found.1.clone());
        Ok((
            std::array::from_fn(|index| find(index).expect("matching found it")),
            std::array::from_fn(|index| find(N + index)),
        ))
    }
}
