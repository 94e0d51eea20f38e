//! Finds the locals that need no count of their own.
//!
//! A local may borrow when something else certainly keeps its value alive while it is live: a parameter's lender, or
//! an owning local that is not reassigned meanwhile. If the value was read from a cell on the way, nothing meanwhile
//! may overwrite a cell that could lead to it. So `f(xs[0])` lends the item only if `f` can free nothing of its type.

use std::collections::BTreeSet;

use silu_ir::{Local, LocalId};

use super::effects::{Effects, is_counted};
use super::liveness::{Live, Pass, rewrite};
use super::routine::{Action, Routine, Source, Step};

#[derive(Clone, PartialEq)]
pub enum Ownership {
    Owns,
    /// From these owning locals, if from any.
    Borrows(BTreeSet<LocalId>),
}

#[derive(Default, Clone)]
struct Facts {
    definitions: Vec<Definition>,
    /// A cell that may lead to its value may be overwritten while it is live.
    is_exposed: bool,
    /// The locals that are assigned while it is live.
    outlives: BTreeSet<LocalId>,
}

#[derive(Clone)]
struct Definition {
    source: Source,
    /// The operands that hold the value, each with whether this is its last use.
    holders: Vec<(LocalId, bool)>,
}

struct Survey<'a> {
    locals: &'a [Local],
    effects: &'a Effects,
    facts: Vec<Facts>,
}

pub fn infer(routine: &mut Routine, effects: &Effects) -> Vec<Ownership> {
    let mut survey = Survey { locals: &routine.locals, effects, facts: vec![Facts::default(); routine.locals.len()] };
    rewrite(&mut routine.steps, &mut survey);
    let mut owns = vec![false; routine.locals.len()];
    // Each round settles the lenders afresh, since a local that comes to own its value becomes the lender of others.
    loop {
        let (lenders, is_stored) = trace(&survey.facts, &owns);
        let must_own = |local: usize, is_certain: bool| {
            let facts = &survey.facts[local];
            let takes_over = |definition: &Definition| match definition.source {
                Source::New | Source::Boxed => true,
                Source::Repackaged => definition.holders.iter().any(|(it, is_last)| *is_last && owns[it.index()]),
                Source::Immediate | Source::Part | Source::Stored => false,
            };
            facts.definitions.iter().any(takes_over)
                || !is_certain
                    && ((is_stored[local] && facts.is_exposed)
                        || !lenders[local].is_disjoint(&facts.outlives)
                        || (facts.definitions.len() > 1 && lenders[local].len() > 1))
        };
        let found =
            |is_certain| (0..owns.len()).filter(|at| !owns[*at] && must_own(*at, is_certain)).collect::<Vec<_>>();
        let owners = Some(found(true)).filter(|owners| !owners.is_empty()).unwrap_or_else(|| found(false));
        if owners.is_empty() {
            let ownership = |(owns, lenders)| if owns { Ownership::Owns } else { Ownership::Borrows(lenders) };
            return owns.into_iter().zip(lenders).map(ownership).collect();
        }
        owners.into_iter().for_each(|local| owns[local] = true);
    }
}

/// For each local that borrows: its lenders, and whether a cell lies between them and its value.
fn trace(facts: &[Facts], owns: &[bool]) -> (Vec<BTreeSet<LocalId>>, Vec<bool>) {
    let (mut lenders, mut is_stored) = (vec![BTreeSet::new(); facts.len()], vec![false; facts.len()]);
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for local in (0..facts.len()).filter(|local| !owns[*local]) {
            let before = (lenders[local].len(), is_stored[local]);
            for definition in &facts[local].definitions {
                is_stored[local] |= definition.source == Source::Stored;
                for &(holder, _) in &definition.holders {
                    let further = if owns[holder.index()] { [holder].into() } else { lenders[holder.index()].clone() };
                    lenders[local].extend(further);
                    is_stored[local] |= is_stored[holder.index()];
                }
            }
            changed |= before != (lenders[local].len(), is_stored[local]);
        }
    }
    (lenders, is_stored)
}

impl Pass for Survey<'_> {
    fn needs(&self, local: LocalId, live: &mut Live) {
        live.extend(Some(local).filter(|local| is_counted(&self.locals[local.index()].ty)));
    }

    fn step(&mut self, step: Step, after: &Live) -> Vec<Step> {
        let Step::Do { action, args, dest } = &step else { return vec![step] };
        let counted = |local: &LocalId| is_counted(&self.locals[local.index()].ty);
        let operands = || args.iter().filter_map(|arg| arg.operand.local()).filter(counted);
        let survivors = || after.iter().copied().filter(|local| Some(*local) != *dest);
        let impact = self.effects.of(action, args, self.locals);
        // Only a call and a splice still use their operands once they have freed something.
        let uses_late = matches!(action, Action::Call(..) | Action::Effect(silu_ir::Effect::Splice));
        for local in survivors().chain(operands().filter(|_| uses_late)).filter(|_| !impact.frees.is_empty()) {
            self.facts[local.index()].is_exposed |= self.effects.may_free(&impact, &self.locals[local.index()].ty);
        }
        if let Some(dest) = dest.filter(counted) {
            survivors().for_each(|local| self.facts[local.index()].outlives.extend([dest]));
            let source = if self.effects.reads_constant(action) {
                Source::Part
            } else {
                action.source(self.locals, args, Some(dest))
            };
            let holders = match source {
                Source::New | Source::Boxed | Source::Immediate => 0,
                Source::Repackaged => args.len(),
                Source::Part | Source::Stored => 1,
            };
            let holders = operands().take(holders).map(|local| (local, !after.contains(&local))).collect();
            self.facts[dest.index()].definitions.push(Definition { source, holders });
        }
        vec![step]
    }
}
