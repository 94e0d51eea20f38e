//! `yield`, and loops over generators and over objects. [`crate::fuse`] joins the two sides.

use ruff_python_ast::Expr;
use silu_ir::FunctionId;
use silu_semantic::Known;
use silu_syntax::shapes::is_literal;

use super::Body;
use super::call::{Arg, Call};
use super::emit::Value;
use super::iterate::{Iteration, Visit};
use crate::fault::Lowering;
use crate::marks::{Catching, Mark, Passing};
use crate::tracked::Tracked;
use crate::ty::Ty;
use crate::wrappers::{Interface, Wrapper};

const MAX_FUSED_YIELDS: usize = 2;

impl<'w, 'a> Body<'w, 'a> {
    /// `yield` or `yield from`, as a statement.
    pub(super) fn yield_stmt(&mut self, expr: &'a Expr) -> Lowering<()> {
        self.suspend_at(expr).and_then(|()| self.pass_along(crate::helpers::Hidden::Sent, Value::none()))
    }

    pub(super) fn suspend_at(&mut self, expr: &'a Expr) -> Lowering<()> {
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

    /// For `return iter(iterable)`. A container that changes meanwhile fails in the consumer's loop.
    pub(super) fn yield_for_consumer(&mut self, iterable: &'a Expr) -> Lowering<()> {
        let items = self.open(&Arg::Expr(iterable))?;
        if matches!(items, Iteration::Table { .. } | Iteration::Deque { .. }) {
            self.span = crate::fuse::blamed_on_consumer(self.span);
        }
        self.for_each(&items, &mut |body, item| body.yield_value(item))
    }

    fn yield_value(&mut self, item: Value) -> Lowering<()> {
        let item = self.hand_over(item, &self.result.clone())?;
        self.code.push(Mark::Yield.stmt(vec![item.operand], Vec::new()));
        self.raise_if_thrown()
    }

    /// Visits the items of a value that only a whole loop can walk: a generator, an object, or a union of iterables.
    pub(super) fn for_each_of(&mut self, value: &Value, visit: Visit<'_, 'w, 'a>) -> Lowering<()> {
        let is_generator = |ty: &Ty| matches!(ty, Ty::Generator(..));
        if self.world.is_closed() && value.ty.members().len() > 1 && value.ty.members().iter().all(is_generator) {
            return self.for_each_in_frame(value, visit);
        }
        if self.world.is_closed() && value.ty.members().iter().all(|it| self.is_iterator_value(it)) {
            return self.for_each(&Iteration::Iterator(value.clone()), visit);
        }
        let walked = self.dispatch_on(value, &["__iter__", "__getitem__"], |body, member| {
            match &member.ty {
                // Its code cannot be fused into itself, nor be closed once it is fused.
                Ty::Generator(function, _)
                    if body.leads_back(*function) && !body.world.is_static()
                        || body.yields_in_many_places(*function)
                        || body.world.cleans_up(*function) && !body.world.is_static() =>
                {
                    body.for_each_in_frame(&member, visit)?
                }
                Ty::Generator(function, _) => {
                    body.held(&member).and_then(|it| body.fuse(Mark::Consume, *function, &it, visit))?
                }
                _ if let Some(iterator) = body.special(&member, "__iter__", &[]) => {
                    match body.checked_iterator(&member, iterator?) {
                        iterator if !iterator.ty.members().iter().any(|it| matches!(it, Ty::Object(..))) => {
                            body.for_each_of(&iterator, visit)?
                        }
                        iterator if !body.world.is_static() => {
                            body.keep(iterator).and_then(|it| body.for_each(&Iteration::Iterator(it), visit))?
                        }
                        _ => return body.unsupported("an iterator with `__next__`"),
                    }
                }
                Ty::Object(..) if let Some(base) = body.outside_base_with(&member, "__iter__") => {
                    let items = body.as_base(&member, base).and_then(|it| body.open_member(&it))?;
                    body.for_each(&items, visit)?
                }
                _ if body.has_special(&member, "__getitem__") && body.world.stands_for(&member.ty).is_none() => {
                    if body.world.is_open() {
                        return body.unsupported("a loop by `__getitem__`");
                    }
                    body.library("by_subscripts", &[member]).and_then(|it| body.for_each_of(&it, visit))?
                }
                _ => body.open_member(&member).and_then(|items| body.for_each(&items, visit))?,
            }
            Ok(Value::none())
        });
        walked.map(drop)
    }

    /// Over a generator that is not fused. Nothing else has its frame, so that is closed as soon as the loop is left.
    fn for_each_in_frame(&mut self, generator: &Value, visit: Visit<'_, 'w, 'a>) -> Lowering<()> {
        let frame = self.keep(generator.clone())?;
        if !generator
            .ty
            .members()
            .iter()
            .any(|it| matches!(it, Ty::Generator(function, _) if self.world.cleans_up(*function)))
        {
            return self.for_each_of(&frame, visit);
        }
        let close = |body: &mut Self| body.library("close_quietly", std::slice::from_ref(&frame));
        // A `break` jumps to a label that `protected` does not know of.
        let run = &mut |body: &mut Self| {
            let (closing, mut turns) = (body.arm(close)?.code, body.arm(|body| body.for_each_of(&frame, visit))?);
            crate::build::before_leaving(&mut turns.code, || closing.clone());
            body.place(turns);
            Ok(())
        };
        self.protected(Catching::Possible, run, &mut |body, exception| {
            close(body)?;
            exception.into_iter().for_each(|it| body.reraise(it, Passing::Others, &[]));
            Ok(())
        })
    }

    /// Fusing would repeat the consumer at each. A program that is run steps through a frame instead.
    fn yields_in_many_places(&self, generator: FunctionId) -> bool {
        let mut count = 0;
        let code = self.world.routine(generator).output.iter().filter(|_| self.world.is_closed());
        code.for_each(|it| {
            it.function.walk(&mut |stmt| count += usize::from(matches!(Mark::of(stmt), Some((Mark::Yield, ..)))))
        });
        count > MAX_FUSED_YIELDS
    }

    /// Whether this function's code is, or is fused into, the generator's. The prover takes only the first for that.
    fn leads_back(&self, generator: FunctionId) -> bool {
        let (mut pending, mut seen) = (vec![generator], std::collections::BTreeSet::from([generator]));
        while let Some(id) = pending.pop().filter(|_| !self.world.is_open()) {
            pending.extend(self.world.routine(id).fused.iter().filter(|it| seen.insert(**it)));
        }
        seen.contains(&self.id)
    }

    /// What the object's `__iter__` gave, which CPython does not accept a container for.
    pub(super) fn checked_iterator(&mut self, object: &Value, iterator: Value) -> Value {
        let is_own = self.world.stands_for(&object.ty).is_none() && self.world.modelled(&object.ty).is_none();
        for member in iterator.ty.members().iter().filter(|_| is_own) {
            let is_container = match member {
                Ty::Wrapper(wrapper, _) => !matches!(wrapper, Wrapper::View(Interface::Iterable | Interface::Iterator)),
                Ty::Tracked(..) => matches!(self.world.tracked(member), Some(Tracked::Range | Tracked::View(_))),
                _ => matches!(member, Ty::List(_) | Ty::Dict(..) | Ty::Set(_) | Ty::Str | Ty::Bytes | Ty::Tuple(_)),
            };
            if is_container {
                let message = format!("iter() returned non-iterator of type '{}'", member.builtin_name());
                let is_this = self.holds(&iterator, member);
                let is_other = self.not(&is_this);
                self.check(&is_other, super::emit::Failure::new(silu_ir::CheckKind::Type, &message));
            }
        }
        iterator
    }

    /// Runs the generator on the tuple of its arguments, with `visit` at each `yield`.
    pub(super) fn fuse(
        &mut self,
        mark: Mark,
        function: FunctionId,
        arguments: &Value,
        visit: Visit<'_, 'w, 'a>,
    ) -> Lowering<()> {
        let arguments = self.held_arguments(function, arguments)?;
        self.world.demand(function);
        self.world.routine_mut(self.id).fused.insert(function);
        let item = self.signature_of(function).and_then(|it| self.known(&it.result, "what this generator yields"))?;
        let consumer = self.arm(|body| {
            let item = body.emit_call(function, &arguments, item);
            visit(body, item)
        })?;
        self.code.push(mark.stmt(Vec::new(), consumer.code));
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
        (default.len() <= 1 && default.iter().all(is_inert)).then(|| {
            let items = self.open(&Arg::Expr(iterable))?;
            let default = default.first().map(|it| self.argument(it)).transpose()?;
            self.first_of(&items, default)
        })
    }
}
