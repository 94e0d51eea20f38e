//! Five bodies under gravity, as a vector of structs. Softening keeps the force finite when two of them meet.

const SOFTENING: f64 = 1e-6;

struct Body {
    x: f64,
    y: f64,
    z: f64,
    vx: f64,
    vy: f64,
    vz: f64,
    mass: f64,
}

/// A star, and planets on nearly circular orbits.
fn make_system(planets: i64) -> Vec<Body> {
    let mut bodies = vec![Body { x: 0.0, y: 0.0, z: 0.0, vx: 0.0, vy: 0.0, vz: 0.0, mass: 1.0 }];
    for i in 1..=planets {
        let i = i as f64;
        bodies.push(Body { x: i * i, y: 0.0, z: 0.01 * i, vx: 0.0, vy: 1.0 / i, vz: 0.0, mass: 0.0001 * i });
    }
    bodies
}

fn advance(bodies: &mut [Body], dt: f64) {
    for i in 0..bodies.len() {
        let (before, after) = bodies.split_at_mut(i + 1);
        let a = &mut before[i];
        for b in after {
            let dx = a.x - b.x;
            let dy = a.y - b.y;
            let dz = a.z - b.z;
            let squared = dx * dx + dy * dy + dz * dz + SOFTENING;
            let magnitude = dt / squared / squared.sqrt();
            a.vx -= dx * b.mass * magnitude;
            a.vy -= dy * b.mass * magnitude;
            a.vz -= dz * b.mass * magnitude;
            b.vx += dx * a.mass * magnitude;
            b.vy += dy * a.mass * magnitude;
            b.vz += dz * a.mass * magnitude;
        }
    }
    for body in bodies {
        body.x += dt * body.vx;
        body.y += dt * body.vy;
        body.z += dt * body.vz;
    }
}

fn energy(bodies: &[Body]) -> f64 {
    let mut total = 0.0;
    for (i, a) in bodies.iter().enumerate() {
        total += 0.5 * a.mass * (a.vx * a.vx + a.vy * a.vy + a.vz * a.vz);
        for b in &bodies[i + 1..] {
            let dx = a.x - b.x;
            let dy = a.y - b.y;
            let dz = a.z - b.z;
            total -= a.mass * b.mass / (dx * dx + dy * dy + dz * dz + SOFTENING).sqrt();
        }
    }
    total
}

fn main() {
    let steps: i64 = std::env::args().nth(1).expect("a size").parse().expect("a number");
    let mut bodies = make_system(4);
    println!("{:.15}", energy(&bodies));
    for _ in 0..steps {
        advance(&mut bodies, 0.01);
    }
    println!("{:.15}", energy(&bodies));
}
