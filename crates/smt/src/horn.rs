//! Horn clauses for Z3's Spacer, over ints and bools alone: any other term becomes a variable of its clause.
//!
//! What Spacer answers is a guess. The caller confirms it with ordinary queries before relying on it.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ground::is_nonlinear;
use crate::print::Printer;
use crate::sexp::Sexp;
use crate::term::{Node, Op, Sort, Term, Terms};

/// Inlining and slicing would leave a model of other predicates than ours.
const PREAMBLE: &str = "(reset)\n(set-logic HORN)\n(set-option :fp.xform.inline_eager false)\n\
    (set-option :fp.xform.inline_linear false)\n(set-option :fp.xform.slice false)\n(set-option :fp.spacer.global true)\n";

#[derive(Default)]
pub struct Horn {
    /// Each is a symbol, with the terms that a solution for it is to be stated in.
    pub predicates: Vec<(Term, Vec<Term>)>,
    /// (body, head). A head is an application of a predicate, or `FALSE`. A body has predicates only positively.
    pub clauses: Vec<(Term, Term)>,
}

impl Terms {
    /// Whether linear arithmetic and logic cannot see inside the term.
    pub fn is_opaque(&self, term: Term) -> bool {
        match self.node(term) {
            Node::Bool(_)
            | Node::Int(_)
            | Node::Sum(..)
            | Node::Op(Op::Not | Op::And | Op::Or | Op::Ite | Op::AtMost, _) => false,
            Node::Op(Op::Equal, args) => !matches!(self.sort(args[0]), Sort::Int | Sort::Bool),
            Node::Op(op @ (Op::FloorDiv | Op::FloorMod), args) => {
                is_nonlinear(self, *op, args) || self.range(args[1]).low <= 0
            }
            _ => true,
        }
    }
}

impl Horn {
    pub(crate) fn script(&self, terms: &Terms) -> String {
        let (mut script, printer) = (String::from(PREAMBLE), Printer::open(crate::Theory::Linear, &mut String::new()));
        for (index, (_, parameters)) in self.predicates.iter().enumerate() {
            let sorts: Vec<&str> = parameters.iter().map(|parameter| printer.sort(terms.sort(*parameter))).collect();
            let _ = writeln!(script, "(declare-fun p{index} ({}) Bool)", sorts.join(" "));
        }
        self.clauses.iter().for_each(|clause| self.write_clause(terms, &printer, *clause, &mut script));
        script
    }

    fn predicate(&self, terms: &Terms, term: Term) -> Option<usize> {
        self.predicates.iter().position(|predicate| terms.symbol_of(predicate.0) == terms.symbol_of(term))
    }

    fn write_clause(&self, terms: &Terms, printer: &Printer, (body, head): (Term, Term), script: &mut String) {
        let (mut variables, mut defined) = (Vec::new(), Vec::new());
        terms.walk([body, head], |term| {
            let is_variable = terms.is_opaque(term) && self.predicate(terms, term).is_none();
            if is_variable {
                variables.push(term)
            } else {
                defined.push(term)
            }
            !is_variable
        });
        // Children are older than their parents.
        defined.sort();
        let name = |term: Term| printer.name(terms, term);
        let declared =
            variables.iter().map(|variable| format!("({} {})", name(*variable), printer.sort(terms.sort(*variable))));
        let _ = write!(script, "(assert (forall ((unused Int) {})", declared.collect::<Vec<_>>().join(" "));
        let mut depth = 0;
        for term in defined {
            let text = match self.predicate(terms, term) {
                Some(index) => {
                    Some(format!("(p{index} {})", terms.children(term).map(name).collect::<Vec<_>>().join(" ")))
                }
                None => printer.definition(terms, term),
            };
            if let Some(text) = text {
                let _ = write!(script, " (let (({} {text}))", name(term));
                depth += 1;
            }
        }
        let lower = variables
            .iter()
            .filter_map(|variable| Some((name(*variable), u32::try_from(terms.range(*variable).lower()?).ok()?)));
        let limits: String = lower.map(|(variable, low)| format!(" (>= {variable} {low})")).collect();
        let _ = writeln!(script, " (=> (and {}{limits}) {}){}))", name(body), name(head), ")".repeat(depth));
    }

    /// A formula for each predicate: `TRUE` where the model has none that can be read.
    pub(crate) fn read_model(&self, terms: &mut Terms, definitions: &[Sexp]) -> Vec<Term> {
        let (mut solution, mut seen) = (vec![Term::TRUE; self.predicates.len()], FxHashSet::default());
        for definition in definitions {
            if let Sexp::List(parts) = definition
                && let [Sexp::Atom("define-fun"), Sexp::Atom(name), Sexp::List(parameters), _, body] = &parts[..]
                && let Some(index) = name.strip_prefix('p').and_then(|index| index.parse::<usize>().ok())
                && index < solution.len()
                && seen.insert(index)
            {
                let names = parameters.iter().filter_map(|it| {
                    if let Sexp::List(it) = it
                        && let [Sexp::Atom(name), _] = it[..]
                    {
                        Some(name)
                    } else {
                        None
                    }
                });
                let scope = names.zip(self.predicates[index].1.iter().copied()).collect();
                solution[index] = read(terms, body, &scope)
                    .filter(|formula| terms.sort(*formula) == Sort::Bool)
                    .unwrap_or(Term::TRUE);
            }
        }
        solution
    }
}

fn read<'s>(terms: &mut Terms, expression: &Sexp<'s>, scope: &FxHashMap<&'s str, Term>) -> Option<Term> {
    let (operator, operands) = match expression {
        Sexp::Atom(word) => {
            let constant = word
                .parse::<bool>()
                .ok()
                .map(Term::from)
                .or_else(|| Some(terms.int(word.parse::<num_bigint::BigInt>().ok()?)));
            return constant.or_else(|| scope.get(word).copied());
        }
        Sexp::List(parts) => match &parts[..] {
            [Sexp::Atom("let"), Sexp::List(bindings), body] => {
                let mut inner = scope.clone();
                for binding in bindings {
                    let Sexp::List(pair) = binding else { return None };
                    let [Sexp::Atom(name), value] = &pair[..] else { return None };
                    inner.insert(name, read(terms, value, scope)?);
                }
                return read(terms, body, &inner);
            }
            [Sexp::Atom(operator), operands @ ..] => (*operator, operands),
            _ => return None,
        },
    };
    let args: Vec<Term> = operands.iter().map(|operand| read(terms, operand, scope)).collect::<Option<_>>()?;
    let sort = terms.sort(*args.last()?);
    if args.iter().skip(usize::from(operator == "ite")).any(|arg| terms.sort(*arg) != sort) {
        return None;
    }
    Some(match (operator, sort, &args[..]) {
        ("and", Sort::Bool, _) => terms.and(&args),
        ("or", Sort::Bool, _) => terms.or(&args),
        ("not", Sort::Bool, &[a]) => terms.not(a),
        ("=>", Sort::Bool, &[a, b]) => terms.implies(a, b),
        ("ite", _, &[condition, a, b]) if terms.sort(condition) == Sort::Bool => terms.ite(condition, a, b),
        ("=", _, &[a, b]) => terms.equal(a, b),
        ("<=", Sort::Int, &[a, b]) | (">=", Sort::Int, &[b, a]) => terms.at_most(a, b),
        ("<", Sort::Int, &[a, b]) | (">", Sort::Int, &[b, a]) => terms.less(a, b),
        ("-", Sort::Int, &[a]) => terms.negate(a),
        ("-", Sort::Int, &[a, b]) => terms.sub(a, b),
        ("+", Sort::Int, _) => args.into_iter().reduce(|a, b| terms.add(a, b))?,
        ("*", Sort::Int, &[a, b]) => terms.mul(a, b),
        ("div", Sort::Int, &[a, b]) => terms.floor_div(a, b),
        ("mod", Sort::Int, &[a, b]) => terms.floor_mod(a, b),
        _ => return None,
    })
}
