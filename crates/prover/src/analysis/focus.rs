//! The checks that concern one private function, in a run of one of its callers.

use std::collections::BTreeSet;

use silu_ir::{CheckKind, FunctionId, Span, Stmt, Target};

use super::{Analysis, Site, walk_running};

pub struct Focus {
    extent: Span,
    /// The checks of all that it calls.
    below: BTreeSet<Span>,
    /// The function's copies and variants.
    own: BTreeSet<FunctionId>,
}

impl Focus {
    pub fn new(analysis: &Analysis, target: &Target, extent: Span) -> Self {
        let program = analysis.program;
        let own = BTreeSet::from_iter(
            program.function_ids().filter(|id| program[*id].span == target.span).chain([target.function]),
        );
        Self { extent, below: places_in(analysis, analysis.graph.reachable(own.iter().copied())), own }
    }

    /// After a check that is Silu's own, CPython goes on in a way that is not known, and may get to the function.
    pub fn covers(&self, site: &Site) -> bool {
        site.silu_only
            || site.kind == CheckKind::NotModelled
            || self.extent.contains(site.span)
            || self.below.contains(&site.span)
    }

    pub fn is_reached_from(&self, analysis: &Analysis, caller: FunctionId) -> bool {
        !analysis.graph.reachable([caller]).is_disjoint(&self.own)
    }

    /// Whether the caller can fail there only while the function runs.
    pub fn is_to_blame(&self, analysis: &Analysis, caller: FunctionId, site: &Site) -> bool {
        let (mut seen, mut pending) = (BTreeSet::new(), vec![caller]);
        while let Some(id) = pending.pop() {
            if !self.own.contains(&id) && seen.insert(id) {
                pending.extend(analysis.graph.callees(id));
            }
        }
        self.extent.contains(site.span)
            || self.below.contains(&site.span) && !places_in(analysis, seen).contains(&site.span)
    }
}

/// A failure in a builtin is blamed on its call.
fn places_in(analysis: &Analysis, functions: BTreeSet<FunctionId>) -> BTreeSet<Span> {
    let mut places = BTreeSet::new();
    for function in functions.into_iter().map(|id| &analysis.program[id]).filter(|it| !it.is_library()) {
        walk_running(function, &mut |stmt| match stmt {
            Stmt::Check(check) => places.extend([check.span]),
            Stmt::Call { span, .. } => places.extend([*span]),
            _ => {}
        });
    }
    places
}
