//! Float arithmetic: a series, a numerical integral and a damped oscillator.

fn leibniz(terms: i64) -> f64 {
    let mut total = 0.0;
    let mut sign = 1.0;
    for k in 0..terms {
        total += sign / (2 * k + 1) as f64;
        sign = -sign;
    }
    4.0 * total
}

/// The length of y = x * x between 0 and 1, by the midpoint rule.
fn parabola_length(steps: i64) -> f64 {
    let width = 1.0 / steps as f64;
    let mut total = 0.0;
    for i in 0..steps {
        let slope = 2.0 * (i as f64 + 0.5) * width;
        total += (1.0 + slope * slope).sqrt();
    }
    total * width
}

fn oscillate(steps: i64) -> f64 {
    let dt = 10.0 / steps as f64;
    let mut position = 1.0;
    let mut velocity = 0.0;
    for _ in 0..steps {
        velocity -= (position + 0.1 * velocity) * dt;
        position += velocity * dt;
    }
    position
}

fn main() {
    let n: i64 = std::env::args().nth(1).expect("a size").parse().expect("a number");
    println!("{:.9} {:.9} {:.9}", leibniz(n), parabola_length(n), oscillate(n));
}
