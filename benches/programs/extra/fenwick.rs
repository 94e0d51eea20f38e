// Range sums from a Fenwick tree, and longest rising runs by bisection; size is the number of operations.

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state * 48271 % 2147483647;
        self.state as usize % bound
    }
}

struct Tree {
    sums: Vec<i64>,
}

impl Tree {
    fn add(&mut self, mut at: usize, amount: i64) {
        at += 1;
        while at < self.sums.len() {
            self.sums[at] += amount;
            at += at & at.wrapping_neg();
        }
    }

    fn before(&self, mut at: usize) -> i64 {
        let mut total = 0;
        while at > 0 {
            total += self.sums[at];
            at -= at & at.wrapping_neg();
        }
        total
    }
}

fn longest_rising(values: &[usize]) -> usize {
    let mut tails = Vec::new();
    for &value in values {
        let (mut low, mut high) = (0, tails.len());
        while low < high {
            let middle = (low + high) / 2;
            if tails[middle] < value {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        if low == tails.len() {
            tails.push(value);
        } else {
            tails[low] = value;
        }
    }
    tails.len()
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 43 };
    let values: Vec<usize> = (0..size).map(|_| rng.below(50000)).collect();
    let (mut tree, mut total) = (Tree { sums: vec![0; 50001] }, 0);
    for &value in &values {
        total += tree.before(value);
        tree.add(value, 1);
    }
    println!("{total} {}", longest_rising(&values));
}
