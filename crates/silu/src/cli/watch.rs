//! `--watch`: runs again whenever a file that the last run read has changed, or a new one has come.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use silu::Error;
use silu_syntax::{FileSystem, Loader, ReadError};

use crate::terminal;

const INTERVAL: Duration = Duration::from_millis(200);

/// Nothing for a file that is not there.
type Stamp = Option<(SystemTime, u64)>;

/// The file system, and how each file was when it was first asked for. Asking for the stamps of those few costs less
/// than having the system watch every folder, virtual environments among them.
#[derive(Default)]
pub struct Watched(Mutex<BTreeMap<PathBuf, Stamp>>);

/// `listed` gives the files that matter whether or not a run reads them. Only a signal ends this.
pub fn repeat(listed: impl Fn() -> Vec<PathBuf>, run: impl Fn(&Watched) -> Result<u8, Error>) -> ! {
    loop {
        let (watched, files) = (Watched::default(), listed());
        files.iter().for_each(|file| watched.note(file));
        let outcome = run(&watched);
        crate::signals::end_if_interrupted();
        outcome.err().iter().flat_map(Error::diagnostics).for_each(|error| terminal::print_error(&error));
        terminal::print_note("Watching for changes.\n");
        let stamps = watched.0.into_inner().expect("no reader panics");
        while stamps.iter().all(|(file, seen)| stamp(file) == *seen) && listed() == files {
            std::thread::sleep(INTERVAL);
        }
        // An editor may save in several steps.
        std::thread::sleep(INTERVAL / 4);
    }
}

fn stamp(file: &Path) -> Stamp {
    let metadata = file.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

impl Watched {
    fn note(&self, file: &Path) {
        self.0.lock().expect("no reader panics").entry(file.into()).or_insert_with(|| stamp(file));
    }
}

impl Loader for Watched {
    fn load(&self, path: &Path) -> Option<Result<String, ReadError>> {
        self.note(path);
        FileSystem.load(path)
    }
}
