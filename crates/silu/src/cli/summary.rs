//! The lines that end the text of `silu verify`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::Duration;

use clap::ValueEnum;
use silu::internal::visible;
use silu::{Check, FunctionReport, Location, Report, Verdict};
use silu_ir::CheckKind;

use crate::arguments::OptionalCheck;
use crate::findings::findings;

const MAX_CAUSES: usize = 10;

pub fn counts(report: &Report, time: Duration) -> String {
    let checks = report.functions.iter().flat_map(FunctionReport::unproved_checks);
    let (count, aborts) = (|verdict| report.count_unignored(verdict), report.count_unignored(Verdict::Abort));
    let places = findings(report).len();
    let at = if places == aborts { String::new() } else { format!(" at {}", plural(places, "place")) };
    let failing = format!("possible abort{}{at}", if aborts == 1 { "" } else { "s" });
    let counts = [
        (count(Verdict::Ok), "ok"),
        (aborts, &failing),
        (count(Verdict::Bounded), "bounded"),
        (count(Verdict::Unknown), "unknown"),
        (checks.filter(|check| check.ignored).count(), "ignored"),
        (count(Verdict::Skipped), "skipped"),
    ];
    let mut parts = Vec::from_iter(counts.iter().filter(|it| it.0 > 0).map(|(count, word)| format!("{count} {word}")));
    parts.extend((!report.errors.is_empty()).then(|| plural(report.errors.len(), "error")));
    parts.extend((!report.warnings.is_empty()).then(|| plural(report.warnings.len(), "warning")));
    let (optional, never): (Vec<&str>, Vec<&str>) =
        report.not_checked.iter().partition(|name| OptionalCheck::from_str(name, false).is_ok());
    let optional = if optional.is_empty() { String::new() } else { format!("{} (see --check), ", optional.join(", ")) };
    let counts = if parts.is_empty() { "Nothing to verify".into() } else { parts.join(", ") };
    format!("{counts} in {:.2} s. Not checked: {optional}{}.\n", time.as_secs_f64(), never.join(", "))
}

/// The functions that are `bounded` or `unknown`, once ignored checks are set aside.
pub fn undecided(report: &Report) -> Vec<&FunctionReport> {
    let is_undecided =
        |it: &&FunctionReport| matches!(it.unignored_verdict(), Some(Verdict::Bounded | Verdict::Unknown));
    report.functions.iter().filter(is_undecided).collect()
}

/// Each place once, unless it has a witness.
pub fn leads(report: &Report) -> String {
    let failing = BTreeSet::from_iter(findings(report).into_iter().map(|it| place_of(&it.abort.check)));
    let checks = report.functions.iter().flat_map(|function| &function.open_checks);
    let checks = checks.filter(|check| !check.ignored && !failing.contains(&place_of(check)));
    let mut lines = BTreeMap::new();
    for (check, lead) in checks.filter_map(|check| Some((check, check.lead.as_ref()?))) {
        let Location { file, line, .. } = &check.location;
        let text = || visible(&format!("  {}:{line}: {} {lead}", file.display(), check.message)) + "\n";
        lines.entry(place_of(check)).or_insert_with(text);
    }
    if lines.is_empty() {
        String::new()
    } else {
        format!("Leads, which have no witness:\n{}", String::from_iter(lines.into_values()))
    }
}

/// The commonest causes, each with its count and its first function.
pub fn causes_of_doubt(undecided: &[&FunctionReport]) -> String {
    let mut groups: BTreeMap<String, Vec<(&str, &Location)>> = BTreeMap::new();
    for function in undecided {
        let (cause, location) = cause(function);
        groups.entry(cause).or_default().push((&function.name, location));
    }
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|(_, functions)| Reverse(functions.len()));
    let (common, rare) = groups.split_at(groups.len().min(MAX_CAUSES));
    let mut text = String::from("Not decided (--show all lists each):\n");
    text.extend(common.iter().map(|(cause, functions)| row(functions.len(), cause, functions[0])));
    if !rare.is_empty() {
        let count: usize = rare.iter().map(|(_, functions)| functions.len()).sum();
        text += &format!("{count:6}  for {}\n", plural(rare.len(), "other reason"));
    }
    text
}

/// How many functions were skipped, and why the first was.
pub fn skipped(report: &Report) -> String {
    let Some(first) = report.functions.iter().find(|function| function.verdict == Verdict::Skipped) else {
        return String::new();
    };
    let FunctionReport { name, location, reason, .. } = first;
    let example = format!("such as {name} in {}: {}", location.file.display(), reason.as_deref().unwrap_or(""));
    format!("Skipped (--show all lists each):\n{:6}  {}\n", report.count(Verdict::Skipped), visible(&example))
}

/// A function's first open check and its place, or else its reason. Many functions share a check's message, whereas
/// a reason that is about checks names their lines.
fn cause(function: &FunctionReport) -> (String, &Location) {
    match function.open_checks.iter().find(|check| !check.ignored) {
        Some(check) if check.check_kind() == CheckKind::NotModelled => (check.message.clone(), &check.location),
        Some(check) => (format!("not proved: {}", check.message), &check.location),
        None => (function.reason.clone().unwrap_or_default(), &function.location),
    }
}

fn row(count: usize, cause: &str, (name, location): (&str, &Location)) -> String {
    visible(&format!("{count:6}  {cause}, as in {name} ({}:{})", location.file.display(), location.line)) + "\n"
}

pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn place_of(check: &Check) -> (&Path, usize, &str) {
    (&check.location.file, check.location.line, check.kind)
}
