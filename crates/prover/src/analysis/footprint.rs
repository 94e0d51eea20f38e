//! What a piece of code may change. A loop or a call that is not followed forgets exactly this.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use silu_ir::{CallGraph, Effect, Function, GlobalId, LocalId, Op, Operand, Program, RecordId, Stmt, Type, walk};

/// A longer chain of fields is taken to lead anywhere. That also ends the chains that recursion builds.
const MAX_FIELDS: usize = 3;

/// One kind of mutable state. Objects of different types never share one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Store {
    /// The length of a container, and the keys of a table.
    Shape(Type),
    /// The items of a list, or the values of a dict.
    Items(Type),
    Field(RecordId, usize),
    Global(GlobalId),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Targets {
    pub anywhere: bool,
    /// Objects that the code itself allocates.
    pub new: bool,
    pub places: BTreeSet<Place>,
}

/// An object that can be named before the code runs.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub root: Root,
    pub fields: Vec<(RecordId, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Root {
    Local(LocalId),
    Global(GlobalId),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Footprint {
    pub writes: BTreeMap<Store, Targets>,
    pub globals: BTreeSet<GlobalId>,
    pub reads_stdin: bool,
    pub reads_arguments: bool,
    /// It may return an object that it did not allocate.
    pub returns_old: bool,
}

impl Store {
    /// All the state of one object of this type.
    pub fn of_object(program: &Program, ty: &Type) -> Vec<Store> {
        match ty {
            Type::Record(record) => {
                (0..program[*record].fields.len()).map(|field| Store::Field(*record, field)).collect()
            }
            Type::List(_) | Type::Dict(..) | Type::Set(_) => vec![Store::Shape(ty.clone()), Store::Items(ty.clone())],
            _ => Vec::new(),
        }
    }
}

impl Targets {
    const ANYWHERE: Targets = Targets { anywhere: true, new: true, places: BTreeSet::new() };
    const NEW: Targets = Targets { anywhere: false, new: true, places: BTreeSet::new() };

    fn at(root: Root) -> Self {
        Self { places: BTreeSet::from([Place { root, fields: Vec::new() }]), ..Self::default() }
    }

    pub fn include(&mut self, other: Targets) {
        self.new |= other.new;
        self.places.extend(other.places);
        if self.anywhere || other.anywhere {
            *self = Self::ANYWHERE;
        }
    }

    fn through(self, fields: &[(RecordId, usize)]) -> Self {
        if fields.is_empty() {
            return self;
        }
        if self.new || self.places.iter().any(|place| place.fields.len() + fields.len() > MAX_FIELDS) {
            return Self::ANYWHERE;
        }
        let longer = self.places.into_iter().map(|place| Place { fields: [&place.fields, fields].concat(), ..place });
        Self { places: longer.collect(), ..self }
    }

    pub fn reaches_old_objects(&self) -> bool {
        self.anywhere || !self.places.is_empty()
    }
}

impl Footprint {
    pub fn changes_old_state(&self) -> bool {
        self.writes.values().any(Targets::reaches_old_objects)
    }

    pub fn allocates(&self) -> bool {
        self.writes.iter().any(|(store, targets)| targets.new && !matches!(store, Store::Global(_)))
    }

    /// A path names one object throughout only if nothing on it is reassigned.
    fn drop_unstable_places(&mut self) {
        let changed: BTreeSet<Store> =
            self.writes.iter().filter(|it| it.1.reaches_old_objects()).map(|it| it.0.clone()).collect();
        let is_unstable = |place: &Place| {
            matches!(place.root, Root::Global(global) if changed.contains(&Store::Global(global)))
                || place.fields.iter().any(|&(record, field)| changed.contains(&Store::Field(record, field)))
        };
        for targets in self.writes.values_mut().filter(|targets| targets.places.iter().any(is_unstable)) {
            *targets = Targets::ANYWHERE;
        }
    }
}

pub fn of_functions(program: &Program, graph: &CallGraph) -> Vec<Footprint> {
    let mut footprints = vec![Footprint::default(); program.functions.len()];
    for group in &graph.groups {
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &id in group {
                let function = &program[id];
                let ensures = function
                    .ensures
                    .as_ref()
                    .filter(|_| !function.is_library())
                    .map_or(&[][..], |ensures| &ensures.code);
                let mut found = of_code(program, &footprints, function, &[&function.requires, &function.body, ensures]);
                let is_visible = |place: &Place| !matches!(place.root, Root::Local(local) if local.index() >= function.parameter_count);
                found.writes.values_mut().for_each(|targets| targets.places.retain(is_visible));
                changed |= graph.is_recursive(id) && found != footprints[id.index()];
                footprints[id.index()] = found;
            }
        }
    }
    footprints
}

pub fn of_code(program: &Program, callees: &[Footprint], function: &Function, blocks: &[&[Stmt]]) -> Footprint {
    let mut tracer = Tracer { function, callees, definitions: FxHashMap::default() };
    for block in blocks {
        walk(block, &mut |stmt| {
            stmt.dest().into_iter().for_each(|dest| tracer.definitions.entry(dest).or_default().push(stmt))
        });
    }
    // The value that an `ensures` block sees is assigned by no statement.
    let result = function.ensures.as_ref().map(|ensures| Root::Local(ensures.result));
    let mut footprint = Footprint::default();
    for block in blocks {
        walk(block, &mut |stmt| tracer.add(program, stmt, &mut footprint));
    }
    for targets in footprint.writes.values_mut().filter(|it| it.places.iter().any(|place| Some(place.root) == result)) {
        *targets = Targets::ANYWHERE;
    }
    footprint.drop_unstable_places();
    footprint
}

/// Follows references back to where they came from, whatever the order of the statements.
struct Tracer<'a> {
    function: &'a Function,
    callees: &'a [Footprint],
    definitions: FxHashMap<LocalId, Vec<&'a Stmt>>,
}

impl Tracer<'_> {
    fn add(&self, program: &Program, stmt: &Stmt, footprint: &mut Footprint) {
        let mut write = |store: Store, targets: Targets| footprint.writes.entry(store).or_default().include(targets);
        match stmt {
            Stmt::Assign { dest, op, .. } => match op {
                _ if allocates(op) => {
                    let stores = Store::of_object(program, &self.function.locals[dest.index()].ty);
                    stores.into_iter().for_each(|store| write(store, Targets::NEW));
                }
                Op::Global(global) | Op::GlobalIsSet(global) => drop(footprint.globals.insert(*global)),
                Op::ReadLine | Op::ReadAll => footprint.reads_stdin = true,
                Op::Arguments => footprint.reads_arguments = true,
                _ => {}
            },
            Stmt::Effect { effect: Effect::SetGlobal(global) | Effect::UnsetGlobal(global), .. } => {
                write(Store::Global(*global), Targets::ANYWHERE)
            }
            Stmt::Effect { effect: Effect::Write, .. } => {}
            Stmt::Effect { effect, args } => {
                let stores = match (effect, self.function.type_of(&args[0])) {
                    (Effect::SetField(field), Type::Record(record)) => vec![Store::Field(record, *field)],
                    (Effect::SetItem, list) => vec![Store::Items(list)],
                    (Effect::Remove | Effect::ClearTable, table) => vec![Store::Shape(table)],
                    (_, container) => Store::of_object(program, &container),
                };
                stores.into_iter().for_each(|store| write(store, self.origin(&args[0])));
            }
            Stmt::Call { callee, args, .. } => {
                let inner = &self.callees[callee.index()];
                for (store, targets) in &inner.writes {
                    write(store.clone(), Targets { places: BTreeSet::new(), ..*targets });
                    for place in &targets.places {
                        let start = match place.root {
                            Root::Local(parameter) => self.origin(&args[parameter.index()]),
                            global => Targets::at(global),
                        };
                        write(store.clone(), start.through(&place.fields));
                    }
                }
                footprint.globals.extend(&inner.globals);
                footprint.reads_stdin |= inner.reads_stdin;
                footprint.reads_arguments |= inner.reads_arguments;
            }
            Stmt::Return(value) if self.function.type_of(value).holds_references() => {
                let origin = self.origin(value);
                let is_old = |place: &Place| !matches!(place.root, Root::Local(local) if local.index() >= self.function.parameter_count);
                footprint.returns_old |= origin.anywhere || origin.places.iter().any(is_old);
            }
            _ => {}
        }
    }

    fn origin(&self, operand: &Operand) -> Targets {
        self.origin_within(operand, MAX_FIELDS)
    }

    fn origin_within(&self, operand: &Operand, fields_left: usize) -> Targets {
        let (mut targets, mut seen, mut pending) =
            (Targets::default(), BTreeSet::new(), Vec::from_iter(operand.local()));
        while let Some(local) = pending.pop() {
            if !seen.insert(local) {
                continue;
            }
            targets.include(Targets::at(Root::Local(local)));
            for definition in self.definitions.get(&local).into_iter().flatten() {
                match definition {
                    Stmt::Assign { op: Op::Copy | Op::Wrap | Op::Unwrap, args, .. } => pending.extend(args[0].local()),
                    Stmt::Assign { op: Op::Global(global), .. } => targets.include(Targets::at(Root::Global(*global))),
                    Stmt::Assign { op: Op::Field(field), args, .. }
                        if let (Type::Record(record), 1..) = (self.function.type_of(&args[0]), fields_left) =>
                    {
                        targets.include(self.origin_within(&args[0], fields_left - 1).through(&[(record, *field)]));
                    }
                    Stmt::Assign { op, .. } if allocates(op) => targets.include(Targets::NEW),
                    Stmt::Call { callee, .. } if !self.callees[callee.index()].returns_old => {
                        targets.include(Targets::NEW)
                    }
                    _ => return Targets::ANYWHERE,
                }
            }
        }
        targets
    }
}

fn allocates(op: &Op) -> bool {
    matches!(op, Op::NewList | Op::NewTable | Op::NewRecord | Op::CopyTable | Op::Slice | Op::Concat | Op::Repeat)
}
