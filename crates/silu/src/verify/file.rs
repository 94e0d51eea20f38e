//! One file on its way to its reports: lowered, unless the cache has them all, and then proved function by function.

use std::path::Path;
use std::sync::OnceLock;

use silu_ir::{Program, SourceFile};
use silu_lower::Entry;
use silu_prover::{Fingerprints, Prover, Verdict};
use silu_semantic::Reads;
use silu_smt::Solver;
use silu_syntax::Ignores;

use crate::cache::{self, Places};
use crate::program::without_problems;
use crate::suggest::{self, Suggester};
use crate::{Diagnostic, Error, FunctionReport, Location, STOPPED_BY_A_BUG, guarded};

pub struct File<'a> {
    pub entry: Entry<'a>,
    /// Nothing if there is no cache.
    pub places: Option<&'a Places<'a>>,
    /// What the cache has. It may be empty.
    pub earlier: cache::Entry,
}

pub enum Prepared {
    Known(Vec<FunctionReport>),
    Lowered(Box<Lowered>),
}

pub struct Lowered {
    pub program: Program,
    pub reads: Reads,
    as_python: OnceLock<Option<Program>>,
}

/// All that it takes to give one of a file's functions its report.
pub struct Verifier<'a> {
    pub file: &'a File<'a>,
    pub prover: &'a Prover<'a>,
    pub ignores: &'a Ignores<'a>,
    pub suggester: Suggester<'a>,
    pub fingerprints: Option<Fingerprints<'a>>,
}

pub struct Outcome<'a> {
    /// Its lines are still marks.
    pub report: FunctionReport,
    pub transcript: Option<&'a str>,
    /// Nothing if the cache is not to keep the report.
    pub fingerprint: Option<u128>,
    pub reads: Reads,
    /// How the solver died or misbehaved.
    pub failure: Option<String>,
}

impl File<'_> {
    pub fn source(&self) -> &SourceFile {
        &self.entry.project.files[self.entry.file.0 as usize]
    }

    pub fn prepare(&self) -> Result<Prepared, Error> {
        if let Some(reports) = self.places.and_then(|places| self.earlier.whole(places)) {
            tracing::debug!(file = %self.source().path.display(), "cached whole");
            return Ok(Prepared::Known(reports));
        }
        let (lowered, reads) = Reads::during(|| guarded(|| self.entry.lower()));
        let program = without_problems(lowered.ok_or_else(|| Error::Source(vec![self.lost()]))?)?;
        Ok(Prepared::Lowered(Lowered { program, reads, as_python: OnceLock::new() }.into()))
    }

    pub fn lost(&self) -> Diagnostic {
        Diagnostic { location: Location::whole(&self.source().path), message: STOPPED_BY_A_BUG.into() }
    }
}

impl Lowered {
    pub fn as_python_runs(&self, entry: Entry) -> Option<&Program> {
        self.as_python.get_or_init(|| entry.as_python_runs(&self.program)).as_ref()
    }
}

impl<'a> Verifier<'a> {
    /// `index` is among the prover's targets.
    pub fn run(&self, index: usize, solver: &mut Solver, z3: &Path) -> Outcome<'a> {
        let (found, reads) = Reads::during(|| guarded(|| self.recall_or_prove(index, solver)));
        let (report, transcript, fingerprint) = found.unwrap_or_else(|| {
            let transcript = solver.transcript.take().map(|_| String::new());
            *solver = Solver::new(z3.into());
            solver.transcript = transcript;
            let lost = silu_prover::Report::new(Verdict::Unknown(STOPPED_BY_A_BUG.into(), Vec::new()));
            (
                FunctionReport::new(self.suggester.program, &self.prover.targets()[index], &lost, self.ignores),
                None,
                None,
            )
        });
        // On a machine that is less busy it may get further.
        let fingerprint = fingerprint.filter(|_| !solver.was_starved);
        solver.was_starved = false;
        Outcome { report, transcript, fingerprint, reads, failure: solver.failure.take() }
    }

    fn recall_or_prove(&self, index: usize, solver: &mut Solver) -> (FunctionReport, Option<&'a str>, Option<u128>) {
        let (target, fingerprint) = (&self.prover.targets()[index], self.fingerprints.as_ref().map(|it| it.of(index)));
        let recalled =
            fingerprint.zip(self.file.places).and_then(|(key, places)| self.file.earlier.report(key, places));
        if let Some(report) = recalled {
            tracing::debug!(function = target.name, "cached");
            return (report, None, fingerprint);
        }
        let found = self.prover.verify(index, solver);
        let mut report = FunctionReport::new(self.suggester.program, target, found, self.ignores);
        if let Verdict::Abort(findings) = &found.verdict
            && self.prover.weight(index) <= suggest::MAX_WEIGHT
        {
            let transcript = solver.transcript.take();
            let suggestions = self.suggester.preconditions(target, findings, solver);
            solver.transcript = transcript;
            let reported = report.aborts.iter_mut().filter(|abort| !abort.check.ignored);
            reported.zip(suggestions).for_each(|(abort, condition)| abort.require = condition);
        }
        (report, found.transcript.as_deref(), fingerprint)
    }
}
