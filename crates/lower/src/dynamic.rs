//! What is known about dynamic values across the whole program: which types they hold, and which containers they reach.
//!
//! Code outside the shared operations (`lower/dynamic`) never depends on the members, so only those operations are
//! lowered again as the set grows.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use silu_ir::{Function, FunctionId, Op, Operand, Origin, Stmt, Type};
use silu_semantic::{ClassId, library};

use crate::body::Operation;
use crate::ty::Ty;
use crate::world::{Source, World};

#[derive(Default)]
pub struct Dynamics<'a> {
    /// Sorted. `None` is always among them.
    pub members: Vec<Type>,
    pub operations: Vec<Rc<Operation<'a>>>,
    /// The shared function for each operation and types of operand.
    pub outlined: FxHashMap<(String, Vec<Type>), FunctionId>,
    /// Instances of builtins that the shared functions call. See [`crate::world::Routine::is_lenient`].
    pub lenient_instances: FxHashMap<(&'a str, Vec<Type>), FunctionId>,
    /// The container types that typed code takes out of dynamic values.
    pub demanded: BTreeSet<Type>,
    /// The types that containers had before they were loosened.
    loosened: BTreeSet<Type>,
}

impl Dynamics<'_> {
    pub fn new(demanded: BTreeSet<Type>) -> Self {
        Self { members: vec![Type::None], demanded, ..Self::default() }
    }

    pub fn demand(&mut self, ty: &Type) {
        self.demanded.extend(matches!(ty, Type::List(_) | Type::Dict(..) | Type::Set(_)).then(|| ty.clone()));
        parts_of(ty).into_iter().for_each(|part| self.demand(part));
    }

    /// Whether a container was loosened before typed code turned out to need it as it was.
    pub fn loosened_too_much(&self) -> bool {
        !self.loosened.is_disjoint(&self.demanded)
    }
}

impl<'a> World<'a> {
    /// Takes one step once no function is stale. False when there is nothing left to do.
    pub fn settle_dynamics(&mut self) -> bool {
        let reached = self.reached();
        if self.loosen_wrapped(&reached) {
            // An operation can give back the member that it got, so one that is out of date would never go by itself.
            self.set_members(vec![Type::None]);
            return true;
        }
        if !self.slots.stale.is_empty() {
            return true;
        }
        let mut members = BTreeSet::from([Type::None]);
        reached
            .iter()
            .filter_map(|id| self.routine(*id).output.as_ref())
            .for_each(|it| add_members(&it.function, &mut members));
        self.set_members(members.into_iter().collect())
            || self.slots.default_empty_containers()
            || self.default_results()
            || self.slots.default_all()
    }

    /// The user's functions and all that they call. Early passes leave others behind.
    fn reached(&self) -> Vec<FunctionId> {
        let is_root = |id: &FunctionId| !matches!(self.routine(*id).origin, Origin::Library { .. });
        self.reached_from(
            (0..self.routines.len() as u32).map(FunctionId).filter(is_root).chain(self.helpers.roots()).collect(),
        )
    }

    pub fn reached_from(&self, mut pending: Vec<FunctionId>) -> Vec<FunctionId> {
        let mut seen: BTreeSet<FunctionId> = pending.iter().copied().collect();
        while let Some(id) = pending.pop() {
            self.routine(id).output.iter().for_each(|output| {
                output.function.walk(&mut |stmt| match stmt {
                    Stmt::Call { callee, .. } if seen.insert(*callee) => pending.push(*callee),
                    _ => {}
                })
            });
        }
        seen.into_iter().collect()
    }

    /// Dynamic code may store anything in a container that it is given. So one whose type is only inferred gets
    /// dynamic items, unless typed code may ask for it back.
    fn loosen_wrapped(&mut self, reached: &[FunctionId]) -> bool {
        let outputs = reached.iter().filter_map(|id| self.routine(*id).output.as_ref());
        let mut pending: Vec<Ty> = outputs.flat_map(|output| output.wrapped.iter().cloned()).collect();
        let mut wrapped = Vec::new();
        while let Some(ty) = pending.pop() {
            pending.extend(ty.parts().into_iter().filter_map(|part| self.slots.read(part)));
            wrapped.extend(ty.is_reference().then_some(ty));
        }
        let mut open = Vec::new();
        for container in &wrapped {
            match self.slots.resolve(container).ok() {
                // Fixed now, since its items may come from a container that is about to be loosened.
                Some(ty) if self.dynamics.demanded.contains(&ty) => {
                    self.slots.unify(container, &self.restore(&ty));
                }
                resolved => {
                    let count = open.len();
                    let is_narrow = |part: &&Ty| self.slots.is_open(part) && self.slots.read(part) != Some(Ty::Dynamic);
                    open.extend(container.parts().into_iter().filter(is_narrow));
                    self.dynamics.loosened.extend(resolved.filter(|_| open.len() > count));
                }
            }
        }
        open.iter().for_each(|slot| self.slots.widen(slot, &Ty::Dynamic));
        !open.is_empty()
    }

    fn set_members(&mut self, members: Vec<Type>) -> bool {
        let differs = members != self.dynamics.members;
        self.slots.stale.extend(self.dynamics.outlined.values().filter(|_| differs));
        self.dynamics.members = members;
        differs
    }

    /// A result that nothing decides, because the function never returns or starts by calling itself, is dynamic.
    /// Other empty results may only be waiting for those, so they are given up on one at a time.
    pub fn default_results(&mut self) -> bool {
        let (mut stuck, mut waiting) = (Vec::new(), Vec::new());
        for (id, routine) in (0..).map(FunctionId).zip(&self.routines) {
            if let (Source::Def(_), Ok(signature), Some(_)) = (routine.source, &routine.signature, &routine.output)
                && self.slots.is_empty(&signature.result)
            {
                let never_returns = routine.output.as_ref().is_some_and(|output| output.faults.is_empty());
                let list =
                    if never_returns || routine.nesting.callers.contains(&id) { &mut stuck } else { &mut waiting };
                list.push(signature.result.clone());
            }
        }
        if stuck.is_empty() {
            stuck.extend(if self.is_open() { waiting.pop() } else { waiting.into_iter().next() });
        }
        stuck.iter().for_each(|result| self.slots.widen(result, &self.slots.anything()));
        !stuck.is_empty()
    }

    /// A class of the library, which stands for one of Python's own.
    pub fn library_class(&self, name: &str) -> Option<ClassId> {
        let classes = self.project.classes().iter().take_while(|class| library::contains(class.file));
        classes.into_iter().find(|class| class.name == name).map(|class| class.id)
    }

    /// The name of the builtin class that this record stands for.
    pub fn stands_for(&self, ty: &Ty) -> Option<&'a str> {
        let Ty::Object(class, _) = ty else { return None };
        let class = &self.project[*class];
        (library::contains(class.file) && class.mro.len() == 1).then(|| class.def.name.trim_end_matches('_'))
    }
}

fn add_members(function: &Function, members: &mut BTreeSet<Type>) {
    function.walk(&mut |stmt| {
        let Stmt::Assign { dest, op: op @ (Op::Wrap | Op::Holds(_) | Op::Unwrap), args } = stmt else { return };
        members.insert(match (op, function.type_of(&Operand::Local(*dest)), function.type_of(&args[0])) {
            (Op::Wrap, Type::Dynamic, member) | (Op::Unwrap, member, Type::Dynamic) => member,
            (Op::Holds(member), _, Type::Dynamic) => member.clone(),
            _ => return,
        });
    });
}

fn parts_of(ty: &Type) -> Vec<&Type> {
    match ty {
        Type::List(item) | Type::Set(item) => vec![item],
        Type::Dict(key, value) => vec![key, value],
        Type::Tuple(parts) | Type::Union(parts) => parts.iter().collect(),
        _ => Vec::new(),
    }
}

pub fn mentions_dynamic(ty: &Type) -> bool {
    *ty == Type::Dynamic || parts_of(ty).into_iter().any(mentions_dynamic)
}
