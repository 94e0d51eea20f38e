//! Adds the retains, releases and moves, so that each owning local holds one count exactly while it is needed.

use silu_ir::{Local, LocalId, Op, Operand};

use super::borrows::Ownership;
use super::effects::is_counted;
use super::liveness::{Live, Pass, rewrite};
use super::routine::{Action, Arg, Routine, Source, Step};

struct Counter<'a> {
    locals: &'a mut Vec<Local>,
    ownership: Vec<Ownership>,
}

/// A local that is needed before any assignment is blank, and releasing that does nothing.
pub fn insert(routine: &mut Routine, ownership: Vec<Ownership>) {
    rewrite(&mut routine.steps, &mut Counter { locals: &mut routine.locals, ownership });
    spare_last_releases(&mut routine.steps);
}

impl Counter<'_> {
    fn owns(&self, local: LocalId) -> bool {
        self.ownership[local.index()] == Ownership::Owns
    }

    fn needed_by<'a>(&self, args: impl IntoIterator<Item = &'a Arg>) -> Live {
        let mut needed = Live::new();
        args.into_iter().filter_map(|arg| arg.operand.local()).for_each(|local| self.needs(local, &mut needed));
        needed
    }

    fn new_owner_like(&mut self, local: LocalId) -> LocalId {
        self.locals.push(Local { name: None, ty: self.locals[local.index()].ty.clone() });
        self.ownership.push(Ownership::Owns);
        LocalId(self.locals.len() as u32 - 1)
    }
}

impl Pass for Counter<'_> {
    fn needs(&self, local: LocalId, live: &mut Live) {
        match &self.ownership[local.index()] {
            Ownership::Owns => live.extend([local]),
            Ownership::Borrows(lenders) => live.extend(lenders),
        }
    }

    fn step(&mut self, step: Step, after: &Live) -> Vec<Step> {
        let Step::Do { action, mut args, dest } = step else { return vec![step] };
        let (source, owner) = (action.source(self.locals, &args, dest), dest.filter(|dest| self.owns(*dest)));
        let count = args.len();
        let keeps = |position| {
            action.keeps(position, count) || (matches!(source, Source::Repackaged | Source::Boxed) && owner.is_some())
        };
        let mut dying = self.needed_by(&args);
        dying.retain(|local| !after.contains(local) || Some(*local) == dest);

        let mut steps = Vec::new();
        let lent = self.needed_by(args.iter().enumerate().filter(|it| !keeps(it.0)).map(|it| it.1));
        for (_, arg) in args.iter_mut().enumerate().filter(|it| keeps(it.0)) {
            let Some(local) = arg.operand.local().filter(|it| is_counted(&self.locals[it.index()].ty)) else {
                continue;
            };
            arg.is_moved = true;
            if lent.contains(&local) || !dying.remove(&local) {
                steps.push(Step::Retain(local));
            }
        }
        // Only a string that its variable owns may grow in place. A borrowed one can have a count of 1 too.
        if let (Action::Op(Op::Concat), Some(left)) = (&action, args.first().and_then(|arg| arg.operand.local()))
            && !self.locals[left.index()].ty.is_reference()
            && !self.needed_by(&args[1..]).contains(&left)
        {
            args[0].is_moved = dying.remove(&left);
        }

        let releases = dying.iter().copied().map(Step::Release);
        if action.leaves_function() {
            steps.extend(releases.filter(|_| matches!(action, Action::Return)));
            steps.push(Step::Do { action, args, dest });
            return steps;
        }
        // The old value must outlast the action that replaces it.
        let result = dest.map(|dest| if dying.contains(&dest) { self.new_owner_like(dest) } else { dest });
        steps.push(Step::Do { action, args, dest: result });
        steps.extend(
            result.filter(|_| owner.is_some() && matches!(source, Source::Part | Source::Stored)).map(Step::Retain),
        );
        steps.extend(releases);
        if let Some(result) = result.filter(|_| result != dest) {
            let args = vec![Arg { operand: Operand::Local(result), is_moved: true }];
            steps.push(Step::Do { action: Action::Op(Op::Copy), args, dest });
        }
        steps.extend(owner.filter(|owner| !after.contains(owner)).map(Step::Release));
        steps
    }

    fn enter_arm(&mut self, unused: &mut dyn Iterator<Item = &LocalId>) -> Vec<Step> {
        unused.copied().map(Step::Release).collect()
    }
}

/// Nothing need be freed on the way from a failed check to the program's end.
fn spare_last_releases(steps: &mut Vec<Step>) {
    if let Some(Step::Do { action: Action::Fail(_), .. }) = steps.last() {
        return steps.retain(|step| !matches!(step, Step::Release(_)));
    }
    for step in steps {
        match step {
            Step::If { then, otherwise, .. } => [then, otherwise].into_iter().for_each(spare_last_releases),
            Step::Loop(body) | Step::Block(_, body) => spare_last_releases(body),
            _ => {}
        }
    }
}
