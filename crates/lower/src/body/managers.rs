//! `with`.

use ruff_python_ast::{self as ast, Stmt};
use ruff_text_size::Ranged;
use silu_ir::{CheckKind, FunctionId, Op, Reach, Replay, Usage};
use silu_semantic::Hint;

use super::Body;
use super::call::Call;
use super::emit::{Failure, Value};
use super::exceptions::Way;
use super::iterate::Visit;
use crate::fault::{Fault, Lowering};
use crate::marks::{Catching, Mark, Passing};
use crate::tracked::Tracked;
use crate::ty::Ty;

impl<'w, 'a> Body<'w, 'a> {
    pub(super) fn with_stmt(&mut self, with: &'a ast::StmtWith) -> Lowering<()> {
        if with.is_async && !self.world.is_open() {
            self.unsupported("`async with`")
        } else if !self.world.is_static() {
            self.with_items(&with.items, with.is_async, &with.body)
        } else {
            self.unsupported("`with`")
        }
    }

    fn with_items(&mut self, items: &'a [ast::WithItem], is_async: bool, code: &'a [Stmt]) -> Lowering<()> {
        let Some((item, rest)) = items.split_first() else { return self.suite(code).map(drop) };
        self.at(item.context_expr.range(), |body| {
            let manager = body.expr(&item.context_expr).map(|it| body.snapshot(it))?;
            body.managed(&manager, is_async, &mut |body, entered| {
                item.optional_vars.iter().try_for_each(|target| body.store(target, entered.clone()))?;
                body.with_items(rest, is_async, code)
            })
        })
    }

    /// `run` is given what the manager is entered as.
    pub(super) fn managed(&mut self, manager: &Value, is_async: bool, run: Visit<'_, 'w, 'a>) -> Lowering<()> {
        let usage = if is_async { Usage::AsyncEnter } else { Usage::Enter };
        match self.world.tracked(&manager.ty) {
            Some(Tracked::Pending(function)) if self.world.usage(function) == usage => {
                self.managed_by_generator(function, manager, run)
            }
            Some(Tracked::Suppress(classes)) if !is_async => {
                self.try_depth += 1;
                let suppressed = self.unless_raised(&classes, &mut |body| run(body, Value::none()), |_| Ok(()));
                self.try_depth -= 1;
                suppressed
            }
            _ if self.world.is_closed()
                && manager
                    .ty
                    .members()
                    .iter()
                    .any(|it| matches!(self.world.tracked(it), Some(Tracked::Pending(_)))) =>
            {
                self.as_manager(manager).and_then(|it| self.managed_by_methods(&it, is_async, run))
            }
            _ if manager.ty.members().iter().any(|it| it.is_tracked() || matches!(it, Ty::Generator(..))) => {
                self.unsupported("`with` on such a value")
            }
            _ => self.managed_by_methods(manager, is_async, run),
        }
    }

    fn managed_by_methods(&mut self, manager: &Value, is_async: bool, run: Visit<'_, 'w, 'a>) -> Lowering<()> {
        let [enter, exit] = if is_async { ["__aenter__", "__aexit__"] } else { ["__enter__", "__exit__"] };
        let call = |body: &mut Self, name: &str, arguments: &[Value]| {
            if manager.is_dynamic() {
                return body.call_on_value(manager, name, &Call::of(arguments));
            }
            let result = body.dispatch_on(manager, &[enter, exit], |body, it| match it.ty {
                Ty::Any | Ty::Outside(..) => body.opaque_method(&it, name, &Call::of(arguments)),
                _ if body.has_special(&it, enter) || body.has_special(&it, exit) => {
                    let project = body.world.project;
                    if let Some(function) = body.generic_method(&it, name) {
                        return body.call_generic(function, &Call::of(arguments).on(&it));
                    }
                    if body.generic_method(&it, exit).is_none()
                        && body.classes_of(&it).iter().any(|class| project.member(*class, exit).is_none())
                    {
                        return body.unsupported(format!("a manager without `{exit}`"));
                    }
                    body.call_attribute(&it, name, &Call::of(arguments))
                }
                ty => body.inapplicable(format!(
                    "'{}' object does not support the context manager protocol",
                    body.world.class_name(&ty)
                )),
            })?;
            if is_async { body.await_value(&result) } else { Ok(result) }
        };
        let (entered, nothing) = (call(self, enter, &[])?, [Value::none(), Value::none(), Value::none()]);
        let is_library =
            |ty: &Ty| !self.world.is_open() && self.world.modelled(ty).is_some_and(|it| !it.starts_with("contextlib."));
        let is_outside = manager.ty.members().iter().all(|it| it.is_opaque() || *it == Ty::None || is_library(it));
        // What is temporary has to go even if the program ends here.
        let is_temporary = manager
            .ty
            .members()
            .iter()
            .any(|it| is_library(it) && self.world.modelled(it).is_some_and(|it| it.starts_with("tempfile.")));
        let never_swallows =
            is_outside && !is_temporary && self.arm(|body| call(body, exit, &nothing))?.value.ty == Ty::None;
        let catching = if never_swallows { Catching::Onward } else { Catching::Possible };
        self.protected(catching, &mut |body| run(body, entered.clone()), &mut |body, exception| {
            let Some(exception) = exception else { return call(body, exit, &nothing).map(drop) };
            // Outside code can do nothing with them that it could not do without.
            let details = if is_outside {
                nothing.clone()
            } else if !body.world.is_open() {
                let traceback = body.track(Tracked::Outside("types.TracebackType".into()), &Value::none());
                let error = body.caught_value(exception, &super::exceptions::named("BaseException"))?;
                [body.track(Tracked::ExceptionClass, exception), error, traceback]
            } else {
                let traceback = body.outside_value(&Hint::named("types.TracebackType"))?;
                [
                    body.track(Tracked::ExceptionClass, exception),
                    body.track(Tracked::Exception("BaseException".into()), exception),
                    traceback,
                ]
            };
            let swallows = call(body, exit, &details).and_then(|answer| body.truth(&answer))?;
            let goes_on = body.not(&swallows);
            body.when(&goes_on, |body| {
                body.reraise(exception, Passing::Others, &[]);
                Ok(())
            })
        })
    }

    /// The block runs in place of the `yield`. However it is left, the generator then runs to its end.
    fn managed_by_generator(&mut self, function: FunctionId, manager: &Value, run: Visit<'_, 'w, 'a>) -> Lowering<()> {
        let arguments = self.start_pending(manager)?;
        let (was_entered, chosen, mut ways) =
            (self.copy(&Value::bool(false)), self.copy(&Value::int(0)), vec![Way::End]);
        self.fuse(Mark::Manage, function, &arguments, &mut |body, entered| {
            body.when(&was_entered, |body| {
                match body.world.is_open() {
                    true => body.leave_open(
                        &Fault::unsupported(body.span, "a context manager that yields twice"),
                        Replay::Unknown,
                    ),
                    false => body.check(
                        &Value::bool(false),
                        Failure::new(CheckKind::Raise, "generator didn't stop").class("RuntimeError"),
                    ),
                }
                Ok(())
            })?;
            body.op_into(&was_entered, Op::Copy, &[&Value::bool(true)]);
            body.labelled(|body, resumed| {
                body.intercepting(&mut |body| run(body, entered.clone()), &mut |body, way| {
                    if !matches!(way, Way::End) {
                        body.op_into(&chosen, Op::Copy, &[&Value::int(ways.len() as i64)]);
                        ways.push(way);
                    }
                    body.exit(resumed);
                    Ok(())
                })
            })
        })?;
        let failure = Failure::new(CheckKind::StopIteration, "generator didn't yield").class("RuntimeError");
        self.check(&was_entered, failure.summary("context manager ends without a `yield`"));
        self.labelled(|body, end| {
            (0..).zip(ways).skip(1).try_for_each(|(number, way)| {
                let is_chosen = body.test(&chosen, silu_ir::Comparison::Equal, &Value::int(number));
                body.when(&is_chosen, |body| body.leave(way, end))
            })
        })
    }

    /// Stands for the block of a caller, which may raise anything.
    pub(super) fn unknown_block(&mut self) -> Lowering<()> {
        self.outside_as("with", &[], Ty::None, (Reach::Nothing, Replay::Returns(silu_ir::Constant::None)));
        self.may_have_raised();
        Ok(())
    }
}
