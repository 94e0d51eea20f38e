//! Loops: unrolled while constants decide them, and otherwise cut or unrolled to a bound.
//!
//! A cut loop runs once from a state in which all that it may change is unknown. Two kinds of fact then come for
//! free. A value that each turn moves by the same amount is a linear function of the number of turns; and every
//! earlier turn went on to the next, which for a loop that only searches says exactly what it has seen.

use std::collections::BTreeSet;

use silu_ir::{Constant, IntOp, LocalId, Op, Operand, Span, Stmt, Type, walk};
use silu_smt::{Interval, Sort, Substitution, Symbol, SymbolId, Term};

use super::havoc::Unknown;
use super::heap::Part;
use super::layout::leaves;
use super::names::Meaning;
use super::state::State;
use super::{Arrival, Cut, CutKind, Executor, Frame, Step, Stop, Strategy, View};
use crate::analysis::Store;

/// A loop that constants decide is unrolled within these limits, and otherwise cut.
const DECIDED_TURNS: usize = 64;
const DECIDED_FUEL: usize = 4_000;
const DECIDED_INNER_CUTS: usize = 3;
/// When unrolling to a bound, this many decided turns are followed on top of it.
const UNCOUNTED_TURNS: usize = 300;
const MAX_HISTORY_WEIGHT: u32 = 20_000;

/// The head of a cut loop.
pub(super) struct Head {
    first_symbol: SymbolId,
    /// The count of turns, the leaves of `locals`, then the symbols of `unknowns`.
    symbols: Vec<Term>,
    on_entry: Vec<Term>,
    locals: Vec<LocalId>,
    unknowns: Vec<Unknown>,
}

impl<'a> Executor<'a, '_> {
    pub(super) fn run_loop(&mut self, body: &'a [Stmt], span: Span, state: State, frame: &mut Frame<'a>) -> Step<()> {
        if let (Strategy::Unroll(bound), false) = (self.settings.strategy, self.analysis.only_searches(frame.id)) {
            return self.unroll(body, bound, state, frame);
        }
        if self.unroll_if_decided(body, state.clone(), frame)? {
            Ok(())
        } else {
            self.cut_loop(body, span, state, frame)
        }
    }

    /// One turn, and whether constants decided the loop's own test. With `only_decided` it stops if they do not.
    fn turn(
        &mut self,
        body: &'a [Stmt],
        only_decided: bool,
        state: State,
        frame: &mut Frame<'a>,
    ) -> Step<(bool, Option<State>)> {
        let leaves_loop = |stmt: &Stmt| {
            let mut found = false;
            walk(std::slice::from_ref(stmt), &mut |inner| found |= matches!(inner, Stmt::Exit(_) | Stmt::Return(_)));
            found
        };
        let (before, rest) = body.split_at(body.iter().position(leaves_loop).unwrap_or(0));
        let Some(state) = self.block(before, state, frame)? else { return Ok((true, None)) };
        let is_decided = match rest.first() {
            Some(Stmt::If { condition, then, .. }) if then.is_empty() => {
                self.operand(condition, &state, frame)[0].as_bool().is_some()
            }
            _ => false,
        };
        Ok((is_decided, if is_decided || !only_decided { self.block(rest, state, frame)? } else { None }))
    }

    fn unroll(&mut self, body: &'a [Stmt], bound: usize, mut state: State, frame: &mut Frame<'a>) -> Step<()> {
        let (mut counted, mut uncounted) = (0, 0);
        // The test runs once more than the body does.
        while counted <= bound && uncounted <= UNCOUNTED_TURNS.max(bound) {
            let (is_decided, Some(next)) = self.turn(body, false, state, frame)? else { return Ok(()) };
            *(if is_decided { &mut uncounted } else { &mut counted }) += 1;
            state = next;
        }
        self.cut_off(state)
    }

    /// False, with nothing recorded, unless constants take the loop to its end soon enough.
    fn unroll_if_decided(&mut self, body: &'a [Stmt], mut state: State, frame: &mut Frame<'a>) -> Step<bool> {
        let exits: Vec<usize> = frame.exits.iter().map(|exit| exit.1.len()).collect();
        let marks = (self.obligations.len(), self.cuts.len(), self.reads.len(), frame.returns.len());
        let (calls, given) = (self.calls.as_ref().map_or(0, Vec::len), self.given.len());
        let recursions: Vec<_> = self.cuts.iter().map(|cut| (cut.arrivals.len(), cut.uses.len())).collect();
        let (withheld, depth) = (self.fuel.saturating_sub(DECIDED_FUEL), (self.stack.len(), self.recursions.len()));
        // A guide's choices cannot be taken back, so it must see this code only once.
        if self.guide.is_some() && has_checks(self, body) {
            return Ok(false);
        }
        self.fuel -= withheld;
        let mut finished = false;
        for _ in 0..=DECIDED_TURNS {
            match self.turn(body, true, state, frame) {
                Ok((true, Some(next))) if self.cuts.len() <= marks.1 + DECIDED_INNER_CUTS => state = next,
                Ok((true, None)) => {
                    finished = true;
                    break;
                }
                Ok(_) | Err(Stop::TooLarge) => break,
                Err(stop) => return Err(stop),
            }
        }
        self.fuel += withheld;
        if !finished {
            self.obligations.truncate(marks.0);
            self.cuts.truncate(marks.1);
            self.reads.truncate(marks.2);
            self.given.truncate(given);
            self.calls.iter_mut().for_each(|noted| noted.truncate(calls));
            frame.returns.truncate(marks.3);
            frame.exits.iter_mut().zip(exits).for_each(|(exit, count)| exit.1.truncate(count));
            for (cut, (arrivals, uses)) in self.cuts.iter_mut().zip(recursions) {
                cut.arrivals.truncate(arrivals);
                cut.uses.truncate(uses);
            }
            self.stack.truncate(depth.0);
            self.recursions.truncate(depth.1);
        }
        Ok(finished)
    }

    fn cut_loop(&mut self, body: &'a [Stmt], span: Span, mut state: State, frame: &mut Frame<'a>) -> Step<()> {
        let (entry_path, first_definition) = (state.path.condition(), self.definitions.len());
        let head = self.forget_for_loop(body, &mut state, frame);
        let [free_facts, invariant] = [(); 2].map(|()| self.terms.fresh(Sort::Bool, Interval::ALL));
        self.assume(free_facts, &mut state);
        let index = (!self.analysis.only_searches(frame.id)).then_some(self.cuts.len());
        if index.is_some() {
            self.assume(invariant, &mut state);
            let views = vec![self.view(&state, frame, false)];
            self.cuts.push(Cut {
                kind: CutKind::Loop,
                function: frame.id,
                span,
                symbols: head.symbols.clone(),
                first_symbol: head.first_symbol,
                arrivals: vec![Arrival { path: entry_path, values: head.on_entry.clone() }],
                uses: vec![(invariant, head.symbols.clone())],
                progressions: Vec::new(),
                views,
            });
        }
        let steps_before = state.path.steps.len();
        let facts = match self.block(body, state, frame)? {
            Some(state) => {
                let mut values = vec![self.terms.offset(head.symbols[0], 1)];
                values.extend(
                    head.locals
                        .iter()
                        .flat_map(|local| state.locals[local.index()].as_deref().expect("the head set it")),
                );
                values.extend(self.values_in(&state.heap, &head.unknowns));
                let went_on = state.path.steps[steps_before..].iter().map(|step| step.fact).collect();
                let (progressions, facts) = self.free_facts(&head, &values, went_on, first_definition);
                if let Some(cut) = index.map(|index| &mut self.cuts[index]) {
                    cut.arrivals.push(Arrival { path: state.path.condition(), values });
                    cut.progressions = progressions;
                }
                facts
            }
            None => self.terms.is(head.symbols[0], 0),
        };
        let on_first_turn = self.first_turn(&head);
        let definition = self.terms.rule(&[free_facts], &[facts, on_first_turn]);
        self.terms.axiomatize(free_facts, &[], definition);
        self.definitions.push((free_facts, facts));
        Ok(())
    }

    pub(super) fn forget_for_loop(&mut self, body: &'a [Stmt], state: &mut State, frame: &Frame<'a>) -> Head {
        let mut assigned = BTreeSet::new();
        walk(body, &mut |stmt| assigned.extend(stmt.dest()));
        // A temporary with no value yet is assigned before each use.
        assigned.retain(|local| {
            state.locals[local.index()].is_some() || frame.function.locals[local.index()].name.is_some()
        });
        let changes = self.changes(&self.analysis.footprint_of(frame.id, body), state, &frame.function.locals);
        for local in assigned.iter().filter(|local| state.locals[local.index()].is_none()).collect::<Vec<_>>() {
            let unset = leaves(&frame.function.locals[local.index()].ty)
                .iter()
                .map(|leaf| leaf.filler(&mut self.terms))
                .collect();
            state.locals[local.index()] = Some(unset);
        }

        let (first_symbol, entry_heap) = (self.terms.next_symbol(), state.heap.clone());
        let turns = self.terms.declare(Symbol { is_position: true, ..Symbol::new(Sort::Int, 0, Interval::NATURAL) });
        self.names.label(turns, "turns()");
        let (mut symbols, mut on_entry) = (vec![turns], vec![self.terms.int(0)]);
        for &local in &assigned {
            let declared = &frame.function.locals[local.index()];
            let old = state.locals[local.index()].take().expect("it was just given a value");
            let new = leaves(&declared.ty).into_iter().zip(old.iter()).map(|(leaf, old)| {
                let mut range = self.range_of(&leaf, self.cells.top, false);
                if declared.ty == Type::Int {
                    range = drift(body, local, range, self.terms.range(*old));
                }
                let symbol = self.terms.fresh(leaf.sort(), range);
                self.names.set_meaning(
                    &self.terms,
                    symbol,
                    Meaning::Variable(declared.name.clone().unwrap_or("?".into()), leaf),
                );
                symbol
            });
            let new: Vec<Term> = new.collect();
            symbols.extend(&new);
            on_entry.extend(old.iter());
            state.locals[local.index()] = Some(new.into());
        }
        let unknowns = self.forget(&mut state.heap, &changes);
        symbols.extend(unknowns.iter().map(|unknown| unknown.symbol));
        on_entry.extend(self.values_in(&entry_heap, &unknowns));
        Head { first_symbol, symbols, on_entry, locals: assigned.into_iter().collect(), unknowns }
    }

    pub(super) fn view(&mut self, state: &State, frame: &Frame, is_old: bool) -> View {
        let program = self.analysis.program;
        let locals = frame.function.locals.iter().zip(&state.locals);
        let mut variables: Vec<_> = locals
            .filter_map(|(local, value)| {
                Some((local.name.clone().unwrap_or_default(), local.ty.clone(), value.clone()?))
            })
            .collect();
        for &global in &self.analysis.footprint(frame.id).globals {
            variables.push((
                program[global].name.clone(),
                program[global].ty.clone(),
                self.global(&state.heap, global),
            ));
        }
        View { heap: state.heap.clone(), variables, is_old }
    }

    fn is_scalar(&self, symbol: Term) -> bool {
        self.terms.symbol_of(symbol).is_some_and(|id| self.terms.symbol(id).arity == 0)
    }

    /// Before the first turn nothing has changed. Besides helping proofs, this makes more models real runs.
    fn first_turn(&mut self, head: &Head) -> Term {
        let scalars: Vec<(Term, Term)> = head
            .symbols
            .iter()
            .copied()
            .zip(head.on_entry.iter().copied())
            .filter(|pair| self.is_scalar(pair.0))
            .collect();
        let is_cheap = |this: &Self, (symbol, value): &(Term, Term)| match this.terms.sort(*symbol) {
            Sort::Float | Sort::Text => this.terms.children(*value).next().is_none(),
            Sort::Int | Sort::Bool => true,
        };
        let cheap: Vec<(Term, Term)> = scalars.into_iter().filter(|pair| is_cheap(self, pair)).collect();
        let unchanged: Vec<Term> = cheap.into_iter().map(|(symbol, value)| self.terms.equal(symbol, value)).collect();
        self.terms.rule(&unchanged[..1], &unchanged[1..])
    }

    /// `next` has the head's values after one turn, and `went_on` the facts that this turn added to the path.
    /// Returns the equations for values that move evenly, and all the facts together.
    fn free_facts(
        &mut self,
        head: &Head,
        next: &[Term],
        went_on: Vec<Term>,
        first_definition: usize,
    ) -> (Vec<Term>, Term) {
        let turns = head.symbols[0];
        let earlier = self.terms.fresh(Sort::Int, Interval::NATURAL);
        let (mut facts, mut at_earlier_turn, mut irregular) = (Vec::new(), Vec::new(), BTreeSet::new());
        for ((&symbol, &start), &next) in head.symbols.iter().zip(&head.on_entry).zip(next) {
            let id = self.terms.symbol_of(symbol).expect("it is a symbol");
            let stride =
                (self.is_scalar(symbol) && self.terms.sort(symbol) == Sort::Int).then(|| self.terms.sub(next, symbol));
            let Some(stride) = stride.filter(|stride| self.own_symbols(*stride, head.first_symbol).is_empty()) else {
                irregular.insert(id);
                continue;
            };
            let [now, then] = [turns, earlier].map(|count| {
                let distance = self.terms.mul(stride, count);
                self.terms.add(start, distance)
            });
            facts.push(self.terms.equal(symbol, now));
            at_earlier_turn.push((id, then));
        }

        let progressions = facts.iter().copied().filter(|fact| *fact != Term::TRUE).collect();
        let mut inner_facts = Substitution::of(&self.terms, self.definitions[first_definition..].iter().copied());
        let mut history: Vec<Term> = went_on.into_iter().map(|fact| inner_facts.apply(&mut self.terms, fact)).collect();
        // Each level of nesting would multiply these, so the largest are left out.
        history.retain(|fact| self.terms.weight(*fact) <= MAX_HISTORY_WEIGHT);
        // A fact about an irregular value says nothing once that is forgotten, and nor does one about what came of it.
        while let Some(at) = history
            .iter()
            .position(|fact| self.own_symbols(*fact, head.first_symbol).iter().any(|id| irregular.contains(id)))
        {
            let related = self.own_symbols(history.remove(at), head.first_symbol);
            irregular.extend(related.into_iter().filter(|id| at_earlier_turn.iter().all(|pair| pair.0 != *id)));
        }
        let is_regular =
            |this: &Self, term| this.own_symbols(term, head.first_symbol).iter().all(|id| !irregular.contains(id));
        for (row, position, item, start) in self.appended_items(head, next) {
            if is_regular(self, position) && is_regular(self, item) {
                let stored = self.terms.select(row, position);
                history.push(self.terms.equal(stored, item));
                facts.push(self.same_prefix(row, start));
            }
        }
        let history = self.terms.and(&history);

        // What a turn made up for itself becomes a function of the turn.
        let mut bound = vec![self.terms.symbol_of(earlier).expect("it is a symbol")];
        self.terms.walk([history], |term| {
            bound.extend(
                self.terms.operands::<2>(term, silu_smt::Op::ForAll).and_then(|it| self.terms.symbol_of(it[0])),
            );
            self.terms.mentions_since(term, head.first_symbol)
        });
        for id in self.own_symbols(history, head.first_symbol) {
            if !bound.contains(&id) && !irregular.contains(&id) && at_earlier_turn.iter().all(|pair| pair.0 != id) {
                let Symbol { sort, arity, range, is_position, .. } = *self.terms.symbol(id);
                let function = self.terms.declare(Symbol { is_position, ..Symbol::new(sort, arity + 1, range) });
                at_earlier_turn.push((id, self.terms.select(function, earlier)));
            }
        }
        let (history, is_earlier) =
            (Substitution::by_id(at_earlier_turn).apply(&mut self.terms, history), self.terms.less(earlier, turns));
        let at_any_turn = self.terms.implies(is_earlier, history);
        let (has_turned, first, last) =
            (self.terms.at_least(turns, 1), self.terms.int(0), self.terms.offset(turns, -1));
        let ends =
            [first, last].map(|turn| Substitution::of(&self.terms, [(earlier, turn)]).apply(&mut self.terms, history));
        facts.extend([self.terms.for_all(earlier, at_any_turn), self.terms.rule(&[has_turned], &ends)]);
        (progressions, self.terms.and(&facts))
    }

    /// The term's symbols from `first` on, without those that mean the same everywhere and were only made late.
    pub fn own_symbols(&self, term: Term, first: SymbolId) -> Vec<SymbolId> {
        let mut symbols = self.terms.symbols_since(term, first);
        symbols.retain(|symbol| !self.shared.contains(symbol));
        symbols
    }

    /// For each list that every turn appends one item to: its items at the head, where the item goes, the item, and
    /// the list's items and length on entry. References are left out, since each turn's are numbered alike.
    fn appended_items(&mut self, head: &Head, next: &[Term]) -> Vec<(Term, Term, Term, (Term, Term))> {
        let offset = head.symbols.len() - head.unknowns.len();
        let mut found = Vec::new();
        for (index, unknown) in head.unknowns.iter().enumerate() {
            let cell = self.cell(unknown.cell);
            let is_plain = matches!((&cell.store, &cell.part), (Store::Items(Type::List(_)), Part::Leaf(leaf)) if !leaf.is_reference());
            let Some([row, position, item]) = self.terms.operands(next[offset + index], silu_smt::Op::Store) else {
                continue;
            };
            let Some(length) = head.symbols.iter().position(|symbol| *symbol == position) else { continue };
            if is_plain
                && unknown.object.is_some()
                && row == unknown.symbol
                && next[length] == self.terms.offset(position, 1)
            {
                found.push((row, position, item, (head.on_entry[offset + index], head.on_entry[length])));
            }
        }
        found
    }

    fn same_prefix(&mut self, row: Term, (old_row, old_length): (Term, Term)) -> Term {
        let at = self.terms.fresh(Sort::Int, Interval::NATURAL);
        let (inside, new, old) =
            (self.terms.less(at, old_length), self.terms.select(row, at), self.terms.select(old_row, at));
        let same = self.terms.equal(new, old);
        let kept = self.terms.implies(inside, same);
        self.terms.for_all(at, kept)
    }
}

fn has_checks(executor: &Executor, body: &[Stmt]) -> bool {
    let mut found = false;
    walk(body, &mut |stmt| match stmt {
        Stmt::Check(_) => found = true,
        Stmt::Call { callee, .. } => found |= has_checks_in(executor, *callee),
        _ => {}
    });
    found
}

fn has_checks_in(executor: &Executor, function: silu_ir::FunctionId) -> bool {
    executor.analysis.graph.is_recursive(function) || has_checks(executor, &executor.analysis.program[function].body)
}

/// The range of an int at the head of a loop. One that only ever rises keeps its lower bound, and conversely.
fn drift(body: &[Stmt], local: LocalId, mut any: Interval, on_entry: Interval) -> Interval {
    let mut kept = on_entry;
    walk(body, &mut |stmt| {
        if stmt.dest() != Some(local) {
            return;
        }
        let step = match (stmt, stmt.operands()) {
            (Stmt::Assign { op, .. }, [Operand::Local(same), Operand::Constant(Constant::Int(step))])
                if *same == local =>
            {
                match op {
                    Op::Int(IntOp::Add) | Op::Advance => Some(step.signum()),
                    Op::Int(IntOp::Sub) => Some(-step.signum()),
                    _ => None,
                }
            }
            _ => None,
        };
        kept = kept.hull(match step {
            Some(0..) => Interval { high: i128::MAX, ..kept },
            Some(_) => Interval { low: i128::MIN, ..kept },
            None => Interval::ALL,
        });
        // The model of this step may go past the limit where the real one stops.
        if matches!(stmt, Stmt::Assign { op: Op::Advance, .. }) {
            any = Interval::ALL;
        }
    });
    Some(any.meet(kept)).filter(|range| range.low <= range.high).unwrap_or(any)
}
