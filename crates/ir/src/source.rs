//! Source text and positions in it.

use std::path::PathBuf;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

/// A range of bytes in a [`SourceFile`]'s text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

/// Both counted from 1; the column in code points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// Decoded text whose lines all end in `\n`.
#[derive(Clone, Debug)]
pub struct SourceFile {
    pub path: PathBuf,
    pub text: Arc<str>,
    line_starts: Arc<[usize]>,
    /// Messages get a [mark](line_mark) in place of each line's number.
    pub marks_lines: bool,
}

/// No source has it, and a message shows a text's as an escape.
const MARK: char = '\0';

/// Stands in a message for the number of the line at which the span starts, so that the line may still move.
pub fn line_mark(span: Span) -> String {
    format!("{MARK}{} {} {}{MARK}", span.file.0, span.start, span.end)
}

pub fn replace_line_marks(message: &str, mut replacement: impl FnMut(Span) -> String) -> String {
    let read = |part: &str| {
        let mut numbers = part.split(' ').map(|number| number.parse().ok());
        Some(Span { file: FileId(numbers.next()??), start: numbers.next()??, end: numbers.next()?? })
    };
    let parts = message.split(MARK).enumerate();
    parts
        .map(|(index, part)| read(part).filter(|_| index % 2 == 1).map_or_else(|| part.into(), &mut replacement))
        .collect()
}

impl SourceFile {
    pub fn new(path: PathBuf, text: &str) -> Self {
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { path, text: text.into(), line_starts, marks_lines: false }
    }

    pub fn position(&self, offset: u32) -> Position {
        let offset = self.text.floor_char_boundary(offset as usize);
        let line = self.line_starts.partition_point(|&start| start <= offset);
        Position { line, column: self.text[self.line_starts[line - 1]..offset].chars().count() + 1 }
    }

    pub fn offset(&self, Position { line, column }: Position) -> u32 {
        let start = self.line_starts[line - 1];
        (start + self.text[start..].chars().take(column - 1).map(char::len_utf8).sum::<usize>()) as u32
    }

    /// How a message gives the number of the line at which the span starts.
    pub fn line_label(&self, span: Span) -> String {
        if self.marks_lines { line_mark(span) } else { self.position(span.start).line.to_string() }
    }

    pub fn text_of(&self, span: Span) -> &str {
        &self.text[span.start as usize..span.end as usize]
    }

    /// The text of a line, without its line break.
    pub fn line(&self, line: usize) -> &str {
        self.text[self.line_starts[line - 1]..].lines().next().unwrap_or("")
    }

    pub fn is_python(&self) -> bool {
        self.path.extension().is_some_and(|extension| extension == "py")
    }
}

impl Span {
    pub fn contains(self, inner: Span) -> bool {
        self.file == inner.file && self.start <= inner.start && inner.end <= self.end
    }
}
