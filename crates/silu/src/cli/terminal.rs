//! Writing to the terminal. Colour is dropped where it is not wanted, and text from users' files is made harmless.

use std::io::Write;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use anstyle::{AnsiColor, Style};
use silu::internal::visible;
use silu::{Diagnostic, Event, Location};

pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default();
pub const QUIET: Style = Style::new().dimmed();
pub const STRONG: Style = Style::new().bold();

/// Of a longer line, only this many characters on either side of the place are shown.
const CONTEXT: usize = 200;

pub fn styled(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", visible(text))
}

/// A reader that has gone away, as `head` does, ends the program quietly.
pub fn print(text: &str) {
    end_on_failure(anstream::stdout().write_all(text.as_bytes()));
}

/// Drops no control characters.
pub fn print_exactly(bytes: &[u8]) {
    end_on_failure(std::io::stdout().write_all(bytes));
}

fn end_on_failure(written: std::io::Result<()>) {
    if let Err(error) = written {
        silu::internal::kill_all_solvers();
        if error.kind() != std::io::ErrorKind::BrokenPipe {
            print_note(&format!("error: cannot write the output: {error}"));
        }
        std::process::exit(crate::TROUBLE.into());
    }
}

pub fn print_json(value: &impl serde::Serialize) {
    let text = serde_json::to_string_pretty(value).expect("reports have only string keys");
    // The stream that drops colour would drop this one control character, which JSON leaves unescaped, too.
    print(&(text.replace('\x7F', "\\u007f") + "\n"));
}

pub fn print_note(text: &str) {
    let _ = writeln!(std::io::stderr(), "{}", visible_lines(text));
}

fn visible_lines(text: &str) -> String {
    text.lines().map(visible).collect::<Vec<_>>().join("\n")
}

pub fn announce_fetch(event: Event) {
    if let Event::FetchingSolver(folder) = event {
        print_note(&format!(
            "No Z3 was found. Fetching the z3-solver wheel into {} with pip; this happens once.",
            folder.display()
        ));
    }
}

pub fn print_error(error: &Diagnostic) {
    print_diagnostic(&styled(BAD, "error"), error);
}

pub fn print_warning(warning: &Diagnostic) {
    print_diagnostic(&styled(DOUBTFUL, "warning"), warning);
}

fn print_diagnostic(level: &str, error: &Diagnostic) {
    let text = match error.location.line {
        0 => format!("{level}: {}\n", visible_lines(&error.to_string())),
        _ => {
            format!("{level}: {}\n{}\n", styled(STRONG, &error.message), excerpt(&error.location, &[]))
        }
    };
    let _ = anstream::stderr().write_all(text.as_bytes());
}

/// The source line with the place underlined, and then each note as (name, text).
pub fn excerpt(location: &Location, notes: &[(&str, &str)]) -> String {
    excerpt_under(Some(visible(&location.file.to_string_lossy())), location, notes)
}

/// As [`excerpt`], for a place that has been named already.
pub fn bare_excerpt(location: &Location, notes: &[(&str, &str)]) -> String {
    excerpt_under(None, location, notes)
}

fn excerpt_under(path: Option<String>, location: &Location, notes: &[(&str, &str)]) -> String {
    let characters: Vec<char> = location.source_line.chars().collect();
    let piece = |from: usize, to: usize| {
        let text = String::from_iter(&characters[from.min(characters.len())..to.min(characters.len())]);
        text.split('\t').map(visible).collect::<Vec<_>>().join("\t")
    };
    let (start, end) = (location.column - 1, location.column - 1 + location.width.min(CONTEXT));
    let (before, marked) = (piece(start.saturating_sub(CONTEXT), start), piece(start, end));
    let line = format!("{before}{marked}{}", piece(end, end + CONTEXT));
    let mark = AnnotationKind::Primary.span(before.len()..before.len() + marked.len());

    let group = Group::with_level(Level::ERROR)
        .element(Snippet::source(&line).path(path).line_start(location.line).annotation(mark));
    let margin = " ".repeat(location.line.to_string().len());
    let mut text = Renderer::styled().render(&[group]) + "\n";
    for (name, note) in notes {
        let lines = note.lines().map(visible).collect::<Vec<_>>().join(&format!("\n{margin}{:1$}", "", name.len() + 5));
        text += &format!("{margin} = {}: {lines}\n", styled(STRONG, name));
    }
    text
}
