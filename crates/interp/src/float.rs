//! Float arithmetic and formatting, as CPython does them.

use num_bigint::BigInt;
use num_traits::FromPrimitive;
use silu_ir::text::{float_repr, split_exponent};
use silu_ir::{FloatOp, FloatStyle, MathFunction, Rounding};

/// No float has a nonzero digit further out than this, and Rust refuses to format very far.
const EXACT_DIGITS: usize = 1100;

pub fn float_op(op: FloatOp, a: f64, b: f64) -> f64 {
    match op {
        FloatOp::Add => a + b,
        FloatOp::Sub => a - b,
        FloatOp::Mul => a * b,
        FloatOp::Div => a / b,
        FloatOp::FloorDiv => floor_divide(a, b).0,
        FloatOp::Mod => floor_divide(a, b).1,
        FloatOp::Pow => a.powf(b),
        FloatOp::Atan2 => a.atan2(b),
    }
}

/// The remainder takes the divisor's sign, and the quotient is the whole number that goes with it.
fn floor_divide(a: f64, b: f64) -> (f64, f64) {
    let truncated = a % b;
    let mut quotient = (a - truncated) / b;
    let mut remainder = truncated;
    if truncated == 0.0 {
        remainder = 0f64.copysign(b);
    } else if (b < 0.0) != (truncated < 0.0) {
        remainder += b;
        quotient -= 1.0;
    }
    let whole = quotient.floor();
    let whole = if quotient - whole > 0.5 { whole + 1.0 } else { whole };
    (if quotient == 0.0 { 0f64.copysign(a / b) } else { whole }, remainder)
}

// Rust lacks these, or has formulas of its own that round differently from the C library that CPython calls.
unsafe extern "C" {
    safe fn asinh(x: f64) -> f64;
    safe fn acosh(x: f64) -> f64;
    safe fn atanh(x: f64) -> f64;
    safe fn erf(x: f64) -> f64;
    safe fn erfc(x: f64) -> f64;
}

pub fn math_function(function: MathFunction, x: f64) -> f64 {
    match function {
        MathFunction::Negate => -x,
        MathFunction::Abs => x.abs(),
        MathFunction::Floor => x.floor(),
        MathFunction::Sqrt => x.sqrt(),
        MathFunction::Exp => x.exp(),
        MathFunction::Log => x.ln(),
        MathFunction::Log2 => x.log2(),
        MathFunction::Log10 => x.log10(),
        MathFunction::Sin => x.sin(),
        MathFunction::Cos => x.cos(),
        MathFunction::Tan => x.tan(),
        MathFunction::Asin => x.asin(),
        MathFunction::Acos => x.acos(),
        MathFunction::Atan => x.atan(),
        MathFunction::Sinh => x.sinh(),
        MathFunction::Cosh => x.cosh(),
        MathFunction::Tanh => x.tanh(),
        MathFunction::Asinh => asinh(x),
        MathFunction::Acosh => acosh(x),
        MathFunction::Atanh => atanh(x),
        MathFunction::Log1p => x.ln_1p(),
        MathFunction::Expm1 => x.exp_m1(),
        MathFunction::Exp2 => x.exp2(),
        MathFunction::Erf => erf(x),
        MathFunction::Erfc => erfc(x),
    }
}

/// Nothing for NaN and the infinities.
pub fn round(rounding: Rounding, x: f64) -> Option<BigInt> {
    BigInt::from_f64(match rounding {
        Rounding::TowardZero => x.trunc(),
        Rounding::Down => x.floor(),
        Rounding::Up => x.ceil(),
        Rounding::NearestEven => x.round_ties_even(),
    })
}

pub fn mixed_sign(int: &BigInt, x: f64) -> f64 {
    match round(Rounding::Down, x) {
        Some(floor) if *int == floor => x.floor() - x,
        Some(floor) => f64::from(int.cmp(&floor) as i8),
        None => -x,
    }
}

pub fn format(style: FloatStyle, x: f64, precision: usize) -> String {
    let digits = precision.min(EXACT_DIGITS);
    let zeros = "0".repeat(precision - digits);
    match style {
        FloatStyle::Fixed if x.is_finite() => format!("{x:.digits$}{zeros}"),
        FloatStyle::Exponent if x.is_finite() => {
            let scientific = format!("{x:.digits$e}");
            let (mantissa, exponent) = split_exponent(&scientific);
            format!("{mantissa}{zeros}e{exponent:+03}")
        }
        _ => float_repr(x),
    }
}

/// A NaN that stands for one object, which its payload names. The name is not 0.
pub fn named_nan(name: u32) -> f64 {
    f64::from_bits(f64::NAN.to_bits() | u64::from(name))
}

/// Arithmetic passes a payload on, but makes a new object.
pub fn unnamed(x: f64) -> f64 {
    if x.is_nan() { f64::NAN } else { x }
}

/// Nothing for two NaNs that have no name.
pub fn is_same_nan(a: f64, b: f64) -> Option<bool> {
    match [a, b].map(|x| x.is_nan().then_some(x.to_bits() as u32)) {
        [Some(0), Some(0)] => None,
        [Some(first), Some(second)] => Some(first == second),
        _ => Some(false),
    }
}
