//! The places where a program can abort.

use std::sync::Arc;

use crate::{Block, Operand, Span};

/// Aborts the program unless the condition holds.
#[derive(Clone, Debug)]
pub struct Check {
    pub condition: Operand,
    pub kind: CheckKind,
    pub span: Span,
    /// What a report calls this failure.
    pub summary: Arc<str>,
    /// The exception that CPython raises. It is empty where only the run can tell, and then the detail names it.
    pub class: Arc<str>,
    pub detail: Detail,
    /// CPython would carry on here, so a `.py` file is neither accused of this failure nor proved by it.
    pub silu_only: bool,
}

/// The text after the class in the error message.
#[derive(Clone, Debug)]
pub struct Detail {
    /// Runs only once the check has failed.
    pub code: Block,
    pub text: Operand,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum CheckKind {
    DivisionByZero,
    Index,
    StringIndex,
    Key,
    Value,
    None,
    Unbound,
    Iteration,
    Type,
    MissingReturn,
    Assertion,
    Precondition,
    Postcondition,
    Overflow,
    Raise,
    Attribute,
    StopIteration,
    /// No way to abort, but code whose behaviour is not known. The summary says what it is.
    NotModelled,
}

/// Each kind's public name, its wording in a report, and the class that CPython most often raises for it.
const KINDS: [(CheckKind, &str, &str, &str); 18] = [
    (CheckKind::DivisionByZero, "division-by-zero", "division by zero", "ZeroDivisionError"),
    (CheckKind::Index, "index", "subscript out of range", "IndexError"),
    (CheckKind::StringIndex, "string-index", "string index out of range", "IndexError"),
    (CheckKind::Key, "key", "missing key", "KeyError"),
    (CheckKind::Value, "value", "bad value", "ValueError"),
    (CheckKind::None, "none", "value is None", "TypeError"),
    (CheckKind::Unbound, "unbound", "variable may be unassigned", "UnboundLocalError"),
    (CheckKind::Iteration, "iteration", "container resized during iteration", "RuntimeError"),
    (CheckKind::Type, "type", "value has the wrong type", "TypeError"),
    (CheckKind::MissingReturn, "missing-return", "function ends without a value", "MissingReturn"),
    (CheckKind::Assertion, "assertion", "assertion fails", "AssertionError"),
    (CheckKind::Precondition, "precondition", "call breaks a precondition", "AssertionError"),
    (CheckKind::Postcondition, "postcondition", "postcondition fails", "AssertionError"),
    (CheckKind::Overflow, "overflow", "overflow", "OverflowError"),
    (CheckKind::Raise, "raise", "raises", "Exception"),
    (CheckKind::Attribute, "attribute", "missing attribute", "AttributeError"),
    (CheckKind::StopIteration, "stop-iteration", "iterator is exhausted", "StopIteration"),
    (CheckKind::NotModelled, "not-modelled", "code that is not modelled", "Exception"),
];

impl CheckKind {
    pub fn from_name(name: &str) -> Option<Self> {
        KINDS.iter().find(|row| row.1 == name).map(|row| row.0)
    }

    pub fn name(self) -> &'static str {
        KINDS[self as usize].1
    }

    pub fn summary(self) -> &'static str {
        KINDS[self as usize].2
    }

    pub fn class(self) -> &'static str {
        KINDS[self as usize].3
    }
}
