//! Counts the fragments of several lengths in a DNA sequence, in a map keyed by slices of it.

use std::collections::HashMap;

const BASES: &[u8] = b"aaaccgttt";

fn make_sequence(length: i64) -> String {
    let mut sequence = String::new();
    let mut seed: i64 = 42;
    for _ in 0..length {
        seed = seed * 48271 % 2147483647;
        sequence.push(char::from(BASES[seed as usize % BASES.len()]));
    }
    sequence
}

fn count_fragments(sequence: &str, k: usize) -> HashMap<&str, i64> {
    let mut counts = HashMap::new();
    for i in 0..(sequence.len() + 1).saturating_sub(k) {
        *counts.entry(&sequence[i..i + k]).or_insert(0) += 1;
    }
    counts
}

/// A tie goes to the first in alphabetical order.
fn most_frequent<'a>(counts: &HashMap<&'a str, i64>) -> (&'a str, i64) {
    let mut best = "";
    let mut most = 0;
    for (&fragment, &count) in counts {
        if count > most || (count == most && fragment < best) {
            best = fragment;
            most = count;
        }
    }
    (best, most)
}

fn main() {
    let sequence = make_sequence(std::env::args().nth(1).expect("a size").parse().expect("a number"));
    for k in [1, 2, 3, 4, 6, 8] {
        let counts = count_fragments(&sequence, k);
        let (fragment, count) = most_frequent(&counts);
        println!("{k} {} {fragment} {count}", counts.len());
    }
}
