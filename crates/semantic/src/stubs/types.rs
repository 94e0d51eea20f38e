//! Types as the stubs write them. They keep distinctions that a [`Hint`] drops and that matching overloads needs.

use silu_ir::Constant;

use super::items::{self, Item};
use super::module::Class;
use super::names::Definition;
use crate::Hint;

/// Below this many levels a hint says `Any`.
const HINT_DEPTH: usize = 6;

#[derive(Clone, PartialEq)]
pub enum Type {
    Any,
    /// What cannot be read. Unlike `Any`, it is not sure to accept an argument.
    Unknown,
    /// Typeshed's mark on a value that is seldom `None`.
    MaybeNone,
    None,
    /// Arguments that are not written are absent.
    Instance(&'static Class, Vec<Type>),
    Tuple(Vec<Type>),
    /// Its parameters, as far as they are known, and its result.
    Callable(Vec<Type>, Box<Type>),
    /// `type[T]`
    Class(Box<Type>),
    Literal(Constant),
    /// Only some values of the type: a `NewType`, a `TypedDict` or an enum's member.
    Subset(Box<Type>),
    /// With no members it is `Never`.
    Union(Vec<Type>),
    Variable(Definition),
    /// `Self`
    Receiver,
    /// An instance of a class that typeshed lacks, which may inherit from anything.
    Foreign(Hint),
}

impl Type {
    pub fn named(class: &str, arguments: Vec<Type>) -> Type {
        match items::find(class) {
            Some(Item::Class(class)) => Type::Instance(class, arguments),
            _ => Type::Unknown,
        }
    }

    pub fn union(types: impl IntoIterator<Item = Type>) -> Type {
        let mut members = Vec::new();
        for each in types {
            for member in each.members() {
                if !members.contains(member) {
                    members.push(member.clone());
                }
            }
        }
        if members.len() == 1 { members.remove(0) } else { Type::Union(members) }
    }

    pub fn members(&self) -> &[Type] {
        match self {
            Type::Union(members) => members,
            _ => std::slice::from_ref(self),
        }
    }

    /// A constant's class in place of the constant.
    pub fn widened(&self) -> Type {
        match self {
            Type::Literal(constant) => Type::named(class_of(constant), Vec::new()),
            Type::Subset(whole) => whole.widened(),
            Type::Union(members) => Type::union(members.iter().map(Type::widened)),
            _ => self.clone(),
        }
    }

    /// The class whose attributes a value of this type has, with its type arguments.
    pub fn instance(&self) -> Option<(&'static Class, Vec<Type>)> {
        match self {
            Type::Instance(class, arguments) => Some((class, arguments.clone())),
            Type::Tuple(items) => Type::named("tuple", vec![Type::union(items.iter().cloned())]).instance(),
            Type::None => Type::named("types.NoneType", Vec::new()).instance(),
            Type::Literal(_) | Type::Subset(_) => self.widened().instance(),
            _ => None,
        }
    }

    /// With each type variable and `Self` that `replace` answers for replaced.
    pub fn substitute(&self, replace: &mut dyn FnMut(&Type) -> Option<Type>) -> Type {
        let mut all = |types: &[Type]| types.iter().map(|each| each.substitute(replace)).collect::<Vec<_>>();
        match self {
            Type::Instance(class, arguments) => Type::Instance(class, all(arguments)),
            Type::Tuple(items) => Type::Tuple(all(items)),
            Type::Union(members) => Type::union(all(members)),
            Type::Callable(parameters, result) => Type::Callable(all(parameters), result.substitute(replace).into()),
            Type::Class(inner) => Type::Class(inner.substitute(replace).into()),
            Type::Subset(whole) => Type::Subset(whole.substitute(replace).into()),
            Type::Variable(_) | Type::Receiver => replace(self).unwrap_or_else(|| self.clone()),
            Type::Any | Type::Unknown | Type::MaybeNone | Type::None | Type::Literal(_) | Type::Foreign(_) => {
                self.clone()
            }
        }
    }

    /// With the values in place of the variables.
    pub fn apply(&self, values: &[(Definition, Type)]) -> Type {
        self.substitute(&mut |part| {
            values.iter().find(|(variable, _)| *part == Type::Variable(*variable)).map(|(_, value)| value.clone())
        })
    }

    pub fn erased(&self) -> Type {
        self.substitute(&mut |_| Some(Type::Any))
    }

    /// In order of first appearance.
    pub fn variables(&self) -> Vec<Definition> {
        let mut found = Vec::new();
        self.substitute(&mut |part| {
            if let Type::Variable(variable) = part
                && !found.contains(variable)
            {
                found.push(*variable);
            }
            None
        });
        found
    }

    pub fn from_hint(hint: &Hint) -> Type {
        let parts = || hint.parts().iter().map(Type::from_hint).collect::<Vec<_>>();
        match hint {
            Hint::Any | Hint::Receiver => Type::Any,
            Hint::Never => Type::Union(Vec::new()),
            Hint::None => Type::None,
            Hint::Outside(name, _) => match items::find(name) {
                Some(Item::Class(class)) if class.is("object") => Type::Any,
                Some(Item::Class(class)) => Type::Instance(class, parts()),
                Some(Item::Form("Callable")) => Type::Callable(Vec::new(), parts().pop().unwrap_or(Type::Any).into()),
                _ => Type::Foreign(closed(hint)),
            },
            Hint::Tuple(_) => Type::Tuple(parts()),
            Hint::Class(..) | Hint::Members(..) => Type::Foreign(closed(hint)),
            Hint::Type(inner) => Type::Class(Type::from_hint(inner).into()),
            Hint::Literal(constants) => Type::union(constants.iter().map(|constant| match constant {
                Constant::None => Type::None,
                Constant::Class(_) | Constant::Member(..) => Type::Any,
                _ => Type::Literal(constant.clone()),
            })),
            Hint::Union(_) => Type::union(parts()),
            Hint::Variable(_, bound) => Type::from_hint(bound),
        }
    }

    pub fn to_hint(&self) -> Hint {
        self.hint_within(HINT_DEPTH)
    }

    fn hint_within(&self, depth: usize) -> Hint {
        let Some(below) = depth.checked_sub(1) else { return Hint::Any };
        let all = |types: &[Type]| types.iter().map(|each| each.hint_within(below)).collect();
        match self {
            Type::Any | Type::Unknown | Type::MaybeNone | Type::Variable(_) | Type::Receiver => Hint::Any,
            Type::None => Hint::None,
            Type::Instance(class, _) if class.is("object") => Hint::Any,
            Type::Instance(class, _) if class.name() == "types.NoneType" => Hint::None,
            Type::Instance(class, arguments) => Hint::Outside(class.name().into(), all(arguments)),
            Type::Tuple(items) => Hint::Tuple(all(items)),
            Type::Callable(_, result) => Hint::Outside("typing.Callable".into(), vec![result.hint_within(below)]),
            Type::Class(inner) => Hint::Type(inner.hint_within(below).into()),
            Type::Literal(constant) => Hint::Literal(vec![constant.clone()]),
            Type::Subset(whole) => whole.hint_within(depth),
            Type::Union(members) => tidy_union(members.iter().map(|member| member.hint_within(depth))),
            Type::Foreign(hint) => hint.clone(),
        }
    }
}

/// A union with its constants gathered in one member, less those that another member covers.
fn tidy_union(members: impl Iterator<Item = Hint>) -> Hint {
    let (mut constants, mut others) = (Vec::new(), Vec::new());
    for member in members {
        match member {
            Hint::Literal(more) => constants.extend(more),
            other => others.push(other),
        }
    }
    constants.retain(|constant| !others.contains(&Hint::named(class_of(constant))));
    Hint::union((!constants.is_empty()).then_some(Hint::Literal(constants)).into_iter().chain(others))
}

/// Without type variables or `Self`.
fn closed(hint: &Hint) -> Hint {
    hint.substitute(&|part| match part {
        Hint::Variable(_, bound) => Some(closed(bound)),
        Hint::Receiver => Some(Hint::Any),
        _ => None,
    })
}

fn class_of(constant: &Constant) -> &'static str {
    match constant {
        Constant::Bool(_) => "bool",
        Constant::Int(_) | Constant::BigInt(_) => "int",
        Constant::Float(_) => "float",
        Constant::Str(_) => "str",
        Constant::Bytes(_) => "bytes",
        Constant::None | Constant::Class(_) | Constant::Member(..) => "object",
    }
}
