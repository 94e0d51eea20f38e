//! Takes the checks that cannot fail out of a program that is about to be compiled.
//!
//! Each function is proved alone, from any state, so it does not matter who calls it or when. A proof assumes only that
//! the checks before it passed, and each of those either stays or is proved in turn. Work, never time, decides what is
//! proved, so one program always gives one result.

mod model;
mod rewrite;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use silu_ir::{CheckKind, FunctionId, Integers, Program, Span};
use silu_smt::{Answer, Query, Reason, Solver, Term, Terms, Theory};

pub use self::model::rebuild;
use self::model::{Claim, Model, Root};
use crate::analysis::Analysis;
use crate::exec::{Executor, FUEL, Obligation, Settings, Strategy};
use crate::invariants::{Invariants, Method, System, Tier};
use crate::session::Session;

/// Each function gets the work that `verify` would do in this time.
const BUDGET: Duration = Duration::from_secs(2);
/// Far more than that work takes. Reaching it is an error, since going on would make the result depend on the clock.
const BACKSTOP: Duration = Duration::from_secs(120);
/// A callee is followed if it has no loop and at most this many statements. Of any other only the contract is used.
const LARGEST_FOLLOWED: usize = 150;

/// What became of one check in the user's code.
#[derive(Clone, Copy, Debug)]
pub struct Fate {
    pub kind: CheckKind,
    /// For a precondition, the call.
    pub span: Span,
    pub is_dropped: bool,
}

/// The program must have 64-bit ints and nothing skipped. On an error it is unchanged.
pub fn drop_proved_checks(program: &mut Program, solver: &mut Solver) -> Result<Vec<Fate>, String> {
    assert_eq!(program.integers, Integers::Signed64, "checks are dropped from the IR that is compiled");
    let model = Model::new(program);
    let analysis = Analysis::with_dynamic_code(&model.program);
    let is_unfollowed = |id: &FunctionId| {
        let traits = &analysis.traits[id.index()];
        !model.program[*id].is_library() && (traits.has_loop || traits.weight > LARGEST_FOLLOWED)
    };
    let unfollowed = program.function_ids().filter(is_unfollowed).chain(model.unfollowed.iter().copied()).collect();
    let mut proved = BTreeMap::new();
    for root in &model.roots {
        let name = &program[root.original].name;
        let _span = tracing::info_span!("prove", function = name).entered();
        let found = prove(&analysis, root, &unfollowed, solver);
        proved.insert(root.original, found.map_err(|reason| format!("cannot finish proving '{name}': {reason}"))?);
    }
    Ok(rewrite::apply(program, &proved))
}

/// The numbers of the statements whose claims hold.
fn prove(
    analysis: &Analysis,
    root: &Root,
    unfollowed: &BTreeSet<FunctionId>,
    solver: &mut Solver,
) -> Result<BTreeSet<u32>, Reason> {
    let mut session = Session::new(solver, BUDGET);
    session.renew(BACKSTOP);
    let settings = Settings {
        strategy: Strategy::Cut,
        checks_overflow: true,
        checks_raise: true,
        assumes_limits: true,
        fuel: FUEL,
        term_limit: None,
        deadline: session.deadline(),
        proved: unfollowed,
    };
    let mut executor = Executor::new(analysis, settings, None);
    let probes = root.claims.iter().filter(|(_, claim)| **claim == Claim::IsPlain);
    executor.probes.extend(probes.map(|(number, _)| model::span_of(*number)));

    let mut proved = BTreeSet::new();
    silu_smt::unless_overrun(|| {
        let (inputs, state) = executor.enter_at_any_time(root.copy);
        if executor.run(root.copy, &inputs, state).is_ok() {
            let (system, invariants) = (System::new(&mut executor), Invariants::default());
            let mut proof = Proof { executor, system, invariants, open: BTreeMap::new(), session: &mut session };
            proof.climb(&root.claims);
            proved.extend(root.claims.keys().filter(|number| !proof.open.contains_key(number)));
        }
    });
    tracing::info!(proved = proved.len(), of = root.claims.len(), spent = session.spent(), "done");
    session.trouble.clone().or(session.is_late().then_some(Reason::Timeout)).map_or(Ok(proved), Err)
}

struct Proof<'a, 'p, 's> {
    executor: Executor<'a, 'static>,
    system: System,
    invariants: Invariants,
    /// For each claim that is not yet proved, the conditions under which it is false.
    open: BTreeMap<u32, Vec<Term>>,
    session: &'p mut Session<'s>,
}

impl Proof<'_, '_, '_> {
    fn climb(&mut self, claims: &BTreeMap<u32, Claim>) {
        // Queries about floats are large, and the history of a loop makes them several times larger.
        self.list_goals(|terms, obligation| terms.not(obligation.condition), |_| true);
        let is_division = |claim| claim == Claim::Passes(CheckKind::DivisionByZero);
        self.settle(self.open_where(claims, is_division), Theory::Linear, 0.15);
        let open = std::mem::take(&mut self.open);
        self.list_goals(|_, obligation| obligation.violation, |number| open.contains_key(&number));

        // Many overflow checks can truly fail, so little is spent on them alone.
        let is_overflow = |claim| claim == Claim::Passes(CheckKind::Overflow);
        let is_promising = |claim| !is_overflow(claim) && claim != Claim::IsPlain;
        self.settle(self.open_where(claims, |_| true), Theory::Linear, 0.15);
        let share = if self.open.keys().all(|number| is_overflow(claims[number])) { 0.03 } else { 0.25 };
        if self.infer(&self.open_where(claims, |_| true), Tier::Scalars, share) {
            self.settle(self.open_where(claims, |_| true), Theory::Linear, 0.15);
        }
        self.settle(self.open_where(claims, is_promising), Theory::Nonlinear, 0.1);
        if self.infer(&self.open_where(claims, is_promising), Tier::Items, 0.15) {
            self.settle(self.open_where(claims, |claim| !is_overflow(claim)), Theory::Linear, 0.1);
        }
    }

    fn list_goals(&mut self, goal: impl Fn(&mut Terms, &Obligation) -> Term, is_open: impl Fn(u32) -> bool) {
        for obligation in self.executor.obligations.iter().filter(|obligation| obligation.violation != Term::FALSE) {
            if let Some(number) = model::number_of(obligation.site.span).filter(|number| is_open(*number)) {
                self.open.entry(number).or_default().push(goal(&mut self.executor.terms, obligation));
            }
        }
    }

    fn open_where(&self, claims: &BTreeMap<u32, Claim>, is_wanted: impl Fn(Claim) -> bool) -> Vec<u32> {
        self.open.keys().copied().filter(|number| is_wanted(claims[number])).collect()
    }

    fn goals(&self, numbers: &[u32]) -> Vec<Term> {
        numbers.iter().flat_map(|number| &self.open[number]).copied().collect()
    }

    /// Whether that gave invariants.
    fn infer(&mut self, numbers: &[u32], tier: Tier, share: f64) -> bool {
        if numbers.is_empty() || self.executor.cuts.is_empty() {
            return false;
        }
        self.session.allow(share);
        let (goals, method) = (self.goals(numbers), Method::Templates(tier));
        let found = self.system.strengthen(&mut self.executor, self.session, &self.invariants, &goals, method);
        tracing::debug!(?tier, converged = found.is_some(), spent = self.session.spent(), "inferred");
        found.map(|invariants| self.invariants = invariants).is_some()
    }

    /// Asks about all the claims at once, and then about fewer as models single some out.
    fn settle(&mut self, numbers: Vec<u32>, most_exact: Theory, share: f64) {
        self.session.allow(share);
        let mut pending = vec![(numbers, Theory::Linear)];
        while let Some((mut batch, theory)) = pending.pop().filter(|_| !self.session.is_spent()) {
            let wanted = self.goals(&batch);
            let mut assertions = self.system.assumptions(&mut self.executor, &self.invariants, &wanted);
            assertions.push(self.executor.terms.or(&wanted));
            let query = Query { assertions, theory, wanted, ..Query::default() };
            match self.session.solve(&mut self.executor.terms, query) {
                Answer::Unsatisfiable => self.open.retain(|number, _| !batch.contains(number)),
                Answer::Satisfiable(model) => {
                    let fails = |number: &u32| self.open[number].iter().any(|goal| model.holds(*goal));
                    let (hit, rest): (Vec<u32>, Vec<u32>) = batch.into_iter().partition(fails);
                    if !hit.is_empty() {
                        let next = model.refinement.filter(|next| *next <= most_exact);
                        pending.splice(..0, next.map(|next| (hit, next)));
                        pending.push((rest, theory));
                    }
                }
                Answer::Unknown(_) if batch.len() > 1 => {
                    let half = batch.split_off(batch.len() / 2);
                    pending.extend([(half, theory), (batch, theory)]);
                }
                Answer::Unknown(_) => {}
            }
        }
        tracing::debug!(open = self.open.len(), spent = self.session.spent(), "settled");
    }
}
