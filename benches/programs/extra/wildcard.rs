// Matches texts against patterns with ? and *, a row of the table at a time; size is the text length.

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state * 48271 % 2147483647;
        self.state as usize % bound
    }
}

fn matching_prefixes(text: &[u8], pattern: &[u8]) -> usize {
    let mut above = vec![false; text.len() + 1];
    above[0] = true;
    for &wanted in pattern {
        let mut row = vec![false; text.len() + 1];
        row[0] = above[0] && wanted == b'*';
        for j in 1..text.len() + 1 {
            if wanted == b'*' {
                row[j] = above[j] || row[j - 1];
            } else {
                row[j] = above[j - 1] && (wanted == b'?' || wanted == text[j - 1]);
            }
        }
        above = row;
    }
    above.iter().filter(|&&it| it).count()
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 61 };
    let mut total = 0;
    for _ in 0..40 {
        let text: Vec<u8> = (0..size).map(|_| b"ab"[rng.below(2)]).collect();
        let pattern: Vec<u8> = [b'*'].into_iter().chain((0..size / 5).map(|_| b"ab?*"[rng.below(4)])).collect();
        total += matching_prefixes(&text, &pattern);
    }
    println!("{total}");
}
