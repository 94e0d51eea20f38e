//! The Rust twin of tests/programs/scripts/spelling_suggester.py.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::error::Error;
use std::io;

const WORDS: &str = "the:90 a:80 and:75 to:70 in:60 of:58 we:40 will:35 then:30 they:30 there:28 their:27
plant:12 plants:9 planted:6 plan:14 plane:5 planet:4 garden:11 gardener:3 water:15 weather:8
whether:7 seed:6 seeds:7 need:18 spring:8 string:5 beans:4 before:16 frost:3 first:20 last:17
after:19 separate:4 rows:5 roses:3 receive:4 them:26 sow:2 is:65 warm:7 if:33";

struct Node<V> {
    children: BTreeMap<char, Node<V>>,
    value: Option<V>,
}

impl<V> Node<V> {
    fn new() -> Self {
        Node { children: BTreeMap::new(), value: None }
    }

    fn gather<'a>(&'a self, prefix: &str, entries: &mut Vec<(String, &'a V)>) {
        if let Some(value) = &self.value {
            entries.push((prefix.to_string(), value));
        }
        for (letter, child) in &self.children {
            child.gather(&format!("{prefix}{letter}"), entries);
        }
    }
}

struct Trie<V> {
    root: Node<V>,
    size: usize,
}

impl<V> Trie<V> {
    fn new() -> Self {
        Trie { root: Node::new(), size: 0 }
    }

    fn add(&mut self, word: &str, value: V) {
        let mut node = &mut self.root;
        for letter in word.chars() {
            node = node.children.entry(letter).or_insert_with(Node::new);
        }
        if node.value.replace(value).is_none() {
            self.size += 1;
        }
    }

    fn find(&self, prefix: &str) -> Option<&Node<V>> {
        prefix.chars().try_fold(&self.root, |node, letter| node.children.get(&letter))
    }

    fn contains(&self, word: &str) -> bool {
        self.find(word).is_some_and(|node| node.value.is_some())
    }

    /// The entries whose words start with `prefix`, in alphabetical order.
    fn starting(&self, prefix: &str) -> Vec<(String, &V)> {
        let mut entries = Vec::new();
        if let Some(node) = self.find(prefix) {
            node.gather(prefix, &mut entries);
        }
        entries
    }
}

/// The edits that turn `a` into `b`. `cache` is keyed by the lengths that remain, so it serves one pair of words.
fn distance(a: &[char], b: &[char], cache: &mut HashMap<(usize, usize), usize>) -> usize {
    if a.is_empty() || b.is_empty() {
        return a.len() + b.len();
    }
    if a[0] == b[0] {
        return distance(&a[1..], &b[1..], cache);
    }
    if let Some(&edits) = cache.get(&(a.len(), b.len())) {
        return edits;
    }
    let mut best = distance(&a[1..], b, cache).min(distance(a, &b[1..], cache)).min(distance(&a[1..], &b[1..], cache));
    if a.len() > 1 && b.len() > 1 && a[0] == b[1] && a[1] == b[0] {
        best = best.min(distance(&a[2..], &b[2..], cache));
    }
    cache.insert((a.len(), b.len()), best + 1);
    best + 1
}

fn suggest(word: &str, known: &Trie<u32>, limit: usize) -> Vec<String> {
    let letters: Vec<char> = word.chars().collect();
    let mut scored = Vec::new();
    for (other, &uses) in known.starting("") {
        let other_letters: Vec<char> = other.chars().collect();
        if other_letters.len().abs_diff(letters.len()) <= 2 {
            scored.push((distance(&letters, &other_letters, &mut HashMap::new()), Reverse(uses), other));
        }
    }
    scored.sort();
    scored.into_iter().take(limit).filter(|(edits, ..)| *edits <= 2).map(|(.., other)| other).collect()
}

fn capitalize(word: &str) -> String {
    let mut letters = word.chars();
    match letters.next() {
        Some(first) => first.to_uppercase().chain(letters).collect(),
        None => String::new(),
    }
}

fn correct(token: &str, known: &Trie<u32>) -> String {
    let word = token.trim_matches(|c: char| c.is_ascii_punctuation());
    let lower = word.to_lowercase();
    if word.is_empty() || !word.chars().all(char::is_alphabetic) || known.contains(&lower) {
        return token.to_string();
    }
    let options = suggest(&lower, known, 3);
    let quoted: Vec<String> = options.iter().map(|option| format!("'{option}'")).collect();
    println!("  {word}: [{}]", quoted.join(", "));
    match options.first() {
        Some(best) if word.starts_with(char::is_uppercase) => token.replace(word, &capitalize(best)),
        Some(best) => token.replace(word, best),
        None => token.to_string(),
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut known: Trie<u32> = Trie::new();
    for entry in WORDS.split_whitespace() {
        let (word, uses) = entry.split_once(':').ok_or("an entry has no count")?;
        known.add(word, uses.parse()?);
    }
    let (commonest, _) = known.starting("").into_iter().max_by_key(|&(_, uses)| uses).ok_or("no words")?;
    println!("{} words, the commonest is '{commonest}'", known.size);
    for line in io::stdin().lines() {
        let line = line?;
        if let Some(prefix) = line.strip_prefix('?') {
            let prefix = prefix.trim();
            let words: Vec<String> = known.starting(prefix).into_iter().take(4).map(|(word, _)| word).collect();
            if words.is_empty() {
                println!("{prefix}... no completions");
            } else {
                println!("{prefix}... {}", words.join(", "));
            }
            continue;
        }
        let fixed: Vec<String> = line.split_whitespace().map(|token| correct(token, &known)).collect();
        println!("{}", fixed.join(" "));
    }
    Ok(())
}
