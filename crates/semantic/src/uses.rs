//! Where each name and each attribute is used, over the whole project and by spelling alone. That is how a stage finds
//! every piece of code that could bind or change something, without reading the rest.

use ruff_python_ast::visitor::{Visitor, walk_expr, walk_stmt};
use ruff_python_ast::{self as ast, Expr, ExprContext, Stmt};
use rustc_hash::{FxHashMap, FxHashSet};
use silu_ir::FileId;
use silu_syntax::shapes::{StateCopy, first_parameter, is_name, mangled, state_copy};

use crate::{Binding, ClassId, Def, Known, MethodKind, Project, Variable};

/// These neither change a builtin container nor hand it on.
const READING_METHODS: &str = "copy count get index items keys values issubset issuperset isdisjoint";
const READING_BUILTINS: &str =
    "all any dict enumerate frozenset isinstance len list max min repr reversed set sorted str sum tuple zip";

/// These are done with a generator or a `key` by the time that they return.
const EAGER_CONSUMERS: &str = "all any dict extend frozenset join list max min next set sort sorted sum tuple update";

/// Code that is lowered as a whole. What is nested in a function belongs to it, and a class body to its module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unit<'a> {
    Module(FileId),
    Def(Def<'a>),
}

#[derive(Clone, Copy)]
pub struct Use<'a> {
    pub unit: Unit<'a>,
    pub access: Access<'a>,
    pub owner: Owner<'a>,
    /// It stands in a nested function, a lambda or a generator expression, which may run after the unit has returned.
    pub is_deferred: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access<'a> {
    /// With the expression that is stored, where there is one.
    Store(Option<&'a Expr>),
    Delete,
    /// The object, or one inside it, may be changed here.
    Change,
    /// It is looked into, and only its items are passed on.
    Inspect,
    /// It is passed on.
    Escape,
    /// `from m import name`
    Import,
}

/// What stands before the dot.
#[derive(Clone, Copy, PartialEq)]
pub enum Owner<'a> {
    /// There is no dot.
    None,
    /// `self`, in a method of this class.
    Instance(ClassId),
    /// This class or one of its subclasses.
    Class(ClassId),
    Other(&'a Expr),
}

#[derive(Default)]
pub(crate) struct Uses<'a> {
    /// By the name of the variable or the attribute, which is mangled.
    by_name: FxHashMap<String, Vec<Use<'a>>>,
    /// For a name, the others that `import ... as` gives it.
    pub aliases: FxHashMap<&'a str, Vec<&'a str>>,
    /// Stores under names that are computed.
    pub reflections: Vec<Use<'a>>,
    /// Each with its target as the owner, and its source.
    pub state_copies: Vec<(Use<'a>, Owner<'a>, StateCopy<'a>)>,
    /// What `module.name = ...` binds in the project's files.
    pub rebound: FxHashSet<(FileId, String)>,
    /// And in outside modules.
    pub patched: FxHashSet<String>,
    pub reflected_files: FxHashSet<FileId>,
    /// The files that read an attribute or a global under a computed name.
    pub looks_up_names: FxHashSet<FileId>,
    /// The attributes that are assigned on some module that is looked up while the program runs.
    pub set_on_any_module: FxHashSet<String>,
    /// The attributes that a method assigns through `cls` or `type(self)`, with the method's class.
    assigned_through_receiver: FxHashSet<(ClassId, String)>,
    /// What the imports inside a file's functions bind to each name.
    local_imports: FxHashMap<(FileId, String), Vec<Binding<'a>>>,
}

impl<'a> Uses<'a> {
    /// All that a name or a dotted name may mean somewhere in the file.
    pub fn meanings(&self, project: &Project<'a>, file: FileId, path: &Expr) -> Vec<Binding<'a>> {
        match path {
            Expr::Name(name) => self.meanings_of_name(project, file, &name.id),
            Expr::Attribute(member) => {
                let owners = self.meanings(project, file, &member.value);
                owners.iter().filter_map(|owner| project.lookup_in(owner, &member.attr)).collect()
            }
            _ => Vec::new(),
        }
    }

    fn meanings_of_name(&self, project: &Project<'a>, file: FileId, name: &str) -> Vec<Binding<'a>> {
        let local = self.local_imports.get(&(file, name.into())).into_iter().flatten().cloned();
        local.chain([project.lookup(file, name)]).collect()
    }

    fn is_imported_locally(&self, file: FileId, name: &str) -> bool {
        self.local_imports.contains_key(&(file, name.into()))
    }
}

impl Access<'_> {
    pub fn binds(self) -> bool {
        matches!(self, Access::Store(_) | Access::Delete)
    }
}

impl Unit<'_> {
    pub fn file(&self) -> FileId {
        match self {
            Unit::Module(file) => *file,
            Unit::Def(def) => def.file,
        }
    }
}

impl<'a> Project<'a> {
    /// Of a variable or an attribute.
    pub fn uses(&self, name: &str) -> &[Use<'a>] {
        self.uses.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// All that may be uses of this variable, with how each spells it.
    pub fn uses_of(&self, variable: &Variable) -> Vec<(&str, Use<'a>)> {
        let (own, _) = match self.uses.by_name.get_key_value(&variable.name) {
            Some(entry) => entry,
            None => return Vec::new(),
        };
        let mut names = vec![own.as_str()];
        for next in 0.. {
            let Some(aliases) = names.get(next).map(|name| self.uses.aliases.get(name)) else { break };
            names.extend(Vec::from_iter(aliases.into_iter().flatten().copied().filter(|it| !names.contains(it))));
        }
        let all = names.into_iter().flat_map(|name| self.uses(name).iter().map(move |it| (name, *it)));

        let may_mean = |(name, it): &(&str, Use<'a>)| match (it.owner, variable.class) {
            (Owner::None, Some(_)) => it.unit == Unit::Module(variable.file),
            (Owner::None, None) => {
                self.uses
                    .meanings_of_name(self, it.unit.file(), name)
                    .iter()
                    .any(|it| matches!(it, Binding::Variable(_)))
                    && self.may_share(it.unit.file(), name, variable)
            }
            (Owner::Instance(class) | Owner::Class(class), own) => {
                own.is_some_and(|own| self[own].family == self[class].family)
            }
            (Owner::Other(_), Some(_)) => true,
            (Owner::Other(owner), None) => {
                self.uses.meanings(self, it.unit.file(), owner).iter().any(|it| matches!(it, Binding::Module(_)))
            }
        };
        all.filter(may_mean).collect()
    }

    /// Whether a file's variable is this one, or may have been given its value by an import.
    fn may_share(&self, file: FileId, name: &str, variable: &Variable) -> bool {
        let is_imported = |it: &crate::scope::Definition| matches!(it.kind, crate::scope::Kind::ImportFrom(..));
        (file == variable.file && name == variable.name)
            || !self.scope(file).stars.is_empty()
            || self.uses.is_imported_locally(file, name)
            || self.scope(file).definitions(name).iter().any(is_imported)
    }

    pub(crate) fn is_changed_by_name(&self, file: FileId, name: &str) -> bool {
        self.uses(name)
            .iter()
            .any(|it| it.unit.file() == file && it.owner == Owner::None && it.access == Access::Change)
    }

    /// Whether code outside the variable's own scope may bind it under a computed name, bind it, and delete it.
    pub(crate) fn changes_from_elsewhere(&self, variable: &Variable) -> (bool, bool, bool) {
        let Variable { file, class, ref name } = *variable;
        let is_rebound = class.is_none() && self.uses.rebound.contains(&(file, name.clone()));
        let is_own = |it: &&Use| match (it.owner, class) {
            (Owner::Class(owner), Some(class)) => self[owner].family == self[class].family,
            (Owner::Other(_), None) => is_rebound,
            _ => false,
        };
        let stores = || self.uses(name).iter().filter(|it| it.access.binds()).filter(is_own);
        let is_reflected = match class {
            Some(_) => self.uses.reflections.iter().any(|it| is_own(&it)),
            None => self.uses.reflected_files.contains(&file) || self.uses.set_on_any_module.contains(name),
        };
        (is_reflected, stores().next().is_some(), stores().any(|it| it.access == Access::Delete))
    }

    /// Whether each assignment to an attribute of this name, in the class's family, is on a class that has its own.
    pub fn is_assigned_in_place(&self, variable: &Variable) -> bool {
        let (family, name) = (variable.class.map(|it| self[it].family), &variable.name);
        let is_in_place = |class: ClassId| {
            self[class].scope.names.contains_key(name)
                && (self[class].descendants.len() == 1
                    || !self.uses.assigned_through_receiver.contains(&(class, name.clone())))
        };
        self.uses(name).iter().filter(|it| it.access.binds()).all(|it| match it.owner {
            Owner::Class(class) => Some(self[class].family) != family || is_in_place(class),
            _ => true,
        })
    }

    /// Whether the file defines or names the class or one of its bases.
    pub fn names_family(&self, file: FileId, class: ClassId) -> bool {
        self.ancestors(class)
            .any(|it| self[it].file == file || self.uses(&self[it].def.name).iter().any(|it| it.unit.file() == file))
    }

    pub(crate) fn index_uses(&mut self) {
        let mut uses = Uses::default();
        for file in self.own_files() {
            let classes = self.classes.iter().filter(|it| it.file == file).map(|it| (it.def.range, it.id)).collect();
            let unit = Unit::Module(file);
            let mut walker = Walker {
                project: self,
                uses: &mut uses,
                classes,
                unit,
                class: None,
                receiver: None,
                access: Access::Escape,
                is_deferred: false,
            };
            walker.visit_body(self.body(file));
        }
        let stores = uses
            .by_name
            .iter()
            .flat_map(|(name, all)| all.iter().filter(|it| it.access.binds()).map(move |it| (Some(name), it)));
        let computed = uses.reflections.iter().chain(uses.state_copies.iter().map(|it| &it.0));
        for (name, it) in stores.chain(computed.map(|it| (None, it))) {
            let Owner::Other(owner) = it.owner else { continue };
            let is_loaded_module = self.is_looked_up_module(&uses, it.unit.file(), owner);
            for meaning in uses.meanings(self, it.unit.file(), owner) {
                match (meaning, name) {
                    (Binding::Module(module), Some(name)) => {
                        uses.rebound.extend(self.file_of(module).map(|file| (file, name.clone())))
                    }
                    (Binding::Module(module), None) => uses.reflected_files.extend(self.file_of(module)),
                    (Binding::Outside(module), Some(name)) if self.is_imported(&uses, it.unit.file(), owner) => {
                        uses.patched.insert(crate::stubs::canonical(&format!("{module}.{name}")));
                    }
                    _ => {}
                }
            }
            match name.filter(|_| is_loaded_module) {
                Some(name) => drop(uses.set_on_any_module.insert(name.clone())),
                None => uses.reflected_files.extend(is_loaded_module.then(|| it.unit.file())),
            }
        }
        self.uses = uses;
    }

    /// `sys.modules[...]`, a call that imports, or a name that is assigned one of those.
    fn is_looked_up_module(&self, uses: &Uses, file: FileId, expr: &Expr) -> bool {
        let names = |path: &Expr, wanted: &[&str]| {
            uses.meanings(self, file, path)
                .iter()
                .any(|it| matches!(it, Binding::Outside(name) if wanted.contains(&name.as_str())))
        };
        let looks_up = |expr: &Expr| match expr {
            Expr::Subscript(entry) => names(&entry.value, &["sys.modules"]),
            Expr::Call(call) => names(&call.func, &["importlib.import_module", "__import__", "sys.modules.get"]),
            _ => false,
        };
        let stores = expr.as_name_expr().and_then(|name| uses.by_name.get(name.id.as_str())).into_iter().flatten();
        looks_up(expr)
            || stores
                .filter(|it| it.unit.file() == file)
                .any(|it| matches!(it.access, Access::Store(Some(value)) if looks_up(value)))
    }

    /// As opposed to a local variable, which looks like a builtin from the top level.
    fn is_imported(&self, uses: &Uses, file: FileId, path: &Expr) -> bool {
        silu_syntax::shapes::root_of(path).as_name_expr().is_some_and(|it| {
            self.scope(file).names.contains_key(it.id.as_str()) || uses.is_imported_locally(file, &it.id)
        })
    }
}

struct Walker<'p, 'a> {
    project: &'p Project<'a>,
    uses: &'p mut Uses<'a>,
    classes: FxHashMap<ruff_text_size::TextRange, ClassId>,
    unit: Unit<'a>,
    /// The innermost class, and whether this is its body as opposed to a method's.
    class: Option<(ClassId, bool)>,
    /// The first parameter of the method, and what it holds.
    receiver: Option<(&'a str, Owner<'a>)>,
    is_deferred: bool,
    /// Of the expression that is visited next.
    access: Access<'a>,
}

impl<'a> Walker<'_, 'a> {
    fn note(&mut self, name: &str, access: Access<'a>, owner: Owner<'a>) {
        self.uses.by_name.entry(name.into()).or_default().push(Use {
            unit: self.unit,
            access,
            owner,
            is_deferred: self.is_deferred,
        });
    }

    fn expr(&mut self, expr: &'a Expr, access: Access<'a>) {
        self.access = access;
        self.visit_expr(expr);
    }

    fn owner(&self, expr: &'a Expr) -> Owner<'a> {
        let class_of = |object| match self.owner(object) {
            Owner::Instance(class) => Owner::Class(class),
            _ => Owner::Other(expr),
        };
        match expr {
            Expr::Name(name) if let Some((_, owner)) = self.receiver.filter(|it| name.id == it.0) => owner,
            Expr::Attribute(attribute) if attribute.attr.as_str() == "__class__" => class_of(&attribute.value),
            Expr::Call(call)
                if is_name(&call.func, "type")
                    && let [object] = &*call.arguments.args =>
            {
                class_of(object)
            }
            Expr::Call(call)
                if is_name(&call.func, "super")
                    && let Some((_, owner)) = self.receiver =>
            {
                owner
            }
            _ => Owner::Other(expr),
        }
    }

    /// As `owner`, and it also tells a class by its name. That takes longer.
    fn changed_owner(&self, expr: &'a Expr) -> Owner<'a> {
        let as_class = |it| if let Binding::Class(class) = it { Some(Owner::Class(class)) } else { None };
        match self.owner(expr) {
            owner @ Owner::Other(_) => {
                self.uses.meanings(self.project, self.unit.file(), expr).into_iter().find_map(as_class).unwrap_or(owner)
            }
            owner => owner,
        }
    }

    fn reflect(&mut self, object: &'a Expr, name: Option<&'a Expr>, access: Access<'a>) {
        let owner = self.changed_owner(object);
        if let (Owner::Class(class), Some(name)) = (self.owner(object), name.and_then(Expr::as_string_literal_expr)) {
            self.uses.assigned_through_receiver.insert((class, name.value.to_string()));
        }
        match name.and_then(Expr::as_string_literal_expr) {
            Some(name) => self.note(name.value.to_str(), access, owner),
            None => self.uses.reflections.push(Use { unit: self.unit, access, owner, is_deferred: self.is_deferred }),
        }
    }

    fn call(&mut self, call: &'a ast::ExprCall, access: Access<'a>) {
        let arguments = &*call.arguments.args;
        let builtin = call.func.as_name_expr().map(|name| name.id.as_str());
        let method = call.func.as_attribute_expr();
        match (builtin.and_then(Known::named), method.map(|it| it.attr.as_str()), arguments) {
            (Some(Known::SetAttr), _, [object, name, value]) | (_, Some("__setattr__"), [object, name, value]) => {
                self.reflect(object, Some(name), Access::Store(Some(value)))
            }
            (_, Some("__setattr__"), [name, value]) if let Some(method) = method => {
                self.reflect(&method.value, Some(name), Access::Store(Some(value)))
            }
            (Some(Known::DelAttr), _, [object, name]) => self.reflect(object, Some(name), Access::Delete),
            (Some(Known::Vars), _, [object]) if access != Access::Inspect => {
                self.reflect(object, None, Access::Store(None))
            }
            (Some(Known::GetAttr), _, [object, Expr::StringLiteral(name), ..]) => {
                let owner = self.owner(object);
                self.note(name.value.to_str(), Access::Escape, owner)
            }
            (Some(Known::GetAttr), ..) => _ = self.uses.looks_up_names.insert(self.unit.file()),
            (Some(Known::Globals), ..) if access == Access::Inspect => {
                _ = self.uses.looks_up_names.insert(self.unit.file())
            }
            (Some(Known::Globals | Known::Exec), ..) => _ = self.uses.reflected_files.insert(self.unit.file()),
            _ => {}
        }
        match method {
            Some(method) => {
                let only_reads = READING_METHODS.split(' ').any(|it| it == method.attr.as_str());
                self.attribute(method, Access::Inspect);
                // What `get` gives may be changed in turn.
                self.expr(
                    &method.value,
                    if only_reads && access != Access::Change { Access::Inspect } else { Access::Change },
                );
            }
            None => self.expr(&call.func, Access::Inspect),
        }
        let only_reads = builtin.is_some_and(|name| {
            READING_BUILTINS.split(' ').any(|it| it == name)
                && !self.project.scope(self.unit.file()).names.contains_key(name)
        });
        let consumer = builtin
            .filter(|name| !self.project.scope(self.unit.file()).names.contains_key(*name))
            .or(method.map(|it| it.attr.as_str()));
        let is_eager = consumer.is_some_and(|name| EAGER_CONSUMERS.split(' ').any(|it| it == name));
        for argument in arguments {
            match argument {
                Expr::Generator(_) if is_eager => walk_expr(self, argument),
                _ => self.expr(argument, if only_reads { Access::Inspect } else { Access::Escape }),
            }
        }
        for keyword in &call.arguments.keywords {
            let is_key = is_eager && keyword.arg.as_deref() == Some("key");
            match &keyword.value {
                Expr::Lambda(_) if is_key => walk_expr(self, &keyword.value),
                state @ Expr::Attribute(name) if keyword.arg.is_none() && name.attr.as_str() == "__dict__" => {
                    self.expr(state, Access::Inspect)
                }
                value => self.expr(value, if is_key { Access::Inspect } else { Access::Escape }),
            }
        }
    }

    fn attribute(&mut self, attribute: &'a ast::ExprAttribute, access: Access<'a>) {
        let owner = if access.binds() { self.changed_owner(&attribute.value) } else { self.owner(&attribute.value) };
        let class = self.class.map(|(class, _)| self.project[class].def.name.as_str());
        let name = mangled(class, &attribute.attr);
        self.note(&name, access, owner);
        if access.binds()
            && let Owner::Class(class) = self.owner(&attribute.value)
        {
            self.uses.assigned_through_receiver.insert((class, name));
        }
        if attribute.attr.as_str() == "__dict__" && access != Access::Inspect {
            self.reflect(&attribute.value, None, Access::Store(None));
        }
    }
}

impl<'a> Visitor<'a> for Walker<'_, 'a> {
    fn visit_stmt(&mut self, stmt: &'a Stmt) {
        let outer = (self.unit, self.class, self.receiver, self.is_deferred);
        if let (Unit::Def(Def { file, .. }), Stmt::Import(_) | Stmt::ImportFrom(_)) = (self.unit, stmt) {
            for imported in self.project.imported_by(file, stmt) {
                self.uses.local_imports.entry((file, imported.name)).or_default().push(imported.source);
            }
        }
        match stmt {
            _ if let Some(copy) = state_copy(stmt) => {
                let (unit, owner, is_deferred) = (self.unit, self.changed_owner(copy.target), self.is_deferred);
                let target = Use { unit, access: Access::Store(None), owner, is_deferred };
                let source = self.owner(copy.source);
                self.uses.state_copies.push((target, source, copy));
                self.expr(copy.target, Access::Change);
                self.expr(copy.source, Access::Escape);
            }
            Stmt::FunctionDef(syntax) => {
                syntax.decorator_list.iter().for_each(|it| self.visit_decorator(it));
                self.visit_parameters(&syntax.parameters);
                syntax.returns.iter().for_each(|it| self.visit_annotation(it));
                let def = Def { file: self.unit.file(), syntax, class: self.class.filter(|it| it.1).map(|it| it.0) };
                self.receiver = match (def.class.zip(first_parameter(syntax)), self.project.traits(def).kind) {
                    (Some((class, name)), MethodKind::Class) => Some((name, Owner::Class(class))),
                    (Some((class, name)), kind) if kind != MethodKind::Static => Some((name, Owner::Instance(class))),
                    _ => self.receiver.filter(|(name, _)| !syntax.parameters.includes(name)),
                };
                self.is_deferred = matches!(self.unit, Unit::Def(_));
                self.unit = if let Unit::Module(_) = self.unit { Unit::Def(def) } else { self.unit };
                self.class = self.class.map(|(class, _)| (class, false));
                self.visit_body(&syntax.body);
            }
            Stmt::ClassDef(class) => {
                self.class = Some((self.classes[&class.range], true));
                walk_stmt(self, stmt);
            }
            Stmt::Assign(assign) => {
                self.expr(&assign.value, Access::Escape);
                assign.targets.iter().for_each(|target| self.expr(target, Access::Store(Some(&assign.value))));
            }
            Stmt::AnnAssign(assign) => {
                self.visit_annotation(&assign.annotation);
                assign.value.iter().for_each(|value| self.expr(value, Access::Escape));
                self.expr(&assign.target, Access::Store(assign.value.as_deref()));
            }
            Stmt::AugAssign(assign) => {
                self.expr(&assign.value, Access::Escape);
                self.expr(&assign.target, Access::Store(None));
                self.expr(&assign.target, Access::Change);
            }
            Stmt::For(looping) => {
                self.expr(&looping.iter, Access::Inspect);
                self.expr(&looping.target, Access::Store(None));
                [&looping.body, &looping.orelse].into_iter().for_each(|body| self.visit_body(body));
            }
            Stmt::ImportFrom(import) => {
                for alias in &import.names {
                    self.note(&alias.name, Access::Import, Owner::None);
                    self.uses.aliases.entry(&alias.name).or_default().extend(alias.asname.as_deref());
                }
            }
            _ => walk_stmt(self, stmt),
        }
        (self.unit, self.class, self.receiver, self.is_deferred) = outer;
    }

    fn visit_comprehension(&mut self, comprehension: &'a ast::Comprehension) {
        self.expr(&comprehension.iter, Access::Inspect);
        self.expr(&comprehension.target, Access::Store(None));
        comprehension.ifs.iter().for_each(|test| self.expr(test, Access::Inspect));
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        let given = std::mem::replace(&mut self.access, Access::Escape);
        let access = |context| match context {
            ExprContext::Del => Access::Delete,
            ExprContext::Store if given == Access::Escape => Access::Store(None),
            _ => given,
        };
        match expr {
            Expr::Name(name) => self.note(&name.id, access(name.ctx), Owner::None),
            Expr::Attribute(attribute) => {
                self.attribute(attribute, access(attribute.ctx));
                let changes = given == Access::Change || attribute.ctx != ExprContext::Load;
                self.expr(&attribute.value, if changes { Access::Change } else { Access::Inspect });
            }
            Expr::Subscript(subscript) => {
                let changes = given == Access::Change || subscript.ctx != ExprContext::Load;
                self.expr(&subscript.value, if changes { Access::Change } else { Access::Inspect });
                self.expr(&subscript.slice, Access::Escape);
            }
            Expr::Call(call) => self.call(call, given),
            Expr::Lambda(_) | Expr::Generator(_) => {
                let outer = std::mem::replace(&mut self.is_deferred, true);
                walk_expr(self, expr);
                self.is_deferred = outer;
            }
            Expr::Compare(compare)
                if !compare.ops.iter().any(|op| matches!(op, ast::CmpOp::Is | ast::CmpOp::IsNot)) =>
            {
                std::iter::once(&*compare.left)
                    .chain(&compare.comparators)
                    .for_each(|it| self.expr(it, Access::Inspect))
            }
            _ => walk_expr(self, expr),
        }
    }
}
