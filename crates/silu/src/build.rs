//! Compiling a program, to a file or into the cache.

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use silu_ir::Program;
use silu_native::Source;
use silu_prover::{Fate, Site};
use silu_smt::Solver;

use crate::cc::Compiler;
use crate::files::{self, Access, cache_folder, write_whole};
use crate::{Check, Error, Event, program, with_large_stack, z3};

/// The cache keeps the executables that were run most recently.
const CACHED_EXECUTABLES: usize = 200;

/// What [`build`] makes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BuildOptions {
    /// Writes the C source in place of an executable. That needs no C compiler.
    pub emit_c: bool,
    /// Leaves out the checks that are proved never to fail. That needs Z3.
    pub prove: bool,
    /// Is told if Z3 has to be fetched.
    pub notify: fn(Event),
}

impl Default for BuildOptions {
    fn default() -> Self {
        Self { emit_c: false, prove: false, notify: |_| {} }
    }
}

/// The checks in the program's own functions, in source order. Both lists are empty without [`BuildOptions::prove`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct BuildReport {
    /// Those that were proved and left out.
    pub dropped: Vec<Check>,
    /// Those that the executable still makes.
    pub kept: Vec<Check>,
}

/// Compiles the program with the C compiler that `CC` names, or else `cc`. On an error `output` is left as it was.
pub fn build(file: &Path, output: &Path, options: &BuildOptions) -> Result<BuildReport, Error> {
    let (c, report) = with_large_stack(|| {
        let program = load(file)?;
        let identity = |path: &Path| fs::metadata(path).ok().map(|found| (found.dev(), found.ino()));
        match program.files.iter().find(|source| identity(output).is_some_and(|it| identity(&source.path) == Some(it)))
        {
            Some(source) => {
                Err(Error::Usage(format!("the output would overwrite the source {}", source.path.display())))
            }
            None => translate(program, options),
        }
    })?;
    match options.emit_c {
        true => write_whole(output, c.text.as_bytes(), Access::Data),
        false => write_whole(output, &Compiler::from_environment().compile(&c)?, Access::Executable),
    }?;
    Ok(report)
}

fn translate(mut program: Program, options: &BuildOptions) -> Result<(Source, BuildReport), Error> {
    let mut report = BuildReport::default();
    if options.prove {
        let mut solver = Solver::new(z3::find(&options.notify)?);
        let mut fates = silu_prover::drop_proved_checks(&mut program, &mut solver).map_err(Error::Solver)?;
        if let Err(fault) = silu_ir::validate(&program) {
            panic!("dropping checks gave ill-formed IR {fault}");
        }
        fates.sort_by_key(|fate| (fate.span, fate.kind));
        for Fate { kind, span, is_dropped } in fates {
            let check = Check::new(
                &program,
                &Site { span, kind, silu_only: false, summary: kind.summary().into(), is_blind: false },
            );
            if is_dropped { &mut report.dropped } else { &mut report.kept }.push(check);
        }
    }
    Ok((silu_native::compile(program, checks_runtime()), report))
}

/// For the tests of the glue.
fn checks_runtime() -> bool {
    std::env::var_os("SILU_CHECK_RUNTIME").is_some_and(|value| value == "1")
}

/// An executable to run.
pub struct Executable {
    pub path: PathBuf,
    /// Absent when the cache had it.
    pub report: Option<BuildReport>,
    /// With no cache to keep it in, it exists only as this open file.
    _unnamed: Option<File>,
}

/// The program's executable, which is compiled only if the cache does not have it.
pub fn cached_executable(file: &Path, options: &BuildOptions) -> Result<Executable, Error> {
    with_large_stack(|| {
        let program = load(file)?;
        let folder = cache_folder().map(|cache| cache.join("programs"));
        let path = folder.as_ref().map(|folder| folder.join(cache_key(&program, options)));
        if let Some(path) = path.clone().filter(|path| is_intact(path)) {
            return Ok(Executable { path, report: None, _unnamed: None });
        }
        let (c, report) = translate(program, options)?;
        let bytes = files::sealed(Compiler::from_environment().compile(&c)?);
        if let Some((folder, path)) = folder.zip(path)
            && fs::create_dir_all(&folder).is_ok()
            && write_whole(&path, &bytes, Access::Executable).is_ok()
        {
            files::evict(&folder, u64::MAX, CACHED_EXECUTABLES);
            return Ok(Executable { path, report: Some(report), _unnamed: None });
        }
        unnamed(&bytes, report)
    })
}

fn load(file: &Path) -> Result<Program, Error> {
    program::load(file, silu_lower::Options { purpose: silu_lower::Purpose::Compile, ..Default::default() })
}

/// Covers all that the executable depends on: this binary, the C compiler's command, the options and the sources.
fn cache_key(program: &Program, options: &BuildOptions) -> String {
    let silu = std::env::current_exe().ok().and_then(|it| files::identity(&it));
    let sources = Vec::from_iter(program.files.iter().map(|source| (&source.path, &source.text)));
    // `__file__` is an absolute path.
    let place = (std::env::current_dir().ok(), sources);
    format!("{:032x}", silu_ir::digest((silu, Compiler::from_environment(), options.prove, checks_runtime(), place)))
}

fn is_intact(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| found.mode() & 0o100 != 0) && files::read_sealed(path).is_some()
}

fn unnamed(bytes: &[u8], report: BuildReport) -> Result<Executable, Error> {
    let unwritable = |cause| Error::Usage(format!("cannot write to the cache or the temporary folder: {cause}"));
    let folder = tempfile::tempdir().map_err(unwritable)?;
    write_whole(&folder.path().join("program"), bytes, Access::Executable)?;
    let file = File::open(folder.path().join("program")).map_err(unwritable)?;
    let descriptors = if cfg!(target_os = "linux") { "/proc/self/fd" } else { "/dev/fd" };
    let path = format!("{descriptors}/{}", std::os::fd::AsRawFd::as_raw_fd(&file)).into();
    Ok(Executable { path, report: Some(report), _unnamed: Some(file) })
}
