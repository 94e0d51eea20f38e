//! Code that runs when a class is created, and leaves it the class that was written: a decorator that registers it or
//! adds a method, an `__init_subclass__` of that kind, or a metaclass that only answers `isinstance`.

use ruff_python_ast::statement_visitor::{StatementVisitor, walk_stmt};
use ruff_python_ast::{Expr, Stmt};
use ruff_text_size::Ranged;
use silu_syntax::names::{bound_in, mentioned_in};
use silu_syntax::shapes::{first_parameter, is_name};

use crate::{Binding, Def, Known, Project, stubs};

/// They are for type checkers, and return the class as it is.
const MARKERS: &str = "typing.dataclass_transform typing_extensions.dataclass_transform typing.type_check_only \
    mypy_extensions.mypyc_attr mypy_extensions.trait";
/// They change nothing of a class that they are given.
const INSPECTORS: &str = "getattr hasattr id isinstance issubclass repr str";
const METACLASS_MEMBERS: [&str; 3] = ["__instancecheck__", "__subclasscheck__", "__repr__"];

/// What such code does to a class.
#[derive(Clone, Default)]
pub struct Hooks<'a> {
    /// The functions that run.
    pub defs: Vec<Def<'a>>,
    /// The attributes that they may assign on the class.
    pub assigned: Vec<&'a str>,
}

impl<'a> Project<'a> {
    /// Whether the decorator surely returns the class. What it does besides is added to `hooks`.
    pub(crate) fn decorator_keeps_class(&self, decorator: Option<Binding<'a>>, hooks: &mut Hooks<'a>) -> bool {
        match decorator {
            Some(Binding::Outside(name)) => {
                let registers =
                    name.strip_suffix(".register").is_some_and(|it| stubs::entity(it) == Some(stubs::Entity::Class));
                registers || MARKERS.split_whitespace().any(|it| it == name)
            }
            Some(Binding::Function(def)) => self.returns_class(def, hooks),
            _ => false,
        }
    }

    /// The function returns its first argument, or else a decorator that does.
    fn returns_class(&self, def: Def<'a>, hooks: &mut Hooks<'a>) -> bool {
        if hooks.defs.contains(&def) {
            return true;
        }
        hooks.defs.push(def);
        let (class, mentions) = (first_parameter(def.syntax).unwrap_or(""), mentioned_in(def.body()));
        let callee = |expr: &Expr| {
            let mut nested = mentions.definitions.iter().filter_map(|it| it.as_function_def_stmt());
            match (nested.find(|it| is_name(expr, &it.name)), self.lookup_path(def.file, expr)) {
                (Some(syntax), _) => Some(Def { syntax, class: None, ..def }),
                (None, Some(Binding::Function(other))) => Some(other),
                (None, _) => None,
            }
        };
        let (results, mut passed, mut is_direct) = (Returns::of(def.body()), Vec::new(), false);
        let is_kept = results.iter().all(|result| {
            let (inner, first) = match *result {
                Some(name) if is_name(name, class) => (None, Some(name)),
                Some(Expr::Call(call)) if self.known(def.file, &call.func) == Some(Known::Partial) => {
                    let [only] = &*call.arguments.args else { return false };
                    (Some(only), None)
                }
                Some(Expr::Call(call)) => (Some(&*call.func), call.arguments.args.first()),
                Some(name) => (Some(name), None),
                None => return false,
            };
            passed.extend(first);
            is_direct |= first.is_some();
            first.is_none_or(|it| is_name(it, class))
                && inner.is_none_or(|it| callee(it).is_some_and(|inner| self.returns_class(inner, hooks)))
        });
        is_kept
            && self.traits(def).unknown_decorator.is_none()
            && !bound_in(def.body()).yields
            && always_leaves(def.body())
            && (!is_direct || self.only_adds_to(def, &passed, hooks))
    }

    /// Whether the function only looks at its first argument, stores it, and assigns attributes of it by name. The
    /// mentions in `passed` are accounted for.
    pub(crate) fn only_adds_to(&self, def: Def<'a>, passed: &[&Expr], hooks: &mut Hooks<'a>) -> bool {
        let (class, mentions) = (first_parameter(def.syntax).unwrap_or(""), mentioned_in(def.body()));
        let mut harmless = Vec::from_iter(passed.iter().map(|it| it.range()));
        for attribute in mentions.attributes.iter().filter(|it| is_name(&it.value, class)) {
            let is_shaping =
                ["__bases__", "__class__", "__getattribute__", "__new__"].contains(&attribute.attr.as_str());
            hooks.assigned.extend((!attribute.ctx.is_load()).then_some(attribute.attr.as_str()));
            harmless.extend((attribute.ctx.is_load() || !is_shaping).then_some(attribute.value.range()));
        }
        for call in &mentions.calls {
            let inspects = INSPECTORS.split(' ').any(|it| is_name(&call.func, it));
            let stores = call.func.as_attribute_expr().is_some_and(|it| matches!(it.attr.as_str(), "append" | "add"));
            harmless.extend(call.arguments.args.iter().filter(|_| inspects || stores).map(Ranged::range));
        }
        for stmt in mentions.blocks.iter().copied().flatten() {
            harmless.extend(match stmt {
                Stmt::Assign(assign) if assign.targets.iter().all(Expr::is_subscript_expr) => {
                    Some(assign.value.range())
                }
                Stmt::If(test) => test.test.as_compare_expr().map(|it| it.left.range()),
                _ => None,
            });
        }
        let nested = mentions.definitions.iter().filter_map(|it| it.as_function_def_stmt());
        let hiding = Vec::from_iter(nested.filter(|it| it.parameters.includes(class)));
        let mut own = mentions
            .places
            .iter()
            .filter(|it| it.id == class && !hiding.iter().any(|def| def.range.contains_range(it.range)));
        own.all(|it| harmless.contains(&it.range))
    }

    /// Whether the metaclass changes at most what `isinstance` says, with whether it is an `ABCMeta`.
    pub(crate) fn plain_metaclass(&self, metaclass: Option<Binding<'a>>) -> Option<bool> {
        let Some(Binding::Class(id)) = metaclass else { return None };
        let (class, [base]) = (&self[id], self[id].def.bases()) else { return None };
        let is_plain = class.def.decorator_list.is_empty()
            && class.def.keywords().is_empty()
            && class.scope.names.keys().all(|it| METACLASS_MEMBERS.contains(&it.as_str()));
        let base = self.known(class.file, base).filter(|it| is_plain && matches!(it, Known::Type | Known::AbcMeta))?;
        Some(base == Known::AbcMeta)
    }

    /// Whether the function runs when some class is created, which top-level code is not followed into.
    pub fn is_class_hook(&self, def: Def<'a>) -> bool {
        self.classes.iter().any(|class| class.hooks.defs.contains(&def))
    }
}

/// What each of a function's own `return` statements gives.
struct Returns<'a>(Vec<Option<&'a Expr>>);

impl<'a> Returns<'a> {
    fn of(body: &'a [Stmt]) -> Vec<Option<&'a Expr>> {
        let mut returns = Self(Vec::new());
        returns.visit_body(body);
        returns.0
    }
}

impl<'a> StatementVisitor<'a> for Returns<'a> {
    fn visit_stmt(&mut self, stmt: &'a Stmt) {
        match stmt {
            Stmt::Return(returned) => self.0.push(returned.value.as_deref()),
            Stmt::FunctionDef(_) | Stmt::ClassDef(_) => {}
            _ => walk_stmt(self, stmt),
        }
    }
}

fn always_leaves(body: &[Stmt]) -> bool {
    match body.last() {
        Some(Stmt::Return(_) | Stmt::Raise(_)) => true,
        Some(Stmt::If(branching)) => {
            let clauses = &branching.elif_else_clauses;
            always_leaves(&branching.body)
                && clauses.last().is_some_and(|it| it.test.is_none())
                && clauses.iter().all(|it| always_leaves(&it.body))
        }
        _ => false,
    }
}
