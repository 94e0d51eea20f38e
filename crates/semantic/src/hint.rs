//! What an annotation says, once its names are resolved.

use silu_ir::Constant;

use crate::ClassId;

#[derive(Clone, Debug, PartialEq)]
pub enum Hint {
    /// `Any` and `object`, and whatever cannot be read.
    Any,
    /// `NoReturn` too.
    Never,
    None,
    /// A class that the project does not define, by its canonical name: `int`, `list`, `typing.Sequence`,
    /// `re.Pattern`. A tuple of any length is `tuple` with one argument, and a callable is `typing.Callable` with its
    /// result as the only one. Arguments that are not written are absent.
    Outside(String, Vec<Hint>),
    /// Of fixed length.
    Tuple(Vec<Hint>),
    Class(ClassId, Vec<Hint>),
    /// `type[T]`
    Type(Box<Hint>),
    /// Ints, bools, strings or bytes.
    Literal(Vec<Constant>),
    /// Some members of an enum, by name.
    Members(ClassId, Vec<String>),
    /// Two or more, of which none is a union.
    Union(Vec<Hint>),
    /// A type variable, with its bound.
    Variable(String, Box<Hint>),
    /// `typing.Self`
    Receiver,
}

impl Hint {
    pub fn named(class: &str) -> Hint {
        Hint::Outside(class.into(), Vec::new())
    }

    /// Anything but `None`, of which no example can be given.
    pub fn unknown_object() -> Hint {
        Hint::named("<object>")
    }

    /// With these hints in place of the type variables of their names.
    pub fn with_variables(&self, bound: &[(String, Hint)]) -> Hint {
        self.substitute(&|part| match part {
            Hint::Variable(name, _) => bound.iter().find(|it| it.0 == *name).map(|it| it.1.clone()),
            _ => None,
        })
    }

    /// Whether the test holds for the hint or for any inside it.
    pub fn any_part(&self, test: &impl Fn(&Hint) -> bool) -> bool {
        test(self) || self.parts().iter().any(|part| part.any_part(test))
    }

    pub fn union(hints: impl IntoIterator<Item = Hint>) -> Hint {
        let mut members = Vec::new();
        for member in hints.into_iter().flat_map(|hint| hint.members().to_vec()) {
            if member != Hint::Never && !members.contains(&member) {
                members.push(member);
            }
        }
        if members.len() > 1 { Hint::Union(members) } else { members.pop().unwrap_or(Hint::Never) }
    }

    /// The members of a union, or the hint alone.
    pub fn members(&self) -> &[Hint] {
        match self {
            Hint::Union(members) => members,
            _ => std::slice::from_ref(self),
        }
    }

    /// The hints directly inside this one.
    pub fn parts(&self) -> &[Hint] {
        match self {
            Hint::Outside(_, parts) | Hint::Tuple(parts) | Hint::Class(_, parts) | Hint::Union(parts) => parts,
            Hint::Type(inner) => std::slice::from_ref(inner),
            _ => &[],
        }
    }

    /// With each part that `replace` answers for replaced, outermost first.
    pub fn substitute(&self, replace: &impl Fn(&Hint) -> Option<Hint>) -> Hint {
        let parts = || self.parts().iter().map(|part| part.substitute(replace));
        replace(self).unwrap_or_else(|| match self {
            Hint::Outside(name, _) => Hint::Outside(name.clone(), parts().collect()),
            Hint::Tuple(_) => Hint::Tuple(parts().collect()),
            Hint::Class(class, _) => Hint::Class(*class, parts().collect()),
            Hint::Union(_) => Hint::union(parts()),
            Hint::Type(inner) => Hint::Type(inner.substitute(replace).into()),
            _ => self.clone(),
        })
    }
}
