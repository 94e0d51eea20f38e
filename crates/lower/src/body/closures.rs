//! Functions inside functions, and the variables that they share with those.

use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::Ranged;
use silu_ir::{CheckKind, Effect, FunctionId, Op, Origin};
use silu_semantic::{Def, Known};
use silu_syntax::names::{bound_in, mentioned_in};
use silu_syntax::shapes::{is_literal, parameters_of};

use super::Body;
use super::call::Call;
use super::emit::{Failure, Value};
use crate::fault::Lowering;
use crate::nesting::Cell;
use crate::signature::DefaultValue;
use crate::tracked::Tracked;
use crate::ty::Ty;
use crate::world::Source;

/// The fields of a [`Tracked::Cell`].
const CONTENTS: usize = 0;
const IS_SET: usize = 1;

impl<'a> Body<'_, 'a> {
    pub(super) fn nested_routine(&mut self, def: Def<'a>) -> FunctionId {
        let routine = self.world.routine(self.id);
        if let Some(child) = routine.nesting.children.get(&def.span()) {
            return *child;
        }
        let (name, class) = (format!("{}.{}", routine.name, def.syntax.name), routine.class);
        let child = self.world.add_routine(name, Origin::Nested, def.span(), Source::Def(def));
        self.world.routine_mut(child).class = class;
        self.world.routine_mut(child).nesting.parent = Some(self.id);
        self.world.routine_mut(self.id).nesting.children.insert(def.span(), child);
        self.world.define_signature(child);
        if !self.world.has_unions() {
            self.world.demand(child);
        }
        child
    }

    /// For each default of this nested function that is no literal: its variable, its expression and its type.
    pub(super) fn computed_defaults(&self, function: FunctionId) -> Vec<(&'a str, &'a Expr, Ty)> {
        let parameters = self.world.routine(function).signature.iter().flat_map(|it| &it.parameters);
        let computed = parameters.filter_map(|it| match it.default {
            Some(DefaultValue::Enclosing(_, variable, value)) => Some((variable, value, it.ty.clone())),
            _ => None,
        });
        computed.collect()
    }

    pub(super) fn nested_def(&mut self, syntax: &'a ast::StmtFunctionDef) -> Lowering<()> {
        let def = Def { file: self.span.file, syntax, class: None };
        if let Some((_, nested)) = self.nested_function(&syntax.name) {
            // A function that cannot be called is harmless, unless its `def` itself runs code.
            let is_inert = syntax.decorator_list.is_empty()
                && parameters_of(syntax).filter_map(|it| it.0.default()).all(is_literal);
            if let (Err(fault), false) = (&self.world.routine(nested).signature, is_inert) {
                return Err(fault.clone());
            }
            for (variable, value, ty) in self.computed_defaults(nested) {
                self.expr_for(value, &ty).and_then(|value| self.store_name(variable, value))?;
            }
            if self.cached_def(nested).is_some() {
                let cache = self.new_cache(nested);
                self.store_name(self.cache_variable(def).0, cache)?;
            }
            let attributes = self.new_attributes(nested);
            return self.store_name(&syntax.name, attributes);
        }
        let (traits, mut function) = (self.world.project.traits(def), self.new_closure(def)?);
        if traits.unknown_decorator.is_some() {
            if traits.is_cached || traits.is_manager {
                return self.unsupported("these decorators together");
            }
            function = self.apply_decorators(&syntax.decorator_list, function)?;
        }
        self.store_name(&syntax.name, function)
    }

    pub(super) fn apply_decorators(&mut self, decorators: &'a [ast::Decorator], function: Value) -> Lowering<Value> {
        decorators.iter().rev().try_fold(function, |function, decorator| match decorator.expression.as_call_expr() {
            Some(call) if self.names_builtin(&call.func, Known::Wraps) => Ok(function),
            _ => self.at(decorator.expression.range(), |body| {
                body.call(&decorator.expression, &Call::of(&[function]), &Ty::None)
            }),
        })
    }

    /// The function that a lambda or a generator expression is.
    pub(super) fn anonymous(&mut self, expr: &'a Expr, what: &str) -> Lowering<Value> {
        let def = self.world.project.scope_at(self.span.file, expr.range()).filter(|_| !self.world.is_static());
        // A `:=` in a generator expression binds outside it, which shows only if something there reads the name.
        let code = match self.world.routine(self.id).source {
            Source::Def(own) if !self.world.is_open() => Some(mentioned_in(own.body()).places),
            _ => None,
        };
        let is_own = |name: &str| {
            code.as_ref().is_some_and(|all| all.iter().all(|it| it.id != name || expr.range().contains_range(it.range)))
        };
        let def = def.filter(|_| {
            expr.is_lambda_expr() || silu_syntax::names::bound_by(expr).bindings.iter().all(|it| is_own(it.name))
        });
        def.map_or(self.unsupported(what), Ok).and_then(|def| self.new_closure(def))
    }

    fn new_closure(&mut self, def: Def<'a>) -> Lowering<Value> {
        let (mentioned, bound) = (mentioned_in(def.body()).names, bound_in(def.body()));
        let is_free = |name: &str| {
            mentioned.contains(name)
                && !def.syntax.parameters.includes(name)
                && bound.bindings.iter().all(|it| it.name != name)
        };
        let stands_here = match self.world.routine(self.id).source {
            Source::Def(own) => own.file == def.file && own.syntax.range.contains_range(def.syntax.range),
            _ => true,
        };
        let mut inner = Vec::from_iter(self.variables.inner.iter().map(|entry| entry.0).filter(|name| is_free(name)));
        inner.dedup();
        if !stands_here || self.world.is_static() || !inner.into_iter().all(|name| self.share_inner(name, def.span())) {
            return self.unsupported("a function here that reads a variable of a comprehension or a lambda around it");
        }
        let function = self.nested_routine(def);
        let defaults = self
            .computed_defaults(function)
            .into_iter()
            .map(|(_, value, ty)| self.expr_for(value, &ty).and_then(|it| self.keep(it)));
        let defaults = defaults.collect::<Lowering<Vec<_>>>()?;
        self.closure(function, &defaults)
    }

    /// A nested function that has a name of its own, as a value.
    pub(super) fn closure_of(&mut self, owner: FunctionId, function: FunctionId) -> Lowering<Value> {
        let defaults = self.computed_defaults(function).into_iter().map(|it| self.read_enclosing(owner, it.0));
        defaults.collect::<Lowering<Vec<_>>>().and_then(|defaults| self.closure(function, &defaults))
    }

    pub(super) fn closure(&mut self, function: FunctionId, defaults: &[Value]) -> Lowering<Value> {
        self.signature_of(function)?;
        let mut captured = Vec::new();
        for (owner, name) in self.world.captures(function) {
            if self.world.routine(owner).nesting.reassigned.contains(name) {
                self.world.keep_in_cell(owner, name, Cell::SetFirst);
            }
            captured.push(self.load_enclosing(owner, name)?);
        }
        let defaults = self.new_tuple(defaults);
        Ok(self.track_with(Tracked::Closure(function), &defaults, &captured))
    }

    /// The arguments that a call passes beyond those that are written. They come from the closure, if there is one.
    pub(super) fn captured_arguments(&mut self, function: FunctionId, closure: Option<&Value>) -> Lowering<Vec<Value>> {
        let original = self.world.original(function);
        self.world.routine_mut(original).nesting.callers.insert(self.id);
        let each = (1..).zip(self.world.captures(function)).map(|(field, (owner, name))| match closure {
            Some(closure) => {
                let ty = self.world.captured_type(owner, name);
                self.known(&ty, &format!("'{name}'")).map(|ty| self.place_value(Op::Field(field), &[closure], ty))
            }
            None => self.load_enclosing(owner, name),
        });
        each.collect()
    }

    /// The value of a variable of `owner`, which is this function or one around it.
    pub(super) fn read_enclosing(&mut self, owner: FunctionId, name: &'a str) -> Lowering<Value> {
        let passed = self.load_enclosing(owner, name)?;
        match self.world.cell(owner, name).filter(|_| self.world.tracked(&passed.ty) == Some(Tracked::Cell)) {
            Some(kind) => self.read_cell(&passed, kind, name, owner),
            None => Ok(passed),
        }
    }

    pub(super) fn new_cell(&mut self, name: &'a str) -> Value {
        let ty = self.world.captured_type(self.id, name);
        let cell = Value { operand: silu_ir::Operand::Local(self.new_local(Some(name.into()), ty.clone())), ty };
        self.op_into(&cell, Op::NewRecord, &[]);
        self.mark_cell(&cell, false);
        cell
    }

    pub(super) fn read_cell(&mut self, cell: &Value, kind: Cell, name: &str, owner: FunctionId) -> Lowering<Value> {
        if kind == Cell::MaybeUnset {
            let (is_set, failure) = (
                self.op(Op::Field(IS_SET), &[cell], Ty::Bool),
                Failure::new(CheckKind::Unbound, &format!("cannot access variable '{name}'")),
            );
            self.check(&is_set, if owner == self.id { failure } else { failure.class("NameError") });
        }
        self.held(cell)
    }

    pub(super) fn write_cell(&mut self, cell: &Value, kind: Cell, value: Value) -> Lowering<()> {
        let value = self.hand_over(value, cell.ty.parts()[0])?;
        self.effect(Effect::SetField(CONTENTS), &[cell, &value]);
        if kind == Cell::MaybeUnset {
            self.mark_cell(cell, true);
        }
        Ok(())
    }

    pub(super) fn mark_cell(&mut self, cell: &Value, is_set: bool) {
        self.effect(Effect::SetField(IS_SET), &[cell, &Value::bool(is_set)]);
    }
}
