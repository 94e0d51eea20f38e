//! Finds the lists that can live in the function's frame: a few written-out items that are only ever read.
//!
//! `for x, y in ((a, b), (c, d))` then allocates nothing. Such a list is its cached header, and has no count.

use std::collections::BTreeMap;

use silu_ir::{LocalId, Op};

use super::effects::is_counted;
use super::routine::{Action, Routine, Step};

const MOST_ITEMS: usize = 16;

pub fn place(routine: &mut Routine) {
    let mut lengths: BTreeMap<LocalId, Option<usize>> = BTreeMap::new();
    let mut visit = |step: &Step| {
        let Step::Do { action, args, dest } = step else { return };
        let readers = usize::from(matches!(action, Action::Op(Op::Len | Op::Item)));
        lengths.extend(args.iter().skip(readers).filter_map(|arg| Some((arg.operand.local()?, None))));
        if let Some(dest) = dest {
            let is_plain = routine.locals[dest.index()].ty.item().is_some_and(|item| !is_counted(item));
            let is_display = *action == Action::Op(Op::NewList) && (1..=MOST_ITEMS).contains(&args.len());
            let length = (is_display && is_plain && !lengths.contains_key(dest)).then_some(args.len());
            lengths.insert(*dest, length);
        }
    };
    routine.steps.iter().for_each(|step| step.walk(&mut visit));
    routine.framed = routine.cached.iter().filter_map(|list| Some((*list, (*lengths.get(list)?)?))).collect();
}
