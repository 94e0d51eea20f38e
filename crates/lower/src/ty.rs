//! Types while they are being inferred: the IR's, with more said about some, plus slots that are still open.

use std::rc::Rc;

use silu_ir::{Constant, FunctionId, OutsideId};
use silu_semantic::{ClassId, Hint};

use crate::slots::SlotId;
use crate::tracked::TrackedId;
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
    /// Of this class or a subclass, with the type arguments as far as they are known.
    Object(ClassId, Rc<[Hint]>),
    /// This class or a subclass, as a value.
    Class(ClassId),
    Enum(ClassId),
    /// One of these values, which all have one type. Only a place has this type: what is read from it has theirs.
    Literal(Rc<[Constant]>),
    NotImplemented,
    /// Around this list, dict or set.
    Wrapper(Wrapper, Rc<Ty>),
    /// A call that has not started, with the tuple of its arguments. No place has this type.
    Generator(FunctionId, Rc<Ty>),
    /// With what it holds.
    Tracked(TrackedId, Rc<Ty>),
    Outside(OutsideId, Rc<Hint>),
    Any,
    /// Ordered by [`Ty::shape`], which differs for each member.
    Union(Rc<[Ty]>),
    None,
    /// A value of any type that the program has.
    Dynamic,
    Slot(SlotId),
}

impl Ty {
    pub const TRACKED_SHAPE: u8 = 11;

    pub fn list(item: Ty) -> Ty {
        Ty::List(Rc::new(item))
    }

    pub fn object(class: ClassId) -> Ty {
        Ty::Object(class, Rc::new([]))
    }

    /// Of a constant that source can spell as a literal.
    pub fn of(constant: &Constant) -> Ty {
        match constant {
            Constant::None => Ty::None,
            Constant::Bool(_) => Ty::Bool,
            Constant::Int(_) | Constant::BigInt(_) => Ty::Int,
            Constant::Float(_) => Ty::Float,
            Constant::Str(_) => Ty::Str,
            Constant::Bytes(_) => Ty::Bytes,
            Constant::Class(_) | Constant::Member(..) => unreachable!("only the catalog knows the type of {constant}"),
        }
    }

    /// The members must differ in shape.
    pub fn any_of(mut members: Vec<Ty>) -> Ty {
        members.sort_by_key(Ty::shape);
        if members.len() == 1 { members.remove(0) } else { Ty::Union(members.into()) }
    }

    /// In a program that runs, a union holds at most `None` and either numbers, objects or one other type. More than
    /// that is dynamic.
    pub fn is_static_union(members: &[Ty]) -> bool {
        let present = || members.iter().filter(|member| !matches!(member, Ty::None | Ty::NotImplemented));
        !members.contains(&Ty::Dynamic)
            && (present().count() <= 1
                || present().all(Ty::is_number)
                || present().all(|member| matches!(member, Ty::Object(..) | Ty::Enum(_) | Ty::Class(_)))
                || present().all(|member| matches!(member, Ty::Generator(..))))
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
            Ty::List(item) | Ty::Set(item) | Ty::Wrapper(_, item) | Ty::Generator(_, item) | Ty::Tracked(_, item) => {
                vec![item]
            }
            Ty::Dict(key, value) => vec![key, value],
            Ty::Tuple(parts) | Ty::Union(parts) => parts.iter().collect(),
            _ => Vec::new(),
        }
    }

    /// With the type of its values for each member that is a literal.
    pub fn without_literals(&self) -> Ty {
        match self {
            Ty::Literal(values) => Ty::of(&values[0]),
            Ty::Union(members) => Ty::Union(members.iter().map(Ty::without_literals).collect()),
            _ => self.clone(),
        }
    }

    /// Equal for two types of the same kind and number of parts.
    pub fn shape(&self) -> (u8, usize) {
        match self {
            Ty::Bool => (0, 0),
            Ty::Int => (1, 0),
            Ty::Float => (2, 0),
            Ty::Str => (3, 0),
            Ty::Bytes => (4, 0),
            Ty::Literal(values) => Ty::of(&values[0]).shape(),
            Ty::List(_) => (5, 0),
            Ty::Dict(..) => (6, 0),
            Ty::Set(_) => (7, 0),
            Ty::Tuple(items) => (8, items.len()),
            Ty::Object(class, _) => (9, class.index()),
            Ty::Wrapper(wrapper, _) => (10, wrapper.ordinal()),
            Ty::Generator(function, _) => (Self::TRACKED_SHAPE, 2 * function.index()),
            Ty::Tracked(id, _) => (Self::TRACKED_SHAPE, 2 * id.0 + 1),
            Ty::Class(class) => (12, class.index()),
            Ty::Enum(class) => (13, class.index()),
            Ty::NotImplemented => (14, 0),
            Ty::Outside(outside, _) => (15, outside.index()),
            Ty::Any => (16, 0),
            Ty::Union(members) => (17, members.len()),
            Ty::None => (18, 0),
            Ty::Dynamic => (19, 0),
            Ty::Slot(_) => (20, 0),
        }
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Ty::Bool | Ty::Int | Ty::Float)
    }

    pub fn is_reference(&self) -> bool {
        matches!(self, Ty::List(_) | Ty::Dict(..) | Ty::Set(_) | Ty::Object(..))
    }

    pub fn is_wrapper(&self) -> bool {
        matches!(self, Ty::Wrapper(..))
    }

    pub fn is_tracked(&self) -> bool {
        matches!(self, Ty::Tracked(..))
    }

    /// Whether code that gets hold of such a value can change it, or something in it.
    pub fn can_change(&self) -> bool {
        self.is_reference()
            || self.is_wrapper()
            || self.is_box()
            || matches!(self, Ty::Tracked(_, held) if **held != Ty::None)
    }

    pub fn is_sequence(&self) -> bool {
        matches!(self, Ty::List(_) | Ty::Str | Ty::Bytes)
    }

    /// Whether only outside code knows what its values are.
    pub fn is_opaque(&self) -> bool {
        matches!(self, Ty::Any | Ty::Outside(..))
    }

    /// The name of the builtin class, as in `type(x).__name__`.
    pub fn builtin_name(&self) -> &'static str {
        match self {
            Ty::Bool => "bool",
            Ty::Int => "int",
            Ty::Float => "float",
            Ty::Str => "str",
            Ty::Bytes => "bytes",
            Ty::Literal(values) => Ty::of(&values[0]).builtin_name(),
            Ty::List(_) => "list",
            Ty::Dict(..) => "dict",
            Ty::Set(_) => "set",
            Ty::Tuple(_) => "tuple",
            Ty::Wrapper(wrapper, _) => wrapper.name(),
            Ty::Generator(..) => "generator",
            Ty::Class(_) => "type",
            Ty::NotImplemented => "NotImplementedType",
            Ty::None => "NoneType",
            Ty::Tracked(..)
            | Ty::Object(..)
            | Ty::Enum(_)
            | Ty::Outside(..)
            | Ty::Any
            | Ty::Union(_)
            | Ty::Dynamic
            | Ty::Slot(_) => "object",
        }
    }
}
