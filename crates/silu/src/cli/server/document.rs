//! An open file: its text, and what is known about it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::{Value, json};
use silu::{FunctionReport, Location, Report};
use silu_ir::SourceFile;

pub struct Document {
    pub source: SourceFile,
    pub version: Option<i64>,
    /// The first line that the last edit changed.
    pub edited_line: Option<usize>,
    /// Until a function is verified again its earlier findings stay, so that they do not flicker.
    pub report: Report,
    /// The lines of the functions whose reports are for the present texts.
    current: BTreeSet<usize>,
    /// What the editor was told last.
    pub published: Option<Value>,
}

impl Document {
    pub fn new(path: PathBuf, text: &str, version: Option<i64>) -> Self {
        let source = silu_syntax::source_file(&path, text.trim_start_matches('\u{feff}'));
        Self {
            source,
            version,
            edited_line: None,
            report: Report::default(),
            current: BTreeSet::new(),
            published: None,
        }
    }

    /// An editor may also open `pyproject.toml` with this server.
    pub fn is_source(&self) -> bool {
        self.source.path.extension().is_none_or(|extension| extension == "py" || extension == "si")
    }

    /// Findings below the edit move with their lines, and those of a function that has one within it go.
    pub fn replace(&mut self, text: &str, version: Option<i64>) {
        let old = std::mem::replace(self, Self::new(self.source.path.clone(), text, version));
        let [before, after] = [&old.source.text, &self.source.text].map(|text| Vec::from_iter(text.split('\n')));
        let head = before.iter().zip(&after).take_while(|(a, b)| a == b).count();
        let tail = before[head..].iter().rev().zip(after[head..].iter().rev()).take_while(|(a, b)| a == b).count();
        let follow = |location: &mut Location| {
            let stays = location.file != old.source.path || location.end.0 <= head;
            let moves = !stays && location.line > before.len() - tail;
            for line in [&mut location.line, &mut location.end.0].into_iter().filter(|_| moves) {
                *line = *line + after.len() - before.len();
            }
            stays || moves
        };
        self.edited_line = Some(head + 1);
        self.report.functions = old.report.functions;
        self.report.functions.retain_mut(|function| {
            follow(&mut function.location) && function.aborts.iter_mut().all(|abort| follow(&mut abort.check.location))
        });
    }

    pub fn doubt(&mut self) {
        self.current.clear();
    }

    pub fn learn(&mut self, function: FunctionReport) {
        self.report.functions.retain(|known| known.location.line != function.location.line);
        self.current.insert(function.location.line);
        self.report.functions.push(function);
    }

    pub fn finish(&mut self, report: Report) {
        self.current = report.functions.iter().map(|function| function.location.line).collect();
        self.report = report;
    }

    pub fn current_functions(&self) -> impl Iterator<Item = &FunctionReport> {
        self.report.functions.iter().filter(|function| self.current.contains(&function.location.line))
    }

    /// The protocol counts from 0, and columns in UTF-16.
    pub fn position(&self, line: usize, column: usize) -> Value {
        let before = self.source.line(line).chars().take(column.saturating_sub(1));
        json!({"line": line - 1, "character": before.map(char::len_utf16).sum::<usize>()})
    }

    /// Of a place in this file. The whole file is shown as its first line.
    pub fn range(&self, location: &Location) -> Value {
        let (start, end) = if location.line == 0 {
            ((1, 1), (1, usize::MAX))
        } else {
            ((location.line, location.column), location.end)
        };
        json!({"start": self.position(start.0, start.1), "end": self.position(end.0, end.1)})
    }
}
