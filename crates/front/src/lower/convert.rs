//! Values of union type: handing them to another type, and applying an operation to whichever member they hold.

use silu_ir::{CheckKind, Comparison, Integers, Op, Type};

use super::Body;
use super::compare::EXACT_FLOAT_LIMIT;
use super::dynamic::Outline;
use super::emit::{Arm, Failure, Value};
use crate::fault::{Fault, FaultKind, Lowering};
use crate::ty::Ty;

/// Who would object to a value of the wrong type.
#[derive(Clone, Copy, PartialEq)]
enum Receiver {
    /// An annotation, which CPython ignores.
    Declared,
    Builtin,
}

impl Body<'_, '_> {
    /// Converts a value for a variable, field, item, parameter or result of type `target`, widening an open slot.
    pub(super) fn hand_over(&mut self, value: Value, target: &Ty) -> Lowering<Value> {
        self.world.slots.widen(target, &value.ty);
        self.convert(value, target, Receiver::Declared)
    }

    /// Converts an operand for a builtin operation that takes `target`.
    pub(super) fn operand_of_type(&mut self, value: Value, target: &Ty) -> Lowering<Value> {
        self.convert(value, target, Receiver::Builtin)
    }

    /// As `operand_of_type`, with CPython's words for an operand of the wrong class, which is put in for `{}`.
    pub(super) fn operand_or(&mut self, value: Value, target: &Ty, complaint: &str) -> Lowering<Value> {
        if value.is_dynamic() {
            return self.narrow(&value, target, Some(complaint));
        }
        let message = complaint.replace("{}", self.world.class_name(&value.ty));
        self.operand_of_type(value, target).map_err(|fault| match fault.kind {
            FaultKind::Inapplicable(_) if self.is_outlined() => Fault { message, ..fault },
            _ => fault,
        })
    }

    fn convert(&mut self, value: Value, target: &Ty, receiver: Receiver) -> Lowering<Value> {
        let target = self.known(target, "this value")?;
        if self.is_same_type(&value.ty, &target) {
            return Ok(Value { ty: target, ..value });
        }
        if target == Ty::Dynamic {
            return self.wrap(value);
        }
        let complaint = match target.members() {
            _ if receiver == Receiver::Declared => None,
            [Ty::Int] => Some("'{}' object cannot be interpreted as an integer"),
            [Ty::Int, Ty::None] => Some("slice indices must be integers or None or have an __index__ method"),
            [Ty::Float, ..] => Some("must be real number, not {}"),
            [Ty::Str] => Some("must be str, not {}"),
            _ => None,
        };
        if value.is_dynamic() {
            return self.narrow(&value, &target, complaint);
        }
        let outcome = self.dispatch_as(&value, receiver, |body, member| {
            let wanted = target.member_like(&member.ty).or_else(|| match member.ty {
                Ty::Bool => target.member_like(&Ty::Int).or(target.member_like(&Ty::Float)),
                Ty::Int => target.member_like(&Ty::Float),
                _ => None,
            });
            let converted = match wanted {
                Some(wanted) if body.is_same_type(&member.ty, wanted) => member,
                Some(Ty::Int | Ty::Float)
                    if member.ty == Ty::Bool
                        && receiver == Receiver::Declared
                        && body.world.is_python(body.span.file) =>
                {
                    return body
                        .unsupported("a bool in a parameter, field or container that is declared to hold numbers");
                }
                Some(Ty::Int) => body.promote(member),
                Some(Ty::Float)
                    if receiver == Receiver::Declared
                        && body.world.ignores_annotations(body.span.file)
                        && member.as_int().is_none_or(|known| known.unsigned_abs() > EXACT_FLOAT_LIMIT) =>
                {
                    body.library("same_as_float", &[member])?
                }
                Some(Ty::Float) => body.as_float(member)?,
                None if let Some(wrapper) = body.as_wrapper(&member, &target) => wrapper?,
                Some(Ty::Tuple(types)) => {
                    let items = body.tuple_items(&member)?.into_iter().zip(types.iter());
                    let items =
                        items.map(|(item, ty)| body.convert(item, ty, receiver)).collect::<Lowering<Vec<_>>>()?;
                    body.new_tuple(&items)
                }
                None if let Some(complaint) = complaint.filter(|_| body.is_outlined()) => {
                    return body.inapplicable(complaint.replace("{}", body.world.class_name(&member.ty)));
                }
                _ => {
                    let (expected, found) = (body.world.type_name(&target), body.world.type_name(&member.ty));
                    let message = format!("expected {expected}, found {found}");
                    return if wanted.is_some() { body.type_error(message) } else { body.inapplicable(message) };
                }
            };
            Ok(if matches!(target, Ty::Union(_)) {
                body.op(Op::Wrap, &[&converted], target.clone())
            } else {
                converted
            })
        });
        outcome.map_err(|fault| match fault.kind {
            FaultKind::Inapplicable(_) if receiver == Receiver::Declared => Fault { kind: FaultKind::Type, ..fault },
            _ => fault,
        })
    }

    fn is_same_type(&mut self, left: &Ty, right: &Ty) -> bool {
        let (Some(left), Some(right)) = (self.world.slots.read(left), self.world.slots.read(right)) else {
            return false;
        };
        match left {
            _ if left.shape() != right.shape() => false,
            Ty::Tuple(_) | Ty::Union(_) => {
                left.parts().into_iter().zip(right.parts()).all(|(a, b)| self.is_same_type(a, b))
            }
            _ => self.world.slots.unify_with_place(&left, &right),
        }
    }

    /// A bool as the int that it counts as; anything else unchanged.
    pub(super) fn promote(&mut self, value: Value) -> Value {
        match value.as_bool() {
            Some(known) => Value::int(known.into()),
            None if value.ty == Ty::Bool => self.op(Op::BoolToInt, &[&value], Ty::Int),
            None => value,
        }
    }

    pub(super) fn as_float(&mut self, number: Value) -> Lowering<Value> {
        let number = self.promote(number);
        match number.as_int() {
            Some(known) => Ok(Value::float(known as f64)),
            None if number.ty == Ty::Float => Ok(number),
            None if self.world.integers == Integers::Unbounded => self.library("float__int", &[number]),
            None => Ok(self.op(Op::IntToFloat, &[&number], Ty::Float)),
        }
    }

    pub(super) fn truth(&mut self, value: &Value) -> Lowering<Value> {
        if value.is_dynamic() {
            return self.outlined(Outline::on_first("bool", Ty::Bool).flat(), &[value], |body, it| body.truth(&it[0]));
        }
        self.dispatch(value, |body, value| {
            if let Some(answer) = ["__bool__", "__len__"].iter().find_map(|name| body.special(&value, name, &[])) {
                return body.truth(&answer?);
            }
            let is_empty = match &value.ty {
                Ty::Bool => return Ok(value),
                Ty::None => Value::bool(true),
                Ty::Int => body.test(&value, Comparison::Equal, &Value::int(0)),
                Ty::Float => body.test(&value, Comparison::Equal, &Value::float(0.0)),
                Ty::Tuple(items) => Value::bool(items.is_empty()),
                Ty::Record(record) => {
                    body.refuse_methods(*record, &["__bool__", "__len__"]).map(|()| Value::bool(false))?
                }
                _ => {
                    let length = body.len(&value);
                    body.test(&length, Comparison::Equal, &Value::int(0))
                }
            };
            Ok(body.not(&is_empty))
        })
    }

    /// Applies `operation` to the member that the value holds. A member that it does not apply to becomes a check.
    pub(super) fn dispatch(
        &mut self,
        value: &Value,
        operation: impl FnMut(&mut Self, Value) -> Lowering<Value>,
    ) -> Lowering<Value> {
        self.dispatch_as(value, Receiver::Builtin, operation)
    }

    fn dispatch_as(
        &mut self,
        value: &Value,
        receiver: Receiver,
        mut operation: impl FnMut(&mut Self, Value) -> Lowering<Value>,
    ) -> Lowering<Value> {
        let mut apply = |body: &mut Self, member: Value| {
            let ty = member.ty.clone();
            operation(body, member)
                .map_err(|fault| if receiver == Receiver::Builtin { body.doubt_overloads(&ty, fault) } else { fault })
        };
        assert!(!value.is_dynamic(), "an operation on a dynamic value has a shared function");
        let Ty::Union(members) = &value.ty else { return apply(self, value.clone()) };
        let (mut kept, mut arms, mut refused) = (Vec::new(), Vec::new(), Vec::new());
        for member in members.iter() {
            let arm = self.arm(|body| {
                let held = body.unwrap(value, member);
                apply(body, held)
            });
            match arm {
                Ok(arm) => {
                    kept.push(member);
                    arms.push(arm);
                }
                Err(fault @ Fault { kind: FaultKind::Inapplicable(class), .. }) => refused.push((member, class, fault)),
                Err(fault) => return Err(fault),
            }
        }
        if arms.is_empty() {
            return Err(refused.swap_remove(0).2);
        }
        for (member, class, fault) in refused {
            let holds = self.holds(value, member);
            let kind = if *member == Ty::None { CheckKind::None } else { CheckKind::Type };
            let (usable, failure) = (self.not(&holds), Failure::new(kind, &fault.message).class(class));
            self.check(&usable, if receiver == Receiver::Declared { failure.silu_only() } else { failure });
        }
        if arms.len() == 1 {
            return Ok(self.place(arms.remove(0)));
        }
        let (mut arms, result) = self.join_arms(arms)?;
        let mut rest: Arm<()> = arms.pop().expect("there are several arms");
        for (arm, member) in arms.into_iter().zip(kept).rev() {
            rest = self.arm(|body| {
                let holds = body.holds(value, member);
                body.place_if(&holds, arm, rest, None);
                Ok(())
            })?;
        }
        self.place(rest);
        Ok(result)
    }

    /// A class with special methods may well support an operation that plain records do not.
    fn doubt_overloads(&self, ty: &Ty, fault: Fault) -> Fault {
        match (ty, fault.kind) {
            (Ty::Wrapper(wrapper, _), FaultKind::Inapplicable(_)) => {
                Fault::unsupported(fault.span, format!("this use of a {}", wrapper.name()))
            }
            (Ty::Record(record), FaultKind::Inapplicable("TypeError"))
                if let Some(method) = self.world.classes[record.index()].special_method(self.world.is_dynamic) =>
            {
                Fault::unsupported(
                    fault.span,
                    format!("an operation on a class with special methods such as `{method}`"),
                )
            }
            _ => fault,
        }
    }

    /// Whether the value is of this member of its type.
    pub(super) fn holds(&mut self, value: &Value, member: &Ty) -> Value {
        match value.ty.member_like(member).or(value.is_dynamic().then_some(member)) {
            Some(member) if matches!(value.ty, Ty::Union(_) | Ty::Dynamic) => {
                // Should the type still be open, the local that holds the value reports it.
                let member = self.world.slots.resolve(member).unwrap_or(Type::None);
                self.op(Op::Holds(member), &[value], Ty::Bool)
            }
            found => Value::bool(found.is_some()),
        }
    }

    /// The member that the value is known to hold.
    pub(super) fn unwrap(&mut self, value: &Value, member: &Ty) -> Value {
        match value.ty {
            Ty::Union(_) | Ty::Dynamic if *member == Ty::None => Value::none(),
            Ty::Union(_) | Ty::Dynamic => self.op(Op::Unwrap, &[value], member.clone()),
            _ => value.clone(),
        }
    }

    /// The value with `None` taken out of its type, where it is known not to be `None`.
    pub(super) fn without_none(&mut self, value: Value) -> Value {
        match value.ty.members() {
            [member, Ty::None] => self.unwrap(&value, member),
            _ => value,
        }
    }
}
