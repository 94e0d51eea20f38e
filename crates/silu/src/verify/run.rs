//! One run over some files: a batch of them at a time, and all of a batch's functions side by side.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

use silu_lower::{Entry, Purpose};
use silu_prover::{Fingerprints, Prover, Site};
use silu_semantic::{Extent, Project, Reads, Sources};
use silu_smt::Solver;
use silu_syntax::{Ignores, ReadError};

use super::file::{File, Lowered, Outcome, Prepared, Verifier};
use super::parallel::in_parallel;
use super::{Event, Surroundings, VerifyOptions};
use crate::cache::{Cache, Findings, Places};
use crate::suggest::Suggester;
use crate::{Diagnostic, Error, FunctionReport, Report, files, guarded, large_stack_thread, z3};

/// Files are loaded this many at a time, which bounds memory and still keeps the workers busy.
const FILES_AT_ONCE: usize = 16;
const MAX_JOBS: usize = 256;

pub struct Run<'a> {
    options: &'a VerifyOptions,
    surroundings: Surroundings<'a>,
    notify: &'a (dyn Fn(Event) + Sync),
    file_count: usize,
    solver: Option<PathBuf>,
    cache: Option<Cache>,
    has_saved: bool,
    pub report: Report,
}

/// One function's report, which is known or has to be made.
struct Task<'a, 'v> {
    /// Among the batch's.
    file: usize,
    name: &'a str,
    line: usize,
    work: Work<'a, 'v>,
}

enum Work<'a, 'v> {
    Known(&'a FunctionReport),
    /// With the index of the target.
    Open(&'a Verifier<'v>, usize),
}

impl<'a> Run<'a> {
    pub fn new(
        options: &'a VerifyOptions,
        surroundings: Surroundings<'a>,
        notify: &'a (dyn Fn(Event) + Sync),
        file_count: usize,
    ) -> Self {
        let (cache, report) = (Cache::open(options), Report::new(options.check_overflow, options.check_raise));
        Self { options, surroundings, notify, file_count, solver: None, cache, has_saved: false, report }
    }

    pub fn fail(&mut self, errors: Vec<Diagnostic>) {
        errors.iter().for_each(|error| (self.notify)(Event::Failed(error)));
        self.report.errors.extend(errors);
    }

    fn jobs(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        if self.options.jobs == 0 { cores() } else { self.options.jobs }.min(MAX_JOBS)
    }

    fn solver(&mut self) -> Result<PathBuf, Error> {
        let z3 = self.solver.take().map_or_else(|| z3::find(self.notify), Ok)?;
        Ok(self.solver.insert(z3).clone())
    }

    pub fn verify_project(&mut self, files: &[PathBuf]) -> Result<(), Error> {
        let loader = self.surroundings.loader;
        let text_of = |file: &PathBuf| (file.clone(), loader.load(file).unwrap_or_else(|| silu_syntax::read(file)));
        let sources = Sources::load(files.iter().map(text_of).collect(), loader, Extent::Package);
        let groups = sources.projects();
        let projects = in_parallel(&groups, self.jobs(), |modules| Project::new(&sources, modules));
        let places = in_parallel(&projects, self.jobs(), |project| self.cache.as_ref().map(|_| Places::new(project)));
        let homes: HashMap<_, _> =
            groups.iter().enumerate().flat_map(|(index, modules)| modules.iter().map(move |id| (*id, index))).collect();
        let options = silu_lower::Options {
            assume_leading_asserts: self.options.assume_leading_asserts,
            purpose: Purpose::Prove,
            marks_lines: true,
            ..crate::program::not_to_run()
        };
        for batch in sources.entries.chunks(FILES_AT_ONCE) {
            let files = in_parallel(batch, self.jobs(), |module| {
                let id = module.clone()?;
                let (project, places) = (&projects[homes[&id]], places[homes[&id]].as_ref());
                let entry = Entry { project, file: project.file_of(id).expect("it is a file"), options };
                let earlier = self.cache.as_ref().and_then(|it| it.load(&project.files[entry.file.0 as usize]));
                Ok(File { entry, places, earlier: earlier.unwrap_or_default() })
            });
            self.verify_batch(files)?;
        }
        self.cache.iter().filter(|_| self.has_saved).for_each(Cache::trim);
        // A comment may be there for a caller that was left out.
        let named = sources.entries.iter().flatten().filter(|_| self.options.functions.is_empty());
        let parsed = named.filter_map(|id| sources[*id].parsed.as_ref());
        self.report.warnings = parsed.flat_map(|file| crate::comments::warnings(file, &self.report)).collect();
        Ok(())
    }

    fn verify_batch(&mut self, mut batch: Vec<Result<File, ReadError>>) -> Result<(), Error> {
        for file in batch.iter_mut().flatten().filter(|file| file.earlier.solver.is_some()) {
            if file.earlier.solver != files::identity(&self.solver()?) {
                file.earlier = Default::default();
            }
        }
        let prepared = in_parallel(&batch, self.jobs(), |file| {
            let file = file.as_ref().map_err(ReadError::clone)?;
            Ok::<_, Error>((file, file.prepare()?))
        });
        let mut files = Vec::new();
        for outcome in prepared {
            outcome.map_or_else(|error| self.fail(error.diagnostics()), |prepared| files.push(prepared));
        }
        let lowered = files.iter().filter_map(|(file, prepared)| match prepared {
            Prepared::Lowered(lowered) => Some((*file, &**lowered)),
            Prepared::Known(_) => None,
        });
        self.with_verifiers(&Vec::from_iter(lowered), |run, verifiers| run.verify_prepared(&files, verifiers))
    }

    /// There is no verifier for a file where a bug of ours stopped its analysis.
    fn with_verifiers<T>(
        &mut self,
        files: &[(&File, &Lowered)],
        work: impl FnOnce(&mut Self, &[Option<Verifier>]) -> T,
    ) -> T {
        let VerifyOptions { unroll, timeout, check_overflow, check_raise, explain, isolated, .. } = *self.options;
        let options = silu_prover::Options {
            unroll,
            timeout,
            checks_overflow: check_overflow,
            checks_raise: check_raise,
            explain,
            isolated,
        };
        let ignores = Vec::from_iter(files.iter().map(|(_, lowered)| Ignores::of(&lowered.program)));
        let accepts = Vec::from_iter(ignores.iter().map(|it| move |site: &Site| it.cover(site.span, site.kind)));
        let as_python = Vec::from_iter(files.iter().map(|(file, lowered)| move || lowered.as_python_runs(file.entry)));
        let indices = Vec::from_iter(0..files.len());
        let provers = in_parallel(&indices, self.jobs(), |&at| {
            let new = || Prover::new(&files[at].1.program, options.clone());
            guarded(|| new().accepting(&accepts[at]).comparing_with(&as_python[at]))
        });
        let verifiers = in_parallel(&indices, self.jobs(), |&at| {
            let ((file, Lowered { program, .. }), prover) = (files[at], provers[at].as_ref()?);
            let fingerprints = guarded(|| file.places.map(|places| Fingerprints::new(prover, places)))?;
            let suggester = Suggester { program, entry: file.entry, prover: &options };
            Some(Verifier { file, prover, ignores: &ignores[at], suggester, fingerprints })
        });
        work(self, &verifiers)
    }

    /// `verifiers` has one for each file that was lowered.
    fn verify_prepared(&mut self, files: &[(&File, Prepared)], verifiers: &[Option<Verifier>]) -> Result<(), Error> {
        let (mut tasks, mut verifiers, mut findings) = (Vec::new(), verifiers.iter(), Vec::new());
        for (at, (file, prepared)) in files.iter().enumerate() {
            let (mut own, found): (Vec<Task>, _) = match prepared {
                Prepared::Known(reports) => (reports.iter().map(|report| Task::known(at, report)).collect(), None),
                Prepared::Lowered(lowered) if let Some(Some(verifier)) = verifiers.next() => {
                    let count = verifier.prover.targets().len();
                    let found = file.places.map(|places| Findings::new(count, places, &lowered.reads));
                    ((0..count).map(|index| Task::open(at, verifier, index)).collect(), found)
                }
                Prepared::Lowered(_) => {
                    self.fail(vec![file.lost()]);
                    Default::default()
                }
            };
            let wanted = &self.options.functions;
            own.retain(|task| wanted.is_empty() || wanted.iter().any(|name| name == task.name));
            let names = Vec::from_iter(own.iter().map(|task| task.name));
            (self.notify)(Event::Queued { files: self.file_count, names: &names });
            tasks.extend(own);
            findings.push(found);
        }
        if let Some(line) = self.surroundings.first_line {
            tasks.sort_by_key(|task| (task.line > line, task.line.abs_diff(line)));
        }
        self.run_tasks(&tasks, |run, task, outcome| {
            let (file, found) = (files[task.file].0, &mut findings[task.file]);
            if let Some(message) = outcome.failure {
                // It may have been working on what the file's functions share.
                *found = None;
                run.fail(vec![Diagnostic { location: outcome.report.location.clone(), message }]);
            }
            if let (Some(found), Some(places), Work::Open(_, index)) = (found, file.places, &task.work) {
                outcome
                    .fingerprint
                    .iter()
                    .for_each(|key| found.add(*index, *key, &outcome.report, places, &outcome.reads));
            }
            run.record(outcome.report.with_line_numbers(&file.entry.project.files), outcome.transcript)
        })?;
        // Giving up on a run kills its solvers, which not every step takes for a failure.
        let Some(cache) = self.cache.as_ref().filter(|_| !(self.surroundings.is_stale)()) else { return Ok(()) };
        let solver = self.solver.as_deref().and_then(files::identity);
        for ((file, _), found) in files.iter().zip(findings) {
            if let Some((found, places)) = found.zip(file.places) {
                cache.save(file.source(), &file.earlier.updated(found, solver, places));
                self.has_saved = true;
            }
        }
        Ok(())
    }

    /// `take` gets the outcomes in the order of the tasks.
    fn run_tasks<'t>(
        &mut self,
        tasks: &[Task<'_, 't>],
        mut take: impl FnMut(&mut Self, &Task, Outcome<'t>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if tasks.is_empty() {
            return Ok(());
        }
        let (z3, jobs) = (self.solver()?, self.jobs().min(tasks.len()));
        let (next, keeps_transcripts) = (AtomicUsize::new(0), self.options.transcripts.is_some());
        let ((sender, receiver), is_stale) = (mpsc::channel(), self.surroundings.is_stale);
        std::thread::scope(|scope| {
            for _ in 0..jobs {
                let (sender, next, z3) = (sender.clone(), &next, &z3);
                let work = move || {
                    let mut solver = Solver::new(z3.clone());
                    solver.transcript = keeps_transcripts.then(String::new);
                    let claimed = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
                        .map_while(|index| Some((index, tasks.get(index).filter(|_| !is_stale())?)));
                    claimed
                        .into_iter()
                        .try_for_each(|(index, task)| sender.send((index, task.run(&mut solver, z3))).ok())
                };
                large_stack_thread()
                    .spawn_scoped(scope, work)
                    .map_err(|error| Error::Usage(format!("cannot start {jobs} jobs: {error}")))?;
            }
            drop(sender);
            let (mut finished, mut reported) = (Vec::from_iter(tasks.iter().map(|_| None)), 0);
            for (index, outcome) in receiver {
                finished[index] = Some(outcome);
                while let Some(outcome) = finished.get_mut(reported).and_then(Option::take) {
                    take(self, &tasks[reported], outcome)?;
                    reported += 1;
                }
            }
            Ok(())
        })
    }

    fn record(&mut self, function: FunctionReport, transcript: Option<&str>) -> Result<(), Error> {
        if let Some((folder, transcript)) =
            self.options.transcripts.as_ref().zip(transcript.filter(|text| !text.is_empty()))
        {
            std::fs::create_dir_all(folder)
                .map_err(|cause| Error::Usage(format!("cannot create {}: {cause}", folder.display())))?;
            let name: String =
                function.name.chars().filter(|c| c.is_alphanumeric() || "._".contains(*c)).take(60).collect();
            files::write_whole(
                &folder.join(format!("{:04}-{name}.smt2", self.report.functions.len() + 1)),
                transcript.as_bytes(),
                files::Access::Data,
            )?;
        }
        (self.notify)(Event::Verified(&function));
        self.report.functions.push(function);
        Ok(())
    }
}

impl<'a, 'v> Task<'a, 'v> {
    fn known(file: usize, report: &'a FunctionReport) -> Self {
        Self { file, name: &report.name, line: report.location.line, work: Work::Known(report) }
    }

    fn open(file: usize, verifier: &'a Verifier<'v>, index: usize) -> Self {
        let target = &verifier.prover.targets()[index];
        let line = verifier.suggester.program.position(target.span).line;
        Self { file, name: &target.name, line, work: Work::Open(verifier, index) }
    }

    fn run(&self, solver: &mut Solver, z3: &Path) -> Outcome<'v> {
        match self.work {
            Work::Open(verifier, index) => verifier.run(index, solver, z3),
            Work::Known(report) => Outcome {
                report: report.clone(),
                transcript: None,
                fingerprint: None,
                reads: Reads::default(),
                failure: None,
            },
        }
    }
}
