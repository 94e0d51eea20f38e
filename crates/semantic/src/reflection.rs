//! Whose attributes may be set under computed names, or copied all at once from another object.

use ruff_python_ast::Expr;
use silu_syntax::names::mentioned_in;
use silu_syntax::shapes::{StateCopy, first_parameter, is_name};

use crate::{Access, Binding, ClassId, Context, Hint, MethodKind, Owner, Project, Unit, Use, stubs};

/// What the source says of an object's class.
#[derive(Clone, Copy, PartialEq)]
enum Declared {
    Class(ClassId),
    /// One that no class of the project extends.
    Outside,
}

impl<'a> Project<'a> {
    /// Whether an instance's attributes may be set to anything, under names that do not show.
    pub fn is_reflected(&self, class: ClassId) -> bool {
        let copies = self.uses.state_copies.iter().filter(|it| !self.keeps_types(it)).map(|it| &it.0);
        self.uses.reflections.iter().chain(copies).any(|it| self.may_be_instance(it, class))
    }

    /// Whether an instance may get the attributes of another, whose containers it then shares.
    pub fn is_copied_into(&self, class: ClassId) -> bool {
        self.uses.state_copies.iter().any(|it| self.may_be_instance(&it.0, class))
    }

    /// An object of which nothing is declared is taken to be of one of the classes that the file names.
    fn may_be_instance(&self, store: &Use<'a>, class: ClassId) -> bool {
        match (store.owner, self.declared_class(store, store.owner)) {
            (_, Some(Declared::Class(owner))) => self.are_related(owner, class),
            (Owner::Other(_), None) => self.names_family(store.unit.file(), class),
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
        match self.meaning_in(unit, &call.func)? {
            Binding::Class(class) => Some(Declared::Class(class)),
            Binding::Function(def) => {
                self.class_of_hint(&self.hint(def.syntax.returns.as_deref()?, Context::of_def(def)))
            }
            Binding::Outside(name) => self.class_of_hint(&Hint::named(&name)),
            _ => None,
        }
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
        let is_rebound = mentioned_in(&def.syntax.body).places.iter().any(|it| it.id == receiver && !it.ctx.is_load());
        def.class.filter(|_| is_own && !is_rebound).map(|class| (class, true))
    }
}
