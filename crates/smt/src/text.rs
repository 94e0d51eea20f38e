//! Text as a length and a code point for each position.
//!
//! To the solver a text is a number that identifies its content: its code point if it has exactly one, -1 if it is
//! empty, and something lower otherwise. So text can be a key, and reasoning about characters is plain arithmetic.

use crate::Interval;
use crate::term::{Memo, Node, Op, Sort, Term, Terms};

pub const CODE_POINTS: Interval = Interval { low: 0, high: 0x10FFFF };
const LENGTHS: Interval = Interval { low: 0, high: 1 << 48 };
/// Text of a known length up to this is compared position by position.
const SPELL_OUT_LIMIT: i64 = 64;

impl Terms {
    pub fn literal(&mut self, codes: &[u32]) -> Term {
        if let [code] = codes {
            let code = self.int(*code);
            return self.char(code);
        }
        self.intern(Node::Literal(codes.into()), Sort::Text, Interval::ALL)
    }

    pub fn as_literal(&self, text: Term) -> Option<Vec<u32>> {
        match self.node(text) {
            Node::Literal(codes) => Some(codes.to_vec()),
            Node::Op(Op::Char, code) => Some(vec![self.as_small(code[0])?.try_into().ok()?]),
            _ => None,
        }
    }

    pub fn char(&mut self, code: Term) -> Term {
        self.raw(Op::Char, &[code], Sort::Text, Interval::ALL)
    }

    /// The text of this length whose code points the map gives.
    pub fn text(&mut self, length: Term, codes: Term) -> Term {
        if let Some(count @ 0..=SPELL_OUT_LIMIT) = self.as_small(length) {
            let spelled: Vec<Term> = (0..count).map(|at| self.select_at(codes, at)).collect();
            let known = spelled.iter().map(|code| self.as_small(*code)?.try_into().ok()).collect::<Option<Vec<u32>>>();
            match (known, &spelled[..]) {
                (Some(known), _) => return self.literal(&known),
                (_, [code]) => return self.char(*code),
                _ => {}
            }
        }
        self.raw(Op::Text, &[length, codes], Sort::Text, Interval::ALL)
    }

    pub fn select_at(&mut self, map: Term, at: i64) -> Term {
        let at = self.int(at);
        self.select(map, at)
    }

    pub fn text_length(&mut self, text: Term) -> Term {
        self.remember((Memo::Length, text, text), |terms| match terms.node(text).clone() {
            Node::Literal(codes) => terms.int(codes.len()),
            Node::Op(Op::Char, _) => terms.int(1),
            Node::Op(Op::Text, args) => args[0],
            Node::Op(Op::Ite, args) => {
                let (then, otherwise) = (terms.text_length(args[1]), terms.text_length(args[2]));
                terms.ite(args[0], then, otherwise)
            }
            _ => terms.raw(Op::TextLength, &[text], Sort::Int, LENGTHS),
        })
    }

    /// That the length is one that text can have. This is not simplified away for a symbol, so it still applies once a
    /// built text is substituted for that.
    pub fn is_real_text(&mut self, text: Term) -> Term {
        let (length, below, most) = (self.text_length(text), self.int(LENGTHS.low - 1), self.int(LENGTHS.high));
        let (is_negative, fits) =
            (self.predicate(Op::AtMost, &[length, below]), self.predicate(Op::AtMost, &[length, most]));
        let is_natural = self.not(is_negative);
        self.predicate(Op::And, &[is_natural, fits])
    }

    /// Arbitrary outside the text.
    pub fn text_code(&mut self, text: Term, at: Term) -> Term {
        self.remember((Memo::Code, text, at), |terms| match terms.node(text).clone() {
            Node::Literal(codes) => terms.table_lookup(&codes, 0, at),
            Node::Op(Op::Char, code) => code[0],
            Node::Op(Op::Text, args) => terms.select(args[1], at),
            Node::Op(Op::Ite, args) => {
                let (then, otherwise) = (terms.text_code(args[1], at), terms.text_code(args[2], at));
                terms.ite(args[0], then, otherwise)
            }
            _ => terms.raw(Op::TextCode, &[text, at], Sort::Int, CODE_POINTS),
        })
    }

    /// A binary search, which stops early at a run of consecutive code points such as an alphabet.
    fn table_lookup(&mut self, codes: &[u32], first: usize, at: Term) -> Term {
        if codes.len() < 2 {
            return self.int(codes.first().copied().unwrap_or(0));
        }
        if codes.windows(2).all(|pair| pair[1] == pair[0] + 1) {
            return self.offset(at, i64::from(codes[0]) - first as i64);
        }
        let (left, right) = codes.split_at(codes.len() / 2);
        match self.at_least(at, first + left.len()) {
            Term::TRUE => self.table_lookup(right, first + left.len(), at),
            Term::FALSE => self.table_lookup(left, first, at),
            is_right => {
                let (right, left) =
                    (self.table_lookup(right, first + left.len(), at), self.table_lookup(left, first, at));
                self.ite(is_right, right, left)
            }
        }
    }

    pub fn code_at(&mut self, text: Term, at: i64) -> Term {
        let at = self.int(at);
        self.text_code(text, at)
    }

    /// The length, where it is known and short enough to spell the text out.
    pub fn short_length(&mut self, text: Term) -> Option<i64> {
        let length = self.text_length(text);
        self.as_small(length).filter(|length| *length <= SPELL_OUT_LIMIT)
    }

    pub(crate) fn text_equal(&mut self, left: Term, right: Term) -> Term {
        self.remember((Memo::TextEqual, left.min(right), left.max(right)), |terms| {
            let is_opaque = |terms: &Self, text| terms.symbol_of(text).is_some();
            for (text, other) in [(left, right), (right, left)] {
                if let (Some([condition, then, otherwise]), Some(_)) =
                    (terms.operands(text, Op::Ite), terms.short_length(other))
                {
                    let (then, otherwise) = (terms.equal(then, other), terms.equal(otherwise, other));
                    return terms.ite(condition, then, otherwise);
                }
            }
            let lengths = (terms.text_length(left), terms.text_length(right));
            match terms.equal(lengths.0, lengths.1) {
                Term::FALSE => Term::FALSE,
                same_length if terms.short_length(left).or(terms.short_length(right)) == Some(0) => same_length,
                _ if terms.as_literal(left).is_some() && terms.as_literal(right).is_some() => Term::FALSE,
                _ if is_opaque(terms, left) || is_opaque(terms, right) => terms.identical(left, right),
                _ => terms.spelled_equal(left, right).unwrap_or_else(|| terms.identical(left, right)),
            }
        })
    }

    fn spelled_equal(&mut self, left: Term, right: Term) -> Option<Term> {
        let count = self.short_length(left).or(self.short_length(right))?;
        let lengths = (self.text_length(left), self.text_length(right));
        let mut parts = vec![self.equal(lengths.0, lengths.1)];
        for at in 0..count {
            let codes = (self.code_at(left, at), self.code_at(right, at));
            parts.push(self.equal(codes.0, codes.1));
        }
        Some(self.and(&parts))
    }

    /// Texts have the same number exactly when they have the same content.
    pub(crate) fn equality_lemma(&mut self, left: Term, right: Term) -> Term {
        let same = self.identical(left, right);
        if self.symbol_of(left).is_some() && self.symbol_of(right).is_some() {
            return Term::TRUE;
        }
        if let Some(spelled) = self.spelled_equal(left, right) {
            return self.equal(same, spelled);
        }
        let (length, other_length) = (self.text_length(left), self.text_length(right));
        let agree_at = |terms: &mut Self, at: Term| {
            let (inside, codes) = (terms.indexes(at, length), (terms.text_code(left, at), terms.text_code(right, at)));
            let agree = terms.equal(codes.0, codes.1);
            terms.implies(inside, agree)
        };
        let [witness, any] = [(); 2].map(|()| self.fresh(Sort::Int, Interval::NATURAL));
        let (same_length, at_witness, anywhere) =
            (self.equal(length, other_length), agree_at(self, witness), agree_at(self, any));
        let everywhere = self.for_all(any, anywhere);
        self.rules(&[(vec![same_length, at_witness], vec![same]), (vec![same], vec![same_length, everywhere])])
    }
}
