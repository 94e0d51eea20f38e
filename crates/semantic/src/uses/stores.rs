//! Which modules and classes the stores to attributes may change, where the code does not name them outright.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use ruff_python_ast::Expr;
use silu_ir::FileId;

use super::{Access, Owner, Unit, Use, Uses, walker};
use crate::scope::{Definition, Kind};
use crate::stubs::{self, Entity};
use crate::{Binding, ClassId, Project};

impl<'a> Project<'a> {
    pub(crate) fn index_uses(&mut self) {
        let mut uses = Uses::default();
        self.own_files().for_each(|file| walker::walk_file(self, &mut uses, file));
        uses.passed_modules = self.passed_modules(&uses);
        self.note_stores_by_helpers(&mut uses);
        let is_taken = |it: &Use| {
            matches!((it.access, it.owner), (Access::Change | Access::Escape, Owner::Other(owner))
                if self.is_looked_up_module(&uses, it.unit.file(), owner))
        };
        let taken = uses.by_name.iter().filter(|it| it.1.iter().any(is_taken)).map(|it| it.0.clone());
        uses.taken_from_any_module = taken.collect();
        let stores = uses
            .by_name
            .iter()
            .flat_map(|(name, all)| all.iter().filter(|it| it.access.binds()).map(move |it| (Some(name), it)));
        let computed = uses.reflections.iter().chain(uses.state_copies.iter().map(|it| &it.0));
        for (name, it) in stores.chain(computed.map(|it| (None, it))) {
            let Owner::Other(owner) = it.owner else { continue };
            let is_loaded_module = self.is_looked_up_module(&uses, it.unit.file(), owner);
            let meanings = uses.meanings(self, it.unit.file(), owner);
            let is_unresolved = !meanings.iter().any(|it| matches!(it, Binding::Module(_)));
            if let Some(name) = name {
                let is_builtin = matches!(stubs::entity(name), Some(Entity::Class | Entity::Function));
                let has_it = |file: &&FileId| is_builtin || self.scope(**file).names.contains_key(name.as_str());
                let binding = uses.passed_modules.iter().filter(has_it);
                uses.tampered.extend(binding.map(|file| (*file, name.clone())).filter(|_| is_unresolved));
            }
            for meaning in meanings {
                match (meaning, name) {
                    (Binding::Module(module), Some(name)) => {
                        uses.rebound.extend(self.file_of(module).map(|file| (file, name.clone())))
                    }
                    (Binding::Module(module), None) => {
                        uses.tamperers.extend(self.file_of(module).map(|file| (it.unit.file(), file)))
                    }
                    (Binding::Function(def), Some(name))
                        if matches!(name.as_str(), "__code__" | "__defaults__" | "__kwdefaults__") =>
                    {
                        uses.tampered.insert((def.file, def.syntax.name.to_string()));
                    }
                    (Binding::Outside(module), Some(name)) if self.is_imported(&uses, it.unit.file(), owner) => {
                        uses.patched.insert(stubs::canonical(&format!("{module}.{name}")));
                    }
                    _ => {}
                }
            }
            match name.filter(|_| is_loaded_module) {
                Some(name) => drop(uses.set_on_any_module.insert(name.clone())),
                None => uses.tamperers.extend(is_loaded_module.then(|| (it.unit.file(), it.unit.file()))),
            }
        }
        // A computed name has to be spelled somewhere. Variables are in doubt even where it is not.
        for (by, file) in BTreeSet::from_iter(std::mem::take(&mut uses.tamperers)) {
            let texts = uses.texts.get(&by).into_iter().flatten();
            let words = texts.flat_map(|text| text.split(|it: char| !it.is_alphanumeric() && it != '_'));
            uses.tampered.extend(words.map(|word| (file, word.to_string())));
            uses.reflected_files.insert(file);
        }
        uses.texts.clear();
        self.uses = uses;
    }

    fn passed_modules(&self, uses: &Uses<'a>) -> Vec<FileId> {
        let mut files = BTreeSet::new();
        for (name, all) in &uses.by_name {
            let mut passed = Vec::from_iter(all.iter().filter(|it| it.access == Access::Escape));
            passed.dedup_by_key(|it| (it.unit.file(), it.owner));
            for meaning in passed.into_iter().flat_map(|it| self.meanings_of_use(uses, name, it)) {
                files.extend(if let Binding::Module(module) = meaning { self.file_of(module) } else { None });
            }
        }
        let loaders = uses.by_name.get("import_module").into_iter().flatten();
        for (file, name) in loaders.flat_map(|it| {
            uses.texts.get(&it.unit.file()).into_iter().flatten().map(move |name| (it.unit.file(), name))
        }) {
            let loaded = self.module_of(file).and_then(|it| it.imported(name)?.clone().ok());
            files.extend(loaded.and_then(|it| self.file_of(it)));
        }
        Vec::from_iter(files)
    }

    fn meanings_of_use(&self, uses: &Uses<'a>, name: &str, found: &Use<'a>) -> Vec<Binding<'a>> {
        match found.owner {
            Owner::None => uses.meanings_of_name(self, found.unit.file(), name),
            Owner::Other(owner) => {
                uses.meanings(self, found.unit.file(), owner).iter().filter_map(|it| self.lookup_in(it, name)).collect()
            }
            Owner::Instance(_) | Owner::Class(_) => Vec::new(),
        }
    }

    /// The places that set attributes by name on what may be any class or module that is passed on.
    fn helpers(&self, uses: &Uses<'a>) -> Vec<Use<'a>> {
        let renamed = ["setattr", "delattr"].iter().filter_map(|name| uses.by_name.get(*name)).flatten();
        let on_variable = uses.reflections.iter().filter(
            |it| matches!(it.owner, Owner::Other(Expr::Name(name)) if !self.holds_instance(uses, it.unit, &name.id)),
        );
        renamed.filter(|it| it.access == Access::Escape).chain(on_variable).copied().collect()
    }

    fn note_stores_by_helpers(&self, uses: &mut Uses<'a>) {
        for helper in self.helpers(uses) {
            let file = helper.unit.file();
            uses.tamperers.extend(uses.passed_modules.iter().map(|module| (file, *module)));
            let texts = uses.texts.get(&file).into_iter().flatten().map(|it| it.to_string());
            // Nothing says what a renamed `setattr` is called on.
            if helper.access == Access::Escape { &mut uses.set_on_any_class } else { &mut uses.set_by_helpers }
                .extend(texts);
        }
    }

    /// A variable may hold a class where code passes one on. This needs to know each class's relatives.
    pub(crate) fn note_stores_on_passed_classes(&mut self) {
        let is_value = |it: &Definition| matches!(it.kind, Kind::Value(_) | Kind::Def(_));
        let mut found = Vec::new();
        for class in self.classes.iter().filter(|it| !crate::library::contains(it.file)) {
            let is_passed = LazyCell::new(|| class.descendants.iter().any(|it| self.is_passed(*it)));
            let is_asked_for = LazyCell::new(|| {
                let askers = ["type", "__class__", "__subclasses__"].into_iter().flat_map(|name| self.uses(name));
                BTreeSet::from_iter(askers.map(|it| it.unit.file()))
                    .into_iter()
                    .any(|file| class.descendants.iter().any(|it| self.names_family(file, *it)))
            });
            for (name, _) in class.scope.names.iter().filter(|it| it.1.iter().any(is_value)) {
                let mut stores = self.uses(name).iter().filter(|it| it.access.binds());
                if stores.any(|it| self.may_be_on_class(it, class.id) && *is_passed || self.ends_in_class(it, class.id))
                    || self.uses.set_by_helpers.contains(name) && (*is_passed || *is_asked_for)
                {
                    found.push((class.id, name.clone()));
                }
            }
        }
        self.uses.set_through_alias.extend(found);
    }

    /// Whether the store is on `x.Name`, which is the class or a subclass if `x` turns out to be a certain module.
    fn ends_in_class(&self, store: &Use<'a>, class: ClassId) -> bool {
        let Owner::Other(Expr::Attribute(member)) = store.owner else { return false };
        let files = self.own_files().filter(|it| self.scope(*it).names.contains_key(member.attr.as_str()));
        files
            .map(|file| self.lookup(file, &member.attr))
            .any(|it| matches!(it, Binding::Class(named) if self.is_subclass(named, class)))
    }

    /// Whether code hands the class on as a value: by one of its names, as `cls`, or to a decorator.
    fn is_passed(&self, class: ClassId) -> bool {
        let own = self[class].def.name.as_str();
        let mut names = self.uses.aliases.get(own).into_iter().flatten().copied().chain([own]);
        let is_in_family = |it: &Use| matches!(it.unit, Unit::Def(crate::Def { class: Some(owner), .. }) if self.are_related(owner, class));
        !self[class].hooks.defs.is_empty()
            || names.any(|name| self.uses(name).iter().any(|it| it.access == Access::Escape))
            || self.uses("cls").iter().any(|it| it.access == Access::Escape && is_in_family(it))
    }

    /// Whether the variable's annotation, or each value that it gets, says that it holds an instance of a project's class.
    fn holds_instance(&self, uses: &Uses<'a>, unit: Unit<'a>, name: &str) -> bool {
        let Unit::Def(def) = unit else { return false };
        let is_class =
            |expr: &Expr| uses.meanings(self, def.file, expr).iter().any(|it| matches!(it, Binding::Class(_)));
        let is_made = |it: &Use| matches!(it.access, Access::Store(Some(Expr::Call(call))) if is_class(&call.func) || call.func.as_attribute_expr().is_some_and(|it| it.attr.as_str() == "__new__"));
        let mut stores = uses
            .by_name
            .get(name)
            .into_iter()
            .flatten()
            .filter(|it| it.unit == unit && it.owner == Owner::None && it.access.binds())
            .peekable();
        let starts_so = def
            .syntax
            .parameters
            .find(name)
            .map_or(stores.peek().is_some(), |it| it.annotation().is_some_and(is_class));
        starts_so && stores.all(is_made)
    }

    /// Whether the store is on a variable, in top-level code or in a function that passes the class or a subclass on.
    fn may_be_on_class(&self, store: &Use<'a>, class: ClassId) -> bool {
        let (Owner::Other(Expr::Name(holder)), uses) = (store.owner, &self.uses) else { return false };
        let in_unit = |name: &str| self.uses(name).iter().filter(|it| it.unit == store.unit);
        let is_instance = |it: &Use| matches!(it.access, Access::Store(Some(Expr::Call(call))) if uses.meanings(self, it.unit.file(), &call.func).iter().any(|it| matches!(it, Binding::Class(_))));
        let is_the_class = |it: &Binding| matches!(it, Binding::Class(passed) if self.is_subclass(*passed, class));
        let passes_class = |def: crate::Def<'a>| {
            let mentions = silu_syntax::names::mentioned_in(def.body());
            let mut names = mentions.names.iter().copied().chain(mentions.attributes.iter().map(|it| it.attr.as_str()));
            names.any(|name| {
                in_unit(name).any(|it| {
                    it.access == Access::Escape
                        && (uses.taken_from_any_module.contains(name)
                            || self.meanings_of_use(uses, name, it).iter().any(is_the_class))
                })
            })
        };
        in_unit(&holder.id).any(|it| it.access.binds() && !is_instance(it))
            && match store.unit {
                Unit::Module(_) => true,
                Unit::Def(def) => passes_class(def),
            }
    }

    /// `sys.modules[...]`, a call that imports, or a name that is assigned one of those.
    fn is_looked_up_module(&self, uses: &Uses, file: FileId, expr: &Expr) -> bool {
        let mut loaders =
            ["modules", "import_module", "__import__"].into_iter().filter_map(|name| uses.by_name.get(name)).flatten();
        if !loaders.any(|it| it.unit.file() == file) {
            return false;
        }
        let names = |path: &Expr, wanted: &[&str]| {
            uses.meanings(self, file, path)
                .iter()
                .any(|it| matches!(it, Binding::Outside(name) if wanted.contains(&name.as_str())))
        };
        let looks_up = |expr: &Expr| match expr {
            Expr::Subscript(entry) => names(&entry.value, &["sys.modules"]),
            Expr::Call(call) => names(&call.func, &["importlib.import_module", "__import__", "sys.modules.get"]),
            _ => false,
        };
        let stores = expr.as_name_expr().and_then(|name| uses.by_name.get(name.id.as_str())).into_iter().flatten();
        looks_up(expr)
            || stores
                .filter(|it| it.unit.file() == file)
                .any(|it| matches!(it.access, Access::Store(Some(value)) if looks_up(value)))
    }

    /// As opposed to a local variable, which looks like a builtin from the top level.
    fn is_imported(&self, uses: &Uses, file: FileId, path: &Expr) -> bool {
        silu_syntax::shapes::root_of(path).as_name_expr().is_some_and(|it| {
            self.scope(file).names.contains_key(it.id.as_str()) || uses.is_imported_locally(file, &it.id)
        })
    }
}
