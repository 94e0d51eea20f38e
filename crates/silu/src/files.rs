//! Finding source files, and writing output files.

use std::collections::HashSet;
use std::io::Write;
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

/// Replaces the file in one step, so that it is never left half written.
pub fn write_whole(path: &Path, text: &str) -> Result<(), Error> {
    use std::os::unix::fs::PermissionsExt;
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let written = tempfile::Builder::new().permissions(PermissionsExt::from_mode(0o666)).tempfile_in(folder).and_then(
        |mut file| {
            file.write_all(text.as_bytes())?;
            file.persist(path).map(drop).map_err(|error| error.error)
        },
    );
    written.map_err(|cause| Error::Usage(format!("cannot write {}: {}", path.display(), cause.kind())))
}
