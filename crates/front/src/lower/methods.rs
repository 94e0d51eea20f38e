//! Method calls. Those that store into a container are lowered here, because they take part in inferring its type.

use silu_ir::{Effect, Op};

use super::Body;
use super::call::{Arg, Call};
use super::emit::Value;
use crate::fault::{Fault, FaultKind, Lowering};
use crate::ty::Ty;

/// Every public attribute of CPython's builtin types. A name that is not here is a mistake, not a gap in the subset.
const PYTHON_ATTRIBUTES: &str = "add append as_integer_ratio bit_count bit_length capitalize casefold center clear \
    conjugate copy count decode denominator difference difference_update discard encode endswith expandtabs extend find \
    format format_map from_bytes fromhex fromkeys get hex imag index insert intersection intersection_update is_integer \
    isalnum isalpha isascii isdecimal isdigit isdisjoint isidentifier islower isnumeric isprintable isspace issubset \
    issuperset istitle isupper items join keys ljust lower lstrip maketrans numerator partition pop popitem real remove \
    removeprefix removesuffix replace reverse rfind rindex rjust rpartition rsplit rstrip setdefault sort split \
    splitlines startswith strip swapcase symmetric_difference symmetric_difference_update title to_bytes translate union \
    update upper values zfill";

impl<'a> Body<'_, 'a> {
    /// The receiver is not a union.
    pub(super) fn call_method(&mut self, receiver: &Value, name: &str, call: &Call<'a>) -> Lowering<Value> {
        match (&receiver.ty, name) {
            (Ty::Record(record), _) => {
                self.world.usable_class(*record, self.span)?;
                let class = &self.world.classes[record.index()];
                return match class.method(name) {
                    Some(method) => self.call_function(method, &call.on(receiver)),
                    None if class.field(name).is_some() => self.unsupported("calling a value"),
                    None => self.no_attribute(&receiver.ty, name),
                };
            }
            (Ty::List(item), "append") | (Ty::Set(item), "add") => {
                let ([value], []) = self.arguments(call, name, [""], [])?;
                let value = self.argument_for(&value, item)?;
                self.add(receiver, value)?;
            }
            (Ty::List(item), "insert") => {
                let ([index, value], []) = self.arguments(call, name, ["", ""], [])?;
                let (index, value) = (self.argument(&index)?, self.argument_for(&value, item)?);
                let (value, length) = (self.hand_over(value, item)?, self.len(receiver));
                let position = self.library("insertion_point", &[index, length])?;
                self.effect(Effect::Insert, &[receiver, &position, &value]);
            }
            (Ty::List(_), "extend") | (Ty::Dict(..) | Ty::Set(_), "update") if call.keywords.is_empty() => {
                let ([iterable], []) = self.arguments(call, name, [""], [])?;
                self.extend(receiver, &iterable)?;
            }
            (Ty::List(_), "sort") => return self.sort(&call.on(receiver), true),
            (Ty::Dict(..) | Ty::Set(_), "clear") => {
                self.arguments(call, name, [], [])?;
                self.effect(Effect::ClearTable, &[receiver]);
            }
            (Ty::Dict(..) | Ty::Set(_), "copy") => {
                return self
                    .arguments(call, name, [], [])
                    .map(|_| self.op(Op::CopyTable, &[receiver], receiver.ty.clone()));
            }
            (Ty::Dict(..), "get" | "pop" | "setdefault") | (Ty::Set(_), "remove" | "discard") => {
                return self.keyed_method(receiver, name, call);
            }
            (Ty::Dict(..), "keys" | "values" | "items") => {
                return self.unsupported(format!("keeping `{name}()` as a value"));
            }
            (Ty::Str, "startswith" | "endswith") if let Some(Arg::Expr(affixes)) = call.positional.first() => {
                let affixes = self.expr(affixes)?;
                let affixes =
                    if matches!(affixes.ty, Ty::Tuple(_)) { self.tuple_items(&affixes)? } else { vec![affixes] };
                let rest = call.positional[1..].iter().map(|it| self.argument(it)).collect::<Lowering<Vec<_>>>()?;
                return affixes.iter().try_fold(Value::bool(false), |so_far, affix| {
                    let call = Call { keywords: call.keywords.clone(), ..Call::of(&rest).on(affix) };
                    self.or(&so_far, |body| body.call_method(receiver, name, &call))
                });
            }
            (ty, _) => {
                let receiver = self.promote(receiver.clone());
                return match crate::library::function(&format!("{}__{name}", receiver.ty.builtin_name())) {
                    Some(function) => self.call_generic(function, &call.on(&receiver)),
                    None => self.no_attribute(ty, name),
                };
            }
        }
        Ok(Value::none())
    }

    fn keyed_method(&mut self, table: &Value, name: &str, call: &Call<'a>) -> Lowering<Value> {
        let types = table.ty.parts();
        let is_dict = types.len() == 2;
        let ([key], [default]) = if is_dict {
            self.arguments(call, name, [""], [""])?
        } else {
            (self.arguments(call, name, [""], [])?.0, [None])
        };
        let key = self.argument(&key)?;
        let default = default.map(|default| self.argument_for(&default, types[1])).transpose()?;
        // In `counts[k] = counts.get(k, 0) + 1` nothing else says what the dict holds.
        for (slot, example) in types.iter().zip([Some(&key), default.as_ref()]) {
            if let (None, Some(example)) =
                (self.world.slots.read(slot), example.filter(|it| !it.ty.members().contains(&Ty::None)))
            {
                self.world.slots.widen(slot, &example.ty);
            }
        }
        let found = |body: &mut Self, key: &Value| {
            let value = if is_dict { body.lookup(table, key)? } else { Value::none() };
            if matches!(name, "pop" | "remove" | "discard") {
                body.effect(Effect::Remove, &[table, key]);
            }
            Ok(value)
        };
        if name == "remove" || (name == "pop" && default.is_none()) {
            let key = self.present_key(table, &key)?;
            return found(self, &key);
        }
        let default = default.unwrap_or(Value::none());
        let missing = |body: &mut Self| match name {
            "setdefault" => {
                let stored = body.hand_over(default.clone(), types[1])?;
                body.put(table, key.clone(), Some(stored.clone())).map(|()| stored)
            }
            _ => Ok(default.clone()),
        };
        let valid = |body: &mut Self, key: Value| {
            let present = body.has_key(table, &key);
            body.choose(&present, |body| found(body, &key), missing)
        };
        self.with_key(table, &key, valid, missing)
    }

    pub(super) fn no_attribute<T>(&self, ty: &Ty, name: &str) -> Lowering<T> {
        let is_builtin = !matches!(ty, Ty::Record(_) | Ty::None);
        if name.starts_with("__") || (is_builtin && PYTHON_ATTRIBUTES.split(' ').any(|known| known == name)) {
            return self.unsupported(format!("`{}.{name}`", self.world.class_name(ty)));
        }
        let message = format!("'{}' object has no attribute '{name}'", self.world.class_name(ty));
        Err(Fault { kind: FaultKind::Inapplicable("AttributeError"), span: self.span, message })
    }
}
