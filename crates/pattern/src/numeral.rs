//! Whether every text of a tree is a numeral. An automaton accepts part of what `int` or `float` does, and each node is
//! summarised by the states in which its texts can leave that automaton.

use crate::class::{Beyond, Class};
use crate::tree::Node;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Numeral {
    Int,
    Hex,
    Float,
}

/// Named for what was read last.
#[derive(Clone, Copy)]
enum State {
    Start,
    Sign,
    LeadingZero,
    /// `_` or `0x`, which a digit must follow.
    Separator,
    Whole,
    BarePoint,
    Fraction,
    ExponentMark,
    ExponentSign,
    Exponent,
    TrailingSpace,
    Rejected,
}

use State::*;

const STATES: [State; 12] = [
    Start,
    Sign,
    LeadingZero,
    Separator,
    Whole,
    BarePoint,
    Fraction,
    ExponentMark,
    ExponentSign,
    Exponent,
    TrailingSpace,
    Rejected,
];

/// For each state, the set of states that can follow.
type Moves = [u16; STATES.len()];

impl Numeral {
    pub fn covers(self, node: &Node) -> bool {
        members(self.moves(node)[Start as usize]).all(State::is_complete)
    }

    fn moves(self, node: &Node) -> Moves {
        match node {
            Node::Class(class) => STATES.map(|state| self.successors(state, class)),
            Node::Sequence(items) => items.iter().map(|item| self.moves(item)).fold(stay(), then),
            Node::Alternation(branches) => {
                branches.iter().map(|branch| self.moves(branch)).fold(Moves::default(), either)
            }
            Node::Capture { body, .. } | Node::Atomic(body) => self.moves(body),
            Node::Repeat { min, max, body, .. } => {
                let once = self.moves(body);
                // Whatever can be reached at all can be reached without visiting a state twice.
                let optional = max.map_or(STATES.len(), |max| max - min);
                then(power(once, *min), power(either(once, stay()), optional))
            }
            Node::Look { .. } | Node::Assertion(_) => stay(),
            Node::Backreference { .. } => [Rejected.bit(); STATES.len()],
        }
    }

    fn successors(self, state: State, class: &Class) -> u16 {
        let beyond = match &class.beyond {
            Beyond::Listed(wide) if wide.is_empty() => 0,
            // `int` and `float` read the digits of every script.
            Beyond::Digits => self.step(state, b'1').bit(),
            Beyond::Listed(_) | Beyond::Anything => Rejected.bit(),
        };
        class.ascii().fold(beyond, |states, code| states | self.step(state, code).bit())
    }

    fn step(self, state: State, code: u8) -> State {
        let is_digit = if self == Numeral::Hex { code.is_ascii_hexdigit() } else { code.is_ascii_digit() };
        match (state, code) {
            // `\s` also matches \x1c to \x1f, which `int` and `float` do not strip.
            (Start, 9..=13 | b' ') => Start,
            (_, 9..=13 | b' ') if state.is_complete() => TrailingSpace,
            (Start, b'+' | b'-') => Sign,
            (Start | Sign, b'0') => LeadingZero,
            (Start | Sign | LeadingZero | Separator | Whole, _) if is_digit => Whole,
            (LeadingZero | Whole, b'_') => Separator,
            (LeadingZero, b'x' | b'X') if self == Numeral::Hex => Separator,
            _ if self != Numeral::Float => Rejected,
            (Start | Sign, b'.') => BarePoint,
            (LeadingZero | Whole, b'.') => Fraction,
            (BarePoint | Fraction, _) if is_digit => Fraction,
            (LeadingZero | Whole | Fraction, b'e' | b'E') => ExponentMark,
            (ExponentMark, b'+' | b'-') => ExponentSign,
            (ExponentMark | ExponentSign | Exponent, _) if is_digit => Exponent,
            _ => Rejected,
        }
    }
}

impl State {
    fn is_complete(self) -> bool {
        matches!(self, LeadingZero | Whole | Fraction | Exponent | TrailingSpace)
    }

    fn bit(self) -> u16 {
        1 << self as u16
    }
}

fn members(states: u16) -> impl Iterator<Item = State> {
    STATES.into_iter().filter(move |state| states & state.bit() != 0)
}

fn stay() -> Moves {
    STATES.map(State::bit)
}

fn either(a: Moves, b: Moves) -> Moves {
    std::array::from_fn(|state| a[state] | b[state])
}

fn then(first: Moves, second: Moves) -> Moves {
    first.map(|middle| members(middle).fold(0, |states, state| states | second[state as usize]))
}

fn power(once: Moves, count: usize) -> Moves {
    match count {
        0 => stay(),
        _ if count.is_multiple_of(2) => power(then(once, once), count / 2),
        _ => then(once, power(once, count - 1)),
    }
}
