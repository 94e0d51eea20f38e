//! What each top-level name of a file means. A name with more than one possible meaning has none.

use ruff_python_ast::{CmpOp, Expr, Operator, Stmt};
use ruff_text_size::{Ranged, TextRange};
use rustc_hash::{FxHashMap, FxHashSet};
use silu_ir::{FileId, FunctionId, GlobalId, Origin, RecordId};

use crate::annotation::Context;
use crate::imports::Copied;
use crate::modules::{KNOWN_MODULES, Module};
use crate::names::{Bind, How, bound_by, bound_in, mentioned_in};
use crate::read::span_in;
use crate::signature::is_literal;
use crate::world::{GlobalEntry, Source, World};

#[derive(Clone, Debug, PartialEq)]
pub enum Binding<'a> {
    Function(FunctionId),
    Class(RecordId),
    Global(GlobalId),
    Alias(FileId, &'a Expr),
    /// An imported file or package, by its full name.
    Module(String),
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
    pub wildcard: Option<(String, u32)>,
    /// The globals that a top-level statement sets by calling their initializers, by the statement's range.
    pub initialized_by: FxHashMap<TextRange, Vec<GlobalId>>,
    /// The variables that an import statement sets, by the statement's range.
    pub copies: FxHashMap<TextRange, Vec<Copied<'a>>>,
    /// The file's top-level code.
    pub code: Option<FunctionId>,
}

impl<'a> Scope<'a> {
    pub fn may_bind(&self, name: &str) -> bool {
        self.bindings.contains_key(name) || self.wildcard.is_some()
    }
}

impl<'a> World<'a> {
    pub fn scope(&self, file: FileId) -> &Scope<'a> {
        &self.scopes[file.0 as usize]
    }

    pub fn scope_mut(&mut self, file: FileId) -> &mut Scope<'a> {
        &mut self.scopes[file.0 as usize]
    }

    pub fn lookup(&self, file: FileId, name: &str) -> Binding<'a> {
        let found = self.scope(file).bindings.get(name);
        match (&self.scope(file).wildcard, found) {
            (Some((module, at)), _) if found.is_none_or(|found| found.1 < *at) => {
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
                Binding::Module(module) => Some(self.member(&module, &attribute.attr)),
                refused @ Binding::Refused(_) => Some(refused),
                _ => None,
            },
            _ => None,
        }
    }

    pub fn is_builtin(&self, file: FileId, expr: &Expr, name: &str) -> bool {
        matches!(self.lookup_path(file, expr), Some(Binding::Builtin(found)) if found == name)
    }

    /// Declares all that the file defines, and returns the routine for its top-level code. Other files may assign
    /// the names in `rebound`.
    pub fn declare_module(&mut self, file: FileId, module: &'a Module, rebound: &FxHashSet<&'a str>) -> FunctionId {
        let (body, is_entry) = (module.parsed.body(), file == self.modules.entry());
        let (first_class, first_routine) = (self.classes.len() as u32, self.routines.len());
        let mut binds = module_binds(body, is_entry);
        let rebound = if is_entry { &FxHashSet::default() } else { rebound };
        for name in binds.order.clone().into_iter().filter(|name| rebound.contains(name)) {
            binds.add(Bind::from_outside(name), false);
        }
        self.declare_imports(file, module, &mut binds, rebound);
        let mut functions = Vec::new();
        for stmt in body {
            functions.extend(self.declare_statement(file, stmt, &binds));
        }
        let globals = self.declare_globals(file, &binds);
        for record in (first_class..self.classes.len() as u32).map(RecordId) {
            self.define_class(record);
        }
        for (global, annotation) in globals {
            self.annotate_global(file, global, annotation);
        }
        body.iter().for_each(|stmt| self.declare_initializers(file, stmt, &binds));
        functions.into_iter().for_each(|function| self.define_signature(function));

        let acting = body.iter().find(|stmt| !self.only_defines(file, stmt));
        let span = span_in(file, acting.map_or(TextRange::default(), Ranged::range));
        let origin = Origin::Module { acts: acting.is_some() };
        let code = self.add_routine("<module>".into(), origin, span, Source::Module(body));
        for routine in self.routines[first_routine..].iter_mut().filter(|_| !is_entry) {
            routine.name = format!("{}.{}", module.name, routine.name);
        }
        *self.scope_mut(file).code.insert(code)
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
            _ => declared.extend(self.alias_in(file, stmt).map(|(name, ty)| (name, Binding::Alias(file, ty)))),
        }
        for (name, binding) in declared {
            if binds.count(name) == 1 {
                self.scope_mut(file).bindings.insert(name, (binding, stmt.start().into()));
            } else if !matches!(binding, Binding::Alias(..)) {
                let refusal = Binding::Refused(format!("'{name}' is bound more than once"));
                self.scope_mut(file).bindings.insert(name, (refusal, stmt.start().into()));
            }
        }
        function
    }

    /// Declares the remaining names, and returns the globals among them with their annotations.
    fn declare_globals(&mut self, file: FileId, binds: &Binds<'a>) -> Vec<(GlobalId, Option<&'a Expr>)> {
        let mut globals = Vec::new();
        for &name in &binds.order {
            if self.scope(file).bindings.contains_key(name) || name == "*" {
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
            self.scope_mut(file).bindings.insert(name, (binding, all[0].0.range.start().into()));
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
        self.scope_mut(file).initialized_by.insert(stmt.range(), globals);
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
                Some(Binding::Class(_) | Binding::Alias(..)) => true,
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
            _ => self.scope(file).initialized_by.contains_key(&stmt.range()) || self.alias_in(file, stmt).is_some(),
        }
    }
}

/// Every binding of each global name, with whether it stands in top-level code.
#[derive(Default)]
pub struct Binds<'a> {
    order: Vec<&'a str>,
    by_name: FxHashMap<&'a str, Vec<(Bind<'a>, bool)>>,
}

impl<'a> Binds<'a> {
    /// The bindings that give the name a value, or take it away.
    pub fn of(&self, name: &str) -> impl Iterator<Item = &Bind<'a>> {
        let binds = self.by_name.get(name).into_iter().flatten();
        binds.map(|(bind, _)| bind).filter(|bind| !matches!(bind.how, How::Annotate(_)))
    }

    fn count(&self, name: &str) -> usize {
        self.of(name).count()
    }

    pub fn add(&mut self, bind: Bind<'a>, at_top: bool) {
        if !self.by_name.contains_key(bind.name) {
            self.order.push(bind.name);
        }
        self.by_name.entry(bind.name).or_default().push((bind, at_top));
    }

    pub fn remove_within(&mut self, name: &str, range: TextRange) {
        self.by_name.get_mut(name).into_iter().for_each(|all| all.retain(|it| !range.contains_range(it.0.range)));
    }
}

/// Whether this is `__name__ == "__main__"`.
fn is_main_test(test: &Expr) -> bool {
    let Expr::Compare(test) = test else { return false };
    let sides = || std::iter::once(&*test.left).chain(&test.comparators);
    *test.ops == [CmpOp::Eq]
        && sides().any(|side| side.as_name_expr().is_some_and(|name| name.id == "__name__"))
        && sides().any(|side| side.as_string_literal_expr().is_some_and(|text| text.value.to_str() == "__main__"))
}

fn module_binds(body: &[Stmt], is_entry: bool) -> Binds<'_> {
    // An imported file never runs what it keeps for when it is the program.
    let top = body.iter().flat_map(|stmt| {
        let guarded = stmt.as_if_stmt().filter(|it| !is_entry && is_main_test(&it.test)).map(|it| &it.body);
        let runs = move |bind: &Bind| !guarded.into_iter().flatten().any(|it| it.range().contains_range(bind.range));
        bound_in(std::slice::from_ref(stmt)).bindings.into_iter().filter(runs).map(|bind| (bind, true))
    });
    let inner = mentioned_in(body).functions.into_iter().flat_map(|def| {
        let bound = bound_in(&def.body);
        bound.bindings.into_iter().filter(move |bind| bound.globals.contains(bind.name)).map(|bind| (bind, false))
    });
    let mut binds = Binds::default();
    top.chain(inner).for_each(|(bind, at_top)| binds.add(bind, at_top));
    binds
}
