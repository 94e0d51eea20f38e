//! Proves that functions in a typed subset of Python cannot crash, or finds the input that crashes them.
//!
//! [`verify`] gives a [`Verdict`] for each function in some files. [`SymbolicExecutor`] lists the paths through a
//! function, with an input for each. [`equiv()`] compares two functions. All need Z3, which is looked for as the `silu`
//! command does it.
//!
//! ```
//! use silu::{Verdict, VerifyOptions};
//!
//! let folder = tempfile::tempdir()?;
//! let file = folder.path().join("stats.si");
//! std::fs::write(&file, "def mean(xs: list[int]) -> float:\n    return sum(xs) / len(xs)\n")?;
//!
//! let report = silu::verify(&[file], &VerifyOptions::default())?;
//! let mean = &report.functions[0];
//! assert_eq!(mean.verdict, Verdict::Abort);
//! assert_eq!(mean.aborts[0].condition, "len(xs) == 0");
//! assert_eq!(mean.aborts[0].replay, "mean([])");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Nothing is printed. Progress is logged through [`tracing`], and [`VerifyOptions::transcripts`] saves what the solver
//! was asked. The report types serialize to the JSON that the command prints.

#![warn(missing_docs)]

mod build;
mod cache;
mod cc;
mod changes;
mod child;
mod comments;
mod diagnostic;
mod discover;
mod equiv;
mod files;
mod program;
mod report;
mod revision;
mod suggest;
mod symbolic;
mod verify;
mod z3;

pub use build::{BuildOptions, BuildReport, build};
pub use diagnostic::{Diagnostic, Error, Location};
pub use equiv::{EquivOptions, EquivReport, EquivVerdict, equiv};
pub use program::{Ending, check, interpret, ir};
pub use report::{Abort, Check, Explanation, FunctionReport, Report, Verdict};
pub use symbolic::{
    DeadBranch, FunctionPaths, Outcome, SymbolicExecutor, SymbolicPath, SymbolicReport,
    execute_symbolic_from_file_with_executor,
};
pub use verify::{Event, VerifyOptions, verify, verify_with};

/// For the `silu` command alone. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use silu_ir::text::{str_literal, visible};
    pub use silu_smt::kill_all_solvers;

    pub use crate::build::cached_executable;
    pub use crate::changes::{Change, Changes, equiv_against};
    pub use crate::child::stop_child;
    pub use crate::discover::sources;
    pub use crate::files::{Access, real_path, relative_path, write_whole};
    pub use crate::verify::{Surroundings, verify_in};
}

/// The version of the JSON that reports serialize to.
const SCHEMA: u32 = 1;

/// Lowering and proving recurse as deep as the source nests, which is deeper than an ordinary stack allows.
fn with_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = large_stack_thread().spawn_scoped(scope, work).expect("a thread can be started");
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn large_stack_thread() -> std::thread::Builder {
    std::thread::Builder::new().stack_size(silu_lower::STACK_BYTES)
}

/// Nothing if a bug of ours stopped the work, so that it costs only that part of a run. Tests have debug assertions, and fail.
fn guarded<T>(work: impl FnOnce() -> T) -> Option<T> {
    match std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)) {
        Err(panic) if cfg!(debug_assertions) => std::panic::resume_unwind(panic),
        outcome => outcome.ok(),
    }
}

const STOPPED_BY_A_BUG: &str = "a bug in Silu stopped this analysis";
