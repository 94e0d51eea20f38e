//! What an invariant could speak of: the numbers, flags, references and containers that can be reached from a cut.

use silu_ir::Type;
use silu_smt::{Interval, Sort, Term, Terms};

use crate::analysis::Store;
use crate::exec::Executor;
use crate::exec::heap::Heap;
use crate::exec::layout::{Facet, Kind, leaves, part_range};

const MAX_FIELD_DEPTH: usize = 2;
const MAX_NESTING: usize = 2;
const MAX_KEY_LEAVES: usize = 3;
const MAX_MEMBERS: usize = 6;

/// The bound variables of all invariants.
pub struct Variables {
    positions: [Term; MAX_NESTING],
    keys: Vec<Term>,
}

impl Variables {
    pub fn new(terms: &mut Terms) -> Self {
        let positions = [(); MAX_NESTING].map(|()| terms.fresh(Sort::Int, Interval::NATURAL));
        let sorts = (0..MAX_NESTING * MAX_KEY_LEAVES).flat_map(|_| [Sort::Int, Sort::Text, Sort::Bool]);
        Self { positions, keys: sorts.map(|sort| terms.fresh(sort, Interval::ALL)).collect() }
    }

    pub fn all(&self) -> impl Iterator<Item = Term> {
        self.positions.iter().chain(&self.keys).copied()
    }

    fn key(&self, terms: &Terms, nesting: usize, leaf: usize, sort: Sort) -> Option<Term> {
        self.keys
            .iter()
            .filter(|key| leaf < MAX_KEY_LEAVES && terms.sort(**key) == sort)
            .nth(nesting * MAX_KEY_LEAVES + leaf)
            .copied()
    }
}

#[derive(Default)]
pub struct Features {
    pub ints: Vec<Term>,
    pub flags: Vec<Term>,
    pub floats: Vec<Term>,
    pub references: Vec<(Type, Term)>,
    /// Values that could be the key of a table.
    pub keys: Vec<(Type, Vec<Term>)>,
    pub containers: Vec<Container>,
    /// How the program would spell each term.
    pub names: Vec<(Term, String)>,
}

/// The features of any one item.
pub struct Container {
    pub variables: Vec<Term>,
    /// That the variables pick out an item.
    pub guard: Term,
    /// Of a sequence.
    pub position: Option<Term>,
    pub items: Features,
}

pub struct Observer<'o, 'a, 'g> {
    pub executor: &'o mut Executor<'a, 'g>,
    pub variables: &'o Variables,
    pub heap: &'o Heap,
}

#[derive(Clone, Copy, Default)]
pub struct Depth {
    fields: usize,
    nesting: usize,
}

impl Observer<'_, '_, '_> {
    pub fn observe(&mut self, name: &str, ty: &Type, value: &[Term], depth: Depth, into: &mut Features) {
        if matches!(ty, Type::Int | Type::Str | Type::Bytes | Type::Choice(_) | Type::Tuple(_)) {
            into.keys.push((ty.clone(), value.to_vec()));
        }
        into.names
            .extend(value.first().filter(|_| !matches!(ty, Type::Tuple(_))).map(|term| (*term, name.to_string())));
        match ty {
            Type::Dynamic => unreachable!("a function with dynamic values is skipped"),
            Type::None | Type::Class(_) | Type::Outside(_) => {}
            Type::Any => into.flags.push(self.executor.terms.is(value[Facet::Kind as usize], Kind::None as u8)),
            Type::Choice(choice) => {
                let count = self.executor.analysis.program[*choice].members.len();
                into.flags
                    .extend((0..count.min(MAX_MEMBERS)).map(|position| self.executor.terms.is(value[0], position)));
            }
            Type::Bool => into.flags.push(value[0]),
            Type::Int => into.ints.push(value[0]),
            Type::Float => into.floats.push(value[0]),
            Type::Tuple(parts) | Type::Union(parts) => {
                for (index, part) in parts.iter().enumerate() {
                    let name = if matches!(ty, Type::Tuple(_)) { format!("{name}[{index}]") } else { name.into() };
                    into.flags.extend(matches!(ty, Type::Union(_)).then(|| self.executor.terms.is(value[0], index)));
                    self.observe(&name, part, &value[part_range(ty, index)], depth, into);
                }
            }
            Type::Record(record) => {
                into.references.push((ty.clone(), value[0]));
                for (index, field) in self.executor.analysis.program[*record]
                    .fields
                    .iter()
                    .enumerate()
                    .filter(|_| depth.fields < MAX_FIELD_DEPTH)
                {
                    let store = Store::field(self.executor.analysis.program, *record, index);
                    if !self.executor.footing.stores.contains(&store) {
                        continue;
                    }
                    let inner = self.executor.read_all(self.heap, &store, value);
                    self.observe(
                        &self.executor.analysis.program[*record].member(name, index),
                        &field.ty,
                        &inner,
                        Depth { fields: depth.fields + 1, ..depth },
                        into,
                    );
                }
            }
            Type::Str | Type::Bytes | Type::List(_) | Type::Dict(..) | Type::Set(_) => {
                let length = self.executor.length(self.heap, ty, value[0]);
                into.ints.push(length);
                into.names.push((length, format!("len({name})")));
                into.references.extend(ty.is_reference().then(|| (ty.clone(), value[0])));
                if depth.nesting < MAX_NESTING {
                    let container = self.container(name, ty, (value[0], length), depth);
                    into.containers.extend(container);
                }
            }
        }
    }

    fn container(
        &mut self,
        name: &str,
        ty: &Type,
        (container, length): (Term, Term),
        depth: Depth,
    ) -> Option<Container> {
        let (mut items, inner) =
            (Features::default(), Depth { nesting: depth.nesting + 1, fields: MAX_FIELD_DEPTH - 1 });
        let variable = ["k", "m"][depth.nesting];
        let (variables, guard, position) = if let Type::Dict(key, _) | Type::Set(key) = ty {
            let sorts = leaves(key).into_iter().enumerate();
            let variables = sorts
                .map(|(index, leaf)| self.variables.key(&self.executor.terms, depth.nesting, index, leaf.sort()))
                .collect::<Option<Vec<_>>>()?;
            self.observe(variable, key, &variables, Depth { nesting: MAX_NESTING, ..inner }, &mut items);
            (variables.clone(), self.executor.has(self.heap, ty, container, &variables), None)
        } else {
            let position = self.variables.positions[depth.nesting];
            items.names.push((position, variable.into()));
            (vec![position], self.executor.terms.less(position, length), Some(position))
        };
        let name = format!("{name}[{variable}]");
        match ty {
            Type::List(item) | Type::Dict(_, item) => {
                let value = self.executor.read_all(
                    self.heap,
                    &Store::Items(ty.clone()),
                    &[&[container], &variables[..]].concat(),
                );
                self.observe(
                    &name,
                    item,
                    &value,
                    if item.is_reference() { inner } else { Depth { nesting: MAX_NESTING, ..inner } },
                    &mut items,
                );
            }
            Type::Set(_) => {}
            _ => {
                let code = self.executor.terms.text_code(container, variables[0]);
                items.ints.push(code);
            }
        }
        Some(Container { variables, guard, position, items })
    }
}
