//! Maps. A read is pushed through every store, choice and lambda, so the solver sees only plain functions.

use crate::term::{Memo, Node, Op, Term, Terms};
use crate::{Interval, Substitution};

impl Terms {
    pub fn select(&mut self, map: Term, key: Term) -> Term {
        self.remember((Memo::Select, map, key), |terms| match terms.node(map).clone() {
            Node::Apply(symbol, args) => terms.application(symbol, args.iter().copied().chain([key]).collect()),
            Node::Op(Op::Store, args) => match terms.equal(args[1], key) {
                Term::TRUE => args[2],
                hit => {
                    let earlier = terms.select(args[0], key);
                    terms.ite(hit, args[2], earlier)
                }
            },
            Node::Op(Op::Ite, args) => {
                let (then, otherwise) = (terms.select(args[1], key), terms.select(args[2], key));
                terms.ite(args[0], then, otherwise)
            }
            Node::Op(Op::Lambda, body) => Substitution::of(terms, [(Term::POSITION, key)]).apply(terms, body[0]),
            Node::Op(Op::Patch, args) => {
                let keys = Interval { low: terms.range(args[0]).low, high: terms.range(args[1]).high };
                match terms.within(key, keys) {
                    Term::TRUE => terms.select(args[2], key),
                    Term::FALSE => terms.select(args[3], key),
                    is_inside => {
                        let (inside, outside) = (terms.select(args[2], key), terms.select(args[3], key));
                        terms.ite(is_inside, inside, outside)
                    }
                }
            }
            other => panic!("{other:?} is not a map"),
        })
    }

    pub fn is_map(&self, term: Term) -> bool {
        match self.node(term) {
            Node::Apply(symbol, args) => args.len() < self.symbol(*symbol).arity,
            Node::Op(Op::Ite, args) => self.is_map(args[1]),
            Node::Op(op, _) => matches!(op, Op::Store | Op::Lambda | Op::Patch),
            _ => false,
        }
    }

    pub fn call(&mut self, function: Term, args: &[Term]) -> Term {
        args.iter().fold(function, |map, arg| self.select(map, *arg))
    }

    pub fn store(&mut self, map: Term, key: Term, value: Term) -> Term {
        let earlier = self.operands::<3>(map, Op::Store).filter(|it| it[1] == key).map_or(map, |it| it[0]);
        self.raw(Op::Store, &[earlier, key, value], self.sort(value), self.range(value).hull(self.range(earlier)))
    }

    /// One map for these keys, and another for the rest. Unlike a lambda, it reads neither until it is read itself.
    pub fn patch(&mut self, keys: Interval, inside: Term, outside: Term) -> Term {
        let args = [self.int(keys.low), self.int(keys.high), inside, outside];
        self.patched(&args)
    }

    pub(crate) fn patched(&mut self, args: &[Term]) -> Term {
        self.raw(Op::Patch, args, self.sort(args[2]), self.range(args[2]).hull(self.range(args[3])))
    }

    /// The map from [`Term::POSITION`] to the body. A lambda inside the body cannot refer to this one's variable.
    pub fn lambda(&mut self, body: Term) -> Term {
        self.raw(Op::Lambda, &[body], self.sort(body), self.range(body))
    }
}
