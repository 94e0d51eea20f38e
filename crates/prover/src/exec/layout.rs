//! A symbolic value is a row of terms, one for each leaf of its type.
//!
//! A reference is an int. A union is the index of the member that it holds, then the leaves of every member; those of
//! the members that it does not hold mean nothing. An opaque value has one leaf for each [`Facet`].

use std::rc::Rc;

use silu_ir::{ChoiceId, Program, RecordId, Type};
use silu_smt::{Sort, Term, Terms};

pub type Value = Rc<[Term]>;

#[derive(Clone, Debug)]
pub struct Leaf {
    /// A scalar type, a reference type, or the union whose tag this is.
    pub ty: Type,
    /// How Python source gets from the whole value to this leaf, such as `[1]`.
    pub suffix: String,
    /// Of an opaque type.
    pub facet: Option<Facet>,
}

/// An object can be an instance both of a builtin class and of one of the project's, so those are two facets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Facet {
    /// A [`Kind`].
    Kind,
    /// An [`Owner`].
    Owner,
    /// A reference, which no other value has.
    Identity,
    /// The number that stands for a scalar.
    Payload,
}

const FACETS: [Facet; 4] = [Facet::Kind, Facet::Owner, Facet::Identity, Facet::Payload];

/// The builtin class that a value is an instance of.
#[derive(Clone, Copy)]
pub enum Kind {
    None,
    Bool,
    Int,
    Float,
    Str,
    Bytes,
    List,
    Dict,
    Set,
    Tuple,
    Other,
}

impl Kind {
    pub const NAMES: [&str; 11] =
        ["NoneType", "bool", "int", "float", "str", "bytes", "list", "dict", "set", "tuple", "object"];

    pub fn of(ty: &Type) -> Kind {
        match ty {
            Type::None => Kind::None,
            Type::Bool => Kind::Bool,
            Type::Int => Kind::Int,
            Type::Float => Kind::Float,
            Type::Str => Kind::Str,
            Type::Bytes => Kind::Bytes,
            Type::List(_) => Kind::List,
            Type::Dict(..) => Kind::Dict,
            Type::Set(_) => Kind::Set,
            Type::Tuple(_) => Kind::Tuple,
            Type::Record(_) | Type::Class(_) | Type::Choice(_) | Type::Outside(_) => Kind::Other,
            Type::Any | Type::Union(_) | Type::Dynamic => Kind::Other,
        }
    }
}

/// Numbers for the project's own types that a value can belong to: the families, their classes, then the choices.
pub struct Owner;

impl Owner {
    pub const NONE: i64 = -1;

    pub fn of(program: &Program, ty: &Type) -> i64 {
        let count = program.records.len() as i64;
        match ty {
            Type::Record(record) if !program[*record].is_builtin() => program[*record].family.0.into(),
            Type::Class(record) => count + i64::from(program[*record].family.0),
            Type::Choice(choice) => 2 * count + i64::from(choice.0),
            _ => Self::NONE,
        }
    }

    pub fn type_of(program: &Program, owner: i64) -> Option<Type> {
        let (owner, count) = (u32::try_from(owner).ok()?, program.records.len() as u32);
        match owner.checked_sub(2 * count) {
            Some(choice) => (choice < program.choices.len() as u32).then_some(Type::Choice(ChoiceId(choice))),
            None if owner < count => Some(Type::Record(RecordId(owner))),
            None => Some(Type::Class(RecordId(owner - count))),
        }
    }
}

impl Leaf {
    pub fn is_reference(&self) -> bool {
        self.ty.is_reference() || self.facet == Some(Facet::Identity)
    }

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
            Sort::Int if self.facet == Some(Facet::Kind) => terms.int(Kind::Other as u8),
            Sort::Int => terms.int(0),
            Sort::Float => terms.float(0.0),
            Sort::Text => terms.literal(&[]),
        }
    }
}

pub fn leaves(ty: &Type) -> Vec<Leaf> {
    let own = Leaf { ty: ty.clone(), suffix: String::new(), facet: None };
    match ty {
        Type::None => Vec::new(),
        Type::Any | Type::Outside(_) => FACETS.map(|facet| Leaf { facet: Some(facet), ..own.clone() }).into(),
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
        Type::Any | Type::Outside(_) => FACETS.len(),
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
