// Counts the partitions of a number, and sums a row of binomials, modulo a prime; size is that number.

const MODULUS: i64 = 998_244_353;

fn partitions(n: usize) -> i64 {
    let mut ways = vec![0; n + 1];
    ways[0] = 1;
    for part in 1..n + 1 {
        for total in part..n + 1 {
            ways[total] = (ways[total] + ways[total - part]) % MODULUS;
        }
    }
    ways[n]
}

fn binomials(n: usize) -> Vec<i64> {
    let mut row = vec![1];
    for _ in 0..n {
        let inner: Vec<i64> = row.windows(2).map(|pair| (pair[0] + pair[1]) % MODULUS).collect();
        row = [&[1], &inner[..], &[1]].concat();
    }
    row
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    println!("{} {}", partitions(size), binomials(size).iter().sum::<i64>() % MODULUS);
}
