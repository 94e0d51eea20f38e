//! Matches ASCII text by translating the tree for `fancy-regex`. Wherever that engine and CPython may differ, the
//! answer is `None`.

use std::sync::OnceLock;

use fancy_regex::{Regex, RegexBuilder, RegexInput};

use crate::tree::{Assertion, Node};
use crate::{Anchor, Spans};

const MOST_BACKTRACKS: usize = 100_000;
const MOST_COMPILED_BYTES: usize = 1 << 20;

/// One program per `Mode`, compiled on first use. Every call must pass the same tree.
#[derive(Debug, Default)]
pub struct Matcher {
    programs: [OnceLock<Option<Box<Program>>>; 4],
}

#[derive(Clone, Copy)]
enum Mode {
    Search,
    /// A search that rejects an empty match where it starts, as `finditer` does after an empty match.
    Advance,
    Match,
    FullMatch,
}

#[derive(Debug)]
struct Program {
    regex: Regex,
    /// The engine's number for each of Python's groups.
    slots: Vec<usize>,
}

impl Matcher {
    pub fn find(&self, root: &Node, anchor: Anchor, text: &[char], from: usize) -> Option<Option<Spans>> {
        let mode = match anchor {
            Anchor::Search => Mode::Search,
            Anchor::Match => Mode::Match,
            Anchor::FullMatch => Mode::FullMatch,
        };
        self.run(root, mode, &ascii(text)?, from.min(text.len()))
    }

    pub fn find_all(&self, root: &Node, text: &[char]) -> Option<Vec<Spans>> {
        let text = ascii(text)?;
        let mut found = Vec::new();
        let (mut mode, mut from) = (Mode::Search, 0);
        while let Some(spans) = self.run(root, mode, &text, from)? {
            let (start, end) = spans[0].expect("a match sets group 0");
            (mode, from) = (if start == end { Mode::Advance } else { Mode::Search }, end);
            found.push(spans);
        }
        Some(found)
    }

    fn run(&self, root: &Node, mode: Mode, text: &str, from: usize) -> Option<Option<Spans>> {
        let program = self.programs[mode as usize].get_or_init(|| compile(root, mode)).as_ref()?;
        let captures = program.regex.captures_input(RegexInput::new(text).from_pos(from).anchored(true)).ok()?;
        Some(captures.map(|captures| {
            program.slots.iter().map(|&slot| captures.get(slot).map(|span| (span.start(), span.end()))).collect()
        }))
    }
}

fn ascii(text: &[char]) -> Option<String> {
    text.iter().all(char::is_ascii).then(|| text.iter().collect())
}

fn compile(root: &Node, mode: Mode) -> Option<Box<Program>> {
    // Searches are anchored too, which keeps out the literal optimisations that other crates' features may turn on.
    let (before, after) = match mode {
        Mode::Search => ("(?s:.*?)", ""),
        Mode::Advance => ("(?s:.*?)", r"(?!\G)"),
        Mode::Match => ("", ""),
        Mode::FullMatch => ("", r"\z"),
    };
    let mut translation = Translation::default();
    let regex = RegexBuilder::new(&format!("{before}{}{after}", translation.node(root)?))
        // The engine's rewrites of nested repeats do not always keep the captures.
        .optimize(false)
        .backtrack_limit(MOST_BACKTRACKS)
        .delegate_size_limit(MOST_COMPILED_BYTES)
        .build()
        .ok()?;
    Some(Box::new(Program { regex, slots: translation.slots }))
}

#[derive(Default)]
struct Translation {
    slots: Vec<usize>,
    last_slot: usize,
}

impl Translation {
    fn node(&mut self, node: &Node) -> Option<String> {
        Some(match node {
            Node::Class(class) => {
                let runs: String = class.runs().map(|(first, last)| format!(r"\x{first:02x}-\x{last:02x}")).collect();
                // There is no syntax for an empty class, but no ASCII text holds \x80.
                if runs.is_empty() { r"\x80".to_owned() } else { format!("[{runs}]") }
            }
            Node::Sequence(items) => items.iter().map(|item| self.node(item)).collect::<Option<_>>()?,
            Node::Alternation(branches) => {
                let branches: Vec<_> = branches.iter().map(|branch| self.shielded(branch)).collect::<Option<_>>()?;
                format!("(?:{})", branches.join("|"))
            }
            Node::Capture { body, .. } => {
                self.last_slot += 1;
                self.slots.push(self.last_slot);
                format!("({})", self.node(body)?)
            }
            Node::Repeat { min, max, is_lazy, body } => {
                // Each engine has its own rule for ending a loop after an empty round.
                if body.width().shortest == 0 && max.is_none_or(|max| max > 1) {
                    return None;
                }
                let max = max.map(|max| max.to_string()).unwrap_or_default();
                format!("{}{{{min},{max}}}{}", self.shielded(body)?, if *is_lazy { "?" } else { "" })
            }
            Node::Atomic(body) => format!("(?>{})", self.node(body)?),
            Node::Look { is_behind, is_negated, body } => {
                let (direction, sign) = (if *is_behind { "<" } else { "" }, if *is_negated { '!' } else { '=' });
                // The engine would backtrack into the alternatives of a lookbehind.
                format!("(?>(?{direction}{sign}{}))", self.node(body)?)
            }
            Node::Assertion(assertion) => translate_assertion(*assertion),
            Node::Backreference { group, ignores_case, .. } => {
                format!(r"(?{}:\k<{}>)", if *ignores_case { "i" } else { "" }, self.slots[*group])
            }
        })
    }

    /// The node in a group of its own, which stops two rewrites that change the match: `a?a|a?b` to `a?(?:a|b)`, and
    /// `(?:a+?)?b` to `(?:a+?)?+b`.
    fn shielded(&mut self, node: &Node) -> Option<String> {
        self.last_slot += 1;
        Some(format!("({})", self.node(node)?))
    }
}

fn translate_assertion(assertion: Assertion) -> String {
    const WORD: &str = "[0-9A-Z_a-z]";
    match assertion {
        Assertion::TextStart => r"\A".to_owned(),
        Assertion::LineStart => "(?m:^)".to_owned(),
        Assertion::TextEnd => r"\z".to_owned(),
        Assertion::LastLineEnd => r"(?=\n?\z)".to_owned(),
        Assertion::LineEnd => "(?m:$)".to_owned(),
        Assertion::Boundary => format!("(?:(?<={WORD})(?!{WORD})|(?<!{WORD})(?={WORD}))"),
        // CPython 3.11 finds no `\B` in the empty text.
        Assertion::NotBoundary => format!(r"(?!\A\z)(?:(?<={WORD})(?={WORD})|(?<!{WORD})(?!{WORD}))"),
    }
}
