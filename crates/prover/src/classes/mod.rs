//! Infers what every object of a class keeps true between calls.
//!
//! Claims are guessed from the types of the fields, and dropped until the rest are inductive (Houdini). The constructor
//! must establish them. Each entrance that can change what they speak of must keep them for any one object, wherever
//! outside code gets control: on return, at each check that can fail, and at each outside call.

mod guesses;
mod keeping;
mod spelling;

use std::collections::{BTreeMap, BTreeSet};

use silu_ir::{Op, RecordId, Span, Stmt, Target, Type};

use self::keeping::Duty;
pub use self::spelling::spell;
use crate::analysis::{Analysis, Store, is_owned, types_within, walk_running};
use crate::effort::Effort;
use crate::exec::Settings;
use crate::exec::claims::{Claim, ClassInvariant, bare};
use crate::session::Session;

/// Each class costs a search of its own, so a function that may meet more goes without.
const MAX_CLASSES: usize = 8;

/// The entrances that must keep what is claimed of a field, and of what it holds.
pub struct Watch {
    pub of_field: Vec<Span>,
    pub of_contents: Option<Vec<Span>>,
    /// For a container of containers.
    pub of_items: Option<Vec<Span>>,
    pub stays_on_self: bool,
}

/// The classes of the objects that the function may be given, and whose fields it reads.
pub fn classes_read_by(analysis: &Analysis, target: &Target) -> Vec<RecordId> {
    let (program, id, mut classes) = (analysis.program, target.function, BTreeSet::new());
    let globals = analysis.footprint(id).globals.iter().map(|global| &program[*global].ty);
    let given = types_within(program, program[id].parameters().iter().map(|it| &it.ty).chain(globals));
    let given = BTreeSet::from_iter(
        given.iter().flat_map(|ty| if let Type::Record(it) = ty { &program[*it].instances[..] } else { &[] }),
    );
    for function in analysis.graph.reachable([id]).into_iter().map(|id| &program[id]) {
        walk_running(function, &mut |stmt| {
            if let Stmt::Assign { op: Op::Field(field), args, .. } = stmt
                && let Type::Record(record) = function.type_of(&args[0])
                && program.access.fields.contains_key(&(program[record].family, *field))
            {
                classes.extend(
                    program[record]
                        .instances
                        .iter()
                        .filter(|it| given.contains(it) && program[**it].constructor.is_some()),
                );
            }
        });
    }
    let mut classes = Vec::from_iter(classes);
    if classes.len() > MAX_CLASSES {
        classes.retain(|class| {
            target.receivers.len() <= MAX_CLASSES && target.receivers.iter().any(|it| it.class == *class)
        });
    }
    classes
}

/// The claims to try, and a watch for each field that they may speak of.
pub fn guessed(analysis: &Analysis, class: RecordId) -> (ClassInvariant, BTreeMap<usize, Watch>) {
    let mut invariant = ClassInvariant { class, claims: Vec::new(), owned: Vec::new() };
    let watches = BTreeMap::from_iter(
        guesses::fields_of(analysis, class)
            .into_iter()
            .filter_map(|field| Some((field, watch(analysis, &mut invariant, field)?))),
    );
    invariant.claims = guesses::guess(analysis, class, &Vec::from_iter(watches.keys().copied()));
    (invariant, watches)
}

/// It has no claims if the budget ends first.
pub fn infer(analysis: &Analysis, class: RecordId, settings: Settings, session: &mut Session) -> ClassInvariant {
    let program = analysis.program;
    let constructor = program[class].constructor.expect("only such classes are asked about");
    let (mut invariant, watches) = guessed(analysis, class);
    let keepers = |claim: &Claim| -> Option<Vec<Span>> {
        let each = claim.parts().into_iter().map(|(field, looks_inside)| {
            let watch = &watches[&field];
            Some([&watch.of_field[..], if looks_inside { watch.of_contents.as_deref()? } else { &[] }].concat())
        });
        let of_items = guesses::measured_rows(program, class, claim).map(|field| watches[&field].of_items.clone());
        Some(each.chain(of_items).collect::<Option<Vec<_>>>()?.concat())
    };
    invariant.claims.retain(|claim| keepers(claim).is_some());
    let entrances = BTreeSet::from_iter(invariant.claims.iter().filter_map(keepers).flatten());
    let run = entrances.iter().filter_map(|span| analysis.entrance(*span)).map(|it| it.function).chain([constructor]);
    let is_plain = run.into_iter().all(|id| Effort::of(analysis, id) == Effort::Whole);
    session.grant(if is_plain { session.work } else { Effort::Modest.share_of(session.work) / 2 });
    let construction =
        Duty { target: crate::witness::target_for(program, constructor), constructs: true, minds_new_objects: false };
    loop {
        let before = invariant.claims.len();
        let broken = keeping::broken_claims(analysis, &construction, &invariant, |_| true, settings, session);
        invariant.claims.retain(|claim| !broken.contains(claim));
        for span in &entrances {
            let is_kept_here = |claim: &Claim| keepers(claim).is_some_and(|all| all.contains(span));
            let fields = invariant.claims.iter().filter(|it| is_kept_here(it)).flat_map(Claim::fields);
            let minds_new_objects = fields.into_iter().any(|field| !watches[&field].stays_on_self);
            let broken = match analysis.entrance(*span) {
                Some(target) => {
                    let duty = Duty { target, constructs: false, minds_new_objects };
                    keeping::broken_claims(analysis, &duty, &invariant, is_kept_here, settings, session)
                }
                None => invariant.claims.iter().filter(|it| is_kept_here(it)).cloned().collect(),
            };
            invariant.claims.retain(|claim| !broken.contains(claim));
        }
        tracing::debug!(class = program[class].name, claims = invariant.claims.len(), spent = session.spent(), "kept");
        if invariant.claims.len() == before || invariant.claims.is_empty() {
            invariant.claims = guesses::strongest(invariant.claims);
            return invariant;
        }
    }
}

/// Nothing unless all the code that assigns the field is in the program. Also notes whether it owns its container.
fn watch(analysis: &Analysis, invariant: &mut ClassInvariant, field: usize) -> Option<Watch> {
    let (program, record) = (analysis.program, &analysis.program[invariant.class]);
    let keepers = program.access.fields.get(&(record.family, field))?;
    let (ty, mut stays_on_self) = (bare(program, &record.fields[field].ty), keepers.stays_on_self);
    let of_contents = match &keepers.users {
        _ if !ty.is_container() || keepers.is_frozen => Some(Vec::new()),
        Some(users) if is_owned(analysis, record.family, field) => {
            invariant.owned.push(field);
            Some(users.clone())
        }
        None => None,
        Some(_) if record.is_exposed || analysis.aliasing.is_recast(ty) => None,
        Some(users) => {
            stays_on_self = false;
            // A user may change it in code that is not modelled, which has no footprint.
            writers(analysis, record.family, ty).map(|writers| [writers, users.clone()].concat())
        }
    };
    // Anything may hold an inner container.
    let holds_containers = ty.is_container() && guesses::item_of(program, ty).is_some_and(Type::is_container);
    let of_items = match guesses::item_of(program, ty).filter(|_| holds_containers) {
        Some(inner) if !record.is_exposed && (keepers.users.is_some() || keepers.is_frozen) => {
            writers(analysis, record.family, inner)
        }
        _ => None,
    };
    Some(Watch {
        of_field: keepers.setters.clone(),
        of_contents,
        of_items,
        stays_on_self: stays_on_self && !holds_containers,
    })
}

/// All the entrances that may change a container of this type, for a file that nothing else can call into.
fn writers(analysis: &Analysis, family: RecordId, container: &Type) -> Option<Vec<Span>> {
    let (program, mut spans) = (analysis.program, Vec::new());
    // A closure, a bound method or a generator may change one after the call that made it.
    let frames = program.records.iter().filter(|it| !it.is_class() && !it.is_builtin());
    if types_within(program, frames.flat_map(|it| it.fields.iter()).map(|it| &it.ty)).contains(container) {
        return None;
    }
    let is_entrance = |it: &&Target| program.access.private.get(&it.span).is_none_or(|it| !it.is_complete);
    for target in program.targets.iter().filter(is_entrance).chain([&Target::of_module(program)]) {
        let writes = &analysis.footprint(target.function).writes;
        let sets_field = writes.keys().any(|store| matches!(store, Store::Field(it, _) if *it == family));
        let changes = writes.iter().any(|(store, targets)| match store {
            Store::Shape(ty) | Store::Items(ty) => {
                let may_be = ty == container
                    || analysis.aliasing.has_casts && std::mem::discriminant(ty) == std::mem::discriminant(container);
                may_be && (sets_field || targets.reaches_old_objects())
            }
            Store::Field(..) | Store::Global(_) => false,
        });
        if program[target.function].skip.is_some() || changes && target.usage != silu_ir::Usage::Call {
            return None;
        }
        spans.extend(changes.then_some(target.span));
    }
    Some(spans)
}
