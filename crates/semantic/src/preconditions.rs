//! Preconditions that are written for other libraries: `annotated-types`, `icontract` and `deal`.

use ruff_python_ast::{self as ast, CmpOp, Decorator, Expr, Operator, StmtFunctionDef};
use silu_ir::FileId;
use silu_syntax::shapes::{is_name, subscript_items};

use crate::names::Query;
use crate::{Binding, Def, Known, Project};

/// Aliases can form a cycle.
const MAX_DEPTH: usize = 8;

/// What `annotated-types` says of a value, with the file that its operand is written in.
#[derive(Clone, Copy)]
pub struct Constraint<'a> {
    pub file: FileId,
    pub test: Test<'a>,
}

#[derive(Clone, Copy)]
pub enum Test<'a> {
    /// The value is on the left.
    Compare(CmpOp, &'a Expr),
    Length(CmpOp, &'a Expr),
    MultipleOf(&'a Expr),
    Predicate(&'a Expr),
    /// This method of a string is true.
    Method(&'a str),
    /// The kinds of number that are admitted.
    Float {
        finite: bool,
        infinite: bool,
        nan: bool,
    },
}

impl<'a> Project<'a> {
    /// Those that it does not recognise are left out, which only widens the inputs.
    pub fn constraints(&self, file: FileId, annotation: &'a Expr) -> Vec<Constraint<'a>> {
        self.constraints_within(file, annotation, MAX_DEPTH)
    }

    fn constraints_within(&self, file: FileId, annotation: &'a Expr, depth: usize) -> Vec<Constraint<'a>> {
        let within =
            |file, inner| depth.checked_sub(1).map_or(Vec::new(), |it| self.constraints_within(file, inner, it));
        let (head, items) = match annotation {
            Expr::BinOp(union) if union.op == Operator::BitOr => {
                return match (&*union.left, &*union.right) {
                    (inner, Expr::NoneLiteral(_)) | (Expr::NoneLiteral(_), inner) => within(file, inner),
                    _ => Vec::new(),
                };
            }
            Expr::Subscript(subscript) => (&*subscript.value, subscript_items(&subscript.slice)),
            plain => (plain, &[][..]),
        };
        let constraint = |test| Constraint { file, test };
        match (self.path(file, head, Query::TYPING), items) {
            (Some(Binding::Alias(file, value, _)), _) => within(file, value),
            (Some(head), [inner]) if head.known() == Some(Known::Optional) => within(file, inner),
            (Some(head), [inner, metadata @ ..]) if head.known() == Some(Known::Annotated) => {
                let own = metadata.iter().filter_map(Expr::as_call_expr).flat_map(|call| self.tests_of(file, call));
                within(file, inner).into_iter().chain(own.map(constraint)).collect()
            }
            (Some(Binding::Outside(name)), [_]) => Vec::from_iter(shorthand(&name).map(constraint)),
            _ => Vec::new(),
        }
    }

    fn tests_of(&self, file: FileId, call: &'a ast::ExprCall) -> Vec<Test<'a>> {
        let Some(Binding::Outside(name)) = self.path(file, &call.func, Query::TYPING) else { return Vec::new() };
        let positional: &[&str] = match name.strip_prefix("annotated_types.") {
            Some("Gt") => &["gt"],
            Some("Ge") => &["ge"],
            Some("Lt") => &["lt"],
            Some("Le") => &["le"],
            Some("Interval") => &[],
            Some("MultipleOf") => &["multiple_of"],
            Some("MinLen") => &["min_length"],
            Some("MaxLen") => &["max_length"],
            Some("Len") => &["min_length", "max_length"],
            Some("Predicate") => &["func"],
            _ => return Vec::new(),
        };
        let keywords = call.arguments.keywords.iter().filter_map(|it| Some((it.arg.as_deref()?, &it.value)));
        let arguments =
            positional.iter().copied().zip(call.arguments.args.iter().take_while(|it| !it.is_starred_expr()));
        let test = |(field, operand): (&str, &'a Expr)| match field {
            _ if operand.is_none_literal_expr() => None,
            "gt" => Some(Test::Compare(CmpOp::Gt, operand)),
            "ge" => Some(Test::Compare(CmpOp::GtE, operand)),
            "lt" => Some(Test::Compare(CmpOp::Lt, operand)),
            "le" => Some(Test::Compare(CmpOp::LtE, operand)),
            "min_length" => Some(Test::Length(CmpOp::GtE, operand)),
            "max_length" => Some(Test::Length(CmpOp::LtE, operand)),
            "multiple_of" => Some(Test::MultipleOf(operand)),
            "func" if let Some(name) = method_of_str(operand) => Some(Test::Method(name)),
            "func" => Some(Test::Predicate(operand)),
            _ => None,
        };
        arguments.chain(keywords).filter_map(test).collect()
    }

    /// Those of `@icontract.require` and `@deal.pre`, in the order in which they are checked. Any other library's
    /// decorator below one might change the arguments, so it ends the list.
    pub fn contracts(&self, def: Def<'a>) -> Vec<Contract<'a>> {
        let named = def.syntax.decorator_list.iter().rev().map_while(|decorator| {
            let head = decorator.expression.as_call_expr().map_or(&decorator.expression, |call| &call.func);
            let Binding::Outside(name) = self.lookup_path(def.file, head)? else { return None };
            matches!(name.split('.').next(), Some("icontract" | "deal")).then_some((name, decorator))
        });
        named.filter_map(|(name, decorator)| Contract::read(&name, def.syntax, decorator)).collect()
    }
}

/// A precondition that a decorator states as a lambda.
pub struct Contract<'a> {
    pub decorator: &'a Decorator,
    pub condition: &'a Expr,
    /// The lambda's parameters, which are among the function's.
    pub names: Vec<&'a str>,
}

impl<'a> Contract<'a> {
    fn read(name: &str, def: &'a StmtFunctionDef, decorator: &'a Decorator) -> Option<Self> {
        let call = decorator.expression.as_call_expr()?;
        let lambda = call.arguments.args.first()?.as_lambda_expr()?;
        let own = Vec::from_iter(lambda.parameters.iter().flat_map(|all| all.iter()));
        let theirs = Vec::from_iter(def.parameters.iter().map(|it| it.name().as_str()));
        let names = Vec::from_iter(own.iter().map(|it| it.name().as_str()));
        let defaults = |all: Vec<ast::AnyParameterRef<'a>>| {
            Vec::from_iter(all.into_iter().map(|it| it.default().map(ast::comparable::ComparableExpr::from)))
        };
        let fits = match name {
            "icontract.require" => names.iter().all(|name| theirs.contains(name)),
            // `deal` hands the lambda the call's own arguments: by keyword too, and none for a default.
            "deal.pre" => {
                names == theirs && names != ["_"] && defaults(own.clone()) == defaults(def.parameters.iter().collect())
            }
            _ => false,
        };
        let is_plain = fits
            && own.iter().all(|it| !it.is_variadic())
            && call.arguments.args.len() <= 2
            && call.arguments.keywords.iter().all(|it| matches!(it.arg.as_deref(), Some("description" | "message")))
            && silu_syntax::names::bound_by(&lambda.body).bindings.is_empty();
        is_plain.then_some(Self { decorator, condition: &lambda.body, names })
    }
}

/// `isdigit` for `str.isdigit`.
fn method_of_str(predicate: &Expr) -> Option<&str> {
    let method = predicate.as_attribute_expr()?;
    (is_name(&method.value, "str") && method.attr.starts_with("is")).then_some(method.attr.as_str())
}

/// The generic aliases, as in `LowerCase[str]`.
pub(crate) fn shorthand<'a>(name: &str) -> Option<Test<'a>> {
    Some(match name.strip_prefix("annotated_types.")? {
        "LowerCase" => Test::Method("islower"),
        "UpperCase" => Test::Method("isupper"),
        "IsDigit" | "IsDigits" => Test::Method("isdigit"),
        "IsAscii" => Test::Method("isascii"),
        "IsFinite" => Test::Float { finite: true, infinite: false, nan: false },
        "IsNotFinite" => Test::Float { finite: false, infinite: true, nan: true },
        "IsInfinite" => Test::Float { finite: false, infinite: true, nan: false },
        "IsNotInfinite" => Test::Float { finite: true, infinite: false, nan: true },
        "IsNan" => Test::Float { finite: false, infinite: false, nan: true },
        "IsNotNan" => Test::Float { finite: true, infinite: true, nan: false },
        _ => return None,
    })
}
