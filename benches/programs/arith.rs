//! Integer arithmetic: Collatz chains, greatest common divisors and modular powers.

const MODULUS: i64 = 1_000_000_007;

fn collatz_steps(mut n: i64) -> i64 {
    let mut steps = 0;
    while n != 1 {
        if n % 2 == 0 {
            n /= 2;
        } else {
            n = 3 * n + 1;
        }
        steps += 1;
    }
    steps
}

fn gcd(mut a: i64, mut b: i64) -> i64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

fn power_mod(mut base: i64, mut exponent: i64, modulus: i64) -> i64 {
    let mut result = 1;
    base %= modulus;
    while exponent > 0 {
        if exponent & 1 != 0 {
            result = result * base % modulus;
        }
        base = base * base % modulus;
        exponent >>= 1;
    }
    result
}

fn totals(n: i64) -> (i64, i64, i64) {
    let mut steps = 0;
    let mut divisors = 0;
    let mut powers = 0;
    for i in 1..n + 1 {
        steps += collatz_steps(i);
        divisors += gcd(i, n);
        powers = (powers + power_mod(i, i, MODULUS)) % MODULUS;
    }
    (steps, divisors, powers)
}

fn main() {
    let (steps, divisors, powers) = totals(std::env::args().nth(1).expect("a size").parse().expect("a number"));
    println!("{steps} {divisors} {powers}");
}
