//! What CPython rejects before running a file, beyond the grammar.

use std::cell::RefCell;

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::visitor::{Visitor, walk_expr, walk_stmt};
use ruff_python_ast::{Expr, ModModule, Parameters, PythonVersion, Stmt};
use ruff_python_parser::Parsed;
use ruff_python_parser::semantic_errors::{
    LazyImportContext, SemanticSyntaxChecker, SemanticSyntaxContext, SemanticSyntaxError,
};
use ruff_text_size::{Ranged, TextRange};

use super::{NEWEST_SYNTAX, Rejection};

pub fn check(text: &str, parsed: &Parsed<ModModule>) -> Result<(), Rejection> {
    check_tabs(text, parsed)?;
    let context = Context { text, place: Place::default(), first_error: RefCell::new(None) };
    let mut walker = Walker { checker: SemanticSyntaxChecker::new(), context };
    walker.visit_body(parsed.suite());
    walker.context.first_error.into_inner().map_or(Ok(()), |error| Err((error.range, error.to_string())))?;
    crate::scoping::check(parsed.suite())
}

/// Indentation must compare alike whether a tab counts as one column or reaches the next multiple of eight.
fn check_tabs(text: &str, parsed: &Parsed<ModModule>) -> Result<(), Rejection> {
    if !text.contains('\t') {
        return Ok(());
    }
    let (mut levels, mut starts_line) = (vec![(0, 0)], true);
    for token in parsed.tokens() {
        match token.kind() {
            TokenKind::Newline => starts_line = true,
            TokenKind::Indent | TokenKind::Dedent | TokenKind::Comment | TokenKind::NonLogicalNewline => {}
            _ if std::mem::take(&mut starts_line) => {
                let indent = text[..token.start().to_usize()].rsplit(['\n', '\x0C']).next().unwrap_or("");
                let wide = indent.chars().fold(0, |column, c| if c == '\t' { column / 8 * 8 + 8 } else { column + 1 });
                if levels.iter().any(|&(narrow, other)| indent.len().cmp(&narrow) != wide.cmp(&other)) {
                    return Err((token.range(), "inconsistent use of tabs and spaces in indentation".into()));
                }
                levels.retain(|&(narrow, _)| narrow < indent.len());
                levels.push((indent.len(), wide));
            }
            _ => {}
        }
    }
    Ok(())
}

#[derive(Clone, Copy, Default)]
struct Place<'a> {
    /// Those of the innermost function, unless a class lies between.
    parameters: Option<&'a Parameters>,
    in_class: bool,
    in_lambda: bool,
    in_loop: bool,
}

struct Context<'a> {
    text: &'a str,
    place: Place<'a>,
    first_error: RefCell<Option<SemanticSyntaxError>>,
}

struct Walker<'a> {
    checker: SemanticSyntaxChecker,
    context: Context<'a>,
}

impl<'a> Visitor<'a> for Walker<'a> {
    fn visit_stmt(&mut self, stmt: &'a Stmt) {
        self.checker.visit_stmt(stmt, &self.context);
        let outer = self.context.place;
        match stmt {
            Stmt::FunctionDef(def) => {
                self.context.place = Place { parameters: Some(&def.parameters), ..Place::default() }
            }
            Stmt::ClassDef(_) => self.context.place = Place { in_class: true, ..Place::default() },
            Stmt::For(looping) => {
                return self.visit_loop([&looping.target, &looping.iter], &looping.body, &looping.orelse);
            }
            Stmt::While(looping) => return self.visit_loop([&looping.test], &looping.body, &looping.orelse),
            _ => {}
        }
        walk_stmt(self, stmt);
        self.context.place = outer;
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        self.checker.visit_expr(expr, &self.context);
        let outer = self.context.place;
        self.context.place.in_lambda |= expr.is_lambda_expr();
        walk_expr(self, expr);
        self.context.place = outer;
    }
}

impl<'a> Walker<'a> {
    fn visit_loop<const N: usize>(&mut self, head: [&'a Expr; N], body: &'a [Stmt], otherwise: &'a [Stmt]) {
        head.into_iter().for_each(|expr| self.visit_expr(expr));
        let outer = std::mem::replace(&mut self.context.place.in_loop, true);
        self.visit_body(body);
        self.context.place.in_loop = outer;
        self.visit_body(otherwise);
    }
}

/// Questions about `async`, `global` and `nonlocal` get the lenient answer, since `scoping` asks them itself.
impl SemanticSyntaxContext for Context<'_> {
    fn future_annotations_or_stub(&self) -> bool {
        false
    }

    fn lazy_import_context(&self) -> Option<LazyImportContext> {
        None
    }

    fn python_version(&self) -> PythonVersion {
        NEWEST_SYNTAX
    }

    fn source(&self) -> &str {
        self.text
    }

    fn global(&self, _name: &str) -> Option<TextRange> {
        None
    }

    fn has_nonlocal_binding(&self, _name: &str) -> bool {
        true
    }

    fn in_async_context(&self) -> bool {
        true
    }

    fn in_await_allowed_context(&self) -> bool {
        true
    }

    fn in_yield_allowed_context(&self) -> bool {
        self.in_function_scope()
    }

    fn in_sync_comprehension(&self) -> bool {
        false
    }

    fn in_class_body_comprehension(&self) -> bool {
        false
    }

    fn in_module_scope(&self) -> bool {
        !self.in_function_scope() && !self.place.in_class
    }

    fn in_function_scope(&self) -> bool {
        self.place.parameters.is_some() || self.place.in_lambda
    }

    fn in_generator_context(&self) -> bool {
        false
    }

    fn in_notebook(&self) -> bool {
        false
    }

    fn report_semantic_error(&self, error: SemanticSyntaxError) {
        use ruff_python_parser::semantic_errors::SemanticSyntaxErrorKind::YieldFromInAsyncFunction;
        if error.kind != YieldFromInAsyncFunction {
            self.first_error.borrow_mut().get_or_insert(error);
        }
    }

    fn in_loop_context(&self) -> bool {
        self.place.in_loop
    }

    fn is_bound_parameter(&self, name: &str) -> bool {
        self.place.parameters.is_some_and(|parameters| parameters.includes(name))
    }
}
