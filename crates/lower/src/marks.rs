//! What lowering leaves in the IR for [`crate::fuse`], [`crate::suspend`] and [`crate::unwind`], which take it out again.
//!
//! A mark is a block with a reserved label. Its first statement only carries its operands, so that whatever renumbers
//! locals or labels needs no case for it.

use silu_ir::{Block, Effect, Label, Operand, Stmt, walk};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// (item)
    Yield,
    /// Its code calls a generator, and then is what runs for each item.
    Consume,
    /// The same for a context manager, which gets the exceptions of that code at its `yield`.
    Manage,
    /// (frame, whether it is the library's): its code calls a generator, of which it runs the part up to the next `yield`.
    Resume,
    /// Around the code of a generator that has been fused.
    Generator,
    /// Around the code that consumes an item of the innermost such generator.
    Consumer,
    /// Where a generator that is kept as a value stops, perhaps for good.
    Suspend,
    /// (exception, [`Catching`], classes): its code is a jump to the handler, and then the body.
    Try,
    /// Around code that runs at some other time, so that no handler here sees its exceptions.
    Detached,
    /// (object), and in a program that is run (object or `None`, [record](crate::raised)): around the check that raises it.
    Raise,
    /// Around the halt of a `sys.exit`.
    Exit,
    /// The outside code just before it may raise.
    Foreign,
    /// (result, exception, classes): whether the exception is of one of the classes.
    Matches,
    /// (result, exception, class): whether it is of that very class.
    IsExactly,
    /// (exception, [`Passing`], classes)
    Reraise,
    /// (exception): around code that lowering adds to a handler of its own, and that goes if no exception gets there.
    IfRaised,
}

/// Which exceptions a [`Mark::Try`] takes.
#[derive(Clone, Copy, PartialEq)]
pub enum Catching {
    /// All that may be of its classes.
    Possible,
    /// Only those that surely are.
    Certain,
    /// Those that a handler further out would take. Its own handler only runs outside code, and sends them on.
    Onward,
}

/// Which exceptions a [`Mark::Reraise`] can be reached with.
#[derive(Clone, Copy, PartialEq)]
pub enum Passing {
    Those,
    Others,
    /// It is kept in a variable, and may be any.
    Any,
    /// They go on as a `RuntimeError`.
    Converted,
    /// They go on as a `raise`, since the author chose them.
    Excused,
}

impl Mark {
    const ALL: [Mark; 16] = [
        Mark::Yield,
        Mark::Consume,
        Mark::Manage,
        Mark::Resume,
        Mark::Generator,
        Mark::Consumer,
        Mark::Suspend,
        Mark::Try,
        Mark::Detached,
        Mark::Raise,
        Mark::Exit,
        Mark::Foreign,
        Mark::Matches,
        Mark::IsExactly,
        Mark::Reraise,
        Mark::IfRaised,
    ];
    /// The labels above these are the IR's own.
    const FIRST_LABEL: u32 = u32::MAX - 100;

    pub fn stmt(self, operands: Vec<Operand>, code: Block) -> Stmt {
        let carrier = Stmt::Effect { effect: Effect::ClearTable, args: operands };
        Stmt::Block {
            label: Label(Self::FIRST_LABEL + self as u32),
            body: std::iter::once(carrier).chain(code).collect(),
        }
    }

    pub fn of_label(label: Label) -> Option<Mark> {
        Self::ALL.get(label.0.checked_sub(Self::FIRST_LABEL)? as usize).copied()
    }

    /// With its operands and its code.
    pub fn of(stmt: &Stmt) -> Option<(Mark, &[Operand], &[Stmt])> {
        let Stmt::Block { label, body } = stmt else { return None };
        Some((Self::of_label(*label)?, body[0].operands(), &body[1..]))
    }

    /// How many statements open its block without being code that runs.
    pub fn head(self) -> usize {
        if self == Mark::Try { 2 } else { 1 }
    }
}

pub fn is_reserved(label: Label) -> bool {
    label.0 >= Mark::FIRST_LABEL
}

/// The first label that the code does not use.
pub fn next_label(code: &[Stmt]) -> u32 {
    let mut next = 0;
    walk(code, &mut |stmt| match stmt {
        Stmt::Block { label, .. } if !is_reserved(*label) => next = next.max(label.0 + 1),
        _ => {}
    });
    next
}
