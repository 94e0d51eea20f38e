//! The baseline: what an earlier run found, which later runs accept.
//!
//! It has no line numbers. A finding is known by its function, its kind and its code, so it survives moved lines.

use std::collections::BTreeMap;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use silu::internal::{Access, real_path, relative_path, write_whole};
use silu::{Check, Error, FunctionReport, Report, Verdict};
use silu_syntax::layout::unformatted;

const VERSION: u64 = 1;

pub struct Baseline {
    path: PathBuf,
    /// Which the stored paths start from.
    folder: PathBuf,
    stored: Stored,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    version: u64,
    files: BTreeMap<String, Functions>,
}

/// Those of one file, by name.
#[derive(Default, Deserialize, PartialEq, Serialize)]
#[serde(default, deny_unknown_fields)]
struct Functions {
    /// Each as `kind: code`, once for each place.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    aborts: BTreeMap<String, Vec<String>>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    undecided: BTreeSet<String>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    proved: BTreeSet<String>,
}

impl Baseline {
    /// With `may_be_new`, a file that is missing or empty records nothing.
    pub fn read(path: &Path, may_be_new: bool) -> Result<Self, Error> {
        let refuse = |why: String| Error::Usage(format!("cannot use the baseline {}: {why}", path.display()));
        let text = match std::fs::read_to_string(path) {
            Ok(text) => text,
            Err(cause) if cause.kind() != std::io::ErrorKind::NotFound => return Err(refuse(cause.to_string())),
            Err(_) if may_be_new => String::new(),
            Err(_) => return Err(refuse("there is no such file; --update-baseline writes it".into())),
        };
        let stored = match text.trim_start_matches('\u{feff}') {
            text if may_be_new && text.trim().is_empty() => Stored { version: VERSION, files: BTreeMap::new() },
            text => parse(text).map_err(refuse)?,
        };
        Ok(Self { path: path.into(), folder: real_path(path.parent().unwrap_or(path)), stored })
    }

    /// Marks as ignored what is recorded of the function, and says whether there was anything.
    pub fn accept(&self, function: &mut FunctionReport) -> bool {
        let Some(recorded) = self.of(function).filter(|_| !function.ignored) else { return false };
        let aborts = recorded.aborts.get(&function.name);
        let mut left = Vec::from_iter(aborts.into_iter().flatten().map(|entry| unformatted(entry)));
        let before = left.len();
        for check in function.aborts.iter_mut().map(|abort| &mut abort.check).filter(|check| !check.ignored) {
            let wanted = unformatted(&entry(check));
            check.ignored = left.iter().position(|it| *it == wanted).map(|at| left.swap_remove(at)).is_some();
        }
        // One that had an abort was not proved either.
        let was_unproved = aborts.is_some() || recorded.undecided.contains(&function.name);
        function.ignored =
            was_unproved && function.verdict != Verdict::Ok && function.aborts.iter().all(|abort| abort.check.ignored);
        if function.ignored {
            function.open_checks.iter_mut().for_each(|check| check.ignored = true);
        }
        function.ignored || left.len() < before
    }

    /// Whether the function was proved, and now is neither proved, refuted nor accepted.
    pub fn has_lost_proof(&self, function: &FunctionReport) -> bool {
        matches!(function.unignored_verdict(), Some(Verdict::Bounded | Verdict::Unknown | Verdict::Skipped))
            && self.of(function).is_some_and(|recorded| recorded.proved.contains(&function.name))
    }

    /// Records the report in place of what was known of the files that it covers whole, and of its functions.
    pub fn update(&mut self, report: &Report, covered: &[PathBuf]) -> Result<(), Error> {
        let covered = BTreeSet::from_iter(covered.iter().map(|file| self.name_of(file)));
        self.stored.files.retain(|name, _| !covered.contains(name) && self.folder.join(name).exists());
        for function in &report.functions {
            let (recorded, name) = (self.of_mut(function), &function.name);
            _ = (recorded.aborts.remove(name), recorded.undecided.remove(name), recorded.proved.remove(name));
        }
        for function in report.functions.iter().filter(|function| !function.ignored) {
            let (recorded, name) = (self.of_mut(function), function.name.clone());
            match function.unignored_verdict() {
                Some(Verdict::Ok) => _ = recorded.proved.insert(name),
                Some(Verdict::Abort) => {
                    let (entries, checks) = (recorded.aborts.entry(name).or_default(), function.aborts.iter());
                    entries.extend(checks.filter(|it| !it.check.ignored).map(|it| entry(&it.check)));
                    entries.sort();
                }
                _ => _ = recorded.undecided.insert(name),
            }
        }
        self.stored.files.retain(|_, recorded| *recorded != Functions::default());
        let text = serde_json::to_string_pretty(&self.stored).expect("it has only string keys") + "\n";
        write_whole(&self.path, text.as_bytes(), Access::Data)
    }

    fn of(&self, function: &FunctionReport) -> Option<&Functions> {
        self.stored.files.get(&self.name_of(&function.location.file))
    }

    fn of_mut(&mut self, function: &FunctionReport) -> &mut Functions {
        self.stored.files.entry(self.name_of(&function.location.file)).or_default()
    }

    fn name_of(&self, file: &Path) -> String {
        relative_path(&real_path(file), &self.folder).to_string_lossy().into()
    }
}

fn entry(check: &Check) -> String {
    format!("{}: {}", check.kind, check.code)
}

fn parse(text: &str) -> Result<Stored, String> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u64,
    }
    let describe = |error: serde_json::Error| format!("it is damaged, or is another kind of file ({error})");
    match serde_json::from_str::<Versioned>(text).map_err(describe)?.version {
        VERSION => serde_json::from_str(text).map_err(describe),
        other => Err(format!("it has version {other}, and this release of Silu reads version {VERSION}")),
    }
}
