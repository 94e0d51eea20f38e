//! `yield`, and loops over generators and over objects. [`crate::fuse`] joins the two sides.

use ruff_python_ast::Expr;
use ruff_text_size::Ranged;
use silu_ir::{CheckKind, FunctionId, Op, Stmt};
use silu_semantic::Known;
use silu_syntax::shapes::is_literal;

use super::Body;
use super::call::{Arg, Call};
use super::emit::{Failure, Value};
use super::iterate::Visit;
use crate::fault::Lowering;
use crate::fuse::{CONSUMER, YIELD};
use crate::slots::Role;
use crate::ty::Ty;

impl<'w, 'a> Body<'w, 'a> {
    /// `yield` or `yield from`, as a statement.
    pub(super) fn yield_stmt(&mut self, expr: &'a Expr) -> Lowering<()> {
        match expr {
            Expr::YieldFrom(delegation) => self.yield_each(&delegation.value),
            Expr::Yield(yielded) => {
                yielded.value.as_ref().map_or(Ok(Value::none()), |it| self.expr(it)).and_then(|it| self.yield_value(it))
            }
            _ => unreachable!("it is a `yield`"),
        }
    }

    pub(super) fn yield_each(&mut self, iterable: &'a Expr) -> Lowering<()> {
        let items = self.open(&Arg::Expr(iterable))?;
        self.for_each(&items, &mut |body, item| body.yield_value(item))
    }

    fn yield_value(&mut self, item: Value) -> Lowering<()> {
        let item = self.hand_over(item, &self.result.clone())?;
        self.code.push(Stmt::Block { label: YIELD, body: vec![Stmt::Return(item.operand)] });
        Ok(())
    }

    /// Calling a generator function runs none of it.
    pub(super) fn start_generator(&mut self, function: FunctionId, arguments: &[Value]) -> Value {
        let arguments = self.new_tuple(arguments);
        self.op(Op::NewRecord, &[&arguments], Ty::Generator(function, arguments.ty.clone().into()))
    }

    /// Visits the items of a value that only a whole loop can walk: a generator, an object, or a union of iterables.
    pub(super) fn for_each_of(&mut self, value: &Value, visit: Visit<'_, 'w, 'a>) -> Lowering<()> {
        let walked = self.dispatch_on(value, &["__iter__", "__getitem__"], |body, member| {
            match &member.ty {
                Ty::Generator(function, arguments) => body.consume(*function, &member, arguments, visit)?,
                _ if let Some(iterator) = body.special(&member, "__iter__", &[]) => match iterator? {
                    iterator if iterator.ty.members().iter().any(|it| matches!(it, Ty::Object(..))) => {
                        return body.unsupported("an iterator with `__next__`");
                    }
                    iterator => body.for_each_of(&iterator, visit)?,
                },
                _ if body.has_special(&member, "__getitem__") && body.world.stands_for(&member.ty).is_none() => {
                    return body.unsupported("a loop by `__getitem__`");
                }
                _ => body.open_member(&member).and_then(|items| body.for_each(&items, visit))?,
            }
            Ok(Value::none())
        });
        walked.map(drop)
    }

    fn consume(
        &mut self,
        function: FunctionId,
        generator: &Value,
        arguments: &Ty,
        visit: Visit<'_, 'w, 'a>,
    ) -> Lowering<()> {
        let arguments = self.op(Op::Field(0), &[generator], arguments.clone());
        let types =
            arguments.ty.parts().into_iter().map(|it| self.known(it, "this argument")).collect::<Lowering<Vec<_>>>()?;
        let arguments = Vec::from_iter(
            types.into_iter().enumerate().map(|(index, ty)| self.place_value(Op::TupleItem(index), &[&arguments], ty)),
        );
        // A parameter's type may have widened since the call was stored in a variable.
        let parameters = self.signature_of(function)?.parameters.clone();
        let arguments = arguments
            .into_iter()
            .enumerate()
            .map(|(index, value)| match parameters.get(index) {
                Some(parameter) => self.hand_over(value, &parameter.ty),
                None => Ok(value),
            })
            .collect::<Lowering<Vec<_>>>()?;
        let item = self.signature_of(function).and_then(|it| self.known(&it.result, "what this generator yields"))?;
        let consumer = self.arm(|body| {
            let item = body.emit_call(function, &arguments, item);
            visit(body, item)
        })?;
        self.code.push(Stmt::Block { label: CONSUMER, body: consumer.code });
        Ok(())
    }

    /// `next` of an iterator that is made on the spot, so that nobody can ask for its second item.
    pub(super) fn first_item(&mut self, call: &Call<'a>) -> Option<Lowering<Value>> {
        let ([Arg::Expr(iterator), default @ ..], []) = (&call.positional[..], &call.keywords[..]) else { return None };
        let iterable = match iterator {
            Expr::Call(made) if self.names_builtin(&made.func, Known::Iter) && made.arguments.len() == 1 => {
                made.arguments.args.first()?
            }
            Expr::Generator(_) => iterator,
            _ => return None,
        };
        // The default is evaluated after the iterator is made, and must not change what that walks.
        let is_inert = |it: &Arg| matches!(it, Arg::Expr(expr) if expr.is_name_expr() || is_literal(expr));
        (default.len() <= 1 && default.iter().all(is_inert)).then(|| self.first_or(iterable, default.first()))
    }

    fn first_or(&mut self, iterable: &'a Expr, default: Option<&Arg<'a>>) -> Lowering<Value> {
        let slot = self.world.slots.at(iterable.range(), Role::First);
        let items = self.open(&Arg::Expr(iterable))?;
        let default = default.map(|it| self.argument(it)).transpose()?;
        default.iter().for_each(|it| self.world.slots.widen(&slot, &it.ty));
        let first = self.temporary(slot.clone());
        let keep =
            |body: &mut Self, item| body.hand_over(item, &slot).map(|item| body.op_into(&first, Op::Copy, &[&item]));
        let found = self.search(&items, &mut |body, item| keep(body, item).map(|()| Value::bool(true)))?;
        match default {
            Some(default) => {
                let is_empty = self.not(&found);
                self.when(&is_empty, |body| keep(body, default))?
            }
            None => {
                let class = if self.generator_end.is_some() { "RuntimeError" } else { "StopIteration" };
                self.check(&found, Failure::new(CheckKind::StopIteration, "").class(class))
            }
        }
        Ok(Value { ty: self.known(&slot, "this item")?, ..first })
    }

    /// The body of the target for a generator.
    pub(super) fn drain(&mut self, function: FunctionId, arguments: &[Value]) -> Lowering<Value> {
        let parameters = self.signature_of(function)?.parameters.clone();
        let arguments = arguments
            .iter()
            .zip(&parameters)
            .map(|(value, it)| self.hand_over(value.clone(), &it.ty))
            .collect::<Lowering<Vec<_>>>()?;
        let generator = self.start_generator(function, &arguments);
        self.for_each_of(&generator, &mut |_, _| Ok(())).map(|()| Value::none())
    }
}
