// Counts the places of patterns in a text, skipping ahead as Horspool does; size is the text length.

const LETTERS: &[u8] = b"eeettaaoinshrdl ";

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state * 48271 % 2147483647;
        self.state as usize % bound
    }
}

fn occurrences(text: &[u8], pattern: &[u8]) -> usize {
    let m = pattern.len();
    let mut skip = vec![m; 128];
    for i in 0..m - 1 {
        skip[pattern[i] as usize] = m - 1 - i;
    }
    let (mut count, mut start) = (0, 0);
    while start + m <= text.len() {
        let mut j = m;
        while j > 0 && text[start + j - 1] == pattern[j - 1] {
            j -= 1;
        }
        if j == 0 {
            count += 1;
        }
        start += skip[text[start + m - 1] as usize];
    }
    count
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 41 };
    let text: Vec<u8> = (0..size).map(|_| LETTERS[rng.below(LETTERS.len())]).collect();
    let mut total = 0;
    for _ in 0..300 {
        let length = 3 + rng.below(10);
        let start = rng.below(size - length);
        total += occurrences(&text, &text[start..start + length]);
    }
    println!("{total}");
}
