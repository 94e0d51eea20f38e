//! Writes IR for the passes that run once lowering is over.

use silu_ir::{Block, Comparison, Constant, Function, Local, LocalId, Op, Operand, Stmt, Type};

pub fn int(value: i64) -> Operand {
    Operand::Constant(Constant::Int(value))
}

pub fn truth(value: bool) -> Operand {
    Operand::Constant(Constant::Bool(value))
}

pub fn copy(dest: LocalId, value: Operand) -> Stmt {
    Stmt::Assign { dest, op: Op::Copy, args: vec![value] }
}

pub fn blank(dest: LocalId) -> Stmt {
    Stmt::Assign { dest, op: Op::Blank, args: Vec::new() }
}

pub fn when(condition: Operand, then: Block) -> Stmt {
    Stmt::If { condition, then, otherwise: Vec::new(), span: None }
}

pub fn temporary(function: &mut Function, ty: Type) -> LocalId {
    function.locals.push(Local { name: None, ty });
    LocalId(function.locals.len() as u32 - 1)
}

/// Appends the operation to the code, and gives its result.
pub fn op(function: &mut Function, code: &mut Block, op: Op, args: Vec<Operand>, ty: Type) -> Operand {
    let dest = temporary(function, ty);
    code.push(Stmt::Assign { dest, op, args });
    Operand::Local(dest)
}

pub fn equals(function: &mut Function, code: &mut Block, value: &Operand, wanted: i64) -> Operand {
    op(function, code, Op::Compare(Comparison::Equal), vec![value.clone(), int(wanted)], Type::Bool)
}

/// Puts in front of each statement, at any depth, the code that `visit` gives for it.
pub fn before_each(code: &mut Block, visit: &mut dyn FnMut(&mut Stmt) -> Block) {
    for mut stmt in std::mem::take(code) {
        match &mut stmt {
            Stmt::If { then, otherwise, .. } => [then, otherwise].into_iter().for_each(|arm| before_each(arm, visit)),
            Stmt::Loop { body, .. } | Stmt::Block { body, .. } => before_each(body, visit),
            _ => {}
        }
        code.extend(visit(&mut stmt));
        code.push(stmt);
    }
}

/// Puts this in front of each jump out of the code.
pub fn before_leaving(code: &mut Block, mut added: impl FnMut() -> Block) {
    let mut own = std::collections::BTreeSet::new();
    silu_ir::walk(code, &mut |stmt| own.extend(if let Stmt::Block { label, .. } = stmt { Some(*label) } else { None }));
    before_each(code, &mut |stmt| match stmt {
        Stmt::Exit(label) if own.contains(label) => Vec::new(),
        Stmt::Exit(_) | Stmt::Return(_) => added(),
        _ => Vec::new(),
    });
}
