//! Shares work among threads whose stacks are large enough for it.

use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::large_stack_thread;

/// The results are in the order of the items.
pub fn in_parallel<'t, T: Sync, U: Send>(items: &'t [T], jobs: usize, work: impl Fn(&'t T) -> U + Sync) -> Vec<U> {
    let next = AtomicUsize::new(0);
    let share = || {
        let claimed = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        Vec::from_iter(claimed.map_while(|index| Some((index, work(items.get(index)?)))))
    };
    let mut results = std::thread::scope(|scope| {
        // A thread that cannot be started only leaves more for this one.
        let helpers = Vec::from_iter(
            (1..jobs.min(items.len())).filter_map(|_| large_stack_thread().spawn_scoped(scope, share).ok()),
        );
        let mut results = share();
        results.extend(helpers.into_iter().flat_map(|it| it.join().unwrap_or_else(|panic| resume_unwind(panic))));
        results
    });
    results.sort_by_key(|result| result.0);
    results.into_iter().map(|result| result.1).collect()
}
