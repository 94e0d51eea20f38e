//! The preconditions of a function: those in its annotations and decorators, and the statements that open it.

use ruff_python_ast::{CmpOp, Expr, Operator, Stmt};
use ruff_text_size::Ranged;
use silu_ir::{CheckKind, FunctionId};
use silu_semantic::{Constraint, Contract, Def, Known, Test};
use silu_syntax::shapes::is_literal;

use super::Body;
use super::call::Call;
use super::emit::{Failure, Value};
use crate::fault::Lowering;
use crate::ty::Ty;
use crate::world::Source;

/// The classes that `icontract` and `deal` raise for a broken precondition.
const VIOLATIONS: [&str; 3] = ["ViolationError", "PreContractError", "ContractError"];

impl<'a> Body<'_, 'a> {
    /// Lowers them, and returns the rest of the function.
    pub(super) fn preconditions(&mut self, def: Def<'a>, passed: &[(&'a str, Value)]) -> Lowering<&'a [Stmt]> {
        let has_docstring = matches!(def.body().first(), Some(Stmt::Expr(first)) if is_literal(&first.value));
        let mut rest = &def.body()[usize::from(has_docstring)..];
        if !self.in_library() {
            self.annotated_preconditions(def, passed)?;
            self.decorated_preconditions(def, passed)?;
        }
        self.with_values(passed, |body| {
            if let Some(amendment) = body.world.amendment.filter(|it| it.function == def.span()) {
                body.assertion(amendment.condition, None, CheckKind::Precondition)?;
            }
            while let Some((condition, message)) = rest.first().and_then(|stmt| body.precondition_in(stmt)) {
                if !body.in_library() || body.world.options.checks_library {
                    body.assertion(condition, message, CheckKind::Precondition)?;
                }
                rest = &rest[1..];
            }
            Ok(rest)
        })
    }

    /// A target that only calls a function is verified for the inputs which that function requires.
    pub(super) fn adopt_preconditions(&mut self, callee: FunctionId, arguments: &[Value]) -> Lowering<()> {
        let Source::Def(def) = self.world.routine(callee).source else { return Ok(()) };
        let signature = self.signature_of(callee)?;
        let passed = Vec::from_iter(signature.parameters.iter().map(|it| it.name).zip(arguments.iter().cloned()));
        let conditions = self.arm(|body| body.preconditions(def, &passed))?.code;
        if !conditions.is_empty() {
            self.requires = [self.code.clone(), conditions].concat();
        }
        Ok(())
    }

    /// The condition and message, if the statement is one that can state a precondition.
    fn precondition_in(&mut self, stmt: &'a Stmt) -> Option<(&'a Expr, Option<&'a Expr>)> {
        let found = match stmt {
            Stmt::Assert(assert) if self.world.options.assume_leading_asserts => (&*assert.test, assert.msg.as_deref()),
            Stmt::Expr(expr) => {
                let call = expr.value.as_call_expr().filter(|call| self.names_builtin(&call.func, Known::Require))?;
                let ([condition], []) = (&*call.arguments.args, &*call.arguments.keywords) else { return None };
                (condition, None)
            }
            _ => return None,
        };
        silu_syntax::names::bound_by(found.0).bindings.is_empty().then_some(found)
    }

    fn decorated_preconditions(&mut self, def: Def<'a>, passed: &[(&'a str, Value)]) -> Lowering<()> {
        for Contract { condition, names, .. } in self.world.project.contracts(def) {
            let values = Vec::from_iter(passed.iter().filter(|it| names.contains(&it.0)).cloned());
            let mut arm = self.arm(|body| {
                body.outside_function(|body| {
                    body.with_values(&values, |body| body.assertion(condition, None, CheckKind::Precondition))
                })
            })?;
            // The check fails as an `AssertionError`, which a handler for the library's own class would not catch.
            if VIOLATIONS.iter().any(|name| !self.world.project.uses(name).is_empty()) {
                accuse_of_nothing(&mut arm.code);
            }
            self.place(arm);
        }
        Ok(())
    }

    /// CPython enforces none of these, so a caller that breaks one is accused only of what fails later.
    fn annotated_preconditions(&mut self, def: Def<'a>, passed: &[(&'a str, Value)]) -> Lowering<()> {
        if !self.world.is_open() || self.world.options.lets_none_through {
            return Ok(());
        }
        for parameter in def.syntax.parameters.iter_non_variadic_params().map(|it| &it.parameter) {
            let value = passed.iter().find(|it| it.0 == parameter.name.as_str());
            let Some((annotation, (_, value))) = parameter.annotation().zip(value) else { continue };
            for constraint in self.world.project.constraints(def.file, annotation) {
                let checked = self.arm(|body| {
                    let holds = body.outside_function(|body| body.meets(value, constraint))?;
                    let failure = Failure::new(CheckKind::Precondition, "precondition").silu_only();
                    body.at(parameter.range(), |body| body.check(&holds, failure));
                    Ok(())
                });
                // Without a constraint, the function is only verified for more inputs.
                if let Ok(mut arm) = checked
                    && !self.may_fail_in_callee(&arm.code, constraint.test)
                    && !self.reads_changing_global(&arm.code)
                {
                    accuse_of_nothing(&mut arm.code);
                    self.place(arm);
                }
            }
        }
        Ok(())
    }

    /// CPython never runs the test, so such a failure would be a witness that does not fail.
    fn may_fail_in_callee(&self, code: &[silu_ir::Stmt], test: Test) -> bool {
        let mut may_fail = false;
        silu_ir::walk(code, &mut |stmt| {
            if let silu_ir::Stmt::Call { callee, .. } = stmt {
                let is_builtin = matches!(self.world.routine(*callee).origin, silu_ir::Origin::Library { .. });
                may_fail |= !is_builtin || matches!(test, Test::Predicate(_));
            }
        });
        may_fail
    }

    /// A bound is computed once, when the `def` runs.
    fn reads_changing_global(&mut self, code: &[silu_ir::Stmt]) -> bool {
        let mut reads = false;
        silu_ir::walk(code, &mut |stmt| {
            if let silu_ir::Stmt::Assign { op: silu_ir::Op::Global(global), .. } = stmt {
                let entry = &self.world.globals.entries[global.index()];
                let fixed = entry.ty.clone().ok().filter(|_| entry.initializer.is_some());
                reads |= fixed.is_none_or(|ty| self.world.slots.any_part(&ty, |it| it.can_change() || it.is_opaque()));
            }
        });
        reads
    }

    /// A constraint says nothing of `None`.
    fn meets(&mut self, value: &Value, constraint: Constraint<'a>) -> Lowering<Value> {
        if value.ty != Ty::None && value.ty.members().contains(&Ty::None) {
            let is_none = self.identical(value, &Value::none())?;
            return self.choose(
                &is_none,
                |_| Ok(Value::bool(true)),
                |body| {
                    let value = body.without_none(value.clone());
                    body.meets(&value, constraint)
                },
            );
        }
        let mut operand = |expr: &'a Expr| self.in_file(constraint.file, |body| body.expr(expr));
        let holds = match constraint.test {
            Test::Compare(op, bound) => {
                let bound = operand(bound)?;
                self.compare(value, op, &bound)?
            }
            Test::Length(op, bound) => {
                let (bound, length) = (operand(bound)?, self.length_of(value)?);
                self.compare(&length, op, &bound)?
            }
            Test::MultipleOf(step) => {
                let step = operand(step)?;
                let remainder = self.binary(value, Operator::Mod, &step)?;
                self.compare(&remainder, CmpOp::Eq, &Value::int(0))?
            }
            Test::Predicate(Expr::Lambda(lambda))
                if let Some(parameters) = lambda.parameters.as_deref().filter(|it| it.len() == 1)
                    && let Some(parameter) = parameters.iter_non_variadic_params().next() =>
            {
                let named = [(parameter.name().as_str(), value.clone())];
                self.in_file(constraint.file, |body| body.with_values(&named, |body| body.condition(&lambda.body)))?
            }
            Test::Predicate(_) => return self.unsupported("a predicate that is no lambda"),
            Test::Method(name) if value.ty == Ty::Str => self.call_method(value, name, &Call::of(&[]))?,
            Test::Method(name) => return self.unsupported(format!("`{name}` of such a value")),
            Test::Float { finite, infinite, nan } => {
                let below = self.compare(value, CmpOp::Lt, &Value::float(f64::INFINITY))?;
                let above = self.compare(value, CmpOp::Gt, &Value::float(f64::NEG_INFINITY))?;
                let either = |body: &mut Self, test: &Value, then, otherwise| {
                    body.choose(test, |_| Ok(Value::bool(then)), |_| Ok(Value::bool(otherwise)))
                };
                self.choose(
                    &below,
                    |body| either(body, &above, finite, infinite),
                    |body| either(body, &above, infinite, nan),
                )?
            }
        };
        self.truth(&holds)
    }
}

fn accuse_of_nothing(code: &mut [silu_ir::Stmt]) {
    silu_ir::walk_mut(code, &mut |stmt| {
        if let silu_ir::Stmt::Check(check) = stmt {
            check.silu_only = true;
        }
    });
}
