//! Which members of its union a variable cannot hold here, by the tests and the assignments on the way.
//!
//! The prover would find that out itself. But each member that is left costs a copy of every operation, and what is
//! stored in a field or a container decides its type for all other functions.

use std::collections::BTreeSet;

use ruff_python_ast::{BoolOp, Stmt};
use rustc_hash::FxHashMap;
use silu_ir::LocalId;

use super::Body;
use super::emit::Value;
use super::variables::Meaning;
use crate::fault::{FaultKind, Lowering};
use crate::ty::Ty;

/// Locals, each with the [shape](Ty::shape) of a member that it does not hold.
pub type Exclusions = BTreeSet<(LocalId, (u8, usize))>;

#[derive(Default)]
pub struct Narrowing {
    /// For a bool, what follows if it is false, and what if it is true.
    tests: FxHashMap<LocalId, [Exclusions; 2]>,
    /// For a temporary that has a variable's value, that variable's local.
    origins: FxHashMap<LocalId, LocalId>,
    /// For a temporary, the types that were *sifted* out of its `Any`, and are members of their own.
    pub sifted: FxHashMap<LocalId, Vec<Ty>>,
    /// How many values have been narrowed.
    count: usize,
    is_suspended: bool,
}

impl<'a> Body<'_, 'a> {
    /// The variable or the parameter that the value was just read from.
    fn subject_of(&self, value: &Value) -> Option<LocalId> {
        let local = value.operand.local().filter(|_| self.world.ignores_annotations(self.span.file))?;
        let is_named = self.is_parameter(local) || self.variables.followed.contains(&local);
        if is_named { Some(local) } else { self.narrowing.origins.get(&local).copied() }
    }

    /// `answer` gives the outcome of the test for a member of the subject, where that is settled.
    pub(super) fn note_test(&mut self, test: &Value, subject: &Value, answer: impl Fn(&Ty) -> Option<bool>) {
        let (Some(test), Some(local)) = (test.operand.local(), self.subject_of(subject)) else { return };
        let follows = [false, true].map(|outcome| {
            let members = subject.ty.members().iter().filter(|it| answer(it) == Some(!outcome));
            members.map(|it| (local, it.shape())).collect()
        });
        self.narrowing.tests.extend((test != local).then_some((test, follows)));
    }

    fn following(&self, test: &Value) -> [Exclusions; 2] {
        test.operand.local().and_then(|it| self.narrowing.tests.get(&it)).cloned().unwrap_or_default()
    }

    pub(super) fn note_opposite(&mut self, test: &Value, opposite: &Value) {
        let [if_false, if_true] = self.following(test);
        if !if_false.is_empty() || !if_true.is_empty() {
            self.narrowing.tests.insert(opposite.local(), [if_true, if_false]);
        }
    }

    /// For `first and rest`, or `first or rest`.
    pub(super) fn note_combined(&mut self, whole: &Value, op: BoolOp, [first, rest]: [&Value; 2]) {
        let (Some(whole), None) = (whole.operand.local(), first.as_bool()) else { return };
        let (first, rest, goes_on) = (self.following(first), self.following(rest), usize::from(op == BoolOp::And));
        let mut follows = <[Exclusions; 2]>::default();
        follows[goes_on] = &first[goes_on] | &rest[goes_on];
        follows[1 - goes_on] = &first[1 - goes_on] & &(&first[goes_on] | &rest[1 - goes_on]);
        self.narrowing.tests.insert(whole, follows);
    }

    /// For the arm in which the condition has this outcome.
    pub(super) fn given(&mut self, condition: &Value, outcome: bool) -> &mut Self {
        let follows = self.following(condition);
        self.flow.1.extend(&follows[usize::from(outcome)]);
        self
    }

    pub(super) fn note_stored(&mut self, variable: &Value, stored: &Ty) {
        let Some(local) = self.subject_of(variable) else { return };
        self.forget_about(local);
        // Any other member may have been converted.
        let is_kept = |it: &Ty| variable.ty.member_like(it).is_some_and(|own| own == it || it.parts().is_empty());
        let is_exact = stored.members().iter().all(is_kept);
        let others = variable.ty.members().iter().filter(|it| stored.member_like(it).is_none());
        let excluded = others.filter(|it| is_exact || **it == Ty::None);
        // What is stored as `Any` may be of any of the other members.
        if !stored.members().iter().any(Ty::is_opaque) {
            self.flow.1.extend(excluded.map(|it| (local, it.shape())));
        }
    }

    fn forget_about(&mut self, local: LocalId) {
        self.narrowing.origins.retain(|_, origin| *origin != local);
        let all = self.narrowing.tests.values_mut().flatten().chain([&mut self.flow.1]);
        all.for_each(|exclusions| exclusions.retain(|it| it.0 != local));
    }

    /// Before a statement in which control may pass the assignments in another order than that of the text.
    pub(super) fn forget_assigned_in(&mut self, stmt: &'a Stmt) {
        for bind in silu_syntax::names::bound_in(std::slice::from_ref(stmt)).bindings {
            if let Meaning::Variable(index) = self.meaning(bind.name)
                && let Some(local) = self.local_of(index)
            {
                self.forget_about(local);
            }
        }
    }

    /// A variable's value, without the members that it cannot hold. Only a sifted value can lose an opaque one.
    pub(super) fn narrowed_here(&mut self, value: Value) -> Lowering<Value> {
        let Some(subject) = self.subject_of(&value) else { return Ok(value) };
        let sifted = self.narrowing.sifted.get(&value.local()).cloned();
        let is_excluded =
            |it: &&Ty| self.flow.1.contains(&(subject, it.shape())) && (sifted.is_some() || !it.is_opaque());
        let (excluded, left): (Vec<&Ty>, Vec<&Ty>) = value.ty.members().iter().partition(is_excluded);
        if excluded.is_empty() || left.is_empty() || self.narrowing.is_suspended {
            return Ok(value);
        }
        self.narrowing.count += 1;
        let narrowed = self.among(&value, &Vec::from_iter(left.into_iter().cloned()))?;
        self.note_same(&value, &narrowed, sifted);
        Ok(narrowed)
    }

    /// An operation that applies to no member is a fault, where one that applies to only some is a check. So code that
    /// fails on narrowed values is lowered again on the whole ones.
    pub(super) fn unless_too_narrow<T>(&mut self, mut lower: impl FnMut(&mut Self) -> Lowering<T>) -> Lowering<T> {
        let (count, flow, code, faults) = (self.narrowing.count, self.flow.clone(), self.code.len(), self.faults.len());
        match lower(self) {
            Err(fault)
                if self.narrowing.count > count
                    && !matches!(fault.kind, FaultKind::Undecided | FaultKind::Inherited) =>
            {
                self.code.truncate(code);
                self.faults.truncate(faults);
                (self.flow, self.narrowing.is_suspended) = (flow, true);
                let lowered = lower(self);
                self.narrowing.is_suspended = false;
                lowered
            }
            lowered => lowered,
        }
    }

    /// The second value is the first under another type.
    pub(super) fn note_same(&mut self, original: &Value, retyped: &Value, sifted: Option<Vec<Ty>>) {
        if let Some(local) = retyped.operand.local().filter(|it| Some(*it) != original.operand.local()) {
            self.narrowing.origins.extend(self.subject_of(original).map(|subject| (local, subject)));
            self.narrowing.sifted.extend(sifted.map(|types| (local, types)));
        }
    }

    /// A union's value, which is known to hold one of these members.
    fn among(&mut self, value: &Value, members: &[Ty]) -> Lowering<Value> {
        let [earlier @ .., last] = members else { unreachable!("some member is left") };
        if earlier.is_empty() {
            return Ok(self.unwrap(value, last));
        }
        let result = self.temporary(Ty::any_of(members.into()));
        self.labelled(|body, done| {
            for member in members {
                let is_this = if member == last { Value::bool(true) } else { body.is_member(value, member) };
                body.when(&is_this, |body| {
                    let held = body.unwrap(value, member);
                    body.op_into(&result, silu_ir::Op::Wrap, &[&held]);
                    body.exit(done);
                    Ok(())
                })?;
            }
            Ok(())
        })?;
        Ok(result)
    }
}
