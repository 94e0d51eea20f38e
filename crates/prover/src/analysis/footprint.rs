//! What a piece of code may change. A loop or a call that is not followed forgets exactly this.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use silu_ir::{
    CallGraph, Effect, Function, FunctionId, GlobalId, LocalId, Op, Operand, Outside, Program, Reach, RecordId, Stmt,
    Type, walk,
};

/// A longer chain of fields is taken to lead anywhere. That also ends the chains that recursion builds.
const MAX_FIELDS: usize = 3;
/// A footprint of more stores is made coarser, and so is that of a larger recursive group. That keeps the cost of
/// finding them all near linear.
const MAX_STORES: usize = 128;
const MAX_GROUP: usize = 8;

/// One kind of mutable state. Containers of different types never share one, though one object may be in both.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Store {
    /// The length of a container, and the keys of a table.
    Shape(Type),
    /// The items of a list, or the values of a dict.
    Items(Type),
    /// By the family of classes.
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
    /// What it may change besides `writes`.
    pub reach: Reach,
    /// It may leave new objects of any type behind.
    pub invents: bool,
    pub reads_stdin: bool,
    pub reads_arguments: bool,
    /// It may return an object that it did not allocate.
    pub returns_old: bool,
}

impl Store {
    pub fn field(program: &Program, record: RecordId, field: usize) -> Store {
        Store::Field(program[record].family, field)
    }

    /// What the effect changes of its first argument, which has this type.
    pub fn changed_by(program: &Program, effect: &Effect, object: &Type) -> Vec<Store> {
        match (effect, object) {
            (Effect::SetGlobal(_) | Effect::UnsetGlobal(_) | Effect::Write, _) => Vec::new(),
            (Effect::SetField(field), Type::Record(record)) => vec![Store::field(program, *record, *field)],
            (Effect::SetItem, list) => vec![Store::Items(list.clone())],
            (Effect::Remove | Effect::ClearTable, table) => vec![Store::Shape(table.clone())],
            (_, container) => Store::of_object(program, container),
        }
    }

    /// All the state of one object of this type.
    pub fn of_object(program: &Program, ty: &Type) -> Vec<Store> {
        match ty {
            Type::Record(record) => {
                (0..program[*record].fields.len()).map(|field| Store::field(program, *record, field)).collect()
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
    pub fn of_outside(outside: &Outside, result: &Type) -> Self {
        let invents = outside.reach != Reach::Nothing || result.holds_references();
        Self { reach: outside.reach, invents, ..Self::default() }
    }

    pub fn changes_old_state(&self) -> bool {
        self.reach != Reach::Nothing || self.writes.values().any(Targets::reaches_old_objects)
    }

    pub fn allocates(&self) -> bool {
        self.invents || self.writes.iter().any(|(store, targets)| targets.new && !matches!(store, Store::Global(_)))
    }

    /// All of the other but its writes.
    fn include_traits(&mut self, other: &Footprint) {
        self.globals.extend(&other.globals);
        self.reach = self.reach.max(other.reach);
        self.invents |= other.invents;
        self.reads_stdin |= other.reads_stdin;
        self.reads_arguments |= other.reads_arguments;
    }

    fn limit_size(&mut self) {
        if self.writes.len() > MAX_STORES {
            self.invents = true;
            self.writes.retain(|_, targets| targets.reaches_old_objects());
        }
        if self.writes.keys().filter(|store| !matches!(store, Store::Global(_))).count() > MAX_STORES {
            self.reach = Reach::Everything;
            self.writes.retain(|store, _| matches!(store, Store::Global(_)));
        }
    }

    /// A path names one object throughout only if nothing on it is reassigned.
    fn drop_unstable_places(&mut self) {
        let changed: BTreeSet<Store> =
            self.writes.iter().filter(|it| it.1.reaches_old_objects()).map(|it| it.0.clone()).collect();
        let reach = self.reach;
        let may_change = |store: Store| reach != Reach::Nothing || changed.contains(&store);
        let is_unstable = |place: &Place| {
            matches!(place.root, Root::Global(global) if may_change(Store::Global(global)))
                || place.fields.iter().any(|&(record, field)| may_change(Store::Field(record, field)))
        };
        for targets in self.writes.values_mut().filter(|targets| targets.places.iter().any(is_unstable)) {
            *targets = Targets::ANYWHERE;
        }
    }
}

pub fn of_functions(program: &Program, graph: &CallGraph) -> Vec<Arc<Footprint>> {
    let mut footprints = vec![Arc::<Footprint>::default(); program.functions.len()];
    for group in &graph.groups {
        let mut changed = group.len() <= MAX_GROUP;
        // Limiting the size of one footprint could undo the progress of another, so a group that needs it goes coarse.
        let mut is_coarse = !changed;
        while std::mem::take(&mut changed) && !is_coarse {
            for &id in group {
                let mut found = of_function(program, &footprints, &program[id]);
                is_coarse |= graph.is_recursive(id) && found.writes.len() > MAX_STORES;
                found.limit_size();
                changed |= graph.is_recursive(id) && found != *footprints[id.index()];
                footprints[id.index()] = found.into();
            }
        }
        if is_coarse {
            let whole = Arc::new(of_group(program, &mut footprints, group));
            group.iter().for_each(|id| footprints[id.index()] = whole.clone());
        }
    }
    footprints
}

/// One footprint for all the functions, which names no places.
fn of_group(program: &Program, footprints: &mut [Arc<Footprint>], group: &[FunctionId]) -> Footprint {
    let mut whole = Footprint { returns_old: true, ..Footprint::default() };
    let blank = Arc::new(whole.clone());
    group.iter().for_each(|id| footprints[id.index()] = blank.clone());
    for found in group.iter().map(|id| of_function(program, footprints, &program[*id])) {
        whole.include_traits(&found);
        for (store, targets) in found.writes {
            let coarse = if targets.reaches_old_objects() { Targets::ANYWHERE } else { targets };
            whole.writes.entry(store).or_default().include(coarse);
        }
    }
    whole.limit_size();
    whole
}

fn of_function(program: &Program, callees: &[Arc<Footprint>], function: &Function) -> Footprint {
    let ensures = function.ensures.as_ref().filter(|_| !function.is_library()).map_or(&[][..], |ensures| &ensures.code);
    let mut found = of_code(program, callees, function, &[&function.requires, &function.body, ensures]);
    let is_visible =
        |place: &Place| !matches!(place.root, Root::Local(local) if local.index() >= function.parameter_count);
    found.writes.values_mut().for_each(|targets| targets.places.retain(is_visible));
    found
}

pub fn of_code(program: &Program, callees: &[Arc<Footprint>], function: &Function, blocks: &[&[Stmt]]) -> Footprint {
    let mut tracer = Tracer { program, function, callees, definitions: FxHashMap::default() };
    for block in blocks {
        walk(block, &mut |stmt| {
            stmt.dest().into_iter().for_each(|dest| tracer.definitions.entry(dest).or_default().push(stmt))
        });
    }
    // The value that an `ensures` block sees is assigned by no statement.
    let result = function.ensures.as_ref().map(|ensures| Root::Local(ensures.result));
    let mut footprint = Footprint::default();
    for block in blocks {
        walk(block, &mut |stmt| tracer.add(stmt, &mut footprint));
    }
    for targets in footprint.writes.values_mut().filter(|it| it.places.iter().any(|place| Some(place.root) == result)) {
        *targets = Targets::ANYWHERE;
    }
    footprint.drop_unstable_places();
    footprint
}

/// Follows references back to where they came from, whatever the order of the statements.
struct Tracer<'a> {
    program: &'a Program,
    function: &'a Function,
    callees: &'a [Arc<Footprint>],
    definitions: FxHashMap<LocalId, Vec<&'a Stmt>>,
}

impl Tracer<'_> {
    fn add(&self, stmt: &Stmt, footprint: &mut Footprint) {
        let program = self.program;
        let mut write = |store: Store, targets: Targets| footprint.writes.entry(store).or_default().include(targets);
        match stmt {
            Stmt::Assign { dest, op, .. } => match op {
                _ if allocates(op) => {
                    let stores = Store::of_object(program, &self.function.locals[dest.index()].ty);
                    stores.into_iter().for_each(|store| write(store, Targets::NEW));
                }
                Op::Global(global) | Op::GlobalIsSet(global) => drop(footprint.globals.insert(*global)),
                Op::ReadLine | Op::ReadAll => footprint.reads_stdin = true,
                Op::Outside(outside) => {
                    footprint.include_traits(&Footprint::of_outside(outside, &self.function.locals[dest.index()].ty));
                }
                Op::Arguments => footprint.reads_arguments = true,
                _ => {}
            },
            Stmt::Effect { effect: Effect::SetGlobal(global) | Effect::UnsetGlobal(global), .. } => {
                write(Store::Global(*global), Targets::ANYWHERE)
            }
            Stmt::Effect { effect: Effect::Write, .. } => {}
            Stmt::Effect { effect, args } => {
                let stores = Store::changed_by(program, effect, &self.function.type_of(&args[0]));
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
                footprint.include_traits(inner);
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
                    Stmt::Assign { op: Op::Cast, dest, args }
                        if self.function.type_of(&args[0]).is_reference()
                            && self.function.locals[dest.index()].ty.is_reference() =>
                    {
                        pending.extend(args[0].local())
                    }
                    Stmt::Assign { op: Op::Global(global), .. } => targets.include(Targets::at(Root::Global(*global))),
                    Stmt::Assign { op: Op::Field(field), args, .. }
                        if let (Type::Record(record), 1..) = (self.function.type_of(&args[0]), fields_left) =>
                    {
                        targets.include(
                            self.origin_within(&args[0], fields_left - 1)
                                .through(&[(self.program[record].family, *field)]),
                        );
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

pub fn allocates(op: &Op) -> bool {
    matches!(op, Op::NewList | Op::NewTable | Op::NewRecord | Op::CopyTable | Op::Slice | Op::Concat | Op::Repeat)
}
