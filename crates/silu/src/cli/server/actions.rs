//! Quick fixes for an abort: the guard that is proved to rule it out, and a comment that accepts it.

use std::ops::RangeInclusive;

use ruff_python_ast::StmtFunctionDef;
use ruff_text_size::Ranged;
use serde_json::{Value, json};
use silu::Check;
use silu::internal::str_literal;
use silu_syntax::layout::without_docstring;
use silu_syntax::{directives, source_file};

use super::document::Document;

/// For the aborts on these lines, and those of a function whose name is.
pub fn quick_fixes(uri: &str, document: &Document, lines: RangeInclusive<usize>) -> Vec<Value> {
    let Ok(parsed) = silu_syntax::parse(&document.source.path, &document.source.text) else { return Vec::new() };
    let (defs, mut fixes) = (parsed.defs_by_line(), Vec::new());
    for function in document.current_functions() {
        for abort in function.aborts.iter().filter(|abort| !abort.check.ignored) {
            let (place, name) = (&abort.check.location, &function.name);
            let is_here =
                place.file == document.source.path && place.line <= *lines.end() && *lines.start() <= place.end.0;
            if let Some((condition, def)) = abort.require.as_ref().zip(defs.get(&function.location.line))
                && (is_here || lines.contains(&function.location.line))
            {
                fixes.extend(
                    guard(document, def, condition)
                        .map(|it| (format!("Check `{condition}` at the start of {name}"), it)),
                );
            }
            let title = format!("Ignore this {} with a comment", abort.check.kind);
            fixes.extend(is_here.then(|| comment(document, &abort.check)).flatten().map(|edit| (title, edit)));
        }
    }
    fixes.sort_by(|a, b| a.0.cmp(&b.0));
    fixes.dedup();
    let action = |(title, edit)| json!({"title": title, "kind": "quickfix", "edit": {"changes": {uri: [edit]}}});
    fixes.into_iter().map(action).collect()
}

fn insertion(document: &Document, line: usize, column: usize, text: &str) -> Value {
    let position = document.position(line, column);
    json!({"range": {"start": position, "end": position}, "newText": text})
}

/// Nothing if the body does not start on a line of its own.
fn guard(document: &Document, def: &StmtFunctionDef, condition: &str) -> Option<Value> {
    let source = &document.source;
    let start = source.position(without_docstring(&def.body).first()?.start().into());
    let indent = source.line(start.line).get(..start.column - 1).filter(|before| before.trim().is_empty())?;
    let heading = source.line(source.position(def.name.start().into()).line);
    let step = indent.strip_prefix(&heading[..heading.len() - heading.trim_start().len()])?;
    let complaint = str_literal(format!("expected {condition}").chars());
    let text = match source.is_python() {
        true => format!("{indent}if not ({condition}):\n{indent}{step}raise ValueError({complaint})\n"),
        false => format!("{indent}require({condition})\n"),
    };
    Some(insertion(document, start.line, 1, &text))
}

/// On the last line of the operation that can take one: it may not end in a backslash, or within a string.
fn comment(document: &Document, check: &Check) -> Option<Value> {
    let (text, source) = (format!("  # silu: ignore[{}]", check.kind), &document.source);
    let takes_it = |line: &usize| {
        let lines = (1..)
            .zip(source.text.split('\n'))
            .map(|(at, it)| if at == *line { it.to_string() + &text } else { it.into() });
        let amended = source_file(&source.path, &Vec::from_iter(lines).join("\n"));
        directives(&amended).iter().any(|it| it.line == *line && it.accepts(check.check_kind()))
    };
    let line = (check.location.line..=check.location.end.0).rev().find(takes_it)?;
    Some(insertion(document, line, usize::MAX, &text))
}
