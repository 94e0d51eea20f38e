//! Turns source text into IR. Internal to Silu: no stable API.
//!
//! A file that cannot be parsed is an error. Anything later that goes wrong costs only the functions that depend on
//! it: they are marked as skipped in the program, and the cause is listed as a [`Problem`].
//!
//! A program is first lowered with static types alone, which is all that the prover gets. Only if that leaves a problem
//! is it lowered again with dynamic values.

mod amend;
mod annotation;
mod caches;
mod classes;
mod directives;
mod dynamic;
mod fault;
mod finish;
mod imports;
mod library;
mod lower;
mod modules;
mod names;
mod read;
mod scope;
mod signature;
mod slots;
mod tidy;
mod ty;
mod world;
mod wrappers;

use std::path::{Path, PathBuf};

use silu_ir::{CheckKind, Construction, Program, Record, SourceFile, Span, Stmt};

pub use self::amend::{Amended, with_precondition};
pub use self::directives::Ignores;
pub use self::read::{FileSystem, InMemory, Loader};
use self::world::World;

/// Lowering recurses once per level of nesting, which `read::limits` bounds. Callers run it on a stack this large.
pub const STACK_BYTES: usize = 512 << 20;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Reads the `assert`s that open a function as its preconditions.
    pub assume_leading_asserts: bool,
    /// Takes a parameter with no annotation to be an `int`.
    pub unannotated_is_int: bool,
    /// Lets `None` into a variable, field, parameter or result whatever its annotation says, as CPython does.
    pub lets_none_through: bool,
    /// Marks as skipped whatever needs dynamic values or special methods, which the prover does not understand.
    pub for_prover: bool,
    /// Gives a `.py` file 64-bit ints too.
    pub is_for_compiling: bool,
    /// Admits the runtime's dialect, `silu.raw`.
    pub allows_raw: bool,
    /// Keeps the library's preconditions and invariants, and checks its unchecked reads. For proving the library.
    pub checks_library: bool,
}

#[derive(Debug)]
pub struct Lowered {
    pub program: Program,
    /// In source order, at most one for each function.
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug)]
pub struct Problem {
    /// A mistake in the program, as opposed to valid Python that lies outside the subset.
    pub is_type_error: bool,
    pub span: Span,
    pub message: String,
}

/// A file that cannot be read, decoded or parsed.
#[derive(Clone, Debug)]
pub struct ReadError {
    pub path: PathBuf,
    pub message: String,
    pub place: Option<(SourceFile, Span)>,
}

pub fn lower_file(path: &Path, options: Options) -> Result<Lowered, ReadError> {
    lower_with(path, &read::read(path)?, &FileSystem, options)
}

/// The path only names the text, and its extension chooses between `.si` and `.py` rules. It can import no files.
pub fn lower_text(path: &Path, text: &str, options: Options) -> Result<Lowered, ReadError> {
    lower_with(path, text, &InMemory(&[]), options)
}

/// The text is the entry file's. The files that it imports come from the loader, by their paths beside `path`.
pub fn lower_with(path: &Path, text: &str, loader: &dyn Loader, options: Options) -> Result<Lowered, ReadError> {
    // A file that is run is a script, whatever folder it is in.
    let package = options.for_prover.then(|| read::package_of(path)).flatten();
    let modules = modules::Modules::load(read::parse(path, text)?, loader, package);
    let mut world = World::new(&modules, options, None);
    world.lower_all();
    let mut lowered = finish::finish(world);
    let is_error = |problem: &Problem| problem.is_type_error && !lowered.program[problem.span.file].is_python();
    if options.for_prover && lowered.problems.iter().any(is_error) {
        // Only what dynamic values cannot make sense of either is a mistake.
        let mistakes = lower_dynamic(&modules, options).problems.into_iter().filter(|problem| problem.is_type_error);
        lowered.problems.iter_mut().for_each(|problem| problem.is_type_error = false);
        lowered.problems.extend(mistakes);
    } else if !options.for_prover && !lowered.problems.is_empty() {
        let dynamic = lower_dynamic(&modules, options);
        // Then the thing to mend is whatever kept the types from being static.
        if !dynamic.problems.iter().any(|problem| problem.message.contains(wrappers::NEEDS_STATIC_TYPES)) {
            lowered = dynamic;
        }
    }
    if let Err(fault) = silu_ir::validate(&lowered.program) {
        panic!("lowering {} gave ill-formed IR {fault}", path.display());
    }
    Ok(lowered)
}

fn lower_dynamic(modules: &modules::Modules, options: Options) -> Lowered {
    let mut demanded = Default::default();
    loop {
        let mut world = World::new(modules, options, Some(dynamic::Dynamics::new(demanded)));
        world.lower_all();
        if !world.dynamics.loosened_too_much() {
            return finish::finish(world);
        }
        demanded = world.dynamics.demanded;
    }
}

/// The same program with [`Options::lets_none_through`], if that makes a difference. Its records, globals and
/// top-level functions keep their ids.
pub fn as_python_runs(program: &Program, options: Options) -> Option<Program> {
    let mut differs = false;
    for function in &program.functions {
        function.walk(&mut |stmt| {
            differs |= matches!(stmt, Stmt::Check(check) if check.silu_only && check.kind == CheckKind::None)
        });
    }
    let lenient = differs.then(|| lower_again(program, Options { lets_none_through: true, ..options }))??.program;
    // Wrappers are numbered as they turn up, which may be in another order.
    let is_alike = |(a, b): (&Record, &Record)| {
        !matches!(a.construction, Construction::Wrapper { .. })
            || (&a.spelling, &a.fields[0].ty) == (&b.spelling, &b.fields[0].ty)
    };
    (program.records.len() <= lenient.records.len() && program.records.iter().zip(&lenient.records).all(is_alike))
        .then_some(lenient)
}

/// Lowers the same files under other options.
fn lower_again(program: &Program, options: Options) -> Option<Lowered> {
    let entry = &program[program[program.main].span.file];
    let loader = InMemory(&program.files[library::FILES.len()..]);
    let lowered = lower_with(&entry.path, &entry.text, &loader, options).ok()?;
    // A file that could not be decoded is not in the program, so another may have been found in its place.
    lowered.program.files.iter().map(|it| &it.path).eq(program.files.iter().map(|it| &it.path)).then_some(lowered)
}
