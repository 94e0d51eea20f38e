//! Connectives, choice, equality and universal facts.

use crate::term::{Node, Op, Sort, Term, Terms};

/// A longer conjunction or disjunction is kept whole inside another, so that a growing chain stays linear in size.
const FLATTEN_LIMIT: usize = 8;

impl Terms {
    pub fn not(&mut self, term: Term) -> Term {
        match (term.as_bool(), self.operands(term, Op::Not)) {
            (Some(value), _) => (!value).into(),
            (_, Some([inner])) => inner,
            _ => self.predicate(Op::Not, &[term]),
        }
    }

    pub fn and(&mut self, terms: &[Term]) -> Term {
        self.junction(Op::And, terms)
    }

    pub fn or(&mut self, terms: &[Term]) -> Term {
        self.junction(Op::Or, terms)
    }

    fn junction(&mut self, op: Op, terms: &[Term]) -> Term {
        let decisive = Term::from(op == Op::Or);
        let mut parts = Vec::new();
        for &term in terms {
            match self.node(term) {
                Node::Bool(_) if term == decisive => return decisive,
                Node::Bool(_) => {}
                Node::Op(inner, args) if *inner == op && args.len() <= FLATTEN_LIMIT => parts.extend(args.iter()),
                _ => parts.push(term),
            }
        }
        parts.sort();
        parts.dedup();
        if let [a, b] = parts[..]
            && let Some(((sum, first), (other, second))) = self.as_bound(a).zip(self.as_bound(b))
            && sum == other
            && [first, second].contains(&first.meet(second))
        {
            return if (first.meet(second) == first) == (op == Op::And) { a } else { b };
        }
        let has = |term: Term| parts.binary_search(&term).is_ok();
        let is_opposed = |inner: Term| {
            has(inner)
                || matches!(self.node(inner), Node::Op(it, args) if *it == op && args.iter().all(|arg| has(*arg)))
        };
        match parts[..] {
            [] => (op == Op::And).into(),
            [only] => only,
            _ if parts.iter().any(|part| self.operands(*part, Op::Not).is_some_and(|[inner]| is_opposed(inner))) => {
                decisive
            }
            _ => self.predicate(op, &parts),
        }
    }

    pub fn implies(&mut self, premise: Term, conclusion: Term) -> Term {
        let unmet = self.not(premise);
        self.or(&[unmet, conclusion])
    }

    /// All the premises together imply all the conclusions.
    pub fn rule(&mut self, premises: &[Term], conclusions: &[Term]) -> Term {
        let (premise, conclusion) = (self.and(premises), self.and(conclusions));
        self.implies(premise, conclusion)
    }

    pub fn ite(&mut self, condition: Term, then: Term, otherwise: Term) -> Term {
        if let Some([inner]) = self.operands(condition, Op::Not) {
            return self.ite(inner, otherwise, then);
        }
        let settled = |branch: Term, taken: usize| {
            self.operands::<3>(branch, Op::Ite).filter(|it| it[0] == condition).map_or(branch, |it| it[taken])
        };
        let (then, otherwise) = (settled(then, 1), settled(otherwise, 2));
        match (condition.as_bool(), then.as_bool(), otherwise.as_bool()) {
            (Some(false), ..) => otherwise,
            _ if condition == Term::TRUE || then == otherwise => then,
            (_, Some(true), _) => self.or(&[condition, otherwise]),
            (_, _, Some(false)) => self.and(&[condition, then]),
            (_, _, Some(true)) => self.implies(condition, then),
            (_, Some(false), _) => {
                let unmet = self.not(condition);
                self.and(&[unmet, otherwise])
            }
            _ => {
                let range = self.range_given(then, condition, true).hull(self.range_given(otherwise, condition, false));
                self.raw(Op::Ite, &[condition, then, otherwise], self.sort(then), range)
            }
        }
    }

    /// For floats this is identity, under which NaN equals itself and the two zeros differ.
    pub fn equal(&mut self, left: Term, right: Term) -> Term {
        match (self.sort(left), left.as_bool(), right.as_bool()) {
            _ if left == right => Term::TRUE,
            (Sort::Int, ..) => self.int_equal(left, right),
            (Sort::Text, ..) => self.text_equal(left, right),
            (_, Some(value), _) => {
                if value {
                    right
                } else {
                    self.not(right)
                }
            }
            (_, _, Some(_)) => self.equal(right, left),
            _ if self.as_float(left).is_some() && self.as_float(right).is_some() => Term::FALSE,
            _ => self.identical(left, right),
        }
    }

    pub(crate) fn identical(&mut self, left: Term, right: Term) -> Term {
        self.predicate(Op::Equal, &[left.min(right), left.max(right)])
    }

    pub fn differ(&mut self, left: Term, right: Term) -> Term {
        let same = self.equal(left, right);
        self.not(same)
    }

    /// Only its instances reach the solver, so it is of use as a goal only under [`crate::Matching::Exact`].
    /// The variable's range is part of the statement.
    pub fn for_all(&mut self, variable: Term, body: Term) -> Term {
        let id = self.symbol_of(variable).expect("a quantifier binds a symbol");
        if self.mentions_since(body, id) { self.predicate(Op::ForAll, &[variable, body]) } else { body }
    }

    /// The parts of a conjunction, or the term alone.
    pub fn conjuncts(&mut self, term: Term) -> Vec<Term> {
        let negated = self.operands(term, Op::Not).map(|[inner]| self.node(inner).clone());
        let parts: Vec<Term> = match (self.node(term), negated) {
            (Node::Bool(true), _) => return Vec::new(),
            (Node::Op(Op::And, parts), _) => parts.to_vec(),
            (_, Some(Node::Op(Op::Or, parts))) => parts.iter().map(|part| self.not(*part)).collect(),
            _ => return vec![term],
        };
        parts.into_iter().flat_map(|part| self.conjuncts(part)).collect()
    }
}
