//! Verdicts as diagnostics and hovers.

use serde_json::{Value, json};
use silu::{FunctionReport, Verdict};

use super::document::Document;
use crate::annotations::{Annotation, Rule, annotations};
use crate::uri;

const ERROR: u8 = 1;
const WARNING: u8 = 2;
const HINT: u8 = 4;

pub fn diagnostics(document: &Document) -> Vec<Value> {
    let mut all = annotations(&document.report);
    all.sort_by_key(|it| (it.location.line, it.location.column));
    all.iter().map(|annotation| diagnostic(document, annotation)).collect()
}

fn diagnostic(document: &Document, annotation: &Annotation) -> Value {
    let Annotation { rule, location, text, function, .. } = annotation;
    let severity = match rule {
        Rule::Error | Rule::Abort(_) => ERROR,
        Rule::IgnoreComment => WARNING,
        // Much ordinary code is undecided, and nothing is known to be wrong with it.
        Rule::NotProved | Rule::NotModelled => HINT,
    };
    let mut diagnostic = json!({"severity": severity, "source": "silu", "code": rule.id(), "message": text});
    let at_line = |line: usize| json!({"start": {"line": line, "character": 0}, "end": {"line": line, "character": 0}});
    diagnostic["range"] = match function {
        _ if location.file == document.source.path => document.range(location),
        Some(function) => {
            let place = json!({"uri": uri::of_path(&location.file), "range": at_line(location.line - 1)});
            diagnostic["relatedInformation"] = json!([{"location": place, "message": "it fails here"}]);
            document.range(&function.location)
        }
        None => at_line(0),
    };
    diagnostic
}

/// For the line of a function's name. Its body is left to the servers that know types.
pub fn hover(document: &Document, line: usize) -> Option<Value> {
    let function = document.current_functions().find(|function| function.location.line == line)?;
    let contents = json!({"kind": "plaintext", "value": describe(function).join("\n")});
    Some(json!({"contents": contents, "range": document.range(&function.location)}))
}

fn describe(function: &FunctionReport) -> Vec<String> {
    let verdict = match function.verdict {
        Verdict::Ok => "ok — no abort reachable",
        Verdict::Abort => "possible abort",
        Verdict::Bounded => "bounded",
        Verdict::Unknown => "unknown",
        Verdict::Skipped => "skipped",
    };
    let mut lines = vec![format!("{}: {verdict}{}", function.name, if function.ignored { " (ignored)" } else { "" })];
    lines.extend(function.reason.clone());
    for abort in &function.aborts {
        let place = abort.check.location.line_beside(&function.location);
        lines.push(format!("{} at {place}: {}", abort.exception, abort.replay.replace('\n', "; ")));
    }
    lines.extend(function.preconditions.iter().map(|condition| format!("given {condition}")));
    lines.extend(function.assumes.iter().map(|assumption| format!("assumes that {assumption}")));
    lines.extend(
        function.raises.iter().map(|it| format!("{} at {}", it.message, it.location.line_beside(&function.location))),
    );
    lines.extend(function.overflow_unchecked.then(|| "overflow is not checked".into()));
    lines
}
