//! Reads a stub's annotation as a [`Type`].

use std::sync::Arc;

use ruff_python_ast::{Expr, Number, UnaryOp};
use silu_ir::Constant;

use super::items::{Item, Reader};
use super::module::{Class, elements, last_name};
use super::names::{Definition, Place};
use super::types::Type;

impl Reader {
    pub fn annotation(&mut self, place: Place, expression: &Expr) -> Type {
        let (head, arguments) = match expression {
            Expr::NoneLiteral(_) => return Type::None,
            Expr::BinOp(union) => {
                return Type::union([self.annotation(place, &union.left), self.annotation(place, &union.right)]);
            }
            Expr::Subscript(subscript) => (&*subscript.value, Some(&*subscript.slice)),
            _ => (expression, None),
        };
        let written = match arguments {
            Some(Expr::Tuple(tuple)) => &tuple.elts[..],
            other => other.map_or(&[][..], std::slice::from_ref),
        };
        match self.item(place, head) {
            Some(Item::Class(class)) if class.is("tuple") && arguments.is_some() => self.tuple(place, class, written),
            Some(Item::Class(class)) if class.is("type") && written.len() == 1 => {
                Type::Class(self.annotation(place, &written[0]).into())
            }
            Some(Item::Class(class)) if class.is_typed_dict() => {
                Type::Subset(Type::named("dict", vec![Type::named("str", Vec::new()), Type::Any]).into())
            }
            Some(Item::Class(class)) => Type::Instance(class, self.annotations(place, written)),
            Some(Item::Alias(alias)) => alias.apply(&fill(&alias.variables(), &self.annotations(place, written))),
            Some(Item::Variable(variable)) => Type::Variable(variable),
            Some(Item::Form(form)) => self.form(place, form, written),
            Some(Item::Module(_) | Item::Function(_) | Item::Method(..) | Item::Value(_)) | None => Type::Unknown,
        }
    }

    pub fn annotations(&mut self, place: Place, expressions: &[Expr]) -> Vec<Type> {
        expressions.iter().map(|expression| self.annotation(place, expression)).collect()
    }

    fn tuple(&mut self, place: Place, class: &'static Class, written: &[Expr]) -> Type {
        match written {
            [item, Expr::EllipsisLiteral(_)] => Type::Instance(class, vec![self.annotation(place, item)]),
            _ if written.iter().any(|item| item.is_starred_expr() || last_name(item) == "Unpack") => {
                Type::Instance(class, vec![Type::Unknown])
            }
            _ => Type::Tuple(self.annotations(place, written)),
        }
    }

    fn form(&mut self, place: Place, form: &str, written: &[Expr]) -> Type {
        match (form, written) {
            ("Any", _) => Type::Any,
            ("Never" | "NoReturn", _) => Type::Union(Vec::new()),
            ("Self", _) => Type::Receiver,
            ("LiteralString", _) => Type::named("str", Vec::new()),
            ("TypeGuard" | "TypeIs", _) => Type::named("bool", Vec::new()),
            ("Annotated" | "ClassVar" | "Final" | "NotRequired" | "ReadOnly" | "Required", [inner, ..]) => {
                self.annotation(place, inner)
            }
            ("Optional", [inner]) => Type::union([self.annotation(place, inner), Type::None]),
            ("Union", [_, ..]) => Type::union(self.annotations(place, written)),
            ("Literal", [_, ..]) => Type::union(written.iter().map(|value| self.literal(place, value))),
            ("Callable", [parameters, result]) => {
                Type::Callable(self.annotations(place, elements(parameters)), self.annotation(place, result).into())
            }
            ("Callable", _) => Type::Callable(Vec::new(), Type::Any.into()),
            _ => Type::Unknown,
        }
    }

    /// The type of a constant, or of an argument of `Literal`.
    pub fn literal(&mut self, place: Place, value: &Expr) -> Type {
        match value {
            Expr::BooleanLiteral(truth) => Type::Literal(Constant::Bool(truth.value)),
            Expr::StringLiteral(text) => Type::Literal(Constant::text(text.value.to_str())),
            Expr::BytesLiteral(bytes) => Type::Literal(Constant::Bytes(Arc::new(bytes.value.bytes().collect()))),
            Expr::NumberLiteral(number) => {
                let some = |class| Type::Subset(Type::named(class, Vec::new()).into());
                match &number.value {
                    Number::Int(int) => int.as_i64().map_or_else(|| some("int"), |it| Type::Literal(Constant::Int(it))),
                    Number::Float(_) => some("float"),
                    Number::Complex { .. } => some("complex"),
                }
            }
            Expr::UnaryOp(negation) if negation.op == UnaryOp::USub => match self.literal(place, &negation.operand) {
                Type::Literal(Constant::Int(int)) => Type::Literal(Constant::Int(-int)),
                other => other,
            },
            Expr::NoneLiteral(_) | Expr::Name(_) | Expr::Attribute(_) => match self.item(place, value) {
                Some(Item::Value(member)) => Type::Subset(member.into()),
                _ => self.annotation(place, value),
            },
            _ => Type::Unknown,
        }
    }
}

/// Pairs type parameters with their arguments. One that has none takes its default, or else `Any`.
pub fn fill(parameters: &[Definition], arguments: &[Type]) -> Vec<(Definition, Type)> {
    let mut values = Vec::new();
    for (index, parameter) in parameters.iter().enumerate() {
        let default = || Some(parameter.option("default")?.apply(&values).erased());
        let value = arguments.get(index).cloned().or_else(default).unwrap_or(Type::Any);
        values.push((*parameter, value));
    }
    values
}
