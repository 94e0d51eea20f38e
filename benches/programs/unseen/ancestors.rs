// Distances in a tree, from lowest common ancestors found by binary lifting; size is the number of nodes.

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
    depth: Vec<usize>,
    up: Vec<Vec<usize>>,
}

impl Tree {
    fn new(parent: Vec<usize>) -> Tree {
        let n = parent.len();
        let mut depth = vec![0; n];
        for node in 1..n {
            depth[node] = depth[parent[node]] + 1;
        }
        let mut up = vec![parent];
        for _ in 0..n.ilog2() {
            let last = &up[up.len() - 1];
            up.push(last.iter().map(|&above| last[above]).collect());
        }
        Tree { depth, up }
    }

    fn ancestor(&self, mut a: usize, mut b: usize) -> usize {
        if self.depth[a] < self.depth[b] {
            (a, b) = (b, a);
        }
        let gap = self.depth[a] - self.depth[b];
        for level in 0..self.up.len() {
            if gap >> level & 1 == 1 {
                a = self.up[level][a];
            }
        }
        if a == b {
            return a;
        }
        for jump in self.up.iter().rev() {
            if jump[a] != jump[b] {
                (a, b) = (jump[a], jump[b]);
            }
        }
        self.up[0][a]
    }

    fn distance(&self, a: usize, b: usize) -> usize {
        self.depth[a] + self.depth[b] - 2 * self.depth[self.ancestor(a, b)]
    }
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 37 };
    let mut total = 0;
    for reach in (10..210).step_by(10) {
        let tree = Tree::new((0..size).map(|node| node.saturating_sub(1 + rng.below(reach))).collect());
        for _ in 0..10 * size {
            total += tree.distance(rng.below(size), rng.below(size));
        }
    }
    println!("{total}");
}
