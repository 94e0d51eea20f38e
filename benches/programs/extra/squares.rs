// Sums over rectangles from a table of prefix sums, and the largest square of ones; size is the side length.

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state * 48271 % 2147483647;
        self.state as usize % bound
    }
}

struct Grid {
    side: usize,
    cells: Vec<i64>,
}

impl Grid {
    fn new(side: usize) -> Self {
        Self { side, cells: vec![0; side * side] }
    }

    fn get(&self, y: usize, x: usize) -> i64 {
        self.cells[y * self.side + x]
    }

    fn put(&mut self, y: usize, x: usize, value: i64) {
        self.cells[y * self.side + x] = value;
    }
}

fn fullest_window(grid: &Grid, width: usize) -> i64 {
    let mut sums = Grid::new(grid.side + 1);
    for y in 0..grid.side {
        for x in 0..grid.side {
            sums.put(y + 1, x + 1, grid.get(y, x) + sums.get(y, x + 1) + sums.get(y + 1, x) - sums.get(y, x));
        }
    }
    let mut best = 0;
    for y in width..sums.side {
        for x in width..sums.side {
            let inside = sums.get(y, x) - sums.get(y - width, x) - sums.get(y, x - width) + sums.get(y - width, x - width);
            best = inside.max(best);
        }
    }
    best
}

fn largest_square(grid: &Grid) -> i64 {
    let mut sides = Grid::new(grid.side);
    for y in 1..grid.side {
        for x in 1..grid.side {
            if grid.get(y, x) == 1 {
                sides.put(y, x, 1 + sides.get(y - 1, x).min(sides.get(y, x - 1)).min(sides.get(y - 1, x - 1)));
            }
        }
    }
    sides.cells.into_iter().max().unwrap()
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 47 };
    let grid = Grid { side: size, cells: (0..size * size).map(|_| (rng.below(20) > 0) as i64).collect() };
    let totals = (0..size + 400).map(|turn| fullest_window(&grid, 1 + turn % size) + largest_square(&grid));
    println!("{}", totals.sum::<i64>());
}
