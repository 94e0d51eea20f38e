//! The files of a Git repository as they were at some revision.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use silu_syntax::{Loader, ReadError};

use crate::Error;
use crate::files::real_path;

pub struct Revision {
    root: PathBuf,
    /// Each regular file's object, by its absolute path.
    objects: BTreeMap<PathBuf, String>,
    /// For a file that has been renamed since, its path then.
    renamed: BTreeMap<PathBuf, PathBuf>,
}

impl Revision {
    /// In the repository that holds this path.
    pub fn find(name: &str, inside: &Path) -> Result<Self, Error> {
        let inside = real_path(inside);
        let folder = inside.ancestors().find(|it| it.is_dir()).unwrap_or(&inside);
        let root = git(folder, &["rev-parse", "--show-toplevel"]).map_err(Error::Usage)?;
        let root = PathBuf::from(OsStr::from_bytes(root.strip_suffix(b"\n").unwrap_or(&root)));
        let tree =
            git(&root, &["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{tree}}")])
                .map_err(|_| Error::Usage(format!("the repository at {} has no revision '{name}'", root.display())))?;
        let tree = String::from_utf8_lossy(tree.trim_ascii());
        let path = |bytes: &[u8]| root.join(OsStr::from_bytes(bytes));

        let listing = git(&root, &["ls-tree", "-r", "-z", &tree]).map_err(Error::Usage)?;
        // Each entry is `100644 blob OBJECT\tPATH`.
        let objects = listing.split(|byte| *byte == 0).filter(|entry| entry.starts_with(b"100")).filter_map(|entry| {
            let (head, rest) = entry.split_at(entry.iter().position(|byte| *byte == b'\t')?);
            Some((path(&rest[1..]), str::from_utf8(head).ok()?.rsplit(' ').next()?.to_string()))
        });
        let renames = ["diff-index", "-z", "--name-status", "--find-renames", "--diff-filter=R", &tree];
        let renames = git(&root, &renames).map_err(Error::Usage)?;
        let renames = Vec::from_iter(renames.split(|byte| *byte == 0));
        let renamed = renames.chunks_exact(3).map(|entry| (path(entry[2]), path(entry[1])));
        let (objects, renamed) = (objects.collect(), renamed.collect());
        Ok(Self { root, objects, renamed })
    }

    pub fn holds(&self, path: &Path) -> bool {
        real_path(path).starts_with(&self.root)
    }

    /// As [`Loader::load`], and it follows a rename.
    pub fn earlier_text(&self, path: &Path) -> Option<Result<String, ReadError>> {
        self.load(self.renamed.get(&real_path(path)).map_or(path, PathBuf::as_path))
    }

    fn paths_under(&self, folder: &Path) -> impl Iterator<Item = &Path> {
        let folder = real_path(folder);
        let after = self.objects.range(folder.clone()..).map(|entry| entry.0);
        after.map_while(move |path| path.strip_prefix(&folder).ok()).filter(|rest| !rest.as_os_str().is_empty())
    }
}

impl Loader for Revision {
    fn load(&self, path: &Path) -> Option<Result<String, ReadError>> {
        let bytes = git(&self.root, &["cat-file", "blob", self.objects.get(&real_path(path))?]);
        let text = bytes.and_then(|bytes| silu_syntax::decode(&bytes));
        Some(text.map_err(|message| ReadError { path: path.into(), message, place: None }))
    }

    fn is_folder(&self, path: &Path) -> bool {
        self.paths_under(path).next().is_some()
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let names = BTreeSet::from_iter(self.paths_under(folder).filter_map(|rest| rest.iter().next()));
        names.into_iter().map(|name| folder.join(name)).collect()
    }

    fn identity(&self, path: &Path) -> PathBuf {
        real_path(path)
    }
}

fn git(folder: &Path, arguments: &[&str]) -> Result<Vec<u8>, String> {
    let output = Command::new("git").arg("-C").arg(folder).args(arguments).stdin(Stdio::null()).output();
    let output = output.map_err(|cause| format!("cannot run git: {}", cause.kind()))?;
    let complaint =
        || format!("git failed in {}: {}", folder.display(), String::from_utf8_lossy(&output.stderr).trim());
    if output.status.success() { Ok(output.stdout) } else { Err(complaint()) }
}
