//! Types that contain themselves, in a program that is run: a tree of tuples, or dicts within dicts.
//!
//! Where a container's items or a tuple's would nest without end, they are kept in a box. That is one record type for
//! the whole program, which holds the union of all that is put in any box. Only places have that type: a value is taken
//! out when it is read, and put in when it is stored.

use crate::slots::Slots;
use crate::tracked::TrackedId;
use crate::ty::Ty;

/// [`Tracked::Boxed`](crate::tracked::Tracked::Boxed) is the first in every catalog.
const BOX: TrackedId = TrackedId(0);
/// Tuples that lie deeper within each other than this are taken to go on so.
const MAX_TUPLE_DEPTH: usize = 3;

impl Ty {
    pub fn boxed() -> Ty {
        Ty::Tracked(BOX, Ty::None.into())
    }

    pub fn is_box(&self) -> bool {
        matches!(self, Ty::Tracked(BOX, _))
    }

    fn tuple_depth(&self) -> usize {
        match self {
            Ty::Tuple(items) => 1 + items.iter().map(Ty::tuple_depth).max().unwrap_or(0),
            Ty::Union(members) => members.iter().map(Ty::tuple_depth).max().unwrap_or(0),
            _ => 0,
        }
    }
}

impl Slots<'_> {
    /// The content for a slot, with boxes in place of the inner tuples if there are too many levels of those.
    pub fn with_deep_tuples_boxed(&mut self, content: Ty, is_in_box: bool) -> Ty {
        if content.tuple_depth() <= if is_in_box { 1 } else { MAX_TUPLE_DEPTH } {
            return content;
        }
        let members = content.members().iter().map(|member| match member {
            Ty::Tuple(items) => Ty::Tuple(
                items
                    .iter()
                    .map(|item| if item.tuple_depth() > 0 { self.put_in_box(item) } else { item.clone() })
                    .collect(),
            ),
            other => other.clone(),
        });
        Ty::any_of(members.collect())
    }

    /// Makes room in the box for such a value, and gives the type of the box.
    pub fn put_in_box(&mut self, stored: &Ty) -> Ty {
        self.unboxed.push(stored.clone());
        Ty::boxed()
    }

    /// Widening the box's contents may box more, so that waits until the slot that is being changed is in order.
    pub fn fill_box(&mut self) {
        while let Some(stored) = self.unboxed.pop() {
            if !stored.is_box() {
                self.widen(&self.box_contents.clone(), &stored);
            }
        }
    }
}
