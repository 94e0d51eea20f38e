// The fewest moves of a knight to every square of a board with holes; size is the side length.

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state * 48271 % 2147483647;
        self.state as usize % bound
    }
}

const MOVES: [(i64, i64); 8] = [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)];

fn total_moves(holes: &[bool], n: usize, start: usize) -> i64 {
    let mut moves = vec![-1; n * n];
    moves[start] = 0;
    let (mut frontier, mut total) = (vec![start], 0);
    while !frontier.is_empty() {
        let mut following = Vec::new();
        for square in frontier {
            total += moves[square];
            for (dy, dx) in MOVES {
                let (y, x) = (((square / n) as i64 + dy) as usize, ((square % n) as i64 + dx) as usize);
                if y < n && x < n && !holes[y * n + x] && moves[y * n + x] < 0 {
                    moves[y * n + x] = moves[square] + 1;
                    following.push(y * n + x);
                }
            }
        }
        frontier = following;
    }
    total
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 59 };
    let holes: Vec<bool> = (0..size * size).map(|_| rng.below(5) == 0).collect();
    println!("{}", (0..120).map(|_| total_moves(&holes, size, rng.below(size * size))).sum::<i64>());
}
