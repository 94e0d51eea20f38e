//! The `silu` command. It is the only code that prints.

mod annotations;
mod arguments;
mod baseline;
mod compile;
mod equiv;
mod exclusions;
mod findings;
mod github;
mod job;
mod listing;
mod pytest;
mod sarif;
mod server;
mod settings;
mod signals;
mod summary;
mod symbolic;
mod terminal;
mod uri;
mod verify;
mod watch;

use std::io::{BufReader, BufWriter, stdin, stdout};
use std::process::ExitCode;

use silu::Error;

use self::arguments::Command;

/// Lowering and the term builder spend a quarter of their time in the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// For bad usage, a bad file, or no solver.
const TROUBLE: u8 = 2;

fn main() -> ExitCode {
    let arguments = match arguments::parse() {
        Ok(arguments) => arguments,
        Err(error) => {
            if error.use_stderr() && arguments::asks_for_json() {
                terminal::print_json(&silu::Report::of_error(&Error::Usage(arguments::gist(&error))));
            }
            error.exit()
        }
    };
    if let Some(level) = std::env::var("SILU_LOG").ok().and_then(|level| level.parse::<tracing::Level>().ok()) {
        tracing_subscriber::fmt().with_max_level(level).with_writer(std::io::stderr).with_target(false).init();
    }
    signals::kill_children_on_exit();
    let result = run(arguments.command);
    signals::end_if_interrupted();
    ExitCode::from(result.unwrap_or_else(|error| {
        error.diagnostics().iter().for_each(terminal::print_error);
        TROUBLE
    }))
}

fn run(command: Command) -> Result<u8, Error> {
    match command {
        Command::Verify(arguments) => verify::run(&arguments),
        Command::Server { .. } => server::run(),
        Command::Symbolic(arguments) => symbolic::run(&arguments),
        Command::Equiv(arguments) => equiv::run(&arguments),
        Command::Build(arguments) => compile::build(&arguments),
        Command::Run { prove, command_line } => compile::run(&command_line, prove),
        Command::Check { paths } => match silu::check(&paths) {
            errors if errors.is_empty() => Ok(0),
            errors => Err(Error::Source(errors)),
        },
        Command::Ir { file } => {
            terminal::print(&silu::ir(&file)?);
            Ok(0)
        }
        Command::Completions { shell } => {
            terminal::print(&arguments::completions(shell));
            Ok(0)
        }
        Command::Interpret { command_line } => {
            let (file, arguments) = command_line.split_first().expect("the file is required");
            let arguments: Vec<String> = arguments.iter().map(|argument| argument.to_string_lossy().into()).collect();
            let capacity = if std::io::IsTerminal::is_terminal(&stdout()) { 0 } else { 1 << 16 };
            let ending = silu::interpret(
                file.as_ref(),
                &arguments,
                BufReader::new(stdin()),
                BufWriter::with_capacity(capacity, stdout()),
            )?;
            ending.message.iter().for_each(|message| terminal::print_note(message));
            Ok(ending.status)
        }
    }
}
