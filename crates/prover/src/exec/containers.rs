//! Sequences as a length and a map from positions, and tables as a length and maps from keys.
//!
//! A table's order is a function of its version, about which only this is known: it lists each key once.

use silu_ir::{Op, Type};
use silu_smt::{Interval, Sort, Symbol, Term};

use super::Executor;
use super::heap::{CellId, Heap, LENGTHS};
use super::layout::{Value, leaves};
use super::names::Meaning;
use super::state::State;
use crate::analysis::Store;

/// A length, and for each leaf of the items a map from positions.
type Contents = (Term, Value);

impl Executor<'_, '_> {
    pub(super) fn shape(&mut self, ty: &Type, part: usize) -> CellId {
        self.cells_of(&Store::Shape(ty.clone()))[part]
    }

    pub fn length(&mut self, heap: &Heap, ty: &Type, container: Term) -> Term {
        if !ty.is_reference() {
            return self.terms.text_length(container);
        }
        let cell = self.shape(ty, 0);
        self.read(heap, cell, &[container])
    }

    pub(super) fn set_length(&mut self, heap: &mut Heap, ty: &Type, container: Term, length: Term) {
        let cell = self.shape(ty, 0);
        self.write(heap, cell, &[container], length);
    }

    pub(super) fn contents(&mut self, heap: &Heap, ty: &Type, sequence: Term) -> Contents {
        let length = self.length(heap, ty, sequence);
        if ty.is_reference() {
            return (length, self.read_all(heap, &Store::Items(ty.clone()), &[sequence]));
        }
        let code = self.terms.text_code(sequence, Term::POSITION);
        (length, [self.terms.lambda(code)].into())
    }

    pub(super) fn set_contents(&mut self, heap: &mut Heap, ty: &Type, list: Term, (length, rows): Contents) {
        self.set_length(heap, ty, list, length);
        self.write_all(heap, &Store::Items(ty.clone()), &[list], &rows);
    }

    pub(super) fn item(&mut self, ty: &Type, sequence: Term, position: Term, state: &mut State) -> Value {
        if ty.is_reference() {
            return self.read_all(&state.heap, &Store::Items(ty.clone()), &[sequence, position]);
        }
        let code = self.terms.text_code(sequence, position);
        if *ty == Type::Str {
            return [self.terms.char(code)].into();
        }
        let is_byte = self.terms.within(code, Interval::new(0, 255));
        self.assume(is_byte, state);
        [code].into()
    }

    pub(super) fn fill_list(&mut self, heap: &mut Heap, ty: &Type, list: Term, items: &[Value]) {
        let rows = leaves(ty.item().expect("a list has items")).into_iter().enumerate().map(|(index, leaf)| {
            let column: Vec<Term> = items.iter().map(|item| item[index]).collect();
            let item =
                if column.is_empty() { leaf.filler(&mut self.terms) } else { self.choice_by_position(&column, 0) };
            self.terms.lambda(item)
        });
        let (rows, length) = (rows.collect(), self.terms.int(items.len()));
        self.set_contents(heap, ty, list, (length, rows));
    }

    fn choice_by_position(&mut self, items: &[Term], first: usize) -> Term {
        let ([_, ..], right @ [_, ..]) = items.split_at(items.len() / 2) else { return items[0] };
        let middle = items.len() - right.len();
        let is_right = self.terms.at_least(Term::POSITION, first + middle);
        let (right, left) =
            (self.choice_by_position(right, first + middle), self.choice_by_position(&items[..middle], first));
        self.terms.ite(is_right, right, left)
    }

    /// Each row, read at a position that depends on [`Term::POSITION`].
    pub(super) fn at(&mut self, rows: &[Term], position: Term) -> Vec<Term> {
        rows.iter().map(|row| self.terms.select(*row, position)).collect()
    }

    /// The first items below `boundary`, and the second from there on.
    fn split_at(&mut self, boundary: Term, below: &[Term], above: &[Term]) -> Vec<Term> {
        let is_below = if self.terms.as_small(boundary) == Some(0) {
            Term::FALSE
        } else {
            self.terms.less(Term::POSITION, boundary)
        };
        below.iter().zip(above).map(|(below, above)| self.terms.ite(is_below, *below, *above)).collect()
    }

    pub(super) fn new_sequence(&mut self, op: &Op, ty: &Type, args: &[Term], state: &mut State) -> Term {
        let (length, rows) = self.contents(&state.heap, ty, args[0]);
        let (new_length, items) = match (op, args) {
            (Op::Slice, &[_, first, count, step]) => {
                if !ty.is_reference() && count == length && self.terms.as_small(step) == Some(1) {
                    return args[0];
                }
                let distance = self.terms.mul(Term::POSITION, step);
                let position = self.terms.add(first, distance);
                (count, self.at(&rows, position))
            }
            (Op::Repeat, &[_, times]) => {
                let position = self.terms.floor_mod(Term::POSITION, length);
                (self.terms.mul(length, times), self.at(&rows, position))
            }
            _ => {
                let (more, more_rows) = self.contents(&state.heap, ty, args[1]);
                match [length, more].map(|length| self.terms.as_small(length) == Some(0)) {
                    [true, _] if !ty.is_reference() => return args[1],
                    [_, true] if !ty.is_reference() => return args[0],
                    _ => {}
                }
                let shifted = self.terms.sub(Term::POSITION, length);
                let (first, second) = (self.at(&rows, Term::POSITION), self.at(&more_rows, shifted));
                (self.terms.add(length, more), self.split_at(length, &first, &second))
            }
        };
        self.assume_length(new_length, state);
        let rows: Value = items.into_iter().map(|item| self.terms.lambda(item)).collect();
        if !ty.is_reference() {
            return self.terms.text(new_length, rows[0]);
        }
        let list = self.allocate();
        self.set_contents(&mut state.heap, ty, list, (new_length, rows));
        list
    }

    fn assume_length(&mut self, length: Term, state: &mut State) {
        let fits_in_memory = self.terms.within(length, LENGTHS);
        self.assume_limit(fits_in_memory, state);
    }

    pub(super) fn append(&mut self, ty: &Type, list: Term, item: &[Term], state: &mut State) {
        let length = self.length(&state.heap, ty, list);
        self.write_all(&mut state.heap, &Store::Items(ty.clone()), &[list, length], item);
        let longer = self.terms.offset(length, 1);
        self.assume_length(longer, state);
        self.set_length(&mut state.heap, ty, list, longer);
    }

    pub(super) fn splice(
        &mut self,
        ty: &Type,
        list: Term,
        [start, stop]: [Term; 2],
        inserted: Option<Contents>,
        state: &mut State,
    ) {
        let (length, rows) = self.contents(&state.heap, ty, list);
        let end = inserted.as_ref().map_or(start, |inserted| self.terms.add(start, inserted.0));
        let growth = self.terms.sub(end, stop);
        let new_length = self.terms.add(length, growth);
        self.assume_length(new_length, state);
        let (in_inserted, in_tail) = (self.terms.sub(Term::POSITION, start), self.terms.sub(Term::POSITION, growth));
        let rest = match (inserted, stop == length) {
            (None, true) => return self.set_length(&mut state.heap, ty, list, new_length),
            (None, false) => self.at(&rows, in_tail),
            (Some((_, new)), true) => self.at(&new, in_inserted),
            (Some((_, new)), false) => {
                let (new, tail) = (self.at(&new, in_inserted), self.at(&rows, in_tail));
                self.split_at(end, &new, &tail)
            }
        };
        let head = self.at(&rows, Term::POSITION);
        let rows = self.split_at(start, &head, &rest).into_iter().map(|item| self.terms.lambda(item)).collect();
        self.set_contents(&mut state.heap, ty, list, (new_length, rows));
    }

    pub fn has(&mut self, heap: &Heap, ty: &Type, table: Term, key: &[Term]) -> Term {
        let cell = self.shape(ty, 1);
        self.read(heap, cell, &[&[table], key].concat())
    }

    pub fn version(&mut self, heap: &Heap, ty: &Type, table: Term) -> Term {
        let cell = self.shape(ty, 2);
        self.read(heap, cell, &[table])
    }

    fn set_version(&mut self, heap: &mut Heap, ty: &Type, table: Term, version: Term) {
        let cell = self.shape(ty, 2);
        self.write(heap, cell, &[table], version);
    }

    pub(super) fn new_table(&mut self, ty: &Type, source: Option<Term>, state: &mut State) -> Term {
        let table = self.allocate_arbitrary(&mut state.heap, ty);
        let Some(source) = source else {
            self.clear_table(&mut state.heap, ty, table);
            if self.calls.is_some() {
                let no_history = self.terms.int(0);
                self.set_version(&mut state.heap, ty, table, no_history);
            }
            return table;
        };
        let version = self.version(&state.heap, ty, if self.calls.is_some() { source } else { table });
        for store in Store::of_object(self.analysis.program, ty) {
            let parts = self.read_all(&state.heap, &store, &[source]);
            self.write_all(&mut state.heap, &store, &[table], &parts);
        }
        self.set_version(&mut state.heap, ty, table, version);
        table
    }

    pub(super) fn clear_table(&mut self, heap: &mut Heap, ty: &Type, table: Term) {
        let (zero, version) = (self.terms.int(0), self.version(heap, ty, table));
        let no_keys =
            leaves(ty.item().expect("a table has keys")).iter().fold(Term::FALSE, |inner, _| self.terms.lambda(inner));
        let shape = [zero, no_keys, self.next_version(ty, version, "clear", &[])];
        self.write_all(heap, &Store::Shape(ty.clone()), &[table], &shape);
    }

    pub(super) fn put(&mut self, heap: &mut Heap, ty: &Type, table: Term, key: &[Term], value: &[Term]) {
        self.set_membership(heap, ty, table, key, true);
        self.write_all(heap, &Store::Items(ty.clone()), &[&[table], key].concat(), value);
    }

    /// A key that is being removed is known to be present.
    pub(super) fn set_membership(&mut self, heap: &mut Heap, ty: &Type, table: Term, key: &[Term], present: bool) {
        let stays = if present { self.has(heap, ty, table, key) } else { Term::FALSE };
        let (length, version) = (self.length(heap, ty, table), self.version(heap, ty, table));
        let (step, change) = if present { (1, "put") } else { (-1, "remove") };
        let moved = (self.terms.offset(length, step), self.next_version(ty, version, change, key));
        let (length, version) = (self.terms.ite(stays, length, moved.0), self.terms.ite(stays, version, moved.1));
        let cell = self.shape(ty, 1);
        self.write(heap, cell, &[&[table], key].concat(), present.into());
        self.set_length(heap, ty, table, length);
        self.set_version(heap, ty, table, version);
    }

    pub(super) fn contains(&mut self, ty: &Type, table: Term, key: &[Term], state: &mut State) -> Term {
        let (has, length) = (self.has(&state.heap, ty, table, key), self.length(&state.heap, ty, table));
        let cell = self.shape(ty, 1);
        let has_axiom = self.map(&state.heap, cell) == self.cell(cell).initial;
        if !has_axiom && self.terms.as_int(length).is_none() {
            let listed = self.is_listed(&state.heap, ty, table, key);
            self.assume(listed, state);
        }
        has
    }

    pub(super) fn axiomatize_initial_keys(&mut self, ty: &Type, has: CellId) {
        let table = self.terms.fresh(Sort::Int, Interval::ALL);
        let key: Vec<Term> = leaves(ty.item().expect("a table has keys"))
            .iter()
            .map(|leaf| self.terms.fresh(leaf.sort(), Interval::ALL))
            .collect();
        let listed = self.is_listed(&Heap::default(), ty, table, &key);
        self.terms.axiomatize(self.cell(has).initial, &[&[table], &key[..]].concat(), listed);
    }

    /// If the table has the key, the key has a place in the table's order.
    fn is_listed(&mut self, heap: &Heap, ty: &Type, table: Term, key: &[Term]) -> Term {
        let (has, length, version) =
            (self.has(heap, ty, table, key), self.length(heap, ty, table), self.version(heap, ty, table));
        let ordinal = self.ordinal_of(ty, version, key);
        let mut facts: Vec<Term> =
            self.key_in_order(ty, version, ordinal).iter().zip(key).map(|(a, b)| self.terms.equal(*a, *b)).collect();
        facts.push(self.terms.less(ordinal, length));
        self.terms.rule(&[has], &facts)
    }

    /// From a version and a key to the key's place in the order.
    pub fn order_function(&mut self, ty: &Type) -> Term {
        let arity = 1 + ty.item().map_or(0, super::layout::width);
        self.function_named(&format!("ordinal {ty:?}"), |this| {
            this.terms.declare(Symbol::new(Sort::Int, arity, LENGTHS))
        })
    }

    fn ordinal_of(&mut self, ty: &Type, version: Term, key: &[Term]) -> Term {
        let function = self.order_function(ty);
        self.terms.call(function, &[&[version], key].concat())
    }

    fn key_in_order(&mut self, ty: &Type, version: Term, ordinal: Term) -> Value {
        let parts = leaves(ty.item().expect("a table has keys")).into_iter().enumerate().map(|(index, leaf)| {
            let symbol = Symbol::new(leaf.sort(), 2, self.range_of(&leaf, i128::MAX, true));
            let function = self.function_named(&format!("key {ty:?} {index}"), |this| {
                let function = this.terms.declare(symbol);
                this.names.set_meaning(&this.terms, function, Meaning::Key(leaf));
                function
            });
            self.terms.call(function, &[version, ordinal])
        });
        parts.collect()
    }

    pub(super) fn key_at(&mut self, ty: &Type, table: Term, ordinal: Term, state: &mut State) -> Value {
        let (is_known, any) = (self.terms.at_least(ordinal, 0), self.terms.fresh(Sort::Int, LENGTHS));
        let (ordinal, version) = (self.terms.ite(is_known, ordinal, any), self.version(&state.heap, ty, table));
        let key = self.key_in_order(ty, version, ordinal);
        let (found_at, length) = (self.ordinal_of(ty, version, &key), self.length(&state.heap, ty, table));
        let facts = [
            self.has(&state.heap, ty, table, &key),
            self.terms.equal(found_at, ordinal),
            self.terms.less(ordinal, length),
        ];
        let facts = self.terms.and(&facts);
        self.assume(facts, state);
        self.key_filed_as(ty, key, state)
    }
}
