//! Integers. Sums and comparisons have a normal form, and division rounds toward negative infinity.

use std::collections::BTreeMap;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};

use crate::Interval;
use crate::term::{Node, Op, Sort, Term, Terms};

/// Products of sums are multiplied out up to this many terms, so that `(i + 1) * n` and `i * n + n` are one term.
const EXPANSION_LIMIT: usize = 16;
const DEGREE_LIMIT: usize = 8;

/// A constant plus multiples of terms that are not themselves sums.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Linear {
    pub parts: BTreeMap<Term, BigInt>,
    pub constant: BigInt,
}

impl Linear {
    pub fn add_scaled(&mut self, other: &Linear, factor: &BigInt) {
        self.constant += &other.constant * factor;
        for (term, coefficient) in &other.parts {
            *self.parts.entry(*term).or_default() += coefficient * factor;
        }
        self.parts.retain(|_, coefficient| !coefficient.is_zero());
    }

    /// Divides the parts by their common factor, signed like the first, and returns it.
    fn normalize(&mut self) -> BigInt {
        let mut factor = self.parts.values().fold(BigInt::ZERO, |factor, coefficient| factor.gcd(coefficient));
        if self.parts.values().next().is_some_and(Signed::is_negative) {
            factor = -factor;
        }
        self.parts.values_mut().for_each(|coefficient| *coefficient /= &factor);
        factor
    }
}

impl Terms {
    pub fn int(&mut self, value: impl Into<BigInt>) -> Term {
        let value = value.into();
        let range = Interval::of(&value);
        self.intern(Node::Int(value), Sort::Int, range)
    }

    pub fn as_int(&self, term: Term) -> Option<&BigInt> {
        if let Node::Int(value) = self.node(term) { Some(value) } else { None }
    }

    pub fn as_small(&self, term: Term) -> Option<i64> {
        self.as_int(term).and_then(|value| value.try_into().ok())
    }

    pub fn linear(&self, term: Term) -> Linear {
        match self.node(term) {
            Node::Int(value) => Linear { parts: BTreeMap::new(), constant: value.clone() },
            Node::Sum(parts, constant) => {
                self.meter.count(parts.len());
                Linear { parts: parts.iter().cloned().collect(), constant: constant.clone() }
            }
            _ => Linear { parts: BTreeMap::from([(term, BigInt::one())]), constant: BigInt::ZERO },
        }
    }

    pub fn sum(&mut self, linear: Linear) -> Term {
        let parts: Vec<(Term, BigInt)> = linear.parts.into_iter().collect();
        match &parts[..] {
            [] => self.int(linear.constant),
            [(only, coefficient)] if coefficient.is_one() && linear.constant.is_zero() => *only,
            _ => {
                let ranges = parts.iter().map(|(term, coefficient)| self.range(*term).times(Interval::of(coefficient)));
                let range = ranges.fold(Interval::of(&linear.constant), Interval::plus);
                self.intern(Node::Sum(parts.into(), linear.constant), Sort::Int, range)
            }
        }
    }

    /// The sum of each term times its coefficient.
    pub fn combine<'c>(&mut self, parts: impl IntoIterator<Item = (Term, &'c BigInt)>) -> Term {
        let mut total = Linear::default();
        parts.into_iter().for_each(|(term, coefficient)| total.add_scaled(&self.linear(term), coefficient));
        self.sum(total)
    }

    fn difference(&self, left: Term, right: Term) -> Linear {
        let mut difference = self.linear(left);
        difference.add_scaled(&self.linear(right), &-BigInt::one());
        difference
    }

    pub fn add(&mut self, left: Term, right: Term) -> Term {
        self.combine([(left, &BigInt::one()), (right, &BigInt::one())])
    }

    pub fn sub(&mut self, left: Term, right: Term) -> Term {
        self.sum(self.difference(left, right))
    }

    pub fn offset(&mut self, term: Term, amount: i64) -> Term {
        let mut linear = self.linear(term);
        linear.constant += amount;
        self.sum(linear)
    }

    pub fn negate(&mut self, term: Term) -> Term {
        self.combine([(term, &-BigInt::one())])
    }

    pub fn mul(&mut self, left: Term, right: Term) -> Term {
        let (a, b) = (self.linear(left), self.linear(right));
        if !a.parts.is_empty() && !b.parts.is_empty() && (a.parts.len() + 1) * (b.parts.len() + 1) > EXPANSION_LIMIT {
            return self.product(vec![left, right]);
        }
        let mut total = Linear::default();
        total.add_scaled(&b, &a.constant);
        for (x, outer) in &a.parts {
            total.add_scaled(&self.linear(*x), &(outer * &b.constant));
            for (y, inner) in &b.parts {
                let factors = |term: Term| match self.node(term) {
                    Node::Op(Op::Product, factors) if factors.len() < DEGREE_LIMIT => factors.to_vec(),
                    _ => vec![term],
                };
                let monomial = self.product([factors(*x), factors(*y)].concat());
                total.add_scaled(&self.linear(monomial), &(outer * inner));
            }
        }
        self.sum(total)
    }

    fn product(&mut self, mut factors: Vec<Term>) -> Term {
        factors.sort();
        let mut range = factors.iter().fold(Interval::new(1, 1), |range, factor| range.times(self.range(*factor)));
        if factors.chunks(2).all(|pair| pair.len() == 2 && pair[0] == pair[1]) {
            range = range.meet(Interval::NATURAL);
        }
        self.raw(Op::Product, &factors, Sort::Int, range)
    }

    /// Arbitrary where the divisor is zero.
    /// That a sum or a product which the solver may treat as opaque is the same with its operands swapped.
    pub fn commutes(&mut self, term: Term) -> Option<Term> {
        let Node::Op(op @ (Op::Product | Op::FloatAdd | Op::FloatMul), args) = self.node(term) else { return None };
        let (op, [left, right]) = (*op, <[Term; 2]>::try_from(&args[..]).ok()?);
        let swapped = self.raw(op, &[right, left], self.sort(term), self.range(term));
        Some(self.equal(term, swapped))
    }

    pub fn floor_div(&mut self, dividend: Term, divisor: Term) -> Term {
        let range = self.range(dividend).floor_div(self.range(divisor));
        let Some(known) = self.as_int(divisor).filter(|known| !known.is_zero()).cloned() else {
            return self.raw(Op::FloorDiv, &[dividend, divisor], Sort::Int, range);
        };
        if known.is_negative() {
            let (dividend, divisor) = (self.negate(dividend), self.negate(divisor));
            return self.floor_div(dividend, divisor);
        }
        let mut linear = self.linear(dividend);
        if linear.parts.values().all(|coefficient| coefficient.is_multiple_of(&known)) {
            linear.parts.values_mut().for_each(|coefficient| *coefficient /= &known);
            linear.constant = linear.constant.div_floor(&known);
            return self.sum(linear);
        }
        if range.low == range.high {
            return self.int(range.low);
        }
        self.raw(Op::FloorDiv, &[dividend, divisor], Sort::Int, range)
    }

    /// Has the sign of the divisor, and is arbitrary where that is zero.
    pub fn floor_mod(&mut self, dividend: Term, divisor: Term) -> Term {
        let mut dividend = dividend;
        if let Some(known) = self.as_int(divisor).filter(|known| !known.is_zero()).cloned() {
            if known.is_negative() {
                let (dividend, divisor) = (self.negate(dividend), self.negate(divisor));
                let mirrored = self.floor_mod(dividend, divisor);
                return self.negate(mirrored);
            }
            let mut linear = self.linear(dividend);
            linear.parts.retain(|_, coefficient| !coefficient.is_multiple_of(&known));
            if linear.parts.is_empty() {
                return self.int(linear.constant.mod_floor(&known));
            }
            dividend = self.sum(linear);
        }
        if self.range(dividend).low >= 0 && self.range(dividend).high < self.range(divisor).low {
            return dividend;
        }
        self.raw(Op::FloorMod, &[dividend, divisor], Sort::Int, self.range(divisor).remainders())
    }

    pub fn at_most(&mut self, left: Term, right: Term) -> Term {
        let (small, large) = (self.range(left), self.range(right));
        if small.upper().zip(large.lower()).is_some_and(|(high, low)| high <= low) {
            return Term::TRUE;
        }
        if small.lower().zip(large.upper()).is_some_and(|(low, high)| low > high) {
            return Term::FALSE;
        }
        let mut linear = self.difference(left, right);
        let limit = -std::mem::take(&mut linear.constant);
        if linear.parts.is_empty() {
            return (!limit.is_negative()).into();
        }
        let factor = linear.normalize();
        let (sum, bound) = (self.sum(linear), limit.div_floor(&factor.abs()));
        if factor.is_positive() {
            return self.bounded(sum, &bound);
        }
        let below = self.bounded(sum, &(-bound - 1));
        self.not(below)
    }

    fn bounded(&mut self, sum: Term, bound: &BigInt) -> Term {
        if let Some(known) = self.range(sum).at_most(bound) {
            return known.into();
        }
        let bound = self.int(bound.clone());
        self.through_choice(sum, |terms, branch| terms.at_most(branch, bound))
            .unwrap_or_else(|| self.predicate(Op::AtMost, &[sum, bound]))
    }

    /// Applies a comparison to both branches of a choice, if one is a constant. That undoes tags and sentinels.
    fn through_choice(&mut self, term: Term, mut compare: impl FnMut(&mut Self, Term) -> Term) -> Option<Term> {
        let [condition, then, otherwise] = self.operands(term, Op::Ite)?;
        self.as_int(then).or(self.as_int(otherwise))?;
        let (then, otherwise) = (compare(self, then), compare(self, otherwise));
        Some(self.ite(condition, then, otherwise))
    }

    pub fn less(&mut self, left: Term, right: Term) -> Term {
        let opposite = self.at_most(right, left);
        self.not(opposite)
    }

    pub fn at_least(&mut self, term: Term, bound: impl Into<BigInt>) -> Term {
        let bound = self.int(bound);
        self.at_most(bound, term)
    }

    /// `term >= 0`, kept as a comparison even where ranges decide it. It is for showing to people.
    pub fn not_negative(&mut self, term: Term) -> Term {
        let mut linear = self.linear(term);
        let (constant, rises) =
            (std::mem::take(&mut linear.constant), linear.parts.values().next().is_some_and(Signed::is_positive));
        let sum = self.sum(linear);
        let args = if rises { [sum, self.int(-constant - 1)] } else { [self.negate(sum), self.int(constant)] };
        let at_most = self.predicate(Op::AtMost, &args);
        if rises { self.not(at_most) } else { at_most }
    }

    pub fn is(&mut self, term: Term, value: impl Into<BigInt>) -> Term {
        let value = self.int(value);
        self.equal(term, value)
    }

    /// `0 <= index < length`
    pub fn indexes(&mut self, index: Term, length: Term) -> Term {
        let parts = [self.at_least(index, 0), self.less(index, length)];
        self.and(&parts)
    }

    pub fn within(&mut self, term: Term, range: Interval) -> Term {
        if self.range(term).meet(range) == self.range(term) {
            return Term::TRUE;
        }
        let low = range.lower().map_or(Term::TRUE, |low| self.at_least(term, low));
        let above = range.upper().map_or(Term::FALSE, |high| self.at_least(term, high + 1));
        let high = self.not(above);
        self.and(&[low, high])
    }

    pub(crate) fn int_equal(&mut self, left: Term, right: Term) -> Term {
        let common = self.range(left).meet(self.range(right));
        if common.low > common.high {
            return Term::FALSE;
        }
        let mut linear = self.difference(left, right);
        let target = -std::mem::take(&mut linear.constant);
        if linear.parts.is_empty() {
            return target.is_zero().into();
        }
        let (value, remainder) = target.div_rem(&linear.normalize());
        let sum = self.sum(linear);
        let (range, exact) = (self.range(sum), Interval::of(&value));
        if !remainder.is_zero() || range.high < exact.low || range.low > exact.high {
            return Term::FALSE;
        }
        let value = self.int(value);
        match exact.low {
            _ if let Some(chosen) = self.through_choice(sum, |terms, branch| terms.equal(branch, value)) => chosen,
            // At the edge of its range an equation is a bound, and so `n == 0` is the same term as `not n > 0`.
            edge if edge == exact.high && edge == range.low => self.at_most(sum, value),
            edge if edge == exact.high && edge == range.high => self.at_most(value, sum),
            _ => self.predicate(Op::Equal, &[sum, value]),
        }
    }

    /// The sum that a comparison or its negation limits, and the limits.
    pub fn as_bound(&self, fact: Term) -> Option<(Term, Interval)> {
        let negated = self.operands(fact, Op::Not).map(|[inner]| inner);
        if let Some([sum, bound]) = self.operands(negated.unwrap_or(fact), Op::AtMost) {
            let bound = self.range(bound);
            let limits = if negated.is_some() {
                Interval::new(bound.low.saturating_add(1), i128::MAX)
            } else {
                Interval::new(i128::MIN, bound.high)
            };
            return (bound.low == bound.high).then_some((sum, limits));
        }
        let [sum, value] = self.operands(fact, Op::Equal)?;
        Some((sum, self.range(value))).filter(|(_, value)| value.low == value.high)
    }

    /// The range of a term where a condition has this value.
    pub(crate) fn range_given(&self, term: Term, condition: Term, holds: bool) -> Interval {
        let range = self.range(term);
        let Some([sum, bound]) = self.operands(condition, Op::AtMost) else { return range };
        let limits = match self.range(bound) {
            bound if holds => Interval::new(i128::MIN, bound.high),
            bound => Interval::new(bound.low.saturating_add(1), i128::MAX),
        };
        let summands = |it: Term| {
            let is_sum = matches!(self.node(it), Node::Sum(..));
            self.children(it).filter(move |_| is_sum).chain((!is_sum).then_some(it))
        };
        if !summands(sum).any(|part| summands(term).any(|it| it == part)) {
            return range;
        }
        // The term is ±sum + rest for either sign, and the ranges of those two may say more than its own.
        [1, -1].into_iter().fold(range, |range, sign| {
            let mut rest = self.linear(term);
            rest.add_scaled(&self.linear(sum), &BigInt::from(-sign));
            let start =
                limits.meet(self.range(sum)).times(Interval::new(sign, sign)).plus(Interval::of(&rest.constant));
            range.meet(
                rest.parts
                    .iter()
                    .fold(start, |so_far, (part, times)| so_far.plus(self.range(*part).times(Interval::of(times)))),
            )
        })
    }

    /// What linear arithmetic can say of a product, a quotient or a remainder that it treats as opaque.
    pub(crate) fn nonlinear_lemma(&mut self, term: Term, op: Op, args: &[Term]) -> Term {
        let zero = self.int(0);
        let (a, b) = (args[0], if args.len() == 2 { args[1] } else { self.product(args[1..].to_vec()) });
        let [a_positive, b_positive, positive] = [a, b, term].map(|it| self.less(zero, it));
        let [a_negative, b_negative, negative] = [a, b, term].map(|it| self.less(it, zero));
        let [a_zero, b_zero, is_zero] = [a, b, term].map(|it| self.equal(it, zero));
        let (a_natural, natural, b_one) = (self.not(a_negative), self.not(negative), self.is(b, 1));
        let (at_least_a, at_most_a, is_a, a_below_b) =
            (self.at_most(a, term), self.at_most(term, a), self.equal(term, a), self.less(a, b));
        let rules: Vec<(Vec<Term>, Vec<Term>)> = match op {
            Op::Product => vec![
                (vec![self.or(&[a_zero, b_zero])], vec![is_zero]),
                (vec![a_positive, b_positive], vec![at_least_a, self.at_most(b, term)]),
                (vec![a_negative, b_negative], vec![positive]),
                (vec![a_negative, b_positive], vec![at_most_a]),
                (vec![a_positive, b_negative], vec![self.at_most(term, b)]),
                (vec![b_one], vec![is_a]),
                (vec![self.is(a, 1)], vec![self.equal(term, b)]),
            ],
            Op::FloorDiv => vec![
                (vec![a_natural, b_positive], vec![natural, at_most_a, self.equal(is_zero, a_below_b)]),
                (vec![a_positive, self.at_least(b, 2)], vec![self.less(term, a)]),
                (vec![a_negative, b_positive], vec![negative, at_least_a]),
                (vec![a_positive, b_negative], vec![negative]),
                (vec![self.not(a_positive), b_negative], vec![natural]),
                (vec![b_one], vec![is_a]),
            ],
            _ => {
                let (reduced, raised) = (self.sub(a, b), self.add(a, b));
                vec![
                    (vec![b_positive], vec![natural, self.less(term, b)]),
                    (vec![b_negative], vec![self.not(positive), self.less(b, term)]),
                    (vec![a_natural, b_positive], vec![at_most_a]),
                    (vec![a_natural, a_below_b], vec![is_a]),
                    (vec![a_zero, b_negative], vec![is_zero]),
                    (vec![self.indexes(reduced, b)], vec![self.equal(term, reduced)]),
                    (vec![self.indexes(raised, b)], vec![self.equal(term, raised)]),
                ]
            }
        };
        self.rules(&rules)
    }

    pub fn rules(&mut self, rules: &[(Vec<Term>, Vec<Term>)]) -> Term {
        let facts: Vec<Term> = rules.iter().map(|(premises, conclusions)| self.rule(premises, conclusions)).collect();
        self.and(&facts)
    }
}
