//! What `int(text)` and `float(text)` accept.

use num_bigint::BigInt;
use silu_ir::MAX_INT_DIGITS;
use silu_ir::unicode::{CharClass, decimal_value};

/// A base of 0 means that the text's prefix chooses it.
pub fn parse_int(text: &[char], base: u32) -> Option<BigInt> {
    let text = normalized(text)?;
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(&text);
    let prefixed = [("0x", 16), ("0o", 8), ("0b", 2)].into_iter().filter(|prefix| base == 0 || base == prefix.1);
    let (digits, radix) = match prefixed
        .into_iter()
        .find_map(|(prefix, radix)| Some((unsigned.strip_prefix(prefix)?, radix)))
    {
        Some((rest, radix)) => (rest.strip_prefix('_').unwrap_or(rest), radix),
        None if base == 0 && unsigned.starts_with('0') && unsigned.contains(|c| c != '0' && c != '_') => return None,
        None => (unsigned, if base == 0 { 10 } else { base }),
    };
    let digits = without_underscores(digits, radix)?;
    if !digits.chars().all(|c| c.is_digit(radix)) || (digits.len() > MAX_INT_DIGITS && !radix.is_power_of_two()) {
        return None;
    }
    BigInt::parse_bytes(digits.as_bytes(), radix).map(|value| if text.starts_with('-') { -value } else { value })
}

pub fn parse_float(text: &[char]) -> Option<f64> {
    without_underscores(&normalized(text)?, 10)?.parse().ok()
}

/// Lower-case ASCII with no space around it. Digits and spaces of any script count.
fn normalized(text: &[char]) -> Option<String> {
    let ascii = text.iter().map(|&c| match c {
        _ if c.is_ascii() => Some(c.to_ascii_lowercase()),
        _ if CharClass::Space.contains(c as u32) => Some(' '),
        _ => char::from_digit(decimal_value(c)?, 10),
    });
    Some(ascii.collect::<Option<String>>()?.trim_matches([' ', '\t', '\n', '\r', '\x0B', '\x0C']).into())
}

/// An underscore may only stand between two digits.
fn without_underscores(text: &str, radix: u32) -> Option<String> {
    let is_digit = |c: char| c.is_digit(radix);
    let well_placed =
        text.match_indices('_').all(|(at, _)| text[..at].ends_with(is_digit) && text[at + 1..].starts_with(is_digit));
    well_placed.then(|| text.replace('_', ""))
}
