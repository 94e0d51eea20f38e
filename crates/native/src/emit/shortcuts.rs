//! The library's functions that compiled code takes from the runtime or the glue instead: there they are proved, work on
//! bytes, or know how a container is laid out. Each must give what the library's own code gives.

use silu_ir::Type;
use silu_ir::unicode::CharClass;

use super::Emitter;
use super::ordering::{holds_floats, is_ordered};

/// The function, what replaces it, and a test of the same arguments unless it always does.
const REPLACEMENTS: [(&str, &str, Option<&str>); 24] = [
    ("clamp_bound", "rawstr_clamp", None),
    ("backward_bound", "rawstr_clamp_backward", None),
    ("str_contains", "text_contains", None),
    ("bytes_includes", "text_contains", None),
    ("first_occurrence", "text_first_occurrence", None),
    ("last_occurrence", "text_last_occurrence", None),
    ("occurs_at", "text_occurs_at", None),
    ("occurrences", "text_occurrences", None),
    ("with_replacements", "text_replaced", Some("text_can_replace")),
    ("str__isascii", "text_is_ascii", None),
    ("uppered", "text_uppered", None),
    ("lowered", "text_lowered", Some("text_can_lower")),
    ("next_line", "text_next_line", Some("text_is_ascii_from")),
    ("next_word", "text_next_word", Some("text_is_ascii_from")),
    ("has_byte", "text_has_byte", None),
    ("repr__str", "text_quoted", Some("text_needs_no_escape")),
    ("add_keys", "self_become", Some("self_can_become")),
    ("add_entries", "self_become", Some("self_can_become")),
    ("deque_rotate", "self_rotate", None),
    ("key_before", "self_key_before", None),
    ("list__reverse", "self_reverse", None),
    ("last_key", "self_last_key", None),
    ("sorted_items", "self_sorted", Some("self_is_sortable")),
    ("sorted_order", "self_sorted_order", Some("self_is_sortable")),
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

pub fn has_shortcut(function: &str) -> bool {
    REPLACEMENTS.iter().any(|it| it.0 == function) || CLASS_TESTS.iter().any(|it| it.0 == function)
}

impl Emitter<'_> {
    /// `first` is the type of the first argument, and `all` has the arguments.
    pub(super) fn shortcut(&mut self, function: &str, first: &Type, all: &str) -> Option<Shortcut> {
        if let Some((_, class)) = CLASS_TESTS.iter().find(|it| it.0 == function) {
            let (test, condition) = (self.class_test(*class), format!("IS_ONE_ASCII({all})"));
            let value = format!("{test}(ASCII_CODE({all}))");
            if matches!(class, CharClass::Lower | CharClass::Upper) {
                return Some(Shortcut { value, condition: Some(condition) });
            }
            let value = format!("LIKELY({condition}) ? {value} : {}({all}, {test})", self.text_glue("is_all"));
            return Some(Shortcut { value, condition: None });
        }
        let (_, replacement, mut test) = *REPLACEMENTS.iter().find(|it| it.0 == function)?;
        if function.starts_with("sorted_") {
            let key = first.item().filter(|key| is_ordered(key))?;
            test = test.filter(|_| holds_floats(key));
        }
        let mut call = |word| format!("{}({all})", self.placeholder(first, word));
        Some(Shortcut { value: call(replacement), condition: test.map(call) })
    }
}
