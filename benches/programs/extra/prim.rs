// Minimum spanning trees of a complete graph, by the method of Prim; size is the number of nodes.

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state * 48271 % 2147483647;
        self.state as usize % bound
    }
}

fn spanning_weight(cost: &[Vec<i64>], start: usize) -> i64 {
    let n = cost.len();
    let (mut nearest, mut joined, mut total) = (vec![1 << 40; n], vec![false; n], 0);
    nearest[start] = 0;
    for _ in 0..n {
        let mut chosen = usize::MAX;
        for node in 0..n {
            if !joined[node] && (chosen == usize::MAX || nearest[node] < nearest[chosen]) {
                chosen = node;
            }
        }
        joined[chosen] = true;
        total += nearest[chosen];
        for node in 0..n {
            if cost[chosen][node] < nearest[node] {
                nearest[node] = cost[chosen][node];
            }
        }
    }
    total
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 67 };
    let points: Vec<(i64, i64)> = (0..size).map(|_| (rng.below(10000) as i64, rng.below(10000) as i64)).collect();
    let cost: Vec<Vec<i64>> =
        points.iter().map(|(x, y)| points.iter().map(|(a, b)| (x - a).abs() + (y - b).abs()).collect()).collect();
    println!("{}", (0..200).map(|turn| spanning_weight(&cost, turn % size)).sum::<i64>());
}
