//! String building: writes comma-separated orders, reads them back, and formats a table. The size is in pages.

const NAMES: [&str; 6] =
    ["ada lovelace", "alan turing", "grace hopper", "edsger dijkstra", "barbara liskov", "donald knuth"];
const PRODUCTS: [&str; 5] = ["keyboard", "monitor", "cable", "desk lamp", "notebook"];
const ROWS: usize = 100;

fn make_orders(page: usize) -> String {
    let mut lines = Vec::new();
    for row in 0..ROWS {
        let number = page * ROWS + row;
        let fields = [
            number.to_string(),
            NAMES[number % 6].to_string(),
            format!(" {} ", PRODUCTS[number % 5]),
            (number * 37 % 10000).to_string(),
        ];
        lines.push(fields.join(","));
    }
    lines.join("\n")
}

fn initials(name: &str) -> String {
    name.split_whitespace().map(|word| word[..1].to_uppercase() + ".").collect()
}

fn make_table(orders: &str) -> String {
    let mut table = String::new();
    for line in orders.split('\n') {
        let fields: Vec<&str> = line.split(',').collect();
        let [number, name, product, price] = fields[..] else {
            panic!("expected four fields");
        };
        let cents: i64 = price.parse().unwrap();
        let product = product.trim().replace(' ', "-");
        let code = format!("{}/{}", &product[..product.len().min(6)], &number[number.len().saturating_sub(3)..]);
        table += &format!("{number:>8} | {} | {code:<12} | {}.{:02}", initials(name), cents / 100, cents % 100);
        if name.starts_with('a') {
            table += " *";
        }
        table.push('\n');
    }
    table
}

fn main() {
    let pages: usize = std::env::args().nth(1).expect("a size").parse().expect("a number");
    let mut size = 0;
    let mut starred = 0;
    let mut table = String::new();
    for page in 0..pages {
        table = make_table(&make_orders(page));
        size += table.len();
        starred += table.matches('*').count();
    }
    println!("{size} {starred}");
    for line in table.lines().take(3) {
        println!("{line}");
    }
}
