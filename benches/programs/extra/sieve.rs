//! Sieves primes, then uses union-find to group the numbers that share a large prime factor.

const ROUNDS: usize = 10;

struct DisjointSets {
    parent: Vec<usize>,
    size: Vec<i64>,
    groups: usize,
}

impl DisjointSets {
    fn new(n: usize) -> Self {
        Self { parent: (0..n).collect(), size: vec![1; n], groups: n }
    }

    fn find(&mut self, mut x: usize) -> usize {
        while self.parent[x] != x {
            self.parent[x] = self.parent[self.parent[x]];
            x = self.parent[x];
        }
        x
    }

    fn union(&mut self, a: usize, b: usize) {
        let (mut a, mut b) = (self.find(a), self.find(b));
        if a == b {
            return;
        }
        if self.size[a] < self.size[b] {
            (a, b) = (b, a);
        }
        self.parent[b] = a;
        self.size[a] += self.size[b];
        self.groups -= 1;
    }
}

fn primes_below(n: usize) -> Vec<usize> {
    let mut is_prime = vec![true; n];
    let mut i = 2;
    while i * i < n {
        if is_prime[i] {
            for multiple in (i * i..n).step_by(i) {
                is_prime[multiple] = false;
            }
        }
        i += 1;
    }
    (2..n).filter(|&i| is_prime[i]).collect()
}

fn group(n: usize, smallest: usize) -> DisjointSets {
    let mut sets = DisjointSets::new(n);
    for prime in primes_below(n) {
        if prime >= smallest {
            for multiple in (2 * prime..n).step_by(prime) {
                sets.union(prime, multiple);
            }
        }
    }
    sets
}

fn main() {
    let n: usize = std::env::args().nth(1).expect("a size").parse().expect("a number");
    let mut groups = 0;
    let mut largest = 0;
    for step in 0..ROUNDS {
        let sets = group(n, 2 << step);
        groups += sets.groups;
        largest += sets.size.iter().max().unwrap();
    }
    println!("{} {groups} {largest}", primes_below(10 * n).len());
}
