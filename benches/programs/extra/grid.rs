//! Searches a maze held in a set and a map keyed by coordinates, then sorts the cells that were reached.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet, VecDeque};

type Cell = (i64, i64);

const STEPS: [Cell; 4] = [(1, 0), (0, 1), (-1, 0), (0, -1)];

fn make_walls(n: i64, mut seed: i64) -> HashSet<Cell> {
    let mut walls = HashSet::new();
    for y in 0..n {
        for x in 0..n {
            seed = seed * 48271 % 2147483647;
            if seed % 100 < 25 {
                walls.insert((x, y));
            }
        }
    }
    walls
}

fn explore(n: i64, walls: &HashSet<Cell>, start: Cell) -> HashMap<Cell, i64> {
    let mut distance = HashMap::from([(start, 0)]);
    let mut queue = VecDeque::from([start]);
    while let Some((x, y)) = queue.pop_front() {
        for (dx, dy) in STEPS {
            let cell = (x + dx, y + dy);
            let inside = (0..n).contains(&cell.0) && (0..n).contains(&cell.1);
            if inside && !walls.contains(&cell) && !distance.contains_key(&cell) {
                distance.insert(cell, distance[&(x, y)] + 1);
                queue.push_back(cell);
            }
        }
    }
    distance
}

fn main() {
    let n: i64 = std::env::args().nth(1).expect("a size").parse().expect("a number");
    for seed in 1..9 {
        let distance = explore(n, &make_walls(n, seed), (n / 2, n / 2));
        let mut ranked: Vec<(Cell, i64)> = distance.into_iter().collect();
        ranked.sort_by_key(|&(cell, steps)| (Reverse(steps), cell));
        let (farthest, steps) = ranked[0];
        let checksum: i64 = ranked.iter().zip(0..).map(|((cell, _), rank)| rank % 7 * (cell.0 + 2 * cell.1)).sum();
        println!("{} {farthest:?} {steps} {checksum}", ranked.len());
    }
}
