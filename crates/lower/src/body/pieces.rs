//! In compiled code a loop over `text.split(...)` or `text.splitlines()` takes one piece at a time, and makes no list.
//! The prover is better served by the list, which has a contract.

use ruff_python_ast::Expr;
use ruff_text_size::Ranged;
use silu_ir::{Comparison, Label, Op};

use super::Body;
use super::call::{Arg, Call};
use super::emit::Value;
use super::iterate::Iteration;
use crate::fault::Lowering;
use crate::ty::Ty;

pub struct Pieces {
    /// The library function that finds the next piece.
    finder: &'static str,
    /// The text, then any separator.
    operands: Vec<Value>,
    cursor: Value,
}

impl<'a> Body<'_, 'a> {
    /// As `open`, for a loop that only goes forwards.
    pub(super) fn open_forwards(&mut self, iterable: &'a Expr) -> Lowering<Iteration<'a>> {
        let call = iterable.as_call_expr().filter(|call| {
            self.world.options.purpose == crate::Purpose::Compile && self.top_level(&call.func).is_none()
        });
        let method = call.and_then(|call| Some((call.func.as_attribute_expr()?, &call.arguments)));
        let Some((method, arguments)) = method.filter(|(_, arguments)| arguments.keywords.is_empty()) else {
            return self.open(&Arg::Expr(iterable));
        };
        let finder = match (method.attr.as_str(), &*arguments.args) {
            ("split", []) => "next_word",
            ("split", [Expr::StringLiteral(separator)]) if !separator.value.is_empty() => "next_field",
            ("splitlines", []) => "next_line",
            _ => return self.open(&Arg::Expr(iterable)),
        };
        self.at(iterable.range(), |body| {
            let (text, separator) =
                (body.expr(&method.value)?, arguments.args.first().map(|it| body.expr(it)).transpose()?);
            if text.ty != Ty::Str {
                let list = body.call_on_value(&text, &method.attr, &Call::of(separator.as_slice()))?;
                return body.open_value(&list);
            }
            let operands = [body.snapshot(text)].into_iter().chain(separator).collect();
            Ok(Iteration::Pieces(Pieces { finder, operands, cursor: body.copy(&Value::int(0)) }))
        })
    }

    pub(super) fn next_piece(&mut self, pieces: &Pieces, done: Label) -> Lowering<Value> {
        let found =
            self.library(pieces.finder, &[&pieces.operands[..], std::slice::from_ref(&pieces.cursor)].concat())?;
        let (start, stop, next) =
            (self.tuple_item(&found, 0)?, self.tuple_item(&found, 1)?, self.tuple_item(&found, 2)?);
        let more = self.test(&Value::int(0), Comparison::LessOrEqual, &start);
        self.exit_unless(&more, done, None)?;
        self.op_into(&pieces.cursor, Op::Copy, &[&next]);
        self.library("part", &[pieces.operands[0].clone(), start, stop])
    }
}
