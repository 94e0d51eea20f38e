//! A class invariant as Python.

use silu_ir::{Constant, Program, Record, Type};

use super::guesses::item_of;
use crate::exec::claims::{Claim, ClassInvariant, Keys, Quantity, Test, bare};

/// The claims about the fields that pass the test. Two that make an equation are written as one.
pub fn spell(program: &Program, invariant: &ClassInvariant, is_wanted: impl Fn(usize) -> bool) -> Vec<String> {
    let (speller, mut lines) = (Speller { program, record: &program[invariant.class] }, Vec::new());
    for (index, claim) in invariant.claims.iter().enumerate().filter(|it| it.1.fields().into_iter().all(&is_wanted)) {
        let converse = match *claim {
            // No length is negative.
            Claim::AtMost(Quantity::Zero, high, 0..) if speller.is_length(high) => continue,
            Claim::AtMost(low, high, slack) => {
                invariant.claims.iter().position(|it| *it == Claim::AtMost(high, low, -slack))
            }
            _ => None,
        };
        match converse {
            Some(other) if other < index => {}
            _ => lines.push(speller.claim(claim, converse.is_some())),
        }
    }
    lines
}

struct Speller<'p> {
    program: &'p Program,
    record: &'p Record,
}

impl Speller<'_> {
    fn field(&self, field: usize) -> String {
        self.record.member("self", field)
    }

    fn type_of(&self, field: usize) -> &Type {
        bare(self.program, &self.record.fields[field].ty)
    }

    fn is_length(&self, quantity: Quantity) -> bool {
        match quantity {
            Quantity::Zero => false,
            Quantity::Of(field) => *self.type_of(field) != Type::Int,
            Quantity::OfEach(field) => item_of(self.program, self.type_of(field)) != Some(&Type::Int),
        }
    }

    fn quantity(&self, quantity: Quantity) -> String {
        let value = match quantity {
            Quantity::Zero => "0".into(),
            Quantity::Of(field) => self.field(field),
            Quantity::OfEach(_) => "x".into(),
        };
        if self.is_length(quantity) { format!("len({value})") } else { value }
    }

    fn for_each(&self, field: usize, claim: String) -> String {
        let view = if matches!(self.type_of(field), Type::Dict(..)) { ".values()" } else { "" };
        format!("all({claim} for x in {}{view})", self.field(field))
    }

    fn claim(&self, claim: &Claim, is_equation: bool) -> String {
        match claim {
            Claim::Holds(test) => self.test(*test),
            Claim::AtMost(low, high, slack) => {
                let (left, right) = (self.quantity(*low), self.quantity(*high));
                let [at_most, at_least] = if is_equation { ["=="; 2] } else { ["<=", ">="] };
                let text = match (low, high, slack) {
                    (Quantity::Zero, ..) => format!("{right} {at_least} {}", -slack),
                    (_, Quantity::Zero, _) => format!("{left} {at_most} {slack}"),
                    (.., 0) => format!("{left} {at_most} {right}"),
                    (.., -1) if !is_equation => format!("{left} < {right}"),
                    _ => format!("{left} {at_most} {right} {} {}", if *slack < 0 { '-' } else { '+' }, slack.abs()),
                };
                match (low, high) {
                    (Quantity::OfEach(field), _) | (_, Quantity::OfEach(field)) => self.for_each(*field, text),
                    _ => text,
                }
            }
            Claim::IsPositive(field, may_be_zero) => {
                format!("not {} {} 0.0", self.field(*field), if *may_be_zero { "<" } else { "<=" })
            }
            Claim::Within(keys, table) => {
                let table = self.field(*table);
                match keys {
                    Keys::Constant(key) => format!("{} in {table}", self.program.spell(key)),
                    Keys::Field(field) => format!("{} in {table}", self.field(*field)),
                    Keys::Of(field) => format!("all(x in {table} for x in {})", self.field(*field)),
                    Keys::In(field) => self.for_each(*field, format!("x in {table}")),
                }
            }
            Claim::Implies(test, claim) => format!("if {}: {}", self.test(*test), self.claim(claim, false)),
        }
    }

    fn test(&self, test: Test) -> String {
        match test {
            Test::IsNone(field, wanted) => format!("{} is {}None", self.field(field), if wanted { "" } else { "not " }),
            Test::Is(field, wanted) => format!("{}{}", if wanted { "" } else { "not " }, self.field(field)),
            Test::IsMember(field, position) => {
                let Type::Choice(choice) = self.type_of(field) else { unreachable!("only a choice has members") };
                format!("{} == {}", self.field(field), self.program.spell(&Constant::Member(*choice, position)))
            }
            Test::IsFilled(field) => format!("{} > 0", self.quantity(Quantity::Of(field))),
        }
    }
}
