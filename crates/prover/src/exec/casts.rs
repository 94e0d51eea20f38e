//! One value under another type: casts, and what can be asked of `Any` and outside values.

use silu_ir::{Construction, Type};
use silu_smt::{Interval, Sort, Substitution, Symbol, Term};

use super::Executor;
use super::keys::is_ambiguous;
use super::layout::{Facet, Kind, Owner, Value, leaves, member_index, part_range, width, wrap};
use super::names::Meaning;
use super::state::State;
use crate::analysis::Store;

impl Executor<'_, '_> {
    pub(super) fn cast(&mut self, value: &Value, from: &Type, to: &Type, state: &mut State) -> Value {
        if let Type::Record(_) | Type::Class(_) = from {
            // The new type may say less.
            self.declared_class(from, value[0], state);
        }
        match (from.is_opaque(), to.is_opaque()) {
            (false, true) => self.make_opaque(value, from, to),
            (true, false) => self.see_through(value, to, state),
            (true, true) if *from == Type::Any && *to != Type::Any => {
                let (is_none, other) = (self.terms.is(value[0], Kind::None as u8), self.terms.int(Kind::Other as u8));
                [&[self.terms.ite(is_none, other, value[0])], &value[1..]].concat().into()
            }
            (false, false) if from.is_container() && from != to => {
                self.copy_view(value[0], from, to, state);
                value.clone()
            }
            _ => value.clone(),
        }
    }

    /// A facet that the value does not settle is a new symbol, so that two values never look alike by accident.
    pub(super) fn make_opaque(&mut self, value: &[Term], from: &Type, to: &Type) -> Value {
        let program = self.analysis.program;
        let mut facets = self.arbitrary(to, "...").to_vec();
        let least_kind = match from {
            Type::Record(record) => match program[*record].construction {
                Construction::Wrapper { copies: false } => Some(Kind::Str),
                Construction::Wrapper { copies: true } | Construction::TypedDict(_) => Some(Kind::List),
                Construction::Dataclass | Construction::Init(_) | Construction::Constructed => None,
            },
            Type::Tuple(_) => Some(Kind::List),
            _ => None,
        };
        if *to == Type::Any {
            facets[Facet::Kind as usize] = match least_kind {
                Some(least) => self.terms.fresh(Sort::Int, Interval::new(least as i128, Kind::Other as i128)),
                None => self.terms.int(Kind::of(from) as u8),
            };
        }
        facets[Facet::Owner as usize] = self.terms.int(Owner::of(program, from));
        match from {
            Type::Bool => {
                let (one, zero) = (self.terms.int(1), self.terms.int(0));
                facets[Facet::Payload as usize] = self.terms.ite(value[0], one, zero);
            }
            Type::Int | Type::Choice(_) | Type::Class(_) => facets[Facet::Payload as usize] = value[0],
            Type::Float | Type::Str | Type::Bytes => {
                facets[Facet::Payload as usize] =
                    self.opaque("{0}", (Sort::Int, Interval::ALL), value, |this, args, number| {
                        let decoded = this.decoded(this.terms.sort(args[0]), number);
                        this.terms.equal(decoded, args[0])
                    });
            }
            _ if from.is_reference() && least_kind.is_none() => facets[Facet::Identity as usize] = value[0],
            _ => {}
        }
        facets.into()
    }

    /// From a payload to the float or the text that it stands for.
    pub fn decoder(&mut self, sort: Sort) -> Term {
        self.function_named(&format!("decode {sort:?}"), |this| {
            let function = this.terms.declare(Symbol::new(sort, 1, Interval::ALL));
            this.names.set_meaning(&this.terms, function, Meaning::Function("{0}".into()));
            function
        })
    }

    fn decoded(&mut self, sort: Sort, payload: Term) -> Term {
        let decoder = self.decoder(sort);
        self.terms.select(decoder, payload)
    }

    fn see_through(&mut self, value: &[Term], to: &Type, state: &mut State) -> Value {
        let program = self.analysis.program;
        let [kind, owner, identity, payload] = value.try_into().expect("an opaque value has four facets");
        let (is_kind, is_owner) =
            (self.terms.is(kind, Kind::of(to) as u8), self.terms.is(owner, Owner::of(program, to)));
        let (known, exact) = match to {
            Type::Bool => (vec![is_kind], self.terms.at_least(payload, 1)),
            // The payload of an enum's member that is also an int or a string is its position.
            Type::Int => (vec![is_kind, is_owner], payload),
            Type::Float => (vec![is_kind, is_owner], self.decoded(Sort::Float, payload)),
            Type::Str | Type::Bytes => (vec![is_kind, is_owner], self.decoded(Sort::Text, payload)),
            Type::Class(_) => (vec![is_owner], payload),
            Type::Choice(choice) => {
                let members = Interval::new(0, program[*choice].members.len() as i128 - 1);
                (vec![is_owner, self.terms.within(payload, members)], payload)
            }
            Type::List(_) | Type::Dict(..) | Type::Set(_) => (vec![is_kind, is_owner], identity),
            Type::Record(record) if !program[*record].is_builtin() => (vec![self.is_instance(value, to)], identity),
            _ => return self.any_value_for(value, to, state),
        };
        let known = self.terms.and(&known);
        match state.path.simplify(&mut self.terms, known) {
            Term::TRUE => [exact].into(),
            known => {
                let other = self.any_value_for(value, to, state)[0];
                [self.terms.ite(known, exact, other)].into()
            }
        }
    }

    /// Some value of the type, the same for the same opaque value.
    fn any_value_for(&mut self, value: &[Term], ty: &Type, state: &mut State) -> Value {
        let parts = leaves(ty).into_iter().enumerate().map(|(index, leaf)| {
            let symbol = Symbol::new(leaf.sort(), value.len(), self.range_of(&leaf, i128::MAX, false));
            let function = self.function_named(&format!("cast {ty:?} {index}"), |this| {
                let function = this.terms.declare(symbol);
                this.names.set_meaning(&this.terms, function, Meaning::Variable("...".into(), leaf.clone()));
                function
            });
            let part = self.terms.call(function, value);
            if leaf.is_reference() {
                self.assume_allocated(part, state);
            }
            part
        });
        parts.collect()
    }

    pub(super) fn assume_allocated(&mut self, reference: Term, state: &mut State) {
        let exists = self.terms.within(reference, Interval::new(i128::MIN, self.cells.top));
        self.assume(exists, state);
    }

    pub(super) fn is_instance(&mut self, value: &[Term], class: &Type) -> Term {
        let program = self.analysis.program;
        let [kind, owner, identity, _] = value.try_into().expect("an opaque value has four facets");
        let is_owner = self.terms.is(owner, Owner::of(program, class));
        match class {
            Type::None | Type::Bool | Type::Int | Type::Float | Type::Str | Type::Bytes => {
                self.terms.is(kind, Kind::of(class) as u8)
            }
            Type::List(_) | Type::Dict(..) | Type::Set(_) | Type::Tuple(_) => {
                self.terms.is(kind, Kind::of(class) as u8)
            }
            Type::Choice(_) => is_owner,
            Type::Record(record) if !program[*record].is_builtin() => {
                let found = self.class_of(*record, identity);
                let is_subclass = self.is_among(found, &program[*record].instances);
                self.terms.and(&[is_owner, is_subclass])
            }
            Type::Record(_) | Type::Class(_) | Type::Outside(_) | Type::Any | Type::Union(_) | Type::Dynamic => {
                let symbol = Symbol::new(Sort::Bool, value.len(), Interval::ALL);
                let function = self.function_named(&format!("isinstance {class:?}"), |this| this.terms.declare(symbol));
                self.terms.call(function, value)
            }
        }
    }

    pub(super) fn same(&mut self, ty: &Type, a: &[Term], b: &[Term]) -> Term {
        let program = self.analysis.program;
        match ty {
            Type::Any | Type::Outside(_) => self.same_object(a, b),
            Type::Tuple(parts) | Type::Union(parts) => {
                let is_union = matches!(ty, Type::Union(_));
                let mut all = Vec::from_iter(is_union.then(|| self.terms.equal(a[0], b[0])));
                for (index, part) in parts.iter().enumerate() {
                    let same = self.same(part, &a[part_range(ty, index)], &b[part_range(ty, index)]);
                    let applies = if is_union { self.terms.is(a[0], index) } else { Term::TRUE };
                    all.push(self.terms.implies(applies, same));
                }
                let same = self.terms.and(&all);
                if !is_union || !super::keys::overlaps(program, parts) {
                    return same;
                }
                // One object may be held as either of two members.
                let unknown = self.terms.fresh(Sort::Bool, Interval::ALL);
                self.terms.ite(all[0], same, unknown)
            }
            Type::None => Term::TRUE,
            _ => self.terms.equal(a[0], b[0]),
        }
    }

    /// Python's `is`. There is only one `None`, and one of each bool, class and member of an enum.
    fn same_object(&mut self, a: &[Term], b: &[Term]) -> Term {
        let [kinds, owners, identities, payloads] = [0, 1, 2, 3].map(|facet| self.terms.equal(a[facet], b[facet]));
        let (is_none, is_bool) = (self.terms.is(a[0], Kind::None as u8), self.terms.is(a[0], Kind::Bool as u8));
        let is_constant = self.terms.at_least(a[Facet::Owner as usize], self.analysis.program.records.len());
        let is_unique = self.terms.or(&[is_bool, is_constant]);
        let same = self.terms.ite(is_unique, payloads, identities);
        let same = self.terms.and(&[owners, same]);
        let same = self.terms.or(&[is_none, same]);
        self.terms.and(&[kinds, same])
    }

    /// What is known of the container under its new type is true already, since each write havocs it. This adds what
    /// is known under the old one.
    fn copy_view(&mut self, container: Term, from: &Type, to: &Type, state: &mut State) {
        let length = self.length(&state.heap, from, container);
        self.set_length(&mut state.heap, to, container, length);
        let key_count = match (from, to) {
            (Type::Dict(key, _), Type::Dict(other, _)) if key == other && !is_ambiguous(self.analysis.program, key) => {
                let [source, target] = [from, to].map(|ty| self.shape(ty, 1));
                let keys = self.read(&state.heap, source, &[container]);
                self.write(&mut state.heap, target, &[container], keys);
                Some(width(key))
            }
            (Type::List(_), Type::List(_)) => None,
            _ => return,
        };
        let (Type::List(item) | Type::Dict(_, item), Type::List(wider) | Type::Dict(_, wider)) = (from, to) else {
            return;
        };
        let rows = self.read_all(&state.heap, &Store::Items(from.clone()), &[container]);
        let holes = self.arbitrary(item, "?");
        let Some(widened) = self.widen(&holes, item, wider) else { return };
        let new_rows = widened.iter().map(|&leaf| match (holes.iter().position(|hole| *hole == leaf), key_count) {
            (Some(index), _) => Some(rows[index]),
            (None, Some(count)) => {
                let is_constant = self.terms.children(leaf).next().is_none();
                is_constant.then(|| (0..count).fold(leaf, |inner, _| self.terms.lambda(inner)))
            }
            (None, None) => {
                let items = self.at(&rows, Term::POSITION);
                let mut filled = Substitution::of(&self.terms, holes.iter().copied().zip(items));
                let item = filled.apply(&mut self.terms, leaf);
                Some(self.terms.lambda(item))
            }
        });
        if let Some(new_rows) = new_rows.collect::<Option<Vec<Term>>>() {
            self.write_all(&mut state.heap, &Store::Items(to.clone()), &[container], &new_rows);
        }
    }

    /// The same value under a wider type, where that takes no new symbol.
    fn widen(&mut self, value: &[Term], from: &Type, to: &Type) -> Option<Value> {
        let program = self.analysis.program;
        match (from, to) {
            _ if from == to => Some(value.into()),
            (Type::Union(members), _) => {
                let mut widened = self.widen(&value[part_range(from, 0)], &members[0], to)?;
                for (index, member) in members.iter().enumerate().skip(1) {
                    let (other, holds) =
                        (self.widen(&value[part_range(from, index)], member, to)?, self.terms.is(value[0], index));
                    widened = other.iter().zip(widened.iter()).map(|(a, b)| self.terms.ite(holds, *a, *b)).collect();
                }
                Some(widened)
            }
            (_, Type::Union(members)) => {
                let mut candidates = member_index(to, from).into_iter().chain(0..members.len());
                let (index, member) =
                    candidates.find_map(|index| Some((index, self.widen(value, from, &members[index])?)))?;
                Some(wrap(&mut self.terms, to, index, &member))
            }
            (Type::Record(sub), Type::Record(sup)) | (Type::Class(sub), Type::Class(sup)) => program[*sub]
                .instances
                .iter()
                .all(|class| program[*sup].instances.contains(class))
                .then(|| value.into()),
            (Type::Tuple(items), Type::Tuple(wider)) if items.len() == wider.len() => {
                let parts = (0..items.len())
                    .map(|index| self.widen(&value[part_range(from, index)], &items[index], &wider[index]));
                Some(parts.collect::<Option<Vec<Value>>>()?.concat().into())
            }
            _ => None,
        }
    }
}
