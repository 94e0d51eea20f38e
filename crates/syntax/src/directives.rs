//! `# silu: ignore[kind]` comments, with which an author accepts that a check may fail.

use std::sync::OnceLock;

use ruff_python_ast::token::TokenKind;
use ruff_text_size::{Ranged, TextRange};
use silu_ir::{CheckKind, Program, SourceFile, Span};

/// The directives in all of a program's files.
pub struct Ignores<'p> {
    program: &'p Program,
    /// Read when a check in the file is first asked about.
    by_file: Vec<OnceLock<Vec<Directive<'p>>>>,
}

pub struct Directive<'t> {
    pub line: usize,
    /// Of the whole comment.
    pub range: TextRange,
    pub kinds: Kinds<'t>,
}

pub enum Kinds<'t> {
    /// A bare `ignore`.
    All,
    Named(Vec<&'t str>),
    /// Something other than a list follows `ignore`.
    Malformed,
}

impl<'p> Ignores<'p> {
    pub fn of(program: &'p Program) -> Self {
        Self { program, by_file: program.files.iter().map(|_| OnceLock::new()).collect() }
    }

    /// The comment may end any line of the operation.
    pub fn cover(&self, span: Span, kind: CheckKind) -> bool {
        let file = &self.program[span.file];
        let lines = || file.position(span.start).line..=file.position(span.end).line;
        let directives = self.by_file[span.file.0 as usize].get_or_init(|| directives(file));
        directives.iter().any(|it| it.accepts(kind) && lines().contains(&it.line))
    }
}

impl Directive<'_> {
    pub fn accepts(&self, kind: CheckKind) -> bool {
        // `type` stood for a missing attribute too before that had a kind of its own.
        let is_named = |name: &&str| *name == kind.name() || (kind == CheckKind::Attribute && *name == "type");
        match &self.kinds {
            // Code that is not modelled may hide any failure.
            _ if kind == CheckKind::NotModelled => false,
            Kinds::All => true,
            Kinds::Named(names) => names.iter().any(is_named),
            Kinds::Malformed => false,
        }
    }
}

pub fn directives(file: &SourceFile) -> Vec<Directive<'_>> {
    // Only the tokens tell a comment from the inside of a string.
    let parsed = file.text.contains("silu:").then(|| crate::parse_checked(&file.text).ok()).flatten();
    let comments = parsed.iter().flat_map(|it| it.tokens().iter()).filter(|token| token.kind() == TokenKind::Comment);
    let in_comment = |range: TextRange| {
        let line = file.position(range.start().into()).line;
        file.text[range].split('#').filter_map(move |part| Some(Directive { line, range, kinds: kinds(part)? }))
    };
    comments.flat_map(|token| in_comment(token.range())).collect()
}

fn kinds(comment: &str) -> Option<Kinds<'_>> {
    let rest = comment.trim().strip_prefix("silu:")?.trim_start().strip_prefix("ignore")?.trim_start();
    Some(match rest.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        Some((list, _reason)) => Kinds::Named(list.split(',').map(str::trim).collect()),
        None if rest.is_empty() => Kinds::All,
        None => Kinds::Malformed,
    })
}
