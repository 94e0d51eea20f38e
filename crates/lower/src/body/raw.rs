//! The runtime's dialect: `silu.raw`, whose primitives `library/raw.si` models.

use silu_ir::Op;

use super::Body;
use super::call::{Arg, Call};
use super::emit::Value;

use crate::fault::Lowering;
use crate::ty::Ty;

impl<'a> Body<'_, 'a> {
    pub(super) fn call_raw(&mut self, name: &str, call: &Call<'a>) -> Lowering<Value> {
        if !self.world.options.allows_raw {
            return self.unsupported("`silu.raw`, which is for Silu's own runtime,");
        }
        let (name, arguments) = match (name, &call.positional[..]) {
            ("allocate", [Arg::Expr(cell), size]) => {
                let cell = self.local_annotation(cell, "the cells")?;
                let nothing = self.op(Op::NewList, &[], Ty::list(Ty::any_of(vec![cell, Ty::None])));
                ("resize", vec![nothing, Value::int(0), self.argument(size)?])
            }
            ("allocate_bytes" | "allocate_narrow", [size]) => {
                let buffer = if name == "allocate_bytes" { byte_buffer() } else { narrow_buffer() };
                ("resize", vec![self.op(Op::NewList, &[], buffer), Value::int(0), self.argument(size)?])
            }
            (name, given) => (name, given.iter().map(|it| self.argument(it)).collect::<Lowering<_>>()?),
        };
        let variant = match arguments.first().map(|buffer| &buffer.ty) {
            Some(buffer) if *buffer == byte_buffer() => "_bytes",
            Some(buffer) if *buffer == narrow_buffer() && matches!(name, "load" | "store") => "_narrow",
            _ => "",
        };
        match silu_semantic::library::function(&format!("raw__{name}{variant}")) {
            Some(function) if call.keywords.is_empty() => self.call_generic(function, &Call::of(&arguments)),
            _ => self.type_error(format!("`raw.{name}` cannot be called like this")),
        }
    }
}

/// Cells are tuples only so that each kind of buffer has a type of its own.
pub fn byte_buffer() -> Ty {
    Ty::list(Ty::Tuple([Ty::Int].into()))
}

/// Of 32-bit ints.
fn narrow_buffer() -> Ty {
    Ty::list(Ty::any_of(vec![Ty::Tuple([Ty::Int].into()), Ty::None]))
}
