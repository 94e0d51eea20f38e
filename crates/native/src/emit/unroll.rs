//! Finds the loops over a few written-out items, such as the steps to a cell's neighbours.
//!
//! Each turn of such a loop gets its own copy of the body, so that the processor predicts its branches apart. Every copy
//! starts with the loop's test, so a wrong count costs only time.

use silu_ir::{Function, Op, Program, Stmt};

use crate::own::{Action, Step};

const MOST_TURNS: usize = 8;
/// In steps, of all the copies together.
const LONGEST: usize = 1_000;

pub fn copies(body: &[Step], function: &Function, program: &Program) -> usize {
    let (mut size, mut branches) = (0, 0);
    for step in body {
        step.walk(&mut |inner| {
            size += if let Step::Loop(_) = inner { LONGEST } else { 1 };
            branches += usize::from(matches!(inner, Step::If { .. }) && !inner.is_check());
        });
    }
    let Some(Step::Do { action: Action::Op(Op::Len), args, .. }) = body.first() else { return 1 };
    let turns =
        args[0].operand.local().filter(|_| branches > 1).and_then(|list| written_length(list, function, program));
    turns.filter(|turns| (1..=MOST_TURNS).contains(turns) && turns * size <= LONGEST).unwrap_or(1)
}

fn written_length(list: silu_ir::LocalId, function: &Function, program: &Program) -> Option<usize> {
    let mut length = None;
    function.walk(&mut |stmt| match stmt {
        Stmt::Assign { dest, op: Op::NewList, args } if *dest == list => length = Some(args.len()),
        Stmt::Assign { dest, op: Op::Global(global), .. } if *dest == list => {
            let made = program[*global].initializer.and_then(|id| program[id].body.iter().rev().nth(1));
            length = made.filter(|it| matches!(it, Stmt::Assign { op: Op::NewList, .. })).map(|it| it.operands().len());
        }
        _ => {}
    });
    length
}
