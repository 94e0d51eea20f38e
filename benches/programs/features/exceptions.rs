// Moves money between accounts, where about one payment in ten raises an exception; size is the number of payments.

const ACCOUNTS: usize = 1000;

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state * 48271 % 2147483647;
        self.state as usize % bound
    }
}

struct Overdrawn {
    missing: i64,
}

struct Bank {
    balances: Vec<i64>,
    attempts: i64,
}

impl Bank {
    fn withdraw(&mut self, account: usize, amount: i64) -> Result<(), Overdrawn> {
        if amount > self.balances[account] {
            return Err(Overdrawn { missing: amount - self.balances[account] });
        }
        self.balances[account] -= amount;
        Ok(())
    }

    fn transfer(&mut self, source: usize, target: usize, amount: i64) -> Result<i64, Overdrawn> {
        self.withdraw(source, amount)?;
        self.balances[target] += amount;
        Ok(self.balances[source])
    }

    fn pay(&mut self, source: usize, target: usize, amount: i64) -> Result<i64, Overdrawn> {
        let result = self.transfer(source, target, amount);
        self.attempts += 1;
        result
    }
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 59 };
    let mut bank = Bank { balances: vec![450; ACCOUNTS], attempts: 0 };
    let (mut left, mut refused, mut missing) = (0, 0, 0);
    for _ in 0..size {
        match bank.pay(rng.below(ACCOUNTS), rng.below(ACCOUNTS), 1 + rng.below(100) as i64) {
            Ok(balance) => left += balance,
            Err(error) => {
                refused += 1;
                missing += error.missing;
            }
        }
    }
    println!("{} {refused} {missing} {left}", bank.attempts);
}
