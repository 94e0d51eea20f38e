//! Breadth-first and depth-first search over the adjacency lists of a random graph.

fn make_graph(nodes: usize, edges: usize) -> Vec<Vec<usize>> {
    let mut graph = vec![Vec::new(); nodes];
    let mut seed: i64 = 11;
    for _ in 0..edges {
        seed = seed * 48271 % 2147483647;
        let a = seed as usize % nodes;
        seed = seed * 48271 % 2147483647;
        let b = seed as usize % nodes;
        graph[a].push(b);
        graph[b].push(a);
    }
    graph
}

fn distances(graph: &[Vec<usize>], start: usize) -> Vec<i64> {
    let mut distance = vec![-1; graph.len()];
    distance[start] = 0;
    let mut frontier = vec![start];
    while !frontier.is_empty() {
        let mut following = Vec::new();
        for node in frontier {
            for &neighbour in &graph[node] {
                if distance[neighbour] < 0 {
                    distance[neighbour] = distance[node] + 1;
                    following.push(neighbour);
                }
            }
        }
        frontier = following;
    }
    distance
}

fn preorder(graph: &[Vec<usize>], start: usize) -> Vec<usize> {
    let mut seen = vec![false; graph.len()];
    let mut order = Vec::new();
    let mut stack = vec![start];
    while let Some(node) = stack.pop() {
        if seen[node] {
            continue;
        }
        seen[node] = true;
        order.push(node);
        for &neighbour in graph[node].iter().rev() {
            if !seen[neighbour] {
                stack.push(neighbour);
            }
        }
    }
    order
}

fn main() {
    let n: usize = std::env::args().nth(1).expect("a size").parse().expect("a number");
    let graph = make_graph(n, 3 * n);
    let mut total = 0;
    let mut longest = 0;
    let mut checksum = 0;
    for start in 0..n.min(40) {
        let distance = distances(&graph, start);
        total += distance.iter().filter(|&&d| d > 0).sum::<i64>();
        longest = longest.max(*distance.iter().max().unwrap());
        checksum += preorder(&graph, start).iter().enumerate().map(|(i, node)| i ^ node).sum::<usize>();
    }
    println!("{total} {longest} {checksum}");
}
