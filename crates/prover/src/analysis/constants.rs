//! The globals that always have the value they were defined with, and those values.

use std::collections::{BTreeMap, BTreeSet};

use silu_interp::{Console, Datum, Limits, Machine, Objects};
use silu_ir::{CallGraph, Effect, FunctionId, GlobalId, LocalId, Op, Operand, Program, Stmt, Type};

use super::Footprint;

const LIMITS: Limits = Limits { steps: 3_000_000, depth: 900 };

#[derive(Default)]
pub struct Constants {
    pub objects: Objects,
    pub values: BTreeMap<GlobalId, Datum>,
    /// The globals whose initializers ran to their end, whether or not they are constants.
    pub evaluated: BTreeSet<GlobalId>,
}

impl Constants {
    pub fn find(program: &Program, graph: &CallGraph, footprints: &[Footprint]) -> Self {
        let (mut input, mut output) = (std::io::empty(), std::io::sink());
        let mut machine = Machine::new(program, Console { input: &mut input, output: &mut output }, LIMITS);
        let mut initialized: Vec<(GlobalId, FunctionId)> = (0..)
            .map(GlobalId)
            .zip(&program.globals)
            .filter_map(|(id, global)| Some((id, global.initializer?)))
            .collect();
        initialized.sort_by_key(|(_, initializer)| program[*initializer].span);

        let (mut constants, mut evaluated) = (BTreeMap::new(), BTreeSet::new());
        for (global, initializer) in initialized {
            let footprint = &footprints[initializer.index()];
            let is_closed = !footprint.reads_stdin
                && !footprint.reads_arguments
                && footprint.globals.iter().all(|read| constants.contains_key(read))
                && !footprint.writes.keys().any(|store| matches!(store, super::Store::Global(_)));
            machine.limits = LIMITS;
            if is_closed
                && program[initializer].skip.is_none()
                && let Ok(value) = machine.run(initializer, Vec::new())
            {
                evaluated.insert(global);
                if !program[global].ty.holds_references() || stays_untouched(program, graph, footprints, global) {
                    machine.globals[global.index()] = Some(value.clone());
                    constants.insert(global, value);
                }
            }
        }
        let (objects, data) = Objects::capture(&Vec::from_iter(constants.values().cloned()));
        Self { objects, values: constants.into_keys().zip(data).collect(), evaluated }
    }
}

/// Whether nothing can change the global's object or any inside it, and no other name is given to it.
fn stays_untouched(program: &Program, graph: &CallGraph, footprints: &[Footprint], global: GlobalId) -> bool {
    let mut flow = Flow { program, global, reached: BTreeSet::new(), returning: BTreeSet::new(), escapes: false };
    let readers = program.function_ids().filter(|id| footprints[id.index()].globals.contains(&global));
    let involved = graph.reachable(readers);
    loop {
        let before = flow.reached.len() + flow.returning.len();
        involved.iter().for_each(|&id| program[id].walk(&mut |stmt| flow.follow(id, stmt)));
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
            Type::List(item) | Type::Dict(_, item) => item.holds_references(),
            _ => false,
        };
        match stmt {
            Stmt::Assign { dest, op: Op::Global(global), .. } if *global == self.global => {
                self.reach(id, *dest, Link::Whole)
            }
            Stmt::Assign { dest, op, args } if let Some(link) = strongest => match op {
                Op::Copy | Op::Wrap | Op::Unwrap => {
                    self.escapes |=
                        link == Link::Whole && function.locals[dest.index()].name.is_some() && !function.is_library();
                    self.reach(id, *dest, link);
                }
                // An argument may be this very record, and `in` would then find it.
                Op::Same => {
                    let compared = super::types_within(self.program, [&function.type_of(&args[0])]);
                    self.escapes |= !function.is_library() || compared.iter().any(|ty| matches!(ty, Type::Record(_)))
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
            // What a user's function returns can end up anywhere.
            Stmt::Return(_) if strongest.is_some() => {
                self.escapes |= !function.is_library() || strongest == Some(Link::Whole);
                self.returning.insert(id);
            }
            _ => {}
        }
    }
}
