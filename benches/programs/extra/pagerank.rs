// Ranks the nodes of a graph, and finds its longest path in topological order; size is the number of nodes.
use std::collections::VecDeque;

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state * 48271 % 2147483647;
        self.state as usize % bound
    }
}

fn ranks(links: &[Vec<usize>]) -> Vec<f64> {
    let n = links.len();
    let mut rank = vec![1.0 / n as f64; n];
    for _ in 0..20 {
        let mut fresh = vec![0.15 / n as f64; n];
        for (node, targets) in links.iter().enumerate() {
            let share = 0.85 * rank[node] / targets.len() as f64;
            for &target in targets {
                fresh[target] += share;
            }
        }
        rank = fresh;
    }
    rank
}

fn longest_path(links: &[Vec<usize>]) -> usize {
    let (mut waiting, mut depth) = (vec![0_usize; links.len()], vec![0_usize; links.len()]);
    for &target in links.iter().flatten() {
        waiting[target] += 1;
    }
    let mut ready: VecDeque<usize> = (0..links.len()).filter(|&node| waiting[node] == 0).collect();
    while let Some(node) = ready.pop_front() {
        for &target in &links[node] {
            depth[target] = depth[target].max(depth[node] + 1);
            waiting[target] -= 1;
            if waiting[target] == 0 {
                ready.push_back(target);
            }
        }
    }
    depth.into_iter().max().unwrap()
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 23 };
    let mut total = 0.0;
    for _ in 0..50 {
        let links: Vec<Vec<usize>> =
            (0..size).map(|node| (0..node.min(rng.below(12))).map(|_| rng.below(node)).collect()).collect();
        total += ranks(&links)[0] + longest_path(&links) as f64;
    }
    println!("{total:.6}");
}
