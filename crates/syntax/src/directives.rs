//! `# silu: ignore[kind]` comments, with which an author accepts that a check may fail.

use std::sync::OnceLock;

use ruff_python_ast::token::TokenKind;
use ruff_text_size::Ranged;
use silu_ir::{CheckKind, Program, SourceFile, Span};

/// The directives in all of a program's files.
pub struct Ignores<'p> {
    program: &'p Program,
    /// Read when a check in the file is first asked about.
    by_file: Vec<OnceLock<Vec<Directive<'p>>>>,
}

struct Directive<'p> {
    line: usize,
    /// A bare `ignore` has no list, and means every kind.
    kinds: Option<Vec<&'p str>>,
}

impl<'p> Ignores<'p> {
    pub fn of(program: &'p Program) -> Self {
        Self { program, by_file: program.files.iter().map(|_| OnceLock::new()).collect() }
    }

    /// The comment may end any line of the operation.
    pub fn cover(&self, span: Span, kind: CheckKind) -> bool {
        let file = &self.program[span.file];
        // `type` stood for a missing attribute too before that had a kind of its own.
        let is_named = |name: &&str| *name == kind.name() || (kind == CheckKind::Attribute && *name == "type");
        self.by_file[span.file.0 as usize].get_or_init(|| directives(file)).iter().any(|Directive { line, kinds }| {
            kind != CheckKind::NotModelled
                && kinds.as_ref().is_none_or(|kinds| kinds.iter().any(is_named))
                && (file.position(span.start).line..=file.position(span.end).line).contains(line)
        })
    }
}

fn directives(file: &SourceFile) -> Vec<Directive<'_>> {
    // Only the tokens tell a comment from the inside of a string.
    let parsed = file.text.contains("silu:").then(|| crate::parse_checked(&file.text).ok()).flatten();
    let comments = parsed.iter().flat_map(|it| it.tokens().iter()).filter(|token| token.kind() == TokenKind::Comment);
    let parts = comments.flat_map(|token| {
        let line = file.position(token.start().into()).line;
        file.text[token.range()].split('#').map(move |part| (line, part))
    });
    parts.filter_map(|(line, part)| Some(Directive { line, kinds: kinds(part)? })).collect()
}

fn kinds(comment: &str) -> Option<Option<Vec<&str>>> {
    let rest = comment.trim().strip_prefix("silu:")?.trim_start().strip_prefix("ignore")?.trim_start();
    if rest.is_empty() {
        return Some(None);
    }
    let (list, _reason) = rest.strip_prefix('[')?.split_once(']')?;
    Some(Some(list.split(',').map(str::trim).collect()))
}
