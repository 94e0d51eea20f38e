//! Runs IR. This is the reference for what each primitive means. Internal to Silu: no stable API.

mod data;
mod float;
mod int;
mod json;
mod keys;
mod machine;
mod opaque;
mod parse;
mod pattern;
mod primitive;
mod system;
mod table;
mod value;

pub use data::{Action, ActionKind, Datum, Object, Objects};
pub use float::{float_op, math_function, named_nan, round};
pub use int::int_op;
pub use machine::{Abort, Console, Limits, Machine, Resource, Stop, Unknown};
pub use parse::{parse_float, parse_int};
pub use system::System;
pub use table::{SetOrder, TableKind};
pub use value::Value;
