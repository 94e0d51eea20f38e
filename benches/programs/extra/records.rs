// Reads lines of comma-separated fields, and totals them by name; size is the number of lines.
use std::collections::HashMap;

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state * 48271 % 2147483647;
        self.state as usize % bound
    }
}

fn totals(table: &str) -> HashMap<&str, i64> {
    let mut found = HashMap::new();
    for line in table.lines() {
        let fields: Vec<&str> = line.split(',').collect();
        if fields[3].trim().starts_with("paid") {
            *found.entry(fields[0]).or_insert(0) += fields[1].parse::<i64>().unwrap() * fields[2].parse::<i64>().unwrap();
        }
    }
    found
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 83 };
    let states = [" paid in full ", "paid", " open", "returned "];
    let line = |_| format!("shop{},{},{},{}", rng.below(300), rng.below(90), rng.below(100000), states[rng.below(4)]);
    let table = (0..size).map(line).collect::<Vec<_>>().join("\n");
    println!("{}", (0..120).map(|turn| totals(&table).values().sum::<i64>() % (turn + 7)).sum::<i64>());
}
