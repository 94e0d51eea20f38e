//! Vectors of ints: pushing, filtering, updating in place, popping and merge sort.

const ROUNDS: i64 = 10;

fn random_list(length: i64, mut seed: i64) -> Vec<i64> {
    let mut items = Vec::new();
    for _ in 0..length {
        seed = seed * 48271 % 2147483647;
        items.push(seed % 1_000_000);
    }
    items
}

fn prefix_sums(items: &mut [i64]) {
    for i in 1..items.len() {
        items[i] += items[i - 1];
    }
}

/// How many heights exceed all that come after them.
fn count_visible(heights: &[i64]) -> i64 {
    let mut stack = Vec::new();
    for &height in heights {
        while stack.last().is_some_and(|&top| top <= height) {
            stack.pop();
        }
        stack.push(height);
    }
    stack.len() as i64
}

fn merge(left: &[i64], right: &[i64]) -> Vec<i64> {
    let mut merged = Vec::new();
    let mut i = 0;
    let mut j = 0;
    while i < left.len() && j < right.len() {
        if left[i] <= right[j] {
            merged.push(left[i]);
            i += 1;
        } else {
            merged.push(right[j]);
            j += 1;
        }
    }
    merged.extend_from_slice(&left[i..]);
    merged.extend_from_slice(&right[j..]);
    merged
}

fn merge_sort(items: &[i64]) -> Vec<i64> {
    if items.len() <= 1 {
        return items.to_vec();
    }
    let (left, right) = items.split_at(items.len() / 2);
    merge(&merge_sort(left), &merge_sort(right))
}

fn one_round(length: i64, seed: i64) -> i64 {
    let mut items = random_list(length, seed);
    let visible = count_visible(&items);
    let mut chosen = merge_sort(&items.iter().copied().filter(|item| item % 8 == 0).collect::<Vec<_>>());
    prefix_sums(&mut items);
    prefix_sums(&mut chosen);
    visible + items.iter().map(|item| item % 1000).sum::<i64>() + chosen.iter().map(|item| item % 1000).sum::<i64>()
}

fn main() {
    let length: i64 = std::env::args().nth(1).expect("a size").parse().expect("a number");
    println!("{}", (1..=ROUNDS).map(|seed| one_round(length, seed)).sum::<i64>());
}
