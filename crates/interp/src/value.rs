//! Values at run time. Each carries its own tag, so a union needs no wrapper.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use num_bigint::BigInt;
use silu_ir::{Constant, RecordId, Type};

use crate::table::Table;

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
    /// A list or a table in a dynamic value, where its tag is not enough: with its index among the program's members.
    Member(u32, Rc<Value>),
}

#[derive(Debug)]
pub struct Instance {
    pub record: RecordId,
    pub fields: RefCell<Vec<Value>>,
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

    pub(crate) fn list(items: Vec<Value>) -> Self {
        Value::List(Rc::new(RefCell::new(items)))
    }

    pub(crate) fn table(table: Table) -> Self {
        Value::Table(Rc::new(RefCell::new(table)))
    }

    pub(crate) fn record(record: RecordId, fields: Vec<Value>) -> Self {
        Value::Record(Rc::new(Instance { record, fields: RefCell::new(fields) }))
    }

    /// Whether a union or a dynamic value holds this member.
    pub(crate) fn is_of(&self, member: &Type, dynamic_members: &[Type]) -> bool {
        match (self, member) {
            (Value::Member(index, _), _) => dynamic_members[*index as usize] == *member,
            (Value::Tuple(items), Type::Tuple(types)) => items.len() == types.len(),
            (Value::Record(instance), Type::Record(record)) => instance.record == *record,
            (Value::None, Type::None)
            | (Value::Bool(_), Type::Bool)
            | (Value::Int(_) | Value::Big(_), Type::Int)
            | (Value::Float(_), Type::Float)
            | (Value::Str(_), Type::Str)
            | (Value::Bytes(_), Type::Bytes)
            | (Value::List(_), Type::List(_))
            | (Value::Table(_), Type::Dict(..) | Type::Set(_)) => true,
            _ => false,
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
            (Value::Tuple(a), Value::Tuple(b)) => {
                a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| a.is_same(b))
            }
            _ => self.address().is_some() && self.address() == other.address(),
        }
    }

    pub(crate) fn address(&self) -> Option<usize> {
        match self {
            Value::List(list) => Some(Rc::as_ptr(list).addr()),
            Value::Table(table) => Some(Rc::as_ptr(table).addr()),
            Value::Record(instance) => Some(Rc::as_ptr(instance).addr()),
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
