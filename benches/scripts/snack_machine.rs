//! The Rust twin of tests/programs/scripts/snack_machine.py.

use std::collections::BTreeMap;
use std::process::ExitCode;
use std::{fmt, iter, mem};

const COINS: [u32; 4] = [100, 50, 20, 10];

#[derive(Clone, Copy, PartialEq)]
enum State {
    Idle,
    Paying,
    Jammed,
}

impl State {
    fn name(self) -> &'static str {
        match self {
            State::Idle => "IDLE",
            State::Paying => "PAYING",
            State::Jammed => "JAMMED",
        }
    }
}

enum MachineError {
    Rejected(Vec<u32>),
    CannotSell(Slot),
    NoChange(u32),
}

impl fmt::Display for MachineError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            MachineError::Rejected(coins) => {
                let listed: Vec<String> = coins.iter().map(u32::to_string).collect();
                let comma = if coins.len() == 1 { "," } else { "" };
                write!(f, "MachineError: ('coins rejected', ({}{comma}))", listed.join(", "))
            }
            MachineError::CannotSell(Slot { snack, price, left }) => {
                write!(f, "MachineError: cannot sell {snack}: {left} left at {price}")
            }
            MachineError::NoChange(owed) => write!(f, "NoChange: {owed} short of change"),
        }
    }
}

#[derive(Clone, Copy)]
struct Slot {
    snack: &'static str,
    price: u32,
    left: u32,
}

struct Machine {
    slots: BTreeMap<&'static str, Slot>,
    coins: BTreeMap<u32, u32>,
    inserted: Vec<u32>,
    state: State,
}

impl Machine {
    fn new(slots: BTreeMap<&'static str, Slot>) -> Self {
        Machine { slots, coins: BTreeMap::from([(20, 1), (10, 1)]), inserted: Vec::new(), state: State::Idle }
    }

    fn credit(&self) -> u32 {
        self.inserted.iter().sum()
    }

    fn insert(&mut self, coins: Vec<u32>) -> Result<String, MachineError> {
        if coins.iter().any(|coin| !COINS.contains(coin)) {
            return Err(MachineError::Rejected(coins));
        }
        self.inserted.extend(coins);
        self.state = State::Paying;
        Ok(format!("credit {}", self.credit()))
    }

    fn choose(&mut self, code: &str) -> Result<String, MachineError> {
        let credit = self.credit();
        let slot = self.slots.get_mut(code).expect("the code names a slot");
        if slot.left == 0 || credit < slot.price {
            return Err(MachineError::CannotSell(*slot));
        }
        let mut coins = self.coins.clone();
        for coin in &self.inserted {
            *coins.entry(*coin).or_default() += 1;
        }
        let change = take_change(&mut coins, credit - slot.price)?;
        slot.left -= 1;
        self.coins = coins;
        self.inserted.clear();
        self.state = State::Idle;
        Ok(format!("{}, change {change:?}", slot.snack))
    }

    fn refund(&mut self) -> String {
        self.state = State::Idle;
        format!("returned {:?}", mem::take(&mut self.inserted))
    }

    fn kick(&mut self) -> String {
        self.state = State::Jammed;
        "clunk".to_string()
    }

    fn handle(&mut self, event: &str) -> Result<String, MachineError> {
        let mut words = event.split_whitespace();
        match (self.state, words.next().unwrap_or_default()) {
            (State::Idle | State::Paying, "coin") => {
                self.insert(words.map(|word| word.parse().expect("a coin is a number")).collect())
            }
            (State::Idle, "kick") => Ok(self.kick()),
            (State::Paying, "refund") => Ok(self.refund()),
            (State::Paying, code) if self.slots.contains_key(code) => self.choose(code),
            _ => Ok("nothing happens".to_string()),
        }
    }
}

fn take_change(coins: &mut BTreeMap<u32, u32>, mut owed: u32) -> Result<Vec<u32>, MachineError> {
    let mut change = Vec::new();
    for coin in COINS {
        let held = coins.entry(coin).or_default();
        let number = (owed / coin).min(*held);
        *held -= number;
        owed -= number * coin;
        change.extend(iter::repeat_n(coin, number as usize));
    }
    if owed > 0 {
        return Err(MachineError::NoChange(owed));
    }
    Ok(change)
}

fn main() -> ExitCode {
    let mut machine = Machine::new(BTreeMap::from([
        ("a1", Slot { snack: "crisps", price: 80, left: 2 }),
        ("a2", Slot { snack: "flapjack", price: 130, left: 1 }),
        ("b1", Slot { snack: "mints", price: 60, left: 2 }),
    ]));
    let day = "a1, coin 100, a1, coin 100, a2, b1, coin 20 10, a2, coin 5, coin 100 50, a2, refund, kick, coin 50";
    for event in day.split(", ") {
        print!("{:<7}{event:<12} ", machine.state.name());
        match machine.handle(event) {
            Ok(message) => println!("{message}"),
            Err(error) => println!("{error}"),
        }
    }
    let cash: Vec<u32> = machine.coins.iter().flat_map(|(&coin, &held)| iter::repeat_n(coin, held as usize)).collect();
    println!("cash box: {cash:?}");
    for Slot { snack, price, left } in machine.slots.values() {
        println!("Slot(snack='{snack}', price={price}, left={left})");
    }
    if machine.state == State::Jammed {
        eprintln!("call the engineer");
        return ExitCode::from(3);
    }
    ExitCode::SUCCESS
}
