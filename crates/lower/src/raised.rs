//! The record that carries an exception in a program that is run. The prover needs less: see [`crate::unwind`].

use silu_ir::{Field, Type};

use crate::tracked::Tracked;
use crate::ty::Ty;
use crate::world::World;

/// Its fields, after the one that every tracked value has.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    /// Says what kind it is. Only unwinding knows these numbers.
    Number = 1,
    /// Where it was raised, counted from 1, or 0 while it is still inside a builtin.
    Place,
    ClassName,
    Message,
    /// The instance, if its class is the project's.
    Object,
    /// A list, if the program raised it and may look at these.
    Arguments,
    Cause,
    /// Of a `SystemExit`, or [`EXITS_WITH_MESSAGE`].
    Status,
}

pub const EXITS_WITH_MESSAGE: i64 = i64::MIN;

impl Part {
    pub const ALL: [Part; 8] = [
        Part::Number,
        Part::Place,
        Part::ClassName,
        Part::Message,
        Part::Object,
        Part::Arguments,
        Part::Cause,
        Part::Status,
    ];
}

/// Slots for the whole program.
pub struct Raised {
    pub objects: Ty,
    pub argument_lists: Ty,
    pub arguments: Ty,
    /// Empty for as long as nothing looks at an exception's arguments.
    pub keeps_arguments: Ty,
}

impl Raised {
    pub fn new(slots: &mut crate::slots::Slots) -> Self {
        let [objects, argument_lists, arguments] = std::array::from_fn(|_| slots.fresh());
        [&objects, &argument_lists].into_iter().for_each(|slot| slots.widen(slot, &Ty::None));
        slots.widen(&arguments, &Ty::Str);
        Self { objects, argument_lists, arguments, keeps_arguments: slots.fresh_flag() }
    }
}

impl World<'_> {
    pub fn raised_ty(&mut self) -> Ty {
        self.slots.catalog.tracked(Tracked::Raised, Ty::None)
    }

    pub fn part_ty(&mut self, part: Part) -> Ty {
        match part {
            Part::Number | Part::Place | Part::Status => Ty::Int,
            Part::ClassName | Part::Message => Ty::Str,
            Part::Object => self.raised.objects.clone(),
            Part::Arguments => self.raised.argument_lists.clone(),
            Part::Cause => Ty::any_of(vec![self.raised_ty(), Ty::None]),
        }
    }

    pub fn fields_of_raised(&mut self) -> Vec<Field> {
        let parts = Part::ALL.map(|part| {
            let ty = self.part_ty(part);
            Field::plain("part", self.slots.resolve(&ty).unwrap_or(Type::None))
        });
        [Field::plain("contents", Type::None)].into_iter().chain(parts).collect()
    }
}
