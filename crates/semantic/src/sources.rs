//! Finds and parses the files of a run: those that were named, what they import, and for the prover the rest of their
//! packages. Imports may form cycles, and may stand anywhere.

use std::ops::Index;
use std::path::{Path, PathBuf};

use ruff_python_ast::{self as ast, Stmt};
use rustc_hash::{FxHashMap, FxHashSet};
use silu_ir::{digest, digest_of_set};
use silu_syntax::names::mentioned_in;
use silu_syntax::{Loader, ParsedFile, ReadError, package_of, parse};

/// CPython has these built in or already loaded, or Silu gives them a meaning, so a file of the same name is not what
/// an import finds.
const RESERVED_MODULES: &str = "__future__ __main__ abc atexit builtins codecs dataclasses encodings errno faulthandler \
    gc genericpath io itertools marshal math ntpath os posix posixpath pwd runpy silu site stat sys time typing zipimport";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ModuleId(usize);

/// How a named file is taken.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    /// As a script, whatever folder it is in.
    Script,
    /// As a part of the package around it, which is read whole.
    Package,
}

pub struct Module {
    /// The full dotted name.
    pub name: String,
    /// Nothing for a package that is only a folder.
    pub parsed: Option<ParsedFile>,
    /// What a relative import starts from. It is empty outside a package.
    package: String,
    /// The folder in which its absolute imports are looked for.
    root: PathBuf,
    /// The extensions to try, in order.
    extensions: [&'static str; 2],
    /// By full name, what its imports lead to, or why that cannot be read. Outside modules are absent.
    imports: FxHashMap<String, Result<ModuleId, String>>,
    /// The modules in this package that some file imports.
    children: FxHashMap<String, ModuleId>,
}

#[derive(Default)]
pub struct Sources {
    modules: Vec<Module>,
    /// They are a program that is to be run.
    pub(crate) is_script: bool,
    /// For each file that was named.
    pub entries: Vec<Result<ModuleId, ReadError>>,
}

impl Index<ModuleId> for Sources {
    type Output = Module;

    fn index(&self, id: ModuleId) -> &Module {
        &self.modules[id.0]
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

    /// What an import of this full name finds here, unless it is an outside module.
    pub fn imported(&self, name: &str) -> Option<&Result<ModuleId, String>> {
        self.imports.get(name)
    }

    /// Of its place among the other modules.
    pub(crate) fn digest(&self, sources: &Sources) -> u128 {
        let Module { name, parsed: _, package, root, extensions, imports, children } = self;
        let named = |id: &ModuleId| (&sources[*id].name, sources[*id].parsed.as_ref().map(|it| &it.source.path));
        let imports = digest_of_set(imports.iter().map(|(name, found)| (name, found.as_ref().map(named))));
        digest((name, package, root, extensions, imports, digest_of_set(children.values().map(named))))
    }

    pub(crate) fn imports_module(&self, id: ModuleId) -> bool {
        self.imports.values().any(|found| *found == Ok(id))
    }

    /// Whether it is a package's `__init__`, or its folder.
    pub fn is_package(&self) -> bool {
        self.package == self.name
    }

    pub fn is_in_package(&self) -> bool {
        !self.package.is_empty()
    }

    pub fn child(&self, name: &str) -> Option<ModuleId> {
        self.children.get(name).copied()
    }

    /// The full names of all that the statement may load, outermost first.
    pub fn names_loaded_by(&self, stmt: &Stmt) -> Vec<String> {
        match stmt {
            Stmt::Import(import) => import.names.iter().flat_map(|alias| with_packages(&alias.name)).collect(),
            Stmt::ImportFrom(import) if let Some(source) = self.source_of(import) => {
                let inner = import.names.iter().map(|alias| format!("{source}.{}", alias.name));
                with_packages(&source).into_iter().chain(inner).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Sources {
    /// `texts` has the named files, each with its text or the reason why it has none.
    pub fn load(texts: Vec<(PathBuf, Result<String, ReadError>)>, loader: &dyn Loader, extent: Extent) -> Self {
        let mut search =
            Search { loader, extent, sources: Self::default(), found: Default::default(), packages: Vec::new() };
        search.sources.is_script = extent == Extent::Script;
        for (path, text) in texts {
            let entry = search.add_entry(&path, text);
            search.sources.entries.push(entry);
        }
        for (root, name) in search.packages.clone() {
            search.add_package(&root, &name);
        }
        let mut next = 0;
        while next < search.sources.modules.len() {
            search.follow_imports(ModuleId(next));
            next += 1;
        }
        search.sources
    }

    /// The files, in groups that no import connects. Within a group a file follows those that it imports, unless they
    /// form a cycle.
    pub fn projects(&self) -> Vec<Vec<ModuleId>> {
        let imports = |id: ModuleId| {
            let mut all =
                Vec::from_iter(self[id].imports.values().flatten().chain(self[id].children.values()).copied());
            all.sort_by_key(|id| std::cmp::Reverse(*id));
            all
        };
        let mut leaders: Vec<usize> = (0..self.modules.len()).collect();
        let (mut order, mut seen) = (Vec::new(), FxHashSet::default());
        for start in (0..self.modules.len()).map(ModuleId) {
            let mut path = Vec::from_iter(seen.insert(start).then(|| (start, imports(start))));
            while let Some((id, pending)) = path.last_mut() {
                let (id, Some(next)) = (*id, pending.pop()) else {
                    order.extend(path.pop().map(|(id, _)| id));
                    continue;
                };
                crate::class::unite(&mut leaders, id.0, next.0);
                path.extend(seen.insert(next).then(|| (next, imports(next))));
            }
        }
        let mut groups = vec![Vec::new(); self.modules.len()];
        for id in order.into_iter().filter(|id| self[*id].parsed.is_some()) {
            groups[crate::class::leader(&mut leaders, id.0)].push(id);
        }
        groups.retain(|group| !group.is_empty());
        groups
    }
}

struct Search<'l> {
    loader: &'l dyn Loader,
    extent: Extent,
    sources: Sources,
    /// By the identity of the file or folder.
    found: FxHashMap<PathBuf, Result<ModuleId, String>>,
    /// The outermost package of each named file, after the folder that holds it.
    packages: Vec<(PathBuf, String)>,
}

/// Where a module is looked for.
#[derive(Clone, Copy)]
struct Location<'p> {
    root: &'p Path,
    name: &'p str,
    extensions: [&'static str; 2],
}

impl Search<'_> {
    fn add_entry(&mut self, path: &Path, text: Result<String, ReadError>) -> Result<ModuleId, ReadError> {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let (root, package) = match package_of(path).filter(|_| self.extent == Extent::Package) {
            Some(package) => {
                let outermost = (package.root.clone(), package.names[0].clone());
                self.packages.extend((!self.packages.contains(&outermost)).then_some(outermost));
                (package.root, package.names.join("."))
            }
            None => (path.parent().unwrap_or(Path::new("")).into(), String::new()),
        };
        let name = match stem.as_str() {
            _ if package.is_empty() => stem,
            "__init__" => package.clone(),
            _ => format!("{package}.{stem}"),
        };
        let extensions = if path.extension().is_some_and(|it| it == "py") { ["py", "si"] } else { ["si", "py"] };
        self.add_file(path, text, Location { root: &root, name: &name, extensions }, &package)
    }

    fn add_file(
        &mut self,
        path: &Path,
        text: Result<String, ReadError>,
        location: Location,
        package: &str,
    ) -> Result<ModuleId, ReadError> {
        let parsed = text.and_then(|text| parse(path, &text));
        let parsed =
            if self.extent == Extent::Script { parsed.map(ParsedFile::with_classes_spelled_out) } else { parsed };
        let added = parsed.map(|parsed| self.add(Some(parsed), location, package));
        let refusal = |error: &ReadError| {
            let line = error.place.iter().map(|(file, span)| format!(":{}", file.position(span.start).line));
            format!(
                "cannot import '{}': {}{}: {}",
                location.name,
                path.display(),
                String::from_iter(line),
                error.message
            )
        };
        self.found.insert(self.loader.identity(path), added.as_ref().copied().map_err(refusal));
        added
    }

    fn add(&mut self, parsed: Option<ParsedFile>, location: Location, package: &str) -> ModuleId {
        let (Location { root, name, extensions }, (imports, children)) = (location, Default::default());
        let (name, package, root) = (name.into(), package.into(), root.into());
        self.sources.modules.push(Module { name, parsed, package, root, extensions, imports, children });
        ModuleId(self.sources.modules.len() - 1)
    }

    fn add_package(&mut self, root: &Path, name: &str) {
        self.find(Location { root, name, extensions: ["py", "si"] });
        for path in self.loader.list(&root.join(name.replace('.', "/"))) {
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            let inner = format!("{name}.{stem}");
            match path.extension() {
                _ if stem.starts_with("__") && stem != "__main__" || stem.contains(['.', '-', ' ']) => {}
                Some(extension) if extension == "py" => {
                    drop(self.find(Location { root, name: &inner, extensions: ["py", "si"] }))
                }
                // A link could lead back to a folder above.
                None if self.loader.is_folder(&path) && !path.is_symlink() => self.add_package(root, &inner),
                _ => {}
            }
        }
    }

    fn follow_imports(&mut self, id: ModuleId) {
        let module = &self.sources[id];
        let Some(mentions) = module.parsed.as_ref().map(|parsed| mentioned_in(parsed.body())) else { return };
        let mut names: Vec<String> = mentions.imports.iter().flat_map(|stmt| module.names_loaded_by(stmt)).collect();
        names.extend(mentions.calls.iter().filter_map(|call| imported_by_call(call)).flat_map(with_packages));
        names.reverse();
        while let Some(name) = names.pop() {
            if let Some(package) = name.strip_suffix(".*") {
                let package =
                    self.sources[id].imported(package).and_then(|it| self.sources[*it.as_ref().ok()?].parsed.as_ref());
                let listed = package.and_then(|parsed| crate::scope::listed_in_all(parsed.body()));
                names.extend(listed.into_iter().flatten().map(|inner| name.replace('*', &inner.replace('*', ""))));
            } else if !self.sources[id].imports.contains_key(&name)
                && let Some(found) = self.import(id, &name)
            {
                self.sources.modules[id.0].imports.insert(name, found);
            }
        }
    }

    fn import(&mut self, importer: ModuleId, name: &str) -> Option<Result<ModuleId, String>> {
        let Module { root, extensions, package, parsed, .. } = &self.sources[importer];
        let extensions = *extensions;
        if let Some((outer, last)) = name.rsplit_once('.') {
            let outer = match self.sources[importer].imported(outer)? {
                Ok(outer) => &self.sources[*outer],
                refused => return Some(refused.clone()),
            };
            let (root, name) = (outer.root.clone(), format!("{}.{last}", outer.name));
            return (outer.package == outer.name)
                .then(|| self.find(Location { root: &root, name: &name, extensions }))?;
        }
        let is_own_package = package.split('.').next() == Some(name);
        if RESERVED_MODULES.split(' ').any(|reserved| reserved == name) && !is_own_package {
            return None;
        }
        let named_packages = self.packages.iter().filter(|it| it.1 == name).map(|it| (it.0.clone(), name.to_string()));
        let mut places = Vec::from_iter([(root.clone(), name.to_string())].into_iter().chain(named_packages));
        // A file in a package that is run as a script finds its neighbours.
        places.extend((!package.is_empty() && parsed.is_some()).then(|| (root.clone(), format!("{package}.{name}"))));
        places.iter().find_map(|(root, full_name)| {
            let found = self.find(Location { root, name: full_name, extensions })?;
            let is_weak = full_name != name || found.as_ref().is_ok_and(|id| self.sources[*id].parsed.is_none());
            (!(is_weak && crate::stubs::has_module(name))).then_some(found)
        })
    }

    /// `None` when there is no such module.
    fn find(&mut self, location: Location) -> Option<Result<ModuleId, String>> {
        let found = self.find_alone(location)?;
        if let (Ok(id), Some((outer, last))) = (&found, location.name.rsplit_once('.'))
            && let Some(Ok(outer)) = self.find(Location { name: outer, ..location })
        {
            self.sources.modules[outer.0].children.insert(last.into(), *id);
        }
        Some(found)
    }

    fn find_alone(&mut self, location: Location) -> Option<Result<ModuleId, String>> {
        let Location { root, name, extensions } = location;
        let (stem, outer) = (root.join(name.replace('.', "/")), name.rsplit_once('.').map_or("", |it| it.0));
        for (stem, package) in [(stem.join("__init__"), name), (stem.clone(), outer)] {
            for path in extensions.map(|extension| stem.with_extension(extension)) {
                let identity = self.loader.identity(&path);
                if !self.found.contains_key(&identity) {
                    let Some(text) = self.loader.load(&path) else { continue };
                    drop(self.add_file(&path, text, location, package));
                }
                return self.found.get(&identity).cloned();
            }
        }
        let identity = self.loader.identity(&stem);
        if !self.found.contains_key(&identity) && self.loader.is_folder(&stem) {
            let folder = self.add(None, location, name);
            self.found.insert(identity.clone(), Ok(folder));
        }
        self.found.get(&identity).filter(|_| self.loader.is_folder(&stem)).cloned()
    }
}

/// `a`, `a.b` and `a.b.c` for the last.
fn with_packages(name: &str) -> Vec<String> {
    let ends = name.match_indices('.').map(|(at, _)| at).chain([name.len()]);
    Vec::from_iter(ends.map(|end| name[..end].to_string()))
}

/// The module in `import_module("name")` or `__import__("name")`.
fn imported_by_call(call: &ast::ExprCall) -> Option<&str> {
    let callee = call
        .func
        .as_attribute_expr()
        .map(|it| it.attr.as_str())
        .or(call.func.as_name_expr().map(|it| it.id.as_str()))?;
    let name = call.arguments.args.first()?.as_string_literal_expr()?.value.to_str();
    let is_plain =
        name.split('.').all(|part| !part.is_empty() && part.chars().all(|it| it.is_alphanumeric() || it == '_'));
    (matches!(callee, "import_module" | "__import__") && is_plain).then_some(name)
}
