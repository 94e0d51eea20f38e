// Longest common subsequences, with the whole table kept; size is the length of the texts.

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state * 48271 % 2147483647;
        self.state as usize % bound
    }
}

fn longest(a: &[u8], b: &[u8]) -> i64 {
    let mut table = vec![vec![0; b.len() + 1]; a.len() + 1];
    for i in 1..a.len() + 1 {
        for j in 1..b.len() + 1 {
            if a[i - 1] == b[j - 1] {
                table[i][j] = table[i - 1][j - 1] + 1;
            } else {
                table[i][j] = table[i - 1][j].max(table[i][j - 1]);
            }
        }
    }
    table[a.len()][b.len()]
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 4 };
    let texts: Vec<Vec<u8>> = (0..12).map(|_| (0..size).map(|_| 97 + rng.below(8) as u8).collect()).collect();
    println!("{}", texts.iter().flat_map(|a| texts.iter().map(|b| longest(a, b))).sum::<i64>());
}
