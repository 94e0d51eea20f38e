// Filters a picture of floats with a kernel, row by row, and transposes it; size is the side length.

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state * 48271 % 2147483647;
        self.state as usize % bound
    }
}

fn filtered(picture: &[Vec<f64>], kernel: &[f64]) -> Vec<Vec<f64>> {
    let mut result = Vec::new();
    for row in picture {
        let mut line = vec![0.0; row.len()];
        for (k, weight) in kernel.iter().enumerate() {
            for (cell, value) in line.iter_mut().zip(&row[k..]) {
                *cell += weight * value;
            }
        }
        result.push(line);
    }
    result
}

fn transposed(picture: &[Vec<f64>]) -> Vec<Vec<f64>> {
    (0..picture[0].len()).map(|x| picture.iter().map(|row| row[x]).collect()).collect()
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 53 };
    let mut picture: Vec<Vec<f64>> = (0..size).map(|_| (0..size).map(|_| rng.below(1000) as f64 / 10.0).collect()).collect();
    for _ in 0..60 {
        picture = transposed(&filtered(&picture, &[0.6, 0.15, 0.1, 0.05, 0.04, 0.03, 0.03]));
    }
    println!("{:.6}", picture[0].iter().sum::<f64>());
}
