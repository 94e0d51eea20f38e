// Cuts lines of arithmetic into tokens, and enciphers them; size is the number of lines.

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state * 48271 % 2147483647;
        self.state as usize % bound
    }
}

fn weight(line: &str) -> i64 {
    let (bytes, mut total, mut depth, mut i) = (line.as_bytes(), 0, 0, 0);
    while i < bytes.len() {
        let char = bytes[i];
        if char.is_ascii_digit() {
            let mut value = 0;
            while i < bytes.len() && bytes[i].is_ascii_digit() {
                value = value * 10 + bytes[i] as i64 - 48;
                i += 1;
            }
            total += value * depth;
        } else if char.is_ascii_alphabetic() {
            let start = i;
            while i < bytes.len() && bytes[i].is_ascii_alphanumeric() {
                i += 1;
            }
            total += if &line[start..i] == "total" { 7 } else { (i - start) as i64 };
        } else {
            if char == b'(' {
                depth += 1;
            } else if char == b')' {
                depth -= 1;
            }
            i += 1;
        }
    }
    total
}

fn enciphered(line: &str, shift: u8) -> String {
    line.chars().map(|it| if it.is_ascii_lowercase() { ((it as u8 - 97 + shift) % 26 + 97) as char } else { it }).collect()
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 41 };
    let pieces = ["total", "x1", "width", "2048", "7", "31415", "(", ")", "+", "*", "offset9"];
    let lines: Vec<String> =
        (0..size).map(|_| (0..30).map(|_| pieces[rng.below(11)]).collect::<Vec<_>>().join(" ")).collect();
    let weights = (0..26).flat_map(|shift| lines.iter().map(move |line| weight(&enciphered(line, shift))));
    println!("{}", weights.sum::<i64>());
}
