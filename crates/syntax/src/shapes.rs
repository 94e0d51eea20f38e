//! Questions about a piece of syntax that need no names resolved.

use ruff_python_ast::{Expr, ExprCall, ParameterWithDefault, Stmt, StmtFunctionDef, UnaryOp};
use silu_ir::Passing;

/// Immutable, and the same wherever it is evaluated.
pub fn is_literal(expr: &Expr) -> bool {
    match expr {
        Expr::UnaryOp(negated) => negated.op == UnaryOp::USub && negated.operand.is_number_literal_expr(),
        Expr::Tuple(items) => items.iter().all(is_literal),
        _ => expr.is_literal_expr(),
    }
}

/// Without `*args` and `**kwargs`.
pub fn parameters_of(def: &StmtFunctionDef) -> impl Iterator<Item = (&ParameterWithDefault, Passing)> {
    let all = &def.parameters;
    let groups =
        [(&all.posonlyargs, Passing::Position), (&all.args, Passing::Either), (&all.kwonlyargs, Passing::Keyword)];
    groups.into_iter().flat_map(|(group, passing)| group.iter().map(move |parameter| (parameter, passing)))
}

/// The name that a method has for its object or its class.
pub fn first_parameter(def: &StmtFunctionDef) -> Option<&str> {
    parameters_of(def).next().filter(|(_, passing)| *passing != Passing::Keyword).map(|(it, _)| it.name().as_str())
}

/// Whether the body is nothing but a docstring, `...` or `pass`.
pub fn is_placeholder(body: &[Stmt]) -> bool {
    body.iter().all(|stmt| stmt.is_pass_stmt() || stmt.as_expr_stmt().is_some_and(|it| is_literal(&it.value)))
}

/// The name as CPython stores it when it is written inside this class: `__x` becomes `_Class__x`.
pub fn mangled(class: Option<&str>, name: &str) -> String {
    match class.map(|class| class.trim_start_matches('_')) {
        Some(class) if !class.is_empty() && name.starts_with("__") && !name.ends_with("__") => {
            format!("_{class}{name}")
        }
        _ => name.into(),
    }
}

pub fn is_name(expr: &Expr, name: &str) -> bool {
    expr.as_name_expr().is_some_and(|found| found.id == name)
}

/// The `a` of `a.b.c`.
pub fn root_of(mut expr: &Expr) -> &Expr {
    while let Expr::Attribute(attribute) = expr {
        expr = &attribute.value;
    }
    expr
}

/// The items of a list or a tuple display.
pub fn displayed_items(expr: &Expr) -> Option<&[Expr]> {
    match expr {
        Expr::List(list) => Some(&list.elts),
        Expr::Tuple(tuple) => Some(&tuple.elts),
        _ => None,
    }
}

/// The strings in a display that holds nothing else.
pub fn listed_strings(expr: &Expr) -> Option<Vec<&str>> {
    displayed_items(expr)?.iter().map(|item| Some(item.as_string_literal_expr()?.value.to_str())).collect()
}

/// What stands between the brackets of `generic[a, b]`.
pub fn subscript_items(slice: &Expr) -> &[Expr] {
    slice.as_tuple_expr().map_or(std::slice::from_ref(slice), |tuple| &tuple.elts)
}

/// Whether a call with so many positional arguments and these keywords gives each parameter one value.
pub fn accepts(def: &StmtFunctionDef, positional: usize, keywords: &[&str]) -> bool {
    let (mut positions, mut unused) = (positional, keywords.len());
    let is_given = |(parameter, passing): (&ParameterWithDefault, Passing)| {
        let by_position = passing != Passing::Keyword && positions > 0;
        let by_name = passing != Passing::Position && keywords.contains(&parameter.name().as_str());
        (positions, unused) = (positions - usize::from(by_position), unused - usize::from(by_name));
        by_position != by_name || (!by_name && parameter.default.is_some())
    };
    parameters_of(def).all(is_given)
        && (positions == 0 || def.parameters.vararg.is_some())
        && (unused == 0 || def.parameters.kwarg.is_some())
}

/// `target.__dict__ = source.__dict__.copy()`, or a statement to that effect.
#[derive(Clone, Copy)]
pub struct StateCopy<'a> {
    pub target: &'a Expr,
    pub source: &'a Expr,
    /// The two objects get one and the same dict.
    pub is_shared: bool,
    /// The target keeps the attributes that the source lacks.
    pub is_merged: bool,
}

pub fn state_copy(stmt: &Stmt) -> Option<StateCopy<'_>> {
    fn before<'a>(expr: &'a Expr, name: &str) -> Option<&'a Expr> {
        expr.as_attribute_expr().filter(|it| it.attr.as_str() == name).map(|it| &*it.value)
    }
    let (target, source, is_shared, is_merged) = match stmt {
        Stmt::Assign(assign) if let [target] = &assign.targets[..] => match &*assign.value {
            Expr::Call(call) if call.arguments.is_empty() => (target, before(&call.func, "copy")?, false, false),
            source => (target, source, true, false),
        },
        Stmt::Expr(expr) => {
            let call = expr.value.as_call_expr().filter(|it| it.arguments.len() == 1)?;
            (before(&call.func, "update")?, call.arguments.args.first()?, false, true)
        }
        _ => return None,
    };
    Some(StateCopy { target: before(target, "__dict__")?, source: before(source, "__dict__")?, is_shared, is_merged })
}

/// `name = owner.__new__(class)`, as those three.
pub fn forging(stmt: &Stmt) -> Option<(&str, &Expr, &Expr)> {
    let (target, value) = match stmt {
        Stmt::Assign(assign) if let [target] = &assign.targets[..] => (target, &*assign.value),
        Stmt::AnnAssign(assign) => (&*assign.target, assign.value.as_deref()?),
        _ => return None,
    };
    let call = value.as_call_expr().filter(|it| it.arguments.len() == 1)?;
    let method = call.func.as_attribute_expr().filter(|it| it.attr.as_str() == "__new__")?;
    Some((&target.as_name_expr()?.id, &method.value, call.arguments.args.first()?))
}

/// Whether the function mentions its `*args` or `**kwargs`, and only to pass them on as they are.
pub fn only_forwards(def: &StmtFunctionDef) -> bool {
    let mentions = crate::names::mentioned_in(&def.body);
    let is_extra = |name: &str| def.parameters.vararg.iter().chain(&def.parameters.kwarg).any(|it| it.name() == name);
    let spread = mentions.calls.iter().flat_map(|call| {
        let starred = call.arguments.args.iter().filter_map(|it| Some(&*it.as_starred_expr()?.value));
        starred.chain(call.arguments.keywords.iter().filter(|it| it.arg.is_none()).map(|it| &it.value))
    });
    let count = spread.filter_map(Expr::as_name_expr).filter(|it| is_extra(&it.id)).count();
    count > 0
        && mentions.definitions.is_empty()
        && count == mentions.places.iter().filter(|it| is_extra(&it.id)).count()
}

/// The call in a `__new__` that is only `return base.__new__(cls, ...)`.
pub fn delegated_new(def: &StmtFunctionDef) -> Option<&ExprCall> {
    let (Stmt::Return(returned), before) = def.body.split_last()? else { return None };
    let call = returned.value.as_deref()?.as_call_expr()?;
    let is_new = def.name.as_str() == "__new__" && call.func.as_attribute_expr()?.attr.as_str() == "__new__";
    (is_new && is_placeholder(before) && is_name(call.arguments.args.first()?, first_parameter(def)?)).then_some(call)
}

/// At any depth, short of the functions that it defines. Unlike the length of the text, no comment changes it.
pub fn count_statements(body: &[Stmt]) -> usize {
    use ruff_python_ast::statement_visitor::{StatementVisitor, walk_stmt};
    struct Counter(usize);
    impl StatementVisitor<'_> for Counter {
        fn visit_stmt(&mut self, stmt: &Stmt) {
            self.0 += 1;
            if !stmt.is_function_def_stmt() {
                walk_stmt(self, stmt);
            }
        }
    }
    let mut counter = Counter(0);
    counter.visit_body(body);
    counter.0
}
