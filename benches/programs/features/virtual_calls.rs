// Evaluates a random expression tree through overridden methods; size is the number of evaluations.

const MODULUS: i64 = 1000003;

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state * 48271 % 2147483647;
        self.state as usize % bound
    }
}

trait Expression {
    fn value(&self, x: i64) -> i64;
}

struct Constant(i64);
struct Variable(i64);
struct Sum(Box<dyn Expression>, Box<dyn Expression>);
struct Product(Box<dyn Expression>, Box<dyn Expression>);
struct Larger(Box<dyn Expression>, Box<dyn Expression>);

impl Expression for Constant {
    fn value(&self, _: i64) -> i64 {
        self.0
    }
}

impl Expression for Variable {
    fn value(&self, x: i64) -> i64 {
        x + self.0
    }
}

impl Expression for Sum {
    fn value(&self, x: i64) -> i64 {
        self.0.value(x) + self.1.value(x)
    }
}

impl Expression for Product {
    fn value(&self, x: i64) -> i64 {
        self.0.value(x) * self.1.value(x) % MODULUS
    }
}

impl Expression for Larger {
    fn value(&self, x: i64) -> i64 {
        self.0.value(x).max(self.1.value(x))
    }
}

fn build(rng: &mut Random, depth: usize) -> Box<dyn Expression> {
    if depth == 0 {
        if rng.below(2) == 0 {
            return Box::new(Constant(rng.below(100) as i64));
        }
        return Box::new(Variable(rng.below(100) as i64));
    }
    let (left, right) = (build(rng, depth - 1), build(rng, depth - 1));
    match rng.below(3) {
        0 => Box::new(Sum(left, right)),
        1 => Box::new(Product(left, right)),
        _ => Box::new(Larger(left, right)),
    }
}

fn main() {
    let size: i64 = std::env::args().nth(1).unwrap().parse().unwrap();
    let tree = build(&mut Random { state: 47 }, 8);
    let mut total = 0;
    for x in 0..size {
        total = (total * 31 + tree.value(x)) % MODULUS;
    }
    println!("{total}");
}
