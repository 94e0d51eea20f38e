//! `silu verify`: runs it, and shows each verdict as it comes.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use silu::internal::{str_literal, visible};
use silu::{Check, Error, Event, FunctionReport, Report, Verdict, VerifyOptions};

use crate::arguments::{OptionalCheck, Verify, VerifyFormat};
use crate::terminal::{self, BAD, DOUBTFUL, GOOD, QUIET, STRONG, excerpt, styled};
use crate::workflow;

/// A run shorter than this shows no progress bar.
const LONG_WORK: Duration = Duration::from_millis(700);
const MAX_NAME_WIDTH: usize = 32;

pub fn run(arguments: &Verify) -> Result<u8, Error> {
    let mut options = VerifyOptions::default();
    options.functions.clone_from(&arguments.bounds.functions);
    options.unroll = arguments.bounds.unroll as usize;
    options.timeout = arguments.bounds.timeout;
    options.check_overflow = arguments.check.contains(&OptionalCheck::Overflow);
    options.check_raise = arguments.check.contains(&OptionalCheck::Raise);
    options.assume_leading_asserts = arguments.assume_leading_asserts;
    options.explain = arguments.explain;
    options.jobs = arguments.jobs.map_or(0, usize::from);
    options.transcripts.clone_from(&arguments.transcripts);

    let (started, bar) = (Instant::now(), ProgressBar::hidden());
    bar.set_style(
        ProgressStyle::with_template("{bar:30} {pos}/{len} functions, {elapsed}").expect("the template is valid"),
    );
    bar.set_length(0);
    let printer = Mutex::new(Printer { is_text: arguments.format == VerifyFormat::Text, ..Printer::default() });
    let (finished, waiting) = std::sync::mpsc::channel::<()>();
    let result = std::thread::scope(|scope| {
        let bar = &bar;
        scope.spawn(move || {
            if waiting.recv_timeout(LONG_WORK) == Err(std::sync::mpsc::RecvTimeoutError::Timeout) {
                bar.set_draw_target(ProgressDrawTarget::stderr());
                bar.enable_steady_tick(Duration::from_millis(200));
            }
        });
        let notify = |event: Event| bar.suspend(|| printer.lock().expect("no printer panics").show(event));
        let count = |event: Event| match event {
            Event::Queued { names, .. } => bar.inc_length(names.len() as u64),
            Event::Verified(_) => bar.inc(1),
            _ => {}
        };
        let result = silu::verify_with(&arguments.paths, &options, &|event| {
            [&count as &dyn Fn(Event), &notify].iter().for_each(|it| it(event))
        });
        drop(finished);
        result
    });
    bar.finish_and_clear();

    let report = match (result, arguments.format) {
        (Ok(report), _) => report,
        (Err(error), VerifyFormat::Text) => return Err(error),
        (Err(error), _) => {
            error.diagnostics().iter().for_each(terminal::print_error);
            Report::of_error(&error)
        }
    };
    match arguments.format {
        VerifyFormat::Text => terminal::print(&summary(&report, started.elapsed())),
        VerifyFormat::Json => terminal::print_json(&report),
        VerifyFormat::Sarif => terminal::print_json(&workflow::sarif(&report)),
        VerifyFormat::Github => terminal::print(&(workflow::github(&report) + &summary(&report, started.elapsed()))),
    }
    Ok(report.exit_code(arguments.strict))
}

#[derive(Default)]
struct Printer {
    is_text: bool,
    names_files: bool,
    /// The width of the column of names, for each function still to come.
    widths: VecDeque<usize>,
    file: Option<PathBuf>,
}

impl Printer {
    fn show(&mut self, event: Event) {
        match event {
            Event::Queued { files, names } => {
                let width =
                    names.iter().map(|name| name.chars().count()).filter(|width| *width <= MAX_NAME_WIDTH).max();
                self.widths.extend(names.iter().map(|_| width.unwrap_or(0)));
                self.names_files = files > 1;
            }
            Event::Verified(function) if self.is_text => {
                let file = &function.location.file;
                if self.names_files && self.file.as_ref() != Some(file) {
                    let gap = if self.file.replace(file.clone()).is_some() { "\n" } else { "" };
                    terminal::print(&format!("{gap}{}\n", styled(STRONG, &file.to_string_lossy())));
                }
                terminal::print(&describe(function, self.widths.pop_front().unwrap_or(0)));
            }
            Event::Failed(error) => terminal::print_error(error),
            _ => terminal::announce_fetch(event),
        }
    }
}

fn describe(function: &FunctionReport, width: usize) -> String {
    let name = format!("{:width$}    ", visible(&function.name));
    let reason = function.reason.as_deref().unwrap_or("");
    let mut text = match function.verdict {
        Verdict::Ok => format!("{name}{} — no abort reachable{}\n", styled(GOOD, "ok"), visible(&conditions(function))),
        Verdict::Abort => String::new(),
        Verdict::Bounded => format!("{name}{}\n", styled(DOUBTFUL, reason)),
        Verdict::Unknown => format!("{name}{} — {}\n", styled(DOUBTFUL, "unknown"), visible(reason)),
        Verdict::Skipped => format!("{name}{} — {}\n", styled(QUIET, "skipped"), visible(reason)),
    };
    for abort in &function.aborts {
        let (check, stdin) = (&abort.check, str_literal(abort.stdin.chars()));
        let headline = format!(
            "{} at {} under [{}]",
            check.message,
            check.location.line_beside(&function.location),
            abort.condition
        );
        let notes = [("witness", abort.replay.as_str()), ("stdin", if abort.stdin.is_empty() { "" } else { &stdin })];
        let notes: Vec<_> = notes.into_iter().filter(|note| !note.1.is_empty()).collect();
        text += &format!(
            "{name}{}: {}\n{}",
            styled(BAD, "possible abort"),
            visible(&headline),
            excerpt(&check.location, &notes)
        );
    }
    for check in &function.open_checks {
        text += &excerpt(&check.location, &[("not proved", &check.message), ("help", advice(check))]);
    }
    for explanation in &function.explanation {
        let place = match explanation.kind {
            "invariant" => format!("loop at {}", explanation.location.line_beside(&function.location)),
            "entry" => format!("on entering {}", explanation.function),
            _ => format!("on return from {}", explanation.function),
        };
        text += &format!("  {}\n", styled(QUIET, &(place + ":")));
        text.extend(explanation.facts.iter().map(|fact| format!("    {}\n", visible(fact))));
    }
    text
}

fn conditions(function: &FunctionReport) -> String {
    let several = function.preconditions.len() > 1;
    let binds_loosely = |text: &String| several && (text.contains(" or ") || text.contains(" if "));
    let given: Vec<String> = function
        .preconditions
        .iter()
        .map(|text| if binds_loosely(text) { format!("({text})") } else { text.clone() })
        .collect();
    let raises = function
        .raises
        .iter()
        .map(|raise| format!("{} at {}", raise.message, raise.location.line_beside(&function.location)));
    let caveats: Vec<String> =
        function.overflow_unchecked.then(|| "overflow not checked".into()).into_iter().chain(raises).collect();
    let given = if given.is_empty() { String::new() } else { format!(" given {}", given.join(" and ")) };
    if caveats.is_empty() { given } else { format!("{given} ({})", caveats.join("; ")) }
}

fn advice(check: &Check) -> &'static str {
    match check.kind {
        "assertion" => {
            "assert, inside the loop, a stronger fact that every turn keeps; or give a recursive callee an @ensure"
        }
        "postcondition" => "state a stronger @ensure, or assert inside the loop what each turn keeps true",
        "precondition" => {
            "assert the callee's precondition inside the loop that leads here, or require it of this function"
        }
        "index" | "string-index" => {
            "assert, inside the loop, the bounds that keep this index valid; or require them of the arguments"
        }
        "key" => "assert, inside the loop, that the key is present; or require it of the arguments",
        _ => "assert, inside the loop, the fact that rules this out; or require it of the arguments",
    }
}

fn summary(report: &Report, time: Duration) -> String {
    let plural = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let counts = [
        (Verdict::Ok, "ok"),
        (Verdict::Abort, ""),
        (Verdict::Bounded, "bounded"),
        (Verdict::Unknown, "unknown"),
        (Verdict::Skipped, "skipped"),
    ];
    let counts =
        counts.into_iter().map(|(verdict, word)| (report.count(verdict), word)).filter(|(count, _)| *count > 0);
    let mut parts: Vec<String> = counts
        .map(|(count, word)| if word.is_empty() { plural(count, "possible abort") } else { format!("{count} {word}") })
        .collect();
    parts.extend((!report.errors.is_empty()).then(|| plural(report.errors.len(), "error")));
    let (optional, never): (Vec<&str>, Vec<&str>) =
        report.not_checked.iter().partition(|name| matches!(**name, "overflow" | "raise"));
    let optional = if optional.is_empty() { String::new() } else { format!("{} (see --check), ", optional.join(", ")) };
    let (gap, counts) = (
        if report.functions.is_empty() { "" } else { "\n" },
        if parts.is_empty() { "Nothing to verify".into() } else { parts.join(", ") },
    );
    format!("{gap}{counts} in {:.2} s. Not checked: {optional}{}.\n", time.as_secs_f64(), never.join(", "))
}
