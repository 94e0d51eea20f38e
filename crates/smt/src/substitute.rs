//! Replaces symbols by terms, simplifying again on the way up.

use rustc_hash::FxHashMap;

use crate::term::{Node, Op, SymbolId, Term, Terms};

#[derive(Clone, Default)]
pub struct Substitution {
    replacements: FxHashMap<SymbolId, Term>,
    oldest: Option<SymbolId>,
    done: FxHashMap<Term, Term>,
}

impl Substitution {
    /// Each pair is a symbol and its replacement. A map is replaced by a map.
    pub fn of(terms: &Terms, pairs: impl IntoIterator<Item = (Term, Term)>) -> Self {
        let by_id = pairs
            .into_iter()
            .map(|(symbol, value)| (terms.symbol_of(symbol).expect("only symbols are replaced"), value));
        Self::by_id(by_id)
    }

    pub fn by_id(pairs: impl IntoIterator<Item = (SymbolId, Term)>) -> Self {
        let replacements: FxHashMap<_, _> = pairs.into_iter().collect();
        Self { oldest: replacements.keys().min().copied(), replacements, done: FxHashMap::default() }
    }

    pub fn apply(&mut self, terms: &mut Terms, term: Term) -> Term {
        if self.oldest.is_none_or(|oldest| !terms.mentions_since(term, oldest)) {
            return term;
        }
        if let Some(result) = self.done.get(&term) {
            return *result;
        }
        terms.meter.count(1);
        let result = match terms.node(term).clone() {
            Node::Op(Op::Lambda, _) if self.oldest == terms.symbol_of(Term::POSITION) => term,
            Node::Op(Op::Ite, args) => match self.apply(terms, args[0]) {
                Term::TRUE => self.apply(terms, args[1]),
                Term::FALSE => self.apply(terms, args[2]),
                condition => {
                    let (then, otherwise) = (self.apply(terms, args[1]), self.apply(terms, args[2]));
                    terms.ite(condition, then, otherwise)
                }
            },
            node => {
                let old: Vec<Term> = terms.children(term).collect();
                let args: Vec<Term> = old.iter().map(|child| self.apply(terms, *child)).collect();
                match node {
                    Node::Apply(symbol, _) if let Some(function) = self.replacements.get(&symbol) => {
                        terms.call(*function, &args)
                    }
                    _ if args == old => term,
                    Node::Apply(symbol, _) => terms.application(symbol, args.into()),
                    Node::Sum(parts, constant) => {
                        let one = terms.int(1);
                        terms.combine(args.into_iter().zip(parts.iter().map(|part| &part.1)).chain([(one, &constant)]))
                    }
                    Node::Op(op, _) => terms.rebuild(op, &args),
                    Node::Bool(_) | Node::Int(_) | Node::Float(_) | Node::Literal(_) => term,
                }
            }
        };
        self.done.insert(term, result);
        result
    }
}

impl Terms {
    fn rebuild(&mut self, op: Op, args: &[Term]) -> Term {
        match op {
            Op::Not => self.not(args[0]),
            Op::And => self.and(args),
            Op::Or => self.or(args),
            Op::Ite => self.ite(args[0], args[1], args[2]),
            Op::Equal => self.equal(args[0], args[1]),
            Op::AtMost => self.at_most(args[0], args[1]),
            Op::ForAll => self.for_all(args[0], args[1]),
            Op::Product => args[1..].iter().fold(args[0], |product, factor| self.mul(product, *factor)),
            Op::FloorDiv => self.floor_div(args[0], args[1]),
            Op::FloorMod => self.floor_mod(args[0], args[1]),
            Op::Store => self.store(args[0], args[1], args[2]),
            Op::Lambda => self.lambda(args[0]),
            Op::Patch => self.patched(args),
            Op::Char => self.char(args[0]),
            Op::Text => self.text(args[0], args[1]),
            Op::TextLength => self.text_length(args[0]),
            Op::TextCode => self.text_code(args[0], args[1]),
            Op::FloatSame => self.float_same(args[0], args[1]),
            Op::FloatEqual | Op::FloatLess | Op::FloatAtMost => self.float_compare(args[0], op, args[1]),
            Op::FloatNegate
            | Op::FloatAbs
            | Op::FloatAdd
            | Op::FloatMul
            | Op::FloatDiv
            | Op::FloatSqrt
            | Op::FloatFloor => self.float_op(op, args),
            Op::ToFloat => self.to_float(args[0]),
            Op::FloorToInt => self.floor_to_int(args[0]),
        }
    }
}
