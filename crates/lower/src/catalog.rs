//! Gives an id to each record, choice and outside type that the IR needs, and leads back from the id.

use std::rc::Rc;

use silu_ir::{ChoiceId, Constant, FunctionId, OutsideId, RecordId, Type};
use silu_semantic::{ClassId, Hint};

use crate::tracked::{Tracked, TrackedId};
use crate::ty::Ty;
use crate::wrappers::Wrapper;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum RecordKind {
    Class(ClassId),
    /// Around a container of this type.
    Wrapper(Wrapper, Type),
    /// A call of this generator that has not started. It holds a tuple of the arguments.
    Generator(FunctionId, Type),
    /// With what it holds.
    Tracked(TrackedId, Type),
}

#[derive(Clone, PartialEq)]
pub enum ChoiceKind {
    Enum(ClassId),
    Literal(Rc<[Constant]>),
    NotImplemented,
}

#[derive(Default)]
pub struct Catalog<'a> {
    /// Each with the shapes of what it holds, so that objects which hold different things can share a union.
    pub tracked: Vec<(Tracked<'a>, Vec<(u8, usize)>)>,
    pub records: Vec<RecordKind>,
    record_ids: rustc_hash::FxHashMap<RecordKind, RecordId>,
    pub choices: Vec<ChoiceKind>,
    pub outside_types: Vec<Rc<Hint>>,
}

fn position_of<T: PartialEq>(table: &mut Vec<T>, entry: T) -> u32 {
    let index = table.iter().position(|known| *known == entry).unwrap_or(table.len());
    table.extend((index == table.len()).then_some(entry));
    index as u32
}

impl<'a> Catalog<'a> {
    pub fn tracked(&mut self, kind: Tracked<'a>, held: Ty) -> Ty {
        let shapes =
            if let Ty::Tuple(parts) = &held { parts.iter().map(Ty::shape).collect() } else { vec![held.shape()] };
        Ty::Tracked(TrackedId(position_of(&mut self.tracked, (kind, shapes)) as usize), held.into())
    }

    pub fn record(&mut self, kind: RecordKind) -> RecordId {
        *self.record_ids.entry(kind).or_insert_with_key(|kind| {
            self.records.push(kind.clone());
            RecordId(self.records.len() as u32 - 1)
        })
    }

    pub fn class(&mut self, class: ClassId) -> RecordId {
        self.record(RecordKind::Class(class))
    }

    pub fn choice(&mut self, kind: ChoiceKind) -> ChoiceId {
        ChoiceId(position_of(&mut self.choices, kind))
    }

    pub fn outside(&mut self, hint: Hint) -> Ty {
        let hint = Rc::new(hint);
        Ty::Outside(OutsideId(position_of(&mut self.outside_types, hint.clone())), hint)
    }

    /// The type that was resolved to this one, but for a generic class's arguments.
    pub fn restore(&self, ty: &Type) -> Ty {
        let inner = |ty: &Type| Rc::new(self.restore(ty));
        match ty {
            Type::Bool => Ty::Bool,
            Type::Int => Ty::Int,
            Type::Float => Ty::Float,
            Type::Str => Ty::Str,
            Type::Bytes => Ty::Bytes,
            Type::List(item) => Ty::List(inner(item)),
            Type::Dict(key, value) => Ty::Dict(inner(key), inner(value)),
            Type::Set(item) => Ty::Set(inner(item)),
            Type::Tuple(items) => Ty::Tuple(items.iter().map(|ty| self.restore(ty)).collect()),
            Type::Record(record) | Type::Class(record) => match &self.records[record.index()] {
                RecordKind::Class(class) if matches!(ty, Type::Class(_)) => Ty::Class(*class),
                RecordKind::Class(class) => Ty::object(*class),
                RecordKind::Wrapper(wrapper, container) => Ty::Wrapper(*wrapper, inner(container)),
                RecordKind::Generator(function, arguments) => Ty::Generator(*function, inner(arguments)),
                RecordKind::Tracked(id, held) => Ty::Tracked(*id, inner(held)),
            },
            Type::Choice(choice) => match &self.choices[choice.index()] {
                ChoiceKind::Enum(class) => Ty::Enum(*class),
                ChoiceKind::Literal(values) => Ty::Literal(values.clone()),
                ChoiceKind::NotImplemented => Ty::NotImplemented,
            },
            Type::Outside(outside) => Ty::Outside(*outside, self.outside_types[outside.index()].clone()),
            Type::Any => Ty::Any,
            Type::Union(members) => Ty::any_of(members.iter().map(|ty| self.restore(ty)).collect()),
            Type::None => Ty::None,
            Type::Dynamic => Ty::Dynamic,
        }
    }
}
