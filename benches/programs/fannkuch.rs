//! Pancake flipping over the permutations of 12 items. The size is how many are visited.

const ITEMS: usize = 12;

fn reverse_range(items: &mut [i64], mut low: usize, mut high: usize) {
    while low < high {
        items.swap(low, high);
        low += 1;
        high -= 1;
    }
}

fn count_flips(stack: &mut [i64]) -> i64 {
    let mut flips = 0;
    while stack[0] != 0 {
        reverse_range(stack, 0, stack[0] as usize);
        flips += 1;
    }
    flips
}

/// `turns[last]` counts how often the items up to `last` have been rotated.
fn next_permutation(items: &mut [i64], turns: &mut [usize]) -> bool {
    for last in 1..items.len() {
        let first = items[0];
        for i in 0..last {
            items[i] = items[i + 1];
        }
        items[last] = first;
        turns[last] += 1;
        if turns[last] <= last {
            return true;
        }
        turns[last] = 0;
    }
    false
}

fn fannkuch(n: usize, visits: i64) -> (i64, i64) {
    let mut items: Vec<i64> = (0..n as i64).collect();
    let mut stack = vec![0; n];
    let mut turns = vec![0; n];
    let mut checksum = 0;
    let mut most = 0;
    for visit in 0..visits {
        stack.copy_from_slice(&items);
        let flips = count_flips(&mut stack);
        most = most.max(flips);
        checksum += if visit % 2 == 0 { flips } else { -flips };
        if !next_permutation(&mut items, &mut turns) {
            break;
        }
    }
    (checksum, most)
}

fn main() {
    let (checksum, most) = fannkuch(ITEMS, std::env::args().nth(1).expect("a size").parse().expect("a number"));
    println!("{checksum} {most}");
}
