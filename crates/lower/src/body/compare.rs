//! Equality, order and identity.

use std::cmp::Ordering;

use ruff_python_ast::CmpOp;
use silu_ir::{Comparison, Op};
use silu_semantic::{ClassId, ClassKind, Member};

use super::Body;
use super::dynamic::Outline;
use super::emit::Value;
use crate::fault::{Fault, FaultKind, Lowering};
use crate::ty::Ty;

/// Every int up to this size is exactly a float.
pub const EXACT_FLOAT_LIMIT: u64 = 1 << 53;

/// The special method for an ordering, and its reflection.
fn order_methods(op: CmpOp) -> [&'static str; 2] {
    match op {
        CmpOp::Lt => ["__lt__", "__gt__"],
        CmpOp::LtE => ["__le__", "__ge__"],
        CmpOp::Gt => ["__gt__", "__lt__"],
        _ => ["__ge__", "__le__"],
    }
}

impl<'a> Body<'_, 'a> {
    pub(super) fn compare(&mut self, left: &Value, op: CmpOp, right: &Value) -> Lowering<Value> {
        self.answer_to(left, op, right).and_then(|answer| self.as_bool(answer))
    }

    fn as_bool(&mut self, answer: Value) -> Lowering<Value> {
        if answer.ty == Ty::Bool { Ok(answer) } else { self.truth(&answer) }
    }

    /// What the comparison gives, which from the project's own methods need not be a bool.
    pub(super) fn answer_to(&mut self, left: &Value, op: CmpOp, right: &Value) -> Lowering<Value> {
        let is_dynamic = left.is_dynamic() || right.is_dynamic();
        let holds = match op {
            CmpOp::Lt | CmpOp::LtE | CmpOp::Gt | CmpOp::GtE if is_dynamic => {
                self.dynamic_comparison(left, op, right)?
            }
            CmpOp::NotEq if self.may_define("__ne__", [left, right]) => self.unequal(left, right)?,
            CmpOp::NotEq if [left, right].iter().any(|it| self.keeps_builtin_inequality(it)) => {
                return self.unsupported("`!=` on a subclass of a builtin that has `__eq__` and no `__ne__`");
            }
            CmpOp::Eq => self.answer_to_equal(left, right)?,
            CmpOp::Is => self.identical(left, right)?,
            CmpOp::In => self.contains(right, left)?,
            CmpOp::NotEq | CmpOp::IsNot | CmpOp::NotIn => {
                return self.compare(left, op.negate(), right).map(|it| self.not(&it));
            }
            CmpOp::Lt | CmpOp::LtE | CmpOp::Gt | CmpOp::GtE => {
                self.by_special(left, order_methods(op), right, |body, left, right| body.ordered(left, op, right))?
            }
        };
        Ok(holds)
    }

    fn may_define(&self, method: &str, operands: [&Value; 2]) -> bool {
        let has = |ty: &Ty| match ty {
            Ty::Object(class, _) | Ty::Enum(class) => {
                self.world.project.instances(*class).iter().any(|it| self.world.project.member(*it, method).is_some())
            }
            _ => *ty == Ty::Dynamic && self.some_class_has(method),
        };
        operands.iter().flat_map(|it| it.ty.members()).any(has)
    }

    /// Whether the value may be of a class that overrides a builtin's `==`, and inherits its `!=`.
    fn keeps_builtin_inequality(&self, value: &Value) -> bool {
        let project = self.world.project;
        let does = |class: &ClassId| {
            let is_builtin = matches!(project[*class].kind, ClassKind::NamedTuple | ClassKind::Enum(Some(_)))
                || project[*class].outside_bases().any(|base| ["list", "dict", "set", "str"].contains(&base));
            is_builtin
                && matches!(project.member(*class, "__eq__"), Some(Member::Method(_)))
                && !matches!(project.member(*class, "__ne__"), Some(Member::Method(_)))
        };
        value.ty.members().iter().any(
            |ty| matches!(ty, Ty::Object(class, _) | Ty::Enum(class) if project.instances(*class).iter().any(does)),
        )
    }

    /// What the operands' own methods answer, or else what `plain` does for their members.
    fn by_special(
        &mut self,
        left: &Value,
        methods: [&str; 2],
        right: &Value,
        plain: impl Fn(&mut Self, &Value, &Value) -> Lowering<Value>,
    ) -> Lowering<Value> {
        self.dispatch_on(left, &methods[..1], |body, left| {
            body.dispatch_beside((&left, methods[0]), (right, methods[1]), |body, given, right| {
                let neither = &mut |body: &mut Self| plain(body, &left, &right);
                match body.special_of_either(&left, methods, &given, neither).transpose()? {
                    Some(answer) if answer.is_dynamic() || body.world.is_static() => body.truth(&answer),
                    Some(answer) => Ok(answer),
                    None => neither(body),
                }
            })
        })
    }

    /// `!=` where it may be more than the opposite of `==`.
    fn unequal(&mut self, left: &Value, right: &Value) -> Lowering<Value> {
        if left.is_dynamic() || right.is_dynamic() {
            return self.dynamic_comparison(left, CmpOp::NotEq, right);
        }
        let differ = |body: &mut Self, left: &Value, right: &Value| body.equal(left, right).map(|same| body.not(&same));
        self.dispatch(left, |body, left| {
            body.dispatch(right, |body, right| {
                let has_own = |it: &Value| body.has_special(it, "__ne__");
                let by_own = &mut |body: &mut Self| body.by_special(&left, ["__ne__"; 2], &right, differ);
                let (is_left_own, is_right_own) = (has_own(&left), has_own(&right));
                if !is_left_own && is_right_own && body.has_special(&left, "__eq__") {
                    if body.classes_of(&right).iter().any(|class| body.is_below_any(*class, &left)) {
                        return body.unsupported("`!=` where only a subclass has `__ne__`");
                    }
                    // The `__ne__` that the left operand has from `object` asks its `__eq__`.
                    let same = body.special(&left, "__eq__", std::slice::from_ref(&right));
                    let same = same.unwrap_or_else(|| Ok(body.not_implemented()))?;
                    body.dispatch(&same, |body, same| match same.ty {
                        Ty::NotImplemented => by_own(body),
                        _ => body.truth(&same).map(|same| body.not(&same)),
                    })
                } else if is_left_own || is_right_own {
                    by_own(body)
                } else {
                    differ(body, &left, &right)
                }
            })
        })
    }

    pub(super) fn equal(&mut self, left: &Value, right: &Value) -> Lowering<Value> {
        self.answer_to_equal(left, right).and_then(|answer| self.as_bool(answer))
    }

    fn answer_to_equal(&mut self, left: &Value, right: &Value) -> Lowering<Value> {
        if left.is_dynamic() || right.is_dynamic() {
            return self.dynamic_comparison(left, CmpOp::Eq, right);
        }
        if matches!((&left.ty, &right.ty), (Ty::Enum(a), Ty::Enum(b)) if a == b) && !self.has_special(left, "__eq__") {
            return self.identical(left, right);
        }
        self.by_special(left, ["__eq__"; 2], right, |body, left, right| body.equal_members(left.clone(), right.clone()))
    }

    /// Equality as containers apply it to their items: an object equals itself without being asked.
    pub(super) fn equal_items(&mut self, left: &Value, right: &Value) -> Lowering<Value> {
        if left.is_dynamic() || right.is_dynamic() {
            let outline = Outline::on_both("is or ==", Ty::Bool).flat();
            return self.outlined(outline, &[left, right], |body, held| body.equal_items(&held[0], &held[1]));
        }
        self.dispatch(left, |body, left| {
            body.dispatch(right, |body, right| {
                let has_identity = left.ty.is_reference()
                    && !right.ty.is_wrapper()
                    && body.world.stands_for(&left.ty) != Some("tuple");
                let same = match (&left.ty, &right.ty) {
                    _ if has_identity => body.identical(&left, &right)?,
                    (Ty::Float, Ty::Float) if body.world.is_open() && body.world.is_python(body.world.entry) => {
                        body.op(Op::SameNan, &[&left, &right], Ty::Bool)
                    }
                    _ => Value::bool(false),
                };
                body.or(&same, |body| body.equal(&left, &right))
            })
        })
    }

    fn equal_members(&mut self, left: Value, right: Value) -> Lowering<Value> {
        if left.ty.is_tracked() || right.ty.is_tracked() {
            return self.same_tracked(&left, &right);
        }
        if left.ty.is_opaque() || right.ty.is_opaque() {
            return self.opaque_equal(&left, &right);
        }
        if left.ty.is_wrapper() || right.ty.is_wrapper() {
            return self.compare_wrapped(&left, CmpOp::Eq, &right);
        }
        if [&left, &right].iter().any(|it| self.typed_dict_class(&it.ty).is_some())
            && left.ty != Ty::None
            && right.ty != Ty::None
        {
            return self.unsupported("comparing a typed dict");
        }
        if let Some(sets) = self.views_as_sets(&left, &right, None) {
            return sets.and_then(|[left, right]| self.equal(&left, &right));
        }

        match &left.ty {
            Ty::Bool if right.ty == Ty::Bool => Ok(self.test(&left, Comparison::Equal, &right)),
            ty if ty.is_number() && right.ty.is_number() => Ok(self.compare_numbers(left, Comparison::Equal, right)),
            Ty::Object(class, _)
                if self.world.stands_for(&left.ty).is_some() && left.ty.shape() == right.ty.shape() =>
            {
                self.call_derived(*class, crate::world::Derived::Equal, &[&left, &right])
            }
            Ty::Object(..) if self.world.stands_for(&left.ty).is_some() => Ok(Value::bool(false)),
            Ty::Object(..) | Ty::Enum(_) | Ty::Class(_) | Ty::Generator(..) | Ty::NotImplemented => {
                self.identical(&left, &right)
            }
            ty if ty.shape() != right.ty.shape() => Ok(Value::bool(false)),
            Ty::Str | Ty::Bytes => Ok(self.test(&left, Comparison::Equal, &right)),
            Ty::List(_) => self.library("list_equal", &[left, right]),
            Ty::Dict(..) if self.differ_in_items(&left, &right) || self.differ_in_keys(&left, &right) => {
                self.library("entries_equal", &[left, right])
            }
            Ty::Set(_) if self.differ_in_items(&left, &right) => self.library("keys_equal", &[left, right]),
            Ty::Dict(..) => self.library("dict_equal", &[left, right]),
            Ty::Set(_) => self.library("set_equal", &[left, right]),
            Ty::Tuple(_) if self.needs_own_function(&left) || self.needs_own_function(&right) => {
                self.library("equal_apart", &[left, right])
            }
            Ty::Tuple(_) => {
                let (left, right) = (self.tuple_items(&left)?, self.tuple_items(&right)?);
                self.all_equal(&left, &right)
            }

            _ => Ok(Value::bool(true)),
        }
    }

    fn differ_in_keys(&mut self, left: &Value, right: &Value) -> bool {
        let [left, right] = [left, right].map(|it| self.world.slots.resolve(it.ty.parts()[0]).ok());
        self.world.is_open() && left.zip(right).is_some_and(|(left, right)| left != right)
    }

    pub(super) fn all_equal(&mut self, left: &[Value], right: &[Value]) -> Lowering<Value> {
        left.iter()
            .zip(right)
            .try_fold(Value::bool(true), |so_far, (a, b)| self.and(&so_far, |body| body.equal_items(a, b)))
    }

    /// Python compares an int with a float exactly, without rounding the int.
    fn compare_numbers(&mut self, left: Value, comparison: Comparison, right: Value) -> Value {
        let (left, right) = (self.promote(left), self.promote(right));
        let exact_float = |int: &Value| {
            int.as_int().filter(|it| it.unsigned_abs() <= EXACT_FLOAT_LIMIT).map(|it| Value::float(it as f64))
        };
        let zero = Value::float(0.0);
        let (left, right) = match (&left.ty, &right.ty) {
            (Ty::Int, Ty::Float) if let Some(left) = exact_float(&left) => (left, right),
            (Ty::Float, Ty::Int) if let Some(right) = exact_float(&right) => (left, right),
            (Ty::Int, Ty::Float) => (self.op(Op::MixedSign, &[&left, &right], Ty::Float), zero),
            (Ty::Float, Ty::Int) => (zero, self.op(Op::MixedSign, &[&right, &left], Ty::Float)),
            _ => (left, right),
        };
        self.test(&left, comparison, &right)
    }

    fn ordered(&mut self, left: &Value, op: CmpOp, right: &Value) -> Lowering<Value> {
        if left.ty.is_opaque() || right.ty.is_opaque() {
            let operands = if left.ty.is_opaque() { [left, right] } else { [right, left] };
            return self.opaque_special(&operands, "__lt__", &format!("`{}`", op.as_str()), Ty::Bool);
        }
        if (left.ty.is_wrapper() || right.ty.is_wrapper()) && left.ty != Ty::None && right.ty != Ty::None {
            return self.compare_wrapped(left, op, right);
        }

        if let Some(sets) = self.views_as_sets(left, right, None) {
            return sets.and_then(|[left, right]| self.ordered(&left, op, &right));
        }
        let (low, high) = if matches!(op, CmpOp::Lt | CmpOp::LtE) { (left, right) } else { (right, left) };
        let or_equal = matches!(op, CmpOp::LtE | CmpOp::GtE);
        let comparison = if or_equal { Comparison::LessOrEqual } else { Comparison::Less };
        let operands = [low.clone(), high.clone(), Value::bool(or_equal)];
        let relation = order_methods(op)[0].trim_matches('_');
        match (&low.ty, &high.ty) {
            (a, b) if a.is_number() && b.is_number() => Ok(self.compare_numbers(low.clone(), comparison, high.clone())),
            (Ty::Str, Ty::Str) | (Ty::Bytes, Ty::Bytes) => Ok(self.test(low, comparison, high)),
            (Ty::List(_), Ty::List(_)) => self.library(&format!("list_{relation}"), &[left.clone(), right.clone()]),
            (Ty::Set(_), Ty::Set(_)) if self.differ_in_items(low, high) => self.library("keys_within", &operands),
            (Ty::Set(_), Ty::Set(_)) => self.library("set_within", &operands),
            (Ty::Tuple(_), Ty::Tuple(_)) if self.needs_own_function(low) || self.needs_own_function(high) => {
                self.library(&format!("{relation}_apart"), &[left.clone(), right.clone()])
            }
            (Ty::Tuple(_), Ty::Tuple(_)) => {
                let (left, right) = (self.tuple_items(left)?, self.tuple_items(right)?);
                self.lexicographic(&left, op, &right)
            }
            _ => {
                let (a, b) = (self.world.class_name(&left.ty), self.world.class_name(&right.ty));
                self.inapplicable(format!("'{}' not supported between instances of '{a}' and '{b}'", op.as_str()))
            }
        }
    }

    fn lexicographic(&mut self, left: &[Value], op: CmpOp, right: &[Value]) -> Lowering<Value> {
        let (Some(a), Some(b)) = (left.first(), right.first()) else {
            return Ok(Value::bool(match left.len().cmp(&right.len()) {
                Ordering::Less => matches!(op, CmpOp::Lt | CmpOp::LtE),
                Ordering::Equal => matches!(op, CmpOp::LtE | CmpOp::GtE),
                Ordering::Greater => matches!(op, CmpOp::Gt | CmpOp::GtE),
            }));
        };
        let same = self.equal_items(a, b)?;
        let decide = |body: &mut Self| {
            // CPython only fails here if the items differ, so this is no certain failure of the whole comparison.
            match body.arm(|body| body.compare(a, op, b)) {
                Ok(compared) => Ok(body.place(compared)),
                Err(Fault { kind: FaultKind::Inapplicable(_), .. }) if body.world.is_dynamic() => {
                    body.dynamic_comparison(a, op, b)
                }
                Err(Fault { kind: FaultKind::Inapplicable(class), message, .. })
                    if body.world.is_closed()
                        || body.world.is_open() && [a, b].iter().all(|it| body.is_unordered(it)) =>
                {
                    let failure = super::emit::Failure::new(silu_ir::CheckKind::Type, &message).class(class);
                    body.check(&Value::bool(false), failure.summary("a tie is broken by items that have no order"));
                    Ok(Value::bool(false))
                }
                Err(fault) if body.world.is_closed() && fault.kind == FaultKind::Unsupported => {
                    body.give_up(&fault);
                    Ok(Value::bool(false))
                }
                Err(fault) => Err(Fault::outside(fault.span, fault.message)),
            }
        };
        self.choose(&same, |body| body.lexicographic(&left[1..], op, &right[1..]), decide)
    }

    fn is_unordered(&self, value: &Value) -> bool {
        let project = self.world.project;
        let has_no_order = |class: &ClassId| {
            project[*class].kind == ClassKind::Plain
                && ["__lt__", "__gt__", "__le__", "__ge__"].iter().all(|name| project.member(*class, name).is_none())
        };
        match value.ty {
            Ty::Dict(..) => true,
            Ty::Object(..) => self.classes_of(value).iter().all(has_no_order),
            _ => false,
        }
    }

    pub(super) fn identical(&mut self, left: &Value, right: &Value) -> Lowering<Value> {
        if right.ty == Ty::None {
            let is_none = self.holds(left, &Ty::None);
            self.note_test(&is_none, left, |member| (*member != Ty::Any).then_some(*member == Ty::None));
            return Ok(is_none);
        }
        if left.ty == Ty::None {
            return Ok(self.holds(right, &Ty::None));
        }
        if left.is_dynamic() || right.is_dynamic() {
            return self.dynamic_comparison(left, CmpOp::Is, right);
        }
        self.dispatch(left, |body, left| {
            body.dispatch(right, |body, right| match &left.ty {
                ty if *ty == Ty::None || right.ty == Ty::None => body.identical(&left, &right),
                ty if ty.is_opaque() || right.ty.is_opaque() => body.undecided_test(),
                ty if ty.is_tracked() || right.ty.is_tracked() => body.same_tracked(&left, &right),
                ty if (ty.is_wrapper() || right.ty.is_wrapper())
                    && ![ty, &right.ty].iter().any(|it| it.is_number() || matches!(it, Ty::Enum(_))) =>
                {
                    if body.world.is_open() {
                        body.undecided_test()
                    } else {
                        body.unsupported("`is` on such a container")
                    }
                }
                Ty::Object(ours, _) | Ty::Class(ours)
                    if let Ty::Object(theirs, _) | Ty::Class(theirs) = right.ty
                        && left.ty.shape().0 == right.ty.shape().0
                        && body.world.stands_for(&left.ty) != Some("tuple") =>
                {
                    match (&*body.classes_of(&left), &*body.classes_of(&right)) {
                        ([a], [b]) if matches!(left.ty, Ty::Class(_)) => Ok(Value::bool(a == b)),
                        (a, b) if !a.iter().any(|it| b.contains(it)) => Ok(Value::bool(false)),
                        _ if *ours == theirs => Ok(body.op(Op::Same, &[&left, &right], Ty::Bool)),
                        (classes, _) => {
                            let may_be = body.has_class(&right, |class| classes.contains(&class));
                            body.and(&may_be, |body| {
                                let right = body.op(Op::Cast, &[&right], left.ty.clone());
                                Ok(body.op(Op::Same, &[&left, &right], Ty::Bool))
                            })
                        }
                    }
                }
                ty if ty.shape() != right.ty.shape() => Ok(Value::bool(false)),
                Ty::NotImplemented => Ok(Value::bool(true)),
                Ty::Enum(_) => Ok(body.op(Op::Same, &[&left, &right], Ty::Bool)),
                ty if body.world.stands_for(ty) == Some("tuple") => body.unsupported("`is` on values of type tuple"),
                ty if ty.is_reference() || *ty == Ty::Bool => {
                    let types = [ty, &right.ty].map(|ty| body.world.resolve(ty, body.span, "this value"));
                    let [left_type, right_type] = types;
                    Ok(if left_type? == right_type? {
                        body.op(Op::Same, &[&left, &right], Ty::Bool)
                    } else if body.world.is_open() {
                        body.undecided_test()?
                    } else {
                        Value::bool(false)
                    })
                }
                // Whether equal values are one object is up to CPython.
                Ty::Int | Ty::Str | Ty::Bytes if body.world.is_open() => {
                    let is_equal = body.test(&left, Comparison::Equal, &right);
                    body.and(&is_equal, Self::undecided_test)
                }
                // Two that differ are two objects, and CPython keeps one object for each small int.
                Ty::Int if body.world.is_closed() => body.library("same_int", &[left.clone(), right]),
                ty => body.unsupported(format!("`is` on values of type {}", ty.builtin_name())),
            })
        })
    }
}
