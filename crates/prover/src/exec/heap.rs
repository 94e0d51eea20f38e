//! The heap: for each type and each of its parts, a map from references to values. Aliasing is then just equality.
//!
//! Objects that exist on entry have references up to 0, and those allocated since count up from 1, so most pairs are
//! told apart with no solver. Where a loop or a call is not followed, a block of references is set aside for whatever
//! it allocates. That is a renaming, and is sound because no fact ever names a reference inside such a block.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use silu_ir::{Integers, MAX_LENGTH, Type};
use silu_smt::{Interval, Sort, Symbol, Term};

use super::Executor;
use super::layout::{Facet, Kind, Leaf, Value, leaves};
use super::names::Meaning;
use crate::analysis::Store;

pub const INT64: Interval = Interval { low: i64::MIN as i128, high: i64::MAX as i128 };
pub const LENGTHS: Interval = Interval { low: 0, high: MAX_LENGTH as i128 };

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CellId(usize);

/// One map of the heap.
pub struct Cell {
    pub store: Store,
    pub part: Part,
    /// The number of keys: the reference, then any position or key.
    pub arity: usize,
    pub initial: Term,
    pub(super) holds_constants: bool,
}

#[derive(Clone, Debug)]
pub enum Part {
    Length,
    /// Whether a table has a key.
    Has,
    Version,
    IsSet,
    Leaf(Leaf),
}

/// The maps that differ from their initial ones.
#[derive(Clone, Default, PartialEq)]
pub struct Heap(Vec<Option<Term>>);

#[derive(Default)]
pub struct Cells {
    pub all: Vec<Cell>,
    by_store: FxHashMap<Store, Rc<[CellId]>>,
    /// The highest reference in use.
    pub top: i128,
    /// Constants have the references from 1 to this.
    pub(super) constant_count: i128,
}

impl Executor<'_, '_> {
    pub fn cell(&self, id: CellId) -> &Cell {
        &self.cells.all[id.0]
    }

    /// For a shape: the length, then for a table the keys and the version. For a global: its leaves, then whether it is set.
    pub fn cells_of(&mut self, store: &Store) -> Rc<[CellId]> {
        if let Some(known) = self.cells.by_store.get(store) {
            return known.clone();
        }
        let program = self.analysis.program;
        let keys = |ty: &Type| if matches!(ty, Type::List(_)) { 1 } else { ty.item().map_or(0, super::layout::width) };
        let each_leaf = |ty: &Type, arity| leaves(ty).into_iter().map(move |leaf| (Part::Leaf(leaf), arity));
        let parts: Vec<(Part, usize)> = match store {
            Store::Shape(Type::List(_)) => vec![(Part::Length, 1)],
            Store::Shape(table) => vec![(Part::Length, 1), (Part::Has, 1 + keys(table)), (Part::Version, 1)],
            Store::Items(container @ (Type::List(item) | Type::Dict(_, item))) => {
                each_leaf(item, 1 + keys(container)).collect()
            }
            Store::Items(_) => Vec::new(),
            Store::Field(record, field) => each_leaf(&program[*record].fields[*field].ty, 1).collect(),
            Store::Global(global) => each_leaf(&program[*global].ty, 0).chain([(Part::IsSet, 0)]).collect(),
        };
        let ids: Rc<[CellId]> = (self.cells.all.len()..).take(parts.len()).map(CellId).collect();
        for (part, arity) in parts {
            let initial = self.declare_part(&part, arity, 0, true);
            self.names.set_meaning(&self.terms, initial, Meaning::Cell(store.clone(), part.clone()));
            self.shared.extend(self.terms.symbol_of(initial));
            self.cells.all.push(Cell { store: store.clone(), part, arity, initial, holds_constants: false });
        }
        self.cells.by_store.insert(store.clone(), ids.clone());
        if let Store::Shape(table @ (Type::Dict(..) | Type::Set(_))) = store {
            self.axiomatize_initial_keys(table, ids[1]);
        }
        ids
    }

    pub(super) fn declare_part(&mut self, part: &Part, arity: usize, top: i128, is_input: bool) -> Term {
        let symbol = match part {
            Part::Length => Symbol::new(Sort::Int, arity, LENGTHS),
            Part::Version => Symbol::new(Sort::Int, arity, Interval::ALL),
            Part::Has | Part::IsSet => Symbol::new(Sort::Bool, arity, Interval::ALL),
            Part::Leaf(leaf) => Symbol::new(leaf.sort(), arity, self.range_of(leaf, top, is_input)),
        };
        self.terms.declare(symbol)
    }

    /// Unless the run is held to the 64-bit range, only inputs are known to lie in it.
    pub(super) fn range_of(&self, leaf: &Leaf, top: i128, is_input: bool) -> Interval {
        let is_bounded =
            self.analysis.program.integers == Integers::Signed64 && (is_input || self.settings.assumes_limits);
        match &leaf.ty {
            Type::Int if is_bounded => INT64,
            Type::Union(members) => Interval::new(0, members.len() as i128 - 1),
            Type::Choice(choice) => Interval::new(0, self.analysis.program[*choice].members.len() as i128 - 1),
            Type::Any if leaf.facet == Some(Facet::Kind) => Interval::new(Kind::None as i128, Kind::Other as i128),
            Type::Outside(_) if leaf.facet == Some(Facet::Kind) => {
                Interval::new(Kind::Bool as i128, Kind::Other as i128)
            }
            _ if leaf.is_reference() => Interval::new(i128::MIN, top),
            _ => Interval::ALL,
        }
    }

    /// Any value of the type that can exist by now.
    pub(super) fn arbitrary(&mut self, ty: &Type, name: &str) -> Value {
        self.arbitrary_up_to(ty, name, self.cells.top, false)
    }

    pub(super) fn arbitrary_up_to(&mut self, ty: &Type, name: &str, top: i128, is_input: bool) -> Value {
        let symbols = leaves(ty).into_iter().map(|leaf| {
            let symbol = self.terms.fresh(leaf.sort(), self.range_of(&leaf, top, is_input));
            self.names.set_meaning(&self.terms, symbol, Meaning::Variable(name.into(), leaf));
            symbol
        });
        symbols.collect()
    }

    /// Whether a reference is a summand of the term. Invariants must not do arithmetic on those.
    pub fn sums_references(&self, term: Term) -> bool {
        let mut found = false;
        self.terms.walk([term], |part| {
            found |= self.names.leaf(&self.terms, part).is_some_and(Leaf::is_reference);
            self.terms.sort(part) == Sort::Int && !self.terms.is_opaque(part)
        });
        found
    }

    pub fn map(&self, heap: &Heap, cell: CellId) -> Term {
        heap.0.get(cell.0).copied().flatten().unwrap_or(self.cell(cell).initial)
    }

    pub(super) fn set_map(heap: &mut Heap, cell: CellId, map: Term) {
        heap.0.resize(heap.0.len().max(cell.0 + 1), None);
        heap.0[cell.0] = Some(map);
    }

    pub fn read(&mut self, heap: &Heap, cell: CellId, keys: &[Term]) -> Term {
        match keys.first().and_then(|object| self.snapshots.get(object)) {
            Some((then, object)) => self.terms.call(self.map(then, cell), &[&[*object], &keys[1..]].concat()),
            None => self.terms.call(self.map(heap, cell), keys),
        }
    }

    pub fn read_all(&mut self, heap: &Heap, store: &Store, keys: &[Term]) -> Value {
        self.cells_of(store).iter().map(|cell| self.read(heap, *cell, keys)).collect()
    }

    pub(super) fn write(&mut self, heap: &mut Heap, cell: CellId, keys: &[Term], value: Term) {
        let map = self.stored(self.map(heap, cell), keys, value);
        Self::set_map(heap, cell, map);
    }

    pub(super) fn write_all(&mut self, heap: &mut Heap, store: &Store, keys: &[Term], value: &[Term]) {
        self.cells_of(store).iter().zip(value).for_each(|(cell, leaf)| self.write(heap, *cell, keys, *leaf));
    }

    fn stored(&mut self, map: Term, keys: &[Term], value: Term) -> Term {
        let Some((key, deeper)) = keys.split_first() else { return value };
        let inner = if deeper.is_empty() { value } else { self.terms.select(map, *key) };
        let inner = self.stored(inner, deeper, value);
        self.terms.store(map, *key, inner)
    }

    pub(super) fn allocate(&mut self) -> Term {
        self.cells.top += 1;
        self.terms.int(self.cells.top)
    }

    /// Marks all that has been allocated so far as constant.
    pub(super) fn seal_constants(&mut self, heap: &Heap) {
        self.cells.constant_count = self.cells.top;
        for (cell, map) in self.cells.all.iter_mut().zip(&heap.0) {
            cell.holds_constants = map.is_some() && cell.arity > 0;
        }
    }

    /// The stores that are not as they were on entry.
    pub fn changed_stores(&self, heap: &Heap) -> Vec<Store> {
        let changed = self.cells.all.iter().zip(&heap.0).filter(|(cell, map)| map.is_some_and(|it| it != cell.initial));
        changed.map(|(cell, _)| cell.store.clone()).collect()
    }

    pub(super) fn merge_heaps(&mut self, selector: Term, first: &mut Heap, second: &Heap) {
        for cell in (0..first.0.len().max(second.0.len())).map(CellId) {
            let (a, b) = (self.map(first, cell), self.map(second, cell));
            if a != b {
                Self::set_map(first, cell, self.terms.ite(selector, a, b));
            }
        }
    }

    pub fn global(&mut self, heap: &Heap, global: silu_ir::GlobalId) -> Value {
        let parts = self.read_all(heap, &Store::Global(global), &[]);
        parts[..parts.len() - 1].into()
    }
}
