// Solves linear systems by Gaussian elimination with pivoting; size is the number of unknowns.

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state * 48271 % 2147483647;
        self.state as usize % bound
    }
}

fn solve(mut m: Vec<Vec<f64>>) -> Vec<f64> {
    let n = m.len();
    for column in 0..n {
        let mut pivot = column;
        for row in column + 1..n {
            if m[row][column].abs() > m[pivot][column].abs() {
                pivot = row;
            }
        }
        m.swap(column, pivot);
        let (above, below) = m.split_at_mut(column + 1);
        for row in below {
            let factor = row[column] / above[column][column];
            for (cell, top) in row[column..].iter_mut().zip(&above[column][column..]) {
                *cell -= factor * top;
            }
        }
    }
    let mut answer = vec![0.0; n];
    for row in (0..n).rev() {
        let known = (row + 1..n).fold(0.0, |known, k| known + m[row][k] * answer[k]);
        answer[row] = (m[row][n] - known) / m[row][row];
    }
    answer
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 14 };
    let mut total = 0.0;
    for _ in 0..120 {
        let m = (0..size).map(|_| (0..size + 1).map(|_| rng.below(2000) as f64 / 1000.0 - 1.0).collect()).collect();
        total += solve(m)[0];
    }
    println!("{total:.5}");
}
