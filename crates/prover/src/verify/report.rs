//! What the prover concludes about one function.

use std::time::Duration;

use silu_ir::Span;

use crate::analysis::Site;
use crate::invariants::Explanation;

#[derive(Clone, Debug)]
pub struct Report {
    /// Of the checks that are not in `accepted`.
    pub verdict: Verdict,
    /// The failures that the author has accepted.
    pub accepted: Vec<Finding>,
    /// The `raise` statements that may be reached, when those are not checked.
    pub raises: Vec<Site>,
    /// For some of the checks that are not proved, what it would take for them to fail.
    pub leads: std::collections::BTreeMap<Site, String>,
    pub overflow_unchecked: bool,
    pub explanations: Vec<Explanation>,
    /// For `Ok`, what the proof takes for granted.
    pub assumes: Vec<super::Assumption>,
    /// The proof holds only between calls, so a caller cannot rely on it.
    pub rests_on_invariants: bool,
    pub time: Duration,
    pub transcript: Option<String>,
}

impl Report {
    pub fn new(verdict: Verdict) -> Self {
        let (accepted, raises, leads, explanations, assumes) = Default::default();
        Self {
            verdict,
            accepted,
            raises,
            leads,
            overflow_unchecked: false,
            explanations,
            assumes,
            rests_on_invariants: false,
            time: Duration::ZERO,
            transcript: None,
        }
    }
}

#[derive(Clone, Debug)]
pub enum Verdict {
    Ok,
    /// In source order, each replayed in the interpreter.
    Abort(Vec<Finding>),
    /// Nothing fails within this many turns of each loop, and these checks are not proved.
    Bounded(usize, Vec<Site>),
    /// Why, and the checks that are not proved.
    Unknown(String, Vec<Site>),
    Skipped(String, Span),
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub site: Site,
    pub condition: String,
    pub replay: String,
    pub stdin: String,
    /// The class that CPython raises.
    pub exception: String,
}
