//! A tree in, facts about its groups out.
//!
//! Assertions and atomic groups only rule matches out, so facts about text ignore them. A group stays set once a match
//! has passed through it, whatever later rounds of a repeat do.

use std::collections::BTreeSet;

use crate::Group;
use crate::class::Beyond;
use crate::numeral::Numeral;
use crate::tree::Node;

const MOST_CHOICES: usize = 32;
const LONGEST_CHOICE: usize = 200;
const MOST_COVERS: usize = 32;

type Groups = BTreeSet<usize>;
type Texts = BTreeSet<String>;

pub fn groups(root: &Node, names: &[Option<String>]) -> Vec<Group> {
    let mut captures = Vec::new();
    collect(root, &Groups::new(), &mut captures);
    assert_eq!(captures.len(), names.len(), "the tree holds every group once");
    let is_optional = |group| !captures[0].companions.contains(&group);
    let describe = |(group, capture): (usize, &Capture)| {
        let width = capture.body.width();
        let implies = |&other: &usize| other != group && captures[other].companions.contains(&group);
        Group {
            name: names[group].clone(),
            is_optional: is_optional(group),
            shortest: width.shortest,
            longest: width.longest,
            suits_int: Numeral::Int.covers(capture.body),
            suits_hex: Numeral::Hex.covers(capture.body),
            suits_float: Numeral::Float.covers(capture.body),
            is_unsigned: !may_hold_minus(capture.body),
            choices: choices(capture.body).map(Vec::from_iter),
            implied_by: if is_optional(group) { (0..names.len()).filter(implies).collect() } else { Vec::new() },
        }
    };
    captures.iter().enumerate().map(describe).collect()
}

pub fn one_is_set(root: &Node, groups: &[Group]) -> Vec<Vec<usize>> {
    let is_informative = |cover: &Groups| cover.iter().all(|&group| groups[group].is_optional);
    covers(root).into_iter().filter(is_informative).map(Vec::from_iter).collect()
}

struct Capture<'a> {
    body: &'a Node,
    /// The groups that are set whenever this one is.
    companions: Groups,
}

/// Lists the captures in the order of their numbers. `around` is set by any match that passes through `node`.
fn collect<'a>(node: &'a Node, around: &Groups, captures: &mut Vec<Capture<'a>>) {
    if node.children().is_empty() {
        return;
    }
    let companions = around | &certainly_set(node);
    if let Node::Capture { body, .. } = node {
        captures.push(Capture { body, companions: companions.clone() });
    }
    for child in node.children() {
        collect(child, &companions, captures);
    }
}

/// The children that a match of `node` certainly passes through.
fn mandatory(node: &Node) -> &[Node] {
    match node {
        Node::Alternation(_) | Node::Repeat { min: 0, .. } | Node::Look { is_negated: true, .. } => &[],
        Node::Class(_) | Node::Assertion(_) | Node::Backreference { .. } => &[],
        Node::Sequence(_) | Node::Capture { .. } | Node::Repeat { .. } | Node::Atomic(_) | Node::Look { .. } => {
            node.children()
        }
    }
}

fn certainly_set(node: &Node) -> Groups {
    let mut groups: Groups = mandatory(node).iter().flat_map(certainly_set).collect();
    if let Node::Capture { group, .. } = node {
        groups.insert(*group);
    }
    groups
}

/// Sets of groups that each have a member set by every match of `node`.
fn covers(node: &Node) -> Vec<Groups> {
    if let Node::Alternation(branches) = node {
        return branches.iter().map(covers).fold(vec![Groups::new()], |so_far, branch| {
            so_far.iter().flat_map(|a| branch.iter().map(move |b| a | b)).take(MOST_COVERS).collect()
        });
    }
    let own = if let Node::Capture { group, .. } = node { Some(Groups::from([*group])) } else { None };
    own.into_iter().chain(mandatory(node).iter().flat_map(covers)).collect()
}

fn may_hold_minus(node: &Node) -> bool {
    match node {
        Node::Class(class) => class.holds(b'-'),
        Node::Backreference { .. } => true,
        Node::Look { .. } | Node::Assertion(_) => false,
        Node::Sequence(_) | Node::Alternation(_) | Node::Capture { .. } | Node::Repeat { .. } | Node::Atomic(_) => {
            node.children().iter().any(may_hold_minus)
        }
    }
}

fn choices(node: &Node) -> Option<Texts> {
    let empty = || Texts::from([String::new()]);
    match node {
        Node::Class(class) => match &class.beyond {
            Beyond::Listed(wide) => few(class.ascii().map(char::from).chain(wide.iter().copied()).map(String::from)),
            Beyond::Digits | Beyond::Anything => None,
        },
        Node::Sequence(items) => items.iter().try_fold(empty(), |texts, item| product(&texts, &choices(item)?)),
        Node::Alternation(branches) => {
            branches.iter().try_fold(Texts::new(), |texts, branch| few(texts.into_iter().chain(choices(branch)?)))
        }
        Node::Capture { body, .. } | Node::Atomic(body) => choices(body),
        Node::Repeat { min, max, body, .. } => {
            let max = max.filter(|&max| max <= LONGEST_CHOICE)?;
            let once = choices(body)?;
            let at_most_once = &once | &empty();
            (0..max).try_fold(empty(), |texts, round| product(&texts, if round < *min { &once } else { &at_most_once }))
        }
        Node::Look { .. } | Node::Assertion(_) => Some(empty()),
        Node::Backreference { .. } => None,
    }
}

fn product(heads: &Texts, tails: &Texts) -> Option<Texts> {
    few(heads.iter().flat_map(|head| tails.iter().map(move |tail| format!("{head}{tail}"))))
}

fn few(texts: impl Iterator<Item = String>) -> Option<Texts> {
    let mut kept = Texts::new();
    for text in texts {
        if text.len() > LONGEST_CHOICE || (kept.insert(text) && kept.len() > MOST_CHOICES) {
            return None;
        }
    }
    Some(kept)
}
