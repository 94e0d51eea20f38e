//! Verifies the functions of some files in parallel, and reports them in source order.

mod file;
mod parallel;
mod run;

use std::path::{Path, PathBuf};
use std::time::Duration;

use silu_syntax::{FileSystem, Loader};

use self::run::Run;
use crate::{Diagnostic, Error, FunctionReport, Location, Report, with_large_stack};

/// How to verify. Start from the default and set what differs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct VerifyOptions {
    /// Only these functions, as `name` or `Class.method`. Empty means all.
    pub functions: Vec<String>,
    /// How many iterations to search through where no proof is found. The default is 8.
    pub unroll: usize,
    /// For each function. It also scales the solver's budget of work. The default is 10 seconds.
    pub timeout: Duration,
    /// Count overflow as an abort.
    pub check_overflow: bool,
    /// Count an explicit `raise` as an abort.
    pub check_raise: bool,
    /// Read the `assert`s that open a function as its preconditions.
    pub assume_leading_asserts: bool,
    /// Report the invariants and summaries that each proof needs.
    pub explain: bool,
    /// Take each function alone, on any state of its arguments' fields, and let witnesses assign those fields. A `.si`
    /// file is always verified that way.
    pub isolated: bool,
    /// How many functions to verify at once. 0, the default, means one for each core.
    pub jobs: usize,
    /// A folder in which to save the SMT-LIB exchanged for each function.
    pub transcripts: Option<PathBuf>,
    /// Reuse the verdicts of earlier runs that still hold, and keep this run's, in the cache that the command uses.
    pub cache: bool,
}

impl Default for VerifyOptions {
    fn default() -> Self {
        Self {
            functions: Vec::new(),
            unroll: 8,
            timeout: Duration::from_secs(10),
            check_overflow: false,
            check_raise: false,
            assume_leading_asserts: false,
            explain: false,
            isolated: false,
            jobs: 0,
            transcripts: None,
            cache: false,
        }
    }
}

/// Progress, for a caller that wants to show it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// No Z3 was found, so one is being installed into this folder.
    FetchingSolver(&'a Path),
    /// A file was loaded.
    Queued {
        /// How many files there are in all.
        files: usize,
        /// The names of this one's functions that are to be verified.
        names: &'a [&'a str],
    },
    /// The next function in source order has its verdict.
    Verified(&'a FunctionReport),
    /// A file could not be verified.
    Failed(&'a Diagnostic),
}

/// Verifies each function in the files, and in the `.si` and `.py` files under the folders.
///
/// A bad file does not stop the others: it is listed in [`Report::errors`]. An `Err` means that there is no solver, or
/// that a transcript could not be saved.
pub fn verify(paths: &[impl AsRef<Path>], options: &VerifyOptions) -> Result<Report, Error> {
    verify_with(paths, options, &|_| {})
}

/// As [`verify`], and calls `notify` along the way.
pub fn verify_with(
    paths: &[impl AsRef<Path>],
    options: &VerifyOptions,
    notify: &(dyn Fn(Event) + Sync),
) -> Result<Report, Error> {
    verify_in(paths, options, notify, Surroundings::DISK)
}

/// What the command needs beyond [`VerifyOptions`].
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    /// Gives every file's text.
    pub loader: &'a (dyn Loader + Sync),
    /// Such a file gets no verdicts, but stays part of its project.
    pub is_excluded: &'a (dyn Fn(&Path) -> bool + Sync),
    /// Once this is true no further function is started, and the report is incomplete.
    pub is_stale: &'a (dyn Fn() -> bool + Sync),
    /// Functions are taken from the one at this line outwards, and not in source order.
    pub first_line: Option<usize>,
}

impl Surroundings<'_> {
    /// Every file, as it is saved.
    pub const DISK: Self = Self { loader: &FileSystem, is_excluded: &|_| false, is_stale: &|| false, first_line: None };
}

/// As [`verify_with`].
pub fn verify_in(
    paths: &[impl AsRef<Path>],
    options: &VerifyOptions,
    notify: &(dyn Fn(Event) + Sync),
    surroundings: Surroundings,
) -> Result<Report, Error> {
    let (mut files, unlisted) = crate::discover::sources(paths);
    files.retain(|file| !(surroundings.is_excluded)(file));
    let mut run = Run::new(options, surroundings, notify, files.len());
    run.fail(unlisted);
    with_large_stack(|| run.verify_project(&files))?;
    let is_unmatched = |name: &&String| {
        run.report.errors.is_empty() && run.report.functions.iter().all(|function| function.name != **name)
    };
    let place = Location::whole(if let [file] = &files[..] { file } else { Path::new("") });
    let unmatched = options
        .functions
        .iter()
        .filter(is_unmatched)
        .map(|name| Diagnostic { location: place.clone(), message: format!("there is no function named '{name}'") });
    run.fail(unmatched.collect());
    Ok(run.report)
}
