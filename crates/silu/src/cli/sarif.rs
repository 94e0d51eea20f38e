//! A report as SARIF 2.1.0, within what GitHub's code scanning accepts.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use silu::{Location, Report};

use crate::annotations::{Annotation, Level, Rule, annotations};
use crate::uri;

/// What is ignored is left out, since GitHub disregards `suppressions` and would open an alert.
pub fn log(report: &Report) -> Value {
    // GitHub refuses a result that has no location.
    let (placeless, placed): (Vec<_>, Vec<_>) =
        annotations(report).into_iter().partition(|it| it.location.file.as_os_str().is_empty());
    let rules = BTreeSet::from_iter(placed.iter().map(|it| it.rule));
    let mut seen = HashMap::new();
    let results = placed.iter().map(|annotation| {
        let hash = hash(annotation);
        let ordinal = seen.entry((&annotation.location.file, hash.clone())).and_modify(|it| *it += 1).or_insert(1);
        json!({
            "ruleId": annotation.rule.id(),
            "level": level(annotation.rule),
            "message": message(&annotation.text),
            "locations": [{"physicalLocation": place(annotation.location)}],
            "partialFingerprints": {"primaryLocationLineHash": format!("{hash}:{ordinal}")},
        })
    });
    let notifications = placeless.iter().map(|it| json!({"level": level(it.rule), "message": message(&it.text)}));
    let rules = Vec::from_iter(rules.into_iter().map(described));
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "silu", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "invocations": [{
                "executionSuccessful": placeless.is_empty(),
                "toolExecutionNotifications": Vec::from_iter(notifications),
            }],
            "columnKind": "unicodeCodePoints",
            "results": Vec::from_iter(results),
        }],
    })
}

fn hash(annotation: &Annotation) -> String {
    let digest = Sha256::digest(format!("{} {}", annotation.rule.id(), annotation.identity));
    digest[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Brackets would make links, and braces placeholders.
fn message(text: &str) -> Value {
    json!({"text": text.replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}")})
}

fn place(Location { file, line, column, width, .. }: &Location) -> Value {
    let region = match line {
        0 => json!({"startLine": 1}),
        _ => json!({"startLine": line, "startColumn": column, "endColumn": column + width}),
    };
    json!({"artifactLocation": {"uri": uri::of_path(file)}, "region": region})
}

fn level(rule: Rule) -> &'static str {
    match rule.level() {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note => "note",
    }
}

fn described(rule: Rule) -> Value {
    let (short, full, help) = match rule {
        Rule::Error => (
            "a file cannot be used",
            "The file cannot be read or is ill formed, or the solver failed on it.",
            "Mend the file, or leave it out with --exclude.".into(),
        ),
        Rule::Abort(kind) => (
            kind.summary(),
            "This operation fails for the input that is given as the witness. Silu has replayed that input.",
            format!(
                "Handle that input, or refuse it with a `raise`. To accept the failure, end the line with \
                 `# silu: ignore[{}]`.",
                kind.name()
            ),
        ),
        Rule::NotProved => (
            "a function is neither proved nor refuted",
            "Silu found no input that crashes the function, and no proof that there is none.",
            "Test or assert the fact that rules the failure out, or annotate the values whose types are unknown."
                .into(),
        ),
        Rule::NotModelled => (
            silu_ir::CheckKind::NotModelled.summary(),
            "The function can reach code whose behaviour Silu does not know.",
            "Write that code another way, or move it out of the function that is to be proved.".into(),
        ),
        Rule::IgnoreComment => (
            "an ignore comment is unused or names no kind",
            "A `# silu: ignore` comment accepts no finding, or does not say which kind it accepts.",
            "Remove the comment, or name the kind of check in brackets after `ignore`.".into(),
        ),
    };
    json!({
        "id": rule.id(),
        "shortDescription": message(short),
        "fullDescription": message(full),
        "help": {"text": help},
        "defaultConfiguration": {"level": level(rule)},
    })
}
