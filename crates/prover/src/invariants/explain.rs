//! The invariants and summaries of a proof, in the program's own names.

use num_bigint::BigInt;
use num_traits::One;
use silu_ir::Span;
use silu_smt::{Op, Substitution, Term};

use crate::exec::{CutKind, Executor};
use crate::invariants::{Fact, Invariants, System, observe};
use crate::symbolic::render::Renderer;

#[derive(Clone, Debug, PartialEq)]
pub struct Explanation {
    pub role: Role,
    pub function: String,
    pub span: Span,
    pub facts: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    LoopInvariant,
    /// Holds whenever a recursive function is entered.
    OnEntry,
    /// Holds whenever it returns.
    Summary,
    /// Holds of each object of a class between calls.
    ClassInvariant,
}

pub fn explain(executor: &mut Executor, system: &System, invariants: &Invariants) -> Vec<Explanation> {
    let mut explanations: Vec<Explanation> = Vec::new();
    for index in 0..executor.cuts.len() {
        let mut pending = vec![observe(executor, &system.variables, index)];
        let (cut, terms) = (&executor.cuts[index], &executor.terms);
        let first_values = cut
            .arrivals
            .first()
            .filter(|_| !matches!(cut.kind, CutKind::Summary(_)))
            .map_or(&[][..], |first| &first.values);
        let mut on_entry = Substitution::of(terms, cut.symbols.iter().copied().zip(first_values.iter().copied()));
        while let Some(features) = pending.pop() {
            for (term, name) in
                features.names.iter().filter(|name| name.1.starts_with("len(") || name.1.contains(['[', '.']))
            {
                let old = on_entry.apply(&mut executor.terms, *term);
                executor.names.relabel(old, &format!("old({name})"));
            }
            // The first name for a term is the plainest, and temporaries have none worth using.
            let mut names: Vec<_> = features.names.iter().rev().filter(|name| !name.1.contains('<')).collect();
            names.sort_by_key(|name| !name.1.contains("being_built"));
            names.into_iter().for_each(|(term, name)| executor.names.relabel(*term, name));
            pending.extend(features.containers.into_iter().map(|container| container.items));
        }
        let facts = without_turns(executor, index, invariants.0.get(index).cloned().unwrap_or_default());
        let (cut, renderer) =
            (&executor.cuts[index], Renderer::new(&executor.names, executor.analysis.program, &executor.terms));
        let described = facts.iter().map(|fact| describe(&renderer, fact));
        let facts: Vec<String> = described.filter(|text| !text.contains('?')).collect();
        let role = match cut.kind {
            CutKind::Loop => Role::LoopInvariant,
            CutKind::Entry => Role::OnEntry,
            CutKind::Summary(_) => Role::Summary,
        };
        let explanation =
            Explanation { role, function: executor.analysis.program[cut.function].name.clone(), span: cut.span, facts };
        if !explanation.facts.is_empty() && !explanations.contains(&explanation) {
            explanations.push(explanation);
        }
    }
    explanations
}

/// The cut's own equations, then the inferred facts. Where a variable counts the turns, it takes their place.
fn without_turns(executor: &mut Executor, index: usize, inferred: Vec<Fact>) -> Vec<Fact> {
    let (cut, terms) = (&executor.cuts[index], &mut executor.terms);
    let mut equations = cut.progressions.clone();
    let count = equations.iter().find_map(|equation| {
        let [sum, constant] = terms.operands(*equation, Op::Equal)?;
        let zero = terms.sub(sum, constant);
        let sign = terms.linear(zero).parts.remove(&cut.symbols[0]).filter(|sign| sign.magnitude().is_one())?;
        Some(terms.combine([(cut.symbols[0], &BigInt::one()), (zero, &-sign)]))
    });
    // The counter's range already says that it never goes back, so that has to be spelled out.
    equations.extend(count.map(|count| terms.not_negative(count)));
    let mut counted = Substitution::of(terms, count.map(|count| (cut.symbols[0], count)));
    let given = equations.into_iter().map(|body| Fact { variables: Vec::new(), guard: Term::TRUE, body });
    let facts = given.chain(inferred).map(|fact| Fact {
        guard: counted.apply(terms, fact.guard),
        body: counted.apply(terms, fact.body),
        ..fact
    });
    facts.collect::<Vec<_>>().into_iter().filter(|fact| terms.implies(fact.guard, fact.body) != Term::TRUE).collect()
}

fn describe(renderer: &Renderer, fact: &Fact) -> String {
    let variables: Vec<String> = fact.variables.iter().map(|variable| renderer.term(*variable)).collect();
    let claim = match (fact.guard, fact.body) {
        (Term::TRUE, body) => renderer.term(body),
        (guard, Term::FALSE) => format!("not ({})", renderer.term(guard)),
        (guard, body) => format!("if {}: {}", renderer.term(guard), renderer.term(body)),
    };
    if variables.is_empty() { claim } else { format!("for every {}, {claim}", variables.join(", ")) }
}
