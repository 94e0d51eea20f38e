//! Statements and their operands.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use num_bigint::BigInt;

use crate::{Check, ChoiceId, Effect, FunctionId, Op, RecordId, Span, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LocalId(pub u32);

impl LocalId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label(pub u32);

pub type Block = Vec<Stmt>;

#[derive(Clone, Debug)]
pub enum Stmt {
    Assign {
        dest: LocalId,
        op: Op,
        args: Vec<Operand>,
    },
    Effect {
        effect: Effect,
        args: Vec<Operand>,
    },
    Call {
        dest: LocalId,
        callee: FunctionId,
        args: Vec<Operand>,
        span: Span,
    },
    Check(Box<Check>),
    /// `span` is the condition's, for a branch that the user wrote.
    If {
        condition: Operand,
        then: Block,
        otherwise: Block,
        span: Option<Span>,
    },
    /// Repeats until an `Exit` or a `Return` leaves it.
    Loop {
        body: Block,
        span: Span,
    },
    Block {
        label: Label,
        body: Block,
    },
    /// Jumps past the end of the enclosing block with this label.
    Exit(Label),
    Return(Operand),
    /// Ends the program with this status, or with this message and status 1.
    Halt(Operand),
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub enum Operand {
    Local(LocalId),
    Constant(Constant),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    None,
    Bool(bool),
    Int(i64),
    /// Outside the 64-bit range.
    BigInt(Arc<BigInt>),
    Float(f64),
    Str(Arc<Vec<char>>),
    Bytes(Arc<Vec<u8>>),
    Class(RecordId),
    /// By its position.
    Member(ChoiceId, u32),
}

impl Constant {
    pub fn integer(value: BigInt) -> Self {
        i64::try_from(&value).map_or_else(|_| Constant::BigInt(Arc::new(value)), Constant::Int)
    }

    pub fn text(text: &str) -> Self {
        Constant::Str(Arc::new(text.chars().collect()))
    }

    pub fn ty(&self) -> Type {
        match self {
            Constant::None => Type::None,
            Constant::Bool(_) => Type::Bool,
            Constant::Int(_) | Constant::BigInt(_) => Type::Int,
            Constant::Float(_) => Type::Float,
            Constant::Str(_) => Type::Str,
            Constant::Bytes(_) => Type::Bytes,
            Constant::Class(record) => Type::Class(*record),
            Constant::Member(choice, _) => Type::Choice(*choice),
        }
    }
}

impl Hash for Constant {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        match self {
            Constant::None => {}
            Constant::Bool(value) => value.hash(state),
            Constant::Int(value) => value.hash(state),
            Constant::BigInt(value) => value.hash(state),
            Constant::Float(value) => value.to_bits().hash(state),
            Constant::Str(text) => text.hash(state),
            Constant::Bytes(bytes) => bytes.hash(state),
            Constant::Class(record) => record.hash(state),
            Constant::Member(choice, position) => (choice, position).hash(state),
        }
    }
}

impl Operand {
    pub fn local(&self) -> Option<LocalId> {
        match self {
            Operand::Local(local) => Some(*local),
            Operand::Constant(_) => None,
        }
    }
}

impl Stmt {
    /// The local that this statement itself assigns.
    pub fn dest(&self) -> Option<LocalId> {
        match self {
            Stmt::Assign { dest, .. } | Stmt::Call { dest, .. } => Some(*dest),
            _ => None,
        }
    }

    /// The operands that this statement itself reads.
    pub fn operands(&self) -> &[Operand] {
        match self {
            Stmt::Assign { args, .. } | Stmt::Effect { args, .. } | Stmt::Call { args, .. } => args,
            Stmt::Check(check) => std::slice::from_ref(&check.condition),
            Stmt::If { condition: operand, .. } | Stmt::Return(operand) | Stmt::Halt(operand) => {
                std::slice::from_ref(operand)
            }
            Stmt::Loop { .. } | Stmt::Block { .. } | Stmt::Exit(_) => &[],
        }
    }

    pub fn operands_mut(&mut self) -> &mut [Operand] {
        match self {
            Stmt::Assign { args, .. } | Stmt::Effect { args, .. } | Stmt::Call { args, .. } => args,
            Stmt::Check(check) => std::slice::from_mut(&mut check.condition),
            Stmt::If { condition: operand, .. } | Stmt::Return(operand) | Stmt::Halt(operand) => {
                std::slice::from_mut(operand)
            }
            Stmt::Loop { .. } | Stmt::Block { .. } | Stmt::Exit(_) => &mut [],
        }
    }
}

/// Visits every statement of a block, at any depth, in source order.
pub fn walk<'a>(block: &'a [Stmt], visit: &mut impl FnMut(&'a Stmt)) {
    for stmt in block {
        visit(stmt);
        match stmt {
            Stmt::If { then, otherwise, .. } => {
                walk(then, visit);
                walk(otherwise, visit);
            }
            Stmt::Loop { body, .. } | Stmt::Block { body, .. } => walk(body, visit),
            Stmt::Check(check) => walk(&check.detail.code, visit),
            Stmt::Assign { .. }
            | Stmt::Effect { .. }
            | Stmt::Call { .. }
            | Stmt::Exit(_)
            | Stmt::Return(_)
            | Stmt::Halt(_) => {}
        }
    }
}

pub fn walk_mut(block: &mut [Stmt], visit: &mut impl FnMut(&mut Stmt)) {
    for stmt in block {
        visit(stmt);
        match stmt {
            Stmt::If { then, otherwise, .. } => [then, otherwise].into_iter().for_each(|arm| walk_mut(arm, visit)),
            Stmt::Loop { body, .. } | Stmt::Block { body, .. } => walk_mut(body, visit),
            Stmt::Check(check) => walk_mut(&mut check.detail.code, visit),
            _ => {}
        }
    }
}
