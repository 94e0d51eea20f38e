//! T2: a list that a loop indexes is read through a copy of its header, which can stay in registers.
//!
//! The copy is made whenever the local is assigned. A guard follows each action that may resize any list of that type,
//! since every such list may be this one. A string is cached likewise, and needs no guard.

use silu_ir::{Effect, Local, LocalId, Op, Type};

use super::effects::Effects;
use super::liveness::{Live, Pass, rewrite};
use super::routine::{Action, Routine, Step};

struct Guards<'a> {
    locals: &'a [Local],
    effects: &'a Effects,
    cached: Live,
    /// A first pass only finds out what is live at the start.
    inserts: bool,
}

pub fn cache(routine: &mut Routine, effects: &Effects, caches_text: bool) {
    let mut guards = Guards { locals: &routine.locals, effects, cached: worth_caching(routine), inserts: false };
    let is_parameter = |local: &LocalId| local.index() < routine.parameter_count;
    guards.cached.retain(|local| caches_text || routine.locals[local.index()].ty.is_reference());
    guards.cached.retain(|local| !routine.rings.contains(local));
    // Any other list that is live at the start may be blank, with no header to read.
    let at_start = rewrite(&mut routine.steps, &mut guards);
    guards.cached.retain(|local| is_parameter(local) || !at_start.contains(local));
    guards.inserts = true;
    let at_start = rewrite(&mut routine.steps, &mut guards);
    routine.steps.splice(..0, at_start.into_iter().map(Step::Cache));
    routine.cached = guards.cached.into_iter().collect();
}

/// The list whose header the step reads and does not change.
pub fn indexed_list(step: &Step, locals: &[Local]) -> Option<LocalId> {
    let Step::Do {
        action: Action::Op(Op::Len | Op::Item) | Action::Effect(Effect::SetItem) | Action::AsciiItem,
        args,
        ..
    } = step
    else {
        return None;
    };
    args[0].operand.local().filter(|list| matches!(locals[list.index()].ty, Type::List(_) | Type::Str | Type::Bytes))
}

fn worth_caching(routine: &Routine) -> Live {
    let mut worthy = Live::new();
    let mut visit = |step: &Step| {
        let (mut indexed, mut assigned) = (Live::new(), Live::new());
        if let Step::Loop(_) = step {
            step.walk(&mut |inner| {
                if !matches!(inner, Step::Do { action: Action::Op(Op::Len), .. }) {
                    indexed.extend(indexed_list(inner, &routine.locals));
                }
                if let Step::Do { dest, .. } = inner {
                    assigned.extend(dest);
                }
            });
        }
        worthy.extend(indexed.difference(&assigned));
    };
    routine.steps.iter().for_each(|step| step.walk(&mut visit));
    worthy
}

impl Pass for Guards<'_> {
    fn needs(&self, local: LocalId, live: &mut Live) {
        live.extend(self.cached.get(&local));
    }

    fn step(&mut self, step: Step, after: &Live) -> Vec<Step> {
        let Step::Do { action, args, dest } = &step else { return vec![step] };
        let impact = self.effects.of(action, args, self.locals);
        let updates = after.iter().filter(|_| self.inserts).filter_map(|&list| match *dest == Some(list) {
            true => Some(Step::Cache(list)),
            false => impact.resizes.contains(&self.locals[list.index()].ty).then_some(Step::Guard(list)),
        });
        let updates: Vec<Step> = updates.collect();
        [step].into_iter().chain(updates).collect()
    }
}
