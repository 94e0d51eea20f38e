//! Whose attributes may be set under computed names, or copied all at once from another object.

use ruff_python_ast::Expr;
use ruff_text_size::Ranged;
use rustc_hash::FxHashSet;
use silu_ir::{FileId, Span};
use silu_syntax::names::{Mentions, mentioned_by, mentioned_in};
use silu_syntax::shapes::{StateCopy, first_parameter, is_name, root_of};
use silu_syntax::span_in;
use std::collections::BTreeSet;

use crate::uses::Uses;
use crate::{Access, Binding, ClassId, Context, Def, Hint, MethodKind, Owner, Project, Unit, Use, stubs};

/// What the source says of an object's class.
#[derive(Clone, Copy, PartialEq, Hash)]
enum Declared {
    Class(ClassId),
    /// One that no class of the project extends, such as `type`.
    Outside,
}

/// What is known of the object that a computed name is used on. Every class and variable asks this of each such place.
#[derive(Clone, Copy, Hash)]
pub(crate) struct Reflected {
    class: Option<Declared>,
    may_be_class: bool,
}

impl<'a> Project<'a> {
    pub(crate) fn note_reflected_objects(&mut self) {
        let Uses { reflections, lookups, state_copies, .. } = &self.uses;
        let all = reflections.iter().chain(lookups.iter().map(|it| &it.0)).chain(state_copies.iter().map(|it| &it.0));
        let known = all.filter_map(|it| Some((Self::place_of_owner(it)?, self.reflected(it))));
        self.uses.reflected = known.collect();
    }

    fn place_of_owner(found: &Use) -> Option<Span> {
        if let Owner::Other(owner) = found.owner { Some(span_in(found.unit.file(), owner.range())) } else { None }
    }

    pub(crate) fn reflected(&self, found: &Use<'a>) -> Reflected {
        Self::place_of_owner(found).and_then(|place| self.uses.reflected.get(&place).copied()).unwrap_or_else(|| {
            Reflected { class: self.declared_class(found, found.owner), may_be_class: self.may_be_class_value(found) }
        })
    }

    /// Whether an instance's attributes may be set to anything, under names that do not show.
    pub fn is_reflected(&self, class: ClassId) -> bool {
        self.is_reflected_by(class, |_| true)
    }

    /// Whether some such store may be of a value whose type is known. The others store `Any`.
    pub fn is_reflected_with_types(&self, class: ClassId) -> bool {
        self.is_reflected_by(class, |store| !self.stores_any(store))
    }

    /// Whether all that the function can store this way is what it gets under `Any`, as `__setstate__` does.
    fn stores_any(&self, store: &Use<'a>) -> bool {
        let Unit::Def(def) = store.unit else { return false };
        let Access::Store(Some(value)) = store.access else { return def.syntax.name.as_str() == "__setstate__" };
        let is_untyped = |expr: &Expr| {
            let root = expr.as_call_expr().filter(|it| it.arguments.is_empty()).map_or(expr, |call| &call.func);
            let parameter = root_of(root)
                .as_name_expr()
                .and_then(|name| def.syntax.parameters.iter().find(|it| it.name().id == name.id));
            parameter.is_some_and(|it| {
                !self.is_bound_in(store.unit, it.name())
                    && Some(it.name().as_str()) != first_parameter(def.syntax).filter(|_| def.class.is_some())
                    && it.annotation().is_none_or(|it| {
                        let hint = self.hint(it, Context::of_def(def));
                        hint == Hint::Any || hint.parts().last() == Some(&Hint::Any)
                    })
            })
        };
        let loops = mentioned_in(def.body()).blocks.into_iter().flatten().filter_map(|it| it.as_for_stmt());
        let is_item = |name: &str| {
            let stores = self
                .uses(name)
                .iter()
                .filter(|it| it.unit == store.unit && it.owner == Owner::None && it.access.binds());
            let own = Vec::from_iter(loops.filter(|it| mentioned_by(&it.target).names.contains(name)));
            !def.syntax.parameters.includes(name)
                && !own.is_empty()
                && stores.count() == own.len()
                && own.iter().all(|it| is_untyped(&it.iter))
        };
        is_untyped(value) || value.as_name_expr().map(|it| it.id.as_str()).is_some_and(is_item)
    }

    fn is_bound_in(&self, unit: Unit<'a>, name: &str) -> bool {
        self.uses(name).iter().any(|it| it.unit == unit && it.owner == Owner::None && it.access.binds())
    }

    fn is_reflected_by(&self, class: ClassId, counts: impl Fn(&Use<'a>) -> bool) -> bool {
        let copies = self.uses.state_copies.iter().filter(|it| !self.keeps_types(it)).map(|it| &it.0);
        // The stores of a method from an unrelated class are indexed under that class.
        let borrows = |&(borrower, lender, name): &(ClassId, ClassId, &str)| {
            self.are_related(borrower, class)
                && !self.are_related(lender, class)
                && matches!(self.member(lender, name), Some(crate::Member::Method(_)))
        };
        self.uses.reflections.iter().chain(copies).any(|it| self.may_be_instance(it, class) && counts(it))
            || self.uses.borrowed.iter().any(borrows)
    }

    /// Whether an instance may get the attributes of another, whose containers it then shares.
    pub fn is_copied_into(&self, class: ClassId) -> bool {
        self.uses.state_copies.iter().any(|it| self.may_be_instance(&it.0, class))
    }

    /// The reads under a computed name that may get this attribute of the class or of an instance.
    pub fn lookups_of(&self, class: ClassId, name: &str) -> impl Iterator<Item = &Use<'a>> {
        let named = self.uses.lookups.iter().filter(move |it| name.starts_with(it.1)).map(|it| &it.0);
        named.filter(move |it| match it.owner {
            Owner::Class(owner) => self.are_related(owner, class),
            _ => self.may_be_instance(it, class),
        })
    }

    /// Whether such a read may change what the attribute holds, or pass it on.
    pub fn is_taken_by_name(&self, class: ClassId, name: &str) -> bool {
        self.lookups_of(class, name).any(|it| it.access != Access::Inspect)
    }

    /// Whether the code's file names the class, or the code is a helper for such a file.
    pub(crate) fn may_reach(&self, unit: Unit<'a>, class: ClassId) -> bool {
        let suppliers = self.uses.suppliers.iter().filter(|it| it.0 == unit).flat_map(|it| &it.1);
        [&unit.file()].into_iter().chain(suppliers).any(|file| self.names_family(*file, class))
    }

    /// See [`Uses::suppliers`](crate::uses::Uses::suppliers).
    pub(crate) fn suppliers(&self) -> Vec<(Unit<'a>, Vec<FileId>)> {
        let is_parameter = |it: &&Use<'a>| match (it.owner, it.unit) {
            (Owner::Other(Expr::Name(name)), Unit::Def(def)) => self.takes_anything(def).any(|it| it == name.id),
            _ => false,
        };
        let lookups = self.uses.lookups.iter().map(|it| &it.0).chain(self.uses.state_copies.iter().map(|it| &it.0));
        let reflecting = self.uses.reflections.iter().chain(lookups).filter(is_parameter);
        let copying = self.uses("copy").iter().filter(|it| self.is_shallow_copy(it));
        reflecting.chain(copying).map(|it| (it.unit, self.files_that_hand_to(it.unit))).collect()
    }

    fn files_that_hand_to(&self, helper: Unit<'a>) -> Vec<FileId> {
        let (mut seen, mut pending) = (FxHashSet::from_iter([helper]), vec![helper]);
        while let Some(unit) = pending.pop() {
            if let Unit::Def(def) = unit
                && self.takes_anything(def).next().is_some()
            {
                let name = def.syntax.name.as_str();
                let calls = self.uses(name).iter().filter(|it| self.may_mean(it, def, name));
                pending.extend(calls.map(|it| it.unit).filter(|it| seen.insert(*it)));
            }
        }
        Vec::from_iter(BTreeSet::from_iter(seen.iter().map(Unit::file)))
    }

    /// The parameters whose annotations admit an object of any class.
    fn takes_anything(&self, def: Def<'a>) -> impl Iterator<Item = &'a str> {
        let is_bound = def.class.is_some() && self.traits(def).kind != MethodKind::Static;
        let is_open = |hint: &Hint| matches!(hint, Hint::Any | Hint::Variable(..));
        let parameters = def.syntax.parameters.iter().skip(usize::from(is_bound)).filter(move |parameter| {
            parameter.annotation().is_none_or(|it| self.hint(it, Context::of_def(def)).members().iter().any(is_open))
        });
        parameters.map(|it| it.name().as_str())
    }

    /// For a use of the name `copy`.
    pub(crate) fn is_shallow_copy(&self, found: &Use<'a>) -> bool {
        let meaning = match found.owner {
            Owner::Other(owner) => self.lookup_path(found.unit.file(), owner).map(|it| (it, "copy")),
            Owner::None => Some((self.lookup(found.unit.file(), "copy"), "copy.copy")),
            _ => None,
        };
        found.access == Access::Import || meaning.is_some_and(|(it, name)| it == Binding::Outside(name.into()))
    }

    /// Whether `isinstance` may accept objects whose classes do not inherit from this one.
    pub fn has_virtual_subclasses(&self, class: ClassId) -> bool {
        let registers = |it: Binding| matches!(it, Binding::Class(owner) if self.are_related(owner, class));
        self[class].enforces_abstract
            && (self[class].descendants.iter().any(|it| self.member(*it, "__subclasshook__").is_some())
                || self.registries().any(registers))
    }

    /// Whether the project registers a class with an abstract one of the standard library.
    pub fn registers_outside(&self) -> bool {
        self.registries()
            .any(|it| matches!(it, Binding::Outside(name) if stubs::entity(&name) == Some(stubs::Entity::Class)))
    }

    fn registries(&self) -> impl Iterator<Item = Binding<'a>> {
        self.uses("register").iter().filter_map(|it| match it.owner {
            Owner::Other(owner) => self.meaning_in(it.unit, owner),
            Owner::Class(class) => Some(Binding::Class(class)),
            _ => None,
        })
    }

    /// Whether a store under a computed name may be on the class, which the code has as a value.
    pub(crate) fn may_be_on_class_value(&self, store: &Use<'a>, class: ClassId) -> bool {
        self.reflected(store).may_be_class && self.may_reach(store.unit, class)
    }

    fn may_be_class_value(&self, store: &Use<'a>) -> bool {
        let Owner::Other(owner) = store.owner else { return false };
        let gives_class = |mentions: Mentions| {
            mentions.names.contains("type")
                || mentions.names.contains("Type")
                || mentions
                    .attributes
                    .iter()
                    .any(|it| matches!(it.attr.as_str(), "__class__" | "__subclasses__" | "Type"))
        };
        match (owner, store.unit) {
            (Expr::Name(name), Unit::Def(def)) => match def.syntax.parameters.find(&name.id) {
                Some(parameter) => parameter.annotation().is_some_and(|it| gives_class(mentioned_by(it))),
                None => self.declared_class(store, store.owner).is_none() && gives_class(mentioned_in(def.body())),
            },
            _ => gives_class(mentioned_by(owner)),
        }
    }

    /// Whether the object that is stored to is declared to be of an unrelated class.
    pub fn is_on_other_class(&self, store: &Use<'a>, class: ClassId) -> bool {
        matches!(self.declared_class(store, store.owner), Some(Declared::Class(owner)) if !self.are_related(owner, class))
    }

    /// An object of which nothing is declared is taken to be of one of the classes that can reach its code.
    fn may_be_instance(&self, store: &Use<'a>, class: ClassId) -> bool {
        match (store.owner, self.reflected(store).class) {
            (_, Some(Declared::Class(owner))) => self.are_related(owner, class),
            (Owner::Other(_), None) => self.may_reach(store.unit, class),
            _ => false,
        }
    }

    /// A shared dict is as good as a copy when its first owner is new, and is used for nothing else.
    fn keeps_types(&self, (target, source, copy): &(Use<'a>, Owner<'a>, StateCopy<'a>)) -> bool {
        let is_dropped = |name: &str| {
            let uses = Vec::from_iter(self.uses(name).iter().filter(|it| it.unit == target.unit));
            matches!(uses[..], [Use { access: Access::Store(Some(Expr::Call(call))), .. }, _]
                if matches!(self.meaning_in(target.unit, &call.func), Some(Binding::Class(_))))
        };
        let class = self.declared_class(target, target.owner);
        matches!(class, Some(Declared::Class(_)))
            && class == self.declared_class(target, *source)
            && (!copy.is_shared || copy.source.as_name_expr().is_some_and(|it| is_dropped(&it.id)))
    }

    fn meaning_in(&self, unit: Unit<'a>, path: &Expr) -> Option<Binding<'a>> {
        self.uses.meanings(self, unit.file(), path).into_iter().next()
    }

    fn declared_class(&self, place: &Use<'a>, owner: Owner<'a>) -> Option<Declared> {
        let name = match owner {
            Owner::Instance(class) => return Some(Declared::Class(class)),
            Owner::Other(Expr::Name(name)) if !place.is_deferred => name.id.as_str(),
            _ => return None,
        };
        let is_own = |it: &&Use| it.unit == place.unit && it.owner == Owner::None && it.access.binds();
        let of_store = |it: &Use<'a>| match it.access {
            Access::Store(Some(value)) => self.class_of_value(it.unit, value),
            _ => None,
        };
        let mut classes = Vec::from_iter(self.uses(name).iter().filter(is_own).map(of_store));
        if let Unit::Def(def) = place.unit
            && let Some(parameter) = def.syntax.parameters.find(name)
        {
            classes
                .push(parameter.annotation().and_then(|it| self.class_of_hint(&self.hint(it, Context::of_def(def)))));
        }
        if classes.is_empty()
            && let Binding::Variable(variable) = self.lookup(place.unit.file(), name)
        {
            let (value, _) = self.bindings(&variable, true).only_value?;
            classes.push(self.class_of_value(Unit::Module(variable.file), value));
        }
        classes.dedup();
        if let [only] = classes[..] { only } else { None }
    }

    fn class_of_value(&self, unit: Unit<'a>, value: &Expr) -> Option<Declared> {
        let call = value.as_call_expr()?;
        if call.func.as_attribute_expr().is_some_and(|it| it.attr.as_str() == "__new__") {
            return self.class_named(unit, call.arguments.args.first()?).map(|it| Declared::Class(it.0));
        }
        let binding =
            self.own_method(unit, &call.func).map(Binding::Function).or_else(|| self.meaning_in(unit, &call.func));
        match binding? {
            Binding::Class(class) => Some(Declared::Class(class)),
            Binding::Function(def) => {
                self.class_of_hint(&self.hint(def.syntax.returns.as_deref()?, Context::of_def(def)))
            }
            Binding::Outside(name) => self.class_of_hint(&Hint::named(&name)),
            _ => None,
        }
    }

    /// The method in `self.name`, if its class has no subclass that could override it.
    fn own_method(&self, unit: Unit<'a>, callee: &Expr) -> Option<Def<'a>> {
        let (Unit::Def(def), Expr::Attribute(method)) = (unit, callee) else { return None };
        let class =
            def.class.filter(|it| self[*it].descendants.len() == 1 && self.traits(def).kind == MethodKind::Instance)?;
        let found = self.methods(class).filter(|it| it.syntax.name.id == method.attr.id).last()?;
        (is_name(&method.value, first_parameter(def.syntax)?) && found.syntax.decorator_list.is_empty())
            .then_some(found)
    }

    fn class_of_hint(&self, hint: &Hint) -> Option<Declared> {
        let is_foreign = |name: &str| {
            stubs::entity(name) == Some(stubs::Entity::Class)
                && name.contains('.')
                && !name.starts_with("typing.")
                && !stubs::is_protocol(name)
                && !self.extends_outside(name)
        };
        match hint {
            Hint::Class(class, _) if self[*class].kind != crate::ClassKind::Protocol => Some(Declared::Class(*class)),
            Hint::Outside(name, _) if is_foreign(name) => Some(Declared::Outside),
            Hint::Type(_) => Some(Declared::Outside),
            _ => None,
        }
    }

    /// For a class's name, `cls`, `self.__class__` or `type(self)`: the class, and whether it may be a subclass.
    pub fn class_named(&self, unit: Unit<'a>, expr: &Expr) -> Option<(ClassId, bool)> {
        if let Some(Binding::Class(class)) = self.meaning_in(unit, expr) {
            return Some((class, false));
        }
        let Unit::Def(def) = unit else { return None };
        let (receiver, kind) = (first_parameter(def.syntax)?, self.traits(def).kind);
        let is_own = match expr {
            _ if kind == MethodKind::Static => false,
            _ if kind == MethodKind::Class => is_name(expr, receiver),
            Expr::Attribute(class) => class.attr.as_str() == "__class__" && is_name(&class.value, receiver),
            Expr::Call(call) => {
                is_name(&call.func, "type") && matches!(&*call.arguments.args, [it] if is_name(it, receiver))
            }
            _ => false,
        };
        let is_rebound = mentioned_in(def.body()).places.iter().any(|it| it.id == receiver && !it.ctx.is_load());
        def.class.filter(|_| is_own && !is_rebound).map(|class| (class, true))
    }
}
