//! Where the text of imported files comes from.

use std::path::Path;

use silu_ir::SourceFile;

pub trait Loader {
    /// The file's text, or why it cannot be read. `None` when there is no such file.
    fn load(&self, path: &Path) -> Option<Result<String, String>>;

    fn is_folder(&self, path: &Path) -> bool;
}

pub struct FileSystem;

impl Loader for FileSystem {
    fn load(&self, path: &Path) -> Option<Result<String, String>> {
        path.is_file().then(|| super::read(path).map_err(|error| error.message))
    }

    fn is_folder(&self, path: &Path) -> bool {
        path.is_dir()
    }
}

/// These files and no others.
pub struct InMemory<'f>(pub &'f [SourceFile]);

impl Loader for InMemory<'_> {
    fn load(&self, path: &Path) -> Option<Result<String, String>> {
        self.0.iter().rfind(|file| file.path == path).map(|file| Ok(file.text.to_string()))
    }

    fn is_folder(&self, path: &Path) -> bool {
        self.0.iter().any(|file| file.path != path && file.path.starts_with(path))
    }
}
