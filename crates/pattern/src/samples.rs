//! Texts for a fuzzer. Each node has a plain draft and variations on it, the most telling first, and a sequence varies
//! one item at a time.

use std::collections::BTreeMap;

use crate::class::{Beyond, Class};
use crate::tree::Node;

const MOST_SAMPLES: usize = 40;
const LONGEST_DRAFT: usize = 600;

/// A text whose backreferences are not yet filled in.
type Draft = Vec<Mark>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark {
    Character(char),
    Open(usize),
    Close(usize),
    Reference(usize),
}

/// Whether a positive lookaround adds its own text, as `(?<=a)b` needs, or none, as `(?=a)\w` needs.
#[derive(Clone, Copy)]
enum Looks {
    Written,
    Skipped,
}

pub fn samples(root: &Node, may_match: impl Fn(&[char]) -> bool) -> Vec<String> {
    let drafts = interleave(&[drafts(root, Looks::Written), drafts(root, Looks::Skipped)]);
    distinct(drafts.iter().filter_map(|draft| fill_in(draft)).filter(|text| may_match(text)).map(String::from_iter))
}

fn drafts(node: &Node, looks: Looks) -> Vec<Draft> {
    let of_children = || node.children().iter().map(|child| drafts(child, looks)).collect::<Vec<_>>();
    let all = match node {
        Node::Class(class) => edges(class).into_iter().map(|edge| vec![Mark::Character(edge)]).collect(),
        Node::Sequence(_) => vary_each(&of_children()),
        Node::Alternation(_) | Node::Atomic(_) => interleave(&of_children()),
        Node::Capture { group, body } => {
            let enclose = |draft: Draft| [vec![Mark::Open(*group)], draft, vec![Mark::Close(*group)]].concat();
            drafts(body, looks).into_iter().map(enclose).collect()
        }
        Node::Repeat { min, max, body, .. } => repetitions(&drafts(body, looks), *min, *max),
        Node::Look { is_negated: false, body, .. } if matches!(looks, Looks::Written) => drafts(body, looks),
        Node::Look { .. } | Node::Assertion(_) => vec![Draft::new()],
        Node::Backreference { group, .. } => vec![vec![Mark::Reference(*group)]],
    };
    distinct(all.into_iter().filter(|draft| draft.len() <= LONGEST_DRAFT))
}

/// A plain member, then the ends of each run, then members that often upset the code that reads a match.
fn edges(class: &Class) -> Vec<char> {
    let held = |codes: &'static [u8]| codes.iter().copied().filter(|&code| class.holds(code));
    let plain = held(b"a0 ").chain(class.ascii().filter(u8::is_ascii_alphanumeric)).take(1);
    let (firsts, lasts): (Vec<u8>, Vec<u8>) = class.runs().unzip();
    let (printable, controls): (Vec<u8>, Vec<u8>) = firsts.into_iter().chain(lasts).partition(u8::is_ascii_graphic);
    let ascii = plain.chain(printable).chain(held(b"0-. \n")).chain(controls).map(char::from);
    match &class.beyond {
        Beyond::Listed(wide) => distinct(ascii.chain(wide.first().copied()).chain(wide.last().copied())),
        Beyond::Digits | Beyond::Anything => distinct(ascii),
    }
}

fn vary_each(items: &[Vec<Draft>]) -> Vec<Draft> {
    let Some(plain) = items.iter().map(|drafts| drafts.first().map(Vec::as_slice)).collect::<Option<Vec<_>>>() else {
        return Vec::new();
    };
    let variations = by_rank(items).filter(|&(_, rank)| rank > 0).take(MOST_SAMPLES).map(|(item, rank)| {
        let mut parts = plain.clone();
        parts[item] = &items[item][rank];
        parts.concat()
    });
    std::iter::once(plain.concat()).chain(variations).collect()
}

fn repetitions(body: &[Draft], min: usize, max: Option<usize>) -> Vec<Draft> {
    let repeat = |draft: &Draft, count: usize| {
        (max.is_none_or(|max| count <= max) && draft.len() * count <= LONGEST_DRAFT).then(|| draft.repeat(count))
    };
    let fewest = min.max(1);
    let absent = (min == 0).then(Draft::new);
    let varied = body.iter().filter_map(|draft| repeat(draft, fewest)).collect();
    let counts = [fewest, fewest + 1, max.unwrap_or(fewest + 4)];
    let longer = counts.into_iter().filter_map(|count| repeat(body.first()?, count)).collect();
    absent.into_iter().chain(interleave(&[varied, longer])).collect()
}

fn fill_in(draft: &[Mark]) -> Option<Vec<char>> {
    let mut text = Vec::new();
    let mut spans = BTreeMap::new();
    for &mark in draft {
        match mark {
            Mark::Character(character) => text.push(character),
            Mark::Open(group) => _ = spans.insert(group, text.len()..text.len()),
            Mark::Close(group) => spans.get_mut(&group).expect("a group opens before it closes").end = text.len(),
            Mark::Reference(group) => text.extend_from_within(spans.get(&group)?.clone()),
        }
        if text.len() > LONGEST_DRAFT {
            return None;
        }
    }
    Some(text)
}

fn interleave(lists: &[Vec<Draft>]) -> Vec<Draft> {
    by_rank(lists).take(2 * MOST_SAMPLES).map(|(list, rank)| lists[list][rank].clone()).collect()
}

/// The position of every list's first draft, then of every list's second, and so on.
fn by_rank(lists: &[Vec<Draft>]) -> impl Iterator<Item = (usize, usize)> {
    let longest = lists.iter().map(Vec::len).max().unwrap_or(0);
    let positions = (0..longest).flat_map(|rank| (0..lists.len()).map(move |list| (list, rank)));
    positions.filter(|&(list, rank)| rank < lists[list].len())
}

fn distinct<T: PartialEq>(values: impl Iterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for value in values {
        if kept.len() < MOST_SAMPLES && !kept.contains(&value) {
            kept.push(value);
        }
    }
    kept
}
