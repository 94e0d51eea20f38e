// The largest rectangle under a skyline, and the water that it holds; size is the number of columns.

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state * 48271 % 2147483647;
        self.state as usize % bound
    }
}

fn largest_rectangle(heights: &[usize]) -> usize {
    let (mut rising, mut best) = (Vec::<usize>::new(), 0);
    for i in 0..heights.len() + 1 {
        let height = if i < heights.len() { heights[i] } else { 0 };
        while rising.last().is_some_and(|&at| heights[at] >= height) {
            let top = heights[rising.pop().unwrap()];
            best = best.max(top * rising.last().map_or(i, |start| i - start - 1));
        }
        rising.push(i);
    }
    best
}

fn water(heights: &[usize]) -> usize {
    let (mut left, mut right) = (heights.to_vec(), heights.to_vec());
    for i in 1..heights.len() {
        left[i] = left[i].max(left[i - 1]);
    }
    for i in (0..heights.len() - 1).rev() {
        right[i] = right[i].max(right[i + 1]);
    }
    left.iter().zip(&right).zip(heights).map(|((a, b), height)| a.min(b) - height).sum()
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 103 };
    let mut heights: Vec<usize> = (0..size).map(|_| rng.below(1000)).collect();
    let mut total = 0;
    for _ in 0..2000 {
        heights[rng.below(size)] += 1;
        total += largest_rectangle(&heights) + water(&heights);
    }
    println!("{total}");
}
