//! The places that fail, each once however many functions reach it.

use std::collections::BTreeMap;
use std::path::Path;

use silu::internal::{str_literal, visible};
use silu::{Abort, FunctionReport, Location, Report};

use crate::terminal::{BAD, STRONG, bare_excerpt, styled};

const MAX_CALLERS: usize = 4;

pub struct Finding<'r> {
    /// The one with the shortest witness, and the function that has it.
    pub abort: &'r Abort,
    pub function: &'r FunctionReport,
    /// The function that the place is in, or the last one before it.
    pub around: Option<&'r str>,
    /// The other functions that fail there.
    pub callers: Vec<&'r str>,
}

/// Without those that are ignored. First those that the project's own calls can trigger, and then by place.
pub fn findings(report: &Report) -> Vec<Finding<'_>> {
    let mut starts: BTreeMap<(&Path, usize), &str> = BTreeMap::new();
    let defs = report.functions.iter().filter(|it| it.name != "<module>");
    starts.extend(defs.map(|it| ((it.location.file.as_path(), it.location.line), it.name.as_str())));
    let mut places = BTreeMap::new();
    for (function, abort) in report
        .functions
        .iter()
        .flat_map(|it| it.aborts.iter().filter(|abort| !abort.check.ignored).map(move |abort| (it, abort)))
    {
        let Location { file, line, column, .. } = &abort.check.location;
        let around = starts.range((file.as_path(), 0)..=(file.as_path(), *line)).next_back().map(|it| *it.1);
        let new = || Finding { abort, function, around, callers: Vec::new() };
        let finding = places.entry((file, line, column, abort.check.kind)).or_insert_with(new);
        if abort.replay.len() < finding.abort.replay.len() {
            (finding.abort, finding.function) = (abort, function);
        }
        finding.callers.extend(Some(function.name.as_str()).filter(|name| around != Some(*name)));
    }
    let mut findings = Vec::from_iter(places.into_values());
    findings.sort_by_key(|finding| finding.callers.is_empty());
    findings
}

impl Finding<'_> {
    /// A `.py` file may not depend on Silu, so it is not told to use `require`.
    pub fn help(&self) -> Option<String> {
        let (condition, FunctionReport { name, location, .. }) = (self.abort.require.as_ref()?, self.function);
        Some(match location.file.extension().is_some_and(|it| it == "py") {
            true => format!("checking `{condition}` at the start of {name} would rule this out"),
            false => format!("require({condition}) would rule this out"),
        })
    }

    pub fn describe(&self) -> String {
        let Abort { check, condition, replay, stdin, exception, .. } = self.abort;
        let place = format!("{}:{}", check.location.file.display(), check.location.line);
        let (shown, rest) = self.callers.split_at(self.callers.len().min(MAX_CALLERS));
        let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
        let notes = [
            ("witness", replay.clone()),
            ("stdin", if stdin.is_empty() { String::new() } else { str_literal(stdin.chars()) }),
            ("when", if matches!(condition.as_str(), "True" | "...") { String::new() } else { condition.clone() }),
            ("reached from", shown.join(", ") + &more),
            ("help", self.help().unwrap_or_default()),
        ];
        let notes = Vec::from_iter(notes.iter().filter(|it| !it.1.is_empty()).map(|it| (it.0, it.1.as_str())));
        let title = format!("{}: {}: {}", styled(STRONG, &place), styled(BAD, exception), visible(&check.message));
        format!("{title}\n{}", bare_excerpt(&check.location, &notes))
    }
}
