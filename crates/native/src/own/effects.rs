//! What an action may free, resize or change, by type. Objects of different types are never one object, once each
//! class is taken for its family.

use std::collections::{BTreeMap, BTreeSet};

use silu_ir::{CallGraph, Effect, GlobalId, Local, Op, Operand, Program, RecordId, Stmt, Type};

use super::routine::{Action, Arg, type_of};

#[derive(Clone, Default)]
pub struct Impact {
    /// The types of the objects that may be freed because a cell that held them, or their holder, is overwritten.
    pub frees: BTreeSet<Type>,
    pub resizes: BTreeSet<Type>,
    pub changes: BTreeSet<Place>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    /// Of any container of this type.
    Contents(Type),
    Field(RecordId, usize),
    Global(GlobalId),
}

pub struct Effects {
    functions: Vec<Impact>,
    fields: Vec<Vec<Type>>,
    families: Vec<RecordId>,
    /// The type of each global that can be overwritten.
    variables: Vec<Option<Type>>,
    /// The objects that a value of each record type, or a dynamic one, may keep alive.
    held_by: BTreeMap<Type, BTreeSet<Type>>,
}

pub fn is_counted(ty: &Type) -> bool {
    match ty {
        Type::None | Type::Bool | Type::Int | Type::Float | Type::Class(_) | Type::Choice(_) => false,
        Type::Str | Type::Bytes | Type::List(_) | Type::Dict(..) | Type::Set(_) | Type::Record(_) => true,
        Type::Dynamic => true,
        Type::Outside(_) | Type::Any => unreachable!("{}", crate::REFUSED),
        Type::Tuple(parts) | Type::Union(parts) => parts.iter().any(is_counted),
    }
}

/// The counted types that a value of this type may hold, at any depth.
pub fn types_inside(program: &Program, ty: &Type) -> BTreeSet<Type> {
    let boxed_tuple = Type::List(Type::Dynamic.into());
    let (mut found, mut pending) = (BTreeSet::new(), vec![ty]);
    while let Some(ty) = pending.pop() {
        let parts: Vec<&Type> = match ty {
            Type::List(item) | Type::Set(item) => vec![item],
            Type::Dict(key, value) => vec![key, value],
            Type::Tuple(parts) | Type::Union(parts) => parts.iter().collect(),
            Type::Record(record) => program[*record].fields.iter().map(|field| &field.ty).collect(),
            Type::Dynamic => program.dynamic_members.iter().chain([&boxed_tuple]).collect(),
            Type::None | Type::Bool | Type::Int | Type::Float | Type::Str | Type::Bytes => Vec::new(),
            Type::Class(_) | Type::Choice(_) => Vec::new(),
            Type::Outside(_) | Type::Any => unreachable!("{}", crate::REFUSED),
        };
        let in_heap =
            |ty: &Type| if let Type::Record(id) = ty { Type::Record(program[*id].family) } else { ty.clone() };
        pending.extend(parts.into_iter().filter(|part| is_counted(part) && found.insert(in_heap(part))));
    }
    found
}

impl Effects {
    pub fn new(program: &Program, graph: &CallGraph) -> Self {
        let records = (0..program.records.len() as u32).map(|index| Type::Record(RecordId(index)));
        let mut effects = Self {
            functions: vec![Impact::default(); program.functions.len()],
            fields: program.records.iter().map(|it| it.fields.iter().map(|field| field.ty.clone()).collect()).collect(),
            families: program.records.iter().map(|it| it.family).collect(),
            variables: program.globals.iter().map(|it| it.initializer.is_none().then(|| it.ty.clone())).collect(),
            held_by: records.chain([Type::Dynamic]).map(|ty| (ty.clone(), types_inside(program, &ty))).collect(),
        };
        for group in &graph.groups {
            let mut impact = Impact::default();
            for function in group.iter().map(|id| &program[*id]) {
                function.walk(&mut |stmt| match stmt {
                    Stmt::Effect { effect, args } => effects.add(effect, args.first(), &function.locals, &mut impact),
                    Stmt::Call { callee, .. } => impact.include(&effects.functions[callee.index()]),
                    _ => {}
                });
            }
            group.iter().for_each(|id| effects.functions[id.index()] = impact.clone());
        }
        effects
    }

    pub fn of(&self, action: &Action, args: &[Arg], locals: &[Local]) -> std::borrow::Cow<'_, Impact> {
        let mut impact = Impact::default();
        match action {
            Action::Call(callee, _) => return std::borrow::Cow::Borrowed(&self.functions[callee.index()]),
            Action::Effect(effect) => self.add(effect, args.first().map(|arg| &arg.operand), locals, &mut impact),
            _ => {}
        }
        std::borrow::Cow::Owned(impact)
    }

    /// The one type by which such an object is known here.
    pub fn in_heap(&self, ty: &Type) -> Type {
        if let Type::Record(record) = ty { Type::Record(self.families[record.index()]) } else { ty.clone() }
    }

    pub fn field(&self, record: RecordId, field: usize) -> Place {
        Place::Field(self.families[record.index()], field)
    }

    /// Whether a value of this type may refer to an object that is freed.
    pub fn may_free(&self, impact: &Impact, ty: &Type) -> bool {
        match ty {
            Type::Tuple(parts) | Type::Union(parts) => parts.iter().any(|part| self.may_free(impact, part)),
            Type::Dynamic => !impact.frees.is_empty(),
            _ => impact.frees.contains(&self.in_heap(ty)),
        }
    }

    /// Whether the action reads a cell that keeps its value to the end of the program.
    pub fn reads_constant(&self, action: &Action) -> bool {
        matches!(action, Action::Op(Op::Global(global)) if self.variables[global.index()].is_none())
    }

    fn add(&self, effect: &Effect, target: Option<&Operand>, locals: &[Local], impact: &mut Impact) {
        let target = target.map_or(Type::None, |target| type_of(locals, target));
        let (row, contents) = (super::table::row(effect), Place::Contents(target.clone()));
        // With the types of the cells that the effect can get to. A key that is there already is never replaced.
        let (place, cells): (_, Vec<&Type>) = match (effect, &target) {
            (Effect::SetGlobal(global) | Effect::UnsetGlobal(global), _) => {
                (Place::Global(*global), self.variables[global.index()].iter().collect())
            }
            (Effect::SetField(field), Type::Record(record)) => {
                (self.field(*record, *field), vec![&self.fields[record.index()][*field]])
            }
            (Effect::Put, Type::Set(_)) => (contents, Vec::new()),
            (Effect::Put, Type::Dict(_, item)) | (_, Type::List(item) | Type::Set(item)) => (contents, vec![item]),
            (_, Type::Dict(key, value)) => (contents, vec![key, value]),
            _ => return,
        };
        cells.into_iter().filter(|_| row.overwrites).for_each(|ty| self.add_freed(ty, &mut impact.frees));
        impact.resizes.extend(row.resizes.then(|| target.clone()));
        impact.changes.insert(place);
    }

    fn add_freed(&self, ty: &Type, freed: &mut BTreeSet<Type>) {
        if !is_counted(ty) || !freed.insert(self.in_heap(ty)) {
            return;
        }
        match ty {
            Type::List(item) | Type::Set(item) => self.add_freed(item, freed),
            Type::Dict(key, value) => [key, value].into_iter().for_each(|part| self.add_freed(part, freed)),
            Type::Tuple(parts) | Type::Union(parts) => parts.iter().for_each(|part| self.add_freed(part, freed)),
            _ => freed.extend(self.held_by.get(ty).into_iter().flatten().cloned()),
        }
    }
}

impl Impact {
    pub fn include(&mut self, other: &Impact) {
        self.frees.extend(other.frees.iter().cloned());
        self.resizes.extend(other.resizes.iter().cloned());
        self.changes.extend(other.changes.iter().cloned());
    }
}
