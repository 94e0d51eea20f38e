//! Where each name and each attribute is used, over the whole project and by spelling alone. That is how a stage finds
//! every piece of code that could bind or change something, without reading the rest.

mod stores;
mod walker;

use ruff_python_ast::Expr;
use rustc_hash::{FxHashMap, FxHashSet};
use silu_ir::{FileId, Span};
use silu_syntax::shapes::StateCopy;

use crate::reflection::Reflected;
use crate::{Binding, ClassId, Def, Project, Variable};

/// Whether a builtin container's method of this name changes it.
pub fn changes_a_container(method: &str) -> bool {
    method.ends_with("update")
        || "add append appendleft clear discard extend extendleft insert pop popitem popleft remove reverse rotate \
            setdefault sort __delitem__ __setitem__"
            .split_whitespace()
            .any(|it| it == method)
}

/// Code that is lowered as a whole. What is nested in a function belongs to it, and a class body to its module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unit<'a> {
    Module(FileId),
    Def(Def<'a>),
}

#[derive(Clone, Copy)]
pub struct Use<'a> {
    pub unit: Unit<'a>,
    pub access: Access<'a>,
    pub owner: Owner<'a>,
    /// It stands in a nested function, a lambda or a generator expression, which may run after the unit has returned.
    pub is_deferred: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access<'a> {
    /// With the expression that is stored, where there is one.
    Store(Option<&'a Expr>),
    Delete,
    /// The object, or one inside it, may be changed here.
    Change,
    /// It is looked into, and only its items are passed on.
    Inspect,
    /// It is passed on.
    Escape,
    /// `from m import name`
    Import,
}

/// What stands before the dot.
#[derive(Clone, Copy, PartialEq)]
pub enum Owner<'a> {
    /// There is no dot.
    None,
    /// `self`, in a method of this class.
    Instance(ClassId),
    /// This class or one of its subclasses.
    Class(ClassId),
    Other(&'a Expr),
}

#[derive(Default)]
pub(crate) struct Uses<'a> {
    /// By the name of the variable or the attribute, which is mangled.
    pub by_name: FxHashMap<String, Vec<Use<'a>>>,
    /// For a name, the others that `import ... as` gives it.
    pub aliases: FxHashMap<&'a str, Vec<&'a str>>,
    /// Stores under names that are computed.
    pub reflections: Vec<Use<'a>>,
    /// Each with its target as the owner, and its source.
    pub state_copies: Vec<(Use<'a>, Owner<'a>, StateCopy<'a>)>,
    /// What `module.name = ...` binds in the project's files.
    pub rebound: FxHashSet<(FileId, String)>,
    /// And in outside modules.
    pub patched: FxHashSet<String>,
    pub reflected_files: FxHashSet<FileId>,
    /// The files that read an attribute or a global under a computed name.
    pub looks_up_names: FxHashSet<FileId>,
    /// Reads of attributes under computed names, each with the text that the name surely starts with.
    pub lookups: Vec<(Use<'a>, &'a str)>,
    /// For all those, by the place of the object.
    pub reflected: FxHashMap<Span, Reflected>,
    /// For a function that takes objects of any class and reflects on them, the files whose objects may get there.
    pub suppliers: Vec<(Unit<'a>, Vec<FileId>)>,
    /// The modules that are passed on as values, and so may stand behind any name.
    pub passed_modules: Vec<FileId>,
    /// The top-level names that may be bound in ways that no later stage follows.
    pub tampered: FxHashSet<(FileId, String)>,
    /// The attributes that may be assigned on some class in such a way.
    pub set_on_any_class: FxHashSet<String>,
    /// Those that a helper may set by name, on a class that it is handed.
    pub set_by_helpers: FxHashSet<String>,
    /// The variables that may be so assigned on these classes, under another name for them.
    pub set_through_alias: FxHashSet<(ClassId, String)>,
    /// The attributes that are changed or passed on, on some module that is looked up while the program runs.
    pub taken_from_any_module: FxHashSet<String>,
    /// The files that bind globals under computed names, each with the files whose globals those are.
    pub tamperers: Vec<(FileId, FileId)>,
    /// Each file's string literals, other than docstrings and `__all__`.
    pub texts: FxHashMap<FileId, Vec<&'a str>>,
    /// The second argument of each `type(name, bases, members)`.
    pub computed_bases: Vec<(FileId, &'a Expr)>,
    /// Each `name = Other.member` in a class's body, as the class, the other one and the member.
    pub borrowed: Vec<(ClassId, ClassId, &'a str)>,
    /// The attributes that are assigned on some module that is looked up while the program runs.
    pub set_on_any_module: FxHashSet<String>,
    /// The attributes that a method assigns through `cls` or `type(self)`, with the method's class.
    pub assigned_through_receiver: FxHashSet<(ClassId, String)>,
    /// What the imports inside a file's functions bind to each name.
    pub local_imports: FxHashMap<(FileId, String), Vec<Binding<'a>>>,
}

impl<'a> Uses<'a> {
    /// All that a name or a dotted name may mean somewhere in the file.
    pub fn meanings(&self, project: &Project<'a>, file: FileId, path: &Expr) -> Vec<Binding<'a>> {
        match path {
            Expr::Name(name) => self.meanings_of_name(project, file, &name.id),
            Expr::Attribute(member) => {
                let owners = self.meanings(project, file, &member.value);
                owners.iter().filter_map(|owner| project.lookup_in(owner, &member.attr)).collect()
            }
            _ => Vec::new(),
        }
    }

    fn meanings_of_name(&self, project: &Project<'a>, file: FileId, name: &str) -> Vec<Binding<'a>> {
        let local = self.local_imports.get(&(file, name.into())).into_iter().flatten().cloned();
        local.chain([project.lookup(file, name)]).collect()
    }

    fn is_imported_locally(&self, file: FileId, name: &str) -> bool {
        self.local_imports.contains_key(&(file, name.into()))
    }
}

impl Access<'_> {
    pub fn binds(self) -> bool {
        matches!(self, Access::Store(_) | Access::Delete)
    }
}

impl Unit<'_> {
    pub fn file(&self) -> FileId {
        match self {
            Unit::Module(file) => *file,
            Unit::Def(def) => def.file,
        }
    }
}

impl<'a> Project<'a> {
    /// Of a variable or an attribute.
    pub fn uses(&self, name: &str) -> &[Use<'a>] {
        crate::reads::note_name(name);
        self.uses.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// The attributes that some code assigns on anything but its own receiver, in no order. The cache does not see this read.
    pub fn stored_from_outside(&self) -> impl Iterator<Item = &str> {
        let is_such = |it: &Use| it.access.binds() && matches!(it.owner, Owner::Other(_));
        self.uses.by_name.iter().filter(move |it| it.1.iter().any(is_such)).map(|it| it.0.as_str())
    }

    /// All that may be uses of this variable, with how each spells it.
    pub fn uses_of(&self, variable: &Variable) -> Vec<(&str, Use<'a>)> {
        crate::reads::note_name(&variable.name);
        let (own, _) = match self.uses.by_name.get_key_value(&variable.name) {
            Some(entry) => entry,
            None => return Vec::new(),
        };
        let mut names = vec![own.as_str()];
        for next in 0.. {
            let Some(aliases) = names.get(next).map(|name| self.uses.aliases.get(name)) else { break };
            names.extend(Vec::from_iter(aliases.into_iter().flatten().copied().filter(|it| !names.contains(it))));
        }
        let all = names.into_iter().flat_map(|name| self.uses(name).iter().map(move |it| (name, *it)));

        let may_mean = |(name, it): &(&str, Use<'a>)| match (it.owner, variable.class) {
            (Owner::None, Some(_)) => it.unit == Unit::Module(variable.file),
            (Owner::None, None) => {
                self.uses
                    .meanings_of_name(self, it.unit.file(), name)
                    .iter()
                    .any(|it| matches!(it, Binding::Variable(_) | Binding::Refused(_)))
                    && self.may_share(it.unit.file(), name, variable)
            }
            (Owner::Instance(class) | Owner::Class(class), own) => {
                own.is_some_and(|own| self[own].family == self[class].family)
            }
            (Owner::Other(_), Some(_)) => true,
            (Owner::Other(owner), None) => {
                self.uses.passed_modules.contains(&variable.file)
                    || self.uses.meanings(self, it.unit.file(), owner).iter().any(|it| matches!(it, Binding::Module(_)))
            }
        };
        all.filter(may_mean).collect()
    }

    /// Whether a file's variable is this one, or may have been given its value by an import.
    fn may_share(&self, file: FileId, name: &str, variable: &Variable) -> bool {
        let is_imported = |it: &crate::scope::Definition| matches!(it.kind, crate::scope::Kind::ImportFrom(..));
        (file == variable.file && name == variable.name)
            || !self.scope(file).stars.is_empty()
            || self.uses.is_imported_locally(file, name)
            || self.scope(file).definitions(name).iter().any(is_imported)
    }

    /// Whether the name may be bound in a way that is not followed, so that nothing is known of its uses in the file.
    pub fn is_tampered(&self, file: FileId, name: &str) -> bool {
        !self.uses.tampered.is_empty() && self.uses.tampered.contains(&(file, name.into()))
    }

    pub(crate) fn is_set_through_alias(&self, class: ClassId, name: &str) -> bool {
        let all = &self.uses.set_through_alias;
        !all.is_empty() && self.ancestors(class).any(|it| all.contains(&(it, name.into())))
    }

    /// Whether the file's top-level code names a function that leads to this place, or the class of such a method.
    pub(crate) fn is_run_by_top_level_call(&self, file: FileId, place: ruff_text_size::TextRange) -> bool {
        let around = self.defs(file).map(|it| it.0).find(|def| def.syntax.range.contains_range(place));
        let (mut units, mut next) = (vec![around.map_or(Unit::Module(file), Unit::Def)], 0);
        while let Some(&Unit::Def(def)) = units.get(next) {
            let names = [def.syntax.name.as_str()].into_iter().chain(def.class.map(|it| self[it].def.name.as_str()));
            for user in names.flat_map(|name| self.uses(name)).map(|it| it.unit).filter(|it| it.file() == file) {
                units.extend((!units.contains(&user)).then_some(user));
            }
            next += 1;
        }
        next < units.len()
    }

    pub(crate) fn is_changed_by_name(&self, file: FileId, name: &str) -> bool {
        self.uses(name)
            .iter()
            .any(|it| it.unit.file() == file && it.owner == Owner::None && it.access == Access::Change)
    }

    /// Whether code outside the variable's own scope may bind it under a computed name, bind it, and delete it.
    pub(crate) fn changes_from_elsewhere(&self, variable: &Variable) -> (bool, bool, bool) {
        let Variable { file, class, ref name } = *variable;
        let is_rebound = class.is_none() && self.uses.rebound.contains(&(file, name.clone()));
        let is_own = |it: &&Use| match (it.owner, class) {
            (Owner::Class(owner), Some(class)) => self[owner].family == self[class].family,
            (Owner::Other(_), None) => is_rebound,
            _ => false,
        };
        let stores = || self.uses(name).iter().filter(|it| it.access.binds()).filter(is_own);
        let is_reflected = match class {
            Some(class) => {
                self.uses.set_on_any_class.contains(name)
                    || self.uses.set_through_alias.contains(&(class, name.clone()))
                    || self[class]
                        .scope
                        .definitions(name)
                        .iter()
                        .filter(|it| matches!(it.kind, crate::scope::Kind::Value(_)))
                        .count()
                        > 1
                    || self[class].scope.definitions(name).iter().any(|it| {
                        matches!(it.kind, crate::scope::Kind::Assign) || it.place == crate::scope::Place::Sometimes
                    })
                    || self.uses.reflections.iter().any(|it| is_own(&it) || self.may_be_on_class_value(it, class))
            }
            None => {
                self.uses.reflected_files.contains(&file)
                    || self.uses.set_on_any_module.contains(name)
                    || self.uses.taken_from_any_module.contains(name)
            }
        };
        (is_reflected, stores().next().is_some(), stores().any(|it| it.access == Access::Delete))
    }

    /// Whether each assignment to an attribute of this name, in the class's family, is on a class that has its own.
    pub fn is_assigned_in_place(&self, variable: &Variable) -> bool {
        let (family, name) = (variable.class.map(|it| self[it].family), &variable.name);
        let is_in_place = |class: ClassId| {
            self[class].scope.names.contains_key(name)
                && (self[class].descendants.len() == 1
                    || !self.uses.assigned_through_receiver.contains(&(class, name.clone())))
        };
        self.uses(name).iter().filter(|it| it.access.binds()).all(|it| match it.owner {
            Owner::Class(class) => Some(self[class].family) != family || is_in_place(class),
            _ => true,
        })
    }

    /// Whether the file defines or names the class or one of its bases.
    pub fn names_family(&self, file: FileId, class: ClassId) -> bool {
        self.ancestors(class)
            .any(|it| self[it].file == file || self.uses(&self[it].def.name).iter().any(|it| it.unit.file() == file))
    }
}
