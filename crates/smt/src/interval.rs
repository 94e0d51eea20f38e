//! Bounds on an integer term that hold whatever its symbols are.

use num_bigint::{BigInt, Sign};

/// Inclusive. The extremes of `i128` stand for no bound, and arithmetic rounds outward to them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub low: i128,
    pub high: i128,
}

/// Bounds beyond this are dropped, so that products of bounds saturate instead of wrapping.
const LARGEST: i128 = 1 << 126;

impl Interval {
    pub const ALL: Interval = Interval { low: i128::MIN, high: i128::MAX };
    pub const NATURAL: Interval = Interval { low: 0, high: i128::MAX };

    pub fn new(low: i128, high: i128) -> Self {
        let low = if low < -LARGEST { i128::MIN } else { low.min(LARGEST) };
        Self { low, high: if high > LARGEST { i128::MAX } else { high.max(-LARGEST) } }
    }

    pub fn of(value: &BigInt) -> Self {
        let value = i128::try_from(value).unwrap_or(if value.sign() == Sign::Minus { i128::MIN } else { i128::MAX });
        Self::new(value, value)
    }

    pub fn lower(self) -> Option<i128> {
        (self.low != i128::MIN).then_some(self.low)
    }

    pub fn upper(self) -> Option<i128> {
        (self.high != i128::MAX).then_some(self.high)
    }

    pub fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn meet(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    pub fn plus(self, other: Self) -> Self {
        let low = self.lower().zip(other.lower()).map_or(i128::MIN, |(a, b)| a.saturating_add(b));
        Self::new(low, self.upper().zip(other.upper()).map_or(i128::MAX, |(a, b)| a.saturating_add(b)))
    }

    pub fn times(self, other: Self) -> Self {
        let corners =
            [self.low, self.high].into_iter().flat_map(|a| [other.low, other.high].map(|b| a.saturating_mul(b)));
        let (low, high) =
            corners.fold((i128::MAX, i128::MIN), |(low, high), corner| (low.min(corner), high.max(corner)));
        Self::new(low, high)
    }

    /// Of the floored quotient, wherever the divisor is not zero.
    pub fn floor_div(self, divisor: Self) -> Self {
        if divisor.low > 0 && divisor.low == divisor.high {
            let low = self.lower().map_or(i128::MIN, |low| low.div_euclid(divisor.low));
            return Self::new(low, self.upper().map_or(i128::MAX, |high| high.div_euclid(divisor.low)));
        }
        let toward_zero = self.hull(Self::new(0, 0));
        if divisor.low >= 0 { toward_zero } else { toward_zero.hull(toward_zero.times(Self::new(-1, -1))) }
    }

    /// Of the remainder that has the sign of this divisor.
    pub fn remainders(self) -> Self {
        Self::new(self.low.saturating_add(1).min(0), self.high.saturating_sub(1).max(0))
    }

    /// Whether every value is at most `bound`, or none is.
    pub fn at_most(self, bound: &BigInt) -> Option<bool> {
        let bound = Self::of(bound);
        if self.upper().is_some_and(|high| high <= bound.low) {
            Some(true)
        } else {
            self.lower().is_some_and(|low| low > bound.high).then_some(false)
        }
    }
}
