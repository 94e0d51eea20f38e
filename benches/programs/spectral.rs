//! The spectral norm of a matrix given by a formula, by the power method.

fn entry(i: i64, j: i64) -> f64 {
    1.0 / ((i + j) * (i + j + 1) / 2 + i + 1) as f64
}

fn times(vector: &[f64]) -> Vec<f64> {
    (0..vector.len() as i64).map(|i| vector.iter().enumerate().map(|(j, x)| entry(i, j as i64) * x).sum()).collect()
}

fn times_transposed(vector: &[f64]) -> Vec<f64> {
    (0..vector.len() as i64).map(|i| vector.iter().enumerate().map(|(j, x)| entry(j as i64, i) * x).sum()).collect()
}

fn dot(u: &[f64], v: &[f64]) -> f64 {
    u.iter().zip(v).map(|(a, b)| a * b).sum()
}

fn spectral_norm(n: usize) -> f64 {
    let mut u = vec![1.0; n];
    let mut v = u.clone();
    for _ in 0..10 {
        v = times_transposed(&times(&u));
        u = times_transposed(&times(&v));
    }
    let uv = dot(&u, &v);
    let vv = dot(&v, &v);
    if uv > 0.0 && vv > 0.0 {
        (uv / vv).sqrt()
    } else {
        0.0
    }
}

fn main() {
    println!("{:.9}", spectral_norm(std::env::args().nth(1).expect("a size").parse().expect("a number")));
}
