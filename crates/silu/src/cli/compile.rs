//! `silu build` and `silu run`.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use silu::{BuildOptions, BuildReport, Check, Error};

use crate::arguments::{Build, Emit};
use crate::terminal;

pub fn build(arguments: &Build) -> Result<u8, Error> {
    let mut options = options(arguments.prove);
    options.emit_c = arguments.emit == Emit::C;
    let named_after_source = || {
        let mut name = arguments.file.file_stem().unwrap_or_default().to_owned();
        name.push(if options.emit_c { ".c" } else { "" });
        PathBuf::from(name)
    };
    let report = silu::build(&arguments.file, &arguments.output.clone().unwrap_or_else(named_after_source), &options)?;
    if arguments.prove {
        terminal::print_note(&(summary(&report) + &places(&report.kept)));
    }
    Ok(0)
}

/// The program takes over this process, so its streams, signals and status are the caller's.
pub fn run(command_line: &[OsString], prove: bool) -> Result<u8, Error> {
    let (file, arguments) = command_line.split_first().expect("the file is required");
    let executable = silu::internal::cached_executable(file.as_ref(), &options(prove))?;
    executable.report.iter().filter(|_| prove).for_each(|report| terminal::print_note(&summary(report)));
    let cause = Command::new(&executable.path).arg0(file).args(arguments).exec();
    Err(Error::Usage(format!("cannot run {}: {cause}", executable.path.display())))
}

fn options(prove: bool) -> BuildOptions {
    let mut options = BuildOptions::default();
    (options.prove, options.notify) = (prove, terminal::announce_fetch);
    options
}

fn summary(report: &BuildReport) -> String {
    let mut by_kind: BTreeMap<&str, [usize; 2]> = BTreeMap::new();
    for (side, checks) in [&report.dropped, &report.kept].into_iter().enumerate() {
        checks.iter().for_each(|check| by_kind.entry(check.kind).or_default()[side] += 1);
    }
    let kinds = by_kind.iter().map(|(kind, [dropped, kept])| format!("{kind} {dropped}/{}", dropped + kept));
    let (kinds, dropped) = (Vec::from_iter(kinds).join(", "), report.dropped.len());
    let colon = if kinds.is_empty() { "" } else { ": " };
    format!("dropped {dropped} of {} checks{colon}{kinds}\n", dropped + report.kept.len())
}

fn places(kept: &[Check]) -> String {
    let lines = kept.chunk_by(|a, b| (&a.location.file, a.location.line) == (&b.location.file, b.location.line));
    let described = lines.map(|checks| {
        let (location, kinds) = (&checks[0].location, Vec::from_iter(checks.iter().map(|check| check.kind)));
        format!("{}:{}: kept {}\n", location.file.display(), location.line, kinds.join(", "))
    });
    described.collect()
}
