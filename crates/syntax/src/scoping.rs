//! What CPython's compiler refuses about scopes: misplaced `global` and `nonlocal`, and `await`, `yield` and their kin
//! in the wrong kind of function.

use ruff_python_ast::visitor::{Visitor, walk_expr, walk_stmt};
use ruff_python_ast::{self as ast, Comprehension, Expr, Identifier, Stmt};
use ruff_text_size::{Ranged, TextRange};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Rejection;
use crate::names::bound_in;

pub fn check(body: &[Stmt]) -> Result<(), Rejection> {
    let mut checker = Checker { scopes: vec![Scope::new(Kind::Module)], first_error: None };
    checker.visit_body(body);
    checker.first_error.map_or(Ok(()), Err)
}

#[derive(Clone, Copy)]
enum Kind<'a> {
    Module,
    Class,
    Function(&'a ast::StmtFunctionDef),
    Lambda,
    Comprehension,
    Generator,
}

struct Scope<'a> {
    kind: Kind<'a>,
    /// The names that were read or bound so far. An import does not count.
    seen: FxHashSet<&'a str>,
    /// Each with `global` or `nonlocal`.
    declared: FxHashMap<&'a str, &'static str>,
}

impl<'a> Scope<'a> {
    fn new(kind: Kind<'a>) -> Self {
        Self { kind, seen: FxHashSet::default(), declared: FxHashMap::default() }
    }
}

struct Checker<'a> {
    scopes: Vec<Scope<'a>>,
    first_error: Option<Rejection>,
}

impl<'a> Visitor<'a> for Checker<'a> {
    fn visit_stmt(&mut self, stmt: &'a Stmt) {
        match stmt {
            Stmt::FunctionDef(def) => {
                def.decorator_list.iter().for_each(|decorator| self.visit_decorator(decorator));
                self.visit_parameters(&def.parameters);
                self.scope().seen.insert(&def.name);
                return self.within(Kind::Function(def), |this| this.visit_body(&def.body));
            }
            Stmt::ClassDef(class) => {
                class.decorator_list.iter().for_each(|decorator| self.visit_decorator(decorator));
                class.arguments.iter().for_each(|bases| self.visit_arguments(bases));
                self.scope().seen.insert(&class.name);
                return self.within(Kind::Class, |this| this.visit_body(&class.body));
            }
            Stmt::Global(global) => global.names.iter().for_each(|name| self.declare(name, "global")),
            Stmt::Nonlocal(nonlocal) => nonlocal.names.iter().for_each(|name| self.declare(name, "nonlocal")),
            Stmt::AnnAssign(assign)
                if let (Expr::Name(name), true) = (&*assign.target, assign.simple && self.scopes.len() > 1) =>
            {
                if let Some(how) = self.scope().declared.get(name.id.as_str()).copied() {
                    self.refuse(name.range, format!("'{}' is {how}, so it cannot be annotated here", name.id));
                }
            }
            Stmt::For(ast::StmtFor { is_async: true, .. }) => self.require_async(stmt.range(), "`async for`"),
            Stmt::With(ast::StmtWith { is_async: true, .. }) => self.require_async(stmt.range(), "`async with`"),
            Stmt::Return(ast::StmtReturn { value: Some(_), range, .. }) if matches!(self.scope().kind, Kind::Function(def) if def.is_async && bound_in(&def.body).yields) => {
                self.refuse(*range, "an async generator cannot return a value".into())
            }
            Stmt::Try(attempt) if attempt.is_star => {
                let mut bodies = attempt.handlers.iter().map(|ast::ExceptHandler::ExceptHandler(clause)| &clause.body);
                if bodies.any(|body| jumps_out(body, false)) {
                    self.refuse(
                        stmt.range(),
                        "`break`, `continue` and `return` cannot leave an `except*` block".into(),
                    );
                }
            }
            Stmt::Try(attempt) => {
                let clauses = attempt.handlers.iter().map(|ast::ExceptHandler::ExceptHandler(clause)| clause);
                if let Some(bare) = clauses.rev().skip(1).find(|clause| clause.type_.is_none()) {
                    self.refuse(bare.range, "a bare `except:` must come last".into());
                }
            }
            _ => {}
        }
        walk_stmt(self, stmt);
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        let (kind, clauses) = match expr {
            Expr::Generator(it) => (Kind::Generator, &it.generators),
            Expr::ListComp(it) => (Kind::Comprehension, &it.generators),
            Expr::SetComp(it) => (Kind::Comprehension, &it.generators),
            Expr::DictComp(it) => (Kind::Comprehension, &it.generators),
            Expr::Lambda(lambda) => {
                lambda.parameters.iter().for_each(|parameters| self.visit_parameters(parameters));
                return self.within(Kind::Lambda, |this| this.visit_expr(&lambda.body));
            }
            _ => {
                self.check_expr(expr);
                return walk_expr(self, expr);
            }
        };
        // The first iterable belongs to the enclosing scope.
        self.visit_expr(&clauses[0].iter);
        self.within(kind, |this| {
            clauses[1..].iter().for_each(|clause| this.visit_expr(&clause.iter));
            walk_expr(this, expr)
        });
    }

    fn visit_comprehension(&mut self, clause: &'a Comprehension) {
        if clause.is_async {
            self.require_async(clause.range, "`async for`");
        }
        clause.ifs.iter().for_each(|condition| self.visit_expr(condition));
    }

    /// Whether one is evaluated depends on the version of Python.
    fn visit_annotation(&mut self, _: &'a Expr) {}
}

impl<'a> Checker<'a> {
    fn scope(&mut self) -> &mut Scope<'a> {
        self.scopes.last_mut().expect("the module's scope stays")
    }

    fn within(&mut self, kind: Kind<'a>, visit: impl FnOnce(&mut Self)) {
        self.scopes.push(Scope::new(kind));
        visit(self);
        self.scopes.pop();
    }

    fn refuse(&mut self, range: TextRange, message: String) {
        self.first_error.get_or_insert((range, message));
    }

    fn check_expr(&mut self, expr: &'a Expr) {
        match (expr, self.scope().kind) {
            (Expr::Name(name), _) => drop(self.scope().seen.insert(&name.id)),
            (Expr::Named(_), Kind::Comprehension | Kind::Generator) => {
                let mut around = self.scopes.iter().map(|scope| scope.kind);
                if let Some(Kind::Class) = around.rfind(|kind| !matches!(kind, Kind::Comprehension | Kind::Generator)) {
                    self.refuse(expr.range(), "`:=` cannot be used in a comprehension in a class body".into())
                }
            }
            (Expr::Await(_), _) => self.require_async(expr.range(), "`await`"),
            (Expr::Yield(_) | Expr::YieldFrom(_), Kind::Comprehension | Kind::Generator) => {
                self.refuse(expr.range(), "`yield` cannot be used in a comprehension".into())
            }
            (Expr::YieldFrom(_), Kind::Function(def)) if def.is_async => {
                self.refuse(expr.range(), "`yield from` cannot be used in an async function".into())
            }
            _ => {}
        }
    }

    fn require_async(&mut self, range: TextRange, what: &str) {
        match self.scopes.iter().map(|scope| scope.kind).rfind(|kind| !matches!(kind, Kind::Comprehension)) {
            Some(Kind::Generator | Kind::Function(ast::StmtFunctionDef { is_async: true, .. })) => {}
            _ => self.refuse(range, format!("{what} is outside an async function")),
        }
    }

    fn declare(&mut self, name: &'a Identifier, how: &'static str) {
        if self.scope().seen.contains(name.as_str()) {
            self.refuse(name.range, format!("'{name}' is used before it is declared {how}"));
        } else if self.scope().declared.insert(name, how).is_some_and(|earlier| earlier != how) {
            self.refuse(name.range, format!("'{name}' is declared both global and nonlocal"));
        } else if how == "nonlocal" && self.scopes.len() > 1 && !self.is_enclosed(name) {
            self.refuse(name.range, format!("no enclosing function binds '{name}'"));
        }
    }

    fn is_enclosed(&self, name: &str) -> bool {
        let verdict = self.scopes.iter().rev().skip(1).find_map(|scope| match scope.kind {
            Kind::Class => (name == "__class__").then_some(true),
            Kind::Function(def) => {
                let bound = bound_in(&def.body);
                let is_bound = def.parameters.includes(name) || bound.bindings.iter().any(|it| it.name == name);
                if bound.globals.contains(name) { Some(false) } else { is_bound.then_some(true) }
            }
            Kind::Module | Kind::Lambda | Kind::Comprehension | Kind::Generator => None,
        });
        verdict == Some(true)
    }
}

fn jumps_out(body: &[Stmt], is_in_loop: bool) -> bool {
    use ruff_python_ast::statement_visitor::{StatementVisitor, walk_stmt};
    struct Jumps {
        is_in_loop: bool,
        found: bool,
    }
    impl StatementVisitor<'_> for Jumps {
        fn visit_stmt(&mut self, stmt: &Stmt) {
            match stmt {
                Stmt::Return(_) => self.found = true,
                Stmt::Break(_) | Stmt::Continue(_) => self.found |= !self.is_in_loop,
                Stmt::For(ast::StmtFor { body, orelse, .. }) | Stmt::While(ast::StmtWhile { body, orelse, .. }) => {
                    self.found |= jumps_out(body, true);
                    self.visit_body(orelse);
                }
                Stmt::FunctionDef(_) | Stmt::ClassDef(_) => {}
                _ => walk_stmt(self, stmt),
            }
        }
    }
    let mut jumps = Jumps { is_in_loop, found: false };
    jumps.visit_body(body);
    jumps.found
}
