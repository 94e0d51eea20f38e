//! Finds a simple `require` that rules an abort out.
//!
//! Candidates are guessed from the path condition and the parameters. Each is then added to the function and put to
//! the prover, so a bad guess costs only time.

use silu_ir::{CheckKind, Function, Program, Target, Type};
use silu_prover::{Finding, Prover, Site};
use silu_smt::Solver;

/// A function of more statements, with its callees, would be lowered for each candidate and then not be proved.
pub const MAX_WEIGHT: usize = 10_000;
const MAX_CANDIDATES: usize = 8;

/// Each gets this part of the function's timeout.
const TIME_DIVISOR: u32 = 10;
const MAX_FINDINGS: usize = 4;
/// A longer condition is not simple.
const MAX_LENGTH: usize = 40;

#[derive(Clone, Copy)]
pub struct Suggester<'a> {
    pub program: &'a Program,
    pub entry: silu_lower::Entry<'a>,
    pub prover: &'a silu_prover::Options,
}

impl Suggester<'_> {
    /// For each of the first few findings, a condition under which it is proved not to occur and some input returns.
    pub fn preconditions(&self, target: &Target, findings: &[Finding], solver: &mut Solver) -> Vec<Option<String>> {
        let suggest = |finding: &Finding| {
            let mut candidates =
                candidates(&self.program[target.function], &finding.condition).into_iter().take(MAX_CANDIDATES);
            candidates.find(|condition| self.rules_out(target, condition, &finding.site, solver))
        };
        findings.iter().take(MAX_FINDINGS).map(suggest).collect()
    }

    fn rules_out(&self, target: &Target, condition: &str, failing: &Site, solver: &mut Solver) -> bool {
        let Some((amended, new)) = self.entry.with_precondition(target.span, condition) else { return false };
        // The condition must not fail itself, nor at a recursive call. After a check of Silu's own, CPython goes on.
        let is_unrelated = |site: &Site| {
            let is_new = site.span.file == new.file && site.span.start >= new.start;
            let is_doubt = site.silu_only || matches!(site.kind, CheckKind::Precondition | CheckKind::NotModelled);
            site.span != failing.span && !is_new && !is_doubt
        };
        let options = silu_prover::Options { timeout: self.prover.timeout / TIME_DIVISOR, ..self.prover.clone() };
        !amended.targets.is_empty() && Prover::new(&amended, options).accepting(&is_unrelated).proves_quickly(0, solver)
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
