//! Transforms that take checks out of a loop's way and keep every failure as it is. Each has a validator, which runs on
//! every build.

mod branches;
mod copier;
mod counters;
#[cfg(test)]
mod planted;
mod ranges;
mod terms;
mod validate;

use silu_ir::{Effect, Label, Op, Type};

pub use self::branches::is_cheap;
use crate::own::{Action, Routine, Step, has_step};
use crate::unit::Unit;

/// Of the block that holds a loop's guard and then its fast copy. The loop itself comes after the block.
pub const GUARDED: Label = Label(u32::MAX - 5);

/// Of the block in a fast copy that reads items before a branch does.
const EARLY: Label = Label(u32::MAX - 6);

pub fn improve(routine: &mut Routine, unit: &Unit) -> Result<(), validate::Fault> {
    branches::hoist_checks(routine)?;
    ranges::copy_loops(routine, unit)
}

/// Whether a loop is worth a guard, or lies within another.
pub fn has_long_loop(routine: &Routine) -> bool {
    let is_loop = |step: &Step| matches!(step, Step::Loop(_));
    has_step(&routine.steps, &|step| match step {
        Step::Loop(body) => has_step(body, &is_loop),
        _ => matches!(step, Step::Block(GUARDED, _)),
    })
}

/// Whether a C compiler may well vectorise one of the loops.
pub fn has_vector_loop(routine: &Routine, unit: &Unit) -> bool {
    has_step(&routine.steps, &|step| matches!(step, Step::Loop(body) if is_straight(body, routine, unit)))
}

fn is_straight(body: &[Step], routine: &Routine, unit: &Unit) -> bool {
    let (mut is_plain, mut exits, mut has_items) = (true, 0, false);
    let mut visit = |step: &Step| match step {
        Step::Do { action, args, dest } => match action {
            Action::Op(Op::Item) | Action::Effect(Effect::SetItem) | Action::AsciiItem => has_items = true,
            // A sum of floats has to be taken in order.
            Action::Op(Op::Float(_)) => is_plain &= args[0].operand.local() != *dest,
            Action::Op(_) | Action::Wrapping(_) => {
                is_plain &= dest.is_some_and(|it| !matches!(routine.locals[it.index()].ty, Type::Dynamic))
            }
            Action::Call(callee, _) => is_plain &= unit.is_inlined(*callee) && !unit.blames_caller[callee.index()],
            _ => is_plain = false,
        },
        Step::Exit(_) => exits += 1,
        Step::If { .. } | Step::Block(..) => {}
        _ => is_plain = false,
    };
    body.iter().for_each(|step| step.walk(&mut visit));
    is_plain && has_items && exits == 1
}
