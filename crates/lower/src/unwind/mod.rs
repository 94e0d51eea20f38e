//! Turns exceptions into branches, so that later stages know only checks that end the run.
//!
//! Under a `try`, a check that the handlers may catch becomes a jump to them. A callee that may raise such an exception
//! is replaced by a copy that returns it beside its result. What nothing catches stays the check that it was, and an
//! exception that is sent on fails that check again. A program without `try` comes out as it went in.

mod carrier;
mod onward;
mod rewrite;
mod sites;

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use silu_ir::{
    CallGraph, Check, CheckKind, Constant, Detail, Function, FunctionId, Op, Operand, Origin, Span, Stmt, Type, walk,
};

use self::carrier::Carrier;
use self::rewrite::Rewriter;
use self::sites::{Kind, KindId, SiteId, Sites};
use crate::marks::Mark;
use crate::world::World;

/// A function with more copies than this gets one that returns every exception, for all further callers.
const MAX_COPIES: usize = 3;

type Kinds = BTreeSet<KindId>;

struct Unwinder<'u, 'a> {
    world: &'u World<'a>,
    marked: &'u [Function],
    graph: CallGraph,
    sites: Sites,
    /// Only for a program that is run.
    carrier: Option<Carrier>,
    /// The sites whose exceptions may leave each function, once that is known.
    escaping: Vec<Option<Rc<BTreeSet<SiteId>>>>,
    /// Which function each copy is of, and which exceptions it returns. They follow the originals.
    copies: Vec<(FunctionId, Kinds)>,
    copies_of: FxHashMap<FunctionId, Vec<usize>>,
}

/// For the prover: the number of an exception, and the object that was raised if the project made one.
pub fn exception_type() -> Type {
    Type::Tuple([Type::Int, object_type()].into())
}

/// What closes a generator, unless the condition holds.
pub fn generator_exit(condition: Operand, span: Span) -> Check {
    let (kind, detail) = (CheckKind::Raise, Detail { code: Vec::new(), text: Operand::Constant(Constant::text("")) });
    Check {
        condition,
        kind,
        span,
        summary: kind.summary().into(),
        class: "GeneratorExit".into(),
        detail,
        silu_only: false,
    }
}

fn object_type() -> Type {
    Type::Union([Type::Any, Type::None].into())
}

/// Rewrites the functions that are `wanted`, and appends the copies that those need.
pub fn unwind(world: &mut World, functions: &mut Vec<Function>, wanted: &BTreeSet<FunctionId>) {
    let carrier = Carrier::new(world, FunctionId(functions.len() as u32));
    let made = carrier
        .as_ref()
        .map(|it| [it.ending(&functions[it.describe.index()]), it.making(&functions[it.describe.index()])]);
    functions.extend(made.into_iter().flatten());
    let (graph, escaping) = (CallGraph::new(functions), vec![None; functions.len()]);
    let (sites, copies, copies_of) = Default::default();
    let mut unwinder = Unwinder { world, marked: functions, graph, sites, carrier, escaping, copies, copies_of };
    let holds = |id: &FunctionId, test: fn(Mark) -> bool| {
        let mut found = false;
        functions[id.index()].walk(&mut |stmt| found |= Mark::of(stmt).is_some_and(|it| test(it.0)));
        found
    };
    if wanted.iter().any(|id| holds(id, |mark| matches!(mark, Mark::Try | Mark::Matches | Mark::IsExactly))) {
        unwinder.list_kinds(wanted);
    }
    let with_marks = wanted.iter().filter(|id| holds(id, |_| true));
    let mut rewritten = Vec::from_iter(with_marks.map(|id| (*id, Rewriter::new(&mut unwinder, *id).in_place())));
    let mut copies = Vec::new();
    while let Some((id, kinds)) = unwinder.copies.get(copies.len()).cloned() {
        copies.push(Rewriter::new(&mut unwinder, id).returning(kinds).0);
    }
    // For the prover, code behind a statement that is not modelled may still run, and change what would be a constant.
    if unwinder.carrier.is_some() {
        rewritten.iter_mut().map(|it| &mut it.1).chain(&mut copies).for_each(crate::tidy::drop_unreachable);
    }
    let ending = unwinder.carrier.map(|it| (it.end, it.ending(&functions[it.describe.index()])));
    rewritten.into_iter().chain(ending).for_each(|(id, function)| functions[id.index()] = function);
    functions.extend(copies);
    for function in functions {
        function.walk_mut(&mut |stmt| {
            if let Stmt::Check(check) = stmt
                && let Some((_, name)) = check.class.rsplit_once('.')
            {
                check.class = name.into();
            }
        });
    }
}

impl Unwinder<'_, '_> {
    /// A handler's test has to tell all the kinds apart, so they are numbered first.
    fn list_kinds(&mut self, functions: &BTreeSet<FunctionId>) {
        let mut kinds = vec![
            Kind::any("BaseException"),
            Kind::any("Exception"),
            Kind::exactly("SystemExit"),
            Kind::exactly("RuntimeError"),
        ];
        if self.carrier.is_some() {
            kinds.retain(|kind| kind.is_exact);
            kinds.push(Kind::exactly("GeneratorExit"));
        }
        let mut seen = BTreeSet::new();
        for function in functions.iter().map(|id| &self.marked[id.index()]) {
            function.walk(&mut |stmt| match (stmt, Mark::of(stmt)) {
                (Stmt::Check(check), _) if !check.silu_only && seen.insert(&check.class) => {
                    kinds.push(Kind::exactly(&check.class))
                }
                (_, Some((Mark::Raise, [object, ..], [Stmt::Check(check)]))) => {
                    kinds.extend(Kind::of_check(self.world, check, false, Some(&function.type_of(object))))
                }
                _ => {}
            });
        }
        kinds.into_iter().for_each(|kind| _ = self.sites.kind(kind));
    }

    fn all_kinds(&self) -> Kinds {
        (0..self.sites.kinds.len()).collect()
    }

    fn escaping(&mut self, id: FunctionId) -> Rc<BTreeSet<SiteId>> {
        if self.escaping[id.index()].is_none() {
            let unknown = self.graph.reachable([id]).into_iter().filter(|it| self.escaping[it.index()].is_none());
            BTreeSet::from_iter(unknown.map(|it| self.graph.group_index(it)))
                .into_iter()
                .for_each(|group| self.follow_group(group));
        }
        self.escaping[id.index()].clone().expect("its group was followed")
    }

    /// The groups that it calls have been followed.
    fn follow_group(&mut self, index: usize) {
        let group = self.graph.groups[index].clone();
        group.iter().for_each(|id| self.escaping[id.index()] = Some(Rc::default()));
        let mut is_growing = true;
        while std::mem::take(&mut is_growing) {
            for &id in group.iter().filter(|id| !has_contract(self.marked, &self.graph, **id)).collect::<Vec<_>>() {
                let (kinds, mut trial) = (self.all_kinds(), Rewriter::new(self, id));
                trial.is_trial = true;
                let found = Some(Rc::new(trial.returning(kinds).1));
                is_growing |= self.graph.is_recursive(id) && found != self.escaping[id.index()];
                self.escaping[id.index()] = found;
            }
        }
    }

    /// A copy that returns at least these kinds, and the kinds that it does.
    fn copy(&mut self, id: FunctionId, kinds: Kinds) -> (FunctionId, Kinds) {
        let own = self.copies_of.get(&id).cloned().unwrap_or_default();
        let find = |kinds: &Kinds| own.iter().copied().find(|index| self.copies[*index].1 == *kinds);
        let kinds = if own.len() < MAX_COPIES || find(&kinds).is_some() { kinds } else { self.all_kinds() };
        let index = find(&kinds).unwrap_or_else(|| {
            self.copies_of.entry(id).or_default().push(self.copies.len());
            self.copies.push((id, kinds.clone()));
            self.copies.len() - 1
        });
        (FunctionId((self.marked.len() + index) as u32), kinds)
    }
}

/// Whether it is a builtin that cannot fail, whatever checks its code has. A contract covers neither the members of a
/// union, nor the size of an int, nor outside code.
fn has_contract(functions: &[Function], graph: &CallGraph, id: FunctionId) -> bool {
    let is_covered = |inner: FunctionId| {
        let mut is_covered = true;
        walk(&functions[inner.index()].body, &mut |stmt| {
            is_covered &= match stmt {
                Stmt::Assign { op, .. } => !matches!(op, Op::IsHuge | Op::Outside(_)),
                Stmt::Check(check) => !matches!(check.kind, CheckKind::None | CheckKind::Type | CheckKind::Attribute),
                _ => true,
            }
        });
        is_covered
    };
    functions[id.index()].origin == Origin::Library { summarized: true }
        && graph.reachable([id]).into_iter().all(is_covered)
}
