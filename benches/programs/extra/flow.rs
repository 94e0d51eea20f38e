// The greatest flow through a network kept as a matrix, by shortest paths; size is the number of nodes.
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

fn path_to_sink(room: &[Vec<i64>]) -> Vec<Option<usize>> {
    let mut parent = vec![None; room.len()];
    parent[0] = Some(0);
    let mut queue = VecDeque::from([0]);
    while let (Some(node), None) = (queue.pop_front(), parent[room.len() - 1]) {
        for (other, &left) in room[node].iter().enumerate() {
            if left > 0 && parent[other].is_none() {
                parent[other] = Some(node);
                queue.push_back(other);
            }
        }
    }
    parent
}

fn greatest_flow(mut room: Vec<Vec<i64>>) -> i64 {
    let (mut total, sink) = (0, room.len() - 1);
    loop {
        let parent = path_to_sink(&room);
        if parent[sink].is_none() {
            return total;
        }
        let (mut amount, mut node): (i64, _) = (1 << 40, sink);
        while node != 0 {
            amount = amount.min(room[parent[node].unwrap()][node]);
            node = parent[node].unwrap();
        }
        node = sink;
        while node != 0 {
            let before = parent[node].unwrap();
            room[before][node] -= amount;
            room[node][before] += amount;
            node = before;
        }
        total += amount;
    }
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 71 };
    let mut total = 0;
    for _ in 0..20 {
        total += greatest_flow((0..size).map(|_| (0..size).map(|_| (rng.below(400) as i64 - 300).max(0)).collect()).collect());
    }
    println!("{total}");
}
