//! The invariants and summaries of a proof, in the program's own names.

use silu_smt::Term;

use crate::exec::{CutKind, Executor};
use crate::infer::{Fact, Invariants, System, observe};
use crate::render::Renderer;
use crate::report::{Explanation, Role};

pub fn explain(executor: &mut Executor, system: &System, invariants: &Invariants) -> Vec<Explanation> {
    let mut explanations: Vec<Explanation> = Vec::new();
    for index in 0..executor.cuts.len() {
        let mut pending = vec![observe(executor, &system.variables, index)];
        while let Some(features) = pending.pop() {
            // The first name for a term is the plainest, and temporaries have none worth using.
            let mut names: Vec<_> = features.names.iter().rev().filter(|name| !name.1.contains('<')).collect();
            names.sort_by_key(|name| !name.1.contains("being_built"));
            names.into_iter().for_each(|(term, name)| executor.names.relabel(*term, name));
            pending.extend(features.containers.into_iter().map(|container| container.items));
        }
        let cut = &executor.cuts[index];
        let renderer = Renderer::new(&executor.names, executor.analysis.program, &executor.terms);
        let given = cut
            .progressions
            .iter()
            .map(|fact| renderer.term(*fact))
            .filter(|text| !text.contains(['?', '<']) && !text.contains("..."));
        let facts: Vec<String> =
            given.chain(invariants.0.get(index).into_iter().flatten().map(|fact| describe(&renderer, fact))).collect();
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

fn describe(renderer: &Renderer, fact: &Fact) -> String {
    let variables: Vec<String> = fact.variables.iter().map(|variable| renderer.term(*variable)).collect();
    let claim = match (fact.guard, fact.body) {
        (Term::TRUE, body) => renderer.term(body),
        (guard, Term::FALSE) => format!("not ({})", renderer.term(guard)),
        (guard, body) => format!("if {}: {}", renderer.term(guard), renderer.term(body)),
    };
    if variables.is_empty() { claim } else { format!("for every {}, {claim}", variables.join(", ")) }
}
