//! `await`, and the body of a target that has to do more than call its function.

use ruff_python_ast::Expr;
use silu_ir::{Constant, Effect, FunctionId, Op, Passing, Reach, Replay, Usage};
use silu_semantic::{Hint, Known};

use super::Body;
use super::call::{Arg, Call};
use super::emit::Value;
use super::iterate::{Iteration, Visit};
use crate::fault::{Fault, Lowering};
use crate::marks::{self, Mark};
use crate::tracked::Tracked;
use crate::ty::Ty;
use crate::world::Source;

/// The field of a [`Tracked::Pending`].
const HAS_RUN: usize = 1;

impl<'w, 'a> Body<'w, 'a> {
    pub(super) fn await_expr(&mut self, awaited: &'a Expr) -> Lowering<Value> {
        match awaited {
            _ if !self.world.is_open() => self.unsupported("`await`"),
            Expr::Call(call) if call.arguments.len() == 1 && self.names_builtin(&call.func, Known::Sleep) => {
                let ([delay], []) = self.arguments(&Call::from(call), "sleep", ["delay"], [])?;
                self.argument(&delay).and_then(|delay| self.library("waited", &[delay]))?;
                self.let_others_run().map(|()| Value::none())
            }
            _ => self.expr(awaited).and_then(|it| self.await_value(&it)),
        }
    }

    pub(super) fn await_value(&mut self, awaited: &Value) -> Lowering<Value> {
        let result = self.run_coroutine(awaited)?;
        self.let_others_run().map(|()| result)
    }

    pub(super) fn run_coroutine(&mut self, awaited: &Value) -> Lowering<Value> {
        self.dispatch(awaited, |body, awaited| {
            match (body.world.tracked(&awaited.ty), body.world.hint_of(&awaited.ty)) {
                (Some(Tracked::Pending(function)), _) if body.world.usage(function) == Usage::Await => {
                    let arguments =
                        body.start_pending(&awaited).and_then(|held| body.held_arguments(function, &held))?;
                    let result = body
                        .signature_of(function)
                        .and_then(|it| body.known(&it.result, "what this coroutine returns"))?;
                    Ok(body.emit_call(function, &arguments, result))
                }
                (None, hint) if awaited.ty.is_opaque() => {
                    body.refuse_unmodelled(&awaited)?;
                    let result = body.world.open_ty(hint.parts().last().unwrap_or(&Hint::Any));
                    body.outside(&[awaited], result, Reach::Shared, Replay::Unknown)
                }
                _ if matches!(awaited.ty, Ty::Object(..)) => body.unsupported("`__await__`"),
                _ => body.inapplicable(format!(
                    "object {} can't be used in 'await' expression",
                    body.world.class_name(&awaited.ty)
                )),
            }
        })
    }

    /// Other tasks may hold whatever this one was given. A witness has no others.
    fn let_others_run(&mut self) -> Lowering<()> {
        let given = self.parameter_values();
        self.outside_as("await", &given, Ty::None, (Reach::Shared, Replay::Returns(Constant::None)));
        // The task may be cancelled.
        self.may_have_raised();
        Ok(())
    }

    /// The tuple of the arguments.
    pub(super) fn start_pending(&mut self, pending: &Value) -> Lowering<Value> {
        let has_run = self.op(Op::Field(HAS_RUN), &[pending], Ty::Bool);
        self.when(&has_run, |body| {
            body.give_up(&Fault::unsupported(body.span, "using a coroutine or a context manager twice"));
            Ok(())
        })?;
        self.effect(Effect::SetField(HAS_RUN), &[pending, &Value::bool(true)]);
        self.held(pending)
    }

    pub(super) fn open_async(&mut self, iterable: &'a Expr) -> Lowering<Iteration<'a>> {
        if !self.world.is_open() {
            return self.unsupported("`async for`");
        }
        self.expr(iterable).map(|it| Iteration::Async(self.snapshot(it)))
    }

    pub(super) fn for_each_async(&mut self, source: &Value, visit: Visit<'_, 'w, 'a>) -> Lowering<()> {
        let walked = self.dispatch(source, |body, source| {
            match body.world.tracked(&source.ty) {
                Some(Tracked::Pending(function)) if body.world.usage(function) == Usage::AsyncDrain => {
                    let arguments = body.start_pending(&source)?;
                    body.fuse(Mark::Consume, function, &arguments, &mut |body, item| {
                        body.let_others_run().and_then(|()| visit(body, item))
                    })?
                }
                _ if source.ty.is_opaque() || body.has_special(&source, "__aiter__") => {
                    let iterator =
                        body.call_method(&source, "__aiter__", &Call::default()).map(|it| body.snapshot(it))?;
                    if iterator.ty.is_tracked() {
                        return body.for_each_async(&iterator, visit).map(|()| Value::none());
                    }
                    body.repeat(|body, done| {
                        let next = |body: &mut Self| {
                            body.call_on_value(&iterator, "__anext__", &Call::default())
                                .and_then(|it| body.await_value(&it))
                        };
                        body.until_raised("StopAsyncIteration", done, next).and_then(|item| visit(body, item))
                    })?
                }
                _ => return body.unsupported("`async for` on such a value"),
            }
            Ok(Value::none())
        });
        walked.map(drop)
    }

    pub(super) fn use_as_caller(&mut self, function: FunctionId, arguments: &[Value]) -> Lowering<Value> {
        let Source::Def(def) = self.world.routine(function).source else {
            unreachable!("a target is written in the source")
        };
        let (usage, is_wrapped) = (self.world.usage(function), self.world.is_wrapped(def));
        if self.world.project.is_replaced(def) {
            return Err(Fault::outside(self.span, format!("'{}' is bound to something else later", def.syntax.name)));
        }
        if !is_wrapped {
            self.adopt_preconditions(function, arguments)?;
        }
        let parameters = self.signature_of(function)?.parameters.clone();
        let call_naming = |body: &mut Self, is_named: &dyn Fn(usize, Passing) -> bool| {
            let mut call = Call::default();
            for (index, (parameter, value)) in parameters.iter().zip(arguments).enumerate() {
                match is_named(index, parameter.passing) {
                    true => call.keywords.push((parameter.name, Arg::Value(value.clone()))),
                    false => call.positional.push(Arg::Value(value.clone())),
                }
            }
            body.call_def(def, &call).and_then(|result| body.use_result(&result, usage))
        };
        let run = &mut |body: &mut Self| {
            if !is_wrapped {
                return body.call_with(function, arguments.into()).and_then(|result| body.use_result(&result, usage));
            }
            // A wrapper that takes `*args` may also be given its arguments by name.
            let first = usize::from(def.class.is_some());
            let by_name =
                body.arm(|body| call_naming(body, &|index, passing| passing != Passing::Position && index >= first));
            if let (Ok(by_name), true) = (by_name, body.takes_any_arguments(def)) {
                let is_named = body.outside_flag("a caller that names its arguments", silu_ir::Meaning::Ignorance);
                body.when(&is_named, |body| {
                    body.place(by_name);
                    body.return_value(Value::none())
                })?;
            }
            call_naming(body, &|_, passing| passing == Passing::Keyword)
        };
        self.passing_on(marks::Passing::Excused, &self.world.excuses(def), run).map(|()| Value::none())
    }

    pub(super) fn use_result(&mut self, result: &Value, usage: Usage) -> Lowering<()> {
        match usage {
            Usage::Call => Ok(()),
            Usage::Drain => self.open_value(result).and_then(|items| self.for_each(&items, &mut |_, _| Ok(()))),
            Usage::AsyncDrain => self.for_each_async(result, &mut |_, _| Ok(())),
            Usage::Await => self.run_coroutine(result).map(drop),
            Usage::Enter | Usage::AsyncEnter => {
                self.managed(result, usage == Usage::AsyncEnter, &mut |body, _| body.unknown_block())
            }
        }
    }
}
