//! Checks that a transformed piece of code does what the original does.
//!
//! It sees only the steps before and after, and knows nothing of what the transforms chose to assume or to move. It shares
//! with them the account of terms, and of the range of a counter.

use std::collections::{BTreeMap, BTreeSet};

use silu_ir::{Constant, IntOp, LocalId, Op, Operand, Type};

use super::branches::{Mentions, mentions_in};
use super::counters::Counters;
use super::terms::{Course, Term, Values};
use super::{EARLY, GUARDED};
use crate::own::{Action, Arg, Effects, Routine, Step, type_of};

#[derive(Debug, PartialEq)]
pub enum Fault {
    /// The new code may run an operation outside its domain.
    Unsafe,
    /// The fast copy relies on something that its guard does not establish for every turn.
    Unguarded,
    /// The new code does something else, or fails in another way.
    Different,
}

pub fn copied_loop(
    guard: &[Step],
    fast: &[Step],
    slow: &[Step],
    routine: &Routine,
    effects: &Effects,
) -> Result<(), Fault> {
    let facts = established_by(guard, slow, routine)?;
    let mut values = Values::new(fast, routine, effects);
    let counters = Counters::new(slow, &mut values);
    let has_ranges = counters.premises.iter().all(|premise| premise.is_evident() || facts.contains(premise));
    let (mut twins, mut originals) = (Twins { routine, facts, counters: &counters, is_inside: false }, slow.iter());
    for step in fast {
        twins.is_inside = has_ranges && counters.test.is_some_and(|test| test < slow.len() - originals.len());
        match step {
            Step::Block(EARLY, reads) => twins.early_reads(reads, &mentions_in(slow), &mut values)?,
            _ => twins.step(step, originals.next().ok_or(Fault::Different)?, &mut values)?,
        }
    }
    originals.next().map_or(Ok(()), |_| Err(Fault::Different))
}

/// The conditions that hold past the guard, which may do nothing but compute them.
fn established_by(guard: &[Step], body: &[Step], routine: &Routine) -> Result<Vec<Term>, Fault> {
    let (mut facts, mut held, taken) = (Vec::new(), BTreeMap::new(), mentions_in(body));
    for step in guard {
        let term = |operand: &Operand| {
            operand.local().and_then(|local| held.get(&local).cloned()).unwrap_or(Term::Given(operand.clone()))
        };
        match step {
            Step::Do { action: action @ (Action::Op(_) | Action::IsSet | Action::IsAscii), args, dest: Some(dest) }
                if !taken.contains_key(dest) =>
            {
                let args = args.iter().map(|arg| term(&arg.operand)).collect();
                let result = Term::Of(action.clone(), args, routine.locals[dest.index()].ty.clone());
                if !result.domain().iter().all(|condition| condition.is_evident() || facts.contains(condition)) {
                    return Err(Fault::Unsafe);
                }
                held.insert(*dest, result);
            }
            Step::If { condition, then, otherwise } if then.is_empty() && otherwise[..] == [Step::Exit(GUARDED)] => {
                facts.push(term(condition))
            }
            _ => return Err(Fault::Different),
        }
    }
    Ok(facts)
}

fn pairs<'s>(fast: &'s [Step], slow: &'s [Step]) -> Result<impl Iterator<Item = (&'s Step, &'s Step)>, Fault> {
    if fast.len() == slow.len() { Ok(fast.iter().zip(slow)) } else { Err(Fault::Different) }
}

/// Walks the two copies of a loop in step.
struct Twins<'a> {
    routine: &'a Routine,
    facts: Vec<Term>,
    counters: &'a Counters,
    is_inside: bool,
}

impl Twins<'_> {
    fn steps(&self, fast: &[Step], slow: &[Step], values: &mut Values) -> Result<(), Fault> {
        pairs(fast, slow)?.try_for_each(|(fast, slow)| self.step(fast, slow, values))
    }

    fn step(&self, fast: &Step, slow: &Step, values: &mut Values) -> Result<(), Fault> {
        match (fast, slow) {
            (Step::Do { action, args, dest }, Step::Do { action: old, args: given, dest: same }) if dest == same => {
                if fast != slow {
                    self.establish(self.condition_for((action, args), (old, given), values)?)?;
                }
                values.run(action, args, *dest);
            }
            (Step::If { condition, then, otherwise }, Step::If { condition: old, then: first, otherwise: second }) => {
                if condition == old {
                    self.steps(then, first, &mut values.clone())?;
                    self.steps(otherwise, second, &mut values.clone())?;
                    values.forget(std::slice::from_ref(slow));
                } else if *condition == Operand::Constant(Constant::Bool(true)) {
                    self.establish(values.of(old))?;
                    self.steps(then, first, values)?;
                } else {
                    return Err(Fault::Different);
                }
            }
            (Step::Block(label, body), Step::Block(same, old)) if label == same => {
                self.steps(body, old, values)?;
                values.forget(old);
            }
            _ if fast != slow || matches!(slow, Step::Loop(_)) => return Err(Fault::Different),
            _ => {}
        }
        Ok(())
    }

    /// They may not fail, nor assign a local that is `taken`.
    fn early_reads(&self, steps: &[Step], taken: &Mentions, values: &mut Values) -> Result<(), Fault> {
        for step in steps {
            let Step::Do { action, args, dest: Some(dest) } = step else { return Err(Fault::Different) };
            values.run(action, args, Some(*dest));
            let term = values.read(action, args, *dest).or(values.of(&Operand::Local(*dest)));
            let domain = term.filter(|_| !taken.contains_key(dest)).ok_or(Fault::Unsafe)?.domain();
            domain.into_iter().try_for_each(|condition| self.establish(Some(condition))).or(Err(Fault::Unsafe))?;
        }
        Ok(())
    }

    /// Under which the first action does what the second does.
    fn condition_for(
        &self,
        (action, args): (&Action, &[Arg]),
        (old, given): (&Action, &[Arg]),
        values: &Values,
    ) -> Result<Option<Term>, Fault> {
        let terms = |count| given[..count].iter().map(|arg| values.of(&arg.operand)).collect::<Option<Vec<_>>>();
        let is_text = || type_of(&self.routine.locals, &given[0].operand) == Type::Str;
        Ok(match (action, old) {
            (Action::Op(Op::Copy), Action::Op(Op::FromEnd)) if args == &given[..1] => {
                values.of(&given[0].operand).map(Term::not_negative)
            }
            (Action::Op(Op::Int(IntOp::Add)), Action::Op(Op::Advance)) if args == given => {
                terms(2).map(|terms| Term::test(Action::Op(Op::Fits(IntOp::Add)), terms))
            }
            (Action::AsciiItem, Action::Op(Op::Item)) if args == given && is_text() => {
                terms(1).map(|terms| Term::test(Action::IsAscii, terms))
            }
            _ => return Err(Fault::Different),
        })
    }

    fn establish(&self, condition: Option<Term>) -> Result<(), Fault> {
        let holds = |condition: &Term| {
            condition.course_of_test().is_some_and(|course| course == Course::Fixed || self.is_inside)
                && self.counters.at_ends(condition).iter().all(|end| end.is_evident() || self.facts.contains(end))
        };
        condition.filter(holds).map(drop).ok_or(Fault::Unguarded)
    }
}

/// `temporaries` may be assigned on a path that did not assign them.
pub fn hoisted_checks(new: &[Step], old: &Step, temporaries: &BTreeSet<LocalId>) -> Result<(), Fault> {
    let Step::If { condition, .. } = old else { return Err(Fault::Different) };
    for is_taken in [true, false] {
        let run = |steps: &[Step]| {
            let mut path =
                Path { branch: Term::Given(condition.clone()), is_taken, events: Vec::new(), held: BTreeMap::new() };
            path.run(steps).map(|()| path)
        };
        let (mut new, old) = (run(new)?, run(std::slice::from_ref(old))?);
        new.held.retain(|local, _| old.held.contains_key(local) || !temporaries.contains(local));
        let failures = |path: &Path| Vec::from_iter(path.events.iter().filter(|it| it.1.is_some()).cloned());
        if new.held != old.held || failures(&new) != failures(&old) {
            return Err(Fault::Different);
        }
        if !new.events.iter().all(|event| old.events.contains(event)) {
            return Err(Fault::Unsafe);
        }
    }
    Ok(())
}

/// One way through a branch, with every check passed.
struct Path {
    branch: Term,
    is_taken: bool,
    /// Each condition that was checked, with its failure, or that an operation relied on.
    events: Vec<(Term, Option<Step>)>,
    held: BTreeMap<LocalId, Term>,
}

impl Path {
    fn term(&self, operand: &Operand) -> Term {
        operand.local().and_then(|local| self.held.get(&local).cloned()).unwrap_or(Term::Given(operand.clone()))
    }

    fn arm<'s>(&self, step: &'s Step) -> Option<&'s [Step]> {
        let Step::If { condition, then, otherwise } = step else { return None };
        (self.term(condition) == self.branch).then_some(if self.is_taken { then } else { otherwise })
    }

    fn run(&mut self, steps: &[Step]) -> Result<(), Fault> {
        for step in steps {
            match step {
                Step::Do { action, args, dest: Some(dest) } => {
                    let exact =
                        if let Action::Wrapping(op) = action { Action::Op(Op::Int(*op)) } else { action.clone() };
                    let result = Term::Of(exact, args.iter().map(|arg| self.term(&arg.operand)).collect(), Type::Int);
                    let relied_on = result.domain().into_iter().filter(|_| !matches!(action, Action::Wrapping(_)));
                    self.events.extend(relied_on.filter(|it| !it.is_evident()).map(|condition| (condition, None)));
                    self.held.insert(*dest, result);
                }
                _ if let Some(arm) = self.arm(step) => self.run(arm)?,
                Step::If { condition, then, otherwise } if then.is_empty() && otherwise.len() == 1 => {
                    match self.arm(&otherwise[0]).unwrap_or(otherwise) {
                        [] => {}
                        [failure @ Step::Do { action: Action::Fail(_), .. }] => {
                            self.events.push((self.term(condition), Some(failure.clone())))
                        }
                        _ => return Err(Fault::Different),
                    }
                }
                _ => return Err(Fault::Different),
            }
        }
        Ok(())
    }
}
