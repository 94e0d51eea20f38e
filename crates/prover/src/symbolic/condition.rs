//! The path condition of a report: the branches that a witness takes, in terms of the inputs, simplified.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use silu_ir::{FunctionId, Span, Type};
use silu_smt::{Interval, Term, Terms};

use crate::analysis::{Analysis, Site};
use crate::exec::layout::Value;
use crate::exec::state::{Path, Source};
use crate::exec::{Executor, FUEL, Guide, Settings, Stop, Strategy};
use crate::symbolic::render::{self, Renderer};

/// A longer run is not retraced, and a longer condition keeps only its last parts.
const MAX_DECISIONS: usize = 25_000;
const RETRACE_TERMS: u64 = 2_000_000;
const RETRACE_TIME: Duration = Duration::from_secs(2);
const MAX_PARTS: usize = 8;
const MAX_LENGTH: usize = 100;
/// A part with one of these in it is left out.
const NOT_PYTHON: [&str; 8] =
    ["is_int(", "is_float(", "first_difference(", "<new object>", "<temporary>", "<world>", "?", "..."];

/// Repeats the branches that the interpreter took.
struct Retrace<'a> {
    decisions: RefCell<std::slice::Iter<'a, bool>>,
    failing: &'a Site,
}

impl Guide for Retrace<'_> {
    fn branch(&self, _: &mut Terms, _: &Path, _: Term, _: Option<Span>) -> Option<bool> {
        self.decisions.borrow_mut().next().copied()
    }

    fn passes(&self, _: &mut Terms, _: &Path, _: Term, site: &Site) -> Option<bool> {
        Some(self.decisions.borrow().len() > 0 || site != self.failing)
    }

    fn enter_function(&self) {
        self.decisions.borrow_mut().next();
    }

    fn spell_call(&self, executor: &Executor, function: &str, arguments: &[(Type, Value)]) -> Option<String> {
        render::call(&executor.names, executor.analysis.program, &executor.terms, function, arguments)
    }
}

/// Nothing when the run is too long to retrace.
pub fn of_run(
    analysis: &Analysis,
    settings: Settings,
    function: FunctionId,
    decisions: &[bool],
    failing: &Site,
) -> Option<String> {
    if decisions.len() > MAX_DECISIONS {
        return None;
    }
    let guide = Retrace { decisions: decisions.iter().into(), failing };
    let proved = Default::default();
    let settings = Settings {
        strategy: Strategy::Unroll(MAX_DECISIONS),
        assumes_limits: false,
        fuel: FUEL,
        term_limit: Some(RETRACE_TERMS),
        deadline: Instant::now() + RETRACE_TIME,
        proved: &proved,
        ..settings
    };
    let mut executor = Executor::new(analysis, settings, Some(&guide));
    let (inputs, state) = executor.enter(function);
    let Err(Stop::Failed(_, path)) = executor.run(function, &inputs, state) else { return None };
    let facts = facts_of(&mut executor, &path, &[Source::Branch]);
    let renderer = Renderer::new(&executor.names, analysis.program, &executor.terms);
    let spell = |fact: &Term| if facts.len() == 1 { renderer.term(*fact) } else { renderer.conjunct(*fact) };
    let (mut parts, mut room) = (Vec::new(), MAX_LENGTH);
    for part in facts.iter().rev().take(MAX_PARTS).map(spell) {
        let length = part.chars().count() + " and ".len();
        if length <= room && !NOT_PYTHON.iter().any(|it| part.contains(it)) {
            parts.insert(0, part);
            room -= length;
        }
    }
    parts.splice(..0, (parts.len() < facts.len()).then(|| "...".into()));
    Some(if parts.is_empty() { "True".into() } else { parts.join(" and ") })
}

fn facts_of(executor: &mut Executor, path: &Path, sources: &[Source]) -> Vec<Term> {
    let facts = path.steps.iter().filter(|step| sources.contains(&step.source)).map(|step| step.fact).collect();
    simplify(&mut executor.terms, facts)
}

/// The steps of the path that have one of these sources, joined by `and`.
pub fn describe(executor: &mut Executor, path: &Path, sources: &[Source], max_parts: usize) -> String {
    let facts = facts_of(executor, path, sources);
    let renderer = Renderer::new(&executor.names, executor.analysis.program, &executor.terms);
    let mut parts: Vec<String> =
        facts.iter().rev().take(max_parts).rev().map(|fact| renderer.conjunct(*fact)).collect();
    if facts.len() > max_parts {
        parts.insert(0, "...".into());
    }
    match facts[..] {
        [] => "True".into(),
        [only] => renderer.term(only),
        _ => parts.join(" and "),
    }
}

fn simplify(terms: &mut Terms, facts: Vec<Term>) -> Vec<Term> {
    let mut facts = merge_bounds(terms, facts);
    for index in 0..if facts.len() <= 64 { facts.len() } else { 0 } {
        let mut others = Path::default();
        facts
            .iter()
            .enumerate()
            .filter(|other| other.0 != index)
            .for_each(|other| others.push(terms, *other.1, Source::Branch));
        facts[index] = others.simplify(terms, facts[index]);
    }
    merge_bounds(terms, facts)
}

/// Replaces all the comparisons of one sum with constants by the tightest, where the first of them stood.
fn merge_bounds(terms: &mut Terms, facts: Vec<Term>) -> Vec<Term> {
    let facts: Vec<Term> = facts.into_iter().flat_map(|fact| terms.conjuncts(fact)).collect();
    let mut limits: rustc_hash::FxHashMap<Term, Interval> = Default::default();
    for (sum, bound) in facts.iter().filter_map(|fact| terms.as_bound(*fact)) {
        limits.entry(sum).and_modify(|known| *known = known.meet(bound)).or_insert(bound.meet(terms.range(sum)));
    }
    let excluded = |terms: &Terms, fact| {
        terms
            .operands(fact, silu_smt::Op::Not)
            .and_then(|[inner]| terms.as_bound(inner))
            .filter(|it| it.1.low == it.1.high)
    };
    for (sum, value) in facts.iter().filter_map(|fact| excluded(terms, *fact)) {
        if let Some(known) = limits.get_mut(&sum) {
            known.low += i128::from(known.low == value.low);
            known.high -= i128::from(known.high == value.low);
        }
    }
    let mut merged = Vec::new();
    for fact in facts {
        let is_outside =
            |(sum, value): (Term, Interval)| limits.get(&sum).is_some_and(|known| known.meet(value) != value);
        merged.push(match terms.as_bound(fact).map(|(sum, _)| (sum, limits[&sum])) {
            Some((sum, known)) if known.low == known.high => terms.is(sum, known.low),
            Some((sum, known)) => terms.within(sum, known),
            None if excluded(terms, fact).is_some_and(is_outside) => Term::TRUE,
            None => fact,
        });
    }
    let mut seen = rustc_hash::FxHashSet::default();
    merged.into_iter().flat_map(|fact| terms.conjuncts(fact)).filter(|fact| seen.insert(*fact)).collect()
}
