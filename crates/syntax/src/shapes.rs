//! Questions about a piece of syntax that need no names resolved.

use ruff_python_ast::{Expr, ParameterWithDefault, Stmt, StmtFunctionDef, UnaryOp};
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
