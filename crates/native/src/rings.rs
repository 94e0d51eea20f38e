//! Finds the locals that may hold the list inside a `deque`.
//!
//! The IR has that as a plain list. Compiled, it is a ring: its items start anywhere in the buffer, and go round. Only
//! code that may meet one pays for that.

use std::collections::BTreeSet;

use silu_ir::{Construction, Effect, FunctionId, LocalId, Op, Program, Stmt, Type};

#[derive(Default)]
pub struct Rings {
    /// The types of the lists of which some are rings.
    pub types: BTreeSet<Type>,
    locals: BTreeSet<(FunctionId, LocalId)>,
    /// The types of the rings that go where they are not followed, so that any list of that type may be one.
    escaped: BTreeSet<Type>,
}

pub fn is_deque(program: &Program, ty: &Type) -> bool {
    matches!(ty, Type::Record(it) if program[*it].name == "deque" && matches!(program[*it].construction, Construction::Wrapper { .. }))
}

impl Rings {
    pub fn new(program: &Program) -> Self {
        let records = (0..).map(|index| Type::Record(silu_ir::RecordId(index))).zip(&program.records);
        let types = records.filter(|it| is_deque(program, &it.0)).map(|it| it.1.fields[0].ty.clone()).collect();
        let (mut rings, mut found) = (Self { types, ..Self::default() }, None);
        while !rings.types.is_empty() && found.replace(rings.locals.len()) != Some(rings.locals.len()) {
            program.function_ids().for_each(|id| program[id].walk(&mut |stmt| rings.follow(program, id, stmt)));
        }
        rings
    }

    pub fn locals_of(&self, program: &Program, id: FunctionId) -> BTreeSet<LocalId> {
        let locals = (0..).map(LocalId).zip(&program[id].locals);
        locals
            .filter(|it| self.locals.contains(&(id, it.0)) || self.escaped.contains(&it.1.ty))
            .map(|it| it.0)
            .collect()
    }

    fn follow(&mut self, program: &Program, id: FunctionId, stmt: &Stmt) {
        let function = &program[id];
        match stmt {
            Stmt::Assign { dest, op: Op::Field(0), args } if is_deque(program, &function.type_of(&args[0])) => {
                return self.locals.extend([(id, *dest)]);
            }
            Stmt::Assign { dest, op: Op::NewRecord, args } if is_deque(program, &function.locals[dest.index()].ty) => {
                return self.locals.extend(args[0].local().map(|list| (id, list)));
            }
            _ => {}
        }
        for (at, operand) in stmt.operands().iter().enumerate() {
            match stmt {
                _ if !operand.local().is_some_and(|local| self.locals.contains(&(id, local))) => {}
                Stmt::Assign { dest, op: Op::Copy, .. } => self.locals.extend([(id, *dest)]),
                Stmt::Call { callee, .. } => self.locals.extend([(*callee, LocalId(at as u32))]),
                Stmt::Assign { op: Op::Len | Op::Item | Op::Slice | Op::Concat | Op::Repeat | Op::Same, .. }
                | Stmt::Effect { effect: Effect::Delete | Effect::Splice, .. } => {}
                Stmt::Effect { effect: Effect::SetItem | Effect::Insert | Effect::Append, .. } if at == 0 => {}
                _ => self.escaped.extend([function.type_of(operand)]),
            }
        }
    }
}
