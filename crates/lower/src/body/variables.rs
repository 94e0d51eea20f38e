//! Names inside a function: what each means, and reading, assigning and deleting it.

use ruff_python_ast::{self as ast};
use ruff_text_size::TextRange;
use rustc_hash::FxHashMap;
use silu_ir::{CheckKind, Effect, FunctionId, LocalId, Op, Operand};

use super::Body;
use super::emit::{Failure, Value};
use crate::fault::{Fault, Lowering};
use crate::nesting::Cell;
use crate::slots::Role;
use crate::ty::Ty;
use crate::world::Source;
use silu_semantic::Binding;
use silu_syntax::names::bound_in;

#[derive(Default)]
pub struct Variables<'a> {
    pub all: Vec<Variable<'a>>,
    /// The names of the function's own scope.
    pub own: FxHashMap<&'a str, Meaning<'a>>,
    /// Those of comprehensions and lambdas, innermost last.
    pub inner: Vec<(&'a str, Meaning<'a>)>,
    pub captured: Vec<Value>,
    pub parameter_count: usize,
    pub maybe_unbound: Vec<TextRange>,
    /// The locals of the variables that only this function's own statements assign.
    pub followed: std::collections::BTreeSet<LocalId>,
    /// The names that the function binds by importing, each with the variable that tracks whether it has.
    pub imported: FxHashMap<&'a str, usize>,
}

impl<'a> Variables<'a> {
    pub fn imported_binding(&self, name: &str) -> Option<Binding<'a>> {
        match self.own.get(name).filter(|_| self.imports(name))? {
            Meaning::TopLevel(binding) => Some(binding.clone()),
            _ => None,
        }
    }

    pub fn imports(&self, name: &str) -> bool {
        self.imported.contains_key(name)
    }
}

pub(super) struct Variable<'a> {
    pub name: &'a str,
    /// Its first binding, which identifies it from one pass to the next.
    pub range: TextRange,
    pub ty: Ty,
    pub local: Option<LocalId>,
    /// Says at run time whether the variable is assigned. Only one that may not be has it.
    pub flag: Option<Value>,
    /// Where it is kept in place of a local, if it is shared with a nested function.
    pub cell: Option<Value>,
    pub is_deleted: bool,
    /// A `:=` can change it in the middle of an expression.
    pub is_volatile: bool,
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
    pub(super) fn is_parameter(&self, local: LocalId) -> bool {
        local.index() < self.variables.parameter_count
    }

    pub(super) fn parameter_values(&self) -> Vec<Value> {
        let parameters = (0..).map(LocalId).zip(&self.locals[..self.variables.parameter_count]);
        parameters.map(|(local, (_, ty, _))| Value { operand: Operand::Local(local), ty: ty.clone() }).collect()
    }

    pub(super) fn bind_name(&mut self, name: &'a str, binding: Binding<'a>) {
        self.variables.own.insert(name, Meaning::TopLevel(binding.clone()));
        self.world.routine_mut(self.id).nesting.bindings.insert(name, binding);
    }

    /// Notes that an import statement of this function has run.
    pub(super) fn mark_imported(&mut self, stmt: &'a ast::Stmt) -> Lowering<()> {
        for bind in bound_in(std::slice::from_ref(stmt)).bindings {
            if let Some(tracker) = self.variables.imported.get(bind.name) {
                self.flow.assign(*tracker);
            } else if let Meaning::Variable(index) = self.meaning(bind.name)
                && let [Some(source)] = &self.import_sources(&[bind], std::slice::from_ref(stmt))[..]
            {
                self.load_top_level(source.clone(), bind.name).and_then(|it| self.store_variable(index, it))?;
            } else if matches!(self.world.routine(self.id).source, Source::Def(_)) {
                return self.unsupported("an import that binds a global or a nonlocal");
            }
        }
        Ok(())
    }

    /// Lets the child at this place read a variable of a comprehension, from the next pass on. False if it cannot.
    pub(super) fn share_inner(&mut self, name: &'a str, child: silu_ir::Span) -> bool {
        let Meaning::Variable(index) = self.meaning(name) else { return false };
        if !self.world.is_closed() || self.variables.own.contains_key(name) {
            return false;
        }
        let (Variable { range, ty, .. }, nesting) =
            (&self.variables.all[index], &mut self.world.routine_mut(self.id).nesting);
        nesting.inner_readers.entry(name).or_default().insert(child);
        nesting.variables.entry(name).or_insert_with(|| ty.clone());
        if nesting.shared_inner.insert(*range) {
            self.world.slots.stale.insert(self.id);
        }
        self.world.keep_in_cell(self.id, name, Cell::SetFirst);
        true
    }

    /// One of a comprehension.
    pub(super) fn add_inner_variable(&mut self, name: &'a str, range: TextRange) -> usize {
        let nesting = &self.world.routine(self.id).nesting;
        let shared = nesting.shared_inner.contains(&range).then(|| nesting.variables[name].clone());
        let ty = shared.clone().unwrap_or_else(|| self.world.slots.at(range, Role::Variable));
        let index = self.add_variable(name, range, ty);
        self.variables.all[index].cell = shared.map(|_| self.new_cell(name));
        index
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
        let outer = (std::mem::take(&mut self.variables.own), std::mem::take(&mut self.variables.inner));
        let lowered = lower(self);
        (self.variables.own, self.variables.inner) = outer;
        lowered
    }

    pub(super) fn meaning(&mut self, name: &'a str) -> Meaning<'a> {
        let inner = self.variables.inner.iter().rfind(|entry| entry.0 == name).map(|entry| &entry.1);
        if let Some(meaning) = inner.or(self.variables.own.get(name)) {
            return match self.variables.imported.get(name).filter(|_| inner.is_none()) {
                Some(tracker) if !self.flow.is_assigned(*tracker) && self.world.is_open() => {
                    Meaning::TopLevel(Binding::Refused(format!("'{name}' may not have been imported by here")))
                }
                _ => meaning.clone(),
            };
        }
        if let Some(binding) = self
            .class_body
            .filter(|_| self.variables.inner.is_empty())
            .and_then(|class| self.world.project.lookup_in_class(class, name, self.span.start))
        {
            return Meaning::TopLevel(binding);
        }
        let mut child = self.world.routine(self.id);
        while let Some(owner) = child.nesting.parent {
            let nesting = &self.world.routine(owner).nesting;
            if let Some(binding) = nesting.bindings.get(name) {
                return Meaning::TopLevel(binding.clone());
            }
            if nesting.variables.contains_key(name)
                && nesting.inner_readers.get(name).is_none_or(|it| it.contains(&child.span))
            {
                return Meaning::Enclosing(owner);
            }
            child = self.world.routine(owner);
        }
        let binding = self.world.project.lookup(self.span.file, &self.attribute_name(name));
        if !matches!(binding, Binding::Variable(_)) && !self.in_library() {
            self.latest_use =
                self.latest_use.max(self.world.project.first_bound(self.span.file, name).map(|offset| (offset, name)));
        }
        Meaning::TopLevel(binding)
    }

    /// The nested function that a name means.
    pub(super) fn nested_function(&mut self, name: &'a str) -> Option<(FunctionId, FunctionId)> {
        let owner = match self.meaning(name) {
            Meaning::Variable(_) if !self.variables.inner.iter().any(|entry| entry.0 == name) => self.id,
            Meaning::Enclosing(owner) => owner,
            _ => return None,
        };
        Some((owner, *self.world.routine(owner).nesting.named_children.get(name)?))
    }

    pub(super) fn load_name(&mut self, name: &'a str) -> Lowering<Value> {
        if let Some((owner, function)) = self.nested_function(name) {
            if self.world.is_static() {
                return self.unsupported(format!("using the function '{name}' as a value"));
            }
            return self.read_enclosing(owner, name).and_then(|_| self.closure_of(owner, function));
        }
        match self.meaning(name) {
            Meaning::Variable(index) => self.load_variable(index).and_then(|it| self.narrowed_here(it)),
            Meaning::Value(value) => self.as_mapping(value).and_then(|it| self.narrowed_here(it)),
            Meaning::Enclosing(owner) => self.read_enclosing(owner, name).and_then(|it| self.as_mapping(it)),
            Meaning::TopLevel(Binding::Variable(variable)) if self.is_imported_in_doubt(&variable, name) => {
                Err(Fault::outside(self.span, format!("'{name}' is bound only under a condition")))
            }
            Meaning::TopLevel(binding) => self.load_top_level(binding, name),
        }
    }

    fn load_variable(&mut self, index: usize) -> Lowering<Value> {
        if let Some((cell, Cell::MaybeUnset)) = self.cell_of(index) {
            return self.read_cell(&cell, Cell::MaybeUnset, self.variables.all[index].name, self.id);
        }
        // A cell is read only once it is known to be set.
        let value = if self.cell_of(index).is_none() { self.variable_value(index)? } else { Value::none() };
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
        match self.cell_of(index) {
            Some((cell, _)) => self.held(&cell),
            None => Ok(if is_volatile { self.copy(&value) } else { value }),
        }
    }

    pub(super) fn local_of(&self, index: usize) -> Option<LocalId> {
        self.variables.all[index].local
    }

    fn cell_of(&self, index: usize) -> Option<(Value, Cell)> {
        let Variable { name, ref cell, .. } = self.variables.all[index];
        cell.clone().zip(self.world.cell(self.id, name))
    }

    fn variable_value(&mut self, index: usize) -> Lowering<Value> {
        let Variable { name, ref ty, local, .. } = self.variables.all[index];
        let ty = self.known(&ty.clone(), &format!("'{name}'"))?;
        let local = local.unwrap_or_else(|| self.new_local(Some(name.into()), ty.clone()));
        self.variables.all[index].local = Some(local);
        self.variables.followed.extend((!self.variables.all[index].is_volatile).then_some(local));
        Ok(Value { operand: Operand::Local(local), ty })
    }

    /// What is passed to a nested function for a variable of `owner`, which is this function or one around it.
    pub(super) fn load_enclosing(&mut self, owner: FunctionId, name: &'a str) -> Lowering<Value> {
        let shared = self
            .variables
            .inner
            .iter()
            .rfind(|it| it.0 == name && self.world.routine(self.id).nesting.inner_readers.contains_key(name));
        let passed = match shared.map(|it| &it.1).or(self.variables.own.get(name)).cloned().filter(|_| owner == self.id)
        {
            Some(Meaning::Value(value)) => Some(value),
            Some(Meaning::Variable(index)) => {
                if !self.flow.is_assigned(index) || self.variables.all[index].is_deleted {
                    if self.world.is_static() {
                        return self.unsupported(format!("calling a nested function while '{name}' may be unassigned"));
                    }
                    self.world.keep_in_cell(owner, name, Cell::MaybeUnset);
                }
                match self.world.cell(owner, name) {
                    Some(_) => self.variables.all[index].cell.clone(),
                    None => Some(self.variable_value(index)?),
                }
            }
            _ if owner == self.id => {
                return self.unsupported(format!("a nested function that reads '{name}' from here"));
            }
            _ => match self.world.captures(self.id).iter().position(|capture| *capture == (owner, name)) {
                Some(position) => self.variables.captured.get(position).cloned(),
                None => {
                    self.world.add_capture(self.id, owner, name);
                    None
                }
            },
        };
        // A stand-in will do, since the next pass has a parameter or a cell for it.
        let ty = self.world.captured_type(owner, name);
        passed.map_or_else(|| self.known(&ty, &format!("'{name}'")).map(|ty| self.temporary(ty)), Ok)
    }

    /// The type that the name has so far, as a hint for the value that it is about to get.
    pub(super) fn type_of_name(&mut self, name: &'a str) -> Option<Ty> {
        match self.meaning(name) {
            Meaning::Variable(index) => Some(self.variables.all[index].ty.clone()),
            Meaning::TopLevel(Binding::Variable(variable)) => self.variable_type(&variable),
            Meaning::Value(value) => Some(value.ty),
            Meaning::Enclosing(owner) => Some(self.world.routine(owner).nesting.variables[name].clone()),
            _ => None,
        }
    }

    pub(super) fn store_name(&mut self, name: &'a str, value: Value) -> Lowering<()> {
        match self.meaning(name) {
            Meaning::Variable(index) => self.store_variable(index, value),
            Meaning::TopLevel(Binding::Variable(variable)) => {
                let global = self.world.global(&variable);
                self.store_global(global, value)
            }
            Meaning::Enclosing(owner) if let Some(kind) = self.world.cell(owner, name) => {
                self.load_enclosing(owner, name).and_then(|cell| self.write_cell(&cell, kind, value))
            }
            Meaning::TopLevel(Binding::Refused(reason)) => Err(Fault::outside(self.span, reason)),
            _ => self.unsupported(format!("assigning '{name}' here")),
        }
    }

    pub(super) fn store_variable(&mut self, index: usize, value: Value) -> Lowering<()> {
        let (value, ty) = (self.keep(value)?, self.variables.all[index].ty.clone());
        self.world.slots.widen(&ty, &value.ty);
        if let Some((cell, kind)) = self.cell_of(index) {
            self.write_cell(&cell, kind, value)?;
        } else {
            let (stored, variable) = (value.ty.clone(), self.variable_value(index)?);
            let value = self.hand_over(value, &ty)?;
            self.note_stored(&variable, &stored);
            self.op_into(&variable, Op::Copy, &[&value]);
        }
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
        self.load_name(name).and_then(|_| self.unbind(name))
    }

    pub(super) fn unbind(&mut self, name: &'a str) -> Lowering<()> {
        match self.meaning(name) {
            Meaning::Variable(index) => {
                self.cell_of(index).into_iter().for_each(|(cell, _)| self.mark_cell(&cell, false));
                // It may have held a generator, which is closed now.
                if let Some(dest) = self.variables.all[index].local.filter(|_| self.world.is_closed()) {
                    self.code.push(silu_ir::Stmt::Assign { dest, op: Op::Blank, args: Vec::new() });
                }
                self.mark_assigned(index, false)
            }
            Meaning::TopLevel(Binding::Variable(variable)) => {
                let global = self.world.global(&variable);
                let ty = self.world.global_type(global)?;
                if self.world.is_closed() && self.world.slots.any_part(&ty, Ty::is_tracked) {
                    let nothing = self.known(&ty, name).map(|ty| self.op(Op::Blank, &[], ty))?;
                    self.effect(Effect::SetGlobal(global), &[&nothing]);
                }
                self.effect(Effect::UnsetGlobal(global), &[])
            }
            _ => return self.unsupported(format!("deleting '{name}'")),
        }
        Ok(())
    }
}

/// Whether lowering may know more about a value of this declared type than the type says.
pub(super) fn stands_for_tracked(ty: &Ty) -> bool {
    let is_tracked = |name: &str| {
        name.starts_with("typing.")
            || name.starts_with("re.")
            || name == "range"
            || silu_semantic::stubs::is_subclass(name, "BaseException")
    };
    matches!(ty, Ty::Outside(_, hint) if matches!(&**hint, silu_semantic::Hint::Outside(name, _) if is_tracked(name)))
}
