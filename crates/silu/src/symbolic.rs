//! Lists the feasible paths through functions.

use std::path::Path;
use std::time::Duration;

use serde::Serialize;
use silu_ir::{CheckKind, Program, Target};
use silu_prover::{Ending, ExploredPath, Prover};
use silu_smt::Solver;

use crate::program::without_problems;
use crate::{Check, Diagnostic, Error, Event, Location, SCHEMA, with_large_stack, z3};

/// Explores functions path by path. Start from [`SymbolicExecutor::new`] and set what differs.
///
/// It promises nothing about inputs beyond its bounds, and takes a parameter with no annotation to be an `int`.
///
/// ```
/// let mut executor = silu::SymbolicExecutor::new();
/// executor.max_paths = 16;
/// let report = executor.execute_source("def sign(n: int) -> int:\n    return -1 if n < 0 else 1\n")?;
/// let conditions: Vec<&str> = report.functions[0].paths.iter().map(|path| path.condition.as_str()).collect();
/// assert_eq!(conditions, ["n < 0", "n >= 0"]);
/// # Ok::<(), silu::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SymbolicExecutor {
    /// Only these functions, as `name` or `Class.method`. Empty means all.
    pub functions: Vec<String>,
    /// How many iterations of a loop, or levels of recursion, to follow. The default is 8.
    pub unroll: usize,
    /// For each function. The default is 256.
    pub max_paths: usize,
    /// For each function. The default is 10 seconds.
    pub timeout: Duration,
    /// Called if Z3 has to be fetched first.
    pub notify: fn(Event),
}

/// The paths through each function of a file.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SymbolicReport {
    /// The version of this structure as JSON.
    pub schema: u32,
    /// In source order.
    pub functions: Vec<FunctionPaths>,
}

/// The analysis of one function.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FunctionPaths {
    /// `f` or `Class.method`.
    pub name: String,
    /// Of its name.
    #[serde(flatten)]
    pub location: Location,
    /// False when a bound cut something off, or the function was skipped.
    pub complete: bool,
    /// Depth first, the side on which a condition holds before the other.
    pub paths: Vec<SymbolicPath>,
    /// The branches that no input takes. Only a complete exploration lists any.
    pub dead_branches: Vec<DeadBranch>,
    /// Why the function was skipped, or what was assumed about it.
    pub notes: Vec<String>,
}

/// One way through a function.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SymbolicPath {
    /// What the inputs must meet to take it.
    pub condition: String,
    /// The condition at each point where another path parts from it.
    pub forks: Vec<String>,
    /// How it ends.
    pub outcome: Outcome,
    /// The result, in terms of the inputs.
    pub returns: Option<String>,
    /// The check that fails, or the `raise` that is reached.
    pub check: Option<Check>,
    /// Python source that takes the path, if the interpreter confirmed one.
    pub replay: Option<String>,
    /// The standard input for `replay`.
    pub stdin: String,
    /// The `repr` of what `replay` returns.
    pub value: Option<String>,
    /// The class of what `replay` raises under CPython.
    pub exception: Option<String>,
}

/// How a path ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// The function returns.
    Return,
    /// A check fails.
    Abort,
    /// It reaches a `raise` or `sys.exit`.
    Raise,
    /// It goes on past the bound.
    Cut,
}

/// A condition that always has the same value.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DeadBranch {
    /// Of the condition.
    #[serde(flatten)]
    pub location: Location,
    /// Its source text.
    pub condition: String,
    /// The value that it never has.
    pub never: bool,
}

/// The paths of each function in the file, as explored by this executor.
pub fn execute_symbolic_from_file_with_executor(
    file: impl AsRef<Path>,
    executor: &SymbolicExecutor,
) -> Result<SymbolicReport, Error> {
    let file = file.as_ref();
    executor.execute(file, |options| silu_lower::lower_file(file, options))
}

impl Default for SymbolicExecutor {
    fn default() -> Self {
        Self { functions: Vec::new(), unroll: 8, max_paths: 256, timeout: Duration::from_secs(10), notify: |_| {} }
    }
}

impl SymbolicExecutor {
    /// With the default bounds.
    pub fn new() -> Self {
        Self::default()
    }

    /// The paths of each function in this text, which is read as a `.si` file.
    pub fn execute_source(&self, source: &str) -> Result<SymbolicReport, Error> {
        let name = Path::new("<source>");
        self.execute(name, |options| silu_lower::lower_text(name, source, options))
    }

    fn execute(
        &self,
        file: &Path,
        lower: impl FnOnce(silu_lower::Options) -> Result<silu_lower::Lowered, silu_syntax::ReadError> + Send,
    ) -> Result<SymbolicReport, Error> {
        with_large_stack(|| {
            let mut lowered = lower(silu_lower::Options {
                unannotated_is_int: true,
                purpose: silu_lower::Purpose::Prove,
                ..Default::default()
            })?;
            // Taking a parameter for an int can itself make a type error, which is then no fault of the file's.
            let is_guessed = lowered.program.functions.iter().any(|function| !function.assumed_ints.is_empty());
            lowered.problems.retain(|_| !is_guessed);
            let program = without_problems(lowered)?;
            let options = silu_prover::Options {
                unroll: self.unroll,
                timeout: self.timeout,
                checks_overflow: false,
                checks_raise: true,
                explain: false,
                isolated: true,
            };
            let prover = Prover::new(&program, options);
            let all = prover.targets();
            let is_wanted = |target: &Target| {
                target.function != program.main && (self.functions.is_empty() || self.functions.contains(&target.name))
            };
            let targets = Vec::from_iter((0..all.len()).filter(|index| is_wanted(&all[*index])));
            if let Some(name) =
                self.functions.iter().find(|name| targets.iter().all(|index| all[*index].name != **name))
            {
                return Err(Error::Source(vec![Diagnostic {
                    location: Location::whole(file),
                    message: format!("there is no function named '{name}'"),
                }]));
            }
            let mut solver = Solver::new(z3::find(&self.notify)?);
            let functions =
                targets.into_iter().map(|index| self.explore(&program, &prover, index, &mut solver)).collect();
            solver.failure.map_or(Ok(SymbolicReport { schema: SCHEMA, functions }), |how| Err(Error::Solver(how)))
        })
    }

    fn explore(&self, program: &Program, prover: &Prover, index: usize, solver: &mut Solver) -> FunctionPaths {
        let target = &prover.targets()[index];
        let (function, locate) =
            (&program[target.function], |span: silu_ir::Span| Location::new(&program[span.file], span));
        let notes = function
            .assumed_ints
            .iter()
            .map(|name| format!("parameter '{name}' has no annotation, and is explored as an int"))
            .collect();
        let mut found = FunctionPaths {
            name: target.name.clone(),
            location: locate(target.span),
            complete: false,
            paths: Vec::new(),
            dead_branches: Vec::new(),
            notes,
        };
        if let Some(skip) = &function.skip {
            found.notes.push(format!("skipped — {} (line {})", skip.reason, program.position(skip.span).line));
            return found;
        }
        if let Some(reason) = prover.blind_check(index) {
            found.notes.push(format!("skipped — {reason}"));
            return found;
        }
        let Some(exploration) = crate::guarded(|| prover.explore(index, self.max_paths, solver)) else {
            found.notes.push(crate::STOPPED_BY_A_BUG.into());
            return found;
        };
        found.complete = exploration.complete;
        found.notes.extend(exploration.trouble);
        found.paths = exploration.paths.into_iter().map(|path| SymbolicPath::new(program, path)).collect();
        let dead = exploration.impossible.into_iter();
        found.dead_branches = dead
            .map(|(span, never)| DeadBranch { location: locate(span), condition: program.text(span).into(), never })
            .collect();
        found
    }
}

impl SymbolicPath {
    fn new(program: &Program, path: ExploredPath) -> Self {
        let (outcome, returns, check) = match path.ending {
            Ending::Return(result) => (Outcome::Return, Some(result), None),
            Ending::Fail(site) => (
                if site.kind == CheckKind::Raise { Outcome::Raise } else { Outcome::Abort },
                None,
                Some(Check::new(program, &site)),
            ),
            Ending::Exit => (Outcome::Raise, None, None),
            Ending::Cut => (Outcome::Cut, None, None),
        };
        let (replay, stdin, shown) =
            path.example.map_or((None, String::new(), None), |it| (Some(it.replay), it.stdin, it.outcome));
        let (value, exception) = if outcome == Outcome::Return { (shown, None) } else { (None, shown) };
        Self { condition: path.condition, forks: path.forks, outcome, returns, check, replay, stdin, value, exception }
    }
}
