//! What the runtime's dialect has for proofs: quantifiers, old values, loop invariants and ghost state.

use ruff_python_ast::{self as ast, Expr, Stmt};
use silu_ir::proof::{Collector, Comprehension, Dialect, GHOST_PREFIX};
use silu_ir::{CheckKind, Label, Op};
use silu_semantic::Known;

use super::Body;
use super::call::{Arg, Call};
use super::emit::Value;
use crate::fault::Lowering;

use crate::ty::Ty;
use crate::world::Source;

impl<'a> Body<'_, 'a> {
    pub(super) fn dialect(&self) -> Dialect {
        let routine = self.world.routine(self.id);
        let (file, project) = (routine.span.file, self.world.project);
        match routine.source {
            Source::Def(def) if self.world.is_in_dialect(file) => {
                let is_spec =
                    def.syntax.decorator_list.iter().any(|it| project.known(file, &it.expression) == Some(Known::Spec));
                if is_spec { Dialect::Specification } else { Dialect::Raw }
            }
            _ => Dialect::Ordinary,
        }
    }

    /// Lowers the statement if it is for proofs only.
    pub(super) fn proof_stmt(&mut self, stmt: &'a Stmt) -> Lowering<bool> {
        match stmt {
            Stmt::Assert(assert) if self.dialect() == Dialect::Raw => {
                self.marked(Label::GHOST, |body| body.assertion(&assert.test, None, CheckKind::Assertion))?
            }
            Stmt::Assign(assign) if assign.targets.iter().all(is_ghost) && self.dialect() == Dialect::Raw => {
                self.marked(Label::GHOST, |body| body.assign(&assign.targets, &assign.value))?
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Lowers the calls of `raw.invariant`, or in the library `_invariant`, that open a `while` loop. They hold before
    /// each test. Returns the rest of the body.
    pub(super) fn invariants(&mut self, mut stmts: &'a [Stmt]) -> Lowering<&'a [Stmt]> {
        while let [Stmt::Expr(first), rest @ ..] = stmts
            && let Some(call) = first.value.as_call_expr().filter(|it| {
                if self.in_library() {
                    silu_syntax::shapes::is_name(&it.func, "_invariant")
                } else {
                    self.names_builtin(&it.func, Known::RawInvariant)
                }
            })
            && let (true, [condition]) = (self.in_library() || self.dialect() == Dialect::Raw, &*call.arguments.args)
        {
            if !self.in_library() || self.world.options.checks_library {
                self.marked(Label::INVARIANT, |body| body.assertion(condition, None, CheckKind::Assertion))?;
            }
            stmts = rest;
        }
        Ok(stmts)
    }

    fn marked(&mut self, label: Label, lower: impl FnOnce(&mut Self) -> Lowering<()>) -> Lowering<()> {
        let start = self.code.len();
        lower(self)?;
        let body = self.code.split_off(start);
        self.code.push(silu_ir::Stmt::Block { label, body });
        Ok(())
    }

    /// The call's value, if it is `all` over ranges in the dialect, `raw.old` or `raw.table`.
    pub(super) fn call_proof(&mut self, name: Known, call: &Call<'a>) -> Option<Lowering<Value>> {
        let is_primitive = self.in_library() && self.world.routine(self.id).name.starts_with("raw__");
        Some(match (name, &call.positional[..]) {
            (Known::All | Known::RawOld | Known::RawTable, _)
                if self.dialect() == Dialect::Ordinary && !is_primitive =>
            {
                return None;
            }
            (Known::All, [Arg::Expr(Expr::Generator(generator))]) => {
                self.for_all(&generator.generators, &generator.elt)
            }
            (Known::RawOld, [Arg::Expr(value)]) => self.old(value),
            (Known::RawTable, [length, function]) => self.argument(length).and_then(|length| {
                let list = self.op(Op::NewList, &[], Ty::list(Ty::Int));
                let item = |body: &mut Self, at: Value| {
                    body.apply(function, &[at]).and_then(|it| body.operand_of_type(it, &Ty::Int))
                };
                self.counted(&[length], Collector::List(list.local()), item).map(|()| list)
            }),
            _ => return None,
        })
    }

    fn for_all(&mut self, clauses: &'a [ast::Comprehension], claim: &'a Expr) -> Lowering<Value> {
        let Some((clause, inner)) = clauses.split_first() else { return self.condition(claim) };
        let range = clause.iter.as_call_expr().filter(|call| self.names_builtin(&call.func, Known::Range));
        let (Expr::Name(variable), Some(bounds @ ([_] | [_, _])), [] | [_]) =
            (&clause.target, range.map(|call| &*call.arguments.args), &clause.ifs[..])
        else {
            return self.unsupported("in the runtime, `all` over anything but a range with one `if` at most");
        };
        let bounds = bounds.iter().map(|bound| self.expr(bound)).collect::<Lowering<Vec<_>>>()?;
        let holds = self.copy(&Value::bool(true));
        self.counted(&bounds, Collector::All(holds.local()), |body, counter| {
            body.with_values(&[(variable.id.as_str(), counter)], |body| {
                let applies = clause.ifs.first().map_or(Ok(Value::bool(true)), |filter| body.condition(filter))?;
                body.choose(&applies, |body| body.for_all(inner, claim), |_| Ok(Value::bool(true)))
            })
        })?;
        Ok(holds)
    }

    /// The bounds are as `range` takes them.
    fn counted(
        &mut self,
        bounds: &[Value],
        result: Collector,
        value: impl FnOnce(&mut Self, Value) -> Lowering<Value>,
    ) -> Lowering<()> {
        let (start, stop) = if let [start, stop] = bounds { (start, stop) } else { (&Value::int(0), &bounds[0]) };
        let (start, stop) =
            (self.operand_of_type(start.clone(), &Ty::Int)?, self.operand_of_type(stop.clone(), &Ty::Int)?);
        let (counter, more) = (self.copy(&start), self.temporary(Ty::Bool));
        let turn = self.arm(|body| value(body, counter.clone()))?;
        let (stop, value) = (&stop.operand, &turn.value.operand);
        let comprehension = Comprehension { counter: counter.local(), stop, code: &turn.code, value, result };
        self.code.push(comprehension.to_stmt(more.local(), self.span));
        Ok(())
    }

    /// Evaluated on entry, after the preconditions. A list is copied.
    fn old(&mut self, value: &'a Expr) -> Lowering<Value> {
        let saved = self.arm(|body| {
            let value = body.expr(value)?;
            Ok(match value.ty {
                Ty::List(_) => {
                    let length = body.len(&value);
                    body.op(Op::Slice, &[&value, &Value::int(0), &length, &Value::int(1)], value.ty.clone())
                }
                _ => value,
            })
        })?;
        let mut is_early = true;
        silu_ir::walk(&saved.code, &mut |stmt| {
            let mut read = stmt.operands().iter().chain([&saved.value.operand]).filter_map(silu_ir::Operand::local);
            is_early &= read.all(|local| self.is_parameter(local) || assigns(&saved.code, local));
        });
        if !is_early || saved.code.is_empty() {
            return self.unsupported("`raw.old` of anything but an expression over the parameters' fields");
        }
        self.requires.extend(saved.code);
        Ok(saved.value)
    }
}

fn assigns(code: &[silu_ir::Stmt], local: silu_ir::LocalId) -> bool {
    let mut found = false;
    silu_ir::walk(code, &mut |stmt| found |= stmt.dest() == Some(local));
    found
}

fn is_ghost(target: &Expr) -> bool {
    match target {
        Expr::Name(name) => name.id.starts_with(GHOST_PREFIX),
        Expr::Attribute(field) => field.attr.starts_with(GHOST_PREFIX),
        Expr::Tuple(targets) => targets.iter().all(is_ghost),
        _ => false,
    }
}
