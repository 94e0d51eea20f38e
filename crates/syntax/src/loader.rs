//! Where the text of imported files comes from.

use std::path::{Path, PathBuf};

use silu_ir::SourceFile;

use crate::ReadError;

/// Folders are those of the file system, unless a loader says otherwise.
pub trait Loader {
    /// The file's text, or why it cannot be read. `None` when there is no such file.
    fn load(&self, path: &Path) -> Option<Result<String, ReadError>>;

    fn is_folder(&self, path: &Path) -> bool {
        path.is_dir()
    }

    /// What the folder holds, in sorted order.
    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let entries = folder.join(".").read_dir().into_iter().flatten().flatten();
        let mut paths: Vec<PathBuf> = entries.map(|entry| folder.join(entry.file_name())).collect();
        paths.sort();
        paths
    }

    /// The same for every path of one file.
    fn identity(&self, path: &Path) -> PathBuf {
        path.canonicalize().unwrap_or_else(|_| path.into())
    }
}

pub struct FileSystem;

impl Loader for FileSystem {
    fn load(&self, path: &Path) -> Option<Result<String, ReadError>> {
        path.is_file().then(|| super::read(path))
    }
}

/// These files and no others.
pub struct InMemory<'f>(pub &'f [SourceFile]);

impl Loader for InMemory<'_> {
    fn load(&self, path: &Path) -> Option<Result<String, ReadError>> {
        self.0.iter().rfind(|file| file.path == path).map(|file| Ok(file.text.to_string()))
    }

    fn is_folder(&self, path: &Path) -> bool {
        self.0.iter().any(|file| file.path != path && file.path.starts_with(path))
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        self.0.iter().map(|file| file.path.clone()).filter(|path| path.parent() == Some(folder)).collect()
    }

    fn identity(&self, path: &Path) -> PathBuf {
        path.into()
    }
}

/// The folders with an `__init__.py` that a file is in.
pub struct Package {
    /// The folder that holds the outermost.
    pub root: PathBuf,
    /// Outermost first, and never empty.
    pub names: Vec<String>,
}

pub fn package_of(file: &Path) -> Option<Package> {
    let (mut root, mut names) = (file.parent().filter(|_| file.is_file())?.to_path_buf(), Vec::new());
    while root.join("__init__.py").is_file() {
        let absolute = root.join(".").canonicalize().ok()?;
        let Some(name) = absolute.file_name().and_then(|name| name.to_str()).filter(|it| !it.contains(['.', '-']))
        else {
            break;
        };
        names.insert(0, name.to_string());
        let is_named = root.file_name() == absolute.file_name();
        root = if is_named { root.parent()?.into() } else { root.join("..") };
    }
    (!names.is_empty()).then_some(Package { root, names })
}
