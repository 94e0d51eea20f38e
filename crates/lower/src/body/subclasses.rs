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

    /// For a subclass of `dict` that has `__missing__` and leaves `__getitem__` as it is. Nothing for any other.
    pub(super) fn item_or_missing(&mut self, object: &Value, key: &Value) -> Option<Lowering<Value>> {
        let applies = self.world.is_closed()
            && self.has_special(object, "__missing__")
            && !self.has_special(object, "__getitem__");
        let dict = applies.then(|| self.builtin_within(object, &Hint::named("dict")))??;
        self.world.slots.widen(dict.ty.parts()[0], &key.ty);
        let missing =
            |body: &mut Self| body.call_attribute(object, "__missing__", &Call::of(std::slice::from_ref(key)));
        // Only `__missing__` may say what the values are.
        if self.world.slots.read(dict.ty.parts()[1]).is_none() {
            return Some(missing(self));
        }
        let is_there = self.compare(key, ruff_python_ast::CmpOp::In, &dict);
        Some(is_there.and_then(|it| self.choose(&it, |body| body.get_item(&dict, &Index::Item(key.clone())), missing)))
    }

    /// The list, dict or set that an instance also is, in a program that is run.
    pub(super) fn container_within(&mut self, object: &Value) -> Option<Value> {
        let bases = ["list", "dict", "set"].into_iter().filter(|_| self.world.is_closed());
        Vec::from_iter(bases).into_iter().find_map(|base| self.builtin_within(object, &Hint::named(base)))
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
        if let (Some(exception), Hint::Outside(base, _)) = (self.exception_within(object), &base) {
            return if name == "__init__" {
                self.restart_exception(&exception, base, call)
            } else {
                self.tracked_method(&exception, name, call)
            };
        }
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
