//! Finds the source files under folders, leaving out what Git would ignore.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder, gitconfig_excludes_path};

use crate::{Diagnostic, Location};

/// Each path itself, or for a folder the `.si` and `.py` files under it. No file twice.
pub fn sources(paths: &[impl AsRef<Path>]) -> (Vec<PathBuf>, Vec<Diagnostic>) {
    let mut found = Found::default();
    for path in paths.iter().map(AsRef::as_ref) {
        match path.canonicalize().ok().filter(|_| path.is_dir()) {
            Some(real) => {
                let above = Vec::from_iter(real.ancestors());
                let root = above.iter().position(|folder| is_repository(folder)).unwrap_or(0);
                let rules = above[1..=root].iter().rev().fold(Vec::new(), |outer, folder| rules_in(folder, outer));
                found.search(path, &real, rules);
            }
            None => found.files.push(path.into()),
        }
    }
    let mut seen = HashSet::new();
    found.files.retain(|file| seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone())));
    (found.files, found.errors)
}

#[derive(Default)]
struct Found {
    files: Vec<PathBuf>,
    errors: Vec<Diagnostic>,
}

impl Found {
    /// `real` is the same folder as an absolute path, which the rules are matched against.
    fn search(&mut self, folder: &Path, real: &Path, outer: Vec<Gitignore>) {
        let rules = rules_in(real, outer);
        let mut entries = match fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>) {
            Ok(entries) => entries,
            Err(cause) => {
                let message = format!("cannot list the folder: {cause}");
                return self.errors.push(Diagnostic { location: Location::whole(folder), message });
            }
        };
        entries.sort_by_key(fs::DirEntry::file_name);
        for entry in entries {
            let (path, real, is_folder) =
                (entry.path(), real.join(entry.file_name()), entry.file_type().is_ok_and(|it| it.is_dir()));
            let ruling = rules.iter().rev().map(|it| it.matched(&real, is_folder)).find(|it| !it.is_none());
            if ruling.is_some_and(|it| it.is_ignore()) || entry.file_name().as_encoded_bytes().starts_with(b".") {
                continue;
            }
            if is_folder && !path.join("pyvenv.cfg").exists() {
                self.search(&path, &real, rules.clone());
            } else if path.extension().is_some_and(|it| it == "si" || it == "py") && path.is_file() {
                self.files.push(path);
            }
        }
    }
}

fn is_repository(folder: &Path) -> bool {
    folder.join(".git").exists()
}

/// The later ones win. None from above a repository holds inside it.
fn rules_in(folder: &Path, mut outer: Vec<Gitignore>) -> Vec<Gitignore> {
    if is_repository(folder) {
        let files = gitconfig_excludes_path().into_iter().chain([folder.join(".git/info/exclude")]);
        outer = files.filter_map(|file| read_rules(folder, &file)).collect();
    }
    outer.extend(read_rules(folder, &folder.join(".gitignore")));
    outer
}

fn read_rules(folder: &Path, file: &Path) -> Option<Gitignore> {
    let (bytes, mut rules) = (file.is_file().then(|| fs::read(file))?.ok()?, GitignoreBuilder::new(folder));
    for line in String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').lines() {
        // Braces are plain characters to Git, and a line that is no pattern matches nothing.
        let line = ["{", "}"].iter().fold(line.to_string(), |line, brace| {
            line.replace(&format!("\\{brace}"), brace).replace(brace, &format!("\\{brace}"))
        });
        let _ = rules.add_line(None, &line);
    }
    rules.build().ok()
}
