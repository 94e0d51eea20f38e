//! The fall-back for invariants that no template has: the cuts as Horn clauses, whose solution becomes candidates.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use silu_smt::{Horn, Interval, Node, Op, Sort, Symbol, Term, Terms};

use super::region::Region;
use super::{Invariants, System};
use crate::exec::Executor;
use crate::session::Session;

const MAX_PARAMETERS: usize = 24;

impl System {
    /// For each cut, a region with the formulas that Spacer suggests. `known` spares it from finding those again.
    pub(super) fn suggest(
        &mut self,
        executor: &mut Executor,
        session: &mut Session,
        known: &Invariants,
        cuts: &BTreeSet<usize>,
        goals: &[Term],
    ) -> Vec<Vec<Region>> {
        let (mut horn, mut meanings) = (Horn::default(), FxHashMap::default());
        let visible = visible_terms(executor, cuts, goals);
        for &index in cuts {
            let cut = &executor.cuts[index];
            let is_nameable =
                |term: &Term| cut.symbols.contains(term) || executor.own_symbols(*term, cut.first_symbol).is_empty();
            let mut parameters: Vec<Term> = visible.iter().copied().filter(is_nameable).collect();
            parameters.retain(|parameter| !executor.sums_references(*parameter));
            parameters.sort_by_key(|parameter| !cut.symbols.contains(parameter));
            parameters.truncate(MAX_PARAMETERS);
            let terms = &mut executor.terms;
            parameters.extend(parameters.is_empty().then(|| terms.fresh(Sort::Int, Interval::ALL)));
            let predicate = terms.declare(Symbol::new(Sort::Bool, parameters.len(), Interval::ALL));
            let plain = known
                .0
                .get(index)
                .into_iter()
                .flatten()
                .filter(|fact| fact.variables.is_empty() && fact.guard == Term::TRUE);
            let mut facts: Vec<Term> = plain.map(|fact| fact.body).chain(cut.progressions.iter().copied()).collect();
            facts.push(terms.call(predicate, &parameters));
            let meaning = terms.and(&facts);
            meanings.extend(
                cut.uses
                    .iter()
                    .zip(&mut self.uses[index])
                    .map(|((flag, _), at_use)| (*flag, at_use.apply(terms, meaning))),
            );
            horn.predicates.push((predicate, parameters));
        }
        let terms = &mut executor.terms;
        for (&index, (predicate, parameters)) in cuts.iter().zip(&horn.predicates) {
            let head = terms.call(*predicate, parameters);
            for (arrival, at_arrival) in executor.cuts[index].arrivals.iter().zip(&mut self.arrivals[index]) {
                horn.clauses.push((with_meanings(terms, arrival.path, &mut meanings), at_arrival.apply(terms, head)));
            }
        }
        horn.clauses.extend(goals.iter().map(|goal| (with_meanings(terms, *goal, &mut meanings), Term::FALSE)));

        let mut regions = vec![Vec::new(); executor.cuts.len()];
        for (&index, formula) in cuts.iter().zip(session.solve_horn(terms, &horn).unwrap_or_default()) {
            let mut region = Region::new(Vec::new(), Term::TRUE);
            region.formulas = terms.conjuncts(formula);
            regions[index].push(region);
        }
        regions
    }
}

/// The ints and bools that the clauses will have as variables, and the cuts' own.
fn visible_terms(executor: &Executor, cuts: &BTreeSet<usize>, goals: &[Term]) -> BTreeSet<Term> {
    let (terms, cuts) = (&executor.terms, || cuts.iter().map(|index| &executor.cuts[*index]));
    let is_scalar = |term: &Term| matches!(terms.sort(*term), Sort::Int | Sort::Bool) && !terms.is_map(*term);
    let arriving =
        cuts().flat_map(|cut| &cut.arrivals).flat_map(|arrival| arrival.values.iter().copied().chain([arrival.path]));
    let is_flag = |term: Term| {
        terms.symbol_of(term).is_some_and(|id| terms.symbol(id).arity == 0 && terms.symbol(id).axiom.is_some())
            || executor.cuts.iter().flat_map(|cut| &cut.uses).any(|(flag, _)| *flag == term)
    };
    let mut found: BTreeSet<Term> = cuts().flat_map(|cut| cut.symbols.iter().copied()).filter(is_scalar).collect();
    terms.walk(goals.iter().copied().chain(arriving).filter(is_scalar), |term| {
        found.extend((terms.is_opaque(term) && !is_flag(term)).then_some(term));
        !terms.is_opaque(term)
    });
    found
}

/// Replaces flags where a path asserts them, and not where a choice merely tests them.
fn with_meanings(terms: &mut Terms, path: Term, meanings: &mut FxHashMap<Term, Term>) -> Term {
    if let Some(known) = meanings.get(&path) {
        return *known;
    }
    let Node::Op(op @ (Op::And | Op::Or | Op::Ite), args) = terms.node(path).clone() else { return path };
    let parts: Vec<Term> =
        args[usize::from(op == Op::Ite)..].iter().map(|part| with_meanings(terms, *part, meanings)).collect();
    let meaning = match op {
        Op::And => terms.and(&parts),
        Op::Or => terms.or(&parts),
        _ => {
            let unmet = terms.not(args[0]);
            let sides = [terms.and(&[args[0], parts[0]]), terms.and(&[unmet, parts[1]])];
            terms.or(&sides)
        }
    };
    meanings.insert(path, meaning);
    meaning
}
