//! `print`.

use super::Body;
use super::call::{Arg, Call};
use super::emit::Value;
use crate::fault::Lowering;
use crate::ty::Ty;
use ruff_python_ast::Expr;
use silu_ir::{Effect, Op};
use silu_semantic::Known;

impl<'a> Body<'_, 'a> {
    pub(super) fn print(&mut self, call: &Call<'a>) -> Lowering<Value> {
        if self.world.is_open()
            && call
                .keywords
                .iter()
                .any(|it| matches!(it, ("file", Arg::Expr(file)) if !self.names_builtin(file, Known::Stdout)))
        {
            let (handed, _) = self.handed(call)?;
            let printed = handed.iter().take(call.positional.len()).try_for_each(|value| self.str(value).map(drop));
            let is_stderr = call.keywords.iter().any(|it| matches!(it, ("file", Arg::Expr(file)) if self.top_level(file) == Some(silu_semantic::Binding::Outside("sys.stderr".into()))));
            let (reach, replay) = if is_stderr {
                (silu_ir::Reach::Nothing, silu_ir::Replay::Returns(silu_ir::Constant::None))
            } else {
                (silu_ir::Reach::Shared, silu_ir::Replay::Unknown)
            };
            return printed.and_then(|()| self.outside(&handed[call.positional.len()..], Ty::None, reach, replay));
        }
        let mut values = Vec::new();
        for argument in &call.positional {
            values.push(match argument {
                Arg::Expr(Expr::Starred(starred)) => {
                    let items = self.items_of(&Arg::Expr(&starred.value), None)?;
                    (self.library("list__copy", &[items])?, true)
                }
                _ => (self.argument(argument)?, false),
            });
        }
        let (mut separator, mut end, mut file) = (Value::text(" "), Value::text("\n"), Value::none());
        for (name, value) in &call.keywords {
            if matches!((*name, value), ("file", Arg::Expr(file)) if self.names_builtin(file, Known::Stdout)) {
                continue;
            }
            if !matches!(*name, "sep" | "end" | "flush" | "file") {
                return self.unsupported(format!("`print` with `{name}=`"));
            }
            match (*name, self.argument(value)?) {
                ("flush", _) => {}
                ("file", value) => file = self.snapshot(value),
                ("sep", value) => separator = self.text_or(value, separator)?,
                (_, value) => end = self.text_or(value, end)?,
            }
        }
        // With `*items`, only the run shows which value comes first.
        let started = values.iter().any(|(_, is_starred)| *is_starred).then(|| self.copy(&Value::bool(false)));
        for (index, (value, is_starred)) in values.iter().enumerate() {
            let mut write = |body: &mut Self, value: Value| {
                body.when(started.as_ref().unwrap_or(&Value::bool(index > 0)), |body| {
                    body.write_to(&file, &separator)
                })?;
                started.iter().for_each(|started| body.op_into(started, Op::Copy, &[&Value::bool(true)]));
                body.str(&value).and_then(|text| body.write_to(&file, &text))
            };
            if *is_starred {
                self.open_value(value).and_then(|items| self.for_each(&items, &mut write))?;
            } else {
                write(self, value.clone())?;
            }
        }
        self.write_to(&file, &end).map(|()| Value::none())
    }

    /// `None` stands for standard output.
    fn write_to(&mut self, file: &Value, text: &Value) -> Lowering<()> {
        let is_absent = self.holds(file, &Ty::None);
        let to_output = |body: &mut Self| {
            body.effect(Effect::Write, &[text]);
            Ok(Value::none())
        };
        let to_file = |body: &mut Self| {
            body.call_on_value(file, "write", &Call::of(std::slice::from_ref(text))).map(|_| Value::none())
        };
        self.choose(&is_absent, to_output, to_file).map(drop)
    }

    pub(super) fn text_or(&mut self, text: Value, default: Value) -> Lowering<Value> {
        let is_absent = self.holds(&text, &Ty::None);
        self.choose(
            &is_absent,
            |_| Ok(default),
            |body| {
                let text = body.without_none(text);
                body.hand_over(text, &Ty::Str)
            },
        )
    }
}
