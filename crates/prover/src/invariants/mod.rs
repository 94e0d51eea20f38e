//! Finds invariants for the cuts of a run.
//!
//! Each cut starts at `False` and is weakened by one counterexample after another until every arrival implies it:
//! Houdini (Flanagan and Leino), over a domain that is joined with models as in Reps, Sagiv and Yorsh's symbolic
//! abstraction. What is guessed is never trusted. A result is returned only once all its induction queries are `unsat`.

mod candidates;
mod clues;
mod explain;
mod features;
mod horn;
mod joint;
mod likeness;
mod region;

use std::collections::BTreeSet;

use silu_smt::{Answer, Query, Substitution, Term, Terms};

pub use self::candidates::{Tier, observe};
pub use self::explain::{Explanation, Role, explain};
pub use self::likeness::{Likeness, Purpose};
use self::region::Region;
use crate::exec::{Cut, Executor};
use crate::session::Session;

/// Where candidates come from.
#[derive(Clone, Copy, Debug)]
pub enum Method {
    Templates(Tier),
    HornClauses,
    /// For the cuts from `first` on, which each join two loops.
    Joint {
        first: usize,
        with_templates: bool,
    },
}

/// A cut, and one of its uses or arrivals.
type Point = (usize, usize);

/// One fact of an invariant: for all `variables`, `guard` implies `body`.
#[derive(Clone, PartialEq)]
pub struct Fact {
    pub variables: Vec<Term>,
    pub guard: Term,
    pub body: Term,
}

/// The facts that hold at each cut.
#[derive(Clone, Default)]
pub struct Invariants(pub Vec<Vec<Fact>>);

impl Fact {
    fn closed(&self, terms: &mut Terms) -> Term {
        let open = terms.implies(self.guard, self.body);
        self.variables.iter().rev().fold(open, |inner, variable| terms.for_all(*variable, inner))
    }
}

/// Everything about the cuts that stays the same while their invariants change.
pub struct System {
    /// For each cut and each of its uses, and likewise arrivals: the substitution of the values there for its symbols.
    uses: Vec<Vec<Substitution>>,
    arrivals: Vec<Vec<Substitution>>,
    pub variables: features::Variables,
}

impl System {
    pub fn new(executor: &mut Executor) -> Self {
        let variables = features::Variables::new(&mut executor.terms);
        let terms = &mut executor.terms;
        // At an arrival each bound variable becomes a constant, to stand for a counterexample.
        let skolems: Vec<(Term, Term)> = variables
            .all()
            .map(|variable| (variable, terms.fresh(terms.sort(variable), terms.range(variable))))
            .collect();
        let at = |cut: &Cut, values: &[Term], more: &[(Term, Term)]| {
            let pairs = cut.symbols.iter().copied().zip(values.iter().copied()).filter(|pair| pair.0 != pair.1);
            Substitution::of(terms, pairs.chain(more.iter().copied()))
        };
        let uses =
            executor.cuts.iter().map(|cut| cut.uses.iter().map(|(_, values)| at(cut, values, &[])).collect()).collect();
        let arrivals = executor
            .cuts
            .iter()
            .map(|cut| cut.arrivals.iter().map(|arrival| at(cut, &arrival.values, &skolems)).collect())
            .collect();
        Self { uses, arrivals, variables }
    }

    /// The uses whose flags the terms mention.
    fn uses_in(executor: &Executor, roots: impl IntoIterator<Item = Term>) -> BTreeSet<Point> {
        let uses = executor
            .cuts
            .iter()
            .enumerate()
            .flat_map(|(cut, all)| all.uses.iter().enumerate().map(move |(index, it)| (it.0, (cut, index))));
        let (flags, mut found): (rustc_hash::FxHashMap<Term, _>, _) = (uses.collect(), BTreeSet::new());
        executor.terms.walk(roots, |term| {
            found.extend(flags.get(&term));
            true
        });
        found
    }

    /// What the flags in these terms stand for.
    pub fn assumptions(&mut self, executor: &mut Executor, invariants: &Invariants, roots: &[Term]) -> Vec<Term> {
        let uses = Self::uses_in(executor, roots.iter().copied());
        self.assumptions_at(executor, invariants, &uses)
    }

    fn assumptions_at(
        &mut self,
        executor: &mut Executor,
        invariants: &Invariants,
        uses: &BTreeSet<Point>,
    ) -> Vec<Term> {
        let (terms, mut assumptions) = (&mut executor.terms, Vec::new());
        for &(cut, index) in uses {
            for fact in invariants.0.get(cut).into_iter().flatten() {
                let closed = fact.closed(terms);
                let here = self.uses[cut][index].apply(terms, closed);
                assumptions.push(terms.implies(executor.cuts[cut].uses[index].0, here));
            }
        }
        assumptions
    }

    /// The condition for reaching this arrival with one of the facts false.
    fn violation(&mut self, executor: &mut Executor, (cut, index): Point, facts: &[Fact]) -> [Term; 2] {
        let terms = &mut executor.terms;
        let open: Vec<Term> = facts.iter().map(|fact| terms.implies(fact.guard, fact.body)).collect();
        let all = terms.and(&open);
        let here = self.arrivals[cut][index].apply(terms, all);
        [executor.cuts[cut].arrivals[index].path, terms.not(here)]
    }

    /// The arrivals that the goals depend on, in the order that the run reached them.
    fn arrivals_behind(executor: &Executor, goals: &[Term]) -> Vec<(Point, BTreeSet<Point>)> {
        let (mut pending, mut seen, mut arrivals) =
            (Vec::from_iter(Self::uses_in(executor, goals.iter().copied())), BTreeSet::new(), Vec::new());
        while let Some((cut, _)) = pending.pop() {
            for (index, arrival) in executor.cuts[cut].arrivals.iter().enumerate().filter(|_| !seen.contains(&cut)) {
                let uses = Self::uses_in(executor, [arrival.path]);
                pending.extend(&uses);
                arrivals.push(((cut, index), uses));
            }
            seen.insert(cut);
        }
        arrivals.sort_by_key(|((cut, index), _)| (executor.cuts[*cut].arrivals[*index].path, *cut));
        arrivals
    }

    /// `known` with whatever this method's candidates add to it. Nothing if the budget ends first.
    pub fn strengthen(
        &mut self,
        executor: &mut Executor,
        session: &mut Session,
        known: &Invariants,
        goals: &[Term],
        method: Method,
    ) -> Option<Invariants> {
        let arrivals = Self::arrivals_behind(executor, goals);
        let wanted: BTreeSet<usize> = arrivals.iter().map(|arrival| arrival.0.0).collect();
        let mut regions: Vec<Vec<Region>> = match method {
            Method::Templates(tier) => candidates::propose(executor, &self.variables, &wanted, goals, tier),
            Method::HornClauses => self.suggest(executor, session, known, &wanted, goals),
            Method::Joint { first, with_templates } => {
                let mut regions = vec![Vec::new(); executor.cuts.len()];
                if with_templates {
                    let joint = wanted.range(first..).copied().collect();
                    regions = candidates::propose(executor, &self.variables, &joint, goals, Tier::Scalars);
                }
                for &cut in wanted.range(first..) {
                    regions[cut].splice(..0, joint::propose(executor, &self.variables, cut));
                }
                regions
            }
        };
        let known_at = |cut: usize| known.0.get(cut).cloned().unwrap_or_default();
        let facts_of = |terms: &mut Terms, regions: &[Region]| {
            regions.iter().filter_map(|region| region.fact(terms)).collect::<Vec<_>>()
        };
        let mut current = Invariants(
            (0..regions.len())
                .map(|cut| [known_at(cut), facts_of(&mut executor.terms, &regions[cut])].concat())
                .collect(),
        );

        let mut unsettled = vec![true; arrivals.len()];
        while let Some(next) = unsettled.iter().position(|unsettled| *unsettled) {
            let (arrival @ (cut, index), uses) = &arrivals[next];
            let guessed = &current.0[*cut][known_at(*cut).len()..].to_vec();
            let mut query = Query { assertions: self.assumptions_at(executor, &current, uses), ..Query::default() };
            query.ignores_universals = matches!(method, Method::Templates(Tier::Scalars));
            query.assertions.extend(self.violation(executor, *arrival, guessed));
            let here = &mut self.arrivals[*cut][*index];
            let observed: Vec<(Term, Term)> = regions[*cut]
                .iter()
                .flat_map(Region::observed)
                .map(|term| (term, here.apply(&mut executor.terms, term)))
                .collect();
            query.wanted = observed.iter().map(|pair| pair.1).collect();
            let changed = match session.solve(&mut executor.terms, query) {
                Answer::Unsatisfiable => {
                    unsettled[next] = false;
                    continue;
                }
                Answer::Satisfiable(model) => {
                    let sample = observed.iter().map(|(term, here)| (*term, model.value(*here))).collect();
                    regions[*cut].iter_mut().fold(false, |changed, region| region.admit(&sample) | changed)
                }
                Answer::Unknown(_) if session.is_spent() => return None,
                Answer::Unknown(_) => false,
            };
            if !changed {
                // The solver cannot tell what is wrong, so give up the dearer half of the guesses.
                let kept = regions[*cut].len() / 2;
                regions[*cut].truncate(kept);
            }
            current.0[*cut] = [known_at(*cut), facts_of(&mut executor.terms, &regions[*cut])].concat();
            for (unsettled, (_, uses)) in unsettled.iter_mut().zip(&arrivals) {
                *unsettled |= uses.iter().any(|used| used.0 == *cut);
            }
        }
        Some(current)
    }

    /// Whether the invariants are inductive, and rule out the goals.
    fn proves(
        &mut self,
        executor: &mut Executor,
        session: &mut Session,
        invariants: &Invariants,
        goals: &[Term],
    ) -> bool {
        let mut queries =
            vec![[self.assumptions(executor, invariants, goals), vec![executor.terms.or(goals)]].concat()];
        for (arrival, uses) in Self::arrivals_behind(executor, goals) {
            let violation = self.violation(executor, arrival, &invariants.0[arrival.0]);
            queries.push([self.assumptions_at(executor, invariants, &uses), violation.into()].concat());
        }
        queries.into_iter().all(|assertions| {
            matches!(
                session.solve_exactly(&mut executor.terms, Query { assertions, ..Query::default() }),
                Answer::Unsatisfiable
            )
        })
    }

    /// As few of the facts as still prove the goals, within the budget.
    pub fn minimize(
        &mut self,
        executor: &mut Executor,
        session: &mut Session,
        invariants: &Invariants,
        goals: &[Term],
    ) -> Invariants {
        let mut single: Vec<(usize, Fact)> = Vec::new();
        for (cut, fact) in
            invariants.0.iter().enumerate().flat_map(|(cut, facts)| facts.iter().map(move |fact| (cut, fact)))
        {
            let parts =
                executor.terms.conjuncts(fact.body).into_iter().map(|body| (cut, Fact { body, ..fact.clone() }));
            single.extend(parts.filter(|part| !single.contains(part)).collect::<Vec<_>>());
        }
        // The plainest facts are tried last, and so are the ones that stay.
        single.sort_by_cached_key(|(_, fact)| {
            let mut size = 0;
            executor.terms.walk([fact.guard, fact.body], |_| (size += 1, true).1);
            size
        });
        let assemble = |facts: &[(usize, Fact)]| {
            Invariants(
                (0..invariants.0.len())
                    .map(|cut| facts.iter().filter(|it| it.0 == cut).map(|it| it.1.clone()).collect())
                    .collect(),
            )
        };
        let mut size = single.len();
        while size > 0 && !session.is_spent() {
            let (mut end, before) = (single.len(), single.len());
            while end > 0 {
                let start = end.saturating_sub(size);
                let rest = [&single[..start], &single[end..]].concat();
                if self.proves(executor, session, &assemble(&rest), goals) {
                    single = rest;
                }
                end = start;
            }
            size = if size == 1 && single.len() < before { 1 } else { size / 2 };
        }
        assemble(&single)
    }
}
