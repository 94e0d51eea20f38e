//! Verifies one document in the background, on the text that the editor has.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use silu::internal::{Surroundings, kill_all_solvers, real_path, verify_in};
use silu::{Error, Event, FunctionReport, Report};
use silu_syntax::{FileSystem, Loader, ReadError};

use super::document::Document;
use crate::arguments;
use crate::job::Job;

pub enum Progress {
    Verified(Box<FunctionReport>),
    Finished(Report),
}

/// Dropping it cancels its work.
pub struct Worker {
    is_stale: Arc<AtomicBool>,
}

/// The open documents' texts by their real paths, over the file system.
struct Unsaved(HashMap<PathBuf, Arc<str>>);

impl Loader for Unsaved {
    fn load(&self, path: &Path) -> Option<Result<String, ReadError>> {
        self.0.get(&real_path(path)).map(|text| Ok(text.to_string())).or_else(|| FileSystem.load(path))
    }
}

impl Worker {
    pub fn start<'d>(
        document: &Document,
        open: impl Iterator<Item = &'d Document>,
        report: impl Fn(Progress) + Send + Sync + 'static,
    ) -> Self {
        let unsaved = Unsaved(open.map(|it| (real_path(&it.source.path), it.source.text.clone())).collect());
        let (path, first_line, is_stale) = (document.source.path.clone(), document.edited_line, Arc::default());
        let worker = Self { is_stale: Arc::clone(&is_stale) };
        std::thread::spawn(move || {
            let is_stale = || is_stale.load(Ordering::SeqCst);
            let surroundings = Surroundings { loader: &unsaved, is_stale: &is_stale, first_line, ..Surroundings::DISK };
            let outcome = verify(&path, surroundings, &report);
            report(Progress::Finished(outcome.unwrap_or_else(|error| Report::of_error(&error))));
        });
        worker
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.is_stale.store(true, Ordering::SeqCst);
        kill_all_solvers();
    }
}

fn verify(path: &Path, surroundings: Surroundings, report: &(dyn Fn(Progress) + Sync)) -> Result<Report, Error> {
    let job = Job::new(&arguments::to_verify(path).map_err(|error| Error::Usage(arguments::gist(&error)))?)?;
    let notify = |event: Event| match event {
        Event::Verified(function) => report(Progress::Verified(job.judged(function).into())),
        other => crate::terminal::announce_fetch(other),
    };
    let is_excluded = |file: &Path| job.exclusions.cover(file);
    let mut found =
        verify_in(&[path], &job.options, &notify, Surroundings { is_excluded: &is_excluded, ..surroundings })?;
    found.functions = found.functions.iter().map(|function| job.judged(function)).collect();
    Ok(found)
}
