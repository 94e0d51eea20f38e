//! Operators with a dynamic operand, and on containers whose items are of different types.

use ruff_python_ast::{CmpOp, Operator};
use silu_ir::Op;

use super::Outline;
use crate::body::Body;
use crate::body::call::Arg;
use crate::body::collections::Container;
use crate::body::emit::Value;
use crate::body::iterate::View;
use crate::body::subscript::Index;
use crate::fault::{Fault, Lowering};
use crate::ty::Ty;

const NOT_A_COUNT: &str = "can't multiply sequence by non-int of type '{}'";

impl<'a> Body<'_, 'a> {
    /// Where one operand decides what the other must be, the result keeps a static type.
    pub(in crate::body) fn dynamic_binary(&mut self, left: &Value, op: Operator, right: &Value) -> Lowering<Value> {
        let (left, right) = match (&left.ty, op, &right.ty) {
            (Ty::Str | Ty::Bytes, Operator::Mod, _) => return self.unsupported("`%` formatting"),
            (Ty::Str, Operator::Add, _) if !self.some_class_has("__radd__") => {
                let complaint = "can only concatenate str (not \"{}\") to str";
                (left.clone(), self.narrow(right, &Ty::Str, Some(complaint))?)
            }
            (ty, Operator::Mult, _) if ty.is_sequence() => {
                (left.clone(), self.narrow(right, &Ty::Int, Some(NOT_A_COUNT))?)
            }
            (_, Operator::Mult, ty) if ty.is_sequence() => {
                (self.narrow(left, &Ty::Int, Some(NOT_A_COUNT))?, right.clone())
            }
            _ => {
                let outline = Outline::on_both(op.as_str(), Ty::Dynamic);
                return self.outlined(outline, &[left, right], move |body, held| body.binary(&held[0], op, &held[1]));
            }
        };
        self.binary(&left, op, &right)
    }

    pub(in crate::body) fn dynamic_in_place(&mut self, left: &Value, op: Operator, right: &Value) -> Lowering<Value> {
        let outline = Outline::on_both(format!("{}=", op.as_str()), Ty::Dynamic);
        self.outlined(outline, &[left, right], move |body, held| {
            // One loop over any iterable is shorter than a loop for each.
            let is_extension =
                matches!((&held[0].ty, op), (Ty::List(_), Operator::Add) | (Ty::Dict(..), Operator::BitOr));
            let right = if is_extension { body.wrap(held[1].clone())? } else { held[1].clone() };
            body.in_place_with(&held[0], op, &right).map_err(|fault| {
                let plain = format!("for {}:", crate::body::arithmetic::spelled(op));
                Fault { message: fault.message.replace(&plain, &format!("for {}=:", op.as_str())), ..fault }
            })
        })
    }

    /// `variable += right`. Text is taken out of the variable first, so that it can grow in place.
    pub(in crate::body) fn add_to_dynamic_variable(&mut self, variable: &Value, right: &Value) -> Lowering<Value> {
        let is_text = self.holds(variable, &Ty::Str);
        let both = self.and(&is_text, |body| Ok(body.holds(right, &Ty::Str)))?;
        let append = |body: &mut Self| {
            let (more, text) = (body.unwrap(right, &Ty::Str), body.unwrap(variable, &Ty::Str));
            body.op_into(variable, Op::Wrap, &[&Value::none()]);
            body.op_into(&text, Op::Concat, &[&text, &more]);
            body.op_into(variable, Op::Wrap, &[&text]);
            Ok(Value::none())
        };
        self.choose(&both, append, |body| {
            body.dynamic_in_place(variable, Operator::Add, right)
                .map(|sum| body.op_into(variable, Op::Copy, &[&sum]))?;
            Ok(Value::none())
        })?;
        Ok(variable.clone())
    }

    pub(in crate::body) fn dynamic_comparison(&mut self, left: &Value, op: CmpOp, right: &Value) -> Lowering<Value> {
        let outline = Outline::on_both(op.as_str(), Ty::Bool);
        let outline = if op == CmpOp::Is { outline } else { outline.flat() };
        self.outlined(outline, &[left, right], move |body, held| body.compare(&held[0], op, &held[1]))
    }

    /// `apply` gets the container's member, then the value that is stored, if one is.
    pub(in crate::body) fn on_dynamic_item(
        &mut self,
        verb: &str,
        container: &Value,
        index: &Index,
        stored: Option<&Value>,
        apply: impl Fn(&mut Body<'_, 'a>, &[Value], &Index) -> Lowering<Value> + 'a,
    ) -> Lowering<Value> {
        let result = if verb == "get" { Ty::Dynamic } else { Ty::None };
        let mut operands: Vec<&Value> = [container].into_iter().chain(stored).collect();
        let first = operands.len();
        match index {
            // A literal position takes an item straight out of a short tuple.
            Index::Item(key) if let (Some(known @ -1..=3), "get") = (key.as_int(), verb) => {
                let outline = Outline::on_first(format!("get [{known}]"), result).flat();
                self.outlined(outline, &operands, move |body, held| apply(body, held, &Index::Item(Value::int(known))))
            }
            Index::Item(key) => {
                operands.push(key);
                let outline = Outline::on_first(format!("{verb} []"), result);
                self.outlined(outline, &operands, move |body, held| {
                    apply(body, held, &Index::Item(held[first].clone()))
                })
            }
            Index::Slice(bounds) => {
                operands.extend(bounds);
                let outline = Outline::on_first(format!("{verb} [:]"), result);
                self.outlined(outline, &operands, move |body, held| {
                    apply(body, held, &Index::Slice(held[first..].into()))
                })
            }
        }
    }

    /// Whether two containers of one kind have items, or for tables keys, that cannot be made one type.
    pub(in crate::body) fn differ_in_items(&mut self, left: &Value, right: &Value) -> bool {
        self.world.is_dynamic() && !self.world.slots.unify(left.ty.parts()[0], right.ty.parts()[0])
    }

    /// A new container with the contents of each of these.
    pub(in crate::body) fn merged(&mut self, kind: Container, sources: &[&Value]) -> Lowering<Value> {
        let merged = self.empty(kind, &Ty::None);
        sources.iter().try_for_each(|&source| self.extend(&merged, &Arg::Value(source.clone()))).map(|()| merged)
    }

    /// Both operands as sets, if one is a dict's keys or items. In a comparison, which has no `op`, the other must be
    /// a set or such a view.
    pub(in crate::body) fn views_as_sets(
        &mut self,
        left: &Value,
        right: &Value,
        op: Option<Operator>,
    ) -> Option<Lowering<[Value; 2]>> {
        let view_of = |ty: &Ty| match self.world.tracked(ty) {
            Some(crate::tracked::Tracked::View(view)) if self.world.is_closed() => Some(view),
            _ => self.view_of(ty),
        };
        let is_view = |it: &Value| matches!(view_of(&it.ty), Some(View::Keys | View::Items));
        let applies = [left, right].iter().all(|it| op.is_some() || is_view(it) || matches!(it.ty, Ty::Set(_)))
            && (is_view(left) || is_view(right));
        applies.then(|| {
            let [left, right] = [(left, right), (right, left)].map(|(it, other)| match (op, &other.ty) {
                (Some(Operator::BitAnd), Ty::Set(_)) if self.world.is_closed() => {
                    self.library("set_of_some", &[it.clone(), other.clone()])
                }
                (_, _) if self.world.is_closed() => self.library("set_of", std::slice::from_ref(it)),
                (Some(Operator::BitAnd), Ty::Set(_)) if !self.world.is_open() => {
                    self.library("dynamic_set_within", &[it.clone(), other.clone()])
                }
                _ => self.library("dynamic_set", std::slice::from_ref(it)),
            });
            Ok([left?, right?])
        })
    }
}
