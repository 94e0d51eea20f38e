//! Rewrites steps backwards, knowing which locals are still to be used.

use std::collections::BTreeSet;

use silu_ir::{Label, LocalId};

use super::routine::Step;

pub type Live = BTreeSet<LocalId>;

pub trait Pass {
    /// The locals that must be live for this one to be used.
    fn needs(&self, local: LocalId, live: &mut Live);

    /// What replaces a step that has no steps inside it.
    fn step(&mut self, step: Step, after: &Live) -> Vec<Step>;

    /// What starts an arm of a branch, given the locals that only the other arm needs.
    fn enter_arm(&mut self, _unused: &mut dyn Iterator<Item = &LocalId>) -> Vec<Step> {
        Vec::new()
    }
}

/// Returns what is live at the start.
pub fn rewrite(steps: &mut Vec<Step>, pass: &mut impl Pass) -> Live {
    let mut live = Live::new();
    Walker { pass, exits: Vec::new() }.block(steps, &mut live, true);
    live
}

struct Walker<'p, P> {
    pass: &'p mut P,
    exits: Vec<(Label, Live)>,
}

impl<P: Pass> Walker<'_, P> {
    fn block(&mut self, steps: &mut Vec<Step>, live: &mut Live, rewrites: bool) {
        if !rewrites {
            return steps.iter_mut().rev().for_each(|step| self.step(step, live, false));
        }
        for mut step in std::mem::take(steps).into_iter().rev() {
            let after = match &step {
                Step::Do { action, .. } if action.leaves_function() => Some(Live::new()),
                Step::Do { .. } => Some(live.clone()),
                _ => None,
            };
            self.step(&mut step, live, true);
            match after {
                Some(after) => steps.extend(self.pass.step(step, &after).into_iter().rev()),
                None => steps.push(step),
            }
        }
        steps.reverse();
    }

    fn step(&mut self, step: &mut Step, live: &mut Live, rewrites: bool) {
        match step {
            Step::Do { action, args, dest } => {
                if action.leaves_function() {
                    live.clear();
                }
                if let Some(dest) = dest {
                    live.remove(dest);
                }
                args.iter().filter_map(|arg| arg.operand.local()).for_each(|local| self.pass.needs(local, live));
            }
            Step::Retain(local) | Step::Release(local) | Step::Cache(local) | Step::Guard(local) => {
                self.pass.needs(*local, live)
            }
            Step::If { then, otherwise, .. } => {
                let mut other = live.clone();
                self.block(then, live, rewrites);
                self.block(otherwise, &mut other, rewrites);
                if rewrites {
                    then.splice(..0, self.pass.enter_arm(&mut other.difference(live)));
                    otherwise.splice(..0, self.pass.enter_arm(&mut live.difference(&other)));
                }
                live.extend(other);
            }
            Step::Loop(body) => {
                // What a later turn needs, the first one needs too, so one look finds all that is live at the head.
                live.clear();
                self.block(body, live, false);
                if rewrites {
                    self.block(body, live, true);
                }
            }
            Step::Block(label, body) => {
                self.exits.push((*label, live.clone()));
                self.block(body, live, rewrites);
                self.exits.pop();
            }
            Step::Exit(label) => {
                live.clone_from(&self.exits.iter().rfind(|exit| exit.0 == *label).expect("the block is open").1)
            }
        }
    }
}
