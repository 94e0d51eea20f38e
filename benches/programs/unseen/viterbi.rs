// The likeliest states of a hidden Markov model, by the method of Viterbi; size is the length of each sequence.

const STATES: usize = 24;
const SYMBOLS: usize = 12;

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state * 48271 % 2147483647;
        self.state as usize % bound
    }
}

fn decode(moves: &[Vec<f64>], emits: &[Vec<f64>], seen: &[usize]) -> Vec<usize> {
    let (n, states) = (seen.len(), moves.len());
    let mut score = vec![vec![0.0; states]; n];
    let mut back = vec![vec![0; states]; n];
    for state in 0..states {
        score[0][state] = emits[state][seen[0]];
    }
    for t in 1..n {
        for state in 0..states {
            let (mut best, mut source) = (score[t - 1][0] + moves[0][state], 0);
            for before in 1..states {
                let candidate = score[t - 1][before] + moves[before][state];
                if candidate > best {
                    (best, source) = (candidate, before);
                }
            }
            score[t][state] = best + emits[state][seen[t]];
            back[t][state] = source;
        }
    }
    let top = score[n - 1].iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let mut path = vec![score[n - 1].iter().position(|&it| it == top).unwrap()];
    for t in (1..n).rev() {
        path.push(back[t][path[path.len() - 1]]);
    }
    path.reverse();
    path
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 19 };
    let moves: Vec<Vec<f64>> =
        (0..STATES).map(|_| (0..STATES).map(|_| rng.below(1000) as f64 / -100.0).collect()).collect();
    let emits: Vec<Vec<f64>> =
        (0..STATES).map(|_| (0..SYMBOLS).map(|_| rng.below(1000) as f64 / -100.0).collect()).collect();
    let mut total = 0;
    for _ in 0..50 {
        let seen: Vec<usize> = (0..size).map(|_| rng.below(SYMBOLS)).collect();
        for state in decode(&moves, &emits, &seen) {
            total = (total * 31 + state) % 1000000007;
        }
    }
    println!("{total}");
}
