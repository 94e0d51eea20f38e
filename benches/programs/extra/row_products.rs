// Multiplies square matrices held as lists of rows, four times over; size is the side length.
const ROUNDS: usize = 4;

type Matrix = Vec<Vec<f64>>;

fn make_matrix(n: i64, seed: i64) -> Matrix {
    (0..n)
        .map(|i| (0..n).map(|j| ((i * 31 + j * 17 + i * j * seed) % 199 - 99) as f64 / 500.0).collect())
        .collect()
}

fn multiply(a: &Matrix, b: &Matrix) -> Matrix {
    let mut product = Vec::new();
    for a_row in a {
        let mut row = vec![0.0; a.len()];
        for (factor, other) in a_row.iter().zip(b) {
            for (cell, value) in row.iter_mut().zip(other) {
                *cell += factor * value;
            }
        }
        product.push(row);
    }
    product
}

fn main() {
    let n: i64 = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut result = make_matrix(n, 3);
    let step = make_matrix(n, 7);
    for _ in 0..ROUNDS {
        result = multiply(&result, &step);
    }
    let mut trace = 0.0;
    let mut magnitude = 0.0;
    for (i, row) in result.iter().enumerate() {
        trace += row[i];
        for value in row {
            magnitude += value.abs();
        }
    }
    println!("{trace:.6} {magnitude:.6}");
}
