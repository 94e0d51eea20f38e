//! String primitives: order, character classes, and conversions. The lemmas are exact for Latin-1 and loose beyond it.

use num_bigint::BigInt;
use silu_ir::unicode::{Case, CharClass};
use silu_ir::{MAX_INT_DIGITS, Op};
use silu_smt::{Interval, Sort, Term, Terms};

use super::Executor;
use super::numbers::{BOOL, FLOAT, INT};

const TEXT: (Sort, Interval) = (Sort::Text, Interval::ALL);
const POSITION: (Sort, Interval) = (Sort::Int, Interval::NATURAL);
const ASCII: Interval = Interval { low: 0, high: 127 };
const DIGITS: Interval = Interval { low: '0' as i128, high: '9' as i128 };
/// Classes with no more ranges than this are modelled exactly.
const FEW_RANGES: usize = 16;
/// The value of a numeral is spelled out up to this many digits.
const SPELLED_DIGITS: i64 = 4;

impl Executor<'_, '_> {
    pub(super) fn known_text(&self, text: Term) -> Option<Vec<char>> {
        self.terms.as_literal(text)?.into_iter().map(char::from_u32).collect()
    }

    fn text_of(&mut self, text: impl IntoIterator<Item = char>) -> Term {
        self.terms.literal(&Vec::from_iter(text.into_iter().map(u32::from)))
    }

    pub(super) fn text_less(&mut self, left: Term, right: Term) -> Term {
        let lengths = [left, right].map(|text| self.terms.text_length(text));
        let shorter = self.terms.less(lengths[0], lengths[1]);
        let decides_at = |terms: &mut Terms, at: Term, otherwise: Term| {
            let (a, b) = (terms.text_code(left, at), terms.text_code(right, at));
            let inside = lengths.map(|length| terms.less(at, length));
            let (inside, same, lower) = (terms.and(&inside), terms.equal(a, b), terms.less(a, b));
            let by_code = if otherwise == Term::FALSE { lower } else { terms.ite(same, otherwise, lower) };
            terms.ite(inside, by_code, shorter)
        };
        if let Some(count) = [left, right].into_iter().filter_map(|text| self.terms.short_length(text)).min() {
            return (0..count).rev().fold(shorter, |rest, at| {
                let at = self.terms.int(at);
                decides_at(&mut self.terms, at, rest)
            });
        }
        let at = self.opaque(
            "first_difference({0}, {1})",
            POSITION,
            &[left.min(right), left.max(right)],
            |this, args, at| {
                let terms = &mut this.terms;
                let (lengths, any) = (
                    [terms.text_length(args[0]), terms.text_length(args[1])],
                    terms.fresh(Sort::Int, Interval::NATURAL),
                );
                let [same_here, same_anywhere] = [at, any].map(|at| {
                    let codes = (terms.text_code(args[0], at), terms.text_code(args[1], at));
                    terms.equal(codes.0, codes.1)
                });
                let is_before = terms.less(any, at);
                let agree = terms.implies(is_before, same_anywhere);
                let rules = [
                    (
                        vec![],
                        vec![terms.for_all(any, agree), terms.at_most(at, lengths[0]), terms.at_most(at, lengths[1])],
                    ),
                    (lengths.map(|length| terms.less(at, length)).into(), vec![terms.not(same_here)]),
                    (lengths.map(|length| terms.equal(at, length)).into(), vec![terms.equal(args[0], args[1])]),
                ];
                terms.rules(&rules)
            },
        );
        decides_at(&mut self.terms, at, Term::FALSE)
    }

    pub(super) fn char_is(&mut self, class: CharClass, code: Term) -> Term {
        if let Some(known) = self.terms.as_small(code) {
            return u32::try_from(known).is_ok_and(|known| class.contains(known)).into();
        }
        self.opaque(&format!("chr({{0}}).is{class:?}()").to_lowercase(), BOOL, &[code], |this, args, holds| {
            let limit = if class.ranges().len() <= FEW_RANGES { u32::MAX } else { 0x100 };
            let ranges = class.ranges().iter().filter(|range| range.0 < limit);
            let inside: Vec<Term> =
                ranges.map(|range| this.terms.within(args[0], Interval::new(range.0.into(), range.1.into()))).collect();
            let (inside, is_covered) =
                (this.terms.or(&inside), this.terms.within(args[0], Interval::new(0, i128::from(limit) - 1)));
            let exact = this.terms.equal(holds, inside);
            let wider = match class {
                CharClass::Decimal => this.char_is(CharClass::Digit, args[0]),
                CharClass::Digit | CharClass::Alpha => this.char_is(CharClass::Alnum, args[0]),
                CharClass::Lower | CharClass::Upper => this.char_is(CharClass::Cased, args[0]),
                _ => Term::TRUE,
            };
            this.terms.rules(&[(vec![is_covered], vec![exact]), (vec![holds], vec![wider])])
        })
    }

    pub(super) fn char_case(&mut self, case: Case, code: Term) -> Term {
        if let Some(known) = self.terms.as_small(code).and_then(|known| char::from_u32(known.try_into().ok()?)) {
            return self.text_of(case.apply(known));
        }
        self.opaque(&format!("chr({{0}}).{case:?}()").to_lowercase(), TEXT, &[code], |this, args, changed| {
            let terms = &mut this.terms;
            let (first, shift) = if case == Case::Lower { ('A', 32) } else { ('a', -32) };
            let (is_letter, shifted) =
                (terms.within(args[0], Interval::new(first as i128, first as i128 + 25)), terms.offset(args[0], shift));
            let ascii = terms.ite(is_letter, shifted, args[0]);
            let (ascii, length) = (terms.char(ascii), terms.text_length(changed));
            let first_longer =
                case.changes().iter().find(|change| change.1.len() > 1).expect("each case has a longer form").0;
            let rules = [
                (vec![], vec![terms.within(length, Interval::new(1, 3))]),
                (vec![terms.within(args[0], ASCII)], vec![terms.equal(changed, ascii)]),
                (
                    vec![terms.within(args[0], Interval::new(0, i128::from(first_longer) - 1))],
                    vec![terms.is(length, 1)],
                ),
                (vec![terms.is(args[0], first_longer)], vec![terms.is(length, 2)]),
            ];
            terms.rules(&rules)
        })
    }

    /// Whether every code point of the text from `start` on is in the range. It may be used either way round.
    fn all_within(&mut self, text: Term, start: i64, range: Interval) -> Term {
        let spelling = format!("all({} <= ord(c) <= {} for c in {{0}}[{start}:])", range.low, range.high);
        self.opaque(&spelling, BOOL, &[text], |this, args, all| {
            let exception = this.opaque(&format!("exception to {spelling}"), POSITION, args, |_, _, _| Term::TRUE);
            let (length, any) = (this.terms.text_length(args[0]), this.terms.fresh(Sort::Int, Interval::NATURAL));
            let terms = &mut this.terms;
            let [at_exception, anywhere] = [exception, any].map(|at| {
                let code = terms.text_code(args[0], at);
                let (inside, fits) = ([terms.at_least(at, start), terms.less(at, length)], terms.within(code, range));
                terms.rule(&inside, &[fits])
            });
            let everywhere = terms.for_all(any, anywhere);
            terms.rules(&[(vec![all], vec![everywhere]), (vec![at_exception], vec![all])])
        })
    }

    pub(super) fn transcode(&mut self, op: &Op, text: Term) -> Term {
        if let (Op::Encode, Some(known)) = (op, self.known_text(text)) {
            return self.text_of(String::from_iter(known).bytes().map(char::from));
        }
        let (spelling, kind) = match op {
            Op::Encode => ("{0}.encode()", TEXT),
            Op::Decode => ("{0}.decode()", TEXT),
            _ => ("is_utf8({0})", BOOL),
        };
        self.opaque(spelling, kind, &[text], |this, args, result| {
            let is_ascii = this.all_within(args[0], 0, ASCII);
            if *op == Op::IsUtf8 {
                return this.terms.implies(is_ascii, result);
            }
            let (chars, bytes) = if *op == Op::Encode { (args[0], result) } else { (result, args[0]) };
            let is_valid = this.transcode(&Op::IsUtf8, bytes);
            let terms = &mut this.terms;
            let (char_count, byte_count, four) = (terms.text_length(chars), terms.text_length(bytes), terms.int(4));
            let most = terms.mul(char_count, four);
            let rules = [
                (vec![is_ascii], vec![terms.equal(result, args[0])]),
                (vec![is_valid], vec![terms.at_most(char_count, byte_count), terms.at_most(byte_count, most)]),
                (vec![is_valid, terms.not(is_ascii)], vec![terms.less(char_count, byte_count)]),
                // Longer text has no encoding that fits in memory.
                (
                    vec![Term::from(*op == Op::Encode), terms.within(char_count, Interval::new(0, 1 << 46))],
                    vec![is_valid],
                ),
            ];
            terms.rules(&rules)
        })
    }

    pub(super) fn int_to_str(&mut self, value: Term, base: Term) -> Term {
        let Some(base) = self.terms.as_small(base) else { return self.terms.fresh(Sort::Text, Interval::ALL) };
        if let Some(known) = self.terms.as_int(value) {
            return self.text_of(known.to_str_radix(base as u32).chars());
        }
        let spelling = if base == 10 { "str({0})".into() } else { format!("digits({{0}}, {base})") };
        self.opaque(&spelling, TEXT, &[value], |this, args, text| {
            let digits = Interval::new(
                DIGITS.low,
                if base <= 10 { DIGITS.low + i128::from(base) - 1 } else { 'a' as i128 + i128::from(base) - 11 },
            );
            let (unsigned, after_sign) = (this.all_within(text, 0, digits), this.all_within(text, 1, digits));
            let terms = &mut this.terms;
            let (is_natural, length, first) =
                (terms.at_least(args[0], 0), terms.text_length(text), terms.code_at(text, 0));
            let (negated, without_sign, digit) =
                (terms.negate(args[0]), terms.offset(length, -1), terms.offset(args[0], DIGITS.low as i64));
            let (magnitude, count) =
                (terms.ite(is_natural, args[0], negated), terms.ite(is_natural, length, without_sign));
            let (is_zero, leads_with_zero) = (terms.is(args[0], 0), terms.is(first, DIGITS.low));
            let mut rules = vec![
                (
                    vec![],
                    vec![
                        after_sign,
                        terms.equal(is_natural, unsigned),
                        terms.at_least(count, 1),
                        terms.equal(is_zero, leads_with_zero),
                    ],
                ),
                (vec![terms.not(is_natural)], vec![terms.is(first, u32::from('-'))]),
                (
                    vec![terms.within(args[0], Interval::new(0, i128::from(base.min(10)) - 1))],
                    vec![terms.equal(first, digit)],
                ),
            ];
            let powers = (1..).map(|count| (count, BigInt::from(base).pow(count)));
            for (digits, power) in powers.take_while(|it| it.1.bits() <= 68).filter(|it| it.0 <= 20 || it.0 % 8 == 0) {
                let (is_longer, is_larger) = (terms.at_least(count, digits + 1), terms.at_least(magnitude, power));
                rules.push((vec![], vec![terms.equal(is_longer, is_larger)]));
            }
            terms.rules(&rules)
        })
    }

    pub(super) fn parse_int(&mut self, op: &Op, text: Term, base: Term) -> Term {
        let known_base = self.terms.as_small(base).filter(|base| *base == 0 || (2..=36).contains(base));
        if let Some((text, base)) = self.known_text(text).zip(known_base) {
            let parsed = silu_interp::parse_int(&text, base as u32);
            return match op {
                Op::IsInt => parsed.is_some().into(),
                Op::IntTextFits => parsed.is_some_and(|value| i64::try_from(value).is_ok()).into(),
                _ => self.terms.int(parsed.unwrap_or_default()),
            };
        }
        let (name, kind) = match op {
            Op::IsInt => ("is_int", BOOL),
            Op::IntTextFits => ("fits_64_bits", BOOL),
            _ => ("int", INT),
        };
        let Some(base @ 2..) = known_base else {
            return self.opaque(&format!("{name}({{0}}, {{1}})"), kind, &[text, base], |_, _, _| Term::TRUE);
        };
        let spelling = if base == 10 { format!("{name}({{0}})") } else { format!("{name}({{0}}, {base})") };
        self.opaque(&spelling, kind, &[text], |this, args, result| this.numeral_lemma(op, args[0], base, result))
    }

    fn numeral_lemma(&mut self, op: &Op, text: Term, base: i64, result: Term) -> Term {
        let digits = Interval::new(DIGITS.low, DIGITS.low + i128::from(base.min(10)) - 1);
        let (first, length) = (self.terms.code_at(text, 0), self.terms.text_length(text));
        let (plain, after_sign, is_decimal) = (
            self.all_within(text, 0, digits),
            self.all_within(text, 1, digits),
            self.char_is(CharClass::Decimal, first),
        );
        let terms = &mut self.terms;
        let between =
            |terms: &mut Terms, low: i128, high: usize| terms.within(length, Interval::new(low, high as i128));
        let (is_single, is_minus) = (terms.is(length, 1), terms.is(first, u32::from('-')));
        let letters =
            ['a', 'A'].map(|a| terms.within(first, Interval::new(a as i128, a as i128 + i128::from(base) - 11)));
        let is_letter = if base > 10 { terms.or(&letters) } else { Term::FALSE };
        let rules = match op {
            Op::IsInt => vec![
                (vec![plain, between(terms, 1, MAX_INT_DIGITS)], vec![result]),
                (vec![is_minus, after_sign, between(terms, 2, MAX_INT_DIGITS)], vec![result]),
                (vec![result], vec![terms.at_least(length, 1)]),
                (vec![is_single, result], vec![terms.or(&[is_decimal, is_letter])]),
                (
                    vec![is_single, terms.or(&[is_letter, if base >= 10 { is_decimal } else { Term::FALSE }])],
                    vec![result],
                ),
            ],
            Op::IntTextFits => vec![(vec![between(terms, 0, i64::MAX.ilog(base) as usize)], vec![result])],
            _ => {
                let mut rules = vec![(vec![plain], vec![terms.at_least(result, 0)])];
                let (mut value, radix) = (terms.int(0), terms.int(base));
                for count in 1..=i64::from(i64::MAX.ilog(base)).min(18) {
                    let limit = i128::from(base).pow(count as u32) - 1;
                    rules.push((
                        vec![between(terms, 0, count as usize)],
                        vec![terms.within(result, Interval::new(-(limit / i128::from(base)), limit))],
                    ));
                    if count <= SPELLED_DIGITS {
                        let (code, shifted) = (terms.code_at(text, count - 1), terms.mul(value, radix));
                        let digit = terms.offset(code, -(DIGITS.low as i64));
                        value = terms.add(shifted, digit);
                        rules.push((vec![plain, terms.is(length, count)], vec![terms.equal(result, value)]));
                    }
                }
                rules
            }
        };
        terms.rules(&rules)
    }

    pub(super) fn parse_float(&mut self, op: &Op, text: Term) -> Term {
        if let Some(parsed) = self.known_text(text).map(|known| silu_interp::parse_float(&known)) {
            return if *op == Op::IsFloat { parsed.is_some().into() } else { self.terms.float(parsed.unwrap_or(0.0)) };
        }
        let (spelling, kind) = if *op == Op::IsFloat { ("is_float({0})", BOOL) } else { ("float({0})", FLOAT) };
        self.opaque(spelling, kind, &[text], |this, args, result| {
            let (plain, length) = (this.all_within(args[0], 0, DIGITS), this.terms.text_length(args[0]));
            let terms = &mut this.terms;
            let filled = terms.at_least(length, 1);
            let rules = match op {
                Op::IsFloat => vec![(vec![plain, filled], vec![result]), (vec![result], vec![filled])],
                _ => vec![(vec![plain, filled], vec![terms.float_at_least(result, 0.0)])],
            };
            terms.rules(&rules)
        })
    }

    pub(super) fn float_to_str(&mut self, op: &Op, x: Term, precision: Term) -> Term {
        let spelling = if *op == Op::FloatToStr(silu_ir::FloatStyle::Shortest) {
            "repr({0})".into()
        } else {
            format!("{op:?}({{0}}, {{1}})")
        };
        self.opaque(&spelling, TEXT, &[x, precision], |this, _, text| {
            let length = this.terms.text_length(text);
            this.terms.at_least(length, 1)
        })
    }
}
