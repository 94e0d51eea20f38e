// Shortest paths by relaxing a list of edges, as Bellman and Ford do; size is the number of nodes.

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state * 48271 % 2147483647;
        self.state as usize % bound
    }
}

struct Edge {
    source: usize,
    target: usize,
    weight: i64,
}

fn distances(count: usize, edges: &[Edge], start: usize) -> Vec<i64> {
    let mut best = vec![1 << 40; count];
    best[start] = 0;
    let mut changed = true;
    while changed {
        changed = false;
        for edge in edges {
            if best[edge.source] + edge.weight < best[edge.target] {
                best[edge.target] = best[edge.source] + edge.weight;
                changed = true;
            }
        }
    }
    best
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 29 };
    let mut edges = Vec::new();
    for _ in 0..6 * size {
        let source = rng.below(size);
        edges.push(Edge { source, target: (source + 1 + rng.below(40)) % size, weight: 1 + rng.below(100) as i64 });
    }
    let totals = (0..100).map(|start| distances(size, &edges, start % size).iter().sum::<i64>() % 1000003);
    println!("{}", totals.sum::<i64>());
}
