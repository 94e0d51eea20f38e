// Strongly connected components by two depth-first searches; size is the number of nodes.

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state * 48271 % 2147483647;
        self.state as usize % bound
    }
}

fn visit(node: usize, links: &[Vec<usize>], seen: &mut [bool], order: &mut Vec<usize>) {
    seen[node] = true;
    for &other in &links[node] {
        if !seen[other] {
            visit(other, links, seen, order);
        }
    }
    order.push(node);
}

fn components(links: &[Vec<usize>]) -> usize {
    let n = links.len();
    let (mut backward, mut seen, mut order) = (vec![Vec::new(); n], vec![false; n], Vec::new());
    for node in 0..n {
        for &other in &links[node] {
            backward[other].push(node);
        }
        if !seen[node] {
            visit(node, links, &mut seen, &mut order);
        }
    }
    let (mut seen, mut count) = (vec![false; n], 0);
    for &node in order.iter().rev() {
        if !seen[node] {
            visit(node, &backward, &mut seen, &mut Vec::new());
            count += 1;
        }
    }
    count
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 97 };
    let mut total = 0;
    for _ in 0..150 {
        let links: Vec<Vec<usize>> = (0..size).map(|_| (0..rng.below(4)).map(|_| rng.below(size)).collect()).collect();
        total += components(&links);
    }
    println!("{total}");
}
