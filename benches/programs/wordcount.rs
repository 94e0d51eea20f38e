//! Splits a text into lines and words, counts the words, and ranks the most common. The size is the number of lines.

use std::cmp::Reverse;
use std::collections::HashMap;

const SYLLABLES: [&str; 12] = ["ka", "lo", "mi", "ne", "su", "tra", "vo", "qui", "ber", "dan", "el", "or"];
const VOCABULARY: usize = 20_000;
const WORDS_PER_LINE: i64 = 12;

fn make_word(mut number: usize) -> String {
    let mut word = SYLLABLES[number % SYLLABLES.len()].to_string();
    while number >= SYLLABLES.len() {
        number /= SYLLABLES.len();
        word += SYLLABLES[number % SYLLABLES.len()];
    }
    word
}

/// Words early in the vocabulary are the more frequent.
fn make_text(vocabulary: &[String], lines: i64) -> String {
    let mut text = String::new();
    let mut seed: i64 = 7;
    for _ in 0..lines {
        for _ in 0..WORDS_PER_LINE {
            seed = seed * 48271 % 2147483647;
            let limit = seed as usize % vocabulary.len() + 1;
            seed = seed * 48271 % 2147483647;
            text += &vocabulary[seed as usize % limit];
            text.push(' ');
        }
        text.push('\n');
    }
    text
}

fn count_words(text: &str) -> HashMap<&str, i64> {
    let mut counts = HashMap::new();
    for line in text.lines() {
        for word in line.split_whitespace() {
            *counts.entry(word).or_insert(0) += 1;
        }
    }
    counts
}

fn most_common<'a>(counts: &HashMap<&'a str, i64>, limit: usize) -> Vec<(&'a str, i64)> {
    let mut ranked: Vec<_> = counts.iter().map(|(&word, &count)| (word, count)).collect();
    ranked.sort_by_key(|&(word, count)| (Reverse(count), word));
    ranked.truncate(limit);
    ranked
}

fn main() {
    let vocabulary: Vec<String> = (0..VOCABULARY).map(make_word).collect();
    let text = make_text(&vocabulary, std::env::args().nth(1).expect("a size").parse().expect("a number"));
    let counts = count_words(&text);
    println!("{}", counts.len());
    for (word, count) in most_common(&counts, 5) {
        println!("{word} {count}");
    }
}
