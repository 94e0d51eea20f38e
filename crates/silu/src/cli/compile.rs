//! `silu build` and `silu run`.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use silu::{BuildOptions, Error};

use crate::arguments::{Build, Emit};

pub fn build(arguments: &Build) -> Result<u8, Error> {
    let mut options = BuildOptions::default();
    options.emit_c = arguments.emit == Emit::C;
    let named_after_source = || {
        let mut name = arguments.file.file_stem().unwrap_or_default().to_owned();
        name.push(if options.emit_c { ".c" } else { "" });
        PathBuf::from(name)
    };
    silu::build(&arguments.file, &arguments.output.clone().unwrap_or_else(named_after_source), &options).map(|()| 0)
}

/// The program takes over this process, so its streams, signals and status are the caller's.
pub fn run(command_line: &[OsString]) -> Result<u8, Error> {
    let (file, arguments) = command_line.split_first().expect("the file is required");
    let executable = silu::internal::cached_executable(file.as_ref())?;
    let cause = Command::new(&executable.path).arg0(file).args(arguments).exec();
    Err(Error::Usage(format!("cannot run {}: {cause}", executable.path.display())))
}
