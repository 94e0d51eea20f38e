//! The walk over a file that notes each use.

use super::{Access, Owner, Unit, Use, Uses, changes_a_container};
use crate::{Binding, ClassId, Def, Known, MethodKind, Project};
use ruff_python_ast::visitor::{Visitor, walk_expr, walk_stmt};
use ruff_python_ast::{self as ast, Expr, ExprContext, Stmt};
use rustc_hash::FxHashMap;
use silu_ir::FileId;
use silu_syntax::shapes::{first_parameter, is_name, mangled, state_copy};

/// These neither change a builtin container nor hand it on.
const READING_METHODS: &str = "copy count get index items keys values issubset issuperset isdisjoint";
const READING_BUILTINS: &str =
    "all any dict enumerate frozenset isinstance len list max min repr reversed set sorted str sum tuple zip";

/// These are done with a generator or a `key` by the time that they return.
const EAGER_CONSUMERS: &str = "all any dict extend frozenset join list max min next set sort sorted sum tuple update";

pub(super) fn walk_file<'a>(project: &Project<'a>, uses: &mut Uses<'a>, file: FileId) {
    let classes = project.classes.iter().filter(|it| it.file == file).map(|it| (it.def.range, it.id)).collect();
    let (unit, access) = (Unit::Module(file), Access::Escape);
    let mut walker = Walker {
        project,
        uses,
        classes,
        unit,
        class: None,
        receiver: None,
        access,
        is_deferred: false,
        in_annotation: false,
    };
    walker.visit_body(project.body(file));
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
    in_annotation: bool,
    /// Of the expression that is visited next.
    access: Access<'a>,
}

impl<'a> Walker<'_, 'a> {
    fn note(&mut self, name: &str, access: Access<'a>, owner: Owner<'a>) {
        let access = if self.in_annotation && access == Access::Escape { Access::Inspect } else { access };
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
            Some(name) => {
                let is_unseen = self.is_unseen_class(object);
                self.uses.set_on_any_class.extend(is_unseen.then(|| name.value.to_string()));
                if let Owner::Class(class) = owner {
                    self.uses.set_through_alias.insert((class, name.value.to_string()));
                }
                self.note(name.value.to_str(), access, owner)
            }
            None => self.uses.reflections.push(Use { unit: self.unit, access, owner, is_deferred: self.is_deferred }),
        }
    }

    fn tamper_with(&mut self, file: FileId) {
        self.uses.tamperers.push((self.unit.file(), file));
    }

    /// Whether a store on this object may be one on a class, in code that is not followed or under no name of its own.
    fn is_unseen_class(&self, object: &'a Expr) -> bool {
        let names_class = |it: &'a Expr| matches!(self.changed_owner(it), Owner::Class(_));
        matches!(self.class, Some((_, true)))
            || is_name(object, "__class__")
            || object.as_call_expr().is_some_and(|call| call.arguments.args.iter().any(names_class))
    }

    fn look_up(&mut self, object: &'a Expr, prefix: &'a str, access: Access<'a>) {
        let (owner, is_deferred) = (self.changed_owner(object), self.is_deferred);
        self.uses.lookups.push((Use { unit: self.unit, access, owner, is_deferred }, prefix));
    }

    fn note_borrowed(&mut self, value: &'a Expr) {
        if let (Some((class, true)), Expr::Attribute(member)) = (self.class, value)
            && let Owner::Class(lender) = self.changed_owner(&member.value)
        {
            self.uses.borrowed.push((class, lender, &member.attr));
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
            (Some(Known::Type), _, [_, bases, _]) => self.uses.computed_bases.push((self.unit.file(), bases)),
            (Some(Known::DelAttr), _, [object, name]) => self.reflect(object, Some(name), Access::Delete),
            (Some(Known::Vars), _, [object]) if access != Access::Inspect => {
                self.reflect(object, None, Access::Store(None))
            }
            (Some(Known::GetAttr), _, [object, Expr::StringLiteral(name), ..]) => {
                let owner = self.owner(object);
                self.note(name.value.to_str(), Access::Escape, owner)
            }
            (Some(Known::Vars), _, [object]) => self.look_up(object, "", Access::Escape),
            (Some(Known::GetAttr), _, [object, name, ..]) => {
                self.uses.looks_up_names.insert(self.unit.file());
                self.look_up(object, leading_text(name), access)
            }
            _ if matches!(builtin.or(method.map(|it| it.attr.as_str())), Some("attrgetter" | "methodcaller")) => {
                let paths = arguments.iter().filter_map(Expr::as_string_literal_expr);
                for name in paths.flat_map(|it| it.value.to_str().split('.')) {
                    self.note(name, Access::Escape, Owner::Other(&arguments[0]));
                }
            }
            (_, Some("format"), _) if let Some(template) = method.and_then(|it| it.value.as_string_literal_expr()) => {
                let fields =
                    template.value.to_str().split('{').skip(1).filter_map(|it| it.split(['}', '!', ':']).next());
                for name in fields.flat_map(|field| field.split(['.', '[']).skip(1)) {
                    self.note(name, Access::Escape, Owner::Other(&call.func));
                }
            }
            (Some(Known::Globals), ..) if access == Access::Inspect => {
                _ = self.uses.looks_up_names.insert(self.unit.file())
            }
            (Some(Known::Globals | Known::Exec), ..) => self.tamper_with(self.unit.file()),
            (_, _, [])
                if matches!(builtin, Some("locals" | "vars"))
                    && access != Access::Inspect
                    && matches!(self.unit, Unit::Module(_)) =>
            {
                match self.class {
                    Some((class, _)) => {
                        let (unit, owner) = (self.unit, Owner::Class(class));
                        self.uses.reflections.push(Use { unit, access: Access::Store(None), owner, is_deferred: false })
                    }
                    None => self.tamper_with(self.unit.file()),
                }
            }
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
                // The result may then be one of the arguments.
                && !(matches!(name, "max" | "min" | "sum") && arguments.len() > 1)
        });
        let consumer = builtin
            .filter(|name| !self.project.scope(self.unit.file()).names.contains_key(*name))
            .or(method.map(|it| it.attr.as_str()));
        let is_eager = consumer.is_some_and(|name| EAGER_CONSUMERS.split(' ').any(|it| it == name));
        for argument in arguments {
            match argument {
                Expr::Generator(_) if is_eager => walk_expr(self, argument),
                Expr::Tuple(classes) if only_reads && builtin == Some("isinstance") => {
                    classes.iter().for_each(|it| self.expr(it, Access::Inspect))
                }
                _ => self.expr(argument, if only_reads { Access::Inspect } else { Access::Escape }),
            }
        }
        for keyword in &call.arguments.keywords {
            if method.is_some_and(|it| it.attr.as_str() == "update") {
                self.uses.texts.entry(self.unit.file()).or_default().extend(keyword.arg.as_deref());
            }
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
        if access.binds() && self.is_unseen_class(&attribute.value) {
            self.uses.set_on_any_class.insert(name.clone());
        }
        if name == "f_globals" && access != Access::Inspect {
            self.tamper_with(self.unit.file());
        }
        if name == "__globals__" && access != Access::Inspect {
            let meanings = self.uses.meanings(self.project, self.unit.file(), &attribute.value);
            let own =
                meanings.iter().find_map(|it| if let Binding::Function(def) = it { Some(def.file) } else { None });
            own.into_iter().for_each(|file| self.tamper_with(file));
        }
        if access.binds()
            && let Owner::Class(class) = self.owner(&attribute.value)
        {
            self.uses.assigned_through_receiver.insert((class, name));
        }
        if attribute.attr.as_str() == "__dict__" && access != Access::Inspect {
            self.reflect(&attribute.value, None, Access::Store(None));
        } else if attribute.attr.as_str() == "__dict__" {
            self.look_up(&attribute.value, "", Access::Escape);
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
            Stmt::Expr(docstring) if docstring.value.is_string_literal_expr() => {}
            Stmt::Assign(exports)
                if exports.targets.iter().any(|it| is_name(it, "__all__"))
                    && silu_syntax::shapes::listed_strings(&exports.value).is_some() =>
            {
                exports.targets.iter().for_each(|target| self.expr(target, Access::Store(Some(&exports.value))))
            }
            Stmt::Global(global) if matches!(self.class, Some((_, true))) => {
                self.uses.tampered.extend(global.names.iter().map(|name| (self.unit.file(), name.to_string())))
            }
            // A `def` or a pattern binds its name where no expression shows it.
            Stmt::Global(global) if let Unit::Def(def) = self.unit => {
                for name in &global.names {
                    let mut definitions = self.project.scope(def.file).definitions(name).iter();
                    if definitions.any(|it| def.syntax.range.contains_range(it.stmt)) {
                        self.note(name, Access::Store(None), Owner::None);
                    }
                }
            }
            Stmt::ClassDef(class) => {
                self.class = Some((self.classes[&class.range], true));
                walk_stmt(self, stmt);
            }
            Stmt::Assign(assign) => {
                self.note_borrowed(&assign.value);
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

    /// Naming a class there hands it to no code, unless the annotation calls something.
    fn visit_annotation(&mut self, annotation: &'a Expr) {
        self.in_annotation = silu_syntax::names::mentioned_by(annotation).calls.is_empty();
        self.visit_expr(annotation);
        self.in_annotation = false;
    }

    fn visit_pattern(&mut self, pattern: &'a ast::Pattern) {
        if let ast::Pattern::MatchAs(ast::PatternMatchAs { name: Some(name), .. }) = pattern {
            self.note(name, Access::Store(None), Owner::None);
        }
        if let ast::Pattern::MatchClass(class) = pattern {
            class
                .arguments
                .keywords
                .iter()
                .for_each(|it| self.note(&it.attr, Access::Escape, Owner::Other(&class.cls)));
            if !class.arguments.patterns.is_empty() && matches!(self.changed_owner(&class.cls), Owner::Class(_)) {
                self.look_up(&class.cls, "", Access::Escape);
            }
        }
        ruff_python_ast::visitor::walk_pattern(self, pattern);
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
                let changes = given == Access::Change
                    || attribute.ctx != ExprContext::Load
                    || changes_a_container(&attribute.attr);
                self.expr(&attribute.value, if changes { Access::Change } else { Access::Inspect });
            }
            Expr::Subscript(subscript) => {
                let changes = given == Access::Change || subscript.ctx != ExprContext::Load;
                self.expr(&subscript.value, if changes { Access::Change } else { Access::Inspect });
                self.expr(&subscript.slice, Access::Escape);
            }
            Expr::Call(call) => self.call(call, given),
            Expr::StringLiteral(text) => self.uses.texts.entry(self.unit.file()).or_default().push(text.value.to_str()),
            Expr::YieldFrom(delegation) => self.expr(&delegation.value, Access::Inspect),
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

/// What a computed text surely starts with.
fn leading_text(text: &Expr) -> &str {
    match text {
        Expr::StringLiteral(literal) => literal.value.to_str(),
        Expr::BinOp(sum) if sum.op == ast::Operator::Add => leading_text(&sum.left),
        Expr::BinOp(filled) if filled.op == ast::Operator::Mod => {
            leading_text(&filled.left).split('%').next().unwrap_or("")
        }
        Expr::FString(formatted) if !formatted.value.is_implicit_concatenated() => {
            formatted.value.elements().next().and_then(|it| it.as_literal()).map_or("", |it| &it.value)
        }
        _ => "",
    }
}
