// Groups random words by their sorted letters; size is the number of words.
use std::collections::HashMap;

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state * 48271 % 2147483647;
        self.state as usize % bound
    }
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 79 };
    let mut groups: HashMap<String, u64> = HashMap::new();
    for _ in 0..size {
        let mut word = String::new();
        for _ in 0..3 + rng.below(7) {
            word.push((97 + rng.below(7) as u8) as char);
        }
        let mut letters: Vec<char> = word.chars().collect();
        letters.sort();
        *groups.entry(letters.into_iter().collect()).or_insert(0) += 1;
    }
    println!("{} {}", groups.len(), groups.values().max().unwrap());
}
