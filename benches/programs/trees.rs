//! Allocation: builds, walks and frees many complete binary trees while a large one stays alive.

const MIN_DEPTH: i64 = 4;

struct Node {
    left: Option<Box<Node>>,
    right: Option<Box<Node>>,
}

fn build(depth: i64) -> Box<Node> {
    if depth == 0 {
        return Box::new(Node { left: None, right: None });
    }
    Box::new(Node { left: Some(build(depth - 1)), right: Some(build(depth - 1)) })
}

fn count(node: &Node) -> i64 {
    1 + node.left.as_deref().map_or(0, count) + node.right.as_deref().map_or(0, count)
}

fn churn(trees: i64, depth: i64) -> i64 {
    (0..trees).map(|_| count(&build(depth))).sum()
}

fn main() {
    let max_depth: i64 = std::env::args().nth(1).expect("a size").parse().expect("a number");
    let long_lived = build(max_depth);
    for depth in (MIN_DEPTH..=max_depth).step_by(2) {
        let trees = 1 << (max_depth - depth + MIN_DEPTH);
        println!("{trees} trees of depth {depth}: {} nodes", churn(trees, depth));
    }
    println!("long-lived tree of depth {max_depth}: {} nodes", count(&long_lived));
}
