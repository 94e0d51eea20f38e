//! T4: the overflow checks of a small branch move in front of it, so that the C compiler can make it branch-free.
//!
//! `if c: x += 1` becomes: fail if `x + 1` overflows and `c`; then, unchecked, `if c: x += 1`.

use std::collections::{BTreeMap, BTreeSet};

use silu_ir::{Constant, IntOp, LocalId, Op, Operand};

use super::validate::{self, Fault};
use crate::own::{Action, Routine, Step, is_counted};

/// Both arms will be computed, so together they may have only so much arithmetic.
const MOST_OPERATIONS: usize = 4;

pub fn hoist_checks(routine: &mut Routine) -> Result<(), Fault> {
    let (temporaries, mut steps) = (temporaries(routine), std::mem::take(&mut routine.steps));
    let outcome = within(&mut steps, routine, &temporaries);
    routine.steps = steps;
    outcome
}

/// Those that one step assigns. Only what comes after that step in its own arm can read them.
pub fn temporaries(routine: &Routine) -> BTreeSet<LocalId> {
    let mut assignments: BTreeMap<LocalId, usize> = BTreeMap::new();
    for step in &routine.steps {
        step.walk(&mut |step| {
            if let Step::Do { dest: Some(dest), .. } = step {
                *assignments.entry(*dest).or_default() += 1;
            }
        });
    }
    assignments
        .into_iter()
        .filter(|it| it.1 == 1 && routine.locals[it.0.index()].name.is_none())
        .map(|it| it.0)
        .collect()
}

fn within(steps: &mut Vec<Step>, routine: &Routine, temporaries: &BTreeSet<LocalId>) -> Result<(), Fault> {
    for mut step in std::mem::take(steps) {
        if let Some(hoisted) = with_checks_hoisted(&step, routine, temporaries) {
            validate::hoisted_checks(&hoisted, &step, temporaries)?;
            steps.extend(hoisted);
            continue;
        }
        match &mut step {
            Step::If { then, otherwise, .. } => {
                [then, otherwise].into_iter().try_for_each(|arm| within(arm, routine, temporaries))?
            }
            Step::Loop(body) | Step::Block(_, body) => within(body, routine, temporaries)?,
            _ => {}
        }
        steps.push(step);
    }
    Ok(())
}

pub fn with_checks_hoisted(step: &Step, routine: &Routine, temporaries: &BTreeSet<LocalId>) -> Option<Vec<Step>> {
    let Step::If { condition, then, otherwise } = step else { return None };
    let is_arithmetic = |step: &&Step| matches!(step, Step::Do { action: Action::Op(Op::Int(_)), .. });
    let both = || then.iter().chain(otherwise);
    if !both().any(Step::is_check) || both().filter(is_arithmetic).count() > MOST_OPERATIONS {
        return None;
    }
    let (mut hoisted, mut kept) = (Vec::new(), [Vec::new(), Vec::new()]);
    for (side, arm) in [then, otherwise].into_iter().enumerate() {
        let (mut late, mut tests) = (BTreeSet::new(), BTreeSet::new());
        for step in arm {
            match step {
                Step::Do { action: Action::Op(op), args, dest: Some(dest) }
                    if is_cheap(op, args.last().map(|arg| &arg.operand))
                        && !is_counted(&routine.locals[dest.index()].ty) =>
                {
                    if !temporaries.contains(dest) || step.locals().any(|local| late.contains(&local)) {
                        late.insert(*dest);
                        kept[side].push(step.clone());
                        continue;
                    }
                    tests.extend(matches!(op, Op::Fits(_)).then_some(*dest));
                    let action = match op {
                        Op::Int(op @ (IntOp::Add | IntOp::Sub | IntOp::Mul)) => Action::Wrapping(*op),
                        _ => Action::Op(op.clone()),
                    };
                    hoisted.push(Step::Do { action, args: args.clone(), dest: Some(*dest) });
                }
                Step::If { condition: fits, otherwise: failure, .. }
                    if step.is_check() && failure.len() == 1 && fits.local().is_some_and(|it| tests.contains(&it)) =>
                {
                    let mut arms = [Vec::new(), Vec::new()];
                    arms[side].clone_from(failure);
                    let [then, otherwise] = arms;
                    let if_taken = Step::If { condition: condition.clone(), then, otherwise };
                    hoisted.push(Step::If { condition: fits.clone(), then: Vec::new(), otherwise: vec![if_taken] });
                }
                _ => return None,
            }
        }
    }
    let [then, otherwise] = kept;
    hoisted.push(Step::If { condition: condition.clone(), then, otherwise });
    Some(hoisted)
}

fn is_cheap(op: &Op, last: Option<&Operand>) -> bool {
    match op {
        Op::Copy | Op::Int(IntOp::And | IntOp::Or | IntOp::Xor) => true,
        Op::Int(IntOp::Add | IntOp::Sub | IntOp::Mul) | Op::Fits(IntOp::Add | IntOp::Sub | IntOp::Mul) => true,
        Op::Int(IntOp::FloorDiv | IntOp::Mod | IntOp::ShiftRight) => {
            matches!(last, Some(Operand::Constant(Constant::Int(n @ 1..))) if n.count_ones() == 1)
        }
        _ => false,
    }
}
