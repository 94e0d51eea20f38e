//! `silu equiv`: runs it, and words the verdict.

use silu::internal::{str_literal, visible};
use silu::{EquivOptions, EquivReport, EquivVerdict, Error, Report};

use crate::arguments::{Equiv, TextOrJson};
use crate::terminal::{self, BAD, DOUBTFUL, GOOD, QUIET, styled};

pub fn run(arguments: &Equiv) -> Result<u8, Error> {
    let mut options = EquivOptions::default();
    options.unroll = arguments.unroll as usize;
    options.timeout = arguments.timeout;
    options.notify = terminal::announce_fetch;
    let [first, second] = [&arguments.first, &arguments.second].map(|(file, name)| (file.as_path(), name.as_str()));
    let report = silu::equiv(first, second, &options).inspect_err(|error| {
        if arguments.format == TextOrJson::Json {
            terminal::print_json(&Report::of_error(error));
        }
    })?;
    match arguments.format {
        TextOrJson::Json => terminal::print_json(&report),
        TextOrJson::Text => terminal::print(&describe(&report)),
    }
    Ok(report.exit_code())
}

fn describe(report: &EquivReport) -> String {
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
    for (replay, outcome) in report.replay.iter().zip(&report.outcomes) {
        text += &format!("\n  {}  {}", visible(&replay.replace('\n', "; ")), styled(QUIET, &format!("# {outcome}")));
    }
    text + "\n"
}
