//! Unary and binary operators.

use ruff_python_ast::{Operator, UnaryOp};
use silu_ir::{CheckKind, Comparison, Constant, FloatOp, IntOp, Integers, MathFunction, Op, Operand};

use super::Body;
use super::collections::Container;
use super::dynamic::Outline;
use super::emit::{Failure, Value};
use crate::fault::Lowering;
use crate::ty::Ty;
use crate::wrappers::Wrapper;

impl Body<'_, '_> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: &Value) -> Lowering<Value> {
        if operand.is_dynamic() {
            let outline = Outline::on_first(format!("unary {}", op.as_str()), Ty::Dynamic);
            return self.outlined(outline, &[operand], move |body, held| body.unary(op, &held[0]));
        }
        let method = match op {
            UnaryOp::UAdd => "__pos__",
            UnaryOp::USub => "__neg__",
            UnaryOp::Invert | UnaryOp::Not => "__invert__",
        };
        self.dispatch_on(operand, &[method], |body, operand| {
            if operand.ty.is_opaque() {
                return body.opaque_special(&[&operand], method, &format!("`{}`", op.as_str()), Ty::Any);
            }
            if let Some(result) = body.special(&operand, method, &[]) {
                return result;
            }
            if let Some(class) = body.flag_class(&operand).filter(|_| op == UnaryOp::Invert) {
                return body.invert_flag(class, &operand);
            }
            let operand = body.promote(operand);
            match (op, &operand.ty) {
                (UnaryOp::UAdd, Ty::Int | Ty::Float) => Ok(operand),
                (UnaryOp::UAdd | UnaryOp::USub, Ty::Wrapper(Wrapper::Counter, counts)) => {
                    let none = body.op(Op::NewTable, &[], (**counts).clone());
                    let none = body.enclose(Wrapper::Counter, &none);
                    body.binary(&none, if op == UnaryOp::UAdd { Operator::Add } else { Operator::Sub }, &operand)
                }
                (UnaryOp::USub, Ty::Int) => Ok(body.checked(&Value::int(0), IntOp::Sub, &operand)),
                (UnaryOp::USub, Ty::Float) => Ok(body.op(Op::Math(MathFunction::Negate), &[&operand], Ty::Float)),
                (UnaryOp::Invert, Ty::Int) => Ok(body.op(Op::Int(IntOp::Sub), &[&Value::int(-1), &operand], Ty::Int)),
                (_, ty) => body.inapplicable(format!(
                    "bad operand type for unary {}: '{}'",
                    op.as_str(),
                    body.world.class_name(ty)
                )),
            }
        })
    }

    pub(super) fn binary(&mut self, left: &Value, op: Operator, right: &Value) -> Lowering<Value> {
        if left.is_dynamic() || right.is_dynamic() {
            return self.dynamic_binary(left, op, right);
        }
        self.dispatch_on(left, &[op.dunder()], |body, left| {
            // A member that is also a string or an int still has a text of its own.
            if (&left.ty, op) == (&Ty::Str, Operator::Mod)
                && right.ty.members().iter().any(|it| matches!(it, Ty::Enum(_)))
            {
                return body.percent_format(&left, right);
            }
            body.dispatch_beside((&left, op.dunder()), (right, op.reflected_dunder()), |body, given, right| {
                let neither = &mut |body: &mut Self| body.binary_members(left.clone(), op, right.clone());
                body.special_of_either(&left, [op.dunder(), op.reflected_dunder()], &given, neither)
                    .unwrap_or_else(|| neither(body))
            })
        })
    }

    pub(super) fn divmod(&mut self, left: &Value, right: &Value) -> Lowering<Value> {
        const METHODS: [&str; 2] = ["__divmod__", "__rdivmod__"];
        let by_operators = |body: &mut Self, left: &Value, right: &Value| {
            let parts = [body.binary(left, Operator::FloorDiv, right)?, body.binary(left, Operator::Mod, right)?];
            Ok(body.new_tuple(&parts))
        };
        let is_own =
            |body: &Self, ty: &Ty| matches!(ty, Ty::Object(..) | Ty::Enum(_)) && body.world.modelled(ty).is_none();
        if ![left, right].iter().flat_map(|it| it.ty.members()).any(|ty| is_own(self, ty)) {
            return by_operators(self, left, right);
        }
        self.dispatch_on(left, &METHODS[..1], |body, left| {
            body.dispatch_beside((&left, METHODS[0]), (right, METHODS[1]), |body, given, right| {
                let neither = &mut |body: &mut Self| match is_own(body, &left.ty) || is_own(body, &right.ty) {
                    true => {
                        let [left, right] = [&left, &right].map(|it| body.world.class_name(&it.ty));
                        body.inapplicable(format!("unsupported operand type(s) for divmod(): '{left}' and '{right}'"))
                    }
                    false => by_operators(body, &left, &right),
                };
                body.special_of_either(&left, METHODS, &given, neither).unwrap_or_else(|| neither(body))
            })
        })
    }

    fn binary_members(&mut self, left: Value, op: Operator, right: Value) -> Lowering<Value> {
        if let Some(flag) = self.combine_flags(&left, op, &right) {
            return Ok(flag);
        }
        // The builtin's own method takes an object of a subclass as the value that it is.
        let base = silu_semantic::Hint::named(left.ty.builtin_name());
        let right = self.builtin_within(&right, &base).unwrap_or(right);
        let is_bitwise = matches!(op, Operator::BitAnd | Operator::BitOr | Operator::BitXor);
        let is_integral = |ty: &Ty| matches!(ty, Ty::Bool | Ty::Int);
        if left.ty.is_opaque()
            || right.ty.is_opaque() && (op != Operator::Mod || !matches!(left.ty, Ty::Str | Ty::Bytes))
        {
            return self.opaque_binary(&left, op, &right);
        }
        if (is_bitwise || op == Operator::Sub)
            && let Some(sets) = self.views_as_sets(&left, &right, Some(op))
        {
            let combined = sets.and_then(|[left, right]| self.binary_members(left, op, right))?;
            return self.merged(Container::Set, &[&combined]);
        }
        let is_tuple = |ty: &Ty| matches!(ty, Ty::Tuple(_)) || self.world.stands_for(ty) == Some("tuple");
        let is_repeatable = [&left, &right].map(|it| it.ty.is_sequence() || is_tuple(&it.ty));
        match (&left.ty, op, &right.ty) {
            (Ty::Class(_), ..) | (.., Ty::Class(_)) => self.unsupported("an operator on a class"),
            (Ty::Str, Operator::Mod, _) if self.world.is_closed() => self.percent_format(&left, &right),
            (a, _, b) if a.is_wrapper() || b.is_wrapper() => self.combine_wrapped(&left, op, &right),
            (Ty::List(_), Operator::Add, Ty::List(_)) if self.differ_in_items(&left, &right) => {
                self.merged(Container::List, &[&left, &right])
            }
            (Ty::Set(_), Operator::BitOr, Ty::Set(_)) if self.differ_in_items(&left, &right) => {
                self.merged(Container::Set, &[&left, &right])
            }
            (Ty::Set(_), Operator::BitAnd | Operator::Sub, Ty::Set(_)) if self.differ_in_items(&left, &right) => {
                self.library("keys_filtered", &[left, right, Value::bool(op == Operator::BitAnd)])
            }
            (Ty::Bool, Operator::BitAnd, Ty::Bool) => self.and(&left, |_| Ok(right)),
            (Ty::Bool, Operator::BitOr, Ty::Bool) => self.or(&left, |_| Ok(right)),
            (Ty::Bool, Operator::BitXor, Ty::Bool) => self.equal(&left, &right).map(|same| self.not(&same)),
            (a, _, b) if is_integral(a) && is_integral(b) && op != Operator::MatMult => {
                let (left, right) = (self.promote(left), self.promote(right));
                self.int_binary(left, op, right)
            }
            (a, _, b)
                if a.is_number()
                    && b.is_number()
                    && let Some(op) = float_op(op) =>
            {
                let (left, right) = (self.as_float(left)?, self.as_float(right)?);
                self.float_binary(left, op, right)
            }
            (a, Operator::Add, b) if a.is_sequence() && a.shape() == b.shape() => {
                let right = self.hand_over(right, &left.ty)?;
                Ok(self.op(Op::Concat, &[&left, &right], left.ty.clone()))
            }
            (a, Operator::Mult, b) if a.is_sequence() && is_integral(b) => self.repeated(&left, right),
            (a, Operator::Mult, b) if is_integral(a) && b.is_sequence() => self.repeated(&right, left),
            (Ty::Tuple(_), Operator::Add, Ty::Tuple(_)) => {
                let items = [self.tuple_items(&left)?, self.tuple_items(&right)?].concat();
                let (tuple, is_uniform) =
                    (self.new_tuple(&items), items.iter().all(|it| it.ty.shape() == items[0].ty.shape()));
                // In a loop or a recursion it would get one type for each length.
                if self.world.is_closed() && is_uniform && !items.is_empty() {
                    return self
                        .tuple_as_list(&tuple)
                        .map(|items| self.enclose(crate::wrappers::Wrapper::Tuple, &items));
                }
                Ok(tuple)
            }
            (Ty::Set(_), Operator::BitOr, Ty::Set(_)) => self.library("set_union", &[left, right]),
            (Ty::Set(_), Operator::BitAnd, Ty::Set(_)) => self.library("set_intersection", &[left, right]),
            (Ty::Set(_), Operator::Sub, Ty::Set(_)) => self.library("set_difference", &[left, right]),
            (Ty::Str | Ty::Bytes, Operator::Mod, _) => self.percent_format(&left, &right),
            (Ty::Set(_), Operator::BitXor, Ty::Set(_)) => {
                let (ours, theirs) =
                    (self.binary(&left, Operator::Sub, &right)?, self.binary(&right, Operator::Sub, &left)?);
                self.binary(&ours, Operator::BitOr, &theirs)
            }
            (Ty::Dict(..), Operator::BitOr, Ty::Dict(..)) => self.merged(Container::Dict, &[&left, &right]),
            (Ty::Tuple(_), Operator::Mult, Ty::Int | Ty::Bool) | (Ty::Int | Ty::Bool, Operator::Mult, Ty::Tuple(_))
                if self.world.is_dynamic() =>
            {
                self.dynamic_binary(&left, op, &right)
            }
            (Ty::Tuple(_), Operator::Mult, Ty::Int) if self.world.has_unions() => {
                let items = self.tuple_as_list(&left).and_then(|items| self.repeated(&items, right))?;
                Ok(self.enclose(crate::wrappers::Wrapper::Tuple, &items))
            }
            (Ty::Tuple(_), Operator::Mult, _) | (_, Operator::Mult, Ty::Tuple(_)) => {
                self.unsupported("repeating a tuple")
            }
            (a, _, b) => {
                let (a, b) = (self.world.class_name(a), self.world.class_name(b));
                self.inapplicable(match (op, is_repeatable) {
                    (Operator::Add, _) if left.ty == Ty::Bytes => format!("can't concat {b} to bytes"),
                    (Operator::Add, [true, _]) => format!("can only concatenate {a} (not \"{b}\") to {a}"),
                    (Operator::Mult, [true, _]) => format!("can't multiply sequence by non-int of type '{b}'"),
                    (Operator::Mult, [_, true]) => format!("can't multiply sequence by non-int of type '{a}'"),
                    _ => format!("unsupported operand type(s) for {}: '{a}' and '{b}'", spelled(op)),
                })
            }
        }
    }

    fn repeated(&mut self, sequence: &Value, times: Value) -> Lowering<Value> {
        let times = self.promote(times);
        let times = self.library("repetitions", &[times])?;
        Ok(self.op(Op::Repeat, &[sequence, &times], sequence.ty.clone()))
    }

    fn int_binary(&mut self, left: Value, op: Operator, right: Value) -> Lowering<Value> {
        let op = match op {
            Operator::Add => IntOp::Add,
            Operator::Sub => IntOp::Sub,
            Operator::Mult => IntOp::Mul,
            Operator::BitAnd => IntOp::And,
            Operator::BitOr => IntOp::Or,
            Operator::BitXor => IntOp::Xor,
            Operator::Div => {
                self.check_divisor(&right, "division by zero");
                return self.library("int_divide", &[left, right]);
            }
            Operator::FloorDiv => {
                self.check_divisor(&right, "integer division or modulo by zero");
                IntOp::FloorDiv
            }
            Operator::Mod => {
                self.check_divisor(&right, "integer modulo by zero");
                IntOp::Mod
            }
            Operator::LShift | Operator::RShift => {
                let valid = self.test(&Value::int(0), Comparison::LessOrEqual, &right);
                self.check(
                    &valid,
                    Failure::new(CheckKind::Value, "negative shift count").summary("negative shift count"),
                );
                if op == Operator::LShift { IntOp::ShiftLeft } else { IntOp::ShiftRight }
            }
            Operator::Pow => match right.as_int() {
                Some(0..) => IntOp::Pow,
                // Neither a dynamic result, nor one in code that CPython runs, has a type to keep to.
                None if self.is_outlined() || self.world.ignores_annotations(self.span.file) => {
                    let is_negative = self.test(&right, Comparison::Less, &Value::int(0));
                    let fraction = |body: &mut Self| body.library("float_power", &[left.clone(), right.clone()]);
                    return self.choose(&is_negative, fraction, |body| Ok(body.checked(&left, IntOp::Pow, &right)));
                }
                Some(_) if self.world.is_python(self.span.file) => return self.library("float_power", &[left, right]),
                _ => {
                    self.library("check_int_exponent", &[left.clone(), right.clone()])?;
                    IntOp::Pow
                }
            },
            Operator::MatMult => unreachable!("`@` applies to no numbers"),
        };
        Ok(self.checked(&left, op, &right))
    }

    /// The operation, after a check for overflow where there can be one.
    fn checked(&mut self, left: &Value, op: IntOp, right: &Value) -> Value {
        let can_overflow = match op {
            IntOp::Add | IntOp::Sub | IntOp::Mul | IntOp::Pow | IntOp::ShiftLeft => true,
            IntOp::FloorDiv => right.as_int().is_none_or(|divisor| divisor == -1),
            IntOp::Mod | IntOp::ShiftRight | IntOp::And | IntOp::Or | IntOp::Xor => false,
        };
        if can_overflow && self.world.integers == Integers::Signed64 {
            let fits = self.op(Op::Fits(op), &[left, right], Ty::Bool);
            // No handler may take a limit of ours for something that CPython raises.
            let (failure, is_limit) = (
                Failure::new(CheckKind::Overflow, "integer overflow"),
                !self.world.is_open() && self.world.is_python(self.world.entry),
            );
            self.check(&fits, if is_limit { failure.silu_only() } else { failure });
        }
        self.op(Op::Int(op), &[left, right], Ty::Int)
    }

    fn float_binary(&mut self, left: Value, op: FloatOp, right: Value) -> Lowering<Value> {
        match op {
            FloatOp::Div => self.check_divisor(&right, "float division by zero"),
            FloatOp::FloorDiv => self.check_divisor(&right, "float floor division by zero"),
            FloatOp::Mod => self.check_divisor(&right, "float modulo"),
            FloatOp::Pow => return self.library("float_power", &[left, right]),
            FloatOp::Add | FloatOp::Sub | FloatOp::Mul | FloatOp::Atan2 => {}
        }
        Ok(self.op(Op::Float(op), &[&left, &right], Ty::Float))
    }

    fn check_divisor(&mut self, divisor: &Value, message: &str) {
        let is_zero = match divisor.operand {
            Operand::Constant(Constant::Float(known)) => Value::bool(known == 0.0),
            _ => self.test(
                divisor,
                Comparison::Equal,
                &if divisor.ty == Ty::Int { Value::int(0) } else { Value::float(0.0) },
            ),
        };
        let usable = self.not(&is_zero);
        self.check(&usable, Failure::new(CheckKind::DivisionByZero, message));
    }
}

/// As CPython names the operator in an error.
pub fn spelled(op: Operator) -> &'static str {
    if op == Operator::Pow { "** or pow()" } else { op.as_str() }
}

fn float_op(op: Operator) -> Option<FloatOp> {
    Some(match op {
        Operator::Add => FloatOp::Add,
        Operator::Sub => FloatOp::Sub,
        Operator::Mult => FloatOp::Mul,
        Operator::Div => FloatOp::Div,
        Operator::FloorDiv => FloatOp::FloorDiv,
        Operator::Mod => FloatOp::Mod,
        Operator::Pow => FloatOp::Pow,
        _ => return None,
    })
}
