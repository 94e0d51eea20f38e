//! What comes from a program's surroundings in a known form: environment variables, and parsed JSON.

use std::rc::Rc;

use ruff_python_ast::Expr;
use silu_ir::{CheckKind, Meaning, Op, Operand, Outside, Pure, Replay};
use silu_semantic::Known;

use super::Body;
use super::call::{Arg, Call};
use super::emit::{Failure, Value};
use crate::fault::Lowering;
use crate::ty::Ty;

impl<'a> Body<'_, 'a> {
    /// Nothing for any other function. `hint` is the type of the place that the result goes to.
    pub(super) fn call_environment(&mut self, name: &str, call: &Call<'a>, hint: &Ty) -> Option<Lowering<Value>> {
        let reads_variable = name == Known::GetEnv.name() || name.strip_prefix(Known::Environ.name()) == Some(".get");
        match (Known::named(name), &call.positional[..], &call.keywords[..]) {
            _ if !self.world.is_open() || call.is_spread() => None,
            _ if reads_variable => Some(self.modelled_or(
                name,
                |body| body.variable_or_default(call),
                |body| body.call_outside(name, call),
            )),
            (_, [_], []) if name.strip_prefix(Known::Environ.name()) == Some(".pop") => {
                Some(self.evaluated_if(true, call).and_then(|call| {
                    self.argument(&call.positional[0]).and_then(|it| self.required_variable(it))?;
                    self.call_outside(name, &call)
                }))
            }
            (Some(Known::JsonLoads), [text], []) => Some(self.argument(text).and_then(|it| self.json_loads(&it, hint))),
            (Some(Known::JsonLoad), [_], [])
                if self.world.slots.read(hint).is_none_or(|it| it == Ty::None) || self.world.slots.is_open(hint) =>
            {
                Some(self.handed(call).and_then(|(handed, _)| {
                    self.outside(&handed, json_type(), silu_ir::Reach::Shared, Replay::Unknown)
                }))
            }
            _ => None,
        }
    }

    pub(super) fn is_environment(&mut self, expr: &'a Expr) -> bool {
        self.world.is_open() && self.names_builtin(expr, Known::Environ)
    }

    fn variable(&mut self, name: Value) -> Lowering<Value> {
        let what = if let Operand::Constant(literal) = &name.operand {
            literal.to_string()
        } else {
            format!("variable in `{}`", self.quoted())
        };
        let (name, environment) = (self.operand_of_type(name, &Ty::Str)?, self.world.environment());
        let state = self.load_global(environment)?;
        let outside = Outside { replay: Replay::Pure(Pure::Environment), ..self.described(&what, Meaning::Variable) };
        Ok(self.op(Op::Outside(outside.into()), &[&state, &name], Ty::any_of(vec![Ty::Str, Ty::None])))
    }

    pub(super) fn has_variable(&mut self, name: Value) -> Lowering<Value> {
        let is_absent = self.variable(name).map(|value| self.holds(&value, &Ty::None))?;
        Ok(self.not(&is_absent))
    }

    pub(super) fn required_variable(&mut self, name: Value) -> Lowering<Value> {
        let value = self.variable(name)?;
        let is_absent = self.holds(&value, &Ty::None);
        let is_set = self.not(&is_absent);
        self.check(&is_set, Failure::new(CheckKind::Key, "").summary("missing environment variable"));
        Ok(self.without_none(value))
    }

    fn variable_or_default(&mut self, call: &Call<'a>) -> Lowering<Value> {
        let ([name], [default]) = self.arguments(call, "getenv", ["key"], ["default"])?;
        let (name, default) = (self.argument(&name)?, self.argument(&default.unwrap_or(Arg::Value(Value::none())))?);
        let value = self.variable(name)?;
        let is_absent = self.holds(&value, &Ty::None);
        self.choose(&is_absent, |_| Ok(default), |body| Ok(body.without_none(value)))
    }

    fn json_loads(&mut self, text: &Value, hint: &Ty) -> Lowering<Value> {
        let text = self.dispatch(text, |body, text| match text.ty {
            Ty::Bytes => body.library("json_text", &[text]),
            _ => body.operand_of_type(text, &Ty::Str),
        })?;
        let outside = |body: &Self, replay| {
            Op::Outside(Outside { replay, ..body.described(&body.quoted(), Meaning::Result) }.into())
        };
        let is_valid = self.op(outside(self, Replay::Pure(Pure::IsJson)), &[&text], Ty::Bool);
        self.check(
            &is_valid,
            Failure::new(CheckKind::Value, "").class("json.JSONDecodeError").summary("text that is not JSON"),
        );
        // A place with an annotation is taken to get what that says.
        let is_declared =
            !self.world.slots.is_open(hint) && self.world.slots.read(hint).is_some_and(|it| it != Ty::None);
        Ok(self.op(outside(self, Replay::Json), &[&text], if is_declared { Ty::Any } else { json_type() }))
    }
}

fn json_type() -> Ty {
    let object = Ty::Dict(Rc::new(Ty::Str), Rc::new(Ty::Any));
    Ty::any_of(vec![Ty::Bool, Ty::Int, Ty::Float, Ty::Str, Ty::list(Ty::Any), object, Ty::None])
}
