//! What can be done with a whole program and no solver: checking it, printing its IR, and running it.

use std::io::{BufRead, Write};
use std::path::Path;

use silu_interp::{Console, Limits, Machine, Resource, Stop, System};
use silu_ir::Program;
use silu_lower::{Lowered, Options, Problem, Purpose};

use crate::{Diagnostic, Error, Location, with_large_stack};

/// Deeper recursion is a clean abort.
const CALL_DEPTH: usize = 200_000;

/// How an interpreted program ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ending {
    /// The exit status.
    pub status: u8,
    /// What belongs on standard error, such as `f.si:3: IndexError: list index out of range`.
    pub message: Option<String>,
}

/// Parses and type-checks files, and the files under folders. The list is empty when all are in the language.
pub fn check(paths: &[impl AsRef<Path>]) -> Vec<Diagnostic> {
    let (files, mut errors) = crate::discover::sources(paths);
    errors.extend(
        files
            .iter()
            .filter_map(|file| with_large_stack(|| load(file, not_to_run()).err()))
            .flat_map(|error| error.diagnostics()),
    );
    // A file that others import is reported once.
    let mut seen = std::collections::HashSet::new();
    errors.retain(|error| seen.insert(error.to_string()));
    errors
}

/// The program's intermediate representation, as text. Its form may change in any release.
///
/// For a file that cannot be run because it goes beyond the subset, this is what the prover gets.
pub fn ir(file: &Path) -> Result<String, Error> {
    with_large_stack(|| {
        let for_prover =
            || without_problems(silu_lower::lower_file(file, Options { purpose: Purpose::Prove, ..not_to_run() })?);
        load(file, not_to_run()).or_else(|_| for_prover()).map(|program| program.to_string())
    })
}

/// Runs the program in the reference interpreter. `arguments` follow the file's name in `sys.argv`.
pub fn interpret(
    file: &Path,
    arguments: &[String],
    input: impl BufRead + Send,
    output: impl Write + Send,
) -> Result<Ending, Error> {
    with_large_stack(|| {
        let (program, mut input, mut output) = (load(file, Options::default())?, input, output);
        let console = Console { input: &mut input, output: &mut output };
        let mut machine = Machine::new(&program, console, Limits { steps: u64::MAX, depth: CALL_DEPTH });
        machine.system = Some(System::default());
        machine.set_arguments(&[&[file.to_string_lossy().into()], arguments].concat());
        let result = machine.run(program.main, Vec::new());
        let flushed = output.flush().map_err(Stop::Io);
        Ok(result.and(flushed).err().map_or(Ending { status: 0, message: None }, |stop| ending(&program, file, stop)))
    })
}

fn ending(program: &Program, file: &Path, stop: Stop) -> Ending {
    let (span, error) = match stop {
        Stop::Exit(status, message) => return Ending { status: status as u8, message },
        Stop::Abort(abort) if abort.class.is_empty() => (Some(abort.span), abort.message),
        Stop::Abort(abort) if abort.message.is_empty() => (Some(abort.span), abort.class.to_string()),
        Stop::Abort(abort) => (Some(abort.span), format!("{}: {}", abort.class, abort.message)),
        Stop::Exhausted(Resource::Depth, span) => (span, "RecursionError: maximum recursion depth exceeded".into()),
        Stop::Exhausted(Resource::Memory | Resource::Steps, span) => (span, "MemoryError".into()),
        Stop::Unknown(_) => (None, "the program reached code that is not modelled".into()),
        Stop::Io(error) => (None, format!("OSError: {error}")),
    };
    let place = span.map_or(file.display().to_string(), |span| {
        format!("{}:{}", program[span.file].path.display(), program.position(span).line)
    });
    Ending { status: 1, message: Some(format!("{place}: {error}")) }
}

/// The runtime can be read and proved, but only the compiler may use it.
pub(crate) fn not_to_run() -> Options {
    Options { allows_raw: true, checks_annotations: true, ..Options::default() }
}

/// A program that can be run.
pub(crate) fn load(file: &Path, options: Options) -> Result<Program, Error> {
    without_problems(silu_lower::lower_file(file, options)?)
}

pub(crate) fn diagnostics<'a>(program: &Program, problems: impl IntoIterator<Item = &'a Problem>) -> Vec<Diagnostic> {
    let diagnostic = |problem: &Problem| Diagnostic {
        location: Location::new(&program[problem.span.file], problem.span),
        message: problem.message.clone(),
    };
    problems.into_iter().map(diagnostic).collect()
}

pub(crate) fn without_problems(lowered: Lowered) -> Result<Program, Error> {
    let Lowered { program, problems, .. } = lowered;
    if problems.is_empty() { Ok(program) } else { Err(Error::Source(diagnostics(&program, &problems))) }
}
