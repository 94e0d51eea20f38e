//! Takes the positions out of a report, and puts them back for the files as they are by then.

use serde::{Deserialize, Serialize};
use silu_ir::{Digester, FileId, Function, Origin, Position, SourceFile, Span, line_mark, replace_line_marks};
use silu_semantic::{Anchor, Project, Snapshot};

use crate::{FunctionReport, Location};

pub struct Places<'a> {
    pub snapshot: Snapshot,
    files: &'a [SourceFile],
}

/// A report that holds wherever its lines move.
#[derive(Clone, Serialize, Deserialize)]
pub struct Kept {
    report: FunctionReport,
    assumes_in_short: Vec<String>,
    /// For its locations, then for the lines that its texts mention.
    anchors: Vec<[Anchor; 2]>,
}

impl Kept {
    pub fn name(&self) -> &str {
        &self.report.name
    }
}

impl<'a> Places<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { snapshot: Snapshot::new(project), files: &project.files }
    }

    pub fn keep(&self, report: &FunctionReport) -> Kept {
        let mut report = report.clone();
        let mut spans = Vec::from_iter(report.locations_mut().map(|it| self.span_of(it)));
        for text in report.texts_mut() {
            replace_line_marks(text, |span| {
                spans.push(span);
                String::new()
            });
        }
        let anchors = spans.into_iter().map(|span| self.snapshot.anchor(span)).collect();
        Kept { assumes_in_short: report.assumes_in_short.clone(), report, anchors }
    }

    /// Nothing if one of its lines is gone.
    pub fn restore(&self, kept: &Kept) -> Option<FunctionReport> {
        let spans = kept.anchors.iter().map(|it| self.snapshot.span_at(*it)).collect::<Option<Vec<_>>>()?;
        let mut report = FunctionReport { assumes_in_short: kept.assumes_in_short.clone(), ..kept.report.clone() };
        let mut spans = spans.into_iter();
        let mut next = || spans.next().expect("each place was kept");
        for location in report.locations_mut() {
            let span = next();
            *location = Location::new(&self.files[span.file.0 as usize], span);
        }
        for text in report.texts_mut() {
            *text = replace_line_marks(text, |_| line_mark(next()));
        }
        for check in report.checks_mut() {
            let span = self.span_of(&check.location);
            check.code = silu_syntax::layout::on_one_line(self.files[span.file.0 as usize].text_of(span));
        }
        Some(report)
    }

    fn span_of(&self, location: &Location) -> Span {
        let index = self.files.iter().rposition(|it| it.path == location.file).expect("it is a file of the project");
        let offset = |(line, column)| self.files[index].offset(Position { line, column });
        Span { file: FileId(index as u32), start: offset((location.line, location.column)), end: offset(location.end) }
    }
}

impl silu_prover::Places for Places<'_> {
    fn add_span(&self, span: Span, sum: &mut Digester) {
        sum.add(self.snapshot.anchor(span));
    }

    fn add_message(&self, text: &str, sum: &mut Digester) {
        sum.add(replace_line_marks(text, |span| format!("{:?}", self.snapshot.anchor(span))));
    }

    /// The text also has the ignore comments, and what a suggestion or a replay without annotations lowers afresh.
    fn add_source(&self, function: &Function, sum: &mut Digester) {
        match function.origin {
            Origin::Module { .. } => sum.add(self.snapshot.top_level_code(function.span.file)),
            _ => sum.add(self.snapshot.code_around(function.span)),
        }
    }
}
