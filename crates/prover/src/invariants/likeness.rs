//! That two values, each in a heap of its own, are equal: as facts about scalars, for all positions and keys.
//!
//! Objects are compared by their contents. Floats are compared by their bits, and tables with their order.

use std::collections::BTreeSet;

use silu_ir::Type;
use silu_smt::{Interval, Sort, Term};

use super::Fact;
use crate::analysis::{Store, types_within};
use crate::exec::Executor;
use crate::exec::heap::Heap;
use crate::exec::layout::{leaves, part_range};

/// Types can be recursive, so references are followed only this far, and until there are this many facts.
const MAX_DEPTH: usize = 4;
const MAX_GUESSED_DEPTH: usize = 2;
const MAX_FACTS: usize = 150;
/// The references of the objects that exist on entry.
const OLD: Interval = Interval { low: i128::MIN, high: 0 };

/// What the facts are for, which decides what is said where references are followed no further.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose<'v> {
    /// They must imply equality. So the references must be the same there, and so must all that they could lead to.
    Goal,
    /// As for a goal, and the values must share the same objects too.
    Identity,
    /// They must follow from equality, so nothing is said.
    Assumption,
    /// Each is a candidate for an invariant, over these variables.
    Guess(&'v [Term]),
}

pub struct Likeness<'l, 'a, 'g> {
    executor: &'l mut Executor<'a, 'g>,
    heaps: [&'l Heap; 2],
    purpose: Purpose<'l>,
    facts: Vec<Fact>,
    /// The types of the references that were compared by number.
    unfollowed: BTreeSet<Type>,
    /// Every object that existed on entry is compared with itself, so a reference to one need not be followed.
    covers_old_objects: bool,
    /// While it is present, each pair of references that is compared.
    met: Option<Vec<(Type, [Term; 2], Scope)>>,
}

#[derive(Clone)]
struct Scope {
    variables: Vec<Term>,
    guard: Term,
    depth_left: usize,
}

impl<'l, 'a, 'g> Likeness<'l, 'a, 'g> {
    pub fn new(executor: &'l mut Executor<'a, 'g>, heaps: [&'l Heap; 2], purpose: Purpose<'l>) -> Self {
        Self {
            executor,
            heaps,
            purpose,
            facts: Vec::new(),
            unfollowed: BTreeSet::new(),
            covers_old_objects: false,
            met: None,
        }
    }

    fn scope(&self) -> Scope {
        let depth_left = if matches!(self.purpose, Purpose::Guess(_)) { MAX_GUESSED_DEPTH } else { MAX_DEPTH };
        Scope { variables: Vec::new(), guard: Term::TRUE, depth_left }
    }

    pub fn values(&mut self, ty: &Type, values: [&[Term]; 2]) {
        self.compare(ty, values, &self.scope());
    }

    /// Of a goal: that two places in one value hold the same object just when they do in the other.
    pub fn sharing(&mut self, ty: &Type, values: [&[Term]; 2]) {
        let (facts, covers_old_objects) = (self.facts.clone(), std::mem::take(&mut self.covers_old_objects));
        // Each walk has variables of its own.
        let [first, second] = [(); 2].map(|()| {
            (self.met, self.facts) = (Some(Vec::new()), Vec::new());
            self.values(ty, values);
            self.met.take().unwrap_or_default()
        });
        (self.facts, self.covers_old_objects) = (facts, covers_old_objects);
        for (index, (ty, here, scope)) in first.iter().enumerate() {
            for (_, there, other) in second[index..].iter().filter(|it| it.0 == *ty) {
                let mut both = self.under(scope, other.guard);
                both.variables.extend(&other.variables);
                let are_one = [0, 1].map(|side| self.executor.terms.equal(here[side], there[side]));
                self.equal(are_one, &both);
            }
        }
    }

    /// That the globals, and all objects that existed on entry, are alike in the two heaps.
    pub fn old_state(&mut self) {
        self.covers_old_objects = true;
        self.state(|_| true);
    }

    /// The same, of some stores only.
    pub fn state(&mut self, is_wanted: impl Fn(&Store) -> bool) {
        let (mut types, mut globals) = (BTreeSet::new(), BTreeSet::new());
        // A store that was changed alike on both sides may still lead to new objects that differ.
        for store in self.heaps.map(|heap| self.executor.changed_stores(heap)).concat().into_iter().filter(is_wanted) {
            match store {
                Store::Shape(ty) | Store::Items(ty) => types.insert(ty),
                Store::Field(record, _) => types.insert(Type::Record(record)),
                Store::Global(global) => globals.insert(global),
            };
        }
        globals.into_iter().for_each(|global| self.global(global));
        for ty in types {
            let mut scope = self.scope();
            let Some(object) = self.bind(&mut scope, Sort::Int) else { return };
            scope.guard = self.executor.terms.within(object, OLD);
            self.contents(&ty, [object; 2], &Scope { depth_left: scope.depth_left - 1, ..scope });
        }
    }

    pub fn global(&mut self, global: silu_ir::GlobalId) {
        let [first, second] = self.read(&Store::Global(global), [&[], &[]]);
        let count = first.len() - 1;
        self.values(&self.executor.analysis.program[global].ty, [&first[..count], &second[..count]]);
        self.equal([first[count], second[count]], &self.scope());
    }

    pub fn facts(&mut self) -> Vec<Fact> {
        let unfollowed = std::mem::take(&mut self.unfollowed);
        for ty in types_within(self.executor.analysis.program, &unfollowed).iter().filter(|ty| ty.is_reference()) {
            let object = self.executor.terms.fresh(Sort::Int, Interval::new(i128::MIN, self.executor.cells.top));
            self.contents(ty, [object; 2], &Scope { variables: vec![object], guard: Term::TRUE, depth_left: 0 });
        }
        std::mem::take(&mut self.facts)
    }

    /// Of a goal: that it fails, at the positions and keys that its variables now stand for.
    pub fn difference(mut self) -> Term {
        let (facts, terms) = (self.facts(), &mut self.executor.terms);
        let open: Vec<Term> = facts.iter().map(|fact| terms.implies(fact.guard, fact.body)).collect();
        let all = terms.and(&open);
        terms.not(all)
    }

    /// Of an assumption.
    pub fn sameness(mut self) -> Term {
        let (facts, terms) = (self.facts(), &mut self.executor.terms);
        let closed: Vec<Term> = facts.iter().map(|fact| fact.closed(terms)).collect();
        terms.and(&closed)
    }

    fn read(&mut self, store: &Store, keys: [&[Term]; 2]) -> [Vec<Term>; 2] {
        [0, 1].map(|side| self.executor.read_all(self.heaps[side], store, keys[side]).to_vec())
    }

    fn state_fact(&mut self, body: Term, scope: &Scope) {
        let fact = Fact { variables: scope.variables.clone(), guard: scope.guard, body };
        if body != Term::TRUE && scope.guard != Term::FALSE && !self.facts.contains(&fact) {
            self.facts.push(fact);
        }
    }

    fn equal(&mut self, [first, second]: [Term; 2], scope: &Scope) {
        let same = self.executor.terms.equal(first, second);
        self.state_fact(same, scope);
    }

    /// Nothing if a guess has run out of variables.
    fn bind(&mut self, scope: &mut Scope, sort: Sort) -> Option<Term> {
        let terms = &mut self.executor.terms;
        let variable = match self.purpose {
            Purpose::Guess(pool) => *pool.iter().find(|it| {
                terms.sort(**it) == sort && terms.range(**it) == Interval::ALL && !scope.variables.contains(it)
            })?,
            _ => terms.fresh(sort, Interval::ALL),
        };
        scope.variables.push(variable);
        Some(variable)
    }

    fn under(&mut self, scope: &Scope, guard: Term) -> Scope {
        Scope { guard: self.executor.terms.and(&[scope.guard, guard]), ..scope.clone() }
    }

    fn compare(&mut self, ty: &Type, values: [&[Term]; 2], scope: &Scope) {
        let part = |index| values.map(|value| &value[part_range(ty, index)]);
        let first_leaves = || values.map(|value| value[0]);
        match ty {
            Type::None => {}
            Type::Tuple(items) => items.iter().enumerate().for_each(|(index, ty)| self.compare(ty, part(index), scope)),
            Type::Union(members) => {
                self.equal(first_leaves(), scope);
                for (index, member) in members.iter().enumerate() {
                    let holds = self.executor.terms.is(values[0][0], index);
                    let scope = self.under(scope, holds);
                    self.compare(member, part(index), &scope);
                }
            }
            _ if ty.is_reference() => self.references(ty, first_leaves(), scope),
            _ => self.equal(first_leaves(), scope),
        }
    }

    fn references(&mut self, ty: &Type, objects: [Term; 2], scope: &Scope) {
        self.met.iter_mut().for_each(|met| met.push((ty.clone(), objects, scope.clone())));
        // Each run numbers the objects that a loop makes in its own way, so only older ones count as the same.
        let terms = &mut self.executor.terms;
        let both = [terms.equal(objects[0], objects[1]), terms.within(objects[0], OLD)];
        let is_one_object = terms.and(&both);
        let needs_following = if self.covers_old_objects { terms.not(is_one_object) } else { Term::TRUE };
        if let Purpose::Guess(_) = self.purpose {
            self.state_fact(is_one_object, scope);
        }
        let scope = &self.under(scope, needs_following);
        if self.purpose == Purpose::Identity {
            self.equal(objects, scope);
        }
        if scope.depth_left > 0 && self.facts.len() < MAX_FACTS && scope.guard != Term::FALSE {
            self.contents(ty, objects, &Scope { depth_left: scope.depth_left - 1, ..scope.clone() });
        } else if matches!(self.purpose, Purpose::Goal | Purpose::Identity) && scope.guard != Term::FALSE {
            self.equal(objects, scope);
            self.unfollowed.insert(ty.clone());
        }
    }

    fn contents(&mut self, ty: &Type, objects: [Term; 2], scope: &Scope) {
        if let Type::Record(record) = ty {
            for (index, field) in self.executor.analysis.program[*record].fields.iter().enumerate() {
                let [first, second] = self.read(
                    &Store::field(self.executor.analysis.program, *record, index),
                    [&objects[..1], &objects[1..]],
                );
                self.compare(&field.ty, [&first, &second], scope);
            }
            return;
        }
        let lengths = [0, 1].map(|side| self.executor.length(self.heaps[side], ty, objects[side]));
        self.equal(lengths, scope);
        let (mut inner, item) = (scope.clone(), ty.item().expect("a container has items"));
        let sorts =
            if let Type::List(_) = ty { vec![Sort::Int] } else { leaves(item).iter().map(|it| it.sort()).collect() };
        let Some(key) = sorts.into_iter().map(|sort| self.bind(&mut inner, sort)).collect::<Option<Vec<_>>>() else {
            return;
        };
        let is_item = if let Type::List(_) = ty {
            self.executor.terms.indexes(key[0], lengths[0])
        } else {
            let versions = [0, 1].map(|side| self.executor.version(self.heaps[side], ty, objects[side]));
            let has = [0, 1].map(|side| self.executor.has(self.heaps[side], ty, objects[side], &key));
            self.equal(versions, scope);
            self.equal(has, &inner);
            has[0]
        };
        if let Type::List(value) | Type::Dict(_, value) = ty {
            let keys = objects.map(|object| [&[object], &key[..]].concat());
            let ([first, second], inner) =
                (self.read(&Store::Items(ty.clone()), [&keys[0], &keys[1]]), self.under(&inner, is_item));
            self.compare(value, [&first, &second], &inner);
        }
    }
}
