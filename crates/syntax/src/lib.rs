//! From a path to a syntax tree that CPython would accept too, and that is shallow enough to recurse over.
//! It knows no types. Internal to Silu: no stable API.

mod class_calls;
mod decode;
mod directives;
pub mod layout;
mod limits;
mod lines;
mod loader;
pub mod names;
mod rules;
mod scopes;
mod scoping;
pub mod shapes;

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{ModModule, PythonVersion, Stmt, StmtFunctionDef};
use ruff_python_parser::{Mode, ParseOptions, Parsed};
use ruff_text_size::{TextRange, TextSize};
use silu_ir::{FileId, SourceFile, Span};

pub use self::decode::decode;
pub use self::directives::{Directive, Ignores, Kinds, directives};
pub use self::lines::Line;
pub use self::loader::{FileSystem, InMemory, Loader, Package, package_of};

const MAX_FILE_BYTES: usize = 16 << 20;
const NEWEST_SYNTAX: PythonVersion = PythonVersion::PY314;

pub struct ParsedFile {
    pub source: SourceFile,
    tree: ModModule,
    lines: Vec<Line>,
    scopes: OnceLock<scopes::Scopes>,
}

impl ParsedFile {
    pub fn body(&self) -> &[Stmt] {
        &self.tree.body
    }

    /// With class statements in place of the calls of `namedtuple` and `Enum`.
    pub fn with_classes_spelled_out(mut self) -> Self {
        class_calls::spell_out(&mut self.tree.body);
        self
    }

    pub fn lines(&self) -> &[Line] {
        &self.lines
    }

    /// The function that the lambda or the generator expression at this place stands for.
    pub fn scope_at(&self, range: TextRange) -> Option<&StmtFunctionDef> {
        let find = || {
            let mut scopes = scopes::Scopes::default();
            scopes.visit_body(self.body());
            scopes
        };
        self.scopes.get_or_init(find).0.get(&range)
    }
}

/// A file that cannot be read, decoded or parsed.
#[derive(Clone, Debug)]
pub struct ReadError {
    pub path: PathBuf,
    pub message: String,
    pub place: Option<(Box<SourceFile>, Span)>,
}

/// A reason to reject a file, with the place in its text.
type Rejection = (TextRange, String);

pub fn read(path: &Path) -> Result<String, ReadError> {
    let error = |message| ReadError { path: path.into(), message, place: None };
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|cause| error(format!("cannot read the file: {cause}")))?;
    if bytes.len() > MAX_FILE_BYTES {
        return Err(error(format!("the file is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)));
    }
    decode(&bytes).map_err(error)
}

/// CPython translates line breaks before it tokenizes, inside triple-quoted strings too.
pub fn source_file(path: &Path, text: &str) -> SourceFile {
    SourceFile::new(path.into(), &text.replace("\r\n", "\n").replace('\r', "\n"))
}

pub fn parse(path: &Path, text: &str) -> Result<ParsedFile, ReadError> {
    let source = source_file(path, text);
    match parse_checked(&source.text) {
        Ok(parsed) => {
            let lines = lines::of(&source.text, parsed.tokens());
            Ok(ParsedFile { source, tree: parsed.into_syntax(), lines, scopes: OnceLock::new() })
        }
        Err((range, message)) => {
            Err(ReadError { path: path.into(), message, place: Some((source.into(), span_in(FileId(0), range))) })
        }
    }
}

pub fn span_in(file: FileId, range: TextRange) -> Span {
    Span { file, start: range.start().into(), end: range.end().into() }
}

/// The text of a quoted annotation, if it is an expression within the limits.
pub fn parse_annotation(text: &str) -> Option<ruff_python_ast::Expr> {
    limits::check(text).ok()?;
    ruff_python_parser::parse_expression(&format!("({text})")).ok().map(Parsed::into_expr)
}

/// The expression that the text ends with from this offset on, with its positions in the whole.
pub fn parse_tail(text: &str, start: usize) -> Option<ruff_python_ast::Expr> {
    limits::check(&text[start..]).ok()?;
    let range = TextRange::new(TextSize::try_from(start).ok()?, TextSize::of(text));
    ruff_python_parser::parse_expression_range(text, range).ok().map(Parsed::into_expr)
}

fn parse_checked(text: &str) -> Result<Parsed<ModModule>, Rejection> {
    limits::check(text)?;
    let options = ParseOptions::from(Mode::Module).with_target_version(NEWEST_SYNTAX);
    let parsed = ruff_python_parser::parse_unchecked(text, options).try_into_module().expect("parsed as a module");
    if let Some(error) = parsed.errors().first() {
        let at_end = error.location.end() >= TextSize::of(text.trim_end());
        let hint = if at_end { " at the end of the file; is it cut short?" } else { "" };
        return Err((error.location, format!("syntax error: {}{hint}", error.error)));
    }
    if let Some(error) = parsed.unsupported_syntax_errors().first() {
        return Err((error.range, format!("syntax error: {error}")));
    }
    rules::check(text, &parsed).map_err(|(range, message)| (range, format!("syntax error: {message}")))?;
    Ok(parsed)
}
