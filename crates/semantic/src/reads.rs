//! Notes what a stage reads of the code inside functions, so that a cache can tell whether an edit concerns it.
//!
//! There are two ways in: [`Def::body`], and the uses of a name. All else in a project counts as read by everyone.
//! The notes are kept by thread, since a `Def` is passed around without its project.

use std::cell::RefCell;

use ruff_python_ast::{Stmt, StmtFunctionDef};
use rustc_hash::FxHashSet;
use silu_ir::{FileId, Span};

use crate::{Def, Project, library};

thread_local! {
    static NOTES: RefCell<Option<Reads>> = const { RefCell::new(None) };
}

#[derive(Default)]
pub struct Reads {
    /// Of each function's name.
    pub(crate) bodies: FxHashSet<Span>,
    pub(crate) names: FxHashSet<String>,
}

impl Reads {
    /// What the work reads on this thread.
    pub fn during<T>(work: impl FnOnce() -> T) -> (T, Self) {
        NOTES.set(Some(Self::default()));
        let result = work();
        (result, NOTES.take().expect("the work does not take notes of its own"))
    }
}

pub(crate) fn note_name(name: &str) {
    NOTES.with_borrow_mut(|notes| {
        notes.iter_mut().filter(|it| !it.names.contains(name)).for_each(|it| _ = it.names.insert(name.into()))
    });
}

impl<'a> Def<'a> {
    pub fn body(self) -> &'a [Stmt] {
        &self.whole().body
    }

    /// For a reader of more than the signature.
    pub fn whole(self) -> &'a StmtFunctionDef {
        if !library::contains(self.file) {
            NOTES.with_borrow_mut(|notes| notes.iter_mut().for_each(|it| _ = it.bodies.insert(self.span())));
        }
        self.syntax
    }
}

impl<'a> Project<'a> {
    /// As [`Self::body`], for a reader that also looks into the functions.
    pub fn whole_body(&self, file: FileId) -> &'a [Stmt] {
        self.scope(file).defs.iter().for_each(|it| _ = it.0.whole());
        self.body(file)
    }
}
