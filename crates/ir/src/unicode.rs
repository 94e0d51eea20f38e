//! CPython 3.11's character properties (Unicode 14), which are older than Rust's own.
//!
//! `tools/unicode_tables.py` writes the data: one line for each class or case mapping, in the order of the enums here.

use std::sync::OnceLock;

const DATA: &str = include_str!("unicode14.txt");
const CLASS_COUNT: usize = CharClass::ALL.len();

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CharClass {
    Alpha,
    Alnum,
    Digit,
    /// The digits that `int` reads.
    Decimal,
    Space,
    Lower,
    Upper,
    /// Lower case, upper case or title case.
    Cased,
    CaseIgnorable,
    Printable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Case {
    Lower,
    Upper,
    Title,
}

impl CharClass {
    pub const ALL: [CharClass; 10] = [
        Self::Alpha,
        Self::Alnum,
        Self::Digit,
        Self::Decimal,
        Self::Space,
        Self::Lower,
        Self::Upper,
        Self::Cased,
        Self::CaseIgnorable,
        Self::Printable,
    ];

    /// Sorted, inclusive and disjoint.
    pub fn ranges(self) -> &'static [(u32, u32)] {
        static RANGES: [OnceLock<Vec<(u32, u32)>>; CLASS_COUNT] = [const { OnceLock::new() }; CLASS_COUNT];
        RANGES[self as usize]
            .get_or_init(|| entries(self as usize).map(|(first, last)| (first, hexadecimal(last))).collect())
    }

    pub fn contains(self, code: u32) -> bool {
        self.range_start(code).is_some()
    }

    fn range_start(self, code: u32) -> Option<u32> {
        let ranges = self.ranges();
        let &(first, _) = ranges.get(ranges.partition_point(|&(_, last)| last < code))?;
        (first <= code).then_some(first)
    }
}

/// A code point, and what it becomes.
pub type Change = (u32, Vec<char>);

impl Case {
    /// The characters that the mapping changes, in order, each with what it becomes.
    pub fn changes(self) -> &'static [Change] {
        static CHANGES: [OnceLock<Vec<Change>>; 3] = [const { OnceLock::new() }; 3];
        let characters = |codes: &str| codes.split(',').filter_map(|code| char::from_u32(hexadecimal(code))).collect();
        CHANGES[self as usize]
            .get_or_init(|| entries(CLASS_COUNT + self as usize).map(|(from, to)| (from, characters(to))).collect())
    }

    pub fn apply(self, c: char) -> Vec<char> {
        let changes = self.changes();
        changes
            .binary_search_by_key(&(c as u32), |change| change.0)
            .map_or_else(|_| vec![c], |at| changes[at].1.clone())
    }
}

/// The value of a decimal digit of any script. Unicode keeps each script's digits in a run from zero to nine.
pub fn decimal_value(c: char) -> Option<u32> {
    CharClass::Decimal.range_start(c as u32).map(|zero| (c as u32 - zero) % 10)
}

fn entries(line: usize) -> impl Iterator<Item = (u32, &'static str)> {
    let line = DATA.lines().nth(line).expect("the data has a line for each table");
    line.split(' ').filter_map(|entry| entry.split_once(':')).map(|(code, rest)| (hexadecimal(code), rest))
}

fn hexadecimal(digits: &str) -> u32 {
    u32::from_str_radix(digits, 16).expect("the data is hexadecimal")
}
