//! Python's spelling of values, and a result as its `repr`.

use num_bigint::BigInt;
use num_traits::Signed;
use silu_interp::{Datum, Object, Objects, TableKind};
use silu_ir::text::{float_repr, quote};
use silu_ir::unicode::CharClass;
use silu_ir::{Constant, Construction, Program};

/// Nothing where CPython's text would hold an address, would not end, or is not known.
pub fn repr(program: &Program, objects: &Objects, datum: &Datum, depth: usize) -> Option<String> {
    let inner = |datum: &Datum| repr(program, objects, datum, depth.checked_sub(1)?);
    let mark = |has: &dyn Fn(char) -> bool| if has('\'') && !has('"') { '"' } else { '\'' };
    Some(match datum {
        Datum::Scalar(Constant::Float(value)) => float_repr(*value),
        Datum::Scalar(Constant::Str(text)) => {
            quote(text.iter().copied(), mark(&|c| text.contains(&c)), |c| CharClass::Printable.contains(c as u32))
        }
        Datum::Scalar(Constant::Bytes(bytes)) => {
            let (text, mark) = (bytes.iter().map(|byte| char::from(*byte)), mark(&|c| bytes.contains(&(c as u8))));
            format!("b{}", quote(text, mark, |c| matches!(c, ' '..='~')))
        }
        Datum::Scalar(Constant::BigInt(value)) if value.bits() > 14_000 => return None,
        Datum::Scalar(Constant::Class(_) | Constant::Member(..)) | Datum::Absent => return None,
        Datum::Scalar(constant) => constant.to_string(),
        Datum::Tuple(items) => tuple(items.iter().map(inner).collect::<Option<_>>()?),
        Datum::Object(index) => match &objects.0[*index] {
            Object::List(items) => format!("[{}]", items.iter().map(inner).collect::<Option<Vec<_>>>()?.join(", ")),
            Object::Table(TableKind::Set, entries) => {
                set(entries.iter().map(|entry| inner(&entry.0)).collect::<Option<_>>()?)
            }
            Object::Table(TableKind::Dict, entries) => {
                let entries = entries.iter().map(|entry| Some(format!("{}: {}", inner(&entry.0)?, inner(&entry.1)?)));
                format!("{{{}}}", entries.collect::<Option<Vec<_>>>()?.join(", "))
            }
            Object::Record(class, fields) if program[*class].construction == Construction::Dataclass => {
                let record = &program[*class];
                let shown =
                    (0..fields.len()).filter(|index| fields[*index] != Datum::Absent && !record.is_flag(*index));
                let shown =
                    shown.map(|index| Some(format!("{}={}", record.fields[index].name, inner(&fields[index])?)));
                format!("{}({})", record.name, shown.collect::<Option<Vec<_>>>()?.join(", "))
            }
            Object::Record(..) | Object::Outside(_) | Object::Recipe(..) => return None,
        },
    })
}

pub fn tuple(items: Vec<String>) -> String {
    format!("({}{})", items.join(", "), if items.len() == 1 { "," } else { "" })
}

pub fn set(keys: Vec<String>) -> String {
    if keys.is_empty() { "set()".into() } else { format!("{{{}}}", keys.join(", ")) }
}

/// Large numbers at or next to a round one are written as such. CPython refuses very long decimal literals.
pub fn int_literal(value: &BigInt) -> String {
    let (sign, magnitude) = (if value.is_negative() { "-" } else { "" }, value.abs());
    let digits = magnitude.to_string();
    match magnitude.trailing_zeros() {
        _ if value.bits() <= 40 => value.to_string(),
        Some(zeros) if zeros + 1 == value.bits() => format!("{sign}2**{zeros}"),
        _ if digits.trim_end_matches('0') == "1" => format!("{sign}10**{}", digits.len() - 1),
        _ if digits.len() > 1000 => format!("{sign}{magnitude:#x}"),
        _ => value.to_string(),
    }
}

/// The dict that holds a global, as source, and its key there.
pub fn namespace_of(global: &str) -> (String, &str) {
    global.rsplit_once('.').map_or(("globals()".into(), global), |(module, name)| (format!("vars({module})"), name))
}
