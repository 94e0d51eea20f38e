//! Typed dicts. Each is an object with a field for each key, so only keys that are literals are modelled.

use ruff_python_ast::{DictItem, Expr};
use silu_ir::{CheckKind, Constant, Op, Operand};
use silu_semantic::{ClassId, ClassKind};

use super::Body;
use super::call::{Arg, Call};
use super::emit::{Failure, Value};
use crate::fault::Lowering;
use crate::ty::Ty;

impl<'a> Body<'_, 'a> {
    pub(super) fn typed_dict_class(&self, ty: &Ty) -> Option<ClassId> {
        if let Ty::Object(class, _) = ty {
            Some(*class).filter(|it| self.world.project[*it].kind == ClassKind::TypedDict)
        } else {
            None
        }
    }

    /// A display that is written for a typed dict. Nothing for any other.
    pub(super) fn typed_dict_display(&mut self, items: &'a [DictItem], hint: &Ty) -> Option<Lowering<Value>> {
        let hint = self.world.slots.read(hint)?;
        let entry = |item: &'a DictItem| {
            Some((item.key.as_ref()?.as_string_literal_expr()?.value.to_str(), Arg::Expr(&item.value)))
        };
        let entries = items.iter().map(entry).collect::<Option<Vec<_>>>()?;
        let class = hint
            .members()
            .iter()
            .filter_map(|it| self.typed_dict_class(it))
            .find(|class| self.fits_keys(*class, &entries))?;
        Some(self.typed_dict(class, &entries))
    }

    fn fits_keys(&self, class: ClassId, entries: &[(&str, Arg)]) -> bool {
        let fields = self.world.project.data_fields(class);
        entries.iter().all(|entry| fields.iter().any(|it| it.name == entry.0))
            && fields.iter().all(|it| it.is_optional || entries.iter().any(|entry| entry.0 == it.name))
    }

    pub(super) fn typed_dict(&mut self, class: ClassId, entries: &[(&'a str, Arg<'a>)]) -> Lowering<Value> {
        if !self.fits_keys(class, entries) {
            return self.type_error(format!("these are not the keys of '{}'", self.world.project[class].name));
        }
        let dict = self.op(Op::NewRecord, &[], Ty::object(class));
        for (name, value) in entries {
            let ty = self.declared_field(class, name)?.ty?;
            self.argument_for(value, &ty).and_then(|value| self.write_field(&dict, class, name, value))?;
        }
        Ok(dict)
    }

    /// The class, and the key if the class declares it. A dict may always have further keys.
    fn declared_key(&mut self, dict: &Value, key: &Value) -> Lowering<(ClassId, String)> {
        let class = self.typed_dict_class(&dict.ty).expect("it is a typed dict");
        match &key.operand {
            Operand::Constant(Constant::Str(text))
                if let name = String::from_iter(text.iter())
                    && self.world.project.data_field(class, &name).is_some() =>
            {
                Ok((class, name))
            }
            _ => self.unsupported("a key of a typed dict that is not one of its declared literals"),
        }
    }

    pub(super) fn has_entry(&mut self, dict: &Value, key: &Value) -> Lowering<Value> {
        self.declared_key(dict, key).and_then(|(class, name)| self.has_field(dict, class, &name))
    }

    pub(super) fn get_entry(&mut self, dict: &Value, key: &Value) -> Lowering<Value> {
        let ((class, name), present) = (self.declared_key(dict, key)?, self.has_entry(dict, key)?);
        self.check(&present, Failure::new(CheckKind::Key, &format!("'{name}'")));
        self.read_field(dict, class, &name)
    }

    pub(super) fn set_entry(&mut self, dict: &Value, key: &Value, value: Value) -> Lowering<()> {
        self.declared_key(dict, key).and_then(|(class, name)| self.write_field(dict, class, &name, value))
    }

    pub(super) fn has_any_key(&mut self, dict: &Value) -> Lowering<Value> {
        let fields = self.world.project.data_fields(self.typed_dict_class(&dict.ty).expect("it is a typed dict"));
        let has_declared = fields.iter().try_fold(Value::bool(false), |so_far, field| {
            self.or(&so_far, |body| body.has_entry(dict, &Value::text(field.name)))
        })?;
        self.or(&has_declared, |body| body.outside_value(&silu_semantic::Hint::named("bool")))
    }

    /// Copies a typed dict into a plain one.
    pub(super) fn put_entries(&mut self, dict: &Value, class: ClassId, source: &Value) -> Lowering<()> {
        for field in self.world.project.data_fields(class) {
            let is_present = self.has_field(source, class, field.name)?;
            self.when(&is_present, |body| {
                body.read_field(source, class, field.name)
                    .and_then(|it| body.put(dict, Value::text(field.name), Some(it)))
            })?;
        }
        self.repeat(|body, done| {
            let has_more = body.outside_flag(&body.quoted(), silu_ir::Meaning::HasMore);
            body.exit_unless(&has_more, done, None)?;
            let (key, value) = (body.unknown(Ty::Str)?, body.unknown(Ty::Any)?);
            body.put(dict, key, Some(value))
        })
    }

    pub(super) fn typed_dict_method(&mut self, dict: &Value, name: &str, call: &Call<'a>) -> Lowering<Value> {
        let ("get", [Arg::Expr(key @ Expr::StringLiteral(_)), default @ ..], []) =
            (name, &call.positional[..], &call.keywords[..])
        else {
            return self.unsupported(format!("this use of `{name}` on a typed dict"));
        };
        let (key, default) = (self.expr(key)?, default.first().map_or(Ok(Value::none()), |it| self.argument(it))?);
        let present = self.has_entry(dict, &key)?;
        self.choose(&present, |body| body.get_entry(dict, &key), |_| Ok(default))
    }
}
