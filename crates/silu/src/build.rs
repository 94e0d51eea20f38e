//! Compiling a program, to a file or into the cache.

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use sha2::{Digest, Sha256};
use silu_ir::Program;

use crate::files::{Access, cache_folder, write_whole};
use crate::{Error, cc, program, with_large_stack};

/// The cache keeps the executables that were run most recently.
const CACHED_EXECUTABLES: usize = 200;

/// What [`build`] makes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct BuildOptions {
    /// Writes the C source in place of an executable. That needs no C compiler.
    pub emit_c: bool,
}

/// Compiles the program with the C compiler that `CC` names, or else `cc`. On an error `output` is left as it was.
pub fn build(file: &Path, output: &Path, options: &BuildOptions) -> Result<(), Error> {
    let c = with_large_stack(|| {
        let program = load(file)?;
        let identity = |path: &Path| fs::metadata(path).ok().map(|found| (found.dev(), found.ino()));
        match program.files.iter().find(|source| identity(output).is_some_and(|it| identity(&source.path) == Some(it)))
        {
            Some(source) => {
                Err(Error::Usage(format!("the output would overwrite the source {}", source.path.display())))
            }
            None => Ok(silu_native::compile(program)),
        }
    })?;
    match options.emit_c {
        true => write_whole(output, c.as_bytes(), Access::Data),
        false => write_whole(output, &cc::compile(&c)?, Access::Executable),
    }
}

/// An executable to run.
pub struct Executable {
    pub path: PathBuf,
    /// With no cache to keep it in, it exists only as this open file.
    _unnamed: Option<File>,
}

/// The program's executable, which is compiled only if the cache does not have it.
pub fn cached_executable(file: &Path) -> Result<Executable, Error> {
    with_large_stack(|| {
        let program = load(file)?;
        let folder = cache_folder().map(|cache| cache.join("programs"));
        let path = folder.as_ref().map(|folder| folder.join(cache_key(&program)));
        if let Some(path) = path.clone().filter(|path| is_intact(path)) {
            let _ = File::open(&path).and_then(|file| file.set_modified(SystemTime::now()));
            return Ok(Executable { path, _unnamed: None });
        }
        let mut bytes = cc::compile(&silu_native::compile(program))?;
        bytes.extend(Sha256::digest(&bytes));
        if let Some((folder, path)) = folder.zip(path)
            && fs::create_dir_all(&folder).is_ok()
            && write_whole(&path, &bytes, Access::Executable).is_ok()
        {
            evict(&folder);
            return Ok(Executable { path, _unnamed: None });
        }
        unnamed(&bytes)
    })
}

fn load(file: &Path) -> Result<Program, Error> {
    program::load(file, silu_front::Options { is_for_compiling: true, ..Default::default() })
}

/// Covers all that the executable depends on: this binary, the C compiler's command, and the sources.
fn cache_key(program: &Program) -> String {
    let silu = std::env::current_exe().and_then(fs::metadata).ok().map(|it| (it.len(), it.modified().ok()));
    let mut hasher = Sha256::new_with_prefix(format!("{silu:?} {:?}", cc::command_line()));
    for source in &program.files {
        hasher.update(format!("{:?} {}\n", source.path, source.text.len()));
        hasher.update(source.text.as_bytes());
    }
    format!("{:x}", hasher.finalize())
}

/// A cached executable ends with the digest of the rest.
fn is_intact(path: &Path) -> bool {
    let is_executable = fs::metadata(path).is_ok_and(|found| found.mode() & 0o100 != 0);
    let bytes = fs::read(path).unwrap_or_default();
    is_executable && bytes.split_last_chunk::<32>().is_some_and(|(rest, digest)| Sha256::digest(rest)[..] == digest[..])
}

fn evict(folder: &Path) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut by_age: Vec<_> = entries.filter_map(|it| Some((it.metadata().ok()?.modified().ok()?, it.path()))).collect();
    by_age.sort();
    by_age.iter().rev().skip(CACHED_EXECUTABLES).for_each(|(_, path)| drop(fs::remove_file(path)));
}

fn unnamed(bytes: &[u8]) -> Result<Executable, Error> {
    let unwritable = |cause| Error::Usage(format!("cannot write to the cache or the temporary folder: {cause}"));
    let folder = tempfile::tempdir().map_err(unwritable)?;
    write_whole(&folder.path().join("program"), bytes, Access::Executable)?;
    let file = File::open(folder.path().join("program")).map_err(unwritable)?;
    let path = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&file)).into();
    Ok(Executable { path, _unnamed: Some(file) })
}
