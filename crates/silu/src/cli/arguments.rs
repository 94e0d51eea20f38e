//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum};

use crate::settings;

const MAX_TIMEOUT_SECONDS: f64 = 1e6;

/// Proves that functions in a typed subset of Python cannot crash, or shows the input that crashes them.
#[derive(Parser)]
#[command(name = "silu", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// For each function, prove that no abort is reachable or show an input that reaches one
    Verify(Verify),
    /// List each function's feasible paths, with a test input for each
    Symbolic(Symbolic),
    /// Prove that two functions behave alike, or show an input that tells them apart
    Equiv(Equiv),
    /// Serve an editor over the Language Server Protocol, on standard input and output
    Server {
        /// Some clients pass this to every server
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Parse and type-check
    Check {
        /// Files, or folders to search for .si and .py files
        #[arg(required = true)]
        paths: Vec<PathBuf>,
    },
    /// Run a program in the reference interpreter
    Interpret {
        /// The program, then its arguments
        #[arg(required = true, trailing_var_arg = true, value_names = ["FILE", "ARG"], num_args = 1..)]
        command_line: Vec<OsString>,
    },
    /// Compile a program to a native executable
    Build(Build),
    /// Compile a program, unless the cache has it, and run it. `silu FILE` does the same
    Run {
        /// Leave out the checks that are proved never to fail (needs Z3)
        #[arg(long)]
        prove: bool,
        /// The program, then its arguments
        #[arg(required = true, trailing_var_arg = true, value_names = ["FILE", "ARG"], num_args = 1..)]
        command_line: Vec<OsString>,
    },
    /// Print a program's intermediate representation
    Ir { file: PathBuf },
    /// Print the script that completes this command in a shell
    Completions { shell: clap_complete::Shell },
}

/// What `verify` and `symbolic` share.
#[derive(Args)]
pub struct Bounds {
    /// Only this function, or Class.method (repeatable)
    #[arg(long = "func", value_name = "NAME")]
    pub functions: Vec<String>,
    /// How many iterations of a loop to search through
    #[arg(long, value_name = "K", default_value_t = 8, value_parser = clap::value_parser!(u32).range(..=100_000))]
    pub unroll: u32,
    /// The time for each function
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    pub timeout: Duration,
}

#[derive(Args)]
pub struct Verify {
    /// Files, or folders to search for .si and .py files
    #[arg(required = true)]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub bounds: Bounds,
    /// Count these as aborts too
    #[arg(long, value_delimiter = ',', value_name = "KINDS")]
    pub check: Vec<OptionalCheck>,
    /// Read the asserts that open a function as its preconditions
    #[arg(long)]
    pub assume_leading_asserts: bool,
    /// Take each function alone, on any state of its arguments' fields, as a .si file's always are
    #[arg(long)]
    pub isolated: bool,
    /// Exit with 3 if any function is skipped
    #[arg(long)]
    pub strict: bool,
    /// Exit with 0 in place of 3, so that only an abort or an error fails
    #[arg(long)]
    pub allow_undecided: bool,
    /// Which functions the text lists [default: findings for a folder, all for files]
    #[arg(long)]
    pub show: Option<Show>,
    /// Take no defaults from [tool.silu] in pyproject.toml
    #[arg(long)]
    pub no_config: bool,
    /// Neither use nor keep the verdicts of other runs
    #[arg(long)]
    pub no_cache: bool,
    /// Show the invariants and summaries that each proof needs
    #[arg(long)]
    pub explain: bool,
    /// How many functions to verify at once [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub jobs: Option<u16>,
    #[arg(long, default_value = "text")]
    pub format: VerifyFormat,
    /// Save the SMT-LIB exchanged for each function in this folder
    #[arg(long, value_name = "FOLDER")]
    pub transcripts: Option<PathBuf>,
    /// Give no verdicts for the files that match this pattern, written as in .gitignore (repeatable)
    #[arg(long, value_name = "PATTERN")]
    pub exclude: Vec<String>,
    /// The folder that those patterns start from.
    #[arg(skip)]
    pub exclude_from: PathBuf,
    /// Accept the findings that this file records, and fail only on what is new
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Record this run's findings in the baseline
    #[arg(long)]
    pub update_baseline: bool,
    /// Write a pytest file with one test for each abort
    #[arg(long, value_name = "FILE")]
    pub emit_tests: Option<PathBuf>,
    /// Verify again whenever a file changes
    #[arg(long, conflicts_with_all = ["update_baseline", "emit_tests"])]
    pub watch: bool,
}

#[derive(Args)]
pub struct Symbolic {
    #[arg(required_unless_present = "source", conflicts_with = "source")]
    pub file: Option<PathBuf>,
    /// Explore this text in place of a file
    #[arg(long, value_name = "TEXT")]
    pub source: Option<String>,
    #[command(flatten)]
    pub bounds: Bounds,
    /// The most paths to list for each function
    #[arg(long, value_name = "N", default_value_t = 256, value_parser = clap::value_parser!(u32).range(1..))]
    pub max_paths: u32,
    #[arg(long, default_value = "text")]
    pub format: TextOrJson,
    /// Write a pytest file with one test for each path
    #[arg(long, value_name = "FILE")]
    pub emit_tests: Option<PathBuf>,
}

#[derive(Args)]
pub struct Equiv {
    /// Two functions as FILE:F FILE:G, of which the first says which inputs count. With --against, files or folders
    #[arg(required = true, value_name = "FILE:F|PATH")]
    pub subjects: Vec<PathBuf>,
    /// Compare each function that changed since this Git revision with its old self
    #[arg(long, value_name = "REV")]
    pub against: Option<String>,
    /// How many iterations of a loop to search through
    #[arg(long, value_name = "K", default_value_t = 8, value_parser = clap::value_parser!(u32).range(..=100_000))]
    pub unroll: u32,
    /// The time for the comparison
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    pub timeout: Duration,
    #[arg(long, default_value = "text")]
    pub format: TextOrJson,
}

#[derive(Args)]
pub struct Build {
    pub file: PathBuf,
    /// Where to write [default: the file's name without its extension, or with .c]
    #[arg(long, short, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// What to write
    #[arg(long, default_value = "executable")]
    pub emit: Emit,
    /// Leave out the checks that are proved never to fail, and list the rest (needs Z3)
    #[arg(long)]
    pub prove: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Emit {
    Executable,
    C,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum OptionalCheck {
    Overflow,
    Raise,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Show {
    Findings,
    All,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum VerifyFormat {
    Text,
    Json,
    Sarif,
    Github,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum TextOrJson {
    Text,
    Json,
}

/// `silu FILE` is `silu run FILE`. A word that is neither a command nor like a file is left for a suggestion.
pub fn parse() -> Result<Arguments, clap::Error> {
    let mut words: Vec<OsString> = std::env::args_os().collect();
    let names_file = |word: &OsString| {
        let (path, is_flag) = (std::path::Path::new(word), word.as_encoded_bytes().starts_with(b"-"));
        !is_flag
            && Arguments::command().find_subcommand(word).is_none()
            && (path.is_file() || path.extension().is_some())
    };
    if words.get(1).is_some_and(names_file) {
        words.insert(1, "run".into());
    }
    match Arguments::try_parse_from(&words)? {
        Arguments { command: Command::Verify(verify) } if !verify.no_config => with_settings(words, &verify.paths[0]),
        arguments => Ok(arguments),
    }
}

/// Parses `silu verify` again, with the project's settings for the flags that it lacks.
fn with_settings(mut words: Vec<OsString>, path: &std::path::Path) -> Result<Arguments, clap::Error> {
    let refuse = |why: String| clap::Error::raw(ErrorKind::InvalidValue, silu::internal::visible(&why) + "\n");
    let Some(settings) = settings::find(path).map_err(refuse)? else { return Arguments::try_parse_from(words) };
    let matches = Arguments::command().try_get_matches_from(&words)?;
    let source = |key: &str| matches.subcommand()?.1.value_source(&key.replace('-', "_"));
    let lacking = settings.flags.iter().filter(|(key, _)| source(key) != Some(ValueSource::CommandLine));
    words.splice(2..2, lacking.map(|(_, flag)| flag.into()));
    let blame = |error| refuse(format!("{}: {}", settings.file.display(), gist(&error)));
    let mut arguments = Arguments::try_parse_from(words).map_err(blame)?;
    // The paths in a setting start from its own file.
    if let (Command::Verify(verify), Some(folder)) = (&mut arguments.command, settings.file.parent()) {
        if source("exclude") != Some(ValueSource::CommandLine) {
            verify.exclude_from = folder.into();
        }
        if source("baseline") != Some(ValueSource::CommandLine) {
            verify.baseline = verify.baseline.take().map(|path| folder.join(path));
        }
    }
    Ok(arguments)
}

/// What `silu verify PATH` would go by.
pub fn to_verify(path: &std::path::Path) -> Result<Verify, clap::Error> {
    match with_settings(vec!["silu".into(), "verify".into(), "--".into(), path.into()], path)?.command {
        Command::Verify(verify) => Ok(verify),
        _ => unreachable!("the words name that command"),
    }
}

pub fn gist(error: &clap::Error) -> String {
    error.to_string().lines().next().unwrap_or("").trim_start_matches("error: ").into()
}

pub fn completions(shell: clap_complete::Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "silu", &mut script);
    String::from_utf8_lossy(&script).into()
}

fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse::<f64>().ok().filter(|seconds| *seconds > 0.0 && *seconds <= MAX_TIMEOUT_SECONDS);
    seconds
        .map(Duration::from_secs_f64)
        .ok_or(format!("expected a number of seconds above 0 and up to {MAX_TIMEOUT_SECONDS}"))
}

/// For a command line that does not parse, whose caller may still be waiting for JSON.
pub fn asks_for_json() -> bool {
    let words: Vec<OsString> = std::env::args_os().collect();
    words.windows(2).any(|pair| pair[1] == "--format=json" || (pair[0] == "--format" && pair[1] == "json"))
}
