//! The builtin classes and interfaces that are a list, a dict or a set with other behaviour, such as `deque`.
//!
//! While types are inferred, each is a [`Ty::Wrapper`]. In the IR it is a record whose first field is the container, one
//! record for each type of container, so later stages need nothing new.

use std::rc::Rc;

use silu_ir::{Construction, Field, Type};
use silu_semantic::Known;

use crate::ty::Ty;

/// The classes that a `defaultdict` can make its values with.
pub const FACTORIES: [Known; 7] =
    [Known::Bool, Known::Int, Known::Float, Known::Str, Known::List, Known::Dict, Known::Set];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wrapper {
    /// Of any length.
    Tuple,
    Deque,
    Counter,
    /// With an index into [`FACTORIES`], and past those into [`World::factories`](crate::world::World::factories).
    DefaultDict(usize),
    FrozenSet,
    OrderedDict,
    /// A value of any class that has this interface. It allows only what all such classes do alike.
    View(Interface),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Interface {
    Sequence,
    MutableSequence,
    Collection,
    /// Its second field says whether it is an iterator, which each loop finds in a new state.
    Iterable,
    /// Its second field is the position of its next item, or negative once it has ended.
    Iterator,
    Mapping,
    MutableMapping,
    AbstractSet,
    MutableSet,
}

impl Interface {
    pub fn named(class: Known) -> Option<Interface> {
        Some(match class {
            Known::Sequence => Interface::Sequence,
            Known::MutableSequence => Interface::MutableSequence,
            Known::Collection => Interface::Collection,
            Known::Iterable => Interface::Iterable,
            Known::Iterator => Interface::Iterator,
            Known::Mapping => Interface::Mapping,
            Known::MutableMapping => Interface::MutableMapping,
            Known::AbstractSet => Interface::AbstractSet,
            Known::MutableSet => Interface::MutableSet,
            _ => return None,
        })
    }

    pub fn is_mutable(self) -> bool {
        matches!(self, Interface::MutableSequence | Interface::MutableMapping | Interface::MutableSet)
    }
}

impl Wrapper {
    pub const SEQUENCE: Wrapper = Wrapper::View(Interface::Sequence);

    pub fn class(self) -> Known {
        match self {
            Wrapper::Tuple => Known::Tuple,
            Wrapper::Deque => Known::Deque,
            Wrapper::Counter => Known::Counter,
            Wrapper::DefaultDict(_) => Known::DefaultDict,
            Wrapper::FrozenSet => Known::FrozenSet,
            Wrapper::OrderedDict => Known::OrderedDict,
            Wrapper::View(Interface::Sequence) => Known::Sequence,
            Wrapper::View(Interface::MutableSequence) => Known::MutableSequence,
            Wrapper::View(Interface::Collection) => Known::Collection,
            Wrapper::View(Interface::Iterable) => Known::Iterable,
            Wrapper::View(Interface::Iterator) => Known::Iterator,
            Wrapper::View(Interface::Mapping) => Known::Mapping,
            Wrapper::View(Interface::MutableMapping) => Known::MutableMapping,
            Wrapper::View(Interface::AbstractSet) => Known::AbstractSet,
            Wrapper::View(Interface::MutableSet) => Known::MutableSet,
        }
    }

    pub fn name(self) -> &'static str {
        self.class().name().rsplit('.').next().expect("a name has a last part")
    }

    pub fn ordinal(self) -> usize {
        match self {
            Wrapper::Tuple => 0,
            Wrapper::Deque => 1,
            Wrapper::Counter => 2,
            Wrapper::FrozenSet => 3,
            Wrapper::OrderedDict => 4,
            Wrapper::DefaultDict(factory) if factory < FACTORIES.len() => 5 + factory,
            Wrapper::DefaultDict(factory) => 100 + factory,
            Wrapper::View(interface) => 5 + FACTORIES.len() + interface as usize,
        }
    }

    pub fn is_dict(self) -> bool {
        matches!(self, Wrapper::Counter | Wrapper::DefaultDict(_) | Wrapper::OrderedDict)
    }

    pub fn is_view(self) -> bool {
        matches!(self, Wrapper::View(_))
    }

    pub fn of(self, container: Ty) -> Ty {
        Ty::Wrapper(self, Rc::new(container))
    }

    /// The fields beside the container.
    pub fn state(self) -> Vec<Field> {
        let stable = |name, ty| Field { is_stable: true, ..Field::plain(name, ty) };
        match self {
            // A change during iteration is an error. The bound is one more than `maxlen`, and not positive without one.
            Wrapper::Deque => vec![Field::plain("changes", Type::Int), stable("bound", Type::Int)],
            Wrapper::View(Interface::Iterable) => vec![stable(Field::IS_ITERATOR, Type::Bool)],
            Wrapper::View(Interface::Iterator) => vec![Field::plain("position", Type::Int)],
            _ => Vec::new(),
        }
    }

    /// With `{}` for the container.
    pub fn spelling(self) -> (String, Construction) {
        let class = format!("__import__(\"collections\").{}", self.name());
        let spelling = match self {
            Wrapper::Tuple | Wrapper::FrozenSet => format!("{}({{}})", self.name()),
            Wrapper::View(Interface::Iterator) => "iter({})".into(),
            Wrapper::View(_) => "{}".into(),
            Wrapper::Deque | Wrapper::Counter | Wrapper::OrderedDict => format!("{class}({{}})"),
            Wrapper::DefaultDict(factory) => {
                format!("{class}({}, {{}})", FACTORIES.get(factory).map_or("", |it| it.name()))
            }
        };
        (spelling, Construction::Wrapper { copies: !self.is_view() })
    }
}

pub fn factory(class: &str) -> Option<usize> {
    FACTORIES.iter().position(|known| known.name() == class)
}
