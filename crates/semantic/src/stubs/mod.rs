//! The standard library's types, from typeshed, as CPython 3.11 has them on Linux. A stub is parsed when it is first
//! asked about.
//!
//! Names are dotted, and those of `builtins` have no prefix.

mod annotations;
mod calls;
mod classes;
mod items;
mod memo;
mod module;
mod names;
mod solver;
mod spelling;
#[cfg(test)]
mod tests;
mod types;

use self::calls::{Call, Passed};
use self::items::{Item, Reader};
use self::memo::Memo;
use self::types::Type;
use crate::Hint;

/// What a dotted name stands for.
#[derive(Clone, Debug, PartialEq)]
pub enum Entity {
    Module,
    Class,
    Function,
    /// A variable or a constant, of this type.
    Value(Hint),
    /// A type alias, for this type.
    Alias(Hint),
}

/// What reading an attribute of an instance gives.
#[derive(Clone, Debug, PartialEq)]
pub enum Attribute {
    Method,
    /// A field or a property.
    Value(Hint),
}

/// The types of a call's arguments, as far as they are known.
#[derive(Clone, Debug, Default)]
pub struct Arguments {
    pub positional: Vec<Hint>,
    pub keywords: Vec<(String, Hint)>,
    /// The call has `*` or `**`, so it may pass more than these.
    pub is_open: bool,
}

/// The outcome of matching a call with a function's overloads.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    /// The union of the results of the overloads that may apply. It mentions no type variable and no `Self`.
    Returns(Hint),
    /// No overload takes arguments of this number, these names and these types.
    Mismatch,
    /// There is no such function.
    Missing,
}

pub fn has_module(name: &str) -> bool {
    // These two exist only for type checkers.
    !matches!(name.split('.').next(), Some("_typeshed" | "ty_extensions")) && module::exists(name)
}

/// The name under which the thing is defined, following re-exports: `collections.abc.Sequence` and
/// `typing_extensions.Self` give `typing.Sequence` and `typing.Self`, and `typing.List` gives `list`. A private module is
/// not named where a public one exports the thing: `collections.deque`, `io.StringIO`, `os.path.join`, `heapq.heappush`.
/// A name that typeshed lacks is returned as it is.
pub fn canonical(name: &str) -> String {
    static NAMES: Memo<String> = Memo::new();
    spelling::known(name).unwrap_or_else(|| NAMES.get(name, || spelling::resolved(name).unwrap_or_else(|| name.into())))
}

/// It also finds what a class has, as in `int.from_bytes` or `re.RegexFlag.ASCII`.
pub fn entity(name: &str) -> Option<Entity> {
    static ENTITIES: Memo<Option<Entity>> = Memo::new();
    ENTITIES.get(name, || {
        // The stub of `builtins` has helpers of its own, which a program cannot name.
        let is_private = name.starts_with('_') && !name.starts_with("__");
        let is_helper = is_private || matches!(name, "function" | "ellipsis" | "ty_extensions");
        if is_helper && !name.contains('.') && !has_module(name) {
            return None;
        }
        Some(match items::find(name)? {
            Item::Module(_) => Entity::Module,
            Item::Class(_) | Item::Form("Any" | "Callable" | "Generic" | "Protocol") => Entity::Class,
            Item::Function(_) | Item::Method(..) => Entity::Function,
            Item::Value(value) => Entity::Value(value.to_hint()),
            Item::Alias(alias) => Entity::Alias(alias.to_hint()),
            Item::Variable(_) => Entity::Value(Hint::named("typing.TypeVar")),
            Item::Form(_) => Entity::Value(Hint::Any),
        })
    })
}

/// The names that `from module import *` binds.
pub fn exports(module: &str) -> Option<Vec<String>> {
    let names = names::exports(module).filter(|_| has_module(module))?;
    Some(names.iter().map(|name| name.to_string()).collect())
}

/// Whether the first class is the second or inherits from it, by what the stubs declare.
pub fn is_subclass(class: &str, base: &str) -> bool {
    match (items::find(class), items::find(base)) {
        (Some(Item::Class(class)), Some(Item::Class(base))) => class.inherits(base),
        _ => class == base,
    }
}

/// Whether the class is a protocol, which values of any class may meet.
pub fn is_protocol(class: &str) -> bool {
    match items::find(class) {
        Some(Item::Class(class)) => class.is_protocol(),
        other => matches!(other, Some(Item::Form("Callable"))),
    }
}

/// `receiver` is a [`Hint::Outside`], whose arguments are put in for the class's type variables.
pub fn attribute(receiver: &Hint, name: &str) -> Option<Attribute> {
    Some(match Reader::default().attribute(&Type::from_hint(receiver), name)? {
        Item::Function(_) | Item::Method(..) => Attribute::Method,
        Item::Value(value) => Attribute::Value(value.to_hint()),
        Item::Class(class) => Attribute::Value(Hint::Type(Hint::named(class.name()).into())),
        Item::Module(_) | Item::Alias(_) | Item::Variable(_) | Item::Form(_) => Attribute::Value(Hint::Any),
    })
}

/// Of a function, a class, or a class's static or class method.
pub fn call(name: &str, arguments: &Arguments) -> Outcome {
    outcome(items::find(name), arguments)
}

/// Special methods such as `__iter__` and `__getitem__` too.
pub fn call_method(receiver: &Hint, name: &str, arguments: &Arguments) -> Outcome {
    outcome(Reader::default().attribute(&Type::from_hint(receiver), name), arguments)
}

fn outcome(callee: Option<Item>, arguments: &Arguments) -> Outcome {
    let Some(callee) = callee.filter(|callee| !matches!(callee, Item::Module(_))) else { return Outcome::Missing };
    let result = Call::new(&Passed::new(arguments)).item(&callee);
    result.map_or(Outcome::Mismatch, |result| Outcome::Returns(result.to_hint()))
}
