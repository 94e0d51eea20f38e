//! Who calls a private function, and from which public code outside callers can get to a piece of code.

use silu_syntax::names::bound_in;
use silu_syntax::shapes::mangled;

use crate::{Access, Binding, ClassId, Def, Hint, MethodKind, Owner, Project, Unit, Use, stubs};

/// The public code above some uses.
pub struct Entrances<'a> {
    pub units: Vec<Unit<'a>>,
    /// The private functions on the way.
    pub helpers: Vec<Def<'a>>,
    /// Some use, or some call on the way to it, may happen after its entrance has returned.
    pub is_deferred: bool,
    /// An entrance is a generator or a coroutine, so outside code runs in the middle of it.
    pub is_interrupted: bool,
    /// Each use, and each call on the way to it, is on `self`.
    pub stays_on_self: bool,
}

impl<'a> Project<'a> {
    /// As [`Self::known_calls_of_private`], but nothing if there may be others.
    pub fn calls_of_private(&self, def: Def<'a>) -> Option<Vec<Use<'a>>> {
        self.known_calls_of_private(def).and_then(|(calls, is_all)| is_all.then_some(calls))
    }

    /// The calls of a private function, with whether there can be no others. Nothing if it is public, if it is passed on
    /// as a value, or if nothing is seen that may call it.
    pub fn known_calls_of_private(&self, def: Def<'a>) -> Option<(Vec<Use<'a>>, bool)> {
        let (written, traits) = (def.syntax.name.as_str(), self.traits(def));
        let name = mangled(def.class.map(|class| self[class].def.name.as_str()), written);
        if !written.starts_with('_') || written.ends_with("__") || traits.unknown_decorator.is_some() {
            return None;
        }
        let is_looked_up = |file| self.uses.looks_up_names.contains(&file) || self.uses.reflected_files.contains(&file);
        let is_hidden = match def.class {
            Some(class) => {
                self.lookups_of(class, &name).next().is_some()
                    || self
                        .relatives(class)
                        .any(|it| self.uses.reflected_files.contains(&self[it].file) || self.base_may_call(it, &name))
            }
            None => is_looked_up(def.file) || self.uses.aliases.get(written).is_some_and(|names| !names.is_empty()),
        };
        let is_property = !matches!(traits.kind, MethodKind::Static | MethodKind::Instance | MethodKind::Class);
        let uses = Vec::from_iter(self.uses(&name).iter().copied().filter(|it| self.may_mean(it, def, &name)));
        let is_only_called = is_property || uses.iter().all(|it| it.access == Access::Inspect);
        let is_called = uses.iter().any(|it| it.unit != Unit::Def(def));
        let is_dispatched = def.class.is_some_and(|class| self.lookups_of(class, &name).next().is_some());
        (is_only_called && (is_called || is_dispatched)).then_some((uses, !is_hidden))
    }

    fn relatives(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        self[class].descendants.iter().flat_map(|it| self.ancestors(*it))
    }

    /// The stubs leave out most private hooks, but a builtin or abstract container has none.
    fn base_may_call(&self, class: ClassId, name: &str) -> bool {
        let may_call = |base: &str| {
            base.contains('.') && !base.starts_with("typing.") || stubs::attribute(&Hint::named(base), name).is_some()
        };
        self[class].unmodelled.is_some() || self[class].outside_bases().any(may_call)
    }

    pub(crate) fn may_mean(&self, found: &Use<'a>, def: Def<'a>, name: &str) -> bool {
        let file = found.unit.file();
        let is_imported_here =
            || self.uses(name).iter().any(|it| it.access == Access::Import && it.unit.file() == file);
        match (found.owner, def.class) {
            _ if found.access == Access::Import => false,
            (Owner::None, Some(_)) => found.unit == Unit::Module(def.file),
            (Owner::None, None) => {
                file == def.file || self.lookup(file, name) == Binding::Function(def) || is_imported_here()
            }
            (Owner::Instance(owner) | Owner::Class(owner), class) => {
                class.is_some_and(|it| self.are_related(it, owner))
            }
            (Owner::Other(owner), class) => match self.lookup_path(file, owner) {
                Some(Binding::Class(owner)) => class.is_some_and(|it| self.are_related(it, owner)),
                Some(Binding::Outside(path))
                    if path.contains('.') || stubs::entity(&path) == Some(stubs::Entity::Class) =>
                {
                    // A local variable may have such a name too.
                    self.uses(path.split('.').next().unwrap_or(""))
                        .iter()
                        .any(|it| it.access.binds() && it.unit == found.unit)
                }
                _ => true,
            },
        }
    }

    /// Follows private functions up to their callers. An `__init__` is an entrance, and so is whatever calls it by name.
    pub fn entrances_to(&self, uses: &[Use<'a>]) -> Entrances<'a> {
        let mut found = Entrances {
            units: Vec::new(),
            helpers: Vec::new(),
            is_deferred: false,
            is_interrupted: false,
            stays_on_self: true,
        };
        let (mut pending, mut seen) = (uses.to_vec(), rustc_hash::FxHashSet::default());
        while let Some(next) = pending.pop() {
            found.is_deferred |= next.is_deferred;
            found.stays_on_self &= matches!(next.owner, Owner::Instance(_));
            let Unit::Def(def) = next.unit else {
                found.units.extend(seen.insert(next.unit).then_some(next.unit));
                continue;
            };
            if !seen.insert(next.unit) {
                continue;
            }
            let is_suspended = def.syntax.is_async || bound_in(def.body()).yields;
            if let Some(calls) = self.calls_of_private(def) {
                found.is_deferred |= is_suspended;
                found.helpers.push(def);
                pending.extend(calls);
                continue;
            }
            found.is_interrupted |= is_suspended;
            found.units.push(next.unit);
            let name = def.syntax.name.as_str();
            if def.class.is_some() && matches!(name, "__init__" | "__post_init__") {
                pending.extend(self.uses(name).iter().filter(|it| self.may_mean(it, def, name)));
            }
        }
        found
    }

    /// Whether the project may make an instance without its constructor.
    pub fn is_forged(&self, class: ClassId) -> bool {
        self.is_copied_into(class)
            || self.uses("__new__").iter().any(|it| self.may_reach(it.unit, class))
            || self.uses("copy").iter().any(|it| self.is_shallow_copy(it) && self.may_reach(it.unit, class))
    }
}
