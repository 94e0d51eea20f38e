//! Objects and their classes.
//!
//! The class of an object never changes, and no two allocations of a run share a reference. So one map for each family
//! serves every path, and lies outside the heap, where no havoc can touch it.

use silu_ir::{Effect, Function, Op, Reach, RecordId, Stmt, Type};
use silu_smt::{Interval, Sort, Symbol, Term};

use super::Executor;
use super::layout::Value;
use super::names::Meaning;
use super::state::{Source, State};
use crate::analysis::Store;

impl Executor<'_, '_> {
    pub(super) fn new_record(&mut self, class: RecordId, fields: &[Value], state: &mut State) -> Term {
        let (program, ty) = (self.analysis.program, Type::Record(class));
        let object = if fields.is_empty() { self.allocate_arbitrary(&mut state.heap, &ty) } else { self.allocate() };
        for (store, value) in Store::of_object(program, &ty).iter().zip(fields) {
            self.write_all(&mut state.heap, store, &[object], value);
        }
        for flag in program[class].fields.iter().filter_map(|field| field.flag).filter(|_| fields.is_empty()) {
            self.write_all(&mut state.heap, &Store::field(program, class, flag), &[object], &[Term::FALSE]);
        }
        self.set_class(object, class);
        let path = state.path.condition();
        self.made
            .iter_mut()
            .for_each(|made| made.push(super::Made { class, object, path, built_at: None, shown_at: None }));
        object
    }

    /// Goes by types: a value that can hold an object of a family is taken to hold each new one.
    pub(super) fn note_shown(&mut self, stmt: &Stmt, args: &[Value], types: &[Type], function: &Function) {
        let shown = match stmt {
            Stmt::Effect { effect: Effect::SetGlobal(_), .. } => types,
            Stmt::Effect { .. }
                if types.len() > 1 && args[0].first().is_some_and(|it| self.terms.range(*it).low <= 0) =>
            {
                &types[1..]
            }
            Stmt::Assign { op: Op::Outside(outside), .. } if outside.reach != Reach::Nothing => types,
            Stmt::Assign { op: Op::Cast, dest, .. } if function.locals[dest.index()].ty.is_opaque() => types,
            _ => return,
        };
        let (program, now) = (self.analysis.program, self.obligations.len());
        for ty in crate::analysis::types_within(program, shown) {
            let is_shown = |it: &&mut super::Made| matches!(ty, Type::Record(id) if program[id].family == program[it.class].family);
            self.made.iter_mut().flatten().filter(is_shown).for_each(|made| _ = made.shown_at.get_or_insert(now));
        }
    }

    pub(super) fn set_class(&mut self, object: Term, class: RecordId) {
        if let Some(map) = self.class_map(class) {
            let number = self.terms.int(class.0);
            self.classes.insert(self.analysis.program[class].family, self.terms.store(map, object, number));
        }
    }

    /// The classes of the objects that exist on entry. Nothing for a class that is alone in its family.
    pub fn initial_classes(&mut self, record: RecordId) -> Option<Term> {
        let family = self.analysis.program[record].family;
        self.analysis.hierarchies.contains(&family).then(|| {
            self.function_named(&format!("class {}", family.0), |this| {
                let map = this.terms.declare(Symbol::new(Sort::Int, 1, Interval::ALL));
                this.names.set_meaning(&this.terms, map, Meaning::ClassOf(family));
                map
            })
        })
    }

    fn class_map(&mut self, record: RecordId) -> Option<Term> {
        let known = self.classes.get(&self.analysis.program[record].family).copied();
        known.or_else(|| self.initial_classes(record))
    }

    /// Of an object of the record's family.
    pub(super) fn class_of(&mut self, record: RecordId, object: Term) -> Term {
        match self.class_map(record) {
            Some(map) => self.terms.select(map, object),
            None => self.terms.int(record.0),
        }
    }

    /// The classes must be sorted.
    pub(super) fn is_among(&mut self, class: Term, classes: &[RecordId]) -> Term {
        let runs = classes.chunk_by(|a, b| a.0 + 1 == b.0).map(|run| match run {
            [only] => self.terms.is(class, only.0),
            _ => self.terms.within(class, Interval::new(run[0].0.into(), run[run.len() - 1].0.into())),
        });
        let runs: Vec<Term> = runs.collect();
        self.terms.or(&runs)
    }

    /// The class of an object, or a class value itself, with what its static type says of it.
    pub(super) fn declared_class(&mut self, ty: &Type, value: Term, state: &mut State) -> Term {
        let (class, record) = match ty {
            Type::Record(record) => (self.class_of(*record, value), *record),
            Type::Class(record) => (value, *record),
            _ => panic!("validated IR asks for the class of objects and classes only"),
        };
        // An abstract class is no instance of itself, but it can be named.
        if self.terms.as_int(class).is_none() {
            let mut classes = self.analysis.program[record].instances.clone();
            if let (Type::Class(_), Err(position)) = (ty, classes.binary_search(&record)) {
                classes.insert(position, record);
            }
            let is_declared = self.is_among(class, &classes);
            state.path.push(&mut self.terms, is_declared, Source::Declared);
        }
        class
    }
}
