//! Whether a top-level name is sure to have its value by the time it is read.

use crate::names::{MAX_STEPS, Query};
use crate::scope::{Definition, Place, surely_binds};
use crate::{Binding, ModuleId, Project, Variable};
use ruff_python_ast::{Expr, Stmt};
use ruff_text_size::Ranged;
use silu_ir::FileId;
use silu_syntax::names::bound_by;

impl<'a> Project<'a> {
    /// False when the statements that bind a function, a class or an import may not have run.
    pub fn is_surely_bound(&self, file: FileId, name: &str) -> bool {
        self.binds_on_import(file, name, Query { steps: MAX_STEPS - 4, ..Query::RUNNING })
    }

    pub(crate) fn binds_on_import(&self, file: FileId, name: &str, query: Query) -> bool {
        let scope = self.scope(file);
        let definitions = scope.definitions(name);
        let stars = scope
            .stars
            .iter()
            .filter(|it| query.further().and_then(|query| self.by_star(file, it.0, name, query)).is_some());
        let first_star = || stars.map(|it| it.1).min();
        definitions.iter().any(Definition::always_binds)
            || first_star().map_or(definitions.is_empty(), |place| place == Place::Always)
            || surely_binds(self.body(file), name)
    }

    /// As `is_surely_bound`, for code at this offset, which also knows what has run before it in the blocks around it.
    pub fn is_bound_at(&self, file: FileId, name: &str, offset: u32) -> bool {
        self.is_surely_bound(file, name) || self.is_bound_in_block(file, name, offset)
    }

    /// The same for top-level code, to which what is bound further down is of no use.
    pub fn is_bound_before(&self, file: FileId, name: &str, offset: u32) -> bool {
        let (scope, is_earlier) = (self.scope(file), |it: &Definition| u32::from(it.stmt.end()) <= offset);
        let definitions = scope.definitions(name);
        definitions.iter().any(|it| it.always_binds() && is_earlier(it))
            || (!scope.stars.is_empty() || definitions.iter().all(is_earlier)) && self.is_surely_bound(file, name)
            || self.is_bound_in_block(file, name, offset)
    }

    /// Whether each part of a dotted name in top-level code is bound by then.
    pub(crate) fn is_path_bound(&self, file: FileId, path: &Expr, query: Query) -> bool {
        match path {
            Expr::Name(name) => self.is_bound_before(file, &name.id, name.start().into()),
            Expr::Attribute(member) => {
                let owner = match self.path(file, &member.value, query) {
                    Some(Binding::Module(module)) => self.file_of(module),
                    _ => None,
                };
                self.is_path_bound(file, &member.value, query)
                    && owner.is_none_or(|it| self.is_surely_bound(it, &member.attr))
            }
            _ => true,
        }
    }

    /// Whether top-level code at this offset gets the file's own variable, and not the builtin of that name.
    pub fn hides_builtin_at(&self, file: FileId, name: &str, offset: u32) -> bool {
        let variable = Variable { file, class: None, name: name.into() };
        let bindings = self.bindings(&variable, true);
        let is_bound = bindings.is_set_on_import && self.is_bound_before(file, name, offset)
            || self.is_bound_in_block(file, name, offset);
        is_bound && !bindings.may_be_deleted
    }

    fn is_bound_in_block(&self, file: FileId, name: &str, offset: u32) -> bool {
        let binds_before = |block: &&[Stmt]| {
            let position = block.iter().position(|it| it.range().contains(offset.into()));
            position.is_some_and(|position| surely_binds(&block[..position], name))
        };
        let mentions = silu_syntax::names::mentioned_in(self.body(file));
        let is_inner = |block: &[Stmt]| {
            mentions
                .definitions
                .iter()
                .any(|it| it.range().contains_range(block[0].range()) && !std::ptr::eq(*it, &block[0]))
        };
        let attempts = mentions.blocks.iter().copied().flatten().filter_map(Stmt::as_try_stmt);
        let mut succeeded = attempts
            .filter(|it| it.orelse.iter().any(|it| it.range().contains(offset.into())) && surely_binds(&it.body, name));
        let loops = mentions.blocks.iter().copied().flatten().filter_map(Stmt::as_for_stmt);
        let mut turning = loops.filter(|it| {
            it.body.iter().any(|it| it.range().contains(offset.into()))
                && bound_by(&it.target).bindings.iter().any(|it| it.name == name)
        });
        mentions.blocks.iter().copied().filter(binds_before).any(|block| !is_inner(block))
            || turning.any(|it| !is_inner(&it.body))
            || succeeded.any(|it| !is_inner(&it.body))
    }

    /// Whether the module is loaded once the file's imports have run. Until then its package does not have it.
    pub fn is_loaded_by(&self, file: FileId, wanted: ModuleId) -> bool {
        let (mut files, mut next) = (vec![file], 0);
        while let Some(&importer) = files.get(next) {
            let Some(module) = self.module_of(importer) else { return true };
            let imports = match importer == file {
                true => silu_syntax::names::mentioned_in(self.body(file)).imports,
                false => self.body(importer).iter().collect(),
            };
            let names = imports.into_iter().flat_map(|stmt| module.names_loaded_by(stmt));
            for loaded in names.filter_map(|name| module.imported(&name)?.clone().ok()) {
                if loaded == wanted {
                    return true;
                }
                files.extend(self.file_of(loaded).filter(|it| !files.contains(it)));
            }
            next += 1;
        }
        self.file_of(wanted) == Some(file)
    }

    /// Where the first statement that binds the name starts.
    pub fn first_bound(&self, file: FileId, name: &str) -> Option<u32> {
        self.scope(file).definitions(name).first().map(|it| it.stmt.start().into())
    }
}
