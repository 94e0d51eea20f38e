// Dithers a grey picture to a few levels, spreading the error as Floyd and Steinberg do; size is the side length.

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state * 48271 % 2147483647;
        self.state as usize % bound
    }
}

fn dither(picture: &[Vec<i64>], step: i64) -> Vec<Vec<i64>> {
    let (height, width) = (picture.len(), picture[0].len());
    let mut out = picture.to_vec();
    for y in 0..height {
        for x in 0..width {
            let old = out[y][x].clamp(0, 255);
            let new = (old + step / 2) / step * step;
            out[y][x] = new;
            let error = old - new;
            if x + 1 < width {
                out[y][x + 1] += (error * 7) >> 4;
            }
            if y + 1 < height {
                if x > 0 {
                    out[y + 1][x - 1] += (error * 3) >> 4;
                }
                out[y + 1][x] += (error * 5) >> 4;
                if x + 1 < width {
                    out[y + 1][x + 1] += error >> 4;
                }
            }
        }
    }
    out
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 11 };
    let picture: Vec<Vec<i64>> =
        (0..size).map(|y| (0..size).map(|x| ((x + y) * 100 / size + rng.below(56)) as i64).collect()).collect();
    let mut total = 0;
    for step in (4..128).step_by(2) {
        for row in dither(&picture, step) {
            total = (total * 31 + row.iter().sum::<i64>()) % 1000000007;
        }
    }
    println!("{total}");
}
