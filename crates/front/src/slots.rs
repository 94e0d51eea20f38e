//! Type inference. Whatever has no annotation (a local, a result, the items of a display) gets a slot.
//!
//! A slot widens to admit each value stored in it, until a declared type pins it. Every function that read a slot is
//! lowered again when the slot changes, so the last pass over each function sees only final types.

use std::collections::BTreeSet;
use std::sync::Arc;

use ruff_text_size::TextRange;
use rustc_hash::FxHashMap;
use silu_ir::{FunctionId, Type};

use crate::ty::Ty;
use crate::wrappers::{Wrapper, Wrappers};

/// A type with more parts than this is growing without end, as in `x = (x, x)`.
const MAX_TYPE_PARTS: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SlotId(usize);

/// A dynamic type, which also makes dynamic the items of a display that is stored in it: a bare `list`, for one.
pub const LOOSE: Ty = Ty::Slot(SlotId(0));

/// What a slot at some place in the source stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Variable,
    Item,
    Key,
    Gathered,
}

#[derive(Default)]
struct Slot {
    content: Option<Ty>,
    /// Set once the slot is pinned or merged into another, and never changed again.
    forward: Option<Ty>,
    /// For a declared type, the only members that may be added to it.
    admits: Option<Vec<Ty>>,
    defaulted: bool,
    readers: BTreeSet<FunctionId>,
}

pub struct Slots {
    slots: Vec<Slot>,
    sites: FxHashMap<(FunctionId, TextRange, Role), SlotId>,
    container_slots: Vec<(FunctionId, SlotId)>,
    /// The function being lowered.
    pub reader: FunctionId,
    /// The functions that need another pass.
    pub stale: BTreeSet<FunctionId>,
    pub wrappers: Wrappers,
    allows_dynamic: bool,
    /// While a container is handed to a declared type, which then decides even for items that were dynamic.
    is_handing_over: bool,
}

impl Slots {
    pub fn new(allows_dynamic: bool) -> Self {
        let (sites, stale, container_slots, wrappers) = Default::default();
        let slots = vec![Slot { forward: Some(Ty::Dynamic), ..Slot::default() }];
        Self {
            slots,
            sites,
            container_slots,
            reader: FunctionId(0),
            stale,
            wrappers,
            allows_dynamic,
            is_handing_over: false,
        }
    }

    pub fn fresh(&mut self) -> Ty {
        Ty::Slot(self.add())
    }

    fn add(&mut self) -> SlotId {
        self.slots.push(Slot::default());
        SlotId(self.slots.len() - 1)
    }

    /// The same slot in every pass over the current function.
    pub fn at(&mut self, range: TextRange, role: Role) -> Ty {
        let key = (self.reader, range, role);
        if !self.sites.contains_key(&key) {
            let slot = self.add();
            self.sites.insert(key, slot);
            if role != Role::Variable {
                self.container_slots.push((self.reader, slot));
            }
        }
        Ty::Slot(self.sites[&key])
    }

    /// Makes an empty slot hold the declared type, and widen only by these members.
    pub fn declare(&mut self, ty: &Ty, declared: &Ty, admits: Vec<Ty>) {
        if let Ty::Slot(slot) = self.root(ty)
            && self.slots[slot.0].admits.is_none()
        {
            self.widen(ty, declared);
            self.slots[slot.0].admits = Some(admits);
        }
    }

    /// Gives `int` items, or dynamic ones, to one container per function that nothing has filled. False when there was none.
    pub fn default_empty_containers(&mut self) -> bool {
        let mut served = BTreeSet::new();
        for (owner, slot) in self.container_slots.clone() {
            if let Ty::Slot(slot) = self.root(&Ty::Slot(slot))
                && self.slots[slot.0].content.is_none()
                && served.insert(owner)
            {
                self.slots[slot.0].defaulted = true;
                self.set(slot, if self.allows_dynamic { Ty::Dynamic } else { Ty::Int });
            }
        }
        !served.is_empty()
    }

    /// Makes every slot that is still empty dynamic. False when there was none.
    pub fn default_all(&mut self) -> bool {
        let slots = (0..self.slots.len()).map(SlotId).filter(|slot| self.slots[slot.0].forward.is_none());
        let empty: Vec<SlotId> = slots.filter(|slot| self.slots[slot.0].content.is_none()).collect();
        empty.iter().for_each(|slot| self.set(*slot, Ty::Dynamic));
        !empty.is_empty()
    }

    /// Whether the type is inferred, and can still widen to anything.
    pub fn is_open(&self, ty: &Ty) -> bool {
        matches!(self.root(ty), Ty::Slot(slot) if self.slots[slot.0].admits.is_none())
    }

    pub fn is_empty(&self, ty: &Ty) -> bool {
        matches!(self.root(ty), Ty::Slot(slot) if self.slots[slot.0].content.is_none())
    }

    /// Whether the test holds for the type, or for any that is known inside it.
    pub fn any_part(&mut self, ty: &Ty, test: fn(&Ty) -> bool) -> bool {
        self.read(ty).is_some_and(|ty| test(&ty) || ty.parts().into_iter().any(|part| self.any_part(part, test)))
    }

    pub fn rests_on_default(&mut self, ty: &Ty) -> bool {
        matches!(self.root(ty), Ty::Slot(slot) if self.slots[slot.0].defaulted)
            || self.read(ty).is_some_and(|ty| ty.parts().into_iter().any(|part| self.rests_on_default(part)))
    }

    fn root(&self, ty: &Ty) -> Ty {
        match ty {
            Ty::Slot(slot) if let Some(next) = &self.slots[slot.0].forward => self.root(next),
            _ => ty.clone(),
        }
    }

    /// The type with no slot at its top, if that much is known.
    pub fn read(&mut self, ty: &Ty) -> Option<Ty> {
        match self.root(ty) {
            Ty::Slot(slot) => {
                self.slots[slot.0].readers.insert(self.reader);
                self.slots[slot.0].content.clone()
            }
            known => Some(known),
        }
    }

    /// The finished type, or the part of it that is still open, or dynamic where that is not allowed.
    pub fn resolve(&mut self, ty: &Ty) -> Result<Type, Ty> {
        let known = self.read(ty).ok_or_else(|| ty.clone())?;
        let parts: Vec<Type> = known.parts().into_iter().map(|part| self.resolve(part)).collect::<Result<_, _>>()?;
        let part = |index: usize| Arc::new(parts[index].clone());
        Ok(match known {
            Ty::Bool => Type::Bool,
            Ty::Int => Type::Int,
            Ty::Float => Type::Float,
            Ty::Str => Type::Str,
            Ty::Bytes => Type::Bytes,
            Ty::List(_) => Type::List(part(0)),
            Ty::Dict(..) => Type::Dict(part(0), part(1)),
            Ty::Set(_) => Type::Set(part(0)),
            Ty::Tuple(_) => Type::Tuple(parts.into()),
            Ty::Record(record) => Type::Record(record),
            Ty::Wrapper(wrapper, _) => Type::Record(self.wrappers.id(wrapper, parts[0].clone())),
            Ty::Union(_) => Type::Union(parts.into()),
            Ty::None => Type::None,
            Ty::Dynamic if self.allows_dynamic => Type::Dynamic,
            Ty::Dynamic | Ty::Slot(_) => return Err(known),
        })
    }

    /// Makes room in `target`, if it is an open slot, for values of type `stored`.
    pub fn widen(&mut self, target: &Ty, stored: &Ty) {
        let Ty::Slot(slot) = self.root(target) else { return };
        let stored = &match &self.slots[slot.0].admits {
            None => stored.clone(),
            Some(admits) if *stored == Ty::Dynamic && self.allows_dynamic && admits.contains(&Ty::Int) => Ty::Int,
            Some(admits) => match Vec::from_iter(stored.members().iter().filter(|it| admits.contains(it)).cloned()) {
                admitted if admitted.is_empty() => return,
                admitted => Ty::union(admitted),
            },
        };
        let content = self.slots[slot.0].content.clone();
        let wider = content.map_or_else(|| stored.clone(), |content| self.join(&content, stored));
        self.set(slot, wider);
    }

    fn set(&mut self, id: SlotId, content: Ty) {
        let content = if self.is_finite(&content, id, &mut { MAX_TYPE_PARTS }) { content } else { Ty::Dynamic };
        let slot = &mut self.slots[id.0];
        if slot.content.as_ref() != Some(&content) {
            slot.content = Some(content);
            self.stale.extend(&slot.readers);
        }
    }

    fn is_finite(&self, ty: &Ty, inside: SlotId, allowance: &mut usize) -> bool {
        *allowance = allowance.saturating_sub(1);
        *allowance > 0
            && match self.root(ty) {
                Ty::Slot(slot) => {
                    slot != inside && self.slots[slot.0].content.iter().all(|ty| self.is_finite(ty, inside, allowance))
                }
                known => known.parts().into_iter().all(|part| self.is_finite(part, inside, allowance)),
            }
    }

    /// The narrowest type that holds the values of both.
    pub fn join(&mut self, left: &Ty, right: &Ty) -> Ty {
        let (Some(known), Some(right)) = (self.read(left), self.read(right)) else { return left.clone() };
        let mut members = known.members().to_vec();
        for added in right.members() {
            match members.iter_mut().find(|member| member.shape() == added.shape()) {
                None => members.push(added.clone()),
                Some(Ty::Tuple(items)) => {
                    *items = items.iter().zip(added.parts()).map(|(item, other)| self.join(item, other)).collect();
                }
                Some(member) if self.unify(member, added) => {}
                Some(_) => return Ty::Dynamic,
            }
        }
        if members.iter().any(|member| matches!(member, Ty::Wrapper(Wrapper::Tuple, _))) {
            members.retain(|member| !matches!(member, Ty::Tuple(_)));
        }
        Ty::union(members)
    }

    /// Makes the two types the same, as the item types of one container must be.
    pub fn unify(&mut self, left: &Ty, right: &Ty) -> bool {
        match (self.root(left), self.root(right)) {
            (Ty::Slot(left), Ty::Slot(right)) => left == right || self.merge(left, right),
            (Ty::Slot(slot), declared) | (declared, Ty::Slot(slot)) => self.pin(slot, declared),
            (left, right) => {
                left.shape() == right.shape()
                    && left.parts().into_iter().zip(right.parts()).all(|(left, right)| self.unify(left, right))
            }
        }
    }

    /// As `unify`, for a container that is handed to a place of type `target`.
    pub fn unify_with_place(&mut self, stored: &Ty, target: &Ty) -> bool {
        self.is_handing_over = self.allows_dynamic;
        let unified = self.unify(stored, target);
        self.is_handing_over = false;
        unified
    }

    fn merge(&mut self, kept: SlotId, merged: SlotId) -> bool {
        let nested = |outer: SlotId, inner| !self.is_finite(&Ty::Slot(outer), inner, &mut { MAX_TYPE_PARTS });
        if nested(kept, merged) || nested(merged, kept) {
            return false;
        }
        let content = match (self.slots[kept.0].content.clone(), self.slots[merged.0].content.clone()) {
            (Some(left), Some(right)) => match self.join(&left, &right) {
                Ty::Dynamic if !(self.allows_dynamic && left == right) => return false,
                joined => Some(joined),
            },
            (left, right) => left.or(right),
        };
        if let Some(content) = content {
            self.set(kept, content.clone());
            self.set(merged, content);
        }
        let readers = std::mem::take(&mut self.slots[merged.0].readers);
        self.slots[kept.0].readers.extend(readers);
        self.slots[merged.0].forward = Some(Ty::Slot(kept));
        true
    }

    fn pin(&mut self, slot: SlotId, declared: Ty) -> bool {
        let content = self.slots[slot.0].content.clone();
        let possible = self.is_finite(&declared, slot, &mut { MAX_TYPE_PARTS })
            && content.is_none_or(|content| self.overlaps(&content, &declared));
        if possible {
            self.set(slot, declared.clone());
            self.slots[slot.0].forward = Some(declared);
        }
        possible
    }

    /// Whether what was stored so far could have been meant as `declared`. Ints are not meant as floats.
    fn overlaps(&mut self, stored: &Ty, declared: &Ty) -> bool {
        let (Some(stored), Some(declared)) = (self.read(stored), self.read(declared)) else { return true };
        if self.allows_dynamic && (stored == Ty::Dynamic || declared == Ty::Dynamic) {
            return self.is_handing_over || stored == declared;
        }
        stored.members().iter().any(|member| match (member, declared.member_like(member)) {
            (Ty::Tuple(items), Some(other)) => items.iter().zip(other.parts()).all(|(a, b)| self.overlaps(a, b)),
            (_, Some(other)) => self.unify(member, other),
            (_, None) => false,
        })
    }
}
