//! Taking the next item from an iteration that has been set up.

use silu_ir::{CheckKind, Comparison, IntOp, Label, Op};

use super::Body;
use super::emit::{Failure, Value};
use super::iterate::{Iteration, View};
use crate::fault::Lowering;
use crate::ty::Ty;

impl<'a> Body<'_, 'a> {
    /// The item that an `enumerate` or a `map` makes of this one.
    pub(super) fn adapt(&mut self, iteration: &Iteration<'a>, item: Value) -> Lowering<Value> {
        match iteration {
            Iteration::Enumerate(_, counter) => {
                let pair = self.new_tuple(&[counter.clone(), item]);
                self.op_into(counter, Op::Advance, &[counter, &Value::int(1)]);
                Ok(pair)
            }
            Iteration::Map(_, function) => self.apply(function, &[item]),
            Iteration::StarMap(_, function) => self.tuple_items(&item).and_then(|items| self.apply(function, &items)),
            _ => Ok(item),
        }
    }

    /// The next item, or a jump to `done`.
    pub(super) fn advance(&mut self, iteration: &Iteration<'a>, done: Label) -> Lowering<Value> {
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
            Iteration::Pieces(pieces) => self.next_piece(pieces, done),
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
                let (more, length) = (self.test(&zero, Comparison::Less, position), self.length_of(sequence)?);
                self.exit_unless(&more, done, span)?;
                let not_shrunk = self.test(position, Comparison::LessOrEqual, &length);
                self.exit_unless(&not_shrunk, done, None)?;
                self.step(position, -1);
                self.item_at(sequence, position)
            }
            Iteration::Table { table, view, .. } => {
                self.next_key(iteration, done).and_then(|key| self.viewed(table, *view, key))
            }
            Iteration::ReversedTable { keys, last_seen, table, view, size, version } => {
                let (length, current) = (self.len(table), self.op(Op::Version, &[table], Ty::Int));
                let (same_size, unchanged) =
                    (self.test(&length, Comparison::Equal, size), self.test(&current, Comparison::Equal, version));
                self.check(&same_size, Failure::new(CheckKind::Iteration, "dictionary changed size during iteration"));
                self.check(
                    &unchanged,
                    Failure::new(CheckKind::Iteration, "dictionary keys changed during iteration").silu_only(),
                );
                let key = match (self.advance(keys, done)?, last_seen) {
                    (_, Some(last_seen)) => self.library("next_key_back", &[table.clone(), last_seen.clone()])?,
                    (key, None) => key,
                };
                self.viewed(table, *view, key)
            }
            Iteration::Deque { items, deque, changes } => {
                // Only backwards does CPython look for the end before it looks for a change.
                if let Iteration::Reversed { position, .. } = &**items {
                    let more = self.test(&zero, Comparison::Less, position);
                    self.exit_unless(&more, done, None)?;
                }
                let current = self.changes_of(deque);
                let unchanged = self.test(&current, Comparison::Equal, changes);
                self.check(&unchanged, Failure::new(CheckKind::Iteration, "deque mutated during iteration"));
                self.advance(items, done)
            }
            Iteration::Fallible(items, is_iterator) => {
                self.when(is_iterator, |body| {
                    body.ask_outside_iterator();
                    Ok(())
                })?;
                self.advance(items, done)
            }
            Iteration::Dynamic(cursor) => self.advance_dynamic(cursor, done),
            Iteration::Outside(source, item) => self.next_outside(source, item.clone(), done),
            Iteration::Iterator(iterator) => self.next_of(iterator, done),
            Iteration::Whole(_) | Iteration::Async(_) => self.unsupported("a generator or an object inside `zip`"),
            Iteration::Enumerate(inner, _) | Iteration::Map(inner, _) | Iteration::StarMap(inner, _) => {
                self.advance(inner, done).and_then(|item| self.adapt(iteration, item))
            }
            Iteration::Zip(all, strict) if strict.as_bool() != Some(false) => self.advance_together(all, strict, done),
            Iteration::Zip(all, _) => {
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
                let item = found.and_then(|()| self.generated(item));
                self.variables.inner.truncate(depth);
                item
            }
            Iteration::Generator { .. } => self.unsupported("a generator expression with several `for`s inside `zip`"),
        }
    }

    /// `zip(..., strict=strict)`
    fn advance_together(&mut self, all: &[Iteration<'a>], strict: &Value, done: Label) -> Lowering<Value> {
        let is_lax = self.not(strict);
        let mismatch = |body: &mut Self, index: usize, how: &str| {
            let earlier = if index == 1 { "argument 1".into() } else { format!("arguments 1-{index}") };
            let failure =
                Failure::new(CheckKind::Value, &format!("zip() argument {} is {how} than {earlier}", index + 1));
            body.check(&is_lax, failure.summary("zip() of unequal lengths"));
            body.exit(done);
        };
        let mut items = Vec::new();
        for (index, inner) in all.iter().enumerate() {
            self.labelled(|body, found| {
                body.labelled(|body, ended| {
                    items.push(body.advance(inner, ended)?);
                    body.exit(found);
                    Ok(())
                })?;
                if index > 0 {
                    mismatch(body, index, "shorter");
                    return Ok(());
                }
                body.exit_unless(strict, done, None)?;
                for (index, other) in all.iter().enumerate().skip(1) {
                    body.labelled(|body, ended| body.advance(other, ended).map(|_| mismatch(body, index, "longer")))?;
                }
                body.exit(done);
                Ok(())
            })?;
        }
        Ok(self.new_tuple(&items))
    }

    fn viewed(&mut self, table: &Value, view: View, key: Value) -> Lowering<Value> {
        match view {
            View::Keys => Ok(key),
            View::Values => self.lookup(table, &key),
            View::Items => self.lookup(table, &key).map(|value| self.new_tuple(&[key, value])),
        }
    }

    /// While the keys are unchanged the count alone decides. After a change this follows CPython's iterator.
    fn next_key(&mut self, iteration: &Iteration<'a>, done: Label) -> Lowering<Value> {
        let Iteration::Table { table, size, version, slot, count, is_ordered, .. } = iteration else {
            unreachable!("only tables have keys")
        };
        let is_dict = matches!(table.ty, Ty::Dict(..));
        let current = self.op(Op::Version, &[table], Ty::Int);
        let (unchanged, more) =
            (self.test(&current, Comparison::Equal, version), self.test(count, Comparison::Less, size));
        if *is_ordered {
            self.exit_unless(&more, done, None)?;
            self.check(&unchanged, Failure::new(CheckKind::Iteration, "OrderedDict mutated during iteration"));
        }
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
        if key.ty != Ty::Float || !self.world.is_open() {
            return Ok(key);
        }
        // Both zeros are filed as one, and which of them came first is not kept.
        let (is_zero, zeros) = (self.test(&key, Comparison::Equal, &Value::float(0.0)), [0.0, -0.0].map(Value::float));
        let either = |body: &mut Self| {
            body.undecided_test()
                .and_then(|sign| body.choose(&sign, |_| Ok(zeros[0].clone()), |_| Ok(zeros[1].clone())))
        };
        self.choose(&is_zero, either, |_| Ok(key))
    }
}
