//! Class invariants: what one can claim, as a formula over the heap, and where a run assumes it.
//!
//! An invariant holds of every object of its class on entry, and whenever outside code runs.

use std::sync::Arc;

use silu_ir::{Constant, Construction, Program, RecordId, Type};
use silu_smt::{Interval, Op, Sort, Symbol, Term};

use super::Executor;
use super::heap::Heap;
use super::layout::{Value, member_index, part_range};
use super::state::{Source, State};
use crate::analysis::Store;

/// Added to the number of an owning field that no user can name.
const PRIVATE: i128 = 1 << 64;

/// About the fields of one object, which it names by their indices. It says nothing of a field that is `None` or unset,
/// unless that is what it is about.
#[derive(Clone, Debug, PartialEq, Hash)]
pub enum Claim {
    Holds(Test),
    /// The first is at most the second plus the number.
    AtMost(Quantity, Quantity, i64),
    /// Of a float, with whether it may be zero.
    IsPositive(usize, bool),
    /// Each of these is a key of the table in that field.
    Within(Keys, usize),
    Implies(Test, Box<Claim>),
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Test {
    IsNone(usize, bool),
    Is(usize, bool),
    IsMember(usize, u32),
    /// An int above zero, or something that is not empty.
    IsFilled(usize),
}

/// An int, or a length.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Quantity {
    Zero,
    Of(usize),
    /// Of each item of a list, or value of a dict.
    OfEach(usize),
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub enum Keys {
    Constant(Constant),
    Field(usize),
    /// The keys of a table.
    Of(usize),
    /// The items of a list, or the values of a dict.
    In(usize),
}

/// What holds of the objects of exactly one class.
#[derive(Clone, Debug)]
pub struct ClassInvariant {
    pub class: RecordId,
    pub claims: Vec<Claim>,
    /// The fields that [own](crate::analysis::is_owned) their containers.
    pub owned: Vec<usize>,
}

#[derive(Default)]
pub struct Invariance {
    known: Vec<Arc<ClassInvariant>>,
    /// The objects that the function is given, each with the condition for being there. The invariants are assumed of
    /// them again after outside code.
    given: Vec<(RecordId, Term, Term)>,
}

/// One object in one state, with what has to be true for the claim about it to mean anything.
struct Reading<'h> {
    heap: &'h Heap,
    class: RecordId,
    object: Term,
    guards: Vec<Term>,
    variable: Option<Term>,
    /// The variable is to stand for a counterexample.
    is_goal: bool,
}

/// The type without `None`, and without a wrapper around its container.
pub fn bare<'p>(program: &'p Program, ty: &'p Type) -> &'p Type {
    match ty.members() {
        [member, Type::None] => bare(program, member),
        [Type::Record(record)] if matches!(program[*record].construction, Construction::Wrapper { .. }) => {
            &program[*record].fields[0].ty
        }
        _ => ty,
    }
}

impl Executor<'_, '_> {
    /// From here on, objects that exist on entry are taken to keep these.
    pub fn rely_on(&mut self, invariants: Vec<Arc<ClassInvariant>>, given: &[(&Type, &Value)], state: &mut State) {
        self.invariance.known = invariants;
        for (ty, value) in given.iter().filter(|_| !self.invariance.known.is_empty()).collect::<Vec<_>>() {
            self.watch(ty, value, (Term::TRUE, true), state);
            let mut reading = Reading::new(&state.heap, RecordId(0), Term::FALSE);
            if let (ty, value) = self.unwrapped(&mut reading, ty, value)
                && ty.is_container()
            {
                let (slot, guards) = (self.slot_of(value[0]), reading.guards);
                let is_public = self.terms.within(slot, Interval::new(i128::MIN, PRIVATE - 1));
                self.assume_under(&guards, is_public, state);
            }
        }
        self.assume_invariants_of_given(state);
    }

    fn watch(&mut self, ty: &Type, value: &[Term], (exists, with_fields): (Term, bool), state: &mut State) {
        let program = self.analysis.program;
        for (index, member) in ty.members().iter().enumerate() {
            let Type::Record(record) = member else { continue };
            let object = value[part_range(ty, index).start];
            let is_held = if let Type::Union(_) = ty { self.terms.is(value[0], index) } else { Term::TRUE };
            let exists = self.terms.and(&[exists, is_held]);
            if self.invariance.known.iter().any(|it| program[*record].instances.contains(&it.class)) {
                self.invariance.given.push((*record, object, exists));
                self.assume_ownership(&Heap::default(), *record, object, None, state);
            }
            for (field, declared) in program[*record].fields.iter().enumerate().filter(|_| with_fields) {
                let store = Store::field(program, *record, field);
                if self.footing.stores.contains(&store) {
                    let inner = self.read_all(&Heap::default(), &store, &[object]);
                    self.watch(&declared.ty, &inner, (exists, false), state);
                }
            }
        }
    }

    pub(super) fn assume_invariants_of_given(&mut self, state: &mut State) {
        for formula in self.invariants_of_given(&state.heap.clone()) {
            state.path.push(&mut self.terms, formula, Source::Declared);
        }
    }

    fn invariants_of_given(&mut self, heap: &Heap) -> Vec<Term> {
        let mut formulas = Vec::new();
        for (record, object, exists) in self.invariance.given.clone() {
            let each = self.invariants_of(heap, record, object);
            formulas.extend(each.into_iter().map(|formula| self.terms.implies(exists, formula)));
        }
        formulas
    }

    /// Those that a loop may be hoped to keep.
    pub fn plain_invariants(&mut self, heap: &Heap) -> Vec<Term> {
        let mut all = self.invariants_of_given(heap);
        all.retain(|formula| {
            let mut is_plain = true;
            self.terms.walk([*formula], |part| {
                (is_plain &= self.terms.operands::<2>(part, Op::ForAll).is_none(), is_plain).1
            });
            is_plain
        });
        all
    }

    /// For an object that is about to have this field read.
    pub(super) fn assume_invariants_of(&mut self, record: RecordId, object: Term, field: usize, state: &mut State) {
        if self.invariance.known.is_empty() || !self.analysis.program[record].is_class() {
            return;
        }
        self.assume_ownership(&state.heap.clone(), record, object, Some(field), state);
        if self.invariance.given.iter().all(|it| it.1 != object) {
            for formula in self.invariants_of(&Heap::default(), record, object) {
                let formula = state.path.simplify(&mut self.terms, formula);
                state.path.push(&mut self.terms, formula, Source::Declared);
            }
        }
    }

    fn invariants_of(&mut self, heap: &Heap, record: RecordId, object: Term) -> Vec<Term> {
        let (instances, mut formulas) = (&self.analysis.program[record].instances, Vec::new());
        for invariant in self.invariance.known.clone().iter().filter(|it| instances.contains(&it.class)) {
            let applies = self.is_old_instance(invariant.class, object);
            for claim in invariant.claims.iter().filter(|_| applies != Term::FALSE) {
                let mut reading = Reading::new(heap, invariant.class, object);
                let open = self.claim(claim, &mut reading);
                let closed = reading.variable.map_or(open, |variable| self.terms.for_all(variable, open));
                formulas.push(self.terms.implies(applies, closed));
            }
        }
        formulas
    }

    fn is_old_instance(&mut self, class: RecordId, object: Term) -> Term {
        let found = self.class_of(class, object);
        let parts = [self.terms.within(object, Interval::new(i128::MIN, 0)), self.terms.is(found, class.0)];
        self.terms.and(&parts)
    }

    /// Any one object that exists on entry, and the condition for there being one. Claims that contradict each other
    /// must not be taken for proved because no object can meet them.
    pub fn some_object(&mut self, class: RecordId, state: &mut State) -> (Term, Term) {
        let (ty, exists) = (Type::Record(class), self.terms.fresh(Sort::Bool, Interval::ALL));
        let object = self.arbitrary_up_to(&ty, "self", 0, true);
        self.watch(&ty, &object, (exists, true), state);
        self.assume_invariants_of_given(state);
        let is_instance = self.is_old_instance(class, object[0]);
        (object[0], self.terms.and(&[exists, is_instance]))
    }

    /// That the claim holds. What it says of all items, it says of one that the solver may choose.
    pub fn claim_as_goal(&mut self, claim: &Claim, heap: &Heap, class: RecordId, object: Term) -> Term {
        self.claim(claim, &mut Reading { is_goal: true, ..Reading::new(heap, class, object) })
    }

    /// A container knows the one field that owns it, which tells it from all others.
    fn assume_ownership(
        &mut self,
        heap: &Heap,
        record: RecordId,
        object: Term,
        only: Option<usize>,
        state: &mut State,
    ) {
        let (program, known) = (self.analysis.program, self.invariance.known.clone());
        let family = program[record].family;
        for (field, declared) in
            program[record].fields.iter().enumerate().filter(|it| only.is_none_or(|only| only == it.0))
        {
            if !bare(program, &declared.ty).is_container() || known.iter().all(|it| it.owned.is_empty()) {
                continue;
            }
            let mut reading = Reading::new(heap, record, object);
            let container = self.field_of(&mut reading, field).1[0];
            let slot = self.slot_of(container);
            let fact = if known.iter().any(|it| program[it.class].family == family && it.owned.contains(&field)) {
                let secrecy = if declared.name.starts_with('_') { PRIVATE } else { 0 };
                let owner = self.applied("owner", container);
                let number = secrecy + (i128::from(family.0) << 32) + field as i128;
                let parts = [self.terms.is(slot, number), self.terms.equal(owner, object)];
                self.terms.and(&parts)
            } else {
                self.terms.within(slot, Interval::new(i128::MIN, -1))
            };
            // An object of a class that lacks the field has anything there.
            let has_field = program[record].instances.len() == 1 || only.is_some();
            let class = self.class_of(record, object);
            let owners = Vec::from_iter(
                known
                    .iter()
                    .filter(|it| {
                        it.claims.iter().any(|it| it.fields().contains(&field)) && program[it.class].family == family
                    })
                    .map(|it| self.terms.is(class, it.class.0)),
            );
            reading.guards.extend((!has_field).then(|| self.terms.or(&owners)));
            self.assume_under(&reading.guards, fact, state);
        }
    }

    fn assume_under(&mut self, guards: &[Term], fact: Term, state: &mut State) {
        let fact = self.terms.rule(guards, &[fact]);
        let fact = state.path.simplify(&mut self.terms, fact);
        state.path.push(&mut self.terms, fact, Source::Declared);
    }

    fn slot_of(&mut self, container: Term) -> Term {
        self.applied("slot", container)
    }

    fn applied(&mut self, name: &str, reference: Term) -> Term {
        let function = self.function_named(name, |this| this.terms.declare(Symbol::new(Sort::Int, 1, Interval::ALL)));
        self.terms.call(function, &[reference])
    }

    fn claim(&mut self, claim: &Claim, reading: &mut Reading) -> Term {
        let body = match claim {
            Claim::Holds(test) => self.test(*test, reading),
            Claim::AtMost(low, high, slack) => {
                let (low, high) = (self.quantity(*low, reading), self.quantity(*high, reading));
                let limit = self.terms.offset(high, *slack);
                self.terms.at_most(low, limit)
            }
            Claim::IsPositive(field, may_be_zero) => {
                let value = self.field_of(reading, *field).1[0];
                let is_below = self.terms.float_at_most(value, if *may_be_zero { -5e-324 } else { 0.0 });
                self.terms.not(is_below)
            }
            Claim::Within(keys, table) => {
                let key = match keys {
                    Keys::Constant(constant) => self.constant(constant),
                    Keys::Field(field) => self.field_of(reading, *field).1,
                    Keys::Of(field) => self.each(reading, *field).0,
                    Keys::In(field) => self.each(reading, *field).2,
                };
                let (ty, table) = self.field_of(reading, *table);
                self.has(reading.heap, &ty, table[0], &key)
            }
            Claim::Implies(test, claim) => {
                let holds = self.test(*test, reading);
                reading.guards.push(holds);
                return self.claim(claim, reading);
            }
        };
        self.terms.rule(&reading.guards, &[body])
    }

    fn test(&mut self, test: Test, reading: &mut Reading) -> Term {
        let (holds, wanted) = match test {
            Test::IsNone(field, wanted) => {
                let ty = &self.analysis.program[reading.class].fields[field].ty;
                let tag = self.whole_field(reading, field)[0];
                (self.terms.is(tag, member_index(ty, &Type::None).expect("the field is optional")), wanted)
            }
            Test::Is(field, wanted) => (self.field_of(reading, field).1[0], wanted),
            Test::IsMember(field, position) => {
                let member = self.field_of(reading, field).1[0];
                (self.terms.is(member, position), true)
            }
            Test::IsFilled(field) => {
                let size = self.quantity(Quantity::Of(field), reading);
                (self.terms.at_least(size, 1), true)
            }
        };
        if wanted { holds } else { self.terms.not(holds) }
    }

    fn quantity(&mut self, quantity: Quantity, reading: &mut Reading) -> Term {
        let (ty, value) = match quantity {
            Quantity::Zero => return self.terms.int(0),
            Quantity::Of(field) => self.field_of(reading, field),
            Quantity::OfEach(field) => {
                let (_, ty, value) = self.each(reading, field);
                (ty, value)
            }
        };
        if ty == Type::Int { value[0] } else { self.length(reading.heap, &ty, value[0]) }
    }

    fn whole_field(&mut self, reading: &mut Reading, field: usize) -> Value {
        let (program, class) = (self.analysis.program, reading.class);
        if let Some(flag) = program[class].fields[field].flag {
            reading.guards.push(self.read_all(reading.heap, &Store::field(program, class, flag), &[reading.object])[0]);
        }
        self.read_all(reading.heap, &Store::field(program, class, field), &[reading.object])
    }

    fn field_of(&mut self, reading: &mut Reading, field: usize) -> (Type, Value) {
        let value = self.whole_field(reading, field);
        self.unwrapped(reading, &self.analysis.program[reading.class].fields[field].ty, &value)
    }

    /// The value as one of its [`bare`] type.
    fn unwrapped(&mut self, reading: &mut Reading, ty: &Type, value: &[Term]) -> (Type, Value) {
        let program = self.analysis.program;
        match ty.members() {
            [member, Type::None] => {
                reading.guards.push(self.terms.is(value[0], 0));
                self.unwrapped(reading, member, &value[part_range(ty, 0)])
            }
            [Type::Record(wrapper)] if bare(program, ty) != ty => {
                (bare(program, ty).clone(), self.read_all(reading.heap, &Store::field(program, *wrapper, 0), value))
            }
            _ => (ty.clone(), value.into()),
        }
    }

    /// Any one position or key of the container, and the item there with its type.
    fn each(&mut self, reading: &mut Reading, field: usize) -> (Value, Type, Value) {
        let (ty, container) = self.field_of(reading, field);
        let (sort, range) = match &ty {
            Type::List(_) => (Sort::Int, Interval::NATURAL),
            table if matches!(table.item(), Some(Type::Str | Type::Bytes)) => (Sort::Text, Interval::ALL),
            _ => (Sort::Int, Interval::ALL),
        };
        let name = format!("each {sort:?} {} {}", range.low, reading.is_goal);
        let variable = self.function_named(&name, |this| this.terms.fresh(sort, range));
        reading.variable = Some(variable);
        let is_inside = if let Type::List(_) = ty {
            let length = self.length(reading.heap, &ty, container[0]);
            self.terms.less(variable, length)
        } else {
            self.has(reading.heap, &ty, container[0], &[variable])
        };
        reading.guards.push(is_inside);
        let item = self.read_all(reading.heap, &Store::Items(ty.clone()), &[container[0], variable]);
        let (item_type, item) = match &ty {
            Type::List(item_type) | Type::Dict(_, item_type) => self.unwrapped(reading, item_type, &item),
            _ => (Type::None, item),
        };
        ([variable].into(), item_type, item)
    }
}

impl<'h> Reading<'h> {
    fn new(heap: &'h Heap, class: RecordId, object: Term) -> Self {
        Self { heap, class, object, guards: Vec::new(), variable: None, is_goal: false }
    }
}

impl Claim {
    pub fn fields(&self) -> Vec<usize> {
        self.parts().into_iter().map(|part| part.0).collect()
    }

    /// Each field that it names, with whether it looks into what that holds.
    pub fn parts(&self) -> Vec<(usize, bool)> {
        let of_test = |test: &Test| match *test {
            Test::IsNone(field, _) | Test::Is(field, _) | Test::IsMember(field, _) => (field, false),
            Test::IsFilled(field) => (field, true),
        };
        match self {
            Claim::Holds(test) => vec![of_test(test)],
            Claim::AtMost(low, high, _) => [low, high]
                .into_iter()
                .filter_map(|it| match it {
                    Quantity::Zero => None,
                    Quantity::Of(field) | Quantity::OfEach(field) => Some((*field, true)),
                })
                .collect(),
            Claim::IsPositive(field, _) => vec![(*field, false)],
            Claim::Within(Keys::Constant(_), table) => vec![(*table, true)],
            Claim::Within(Keys::Field(field) | Keys::Of(field) | Keys::In(field), table) => {
                vec![(*field, true), (*table, true)]
            }
            Claim::Implies(test, claim) => [vec![of_test(test)], claim.parts()].concat(),
        }
    }
}
