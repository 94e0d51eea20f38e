//! T4: the overflow checks of a small branch move in front of it, so that the C compiler can make it branch-free.
//!
//! `if c: x += 1` becomes: fail if `x + 1` overflows and `c`; then, unchecked, `if c: x += 1`.

use std::collections::{BTreeMap, BTreeSet};

use silu_ir::{Constant, IntOp, LocalId, Op, Operand};

use super::validate::{self, Fault};
use crate::own::{Action, Routine, Step, is_counted};

/// Both arms will be computed, so together they may have only so much arithmetic.
const MOST_OPERATIONS: usize = 4;

/// How many steps name each local.
pub type Mentions = BTreeMap<LocalId, usize>;

pub fn hoist_checks(routine: &mut Routine) -> Result<(), Fault> {
    let (mentions, mut steps) = (mentions_in(&routine.steps), std::mem::take(&mut routine.steps));
    let outcome = within(&mut steps, routine, &mentions);
    routine.steps = steps;
    outcome
}

pub fn mentions_in(steps: &[Step]) -> Mentions {
    let mut mentions = Mentions::new();
    for step in steps {
        step.walk(&mut |inner| inner.locals().for_each(|local| *mentions.entry(local).or_default() += 1));
    }
    mentions
}

/// The locals that one step of the branch assigns, and that nothing outside it names.
pub fn temporaries(branch: &Step, routine: &Routine, everywhere: &Mentions) -> BTreeSet<LocalId> {
    let (inside, mut assigned) = (mentions_in(std::slice::from_ref(branch)), Vec::new());
    branch.walk(&mut |step| assigned.extend(if let Step::Do { dest, .. } = step { *dest } else { None }));
    let is_own = |local: &LocalId| {
        routine.locals[local.index()].name.is_none()
            && inside[local] == everywhere[local]
            && assigned.iter().filter(|it| *it == local).count() == 1
    };
    assigned.iter().copied().filter(is_own).collect()
}

fn within(steps: &mut Vec<Step>, routine: &Routine, mentions: &Mentions) -> Result<(), Fault> {
    for mut step in std::mem::take(steps) {
        if is_small_and_checked(&step)
            && let temporaries = temporaries(&step, routine, mentions)
            && let Some(hoisted) = with_checks_hoisted(&step, routine, &temporaries)
        {
            validate::hoisted_checks(&hoisted, &step, &temporaries)?;
            steps.extend(hoisted);
            continue;
        }
        match &mut step {
            Step::If { then, otherwise, .. } => {
                [then, otherwise].into_iter().try_for_each(|arm| within(arm, routine, mentions))?
            }
            Step::Loop(body) | Step::Block(_, body) => within(body, routine, mentions)?,
            _ => {}
        }
        steps.push(step);
    }
    Ok(())
}

fn is_small_and_checked(step: &Step) -> bool {
    let Step::If { then, otherwise, .. } = step else { return false };
    let is_arithmetic = |step: &&Step| matches!(step, Step::Do { action: Action::Op(Op::Int(_)), .. });
    let both = || then.iter().chain(otherwise);
    both().any(Step::is_check)
        && both().all(|step| matches!(step, Step::Do { .. }) || step.is_check())
        && both().filter(is_arithmetic).count() <= MOST_OPERATIONS
}

pub fn with_checks_hoisted(step: &Step, routine: &Routine, temporaries: &BTreeSet<LocalId>) -> Option<Vec<Step>> {
    let Step::If { condition, then, otherwise } = step else { return None };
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

/// `last` is the last operand.
pub fn is_cheap(op: &Op, last: Option<&Operand>) -> bool {
    match op {
        Op::Copy | Op::Int(IntOp::And | IntOp::Or | IntOp::Xor) => true,
        Op::Int(IntOp::Add | IntOp::Sub | IntOp::Mul) | Op::Fits(IntOp::Add | IntOp::Sub | IntOp::Mul) => true,
        Op::Int(IntOp::FloorDiv | IntOp::Mod | IntOp::ShiftRight) => {
            matches!(last, Some(Operand::Constant(Constant::Int(n @ 1..))) if n.count_ones() == 1)
        }
        _ => false,
    }
}
