// Counts inversions with a merge sort, and sorts short runs by insertion; size is the list length.

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state * 48271 % 2147483647;
        self.state as usize % bound
    }
}

fn insertion_sort(xs: &mut [usize]) -> usize {
    let mut moves = 0;
    for i in 1..xs.len() {
        let (x, mut j) = (xs[i], i);
        while j > 0 && xs[j - 1] > x {
            xs[j] = xs[j - 1];
            j -= 1;
            moves += 1;
        }
        xs[j] = x;
    }
    moves
}

fn sort(xs: &mut [usize]) -> usize {
    if xs.len() <= 64 {
        return insertion_sort(xs);
    }
    let (mut left, mut right) = (xs[..xs.len() / 2].to_vec(), xs[xs.len() / 2..].to_vec());
    let mut count = sort(&mut left) + sort(&mut right);
    let (mut i, mut j) = (0, 0);
    for k in 0..xs.len() {
        if j == right.len() || (i < left.len() && left[i] <= right[j]) {
            xs[k] = left[i];
            i += 1;
        } else {
            xs[k] = right[j];
            j += 1;
            count += left.len() - i;
        }
    }
    count
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 6 };
    let sorted = |_| sort(&mut (0..size).map(|_| rng.below(1000000)).collect::<Vec<_>>());
    println!("{}", (0..10).map(sorted).sum::<usize>());
}
