//! Short stand-ins for large values, which are the same in every run of one binary.

use std::hash::Hash;

use xxhash_rust::xxh3::Xxh3Default;

/// Takes in values one after another.
#[derive(Default)]
pub struct Digester(Xxh3Default);

impl Digester {
    pub fn add(&mut self, value: impl Hash) {
        value.hash(&mut self.0);
    }

    pub fn finish(&self) -> u128 {
        self.0.digest128()
    }
}

pub fn digest(value: impl Hash) -> u128 {
    let mut digester = Digester::default();
    digester.add(value);
    digester.finish()
}

/// The same in whatever order the items come.
pub fn digest_of_set<T: Hash>(items: impl IntoIterator<Item = T>) -> u128 {
    items.into_iter().map(digest).fold(0, u128::wrapping_add)
}
