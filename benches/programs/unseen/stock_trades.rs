// The best profit from a limited number of trades, with a fee and a day of rest after each; size is the number of days.

struct Random {
    state: i64,
}

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state * 48271 % 2147483647;
        self.state as usize % bound
    }
}

fn best_profit(prices: &[i64], trades: usize, fee: i64) -> i64 {
    let days = prices.len();
    // The best balance after each day, with at most k purchases: without a share, and with one.
    let mut free = vec![vec![0; trades + 1]; days];
    let mut holding = vec![vec![-prices[0]; trades + 1]; days];
    for day in 1..days {
        for k in 1..trades + 1 {
            let rested = if day >= 2 { free[day - 2][k - 1] } else { 0 };
            holding[day][k] = i64::max(holding[day - 1][k], rested - prices[day]);
            free[day][k] = i64::max(free[day - 1][k], holding[day - 1][k] + prices[day] - fee);
        }
    }
    free[days - 1][trades]
}

fn main() {
    let size: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut rng = Random { state: 29 };
    let mut prices = vec![1000];
    for _ in 1..size {
        prices.push(i64::max(1, prices[prices.len() - 1] + rng.below(41) as i64 - 20));
    }
    println!("{}", (0..200).map(|fee| best_profit(&prices, size / 10, fee)).sum::<i64>());
}
