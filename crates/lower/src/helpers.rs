//! The functions and variables that a program which is run needs, and that no source spells.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use silu_ir::{FunctionId, GlobalId, Keying, Origin, Type};
use silu_semantic::ClassId;

use crate::signature::{Parameter, Signature};
use crate::ty::Ty;
use crate::world::{Source, World};

/// Each is made once for a type.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Helper {
    Hash,
    Equal,
    DeepCopy,
    /// Empties the tables in which `DeepCopy` notes what it has copied.
    ForgetCopies,
    /// Words an exception that nothing caught, or ends the program for a `SystemExit`.
    Uncaught,
    /// Closes the generators that only a hidden list still holds, or all of them if it is told that the program ends.
    CloseAbandoned,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Hidden {
    /// The one object of a library class.
    Shared(ClassId),
    Cache(FunctionId),
    Copies(Type),
    /// A subclass's own variable in place of the one that it inherits.
    ClassVariable(ClassId, GlobalId),
    /// Of a function.
    Attributes(FunctionId),
    /// What `send` and `throw` pass to a generator, and what a generator returns.
    Sent,
    Thrown,
    Returned,
    /// The generators of this type that may have to be closed.
    Frames(Type),
    /// Only flags, which are set once the program has a handler, or gives an object an attribute from outside its class.
    Handlers,
    AddedAttributes,
    /// Only a flag, which is set if `setattr` may give an object of the family an attribute that no code spells.
    ComputedAttributes(ClassId),
}

#[derive(Default)]
pub struct Helpers {
    pub all: Vec<(Helper, Type, FunctionId)>,
    pub globals: Vec<(Hidden, GlobalId)>,
    /// The type of each cached function's cache.
    pub caches: FxHashMap<FunctionId, Ty>,
    /// The type of the dict of each function that has attributes.
    pub attributes: FxHashMap<FunctionId, Ty>,
    flags: FxHashMap<Hidden, Ty>,
    /// The types of keys that are compared by functions.
    pub keys: BTreeSet<Type>,
}

impl Helpers {
    pub fn find(&self, helper: Helper, ty: &Type) -> Option<FunctionId> {
        self.all.iter().find(|it| it.0 == helper && it.1 == *ty).map(|it| it.2)
    }

    /// Those that may run without a call in the lowered code.
    pub fn roots(&self) -> impl Iterator<Item = FunctionId> {
        self.all
            .iter()
            .filter(|it| matches!(it.0, Helper::Uncaught | Helper::CloseAbandoned) || self.keys.contains(&it.1))
            .map(|it| it.2)
    }

    pub fn keying(&self, key: &Type) -> Option<Keying> {
        let (hash, equal) = (self.find(Helper::Hash, key)?, self.find(Helper::Equal, key)?);
        self.keys.contains(key).then(|| Keying { key: key.clone(), hash, equal })
    }
}

impl World<'_> {
    pub fn helper(&mut self, helper: Helper, ty: &Type) -> FunctionId {
        if let Some(id) = self.helpers.find(helper, ty) {
            return id;
        }
        let (source, span) = (Source::Helper(self.helpers.all.len()), silu_semantic::library::span_of("uncaught_text"));
        let id =
            self.add_routine(format!("{helper:?}").to_lowercase(), Origin::Library { summarized: false }, span, source);
        let subject = self.restore(ty);
        let (count, result) = match helper {
            Helper::Hash => (1, Ty::Int),
            Helper::Equal => (2, Ty::Bool),
            Helper::DeepCopy => (1, subject.clone()),
            Helper::ForgetCopies => (0, Ty::None),
            Helper::Uncaught => (1, Ty::Str),
            Helper::CloseAbandoned => (1, Ty::None),
        };
        self.routine_mut(id).signature = Ok(Signature::of(vec![Parameter::plain("value", subject); count], result));
        self.helpers.all.push((helper, ty.clone(), id));
        self.demand(id)
    }

    /// A slot that is empty for as long as no code needs the variable.
    pub fn flag(&mut self, hidden: &Hidden) -> Ty {
        self.helpers.flags.entry(hidden.clone()).or_insert_with(|| self.slots.fresh_flag()).clone()
    }

    /// It starts unset.
    pub fn hidden(&mut self, hidden: Hidden, ty: Ty) -> GlobalId {
        if let Some((_, global)) = self.helpers.globals.iter().find(|it| it.0 == hidden) {
            return *global;
        }
        let global = self.add_global("hidden".into(), None, Ok(ty), false);
        self.helpers.globals.push((hidden, global));
        let walkers =
            self.helpers.all.iter().filter(|it| matches!(it.0, Helper::ForgetCopies | Helper::CloseAbandoned));
        self.slots.stale.extend(walkers.map(|it| it.2));
        global
    }
}
