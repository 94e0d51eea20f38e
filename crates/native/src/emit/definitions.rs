//! The functions and globals that have been written, and who uses which.

use std::collections::BTreeMap;

use super::heat::Frequency;

/// In lines. A longer function that is not always inlined is compiled in one part only.
const LONGEST_COPIED: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Linkage {
    Inline,
    Hinted,
    Plain,
    Outline,
    Pure,
    Cloned,
    Rare,
    Fatal,
}

/// How a function's head starts, and then how it does if another part calls it. The macros are in `runtime/host.c`.
const SPELLINGS: [(Linkage, &str, &str); 8] = [
    (Linkage::Inline, "INLINE ", ""),
    (Linkage::Hinted, "static inline ", "SHARED "),
    (Linkage::Plain, "static ", "SHARED "),
    (Linkage::Outline, "OUTLINE ", "SHARED __attribute__((noinline)) "),
    (Linkage::Pure, "PURE ", "SHARED __attribute__((noinline, pure)) "),
    (Linkage::Cloned, "CLONED ", "SHARED "),
    (Linkage::Rare, "RARE ", "SHARED "),
    (Linkage::Fatal, "FATAL ", "SHARED __attribute__((cold, noreturn)) "),
];

/// The function that is being written, so far.
pub struct Writing {
    pub name: String,
    pub is_users: bool,
    pub place: Frequency,
    lines: usize,
    work: f64,
}

impl Writing {
    pub fn of(name: &str) -> Self {
        Self { name: name.into(), is_users: false, place: Frequency::ONCE, lines: 0, work: 0.0 }
    }

    pub fn note_line(&mut self) {
        self.lines += 1;
        self.work += self.place.times();
    }

    /// For a function that is not written line by line.
    pub fn note_whole(&mut self, text: &str) {
        self.place = if has_loop(text) { Frequency::ONCE.in_loop(false) } else { Frequency::ONCE };
        text.trim_end().lines().skip(2).for_each(|_| self.note_line());
    }
}

pub struct Definition {
    pub name: String,
    pub linkage: Linkage,
    /// Without the linkage.
    text: String,
    pub is_users: bool,
    pub lines: usize,
    /// The lines that one call runs, by estimate.
    pub work: f64,
}

/// Each comes after those that it was the first to use.
#[derive(Default)]
pub struct Functions {
    pub definitions: Vec<Definition>,
    positions: BTreeMap<String, usize>,
    /// The functions and data that each function names, once for each place.
    uses: BTreeMap<String, Vec<(String, Frequency)>>,
    /// The program's globals: their names and types.
    pub globals: BTreeMap<String, String>,
}

impl Definition {
    /// Whether each part that uses it has its own.
    pub fn is_copied(&self) -> bool {
        self.linkage == Linkage::Inline || (self.linkage == Linkage::Hinted && self.lines <= LONGEST_COPIED)
    }

    pub fn has_loop(&self) -> bool {
        has_loop(&self.text)
    }

    /// Its prototype and its definition.
    pub fn written(&self, is_shared: bool) -> (String, String) {
        let (_, private, shared) = SPELLINGS.iter().find(|it| it.0 == self.linkage).expect("each has a spelling");
        let (head, _) = self.text.split_once(" {\n").expect("a function has a body");
        let [declared, defined] = match self.linkage {
            _ if !is_shared => [private.to_string(), private.to_string()],
            Linkage::Hinted => [shared.to_string(), format!("{shared}inline ")],
            Linkage::Cloned => [shared.to_string(), format!("{shared}CLONES ")],
            _ => [shared.to_string(), shared.to_string()],
        };
        (format!("{declared}{head};\n"), format!("\n{defined}{}\n", self.text))
    }
}

fn has_loop(text: &str) -> bool {
    ["for (", "while ("].iter().any(|head| text.contains(head))
}

impl Functions {
    /// The text's first line is its head, and starts with its linkage.
    pub fn add(&mut self, written: &Writing, text: &str) {
        let Writing { ref name, is_users, lines, work, .. } = *written;
        let spelled = SPELLINGS.iter().find_map(|(linkage, start, _)| Some((*linkage, text.strip_prefix(start)?)));
        let (linkage, text) = spelled.expect("a function starts with its linkage");
        self.positions.insert(name.into(), self.definitions.len());
        self.definitions.push(Definition {
            name: name.into(),
            linkage,
            text: text.trim_end().into(),
            is_users,
            lines,
            work,
        });
    }

    pub fn add_global(&mut self, name: &str, c_type: &str) {
        self.globals.insert(name.into(), c_type.into());
    }

    pub fn note_use(&mut self, user: &str, used: &str, place: Frequency) {
        self.uses.entry(user.into()).or_default().push((used.into(), place));
    }

    pub fn get(&self, name: &str) -> Option<&Definition> {
        self.positions.get(name).map(|at| &self.definitions[*at])
    }

    pub fn uses(&self, name: &str) -> impl Iterator<Item = (&str, Frequency)> {
        self.uses.get(name).into_iter().flatten().map(|(used, place)| (used.as_str(), *place))
    }

    pub fn names_a_global(&self, name: &str) -> bool {
        self.uses(name).any(|(used, _)| self.globals.contains_key(used))
    }
}
