//! Which names a piece of source binds or mentions. Python settles this for a whole scope before running any of it.

use ruff_python_ast::visitor::{Visitor, walk_except_handler, walk_expr, walk_pattern, walk_stmt};
use ruff_python_ast::{self as ast, Comprehension, ExceptHandler, Expr, ExprContext, Identifier, Pattern, Stmt};
use ruff_text_size::{Ranged, TextRange};
use rustc_hash::FxHashSet;

/// What one scope does with names, leaving out the scopes nested in it.
#[derive(Default)]
pub struct Bound<'a> {
    /// In source order, with repeats.
    pub bindings: Vec<Bind<'a>>,
    pub globals: FxHashSet<&'a str>,
    pub first_yield: Option<TextRange>,
    pub first_nonlocal: Option<TextRange>,
}

#[derive(Clone, Copy)]
pub struct Bind<'a> {
    pub name: &'a str,
    pub range: TextRange,
    pub how: How<'a>,
}

impl<'a> Bind<'a> {
    /// An assignment in another file, which lies inside no statement of this one.
    pub fn from_outside(name: &'a str) -> Self {
        Self { name, range: TextRange::empty(u32::MAX.into()), how: How::Assign }
    }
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
            Stmt::FunctionDef(def) => self.bind(&def.name, How::Def(def)),
            Stmt::ClassDef(class) => self.bind(&class.name, How::Declare),
            Stmt::Global(global) => self.globals.extend(global.names.iter().map(Identifier::as_str)),
            Stmt::Nonlocal(_) => self.first_nonlocal = self.first_nonlocal.or(Some(stmt.range())),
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
            Expr::Yield(_) | Expr::YieldFrom(_) => self.first_yield = self.first_yield.or(Some(expr.range())),
            Expr::Lambda(_) => {}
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
    pub read_names: FxHashSet<&'a str>,
    pub stored_names: FxHashSet<&'a str>,
    /// What follows a dot or is imported, either of which can reach a name in another file.
    pub members: FxHashSet<&'a str>,
    pub stored_attributes: Vec<&'a ast::ExprAttribute>,
    pub functions: Vec<&'a ast::StmtFunctionDef>,
    pub imports: Vec<&'a Stmt>,
    pub annotations: Vec<&'a ast::StmtAnnAssign>,
}

pub fn mentioned_in(body: &[Stmt]) -> Mentions<'_> {
    let mut mentions = Mentions::default();
    mentions.visit_body(body);
    mentions
}

impl<'a> Visitor<'a> for Mentions<'a> {
    fn visit_stmt(&mut self, stmt: &'a Stmt) {
        match stmt {
            Stmt::FunctionDef(def) => self.functions.push(def),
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
                let names = if name.ctx == ExprContext::Load { &mut self.read_names } else { &mut self.stored_names };
                names.insert(&name.id);
            }
            Expr::Attribute(attribute) => {
                self.members.insert(&attribute.attr);
                self.stored_attributes.extend((attribute.ctx != ExprContext::Load).then_some(attribute));
            }
            _ => {}
        }
        walk_expr(self, expr);
    }

    fn visit_alias(&mut self, alias: &'a ast::Alias) {
        self.members.insert(&alias.name);
    }
}
