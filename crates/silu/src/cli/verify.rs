//! `silu verify`: runs it, and shows each verdict as it comes.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use silu::internal::visible;
use silu::{Check, Error, Event, FunctionReport, Report, Verdict, VerifyOptions};
use silu_ir::CheckKind;

use crate::arguments::{OptionalCheck, Show, Verify, VerifyFormat};
use crate::findings::findings;
use crate::terminal::{self, BAD, DOUBTFUL, GOOD, QUIET, STRONG, excerpt, styled};
use crate::{kind_of, summary, workflow};

/// A run shorter than this shows no progress bar.
const LONG_WORK: Duration = Duration::from_millis(700);
const MAX_NAME_WIDTH: usize = 32;
const MAX_ASSUMPTIONS: usize = 3;
/// Of more undecided functions than this, the findings show only the commonest causes.
const MAX_LISTED: usize = 10;
const UNDECIDED: u8 = 3;

pub fn run(arguments: &Verify) -> Result<u8, Error> {
    let mut options = VerifyOptions::default();
    options.functions.clone_from(&arguments.bounds.functions);
    options.unroll = arguments.bounds.unroll as usize;
    options.timeout = arguments.bounds.timeout;
    options.check_overflow = arguments.check.contains(&OptionalCheck::Overflow);
    options.check_raise = arguments.check.contains(&OptionalCheck::Raise);
    options.assume_leading_asserts = arguments.assume_leading_asserts;
    options.isolated = arguments.isolated;
    options.explain = arguments.explain;
    options.jobs = arguments.jobs.map_or(0, usize::from);
    options.transcripts.clone_from(&arguments.transcripts);

    let (started, bar) = (Instant::now(), ProgressBar::hidden());
    bar.set_style(
        ProgressStyle::with_template("{bar:30} {pos}/{len} functions, {elapsed}").expect("the template is valid"),
    );
    bar.set_length(0);
    let is_survey =
        arguments.paths.iter().any(|path| path.is_dir()) && options.functions.is_empty() && !options.explain;
    let only_findings = arguments.show.map_or(is_survey, |show| show == Show::Findings);
    let printer =
        Mutex::new(Printer { is_text: arguments.format == VerifyFormat::Text, only_findings, ..Printer::default() });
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
    let counts = summary::counts(&report, started.elapsed());
    match arguments.format {
        VerifyFormat::Text => printer.into_inner().expect("no printer panics").finish(&report, &counts),
        VerifyFormat::Json => terminal::print_json(&report),
        VerifyFormat::Sarif => terminal::print_json(&workflow::sarif(&report)),
        VerifyFormat::Github => terminal::print(&(workflow::github(&report) + &counts)),
    }
    Ok(match report.exit_code(arguments.strict) {
        UNDECIDED if arguments.allow_undecided => 0,
        status => status,
    })
}

#[derive(Default)]
struct Printer {
    is_text: bool,
    /// Functions are not listed as their verdicts come.
    only_findings: bool,
    names_files: bool,
    /// The width of the column of names, for each function still to come.
    widths: VecDeque<usize>,
    /// Of the last function that was shown.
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
                let width = self.widths.pop_front().unwrap_or(0);
                if !self.only_findings {
                    self.print(function, &describe(function, width));
                }
            }
            Event::Failed(error) => terminal::print_error(error),
            _ => terminal::announce_fetch(event),
        }
    }

    fn print(&mut self, function: &FunctionReport, text: &str) {
        let file = &function.location.file;
        let previous = self.file.replace(file.clone());
        if self.names_files && previous.as_ref() != Some(file) {
            let gap = if previous.is_some() { "\n" } else { "" };
            terminal::print(&format!("{gap}{}\n", styled(STRONG, &file.to_string_lossy())));
        }
        terminal::print(text);
    }

    fn finish(self, report: &Report, counts: &str) {
        let findings = findings(report).into_iter().filter(|it| !it.abort.check.ignored);
        let mut sections = Vec::from_iter(findings.map(|it| it.describe()).chain([summary::leads(report)]));
        if self.only_findings {
            let undecided = summary::undecided(report);
            let line = |it: &&FunctionReport| {
                let place = format!("  {}:{}: {}", it.location.file.display(), it.location.line, it.name);
                format!("{}    {}", visible(&place), headline(it))
            };
            sections.push(match undecided.len() {
                0 => String::new(),
                1..=MAX_LISTED => format!("Not decided:\n{}", String::from_iter(undecided.iter().map(line))),
                _ => summary::causes_of_doubt(&undecided),
            });
            sections.push(summary::skipped(report));
        }
        sections.retain(|it| !it.is_empty());
        sections.push(counts.into());
        terminal::print(&format!("{}{}", if self.file.is_some() { "\n" } else { "" }, sections.join("\n")));
    }
}

/// The verdict, apart from any aborts. It is empty when those are all there is to say.
fn headline(function: &FunctionReport) -> String {
    let Some(reason) = &function.reason else {
        return match function.verdict {
            Verdict::Ok => format!("{} — no abort reachable{}\n", styled(GOOD, "ok"), visible(&conditions(function))),
            _ => String::new(),
        };
    };
    match function.verdict {
        _ if function.ignored => format!("{} — {}\n", styled(QUIET, "ignored"), visible(reason)),
        Verdict::Bounded => format!("{}\n", styled(DOUBTFUL, reason)),
        Verdict::Skipped => format!("{} — {}\n", styled(QUIET, "skipped"), visible(reason)),
        _ => format!("{} — {}\n", styled(DOUBTFUL, "unknown"), visible(reason)),
    }
}

fn describe(function: &FunctionReport, width: usize) -> String {
    let name = format!("{:width$}    ", visible(&function.name));
    let mut text = String::new();
    for abort in &function.aborts {
        let (check, place) = (&abort.check, abort.check.location.line_beside(&function.location));
        let verdict = if check.ignored { styled(QUIET, "ignored") } else { styled(BAD, "possible abort") };
        text += &format!(
            "{name}{verdict}: {}\n",
            visible(&format!("{} at {place} under [{}]", check.message, abort.condition))
        );
    }
    text.extend(Some(headline(function)).filter(|line| !line.is_empty()).map(|line| format!("{name}{line}")));
    for check in function.open_checks.iter().filter(|check| !check.ignored && check.lead.is_none()) {
        text += &excerpt(&check.location, &[("not proved", &check.message), ("help", advice(check, function.verdict))]);
    }
    for explanation in &function.explanation {
        let place = match explanation.kind {
            "invariant" => format!("loop at {}", explanation.location.line_beside(&function.location)),
            "entry" => format!("on entering {}", explanation.function),
            "class" => format!("between calls, for each {}", explanation.function),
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
    let overflow = function.overflow_unchecked.then(|| "overflow not checked".into());
    let caveats: Vec<String> = overflow.into_iter().chain(raises).chain(assumptions(function)).collect();
    let given = if given.is_empty() { String::new() } else { format!(" given {}", given.join(" and ")) };
    if caveats.is_empty() { given } else { format!("{given} ({})", caveats.join("; ")) }
}

/// The first few of the assumptions that are particular to this proof.
fn assumptions(function: &FunctionReport) -> Option<String> {
    let all = &function.assumes_in_short;
    let (shown, rest) = all.split_at(all.len().min(MAX_ASSUMPTIONS));
    let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
    (!shown.is_empty()).then(|| format!("assumes {}{more}", shown.join(", ")))
}

/// Only `bounded` says that a loop or a recursion is what the proof is stuck on.
fn advice(check: &Check, verdict: Verdict) -> &'static str {
    match (kind_of(check), verdict) {
        (CheckKind::NotModelled, _) => "write this another way, or move it out of the function that is to be proved",
        (kind, Verdict::Bounded) => advice_for_a_loop(kind),
        (CheckKind::None | CheckKind::Type | CheckKind::Attribute, _) => {
            "narrow the value with isinstance or `is not None`, or give it a more exact annotation"
        }
        _ => "test or assert the fact that rules this out; annotate the operands if their types are unknown",
    }
}

fn advice_for_a_loop(kind: CheckKind) -> &'static str {
    match kind {
        CheckKind::Assertion => {
            "assert, inside the loop, a stronger fact that every turn keeps; or give a recursive callee an @ensure"
        }
        CheckKind::Postcondition => "state a stronger @ensure, or assert inside the loop what each turn keeps true",
        CheckKind::Precondition => {
            "assert the callee's precondition inside the loop that leads here, or require it of this function"
        }
        CheckKind::Index | CheckKind::StringIndex => {
            "assert, inside the loop, the bounds that keep this index valid; or require them of the arguments"
        }
        CheckKind::Key => "assert, inside the loop, that the key is present; or require it of the arguments",
        _ => "assert, inside the loop, the fact that rules this out; or require it of the arguments",
    }
}
