//! What an import binds.

use crate::Project;
use crate::names::{Binding, Imported, Phase, Query};
use crate::scope::{Definition, Kind, Place, listed_in_all};
use crate::stubs::{self};
use ruff_python_ast::{self as ast, Stmt};
use silu_ir::FileId;
use silu_syntax::names::imported_name;

impl<'a> Project<'a> {
    fn module_named(&self, file: FileId, name: &str) -> Binding<'a> {
        let module = self.module_of(file).expect("the library imports nothing");
        match (module.imported(name), module.imported(name.split('.').next().unwrap_or(name))) {
            (Some(Ok(found)), _) => Binding::Module(*found),
            (Some(Err(reason)), _) => Binding::Refused(reason.clone()),
            // Perhaps it is compiled.
            (None, Some(_)) => Binding::Outside(name.into()),
            (None, None) => self.outside(name),
        }
    }

    pub(crate) fn imported_module(&self, file: FileId, alias: &ast::Alias) -> Binding<'a> {
        match self.module_named(file, &alias.name) {
            whole @ Binding::Refused(_) => whole,
            whole if alias.asname.is_some() => whole,
            _ => self.module_named(file, imported_name(alias)),
        }
    }

    pub(crate) fn source_module(&self, file: FileId, import: &ast::StmtImportFrom) -> Binding<'a> {
        match self.module_of(file).and_then(|module| module.source_of(import)) {
            Some(source) => self.module_named(file, &source),
            None => Binding::Refused("a relative import must stay inside a package".into()),
        }
    }

    pub(crate) fn imported_member(
        &self,
        file: FileId,
        import: &ast::StmtImportFrom,
        name: &str,
        query: Query,
    ) -> Binding<'a> {
        match self.source_module(file, import) {
            Binding::Module(own)
                if self.file_of(own) == Some(file)
                    && let Some(child) = self.module(own).child(name) =>
            {
                Binding::Module(child)
            }
            source => self.inside(&source, name, query).expect("it is a module"),
        }
    }

    /// What `from module import *` may bind the name to.
    pub(crate) fn by_star(
        &self,
        file: FileId,
        star: &ast::StmtImportFrom,
        name: &str,
        query: Query,
    ) -> Option<Binding<'a>> {
        let spelled = || ".".repeat(star.level as usize) + star.module.as_deref().unwrap_or("");
        let doubt = || Some(Binding::Refused(format!("'{name}' may come from `from {} import *`", spelled())));
        match self.source_module(file, star) {
            Binding::Outside(module) => match stubs::exports(&module) {
                Some(names) => names.iter().any(|it| it == name).then(|| self.outside(&format!("{module}.{name}"))),
                None => doubt(),
            },
            Binding::Module(module) => {
                let source = self.file_of(module)?;
                let is_program_only = |it: &Definition| it.place >= Place::InMain;
                let definitions = self.scope(source).definitions(name);
                match self.listed_exports(source) {
                    Ok(Some(listed)) => listed.contains(&name).then(|| self.module_member(module, name, query)),
                    _ if !definitions.is_empty() && definitions.iter().all(is_program_only) => None,
                    Ok(None) => match self.own_name(source, name, query).filter(|_| !name.starts_with('_'))? {
                        Binding::Variable(own) if own.file == source => Some(Binding::Variable(own)),
                        meaning if query.phase == Phase::Typing || self.binds_on_import(source, name, query) => {
                            Some(meaning)
                        }
                        _ => doubt(),
                    },
                    Err(()) => self.own_name(source, name, query).and_then(|_| doubt()),
                }
            }
            _ => doubt(),
        }
    }

    /// The names in the file's `__all__`, if it has one. An error when that is computed.
    fn listed_exports(&self, file: FileId) -> Result<Option<Vec<&'a str>>, ()> {
        match self.scope(file).definitions("__all__").iter().filter(|it| !matches!(it.kind, Kind::Annotate(_))).count()
        {
            0 => Ok(None),
            1 if !self.is_changed_by_name(file, "__all__") => listed_in_all(self.body(file)).map(Some).ok_or(()),
            _ => Err(()),
        }
    }

    /// The names that an import statement binds, with what they get. Of those behind a `*`, only the project's own.
    pub fn imported_by(&self, file: FileId, stmt: &Stmt) -> Vec<Imported<'a>> {
        let named = |alias, source| Imported { name: imported_name(alias).into(), source, by_star: false };
        match stmt {
            Stmt::Import(import) => import.names.iter().map(|it| named(it, self.imported_module(file, it))).collect(),
            Stmt::ImportFrom(star) if star.names[0].name.as_str() == "*" => {
                let Binding::Module(module) = self.source_module(file, star) else { return Vec::new() };
                let source = self.file_of(module);
                let listed = source.and_then(|source| self.listed_exports(source).ok()?);
                let candidates =
                    listed.unwrap_or_else(|| source.map(|it| self.top_level_names(it)).unwrap_or_default());
                let found = |name: &str| {
                    let source = self.by_star(file, star, name, Query::RUNNING)?;
                    Some(Imported { name: name.into(), source, by_star: true })
                };
                candidates.into_iter().filter_map(found).collect()
            }
            Stmt::ImportFrom(import) => Vec::from_iter(
                import.names.iter().map(|it| named(it, self.imported_member(file, import, &it.name, Query::RUNNING))),
            ),
            _ => Vec::new(),
        }
    }

    /// A function or a class that `from m import name` asks for, and that `m` may not have.
    pub fn doubtful_import<'s>(&self, file: FileId, stmt: &'s Stmt) -> Option<&'s str> {
        let import = stmt.as_import_from_stmt()?;
        let Binding::Module(module) = self.source_module(file, import) else { return None };
        let source = self.file_of(module)?;
        let is_doubtful = |name: &&str| {
            !self.is_surely_bound(source, name) && !matches!(self.lookup(source, name), Binding::Variable(_))
        };
        import.names.iter().map(|it| it.name.as_str()).find(is_doubtful)
    }
}
