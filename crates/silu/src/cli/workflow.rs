//! Reports in the forms that CI systems read: SARIF 2.1.0, and GitHub's workflow commands.

use std::collections::BTreeSet;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use serde_json::{Value, json};
use silu::{Check, Location, Report, Verdict};

struct Item<'r> {
    rule: &'r str,
    is_error: bool,
    is_ignored: bool,
    location: &'r Location,
    text: String,
}

fn items(report: &Report) -> Vec<Item<'_>> {
    let mut items: Vec<Item> = report
        .errors
        .iter()
        .map(|error| Item {
            rule: "error",
            is_error: true,
            is_ignored: false,
            location: &error.location,
            text: error.message.clone(),
        })
        .collect();
    for function in &report.functions {
        items.extend(function.aborts.iter().map(|abort| {
            let help = abort.require.as_ref().map_or(String::new(), |it| format!("\nruled out by: require({it})"));
            let text = format!(
                "{}: {} under [{}]\nwitness: {}{help}",
                function.name, abort.check.message, abort.condition, abort.replay
            );
            let Check { kind, ignored, location, .. } = &abort.check;
            Item { rule: kind, is_error: true, is_ignored: *ignored, location, text }
        }));
        if let Some(reason) = function.reason.as_ref().filter(|_| function.verdict != Verdict::Skipped) {
            items.push(Item {
                rule: "not-proved",
                is_error: false,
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
    let rules: BTreeSet<&str> = items.iter().map(|item| item.rule).collect();
    let results = items.iter().map(|item| {
        let Location { file, line, column, width, .. } = item.location;
        let uri = uri(file);
        let mut place = json!({"artifactLocation": {"uri": uri}});
        if *line > 0 {
            place["region"] = json!({"startLine": line, "startColumn": column, "endColumn": column + width});
        }
        let locations = if uri.is_empty() { json!([]) } else { json!([{"physicalLocation": place}]) };
        let text = item.text.replace('[', "\\[").replace(']', "\\]");
        let level = if item.is_error { "error" } else { "warning" };
        let suppressions = Vec::from_iter(item.is_ignored.then(|| json!({"kind": "inSource"})));
        json!({
            "ruleId": item.rule, "level": level, "message": {"text": text}, "locations": locations,
            "suppressions": suppressions,
        })
    });
    let driver = json!({"name": "silu", "version": env!("CARGO_PKG_VERSION"), "rules": Vec::from_iter(rules.iter().map(|id| json!({"id": id})))});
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
        let command = format!(
            "::{} {place},title=silu {}::{}",
            if item.is_error { "error" } else { "warning" },
            item.rule,
            data(&item.text)
        );
        silu::internal::visible(&command) + "\n"
    });
    lines.collect()
}
