// Splits a text into names, and counts the pairs that share a Soundex code; size is the text length.

use std::collections::HashMap;

const DIGITS: &[u8] = b"01230120022455012623010202";
const LETTERS: &[u8] = b"aaeeiiouybcdfghjklmnnprrssttvwz     ";

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state * 48271 % 2147483647;
        self.state as usize % bound
    }
}

fn soundex(name: &[u8]) -> Vec<u8> {
    let mut code = Vec::with_capacity(4);
    code.push(name[0].to_ascii_uppercase());
    let mut last = DIGITS[(name[0] - b'a') as usize];
    for &char in &name[1..] {
        if matches!(char, b'h' | b'w') {
            continue;
        }
        let digit = DIGITS[(char - b'a') as usize];
        if digit != b'0' && digit != last {
            code.push(digit);
            if code.len() == 4 {
                break;
            }
        }
        last = digit;
    }
    code.resize(4, b'0');
    code
}

fn alike(text: &[u8]) -> i64 {
    let mut counts: HashMap<Vec<u8>, i64> = HashMap::new();
    for name in text.split(u8::is_ascii_whitespace).filter(|it| !it.is_empty()) {
        *counts.entry(soundex(name)).or_insert(0) += 1;
    }
    counts.values().map(|count| count * (count - 1) / 2).sum()
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 43 };
    let text: Vec<u8> = (0..size).map(|_| LETTERS[rng.below(LETTERS.len())]).collect();
    println!("{}", (0..30).map(|turn| alike(&text[turn..])).sum::<i64>());
}
