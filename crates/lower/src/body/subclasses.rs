//! Objects whose classes inherit from `list`, `dict`, `set` or `str`. Each keeps that value in a hidden field.

use silu_ir::{Effect, Field, Op};
use silu_semantic::{ClassId, Hint};

use super::Body;
use super::call::{Arg, Call};
use super::emit::Value;
use super::subscript::Index;
use crate::fault::Lowering;
use crate::ty::Ty;

impl<'a> Body<'_, 'a> {
    /// The object as an instance of its outside base: the builtin value that it is, or else an outside one.
    pub(super) fn as_base(&mut self, object: &Value, base: Hint) -> Lowering<Value> {
        self.builtin_within(object, &base).map_or_else(|| self.as_outside(object, base), Ok)
    }

    pub(super) fn builtin_within(&mut self, object: &Value, base: &Hint) -> Option<Value> {
        let classes = if matches!(object.ty, Ty::Object(..)) { self.classes_of(object) } else { return None };
        let mut fields = Vec::from_iter(classes.iter().map(|class| self.world.builtin_field(*class)));
        fields.dedup();
        let [Some((index, ty))] = &fields[..] else { return None };
        matches!(base, Hint::Outside(name, _) if name == ty.builtin_name())
            .then(|| self.op(Op::Field(*index), &[object], ty.clone()))
    }

    /// For a new object. `text` is all that its class was called with, if that is a string.
    pub(super) fn start_builtin(&mut self, object: &Value, class: ClassId, text: Option<&Value>) {
        let Some((index, ty)) = self.world.builtin_field(class) else { return };
        let value = match (&ty, text) {
            (Ty::Str, Some(text)) => text.clone(),
            (Ty::Str, None) => self.ignorance(ty, silu_ir::Replay::Opaque),
            (Ty::List(_), _) => self.op(Op::NewList, &[], ty),
            _ => self.op(Op::NewTable, &[], ty),
        };
        self.effect(Effect::SetField(index), &[object, &value]);
    }

    /// Calls a method that the object has from its outside base.
    pub(super) fn call_on_base(&mut self, object: &Value, base: Hint, name: &str, call: &Call<'a>) -> Lowering<Value> {
        let outside =
            |body: &mut Self| body.as_outside(object, base.clone()).and_then(|it| body.opaque_method(&it, name, call));
        let Some(builtin) = self.builtin_within(object, &base) else { return outside(self) };
        self.modelled_or(Field::BUILTIN, |body| body.builtin_method_of(&builtin, name, call), outside)
    }

    fn builtin_method_of(&mut self, builtin: &Value, name: &str, call: &Call<'a>) -> Lowering<Value> {
        if !name.starts_with("__") {
            return self.call_method(builtin, name, call);
        }
        match (name, &builtin.ty, &call.positional[..], &call.keywords[..]) {
            ("__init__", Ty::Dict(..), ..) => self.update(builtin, name, call)?,
            ("__init__", Ty::Str, [], []) => {}
            ("__init__", Ty::List(_) | Ty::Set(_), source @ ([] | [_]), []) if !call.is_spread() => {
                let source = source.first().map(|it| self.argument(it)).transpose()?;
                self.call_method(builtin, "clear", &Call::default())?;
                source.into_iter().try_for_each(|source| self.extend(builtin, &Arg::Value(source)))?
            }
            ("__len__", _, [], []) => return self.length_of(builtin),
            ("__iter__", _, [], []) => return self.iterator_of(builtin.clone()),
            ("__getitem__" | "__contains__", _, [_], []) => return self.call_method(builtin, name, call),
            ("__delitem__", _, [key], []) => {
                self.argument(key).and_then(|key| self.delete_item(builtin, &Index::Item(key)))?
            }
            ("__setitem__", _, [key, value], []) => {
                let (key, value) = (self.argument(key)?, self.argument(value)?);
                self.set_item(builtin, &Index::Item(key), value)?
            }
            _ => return self.unsupported(format!("`{name}`")),
        }
        Ok(Value::none())
    }
}
