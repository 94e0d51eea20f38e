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
use silu_syntax::shapes::{
    displayed_items, first_parameter, forging, is_literal, is_name, is_placeholder, mangled, state_copy,
};
use silu_syntax::span_in;

use crate::{Access, Binding, ClassId, ClassKind, Def, Known, Member, MethodKind, Owner, Project, Unit, stubs};

/// The most calls that are followed for one class. Beyond that `self` counts as let out.
const MAX_CALLS: usize = 200;
/// They only keep what they are given.
const KEEPERS: &str = "atexit.register dict.__setitem__ functools.partial list.append weakref.proxy weakref.ref";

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
    /// The variables and the fields, the latter after a dot, through which `self` can be reached again.
    holders: BTreeSet<String>,
    /// The variable that stands for `self` in code that makes an object with `__new__`, and what a finished one has.
    forged: Option<(&'a str, &'p BTreeSet<String>)>,
}

impl<'a> Project<'a> {
    pub fn built(&self, class: ClassId) -> Built {
        let mut follower = Follower::new(self, class);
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
        let forged = Vec::from_iter(self.forgeries(class).map(|(def, name, code)| {
            let mut follower = Follower { forged: Some((name, &sure)), ..Follower::new(self, class) };
            follower.stack.push((def, None));
            follower.body(code);
            let seen = follower.escapes.into_iter().map(|it| Some(it.1)).chain([follower.stack.remove(0).1]);
            seen.fold(follower.set, meet).map(|set| &set - &follower.read_early)
        }));
        sure.retain(|name| forged.iter().flatten().all(|set| set.contains(name)));
        Built { early_use: escapes.into_iter().find(|(_, set)| !sure.is_subset(set)).map(|it| it.0), sure }
    }

    /// Each function that may make an instance with `__new__`, with the variable that gets it and the code that follows.
    fn forgeries(&self, class: ClassId) -> impl Iterator<Item = (Def<'a>, &'a str, &'a [Stmt])> {
        let defs =
            self.uses("__new__").iter().filter_map(|it| if let Unit::Def(def) = it.unit { Some(def) } else { None });
        let blocks = defs.flat_map(|def| mentioned_in(def.body()).blocks.into_iter().map(move |it| (def, it)));
        blocks.flat_map(move |(def, block)| {
            (0..block.len()).filter_map(move |at| {
                let (name, _, made) = forging(&block[at])?;
                let (named, may_be_subclass) = self.class_named(Unit::Def(def), made)?;
                (named == class || may_be_subclass && self.is_subclass(class, named))
                    .then(|| (def, name, &block[at + 1..]))
            })
        })
    }
}

fn meet(first: Set, second: Set) -> Set {
    match (first, second) {
        (Some(first), Some(second)) => Some(&first & &second),
        (first, second) => first.or(second),
    }
}

impl<'p, 'a> Follower<'p, 'a> {
    fn new(project: &'p Project<'a>, class: ClassId) -> Self {
        let (stack, read_early, escapes, holders) = Default::default();
        Self { project, class, stack, calls: 0, set: Some(BTreeSet::new()), read_early, escapes, holders, forged: None }
    }

    fn own_name(&self) -> Option<&'a str> {
        self.forged.filter(|_| self.stack.len() == 1).map(|it| it.0).or(first_parameter(self.def().syntax))
    }

    fn holder(&self, place: &Expr) -> Option<String> {
        match place {
            Expr::Name(name) => Some(name.id.to_string()),
            Expr::Attribute(field) if self.is_self(&field.value) => Some(format!(".{}", self.name(field))),
            _ => None,
        }
    }

    fn assign(&mut self, targets: &'a [Expr], value: &'a Expr) {
        match targets.iter().map(|it| self.holder(it)).collect::<Option<Vec<_>>>() {
            Some(holders) if self.forged.is_none() => {
                let is_kept = self.keeps_self(value);
                self.holders.extend(holders.into_iter().filter(|_| is_kept));
            }
            _ => self.visit_expr(value),
        }
        targets.iter().for_each(|target| self.store(target));
    }

    /// Visits the expression, in which `self` may be stored for later. True if it is.
    fn keeps_self(&mut self, expr: &'a Expr) -> bool {
        let parts: Vec<&Expr> = match expr {
            _ if self.is_self(expr) => return true,
            Expr::Lambda(lambda)
                if lambda.parameters.iter().flat_map(|it| it.iter()).all(|it| it.default().is_none()) =>
            {
                return true;
            }
            Expr::Attribute(method)
                if self.is_self(&method.value)
                    && matches!(self.project.member(self.class, &self.name(method)), Some(Member::Method(_))) =>
            {
                return true;
            }
            Expr::Dict(dict) => {
                dict.iter_keys().flatten().for_each(|key| self.visit_expr(key));
                dict.iter_values().collect()
            }
            Expr::Call(call) if self.only_stores(call) => {
                call.arguments.args.iter().chain(call.arguments.keywords.iter().map(|it| &it.value)).collect()
            }
            _ if let Some(items) = displayed_items(expr) => items.iter().collect(),
            _ => {
                self.visit_expr(expr);
                Vec::new()
            }
        };
        parts.into_iter().filter(|part| self.keeps_self(part)).count() > 0
    }

    /// Whether the call runs none of the project's code on its arguments.
    fn only_stores(&self, call: &ast::ExprCall) -> bool {
        match self.project.lookup_path(self.def().file, &call.func) {
            Some(Binding::Outside(name)) => {
                let is_eager = name.starts_with("collections.") || name.starts_with("itertools.");
                KEEPERS.split_whitespace().any(|it| it == name)
                    || name.contains('.') && !is_eager && stubs::entity(&name) == Some(stubs::Entity::Class)
            }
            Some(Binding::Class(class)) if let Some(Member::Method(init)) = self.project.member(class, "__init__") => {
                let is_store = |stmt: &Stmt| {
                    let (target, value) = match stmt {
                        Stmt::Assign(assign) if let [target] = &assign.targets[..] => (target, Some(&*assign.value)),
                        Stmt::AnnAssign(assign) => (&*assign.target, assign.value.as_deref()),
                        _ => return is_placeholder(std::slice::from_ref(stmt)),
                    };
                    let is_plain = |it: &Expr| {
                        it.is_name_expr() || is_literal(it) || displayed_items(it).is_some_and(<[_]>::is_empty)
                    };
                    target.as_attribute_expr().is_some_and(|it| self.project.member(class, &it.attr).is_none())
                        && value.is_none_or(is_plain)
                };
                init.body().iter().all(is_store) && self.project.member(class, "__setattr__").is_none()
            }
            _ => false,
        }
    }

    fn def(&self) -> Def<'a> {
        self.stack.last().expect("a method is under way").0
    }

    fn is_self(&self, expr: &Expr) -> bool {
        self.own_name().is_some_and(|name| is_name(expr, name))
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
        let (traits, bound) = (self.project.traits(def), bound_in(def.body()));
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
                self.body(def.body());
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
            _ if let (Some(copy), Some((_, all))) = (state_copy(stmt), self.forged)
                && self.is_self(copy.target) =>
            {
                all.iter().for_each(|name| self.note_set(name.clone()))
            }
            Stmt::Assign(assign) => self.assign(&assign.targets, &assign.value),
            Stmt::AnnAssign(assign) => {
                assign.value.iter().for_each(|value| self.assign(std::slice::from_ref(&assign.target), value))
            }
            Stmt::Expr(expr) if self.forged.is_none() => drop(self.keeps_self(&expr.value)),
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
            Stmt::Assert(assertion) => {
                self.visit_expr(&assertion.test);
                assertion.msg.iter().for_each(|message| drop(self.aside(|it| it.visit_expr(message))));
            }
            Stmt::FunctionDef(_) | Stmt::ClassDef(_) => {
                let names = mentioned_in(std::slice::from_ref(stmt)).names;
                if self.own_name().is_some_and(|it| names.contains(it)) {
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
            Expr::Name(_) if !self.is_self(target) => {}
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
            _ if self.is_self(expr) || self.holder(expr).is_some_and(|it| self.holders.contains(&it)) => {
                self.escape(span)
            }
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
