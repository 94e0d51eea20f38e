//! Lowers a program again with one more `require` in a function, as its author would write it.

use ruff_python_ast::{Stmt, StmtFunctionDef};
use ruff_text_size::Ranged;
use silu_ir::{FunctionId, Program, Span};

use crate::signature::is_literal;
use crate::{InMemory, Options, library, lower_with, read};

/// No name of the user's can hide this one.
const REQUIRE: &str = "_silu_require_";

pub struct Amended {
    pub program: Program,
    pub function: FunctionId,
    /// The new text.
    pub inserted: Span,
}

impl Amended {
    /// Where a span of the original program now is.
    pub fn moved(&self, span: Span) -> Span {
        let Span { file, start, end } = self.inserted;
        let shift = if span.file == file && span.start >= start { end - start } else { 0 };
        Span { start: span.start + shift, end: span.end + shift, ..span }
    }
}

/// Nothing unless the function is a `def` of the entry file, and can still be analysed with that condition.
pub fn with_precondition(program: &Program, id: FunctionId, condition: &str, options: Options) -> Option<Amended> {
    let name = program[id].span;
    let entry = Some(&program[name.file]).filter(|_| name.file == program[program.main].span.file)?;
    let parsed = read::parse(&entry.path, &entry.text).ok()?;
    let body = &definition(parsed.body(), name.start)?.body;
    let first = body.iter().find(|stmt| !matches!(stmt, Stmt::Expr(docstring) if is_literal(&docstring.value)))?;
    let (before, after) = entry.text.split_at(first.start().into());
    let indent = before.rsplit('\n').next()?;
    let separator = if indent.trim().is_empty() { format!("\n{indent}") } else { "; ".into() };
    let statement = format!("{REQUIRE}({condition}){separator}");
    let text = format!("{before}{statement}{after}\nfrom silu import require as {REQUIRE}\n");
    let amended =
        lower_with(&entry.path, &text, &InMemory(&program.files[library::FILES.len()..]), options).ok()?.program;
    let function = amended
        .function_ids()
        .find(|it| amended[*it].span == name && amended[*it].name == program[id].name && amended[*it].skip.is_none())?;
    let inserted = Span { start: before.len() as u32, end: (before.len() + statement.len()) as u32, ..name };
    Some(Amended { program: amended, function, inserted })
}

fn definition(body: &[Stmt], name_offset: u32) -> Option<&StmtFunctionDef> {
    body.iter().find_map(|stmt| match stmt {
        Stmt::FunctionDef(def) if u32::from(def.name.start()) == name_offset => Some(def),
        Stmt::ClassDef(class) => definition(&class.body, name_offset),
        _ => None,
    })
}
