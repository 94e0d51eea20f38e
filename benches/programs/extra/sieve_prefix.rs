// Sieves the primes up to a limit, builds prefix sums and answers range queries; size is the round count.
const MODULUS: i64 = 1_000_000_007;
const LIMIT: usize = 200_000;

fn sieve(limit: usize) -> Vec<bool> {
    let mut is_prime = vec![true; limit + 1];
    is_prime[0] = false;
    is_prime[1] = false;
    let mut p = 2;
    while p * p <= limit {
        if is_prime[p] {
            for multiple in (p * p..limit + 1).step_by(p) {
                is_prime[multiple] = false;
            }
        }
        p += 1;
    }
    is_prime
}

fn prefix_sums(is_prime: &[bool]) -> Vec<i64> {
    let mut sums = vec![0; is_prime.len() + 1];
    for (i, &prime) in is_prime.iter().enumerate() {
        sums[i + 1] = sums[i] + if prime { i as i64 } else { 0 };
    }
    sums
}

fn main() {
    let rounds: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut state: i64 = 1;
    let mut checksum: i64 = 0;
    for r in 0..rounds {
        let limit = LIMIT + r;
        let sums = prefix_sums(&sieve(limit));
        for _ in 0..limit / 10 {
            state = state * 48271 % 2147483647;
            let low = state as usize % limit;
            let high = limit.min(low + state as usize % 5000);
            checksum = (checksum + sums[high + 1] - sums[low]) % MODULUS;
        }
        checksum = (checksum * 31 + sums[sums.len() - 1]) % MODULUS;
    }
    println!("{checksum}");
}
