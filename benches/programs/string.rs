//! Strings a character at a time: appending, indexing, comparing and converting.

const LETTERS: &[u8] = b"aabcdeeefghiilmnoorsstu   ";
const ROUNDS: i64 = 10;

fn make_text(length: i64, mut seed: i64) -> String {
    let mut text = String::new();
    for _ in 0..length {
        seed = seed * 48271 % 2147483647;
        text.push(char::from(LETTERS[seed as usize % LETTERS.len()]));
    }
    text
}

fn rotate(text: &str, shift: u8) -> String {
    text.chars()
        .map(|c| if c.is_ascii_lowercase() { char::from((c as u8 - b'a' + shift) % 26 + b'a') } else { c })
        .collect()
}

/// For ASCII text.
fn run_length_encode(text: &str) -> String {
    let text = text.as_bytes();
    let mut result = String::new();
    let mut i = 0;
    while i < text.len() {
        let mut j = i + 1;
        while j < text.len() && text[j] == text[i] {
            j += 1;
        }
        if j - i > 1 {
            result += &(j - i).to_string();
        }
        result.push(char::from(text[i]));
        i = j;
    }
    result
}

fn count_vowels(text: &str) -> i64 {
    text.chars().filter(|c| matches!(c, 'a' | 'e' | 'i' | 'o' | 'u')).count() as i64
}

fn hash_text(text: &str) -> i64 {
    text.chars().fold(0, |value, c| (value * 31 + c as i64) % 1_000_000_007)
}

fn one_round(length: i64, seed: i64) -> i64 {
    let text = make_text(length, seed);
    let encoded = run_length_encode(&rotate(&text, 13));
    count_vowels(&text) + text.matches("sea").count() as i64 + hash_text(&encoded.to_uppercase())
}

fn main() {
    let length: i64 = std::env::args().nth(1).expect("a size").parse().expect("a number");
    println!("{}", (1..=ROUNDS).map(|seed| one_round(length, seed)).sum::<i64>());
}
