//! Runs two functions on the same symbols. Out come the conditions under which they end differently.
//!
//! Calls that are not followed are tied together: given equal inputs they do the same. For calls of the two functions
//! themselves that is the hypothesis of an induction on the depth of calls (Godlin and Strichman's regression
//! verification), so each such call must also have a counterpart, or one side might not end.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use silu_ir::{CheckKind, FunctionId, Op, Stmt, Type};
use silu_smt::{Interval, Node, Sort, Term};

use super::model::{Pair, passed_on, real_parameters};
use crate::analysis::Analysis;
use crate::exec::heap::Heap;
use crate::exec::layout::Value;
use crate::exec::{Call, Executor, Inputs, Settings, Side};
use crate::invariants::{Likeness, Purpose};

const MAX_TIED_CALLS: usize = 150;

pub struct Product<'a> {
    pub executor: Executor<'a, 'static>,
    pub inputs: Inputs,
    pub runs: [Run; 2],
    /// True of any two real runs.
    pub lemmas: Term,
    /// One of these holds whenever both functions end, and not alike.
    pub differences: Vec<Term>,
}

/// What is taken to be true of calls that are not followed.
#[derive(Default)]
pub struct Premises {
    pub equivalent: Vec<Pair>,
    /// These cannot abort once their preconditions are met.
    pub infallible: BTreeSet<FunctionId>,
}

pub struct Run {
    /// The condition for ending, in any way.
    pub ends: Term,
    pub cuts: Range<usize>,
    /// The condition for reaching the unrolling bound.
    pub is_cut_off: Term,
    /// For each call that may never end, the condition for making it when the other side makes none like it.
    pub lone_calls: Vec<Term>,
}

/// The ways that one function ends.
struct Endings {
    returned: Option<(Term, Heap, Value)>,
    aborted: Abort,
    calls: Vec<Call>,
}

struct Abort {
    path: Term,
    heap: Heap,
    kind: Term,
}

impl<'a> Product<'a> {
    /// Nothing if the runs are too large.
    pub fn new(analysis: &'a Analysis<'a>, settings: Settings<'a>, pair: Pair, premises: &Premises) -> Option<Self> {
        let mut executor = Executor::new(analysis, settings, None);
        executor.calls = Some(Vec::new());
        let (inputs, state) = executor.enter(pair.both);
        let (top, mut kinds, mut sides) = (executor.cells.top, Vec::new(), Vec::new());
        let mut highest = top;
        for (id, side) in pair.sides.into_iter().zip([Side::First, Side::Second]) {
            // The heaps are apart, and objects that are made alike get equal numbers.
            executor.cells.top = top;
            let first_cut = executor.cuts.len();
            let arguments =
                passed_on([pair.sides[0], id].map(|id| &analysis.program[id]), &inputs.arguments, [].into());
            let returned = executor.run_side(id, side, &arguments, state.clone()).ok()?;
            let returned = returned.map(|(state, result)| (state.path.condition(), state.heap, result));
            highest = highest.max(executor.cells.top);
            let calls = executor.calls.replace(Vec::new()).expect("the runs are paired");
            let fallible = calls.iter().filter(|call| call.is_at_stake && !premises.infallible.contains(&call.callee));
            let aborted = any_abort(&mut executor, fallible, side, &mut kinds);
            let ends = executor.terms.or(&[aborted.path, returned.as_ref().map_or(Term::FALSE, |it| it.0)]);
            let is_cut_off = executor.terms.or(&std::mem::take(&mut executor.cut_offs));
            let run = Run { ends, cuts: first_cut..executor.cuts.len(), is_cut_off, lone_calls: Vec::new() };
            sides.push((run, Endings { returned, aborted, calls }));
        }
        executor.cells.top = highest;
        let [(first, a), (second, b)] = sides.try_into().ok().expect("there are two sides");
        let mut product = Self { executor, inputs, runs: [first, second], lemmas: Term::TRUE, differences: Vec::new() };
        product.compare_endings(pair.sides, &a, &b);
        product.tie_calls([&a.calls, &b.calls], &premises.equivalent);
        product.let_operands_commute();
        Some(product)
    }

    fn compare_endings(&mut self, functions: [FunctionId; 2], first: &Endings, second: &Endings) {
        let executor = &mut self.executor;
        let mut cases = Vec::new();
        if let (Some(a), Some(b)) = (&first.returned, &second.returned) {
            let result = &executor.analysis.program[functions[0]].result;
            let are_trees = functions.iter().all(|id| super::sharing::builds_only_trees(executor.analysis, *id));
            let mut likeness = Likeness::new(executor, [&a.1, &b.1], Purpose::Goal);
            likeness.old_state();
            likeness.values(result, [&a.2, &b.2]);
            if !are_trees {
                likeness.sharing(result, [&a.2, &b.2]);
            }
            cases.push(vec![a.0, b.0, likeness.difference()]);
        }
        for (returning, aborting) in [(first, second), (second, first)] {
            cases.extend(returning.returned.as_ref().map(|returned| vec![returned.0, aborting.aborted.path]));
        }
        let (a, b) = (&first.aborted, &second.aborted);
        let mut likeness = Likeness::new(executor, [&a.heap, &b.heap], Purpose::Goal);
        likeness.old_state();
        let either = [likeness.difference(), executor.terms.differ(a.kind, b.kind)];
        cases.push(vec![a.path, b.path, executor.terms.or(&either)]);
        self.differences = cases.iter().map(|case| executor.terms.and(case)).filter(|it| *it != Term::FALSE).collect();
    }

    fn tie_calls(&mut self, calls: [&[Call]; 2], assumed: &[Pair]) {
        let mut lone = calls.map(|calls| Vec::from_iter(calls.iter().map(|call| call.path)));
        let pairs = (0..calls[0].len()).flat_map(|i| (0..calls[1].len()).map(move |j| [i, j]));
        let are_related = |&[i, j]: &[usize; 2]| {
            let callees = [calls[0][i].callee, calls[1][j].callee];
            callees[0] == callees[1] || assumed.iter().any(|pair| pair.sides == callees)
        };
        let mut pairs: Vec<[usize; 2]> = pairs.filter(are_related).collect();
        pairs.sort_by_key(|[i, j]| i.abs_diff(*j));
        for at in pairs.into_iter().take(MAX_TIED_CALLS) {
            let tied = [&calls[0][at[0]], &calls[1][at[1]]];
            let (inputs_differ, outputs_agree) = (self.inputs_differ(tied), self.outputs_agree(tied));
            let terms = &mut self.executor.terms;
            let premises = [tied[0].path, tied[1].path, terms.not(inputs_differ)];
            let (lemma, are_alike) = (terms.rule(&premises, &[outputs_agree]), terms.and(&premises));
            self.lemmas = terms.and(&[self.lemmas, lemma]);
            let are_unlike = terms.not(are_alike);
            (0..2).for_each(|side| lone[side][at[side]] = terms.and(&[lone[side][at[side]], are_unlike]));
        }
        for ((run, calls), lone) in self.runs.iter_mut().zip(calls).zip(lone) {
            run.lone_calls = calls.iter().zip(lone).filter(|it| it.0.is_at_stake).map(|it| it.1).collect();
        }
    }

    fn inputs_differ(&mut self, [a, b]: [&Call; 2]) -> Term {
        let analysis = self.executor.analysis;
        let footprints = [a, b].map(|call| analysis.footprint(call.callee));
        let writes = footprints.iter().any(|footprint| footprint.changes_old_state());
        let sees_sharing = writes || [a, b].iter().any(|call| tests_identity(analysis, call.callee));
        let command_line = footprints.iter().any(|it| it.reads_arguments).then(|| self.executor.command_line());
        let purpose = if sees_sharing { Purpose::Identity } else { Purpose::Goal };
        let mut likeness = Likeness::new(&mut self.executor, [&a.before, &b.before], purpose);
        if writes {
            likeness.old_state();
        }
        compare_arguments(&mut likeness, analysis, [a, b]);
        footprints.iter().flat_map(|footprint| &footprint.globals).for_each(|global| likeness.global(*global));
        command_line.iter().for_each(|list| likeness.values(&Type::List(Type::Str.into()), [&[*list]; 2]));
        likeness.difference()
    }

    fn outputs_agree(&mut self, [a, b]: [&Call; 2]) -> Term {
        let (analysis, heaps) = (self.executor.analysis, [&a.after, &b.after]);
        let (callee, footprints) = (&analysis.program[a.callee], [a, b].map(|call| analysis.footprint(call.callee)));
        let mut likeness = Likeness::new(&mut self.executor, heaps, Purpose::Assumption);
        if footprints.iter().any(|footprint| footprint.changes_old_state()) {
            likeness.state(|store| footprints.iter().any(|footprint| footprint.writes.contains_key(store)));
            compare_arguments(&mut likeness, analysis, [a, b]);
        }
        let same_state = likeness.sameness();
        let mut likeness = Likeness::new(&mut self.executor, heaps, Purpose::Assumption);
        likeness.values(&callee.result, [&a.result, &b.result]);
        let (same_result, terms) = (likeness.sameness(), &mut self.executor.terms);
        let returns = terms.is(a.failure, 0);
        let all = [terms.equal(a.failure, b.failure), same_state, terms.implies(returns, same_result)];
        terms.and(&all)
    }

    /// Arithmetic is at first opaque, and a rewrite often swaps its operands.
    fn let_operands_commute(&mut self) {
        let Executor { terms, cuts, .. } = &mut self.executor;
        let arrivals = cuts.iter().flat_map(|cut| &cut.arrivals).flat_map(|it| it.values.iter().chain([&it.path]));
        let mut found = Vec::new();
        terms.walk(arrivals.chain(&self.differences).chain([&self.lemmas]).copied(), |term| {
            found.push(term);
            !matches!(terms.node(term), Node::Op(silu_smt::Op::Lambda | silu_smt::Op::ForAll, _))
        });
        let facts = Vec::from_iter(found.into_iter().filter_map(|term| terms.commutes(term)).chain([self.lemmas]));
        self.lemmas = terms.and(&facts);
    }
}

fn compare_arguments(likeness: &mut Likeness, analysis: &Analysis, [a, b]: [&Call; 2]) {
    let [first, second] = [a, b].map(|call| real_parameters(&analysis.program[call.callee]));
    first.zip(second).for_each(|((i, ty), (j, _))| likeness.values(ty, [&a.arguments[i], &b.arguments[j]]));
}

fn tests_identity(analysis: &Analysis, id: FunctionId) -> bool {
    let mut found = false;
    for function in analysis.graph.reachable([id]).into_iter().map(|id| &analysis.program[id]) {
        function.walk(&mut |stmt| {
            found |= matches!(stmt, Stmt::Assign { op: Op::Same, args, .. } if function.type_of(&args[0]).holds_references())
        });
    }
    found
}

/// All the aborts of the run that just ended, as one. `kinds` numbers the ways to abort.
fn any_abort<'c>(
    executor: &mut Executor,
    fallible: impl Iterator<Item = &'c Call>,
    side: Side,
    kinds: &mut Vec<(CheckKind, Option<Arc<str>>)>,
) -> Abort {
    let mut aborts = Vec::new();
    for index in 0..executor.obligations.len() {
        let obligation = &mut executor.obligations[index];
        let site = &obligation.site;
        let kind = (site.kind, (site.kind == CheckKind::Raise).then(|| site.summary.clone()));
        kinds.extend((!kinds.contains(&kind)).then(|| kind.clone()));
        let mut number = 1 + kinds.iter().position(|known| *known == kind).expect("it was just added") as i64;
        // CPython goes on from here in a way that is not modelled, so this is like no other ending.
        if site.silu_only && executor.analysis.program[site.span.file].is_python() {
            number = if side == Side::First { -1 } else { -2 };
        }
        // Inference still reads the obligations, and the other side's must not be taken for these.
        if let Some(heap) = obligation.heap.take() {
            aborts.push(Abort { path: obligation.violation, heap, kind: executor.terms.int(number) });
        }
    }
    for call in fallible {
        let fails = executor.terms.at_least(call.failure, 1);
        aborts.push(Abort {
            path: executor.terms.and(&[call.path, fails]),
            heap: call.after.clone(),
            kind: call.failure,
        });
    }
    aborts.retain(|abort| abort.path != Term::FALSE);
    let merged = aborts.into_iter().reduce(|others, abort| {
        let selector = executor.terms.fresh(Sort::Bool, Interval::ALL);
        Abort {
            path: executor.terms.ite(selector, abort.path, others.path),
            heap: executor.either_heap(selector, &abort.heap, &others.heap),
            kind: executor.terms.ite(selector, abort.kind, others.kind),
        }
    });
    merged.unwrap_or(Abort { path: Term::FALSE, heap: Heap::default(), kind: executor.terms.int(0) })
}
