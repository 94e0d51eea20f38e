//! `%` and `str.format` in a program that is run, where the template or its use is beyond an f-string.

use silu_ir::Op;
use silu_semantic::ClassKind;

use super::Body;
use super::call::{Arg, Call};
use super::emit::Value;
use super::subscript::Index;
use crate::fault::{FaultKind, Lowering};
use crate::slots::Role;
use crate::ty::Ty;
use crate::wrappers::Wrapper;

impl<'a> Body<'_, 'a> {
    pub(super) fn percent_format(&mut self, template: &Value, values: &Value) -> Lowering<Value> {
        let computed = |body: &mut Self| body.dispatch(values, |body, it| body.percent_computed(template, it));
        match template.ty {
            Ty::Str => self.literal_or(|body| body.percent_literal(template, values), computed),
            _ => self.percent_literal(template, values),
        }
    }

    pub(super) fn brace_format(&mut self, template: &Value, call: &Call<'a>) -> Lowering<Value> {
        let computed = |body: &mut Self| body.braces_computed(template, call);
        if call.is_spread() && self.world.is_closed() {
            return computed(self);
        }
        self.literal_or(|body| body.braces_literal(template, call), computed)
    }

    fn literal_or(
        &mut self,
        literal: impl FnOnce(&mut Self) -> Lowering<Value>,
        computed: impl FnOnce(&mut Self) -> Lowering<Value>,
    ) -> Lowering<Value> {
        if !self.world.is_closed() {
            return literal(self);
        }
        match self.arm(literal) {
            Ok(arm) => Ok(self.place(arm)),
            Err(fault) if fault.kind == FaultKind::Unsupported => computed(self),
            Err(fault) => Err(fault),
        }
    }

    fn percent_computed(&mut self, template: &Value, operand: Value) -> Lowering<Value> {
        let ty = Ty::list(self.site(Role::Rest));
        let values = self.op(Op::NewList, &[], ty);
        let is_tuple = match &operand.ty {
            Ty::Tuple(_) | Ty::Wrapper(Wrapper::Tuple, _) => true,
            Ty::Object(class, _) => self.world.project[*class].kind == ClassKind::NamedTuple,
            _ => false,
        };
        let mapping = if matches!(operand.ty, Ty::Dict(..)) { operand.clone() } else { Value::none() };
        if is_tuple {
            self.extend(&values, &Arg::Value(operand))?
        } else {
            self.add(&values, operand)?
        };
        self.library("percent_computed", &[template.clone(), values, mapping])
    }

    fn braces_computed(&mut self, template: &Value, call: &Call<'a>) -> Lowering<Value> {
        let (values, named) = (self.gathered_arguments(&call.positional)?, self.gathered_keywords(&call.keywords)?);
        let automatic = self.op(Op::NewList, &[&Value::int(0)], Ty::list(Ty::Int));
        self.library("braces_computed", &[template.clone(), values, named, automatic])
    }

    /// What follows an argument's name in a field: `.name` and `[key]`, any number of times.
    pub(super) fn field_path(&mut self, mut value: Value, mut path: &str) -> Lowering<Value> {
        while !path.is_empty() {
            (value, path) = match (path.strip_prefix('.'), path.strip_prefix('[').and_then(|it| it.split_once(']'))) {
                _ if self.world.is_open() => return self.unsupported("this field of `str.format`"),
                (Some(rest), _) => {
                    let (name, rest) = rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len()));
                    (self.get_attribute(&value, name)?, rest)
                }
                (_, Some((key, rest))) => {
                    let key = key.parse::<u32>().map_or_else(|_| Value::text(key), |it| Value::int(it.into()));
                    (self.get_item(&value, &Index::Item(key))?, rest)
                }
                _ => return self.unsupported("this field of `str.format`"),
            };
        }
        Ok(value)
    }
}
