//! A file's logical lines: all that its text says, without the comments and the blank lines between statements.

use ruff_python_ast::token::{TokenKind, Tokens};
use ruff_text_size::{Ranged, TextRange};

/// A comment that may be a directive counts as code.
pub struct Line {
    pub range: TextRange,
    /// How many blocks it stands in.
    pub depth: u32,
    pub imports: bool,
    /// It has a `global` or a `class`.
    pub declares: bool,
}

pub(crate) fn of(text: &str, tokens: &Tokens) -> Vec<Line> {
    let (mut lines, mut current, mut depth, mut has_code) = (Vec::new(), None, 0, false);
    for token in tokens {
        match token.kind() {
            TokenKind::Indent => depth += 1,
            TokenKind::Dedent => depth -= 1,
            TokenKind::NonLogicalNewline if has_code => {}
            TokenKind::Newline | TokenKind::NonLogicalNewline => {
                lines.extend(current.take());
                has_code = false;
            }
            TokenKind::Comment if !text[token.range()].contains("silu:") => {}
            kind => {
                let line = current.get_or_insert(Line { range: token.range(), depth, imports: false, declares: false });
                line.range = line.range.cover(token.range());
                line.imports |= kind == TokenKind::Import;
                line.declares |= matches!(kind, TokenKind::Global | TokenKind::Class);
                has_code |= kind != TokenKind::Comment;
            }
        }
    }
    lines.extend(current);
    lines
}
