//! Stops work on terms that has outlasted its time or its budget, or outgrown its memory.
//!
//! Term builders recurse in dozens of places and cannot fail, so an arena that is past its limit unwinds instead. It
//! does so before it changes, and stays usable.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::Instant;

/// For one arena, by the estimate that it keeps.
const MAX_BYTES: usize = 1 << 30;
/// The clock is read once in this many bytes of work.
const BYTES_PER_READING: usize = 1 << 16;

struct Overrun;

/// Nothing if the work met the limits of an arena.
pub fn unless_overrun<T>(work: impl FnOnce() -> T) -> Option<T> {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(result) => Some(result),
        Err(cause) if cause.is::<Overrun>() => None,
        Err(cause) => resume_unwind(cause),
    }
}

#[derive(Default)]
pub struct Meter {
    pub deadline: Option<Instant>,
    /// How many terms may be built, looked up or visited in all. Unlike the deadline, it ends every run alike.
    pub limit: Option<u64>,
    handled: Cell<u64>,
    billed: u64,
    kept: usize,
    since_reading: usize,
}

impl Meter {
    /// What was handled since this was last asked.
    pub fn bill(&mut self) -> u64 {
        self.handled.get() - std::mem::replace(&mut self.billed, self.handled.get())
    }

    /// Lets this many more be handled, if there is a limit.
    pub fn extend(&mut self, more: u64) {
        self.limit = self.limit.map(|_| self.handled.get() + more);
    }

    /// For work that builds no term, and takes as long as building so many.
    pub fn count(&self, terms: usize) {
        self.handled.update(|count| count + terms as u64);
    }

    pub(crate) fn handle(&mut self, bytes: usize) {
        self.since_reading += bytes;
        self.count(1);
        if self.since_reading > BYTES_PER_READING {
            self.since_reading = 0;
            let is_spent = self.limit.is_some_and(|limit| self.handled.get() > limit);
            if is_spent || self.kept > MAX_BYTES || self.deadline.is_some_and(|deadline| Instant::now() > deadline) {
                resume_unwind(Box::new(Overrun));
            }
        }
    }

    pub(crate) fn keep(&mut self, bytes: usize) {
        self.kept += bytes;
    }
}
