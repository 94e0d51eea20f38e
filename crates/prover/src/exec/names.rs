//! What the symbols of a run stand for in the program.

use rustc_hash::FxHashMap;
use silu_ir::RecordId;
use silu_smt::{SymbolId, Term, Terms};

use super::heap::Part;
use super::layout::Leaf;
use crate::analysis::Store;

#[derive(Clone)]
pub enum Meaning {
    Variable(String, Leaf),
    Cell(Store, Part),
    /// The inner meaning, for this one object.
    Of(Term, Box<Meaning>),
    /// A template with `{0}`, `{1}` for the arguments.
    Function(String),
    /// The key at some place in a table's order.
    Key(Leaf),
    /// From an object of this family to its class.
    ClassOf(RecordId),
}

#[derive(Default)]
pub struct Names {
    pub meanings: FxHashMap<SymbolId, Meaning>,
    /// A constant's label applies only where it is a reference.
    pub labels: FxHashMap<Term, String>,
}

impl Names {
    pub fn set_meaning(&mut self, terms: &Terms, symbol: Term, meaning: Meaning) {
        self.meanings.extend(terms.symbol_of(symbol).map(|id| (id, meaning)));
    }

    pub fn label(&mut self, term: Term, text: &str) {
        self.labels.entry(term).or_insert_with(|| text.into());
    }

    pub fn relabel(&mut self, term: Term, text: &str) {
        self.labels.insert(term, text.into());
    }

    /// The leaf that a variable, or a read of the heap, stands for.
    pub fn leaf(&self, terms: &Terms, term: Term) -> Option<&Leaf> {
        let mut meaning = self.meanings.get(&terms.symbol_of(term)?)?;
        if let Meaning::Of(_, inner) = meaning {
            meaning = inner;
        }
        match meaning {
            Meaning::Variable(_, leaf) | Meaning::Cell(_, Part::Leaf(leaf)) | Meaning::Key(leaf) => Some(leaf),
            _ => None,
        }
    }
}
