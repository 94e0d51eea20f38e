// A wave on a membrane, by finite differences on three grids; size is the side length.

type Grid = Vec<Vec<f64>>;

fn advance(before: &Grid, now: &Grid, after: &mut Grid) {
    for y in 1..now.len() - 1 {
        for x in 1..now.len() - 1 {
            let bend = now[y - 1][x] + now[y + 1][x] + now[y][x - 1] + now[y][x + 1] - 4.0 * now[y][x];
            after[y][x] = 2.0 * now[y][x] - before[y][x] + 0.25 * bend;
        }
    }
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let (mut now, mut after) = (vec![vec![0.0; size]; size], vec![vec![0.0; size]; size]);
    for y in 1..size - 1 {
        for x in 1..size - 1 {
            now[y][x] = (x * y % 17 + 1) as f64 / 17.0;
        }
    }
    let mut before = now.clone();
    for _ in 0..10 * size {
        advance(&before, &now, &mut after);
        (before, now, after) = (now, after, before);
    }
    println!("{:.5}", now[size / 2].iter().sum::<f64>());
}
