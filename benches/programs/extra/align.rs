//! Dynamic programming over pairs of strings: longest common subsequence and edit distance.

fn random_text(length: usize, mut seed: i64) -> String {
    let mut letters = String::new();
    for _ in 0..length {
        seed = seed * 48271 % 2147483647;
        letters.push(char::from(b'a' + (seed % 6) as u8));
    }
    letters
}

fn common_subsequence(a: &str, b: &str) -> String {
    let a: Vec<char> = a.chars().collect();
    let b: Vec<char> = b.chars().collect();
    let mut table = vec![vec![0_i64; b.len() + 1]; a.len() + 1];
    for i in 1..a.len() + 1 {
        for j in 1..b.len() + 1 {
            if a[i - 1] == b[j - 1] {
                table[i][j] = table[i - 1][j - 1] + 1;
            } else {
                table[i][j] = table[i - 1][j].max(table[i][j - 1]);
            }
        }
    }
    let mut letters = Vec::new();
    let (mut i, mut j) = (a.len(), b.len());
    while i > 0 && j > 0 {
        if a[i - 1] == b[j - 1] {
            letters.push(a[i - 1]);
            i -= 1;
            j -= 1;
        } else if table[i - 1][j] >= table[i][j - 1] {
            i -= 1;
        } else {
            j -= 1;
        }
    }
    letters.iter().rev().collect()
}

fn edit_distance(a: &str, b: &str) -> i64 {
    let mut previous: Vec<i64> = (0..=b.chars().count() as i64).collect();
    for (i, x) in a.chars().enumerate() {
        let mut current = vec![i as i64 + 1];
        for (j, y) in b.chars().enumerate() {
            let cost = i64::from(x != y);
            current.push((previous[j + 1] + 1).min(current[j] + 1).min(previous[j] + cost));
        }
        previous = current;
    }
    previous[previous.len() - 1]
}

fn main() {
    let n: usize = std::env::args().nth(1).expect("a size").parse().expect("a number");
    let mut shared = 0;
    let mut edits = 0;
    let mut common = String::new();
    for pair in 0..20 {
        let a = random_text(n, 2 * pair + 1);
        let b = random_text(n, 2 * pair + 2);
        common = common_subsequence(&a, &b);
        shared += common.len();
        edits += edit_distance(&a, &b);
    }
    println!("{shared} {edits} {common:.20}");
}
