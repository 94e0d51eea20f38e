//! Tells the functions that are worth optimising from those that run a few times at most.
//!
//! In a small program most of the C is of the second kind: wording failures, reading arguments, formatting a result.
//! Leaving that unoptimised halves the time that a build takes.

use std::collections::BTreeMap;
use std::path::Path;

/// Builtins whose work does not grow with a program's data.
const BRIEF: [&str; 8] = [
    "int__str",
    "float__str",
    "format_decimal",
    "format_fixed",
    "format_int",
    "format_float",
    "repr__int",
    "repr__float",
];

/// The files and functions of the library whose time goes to the operating system, or that run once or on a failure.
const WAITING: [&str; 5] = ["exceptions.si", "folders.si", "seeds.si", "opened", "as_text_file"];

/// In bytes. Optimising straight code that runs once gains nothing, and from this length on takes time.
const LONG: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
pub enum Call {
    Plain,
    InLoop,
    /// To a function in [`BRIEF`], outside any loop.
    Brief,
    /// On the way to a failure, or to a function that is marked as rare.
    Rare,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Heat {
    Cold,
    Once,
    Repeated,
}

#[derive(Default)]
pub struct Functions {
    texts: Vec<(String, String)>,
    /// By the caller's name.
    calls: BTreeMap<String, Vec<(String, Call)>>,
}

impl Call {
    pub fn to(self, callee: &str, file: &Path) -> Call {
        let waits = file.starts_with("library/running")
            && WAITING.iter().any(|name| file.ends_with(name) || callee.starts_with(name));
        match self {
            _ if waits || callee.starts_with("rarely_") => Call::Rare,
            Call::Plain if BRIEF.contains(&callee.trim_end_matches("_raising")) => Call::Brief,
            _ => self,
        }
    }
}

impl Functions {
    /// The text's first line is its head, and starts with its linkage.
    pub fn add(&mut self, name: &str, text: &str) {
        self.texts.push((name.into(), text.trim_end().into()));
    }

    pub fn note(&mut self, caller: &str, callee: &str, call: Call) {
        self.calls.entry(caller.into()).or_default().push((callee.into(), call));
    }

    /// The prototypes, then the definitions.
    pub fn write(&self, entry: &str) -> String {
        let heat = self.heat(entry);
        let (mut prototypes, mut definitions) = (String::new(), String::new());
        for (name, text) in &self.texts {
            let linkage = ["static inline ", "static ", "INLINE ", "OUTLINE ", "PURE ", "RARE ", "CLONED "];
            let is_straight = heat.get(name.as_str()) == Some(&Heat::Once)
                && text.len() > LONG
                && !text.starts_with("INLINE ")
                && !self.loops(name);
            let text = match linkage.iter().find_map(|linkage| text.strip_prefix(linkage)) {
                Some(rest) if !heat.contains_key(name.as_str()) || is_straight => format!("RARE {rest}"),
                _ => text.clone(),
            };
            let (head, _) = text.split_once(" {\n").expect("a function has a body");
            prototypes += &format!("{head};\n");
            definitions += &format!("\n{text}\n");
        }
        prototypes + &definitions
    }

    /// Whether the function has a loop, with what is always inlined into it.
    fn loops(&self, name: &str) -> bool {
        let text_of = |name: &str| self.texts.iter().find(|it| it.0 == name).map_or("", |it| &it.1);
        let mut inlined = self.calls.get(name).into_iter().flatten().filter(|it| text_of(&it.0).starts_with("INLINE "));
        ["for (", "while ("].iter().any(|head| text_of(name).contains(head))
            || inlined.any(|it| it.0 != name && self.loops(&it.0))
    }

    /// Of the functions that are not cold.
    fn heat<'a>(&'a self, entry: &'a str) -> BTreeMap<&'a str, Heat> {
        let is_rare = |(_, text): &&(String, String)| text.starts_with("RARE") || text.starts_with("FATAL");
        let rare: Vec<&str> = self.texts.iter().filter(is_rare).map(|it| it.0.as_str()).collect();
        let (mut heat, mut pending) = (BTreeMap::new(), vec![(entry, Heat::Once)]);
        while let Some((function, found)) = pending.pop() {
            if rare.contains(&function) || found <= *heat.get(function).unwrap_or(&Heat::Cold) {
                continue;
            }
            heat.insert(function, found);
            pending.extend(self.calls.get(function).into_iter().flatten().map(|(callee, call)| {
                let passed_on = match (call, found) {
                    (Call::Rare, _) | (Call::Brief, Heat::Once) => Heat::Cold,
                    (Call::InLoop, _) => Heat::Repeated,
                    (Call::Plain | Call::Brief, _) => found,
                };
                (callee.as_str(), passed_on)
            }));
        }
        heat
    }
}
