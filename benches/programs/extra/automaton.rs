// Runs a cellular automaton on a ring, and counts its live cells; size is the number of cells.

fn step(cells: &[i64], rule: i64) -> Vec<i64> {
    let n = cells.len();
    let mut fresh = vec![0; n];
    for i in 0..n {
        fresh[i] = rule >> (4 * cells[if i == 0 { n - 1 } else { i - 1 }] + 2 * cells[i] + cells[(i + 1) % n]) & 1;
    }
    fresh
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut cells = vec![0; size];
    cells[size / 2] = 1;
    let mut alive = 0;
    for _ in 0..size {
        cells = step(&cells, 30);
        alive += cells.iter().sum::<i64>();
    }
    println!("{alive}");
}
