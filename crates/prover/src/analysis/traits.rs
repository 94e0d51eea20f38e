//! What a function and its callees contain, which decides how much effort it is worth.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use silu_ir::{CallGraph, Check, CheckKind, Function, Op, Origin, Program, Span, Stmt};

/// A check as the user sees it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site {
    pub span: Span,
    pub kind: CheckKind,
    pub silu_only: bool,
    pub summary: Arc<str>,
    /// It tests only what outside code gives, so it is open wherever it is reached and never has a witness.
    pub is_blind: bool,
}

impl Site {
    pub(crate) fn new(check: &Check, span: Span, tests_outside_code: bool) -> Self {
        let is_blind = tests_outside_code || check.kind == CheckKind::NotModelled;
        Self { span, kind: check.kind, silu_only: check.silu_only, summary: check.summary.clone(), is_blind }
    }
}

/// Each covers the function together with all that it calls.
#[derive(Clone, Default)]
pub struct Traits {
    /// The number of statements once every call is inlined.
    pub weight: usize,
    pub has_loop: bool,
    /// The number of functions in the largest recursive group.
    pub largest_group: usize,
    /// Other than inside a builtin that has a contract.
    pub may_overflow: bool,
    /// It takes something from outside code, which a lead could speak of.
    pub hears_outside: bool,
    pub compares_nans: bool,
    /// A bit for each kind of check that may fail.
    kinds: u32,
    /// One of its blind checks: what is not modelled before any other kind, and its own before a callee's.
    pub blind_check: Option<Site>,
    /// It uses a union as one of its members, writes out an int of any size, or runs outside code. No contract accounts
    /// for those.
    pub(super) has_uncovered_check: bool,
}

impl Traits {
    pub fn has_check(&self, kind: CheckKind) -> bool {
        self.kinds & 1 << kind as u32 != 0
    }

    pub fn has_check_besides(&self, kinds: impl IntoIterator<Item = CheckKind>) -> bool {
        kinds.into_iter().fold(self.kinds, |left, kind| left & !(1 << kind as u32)) != 0
    }
}

pub fn of_functions(program: &Program, graph: &CallGraph) -> Vec<Traits> {
    let mut all = vec![Traits::default(); program.functions.len()];
    for group in &graph.groups {
        let mut traits =
            Traits { has_loop: graph.is_recursive(group[0]), largest_group: group.len(), ..Traits::default() };
        let mut blind = Vec::new();
        for &member in group {
            program[member].walk(&mut |stmt| include(program, &all, stmt, &mut traits));
            blind.push(blind_check(program, &all, &program[member], &mut traits.kinds));
        }
        let of_group = first_to_name(blind.iter().flatten().cloned());
        for (member, own) in group.iter().zip(blind) {
            let blind_check = first_to_name(own.into_iter().chain(of_group.clone()));
            all[member.index()] = Traits { blind_check, ..traits.clone() };
        }
    }
    all
}

fn include(program: &Program, callees: &[Traits], stmt: &Stmt, traits: &mut Traits) {
    traits.weight = traits.weight.saturating_add(1);
    match stmt {
        Stmt::Loop { .. } => traits.has_loop = true,
        Stmt::Assign { op: Op::SameNan, .. } => traits.compares_nans = true,
        Stmt::Assign { op: Op::IsHuge, .. } => traits.has_uncovered_check = true,
        Stmt::Assign { op: Op::Outside(outside), .. } => {
            traits.has_uncovered_check = true;
            traits.hears_outside |= outside.meaning != silu_ir::Meaning::Ignorance;
        }
        Stmt::Check(check) => {
            traits.may_overflow |= check.kind == CheckKind::Overflow;
            traits.has_uncovered_check |=
                matches!(check.kind, CheckKind::None | CheckKind::Type | CheckKind::Attribute | CheckKind::NotModelled);
        }
        Stmt::Call { callee, .. } => {
            let inner = &callees[callee.index()];
            traits.weight = traits.weight.saturating_add(if program[*callee].is_library() { 1 } else { inner.weight });
            traits.has_loop |= inner.has_loop;
            traits.compares_nans |= inner.compares_nans;
            traits.hears_outside |= inner.hears_outside;
            traits.may_overflow |=
                inner.may_overflow && program[*callee].origin != Origin::Library { summarized: true };
            traits.largest_group = traits.largest_group.max(inner.largest_group);
            traits.has_uncovered_check |= inner.has_uncovered_check;
        }
        _ => {}
    }
}

/// Also adds the kinds of all its checks.
fn blind_check(program: &Program, callees: &[Traits], function: &Function, kinds: &mut u32) -> Option<Site> {
    let (mut from_outside, mut own, mut inherited) = (FxHashSet::default(), Vec::new(), Vec::new());
    walk_running(function, &mut |stmt| match stmt {
        Stmt::Assign { dest, op: Op::Outside(outside), .. } if outside.is_never_false() => from_outside.extend([*dest]),
        Stmt::Check(check) => {
            *kinds |= 1 << check.kind as u32;
            let site =
                Site::new(check, check.span, check.condition.local().is_some_and(|it| from_outside.contains(&it)));
            own.extend(Some(site).filter(|site| site.is_blind));
        }
        Stmt::Call { callee, span, .. } => {
            let (inner, callee) = (&callees[callee.index()], &program[*callee]);
            let is_summarized = callee.origin == Origin::Library { summarized: true };
            if !is_summarized || inner.has_uncovered_check || !callee.requires.is_empty() {
                *kinds |= inner.kinds;
            }
            let blamed = |site: Site| if callee.is_library() { Site { span: *span, ..site } } else { site };
            inherited.extend(inner.blind_check.clone().map(blamed));
        }
        _ => {}
    });
    first_to_name(own.into_iter().chain(inherited))
}

fn first_to_name(sites: impl Iterator<Item = Site>) -> Option<Site> {
    sites.min_by_key(|site| {
        (site.kind != CheckKind::NotModelled, matches!(site.kind, CheckKind::Raise | CheckKind::Overflow))
    })
}

/// Visits every statement but those that only word a failure.
pub fn walk_running<'a>(function: &'a Function, visit: &mut impl FnMut(&'a Stmt)) {
    fn within<'a>(block: &'a [Stmt], visit: &mut impl FnMut(&'a Stmt)) {
        for stmt in block {
            visit(stmt);
            match stmt {
                Stmt::If { then, otherwise, .. } => [then, otherwise].into_iter().for_each(|arm| within(arm, visit)),
                Stmt::Loop { body, .. } | Stmt::Block { body, .. } => within(body, visit),
                _ => {}
            }
        }
    }
    let ensures = function.ensures.iter().map(|ensures| &ensures.code);
    [&function.requires, &function.body].into_iter().chain(ensures).for_each(|block| within(block, visit));
}
