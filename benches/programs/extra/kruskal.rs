// Minimum spanning forests by sorting the edges and joining sets; size is the number of nodes.

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state * 48271 % 2147483647;
        self.state as usize % bound
    }
}

struct Sets {
    parent: Vec<usize>,
    size: Vec<usize>,
}

impl Sets {
    fn find(&mut self, mut x: usize) -> usize {
        while self.parent[x] != x {
            self.parent[x] = self.parent[self.parent[x]];
            x = self.parent[x];
        }
        x
    }

    fn join(&mut self, a: usize, b: usize) -> bool {
        let (mut a, mut b) = (self.find(a), self.find(b));
        if a == b {
            return false;
        }
        if self.size[a] < self.size[b] {
            (a, b) = (b, a);
        }
        self.parent[b] = a;
        self.size[a] += self.size[b];
        true
    }
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 8 };
    let mut total = 0;
    for _ in 0..12 {
        let mut edges: Vec<_> = (0..5 * size).map(|_| (rng.below(100000), rng.below(size), rng.below(size))).collect();
        edges.sort();
        let mut sets = Sets { parent: (0..size).collect(), size: vec![1; size] };
        for (weight, a, b) in edges {
            if sets.join(a, b) {
                total += weight;
            }
        }
    }
    println!("{total}");
}
