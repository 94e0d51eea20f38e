//! Verifies one function: the cheapest step first, each on the checks that the one before left open.

use std::collections::{BTreeMap, BTreeSet};

use silu_ir::Origin;
use silu_smt::{Reason, Solver, Theory};

use super::leads;
use super::{Options, doubt};
use crate::analysis::Site;
use crate::effort::{Effort, USUAL_TIMEOUT};
use crate::exec::{Settings, Strategy};
use crate::invariants::{Explanation, Method, Tier};
use crate::session::{Session, TERMS_PER_WORK, work_in};
use crate::verify::encoding::{Encoding, Persistence, is_vacuous};
use crate::verify::report::{Finding, Verdict};
use crate::verify::search::Search;
use crate::witness::{Look, Obstacle};
use silu_smt::unless_overrun;

const FIRST_LOOK: Look = Look { inputs: 48, size: 4, steps_each: 1_500, steps: 20_000 };
/// For a function that does much work whatever its input.
const PATIENT_LOOK: Look = Look { inputs: 2, size: 0, steps_each: 10_000_000, steps: 10_000_000 };
const SECOND_LOOK: Look = Look { inputs: 600, size: 12, steps_each: 6_000, steps: 250_000 };
/// For a state that the constructors were not seen to build.
const THIRD_LOOK: Look = Look { inputs: 1_500, size: 8, steps_each: 6_000, steps: 400_000 };
const DEEP_LOOK: Look = Look { inputs: 3_000, size: 20_000, steps_each: 1_500_000, steps: 25_000_000 };

/// With this many, universal facts make each query slow, so they wait until scalar invariants have been tried.
const MANY_CUTS: usize = 3;

/// Just past the number of bits in an int.
const FAR: usize = 66;
const MAX_LEADS: usize = 6;

const QUICK: Persistence = Persistence { theory: Theory::Nonlinear, smaller_models: 0 };
const THOROUGH: Persistence = Persistence { theory: Theory::Floats, smaller_models: 3 };

pub struct Ladder<'a, 's> {
    options: &'a Options,
    settings: Settings<'a>,
    search: Search<'a>,
    session: Session<'s>,
    /// The checks that are neither proved nor found to fail. Nothing until some run has listed them all.
    open: Option<BTreeSet<Site>>,
    /// The open checks are unreachable within this many turns of each loop.
    depth: Option<usize>,
    /// The checks that have a model even with loops unrolled.
    strays: BTreeSet<Site>,
    /// The blind checks that are not proved, of which the first is taken to be reached. `open` has none.
    blind: Vec<Site>,
    /// Infers the class invariants, and says whether there are any. That is worth its cost only if the cheap steps
    /// decide nothing.
    pub has_invariants: Option<&'a dyn Fn(&mut Solver) -> bool>,
    effort: Effort,
    /// Some search for loop invariants used up its share.
    has_diverged: bool,
    pub raises: BTreeSet<Site>,
    pub explanations: Vec<Explanation>,
}

impl<'a, 's> Ladder<'a, 's> {
    pub fn new(options: &'a Options, settings: Settings<'a>, search: Search<'a>, mut session: Session<'s>) -> Self {
        session.longest_query = Some(options.timeout.mul_f64(0.4));
        let effort = Effort::of(search.subject.analysis, search.subject.function);
        session.grant(effort.share_of(session.work));
        Self {
            options,
            settings,
            search,
            session,
            open: None,
            depth: None,
            strays: BTreeSet::new(),
            blind: Vec::new(),
            has_invariants: None,
            effort,
            has_diverged: false,
            raises: BTreeSet::new(),
            explanations: Vec::new(),
        }
    }

    /// Nothing if it gave way to class invariants.
    pub fn climb(&mut self) -> Option<Verdict> {
        unless_overrun(|| self.take_steps()).unwrap_or_else(|| {
            // What the cheapest step finds may still be in time.
            self.fuzz(&FIRST_LOOK);
            Some(self.verdict(false))
        })
    }

    fn take_steps(&mut self) -> Option<Verdict> {
        if let Some(verdict) = self.run_if_closed() {
            return Some(verdict);
        }
        let subject = self.search.subject;
        let traits = &subject.analysis.traits[subject.function.index()];
        let written = traits
            .blind_check
            .as_ref()
            .filter(|site| self.settings.checks(site.kind) && self.search.focus.is_none_or(|it| it.covers(site)));
        let settings = if written.is_some() { doubt::frugal(traits, self.settings) } else { Some(self.settings) };
        let mut proof = settings.and_then(|settings| self.encode(settings));
        self.fuzz(&FIRST_LOOK);
        let reached = match &mut proof {
            Some(proof) => doubt::reached_blind_check(proof, self.search.met_blind_check, &mut self.session),
            None => written.cloned(),
        };
        let blind = Vec::from_iter(self.open.iter_mut().flat_map(|open| open.extract_if(.., |site| site.is_blind)));
        if let Some(reached) = reached {
            let may_be_impossible = proof
                .as_ref()
                .is_some_and(|it| it.executor.obligations.iter().all(|it| !(it.site.is_blind && it.is_unconditional)));
            if may_be_impossible && !self.search.met_blind_check && self.gives_way() {
                return None;
            }
            self.blind = std::iter::once(reached).chain(blind).collect();
            return Some(self.look_for_failures(proof));
        }
        if self.search.is_slow {
            self.fuzz(&PATIENT_LOOK);
        }
        let has_cuts = proof.as_ref().is_some_and(|proof| !proof.executor.cuts.is_empty());
        if let Some(proof) = &mut proof {
            proof.ignores_universals = proof.executor.cuts.len() >= MANY_CUTS;
            let settled = proof.decide_in_outline(&self.remaining(), &mut self.session);
            self.open.iter_mut().for_each(|open| open.retain(|site| !settled.contains(site)));
            self.decide(proof, QUICK);
        }
        self.fuzz(&SECOND_LOOK);
        if proof.is_some() && !self.is_finished() && self.gives_way() {
            return None;
        }
        let (shallow, can_unroll, is_whole) =
            (self.options.unroll.min(2), has_cuts || proof.is_none(), self.effort == Effort::Whole);
        if can_unroll && !is_whole {
            // It mostly shows that no invariant is to be found.
            self.unroll(shallow, 0.2);
        }
        if let Some(proof) = &mut proof {
            self.infer(proof, Method::Templates(Tier::Scalars), if is_whole { 0.15 } else { 0.6 });
            if std::mem::take(&mut proof.ignores_universals) && !self.is_finished() {
                self.decide(proof, QUICK);
            }
            self.infer(proof, Method::Templates(Tier::Items), 0.3);
            self.decide(proof, if has_cuts { Persistence { smaller_models: 3, ..QUICK } } else { THOROUGH });
        }
        if can_unroll && is_whole {
            self.unroll(shallow, 0.1);
        }
        if let Some((_, obstacle)) = self.obstacle().filter(|_| !self.search.has_finding()) {
            // No invariant rules out a state that an exact run reaches.
            let may_be_built = matches!(obstacle, Obstacle::State(_) | Obstacle::Global(_));
            self.try_without_shortcuts();
            if self.obstacle().is_some() {
                if may_be_built {
                    self.fuzz(&THIRD_LOOK);
                }
                return Some(self.verdict(has_cuts));
            }
        }
        // Once the verdict is known, the rest only looks for further failures, and proofs would add nothing to it.
        if let Some(proof) = proof.as_mut().filter(|_| has_cuts && !self.search.has_finding() && !self.is_finished()) {
            self.infer(proof, Method::Templates(Tier::Guarded), 0.2);
            if is_whole {
                self.infer(proof, Method::Templates(Tier::Wide), 0.2);
                self.infer(proof, Method::HornClauses, 0.12);
            }
        }
        if !self.search.has_finding() {
            self.try_without_shortcuts();
            self.fuzz(&DEEP_LOOK);
        }
        let mut bound = shallow;
        while can_unroll
            && (is_whole || self.depth == Some(bound))
            && bound < self.options.unroll
            && !self.search.has_finding()
            && !self.is_finished()
        {
            bound = self.options.unroll.min(2 * bound);
            self.unroll(bound, 0.3);
        }
        if let Some(proof) = proof.as_mut().filter(|_| has_cuts && !self.search.has_finding() && !self.is_finished()) {
            self.decide(proof, Persistence { smaller_models: 0, ..THOROUGH });
            self.unroll_far();
        }
        let verdict = self.verdict(has_cuts);
        if let (Verdict::Ok, Some(proof), true) = (&verdict, &mut proof, self.options.explain && has_cuts) {
            unless_overrun(|| self.explain(proof));
        }
        Some(verdict)
    }

    /// Whether to start again with class invariants.
    fn gives_way(&mut self) -> bool {
        !self.search.has_finding() && self.has_invariants.is_some_and(|has_any| self.session.aside(has_any))
    }

    /// For a function that reaches a blind check, and so is `unknown` at best.
    fn look_for_failures(&mut self, proof: Option<Encoding>) -> Verdict {
        self.session.grant(self.slight_work());
        if let Some(mut proof) = proof.filter(|_| !self.is_finished()) {
            self.session.bill(&mut proof.executor.terms);
            proof.ignores_universals = proof.executor.cuts.len() >= MANY_CUTS;
            self.decide(&mut proof, Persistence { smaller_models: usize::from(self.search.has_run_through), ..QUICK });
            self.infer(&mut proof, Method::Templates(Tier::Scalars), 0.1);
            if self.search.has_run_through {
                self.fuzz(&SECOND_LOOK);
                if !proof.executor.cuts.is_empty() && !self.search.has_finding() {
                    self.settings.fuel = proof.executor.settings.fuel;
                    self.unroll(self.options.unroll.min(2), 0.2);
                }
            }
        }
        self.verdict(false)
    }

    /// An open check that an exact run can fail, and what keeps that run from being a witness.
    fn obstacle(&self) -> Option<(Site, &Obstacle)> {
        let mut open = self.remaining().into_iter().filter(|site| self.strays.contains(site));
        open.find_map(|site| self.search.obstacles.get(&site).map(|obstacle| (site, obstacle)))
    }

    /// The accepted checks that fail. A verdict speaks only of the others.
    pub fn accepted(&self) -> Vec<Finding> {
        self.search.findings(|site, _| self.search.is_accepted(site) && self.search.subject.uncallable().is_none())
    }

    pub fn leads(&mut self, verdict: &Verdict) -> BTreeMap<Site, String> {
        let Verdict::Unknown(_, open) = verdict else { return BTreeMap::new() };
        let subject = self.search.subject;
        let traits = &subject.analysis.traits[subject.function.index()];
        let sites = Vec::from_iter(
            open.iter().filter(|site| !site.silu_only && site.kind != silu_ir::CheckKind::NotModelled).take(MAX_LEADS),
        );
        let mut found = BTreeMap::new();
        if traits.hears_outside && !sites.is_empty() && self.session.trouble.is_none() {
            self.session.renew(self.options.timeout / 10);
            self.session.grant(self.slight_work());
            let settings = Settings {
                strategy: Strategy::Unroll(self.options.unroll.min(2)),
                deadline: self.session.deadline(),
                ..self.settings
            };
            if let Some(mut run) = doubt::frugal(traits, settings).and_then(|it| self.encode(it)) {
                let lead =
                    |site: &&Site| Some(((*site).clone(), leads::from_outside(&mut run, site, &mut self.session)?));
                found.extend(sites.iter().filter_map(lead));
            }
        }
        for site in sites.into_iter().filter(|site| self.strays.contains(site)) {
            if let Some(lead) =
                self.search.obstacles.get(site).and_then(|it| leads::from_state(subject.analysis.program, it))
            {
                found.entry(site.clone()).or_insert(lead);
            }
        }
        found
    }

    /// Whether every check that is not accepted is proved, and some input returns. It stops at the first failure, and
    /// takes only the cheap steps.
    pub fn proves_quickly(&mut self) -> bool {
        let is_refuted = |search: &Search| search.failures.keys().any(|site| !(search.accepts)(site));
        self.search.fuzz(&FIRST_LOOK, is_refuted);
        self.search.fuzz(&SECOND_LOOK, |search| search.has_returned || is_refuted(search));
        if !self.search.has_returned || is_refuted(&self.search) {
            return false;
        }
        let Some(mut proof) = self.encode(self.settings) else { return false };
        self.open.iter_mut().for_each(|open| open.retain(|site| !(self.search.accepts)(site)));
        self.decide(&mut proof, QUICK);
        for tier in [Tier::Scalars, Tier::Items] {
            if !is_refuted(&self.search) {
                self.infer(&mut proof, Method::Templates(tier), 0.4);
            }
        }
        self.is_finished() && !is_refuted(&self.search)
    }

    /// Top-level code that reads no input has only one run.
    fn run_if_closed(&mut self) -> Option<Verdict> {
        let subject = self.search.subject;
        if !matches!(subject.analysis.program[subject.function].origin, Origin::Module { .. })
            || !subject.roots.is_empty()
        {
            return None;
        }
        let run = self.search.attempt(Default::default(), scaled(DEEP_LOOK.steps, work_in(self.options.timeout)));
        self.raises.extend(run.failure().filter(|site| site.kind == silu_ir::CheckKind::Raise));
        let is_partial = matches!(run.result, Err(silu_interp::Stop::Exhausted(..) | silu_interp::Stop::Unknown(_)));
        if is_partial || run.guess.is_some() || run.met_blind_check {
            return None;
        }
        (self.open, self.search.is_admitted) = (Some(BTreeSet::new()), true);
        Some(self.verdict(false))
    }

    fn slight_work(&self) -> u64 {
        Effort::Slight.share_of(work_in(self.options.timeout))
    }

    fn remaining(&self) -> BTreeSet<Site> {
        self.open.iter().flatten().filter(|site| !self.search.failures.contains_key(site)).cloned().collect()
    }

    fn is_finished(&self) -> bool {
        self.open.is_some() && self.remaining().is_empty()
    }

    fn encode(&mut self, settings: Settings<'a>) -> Option<Encoding<'a>> {
        if self.session.is_late() || self.session.left() == 0 {
            return None;
        }
        let work = self.session.left().min(self.session.work / 3);
        let limit = settings.term_limit.map(|limit| limit.min(work * TERMS_PER_WORK));
        let built = unless_overrun(|| Encoding::new(&self.search, Settings { term_limit: limit, ..settings }));
        let Some(mut encoding) = built.flatten() else {
            self.session.charge(limit.unwrap_or(0) / TERMS_PER_WORK);
            return None;
        };
        self.session.bill(&mut encoding.executor.terms);
        if settings.strategy == Strategy::Cut && self.open.is_none() {
            self.open = Some(encoding.goals.keys().cloned().collect());
            self.raises = encoding.executor.raises.clone();
        }
        Some(encoding)
    }

    fn fuzz(&mut self, effort: &Look) {
        let (open, session) = (&self.open, &self.session);
        let effort = Look { steps: effort.steps.min(scaled(DEEP_LOOK.steps, session.work)), ..*effort };
        self.search.fuzz(&effort, |search| {
            session.is_late()
                || open.as_ref().is_some_and(|open| {
                    open.iter().all(|site| search.is_confirmed(site) || (site.is_blind && search.met_blind_check))
                })
        });
        tracing::debug!(inputs = effort.inputs, open = self.remaining().len(), "fuzzed");
    }

    /// For an encoding that covers every run.
    fn decide(&mut self, proof: &mut Encoding, persistence: Persistence) {
        self.session.allow(if self.search.has_finding() {
            0.15
        } else if proof.executor.cuts.is_empty() {
            0.6
        } else {
            0.2
        });
        let outcome = proof.decide(&self.remaining(), &mut self.session, &mut self.search, persistence);
        self.open.iter_mut().for_each(|open| open.retain(|site| !outcome.unreachable.contains(site)));
        if proof.executor.cuts.is_empty() {
            self.strays.extend(self.remaining().difference(&outcome.undecided).cloned());
        }
        tracing::debug!(open = self.remaining().len(), spent = self.session.spent(), "decided");
    }

    fn infer(&mut self, proof: &mut Encoding, method: Method, share: f64) {
        if self.is_finished() || proof.executor.cuts.is_empty() || self.session.trouble.is_some() {
            return;
        }
        self.session.bill(&mut proof.executor.terms);
        self.session.allow(if self.search.has_finding() { share / 4.0 } else { share });
        // The later methods have more candidates, and none rules out what an exact run reaches.
        let is_futile = self.has_diverged || self.remaining().is_subset(&self.strays);
        if self.session.is_spent() || is_futile && self.effort != Effort::Whole {
            return;
        }
        let goals = proof.goals_of(&self.remaining());
        let invariants =
            proof.system.strengthen(&mut proof.executor, &mut self.session, &proof.invariants, &goals, method);
        tracing::debug!(?method, converged = invariants.is_some(), spent = self.session.spent(), "inferred");
        self.has_diverged |= invariants.is_none();
        if let Some(invariants) = invariants {
            proof.invariants = invariants;
            self.decide(proof, QUICK);
        }
    }

    /// The first encoding leaves out what overflow rules out, and the bodies of large callees that are already proved.
    fn try_without_shortcuts(&mut self) {
        static NONE: BTreeSet<silu_ir::FunctionId> = BTreeSet::new();
        let analysis = self.search.subject.analysis;
        let can_overflow = analysis.program.integers == silu_ir::Integers::Signed64 && !self.settings.assumes_limits;
        if self.is_finished() || (!can_overflow && self.settings.proved.is_empty()) {
            return;
        }
        if let Some(mut proof) = self.encode(Settings { assumes_limits: true, proved: &NONE, ..self.settings }) {
            self.decide(&mut proof, Persistence { smaller_models: 1, ..QUICK });
            for tier in [Tier::Scalars, Tier::Items].into_iter().filter(|_| !self.settings.proved.is_empty()) {
                self.infer(&mut proof, Method::Templates(tier), 0.15);
            }
        }
    }

    fn unroll(&mut self, bound: usize, share: f64) {
        if self.is_finished() || self.session.trouble.is_some() {
            return;
        }
        let Some(mut unrolled) = self.encode(Settings { strategy: Strategy::Unroll(bound), ..self.settings }) else {
            return;
        };
        self.session.allow(if self.search.has_finding() { share / 4.0 } else { share });
        let sites = if self.open.is_some() { self.remaining() } else { unrolled.goals.keys().cloned().collect() };
        let outcome = unrolled.decide(&sites, &mut self.session, &mut self.search, THOROUGH);
        let unsettled: BTreeSet<Site> = sites
            .into_iter()
            .filter(|site| !outcome.unreachable.contains(site) && !self.search.failures.contains_key(site))
            .collect();
        self.strays.extend(unsettled.difference(&outcome.undecided).cloned());
        if unsettled.is_empty() {
            self.depth = Some(bound);
        }
        if (self.open.is_none() || !outcome.unreachable.is_empty()) && unrolled.is_complete(&mut self.session) {
            self.open = Some(unsettled);
        }
        tracing::debug!(bound, open = self.remaining().len(), spent = self.session.spent(), "unrolled");
    }

    /// Where the bound was reached with ease, going much further may exhaust a loop, such as one over an int's digits.
    fn unroll_far(&mut self) {
        if self.depth == Some(self.options.unroll) && self.options.unroll < FAR && self.strays.is_empty() {
            self.unroll(FAR, 0.1);
            (self.depth, self.strays) = (Some(self.options.unroll), BTreeSet::new());
        }
    }

    fn verdict(&mut self, has_cuts: bool) -> Verdict {
        let subject = self.search.subject;
        let (analysis, program, beside) = (subject.analysis, subject.analysis.program, subject.target.span);
        let mut open = Vec::from_iter(self.remaining().into_iter().chain(self.blind.iter().cloned()));
        open.sort();
        open.dedup_by_key(|site| (site.span, site.kind, site.silu_only, site.summary.clone()));
        if let Some((reason, site)) = subject.uncallable().zip(self.search.failures.keys().next()) {
            let reason = format!("{} ({}) has no witness: {reason}", site.summary, analysis.place(site.span, beside));
            return Verdict::Unknown(reason, self.search.failures.keys().cloned().chain(open).collect());
        }
        // A failure that CPython would not have is reported only where Silu's own rules apply, and there is no other.
        let has_finding = self.search.has_finding();
        let findings = self
            .search
            .findings(|site, failure| failure.in_python.is_some() == has_finding && !self.search.is_accepted(site));
        match findings.first() {
            Some(Finding { site, replay, .. }) if site.silu_only && program[site.span.file].is_python() => {
                let line = program.line_label(site.span);
                let input =
                    if replay.is_empty() { String::new() } else { format!(" for {}", replay.replace('\n', "; ")) };
                let reason = format!(
                    "{} at line {line}{input}, where Python goes on in a way that is not modelled",
                    site.summary
                );
                return Verdict::Unknown(reason, findings.iter().map(|it| it.site.clone()).chain(open).collect());
            }
            Some(_) => return Verdict::Abort(findings),
            None => {}
        }
        if let Some(site) = self.blind.first() {
            return Verdict::Unknown(doubt::of_blind_check(analysis, site, beside), open);
        }
        if self.is_finished() {
            let is_doubtful = !self.search.is_admitted && !program[subject.function].requires.is_empty();
            self.session.allow(1.0);
            if is_doubtful
                && is_vacuous(&self.search, Settings { assumes_limits: true, ..self.settings }, &mut self.session)
            {
                return Verdict::Unknown("no input meets the preconditions".into(), open);
            }
            if !is_doubtful || self.session.trouble.is_none() {
                return Verdict::Ok;
            }
        }
        let reason = match (&self.session.trouble, self.depth) {
            (Some(broken @ Reason::Broken(_)), _) => broken.to_string(),
            _ if self.open.is_none() && !self.session.is_late() => {
                "the function is too large to analyse, with all that it calls".into()
            }
            _ if let Some((site, obstacle)) = self.obstacle() => doubt::of_obstacle(analysis, &site, obstacle, beside),
            (_, Some(depth)) if has_cuts && self.strays.is_empty() => return Verdict::Bounded(depth, open),
            (None, _) if !self.strays.is_empty() => "the solver's model does not replay".into(),
            _ => "out of time".into(),
        };
        Verdict::Unknown(reason, open)
    }

    fn explain(&mut self, proof: &mut Encoding) {
        self.session.renew(self.options.timeout);
        self.session.bill(&mut proof.executor.terms);
        proof.executor.terms.meter.deadline = Some(self.session.deadline() + crate::exec::GRACE);
        let goals = proof.goals_of(&proof.proved);
        let needed = proof.system.minimize(&mut proof.executor, &mut self.session, &proof.invariants, &goals);
        self.explanations = crate::invariants::explain(&mut proof.executor, &proof.system, &needed);
    }
}

/// The looks are for the budget of the usual timeout.
fn scaled(steps: u64, work: u64) -> u64 {
    (steps as f64 * work as f64 / work_in(USUAL_TIMEOUT) as f64) as u64
}
