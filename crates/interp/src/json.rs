//! `json.loads`, for the texts on which CPython surely agrees with the standard.

use serde_json::Value as Json;

use crate::table::{Table, TableKind};
use crate::value::Value;

/// In a longer text, the two parsers could meet their limits on depth and digits.
const MAX_LENGTH: usize = 120;

/// Nothing where CPython's answer is not known.
fn parsed(text: &[char]) -> Option<serde_json::Result<Json>> {
    let has_exponent = text.windows(2).any(|pair| pair[0].is_ascii_digit() && matches!(pair[1], 'e' | 'E'));
    let whole = String::from_iter(text);
    // CPython also takes `NaN`, `Infinity`, lone surrogates, and exponents of any size.
    let is_standard = !has_exponent && !["NaN", "Infinity", "\\u"].iter().any(|word| whole.contains(word));
    (is_standard && text.len() <= MAX_LENGTH).then(|| serde_json::from_str(&whole))
}

pub fn is_valid(text: &[char]) -> Option<bool> {
    parsed(text).map(|result| result.is_ok())
}

pub fn load(text: &[char]) -> Option<Value> {
    value_of(parsed(text)?.ok()?)
}

fn value_of(json: Json) -> Option<Value> {
    Some(match json {
        Json::Null => Value::None,
        Json::Bool(flag) => Value::Bool(flag),
        Json::Number(number) if let Some(int) = number.as_i64() => Value::Int(int),
        // Only these few are sure to be floats for CPython too, and to be rounded alike.
        Json::Number(number) => Value::Float(number.as_f64().filter(|it| it.abs() < 1e6 && it.fract().abs() == 0.5)?),
        Json::String(text) => Value::text(&text),
        Json::Array(items) => Value::list(items.into_iter().map(value_of).collect::<Option<_>>()?),
        // The order of the keys is lost.
        Json::Object(entries) if entries.len() > 1 => return None,
        Json::Object(entries) => {
            let mut table = Table::new(TableKind::Dict);
            for (key, value) in entries {
                table.put(Value::text(&key), value_of(value)?);
            }
            Value::table(table)
        }
    })
}
