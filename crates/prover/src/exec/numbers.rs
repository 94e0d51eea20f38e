//! Arithmetic. Where the solver has no exact form that it can afford, an operation is opaque apart from a lemma.

use num_bigint::BigInt;
use num_traits::{One, Signed};
use silu_ir::{FloatOp, IntOp, MAX_INT_DIGITS, MathFunction, Rounding};
use silu_smt::{Interval, Op, Sort, Term};

use super::Executor;

/// Constant arithmetic is carried out up to this size of result.
const MAX_CONSTANT_BITS: u64 = 20_000;
const MAX_EXPANDED_POWER: i64 = 6;
/// Every int up to this size is exactly a float.
const EXACT_INTS: Interval = Interval { low: -(1 << 53), high: 1 << 53 };

const MIXED_SIGN: &str = "({0} - {1})";

pub(super) const INT: (Sort, Interval) = (Sort::Int, Interval::ALL);
pub(super) const FLOAT: (Sort, Interval) = (Sort::Float, Interval::ALL);
pub(super) const BOOL: (Sort, Interval) = (Sort::Bool, Interval::ALL);

impl Executor<'_, '_> {
    pub(super) fn int_op(&mut self, op: IntOp, a: Term, b: Term) -> Term {
        let known = self.terms.as_int(a).zip(self.terms.as_int(b));
        if let Some(result) = known.and_then(|(a, b)| silu_interp::int_op(op, a, b, MAX_CONSTANT_BITS)) {
            return self.terms.int(result);
        }
        let sign = known.map(|(a, b)| a.sign() * b.sign());
        match op {
            // Squaring doubles the size of a constant, so of a huge product only the sign is kept.
            IntOp::Mul if sign == Some(num_bigint::Sign::Plus) => {
                self.terms.fresh(Sort::Int, Interval::new(1 << 120, i128::MAX))
            }
            IntOp::Mul if sign == Some(num_bigint::Sign::Minus) => {
                self.terms.fresh(Sort::Int, Interval::new(i128::MIN, -(1 << 120)))
            }
            IntOp::Add => self.terms.add(a, b),
            IntOp::Sub => self.terms.sub(a, b),
            IntOp::Mul => self.terms.mul(a, b),
            IntOp::FloorDiv => self.terms.floor_div(a, b),
            IntOp::Mod => self.terms.floor_mod(a, b),
            IntOp::Pow => self.power(a, b),
            IntOp::ShiftLeft | IntOp::ShiftRight => {
                let two = self.terms.int(2);
                let scale = self.int_op(IntOp::Pow, two, b);
                if op == IntOp::ShiftLeft { self.terms.mul(a, scale) } else { self.terms.floor_div(a, scale) }
            }
            IntOp::And if self.settings.strategy == super::Strategy::Written => self.bounded_and(a, b),
            IntOp::And => self.bit_and(a, b),
            IntOp::Or | IntOp::Xor => {
                let (both, weight) = (self.bit_and(a, b), BigInt::from(if op == IntOp::Or { -1 } else { -2 }));
                self.terms.combine([(a, &BigInt::one()), (b, &BigInt::one()), (both, &weight)])
            }
        }
    }

    fn power(&mut self, base: Term, exponent: Term) -> Term {
        if let Some(count @ 0..=MAX_EXPANDED_POWER) = self.terms.as_small(exponent) {
            return (0..count).fold(self.terms.int(1), |product, _| self.terms.mul(product, base));
        }
        if let Some(known @ 2..) = self.terms.as_small(base) {
            return self.opaque(
                &format!("({known} ** {{0}})"),
                (Sort::Int, Interval::new(1, i128::MAX)),
                &[exponent],
                |this, args, result| {
                    let terms = &mut this.terms;
                    let powers = (0..)
                        .map(|count| BigInt::from(known).pow(count))
                        .take_while(|power| power.bits() <= 66)
                        .enumerate();
                    let mut facts = vec![terms.less(args[0], result)];
                    for (count, power) in powers {
                        let (reaches, passes) = (terms.at_least(args[0], count), terms.at_least(args[0], count + 1));
                        let (large, larger) =
                            (terms.at_least(result, power.clone()), terms.at_least(result, power + 1));
                        facts.extend([terms.implies(reaches, large), terms.implies(larger, passes)]);
                    }
                    terms.and(&facts)
                },
            );
        }
        self.opaque("({0} ** {1})", INT, &[base, exponent], |this, args, result| {
            let (terms, base, exponent) = (&mut this.terms, args[0], args[1]);
            let (repeats, zero_base, zero) = (terms.at_least(exponent, 1), terms.is(base, 0), terms.is(result, 0));
            let rules = [
                (vec![terms.is(exponent, 0)], vec![terms.is(result, 1)]),
                (vec![terms.is(exponent, 1)], vec![terms.equal(result, base)]),
                (vec![repeats], vec![terms.equal(zero, zero_base)]),
                (vec![repeats, terms.is(base, 1)], vec![terms.is(result, 1)]),
                (vec![repeats, terms.at_least(base, 1)], vec![terms.at_most(base, result)]),
                (vec![repeats, terms.at_least(base, 2)], vec![terms.less(exponent, result)]),
            ];
            terms.rules(&rules)
        })
    }

    fn bit_and(&mut self, a: Term, b: Term) -> Term {
        match (self.terms.as_int(a).cloned(), self.terms.as_int(b).cloned()) {
            _ if a == b => a,
            (Some(mask), _) => self.masked(b, &mask),
            (_, Some(mask)) => self.masked(a, &mask),
            _ => self.opaque("({0} & {1})", INT, &[a.min(b), a.max(b)], |this, args, both| {
                let terms = &mut this.terms;
                let total = terms.add(args[0], args[1]);
                let (either, natural) = (terms.sub(total, both), terms.at_least(both, 0));
                let [a_natural, b_natural, either_natural] = [args[0], args[1], either].map(|it| terms.at_least(it, 0));
                let mut rules = vec![(vec![terms.equal(args[0], args[1])], vec![terms.equal(both, args[0])])];
                for (x, is_natural, y) in [(args[0], a_natural, args[1]), (args[1], b_natural, args[0])] {
                    rules.extend([
                        (vec![is_natural], vec![natural, terms.at_most(both, x)]),
                        (vec![terms.not(is_natural)], vec![terms.not(either_natural), terms.at_most(both, y)]),
                        // x & -x is the lowest bit that is set.
                        (vec![terms.is(total, 0), terms.at_least(x, 1)], vec![terms.at_least(both, 1)]),
                    ]);
                }
                let (a_negative, b_negative) = (terms.not(a_natural), terms.not(b_natural));
                rules.push((vec![a_negative, b_negative], vec![terms.not(natural)]));
                let differing = terms.sub(either, both);
                rules.push((vec![terms.is(differing, 0)], vec![terms.equal(args[0], args[1])]));
                for bits in [1, 2, 3, 4, 5, 6, 7, 8, 16, 31, 32, 63] {
                    let range = Interval::new(-(1 << bits), (1 << bits) - 1);
                    rules.push((
                        vec![terms.within(args[0], range), terms.within(args[1], range)],
                        [both, either, differing].map(|it| terms.within(it, range)).into(),
                    ));
                }
                terms.rules(&rules)
            }),
        }
    }

    /// Each run of ones in the mask cuts a field out of the value.
    fn masked(&mut self, value: Term, mask: &BigInt) -> Term {
        if mask.is_negative() {
            let cleared = self.masked(value, &!mask);
            return self.terms.sub(value, cleared);
        }
        let (mut total, mut rest) = (self.terms.int(0), mask.clone());
        while let Some(start) = rest.trailing_zeros() {
            let width = (!(&rest >> start)).trailing_zeros().expect("a run of ones in a positive number ends");
            let [unit, size] = [start, width].map(|bits| self.terms.int(BigInt::one() << bits));
            let shifted = self.terms.floor_div(value, unit);
            let field = self.terms.floor_mod(shifted, size);
            let placed = self.terms.mul(field, unit);
            total = self.terms.add(total, placed);
            rest = rest >> (start + width) << (start + width);
        }
        total
    }

    pub(super) fn is_huge(&mut self, value: Term) -> Term {
        if let Some(known) = self.terms.as_int(value) {
            return (known.abs() >= BigInt::from(10).pow(MAX_INT_DIGITS as u32)).into();
        }
        let modest = Interval::new(-(1 << 120), 1 << 120);
        if self.terms.within(value, modest) == Term::TRUE {
            return Term::FALSE;
        }
        self.opaque(&format!("(abs({{0}}) >= 10**{MAX_INT_DIGITS})"), BOOL, &[value], |this, args, is_huge| {
            let (is_modest, is_fine) = (this.terms.within(args[0], modest), this.terms.not(is_huge));
            this.terms.implies(is_modest, is_fine)
        })
    }

    pub(super) fn int_divide(&mut self, a: Term, b: Term) -> Term {
        let converted = [a, b].map(|int| self.terms.to_float(int));
        if [a, b].iter().all(|int| self.terms.within(*int, EXACT_INTS) == Term::TRUE)
            && self.terms.as_int(a).and(self.terms.as_int(b)).is_some()
        {
            return self.terms.float_op(Op::FloatDiv, &converted);
        }
        self.opaque("({0} / {1})", FLOAT, &[a, b], |this, args, quotient| {
            let (terms, a, b) = (&mut this.terms, args[0], args[1]);
            let (zero, floor) = (terms.int(0), terms.floor_div(a, b));
            let [a_zero, b_zero] = [a, b].map(|it| terms.equal(it, zero));
            let (defined, is_small) = (terms.not(b_zero), terms.within(floor, Interval::new(-(1 << 52), 1 << 52)));
            let modest = [a, b].map(|it| terms.within(it, Interval::new(-(1 << 100), 1 << 100)));
            let (ceiling, product) = (terms.offset(floor, 1), terms.floor_mod(a, b));
            let (low, high, float_zero) = (terms.to_float(floor), terms.to_float(ceiling), terms.float(0.0));
            let (at_least_low, at_most_low) = (
                terms.float_compare(low, Op::FloatAtMost, quotient),
                terms.float_compare(quotient, Op::FloatAtMost, low),
            );
            let is_zero = terms.float_compare(quotient, Op::FloatEqual, float_zero);
            let rules = [
                (vec![defined], vec![at_least_low, terms.float_compare(quotient, Op::FloatAtMost, high)]),
                (vec![defined, is_small, terms.is(product, 0)], vec![at_most_low]),
                (vec![defined, modest[0], modest[1]], vec![terms.is_finite(quotient), terms.equal(is_zero, a_zero)]),
            ];
            terms.rules(&rules)
        })
    }

    pub(super) fn mixed_sign(&mut self, int: Term, x: Term) -> Term {
        self.opaque(MIXED_SIGN, FLOAT, &[int, x], |this, args, sign| {
            let (terms, int, x) = (&mut this.terms, args[0], args[1]);
            let (converted, zero, is_exact) = (terms.to_float(int), terms.float(0.0), terms.within(int, EXACT_INTS));
            let (nan, sign_nan) = (terms.is_nan(x), terms.is_nan(sign));
            let mut both = |op, a, b, c, d| (terms.float_compare(a, op, b), terms.float_compare(c, op, d));
            let below = both(Op::FloatLess, converted, x, sign, zero);
            let above = both(Op::FloatLess, x, converted, zero, sign);
            let equal = both(Op::FloatEqual, converted, x, sign, zero);
            let rules = [
                (vec![below.0], vec![below.1]),
                (vec![above.0], vec![above.1]),
                (vec![equal.0, is_exact], vec![equal.1]),
                (vec![], vec![terms.equal(nan, sign_nan)]),
            ];
            terms.rules(&rules)
        })
    }

    /// Against a finite constant, the comparison of an int with a float is one of ints.
    pub(super) fn float_compare(&mut self, left: Term, op: Op, right: Term) -> Term {
        let mixed = self
            .theory
            .get(&format!("{MIXED_SIGN} {:?}", [Sort::Int, Sort::Float]))
            .and_then(|function| self.terms.symbol_of(*function));
        for (sign, is_left) in [(left, true), (right, false)] {
            if mixed.is_some() && self.terms.symbol_of(sign) == mixed {
                let [int, x] = self.terms.children(sign).collect::<Vec<_>>()[..] else {
                    unreachable!("it has two arguments")
                };
                if self.terms.as_float(x).is_some_and(|known| known.abs() < EXACT_INTS.high as f64) {
                    let converted = self.terms.to_float(int);
                    return if is_left {
                        self.terms.float_compare(converted, op, x)
                    } else {
                        self.terms.float_compare(x, op, converted)
                    };
                }
            }
        }
        self.terms.float_compare(left, op, right)
    }

    pub(super) fn float_op(&mut self, op: FloatOp, a: Term, b: Term) -> Term {
        if let Some((a, b)) = self.terms.as_float(a).zip(self.terms.as_float(b)) {
            return self.terms.float(silu_interp::float_op(op, a, b));
        }
        let spelling = match op {
            FloatOp::Add => return self.terms.float_op(Op::FloatAdd, &[a, b]),
            FloatOp::Mul => return self.terms.float_op(Op::FloatMul, &[a, b]),
            FloatOp::Div => return self.terms.float_op(Op::FloatDiv, &[a, b]),
            FloatOp::Sub => {
                let negated = self.terms.float_op(Op::FloatNegate, &[b]);
                return self.terms.float_op(Op::FloatAdd, &[a, negated]);
            }
            FloatOp::FloorDiv => "({0} // {1})",
            FloatOp::Mod => "({0} % {1})",
            FloatOp::Pow => "pow({0}, {1})",
            FloatOp::Atan2 => "math.atan2({0}, {1})",
        };
        self.opaque(spelling, FLOAT, &[a, b], |this, args, result| {
            let (terms, a, b) = (&mut this.terms, args[0], args[1]);
            let (a_finite, b_finite, natural) =
                (terms.is_finite(a), terms.is_finite(b), terms.float_at_least(result, 0.0));
            let (a_natural, b_positive, b_negative) =
                (terms.float_at_least(a, 0.0), terms.float_at_least(b, 5e-324), terms.float_at_most(b, -5e-324));
            let (nan, two) = (terms.is_nan(result), terms.float(2.0));
            let rules = match op {
                FloatOp::Mod => vec![
                    (vec![a_finite, b_positive], vec![natural, terms.float_compare(result, Op::FloatAtMost, b)]),
                    (vec![a_finite, a_natural, b_positive], vec![terms.float_compare(result, Op::FloatLess, b)]),
                    (
                        vec![a_finite, b_negative],
                        vec![terms.float_at_most(result, 0.0), terms.float_compare(b, Op::FloatAtMost, result)],
                    ),
                ],
                FloatOp::Atan2 => vec![(
                    vec![a_finite, b_finite],
                    vec![terms.float_at_least(result, -3.2), terms.float_at_most(result, 3.2)],
                )],
                FloatOp::FloorDiv => vec![
                    (vec![a_finite, a_natural, b_positive], vec![natural]),
                    (vec![a_finite, b_negative], vec![terms.not(nan)]),
                ],
                _ => {
                    let a_nan = terms.is_nan(a);
                    vec![
                        (vec![a_natural, b_finite], vec![natural]),
                        (vec![terms.equal(b, two), terms.not(a_nan)], vec![natural]),
                        (vec![terms.equal(b, two), a_nan], vec![nan]),
                        (
                            vec![terms.float_at_least(a, 1.0), terms.float_at_most(b, 0.5)],
                            vec![terms.float_compare(result, Op::FloatAtMost, a)],
                        ),
                        (
                            vec![terms.float_at_least(a, 1.0), terms.float_at_least(b, 0.0)],
                            vec![terms.float_at_least(result, 1.0)],
                        ),
                    ]
                }
            };
            terms.rules(&rules)
        })
    }

    pub(super) fn math(&mut self, function: MathFunction, x: Term) -> Term {
        if let Some(known) = self.terms.as_float(x) {
            return self.terms.float(silu_interp::math_function(function, known));
        }
        const INFINITY: f64 = f64::INFINITY;
        // Each row gives an interval of arguments and one that holds their results, with room for libm's rounding.
        let table: &[[f64; 4]] = match function {
            MathFunction::Negate => return self.terms.float_op(Op::FloatNegate, &[x]),
            MathFunction::Abs => return self.terms.float_op(Op::FloatAbs, &[x]),
            MathFunction::Floor => return self.terms.float_op(Op::FloatFloor, &[x]),
            MathFunction::Sqrt => return self.terms.float_op(Op::FloatSqrt, &[x]),
            MathFunction::Sin | MathFunction::Cos => &[[f64::MIN, f64::MAX, -1.0, 1.0]],
            MathFunction::Tan => &[[f64::MIN, f64::MAX, f64::MIN, f64::MAX]],
            MathFunction::Asin => &[[-1.0, 1.0, -1.6, 1.6]],
            MathFunction::Acos => &[[-1.0, 1.0, 0.0, 3.2]],
            MathFunction::Atan => &[[-INFINITY, INFINITY, -1.6, 1.6]],
            MathFunction::Sinh => &[[-700.0, 700.0, -1e305, 1e305]],
            MathFunction::Cosh => &[[-INFINITY, INFINITY, 1.0, INFINITY], [-700.0, 700.0, 1.0, 1e305]],
            MathFunction::Tanh | MathFunction::Erf => &[[-INFINITY, INFINITY, -1.0, 1.0]],
            MathFunction::Erfc => &[[-INFINITY, INFINITY, 0.0, 2.0]],
            MathFunction::Asinh => &[[f64::MIN, 0.0, -720.0, 0.0], [0.0, f64::MAX, 0.0, 720.0]],
            MathFunction::Acosh => &[[1.0, f64::MAX, 0.0, 720.0]],
            MathFunction::Atanh => &[[(-1f64).next_up(), 1f64.next_down(), -20.0, 20.0]],
            MathFunction::Log1p => &[[(-1f64).next_up(), 0.0, -40.0, 0.0], [0.0, f64::MAX, 0.0, 720.0]],
            MathFunction::Expm1 => &[[-INFINITY, INFINITY, -1.0, INFINITY], [-INFINITY, 700.0, -1.0, 1e305]],
            MathFunction::Exp | MathFunction::Exp2 => {
                &[[-INFINITY, 0.0, 0.0, 1.0], [0.0, INFINITY, 1.0, INFINITY], [-700.0, 700.0, 1e-305, 1e305]]
            }
            MathFunction::Log | MathFunction::Log2 | MathFunction::Log10 => &[
                [5e-324, 1f64.next_down(), -1100.0, -1e-17],
                [1.0, 1.0, 0.0, 0.0],
                [1f64.next_up(), f64::MAX, 1e-17, 1100.0],
                [1.0, 1e19, 0.0, 64.0],
                [INFINITY, INFINITY, INFINITY, INFINITY],
            ],
        };
        self.opaque(&format!("math.{function:?}({{0}})").to_lowercase(), FLOAT, &[x], |this, args, result| {
            let terms = &mut this.terms;
            let mut between = |x, low, high| vec![terms.float_at_least(x, low), terms.float_at_most(x, high)];
            let rules: Vec<_> =
                table.iter().map(|row| (between(args[0], row[0], row[1]), between(result, row[2], row[3]))).collect();
            terms.rules(&rules)
        })
    }

    pub(super) fn round(&mut self, rounding: Rounding, x: Term) -> Term {
        if let Some(known) = self.terms.as_float(x).and_then(|known| silu_interp::round(rounding, known)) {
            return self.terms.int(known);
        }
        let floor_and_ceiling = |terms: &mut silu_smt::Terms, x: Term| {
            let negated = terms.float_op(Op::FloatNegate, &[x]);
            let below = terms.floor_to_int(negated);
            (terms.floor_to_int(x), terms.negate(below))
        };
        let spelling = match rounding {
            Rounding::Down => return self.terms.floor_to_int(x),
            Rounding::Up => "math.ceil({0})",
            Rounding::TowardZero => "int({0})",
            Rounding::NearestEven => "round({0})",
        };
        self.opaque(spelling, INT, &[x], |this, args, result| {
            let terms = &mut this.terms;
            let ((floor, ceiling), is_natural) =
                (floor_and_ceiling(terms, args[0]), terms.float_at_least(args[0], 0.0));
            let (low, high) = match rounding {
                Rounding::NearestEven => (floor, ceiling),
                Rounding::Up => (ceiling, ceiling),
                _ => (terms.ite(is_natural, floor, ceiling), terms.ite(is_natural, floor, ceiling)),
            };
            let gap = terms.sub(ceiling, floor);
            let facts =
                [terms.at_most(low, result), terms.at_most(result, high), terms.within(gap, Interval::new(0, 1))];
            let is_finite = terms.is_finite(args[0]);
            terms.rule(&[is_finite], &facts)
        })
    }
}
