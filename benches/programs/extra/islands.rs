// Labels the regions of random maps by flood fill, and measures their borders; size is the side length.

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state * 48271 % 2147483647;
        self.state as usize % bound
    }
}

fn regions(land: &[Vec<bool>]) -> (usize, usize) {
    let n = land.len();
    let mut seen = vec![vec![false; n]; n];
    let (mut count, mut border) = (0, 0);
    for y in 0..n {
        for x in 0..n {
            if !land[y][x] || seen[y][x] {
                continue;
            }
            count += 1;
            seen[y][x] = true;
            let mut stack = vec![(y, x)];
            while let Some((r, c)) = stack.pop() {
                for (nr, nc) in [(r.wrapping_sub(1), c), (r + 1, c), (r, c.wrapping_sub(1)), (r, c + 1)] {
                    if nr >= n || nc >= n || !land[nr][nc] {
                        border += 1;
                    } else if !seen[nr][nc] {
                        seen[nr][nc] = true;
                        stack.push((nr, nc));
                    }
                }
            }
        }
    }
    (count, border)
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 31 };
    let mut total = 0;
    for density in 35..75 {
        let land: Vec<Vec<bool>> = (0..size).map(|_| (0..size).map(|_| rng.below(100) < density).collect()).collect();
        let (count, border) = regions(&land);
        total += 3 * count + border;
    }
    println!("{total}");
}
