//! Integer arithmetic, with Python's rounding and no limit on size.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive, Zero};
use silu_ir::IntOp;

/// The result, unless it leaves the 64-bit range.
pub fn small_op(op: IntOp, a: i64, b: i64) -> Option<i64> {
    match op {
        IntOp::Add => a.checked_add(b),
        IntOp::Sub => a.checked_sub(b),
        IntOp::Mul => a.checked_mul(b),
        IntOp::FloorDiv => a.checked_div(b).map(|_| Integer::div_floor(&a, &b)),
        IntOp::Mod => Some(if b == -1 { 0 } else { a.mod_floor(&b) }),
        IntOp::Pow if (-1..=1).contains(&a) => Some(a.pow(if b == 0 { 0 } else { 2 - (b % 2) as u32 })),
        IntOp::Pow => a.checked_pow(u32::try_from(b).ok()?),
        IntOp::ShiftLeft if a == 0 => Some(0),
        IntOp::ShiftLeft => a.checked_shl(u32::try_from(b).ok()?).filter(|shifted| shifted >> b == a),
        IntOp::ShiftRight => Some(a >> b.min(63)),
        IntOp::And => Some(a & b),
        IntOp::Or => Some(a | b),
        IntOp::Xor => Some(a ^ b),
    }
}

/// An upper bound on the bits of the result.
pub fn result_bits(op: IntOp, a: &BigInt, b: &BigInt) -> u64 {
    let count = b.to_u64().unwrap_or(u64::MAX);
    match op {
        IntOp::Pow if a.bits() > 1 => a.bits().saturating_mul(count),
        IntOp::ShiftLeft if !a.is_zero() => a.bits().saturating_add(count),
        _ => a.bits() + b.bits() + 1,
    }
}

/// The result, unless the operation is undefined or the result may need more than `max_bits`.
pub fn int_op(op: IntOp, a: &BigInt, b: &BigInt, max_bits: u64) -> Option<BigInt> {
    let undefined = match op {
        IntOp::FloorDiv | IntOp::Mod => b.is_zero(),
        IntOp::Pow | IntOp::ShiftLeft | IntOp::ShiftRight => b.is_negative(),
        _ => false,
    };
    if undefined || result_bits(op, a, b) > max_bits {
        return None;
    }
    Some(match op {
        IntOp::Add => a + b,
        IntOp::Sub => a - b,
        IntOp::Mul => a * b,
        IntOp::FloorDiv => a.div_floor(b),
        IntOp::Mod => a.mod_floor(b),
        IntOp::Pow if a.bits() <= 1 => a.pow(if b.is_zero() { 0 } else { 2 - u32::from(b.is_odd()) }),
        IntOp::Pow => a.pow(b.to_u32()?),
        IntOp::ShiftLeft if a.is_zero() => BigInt::ZERO,
        IntOp::ShiftLeft => a << b.to_u64()?,
        IntOp::ShiftRight => a >> b.to_u64().unwrap_or(u64::MAX).min(a.bits() + 1),
        IntOp::And => a & b,
        IntOp::Or => a | b,
        IntOp::Xor => a ^ b,
    })
}

/// `a / b`, rounded once. Converting each to a float first would round three times.
pub fn divide(a: &BigInt, b: &BigInt) -> f64 {
    const LEAST_EXPONENT: i64 = -1074;
    let (dividend, divisor) = (a.abs(), b.abs());
    let scaled = |exponent: i64| match exponent {
        0.. => (dividend.clone(), &divisor << exponent),
        _ => (&dividend << -exponent, divisor.clone()),
    };
    // Choose the exponent that leaves a quotient of 53 bits, or fewer below the normal range.
    let mut exponent = a.bits() as i64 - b.bits() as i64 - 53;
    let (top, bottom) = scaled(exponent);
    exponent = (exponent + i64::from((top / bottom).bits() > 53)).max(LEAST_EXPONENT);
    let (top, bottom) = scaled(exponent);
    let (quotient, remainder) = top.div_rem(&bottom);
    let twice: BigInt = remainder << 1;
    let rounds_up = twice > bottom || (twice == bottom && quotient.is_odd());
    let mantissa = (quotient + u8::from(rounds_up)).to_f64().expect("every int converts to a float");
    let half = (exponent / 2).min(1023) as i32;
    let magnitude = mantissa * 2f64.powi(half) * 2f64.powi((exponent - i64::from(half)).min(1023) as i32);
    if a.is_negative() == b.is_negative() { magnitude } else { -magnitude }
}
