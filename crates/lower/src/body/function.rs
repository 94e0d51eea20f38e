//! The outline of a `def`: its contracts, its body and its end.

use super::Body;
use super::emit::{Failure, Flow, Value};
use super::exceptions::named;
use crate::fault::{Fault, FaultKind, Lowering};
use crate::helpers::Hidden;
use crate::marks::Passing;
use crate::signature::Signature;
use crate::ty::Ty;
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::Ranged;
use silu_ir::{CheckKind, Ensures};
use silu_semantic::{Def, Known};
use silu_syntax::shapes::is_placeholder;

impl<'a> Body<'_, 'a> {
    pub(super) fn def(&mut self, whole: Def<'a>, signature: &Signature<'a>, arguments: &[Value]) -> Lowering<()> {
        let (def, traits) = (whole.whole(), self.world.project.traits(whole));
        let is_named = self.world.routine(self.id).nesting.parent.is_none();
        // The body is still worth looking into, but the wrapper may fail too.
        if let Some(fault) = self
            .world
            .decorator_fault(whole)
            .filter(|_| is_named && matches!(traits.unknown_decorator, Some((_, false))))
        {
            self.leave_open(&fault, silu_ir::Replay::Unknown);
        }
        if traits.is_manager && !signature.is_generator {
            return self.unsupported("a context manager without a `yield`");
        }
        if self.world.is_open() {
            self.note_class_tests(&def.body);
        }
        // Each part of the function can be run alone, so each reads the parameters for itself.
        let loading = self.code.clone();
        let prologue = self.declare_variables(def)?;
        let mut passed: Vec<_> =
            signature.parameters.iter().zip(arguments).map(|(it, value)| (it.name, value.clone())).collect();
        let rest = self.preconditions(whole, &passed)?;
        self.requires = std::mem::replace(&mut self.code, prologue);
        if !self.requires.is_empty() {
            self.requires.splice(..0, loading.clone());
        }
        if traits.is_cached && self.world.is_open() {
            self.look_up_in_cache(arguments);
        }
        if signature.is_generator {
            // What the block of a `with` raises passes through its manager as it is.
            let converted = if traits.is_manager { &[][..] } else { &named("StopIteration") };
            self.passing_on(Passing::Converted, converted, &mut |body| body.generator_body(whole, rest))?;
        } else {
            let converted = if def.is_async { &named("StopIteration")[..] } else { &[] };
            let run = &mut |body: &mut Self| {
                body.passing_on(Passing::Converted, converted, &mut |body| body.suite(rest).map(drop))?;
                body.span = body.span_of(def.name.range);
                body.fall_off_end(
                    signature,
                    is_placeholder(&def.body) && (traits.is_abstract || body.is_interface(whole)),
                )
            };
            if self.cached_def(self.id).is_some() { self.through_cache(whole, arguments, run)? } else { run(self)? }
        }
        let is_contract = |call: &&ast::ExprCall| {
            self.world.project.known(whole.file, &call.func) == Some(Known::Ensure) || self.in_library()
        };
        let contracts = Vec::from_iter(
            def.decorator_list.iter().rev().filter_map(|it| it.expression.as_call_expr()).filter(is_contract),
        );
        let postconditions = contracts.into_iter();
        // The library's contracts are for the prover, which never sees a program with dynamic values.
        if postconditions.clone().next().is_some() && !(self.world.is_dynamic() && self.in_library()) {
            let code = std::mem::replace(&mut self.code, loading);
            self.flow = Flow::start();
            let result = self.known(&signature.result, "the result")?;
            let result = self.temporary(result);
            passed.push(("result", result.clone()));
            let lowered = postconditions.into_iter().try_for_each(|call| self.postcondition(call, &passed));
            // Otherwise half a contract would stand in for the body.
            lowered.inspect_err(|_| self.code.clear())?;
            self.ensures = Some(Ensures { result: result.local(), code: std::mem::replace(&mut self.code, code) });
        }
        Ok(())
    }

    /// Whether a method without code is there only to be overridden, or to describe something.
    fn is_interface(&self, def: Def<'a>) -> bool {
        self.world.is_python(def.file)
            && (def.class.is_some()
                || def
                    .syntax
                    .body
                    .iter()
                    .any(|it| it.as_expr_stmt().is_some_and(|it| it.value.is_ellipsis_literal_expr())))
    }

    fn generator_body(&mut self, def: Def<'a>, code: &'a [Stmt]) -> Lowering<()> {
        self.labelled(|body, end| {
            body.generator_end = Some(end);
            match body.world.delegate(def).filter(|_| !silu_syntax::names::bound_in(code).yields) {
                Some(iterable) => body.at(iterable.range(), |body| body.yield_for_consumer(iterable)),
                None => {
                    body.stmts(code);
                    body.pass_along(Hidden::Returned, Value::none())
                }
            }
        })
    }

    /// A cache hashes each argument, and may compare it with an earlier one. `caches.rs` sees to what it returns.
    fn look_up_in_cache(&mut self, arguments: &[Value]) {
        for argument in arguments {
            if !self.may_fail_to_hash(&argument.ty) {
                continue;
            }
            let looked_up = self.arm(|body| {
                body.hash_of(argument)?;
                if !body.world.is_keyed_by_value(&argument.ty) {
                    return Ok(());
                }
                let is_compared = body.outside_flag("the cache", silu_ir::Meaning::Ignorance);
                body.when(&is_compared, |body| {
                    let earlier = body.unknown(argument.ty.clone())?;
                    body.equal(&earlier, argument).map(drop)
                })
            });
            match looked_up {
                Ok(code) => self.place(code),
                Err(fault) => self.leave_open(&fault, silu_ir::Replay::Unknown),
            }
        }
    }

    fn postcondition(&mut self, call: &'a ast::ExprCall, visible: &[(&'a str, Value)]) -> Lowering<()> {
        let [Expr::Lambda(lambda)] = &*call.arguments.args else {
            return Err(Fault::unsupported(self.span_of(call.range()), "`ensure` with anything but one lambda"));
        };
        let named = lambda.parameters.iter().flat_map(|parameters| parameters.iter()).map(|parameter| {
            let name = parameter.name().as_str();
            let found = visible.iter().rfind(|candidate| candidate.0 == name).cloned();
            let span = self.span_of(parameter.range());
            found.ok_or_else(|| Fault::type_error(span, format!("'{name}' is neither `result` nor a parameter")))
        });
        let named = named.collect::<Lowering<Vec<_>>>()?;
        self.outside_function(|body| {
            body.with_values(&named, |body| body.assertion(&lambda.body, None, CheckKind::Postcondition))
        })
    }

    /// A placeholder gives `None` like any function, but it is no fault of its own that its annotation says otherwise.
    fn fall_off_end(&mut self, signature: &Signature, is_placeholder: bool) -> Lowering<()> {
        if !self.flow.is_reachable() {
            return Ok(());
        }
        let admits_none = self
            .world
            .slots
            .read(&signature.result)
            .is_some_and(|ty| ty == Ty::Dynamic || ty.members().contains(&Ty::None));
        if admits_none || !signature.result_is_declared || is_placeholder && self.world.slots.is_open(&signature.result)
        {
            return self.return_value(Value::none());
        }
        self.check(&Value::bool(false), Failure::new(CheckKind::MissingReturn, "function ends without a value"));
        Ok(())
    }

    /// CPython returns a value whatever the annotation says. `None` is left out, since handing that over is a finding.
    fn make_room_in_result(&mut self, value: &Value) {
        let result = self.result.clone();
        let Some(declared) = self.world.slots.read(&result) else { return };
        let is_init = self.world.routine(self.id).name.ends_with(".__init__");
        if is_init
            || self.world.slots.is_open(&result)
            || value.ty.members().iter().any(|it| *it == Ty::None || it.is_opaque())
        {
            return;
        }
        let has_stray_float = matches!(value.ty, Ty::Tuple(_))
            && declared.member_like(&value.ty).is_some_and(|wanted| {
                let mut pairs = wanted.parts().into_iter().zip(value.ty.parts());
                pairs.any(|(wanted, item)| *wanted == Ty::Int && item.members().contains(&Ty::Float))
            });
        let is_misfit = |fault: Fault| fault.is_type_error() || fault.kind == FaultKind::Unsupported;
        if has_stray_float || self.arm(|body| body.hand_over(value.clone(), &result)).err().is_some_and(is_misfit) {
            self.world.slots.overrule(&result, &value.ty);
        }
    }

    pub(super) fn return_value(&mut self, value: Value) -> Lowering<()> {
        if self.generator_end.is_none()
            && self.world.ignores_annotations(self.span.file)
            && !matches!(value.ty, Ty::Generator(..))
        {
            self.make_room_in_result(&value);
        }
        if self.world.is_closed() && !self.flow.is_reachable() {
            return Ok(());
        }
        let value = match self.generator_end {
            None => Some(self.hand_over(value, &self.result.clone())?),
            // A `finally` could overwrite it, so it is passed along only after that.
            Some(_) if self.detour.is_some() => self.as_passed(Hidden::Returned, value)?,
            Some(_) => self.pass_along(Hidden::Returned, value).map(|()| None)?,
        };
        match (self.detour.take(), value) {
            (Some(mut detour), value) => {
                if let Some(value) = value {
                    let result = detour.result.get_or_insert_with(|| self.temporary(value.ty.clone()));
                    self.op_into(result, silu_ir::Op::Copy, &[&value]);
                }
                self.exit(detour.label);
                self.detour = Some(detour);
            }
            (None, Some(value)) => {
                self.code.push(silu_ir::Stmt::Return(value.operand));
                self.flow = Flow::unreachable();
            }
            (None, None) => self.exit(self.generator_end.expect("only a generator returns no value")),
        }
        Ok(())
    }
}
