// The longest prefix of a text at each of its positions, and its longest run of distinct letters; size is its length.

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state * 48271 % 2147483647;
        self.state as usize % bound
    }
}

fn prefix_lengths(text: &[u8]) -> Vec<usize> {
    let n = text.len();
    let mut lengths = vec![0; n];
    let (mut left, mut right) = (0, 0);
    for i in 1..n {
        let mut length = if i < right { usize::min(right - i, lengths[i - left]) } else { 0 };
        while i + length < n && text[length] == text[i + length] {
            length += 1;
        }
        lengths[i] = length;
        if i + length > right {
            (left, right) = (i, i + length);
        }
    }
    lengths
}

fn longest_distinct(text: &[u8]) -> usize {
    let mut after_last = [0; 128];
    let (mut best, mut start) = (0, 0);
    for (i, &char) in text.iter().enumerate() {
        start = usize::max(start, after_last[char as usize]);
        after_last[char as usize] = i + 1;
        best = usize::max(best, i - start + 1);
    }
    best
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 73 };
    let letter = |_| {
        let letters = 1 + rng.below(9);
        97 + rng.below(letters) as u8
    };
    let text: Vec<u8> = (0..size).map(letter).collect();
    let totals = (0..50).map(|turn| prefix_lengths(&text[turn..]).iter().sum::<usize>() + longest_distinct(&text[turn..]));
    println!("{}", totals.sum::<usize>());
}
