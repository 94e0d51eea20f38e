// Sorts by partitioning, and then counts the pairs that are close; size is the list length.

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state * 48271 % 2147483647;
        self.state as usize % bound
    }
}

fn sort(xs: &mut [usize]) {
    let Some(&pivot) = xs.last().filter(|_| xs.len() > 1) else { return };
    let mut boundary = 0;
    for i in 0..xs.len() - 1 {
        if xs[i] < pivot {
            xs.swap(i, boundary);
            boundary += 1;
        }
    }
    xs.swap(boundary, xs.len() - 1);
    sort(&mut xs[..boundary]);
    sort(&mut xs[boundary + 1..]);
}

fn close_pairs(xs: &[usize], reach: usize) -> usize {
    let (mut count, mut start) = (0, 0);
    for (i, x) in xs.iter().enumerate() {
        while x - xs[start] > reach {
            start += 1;
        }
        count += i - start;
    }
    count
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 107 };
    let mut total = 0;
    for turn in 0..50 {
        let mut xs: Vec<usize> = (0..size).map(|_| rng.below(10000000)).collect();
        sort(&mut xs);
        total += close_pairs(&xs, 10000 * turn);
    }
    println!("{total}");
}
