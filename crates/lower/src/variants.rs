//! Variants: copies of a function that are lowered for arguments whose types say more than its annotations.

use crate::fault::{Fault, Lowering};
use crate::hints::is_vague;
use crate::nesting::Nesting;
use crate::signature::{MAX_VARIANT_PARTS, MAX_VARIANT_STATEMENTS, MAX_VARIANTS, Parameter, Signature};
use crate::ty::Ty;
use crate::world::{Routine, Source, World};
use silu_ir::{FunctionId, Origin, Passing};
use silu_semantic::{ClassKind, Def, Hint, library};
use silu_syntax::names::bound_in;
use silu_syntax::shapes::count_statements;
use std::rc::Rc;

impl<'a> World<'a> {
    /// The same function, as one that returns its iterator where [`Self::delegate`] took it for a generator.
    pub fn eager_variant(&mut self, id: FunctionId) -> Option<FunctionId> {
        let Routine { ref name, span, source: source @ Source::Def(def), signature: Ok(ref signature), .. } =
            *self.routine(id)
        else {
            return None;
        };
        if !self.eager_variants.contains_key(&id) && !bound_in(def.body()).yields {
            let (name, parameters) = (name.clone(), signature.parameters.clone());
            let variant = self.add_routine(name, Origin::Nested, span, source);
            self.routine_mut(variant).is_eager = true;
            self.routine_mut(variant).signature = self.with_result(variant, def, parameters).map(Rc::new);
            self.eager_variants.insert(id, variant);
        }
        self.eager_variants.get(&id).copied()
    }

    /// Whether a call is best lowered for exactly the arguments that it gives `*args` and `**kwargs`.
    pub fn forwards_extras(&self, id: FunctionId) -> bool {
        let Routine { source: Source::Def(def), origin: Origin::TopLevel | Origin::Method(_), .. } = *self.routine(id)
        else {
            return false;
        };
        self.has_unions() && !self.project.traits(def).is_cached && silu_syntax::shapes::only_forwards(def.whole())
    }

    /// The function as CPython would run it on arguments of these types: it converts no number to fit an annotation,
    /// and an argument stays what it is under a vague one.
    pub fn variant(&mut self, id: FunctionId, signature: &Signature<'a>, arguments: &[&Ty]) -> Lowering<FunctionId> {
        if self.is_closed() {
            return self.variant_by_outline(id, signature, arguments);
        }
        let Routine { ref name, origin, span, source, nesting: Nesting { parent, .. }, .. } = *self.routine(id);
        let Source::Def(def) = source else { return Ok(id) };
        let is_model = library::contains(def.file) && def.class.is_some();
        let is_named = matches!(origin, Origin::TopLevel | Origin::Method(_)) || is_model;
        if !self.is_open() || !(is_named || parent.is_some()) || self.project.traits(def).is_cached {
            return Ok(id);
        }
        let (name, mut parameters, mut differs) = (name.clone(), signature.parameters.clone(), false);
        for (parameter, argument) in parameters.iter_mut().zip(arguments) {
            let closer = match is_named {
                _ if self.is_spelled_out(parameter.passing, argument) => Some((*argument).clone()),
                false if !self.slots.any_part(argument, Ty::is_tracked) => None,
                _ => self.closer_type(def, parameter, argument),
            };
            if let Some(ty) = closer {
                (parameter.ty, differs) = (ty, true);
            }
        }
        if !differs {
            return Ok(id);
        }
        // An unannotated parameter of a nested function keeps its slot, which all variants share.
        let is_inferred = Vec::from_iter(parameters.iter().map(|it| !is_named && self.slots.is_open(&it.ty)));
        let types = parameters.iter().zip(&is_inferred).map(|(parameter, is_inferred)| {
            if *is_inferred { Ok(silu_ir::Type::Dynamic) } else { self.resolve(&parameter.ty, span, "this parameter") }
        });
        let key = (id, types.collect::<Lowering<Vec<_>>>()?);
        if !self.variants.contains_key(&key) {
            if self.routines.iter().filter(|it| it.source == source).count() > MAX_VARIANTS {
                return Err(Fault::unsupported(span, format!("calling '{name}' with so many types")));
            }
            parameters
                .iter_mut()
                .zip(&key.1)
                .filter(|it| !it.0.ty.parts().is_empty())
                .for_each(|(it, ty)| it.ty = self.restore(ty));
            // Like a nested function, it is verified only through its callers.
            let variant = self.add_variant(id, if is_model { origin } else { Origin::Nested });
            self.routine_mut(variant).signature = self.with_result(variant, def, parameters).map(Rc::new);
            self.variants.insert(key.clone(), variant);
        }
        Ok(self.variants[&key])
    }

    /// It still lacks its signature.
    pub fn add_variant(&mut self, id: FunctionId, origin: Origin) -> FunctionId {
        let Routine { ref name, span, source, class, nesting: Nesting { parent, .. }, .. } = *self.routine(id);
        let variant = self.add_routine(name.clone(), origin, span, source);
        let routine = self.routine_mut(variant);
        (routine.class, routine.nesting.parent, routine.nesting.original) = (class, parent, parent.and(Some(id)));
        self.routine_mut(id).nesting.callers.extend(parent.and(Some(variant)));
        variant
    }

    fn closer_type(&mut self, def: Def<'a>, parameter: &Parameter<'a>, argument: &Ty) -> Option<Ty> {
        let is_tracked = self.slots.any_part(argument, Ty::is_tracked);
        let declared = self.slots.read(&parameter.ty).or(is_tracked.then_some(Ty::Any))?;
        let numbers = || argument.members().iter().filter(|ty| ty.is_number());
        let takes_numbers =
            declared.members()[0].is_number() && declared.members().iter().all(|it| it.is_number() || *it == Ty::None);
        if takes_numbers && self.is_python(def.file) && def.syntax.name.as_str() != "__init__" {
            let absent = declared.members().iter().filter(|ty| **ty == Ty::None);
            let is_closer = numbers().any(|number| !declared.members().contains(number))
                && !argument.members().iter().any(Ty::is_opaque);
            return is_closer.then(|| Ty::any_of(numbers().chain(absent).cloned().collect()));
        }
        let is_interface = |it: &Ty| matches!(it, Ty::Outside(_, hint) if matches!(**hint, Hint::Class(..)));
        let is_stranger = |it: &Ty| {
            let is_kin = |other: &Ty| self.slots.is_subclass(it, other) || self.slots.is_subclass(other, it);
            matches!(it, Ty::Object(..))
                && declared.members().iter().all(|other| matches!(other, Ty::Object(..) | Ty::None) && !is_kin(other))
        };
        // Such as a `defaultdict` for a `dict`, or a member of an `IntEnum` for an `int`.
        let is_derived = |it: &Ty| {
            let is_builtin =
                |other: &Ty| matches!(other, Ty::Int | Ty::Float | Ty::Str | Ty::List(_) | Ty::Dict(..) | Ty::None);
            let is_subclass = match it {
                Ty::Wrapper(wrapper, _) => wrapper.is_dict(),
                Ty::Object(class, _) => {
                    self.project[*class].outside_bases().next().is_some()
                        || self.project[*class].kind == ClassKind::TypedDict
                }
                Ty::Enum(class) => matches!(self.project[*class].kind, ClassKind::Enum(Some(_))),
                _ => false,
            };
            is_subclass && declared.members().iter().all(is_builtin)
        };
        let is_wide = is_tracked
            || self.is_python(def.file) && argument.members().iter().all(|it| is_stranger(it) || is_derived(it))
            || is_vague(&parameter.hint)
            || declared.members().iter().any(is_interface)
            || crate::hints::is_unmodelled(&declared);
        let is_costly = !is_tracked
            && declared.members().iter().any(Ty::is_opaque)
            && count_statements(def.body()) > MAX_VARIANT_STATEMENTS;
        let is_no_closer = |it: &Ty| it.is_opaque() && !is_tracked && !library::contains(def.file);
        // A container whose items are still being inferred takes the declared ones, which the callee may store.
        let is_growing = |it: &Ty| {
            !is_tracked
                && declared.member_like(it).is_some()
                && it.parts().into_iter().any(|part| self.slots.is_open(part))
        };
        if !is_wide
            || is_costly
            || matches!(parameter.passing, Passing::Rest | Passing::Keywords)
            || argument.members().iter().any(|it| is_no_closer(it) || is_growing(it))
        {
            return None;
        }
        let admits_none = declared.members().iter().any(|it| matches!(it, Ty::None | Ty::Any));
        let members = Vec::from_iter(argument.members().iter().filter(|it| admits_none || **it != Ty::None).cloned());
        let closer = (!members.is_empty()).then(|| Ty::any_of(members))?;
        ((closer != declared || self.slots.is_open(&parameter.ty) && is_tracked)
            && self.slots.has_at_most(&closer, MAX_VARIANT_PARTS * if is_tracked { 4 } else { 1 }))
        .then_some(closer)
    }
}
