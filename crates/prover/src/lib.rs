//! Proves that functions cannot abort, or finds the inputs on which they do. Internal to Silu: no stable API.
//!
//! `Ok` rests on an over-approximation of every run. `Abort` rests on a run of the interpreter. Whatever is neither is
//! reported as neither.

mod analysis;
mod classes;
mod effort;
mod elide;
mod equiv;
mod exec;
mod invariants;
mod runtime_proofs;
mod session;
mod symbolic;
mod verify;
mod witness;

pub use self::analysis::Site;
pub use self::elide::{Fate, drop_proved_checks};
pub use self::equiv::{Comparison, Difference, Equivalence, beyond_comparison};
pub use self::invariants::{Explanation, Role};
pub use self::symbolic::{Ending, Example, Exploration, ExploredPath};
pub use self::verify::report::{Finding, Report, Verdict};
pub use self::verify::{Assumption, Fingerprints, Options, Places, Prover};
