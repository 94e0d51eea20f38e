// Shortest paths between all pairs, by Floyd and Warshall; size is the number of nodes.

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state * 48271 % 2147483647;
        self.state as usize % bound
    }
}

fn close(dist: &mut [Vec<i64>]) {
    let n = dist.len();
    for k in 0..n {
        for i in 0..n {
            for j in 0..n {
                if dist[i][k] + dist[k][j] < dist[i][j] {
                    dist[i][j] = dist[i][k] + dist[k][j];
                }
            }
        }
    }
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 9 };
    let mut dist: Vec<Vec<i64>> = (0..size)
        .map(|i| (0..size).map(|j| if i == j { 0 } else { 1 + rng.below(100000) as i64 }).collect())
        .collect();
    close(&mut dist);
    println!("{}", dist.iter().map(|row| row.iter().max().unwrap()).sum::<i64>());
}
