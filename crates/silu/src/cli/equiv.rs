//! `silu equiv`: runs it, and words the verdict.

use std::path::{Path, PathBuf};

use silu::internal::{Changes, equiv_against, str_literal, visible};
use silu::{EquivOptions, EquivReport, EquivVerdict, Error, Report};

use crate::arguments::{Equiv, TextOrJson};
use crate::summary::plural;
use crate::terminal::{self, BAD, DOUBTFUL, GOOD, QUIET, STRONG, styled};

pub fn run(arguments: &Equiv) -> Result<u8, Error> {
    let mut options = EquivOptions::default();
    options.unroll = arguments.unroll as usize;
    options.timeout = arguments.timeout;
    options.notify = terminal::announce_fetch;
    let status = match &arguments.against {
        Some(revision) => against(revision, arguments, &options),
        None => pair(arguments, &options),
    };
    status.inspect_err(|error| {
        if arguments.format == TextOrJson::Json {
            terminal::print_json(&Report::of_error(error));
        }
    })
}

fn pair(arguments: &Equiv, options: &EquivOptions) -> Result<u8, Error> {
    let [first, second] = &arguments.subjects[..] else {
        return Err(Error::Usage("expected two functions as FILE:F FILE:G, or --against REV and paths".into()));
    };
    let report = silu::equiv(function_in_file(first)?, function_in_file(second)?, options)?;
    match arguments.format {
        TextOrJson::Json => terminal::print_json(&report),
        TextOrJson::Text => terminal::print(&describe(&report, ["", ""])),
    }
    Ok(report.exit_code())
}

fn function_in_file(word: &Path) -> Result<(&Path, &str), Error> {
    match word.to_str().and_then(|text| text.rsplit_once(':')) {
        Some((file, name)) if !file.is_empty() && !name.is_empty() => Ok((Path::new(file), name)),
        _ => Err(Error::Usage(format!("'{}': expected a file and a function, as in stats.si:mean", word.display()))),
    }
}

fn against(revision: &str, arguments: &Equiv, options: &EquivOptions) -> Result<u8, Error> {
    let changes = equiv_against(revision, &Vec::from_iter(arguments.subjects.iter().map(PathBuf::as_path)), options)?;
    changes.errors.iter().for_each(terminal::print_error);
    match arguments.format {
        TextOrJson::Json => terminal::print_json(&changes),
        TextOrJson::Text => terminal::print(&describe_all(&changes, revision)),
    }
    Ok(changes.exit_code())
}

fn describe_all(changes: &Changes, revision: &str) -> String {
    let mut text = String::new();
    for change in &changes.functions {
        let place = format!("{}:{}: {}", change.location.file.display(), change.location.line, change.name);
        text += &format!("{}    {}", styled(STRONG, &place), describe(&change.comparison, ["before: ", "now: "]));
    }
    let count = |code| changes.functions.iter().filter(|it| it.comparison.exit_code() == code).count();
    let total = format!("{} changed since {}", plural(changes.functions.len(), "function"), visible(revision));
    text + &format!("{total}: {} equivalent, {} different, {} undecided.\n", count(0), count(1), count(3))
}

fn describe(report: &EquivReport, sides: [&str; 2]) -> String {
    let reason = report.reason.as_deref().unwrap_or("");
    let mut text = match report.verdict {
        EquivVerdict::Equivalent => {
            format!("{} {}", styled(GOOD, "equivalent"), styled(QUIET, "(overflow, memory and stack not checked)"))
        }
        EquivVerdict::Differs if report.stdin.is_empty() => styled(BAD, "differs"),
        EquivVerdict::Differs => format!("{} with stdin {}", styled(BAD, "differs"), str_literal(report.stdin.chars())),
        EquivVerdict::Bounded => styled(DOUBTFUL, &format!("bounded — {reason}, but not proved")),
        EquivVerdict::Skipped => styled(QUIET, &format!("skipped — {reason}")),
        _ => styled(DOUBTFUL, &format!("unknown — {reason}")),
    };
    for ((replay, outcome), side) in report.replay.iter().zip(&report.outcomes).zip(sides) {
        let outcome = styled(QUIET, &format!("# {side}{outcome}"));
        text += &format!("\n  {}  {outcome}", visible(&replay.replace('\n', "; ")));
    }
    text + "\n"
}
