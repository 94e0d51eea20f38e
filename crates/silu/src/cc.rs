//! Runs the C compiler: on the program's parts side by side, and then to link them.

use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::{env, fs, io};

use silu_native::{Part, Source};

use crate::{Error, child};

/// Floats must round as CPython's do, so nothing is fused, and libm's results are not worked out in another way.
/// Pairing a record's fields into vectors makes each load wait for the store before it.
const FLAGS: &str = "-std=c11 -pipe -w -ffp-contract=off -fno-math-errno -fno-tree-slp-vectorize -fno-builtin-pow \
    -fno-builtin-exp -fno-builtin-log -fno-builtin-log2 -fno-builtin-log10 -fno-builtin-sin -fno-builtin-cos";
const MAX_COMPLAINT_LINES: usize = 12;

#[derive(Hash)]
pub struct Compiler {
    /// `$CC`, or else `cc`.
    command: Vec<String>,
    /// `$CFLAGS`, which follow ours and so override them.
    flags: Vec<String>,
}

impl Compiler {
    pub fn from_environment() -> Self {
        let variable = |name| env::var(name).ok().filter(|value| !value.trim().is_empty());
        let words = |text: &str| Vec::from_iter(text.split_whitespace().map(String::from));
        let command = match variable("CC") {
            Some(path) if fs::metadata(&path).is_ok_and(|found| found.is_file()) => vec![path],
            command => words(command.as_deref().unwrap_or("cc")),
        };
        Self { command, flags: words(&variable("CFLAGS").unwrap_or_default()) }
    }

    /// The executable's bytes.
    pub fn compile(&self, source: &Source) -> Result<Vec<u8>, Error> {
        let unwritable = |cause| Error::Compiler(format!("cannot write to the temporary folder: {cause}"));
        let folder = tempfile::tempdir().map_err(unwritable)?;
        let (file, executable) = (folder.path().join("program.c"), folder.path().join("program"));
        fs::write(&file, &source.text).map_err(unwritable)?;

        let (mut compilers, mut link) = (Vec::new(), self.command(&[], folder.path()));
        for &part in &source.parts {
            let object = folder.path().join(format!("{}.o", part as u8));
            let level = if part == Part::Cold { "-Og" } else { "-O2" };
            let mut command = self.command(&[level, &format!("-DSILU_PART={}", part as u8)], folder.path());
            // The source comes on standard input, so that its path does not end up in the executable.
            command.args(["-c", "-x", "c", "-", "-o"]).arg(&object).stdin(fs::File::open(&file).map_err(unwritable)?);
            compilers.push(command);
            link.arg(object);
        }
        for output in child::run_together(&mut compilers).map_err(|cause| self.missing(cause))? {
            self.check(&output)?;
        }

        link.args(["-lm", "-o"]).arg(&executable).stdin(Stdio::null());
        let output = child::run(&mut link).map_err(|cause| self.missing(cause))?;
        self.check(&output)?;
        let bytes = fs::read(&executable).ok().filter(|bytes| !bytes.is_empty());
        bytes.ok_or_else(|| self.complaint("wrote no executable", &output))
    }

    fn command(&self, flags: &[&str], temporary_folder: &Path) -> Command {
        let mut command = Command::new(&self.command[0]);
        command.args(&self.command[1..]).args(FLAGS.split_whitespace()).args(flags).arg("-pthread").args(&self.flags);
        command.env("TMPDIR", temporary_folder);
        command
    }

    fn check(&self, output: &Output) -> Result<(), Error> {
        match output.status.success() {
            true => Ok(()),
            false => Err(self.complaint(&format!("failed ({})", output.status), output)),
        }
    }

    fn complaint(&self, outcome: &str, output: &Output) -> Error {
        let said = String::from_utf8_lossy(&output.stderr);
        let lines: String = said.lines().take(MAX_COMPLAINT_LINES).map(|line| format!("\n  {line}")).collect();
        Error::Compiler(format!("the C compiler `{}` {outcome}{lines}", self.command[0]))
    }

    fn missing(&self, cause: io::Error) -> Error {
        Error::Compiler(format!(
            "cannot run the C compiler `{}`: {cause}. Install GCC or Clang, or set CC to one; `silu interpret` needs none",
            self.command[0]
        ))
    }
}
