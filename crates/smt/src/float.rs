//! IEEE doubles, rounded to nearest.
//!
//! Exact arithmetic is slow to decide, so a query first treats it as opaque apart from the lemmas here. Conversions to
//! and from ints stall the solver outright, and are always opaque.

use num_bigint::BigInt;
use num_traits::{FromPrimitive, ToPrimitive};

use crate::Interval;
use crate::term::{Node, Op, Sort, Term, Terms};

/// Every int up to this size is exactly a float.
const EXACT_LIMIT: f64 = (1u64 << 53) as f64;

/// Where a float stands relative to zero. NaN is in none of these.
#[derive(Clone, Copy)]
struct Signs {
    nan: Term,
    zero: Term,
    positive: Term,
    negative: Term,
    at_least_zero: Term,
    at_most_zero: Term,
    infinite: Term,
    /// The magnitude.
    at_least_one: Term,
    at_most_one: Term,
    magnitude: Term,
}

impl Terms {
    pub fn float(&mut self, value: f64) -> Term {
        self.intern(Node::Float(if value.is_nan() { f64::NAN } else { value }.to_bits()), Sort::Float, Interval::ALL)
    }

    pub fn as_float(&self, term: Term) -> Option<f64> {
        if let Node::Float(bits) = self.node(term) { Some(f64::from_bits(*bits)) } else { None }
    }

    pub fn float_op(&mut self, op: Op, args: &[Term]) -> Term {
        let known: Option<Vec<f64>> = args.iter().map(|arg| self.as_float(*arg)).collect();
        let value = match (op, known.as_deref()) {
            (Op::FloatNegate, Some([a])) => -a,
            (Op::FloatAbs, Some([a])) => a.abs(),
            (Op::FloatSqrt, Some([a])) => a.sqrt(),
            (Op::FloatFloor, Some([a])) => a.floor(),
            (Op::FloatAdd, Some([a, b])) => a + b,
            (Op::FloatMul, Some([a, b])) => a * b,
            (Op::FloatDiv, Some([a, b])) => a / b,
            (Op::FloatNegate, _) if let Some([inner]) = self.operands(args[0], op) => return inner,
            _ => return self.raw(op, args, Sort::Float, Interval::ALL),
        };
        self.float(value)
    }

    /// `op` is `FloatEqual`, `FloatLess` or `FloatAtMost`.
    pub fn float_compare(&mut self, left: Term, op: Op, right: Term) -> Term {
        let converted = [left, right].map(|side| self.operands(side, Op::ToFloat).map(|[int]| int));
        let small = |bound: &f64| bound.abs() < EXACT_LIMIT;
        match (self.as_float(left), self.as_float(right), converted) {
            (Some(a), Some(b), _) => {
                Term::from(if op == Op::FloatLess { a < b } else { a == b || (op == Op::FloatAtMost && a < b) })
            }
            (_, Some(bound), [Some(int), _]) if small(&bound) => self.int_against(int, op, bound),
            (Some(bound), _, [_, Some(int)]) if small(&bound) => {
                let negated = self.negate(int);
                self.int_against(negated, op, -bound)
            }
            _ if op == Op::FloatEqual => self.predicate(op, &[left.min(right), left.max(right)]),
            _ => self.predicate(op, &[left, right]),
        }
    }

    fn int_against(&mut self, int: Term, op: Op, bound: f64) -> Term {
        let (floor, ceiling) = (self.int(bound.floor() as i64), self.int(bound.ceil() as i64));
        match op {
            Op::FloatLess => self.less(int, ceiling),
            Op::FloatAtMost => self.at_most(int, floor),
            _ if floor == ceiling => self.equal(int, floor),
            _ => Term::FALSE,
        }
    }

    pub fn float_at_least(&mut self, term: Term, bound: f64) -> Term {
        let bound = self.float(bound);
        self.float_compare(bound, Op::FloatAtMost, term)
    }

    pub fn float_at_most(&mut self, term: Term, bound: f64) -> Term {
        let bound = self.float(bound);
        self.float_compare(term, Op::FloatAtMost, bound)
    }

    pub fn is_nan(&mut self, term: Term) -> Term {
        let ordinary = self.float_compare(term, Op::FloatEqual, term);
        self.not(ordinary)
    }

    /// It means nothing unless both are NaN.
    pub fn float_same(&mut self, left: Term, right: Term) -> Term {
        self.tells_nans_apart = true;
        if left == right { Term::TRUE } else { self.predicate(Op::FloatSame, &[left.min(right), left.max(right)]) }
    }

    pub fn is_finite(&mut self, term: Term) -> Term {
        let bounds = [self.float_at_least(term, f64::MIN), self.float_at_most(term, f64::MAX)];
        self.and(&bounds)
    }

    pub fn to_float(&mut self, int: Term) -> Term {
        match self.as_int(int).and_then(BigInt::to_f64) {
            Some(known) => self.float(known),
            None => self.raw(Op::ToFloat, &[int], Sort::Float, Interval::ALL),
        }
    }

    /// Arbitrary for NaN and the infinities.
    pub fn floor_to_int(&mut self, term: Term) -> Term {
        match self.as_float(term).and_then(|known| BigInt::from_f64(known.floor())) {
            Some(known) => self.int(known),
            None => self.raw(Op::FloorToInt, &[term], Sort::Int, Interval::ALL),
        }
    }

    fn signs(&mut self, x: Term) -> Signs {
        let (zero, magnitude) = (self.float(0.0), self.float_op(Op::FloatAbs, &[x]));
        Signs {
            nan: self.is_nan(x),
            zero: self.float_compare(x, Op::FloatEqual, zero),
            positive: self.float_compare(zero, Op::FloatLess, x),
            negative: self.float_compare(x, Op::FloatLess, zero),
            at_least_zero: self.float_at_least(x, 0.0),
            at_most_zero: self.float_at_most(x, 0.0),
            infinite: self.float_at_least(magnitude, f64::INFINITY),
            at_least_one: self.float_at_least(magnitude, 1.0),
            at_most_one: self.float_at_most(magnitude, 1.0),
            magnitude,
        }
    }

    /// What holds of the result of an arithmetic operation, short of its exact value.
    pub(crate) fn float_lemma(&mut self, term: Term, op: Op, args: &[Term]) -> Term {
        let (x, y) = (args[0], args[args.len() - 1]);
        let (a, b, r) = (self.signs(x), self.signs(y), self.signs(term));
        let at_most = |terms: &mut Self, low, high| terms.float_compare(low, Op::FloatAtMost, high);
        let either = |terms: &mut Self, first: [Term; 2], second: [Term; 2]| {
            let both = [terms.and(&first), terms.and(&second)];
            terms.or(&both)
        };
        let defined = self.not(r.nan);
        let same_sign = either(self, [a.positive, b.positive], [a.negative, b.negative]);
        let opposite_sign = either(self, [a.positive, b.negative], [a.negative, b.positive]);
        let signed =
            [(vec![defined, same_sign], vec![r.at_least_zero]), (vec![defined, opposite_sign], vec![r.at_most_zero])];
        let (grows, shrinks) = (at_most(self, a.magnitude, r.magnitude), at_most(self, r.magnitude, a.magnitude));
        let (undefined, mut rules) = match op {
            Op::FloatAdd => {
                let negated = self.float_op(Op::FloatNegate, &[y]);
                let (cancel, exceeds) =
                    (self.float_compare(x, Op::FloatEqual, negated), self.float_compare(negated, Op::FloatLess, x));
                let moderate = [a, b].map(|it| self.float_at_most(it.magnitude, 1e307));
                let rules = vec![
                    (vec![defined], vec![self.equal(r.zero, cancel), self.equal(r.positive, exceeds)]),
                    (vec![defined, b.at_least_zero], vec![at_most(self, x, term)]),
                    (vec![defined, b.at_most_zero], vec![at_most(self, term, x)]),
                    (vec![defined, a.at_least_zero], vec![at_most(self, y, term)]),
                    (vec![defined, a.at_most_zero], vec![at_most(self, term, y)]),
                    (moderate.to_vec(), vec![self.not(r.infinite)]),
                ];
                (self.and(&[a.infinite, cancel]), rules)
            }
            Op::FloatMul => {
                let rules = vec![
                    (vec![defined, b.at_least_one], vec![grows]),
                    (vec![defined, b.at_most_one], vec![shrinks]),
                    (vec![defined, a.at_least_one], vec![at_most(self, b.magnitude, r.magnitude)]),
                    (vec![defined, a.at_most_one], vec![at_most(self, r.magnitude, b.magnitude)]),
                ];
                (either(self, [a.zero, b.infinite], [a.infinite, b.zero]), [rules, signed.to_vec()].concat())
            }
            Op::FloatDiv => {
                let rules = vec![
                    (vec![defined, b.at_least_one], vec![shrinks]),
                    (vec![defined, b.at_most_one], vec![grows]),
                    (vec![defined, at_most(self, a.magnitude, b.magnitude)], vec![r.at_most_one]),
                    (vec![defined, at_most(self, b.magnitude, a.magnitude)], vec![r.at_least_one]),
                    (vec![defined, a.zero], vec![r.zero]),
                ];
                (either(self, [a.zero, b.zero], [a.infinite, b.infinite]), [rules, signed.to_vec()].concat())
            }
            Op::FloatSqrt => {
                let rules = vec![
                    (
                        vec![a.at_least_zero],
                        vec![r.at_least_zero, self.equal(r.zero, a.zero), self.equal(r.infinite, a.infinite)],
                    ),
                    (vec![defined, a.at_least_one], vec![r.at_least_one, shrinks]),
                    (vec![defined, a.at_most_one], vec![r.at_most_one, grows]),
                ];
                (a.negative, rules)
            }
            _ => (
                Term::FALSE,
                vec![(vec![defined], vec![at_most(self, term, x)]), (vec![a.at_least_zero], vec![r.at_least_zero])],
            ),
        };
        let becomes_nan = self.or(&[a.nan, b.nan, undefined]);
        rules.push((Vec::new(), vec![self.equal(r.nan, becomes_nan)]));
        self.rules(&rules)
    }

    /// Both conversions keep order. Each point is an int and the float that is known to equal it, or to be nearest.
    pub(crate) fn conversion_lemma(&mut self, conversion: Term, point: (Term, Term), is_exact: Term) -> Term {
        let (int, float) = point;
        if let Some([converted]) = self.operands(conversion, Op::ToFloat) {
            let (rises, falls) = (
                self.predicate(Op::FloatAtMost, &[float, conversion]),
                self.predicate(Op::FloatAtMost, &[conversion, float]),
            );
            let (at_least, at_most) = (self.at_most(int, converted), self.at_most(converted, int));
            let is_small = self.within(int, Interval::new(1 - EXACT_LIMIT as i128, EXACT_LIMIT as i128 - 1));
            let rules = [
                (vec![at_least], vec![rises]),
                (vec![at_most], vec![falls]),
                (vec![is_small, rises], vec![at_least]),
                (vec![is_small, falls], vec![at_most]),
            ];
            return self.rules(&rules);
        }
        let [floored] = self.operands(conversion, Op::FloorToInt).expect("there are two conversions");
        let (reaches, is_finite) = (self.float_compare(float, Op::FloatAtMost, floored), self.is_finite(floored));
        let (not_past, at_least, at_most) = (
            self.float_compare(floored, Op::FloatAtMost, float),
            self.at_most(int, conversion),
            self.at_most(conversion, int),
        );
        let rules = [
            (vec![is_finite, is_exact], vec![self.equal(reaches, at_least)]),
            (vec![is_finite, is_exact, not_past], vec![at_most]),
        ];
        self.rules(&rules)
    }

    /// The points at which conversions are tied to each other and to a query's constants.
    pub(crate) fn conversion_points(&mut self, constant_or_conversion: Term) -> Vec<((Term, Term), Term)> {
        if let Some([int]) = self.operands(constant_or_conversion, Op::ToFloat) {
            let is_exact = self.within(int, Interval::new(-(EXACT_LIMIT as i128), EXACT_LIMIT as i128));
            return vec![((int, constant_or_conversion), is_exact)];
        }
        let around = match self.node(constant_or_conversion) {
            Node::Int(value) => value.to_f64().map(|value| [value, value + 1.0]),
            _ => self.as_float(constant_or_conversion).map(|value| [value.floor(), value.ceil()]),
        };
        let whole = around.into_iter().flatten().filter_map(|value| Some((BigInt::from_f64(value)?, value)));
        whole
            .collect::<Vec<_>>()
            .into_iter()
            .map(|(int, float)| ((self.int(int), self.float(float)), Term::TRUE))
            .collect()
    }
}
