//! Checks a routine's counts and cached headers, on every build.
//!
//! It runs forwards and knows nothing of which locals were chosen to borrow, so it does not repeat the transforms'
//! reasoning. It shares with them only the account of what each action yields, keeps, frees and resizes.

use std::collections::{BTreeMap, BTreeSet};

use silu_ir::{Effect, Label, LocalId, Op};

use super::effects::{Effects, is_counted};
use super::headers::indexed_list;
use super::routine::{Action, Arg, Routine, Source, Step};

#[derive(Debug, PartialEq)]
pub enum Fault {
    /// A release or a move of a value that the local only borrows.
    NotOwned(LocalId),
    /// A use after a move or a release, or after whatever lent the value may have let it go.
    Dangling(LocalId),
    /// A count that is dropped, or that only some paths hold.
    Leak(LocalId),
    /// A value that is stored without a count.
    Uncounted(LocalId),
    StaleHeader(LocalId),
    /// A list in the frame that is changed, or passed on.
    Escape(LocalId),
}

#[derive(Clone, Default, PartialEq)]
struct Holding {
    /// Nothing for a value that needs no count.
    counts: Option<u32>,
    /// What else keeps the value alive, for as long as it does.
    loan: Option<Loan>,
    has_fresh_header: bool,
}

#[derive(Clone, Default, PartialEq)]
struct Loan {
    lenders: BTreeSet<LocalId>,
    is_through_cell: bool,
}

/// A local that is not here is blank. Where no path leads there is no state.
type State = BTreeMap<LocalId, Holding>;
type Checked<T = Option<State>> = Result<T, Fault>;

struct Validator<'a> {
    routine: &'a Routine,
    effects: &'a Effects,
    exits: Vec<(Label, Option<State>)>,
    /// The state at each loop's head so far, which keeps nested loops from costing exponential time.
    heads: BTreeMap<*const Step, State>,
}

pub fn validate(routine: &Routine, effects: &Effects) -> Checked<()> {
    let lent = Holding { counts: Some(0), loan: Some(Loan::default()), has_fresh_header: false };
    let mut state =
        Some((0..routine.parameter_count as u32).map(|index| (LocalId(index), lent.clone())).collect::<State>());
    let mut last_step = BTreeMap::new();
    for (at, step) in routine.steps.iter().enumerate() {
        step.walk(&mut |inner| last_step.extend(inner.locals().map(|local| (local, at))));
    }
    let mut validator = Validator { routine, effects, exits: Vec::new(), heads: BTreeMap::new() };
    for (at, step) in routine.steps.iter().enumerate() {
        state = validator.block(std::slice::from_ref(step), state)?;
        // Forgetting what is finished with keeps a long function linear.
        let matters = |local: &LocalId, holding: &mut Holding| holding.owns() || last_step.get(local) > Some(&at);
        state.iter_mut().for_each(|state| state.retain(matters));
    }
    Ok(())
}

impl Holding {
    fn owns(&self) -> bool {
        self.counts > Some(0)
    }
}

impl Validator<'_> {
    fn block(&mut self, steps: &[Step], state: Option<State>) -> Checked {
        steps.iter().try_fold(state, |state, step| state.map_or(Ok(None), |state| self.step(step, state)))
    }

    fn step(&mut self, step: &Step, mut state: State) -> Checked {
        match step {
            Step::Do { action, args, dest } => {
                let cached = indexed_list(step, &self.routine.locals).filter(|list| self.routine.cached.contains(list));
                if let Some(list) = cached.filter(|list| !state.get(list).is_some_and(|it| it.has_fresh_header)) {
                    return Err(Fault::StaleHeader(list));
                }
                let is_read = matches!(action, Action::Op(Op::Len | Op::Item) | Action::IsSet);
                let mut operands = args.iter().filter_map(|arg| arg.operand.local());
                if let Some(list) = operands.find(|it| !is_read && self.routine.framed.contains_key(it)) {
                    return Err(Fault::Escape(list));
                }
                return self.act(action, args, *dest, state);
            }
            Step::Retain(local) => usable(&mut state, *local)?.counts.iter_mut().for_each(|counts| *counts += 1),
            Step::Release(local) => give_up(&mut state, *local)?,
            Step::Cache(local) | Step::Guard(local) => usable(&mut state, *local)?.has_fresh_header = true,
            Step::If { then, otherwise, .. } => {
                return join(self.block(then, Some(state.clone()))?, self.block(otherwise, Some(state))?);
            }
            Step::Loop(body) => {
                let mut head = join(self.heads.remove(&std::ptr::from_ref(step)), Some(state))?;
                loop {
                    let next = join(self.block(body, head.clone())?, head.clone())?;
                    if next == std::mem::replace(&mut head, next.clone()) {
                        self.heads.extend(head.map(|head| (std::ptr::from_ref(step), head)));
                        return Ok(None);
                    }
                }
            }
            Step::Block(label, body) => {
                self.exits.push((*label, None));
                let fallen = self.block(body, Some(state))?;
                return join(fallen, self.exits.pop().expect("blocks nest").1);
            }
            Step::Exit(label) => {
                let (_, arrived) = self.exits.iter_mut().rfind(|exit| exit.0 == *label).expect("the block is open");
                *arrived = join(arrived.take(), Some(state))?;
                return Ok(None);
            }
        }
        Ok(Some(state))
    }

    fn act(&self, action: &Action, args: &[Arg], dest: Option<LocalId>, mut state: State) -> Checked {
        let locals = &self.routine.locals;
        let counted = |local: &LocalId| is_counted(&locals[local.index()].ty);
        let operands = || {
            args.iter()
                .enumerate()
                .filter_map(|(at, arg)| Some((at, arg.operand.local().filter(counted)?, arg.is_moved)))
        };
        let source = if self.effects.reads_constant(action) { Source::Part } else { action.source(locals, args, dest) };
        let takes_operands = source == Source::Boxed || (source == Source::Repackaged && operands().any(|it| it.2));
        operands().try_for_each(|(_, local, _)| usable(&mut state, local).map(drop))?;

        let mut loan = Loan { lenders: BTreeSet::new(), is_through_cell: source == Source::Stored };
        for (_, local, _) in operands().take(if source == Source::Repackaged { args.len() } else { 1 }) {
            match &state[&local] {
                holding if holding.owns() => loan.lenders.extend([local]),
                Holding { loan: Some(further), .. } => {
                    loan.lenders.extend(&further.lenders);
                    loan.is_through_cell |= further.is_through_cell;
                }
                _ => {}
            }
        }
        for (at, local, is_moved) in operands() {
            match is_moved {
                true => give_up(&mut state, local)?,
                false if takes_operands || action.keeps(at, args.len()) => return Err(Fault::Uncounted(local)),
                false => {}
            }
        }
        let impact = self.effects.of(action, args, locals);
        for (local, holding) in state.iter_mut().filter(|_| !impact.frees.is_empty() || !impact.resizes.is_empty()) {
            let ty = &locals[local.index()].ty;
            holding.loan.take_if(|loan| loan.is_through_cell && self.effects.may_free(&impact, ty));
            holding.has_fresh_header &= !impact.resizes.contains(ty);
        }
        // These go on using what they borrow after they have freed or grown something.
        if matches!(action, Action::Call(..) | Action::Effect(Effect::Splice) | Action::Op(Op::Concat)) {
            operands().filter(|it| !it.2).try_for_each(|(_, local, _)| usable(&mut state, local).map(drop))?;
        }

        if let Some(dest) = dest.filter(counted) {
            if state.get(&dest).is_some_and(Holding::owns) {
                return Err(Fault::Leak(dest));
            }
            let (counts, loan) = match source {
                _ if source == Source::New || takes_operands => (Some(1), None),
                Source::Immediate => (None, None),
                Source::Repackaged if operands().next().is_none() => (None, None),
                _ => (Some(0), Some(loan)),
            };
            state.insert(dest, Holding { counts, loan, has_fresh_header: false });
        }
        match state.iter().find(|(_, holding)| holding.owns()) {
            Some((local, _)) if matches!(action, Action::Return) => Err(Fault::Leak(*local)),
            _ => Ok((!action.leaves_function()).then_some(state)),
        }
    }
}

fn usable(state: &mut State, local: LocalId) -> Checked<&mut Holding> {
    let holding = state.entry(local).or_default();
    if holding.counts == Some(0) && holding.loan.is_none() { Err(Fault::Dangling(local)) } else { Ok(holding) }
}

fn give_up(state: &mut State, local: LocalId) -> Checked<()> {
    let holding = usable(state, local)?;
    let Some(counts) = &mut holding.counts else { return Ok(()) };
    *counts = counts.checked_sub(1).ok_or(Fault::NotOwned(local))?;
    if *counts == 0 {
        state.values_mut().for_each(|other| drop(other.loan.take_if(|loan| loan.lenders.contains(&local))));
    }
    Ok(())
}

fn join(first: Option<State>, second: Option<State>) -> Checked {
    let (mut first, mut second) = match (first, second) {
        (Some(first), Some(second)) => (first, second),
        (first, second) => return Ok(first.or(second)),
    };
    second.keys().for_each(|local| _ = first.entry(*local).or_default());
    for (local, holding) in &mut first {
        let other = second.remove(local).unwrap_or_default();
        let has_fresh_header = holding.has_fresh_header && other.has_fresh_header;
        match (holding.counts, other.counts) {
            (None, _) => *holding = other,
            (_, None) => {}
            (counts, others) if counts != others => return Err(Fault::Leak(*local)),
            _ => {
                holding.loan = holding.loan.take().zip(other.loan).map(|(a, b)| Loan {
                    lenders: &a.lenders | &b.lenders,
                    is_through_cell: a.is_through_cell || b.is_through_cell,
                })
            }
        }
        holding.has_fresh_header = has_fresh_header;
    }
    Ok(Some(first))
}
