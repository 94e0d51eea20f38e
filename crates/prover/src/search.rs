//! The failures found so far, and finding more by running the function.

use std::collections::BTreeMap;

use silu_interp::Stop;
use silu_ir::CheckKind;

use crate::exec::{Settings, Site};
use crate::report::Finding;
use crate::witness::{Generator, Input, Run, Subject, shrink};

/// A model's input is given this many steps to fail.
pub const REPLAY_STEPS: u64 = 3_000_000;
const SHRINK_STEPS: u64 = 1_500_000;
const MAX_SEEDS: usize = 32;

/// A set of checks, as a test.
pub type Sites<'a> = &'a (dyn Fn(&Site) -> bool + Sync);

/// How hard to look: so many inputs, up to this size, each for so many steps and all for so many.
pub struct Effort {
    pub inputs: usize,
    pub size: usize,
    pub steps_each: u64,
    pub steps: u64,
}

pub struct Search<'a> {
    pub subject: &'a Subject<'a>,
    in_python: Option<&'a Subject<'a>>,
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
    /// The checks whose failure is no reason to stop proving the others.
    pub accepts: Sites<'a>,
    pub failures: BTreeMap<Site, Failure>,
}

pub struct Failure {
    input: Input,
    /// Where CPython fails on this input, if it does.
    pub in_python: Option<Site>,
}

impl<'a> Search<'a> {
    pub fn new(subject: &'a Subject<'a>, in_python: Option<&'a Subject<'a>>, settings: Settings<'a>) -> Self {
        Self {
            subject,
            in_python,
            settings,
            generator: Generator::new(subject),
            seeds: Vec::new(),
            is_admitted: false,
            is_slow: true,
            has_returned: false,
            accepts: &|_| false,
            failures: BTreeMap::new(),
        }
    }

    /// Runs the input, and records any failure.
    pub fn attempt(&mut self, input: Input, steps: u64) -> Run {
        let run = self.subject.run(&input, steps);
        let failure = run.failure();
        self.is_slow &= matches!(run.result, Err(Stop::Exhausted(..)));
        self.has_returned |= run.result.is_ok();
        self.is_admitted |= matches!(run.result, Ok(_) | Err(Stop::Exit(..)))
            || failure.as_ref().is_some_and(|site| site.kind == CheckKind::Raise);
        match failure.filter(|site| self.settings.checks(site.kind)) {
            Some(site) if self.is_confirmed(&site) => {}
            Some(site) => {
                let in_python = self.python_failure(&site, &input, steps);
                if in_python.is_some() || !self.failures.contains_key(&site) {
                    self.failures.insert(site, Failure { input, in_python });
                }
            }
            None if !run.is_rejected() && self.seeds.len() < MAX_SEEDS => self.seeds.push(input),
            None => {}
        }
        run
    }

    /// Sizes grow from nothing, so the first failure at each check tends to be a small one.
    pub fn fuzz(&mut self, effort: &Effort, is_finished: impl Fn(&Self) -> bool) {
        let (limit, count) =
            (self.subject.steps.get() + effort.steps, if self.subject.roots.is_empty() { 1 } else { effort.inputs });
        for round in 0..count {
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

    fn python_failure(&self, site: &Site, input: &Input, steps: u64) -> Option<Site> {
        if !site.silu_only {
            return Some(site.clone());
        }
        let later = self.in_python.filter(|_| site.kind == CheckKind::None)?.run(input, steps).failure();
        later.filter(|later| !later.silu_only && self.settings.checks(later.kind))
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
        let (subject, Failure { input, in_python }) = (self.subject, &self.failures[site]);
        let before = subject.steps.get();
        subject.run(input, u64::MAX);
        let (cost, limit) = (subject.steps.get() - before, subject.steps.get() + SHRINK_STEPS);
        let still_fails = |input: &Input| {
            subject.steps.get() < limit
                && subject.run(input, 2 * cost + 2_000).failure().as_ref() == Some(site)
                && (in_python.is_none() || self.python_failure(site, input, REPLAY_STEPS / 20) == *in_python)
        };
        let input = shrink(subject, input.clone(), still_fails);
        let run = subject.trace(&input, u64::MAX);
        assert_eq!(run.failure().as_ref(), Some(site), "a witness fails the same way each time");
        let condition =
            crate::condition::of_run(subject.analysis, self.settings, subject.function, &run.decisions, site);
        Finding {
            site: in_python.as_ref().unwrap_or(site).clone(),
            condition: condition.unwrap_or("...".into()),
            replay: subject.replay_source(&input),
            stdin: subject.stdin(&input),
        }
    }
}
