//! One point of a symbolic run, and the joining of several into one.

use silu_smt::{Interval, Op, Term, Terms};

use super::Executor;
use super::heap::Heap;
use super::layout::Value;

/// How many of the latest facts are searched for one that settles a condition without the solver.
const LOOKBACK: usize = 96;
/// Copying and comparing this many values takes as long as building a term.
const COPIES_PER_TERM: usize = 16;
const HEAVY_FACT: u32 = 80;
const HEAVY_COUNTER: u32 = 1_000;

#[derive(Clone, Default)]
pub struct State {
    pub locals: Vec<Option<Value>>,
    pub heap: Heap,
    pub path: Path,
}

/// What is known to hold on the way here.
#[derive(Clone, Default)]
pub struct Path {
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Step {
    pub fact: Term,
    pub source: Source,
    /// This fact and all before it. Paths with a common start share these terms.
    so_far: Term,
    /// The same without the heavy facts.
    outline: Term,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Branch,
    PassedCheck,
    /// What a type says of a class.
    Declared,
    /// Part of the model, with no meaning in the user's terms.
    Model,
}

impl Path {
    pub fn condition(&self) -> Term {
        self.steps.last().map_or(Term::TRUE, |step| step.so_far)
    }

    /// A weaker condition that stays small however long the function is.
    pub fn outline(&self) -> Term {
        self.steps.last().map_or(Term::TRUE, |step| step.outline)
    }

    pub fn push(&mut self, terms: &mut Terms, fact: Term, source: Source) {
        for fact in terms.conjuncts(fact) {
            self.push_whole(terms, fact, source);
        }
    }

    /// Keeps a conjunction as one step, so that the two sides of a branch begin with opposite facts.
    pub fn push_whole(&mut self, terms: &mut Terms, fact: Term, source: Source) {
        if fact != Term::TRUE {
            let outline =
                if terms.weight(fact) < HEAVY_FACT { terms.and(&[self.outline(), fact]) } else { self.outline() };
            self.steps.push(Step { fact, source, so_far: terms.and(&[self.condition(), fact]), outline });
        }
    }

    /// The condition without the parts that recent facts settle.
    pub fn simplify(&self, terms: &mut Terms, condition: Term) -> Term {
        self.simplify_within(terms, condition, 3)
    }

    fn simplify_within(&self, terms: &mut Terms, condition: Term, depth: usize) -> Term {
        if condition.as_bool().is_some() {
            return condition;
        }
        let (opposite, bound) = (terms.not(condition), terms.as_bound(condition));
        let mut known = Interval::ALL;
        for step in self.steps.iter().rev().take(LOOKBACK) {
            let inner =
                matches!(terms.node(step.fact), silu_smt::Node::Op(Op::And, _)).then(|| terms.children(step.fact));
            for fact in inner.into_iter().flatten().chain([step.fact]) {
                if fact == condition || fact == opposite {
                    return (fact == condition).into();
                }
                if let Some(((_, limits), _)) =
                    terms.as_bound(fact).zip(bound).filter(|(found, wanted)| found.0 == wanted.0)
                {
                    known = known.meet(limits);
                }
            }
        }
        match (bound, terms.node(condition).clone()) {
            (Some((_, wanted)), _) if known.meet(wanted) == known => Term::TRUE,
            (Some((_, wanted)), _) if known.high < wanted.low || wanted.high < known.low => Term::FALSE,
            (None, silu_smt::Node::Op(op @ (Op::Not | Op::And | Op::Or), parts)) if depth > 0 => {
                let parts: Vec<Term> = parts.iter().map(|part| self.simplify_within(terms, *part, depth - 1)).collect();
                match op {
                    Op::Not => terms.not(parts[0]),
                    Op::And => terms.and(&parts),
                    _ => terms.or(&parts),
                }
            }
            _ => condition,
        }
    }
}

impl Executor<'_, '_> {
    /// One state for all of these, which no run reaches more than one of.
    pub(super) fn merge_all(&mut self, states: Vec<State>) -> Option<State> {
        states.into_iter().rev().reduce(|later, earlier| self.merge(earlier, later))
    }

    fn merge(&mut self, mut first: State, second: State) -> State {
        let terms = &mut self.terms;
        terms.meter.count((first.locals.len() + first.path.steps.len()) / COPIES_PER_TERM);
        let shared = first.path.steps.iter().zip(&second.path.steps).take_while(|(a, b)| a == b).count();
        let own = |path: &Path| path.steps[shared..].iter().map(|step| step.fact).collect::<Vec<_>>();
        let (first_facts, second_facts) = (own(&first.path), own(&second.path));
        let (selector, either) = match (first_facts.split_first(), second_facts.split_first()) {
            (Some((&fork, first_rest)), Some((&other, second_rest))) if terms.not(fork) == other => {
                let rests = (terms.and(first_rest), terms.and(second_rest));
                (fork, terms.ite(fork, rests.0, rests.1))
            }
            _ => {
                let sides = [terms.and(&first_facts), terms.and(&second_facts)];
                (sides[0], terms.or(&sides))
            }
        };
        first.path.steps.truncate(shared);
        first.path.push(terms, either, Source::Model);
        for (kept, other) in first.locals.iter_mut().zip(second.locals) {
            *kept = match (kept.take(), other) {
                (Some(a), Some(b)) if a != b => {
                    Some(a.iter().zip(b.iter()).map(|(a, b)| joined(terms, selector, *a, *b)).collect())
                }
                (a, b) => a.or(b),
            };
        }
        self.merge_heaps(selector, &mut first.heap, &second.heap);
        first
    }
}

/// A counter that many branches step becomes its start plus a count, of which the range is known.
fn joined(terms: &mut Terms, selector: Term, first: Term, second: Term) -> Term {
    let whole = terms.ite(selector, first, second);
    if terms.sort(whole) != silu_smt::Sort::Int
        || terms.weight(second) < HEAVY_COUNTER
        || terms.range(whole).upper().is_some()
    {
        return whole;
    }
    let (step, zero) = (terms.sub(first, second), terms.int(0));
    if terms.as_int(step).is_none() {
        return whole;
    }
    let taken = terms.ite(selector, step, zero);
    terms.add(second, taken)
}
