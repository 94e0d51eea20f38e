//! Chooses one name for a thing that has several. The commonest are known here, so that they cost no parsing.

use super::items::{Item, Reader};
use super::module::{self, Class, Symbol};
use super::names::{self, Target};

/// What `typing_extensions` has that newer Pythons keep outside `typing`.
pub const BACKPORTS: &[(&str, &str)] = &[
    ("collections.abc", "Buffer"),
    ("io", "Reader"),
    ("io", "Writer"),
    ("types", "CapsuleType"),
    ("types", "get_original_bases"),
    ("warnings", "deprecated"),
];

/// Modules whose every export is canonical as it stands. A test checks this against the stubs.
pub const PLAIN_MODULES: &[&str] =
    &["abc", "bisect", "copy", "dataclasses", "functools", "heapq", "itertools", "logging", "math", "string", "sys"];

/// The classes that `collections.abc` shares with `typing`.
const ABSTRACT_CLASSES: &str = "AsyncGenerator AsyncIterable AsyncIterator Awaitable ByteString Callable Collection \
    Container Coroutine Generator Hashable ItemsView Iterable Iterator KeysView Mapping MappingView MutableMapping \
    MutableSequence MutableSet Reversible Sequence Sized ValuesView";

/// The canonical name, if it takes no stub to tell.
pub fn known(name: &str) -> Option<String> {
    match name.rsplit_once('.').unwrap_or(("builtins", name)) {
        ("builtins", "IOError" | "EnvironmentError") => Some("OSError".into()),
        ("builtins", "posixpath") | ("os", "path") => Some("os.path".into()),
        ("builtins", name) => Some(name.into()),
        ("collections", "abc") => Some(name.into()),
        (module, _) if PLAIN_MODULES.contains(&module) => Some(name.into()),
        (module, name) => of_typing(module, name),
    }
}

/// The canonical name of something in `typing` or in a module that mirrors it.
pub fn of_typing(module: &str, name: &str) -> Option<String> {
    match (module, name) {
        ("collections.abc" | "_collections_abc", "Set") => Some("typing.AbstractSet".into()),
        ("collections.abc" | "_collections_abc", _) => {
            ABSTRACT_CLASSES.split(' ').any(|class| class == name).then(|| format!("typing.{name}"))
        }
        ("typing" | "typing_extensions", _) => Some(match name {
            "List" | "Dict" | "Set" | "FrozenSet" | "Tuple" | "Type" => name.to_lowercase(),
            "Text" => "str".into(),
            "Deque" | "DefaultDict" => format!("collections.{}", name.to_lowercase()),
            "ChainMap" | "Counter" | "OrderedDict" => format!("collections.{name}"),
            "Match" | "Pattern" => format!("re.{name}"),
            "ContextManager" | "AsyncContextManager" => format!("contextlib.Abstract{name}"),
            "runtime" => "typing.runtime_checkable".into(),
            "Sentinel" => "typing.sentinel".into(),
            _ => {
                let home = BACKPORTS.iter().find(|(_, backport)| *backport == name);
                format!("{}.{name}", home.map_or("typing", |(home, _)| home))
            }
        }),
        _ => None,
    }
}

/// The canonical name, by the stubs. Another name for a class gives way to the class's own; one for a function or a
/// value (`bisect.insort`, `re.I`) stays.
pub fn resolved(name: &str) -> Option<String> {
    let (mut target, parts) = names::root(name)?;
    let mut parts = parts.into_iter();
    let definition = loop {
        let module = match target {
            Target::Module(module) => module,
            Target::Definition(definition) => match Reader::default().alias_target(definition) {
                Some(Item::Module(module)) => module,
                _ => break definition,
            },
        };
        match parts.next() {
            Some(part) => target = names::member(&module, part)?,
            None => return Some(if module == "posixpath" { "os.path".into() } else { module }),
        }
    };
    let head = match (definition.symbol, Reader::default().alias_target(definition)) {
        (_, Some(Item::Class(class))) => class.name().into(),
        (Symbol::Class(class), _) => class.name().into(),
        _ => public(definition.place.module.name, definition.name),
    };
    Some(parts.fold(head, |head, part| format!("{head}.{part}")))
}

impl Class {
    pub fn name(&self) -> &str {
        self.canonical.get_or_init(|| match self.path.split_once('.') {
            Some((outer, inner)) => format!("{}.{inner}", public(self.module, outer)),
            None => public(self.module, &self.path),
        })
    }
}

/// The name of what `module` defines as `name`.
fn public(module: &str, name: &str) -> String {
    if module == "builtins" {
        return name.into();
    }
    let exported = || {
        let home = public_module(module)?;
        let target = names::member(module, name);
        let renamed = module::load(&home)?.scope.iter().filter_map(|(bound, symbol)| match symbol {
            Symbol::Import { name: Some(imported), .. } if *imported == name && !bound.starts_with('_') => Some(*bound),
            _ => None,
        });
        let found = [name].into_iter().chain(renamed.min()).find(|name| names::member(&home, name) == target)?;
        Some(format!("{home}.{found}"))
    };
    match (module, name) {
        // `threading` binds these by assignment.
        ("_thread", "LockType") => "threading.Lock".into(),
        ("_thread", "RLock") => "threading.RLock".into(),
        _ => of_typing(module, name).or_else(exported).unwrap_or_else(|| format!("{module}.{name}")),
    }
}

/// Where users find what an implementation module defines.
fn public_module(module: &str) -> Option<String> {
    let home = match module {
        "posixpath" | "genericpath" => "os.path",
        "posix" => "os",
        "_blake2" => "hashlib",
        "_collections_abc" => "collections.abc",
        "_frozen_importlib" | "_frozen_importlib_external" => "importlib.machinery",
        "_thread" => "threading",
        "_weakrefset" => "weakref",
        _ => module.strip_prefix('_').or_else(|| Some(module.split_once("._")?.0))?,
    };
    Some(home.into())
}
