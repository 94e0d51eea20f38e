//! The functions that sorting needs of a key: `order(a, b)`, which is negative, zero or positive; `rank(a)`, a word that
//! never contradicts that order; `tiebreak(a)`, which does the same among keys of one rank; and `is_number(a)`, which is
//! false where a NaN leaves the keys without an order.

use silu_ir::Type;

use super::Emitter;

/// Whether comparing two such values runs no code and cannot fail.
pub fn is_ordered(ty: &Type) -> bool {
    match ty {
        Type::Bool | Type::Int | Type::Float | Type::Str | Type::Bytes => true,
        Type::Tuple(parts) => !parts.is_empty() && parts.iter().all(is_ordered),
        _ => false,
    }
}

pub fn holds_floats(ty: &Type) -> bool {
    if let Type::Tuple(parts) = ty { parts.iter().any(holds_floats) } else { *ty == Type::Float }
}

impl Emitter<'_> {
    /// The body of one of those.
    pub(super) fn ordering(&mut self, ty: &Type, function: &str) -> Vec<String> {
        let Type::Tuple(parts) = ty else {
            let value = match (function, ty) {
                ("order", _) => "a < b ? -1 : a > b",
                ("is_number", _) => "a == a",
                ("tiebreak", _) => "0",
                (_, Type::Float) => "float_rank(a)",
                _ => "(uint64_t)a ^ 1ull << 63",
            };
            return vec![format!("return {value};")];
        };
        if let ("tiebreak", [Type::Bool | Type::Int | Type::Float, second, ..]) = (function, &parts[..]) {
            return vec![format!("return {}(a.m1);", self.support(second, "rank"))];
        }
        let each = parts.iter().enumerate().map(|(at, part)| match (function, self.support(part, function)) {
            ("order", order) => format!("{{ int order = {order}(a.m{at}, b.m{at}); if (order) return order; }}"),
            ("is_number", is_number) => format!("if (!{is_number}(a.m{at})) return false;"),
            (_, word) => format!("return {word}(a.m{at});"),
        });
        match function {
            "rank" | "tiebreak" => each.take(1).collect(),
            _ => each.chain([if function == "order" { "return 0;" } else { "return true;" }.into()]).collect(),
        }
    }
}
