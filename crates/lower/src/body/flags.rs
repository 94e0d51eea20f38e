//! `enum.Flag`, in a program that is run. Every combination is a member of its choice, at the position of its value.

use ruff_python_ast::{Expr, Operator};
use silu_ir::{Comparison, IntOp, Op};
use silu_semantic::{ClassId, Known};

use super::Body;
use super::emit::Value;
use crate::fault::Lowering;
use crate::records::{EnumMember, EnumValue, folded_int};
use crate::ty::Ty;
use crate::world::World;

const MAX_BITS: u32 = 12;

impl<'a> World<'a> {
    /// By value. Most have no name.
    pub fn flag_values(&self, class: ClassId) -> Option<Vec<EnumMember<'a>>> {
        let mut named: Vec<(&str, i64)> = Vec::new();
        for (name, written) in self.project.enum_members(class) {
            let highest = named.iter().map(|it| it.1).max().unwrap_or(0);
            let value = match written {
                Expr::Call(call) if self.project.known(self.project[class].file, &call.func) == Some(Known::Auto) => {
                    (highest as u64 + 1).next_power_of_two() as i64
                }
                _ => combined(written, &named).filter(|it| (0..1 << MAX_BITS).contains(it))?,
            };
            named.push((name, value));
        }
        // CPython lists the single bits as they are written, which is taken to be rising and without gaps.
        let bits = Vec::from_iter(named.iter().map(|it| it.1).filter(|it| it.count_ones() == 1));
        let all = (1i64 << bits.len()) - 1;
        let is_plain = (0..).zip(&bits).all(|(at, bit)| *bit == 1 << at) && named.iter().all(|it| it.1 <= all);
        let member = |value| (named.iter().filter(|it| it.1 == value).map(|it| it.0).collect(), EnumValue::Int(value));
        (is_plain && bits.len() <= MAX_BITS as usize).then(|| (0..=all).map(member).collect())
    }
}

fn combined(expr: &Expr, named: &[(&str, i64)]) -> Option<i64> {
    match expr {
        Expr::Name(name) => named.iter().find(|it| name.id == it.0).map(|it| it.1),
        Expr::BinOp(union) if union.op == Operator::BitOr => {
            Some(combined(&union.left, named)? | combined(&union.right, named)?)
        }
        _ => folded_int(expr),
    }
}

impl Body<'_, '_> {
    pub(super) fn flag_class(&self, value: &Value) -> Option<ClassId> {
        if let Ty::Enum(class) = value.ty { self.world.project.is_flag(class).then_some(class) } else { None }
    }

    pub(super) fn flag_bits(&mut self, flag: &Value) -> Value {
        self.op(Op::Cast, &[flag], Ty::Int)
    }

    /// Nothing unless both are of one class, and have this operator.
    pub(super) fn combine_flags(&mut self, left: &Value, op: Operator, right: &Value) -> Option<Value> {
        let op = match op {
            _ if self.flag_class(left).is_none() || left.ty != right.ty => return None,
            Operator::BitAnd => IntOp::And,
            Operator::BitOr => IntOp::Or,
            Operator::BitXor => IntOp::Xor,
            _ => return None,
        };
        let operands = [left, right].map(|it| self.flag_bits(it));
        let bits = self.op(Op::Int(op), &[&operands[0], &operands[1]], Ty::Int);
        Some(self.op(Op::Cast, &[&bits], left.ty.clone()))
    }

    pub(super) fn invert_flag(&mut self, class: ClassId, flag: &Value) -> Lowering<Value> {
        let all = self.all_members(class)?.pop().expect("no bits at all is a member");
        Ok(self.combine_flags(flag, Operator::BitXor, &all).expect("both are of the class"))
    }

    pub(super) fn flag_is_empty(&mut self, flag: &Value) -> Value {
        let bits = self.flag_bits(flag);
        self.test(&bits, Comparison::Equal, &Value::int(0))
    }

    /// The single bits that it has.
    pub(super) fn flag_parts(&mut self, class: ClassId, flag: &Value) -> Lowering<Value> {
        let bits = self.enum_members(class).and_then(|bits| self.new_list(bits, Ty::list(flag.ty.clone())))?;
        self.library("flags_within", &[bits, flag.clone()])
    }

    /// `None` if it has no bits and no name.
    pub(super) fn flag_name(&mut self, class: ClassId, flag: &Value) -> Lowering<Value> {
        let members = self.world.flag_values(class).unwrap_or_default();
        let named =
            (0..).zip(members).filter_map(|(value, (names, _))| Some([Value::int(value), Value::text(names.first()?)]));
        let pairs = Vec::from_iter(named).iter().map(|pair| self.new_tuple(pair)).collect();
        let (pairs, bits) =
            (self.new_list(pairs, Ty::list(Ty::Tuple([Ty::Int, Ty::Str].into())))?, self.flag_bits(flag));
        self.library("flag_name", &[pairs, bits])
    }
}
