//! Finds the counters of a loop, and the range that each stays in.

use std::collections::BTreeMap;

use silu_ir::{Comparison, IntOp, LocalId, Op, Operand};

use super::terms::{Course, Term, Values};
use crate::own::{Action, Step};

#[derive(Default)]
pub struct Counters {
    /// For each counter, a value that it does not get beyond at the start of a turn that passes the test.
    lasts: BTreeMap<LocalId, Term>,
    /// Those that get all the way there, if the loop runs to its end.
    pub steady: Vec<LocalId>,
    /// What must hold before the loop for that to be so.
    pub premises: Vec<Term>,
    /// The position in the loop's body of the test that ends it.
    pub test: Option<usize>,
    /// The counter that is tested, and the bound that it is tested against.
    pub tested: Option<(LocalId, Term)>,
}

/// What one turn may add to a local that is never assigned in any other way.
struct Stride {
    /// Either one term, or the sum of constants of one sign.
    most: Term,
    /// Every turn that ends adds all of it.
    is_steady: bool,
}

impl Counters {
    /// Also gives each candidate its term in `start`.
    pub fn new(body: &[Step], start: &mut Values) -> Self {
        let strides = strides(body, start);
        let mut values = start.clone();
        strides.keys().for_each(|local| values.set(*local, Some(Term::Counter(*local))));
        let rises = |stride: &Stride| Term::int(0).is(Comparison::Less, stride.most.clone());
        let mut premises = Vec::new();
        for (at, step) in body.iter().enumerate() {
            match step {
                Step::Do { action, args, dest } => values.run(action, args, *dest),
                Step::If { condition, then, .. } if let Some(condition) = values.of(condition) => {
                    if step.is_exit_test()
                        && let Some(mut found) = Self::ended_by(&condition, &strides)
                    {
                        found.lasts.keys().for_each(|local| start.set(*local, Some(Term::Counter(*local))));
                        found.premises.extend(premises);
                        return Self { test: Some(at), ..found };
                    }
                    values.forget(std::slice::from_ref(step));
                    // A range whose step is no constant chooses its test by the step's sign.
                    if let [Step::Do { action, args, dest }] = &then[..]
                        && strides.values().any(|stride| rises(stride) == condition)
                    {
                        values.run(action, args, *dest);
                        premises.push(condition);
                    }
                }
                _ => values.forget(std::slice::from_ref(step)),
            }
        }
        Self::default()
    }

    /// For a loop that goes on only while the condition holds.
    fn ended_by(condition: &Term, strides: &BTreeMap<LocalId, Stride>) -> Option<Self> {
        let Term::Of(Action::Op(Op::Compare(test @ (Comparison::Less | Comparison::LessOrEqual))), args, _) = condition
        else {
            return None;
        };
        let (counter, bound, rises) = match &args[..] {
            [Term::Counter(counter), bound] => (*counter, bound.clone(), true),
            [bound, Term::Counter(counter)] => (*counter, bound.clone(), false),
            _ => return None,
        };
        let (first, stride) = (Term::Given(Operand::Local(counter)), &strides[&counter]);
        let pace = if rises { stride.most.clone() } else { Term::int(stride.most.as_int()?.checked_neg()?) };
        if bound.course() != Some(Course::Fixed) || pace.as_int().is_some_and(|pace| pace <= 0) {
            return None;
        }
        let (low, high) = if rises { (first.clone(), bound.clone()) } else { (bound.clone(), first.clone()) };
        let gap = high.with(IntOp::Sub, low).with(IntOp::Sub, Term::int(i64::from(*test == Comparison::Less)));
        let premises = vec![gap.clone().not_negative(), Term::int(0).is(Comparison::Less, pace.clone())];
        let mut found = Self { premises, tested: Some((counter, bound)), steady: vec![counter], ..Self::default() };
        if !stride.is_steady {
            found.lasts.insert(counter, first.with(if rises { IntOp::Add } else { IntOp::Sub }, gap));
            return Some(found);
        }
        let earlier_turns = gap.with(IntOp::FloorDiv, pace);
        for (local, stride) in strides {
            let travel = earlier_turns.clone().with(IntOp::Mul, stride.most.clone());
            found.lasts.insert(*local, Term::Given(Operand::Local(*local)).with(IntOp::Add, travel));
            found.steady.extend(stride.is_steady.then_some(*local));
        }
        Some(found)
    }

    /// The condition with each counter at its first value, and with each at its last.
    pub fn at_ends(&self, condition: &Term) -> [Term; 2] {
        [
            condition.replacing(&|counter| Term::Given(Operand::Local(counter))),
            condition.replacing(&|counter| self.lasts[&counter].clone()),
        ]
    }
}

fn strides(body: &[Step], start: &Values) -> BTreeMap<LocalId, Stride> {
    let mut found: BTreeMap<LocalId, Option<Stride>> = BTreeMap::new();
    for outer in body {
        outer.walk(&mut |step| {
            let Step::Do { action, args, dest: Some(dest) } = step else { return };
            let added = || match (action, start.of(&args.get(1)?.operand)?) {
                _ if args[0].operand.local() != Some(*dest) => None,
                (Action::Op(Op::Int(IntOp::Add) | Op::Advance), amount) => Some(amount),
                (Action::Op(Op::Int(IntOp::Sub)), amount) => Some(Term::int(amount.as_int()?.checked_neg()?)),
                _ => None,
            };
            let stride = match found.remove(dest) {
                None => added().map(|most| Stride { most, is_steady: std::ptr::eq(step, outer) }),
                Some(earlier) => earlier.and_then(|earlier| {
                    let (a, b) = (earlier.most.as_int()?, added()?.as_int()?);
                    (a.signum() == b.signum())
                        .then_some(Stride { most: Term::int(a.checked_add(b)?), is_steady: false })
                }),
            };
            found.insert(*dest, stride);
        });
    }
    found.into_iter().filter_map(|(local, stride)| Some((local, stride?))).collect()
}
