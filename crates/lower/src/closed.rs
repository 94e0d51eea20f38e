//! Inference for a program that is run, where all the code is in sight ([`Mode::Closed`](crate::world::Mode::Closed)).
//!
//! Whatever an annotation leaves open is a slot, which the values that really get there widen. So a `Callable` is the
//! union of the functions that are passed, and an untyped script gets static types.

use std::collections::BTreeSet;
use std::rc::Rc;

use silu_ir::{FunctionId, Origin, Passing, Span};
use silu_semantic::{ClassKind, Hint, Known, library};

use crate::fault::{Fault, FaultKind, Lowering};
use crate::hints::Site;
use crate::signature::Signature;
use crate::tracked::Tracked;
use crate::ty::Ty;
use crate::world::{Source, World};

/// A function with this many variants takes all further arguments itself. One that wraps its argument and is given the
/// result again would otherwise have no end of them.
const MAX_VARIANTS: usize = 12;
/// So many variants may be for arguments that differ only in which variant made them. A generator that is given another of
/// its own kind would otherwise use up all the variants, and each would have a case for every other.
const MAX_ALIKE: usize = 2;
/// How far into an argument's type its variant is chosen by.
const DEPTH: usize = 3;

/// What sets an argument apart from those that need another variant. Empty for `None`, which goes with any.
type Outline = Vec<(u8, usize)>;

struct Variant {
    id: FunctionId,
    outlines: Vec<Outline>,
    /// Where the generators and closures among its arguments are written.
    sources: BTreeSet<Span>,
}

#[derive(Default)]
pub struct Closure {
    variants: rustc_hash::FxHashMap<FunctionId, Vec<Variant>>,
    /// Nothing else is left to learn, so a container that is still empty is passed as it is.
    passes_unfilled: bool,
    /// The functions that others wait for, and that are refused.
    causes: Vec<FunctionId>,
}

/// The shapes in an outline, but for those of tracked values.
fn plain_parts(outline: &Outline) -> BTreeSet<(u8, usize)> {
    outline.iter().copied().filter(|shape| shape.0 != Ty::TRACKED_SHAPE).collect()
}

impl<'a> World<'a> {
    /// Nothing for a hint that is a type as it stands.
    pub fn inferred_ty(&mut self, hint: &Hint, site: Site) -> Option<Lowering<Ty>> {
        if !self.is_closed() {
            return None;
        }
        let is_python = self.is_python(site.span.file);
        let is_any = library::is_running(site.span.file) && (*hint == Hint::Any || *hint == Hint::unknown_object());
        if is_any || is_python && self.options.passes_over_annotations {
            return Some(Ok(self.slots.fresh()));
        }
        let (vague, exact): (Vec<&Hint>, Vec<&Hint>) =
            hint.members().iter().partition(|it| self.leaves_open(it, is_python));
        let admits_ints = is_python && exact.contains(&&Hint::named("float"));
        if library::contains(site.span.file) || vague.is_empty() && !admits_ints {
            return None;
        }
        let seed = |world: &mut Self, hint: &Hint| {
            if *hint == Hint::named("float") { Ok(Ty::Float) } else { world.ty_of(hint, site) }
        };
        Some(exact.into_iter().map(|it| seed(self, it)).collect::<Lowering<Vec<_>>>().map(|seeds| {
            let slot = self.slots.fresh();
            seeds.iter().for_each(|seed| self.slots.widen(&slot, seed));
            if vague.is_empty() {
                self.slots.declare(&slot, &Ty::Float, vec![Ty::Bool, Ty::Int]);
            }
            slot
        }))
    }

    fn leaves_open(&self, hint: &Hint, is_python: bool) -> bool {
        let is_slot = |part: &Hint| {
            part.members().iter().any(|it| self.leaves_open(it, is_python) || is_python && *it == Hint::named("float"))
        };
        match hint {
            Hint::None | Hint::Never | Hint::Literal(_) | Hint::Members(..) | Hint::Union(_) => false,
            Hint::Any | Hint::Receiver | Hint::Variable(..) => true,
            // A tuple is a value, whose items have no slots of their own.
            Hint::Tuple(items) => items.iter().any(is_slot),
            Hint::Class(class, _) => matches!(self.project[*class].kind, ClassKind::Protocol | ClassKind::TypedDict),
            Hint::Type(instance) => {
                !matches!(**instance, Hint::Class(class, _) if self.project[class].kind == ClassKind::Plain)
            }
            Hint::Outside(name, arguments) => match Known::named(name) {
                Some(Known::Bool | Known::Int | Known::Float | Known::Str | Known::Bytes) => false,
                Some(Known::Dict) if self.has_other_dicts() => true,
                Some(
                    Known::List
                    | Known::Set
                    | Known::Dict
                    | Known::Tuple
                    | Known::Deque
                    | Known::FrozenSet
                    | Known::Counter,
                ) => arguments.is_empty(),
                _ => is_python || !crate::body::is_undefined(name),
            },
        }
    }

    /// Whether a place that is declared to hold a `dict` may get one of its subclasses.
    fn has_other_dicts(&self) -> bool {
        ["Counter", "defaultdict", "OrderedDict"].iter().any(|name| !self.project.uses(name).is_empty())
    }

    /// The function for arguments like these. Each variant has slots of its own, so that a function which is given a list
    /// of ints here and one of strings there does not make them one type.
    pub fn variant_by_outline(
        &mut self,
        id: FunctionId,
        signature: &Signature<'a>,
        arguments: &[&Ty],
    ) -> Lowering<FunctionId> {
        let (span, Source::Def(def)) = (self.routine(id).span, self.routine(id).source) else { return Ok(id) };
        let (mut outlines, mut sources) = (Vec::new(), BTreeSet::new());
        for (parameter, argument) in signature.parameters.iter().zip(arguments) {
            let mut outline = Vec::new();
            if self.is_spelled_out(parameter.passing, argument) || self.slots.has_open_part(&parameter.ty) {
                self.outline(argument, DEPTH, &mut outline, &mut sources)
                    .ok_or_else(|| Fault::undecided(span, "this argument"))?;
            }
            outlines.push(outline);
        }
        let is_inferred = signature.parameters.iter().any(|it| self.slots.has_open_part(&it.ty));
        if library::contains(def.file)
            || self.project.traits(def).is_cached
            || !is_inferred && outlines.iter().all(Vec::is_empty)
        {
            return Ok(id);
        }
        let known = self.closure.variants.entry(id).or_default();
        let fits = |known: &[Outline]| known.iter().zip(&outlines).all(|(a, b)| a == b || a.is_empty() || b.is_empty());
        if let Some(variant) = known.iter_mut().find(|it| fits(&it.outlines)) {
            variant
                .outlines
                .iter_mut()
                .zip(&outlines)
                .filter(|it| it.0.is_empty())
                .for_each(|(known, given)| known.clone_from(given));
            return Ok(variant.id);
        }
        let is_exact =
            signature.parameters.iter().zip(arguments).any(|(it, argument)| self.is_spelled_out(it.passing, argument));
        if self.closure.variants[&id].len() >= MAX_VARIANTS && !is_exact {
            return Ok(id);
        }
        let is_alike = |known: &&Variant| {
            known.sources == sources && known.outlines.iter().map(plain_parts).eq(outlines.iter().map(plain_parts))
        };
        let mut alike = self.closure.variants[&id].iter().filter(is_alike);
        if let Some(last) = alike.nth(MAX_ALIKE - 1).filter(|_| !sources.is_empty() && !is_exact) {
            return Ok(last.id);
        }
        let variant = self.add_variant(id, Origin::Nested);
        let mut parameters = signature.parameters.clone();
        for (parameter, argument) in parameters.iter_mut().zip(arguments) {
            parameter.ty = match self.is_spelled_out(parameter.passing, argument) {
                true => self.slots.fresh(),
                false => self.slots.renewed(&parameter.ty),
            };
        }
        self.routine_mut(variant).signature = self.with_result(variant, def, parameters).map(Rc::new);
        self.routine_mut(variant).may_be_dead = true;
        self.closure.variants.entry(id).or_default().push(Variant { id: variant, outlines, sources });
        Ok(variant)
    }

    pub fn is_spelled_out(&self, passing: Passing, argument: &Ty) -> bool {
        matches!(passing, Passing::Rest | Passing::Keywords) && matches!(argument, Ty::Tuple(_) | Ty::Tracked(..))
    }

    /// Numbers are all alike, and so are objects. Nothing while a part of the type may still be filled in.
    fn outline(&mut self, ty: &Ty, depth: usize, outline: &mut Outline, sources: &mut BTreeSet<Span>) -> Option<()> {
        let Some(ty) = self.slots.read(ty) else {
            outline.push(ty.shape());
            return self.closure.passes_unfilled.then_some(());
        };
        for member in ty.members().iter().filter(|it| **it != Ty::None) {
            let shape = match member {
                Ty::Bool | Ty::Float => Ty::Int.shape(),
                Ty::Object(..) => (member.shape().0, 0),
                _ => member.shape(),
            };
            if let (Ty::Generator(function, _), _)
            | (_, Some(Tracked::Suspended(function) | Tracked::Closure(function))) = (member, &self.tracked(member))
            {
                sources.insert(self.routine(*function).span);
            }
            outline.extend((outline.last() != Some(&shape) || !member.parts().is_empty()).then_some(shape));
            member
                .parts()
                .into_iter()
                .filter(|_| depth > 1)
                .try_for_each(|part| self.outline(part, depth - 1, outline, sources))?;
        }
        Some(())
    }

    pub fn reached_when_run(&self) -> Vec<FunctionId> {
        self.reached_from(
            [self.main].into_iter().chain(self.helpers.roots()).chain(self.closure.causes.iter().copied()).collect(),
        )
    }

    /// Takes one step once no function is stale. False when there is nothing left to do.
    ///
    /// A slot that is still empty never gets a value. It is given one type, and code that does not fit that cannot run.
    pub fn settle_closed(&mut self) -> bool {
        let reached = self.reached_when_run();
        let is_waiting = |id: &&FunctionId| {
            self.routine(**id).output.iter().flat_map(|it| &it.faults).any(|fault| fault.kind == FaultKind::Undecided)
        };
        let waiting = BTreeSet::from_iter(reached.iter().filter(is_waiting).copied());
        if !std::mem::replace(&mut self.closure.passes_unfilled, true) {
            self.slots.stale.extend(&waiting);
            return true;
        }
        // What those call is not in their code yet.
        let waiting = self.needed_by(waiting);
        waiting.iter().for_each(|id| self.routine_mut(*id).may_be_dead = true);
        // A default would only hide the cause.
        let is_cause = |id: &&FunctionId| {
            let routine = self.routine(**id);
            routine.signature.as_ref().is_ok_and(|it| self.slots.is_empty(&it.result))
                && routine
                    .output
                    .iter()
                    .flat_map(|it| &it.faults)
                    .any(|it| matches!(it.kind, FaultKind::Unsupported | FaultKind::Refused))
        };
        self.closure.causes = waiting.iter().filter(is_cause).copied().collect();
        if !self.closure.causes.is_empty() {
            return false;
        }
        let never_returns = waiting.iter().filter_map(|id| {
            let (routine, result) = (self.routine(*id), &self.routine(*id).signature.as_ref().ok()?.result);
            (self.slots.is_empty(result) && routine.output.as_ref()?.faults.is_empty()).then(|| result.clone())
        });
        match Vec::from_iter(never_returns) {
            results if results.is_empty() => self.slots.default_first_read_by(&waiting),
            results => {
                results.iter().for_each(|result| self.slots.widen(result, &Ty::None));
                true
            }
        }
    }
}
