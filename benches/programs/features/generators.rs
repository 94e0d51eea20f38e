// A pipeline of generators that filters, splits and sums random numbers; size is how many are drawn.

use std::iter::once;

struct Randoms {
    state: i64,
}

impl Iterator for Randoms {
    type Item = i64;

    fn next(&mut self) -> Option<i64> {
        self.state = self.state * 48271 % 2147483647;
        Some(self.state)
    }
}

/// Yields the number, and then the same for each of its halves while it is large.
fn halves(number: i64) -> Box<dyn Iterator<Item = i64>> {
    if number > 100 {
        Box::new(once(number).chain(halves(number / 2)).chain(halves(number - number / 2)))
    } else {
        Box::new(once(number))
    }
}

fn split(items: impl Iterator<Item = i64>) -> impl Iterator<Item = i64> {
    items.flat_map(halves)
}

fn running_sums(items: impl Iterator<Item = i64>, modulus: i64) -> impl Iterator<Item = i64> {
    items.scan(0, move |total, item| {
        *total = (*total + item) % modulus;
        Some(*total)
    })
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let drawn = Randoms { state: 53 }.take(size);
    let kept = drawn.filter(|number| number % 3 != 0).map(|number| number % 400);
    let pieces = split(kept);
    let mut checksum = 0;
    for value in running_sums(pieces, 65521) {
        checksum = (checksum * 31 + value) % 1000000007;
    }
    println!("{checksum}");
}
