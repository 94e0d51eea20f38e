//! The globals that always have the value they were defined with, and those values.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use silu_interp::{Console, Datum, Limits, Machine, Objects, Stop, Value};
use silu_ir::{Effect, FunctionId, GlobalId, LocalId, Op, Operand, Program, Reach, Stmt, Type};

use super::Footprint;

const LIMITS: Limits = Limits { steps: 3_000_000, depth: 900 };
/// What all of a program's initializers together may take beyond that.
const SPARE_STEPS: u64 = 150_000_000;

#[derive(Default)]
pub struct Constants {
    pub objects: Objects,
    pub values: BTreeMap<GlobalId, Datum>,
    /// The globals that have an initializer, each after those that its own reads.
    pub order: Vec<GlobalId>,
    /// Those whose initializers ran to their end, or as far as outside code, so that no failure is known.
    pub harmless: BTreeSet<GlobalId>,
}

impl Constants {
    pub fn find(program: &Program, footprints: &[Arc<Footprint>]) -> Self {
        let (mut input, mut output) = (std::io::empty(), std::io::sink());
        let mut machine = Machine::new(program, Console { input: &mut input, output: &mut output }, LIMITS);
        let (order, readers) = (dependency_order(program, footprints), readers(program));
        let (mut constants, mut harmless, mut from_outside) = (BTreeMap::new(), BTreeSet::new(), BTreeSet::new());
        let mut spare = SPARE_STEPS;
        for &global in &order {
            let initializer = program[global].initializer.expect("only those are ordered");
            let footprint = &footprints[initializer.index()];
            let is_closed = !footprint.reads_stdin
                && !footprint.reads_arguments
                && footprint.globals.iter().all(|read| constants.contains_key(read) || from_outside.contains(read))
                && !footprint.writes.keys().any(|store| matches!(store, super::Store::Global(_)));
            if !is_closed || program[initializer].skip.is_some() {
                continue;
            }
            (machine.limits, machine.guess) = (Limits { steps: LIMITS.steps + spare, ..LIMITS }, None);
            let outcome = machine.evaluate(initializer);
            spare = spare.min(machine.limits.steps);
            let value = match outcome {
                Ok(value) if machine.guess.is_none() => value,
                Ok(_) | Err(Stop::Unknown(_)) => {
                    harmless.insert(global);
                    from_outside.insert(global);
                    machine.globals[global.index()] = Some(Value::Unset);
                    continue;
                }
                Err(Stop::Abort(_) | Stop::Exit(..) | Stop::Exhausted(..) | Stop::Io(_)) => continue,
            };
            harmless.insert(global);
            let is_kept = || {
                // A caller that leaves an argument out gives the object another name.
                !program[global].is_default
                    && !is_given_away(program, initializer)
                    && stays_untouched(program, &readers[global.index()], global)
            };
            let ty = &program[global].ty;
            if !program[global].changes_unseen && (!ty.holds_references() || is_kept()) {
                machine.globals[global.index()] = Some(value.clone());
                constants.insert(global, value);
            } else if ty.is_opaque() {
                from_outside.insert(global);
                machine.globals[global.index()] = Some(Value::Unset);
            }
        }
        let (objects, data) = Objects::capture(&Vec::from_iter(constants.values().cloned()));
        Self { objects, values: constants.into_keys().zip(data).collect(), order, harmless }
    }
}

fn dependency_order(program: &Program, footprints: &[Arc<Footprint>]) -> Vec<GlobalId> {
    let (mut order, mut seen) = (Vec::new(), BTreeSet::new());
    let mut pending = Vec::from_iter((0..program.globals.len() as u32).rev().map(|id| (GlobalId(id), false)));
    while let Some((global, is_ready)) = pending.pop() {
        let Some(initializer) = program[global].initializer else { continue };
        if is_ready {
            order.push(global);
        } else if seen.insert(global) {
            pending.push((global, true));
            pending.extend(footprints[initializer.index()].globals.iter().map(|read| (*read, false)));
        }
    }
    order
}

/// For each global, the functions that read it themselves.
fn readers(program: &Program) -> Vec<BTreeSet<FunctionId>> {
    let mut readers = vec![BTreeSet::new(); program.globals.len()];
    for id in program.function_ids() {
        program[id].walk(&mut |stmt| {
            if let Stmt::Assign { op: Op::Global(global), .. } = stmt {
                readers[global.index()].insert(id);
            }
        });
    }
    readers
}

/// Whether making the value may put an object behind an opaque type, where its changes cannot be followed.
fn is_given_away(program: &Program, initializer: FunctionId) -> bool {
    let (mut found, mut seen, mut pending) = (false, BTreeSet::new(), vec![initializer]);
    while let Some(function) = pending.pop().map(|id| &program[id]) {
        function.walk(&mut |stmt| match stmt {
            Stmt::Assign { op: Op::Cast, dest, args } if function.locals[dest.index()].ty.is_opaque() => {
                let source = function.type_of(&args[0]);
                found |= source.holds_references() && !source.is_opaque();
            }
            Stmt::Call { callee, .. } if seen.insert(*callee) => pending.push(*callee),
            _ => {}
        });
    }
    found
}

/// Whether nothing can change the global's object or any inside it, and no other name is given to it.
fn stays_untouched(program: &Program, readers: &BTreeSet<FunctionId>, global: GlobalId) -> bool {
    let mut flow = Flow { program, global, reached: BTreeSet::new(), returning: BTreeSet::new(), escapes: false };
    loop {
        let before = flow.reached.len() + flow.returning.len();
        let involved: BTreeSet<FunctionId> =
            flow.reached.iter().map(|it| it.0).chain(readers.iter().copied()).collect();
        involved.iter().for_each(|&id| program[id].walk(&mut |stmt| flow.follow(id, stmt)));
        // The callers of a reader are not followed.
        flow.escapes |= !flow.returning.is_disjoint(readers);
        if flow.escapes || before == flow.reached.len() + flow.returning.len() {
            return !flow.escapes;
        }
    }
}

/// How a local is related to the global.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Link {
    /// It may be the global's own object.
    Whole,
    /// It may be, or may contain, an object inside the global.
    Part,
}

struct Flow<'p> {
    program: &'p Program,
    global: GlobalId,
    reached: BTreeSet<(FunctionId, LocalId, Link)>,
    /// The functions that may return a part.
    returning: BTreeSet<FunctionId>,
    escapes: bool,
}

impl Flow<'_> {
    fn link(&self, function: FunctionId, operand: &Operand) -> Option<Link> {
        [Link::Whole, Link::Part]
            .into_iter()
            .find(|link| operand.local().is_some_and(|local| self.reached.contains(&(function, local, *link))))
    }

    fn reach(&mut self, function: FunctionId, local: LocalId, link: Link) {
        if self.program[function].locals[local.index()].ty.holds_references() {
            self.reached.insert((function, local, link));
        }
    }

    fn follow(&mut self, id: FunctionId, stmt: &Stmt) {
        let function = &self.program[id];
        let links: Vec<Option<Link>> = stmt.operands().iter().map(|operand| self.link(id, operand)).collect();
        let strongest = links.iter().flatten().min().copied();
        let shares_items = |operand: &Operand| match function.type_of(operand) {
            Type::List(item) | Type::Set(item) => item.holds_references(),
            Type::Dict(key, value) => key.holds_references() || value.holds_references(),
            _ => false,
        };
        match stmt {
            Stmt::Assign { dest, op: Op::Global(global), .. } if *global == self.global => {
                self.reach(id, *dest, Link::Whole)
            }
            Stmt::Assign { dest, op, args } if let Some(link) = strongest => match op {
                Op::Outside(outside) if outside.reach != Reach::Nothing => self.escapes = true,
                Op::Cast if function.locals[dest.index()].ty.is_opaque() => self.escapes = true,
                // As with `Same`, the key may be this very record.
                Op::Contains if links[0].is_some() && function.type_of(&args[1]).holds_references() => {
                    self.escapes = true
                }
                Op::Copy | Op::Wrap | Op::Unwrap | Op::Cast => {
                    self.escapes |=
                        link == Link::Whole && function.locals[dest.index()].name.is_some() && !function.is_library();
                    self.reach(id, *dest, link);
                }
                // An argument may be this very object, and `in` would then find it even if it is not equal to itself.
                Op::Same => {
                    let compared = super::types_within(self.program, [&function.type_of(&args[0])]);
                    self.escapes |= !function.is_library()
                        || compared.iter().any(|ty| matches!(ty, Type::Record(_) | Type::Float) || ty.is_opaque())
                }
                Op::NewList | Op::NewTuple | Op::NewRecord if link == Link::Whole => self.escapes = true,
                Op::Slice | Op::Concat | Op::Repeat | Op::CopyTable if !shares_items(&args[0]) => {}
                _ => self.reach(id, *dest, Link::Part),
            },
            Stmt::Effect { effect: Effect::Splice, args } if links[0].is_none() && !shares_items(&args[0]) => {}
            Stmt::Effect { .. } => self.escapes |= strongest.is_some(),
            Stmt::Call { dest, callee, .. } => {
                (0..)
                    .map(LocalId)
                    .zip(links)
                    .filter_map(|(local, link)| Some((local, link?)))
                    .for_each(|(local, link)| self.reach(*callee, local, link));
                if self.returning.contains(callee) {
                    self.reach(id, *dest, Link::Part);
                }
            }
            // The statement that this stands for may do anything with the function's variables.
            Stmt::Check(check) if check.kind == silu_ir::CheckKind::NotModelled && !function.is_library() => {
                let mut held = self.reached.iter().filter(|it| it.0 == id);
                self.escapes |= held.any(|it| function.locals[it.1.index()].name.is_some());
            }
            // What a user's function returns can end up anywhere.
            Stmt::Return(_) if strongest.is_some() => {
                self.escapes |= !function.is_library() || strongest == Some(Link::Whole);
                self.returning.insert(id);
            }
            _ => {}
        }
    }
}
