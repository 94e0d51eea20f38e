//! The text of `silu verify`, which shows each verdict as it comes.

use std::collections::VecDeque;
use std::path::PathBuf;

use silu::internal::visible;
use silu::{Check, Event, FunctionReport, Report, Verdict};
use silu_ir::CheckKind;

use crate::findings::findings;
use crate::summary;
use crate::terminal::{self, BAD, DOUBTFUL, GOOD, QUIET, STRONG, excerpt, styled};

const MAX_NAME_WIDTH: usize = 32;
const MAX_ASSUMPTIONS: usize = 3;
/// Of more undecided functions than this, the findings show only the commonest causes.
const MAX_LISTED: usize = 10;

#[derive(Default)]
pub struct Printer {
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
    pub fn new(is_text: bool, only_findings: bool) -> Self {
        Self { is_text, only_findings, ..Self::default() }
    }

    pub fn show(&mut self, event: Event) {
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

    pub fn finish(self, report: &Report, counts: &str) {
        let findings = findings(report).into_iter();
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
    match (check.check_kind(), verdict) {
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
