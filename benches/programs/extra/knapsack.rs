// The best load of a knapsack, and the ways to pay an amount; size is the capacity.

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state * 48271 % 2147483647;
        self.state as usize % bound
    }
}

const MODULUS: i64 = 1_000_000_007;

fn best_load(weights: &[usize], values: &[i64], capacity: usize) -> i64 {
    let mut best = vec![0; capacity + 1];
    for (&weight, &value) in weights.iter().zip(values) {
        for room in (weight..=capacity).rev() {
            best[room] = best[room].max(best[room - weight] + value);
        }
    }
    best[capacity]
}

fn ways_to_pay(coins: &[usize], amount: usize) -> i64 {
    let mut ways = vec![0; amount + 1];
    ways[0] = 1;
    for &coin in coins {
        for total in coin..amount + 1 {
            ways[total] += ways[total - coin];
            if ways[total] >= MODULUS {
                ways[total] -= MODULUS;
            }
        }
    }
    ways[amount]
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 3 };
    let weights: Vec<usize> = (0..size / 10).map(|_| 1 + rng.below(size / 20)).collect();
    let values: Vec<i64> = weights.iter().map(|_| 1 + rng.below(1000) as i64).collect();
    println!("{} {}", best_load(&weights, &values, size), ways_to_pay(&weights, size));
}
