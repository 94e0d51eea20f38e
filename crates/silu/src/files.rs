//! Paths, the cache's folder, and writing output files.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

use crate::Error;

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

/// Absolute and without links, even if its last parts do not exist.
pub fn real_path(path: &Path) -> PathBuf {
    let existing = |outer: &Path| {
        let real = Path::new(".").join(outer).canonicalize().ok()?;
        Some(real.components().chain(path.strip_prefix(outer).ok()?.components()).collect())
    };
    path.ancestors().find_map(existing).unwrap_or_else(|| path.into())
}

/// The way from a folder to a path, both of them real.
pub fn relative_path(path: &Path, folder: &Path) -> PathBuf {
    let shared = path.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    folder.components().skip(shared).map(|_| Component::ParentDir).chain(path.components().skip(shared)).collect()
}
