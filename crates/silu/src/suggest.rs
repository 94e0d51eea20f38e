//! Finds a simple `require` that rules an abort out.
//!
//! Candidates are guessed from the path condition and the parameters. Each is then written into the source and put to
//! the prover, so a bad guess costs only time.

use silu_ir::{CheckKind, Function, FunctionId, Program, Type};
use silu_prover::{Finding, Prover, Site};
use silu_smt::Solver;

const MAX_CANDIDATES: usize = 8;
/// Each candidate lowers the whole program again, so a large one gets fewer: this many over its number of functions.
const LOWERING_BUDGET: usize = 2_400;
/// Each gets this part of the function's timeout.
const TIME_DIVISOR: u32 = 10;
const MAX_FINDINGS: usize = 4;
/// A longer condition is not simple.
const MAX_LENGTH: usize = 40;

#[derive(Clone, Copy)]
pub struct Suggester<'a> {
    pub program: &'a Program,
    pub front: silu_front::Options,
    pub prover: &'a silu_prover::Options,
}

impl Suggester<'_> {
    /// For each of the first few findings, a condition under which it is proved not to occur and some input returns.
    pub fn preconditions(&self, id: FunctionId, findings: &[Finding], solver: &mut Solver) -> Vec<Option<String>> {
        let limit = MAX_CANDIDATES.min(LOWERING_BUDGET / self.program.functions.len());
        let suggest = |finding: &Finding| {
            let mut candidates = candidates(&self.program[id], &finding.condition).into_iter().take(limit);
            candidates.find(|condition| self.rules_out(id, condition, &finding.site, solver))
        };
        findings.iter().take(MAX_FINDINGS).map(suggest).collect()
    }

    fn rules_out(&self, id: FunctionId, condition: &str, failing: &Site, solver: &mut Solver) -> bool {
        let Some(amended) = silu_front::with_precondition(self.program, id, condition, self.front) else {
            return false;
        };
        let (target, new) = (amended.moved(failing.span), amended.inserted);
        // The condition must not fail itself, nor at a recursive call. After a check of Silu's own, CPython goes on.
        let is_unrelated = |site: &Site| {
            let is_new = site.span.file == new.file && (new.start..new.end).contains(&site.span.start);
            site.span != target && !is_new && site.kind != CheckKind::Precondition && !site.silu_only
        };
        let options = silu_prover::Options { timeout: self.prover.timeout / TIME_DIVISOR, ..self.prover.clone() };
        Prover::new(&amended.program, None, options).accepting(&is_unrelated).proves_quickly(amended.function, solver)
    }
}

/// Those that exclude the least come first.
fn candidates(function: &Function, condition: &str) -> Vec<String> {
    let words: Vec<&str> = condition.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    let named = |is_wanted: fn(&Type) -> bool| -> Vec<&str> {
        let typed = function.parameters().iter().filter(|parameter| is_wanted(&parameter.ty));
        typed.filter_map(|parameter| parameter.name.as_deref()).filter(|name| words.contains(name)).collect()
    };
    let ints = named(|ty| *ty == Type::Int);
    let sequences = named(|ty| matches!(ty, Type::List(_) | Type::Str | Type::Bytes));
    let mut all: Vec<String> = condition.rsplit(" and ").filter_map(negation).collect();
    for (index, xs) in sequences.iter().enumerate() {
        all.extend(ints.iter().flat_map(|n| ["<=", "<"].map(|below| format!("0 <= {n} {below} len({xs})"))));
        all.extend(sequences[index + 1..].iter().map(|ys| format!("len({xs}) == len({ys})")));
    }
    for bound in [">= 0", "> 0", "> 1"] {
        all.extend(ints.iter().map(|n| format!("{n} {bound}")));
        all.extend(sequences.iter().filter(|_| bound != ">= 0").map(|xs| format!("len({xs}) {bound}")));
    }
    let mut seen = std::collections::HashSet::new();
    all.retain(|candidate| seen.insert(candidate.clone()));
    all
}

/// Nothing where it would pin a value down or cap it: `len(xs) <= 0` rules out much, and helps nobody.
fn negation(comparison: &str) -> Option<String> {
    const OPPOSITES: [(&str, &str); 9] = [
        (" == ", " != "),
        (" <= ", " > "),
        (" < ", " >= "),
        (" not in ", " in "),
        (" is not ", ""),
        (" is ", " is not "),
        (" != ", " == "),
        (" >= ", " < "),
        (" > ", " <= "),
    ];
    if comparison.len() > MAX_LENGTH
        || ["not ", " or ", " if ", "float("].iter().any(|it| comparison.replace(" not ", " ").contains(it))
    {
        return None;
    }
    let ((left, right), opposite) =
        OPPOSITES.into_iter().find_map(|(operator, opposite)| Some((comparison.split_once(operator)?, opposite)))?;
    let is_constant = right.starts_with(|c: char| c.is_ascii_digit() || "-'\"".contains(c));
    match opposite {
        "" => None,
        " == " | " < " | " <= " if is_constant => None,
        " != " if left.starts_with("len(") && matches!(right, "0" | "1") => Some(format!("{left} > {right}")),
        _ => Some(format!("{left}{opposite}{right}")),
    }
}
