//! Turns one file of an indexed project into IR, with all that it calls. Internal to Silu: no stable API.
//!
//! For the prover, a function is lowered when something asks for it, and nothing is refused: a statement that cannot be
//! lowered becomes a check that leaves open the runs which reach it. For running, every function is lowered, and each
//! such statement is a [`Problem`]. Static types are tried first, then inference over the whole program, and dynamic values
//! only if both leave a problem.

mod abandon;
mod access;
mod body;
mod boxes;
mod build;
mod caches;
mod catalog;
mod closed;
mod constructors;
mod dynamic;
mod fault;
mod fields;
mod finish;
mod fuse;
mod globals;
mod helpers;
mod hints;
mod horizon;
mod imports;
mod marks;
mod models;
mod nesting;
mod purity;
mod raised;
mod records;
mod resizes;
mod signature;
mod slots;
mod suspend;
mod targets;
mod tidy;
mod tracked;
mod ty;
mod unwind;
mod variants;
mod world;
mod wrappers;

use std::path::Path;

use ruff_python_ast::Expr;
use silu_ir::{FileId, Program, Span};
use silu_semantic::{Extent, Project, Sources};
use silu_syntax::{FileSystem, InMemory, Loader, ReadError};

use self::world::{Mode, World};

/// Lowering recurses once per level of nesting, which the parser bounds. Callers run it on a stack this large.
pub const STACK_BYTES: usize = 512 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Purpose {
    #[default]
    Interpret,
    Compile,
    Prove,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub purpose: Purpose,
    /// Reads the `assert`s that open a function as its preconditions.
    pub assume_leading_asserts: bool,
    /// Takes a parameter with no annotation to be an `int`.
    pub unannotated_is_int: bool,
    /// Lets `None` into a variable, field, parameter or result whatever its annotation says, and passes over what
    /// `annotated-types` asks of a parameter, as CPython does.
    pub lets_none_through: bool,
    /// Infers every type in a `.py` file that is run, whatever its annotations say.
    pub passes_over_annotations: bool,
    /// A type error that dynamic values do not mend is a problem, even in a program that would run all the same.
    pub checks_annotations: bool,
    /// Gives a `.py` file 64-bit ints, as compiling it does.
    pub has_narrow_ints: bool,
    /// Admits the runtime's dialect, `silu.raw`.
    pub allows_raw: bool,
    /// Keeps the library's preconditions and invariants, and checks its unchecked reads. For proving the library.
    pub checks_library: bool,
    /// See [`silu_ir::SourceFile::marks_lines`].
    pub marks_lines: bool,
}

#[derive(Debug)]
pub struct Lowered {
    pub program: Program,
    /// In source order: all that is not supported, and at most one mistake for each function.
    /// For the prover, only the type errors in `.si` files.
    pub problems: Vec<Problem>,
    /// See `World::trusts_annotations`.
    trusts_annotations: bool,
}

#[derive(Clone, Debug)]
pub struct Problem {
    /// A mistake in the program, as opposed to valid Python that lies outside the subset.
    pub is_type_error: bool,
    pub span: Span,
    pub message: String,
}

/// A file to lower, in its project.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub project: &'a Project<'a>,
    pub file: FileId,
    pub options: Options,
}

/// One more `require` for a function, whose text follows that of the entry file.
#[derive(Clone, Copy)]
struct Amendment<'a> {
    function: Span,
    text: &'a str,
    condition: &'a Expr,
}

pub fn lower_file(path: &Path, options: Options) -> Result<Lowered, ReadError> {
    lower_with(path, &silu_syntax::read(path)?, &FileSystem, options)
}

/// The path only names the text, and its extension chooses between `.si` and `.py` rules. It can import no files.
pub fn lower_text(path: &Path, text: &str, options: Options) -> Result<Lowered, ReadError> {
    lower_with(path, text, &InMemory(&[]), options)
}

/// The text is the entry file's. The files that it imports come from the loader, by their paths beside `path`.
pub fn lower_with(path: &Path, text: &str, loader: &dyn Loader, options: Options) -> Result<Lowered, ReadError> {
    let extent = if options.purpose == Purpose::Prove { Extent::Package } else { Extent::Script };
    let sources = Sources::load(vec![(path.into(), Ok(text.into()))], loader, extent);
    let module = sources.entries[0].clone()?;
    let modules = sources.projects().into_iter().find(|it| it.contains(&module)).expect("each file is in a project");
    let project = Project::new(&sources, &modules);
    Ok(Entry { project: &project, file: project.file_of(module).expect("it is a file"), options }.lower())
}

impl<'a> Entry<'a> {
    pub fn lower(self) -> Lowered {
        let is_mistake = |problem: &Problem| problem.is_type_error && !self.project.is_python(problem.span.file);
        let mut lowered =
            self.lower_in(if self.options.purpose == Purpose::Prove { Mode::Open } else { Mode::Static }, None);
        if self.options.purpose == Purpose::Prove {
            // Only what dynamic values cannot make sense of either is a mistake.
            lowered.problems = match lowered.problems.iter().any(is_mistake) {
                true => self.lower_beyond_static().problems.into_iter().filter(is_mistake).collect(),
                false => Vec::new(),
            };
        } else if !lowered.problems.is_empty() {
            let suspected = std::mem::take(&mut lowered.problems);
            lowered = self.lower_beyond_static();
            if self.options.checks_annotations
                && lowered.problems.is_empty()
                && suspected.iter().any(|it| it.is_type_error)
            {
                let is_suspected = |it: &Problem| {
                    it.is_type_error
                        && suspected.iter().any(|other| (other.span, &other.message) == (it.span, &it.message))
                };
                lowered.problems =
                    self.lower_in(Mode::Dynamic, None).problems.into_iter().filter(is_suspected).collect();
            }
        } else if lowered.trusts_annotations {
            lowered = Some(self.lower_closed()).filter(|it| it.problems.is_empty()).unwrap_or(lowered);
        }
        lowered
    }

    /// CPython does not care whether annotations are true, so where they get in the way they are passed over.
    fn lower_closed(self) -> Lowered {
        let closed = self.lower_in(Mode::Closed, None);
        if closed.problems.is_empty() && !closed.trusts_annotations || !self.project.is_python(self.file) {
            return closed;
        }
        let heedless = Entry { options: Options { passes_over_annotations: true, ..self.options }, ..self }
            .lower_in(Mode::Closed, None);
        if heedless.problems.is_empty() || heedless.problems.len() < closed.problems.len() { heedless } else { closed }
    }

    fn lower_beyond_static(self) -> Lowered {
        let closed = self.lower_closed();
        if closed.problems.is_empty() {
            return closed;
        }
        // Dynamic values lack much that inference has, so their objections say less about what is really wrong.
        let dynamic = self.lower_in(Mode::Dynamic, None);
        let is_also_closed = |problem: &Problem| closed.problems.iter().any(|it| it.span == problem.span);
        if dynamic.problems.iter().all(is_also_closed) && dynamic.problems.len() < closed.problems.len() {
            dynamic
        } else {
            closed
        }
    }

    fn lower_in(self, mode: Mode, amendment: Option<Amendment<'a>>) -> Lowered {
        let mut demanded = Default::default();
        let mut lowered = loop {
            let mut world = World::new(self, mode, amendment, demanded);
            world.lower_all();
            if !world.dynamics.loosened_too_much() {
                break finish::finish(world);
            }
            demanded = world.dynamics.demanded;
        };
        if mode == Mode::Open && !cfg!(debug_assertions) {
            finish::withdraw_ill_formed(&mut lowered.program);
        } else if let Err(fault) = silu_ir::validate(&lowered.program) {
            panic!("lowering {} gave ill-formed IR {fault}", lowered.program[self.file].path.display());
        }
        lowered
    }

    /// The same program with [`Options::lets_none_through`], if an input means the same in both.
    pub fn as_python_runs(self, program: &Program) -> Option<Program> {
        let lenient = Entry { options: Options { lets_none_through: true, ..self.options }, ..self };
        let lenient = lenient.lower_in(Mode::Open, None).program;
        let fields = |record: &silu_ir::Record| Vec::from_iter(record.fields.iter().map(|it| it.name.clone()));
        let is_alike = program.records.len() <= lenient.records.len()
            && program.records.iter().zip(&lenient.records).all(|(a, b)| {
                let holds_alike = !matches!(a.construction, silu_ir::Construction::Wrapper { .. })
                    || a.fields[0].ty == b.fields[0].ty;
                a.spelling == b.spelling && fields(a) == fields(b) && holds_alike
            })
            && lenient.choices.starts_with(&program.choices)
            && lenient.outside_types.starts_with(&program.outside_types)
            && program.globals.iter().map(|it| &it.name).eq(lenient.globals.iter().map(|it| &it.name));
        is_alike.then_some(lenient)
    }

    /// A program whose only target is the function with this name, with the condition as its first `require`. The span
    /// is that of the condition. Nothing if that is no expression.
    pub fn with_precondition(self, function: Span, condition: &str) -> Option<(Program, Span)> {
        let original = &self.project.files[self.file.0 as usize];
        let text = format!("{}\n{condition}\n", original.text);
        let parsed = silu_syntax::parse_tail(&text, original.text.len() + 1)?;
        let amendment = Amendment { function, text: &text, condition: &parsed };
        let program = Entry { ..self }.lower_in(Mode::Open, Some(amendment)).program;
        Some((program, silu_syntax::span_in(self.file, ruff_text_size::Ranged::range(&parsed))))
    }
}
