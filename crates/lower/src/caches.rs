//! `functools.cache`. The prover leaves the cache out, which is right only where a call would give what it gave before.

use std::collections::BTreeSet;

use silu_ir::{CallGraph, Effect, Function, FunctionId, Global, LocalId, Op, Record, Stmt, Type, walk};

use crate::fault::Fault;

use crate::world::{Source, World};

pub struct Caches<'p> {
    pub functions: &'p [Function],
    pub graph: &'p CallGraph,
    pub records: &'p [Record],
    pub globals: &'p [Global],
}

impl Caches<'_> {
    /// Why the function is cached, and cannot be taken for one that is not.
    pub fn fault(&self, world: &World, id: FunctionId) -> Option<Fault> {
        let (routine, function) = (world.routine(id), &self.functions[id.index()]);
        let is_cached = matches!(routine.source, Source::Def(def) if world.project.traits(def).is_cached);
        let signature = routine.signature.as_ref().ok().filter(|_| is_cached)?;
        let (own, captured) = function.parameters().split_at_checked(signature.parameters.len())?;
        let mut watched = BTreeSet::new();
        captured.iter().for_each(|local| self.add_objects(&local.ty, &mut watched));
        let names = Vec::from_iter(captured.iter().map(|local| &local.name));
        let reached = self.graph.reachable([id]);
        let why = if !own.iter().all(|parameter| is_exact_key(&parameter.ty)) {
            "takes a float or an object"
        } else if function.result.holds_references() {
            "returns an object"
        } else if reached.iter().any(|it| self.uses_outside_state(*it) || self.changes(*it, &watched)) {
            "has effects, or uses state that can change"
        } else if routine.nesting.parent.is_some_and(|owner| self.changes_between_calls(owner, id, &names, &watched)) {
            "reads something that changes between its calls"
        } else {
            return None;
        };
        Some(Fault::unsupported(function.span, format!("caching a function that {why}")))
    }

    fn add_objects(&self, ty: &Type, found: &mut BTreeSet<Type>) {
        if ty.is_reference() && !found.insert(ty.clone()) {
            return;
        }
        match ty {
            Type::List(item) | Type::Dict(_, item) => self.add_objects(item, found),
            Type::Tuple(parts) | Type::Union(parts) => parts.iter().for_each(|part| self.add_objects(part, found)),
            Type::Record(id) => self.records[id.index()].fields.iter().for_each(|it| self.add_objects(&it.ty, found)),
            _ => {}
        }
    }

    fn uses_outside_state(&self, id: FunctionId) -> bool {
        let mut uses = false;
        self.functions[id.index()].walk(&mut |stmt| {
            uses |= match stmt {
                Stmt::Assign { op: Op::Global(global), .. } => {
                    let global = &self.globals[global.index()];
                    let is_empty = |ty: &Type| matches!(ty, Type::Record(id) if self.records[id.index()].fields.iter().all(|it| it.is_stable && it.ty == Type::None));
global.initializer.is_none() || (global.ty.holds_references() && !is_empty(&global.ty))
                }
                Stmt::Assign { op: Op::Outside(outside), .. } if matches!(outside.replay, silu_ir::Replay::Pure(_)) => false,
Stmt::Assign { op, .. } => matches!(op, Op::ReadLine | Op::ReadAll | Op::Arguments | Op::Outside(_)),
                Stmt::Effect { effect, .. } => {
                    matches!(effect, Effect::SetGlobal(_) | Effect::UnsetGlobal(_) | Effect::Write)
                }
                _ => false,
            }
        });
        uses
    }

    /// Whether the function's own code changes an object of such a type, other than one that it has just made.
    fn changes(&self, id: FunctionId, watched: &BTreeSet<Type>) -> bool {
        let function = &self.functions[id.index()];
        let mut changes = false;
        function.walk(&mut |stmt| changes |= changed(function, stmt, watched).is_some_and(|it| !is_new(function, it)));
        changes
    }

    /// From the owner's first statement that can reach the cached function.
    fn changes_between_calls(
        &self,
        owner: FunctionId,
        cached: FunctionId,
        captured: &[&Option<String>],
        watched: &BTreeSet<Type>,
    ) -> bool {
        let function = &self.functions[owner.index()];
        let reached_by = |code: &[Stmt]| {
            let mut callees = Vec::new();
            walk(code, &mut |stmt| {
                callees.extend(if let Stmt::Call { callee, .. } = stmt { Some(*callee) } else { None })
            });
            self.graph.reachable(callees)
        };
        let first = function.body.iter().position(|stmt| reached_by(std::slice::from_ref(stmt)).contains(&cached));
        let code = &function.body[first.unwrap_or(function.body.len())..];
        let name = |local: LocalId| &function.locals[local.index()].name;
        let mut changes = reached_by(code).into_iter().any(|callee| self.changes(callee, watched));
        walk(code, &mut |stmt| {
            changes |= stmt.dest().is_some_and(|dest| captured.contains(&name(dest)))
                || changed(function, stmt, watched).is_some_and(|it| name(it).is_some() || !is_new(function, it));
        });
        changes
    }
}

/// `1 == 1.0 == True` and `0.0 == -0.0`, so a cache confuses those.
fn is_exact_key(ty: &Type) -> bool {
    match ty {
        Type::Tuple(items) => items.iter().all(is_exact_key),
        Type::Union(members) => matches!(&members[..], [member, Type::None] if is_exact_key(member)),
        _ => matches!(ty, Type::Bool | Type::Int | Type::Str | Type::Bytes | Type::None | Type::Choice(_)),
    }
}

fn changed(function: &Function, stmt: &Stmt, watched: &BTreeSet<Type>) -> Option<LocalId> {
    let Stmt::Effect { args, .. } = stmt else { return None };
    args.first().filter(|target| watched.contains(&function.type_of(target)))?.local()
}

fn is_new(function: &Function, local: LocalId) -> bool {
    let mut is_new = local.index() >= function.parameter_count;
    function.walk(&mut |stmt| {
        is_new &= stmt.dest() != Some(local) || matches!(stmt, Stmt::Assign { op: Op::NewList | Op::NewTable, .. })
    });
    is_new
}
