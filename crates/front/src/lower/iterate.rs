//! Loops over containers, ranges, views and generators. None of these iterators exists as a value at run time.

use ruff_python_ast::{Comprehension, Expr, Operator};
use ruff_text_size::Ranged;
use silu_ir::{CheckKind, Comparison, IntOp, Label, Op};

use super::Body;
use super::call::{Arg, Call};
use super::emit::{Failure, Value};
use super::variables::Meaning;
use crate::fault::Lowering;
use crate::names::bound_by;
use crate::scope::Binding;
use crate::slots::Role;
use crate::ty::Ty;

/// An iteration that has been set up. Its locals say how far it has come.
pub enum Iteration<'a> {
    Range {
        counter: Value,
        stop: Value,
        step: Value,
    },
    /// A range of step 1, backwards. The counter is one above the next item.
    Countdown {
        counter: Value,
        start: Value,
    },
    Sequence {
        sequence: Value,
        position: Value,
    },
    Reversed {
        sequence: Value,
        position: Value,
    },
    Table {
        table: Value,
        view: View,
        size: Value,
        version: Value,
        slot: Value,
        count: Value,
    },
    Enumerate(Box<Iteration<'a>>, Value),
    Map(Box<Iteration<'a>>, &'a Expr),
    Zip(Vec<Iteration<'a>>),
    Generator {
        first: Box<Iteration<'a>>,
        clauses: &'a [Comprehension],
        item: &'a Expr,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum View {
    Keys,
    Values,
    Items,
}

pub type Visit<'v, 'w, 'a, T = ()> = &'v mut dyn FnMut(&mut Body<'w, 'a>, Value) -> Lowering<T>;

impl<'w, 'a> Body<'w, 'a> {
    pub(super) fn open(&mut self, iterable: &Arg<'a>) -> Lowering<Iteration<'a>> {
        match self.open_lazy(iterable)? {
            Some(iteration) => Ok(iteration),
            None => self.argument(iterable).and_then(|value| self.open_value(&value)),
        }
    }

    /// Sets up an iterable that is not a value, and emits nothing for any other.
    pub(super) fn open_lazy(&mut self, iterable: &Arg<'a>) -> Lowering<Option<Iteration<'a>>> {
        let Arg::Expr(expr) = *iterable else { return Ok(None) };
        self.at(expr.range(), |body| match expr {
            Expr::Generator(generator) => {
                let first = Box::new(body.open(&Arg::Expr(&generator.generators[0].iter))?);
                Ok(Some(Iteration::Generator { first, clauses: &generator.generators, item: &generator.elt }))
            }
            Expr::Call(call) => match (body.top_level(&call.func), &*call.func) {
                (Some(Binding::Builtin(name)), _) => body.open_builtin(&name, &Call::from(call)),
                (None, Expr::Attribute(method)) if call.arguments.is_empty() => {
                    let view = match method.attr.as_str() {
                        "keys" => View::Keys,
                        "values" => View::Values,
                        "items" => View::Items,
                        _ => return Ok(None),
                    };
                    body.open_view(&method.value, &method.attr, view).map(Some)
                }
                _ => Ok(None),
            },
            _ => Ok(None),
        })
    }

    fn open_view(&mut self, owner: &'a Expr, method: &str, view: View) -> Lowering<Iteration<'a>> {
        let owner = self.expr(owner)?;
        let owner = self.dispatch(&owner, |body, owner| match owner.ty {
            Ty::Dict(..) => Ok(owner),
            _ => body.call_method(&owner, method, &Call::default()),
        })?;
        match self.open_value(&owner)? {
            Iteration::Table { table, size, version, slot, count, .. } if matches!(owner.ty, Ty::Dict(..)) => {
                Ok(Iteration::Table { table, view, size, version, slot, count })
            }
            other => Ok(other),
        }
    }

    fn open_builtin(&mut self, name: &str, call: &Call<'a>) -> Lowering<Option<Iteration<'a>>> {
        Ok(Some(match name {
            "range" => {
                let ([first], [second, third]) = self.arguments(call, name, [""], ["", ""])?;
                let given = [Some(first), second, third].into_iter().flatten().map(|bound| self.argument(&bound));
                let given =
                    given.collect::<Lowering<Vec<_>>>()?.into_iter().map(|bound| self.operand_of_type(bound, &Ty::Int));
                let mut bounds = given.collect::<Lowering<Vec<_>>>()?;
                if bounds.len() == 1 {
                    bounds.insert(0, Value::int(0));
                }
                let step = self.snapshot(bounds.get(2).cloned().unwrap_or(Value::int(1)));
                let moves = self.truth(&step)?;
                self.check(
                    &moves,
                    Failure::new(CheckKind::Value, "range() arg 3 must not be zero")
                        .summary("range() with a step of zero"),
                );
                Iteration::Range { counter: self.copy(&bounds[0]), stop: self.snapshot(bounds[1].clone()), step }
            }
            "enumerate" => {
                let ([iterable], [start]) = self.arguments(call, name, ["iterable"], ["start"])?;
                let inner = self.open(&iterable)?;
                let start = self.argument(&start.unwrap_or(Arg::Value(Value::int(0))))?;
                let start = self.operand_of_type(start, &Ty::Int)?;
                Iteration::Enumerate(Box::new(inner), self.copy(&start))
            }
            "zip" if call.keywords.is_empty() && !call.positional.is_empty() => {
                Iteration::Zip(call.positional.iter().map(|iterable| self.open(iterable)).collect::<Lowering<_>>()?)
            }
            "map" => match &call.positional[..] {
                [Arg::Expr(function), iterable] if call.keywords.is_empty() => {
                    Iteration::Map(Box::new(self.open(iterable)?), function)
                }
                _ => return self.unsupported("`map` with anything but a function and one iterable"),
            },
            "reversed" => {
                let ([iterable], []) = self.arguments(call, name, [""], [])?;
                match self.open(&iterable)? {
                    Iteration::Sequence { sequence, .. } => {
                        Iteration::Reversed { position: self.len(&sequence), sequence }
                    }
                    Iteration::Range { counter, stop, step } if step.as_int() == Some(1) => {
                        Iteration::Countdown { counter: self.copy(&stop), start: counter }
                    }
                    Iteration::Range { counter, stop, step } => {
                        let bounds = self.library("range_reversed", &[counter, stop, step.clone()])?;
                        let step = match step.as_int().and_then(i64::checked_neg) {
                            Some(negated) => Value::int(negated),
                            None => self.binary(&Value::int(0), Operator::Sub, &step)?,
                        };
                        Iteration::Range {
                            counter: self.tuple_item(&bounds, 0)?,
                            stop: self.tuple_item(&bounds, 1)?,
                            step,
                        }
                    }
                    _ => return self.unsupported("`reversed` of anything but a sequence or a range"),
                }
            }
            _ => return Ok(None),
        }))
    }

    /// The value, checked to be something that can be iterated over.
    pub(super) fn iterable(&mut self, value: &Value) -> Lowering<Value> {
        self.dispatch(value, |body, value| match &value.ty {
            Ty::List(_) | Ty::Str | Ty::Bytes | Ty::Dict(..) | Ty::Set(_) | Ty::Tuple(_) => Ok(value),
            ty => body.inapplicable(format!("'{}' object is not iterable", body.world.class_name(ty))),
        })
    }

    pub(super) fn open_value(&mut self, value: &Value) -> Lowering<Iteration<'a>> {
        let value = self.iterable(value)?;
        let (value, count) = (self.snapshot(value), self.copy(&Value::int(0)));
        Ok(match value.ty {
            Ty::Dict(..) | Ty::Set(_) => {
                let (size, version, slot) =
                    (self.len(&value), self.op(Op::Version, &[&value], Ty::Int), self.copy(&Value::int(0)));
                Iteration::Table { table: value, view: View::Keys, size, version, slot, count }
            }
            Ty::Tuple(_) => Iteration::Sequence { sequence: self.tuple_as_list(&value)?, position: count },
            _ => Iteration::Sequence { sequence: value, position: count },
        })
    }

    /// Names the hidden counters after the loop's variables, for proofs to be explained in.
    pub(super) fn name_counters(&mut self, iteration: &Iteration<'a>, target: &Expr) {
        let spelled = self.world.text(self.span_of(target.range())).to_string();
        let (counter, name) = match (iteration, target) {
            (Iteration::Range { counter, .. }, _) => (counter, spelled),
            (Iteration::Countdown { counter, .. }, _) => (counter, format!("({spelled} + 1)")),
            (Iteration::Sequence { position: count, .. } | Iteration::Table { count, .. }, _) => {
                (count, format!("position({spelled})"))
            }
            (Iteration::Reversed { position, .. }, _) => (position, format!("(position({spelled}) + 1)")),
            (Iteration::Enumerate(inner, counter), Expr::Tuple(pair)) if pair.len() == 2 => {
                self.name_counters(inner, &pair.elts[1]);
                (counter, self.world.text(self.span_of(pair.elts[0].range())).to_string())
            }
            (Iteration::Zip(inner), Expr::Tuple(targets)) => {
                return inner.iter().zip(targets).for_each(|(inner, target)| self.name_counters(inner, target));
            }
            _ => return,
        };
        self.locals[counter.local().index()].0 = Some(name);
    }

    pub(super) fn for_each(&mut self, iteration: &Iteration<'a>, visit: Visit<'_, 'w, 'a>) -> Lowering<()> {
        match iteration {
            Iteration::Generator { first, clauses, item } => {
                let depth = self.variables.inner.len();
                self.in_comprehension(first, clauses, &mut |body| {
                    let item = body.expr(item)?;
                    // Whoever consumes the items cannot see the generator's variables.
                    let hidden = body.variables.inner.split_off(depth);
                    let visited = visit(body, item);
                    body.variables.inner.extend(hidden);
                    visited
                })
            }
            Iteration::Enumerate(inner, _) | Iteration::Map(inner, _) => {
                self.for_each(inner, &mut |body, item| body.adapt(iteration, item).and_then(|item| visit(body, item)))
            }
            _ => self.repeat(|body, done| body.advance(iteration, done).and_then(|item| visit(body, item))),
        }
    }

    /// Whether `test` holds for some item, stopping at the first.
    pub(super) fn search(&mut self, iteration: &Iteration<'a>, test: Visit<'_, 'w, 'a, Value>) -> Lowering<Value> {
        let found = self.temporary(Ty::Bool);
        self.labelled(|body, done| {
            body.for_each(iteration, &mut |body, item| {
                let matches = test(body, item)?;
                body.when(&matches, |body| {
                    body.op_into(&found, Op::Copy, &[&Value::bool(true)]);
                    body.exit(done);
                    Ok(())
                })
            })?;
            body.op_into(&found, Op::Copy, &[&Value::bool(false)]);
            Ok(())
        })?;
        Ok(found)
    }

    /// Runs `each` for every combination that the clauses produce, with their variables in scope.
    pub(super) fn in_comprehension(
        &mut self,
        first: &Iteration<'a>,
        clauses: &'a [Comprehension],
        each: &mut dyn FnMut(&mut Self) -> Lowering<()>,
    ) -> Lowering<()> {
        let scope = self.comprehension_scope(clauses);
        self.clauses(first, clauses, &scope, each)
    }

    fn comprehension_scope(&mut self, clauses: &'a [Comprehension]) -> Vec<(&'a str, Meaning<'a>)> {
        let variables = clauses.iter().flat_map(|clause| bound_by(&clause.target).bindings).map(|bind| {
            let ty = self.world.slots.at(bind.range, Role::Variable);
            (bind.name, Meaning::Variable(self.add_variable(bind.name, bind.range, ty)))
        });
        variables.collect()
    }

    /// Binds the clause's target to the item, and runs `passed` if its conditions hold.
    fn filtered(
        &mut self,
        clause: &'a Comprehension,
        item: Value,
        passed: impl FnOnce(&mut Self) -> Lowering<()>,
    ) -> Lowering<()> {
        self.labelled(|body, next| {
            body.store(&clause.target, item)?;
            for filter in &clause.ifs {
                let passes = body.condition(filter)?;
                body.exit_unless(&passes, next, Some(body.span_of(filter.range())))?;
            }
            passed(body)
        })
    }

    fn clauses(
        &mut self,
        iteration: &Iteration<'a>,
        clauses: &'a [Comprehension],
        scope: &[(&'a str, Meaning<'a>)],
        each: &mut dyn FnMut(&mut Self) -> Lowering<()>,
    ) -> Lowering<()> {
        let clause = &clauses[0];
        self.name_counters(iteration, &clause.target);
        self.for_each(iteration, &mut |body, item| {
            let depth = body.variables.inner.len();
            body.variables.inner.extend_from_slice(scope);
            let lowered = body.filtered(clause, item, |body| match clauses.get(1) {
                Some(inner) => {
                    body.open(&Arg::Expr(&inner.iter)).and_then(|it| body.clauses(&it, &clauses[1..], &[], each))
                }
                None => each(body),
            });
            body.variables.inner.truncate(depth);
            lowered
        })
    }

    fn adapt(&mut self, iteration: &Iteration<'a>, item: Value) -> Lowering<Value> {
        match iteration {
            Iteration::Enumerate(_, counter) => {
                let pair = self.new_tuple(&[counter.clone(), item]);
                self.op_into(counter, Op::Advance, &[counter, &Value::int(1)]);
                Ok(pair)
            }
            Iteration::Map(_, function) => self.apply(function, item),
            _ => Ok(item),
        }
    }

    /// The next item, or a jump to `done`.
    fn advance(&mut self, iteration: &Iteration<'a>, done: Label) -> Lowering<Value> {
        let (zero, span) = (Value::int(0), Some(self.span));
        match iteration {
            Iteration::Range { counter, stop, step } => {
                let rises = self.test(&zero, Comparison::Less, step);
                let more = self.choose(
                    &rises,
                    |it| Ok(it.test(counter, Comparison::Less, stop)),
                    |it| Ok(it.test(stop, Comparison::Less, counter)),
                )?;
                self.exit_unless(&more, done, span)?;
                let item = self.copy(counter);
                let op = if matches!(step.as_int(), Some(1 | -1)) { Op::Int(IntOp::Add) } else { Op::Advance };
                self.op_into(counter, op, &[counter, step]);
                Ok(item)
            }
            Iteration::Countdown { counter, start } => {
                let more = self.test(start, Comparison::Less, counter);
                self.exit_unless(&more, done, span)?;
                self.step(counter, -1);
                Ok(self.copy(counter))
            }
            Iteration::Sequence { sequence, position } => {
                let length = self.len(sequence);
                let more = self.test(position, Comparison::Less, &length);
                self.exit_unless(&more, done, span)?;
                let item = self.item_at(sequence, position)?;
                self.step(position, 1);
                Ok(item)
            }
            Iteration::Reversed { sequence, position } => {
                let (more, length) = (self.test(&zero, Comparison::Less, position), self.len(sequence));
                self.exit_unless(&more, done, span)?;
                let not_shrunk = self.test(position, Comparison::LessOrEqual, &length);
                self.exit_unless(&not_shrunk, done, None)?;
                self.step(position, -1);
                self.item_at(sequence, position)
            }
            Iteration::Table { table, view, .. } => {
                let key = self.next_key(iteration, done)?;
                match view {
                    View::Keys => Ok(key),
                    View::Values => self.lookup(table, &key),
                    View::Items => self.lookup(table, &key).map(|value| self.new_tuple(&[key, value])),
                }
            }
            Iteration::Enumerate(inner, _) | Iteration::Map(inner, _) => {
                self.advance(inner, done).and_then(|item| self.adapt(iteration, item))
            }
            Iteration::Zip(all) => {
                let items = all.iter().map(|inner| self.advance(inner, done)).collect::<Lowering<Vec<_>>>()?;
                Ok(self.new_tuple(&items))
            }
            Iteration::Generator { first, clauses: clauses @ [clause], item } => {
                let (scope, depth) = (self.comprehension_scope(clauses), self.variables.inner.len());
                let found = self.repeat(|body, found| {
                    let candidate = body.advance(first, done)?;
                    body.variables.inner.extend(scope);
                    body.filtered(clause, candidate, |body| {
                        body.exit(found);
                        Ok(())
                    })
                });
                let item = found.and_then(|()| self.expr(item));
                self.variables.inner.truncate(depth);
                item
            }
            Iteration::Generator { .. } => self.unsupported("a generator expression with several `for`s inside `zip`"),
        }
    }

    /// While the keys are unchanged the count alone decides. After a change this follows CPython's iterator.
    fn next_key(&mut self, iteration: &Iteration<'a>, done: Label) -> Lowering<Value> {
        let Iteration::Table { table, size, version, slot, count, .. } = iteration else {
            unreachable!("only tables have keys")
        };
        let is_dict = matches!(table.ty, Ty::Dict(..));
        let current = self.op(Op::Version, &[table], Ty::Int);
        let (unchanged, more) =
            (self.test(&current, Comparison::Equal, version), self.test(count, Comparison::Less, size));
        self.op_into(slot, Op::Seek, &[table, slot]);
        let in_order = |body: &mut Self| body.exit_unless(&more, done, Some(body.span)).map(|()| count.clone());
        let after_change = |body: &mut Self| {
            let (length, name) = (body.len(table), if is_dict { "dictionary" } else { "Set" });
            let same_size = body.test(&length, Comparison::Equal, size);
            body.check(
                &same_size,
                Failure::new(CheckKind::Iteration, &format!("{name} changed size during iteration")),
            );
            let found = body.test(&Value::int(0), Comparison::LessOrEqual, slot);
            body.exit_unless(&found, done, None)?;
            if is_dict {
                body.check(&more, Failure::new(CheckKind::Iteration, "dictionary keys changed during iteration"));
            }
            Ok(Value::int(-1))
        };
        let ordinal = self.choose(&unchanged, in_order, after_change)?;
        let ty = self.known(table.ty.parts()[0], "the keys")?;
        let key = self.op(Op::KeyAt, &[table, slot, &ordinal], ty);
        self.step(slot, 1);
        self.step(count, 1);
        Ok(key)
    }
}
