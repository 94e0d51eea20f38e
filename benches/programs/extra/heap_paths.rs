// Dijkstra with a hand-written binary heap on a generated graph; size is the number of sources.
const NODES: usize = 20_000;
const DEGREE: usize = 6;
const UNREACHED: i64 = 1 << 60;

type Graph = Vec<Vec<(usize, i64)>>;

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: i64) -> i64 {
        self.state = self.state * 48271 % 2147483647;
        self.state % bound
    }
}

fn push(heap: &mut Vec<(i64, usize)>, item: (i64, usize)) {
    let mut i = heap.len();
    heap.push(item);
    while i > 0 {
        let parent = (i - 1) / 2;
        if heap[parent].0 <= item.0 {
            break;
        }
        heap[i] = heap[parent];
        i = parent;
    }
    heap[i] = item;
}

fn pop(heap: &mut Vec<(i64, usize)>) -> Option<(i64, usize)> {
    let top = *heap.first()?;
    let item = heap.pop()?;
    let size = heap.len();
    if size > 0 {
        let mut i = 0;
        while 2 * i + 1 < size {
            let mut child = 2 * i + 1;
            if child + 1 < size && heap[child + 1].0 < heap[child].0 {
                child += 1;
            }
            if item.0 <= heap[child].0 {
                break;
            }
            heap[i] = heap[child];
            i = child;
        }
        heap[i] = item;
    }
    Some(top)
}

fn make_graph(rng: &mut Random) -> Graph {
    let mut graph = Vec::new();
    for node in 0..NODES {
        let mut edges = vec![((node + 1) % NODES, 1000)];
        for _ in 0..DEGREE - 1 {
            edges.push((rng.below(NODES as i64) as usize, 1 + rng.below(1000)));
        }
        graph.push(edges);
    }
    graph
}

fn shortest_paths(graph: &Graph, source: usize) -> Vec<i64> {
    let mut best = vec![UNREACHED; graph.len()];
    best[source] = 0;
    let mut heap = vec![(0, source)];
    while let Some((distance, node)) = pop(&mut heap) {
        if distance > best[node] {
            continue;
        }
        for &(target, weight) in &graph[node] {
            let candidate = distance + weight;
            if candidate < best[target] {
                best[target] = candidate;
                push(&mut heap, (candidate, target));
            }
        }
    }
    best
}

fn main() {
    let sources: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 11 };
    let graph = make_graph(&mut rng);
    let mut checksum: i64 = 0;
    for _ in 0..sources {
        let best = shortest_paths(&graph, rng.below(NODES as i64) as usize);
        checksum = (checksum * 31 + best.iter().sum::<i64>()) % 1_000_000_007;
    }
    println!("{checksum}");
}
