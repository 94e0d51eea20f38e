//! The builtins that are written in Silu, embedded from `library/`.
//!
//! `owner__name` is what users call `name`: a method of that type, a function of that module, or (`abs__int`) a
//! builtin for arguments of that type. Lowering calls the other functions directly.

use std::path::Path;
use std::sync::LazyLock;

use ruff_python_ast::{Stmt, StmtFunctionDef};
use rustc_hash::FxHashMap;
use silu_ir::{FileId, Span};

use silu_syntax::{ParsedFile, parse, span_in};

macro_rules! embed {
    ($($name:literal),*) => {
        [$((concat!("library/", $name, ".si"), include_str!(concat!("../../../library/", $name, ".si")))),*]
    };
}

/// These are the first files of every program.
pub static FILES: LazyLock<Vec<ParsedFile>> = LazyLock::new(|| {
    embed!(
        "bytes",
        "collections",
        "dates",
        "decimals",
        "dynamic",
        "format",
        "fractions",
        "functions",
        "iterators",
        "itertools",
        "lists",
        "math",
        "numbers",
        "paths",
        "patterns",
        "random",
        "raw",
        "slices",
        "sorting",
        "statistics",
        "streams",
        "strings",
        "tables",
        "text"
    )
    .into_iter()
    .map(|(name, text)| parse(Path::new(name), text).expect("the library parses"))
    .collect()
});

pub fn function(name: &str) -> Option<(FileId, &'static StmtFunctionDef)> {
    static FUNCTIONS: LazyLock<FxHashMap<&str, (FileId, &StmtFunctionDef)>> = LazyLock::new(|| {
        let files = FILES.iter().zip((0..).map(FileId));
        let defs = files.flat_map(|(file, id)| {
            file.body().iter().filter_map(Stmt::as_function_def_stmt).zip(std::iter::repeat(id))
        });
        defs.map(|(def, id)| (def.name.as_str(), (id, def))).collect()
    });
    FUNCTIONS.get(name).copied()
}

pub fn span_of(name: &str) -> Span {
    let (file, def) = function(name).unwrap_or_else(|| panic!("the library has no function '{name}'"));
    span_in(file, def.name.range)
}

pub fn contains(file: FileId) -> bool {
    (file.0 as usize) < FILES.len()
}
