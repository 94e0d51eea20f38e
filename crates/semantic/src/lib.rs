//! One index of a project: its modules, who binds or changes each name, its classes, and what its annotations say.
//! It is immutable once built, and emits no IR. Internal to Silu: no stable API.
//!
//! A name is taken for a function, a class or a constant only when every place that could bind it has been seen.

mod annotation;
mod callers;
mod class;
mod construction;
mod dataclass;
mod decorators;
mod docstrings;
mod function;
mod hint;
mod imported;
mod known;
pub mod library;
mod member;
mod names;
mod preconditions;
mod reads;
mod reflection;
mod scope;
mod snapshot;
mod sources;
pub mod stubs;
mod timing;
mod uses;

use ruff_python_ast::Stmt;
use rustc_hash::FxHashMap;
use silu_ir::{FileId, SourceFile, Span};

pub use self::annotation::Context;
pub use self::callers::Entrances;
pub use self::class::{Base, Class, ClassId, ClassKind};
pub use self::construction::Built;
pub use self::dataclass::{DataField, FieldDefault};
pub use self::decorators::Hooks;
pub use self::function::{Def, MethodKind, Traits};
pub use self::hint::Hint;
pub use self::known::Known;
pub use self::member::Member;
pub use self::names::{Binding, Bindings, Imported, Variable};
pub use self::preconditions::{Constraint, Contract, Test};
pub use self::reads::Reads;
use self::scope::Scope;
pub use self::scope::plain_values;
pub use self::snapshot::{Anchor, Key, Snapshot};
pub use self::sources::{Extent, Module, ModuleId, Sources};
pub use self::uses::{Access, Owner, Unit, Use, changes_a_container};

/// Files that imports connect. The library's come first.
pub struct Project<'a> {
    sources: &'a Sources,
    pub files: Vec<SourceFile>,
    /// For each file that is not the library's.
    modules: Vec<ModuleId>,
    file_ids: FxHashMap<ModuleId, FileId>,
    /// One for each file.
    scopes: Vec<Scope<'a>>,
    classes: Vec<Class<'a>>,
    uses: uses::Uses<'a>,
}

impl<'a> Project<'a> {
    /// `modules` is one of [`Sources::projects`].
    pub fn new(sources: &'a Sources, modules: &[ModuleId]) -> Self {
        let parsed = || library::FILES.iter().chain(modules.iter().filter_map(|id| sources[*id].parsed.as_ref()));
        let mut project = Self {
            sources,
            files: parsed().map(|file| file.source.clone()).collect(),
            modules: modules.into(),
            file_ids: modules.iter().copied().zip((library::FILES.len() as u32..).map(FileId)).collect(),
            scopes: Vec::new(),
            classes: Vec::new(),
            uses: Default::default(),
        };
        for (file, parsed) in (0..).map(FileId).zip(parsed()) {
            let scope = Scope::of_module(file, parsed.body(), &mut project.classes);
            project.scopes.push(scope);
        }
        project.index_uses();
        project.link_classes();
        project.note_stores_on_passed_classes();
        project.uses.suppliers = project.suppliers();
        project.note_reflected_objects();
        project.list_data_fields();
        project
    }

    /// Those that are not the library's.
    pub fn own_files(&self) -> impl Iterator<Item = FileId> + use<> {
        (library::FILES.len() as u32..self.files.len() as u32).map(FileId)
    }

    /// Nothing for a package that is only a folder.
    pub fn file_of(&self, module: ModuleId) -> Option<FileId> {
        self.file_ids.get(&module).copied()
    }

    /// Nothing for a file of the library.
    pub fn module_of(&self, file: FileId) -> Option<&'a Module> {
        Some(&self.sources[self.modules[(file.0 as usize).checked_sub(library::FILES.len())?]])
    }

    pub fn module(&self, id: ModuleId) -> &'a Module {
        &self.sources[id]
    }

    /// Whether the file has an import of this top-level module.
    pub fn imports_outside(&self, file: FileId, module: &str) -> bool {
        let imports =
            silu_syntax::names::mentioned_in(self.body(file)).imports.into_iter().filter_map(Stmt::as_import_stmt);
        imports.flat_map(|import| &import.names).any(|alias| alias.name.split('.').next() == Some(module))
    }

    /// Whether another file imports this one.
    pub fn is_imported_by_others(&self, file: FileId) -> bool {
        let id = self.modules[file.0 as usize - library::FILES.len()];
        self.modules.iter().any(|other| *other != id && self.sources[*other].imports_module(id))
    }

    fn parsed(&self, file: FileId) -> &'a silu_syntax::ParsedFile {
        let parsed = self.module_of(file).and_then(|module| module.parsed.as_ref());
        parsed.unwrap_or_else(|| &library::FILES[file.0 as usize])
    }

    pub fn body(&self, file: FileId) -> &'a [Stmt] {
        self.parsed(file).body()
    }

    /// The function that a lambda or a generator expression of the file stands for.
    pub fn scope_at(&self, file: FileId, range: ruff_text_size::TextRange) -> Option<Def<'a>> {
        Some(Def { file, syntax: self.parsed(file).scope_at(range)?, class: None })
    }

    pub fn is_python(&self, file: FileId) -> bool {
        self.files[file.0 as usize].is_python()
    }

    pub fn text(&self, span: Span) -> &str {
        self.files[span.file.0 as usize].text_of(span)
    }
}
