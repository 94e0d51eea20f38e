//! Assignment, unpacking and `del`.

use ruff_python_ast::{self as ast, Expr, Operator};
use ruff_text_size::Ranged;
use silu_ir::{CheckKind, Comparison, Effect, IntOp, Op};

use super::Body;
use super::call::Arg;
use super::emit::{Failure, Value};
use crate::fault::{Fault, Lowering};
use crate::ty::Ty;
use crate::wrappers::Wrapper;
use silu_semantic::Binding;

impl<'a> Body<'_, 'a> {
    pub(super) fn assign(&mut self, targets: &'a [Expr], value: &'a Expr) -> Lowering<()> {
        if let ([Expr::Tuple(targets)], Expr::Tuple(values)) = (targets, value)
            && targets.len() == values.len()
            && !targets.iter().chain(values).any(Expr::is_starred_expr)
        {
            let values = targets
                .iter()
                .zip(values)
                .map(|(target, value)| self.value_for(target, value).map(|it| self.snapshot(it)));
            let values = values.collect::<Lowering<Vec<_>>>()?;
            return targets.iter().zip(values).try_for_each(|(target, value)| self.store(target, value));
        }
        // Several targets would share one iterator.
        let takes_items = match targets {
            [Expr::Tuple(_) | Expr::List(_)] => true,
            [Expr::Subscript(target)] => target.slice.is_slice_expr(),
            _ => false,
        };
        let is_unpacked = takes_items && self.is_iterator(value);
        let expr = value;
        // One item too many is the last that is asked for.
        let most = silu_syntax::shapes::displayed_items(&targets[0])
            .filter(|it| !it.iter().any(Expr::is_starred_expr))
            .map(|it| it.len() + 1);
        let value = if is_unpacked { self.gathered_up_to(expr, most)? } else { self.value_for(&targets[0], expr)? };
        if targets.len() == 1 {
            self.note_single_use(expr, &value);
        }
        let value = if targets.len() > 1 { self.keep(value).map(|it| self.snapshot(it))? } else { value };
        targets.iter().try_for_each(|target| self.store(target, value.clone()))
    }

    fn value_for(&mut self, target: &'a Expr, value: &'a Expr) -> Lowering<Value> {
        match self.type_of_target(target) {
            Some(ty) => self.expr_for_place(value, &ty),
            None => self.expr(value),
        }
    }

    /// What the target holds, where that shows without evaluating anything.
    fn type_of_target(&mut self, target: &'a Expr) -> Option<Ty> {
        if let (Expr::Attribute(_), Some(Binding::Variable(variable))) = (target, self.top_level(target)) {
            return self.variable_type(&variable);
        }
        let mut container = |inner: &'a Expr| {
            let ty = self.type_of_target(inner)?;
            self.world.slots.read(&ty).map(|ty| ty.members()[0].clone())
        };
        match target {
            Expr::Name(name) => self.type_of_name(&name.id),
            Expr::Subscript(subscript) => match container(&subscript.value)? {
                list @ Ty::List(_) if subscript.slice.is_slice_expr() => Some(list),
                Ty::List(item) | Ty::Dict(_, item) => Some((*item).clone()),
                Ty::Object(class, _) => {
                    self.world.field(class, subscript.slice.as_string_literal_expr()?.value.to_str())?.ty.ok()
                }
                _ => None,
            },
            Expr::Attribute(attribute) => {
                let Ty::Object(class, _) = container(&attribute.value)? else { return None };
                self.world.field(class, &self.attribute_name(&attribute.attr))?.ty.ok()
            }
            _ => None,
        }
    }

    pub(super) fn store(&mut self, target: &'a Expr, value: Value) -> Lowering<()> {
        let outcome = self.store_in(target, value);
        self.failing_late(outcome, ())
    }

    fn store_in(&mut self, target: &'a Expr, value: Value) -> Lowering<()> {
        self.at(target.range(), |body| match target {
            Expr::Name(name) => body.store_name(&name.id, value),
            Expr::Attribute(_) if let Some(binding) = body.top_level(target) => match binding {
                Binding::Variable(variable) => {
                    body.require_defined(target)?;
                    let global = body.world.global(&variable);
                    body.store_global(global, value)
                }
                Binding::Anything => {
                    body.outside(&[value], Ty::None, silu_ir::Reach::Shared, silu_ir::Replay::Unknown).map(drop)
                }
                Binding::Refused(reason) => Err(Fault::outside(body.span, reason)),
                _ => body.unsupported("assigning to this attribute"),
            },
            Expr::Attribute(attribute) => {
                let owner = body.owner(&attribute.value)?;
                body.set_attribute(&owner, &body.attribute_name(&attribute.attr), value)
            }
            Expr::Subscript(subscript) => {
                let (container, index) = (body.expr(&subscript.value)?, body.index(&subscript.slice)?);
                body.set_item(&container, &index, value)
            }
            Expr::Tuple(ast::ExprTuple { elts: targets, .. }) | Expr::List(ast::ExprList { elts: targets, .. }) => {
                let items = body.unpack(&value, targets.len(), targets.iter().position(Expr::is_starred_expr))?;
                targets.iter().zip(items).try_for_each(|(target, item)| body.store(target, item))
            }
            Expr::Starred(starred) => body.store(&starred.value, value),
            _ => body.unsupported("this assignment target"),
        })
    }

    /// One value for each of `count` targets, of which the one at `star` takes a list.
    pub(super) fn unpack(&mut self, value: &Value, count: usize, star: Option<usize>) -> Lowering<Vec<Value>> {
        if value.is_dynamic() && star.is_none() {
            return self.unpack_dynamic(value, count);
        }
        if self.needs_cases(value) {
            let items = self.dispatch_on(value, &["__iter__", "__getitem__"], |body, member| {
                let items = match member.ty {
                    Ty::Any | Ty::Outside(..) if star.is_none() => {
                        body.unknown_check_on(&[&member], CheckKind::Value, "unpacking");
                        let ty = body.opaque_items(&member)?;
                        (0..count)
                            .map(|_| {
                                body.outside(
                                    std::slice::from_ref(&member),
                                    ty.clone(),
                                    silu_ir::Reach::Shared,
                                    silu_ir::Replay::Unknown,
                                )
                            })
                            .collect::<Lowering<_>>()?
                    }
                    Ty::Tuple(ref types) if star.is_none() && types.len() != count => {
                        return Err(Fault {
                            kind: crate::fault::FaultKind::Inapplicable("ValueError"),
                            span: body.span,
                            message: "wrong number of values to unpack".into(),
                        });
                    }
                    Ty::Tuple(_) | Ty::None => body.unpack(&member, count, star)?,
                    Ty::Generator(..) | Ty::Tracked(..) | Ty::Object(..) | Ty::Wrapper(..) if star.is_none() => {
                        let items = body.open_value(&member)?;
                        let items = body.gathered_from(&items, &Arg::Value(member), Some(count + 1))?;
                        body.unpack(&items, count, star)?
                    }
                    _ => body.items_of(&Arg::Value(member), None).and_then(|items| body.unpack(&items, count, star))?,
                };
                Ok(body.new_tuple(&items))
            })?;
            return if matches!(items.ty, Ty::Tuple(_)) {
                self.tuple_items(&items)
            } else {
                self.unsupported("this unpacking")
            };
        }
        let value = self.iterable(value)?;
        if let (Ty::Tuple(types), None) = (&value.ty, star) {
            if types.len() != count && self.world.ignores_annotations(self.span.file) && self.split_depth == 0 {
                self.check(
                    &Value::bool(false),
                    Failure::new(CheckKind::Value, "").summary("wrong number of values to unpack"),
                );
                return Ok((0..count).map(|_| self.temporary(Ty::Any)).collect());
            }
            if types.len() != count {
                return self.type_error(format!("cannot unpack {} values into {count} targets", types.len()));
            }
            return self.tuple_items(&value);
        }
        let sequence =
            if value.ty.is_sequence() && star.is_none() { value } else { self.items_of(&Arg::Value(value), None)? };
        let (length, needed) = (self.len(&sequence), Value::int((count - usize::from(star.is_some())) as i64));
        let enough =
            self.test(&needed, if star.is_some() { Comparison::LessOrEqual } else { Comparison::Equal }, &length);
        let detail = self.detail(|body| {
            body.library("unpack_message", &[needed.clone(), length.clone(), Value::bool(star.is_some())])
        })?;
        self.check(&enough, Failure::detailed(CheckKind::Value, detail).summary("wrong number of values to unpack"));
        let items = (0..count).map(|index| {
            let position = Value::int(index as i64);
            match star {
                Some(star) if index == star => {
                    let rest = self.op(Op::Int(IntOp::Sub), &[&length, &needed], Ty::Int);
                    Ok(self.op(Op::Slice, &[&sequence, &position, &rest, &Value::int(1)], sequence.ty.clone()))
                }
                Some(star) if index > star => {
                    let position =
                        self.op(Op::Int(IntOp::Sub), &[&length, &Value::int((count - index) as i64)], Ty::Int);
                    self.item_at(&sequence, &position)
                }
                _ => self.item_at(&sequence, &position),
            }
        });
        items.collect()
    }

    pub(super) fn augmented_assign(&mut self, assign: &'a ast::StmtAugAssign) -> Lowering<()> {
        let target = assign.target.range();
        match &*assign.target {
            Expr::Attribute(attribute) if self.top_level(&assign.target).is_none() => {
                let (owner, name) = (self.owner(&attribute.value)?, self.attribute_name(&attribute.attr));
                let old = self.at(target, |body| body.get_attribute(&owner, &name))?;
                let new = self.in_place(old, assign.op, &assign.value)?;
                self.at(target, |body| body.set_attribute(&owner, &name, new))
            }
            Expr::Subscript(subscript) => {
                let (container, index) = (self.expr(&subscript.value)?, self.index(&subscript.slice)?);
                let old = self.at(target, |body| body.get_item(&container, &index))?;
                let new = self.in_place(old, assign.op, &assign.value)?;
                self.at(target, |body| body.set_item(&container, &index, new))
            }
            name => {
                let old = self.expr(name)?;
                let before = old.operand.clone();
                let new = self.in_place(old, assign.op, &assign.value)?;
                if new.is_dynamic() && new.operand == before { Ok(()) } else { self.store(name, new) }
            }
        }
    }

    /// `left op= right`, which changes a list or a set instead of making a new one.
    fn in_place(&mut self, left: Value, op: Operator, right: &'a Expr) -> Lowering<Value> {
        let container = left.ty.members()[0].clone();
        let is_list_extension = matches!((&container, op), (Ty::List(_), Operator::Add));
        if is_list_extension && left.ty == container {
            return self.extend(&left, &Arg::Expr(right)).map(|()| left);
        }
        let may_extend =
            op == Operator::Add && matches!(container, Ty::List(_) | Ty::Dynamic) && self.is_iterator(right);
        if may_extend && !left.is_dynamic() && !self.world.is_static() {
            return self.dispatch(&left, |body, left| match left.ty {
                Ty::List(_) => body.extend(&left, &Arg::Expr(right)).map(|()| left),
                _ => body.expr(right).and_then(|right| body.in_place_with(&left, op, &right)),
            });
        }
        let right = if may_extend { self.gathered(right)? } else { self.expr_for(right, &container)? };
        let is_variable = left.operand.local().is_some_and(|local| self.is_variable(local));
        if is_variable && left.is_dynamic() && op == Operator::Add && matches!(right.ty, Ty::Str | Ty::Dynamic) {
            return self.add_to_dynamic_variable(&left, &right);
        }
        self.in_place_with(&left, op, &right)
    }

    pub(super) fn in_place_with(&mut self, left: &Value, op: Operator, right: &Value) -> Lowering<Value> {
        if left.is_dynamic() {
            return self.dynamic_in_place(left, op, right);
        }
        self.dispatch_on(left, &[op.in_place_dunder(), op.dunder()], |body, left| {
            if let Some(result) = body.special(&left, op.in_place_dunder(), std::slice::from_ref(right)) {
                return body.unless_not_implemented(result?, &mut |body| body.binary(&left, op, right));
            }
            match (&left.ty, op) {
                (Ty::Wrapper(Wrapper::Counter, _), _) if body.world.is_closed() => {
                    let combined = body.binary(&left, op, right).map(|it| body.contents(&it))?;
                    let counts = body.contents(&left);
                    body.call_method(&counts, "clear", &super::call::Call::default())?;
                    body.extend(&counts, &Arg::Value(combined))?
                }
                (Ty::Wrapper(wrapper, _), Operator::BitOr) if body.world.is_closed() && wrapper.is_dict() => {
                    let entries = body.contents(&left);
                    body.extend(&entries, &Arg::Value(right.clone()))?
                }
                (Ty::Wrapper(Wrapper::Deque, _), Operator::Add) => {
                    body.call_method(&left, "extend", &super::call::Call::of(std::slice::from_ref(right)))?;
                }
                (Ty::Wrapper(wrapper, _), _) if !matches!(wrapper, Wrapper::Tuple | Wrapper::FrozenSet) => {
                    return body.unsupported(format!("an in-place operator on a {}", wrapper.name()));
                }
                (Ty::Dict(..), Operator::BitOr) => body.extend(&left, &Arg::Value(right.clone()))?,
                (Ty::Set(_), Operator::BitXor) if matches!(right.ty, Ty::Set(_)) => {
                    let added = body.binary(right, Operator::Sub, &left)?;
                    body.in_place_with(&left, Operator::Sub, right)?;
                    body.extend(&left, &Arg::Value(added))?;
                }
                (Ty::Set(_), _) if right.is_dynamic() => drop(body.dynamic_in_place(&left, op, right)?),
                (Ty::Set(_), Operator::BitOr)
                    if matches!(right.ty, Ty::Set(_))
                        && (body.differ_in_items(&left, right) || !body.world.is_open()) =>
                {
                    body.extend(&left, &Arg::Value(right.clone()))?
                }
                (Ty::Set(_), Operator::Sub) if body.are_like_sets_to_run(&left, right) => {
                    body.library("set_discard_all", &[left.clone(), right.clone()])?;
                }
                (Ty::List(_), Operator::Add) => body.extend(&left, &Arg::Value(right.clone()))?,
                (Ty::List(_), Operator::Mult) if right.ty == Ty::Int && !body.world.is_open() => {
                    body.library("repeat_in_place", &[left.clone(), right.clone()])?;
                }
                (Ty::List(_), Operator::Mult) => {
                    let (repeated, length) = (body.binary(&left, op, right)?, body.len(&left));
                    body.effect(Effect::Splice, &[&left, &Value::int(0), &length, &repeated]);
                }
                (Ty::Set(_), Operator::BitOr | Operator::BitAnd | Operator::BitXor | Operator::Sub)
                    if body.view_of(&right.ty).is_none() =>
                {
                    let combined = body.binary(&left, op, right)?;
                    body.library("set_become", &[left.clone(), combined])?;
                }
                _ => return body.binary(&left, op, right),
            }
            Ok(left)
        })
    }

    pub(super) fn delete(&mut self, target: &'a Expr) -> Lowering<()> {
        self.at(target.range(), |body| match target {
            Expr::Name(name) => body.delete_name(&name.id),
            Expr::Subscript(subscript) => {
                let (container, index) = (body.expr(&subscript.value)?, body.index(&subscript.slice)?);
                body.delete_item(&container, &index)
            }
            Expr::Tuple(targets) => targets.iter().try_for_each(|target| body.delete(target)),
            Expr::Attribute(attribute) if body.world.is_closed() => {
                let owner = body.expr(&attribute.value)?;
                body.delete_attribute(&owner, &body.attribute_name(&attribute.attr)).map(drop)
            }
            _ => body.unsupported("deleting anything but a name or an item"),
        })
    }
}
