//! Lays the functions out in parts that can be compiled side by side. The text is still one file: `SILU_PART` selects a
//! part of it, and without that macro it is the whole program.

use std::collections::{BTreeMap, BTreeSet};

use super::definitions::{Definition, Functions, Linkage};
use super::heat;
use crate::Part;

/// In lines. Less code than this does not pay for starting one more compiler.
const SMALLEST_PART: usize = 400;

/// The globals and the functions, and the parts that they make. `main` is cold, and calls `entry`.
pub fn lay_out(functions: &Functions, entry: &str, main: &str, program_lines: usize) -> (String, Vec<Part>) {
    let owners = owners(functions, entry, program_lines);
    let users = users(functions, &owners, entry);
    let is_shared = |name: &str| users[name].count_ones() > 1;

    let mut text = String::new();
    for (name, c_type) in &functions.globals {
        let linkage = if is_shared(name) { "STATE" } else { "static" };
        text += &format!("{linkage} {c_type} {name};\n{linkage} bool {name}_is_set;\n");
    }
    let (mut prototypes, mut definitions) = (BTreeMap::<u8, String>::new(), BTreeMap::<u8, String>::new());
    for function in functions.definitions.iter().filter(|it| users.contains_key(it.name.as_str())) {
        let name = function.name.as_str();
        let (prototype, definition) = function.written(is_shared(name) && !function.is_copied());
        *prototypes.entry(users[name]).or_default() += &prototype;
        *definitions.entry(owners.get(name).map_or(users[name], |part| *part as u8)).or_default() += &definition;
    }
    *definitions.entry(Part::Cold as u8).or_default() += &format!("\n{main}");
    for (parts, section) in prototypes.into_iter().chain(definitions) {
        text += &format!("\n#if SILU_PART & {parts}\n{section}#endif\n");
    }
    (text, Vec::from_iter(BTreeSet::from_iter(owners.into_values().chain([Part::Cold]))))
}

/// The part that defines each function that is not copied.
fn owners<'a>(functions: &'a Functions, entry: &'a str, program_lines: usize) -> BTreeMap<&'a str, Part> {
    let hot = heat::hot(functions, entry, program_lines);
    let users = functions.definitions.iter().filter(|it| it.is_users && hot.contains_key(it.name.as_str()));
    let may_be_inlined = |it: &Definition| matches!(it.linkage, Linkage::Inline | Linkage::Hinted);
    let mut with_users = named_by(functions, users.map(|it| it.name.as_str()), may_be_inlined);
    with_users.retain(|name| functions.get(name).is_some_and(|it| it.is_users || may_be_inlined(it)));
    let lines = |is_with_users| -> usize {
        hot.iter().filter(|it| with_users.contains(it.0) == is_with_users).map(|it| it.1).sum()
    };
    let is_split = lines(true).min(lines(false)) >= SMALLEST_PART;
    let part = |name| match hot.contains_key(name) {
        true if is_split && !with_users.contains(name) => Part::Support,
        true => Part::Hot,
        false => Part::Cold,
    };
    let own = functions.definitions.iter().filter(|it| !it.is_copied());
    own.map(|it| (it.name.as_str(), part(it.name.as_str()))).collect()
}

/// For each function and global, the parts that name it, as bits.
fn users<'a>(functions: &'a Functions, owners: &BTreeMap<&'a str, Part>, entry: &'a str) -> BTreeMap<&'a str, u8> {
    let mut users = BTreeMap::from([(entry, Part::Cold as u8)]);
    for part in [Part::Hot, Part::Support, Part::Cold] {
        let own = owners.iter().filter(|it| *it.1 == part).map(|it| *it.0);
        for name in named_by(functions, own, Definition::is_copied) {
            *users.entry(name).or_default() |= part as u8;
        }
    }
    users
}

/// These functions and all that they name, directly or in the callees that `is_followed` accepts.
fn named_by<'a>(
    functions: &'a Functions,
    roots: impl Iterator<Item = &'a str>,
    is_followed: impl Fn(&Definition) -> bool,
) -> BTreeSet<&'a str> {
    let mut pending = Vec::from_iter(roots);
    let mut named = BTreeSet::from_iter(pending.iter().copied());
    while let Some(name) = pending.pop() {
        for (used, _) in functions.uses(name) {
            if named.insert(used) && functions.get(used).is_some_and(&is_followed) {
                pending.push(used);
            }
        }
    }
    named
}
