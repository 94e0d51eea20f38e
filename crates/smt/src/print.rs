//! SMT-LIB text. Every name in it is generated, so nothing that a user wrote can reach the solver.
//!
//! Below [`Theory::Floats`] a float is the int that gives its rank among all floats. That makes comparisons exact and
//! cheap, and leaves only arithmetic opaque.

use std::fmt::Write;

use num_bigint::BigInt;
use num_traits::{One, Signed};
use rustc_hash::FxHashSet;

use crate::Theory;
use crate::term::{Node, Op, Sort, SymbolId, Term, Terms};
use crate::text::CODE_POINTS;

const INFINITY_RANK: i64 = f64::INFINITY.to_bits() as i64;
const NAN_RANK: i64 = INFINITY_RANK + 1;
/// By its size as a tree.
const LONG_CHOICE: u32 = 1_000;

/// -0.0 is just below 0.0. Each rank from `NAN_RANK` on is a NaN object of its own.
fn rank(value: f64) -> i64 {
    let magnitude = value.abs().to_bits() as i64;
    match value {
        _ if value.is_nan() => NAN_RANK,
        _ if value.is_sign_negative() => -1 - magnitude,
        _ => magnitude,
    }
}

pub fn float_of_rank(rank: i64) -> f64 {
    if rank < 0 { -f64::from_bits((-1 - rank) as u64) } else { f64::from_bits(rank.min(NAN_RANK) as u64) }
}

/// Remembers what has been defined in one solver scope.
pub struct Printer {
    pub theory: Theory,
    defined: FxHashSet<Term>,
    declared: FxHashSet<SymbolId>,
    has_floats: bool,
}

impl Printer {
    pub fn open(theory: Theory, out: &mut String) -> Self {
        out.push_str("(declare-fun length (Int) Int)\n(declare-fun code (Int Int) Int)\n");
        if theory == Theory::Linear {
            out.push_str("(declare-fun times (Int Int) Int)\n(declare-fun quotient (Int Int) Int)\n(declare-fun remainder (Int Int) Int)\n");
        } else {
            // SMT-LIB's division is Euclidean, which is floored only for a positive divisor.
            out.push_str(
                "(define-fun times ((a Int) (b Int)) Int (* a b))\n\
                 (define-fun quotient ((a Int) (b Int)) Int (ite (< b 0) (div (- a) (- b)) (div a b)))\n\
                 (define-fun remainder ((a Int) (b Int)) Int (ite (< b 0) (- (mod (- a) (- b))) (mod a b)))\n",
            );
        }
        Self { theory, defined: FxHashSet::default(), declared: FxHashSet::default(), has_floats: false }
    }

    fn define_floats(&mut self, out: &mut String) {
        self.has_floats = true;
        let float = self.sort(Sort::Float);
        let _ = writeln!(out, "(declare-fun tofloat (Int) {float})\n(declare-fun toint ({float}) Int)");
        if self.theory < Theory::Floats {
            let _ = writeln!(
                out,
                "(define-fun fle ((a Int) (b Int)) Bool (and (< b {NAN_RANK}) (or (<= a b) (and (= a 0) (= b (- 1))))))\n\
                 (define-fun flt ((a Int) (b Int)) Bool (and (< b {NAN_RANK}) (< a b) (not (and (= a (- 1)) (= b 0)))))\n\
                 (define-fun feq ((a Int) (b Int)) Bool (and (fle a b) (fle b a)))\n\
                 (define-fun fneg ((a Int)) Int (ite (< a {NAN_RANK}) (- (- 1) a) a))\n\
                 (define-fun fabs ((a Int)) Int (ite (< a 0) (- (- 1) a) a))\n\
                 (declare-fun fadd (Int Int) Int)\n(declare-fun fmul (Int Int) Int)\n(declare-fun fdiv (Int Int) Int)\n\
                 (declare-fun fsqrt (Int) Int)\n(declare-fun ffloor (Int) Int)"
            );
        }
    }

    pub fn sort(&self, sort: Sort) -> &'static str {
        match sort {
            Sort::Bool => "Bool",
            Sort::Float if self.theory == Theory::Floats => "Float64",
            Sort::Int | Sort::Float | Sort::Text => "Int",
        }
    }

    /// The solver gets only a name for it. Its own floats have a single NaN.
    fn is_opaque(&self, op: Op) -> bool {
        matches!(op, Op::ForAll | Op::Text) || (op == Op::FloatSame && self.theory == Theory::Floats)
    }

    /// Defines a term whose children are defined.
    pub fn define(&mut self, terms: &Terms, term: Term, out: &mut String) {
        if !self.defined.insert(term) {
            return;
        }
        if terms.sort(term) == Sort::Float && !self.has_floats {
            self.define_floats(out);
        }
        let (id, sort) = (term.0, self.sort(terms.sort(term)));
        match terms.node(term) {
            Node::Op(op, _) if self.is_opaque(*op) => out.push_str(&format!("(declare-const t{id} {sort})\n")),
            Node::Apply(symbol, args) if self.declared.insert(*symbol) => {
                let domain: Vec<&str> = args.iter().map(|arg| self.sort(terms.sort(*arg))).collect();
                let _ = writeln!(out, "(declare-fun s{} ({}) {sort})", symbol.0, domain.join(" "));
            }
            _ => {}
        }
        out.extend(self.definition(terms, term).map(|body| format!("(define-fun t{id} () {sort} {body})\n")));
    }

    /// The term in the names of its children. Nothing for one whose name is all there is to it.
    pub fn definition(&self, terms: &Terms, term: Term) -> Option<String> {
        let names = |args: &[Term]| args.iter().map(|arg| format!(" {}", self.name(terms, *arg))).collect::<String>();
        Some(match terms.node(term) {
            Node::Bool(_) | Node::Int(_) | Node::Float(_) | Node::Literal(_) => return None,
            Node::Op(op, _) if self.is_opaque(*op) => return None,
            Node::Apply(_, args) if args.is_empty() => return None,
            Node::Apply(symbol, args) => format!("(s{}{})", symbol.0, names(args)),
            Node::Sum(parts, constant) => {
                let parts = parts.iter().map(|(part, coefficient)| match self.name(terms, *part) {
                    name if coefficient.is_one() => name,
                    name => format!("(* {} {name})", number(coefficient)),
                });
                format!("(+ {} {})", parts.collect::<Vec<_>>().join(" "), number(constant))
            }
            Node::Op(Op::Char, code) => match (self.name(terms, code[0]), terms.range(code[0])) {
                (code, range) if range.meet(CODE_POINTS) == range => code,
                // On paths that never make this character its code may be anything, and must collide with no text.
                (code, _) => format!(
                    "(ite (< {code} 0) (- {0} (* 2 {code})) (ite (> {code} {1}) (* 2 {code}) {code}))",
                    2 * CODE_POINTS.high + 1,
                    CODE_POINTS.high
                ),
            },
            Node::Op(Op::Product, factors) => {
                let factors = factors.iter().rev().map(|factor| self.name(terms, *factor));
                factors.reduce(|rest, factor| format!("(times {factor} {rest})")).expect("a product has factors")
            }
            Node::Op(op, args) => format!("({}{})", self.function(terms, *op, args), names(args)),
        })
    }

    fn function(&self, terms: &Terms, op: Op, args: &[Term]) -> &'static str {
        let float = |ranked, exact| if self.theory == Theory::Floats { exact } else { ranked };
        let is_euclidean = || terms.as_int(args[1]).is_some_and(Signed::is_positive);
        match op {
            Op::Not => "not",
            Op::And => "and",
            Op::Or => "or",
            Op::Ite => "ite",
            Op::Equal | Op::FloatSame => "=",
            Op::AtMost => "<=",
            Op::FloorDiv => {
                if is_euclidean() {
                    "div"
                } else {
                    "quotient"
                }
            }
            Op::FloorMod => {
                if is_euclidean() {
                    "mod"
                } else {
                    "remainder"
                }
            }
            Op::TextLength => "length",
            Op::TextCode => "code",
            Op::FloatEqual => float("feq", "fp.eq"),
            Op::FloatLess => float("flt", "fp.lt"),
            Op::FloatAtMost => float("fle", "fp.leq"),
            Op::FloatNegate => float("fneg", "fp.neg"),
            Op::FloatAbs => float("fabs", "fp.abs"),
            Op::FloatAdd => float("fadd", "fp.add RNE"),
            Op::FloatMul => float("fmul", "fp.mul RNE"),
            Op::FloatDiv => float("fdiv", "fp.div RNE"),
            Op::FloatSqrt => float("fsqrt", "fp.sqrt RNE"),
            Op::FloatFloor => float("ffloor", "fp.roundToIntegral RTN"),
            Op::ToFloat => "tofloat",
            Op::FloorToInt => "toint",
            Op::ForAll | Op::Product | Op::Store | Op::Lambda | Op::Patch | Op::Char | Op::Text => {
                unreachable!("{op:?} is no function of the solver's")
            }
        }
    }

    pub fn name(&self, terms: &Terms, term: Term) -> String {
        match terms.node(term) {
            Node::Bool(value) => value.to_string(),
            Node::Int(value) => number(value),
            Node::Float(bits) if self.theory == Theory::Floats => format!("((_ to_fp 11 53) #x{bits:016x})"),
            Node::Float(bits) => number(&rank(f64::from_bits(*bits)).into()),
            Node::Literal(codes) => number(&text_number(term, codes).into()),
            Node::Apply(symbol, args) if args.is_empty() => format!("s{}", symbol.0),
            _ => format!("t{}", term.0),
        }
    }

    /// Asserts what the term's sort and range promise, where the solver cannot see it from the term's parts.
    pub fn constrain(&self, terms: &Terms, term: Term, out: &mut String) {
        let is_opaque = match terms.node(term) {
            // To bound a long chain of choices by itself, the solver would try every way through.
            Node::Op(Op::Ite, _) => {
                terms.sort(term) == Sort::Int
                    && (terms.weight(term) > LONG_CHOICE
                        || terms
                            .range(term)
                            .lower()
                            .zip(terms.range(term).upper())
                            .is_some_and(|(low, high)| high - low == 1))
            }
            Node::Op(op, _) => !matches!(op, Op::Char | Op::FloatNegate | Op::FloatAbs | Op::FloorDiv | Op::FloorMod),
            Node::Apply(..) => true,
            _ => false,
        };
        if !is_opaque || terms.sort(term) == Sort::Bool {
            return;
        }
        let (name, range) = (self.name(terms, term), terms.range(term));
        let mut assert = |fact: std::fmt::Arguments| out.push_str(&format!("(assert {fact})\n"));
        range.lower().into_iter().for_each(|low| assert(format_args!("(>= {name} {})", number(&low.into()))));
        range.upper().into_iter().for_each(|high| assert(format_args!("(<= {name} {})", number(&high.into()))));
        match (terms.node(term), terms.sort(term)) {
            (Node::Op(Op::TextLength, args), _) => {
                let text = self.name(terms, args[0]);
                assert(format_args!("(and (= (= {name} 1) (>= {text} 0)) (= (= {name} 0) (= {text} (- 1))))"));
            }
            (Node::Op(Op::TextCode, args), _) => {
                let text = self.name(terms, args[0]);
                assert(format_args!("(=> (>= {text} 0) (= {name} {text}))"));
            }
            (_, Sort::Text) => assert(format_args!("(<= {name} {})", CODE_POINTS.high)),
            (_, Sort::Float) if self.theory < Theory::Floats => assert(format_args!(
                "(<= (- {NAN_RANK}) {name} {})",
                if terms.tells_nans_apart { i64::MAX } else { NAN_RANK }
            )),
            _ => {}
        }
    }
}

/// The number that identifies a literal text to the solver.
pub fn text_number(term: Term, codes: &[u32]) -> i64 {
    if codes.is_empty() { -1 } else { -1 - i64::from(term.0) }
}

fn number(value: &BigInt) -> String {
    if value.is_negative() { format!("(- {})", -value) } else { value.to_string() }
}
