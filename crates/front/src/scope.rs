//! What each top-level name of a file means. A name with more than one possible meaning has none.

use ruff_python_ast::{self as ast, Expr, Operator, Stmt};
use ruff_text_size::{Ranged, TextRange};
use rustc_hash::FxHashMap;
use silu_ir::{FileId, FunctionId, GlobalId, Origin, RecordId};

use crate::annotation::Context;
use crate::names::{Bind, How, bound_by, bound_in, imported_name, mentioned_in};
use crate::read::span_in;
use crate::signature::is_literal;
use crate::world::{GlobalEntry, Source, World};

pub const KNOWN_MODULES: [&str; 6] = ["math", "sys", "typing", "dataclasses", "__future__", "silu"];

#[derive(Clone, Debug)]
pub enum Binding<'a> {
    Function(FunctionId),
    Class(RecordId),
    Global(GlobalId),
    Alias(&'a Expr),
    /// A builtin, a known module or something in one, by its full name: `len`, `math`, `sys.stdin.read`.
    Builtin(String),
    /// Why the name cannot be used.
    Refused(String),
}

#[derive(Default)]
pub struct Scope<'a> {
    /// Each with the offset of the statement that defines it.
    pub bindings: FxHashMap<&'a str, (Binding<'a>, u32)>,
    /// The last `from m import *` that may rebind anything: the module and the offset.
    wildcard: Option<(String, u32)>,
    /// The globals that a top-level statement sets by calling their initializers, by the statement's range.
    pub initialized_by: FxHashMap<TextRange, Vec<GlobalId>>,
}

impl<'a> World<'a> {
    pub fn lookup(&self, file: FileId, name: &str) -> Binding<'a> {
        let found = self.scope.bindings.get(name).filter(|_| !crate::library::contains(file));
        match (&self.scope.wildcard, found) {
            (Some((module, at)), _) if !crate::library::contains(file) && found.is_none_or(|found| found.1 < *at) => {
                Binding::Refused(format!("'{name}' may come from `from {module} import *`"))
            }
            (_, Some((binding, _))) => binding.clone(),
            _ if matches!(name, "require" | "ensure") && !self.is_python(file) => {
                Binding::Builtin(format!("silu.{name}"))
            }
            _ if KNOWN_MODULES.contains(&name) => Binding::Builtin(format!("unimported {name}")),
            _ => Binding::Builtin(name.into()),
        }
    }

    /// What a name or a dotted name means at the top level.
    pub fn lookup_path(&self, file: FileId, expr: &Expr) -> Option<Binding<'a>> {
        match expr {
            Expr::Name(name) => Some(self.lookup(file, &name.id)),
            Expr::Attribute(attribute) => match self.lookup_path(file, &attribute.value)? {
                Binding::Builtin(owner) => Some(Binding::Builtin(format!("{owner}.{}", attribute.attr))),
                refused @ Binding::Refused(_) => Some(refused),
                _ => None,
            },
            _ => None,
        }
    }

    pub fn is_builtin(&self, file: FileId, expr: &Expr, name: &str) -> bool {
        matches!(self.lookup_path(file, expr), Some(Binding::Builtin(found)) if found == name)
    }

    /// Declares all that the file defines, and returns the routine for its top-level code.
    pub fn declare_module(&mut self, file: FileId, body: &'a [Stmt]) -> FunctionId {
        let binds = module_binds(body);
        let mut functions = Vec::new();
        for stmt in body {
            functions.extend(self.declare_statement(file, stmt, &binds));
        }
        let globals = self.declare_globals(&binds);
        for record in (0..self.classes.len() as u32).map(RecordId) {
            self.define_class(record);
        }
        for (global, annotation) in globals {
            self.annotate_global(file, global, annotation);
        }
        body.iter().for_each(|stmt| self.declare_initializers(file, stmt, &binds));
        functions.into_iter().for_each(|function| self.define_signature(function));

        let acting = body.iter().find(|stmt| !self.only_defines(file, stmt));
        let span = span_in(file, acting.map_or(TextRange::default(), Ranged::range));
        self.add_routine("<module>".into(), Origin::Module { acts: acting.is_some() }, span, Source::Module(body))
    }

    fn declare_statement(&mut self, file: FileId, stmt: &'a Stmt, binds: &Binds<'a>) -> Option<FunctionId> {
        let mut declared: Vec<(&'a str, Binding<'a>)> = Vec::new();
        let mut function = None;
        match stmt {
            Stmt::FunctionDef(def) => {
                let span = span_in(file, def.name.range);
                let id = self.add_routine(def.name.to_string(), Origin::TopLevel, span, Source::Def(def));
                declared.push((def.name.as_str(), Binding::Function(id)));
                function = Some(id);
            }
            Stmt::ClassDef(class) => {
                declared.push((class.name.as_str(), Binding::Class(self.declare_class(file, class))))
            }
            Stmt::Import(import) => declared.extend(import.names.iter().map(|alias| {
                let module = if alias.asname.is_some() { alias.name.as_str() } else { imported_name(alias) };
                (imported_name(alias), imported(module, module.into()))
            })),
            Stmt::ImportFrom(import) => {
                let module = source_module(import);
                for alias in &import.names {
                    if alias.name.as_str() == "*" {
                        self.scope.wildcard = Some((module.clone(), stmt.start().into()));
                    } else {
                        declared.push((imported_name(alias), imported(&module, format!("{module}.{}", alias.name))));
                    }
                }
            }
            _ => declared.extend(self.alias_in(file, stmt).map(|(name, ty)| (name, Binding::Alias(ty)))),
        }
        for (name, binding) in declared {
            if binds.count(name) == 1 {
                self.scope.bindings.insert(name, (binding, stmt.start().into()));
            } else if !matches!(binding, Binding::Alias(_)) {
                let refusal = Binding::Refused(format!("'{name}' is bound more than once"));
                self.scope.bindings.insert(name, (refusal, stmt.start().into()));
            }
        }
        function
    }

    /// Declares the remaining names, and returns the globals among them with their annotations.
    fn declare_globals(&mut self, binds: &Binds<'a>) -> Vec<(GlobalId, Option<&'a Expr>)> {
        let mut globals = Vec::new();
        for &name in &binds.order {
            if self.scope.bindings.contains_key(name) || name == "*" {
                continue;
            }
            let all = &binds.by_name[name];
            let is = |test: fn(How) -> bool| all.iter().any(|(bind, _)| test(bind.how));
            let binding = if is(|how| matches!(how, How::Def(_) | How::Declare)) {
                Binding::Refused(format!("'{name}' is defined or imported inside another statement"))
            } else {
                let set_at_top = all.iter().any(|(bind, top)| *top && !matches!(bind.how, How::Annotate(_)));
                let global = GlobalId(self.globals.len() as u32);
                self.globals.push(GlobalEntry {
                    name: name.into(),
                    ty: Ok(self.slots.fresh()),
                    is_annotated: false,
                    initializer: None,
                    stays_set: set_at_top && !is(|how| matches!(how, How::Delete)),
                    hidden: false,
                });
                let annotation = all.iter().find_map(|(bind, _)| match bind.how {
                    How::Annotate(annotation) => Some(annotation),
                    _ => None,
                });
                globals.push((global, annotation));
                Binding::Global(global)
            };
            self.scope.bindings.insert(name, (binding, all[0].0.range.start().into()));
        }
        globals
    }

    fn annotate_global(&mut self, file: FileId, global: GlobalId, annotation: Option<&'a Expr>) {
        let Some(annotation) = annotation.filter(|annotation| !self.is_builtin(file, annotation, "typing.Final"))
        else {
            return;
        };
        let what = format!("'{}'", self.globals[global.index()].name);
        let ty = self.annotation(annotation, &Context::new(file, annotation, &what));
        self.globals[global.index()].is_annotated = true;
        self.globals[global.index()].ty = ty;
    }

    fn declare_initializers(&mut self, file: FileId, stmt: &'a Stmt, binds: &Binds<'a>) {
        let pairs: Vec<(&Expr, &Expr)> = match stmt {
            Stmt::AnnAssign(assign) => assign.value.iter().map(|value| (&*assign.target, &**value)).collect(),
            Stmt::Assign(assign) => match (&assign.targets[..], &*assign.value) {
                ([Expr::Tuple(names)], Expr::Tuple(values)) if names.len() == values.len() => {
                    names.iter().zip(values).collect()
                }
                (targets, value) if targets.len() == 1 || is_literal(value) => {
                    targets.iter().map(|name| (name, value)).collect()
                }
                _ => return,
            },
            _ => return,
        };
        let global_of = |&(target, value): &(&Expr, &Expr)| match self.lookup_path(file, target)? {
            Binding::Global(global) if binds.count(&target.as_name_expr()?.id) == 1 => {
                (bound_by(value).bindings.is_empty() && !value.is_starred_expr()).then_some(global)
            }
            _ => None,
        };
        let Some(globals) = pairs.iter().map(global_of).collect::<Option<Vec<_>>>() else { return };
        for (&global, (_, value)) in globals.iter().zip(pairs) {
            self.add_initializer(global, value, span_in(file, value.range()));
        }
        self.scope.initialized_by.insert(stmt.range(), globals);
    }

    /// The name and the type, if the statement defines a type alias.
    pub fn alias_in(&self, file: FileId, stmt: &'a Stmt) -> Option<(&'a str, &'a Expr)> {
        let (target, value) = match stmt {
            Stmt::TypeAlias(alias) if alias.type_params.is_none() => (&*alias.name, &*alias.value),
            Stmt::AnnAssign(assign) if self.is_builtin(file, &assign.annotation, "typing.TypeAlias") => {
                (&*assign.target, assign.value.as_deref()?)
            }
            Stmt::Assign(assign) if assign.targets.len() == 1 && self.looks_like_type(file, &assign.value) => {
                (&assign.targets[0], &*assign.value)
            }
            _ => return None,
        };
        Some((&target.as_name_expr()?.id, value))
    }

    fn looks_like_type(&self, file: FileId, expr: &Expr) -> bool {
        match expr {
            Expr::Subscript(subscript) => self.looks_like_type(file, &subscript.value),
            Expr::BinOp(union) if union.op == Operator::BitOr => {
                self.looks_like_type(file, &union.left) || self.looks_like_type(file, &union.right)
            }
            _ => match self.lookup_path(file, expr) {
                Some(Binding::Class(_) | Binding::Alias(_)) => true,
                Some(Binding::Builtin(name)) => {
                    name.starts_with("typing.") || crate::annotation::is_builtin_class(&name)
                }
                _ => false,
            },
        }
    }

    fn only_defines(&self, file: FileId, stmt: &'a Stmt) -> bool {
        match stmt {
            Stmt::FunctionDef(_) | Stmt::ClassDef(_) | Stmt::Import(_) | Stmt::ImportFrom(_) | Stmt::Pass(_) => true,
            Stmt::Expr(expr) => is_literal(&expr.value),
            Stmt::AnnAssign(assign) if assign.value.as_deref().is_none_or(is_literal) => assign.target.is_name_expr(),
            Stmt::Assign(assign) if is_literal(&assign.value) && assign.targets.iter().all(Expr::is_name_expr) => true,
            _ => self.scope.initialized_by.contains_key(&stmt.range()) || self.alias_in(file, stmt).is_some(),
        }
    }
}

pub fn source_module(import: &ast::StmtImportFrom) -> String {
    ".".repeat(import.level as usize) + import.module.as_deref().unwrap_or("")
}

fn imported<'a>(module: &str, full_name: String) -> Binding<'a> {
    if KNOWN_MODULES.contains(&module) {
        Binding::Builtin(full_name)
    } else {
        Binding::Refused(format!("the module '{module}' is not supported"))
    }
}

/// Every binding of each global name, with whether it stands in top-level code.
#[derive(Default)]
struct Binds<'a> {
    order: Vec<&'a str>,
    by_name: FxHashMap<&'a str, Vec<(Bind<'a>, bool)>>,
}

impl Binds<'_> {
    fn count(&self, name: &str) -> usize {
        let binds = self.by_name.get(name).into_iter().flatten();
        binds.filter(|(bind, _)| !matches!(bind.how, How::Annotate(_))).count()
    }
}

fn module_binds(body: &[Stmt]) -> Binds<'_> {
    let top = bound_in(body).bindings.into_iter().map(|bind| (bind, true));
    let inner = mentioned_in(body).functions.into_iter().flat_map(|def| {
        let bound = bound_in(&def.body);
        bound.bindings.into_iter().filter(move |bind| bound.globals.contains(bind.name)).map(|bind| (bind, false))
    });
    let mut binds = Binds::default();
    for (bind, at_top) in top.chain(inner) {
        let all = binds.by_name.entry(bind.name).or_default();
        if all.is_empty() {
            binds.order.push(bind.name);
        }
        all.push((bind, at_top));
    }
    binds
}
