//! Reports in the forms that CI systems read: SARIF 2.1.0, and GitHub's workflow commands.

use std::collections::BTreeSet;
use std::os::unix::ffi::OsStrExt;

use serde_json::{Value, json};
use silu::{Location, Report, Verdict};

struct Item<'r> {
    rule: &'r str,
    is_error: bool,
    location: &'r Location,
    text: String,
}

fn items(report: &Report) -> Vec<Item<'_>> {
    let mut items: Vec<Item> = report
        .errors
        .iter()
        .map(|error| Item { rule: "error", is_error: true, location: &error.location, text: error.message.clone() })
        .collect();
    for function in &report.functions {
        items.extend(function.aborts.iter().map(|abort| {
            let text = format!(
                "{}: {} under [{}]\nwitness: {}",
                function.name, abort.check.message, abort.condition, abort.replay
            );
            Item { rule: abort.check.kind, is_error: true, location: &abort.check.location, text }
        }));
        if let (Verdict::Bounded | Verdict::Unknown, Some(reason)) = (function.verdict, &function.reason) {
            items.push(Item {
                rule: "not-proved",
                is_error: false,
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
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte);
        let uri: String = file.as_os_str().as_bytes().iter().map(|&byte| if is_plain(byte) { char::from(byte).into() } else { format!("%{byte:02X}") }).collect();
        let mut place = json!({"artifactLocation": {"uri": uri}});
        if *line > 0 {
            place["region"] = json!({"startLine": line, "startColumn": column, "endColumn": column + width});
        }
        let locations = if uri.is_empty() { json!([]) } else { json!([{"physicalLocation": place}]) };
        let text = item.text.replace('[', "\\[").replace(']', "\\]");
        json!({"ruleId": item.rule, "level": if item.is_error { "error" } else { "warning" }, "message": {"text": text}, "locations": locations})
    });
    let driver = json!({"name": "silu", "version": env!("CARGO_PKG_VERSION"), "rules": Vec::from_iter(rules.iter().map(|id| json!({"id": id})))});
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": Vec::from_iter(results)}],
    })
}

pub fn github(report: &Report) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let lines = items(report).into_iter().map(|item| {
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
