//! The released Rust API, used as a client would use it. A release may add to it, and this must still compile.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use silu::{
    Abort, BuildOptions, BuildReport, Check, DeadBranch, Diagnostic, Ending, EquivOptions, EquivReport, EquivVerdict,
    Error, Event, Explanation, FunctionPaths, FunctionReport, Location, Outcome, Report, SymbolicExecutor,
    SymbolicPath, SymbolicReport, Verdict, VerifyOptions,
};
use tempfile::TempDir;

const SOURCE: &str = "\
def safe(n: int) -> int:
    return 10 // n if n > 0 else 0
def unsafe(n: int) -> int:
    return 10 // (n - 3)
def untyped(source):
    return source
";

fn file(source: &str) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("f.si");
    std::fs::write(&path, source).unwrap();
    (folder, path)
}

/// Compiles only while each struct has these public fields, of these types.
macro_rules! fields {
    ($($owner:ty { $($field:ident: $kind:ty),* })*) => {
        $($(const _: fn($owner) -> $kind = |it| it.$field;)*)*
    };
}

fields! {
    Location { file: PathBuf, line: usize, column: usize, source_line: String, width: usize }
    Diagnostic { location: Location, message: String }
    Report { schema: u32, not_checked: Vec<&'static str>, errors: Vec<Diagnostic>, functions: Vec<FunctionReport> }
    FunctionReport {
        name: String, location: Location, verdict: Verdict, reason: Option<String>, ignored: bool, seconds: f64,
        aborts: Vec<Abort>, open_checks: Vec<Check>, preconditions: Vec<String>, raises: Vec<Check>,
        overflow_unchecked: bool, explanation: Vec<Explanation>
    }
    Check { kind: &'static str, message: String, location: Location, ignored: bool }
    Abort { check: Check, condition: String, replay: String, stdin: String, require: Option<String> }
    Explanation { kind: &'static str, function: String, location: Location, facts: Vec<String> }
    VerifyOptions {
        functions: Vec<String>, unroll: usize, timeout: Duration, check_overflow: bool, check_raise: bool,
        assume_leading_asserts: bool, explain: bool, jobs: usize, transcripts: Option<PathBuf>
    }
    SymbolicExecutor { functions: Vec<String>, unroll: usize, max_paths: usize, timeout: Duration, notify: fn(Event) }
    SymbolicReport { schema: u32, functions: Vec<FunctionPaths> }
    FunctionPaths {
        name: String, location: Location, complete: bool, paths: Vec<SymbolicPath>, dead_branches: Vec<DeadBranch>,
        notes: Vec<String>
    }
    SymbolicPath {
        condition: String, forks: Vec<String>, outcome: Outcome, returns: Option<String>, check: Option<Check>,
        replay: Option<String>, stdin: String, value: Option<String>, exception: Option<String>
    }
    DeadBranch { location: Location, condition: String, never: bool }
    EquivOptions { unroll: usize, timeout: Duration, notify: fn(Event) }
    EquivReport {
        verdict: EquivVerdict, reason: Option<String>, replay: Vec<String>, stdin: String, outcomes: Vec<String>
    }
    BuildOptions { emit_c: bool, prove: bool, notify: fn(Event) }
    BuildReport { dropped: Vec<Check>, kept: Vec<Check> }
    Ending { status: u8, message: Option<String> }
}

const _: () = {
    const fn is_report<T: Clone + std::fmt::Debug + Send + Sync + serde::Serialize>() {}
    const fn is_options<T: Clone + std::fmt::Debug + Send + Sync + Default>() {}
    const fn is_error<T: std::error::Error + Send + Sync + 'static>() {}
    is_report::<(Report, SymbolicReport, EquivReport, Diagnostic)>();
    is_options::<(VerifyOptions, SymbolicExecutor, EquivOptions, BuildOptions, BuildReport)>();
    is_error::<Error>();
};

#[test]
fn the_exhaustive_enums_keep_their_variants_and_names() {
    for verdict in [Verdict::Ok, Verdict::Abort, Verdict::Bounded, Verdict::Unknown, Verdict::Skipped] {
        let name = match verdict {
            Verdict::Ok => "ok",
            Verdict::Abort => "abort",
            Verdict::Bounded => "bounded",
            Verdict::Unknown => "unknown",
            Verdict::Skipped => "skipped",
        };
        assert_eq!(serde_json::to_value(verdict).unwrap(), name);
    }
    for outcome in [Outcome::Return, Outcome::Abort, Outcome::Raise, Outcome::Cut] {
        let name = match outcome {
            Outcome::Return => "return",
            Outcome::Abort => "abort",
            Outcome::Raise => "raise",
            Outcome::Cut => "cut",
        };
        assert_eq!(serde_json::to_value(outcome).unwrap(), name);
    }
}

#[test]
fn verify_reports_and_notifies() {
    let (folder, path) = file(SOURCE);
    let options = VerifyOptions::default();
    assert_eq!((options.unroll, options.timeout, options.jobs), (8, Duration::from_secs(10), 0));

    let report = silu::verify(&[&path], &options).unwrap();
    assert_eq!([Verdict::Ok, Verdict::Abort, Verdict::Skipped].map(|verdict| report.count(verdict)), [1, 1, 1]);
    assert_eq!((report.schema, report.count_unignored(Verdict::Abort), report.exit_code(false)), (1, 1, 1));
    let function = &report.functions[1];
    assert_eq!(function.unignored_verdict(), Some(Verdict::Abort));
    assert_eq!(function.aborts[0].check.location.line_beside(&function.location), "line 4");

    let events = Mutex::new(Vec::new());
    let note = |event: Event| {
        events.lock().unwrap().push(match event {
            Event::FetchingSolver(folder) => folder.display().to_string(),
            Event::Queued { files, names } => format!("{} in {files} files", names.join(" ")),
            Event::Verified(function) => function.name.clone(),
            Event::Failed(error) => format!("failed at line {}", error.location.line),
            _ => return,
        });
    };
    let report = silu::verify_with(&[path, folder.path().join("missing.si")], &options, &note).unwrap();
    let events = events.into_inner().unwrap();
    for expected in ["safe unsafe untyped in 2 files", "unsafe", "failed at line 0"] {
        assert!(events.iter().any(|event| event == expected), "{expected} is not in {events:?}");
    }
    assert_eq!(report.exit_code(true), 2);
}

#[test]
fn symbolic_lists_paths() {
    let (_folder, path) = file(SOURCE);
    let mut executor = SymbolicExecutor::new();
    executor.functions = vec!["unsafe".into()];
    let from_file = silu::execute_symbolic_from_file_with_executor(&path, &executor).unwrap();
    for report in [from_file, executor.execute_source(SOURCE).unwrap()] {
        let aborting = report.functions[0].paths.iter().find(|path| path.outcome == Outcome::Abort).unwrap();
        assert_eq!(aborting.replay.as_deref(), Some("unsafe(3)"));
    }
}

#[test]
fn equiv_compares() {
    let (_folder, path) = file(SOURCE);
    let compare = |name| silu::equiv((&path, "safe"), (&path, name), &EquivOptions::default());
    let verdicts = ["safe", "unsafe"].map(|name| compare(name).map(|it| (it.verdict, it.exit_code())).unwrap());
    assert_eq!(verdicts, [(EquivVerdict::Equivalent, 0), (EquivVerdict::Differs, 1)]);
    let undecided = [EquivVerdict::Bounded, EquivVerdict::Unknown, EquivVerdict::Skipped];
    assert_eq!(serde_json::to_string(&undecided).unwrap(), r#"["bounded","unknown","skipped"]"#);
    assert!(compare("absent").is_err());
}

#[test]
fn a_program_is_checked_interpreted_and_built() {
    let (folder, path) = file("import sys\nprint(sys.argv[1], input())\nsys.exit(4)\n");
    assert_eq!(silu::check(&[&path]), []);
    assert!(!silu::ir(&path).unwrap().is_empty());

    let mut output = Vec::new();
    let ending = silu::interpret(&path, &["a".into()], &b"b\n"[..], &mut output).unwrap();
    assert_eq!((ending.status, ending.message, &output[..]), (4, None, &b"a b\n"[..]));

    let (mut options, c) = (BuildOptions::default(), folder.path().join("f.c"));
    options.emit_c = true;
    assert!(silu::build(&path, &c, &options).unwrap().dropped.is_empty());
    assert!(std::fs::read_to_string(c).unwrap().contains("main("));
}

#[test]
fn errors_become_diagnostics() {
    let missing = silu::ir(Path::new("missing.si")).unwrap_err();
    assert!(matches!(&missing, Error::Source(errors) if errors[0].to_string().contains("missing.si")));
    assert_eq!(Report::of_error(&missing).exit_code(false), 2);
    for error in [Error::Solver, Error::Compiler, Error::Usage].map(|variant| variant("why".into())) {
        assert_eq!(error.diagnostics()[0].message, "why");
    }
}
