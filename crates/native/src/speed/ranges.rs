//! T3: an innermost loop tests its ranges once, in a guard, and then runs a copy of itself without those checks.
//!
//! An index that only rises or only falls is in bounds on every turn if it is on the first and the last. Where the guard
//! does not hold the loop runs as it was, so every failure comes when it would have.

use silu_ir::{Effect, Local, LocalId, Op, Operand};

use super::copier::Copier;
use super::counters::Counters;
use super::terms::{Course, Term, Values, assigned_in};
use super::validate::{self, Fault};
use super::{EARLY, GUARDED};
use crate::own::{Action, Arg, Routine, Step};
use crate::unit::Unit;

/// In steps. A longer loop gains too little to be worth compiling twice.
const LONGEST: usize = 400;
/// A C compiler does better to unroll a loop that is known to have no more turns.
const FEW_TURNS: u64 = 8;

pub fn copy_loops(routine: &mut Routine, unit: &Unit) -> Result<(), Fault> {
    let mut steps = std::mem::take(&mut routine.steps);
    let outcome = within(&mut steps, &[], routine, unit);
    routine.steps = steps;
    outcome
}

/// `before` are the steps that run just before these, as far as that is known.
fn within(steps: &mut Vec<Step>, before: &[Step], routine: &mut Routine, unit: &Unit) -> Result<(), Fault> {
    for mut step in std::mem::take(steps) {
        let before = if steps.is_empty() { before } else { &steps[..] };
        match &mut step {
            Step::Loop(body) if is_tight(body, unit) => {
                if let Some((guard, fast)) = guarded_copy(body, before, routine, unit) {
                    validate::copied_loop(&guard, &fast, body, routine, &unit.effects)?;
                    steps.push(Step::Block(GUARDED, [guard, vec![Step::Loop(fast)]].concat()));
                }
            }
            Step::Loop(body) => within(body, &[], routine, unit)?,
            Step::Block(_, body) => within(body, before, routine, unit)?,
            Step::If { then, otherwise, .. } => {
                [then, otherwise].into_iter().try_for_each(|arm| within(arm, &[], routine, unit))?
            }
            _ => {}
        }
        steps.push(step);
    }
    Ok(())
}

fn is_tight(body: &[Step], unit: &Unit) -> bool {
    let mut size = 0;
    let mut weigh = |step: &Step| {
        size += match step {
            Step::Loop(_) | Step::Do { action: Action::Effect(Effect::Write), .. } => LONGEST,
            Step::Do { action: Action::Call(callee, _), .. } if !unit.program[*callee].is_library() => {
                if unit.is_inlined(*callee) { unit.sizes[callee.index()] } else { LONGEST }
            }
            _ => 1,
        }
    };
    body.iter().for_each(|step| step.walk(&mut weigh));
    size < LONGEST
}

/// The guard and the body of the fast copy, if there is enough to gain.
pub fn guarded_copy(
    body: &[Step],
    before: &[Step],
    routine: &mut Routine,
    unit: &Unit,
) -> Option<(Vec<Step>, Vec<Step>)> {
    let uncounted = Values::new(body, routine, &unit.effects);
    let mut counted = uncounted.clone();
    let counters = Counters::new(body, &mut counted);
    // A range sets its counter, and then perhaps its bound.
    let mut starts = before.iter().rev().take(2).filter_map(start_set_by);
    let start = starts.find(|start| counters.tested.as_ref().is_some_and(|it| it.0 == start.0));
    if let (Some((counter, bound)), Some((local, first))) = (&counters.tested, start)
        && *counter == local
        && bound.as_int().is_some_and(|bound| first.abs_diff(bound) <= FEW_TURNS)
    {
        return None;
    }
    let none = Counters::default();
    let (mut copier, mut fast) = Copier::copy(body, counted, &counters, start, &routine.locals);
    // A search may stop long before its range ends, and the rest of that need not even be in bounds.
    if copier.stops_on_data {
        (copier, fast) = Copier::copy(body, uncounted, &none, start, &routine.locals);
    }
    let Copier { counters, mut assumed, reads, frees_an_index, keeps_a_check, .. } = copier;
    let frees_a_counter = assumed.iter().any(|condition| condition.course() != Some(Course::Fixed));
    if !frees_an_index && (keeps_a_check || !frees_a_counter) {
        return None;
    }
    let early = counters.test.map(|test| test + 1).filter(|at| {
        !reads.is_empty() && assigned_in(&body[..*at]).iter().all(|local| !counters.steady.contains(local))
    });
    assumed.extend(reads.iter().filter(|_| early.is_some()).flat_map(Term::domains));
    let ends = assumed.iter().flat_map(|condition| counters.at_ends(condition));
    let conditions = Vec::from_iter(counters.premises.iter().cloned().chain(ends));
    // Nothing uses these items. But a C compiler then knows that the later reads are safe, and can do without a jump.
    if let Some(at) = early {
        let mut code = Code::new(&mut routine.locals, false);
        reads.iter().for_each(|read| _ = code.operand(&read.replacing(&|it| Term::Given(Operand::Local(it)))));
        fast.insert(at, Step::Block(EARLY, code.steps));
    }
    let mut guard = Code::new(&mut routine.locals, true);
    conditions.iter().for_each(|condition| guard.require(condition));
    Some((guard.steps, fast))
}

/// The local that the step gives a constant int, and that int.
fn start_set_by(step: &Step) -> Option<(LocalId, i64)> {
    let Step::Do { action: Action::Op(Op::Copy), args, dest } = step else { return None };
    dest.zip(Term::Given(args[0].operand.clone()).as_int())
}

/// Steps that compute terms.
struct Code<'a> {
    /// They leave the guarded block unless each operation is in its domain.
    is_guard: bool,
    locals: &'a mut Vec<Local>,
    steps: Vec<Step>,
    held: Vec<(Term, LocalId)>,
    required: Vec<Term>,
}

impl<'a> Code<'a> {
    fn new(locals: &'a mut Vec<Local>, is_guard: bool) -> Self {
        Self { is_guard, locals, steps: Vec::new(), held: Vec::new(), required: Vec::new() }
    }

    fn require(&mut self, condition: &Term) {
        if self.is_guard && !self.required.contains(condition) && !condition.is_evident() {
            let (operand, otherwise) = (self.operand(condition), vec![Step::Exit(GUARDED)]);
            self.steps.push(Step::If { condition: operand, then: Vec::new(), otherwise });
            self.required.push(condition.clone());
        }
    }

    fn operand(&mut self, term: &Term) -> Operand {
        let (action, args, ty) = match term {
            Term::Given(operand) => return operand.clone(),
            Term::Counter(_) => unreachable!("a guard speaks of the ends of a range"),
            _ if let Some((_, local)) = self.held.iter().find(|held| held.0 == *term) => return Operand::Local(*local),
            Term::Of(action, args, ty) => (action.clone(), args, ty.clone()),
        };
        term.domain().iter().for_each(|condition| self.require(condition));
        let args = args.iter().map(|arg| Arg { operand: self.operand(arg), is_moved: false }).collect();
        let dest = LocalId(self.locals.len() as u32);
        self.locals.push(Local { name: None, ty });
        self.steps.push(Step::Do { action, args, dest: Some(dest) });
        self.held.push((term.clone(), dest));
        Operand::Local(dest)
    }
}
