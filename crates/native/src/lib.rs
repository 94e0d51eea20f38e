//! Compiles a program to one file of C. Internal to Silu: no stable API.
//!
//! `prepare` rewrites the IR, `own` adds reference counts and cached list headers, and `emit` writes the C, with as much
//! of the runtime as the program uses. The same program always gives the same text.

mod emit;
mod own;
mod prepare;
mod unit;

use silu_ir::Program;

const REFUSED: &str = "the front end lets no class value, choice, cast or outside code reach the compiler";

/// The program must have 64-bit ints and nothing skipped. This needs as large a stack as lowering does.
pub fn compile(program: Program) -> String {
    emit::emit(&unit::Unit::of_program(program))
}
