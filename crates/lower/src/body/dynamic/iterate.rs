//! Walking and unpacking a dynamic value.

use silu_ir::{Comparison, Label, Op};

use super::Outline;
use crate::body::Body;
use crate::body::emit::Value;
use crate::body::iterate::{Iteration, View};
use crate::body::subscript::Index;
use crate::fault::{Fault, FaultKind, Lowering};
use crate::ty::Ty;

/// How far a loop over a dynamic value has come. It has the locals that any kind of container needs.
pub struct Cursor {
    pub source: Value,
    /// Given when the source is known to be a dict.
    pub view: Option<View>,
    position: Value,
    count: Value,
    size: Value,
    version: Value,
}

impl<'a> Body<'_, 'a> {
    pub(in crate::body) fn open_dynamic(&mut self, source: &Value, view: Option<View>) -> Lowering<Iteration<'a>> {
        let start = self.start_of(source).and_then(|start| self.tuple_items(&start))?;
        let Ok([source, size, version]) = <[_; 3]>::try_from(start) else { unreachable!("a start has three parts") };
        let (position, count) = (self.copy(&Value::int(0)), self.copy(&Value::int(0)));
        Ok(Iteration::Dynamic(Cursor { source, view, position, count, size, version }))
    }

    /// What to walk, and for a table its size and version.
    fn start_of(&mut self, source: &Value) -> Lowering<Value> {
        let result = Ty::Tuple([Ty::Dynamic, Ty::Int, Ty::Int].into());
        self.outlined(Outline::on_first("iter", result), &[source], |body, held| {
            let (source, zero) = (body.walkable(&held[0])?, Value::int(0));
            let parts = match &source.ty {
                Ty::Dict(..) | Ty::Set(_) => {
                    [source.clone(), body.len(&source), body.op(Op::Version, &[&source], Ty::Int)]
                }
                ty if body.view_of(ty).is_some() => {
                    let inner = body.first_field(&source).and_then(|table| body.start_of(&table))?;
                    [source, body.tuple_item(&inner, 1)?, body.tuple_item(&inner, 2)?]
                }
                _ => [source, zero.clone(), zero],
            };
            Ok(body.new_tuple(&parts))
        })
    }

    pub(in crate::body) fn advance_dynamic(&mut self, cursor: &Cursor, done: Label) -> Lowering<Value> {
        let Cursor { source, view, position, count, size, version } = cursor;
        let result = Ty::Tuple([Ty::Int, Ty::Dynamic].into());
        let operands = [source, position, count, size, version];
        let next = self.outlined(Outline::on_first("next", result), &operands, |body, held| body.next_dynamic(held))?;
        self.op_into(position, Op::TupleItem(0), &[&next]);
        let more = self.test(&Value::int(0), Comparison::LessOrEqual, position);
        self.exit_unless(&more, done, Some(self.span))?;
        self.step(count, 1);
        let item = self.tuple_item(&next, 1)?;
        if matches!(view, None | Some(View::Keys)) {
            return Ok(item);
        }
        let value = self.get_item(source, &Index::Item(item.clone()))?;
        Ok(if *view == Some(View::Values) { value } else { self.new_tuple(&[item, value]) })
    }

    /// The position after the next item, and that item. The position is -1 at the end.
    fn next_dynamic(&mut self, held: &[Value]) -> Lowering<Value> {
        let [source, position, count, size, version] = held else { unreachable!("a cursor has five parts") };
        let (position, count) = (self.copy(position), self.copy(count));
        let (after, source, size, version) = (position.clone(), source.clone(), size.clone(), version.clone());
        let iteration = match &source.ty {
            Ty::Dict(..) | Ty::Set(_) => Iteration::Table {
                table: source,
                view: View::Keys,
                size,
                version,
                slot: position,
                count,
                is_ordered: false,
            },
            ty if ty.is_sequence() => Iteration::Sequence { sequence: source, position },
            ty if self.world.stands_for(ty) == Some("range") => return self.library("range_next", &[source, position]),
            ty if let view @ Some(_) = self.view_of(ty) => {
                Iteration::Dynamic(Cursor { source: self.first_field(&source)?, view, position, count, size, version })
            }
            ty => return self.inapplicable(format!("'{}' object is not iterable", self.world.class_name(ty))),
        };
        self.labelled(|body, done| {
            let item = body.advance(&iteration, done)?;
            let next = body.new_tuple(&[after, item]);
            body.return_value(next)
        })?;
        Ok(self.new_tuple(&[Value::int(-1), Value::none()]))
    }

    /// Which view of a dict the type stands for.
    pub(in crate::body) fn view_of(&self, ty: &Ty) -> Option<View> {
        self.world.stands_for(ty)?.strip_prefix("dict_").and_then(View::named)
    }

    /// `reversed` of a dynamic value. A dict is walked as it was when the loop began.
    pub(in crate::body) fn reverse_dynamic(&mut self, cursor: &Cursor) -> Lowering<Iteration<'a>> {
        let source = match cursor.view {
            Some(view) => self.stand_in(&format!("dict_{}", view.name()), std::slice::from_ref(&cursor.source))?,
            None => cursor.source.clone(),
        };
        let sequence =
            self.outlined(Outline::on_first("reversed", Ty::Dynamic), &[&source], |body, held| match &held[0].ty {
                ty if ty.is_sequence() || body.world.stands_for(ty) == Some("range") => Ok(held[0].clone()),
                ty if matches!(ty, Ty::Dict(..)) || body.view_of(ty).is_some() => body.library("dynamic_items", held),
                ty => body.inapplicable(format!("'{}' object is not reversible", body.world.class_name(ty))),
            })?;
        Ok(Iteration::Reversed { position: self.length_of(&sequence)?, sequence })
    }

    pub(in crate::body) fn unpack_dynamic(&mut self, value: &Value, count: usize) -> Lowering<Vec<Value>> {
        let outline = Outline::on_first(format!("unpack {count}"), Ty::Tuple(vec![Ty::Dynamic; count].into()));
        let tuple = self.outlined(outline.flat(), &[value], move |body, held| {
            let message = format!("cannot unpack non-iterable {} object", body.world.class_name(&held[0].ty));
            let source = body.walkable(&held[0]).map_err(|fault| match fault.kind {
                FaultKind::Inapplicable(_) => Fault { message, ..fault },
                _ => fault,
            })?;
            let source = match &source.ty {
                Ty::Tuple(items) if items.len() == count => return Ok(source),
                ty if ty.is_sequence() => source,
                _ => body.library("dynamic_items", &[source])?,
            };
            body.unpack(&source, count, None).map(|items| body.new_tuple(&items))
        })?;
        self.tuple_items(&tuple)
    }
}
