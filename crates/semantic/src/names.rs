//! What each top-level name of a file means. A name with more than one possible meaning has none.

use ruff_python_ast::{self as ast, Expr, Operator};
use ruff_text_size::{Ranged, TextRange};
use silu_ir::FileId;

use crate::function::is_overload;
use crate::scope::{Definition, Kind, Place, surely_binds};
use crate::stubs::{self, Entity};
use crate::{ClassId, Def, Known, ModuleId, Project, library};

/// Imports and aliases can form a cycle.
pub(crate) const MAX_STEPS: usize = 24;

#[derive(Clone, Debug, PartialEq)]
pub enum Binding<'a> {
    Function(Def<'a>),
    /// Any one of these functions, as when each platform has its own. Some may be outside.
    Functions(Vec<Binding<'a>>),
    Class(ClassId),
    Variable(Variable),
    /// A type alias: the file that defines it, its type, and its type parameters where those are spelled out.
    Alias(FileId, &'a Expr, Option<&'a ast::TypeParams>),
    /// The call of `TypeVar` that made it.
    TypeVariable(FileId, &'a ast::ExprCall),
    /// With the type that it is based on.
    NewType(FileId, &'a Expr),
    Module(ModuleId),
    /// A builtin, an outside module or something in one, by its canonical name: `len`, `math`, `sys.stdin.read`.
    Outside(String),
    /// One of several outside things, or a stand-in for a missing one.
    Anything,
    /// Why the name cannot be used.
    Refused(String),
}

/// A variable of a module or of a class.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variable {
    pub file: FileId,
    pub class: Option<ClassId>,
    pub name: String,
}

/// How a variable is bound, over the whole project.
pub struct Bindings<'a> {
    /// The expression that gives its value, and the statement of that, when nothing else binds it.
    pub only_value: Option<(&'a Expr, TextRange)>,
    pub annotation: Option<&'a Expr>,
    /// Top-level code assigns it and nothing deletes it.
    pub stays_set: bool,
    pub may_be_deleted: bool,
    /// Importing its file may assign it.
    pub is_set_on_import: bool,
    /// `setattr`, `globals()` or the like may bind it.
    pub is_reflected: bool,
}

/// A name that an import statement binds.
pub struct Imported<'a> {
    pub name: String,
    /// What the other module has under that name.
    pub source: Binding<'a>,
    pub by_star: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Phase {
    Running,
    /// In an annotation, which sees what `if TYPE_CHECKING:` binds.
    Typing,
}

/// A lookup under way.
#[derive(Clone, Copy)]
pub(crate) struct Query {
    pub phase: Phase,
    pub steps: usize,
}

impl Query {
    pub const RUNNING: Query = Query { phase: Phase::Running, steps: 0 };
    pub const TYPING: Query = Query { phase: Phase::Typing, steps: 0 };

    pub(crate) fn further(self) -> Option<Query> {
        (self.steps < MAX_STEPS).then_some(Query { steps: self.steps + 1, ..self })
    }
}

impl<'a> Binding<'a> {
    fn functions(&self) -> Option<Vec<Binding<'a>>> {
        match self {
            Binding::Function(_) => Some(vec![self.clone()]),
            Binding::Outside(name)
                if matches!(stubs::entity(name), Some(Entity::Function)) || self.known() == Some(Known::Override) =>
            {
                Some(vec![self.clone()])
            }
            Binding::Functions(all) => Some(all.clone()),
            _ => None,
        }
    }

    pub fn known(&self) -> Option<Known> {
        if let Binding::Outside(name) = self { Known::named(name) } else { None }
    }
}

impl<'a> Project<'a> {
    pub fn lookup(&self, file: FileId, name: &str) -> Binding<'a> {
        self.name(file, name, Query::RUNNING)
    }

    /// What a name or a dotted name means at the top level.
    pub fn lookup_path(&self, file: FileId, expr: &Expr) -> Option<Binding<'a>> {
        self.path(file, expr, Query::RUNNING)
    }

    pub fn known(&self, file: FileId, expr: &Expr) -> Option<Known> {
        self.lookup_path(file, expr)?.known()
    }

    /// What `owner.name` means, if the owner is a module or is outside.
    pub fn lookup_in(&self, owner: &Binding<'a>, name: &str) -> Option<Binding<'a>> {
        self.inside(owner, name, Query::RUNNING)
    }

    pub(crate) fn path(&self, file: FileId, expr: &Expr, query: Query) -> Option<Binding<'a>> {
        match expr {
            Expr::Name(name) => Some(self.name(file, &name.id, query)),
            Expr::Attribute(attribute) => {
                self.inside(&self.path(file, &attribute.value, query)?, &attribute.attr, query)
            }
            _ => None,
        }
    }

    pub(crate) fn inside(&self, owner: &Binding<'a>, name: &str, query: Query) -> Option<Binding<'a>> {
        match owner {
            Binding::Outside(owner) => Some(self.outside(&format!("{owner}.{name}"))),
            Binding::Module(module) => Some(self.module_member(*module, name, query)),
            Binding::Class(class) => match self[*class].scope.definitions(name) {
                [Definition { kind: Kind::Class(inner), .. }] => Some(Binding::Class(*inner)),
                _ => None,
            },
            Binding::Refused(_) => Some(owner.clone()),
            _ => None,
        }
    }

    pub(crate) fn outside(&self, name: &str) -> Binding<'a> {
        let name = if Known::named(name).is_some() || name.starts_with("silu.") {
            name.into()
        } else {
            stubs::canonical(name)
        };
        match self.uses.patched.contains(&name) {
            true if matches!(stubs::entity(&name), Some(Entity::Value(_))) => Binding::Anything,
            true => Binding::Refused(format!("the project assigns to `{name}`")),
            false => Binding::Outside(name),
        }
    }

    pub(crate) fn module_member(&self, module: ModuleId, name: &str, query: Query) -> Binding<'a> {
        let child = self.module(module).child(name).map(Binding::Module);
        // `from . import name` in the package's own file asks for itself.
        let own = self.file_of(module).zip(query.further()).and_then(|(file, query)| self.own_name(file, name, query));
        own.or(child).unwrap_or_else(|| {
            Binding::Refused(format!("the module '{}' has no attribute '{name}'", self.module(module).name))
        })
    }

    pub(crate) fn name(&self, file: FileId, name: &str, query: Query) -> Binding<'a> {
        match self.own_name(file, name, query) {
            Some(binding) => binding,
            None if matches!(name, "require" | "ensure") && (library::contains(file) || !self.is_python(file)) => {
                Binding::Outside(format!("silu.{name}"))
            }
            None if library::contains(file) => Binding::Outside(name.into()),
            None if self.uses.patched.contains(name) => self.outside(name),
            None if let Some(child) = self.module_of(file).and_then(|it| it.child(name)) => Binding::Refused(format!(
                "'{name}' may be the module '{}', which an import binds here",
                self.module(child).name
            )),
            None if Known::named(name).is_none() && stubs::has_module(name) => {
                Binding::Refused(format!("name '{name}' is not defined; add `import {name}`"))
            }
            None => Binding::Outside(name.into()),
        }
    }

    /// The definitions that can give the name a value or take it away.
    pub(crate) fn live(definitions: &[Definition<'a>], phase: Phase) -> Vec<Definition<'a>> {
        let is_stub = |it: &Definition| matches!(it.kind, Kind::Def(def) if is_overload(def));
        let mut live = definitions.to_vec();
        live.retain(|it| it.place != Place::Never && !matches!(it.kind, Kind::Annotate(_)) && !is_stub(it));
        let prefers_typing = phase == Phase::Typing && live.iter().any(|it| it.place == Place::Typing);
        live.retain(|it| (it.place == Place::Typing) == prefers_typing);
        live
    }

    pub(crate) fn own_name(&self, file: FileId, name: &str, query: Query) -> Option<Binding<'a>> {
        let (scope, variable) =
            (self.scope(file), || Binding::Variable(Variable { file, class: None, name: name.into() }));
        let mut own = Self::live(scope.definitions(name), query.phase);
        if query.phase == Phase::Running
            && let Some(reason) = self.doubt_about(file, name)
        {
            return Some(Binding::Refused(reason));
        }
        // A script may import its own definition from the module that it also is.
        own.retain(|it| {
            !matches!(it.kind, Kind::ImportFrom(import, alias) if it.place == Place::InMain && alias.name.as_str() == name
                && matches!(self.source_module(file, import), Binding::Module(source) if self.file_of(source) == Some(file)))
        });
        let stars = scope.stars.iter().filter(|(_, place)| *place < Place::Typing || query.phase == Phase::Typing);
        let mut meanings: Vec<Binding> = Vec::new();
        for (star, place) in stars {
            let is_replaced = own.iter().any(|it| it.place == Place::Always && it.stmt.start() > star.start());
            match query.further().and_then(|query| self.by_star(file, star, name, query)) {
                Some(source) if !is_replaced || matches!(source, Binding::Variable(_)) => {
                    meanings.retain(|it| *place != Place::Always || matches!(it, Binding::Variable(_)));
                    meanings.push(source);
                }
                _ => {}
            }
        }
        let is_rebound = self.uses.rebound.contains(&(file, name.into()))
            || (!own.is_empty() && self.uses.set_on_any_module.contains(name));
        // Until a name is bound, it means the builtin.
        let may_be_builtin =
            own.iter().all(|it| it.place != Place::Always) && !own.is_empty() && stubs::entity(name).is_some();
        let is_single = meanings.is_empty() && own.len() == 1 && !is_rebound && !may_be_builtin;
        meanings.extend(own.iter().map(|it| self.meaning(file, it, is_single, query).unwrap_or_else(variable)));
        meanings.extend(is_rebound.then(variable));
        meanings.dedup();
        let is_variable = |it: &Binding| matches!(it, Binding::Variable(_));
        let is_stand_in = |it: &Definition| match it.kind {
            Kind::Value(value) => value.is_none_literal_expr(),
            kind => !matches!(kind, Kind::Delete),
        };
        Some(match &meanings[..] {
            [] if scope.definitions(name).iter().any(|it| it.place == Place::Typing) => {
                Binding::Refused(format!("'{name}' is bound only under `if TYPE_CHECKING:`"))
            }
            [] => return scope.names.contains_key(name).then(variable),
            // An import of a variable copies its value, which comes to the same only if that never changes.
            [Binding::Variable(source)] if self.bindings(source, false).only_value.is_some() => meanings.remove(0),
            all if all.iter().all(is_variable) => variable(),
            [_] => meanings.remove(0),
            all if all.iter().all(|it| is_variable(it) || matches!(it, Binding::Outside(_) | Binding::Anything))
                && !is_rebound
                && own.iter().all(|it| is_stand_in(it) && it.place != Place::InFunction) =>
            {
                Binding::Anything
            }
            all if let Some(functions) = all.iter().map(Binding::functions).collect::<Option<Vec<_>>>()
                && own.iter().all(|it| it.place <= Place::Sometimes) =>
            {
                Binding::Functions(functions.concat())
            }
            _ => Binding::Refused(format!("'{name}' is bound more than once")),
        })
    }

    /// Why the statements that bind the name do not tell what it means.
    fn doubt_about(&self, file: FileId, name: &str) -> Option<String> {
        let (scope, module) = (self.scope(file), self.module_of(file)?);
        let definitions = scope.definitions(name);
        let is_builtin =
            || !name.starts_with("__") && matches!(stubs::entity(name), Some(Entity::Class | Entity::Function));
        let is_replaced =
            || self.is_tampered(file, name) || definitions.is_empty() && self.uses.set_on_any_module.contains(name);
        if is_replaced() && (!definitions.is_empty() || !scope.stars.is_empty() || is_builtin()) {
            return Some(format!("'{name}' may be bound through a computed name, or from a class's body"));
        }
        if definitions.iter().any(|it| matches!(it.kind, Kind::DeclareInFunction)) {
            return Some(format!("'{name}' is a global that a class or an import inside a function binds"));
        }
        let is_set = |it: &Definition| match it.kind {
            Kind::Value(value) => value.as_boolean_literal_expr().is_none_or(|it| it.value),
            kind => matches!(kind, Kind::Assign | Kind::DeclareInFunction),
        };
        if definitions.iter().any(|it| it.place == Place::Typing)
            && scope.definitions("TYPE_CHECKING").iter().any(is_set)
        {
            return Some(format!("'{name}' depends on `TYPE_CHECKING`, which the file assigns"));
        }
        let is_import = |it: &Definition| matches!(it.kind, Kind::Import(_) | Kind::ImportFrom(..) | Kind::Annotate(_));
        let is_shadowed = !definitions.iter().all(is_import) && module.child(name).is_some();
        is_shadowed.then(|| format!("'{name}' is also a module, which an import binds here"))
    }

    /// Nothing for a statement that just gives a variable a value.
    pub(crate) fn meaning(
        &self,
        file: FileId,
        definition: &Definition<'a>,
        is_single: bool,
        query: Query,
    ) -> Option<Binding<'a>> {
        match definition.kind {
            Kind::Def(syntax) => Some(Binding::Function(Def { file, syntax, class: None })),
            Kind::Class(class) => Some(Binding::Class(class)),
            Kind::Import(alias) => Some(self.imported_module(file, alias)),
            Kind::ImportFrom(import, alias) => Some(self.imported_member(file, import, &alias.name, query)),
            Kind::TypeAlias(alias) => Some(Binding::Alias(file, &alias.value, alias.type_params.as_deref())),
            Kind::Value(value) if is_single || query.phase == Phase::Typing => {
                self.alias(file, value, query.further()?)
            }
            Kind::Value(_) | Kind::Annotate(_) | Kind::DeclareInFunction | Kind::Assign | Kind::Delete => None,
        }
    }

    /// What `name = value` makes of the name, if the value is no ordinary one.
    pub(crate) fn alias(&self, file: FileId, value: &'a Expr, query: Query) -> Option<Binding<'a>> {
        match value {
            Expr::Call(call) => match (self.path(file, &call.func, query)?.known()?, &*call.arguments.args) {
                (Known::TypeVar, [_, ..]) => Some(Binding::TypeVariable(file, call)),
                (Known::NewType, [_, base]) => Some(Binding::NewType(file, base)),
                _ => None,
            },
            Expr::Name(_) | Expr::Attribute(_)
                if query.phase == Phase::Running && !self.is_path_bound(file, value, query) =>
            {
                None
            }
            Expr::Name(_) | Expr::Attribute(_) => self.path(file, value, query).filter(|binding| match binding {
                Binding::Outside(name) => {
                    matches!(stubs::entity(name), Some(Entity::Class | Entity::Function | Entity::Alias(_)))
                        || name.starts_with("typing.")
                }
                Binding::Variable(_) | Binding::Anything | Binding::Refused(_) => false,
                _ => true,
            }),
            _ => self.looks_like_type(file, value, query).then_some(Binding::Alias(file, value, None)),
        }
    }

    fn looks_like_type(&self, file: FileId, expr: &Expr, query: Query) -> bool {
        match expr {
            Expr::Subscript(subscript) => match self.path(file, &subscript.value, query) {
                // `Colour["RED"]` is a member.
                Some(Binding::Class(_)) => !subscript.slice.is_string_literal_expr(),
                _ => self.looks_like_type(file, &subscript.value, query),
            },
            Expr::BinOp(union) if union.op == Operator::BitOr => {
                self.looks_like_type(file, &union.left, query) || self.looks_like_type(file, &union.right, query)
            }
            _ => match self.path(file, expr, query) {
                Some(Binding::Class(_) | Binding::Alias(..) | Binding::NewType(..)) => true,
                Some(Binding::Outside(name)) => {
                    name.starts_with("typing.") || stubs::entity(&name) == Some(Entity::Class)
                }
                _ => false,
            },
        }
    }

    /// In sorted order, with those that `*` may bring from the project's own files.
    pub fn top_level_names(&self, file: FileId) -> Vec<&str> {
        let (mut files, mut next) = (vec![file], 0);
        while let Some(&file) = files.get(next) {
            for (star, _) in &self.scope(file).stars {
                let Binding::Module(module) = self.source_module(file, star) else { continue };
                files.extend(self.file_of(module).filter(|source| !files.contains(source)));
            }
            next += 1;
        }
        let mut names = Vec::from_iter(files.iter().flat_map(|it| self.scope(*it).names.keys().map(String::as_str)));
        names.sort_unstable();
        names.dedup();
        names
    }

    /// `is_main` says whether the variable's file is run as the program, as opposed to imported.
    pub fn bindings(&self, variable: &Variable, is_main: bool) -> Bindings<'a> {
        let Variable { file, class, ref name } = *variable;
        let (scope, body) =
            class.map_or((self.scope(file), self.body(file)), |it| (&self[it].scope, &self[it].def.body));
        let mut live = Self::live(scope.definitions(name), Phase::Running);
        live.retain(|it| is_main || it.place != Place::InMain);
        let (is_reflected, is_rebound, is_deleted) = self.changes_from_elsewhere(variable);
        let by_star = scope
            .stars
            .iter()
            .filter_map(|(star, _)| self.by_star(file, star, name, Query { steps: MAX_STEPS - 3, ..Query::RUNNING }));
        let copied = Vec::from_iter(
            by_star.filter_map(|it| if let Binding::Variable(source) = it { Some(source) } else { None }),
        );
        let only_value = match live[..] {
            [Definition { kind: Kind::Value(value), stmt, place: Place::Always }] if copied.is_empty() => {
                Some((value, stmt))
            }
            _ => None,
        };
        let annotation = scope
            .definitions(name)
            .iter()
            .find_map(|it| if let Kind::Annotate(annotation) = it.kind { Some(annotation) } else { None });
        let is_set = live.iter().any(|it| it.place == Place::Always)
            || surely_binds(body, name)
            || scope.stars.iter().all(|it| it.1 == Place::Always)
                && copied.iter().any(|source| {
                    source.file != file
                        && surely_binds(self.body(source.file), &source.name)
                        && !self.changes_from_elsewhere(source).2
                        && !self.scope(source.file).definitions(name).iter().any(|it| matches!(it.kind, Kind::Delete))
                });
        let may_be_deleted = is_deleted || live.iter().any(|it| matches!(it.kind, Kind::Delete));
        Bindings {
            only_value: only_value.filter(|_| !is_rebound && !is_reflected),
            annotation,
            is_set_on_import: !scope.stars.is_empty()
                || live.iter().any(|it| it.place == Place::InFunction && self.is_run_by_top_level_call(file, it.stmt))
                || live.iter().any(|it| it.place <= Place::Sometimes),
            stays_set: is_set && !may_be_deleted,
            may_be_deleted,
            is_reflected,
        }
    }

    pub(crate) fn scope(&self, file: FileId) -> &crate::Scope<'a> {
        &self.scopes[file.0 as usize]
    }

    /// The value of a test that is settled before the program runs, such as `TYPE_CHECKING`.
    pub fn settled_test(test: &Expr) -> Option<bool> {
        match crate::scope::sides_of(test) {
            [Place::Always, _] => Some(true),
            [Place::Typing | Place::Never, _] => Some(false),
            _ => None,
        }
    }
}
