//! Edits the program by what was proved.

use std::collections::{BTreeMap, BTreeSet};

use silu_ir::{
    CallGraph, CheckKind, Function, FunctionId, IntOp, Local, LocalId, Op, Operand, Origin, Program, Stmt, walk,
};

use super::Fate;
use super::model::{Claim, claims, rebuild, users_functions};

/// For each function, the numbers of its statements whose claims hold.
type Proved = BTreeMap<FunctionId, BTreeSet<u32>>;

pub fn apply(program: &mut Program, proved: &Proved) -> Vec<Fate> {
    let functions = users_functions(program);
    let inner = inner_functions(program, &functions, proved);
    let mut fates = Vec::new();
    for &id in &functions {
        let claims = claims(program, id);
        let function = &mut program.functions[id.index()];
        rebuild(function, &mut |number, mut stmt, block| {
            let mut is_dropped = holds(proved, id, number);
            match &mut stmt {
                _ if !is_dropped => {}
                Stmt::Assign { op: op @ Op::Advance, .. } => *op = Op::Int(IntOp::Add),
                Stmt::Assign { op, args, .. } => (*op, *args) = (Op::Copy, args[..1].to_vec()),
                Stmt::Call { callee, .. } if inner.contains_key(callee) => *callee = inner[callee],
                Stmt::Call { .. } => is_dropped = false,
                _ => {}
            }
            if let Some(&(Claim::Passes(kind), Some(span))) = claims.get(&number) {
                fates.push(Fate { kind, span, is_dropped });
            }
            if !(is_dropped && matches!(stmt, Stmt::Check(_))) {
                block.push(stmt);
            }
        });
        drop_unused_tests(function);
    }
    for (outer, inner) in inner {
        assert_eq!(inner.index(), program.functions.len(), "inner functions are numbered in order");
        let split = split_off_body(&mut program.functions[outer.index()], inner);
        program.functions.push(split);
    }
    fates
}

fn holds(proved: &Proved, function: FunctionId, number: u32) -> bool {
    proved.get(&function).is_some_and(|numbers| numbers.contains(&number))
}

/// The functions that some call can enter past their preconditions, each with the id that its body will have.
fn inner_functions(program: &Program, functions: &[FunctionId], proved: &Proved) -> BTreeMap<FunctionId, FunctionId> {
    let graph = CallGraph::new(&program.functions);
    let (mut wanted, mut refused) = (BTreeSet::new(), BTreeSet::new());
    for &id in functions {
        let last_of_requires = count(&program[id].requires);
        rebuild(&mut program[id].clone(), &mut |number, stmt, _| match stmt {
            Stmt::Call { callee, .. } if holds(proved, id, number) => drop(wanted.insert(callee)),
            // Each level of the recursion would take two frames.
            Stmt::Call { callee, .. } if graph.group_index(callee) == graph.group_index(id) => {
                refused.insert(callee);
            }
            // Evaluating the preconditions can itself fail.
            Stmt::Check(check) if number <= last_of_requires && check.kind != CheckKind::Precondition => {
                refused.extend((!holds(proved, id, number)).then_some(id))
            }
            _ => {}
        });
    }
    let chosen = wanted.difference(&refused).filter(|id| has_separable_requires(program, &graph, &program[**id]));
    chosen.copied().zip((program.functions.len() as u32..).map(FunctionId)).collect()
}

/// How many statements of the block are numbered.
fn count(block: &[Stmt]) -> u32 {
    let sizes = block.iter().map(|stmt| match stmt {
        Stmt::If { then, otherwise, .. } => 1 + count(then) + count(otherwise),
        Stmt::Loop { body, .. } | Stmt::Block { body, .. } => 1 + count(body),
        _ => 1,
    });
    sizes.sum()
}

/// Whether the preconditions do nothing but check, and leave no value for the rest.
fn has_separable_requires(program: &Program, graph: &CallGraph, function: &Function) -> bool {
    let acts = |stmt: &Stmt| {
        matches!(
            stmt,
            Stmt::Effect { .. } | Stmt::Halt(_) | Stmt::Assign { op: Op::ReadLine | Op::ReadAll | Op::System(_), .. }
        )
    };
    let (mut is_separable, mut assigned, mut called) = (true, BTreeSet::new(), Vec::new());
    walk(&function.requires, &mut |stmt| {
        is_separable &= !acts(stmt);
        assigned.extend(stmt.dest());
        called.extend(if let Stmt::Call { callee, .. } = stmt { Some(*callee) } else { None });
    });
    for callee in graph.reachable(called).into_iter().map(|id| &program[id]) {
        is_separable &= callee.is_library();
        walk(&callee.body, &mut |stmt| is_separable &= !acts(stmt) && !matches!(stmt, Stmt::Check(_)));
    }
    is_separable && assigned.is_disjoint(&locals_read(&Function { requires: Vec::new(), ..function.clone() }))
}

/// Leaves the function to check its preconditions and call the one that is returned.
fn split_off_body(function: &mut Function, inner: FunctionId) -> Function {
    let split = Function { origin: Origin::Nested, requires: Vec::new(), ..function.clone() };
    let dest = LocalId(function.locals.len() as u32);
    function.locals.push(Local { name: None, ty: function.result.clone() });
    let args = (0..function.parameter_count as u32).map(|index| Operand::Local(LocalId(index))).collect();
    let call = Stmt::Call { dest, callee: inner, args, span: function.span };
    (function.body, function.ensures) = (vec![call, Stmt::Return(Operand::Local(dest))], None);
    split
}

fn locals_read(function: &Function) -> BTreeSet<LocalId> {
    let mut read = BTreeSet::new();
    function.walk(&mut |stmt| {
        read.extend(stmt.operands().iter().filter_map(Operand::local));
        read.extend(if let Stmt::Check(check) = stmt { check.detail.text.local() } else { None });
    });
    read
}

/// A C compiler would not see that a search of a table has no effect, and the inliner would count the rest.
fn drop_unused_tests(function: &mut Function) {
    let mut changed = true;
    while std::mem::take(&mut changed) {
        let read = locals_read(function);
        rebuild(function, &mut |_, stmt, block| match &stmt {
            Stmt::Assign {
                dest,
                op: Op::Fits(_) | Op::InBounds | Op::Len | Op::Contains | Op::Compare(_) | Op::Not | Op::Holds(_),
                ..
            } if !read.contains(dest) => changed = true,
            _ => block.push(stmt),
        });
    }
}
