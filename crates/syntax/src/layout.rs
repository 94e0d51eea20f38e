//! Where a function's lines are, and what code says whatever its layout.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{Stmt, StmtFunctionDef};
use ruff_python_parser::{Mode, ParseOptions};
use ruff_text_size::{Ranged, TextRange};

use crate::ParsedFile;
use crate::names::mentioned_in;

impl ParsedFile {
    /// Every `def`, by the line of its name.
    pub fn defs_by_line(&self) -> BTreeMap<usize, &StmtFunctionDef> {
        let defs = mentioned_in(self.body()).definitions.into_iter().filter_map(Stmt::as_function_def_stmt);
        defs.map(|def| (*self.lines_of(def.name.range).start(), def)).collect()
    }

    pub fn lines_of(&self, range: TextRange) -> RangeInclusive<usize> {
        self.source.position(range.start().into()).line..=self.source.position(range.end().into()).line
    }
}

pub fn without_docstring(body: &[Stmt]) -> &[Stmt] {
    match body {
        [Stmt::Expr(first), rest @ ..] if first.value.is_string_literal_expr() => rest,
        _ => body,
    }
}

/// A piece of code without its comments, and with one space for each gap.
pub fn on_one_line(code: &str) -> String {
    let text = format!("({code}\n)");
    let parsed = ruff_python_parser::parse_unchecked(&text, ParseOptions::from(Mode::Module));
    let mut kept = text.clone();
    for comment in parsed.tokens().iter().rev().filter(|token| token.kind() == TokenKind::Comment) {
        kept.replace_range(std::ops::Range::<usize>::from(comment.range()), "");
    }
    Vec::from_iter(kept[1..kept.len() - 1].split_whitespace()).join(" ")
}

/// The same for two spellings of one line that differ only in what a formatter changes.
pub fn unformatted(code: &str) -> String {
    code.to_lowercase().replace(|it: char| it.is_whitespace() || "(),'\"\\".contains(it), "")
}
