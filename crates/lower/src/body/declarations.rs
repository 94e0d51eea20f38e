//! Sets up a function's parameters and variables, before its statements are lowered.

use super::Body;
use super::emit::Value;
use super::variables::{Meaning, Variable, stands_for_tracked};
use crate::fault::Lowering;
use crate::hints::Site;
use crate::nesting::Cell;
use crate::signature::Signature;
use crate::slots::Role;
use crate::ty::Ty;
use crate::world::Source;
use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::{Ranged, TextRange};
use rustc_hash::FxHashMap;
use silu_ir::{Block, Op, Operand};
use silu_semantic::Binding;
use silu_semantic::{Context, Known, stubs};
use silu_syntax::names::{Bind, How, bound_in};

impl<'a> Body<'_, 'a> {
    pub(super) fn declare_parameters(&mut self, signature: &Signature<'a>) -> Lowering<Vec<Value>> {
        let captured = Vec::from_iter(
            self.world.captures(self.id).into_iter().map(|(owner, name)| (name, self.world.captured_type(owner, name))),
        );
        let all: Vec<_> = signature.parameters.iter().map(|it| (it.name, it.ty.clone())).chain(captured).collect();
        let mut values = Vec::new();
        for (name, ty) in all {
            let ty = self.known(&ty, &format!("'{name}'"))?;
            values.push(Value { operand: Operand::Local(self.new_local(Some(name.into()), ty.clone())), ty });
        }
        self.variables.parameter_count = values.len();
        self.variables.captured = values.split_off(signature.parameters.len());
        let values = Vec::from_iter(values.into_iter().map(|value| self.loaded(value)));
        for (parameter, value) in signature.parameters.iter().zip(&values) {
            self.variables.own.insert(parameter.name, Meaning::Value(value.clone()));
            // Its children have to be lowered again when an inferred type widens.
            let is_inferred = self.world.is_closed() && matches!(parameter.ty, Ty::Slot(_));
            let ty = if is_inferred { parameter.ty.clone() } else { value.ty.clone() };
            self.world.routine_mut(self.id).nesting.variables.insert(parameter.name, ty);
        }
        Ok(values)
    }

    /// What each binding imports, if it is an import.
    pub(super) fn import_sources(&self, binds: &[Bind<'a>], code: &'a [ast::Stmt]) -> Vec<Option<Binding<'a>>> {
        let imports = silu_syntax::names::mentioned_in(code).imports;
        let meaning = |bind: &Bind| {
            let stmt = imports.iter().find(|it| it.range().contains_range(bind.range))?;
            let imported = self.world.project.imported_by(self.span.file, stmt);
            imported.into_iter().find(|it| it.name == bind.name).map(|it| it.source)
        };
        binds.iter().map(meaning).collect()
    }

    /// Whether imports bind the name to several functions, which makes it a variable like any other.
    fn imports_functions(&self, binds: &[Bind<'a>], code: &'a [ast::Stmt]) -> bool {
        let is_function = |source: &Option<Binding>| match source {
            Some(Binding::Outside(name)) => stubs::entity(name) == Some(stubs::Entity::Function),
            source => matches!(source, Some(Binding::Function(_))),
        };
        let sources = self.import_sources(binds, code);
        self.world.is_open() && sources.iter().all(is_function) && sources.iter().any(|it| *it != sources[0])
    }

    /// What the name is imported as, if the function binds it in no other way.
    fn imported_as(&self, binds: &[Bind<'a>], code: &'a [ast::Stmt]) -> Option<Binding<'a>> {
        let sources = self.import_sources(binds, code);
        let first = sources[0].clone().filter(|_| matches!(binds[0].how, How::Declare))?;
        let is_variable =
            matches!(&first, Binding::Variable(it) if self.world.project.bindings(it, false).only_value.is_none());
        let is_uniform = !is_variable && sources.iter().all(|it| *it == sources[0]);
        Some(if is_uniform {
            first
        } else {
            Binding::Refused(format!("'{}' is both imported and assigned", binds[0].name))
        })
    }

    /// Declares what the function binds, and returns the code that sets those variables up.
    pub(super) fn declare_variables(&mut self, def: &'a ast::StmtFunctionDef) -> Lowering<Block> {
        let (mut bound, mentions) = (bound_in(&def.body), silu_syntax::names::mentioned_in(&def.body));
        let inner =
            mentions.definitions.iter().filter_map(|it| it.as_function_def_stmt()).filter(|_| !self.world.is_static());
        let nonlocals = std::collections::BTreeSet::from_iter(inner.flat_map(|def| bound_in(&def.body).nonlocals));
        for &name in &nonlocals {
            let parameter = def.parameters.iter().find(|it| it.name().as_str() == name);
            bound.bindings.extend(parameter.map(|it| Bind { name, range: it.name().range, how: How::Assign }));
            if bound.bindings.iter().any(|it| it.name == name) && !bound.nonlocals.contains(name) {
                self.world.keep_in_cell(self.id, name, Cell::SetFirst);
            }
        }
        let mut by_name: FxHashMap<&str, Vec<Bind>> = FxHashMap::default();
        bound.bindings.iter().for_each(|bind| by_name.entry(bind.name).or_default().push(*bind));
        let is_nested = self.world.routine(self.id).nesting.parent.is_some();
        if is_nested && !bound.globals.is_empty() && !mentions.definitions.is_empty() && !self.world.is_static() {
            return self.unsupported("`global` in a nested function that has nested ones of its own");
        }
        for &name in &bound.globals {
            self.bind_name(name, self.world.project.lookup(self.span.file, name));
        }
        for bind in bound.bindings.iter().filter(|bind| !bound.globals.contains(bind.name)) {
            let Some(binds) = by_name.remove(bind.name) else { continue };
            let is_declared =
                binds.iter().any(|it| matches!(it.how, How::Declare)) && !bound.nonlocals.contains(bind.name);
            let is_repeated = |it: &Bind| {
                it.range != bind.range
                    || matches!(it.how, How::Delete | How::Walrus)
                    || mentions.loops.iter().any(|turns| turns.contains_range(it.range))
            };
            if def.parameters.includes(bind.name) || binds.iter().any(is_repeated) {
                self.world.routine_mut(self.id).nesting.reassigned.insert(bind.name);
            }
            match (is_declared && !self.imports_functions(&binds, &def.body))
                .then(|| self.imported_as(&binds, &def.body))
            {
                Some(Some(binding)) => {
                    let tracker = self.add_variable(bind.name, bind.range, Ty::None);
                    self.variables.imported.insert(bind.name, tracker);
                    self.bind_name(bind.name, binding);
                }
                Some(None) => self.bind_name(
                    bind.name,
                    Binding::Refused(format!(
                        "'{}' is a class in a function, or is bound in several ways, which is not modelled",
                        bind.name
                    )),
                ),
                None if bound.nonlocals.contains(bind.name) => {}
                None => self
                    .at(bind.range, |body| body.declare_variable(&binds, &def.body, nonlocals.contains(&bind.name)))?,
            }
        }
        Ok(std::mem::take(&mut self.code))
    }

    fn declare_variable(&mut self, binds: &[Bind<'a>], code: &[ast::Stmt], is_nonlocal: bool) -> Lowering<()> {
        let Bind { name, range, .. } = binds[0];
        let is_python = self.world.is_python(self.span.file);
        let passed = match self.variables.own.get(name) {
            Some(Meaning::Value(passed)) => Some(passed.clone()),
            _ => None,
        };
        let annotation = binds.iter().find_map(|bind| if let How::Annotate(ty) = bind.how { Some(ty) } else { None });
        let inferred = self.world.slots.at(range, Role::Variable);
        let ty = match (annotation.filter(|ty| !self.names_builtin(ty, Known::Final)), &passed) {
            (Some(annotation), _) => match self.local_annotation(annotation, &format!("'{name}'")) {
                Err(_) if self.world.ignores_annotations(self.span.file) => inferred,
                // What is stored says more than such an annotation, unless it is a display, which needs it for its items.
                Ok(ty)
                    if self.world.is_open() && ty.members().iter().any(|it| {
                        matches!(it, Ty::Any | Ty::Wrapper(crate::wrappers::Wrapper::View(_), _))
                            || matches!(it, Ty::Outside(_, hint) if matches!(**hint, silu_semantic::Hint::Class(..)))
                    }) || self.world.is_open() && self.world.slots.any_part(&ty, stands_for_tracked) =>
                {
                    inferred
                }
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
        if self.world.cell(self.id, name).is_some() {
            self.variables.all[index].cell = Some(self.new_cell(name));
        }
        if let Some(syntax) = binds.iter().find_map(|bind| if let How::Def(def) = bind.how { Some(def) } else { None })
        {
            let def = silu_semantic::Def { file: self.span.file, syntax, class: None };
            let is_rebound = binds.len() > 1 || passed.is_some();
            let annotations =
                syntax.parameters.iter().filter_map(|it| it.annotation()).chain(syntax.returns.as_deref());
            if annotations.into_iter().any(|it| silu_syntax::names::mentioned_by(it).names.contains(name)) {
                return self.unsupported("a nested function whose annotations use its own name");
            }
            match !self.world.is_static() {
                false if is_rebound => {
                    self.bind_name(
                        name,
                        Binding::Refused(format!("the function name '{name}' is bound more than once")),
                    );
                    self.world.routine_mut(self.id).nesting.variables.remove(name);
                    return Ok(());
                }
                // The name is a variable like any other, and the `def` makes a value for it.
                true if is_rebound || is_nonlocal || self.world.project.traits(def).unknown_decorator.is_some() => {}
                _ => self.name_nested(def),
            }
        }
        passed.map_or(Ok(()), |passed| self.store_variable(index, passed))
    }

    fn name_nested(&mut self, def: silu_semantic::Def<'a>) {
        let child = self.nested_routine(def);
        self.world.routine_mut(self.id).nesting.named_children.insert(def.syntax.name.as_str(), child);
        let cache = self.cached_def(child).map(|def| (self.cache_variable(def), self.cache_ty(child)));
        let defaults =
            self.computed_defaults(child).into_iter().map(|(variable, value, ty)| ((variable, value.range()), ty));
        for ((variable, range), ty) in defaults.chain(cache) {
            self.world.routine_mut(self.id).nesting.variables.insert(variable, ty.clone());
            let index = self.add_variable(variable, range, ty);
            self.variables.own.insert(variable, Meaning::Variable(index));
            self.variables.all[index].cell = self.world.cell(self.id, variable).map(|_| self.new_cell(variable));
        }
    }

    pub(super) fn local_annotation(&mut self, annotation: &Expr, what: &str) -> Lowering<Ty> {
        let (routine, place) = (self.world.routine(self.id), (self.id, annotation.range()));
        if let Some(known) = self.world.annotations.get(&place) {
            return Ok(known.clone());
        }
        let (type_arguments, class) = (routine.type_arguments.clone(), routine.class);
        let context =
            if let Source::Def(def) = routine.source { Context::of_def(def) } else { Context::of_file(self.span.file) };
        let hint = self.world.with_receiver(&self.world.project.hint(annotation, Context { class, ..context }), class);
        let ty = self
            .world
            .ty_of(&hint, Site { type_arguments: &type_arguments, ..Site::of(self.span.file, annotation, what) })?;
        self.world.annotations.extend(self.world.is_closed().then(|| (place, ty.clone())));
        Ok(ty)
    }

    pub(super) fn add_variable(&mut self, name: &'a str, range: TextRange, ty: Ty) -> usize {
        self.variables.all.push(Variable {
            name,
            range,
            ty,
            local: None,
            flag: None,
            cell: None,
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
}
