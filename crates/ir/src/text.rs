//! Values as Python source spells them.

use std::fmt::Write;

use crate::unicode::CharClass;

/// As `repr` writes it.
pub fn float_repr(value: f64) -> String {
    if !value.is_finite() {
        return value.to_string().to_lowercase();
    }
    // Of two equally near shortest forms, Rust writes the larger and CPython the even one, as exact rounding does.
    let shortest = format!("{value:e}");
    let count = split_exponent(&shortest).0.bytes().filter(u8::is_ascii_digit).count();
    let scientific =
        Some(format!("{value:.*e}", count - 1)).filter(|even| even.parse() == Ok(value)).unwrap_or(shortest);
    let (mantissa, exponent) = split_exponent(&scientific);
    if !(-4..16).contains(&exponent) {
        return format!("{mantissa}e{exponent:+03}");
    }
    let (sign, digits) = (if value.is_sign_negative() { "-" } else { "" }, mantissa.replace(['-', '.'], ""));
    let whole_digits = exponent.max(0) as usize + 1;
    let padded = format!("{}{digits}", "0".repeat((-exponent).max(0) as usize));
    let padded = format!("{padded:0<0$}", whole_digits + 1);
    format!("{sign}{}.{}", &padded[..whole_digits], &padded[whole_digits..])
}

/// Splits Rust's `1.5e-7` into `1.5` and -7.
pub fn split_exponent(scientific: &str) -> (&str, i32) {
    let (mantissa, exponent) = scientific.split_once('e').expect("a finite float in `e` form has an exponent");
    (mantissa, exponent.parse().expect("an exponent is a small integer"))
}

/// An expression with this value, which `repr` is not for NaN and the infinities.
pub fn float_literal(value: f64) -> String {
    if value.is_finite() { float_repr(value) } else { format!("float(\"{}\")", float_repr(value)) }
}

pub fn str_literal(text: impl IntoIterator<Item = char>) -> String {
    quote(text, '"', |c| CharClass::Printable.contains(c as u32))
}

pub fn bytes_literal(bytes: &[u8]) -> String {
    format!("b{}", quote(bytes.iter().map(|&byte| char::from(byte)), '"', |c| matches!(c, ' '..='~')))
}

/// Wraps text in `mark`, escaping that mark, backslashes and whatever is not `printable`.
pub fn quote(text: impl IntoIterator<Item = char>, mark: char, printable: impl Fn(char) -> bool) -> String {
    let mut out = String::from(mark);
    for c in text {
        if c == mark || c == '\\' {
            out.push('\\');
        }
        if printable(c) { out.push(c) } else { escape(c, &mut out) }
    }
    out.push(mark);
    out
}

/// Makes text safe for a terminal: control and direction-changing characters become escapes.
pub fn visible(text: &str) -> String {
    let mut out = String::new();
    for c in text.chars() {
        if matches!(c, ' '..='~') || CharClass::Printable.contains(c as u32) {
            out.push(c)
        } else {
            escape(c, &mut out)
        }
    }
    out
}

fn escape(c: char, out: &mut String) {
    let _ = match c as u32 {
        0x09 => write!(out, "\\t"),
        0x0A => write!(out, "\\n"),
        0x0D => write!(out, "\\r"),
        code @ ..0x100 => write!(out, "\\x{code:02x}"),
        code @ ..0x10000 => write!(out, "\\u{code:04x}"),
        code => write!(out, "\\U{code:08x}"),
    };
}
