//! What a class has under a name, and which classes share a field.

use ruff_python_ast::Expr;
use silu_ir::FileId;
use silu_syntax::names::mentioned_in;
use silu_syntax::shapes::{first_parameter, is_name, listed_strings, mangled};

use crate::names::Phase;
use crate::scope::{Definition, Kind, Place};
use crate::{
    Access, Base, Binding, Class, ClassId, ClassKind, Context, Def, Hint, Known, MethodKind, Owner, Project, Unit,
    Variable, stubs,
};

#[derive(Clone, Debug, PartialEq)]
pub enum Member<'a> {
    Method(Def<'a>),
    Property {
        getter: Def<'a>,
        setter: Option<Def<'a>>,
    },
    /// A special method that `@dataclass` or `@total_ordering` writes for this class.
    Derived(ClassId),
    Variable(Variable),
    Class(ClassId),
    /// This outside base has it, or may have it.
    Outside(String),
    /// What stands in the way of knowing.
    Unmodelled(String),
}

const IMMUTABLE: [&str; 9] =
    ["bytes", "datetime.date", "datetime.datetime", "datetime.time", "float", "frozenset", "int", "str", "tuple"];
const ORDERINGS: [&str; 4] = ["__lt__", "__le__", "__gt__", "__ge__"];

impl<'a> Project<'a> {
    /// What looking the name up on the class finds. Fields of instances do not count.
    pub fn member(&self, class: ClassId, name: &str) -> Option<Member<'a>> {
        self.member_from(class, 0, name)
    }

    /// What `super().name` finds in a method of `owner`, for an object of `class`.
    pub fn member_after(&self, class: ClassId, owner: ClassId, name: &str) -> Option<Member<'a>> {
        self.member_from(class, self[class].mro.iter().position(|it| *it == Base::Project(owner))? + 1, name)
    }

    fn member_from(&self, class: ClassId, first: usize, name: &str) -> Option<Member<'a>> {
        if let Some(what) = &self[class].unmodelled {
            return Some(Member::Unmodelled(what.clone()));
        }
        let found = self[class].mro[first..].iter().find_map(|base| match base {
            Base::Project(base) if self[*base].hooks.assigned.contains(&name) => Some(Member::Unmodelled(format!(
                "`{}.{name}`, which is set when the class is created,",
                self[*base].name
            ))),
            Base::Project(base) => self.own_member(*base, name),
            // These are built by `__new__` alone, so the search goes on to the next base.
            Base::Outside(base)
                if name == "__init__"
                    && IMMUTABLE.contains(&base.as_str())
                    && self[class].mro.last() != Some(&Base::Outside(base.clone())) =>
            {
                None
            }
            Base::Outside(base) => Self::outside_has(base, name).then(|| Member::Outside(base.clone())),
        });
        let replaces = |it: &crate::Use| match it.owner {
            Owner::Instance(owner) => self.is_subclass(class, owner) && matches!(found, Some(Member::Method(_))),
            Owner::Class(owner) => self.are_related(owner, class),
            Owner::Other(owner) => {
                matches!(found, Some(Member::Method(_)))
                    && self.names_family(it.unit.file(), class)
                    && !self.is_outside_class(it.unit.file(), owner)
                    && !self.is_on_other_class(it, class)
            }
            Owner::None => false,
        };
        match found {
            Some(Member::Variable(_) | Member::Unmodelled(_)) => found,
            _ if self.uses.set_on_any_class.contains(name) || self.is_set_through_alias(class, name) => {
                Some(Member::Unmodelled(format!("`{}.{name}`, which the project may assign,", self[class].name)))
            }
            _ if self.uses(name).iter().any(|it| it.access.binds() && replaces(it)) => {
                Some(Member::Unmodelled(format!("`{}.{name}`, which the project replaces,", self[class].name)))
            }
            _ => found,
        }
    }

    /// Whether the expression is a dotted name such as `pdb.Pdb`.
    fn is_outside_class(&self, file: FileId, expr: &Expr) -> bool {
        matches!(self.lookup_path(file, expr), Some(Binding::Outside(name)) if name.contains('.') && stubs::entity(&name) == Some(stubs::Entity::Class))
    }

    /// Whether an instance of this outside class may be one of the project's, with methods of its own.
    pub fn extends_outside(&self, class: &str) -> bool {
        let mut own = self.classes.iter().filter(|it| !crate::library::contains(it.file));
        own.any(|it| it.outside_bases().any(|base| stubs::is_subclass(base, class)))
    }

    /// A class without stubs may have anything.
    fn outside_has(base: &str, name: &str) -> bool {
        stubs::entity(base).is_none() || stubs::attribute(&Hint::named(base), name).is_some()
    }

    pub fn own_member(&self, class: ClassId, name: &str) -> Option<Member<'a>> {
        let (file, scope) = (self[class].file, &self[class].scope);
        let mut live = Self::live(scope.definitions(name), Phase::Running);
        let def = |syntax| Def { file, syntax, class: Some(class) };
        let kind_of =
            |kind| if let Kind::Def(syntax) = kind { Some((def(syntax), self.traits(def(syntax)).kind)) } else { None };
        let accessor =
            |wanted| live.iter().rev().filter_map(|it| kind_of(it.kind)).find(|it| it.1 == wanted).map(|it| it.0);
        let setter = accessor(MethodKind::Setter);
        let descriptor = || Member::Unmodelled(format!("the descriptor `{}.{name}`", self[class].name));
        live.retain(|it| !matches!(kind_of(it.kind), Some((_, MethodKind::Setter | MethodKind::Deleter))));
        let Some(last) = live.last() else { return self.derives(class, name).then_some(Member::Derived(class)) };
        Some(match last.kind {
            _ if last.place != Place::Always => {
                Member::Unmodelled(format!("`{}.{name}`, which is defined under a condition,", self[class].name))
            }
            Kind::Def(syntax)
                if self
                    .traits(def(syntax))
                    .unknown_decorator
                    .is_some_and(|it| self.makes_descriptor(file, &it.0.expression, &["__get__"])) =>
            {
                descriptor()
            }
            Kind::Value(Expr::Call(call)) if let Some((getter, setter)) = self.property_call(class, call) => {
                Member::Property { getter, setter }
            }
            Kind::Value(value @ Expr::Call(_)) if self.makes_descriptor(file, value, &["__set__", "__delete__"]) => {
                descriptor()
            }
            Kind::Value(Expr::Name(other))
                if scope
                    .definitions(&other.id)
                    .iter()
                    .any(|it| matches!(kind_of(it.kind), Some((_, MethodKind::Getter | MethodKind::CachedGetter)))) =>
            {
                descriptor()
            }
            Kind::Def(syntax) => match self.traits(def(syntax)).kind {
                MethodKind::Getter | MethodKind::CachedGetter => Member::Property { getter: def(syntax), setter },
                _ => Member::Method(def(syntax)),
            },
            Kind::Class(inner) => Member::Class(inner),
            // As in `__radd__ = __add__`.
            Kind::Value(Expr::Name(other))
                if let [only @ Definition { place: Place::Always, .. }] = scope.definitions(&other.id)
                    && let Some((method, MethodKind::Instance)) = kind_of(only.kind) =>
            {
                Member::Method(method)
            }
            Kind::Value(_) if self.data_field(class, name).is_some_and(|it| it.owner == class && it.is_hidden) => {
                return None;
            }
            Kind::Value(_) | Kind::Assign => Member::Variable(Variable { file, class: Some(class), name: name.into() }),
            _ => Member::Unmodelled(format!("the way that '{}' binds '{name}'", self[class].name)),
        })
    }

    /// The getter and the setter in `property(get)` or `property(get, set)`, if they are the class's own methods.
    fn property_call(&self, class: ClassId, call: &ruff_python_ast::ExprCall) -> Option<(Def<'a>, Option<Def<'a>>)> {
        let Class { file, ref scope, .. } = self[class];
        let method = |named: &Expr| match scope.definitions(&named.as_name_expr()?.id) {
            [Definition { kind: Kind::Def(syntax), .. }] if syntax.decorator_list.is_empty() => {
                Some(Def { file, syntax, class: Some(class) })
            }
            _ => None,
        };
        let is_plain = self.known(file, &call.func) == Some(Known::Property)
            && call.arguments.keywords.iter().all(|it| it.arg.as_deref() == Some("doc"));
        match &*call.arguments.args {
            [getter] if is_plain => Some((method(getter)?, None)),
            [getter, setter] if is_plain => Some((method(getter)?, Some(method(setter)?))),
            _ => None,
        }
    }

    /// Whether calling this, or what a call of it gives, may make a property or an object with one of the hooks.
    fn makes_descriptor(&self, file: FileId, maker: &Expr, hooks: &[&str]) -> bool {
        let is_descriptor = |binding: Binding| match binding {
            Binding::Class(class) => {
                self.ancestors(class).any(|it| hooks.iter().any(|hook| self[it].scope.names.contains_key(*hook)))
                    || self[class].outside_bases().any(|it| it == Known::Property.name())
            }
            other => other.known() == Some(Known::Property),
        };
        match self.lookup_path(file, maker.as_call_expr().map_or(maker, |call| &call.func)) {
            Some(Binding::Function(def)) => {
                let names = silu_syntax::names::mentioned_in(def.body()).names;
                names.into_iter().any(|name| is_descriptor(self.lookup(def.file, name)))
            }
            binding => binding.is_some_and(is_descriptor),
        }
    }

    fn derives(&self, class: ClassId, name: &str) -> bool {
        let is_ordering = ORDERINGS.contains(&name);
        let by_dataclass = self[class].dataclass.is_some_and(|options| match name {
            "__init__" => options.init,
            "__eq__" => options.eq,
            "__repr__" => options.repr,
            _ => options.order && is_ordering,
        });
        let inherits = || self.ancestors(class).skip(1).any(|it| self.own_member(it, name).is_some());
        by_dataclass || (self[class].derives_ordering && is_ordering && !inherits())
    }

    /// Whether calling the class fails for an abstract method, or for its being a protocol.
    pub fn is_abstract(&self, class: ClassId) -> bool {
        let mut defs = self
            .ancestors(class)
            .flat_map(|base| &self[base].scope.defs)
            .filter(|it| !it.0.syntax.decorator_list.is_empty());
        let is_left_abstract = |def: Def<'a>| {
            let name = mangled(def.class.map(|it| self[it].def.name.as_str()), &def.syntax.name);
            let found = self.ancestors(class).find_map(|base| self.own_member(base, &name));
            let is_marked = def
                .syntax
                .decorator_list
                .iter()
                .any(|it| self.known(def.file, &it.expression) == Some(Known::AbstractMethod));
            is_marked && matches!(found, Some(Member::Method(it) | Member::Property { getter: it, .. }) if it == def)
        };
        self[class].kind == ClassKind::Protocol
            || (self[class].enforces_abstract && defs.any(|it| is_left_abstract(it.0)))
    }

    /// The names under which instances can have attributes, if `__slots__` limits them.
    pub fn slots(&self, class: ClassId) -> Option<Vec<String>> {
        let own = |base: &Base| {
            let Base::Project(base) = *base else { return None };
            let names = match Self::live(self[base].scope.definitions("__slots__"), Phase::Running)[..] {
                [] if self[base].dataclass.is_some_and(|it| it.slots) => {
                    self.data_fields(base).into_iter().map(|it| it.name).collect()
                }
                [only] if let Kind::Value(listed) = only.kind => match listed {
                    Expr::StringLiteral(one) => vec![one.value.to_str()],
                    _ => listed_strings(listed)?,
                },
                _ => return None,
            };
            Some(Vec::from_iter(names.into_iter().map(|name| mangled(Some(&self[base].def.name), name))))
        };
        let slots = self[class].mro.iter().map(own).collect::<Option<Vec<_>>>()?.concat();
        (!slots.iter().any(|it| it == "__dict__")).then_some(slots)
    }

    /// Whether the class's own code gives instances this field, declares it, or has a value for it to hide.
    fn introduces(&self, class: ClassId, name: &str) -> bool {
        let stores = || self.uses(name).iter().filter(|it| matches!(it.access, Access::Store(_)));
        match self.own_member(class, name) {
            None | Some(Member::Variable(_)) if self[class].scope.names.contains_key(name) => true,
            _ => stores().any(|it| it.owner == Owner::Instance(class)),
        }
    }

    /// The classes that introduce the field which an instance of this class has under the name, in sorted order. Two
    /// classes share a field when one object can be an instance of both, so siblings can each have a type of their own.
    pub fn field_owners(&self, class: ClassId, name: &str) -> Vec<ClassId> {
        let mut owners = Vec::from_iter(self.ancestors(class).filter(|it| self.introduces(*it, name)));
        let mut seen = rustc_hash::FxHashSet::from_iter(owners.iter().copied());
        for next in 0.. {
            let Some(&owner) = owners.get(next) else { break };
            let related = self[owner].descendants.iter().flat_map(|it| self.ancestors(*it));
            owners.extend(related.filter(|it| seen.insert(*it) && self.introduces(*it, name)));
        }
        owners.sort();
        owners
    }

    /// The annotations that the class gives a field, in its body or on `self`, each with what its names can see.
    pub fn field_annotations(&self, class: ClassId, name: &str) -> Vec<(&'a Expr, Context<'a>)> {
        let in_body = self[class].scope.definitions(name).iter().filter_map(|it| match it.kind {
            Kind::Annotate(annotation) => Some((annotation, Context::of_class(self, class))),
            _ => None,
        });
        let stores = self.uses(name).iter().filter(|it| it.owner == Owner::Instance(class) && it.access.binds());
        let mut methods =
            Vec::from_iter(stores.filter_map(|it| if let Unit::Def(def) = it.unit { Some(def) } else { None }));
        methods.dedup();
        let on_receiver = methods.into_iter().flat_map(|def| {
            let is_field = move |target: &Expr| {
                target.as_attribute_expr().is_some_and(|it| {
                    first_parameter(def.syntax).is_some_and(|own| is_name(&it.value, own))
                        && mangled(Some(&self[class].def.name), &it.attr) == name
                })
            };
            let annotated = mentioned_in(def.body()).annotations.into_iter().filter(move |it| is_field(&it.target));
            annotated.map(move |it| (&*it.annotation, Context::of_def(def)))
        });
        in_body.chain(on_receiver).collect()
    }

    /// The names of an enum's members with their values, in order, aliases included.
    pub fn enum_members(&self, class: ClassId) -> Vec<(&'a str, &'a Expr)> {
        let pairs = self[class].def.body.iter().flat_map(crate::scope::plain_values);
        let named = pairs.filter_map(|(target, value)| Some((target.as_name_expr()?.id.as_str(), value)));
        named.filter(|(name, _)| !(name.starts_with("__") || name.starts_with('_') && name.ends_with('_'))).collect()
    }

    /// Those that its own body defines.
    pub fn methods(&self, class: ClassId) -> impl Iterator<Item = Def<'a>> {
        self[class].scope.defs.iter().map(|it| it.0).filter(move |def| def.class == Some(class))
    }

    /// The attributes that the class's own methods assign on their first parameter.
    pub fn stored_on_self(&self, class: ClassId) -> Vec<String> {
        let stores =
            self.methods(class).flat_map(|def| mentioned_in(def.body()).attributes).filter(|it| it.ctx.is_store());
        let names = stores.map(|it| mangled(Some(&self[class].def.name), &it.attr));
        names
            .filter(|name| self.uses(name).iter().any(|it| it.owner == Owner::Instance(class) && it.access.binds()))
            .collect()
    }

    /// Whether one of the class's own methods has `super().name`.
    pub fn calls_super(&self, class: ClassId, name: &str) -> bool {
        let is_own =
            |it: &&crate::Use| matches!(it.owner, Owner::Instance(owner) | Owner::Class(owner) if owner == class);
        let bodies = self
            .uses(name)
            .iter()
            .filter(is_own)
            .filter_map(|it| if let Unit::Def(def) = it.unit { Some(def.body()) } else { None });
        let is_super = |owner: &Expr| owner.as_call_expr().is_some_and(|call| is_name(&call.func, "super"));
        bodies.flat_map(|body| mentioned_in(body).attributes).any(|it| it.attr.as_str() == name && is_super(&it.value))
    }

    /// What a name means at this offset in the class's own body, if a statement above binds it there.
    pub fn lookup_in_class(&self, class: ClassId, name: &str, offset: u32) -> Option<Binding<'a>> {
        let (name, info) = (mangled(Some(&self[class].def.name), name), &self[class]);
        let live = Self::live(info.scope.definitions(&name), Phase::Running);
        live.iter().any(|it| u32::from(it.stmt.end()) <= offset).then(|| {
            match (self.own_member(class, &name), live.len()) {
                (Some(Member::Variable(variable)), 1) => Binding::Variable(variable),
                (Some(Member::Class(inner)), 1) => Binding::Class(inner),
                _ => Binding::Refused(format!("this use of '{name}' in the body of '{}' is not modelled", info.name)),
            }
        })
    }

    /// The names that the class's body binds, in sorted order.
    pub fn names_in_class(&self, class: ClassId) -> Vec<&str> {
        let mut names = Vec::from_iter(self[class].scope.names.keys().map(String::as_str));
        names.sort_unstable();
        names
    }
}
