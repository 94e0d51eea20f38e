//! Values as plain data, which can be edited, compared, sent between threads and brought to life again for each run.

use rustc_hash::FxHashMap;
use silu_ir::{Constant, OutsideId, Program, RecordId, Type};

use crate::Value;
use crate::table::{Table, TableKind};

#[derive(Clone, Debug, PartialEq)]
pub enum Datum {
    Scalar(Constant),
    Tuple(Vec<Datum>),
    /// An index into [`Objects`]. Two data with the same index are one object.
    Object(usize),
    /// A field that is not set, or an argument that is left out.
    Absent,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Object {
    List(Vec<Datum>),
    Table(TableKind, Vec<(Datum, Datum)>),
    Record(RecordId, Vec<Datum>),
    /// Some value of an outside type.
    Outside(Option<OutsideId>),
    /// What these actions make of an instance of the class. The first constructs it.
    Recipe(RecordId, Vec<Action>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Action {
    pub kind: ActionKind,
    /// Without the object itself.
    pub arguments: Vec<Datum>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ActionKind {
    Construct,
    /// Calls the class's changer with this index.
    Change(usize),
    /// Assigns this field, once every object exists.
    Tie(usize),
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
            Datum::Absent => Value::Unset,
        }
    }
}

impl Object {
    /// The data directly inside it. A table's keys and values alternate.
    pub fn contents(&self) -> Vec<&Datum> {
        match self {
            Object::List(items) | Object::Record(_, items) => items.iter().collect(),
            Object::Table(_, entries) => entries.iter().flat_map(|(key, value)| [key, value]).collect(),
            Object::Outside(_) => Vec::new(),
            Object::Recipe(_, actions) => actions.iter().flat_map(|action| &action.arguments).collect(),
        }
    }

    /// The same, to be changed.
    pub fn contents_mut(&mut self) -> Vec<&mut Datum> {
        match self {
            Object::List(items) | Object::Record(_, items) => items.iter_mut().collect(),
            Object::Table(_, entries) => entries.iter_mut().flat_map(|(key, value)| [key, value]).collect(),
            Object::Outside(_) => Vec::new(),
            Object::Recipe(_, actions) => actions.iter_mut().flat_map(|action| &mut action.arguments).collect(),
        }
    }

    /// A new value. `live` has one for each object that this one holds, and it must be no recipe.
    pub fn to_value(&self, live: &[Value]) -> Value {
        let value = self.blank();
        self.fill(&value, live);
        value
    }

    fn blank(&self) -> Value {
        match self {
            Object::List(_) => Value::list(Vec::new()),
            Object::Table(kind, _) => Value::table(Table::new(*kind)),
            Object::Record(record, _) => Value::record(*record, Vec::new()),
            Object::Outside(ty) => Value::opaque(*ty),
            Object::Recipe(..) => Value::Unset,
        }
    }

    fn fill(&self, blank: &Value, live: &[Value]) {
        let values = |data: &[Datum]| data.iter().map(|datum| datum.to_value(live)).collect();
        match (self, blank) {
            (Object::List(data), Value::List(items)) => *items.borrow_mut() = values(data),
            (Object::Record(_, data), Value::Record(instance)) => *instance.fields.borrow_mut() = values(data),
            (Object::Table(_, entries), Value::Table(table)) => {
                entries
                    .iter()
                    .for_each(|(key, value)| table.borrow_mut().put(key.to_value(live), value.to_value(live)));
            }
            (Object::Outside(_) | Object::Recipe(..), _) => {}
            _ => unreachable!("each value was made for its object"),
        }
    }
}

impl Objects {
    pub fn add(&mut self, object: Object) -> Datum {
        self.0.push(object);
        Datum::Object(self.0.len() - 1)
    }

    /// A new value for each object but the recipes, which only a machine can follow.
    pub fn instantiate(&self) -> Vec<Value> {
        let live: Vec<Value> = self.0.iter().map(Object::blank).collect();
        self.0.iter().zip(&live).for_each(|(object, blank)| object.fill(blank, &live));
        live
    }

    /// The index among [`Type::members`] of the one that the datum is, whatever any container in it holds.
    pub fn member_holding(&self, datum: &Datum, ty: &Type, program: &Program) -> Option<usize> {
        let holds = |member: &Type| match (datum, member) {
            (Datum::Scalar(constant), _) => Value::from(constant).is_of(member, program),
            (Datum::Tuple(items), Type::Tuple(types)) => {
                let fits = |(item, ty)| self.member_holding(item, ty, program).is_some();
                items.len() == types.len() && items.iter().zip(types.iter()).all(fits)
            }
            (Datum::Object(index), _) => match (&self.0[*index], member) {
                (Object::List(_), Type::List(_)) => true,
                (Object::Table(kind, _), Type::Dict(..) | Type::Set(_)) => *kind == TableKind::of(member),
                (Object::Record(class, _) | Object::Recipe(class, _), Type::Record(record)) => {
                    program[*record].instances.contains(class)
                }
                (Object::Outside(found), Type::Outside(outside)) => *found == Some(*outside),
                _ => false,
            },
            (Datum::Tuple(_) | Datum::Absent, _) => false,
        };
        let any = || ty.members().iter().position(|member| *member == Type::Any).filter(|_| *datum != Datum::Absent);
        ty.members().iter().position(|member| *member != Type::Any && holds(member)).or_else(any)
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
                    table.borrow().kind,
                    table.borrow().entries().map(|(key, value)| (capture.datum(key), capture.datum(value))).collect(),
                ),
                Value::Outside(foreign) => Object::Outside(foreign.ty),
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
            Value::Class(record) => Constant::Class(*record),
            Value::Choice(choice, position) => Constant::Member(*choice, *position),
            Value::Unset | Value::Vague(_) => return Datum::Absent,
            Value::Member(_, held) => return self.datum(held),
            Value::Tuple(items) => return Datum::Tuple(self.data(items)),
            Value::List(_) | Value::Table(_) | Value::Record(_) | Value::Outside(_) => {
                return Datum::Object(*self.by_address.entry(value.address()).or_insert_with(|| {
                    self.found.push(value.clone());
                    self.found.len() - 1
                }));
            }
        })
    }
}
