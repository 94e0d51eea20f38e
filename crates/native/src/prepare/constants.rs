//! Replaces a global by its value where that is a constant, and drops the test of whether it is set where it must be.

use std::collections::{BTreeMap, BTreeSet};

use silu_interp::{Console, Datum, Limits, Machine, Objects};
use silu_ir::{CallGraph, Constant, Effect, Function, FunctionId, GlobalId, LocalId, Op, Operand, Program, Stmt, walk};

const LIMITS: Limits = Limits { steps: 10_000, depth: 50 };

/// An embedded file's top-level code never runs, so all its globals must be constants.
pub fn fold_constants(program: &mut Program, is_embedded: bool) {
    let graph = CallGraph::new(&program.functions);
    let (values, order) = (values(program, &graph), Order::new(program, &graph));
    let stays_set: Vec<bool> = program.globals.iter().map(|global| global.stays_set).collect();
    let fold = |stmt: &mut Stmt, start: usize| {
        let Stmt::Assign { op, args, .. } = stmt else { return };
        let is_set =
            |global: &GlobalId| stays_set[global.index()] && order.set_at.get(global).is_some_and(|at| *at < start);
        let known = match op {
            Op::Global(global) if let Some(value) = values.get(global) => value.clone(),
            Op::GlobalIsSet(global) if is_embedded || is_set(global) => Constant::Bool(true),
            _ => return,
        };
        (*op, *args) = (Op::Copy, vec![Operand::Constant(known)]);
    };
    for (id, function) in program.function_ids().zip(&mut program.functions) {
        let start = order.first_run.get(&id).copied().unwrap_or(0);
        if id != program.main {
            function.walk_mut(&mut |stmt| fold(stmt, start));
        }
        for (at, stmt) in function.body.iter_mut().enumerate().filter(|_| id == program.main) {
            silu_ir::walk_mut(std::slice::from_mut(stmt), &mut |stmt| fold(stmt, at));
        }
        propagate(function);
    }
}

/// Puts the constant in place of each temporary that only ever holds it, and drops the checks that then cannot fail.
fn propagate(function: &mut Function) {
    let mut held: BTreeMap<LocalId, Option<Operand>> = BTreeMap::new();
    function.walk(&mut |stmt| {
        let constant = match stmt {
            Stmt::Assign { op: Op::Copy, args, .. } if args[0].local().is_none() => Some(args[0].clone()),
            _ => None,
        };
        if let Some(dest) = stmt.dest().filter(|dest| function.locals[dest.index()].name.is_none()) {
            held.entry(dest).and_modify(|earlier| *earlier = None).or_insert(constant);
        }
    });
    function.walk_mut(&mut |stmt| {
        for operand in stmt.operands_mut() {
            if let Some(Some(constant)) = operand.local().and_then(|local| held.get(&local)) {
                *operand = constant.clone();
            }
        }
    });
    let is_needless =
        |stmt: &Stmt| matches!(stmt, Stmt::Check(check) if check.condition == Operand::Constant(Constant::Bool(true)));
    for block in [&mut function.requires, &mut function.body] {
        super::for_each_block(block, &mut |block| block.retain(|stmt| !is_needless(stmt)));
    }
}

fn values(program: &Program, graph: &CallGraph) -> BTreeMap<GlobalId, Constant> {
    let (mut input, mut output) = (std::io::empty(), std::io::sink());
    let mut machine = Machine::new(program, Console { input: &mut input, output: &mut output }, LIMITS);
    let mut values = BTreeMap::new();
    for (id, global) in (0..).map(GlobalId).zip(&program.globals) {
        let Some(initializer) = global.initializer.filter(|_| !global.ty.holds_references()) else { continue };
        let mut is_closed = true;
        for function in graph.reachable([initializer]) {
            program[function].walk(&mut |stmt| match stmt {
                Stmt::Assign { op: Op::Global(read) | Op::GlobalIsSet(read), .. } => {
                    is_closed &= values.contains_key(read)
                }
                Stmt::Assign {
                    op: Op::ReadLine | Op::ReadAll | Op::Arguments | Op::System(_) | Op::Hash | Op::IsSoleHolder,
                    ..
                }
                | Stmt::Effect { effect: Effect::SetGlobal(_) | Effect::UnsetGlobal(_), .. } => is_closed = false,
                _ => {}
            });
        }
        machine.limits = LIMITS;
        if is_closed
            && let Ok(value) = machine.run(initializer, Vec::new())
            && let Datum::Scalar(constant) = &Objects::capture(std::slice::from_ref(&value)).1[0]
            && constant.ty() == global.ty
        {
            machine.globals[id.index()] = Some(value);
            values.insert(id, constant.clone());
        }
    }
    values
}

/// Positions among the top-level statements.
#[derive(Default)]
struct Order {
    set_at: BTreeMap<GlobalId, usize>,
    first_run: BTreeMap<FunctionId, usize>,
}

impl Order {
    fn new(program: &Program, graph: &CallGraph) -> Self {
        let (mut order, mut seen) = (Order::default(), BTreeSet::new());
        for (at, stmt) in program[program.main].body.iter().enumerate() {
            if let Stmt::Effect { effect: Effect::SetGlobal(global), .. } = stmt {
                order.set_at.entry(*global).or_insert(at);
            }
            let mut pending = Vec::new();
            walk(std::slice::from_ref(stmt), &mut |inner| {
                if let Stmt::Call { callee, .. } = inner {
                    pending.push(*callee);
                }
            });
            while let Some(function) = pending.pop() {
                if seen.insert(function) {
                    order.first_run.insert(function, at);
                    pending.extend(graph.callees(function));
                }
            }
        }
        order
    }
}
