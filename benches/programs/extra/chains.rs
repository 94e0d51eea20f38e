// The cheapest way to multiply a chain of matrices, and the subsets with each sum; size is the chain length.

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state * 48271 % 2147483647;
        self.state as usize % bound
    }
}

fn cheapest(sides: &[usize]) -> usize {
    let n = sides.len() - 1;
    let mut cost = vec![vec![0; n]; n];
    for width in 1..n {
        for i in 0..n - width {
            let j = i + width;
            let mut best: usize = 1 << 60;
            for k in i..j {
                best = best.min(cost[i][k] + cost[k + 1][j] + sides[i] * sides[k + 1] * sides[j + 1]);
            }
            cost[i][j] = best;
        }
    }
    cost[0][n - 1]
}

fn reachable_sums(sides: &[usize]) -> usize {
    let limit: usize = sides.iter().sum();
    let mut reached = vec![false; limit + 1];
    reached[0] = true;
    for &side in sides {
        for total in (side..limit + 1).rev() {
            if reached[total - side] {
                reached[total] = true;
            }
        }
    }
    reached.iter().filter(|&&it| it).count()
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 19 };
    let mut total = 0;
    for _ in 0..24 {
        let sides: Vec<usize> = (0..size + 1).map(|_| 2 + 2 * rng.below(60)).collect();
        total += cheapest(&sides) + reachable_sums(&sides);
    }
    println!("{total}");
}
