//! Forgetting what a loop, a call that is not followed, or outside code may have changed.

use std::collections::BTreeMap;

use silu_ir::{Local, Reach, Type};
use silu_smt::{Interval, Term};

use super::Executor;
use super::heap::{Cell, CellId, Heap, Part};
use super::layout::{Value, part_range};
use super::names::Meaning;
use super::state::State;
use crate::analysis::{Footprint, Place, Root, Store};

/// Far more than the references that any one query mentions.
const BLOCK: i128 = 1 << 32;

/// Havocking this many maps costs about as much as running a statement.
const CELLS_PER_STATEMENT: usize = 4;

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

impl Extent {
    fn only(object: Term) -> Self {
        Extent::Objects { new: false, old: vec![object] }
    }

    fn include(&mut self, other: Extent) {
        match (&mut *self, other) {
            (Extent::Objects { new, old }, Extent::Objects { new: other_new, old: other_old }) => {
                *new |= other_new;
                old.extend(other_old);
                old.sort();
                old.dedup();
            }
            _ => *self = Extent::Everything,
        }
    }
}

/// A symbol that stands for a whole map, or for one object's entry in it.
#[derive(Clone, Copy)]
pub struct Unknown {
    pub symbol: Term,
    pub cell: CellId,
    pub object: Option<Term>,
}

impl Executor<'_, '_> {
    /// Evaluates a footprint's places, given the type and value of each local that they may start from.
    /// Sets aside references for what the code allocates.
    pub(super) fn changes(&mut self, footprint: &Footprint, state: &State, locals: &[Local]) -> Changes {
        let (mut cells, mut positions): (Vec<(CellId, Extent)>, _) = (Vec::new(), BTreeMap::new());
        let mut include = |cell: CellId, extent: Extent| {
            let position = *positions.entry(cell).or_insert(cells.len());
            if position == cells.len() {
                cells.push((cell, Extent::Objects { new: false, old: Vec::new() }));
            }
            cells[position].1.include(extent);
        };
        for (store, targets) in &footprint.writes {
            let extent = if targets.anywhere {
                Extent::Everything
            } else {
                let old = targets.places.iter().flat_map(|place| self.objects_at(place, store, state, locals));
                Extent::Objects { new: targets.new, old: old.collect() }
            };
            for store in std::iter::once(store.clone()).chain(self.footing.partner_stores(store)) {
                self.cells_of(&store).iter().for_each(|cell| include(*cell, extent.clone()));
            }
        }
        let is_open_ended = footprint.invents || footprint.reach != Reach::Nothing;
        for store in Vec::from_iter(self.footing.stores.iter().filter(|_| is_open_ended).cloned()) {
            let is_reached = self.footing.is_reached(self.analysis, &store, footprint.reach);
            for &cell in self.cells_of(&store).iter() {
                match (&store, &self.cell(cell).part) {
                    (Store::Global(global), Part::IsSet)
                        if self.analysis.program[*global].stays_set && !self.is_top_level => {}
                    // Until top-level code has set it, nothing but the project's own code can.
                    (Store::Global(global), Part::IsSet)
                        if self.analysis.program[*global].stays_set && footprint.reach == Reach::Shared => {}
                    _ if is_reached => include(cell, Extent::Everything),
                    (Store::Global(_), _) => {}
                    // Any other part of a new object is arbitrary already, but it could refer only to old ones.
                    (_, Part::Leaf(leaf)) if leaf.is_reference() => {
                        include(cell, Extent::Objects { new: true, old: Vec::new() })
                    }
                    _ => {}
                }
            }
        }
        self.fuel = self.fuel.saturating_sub(if is_open_ended { cells.len() / CELLS_PER_STATEMENT } else { 0 });
        let changes = Changes { cells, floor: self.cells.top };
        if footprint.allocates() || is_open_ended {
            self.cells.top += BLOCK;
        }
        changes
    }

    /// A union may have several members that are written through this store, by way of a cast.
    fn objects_at(&mut self, place: &Place, store: &Store, state: &State, locals: &[Local]) -> Vec<Term> {
        let program = self.analysis.program;
        let owners = |ty: &Type, values: &[Value], store: &Store| -> Vec<Term> {
            let is_owner = |member: &Type| match (store, member) {
                (Store::Field(family, _), Type::Record(record)) => program[*record].family == *family,
                (Store::Shape(ty) | Store::Items(ty), _) => {
                    std::mem::discriminant(ty) == std::mem::discriminant(member)
                }
                (Store::Field(..) | Store::Global(_), _) => false,
            };
            let members = (0..ty.members().len()).filter(|index| is_owner(&ty.members()[*index]));
            members.flat_map(|index| values.iter().map(move |value| value[part_range(ty, index).start])).collect()
        };
        let (mut ty, mut values) = match place.root {
            Root::Local(local) => (&locals[local.index()].ty, Vec::from_iter(state.locals[local.index()].clone())),
            Root::Global(global) => (&program[global].ty, vec![self.global(&state.heap, global)]),
        };
        for &(family, field) in &place.fields {
            let step = Store::Field(family, field);
            values =
                owners(ty, &values, &step).into_iter().map(|it| self.read_all(&state.heap, &step, &[it])).collect();
            ty = &program[family].fields[field].ty;
        }
        owners(ty, &values, store)
    }

    /// A new object whose contents are arbitrary.
    pub(super) fn allocate_arbitrary(&mut self, heap: &mut Heap, ty: &Type) -> Term {
        let object = self.allocate();
        self.havoc_object(heap, &Store::of_object(self.analysis.program, ty), object);
        object
    }

    /// These stores were written for the object, so nothing is known of it under any other type.
    pub(super) fn havoc_partners(&mut self, heap: &mut Heap, written: &[Store], object: Term) {
        let stores = Vec::from_iter(written.iter().flat_map(|store| self.footing.partner_stores(store)));
        self.havoc_object(heap, &stores, object);
    }

    fn havoc_object(&mut self, heap: &mut Heap, stores: &[Store], object: Term) {
        let cells = stores.iter().flat_map(|store| self.cells_of(store).to_vec());
        let cells = cells.map(|cell| (cell, Extent::only(object))).collect();
        self.forget(heap, &Changes { cells, floor: self.cells.top });
    }

    /// Replaces what may have changed by new symbols.
    pub(super) fn forget(&mut self, heap: &mut Heap, changes: &Changes) -> Vec<Unknown> {
        let mut unknowns = Vec::new();
        for (cell, extent) in &changes.cells {
            let Cell { store, part, arity, holds_constants, .. } = self.cell(*cell);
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
                let changed = unknown(self, None);
                map = self.terms.patch(kept, map, changed);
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
