//! Whether source can write an input, and the order of its statements.
//!
//! Constructors run code, so the interpreter and CPython must call them in one order. Both follow this plan: an object
//! that needs a name gets a statement, and any other is made where its one mention is evaluated.

use std::collections::{BTreeMap, BTreeSet};

use silu_interp::{ActionKind, Datum, Object, Objects};
use silu_ir::{Constant, Construction, Passing, RecordId, Type};

use super::makers::{Slot, settle_fields, slots};
use super::{Input, Obstacle, Root, Subject, objects_in};

#[derive(Clone, Copy)]
pub enum Step {
    Make(usize),
    /// An object, and the position of one of its actions.
    Act(usize, usize),
}

#[derive(Default)]
pub struct Plan {
    /// Absent when the input has no recipe, and so no order matters.
    pub steps: Option<Vec<Step>>,
}

/// How often each object that can be reached is referred to.
pub fn mentions(input: &Input) -> BTreeMap<usize, usize> {
    let (mut mentions, mut pending) = (BTreeMap::new(), objects_in(input.values.iter().flatten()));
    while let Some(index) = pending.pop() {
        let count = mentions.entry(index).or_insert(0);
        *count += 1;
        if *count == 1 {
            pending.extend(objects_in(input.objects.0[index].contents()));
        }
    }
    mentions
}

/// Whether the data lead to this object.
pub fn leads_to<'d>(objects: &Objects, data: impl IntoIterator<Item = &'d Datum>, goal: usize) -> bool {
    let (mut seen, mut pending) = (BTreeSet::new(), objects_in(data));
    while let Some(index) = pending.pop() {
        if seen.insert(index) {
            pending.extend(objects_in(objects.0[index].contents()));
        }
    }
    seen.contains(&goal)
}

/// The arguments that `*args` stands for.
pub fn spread<'d>(objects: &'d Objects, datum: &'d Datum) -> &'d [Datum] {
    match datum {
        Datum::Tuple(items) => items,
        Datum::Object(index) => match &objects.0[*index] {
            Object::List(items) => items,
            Object::Record(_, fields) => spread(objects, &fields[0]),
            Object::Table(..) | Object::Outside(_) | Object::Recipe(..) => &[],
        },
        Datum::Scalar(_) | Datum::Absent => &[],
    }
}

struct Planner<'s> {
    subject: &'s Subject<'s>,
    objects: &'s Objects,
    mentions: BTreeMap<usize, usize>,
    checked: BTreeSet<(usize, &'s Type)>,
    /// False while the object's own arguments are being made.
    exists: BTreeMap<usize, bool>,
    steps: Vec<Step>,
    ties: Vec<(usize, usize)>,
}

impl Subject<'_> {
    pub(super) fn plan(&self, input: &Input) -> Result<Plan, Obstacle> {
        if self.is_plain {
            return Ok(Plan::default());
        }
        let own = slots(&self.analysis.program[self.function]);
        let arguments = Vec::from_iter(input.values[..own.len()].iter().flatten());
        let (objects, mentions) = (&input.objects, mentions(input));
        let recipe = mentions.keys().find_map(|index| match objects.0[*index] {
            Object::Recipe(class, _) => Some(class),
            _ => None,
        });
        let (checked, exists, steps, ties) = Default::default();
        let mut planner = Planner { subject: self, objects, mentions, checked, exists, steps, ties };
        planner.check_call(&own, &arguments)?;
        for ((root, ty), datum) in self.roots.iter().zip(&input.values) {
            if let (Root::Global(_), Some(datum)) = (root, datum) {
                planner.check(datum, ty)?;
            }
        }
        if let Some(class) = arguments.first().and_then(|first| planner.class_of(first))
            && self.direct_receivers().is_some_and(|classes| !classes.contains(&class))
        {
            return Err(Obstacle::State(class));
        }
        let Some(class) = recipe else { return Ok(Plan::default()) };
        planner.order(objects_in(input.values.iter().flatten())).ok_or(Obstacle::State(class))?;
        while let Some((index, position)) = planner.ties.pop() {
            planner.act(index, position).ok_or(Obstacle::State(class))?;
        }
        Ok(Plan { steps: Some(planner.steps) })
    }

    /// The classes that a witness may use for the first argument, if the target limits them.
    pub(super) fn direct_receivers(&self) -> Option<Vec<RecordId>> {
        let receivers = &self.target.receivers;
        (!receivers.is_empty()).then(|| receivers.iter().filter(|it| it.is_direct).map(|it| it.class).collect())
    }
}

impl<'s> Planner<'s> {
    fn class_of(&self, datum: &Datum) -> Option<RecordId> {
        match datum {
            Datum::Scalar(Constant::Class(class)) => Some(*class),
            Datum::Object(index)
                if let Object::Record(class, _) | Object::Recipe(class, _) = self.objects.0[*index] =>
            {
                Some(class)
            }
            _ => None,
        }
    }

    fn check_call(&mut self, slots: &[Slot<'s>], arguments: &[&Datum]) -> Result<(), Obstacle> {
        let mut has_gap = false;
        for (slot, &argument) in slots.iter().zip(arguments) {
            if *argument == Datum::Absent && slot.default.is_some() {
                has_gap = true;
                continue;
            }
            self.check(argument, slot.ty)?;
            // The callee gets a new tuple or dict, which nothing else can hold.
            let is_private = objects_in([argument]).iter().all(|index| self.mentions[index] == 1);
            let can_pass = match slot.passing {
                Passing::Position => !has_gap,
                Passing::Either | Passing::Keyword => true,
                Passing::Rest => is_private && (!has_gap || spread(self.objects, argument).is_empty()),
                Passing::Keywords => is_private && !self.repeats_a_name(slots, argument),
            };
            if !can_pass {
                return Err(Obstacle::Other);
            }
        }
        Ok(())
    }

    fn repeats_a_name(&self, slots: &[Slot], keywords: &Datum) -> bool {
        let Datum::Object(index) = keywords else { return true };
        let Object::Table(_, entries) = &self.objects.0[*index] else { return true };
        // A constructor's or a changer's own first parameter is not among the slots.
        let mut names = slots.iter().map(|slot| slot.name).chain(["self", "cls"]);
        names.any(|name| entries.iter().any(|entry| entry.0 == Datum::Scalar(Constant::text(name))))
    }

    /// An object must fit each type that it is held under.
    fn check(&mut self, datum: &Datum, ty: &'s Type) -> Result<(), Obstacle> {
        let member = self.objects.member_holding(datum, ty, self.subject.analysis.program);
        // Such a type admits `None` whether or not the annotation does.
        let program = self.subject.analysis.program;
        let is_unmodelled =
            |it: &Type| matches!(it, Type::Outside(id) if program[*id].name == silu_ir::OutsideType::UNMODELLED);
        let member = member.filter(|_| *datum != Datum::NONE || !ty.members().iter().any(is_unmodelled));
        let member = &ty.members()[member.ok_or_else(|| Obstacle::Type(ty.clone()))?];
        match (datum, member) {
            (Datum::Tuple(items), Type::Tuple(types)) => {
                items.iter().zip(types.iter()).try_for_each(|(item, ty)| self.check(item, ty))
            }
            (Datum::Tuple(items), _) => items.iter().try_for_each(|item| self.check(item, &Type::Any)),
            (Datum::Object(index), _) if self.checked.insert((*index, member)) => self.check_object(*index, member),
            (Datum::Object(_) | Datum::Scalar(_) | Datum::Absent, _) => Ok(()),
        }
    }

    fn check_object(&mut self, index: usize, ty: &'s Type) -> Result<(), Obstacle> {
        let (makers, program, object) = (&self.subject.makers, self.subject.analysis.program, &self.objects.0[index]);
        let may_lack_fields = match object {
            Object::Recipe(class, actions) => {
                return actions.iter().try_for_each(|action| {
                    self.check_call(&makers.slots(*class, action.kind), &Vec::from_iter(&action.arguments))
                });
            }
            Object::Record(class, _) if *ty == Type::Any && program[*class].is_builtin() => {
                return Err(Obstacle::Other);
            }
            Object::Record(class, fields) if !self.can_write(index, *class, fields) => {
                return Err(Obstacle::State(*class));
            }
            Object::Table(_, entries) if !entries.iter().all(|entry| self.is_key(&entry.0, ty.item())) => {
                return Err(Obstacle::Other);
            }
            Object::Table(_, entries)
                if entries.len() > 1
                    && entries
                        .iter()
                        .any(|it| self.class_of(&it.0).is_some_and(|class| program[class].compares_by_value)) =>
            {
                return Err(Obstacle::Other);
            }
            Object::Record(..) => true,
            Object::List(_) | Object::Table(..) | Object::Outside(_) => false,
        };
        let contents = object.contents().into_iter().zip(makers.content_slots(object, ty));
        contents
            .filter(|it| !may_lack_fields || *it.0 != Datum::Absent)
            .try_for_each(|(datum, slot)| self.check(datum, slot.ty))
    }

    fn is_key(&self, key: &Datum, ty: Option<&Type>) -> bool {
        let is_declared = ty.is_some_and(|ty| !ty.members().iter().any(Type::is_opaque));
        match key {
            Datum::Scalar(Constant::Float(value)) => !value.is_nan(),
            Datum::Scalar(_) => true,
            Datum::Tuple(items) => items.iter().all(|item| self.is_key(item, ty)),
            Datum::Object(_) => {
                is_declared && self.class_of(key).is_some_and(|it| !self.subject.analysis.program[it].is_builtin())
            }
            Datum::Absent => false,
        }
    }

    /// A wrapper that copies, such as `tuple(xs)`, can neither alias `xs` nor be filled in later.
    fn can_write(&self, index: usize, class: RecordId, fields: &[Datum]) -> bool {
        let (record, mut settled) = (&self.subject.analysis.program[class], fields.to_vec());
        settle_fields(record, &mut settled);
        // Settling changes a field only to one of these.
        let has_settled = settled
            .iter()
            .zip(fields)
            .all(|(a, b)| a == b || !matches!(a, Datum::Absent | Datum::Scalar(Constant::Bool(_) | Constant::Int(_))));
        has_settled
            && match (&record.construction, fields.first()) {
                (Construction::Wrapper { copies }, Some(Datum::Object(inner))) => {
                    (!copies || self.mentions[inner] == 1)
                        && (self.mentions[&index] == 1 || objects_in(self.objects.0[*inner].contents()).is_empty())
                }
                (Construction::Wrapper { .. }, _) => false,
                (Construction::TypedDict(keys), _) => {
                    keys.iter().all(|key| fields[*key] != Datum::Absent || record.fields[*key].flag.is_some())
                        && (self.mentions[&index] == 1 || !leads_to(self.objects, fields, index))
                }
                (Construction::Dataclass | Construction::Init(_) | Construction::Constructed, _) => true,
            }
    }

    /// Nothing if an object is needed before it exists.
    fn order(&mut self, objects: Vec<usize>) -> Option<()> {
        for index in objects {
            if let Some(exists) = self.exists.get(&index) {
                exists.then_some(())?;
                continue;
            }
            self.exists.insert(index, false);
            let (needed, later, needs_name) = match &self.objects.0[index] {
                Object::Recipe(_, actions) => (objects_in(&actions[0].arguments), &actions[1..], actions.len() > 1),
                object @ Object::Record(class, _) => {
                    (objects_in(object.contents()), &[][..], !self.subject.analysis.program[*class].is_builtin())
                }
                object => (objects_in(object.contents()), &[][..], false),
            };
            self.order(needed)?;
            self.exists.insert(index, true);
            self.steps.extend((needs_name || self.mentions[&index] > 1).then_some(Step::Make(index)));
            for (position, action) in (1..).zip(later) {
                match action.kind {
                    ActionKind::Tie(_) => {
                        self.ties.push(leads_to(self.objects, &action.arguments, index).then_some((index, position))?)
                    }
                    ActionKind::Construct | ActionKind::Change(_) => self.act(index, position)?,
                }
            }
        }
        Some(())
    }

    fn act(&mut self, index: usize, position: usize) -> Option<()> {
        let Object::Recipe(_, actions) = &self.objects.0[index] else { unreachable!("only a recipe has actions") };
        self.order(objects_in(&actions[position].arguments))?;
        self.steps.push(Step::Act(index, position));
        Some(())
    }
}
