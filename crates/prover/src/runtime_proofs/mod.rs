//! Verifies a function of the runtime's dialect, whose contracts and invariants are written out.
//!
//! Nothing is inferred. Each claim is cut into its universal parts, and each part is one query.

use std::collections::BTreeSet;

use silu_smt::{Answer, Matching, Node, Op, Query, Substitution, Term, Terms, Theory};

use crate::analysis::Site;
use crate::exec::{Settings, Strategy};
use crate::session::Session;
use crate::verify::encoding::{Encoding, Persistence};
use crate::verify::report::Verdict;
use crate::verify::search::Search;
use crate::witness::Look;

const FUZZ: Look = Look { inputs: 400, size: 6, steps_each: 6_000, steps: 250_000 };
const WITNESS: Persistence = Persistence { theory: Theory::Nonlinear, smaller_models: 2 };
/// How far instances may lead to further instances, in the order tried. A shallow query is a quick one.
const DEPTHS: [usize; 5] = [1, 2, 3, 4, 6];
/// Past this many, the function is clearly wrong.
const MAX_OPEN: usize = 3;

pub fn verify<'a>(settings: Settings<'a>, mut search: Search<'a>, mut session: Session) -> Verdict {
    let settings = Settings { strategy: Strategy::Written, assumes_limits: true, ..settings };
    let Some(mut encoding) = Encoding::new(&search, settings) else {
        return Verdict::Unknown("it is too large, or mixes proof code with code that runs".into(), Vec::new());
    };
    let mut open: BTreeSet<Site> = BTreeSet::new();
    for index in 0..encoding.executor.obligations.len() {
        let obligation = &encoding.executor.obligations[index];
        let (site, path, claim) = (obligation.site.clone(), obligation.path, obligation.condition);
        let terms = &mut encoding.executor.terms;
        if open.contains(&site) || open.len() >= MAX_OPEN {
            continue;
        }
        let ways = in_each_case(terms, &encoding.executor.cases, [path, claim]).into_iter();
        let ways = Vec::from_iter(
            ways.flat_map(|[path, claim]| refutations(terms, claim).into_iter().map(move |it| [path, it])),
        );
        let Some(way) = ways.into_iter().find(|way| !is_refuted(terms, way, &mut session)) else {
            continue;
        };
        tracing::debug!(line = search.subject.analysis.program.position(site.span).line, "open");
        encoding.goals.insert(site.clone(), vec![terms.and(&way)]);
        open.insert(site);
    }
    if open.is_empty() {
        // Contradictory contracts would prove anything.
        let query = Query { assertions: vec![encoding.returns], seeds: 1, ..written(Vec::new(), DEPTHS[0]) };
        return match (session.solve(&mut encoding.executor.terms, query), &session.trouble) {
            (Answer::Unsatisfiable, _) => {
                Verdict::Unknown("no input meets the preconditions and returns".into(), Vec::new())
            }
            (_, Some(trouble)) => Verdict::Unknown(trouble.to_string(), Vec::new()),
            _ => Verdict::Ok,
        };
    }
    // The interpreter also has the checks inside contracts, which mean nothing here.
    let claimed: BTreeSet<Site> = encoding.executor.obligations.iter().map(|it| it.site.clone()).collect();
    let has_failed = |search: &Search| search.failures.keys().any(|site| claimed.contains(site));
    search.fuzz(&FUZZ, has_failed);
    if !has_failed(&search) {
        session.allow(0.1);
        encoding.decide(&open, &mut session, &mut search, WITNESS);
    }
    match Vec::from_iter(search.failures.keys().filter(|site| claimed.contains(site)).map(|site| search.finding(site)))
    {
        findings if !findings.is_empty() => Verdict::Abort(findings),
        _ => {
            let reason = session.trouble.as_ref().map_or("the contracts do not prove it".into(), ToString::to_string);
            Verdict::Unknown(reason, open.into_iter().collect())
        }
    }
}

fn written(assertions: Vec<Term>, depth: usize) -> Query {
    Query { assertions, matching: Matching::Exact { depth }, ..Query::default() }
}

fn is_refuted(terms: &mut Terms, assertions: &[Term], session: &mut Session) -> bool {
    let attempts = DEPTHS.map(|depth| written(assertions.into(), depth));
    let loosely = Query { assertions: assertions.into(), ..Query::default() };
    attempts
        .into_iter()
        .chain([loosely])
        .any(|query| matches!(session.solve_exactly(terms, query), Answer::Unsatisfiable))
}

/// The path and the claim, for each setting of the flags that they depend on.
fn in_each_case(terms: &mut Terms, flags: &[Term], whole: [Term; 2]) -> Vec<[Term; 2]> {
    let mut cases = vec![whole];
    for &flag in flags {
        let settle = |case: [Term; 2], terms: &mut Terms| {
            let mut sides = Vec::from([Term::TRUE, Term::FALSE].map(|value| {
                let mut substitution = Substitution::of(terms, [(flag, value)]);
                case.map(|term| substitution.apply(terms, term))
            }));
            sides.dedup();
            sides
        };
        cases = cases.into_iter().flat_map(|case| settle(case, terms)).filter(|case| case[0] != Term::FALSE).collect();
    }
    cases
}

/// The ways in which the claim can be false. A universal claim is false at some new constant.
fn refutations(terms: &mut Terms, claim: Term) -> Vec<Term> {
    let under = |terms: &mut Terms, premise: Term, claim: Term| {
        Vec::from_iter(refutations(terms, claim).into_iter().map(|part| terms.and(&[premise, part])))
    };
    let Node::Op(op, parts) = terms.node(claim).clone() else { return vec![terms.not(claim)] };
    let (universal, plain): (Vec<Term>, Vec<Term>) = parts.iter().partition(|part| has_quantifier(terms, **part));
    match (op, universal.split_last()) {
        (Op::ForAll, _) => {
            let symbol = terms.symbol(terms.symbol_of(parts[0]).expect("a quantifier binds a symbol")).clone();
            let constant = terms.declare(symbol);
            let body = Substitution::of(terms, [(parts[0], constant)]).apply(terms, parts[1]);
            refutations(terms, body)
        }
        (Op::And, Some(_)) => {
            let plain = terms.and(&plain);
            let (mut found, rest) = (vec![terms.not(plain)], universal.iter());
            found.extend(rest.flat_map(|part| under(terms, plain, *part)).collect::<Vec<_>>());
            found
        }
        (Op::Or, Some((last, others))) => {
            let alternative = terms.or(&[&plain, others].concat());
            let premise = terms.not(alternative);
            under(terms, premise, *last)
        }
        (Op::Ite, Some(_)) => {
            let opposite = terms.not(parts[0]);
            [under(terms, parts[0], parts[1]), under(terms, opposite, parts[2])].concat()
        }
        _ => vec![terms.not(claim)],
    }
}

fn has_quantifier(terms: &Terms, term: Term) -> bool {
    let mut found = false;
    terms.walk([term], |part| {
        found |= matches!(terms.node(part), Node::Op(Op::ForAll, _));
        !found
    });
    found
}
