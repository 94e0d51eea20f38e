//! `silu symbolic`: runs it, and draws each function's paths as a tree.

use silu::internal::{str_literal, visible};
use silu::{
    Error, FunctionPaths, Outcome, Report, SymbolicExecutor, SymbolicPath, execute_symbolic_from_file_with_executor,
};

use crate::arguments::{Symbolic, TextOrJson};
use crate::pytest::{self, Module};
use crate::terminal::{self, BAD, DOUBTFUL, GOOD, QUIET, STRONG, styled};

pub fn run(arguments: &Symbolic) -> Result<u8, Error> {
    let report = explore(arguments).inspect_err(|error| {
        if arguments.format == TextOrJson::Json {
            terminal::print_json(&Report::of_error(error));
        }
    })?;
    match arguments.format {
        TextOrJson::Json => terminal::print_json(&report),
        TextOrJson::Text => terminal::print(&report.functions.iter().map(describe).collect::<Vec<_>>().join("\n")),
    }
    Ok(0)
}

fn explore(arguments: &Symbolic) -> Result<silu::SymbolicReport, Error> {
    arguments.emit_tests.as_deref().map(pytest::check_destination).transpose()?;
    let mut executor = SymbolicExecutor::new();
    executor.functions.clone_from(&arguments.bounds.functions);
    executor.unroll = arguments.bounds.unroll as usize;
    executor.timeout = arguments.bounds.timeout;
    executor.max_paths = arguments.max_paths as usize;
    executor.notify = terminal::announce_fetch;
    let (report, module) = match &arguments.file {
        Some(file) => (execute_symbolic_from_file_with_executor(file, &executor)?, Module::File(file)),
        None => {
            let source = arguments.source.as_deref().expect("one of the two is required");
            (executor.execute_source(source)?, Module::Text(source))
        }
    };
    if let Some(destination) = &arguments.emit_tests {
        pytest::for_paths(&report, module, destination)?;
    }
    Ok(report)
}

fn describe(function: &FunctionPaths) -> String {
    let count = function.paths.len();
    let extent = format!(
        "{count} path{}{}",
        if count == 1 { "" } else { "s" },
        if function.complete { "" } else { ", incomplete" }
    );
    let mut text = format!("{} (line {}): {extent}\n", styled(STRONG, &function.name), function.location.line);
    text.extend(function.notes.iter().map(|note| format!("{}\n", styled(QUIET, &format!("note: {note}")))));
    draw(&function.paths, 0, "", &mut text);
    for dead in &function.dead_branches {
        let note = format!("no input makes `{}` {} (line {})", dead.condition, dead.never, dead.location.line);
        text += &format!("{}\n", styled(DOUBTFUL, &note));
    }
    text
}

/// The paths share their first `depth` forks.
fn draw(paths: &[SymbolicPath], depth: usize, margin: &str, text: &mut String) {
    let mut branches =
        paths.chunk_by(|a, b| a.forks.get(depth).is_some() && a.forks.get(depth) == b.forks.get(depth)).peekable();
    while let Some(branch) = branches.next() {
        let (joint, rail) = if branches.peek().is_some() { ("├─", "│  ") } else { ("└─", "   ") };
        match (branch[0].forks.get(depth), branch) {
            (None, _) => *text += &format!("{margin}{joint} {}\n", ending(&branch[0])),
            (Some(fork), [path]) if path.forks.len() == depth + 1 => {
                *text += &format!("{margin}{joint} {}: {}\n", visible(fork), ending(path))
            }
            (Some(fork), _) => {
                *text += &format!("{margin}{joint} {}\n", visible(fork));
                draw(branch, depth + 1, &format!("{margin}{rail}"), text);
            }
        }
    }
}

fn ending(path: &SymbolicPath) -> String {
    let outcome = match (path.outcome, &path.check) {
        (Outcome::Return, _) => styled(GOOD, &format!("returns {}", path.returns.as_deref().unwrap_or("None"))),
        (Outcome::Abort, Some(check)) => {
            styled(BAD, &format!("aborts: {} at line {}", check.message, check.location.line))
        }
        (Outcome::Cut, _) => styled(DOUBTFUL, "cut off"),
        (_, Some(check)) => styled(DOUBTFUL, &format!("{} at line {}", check.message, check.location.line)),
        (_, None) => styled(DOUBTFUL, "exits"),
    };
    let stdin =
        if path.stdin.is_empty() { String::new() } else { format!(" with stdin {}", str_literal(path.stdin.chars())) };
    let value = path.value.as_ref().map_or(String::new(), |value| format!(" gives {value}"));
    let example = path.replay.as_ref().map_or("no input was found that takes it".into(), |replay| {
        format!("{}{stdin}{value}", replay.replace('\n', "; "))
    });
    format!("{outcome}  {}", styled(QUIET, &format!("# {example}")))
}
