//! Names inside a function: what each means, and reading, assigning and deleting it.

use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::{Ranged, TextRange};
use rustc_hash::FxHashMap;
use silu_ir::{Block, CheckKind, Effect, FunctionId, GlobalId, LocalId, Op, Operand, Origin};

use super::Body;
use super::emit::{Failure, Value};
use crate::annotation::Context;
use crate::fault::{Fault, Lowering};
use crate::names::{Bind, How, bound_in};
use crate::scope::Binding;
use crate::signature::{DefaultValue, Signature};
use crate::slots::Role;
use crate::ty::Ty;
use crate::world::Source;

#[derive(Default)]
pub struct Variables<'a> {
    all: Vec<Variable<'a>>,
    /// The names of the function's own scope.
    own: FxHashMap<&'a str, Meaning<'a>>,
    /// Those of comprehensions and lambdas, innermost last.
    pub inner: Vec<(&'a str, Meaning<'a>)>,
    captured: Vec<Value>,
    parameter_count: usize,
    maybe_unbound: Vec<TextRange>,
    /// In `__init__`: the receiver, and a variable for each field to track whether it is set.
    pub initializing: Option<(LocalId, std::ops::Range<usize>)>,
}

struct Variable<'a> {
    name: &'a str,
    /// Its first binding, which identifies it from one pass to the next.
    range: TextRange,
    ty: Ty,
    local: Option<LocalId>,
    /// Says at run time whether the variable is assigned. Only one that may not be has it.
    flag: Option<Value>,
    is_deleted: bool,
    /// A `:=` can change it in the middle of an expression.
    is_volatile: bool,
}

#[derive(Clone)]
pub enum Meaning<'a> {
    Variable(usize),
    /// A parameter that is never rebound.
    Value(Value),
    /// A variable of this enclosing function.
    Enclosing(FunctionId),
    TopLevel(Binding<'a>),
}

impl<'a> Body<'_, 'a> {
    pub(super) fn declare_parameters(&mut self, signature: &Signature<'a>) -> Lowering<Vec<Value>> {
        let nesting = &self.world.routine(self.id).nesting;
        let captured = nesting
            .captures
            .iter()
            .map(|&(owner, name)| (name, self.world.routine(owner).nesting.variables[name].clone()));
        let all: Vec<_> = signature.parameters.iter().map(|it| (it.name, it.ty.clone())).chain(captured).collect();
        let mut values = Vec::new();
        for (name, ty) in all {
            let ty = self.known(&ty, &format!("'{name}'"))?;
            values.push(Value { operand: Operand::Local(self.new_local(Some(name.into()), ty.clone())), ty });
        }
        self.variables.parameter_count = values.len();
        self.variables.captured = values.split_off(signature.parameters.len());
        for (parameter, value) in signature.parameters.iter().zip(&values) {
            self.variables.own.insert(parameter.name, Meaning::Value(value.clone()));
            self.world.routine_mut(self.id).nesting.variables.insert(parameter.name, value.ty.clone());
        }
        Ok(values)
    }

    pub(super) fn is_parameter(&self, local: LocalId) -> bool {
        local.index() < self.variables.parameter_count
    }

    /// Declares what the function binds, and returns the code that sets those variables up.
    pub(super) fn declare_variables(&mut self, def: &'a ast::StmtFunctionDef) -> Lowering<Block> {
        let bound = bound_in(&def.body);
        let mut by_name: FxHashMap<&str, Vec<Bind>> = FxHashMap::default();
        bound.bindings.iter().for_each(|bind| by_name.entry(bind.name).or_default().push(*bind));
        for &name in &bound.globals {
            self.variables.own.insert(name, Meaning::TopLevel(self.world.lookup(self.span.file, name)));
        }
        for bind in bound.bindings.iter().filter(|bind| !bound.globals.contains(bind.name)) {
            // An import here has been declared for the whole file, if it can be.
            let is_imported = |binds: &Vec<Bind>| binds.iter().all(|bind| matches!(bind.how, How::Declare));
            let is_hoisted = self.world.is_dynamic && !self.variables.own.contains_key(bind.name);
            if let Some(binds) = by_name.remove(bind.name).filter(|binds| !(is_hoisted && is_imported(binds))) {
                self.at(bind.range, |body| body.declare_variable(&binds, &def.body))?;
            }
        }
        Ok(std::mem::take(&mut self.code))
    }

    fn declare_variable(&mut self, binds: &[Bind<'a>], code: &[ast::Stmt]) -> Lowering<()> {
        let Bind { name, range, .. } = binds[0];
        let is_python = self.world.is_python(self.span.file);
        let passed = match self.variables.own.get(name) {
            Some(Meaning::Value(passed)) => Some(passed.clone()),
            _ => None,
        };
        let annotation = binds.iter().find_map(|bind| if let How::Annotate(ty) = bind.how { Some(ty) } else { None });
        let inferred = self.world.slots.at(range, Role::Variable);
        let ty = match (annotation.filter(|ty| !self.names_builtin(ty, "typing.Final")), &passed) {
            (Some(annotation), _) => match self.local_annotation(annotation, &format!("'{name}'")) {
                Err(_) if self.world.ignores_annotations(self.span.file) => inferred,
                annotated => {
                    let annotated = self.world.with_class_of_value(annotated?, annotation, self.span.file, code);
                    self.world.declared(annotated, false, self.span.file, Some(inferred))
                }
            },
            (None, Some(passed)) if !is_python && !self.world.options.lets_none_through => passed.ty.clone(),
            (None, _) => inferred,
        };
        self.world.routine_mut(self.id).nesting.variables.insert(name, ty.clone());
        let index = self.add_variable(name, range, ty);
        self.variables.own.insert(name, Meaning::Variable(index));
        self.variables.all[index].is_deleted = binds.iter().any(|bind| matches!(bind.how, How::Delete));
        self.variables.all[index].is_volatile = binds.iter().any(|bind| matches!(bind.how, How::Walrus));
        if self.world.routine(self.id).maybe_unbound.contains(&range) {
            let flag = Value {
                operand: Operand::Local(self.new_local(Some(format!("{name} is set")), Ty::Bool)),
                ty: Ty::Bool,
            };
            self.op_into(&flag, Op::Copy, &[&Value::bool(false)]);
            self.variables.all[index].flag = Some(flag);
        }
        if let Some(def) = binds.iter().find_map(|bind| if let How::Def(def) = bind.how { Some(def) } else { None }) {
            if binds.len() > 1 || passed.is_some() {
                return self.unsupported(format!("binding the function name '{name}' more than once"));
            }
            self.declare_nested(def);
            for (variable, value, ty) in self.computed_defaults(name) {
                self.world.routine_mut(self.id).nesting.variables.insert(variable, ty.clone());
                let index = self.add_variable(variable, value.range(), ty);
                self.variables.own.insert(variable, Meaning::Variable(index));
            }
        }
        passed.map_or(Ok(()), |passed| self.store_variable(index, passed))
    }

    fn declare_nested(&mut self, def: &'a ast::StmtFunctionDef) {
        let routine = self.world.routine(self.id);
        if !routine.nesting.children.contains_key(def.name.as_str()) {
            let name = format!("{}.{}", routine.name, def.name);
            let child = self.world.add_routine(name, Origin::Nested, self.span, Source::Def(def));
            self.world.routine_mut(child).nesting.parent = Some(self.id);
            self.world.routine_mut(self.id).nesting.children.insert(def.name.as_str(), child);
            self.world.define_signature(child);
        }
    }

    /// For each default of this nested function that is no literal: its variable, its expression and its type.
    pub(super) fn computed_defaults(&self, function: &str) -> Vec<(&'a str, &'a Expr, Ty)> {
        let nested = self.world.routine(self.id).nesting.children.get(function);
        let signature = nested.and_then(|nested| self.world.routine(*nested).signature.as_ref().ok());
        let computed = signature.into_iter().flat_map(|it| &it.parameters).filter_map(|it| match it.default {
            Some(DefaultValue::Enclosing(_, variable, value)) => Some((variable, value, it.ty.clone())),
            _ => None,
        });
        computed.collect()
    }

    pub(super) fn local_annotation(&mut self, annotation: &Expr, what: &str) -> Lowering<Ty> {
        let type_arguments = self.world.routine(self.id).type_arguments.clone();
        let mut context = Context::new(self.span.file, annotation, what);
        context.type_arguments = &type_arguments;
        self.world.annotation(annotation, &context)
    }

    pub(super) fn add_variable(&mut self, name: &'a str, range: TextRange, ty: Ty) -> usize {
        self.variables.all.push(Variable {
            name,
            range,
            ty,
            local: None,
            flag: None,
            is_deleted: false,
            is_volatile: false,
        });
        self.variables.all.len() - 1
    }

    /// Asks for another pass if this one found other variables to need flags. Returns the number of parameters.
    pub(super) fn finish_variables(&mut self) -> usize {
        let mut found = std::mem::take(&mut self.variables.maybe_unbound);
        found.sort_by_key(|range| range.start());
        found.dedup();
        if self.world.routine(self.id).maybe_unbound != found {
            self.world.routine_mut(self.id).maybe_unbound = found;
            self.world.slots.stale.insert(self.id);
        }
        self.variables.parameter_count
    }

    /// Lowers something with these names standing for these values.
    pub(super) fn with_values<T>(&mut self, values: &[(&'a str, Value)], lower: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.variables.inner.len();
        self.variables.inner.extend(values.iter().map(|(name, value)| (*name, Meaning::Value(value.clone()))));
        let lowered = lower(self);
        self.variables.inner.truncate(depth);
        lowered
    }

    /// Lowers a decorator's code, which cannot see the function's own names.
    pub(super) fn outside_function<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let own = std::mem::take(&mut self.variables.own);
        let lowered = lower(self);
        self.variables.own = own;
        lowered
    }

    pub(super) fn meaning(&mut self, name: &'a str) -> Meaning<'a> {
        let inner = self.variables.inner.iter().rfind(|entry| entry.0 == name).map(|entry| &entry.1);
        if let Some(meaning) = inner.or(self.variables.own.get(name)) {
            return meaning.clone();
        }
        let mut enclosing = self.world.routine(self.id).nesting.parent;
        while let Some(owner) = enclosing {
            let nesting = &self.world.routine(owner).nesting;
            if nesting.variables.contains_key(name) {
                return Meaning::Enclosing(owner);
            }
            enclosing = nesting.parent;
        }
        let binding = self.world.lookup(self.span.file, name);
        if !matches!(binding, Binding::Global(_)) && !self.in_library() {
            self.latest_use = self
                .latest_use
                .max(self.world.scope(self.span.file).bindings.get(name).map(|(_, offset)| (*offset, name)));
        }
        Meaning::TopLevel(binding)
    }

    /// What a name or a dotted name means, unless it starts with one of the function's variables.
    pub(super) fn top_level(&mut self, expr: &'a Expr) -> Option<Binding<'a>> {
        let mut root = expr;
        while let Expr::Attribute(attribute) = root {
            root = &attribute.value;
        }
        let Meaning::TopLevel(_) = self.meaning(&root.as_name_expr()?.id) else { return None };
        self.world.lookup_path(self.span.file, expr)
    }

    pub(super) fn names_builtin(&mut self, expr: &'a Expr, name: &str) -> bool {
        matches!(self.top_level(expr), Some(Binding::Builtin(found)) if found == name)
    }

    /// The nested function that a name means.
    pub(super) fn nested_function(&mut self, name: &'a str) -> Option<(FunctionId, FunctionId)> {
        let owner = match self.meaning(name) {
            Meaning::Variable(_) if !self.variables.inner.iter().any(|entry| entry.0 == name) => self.id,
            Meaning::Enclosing(owner) => owner,
            _ => return None,
        };
        Some((owner, *self.world.routine(owner).nesting.children.get(name)?))
    }

    pub(super) fn load_name(&mut self, name: &'a str) -> Lowering<Value> {
        if self.nested_function(name).is_some() {
            return self.unsupported(format!("using the function '{name}' as a value"));
        }
        let value = match self.meaning(name) {
            Meaning::Variable(index) => self.load_variable(index)?,
            Meaning::Value(value) => value,
            Meaning::Enclosing(owner) => self.load_enclosing(owner, name)?,
            Meaning::TopLevel(binding) => self.load_top_level(binding, name)?,
        };
        if self.variables.initializing.as_ref().is_some_and(|(receiver, _)| value.operand.local() == Some(*receiver)) {
            self.require_initialized()?;
        }
        Ok(value)
    }

    fn load_variable(&mut self, index: usize) -> Lowering<Value> {
        let value = self.variable_value(index)?;
        let Variable { name, range, is_deleted, is_volatile, ref flag, .. } = self.variables.all[index];
        if is_deleted || !self.flow.is_assigned(index) {
            if !matches!(self.variables.own.get(name), Some(Meaning::Variable(own)) if *own == index) {
                return self.unsupported(format!("reading '{name}' before its comprehension binds it"));
            }
            let flag = flag.clone().unwrap_or(Value::bool(true));
            self.variables.maybe_unbound.push(range);
            let message = format!("cannot access local variable '{name}' where it is not associated with a value");
            self.check(&flag, Failure::new(CheckKind::Unbound, &message));
            self.flow.assign(index);
        }
        Ok(if is_volatile { self.copy(&value) } else { value })
    }

    fn variable_value(&mut self, index: usize) -> Lowering<Value> {
        let Variable { name, ref ty, local, .. } = self.variables.all[index];
        let ty = self.known(&ty.clone(), &format!("'{name}'"))?;
        let local = local.unwrap_or_else(|| self.new_local(Some(name.into()), ty.clone()));
        self.variables.all[index].local = Some(local);
        Ok(Value { operand: Operand::Local(local), ty })
    }

    /// A variable of `owner`, which is this function or one around it, for a nested function to read.
    pub(super) fn load_enclosing(&mut self, owner: FunctionId, name: &'a str) -> Lowering<Value> {
        if owner == self.id {
            return match self.variables.own.get(name).cloned() {
                Some(Meaning::Value(value)) => self.require_initialized().map(|()| value),
                Some(Meaning::Variable(index))
                    if self.flow.is_assigned(index) && !self.variables.all[index].is_deleted =>
                {
                    self.variable_value(index)
                }
                _ => self.unsupported(format!("calling a nested function while '{name}' may be unassigned")),
            };
        }
        let nesting = &mut self.world.routines[self.id.index()].nesting;
        let position = nesting.captures.iter().position(|capture| *capture == (owner, name));
        if let Some(value) = position.and_then(|position| self.variables.captured.get(position)) {
            return Ok(value.clone());
        }
        if position.is_none() {
            nesting.captures.push((owner, name));
            self.world.slots.stale.extend(nesting.callers.iter().chain([&self.id]));
        }
        // A stand-in: the next pass has a parameter for it.
        let ty = self.known(&self.world.routine(owner).nesting.variables[name].clone(), &format!("'{name}'"))?;
        Ok(self.temporary(ty))
    }

    pub(super) fn load_top_level(&mut self, binding: Binding<'a>, name: &str) -> Lowering<Value> {
        match binding {
            Binding::Global(global) => {
                let is_set = self.op(Op::GlobalIsSet(global), &[], Ty::Bool);
                self.check(
                    &is_set,
                    Failure::new(CheckKind::Unbound, &format!("name '{name}' is not defined")).class("NameError"),
                );
                self.load_global(global)
            }
            Binding::Builtin(builtin) => self.builtin_value(&builtin),
            Binding::Refused(reason) => Err(Fault::outside(self.span, reason)),
            Binding::Function(_) | Binding::Class(_) | Binding::Alias(..) | Binding::Module(_) => {
                self.unsupported(format!("using '{name}' as a value"))
            }
        }
    }

    pub(super) fn load_global(&mut self, global: GlobalId) -> Lowering<Value> {
        let what = format!("'{}'", self.world.globals[global.index()].name);
        let ty = self.global_type(global)?;
        let ty = self.known(&ty, &what)?;
        Ok(self.op(Op::Global(global), &[], ty))
    }

    fn global_type(&mut self, global: GlobalId) -> Lowering<Ty> {
        self.world.globals[global.index()].ty.clone()
    }

    /// The type that the name has so far, as a hint for the value that it is about to get.
    pub(super) fn type_of_name(&mut self, name: &'a str) -> Option<Ty> {
        match self.meaning(name) {
            Meaning::Variable(index) => Some(self.variables.all[index].ty.clone()),
            Meaning::TopLevel(Binding::Global(global)) => self.global_type(global).ok(),
            _ => None,
        }
    }

    pub(super) fn store_name(&mut self, name: &'a str, value: Value) -> Lowering<()> {
        match self.meaning(name) {
            Meaning::Variable(index) => self.store_variable(index, value),
            Meaning::TopLevel(Binding::Global(global)) => self.store_global(global, value),
            Meaning::TopLevel(Binding::Refused(reason)) => Err(Fault::outside(self.span, reason)),
            _ => self.unsupported(format!("assigning '{name}' here")),
        }
    }

    pub(super) fn store_global(&mut self, global: GlobalId, value: Value) -> Lowering<()> {
        let ty = self.global_type(global)?;
        let value = self.hand_over(value, &ty)?;
        self.effect(Effect::SetGlobal(global), &[&value]);
        Ok(())
    }

    fn store_variable(&mut self, index: usize, value: Value) -> Lowering<()> {
        let ty = self.variables.all[index].ty.clone();
        self.world.slots.widen(&ty, &value.ty);
        let variable = self.variable_value(index)?;
        let value = self.hand_over(value, &ty)?;
        self.op_into(&variable, Op::Copy, &[&value]);
        self.mark_assigned(index, true);
        Ok(())
    }

    pub(super) fn mark_assigned(&mut self, index: usize, assigned: bool) {
        if let Some(flag) = self.variables.all[index].flag.clone() {
            self.op_into(&flag, Op::Copy, &[&Value::bool(assigned)]);
        }
        self.flow.assign(index);
    }

    pub(super) fn delete_name(&mut self, name: &'a str) -> Lowering<()> {
        self.load_name(name)?;
        match self.meaning(name) {
            Meaning::Variable(index) => self.mark_assigned(index, false),
            Meaning::TopLevel(Binding::Global(global)) => self.effect(Effect::UnsetGlobal(global), &[]),
            _ => return self.unsupported(format!("deleting '{name}'")),
        }
        Ok(())
    }
}
