//! Values at run time. Each carries its own tag, so a union needs no wrapper.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use num_bigint::BigInt;
use silu_ir::{ChoiceId, Constant, OutsideId, Program, RecordId, Type};

use crate::table::{Table, TableKind};

#[derive(Clone, Debug, Default)]
pub enum Value {
    #[default]
    None,
    Bool(bool),
    Int(i64),
    /// Outside the 64-bit range.
    Big(Arc<BigInt>),
    Float(f64),
    Str(Arc<Vec<char>>),
    Bytes(Arc<Vec<u8>>),
    Tuple(Rc<[Value]>),
    List(Rc<RefCell<Vec<Value>>>),
    Table(Rc<RefCell<Table>>),
    Record(Rc<Instance>),
    Class(RecordId),
    Choice(ChoiceId, u32),
    Outside(Rc<Foreign>),
    /// A bool, a number or some text that this outside code gave, and of which only the type is known.
    Vague(Rc<(Type, Arc<silu_ir::Outside>)>),
    /// In a field that was never set, or in a global whose value is not known. Reading it stops the run.
    Unset,
    /// A list or a table in a dynamic value, where its tag is not enough: with its index among the program's members.
    Member(u32, Rc<Value>),
}

#[derive(Debug)]
pub struct Instance {
    pub record: RecordId,
    pub fields: RefCell<Vec<Value>>,
}

/// A value of an outside type. It may be an instance of any builtin class.
#[derive(Debug)]
pub struct Foreign {
    /// Absent when it was made as an `Any`.
    pub ty: Option<OutsideId>,
    /// What was cast to the type, unless outside code made the value.
    pub inner: Option<Value>,
}

impl Drop for Instance {
    /// A linked list drops one node inside another, as deep as it is long.
    fn drop(&mut self) {
        stacker::maybe_grow(64 << 10, 4 << 20, || self.fields.get_mut().clear());
    }
}

impl From<&Constant> for Value {
    fn from(constant: &Constant) -> Self {
        match constant {
            Constant::None => Value::None,
            Constant::Bool(value) => Value::Bool(*value),
            Constant::Int(value) => Value::Int(*value),
            Constant::BigInt(value) => Value::Big(value.clone()),
            Constant::Float(value) => Value::Float(*value),
            Constant::Str(text) => Value::Str(text.clone()),
            Constant::Bytes(bytes) => Value::Bytes(bytes.clone()),
            Constant::Class(record) => Value::Class(*record),
            Constant::Member(choice, position) => Value::Choice(*choice, *position),
        }
    }
}

impl From<BigInt> for Value {
    fn from(value: BigInt) -> Self {
        (&Constant::integer(value)).into()
    }
}

impl Value {
    pub fn text(text: &str) -> Self {
        Value::Str(Arc::new(text.chars().collect()))
    }

    /// A value of an outside type about which nothing else is known.
    pub fn opaque(ty: Option<OutsideId>) -> Self {
        Value::Outside(Rc::new(Foreign { ty, inner: None }))
    }

    pub(crate) fn list(items: Vec<Value>) -> Self {
        Value::List(Rc::new(RefCell::new(items)))
    }

    pub(crate) fn table(table: Table) -> Self {
        Value::Table(Rc::new(RefCell::new(table)))
    }

    pub fn record(record: RecordId, fields: Vec<Value>) -> Self {
        Value::Record(Rc::new(Instance { record, fields: RefCell::new(fields) }))
    }

    /// Whether it can stand where the type is wanted. The items of a container are looked at only once they are read.
    pub fn is_of(&self, ty: &Type, program: &Program) -> bool {
        match (self, ty) {
            (Value::Unset, _) => false,
            (_, Type::Any | Type::Dynamic) => true,
            (_, Type::Union(members)) => members.iter().any(|member| self.is_of(member, program)),
            (Value::Vague(vague), _) => vague.0 == *ty,
            (Value::Member(index, _), _) => program.dynamic_members[*index as usize] == *ty,
            (Value::Tuple(items), Type::Tuple(types)) => {
                items.len() == types.len() && items.iter().zip(types.iter()).all(|(item, ty)| item.is_of(ty, program))
            }
            (Value::Record(instance), Type::Record(record)) => program[*record].instances.contains(&instance.record),
            (Value::Class(class), Type::Class(record)) => class == record || program[*record].instances.contains(class),
            (Value::Choice(found, _), Type::Choice(choice)) => found == choice,
            (Value::Outside(foreign), Type::Outside(outside)) => foreign.ty == Some(*outside),
            (Value::Table(table), Type::Dict(..) | Type::Set(_)) => table.borrow().kind == TableKind::of(ty),
            (Value::None, Type::None)
            | (Value::Bool(_), Type::Bool)
            | (Value::Int(_) | Value::Big(_), Type::Int)
            | (Value::Float(_), Type::Float)
            | (Value::Str(_), Type::Str)
            | (Value::Bytes(_), Type::Bytes)
            | (Value::List(_), Type::List(_)) => true,
            _ => false,
        }
    }

    /// The value itself, without any outside type that it was cast to.
    pub(crate) fn bare(&self) -> &Value {
        match self {
            Value::Outside(foreign) => foreign.inner.as_ref().map_or(self, Value::bare),
            _ => self,
        }
    }

    /// Identity for objects, and equal bits for anything else.
    pub(crate) fn is_same(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::None, Value::None) => true,
            (Value::Bool(a), Value::Bool(b)) => a == b,
            (Value::Int(a), Value::Int(b)) => a == b,
            (Value::Big(a), Value::Big(b)) => a == b,
            (Value::Float(a), Value::Float(b)) => a.to_bits() == b.to_bits(),
            (Value::Str(a), Value::Str(b)) => a == b,
            (Value::Bytes(a), Value::Bytes(b)) => a == b,
            (Value::Class(a), Value::Class(b)) => a == b,
            (Value::Choice(a, first), Value::Choice(b, second)) => (a, first) == (b, second),
            (Value::Tuple(a), Value::Tuple(b)) => {
                a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| a.is_same(b))
            }
            _ => self.address().is_some() && self.address() == other.address(),
        }
    }

    /// Whether the two have the same contents down to this depth, and none below it. Only a set has no order.
    pub fn is_like(&self, other: &Value, depth: usize) -> bool {
        let alike = |a: &Value, b: &Value| depth > 0 && a.is_like(b, depth - 1);
        let all_alike = |a: &[Value], b: &[Value]| a.len() == b.len() && a.iter().zip(b).all(|(a, b)| alike(a, b));
        match (self, other) {
            _ if self.is_same(other) => true,
            (Value::Unset, Value::Unset) => true,
            (Value::Tuple(a), Value::Tuple(b)) => all_alike(a, b),
            (Value::List(a), Value::List(b)) => all_alike(&a.borrow(), &b.borrow()),
            (Value::Record(a), Value::Record(b)) => {
                a.record == b.record && all_alike(&a.fields.borrow(), &b.fields.borrow())
            }
            (Value::Table(a), Value::Table(b)) => {
                let (a, b) = (a.borrow(), b.borrow());
                a.len() == b.len()
                    && match a.kind {
                        TableKind::Set => a.entries().all(|entry| b.get(&entry.0).is_some()),
                        TableKind::Dict => {
                            a.entries().zip(b.entries()).all(|(a, b)| alike(&a.0, &b.0) && alike(&a.1, &b.1))
                        }
                    }
            }
            _ => false,
        }
    }

    pub(crate) fn address(&self) -> Option<usize> {
        match self {
            Value::List(list) => Some(Rc::as_ptr(list).addr()),
            Value::Table(table) => Some(Rc::as_ptr(table).addr()),
            Value::Record(instance) => Some(Rc::as_ptr(instance).addr()),
            Value::Outside(foreign) => Some(Rc::as_ptr(foreign).addr()),
            _ => None,
        }
    }

    /// The number of items, or of 64-bit words in an int: what a pass over the value costs.
    pub(crate) fn size(&self) -> usize {
        match self {
            Value::Big(value) => value.bits().div_ceil(64) as usize,
            Value::Str(text) => text.len(),
            Value::Bytes(bytes) => bytes.len(),
            Value::List(items) => items.borrow().len(),
            Value::Table(table) => table.borrow().len(),
            _ => 1,
        }
    }

    pub(crate) fn big(&self) -> BigInt {
        match self {
            Value::Int(value) => BigInt::from(*value),
            Value::Big(value) => (**value).clone(),
            _ => panic!("validated IR gave {self:?} where an int belongs"),
        }
    }

    /// An int as a position or a count. One too large to be either is clamped, and then exceeds some limit.
    pub(crate) fn clamped(&self) -> i64 {
        match self {
            Value::Int(value) => *value,
            _ if self.big() < BigInt::ZERO => i64::MIN,
            _ => i64::MAX,
        }
    }

    pub(crate) fn index(&self) -> usize {
        usize::try_from(self.clamped()).expect("a check ruled out a negative position")
    }
}
