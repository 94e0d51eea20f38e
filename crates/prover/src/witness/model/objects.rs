//! Instances of classes, and values of `Any`, from a model.
//!
//! A model gives an object's fields, but a recipe needs arguments. Each argument is guessed to be the field that it is
//! stored in. The run that follows shows whether the guess was good.

use std::collections::BTreeSet;

use silu_interp::{Action, ActionKind, Datum, Object};
use silu_ir::{Constant, Construction, Passing, RecordId, Type};
use silu_smt::{ModelValue, Sort};

use super::{Head, Leaves, Reader, Reading, small};
use crate::analysis::Store;
use crate::exec::layout::{Kind, Owner};
use crate::witness::makers::{Slot, settle_fields};

impl Reader<'_, '_, '_> {
    /// One of the classes, or an instance of one: the class that the model has, if that will do.
    pub(super) fn one_of(&mut self, classes: &[RecordId], ty: &Type, value: Option<&ModelValue>) -> Option<Datum> {
        let (classes, wanted) = match ty {
            Type::Record(record) => {
                let head = self.executor.initial_classes(*record).and_then(|map| self.executor.terms.symbol_of(map));
                (self.subject.makers.makeable(classes), head.and_then(|head| self.get(Head::Symbol(head), value, &[])))
            }
            _ => (classes.to_vec(), value.cloned()),
        };
        let wanted = small(wanted.as_ref()).map(RecordId).filter(|class| classes.contains(class));
        let wanted = match (self.reading, ty) {
            (Reading::FreeClasses, Type::Record(_)) if value.is_some() => {
                classes.iter().copied().chain(wanted).max_by_key(|class| self.settable_fields(*class, value))
            }
            _ => wanted,
        };
        match (wanted.or(classes.first().copied()), ty) {
            (None, _) => Some(Datum::Absent),
            (Some(class), Type::Record(_)) => self.object(&Type::Record(class), value),
            (Some(class), _) => Some(Datum::Scalar(Constant::Class(class))),
        }
    }

    /// How many of the fields that the model speaks of can be given as arguments.
    fn settable_fields(&mut self, class: RecordId, object: Option<&ModelValue>) -> usize {
        let actions = self.subject.makers.changes(class).into_iter().chain([ActionKind::Construct]);
        let fields =
            BTreeSet::from_iter(actions.flat_map(|kind| self.subject.makers.destinations(class, kind)).map(|it| it.1));
        fields.into_iter().filter(|field| self.field_leaves(class, *field, object).iter().any(Option::is_some)).count()
    }

    pub(super) fn any(&mut self, leaves: &Leaves) -> Option<Datum> {
        let [kind, owner, identity, payload] = leaves else { unreachable!("an opaque value has four facets") };
        let (program, tested) = (self.subject.analysis.program, &self.subject.makers.tested);
        let has_owner =
            |ty: &&Type| small(owner.as_ref()).is_some_and(|owner| Owner::of(program, ty) == i64::from(owner));
        let classes = Vec::from_iter(tested.iter().filter(has_owner).flat_map(|ty| match ty {
            Type::Record(record) => &program[*record].instances[..],
            _ => &[],
        }));
        let has_kind =
            |ty: &&Type| small(kind.as_ref()) == Some(Kind::of(ty) as u32) && Owner::of(program, ty) == Owner::NONE;
        let scalars = [Type::None, Type::Bool, Type::Int, Type::Float, Type::Str, Type::Bytes];
        let decoded = |this: &mut Self, sort| {
            let decoder = this.executor.decoder(sort);
            this.get(Head::Symbol(this.executor.terms.symbol_of(decoder)?), payload.as_ref(), &[])
        };
        let Some(ty) = tested.iter().find(has_owner).or_else(|| scalars.iter().chain(tested).find(has_kind)) else {
            return Some(Datum::NONE);
        };
        let leaf = match ty {
            Type::Record(_) => {
                return self.one_of(&Vec::from_iter(classes.into_iter().copied()), ty, identity.as_ref());
            }
            Type::Bool => Some(ModelValue::Bool(small(payload.as_ref()).is_some_and(|payload| payload > 0))),
            Type::Int | Type::Choice(_) | Type::Class(_) => payload.clone(),
            Type::Float => decoded(self, Sort::Float),
            Type::Str | Type::Bytes => decoded(self, Sort::Text),
            Type::List(_) | Type::Dict(..) | Type::Set(_) => identity.clone(),
            Type::Tuple(_) => return self.plain(ty),
            Type::None | Type::Any | Type::Outside(_) | Type::Union(_) | Type::Dynamic => return Some(Datum::NONE),
        };
        self.datum(ty, &[leaf])
    }

    fn field_leaves(&mut self, class: RecordId, field: usize, object: Option<&ModelValue>) -> Vec<Option<ModelValue>> {
        let heads = self.heads(Store::field(self.subject.analysis.program, class, field));
        heads.into_iter().map(|head| self.get(head, object, &[])).collect()
    }

    pub(super) fn fields(&mut self, class: RecordId, object: Option<&ModelValue>) -> Option<Object> {
        let (record, mut fields) = (&self.subject.analysis.program[class], Vec::new());
        for (index, field) in record.fields.iter().enumerate() {
            let leaves = self.field_leaves(class, index, object);
            fields.push(self.datum(&field.ty, &leaves)?);
        }
        settle_fields(record, &mut fields);
        Some(Object::Record(class, fields))
    }

    pub(super) fn recipe(&mut self, class: RecordId, object: Option<&ModelValue>) -> Option<Object> {
        let (record, makers) = (&self.subject.analysis.program[class], &self.subject.makers);
        let (mut wanted, mut ties) = (vec![None; record.fields.len()], Vec::new());
        for (index, field) in record.fields.iter().enumerate().filter(|_| object.is_some()) {
            let leaves = self.field_leaves(class, index, object);
            if leaves.iter().all(Option::is_none) {
                continue;
            }
            match self.datum(&field.ty, &leaves)? {
                Datum::Object(other) if let Some(is_recipe) = self.unfinished.get(&other) => {
                    let tie = Action { kind: ActionKind::Tie(index), arguments: vec![Datum::Object(other)] };
                    ties.extend((*is_recipe && makers.can_tie(class, index)).then_some(tie));
                }
                datum => wanted[index] = Some(datum),
            }
        }
        let mut actions = vec![self.action(class, ActionKind::Construct, &mut wanted)?];
        for kind in makers.changes(class) {
            if self.subject.makers.destinations(class, kind).iter().any(|(_, field)| wanted[*field].is_some()) {
                actions.push(self.action(class, kind, &mut wanted)?);
            }
        }
        Some(Object::Recipe(class, [actions, ties].concat()))
    }

    /// Takes the values that it passes out of `wanted`.
    fn action(&mut self, class: RecordId, kind: ActionKind, wanted: &mut [Option<Datum>]) -> Option<Action> {
        let (destinations, mut arguments) = (self.subject.makers.destinations(class, kind), Vec::new());
        for (index, slot) in self.subject.makers.slots(class, kind).iter().enumerate() {
            let mut fields = destinations.iter().filter(|it| it.0 == index).map(|it| it.1);
            let found = fields.find_map(|field| Some((field, self.adapted(wanted[field].as_ref()?, slot)?)));
            arguments.push(match found {
                Some((field, datum)) => {
                    wanted[field] = None;
                    datum
                }
                None if slot.default.is_some()
                    && slot.passing != Passing::Position
                    && self.reading != Reading::NonEmpty =>
                {
                    Datum::Absent
                }
                None if slot.default.is_some() && self.subject.makers.rank(slot.ty) != Some(0) => Datum::Absent,
                None => self.plain(slot.ty)?,
            });
        }
        Some(Action { kind, arguments })
    }

    /// The value as an argument: itself, or the same container in or out of a wrapper.
    fn adapted(&mut self, datum: &Datum, slot: &Slot) -> Option<Datum> {
        let program = self.subject.analysis.program;
        let fits =
            |this: &Self, datum: &Datum, ty: &Type| this.input.objects.member_holding(datum, ty, program).is_some();
        if fits(self, datum, slot.ty) {
            return Some(datum.clone());
        }
        let is_wrapper = |class: &RecordId| matches!(program[*class].construction, Construction::Wrapper { .. });
        let Datum::Object(index) = datum else { return None };
        let inner = match &self.input.objects.0[*index] {
            Object::Record(class, fields) if is_wrapper(class) => fields[0].clone(),
            _ => datum.clone(),
        };
        if fits(self, &inner, slot.ty) {
            return Some(inner);
        }
        let wrapper = slot.ty.members().iter().find_map(|member| match member {
            Type::Record(class) if is_wrapper(class) && fits(self, &inner, &program[*class].fields[0].ty) => {
                Some(*class)
            }
            _ => None,
        })?;
        let Object::Record(_, mut fields) = self.fields(wrapper, None)? else { return None };
        fields[0] = inner;
        Some(self.input.objects.add(Object::Record(wrapper, fields)))
    }
}
