//! Paths, the cache's files, and writing output files.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use crate::Error;

/// What even the smallest file takes on a disk.
const BLOCK_BYTES: u64 = 4096;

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

/// It changes when the file is replaced, as an executable is by an upgrade.
pub fn identity(file: &Path) -> Option<u128> {
    let metadata = file.metadata().ok()?;
    Some(silu_ir::digest((metadata.len(), metadata.modified().ok()?)))
}

/// With their digest at the end, by which [`read_sealed`] tells damage.
pub fn sealed(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(silu_ir::digest(&bytes[..]).to_le_bytes());
    bytes
}

/// Also marks the file as used, for [`evict`].
pub fn read_sealed(path: &Path) -> Option<Vec<u8>> {
    let mut bytes = std::fs::read(path).ok()?;
    let (rest, seal) = bytes.split_last_chunk()?;
    bytes.truncate((silu_ir::digest(rest).to_le_bytes() == *seal).then_some(rest.len())?);
    _ = std::fs::File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
    Some(bytes)
}

/// Deletes the files that were used longest ago, until the folder is within both bounds.
pub fn evict(folder: &Path, most_bytes: u64, most_files: usize) {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut by_age = Vec::from_iter(entries.filter_map(|it| {
        let metadata = it.metadata().ok()?;
        Some((metadata.modified().ok()?, metadata.len().next_multiple_of(BLOCK_BYTES), it.path()))
    }));
    by_age.sort();
    let mut total = 0;
    for (count, (_, bytes, path)) in by_age.into_iter().rev().enumerate() {
        total += bytes;
        if total > most_bytes || count >= most_files {
            _ = std::fs::remove_file(path);
        }
    }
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
