//! Which names a piece of source binds or mentions. Python settles this for a whole scope before running any of it.

use ruff_python_ast::visitor::{Visitor, walk_except_handler, walk_expr, walk_pattern, walk_stmt};
use ruff_python_ast::{self as ast, Comprehension, ExceptHandler, Expr, ExprContext, Identifier, Pattern, Stmt};
use ruff_text_size::TextRange;
use rustc_hash::FxHashSet;

/// What one scope does with names, leaving out the scopes nested in it.
#[derive(Default)]
pub struct Bound<'a> {
    /// In source order, with repeats.
    pub bindings: Vec<Bind<'a>>,
    pub globals: FxHashSet<&'a str>,
    pub nonlocals: FxHashSet<&'a str>,
    pub yields: bool,
}

#[derive(Clone, Copy)]
pub struct Bind<'a> {
    pub name: &'a str,
    pub range: TextRange,
    pub how: How<'a>,
}

#[derive(Clone, Copy)]
pub enum How<'a> {
    Assign,
    /// `x: T`, which by itself gives no value.
    Annotate(&'a Expr),
    Walrus,
    Delete,
    Def(&'a ast::StmtFunctionDef),
    /// A class or an import.
    Declare,
}

pub fn bound_in(body: &[Stmt]) -> Bound<'_> {
    let mut bound = Bound::default();
    bound.visit_body(body);
    bound
}

pub fn bound_by(expr: &Expr) -> Bound<'_> {
    let mut bound = Bound::default();
    bound.visit_expr(expr);
    bound
}

/// The name that `import a.b` or `import a.b as c` binds.
pub fn imported_name(alias: &ast::Alias) -> &str {
    alias.asname.as_ref().map_or_else(|| alias.name.split('.').next().unwrap_or(""), Identifier::as_str)
}

impl<'a> Bound<'a> {
    fn bind(&mut self, name: &'a Identifier, how: How<'a>) {
        self.bindings.push(Bind { name: name.as_str(), range: name.range, how });
    }

    fn bind_target(&mut self, target: &'a Expr, how: How<'a>) {
        if let Expr::Name(name) = target {
            self.bindings.push(Bind { name: &name.id, range: name.range, how });
        }
    }
}

impl<'a> Visitor<'a> for Bound<'a> {
    fn visit_stmt(&mut self, stmt: &'a Stmt) {
        match stmt {
            Stmt::FunctionDef(def) => {
                // A `:=` in a decorator or a default binds in this scope.
                def.decorator_list.iter().for_each(|decorator| self.visit_decorator(decorator));
                def.parameters.iter().filter_map(|it| it.default()).for_each(|default| self.visit_expr(default));
                self.bind(&def.name, How::Def(def));
            }
            Stmt::ClassDef(class) => {
                class.decorator_list.iter().for_each(|decorator| self.visit_decorator(decorator));
                class.arguments.iter().for_each(|arguments| self.visit_arguments(arguments));
                self.bind(&class.name, How::Declare)
            }
            Stmt::Global(global) => self.globals.extend(global.names.iter().map(Identifier::as_str)),
            Stmt::Nonlocal(nonlocal) => self.nonlocals.extend(nonlocal.names.iter().map(Identifier::as_str)),
            Stmt::AnnAssign(assign) => {
                self.bind_target(&assign.target, How::Annotate(&assign.annotation));
                if assign.value.is_some() {
                    walk_stmt(self, stmt);
                }
            }
            _ => walk_stmt(self, stmt),
        }
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        match expr {
            Expr::Name(name) if name.ctx == ExprContext::Store => self.bind_target(expr, How::Assign),
            Expr::Name(name) if name.ctx == ExprContext::Del => self.bind_target(expr, How::Delete),
            Expr::Named(named) => {
                self.bind_target(&named.target, How::Walrus);
                self.visit_expr(&named.value);
            }
            Expr::Yield(_) | Expr::YieldFrom(_) => {
                self.yields = true;
                walk_expr(self, expr);
            }
            Expr::Lambda(lambda) => {
                let parameters = lambda.parameters.iter().flat_map(|it| it.iter());
                parameters.filter_map(|it| it.default()).for_each(|default| self.visit_expr(default))
            }
            _ => walk_expr(self, expr),
        }
    }

    fn visit_comprehension(&mut self, comprehension: &'a Comprehension) {
        self.visit_expr(&comprehension.iter);
        comprehension.ifs.iter().for_each(|condition| self.visit_expr(condition));
    }

    fn visit_alias(&mut self, alias: &'a ast::Alias) {
        self.bindings.push(Bind { name: imported_name(alias), range: alias.range, how: How::Declare });
    }

    fn visit_except_handler(&mut self, handler: &'a ExceptHandler) {
        let ExceptHandler::ExceptHandler(clause) = handler;
        clause.name.iter().for_each(|name| self.bind(name, How::Delete));
        walk_except_handler(self, handler);
    }

    fn visit_pattern(&mut self, pattern: &'a Pattern) {
        let name = match pattern {
            Pattern::MatchAs(capture) => &capture.name,
            Pattern::MatchStar(star) => &star.name,
            Pattern::MatchMapping(mapping) => &mapping.rest,
            _ => &None,
        };
        name.iter().for_each(|name| self.bind(name, How::Assign));
        walk_pattern(self, pattern);
    }
}

/// Everything that some source refers to, in nested scopes too.
#[derive(Default)]
pub struct Mentions<'a> {
    pub names: FxHashSet<&'a str>,
    /// Each mention of one of those.
    pub places: Vec<&'a ast::ExprName>,
    pub loops: Vec<TextRange>,
    pub handlers: Vec<&'a ast::ExceptHandlerExceptHandler>,
    pub attributes: Vec<&'a ast::ExprAttribute>,
    pub calls: Vec<&'a ast::ExprCall>,
    pub patterns: Vec<&'a ast::StmtMatch>,
    /// The statements that open a scope.
    pub definitions: Vec<&'a Stmt>,
    pub imports: Vec<&'a Stmt>,
    pub annotations: Vec<&'a ast::StmtAnnAssign>,
    /// Each run of statements.
    pub blocks: Vec<&'a [Stmt]>,
}

pub fn mentioned_in(body: &[Stmt]) -> Mentions<'_> {
    let mut mentions = Mentions::default();
    mentions.visit_body(body);
    mentions
}

pub fn mentioned_by(expr: &Expr) -> Mentions<'_> {
    let mut mentions = Mentions::default();
    mentions.visit_expr(expr);
    mentions
}

impl<'a> Visitor<'a> for Mentions<'a> {
    fn visit_body(&mut self, body: &'a [Stmt]) {
        self.blocks.push(body);
        body.iter().for_each(|stmt| self.visit_stmt(stmt));
    }

    fn visit_stmt(&mut self, stmt: &'a Stmt) {
        match stmt {
            Stmt::FunctionDef(_) | Stmt::ClassDef(_) => self.definitions.push(stmt),
            Stmt::Match(matching) => self.patterns.push(matching),
            Stmt::For(ast::StmtFor { range, .. }) | Stmt::While(ast::StmtWhile { range, .. }) => {
                self.loops.push(*range)
            }
            Stmt::Try(attempt) => {
                self.handlers.extend(attempt.handlers.iter().map(|ExceptHandler::ExceptHandler(it)| it))
            }
            Stmt::AnnAssign(assign) => self.annotations.push(assign),
            Stmt::Import(_) | Stmt::ImportFrom(_) => self.imports.push(stmt),
            _ => {}
        }
        walk_stmt(self, stmt);
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        match expr {
            Expr::Name(name) => {
                self.names.insert(&name.id);
                self.places.push(name);
            }
            Expr::Attribute(attribute) => self.attributes.push(attribute),
            Expr::Call(call) => self.calls.push(call),
            _ => {}
        }
        walk_expr(self, expr);
    }
}
