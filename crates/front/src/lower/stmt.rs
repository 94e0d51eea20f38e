//! Statements and control flow.

use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::Ranged;
use silu_ir::{CheckKind, FunctionId, GlobalId, Label, Origin};

use super::Body;
use super::dynamic::Outline;
use super::emit::{Failure, Flow, Value};
use super::variables::Meaning;
use crate::fault::{Fault, Lowering};
use crate::names::bound_in;
use crate::scope::Binding;
use crate::signature::{DefaultValue, Parameter, is_literal, parameters_of};
use crate::ty::Ty;
use crate::world::Source;

impl<'a> Body<'_, 'a> {
    pub(super) fn stmts(&mut self, stmts: &'a [Stmt]) {
        for stmt in stmts {
            if !self.flow.is_reachable() {
                return;
            }
            let flow = self.flow.clone();
            if let Err(fault) = self.at(stmt.range(), |body| body.stmt(stmt)) {
                self.flow = if matches!(stmt, Stmt::Return(_) | Stmt::Raise(_)) { Flow::unreachable() } else { flow };
                self.pass_over(stmt, fault);
            }
        }
    }

    /// Records the fault, and treats what the statement binds as bound so that no second fault follows from it.
    fn pass_over(&mut self, stmt: &'a Stmt, fault: Fault) {
        self.record_fault(fault);
        self.failed.push(stmt);
        for bind in bound_in(std::slice::from_ref(stmt)).bindings {
            if let Meaning::Variable(index) = self.meaning(bind.name) {
                self.flow.assign(index);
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
        match stmt {
            Stmt::Expr(expr) if is_literal(&expr.value) => {}
            Stmt::Expr(expr) => drop(self.expr(&expr.value)?),
            Stmt::Assign(assign) => self.assign(&assign.targets, &assign.value)?,
            Stmt::AnnAssign(assign) => {
                assign.value.iter().try_for_each(|value| self.assign(std::slice::from_ref(&assign.target), value))?;
            }
            Stmt::AugAssign(assign) => self.augmented_assign(assign)?,
            Stmt::Delete(delete) => delete.targets.iter().try_for_each(|target| self.delete(target))?,
            Stmt::If(branching) => self.if_stmt(stmt, branching)?,
            Stmt::While(looping) => self.while_stmt(stmt, looping)?,
            Stmt::For(looping) if !looping.is_async => self.for_stmt(stmt, looping)?,
            Stmt::Match(matching) => self.match_stmt(matching)?,
            Stmt::Break(_) => self.exit(self.loops.last().expect("the parser allows `break` only in loops").0),
            Stmt::Continue(_) => self.exit(self.loops.last().expect("the parser allows `continue` only in loops").1),
            Stmt::Return(returned) => {
                let result = self.result.clone();
                let value =
                    returned.value.as_ref().map_or(Ok(Value::none()), |value| self.expr_for_place(value, &result))?;
                self.return_value(value)?;
            }
            Stmt::Assert(assert) => self.assertion(&assert.test, assert.msg.as_deref(), CheckKind::Assertion)?,
            Stmt::Raise(raise) => self.raise(raise)?,
            Stmt::FunctionDef(def) => {
                self.nested_function(&def.name).iter().try_for_each(|(_, nested)| self.refuse_unless_inert(*nested))?;
                for (variable, value, ty) in self.computed_defaults(&def.name) {
                    self.expr_for(value, &ty).and_then(|value| self.store_name(variable, value))?;
                }
                self.store_name(&def.name, Value::none())?;
            }
            Stmt::Pass(_) | Stmt::Global(_) => {}
            Stmt::For(_) => return self.unsupported("`async for`"),
            Stmt::Try(_) => return self.unsupported("`try`"),
            Stmt::With(_) => return self.unsupported("`with`"),
            Stmt::Nonlocal(_) => return self.unsupported("`nonlocal`"),
            Stmt::ClassDef(_) => return self.unsupported("a class inside another statement"),
            Stmt::Import(_) | Stmt::ImportFrom(_) if self.is_hoisted_import(stmt) => {}
            Stmt::Import(_) | Stmt::ImportFrom(_) => return self.unsupported("an import inside a function"),
            Stmt::TypeAlias(_) | Stmt::IpyEscapeCommand(_) => return self.unsupported("this statement"),
        }
        Ok(())
    }

    /// Runs a top-level statement that the scope has already declared. False for any other.
    fn definition(&mut self, stmt: &'a Stmt) -> Lowering<bool> {
        let file = self.span.file;
        let mut parameters: Vec<Parameter> = Vec::new();
        let mut functions = Vec::new();
        if let Stmt::Import(ast::StmtImport { names, .. }) | Stmt::ImportFrom(ast::StmtImportFrom { names, .. }) = stmt
        {
            return self.import(stmt, names).map(|()| true);
        }
        let bound = bound_in(std::slice::from_ref(stmt)).bindings;
        match (stmt, bound.first().map(|bind| self.world.lookup(file, bind.name))) {
            (Stmt::FunctionDef(_) | Stmt::ClassDef(_), Some(Binding::Refused(why))) => {
                return Err(Fault::outside(self.span, why));
            }
            (Stmt::FunctionDef(_), Some(Binding::Function(function))) => functions.push(function),
            (Stmt::ClassDef(_), Some(Binding::Class(record))) => {
                let class = &self.world.classes[record.index()];
                class.refusal.clone().map_or(Ok(()), Err)?;
                parameters.extend(class.fields.iter().cloned());
                functions.extend(class.methods.iter().map(|method| method.1));
            }
            (Stmt::Assign(_) | Stmt::AnnAssign(_) | Stmt::TypeAlias(_), Some(Binding::Alias(..))) => {}
            _ => {
                let Some(globals) = self.world.scope(file).initialized_by.get(&stmt.range()).cloned() else {
                    return Ok(false);
                };
                return globals.into_iter().try_for_each(|global| self.initialize(global)).map(|()| true);
            }
        }
        for function in functions {
            self.refuse_unless_inert(function)?;
            parameters
                .extend(self.world.routine(function).signature.iter().flat_map(|it| it.parameters.iter().cloned()));
        }
        for parameter in parameters {
            if let Some(DefaultValue::Stored(global)) = parameter.default {
                self.initialize(global)?;
            }
        }
        Ok(true)
    }

    /// A function that cannot be called is harmless, unless its `def` itself runs code.
    fn refuse_unless_inert(&self, function: FunctionId) -> Lowering<()> {
        let routine = self.world.routine(function);
        let (Source::Def(def), Err(fault)) = (routine.source, &routine.signature) else { return Ok(()) };
        let mut defaults = parameters_of(def).filter_map(|(parameter, _)| parameter.default());
        if def.decorator_list.is_empty() && defaults.all(is_literal) { Ok(()) } else { Err(fault.clone()) }
    }

    fn initialize(&mut self, global: GlobalId) -> Lowering<()> {
        let initializer = self.world.globals[global.index()].initializer.expect("the scope gave it an initializer");
        let ty = self.world.globals[global.index()].ty.clone()?;
        let ty = self.known(&ty, &format!("'{}'", self.world.globals[global.index()].name))?;
        let value = self.emit_call(initializer, &[], ty);
        self.store_global(global, value)
    }

    /// A condition that fails to lower must not hide the code under it, which may be what settles its types.
    fn guard(&mut self, stmt: &'a Stmt, test: &'a Expr) -> Value {
        self.condition(test).unwrap_or_else(|fault| {
            self.pass_over(stmt, fault);
            self.temporary(Ty::Bool)
        })
    }

    fn suite(&mut self, stmts: &'a [Stmt]) -> Lowering<Value> {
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
            let lowered = body.open_forwards(&looping.iter).and_then(|source| {
                body.name_counters(&source, &looping.target);
                body.for_each(&source, &mut |body, item| {
                    body.store(&looping.target, item)?;
                    body.loop_body(&looping.body, broken)
                })
            });
            if let Err(fault) = lowered {
                body.pass_over(stmt, fault);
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

    pub(super) fn assertion(&mut self, test: &'a Expr, message: Option<&'a Expr>, kind: CheckKind) -> Lowering<()> {
        let condition = self.condition(test)?;
        let detail = self.detail(|body| match message {
            Some(message) => body.expr(message).and_then(|message| body.str(&message)),
            None => Ok(Value::text(if kind == CheckKind::Assertion { "" } else { kind.name() })),
        })?;
        self.at(test.range(), |body| body.check(&condition, Failure::detailed(kind, detail)));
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
        let Some(name) = self.top_level(class).and_then(|class| self.exception_name(class, 0)) else {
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

    fn exception_name(&self, class: Binding, depth: usize) -> Option<String> {
        match class {
            Binding::Builtin(name) => super::builtins::is_exception(&name).then_some(name),
            Binding::Class(record) if depth < self.world.classes.len() => {
                let class = &self.world.classes[record.index()];
                let (name, [base], true) = (class.name, class.def.bases(), class.methods.is_empty()) else {
                    return None;
                };
                self.exception_name(self.world.lookup_path(class.file, base)?, depth + 1).map(|_| name.into())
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
            body.code.push(silu_ir::Stmt::Halt(status.operand));
            body.flow = Flow::unreachable();
            Ok(Value::none())
        })
    }
}
