//! Rewrites of the IR that come before counting. Afterwards a function has only a body, its contracts included.

mod appends;
mod constants;
mod inline;
mod preconditions;

use std::collections::BTreeSet;

use silu_ir::{Block, Function, Label, Local, LocalId, Op, Operand, Stmt, Type};

pub use self::constants::fold_constants;
pub use self::inline::inline_accessors;
pub use self::preconditions::{checking_twins, twin_name};

pub fn prepare(function: &mut Function) {
    inline_contracts(function);
    let mut body = std::mem::take(&mut function.body);
    for_each_block(&mut body, &mut |block| {
        appends::vacate_cells(block, function);
        read_values_in_place(block, function);
    });
    function.body = body;
}

/// For code that the tests prove. Leaves out its checks, its contracts and its ghost state.
pub fn erase_proofs(function: &mut Function) {
    let mut for_proofs = assigned_in(&std::mem::take(&mut function.requires));
    function.ensures = None;
    for_each_block(&mut function.body, &mut |block| {
        block.retain(|stmt| match stmt {
            Stmt::Block { label: Label::GHOST | Label::INVARIANT, body } => {
                for_proofs.extend(assigned_in(body));
                false
            }
            _ => !matches!(stmt, Stmt::Check(_) | Stmt::Assign { op: Op::Fits(_), .. }),
        })
    });
    function.walk(&mut |stmt| {
        let mut read = stmt.operands().iter().filter_map(Operand::local);
        assert!(read.all(|local| !for_proofs.contains(&local)), "'{}' runs on ghost state", function.name);
    });
}

fn assigned_in(block: &[Stmt]) -> BTreeSet<LocalId> {
    let mut assigned = BTreeSet::new();
    silu_ir::walk(block, &mut |stmt| assigned.extend(stmt.dest()));
    assigned
}

fn inline_contracts(function: &mut Function) {
    // The library's postconditions are for the prover alone.
    if let Some(ensures) = function.ensures.take().filter(|_| !function.is_library()) {
        let (label, mut body) = (Label(u32::MAX), std::mem::take(&mut function.body));
        for_each_block(&mut body, &mut |block| {
            if let Some(at) = block.iter().position(|stmt| matches!(stmt, Stmt::Return(_))) {
                let args = block[at].operands().to_vec();
                block.splice(at.., [Stmt::Assign { dest: ensures.result, op: Op::Copy, args }, Stmt::Exit(label)]);
            }
        });
        let result = Stmt::Return(Operand::Local(ensures.result));
        function.body = [vec![Stmt::Block { label, body }], ensures.code, vec![result]].concat();
    }
    function.body.splice(..0, std::mem::take(&mut function.requires));
}

/// Walking a dict looks up the key that it just found. `Item` on a dict here means the value in that slot.
fn read_values_in_place(block: &mut Block, function: &mut Function) {
    let mut at = 0;
    while at < block.len() {
        at += 1;
        let Stmt::Assign { dest: key, op: Op::KeyAt, args } = block[at - 1].clone() else { continue };
        let is_counting = |stmt: &&mut Stmt| matches!(stmt, Stmt::Assign { op: Op::Int(_), dest, .. } if *dest != key);
        if let Some(Stmt::Assign { op: op @ Op::Lookup, args: lookup, .. }) =
            block[at..].iter_mut().find(|stmt| !is_counting(stmt))
            && lookup[..] == [args[0].clone(), Operand::Local(key)]
        {
            function.locals.push(Local { name: None, ty: Type::Int });
            let slot = LocalId(function.locals.len() as u32 - 1);
            (*op, lookup[1]) = (Op::Item, Operand::Local(slot));
            block.insert(at - 1, Stmt::Assign { dest: slot, op: Op::Copy, args: vec![args[1].clone()] });
            at += 1;
        }
    }
}

fn for_each_block(block: &mut Block, visit: &mut impl FnMut(&mut Block)) {
    for stmt in block.iter_mut() {
        match stmt {
            Stmt::If { then, otherwise, .. } => [then, otherwise].into_iter().for_each(|it| for_each_block(it, visit)),
            Stmt::Loop { body, .. } | Stmt::Block { body, .. } => for_each_block(body, visit),
            _ => {}
        }
    }
    visit(block);
}
