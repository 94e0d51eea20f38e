//! Runs the C compiler.

use std::process::Command;
use std::{env, fs};

use crate::Error;

/// Floats must round as CPython's do, so nothing is fused, and libm's results are not worked out in another way.
/// Pairing a record's fields into vectors makes each load wait for the store before it.
const FLAGS: &str = "-std=c11 -O2 -pipe -w -ffp-contract=off -fno-math-errno -fno-tree-slp-vectorize -fno-builtin-pow -fno-builtin-exp \
    -fno-builtin-log -fno-builtin-log2 -fno-builtin-log10 -fno-builtin-sin -fno-builtin-cos";
const MAX_COMPLAINT_LINES: usize = 12;

/// The program, then the flags that come before the file: `$CC` or `cc`, ours, and `$CFLAGS`.
pub fn command_line() -> Vec<String> {
    let variable = |name| env::var(name).ok().filter(|value| !value.trim().is_empty());
    let words = |text: &str| Vec::from_iter(text.split_whitespace().map(String::from));
    let compiler = match variable("CC") {
        Some(path) if fs::metadata(&path).is_ok_and(|found| found.is_file()) => vec![path],
        command => words(command.as_deref().unwrap_or("cc")),
    };
    [compiler, words(FLAGS), words(&variable("CFLAGS").unwrap_or_default())].concat()
}

/// The executable's bytes.
pub fn compile(c: &str) -> Result<Vec<u8>, Error> {
    let unwritable = |cause| Error::Compiler(format!("cannot write to the temporary folder: {cause}"));
    let folder = tempfile::tempdir().map_err(unwritable)?;
    let (source, executable) = (folder.path().join("program.c"), folder.path().join("program"));
    // The source comes on standard input, so that its path does not end up in the executable.
    let source = fs::write(&source, c).and_then(|()| fs::File::open(source)).map_err(unwritable)?;

    let words = command_line();
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).args(["-x", "c", "-", "-pthread", "-lm", "-o"]).arg(&executable);
    command.env("TMPDIR", folder.path()).stdin(source);
    let missing = |cause: std::io::Error| {
        Error::Compiler(format!(
            "cannot run the C compiler `{}`: {}. Install GCC or Clang, or set CC to one; `silu interpret` needs none",
            words[0],
            cause.kind()
        ))
    };
    let output = crate::child::run(&mut command).map_err(missing)?;

    let outcome = match fs::read(&executable) {
        Ok(bytes) if output.status.success() && !bytes.is_empty() => return Ok(bytes),
        _ if output.status.success() => "wrote no executable".into(),
        _ => format!("failed ({})", output.status),
    };
    let complaint = String::from_utf8_lossy(&output.stderr);
    let lines: String = complaint.lines().take(MAX_COMPLAINT_LINES).map(|line| format!("\n  {line}")).collect();
    Err(Error::Compiler(format!("the C compiler `{}` {outcome}{lines}", words[0])))
}
