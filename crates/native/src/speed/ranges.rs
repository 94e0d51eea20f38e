//! T3: an innermost loop tests its ranges once, in a guard, and then runs a copy of itself without those checks.
//!
//! An index that only rises or only falls is in bounds on every turn if it is on the first and the last. Where the guard
//! does not hold the loop runs as it was, so every failure comes when it would have.

use std::collections::BTreeSet;

use silu_ir::{Constant, Effect, IntOp, Local, LocalId, Op, Operand, Type};

use super::GUARDED;
use super::counters::Counters;
use super::terms::{Course, Term, Values, assigned_in};
use super::validate::{self, Fault};
use crate::own::{Action, Arg, Routine, Step, type_of};
use crate::unit::Unit;

/// In steps. A longer loop gains too little to be worth compiling twice.
const LONGEST: usize = 400;
/// A C compiler does better to unroll a loop that is known to have no more turns.
const FEW_TURNS: u64 = 8;

pub fn copy_loops(routine: &mut Routine, unit: &Unit) -> Result<(), Fault> {
    let mut steps = std::mem::take(&mut routine.steps);
    let outcome = within(&mut steps, None, routine, unit);
    routine.steps = steps;
    outcome
}

/// `before` is the step that runs just before these, if that is known.
fn within(steps: &mut Vec<Step>, before: Option<&Step>, routine: &mut Routine, unit: &Unit) -> Result<(), Fault> {
    for mut step in std::mem::take(steps) {
        let before = steps.last().or(before);
        match &mut step {
            Step::Loop(body) if is_tight(body, unit) => {
                if let Some((guard, fast)) = guarded_copy(body, before, routine, unit) {
                    validate::copied_loop(&guard, &fast, body, routine, &unit.effects)?;
                    steps.push(Step::Block(GUARDED, [guard, vec![Step::Loop(fast)]].concat()));
                }
            }
            Step::Loop(body) => within(body, None, routine, unit)?,
            Step::Block(_, body) => within(body, before, routine, unit)?,
            Step::If { then, otherwise, .. } => {
                [then, otherwise].into_iter().try_for_each(|arm| within(arm, None, routine, unit))?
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
    before: Option<&Step>,
    routine: &mut Routine,
    unit: &Unit,
) -> Option<(Vec<Step>, Vec<Step>)> {
    let uncounted = Values::new(body, routine, &unit.effects);
    let mut counted = uncounted.clone();
    let counters = Counters::new(body, &mut counted);
    if has_few_turns(&counters, before) {
        return None;
    }
    let none = Counters::default();
    let (mut copier, mut fast) = Copier::copy(body, counted, &counters, &routine.locals);
    // A search may stop long before its range ends, and the rest of that need not even be in bounds.
    if copier.stops_on_data {
        (copier, fast) = Copier::copy(body, uncounted, &none, &routine.locals);
    }
    let Copier { counters, assumed, frees_an_index, keeps_a_check, .. } = copier;
    let frees_a_counter = assumed.iter().any(|condition| condition.course() != Some(Course::Fixed));
    if !frees_an_index && (keeps_a_check || !frees_a_counter) {
        return None;
    }
    let ends = assumed.iter().flat_map(|condition| counters.at_ends(condition));
    let conditions = Vec::from_iter(counters.premises.iter().cloned().chain(ends));
    let mut guard = Guard { locals: &mut routine.locals, steps: Vec::new(), held: Vec::new(), required: Vec::new() };
    conditions.iter().for_each(|condition| guard.require(condition));
    Some((guard.steps, fast))
}

fn has_few_turns(counters: &Counters, before: Option<&Step>) -> bool {
    let (Some((counter, bound)), Some(Step::Do { action: Action::Op(Op::Copy), args, dest })) =
        (&counters.tested, before)
    else {
        return false;
    };
    let ends = Term::Given(args[0].operand.clone()).as_int().zip(bound.as_int());
    *dest == Some(*counter) && ends.is_some_and(|(first, bound)| first.abs_diff(bound) <= FEW_TURNS)
}

struct Copier<'a> {
    locals: &'a [Local],
    counters: &'a Counters,
    /// What the guard has to establish for every turn.
    assumed: Vec<Term>,
    /// The turn has passed the loop's test, so the counters are in their ranges.
    is_inside: bool,
    /// The bools that depend on where a counter stands.
    positional: BTreeSet<LocalId>,
    /// One of those decides whether this place is reached. It may be there to keep an index in bounds, as in
    /// `if i > 0 and xs[i - 1]`, and then a guard for the whole range would always fail.
    is_fenced: bool,
    frees_an_index: bool,
    keeps_a_check: bool,
    stops_on_data: bool,
    /// The blocks within the loop that are open.
    labels: Vec<silu_ir::Label>,
}

impl<'a> Copier<'a> {
    fn copy(body: &[Step], mut values: Values, counters: &'a Counters, locals: &'a [Local]) -> (Self, Vec<Step>) {
        let mut copier = Self {
            locals,
            counters,
            assumed: Vec::new(),
            is_inside: false,
            positional: BTreeSet::new(),
            is_fenced: false,
            frees_an_index: false,
            keeps_a_check: false,
            stops_on_data: false,
            labels: Vec::new(),
        };
        let mut fast = Vec::new();
        for (at, step) in body.iter().enumerate() {
            copier.is_inside = counters.test.is_some_and(|test| test < at);
            fast.push(match step {
                Step::If { condition, then, otherwise }
                    if then.is_empty()
                        && matches!(otherwise.last(), Some(Step::Exit(_)))
                        && values.of(condition).is_some() =>
                {
                    values.forget(otherwise);
                    step.clone()
                }
                _ => copier.step(step, &mut values),
            });
        }
        (copier, fast)
    }

    fn steps(&mut self, steps: &[Step], values: &mut Values) -> Vec<Step> {
        steps.iter().map(|step| self.step(step, values)).collect()
    }

    fn step(&mut self, step: &Step, values: &mut Values) -> Step {
        match step {
            Step::Do { action, args, dest } => {
                let (action, args) = self.plainer(action, args, values).unwrap_or((action.clone(), args.clone()));
                self.keeps_a_check |= matches!(action, Action::Fail(_));
                self.stops_on_data |= matches!(action, Action::Return | Action::Halt);
                let is_positional = |arg: &Arg| match action {
                    Action::Op(Op::Compare(_)) => {
                        values.of(&arg.operand).is_some_and(|it| it.course() != Some(Course::Fixed))
                    }
                    _ => self.is_positional(&arg.operand),
                };
                if args.iter().any(is_positional) {
                    self.positional.extend(*dest);
                }
                values.run(&action, &args, *dest);
                Step::Do { action, args, dest: *dest }
            }
            Step::If { condition, then, otherwise } => {
                let is_premise = |term: &Term| self.counters.premises.contains(term);
                if values.of(condition).is_some_and(|term| is_premise(&term))
                    || (step.is_check() && values.of(condition).is_some_and(|term| self.assume(term)))
                {
                    let (condition, then) = (Operand::Constant(Constant::Bool(true)), self.steps(then, values));
                    return Step::If { condition, then, otherwise: Vec::new() };
                }
                let (was_fenced, fences) = (self.is_fenced, self.is_positional(condition) && !step.is_check());
                self.is_fenced |= fences;
                let [then, otherwise] = [then, otherwise].map(|arm| self.steps(arm, &mut values.clone()));
                let mut jumps = false;
                step.walk(&mut |inner| jumps |= matches!(inner, Step::Exit(_)));
                self.is_fenced = was_fenced || (self.is_fenced && jumps);
                let step = std::slice::from_ref(step);
                self.positional.extend(assigned_in(step).into_iter().filter(|_| fences));
                values.forget(step);
                Step::If { condition: condition.clone(), then, otherwise }
            }
            Step::Block(label, body) => {
                self.labels.push(*label);
                let copied = self.steps(body, values);
                self.labels.pop();
                values.forget(body);
                Step::Block(*label, copied)
            }
            _ => {
                self.stops_on_data |= matches!(step, Step::Exit(label) if !self.labels.contains(label));
                step.clone()
            }
        }
    }

    fn is_positional(&self, operand: &Operand) -> bool {
        operand.local().is_some_and(|it| self.positional.contains(&it) && self.locals[it.index()].ty == Type::Bool)
    }

    /// What does the same where the guard holds.
    fn plainer(&mut self, action: &Action, args: &[Arg], values: &Values) -> Option<(Action, Vec<Arg>)> {
        let term = |at: usize| values.of(&args[at].operand);
        let (condition, action, args) = match action {
            Action::Op(Op::FromEnd) if args[0].operand.local().is_some() => {
                (term(0)?.is_natural(), Action::Op(Op::Copy), &args[..1])
            }
            Action::Op(Op::Advance) => {
                let fits = Term::test(Action::Op(Op::Fits(IntOp::Add)), vec![term(0)?, term(1)?]);
                (fits, Action::Op(Op::Int(IntOp::Add)), args)
            }
            Action::Op(Op::Item) if type_of(self.locals, &args[0].operand) == Type::Str => {
                (Term::test(Action::IsAscii, vec![term(0)?]), Action::AsciiItem, args)
            }
            _ => return None,
        };
        self.assume(condition).then(|| (action, args.to_vec()))
    }

    /// Whether the guard can establish it, and is likely to.
    fn assume(&mut self, condition: Term) -> bool {
        let is = |wanted: fn(&Action) -> bool| matches!(&condition, Term::Of(action, ..) if wanted(action));
        match condition.course_of_test().map(Course::counter) {
            Some(None) => self.frees_an_index |= is(|it| *it == Action::IsAscii),
            Some(Some(_)) if self.is_inside && is(|it| matches!(it, Action::Op(Op::Fits(_)))) => {}
            Some(Some(counter)) if self.is_inside && !self.is_fenced && self.counters.steady.contains(&counter) => {
                self.frees_an_index = true
            }
            _ => return false,
        }
        self.assumed.push(condition);
        true
    }
}

/// Steps that leave the guarded block unless some conditions hold.
struct Guard<'a> {
    locals: &'a mut Vec<Local>,
    steps: Vec<Step>,
    held: Vec<(Term, LocalId)>,
    required: Vec<Term>,
}

impl Guard<'_> {
    fn require(&mut self, condition: &Term) {
        if !self.required.contains(condition) && !condition.is_evident() {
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
