//! Equality, order, identity and membership.

use ruff_python_ast::{CmpOp, Expr};
use silu_ir::{Comparison, Op};

use super::Body;
use super::call::Arg;
use super::emit::Value;
use super::iterate::{Iteration, View};
use crate::fault::Lowering;
use crate::ty::Ty;

/// Every int up to this size is exactly a float.
const EXACT_FLOAT_LIMIT: u64 = 1 << 53;

impl<'a> Body<'_, 'a> {
    pub(super) fn compare(&mut self, left: &Value, op: CmpOp, right: &Value) -> Lowering<Value> {
        let holds = match op {
            CmpOp::Eq => self.equal(left, right)?,
            CmpOp::Is => self.identical(left, right)?,
            CmpOp::In => self.contains(right, left)?,
            CmpOp::NotEq | CmpOp::IsNot | CmpOp::NotIn => {
                return self.compare(left, op.negate(), right).map(|it| self.not(&it));
            }
            CmpOp::Lt | CmpOp::LtE | CmpOp::Gt | CmpOp::GtE => {
                self.dispatch(left, |body, left| body.dispatch(right, |body, right| body.ordered(&left, op, &right)))?
            }
        };
        Ok(holds)
    }

    pub(super) fn equal(&mut self, left: &Value, right: &Value) -> Lowering<Value> {
        self.dispatch(left, |body, left| body.dispatch(right, |body, right| body.equal_members(left.clone(), right)))
    }

    /// Equality as containers apply it to their items: an object equals itself without being asked.
    pub(super) fn equal_items(&mut self, left: &Value, right: &Value) -> Lowering<Value> {
        self.dispatch(left, |body, left| {
            body.dispatch(right, |body, right| {
                let same = if left.ty.is_reference() { body.identical(&left, &right)? } else { Value::bool(false) };
                body.or(&same, |body| body.equal_members(left.clone(), right))
            })
        })
    }

    fn equal_members(&mut self, left: Value, right: Value) -> Lowering<Value> {
        for ty in [&left.ty, &right.ty] {
            if let Ty::Record(record) = ty {
                self.refuse_methods(*record, &["__eq__", "__ne__"])?;
            }
        }
        match &left.ty {
            Ty::Bool if right.ty == Ty::Bool => Ok(self.test(&left, Comparison::Equal, &right)),
            ty if ty.is_number() && right.ty.is_number() => Ok(self.compare_numbers(left, Comparison::Equal, right)),
            ty if ty.shape() != right.ty.shape() => Ok(Value::bool(false)),
            Ty::Str | Ty::Bytes => Ok(self.test(&left, Comparison::Equal, &right)),
            Ty::List(_) => self.library("list_equal", &[left, right]),
            Ty::Dict(..) => self.library("dict_equal", &[left, right]),
            Ty::Set(_) => self.library("set_equal", &[left, right]),
            Ty::Tuple(_) => {
                let (left, right) = (self.tuple_items(&left)?, self.tuple_items(&right)?);
                self.all_equal(&left, &right)
            }
            Ty::Record(record) => self.records_equal(*record, &left, &right),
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
        let (low, high) = if matches!(op, CmpOp::Lt | CmpOp::LtE) { (left, right) } else { (right, left) };
        let or_equal = matches!(op, CmpOp::LtE | CmpOp::GtE);
        let comparison = if or_equal { Comparison::LessOrEqual } else { Comparison::Less };
        let operands = [low.clone(), high.clone(), Value::bool(or_equal)];
        match (&low.ty, &high.ty) {
            (a, b) if a.is_number() && b.is_number() => Ok(self.compare_numbers(low.clone(), comparison, high.clone())),
            (Ty::Str, Ty::Str) | (Ty::Bytes, Ty::Bytes) => Ok(self.test(low, comparison, high)),
            (Ty::List(_), Ty::List(_)) => self.library("list_less", &operands),
            (Ty::Set(_), Ty::Set(_)) => self.library("set_within", &operands),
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
            body.compare(a, CmpOp::Lt, b).map_err(|fault| crate::fault::Fault::outside(fault.span, fault.message))
        };
        self.choose(&same, |body| body.lexicographic(&low[1..], &high[1..], or_equal), decide)
    }

    pub(super) fn identical(&mut self, left: &Value, right: &Value) -> Lowering<Value> {
        if right.ty == Ty::None {
            return Ok(self.holds(left, &Ty::None));
        }
        self.dispatch(left, |body, left| {
            body.dispatch(right, |body, right| match &left.ty {
                ty if ty.shape() != right.ty.shape() => Ok(Value::bool(false)),
                Ty::None => Ok(Value::bool(true)),
                ty if ty.is_reference() || *ty == Ty::Bool => {
                    let types = [ty, &right.ty].map(|ty| body.world.resolve(ty, body.span, "this value"));
                    let [left_type, right_type] = types;
                    Ok(if left_type? == right_type? {
                        body.op(Op::Same, &[&left, &right], Ty::Bool)
                    } else {
                        Value::bool(false)
                    })
                }
                ty => body.unsupported(format!("`is` on values of type {}", ty.builtin_name())),
            })
        })
    }

    /// `item in container`, where the container may be a range, a view or a generator.
    pub(super) fn membership(&mut self, item: &Value, container: &'a Expr) -> Lowering<Value> {
        match self.open_lazy(&Arg::Expr(container))? {
            None => self.expr(container).and_then(|container| self.contains(&container, item)),
            Some(Iteration::Table { table, view: View::Keys, .. }) => self.contains(&table, item),
            Some(Iteration::Range { counter, stop, step }) if item.ty == Ty::Int => {
                self.library("range_contains", &[counter, stop, step, item.clone()])
            }
            Some(source) => self.search(&source, &mut |body, candidate| body.equal_items(&candidate, item)),
        }
    }

    fn contains(&mut self, container: &Value, item: &Value) -> Lowering<Value> {
        self.dispatch(container, |body, container| match &container.ty {
            Ty::List(_) => body.library("list_contains", &[container, item.clone()]),
            Ty::Str => body.library("str_contains", &[container, item.clone()]),
            Ty::Bytes if item.ty == Ty::Int => body.library("bytes_contains", &[container, item.clone()]),
            Ty::Bytes => body.unsupported("looking for anything but an int in bytes"),
            Ty::Dict(..) | Ty::Set(_) => body.with_key(
                &container,
                item,
                |body, key| Ok(body.has_key(&container, &key)),
                |_| Ok(Value::bool(false)),
            ),
            Ty::Tuple(_) => body.tuple_items(&container)?.iter().try_fold(Value::bool(false), |so_far, candidate| {
                body.or(&so_far, |body| body.equal_items(candidate, item))
            }),
            ty => body.inapplicable(format!("argument of type '{}' is not iterable", body.world.class_name(ty))),
        })
    }
}
