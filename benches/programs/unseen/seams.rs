// Narrows a picture to half its width by carving out the seams of least energy; size is the side length.

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state * 48271 % 2147483647;
        self.state as usize % bound
    }
}

fn energies(picture: &[Vec<i64>]) -> Vec<Vec<i64>> {
    let (height, width) = (picture.len(), picture[0].len());
    let mut energy = vec![vec![0; width]; height];
    for y in 0..height {
        for x in 0..width {
            let across = picture[y][(x + 1).min(width - 1)] - picture[y][x.saturating_sub(1)];
            let down = picture[(y + 1).min(height - 1)][x] - picture[y.saturating_sub(1)][x];
            energy[y][x] = across.abs() + down.abs();
        }
    }
    energy
}

fn carve(picture: &mut [Vec<i64>]) -> i64 {
    let mut cost = energies(picture);
    let (height, width) = (cost.len(), cost[0].len());
    for y in 1..height {
        for x in 0..width {
            let mut best = cost[y - 1][x];
            if x > 0 {
                best = best.min(cost[y - 1][x - 1]);
            }
            if x + 1 < width {
                best = best.min(cost[y - 1][x + 1]);
            }
            cost[y][x] += best;
        }
    }
    let least = *cost[height - 1].iter().min().unwrap();
    let mut column = cost[height - 1].iter().position(|&it| it == least).unwrap();
    for y in (0..height).rev() {
        column = (column.saturating_sub(1)..(column + 2).min(width)).min_by_key(|&c| cost[y][c]).unwrap();
        picture[y].remove(column);
    }
    least
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 13 };
    let mut picture: Vec<Vec<i64>> = (0..size).map(|_| (0..size).map(|_| rng.below(256) as i64).collect()).collect();
    let removed: i64 = (0..size / 2).map(|_| carve(&mut picture)).sum();
    println!("{removed} {}", picture.iter().flatten().sum::<i64>());
}
