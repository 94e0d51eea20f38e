// Finds the longest balanced run of brackets, and the capitals that open sentences; size is the text length.

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state * 48271 % 2147483647;
        self.state as usize % bound
    }
}

fn longest_balanced(text: &[u8]) -> i64 {
    let (mut stack, mut best) = (vec![-1], 0);
    for (i, &char) in (0..).zip(text) {
        if char == b'(' {
            stack.push(i);
        } else if char == b')' {
            stack.pop();
            match stack.last() {
                Some(start) => best = i64::max(best, i - start),
                None => stack.push(i),
            }
        }
    }
    best
}

fn sentences(text: &[u8]) -> i64 {
    text.windows(3).filter(|it| it[2].is_ascii_uppercase() && it[1] == b' ' && b".!?".contains(&it[0])).count() as i64
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 89 };
    let text: Vec<u8> = (0..size).map(|_| b"(())ab  .!Tz"[rng.below(12)]).collect();
    println!("{}", (0..40).map(|turn| longest_balanced(&text[turn..]) + sentences(&text[turn..])).sum::<i64>());
}
