//! Follows imports from a name to the statement that defines it.

use std::collections::BTreeSet;

use super::memo::Memo;
use super::module::{self, Class, Module, Symbol};
use super::spelling;

/// Where an expression of a stub is written.
#[derive(Clone, Copy)]
pub struct Place {
    pub module: &'static Module,
    pub class: Option<&'static Class>,
}

#[derive(Clone, Copy)]
pub struct Definition {
    pub place: Place,
    pub name: &'static str,
    pub symbol: &'static Symbol,
}

impl PartialEq for Definition {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.symbol, other.symbol)
    }
}

#[derive(Clone, PartialEq)]
pub enum Target {
    Module(String),
    Definition(Definition),
}

/// What the start of a dotted name stands for, and the parts after it. The longest module wins, since a package may
/// hide its own submodule: `unittest.main` is a class, and `unittest.main.TestProgram` is its name.
pub fn root(name: &str) -> Option<(Target, Vec<&str>)> {
    let mut parts: Vec<&str> = name.split('.').collect();
    let in_module = (1..parts.len()).rev().find_map(|length| {
        let module = parts[..length].join(".");
        Some((module::exists(&module).then(|| member(&module, parts[length]))??, length + 1))
    });
    let (target, length) = match in_module {
        Some(found) => found,
        None if module::exists(parts[0]) => (Target::Module(parts[0].into()), 1),
        None => (member("builtins", parts[0])?, 1),
    };
    Some((target, parts.split_off(length)))
}

/// `module.name`, as another module sees it.
pub fn member(module: &str, name: &str) -> Option<Target> {
    static MEMBERS: Memo<Option<Target>> = Memo::new();
    let dotted = format!("{module}.{name}");
    MEMBERS.get(&dotted, || {
        let respelled = spelling::of_typing(module, name);
        let (module, name) = match &respelled {
            Some(dotted) => dotted.rsplit_once('.').unwrap_or(("builtins", dotted)),
            None => (module, name),
        };
        let is_backported = module == "typing" || spelling::BACKPORTS.contains(&(module, name));
        exported(module, name)
            .or_else(|| is_backported.then(|| exported("typing_extensions", name))?)
            .or_else(|| module::exists(&dotted).then(|| Target::Module(dotted.clone())))
    })
}

/// A name as the module itself sees it.
pub fn global(module: &'static Module, name: &str) -> Option<Target> {
    bound(module, name).or_else(|| member("builtins", name))
}

fn exported(module: &str, name: &str) -> Option<Target> {
    let module = module::load(module)?;
    let is_hidden = matches!(module.scope.get(name), Some(Symbol::Import { is_exported: false, .. }))
        && !module.listed.as_ref().is_some_and(|listed| listed.contains(&name));
    if is_hidden { starred(module, name) } else { bound(module, name) }
}

fn bound(module: &'static Module, name: &str) -> Option<Target> {
    match module.scope.get_key_value(name) {
        Some((_, Symbol::Import { module, name: None, .. })) => Some(Target::Module(module.clone())),
        Some((_, Symbol::Import { module, name: Some(name), .. })) => member(module, name),
        Some((name, symbol)) => {
            Some(Target::Definition(Definition { place: Place { module, class: None }, name, symbol }))
        }
        None => starred(module, name),
    }
}

fn starred(module: &Module, name: &str) -> Option<Target> {
    let mut sources = module.stars.iter().rev();
    member(sources.find(|source| exports(source).is_some_and(|names| names.contains(name)))?, name)
}

pub fn exports(module: &str) -> Option<&'static BTreeSet<&'static str>> {
    static EXPORTS: Memo<Option<&'static BTreeSet<&'static str>>> = Memo::new();
    EXPORTS.get(module, || {
        let module = module::load(module)?;
        let names = match (&module.listed, module.scope.get("__all__")) {
            (Some(listed), _) => listed.iter().copied().collect(),
            (None, Some(Symbol::Import { module, .. })) => return exports(module),
            (None, _) => {
                let own = module.scope.iter().filter(|(name, symbol)| !name.starts_with('_') && is_real(symbol));
                let own = own.filter(|(name, _)| (module.name, **name) != ("builtins", "ellipsis"));
                let starred = module.stars.iter().filter_map(|source| exports(source)).flatten();
                own.map(|(name, _)| name).chain(starred).copied().collect()
            }
        };
        Some(&*Box::leak(Box::new(names)))
    })
}

/// Whether the running module has it too.
fn is_real(symbol: &Symbol) -> bool {
    match symbol {
        Symbol::Import { is_exported, .. } => *is_exported,
        Symbol::Class(class) => !class.is_decorated("type_check_only"),
        Symbol::Function(_) | Symbol::Variable { .. } => true,
    }
}
