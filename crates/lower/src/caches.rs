//! `functools.cache`. The prover leaves the cache out where a call would give what it gave before. Elsewhere any call
//! may give some earlier result in place of running.

use std::collections::BTreeSet;

use silu_ir::{
    CallGraph, Effect, Function, FunctionId, Global, Local, LocalId, Meaning, Op, Operand, Outside, Reach, Record,
    Replay, Stmt, Type, walk,
};

use crate::world::{Source, World};

/// Lets each call return any value of the function's type at once.
pub fn return_earlier_result(function: &mut Function) {
    let (span, what) = (function.span, format!("the cache of '{}'", function.name));
    let mut unknown = |ty: Type, replay| {
        function.locals.push(Local { name: None, ty });
        let dest = LocalId(function.locals.len() as u32 - 1);
        let outside = Outside {
            what: what.as_str().into(),
            span,
            reach: Reach::Nothing,
            replay,
            is_assumed: false,
            meaning: Meaning::Ignorance,
        };
        (Stmt::Assign { dest, op: Op::Outside(outside.into()), args: Vec::new() }, Operand::Local(dest))
    };
    let ((ask, condition), (fetch, result)) =
        (unknown(Type::Bool, Replay::NotAtFirst), unknown(function.result.clone(), Replay::Unknown));
    let hit = Stmt::If { condition, then: vec![fetch, Stmt::Return(result)], otherwise: Vec::new(), span: None };
    function.body.splice(..0, [ask, hit]);
}

pub struct Caches<'p> {
    pub functions: &'p [Function],
    pub graph: &'p CallGraph,
    pub records: &'p [Record],
    pub globals: &'p [Global],
}

impl Caches<'_> {
    /// False for a function that is not cached, or can be taken for one that is not.
    pub fn shows(&self, world: &World, id: FunctionId) -> bool {
        let (routine, function) = (world.routine(id), &self.functions[id.index()]);
        let is_cached = matches!(routine.source, Source::Def(def) if world.project.traits(def).is_cached);
        let Some(signature) = routine.signature.as_ref().ok().filter(|_| is_cached) else { return false };
        let Some((own, captured)) = function.parameters().split_at_checked(signature.parameters.len()) else {
            return false;
        };
        let mut watched = BTreeSet::new();
        captured.iter().for_each(|local| self.add_objects(&local.ty, &mut watched));
        let names = Vec::from_iter(captured.iter().map(|local| &local.name));
        !own.iter().all(|parameter| is_exact_key(&parameter.ty))
            || function.result.holds_references()
            || self.graph.reachable([id]).iter().any(|it| self.uses_outside_state(*it) || self.changes(*it, &watched))
            || routine.nesting.parent.is_some_and(|owner| self.changes_between_calls(owner, id, &names, &watched))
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
                Stmt::Assign { op: Op::Outside(outside), .. } if matches!(outside.replay, Replay::Pure(_)) => false,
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
