//! What `verify` returns.

use serde::{Deserialize, Deserializer, Serialize};
use silu_ir::{CheckKind, Program, SourceFile, Stmt, Target, replace_line_marks};
use silu_prover::{Finding, Role, Site};
use silu_syntax::Ignores;

use crate::{Diagnostic, Error, Location, SCHEMA};

/// The verdicts for some files.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The version of this structure as JSON.
    pub schema: u32,
    /// What no verdict speaks of: `overflow` and `raise` unless asked for, `memory`, `stack` and `termination`.
    pub not_checked: Vec<&'static str>,
    /// Files that could not be verified, and names that matched no function.
    pub errors: Vec<Diagnostic>,
    /// Ignore comments that are unused or name no kind. They do not affect the exit code.
    pub warnings: Vec<Diagnostic>,
    /// By file, then in source order.
    pub functions: Vec<FunctionReport>,
}

/// What is known about one function, method or `<module>`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FunctionReport {
    /// `f`, `Class.method` or `<module>`.
    pub name: String,
    /// Of its name.
    #[serde(flatten)]
    pub location: Location,
    /// The conclusion.
    pub verdict: Verdict,
    /// Why, for any verdict but `Ok` and `Abort`. Where every abort is ignored, why the other checks are not proved.
    pub reason: Option<String>,
    /// Every check that is not proved has a `# silu: ignore` comment, so the verdict does not affect the exit code.
    pub ignored: bool,
    /// The time that it took.
    pub seconds: f64,
    /// Each check that was found to fail.
    pub aborts: Vec<Abort>,
    /// The checks that are not proved, where there is a `reason`.
    pub open_checks: Vec<Check>,
    /// The verdict is for the inputs that meet these.
    pub preconditions: Vec<String>,
    /// The `raise` statements that may be reached, unless those are checked.
    pub raises: Vec<Check>,
    /// Whether it has arithmetic that could overflow, and that was not checked.
    pub overflow_unchecked: bool,
    /// With [`VerifyOptions::explain`](crate::VerifyOptions::explain), what the proof rests on.
    pub explanation: Vec<Explanation>,
    /// For `Ok`, what the proof takes for granted, such as "annotations hold".
    pub assumes: Vec<String>,
    /// The same in a few words each, without what every proof assumes.
    #[serde(skip)]
    pub assumes_in_short: Vec<String>,
}

/// The conclusion about one function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Proved not to abort, for every input and any number of iterations.
    Ok,
    /// Aborts on an input that was replayed in the interpreter.
    Abort,
    /// Does not abort within some number of iterations, but is not proved.
    Bounded,
    /// Neither proved nor refuted.
    Unknown,
    /// Outside what the prover can analyse.
    Skipped,
}

/// An operation that can fail.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Check {
    /// Such as `index` or `division-by-zero`.
    #[serde(deserialize_with = "read_kind")]
    pub kind: Word,
    /// Such as "subscript out of range".
    pub message: String,
    /// Where it is. A broken precondition is at the call.
    #[serde(flatten)]
    pub location: Location,
    /// A `# silu: ignore` comment accepts it.
    pub ignored: bool,
    /// For a check that is not proved, what it would take to fail, such as "if `handle.readlines()` returns []".
    pub lead: Option<String>,
    /// The operation's source, on one line.
    #[doc(hidden)]
    #[serde(skip)]
    pub code: String,
}

/// A check that fails, and how to make it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Abort {
    /// The check.
    #[serde(flatten)]
    pub check: Check,
    /// The branches that lead there, in terms of the inputs.
    pub condition: String,
    /// Python source that fails there when run in the module's namespace. Its last statement is the call.
    pub replay: String,
    /// The standard input for `replay`.
    pub stdin: String,
    /// A condition that some input meets, and that as the function's `require` is proved to rule this abort out.
    pub require: Option<String>,
    /// The class that CPython raises, such as `IndexError`.
    pub exception: String,
}

/// Facts that a proof found to hold at one place.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Explanation {
    /// `invariant` at the head of a loop; `entry` or `summary` on entering or leaving a recursive function;
    /// `class` for what each object of a class keeps between calls.
    #[serde(deserialize_with = "read_kind")]
    pub kind: Word,
    /// The function that has the loop, or that is recursive, or the class.
    pub function: String,
    /// Of the loop or the function.
    #[serde(flatten)]
    pub location: Location,
    /// In the program's own names.
    pub facts: Vec<String>,
}

/// Under another name, `serde` does not try to borrow it from its input.
type Word = &'static str;

const EXPLANATIONS: [(Role, Word); 4] = [
    (Role::LoopInvariant, "invariant"),
    (Role::OnEntry, "entry"),
    (Role::Summary, "summary"),
    (Role::ClassInvariant, "class"),
];

/// Of a check or an explanation.
fn read_kind<'de, D: Deserializer<'de>>(input: D) -> Result<Word, D::Error> {
    let name = String::deserialize(input)?;
    let of_explanation = || EXPLANATIONS.into_iter().map(|it| it.1).find(|it| *it == name);
    let kind = CheckKind::from_name(&name).map(CheckKind::name).or_else(of_explanation);
    kind.ok_or_else(|| serde::de::Error::custom(format!("there is no kind '{name}'")))
}

impl Default for Report {
    /// A report of nothing.
    fn default() -> Self {
        Self::new(false, false)
    }
}

impl Report {
    pub(crate) fn new(checks_overflow: bool, checks_raise: bool) -> Self {
        let all = [
            ("overflow", checks_overflow),
            ("raise", checks_raise),
            ("memory", false),
            ("stack", false),
            ("termination", false),
        ];
        let not_checked = all.into_iter().filter(|(_, is_checked)| !is_checked).map(|(name, _)| name).collect();
        Self { schema: SCHEMA, not_checked, errors: Vec::new(), warnings: Vec::new(), functions: Vec::new() }
    }

    /// A report of nothing but this error.
    pub fn of_error(error: &Error) -> Self {
        Self { errors: error.diagnostics(), ..Self::default() }
    }

    /// How many functions have this verdict.
    pub fn count(&self, verdict: Verdict) -> usize {
        self.functions.iter().filter(|function| function.verdict == verdict).count()
    }

    /// How many functions have this verdict once ignored checks are set aside.
    pub fn count_unignored(&self, verdict: Verdict) -> usize {
        self.functions.iter().filter(|function| function.unignored_verdict() == Some(verdict)).count()
    }

    /// The status that `silu verify` exits with. With `strict`, a skipped function counts as undecided.
    pub fn exit_code(&self, strict: bool) -> u8 {
        let count = |verdict| self.count_unignored(verdict);
        let skipped = count(Verdict::Skipped);
        let undecided = count(Verdict::Bounded) + count(Verdict::Unknown) + if strict { skipped } else { 0 };
        match (self.errors.len(), count(Verdict::Abort), undecided, self.functions.len() - skipped) {
            (1.., ..) => 2,
            (_, 1.., ..) => 1,
            (.., 0, 1..) => 0,
            _ => 3,
        }
    }
}

impl Check {
    pub(crate) fn new(program: &Program, site: &Site) -> Self {
        Self {
            kind: site.kind.name(),
            message: site.summary.to_string(),
            location: Location::new(&program[site.span.file], site.span),
            ignored: false,
            lead: None,
            code: silu_syntax::layout::on_one_line(program.text(site.span)),
        }
    }

    #[doc(hidden)]
    pub fn check_kind(&self) -> CheckKind {
        CheckKind::from_name(self.kind).expect("a report names only kinds that exist")
    }
}

impl FunctionReport {
    /// Those that fail, and those that are open.
    #[doc(hidden)]
    pub fn unproved_checks(&self) -> impl Iterator<Item = &Check> {
        self.aborts.iter().map(|abort| &abort.check).chain(&self.open_checks)
    }

    /// What counts towards the exit code: nothing if the function is `ignored`, and `Unknown` if its aborts are but its
    /// other checks are not all proved.
    pub fn unignored_verdict(&self) -> Option<Verdict> {
        match self.verdict {
            _ if self.ignored => None,
            Verdict::Abort if self.aborts.iter().all(|abort| abort.check.ignored) => Some(Verdict::Unknown),
            verdict => Some(verdict),
        }
    }

    pub(crate) fn checks_mut(&mut self) -> impl Iterator<Item = &mut Check> {
        self.aborts.iter_mut().map(|it| &mut it.check).chain(&mut self.open_checks).chain(&mut self.raises)
    }

    pub(crate) fn locations_mut(&mut self) -> impl Iterator<Item = &mut Location> {
        let checks =
            self.aborts.iter_mut().map(|it| &mut it.check).chain(&mut self.open_checks).chain(&mut self.raises);
        let others = self.explanation.iter_mut().map(|it| &mut it.location).chain([&mut self.location]);
        checks.map(|it| &mut it.location).chain(others)
    }

    /// Those that may mention a line.
    pub(crate) fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let checks =
            self.aborts.iter_mut().map(|it| &mut it.check).chain(&mut self.open_checks).chain(&mut self.raises);
        checks.flat_map(|it| it.lead.iter_mut().chain([&mut it.message])).chain(&mut self.reason)
    }

    /// Puts the numbers of the lines in place of their marks.
    pub(crate) fn with_line_numbers(mut self, files: &[SourceFile]) -> Self {
        let number = |span: silu_ir::Span| {
            files.get(span.file.0 as usize).map(|file| file.position(span.start).line.to_string()).unwrap_or_default()
        };
        self.texts_mut().for_each(|text| *text = replace_line_marks(text, number));
        self
    }

    pub(crate) fn new(program: &Program, target: &Target, found: &silu_prover::Report, ignores: &Ignores) -> Self {
        use silu_prover::Verdict as Found;
        let function = &program[target.function];
        let location = Location::new(&program[target.span.file], target.span);
        let check = |site: &Site| Check {
            ignored: ignores.cover(site.span, site.kind),
            lead: found.leads.get(site).cloned(),
            ..Check::new(program, site)
        };
        let checks = |sites: &[Site]| sites.iter().map(check).collect::<Vec<_>>();
        let (mut findings, mut open_checks) = (Vec::from_iter(&found.accepted), Vec::new());
        let (verdict, reason) = match &found.verdict {
            Found::Ok => (Verdict::Ok, None),
            Found::Abort(others) => {
                findings.extend(others);
                (Verdict::Abort, None)
            }
            Found::Bounded(depth, open) => {
                open_checks = checks(open);
                let mut named = Vec::from_iter(open_checks.iter().zip(open));
                named.dedup_by_key(|(check, _)| (&check.message, &check.location.file, check.location.line));
                let names = Vec::from_iter(named.into_iter().map(|(check, site)| {
                    let line = check.location.labelled_beside(&program.line_label(site.span), &location);
                    format!("{} at {line}", check.message)
                }));
                let plural = if *depth == 1 { "" } else { "s" };
                let other = if findings.is_empty() { "" } else { "other " };
                (
                    Verdict::Bounded,
                    Some(format!(
                        "no {other}abort within {depth} iteration{plural} — not proved: {}",
                        names.join(", ")
                    )),
                )
            }
            Found::Unknown(reason, open) => {
                open_checks = checks(open);
                (Verdict::Unknown, Some(reason.clone()))
            }
            Found::Skipped(reason, span) => {
                (Verdict::Skipped, Some(format!("{reason} (line {})", program.line_label(*span))))
            }
        };
        let ignored = match verdict {
            Verdict::Ok => !findings.is_empty(),
            Verdict::Bounded | Verdict::Unknown => !open_checks.is_empty() && open_checks.iter().all(|it| it.ignored),
            Verdict::Abort | Verdict::Skipped => false,
        };
        findings.sort_by_key(|finding| finding.site.span);
        let aborts = Vec::from_iter(findings.into_iter().cloned().map(
            |Finding { site, condition, replay, stdin, exception }| Abort {
                check: check(&site),
                condition,
                replay,
                stdin,
                require: None,
                exception,
            },
        ));
        let mut preconditions = Vec::new();
        silu_ir::walk(&function.requires, &mut |stmt| {
            if let Stmt::Check(check) = stmt
                && check.kind == CheckKind::Precondition
            {
                preconditions.push(program.text(check.span).lines().map(str::trim).collect::<Vec<_>>().join(" "));
            }
        });
        preconditions.dedup();
        let explanation = found.explanations.iter().map(|it| Explanation {
            kind: EXPLANATIONS.into_iter().find(|row| row.0 == it.role).expect("each role has a name").1,
            function: it.function.clone(),
            location: Location::new(&program[it.span.file], it.span),
            facts: it.facts.clone(),
        });
        Self {
            name: target.name.clone(),
            location,
            verdict: if aborts.is_empty() { verdict } else { Verdict::Abort },
            reason,
            ignored,
            seconds: (found.time.as_secs_f64() * 1e4).round() / 1e4,
            aborts,
            open_checks,
            preconditions,
            raises: checks(&found.raises),
            overflow_unchecked: found.overflow_unchecked,
            explanation: explanation.collect(),
            assumes: found.assumes.iter().map(silu_prover::Assumption::sentence).collect(),
            assumes_in_short: found.assumes.iter().filter_map(silu_prover::Assumption::in_short).collect(),
        }
    }
}
