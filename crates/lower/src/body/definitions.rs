//! Top-level statements that define things: imports, functions, classes and constants.

use ruff_python_ast::{Expr, Stmt};
use ruff_text_size::Ranged;
use silu_ir::{CheckKind, GlobalId, Op, Origin};
use silu_semantic::{Binding, ClassId, ClassKind, Def, Imported, Member, Project, Variable, plain_values};
use silu_syntax::shapes::{is_literal, root_of};

use super::Body;
use super::call::{Arg, Call};
use super::emit::{Failure, Value};
use crate::fault::{Fault, Lowering};
use crate::signature::DefaultValue;
use crate::ty::Ty;
use crate::world::{Derived, Source};

/// What a program that is run may import, besides its own files.
const RUNNABLE_MODULES: &str = "__future__ abc bisect collections collections.abc contextlib copy dataclasses enum \
    functools heapq itertools math operator os os.path random shutil silu string sys tempfile time types typing typing_extensions";

/// For the prover, top-level code that imports more files than this is not followed. Each would be lowered with it.
const MAX_FOLLOWED_FILES: usize = 12;

impl<'a> Body<'_, 'a> {
    /// Runs a top-level statement that defines something. False for any other.
    pub(super) fn definition(&mut self, stmt: &'a Stmt) -> Lowering<bool> {
        let (file, project) = (self.span.file, self.world.project);
        match stmt {
            Stmt::Import(_) | Stmt::ImportFrom(_) => self.import(stmt)?,
            Stmt::FunctionDef(syntax) => self.define_function(Def { file, syntax, class: None })?,
            Stmt::ClassDef(def) => {
                let class = project.classes().iter().find(|it| it.file == file && it.def.range == def.range);
                self.define_class(class.expect("every class is indexed").id)?
            }
            Stmt::TypeAlias(_) => {}
            _ => {
                let bindings = Vec::from_iter(
                    plain_values(stmt).into_iter().filter_map(|(target, _)| project.lookup_path(file, target)),
                );
                let is_fixed = |it: &Binding| match it {
                    Binding::Variable(variable) => {
                        variable.file == file
                            && project.bindings(variable, file == self.world.entry).only_value.is_some()
                    }
                    Binding::Refused(_) | Binding::Functions(_) => false,
                    _ => true,
                };
                if bindings.is_empty() || !bindings.iter().all(is_fixed) {
                    return Ok(false);
                }
                for binding in bindings {
                    if let Binding::Variable(variable) = binding {
                        self.define_constant(&variable)?;
                    }
                }
            }
        }
        Ok(true)
    }

    fn define_constant(&mut self, variable: &Variable) -> Lowering<()> {
        let (project, bindings) = (self.world.project, self.world.project.bindings(variable, true));
        if bindings
            .annotation
            .is_some_and(|it| project.known(variable.file, it) == Some(silu_semantic::Known::TypeAlias))
        {
            return Ok(());
        }
        let global = self.world.global(variable);
        self.initialize(global)
    }

    fn define_function(&mut self, def: Def<'a>) -> Lowering<()> {
        self.world
            .decorator_fault(def)
            .filter(|_| self.world.project.defs(def.file).any(|it| it.0 == def))
            .map_or(Ok(()), Err)?;
        match (def.class, self.world.is_open(), self.world.project.lookup(def.file, &def.syntax.name)) {
            (None, false, Binding::Refused(why)) => return Err(Fault::outside(self.span, why)),
            (None, false, Binding::Functions(_)) => return Err(Fault::bound_again(self.span, &def.syntax.name)),
            _ => {}
        }
        if self.world.is_wrapped(def) {
            self.define_defaults(Source::Def(def))?;
            let global = self.world.decorated(def);
            return self.initialize(global);
        }
        if def
            .syntax
            .parameters
            .iter()
            .filter_map(|it| it.default())
            .all(|it| is_literal(it) || it.is_ellipsis_literal_expr())
        {
            return Ok(());
        }
        self.define_defaults(Source::Def(def))
    }

    fn define_defaults(&mut self, source: Source<'a>) -> Lowering<()> {
        let function = self.world.declare(source);
        let signature = self.world.routine(function).signature.clone()?;
        for parameter in &signature.parameters {
            let is_computed =
                matches!(source, Source::Derived(class, _) if self.has_default_yet(class, parameter.name));
            if let (Some(DefaultValue::Stored(global)), false) = (parameter.default, is_computed) {
                self.initialize(global)?;
            }
        }
        Ok(())
    }

    /// Whether the class's body, or the definition of a base, has computed the default of this field.
    fn has_default_yet(&self, class: ClassId, field: &str) -> bool {
        let project = self.world.project;
        project.data_field(class, field).is_some_and(|field| {
            self.world.variable_with_default(&field).is_some()
                || field.owner != class
                    && project.own_member(field.owner, "__init__") == Some(Member::Derived(field.owner))
        })
    }

    fn define_class(&mut self, class: ClassId) -> Lowering<()> {
        let (project, info) = (self.world.project, &self.world.project[class]);
        info.unmodelled.as_ref().map_or(Ok(()), |what| self.unsupported(what))?;
        if let Some(hook) = info.hooks.defs.first().filter(|_| !self.world.is_closed()) {
            return self.unsupported(format!("running '{}' on the class '{}'", hook.syntax.name, info.name));
        }
        if let (None, false, Binding::Refused(why)) =
            (info.outer, self.world.is_open(), project.lookup(info.file, &info.def.name))
        {
            return Err(Fault::outside(self.span, why));
        }
        if !self.world.is_open()
            && let Some(hook) = ["__del__", "__delattr__"].iter().find(|it| project.own_member(class, it).is_some())
        {
            return self.unsupported(format!("`{hook}`"));
        }
        for stmt in &info.def.body {
            match stmt {
                Stmt::FunctionDef(syntax) => {
                    self.define_function(Def { file: info.file, syntax, class: Some(class) })?
                }
                Stmt::ClassDef(inner) if let Some(Member::Class(inner)) = project.own_member(class, &inner.name) => {
                    self.define_class(inner)?
                }
                Stmt::Pass(_) => {}
                Stmt::Expr(docstring) if is_literal(&docstring.value) => {}
                Stmt::AnnAssign(declared) if declared.value.is_none() && declared.target.is_name_expr() => {}
                _ if plain_values(stmt).is_empty() => {
                    return Err(Fault::unsupported(
                        self.span_of(stmt.range()),
                        "a class-level statement other than an assignment or a definition",
                    ));
                }
                _ if matches!(info.kind, ClassKind::Enum(_)) => {}
                _ => plain_values(stmt)
                    .into_iter()
                    .try_for_each(|(target, value)| self.define_attribute(class, target, value))?,
            }
        }
        if project.own_member(class, "__init__") == Some(Member::Derived(class))
            || info.kind == ClassKind::NamedTuple && info.mro.len() == 1
        {
            self.define_defaults(Source::Derived(class, Derived::Init))?;
        }
        if info.hooks.defs.is_empty() { Ok(()) } else { self.run_hooks(class) }
    }

    /// `__init_subclass__` and the project's decorators, which are known to leave it the same class.
    fn run_hooks(&mut self, class: ClassId) -> Lowering<()> {
        let (project, value) = (self.world.project, self.class_value(class)?);
        if let Some(Member::Method(hook)) = project.member_after(class, class, "__init_subclass__") {
            let keywords = project[class]
                .def
                .keywords()
                .iter()
                .filter_map(|it| Some((it.arg.as_deref().filter(|it| *it != "metaclass")?, Arg::Expr(&it.value))));
            self.call_on(&value, hook, &Call { positional: Vec::new(), keywords: keywords.collect() })?;
        }
        for decorator in project[class].def.decorator_list.iter().rev().map(|it| &it.expression) {
            if let Some(Binding::Function(_)) =
                self.top_level(decorator.as_call_expr().map_or(decorator, |it| &it.func))
            {
                self.at(decorator.range(), |body| {
                    body.call(decorator, &Call::of(std::slice::from_ref(&value)), &Ty::None)
                })?;
            }
        }
        Ok(())
    }

    fn define_attribute(&mut self, class: ClassId, target: &Expr, value: &'a Expr) -> Lowering<()> {
        let (project, name) = (self.world.project, target.as_name_expr().map_or("", |it| it.id.as_str()));
        let name = silu_syntax::shapes::mangled(Some(&project[class].def.name), name);
        let Some(Member::Variable(variable)) = project.own_member(class, &name) else { return Ok(()) };
        let is_inlined =
            self.is_inlined(&variable).is_some() || matches!(name.as_str(), "__slots__" | "__match_args__");
        match project.bindings(&variable, false).only_value {
            _ if is_inlined
                || project.data_field(class, &name).is_some()
                    && is_literal(value)
                    && self.world.declared_global(&variable).is_none() =>
            {
                Ok(())
            }
            Some(_) => self.define_constant(&variable),
            None => {
                let (global, outer) = (self.world.global(&variable), self.class_body.replace(class));
                let ty = self.world.global_type(global);
                let value = ty.and_then(|ty| self.expr_for_place(value, &ty));
                self.class_body = outer;
                self.store_global(global, value?)
            }
        }
    }

    /// The literal that a class's variable always holds, which needs no global.
    pub(super) fn is_inlined(&self, variable: &Variable) -> Option<&'a Expr> {
        let project = self.world.project;
        let may_be_rebound = project
            .uses(&variable.name)
            .iter()
            .any(|it| it.access.binds() && matches!(it.owner, silu_semantic::Owner::Other(_)));
        project.bindings(variable, false).only_value.map(|it| it.0).filter(|it| is_literal(it) && !may_be_rebound)
    }

    fn initialize(&mut self, global: GlobalId) -> Lowering<()> {
        let initializer = self.world.globals.entries[global.index()].initializer.expect("it is bound once");
        let ty = self.world.global_type(global)?;
        let ty = self.known(&ty, &format!("'{}'", self.world.globals.entries[global.index()].name))?;
        let value = self.emit_call(initializer, &[], ty);
        self.effect(silu_ir::Effect::SetGlobal(global), &[&value]);
        Ok(())
    }

    /// The statement may stand anywhere, but only one of the file's own runs another file.
    pub(super) fn import(&mut self, stmt: &'a Stmt) -> Lowering<()> {
        let (file, project) = (self.span.file, self.world.project);
        let (module, imported) =
            (project.module_of(file).expect("the library imports nothing"), project.imported_by(file, stmt));
        self.note_import(stmt)?;
        let is_top_level = matches!(self.world.routine(self.id).origin, Origin::Module { .. });
        if let Some(Binding::Refused(reason)) =
            imported.iter().map(|it| &it.source).find(|it| matches!(it, Binding::Refused(_)))
        {
            return Err(Fault::outside(self.span, reason));
        }
        if self.world.is_open()
            && !is_top_level
            && let Some(name) = project.doubtful_import(file, stmt)
        {
            return Err(Fault::outside(self.span, format!("'{name}' is bound only under a condition")));
        }
        let names = match stmt {
            Stmt::ImportFrom(import) => Vec::from_iter(module.source_of(import)),
            Stmt::Import(import) => import.names.iter().map(|alias| alias.name.to_string()).collect(),
            _ => Vec::new(),
        };
        let is_missing =
            |name: &&String| module.imported(name).is_none() && !RUNNABLE_MODULES.split(' ').any(|it| it == *name);
        let missing = Vec::from_iter(names.iter().filter(is_missing).map(|name| format!("'{name}'")));
        if !missing.is_empty() && !self.world.is_open() {
            let message = match &missing[..] {
                [name] => format!("the module {name} is not supported, and is no .si or .py file beside the program"),
                _ => format!(
                    "the modules {} are not supported, and are no .si or .py files beside the program",
                    missing.join(", ")
                ),
            };
            return Err(Fault::outside(self.span, message));
        }
        match self.world.imports.runs.get(&(file, stmt.range())).filter(|_| is_top_level).cloned() {
            None if names.iter().all(|name| module.imported(name).is_none())
                || (self.world.is_open() && !is_top_level) =>
            {
                return Ok(());
            }
            None => {
                self.stop_following(Fault::unsupported(self.span, "an import of a file inside another statement"))?
            }
            Some(Err(running)) => {
                let name = &project.module_of(running).expect("it was imported").name;
                let why = format!("the import of '{name}' is circular; move what both files need into a third");
                self.stop_following(Fault::outside(self.span, why))?
            }
            Some(Ok(files))
                if self.world.is_open() && !files.is_empty() && self.world.imports.files.len() > MAX_FOLLOWED_FILES =>
            {
                let what = format!("top-level code that imports more than {MAX_FOLLOWED_FILES} files");
                self.stop_following(Fault::unsupported(self.span, what))?
            }
            Some(Ok(files)) => {
                for imported in files {
                    let code = self.world.declare(Source::Module(imported));
                    self.emit_call(code, &[], Ty::None);
                }
            }
        }
        imported.into_iter().try_for_each(|imported| self.copy_imported(imported))
    }

    /// The prover's runs end here, but what the import binds keeps the type that it has in its own file.
    fn stop_following(&mut self, fault: Fault) -> Lowering<()> {
        if !self.world.is_open() {
            return Err(fault);
        }
        self.record_fault(fault);
        self.faults.pop();
        Ok(())
    }

    /// `from m import x` gives the importer a variable of its own, which starts with the value that `m.x` has then.
    fn copy_imported(&mut self, Imported { name, source, by_star }: Imported<'a>) -> Lowering<()> {
        let own = self.world.project.lookup(self.span.file, &name);
        let (variable, own) = match (source, own) {
            (Binding::Variable(source), Binding::Variable(own)) if source != own => (source, own),
            (_, Binding::Refused(reason)) if !self.world.is_open() => return Err(Fault::outside(self.span, reason)),
            _ => return Ok(()),
        };
        let (source, own) = (self.world.global(&variable), self.world.global(&own));
        let is_set = self.op(Op::GlobalIsSet(source), &[], Ty::Bool);
        let copy = |body: &mut Self| body.load_global(source).and_then(|value| body.store_global(own, value));
        // A file that is not followed has run under CPython, so an unset variable of it says nothing.
        if by_star && (!self.world.is_open() || self.world.imports.files.contains(&variable.file)) {
            return self.when(&is_set, copy);
        }
        let failure = Failure::new(CheckKind::Unbound, &format!("cannot import name '{name}'")).class("ImportError");
        self.check_set(&is_set, &variable, failure);
        copy(self)
    }

    /// `m.x`, for a variable of the module `m`.
    pub(super) fn load_member(
        &mut self,
        variable: &Variable,
        attribute: &'a ruff_python_ast::ExprAttribute,
    ) -> Lowering<Value> {
        let (global, module) =
            (self.world.global(variable), self.world.text(self.span_of(attribute.value.range())).to_string());
        let module = if let Some(Binding::Module(id)) = self.top_level(&attribute.value) {
            &self.world.project.module(id).name
        } else {
            &module
        };
        let is_set = self.op(Op::GlobalIsSet(global), &[], Ty::Bool);
        let message = format!("module '{module}' has no attribute '{}'", attribute.attr);
        self.check_set(&is_set, variable, Failure::new(CheckKind::Unbound, &message).class("AttributeError"));
        self.load_global(global)
    }

    /// CPython has run files that top-level code is not followed into, such as the packages around the entry file.
    pub(super) fn check_set(&mut self, is_set: &Value, variable: &Variable, failure: Failure) {
        let is_unseen = self.world.is_open() && !self.world.imports.files.contains(&variable.file);
        // The packages around the entry file are not followed, and may have set it or failed first.
        let is_in_package = self.world.project.module_of(self.world.entry).is_some_and(|it| it.name.contains('.'));
        let is_top_level = matches!(self.world.routine(self.id).origin, Origin::Module { .. } | Origin::Initializer(_));
        let is_unseen = is_unseen || self.world.is_open() && is_in_package && is_top_level;
        let is_reflected = self.world.is_open() && self.world.project.bindings(variable, false).is_reflected;
        self.check(is_set, if is_unseen || is_reflected { failure.silu_only() } else { failure });
    }

    /// The name of the module that this code is in, unless that is the entry file.
    pub(super) fn imported_module(&self) -> Option<&'a str> {
        self.world
            .project
            .module_of(self.span.file)
            .filter(|_| self.span.file != self.world.entry)
            .map(|it| it.name.as_str())
    }

    /// A function, a class or an import can be used only where the statement that binds it has surely run.
    pub(super) fn require_defined(&self, used: &Expr) -> Lowering<()> {
        let (project, file) = (self.world.project, self.span.file);
        let Some(name) = root_of(used).as_name_expr().map(|it| it.id.as_str()) else { return Ok(()) };
        let is_top_level = matches!(self.world.routine(self.id).origin, Origin::Module { .. } | Origin::Initializer(_))
            && self.span.end > 0;
        let mut path = used;
        while let Expr::Attribute(member) = path {
            if self.world.is_open()
                && let (Some(Binding::Module(package)), Some(Binding::Module(child))) =
                    (self.path_meaning(&member.value), self.path_meaning(path))
                && project.module(package).child(&member.attr) == Some(child)
                && !project.is_loaded_by(file, child)
            {
                return Err(Fault::outside(
                    self.span,
                    format!("the module '{}' may not have been imported", project.module(child).name),
                ));
            }
            path = &member.value;
            if self.world.is_open()
                && let Some(Binding::Module(module)) = self.path_meaning(path)
                && let Some(owner) = project.file_of(module).filter(|it| !project.is_surely_bound(*it, &member.attr))
                && !matches!(project.lookup(owner, &member.attr), Binding::Variable(own) if own.file == owner)
            {
                return Err(Fault::outside(self.span, format!("'{}' is bound only under a condition", member.attr)));
            }
        }
        let runs_here = is_top_level
            && file == self.world.routine(self.id).span.file
            && self.class_body.is_none_or(|class| project.lookup_in_class(class, name, self.span.start).is_none());
        let is_bound = if runs_here { Project::is_bound_before } else { Project::is_bound_at };
        match project.first_bound(file, name) {
            _ if self.variables.imports(name) => Ok(()),
            Some(start) if is_top_level && start > self.span.start && file == self.world.routine(self.id).span.file => {
                Err(Fault::outside(self.span, format!("this uses '{name}' before its definition")))
            }
            _ if self.world.is_open()
                && !silu_semantic::library::contains(file)
                && !is_bound(project, file, name, used.start().into()) =>
            {
                Err(Fault::outside(self.span, format!("'{name}' is bound only under a condition")))
            }
            _ => Ok(()),
        }
    }

    /// As `top_level`, for a path that is known not to start with a variable.
    fn path_meaning(&self, path: &Expr) -> Option<Binding<'a>> {
        let project = self.world.project;
        match path {
            Expr::Name(name) => {
                self.variables.imported_binding(&name.id).or_else(|| Some(project.lookup(self.span.file, &name.id)))
            }
            Expr::Attribute(member) => project.lookup_in(&self.path_meaning(&member.value)?, &member.attr),
            _ => None,
        }
    }
}
