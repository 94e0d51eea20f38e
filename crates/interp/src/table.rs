//! Dicts and sets, in insertion order.
//!
//! Deleted entries stay as gaps until the table grows, on CPython's schedule, because that decides what a loop sees
//! when its dict changes under it.

use std::hash::{BuildHasher, Hash, Hasher};

use num_bigint::BigInt;
use num_traits::FromPrimitive;
use rustc_hash::FxHashMap;
use silu_ir::Type;

use crate::Value;

const FIRST_CAPACITY: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableKind {
    Dict,
    /// Its values are all `None`.
    Set,
}

impl TableKind {
    pub fn of(table: &Type) -> Self {
        if matches!(table, Type::Set(_)) { TableKind::Set } else { TableKind::Dict }
    }
}

/// An order in which to walk sets. The default is that of insertion.
#[derive(Clone, Copy)]
pub enum SetOrder {
    /// The order of insertion, forwards or backwards.
    Rotated { turns: usize, is_reversed: bool },
    /// CPython puts an int in the slot that its lowest bits name. This masks them.
    ByLowBits(i64),
}

impl Default for SetOrder {
    fn default() -> Self {
        Self::Rotated { turns: 0, is_reversed: false }
    }
}

impl SetOrder {
    const ROTATIONS: usize = 6;
    const MAX_SORTED: usize = 256;

    /// With the default, these are all the orders of three items, and put each of six first and last.
    pub fn others() -> impl Iterator<Item = Self> {
        let rotated =
            (1..2 * Self::ROTATIONS).map(|index| Self::Rotated { turns: index / 2, is_reversed: index % 2 == 1 });
        rotated.chain([7, 31, -1].map(Self::ByLowBits))
    }
}

#[derive(Clone, Debug)]
pub struct Table {
    pub kind: TableKind,
    entries: Vec<Option<(Value, Value)>>,
    slots: FxHashMap<Key, usize>,
    capacity: usize,
    pub version: i64,
    /// The keys, where the program has its own functions for them.
    pub(crate) by_hash: FxHashMap<i64, Vec<Value>>,
}

#[derive(Clone, Debug)]
struct Key(Value);

impl Table {
    pub fn new(kind: TableKind) -> Self {
        Self {
            kind,
            entries: Vec::new(),
            slots: FxHashMap::default(),
            capacity: 0,
            version: 0,
            by_hash: FxHashMap::default(),
        }
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn entries(&self) -> impl Iterator<Item = &(Value, Value)> {
        self.entries.iter().flatten()
    }

    pub fn get(&self, key: &Value) -> Option<&Value> {
        self.entries[*self.slots.get(&Key(key.clone()))?].as_ref().map(|entry| &entry.1)
    }

    pub fn put(&mut self, key: Value, value: Value) {
        if let Some(&slot) = self.slots.get(&Key(key.clone())) {
            // Of `1` and `True`, the key that came first stays.
            self.entries[slot].as_mut().expect("a key's slot is occupied").1 = value;
            return;
        }
        if self.entries.len() >= self.capacity.max(FIRST_CAPACITY) {
            self.grow();
        }
        self.slots.insert(Key(key.clone()), self.entries.len());
        self.entries.push(Some((key, value)));
        self.version += 1;
    }

    fn grow(&mut self) {
        self.capacity = ((self.len() * 3) | 8).next_power_of_two() * 2 / 3;
        if self.entries.len() > self.len() {
            self.entries.retain(Option::is_some);
            self.slots = self.entries().zip(0..).map(|(entry, slot)| (Key(entry.0.clone()), slot)).collect();
        }
    }

    pub fn remove(&mut self, key: &Value) {
        let slot = self.slots.remove(&Key(key.clone())).expect("a check found the key");
        self.entries[slot] = None;
        self.version += 1;
    }

    pub fn clear(&mut self) {
        *self = Self { version: self.version + 1, ..Self::new(self.kind) };
    }

    pub fn seek(&self, from: usize, order: SetOrder) -> Option<usize> {
        (from..self.entries.len()).find(|&slot| self.entry(slot, order).is_some())
    }

    pub fn key_at(&self, slot: usize, order: SetOrder) -> &Value {
        &self.entry(slot, order).expect("the slot was just found occupied").0
    }

    fn entry(&self, slot: usize, order: SetOrder) -> Option<&(Value, Value)> {
        let count = self.entries.len();
        let position = match (self.kind, order) {
            (TableKind::Dict, _) => slot,
            (TableKind::Set, SetOrder::Rotated { turns, is_reversed }) => {
                (if is_reversed { count - 1 - slot } else { slot } + turns * (count / SetOrder::ROTATIONS).max(1))
                    % count
            }
            (TableKind::Set, SetOrder::ByLowBits(_)) if count > SetOrder::MAX_SORTED => slot,
            (TableKind::Set, SetOrder::ByLowBits(mask)) => {
                let bits = |at: usize| if let Some((Value::Int(key), _)) = self.entries[at] { key & mask } else { 0 };
                *Vec::from_iter(0..count).select_nth_unstable_by_key(slot, |at| (bits(*at), *at)).1
            }
        };
        self.entries[position].as_ref()
    }
}

impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        are_equal(&self.0, &other.0)
    }
}

/// Whether the table can tell which keys equal this one.
pub fn is_key(value: &Value) -> bool {
    match value {
        Value::Tuple(items) => items.iter().all(is_key),
        Value::Float(value) => !value.is_nan(),
        Value::List(_) | Value::Table(_) | Value::Outside(_) | Value::Unset | Value::Vague(_) | Value::Member(..) => {
            false
        }
        Value::None | Value::Bool(_) | Value::Int(_) | Value::Big(_) | Value::Str(_) | Value::Bytes(_) => true,
        Value::Record(_) | Value::Class(_) | Value::Choice(..) => true,
    }
}

pub fn hash_of(value: &Value) -> i64 {
    (rustc_hash::FxBuildHasher.hash_one(Key(value.clone())) >> 1) as i64
}

/// The int that the float equals, if any does.
fn whole(value: f64) -> Option<Value> {
    BigInt::from_f64(value).filter(|_| value.fract() == 0.0).map(Value::from)
}

/// As `==` has it for numbers, strings and bytes, and otherwise by identity.
pub fn are_equal(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Float(a), Value::Float(b)) => a == b,
        (Value::Float(float), other) | (other, Value::Float(float)) => {
            whole(*float).is_some_and(|int| are_equal(&int, other))
        }
        (Value::Bool(flag), Value::Int(number)) | (Value::Int(number), Value::Bool(flag)) => {
            i64::from(*flag) == *number
        }
        (Value::Tuple(a), Value::Tuple(b)) => {
            a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| are_equal(a, b))
        }
        _ => a.is_same(b),
    }
}

impl Eq for Key {}

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match &self.0 {
            Value::None => {}
            Value::Bool(value) => i64::from(*value).hash(state),
            Value::Int(value) => value.hash(state),
            Value::Big(value) => value.hash(state),
            Value::Str(text) => text.hash(state),
            Value::Tuple(items) => items.iter().for_each(|item| Key(item.clone()).hash(state)),
            Value::Bytes(bytes) => bytes.hash(state),
            Value::Float(value) => match whole(*value) {
                Some(int) => Key(int).hash(state),
                None => value.to_bits().hash(state),
            },
            Value::Class(record) => record.hash(state),
            Value::Choice(_, position) => position.hash(state),
            other => other.address().hash(state),
        }
    }
}
