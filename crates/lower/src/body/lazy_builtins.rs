//! Loops over a call of `range`, `enumerate`, `zip`, `map` or `reversed`, which need no iterator as a value.

use super::Body;
use super::call::{Arg, Call};
use super::emit::{Failure, Value};
use super::iterate::{Iteration, is_lax};
use crate::fault::Lowering;
use crate::ty::Ty;
use crate::wrappers::{Interface, Wrapper};
use ruff_python_ast::{Expr, Operator};
use silu_ir::{CheckKind, Op, Type};
use silu_semantic::Known;

impl<'w, 'a> Body<'w, 'a> {
    pub(super) fn open_builtin(&mut self, known: Known, call: &Call<'a>) -> Lowering<Option<Iteration<'a>>> {
        let (name, spread) =
            (known.name(), (known == Known::Range && self.world.is_closed()).then(|| self.with_tuples_spread(call)));
        let call = spread.as_ref().unwrap_or(call);
        Ok(Some(match known {
            Known::Range => {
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
            Known::Enumerate => {
                let ([iterable], [start]) = self.arguments(call, name, ["iterable"], ["start"])?;
                let inner = self.open(&iterable)?;
                let start = self.argument(&start.unwrap_or(Arg::Value(Value::int(0))))?;
                let start = self.operand_of_type(start, &Ty::Int)?;
                self.start_late(&inner);
                Iteration::Enumerate(Box::new(inner), self.copy(&start))
            }
            Known::Zip
                if let ([Arg::Expr(Expr::Starred(rows))], [], true) =
                    (&call.positional[..], &call.keywords[..], self.world.is_dynamic()) =>
            {
                let rows = self.gathered(&rows.value)?;
                let columns = self.library("transposed", &[rows])?;
                self.open_value(&columns)?
            }
            Known::Zip
                if let [Arg::Expr(Expr::Starred(rows))] = &call.positional[..]
                    && is_lax(call) =>
            {
                let rows = if self.world.is_closed() {
                    self.items_of(&Arg::Expr(&rows.value), None)
                } else {
                    self.gathered(&rows.value)
                }?;
                let ty = self.world.resolve(&rows.ty, self.span, "these rows")?;
                if matches!(&ty, Type::List(row) if matches!(**row, Type::Tuple(_))) {
                    return self.columns_of_tuples(&rows).and_then(|it| self.open_value(&it)).map(Some);
                }
                if !matches!(&ty, Type::List(row) if matches!(**row, Type::List(_))) {
                    if self.world.is_closed() {
                        return self
                            .library("in_step", &[rows, Value::bool(false)])
                            .and_then(|it| self.open_value(&it))
                            .map(Some);
                    }
                    return self.unsupported("`zip(*rows)` of anything but a list of lists or tuples");
                }
                let columns = self.library("columns", &[Value { ty: self.world.restore(&ty), ..rows }])?;
                self.open_value(&columns)?
            }
            _ if let Some(items) = self.call_spread_variant(name, call) => self.open_value(&items?)?,
            Known::Zip if !call.positional.is_empty() => {
                let all = call
                    .positional
                    .iter()
                    .map(|iterable| self.open_stepwise(iterable))
                    .collect::<Lowering<Vec<_>>>()?;
                let ([], [strict]) =
                    self.arguments(&Call { positional: Vec::new(), ..call.clone() }, name, [], ["*strict"])?;
                let strict =
                    self.argument(&strict.unwrap_or(Arg::Value(Value::bool(false)))).and_then(|it| self.truth(&it))?;
                all.iter().for_each(|iteration| self.start_late(iteration));
                Iteration::Zip(all, self.snapshot(strict))
            }
            Known::Map => match &call.positional[..] {
                _ if let Err(fault) = self.refuse_stopping(call) => return Err(fault),
                [function, iterable] if call.keywords.is_empty() => {
                    let function = self.function_argument(function)?;
                    Iteration::Map(Box::new(self.open(iterable)?), function)
                }
                [function, several @ ..] if call.keywords.is_empty() && !several.is_empty() => {
                    let function = self.function_argument(function)?;
                    let all =
                        several.iter().map(|iterable| self.open_stepwise(iterable)).collect::<Lowering<Vec<_>>>()?;
                    all.iter().for_each(|iteration| self.start_late(iteration));
                    Iteration::StarMap(Box::new(Iteration::Zip(all, Value::bool(false))), function)
                }
                _ => return self.type_error("map() takes a function and at least one iterable"),
            },
            Known::Reversed => {
                let ([iterable], []) = self.arguments(call, name, [""], [])?;
                let source = match self.open_lazy(&iterable)? {
                    Some(source) => source,
                    None => match self.argument(&iterable)? {
                        value
                            if value.ty.members().iter().any(|it| {
                                matches!(
                                    it,
                                    Ty::Wrapper(
                                        Wrapper::View(
                                            Interface::Iterable | Interface::Iterator | Interface::Collection
                                        ),
                                        _
                                    )
                                )
                            }) =>
                        {
                            return self.unsupported("`reversed` of an iterable");
                        }
                        value if self.world.is_closed() && matches!(value.ty, Ty::Object(..) | Ty::Union(_)) => {
                            return self.reversed_value(&value).and_then(|it| self.open_value(&it)).map(Some);
                        }
                        value => self.open_value(&value)?,
                    },
                };
                match source {
                    Iteration::Sequence { sequence, .. } => {
                        Iteration::Reversed { position: self.len(&sequence), sequence }
                    }
                    Iteration::Deque { deque, changes, .. } => {
                        let sequence = self.contents(&deque);
                        let items = Box::new(Iteration::Reversed { position: self.len(&sequence), sequence });
                        Iteration::Deque { items, deque, changes }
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
                    Iteration::Table { table: table @ Value { ty: Ty::Dict(..), .. }, view, size, version, .. }
                        if self.world.options.purpose == crate::Purpose::Compile && !self.world.is_dynamic() =>
                    {
                        let (counter, stop, step) = (self.copy(&Value::int(0)), size.clone(), Value::int(1));
                        let last_seen = Some(self.op(Op::NewList, &[], Ty::list(table.ty.parts()[0].clone())));
                        let keys = Box::new(Iteration::Range { counter, stop, step });
                        Iteration::ReversedTable { keys, last_seen, table, view, size, version }
                    }
                    Iteration::Table { table: table @ Value { ty: Ty::Dict(..), .. }, view, size, version, .. } => {
                        let keys = self.library("dict_key_list", std::slice::from_ref(&table))?;
                        let keys = Box::new(Iteration::Reversed { position: self.len(&keys), sequence: keys });
                        Iteration::ReversedTable { keys, last_seen: None, table, view, size, version }
                    }
                    Iteration::Dynamic(cursor) => self.reverse_dynamic(&cursor)?,
                    _ => return self.unsupported("`reversed` of anything but a sequence, a range or a dict"),
                }
            }
            _ => return Ok(None),
        }))
    }

    /// `zip(*rows)`, as a list. The columns share one type, since that list has them all.
    fn columns_of_tuples(&mut self, rows: &Value) -> Lowering<Value> {
        let row = self.known(rows.ty.parts()[0], "these rows")?;
        let item = row.parts().into_iter().cloned().reduce(|left, right| self.world.slots.join(&left, &right));
        let column = Ty::list(item.unwrap_or(Ty::Int));
        let (columns, has_rows) =
            (self.op(Op::NewList, &[], Ty::list(Wrapper::Tuple.of(column.clone()))), self.truth(rows)?);
        self.when(&has_rows, |body| {
            (0..row.parts().len()).try_for_each(|index| {
                let (items, source) = (body.op(Op::NewList, &[], column.clone()), body.open_value(rows)?);
                body.for_each(&source, &mut |body, row| {
                    body.tuple_item(&row, index).and_then(|it| body.add(&items, it))
                })?;
                let column = body.enclose(Wrapper::Tuple, &items);
                body.add(&columns, column)
            })
        })?;
        Ok(columns)
    }

    /// For a call of `map` or `filter`, which a `StopIteration` out of its function would end in silence.
    pub(super) fn refuse_stopping(&mut self, call: &Call<'a>) -> Lowering<()> {
        let Some(&Arg::Expr(function)) = call.positional.first() else { return Ok(()) };
        let mut mentions = vec![silu_syntax::names::mentioned_by(function)];
        let def = match (self.top_level(function), self.world.routine(self.id).source) {
            (Some(silu_semantic::Binding::Function(def)), _) => Some(def.whole()),
            (None, crate::world::Source::Def(outer)) => {
                let nested = silu_syntax::names::mentioned_in(outer.body()).definitions;
                nested
                    .into_iter()
                    .filter_map(|it| it.as_function_def_stmt())
                    .find(|it| silu_syntax::shapes::is_name(function, &it.name))
            }
            _ => None,
        };
        mentions.extend(def.map(|it| silu_syntax::names::mentioned_in(&it.body)));
        match mentions.iter().any(|it| it.names.contains("next") || it.names.contains("StopIteration")) {
            true => self.unsupported("`map` or `filter` of a function that may raise `StopIteration`"),
            false => Ok(()),
        }
    }
}
