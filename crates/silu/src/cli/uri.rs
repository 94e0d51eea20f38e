//! Paths as URIs, and back.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

const SPECIAL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// A relative path gives a relative reference.
pub fn of_path(file: &Path) -> String {
    let path = percent_encode(file.strip_prefix(".").unwrap_or(file).as_os_str().as_bytes(), SPECIAL);
    if file.is_absolute() { format!("file://{path}") } else { path.to_string() }
}

/// Nothing unless it names a local file.
pub fn to_path(uri: &str) -> Option<PathBuf> {
    let path = uri.strip_prefix("file:")?;
    let path = path.strip_prefix("//localhost").or(path.strip_prefix("//")).unwrap_or(path);
    path.starts_with('/').then(|| OsString::from_vec(percent_decode_str(path).collect()).into())
}
