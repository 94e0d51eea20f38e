//! Values as plain data, which can be edited, compared, sent between threads and brought to life again for each run.

use rustc_hash::FxHashMap;
use silu_ir::{Constant, RecordId};

use crate::Value;
use crate::table::Table;

#[derive(Clone, Debug, PartialEq)]
pub enum Datum {
    Scalar(Constant),
    Tuple(Vec<Datum>),
    /// An index into [`Objects`]. Two data with the same index are one object.
    Object(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Object {
    List(Vec<Datum>),
    /// A set's values are all `None`.
    Table(Vec<(Datum, Datum)>),
    Record(RecordId, Vec<Datum>),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Objects(pub Vec<Object>);

impl Datum {
    pub const NONE: Datum = Datum::Scalar(Constant::None);

    /// `live` is what [`Objects::instantiate`] returned.
    pub fn to_value(&self, live: &[Value]) -> Value {
        match self {
            Datum::Scalar(constant) => constant.into(),
            Datum::Tuple(items) => Value::Tuple(items.iter().map(|item| item.to_value(live)).collect()),
            Datum::Object(index) => live[*index].clone(),
        }
    }
}

impl Objects {
    pub fn add(&mut self, object: Object) -> Datum {
        self.0.push(object);
        Datum::Object(self.0.len() - 1)
    }

    /// A new value for each object.
    pub fn instantiate(&self) -> Vec<Value> {
        let blank = self.0.iter().map(|object| match object {
            Object::List(_) => Value::list(Vec::new()),
            Object::Table(_) => Value::table(Table::default()),
            Object::Record(record, _) => Value::record(*record, Vec::new()),
        });
        let live: Vec<Value> = blank.collect();
        let values = |data: &[Datum]| data.iter().map(|datum| datum.to_value(&live)).collect();
        for (object, value) in self.0.iter().zip(&live) {
            match (object, value) {
                (Object::List(data), Value::List(items)) => *items.borrow_mut() = values(data),
                (Object::Record(_, data), Value::Record(instance)) => *instance.fields.borrow_mut() = values(data),
                (Object::Table(entries), Value::Table(table)) => {
                    entries
                        .iter()
                        .for_each(|(key, value)| table.borrow_mut().put(key.to_value(&live), value.to_value(&live)));
                }
                _ => unreachable!("each value was made for its object"),
            }
        }
        live
    }

    /// The values as data, with what they share still shared.
    pub fn capture(values: &[Value]) -> (Objects, Vec<Datum>) {
        let mut capture = Capture::default();
        let roots = values.iter().map(|value| capture.datum(value)).collect();
        let mut objects = Vec::new();
        while let Some(value) = capture.found.get(objects.len()).cloned() {
            objects.push(match &value {
                Value::List(items) => Object::List(capture.data(&items.borrow())),
                Value::Record(instance) => Object::Record(instance.record, capture.data(&instance.fields.borrow())),
                Value::Table(table) => Object::Table(
                    table.borrow().entries().map(|(key, value)| (capture.datum(key), capture.datum(value))).collect(),
                ),
                _ => unreachable!("only objects are queued"),
            });
        }
        (Objects(objects), roots)
    }
}

#[derive(Default)]
struct Capture {
    found: Vec<Value>,
    by_address: FxHashMap<Option<usize>, usize>,
}

impl Capture {
    fn data(&mut self, values: &[Value]) -> Vec<Datum> {
        values.iter().map(|value| self.datum(value)).collect()
    }

    fn datum(&mut self, value: &Value) -> Datum {
        Datum::Scalar(match value {
            Value::None => Constant::None,
            Value::Bool(value) => Constant::Bool(*value),
            Value::Int(value) => Constant::Int(*value),
            Value::Big(value) => Constant::BigInt(value.clone()),
            Value::Float(value) => Constant::Float(*value),
            Value::Str(text) => Constant::Str(text.clone()),
            Value::Bytes(bytes) => Constant::Bytes(bytes.clone()),
            Value::Member(_, held) => return self.datum(held),
            Value::Tuple(items) => return Datum::Tuple(self.data(items)),
            Value::List(_) | Value::Table(_) | Value::Record(_) => {
                return Datum::Object(*self.by_address.entry(value.address()).or_insert_with(|| {
                    self.found.push(value.clone());
                    self.found.len() - 1
                }));
            }
        })
    }
}
