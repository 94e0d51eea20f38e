//! Answers by name, kept for the life of the process and shared between threads.

use std::sync::{PoisonError, RwLock};

use rustc_hash::{FxBuildHasher, FxHashMap};

pub struct Memo<T>(RwLock<FxHashMap<String, T>>);

impl<T: Clone> Memo<T> {
    pub const fn new() -> Self {
        Memo(RwLock::new(FxHashMap::with_hasher(FxBuildHasher)))
    }

    /// `compute` runs with no lock held, so it may recurse. If two threads race, both get the first answer.
    pub fn get(&self, name: &str, compute: impl FnOnce() -> T) -> T {
        if let Some(known) = self.0.read().unwrap_or_else(PoisonError::into_inner).get(name) {
            return known.clone();
        }
        let answer = compute();
        self.0.write().unwrap_or_else(PoisonError::into_inner).entry(name.into()).or_insert(answer).clone()
    }
}
