//! Which import statement runs each file's top-level code, and whether that code does more than define things.
//!
//! Only unconditional top-level imports count, so the order in which files run is known here.

use ruff_python_ast::{Expr, Stmt};
use ruff_text_size::{Ranged, TextRange};
use rustc_hash::FxHashMap;
use silu_ir::FileId;
use silu_semantic::{Binding, Project, plain_values};
use silu_syntax::shapes::is_literal;

use crate::world::World;

#[derive(Default)]
pub struct ImportOrder {
    /// The files that have been imported, each with whether it has run to its end.
    started: FxHashMap<FileId, bool>,
    /// In the order that they end.
    pub files: Vec<FileId>,
    /// By the file and the range of a statement, the files that it is the first to import, or the one that is still
    /// running and that it would need.
    pub runs: FxHashMap<(FileId, TextRange), Result<Vec<FileId>, FileId>>,
}

impl ImportOrder {
    pub fn from_entry(project: &Project, entry: FileId) -> Self {
        let mut order = Self::default();
        // The packages around the entry file are taken as imported already.
        order.started.extend(
            project.own_files().filter(|it| *it != entry && is_package_of(project, *it, entry)).map(|it| (it, true)),
        );
        order.run(project, entry);
        order
    }

    fn run(&mut self, project: &Project, file: FileId) {
        let module = project.module_of(file).expect("the library is not imported");
        self.started.insert(file, false);
        for stmt in project.body(file).iter().filter(|it| it.is_import_stmt() || it.is_import_from_stmt()) {
            let named =
                module.names_loaded_by(stmt).into_iter().filter_map(|name| module.imported(&name)?.clone().ok());
            let imported = project.imported_by(file, stmt);
            let starred = imported
                .iter()
                .filter_map(|it| if let Binding::Module(module) = it.source { Some(module) } else { None });
            let (mut runs, mut circle) = (Vec::new(), None);
            for next in named.chain(starred).filter_map(|module| project.file_of(module)) {
                match self.started.get(&next) {
                    None => {
                        self.run(project, next);
                        runs.push(next);
                    }
                    Some(false) if !is_package_of(project, next, file) => circle = Some(next),
                    // A file may get at its neighbours through their package, but not at what that defines.
                    Some(false) if next != file => {
                        let asks_package = stmt.as_import_from_stmt().and_then(|it| module.source_of(it))
                            == project.module_of(next).map(|it| it.name.clone());
                        circle = circle
                            .or((asks_package && imported.iter().any(|it| !matches!(it.source, Binding::Module(_))))
                                .then_some(next));
                    }
                    Some(_) => {}
                }
            }
            self.runs.insert((file, stmt.range()), circle.map_or(Ok(runs), Err));
        }
        self.started.insert(file, true);
        self.files.push(file);
    }
}

/// Whether the first file is the `__init__` of a package that the second is in.
fn is_package_of(project: &Project, package: FileId, file: FileId) -> bool {
    let (Some(package), Some(module)) = (project.module_of(package), project.module_of(file)) else { return false };
    package.is_package()
        && module.name.strip_prefix(&package.name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

impl World<'_> {
    /// The file's first top-level statement that does more than define things.
    pub fn first_action(&self, file: FileId) -> Option<TextRange> {
        self.project.body(file).iter().find(|stmt| !self.only_defines(file, stmt)).map(Ranged::range)
    }

    fn only_defines(&self, file: FileId, stmt: &Stmt) -> bool {
        let all = |body: &[Stmt]| body.iter().all(|stmt| self.only_defines(file, stmt));
        let is_definition = |(target, _): &(&Expr, &Expr)| match self.project.lookup_path(file, target) {
            Some(Binding::Variable(variable)) => {
                self.project.bindings(&variable, file == self.entry).only_value.is_some()
            }
            _ => true,
        };
        match stmt {
            Stmt::FunctionDef(_)
            | Stmt::ClassDef(_)
            | Stmt::Import(_)
            | Stmt::ImportFrom(_)
            | Stmt::Pass(_)
            | Stmt::TypeAlias(_) => true,
            Stmt::Expr(expr) => is_literal(&expr.value),
            Stmt::AnnAssign(assign) if assign.value.as_deref().is_none_or(is_literal) => assign.target.is_name_expr(),
            Stmt::Assign(assign) if is_literal(&assign.value) && assign.targets.iter().all(Expr::is_name_expr) => true,
            Stmt::If(branching) if Project::settled_test(&branching.test).is_some() => {
                all(&branching.body) && branching.elif_else_clauses.iter().all(|clause| all(&clause.body))
            }
            // As in `try: import fast` with a fallback.
            Stmt::Try(attempt) => {
                attempt.body.iter().all(|it| it.is_import_stmt() || it.is_import_from_stmt())
                    && attempt.handlers.iter().all(|ruff_python_ast::ExceptHandler::ExceptHandler(it)| all(&it.body))
                    && all(&attempt.orelse)
                    && all(&attempt.finalbody)
            }
            _ => Some(plain_values(stmt)).is_some_and(|pairs| !pairs.is_empty() && pairs.iter().all(is_definition)),
        }
    }
}
