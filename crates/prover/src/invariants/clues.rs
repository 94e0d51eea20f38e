//! What the program itself suggests for an invariant: the comparisons that it makes and the checks that it must pass.

use std::collections::BTreeSet;

use num_bigint::BigInt;
use rustc_hash::FxHashSet;
use silu_smt::{Node, Op, Sort, Substitution, SymbolId, Term, Terms};

use crate::exec::{CutKind, Executor};

/// A larger comparison is about some computed value, and unlikely to be an invariant.
const MAX_ATOM_SIZE: usize = 24;

pub struct Clues {
    /// Everything that the goals depend on.
    pub relevant: FxHashSet<Term>,
    pub symbols: BTreeSet<SymbolId>,
    /// The comparisons and flags among those terms, nearest to the goals first.
    atoms: Vec<Term>,
    /// The conditions that the goals need to hold.
    demands: Vec<Term>,
    /// What gets added to a variable somewhere.
    pub steps: BTreeSet<BigInt>,
    pub constants: BTreeSet<BigInt>,
    pub reads_text: bool,
}

impl Clues {
    pub fn gather(executor: &mut Executor, cuts: &BTreeSet<usize>, goals: &[Term]) -> Self {
        let (relevant, symbols, steps, constants) = Default::default();
        let mut clues =
            Self { relevant, symbols, atoms: Vec::new(), demands: Vec::new(), steps, constants, reads_text: false };
        let cuts: Vec<_> = cuts.iter().map(|cut| &executor.cuts[*cut]).collect();
        let mut roots: Vec<Term> = goals
            .iter()
            .copied()
            .chain(cuts.iter().flat_map(|cut| &cut.arrivals).map(|arrival| arrival.path))
            .collect();
        clues.demands =
            executor.obligations.iter().filter(|it| goals.contains(&it.violation)).map(|it| it.condition).collect();
        // A symbol that matters makes the values that flow into it matter.
        while !roots.is_empty() {
            clues.take_in(&executor.terms, &roots);
            roots.clear();
            for cut in &cuts {
                let matters =
                    |terms: &Terms, symbol: Term| terms.symbol_of(symbol).is_some_and(|id| clues.symbols.contains(&id));
                for (index, &symbol) in cut.symbols.iter().enumerate() {
                    if matters(&executor.terms, symbol)
                        || cut.uses.iter().any(|(_, values)| matters(&executor.terms, values[index]))
                    {
                        roots.extend(cut.arrivals.iter().map(|arrival| arrival.values[index]).chain([symbol]));
                    }
                }
            }
            roots.retain(|root| !clues.relevant.contains(root));
        }
        clues
    }

    fn take_in(&mut self, terms: &Terms, roots: &[Term]) {
        let is_small = |value: &BigInt| value.bits() <= 40;
        terms.walk(roots.iter().rev().copied(), |term| {
            if !self.relevant.insert(term) {
                return false;
            }
            self.symbols.extend(terms.symbol_of(term));
            match terms.node(term) {
                Node::Int(value) if is_small(value) => drop(self.constants.insert(value.clone())),
                Node::Sum(parts, step) if parts.len() == 1 && is_small(step) => drop(self.steps.insert(step.clone())),
                Node::Op(Op::TextCode, _) => self.reads_text = true,
                Node::Op(Op::Not | Op::And | Op::Or | Op::Ite | Op::ForAll, _) | Node::Bool(_) => {}
                _ if terms.sort(term) == Sort::Bool && !terms.is_map(term) && is_plain(terms, term) => {
                    self.atoms.push(term)
                }
                _ => {}
            }
            true
        });
    }

    /// The atoms, and then the demands, restated in what can be named at the cut. Those that cannot be are left out.
    pub fn at(&self, executor: &mut Executor, index: usize) -> (Vec<Term>, Vec<Term>) {
        let cut = &executor.cuts[index];
        let (first, own): (SymbolId, BTreeSet<SymbolId>) =
            (cut.first_symbol, cut.symbols.iter().filter_map(|symbol| executor.terms.symbol_of(*symbol)).collect());
        // What a later loop needs of its variables, it needs of their first values.
        let later = executor.cuts[index + 1..].iter().rev().filter(|cut| !matches!(cut.kind, CutKind::Summary(_)));
        let later =
            later.filter_map(|cut| Some(cut.symbols.iter().copied().zip(cut.arrivals.first()?.values.iter().copied())));
        let mut chains: Vec<Vec<Substitution>> =
            vec![later.map(|pairs| Substitution::of(&executor.terms, pairs)).collect()];
        // What a caller needs of a result, the summary needs of `result`.
        for (_, values) in cut.uses.iter().filter(|_| matches!(cut.kind, CutKind::Summary(_))) {
            let is_variable = |value: Term| matches!(executor.terms.node(value), Node::Apply(id, _) if executor.terms.symbol(*id).arity == 0);
            let pairs = values.iter().copied().zip(cut.symbols.iter().copied()).filter(|pair| is_variable(pair.0));
            chains.push(vec![Substitution::of(&executor.terms, pairs)]);
        }
        let count = chains.len();
        let mut restate = |formulas: &[Term]| {
            let mut restated = Vec::new();
            for (&formula, chain) in formulas.iter().flat_map(|formula| (0..count).map(move |chain| (formula, chain))) {
                let here =
                    chains[chain].iter_mut().fold(formula, |formula, step| step.apply(&mut executor.terms, formula));
                let is_nameable = executor.own_symbols(here, first).iter().all(|symbol| own.contains(symbol));
                let concerns_cut = executor.terms.mentions_since(formula, first);
                if here.as_bool().is_none()
                    && is_nameable
                    && concerns_cut
                    && is_plain(&executor.terms, here)
                    && !restated.contains(&here)
                {
                    restated.push(here);
                }
            }
            restated
        };
        (restate(&self.atoms), restate(&self.demands))
    }
}

/// Small, and free of the variable that lambdas bind.
pub fn is_plain(terms: &Terms, term: Term) -> bool {
    let mut size = 0;
    terms.walk([term], |inner| {
        size += if inner == Term::POSITION { MAX_ATOM_SIZE } else { 1 };
        size <= MAX_ATOM_SIZE
    });
    size <= MAX_ATOM_SIZE
}
