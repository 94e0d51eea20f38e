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
use super::layout::{Leaf, Value, leaves, member_of};
use super::state::State;
use crate::analysis::{Footprint, Place, Root, Store};
use crate::render::Meaning;

pub const INT64: Interval = Interval { low: i64::MIN as i128, high: i64::MAX as i128 };
pub const LENGTHS: Interval = Interval { low: 0, high: MAX_LENGTH as i128 };
/// Far more than the references that any one query mentions.
const BLOCK: i128 = 1 << 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CellId(usize);

/// One map of the heap.
pub struct Cell {
    pub store: Store,
    pub part: Part,
    /// The number of keys: the reference, then any position or key.
    pub arity: usize,
    pub initial: Term,
    holds_constants: bool,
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
#[derive(Clone, Default)]
pub struct Heap(Vec<Option<Term>>);

#[derive(Default)]
pub struct Cells {
    pub all: Vec<Cell>,
    by_store: FxHashMap<Store, Rc<[CellId]>>,
    /// The highest reference in use.
    pub top: i128,
    /// Constants have the references from 1 to this.
    constant_count: i128,
}

/// What a loop or a call may change, in terms of the state before it.
#[derive(Clone, Default)]
pub struct Changes {
    cells: Vec<(CellId, Extent)>,
    /// Objects above this are new.
    floor: i128,
}

#[derive(Clone)]
enum Extent {
    Everything,
    Objects { new: bool, old: Vec<Term> },
}

/// A symbol that stands for a whole map, or for one object's entry in it.
#[derive(Clone, Copy)]
pub struct Unknown {
    pub symbol: Term,
    pub cell: CellId,
    pub object: Option<Term>,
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

    fn declare_part(&mut self, part: &Part, arity: usize, top: i128, is_input: bool) -> Term {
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
            ty if ty.is_reference() => Interval::new(i128::MIN, top),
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
            found |= self.names.leaf_type(&self.terms, part).is_some_and(Type::is_reference);
            self.terms.sort(part) == Sort::Int && !self.terms.is_opaque(part)
        });
        found
    }

    pub fn map(&self, heap: &Heap, cell: CellId) -> Term {
        heap.0.get(cell.0).copied().flatten().unwrap_or(self.cell(cell).initial)
    }

    fn set_map(heap: &mut Heap, cell: CellId, map: Term) {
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

    /// A new object whose contents are arbitrary.
    pub(super) fn allocate_arbitrary(&mut self, heap: &mut Heap, ty: &Type) -> Term {
        let object = self.allocate();
        let cells = Store::of_object(self.analysis.program, ty)
            .iter()
            .flat_map(|store| self.cells_of(store).to_vec())
            .collect::<Vec<_>>();
        let cells = cells.into_iter().map(|cell| (cell, Extent::Objects { new: false, old: vec![object] })).collect();
        self.forget(heap, &Changes { cells, floor: self.cells.top });
        object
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

    /// Evaluates a footprint's places, given the type and value of each local that they may start from.
    /// Sets aside references for what the code allocates.
    pub(super) fn changes(&mut self, footprint: &Footprint, state: &State, locals: &[silu_ir::Local]) -> Changes {
        let mut changes = Changes { cells: Vec::new(), floor: self.cells.top };
        for (store, targets) in &footprint.writes {
            let extent = if targets.anywhere {
                Extent::Everything
            } else {
                let mut old: Vec<Term> =
                    targets.places.iter().filter_map(|place| self.object_at(place, store, state, locals)).collect();
                old.sort();
                old.dedup();
                Extent::Objects { new: targets.new, old }
            };
            changes.cells.extend(self.cells_of(store).iter().map(|cell| (*cell, extent.clone())));
        }
        if footprint.allocates() {
            self.cells.top += BLOCK;
        }
        changes
    }

    fn object_at(&mut self, place: &Place, store: &Store, state: &State, locals: &[silu_ir::Local]) -> Option<Term> {
        let program = self.analysis.program;
        let (mut ty, mut value) = match place.root {
            Root::Local(local) => (&locals[local.index()].ty, state.locals[local.index()].clone()?),
            Root::Global(global) => (&program[global].ty, self.global(&state.heap, global)),
        };
        for &(record, field) in &place.fields {
            let owner = member_of(ty, &value, &Type::Record(record))?[0];
            (ty, value) =
                (&program[record].fields[field].ty, self.read_all(&state.heap, &Store::Field(record, field), &[owner]));
        }
        let wanted = match store {
            Store::Shape(ty) | Store::Items(ty) => ty.clone(),
            Store::Field(record, _) => Type::Record(*record),
            Store::Global(_) => return None,
        };
        Some(member_of(ty, &value, &wanted)?[0])
    }

    pub fn global(&mut self, heap: &Heap, global: silu_ir::GlobalId) -> Value {
        let parts = self.read_all(heap, &Store::Global(global), &[]);
        parts[..parts.len() - 1].into()
    }

    /// Replaces what may have changed by new symbols.
    pub(super) fn forget(&mut self, heap: &mut Heap, changes: &Changes) -> Vec<Unknown> {
        let mut unknowns = Vec::new();
        for (cell, extent) in &changes.cells {
            let Cell { store, part, arity, holds_constants, .. } = &self.cells.all[cell.0];
            let (store, part, arity, holds_constants) = (store.clone(), part.clone(), *arity, *holds_constants);
            let mut unknown = |this: &mut Self, object: Option<Term>| {
                let symbol = this.declare_part(&part, arity - usize::from(object.is_some()), this.cells.top, false);
                let meaning = Meaning::Cell(store.clone(), part.clone());
                this.names.set_meaning(
                    &this.terms,
                    symbol,
                    object.map_or(meaning.clone(), |object| Meaning::Of(object, meaning.into())),
                );
                unknowns.push(Unknown { symbol, cell: *cell, object });
                symbol
            };
            let mut map = self.map(heap, *cell);
            let (kept, old) = match extent {
                Extent::Everything if holds_constants => (Some(Interval::new(1, self.cells.constant_count)), &[][..]),
                Extent::Everything => {
                    map = unknown(self, None);
                    (None, &[][..])
                }
                Extent::Objects { new, old } => (new.then_some(Interval::new(i128::MIN, changes.floor)), &old[..]),
            };
            if let Some(kept) = kept {
                let (is_kept, changed) = (self.terms.within(Term::POSITION, kept), unknown(self, None));
                let (before, after) =
                    (self.terms.select(map, Term::POSITION), self.terms.select(changed, Term::POSITION));
                let entry = self.terms.ite(is_kept, before, after);
                map = self.terms.lambda(entry);
            }
            for &object in old {
                let entry = unknown(self, Some(object));
                map = self.terms.store(map, object, entry);
            }
            Self::set_map(heap, *cell, map);
        }
        unknowns
    }

    /// What each unknown stands for in this heap.
    pub(super) fn values_in(&mut self, heap: &Heap, unknowns: &[Unknown]) -> Vec<Term> {
        unknowns.iter().map(|unknown| self.read(heap, unknown.cell, unknown.object.as_slice())).collect()
    }
}
