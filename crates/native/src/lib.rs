//! Compiles a program to one file of C. Internal to Silu: no stable API.
//!
//! `prepare` rewrites the IR, `own` adds reference counts and cached list headers, `speed` takes checks out of loops, and
//! `emit` writes the C, with as much of the runtime as the program uses. The same program always gives the same text.

mod emit;
mod own;
mod prepare;
mod rings;
mod speed;
mod unit;

use silu_ir::Program;

const REFUSED: &str = "the front end lets no outside code reach the compiler";

/// One file of C. It can be compiled as a whole, or once for each of its parts.
pub struct Source {
    pub text: String,
    pub parts: Vec<Part>,
}

/// The number is the value of the macro `SILU_PART`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    /// The user's code that is worth optimising, with all that may be inlined into it.
    Hot = 1,
    /// The rest of what is worth optimising.
    Support = 2,
    Cold = 4,
}

/// The program must have 64-bit ints and nothing skipped. This needs as large a stack as lowering does.
///
/// `checks_runtime` is for testing the glue: each call into the runtime checks its preconditions, under AddressSanitizer.
pub fn compile(program: Program, checks_runtime: bool) -> Source {
    emit::emit(&unit::Unit::of_program(program), checks_runtime)
}
