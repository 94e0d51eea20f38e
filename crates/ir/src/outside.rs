//! Code that the prover does not follow, and what a proof assumes about it.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::{Constant, Span};
use silu_pattern::{Anchor, Pattern};

/// Gives any value of the destination's type. Its arguments are what it is handed.
///
/// A check on a value of unknown type, and a statement that is not modelled, are each a [`Check`](crate::Check) of the
/// bool that one of these gives. So they stay open exactly where a run can reach them.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Outside {
    /// The code as the user wrote it, such as `handle.readlines()`.
    pub what: Arc<str>,
    pub span: Span,
    pub reach: Reach,
    pub replay: Replay,
    /// A proof that passes through here assumes that the code returns its declared type, and changes only its reach.
    pub is_assumed: bool,
    pub meaning: Meaning,
}

/// What the value of an [`Outside`] says about the code, for a lead to put in words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Meaning {
    Result,
    /// The value of an environment variable.
    Variable,
    /// Something random, or the time, from which a model computes the result.
    Chance,
    /// Whether it raises.
    Raises,
    /// Whether it runs a function or a generator that it was handed.
    CallsBack,
    /// Whether it yields another item.
    HasMore,
    /// Nothing: the value only stands for what Silu does not know.
    Ignorance,
}

impl Outside {
    /// Whether no run of the interpreter can get `False` from it, so that a check of its result has no witness.
    pub fn is_never_false(&self) -> bool {
        match self.replay {
            Replay::Unknown | Replay::Opaque | Replay::Text | Replay::Returns(Constant::Bool(true)) => true,
            Replay::Returns(_)
            | Replay::ModuleName(_)
            | Replay::NotAtFirst
            | Replay::Equal
            | Replay::Truth
            | Replay::Json
            | Replay::Pure(_) => false,
        }
    }
}

/// What may change, from least to most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reach {
    /// It keeps and changes nothing, and calls nothing back.
    #[default]
    Nothing,
    /// Whatever outside code can get to: what any code of the program hands over or casts to `Any` or to an outside
    /// type, objects of [exposed](crate::Record::is_exposed) classes, the globals that are not constants, and all that
    /// those hold. [Stable](crate::Field::is_stable) fields keep their values.
    Shared,
    /// It stands for the project's own code, so anything but the constants may change.
    Everything,
}

/// What the interpreter does.
#[derive(Clone, Debug, PartialEq, Hash)]
pub enum Replay {
    /// It stops, and the run shows nothing.
    Unknown,
    Returns(Constant),
    /// This `__name__`, unless the run began in top-level code. Then it stops.
    ModuleName(Constant),
    /// `False` the first time that a run gets here. After that it stops.
    NotAtFirst,
    /// The code is known to return, with a value about which nothing but its type is known. A run can carry that along,
    /// and stops where it would have to look into it.
    Opaque,
    /// As `Opaque`, for the text of its argument. It stops if that may be an object of the project.
    Text,
    /// (a, b): `a == b` if both turn out to be `None`, numbers, strings or bytes. Otherwise it stops.
    Equal,
    /// (a): `bool(a)`, on the same terms.
    Truth,
    /// (text): what `json.loads` gives.
    Json,
    Pure(Pure),
}

/// Outside code whose result depends on its arguments alone. Those hold no objects.
#[derive(Clone, Debug, PartialEq)]
pub enum Pure {
    Pattern(Arc<Pattern>, Search),
    /// (text)
    IsJson,
    /// (the state of the environment, name)
    Environment,
}

impl Hash for Pure {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        if let Pure::Pattern(pattern, search) = self {
            (pattern.source(), pattern.flags(), search).hash(state);
        }
    }
}

/// A match is a tuple with a start, an end and a text for each group. A group that is not set starts at -1.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Search {
    /// (text, position): the match there. Without one, no group is set.
    First(Anchor),
    /// (text): how many matches `finditer` yields.
    Count,
    /// (text, ordinal): one of those.
    Nth,
}

/// A type that the project does not define, or defines only as an interface: a class of another package, a
/// `Protocol`, a `Callable`.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct OutsideType {
    /// As an annotation spells it.
    pub name: String,
    /// Source for some value of the type, where a witness can safely make one.
    pub example: Option<String>,
}

impl OutsideType {
    /// The name of the type of a value that code which is not modelled gave. Any use of one is not modelled either.
    pub const UNMODELLED: &str = "<not modelled>";
}
