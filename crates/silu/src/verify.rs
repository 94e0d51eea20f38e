//! Verifies the functions of some files in parallel, and reports them in source order.

use std::collections::HashMap;
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{OnceLock, mpsc};
use std::time::Duration;

use silu_ir::Program;
use silu_lower::{Entry, Purpose};
use silu_prover::{Prover, Site, Verdict};
use silu_semantic::{Extent, Project, Sources};
use silu_smt::Solver;
use silu_syntax::{FileSystem, Ignores, Loader, ReadError};

use crate::program::without_problems;
use crate::suggest::Suggester;
use crate::{Diagnostic, Error, FunctionReport, Location, Report, files, large_stack_thread, with_large_stack, z3};
use crate::{STOPPED_BY_A_BUG, guarded};

/// Files are loaded this many at a time, which bounds memory and still keeps the workers busy.
const FILES_AT_ONCE: usize = 16;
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
    /// Take each function alone, on any state of its arguments' fields, and let witnesses assign those fields. A `.si`
    /// file is always verified that way.
    pub isolated: bool,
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
            isolated: false,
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
    let mut run = Run {
        options,
        surroundings,
        notify,
        file_count: files.len(),
        solver: None,
        report: Report::new(options.check_overflow, options.check_raise),
    };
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

/// The results are in the order of the items.
fn in_parallel<'t, T: Sync, U: Send>(items: &'t [T], jobs: usize, work: impl Fn(&'t T) -> U + Sync) -> Vec<U> {
    let next = AtomicUsize::new(0);
    let share = || {
        let claimed = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        Vec::from_iter(claimed.map_while(|index| Some((index, work(items.get(index)?)))))
    };
    let mut results = std::thread::scope(|scope| {
        // A thread that cannot be started only leaves more for this one.
        let helpers = Vec::from_iter(
            (1..jobs.min(items.len())).filter_map(|_| large_stack_thread().spawn_scoped(scope, share).ok()),
        );
        let mut results = share();
        results.extend(helpers.into_iter().flat_map(|it| it.join().unwrap_or_else(|panic| resume_unwind(panic))));
        results
    });
    results.sort_by_key(|result| result.0);
    results.into_iter().map(|result| result.1).collect()
}

struct Run<'a> {
    options: &'a VerifyOptions,
    surroundings: Surroundings<'a>,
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
    /// Among the prover's targets.
    index: usize,
}

impl<'a> Task<'a> {
    fn run_guarded(&self, solver: &mut Solver, z3: &Path) -> (FunctionReport, Option<&'a str>) {
        guarded(|| self.run(solver)).unwrap_or_else(|| {
            let transcript = solver.transcript.take().map(|_| String::new());
            *solver = Solver::new(z3.into());
            solver.transcript = transcript;
            let lost = silu_prover::Report::new(Verdict::Unknown(STOPPED_BY_A_BUG.into(), Vec::new()));
            (FunctionReport::new(self.program, &self.prover.targets()[self.index], &lost, self.ignores), None)
        })
    }

    /// The report, and the solver's transcript if one is kept.
    fn run(&self, solver: &mut Solver) -> (FunctionReport, Option<&'a str>) {
        let (target, found) = (&self.prover.targets()[self.index], self.prover.verify(self.index, solver));
        let mut report = FunctionReport::new(self.program, target, found, self.ignores);
        if let Verdict::Abort(findings) = &found.verdict {
            let transcript = solver.transcript.take();
            let suggestions = self.suggester.preconditions(target, findings, solver);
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

    fn jobs(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        if self.options.jobs == 0 { cores() } else { self.options.jobs }.min(MAX_JOBS)
    }

    fn verify_project(&mut self, files: &[PathBuf]) -> Result<(), Error> {
        let loader = self.surroundings.loader;
        let text_of = |file: &PathBuf| (file.clone(), loader.load(file).unwrap_or_else(|| silu_syntax::read(file)));
        let sources = Sources::load(files.iter().map(text_of).collect(), loader, Extent::Package);
        let groups = sources.projects();
        let projects = in_parallel(&groups, self.jobs(), |modules| Project::new(&sources, modules));
        let homes: HashMap<_, _> =
            groups.iter().zip(&projects).flat_map(|(modules, it)| modules.iter().map(move |id| (*id, it))).collect();
        let assume_leading_asserts = self.options.assume_leading_asserts;
        let options =
            silu_lower::Options { assume_leading_asserts, purpose: Purpose::Prove, ..crate::program::not_to_run() };
        let entries = Vec::from_iter(sources.entries.iter().cloned().map(|module| {
            module.map(|id| Entry { project: homes[&id], file: homes[&id].file_of(id).expect("it is a file"), options })
        }));
        entries.chunks(FILES_AT_ONCE).try_for_each(|entries| self.verify_files(entries))?;
        // A comment may be there for a caller that was left out.
        let named = sources.entries.iter().flatten().filter(|_| self.options.functions.is_empty());
        let parsed = named.filter_map(|id| sources[*id].parsed.as_ref());
        self.report.warnings = parsed.flat_map(|file| crate::comments::warnings(file, &self.report)).collect();
        Ok(())
    }

    fn verify_files(&mut self, entries: &[Result<Entry, ReadError>]) -> Result<(), Error> {
        let VerifyOptions { unroll, timeout, check_overflow, check_raise, explain, isolated, .. } = *self.options;
        let lowered = in_parallel(entries, self.jobs(), |entry| {
            let entry = entry.clone()?;
            let program =
                without_problems(guarded(|| entry.lower()).ok_or_else(|| Error::Source(vec![lost(&entry)]))?)?;
            Ok::<_, Error>((entry, OnceLock::new(), program))
        });
        let mut programs = Vec::new();
        for outcome in lowered {
            outcome.map_or_else(|error| self.fail(error.diagnostics()), |lowered| programs.push(lowered));
        }
        let options = silu_prover::Options {
            unroll,
            timeout,
            checks_overflow: check_overflow,
            checks_raise: check_raise,
            explain,
            isolated,
        };
        let ignores: Vec<Ignores> = programs.iter().map(|(.., program)| Ignores::of(program)).collect();
        let accepts = Vec::from_iter(ignores.iter().map(|it| move |site: &Site| it.cover(site.span, site.kind)));
        let as_python =
            Vec::from_iter(programs.iter().map(|(entry, lenient, program)| {
                move || lenient.get_or_init(|| entry.as_python_runs(program)).as_ref()
            }));
        let parts = Vec::from_iter(programs.iter().zip(&accepts).zip(&as_python));
        let provers = in_parallel(&parts, self.jobs(), |&(((.., program), accepts), as_python)| {
            guarded(|| Prover::new(program, options.clone()).accepting(accepts).comparing_with(as_python))
        });
        let mut tasks = Vec::new();
        for (((entry, _, program), prover), ignores) in programs.iter().zip(&provers).zip(&ignores) {
            let Some(prover) = prover else {
                self.fail(vec![lost(entry)]);
                continue;
            };
            let is_wanted = |name: &String| self.options.functions.is_empty() || self.options.functions.contains(name);
            let wanted = prover.targets().iter().enumerate().filter(|(_, target)| is_wanted(&target.name));
            let (indices, names): (Vec<usize>, Vec<&str>) =
                wanted.map(|(index, target)| (index, target.name.as_str())).unzip();
            (self.notify)(Event::Queued { files: self.file_count, names: &names });
            let suggester = Suggester { program, entry: *entry, prover: &options };
            tasks.extend(indices.into_iter().map(|index| Task { program, prover, ignores, suggester, index }));
        }
        if let Some(line) = self.surroundings.first_line {
            tasks.sort_by_key(|task| {
                let start = task.program.position(task.prover.targets()[task.index].span).line;
                (start > line, start.abs_diff(line))
            });
        }
        if tasks.is_empty() { Ok(()) } else { self.run_tasks(&tasks) }
    }

    fn run_tasks(&mut self, tasks: &[Task]) -> Result<(), Error> {
        let z3 = self.solver.take().map_or_else(|| z3::find(self.notify), Ok)?;
        self.solver = Some(z3.clone());
        let jobs = self.jobs().min(tasks.len());
        let (next, keeps_transcripts) = (AtomicUsize::new(0), self.options.transcripts.is_some());
        let ((sender, receiver), is_stale) = (mpsc::channel(), self.surroundings.is_stale);
        std::thread::scope(|scope| {
            for _ in 0..jobs {
                let (sender, next, z3) = (sender.clone(), &next, z3.clone());
                let work = move || {
                    let mut solver = Solver::new(z3.clone());
                    solver.transcript = keeps_transcripts.then(String::new);
                    let claimed = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
                        .map_while(|index| Some((index, tasks.get(index).filter(|_| !is_stale())?)));
                    claimed.into_iter().try_for_each(|(index, task)| {
                        sender.send((index, (task.run_guarded(&mut solver, &z3), solver.failure.take()))).ok()
                    })
                };
                large_stack_thread()
                    .spawn_scoped(scope, work)
                    .map_err(|error| Error::Usage(format!("cannot start {jobs} jobs: {error}")))?;
            }
            drop(sender);
            let (mut finished, mut reported) = (vec![None; tasks.len()], 0);
            for (index, found) in receiver {
                finished[index] = Some(found);
                while let Some(((function, transcript), failure)) = finished.get_mut(reported).and_then(Option::take) {
                    self.fail(Vec::from_iter(
                        failure.map(|message| Diagnostic { location: function.location.clone(), message }),
                    ));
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

fn lost(entry: &Entry) -> Diagnostic {
    Diagnostic {
        location: Location::whole(&entry.project.files[entry.file.0 as usize].path),
        message: STOPPED_BY_A_BUG.into(),
    }
}
