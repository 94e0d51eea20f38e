//! Functions as values: calling them, binding them to a receiver or to arguments, and decorating them.

use ruff_python_ast::Expr;
use silu_ir::Passing;
use silu_semantic::Def;

use super::Body;
use super::call::{Arg, Call};
use super::emit::Value;
use super::variables::Meaning;
use crate::fault::{Fault, Lowering};
use crate::tracked::Tracked;
use crate::ty::Ty;
use crate::world::Source;
use crate::wrappers::{Interface, Wrapper};

impl<'a> Body<'_, 'a> {
    /// What the function's name holds.
    pub(super) fn function_value(&mut self, def: Def<'a>) -> Lowering<Value> {
        if self.world.is_static() {
            return self.unsupported(format!("using '{}' as a value", def.syntax.name));
        }
        self.world.decorator_fault(def).map_or(Ok(()), Err)?;
        if !self.world.is_wrapped(def) {
            return Ok(self.undecorated(def));
        }
        let global = self.world.decorated(def);
        let ty = self.world.global_type(global).and_then(|ty| self.known(&ty, "this function"))?;
        match self.world.tracked(&ty) {
            Some(same @ Tracked::Function(_)) => Ok(self.track(same, &Value::none())),
            // Only a function is bound to its receiver.
            None if def.class.is_some() && (self.world.is_open() || !ty.members().iter().all(Ty::is_tracked)) => {
                self.unsupported(format!("what the decorators make of '{}'", def.syntax.name))
            }
            _ => self.load_global(global),
        }
    }

    /// What a name holds that several statements may bind to functions.
    pub(super) fn one_of_functions(&mut self, functions: &[silu_semantic::Binding<'a>], name: &str) -> Lowering<Value> {
        match functions {
            _ if !self.world.is_open() => Err(Fault::bound_again(self.span, name)),
            [first, rest @ ..] if !rest.is_empty() => {
                let is_first = self.undecided_test()?;
                self.choose(
                    &is_first,
                    |body| body.load_top_level(first.clone(), name),
                    |body| body.one_of_functions(rest, name),
                )
            }
            _ => self.load_top_level(functions[0].clone(), name),
        }
    }

    fn undecorated(&mut self, def: Def<'a>) -> Value {
        let function = self.world.declare(Source::Def(def));
        self.track(Tracked::Function(function), &Value::none())
    }

    /// The body of the initializer for a function with the project's own decorators.
    pub(super) fn decorated(&mut self, def: Def<'a>) -> Lowering<Value> {
        let function = self.undecorated(def);
        self.apply_decorators(self.world.wrappers(def), function)
    }

    /// Whether the outermost wrapper of a decorated function has `*args` or `**kwargs`.
    pub(super) fn takes_any_arguments(&mut self, def: Def<'a>) -> bool {
        let Ok(function) = self.arm(|body| body.function_value(def)) else { return false };
        function.value.ty.members().iter().any(|member| match self.world.tracked(member) {
            Some(Tracked::Function(id) | Tracked::Closure(id)) => self
                .world
                .routine(id)
                .signature
                .iter()
                .flat_map(|it| &it.parameters)
                .any(|it| matches!(it.passing, Passing::Rest | Passing::Keywords)),
            _ => true,
        })
    }

    pub(super) fn bound_method(&mut self, receiver: &Value, name: &str) -> Lowering<Value> {
        if self.world.is_static() {
            return self.unsupported(format!("using the method '{name}' as a value"));
        }
        if let Ty::Class(class) = receiver.ty {
            self.world.fields.class_values.insert(class);
        }
        Ok(self.track(Tracked::Method(name.into()), receiver))
    }

    pub(super) fn partial(&mut self, call: &Call<'a>) -> Lowering<Value> {
        let call = &self.spelled_out(call).map(|call| self.with_tuples_spread(&call))?;
        if call.is_spread() || call.positional.is_empty() {
            return self.unsupported("`partial` with these arguments");
        }
        let all = call.positional.iter().chain(call.keywords.iter().map(|it| &it.1));
        let mut values = all.map(|it| self.argument(it).and_then(|it| self.keep(it))).collect::<Lowering<Vec<_>>>()?;
        if values[0].ty.members().contains(&Ty::None) {
            return self.unsupported("`partial` of a value that may be None");
        }
        // One that holds another may be given to itself in a loop, which would nest without end.
        let is_partial = |body: &Self, ty: &Ty| matches!(body.world.tracked(ty), Some(Tracked::Partial(_)));
        for value in &mut values {
            if self.world.is_closed() && value.ty.members().iter().any(|it| is_partial(self, it)) {
                *value = self.hand_over(value.clone(), &Ty::boxed())?;
            }
        }
        let held = self.new_tuple(&values);
        Ok(self.track(Tracked::Partial(call.keywords.iter().map(|it| it.0).collect()), &held))
    }

    pub(super) fn call_tracked(&mut self, kind: Tracked<'a>, callee: &Value, call: &Call<'a>) -> Lowering<Value> {
        let held = self.held(callee)?;
        match kind {
            Tracked::Function(function) => self.call_function(function, call),
            Tracked::Closure(function) => {
                let (name, signature, defaults) =
                    (self.world.routine(function).name.clone(), self.signature_of(function)?, self.tuple_items(&held)?);
                let values = self.arguments_for(&name, &signature.parameters, call, Some((function, &defaults)))?;
                self.call_through(function, values, Some(callee))
            }
            Tracked::Outside(name) => self.call_builtin(&name, call, &Ty::None),
            Tracked::Method(name) => self.call_on_value(&held, &name, call),
            Tracked::ItemGetter(_) | Tracked::AttributeGetter(_) => self.call_getter(&kind, &held, call),
            Tracked::Partial(names) => {
                let mut values = self.tuple_items(&held)?;
                let named =
                    names.iter().copied().zip(values.split_off(values.len() - names.len()).into_iter().map(Arg::Value));
                let mut whole = Call::of(&values[1..]);
                whole.positional.extend(call.positional.iter().cloned());
                if call.keywords.iter().any(|it| it.0.is_empty()) && !names.is_empty() {
                    if !self.world.is_closed() {
                        return self.unsupported("`**` in a call of a `partial`");
                    }
                    // A later keyword replaces an earlier one, which no other call allows.
                    let all = self.gathered_keywords(&Vec::from_iter(named.chain(call.keywords.iter().cloned())))?;
                    return self.call_value(
                        &values[0],
                        &Call { keywords: vec![("", Arg::Value(all))], ..whole },
                        false,
                    );
                }
                whole.keywords = named
                    .filter(|(name, _)| call.keywords.iter().all(|it| it.0 != *name))
                    .chain(call.keywords.iter().cloned())
                    .collect();
                self.call_value(&values[0], &whole, false)
            }
            _ => self.unsupported("calling such a value"),
        }
    }

    /// The same call, with what `*args` and `**kwargs` pass on written out where that is known.
    pub(super) fn spelled_out(&mut self, call: &Call<'a>) -> Lowering<Call<'a>> {
        let mut parameter = |expr: &'a Expr| match expr {
            Expr::Name(name) if let Meaning::Value(value) = self.meaning(&name.id) => Some(value),
            _ => None,
        };
        let positional = Vec::from_iter(call.positional.iter().map(|it| match it {
            Arg::Expr(Expr::Starred(starred)) => parameter(&starred.value).filter(|it| matches!(it.ty, Ty::Tuple(_))),
            _ => None,
        }));
        let keywords = Vec::from_iter(
            call.keywords.iter().map(|it| if let ("", Arg::Expr(expr)) = it { parameter(expr) } else { None }),
        );
        let mut whole = Call::default();
        for (argument, known) in call.positional.iter().zip(positional) {
            match known {
                Some(tuple) => whole.positional.extend(self.tuple_items(&tuple)?.into_iter().map(Arg::Value)),
                None => whole.positional.push(argument.clone()),
            }
        }
        for (keyword, known) in call.keywords.iter().zip(keywords) {
            match known.and_then(|it| Some((self.world.tracked(&it.ty)?, it))) {
                Some((Tracked::Keywords(names), known)) => {
                    let values = self.held(&known).and_then(|it| self.tuple_items(&it))?;
                    whole.keywords.extend(names.into_iter().zip(values.into_iter().map(Arg::Value)));
                }
                _ => whole.keywords.push(keyword.clone()),
            }
        }
        Ok(whole)
    }

    /// `*args` or `**kwargs` with exactly these arguments, so that a wrapper can pass them on.
    pub(super) fn exact_extra(&mut self, passing: Passing, extra: &Call<'a>) -> Lowering<Value> {
        let arguments = if passing == Passing::Rest {
            Vec::from_iter(&extra.positional)
        } else {
            extra.keywords.iter().map(|it| &it.1).collect()
        };
        let values = arguments
            .into_iter()
            .map(|it| self.argument(it).and_then(|it| self.keep(it)))
            .collect::<Lowering<Vec<_>>>()?;
        let held = self.new_tuple(&values);
        Ok(if passing == Passing::Rest {
            held
        } else {
            self.track(Tracked::Keywords(extra.keywords.iter().map(|it| it.0).collect()), &held)
        })
    }

    /// A `**kwargs` of known names, for any use but passing it on. It is made anew each time, so it cannot be changed.
    pub(super) fn as_mapping(&mut self, value: Value) -> Lowering<Value> {
        let Some(Tracked::Keywords(names)) = self.world.tracked(&value.ty) else { return Ok(value) };
        let values = self.held(&value).and_then(|it| self.tuple_items(&it))?;
        let item = values.iter().map(|it| it.ty.clone()).reduce(|left, right| self.world.slots.join(&left, &right));
        let dict = self.op(silu_ir::Op::NewTable, &[], Ty::Dict(Ty::Str.into(), item.unwrap_or(Ty::Int).into()));
        names.iter().zip(values).try_for_each(|(name, value)| self.put(&dict, Value::text(name), Some(value)))?;
        Ok(self.enclose(Wrapper::View(Interface::Mapping), &dict))
    }

    /// What `key=` or `map` is given. An expression that only names a function is left for each call to look up.
    pub(super) fn function_argument(&mut self, function: &Arg<'a>) -> Lowering<Arg<'a>> {
        let Arg::Expr(expr) = *function else { return Ok(function.clone()) };
        let is_fixed = match (expr, self.top_level(expr)) {
            (_, Some(silu_semantic::Binding::Variable(_))) => false,
            (Expr::Lambda(lambda), _) => {
                lambda.parameters.iter().flat_map(|it| it.iter()).all(|it| it.default().is_none())
            }
            (_, Some(_)) => true,
            (Expr::Name(name), None) => {
                self.nested_function(&name.id).is_some()
                    || matches!(self.meaning(&name.id), Meaning::Value(value) if !value.ty.members().contains(&Ty::None))
            }
            _ => false,
        };
        if is_fixed || self.world.is_static() {
            Ok(function.clone())
        } else {
            self.expr(expr).map(|it| Arg::Value(self.snapshot(it)))
        }
    }

    /// Calls what [`Self::function_argument`] gave.
    pub(super) fn apply(&mut self, function: &Arg<'a>, arguments: &[Value]) -> Lowering<Value> {
        let lambda = match function {
            Arg::Value(function) => return self.call_value(function, &Call::of(arguments), false),
            Arg::Expr(Expr::Lambda(lambda)) => lambda,
            Arg::Expr(function) => return self.call(function, &Call::of(arguments), &Ty::None),
        };
        match lambda.parameters.as_deref() {
            Some(parameters)
                if [parameters.len(), parameters.args.len()] == [arguments.len(); 2]
                    && silu_syntax::names::bound_by(&lambda.body).bindings.is_empty() =>
            {
                let arguments = arguments.iter().map(|it| self.keep(it.clone())).collect::<Lowering<Vec<_>>>()?;
                let named = parameters.args.iter().map(|it| it.name().as_str()).zip(arguments);
                self.with_values(&Vec::from_iter(named), |body| body.expr(&lambda.body))
            }
            _ => self.unsupported("a `lambda` here that is more than an expression in a parameter for each value"),
        }
    }

    /// As `apply`, for a key function that may turn out to be `None`.
    pub(super) fn apply_key(&mut self, key: &Arg<'a>, item: Value) -> Lowering<Value> {
        let Arg::Value(function) = key else { return self.apply(key, &[item]) };
        let is_absent = self.holds(function, &Ty::None);
        self.choose(
            &is_absent,
            |_| Ok(item.clone()),
            |body| {
                let function = body.without_none(function.clone());
                body.apply(&Arg::Value(function), std::slice::from_ref(&item))
            },
        )
    }
}
