//! Which fields an object surely has once its constructor has returned. Reading any other is a check.
//!
//! `__init__` is followed through the methods that it calls on `self`. A field that one of them may read too early does
//! not count as sure, so that reading it stays a check everywhere.

use std::collections::BTreeSet;

use ruff_python_ast::visitor::{Visitor, walk_expr};
use ruff_python_ast::{self as ast, Expr, ExprContext, Stmt};
use ruff_text_size::Ranged;
use silu_ir::Span;
use silu_syntax::names::{bound_in, mentioned_in};
use silu_syntax::shapes::{displayed_items, first_parameter, is_name, mangled};
use silu_syntax::span_in;

use crate::{Access, Binding, ClassId, ClassKind, Def, Known, Member, MethodKind, Owner, Project};

/// The most calls that are followed for one class. Beyond that `self` counts as let out.
const MAX_CALLS: usize = 200;

pub struct Built {
    pub sure: BTreeSet<String>,
    /// Where the constructor lets `self` out before it has all those fields.
    pub early_use: Option<Span>,
}

/// The fields that are set on every path to some point, or nothing when no path gets there.
type Set = Option<BTreeSet<String>>;

struct Follower<'p, 'a> {
    project: &'p Project<'a>,
    class: ClassId,
    /// The methods under way, each with what is set at its returns so far.
    stack: Vec<(Def<'a>, Set)>,
    calls: usize,
    set: Set,
    read_early: BTreeSet<String>,
    escapes: Vec<(Span, BTreeSet<String>)>,
}

impl<'a> Project<'a> {
    pub fn built(&self, class: ClassId) -> Built {
        let (stack, read_early, escapes) = Default::default();
        let mut follower =
            Follower { project: self, class, stack, calls: 0, set: Some(BTreeSet::new()), read_early, escapes };
        match self[class].kind {
            ClassKind::NamedTuple | ClassKind::TypedDict => {
                let fields = self.data_fields(class).into_iter().filter(|it| !it.is_optional);
                follower.set = Some(fields.map(|it| it.name.into()).collect())
            }
            _ => follower.call(self.member(class, "__init__"), self[class].span()),
        }
        let Follower { set, read_early, escapes, .. } = follower;
        let is_deleted = |name: &String| {
            self.uses(name).iter().any(|it| {
                it.access == Access::Delete
                    && match it.owner {
                        Owner::Instance(owner) => self.is_subclass(class, owner),
                        owner => matches!(owner, Owner::Other(_)),
                    }
            })
        };
        let mut sure = set.unwrap_or_default();
        sure.retain(|name| !read_early.contains(name) && !is_deleted(name));
        Built { early_use: escapes.into_iter().find(|(_, set)| !sure.is_subset(set)).map(|it| it.0), sure }
    }
}

fn meet(first: Set, second: Set) -> Set {
    match (first, second) {
        (Some(first), Some(second)) => Some(&first & &second),
        (first, second) => first.or(second),
    }
}

impl<'a> Follower<'_, 'a> {
    fn def(&self) -> Def<'a> {
        self.stack.last().expect("a method is under way").0
    }

    fn is_self(&self, expr: &Expr) -> bool {
        first_parameter(self.def().syntax).is_some_and(|name| is_name(expr, name))
    }

    fn name(&self, attribute: &ast::ExprAttribute) -> String {
        mangled(self.def().class.map(|it| self.project[it].def.name.as_str()), &attribute.attr)
    }

    fn escape(&mut self, span: Span) {
        self.escapes.extend(self.set.clone().map(|set| (span, set)));
    }

    fn call(&mut self, member: Option<Member<'a>>, span: Span) {
        match member {
            Some(Member::Derived(owner)) => {
                let stored = self
                    .project
                    .data_fields(owner)
                    .into_iter()
                    .filter(|it| !it.is_init_only && (it.in_init || it.default.is_some()));
                self.set.iter_mut().zip([stored]).for_each(|(set, stored)| set.extend(stored.map(|it| it.name.into())));
                let hook =
                    self.project.member(self.class, "__post_init__").filter(|it| matches!(it, Member::Method(_)));
                self.call(hook, span);
            }
            Some(Member::Method(def) | Member::Property { getter: def, .. }) => self.follow(def, span),
            _ => {}
        }
    }

    fn follow(&mut self, def: Def<'a>, span: Span) {
        let (traits, bound) = (self.project.traits(def), bound_in(&def.syntax.body));
        let is_rebound = bound.bindings.iter().any(|it| Some(it.name) == first_parameter(def.syntax));
        self.calls += 1;
        match traits.kind {
            MethodKind::Static | MethodKind::Class => {}
            _ if self.stack.iter().any(|it| it.0 == def) => {}
            _ if is_rebound
                || bound.yields
                || def.syntax.is_async
                || traits.unknown_decorator.is_some()
                || self.calls > MAX_CALLS =>
            {
                self.escape(span)
            }
            _ => {
                self.stack.push((def, None));
                self.body(&def.syntax.body);
                self.set = meet(self.set.take(), self.stack.pop().and_then(|it| it.1));
            }
        }
    }

    fn body(&mut self, body: &'a [Stmt]) {
        body.iter().for_each(|stmt| self.stmt(stmt));
    }

    /// What is set after this code, which leaves the state as it was.
    fn aside(&mut self, code: impl FnOnce(&mut Self)) -> Set {
        let before = self.set.clone();
        code(self);
        std::mem::replace(&mut self.set, before)
    }

    fn stmt(&mut self, stmt: &'a Stmt) {
        match stmt {
            Stmt::Assign(assign) => {
                self.visit_expr(&assign.value);
                assign.targets.iter().for_each(|target| self.store(target));
            }
            Stmt::AnnAssign(assign) => assign.value.iter().for_each(|value| {
                self.visit_expr(value);
                self.store(&assign.target);
            }),
            Stmt::If(branching) => {
                let others = branching.elif_else_clauses.iter().map(|it| (it.test.as_ref(), &it.body));
                let mut after = None;
                for (test, body) in std::iter::once((Some(&*branching.test), &branching.body)).chain(others) {
                    test.into_iter().for_each(|test| self.visit_expr(test));
                    after = meet(after, self.aside(|it| it.body(body)));
                    self.set = self.set.take().filter(|_| test.is_some());
                }
                self.set = meet(after, self.set.take());
            }
            Stmt::For(ast::StmtFor { iter: head, body, orelse, .. })
            | Stmt::While(ast::StmtWhile { test: head, body, orelse, .. }) => {
                self.visit_expr(head);
                [body, orelse].into_iter().for_each(|body| drop(self.aside(|it| it.body(body))));
            }
            Stmt::Try(attempt) => {
                let mut after =
                    self.aside(|it| [&attempt.body, &attempt.orelse].into_iter().for_each(|body| it.body(body)));
                for ast::ExceptHandler::ExceptHandler(handler) in &attempt.handlers {
                    after = meet(after, self.aside(|it| it.body(&handler.body)));
                }
                let last = self.aside(|it| it.body(&attempt.finalbody));
                self.set = after.zip(last).map(|(after, last)| &after | &last);
            }
            Stmt::With(with) => {
                with.items.iter().for_each(|item| self.visit_expr(&item.context_expr));
                // The manager may swallow an exception from any point of the body.
                self.aside(|it| it.body(&with.body));
            }
            Stmt::Match(matching) => {
                self.visit_expr(&matching.subject);
                let is_total = matching.cases.iter().any(|case| case.guard.is_none() && case.pattern.is_irrefutable());
                let unmatched = self.set.clone().filter(|_| !is_total);
                self.set = matching.cases.iter().fold(unmatched, |after, case| {
                    case.guard.iter().for_each(|guard| drop(self.aside(|it| it.visit_expr(guard))));
                    meet(after, self.aside(|it| it.body(&case.body)))
                });
            }
            Stmt::FunctionDef(_) | Stmt::ClassDef(_) => {
                let names = mentioned_in(std::slice::from_ref(stmt)).names;
                if first_parameter(self.def().syntax).is_some_and(|it| names.contains(it)) {
                    self.escape(span_in(self.def().file, stmt.range()));
                }
            }
            _ => ruff_python_ast::visitor::walk_stmt(self, stmt),
        }
        match stmt {
            Stmt::Return(_) => {
                let returns = &mut self.stack.last_mut().expect("a method is under way").1;
                *returns = meet(returns.take(), self.set.take());
            }
            Stmt::Raise(_) => self.set = None,
            _ => {}
        }
    }

    fn store(&mut self, target: &'a Expr) {
        match target {
            Expr::Attribute(field) if self.is_self(&field.value) => {
                match self.project.member(self.class, &self.name(field)) {
                    Some(Member::Property { setter: Some(setter), .. }) => {
                        self.follow(setter, span_in(self.def().file, field.range))
                    }
                    _ => self.note_set(self.name(field)),
                }
            }
            _ if let Some(targets) = displayed_items(target) => targets.iter().for_each(|it| self.store(it)),
            _ => self.visit_expr(target),
        }
    }

    fn note_set(&mut self, name: String) {
        if let Some(set) = &mut self.set {
            set.insert(name);
        }
    }

    /// The method that the call runs on `self`, and the arguments besides. Nothing for any other call.
    fn on_self(&self, call: &'a ast::ExprCall) -> Option<(Option<Member<'a>>, &'a [Expr])> {
        let (method, arguments, project) = (call.func.as_attribute_expr()?, &*call.arguments.args, self.project);
        let name = self.name(method);
        match &*method.value {
            owner if self.is_self(owner) => project
                .member(self.class, &name)
                .filter(|it| matches!(it, Member::Method(_)))
                .map(|it| (Some(it), arguments)),
            Expr::Call(inner) if is_name(&inner.func, "super") => {
                Some((project.member_after(self.class, self.def().class?, &name), arguments))
            }
            owner if arguments.first().is_some_and(|first| self.is_self(first)) => {
                match project.lookup_path(self.def().file, owner)? {
                    Binding::Class(base) => Some((project.member(base, &name), &arguments[1..])),
                    Binding::Outside(_) if name == "__init__" => Some((None, &arguments[1..])),
                    _ => None,
                }
            }
            _ => None,
        }
    }
}

impl<'a> Visitor<'a> for Follower<'_, 'a> {
    fn visit_expr(&mut self, expr: &'a Expr) {
        let (file, span) = (self.def().file, span_in(self.def().file, expr.range()));
        match expr {
            _ if self.is_self(expr) => self.escape(span),
            Expr::Call(call) if let Some((member, arguments)) = self.on_self(call) => {
                arguments
                    .iter()
                    .chain(call.arguments.keywords.iter().map(|it| &it.value))
                    .for_each(|it| self.visit_expr(it));
                self.call(member, span);
            }
            Expr::Call(call)
                if let [object, Expr::StringLiteral(name), value] = &*call.arguments.args
                    && self.is_self(object)
                    && self.project.known(file, &call.func) == Some(Known::ObjectSetAttr) =>
            {
                self.visit_expr(value);
                self.note_set(name.value.to_str().into());
            }
            // These look only at its class.
            Expr::Call(call)
                if is_name(&call.func, "type") && matches!(&*call.arguments.args, [it] if self.is_self(it)) => {}
            Expr::Attribute(field) if self.is_self(&field.value) && field.ctx != ExprContext::Del => {
                let name = self.name(field);
                match self.project.member(self.class, &name) {
                    Some(Member::Method(_)) => self.escape(span),
                    property @ Some(Member::Property { .. }) => self.call(property, span),
                    _ => self
                        .read_early
                        .extend(self.set.as_ref().is_some_and(|set| !set.contains(&name)).then_some(name)),
                }
            }
            // What these call may not be called at all.
            Expr::BoolOp(_)
            | Expr::If(_)
            | Expr::Compare(_)
            | Expr::Lambda(_)
            | Expr::ListComp(_)
            | Expr::SetComp(_)
            | Expr::DictComp(_)
            | Expr::Generator(_) => drop(self.aside(|it| walk_expr(it, expr))),
            _ => walk_expr(self, expr),
        }
    }
}
