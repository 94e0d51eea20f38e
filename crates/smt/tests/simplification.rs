//! Terms simplify as they are built. Whatever they become must have the value of what was asked for.

use num_integer::Integer;
use silu_smt::{Interval, Sort, Substitution, Term, Terms};

const RANGES: [Interval; 3] = [Interval::ALL, Interval::NATURAL, Interval { low: -3, high: 4 }];

/// Builds random terms, and alongside each its value for one choice of the variables.
struct Builder {
    terms: Terms,
    rng: fastrand::Rng,
    variables: Vec<(Term, i128)>,
}

impl Builder {
    fn int(&mut self, depth: usize) -> (Term, i128) {
        if depth == 0 {
            let (constant, variable) = (self.rng.i128(-4..=4), self.variables[self.rng.usize(..RANGES.len())]);
            return if self.rng.bool() { (self.terms.int(constant), constant) } else { variable };
        }
        let ((a, x), (b, y)) = (self.shallower_int(depth), self.shallower_int(depth));
        match self.rng.u8(..7) {
            0 => (self.terms.mul(a, b), x * y),
            1 if y != 0 => (self.terms.floor_div(a, b), Integer::div_floor(&x, &y)),
            2 if y != 0 => (self.terms.floor_mod(a, b), x.mod_floor(&y)),
            3 | 4 => {
                let (condition, holds) = self.formula(depth - 1);
                (self.terms.ite(condition, a, b), if holds { x } else { y })
            }
            5 => (self.terms.sub(a, b), x - y),
            _ => (self.terms.add(a, b), x + y),
        }
    }

    fn shallower_int(&mut self, depth: usize) -> (Term, i128) {
        let depth = self.rng.usize(..depth.max(1));
        self.int(depth)
    }

    fn formula(&mut self, depth: usize) -> (Term, bool) {
        if depth == 0 || self.rng.bool() {
            let ((a, x), (b, y)) = (self.shallower_int(depth + 1), self.shallower_int(depth));
            return match self.rng.u8(..3) {
                0 => (self.terms.at_most(a, b), x <= y),
                1 => (self.terms.less(a, b), x < y),
                _ => (self.terms.equal(a, b), x == y),
            };
        }
        let [(a, p), (b, q), (c, r)] = [(); 3].map(|()| self.formula(depth - 1));
        match self.rng.u8(..4) {
            0 => (self.terms.and(&[a, b]), p && q),
            1 => (self.terms.or(&[a, b]), p || q),
            2 => (self.terms.implies(a, b), !p || q),
            _ => (self.terms.ite(a, b, c), if p { q } else { r }),
        }
    }
}

#[test]
fn simplified_terms_keep_their_values_and_stay_in_their_ranges() {
    for seed in 0..20_000 {
        let (mut terms, mut rng) = (Terms::default(), fastrand::Rng::with_seed(seed));
        let variables =
            RANGES.map(|range| (terms.fresh(Sort::Int, range), rng.i128(range.low.max(-6)..=range.high.min(6))));
        let values = variables.map(|(variable, value)| (variable, terms.int(value)));
        let mut builder = Builder { terms, rng, variables: variables.into() };
        let ((int, value), (formula, holds)) = (builder.int(3), builder.formula(3));

        let mut terms = builder.terms;
        let mut assignment = Substitution::of(&terms, values);
        let range = terms.range(int);
        assert!((range.low..=range.high).contains(&value), "seed {seed}: {value} is outside {range:?}");
        assert_eq!(assignment.apply(&mut terms, int), terms.int(value), "seed {seed}");
        assert_eq!(assignment.apply(&mut terms, formula), Term::from(holds), "seed {seed}");
    }
}
