//! What a program that is run can do with a generator besides taking its items: `send`, `throw`, the result of `yield from`, and
//! dropping it half-way.
//!
//! A value that is sent or returned is picked up before any other code runs, so one hidden variable carries each.

use ruff_python_ast::Expr;
use silu_ir::{FunctionId, Op};

use super::Body;
use super::call::Call;
use super::emit::Value;
use crate::fault::Lowering;
use crate::helpers::{Helper, Hidden};
use crate::ty::Ty;

impl<'a> Body<'_, 'a> {
    /// A `yield` or a `yield from` whose value is used.
    pub(super) fn yield_expr(&mut self, expr: &'a Expr) -> Lowering<Value> {
        if !self.world.is_beyond_static() || self.generator_end.is_none() {
            return self.unsupported("`yield`");
        }
        let channel = if expr.is_yield_expr() { Hidden::Sent } else { Hidden::Returned };
        self.pass_along(Hidden::Returned, Value::none())?;
        let value = self.suspend_at(expr).and_then(|()| self.passed_along(channel.clone()))?;
        self.pass_along(channel, Value::none()).map(|()| value)
    }

    pub(super) fn passed_along(&mut self, channel: Hidden) -> Lowering<Value> {
        let slot = self.world.flag(&channel);
        self.world.slots.widen(&slot, &Ty::None);
        self.hidden_value(channel, slot.clone(), |body| body.hand_over(Value::none(), &slot))
    }

    pub(super) fn pass_along(&mut self, channel: Hidden, value: Value) -> Lowering<()> {
        let Some(value) = self.as_passed(channel.clone(), value)? else { return Ok(()) };
        let slot = self.world.flag(&channel);
        let global = self.world.hidden(channel, slot);
        self.store_global(global, value)
    }

    /// With the channel's type. Nothing if no code listens there.
    pub(super) fn as_passed(&mut self, channel: Hidden, value: Value) -> Lowering<Option<Value>> {
        if !self.world.is_beyond_static() || self.in_library() || !self.flow.is_reachable() {
            return Ok(None);
        }
        let slot = self.world.flag(&channel);
        self.world.slots.read(&slot).map(|_| self.hand_over(value, &slot)).transpose()
    }

    pub(super) fn send(&mut self, generator: &Value, call: &Call<'a>) -> Lowering<Value> {
        let ([value], []) = self.arguments(call, "send", [""], [])?;
        self.argument(&value).and_then(|value| self.pass_along(Hidden::Sent, value))?;
        self.next_call(&Call::of(std::slice::from_ref(generator)))
    }

    pub(super) fn throw_into(&mut self, generator: &Value, call: &Call<'a>) -> Lowering<Value> {
        let ([exception], []) = self.arguments(call, "throw", [""], [])?;
        let (exception, slot) = (self.argument(&exception)?, self.world.flag(&Hidden::Thrown));
        // Nothing in it can catch the exception unless it stands at a `yield`.
        let state = self.op(Op::Field(crate::suspend::STATE), &[generator], Ty::Int);
        let is_idle = self.test(&state, silu_ir::Comparison::LessOrEqual, &Value::int(0));
        self.when(&is_idle, |body| {
            body.close_generator(generator).and_then(|_| body.throw_value(&exception, None)).map(drop)
        })?;
        self.world.slots.widen(&slot, &Ty::None);
        let global = self.world.hidden(Hidden::Thrown, slot);
        self.store_global(global, exception)?;
        self.next_call(&Call::of(std::slice::from_ref(generator)))
    }

    /// After a `yield`.
    pub(super) fn raise_if_thrown(&mut self) -> Lowering<()> {
        if !self.world.is_closed() {
            return Ok(());
        }
        let slot = self.world.flag(&Hidden::Thrown);
        if self.world.slots.read(&slot).is_none_or(|it| it == Ty::None) {
            return Ok(());
        }
        let thrown = self.passed_along(Hidden::Thrown)?;
        let is_absent = self.holds(&thrown, &Ty::None);
        let is_thrown = self.not(&is_absent);
        self.when(&is_thrown, |body| {
            let (global, exception) = (body.world.hidden(Hidden::Thrown, slot), body.without_none(thrown));
            body.store_global(global, Value::none()).and_then(|()| body.throw_value(&exception, None)).map(drop)
        })
    }

    /// A call of a `contextmanager` as an object with `__enter__` and `__exit__`. Anything else is unchanged.
    pub(super) fn as_manager(&mut self, manager: &Value) -> Lowering<Value> {
        self.dispatch(manager, |body, manager| {
            let Some(crate::tracked::Tracked::Pending(function)) = body.world.tracked(&manager.ty) else {
                return Ok(manager);
            };
            let arguments = body.start_pending(&manager)?;
            let generator = body.op(Op::NewRecord, &[&arguments], Ty::Generator(function, arguments.ty.clone().into()));
            body.library("managed_by", &[generator])
        })
    }

    /// Notes a new frame, if closing it can run the project's code. See [`crate::abandon`].
    pub(super) fn watch_frame(&mut self, generator: FunctionId, frame: &Value) -> Lowering<()> {
        if !self.world.cleans_up(generator) {
            return Ok(());
        }
        let key = self.world.resolve(&frame.ty, self.span, "this generator")?;
        let ty = Ty::list(self.world.restore(&key));
        let frames = self.hidden_value(Hidden::Frames(key), ty.clone(), |body| Ok(body.op(Op::NewList, &[], ty)))?;
        self.world.helper(Helper::CloseAbandoned, &silu_ir::Type::Bool);
        self.add(&frames, frame.clone())
    }

    /// The body of [`Helper::CloseAbandoned`].
    pub(super) fn close_abandoned(&mut self, is_the_end: &Value) -> Lowering<Value> {
        self.with_each_hidden(
            |it| matches!(it, Hidden::Frames(_)),
            |body, frames| body.library("close_abandoned", &[frames, is_the_end.clone()]).map(drop),
        )
    }
}
