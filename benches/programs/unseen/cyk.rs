// Counts the spans of a sentence that each symbol of a grammar derives, by the CYK table; size is the sentence length.

const SYMBOLS: usize = 8;

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state * 48271 % 2147483647;
        self.state as usize % bound
    }
}

fn derivable(words: &[usize], rules: &[(usize, usize, usize)]) -> usize {
    let n = words.len();
    let mut table = vec![vec![vec![false; SYMBOLS]; n + 1]; n];
    for (i, &word) in words.iter().enumerate() {
        table[i][i + 1][word] = true;
    }
    let mut count = 0;
    for length in 2..n + 1 {
        for start in 0..n - length + 1 {
            let end = start + length;
            for middle in start + 1..end {
                for &(head, left, right) in rules {
                    if table[start][middle][left] && table[middle][end][right] {
                        table[start][end][head] = true;
                    }
                }
            }
            count += table[start][end].iter().filter(|&&it| it).count();
        }
    }
    count
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 23 };
    let mut total = 0;
    for _ in 0..20 {
        let rules: Vec<_> = (0..24).map(|_| (rng.below(SYMBOLS), rng.below(SYMBOLS), rng.below(SYMBOLS))).collect();
        let words: Vec<usize> = (0..size).map(|_| rng.below(SYMBOLS)).collect();
        total += derivable(&words, &rules);
    }
    println!("{total}");
}
