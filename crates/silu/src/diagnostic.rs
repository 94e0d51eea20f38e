//! Places in source files, and what can go wrong.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize, Serializer};
use silu_ir::{SourceFile, Span};
use silu_syntax::ReadError;

/// A place in a source file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Location {
    /// As it was given, or as it was found under a folder that was given.
    #[serde(serialize_with = "lossy_path")]
    pub file: PathBuf,
    /// Counted from 1. It is 0 when the whole file is meant.
    pub line: usize,
    /// Counted from 1, in code points.
    pub column: usize,
    /// The text of that line.
    #[serde(skip)]
    pub source_line: String,
    /// How many code points of the line are meant.
    #[serde(skip)]
    pub width: usize,
    /// The line and the column just past its end.
    #[doc(hidden)]
    #[serde(skip)]
    pub end: (usize, usize),
}

impl Location {
    pub(crate) fn new(file: &SourceFile, span: Span) -> Self {
        let (start, end) = (file.position(span.start), file.position(span.end));
        let source_line = file.line(start.line).to_string();
        let end_column = if end.line == start.line { end.column } else { source_line.chars().count() + 1 };
        Self {
            file: file.path.clone(),
            line: start.line,
            column: start.column,
            source_line,
            width: end_column.saturating_sub(start.column),
            end: (end.line, end.column),
        }
    }

    /// `line 7`, or `line 7 of stats.si` when that is another file than the one `beside` is in.
    pub fn line_beside(&self, beside: &Location) -> String {
        self.labelled_beside(&self.line.to_string(), beside)
    }

    pub(crate) fn labelled_beside(&self, line: &str, beside: &Location) -> String {
        let file = if self.file == beside.file { String::new() } else { format!(" of {}", self.file.display()) };
        format!("line {line}{file}")
    }

    pub(crate) fn whole(file: &Path) -> Self {
        Self { file: file.into(), line: 0, column: 0, source_line: String::new(), width: 0, end: (0, 0) }
    }
}

fn lossy_path<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&path.to_string_lossy())
}

/// Something wrong with a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Where.
    #[serde(flatten)]
    pub location: Location,
    /// What.
    pub message: String,
}

impl From<ReadError> for Diagnostic {
    fn from(error: ReadError) -> Self {
        let location =
            error.place.map_or_else(|| Location::whole(&error.path), |(file, span)| Location::new(&file, span));
        Self { location, message: error.message }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.location {
            Location { file, .. } if file.as_os_str().is_empty() => write!(out, "{}", self.message),
            Location { file, line: 0, .. } => write!(out, "{}: {}", file.display(), self.message),
            Location { file, line, column, .. } => write!(out, "{}:{line}:{column}: {}", file.display(), self.message),
        }
    }
}

/// Why nothing could be done.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The file is unreadable or ill formed.
    Source(Vec<Diagnostic>),
    /// There is no working Z3.
    Solver(String),
    /// The C compiler is missing, or failed.
    Compiler(String),
    /// The options cannot be met, or a file could not be written.
    Usage(String),
}

impl Error {
    /// The error as a list of diagnostics. One that concerns no file has an empty path.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        match self {
            Error::Source(diagnostics) => diagnostics.clone(),
            Error::Solver(message) | Error::Compiler(message) | Error::Usage(message) => {
                vec![Diagnostic { location: Location::whole(Path::new("")), message: message.clone() }]
            }
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.diagnostics().iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for Error {}

impl From<ReadError> for Error {
    fn from(error: ReadError) -> Self {
        Error::Source(vec![error.into()])
    }
}
