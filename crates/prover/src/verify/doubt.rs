//! Functions that cannot be proved whatever the effort: how to tell early, and how to say why.

use silu_ir::{CheckKind, FunctionId, Span, Type};
use silu_smt::{Answer, Query, Term};

use super::encoding::Encoding;
use crate::analysis::{Analysis, Site, Store, Traits};
use crate::exec::Settings;
use crate::session::Session;
use crate::witness::Obstacle;

/// Where a proof is unlikely, a function of more statements than this gets only so much fuel, and one that calls into a
/// larger recursive group gets no symbolic run.
const LIGHT_WEIGHT: usize = 1_000;
const FRUGAL_FUEL: usize = 12_000;
const FRUGAL_TERMS: u64 = 200_000;
const LARGEST_GROUP: usize = 24;

/// For a symbolic run that is not worth much. Nothing if it is not worth making.
pub fn frugal<'a>(traits: &Traits, settings: Settings<'a>) -> Option<Settings<'a>> {
    let fuel = if traits.weight > LIGHT_WEIGHT { FRUGAL_FUEL } else { settings.fuel };
    let term_limit = settings.term_limit.map(|limit| limit.min(FRUGAL_TERMS));
    (traits.largest_group <= LARGEST_GROUP).then_some(Settings { fuel, term_limit, ..settings })
}

/// A blind check that is not shown unreachable, at the cost of one query at most.
/// `was_met` says that a run reached one.
pub fn reached_blind_check(proof: &mut Encoding, was_met: bool, session: &mut Session) -> Option<Site> {
    let executor = &mut proof.executor;
    let mut blind =
        Vec::from_iter(executor.obligations.iter().filter(|it| it.site.is_blind && it.violation != Term::FALSE));
    if blind.iter().any(|it| it.is_unconditional) {
        blind.retain(|it| it.is_unconditional);
    } else if !was_met && !blind.is_empty() {
        let wanted = Vec::from_iter(blind.iter().map(|it| it.violation));
        let query = Query { assertions: vec![executor.terms.or(&wanted)], wanted, ..Query::default() };
        session.allow(0.02);
        match session.solve(&mut executor.terms, query) {
            Answer::Unsatisfiable => return None,
            Answer::Satisfiable(model) if blind.iter().any(|it| model.holds(it.violation)) => {
                blind.retain(|it| model.holds(it.violation))
            }
            Answer::Satisfiable(_) | Answer::Unknown(_) => {}
        }
    }
    blind.into_iter().map(|it| &it.site).min_by_key(|site| site.kind != CheckKind::NotModelled).cloned()
}

/// `beside` is in the file that needs no naming.
pub fn of_blind_check(analysis: &Analysis, site: &Site, beside: Span) -> String {
    format!("{} ({})", site.summary, analysis.place(site.span, beside))
}

/// For a check that fails in a state that has no witness.
pub fn of_obstacle(analysis: &Analysis, site: &Site, obstacle: &Obstacle, beside: Span) -> String {
    let program = analysis.program;
    let cause = match obstacle {
        Obstacle::Outside(outside) if !outside.is_assumed => {
            format!("has no witness that gets past this: {} ({})", outside.what, analysis.place(outside.span, beside))
        }
        Obstacle::Outside(outside) => {
            format!("depends on `{}` ({}), which Silu cannot run", outside.what, analysis.place(outside.span, beside))
        }
        Obstacle::Global(global) if program[*global].hidden => {
            format!("depends on `{}`, which a witness cannot set", program[*global].name)
        }
        Obstacle::Global(global) => format!("depends on what `{}` holds by then", program[*global].name),
        Obstacle::State(class) => {
            format!("needs a state of `{}` that no calls were found to build", program[*class].name)
        }
        Obstacle::Type(ty) => format!("needs a `{}`, which a witness cannot write", program.type_name(ty)),
        Obstacle::SetOrder => "depends on the order of a set".into(),
        Obstacle::Other => "depends on a value whose behaviour is not known".into(),
    };
    format!("{} ({}) {cause}", site.summary, analysis.place(site.span, beside))
}

/// The prover takes an `Iterable` or a `Collection` for a list, so it cannot tell what happens if that is a set or a dict
/// which the function also gets, and changes.
pub fn of_shared_table(analysis: &Analysis, function: FunctionId) -> Option<String> {
    let (program, writes) = (analysis.program, &analysis.footprint(function).writes);
    let typed = || program[function].parameters().iter().flat_map(|it| it.ty.members().iter().map(move |ty| (it, ty)));
    let is_resized = |ty: &Type| writes.get(&Store::Shape(ty.clone())).is_some_and(|it| it.reaches_old_objects());
    typed().find_map(|(walked, ty)| {
        let Type::Record(record) = ty else { return None };
        let is_view =
            program[*record].is_builtin() && ["Iterable", "Collection"].contains(&program[*record].name.as_str());
        let items = program[*record].fields.first().filter(|_| is_view)?.ty.item()?;
        let (table, _) = typed()
            .find(|(_, ty)| matches!(ty, Type::Set(key) | Type::Dict(key, _) if **key == *items) && is_resized(ty))?;
        Some(format!("`{}` may be the same object as `{}`, which changes", walked.name.as_ref()?, table.name.as_ref()?))
    })
}
