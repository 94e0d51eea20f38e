//! Finding source files and the cache, and writing output files.

use std::collections::HashSet;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::{Diagnostic, Error, Location};

/// Each path itself, or for a folder the `.si` and `.py` files under it that Git would not ignore. No file twice.
pub fn sources(paths: &[impl AsRef<Path>]) -> (Vec<PathBuf>, Vec<Diagnostic>) {
    let (mut files, mut errors) = (Vec::new(), Vec::new());
    for path in paths.iter().map(AsRef::as_ref) {
        if !path.is_dir() {
            files.push(path.to_path_buf());
            continue;
        }
        let is_environment = |entry: &ignore::DirEntry| entry.depth() > 0 && entry.path().join("pyvenv.cfg").exists();
        let mut walk = ignore::WalkBuilder::new(path);
        for entry in walk
            .require_git(false)
            .sort_by_file_path(Path::cmp)
            .filter_entry(move |entry| !is_environment(entry))
            .build()
        {
            match entry.map(ignore::DirEntry::into_path) {
                Ok(file) if file.extension().is_some_and(|it| it == "si" || it == "py") && file.is_file() => {
                    files.push(file)
                }
                Ok(_) => {}
                Err(error) => errors.push(Diagnostic {
                    location: Location::whole(path),
                    message: format!("cannot list the folder: {error}"),
                }),
            }
        }
    }
    let mut seen = HashSet::new();
    files.retain(|file| seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone())));
    (files, errors)
}

/// A new file's permissions, before the umask.
#[derive(Clone, Copy)]
pub enum Access {
    /// To read and write.
    Data = 0o666,
    /// To run as well.
    Executable = 0o777,
}

/// Replaces the file in one step, so that it is never left half written. A device or a pipe is written to instead.
pub fn write_whole(path: &Path, bytes: &[u8], access: Access) -> Result<(), Error> {
    let replace = || {
        let target = path.canonicalize().unwrap_or_else(|_| path.into());
        let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let mut file =
            tempfile::Builder::new().permissions(PermissionsExt::from_mode(access as u32)).tempfile_in(folder)?;
        file.write_all(bytes)?;
        file.persist(target).map(drop).map_err(|error| error.error)
    };
    let written =
        if path.metadata().is_ok_and(|found| !found.is_file()) { std::fs::write(path, bytes) } else { replace() };
    written.map_err(|cause| Error::Usage(format!("cannot write {}: {}", path.display(), cause.kind())))
}

/// The path that an environment variable holds, unless it is empty.
pub fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

pub fn cache_folder() -> Option<PathBuf> {
    let shared = || variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
    variable("SILU_CACHE").or_else(|| Some(shared()?.join("silu")))
}
