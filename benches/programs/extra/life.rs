// The game of life on a square with dead edges, for 60 generations; size is the side length.

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state * 48271 % 2147483647;
        self.state as usize % bound
    }
}

fn step(cells: &[Vec<i64>]) -> Vec<Vec<i64>> {
    let n = cells.len();
    let mut fresh = vec![vec![0; n]; n];
    for y in 1..n - 1 {
        for x in 1..n - 1 {
            let mut around = 0;
            for dy in 0..3 {
                for dx in 0..3 {
                    around += cells[y + dy - 1][x + dx - 1];
                }
            }
            around -= cells[y][x];
            if around == 3 || (around == 2 && cells[y][x] == 1) {
                fresh[y][x] = 1;
            }
        }
    }
    fresh
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 5 };
    let mut cells: Vec<Vec<i64>> = (0..size).map(|_| (0..size).map(|_| (rng.below(3) == 0) as i64).collect()).collect();
    for _ in 0..60 {
        cells = step(&cells);
    }
    println!("{}", cells.iter().flatten().sum::<i64>());
}
