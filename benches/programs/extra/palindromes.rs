// Counts palindromes in a text from their centres, and windows by a rolling hash; size is its length.

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state * 48271 % 2147483647;
        self.state as usize % bound
    }
}

const MODULUS: u64 = 1_000_000_007;

fn palindromes(text: &[u8]) -> usize {
    let mut count = 0;
    for centre in 0..2 * text.len() - 1 {
        let (mut left, mut right) = (centre as isize / 2, (centre + 1) / 2);
        while left >= 0 && right < text.len() && text[left as usize] == text[right] {
            count += 1;
            left -= 1;
            right += 1;
        }
    }
    count
}

fn repeats_of_opening(text: &[u8], width: usize) -> usize {
    let (mut power, mut wanted) = (1, 0);
    for &byte in &text[..width] {
        power = power * 31 % MODULUS;
        wanted = (wanted * 31 + byte as u64) % MODULUS;
    }
    let (mut found, mut window) = (0, wanted);
    for i in width..text.len() {
        window = (window * 31 + text[i] as u64 + (MODULUS - power) * text[i - width] as u64) % MODULUS;
        if window == wanted {
            found += 1;
        }
    }
    found
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 37 };
    let text: Vec<u8> = (0..size).map(|_| b"aaabc"[rng.below(5)]).collect();
    println!("{}", (1..21).map(|width| palindromes(&text[width..]) + repeats_of_opening(&text, width)).sum::<usize>());
}
