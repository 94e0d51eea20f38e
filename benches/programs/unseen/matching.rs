// The largest matching of workers to jobs, by augmenting paths; size is the number of workers.

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state * 48271 % 2147483647;
        self.state as usize % bound
    }
}

fn assign(worker: usize, skills: &[Vec<usize>], owner: &mut [i64], tried: &mut [bool]) -> bool {
    for &job in &skills[worker] {
        if !tried[job] {
            tried[job] = true;
            if owner[job] == -1 || assign(owner[job] as usize, skills, owner, tried) {
                owner[job] = worker as i64;
                return true;
            }
        }
    }
    false
}

fn largest_matching(skills: &[Vec<usize>], jobs: usize) -> usize {
    let mut owner = vec![-1; jobs];
    (0..skills.len()).filter(|&worker| assign(worker, skills, &mut owner, &mut vec![false; jobs])).count()
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 31 };
    let mut total = 0;
    for _ in 0..60 {
        let skills: Vec<Vec<usize>> =
            (0..size).map(|_| (0..1 + rng.below(6)).map(|_| rng.below(size)).collect()).collect();
        total += largest_matching(&skills, size);
    }
    println!("{total}");
}
