// Builds lines of words, run-length encodes and decodes them, and counts the encoded words; size is the line count.
use std::collections::HashMap;
use std::fmt::Write;
use std::iter::repeat_n;

const LETTERS: &[u8] = b"abcdef";
const MODULUS: i64 = 1_000_000_007;

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: i64) -> i64 {
        self.state = self.state * 48271 % 2147483647;
        self.state % bound
    }
}

fn make_line(rng: &mut Random) -> String {
    let mut words = Vec::new();
    for _ in 0..40 {
        let mut word = String::new();
        for _ in 0..1 + rng.below(3) {
            let letter = LETTERS[rng.below(6) as usize] as char;
            word.extend(repeat_n(letter, 1 + rng.below(5) as usize));
        }
        words.push(word);
    }
    words.join(" ")
}

fn encode(text: &str) -> String {
    let text = text.as_bytes();
    let mut out = String::new();
    let mut i = 0;
    while i < text.len() {
        let mut j = i + 1;
        while j < text.len() && text[j] == text[i] {
            j += 1;
        }
        if j - i > 1 {
            write!(out, "{}", j - i).unwrap();
        }
        out.push(text[i] as char);
        i = j;
    }
    out
}

fn decode(text: &str) -> String {
    let mut out = String::new();
    let mut count = 0;
    for ch in text.chars() {
        if let Some(digit) = ch.to_digit(10) {
            count = count * 10 + digit as usize;
        } else {
            out.extend(repeat_n(ch, count.max(1)));
            count = 0;
        }
    }
    out
}

fn main() {
    let lines: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 13 };
    let mut counts: HashMap<String, i64> = HashMap::new();
    let mut intact = 0;
    for _ in 0..lines {
        let line = make_line(&mut rng);
        let packed = encode(&line);
        if decode(&packed) == line {
            intact += 1;
        }
        for word in packed.split(' ') {
            match counts.get_mut(word) {
                Some(count) => *count += 1,
                None => {
                    counts.insert(word.to_string(), 1);
                }
            }
        }
    }
    let mut checksum: i64 = 0;
    for (word, count) in &counts {
        let digest = word.chars().fold(0, |digest, ch| (digest * 131 + ch as i64) % MODULUS);
        checksum = (checksum + digest * count) % MODULUS;
    }
    println!("{intact} {} {checksum}", counts.len());
}
