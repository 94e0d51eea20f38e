//! `silu verify`: runs it, and writes what was asked for.

use std::io::IsTerminal;
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use silu::internal::{Surroundings, sources, verify_in, visible};
use silu::{Error, Event, Report};
use silu_syntax::{FileSystem, Loader};

use crate::arguments::{Show, Verify, VerifyFormat};
use crate::job::Job;
use crate::listing::Printer;
use crate::summary::{self, plural};
use crate::{github, pytest, sarif, terminal, watch};

/// A run shorter than this shows no progress bar.
const LONG_WORK: Duration = Duration::from_millis(700);
const FAILED: u8 = 1;
const UNDECIDED: u8 = 3;

/// What the baseline makes of a run.
#[derive(Default)]
struct Judgement {
    /// Lines that come before the counts.
    remarks: String,
    has_lost_proofs: bool,
}

pub fn run(arguments: &Verify) -> Result<u8, Error> {
    if arguments.watch {
        let listed = || sources(&arguments.paths).0.into_iter().chain(arguments.baseline.clone()).collect();
        watch::repeat(listed, |loader| run_once(arguments, loader));
    }
    run_once(arguments, &FileSystem)
}

fn run_once(arguments: &Verify, loader: &(dyn Loader + Sync)) -> Result<u8, Error> {
    let is_survey =
        arguments.paths.iter().any(|path| path.is_dir()) && arguments.bounds.functions.is_empty() && !arguments.explain;
    let only_findings = arguments.show.map_or(is_survey, |show| show == Show::Findings);
    let (started, printer) =
        (Instant::now(), Mutex::new(Printer::new(arguments.format == VerifyFormat::Text, only_findings)));
    let (report, judgement) = match (verify(arguments, loader, &printer), arguments.format) {
        (Ok(outcome), _) => outcome,
        (Err(error), VerifyFormat::Text) => return Err(error),
        (Err(error), _) => {
            error.diagnostics().iter().for_each(terminal::print_error);
            (Report::of_error(&error), Judgement::default())
        }
    };
    let counts = judgement.remarks + &summary::counts(&report, started.elapsed());
    match arguments.format {
        VerifyFormat::Text => {
            report.warnings.iter().for_each(terminal::print_warning);
            printer.into_inner().expect("no printer panics").finish(&report, &counts);
        }
        VerifyFormat::Json => terminal::print_json(&report),
        VerifyFormat::Sarif => terminal::print_json(&sarif::log(&report)),
        VerifyFormat::Github => {
            terminal::print_exactly(&github::commands(&report, std::io::stdout().is_terminal()));
            terminal::print(&counts);
        }
    }
    Ok(match report.exit_code(arguments.strict) {
        0 | UNDECIDED if judgement.has_lost_proofs => FAILED,
        UNDECIDED if arguments.allow_undecided => 0,
        status => status,
    })
}

fn verify(
    arguments: &Verify,
    loader: &(dyn Loader + Sync),
    printer: &Mutex<Printer>,
) -> Result<(Report, Judgement), Error> {
    let mut job = Job::new(arguments)?;
    arguments.emit_tests.as_deref().map(pytest::check_destination).transpose()?;
    let show = |event: Event| {
        let mut printer = printer.lock().expect("no printer panics");
        match event {
            Event::Verified(function) => printer.show(Event::Verified(&job.judged(function))),
            other => printer.show(other),
        }
    };
    let is_excluded = |file: &Path| job.exclusions.cover(file);
    let surroundings = Surroundings { loader, is_excluded: &is_excluded, ..Surroundings::DISK };
    let mut report =
        with_progress_bar(&show, |notify| verify_in(&arguments.paths, &job.options, notify, surroundings))?;
    // A run with an error may lack findings, which the next one would take for new.
    let updates = arguments.update_baseline && report.errors.is_empty();
    if let Some(baseline) = job.baseline.as_mut().filter(|_| updates) {
        let mut covered = sources(&arguments.paths).0;
        covered.retain(|file| job.options.functions.is_empty() && !is_excluded(file));
        baseline.update(&report, &covered)?;
    }
    let judgement = judge(&job, &mut report, arguments.update_baseline);
    if let Some(destination) = &arguments.emit_tests {
        pytest::for_aborts(&report, destination)?;
    }
    Ok((report, judgement))
}

fn judge(job: &Job, report: &mut Report, was_to_update: bool) -> Judgement {
    let Some(baseline) = &job.baseline else { return Judgement::default() };
    let accepted = report.functions.iter_mut().map(|function| baseline.accept(function)).filter(|it| *it).count();
    let lost = Vec::from_iter(report.functions.iter().filter(|function| baseline.has_lost_proof(function)));
    let mut remarks = String::from_iter(lost.iter().map(|function| {
        let (place, reason) = (&function.location, function.reason.as_deref().unwrap_or(""));
        visible(&format!("{}:{}: {} is no longer proved: {reason}", place.file.display(), place.line, function.name))
            + "\n"
    }));
    remarks += &match (was_to_update, report.errors.is_empty()) {
        (true, false) => "The baseline was not written, because of the errors.\n".into(),
        (true, true) => format!("The baseline now accepts the findings of {}.\n", plural(accepted, "function")),
        (false, _) => format!("The baseline accepts findings of {}.\n", plural(accepted, "function")),
    };
    Judgement { remarks, has_lost_proofs: !lost.is_empty() }
}

fn with_progress_bar<T>(show: &(dyn Fn(Event) + Sync), work: impl FnOnce(&(dyn Fn(Event) + Sync)) -> T) -> T {
    let bar = ProgressBar::hidden();
    bar.set_style(
        ProgressStyle::with_template("{bar:30} {pos}/{len} functions, {elapsed}").expect("the template is valid"),
    );
    bar.set_length(0);
    let (finished, waiting) = std::sync::mpsc::channel::<()>();
    let result = std::thread::scope(|scope| {
        let bar = &bar;
        scope.spawn(move || {
            if waiting.recv_timeout(LONG_WORK) == Err(std::sync::mpsc::RecvTimeoutError::Timeout) {
                bar.set_draw_target(ProgressDrawTarget::stderr());
                bar.enable_steady_tick(Duration::from_millis(200));
            }
        });
        let result = work(&|event| {
            match event {
                Event::Queued { names, .. } => bar.inc_length(names.len() as u64),
                Event::Verified(_) => bar.inc(1),
                _ => {}
            }
            bar.suspend(|| show(event));
        });
        drop(finished);
        result
    });
    bar.finish_and_clear();
    result
}
