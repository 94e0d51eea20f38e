//! Statements and control flow.

use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::{Ranged, TextRange};
use silu_ir::{CheckKind, Label, Origin};
use silu_semantic::Project;
use silu_syntax::shapes::is_literal;

use super::Body;
use super::dynamic::Outline;
use super::emit::{Failure, Flow, Value};

use crate::fault::Lowering;

use silu_semantic::Binding;

use crate::ty::Ty;

impl<'a> Body<'_, 'a> {
    pub(super) fn stmts(&mut self, stmts: &'a [Stmt]) {
        for stmt in stmts {
            if !self.flow.is_reachable() {
                return;
            }
            let (flow, fault_count) = (self.flow.clone(), self.faults.len());

            let is_compound = matches!(
                stmt,
                Stmt::If(_) | Stmt::While(_) | Stmt::For(_) | Stmt::Match(_) | Stmt::Try(_) | Stmt::With(_)
            );
            let lower = |body: &mut Self| {
                let outcome = body.at(stmt.range(), |body| body.stmt(stmt));
                if is_compound { outcome } else { body.failing_late(outcome, ()) }
            };
            match if is_compound { lower(self) } else { self.unless_too_narrow(lower) } {
                // The operation is never reached, since one before it always fails.
                Err(fault) if fault.is_type_error() && !self.flow.is_reachable() && !is_compound => {}
                Err(fault) => {
                    self.flow = flow;
                    self.record_fault(fault);
                    self.pass_over(stmt);
                    if matches!(stmt, Stmt::Return(_) | Stmt::Raise(_)) {
                        self.flow = Flow::unreachable();
                    }
                }
                // It could be lowered for only some cases of a value.
                Ok(()) if self.faults.len() > fault_count && !is_compound => {
                    self.give_up_on(std::slice::from_ref(stmt))
                }
                Ok(()) => {}
            }
        }
    }

    fn stmt(&mut self, stmt: &'a Stmt) -> Lowering<()> {
        if matches!(self.world.routine(self.id).origin, Origin::Module { .. }) && self.definition(stmt)? {
            return Ok(());
        }
        if self.proof_stmt(stmt)? {
            return Ok(());
        }
        if matches!(stmt, Stmt::For(_) | Stmt::While(_) | Stmt::Try(_) | Stmt::With(_)) {
            self.forget_assigned_in(stmt);
        }
        if let Some(done) = self.copying_stmt(stmt) {
            return done;
        }
        match stmt {
            Stmt::Expr(expr) if is_literal(&expr.value) => {}
            Stmt::Expr(expr) if matches!(*expr.value, Expr::Yield(_) | Expr::YieldFrom(_)) => {
                self.yield_stmt(&expr.value)?
            }
            Stmt::Expr(expr) => match self.expr(&expr.value)? {
                value if !self.world.is_static() => drop(self.keep(value)?),
                _ => {}
            },
            Stmt::Assign(assign) => self.assign(&assign.targets, &assign.value)?,
            // Nothing is stored, but the operands are evaluated.
            Stmt::AnnAssign(assign)
                if assign.value.is_none()
                    && let Expr::Subscript(item) = &*assign.target =>
            {
                self.expr(&item.value).and_then(|_| self.index(&item.slice))?;
            }
            Stmt::AnnAssign(assign)
                if assign.value.is_none()
                    && let Expr::Attribute(field) = &*assign.target
                    && (!field.value.is_name_expr()
                        || self.world.is_open() && self.top_level(&field.value).is_some()) =>
            {
                drop(self.expr(&field.value)?)
            }
            Stmt::AnnAssign(assign) => {
                assign.value.iter().try_for_each(|value| self.assign(std::slice::from_ref(&assign.target), value))?;
            }
            Stmt::AugAssign(assign) => self.augmented_assign(assign)?,
            Stmt::Delete(delete) => delete.targets.iter().try_for_each(|target| self.delete(target))?,
            Stmt::If(branching) => self.if_stmt(stmt, branching)?,
            Stmt::While(looping) => self.while_stmt(stmt, looping)?,
            Stmt::For(looping) => self.for_stmt(stmt, looping)?,
            Stmt::Match(matching) => self.match_stmt(matching)?,
            Stmt::Break(_) => self.exit(self.loops.last().expect("the parser allows `break` only in loops").0),
            Stmt::Continue(_) => self.exit(self.loops.last().expect("the parser allows `continue` only in loops").1),
            Stmt::Return(returned) => {
                let result = self.result.clone();
                let value =
                    returned.value.as_ref().map_or(Ok(Value::none()), |value| self.expr_for_place(value, &result))?;
                self.return_value(value)?;
            }
            Stmt::Assert(assert) => {
                self.assertion_at(self.blamed_part(assert), &assert.test, assert.msg.as_deref(), CheckKind::Assertion)?
            }
            Stmt::Raise(raise) if !self.world.is_static() => self.raise_value(raise)?,
            Stmt::Raise(raise) => self.raise(raise)?,
            Stmt::FunctionDef(def) => self.nested_def(def)?,
            Stmt::Pass(_) | Stmt::Global(_) | Stmt::Nonlocal(_) => {}
            Stmt::Try(attempt) => self.try_stmt(attempt)?,
            Stmt::With(with) => self.with_stmt(with)?,
            Stmt::ClassDef(_) => return self.unsupported("a class inside another statement"),
            Stmt::Import(_) | Stmt::ImportFrom(_) => self.import(stmt).and_then(|()| self.mark_imported(stmt))?,
            Stmt::TypeAlias(_) | Stmt::IpyEscapeCommand(_) => return self.unsupported("this statement"),
        }
        Ok(())
    }

    /// A condition that fails to lower must not hide the code under it, which may be what settles its types.
    fn guard(&mut self, stmt: &'a Stmt, test: &'a Expr) -> Value {
        if let Some(settled) = Project::settled_test(test) {
            return Value::bool(settled);
        }
        self.unless_too_narrow(|body| body.condition(test)).unwrap_or_else(|fault| {
            self.record_fault(fault);
            self.pass_over(stmt);
            self.temporary(Ty::Bool)
        })
    }

    pub(super) fn suite(&mut self, stmts: &'a [Stmt]) -> Lowering<Value> {
        self.stmts(stmts);
        Ok(Value::none())
    }

    fn if_stmt(&mut self, stmt: &'a Stmt, branching: &'a ast::StmtIf) -> Lowering<()> {
        let tested =
            branching.elif_else_clauses.iter().filter_map(|clause| Some((clause.test.as_ref()?, &clause.body[..])));
        let mut clauses: Vec<_> = std::iter::once((&*branching.test, &branching.body[..])).chain(tested).collect();
        let last_resort = branching.elif_else_clauses.last().filter(|clause| clause.test.is_none());
        let (last_test, last_body) = clauses.pop().expect("the `if` is a clause");
        // Earlier clauses jump out instead of nesting, since a chain of `elif` has no limit.
        self.labelled(|body, done| {
            for (test, stmts) in clauses {
                let condition = body.guard(stmt, test);
                let taken = |body: &mut Self| {
                    body.stmts(stmts);
                    body.exit(done);
                    Ok(Value::none())
                };
                body.branch(&condition, Some(body.span_of(test.range())), taken, |_| Ok(Value::none()))?;
                if !body.flow.is_reachable() {
                    return Ok(());
                }
            }
            let condition = body.guard(stmt, last_test);
            let otherwise = |body: &mut Self| body.suite(last_resort.map_or(&[], |clause| &clause.body));
            body.branch(&condition, Some(body.span_of(last_test.range())), |body| body.suite(last_body), otherwise)
                .map(drop)
        })
    }

    fn while_stmt(&mut self, stmt: &'a Stmt, looping: &'a ast::StmtWhile) -> Lowering<()> {
        self.span = self.span_of(looping.test.range());
        self.labelled(|body, broken| {
            body.repeat(|body, done| {
                let turn = body.invariants(&looping.body)?;
                let condition = body.guard(stmt, &looping.test);
                body.exit_unless(&condition, done, Some(body.span))?;
                body.loop_body(turn, broken)
            })?;
            body.suite(&looping.orelse).map(drop)
        })
    }

    fn for_stmt(&mut self, stmt: &'a Stmt, looping: &'a ast::StmtFor) -> Lowering<()> {
        self.span = self.span_of(looping.iter.range());
        self.labelled(|body, broken| {
            let source = body.unless_too_narrow(|body| {
                if looping.is_async { body.open_async(&looping.iter) } else { body.open_forwards(&looping.iter) }
            });
            let lowered = source.and_then(|source| {
                body.name_counters(&source, &looping.target);
                body.for_each(&source, &mut |body, item| {
                    body.store(&looping.target, item)?;
                    body.loop_body(&looping.body, broken)
                })
            });
            if let Err(fault) = lowered {
                body.record_fault(fault);
                body.pass_over(stmt);
                body.arm(|body| body.loop_body(&looping.body, broken))?;
            }
            body.suite(&looping.orelse).map(drop)
        })
    }

    fn loop_body(&mut self, stmts: &'a [Stmt], broken: Label) -> Lowering<()> {
        self.labelled(|body, next| {
            body.loops.push((broken, next));
            body.stmts(stmts);
            body.loops.pop();
            Ok(())
        })
    }

    /// CPython 3.11 blames the line of the test's last comparison, or without one that of the statement.
    fn blamed_part(&self, assert: &ast::StmtAssert) -> TextRange {
        let blamed = last_comparison(&assert.test).map_or(assert.range, Ranged::range);
        let (first, second) = (blamed.start().min(assert.test.start()), blamed.start().max(assert.test.start()));
        let is_elsewhere = self.world.text(self.span_of(TextRange::new(first, second))).contains('\n');
        if is_elsewhere { blamed } else { assert.test.range() }
    }

    pub(super) fn assertion(&mut self, test: &'a Expr, message: Option<&'a Expr>, kind: CheckKind) -> Lowering<()> {
        self.assertion_at(test.range(), test, message, kind)
    }

    fn assertion_at(
        &mut self,
        blamed: TextRange,
        test: &'a Expr,
        message: Option<&'a Expr>,
        kind: CheckKind,
    ) -> Lowering<()> {
        let condition = self.condition(test)?;
        let detail = self.detail(|body| match message {
            Some(message) => body.expr(message).and_then(|message| body.str(&message)),
            None => Ok(Value::text(if kind == CheckKind::Assertion { "" } else { kind.name() })),
        })?;
        self.at(blamed, |body| body.check(&condition, Failure::detailed(kind, detail)));
        self.given(&condition, true);
        Ok(())
    }

    fn raise(&mut self, raise: &'a ast::StmtRaise) -> Lowering<()> {
        let Some(exception) =
            raise.exc.as_deref().filter(|_| raise.cause.as_ref().is_none_or(|it| it.is_none_literal_expr()))
        else {
            return self.unsupported("re-raising or chaining an exception");
        };
        let (class, arguments) = match exception {
            Expr::Call(call) if call.arguments.keywords.is_empty() => (&*call.func, &*call.arguments.args),
            class => (class, &[][..]),
        };
        let Some(name) = self.top_level(class).and_then(|class| self.exception_name(class)) else {
            return self.unsupported("raising anything but a builtin exception or a plain subclass of one");
        };
        let arguments = arguments.iter().map(|argument| self.expr(argument)).collect::<Lowering<Vec<_>>>()?;
        if name == "SystemExit" && arguments.len() <= 1 {
            return self.halt(arguments.first().unwrap_or(&Value::none())).map(drop);
        }
        let detail = self.detail(|body| match &arguments[..] {
            [] => Ok(Value::text("")),
            [key] if name == "KeyError" => body.repr(key),
            [message] => body.str(message),
            several => {
                let tuple = body.new_tuple(several);
                body.repr(&tuple)
            }
        })?;
        let failure = Failure::detailed(CheckKind::Raise, detail).class(&name).summary(&format!("raises {name}"));
        self.check(&Value::bool(false), failure);
        Ok(())
    }

    pub(super) fn exception_name(&self, class: Binding) -> Option<String> {
        let project = self.world.project;
        match class {
            Binding::Outside(name) => super::builtins::is_exception(&name).then_some(name),
            Binding::Class(class) => {
                let is_plain = project
                    .ancestors(class)
                    .all(|it| project.methods(it).next().is_none() && project[it].dataclass.is_none());
                let is_exception = matches!(Vec::from_iter(project[class].outside_bases())[..], [base] if super::builtins::is_exception(base));
                (is_plain && is_exception && project[class].unmodelled.is_none())
                    .then(|| project[class].def.name.to_string())
            }
            _ => None,
        }
    }

    pub(super) fn halt(&mut self, status: &Value) -> Lowering<Value> {
        if status.is_dynamic() {
            return self.outlined(Outline::on_first("exit", Ty::None), &[status], |body, held| body.halt(&held[0]));
        }
        self.dispatch(status, |body, status| {
            let status = match status.ty {
                Ty::None => Value::int(0),
                Ty::Bool | Ty::Int => body.promote(status),
                _ => body.str(&status)?,
            };
            body.code.push(crate::marks::Mark::Exit.stmt(Vec::new(), vec![silu_ir::Stmt::Halt(status.operand)]));
            body.flow = Flow::unreachable();
            Ok(Value::none())
        })
    }

    /// Ends a run that is of no further interest.
    pub(super) fn end_run(&mut self) {
        self.code.push(silu_ir::Stmt::Halt(Value::int(0).operand));
        self.flow = Flow::unreachable();
    }
}

fn last_comparison(test: &Expr) -> Option<&Expr> {
    match test {
        Expr::Compare(_) => Some(test),
        Expr::BoolOp(chain) => chain.values.iter().rev().find_map(last_comparison),
        Expr::UnaryOp(unary) if unary.op == ast::UnaryOp::Not => last_comparison(&unary.operand),
        Expr::If(choice) => [&choice.orelse, &choice.body, &choice.test].into_iter().find_map(|it| last_comparison(it)),
        _ => None,
    }
}
