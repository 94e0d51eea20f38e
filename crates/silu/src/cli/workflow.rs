//! Reports in the forms that CI systems read: SARIF 2.1.0, and GitHub's workflow commands.

use std::collections::BTreeSet;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use serde_json::{Value, json};
use silu::{Abort, FunctionReport, Location, Report, Verdict};
use silu_ir::CheckKind;

use crate::findings::findings;
use crate::kind_of;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rule {
    Error,
    Abort(CheckKind),
    NotProved,
    /// Nothing is open but code that is not modelled, so no operation is under suspicion.
    NotModelled,
}

impl Rule {
    fn for_undecided(function: &FunctionReport) -> Self {
        let is_not_modelled = |check| kind_of(check) == CheckKind::NotModelled;
        match &function.open_checks[..] {
            checks @ [_, ..] if checks.iter().all(is_not_modelled) => Self::NotModelled,
            _ => Self::NotProved,
        }
    }

    fn id(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Abort(kind) => kind.name(),
            Self::NotProved => "not-proved",
            Self::NotModelled => CheckKind::NotModelled.name(),
        }
    }

    fn description(self) -> &'static str {
        match self {
            Self::Error => "a file or an option cannot be used",
            Self::Abort(kind) => kind.summary(),
            Self::NotProved => "a function is neither proved nor refuted",
            Self::NotModelled => CheckKind::NotModelled.summary(),
        }
    }

    /// As SARIF names it, and as GitHub does.
    fn level(self) -> (&'static str, &'static str) {
        match self {
            Self::Error | Self::Abort(_) => ("error", "error"),
            Self::NotProved => ("warning", "warning"),
            Self::NotModelled => ("note", "notice"),
        }
    }
}

struct Item<'r> {
    rule: Rule,
    is_ignored: bool,
    location: &'r Location,
    text: String,
}

fn items(report: &Report) -> Vec<Item<'_>> {
    let mut items: Vec<Item> = report
        .errors
        .iter()
        .map(|error| Item {
            rule: Rule::Error,
            is_ignored: false,
            location: &error.location,
            text: error.message.clone(),
        })
        .collect();
    items.extend(findings(report).into_iter().map(|finding| {
        let Abort { check, condition, replay, exception, .. } = finding.abort;
        let help = finding.help().map_or(String::new(), |it| format!("\nhelp: {it}"));
        let text = format!(
            "{exception} in {}: {} under [{condition}]\nwitness: {replay}{help}",
            finding.function.name, check.message
        );
        Item { rule: Rule::Abort(kind_of(check)), is_ignored: check.ignored, location: &check.location, text }
    }));
    for function in &report.functions {
        if let Some(reason) = function.reason.as_ref().filter(|_| function.verdict != Verdict::Skipped) {
            items.push(Item {
                rule: Rule::for_undecided(function),
                is_ignored: function.ignored,
                location: &function.location,
                text: format!("{}: {reason}", function.name),
            });
        }
    }
    items
}

pub fn sarif(report: &Report) -> Value {
    let items = items(report);
    let rules: BTreeSet<Rule> = items.iter().map(|item| item.rule).collect();
    let rules = rules.iter().map(|rule| json!({"id": rule.id(), "shortDescription": {"text": rule.description()}}));
    let results = items.iter().map(|item| {
        let Location { file, line, column, width, .. } = item.location;
        let uri = uri(file);
        let mut place = json!({"artifactLocation": {"uri": uri}});
        if *line > 0 {
            place["region"] = json!({"startLine": line, "startColumn": column, "endColumn": column + width});
        }
        let locations = if uri.is_empty() { json!([]) } else { json!([{"physicalLocation": place}]) };
        let text = item.text.replace('[', "\\[").replace(']', "\\]");
        let (level, _) = item.rule.level();
        let suppressions = Vec::from_iter(item.is_ignored.then(|| json!({"kind": "inSource"})));
        json!({
            "ruleId": item.rule.id(), "level": level, "message": {"text": text}, "locations": locations,
            "suppressions": suppressions,
        })
    });
    let driver = json!({"name": "silu", "version": env!("CARGO_PKG_VERSION"), "rules": Vec::from_iter(rules)});
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": Vec::from_iter(results)}],
    })
}

fn uri(file: &Path) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte);
    let encoded = |&byte: &u8| if is_plain(byte) { char::from(byte).into() } else { format!("%{byte:02X}") };
    let path: String = file.strip_prefix(".").unwrap_or(file).as_os_str().as_bytes().iter().map(encoded).collect();
    if file.is_absolute() { format!("file://{path}") } else { path }
}

pub fn github(report: &Report) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let lines = items(report).into_iter().filter(|item| !item.is_ignored).map(|item| {
        let Location { file, line, column, .. } = item.location;
        let file = data(&file.to_string_lossy()).replace(':', "%3A").replace(',', "%2C");
        let place = if *line > 0 { format!("file={file},line={line},col={column}") } else { format!("file={file}") };
        let (_, level) = item.rule.level();
        let command = format!("::{level} {place},title=silu {}::{}", item.rule.id(), data(&item.text));
        silu::internal::visible(&command) + "\n"
    });
    lines.collect()
}
