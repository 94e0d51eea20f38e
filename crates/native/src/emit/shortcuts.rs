//! The library's functions that compiled code takes from the runtime or the glue instead: there they are proved, work on
//! bytes, or know how a container is laid out. Each must give what the library's own code gives.

use silu_ir::unicode::CharClass;

use self::Applies::{AlsoOnRings, Always, If, OnOrderedItems};
use super::Emitter;
use super::function::Writer;
use super::ordering::{holds_floats, is_ordered};
use crate::own::Arg;

#[derive(Clone, Copy)]
enum Applies {
    Always,
    /// A deque's list need not be straightened first.
    AlsoOnRings,
    /// Where this test of the same arguments holds.
    If(&'static str),
    /// To a list of plain keys, none of them NaN.
    OnOrderedItems,
}

/// The function, and what replaces it.
const REPLACEMENTS: [(&str, &str, Applies); 24] = [
    ("clamp_bound", "rawstr_clamp", Always),
    ("backward_bound", "rawstr_clamp_backward", Always),
    ("str_contains", "text_contains", Always),
    ("bytes_includes", "text_contains", Always),
    ("first_occurrence", "text_first_occurrence", Always),
    ("last_occurrence", "text_last_occurrence", Always),
    ("occurs_at", "text_occurs_at", Always),
    ("occurrences", "text_occurrences", Always),
    ("with_replacements", "text_replaced", If("text_can_replace")),
    ("str__isascii", "text_is_ascii", Always),
    ("uppered", "text_uppered", Always),
    ("lowered", "text_lowered", If("text_can_lower")),
    ("next_line", "text_next_line", If("text_is_ascii_from")),
    ("next_word", "text_next_word", If("text_is_ascii_from")),
    ("has_byte", "text_has_byte", Always),
    ("repr__str", "text_quoted", If("text_needs_no_escape")),
    ("add_keys", "self_become", If("self_can_become")),
    ("add_entries", "self_become", If("self_can_become")),
    ("deque_rotate", "self_rotate", AlsoOnRings),
    ("key_before", "self_key_before", Always),
    ("list__reverse", "self_reverse", Always),
    ("last_key", "self_last_key", Always),
    ("sorted_items", "self_sorted", OnOrderedItems),
    ("sorted_order", "self_sorted_order", OnOrderedItems),
];

/// These loop over a text, which is mostly one character.
const CLASS_TESTS: [(&str, CharClass); 7] = [
    ("str__isalpha", CharClass::Alpha),
    ("str__isalnum", CharClass::Alnum),
    ("str__isdigit", CharClass::Digit),
    ("str__isdecimal", CharClass::Decimal),
    ("str__isspace", CharClass::Space),
    ("str__islower", CharClass::Lower),
    ("str__isupper", CharClass::Upper),
];

pub struct Shortcut {
    pub value: String,
    /// Where this does not hold, the library's function is called after all.
    pub condition: Option<String>,
}

impl Writer<'_, '_> {
    pub(super) fn shortcut(&mut self, function: &str, args: &[Arg]) -> Option<Shortcut> {
        if let Some((_, class)) = CLASS_TESTS.iter().find(|it| it.0 == function) {
            let text = self.operand(&args[0].operand);
            return Some(self.emitter.class_shortcut(*class, &text));
        }
        let (_, replacement, scope) = *REPLACEMENTS.iter().find(|it| it.0 == function)?;
        let first = self.type_of(&args[0]);
        let test = match scope {
            Always | AlsoOnRings => None,
            If(test) => Some(test),
            OnOrderedItems => holds_floats(first.item().filter(|key| is_ordered(key))?).then_some("self_is_sortable"),
        };
        let all = if let AlsoOnRings = scope { self.operands(args) } else { self.straightened(args) }.join(", ");
        let mut call = |word| format!("{}({all})", self.emitter.placeholder(&first, word));
        Some(Shortcut { value: call(replacement), condition: test.map(call) })
    }
}

impl Emitter<'_> {
    fn class_shortcut(&mut self, class: CharClass, text: &str) -> Shortcut {
        let (test, condition) = (self.class_test(class), format!("IS_ONE_ASCII({text})"));
        let value = format!("{test}(ASCII_CODE({text}))");
        if matches!(class, CharClass::Lower | CharClass::Upper) {
            return Shortcut { value, condition: Some(condition) };
        }
        let value = format!("LIKELY({condition}) ? {value} : {}({text}, {test})", self.text_glue("is_all"));
        Shortcut { value, condition: None }
    }
}
