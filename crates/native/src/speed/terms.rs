//! What a local holds during a turn of a loop, as a formula over the loop's counters and what it leaves alone.

use std::collections::{BTreeMap, BTreeSet};

use silu_ir::{Comparison, Constant, IntOp, LocalId, Op, Operand, Type};

use crate::own::{Action, Arg, Effects, Impact, Place, Routine, Step, is_counted, type_of};

/// In operations. It bounds the work on a chain such as `x += x`.
const LARGEST: usize = 24;

#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    /// A constant, or what a local holds before the loop.
    Given(Operand),
    /// What a counter holds at the start of the turn.
    Counter(LocalId),
    /// With the type of the result. Arithmetic is exact.
    Of(Action, Vec<Term>, Type),
}

/// How an int changes from turn to turn.
#[derive(Clone, Copy, PartialEq)]
pub enum Course {
    Fixed,
    /// It is `a + b * counter`.
    Affine(LocalId),
    /// It only rises with the counter, or only falls.
    Monotone(LocalId),
}

impl Course {
    pub fn counter(self) -> Option<LocalId> {
        match self {
            Course::Fixed => None,
            Course::Affine(counter) | Course::Monotone(counter) => Some(counter),
        }
    }
}

impl Term {
    pub fn int(value: i64) -> Term {
        Term::Given(Operand::Constant(Constant::Int(value)))
    }

    pub fn as_int(&self) -> Option<i64> {
        if let Term::Given(Operand::Constant(Constant::Int(value))) = self { Some(*value) } else { None }
    }

    pub fn with(self, op: IntOp, other: Term) -> Term {
        match (op, other.as_int()) {
            (IntOp::Add | IntOp::Sub, Some(0)) | (IntOp::Mul | IntOp::FloorDiv, Some(1)) => self,
            _ => Term::Of(Action::Op(Op::Int(op)), vec![self, other], Type::Int),
        }
    }

    pub fn is(self, comparison: Comparison, other: Term) -> Term {
        Term::test(Action::Op(Op::Compare(comparison)), vec![self, other])
    }

    pub fn test(action: Action, args: Vec<Term>) -> Term {
        Term::Of(action, args, Type::Bool)
    }

    pub fn not_negative(self) -> Term {
        Term::int(0).is(Comparison::LessOrEqual, self)
    }

    /// Whether it is a comparison of constants that holds.
    pub fn is_evident(&self) -> bool {
        let Term::Of(Action::Op(Op::Compare(comparison)), args, _) = self else { return false };
        args[0].as_int().zip(args[1].as_int()).is_some_and(|(a, b)| match comparison {
            Comparison::Equal => a == b,
            Comparison::Less => a < b,
            Comparison::LessOrEqual => a <= b,
        })
    }

    /// Nothing if it may rise and fall.
    pub fn course(&self) -> Option<Course> {
        use Course::{Affine, Fixed, Monotone};
        let (action, args) = match self {
            Term::Given(_) => return Some(Fixed),
            Term::Counter(counter) => return Some(Affine(*counter)),
            Term::Of(action, args, _) => (action, args.iter().map(Term::course).collect::<Option<Vec<_>>>()?),
        };
        match (action, &args[..]) {
            _ if args.iter().all(|arg| *arg == Fixed) => Some(Fixed),
            (Action::Op(Op::Int(IntOp::Add | IntOp::Sub | IntOp::Mul)), [Fixed, it] | [it, Fixed]) => Some(*it),
            (Action::Op(Op::Int(IntOp::Add | IntOp::Sub)), [Affine(a), Affine(b)]) if a == b => Some(Affine(*a)),
            (Action::Op(Op::Int(IntOp::FloorDiv | IntOp::ShiftRight)), [it, Fixed]) => it.counter().map(Monotone),
            _ => None,
        }
    }

    /// For a condition that holds on every turn if it holds at both ends of a counter's range: what it depends on.
    pub fn course_of_test(&self) -> Option<Course> {
        match self {
            _ if self.course() == Some(Course::Fixed) => Some(Course::Fixed),
            Term::Of(Action::Op(Op::Fits(op)), args, _) => args[0].clone().with(*op, args[1].clone()).course(),
            Term::Of(Action::Op(Op::InBounds), args, _) if args[1].course()? == Course::Fixed => args[0].course(),
            Term::Of(Action::Op(Op::Compare(Comparison::Less | Comparison::LessOrEqual)), args, _) => {
                args[0].clone().with(IntOp::Sub, args[1].clone()).course()
            }
            _ => None,
        }
    }

    /// What must hold, in this order, for the outermost operation to be safe to run.
    pub fn domain(&self) -> Vec<Term> {
        let Term::Of(action, args, ty) = self else { return Vec::new() };
        let test = |op| Term::test(Action::Op(op), args.clone());
        let is_set = || Term::test(Action::IsSet, args[..1].to_vec());
        match action {
            Action::Op(Op::Int(op @ (IntOp::Add | IntOp::Sub | IntOp::Mul))) => vec![test(Op::Fits(*op))],
            Action::Op(Op::Int(IntOp::FloorDiv | IntOp::Mod)) => {
                vec![Term::int(0).is(Comparison::Less, args[1].clone())]
            }
            Action::Op(Op::Int(IntOp::ShiftRight)) => vec![args[1].clone().not_negative()],
            Action::Op(Op::Len | Op::Field(_)) | Action::IsAscii => vec![is_set()],
            Action::Op(Op::FromEnd) => vec![test(Op::InBounds)],
            Action::Op(Op::Unwrap) => vec![test(Op::Holds(ty.clone()))],
            Action::Op(Op::Item) | Action::AsciiItem => {
                let length = Term::Of(Action::Op(Op::Len), args[..1].to_vec(), Type::Int);
                let is_ascii = (*action == Action::AsciiItem).then(|| Term::test(Action::IsAscii, args[..1].to_vec()));
                let inside = [args[1].clone().not_negative(), args[1].clone().is(Comparison::Less, length)];
                inside.into_iter().chain(is_ascii).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Of all the operations in it.
    pub fn domains(&self) -> Vec<Term> {
        let Term::Of(_, args, _) = self else { return Vec::new() };
        args.iter().flat_map(Term::domains).chain(self.domain()).collect()
    }

    pub fn replacing(&self, value: &impl Fn(LocalId) -> Term) -> Term {
        match self {
            Term::Given(_) => self.clone(),
            Term::Counter(counter) => value(*counter),
            Term::Of(action, args, ty) => {
                Term::Of(action.clone(), args.iter().map(|arg| arg.replacing(value)).collect(), ty.clone())
            }
        }
    }

    fn size(&self) -> usize {
        if let Term::Of(_, args, _) = self { 1 + args.iter().map(Term::size).sum::<usize>() } else { 0 }
    }
}

/// The terms of the locals at one place in a turn.
#[derive(Clone)]
pub struct Values<'a> {
    routine: &'a Routine,
    effects: &'a Effects,
    /// Of the whole loop.
    impact: Impact,
    assigned: BTreeSet<LocalId>,
    known: BTreeMap<LocalId, Term>,
    /// The items of the tuples that were made in this turn, as `enumerate` makes one.
    items: BTreeMap<LocalId, Vec<Option<Term>>>,
}

impl<'a> Values<'a> {
    /// At the start of a turn, with no counters yet.
    pub fn new(body: &[Step], routine: &'a Routine, effects: &'a Effects) -> Self {
        let mut impact = Impact::default();
        for step in body {
            step.walk(&mut |step| {
                if let Step::Do { action, args, .. } = step {
                    impact.include(&effects.of(action, args, &routine.locals));
                }
            });
        }
        Self { routine, effects, impact, assigned: assigned_in(body), known: BTreeMap::new(), items: BTreeMap::new() }
    }

    pub fn of(&self, operand: &Operand) -> Option<Term> {
        match operand.local().filter(|local| self.assigned.contains(local)) {
            Some(local) => self.known.get(&local).cloned(),
            None => Some(Term::Given(operand.clone())),
        }
    }

    pub fn set(&mut self, local: LocalId, term: Option<Term>) {
        self.items.remove(&local);
        match term {
            Some(term) => self.known.insert(local, term),
            None => self.known.remove(&local),
        };
    }

    /// Allows for the steps, which may or may not have run.
    pub fn forget(&mut self, steps: &[Step]) {
        assigned_in(steps).into_iter().for_each(|local| self.set(local, None));
    }

    pub fn run(&mut self, action: &Action, args: &[Arg], dest: Option<LocalId>) {
        let Some(dest) = dest else { return };
        let items = || self.items.get(&args[0].operand.local()?);
        match action {
            Action::Op(Op::NewTuple) => {
                let items = args.iter().map(|arg| self.of(&arg.operand)).collect();
                self.set(dest, None);
                self.items.insert(dest, items);
            }
            Action::Op(Op::TupleItem(at)) if let Some(items) = items() => self.set(dest, items[*at].clone()),
            _ => self.set(dest, self.result(action, args, dest).filter(|term| term.size() <= LARGEST)),
        }
    }

    /// For the read of an item that needs no count, from a sequence whose length the loop leaves alone. The term says
    /// where the item is, and not what is there.
    pub fn read(&self, action: &Action, args: &[Arg], dest: LocalId) -> Option<Term> {
        let (locals, [sequence, _]) = (&self.routine.locals, args) else { return None };
        let ty = locals[dest.index()].ty.clone();
        let is_plain = match (action, type_of(locals, &sequence.operand)) {
            (Action::Op(Op::Item), list @ Type::List(_)) => !is_counted(&ty) && !self.impact.resizes.contains(&list),
            _ => *action == Action::AsciiItem,
        };
        let is_ring = sequence.operand.local().is_some_and(|it| self.routine.rings.contains(&it));
        let terms = args.iter().map(|arg| self.of(&arg.operand)).collect::<Option<_>>()?;
        (is_plain && !is_ring).then(|| Term::Of(action.clone(), terms, ty))
    }

    fn result(&self, action: &Action, args: &[Arg], dest: LocalId) -> Option<Term> {
        let mut terms = args.iter().map(|arg| self.of(&arg.operand)).collect::<Option<Vec<_>>>()?;
        let op = match action {
            Action::Op(Op::Copy) => return terms.pop(),
            // A term is only ever relied on where it is known to fit.
            Action::Wrapping(op) => Op::Int(*op),
            Action::Op(Op::Advance) => Op::Int(IntOp::Add),
            Action::Op(op) => op.clone(),
            _ => return None,
        };
        let (locals, Impact { resizes, changes, .. }) = (&self.routine.locals, &self.impact);
        let first = args.first().map_or(Type::None, |arg| type_of(locals, &arg.operand));
        // The guard's own locals are not known to be rings.
        let is_ring = |local: LocalId| self.routine.rings.contains(&local);
        let is_steady = match (&op, &first) {
            _ if is_ring(dest) || args.iter().filter_map(|arg| arg.operand.local()).any(is_ring) => false,
            (Op::Int(op), _) => !matches!(op, IntOp::Pow | IntOp::ShiftLeft),
            (Op::Fits(op), _) => matches!(op, IntOp::Add | IntOp::Sub | IntOp::Mul),
            (Op::Not | Op::InBounds | Op::FromEnd | Op::TupleItem(_), _) | (Op::Compare(_), Type::Int) => true,
            (Op::Holds(_) | Op::Unwrap, Type::Union(_)) | (Op::Len, Type::Str | Type::Bytes) => true,
            (Op::Len, Type::List(_)) => !resizes.contains(&first),
            (Op::Item, Type::List(_)) => !changes.contains(&Place::Contents(first.clone())),
            (Op::Field(field), Type::Record(record)) => !changes.contains(&self.effects.field(*record, *field)),
            (Op::Global(global) | Op::GlobalIsSet(global), _) => !changes.contains(&Place::Global(*global)),
            _ => false,
        };
        is_steady.then(|| Term::Of(Action::Op(op), terms, locals[dest.index()].ty.clone()))
    }
}

pub fn assigned_in(steps: &[Step]) -> BTreeSet<LocalId> {
    let mut assigned = BTreeSet::new();
    for step in steps {
        step.walk(&mut |step| assigned.extend(if let Step::Do { dest, .. } = step { *dest } else { None }));
    }
    assigned
}
