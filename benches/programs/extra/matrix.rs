//! Multiplies and transposes square matrices held as vectors of rows.

type Matrix = Vec<Vec<f64>>;

fn make_matrix(n: usize, offset: usize) -> Matrix {
    (0..n).map(|i| (0..n).map(|j| (((i * 7 + j * 3 + offset) % 11) as f64 - 4.0) / n as f64).collect()).collect()
}

fn transpose(a: &Matrix) -> Matrix {
    (0..a[0].len()).map(|j| a.iter().map(|row| row[j]).collect()).collect()
}

fn multiply(a: &Matrix, b: &Matrix) -> Matrix {
    let mut result = vec![vec![0.0; b[0].len()]; a.len()];
    for i in 0..a.len() {
        for j in 0..b[0].len() {
            for k in 0..b.len() {
                result[i][j] += a[i][k] * b[k][j];
            }
        }
    }
    result
}

fn main() {
    let n: usize = std::env::args().nth(1).expect("a size").parse().expect("a number");
    let mut a = make_matrix(n, 0);
    let b = make_matrix(n, 5);
    for _ in 0..10 {
        a = transpose(&multiply(&a, &b));
    }
    let trace: f64 = (0..n).map(|i| a[i][i]).sum();
    let total: f64 = a.iter().map(|row| row.iter().sum::<f64>()).sum();
    println!("{trace:.9} {total:.9}");
}
