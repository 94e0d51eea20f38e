//! Lets `s += x` grow its string in place when `s` is a global, a field or an item.
//!
//! The cell's own count would force a copy each time. But the cell is about to be overwritten and joining strings can
//! neither fail nor see it, so the joins move down to just before the store, and the cell is emptied before them.

use silu_ir::{Block, Constant, Effect, Function, Op, Operand, Stmt, Type, walk};

/// How far before a store its joins are looked for.
const REACH: usize = 64;

pub fn vacate_cells(block: &mut Block, function: &Function) {
    for store in (0..block.len()).rev() {
        let Stmt::Effect { effect, args } = &block[store] else { continue };
        let is_cell = matches!(
            (effect, args.len()),
            (Effect::SetGlobal(_) | Effect::SetField(_) | Effect::SetItem, _) | (Effect::Put, 3)
        );
        let Some((value, place)) = args.split_last().filter(|_| is_cell) else { continue };
        let empty = match function.type_of(value) {
            Type::Str => Constant::text(""),
            Type::Bytes => Constant::Bytes(Default::default()),
            _ => continue,
        };
        let joins = movable_joins(block, store, value, function);
        if !joins.is_empty() {
            let vacate = Stmt::Effect { effect: effect.clone(), args: [place, &[Operand::Constant(empty)]].concat() };
            let moved: Vec<Stmt> = joins.iter().map(|at| block.remove(*at)).collect();
            let at = store - moved.len();
            block.splice(at..at, std::iter::once(vacate).chain(moved.into_iter().rev()));
        }
    }
}

/// The chain of joins that gives the stored value, last first, if it starts from a string that may be the cell's.
fn movable_joins(block: &[Stmt], store: usize, value: &Operand, function: &Function) -> Vec<usize> {
    let (mut joins, mut wanted) = (Vec::new(), value);
    for at in (store.saturating_sub(REACH)..store).rev() {
        let Some(local) = wanted.local().filter(|local| function.locals[local.index()].name.is_none()) else {
            return Vec::new();
        };
        match &block[at] {
            stmt if stmt.dest() != Some(local) => {}
            Stmt::Assign { op: Op::Concat, args, .. } => {
                let mut others = (at + 1..store).filter(|other| !joins.contains(other)).map(|other| &block[other]);
                let is_in_place = block[store].operands().split_last().is_some_and(|it| it.1.contains(wanted));
                if is_in_place || others.any(|other| interferes(other, wanted, args)) {
                    return Vec::new();
                }
                joins.push(at);
                wanted = &args[0];
            }
            Stmt::Call { .. } => return Vec::new(),
            _ => break,
        }
    }
    joins
}

/// Whether the statement reads the join's result, changes its operands, or jumps.
fn interferes(stmt: &Stmt, result: &Operand, operands: &[Operand]) -> bool {
    let mut found = false;
    walk(std::slice::from_ref(stmt), &mut |inner| {
        found |= inner.operands().contains(result)
            || inner.dest().is_some_and(|dest| operands.contains(&Operand::Local(dest)))
            || matches!(inner, Stmt::Check(check) if check.detail.text == *result)
            || matches!(inner, Stmt::Exit(_));
    });
    found
}
