// Levenshtein distance between every pair of generated ASCII strings, by index; size is the string count.
const ALPHABET: &[u8] = b"acgt";

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: i64) -> i64 {
        self.state = self.state * 48271 % 2147483647;
        self.state % bound
    }
}

fn random_text(rng: &mut Random) -> String {
    let length = 150 + rng.below(100);
    (0..length).map(|_| ALPHABET[rng.below(4) as usize] as char).collect()
}

fn distance(a: &str, b: &str) -> i64 {
    let (a, b) = (a.as_bytes(), b.as_bytes());
    let mut previous: Vec<i64> = (0..=b.len() as i64).collect();
    let mut current = vec![0; b.len() + 1];
    for i in 0..a.len() {
        current[0] = i as i64 + 1;
        for j in 0..b.len() {
            let cost = if a[i] == b[j] { 0 } else { 1 };
            current[j + 1] = (previous[j] + cost).min(previous[j + 1] + 1).min(current[j] + 1);
        }
        std::mem::swap(&mut previous, &mut current);
    }
    previous[b.len()]
}

fn main() {
    let count: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 7 };
    let texts: Vec<String> = (0..count).map(|_| random_text(&mut rng)).collect();
    let mut checksum: i64 = 0;
    for i in 0..count {
        for j in 0..i {
            checksum = (checksum * 31 + distance(&texts[i], &texts[j])) % 1_000_000_007;
        }
    }
    println!("{checksum}");
}
