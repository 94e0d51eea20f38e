//! The candidates for one set of states: all those at a cut, those that meet a guard, or each item of a container.

use std::collections::BTreeSet;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::Zero;
use rustc_hash::FxHashMap;
use silu_smt::{Linear, ModelValue, Term, Terms};

use super::Fact;

pub type Sample<'m> = FxHashMap<Term, &'m ModelValue>;

#[derive(Clone)]
pub struct Region {
    pub variables: Vec<Term>,
    pub guard: Term,
    /// Tells apart the items of two containers that have one length.
    pub subject: Option<Term>,
    /// Until a sample meets the guard, the claim is that none does.
    reached: bool,
    bounds: Vec<Bound>,
    pub formulas: Vec<Term>,
    /// The terms among which linear equations are sought, the ones to solve for first.
    pub related: Vec<Term>,
    /// A basis of the equations that all samples meet (Karr's analysis). Each sums to zero.
    equations: Vec<Linear>,
}

/// `sum <= limit`, for the last and lowest of the limits.
#[derive(Clone)]
struct Bound {
    sum: Linear,
    limits: Vec<BigInt>,
}

impl Region {
    pub fn new(variables: Vec<Term>, guard: Term) -> Self {
        Self {
            variables,
            guard,
            subject: None,
            reached: false,
            bounds: Vec::new(),
            formulas: Vec::new(),
            related: Vec::new(),
            equations: Vec::new(),
        }
    }

    /// Proposes `term <= limit` for each limit.
    pub fn bound(&mut self, terms: &Terms, term: Term, limits: impl IntoIterator<Item = BigInt>) {
        let mut sum = terms.linear(term);
        let constant = std::mem::take(&mut sum.constant);
        let mut limits: BTreeSet<BigInt> = limits
            .into_iter()
            .filter(|limit| terms.range(term).at_most(limit).is_none())
            .map(|limit| limit - &constant)
            .collect();
        if let Some(known) = self.bounds.iter().position(|bound| bound.sum == sum) {
            limits.extend(self.bounds.remove(known).limits);
        }
        if !limits.is_empty() && !sum.parts.is_empty() {
            self.bounds.push(Bound { sum, limits: limits.into_iter().rev().collect() });
        }
    }

    /// The same candidates, for the states that meet another guard too.
    pub fn restricted(&self, terms: &mut Terms, guard: Term) -> Self {
        Self { guard: terms.and(&[self.guard, guard]), ..self.clone() }
    }

    /// The strongest claim that the samples so far allow, if any is left.
    pub fn fact(&self, terms: &mut Terms) -> Option<Fact> {
        let mut parts = if self.reached { self.formulas.clone() } else { vec![Term::FALSE] };
        for bound in self.bounds.iter().filter(|_| self.reached) {
            let (sum, limit) = (terms.sum(bound.sum.clone()), terms.int(bound.limits.last()?.clone()));
            parts.push(terms.at_most(sum, limit));
        }
        for equation in &self.equations {
            let sum = terms.sum(equation.clone());
            parts.push(terms.is(sum, 0));
        }
        let body = terms.and(&parts);
        (body != Term::TRUE && self.guard != Term::FALSE).then(|| Fact {
            variables: self.variables.clone(),
            guard: self.guard,
            body,
        })
    }

    /// The terms whose values a sample must have.
    pub fn observed(&self) -> impl Iterator<Item = Term> {
        let sums = self.bounds.iter().map(|bound| &bound.sum).chain(&self.equations);
        let related = self.related.iter().filter(|_| !self.reached);
        let all: BTreeSet<Term> = sums
            .flat_map(|sum| sum.parts.keys())
            .chain(related)
            .chain(&self.formulas)
            .chain([&self.guard])
            .copied()
            .collect();
        all.into_iter()
    }

    /// Weakens the claim to hold of the sample, and says whether that took anything.
    pub fn admit(&mut self, sample: &Sample) -> bool {
        let holds = |term: &Term| *sample[term] == ModelValue::Bool(true);
        let int = |term: &Term| {
            if let ModelValue::Int(value) = sample[term] { value } else { panic!("only ints are summed") }
        };
        let value = |sum: &Linear| {
            sum.parts.iter().map(|(term, coefficient)| int(term) * coefficient).sum::<BigInt>() + &sum.constant
        };
        if !holds(&self.guard) {
            return false;
        }
        let size = |region: &Self| {
            region.formulas.len()
                + region.equations.len()
                + region.bounds.iter().map(|bound| bound.limits.len()).sum::<usize>()
        };
        let (before, is_first) = (size(self), !std::mem::replace(&mut self.reached, true));
        self.formulas.retain(holds);
        self.bounds.retain_mut(|bound| {
            let value = value(&bound.sum);
            bound.limits.retain(|limit| *limit >= value);
            !bound.limits.is_empty()
        });
        if is_first {
            self.equations = self
                .related
                .iter()
                .map(|term| Linear { parts: [(*term, 1.into())].into(), constant: -int(term) })
                .collect();
        }
        // One equation that fails is spent on repairing the others.
        if let Some(spent) = self.equations.iter().rposition(|equation| !value(equation).is_zero()) {
            let spent = self.equations.remove(spent);
            for equation in &mut self.equations {
                let error = value(equation);
                if !error.is_zero() {
                    let mut repaired = Linear::default();
                    repaired.add_scaled(equation, &value(&spent));
                    repaired.add_scaled(&spent, &-error);
                    let factor = repaired
                        .parts
                        .values()
                        .fold(repaired.constant.clone(), |factor, coefficient| factor.gcd(coefficient));
                    repaired
                        .parts
                        .values_mut()
                        .chain([&mut repaired.constant])
                        .for_each(|coefficient| *coefficient /= &factor);
                    *equation = repaired;
                }
            }
        }
        is_first || size(self) < before
    }
}
