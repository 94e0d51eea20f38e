//! A report as the list of annotated places that CI systems show.

use silu::{Abort, Diagnostic, FunctionReport, Location, Report, Verdict};
use silu_ir::CheckKind;
use silu_syntax::layout::unformatted;

use crate::findings::findings;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rule {
    Error,
    Abort(CheckKind),
    NotProved,
    /// Nothing is open but code that is not modelled, so no operation is under suspicion.
    NotModelled,
    IgnoreComment,
}

#[derive(Clone, Copy)]
pub enum Level {
    Error,
    Warning,
    Note,
}

pub struct Annotation<'r> {
    pub rule: Rule,
    pub location: &'r Location,
    /// For an abort, the function that its witness calls.
    pub function: Option<&'r FunctionReport>,
    pub text: String,
    /// Tells it from others of its rule and file, and survives moved lines and reformatting.
    pub identity: String,
}

impl Rule {
    fn for_undecided(function: &FunctionReport) -> Self {
        match &function.open_checks[..] {
            checks @ [_, ..] if checks.iter().all(|it| it.check_kind() == CheckKind::NotModelled) => Self::NotModelled,
            _ => Self::NotProved,
        }
    }

    pub fn id(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Abort(kind) => kind.name(),
            Self::NotProved => "not-proved",
            Self::NotModelled => CheckKind::NotModelled.name(),
            Self::IgnoreComment => "ignore-comment",
        }
    }

    pub fn level(self) -> Level {
        match self {
            Self::Error | Self::Abort(_) => Level::Error,
            Self::NotProved | Self::IgnoreComment => Level::Warning,
            Self::NotModelled => Level::Note,
        }
    }
}

/// Without what is ignored.
pub fn annotations(report: &Report) -> Vec<Annotation<'_>> {
    fn of_diagnostic(rule: Rule, Diagnostic { location, message, .. }: &Diagnostic) -> Annotation<'_> {
        Annotation {
            rule,
            location,
            function: None,
            text: message.clone(),
            identity: unformatted(&location.source_line),
        }
    }
    let mut all = Vec::from_iter(report.errors.iter().map(|error| of_diagnostic(Rule::Error, error)));
    all.extend(findings(report).into_iter().map(|finding| {
        let Abort { check, condition, replay, exception, .. } = finding.abort;
        let help = finding.help().map_or(String::new(), |it| format!("\nhelp: {it}"));
        let text = format!(
            "{exception} in {}: {} under [{condition}]\nwitness: {replay}{help}",
            finding.function.name, check.message
        );
        let identity = format!("{} {}", finding.around.unwrap_or(""), unformatted(&check.code));
        Annotation {
            rule: Rule::Abort(check.check_kind()),
            location: &check.location,
            function: Some(finding.function),
            text,
            identity,
        }
    }));
    for function in report.functions.iter().filter(|it| !it.ignored && it.verdict != Verdict::Skipped) {
        all.extend(function.reason.as_ref().map(|reason| Annotation {
            rule: Rule::for_undecided(function),
            location: &function.location,
            function: None,
            text: format!("{}: {reason}", function.name),
            identity: function.name.clone(),
        }));
    }
    all.extend(report.warnings.iter().map(|warning| of_diagnostic(Rule::IgnoreComment, warning)));
    all
}
