//! Puts the code of a small function in place of a call to it in a loop, so that the loop's guard can see its checks.
//!
//! Only straight code with one `return` at its end is taken. Its checks keep their own lines.

use std::collections::{BTreeMap, BTreeSet};

use silu_ir::{Block, CallGraph, CheckKind, Function, LocalId, Op, Operand, Program, Stmt, walk, walk_mut};

/// In statements.
const LARGEST: usize = 40;

pub fn inline_accessors(program: &mut Program, graph: &CallGraph) {
    for &id in graph.groups.iter().flatten().filter(|id| !program[**id].is_library()).collect::<Vec<_>>() {
        let mut caller = program[id].clone();
        let mut body = std::mem::take(&mut caller.body);
        let is_small = size(&body) <= LARGEST;
        walk_mut(&mut body, &mut |stmt| {
            if let Stmt::Loop { body, .. } = stmt {
                super::for_each_block(body, &mut |block| expand(block, &mut caller, program));
            }
        });
        // It may be an accessor itself.
        if is_small {
            expand(&mut body, &mut caller, program);
        }
        program.functions[id.index()] = Function { body, ..caller };
    }
}

fn size(block: &[Stmt]) -> usize {
    let mut size = 0;
    walk(block, &mut |_| size += 1);
    size
}

fn expand(block: &mut Block, caller: &mut Function, program: &Program) {
    for stmt in std::mem::take(block) {
        match &stmt {
            Stmt::Call { callee, .. } if is_accessor(&program[*callee], program) => {
                let (callee, taken) = (&program[*callee], caller.locals.len());
                let code = inlined(&stmt, callee, caller);
                assert!(is_faithful(&code, &stmt, callee, taken), "inlining '{}' went wrong", callee.name);
                block.extend(code);
            }
            _ => block.push(stmt),
        }
    }
}

fn is_accessor(function: &Function, program: &Program) -> bool {
    let Some((Stmt::Return(_), code)) = function.body.split_last().filter(|_| !function.is_library()) else {
        return false;
    };
    let (mut is_straight, mut subscripts) = (size(code) <= LARGEST, false);
    walk(code, &mut |stmt| match stmt {
        Stmt::Return(_) | Stmt::Loop { .. } | Stmt::Block { .. } | Stmt::Exit(_) => is_straight = false,
        // A failure of one of these is blamed on the call.
        Stmt::Check(check) => is_straight &= check.kind != CheckKind::Precondition,
        Stmt::Call { callee, .. } => is_straight &= program[*callee].is_library(),
        Stmt::Assign { op: Op::FromEnd | Op::Fits(_), .. } => subscripts = true,
        _ => {}
    });
    is_straight && subscripts
}

fn inlined(call: &Stmt, callee: &Function, caller: &mut Function) -> Block {
    let (given, first) = (call.operands(), caller.locals.len());
    caller.locals.extend_from_slice(&callee.locals[given.len()..]);
    let moved = |local: LocalId| LocalId((local.index() - given.len() + first) as u32);
    let rename = |operand: &mut Operand| {
        if let Operand::Local(local) = *operand {
            *operand = given.get(local.index()).cloned().unwrap_or_else(|| Operand::Local(moved(local)));
        }
    };
    let mut code = callee.body.clone();
    walk_mut(&mut code, &mut |stmt| {
        stmt.operands_mut().iter_mut().for_each(rename);
        match stmt {
            Stmt::Assign { dest, .. } | Stmt::Call { dest, .. } => *dest = moved(*dest),
            Stmt::Check(check) => rename(&mut check.detail.text),
            Stmt::Return(result) => {
                let dest = call.dest().expect("a call has a result");
                *stmt = Stmt::Assign { dest, op: Op::Copy, args: vec![result.clone()] }
            }
            _ => {}
        }
    });
    code
}

/// Whether the code reads the call's arguments for the callee's parameters, keeps the callee's other locals apart from
/// each other and from the first `taken`, which are the caller's, and assigns one of those only as the result.
fn is_faithful(code: &[Stmt], call: &Stmt, callee: &Function, taken: usize) -> bool {
    let mentions = |block: &[Stmt]| {
        let mut all = Vec::new();
        walk(block, &mut |stmt| {
            all.extend(stmt.operands().iter().map(|operand| (operand.clone(), false)));
            all.extend(if let Stmt::Check(check) = stmt { Some((check.detail.text.clone(), false)) } else { None });
            all.extend(stmt.dest().map(|dest| (Operand::Local(dest), true)));
        });
        all
    };
    let (mut new, old) = (mentions(code), mentions(&callee.body));
    let (mut names, mut used) = (BTreeMap::new(), BTreeSet::new());
    new.pop() == call.dest().map(|dest| (Operand::Local(dest), true))
        && new.len() == old.len()
        && new.iter().zip(&old).all(|((new, is_assigned), (old, was_assigned))| {
            is_assigned == was_assigned
                && match (old.local(), new.local()) {
                    (Some(old), _) if let Some(given) = call.operands().get(old.index()) => {
                        new == given && !is_assigned
                    }
                    (Some(old), Some(new)) => match names.insert(old, new) {
                        Some(earlier) => earlier == new,
                        None => new.index() >= taken && used.insert(new),
                    },
                    (old, new) => old == new,
                }
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_local_of_the_callee_that_lands_on_one_of_the_caller() {
        let source = "def at(xs: list[int], i: int) -> int:\n    return xs[i + 1]\nprint(at([1, 2], 0))\n";
        let program =
            silu_lower::lower_text("planted.si".as_ref(), source, Default::default()).expect("it parses").program;
        let mut caller = program[program.main].clone();
        let call = caller.body.iter().find(|stmt| matches!(stmt, Stmt::Call { .. })).expect("it calls").clone();
        let (callee, taken) = (&program[program.targets[0].function], caller.locals.len());
        assert!(is_faithful(&inlined(&call, callee, &mut caller.clone()), &call, callee, taken));
        caller.locals.pop();
        assert!(!is_faithful(&inlined(&call, callee, &mut caller), &call, callee, taken));
    }
}
