//! Proposes the invariants to try at each cut.

use std::collections::BTreeSet;

use num_bigint::BigInt;
use silu_ir::Type;
use silu_smt::{Op, Substitution, SymbolId, Term};

use super::clues::{Clues, is_plain};
use super::features::{Container, Depth, Features, Observer, Variables};
use super::region::Region;
use crate::exec::heap::Heap;
use crate::exec::{CutKind, Executor};

const MAX_CHANGING: usize = 10;
const MAX_FIXED: usize = 8;
const MAX_ATOMS: usize = 40;
const MAX_GUARDS: usize = 7;
const MAX_CONSTANTS: usize = 12;

/// Each tier has the candidates of the one before it, except as noted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    /// Bounds on values and on their differences, linear equations, and the program's own comparisons.
    Scalars,
    /// The same of every item of the containers that change. From here on, facts about all items are used too.
    Items,
    /// Scalar facts that hold only under a guard, which gives disjunctions. Without the items.
    Guarded,
    /// Sums, squares and parities, and facts about the items before or after a counter. Without the guards.
    Wide,
}

struct Proposer<'p, 'a, 'g> {
    executor: &'p mut Executor<'a, 'g>,
    clues: &'p Clues,
    tier: Tier,
    /// The cut's symbols that a fact must mention to be worth having.
    moving: BTreeSet<SymbolId>,
    first_symbol: SymbolId,
    /// From the cut's symbols to their values on its first arrival.
    on_entry: Option<Substitution>,
    heap: Heap,
    changing: Vec<Term>,
    fixed: Vec<Term>,
    references: Vec<(Type, Term)>,
}

/// For each cut its regions, cheapest first. Only the wanted cuts have any.
pub fn propose(
    executor: &mut Executor,
    variables: &Variables,
    wanted: &BTreeSet<usize>,
    goals: &[Term],
    tier: Tier,
) -> Vec<Vec<Region>> {
    let clues = Clues::gather(executor, wanted, goals);
    (0..executor.cuts.len())
        .map(
            |index| {
                if wanted.contains(&index) { propose_at(executor, variables, &clues, index, tier) } else { Vec::new() }
            },
        )
        .collect()
}

pub fn observe(executor: &mut Executor, variables: &Variables, index: usize) -> Features {
    let (views, mut features) = (std::mem::take(&mut executor.cuts[index].views), Features::default());
    for view in &views {
        let mut observer = Observer { executor, variables, heap: &view.heap };
        for (name, ty, value) in &view.variables {
            // A temporary matters only if it is one of the cut's own symbols, or a container that is being built.
            if !name.is_empty()
                || ty.is_reference()
                || value.iter().any(|leaf| observer.executor.cuts[index].symbols.contains(leaf))
            {
                let name = if name.is_empty() {
                    if ty.is_reference() { "being_built" } else { "<temporary>" }.into()
                } else if view.is_old {
                    format!("old({name})")
                } else {
                    name.clone()
                };
                observer.observe(&name, ty, value, Depth::default(), &mut features);
            }
        }
    }
    executor.cuts[index].views = views;
    features
}

fn propose_at(executor: &mut Executor, variables: &Variables, clues: &Clues, index: usize, tier: Tier) -> Vec<Region> {
    let (features, (atoms, demands)) = (observe(executor, variables, index), clues.at(executor, index));
    let cut = &executor.cuts[index];
    let (moving, on_entry) = match (cut.kind, cut.arrivals.first()) {
        (CutKind::Summary(from), _) => (&cut.symbols[from..], None),
        (_, first) => (
            &cut.symbols[..],
            first.map(|first| {
                Substitution::of(&executor.terms, cut.symbols.iter().copied().zip(first.values.iter().copied()))
            }),
        ),
    };
    let moving = moving
        .iter()
        .filter_map(|symbol| executor.terms.symbol_of(*symbol))
        .filter(|id| clues.symbols.contains(id))
        .collect();
    let (turns, first_symbol, heap) =
        ((cut.kind == CutKind::Loop).then(|| cut.symbols[0]), cut.first_symbol, cut.views[0].heap.clone());
    let (changing, fixed, references) = (Vec::new(), Vec::new(), distinct(features.references.iter().cloned()));
    let mut proposer =
        Proposer { executor, clues, tier, moving, first_symbol, on_entry, heap, changing, fixed, references };
    proposer.choose_scalars(&features, &atoms);

    let mut regions = vec![proposer.scalar_region(&features, &atoms, &demands)];
    match tier {
        Tier::Scalars => {}
        Tier::Items | Tier::Wide => features
            .containers
            .iter()
            .for_each(|container| proposer.item_regions(container, &Region::new(Vec::new(), Term::TRUE), &mut regions)),
        Tier::Guarded => {
            let terms = &mut proposer.executor.terms;
            let started = turns.map(|turns| terms.at_least(turns, 1));
            let flags = features
                .flags
                .iter()
                .copied()
                .filter(|flag| terms.mentions_since(*flag, first_symbol) && flag.as_bool().is_none());
            let positive = |guard: Term| terms.operands(guard, Op::Not).map_or(guard, |[inner]| inner);
            let is_relevant =
                |flag: &Term| terms.symbols_since(*flag, first_symbol).iter().all(|id| clues.symbols.contains(id));
            let guards = distinct(flags.filter(is_relevant).chain(atoms.iter().copied()).map(positive));
            for guard in started.into_iter().chain(guards.into_iter().take(MAX_GUARDS)) {
                for side in [guard, terms.not(guard)].into_iter().take(if Some(guard) == started { 1 } else { 2 }) {
                    regions.push(regions[0].restricted(terms, side));
                }
            }
        }
    }
    regions
}

fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    items.into_iter().fold(Vec::new(), |mut kept, item| {
        if !kept.contains(&item) {
            kept.push(item);
        }
        kept
    })
}

fn around(center: &BigInt) -> [BigInt; 3] {
    [center - 1, center.clone(), center + 1]
}

impl Proposer<'_, '_, '_> {
    fn is_changing(&self, term: Term) -> bool {
        self.executor.terms.symbols_since(term, self.first_symbol).iter().any(|symbol| self.moving.contains(symbol))
    }

    fn entry_value(&mut self, term: Term) -> Option<Term> {
        Some(self.on_entry.as_mut()?.apply(&mut self.executor.terms, term))
    }

    fn parts(&self, term: Term) -> Vec<Term> {
        self.executor.terms.linear(term).parts.into_keys().collect()
    }

    /// The sum that an atom compares with a constant.
    fn compared(&self, atom: Term) -> Option<(Term, BigInt)> {
        let terms = &self.executor.terms;
        let atom = terms.operands(atom, Op::Not).map_or(atom, |[inner]| inner);
        let [sum, constant] = terms.operands(atom, Op::AtMost).or(terms.operands(atom, Op::Equal))?;
        Some((sum, terms.as_int(constant)?.clone()))
    }

    fn choose_scalars(&mut self, features: &Features, atoms: &[Term]) {
        let in_atoms: Vec<Term> =
            atoms.iter().filter_map(|atom| self.compared(*atom)).flat_map(|(sum, _)| self.parts(sum)).collect();
        let visible: Vec<Term> = features.ints.iter().flat_map(|int| self.parts(*int)).collect();
        let is_choice = |term: &Term| self.executor.terms.operands::<3>(*term, Op::Ite).is_some();
        let is_variable = |term: &Term| self.executor.terms.children(*term).next().is_none();
        let changing = visible.iter().chain(in_atoms.iter().filter(|part| is_variable(part)));
        self.changing =
            distinct(changing.copied().filter(|term| self.is_changing(*term))).into_iter().take(MAX_CHANGING).collect();
        let mut fixed: Vec<Term> =
            in_atoms.iter().copied().filter(|part| !is_choice(part) || visible.contains(part)).collect();
        for term in self.changing.clone() {
            fixed.extend(self.entry_value(term).map(|value| self.parts(value)).unwrap_or_default());
        }
        fixed.extend(visible.iter().filter(|term| self.clues.relevant.contains(term)));
        fixed.retain(|term| !self.is_changing(*term) && !self.executor.sums_references(*term));
        self.fixed = distinct(fixed).into_iter().take(MAX_FIXED).collect();
        self.changing.retain(|term| !self.executor.sums_references(*term));
    }

    /// Proposes bounds on both sides of a term, at each of these values.
    fn bound_near(&mut self, region: &mut Region, term: Term, values: &[BigInt]) {
        let negated = self.executor.terms.negate(term);
        region.bound(&self.executor.terms, term, values.iter().cloned());
        region.bound(&self.executor.terms, negated, values.iter().map(|value| -value));
    }

    /// Proposes that a term stays near zero, and on one side of where it began.
    fn bound_usually(&mut self, region: &mut Region, term: Term, against_entry: bool) {
        self.bound_near(region, term, &around(&BigInt::ZERO));
        if let Some(start) =
            self.entry_value(term).filter(|start| against_entry || self.executor.terms.as_int(*start).is_some())
        {
            let moved = self.executor.terms.sub(term, start);
            self.bound_near(region, moved, &[BigInt::ZERO]);
        }
    }

    fn scalar_region(&mut self, features: &Features, atoms: &[Term], demands: &[Term]) -> Region {
        let mut region = Region::new(Vec::new(), Term::TRUE);
        let (changing, fixed) = (self.changing.clone(), self.fixed.clone());
        region.related = [&changing[..], &fixed].concat();
        for (index, &term) in changing.iter().enumerate() {
            self.bound_usually(&mut region, term, true);
            for &other in changing[..index].iter().chain(&fixed) {
                let difference = self.executor.terms.sub(term, other);
                self.bound_usually(&mut region, difference, changing.contains(&other));
            }
        }
        let changing_atoms: Vec<Term> =
            atoms.iter().copied().filter(|atom| self.is_changing(*atom)).take(MAX_ATOMS).collect();
        for &atom in &changing_atoms {
            let is_order = self.executor.terms.as_bound(atom).is_some_and(|(_, limits)| limits.low != limits.high);
            match self.compared(atom) {
                Some((sum, _)) if self.executor.sums_references(sum) => {
                    continue;
                }
                Some((sum, constant)) => {
                    // A loop overshoots its test by as much as one step.
                    let steps = self
                        .clues
                        .steps
                        .iter()
                        .take(MAX_CONSTANTS)
                        .flat_map(|step| [&constant + step, &constant + step + 1]);
                    self.bound_near(&mut region, sum, &Vec::from_iter(around(&constant).into_iter().chain(steps)));
                }
                None => {}
            }
            if !is_order {
                region.formulas.extend([atom, self.executor.terms.not(atom)]);
            }
        }
        region.formulas.extend(demands.iter().filter(|demand| self.is_changing(**demand)));
        let kept = self.executor.plain_invariants(&self.heap);
        region.formulas.extend(kept.into_iter().filter(|formula| self.is_changing(*formula)));
        self.add_formulas(&mut region, features, false);
        self.add_versions(&mut region);
        if self.tier == Tier::Wide {
            self.widen(&mut region);
        }
        region.formulas = distinct(region.formulas.into_iter().filter(|formula| formula.as_bool().is_none()));
        region
    }

    /// About flags, floats, aliasing, and being a key of some table. An item's features all count as changing.
    fn add_formulas(&mut self, region: &mut Region, features: &Features, of_item: bool) {
        let mut formulas = Vec::new();
        let terms = &mut self.executor.terms;
        formulas.extend(features.flags.iter().flat_map(|flag| [*flag, terms.not(*flag)]));
        for &x in &features.floats {
            let is_negative = terms.float_at_most(x, -5e-324);
            formulas.extend([
                terms.not(is_negative),
                terms.float_at_least(x, 0.0),
                terms.float_at_least(x, 5e-324),
                terms.float_at_least(x, 1.0),
            ]);
            formulas.extend([terms.float_at_most(x, 1.0), terms.is_finite(x)]);
        }
        for (ty, reference) in &features.references {
            formulas.push(terms.at_least(*reference, 1));
            formulas.extend(
                self.references.iter().filter(|other| other.0 == *ty).map(|other| terms.differ(*reference, other.1)),
            );
        }
        for (key_type, key) in features.keys.iter().filter(|_| of_item) {
            for (ty, table) in self
                .references
                .iter()
                .filter(|(ty, _)| matches!(ty, Type::Dict(..) | Type::Set(_)) && ty.item() == Some(key_type))
            {
                formulas.push(self.executor.has(&self.heap, ty, *table, key));
            }
        }
        region.formulas.extend(
            formulas
                .into_iter()
                .filter(|formula| formula.as_bool().is_none() && (of_item || self.is_changing(*formula))),
        );
    }

    fn add_versions(&mut self, region: &mut Region) {
        for (ty, table) in
            self.references.clone().into_iter().filter(|(ty, _)| matches!(ty, Type::Dict(..) | Type::Set(_)))
        {
            let version = self.executor.version(&self.heap, &ty, table);
            region.formulas.extend(self.entry_value(version).map(|old| self.executor.terms.equal(version, old)));
        }
    }

    fn widen(&mut self, region: &mut Region) {
        let (changing, fixed) = (self.changing.clone(), self.fixed.clone());
        let constants: Vec<BigInt> = self.clues.constants.iter().take(2 * MAX_CONSTANTS).flat_map(around).collect();
        let two = self.executor.terms.int(2);
        for (index, &term) in changing.iter().enumerate().take(5) {
            self.bound_near(region, term, &constants);
            let (parity, doubled) = (self.executor.terms.floor_mod(term, two), self.executor.terms.mul(term, two));
            self.bound_near(region, parity, &[0.into(), 1.into()]);
            for (position, &other) in
                changing.iter().take(5).chain(fixed.iter().take(4)).enumerate().filter(|other| other.0 != index)
            {
                let (sum, lead) = (self.executor.terms.add(term, other), self.executor.terms.sub(doubled, other));
                self.bound_usually(region, sum, true);
                self.bound_usually(region, lead, true);
                // One value may grow by at most some constant of the program for each step of another.
                for rate in self
                    .clues
                    .constants
                    .iter()
                    .filter(|rate| **rate > BigInt::from(2) && changing.contains(&other))
                    .take(4)
                {
                    let lead = self.executor.terms.combine([(term, rate), (other, &BigInt::from(-1))]);
                    self.bound_usually(region, lead, false);
                }
                for &third in changing
                    .iter()
                    .take(5)
                    .chain(fixed.iter().take(4))
                    .filter(|third| position > index && ![term, other].contains(third))
                {
                    let rest = self.executor.terms.sub(sum, third);
                    self.bound_near(region, rest, &around(&BigInt::ZERO));
                }
            }
        }
        // Equations among products are only sought when the program multiplies.
        let products = self
            .clues
            .relevant
            .iter()
            .filter(|term| matches!(self.executor.terms.node(**term), silu_smt::Node::Op(Op::Product, _)));
        if products.count() > 0 {
            let factors: Vec<Term> = changing
                .iter()
                .take(3)
                .chain(fixed.iter().take(2))
                .copied()
                .filter(|term| is_plain(&self.executor.terms, *term))
                .collect();
            let pairs =
                factors.iter().enumerate().flat_map(|(index, a)| factors[index..].iter().map(move |b| (*a, *b)));
            let products: Vec<Term> = pairs.map(|(a, b)| self.executor.terms.mul(a, b)).collect();
            region.related = distinct(region.related.iter().copied().chain(products));
        }
    }

    /// `outer` has the variables and the guard of the containers around this one.
    fn item_regions(&mut self, container: &Container, outer: &Region, regions: &mut Vec<Region>) {
        let guard = self.executor.terms.and(&[outer.guard, container.guard]);
        let mut region = Region::new([&outer.variables[..], &container.variables].concat(), guard);
        container.items.containers.iter().for_each(|inner| self.item_regions(inner, &region, regions));

        let items = &container.items;
        let all = || {
            items
                .ints
                .iter()
                .chain(&items.flags)
                .chain(&items.floats)
                .copied()
                .chain(items.references.iter().map(|it| it.1))
        };
        let is_table = container.position.is_none();
        // The items matter if the goals depend on some map that they are read from.
        let is_read = |term: Term| {
            let mut found = false;
            self.executor.terms.walk([term], |inner| {
                let is_text = self.executor.terms.operands::<2>(inner, Op::TextCode).is_some() && self.clues.reads_text;
                found |=
                    is_text
                        || self.executor.terms.symbol_of(inner).is_some_and(|id| {
                            self.executor.terms.symbol(id).arity > 0 && self.clues.symbols.contains(&id)
                        });
                true
            });
            found
        };
        let changes = all().chain(is_table.then_some(container.guard)).any(|term| self.is_changing(term));
        let matters = is_table || all().any(is_read);
        if !matters
            || !(changes || self.tier == Tier::Wide || self.is_changing(container.guard))
            || regions
                .iter()
                .any(|it| it.guard == guard && it.variables == region.variables && it.subject == all().next())
        {
            return;
        }
        region.subject = all().next();
        let constants: Vec<BigInt> = self
            .clues
            .constants
            .iter()
            .take(MAX_CONSTANTS)
            .cloned()
            .chain(around(&BigInt::ZERO))
            .flat_map(|it| [&it + 1, it])
            .collect();
        let positions = region.variables.iter().filter(|variable| self.executor.terms.range(**variable).low == 0);
        let scalars: Vec<Term> = self.changing.iter().chain(&self.fixed).chain(positions).copied().collect();
        for (index, &measure) in items.ints.iter().enumerate() {
            self.bound_near(&mut region, measure, &constants);
            for &other in scalars.iter().chain(&items.ints[..index]) {
                let difference = self.executor.terms.sub(measure, other);
                self.bound_near(&mut region, difference, &around(&BigInt::ZERO));
            }
            region.formulas.extend(
                self.entry_value(measure)
                    .map(|old| self.executor.terms.equal(measure, old))
                    .filter(|same| same.as_bool().is_none()),
            );
        }
        self.add_formulas(&mut region, items, true);
        if let (true, Some(had_key)) = (is_table && changes, self.entry_value(guard)) {
            let mut kept = Region::new(region.variables.clone(), had_key);
            kept.formulas.push(guard);
            regions.push(kept);
        }
        let counters = self.changing.clone().into_iter().take(3);
        for (position, counter) in container
            .position
            .filter(|_| self.tier == Tier::Wide)
            .into_iter()
            .flat_map(|at| counters.clone().map(move |it| (at, it)))
        {
            let terms = &mut self.executor.terms;
            let before = terms.less(position, counter);
            for side in [before, terms.not(before)].into_iter().take(if changes { 2 } else { 1 }) {
                regions.push(region.restricted(terms, side));
            }
        }
        if changes || self.is_changing(container.guard) {
            regions.push(region);
        }
    }
}
