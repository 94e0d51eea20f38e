// The cheapest way across a grid, with a heap, and the number of monotone ways; size is the side length.
use std::cmp::Reverse;
use std::collections::BinaryHeap;

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state * 48271 % 2147483647;
        self.state as usize % bound
    }
}

const DY: [i64; 4] = [0, 1, 0, -1];
const DX: [i64; 4] = [1, 0, -1, 0];

fn cheapest(cost: &[Vec<usize>]) -> usize {
    let n = cost.len();
    let mut best = vec![vec![1 << 40; n]; n];
    let mut heap = BinaryHeap::from([Reverse((0, 0, 0))]);
    loop {
        let Reverse((spent, y, x)) = heap.pop().unwrap();
        if y == n - 1 && x == n - 1 {
            return spent;
        }
        for d in 0..4 {
            let (ny, nx) = ((y as i64 + DY[d]) as usize, (x as i64 + DX[d]) as usize);
            if ny < n && nx < n && spent + cost[ny][nx] < best[ny][nx] {
                best[ny][nx] = spent + cost[ny][nx];
                heap.push(Reverse((best[ny][nx], ny, nx)));
            }
        }
    }
}

fn ways(cost: &[Vec<usize>]) -> usize {
    let n = cost.len();
    let mut count = vec![vec![0; n + 1]; n + 1];
    count[0][1] = 1;
    for y in 0..n {
        for x in 0..n {
            if cost[y][x] < 9 {
                count[y + 1][x + 1] = (count[y][x + 1] + count[y + 1][x]) % 1000000007;
            }
        }
    }
    count[n][n]
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 101 };
    let mut total = 0;
    for _ in 0..40 {
        let cost: Vec<Vec<usize>> = (0..size).map(|_| (0..size).map(|_| 1 + rng.below(9)).collect()).collect();
        total += cheapest(&cost) + ways(&cost);
    }
    println!("{total}");
}
