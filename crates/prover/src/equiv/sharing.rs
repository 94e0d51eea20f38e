//! Tells code that cannot put one object in two places, so that its results need no comparison of what they share.

use std::collections::BTreeSet;

use silu_ir::{Effect, Function, FunctionId, LocalId, Op, Operand, Stmt, Type};

use crate::analysis::{Analysis, allocates};

/// Whether the function and its callees store only objects that they have just made, and each once.
pub fn builds_only_trees(analysis: &Analysis, root: FunctionId) -> bool {
    analysis.graph.reachable([root]).into_iter().map(|id| &analysis.program[id]).all(|function| {
        Stores { analysis, function, stored: BTreeSet::new() }.are_of_new_objects(&function.body, BTreeSet::new())
    })
}

struct Stores<'a> {
    analysis: &'a Analysis<'a>,
    function: &'a Function,
    stored: BTreeSet<LocalId>,
}

impl Stores<'_> {
    /// `new` has the locals that hold an object which was made in this turn of the enclosing loop.
    fn are_of_new_objects(&mut self, block: &[Stmt], mut new: BTreeSet<LocalId>) -> bool {
        block.iter().all(|stmt| {
            let holds_objects = |operand: &&Operand| self.function.type_of(operand).holds_references();
            let (stored, is_new) = match stmt {
                Stmt::If { .. } | Stmt::Block { .. } | Stmt::Loop { .. } => return self.nested(stmt, &mut new),
                Stmt::Assign { op: Op::NewList | Op::NewRecord | Op::NewTuple | Op::Wrap, args, .. } => {
                    (&args[..], true)
                }
                Stmt::Assign { op: Op::Copy, args, .. } if args[0].local().is_some_and(|it| new.contains(&it)) => {
                    (&args[..], true)
                }
                Stmt::Assign { op: Op::Slice | Op::Concat | Op::Repeat | Op::CopyTable, args, .. }
                | Stmt::Effect { effect: Effect::Splice, args }
                    if has_objects_inside(&self.function.type_of(&args[0])) =>
                {
                    return false;
                }
                Stmt::Assign { op, .. } => (&[][..], allocates(op)),
                Stmt::Effect { effect: Effect::Splice, .. } => return true,
                Stmt::Effect { args, .. } => (args.get(1..).unwrap_or(&[]), false),
                Stmt::Call { callee, .. } => (&[][..], !self.analysis.footprint(*callee).returns_old),
                Stmt::Check(_) | Stmt::Exit(_) | Stmt::Return(_) | Stmt::Halt(_) => return true,
            };
            let mut objects =
                Vec::from_iter(stored.iter().filter(holds_objects).filter_map(Operand::local)).into_iter();
            let is_tree = objects.all(|local| new.contains(&local) && self.stored.insert(local));
            match stmt.dest() {
                Some(dest) if is_new => drop(new.insert(dest)),
                Some(dest) => drop(new.remove(&dest)),
                None => {}
            }
            is_tree
        })
    }

    fn nested(&mut self, stmt: &Stmt, new: &mut BTreeSet<LocalId>) -> bool {
        let is_tree = match stmt {
            Stmt::If { then, otherwise, .. } => {
                [then, otherwise].iter().all(|arm| self.are_of_new_objects(arm, new.clone()))
            }
            Stmt::Block { body, .. } => self.are_of_new_objects(body, new.clone()),
            Stmt::Loop { body, .. } => self.are_of_new_objects(body, BTreeSet::new()),
            _ => true,
        };
        silu_ir::walk(std::slice::from_ref(stmt), &mut |inner| new.retain(|local| inner.dest() != Some(*local)));
        is_tree
    }
}

fn has_objects_inside(container: &Type) -> bool {
    matches!(container, Type::List(item) | Type::Dict(_, item) if item.holds_references())
}
