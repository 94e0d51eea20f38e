//! The builtins that walk a whole iterable: `sum`, `sorted`, `min` and `max`.

use super::Body;
use super::call::{Arg, Call};
use super::emit::{Failure, Value};
use super::iterate::Iteration;
use crate::fault::{Fault, Lowering};
use crate::slots::Role;
use crate::ty::Ty;
use ruff_python_ast::{CmpOp, Expr, Operator};
use silu_ir::{CheckKind, Effect, Op};

impl<'a> Body<'_, 'a> {
    /// `sum`, or with another operator `math.prod`.
    pub(super) fn sum(&mut self, call: &Call<'a>, op: Operator) -> Lowering<Value> {
        let ([iterable], [start]) = self.arguments(call, "sum", [""], ["start"])?;
        let iteration = self.open(&iterable)?;
        let start = self.argument(&start.unwrap_or(Arg::Value(Value::int((op == Operator::Mult).into()))))?;
        self.start_late(&iteration);
        let (given, start) = (start.clone(), self.promote(start));
        if start.ty == Ty::Str {
            return self.type_error("sum() can't sum strings");
        }
        if start.is_dynamic() {
            self.library("check_summable", std::slice::from_ref(&start))?;
        }
        // Floats are added as floats throughout. Only a sum of none at all is the int that it started with.
        let (slot, any_item) = (self.site(Role::Variable), self.copy(&Value::bool(false)));
        let mut total = None;
        let adding = self.arm(|body| {
            body.for_each(&iteration, &mut |body, item| {
                let seed = if item.ty == Ty::Float && start.ty == Ty::Int { &item.ty } else { &start.ty };
                body.world.slots.widen(&slot, seed);
                let ty = body.known(&slot, "this sum")?;
                // A union of iterables has one loop for each member.
                let running = total.get_or_insert_with(|| body.temporary(ty));
                let added = body.binary(running, op, &item).and_then(|added| body.hand_over(added, &slot))?;
                body.op_into(running, Op::Copy, &[&added]);
                if running.ty == Ty::Float || given.ty == Ty::Bool {
                    body.op_into(&any_item, Op::Copy, &[&Value::bool(true)]);
                }
                Ok(())
            })
        })?;
        let total = total.unwrap_or_else(|| self.temporary(start.ty.clone()));
        let first = self.hand_over(start.clone(), &total.ty)?;
        self.op_into(&total, Op::Copy, &[&first]);
        self.place(adding);
        if given.ty == Ty::Bool || (total.ty == Ty::Float && start.ty == Ty::Int) {
            self.choose(&any_item, |_| Ok(total), |_| Ok(given))
        } else {
            Ok(total)
        }
    }

    fn key_function(&mut self, key: Option<Arg<'a>>) -> Lowering<Option<Arg<'a>>> {
        key.filter(|it| !matches!(it, Arg::Expr(Expr::NoneLiteral(_))))
            .map(|it| self.function_argument(&it))
            .transpose()
    }

    fn key_list(&mut self, key: &Arg<'a>) -> Value {
        if let Arg::Expr(_) = key {
            return self.scratch_list(key);
        }
        let item = self.site(Role::Key);
        self.op(Op::NewList, &[], Ty::list(item))
    }

    /// A new list of the items, and one of their keys. With no key function the two are one.
    fn items_and_keys(
        &mut self,
        iteration: &Iteration<'a>,
        source: &Arg<'a>,
        key: Option<&Arg<'a>>,
    ) -> Lowering<(Value, Value)> {
        let items = self.scratch_list(source);
        let keys = key.map_or_else(|| items.clone(), |key| self.key_list(key));
        self.for_each(iteration, &mut |body, item| {
            body.add(&items, item.clone())?;
            key.map_or(Ok(()), |key| body.apply_key(key, item).and_then(|key| body.add(&keys, key)))
        })?;
        Ok((items, keys))
    }

    /// `sorted`, or with `in_place` the method `sort`, whose list is the first argument.
    pub(super) fn sort(&mut self, call: &Call<'a>, in_place: bool) -> Lowering<Value> {
        let ([iterable], [key, reverse]) = self.arguments(call, "sorted", [""], ["*key", "*reverse"])?;
        let lazy = self.open_lazy(&iterable)?;
        let iterable = if lazy.is_some() { iterable } else { Arg::Value(self.argument(&iterable)?) };
        let key = self.key_function(key)?;
        let reverse = self.argument(&reverse.unwrap_or(Arg::Value(Value::bool(false))))?;
        lazy.iter().for_each(|iteration| self.start_late(iteration));
        let items = match lazy {
            Some(iteration) => self.items_and_keys(&iteration, &iterable, None)?.0,
            None => self.items_of(&iterable, None)?,
        };
        let reverse = self.operand_of_type(reverse, &Ty::Int).and_then(|reverse| self.truth(&reverse))?;
        let sorted = match key {
            Some(key) => self.sorted_by(&items, Some(&key), reverse, in_place)?,
            None if self.holds_objects(&items) && !(in_place && self.world.is_open()) => {
                self.sorted_by(&items, None, reverse, in_place)?
            }
            None if in_place && self.world.is_open() => {
                let in_order = |body: &mut Self| body.library("sorted_items", &[items.clone(), reverse.clone()]);
                self.if_caught_later(in_order, Self::leave_half_sorted)?
            }
            None => self.library("sorted_items", &[items.clone(), reverse])?,
        };
        if !in_place {
            return Ok(sorted);
        }
        let length = self.len(&items);
        self.effect(Effect::Splice, &[&items, &Value::int(0), &length, &sorted]);
        Ok(Value::none())
    }

    /// The project's code sees a copy being sorted, and while a list sorts itself CPython shows it as empty.
    fn sorted_by(&mut self, list: &Value, key: Option<&Arg<'a>>, reverse: Value, in_place: bool) -> Lowering<Value> {
        let items = self.library("list__copy", std::slice::from_ref(list))?;
        let keys_of = |body: &mut Self, key: &Arg<'a>| {
            let (iteration, keys) = (body.open_value(&items)?, body.key_list(key));
            body.for_each(&iteration, &mut |body, item| {
                body.apply_key(key, item).and_then(|key| body.add(&keys, key))
            })?;
            Ok(keys)
        };
        let in_order = |body: &mut Self, keys: Option<&Value>| match keys {
            Some(keys) => body.library("sorted_by", &[items.clone(), keys.clone(), reverse.clone()]),
            None => body.library("sorted_items", &[items.clone(), reverse.clone()]),
        };
        if !in_place {
            let keys = key.map(|key| keys_of(self, key)).transpose()?;
            return in_order(self, keys.as_ref());
        }
        self.library("list__clear", std::slice::from_ref(list))?;
        let put_back = |body: &mut Self| {
            let length = body.len(list);
            body.effect(Effect::Splice, &[list, &Value::int(0), &length, &items]);
            Ok(())
        };
        let keys = key.map(|key| self.if_caught_later(|body| keys_of(body, key), put_back)).transpose()?;
        let half_sorted = |body: &mut Self| body.leave_half_sorted().and_then(|()| put_back(body));
        let sorted = self.if_caught_later(|body| in_order(body, keys.as_ref()), half_sorted)?;
        let is_refilled = self.truth(list)?;
        let (is_intact, message) = (self.not(&is_refilled), "list modified during sort");
        self.check(&is_intact, Failure::new(CheckKind::Value, message).summary(message));
        Ok(sorted)
    }

    /// Once a comparison has failed, the items are in an order that only CPython's own sort would give.
    fn leave_half_sorted(&mut self) -> Lowering<()> {
        if self.world.is_open() {
            self.give_up(&Fault::unsupported(self.span, "a list whose sort has failed"));
        }
        Ok(())
    }

    pub(super) fn extreme(&mut self, name: &str, call: &Call<'a>) -> Lowering<Value> {
        let mut call = call.clone();
        if self.world.is_closed() && call.positional.iter().any(|it| matches!(it, Arg::Expr(Expr::Starred(_)))) {
            call.positional = vec![Arg::Value(self.gathered_arguments(&call.positional)?)];
        }
        if call.positional.len() > 1 {
            let values = call.positional.iter().map(|value| self.argument(value)).collect::<Lowering<Vec<_>>>()?;
            if let ([a, b], []) = (&values[..], &call.keywords[..])
                && a.ty == b.ty
                && matches!(a.ty, Ty::Int | Ty::Float)
            {
                return self.library(&format!("builtin__{name}"), &values);
            }
            if call.keywords.is_empty() {
                return values[1..].iter().try_fold(values[0].clone(), |best, value| {
                    let better = self.compare(value, if name == "max" { CmpOp::Gt } else { CmpOp::Lt }, &best)?;
                    self.choose(
                        &better,
                        |body| Ok(body.without_none(value.clone())),
                        |body| Ok(body.without_none(best)),
                    )
                });
            }
            call.positional = vec![Arg::Value(self.new_tuple(&values))];
        }
        let ([iterable], [key, default]) = self.arguments(&call, name, [""], ["*key", "*default"])?;
        let has_key = key.as_ref().is_some_and(|it| !matches!(it, Arg::Expr(Expr::NoneLiteral(_))));
        let iteration = (has_key || default.is_some()).then(|| self.open(&iterable)).transpose()?;
        let key = self.key_function(key)?;
        let default = default.map(|default| self.argument(&default)).transpose()?;
        iteration.iter().for_each(|iteration| self.start_late(iteration));
        let (items, keys) = match iteration {
            Some(iteration) => self.items_and_keys(&iteration, &iterable, key.as_ref())?,
            None => self.items_of(&iterable, None).map(|items| (items.clone(), items))?,
        };
        let any = self.truth(&keys)?;
        let best = |body: &mut Self| {
            let position = body.library(&format!("position_of_{name}"), &[keys])?;
            body.item_at(&items, &position)
        };
        if let Some(default) = default {
            return self.choose(&any, best, |_| Ok(default));
        }
        let failure = Failure::new(CheckKind::Value, &format!("{name}() arg is an empty sequence"));
        self.check(&any, failure.summary(&format!("{name}() of an empty sequence")));
        best(self)
    }
}
