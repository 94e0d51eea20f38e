//! Which claims one entrance fails to keep, given that all of them hold when it starts.

use std::sync::Arc;

use silu_ir::{CheckKind, Target};
use silu_smt::{Answer, Query, Term};

use crate::analysis::{Analysis, Site};
use crate::exec::claims::{Claim, ClassInvariant};
use crate::exec::heap::Heap;
use crate::exec::{Executor, Obligation, Settings};
use crate::invariants::{Invariants, Method, System, Tier};
use crate::session::{Session, TERMS_PER_WORK};

/// An entrance with more statements than this is not worth following.
const FUEL: usize = 20_000;

pub struct Duty {
    pub target: Target,
    /// It returns a new object of the class.
    pub constructs: bool,
    /// It may change an object that it has made, other than through that object's public methods.
    pub minds_new_objects: bool,
}

/// A state that outside code gets to see, and an object in it.
struct Exit {
    condition: Term,
    /// Nothing after code that is not modelled.
    heap: Option<Heap>,
    object: Term,
}

pub fn broken_claims(
    analysis: &Analysis,
    duty: &Duty,
    invariant: &ClassInvariant,
    is_concerned: impl Fn(&Claim) -> bool,
    settings: Settings,
    session: &mut Session,
) -> Vec<Claim> {
    let (id, claims) = (duty.target.function, Vec::from_iter(invariant.claims.iter().filter(|it| is_concerned(it))));
    let is_harmless = !duty.constructs
        && !duty.minds_new_objects
        && !analysis.footprint(id).writes.values().any(|it| it.reaches_old_objects())
        && analysis.footprint(id).reach != silu_ir::Reach::Everything
        && !analysis.traits[id.index()].has_check(CheckKind::NotModelled);
    if claims.is_empty() || is_harmless {
        return Vec::new();
    }
    let term_limit = Some(session.left().min(session.work / 8) * TERMS_PER_WORK);
    let settings = Settings { checks_raise: true, checks_overflow: true, fuel: FUEL, term_limit, ..settings };
    let mut executor = Executor::new(analysis, settings, None);
    let kept = silu_smt::unless_overrun(|| {
        let exits = exits(&mut executor, duty, invariant, session)?;
        let goals = claims.iter().map(|claim| violations(&mut executor, claim, invariant, &exits)).collect();
        Some(without_violation(&mut executor, goals, session))
    });
    session.bill(&mut executor.terms);
    let kept = kept.flatten().unwrap_or_default();
    claims.into_iter().enumerate().filter(|it| !kept.contains(&it.0)).map(|it| it.1.clone()).collect()
}

/// Nothing if they cannot all be told.
fn exits(executor: &mut Executor, duty: &Duty, invariant: &ClassInvariant, session: &mut Session) -> Option<Vec<Exit>> {
    let (id, class, program) = (duty.target.function, invariant.class, executor.analysis.program);
    program[id].skip.is_none().then_some(())?;
    executor.made = Some(Vec::new());
    let (inputs, mut state) = executor.enter(id);
    executor.assume_receiver(id, &duty.target.receivers, &inputs, &mut state);

    let given = program[id].parameters().iter().map(|it| &it.ty).zip(&inputs.arguments);
    executor.rely_on(vec![Arc::new(invariant.clone())], &Vec::from_iter(given), &mut state);
    let (any, is_instance) = executor.some_object(class, &mut state);
    let returned = executor.run(id, &inputs, state).ok()?;
    if duty.constructs {
        // The claims are assumed of fields that an object may lack too, which is harmless only if they can be met.
        let assertions = vec![returned.as_ref()?.0.path.condition()];
        let query = Query { assertions, ignores_universals: true, ..Query::default() };
        matches!(session.solve(&mut executor.terms, query), Answer::Satisfiable(_)).then_some(())?;
    }

    let mut ways = Vec::from_iter(executor.obligations.iter().map(|it| {
        let is_lost = it.site.silu_only || it.site.kind == CheckKind::NotModelled;
        (it.violation, it.heap.clone().filter(|_| !is_lost))
    }));
    ways.extend(returned.iter().map(|(state, _)| (state.path.condition(), Some(state.heap.clone()))));
    let mut objects = vec![(any, is_instance, 0)];
    objects.extend(returned.filter(|_| duty.constructs).map(|(_, result)| (result[0], Term::TRUE, ways.len() - 1)));
    let own = executor.made.iter().flatten().filter(|it| duty.constructs && it.class == class);
    objects.extend(own.filter_map(|made| Some((made.object, made.path, made.shown_at?))));
    for made in executor.made.iter().flatten().filter(|it| duty.minds_new_objects && it.class == class) {
        // One turn of a loop stands for all, and a later one may change what an earlier one made.
        executor.cuts.is_empty().then_some(())?;
        objects.push((made.object, made.path, made.built_at.unwrap_or(0)));
    }
    let mut exits: Vec<Exit> = Vec::new();
    for (object, exists, first) in objects {
        for (way, heap) in &ways[first..] {
            let condition = executor.terms.and(&[exists, *way]);
            match exits.iter_mut().find(|it| it.object == object && it.heap == *heap) {
                Some(known) => known.condition = executor.terms.or(&[known.condition, condition]),
                None => exits.push(Exit { condition, heap: heap.clone(), object }),
            }
        }
    }
    Some(exits)
}

/// Each becomes an obligation too, from which loops take their candidates.
fn violations(executor: &mut Executor, claim: &Claim, invariant: &ClassInvariant, exits: &[Exit]) -> Vec<Term> {
    let (class, mut found) = (invariant.class, Vec::new());
    let (kind, span) = (CheckKind::Assertion, executor.analysis.program[executor.analysis.program.main].span);
    for &Exit { condition: path, ref heap, object } in exits {
        let condition = heap.as_ref().map_or(Term::FALSE, |heap| executor.claim_as_goal(claim, heap, class, object));
        let is_old = executor.terms.range(object).high <= 0;
        if heap.is_some() && is_old && condition == executor.claim_as_goal(claim, &Heap::default(), class, object) {
            continue;
        }
        let broken = executor.terms.not(condition);
        let violation = executor.terms.and(&[path, broken]);
        let site = Site { span, kind, silu_only: false, summary: kind.summary().into(), is_blind: false };
        executor.obligations.push(Obligation {
            site,
            path,
            condition,
            violation,
            outline: violation,
            heap: None,
            is_unconditional: false,
        });
        found.extend(Some(violation).filter(|it| *it != Term::FALSE));
    }
    found
}

/// The positions of the claims whose goals are all unreachable.
fn without_violation(executor: &mut Executor, goals: Vec<Vec<Term>>, session: &mut Session) -> Vec<usize> {
    let (mut system, mut invariants) = (System::new(executor), Invariants::default());
    let mut tiers = if executor.cuts.is_empty() { vec![] } else { vec![Tier::Items, Tier::Scalars] };
    let (mut kept, mut open): (Vec<usize>, Vec<usize>) = (0..goals.len()).partition(|index| goals[*index].is_empty());
    loop {
        let (mut pending, mut doubtful) = (vec![std::mem::take(&mut open)], Vec::new());
        while let Some(mut batch) = pending.pop().filter(|_| !session.is_spent()) {
            let wanted = Vec::from_iter(batch.iter().flat_map(|index| goals[*index].iter().copied()));
            let mut assertions = system.assumptions(executor, &invariants, &wanted);
            assertions.push(executor.terms.or(&wanted));
            match session.solve_exactly(&mut executor.terms, Query { assertions, wanted, ..Query::default() }) {
                Answer::Unsatisfiable => kept.extend(batch),
                Answer::Satisfiable(model)
                    if batch.iter().any(|it| goals[*it].iter().any(|goal| model.holds(*goal))) =>
                {
                    doubtful.extend(batch.extract_if(.., |it| goals[*it].iter().any(|goal| model.holds(*goal))));
                    pending.push(batch);
                }
                _ if batch.len() > 1 => pending.extend([batch.split_off(batch.len() / 2), batch]),
                _ => doubtful.extend(batch),
            }
        }
        let Some(tier) = tiers.pop().filter(|_| !doubtful.is_empty()) else { return kept };
        let wanted = Vec::from_iter(doubtful.iter().flat_map(|index| goals[*index].iter().copied()));
        session.allow(0.15);
        let stronger = system.strengthen(executor, session, &invariants, &wanted, Method::Templates(tier));
        session.allow(1.0);
        let Some(stronger) = stronger else { return kept };
        (invariants, open) = (stronger, doubtful);
    }
}
