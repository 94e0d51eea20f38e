//! Proves that functions cannot abort, or finds the inputs on which they do. Internal to Silu: no stable API.
//!
//! `Ok` rests on an over-approximation of every run. `Abort` rests on a run of the interpreter. Whatever is neither is
//! reported as neither.

mod analysis;
mod condition;
mod deduce;
mod elide;
mod encoding;
mod equiv;
mod exec;
mod explain;
mod explore;
mod infer;
mod ladder;
mod render;
mod report;
mod search;
mod session;
mod witness;

use std::collections::BTreeSet;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use silu_ir::proof::Dialect;
use silu_ir::{FunctionId, GlobalId, Origin, Program};
use silu_smt::Solver;

use self::analysis::Analysis;
pub use self::elide::{Fate, drop_proved_checks};
pub use self::equiv::{Comparison, Difference, Equivalence};
pub use self::exec::Site;
use self::exec::{Settings, Strategy};
pub use self::explore::{Ending, Example, Exploration, ExploredPath};
use self::ladder::Ladder;
pub use self::report::{Explanation, Finding, Report, Role, Verdict};
use self::search::{Search, Sites};
use self::session::Session;
use self::witness::Subject;

/// A callee with more statements than this, counting its own callees, is verified first. If it is proved, its callers
/// start by relying on that, which keeps the cost of a long chain of calls linear.
const INLINE_WEIGHT: usize = 250;

#[derive(Clone, Debug)]
pub struct Options {
    pub unroll: usize,
    pub timeout: Duration,
    pub checks_overflow: bool,
    pub checks_raise: bool,
    pub explain: bool,
}

/// Can be shared between threads, each with a solver of its own.
pub struct Prover<'p> {
    analysis: Analysis<'p>,
    as_python: Option<Analysis<'p>>,
    options: Options,
    accepts: Sites<'p>,
    reports: Vec<OnceLock<Report>>,
}

impl<'p> Prover<'p> {
    /// `as_python` is the same program with `None` let through annotations. It shows where CPython fails, if it does,
    /// after Silu would have stopped at handing `None` over.
    pub fn new(program: &'p Program, as_python: Option<&'p Program>, options: Options) -> Self {
        Self {
            analysis: Analysis::new(program),
            as_python: as_python.map(Analysis::new),
            options,
            accepts: &|_| false,
            reports: vec![OnceLock::new(); program.functions.len()],
        }
    }

    /// Failures of these checks are reported apart, and the other checks get the same effort as if there were none.
    pub fn accepting(self, accepts: Sites<'p>) -> Self {
        Self { accepts, ..self }
    }

    /// The entry file's functions and methods in source order, then the top-level code if it does more than define things.
    pub fn targets(&self) -> Vec<FunctionId> {
        let program = self.analysis.program;
        let own = || program.function_ids().filter(|id| program[*id].span.file == program[program.main].span.file);
        let mut targets: Vec<FunctionId> =
            own().filter(|id| matches!(program[*id].origin, Origin::TopLevel | Origin::Method(_))).collect();
        targets.retain(|id| program[*id].dialect != Dialect::Specification);
        targets.sort_by_key(|id| program[*id].span);
        let may_fail = |id: FunctionId| matches!(program[id].origin, Origin::Initializer(global) if program[id].skip.is_none() && !self.is_evaluated(global));
        let acts = program[program.main].origin == Origin::Module { acts: true } || own().any(may_fail);
        targets.extend(acts.then_some(program.main));
        targets
    }

    fn is_evaluated(&self, global: GlobalId) -> bool {
        self.analysis.constants.evaluated.contains(&global)
    }

    pub fn verify(&self, function: FunctionId, solver: &mut Solver) -> &Report {
        self.reports[function.index()].get_or_init(|| self.report(function, solver))
    }

    fn report(&self, id: FunctionId, solver: &mut Solver) -> Report {
        let (function, options) = (&self.analysis.program[id], &self.options);
        if let Some(skip) = &function.skip {
            let verdict = Verdict::Skipped(skip.reason.clone(), skip.span);
            return Report {
                verdict,
                accepted: Vec::new(),
                raises: Vec::new(),
                overflow_unchecked: false,
                explanations: Vec::new(),
                time: Duration::ZERO,
                transcript: None,
            };
        }
        let is_raw = function.dialect == Dialect::Raw;
        let unproved = is_raw.then(|| self.unproved_callee(id, solver)).flatten();
        let (proved, mut raises) = if is_raw { Default::default() } else { self.proved_callees(id, solver) };
        let (started, _span) = (Instant::now(), tracing::info_span!("verify", function = function.name).entered());
        let Options { checks_overflow, checks_raise, .. } = *options;
        let subject = Subject::new(&self.analysis, id);
        let in_python = self.as_python.as_ref().and_then(|analysis| subject.moved_to(analysis));
        let settings = self.settings(&proved);
        let (mut search, session) =
            (Search::new(&subject, in_python.as_ref(), settings), Session::new(solver, options.timeout));
        let (verdict, accepted, explanations) = match unproved {
            Some(reason) => (Verdict::Unknown(reason, Vec::new()), Vec::new(), Vec::new()),
            None if is_raw => (deduce::verify(settings, search, session), Vec::new(), Vec::new()),
            None => {
                search.accepts = self.accepts;
                let mut ladder = Ladder::new(options, settings, search, session);
                let (verdict, accepted) = (ladder.climb(), ladder.accepted());
                raises.extend(ladder.raises);
                (verdict, accepted, ladder.explanations)
            }
        };
        let raises = raises.into_iter().filter(|_| !checks_raise).collect();
        tracing::info!(time = ?started.elapsed(), "done");
        let overflow_unchecked = !checks_overflow && self.analysis.traits[id.index()].may_overflow;
        Report {
            verdict,
            accepted,
            raises,
            overflow_unchecked,
            explanations,
            time: started.elapsed(),
            transcript: solver.transcript.as_mut().map(std::mem::take),
        }
    }

    /// Why the proof of a function in the runtime's dialect cannot rest on its callees' proofs.
    fn unproved_callee(&self, id: FunctionId, solver: &mut Solver) -> Option<String> {
        let Analysis { program, graph, .. } = &self.analysis;
        if graph.reachable([id]).into_iter().any(|function| graph.is_recursive(function)) {
            return Some("the runtime's dialect has no recursion".into());
        }
        let runs = |callee: &&FunctionId| {
            !program[**callee].is_library() && program[**callee].dialect != Dialect::Specification
        };
        let mut callees = graph.callees(id).iter().filter(runs);
        let unproved = callees.find(|callee| !matches!(self.verify(**callee, solver).verdict, Verdict::Ok));
        unproved.map(|callee| format!("calls '{}', which is not proved", program[*callee].name))
    }

    /// A cheap test that no check but an accepted one can fail, and that some input returns. False proves nothing.
    pub fn proves_quickly(&self, function: FunctionId, solver: &mut Solver) -> bool {
        let (subject, proved) = (Subject::new(&self.analysis, function), BTreeSet::new());
        let settings = self.settings(&proved);
        let mut search = Search::new(&subject, None, settings);
        search.accepts = self.accepts;
        self.analysis.program[function].dialect != Dialect::Raw
            && Ladder::new(&self.options, settings, search, Session::new(solver, self.options.timeout)).proves_quickly()
    }

    fn settings<'a>(&self, proved: &'a BTreeSet<FunctionId>) -> Settings<'a> {
        let Options { checks_overflow, checks_raise, timeout, .. } = self.options;
        let (strategy, deadline) = (Strategy::Cut, Instant::now() + timeout);
        Settings { strategy, checks_overflow, checks_raise, assumes_limits: checks_overflow, deadline, proved }
    }

    /// The large callees that are proved, and what they may raise.
    fn proved_callees(&self, root: FunctionId, solver: &mut Solver) -> (BTreeSet<FunctionId>, BTreeSet<Site>) {
        let Analysis { program, graph, traits, .. } = &self.analysis;
        let (mut proved, mut raises, mut seen) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        // A function's proof takes the constants as set, which top-level code may not have done yet.
        let mut pending = if root == program.main { Vec::new() } else { vec![root] };
        while let Some(id) = pending.pop().filter(|_| seen.len() < 4 * INLINE_WEIGHT) {
            if traits[id.index()].weight <= INLINE_WEIGHT || !seen.insert(id) {
                continue;
            }
            let stands_alone = matches!(program[id].origin, Origin::TopLevel | Origin::Method(_))
                && graph.group_index(id) != graph.group_index(root);
            match stands_alone.then(|| self.verify(id, solver)) {
                Some(report @ Report { verdict: Verdict::Ok, .. }) if report.accepted.is_empty() => {
                    proved.insert(id);
                    raises.extend(report.raises.iter().cloned());
                }
                _ => pending.extend(graph.callees(id)),
            }
        }
        (proved, raises)
    }

    /// The function must not be skipped.
    pub fn explore(&self, function: FunctionId, max_paths: usize, solver: &mut Solver) -> Exploration {
        explore::explore(
            &self.analysis,
            function,
            self.options.unroll,
            max_paths,
            &mut Session::new(solver, self.options.timeout),
        )
    }
}
