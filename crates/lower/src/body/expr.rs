//! Expressions, in Python's order of evaluation.

use num_bigint::BigInt;
use num_traits::Num;
use ruff_python_ast::{self as ast, BoolOp, Expr, Number, Operator, UnaryOp};
use ruff_text_size::{Ranged, TextRange, TextSize};
use silu_ir::{Constant, Integers, MAX_INT_DIGITS, Op, Operand};

use super::Body;
use super::emit::Value;
use crate::fault::Lowering;
use crate::slots::Role;
use crate::ty::Ty;
use silu_semantic::Binding;

impl<'a> Body<'_, 'a> {
    pub(super) fn expr(&mut self, expr: &'a Expr) -> Lowering<Value> {
        self.expr_for(expr, &Ty::None)
    }

    /// `hint` is the type of the place that the value goes to. A display takes its item type from there.
    pub(super) fn expr_for(&mut self, expr: &'a Expr, hint: &Ty) -> Lowering<Value> {
        let outcome = self.at(self.failing_range(expr), |body| match expr {
            Expr::NoneLiteral(_) => Ok(Value::none()),
            Expr::BooleanLiteral(literal) => Ok(Value::bool(literal.value)),
            Expr::NumberLiteral(literal) => body.number(&literal.value, false),
            Expr::StringLiteral(literal) => body.string(literal.value.to_str()),
            Expr::BytesLiteral(literal) => {
                Ok(Value::constant(Constant::Bytes(Vec::from_iter(literal.value.bytes()).into())))
            }
            Expr::FString(string) => body.f_string(string),
            Expr::Name(name) => {
                if let Some(
                    Binding::Class(_)
                    | Binding::Function(_)
                    | Binding::Functions(_)
                    | Binding::Outside(_)
                    | Binding::Module(_)
                    | Binding::Anything,
                ) = body.top_level(expr)
                {
                    body.require_defined(expr)?;
                }
                body.load_name(&name.id)
            }
            Expr::Named(named) => {
                let value = body.expr(&named.value).and_then(|it| body.keep(it))?;
                body.store(&named.target, value.clone()).map(|()| value)
            }
            Expr::Attribute(attribute) => match body.top_level(expr) {
                Some(Binding::Variable(variable)) => {
                    body.require_defined(expr).and_then(|()| body.load_member(&variable, attribute))
                }
                Some(binding) => {
                    body.require_defined(expr).and_then(|()| body.load_top_level(binding, &attribute.attr))
                }
                None if body.is_super(&attribute.value) => body.on_super(&body.attribute_name(&attribute.attr), None),
                None => {
                    let owner = body.owner(&attribute.value)?;
                    body.check_unless_object(&attribute.value, &owner, &attribute.attr)?;
                    body.get_attribute(&owner, &body.attribute_name(&attribute.attr))
                }
            },
            Expr::Subscript(subscript) if body.is_environment(&subscript.value) => {
                body.expr(&subscript.slice).and_then(|name| body.required_variable(name))
            }
            Expr::Subscript(subscript) => {
                let (container, index) = (body.owner(&subscript.value)?, body.index(&subscript.slice)?);
                body.get_item(&container, &index)
            }
            Expr::UnaryOp(unary) => match (unary.op, &*unary.operand) {
                (UnaryOp::USub, Expr::NumberLiteral(literal)) => body.number(&literal.value, true),
                (UnaryOp::Not, operand) => body.condition(operand).map(|holds| body.not(&holds)),
                (op, operand) => body.expr(operand).and_then(|operand| body.unary(op, &operand)),
            },
            Expr::BinOp(binary) => {
                let left = body.expr_for(&binary.left, hint)?;
                let right = body.expr_for(&binary.right, if binary.op == Operator::Mult { hint } else { &left.ty })?;
                // A result that may be an int or a float is slow, so a run has one only where that is likely to be meant.
                let is_negated = binary.right.as_unary_op_expr().is_some_and(|it| it.op == ast::UnaryOp::USub);
                let are_ints = left.ty == Ty::Int && right.ty == Ty::Int && right.as_int().is_none();
                let is_run_python = !body.world.is_open() && body.world.is_python(body.span.file);
                if binary.op == Operator::Pow && is_negated && are_ints && is_run_python {
                    return body.library("signed_power", &[left, right]);
                }
                body.binary(&left, binary.op, &right)
            }
            Expr::BoolOp(chain) => body.first_decisive(chain.op, &chain.values, hint),
            Expr::Compare(test) if let Some(holds) = body.exact_type_test(test) => holds,
            Expr::Compare(chain) => {
                body.expr(&chain.left).and_then(|left| body.comparisons(left, &chain.ops, &chain.comparators))
            }
            Expr::If(choice) => {
                let (condition, span) = (body.condition(&choice.test)?, body.span_of(choice.test.range()));
                body.branch(
                    &condition,
                    Some(span),
                    |body| body.expr_for(&choice.body, hint),
                    |body| body.expr_for(&choice.orelse, hint),
                )
            }
            Expr::Call(call) => body.call_expr(call, hint),
            Expr::Tuple(tuple) => body.tuple_display(&tuple.elts, hint),
            Expr::List(list) => body.list_display(&list.elts, hint),
            Expr::Set(set) => body.set_display(&set.elts, hint),
            Expr::Dict(dict) if let Some(typed) = body.typed_dict_display(&dict.items, hint) => typed,
            Expr::EllipsisLiteral(_) if body.world.is_open() => {
                body.outside_value(&silu_semantic::Hint::unknown_object())
            }
            Expr::Dict(dict) => body.dict_display(&dict.items, hint),
            Expr::ListComp(_) | Expr::SetComp(_) | Expr::DictComp(_) => body.comprehension(expr, hint),
            Expr::Generator(generator) => body.generator_value(expr, generator),
            Expr::Lambda(_) => body.anonymous(expr, "a `lambda` anywhere but in `key=` or `map`"),
            Expr::Starred(_) => body.unsupported("`*` unpacking here"),
            Expr::Await(awaited) => body.await_expr(&awaited.value),
            Expr::Yield(_) | Expr::YieldFrom(_) => body.yield_expr(expr),
            Expr::TString(_) => body.unsupported("a template string"),
            Expr::EllipsisLiteral(_) | Expr::Slice(_) | Expr::IpyEscapeCommand(_) => {
                body.unsupported("this expression")
            }
        });
        let value = self.failing_late(outcome, Value::none())?;
        let value = if value.ty.is_box() { self.loaded(value) } else { value };
        self.at(expr.range(), |body| body.with_tested_classes(expr, value))
    }

    /// What stands before a dot or a bracket. A class that is named there does not become a value of the program.
    pub(super) fn owner(&mut self, expr: &'a Expr) -> Lowering<Value> {
        let Some(Binding::Class(class)) = self.top_level(expr) else { return self.expr(expr) };
        self.require_defined(expr)?;
        Ok(Value {
            operand: Operand::Constant(Constant::Class(self.world.slots.catalog.class(class))),
            ty: Ty::Class(class),
        })
    }

    pub(super) fn is_super(&mut self, expr: &'a Expr) -> bool {
        let Some(call) = expr.as_call_expr().filter(|call| self.names_builtin(&call.func, silu_semantic::Known::Super))
        else {
            return false;
        };
        let own = self.world.routine(self.id).class.map(Binding::Class);
        call.arguments.is_empty()
            || matches!(&*call.arguments.args, [class, Expr::Name(_)] if self.top_level(class) == own)
    }

    /// For a value that is about to be stored. A place that may turn dynamic can hold containers of unrelated types.
    pub(super) fn expr_for_place(&mut self, expr: &'a Expr, place: &Ty) -> Lowering<Value> {
        self.expr_for(expr, if self.world.is_dynamic() && self.world.slots.is_open(place) { &Ty::None } else { place })
    }

    /// CPython blames the line of the attribute's name when a chain of calls spans several lines.
    fn failing_range(&self, expr: &Expr) -> TextRange {
        let head = expr.as_call_expr().map_or(expr, |call| &call.func);
        match head.as_attribute_expr().map(|attribute| attribute.attr.start()) {
            Some(start) if self.world.text(self.span_of(TextRange::new(expr.start(), start))).contains('\n') => {
                TextRange::new(start, expr.end())
            }
            _ => expr.range(),
        }
    }

    /// The slot of the construct being lowered.
    pub(super) fn site(&mut self, role: Role) -> Ty {
        self.world.slots.at(TextRange::new(TextSize::new(self.span.start), TextSize::new(self.span.end)), role)
    }

    fn number(&mut self, number: &Number, negated: bool) -> Lowering<Value> {
        let digits = match number {
            Number::Float(value) => return Ok(Value::float(if negated { -value } else { *value })),
            Number::Complex { .. } if !self.world.is_closed() => return self.unsupported("a complex number"),
            Number::Complex { imag, .. } => {
                let parts = [0.0, *imag].map(|it| Value::float(if negated { -it } else { it }));
                return self.library("builtin__complex", &parts);
            }
            Number::Int(int) => int.to_string().to_ascii_lowercase().replace('_', ""),
        };
        let prefixed = [("0x", 16), ("0o", 8), ("0b", 2)]
            .into_iter()
            .find_map(|(prefix, base)| Some((digits.strip_prefix(prefix)?, base)));
        let (digits, base) = prefixed.unwrap_or((&digits, 10));
        if base == 10 && digits.len() > MAX_INT_DIGITS {
            return self.type_error(format!("an integer literal may have at most {MAX_INT_DIGITS} digits"));
        }
        let value = BigInt::from_str_radix(digits, base).expect("the lexer checked the digits");
        match Constant::integer(if negated { -value } else { value }) {
            Constant::BigInt(_) if self.world.integers == Integers::Signed64 => {
                self.type_error("this integer does not fit in 64 bits")
            }
            constant => Ok(Value::constant(constant)),
        }
    }

    pub(super) fn string(&mut self, text: &str) -> Lowering<Value> {
        // The parser turns an escaped surrogate into U+FFFD.
        if text.contains('\u{FFFD}') {
            let source = self.world.text(self.span).to_ascii_lowercase();
            if source.contains("\\ud") || source.contains("\\u0000d") {
                return self.unsupported("a surrogate in a string");
            }
        }
        Ok(Value::text(text))
    }

    /// The truth of an expression, whose operands then need no common type.
    pub(super) fn condition(&mut self, expr: &'a Expr) -> Lowering<Value> {
        match expr {
            Expr::BoolOp(chain) => self.all_or_any(chain.op, &chain.values),
            _ => {
                let value = self.expr(expr)?;
                let holds = self.at(expr.range(), |body| body.truth(&value))?;
                self.note_test(&holds, &value, |member| (*member == Ty::None).then_some(false));
                Ok(holds)
            }
        }
    }

    fn all_or_any(&mut self, op: BoolOp, operands: &'a [Expr]) -> Lowering<Value> {
        let (first, mut others) = (self.condition(&operands[0])?, Value::none());
        let rest = |body: &mut Self| body.all_or_any(op, &operands[1..]).inspect(|it| others = it.clone());
        let whole = match op {
            _ if operands.len() == 1 => return Ok(first),
            BoolOp::And => self.and(&first, rest)?,
            BoolOp::Or => self.or(&first, rest)?,
        };
        self.note_combined(&whole, op, [&first, &others]);
        Ok(whole)
    }

    /// `and` and `or` as values.
    fn first_decisive(&mut self, op: BoolOp, operands: &'a [Expr], hint: &Ty) -> Lowering<Value> {
        let first = self.expr_for(&operands[0], hint)?;
        if operands.len() == 1 {
            return Ok(first);
        }
        let holds = self.truth(&first)?;
        let rest = |body: &mut Self| body.first_decisive(op, &operands[1..], hint);
        match op {
            BoolOp::Or if first.ty == Ty::Bool => self.or(&holds, rest),
            BoolOp::And if first.ty == Ty::Bool => self.and(&holds, rest),
            BoolOp::Or => self.choose(&holds, |body| Ok(body.without_none(first)), rest),

            BoolOp::And
                if matches!(first.ty.members(), [Ty::Object(..), Ty::None])
                    && self.is_always_true(&first.ty.members()[0]) =>
            {
                self.choose(&holds, rest, |_| Ok(Value::none()))
            }
            BoolOp::And => self.choose(&holds, rest, |_| Ok(first)),
        }
    }

    /// Then only the absence of such an object can be the result of `and`.
    fn is_always_true(&self, object: &Ty) -> bool {
        let (Ty::Object(class, _), project) = (object, self.world.project) else { return false };
        let has_no_say = |it| {
            project[it].kind == silu_semantic::ClassKind::Plain
                && ["__bool__", "__len__"].iter().all(|name| project.member(it, name).is_none())
        };
        project.instances(*class).into_iter().all(has_no_say)
    }

    fn comparisons(&mut self, left: Value, ops: &[ast::CmpOp], operands: &'a [Expr]) -> Lowering<Value> {
        if let ([op @ (ast::CmpOp::In | ast::CmpOp::NotIn)], [container]) = (ops, operands) {
            let found = self.membership(&left, container)?;
            return Ok(if *op == ast::CmpOp::In { found } else { self.not(&found) });
        }
        // An empty display takes its type from what it is compared with; a filled one is free to differ.
        let is_empty_display = matches!(&operands[0], Expr::List(list) if list.is_empty())
            || matches!(&operands[0], Expr::Dict(dict) if dict.is_empty());
        let right = self.expr_for(&operands[0], if is_empty_display { &left.ty } else { &Ty::None })?;
        let holds = match (&left.operand, ops[0], &right.operand) {
            // What an imported file keeps under `if __name__ == "__main__":` is no part of the program.
            (Operand::Constant(a @ Constant::Str(_)), ast::CmpOp::Eq, Operand::Constant(b))
                if self.imported_module().is_some() =>
            {
                Value::bool(a == b)
            }
            _ => self.answer_to(&left, ops[0], &right)?,
        };
        if ops.len() == 1 {
            return Ok(holds);
        }
        let rest = |body: &mut Self| body.comparisons(right, &ops[1..], &operands[1..]);
        let goes_on = if holds.ty == Ty::Bool { holds.clone() } else { self.truth(&holds)? };
        self.choose(&goes_on, rest, |_| Ok(if holds.ty == Ty::Bool { Value::bool(false) } else { holds }))
    }

    pub(super) fn new_tuple(&mut self, items: &[Value]) -> Value {
        let ty = Ty::Tuple(items.iter().map(|item| item.ty.clone()).collect());
        self.op(Op::NewTuple, &Vec::from_iter(items), ty)
    }

    pub(super) fn tuple_items(&mut self, tuple: &Value) -> Lowering<Vec<Value>> {
        (0..tuple.ty.parts().len()).map(|index| self.tuple_item(tuple, index)).collect()
    }

    pub(super) fn tuple_item(&mut self, tuple: &Value, index: usize) -> Lowering<Value> {
        let ty = self.known(tuple.ty.parts()[index], "this item")?;
        Ok(self.op(Op::TupleItem(index), &[tuple], ty))
    }
}
