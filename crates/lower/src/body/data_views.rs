//! A dataclass or a named tuple as a plain dict or tuple, and back, in a program that is run.

use ruff_text_size::Ranged;
use silu_ir::Op;
use silu_semantic::{ClassId, ClassKind};

use super::Body;
use super::call::Call;
use super::emit::Value;
use crate::fault::Lowering;
use crate::slots::Role;
use crate::ty::Ty;
use crate::wrappers::Wrapper;

/// A class may hold others of its own kind.
const MAX_DEPTH: usize = 6;

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Dict,
    Tuple,
    /// `_asdict`, which leaves the fields as they are.
    ShallowDict,
}

impl<'a> Body<'_, 'a> {
    /// Nothing for any function but `asdict` and `astuple`.
    pub(super) fn call_data_view(&mut self, name: &str, call: &Call<'a>) -> Option<Lowering<Value>> {
        let forms = [("dataclasses.asdict", Form::Dict), ("dataclasses.astuple", Form::Tuple)];
        let (_, form) = forms.into_iter().find(|it| it.0 == name)?;
        let object = self.arguments(call, name, ["obj"], []).and_then(|([object], [])| self.argument(&object));
        Some(object.and_then(|object| self.in_form(&object, form, 0)))
    }

    /// `_asdict` on an instance, or `_make` on the class. Nothing for any other method.
    pub(super) fn named_tuple_method(
        &mut self,
        class: ClassId,
        receiver: &Value,
        name: &str,
        call: &Call<'a>,
    ) -> Option<Lowering<Value>> {
        match (name, &call.positional[..], &call.keywords[..]) {
            _ if self.world.is_open() || self.world.project[class].kind != ClassKind::NamedTuple => None,
            ("_asdict", [], []) if matches!(receiver.ty, Ty::Object(..)) => {
                Some(self.fields_in_form(class, receiver, Form::ShallowDict, 0))
            }
            ("_make", [items], []) => {
                let count = self.world.project.data_fields(class).len();
                let fields = self.items_of(items, None).and_then(|items| self.unpack(&items, count, None));
                Some(fields.and_then(|fields| self.construct(class, &Call::of(&fields), &Ty::None)))
            }
            _ => None,
        }
    }

    /// `_fields`. Nothing for any other attribute.
    pub(super) fn named_tuple_attribute(&mut self, class: ClassId, name: &str) -> Option<Value> {
        let is_wanted =
            name == "_fields" && !self.world.is_open() && self.world.project[class].kind == ClassKind::NamedTuple;
        is_wanted.then(|| {
            let names = Vec::from_iter(self.world.project.data_fields(class).iter().map(|it| Value::text(it.name)));
            let names = self.op(Op::NewList, &Vec::from_iter(&names), Ty::list(Ty::Str));
            self.enclose(Wrapper::Tuple, &names)
        })
    }

    fn in_form(&mut self, value: &Value, form: Form, depth: usize) -> Lowering<Value> {
        if value.is_dynamic() || depth > MAX_DEPTH {
            return self.unsupported("converting a dataclass with such fields");
        }
        let project = self.world.project;
        self.dispatch(value, |body, value| match &value.ty {
            Ty::Object(class, _) if project[*class].dataclass.is_some() => body.by_class(
                &value,
                |_, class| class,
                |body, class, object| body.fields_in_form(*class, &object, form, depth),
            ),
            _ if depth == 0 => body.inapplicable("asdict() and astuple() should be called on dataclass instances"),
            Ty::List(item) if body.holds_objects(&value) => {
                let Some(Ty::Object(class, _)) = body.world.slots.read(item).map(|it| it.members()[0].clone()) else {
                    return body.unsupported("converting a dataclass with such fields");
                };
                let role = if form == Form::Dict { Role::Gathered } else { Role::Rest };
                let ty = Ty::list(body.world.slots.at(project[class].def.name.range(), role));
                let (list, items) = (body.op(Op::NewList, &[], ty), body.open_value(&value)?);
                body.for_each(&items, &mut |body, item| {
                    body.in_form(&item, form, depth + 1).and_then(|it| body.add(&list, it))
                })?;
                Ok(list)
            }
            ty if !ty.parts().is_empty() && body.world.slots.any_part(ty, |it| matches!(it, Ty::Object(..))) => {
                body.unsupported("converting a dataclass with such fields")
            }
            _ => body.copied(&Call::of(&[value]), true),
        })
    }

    fn fields_in_form(&mut self, class: ClassId, object: &Value, form: Form, depth: usize) -> Lowering<Value> {
        let (mut values, project) = (Vec::new(), self.world.project);
        let fields = Vec::from_iter(project.data_fields(class).into_iter().filter(|it| !it.is_init_only));
        for field in &fields {
            let value = self.get_attribute(object, field.name)?;
            values.push(if form == Form::ShallowDict { value } else { self.in_form(&value, form, depth + 1)? });
        }
        if form == Form::Tuple {
            return Ok(self.new_tuple(&values));
        }
        let item = self.world.slots.at(project[class].def.name.range(), Role::Item);
        let dict = self.op(Op::NewTable, &[], Ty::Dict(Ty::Str.into(), item.into()));
        fields
            .iter()
            .zip(values)
            .try_for_each(|(field, value)| self.put(&dict, Value::text(field.name), Some(value)))?;
        Ok(dict)
    }
}
