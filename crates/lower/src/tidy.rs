//! Small simplifications of finished IR.

use std::collections::BTreeSet;

use silu_ir::{Block, Function, Label, Op, Operand, Stmt};

/// Folds `t = op(...); x = t` into `x = op(...)`, so that later stages see `s += c` and `i += 1` as one statement.
pub fn fuse_copies(function: &mut Function) {
    let mut mentions = vec![0; function.locals.len()];
    function.walk(&mut |stmt| {
        let text = if let Stmt::Check(check) = stmt { check.detail.text.local() } else { None };
        for local in stmt.operands().iter().filter_map(Operand::local).chain(stmt.dest()).chain(text) {
            mentions[local.index()] += 1;
        }
    });
    let disposable: Vec<bool> =
        function.locals.iter().zip(mentions).map(|(local, count)| local.name.is_none() && count == 2).collect();
    fuse(&mut function.body, &disposable);
}

fn fuse(block: &mut Block, disposable: &[bool]) {
    for mut stmt in std::mem::take(block) {
        match (&mut stmt, block.last_mut()) {
            (
                Stmt::Assign { dest, op: Op::Copy, args },
                Some(Stmt::Assign { dest: earlier, .. } | Stmt::Call { dest: earlier, .. }),
            ) if args[0].local() == Some(*earlier) && disposable[earlier.index()] => {
                *earlier = *dest;
                continue;
            }
            (Stmt::If { then, otherwise, .. }, _) => {
                [then, otherwise].into_iter().for_each(|arm| fuse(arm, disposable))
            }
            (Stmt::Loop { body, .. } | Stmt::Block { body, .. }, _) => fuse(body, disposable),
            _ => {}
        }
        block.push(stmt);
    }
}

/// Deletes what follows a statement that never comes to its end, such as a handler to which nothing jumps.
pub fn drop_unreachable(function: &mut Function) {
    cut_short(&mut function.body, &mut BTreeSet::new());
}

/// Whether the block may come to its end. Adds the labels that it jumps to.
fn cut_short(block: &mut Block, exits: &mut BTreeSet<Label>) -> bool {
    let last = block.iter_mut().position(|stmt| match stmt {
        Stmt::If { then, otherwise, .. } => !(cut_short(then, exits) | cut_short(otherwise, exits)),
        Stmt::Loop { body, .. } => {
            cut_short(body, exits);
            true
        }
        Stmt::Block { label, body } => {
            // A copy of a block may stand inside that block.
            let was_left = exits.remove(label);
            let goes_on = cut_short(body, exits) | exits.remove(label);
            exits.extend(was_left.then_some(*label));
            !goes_on
        }
        Stmt::Exit(label) => {
            exits.insert(*label);
            true
        }
        Stmt::Return(_) | Stmt::Halt(_) => true,
        Stmt::Assign { .. } | Stmt::Effect { .. } | Stmt::Call { .. } | Stmt::Check(_) => false,
    });
    block.truncate(last.map_or(block.len(), |at| at + 1));
    last.is_none()
}
