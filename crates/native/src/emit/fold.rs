//! Finds the temporaries that can be written into the expression that uses them, which makes the C half as long.

use std::collections::HashSet;

use silu_ir::{LocalId, Op, Operand};

use crate::own::{Action, Routine, Source, Step, is_counted};
use crate::speed::GUARDED;

/// For each local: whether one step without effects assigns it, and one step reads it.
pub fn foldable(routine: &Routine) -> Vec<bool> {
    let (mut mentions, mut is_pure) = (vec![0; routine.locals.len()], vec![false; routine.locals.len()]);
    // A loop's fast copy reads no more than the loop does, so it is left out.
    let mut copied = HashSet::new();
    let mut visit = |step: &Step| {
        if let Step::Block(GUARDED, body) = step {
            body.last().inspect(|copy| copy.walk(&mut |inner| copied.extend([std::ptr::from_ref(inner)])));
        }
        if copied.contains(&std::ptr::from_ref(step)) {
            return;
        }
        reads(step).for_each(|local| mentions[local.index()] += 1);
        match step {
            Step::Do { action, args, dest: Some(dest) } => {
                let makes_object = is_counted(&routine.locals[dest.index()].ty)
                    && matches!(action.source(&routine.locals, args, Some(*dest)), Source::New | Source::Boxed);
                mentions[dest.index()] += 1;
                is_pure[dest.index()] =
                    matches!(action, Action::Op(op) if !matches!(op, Op::Fits(_) | Op::System(_))) && !makes_object;
            }
            Step::Retain(local) | Step::Release(local) | Step::Cache(local) | Step::Guard(local) => {
                mentions[local.index()] += 2
            }
            _ => {}
        }
    };
    routine.steps.iter().for_each(|step| step.walk(&mut visit));
    let is_temporary = routine.locals.iter().map(|local| local.name.is_none());
    is_temporary
        .zip(mentions)
        .zip(is_pure)
        .map(|((is_temporary, count), is_pure)| is_temporary && is_pure && count == 2)
        .collect()
}

/// The locals that the step evaluates as soon as it starts.
pub fn reads(step: &Step) -> impl Iterator<Item = LocalId> {
    let (args, condition) = match step {
        Step::Do { args, .. } => (&args[..], None),
        Step::If { condition, .. } => (&[][..], Some(condition)),
        _ => (&[][..], None),
    };
    args.iter().map(|arg| &arg.operand).chain(condition).filter_map(Operand::local)
}
