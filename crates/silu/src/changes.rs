//! Compares each function that changed since a Git revision with its old self.

use std::collections::BTreeSet;
use std::path::Path;

use ruff_python_ast::comparable::{ComparableDecorator, ComparableExpr, ComparableStmt};
use ruff_python_ast::{Stmt, StmtFunctionDef};
use serde::Serialize;
use silu_ir::{Program, Target};
use silu_lower::{Options, Purpose};
use silu_syntax::layout::without_docstring;
use silu_syntax::names::{bound_in, mentioned_in};
use silu_syntax::{FileSystem, Loader, ParsedFile};

use crate::equiv::compare;
use crate::program::without_problems;
use crate::revision::Revision;
use crate::{Diagnostic, EquivOptions, EquivReport, EquivVerdict, Error, Location, SCHEMA, with_large_stack};

/// What became of the functions of some files.
#[derive(Serialize)]
pub struct Changes {
    schema: u32,
    /// Files that could not be compared.
    pub errors: Vec<Diagnostic>,
    /// Those that have an old self, and may differ from it.
    pub functions: Vec<Change>,
}

/// One function against its old self, which comes first in the comparison.
#[derive(Serialize)]
pub struct Change {
    /// `f` or `Class.method`.
    pub name: String,
    /// Of its name, as it is now.
    #[serde(flatten)]
    pub location: Location,
    /// How the two compare.
    #[serde(flatten)]
    pub comparison: EquivReport,
}

impl Changes {
    /// As `silu equiv` exits. An error outranks a difference, and that outranks a doubt.
    pub fn exit_code(&self) -> u8 {
        let codes = BTreeSet::from_iter(self.functions.iter().map(|it| it.comparison.exit_code()));
        if self.errors.is_empty() { [1, 3].into_iter().find(|code| codes.contains(code)).unwrap_or(0) } else { 2 }
    }
}

/// The paths must be in one repository, and there must be one at least.
pub fn equiv_against(name: &str, paths: &[&Path], options: &EquivOptions) -> Result<Changes, Error> {
    let revision = Revision::find(name, paths[0])?;
    if let Some(stray) = paths.iter().find(|path| !revision.holds(path)) {
        return Err(Error::Usage(format!("{} is not in the repository of {}", stray.display(), paths[0].display())));
    }
    let (files, errors) = crate::discover::sources(paths);
    let mut changes = Changes { schema: SCHEMA, errors, functions: Vec::new() };
    for file in files {
        match with_large_stack(|| in_file(&file, &revision, name, options)) {
            Ok(functions) => changes.functions.extend(functions),
            Err(Error::Source(errors)) => changes.errors.extend(errors),
            Err(other) => return Err(other),
        }
    }
    Ok(changes)
}

fn in_file(file: &Path, revision: &Revision, name: &str, options: &EquivOptions) -> Result<Vec<Change>, Error> {
    let at_revision = |error: Error| {
        let dated = |it: Diagnostic| Diagnostic { message: format!("at {name}: {}", it.message), ..it };
        Error::Source(error.diagnostics().into_iter().map(dated).collect())
    };
    let new = silu_syntax::parse(file, &silu_syntax::read(file)?)?;
    let Some(old) = revision.earlier_text(file) else { return Ok(Vec::new()) };
    let old = old.and_then(|text| silu_syntax::parse(file, &text)).map_err(|error| at_revision(error.into()))?;
    if comparable(old.body()) == comparable(new.body()) {
        return Ok(Vec::new());
    }
    let lower = |parsed: &ParsedFile, loader: &dyn Loader| {
        let options = Options { purpose: Purpose::Prove, ..Options::default() };
        without_problems(silu_lower::lower_with(file, &parsed.source.text, loader, options)?)
    };
    let (before, after) = (lower(&old, revision).map_err(at_revision)?, lower(&new, &FileSystem)?);
    let (earlier, rebound) = (functions(&before, &old), rebound_names(&old, &new));
    let mut changes = Vec::new();
    for (target, def) in functions(&after, &new) {
        // Where several definitions share a name, the same one among them.
        let rank = after.targets.iter().filter(|it| it.name == target.name && it.span < target.span).count();
        let Some((old_target, old_def)) = earlier.iter().filter(|it| it.0.name == target.name).nth(rank) else {
            continue;
        };
        if is_alike(old_def, def) && !mentions_any(def, &rebound) {
            continue;
        }
        let undecided = |why: String| EquivReport::new(EquivVerdict::Unknown, Some(why));
        let comparison = match compare([(&before, old_target.function), (&after, target.function)], options) {
            Ok(report) if report.verdict == EquivVerdict::Equivalent && !has_same_defaults(old_def, def, &rebound) => {
                undecided("alike when every argument is passed, but a default has changed".into())
            }
            Err(Error::Usage(why)) => undecided(why),
            other => other?,
        };
        let location = Location::new(&after[target.span.file], target.span);
        changes.push(Change { name: target.name.clone(), location, comparison });
    }
    Ok(changes)
}

fn functions<'a>(program: &'a Program, file: &'a ParsedFile) -> Vec<(&'a Target, &'a StmtFunctionDef)> {
    let defs = file.defs_by_line();
    program.targets.iter().filter_map(|it| Some((it, *defs.get(&program.position(it.span).line)?))).collect()
}

fn comparable(body: &[Stmt]) -> Vec<ComparableStmt<'_>> {
    without_docstring(body).iter().map(ComparableStmt::from).collect()
}

fn is_alike(old: &StmtFunctionDef, new: &StmtFunctionDef) -> bool {
    use ruff_python_ast::comparable::ComparableParameters;
    let [old, new] = [old, new].map(|def| {
        let decorators = Vec::from_iter(def.decorator_list.iter().map(ComparableDecorator::from));
        (def.is_async, decorators, ComparableParameters::from(&*def.parameters), comparable(&def.body))
    });
    old == new
}

fn has_same_defaults(old: &StmtFunctionDef, new: &StmtFunctionDef, rebound: &BTreeSet<&str>) -> bool {
    let [before, after] =
        [old, new].map(|def| Vec::from_iter(def.parameters.iter().map(|it| it.default().map(ComparableExpr::from))));
    before == after && !defaults_mention_any(new, rebound)
}

fn defaults_mention_any(def: &StmtFunctionDef, names: &BTreeSet<&str>) -> bool {
    let mut defaults = def.parameters.iter().filter_map(|it| it.default());
    defaults.any(|default| has_any(&silu_syntax::names::mentioned_by(default), names))
}

fn mentions_any(def: &StmtFunctionDef, names: &BTreeSet<&str>) -> bool {
    has_any(&mentioned_in(&def.body), names) || defaults_mention_any(def, names)
}

fn has_any(mentions: &silu_syntax::names::Mentions, names: &BTreeSet<&str>) -> bool {
    let attributes = mentions.attributes.iter().map(|it| it.attr.as_str());
    mentions.names.iter().copied().chain(attributes).any(|name| names.contains(name))
}

/// The variables and imports, of the file or of a class, that a changed statement binds or that are made from those.
fn rebound_names<'a>(old: &'a ParsedFile, new: &'a ParsedFile) -> BTreeSet<&'a str> {
    fn outer_statements(body: &[Stmt]) -> Vec<&Stmt> {
        let within = |stmt| match stmt {
            &Stmt::FunctionDef(_) => Vec::new(),
            Stmt::ClassDef(class) => outer_statements(&class.body),
            other => vec![other],
        };
        body.iter().flat_map(within).collect()
    }
    let bound = |stmt: &'a Stmt| bound_in(std::slice::from_ref(stmt)).bindings.into_iter().map(|it| it.name);
    let [before, after] = [old, new].map(|file| outer_statements(file.body()));
    let mut names = BTreeSet::new();
    for (ours, theirs) in [(&before, &after), (&after, &before)] {
        let theirs = std::collections::HashSet::<_>::from_iter(theirs.iter().map(|it| ComparableStmt::from(*it)));
        for &stmt in ours {
            if !theirs.contains(&stmt.into()) || has_any(&mentioned_in(std::slice::from_ref(stmt)), &names) {
                names.extend(bound(stmt));
            }
        }
    }
    names
}
