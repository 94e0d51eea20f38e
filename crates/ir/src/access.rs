//! Which of the project's code can call a private function, or change a field.
//!
//! Such code is named by its *entrances*: the targets from which outside code can get to it. Each is known by its span,
//! and the entry file's top-level code by the span of [`Program::main`](crate::Program::main).

use std::collections::BTreeMap;

use crate::{RecordId, Span, Target};

#[derive(Clone, Debug, Default)]
pub struct Access {
    /// The entrances that no report lists: those of other files, and those without annotations.
    pub entrances: Vec<Target>,
    /// By the span of the target. It has those that the project calls and never hands on.
    pub private: BTreeMap<Span, Private>,
    /// By family and index. It has the fields all of whose assignments are in the program.
    pub fields: BTreeMap<(RecordId, usize), Keepers>,
}

#[derive(Clone, Debug)]
pub struct Private {
    /// Of the whole `def`.
    pub extent: Span,
    pub callers: Vec<Span>,
    /// Every call that the project can make is made in a run of one of the callers.
    pub is_complete: bool,
}

#[derive(Clone, Debug)]
pub struct Keepers {
    /// The entrances from which the field can be assigned, once its object is built.
    pub setters: Vec<Span>,
    /// For a field that holds a container, those from which that can be changed or passed on. Nothing if some are not
    /// in the program.
    pub users: Option<Vec<Span>>,
    /// What it holds is a tuple or a frozenset.
    pub is_frozen: bool,
    /// All that code gets at the field through `self`.
    pub stays_on_self: bool,
}
