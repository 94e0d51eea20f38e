//! Shortest paths in a random weighted graph, with a binary heap of tuples.

const UNREACHED: i64 = 10_i64.pow(18);

fn heap_push(heap: &mut Vec<(i64, usize)>, item: (i64, usize)) {
    heap.push(item);
    let mut i = heap.len() - 1;
    while i > 0 {
        let parent = (i - 1) / 2;
        if heap[parent] <= heap[i] {
            break;
        }
        heap.swap(parent, i);
        i = parent;
    }
}

fn heap_pop(heap: &mut Vec<(i64, usize)>) -> (i64, usize) {
    let top = heap.swap_remove(0);
    let mut i = 0;
    while 2 * i + 1 < heap.len() {
        let mut child = 2 * i + 1;
        if child + 1 < heap.len() && heap[child + 1] < heap[child] {
            child += 1;
        }
        if heap[i] <= heap[child] {
            break;
        }
        heap.swap(i, child);
        i = child;
    }
    top
}

fn make_graph(nodes: usize) -> Vec<Vec<(usize, i64)>> {
    let mut graph = Vec::new();
    let mut seed: i64 = 5;
    for _ in 0..nodes {
        let mut edges = Vec::new();
        for _ in 0..6 {
            seed = seed * 48271 % 2147483647;
            edges.push((seed as usize % nodes, seed / 1000 % 100 + 1));
        }
        graph.push(edges);
    }
    graph
}

fn shortest_paths(graph: &[Vec<(usize, i64)>], start: usize) -> Vec<i64> {
    let mut best = vec![UNREACHED; graph.len()];
    best[start] = 0;
    let mut heap = vec![(0, start)];
    while !heap.is_empty() {
        let (cost, node) = heap_pop(&mut heap);
        if cost > best[node] {
            continue;
        }
        for &(neighbour, weight) in &graph[node] {
            if cost + weight < best[neighbour] {
                best[neighbour] = cost + weight;
                heap_push(&mut heap, (cost + weight, neighbour));
            }
        }
    }
    best
}

fn main() {
    let n: usize = std::env::args().nth(1).expect("a size").parse().expect("a number");
    let graph = make_graph(n);
    let mut total = 0;
    for start in 0..n.min(20) {
        total += shortest_paths(&graph, start).into_iter().filter(|&cost| cost != UNREACHED).sum::<i64>();
    }
    println!("{total}");
}
