// Heat spreading over a plate of 200 by 200 cells; size is the number of steps.

struct Plate {
    side: usize,
    now: Vec<f64>,
    next: Vec<f64>,
}

impl Plate {
    fn relax(&mut self) {
        let side = self.side;
        for y in 1..side - 1 {
            for x in 1..side - 1 {
                let at = y * side + x;
                let around = self.now[at - 1] + self.now[at + 1] + self.now[at - side] + self.now[at + side];
                self.next[at] = self.now[at] + 0.2 * (around - 4.0 * self.now[at]);
            }
        }
        std::mem::swap(&mut self.now, &mut self.next);
    }
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let now: Vec<f64> = (0..200 * 200_i64).map(|at| (1 + at * at % 97) as f64).collect();
    let mut plate = Plate { side: 200, next: now.clone(), now };
    for _ in 0..size {
        plate.relax();
    }
    println!("{:.4}", plate.now.iter().sum::<f64>());
}
