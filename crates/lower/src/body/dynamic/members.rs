//! Putting values into dynamic ones, and taking them out again.
//!
//! A tuple is held with dynamic items, so each length is one member. One longer than [`MAX_FLAT`] is that many items
//! followed by the rest as another dynamic tuple. Six members then cover every length, and equal tuples have equal
//! contents, as keys must.

use ruff_python_ast::Expr;
use silu_ir::{Comparison, Effect, Op, Type};

use super::Outline;
use crate::body::Body;
use crate::body::call::{Arg, Call};
use crate::body::collections::Container;
use crate::body::emit::Value;
use crate::fault::{Fault, FaultKind, Lowering};
use crate::ty::Ty;

/// `tuple_from` in the library knows this number too.
const MAX_FLAT: usize = 4;

pub fn is_flat(member: &Type) -> bool {
    matches!(member, Type::Tuple(items) if items.len() <= MAX_FLAT)
}

impl<'a> Body<'_, 'a> {
    pub(in crate::body) fn wrap(&mut self, value: Value) -> Lowering<Value> {
        if self.world.slots.any_part(&value.ty, |it| matches!(it, Ty::Tracked(..) | Ty::Generator(..))) {
            return self.unsupported("a function, a generator or an exception in a place that has no single type");
        }
        match &value.ty {
            Ty::Dynamic => Ok(value),
            Ty::Union(_) => self.dispatch(&value, Self::wrap),
            Ty::Tuple(_) => self.tuple_items(&value).and_then(|items| self.dynamic_tuple(&items)),
            ty if self.world.stands_for(ty) == Some("tuple") => {
                self.first_field(&value).and_then(|items| self.library("tuple_from", &[items]))
            }
            Ty::Wrapper(crate::wrappers::Wrapper::Tuple, _) => {
                let items = self.contents(&value);
                self.merged(Container::List, &[&items]).and_then(|items| self.library("tuple_from", &[items]))
            }
            ty => {
                self.wrapped.extend((ty.is_reference() || ty.is_wrapper()).then(|| ty.clone()));
                Ok(self.op(Op::Wrap, &[&value], Ty::Dynamic))
            }
        }
    }

    fn dynamic_tuple(&mut self, items: &[Value]) -> Lowering<Value> {
        let mut rest = None;
        for chunk in items.chunks(MAX_FLAT).rev() {
            let chunk = chunk.iter().cloned().chain(rest).map(|item| self.wrap(item)).collect::<Lowering<Vec<_>>>()?;
            rest = Some(self.tuple_member(&chunk));
        }
        Ok(rest.unwrap_or_else(|| self.tuple_member(&[])))
    }

    /// The items are dynamic already. One beyond [`MAX_FLAT`] is the rest of the tuple.
    pub(in crate::body) fn tuple_member(&mut self, items: &[Value]) -> Value {
        let tuple = self.new_tuple(items);
        self.op(Op::Wrap, &[&tuple], Ty::Dynamic)
    }

    /// The members, the commonest first. Tuples that do not arrive flat are one group.
    pub(super) fn member_groups(&self, flat: bool) -> Vec<Vec<Type>> {
        let members = self.world.dynamics.members.iter().cloned();
        let (tuples, mut others): (Vec<_>, Vec<_>) =
            members.partition(|it| matches!(it, Type::Tuple(_)) && !(flat && is_flat(it)));
        others.sort_by_key(|member| matches!(member, Type::Bool | Type::Bytes | Type::None));
        others.into_iter().map(|member| vec![member]).chain((!tuples.is_empty()).then_some(tuples)).collect()
    }

    pub(super) fn holds_any(&mut self, value: &Value, members: &[Type]) -> Lowering<Value> {
        members.iter().try_fold(Value::bool(false), |so_far, member| {
            self.or(&so_far, |body| Ok(body.op(Op::Holds(member.clone()), &[value], Ty::Bool)))
        })
    }

    /// What the value holds, given that it is of this group.
    pub(super) fn member_of(&mut self, value: &Value, group: &[Type], flat: bool) -> Lowering<Value> {
        match &group[0] {
            member @ Type::Tuple(_) if !(flat && is_flat(member)) => {
                let list = Ty::list(Ty::Dynamic);
                let items =
                    self.outlined(Outline::whole("tuple items", list), &[value], |body, it| body.unchain(&it[0]))?;
                self.stand_in("tuple_", &[items])
            }
            member => Ok(self.unwrap(value, &self.world.restore(member))),
        }
    }

    /// The items of a dynamic tuple, in a new list.
    fn unchain(&mut self, tuple: &Value) -> Lowering<Value> {
        let (list, rest) = (self.op(Op::NewList, &[], Ty::list(Ty::Dynamic)), self.copy(tuple));
        let members: Vec<Type> =
            self.world.dynamics.members.iter().filter(|it| matches!(it, Type::Tuple(_))).cloned().collect();
        self.repeat(|body, done| {
            body.labelled(|body, next| {
                for member in &members {
                    let holds = body.holds_any(&rest, std::slice::from_ref(member))?;
                    body.when(&holds, |body| {
                        let held = body.unwrap(&rest, &body.world.restore(member));
                        let items = body.tuple_items(&held)?;
                        items.iter().take(MAX_FLAT).for_each(|item| body.effect(Effect::Append, &[&list, item]));
                        items.iter().skip(MAX_FLAT).for_each(|link| body.op_into(&rest, Op::Copy, &[link]));
                        body.exit(if is_flat(member) { done } else { next });
                        Ok(())
                    })?;
                }
                body.exit(done);
                Ok(())
            })
        })?;
        Ok(list)
    }

    /// A new record of one of the library's classes.
    pub(in crate::body) fn stand_in(&mut self, class: &str, fields: &[Value]) -> Lowering<Value> {
        self.construct(
            self.world.library_class(class).expect("the library has the class"),
            &Call::of(fields),
            &Ty::None,
        )
    }

    pub(in crate::body) fn first_field(&mut self, stand_in: &Value) -> Lowering<Value> {
        self.field_at(stand_in, 0)
    }

    pub(in crate::body) fn field_at(&mut self, stand_in: &Value, index: usize) -> Lowering<Value> {
        let Ty::Object(class, _) = stand_in.ty else { unreachable!("a stand-in is a record") };
        self.read_field(stand_in, class, self.world.project.data_fields(class)[index].name)
    }

    /// Runs `fits` on the items if the member is a tuple of this length, and `otherwise` if not. Short tuples must
    /// have arrived flat.
    pub(super) fn if_tuple_of(
        &mut self,
        member: &Value,
        length: usize,
        fits: impl FnOnce(&mut Self, Vec<Value>) -> Lowering<Value>,
        otherwise: impl FnOnce(&mut Self) -> Lowering<Value>,
    ) -> Lowering<Value> {
        match &member.ty {
            Ty::Tuple(items) if items.len() == length => self.tuple_items(member).and_then(|items| fits(self, items)),
            ty if length > MAX_FLAT && self.world.stands_for(ty) == Some("tuple") => {
                let list = self.first_field(member)?;
                let found = self.len(&list);
                let is_right = self.test(&found, Comparison::Equal, &Value::int(length as i64));
                let items = |body: &mut Self| {
                    let items = (0..length).map(|index| body.item_at(&list, &Value::int(index as i64)));
                    items.collect::<Lowering<_>>().and_then(|items| fits(body, items))
                };
                self.choose(&is_right, items, otherwise)
            }
            _ => otherwise(self),
        }
    }

    /// Notes that the value of this expression is stored or passed on just once, which matters if it is a display.
    pub(in crate::body) fn note_single_use(&mut self, expr: &Expr, value: &Value) {
        use Expr::{Dict, DictComp, List, ListComp, Set, SetComp};
        if matches!(expr, List(_) | Dict(_) | Set(_) | ListComp(_) | DictComp(_) | SetComp(_)) {
            self.unshared.extend(value.operand.local().zip(Container::of(&value.ty)));
        }
    }

    pub(super) fn unshared_kind(&self, value: &Value) -> Option<Container> {
        self.unshared.iter().rfind(|it| Some(it.0) == value.operand.local()).map(|it| it.1)
    }

    /// The dynamic value as one of type `target`, checked. `complaint` has `{}` for the class of a wrong one.
    pub(in crate::body) fn narrow(&mut self, value: &Value, target: &Ty, complaint: Option<&str>) -> Lowering<Value> {
        // In `table[key] = []`, only the table's member shows what type the display should have had.
        if let Some(kind) = self.unshared_kind(value)
            && target.members().iter().any(|member| Container::of(member) == Some(kind))
        {
            let copy = self.empty(kind, target);
            self.extend(&copy, &Arg::Value(value.clone()))?;
            return self.hand_over(copy, target);
        }
        let resolved = self.world.resolve(target, self.span, "this value")?;
        self.world.dynamics.demand(&resolved);
        let (target, spelled) = (self.world.restore(&resolved), self.world.type_name(target));
        // Two classes can have one name, so the name of the function has the type itself too.
        let name = format!("as {spelled} {resolved:?} {}", complaint.unwrap_or(""));
        let complaint = complaint.map_or_else(|| format!("expected {spelled}, found {{}}"), String::from);
        self.outlined(Outline::on_first(name.trim_end(), target.clone()).flat(), &[value], move |body, held| {
            let member = &held[0];
            let wrong = Fault::inapplicable(body.span, complaint.replace("{}", body.world.class_name(&member.ty)));
            let tuple = target.members().iter().find(|it| matches!(it, Ty::Tuple(_)));
            match tuple.filter(|_| body.world.stands_for(&member.ty) == Some("tuple")) {
                Some(tuple) => {
                    let convert = |body: &mut Body, items: Vec<Value>| {
                        let tuple = body.new_tuple(&items);
                        body.hand_over(tuple, &target)
                    };
                    body.if_tuple_of(member, tuple.parts().len(), convert, |body| {
                        body.record_fault(wrong);
                        Ok(body.temporary(target.clone()))
                    })
                }
                None => body.operand_of_type(member.clone(), &target).map_err(|fault| match fault.kind {
                    FaultKind::Inapplicable(_) => wrong,
                    _ => fault,
                }),
            }
        })
    }
}
