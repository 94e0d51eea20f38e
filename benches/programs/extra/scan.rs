// Counts vowels, words and mismatches in a text, and searches it as Knuth, Morris and Pratt do; size is its length.

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state * 48271 % 2147483647;
        self.state as usize % bound
    }
}

fn vowels(text: &[u8]) -> usize {
    text.iter().filter(|char| matches!(char, b'a' | b'e' | b'i' | b'o' | b'u')).count()
}

fn words(text: &[u8]) -> usize {
    (1..text.len()).filter(|&i| text[i] != b' ' && text[i - 1] == b' ').count()
}

fn mismatches(text: &[u8], shift: usize) -> usize {
    text.iter().zip(&text[shift..]).filter(|(a, b)| a != b).count()
}

fn occurrences(text: &[u8], pattern: &[u8]) -> usize {
    let mut border = vec![0; pattern.len()];
    let mut k = 0;
    for i in 1..pattern.len() {
        while k > 0 && pattern[i] != pattern[k] {
            k = border[k - 1];
        }
        if pattern[i] == pattern[k] {
            k += 1;
        }
        border[i] = k;
    }
    let (mut found, mut k) = (0, 0);
    for &char in text {
        while k > 0 && char != pattern[k] {
            k = border[k - 1];
        }
        if char == pattern[k] {
            k += 1;
        }
        if k == pattern.len() {
            found += 1;
            k = border[k - 1];
        }
    }
    found
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 2 };
    let text: Vec<u8> = (0..size).map(|_| b"etaoin shrdlu "[rng.below(14)]).collect();
    let mut total = 0;
    for turn in 1..41 {
        let part = &text[turn..];
        total += vowels(part) + words(part) + mismatches(part, turn) + occurrences(part, &text[turn..turn + 4]);
    }
    println!("{total}");
}
