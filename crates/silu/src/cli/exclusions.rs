//! `--exclude`: the files that get no verdicts. They stay part of the project, since others may depend on them.

use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use silu::Error;
use silu::internal::{real_path, relative_path};

pub struct Exclusions(Gitignore);

impl Exclusions {
    /// The patterns are as lines of a `.gitignore` in the folder.
    pub fn new(patterns: &[String], folder: &Path) -> Result<Self, Error> {
        let refuse = |error: ignore::Error| Error::Usage(format!("cannot read a pattern to exclude: {error}"));
        let mut rules = GitignoreBuilder::new(real_path(folder));
        for pattern in patterns {
            let anchored = pattern.strip_prefix('.').filter(|rest| rest.starts_with('/'));
            rules.add_line(None, anchored.unwrap_or(pattern)).map_err(refuse)?;
        }
        rules.build().map(Self).map_err(refuse)
    }

    pub fn cover(&self, file: &Path) -> bool {
        !self.0.is_empty()
            && self.0.matched_path_or_any_parents(relative_path(&real_path(file), self.0.path()), false).is_ignore()
    }
}
