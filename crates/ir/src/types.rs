//! The types of locals, fields and globals.

use std::sync::Arc;

use crate::{ChoiceId, OutsideId, RecordId};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Type {
    Bool,
    Int,
    Float,
    Str,
    Bytes,
    List(Arc<Type>),
    Dict(Arc<Type>, Arc<Type>),
    Set(Arc<Type>),
    Tuple(Arc<[Type]>),
    /// An object of any of the record's [instances](crate::Record::instances).
    Record(RecordId),
    /// One of those classes itself.
    Class(RecordId),
    Choice(ChoiceId),
    /// As `Any`, but never `None`.
    Outside(OutsideId),
    /// Any Python value. In a union it is the member for whatever is not known to be one of the others.
    Any,
    /// Two or more members in sorted order. None is a union, and no two are containers of one kind.
    Union(Arc<[Type]>),
    None,
    /// Any one of [`Program::dynamic_members`](crate::Program::dynamic_members). It is never a member of a union.
    Dynamic,
}

impl Type {
    /// What indexing a sequence, or walking a dict or a set, gives.
    pub fn item(&self) -> Option<&Type> {
        match self {
            Type::List(item) | Type::Set(item) | Type::Dict(item, _) => Some(item),
            Type::Str => Some(&Type::Str),
            Type::Bytes => Some(&Type::Int),
            _ => None,
        }
    }

    /// The members of a union, or the type alone.
    pub fn members(&self) -> &[Type] {
        match self {
            Type::Union(members) => members,
            _ => std::slice::from_ref(self),
        }
    }

    /// Whether the prover knows its values only by their class and identity.
    pub fn is_opaque(&self) -> bool {
        matches!(self, Type::Any | Type::Outside(_))
    }

    pub fn is_container(&self) -> bool {
        matches!(self, Type::List(_) | Type::Dict(..) | Type::Set(_))
    }

    /// Whether values have an identity and can change.
    pub fn is_reference(&self) -> bool {
        matches!(self, Type::List(_) | Type::Dict(..) | Type::Set(_) | Type::Record(_))
    }

    pub fn holds_references(&self) -> bool {
        match self {
            Type::Tuple(parts) | Type::Union(parts) => parts.iter().any(Type::holds_references),
            Type::Dynamic | Type::Any | Type::Outside(_) => true,
            _ => self.is_reference(),
        }
    }
}
