//! The typed, structured IR that every later stage reads. Internal to Silu: no stable API.
//!
//! Every operation that can fail is a [`Check`] followed by an operation that cannot, so the interpreter and the
//! prover agree on where a program may abort.

mod access;
mod check;
mod class;
mod code;
mod digest;
mod graph;
mod op;
mod outside;
mod print;
mod program;
pub mod proof;
mod source;
mod system;
pub mod text;
mod types;
pub mod unicode;
mod validate;

pub use self::access::{Access, Keepers, Private};
pub use check::{Check, CheckKind, Detail};
pub use class::{Choice, Construction, Field, Invocation, Record};
pub use code::{Block, Constant, Label, LocalId, Operand, Stmt, walk, walk_mut};
pub use digest::{Digester, digest, digest_of_set};
pub use graph::CallGraph;
pub use op::{Comparison, Effect, FloatOp, FloatStyle, IntOp, MathFunction, Op, Rounding};
pub use outside::{Meaning, Outside, OutsideType, Pure, Reach, Replay, Search};
pub use program::{
    ChoiceId, DefaultValue, Ensures, Function, FunctionId, Global, GlobalId, Integers, Keying, Local, Origin,
    OutsideId, Parameter, Passing, Program, Receiver, RecordId, Skip, Target, Usage,
};
pub use source::{FileId, Position, SourceFile, Span, line_mark, replace_line_marks};
pub use system::SystemCall;
pub use types::Type;
pub use validate::{validate, validate_function};

/// CPython refuses to read or write an int with more decimal digits than this.
pub const MAX_INT_DIGITS: usize = 4300;

/// No container or string is longer than this.
pub const MAX_LENGTH: i64 = 1 << 48;
