//! Chooses the functions that are worth optimising in full. The C compiler takes three times as long over those.
//!
//! Code that runs a few times at most is left out: wording failures, reading arguments, formatting a result. The rest is
//! ranked by an estimate of how often its lines run, and taken until a budget is spent.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::definitions::{Definition, Functions, Linkage};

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

/// In lines. Optimising straight code that runs once gains nothing, and from this length on takes time.
const LONG: usize = 25;

/// The optimiser gains more on the user's code, which is full of checks and temporaries, than on the runtime's.
const USERS_WEIGHT: f64 = 5.0;

/// Lines of C, inlined ones included, that are optimised for each line of the program.
const BUDGET_PER_LINE: usize = 30;
/// A shorter program has the budget of one this long.
const SHORT_PROGRAM: usize = 150;

/// How often a place runs, for each call of its function.
#[derive(Clone, Copy)]
pub struct Frequency {
    times: f64,
    is_in_loop: bool,
    /// The place is a call of a function in [`BRIEF`].
    is_brief: bool,
}

impl Frequency {
    pub const ONCE: Self = Self { times: 1.0, is_in_loop: false, is_brief: false };
    pub const RARE: Self = Self { times: 0.0, ..Self::ONCE };

    /// The library's loops mostly walk one string.
    pub fn in_loop(self, is_users: bool) -> Self {
        Self { times: self.times * if is_users { 10.0 } else { 3.0 }, is_in_loop: true, ..self }
    }

    pub fn in_branch(self) -> Self {
        Self { times: self.times * 0.6, ..self }
    }

    /// For a call in the glue. Most text is ASCII, and needs none of the functions that find its characters.
    pub fn of_glue_call(callee: &str) -> Self {
        let is_for_wide_text = ["text_wide_", "text_offset", "text_position"].iter().any(|it| callee.starts_with(it));
        Self { times: if is_for_wide_text { 0.02 } else { 0.6 }, ..Self::ONCE }
    }

    pub fn of_call(self, callee: &str, file: &Path) -> Self {
        let waits = file.starts_with("library/running")
            && WAITING.iter().any(|name| file.ends_with(name) || callee.starts_with(name));
        match waits || callee.starts_with("rarely_") {
            true => Self::RARE,
            false => Self { is_brief: BRIEF.contains(&callee.trim_end_matches("_raising")), ..self },
        }
    }

    pub fn repeats(self) -> bool {
        self.is_in_loop && self.times > 0.0
    }

    pub fn times(self) -> f64 {
        self.times
    }

    fn within(self, caller: Self) -> Self {
        let is_in_loop = self.is_in_loop || caller.is_in_loop;
        let times = if self.is_brief && !is_in_loop { 0.0 } else { self.times * caller.times };
        Self { times, is_in_loop, is_brief: false }
    }
}

/// Each with its lines, inlined ones included. None is [copied](Definition::is_copied) to where it is used.
pub fn hot<'a>(functions: &'a Functions, entry: &'a str, program_lines: usize) -> BTreeMap<&'a str, usize> {
    let (mut loads, mut ranked) = (BTreeMap::new(), Vec::new());
    for (name, frequency) in frequencies(functions, entry) {
        let Some(function) = functions.get(name).filter(|it| !it.is_copied()) else { continue };
        let load = load(functions, function, &mut loads);
        // A global that only optimised code names can be kept in a register.
        if frequency.is_in_loop || load.has_loop || function.lines <= LONG || functions.names_a_global(name) {
            let weight = if function.is_users { USERS_WEIGHT } else { 1.0 };
            ranked.push((weight * frequency.times * load.work / load.lines as f64, load.lines, name));
        }
    }
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut budget = BUDGET_PER_LINE * program_lines.max(SHORT_PROGRAM);
    ranked.retain(|(_, lines, _)| budget.checked_sub(*lines).map(|left| budget = left).is_some());
    ranked.into_iter().map(|(_, lines, name)| (name, lines)).collect()
}

/// How often each function is called in a run, if not rarely. Calls that close a cycle are passed over.
fn frequencies<'a>(functions: &'a Functions, entry: &'a str) -> BTreeMap<&'a str, Frequency> {
    let mut callees_first = Vec::new();
    visit(functions, entry, &mut BTreeSet::new(), &mut callees_first);
    let (mut found, mut pending) = (BTreeMap::new(), BTreeMap::from([(entry, Frequency::ONCE)]));
    for name in callees_first.into_iter().rev() {
        let Some(&frequency) = pending.get(name) else { continue };
        found.insert(name, frequency);
        for (callee, place) in functions.uses(name) {
            let call = place.within(frequency);
            if call.times > 0.0 {
                let sum = pending.entry(callee).or_insert(Frequency::RARE);
                (sum.times, sum.is_in_loop) = (sum.times + call.times, sum.is_in_loop || call.is_in_loop);
            }
        }
    }
    found
}

fn visit<'a>(functions: &'a Functions, name: &'a str, seen: &mut BTreeSet<&'a str>, order: &mut Vec<&'a str>) {
    let is_rare = functions.get(name).is_none_or(|it| matches!(it.linkage, Linkage::Rare | Linkage::Fatal));
    if !is_rare && seen.insert(name) {
        let callees = functions.uses(name).filter(|(_, place)| place.times > 0.0);
        callees.for_each(|(callee, _)| visit(functions, callee, seen, order));
        order.push(name);
    }
}

/// Of a function with all that is inlined into it.
#[derive(Clone, Copy, Default)]
struct Load {
    lines: usize,
    /// The lines that one call runs.
    work: f64,
    has_loop: bool,
}

fn load<'a>(functions: &'a Functions, function: &'a Definition, known: &mut BTreeMap<&'a str, Load>) -> Load {
    if let Some(load) = known.get(function.name.as_str()) {
        return *load;
    }
    known.insert(&function.name, Load::default());
    let mut sum = Load { lines: function.lines, work: function.work, has_loop: function.has_loop() };
    for (callee, place) in functions.uses(&function.name) {
        if let Some(callee) = functions.get(callee).filter(|it| it.is_copied()) {
            let inlined = load(functions, callee, known);
            sum.lines += inlined.lines;
            sum.work += place.times * inlined.work;
            sum.has_loop |= inlined.has_loop;
        }
    }
    known.insert(&function.name, sum);
    sum
}
