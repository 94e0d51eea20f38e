//! Dynamic values as the keys of dicts and sets, and looked up among keys that are not dynamic.

use silu_ir::{Comparison, Op, Type};
use silu_semantic::{ClassId, ClassKind};

use super::Outline;
use crate::body::Body;
use crate::body::emit::Value;
use crate::fault::Lowering;
use crate::ty::Ty;

impl Body<'_, '_> {
    /// The type of the table's keys. Inferred keys that are of several types, even in part, are dynamic as a whole.
    pub(in crate::body) fn key_type_of(&mut self, table: &Value) -> Lowering<Ty> {
        let keys = table.ty.parts()[0];
        if self.world.is_dynamic()
            && self.world.slots.any_part(keys, |it| matches!(it, Ty::Dynamic | Ty::Union(_) | Ty::None))
        {
            self.world.slots.widen(keys, &Ty::Dynamic);
        }
        self.known(keys, "the keys")
    }

    /// The value as a dynamic one, checked to be something that a table can hash.
    pub(in crate::body) fn dynamic_key(&mut self, key: Value) -> Lowering<Value> {
        let is_doubtful =
            |ty: &Ty| !matches!(ty, Ty::None | Ty::Bool | Ty::Int | Ty::Str | Ty::Tuple(_) | Ty::Union(_));
        let needs_check = self.world.slots.any_part(&key.ty, is_doubtful);
        let key = self.wrap(key)?;
        if needs_check {
            self.outlined(Outline::on_first("hash", Ty::None).flat(), &[&key], |body, held| body.hash(&held[0]))?;
        }
        Ok(key)
    }

    fn hash(&mut self, key: &Value) -> Lowering<Value> {
        let name = self.world.class_name(&key.ty);
        match &key.ty {
            Ty::None | Ty::Bool | Ty::Int | Ty::Str => {}
            // Among dynamic keys, any other member would have to equal its value.
            Ty::Enum(class) if self.is_plain_enum(*class) && self.world.key_type(&key.ty, self.span).is_ok() => {}
            Ty::Tuple(_) => self.tuple_items(key)?.into_iter().try_for_each(|item| self.dynamic_key(item).map(drop))?,
            ty if self.world.stands_for(ty) == Some("tuple") => {
                let items = self.first_field(key).and_then(|items| self.open_value(&items))?;
                self.for_each(&items, &mut |body, item| body.dynamic_key(item).map(drop))?;
            }
            Ty::Object(class, _)
                if self.world.project[*class].dataclass.is_none_or(|it| it.frozen || !it.eq) || name == "range" =>
            {
                return self.unsupported(format!("a key of type '{name}'"));
            }
            Ty::Float
            | Ty::Bytes
            | Ty::Enum(_)
            | Ty::Class(_)
            | Ty::Wrapper(crate::wrappers::Wrapper::FrozenSet, _) => {
                return self.unsupported(format!("a key of type '{name}'"));
            }
            _ => return self.inapplicable(format!("unhashable type: '{name}'")),
        }
        Ok(Value::none())
    }

    fn is_plain_enum(&self, class: ClassId) -> bool {
        self.world.project[class].kind == ClassKind::Enum(None)
    }

    /// The key of this type that equals the value, or `None`.
    pub(in crate::body) fn equal_key(&mut self, value: Value, key_type: &Ty) -> Lowering<Value> {
        let is_mixed = matches!(key_type, Ty::Enum(class) if !self.is_plain_enum(*class));
        let value = if is_mixed { self.wrap(value)? } else { self.dynamic_key(value)? };
        let key_type = self.world.resolve(key_type, self.span, "the keys")?;
        self.find_equal_key(&value, &key_type)
    }

    fn find_equal_key(&mut self, value: &Value, key_type: &Type) -> Lowering<Value> {
        let (key_type, optional) = (key_type.clone(), Ty::any_of(vec![self.world.restore(key_type), Ty::None]));
        let outline = Outline::on_first(format!("as key {}", self.world.type_name(&optional)), optional).flat();
        self.outlined(outline, &[value], move |body, held| match (&held[0].ty, &key_type) {
            (Ty::Bool | Ty::Int, Type::Int) | (Ty::Bool, Type::Bool) | (Ty::Str, Type::Str) => Ok(held[0].clone()),
            (ty @ Ty::Enum(_), _) if *ty == body.world.restore(&key_type) => Ok(held[0].clone()),
            _ if matches!(body.world.restore(&key_type), Ty::Enum(class) if !body.is_plain_enum(class)) => {
                body.unsupported("looking a member up by its value")
            }
            (Ty::Int, Type::Bool) => {
                let (is_true, rest) = (
                    body.truth(&held[0])?,
                    body.op(Op::Int(silu_ir::IntOp::And), &[&held[0], &Value::int(-2)], Ty::Int),
                );
                let is_bit = body.test(&rest, Comparison::Equal, &Value::int(0));
                body.choose(&is_bit, |_| Ok(is_true), |_| Ok(Value::none()))
            }
            (_, Type::Tuple(types)) => {
                let convert = |body: &mut Body, items: Vec<Value>| {
                    let mut keys = Vec::new();
                    for (item, ty) in items.iter().zip(types.iter()) {
                        let key = body.find_equal_key(item, ty)?;
                        let is_absent = body.holds(&key, &Ty::None);
                        body.when(&is_absent, |body| body.return_value(Value::none()))?;
                        keys.push(body.without_none(key));
                    }
                    Ok(body.new_tuple(&keys))
                };
                body.if_tuple_of(&held[0], types.len(), convert, |_| Ok(Value::none()))
            }
            _ => Ok(Value::none()),
        })
    }
}
