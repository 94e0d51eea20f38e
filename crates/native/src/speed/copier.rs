//! Makes the fast copy of a loop's body, and lists what that assumes.

use std::collections::BTreeSet;

use silu_ir::{Constant, IntOp, Local, LocalId, Op, Operand, Type};

use super::counters::Counters;
use super::terms::{Course, Term, Values, assigned_in};
use crate::own::{Action, Arg, Step, has_step, type_of};

pub struct Copier<'a> {
    locals: &'a [Local],
    pub counters: &'a Counters,
    /// A local with its value before the loop.
    start: Option<(LocalId, i64)>,
    /// What the guard has to establish for every turn.
    pub assumed: Vec<Term>,
    /// The items that only some turns read, though every turn could.
    pub reads: Vec<Term>,
    is_in_branch: bool,
    /// The turn has passed the loop's test, so the counters are in their ranges.
    is_inside: bool,
    /// The bools that depend on where a counter stands.
    positional: BTreeSet<LocalId>,
    /// One of those decides whether this place is reached. It may be there to keep an index in bounds, as in
    /// `if i > 0 and xs[i - 1]`, and then a guard for the whole range would always fail.
    is_fenced: bool,
    pub frees_an_index: bool,
    pub keeps_a_check: bool,
    pub stops_on_data: bool,
    /// The blocks within the loop that are open.
    labels: Vec<silu_ir::Label>,
}

impl<'a> Copier<'a> {
    pub fn copy(
        body: &[Step],
        mut values: Values,
        counters: &'a Counters,
        start: Option<(LocalId, i64)>,
        locals: &'a [Local],
    ) -> (Self, Vec<Step>) {
        let mut copier = Self {
            locals,
            counters,
            start,
            assumed: Vec::new(),
            reads: Vec::new(),
            is_in_branch: false,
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
                Step::If { condition, otherwise, .. } if step.is_exit_test() && values.of(condition).is_some() => {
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
                if let Some(read) = dest.filter(|_| self.is_in_branch).and_then(|it| values.read(&action, &args, it)) {
                    self.note(read);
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
                let was_in_branch = std::mem::replace(&mut self.is_in_branch, true);
                let [then, otherwise] = [then, otherwise].map(|arm| self.steps(arm, &mut values.clone()));
                self.is_in_branch = was_in_branch;
                let step = std::slice::from_ref(step);
                self.is_fenced = was_fenced || (self.is_fenced && has_step(step, &|it| matches!(it, Step::Exit(_))));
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

    fn note(&mut self, read: Term) {
        let Term::Of(_, args, _) = &read else { return };
        let length = Term::Of(Action::Op(Op::Len), args[..1].to_vec(), Type::Int);
        let is_covered = self.assumed.contains(&Term::test(Action::Op(Op::InBounds), vec![args[1].clone(), length]));
        if is_covered && args[1].course() != Some(Course::Fixed) && !self.reads.contains(&read) {
            self.reads.push(read);
        }
    }

    /// As the index does in `xs[i - 1]` round a ring. A guard that ruled that out would always fail.
    fn starts_below_zero(&self, index: &Term) -> bool {
        match (index, self.start) {
            (Term::Of(Action::Op(Op::Int(IntOp::Sub)), args, _), Some((local, first))) => {
                args[0] == Term::Counter(local) && args[1].as_int().is_some_and(|offset| first < offset)
            }
            _ => index.as_int().is_some_and(|index| index < 0),
        }
    }

    fn is_positional(&self, operand: &Operand) -> bool {
        operand.local().is_some_and(|it| self.positional.contains(&it) && self.locals[it.index()].ty == Type::Bool)
    }

    /// What does the same where the guard holds.
    fn plainer(&mut self, action: &Action, args: &[Arg], values: &Values) -> Option<(Action, Vec<Arg>)> {
        let term = |at: usize| values.of(&args[at].operand);
        let (condition, action, args) = match action {
            Action::Op(Op::FromEnd) if !self.starts_below_zero(&term(0)?) => {
                (term(0)?.not_negative(), Action::Op(Op::Copy), &args[..1])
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
