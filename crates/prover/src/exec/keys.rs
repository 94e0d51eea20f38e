//! Keys of tables. The maps compare keys leaf by leaf, so keys that Python takes for equal must have equal leaves.

use silu_ir::{Program, Type};
use silu_smt::{Symbol, Term};

use super::Executor;
use super::layout::{Facet, Kind, Owner};
use super::layout::{Value, leaves, part_range};
use super::state::State;

/// Whether one value may be held as either of two of these members of a union.
pub fn overlaps(program: &Program, members: &[Type]) -> bool {
    let overlap = |a: &Type, b: &Type| match (a, b) {
        (Type::Record(a), Type::Record(b)) | (Type::Class(a), Type::Class(b)) => {
            program[*a].family == program[*b].family
        }
        (Type::None, _) | (_, Type::None) => *a == Type::Any || *b == Type::Any,
        _ => a.is_opaque() || b.is_opaque(),
    };
    members.iter().enumerate().any(|(index, a)| members[..index].iter().any(|b| overlap(a, b)))
}

/// Whether different values of the type may be equal, as `1`, `1.0` and `True` are.
pub fn is_ambiguous(program: &Program, key: &Type) -> bool {
    match key {
        Type::Tuple(items) => items.iter().any(|item| is_ambiguous(program, item)),
        Type::Union(members) => {
            // A member of a choice may be a number or a string.
            let count = |is_counted: fn(&Type) -> bool| {
                members.iter().filter(|member| is_counted(member) || matches!(member, Type::Choice(_))).count()
            };
            count(|ty| matches!(ty, Type::Bool | Type::Int | Type::Float)) > 1
                || count(|ty| *ty == Type::Str) > 1
                || count(|ty| *ty == Type::Bytes) > 1
                || overlaps(program, members)
                || members.iter().any(|member| is_ambiguous(program, member))
        }
        _ => key.is_opaque(),
    }
}

impl Executor<'_, '_> {
    /// The leaves under which the table files the key. For an ambiguous type they are some function of the key's own.
    pub(super) fn filed_key(&mut self, table: &Type, key: &[Term]) -> Value {
        let ty = table.item().expect("a table has keys");
        let key = self.without_unused_leaves(ty, key);
        if !is_ambiguous(self.analysis.program, ty) {
            return key.into();
        }
        let parts = leaves(ty).into_iter().enumerate().map(|(index, leaf)| {
            let symbol = Symbol::new(leaf.sort(), key.len(), self.range_of(&leaf, i128::MAX, true));
            let function = self.function_named(&format!("filed {ty:?} {index}"), |this| this.terms.declare(symbol));
            self.terms.call(function, &key)
        });
        parts.collect()
    }

    /// A key that is filed under these leaves.
    pub(super) fn key_filed_as(&mut self, table: &Type, filed: Value, state: &mut State) -> Value {
        let ty = table.item().expect("a table has keys");
        let key = if is_ambiguous(self.analysis.program, ty) { self.arbitrary(ty, "...") } else { filed.clone() };
        let refiled = self.filed_key(table, &key);
        for (index, leaf) in leaves(ty).iter().enumerate() {
            let is_same = self.terms.equal(refiled[index], filed[index]);
            self.assume(is_same, state);
            if leaf.is_reference() {
                self.assume_allocated(key[index], state);
            }
        }
        key
    }

    fn without_unused_leaves(&mut self, ty: &Type, value: &[Term]) -> Vec<Term> {
        if *ty == Type::Any {
            // Equal numbers or texts are one key, whichever objects they are.
            let (mut facets, nothing) = (value.to_vec(), self.terms.int(0));
            let is_int_or_text =
                [Kind::Int, Kind::Str].map(|kind| self.terms.is(value[Facet::Kind as usize], kind as u8));
            let is_plain = [self.terms.or(&is_int_or_text), self.terms.is(value[Facet::Owner as usize], Owner::NONE)];
            let is_plain = self.terms.and(&is_plain);
            facets[Facet::Identity as usize] = self.terms.ite(is_plain, nothing, value[Facet::Identity as usize]);
            return facets;
        }
        let (Type::Tuple(parts) | Type::Union(parts)) = ty else { return value.to_vec() };
        let mut cleaned = value.to_vec();
        for (index, part) in parts.iter().enumerate() {
            let is_used = if matches!(ty, Type::Union(_)) { self.terms.is(value[0], index) } else { Term::TRUE };
            let inner = self.without_unused_leaves(part, &value[part_range(ty, index)]);
            for ((at, term), leaf) in part_range(ty, index).zip(inner).zip(leaves(part)) {
                let filler = leaf.filler(&mut self.terms);
                cleaned[at] = self.terms.ite(is_used, term, filler);
            }
        }
        cleaned
    }
}
