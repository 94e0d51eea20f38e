//! Turns a generator's code into a function that runs it up to its next `yield`, for a generator that is kept as a value.
//!
//! The frame is a record: the arguments, a state, and the locals that are live at some `yield`. The IR cannot jump
//! into a block, so the function branches on the state to a copy of the code that follows its `yield`.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use silu_ir::{Block, Comparison, Effect, Field, Function, Label, LocalId, Op, Operand, RecordId, Stmt, Type};

use crate::build::{self, blank, int, truth, when};
use crate::fuse::replace_yields;
use crate::marks::Mark;

/// The field that says where the generator goes on: 0 at its start, then after each `yield` in turn.
pub const STATE: usize = 1;
/// In a program that is run, the field that has the generator raise `GeneratorExit` when it goes on.
pub const IS_CLOSING: usize = 2;
/// For the prover, that field says that the frame stands for a builtin iterator, which has gone where the model cannot follow.
pub const IS_SPOILT: usize = IS_CLOSING;
const FINISHED: i64 = -1;

/// The fields that each frame has after its state.
pub type Frames = FxHashMap<RecordId, Vec<Field>>;

#[derive(Clone, Copy, PartialEq)]
pub enum Resuming {
    Proved,
    Run,
    /// In a run where it shows when a value is let go of. See [`crate::abandon`].
    Watched,
}

/// The code returns whether there was an item, and the item. `no_item` is a local of its type that is never assigned.
pub fn resumable(
    host: &mut Function,
    operands: &[Operand],
    no_item: LocalId,
    mut code: Block,
    purpose: Resuming,
    frames: &mut Frames,
) -> Block {
    let [frame, is_builtin] = operands else { unreachable!("the mark has two operands") };
    let Type::Record(record) = host.type_of(frame) else { unreachable!("a frame is a record") };
    let (mut count, is_run) = (0, purpose != Resuming::Proved);
    // Each `yield` is given its state, which its copies keep.
    silu_ir::walk_mut(&mut code, &mut |stmt| {
        if let Some((Mark::Yield, operands, _)) = Mark::of(stmt) {
            count += 1;
            *stmt = Mark::Yield.stmt(vec![operands[0].clone(), int(count)], Vec::new());
        }
    });
    let opening = if is_run { exit_if_closing(host, frame) } else { Vec::new() };
    let variables = (0..).map(LocalId).zip(&host.locals).skip(host.parameter_count).filter(|it| it.1.name.is_some());
    let held = BTreeSet::from_iter(variables.map(|it| it.0).filter(|_| purpose == Resuming::Watched));
    let mut resumed = Vec::from_iter(is_run.then(|| blank(no_item)));
    let state = build::op(host, &mut resumed, Op::Field(STATE), vec![frame.clone()], Type::Int);
    let live = Vec::from_iter((1..=count).map(|only| {
        let rest = Entrances { host, state: &state, openings: [(only, opening.clone())].into() }.rest(&code);
        &read_before_assigned(&rest, host.parameter_count) | &held
    }));
    let saved: BTreeMap<LocalId, usize> =
        BTreeSet::from_iter(live.iter().flatten().copied()).into_iter().zip(IS_CLOSING + 1..).collect();
    let field = |local: &LocalId| {
        let local = &host.locals[local.index()];
        Field::plain(local.name.as_deref().unwrap_or("_"), local.ty.clone())
    };
    frames.insert(record, saved.keys().map(field).collect());

    let set = |field, value| Stmt::Effect { effect: Effect::SetField(field), args: vec![frame.clone(), value] };
    let give = |host: &mut Function, code: &mut Block, pair: Vec<Operand>| {
        let result = build::op(host, code, Op::NewTuple, pair, host.result.clone());
        code.push(Stmt::Return(result));
    };
    let mut openings = BTreeMap::new();
    for (number, restored) in (1..).zip(&live) {
        let mut loads = Vec::new();
        for local in restored {
            loads.push(Stmt::Assign { dest: *local, op: Op::Field(saved[local]), args: vec![frame.clone()] });
            if purpose == Resuming::Watched {
                let nothing = build::op(host, &mut loads, Op::Blank, Vec::new(), host.locals[local.index()].ty.clone());
                loads.push(set(saved[local], nothing));
            }
        }
        openings.insert(number, [loads, opening.clone()].concat());
    }
    let rest = Entrances { host, state: &state, openings }.rest(&code);
    // A variable may be saved before it has a value.
    let start = saved.keys().copied().filter(|_| is_run).map(blank).chain(opening).chain(code).collect();
    // An exception ends a generator. A builtin iterator outlives it, and goes on from its last item.
    let outlives = is_run && *is_builtin == truth(true);
    resumed.extend((!outlives).then(|| set(STATE, int(FINISHED))));
    let is_new = build::equals(host, &mut resumed, &state, 0);
    resumed.push(when(is_new, start));
    let is_paused = build::op(host, &mut resumed, Op::Compare(Comparison::Less), vec![int(0), state], Type::Bool);
    resumed.push(when(is_paused, rest));
    let mut states = states_in(&resumed).into_iter();
    replace_yields(&mut resumed, &mut |item| {
        let next = states.next().expect("each `yield` was listed");
        let stores = live[next as usize - 1].iter().map(|local| set(saved[local], Operand::Local(*local)));
        let mut pause =
            Vec::from_iter(stores.chain([set(STATE, int(next)), Mark::Suspend.stmt(Vec::new(), Vec::new())]));
        give(host, &mut pause, vec![truth(true), item.clone()]);
        pause
    });
    resumed.extend(outlives.then(|| set(STATE, int(FINISHED))));
    give(host, &mut resumed, vec![truth(false), Operand::Local(no_item)]);
    resumed
}

fn exit_if_closing(host: &mut Function, frame: &Operand) -> Block {
    let mut code = Vec::new();
    let is_closing = build::op(host, &mut code, Op::Field(IS_CLOSING), vec![frame.clone()], Type::Bool);
    let condition = build::op(host, &mut code, Op::Not, vec![is_closing], Type::Bool);
    code.push(Stmt::Check(crate::unwind::generator_exit(condition, host.span).into()));
    code
}

fn state_of(stmt: &Stmt) -> Option<i64> {
    match Mark::of(stmt)? {
        (Mark::Yield, [_, Operand::Constant(silu_ir::Constant::Int(state))], _) => Some(*state),
        _ => None,
    }
}

fn states_in(code: &[Stmt]) -> Vec<i64> {
    let mut states = Vec::new();
    silu_ir::walk(code, &mut |stmt| states.extend(state_of(stmt)));
    states
}

/// Writes the code that goes on from any of several `yield`s. They share what follows the statements that they are in, so a
/// statement is repeated for each loop or branch around it, and not for each `yield`.
struct Entrances<'e> {
    host: &'e mut Function,
    state: &'e Operand,
    /// By state: what runs first. States rise in the order of the code.
    openings: BTreeMap<i64, Block>,
}

impl Entrances<'_> {
    /// For a state whose `yield` is in the code.
    fn rest(&mut self, code: &[Stmt]) -> Block {
        let mut rest: Option<Block> = None;
        for stmt in code {
            let first = self.first_state(std::slice::from_ref(stmt));
            match (first, &mut rest) {
                (None, None) => {}
                (None, Some(rest)) => rest.push(stmt.clone()),
                (Some(_), None) => rest = Some(self.rest_of(stmt)),
                (Some(first), Some(earlier)) => {
                    let (earlier, inside) =
                        ([std::mem::take(earlier), vec![stmt.clone()]].concat(), self.rest_of(stmt));
                    rest = Some(self.either(first, earlier, inside));
                }
            }
        }
        rest.unwrap_or_default()
    }

    fn rest_of(&mut self, stmt: &Stmt) -> Block {
        match stmt {
            _ if let Some(state) = state_of(stmt) => self.openings[&state].clone(),
            Stmt::If { then, otherwise, .. } => match (self.first_state(then), self.first_state(otherwise)) {
                (Some(_), Some(first)) => {
                    let (earlier, later) = (self.rest(then), self.rest(otherwise));
                    self.either(first, earlier, later)
                }
                (Some(_), None) => self.rest(then),
                (None, _) => self.rest(otherwise),
            },
            Stmt::Loop { body, .. } => [self.rest(body), vec![stmt.clone()]].concat(),
            Stmt::Block { label, body } => {
                let (head, code) = body.split_at(Mark::of_label(*label).map_or(0, Mark::head));
                vec![Stmt::Block { label: *label, body: [head, &self.rest(code)].concat() }]
            }
            _ => unreachable!("no other statement holds a `yield`"),
        }
    }

    fn first_state(&self, code: &[Stmt]) -> Option<i64> {
        states_in(code).into_iter().find(|state| self.openings.contains_key(state))
    }

    /// `later` is for the states from `first` on.
    fn either(&mut self, first: i64, earlier: Block, later: Block) -> Block {
        let (mut code, args) = (Vec::new(), vec![self.state.clone(), int(first)]);
        let condition = build::op(self.host, &mut code, Op::Compare(Comparison::Less), args, Type::Bool);
        code.push(Stmt::If { condition, then: earlier, otherwise: later, span: None });
        code
    }
}

/// Those that are assigned on every path to some point, or nothing when no path gets there.
type Assigned = Option<BTreeSet<LocalId>>;

fn meet(first: Assigned, second: Assigned) -> Assigned {
    match (first, second) {
        (Some(first), Some(second)) => Some(&first & &second),
        (first, second) => first.or(second),
    }
}

fn read_before_assigned(code: &[Stmt], parameter_count: usize) -> BTreeSet<LocalId> {
    let mut reader = Reader::default();
    reader.block(code, Some((0..parameter_count as u32).map(LocalId).collect()));
    reader.early
}

#[derive(Default)]
struct Reader {
    early: BTreeSet<LocalId>,
    exits: FxHashMap<Label, Assigned>,
}

impl Reader {
    fn block(&mut self, code: &[Stmt], assigned: Assigned) -> Assigned {
        code.iter().try_fold(assigned?, |assigned, stmt| self.stmt(stmt, assigned))
    }

    fn read(&mut self, operands: &[Operand], assigned: &BTreeSet<LocalId>) {
        self.early.extend(operands.iter().filter_map(Operand::local).filter(|local| !assigned.contains(local)));
    }

    fn stmt(&mut self, stmt: &Stmt, mut assigned: BTreeSet<LocalId>) -> Assigned {
        self.read(stmt.operands(), &assigned);
        assigned.extend(stmt.dest());
        match stmt {
            _ if let Some((mark, operands, code)) = Mark::of(stmt) => {
                let (written, read) =
                    operands.split_at(usize::from(matches!(mark, Mark::Try | Mark::Matches | Mark::IsExactly)));
                self.read(read, &assigned);
                assigned.extend(written.iter().filter_map(Operand::local));
                let (jump, body) = code.split_at(mark.head() - 1);
                self.block(jump, Some(assigned.clone()));
                self.block(body, Some(assigned)).filter(|_| mark != Mark::Reraise)
            }
            Stmt::Check(check) => {
                let worded = self.block(&check.detail.code, Some(assigned.clone()));
                worded.iter().for_each(|it| self.read(std::slice::from_ref(&check.detail.text), it));
                Some(assigned)
            }
            Stmt::If { then, otherwise, .. } => {
                meet(self.block(then, Some(assigned.clone())), self.block(otherwise, Some(assigned)))
            }
            Stmt::Loop { body, .. } => self.block(body, Some(assigned)).and(None),
            Stmt::Block { label, body } => {
                // A copy of a block may stand inside that block.
                let outer = self.exits.insert(*label, None).flatten();
                let fallen = self.block(body, Some(assigned));
                meet(fallen, self.exits.insert(*label, outer).flatten())
            }
            Stmt::Exit(label) => {
                let arrived = self.exits.entry(*label).or_default();
                *arrived = meet(arrived.take(), Some(assigned));
                None
            }
            Stmt::Return(_) | Stmt::Halt(_) => None,
            Stmt::Assign { .. } | Stmt::Effect { .. } | Stmt::Call { .. } => Some(assigned),
        }
    }
}
