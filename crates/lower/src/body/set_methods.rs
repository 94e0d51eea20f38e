//! The methods of `set` that take other iterables.

use ruff_python_ast::{CmpOp, Expr, Operator};

use super::Body;
use super::call::{Arg, Call};
use super::collections::Container;
use super::emit::Value;
use super::iterate::Iteration;
use crate::fault::Lowering;
use crate::ty::Ty;
use crate::wrappers::Wrapper;

impl<'a> Body<'_, 'a> {
    /// Nothing for any other method.
    pub(super) fn set_method(&mut self, set: &Value, name: &str, call: &Call<'a>) -> Option<Lowering<Value>> {
        let takes_several = match name.trim_end_matches("_update") {
            _ if !call.keywords.is_empty() => return None,
            "difference" | "intersection" | "union" | "update" => true,
            "isdisjoint" | "issubset" | "issuperset" | "symmetric_difference" => false,
            _ => return None,
        };
        match &call.positional[..] {
            [other] if !matches!(other, Arg::Expr(Expr::Starred(_))) => Some(self.with_one_other(set, name, other)),
            _ if takes_several && self.world.is_closed() => Some(self.with_others(set, name, call)),
            _ => None,
        }
    }

    fn with_one_other(&mut self, set: &Value, name: &str, other: &Arg<'a>) -> Lowering<Value> {
        match name.strip_suffix("_update") {
            _ if name == "update" => self.extend(set, other).map(|()| Value::none()),
            None => self.set_operation(set, name, other),
            Some(operation) => {
                // An iterator could look at the set while it changes.
                let is_plain = |ty: &Ty| {
                    Container::of(ty).is_some() || matches!(ty, Ty::Str | Ty::Tuple(_) | Ty::Wrapper(Wrapper::Tuple, _))
                };
                let is_plain = self.arm(|body| body.argument(other)).is_ok_and(|it| is_plain(&it.value.ty));
                if !(self.world.is_closed() || self.world.has_unions() && is_plain) {
                    return self.unsupported(format!("`set.{name}` with such an argument"));
                }
                let remaining = self.set_operation(set, operation, other)?;
                self.library("set_become", &[set.clone(), remaining])
            }
        }
    }

    fn with_others(&mut self, set: &Value, name: &str, call: &Call<'a>) -> Lowering<Value> {
        let (others, is_in_place) = (self.gathered_arguments(&call.positional)?, name.ends_with("update"));
        let (result, in_place) = match name {
            _ if is_in_place => (set.clone(), name.into()),
            "union" => (self.merged(Container::Set, &[set])?, "update".into()),
            _ => (self.merged(Container::Set, &[set])?, format!("{name}_update")),
        };
        let each = self.open_value(&others)?;
        self.for_each(&each, &mut |body, other| body.with_one_other(&result, &in_place, &Arg::Value(other)).map(drop))?;
        Ok(if is_in_place { Value::none() } else { result })
    }

    /// A method of `set` that is an operator, but takes any iterable.
    fn set_operation(&mut self, set: &Value, name: &str, other: &Arg<'a>) -> Lowering<Value> {
        let may_stop = matches!(name, "isdisjoint" | "issuperset" | "issubset" | "intersection");
        let mut other = match self.lazy_or_value(other)? {
            Err(other) => other,
            Ok(items) if may_stop => return self.set_operation_while_open(set, name, &items),
            Ok(items) => self.gathered_from(&items, other, None)?,
        };
        if !matches!(other.ty, Ty::Set(_)) {
            other = self.merged(Container::Set, &[&other])?;
        }
        match name {
            "issubset" => self.compare(set, CmpOp::LtE, &other),
            "issuperset" => self.compare(set, CmpOp::GtE, &other),
            "isdisjoint" if self.are_like_sets_to_run(set, &other) => {
                self.library("sets_overlap", &[set.clone(), other]).map(|overlaps| self.not(&overlaps))
            }
            "isdisjoint" => {
                let overlaps = self.binary(set, Operator::BitAnd, &other).and_then(|shared| self.truth(&shared))?;
                Ok(self.not(&overlaps))
            }
            "union" => self.binary(set, Operator::BitOr, &other),
            "intersection" => self.binary(set, Operator::BitAnd, &other),
            "difference" => self.binary(set, Operator::Sub, &other),
            _ => self.binary(set, Operator::BitXor, &other),
        }
    }

    /// A program that is run wants to look at few keys. The prover does better with the contracts of the operators.
    pub(super) fn are_like_sets_to_run(&mut self, left: &Value, right: &Value) -> bool {
        !self.world.is_open() && matches!(right.ty, Ty::Set(_)) && !self.differ_in_items(left, right)
    }

    /// CPython takes no more items from an iterator once the answer is known.
    fn set_operation_while_open(&mut self, set: &Value, name: &str, items: &Iteration<'a>) -> Lowering<Value> {
        if let Some(op) =
            [("isdisjoint", CmpOp::In), ("issuperset", CmpOp::NotIn)].iter().find(|it| it.0 == name).map(|it| it.1)
        {
            return self.search(items, &mut |body, item| body.compare(&item, op, set)).map(|found| self.not(&found));
        }
        let shared = self.empty(Container::Set, &Ty::None);
        let is_complete = |body: &mut Self| {
            let sizes = [set, &shared].map(|it| body.len(it));
            body.compare(&sizes[0], CmpOp::LtE, &sizes[1])
        };
        self.search(items, &mut |body, item| {
            let is_shared = body.compare(&item, CmpOp::In, set)?;
            body.and(&is_shared, |body| body.add(&shared, item).and_then(|()| is_complete(body)))
        })?;
        if name == "issubset" { is_complete(self) } else { Ok(shared) }
    }
}
