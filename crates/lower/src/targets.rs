//! Where lowering starts: the functions that a report lists, and what a witness needs to call them.

use std::collections::BTreeSet;

use silu_ir::{FunctionId, Invocation, Receiver, Target};
use silu_semantic::{Binding, ClassId, ClassKind, Def, Member, MethodKind, Owner, Unit};
use silu_syntax::shapes::{first_parameter, mangled};

use crate::body::Class;
use crate::signature::lacks_annotations;
use crate::ty::Ty;
use crate::world::{Source, World};
use silu_ir::Usage;

impl<'a> World<'a> {
    pub fn demand_roots(&mut self) {
        let project = self.project;
        let files = if self.is_open() { vec![self.entry] } else { self.imports.files.clone() };
        self.main = self.declare(Source::Module(self.entry));
        for def in files.iter().flat_map(|file| project.defs(*file)).map(|it| it.0) {
            match self.amendment {
                Some(amendment) if amendment.function != def.span() => {}
                // One whose types are inferred has no code until it is called.
                _ if self.is_closed() => {
                    let id = self.declare(Source::Def(def));
                    let mut parameters = self.routine(id).signature.iter().flat_map(|it| &it.parameters);
                    if !parameters.any(|it| self.slots.has_open_part(&it.ty)) {
                        self.demand(id);
                    }
                }
                _ if def.file == self.entry && !self.is_dynamic() => {
                    let target = self.target_of(def, self.is_skipped(def));
                    self.targets.push(target)
                }
                _ => self.routines_of(Unit::Def(def)).into_iter().for_each(|id| _ = self.demand(id)),
            }
        }
        self.targets.sort_by_key(|target| target.span);
        self.demand(self.main);
    }

    pub fn is_skipped(&self, def: Def<'a>) -> bool {
        let kind = self.project.traits(def).kind;
        self.is_open()
            && !self.options.unannotated_is_int
            && lacks_annotations(def.syntax, kind, self.is_python(def.file)).is_some()
    }

    /// Also demands its code.
    pub fn target_of(&mut self, def: Def<'a>, is_skipped: bool) -> Target {
        let (project, kind) = (self.project, self.project.traits(def).kind);
        let mut function = self.declare(if is_skipped { Source::Skipped(def) } else { Source::Def(def) });
        let usage = self.usage(function);
        let (mut invocation, mut receivers) = (self.invocation(def), self.receivers(def));
        match def.class {
            _ if !self.is_open() || is_skipped || self.is_in_dialect(def.file) => {}
            _ if project.is_replaced(def) => function = self.declare(Source::Use(function)),
            Some(class) if self.is_run_by_constructor(def, class) => {
                receivers.retain(|it| it.1 || it.0 == class);
                function = self.declare(Source::ConstructorOfAny(class));
                invocation = if matches!(invocation, Invocation::None(_)) { invocation } else { Invocation::Construct };
            }
            _ if usage != Usage::Call || self.is_wrapped(def) || !self.excuses(def).is_empty() => {
                function = self.declare(Source::Use(function))
            }
            _ => {}
        }
        let takes_class =
            |it: &(ClassId, bool)| (it.0, it.1 && (kind == MethodKind::Class || !project.is_abstract(it.0)));
        if kind == MethodKind::Class || invocation == Invocation::Construct {
            self.fields.class_values.extend(receivers.iter().map(|it| it.0));
        }
        let receivers = receivers
            .iter()
            .map(takes_class)
            .map(|(class, is_direct)| Receiver { class: self.slots.catalog.class(class), is_direct });
        let receivers = receivers.collect();
        self.demand(function);
        Target { name: project.name_of(def), span: def.span(), function, invocation, usage, receivers }
    }

    pub fn why_skipped(&self, def: Def<'a>) -> silu_ir::Skip {
        let name = lacks_annotations(def.syntax, self.project.traits(def).kind, self.is_python(def.file))
            .expect("that is why it is skipped");
        silu_ir::Skip {
            reason: format!("parameter '{name}' has no annotation"),
            span: silu_syntax::span_in(def.file, name.range),
        }
    }

    /// The exceptions that are no failure of this function's own, since its protocol or its docstring announces them.
    pub fn excuses(&self, def: Def<'a>) -> Vec<Class> {
        let of_protocol = match def.class.map(|_| def.syntax.name.as_str()) {
            Some("__next__") => Some("StopIteration"),
            Some("__getitem__" | "__delitem__") => Some("LookupError"),
            Some("__getattr__") => Some("AttributeError"),
            _ => None,
        };
        let documented = self.project.documented_exceptions(def).into_iter().filter_map(|it| match it {
            Binding::Class(class) => Some(Class::Project(class)),
            Binding::Outside(name) => {
                silu_semantic::stubs::is_subclass(&name, "BaseException").then_some(Class::Outside(name))
            }
            _ => None,
        });
        let mut all = Vec::from_iter(of_protocol.map(|name| Class::Outside(name.into())).into_iter().chain(documented));
        all.retain(|it| self.is_python(def.file) || *it == Class::Outside("StopIteration".into()));
        all
    }

    /// Whether the method is verified by calling its class.
    fn is_run_by_constructor(&mut self, def: Def<'a>, class: ClassId) -> bool {
        let is_hook = self.project[class].descendants.len() == 1
            && self.project.member(class, "__init__") == Some(Member::Derived(class));
        let is_start =
            def.syntax.name.as_str() == "__init__" || (def.syntax.name.as_str() == "__post_init__" && is_hook);
        is_start
            && self.project.member(class, &def.syntax.name) == Some(Member::Method(def))
            && self.project.traits(def).unknown_decorator.is_none()
            && !matches!(self.project[class].kind, ClassKind::Enum(_))
            && self.initializer_of(class).is_ok()
    }

    pub fn stored_name(&self, def: Def<'a>) -> String {
        mangled(def.class.map(|class| self.project[class].def.name.as_str()), &def.syntax.name)
    }

    /// Whether looking the method's name up on this class finds it.
    fn finds(&self, class: ClassId, def: Def<'a>) -> bool {
        match self.project.member(class, &self.stored_name(def)) {
            Some(Member::Method(found)) => found == def,
            Some(Member::Property { getter, setter }) => getter == def || setter == Some(def),
            _ => false,
        }
    }

    /// The classes that a method's first argument can have, each with whether it gets there by the method's name.
    fn receivers(&self, def: Def<'a>) -> Vec<(ClassId, bool)> {
        let (project, kind) = (self.project, self.project.traits(def).kind);
        let is_bound = |class: &ClassId| {
            kind != MethodKind::Static
                && first_parameter(def.syntax).is_some()
                && !matches!(project[*class].kind, ClassKind::Enum(_))
        };
        let Some(owner) = def.class.filter(is_bound) else { return Vec::new() };
        let through_class = project.uses(&self.stored_name(def)).iter().filter(|it| match it.owner {
            Owner::Other(expr) => matches!(project.lookup_path(it.unit.file(), expr), Some(Binding::Class(_))),
            _ => false,
        });
        let is_named = through_class.count() > 0;
        let calls_super =
            |class: ClassId| project.ancestors(class).any(|it| project.calls_super(it, &self.stored_name(def)));
        let classes = project.instances(owner).into_iter().map(|class| (class, self.finds(class, def)));
        let receivers =
            Vec::from_iter(classes.filter(|&(class, is_direct)| is_direct || is_named || calls_super(class)));
        if receivers.is_empty() {
            project.instances(owner).into_iter().map(|class| (class, false)).collect()
        } else {
            receivers
        }
    }

    fn invocation(&self, def: Def<'a>) -> Invocation {
        let (project, traits, name) = (self.project, self.project.traits(def), self.stored_name(def));
        let is_bound = match def.class {
            Some(class) => self.finds(class, def) && self.is_nameable(class),
            None => {
                project.lookup(def.file, &name) == Binding::Function(def) && project.is_surely_bound(def.file, &name)
            }
        };
        match (def.class, traits.kind) {
            _ if let Some(fault) = self.decorator_fault(def) => Invocation::None(fault.in_report()),
            _ if silu_syntax::names::bound_in(def.body()).yields
                && project.lookup(def.file, "list") != Binding::Outside("list".into()) =>
            {
                Invocation::None("the file gives `list` another meaning".into())
            }
            _ if !is_bound => Invocation::None(format!("'{}' may not be bound to this function", def.syntax.name)),
            (None, _) => Invocation::Function(name),
            (Some(class), MethodKind::Static) => Invocation::Function(format!("{}.{name}", project[class].name)),
            _ if first_parameter(def.syntax).is_none() => Invocation::None("the method has no `self`".into()),
            _ if matches!(name.as_str(), "__new__" | "__init_subclass__") => {
                Invocation::None(format!("`{name}` is not modelled"))
            }
            _ if matches!(name.as_str(), "__setstate__" | "__set_name__") => {
                Invocation::None(format!("only Python calls `{name}`, with arguments of its own"))
            }
            (_, MethodKind::Instance | MethodKind::Class) => Invocation::Method(name),
            (_, MethodKind::Getter | MethodKind::CachedGetter) => Invocation::Property(name),
            (_, MethodKind::Setter) => Invocation::Setter(name),
            (_, MethodKind::Deleter) => Invocation::None("a property's deleter is not modelled".into()),
        }
    }

    /// Whether the class's own name surely leads to it.
    pub fn is_nameable(&self, class: ClassId) -> bool {
        let info = &self.project[class];
        info.is_defined()
            && match info.outer {
                Some(outer) => {
                    self.is_nameable(outer)
                        && self.project.own_member(outer, &info.def.name) == Some(Member::Class(class))
                }
                None => self.project.lookup(info.file, &info.def.name) == Binding::Class(class),
            }
    }

    /// The setters and public methods that a witness may call on an instance. Only the entry file's are offered, since
    /// those are lowered anyway.
    pub fn changers(&self, class: ClassId) -> Vec<(FunctionId, Invocation)> {
        let own = self
            .project
            .ancestors(class)
            .filter(|it| self.project[*it].file == self.entry)
            .flat_map(|it| self.project.methods(it));
        let changers = own
            .filter(|def| {
                !def.syntax.name.starts_with('_')
                    && !def.syntax.is_async
                    && !self.is_wrapped(*def)
                    && self.finds(class, *def)
            })
            .filter_map(|def| {
                let id = self
                    .declared_as(Source::Def(def))
                    .filter(|id| self.routine(*id).signature.as_ref().is_ok_and(|it| !it.is_generator))?;
                let can_change = matches!(self.project.traits(def).kind, MethodKind::Instance | MethodKind::Setter)
                    && !self.project.traits(def).is_abstract;
                Some((id, self.invocation(def))).filter(|it| can_change && !matches!(it.1, Invocation::None(_)))
            });
        changers.collect()
    }

    /// Demands the constructor of each class that an input can hold. False when there was none left.
    pub fn demand_constructors(&mut self) -> bool {
        let parameters = |world: &Self, id| {
            Vec::from_iter(world.routine(id).signature.iter().flat_map(|it| &it.parameters).map(|it| it.ty.clone()))
        };
        let mut pending = Vec::from_iter(self.targets.iter().flat_map(|target| parameters(self, target.function)));
        let variables = self
            .globals
            .entries
            .iter()
            .filter(|it| it.initializer.is_none() || it.variable.as_ref().is_some_and(|it| it.file == self.entry));
        pending.extend(variables.filter_map(|it| it.ty.clone().ok()));
        let mut seen = BTreeSet::new();
        self.slots.reader = self.main;
        self.renew_allowance(1);
        while let Some(ty) = pending.pop() {
            let Some(ty) = self.slots.read(&ty) else { continue };
            pending.extend(ty.parts().into_iter().cloned());
            let Ty::Object(declared, _) = ty else { continue };
            for class in self.project.instances(declared).into_iter().filter(|it| seen.insert(*it)) {
                let fields = Vec::from_iter(
                    self.project.data_fields(class).into_iter().filter_map(|it| self.field(class, it.name)?.ty.ok()),
                );
                pending.extend(fields);
                if self.has_constructor(class) {
                    let constructor = self.declare(Source::Constructor(class));
                    pending.extend(parameters(self, constructor));
                    self.demand(constructor);
                }
            }
        }
        self.has_work_left()
    }

    fn has_constructor(&mut self, class: ClassId) -> bool {
        self.is_nameable(class)
            && !self.project.is_abstract(class)
            && self.project[class].kind != ClassKind::TypedDict
            && !self.is_plain_dataclass(class)
    }
}
