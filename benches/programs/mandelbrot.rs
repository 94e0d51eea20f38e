//! Escape times of the Mandelbrot set on a square grid.

const LIMIT: i64 = 100;

fn escape_time(cx: f64, cy: f64, limit: i64) -> i64 {
    let mut x = 0.0;
    let mut y = 0.0;
    for step in 0..limit {
        if x * x + y * y > 4.0 {
            return step;
        }
        (x, y) = (x * x - y * y + cx, 2.0 * x * y + cy);
    }
    limit
}

fn render(size: i64) -> (i64, i64) {
    let mut inside = 0;
    let mut steps = 0;
    for row in 0..size {
        let cy = 2.0 * row as f64 / size as f64 - 1.0;
        for column in 0..size {
            let time = escape_time(2.0 * column as f64 / size as f64 - 1.5, cy, LIMIT);
            steps += time;
            if time == LIMIT {
                inside += 1;
            }
        }
    }
    (inside, steps)
}

fn main() {
    let (inside, steps) = render(std::env::args().nth(1).expect("a size").parse().expect("a number"));
    println!("{inside} {steps}");
}
