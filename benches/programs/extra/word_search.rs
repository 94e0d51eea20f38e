// Looks for words in a square of letters, in eight directions; size is the side length.

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state * 48271 % 2147483647;
        self.state as usize % bound
    }
}

fn occurrences(rows: &[Vec<u8>], word: &[u8]) -> usize {
    let (n, length, mut count) = (rows.len() as i64, word.len() as i64, 0);
    for y in 0..n {
        for x in 0..n {
            if rows[y as usize][x as usize] != word[0] {
                continue;
            }
            for dy in [-1, 0, 1] {
                for dx in [-1, 0, 1] {
                    let (last_y, last_x) = (y + dy * (length - 1), x + dx * (length - 1));
                    if (dy != 0 || dx != 0) && (0..n).contains(&last_y) && (0..n).contains(&last_x) {
                        if (1..length).all(|k| rows[(y + dy * k) as usize][(x + dx * k) as usize] == word[k as usize]) {
                            count += 1;
                        }
                    }
                }
            }
        }
    }
    count
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 127 };
    let rows: Vec<Vec<u8>> = (0..size).map(|_| (0..size).map(|_| b"XMAS"[rng.below(4)]).collect()).collect();
    let words = (0..100).map(|_| (0..4).map(|_| b"XMAS"[rng.below(4)]).collect::<Vec<_>>());
    println!("{}", words.map(|word| occurrences(&rows, &word)).sum::<usize>());
}
