//! The lines that end the text of `silu verify`.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use silu::internal::visible;
use silu::{FunctionReport, Report, Verdict};

const MAX_REASONS: usize = 5;

pub fn counts(report: &Report, time: Duration) -> String {
    let plural = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let checks = report.functions.iter().flat_map(|it| it.aborts.iter().map(|it| &it.check).chain(&it.open_checks));
    let (count, aborts) = (|verdict| report.count_unignored(verdict), report.count_unignored(Verdict::Abort));
    let counts = [
        (count(Verdict::Ok), "ok"),
        (aborts, if aborts == 1 { "possible abort" } else { "possible aborts" }),
        (count(Verdict::Bounded), "bounded"),
        (count(Verdict::Unknown), "unknown"),
        (checks.filter(|check| check.ignored).count(), "ignored"),
        (count(Verdict::Skipped), "skipped"),
    ];
    let mut parts = Vec::from_iter(counts.iter().filter(|it| it.0 > 0).map(|(count, word)| format!("{count} {word}")));
    parts.extend((!report.errors.is_empty()).then(|| plural(report.errors.len(), "error")));
    let (optional, never): (Vec<&str>, Vec<&str>) =
        report.not_checked.iter().partition(|name| matches!(**name, "overflow" | "raise"));
    let optional = if optional.is_empty() { String::new() } else { format!("{} (see --check), ", optional.join(", ")) };
    let counts = if parts.is_empty() { "Nothing to verify".into() } else { parts.join(", ") };
    format!("{counts} in {:.2} s. Not checked: {optional}{}.\n", time.as_secs_f64(), never.join(", "))
}

/// Each reason with its count and its first function.
pub fn reasons_for_skipping(report: &Report) -> String {
    let mut groups: BTreeMap<String, Vec<&FunctionReport>> = BTreeMap::new();
    for function in report.functions.iter().filter(|function| function.verdict == Verdict::Skipped) {
        groups.entry(generalized(function.reason.as_deref().unwrap_or(""))).or_default().push(function);
    }
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|(_, functions)| Reverse(functions.len()));
    let lines = groups.iter().take(MAX_REASONS).map(|(reason, functions)| {
        let (count, FunctionReport { name, location, .. }) = (functions.len(), functions[0]);
        visible(&format!("{count:6}  {reason}, as in {name} ({}:{})", location.file.display(), location.line)) + "\n"
    });
    let heading = if groups.is_empty() { "" } else { "\nCommonest reasons for skipping (--show all lists each):\n" };
    heading.to_string() + &String::from_iter(lines)
}

/// Without its line, and without the names that the program chose. A module's name is worth keeping.
fn generalized(reason: &str) -> String {
    let reason = reason.rsplit_once(" (line ").map_or(reason, |(reason, _)| reason);
    let reason = reason.split(", and is no ").next().unwrap_or(reason);
    if reason.starts_with("the module '") {
        return reason.into();
    }
    let parts = reason.split('\'').enumerate().map(|(index, part)| if index % 2 == 0 { part } else { "…" });
    if reason.matches('\'').count().is_multiple_of(2) { parts.collect() } else { reason.into() }
}
