//! Writes a pytest file. Text from the user's program goes into it only as literals and as a witness's statements.

mod aborts;
mod paths;
mod witness;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use silu::Error;
use silu::internal::{Access, real_path, relative_path, str_literal, write_whole};
use silu_syntax::package_of;

pub use self::aborts::for_aborts;
pub use self::paths::for_paths;
use self::witness::Naming;

const IMPORTS: &str = include_str!("imports.py");
const LOADER: &str = include_str!("loader.py");
const FOLDERS: &str = "SOURCE_FOLDERS: list[str] = []";
/// Every file that Silu writes starts so.
const MARK: &str = "\"\"\"Written by `silu ";

#[derive(Clone, Copy)]
pub enum Module<'a> {
    File(&'a Path),
    Text(&'a str),
}

/// A file under construction.
struct Suite<'d> {
    destination: &'d Path,
    /// The Python files that the tests need beside them.
    support: BTreeSet<&'static str>,
    imports: BTreeSet<String>,
    /// For each top-level name that a test imports, the folder that has it.
    roots: BTreeMap<String, PathBuf>,
    /// The text of a module that has no file.
    source: Option<String>,
    names: BTreeSet<String>,
    tests: Vec<String>,
}

/// One test under construction.
#[derive(Default)]
struct Test {
    marker: Option<String>,
    fixtures: BTreeSet<&'static str>,
    lines: Vec<String>,
}

/// How a test gets at a module.
enum Way {
    /// By this dotted name.
    Import(String),
    /// By these arguments of the `load` fixture.
    Load(String),
}

fn literal(text: &str) -> String {
    str_literal(text.chars())
}

fn indented(lines: impl IntoIterator<Item = String>) -> impl Iterator<Item = String> {
    lines.into_iter().map(|line| if line.is_empty() { line } else { format!("    {line}") })
}

/// Only a file that Silu wrote, or an empty one, may be replaced.
pub fn check_destination(destination: &Path) -> Result<(), Error> {
    let text = if destination.is_file() { std::fs::read(destination).unwrap_or_default() } else { Vec::new() };
    match text.is_empty() || text.starts_with(MARK.as_bytes()) {
        true => Ok(()),
        false => Err(Error::Usage(format!(
            "--emit-tests would overwrite {}, which Silu did not write",
            destination.display()
        ))),
    }
}

impl<'d> Suite<'d> {
    fn new(destination: &'d Path) -> Self {
        let (support, imports, roots, source, names, tests) = Default::default();
        Self { destination, support, imports, roots, source, names, tests }
    }

    fn way_to(&mut self, module: Module, test: &mut Test) -> Way {
        let arguments = match module {
            Module::File(file) if let Some(name) = self.importable(&real_path(file)) => {
                self.support.insert(IMPORTS);
                return Way::Import(name);
            }
            Module::File(file) => literal(&self.path_to(file)),
            Module::Text(text) => {
                self.source = Some(literal(text));
                "'source.si', source=SOURCE".into()
            }
        };
        self.support.insert(LOADER);
        test.fixtures.insert("load");
        Way::Load(arguments)
    }

    /// The file's dotted name, unless that would not lead to it.
    fn importable(&mut self, file: &Path) -> Option<String> {
        let stem = file.file_name()?.to_str()?.strip_suffix(".py")?;
        let (root, mut names) = package_of(file).map_or((file.parent()?.into(), Vec::new()), |it| (it.root, it.names));
        names.extend((stem != "__init__").then(|| stem.into()));
        let is_usable = names.iter().all(|name| witness::is_identifier(name))
            && !silu_semantic::stubs::has_module(names.first()?)
            && !witness::imports_silu_files(file);
        (is_usable && *self.roots.entry(names[0].clone()).or_insert(root.clone()) == root).then(|| names.join("."))
    }

    /// From the folder of the tests, so that the two can be moved together.
    fn path_to(&self, path: &Path) -> String {
        let folder = real_path(self.destination.parent().unwrap_or(self.destination));
        let path = relative_path(&real_path(path), &folder);
        if path.as_os_str().is_empty() { ".".into() } else { path.to_string_lossy().into() }
    }

    /// Starts a test that has what the witness needs, and gives the witness's statements as they read there.
    fn prepare(&mut self, module: Module, replay: &str, stdin: &str) -> (Test, Vec<String>) {
        let (mut test, naming) = (Test::default(), Naming::of(replay, module));
        let holder = naming.free_name();
        let statements = match self.way_to(module, &mut test) {
            Way::Import(name) if !naming.needs_module() => {
                let names = naming.module_names().join(", ");
                test.lines.push(if names.is_empty() {
                    format!("import {name}")
                } else {
                    format!("from {name} import {names}")
                });
                test.lines.push(String::new());
                replay.into()
            }
            Way::Import(name) => {
                test.lines.extend([format!("import {name} as {holder}"), String::new()]);
                naming.qualified(&holder)
            }
            Way::Load(arguments) => {
                test.lines.push(format!("{holder} = load({arguments})"));
                naming.qualified(&holder)
            }
        };
        self.give_input(stdin, &mut test);
        (test, statements.lines().map(String::from).collect())
    }

    fn give_input(&mut self, stdin: &str, test: &mut Test) {
        if !stdin.is_empty() {
            self.imports.insert("import io".into());
            test.fixtures.insert("monkeypatch");
            test.lines.push(format!("monkeypatch.setattr('sys.stdin', io.StringIO({}))", literal(stdin)));
        }
    }

    fn add(&mut self, title: &str, docstring: &str, test: Test) {
        let words = title.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let stem = format!("test_{}", Vec::from_iter(words).join("_"));
        let mut candidates = (1..).map(|number| if number == 1 { stem.clone() } else { format!("{stem}_{number}") });
        let name = candidates.find(|name| self.names.insert(name.clone())).expect("there is no end to them");
        let docstring = silu_ir::text::quote(docstring.chars(), '"', |it| !it.is_control());
        let head = format!("def {name}({}):", Vec::from_iter(test.fixtures).join(", "));
        let body = indented([format!("\"\"{docstring}\"\"")].into_iter().chain(test.lines));
        self.tests.push(Vec::from_iter(test.marker.into_iter().chain([head]).chain(body)).join("\n"));
    }

    /// The tests come first, since they are what a reader looks for.
    fn write(mut self, about: &str) -> Result<(), Error> {
        let folders = BTreeSet::from_iter(self.roots.values().map(|root| literal(&self.path_to(root))));
        let folders = format!("SOURCE_FOLDERS = [{}]", Vec::from_iter(folders).join(", "));
        let mut parts = Vec::from_iter(self.source.map(|source| format!("SOURCE = {source}")));
        parts.extend(self.tests);
        for support in self.support {
            let (imports, code): (Vec<_>, Vec<_>) =
                support.lines().skip(1).partition(|line| line.starts_with("import ") || line.starts_with("from "));
            self.imports.extend(imports.into_iter().map(String::from));
            parts.push(code.join("\n").trim().replace(FOLDERS, &folders));
        }
        let mut imports = Vec::from_iter(self.imports);
        imports.sort_by_key(|line| (line == "import pytest", line.starts_with("from ")));
        let imports = imports.join("\n").replace("\nimport pytest", "\n\nimport pytest");
        let text = format!("{MARK}{about}\"\"\"\n\n{imports}\n\n\n{}", parts.join("\n\n\n"));
        write_whole(self.destination, format!("{}\n", text.trim_end()).as_bytes(), Access::Data)
    }
}
