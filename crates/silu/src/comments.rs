//! Warnings for `# silu: ignore` comments that do not do what they seem to.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use silu_ir::{CheckKind, FileId};
use silu_syntax::{Directive, Kinds, ParsedFile, directives, span_in};

use crate::{Check, Diagnostic, FunctionReport, Location, Report, Verdict};

pub fn warnings(file: &ParsedFile, report: &Report) -> Vec<Diagnostic> {
    let (directives, path) = (directives(&file.source), &file.source.path);
    if directives.is_empty() {
        return Vec::new();
    }
    let checks = report.functions.iter().flat_map(FunctionReport::unproved_checks);
    let checks = Vec::from_iter(checks.filter(|check| check.ignored && check.location.file == *path));
    let examined = examined_lines(file, report);
    let warning = |directive: &Directive| {
        let covers = |check: &&&Check| {
            directive.accepts(check.check_kind())
                && (check.location.line..=check.location.end.0).contains(&directive.line)
        };
        let accepted = BTreeSet::from_iter(checks.iter().filter(covers).map(|check| check.kind));
        let is_examined = examined.iter().any(|lines| lines.contains(&directive.line));
        let message = complaint(&directive.kinds, &accepted, is_examined, &report.not_checked)?;
        Some(Diagnostic { location: Location::new(&file.source, span_in(FileId(0), directive.range)), message })
    };
    directives.iter().filter_map(warning).collect()
}

fn complaint(kinds: &Kinds, accepted: &BTreeSet<&str>, is_examined: bool, not_checked: &[&str]) -> Option<String> {
    let is_wrong = |name: &&&str| CheckKind::from_name(name).is_none_or(|kind| kind == CheckKind::NotModelled);
    match kinds {
        Kinds::Malformed => Some("this comment ignores nothing; write `# silu: ignore[KIND] reason`".into()),
        Kinds::Named(names) if let Some(name) = names.iter().find(is_wrong) => {
            Some(format!("'{name}' is no kind of check that a comment can ignore"))
        }
        Kinds::Named(names) if names.iter().any(|name| not_checked.contains(name)) => None,
        _ if accepted.is_empty() && is_examined => Some("this ignore comment is unused".into()),
        Kinds::Named(_) => None,
        Kinds::All => {
            let list = Vec::from_iter(accepted.iter().copied()).join(", ");
            let list = if list.is_empty() { "KIND" } else { &list };
            Some(format!("this ignore comment names no kind, so it hides any failure; write `ignore[{list}]`"))
        }
    }
}

/// Those of the functions whose every check is either proved or listed.
fn examined_lines(file: &ParsedFile, report: &Report) -> Vec<RangeInclusive<usize>> {
    let is_examined = |function: &&FunctionReport| {
        let open = &function.open_checks;
        function.verdict == Verdict::Ok
            || function.ignored
            || !open.is_empty() && open.iter().all(|check| check.check_kind() != CheckKind::NotModelled)
    };
    let defs = file.defs_by_line();
    let own = report.functions.iter().filter(|function| function.location.file == file.source.path);
    own.filter(is_examined)
        .filter_map(|function| Some(file.lines_of(defs.get(&function.location.line)?.range)))
        .collect()
}
