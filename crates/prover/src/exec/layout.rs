//! A symbolic value is a row of terms, one for each leaf of its type.
//!
//! A reference is an int. A union is the index of the member that it holds, then the leaves of every member; those of
//! the members that it does not hold mean nothing.

use std::rc::Rc;

use silu_ir::Type;
use silu_smt::{Sort, Term, Terms};

pub type Value = Rc<[Term]>;

#[derive(Clone, Debug)]
pub struct Leaf {
    /// A scalar type, a reference type, or the union whose tag this is.
    pub ty: Type,
    /// How Python source gets from the whole value to this leaf, such as `[1]`.
    pub suffix: String,
}

impl Leaf {
    pub fn sort(&self) -> Sort {
        match self.ty {
            Type::Bool => Sort::Bool,
            Type::Float => Sort::Float,
            Type::Str | Type::Bytes => Sort::Text,
            _ => Sort::Int,
        }
    }

    /// For a leaf whose value does not matter.
    pub fn filler(&self, terms: &mut Terms) -> Term {
        match self.sort() {
            Sort::Bool => Term::FALSE,
            Sort::Int => terms.int(0),
            Sort::Float => terms.float(0.0),
            Sort::Text => terms.literal(&[]),
        }
    }
}

pub fn leaves(ty: &Type) -> Vec<Leaf> {
    let own = Leaf { ty: ty.clone(), suffix: String::new() };
    match ty {
        Type::None => Vec::new(),
        Type::Union(members) => std::iter::once(own).chain(members.iter().flat_map(leaves)).collect(),
        Type::Tuple(items) => {
            let inner = items
                .iter()
                .enumerate()
                .flat_map(|(index, item)| leaves(item).into_iter().map(move |leaf| (index, leaf)));
            inner.map(|(index, leaf)| Leaf { suffix: format!("[{index}]{}", leaf.suffix), ..leaf }).collect()
        }
        _ => vec![own],
    }
}

pub fn width(ty: &Type) -> usize {
    match ty {
        Type::None => 0,
        Type::Union(members) => 1 + members.iter().map(width).sum::<usize>(),
        Type::Tuple(items) => items.iter().map(width).sum(),
        _ => 1,
    }
}

/// Where an item of a tuple, or a member of a union, lies in the whole.
pub fn part_range(ty: &Type, index: usize) -> std::ops::Range<usize> {
    let (Type::Tuple(parts) | Type::Union(parts)) = ty else { return 0..width(ty) };
    let start = usize::from(matches!(ty, Type::Union(_))) + parts[..index].iter().map(width).sum::<usize>();
    start..start + width(&parts[index])
}

pub fn member_index(union: &Type, member: &Type) -> Option<usize> {
    union.members().iter().position(|candidate| candidate == member)
}

/// The member's part of a value of type `ty`, which is a union that has it or the member itself.
pub fn member_of<'v>(ty: &Type, value: &'v [Term], member: &Type) -> Option<&'v [Term]> {
    let index = member_index(ty, member)?;
    Some(if ty == member { value } else { &value[part_range(ty, index)] })
}

pub fn wrap(terms: &mut Terms, union: &Type, index: usize, member: &[Term]) -> Value {
    let mut value: Vec<Term> = leaves(union).iter().map(|leaf| leaf.filler(terms)).collect();
    value[0] = terms.int(index);
    value[part_range(union, index)].copy_from_slice(member);
    value.into()
}
