//! Types while they are being inferred: the IR's, plus slots that are still open.

use std::rc::Rc;

use silu_ir::{RecordId, Type};

use crate::slots::SlotId;
use crate::wrappers::Wrapper;

#[derive(Clone, Debug, PartialEq)]
pub enum Ty {
    Bool,
    Int,
    Float,
    Str,
    Bytes,
    List(Rc<Ty>),
    Dict(Rc<Ty>, Rc<Ty>),
    Set(Rc<Ty>),
    Tuple(Rc<[Ty]>),
    Record(RecordId),
    /// Around this list or dict.
    Wrapper(Wrapper, Rc<Ty>),
    /// Ordered by [`Ty::shape`], which differs for each member.
    Union(Rc<[Ty]>),
    None,
    /// A value of any type.
    Dynamic,
    Slot(SlotId),
}

impl Ty {
    pub fn list(item: Ty) -> Ty {
        Ty::List(Rc::new(item))
    }

    /// A union holds at most `None` and either numbers, records or one other type. More than that is dynamic.
    pub fn union(mut members: Vec<Ty>) -> Ty {
        members.sort_by_key(Ty::shape);
        let present = || members.iter().filter(|member| **member != Ty::None);
        let related = present().count() <= 1
            || present().all(Ty::is_number)
            || present().all(|member| matches!(member, Ty::Record(_)));
        match members.len() {
            _ if !related || members.contains(&Ty::Dynamic) => Ty::Dynamic,
            1 => members.remove(0),
            _ => Ty::Union(members.into()),
        }
    }

    pub fn members(&self) -> &[Ty] {
        match self {
            Ty::Union(members) => members,
            _ => std::slice::from_ref(self),
        }
    }

    /// The member that differs from `other` at most in what it contains.
    pub fn member_like(&self, other: &Ty) -> Option<&Ty> {
        self.members().iter().find(|member| member.shape() == other.shape())
    }

    /// The types directly inside this one.
    pub fn parts(&self) -> Vec<&Ty> {
        match self {
            Ty::List(item) | Ty::Set(item) | Ty::Wrapper(_, item) => vec![item],
            Ty::Dict(key, value) => vec![key, value],
            Ty::Tuple(parts) | Ty::Union(parts) => parts.iter().collect(),
            _ => Vec::new(),
        }
    }

    /// Equal for two types of the same kind and number of parts. It orders a union as [`Type`] does.
    pub fn shape(&self) -> (u8, usize) {
        match self {
            Ty::Bool => (0, 0),
            Ty::Int => (1, 0),
            Ty::Float => (2, 0),
            Ty::Str => (3, 0),
            Ty::Bytes => (4, 0),
            Ty::List(_) => (5, 0),
            Ty::Dict(..) => (6, 0),
            Ty::Set(_) => (7, 0),
            Ty::Tuple(items) => (8, items.len()),
            Ty::Record(record) => (9, record.index()),
            Ty::Wrapper(wrapper, _) => (9, usize::MAX - wrapper.ordinal()),
            Ty::Union(members) => (10, members.len()),
            Ty::None => (11, 0),
            Ty::Dynamic => (12, 0),
            Ty::Slot(_) => (13, 0),
        }
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Ty::Bool | Ty::Int | Ty::Float)
    }

    pub fn is_reference(&self) -> bool {
        matches!(self, Ty::List(_) | Ty::Dict(..) | Ty::Set(_) | Ty::Record(_))
    }

    pub fn is_wrapper(&self) -> bool {
        matches!(self, Ty::Wrapper(..))
    }

    pub fn is_sequence(&self) -> bool {
        matches!(self, Ty::List(_) | Ty::Str | Ty::Bytes)
    }

    /// The name of the builtin class, as in `type(x).__name__`.
    pub fn builtin_name(&self) -> &'static str {
        match self {
            Ty::Bool => "bool",
            Ty::Int => "int",
            Ty::Float => "float",
            Ty::Str => "str",
            Ty::Bytes => "bytes",
            Ty::List(_) => "list",
            Ty::Dict(..) => "dict",
            Ty::Set(_) => "set",
            Ty::Tuple(_) => "tuple",
            Ty::Wrapper(wrapper, _) => wrapper.name(),
            Ty::None => "NoneType",
            Ty::Record(_) | Ty::Union(_) | Ty::Dynamic | Ty::Slot(_) => "object",
        }
    }
}

impl From<&Type> for Ty {
    fn from(ty: &Type) -> Ty {
        let inner = |ty: &Type| Rc::new(Ty::from(ty));
        match ty {
            Type::Bool => Ty::Bool,
            Type::Int => Ty::Int,
            Type::Float => Ty::Float,
            Type::Str => Ty::Str,
            Type::Bytes => Ty::Bytes,
            Type::List(item) => Ty::List(inner(item)),
            Type::Dict(key, value) => Ty::Dict(inner(key), inner(value)),
            Type::Set(item) => Ty::Set(inner(item)),
            Type::Tuple(items) => Ty::Tuple(items.iter().map(Ty::from).collect()),
            Type::Record(record) => Ty::Record(*record),
            Type::Union(members) => Ty::Union(members.iter().map(Ty::from).collect()),
            Type::None => Ty::None,
            Type::Dynamic => Ty::Dynamic,
        }
    }
}
