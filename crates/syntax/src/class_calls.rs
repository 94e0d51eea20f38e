//! Calls of `namedtuple` and `Enum` as the class statements that they stand for, whose base is what was called.

use ruff_python_ast::{Expr, ExprCall, Identifier, Stmt};
use ruff_text_size::Ranged;

use crate::names::{How, bound_in};
use crate::scopes::template;
use crate::shapes::{is_name, listed_strings};

const NAMED_TUPLE: &str = "namedtuple";
const ENUMS: [&str; 2] = ["Enum", "IntEnum"];

/// Rewrites `P = namedtuple("P", ...)` `class P(namedtuple(...))` and `E = Enum("E", ...)`, where the names are literals.
pub fn spell_out(body: &mut [Stmt]) {
    let is_hidden =
        |name: &str| bound_in(body).bindings.iter().any(|it| it.name == name && !matches!(it.how, How::Declare));
    if ENUMS.into_iter().chain([NAMED_TUPLE]).any(is_hidden) {
        return;
    }
    for stmt in body {
        match stmt {
            Stmt::Assign(assign)
                if let ([Expr::Name(name)], Expr::Call(call)) = (&assign.targets[..], &*assign.value)
                    && let Some(fields) = fields_of(call).or_else(|| members_of(call))
                    && call.arguments.args[0]
                        .as_string_literal_expr()
                        .is_some_and(|it| it.value == *name.id.as_str()) =>
            {
                let mut class = template("class C(B): pass").expect_class_def_stmt();
                (class.name, class.range) = (Identifier::new(name.id.clone(), name.range), assign.range);
                class.body = fields.into_iter().collect();
                class.arguments.iter_mut().for_each(|it| (it.args[0], it.range) = ((*call.func).clone(), call.range()));
                *stmt = Stmt::ClassDef(class);
            }
            Stmt::ClassDef(class) => {
                if let Some([base]) = class.arguments.as_mut().map(|it| &mut it.args[..])
                    && let Expr::Call(call) = base
                    && let Some(fields) = fields_of(call)
                {
                    *base = (*call.func).clone();
                    class.body = fields.into_iter().chain(std::mem::take(&mut class.body)).collect();
                }
            }
            _ => {}
        }
    }
}

/// Their annotations say nothing.
fn fields_of(call: &ExprCall) -> Option<Vec<Stmt>> {
    let (written, names) = names_given(call, &[NAMED_TUPLE])?;
    let defaults = match &call.arguments.keywords[..] {
        [] => &[][..],
        [only] if only.arg.as_deref() == Some("defaults") => {
            only.value.as_list_expr().map(|it| &it.elts[..]).or(only.value.as_tuple_expr().map(|it| &it.elts[..]))?
        }
        _ => return None,
    };
    let required = names.len().checked_sub(defaults.len())?;
    let field = |(position, name): (usize, &str)| {
        let mut field = template("x: ...").expect_ann_assign_stmt();
        let (target, annotation) = (field.target.as_name_expr_mut()?, field.annotation.as_ellipsis_literal_expr_mut()?);
        (target.id, target.range, annotation.range, field.range) =
            (name.into(), written.range(), written.range(), written.range());
        field.value = position.checked_sub(required).map(|index| defaults[index].clone().into());
        Some(Stmt::AnnAssign(field))
    };
    names.into_iter().enumerate().map(field).collect()
}

fn members_of(call: &ExprCall) -> Option<Vec<Stmt>> {
    let (written, names) = names_given(call, &ENUMS)?;
    let start = match &call.arguments.keywords[..] {
        [] => 1,
        [only] if only.arg.as_deref() == Some("start") => {
            only.value.as_number_literal_expr()?.value.as_int()?.as_u16()?
        }
        _ => return None,
    };
    let member = |(number, name): (u64, &str)| {
        let mut member = template(&format!("x = {number}")).expect_assign_stmt();
        let (target, value) = (member.targets[0].as_name_expr_mut()?, member.value.as_number_literal_expr_mut()?);
        (target.id, target.range, value.range, member.range) =
            (name.into(), written.range(), written.range(), written.range());
        Some(Stmt::Assign(member))
    };
    (start.into()..).zip(names).map(member).collect()
}

/// The second argument of a call of one of these functions, and the names that it lists.
fn names_given<'a>(call: &'a ExprCall, functions: &[&str]) -> Option<(&'a Expr, Vec<&'a str>)> {
    let is_it = |name: &&str| {
        is_name(&call.func, name) || call.func.as_attribute_expr().is_some_and(|it| it.attr.as_str() == *name)
    };
    let ([_, written], true) = (&call.arguments.args[..], functions.iter().any(is_it)) else { return None };
    match written {
        Expr::StringLiteral(text) => {
            Some((written, text.value.to_str().split([' ', ',']).filter(|it| !it.is_empty()).collect()))
        }
        _ => Some((written, listed_strings(written)?)),
    }
}
