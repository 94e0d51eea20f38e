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
        "text",
        "running/caches",
        "running/chains",
        "running/complex",
        "running/exceptions",
        "running/files",
        "running/folders",
        "running/interfaces",
        "running/itertools",
        "running/managers",
        "running/objects",
        "running/ordering",
        "running/random",
        "running/seeds",
        "running/sequences",
        "running/spread",
        "running/streams",
        "running/substitution",
        "running/templates",
        "running/time"
    )
    .into_iter()
    .map(|(name, text)| parse(Path::new(name), text).expect("the library parses"))
    .collect()
});

type Function = (FileId, &'static StmtFunctionDef);

/// By whether they are in `running/`, and by name.
static FUNCTIONS: LazyLock<[FxHashMap<&str, Function>; 2]> = LazyLock::new(|| {
    [false, true].map(|wanted| {
        let files = FILES.iter().zip((0..).map(FileId)).filter(|it| is_running(it.1) == wanted);
        let defs = files.flat_map(|(file, id)| {
            file.body().iter().filter_map(Stmt::as_function_def_stmt).zip(std::iter::repeat(id))
        });
        defs.map(|(def, id)| (def.name.as_str(), (id, def))).collect()
    })
});

pub fn function(name: &str) -> Option<Function> {
    FUNCTIONS[0].get(name).copied()
}

/// One that only a program which is run has. It may have the name of one of the prover's models.
pub fn running(name: &str) -> Option<Function> {
    FUNCTIONS[1].get(name).copied()
}

pub fn is_running(file: FileId) -> bool {
    FILES.get(file.0 as usize).is_some_and(|it| it.source.path.starts_with("library/running"))
}

pub fn span_of(name: &str) -> Span {
    let (file, def) =
        function(name).or_else(|| running(name)).unwrap_or_else(|| panic!("the library has no function '{name}'"));
    span_in(file, def.name.range)
}

pub fn contains(file: FileId) -> bool {
    (file.0 as usize) < FILES.len()
}
