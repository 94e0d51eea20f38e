//! Finds and parses the files that the entry file imports, directly or not.
//!
//! Files are imported only by unconditional top-level statements, so the order in which they run is known here.

use std::path::{Path, PathBuf};

use ruff_python_ast::{self as ast, Stmt};
use ruff_text_size::{Ranged, TextRange};
use rustc_hash::FxHashMap;
use silu_ir::{FileId, SourceFile};

use crate::library;
use crate::names::bound_in;
use crate::read::{Loader, Package, ParsedFile, parse};

pub const KNOWN_MODULES: [&str; 12] = [
    "math",
    "sys",
    "typing",
    "dataclasses",
    "__future__",
    "silu",
    "bisect",
    "collections",
    "collections.abc",
    "functools",
    "heapq",
    "string",
];
/// The known modules that a file beside the program does not hide.
const UNHIDDEN_MODULES: &[&str] = KNOWN_MODULES.split_at(6).0;

/// A file in a package may reach all the rest of it, and each is lowered with what it imports. This keeps the time for a
/// whole package linear.
const MAX_PACKAGE_BYTES: usize = 200_000;

/// CPython has these built in or already loaded, so a file of the same name is not what it would import.
const PRELOADED_MODULES: &str = "__main__ abc atexit builtins codecs encodings errno faulthandler gc genericpath io \
    itertools marshal ntpath os posix posixpath pwd runpy site stat time zipimport";

pub struct Modules {
    /// Each after those that it imports, so the entry file is the last.
    files: Vec<Module>,
    /// Files that were read and could not be parsed.
    pub rejected: Vec<SourceFile>,
    states: FxHashMap<String, State>,
}

pub struct Module {
    /// The full dotted name.
    pub name: String,
    /// What a relative import starts from. It is empty outside a package.
    package: String,
    pub parsed: ParsedFile,
    /// The modules that each import statement is the first to import, in the order that they run.
    pub runs: FxHashMap<TextRange, Vec<String>>,
    /// Why a name cannot be imported, by its range in the statement.
    pub refusals: FxHashMap<TextRange, String>,
}

#[derive(Clone)]
enum State {
    Running {
        is_package: bool,
    },
    Loaded(FileId),
    /// A package that is only a folder.
    Folder,
    Refused(String),
}

impl Modules {
    /// The packages around the entry file are taken as imported already, so their own code is left out.
    pub fn load(entry: ParsedFile, loader: &dyn Loader, package: Option<Package>) -> Self {
        let modules = Modules { files: Vec::new(), rejected: Vec::new(), states: FxHashMap::default() };
        let path = entry.source.path.clone();
        let mut search =
            Search { loader, entry: path, root: None, in_root: Vec::new(), bytes_left: usize::MAX, modules };
        let name = package.map_or(String::new(), |package| search.enter(package));
        search.follow_imports("__main__", &name, entry);
        search.modules
    }

    /// Whether this is a module of Python's that is modelled, and that no file hides.
    pub fn is_known(&self, name: &str) -> bool {
        KNOWN_MODULES.contains(&name) && !self.states.contains_key(top_of(name))
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (FileId, &Module)> {
        self.files.iter().enumerate().map(|(index, module)| (FileId((library::FILES.len() + index) as u32), module))
    }

    pub fn entry(&self) -> FileId {
        FileId((library::FILES.len() + self.files.len() - 1) as u32)
    }

    pub fn has_imported_files(&self) -> bool {
        self.files.len() > 1
    }

    /// Nothing for a file of the library.
    pub fn get(&self, file: FileId) -> Option<&Module> {
        self.files.get((file.0 as usize).checked_sub(library::FILES.len())?)
    }

    pub fn file_of(&self, name: &str) -> Option<FileId> {
        if let Some(State::Loaded(file)) = self.states.get(name) { Some(*file) } else { None }
    }

    pub fn contains(&self, name: &str) -> bool {
        matches!(self.states.get(name), Some(State::Loaded(_) | State::Folder))
    }
}

impl Module {
    /// The full name of the module after `from`, unless its dots lead out of every package.
    pub fn source_of(&self, import: &ast::StmtImportFrom) -> Option<String> {
        let mut parts: Vec<&str> = Vec::new();
        if import.level > 0 {
            parts.extend(self.package.split('.').filter(|part| !part.is_empty()));
            parts.truncate(parts.len().checked_sub(import.level as usize)? + 1);
        }
        parts.extend(import.module.as_deref());
        Some(parts.join("."))
    }
}

struct Search<'l> {
    loader: &'l dyn Loader,
    entry: PathBuf,
    /// The folder that holds the entry file's outermost package, and the top-level modules that were found there.
    root: Option<PathBuf>,
    in_root: Vec<String>,
    bytes_left: usize,
    modules: Modules,
}

impl Search<'_> {
    /// Returns the package's name.
    fn enter(&mut self, Package { root, names }: Package) -> String {
        let (package, stem) = (names.join("."), self.entry.file_stem().unwrap_or_default().to_string_lossy());
        self.modules.states.extend((1..=names.len()).map(|depth| (names[..depth].join("."), State::Folder)));
        let (name, is_package) =
            if stem == "__init__" { (package.clone(), true) } else { (format!("{package}.{stem}"), false) };
        self.modules.states.insert(name, State::Running { is_package });
        (self.root, self.bytes_left) = (Some(root), MAX_PACKAGE_BYTES);
        self.in_root.push(names[0].clone());
        package
    }

    fn follow_imports(&mut self, name: &str, package: &str, parsed: ParsedFile) -> FileId {
        let (runs, refusals) = Default::default();
        let mut module = Module { name: name.into(), package: package.into(), parsed, runs, refusals };
        for stmt in module.parsed.body() {
            let mut runs = Vec::new();
            let outcomes: Vec<(TextRange, Result<(), String>)> = match stmt {
                Stmt::Import(import) => {
                    import.names.iter().map(|alias| (alias.range, self.import(&alias.name, &mut runs))).collect()
                }
                Stmt::ImportFrom(import) => {
                    let source = module.source_of(import);
                    let outcome = |alias: &ast::Alias| match &source {
                        Some(source) => (alias.range, self.import_from(source, &alias.name, &mut runs)),
                        None => (alias.range, Err("a relative import must stay inside a package".into())),
                    };
                    import.names.iter().map(outcome).collect()
                }
                _ => continue,
            };
            module.runs.insert(stmt.range(), runs);
            module.refusals.extend(outcomes.into_iter().filter_map(|(range, outcome)| Some((range, outcome.err()?))));
        }
        self.modules.files.push(module);
        self.modules.entry()
    }

    fn import(&mut self, name: &str, runs: &mut Vec<String>) -> Result<(), String> {
        match self.state(name, runs) {
            Some(State::Loaded(_) | State::Folder) => Ok(()),
            Some(State::Running { .. }) => Err(circular(name)),
            Some(State::Refused(reason)) => Err(reason),
            None if KNOWN_MODULES.contains(&name) => Ok(()),
            None if is_reserved(name) => Err(format!("the module '{name}' is not supported")),
            None => Err(format!("the module '{name}' is not supported, and is no .si or .py file beside the program")),
        }
    }

    /// In `from package import name` the name may be that of a file in the package.
    fn import_from(&mut self, source: &str, name: &str, runs: &mut Vec<String>) -> Result<(), String> {
        let state = self.state(source, runs);
        let parsed = self.modules.file_of(source).and_then(|file| self.modules.get(file)).map(|it| &it.parsed);
        let wanted: Vec<String> = match parsed {
            Some(parsed) if name == "*" => {
                crate::imports::listed_in_all(parsed.body()).into_iter().flatten().map(String::from).collect()
            }
            _ if name == "*" => Vec::new(),
            _ => vec![name.into()],
        };
        let bound = parsed.map(|parsed| bound_in(parsed.body()).bindings).unwrap_or_default();
        let unbound: Vec<&String> = wanted.iter().filter(|name| bound.iter().all(|it| it.name != *name)).collect();
        let mut is_file = false;
        for inner in unbound
            .into_iter()
            .map(|name| format!("{source}.{name}"))
            .filter(|_| self.is_package(source))
            .collect::<Vec<_>>()
        {
            if self.state(&inner, runs).is_some() {
                self.import(&inner, runs)?;
                is_file = true;
            }
        }
        if is_file && matches!(state, Some(State::Running { .. })) { Ok(()) } else { self.import(source, runs) }
    }

    fn is_package(&self, name: &str) -> bool {
        match self.modules.states.get(name) {
            Some(State::Running { is_package }) => *is_package,
            Some(State::Loaded(file)) => self.modules.get(*file).is_some_and(|module| module.package == name),
            Some(State::Folder) => true,
            Some(State::Refused(_)) | None => false,
        }
    }

    /// Loads the module, and the packages around it, unless that is done. `None` when there is no such module.
    fn state(&mut self, name: &str, runs: &mut Vec<String>) -> Option<State> {
        let parent = name.rsplit_once('.').map_or("", |(parent, _)| parent);
        if !parent.is_empty() {
            match self.state(parent, runs)? {
                refused @ State::Refused(_) => return Some(refused),
                _ if !self.is_package(parent) => return None,
                _ => {}
            }
        }
        if !self.modules.states.contains_key(name) && !is_reserved(name) {
            let state = self.find(name, parent)?;
            runs.extend(matches!(state, State::Loaded(_)).then(|| name.to_string()));
            self.modules.states.insert(name.into(), state);
        }
        self.modules.states.get(name).cloned()
    }

    /// Looks beside the entry file, and then beside its package.
    fn find(&mut self, name: &str, parent: &str) -> Option<State> {
        let (beside, is_known) =
            (self.entry.parent().unwrap_or(Path::new("")).to_path_buf(), KNOWN_MODULES.contains(&name));
        let Some(root) = self.root.clone() else {
            return self.find_in(&beside, name, parent).filter(|state| !(is_known && matches!(state, State::Folder)));
        };
        if is_known {
            return None;
        }
        if !self.in_root.iter().any(|top| top == top_of(name)) {
            match self.find_in(&beside, name, parent) {
                None if parent.is_empty() => self.in_root.push(name.into()),
                found => return found,
            }
        }
        self.find_in(&root, name, parent)
    }

    fn find_in(&mut self, folder: &Path, name: &str, parent: &str) -> Option<State> {
        let stem = folder.join(name.replace('.', "/"));
        let extensions = if self.entry.extension().is_some_and(|it| it == "py") { ["py", "si"] } else { ["si", "py"] };
        for (stem, package) in [(stem.join("__init__"), name), (stem.clone(), parent)] {
            for path in extensions.map(|extension| stem.with_extension(extension)) {
                if path == self.entry {
                    return Some(State::Refused(circular(name)));
                }
                let Some(text) = self.loader.load(&path) else { continue };
                return Some(
                    match text.map_err(|why| format!("{}: {why}", path.display())).and_then(|it| self.parse(&path, &it))
                    {
                        Ok(parsed) => {
                            self.modules.states.insert(name.into(), State::Running { is_package: package == name });
                            State::Loaded(self.follow_imports(name, package, parsed))
                        }
                        Err(why) => State::Refused(format!("cannot import '{name}': {why}")),
                    },
                );
            }
        }
        self.loader.is_folder(&stem).then_some(State::Folder)
    }

    fn parse(&mut self, path: &Path, text: &str) -> Result<ParsedFile, String> {
        let too_much =
            || format!("a file in a package is followed into at most {} kB of imports", MAX_PACKAGE_BYTES / 1000);
        self.bytes_left = self.bytes_left.checked_sub(text.len()).ok_or_else(too_much)?;
        parse(path, text).map_err(|error| {
            let line = error.place.as_ref().map_or(1, |(file, span)| file.position(span.start).line);
            self.modules.rejected.extend(error.place.map(|(file, _)| file));
            format!("{}:{line}: {}", path.display(), error.message)
        })
    }
}

fn is_reserved(name: &str) -> bool {
    PRELOADED_MODULES.split(' ').chain(UNHIDDEN_MODULES.iter().copied()).any(|reserved| top_of(name) == reserved)
}

fn top_of(name: &str) -> &str {
    name.split('.').next().unwrap_or(name)
}

fn circular(name: &str) -> String {
    format!("the import of '{name}' is circular; move what both files need into a third")
}
