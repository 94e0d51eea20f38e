//! Which values a witness can write, and the ways in which it can make and change an instance of each class.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use silu_interp::{ActionKind, Datum, Object};
use silu_ir::{
    Constant, Construction, DefaultValue, Function, FunctionId, Invocation, Op, Passing, Program, Record, RecordId,
    Stmt, Type,
};

use super::stores::stored_parameters;
use crate::analysis::{Analysis, Objects, walk_running};

/// A place for an argument.
#[derive(Clone, Copy)]
pub struct Slot<'p> {
    pub name: &'p str,
    pub ty: &'p Type,
    pub passing: Passing,
    pub default: Option<&'p DefaultValue>,
}

pub fn slots(function: &Function) -> Vec<Slot<'_>> {
    let each = function.parameters().iter().enumerate().map(|(index, local)| {
        let declared = function.signature.get(index);
        Slot {
            name: local.name.as_deref().unwrap_or("_"),
            ty: &local.ty,
            passing: declared.map_or(Passing::Either, |parameter| parameter.passing),
            default: declared.and_then(|parameter| parameter.default.as_ref()),
        }
    });
    each.collect()
}

/// For the classes that an input of one function may need.
pub struct Makers<'p> {
    analysis: &'p Analysis<'p>,
    /// For each class that can be made, how deeply calls of constructors must nest for it.
    ranks: BTreeMap<RecordId, usize>,
    /// The types that the function looks for in an `Any`.
    pub tested: Vec<Type>,
    /// What `stored_parameters` gave for each function so far.
    stored: RefCell<BTreeMap<FunctionId, Vec<(usize, usize)>>>,
}

impl<'p> Makers<'p> {
    pub fn new(analysis: &'p Analysis<'p>, id: FunctionId) -> Self {
        let (program, mut tested) = (analysis.program, BTreeSet::new());
        for function in analysis.graph.reachable([id]).into_iter().map(|id| &program[id]) {
            walk_running(function, &mut |stmt| match stmt {
                Stmt::Assign { op: Op::IsInstance(class), .. } => drop(tested.insert(class.clone())),
                Stmt::Assign { op: Op::Cast, dest, args } if function.type_of(&args[0]) == Type::Any => {
                    tested.insert(function.locals[dest.index()].ty.clone());
                }
                _ => {}
            });
        }
        // Behind `Any`, a witness would have the builtin container where the interpreter has the record.
        tested.retain(|ty| !matches!(ty, Type::Record(record) if program[*record].is_builtin()));
        let mut makers =
            Self { analysis, ranks: BTreeMap::new(), tested: tested.into_iter().collect(), stored: RefCell::default() };
        let globals = analysis.footprint(id).globals.iter().map(|global| &program[*global].ty);
        let parameters = program[id].parameters().iter().map(|parameter| &parameter.ty);
        let mut classes = makers.classes_within(parameters.chain(globals).chain(&makers.tested).cloned().collect());
        loop {
            let found =
                Vec::from_iter(classes.iter().filter_map(|class| Some((*class, makers.rank_of_class(*class)?))));
            if found.is_empty() {
                return makers;
            }
            makers.ranks.extend(found);
            classes.retain(|class| !makers.ranks.contains_key(class));
        }
    }

    fn program(&self) -> &'p Program {
        self.analysis.program
    }

    fn classes_within(&self, mut pending: Vec<Type>) -> BTreeSet<RecordId> {
        let (program, mut classes) = (self.program(), BTreeSet::new());
        while let Some(ty) = pending.pop() {
            match ty {
                Type::Record(record) => {
                    for &class in program[record].instances.iter().filter(|class| classes.insert(**class)) {
                        let actions = self.changes(class).into_iter().chain([ActionKind::Construct]);
                        pending.extend(actions.flat_map(|kind| self.slots(class, kind)).map(|slot| slot.ty.clone()));
                    }
                }
                Type::List(item) | Type::Set(item) => pending.push((*item).clone()),
                Type::Dict(key, value) => pending.extend([(*key).clone(), (*value).clone()]),
                Type::Tuple(parts) | Type::Union(parts) => pending.extend(parts.iter().cloned()),
                _ => {}
            }
        }
        classes
    }

    /// Whether an input lists the fields of such an object, and not the calls that make it.
    pub fn is_given_by_fields(&self, class: RecordId) -> bool {
        match self.program()[class].construction {
            Construction::Wrapper { .. } | Construction::TypedDict(_) => true,
            Construction::Dataclass | Construction::Init(_) => self.analysis.objects == Objects::Arbitrary,
            Construction::Constructed => false,
        }
    }

    /// What the action runs. A plain dataclass's constructor and a tie run nothing.
    pub fn function(&self, class: RecordId, kind: ActionKind) -> Option<FunctionId> {
        let record = &self.program()[class];
        match kind {
            ActionKind::Construct
                if record.construction == Construction::Dataclass || self.is_given_by_fields(class) =>
            {
                None
            }
            ActionKind::Construct => record.constructor,
            ActionKind::Change(index) => Some(record.changers[index].0),
            ActionKind::Tie(_) => None,
        }
    }

    /// For the arguments of the action, without the object itself.
    pub fn slots(&self, class: RecordId, kind: ActionKind) -> Vec<Slot<'p>> {
        let record = &self.program()[class];
        let field = |index: usize| {
            let field = &record.fields[index];
            Slot { name: &field.name, ty: &field.ty, passing: Passing::Position, default: None }
        };
        match (kind, self.function(class, kind)) {
            (ActionKind::Tie(index), _) => vec![field(index)],
            (_, None) => (0..record.fields.len()).map(field).collect(),
            (ActionKind::Construct, Some(function)) => slots(&self.program()[function]),
            (ActionKind::Change(_), Some(function)) => slots(&self.program()[function]).split_off(1),
        }
    }

    /// It must leave the command line and the input to the target.
    fn can_run(&self, function: FunctionId) -> bool {
        let footprint = self.analysis.footprint(function);
        self.program()[function].skip.is_none() && !footprint.reads_stdin && !footprint.reads_arguments
    }

    /// Each of the action's slots with a field that it may end up in.
    pub fn destinations(&self, class: RecordId, kind: ActionKind) -> Vec<(usize, usize)> {
        let (program, first) = (self.program(), usize::from(kind != ActionKind::Construct));
        let Some(function) = self.function(class, kind) else {
            return (0..program[class].fields.len()).map(|field| (field, field)).collect();
        };
        let mut known = self.stored.borrow_mut();
        let stored =
            known.entry(function).or_insert_with(|| stored_parameters(program, function, program[class].family));
        stored.iter().filter_map(|&(parameter, field)| Some((parameter.checked_sub(first)?, field))).collect()
    }

    /// The changers that are worth calling.
    pub fn changes(&self, class: RecordId) -> Vec<ActionKind> {
        let usable = self.program()[class].changers.iter().enumerate().filter(|(_, (function, invocation))| {
            matches!(invocation, Invocation::Method(_) | Invocation::Setter(_) | Invocation::Property(_))
                && !self.is_given_by_fields(class)
                && self.can_run(*function)
                && self.analysis.footprint(*function).changes_old_state()
        });
        usable.map(|(index, _)| ActionKind::Change(index)).collect()
    }

    /// Whether a witness may assign the field to close a cycle. A dataclass that never has it assigned may be frozen.
    pub fn can_tie(&self, class: RecordId, index: usize) -> bool {
        let (record, field) = (&self.program()[class], &self.program()[class].fields[index]);
        let is_assignable = match record.construction {
            Construction::Init(_) | Construction::Dataclass => true,
            Construction::Constructed | Construction::TypedDict(_) | Construction::Wrapper { .. } => false,
        };
        is_assignable
            && !field.name.starts_with('_')
            && field.ty.members().iter().any(|ty| matches!(ty, Type::Record(_)))
    }

    /// The constructors that a witness may call, and with `changers` the changers too.
    pub fn functions(&self, changers: bool) -> Vec<FunctionId> {
        let of_class = |&class: &RecordId| {
            let changes = if changers { self.changes(class) } else { Vec::new() };
            changes.into_iter().chain([ActionKind::Construct]).filter_map(move |kind| self.function(class, kind))
        };
        self.ranks.keys().flat_map(of_class).collect()
    }

    /// How the changers are called.
    pub fn invocations(&self) -> Vec<&Invocation> {
        self.ranks.keys().flat_map(|class| &self.program()[*class].changers).map(|it| &it.1).collect()
    }

    fn rank_of_class(&self, class: RecordId) -> Option<usize> {
        let (record, slots) = (&self.program()[class], self.slots(class, ActionKind::Construct));
        let needed: Vec<&Slot> = match &record.construction {
            Construction::TypedDict(keys) => {
                keys.iter().filter(|key| record.fields[**key].flag.is_none()).map(|key| &slots[*key]).collect()
            }
            // Its fields can be filled in later.
            _ if self.is_given_by_fields(class) => return Some(0),
            // A private base is there to be extended, and no user would make one.
            _ if record.name.starts_with('_')
                && record.instances.len() > 1
                && self.analysis.objects == Objects::Constructed =>
            {
                return None;
            }
            Construction::Dataclass => slots.iter().collect(),
            _ => record.constructor.filter(|function| self.can_run(*function)).map(|_| slots.iter().collect())?,
        };
        needed.into_iter().try_fold(0, |rank, slot| Some(rank.max(1 + self.rank_of_slot(slot)?)))
    }

    pub fn rank_of_slot(&self, slot: &Slot) -> Option<usize> {
        if slot.default.is_some() { Some(0) } else { self.rank(slot.ty) }
    }

    /// Nothing if no value of the type can be written.
    pub fn rank(&self, ty: &Type) -> Option<usize> {
        match ty {
            Type::Record(record) => {
                self.program()[*record].instances.iter().filter_map(|it| self.ranks.get(it)).min().copied()
            }
            Type::Outside(outside) => self.program()[*outside].example.as_ref().map(|_| 0),
            Type::Tuple(items) => items.iter().try_fold(0, |rank, item| Some(rank.max(self.rank(item)?))),
            Type::Union(members) => members.iter().filter_map(|member| self.rank(member)).min(),
            Type::None | Type::Bool | Type::Int | Type::Float | Type::Str | Type::Bytes | Type::Any => Some(0),
            Type::List(_) | Type::Dict(..) | Type::Set(_) | Type::Class(_) | Type::Choice(_) => Some(0),
            Type::Dynamic => None,
        }
    }

    /// Those of the classes that can be made, the simplest first.
    pub fn makeable(&self, classes: &[RecordId]) -> Vec<RecordId> {
        let mut found = Vec::from_iter(classes.iter().copied().filter(|class| self.ranks.contains_key(class)));
        found.sort_by_key(|class| self.ranks[class]);
        found
    }

    /// The index of a member that takes the least to write: `None` if that is one.
    pub fn simplest(&self, members: &[Type]) -> usize {
        (0..members.len())
            .rev()
            .min_by_key(|index| self.rank(&members[*index]).unwrap_or(usize::MAX))
            .expect("a union has members")
    }

    /// For each of the object's [contents](Object::contents). `ty` is the member that the object is held as.
    pub fn content_slots<'s>(&'s self, object: &Object, ty: &'s Type) -> Vec<Slot<'s>> {
        let plain = |ty| Slot { name: "_", ty, passing: Passing::Position, default: None };
        let (key, value) = match ty {
            Type::List(item) | Type::Set(item) => (&**item, &Type::None),
            Type::Dict(key, value) => (&**key, &**value),
            _ => (&Type::Any, &Type::Any),
        };
        match object {
            Object::List(items) => vec![plain(key); items.len()],
            Object::Table(_, entries) => [plain(key), plain(value)].repeat(entries.len()),
            Object::Record(class, _) => self.slots(*class, ActionKind::Construct),
            Object::Recipe(class, actions) => {
                actions.iter().flat_map(|action| self.slots(*class, action.kind)).collect()
            }
            Object::Outside(_) => Vec::new(),
        }
    }
}

/// Makes the fields into ones that source can give: a flag says whether its field is there, a typed dict has only its
/// own keys, and a wrapper's bools are false and its ints zero.
pub fn settle_fields(record: &Record, fields: &mut [Datum]) {
    const FALSE: Datum = Datum::Scalar(Constant::Bool(false));
    for (index, field) in record.fields.iter().enumerate().filter(|(index, _)| !record.is_flag(*index)) {
        match &record.construction {
            Construction::TypedDict(keys) if !keys.contains(&index) => fields[index] = Datum::Absent,
            Construction::Wrapper { .. } if field.ty == Type::Bool => fields[index] = FALSE,
            Construction::Wrapper { .. } if field.ty == Type::Int => fields[index] = Datum::Scalar(Constant::Int(0)),
            _ => {}
        }
        if let Some(flag) = field.flag.filter(|flag| fields[index] == Datum::Absent || fields[*flag] == FALSE) {
            (fields[index], fields[flag]) = (Datum::Absent, FALSE);
        }
    }
}
