//! How much of the timeout's budget each kind of work gets.
//!
//! Hard proofs that succeed are about loops over plain data. Where objects and outside code are involved, a function is
//! decided by the first few queries or not at all, and a real package has a thousand of those.

use std::time::Duration;

use silu_ir::{FunctionId, Type};

use crate::analysis::{Analysis, types_within};
use crate::session::work_in;

pub const USUAL_TIMEOUT: Duration = Duration::from_secs(10);

/// A function of more statements than this, with its callees, is not plain.
const PLAIN_WEIGHT: usize = 1_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Effort {
    Whole,
    /// For a function that is large or meets outside code, and for a class invariant.
    Modest,
    /// For a function that cannot be proved, in which to find its failures and its leads.
    Slight,
}

impl Effort {
    pub fn of(analysis: &Analysis, function: FunctionId) -> Self {
        let (program, traits) = (analysis.program, &analysis.traits[function.index()]);
        let given = || types_within(program, program[function].parameters().iter().map(|it| &it.ty));
        let is_plain = || {
            traits.weight <= PLAIN_WEIGHT
                && !traits.hears_outside
                && traits.blind_check.is_none()
                && !given().iter().any(Type::is_opaque)
        };
        if !program[program[program.main].span.file].is_python() || is_plain() { Self::Whole } else { Self::Modest }
    }

    /// The smaller shares are little enough at the usual timeout, so a shorter one cuts them only to a third of itself.
    pub fn share_of(self, work: u64) -> u64 {
        let parts = match self {
            Self::Whole => return work,
            Self::Modest => 20,
            Self::Slight => 100,
        };
        (work.max(work_in(USUAL_TIMEOUT)) / parts).min(work / 3)
    }
}
