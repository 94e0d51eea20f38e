// Breadth-first searches through a maze that is kept as lines of text; size is the side length.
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

const STEPS: [(i64, i64); 4] = [(0, 1), (1, 0), (0, -1), (-1, 0)];

fn total_distance(maze: &[Vec<u8>], row: usize, column: usize) -> i64 {
    let n = maze.len();
    let mut distance = vec![vec![-1_i64; n]; n];
    distance[row][column] = 0;
    let mut queue = VecDeque::from([(row, column)]);
    let mut total = 0;
    while let Some((r, c)) = queue.pop_front() {
        total += distance[r][c];
        for (dr, dc) in STEPS {
            let (nr, nc) = ((r as i64 + dr) as usize, (c as i64 + dc) as usize);
            if nr < n && nc < n && maze[nr][nc] != b'#' && distance[nr][nc] < 0 {
                distance[nr][nc] = distance[r][c] + 1;
                queue.push_back((nr, nc));
            }
        }
    }
    total
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 21 };
    let maze: Vec<Vec<u8>> =
        (0..size).map(|_| (0..size).map(|_| if rng.below(4) == 0 { b'#' } else { b'.' }).collect()).collect();
    println!("{}", (0..60).map(|_| total_distance(&maze, rng.below(size), rng.below(size))).sum::<i64>());
}
