//! A map with int keys: counting, looking up, deleting and iterating.

use std::collections::HashMap;

fn next_random(seed: i64) -> i64 {
    seed * 48271 % 2147483647
}

fn count_keys(draws: i64, keys: i64) -> HashMap<i64, i64> {
    let mut counts = HashMap::new();
    let mut seed = 1;
    for _ in 0..draws {
        seed = next_random(seed);
        *counts.entry(seed % keys).or_insert(0) += 1;
    }
    counts
}

fn look_up(counts: &HashMap<i64, i64>, draws: i64, keys: i64) -> i64 {
    let mut total = 0;
    let mut seed = 2;
    for _ in 0..draws {
        seed = next_random(seed);
        if let Some(count) = counts.get(&(seed % keys)) {
            total += count;
        }
    }
    total
}

fn remove_multiples(counts: &mut HashMap<i64, i64>, step: usize, keys: i64) {
    for key in (0..keys).step_by(step) {
        counts.remove(&key);
    }
}

fn checksum(counts: &HashMap<i64, i64>) -> i64 {
    counts.iter().map(|(key, count)| key * count).sum()
}

fn main() {
    let n: i64 = std::env::args().nth(1).expect("a size").parse().expect("a number");
    let keys = n / 16 + 1;
    let mut counts = count_keys(n, keys);
    let found = look_up(&counts, n, 2 * keys);
    remove_multiples(&mut counts, 3, keys);
    println!("{} {found} {}", counts.len(), checksum(&counts));
}
