//! Finds Z3, or fetches it into the cache.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use silu_smt::{Version, probe};

use crate::files::{cache_folder, variable};
use crate::{Error, Event};

const PINNED: &str = "z3-solver==5.5.0.0";
const CACHE_NAME: &str = "z3-5.5.0.0";
const OLDEST: Version = Version(4, 12);

pub fn find(notify: &(dyn Fn(Event) + Sync)) -> Result<PathBuf, Error> {
    if let Some(chosen) = variable("SILU_Z3") {
        let unusable =
            |why| Error::Solver(format!("SILU_Z3 is set to {}, which is not a working Z3: {why}", chosen.display()));
        return probe(&chosen).map(|_| chosen.clone()).map_err(unusable);
    }
    let beside = env::current_exe().ok().map(|silu| silu.with_file_name("z3"));
    let cache = cache_folder();
    let cached = cache.as_ref().map(|cache| cache.join(CACHE_NAME).join("bin/z3"));
    if let Some(found) =
        beside.into_iter().chain(cached.clone()).chain(on_path("z3")).find(|candidate| is_usable(candidate))
    {
        return Ok(found);
    }
    let fetched = match cache.zip(cached) {
        _ if variable("SILU_OFFLINE").is_some_and(|value| value != Path::new("0")) => {
            Err("SILU_OFFLINE forbids fetching one".into())
        }
        Some((cache, z3)) => {
            fetch(&cache, &z3, notify).map(|()| z3).map_err(|why| format!("fetching one failed: {why}"))
        }
        None => Err("there is no cache folder to fetch one into".into()),
    };
    fetched.map_err(|why: String| {
        let Version(major, minor) = OLDEST;
        // Debian's pip installs only with `--target`, and its own Z3 is too old.
        Error::Solver(format!(
            "no Z3 {major}.{minor} or later was found, and {why}. Run `pip install {PINNED} --target FOLDER` and set \
             SILU_Z3 to FOLDER/bin/z3, or put a `z3` on PATH or beside `silu`"
        ))
    })
}

fn is_usable(candidate: &Path) -> bool {
    candidate.is_file() && probe(candidate).is_ok_and(|version| version >= OLDEST)
}

/// Installs into a scratch folder and renames that, under a lock, so no run ever sees half of an installation.
fn fetch(cache: &Path, z3: &Path, notify: &(dyn Fn(Event) + Sync)) -> Result<(), String> {
    let describe = |error: std::io::Error| format!("{}: {error}", cache.display());
    fs::create_dir_all(cache).map_err(describe)?;
    let lock = fs::File::create(cache.join("z3.lock")).map_err(describe)?;
    lock.lock().map_err(describe)?;
    if is_usable(z3) {
        return Ok(());
    }
    let (scratch, destination) = (cache.join("z3.partial"), cache.join(CACHE_NAME));
    notify(Event::FetchingSolver(&destination));
    let _ = fs::remove_dir_all(&scratch);
    let installed = install(cache, &scratch).and_then(|()| {
        probe(&scratch.join("bin/z3")).map_err(|why| format!("the wheel's z3 does not work: {why}"))?;
        let _ = fs::remove_dir_all(&destination);
        fs::rename(&scratch, &destination).map_err(describe)
    });
    let _ = fs::remove_dir_all(&scratch);
    installed
}

fn install(cache: &Path, target: &Path) -> Result<(), String> {
    let target = std::path::absolute(target).map_err(|error| error.to_string())?;
    // An installer that is killed cannot remove its own temporary files.
    let scratch = tempfile::tempdir().map_err(|error| format!("the temporary folder: {error}"))?;
    for mut installer in installers() {
        installer
            .args(["install", "--quiet", "--no-deps", "--only-binary", ":all:", "--target"])
            .arg(&target)
            .arg(PINNED);
        // These settings are about the user's own environments, and clash with `--target`.
        installer.envs([("PIP_USER", "0"), ("PIP_REQUIRE_VIRTUALENV", "0"), ("PIP_NO_INPUT", "1")]);
        installer.env_remove("PIP_PREFIX").env_remove("PIP_ROOT").env("TMPDIR", scratch.path());
        // In the user's own folder, `python3 -m pip` would import their files.
        let Ok(output) = crate::child::run(installer.current_dir(cache).stdin(Stdio::null())) else { continue };
        let complaint = String::from_utf8_lossy(&output.stderr);
        if output.status.success() {
            return Ok(());
        } else if !complaint.contains("No module named") {
            let last = complaint.lines().rfind(|line| !line.trim().is_empty());
            return Err(format!("pip said: {}", last.unwrap_or("nothing")));
        }
    }
    Err("neither pip nor uv was found".into())
}

/// An environment that `uv` made has no pip, but the Python that it links to may.
fn installers() -> impl Iterator<Item = Command> {
    let pythons =
        on_path("python3").into_iter().flat_map(|python| [python.canonicalize().ok(), Some(python)].into_iter().rev());
    let with = |program: PathBuf, words: &[&str]| {
        let mut command = Command::new(program);
        command.args(words);
        command
    };
    let others = [with("pip3".into(), &[]), with("pip".into(), &[]), with("uv".into(), &["pip"])];
    pythons.flatten().map(move |python| with(python, &["-m", "pip"])).chain(others)
}

fn on_path(name: &str) -> Vec<PathBuf> {
    let folders = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&folders).filter_map(|folder| std::path::absolute(folder.join(name)).ok()).collect()
}
