//! How far the prover's program for one file reaches into the others.
//!
//! In a large project nearly every file leads to all the rest, so lowering all that each one reaches would cost the
//! square of the project's size. Other files' code is therefore taken in nearest first, until an allowance is spent.
//! What lies beyond is not modelled.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use rustc_hash::FxHashMap;
use silu_ir::{FunctionId, GlobalId};
use silu_semantic::{ClassId, Def, Unit, library};

use crate::fault::Fault;
use crate::globals::Global;
use crate::ty::Ty;
use crate::world::{Source, World};

/// In statements of other files. A program for one function gets a third.
const ALLOWANCE: usize = 1_200;
/// What a decider calls seldom matters, so it counts as this much further away.
const ASIDE: usize = 200;

#[derive(Default)]
pub struct Horizon<'a> {
    /// Each after the distance of the routine that demanded it, and before its own without its statements.
    waiting: BinaryHeap<Reverse<(usize, FunctionId, usize)>>,
    /// What each routine has demanded, which comes nearer when it does.
    needs: FxHashMap<FunctionId, BTreeSet<FunctionId>>,
    /// Those that may yet be left out. See [`World::demand_decider`].
    deciders: Vec<(FunctionId, State, bool)>,
    /// The code that may change what a field holds. It matters only once that is known to have inferred parts.
    changers: Vec<(State, Ty, Vec<Unit<'a>>)>,
    spent: usize,
    /// How often half the allowance was granted again, for code that only witnesses and invariants need.
    renewals: usize,
}

#[derive(Clone, Copy)]
pub enum State {
    /// By family and index.
    Field(ClassId, usize),
    Global(GlobalId),
}

/// Where a routine stands with regard to the horizon.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Standing {
    #[default]
    Unsettled,
    /// With the statements in the shortest chain of functions that leads to it from the entry file, its own left out.
    Within(usize),
    /// It is lowered as code that is not modelled.
    Beyond,
}

impl<'a> World<'a> {
    /// Has a routine lowered that the current one calls: at once, unless it is another file's.
    pub(super) fn approach(&mut self, id: FunctionId) {
        if self.horizon.needs.entry(self.slots.reader).or_default().insert(id)
            || self.routine(id).standing == Standing::Unsettled
        {
            let behind = self.distance_past(self.slots.reader);
            self.offer(id, behind, behind);
        }
    }

    /// The routines, and all that they have ever asked for.
    pub fn needed_by(&self, mut found: BTreeSet<FunctionId>) -> BTreeSet<FunctionId> {
        let mut pending = Vec::from_iter(found.iter().copied());
        while let Some(id) = pending.pop() {
            pending.extend(self.horizon.needs.get(&id).into_iter().flatten().filter(|it| found.insert(**it)));
        }
        found
    }

    fn distance_past(&self, id: FunctionId) -> usize {
        if let Standing::Within(distance) = self.routine(id).standing { distance + self.routine(id).size } else { 0 }
    }

    fn offer(&mut self, id: FunctionId, rank: usize, distance: usize) {
        let (is_foreign, is_root) = match self.routine(id).source {
            _ if !self.is_open() || self.routine(id).nesting.parent.is_some() => (false, false),
            Source::Def(Def { file, .. }) | Source::Module(file) if !library::contains(file) => {
                (file != self.entry, file == self.entry)
            }
            _ => (false, false),
        };
        let distance = if is_root { 0 } else { distance };
        match self.routine(id).standing {
            Standing::Within(known) if known < distance + ASIDE / 2 => {}
            Standing::Within(_) => {
                self.routine_mut(id).standing = Standing::Within(distance);
                let behind = self.distance_past(id);
                let needs = self.horizon.needs.get(&id).cloned().unwrap_or_default();
                needs.into_iter().for_each(|needed| self.offer(needed, behind, behind));
            }
            _ if is_foreign => self.horizon.waiting.push(Reverse((rank + self.routine(id).size / 2, id, distance))),
            _ => self.take_in(id, distance),
        }
    }

    fn take_in(&mut self, id: FunctionId, distance: usize) {
        let routine = self.routine_mut(id);
        routine.is_given_up = false;
        routine.standing = Standing::Within(distance);
        self.slots.stale.insert(id);
    }

    /// Takes in the nearest routine that waits, or else leaves them all out. False when that left nothing to lower.
    pub(super) fn move_horizon(&mut self) -> bool {
        let ripe = Vec::from_iter(self.horizon.changers.extract_if(.., |it| self.slots.has_inferred_parts(&it.1)));
        self.slots.reader = self.main;
        for (state, _, units) in ripe {
            units.into_iter().for_each(|unit| self.demand_decider(unit, state, false));
        }
        let allowance = if self.amendment.is_some() { ALLOWANCE / 3 } else { ALLOWANCE };
        while let Some(Reverse((_, id, distance))) = self.horizon.waiting.pop() {
            match self.routine(id).standing {
                Standing::Within(_) => self.offer(id, distance, distance),
                _ if 2 * self.horizon.spent < (2 + self.horizon.renewals) * allowance => {
                    self.horizon.spent += self.routine(id).size;
                    self.take_in(id, distance);
                    return true;
                }
                Standing::Unsettled => {
                    self.routine_mut(id).standing = Standing::Beyond;
                    self.slots.stale.insert(id);
                }
                Standing::Beyond => {}
            }
        }
        for (id, state, binds) in std::mem::take(&mut self.horizon.deciders) {
            if self.routine(id).standing == Standing::Beyond {
                self.doubt(id, state, binds);
            }
        }
        !self.slots.stale.is_empty()
    }

    /// For the stage with this number, counted from 1.
    pub(super) fn renew_allowance(&mut self, stage: usize) {
        self.horizon.renewals = self.horizon.renewals.max(stage);
    }

    /// Demands code that decides the type of a field or a global, or whether that is a constant. With `binds` it may
    /// store there, and otherwise only change what is stored.
    pub fn demand_decider(&mut self, unit: Unit<'a>, state: State, binds: bool) {
        if self.is_closed() {
            return;
        }
        // A decider's own deciders do matter.
        let behind = self.distance_past(self.slots.reader);
        let behind = behind.checked_sub(ASIDE).unwrap_or(behind);
        let routines = self.routines_of(unit);
        for &id in &routines {
            self.routine_mut(id).is_demanded = true;
            self.offer(id, behind, behind + ASIDE);
        }
        self.horizon.deciders.push((routines[0], state, binds));
    }

    /// As [`Self::demand_decider`], for code that only changes what a field of this type holds.
    pub fn demand_changers(&mut self, units: Vec<Unit<'a>>, state: State, ty: &Ty) {
        if self.is_open() {
            self.horizon.changers.push((state, ty.clone(), units));
        } else {
            units.into_iter().for_each(|unit| self.demand_decider(unit, state, false));
        }
    }

    /// Allows for whatever a routine that is left out may do there.
    fn doubt(&mut self, id: FunctionId, state: State, binds: bool) {
        let unknown = self.unmodelled(Fault::outside(self.routine(id).span, self.why_left_out(id)));
        match state {
            State::Field(family, index) => {
                let field = self.fields.of_family[&family][index].clone();
                if binds {
                    self.open_up(&field, &unknown);
                }
                self.open_items(&field, &unknown);
            }
            State::Global(global) => {
                let Global { name, ty, .. } = &self.globals.entries[global.index()];
                self.globals.named_unseen.insert(name.clone());
                ty.iter().filter(|_| binds).for_each(|ty| self.slots.widen(ty, &unknown));
                ty.iter().for_each(|ty| self.slots.widen_items(ty, &unknown));
            }
        }
    }

    pub fn why_left_out(&self, id: FunctionId) -> String {
        format!("'{}' is too far from this file to be followed", self.routine(id).name)
    }

    pub(super) fn has_work_left(&mut self) -> bool {
        !self.slots.stale.is_empty() || self.move_horizon()
    }
}
