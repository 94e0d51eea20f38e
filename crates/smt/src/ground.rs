//! Makes a query quantifier-free: adds the lemmas that its terms call for, and instances of its universal facts.
//!
//! A fact about `f(k + c)` is instantiated wherever the query applies `f`, as in E-matching but solving for `k`
//! (compare Bradley, Manna and Sipma's array property fragment). Everything added is true, so the result has a model
//! whenever the query has one. The converse can fail, which is why models are only ever hints.

use std::collections::BTreeSet;
use std::time::Instant;

use num_traits::One;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::term::{Memo, Node, Op, Sort, SymbolId, Term, Terms};
use crate::{Interval, Matching, Query, Substitution, Theory};

/// Instances mention new terms, which call for more instances. A round of those goes on only while all instances
/// together have added fewer terms than this.
const GROWTH: [usize; 4] = [8_000, 4_000, 1_500, 1_000];
const EXACT_GROWTH: usize = 30_000;
const MAX_CONVERSION_POINTS: usize = 24;
const MAX_KEY_PAIRS: usize = 60;

#[derive(Default)]
pub struct Grounded {
    pub facts: Vec<Term>,
    /// Every term that the solver will see, parents after their children.
    pub terms: Vec<Term>,
    /// The theories that some operation of the query is exact in.
    pub needs: BTreeSet<Theory>,
}

/// A function, or `None` for the code points of texts.
type Head = Option<SymbolId>;

#[derive(Clone)]
pub struct Trigger {
    head: Head,
    /// The arguments that do not depend on any bound variable, by position.
    fixed: Vec<(usize, Term)>,
    position: usize,
    /// The argument there is `stride * variable + offset`. Without them it is the variable, of any sort.
    linear: Option<(Term, Term)>,
}

/// What holds for as long as the terms do.
#[derive(Default)]
pub struct Cache {
    triggers: FxHashMap<Term, Vec<Trigger>>,
    matches: FxHashMap<(Term, usize, Term), Option<Term>>,
}

struct Grounder<'a> {
    terms: &'a mut Terms,
    theory: Theory,
    matching: Matching,
    out: Grounded,
    seen: FxHashSet<Term>,
    /// The formulas that have been searched for quantifiers, as true or as false.
    polarities: FxHashSet<(Term, bool)>,
    lemmas: Vec<Term>,
    /// The outermost quantifier whose instance is being added. What it brings in does not trigger it again.
    origin: Option<Term>,
    quantifiers: Vec<(Term, Term)>,
    applications: FxHashMap<Head, Vec<(Term, Option<Term>)>>,
    positions: Vec<Term>,
    text_keys: Vec<(SymbolId, Term)>,
}

/// No instances are added after the deadline.
pub fn ground(terms: &mut Terms, cache: &mut Cache, query: &Query, deadline: Instant) -> Grounded {
    let mut grounder = Grounder {
        terms,
        theory: query.theory,
        matching: query.matching,
        out: Grounded::default(),
        seen: FxHashSet::default(),
        polarities: FxHashSet::default(),
        lemmas: Vec::new(),
        origin: None,
        quantifiers: Vec::new(),
        applications: FxHashMap::default(),
        positions: Vec::new(),
        text_keys: Vec::new(),
    };
    for &assertion in &query.assertions {
        grounder.name_counterexamples(assertion, true);
        grounder.assert(assertion);
    }
    if !query.ignores_universals {
        grounder.instantiate(cache, query.seeds, deadline);
    }
    query.wanted.iter().for_each(|term| grounder.visit(*term));
    grounder.relate_text_keys();
    grounder.relate_conversions();
    grounder.assert(Term::TRUE);
    grounder.out
}

impl Grounder<'_> {
    fn assert(&mut self, fact: Term) {
        self.lemmas.push(fact);
        while let Some(fact) = self.lemmas.pop() {
            if fact != Term::TRUE {
                self.visit(fact);
                self.out.facts.push(fact);
            }
        }
    }

    /// Where a universal fact may have to be false, says that it is then false at some constant. Only written
    /// contracts have such facts.
    fn name_counterexamples(&mut self, formula: Term, holds: bool) {
        if self.matching == Matching::Loose
            || self.terms.sort(formula) != Sort::Bool
            || !self.polarities.insert((formula, holds))
        {
            return;
        }
        let Node::Op(op, parts) = self.terms.node(formula).clone() else { return };
        match op {
            Op::ForAll if !holds => {
                let lemma = self.terms.remember((Memo::Lemma, formula, formula), |terms| {
                    let constant =
                        terms.declare(terms.symbol(terms.symbol_of(parts[0]).expect("it is a symbol")).clone());
                    let body = Substitution::of(terms, [(parts[0], constant)]).apply(terms, parts[1]);
                    terms.implies(body, formula)
                });
                self.name_counterexamples(lemma, true);
                self.lemmas.push(lemma);
            }
            Op::Not => self.name_counterexamples(parts[0], !holds),
            Op::And | Op::Or | Op::Ite | Op::Equal => {
                for (index, &part) in parts.iter().enumerate() {
                    self.name_counterexamples(part, holds);
                    if op == Op::Equal || (op == Op::Ite && index == 0) {
                        self.name_counterexamples(part, !holds);
                    }
                }
            }
            _ => {}
        }
    }

    fn visit(&mut self, term: Term) {
        if !self.seen.insert(term) {
            return;
        }
        let node = self.terms.node(term).clone();
        if !matches!(node, Node::Op(Op::ForAll | Op::Text, _)) {
            self.terms.children(term).collect::<Vec<_>>().into_iter().for_each(|child| self.visit(child));
        }
        self.out.terms.push(term);
        match node {
            Node::Apply(symbol, args) => self.visit_application(term, symbol, &args),
            Node::Op(Op::ForAll, _) => self.quantifiers.push((term, self.origin.unwrap_or(term))),
            Node::Op(Op::TextCode, _) => self.applications.entry(None).or_default().push((term, self.origin)),
            Node::Op(Op::Equal, args) if self.terms.sort(args[0]) == Sort::Text => {
                let lemma =
                    self.terms.remember((Memo::Lemma, term, term), |terms| terms.equality_lemma(args[0], args[1]));
                self.lemmas.push(lemma);
            }
            Node::Op(op @ (Op::Product | Op::FloorDiv | Op::FloorMod), args) if is_nonlinear(self.terms, op, &args) => {
                self.out.needs.insert(Theory::Nonlinear);
                let lemma = self
                    .terms
                    .remember((Memo::Abstraction, term, term), |terms| terms.nonlinear_lemma(term, op, &args));
                self.lemmas.push(lemma);
            }
            Node::Op(op @ (Op::FloatAdd | Op::FloatMul | Op::FloatDiv | Op::FloatSqrt | Op::FloatFloor), args) => {
                self.out.needs.insert(Theory::Floats);
                if self.theory < Theory::Floats {
                    let lemma = self
                        .terms
                        .remember((Memo::Abstraction, term, term), |terms| terms.float_lemma(term, op, &args));
                    self.lemmas.push(lemma);
                }
            }
            _ => {}
        }
    }

    fn visit_application(&mut self, term: Term, symbol: SymbolId, args: &[Term]) {
        self.applications.entry(Some(symbol)).or_default().push((term, self.origin));
        self.text_keys.extend(args.iter().filter(|arg| self.terms.sort(**arg) == Sort::Text).map(|arg| (symbol, *arg)));
        if self.terms.symbol(symbol).is_position {
            self.positions.push(term);
        }
        if let Some((parameters, fact)) = self.terms.symbol(symbol).axiom.clone() {
            let pairs = parameters.iter().copied().zip(args.iter().copied());
            let lemma = self
                .terms
                .remember((Memo::Lemma, term, fact), |terms| Substitution::of(terms, pairs).apply(terms, fact));
            self.lemmas.push(lemma);
        }
    }

    fn instantiate(&mut self, cache: &mut Cache, seeds: usize, deadline: Instant) {
        let seeds: Vec<Term> = (0..seeds).map(|seed| self.terms.int(seed)).collect();
        let (mut done, size) = (FxHashSet::default(), self.out.terms.len());
        let rounds =
            if let Matching::Exact { depth } = self.matching { vec![EXACT_GROWTH; depth] } else { GROWTH.into() };
        for growth in rounds {
            let mut instances = Vec::new();
            for (quantifier, origin) in self.quantifiers.clone() {
                if Instant::now() > deadline {
                    return;
                }
                let [variable, _] = self.terms.operands(quantifier, Op::ForAll).expect("it is a quantifier");
                let seeds = seeds.iter().copied().filter(|_| self.terms.sort(variable) == Sort::Int).collect();
                let values = [seeds, self.matches(cache, quantifier, origin)].concat().into_iter();
                instances.extend(
                    values
                        .filter(|value| done.insert((quantifier, *value)))
                        .enumerate()
                        .map(|(rank, value)| (rank, quantifier, origin, value)),
                );
            }
            // Each quantifier gets its share before any gets more.
            instances.sort_by_key(|instance| instance.0);
            for (_, quantifier, origin, value) in instances {
                if self.out.terms.len() > size + growth {
                    return;
                }
                let fact = instance(self.terms, quantifier, value);
                self.origin = Some(origin);
                // In its own instance a quantifier is only a premise.
                let is_new = self.polarities.insert((quantifier, false));
                self.name_counterexamples(fact, true);
                if is_new {
                    self.polarities.remove(&(quantifier, false));
                }
                self.assert(fact);
            }
        }
    }

    fn matches(&mut self, cache: &mut Cache, quantifier: Term, origin: Term) -> Vec<Term> {
        let triggers = cache.triggers.entry(quantifier).or_insert_with(|| triggers_of(self.terms, quantifier));
        let mut values = Vec::new();
        let mut is_anchored = false;
        for (index, trigger) in triggers.iter().enumerate() {
            is_anchored |= trigger.head.is_none_or(|head| !self.terms.symbol(head).is_position);
            for &(application, _) in
                self.applications.get(&trigger.head).into_iter().flatten().filter(|it| it.1 != Some(origin))
            {
                let is_spelled_alike =
                    || trigger.fixed.iter().all(|it| self.terms.children(application).nth(it.0) == Some(it.1));
                if self.matching != Matching::Loose && !is_spelled_alike() {
                    continue;
                }
                values.extend(
                    *cache
                        .matches
                        .entry((quantifier, index, application))
                        .or_insert_with(|| solve(self.terms, trigger, application)),
                );
            }
        }
        let [variable, _] = self.terms.operands(quantifier, Op::ForAll).expect("it is a quantifier");
        if !is_anchored && self.terms.sort(variable) == Sort::Int {
            values.extend(self.positions.iter().filter(|position| self.terms.children(**position).next().is_none()));
        }
        values
    }

    /// Keys that are spelled differently may still be one key.
    fn relate_text_keys(&mut self) {
        let mut keys = std::mem::take(&mut self.text_keys);
        keys.sort();
        keys.dedup();
        let is_built = |key: Term| matches!(self.terms.node(key), Node::Op(Op::Text | Op::Ite, _));
        let pairs = keys.iter().enumerate().flat_map(|(index, a)| keys[..index].iter().map(move |b| (*a, *b)));
        let pairs: Vec<_> =
            pairs.filter(|(a, b)| a.0 == b.0 && (is_built(a.1) || is_built(b.1))).take(MAX_KEY_PAIRS).collect();
        for ((_, left), (_, right)) in pairs {
            let same = self.terms.identical(left, right);
            self.visit(same);
        }
    }

    fn relate_conversions(&mut self) {
        let is_conversion = |term: &Term| matches!(self.terms.node(*term), Node::Op(Op::ToFloat | Op::FloorToInt, _));
        let conversions: Vec<Term> = self.out.terms.iter().copied().filter(is_conversion).collect();
        if conversions.is_empty() {
            return;
        }
        let limit = (1u64 << 63) as f64;
        let mut sources: Vec<Term> =
            [0.0, 1.0, -1.0, limit, -limit, f64::MAX, f64::MIN].map(|value| self.terms.float(value)).into();
        sources.extend(self.out.terms.iter().filter(|term| {
            matches!(self.terms.node(**term), Node::Float(_) | Node::Int(_) | Node::Op(Op::ToFloat, _))
        }));
        let mut points = Vec::new();
        for point in sources.into_iter().flat_map(|source| self.terms.conversion_points(source)) {
            if points.len() < MAX_CONVERSION_POINTS && !points.contains(&point) {
                points.push(point);
            }
        }
        for conversion in conversions {
            for &(point, is_exact) in &points {
                let lemma = self.terms.conversion_lemma(conversion, point, is_exact);
                self.lemmas.push(lemma);
            }
        }
    }
}

pub fn is_nonlinear(terms: &Terms, op: Op, args: &[Term]) -> bool {
    op == Op::Product || terms.as_int(args[1]).is_none()
}

fn instance(terms: &mut Terms, quantifier: Term, value: Term) -> Term {
    terms.remember((Memo::Instance, quantifier, value), |terms| {
        let [variable, body] = terms.operands(quantifier, Op::ForAll).expect("it is a quantifier");
        let in_range = if terms.range(variable) == Interval::ALL {
            Term::TRUE
        } else {
            terms.within(value, terms.range(variable))
        };
        let body = Substitution::of(terms, [(variable, value)]).apply(terms, body);
        terms.rule(&[quantifier, in_range], &[body])
    })
}

fn triggers_of(terms: &mut Terms, quantifier: Term) -> Vec<Trigger> {
    let [variable, body] = terms.operands(quantifier, Op::ForAll).expect("it is a quantifier");
    let (mut bound, mut candidates) = (vec![variable], Vec::new());
    terms.walk([body], |term| {
        match terms.node(term) {
            Node::Op(Op::ForAll, args) => bound.push(args[0]),
            Node::Op(Op::TextCode, args) => candidates.push((None, args.clone())),
            Node::Apply(symbol, args) if args.len() == terms.symbol(*symbol).arity => {
                candidates.push((Some(*symbol), args.clone()))
            }
            _ => {}
        }
        true
    });
    let bound: Vec<SymbolId> =
        bound.iter().chain([&Term::POSITION]).filter_map(|term| terms.symbol_of(*term)).collect();
    let is_free =
        |terms: &Terms, term| terms.symbols_since(term, SymbolId(0)).iter().all(|symbol| !bound.contains(symbol));
    let mut triggers = Vec::new();
    for (head, args) in candidates {
        let fixed: Vec<(usize, Term)> =
            args.iter().copied().enumerate().filter(|(_, arg)| is_free(terms, *arg)).collect();
        for (position, &arg) in args.iter().enumerate() {
            // An index that may count from the end is matched as if it did not.
            let mut linear = terms.linear(terms.operands::<3>(arg, Op::Ite).map_or(arg, |choice| choice[2]));
            let Some(stride) = linear.parts.remove(&variable) else { continue };
            let (stride, offset) = (terms.int(stride), terms.sum(linear));
            if is_free(terms, offset) {
                triggers.push(Trigger {
                    head,
                    fixed: fixed.clone(),
                    position,
                    linear: (arg != variable).then_some((stride, offset)),
                });
            }
        }
    }
    triggers
}

/// The value of the variable that makes the trigger this application, unless they surely differ.
fn solve(terms: &mut Terms, trigger: &Trigger, application: Term) -> Option<Term> {
    let args: Vec<Term> = terms.children(application).collect();
    if trigger.fixed.iter().any(|&(position, arg)| terms.equal(arg, args[position]) == Term::FALSE) {
        return None;
    }
    let Some((stride, offset)) = trigger.linear else { return Some(args[trigger.position]) };
    let distance = terms.sub(args[trigger.position], offset);
    Some(if terms.as_int(stride).is_some_and(One::is_one) { distance } else { terms.floor_div(distance, stride) })
}
