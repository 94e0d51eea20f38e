//! The runtime's dialect: `silu.raw`, whose primitives `library/raw.si` models.

use silu_ir::Op;

use super::Body;
use super::call::{Arg, Call};
use super::emit::Value;
use crate::annotation::Context;
use crate::fault::Lowering;
use crate::ty::Ty;

impl<'a> Body<'_, 'a> {
    pub(super) fn call_raw(&mut self, name: &str, call: &Call<'a>) -> Lowering<Value> {
        if !self.world.options.allows_raw {
            return self.unsupported("`silu.raw`, which is for Silu's own runtime,");
        }
        let (name, arguments) = match (name, &call.positional[..]) {
            ("allocate", [Arg::Expr(cell), size]) => {
                let cell = self.world.annotation(cell, &Context::new(self.span.file, cell, "the cells"))?;
                let nothing = self.op(Op::NewList, &[], Ty::list(Ty::union(vec![cell, Ty::None])));
                ("resize", vec![nothing, Value::int(0), self.argument(size)?])
            }
            ("allocate_bytes", [size]) => {
                ("resize", vec![self.op(Op::NewList, &[], Ty::list(Ty::Int)), Value::int(0), self.argument(size)?])
            }
            (name, given) => (name, given.iter().map(|it| self.argument(it)).collect::<Lowering<_>>()?),
        };
        let holds_bytes = arguments.first().is_some_and(|buffer| buffer.ty == Ty::list(Ty::Int));
        match crate::library::function(&format!("raw__{name}{}", if holds_bytes { "_bytes" } else { "" })) {
            Some(function) if call.keywords.is_empty() => self.call_generic(function, &Call::of(&arguments)),
            _ => self.type_error(format!("`raw.{name}` cannot be called like this")),
        }
    }
}
