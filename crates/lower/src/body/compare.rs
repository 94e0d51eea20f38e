//! Equality, order, identity and membership.

use crate::wrappers::{Interface, Wrapper};
use ruff_python_ast::{CmpOp, Expr};
use silu_ir::{Comparison, Op};

use super::Body;
use super::call::Arg;
use super::dynamic::Outline;
use super::emit::Value;
use super::iterate::{Iteration, View};
use crate::fault::{Fault, FaultKind, Lowering};
use crate::ty::Ty;

/// Every int up to this size is exactly a float.
pub const EXACT_FLOAT_LIMIT: u64 = 1 << 53;

impl<'a> Body<'_, 'a> {
    pub(super) fn compare(&mut self, left: &Value, op: CmpOp, right: &Value) -> Lowering<Value> {
        let is_dynamic = left.is_dynamic() || right.is_dynamic();
        let holds = match op {
            CmpOp::Lt | CmpOp::LtE | CmpOp::Gt | CmpOp::GtE if is_dynamic => {
                self.dynamic_comparison(left, op, right)?
            }
            CmpOp::NotEq if self.may_define("__ne__", [left, right]) => self.unequal(left, right)?,
            CmpOp::Eq => self.equal(left, right)?,
            CmpOp::Is => self.identical(left, right)?,
            CmpOp::In => self.contains(right, left)?,
            CmpOp::NotEq | CmpOp::IsNot | CmpOp::NotIn => {
                return self.compare(left, op.negate(), right).map(|it| self.not(&it));
            }
            CmpOp::Lt | CmpOp::LtE | CmpOp::Gt | CmpOp::GtE => {
                let methods = match op {
                    CmpOp::Lt => ["__lt__", "__gt__"],
                    CmpOp::LtE => ["__le__", "__ge__"],
                    CmpOp::Gt => ["__gt__", "__lt__"],
                    _ => ["__ge__", "__le__"],
                };
                self.by_special(left, methods, right, |body, left, right| body.ordered(left, op, right))?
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

    /// The truth of what the operands' own methods answer, or else of what `plain` does for their members.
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
                match body.special_of_either(&left, methods, &given, neither) {
                    Some(answer) => body.truth(&answer?),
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
                if has_own(&left) || has_own(&right) {
                    body.by_special(&left, ["__ne__"; 2], &right, differ)
                } else {
                    differ(body, &left, &right)
                }
            })
        })
    }

    pub(super) fn equal(&mut self, left: &Value, right: &Value) -> Lowering<Value> {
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
            Ty::Dict(..) if self.differ_in_items(&left, &right) => self.library("entries_equal", &[left, right]),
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
        match (&low.ty, &high.ty) {
            (a, b) if a.is_number() && b.is_number() => Ok(self.compare_numbers(low.clone(), comparison, high.clone())),
            (Ty::Str, Ty::Str) | (Ty::Bytes, Ty::Bytes) => Ok(self.test(low, comparison, high)),
            (Ty::List(_), Ty::List(_)) => self.library("list_less", &operands),
            (Ty::Set(_), Ty::Set(_)) if self.differ_in_items(low, high) => self.library("keys_within", &operands),
            (Ty::Set(_), Ty::Set(_)) => self.library("set_within", &operands),
            (Ty::Tuple(_), Ty::Tuple(_)) if self.needs_own_function(low) || self.needs_own_function(high) => {
                self.library("ordered_apart", &[low.clone(), high.clone(), Value::bool(or_equal)])
            }
            (Ty::Tuple(_), Ty::Tuple(_)) => {
                let (low, high) = (self.tuple_items(low)?, self.tuple_items(high)?);
                self.lexicographic(&low, &high, or_equal)
            }
            _ => {
                let (a, b) = (self.world.class_name(&left.ty), self.world.class_name(&right.ty));
                self.inapplicable(format!("'{}' not supported between instances of '{a}' and '{b}'", op.as_str()))
            }
        }
    }

    fn lexicographic(&mut self, low: &[Value], high: &[Value], or_equal: bool) -> Lowering<Value> {
        let (Some(a), Some(b)) = (low.first(), high.first()) else {
            return Ok(Value::bool(low.len() < high.len() + usize::from(or_equal)));
        };
        let same = self.equal_items(a, b)?;
        let decide = |body: &mut Self| {
            // CPython only fails here if the items differ, so this is no certain failure of the whole comparison.
            match body.arm(|body| body.compare(a, CmpOp::Lt, b)) {
                Ok(compared) => Ok(body.place(compared)),
                Err(Fault { kind: FaultKind::Inapplicable(_), .. }) if body.world.is_dynamic() => {
                    body.dynamic_comparison(a, CmpOp::Lt, b)
                }
                Err(Fault { kind: FaultKind::Inapplicable(class), message, .. })
                    if body.world.is_closed()
                        || body.world.is_open() && [a, b].iter().all(|it| body.is_unordered(it)) =>
                {
                    let failure = super::emit::Failure::new(silu_ir::CheckKind::Type, &message).class(class);
                    body.check(&Value::bool(false), failure.summary("a tie is broken by items that have no order"));
                    Ok(Value::bool(false))
                }
                Err(fault) => Err(Fault::outside(fault.span, fault.message)),
            }
        };
        self.choose(&same, |body| body.lexicographic(&low[1..], &high[1..], or_equal), decide)
    }

    fn is_unordered(&self, value: &Value) -> bool {
        let project = self.world.project;
        let has_no_order = |class: &silu_semantic::ClassId| {
            project[*class].kind == silu_semantic::ClassKind::Plain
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
                ty => body.unsupported(format!("`is` on values of type {}", ty.builtin_name())),
            })
        })
    }

    /// `item in container`, where the container may be a range, a view or a generator.
    pub(super) fn membership(&mut self, item: &Value, container: &'a Expr) -> Lowering<Value> {
        if self.is_environment(container) {
            return self.has_variable(item.clone());
        }
        match self.open_lazy(&Arg::Expr(container))? {
            None => self.expr(container).and_then(|container| self.contains(&container, item)),
            Some(source) => self.is_among(item, source),
        }
    }

    fn is_among(&mut self, item: &Value, source: Iteration<'a>) -> Lowering<Value> {
        match source {
            Iteration::Table { table, view: View::Keys, .. } => self.contains(&table, item),
            Iteration::Range { counter, stop, step } if item.ty == Ty::Int => {
                self.library("range_contains", &[counter, stop, step, item.clone()])
            }
            Iteration::Dynamic(cursor) if cursor.view == Some(View::Keys) => self.contains(&cursor.source, item),
            Iteration::Range { counter, stop, step } if item.is_dynamic() => {
                self.stand_in("range_", &[counter, stop, step]).and_then(|range| self.contains(&range, item))
            }
            source => self.search(&source, &mut |body, candidate| body.equal_items(&candidate, item)),
        }
    }

    fn contains(&mut self, container: &Value, item: &Value) -> Lowering<Value> {
        if container.is_dynamic() {
            let outline = Outline::on_first("in", Ty::Bool).flat();
            return self.outlined(outline, &[container, item], |body, held| body.contains(&held[0], &held[1]));
        }
        self.dispatch_on(container, &["__contains__", "__iter__", "__getitem__"], |body, container| {
            match &container.ty {
                _ if let Some(answer) = body.special(&container, "__contains__", std::slice::from_ref(item)) => {
                    body.truth(&answer?)
                }
                _ if let Some(shared) = body.combine_flags(&container, ruff_python_ast::Operator::BitAnd, item) => {
                    body.identical(&shared, item)
                }
                Ty::Any | Ty::Outside(..) => body.opaque_special(&[&container, item], "__contains__", "`in`", Ty::Bool),
                ty if body.typed_dict_class(ty).is_some() => body.has_entry(&container, item),
                Ty::Tracked(..) => body.open_member(&container).and_then(|source| body.is_among(item, source)),
                Ty::Object(..)
                | Ty::Generator(..)
                | Ty::Wrapper(Wrapper::View(Interface::Iterable | Interface::Iterator), _)
                    if body.world.stands_for(&container.ty).is_none() =>
                {
                    body.open_value(&container).and_then(|items| {
                        body.search(&items, &mut |body, candidate| body.equal_items(&candidate, item))
                    })
                }
                Ty::Wrapper(..) => {
                    let container = body.contents(&container);
                    body.contains(&container, item)
                }
                Ty::List(_) => body.library("list_contains", &[container, item.clone()]),
                Ty::Str => {
                    let item = body.operand_or(
                        item.clone(),
                        &Ty::Str,
                        "'in <string>' requires string as left operand, not {}",
                    )?;
                    body.library("str_contains", &[container, item])
                }
                Ty::Bytes => body.in_bytes(item, &container),
                Ty::Dict(..) | Ty::Set(_) => body.with_key(
                    &container,
                    item,
                    |body, key| Ok(body.has_key(&container, &key)),
                    |_| Ok(Value::bool(false)),
                ),
                Ty::Tuple(_) => {
                    body.tuple_items(&container)?.iter().try_fold(Value::bool(false), |so_far, candidate| {
                        body.or(&so_far, |body| body.equal_items(candidate, item))
                    })
                }
                ty => body.inapplicable(format!("argument of type '{}' is not iterable", body.world.class_name(ty))),
            }
        })
    }

    fn in_bytes(&mut self, item: &Value, data: &Value) -> Lowering<Value> {
        if item.is_dynamic() {
            let outline = Outline::on_first("in bytes", Ty::Bool);
            return self.outlined(outline, &[item, data], |body, held| body.in_bytes(&held[0], &held[1]));
        }
        self.dispatch(item, |body, item| match &item.ty {
            Ty::Bool | Ty::Int => body.library("bytes_contains", &[data.clone(), item]),
            Ty::Bytes => body.library("bytes_includes", &[data.clone(), item]),
            ty => body.inapplicable(format!("a bytes-like object is required, not '{}'", body.world.class_name(ty))),
        })
    }
}
