//! The solver, with one function's budget. The budget is in units of work, so that verdicts repeat on any machine;
//! the clock is only a backstop.

use std::time::{Duration, Instant};

use silu_smt::{Answer, Horn, Model, Query, Reason, Solver, Term, Terms, Theory};

/// About half of what the solver does in a second, so that work runs out before time does.
const WORK_PER_SECOND: f64 = 3_000_000.0;

/// Handling this many terms takes about as long as a unit of the solver's work.
pub const TERMS_PER_WORK: u64 = 3;
/// A query that is under way when the budget ends may still handle this many.
const SPARE_TERMS: u64 = 200_000;

/// The budget that goes with this timeout.
pub fn work_in(timeout: Duration) -> u64 {
    (timeout.as_secs_f64() * WORK_PER_SECOND) as u64
}

pub struct Session<'s> {
    solver: &'s mut Solver,
    /// The budget, of which each step gets a share.
    pub work: u64,
    /// What will have been spent when that is used up.
    end: u64,
    /// Queries stop once this much is spent.
    limit: u64,
    /// Z3 sometimes stalls without counting work. One query is then given up, in time for the steps that remain.
    pub longest_query: Option<Duration>,
    /// Why the solver is no longer asked.
    pub trouble: Option<Reason>,
}

impl<'s> Session<'s> {
    pub fn new(solver: &'s mut Solver, timeout: Duration) -> Self {
        solver.spent = 0;
        solver.deadline = Instant::now() + timeout;
        let work = work_in(timeout);
        Self { solver, work, end: work, limit: work, longest_query: None, trouble: None }
    }

    pub fn spent(&self) -> u64 {
        self.solver.spent
    }

    /// A budget for what follows, in place of what is left.
    pub fn grant(&mut self, work: u64) {
        (self.work, self.end, self.limit) = (work, self.spent() + work, self.spent() + work);
    }

    /// Lends the solver to work that has a budget of its own, and may or may not have been done already.
    pub fn aside<T>(&mut self, work: impl FnOnce(&mut Solver) -> T) -> T {
        let (spent, time_left) = (self.solver.spent, self.deadline().saturating_duration_since(Instant::now()));
        let result = work(self.solver);
        (self.solver.spent, self.solver.deadline) = (spent, Instant::now() + time_left);
        self.solver.forget();
        result
    }

    pub fn left(&self) -> u64 {
        self.end.saturating_sub(self.spent())
    }

    pub fn charge(&mut self, work: u64) {
        self.solver.spent += work;
    }

    /// Counts the work on an arena that has a limit, and moves that to the end of the budget.
    pub fn bill(&mut self, terms: &mut Terms) {
        if terms.meter.limit.is_some() {
            self.charge(terms.meter.bill() / TERMS_PER_WORK);
            terms.meter.extend(self.left() * TERMS_PER_WORK + SPARE_TERMS);
        }
    }

    /// Lets what follows spend at most this share of the budget.
    pub fn allow(&mut self, share: f64) {
        self.limit = self.end.min(self.spent() + (self.work as f64 * share) as u64);
    }

    pub fn deadline(&self) -> Instant {
        self.solver.deadline
    }

    pub fn is_late(&self) -> bool {
        Instant::now() >= self.deadline()
    }

    pub fn is_spent(&self) -> bool {
        self.trouble.is_some() || self.spent() >= self.limit
    }

    /// A new budget, for work that cannot change the verdict.
    pub fn renew(&mut self, timeout: Duration) {
        self.solver.deadline = Instant::now() + timeout;
        self.solver.spent = 0;
        self.grant(self.work);
    }

    pub fn solve_horn(&mut self, terms: &mut Terms, horn: &Horn) -> Option<Vec<Term>> {
        let work = (!self.is_spent()).then(|| (self.limit - self.spent()) * 3 / 4)?;
        // What goes wrong here costs only a guess.
        self.solver.solve_horn(terms, horn, work).inspect_err(|reason| tracing::debug!(%reason, "no solution")).ok()
    }

    /// Asks again with more exact arithmetic for as long as there is a model that may rest on the lack of it.
    pub fn solve_exactly(&mut self, terms: &mut Terms, query: Query) -> Answer {
        let answer = self.solve(terms, query.clone());
        let Answer::Satisfiable(Model { refinement: Some(theory), .. }) = answer else { return answer };
        match self.solve_exactly(terms, Query { theory, ..query }) {
            Answer::Unknown(_) => answer,
            better => better,
        }
    }

    pub fn solve(&mut self, terms: &mut Terms, mut query: Query) -> Answer {
        if query.assertions.contains(&Term::FALSE) {
            return Answer::Unsatisfiable;
        }
        self.bill(terms);
        self.trouble = self.trouble.take().or(self.is_late().then_some(Reason::Timeout));
        if self.is_spent() {
            return Answer::Unknown(self.trouble.clone().unwrap_or(Reason::GaveUp));
        }
        // No one query may use up what the others need. Nonlinear work is slow for what it counts.
        let most = match query.theory {
            Theory::Linear => self.work / 12,
            Theory::Nonlinear => self.work / 60,
            Theory::Floats => self.work / 2,
        };
        query.work = most.min(self.limit - self.spent());
        let (deadline, longest) = (self.deadline(), self.longest_query.filter(|_| query.theory != Theory::Floats));
        self.solver.deadline = longest.map_or(deadline, |longest| deadline.min(Instant::now() + longest));
        let answer = self.solver.solve(terms, &query);
        self.solver.deadline = deadline;
        if matches!(answer, Answer::Unknown(Reason::Timeout)) && !self.is_late() {
            self.solver.spent += query.work;
            return Answer::Unknown(Reason::GaveUp);
        }
        if let Answer::Unknown(reason @ (Reason::Timeout | Reason::Broken(_))) = &answer {
            self.trouble = Some(reason.clone());
        }
        answer
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        self.solver.was_starved |= self.is_late() && self.left() > self.work / 4 * 3;
    }
}
