// Blurs and thresholds a picture in whole numbers, and takes its histogram; size is the side length.

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state * 48271 % 2147483647;
        self.state as usize % bound
    }
}

fn blurred(picture: &[Vec<i64>]) -> Vec<Vec<i64>> {
    let mut result = Vec::new();
    for y in 0..picture.len() {
        let (above, row, below) = (&picture[y.max(1) - 1], &picture[y], &picture[(y + 1).min(picture.len() - 1)]);
        let mut line = row.clone();
        for x in 1..row.len() - 1 {
            line[x] = (above[x] + below[x] + row[x - 1] + row[x + 1] + 4 * row[x]) / 8;
        }
        result.push(line);
    }
    result
}

fn bright(picture: &[Vec<i64>], limit: i64) -> usize {
    picture.iter().map(|row| row.iter().filter(|&&value| value > limit).count()).sum()
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 12 };
    let mut picture: Vec<Vec<i64>> = (0..size).map(|_| (0..size).map(|_| rng.below(256) as i64).collect()).collect();
    let mut total = 0;
    for turn in 0..400 {
        picture = blurred(&picture);
        total += bright(&picture, 127 - turn / 3);
    }
    let mut histogram = [0; 256];
    for &value in picture.iter().flatten() {
        histogram[value as usize] += 1;
    }
    println!("{total} {}", histogram.iter().max().unwrap());
}
