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

/// The program must have 64-bit ints and nothing skipped. This needs as large a stack as lowering does.
///
/// `checks_runtime` is for testing the glue: each call into the runtime checks its preconditions, under AddressSanitizer.
pub fn compile(program: Program, checks_runtime: bool) -> String {
    emit::emit(&unit::Unit::of_program(program), checks_runtime)
}
