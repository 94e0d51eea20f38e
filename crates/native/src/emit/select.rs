//! Writes a branch whose checks were hoisted as a choice between two values. A C compiler would make it a jump again.

use silu_ir::{IntOp, LocalId, Op, Operand, Type};

use super::function::Writer;
use super::ops::wrapping;
use crate::own::{Action, Step};
use crate::speed::is_cheap;

/// The branch that the step is a hoisted check of.
pub fn branch_of(step: &Step) -> Option<&Operand> {
    match step {
        Step::If { otherwise, .. }
            if step.is_check()
                && let [Step::If { condition, .. }] = &otherwise[..] =>
        {
            Some(condition)
        }
        _ => None,
    }
}

impl Writer<'_, '_> {
    /// Nothing unless the arms only assign one int, with operations that are safe once they wrap.
    pub(super) fn selection(&mut self, condition: &Operand, arms: [&[Step]; 2]) -> Option<String> {
        let dest_of = |step: &Step| match step {
            Step::Do { action: Action::Op(op), args, dest } if is_cheap(op, args.last().map(|it| &it.operand)) => *dest,
            _ => None,
        };
        let dest = dest_of(arms.iter().find_map(|arm| arm.first())?)?;
        let is_plain = |arm: &&[Step]| arm.len() <= 1 && arm.iter().all(|step| dest_of(step) == Some(dest));
        if self.routine.locals[dest.index()].ty != Type::Int || !arms.iter().all(is_plain) {
            return None;
        }
        let [first, second] = arms.map(|arm| self.outcome(arm, dest));
        Some(format!("{} = chosen({}, {first}, {second})", self.local(dest), self.operand(condition)))
    }

    fn outcome(&mut self, arm: &[Step], dest: LocalId) -> String {
        match arm {
            [Step::Do { action: Action::Op(Op::Int(op @ (IntOp::Add | IntOp::Sub | IntOp::Mul))), args, .. }] => {
                wrapping(*op, &self.operands(args))
            }
            [Step::Do { action: Action::Op(op), args, .. }] => self.op(op, args, &Type::Int),
            _ => self.local(dest),
        }
    }
}
