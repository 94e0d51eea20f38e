//! Keeps verdicts between runs, in one entry on disk for each file and set of options.
//!
//! An entry can answer at two levels. If nothing that lowering the file read has changed, it has the file's whole
//! report, and nothing is lowered. Otherwise it has the report of each function whose fingerprint is still the same.

mod places;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use silu_ir::{SourceFile, digest};
use silu_semantic::{Key, Reads};

use self::places::Kept;
pub use self::places::Places;
use crate::files::{self, Access};
use crate::{FunctionReport, VerifyOptions};

/// Beyond this, the entries that were used longest ago are deleted.
const MAX_BYTES: u64 = 256 << 20;

pub struct Cache {
    folder: PathBuf,
    /// Of this binary and the options.
    setting: u128,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Entry {
    /// The identity of the solver's executable, unless there are no reports.
    pub solver: Option<u128>,
    /// The parts of the project that were read for the reports.
    keys: Vec<Key>,
    /// The state of those parts, if the reports are all of the file's and in source order.
    state: Option<u128>,
    /// Each with its fingerprint.
    reports: Vec<(u128, Kept)>,
}

/// What a run found out about one file.
pub struct Findings {
    keys: BTreeSet<Key>,
    /// By the index of the target.
    reports: BTreeMap<usize, (u128, Kept)>,
    function_count: usize,
}

impl Cache {
    /// Nothing if the options want none, or there is no folder for one.
    pub fn open(options: &VerifyOptions) -> Option<Self> {
        let VerifyOptions {
            unroll,
            timeout,
            check_overflow,
            check_raise,
            assume_leading_asserts,
            explain,
            isolated,
            cache,
            transcripts,
            functions: _,
            jobs: _,
        } = options;
        let folder = files::cache_folder().filter(|_| *cache && transcripts.is_none())?.join("verdicts");
        let asked = (unroll, timeout, check_overflow, check_raise, assume_leading_asserts, explain, isolated);
        Some(Self { folder, setting: digest((files::identity(&std::env::current_exe().ok()?)?, asked)) })
    }

    /// Messages spell a path as it was given, so that counts as well as the file that it leads to.
    fn path_for(&self, file: &Path) -> PathBuf {
        self.folder.join(format!("{:032x}", digest((self.setting, file, files::real_path(file)))))
    }

    pub fn load(&self, file: &SourceFile) -> Option<Entry> {
        serde_json::from_slice(&files::read_sealed(&self.path_for(&file.path))?).ok()
    }

    /// A cache that cannot be written costs only time.
    pub fn save(&self, file: &SourceFile, entry: &Entry) {
        let bytes = files::sealed(serde_json::to_vec(entry).expect("an entry is JSON"));
        if std::fs::create_dir_all(&self.folder).is_ok() {
            _ = files::write_whole(&self.path_for(&file.path), &bytes, Access::Data);
        }
    }

    pub fn trim(&self) {
        files::evict(&self.folder, MAX_BYTES, usize::MAX);
    }
}

impl Entry {
    /// Every report of the file, if they all still hold.
    pub fn whole(&self, places: &Places) -> Option<Vec<FunctionReport>> {
        self.state.filter(|state| *state == places.snapshot.state_of(&self.keys))?;
        self.reports.iter().map(|it| places.restore(&it.1)).collect()
    }

    pub fn report(&self, fingerprint: u128, places: &Places) -> Option<FunctionReport> {
        places.restore(&self.reports.iter().find(|it| it.0 == fingerprint)?.1)
    }

    pub fn updated(&self, mut found: Findings, solver: Option<u128>, places: &Places) -> Self {
        let is_complete = found.reports.len() == found.function_count;
        let mut reports = Vec::from_iter(found.reports.into_values());
        let renewed: HashSet<&str> = reports.iter().map(|it| it.1.name()).collect();
        // A run that left functions out says nothing against what is known of them.
        let others = self.reports.iter().filter(|it| !is_complete && !renewed.contains(it.1.name()));
        reports.extend(Vec::from_iter(others.cloned()));
        // A report that is taken over also rests on what was read for its suggestions.
        let earlier: HashSet<u128> = self.reports.iter().map(|it| it.0).collect();
        if reports.iter().any(|it| earlier.contains(&it.0)) {
            found.keys.extend(&self.keys);
        }
        let (keys, solver) = (Vec::from_iter(found.keys), solver.filter(|_| !reports.is_empty()));
        Self { solver, state: is_complete.then(|| places.snapshot.state_of(&keys)), keys, reports }
    }
}

impl Findings {
    /// `reads` are those of lowering the file.
    pub fn new(function_count: usize, places: &Places, reads: &Reads) -> Self {
        Self { keys: places.snapshot.keys(reads).collect(), reports: BTreeMap::new(), function_count }
    }

    pub fn add(&mut self, index: usize, fingerprint: u128, report: &FunctionReport, places: &Places, reads: &Reads) {
        self.keys.extend(places.snapshot.keys(reads));
        self.reports.insert(index, (fingerprint, places.keep(report)));
    }
}
