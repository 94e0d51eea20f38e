//! Proves two runs alike whose loops are cut, by pairing the loops.
//!
//! Two loops are in step when, entered together, neither goes round again without the other. A relation that holds on
//! entry and after each joint turn then holds when they end, and one ends if the other does. A loop that is left
//! unpaired has only its own invariant, and must be shown to end.

use silu_smt::{Answer, Interval, Model, Query, Sort, Substitution, Term, Theory};

use super::product::Product;
use crate::exec::{Arrival, Cut, CutKind, Executor};
use crate::invariants::{Invariants, Method, System, Tier};
use crate::session::Session;

const MAX_LISTED_PAIRINGS: usize = 200;
const MAX_TRIED_PAIRINGS: usize = 4;
const MAX_MEASURES: usize = 4;

pub struct Lockstep<'a> {
    product: Product<'a>,
    /// Each side's loops that can go round, outer ones before those inside them.
    loops: [Vec<Loop>; 2],
    /// Of each loop alone.
    invariants: Invariants,
}

#[derive(Clone, Copy)]
struct Loop {
    cut: usize,
    /// A position among the same side's loops.
    parent: Option<usize>,
    /// The conditions for being at its head, and for going round from there.
    at_head: Term,
    goes_on: Term,
    is_finite: bool,
}

/// Positions among the first side's loops and the second's.
type Pairing = Vec<[usize; 2]>;

impl<'a> Lockstep<'a> {
    pub fn new(mut product: Product<'a>) -> Self {
        let executor = &mut product.executor;
        let loops = [0, 1].map(|side| {
            let mut loops: Vec<Loop> = Vec::new();
            for index in product.runs[side].cuts.clone() {
                let cut = &executor.cuts[index];
                let (CutKind::Loop, [entry, back]) = (cut.kind, &cut.arrivals[..]) else { continue };
                let flag = cut.uses[0].0;
                let parent = loops.iter().rposition(|outer| {
                    let mut found = false;
                    executor.terms.walk([outer.goes_on], |term| (found |= term == flag, true).1);
                    found
                });
                let at_head = executor.terms.and(&[entry.path, flag]);
                loops.push(Loop { cut: index, parent, at_head, goes_on: back.path, is_finite: false });
            }
            loops
        });
        Self { product, loops, invariants: Invariants::default() }
    }

    /// With a tier, each loop first gets an invariant of its own, and pairs of loops get linear relations too.
    pub fn prove(&mut self, session: &mut Session, tier: Option<Tier>, share: f64) -> bool {
        let mut system = System::new(&mut self.product.executor);
        if let Some(tier) = tier {
            session.allow(share / 2.0);
            let mut goals = self.product.differences.clone();
            goals.extend(self.loops.iter().flatten().map(|it| it.goes_on));
            let method = Method::Templates(tier);
            let found = system.strengthen(&mut self.product.executor, session, &self.invariants, &goals, method);
            self.invariants = found.unwrap_or(std::mem::take(&mut self.invariants));
        }
        session.allow(share / 4.0);
        for (side, at) in
            (0..2).flat_map(|side| (0..self.loops[side].len()).map(move |at| (side, at))).collect::<Vec<_>>()
        {
            let found = self.loops[side][at];
            self.loops[side][at].is_finite = found.is_finite || self.ends(&mut system, session, found);
        }
        self.pairings().iter().any(|pairing| {
            session.allow(if pairing.is_empty() { share / 4.0 } else { share / 2.0 });
            let count = self.product.executor.cuts.len();
            let is_proved = self.prove_with(session, pairing, tier.is_some());
            self.product.executor.cuts.truncate(count);
            tracing::debug!(?tier, ?pairing, is_proved, spent = session.spent(), "paired");
            is_proved
        })
    }

    /// Whether each turn moves some sum towards a bound that the loop's tests hold it within.
    fn ends(&mut self, system: &mut System, session: &mut Session, found: Loop) -> bool {
        let executor = &mut self.product.executor;
        let cut = &executor.cuts[found.cut];
        let own = Vec::from_iter(cut.symbols.iter().filter_map(|symbol| executor.terms.symbol_of(*symbol)));
        let (first_symbol, values) = (cut.first_symbol, cut.arrivals[1].values.iter().copied());
        let mut next = Substitution::of(&executor.terms, cut.symbols.iter().copied().zip(values));
        let tests = executor.terms.conjuncts(found.goes_on);
        let mut bounds: Vec<(Term, Interval)> =
            tests.into_iter().filter_map(|it| executor.terms.as_bound(it)).collect();
        bounds.retain(|(sum, _)| {
            let symbols = executor.own_symbols(*sum, first_symbol);
            !symbols.is_empty() && symbols.iter().all(|symbol| own.contains(symbol))
        });
        bounds.into_iter().take(MAX_MEASURES).any(|(sum, limits)| {
            let (terms, must_rise) = (&mut executor.terms, limits.upper().is_some());
            let later = next.apply(terms, sum);
            let stalls = if must_rise { terms.at_most(later, sum) } else { terms.at_most(sum, later) };
            let goal = terms.and(&[found.goes_on, stalls]);
            (must_rise || limits.lower().is_some())
                && is_impossible(executor, system, session, &self.invariants, &[goal])
        })
    }

    /// Those that keep the loops' order and nesting, and leave out no loop that may go on for ever.
    fn pairings(&self) -> Vec<Pairing> {
        let mut all = Vec::new();
        self.extend_pairing(&mut Vec::new(), 0, &mut all);
        all.push(Vec::new());
        all.sort_by_key(|pairing| (!pairing.is_empty(), std::cmp::Reverse(pairing.len())));
        all.dedup();
        all.retain(|pairing| {
            let is_covered = |side: usize, at| pairing.iter().any(|pair| pair[side] == at);
            (0..2).all(|side| self.loops[side].iter().enumerate().all(|(at, it)| it.is_finite || is_covered(side, at)))
        });
        all.truncate(1 + MAX_TRIED_PAIRINGS);
        all
    }

    fn extend_pairing(&self, pairing: &mut Pairing, next: usize, all: &mut Vec<Pairing>) {
        if all.len() >= MAX_LISTED_PAIRINGS {
            return;
        }
        let Some(found) = self.loops[0].get(next) else { return all.push(pairing.clone()) };
        for other in pairing.last().map_or(0, |pair| pair[1] + 1)..self.loops[1].len() {
            let parents_match = match (found.parent, self.loops[1][other].parent) {
                (Some(first), Some(second)) => pairing.contains(&[first, second]),
                (first, second) => first == second,
            };
            if parents_match {
                pairing.push([next, other]);
                self.extend_pairing(pairing, next + 1, all);
                pairing.pop();
            }
        }
        self.extend_pairing(pairing, next + 1, all);
    }

    fn prove_with(&mut self, session: &mut Session, pairing: &Pairing, is_thorough: bool) -> bool {
        let first_joint = self.product.executor.cuts.len();
        let (known, goals) = (self.join(pairing), self.goals(pairing));
        let executor = &mut self.product.executor;
        let goals: Vec<Term> = goals.into_iter().map(|goal| executor.terms.and(&[goal, known])).collect();
        let (mut system, mut invariants) = (System::new(executor), self.invariants.clone());
        if !pairing.is_empty() {
            let method = Method::Joint { first: first_joint, with_templates: is_thorough };
            let Some(found) = system.strengthen(executor, session, &invariants, &goals, method) else { return false };
            invariants = found;
        }
        is_impossible(executor, &mut system, session, &invariants, &goals)
    }

    /// Adds a cut for each pair. Returns what any question may assume, which brings in the invariants of those cuts.
    fn join(&mut self, pairing: &Pairing) -> Term {
        let executor = &mut self.product.executor;
        let flags = Vec::from_iter(pairing.iter().map(|_| executor.terms.fresh(Sort::Bool, Interval::ALL)));
        let mut known = self.product.lemmas;
        for (pair, flag) in pairing.iter().zip(&flags) {
            let link = executor.terms.rule(&[0, 1].map(|side| self.loops[side][pair[side]].at_head), &[*flag]);
            known = executor.terms.and(&[known, link]);
        }
        for (pair, flag) in pairing.iter().zip(flags) {
            let [first, second] = [0, 1].map(|side| &executor.cuts[self.loops[side][pair[side]].cut]);
            let symbols = [&first.symbols[..], &second.symbols].concat();
            let arrivals = first.arrivals.iter().zip(&second.arrivals).map(|(a, b)| Arrival {
                path: executor.terms.and(&[a.path, b.path, known]),
                values: [&a.values[..], &b.values].concat(),
            });
            let joint = Cut {
                arrivals: arrivals.collect(),
                uses: vec![(flag, symbols.clone())],
                symbols,
                progressions: Vec::new(),
                views: [&first.views[..], &second.views].concat(),
                ..*first
            };
            executor.cuts.push(joint);
        }
        known
    }

    /// All that must be impossible.
    fn goals(&mut self, pairing: &Pairing) -> Vec<Term> {
        let (terms, runs) = (&mut self.product.executor.terms, &self.product.runs);
        let mut goals = self.product.differences.clone();
        for (side, other) in [(0, 1), (1, 0)] {
            let others = &self.loops[other];
            let encloses = |outer, inner: usize| {
                std::iter::successors(others[inner].parent, |at| others[*at].parent).any(|at| at == outer)
            };
            for pair in pairing {
                let (own, twin) = (self.loops[side][pair[side]], pair[other]);
                // Once past a loop, a run ends, or goes round a loop outside it, or stays in another for ever.
                let elsewhere = (0..others.len()).filter(|at| {
                    *at != twin && !encloses(twin, *at) && (encloses(*at, twin) || !others[*at].is_finite)
                });
                let leaves =
                    terms.or(&Vec::from_iter(elsewhere.map(|at| others[at].goes_on).chain([runs[other].ends])));
                let stops = terms.not(others[twin].goes_on);
                // A loop that ends by itself may run when the other is never entered.
                let matters = if own.is_finite { others[twin].at_head } else { Term::TRUE };
                goals.push(terms.and(&[own.goes_on, matters, leaves, stops]));
            }
            let turns = pairing.iter().map(|pair| others[pair[other]].goes_on);
            let gets_through = terms.or(&Vec::from_iter(turns.chain([runs[other].ends])));
            goals.extend(runs[side].lone_calls.iter().map(|call| terms.and(&[*call, gets_through])));
        }
        goals
    }
}

fn is_impossible(
    executor: &mut Executor,
    system: &mut System,
    session: &mut Session,
    invariants: &Invariants,
    goals: &[Term],
) -> bool {
    goals.iter().all(|goal| {
        let assertions = [system.assumptions(executor, invariants, &[*goal]), vec![*goal]].concat();
        let mut query = Query { assertions, ..Query::default() };
        loop {
            match session.solve(&mut executor.terms, query.clone()) {
                Answer::Unsatisfiable => return true,
                // Exact floats would use up the budget on a pairing that is merely wrong.
                Answer::Satisfiable(Model { refinement: Some(Theory::Nonlinear), .. }) => {
                    query.theory = Theory::Nonlinear
                }
                Answer::Satisfiable(_) | Answer::Unknown(_) => return false,
            }
        }
    })
}
