//! Folds `t = op(...); x = t` into `x = op(...)`, so that later stages see `s += c` and `i += 1` as one statement.

use silu_ir::{Block, Function, Op, Operand, Stmt};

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
