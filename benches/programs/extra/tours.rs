// The shortest tour of some cities, by a table over their subsets; size is the number of cities.

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state * 48271 % 2147483647;
        self.state as usize % bound
    }
}

const FAR: usize = 1 << 40;

fn shortest_tour(gap: &[Vec<usize>]) -> usize {
    let n = gap.len();
    let mut best = vec![vec![FAR; n]; 1 << n];
    best[1][0] = 0;
    for visited in 0..1 << n {
        for last in 0..n {
            let length = best[visited][last];
            if length == FAR {
                continue;
            }
            for city in 0..n {
                if visited >> city & 1 == 0 {
                    let more = visited | 1 << city;
                    best[more][city] = best[more][city].min(length + gap[last][city]);
                }
            }
        }
    }
    (0..n).map(|last| best[(1 << n) - 1][last] + gap[last][0]).min().unwrap()
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 109 };
    let mut total = 0;
    for _ in 0..10 {
        let gap: Vec<Vec<usize>> = (0..size).map(|_| (0..size).map(|_| 1 + rng.below(500)).collect()).collect();
        total += shortest_tour(&gap);
    }
    println!("{total}");
}
