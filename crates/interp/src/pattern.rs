//! The searches of `re`.

use std::sync::Arc;

use silu_ir::{Pure, Search};

use crate::value::Value;

/// Nothing where CPython's answer is not known.
pub fn search(function: &Pure, args: &[Value]) -> Option<Value> {
    let (Pure::Pattern(pattern, search), [Value::Str(text), rest @ ..]) = (function, args) else { return None };
    let spans = match (search, rest) {
        (Search::First(anchor), [Value::Int(from)]) => pattern.find(*anchor, text, usize::try_from(*from).ok()?)?,
        (Search::Count, []) => return Some(Value::Int(pattern.find_all(text)?.len() as i64)),
        (Search::Nth, [Value::Int(ordinal)]) => pattern.find_all(text)?.into_iter().nth(*ordinal as usize),
        _ => return None,
    };
    let groups = spans.unwrap_or_else(|| vec![None; pattern.groups().len()]).into_iter().flat_map(|span| match span {
        Some((start, end)) => {
            [Value::Int(start as i64), Value::Int(end as i64), Value::Str(Arc::new(text[start..end].into()))]
        }
        None => [Value::Int(-1), Value::Int(-1), Value::text("")],
    });
    Some(Value::Tuple(groups.collect()))
}
