//! Verifies the functions of some files in parallel, and reports them in source order.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::time::Duration;

use silu_front::Ignores;
use silu_ir::{FunctionId, Program};
use silu_prover::{Prover, Site, Verdict};
use silu_smt::Solver;

use crate::program::analysable;
use crate::suggest::Suggester;
use crate::{Diagnostic, Error, FunctionReport, Location, Report, files, large_stack_thread, with_large_stack, z3};

/// Files are loaded this many at a time, which bounds memory and still keeps the workers busy.
const FILES_AT_ONCE: usize = 32;
const MAX_JOBS: usize = 256;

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
    /// How many functions to verify at once. 0, the default, means one for each core.
    pub jobs: usize,
    /// A folder in which to save the SMT-LIB exchanged for each function.
    pub transcripts: Option<PathBuf>,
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
            jobs: 0,
            transcripts: None,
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
    let (files, unlisted) = files::sources(paths);
    let mut run = Run {
        options,
        notify,
        file_count: files.len(),
        solver: None,
        report: Report::new(options.check_overflow, options.check_raise),
    };
    run.fail(unlisted);
    with_large_stack(|| files.chunks(FILES_AT_ONCE).try_for_each(|files| run.verify_files(files)))?;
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

struct Run<'a> {
    options: &'a VerifyOptions,
    notify: &'a (dyn Fn(Event) + Sync),
    file_count: usize,
    solver: Option<PathBuf>,
    report: Report,
}

struct Task<'a> {
    program: &'a Program,
    prover: &'a Prover<'a>,
    ignores: &'a Ignores<'a>,
    suggester: Suggester<'a>,
    function: FunctionId,
}

impl<'a> Task<'a> {
    /// The report, and the solver's transcript if one is kept.
    fn run(&self, solver: &mut Solver) -> (FunctionReport, Option<&'a str>) {
        let found = self.prover.verify(self.function, solver);
        let mut report = FunctionReport::new(self.program, self.function, found, self.ignores);
        if let Verdict::Abort(findings) = &found.verdict {
            let transcript = solver.transcript.take();
            let suggestions = self.suggester.preconditions(self.function, findings, solver);
            solver.transcript = transcript;
            let reported = report.aborts.iter_mut().filter(|abort| !abort.check.ignored);
            reported.zip(suggestions).for_each(|(abort, condition)| abort.require = condition);
        }
        (report, found.transcript.as_deref())
    }
}

impl Run<'_> {
    fn fail(&mut self, errors: Vec<Diagnostic>) {
        errors.iter().for_each(|error| (self.notify)(Event::Failed(error)));
        self.report.errors.extend(errors);
    }

    fn verify_files(&mut self, files: &[PathBuf]) -> Result<(), Error> {
        let VerifyOptions { unroll, timeout, check_overflow, check_raise, assume_leading_asserts, explain, .. } =
            *self.options;
        let mut programs = Vec::new();
        let front = silu_front::Options { assume_leading_asserts, for_prover: true, ..crate::program::not_to_run() };
        for file in files {
            let lowered = silu_front::lower_file(file, front);
            match lowered.map_err(Error::from).and_then(analysable) {
                Ok(program) => programs.push((silu_front::as_python_runs(&program, front), program)),
                Err(error) => self.fail(error.diagnostics()),
            }
        }
        let options = silu_prover::Options {
            unroll,
            timeout,
            checks_overflow: check_overflow,
            checks_raise: check_raise,
            explain,
        };
        let ignores: Vec<Ignores> = programs.iter().map(|(_, program)| Ignores::of(program)).collect();
        let accepts = Vec::from_iter(ignores.iter().map(|it| move |site: &Site| it.cover(site.span, site.kind)));
        let provers = Vec::from_iter(programs.iter().zip(&accepts).map(|((lenient, program), accepts)| {
            Prover::new(program, lenient.as_ref(), options.clone()).accepting(accepts)
        }));
        let mut tasks = Vec::new();
        for (((_, program), prover), ignores) in programs.iter().zip(&provers).zip(&ignores) {
            let mut targets = prover.targets();
            targets
                .retain(|id| self.options.functions.is_empty() || self.options.functions.contains(&program[*id].name));
            let names: Vec<&str> = targets.iter().map(|id| program[*id].name.as_str()).collect();
            (self.notify)(Event::Queued { files: self.file_count, names: &names });
            let suggester = Suggester { program, front, prover: &options };
            tasks.extend(targets.into_iter().map(|function| Task { program, prover, ignores, suggester, function }));
        }
        if tasks.is_empty() { Ok(()) } else { self.run_tasks(&tasks) }
    }

    fn run_tasks(&mut self, tasks: &[Task]) -> Result<(), Error> {
        let z3 = self.solver.take().map_or_else(|| z3::find(self.notify), Ok)?;
        self.solver = Some(z3.clone());
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let jobs = if self.options.jobs == 0 { cores() } else { self.options.jobs }.min(tasks.len()).min(MAX_JOBS);
        let (next, keeps_transcripts) = (AtomicUsize::new(0), self.options.transcripts.is_some());
        let (sender, receiver) = mpsc::channel();
        std::thread::scope(|scope| {
            for _ in 0..jobs {
                let (sender, next, z3) = (sender.clone(), &next, z3.clone());
                let work = move || {
                    let mut solver = Solver::new(z3);
                    solver.transcript = keeps_transcripts.then(String::new);
                    let claimed = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
                        .map_while(|index| Some((index, tasks.get(index)?)));
                    claimed.into_iter().try_for_each(|(index, task)| sender.send((index, task.run(&mut solver))).ok())
                };
                large_stack_thread()
                    .spawn_scoped(scope, work)
                    .map_err(|error| Error::Usage(format!("cannot start {jobs} jobs: {error}")))?;
            }
            drop(sender);
            let (mut finished, mut reported) = (vec![None; tasks.len()], 0);
            for (index, found) in receiver {
                finished[index] = Some(found);
                while let Some((function, transcript)) = finished.get_mut(reported).and_then(Option::take) {
                    self.record(function, transcript)?;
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
