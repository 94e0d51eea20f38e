//! What is known about a literal `str` pattern of Python's `re`, and a matcher that replays witnesses. Internal to
//! Silu: no stable API.
//!
//! Every fact holds for all Unicode text, and every definite answer of the matcher is CPython 3.11's. Doubt is
//! `Refusal::Unsupported`, a weaker fact, or `None` from the matcher.

mod always;
mod class;
mod facts;
mod matcher;
mod numeral;
mod parse;
mod samples;
mod template;
#[cfg(test)]
mod tests;
mod tokens;
mod tree;

use std::hash::{Hash, Hasher};

use matcher::Matcher;
use tree::Node;

#[derive(Debug)]
pub struct Pattern {
    source: String,
    flags: u32,
    root: Node,
    groups: Vec<Group>,
    matcher: Matcher,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// CPython certainly raises `re.error`.
    Invalid(String),
    /// CPython may accept it, or raise anything.
    Unsupported,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Anchor {
    Search,
    Match,
    FullMatch,
}

/// One per group, group 0 first, in characters.
pub type Spans = Vec<Option<(usize, usize)>>;

/// What holds of a group in every successful match. Facts about its text apply when it is not `None`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group {
    pub name: Option<String>,
    /// It may be `None`.
    pub is_optional: bool,
    pub shortest: usize,
    pub longest: Option<usize>,
    /// `int(text)` succeeds, the limit of 4300 digits aside.
    pub suits_int: bool,
    /// `int(text, 16)` succeeds.
    pub suits_hex: bool,
    /// `float(text)` succeeds.
    pub suits_float: bool,
    /// The text never contains `-`.
    pub is_unsigned: bool,
    /// At most 32 sorted texts, one of which it holds. Some may be impossible, as lookarounds are ignored.
    pub choices: Option<Vec<String>>,
    /// Other optional groups whose being set guarantees that this optional one is set.
    pub implied_by: Vec<usize>,
}

/// A part of the replacement of `re.sub`, which puts in nothing for a group that is not set.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece {
    Text(String),
    Group(usize),
}

impl Pattern {
    /// `flags` holds the numeric values of `re.I`, `re.M`, `re.S`, `re.X`, `re.A` and `re.U`.
    pub fn parse(source: &str, flags: u32) -> Result<Pattern, Refusal> {
        let (root, names) = parse::parse(source, flags)?;
        let groups = facts::groups(&root, &names);
        Ok(Pattern { source: source.to_owned(), flags, root, groups, matcher: Matcher::default() })
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn flags(&self) -> u32 {
        self.flags
    }

    /// Group 0 first.
    pub fn groups(&self) -> &[Group] {
        &self.groups
    }

    /// Whether every text matches in a call without `pos`, where a leading `^` holds. False when unsure.
    pub fn always_matches(&self, anchor: Anchor) -> bool {
        always::matches(&self.root, anchor)
    }

    /// Sets of optional groups of which at least one is set in every match, as in `(a)|(b)`.
    pub fn one_is_set(&self) -> Vec<Vec<usize>> {
        facts::one_is_set(&self.root, &self.groups)
    }

    /// Outer `None`: CPython's answer is not known. Inner `None`: no match. `from` is the `pos` argument.
    pub fn find(&self, anchor: Anchor, text: &[char], from: usize) -> Option<Option<Spans>> {
        self.matcher.find(&self.root, anchor, text, from)
    }

    /// As `finditer`, or `None` when CPython's answer is not known.
    pub fn find_all(&self, text: &[char]) -> Option<Vec<Spans>> {
        self.matcher.find_all(&self.root, text)
    }

    /// Up to 40 short texts for a fuzzer, always the same. `search` finds a match in each, as far as `find` can tell.
    pub fn samples(&self) -> Vec<String> {
        samples::samples(&self.root, |text| self.find(Anchor::Search, text, 0) != Some(None))
    }

    /// The replacement of `re.sub`, resolved. An unknown group name raises `IndexError`, so it is `Unsupported`.
    pub fn template(&self, replacement: &str) -> Result<Vec<Piece>, Refusal> {
        template::parse(replacement, &self.groups)
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Pattern) -> bool {
        (&self.source, self.flags) == (&other.source, other.flags)
    }
}

impl Eq for Pattern {}

impl Hash for Pattern {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.source, self.flags).hash(state);
    }
}
