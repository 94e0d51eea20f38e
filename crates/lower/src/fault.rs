//! Why a piece of source could not be lowered.

use silu_ir::Span;

pub type Lowering<T> = Result<T, Fault>;

#[derive(Clone, Debug)]
pub struct Fault {
    pub kind: FaultKind,
    pub span: Span,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    /// Breaks Silu's typing rules, whatever CPython would do.
    Type,
    /// CPython certainly raises this class for operands of these types. For one member of a union it becomes a check.
    Inapplicable(&'static str),
    /// A value is not of the type that its place is declared to have.
    Mismatch,
    /// The arguments do not match the parameters.
    Arguments,
    /// Valid Python outside the subset. The message only names the construct.
    Unsupported,
    /// The same, with a message that is a whole sentence.
    Refused,
    /// Follows from a fault elsewhere, which is the one to report.
    Inherited,
    /// Needs a type that is not known yet. A later pass usually clears it.
    Undecided,
}

impl Fault {
    pub fn type_error(span: Span, message: impl Into<String>) -> Self {
        Self { kind: FaultKind::Type, span, message: message.into() }
    }

    pub fn inapplicable(span: Span, message: impl Into<String>) -> Self {
        Self { kind: FaultKind::Inapplicable("TypeError"), span, message: message.into() }
    }

    /// For a construct, named so that "is not supported" can follow.
    pub fn unsupported(span: Span, what: impl std::fmt::Display) -> Self {
        Self { kind: FaultKind::Unsupported, span, message: what.to_string() }
    }

    pub fn outside(span: Span, message: impl Into<String>) -> Self {
        Self { kind: FaultKind::Refused, span, message: message.into() }
    }

    pub fn bound_again(span: Span, name: &str) -> Self {
        Self::outside(span, format!("'{name}' is bound more than once"))
    }

    pub fn is_type_error(&self) -> bool {
        matches!(self.kind, FaultKind::Type | FaultKind::Inapplicable(_) | FaultKind::Arguments | FaultKind::Mismatch)
    }

    /// For someone who wants to run the program.
    pub fn in_error(&self) -> String {
        self.message.clone() + if self.kind == FaultKind::Unsupported { " is not supported" } else { "" }
    }

    /// For a verdict.
    pub fn in_report(&self) -> String {
        self.message.clone() + if self.kind == FaultKind::Unsupported { " is not modelled" } else { "" }
    }

    pub fn undecided(span: Span, what: impl std::fmt::Display) -> Self {
        Self {
            kind: FaultKind::Undecided,
            span,
            message: format!("the type of {what} cannot be inferred; annotate it"),
        }
    }
}
