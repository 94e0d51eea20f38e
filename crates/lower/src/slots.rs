//! Type inference. Whatever has no annotation (a local, a result, the items of a display) gets a slot.
//!
//! A slot widens to admit each value stored in it, until a declared type pins it. Every function that read a slot is
//! lowered again when the slot changes, so the last pass over each function sees only final types.

use std::collections::BTreeSet;
use std::sync::Arc;

use ruff_text_size::TextRange;
use rustc_hash::FxHashMap;
use silu_ir::{FunctionId, Type};

use silu_semantic::Project;

use crate::catalog::{Catalog, ChoiceKind, RecordKind};
use crate::ty::Ty;
use crate::world::Mode;
use crate::wrappers::Wrapper;

/// A type with more parts than this is growing without end, as in `x = (x, x)`.
const MAX_TYPE_PARTS: usize = 400;
/// An operation is lowered once for each member, so a slot with more than this holds `Any` instead.
const MAX_MEMBERS: usize = 16;
/// Likewise in a program that is run, which then needs dynamic values.
const MAX_CLOSED_MEMBERS: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SlotId(usize);

/// A dynamic type, which also makes dynamic the items of a display that is stored in it: a bare `list`, for one.
pub const LOOSE: Ty = Ty::Slot(SlotId(0));

const BOX_CONTENTS: SlotId = SlotId(1);

/// What a slot at some place in the source stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Variable,
    Item,
    Key,
    Gathered,
    /// The last arguments of a builtin that takes any number.
    Rest,
    /// What `next` gives.
    First,
}

#[derive(Default)]
struct Slot {
    content: Option<Ty>,
    /// Set once the slot is pinned or merged into another, and never changed again.
    forward: Option<Ty>,
    /// For a declared type, the only members that may be added to it.
    admits: Option<Vec<Ty>>,
    /// It is never given a default.
    is_flag: bool,
    readers: BTreeSet<FunctionId>,
}

pub struct Slots<'a> {
    project: &'a Project<'a>,
    slots: Vec<Slot>,
    sites: FxHashMap<(FunctionId, TextRange, Role), SlotId>,
    container_slots: Vec<(FunctionId, SlotId)>,
    /// The function being lowered.
    pub reader: FunctionId,
    /// The functions that need another pass.
    pub stale: BTreeSet<FunctionId>,
    pub catalog: Catalog<'a>,
    mode: Mode,
    /// While a container is handed to a declared type, which then decides even for items that were dynamic.
    is_handing_over: bool,
    /// The slot of what [boxes](crate::boxes) hold, and the types that it still has to take in.
    pub box_contents: Ty,
    pub unboxed: Vec<Ty>,
}

impl<'a> Slots<'a> {
    pub fn new(project: &'a Project<'a>, mode: Mode) -> Self {
        let (sites, stale, container_slots, mut catalog): (_, _, _, Catalog) = Default::default();
        catalog.tracked(crate::tracked::Tracked::Boxed, Ty::None);
        let slots =
            vec![Slot { forward: Some(Ty::Dynamic), ..Slot::default() }, Slot { is_flag: true, ..Slot::default() }];
        Self {
            slots,
            sites,
            container_slots,
            reader: FunctionId(0),
            stale,
            project,
            catalog,
            mode,
            is_handing_over: false,
            box_contents: Ty::Slot(BOX_CONTENTS),
            unboxed: Vec::new(),
        }
    }

    pub fn fresh(&mut self) -> Ty {
        Ty::Slot(self.add())
    }

    /// A slot that matters only for whether it is empty, so that its readers are lowered again once it is not.
    pub fn fresh_flag(&mut self) -> Ty {
        let slot = self.add();
        self.slots[slot.0].is_flag = true;
        Ty::Slot(slot)
    }

    fn allows_dynamic(&self) -> bool {
        self.mode == Mode::Dynamic
    }

    /// What stands for a value of any type.
    pub fn anything(&self) -> Ty {
        if self.mode == Mode::Open { Ty::Any } else { Ty::Dynamic }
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
            if !matches!(role, Role::Variable | Role::First) {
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
                self.set(slot, if self.allows_dynamic() { Ty::Dynamic } else { Ty::Int });
            }
        }
        !served.is_empty()
    }

    /// Gives `int` to the first empty slot that one of the functions has read. False when there was none.
    pub fn default_first_read_by(&mut self, readers: &BTreeSet<FunctionId>) -> bool {
        let is_wanted = |id: &SlotId| {
            let slot = &self.slots[id.0];
            slot.forward.is_none() && slot.content.is_none() && !slot.is_flag && !slot.readers.is_disjoint(readers)
        };
        // A variable is more likely to be waiting for a container's items than the other way round.
        let items = self.item_slots().into_iter().find(is_wanted);
        let first = items.or_else(|| (0..self.slots.len()).map(SlotId).find(is_wanted));
        first.into_iter().for_each(|slot| self.set(slot, Ty::Int));
        first.is_some()
    }

    fn item_slots(&self) -> Vec<SlotId> {
        let held = self.slots.iter().flat_map(|slot| slot.content.iter().chain(&slot.forward)).flat_map(Ty::members);
        let parts = held
            .flat_map(|ty| if ty.is_wrapper() { ty.parts()[0].parts() } else { ty.parts() })
            .map(|part| self.root(part));
        let displayed = self.container_slots.iter().map(|it| self.root(&Ty::Slot(it.1)));
        displayed.chain(parts).filter_map(|ty| if let Ty::Slot(slot) = ty { Some(slot) } else { None }).collect()
    }

    /// Whether the type has a slot that can widen to anything, as it is written. Asking makes nobody a reader.
    pub fn has_open_part(&self, ty: &Ty) -> bool {
        match ty {
            Ty::Slot(slot) => self.slots[slot.0].admits.is_none(),
            _ => ty.parts().into_iter().any(|part| self.has_open_part(part)),
        }
    }

    /// The same annotation with an empty slot in place of each open one.
    pub fn renewed(&mut self, ty: &Ty) -> Ty {
        let mut inner = |ty: &Ty| std::rc::Rc::new(self.renewed(ty));
        match ty {
            Ty::List(item) => Ty::List(inner(item)),
            Ty::Set(item) => Ty::Set(inner(item)),
            Ty::Dict(key, value) => Ty::Dict(inner(key), inner(value)),
            Ty::Wrapper(wrapper, container) => Ty::Wrapper(*wrapper, inner(container)),
            Ty::Union(members) => Ty::Union(members.iter().map(|it| self.renewed(it)).collect()),
            Ty::Slot(slot) if self.slots[slot.0].admits.is_none() => self.fresh(),
            _ => ty.clone(),
        }
    }

    /// Lets every slot that is still empty hold anything. False when there was none.
    pub fn default_all(&mut self) -> bool {
        let slots = (0..self.slots.len()).map(SlotId).filter(|slot| self.slots[slot.0].forward.is_none());
        let empty: Vec<SlotId> =
            slots.filter(|slot| self.slots[slot.0].content.is_none() && !self.slots[slot.0].is_flag).collect();
        empty.iter().for_each(|slot| self.set(*slot, self.anything()));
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
    pub fn any_part(&mut self, ty: &Ty, test: impl Fn(&Ty) -> bool + Copy) -> bool {
        self.read(ty).is_some_and(|ty| test(&ty) || ty.parts().into_iter().any(|part| self.any_part(part, test)))
    }

    /// Whether code that is handed such a value can still widen some type inside it, or call it. Asking makes nobody a
    /// reader.
    pub fn has_inferred_parts(&self, ty: &Ty) -> bool {
        let root = self.root(ty);
        let known = if let Ty::Slot(slot) = root { self.slots[slot.0].content.as_ref() } else { Some(&root) };
        known.is_some_and(|ty| {
            matches!(ty, Ty::Tracked(..) | Ty::Generator(..))
                || ty.parts().into_iter().any(|it| matches!(self.root(it), Ty::Slot(_)) || self.has_inferred_parts(it))
        })
    }

    pub fn has_at_most(&self, ty: &Ty, parts: usize) -> bool {
        self.is_finite(ty, SlotId(0), &mut { parts })
    }

    /// Makes room for values of type `stored` in each container within the type whose items are inferred.
    pub fn widen_items(&mut self, ty: &Ty, stored: &Ty) {
        let Some(ty) = self.read(ty) else { return };
        ty.parts().into_iter().for_each(|part| self.widen_items(part, stored));
        if let Ty::List(item) | Ty::Dict(_, item) = &ty {
            self.widen(item, stored);
        }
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
        let mut parts: Vec<Type> =
            known.parts().into_iter().map(|part| self.resolve(part)).collect::<Result<_, _>>()?;
        if matches!(known, Ty::Union(_)) {
            parts.sort();
        }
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
            Ty::Object(class, _) => Type::Record(self.catalog.class(class)),
            Ty::Class(class) => Type::Class(self.catalog.class(class)),
            Ty::Enum(class) => Type::Choice(self.catalog.choice(ChoiceKind::Enum(class))),
            Ty::Literal(values) => Type::Choice(self.catalog.choice(ChoiceKind::Literal(values))),
            Ty::NotImplemented => Type::Choice(self.catalog.choice(ChoiceKind::NotImplemented)),
            Ty::Wrapper(wrapper, _) => {
                Type::Record(self.catalog.record(RecordKind::Wrapper(wrapper, parts[0].clone())))
            }
            Ty::Generator(function, _) => {
                Type::Record(self.catalog.record(RecordKind::Generator(function, parts[0].clone())))
            }
            Ty::Tracked(id, _) => Type::Record(self.catalog.record(RecordKind::Tracked(id, parts[0].clone()))),
            Ty::Outside(..) | Ty::Any if self.mode != Mode::Open => return Err(known),
            Ty::Outside(outside, _) => Type::Outside(outside),
            Ty::Any => Type::Any,
            Ty::Union(_) => Type::Union(parts.into()),
            Ty::None => Type::None,
            Ty::Dynamic if self.allows_dynamic() => Type::Dynamic,
            Ty::Dynamic | Ty::Slot(_) => return Err(known),
        })
    }

    /// Makes room in `target`, if it is an open slot, for values of type `stored`.
    pub fn widen(&mut self, target: &Ty, stored: &Ty) {
        self.widen_slot(target, stored);
        self.fill_box();
    }

    fn widen_slot(&mut self, target: &Ty, stored: &Ty) {
        if self.root(target).is_box() {
            self.put_in_box(stored);
        }
        let Ty::Slot(slot) = self.root(target) else { return };
        let stored = &match &self.slots[slot.0].admits {
            None => stored.clone(),
            Some(admits) if *stored == Ty::Dynamic && self.allows_dynamic() && admits.contains(&Ty::Int) => Ty::Int,
            Some(admits) => match Vec::from_iter(stored.members().iter().filter(|it| admits.contains(it)).cloned()) {
                admitted if admitted.is_empty() => return,
                admitted => Ty::any_of(admitted),
            },
        };
        let content = self.slots[slot.0].content.clone();
        let wider = content.map_or_else(|| stored.clone(), |content| self.join(&content, stored));
        // Joining may have merged it with another, or boxed it.
        if self.mode == Mode::Closed && self.slots[slot.0].forward.is_some() {
            self.widen_slot(target, &wider)
        } else {
            self.set(slot, wider)
        }
    }

    /// As `widen`, also for a slot that has a declared type. It does nothing where only `Any` would hold both.
    pub fn overrule(&mut self, target: &Ty, stored: &Ty) {
        let Ty::Slot(slot) = self.root(target) else { return };
        let wider = self.join(target, stored);
        let is_any = |ty: &Ty| *ty == Ty::Any;
        if !self.any_part(&wider, is_any) || self.any_part(stored, is_any) && !wider.members().contains(&Ty::Any) {
            self.set(slot, wider);
        }
    }

    /// Whether the slot is somewhere within the type.
    fn lies_in(&self, id: SlotId, ty: &Ty) -> bool {
        match self.root(ty) {
            Ty::Slot(slot) => slot == id || self.slots[slot.0].content.iter().any(|ty| self.lies_in(id, ty)),
            known => known.parts().into_iter().any(|part| self.lies_in(id, part)),
        }
    }

    fn turn_into_box(&mut self, id: SlotId) {
        let slot = &mut self.slots[id.0];
        slot.forward = Some(Ty::boxed());
        self.stale.extend(&slot.readers);
        self.unboxed.extend(slot.content.take());
    }

    fn set(&mut self, id: SlotId, mut content: Ty) {
        if self.mode == Mode::Closed {
            content = self.with_deep_tuples_boxed(content, id == BOX_CONTENTS);
            if content.is_box() || self.lies_in(id, &content) {
                self.put_in_box(&content);
                return self.turn_into_box(id);
            }
        }
        let is_small =
            self.is_finite(&content, id, &mut (MAX_TYPE_PARTS * if self.mode == Mode::Closed { 5 } else { 1 }))
                && (self.mode != Mode::Open
                    || content.members().len() <= MAX_MEMBERS
                    || self.slots[id.0].admits.is_some());
        let is_small = is_small && (self.mode != Mode::Closed || content.members().len() <= MAX_CLOSED_MEMBERS);
        let content = if is_small { content } else { self.anything() };
        if !is_small && self.mode == Mode::Open {
            // `Any` is a member like another, so the slot would only grow again.
            self.slots[id.0].forward = Some(Ty::Any);
            self.stale.extend(&self.slots[id.0].readers);
        }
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
        if self.mode == Mode::Closed && (known == Ty::Dynamic || right == Ty::Dynamic) {
            return Ty::Dynamic;
        }
        if known.is_box() || right.is_box() {
            self.put_in_box(&known);
            return self.put_in_box(&right);
        }
        let mut members = known.members().to_vec();
        for added in right.members() {
            match members.iter_mut().find(|member| member.shape() == added.shape()) {
                None => members.push(added.clone()),
                Some(Ty::Tuple(items)) => {
                    *items = items.iter().zip(added.parts()).map(|(item, other)| self.join(item, other)).collect();
                }
                Some(member @ (Ty::Object(..) | Ty::Literal(_))) if member != added => {
                    *member =
                        if let Ty::Object(class, _) = added { Ty::object(*class) } else { added.without_literals() }
                }
                Some(_) if matches!(added, Ty::Literal(_)) => {}
                Some(member) if self.unify(member, added) => {}
                Some(_) if self.mode == Mode::Open => members.extend((!members.contains(&Ty::Any)).then_some(Ty::Any)),
                Some(_) => return Ty::Dynamic,
            }
        }
        let all = members.clone();
        members.retain(|member| !all.iter().any(|other| self.is_absorbed(member, other)));
        self.union(members)
    }

    /// Whether a union that has the second member has no need of the first.
    fn is_absorbed(&self, member: &Ty, other: &Ty) -> bool {
        match (member, other) {
            (Ty::Tuple(items), Ty::Wrapper(Wrapper::Tuple, list)) => {
                let fits = |item: &Ty| {
                    matches!(list.parts()[0], Ty::Slot(_) | Ty::Any)
                        || item.members().iter().all(|it| list.parts()[0].member_like(it).is_some())
                };
                !matches!(self.mode, Mode::Open | Mode::Closed) || items.iter().all(fits)
            }
            _ => member.shape() != other.shape() && self.is_subclass(member, other),
        }
    }

    /// Of two objects or two classes.
    pub fn is_subclass(&self, ty: &Ty, base: &Ty) -> bool {
        match (ty, base) {
            (Ty::Object(class, _), Ty::Object(base, _)) | (Ty::Class(class), Ty::Class(base)) => {
                self.project.is_subclass(*class, *base)
            }
            _ => false,
        }
    }

    /// The members must differ in shape.
    pub fn union(&self, members: Vec<Ty>) -> Ty {
        if matches!(self.mode, Mode::Open | Mode::Closed) || Ty::is_static_union(&members) {
            Ty::any_of(members)
        } else {
            Ty::Dynamic
        }
    }

    /// Makes the two types the same, as the item types of one container must be.
    pub fn unify(&mut self, left: &Ty, right: &Ty) -> bool {
        match (self.root(left), self.root(right)) {
            (Ty::Slot(left), Ty::Slot(right)) => left == right || self.merge(left, right),
            (Ty::Slot(slot), declared) | (declared, Ty::Slot(slot)) => self.pin(slot, declared),
            (left @ Ty::Literal(_), right) | (right, left @ Ty::Literal(_)) => left == right,
            (left, right) => {
                left.shape() == right.shape()
                    && left.parts().into_iter().zip(right.parts()).all(|(left, right)| self.unify(left, right))
            }
        }
    }

    /// As `unify`, for a container that is handed to a place of type `target`.
    pub fn unify_with_place(&mut self, stored: &Ty, target: &Ty) -> bool {
        self.is_handing_over = self.allows_dynamic();
        let unified = self.unify(stored, target);
        self.is_handing_over = false;
        self.fill_box();
        unified
    }

    fn merge(&mut self, kept: SlotId, merged: SlotId) -> bool {
        let is_cycle = |outer: SlotId, inner| self.mode == Mode::Closed && self.lies_in(inner, &Ty::Slot(outer));
        if is_cycle(kept, merged) || is_cycle(merged, kept) {
            [kept, merged].into_iter().for_each(|slot| self.turn_into_box(slot));
            return true;
        }
        let nested = |outer: SlotId, inner| !self.is_finite(&Ty::Slot(outer), inner, &mut { MAX_TYPE_PARTS });
        if nested(kept, merged) || nested(merged, kept) {
            return false;
        }
        let content = match (self.slots[kept.0].content.clone(), self.slots[merged.0].content.clone()) {
            (Some(left), Some(right)) => match self.join(&left, &right) {
                Ty::Dynamic if !(self.allows_dynamic() && left == right) => return false,
                joined
                    if joined.members().contains(&Ty::Any)
                        && ![&left, &right].iter().any(|it| it.members().contains(&Ty::Any)) =>
                {
                    return false;
                }
                joined => Some(joined),
            },
            (left, right) => left.or(right),
        };
        if let Some(content) = content {
            self.set(kept, content.clone());
            self.set(merged, content);
        }
        if [kept, merged].iter().any(|it| self.root(&Ty::Slot(*it)).is_box()) {
            [kept, merged].into_iter().for_each(|slot| self.turn_into_box(slot));
            return true;
        }
        let readers = std::mem::take(&mut self.slots[merged.0].readers);
        self.slots[kept.0].readers.extend(readers);
        self.slots[merged.0].forward = Some(Ty::Slot(kept));
        true
    }

    fn pin(&mut self, slot: SlotId, declared: Ty) -> bool {
        if declared.is_box() {
            self.turn_into_box(slot);
            return true;
        }
        let content = self.slots[slot.0].content.clone();
        let possible = self.is_finite(&declared, slot, &mut { MAX_TYPE_PARTS })
            && content.is_none_or(|content| self.overlaps(&content, &declared));
        if possible {
            if self.slots[slot.0].content.as_ref() != Some(&declared) {
                self.stale.extend(&self.slots[slot.0].readers);
            }
            self.slots[slot.0].forward = Some(declared);
        }
        possible
    }

    /// Whether what was stored so far could have been meant as `declared`. Ints are not meant as floats.
    fn overlaps(&mut self, stored: &Ty, declared: &Ty) -> bool {
        let (Some(stored), Some(declared)) = (self.read(stored), self.read(declared)) else { return true };
        if declared.is_box() {
            return self.put_in_box(&stored).is_box();
        }
        if self.allows_dynamic() && (stored == Ty::Dynamic || declared == Ty::Dynamic) {
            return self.is_handing_over || stored == declared;
        }
        stored.members().iter().any(|member| match (member, declared.member_like(member)) {
            (Ty::Tuple(items), Some(other)) => items.iter().zip(other.parts()).all(|(a, b)| self.overlaps(a, b)),
            (_, Some(Ty::Literal(_))) => true,
            (_, Some(other)) => self.unify(member, other),
            (_, None) => {
                member.is_opaque() || declared.members().iter().any(|it| it.is_opaque() || self.is_subclass(member, it))
            }
        })
    }
}
