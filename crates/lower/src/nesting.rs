//! How a function is tied to those around and inside it.
//!
//! A nested function gets the variables that it reads as further parameters. One that may be read or assigned after it
//! has been passed is kept in a cell, and the cell is passed instead.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use silu_ir::{FunctionId, Span};
use silu_semantic::Binding;

use crate::tracked::Tracked;
use crate::ty::Ty;
use crate::world::World;

#[derive(Default)]
pub struct Nesting<'a> {
    pub parent: Option<FunctionId>,
    /// The function of which this is a variant. That one has the captures of both.
    pub original: Option<FunctionId>,
    /// By the place of their names.
    pub children: FxHashMap<Span, FunctionId>,
    /// The children that are all that their names ever mean.
    pub named_children: FxHashMap<&'a str, FunctionId>,
    /// Its variables, for its children to read.
    pub variables: FxHashMap<&'a str, Ty>,
    /// Those that may get more than one value in a call.
    pub reassigned: FxHashSet<&'a str>,
    pub cells: FxHashMap<&'a str, Cell>,
    /// The variables of its comprehensions that children read, by where they are bound. They count among its own.
    pub shared_inner: FxHashSet<ruff_text_size::TextRange>,
    /// By name, the children that see such a variable.
    pub inner_readers: FxHashMap<&'a str, FxHashSet<Span>>,
    /// The names that it declares `global` or imports, which its children see too.
    pub bindings: FxHashMap<&'a str, Binding<'a>>,
    /// The enclosing functions' variables that each call passes along.
    captures: Vec<(FunctionId, &'a str)>,
    pub callers: BTreeSet<FunctionId>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Cell {
    /// No other function gets hold of it before it is assigned.
    SetFirst,
    MaybeUnset,
}

impl<'a> World<'a> {
    pub fn original(&self, id: FunctionId) -> FunctionId {
        self.routine(id).nesting.original.unwrap_or(id)
    }

    pub fn captures(&self, id: FunctionId) -> Vec<(FunctionId, &'a str)> {
        self.routine(self.original(id)).nesting.captures.clone()
    }

    pub fn add_capture(&mut self, id: FunctionId, owner: FunctionId, name: &'a str) {
        let original = self.original(id);
        self.routine_mut(original).nesting.captures.push((owner, name));
        self.lower_again_with_callers(original);
    }

    /// The variants of a function count among its callers.
    fn lower_again_with_callers(&mut self, id: FunctionId) {
        self.slots.stale.extend(self.routines[id.index()].nesting.callers.iter().chain([&id]));
    }

    pub fn cell(&self, owner: FunctionId, name: &str) -> Option<Cell> {
        self.routine(owner).nesting.cells.get(name).copied()
    }

    pub fn keep_in_cell(&mut self, owner: FunctionId, name: &'a str, cell: Cell) {
        if self.cell(owner, name) < Some(cell) {
            self.routine_mut(owner).nesting.cells.insert(name, cell);
            self.slots.stale.insert(owner);
            let readers =
                (0..).map(FunctionId).zip(&self.routines).filter(|it| it.1.nesting.captures.contains(&(owner, name)));
            Vec::from_iter(readers.map(|it| it.0)).into_iter().for_each(|id| self.lower_again_with_callers(id));
        }
    }

    /// Of what is passed for the variable.
    pub fn captured_type(&mut self, owner: FunctionId, name: &str) -> Ty {
        let ty = self.routine(owner).nesting.variables[name].clone();
        if self.cell(owner, name).is_some() { self.slots.catalog.tracked(Tracked::Cell, ty) } else { ty }
    }
}
