//! Finds whether a function changes only what it has made itself, as one that a table calls in a search must.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use silu_ir::{CallGraph, Effect, Function, FunctionId, LocalId, Op, Operand, Stmt};

/// Where the object in a local may come from, if the function did not make it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Root {
    Parameter(usize),
    Elsewhere,
}

#[derive(Clone, Default, PartialEq)]
struct Conduct {
    changes: BTreeSet<Root>,
    returns: BTreeSet<Root>,
}

pub fn is_pure(functions: &[Function], graph: &CallGraph, id: FunctionId) -> bool {
    let (reached, mut known) = (graph.reachable([id]), FxHashMap::<FunctionId, Conduct>::default());
    let mut is_growing = true;
    while std::mem::take(&mut is_growing) {
        for id in &reached {
            let found = conduct(&functions[id.index()], &known);
            is_growing |= known.insert(*id, found.clone()) != Some(found);
        }
    }
    known[&id].changes.is_empty()
}

fn conduct(function: &Function, known: &FxHashMap<FunctionId, Conduct>) -> Conduct {
    let parameters =
        (0..function.parameter_count).map(|at| (LocalId(at as u32), BTreeSet::from([Root::Parameter(at)])));
    let (mut roots, mut found, mut is_growing) = (FxHashMap::from_iter(parameters), Conduct::default(), true);
    while std::mem::take(&mut is_growing) {
        function.walk(&mut |stmt| {
            let of = |operand: &Operand| operand.local().and_then(|it| roots.get(&it)).cloned().unwrap_or_default();
            let passed = |inner: &BTreeSet<Root>| {
                let each = inner.iter().map(|root| if let Root::Parameter(at) = root { of(&stmt.operands()[*at]) } else { [*root].into() });
                BTreeSet::from_iter(each.flatten())
            };
            let mut sources = BTreeSet::new();
            match stmt {
                Stmt::Assign { op: Op::System(_) | Op::ReadLine | Op::ReadAll, .. }
                | Stmt::Effect { effect: Effect::SetGlobal(_) | Effect::UnsetGlobal(_) | Effect::Write, .. } => {
                    found.changes.insert(Root::Elsewhere);
                }
                Stmt::Assign { op: Op::Copy | Op::Cast | Op::Wrap | Op::Unwrap, args, .. } => sources = of(&args[0]),
                Stmt::Assign {
                    op: Op::NewList | Op::NewTable | Op::NewRecord | Op::CopyTable | Op::Slice | Op::Concat | Op::Repeat,
                    ..
                } => {}
                Stmt::Assign { .. } => sources = [Root::Elsewhere].into(),
                Stmt::Effect { args, .. } => found.changes.extend(of(&args[0])),
                Stmt::Call { callee, .. } if let Some(callee) = known.get(callee) => {
                    found.changes.extend(passed(&callee.changes));
                    sources = passed(&callee.returns);
                }
                Stmt::Return(result) => found.returns.extend(of(result)),
                _ => {}
            }
            if let Some(held) = stmt.dest().map(|dest| roots.entry(dest).or_default()) {
                is_growing |= !sources.is_subset(held);
                held.extend(sources);
            }
        });
    }
    found
}
