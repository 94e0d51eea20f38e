//! Turns a function into a [`Routine`], in which every reference count and every cached list header is explicit.
//!
//! A local either owns a count for as long as it is live, or borrows and never holds one. Parameters borrow (T1).
//! Counts are placed as in Perceus (Reinking, Xie, de Moura and Leijen): a last use moves, and the rest is released as
//! early as can be.

mod borrows;
mod counts;
mod effects;
mod frames;
mod headers;
mod liveness;
#[cfg(test)]
mod planted;
mod routine;
mod table;
mod validate;

use silu_ir::{FunctionId, Origin};

pub use self::effects::{Effects, Impact, Place, is_counted, types_inside};
pub use self::routine::{Action, Arg, Failure, Routine, Source, Step, has_step, type_of};
pub use self::validate::validate;
use crate::unit::Unit;

pub fn routine(unit: &Unit, id: FunctionId) -> Routine {
    let mut routine = Routine::new(&unit.program[id], unit.rings.locals_of(&unit.program, id));
    if !unit.is_raw {
        let ownership = borrows::infer(&mut routine, &unit.effects);
        counts::insert(&mut routine, ownership);
        // The library's small loops are mostly over single characters or literals, which are better left in registers.
        let caches_text = unit.name.is_empty() && unit.program[id].origin != Origin::Library { summarized: false };
        headers::cache(&mut routine, &unit.effects, caches_text);
        frames::place(&mut routine);
    }
    routine
}
