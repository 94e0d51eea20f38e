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
