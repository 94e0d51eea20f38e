//! The failures found so far, and finding more by running the function.

use std::collections::BTreeMap;
use std::sync::Arc;

use silu_interp::Stop;
use silu_ir::CheckKind;

use crate::analysis::{Focus, Site};
use crate::exec::Settings;
use crate::exec::claims::ClassInvariant;
use crate::verify::report::Finding;
use crate::witness::{Generator, Input, Look, Obstacle, REPLAY_STEPS, Run, Subject, shrink};

const SHRINK_STEPS: u64 = 1_500_000;
const MAX_SEEDS: usize = 32;

/// A set of checks, as a test.
pub type Sites<'a> = &'a (dyn Fn(&Site) -> bool + Sync);

pub struct Search<'a> {
    pub subject: &'a Subject<'a>,
    in_python: &'a dyn Fn() -> Option<&'a Subject<'a>>,
    settings: Settings<'a>,
    generator: Generator<'a>,
    /// Inputs that meet the preconditions.
    seeds: Vec<Input>,
    /// Some run got past the preconditions.
    pub is_admitted: bool,
    /// Every run so far was cut short.
    pub is_slow: bool,
    /// Some run returned.
    pub has_returned: bool,
    /// Some run got to its end, or to a limit, without meeting what is not known.
    pub has_run_through: bool,
    pub met_blind_check: bool,
    /// For a check that has a model, what kept that from replaying.
    pub obstacles: BTreeMap<Site, Obstacle>,
    /// The checks whose failure is no reason to stop proving the others.
    pub accepts: Sites<'a>,
    /// Only these checks count.
    pub focus: Option<&'a Focus>,
    /// What the objects that the function is given keep.
    pub invariants: Vec<Arc<ClassInvariant>>,
    pub failures: BTreeMap<Site, Failure>,
}

pub struct Failure {
    input: Input,
    /// Where CPython fails on this input, if it does.
    pub in_python: Option<Site>,
    exception: Arc<str>,
}

impl<'a> Search<'a> {
    pub fn new(
        subject: &'a Subject<'a>,
        in_python: &'a dyn Fn() -> Option<&'a Subject<'a>>,
        settings: Settings<'a>,
    ) -> Self {
        Self {
            subject,
            in_python,
            settings,
            generator: Generator::new(subject),
            seeds: Vec::new(),
            is_admitted: false,
            is_slow: true,
            has_returned: false,
            has_run_through: false,
            met_blind_check: false,
            obstacles: BTreeMap::new(),
            accepts: &|_| false,
            focus: None,
            invariants: Vec::new(),
            failures: BTreeMap::new(),
        }
    }

    /// Runs the input, and records any failure.
    pub fn attempt(&mut self, input: Input, steps: u64) -> Run {
        let run = self.subject.run(&input, steps);
        let failure = run.failure();
        self.is_slow &= matches!(run.result, Err(Stop::Exhausted(..)));
        self.has_run_through |= !matches!(run.result, Err(Stop::Unknown(_)));
        self.met_blind_check |= run.met_blind_check;
        self.has_returned |= run.result.is_ok();
        self.is_admitted |= matches!(run.result, Ok(_) | Err(Stop::Exit(..)))
            || failure.as_ref().is_some_and(|site| site.kind == CheckKind::Raise);
        match failure.filter(|site| self.settings.checks(site.kind) && self.focus.is_none_or(|it| it.covers(site))) {
            Some(site) if self.is_confirmed(&site) => {}
            Some(site) => {
                let (in_python, later_class) = self.python_failure(&site, &input, steps).unzip();
                let exception = later_class.flatten().or(run.exception()).expect("a failed check has a class");
                if in_python.is_some() || !self.failures.contains_key(&site) {
                    self.failures.insert(site, Failure { input, in_python, exception });
                }
            }
            None if !run.is_rejected() && self.seeds.len() < MAX_SEEDS => self.seeds.push(input),
            None => {}
        }
        run
    }

    /// Sizes grow from nothing, so the first failure at each check tends to be a small one.
    pub fn fuzz(&mut self, effort: &Look, is_finished: impl Fn(&Self) -> bool) {
        let (limit, count) =
            (self.subject.steps.get() + effort.steps, if self.subject.roots.is_empty() { 1 } else { effort.inputs });
        for round in 0..if self.subject.has_inputs() { count } else { 0 } {
            if self.subject.steps.get() >= limit || is_finished(self) {
                return;
            }
            let size = ((effort.size + 1) as f64).powf((round + 1) as f64 / count as f64).round() as usize - 1;
            let input = match self.seeds.get(round / 3 % self.seeds.len().max(1)) {
                Some(seed) if round % 3 == 2 => self.generator.variation(seed, size),
                _ => self.generator.input(size),
            };
            self.attempt(input, if count == 1 { effort.steps } else { effort.steps_each });
        }
    }

    /// With the exception, where that is not the one of `site`.
    fn python_failure(&self, site: &Site, input: &Input, steps: u64) -> Option<(Site, Option<Arc<str>>)> {
        if !site.silu_only {
            return Some((site.clone(), None));
        }
        let run =
            matches!(site.kind, CheckKind::None | CheckKind::Precondition).then(self.in_python)??.run(input, steps);
        run.failure()
            .filter(|later| !later.silu_only && self.settings.checks(later.kind))
            .map(|it| (it, run.exception()))
    }

    /// Whether the check fails on an input on which CPython fails too.
    pub fn is_confirmed(&self, site: &Site) -> bool {
        self.failures.get(site).is_some_and(|failure| failure.in_python.is_some())
    }

    pub fn has_finding(&self) -> bool {
        self.failures.iter().any(|(site, failure)| failure.in_python.is_some() && !self.is_accepted(site))
    }

    /// Whether a check that was found to fail is accepted at the place where it is reported.
    pub fn is_accepted(&self, site: &Site) -> bool {
        (self.accepts)(self.failures[site].in_python.as_ref().unwrap_or(site))
    }

    /// The failures that pass the test, in source order.
    pub fn findings(&self, is_listed: impl Fn(&Site, &Failure) -> bool) -> Vec<Finding> {
        let listed = self.failures.iter().filter(|(site, failure)| is_listed(site, failure));
        let mut findings: Vec<Finding> = listed.map(|(site, _)| self.finding(site)).collect();
        findings.sort_by_key(|finding| (finding.site.span, finding.site.kind, finding.replay.len()));
        findings.dedup_by_key(|finding| (finding.site.span, finding.site.kind));
        findings
    }

    pub fn finding(&self, site: &Site) -> Finding {
        let (subject, Failure { input, in_python, exception }) = (self.subject, &self.failures[site]);
        let before = subject.steps.get();
        subject.run(input, u64::MAX);
        let (cost, limit) = (subject.steps.get() - before, subject.steps.get() + SHRINK_STEPS);
        let still_fails = |input: &Input| {
            subject.steps.get() < limit
                && subject.run(input, 2 * cost + 2_000).failure().as_ref() == Some(site)
                && (in_python.is_none()
                    || self.python_failure(site, input, REPLAY_STEPS / 20).map(|it| it.0) == *in_python)
        };
        let input = shrink(subject, input.clone(), still_fails);
        let run = subject.trace(&input, u64::MAX);
        assert_eq!(run.failure().as_ref(), Some(site), "a witness fails the same way each time");
        let condition = silu_smt::unless_overrun(|| {
            crate::symbolic::condition::of_run(subject.analysis, self.settings, subject.function, &run.decisions, site)
        })
        .flatten();
        Finding {
            site: in_python.as_ref().unwrap_or(site).clone(),
            condition: condition.unwrap_or("...".into()),
            replay: subject.replay_source(&input),
            stdin: subject.stdin(&input),
            exception: if site.silu_only { exception.clone() } else { run.exception().expect("it failed") }.to_string(),
        }
    }
}
