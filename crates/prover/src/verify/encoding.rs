//! One symbolic run of a function, and the questions that can be put to the solver about it.

use std::collections::{BTreeMap, BTreeSet};

use silu_smt::{Answer, Model, Query, Term, Theory};

use crate::analysis::Site;
use crate::exec::{Executor, Inputs, Settings};
use crate::invariants::{Invariants, System};
use crate::session::Session;
use crate::verify::search::Search;
use crate::witness::{Obstacle, REPLAY_STEPS, Reading, from_model, small_model_conditions};

/// When a model does not replay, a smaller one is asked for: its greatest length, and whether it must be plain.
const SMALLER_MODELS: [(usize, bool); 3] = [(3, true), (6, false), (400, false)];
/// Universal facts are spelled out for at most this many positions.
const MAX_SEEDS: usize = 6;
/// Outlines are tried when they differ for this many checks, and given up after this many models.
const OUTLINE_OBLIGATIONS: usize = 12;
const OUTLINE_QUERIES: usize = 5;

pub struct Encoding<'a> {
    pub executor: Executor<'a, 'static>,
    inputs: Inputs,
    /// For each check, the conditions under which it fails.
    pub goals: BTreeMap<Site, Vec<Term>>,
    /// The condition for returning.
    pub returns: Term,
    pub system: System,
    pub invariants: Invariants,
    /// For now, queries leave out what loops have seen.
    pub ignores_universals: bool,
    /// The checks that were found unreachable in this run.
    pub proved: BTreeSet<Site>,
}

/// How far to go with a check for which the solver has a model.
#[derive(Clone, Copy)]
pub struct Persistence {
    pub theory: Theory,
    pub smaller_models: usize,
}

/// What became of the checks that were asked about. The rest have models that do not replay, or were found to fail.
#[derive(Default)]
pub struct Outcome {
    pub unreachable: BTreeSet<Site>,
    pub undecided: BTreeSet<Site>,
}

impl<'a> Encoding<'a> {
    /// Nothing if the run is too large.
    pub fn new(search: &Search<'a>, settings: Settings<'a>) -> Option<Self> {
        let mut executor = Executor::new(search.subject.analysis, settings, None);
        let (inputs, mut state) = executor.enter(search.subject.function);
        executor.assume_receiver(search.subject.function, &search.subject.target.receivers, &inputs, &mut state);
        let parameters = search.subject.analysis.program[search.subject.function].parameters().iter().map(|it| &it.ty);
        executor.rely_on(search.invariants.clone(), &Vec::from_iter(parameters.zip(&inputs.arguments)), &mut state);
        executor.focus = search.focus;
        let returned = executor.run(search.subject.function, &inputs, state).ok()?;
        let mut goals: BTreeMap<Site, Vec<Term>> = BTreeMap::new();
        for obligation in executor.obligations.iter().filter(|obligation| obligation.violation != Term::FALSE) {
            goals.entry(obligation.site.clone()).or_default().push(obligation.violation);
        }
        Some(Self {
            returns: returned.map_or(Term::FALSE, |(state, _)| state.path.condition()),
            system: System::new(&mut executor),
            executor,
            inputs,
            goals,
            invariants: Invariants::default(),
            ignores_universals: false,
            proved: BTreeSet::new(),
        })
    }

    pub fn goals_of<'s>(&self, sites: impl IntoIterator<Item = &'s Site>) -> Vec<Term> {
        // In one run a condition may simplify to a bool from outside, which makes its check blind in that run alone.
        let either_way = |site: &Site| [false, true].map(|is_blind| self.goals.get(&Site { is_blind, ..site.clone() }));
        sites.into_iter().flat_map(either_way).flatten().flatten().copied().collect()
    }

    fn query(&mut self, goals: &[Term], theory: Theory) -> Query {
        let mut assertions = self.system.assumptions(&mut self.executor, &self.invariants, goals);
        assertions.push(self.executor.terms.or(goals));
        let wanted = goals.iter().copied().chain(self.executor.reads.iter().map(|read| read.0)).collect();
        Query {
            assertions,
            theory,
            wanted,
            wants_applications: true,
            ignores_universals: self.ignores_universals,
            ..Query::default()
        }
    }

    /// The checks that fail on no outline of a path. In a long function that settles most of them with a small query.
    pub fn decide_in_outline(&mut self, sites: &BTreeSet<Site>, session: &mut Session) -> BTreeSet<Site> {
        let mut goals: Vec<(&Site, Term)> = self
            .executor
            .obligations
            .iter()
            .map(|it| (&it.site, it.outline))
            .filter(|it| sites.contains(it.0))
            .collect();
        let is_worthwhile =
            self.executor.obligations.iter().filter(|it| it.outline != it.violation).count() >= OUTLINE_OBLIGATIONS;
        for _ in 0..if is_worthwhile { OUTLINE_QUERIES } else { 0 } {
            let wanted: Vec<Term> = goals.iter().map(|goal| goal.1).collect();
            let query = Query { assertions: vec![self.executor.terms.or(&wanted)], wanted, ..Query::default() };
            match session.solve(&mut self.executor.terms, query) {
                Answer::Unsatisfiable => return goals.into_iter().map(|goal| goal.0.clone()).collect(),
                Answer::Satisfiable(model) => {
                    let hit: BTreeSet<&Site> =
                        goals.iter().filter(|goal| model.holds(goal.1)).map(|goal| goal.0).collect();
                    goals.retain(|goal| !hit.contains(goal.0));
                }
                Answer::Unknown(_) => break,
            }
        }
        BTreeSet::new()
    }

    /// Asks about all the checks at once, and then about fewer as models single some out.
    pub fn decide(
        &mut self,
        sites: &BTreeSet<Site>,
        session: &mut Session,
        search: &mut Search,
        persistence: Persistence,
    ) -> Outcome {
        let mut outcome = Outcome::default();
        let mut pending = vec![(sites.iter().cloned().collect::<Vec<_>>(), Theory::Linear)];
        while let Some((mut batch, theory)) = pending.pop() {
            batch.retain(|site| !search.failures.contains_key(site));
            let query = self.query(&self.goals_of(&batch), theory);
            match session.solve(&mut self.executor.terms, query) {
                Answer::Unsatisfiable => outcome.unreachable.extend(batch),
                Answer::Satisfiable(model) => {
                    let (hit, rest): (Vec<Site>, _) =
                        batch.into_iter().partition(|site| self.goals_of([site]).iter().any(|goal| model.holds(*goal)));
                    if hit.is_empty() {
                        outcome.undecided.extend(rest);
                        continue;
                    }
                    self.replay(&hit, &model, theory, session, search, persistence);
                    pending.push((rest, theory));
                    if let Some(next) = model.refinement.filter(|next| *next <= persistence.theory) {
                        pending.extend(hit.into_iter().map(|site| (vec![site], next)));
                    }
                }
                Answer::Unknown(_) if batch.len() > 1 && !session.is_spent() => {
                    let half = batch.split_off(batch.len() / 2);
                    pending.extend([(half, theory), (batch, theory)]);
                }
                Answer::Unknown(_) => outcome.undecided.extend(batch),
            }
        }
        self.proved.extend(outcome.unreachable.iter().cloned());
        outcome
    }

    fn replay(
        &mut self,
        sites: &[Site],
        model: &Model,
        theory: Theory,
        session: &mut Session,
        search: &mut Search,
        persistence: Persistence,
    ) {
        let is_found = |search: &Search| sites.iter().any(|site| search.failures.contains_key(site));
        self.try_model(sites, model, search);
        for (length, plain) in SMALLER_MODELS
            .into_iter()
            .take(if theory == Theory::Floats { 1 } else { 3 })
            .take(persistence.smaller_models)
        {
            if is_found(search) {
                return;
            }
            let mut query = Query { seeds: length.min(MAX_SEEDS), ..self.query(&self.goals_of(sites), theory) };
            query.assertions.extend(small_model_conditions(&mut self.executor, model, length, plain));
            if let Answer::Satisfiable(smaller) = session.solve(&mut self.executor.terms, query) {
                self.try_model(sites, &smaller, search);
            }
        }
    }

    fn try_model(&mut self, sites: &[Site], model: &Model, search: &mut Search) {
        let (subject, mut tried) = (search.subject, Vec::new());
        for reading in [Reading::Plain, Reading::NonEmpty, Reading::FreeClasses] {
            let Some(input) = from_model(subject, &mut self.executor, &self.inputs, model, reading) else { return };
            if tried.contains(&input) {
                continue;
            }
            let steps = if subject.steps.get() < 8 * REPLAY_STEPS { REPLAY_STEPS } else { REPLAY_STEPS / 100 };
            let run = search.attempt(input.clone(), steps);
            let Some(obstacle) = subject.obstacle(&input, &run) else { return };
            let is_unbuilt = matches!(obstacle, Obstacle::State(_));
            if tried.is_empty() {
                search.obstacles.extend(sites.iter().map(|site| (site.clone(), obstacle.clone())));
            }
            if !is_unbuilt || sites.iter().any(|site| search.failures.contains_key(site)) {
                return;
            }
            tried.push(input);
        }
    }

    /// Whether no run reaches the unrolling bound, so that this encoding has them all.
    pub fn is_complete(&mut self, session: &mut Session) -> bool {
        let assertions = vec![self.executor.terms.or(&self.executor.cut_offs)];
        matches!(
            session.solve(&mut self.executor.terms, Query { assertions, ..Query::default() }),
            Answer::Unsatisfiable
        )
    }
}

/// Whether the solver shows that nothing meets the function's preconditions.
pub fn is_vacuous(search: &Search, settings: Settings, session: &mut Session) -> bool {
    let mut executor = Executor::new(search.subject.analysis, settings, None);
    let (inputs, state) = executor.enter(search.subject.function);
    let Ok(admission) = executor.admission(search.subject.function, &inputs, state) else { return false };
    let query = Query { assertions: vec![admission], seeds: 2, ..Query::default() };
    matches!(session.solve_exactly(&mut executor.terms, query), Answer::Unsatisfiable)
}
