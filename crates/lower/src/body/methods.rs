//! Method calls. Those that store into a container are lowered here, because they take part in inferring its type.

use silu_ir::{Effect, Op};
use silu_semantic::{Hint, stubs};

use super::Body;
use super::call::{Arg, Call};
use super::emit::Value;
use crate::fault::{Fault, FaultKind, Lowering};
use crate::ty::Ty;

/// Every public attribute of CPython's builtin types. A name that is not here is a mistake, not a gap in the subset.
const PYTHON_ATTRIBUTES: [(&str, &str); 10] = [
    ("int bool", "as_integer_ratio bit_count bit_length conjugate denominator from_bytes imag numerator real to_bytes"),
    ("float", "as_integer_ratio conjugate fromhex hex imag is_integer real"),
    (
        "str bytes",
        "capitalize center count endswith expandtabs find index isalnum isalpha isascii isdigit islower isspace istitle \
        isupper join ljust lower lstrip maketrans partition removeprefix removesuffix replace rfind rindex rjust \
        rpartition rsplit rstrip split splitlines startswith strip swapcase title translate upper zfill",
    ),
    ("str", "casefold encode format format_map isdecimal isidentifier isnumeric isprintable"),
    ("bytes", "decode fromhex hex"),
    ("list", "append clear copy count extend index insert pop remove reverse sort"),
    ("dict", "clear copy fromkeys get items keys pop popitem setdefault update values"),
    (
        "set",
        "add clear copy difference difference_update discard intersection intersection_update isdisjoint issubset \
        issuperset pop remove symmetric_difference symmetric_difference_update union update",
    ),
    ("tuple range", "count index"),
    ("dict_keys dict_items", "isdisjoint mapping"),
];

/// The methods that are not in the library, because they are lowered here.
const LOWERED_METHODS: &str = "add append discard extend get insert items keys setdefault sort update values";

/// The builtin classes that have this attribute in CPython.
fn owners_of(attribute: &str) -> impl Iterator<Item = &'static str> {
    let rows = PYTHON_ATTRIBUTES.iter().filter(move |(_, names)| names.split(' ').any(|name| name == attribute));
    rows.flat_map(|(classes, _)| classes.split(' '))
}

/// Whether Python itself may give a value an attribute of this name, which no class of the project spells.
pub fn is_implicit(name: &str) -> bool {
    const OWNERS: &str = "int float str bytes list dict set tuple enum.Enum";
    const UNDECLARED: &str = "__abstractmethods__ __bool__ __class_getitem__ __copy__ __dataclass_fields__ __dataclass_params__ \
        __getnewargs__ __match_args__ __members__ __objclass__ __orig_bases__ __orig_class__ __parameters__ __setstate__ \
        __slots__ __weakref__ __base__ __bases__ __basicsize__ __call__ __flags__ __instancecheck__ __mro__ __name__ \
        __qualname__ __subclasscheck__ __subclasses__ __text_signature__";
    name.starts_with("__")
        && name.ends_with("__")
        && (UNDECLARED.split_whitespace().any(|it| it == name)
            || OWNERS.split(' ').any(|owner| stubs::attribute(&Hint::named(owner), name).is_some()))
}

/// Whether only CPython's builtin classes have this method.
pub fn is_unsupported_method(name: &str) -> bool {
    let is_supported = LOWERED_METHODS.split(' ').any(|known| known == name)
        || owners_of(name).any(|class| {
            silu_semantic::library::function(&format!("{class}__{name}")).is_some_and(|it| it.1.returns.is_some())
        });
    !is_supported && (is_implicit(name) || owners_of(name).next().is_some())
}

impl<'a> Body<'_, 'a> {
    /// The receiver is not a union.
    pub(super) fn call_method(&mut self, receiver: &Value, name: &str, call: &Call<'a>) -> Lowering<Value> {
        match (&receiver.ty, name) {
            (ty, _) if let Some(class) = self.world.modelled(ty) => {
                return self.call_on_model(class, receiver, name, call);
            }
            (Ty::Object(..) | Ty::Enum(_) | Ty::Class(_), _) if self.world.stands_for(&receiver.ty).is_none() => {
                return self.call_attribute(receiver, name, call);
            }
            (Ty::Any | Ty::Outside(..), _) => return self.opaque_method(receiver, name, call),
            (Ty::Wrapper(wrapper, _), _) => return self.call_wrapped(*wrapper, receiver, name, call),
            (Ty::Tracked(..), _) => return self.tracked_method(receiver, name, call),
            (Ty::Generator(..), _) if self.world.is_closed() => {
                return self.keep(receiver.clone()).and_then(|it| self.tracked_method(&it, name, call));
            }
            (Ty::Str, "format_map")
                if self.world.is_closed() && call.positional.len() == 1 && call.keywords.is_empty() =>
            {
                return self.brace_format(
                    receiver,
                    &Call { positional: Vec::new(), keywords: vec![("", call.positional[0].clone())] },
                );
            }
            (Ty::Str, "maketrans") => return self.call_builtin("str.maketrans", call, &Ty::None),
            (_, "__iter__") if !self.world.is_static() && call.positional.is_empty() && call.keywords.is_empty() => {
                return self.iterator_of(receiver.clone());
            }
            (Ty::Str, "format") => return self.brace_format(receiver, call),
            (_, "__len__")
                if call.positional.is_empty()
                    && call.keywords.is_empty()
                    && self.has_builtin_method(receiver, name) =>
            {
                return self.length_of(receiver);
            }
            (_, "__getitem__" | "__contains__")
                if let ([operand], []) = (&call.positional[..], &call.keywords[..])
                    && self.has_builtin_method(receiver, name) =>
            {
                let operand = self.argument(operand)?;
                return match name {
                    "__getitem__" => self.get_item(receiver, &super::subscript::Index::Item(operand)),
                    _ => self.compare(&operand, ruff_python_ast::CmpOp::In, receiver),
                };
            }
            (Ty::Set(_), _) if let Some(result) = self.set_method(receiver, name, call) => return result,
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
            (Ty::Dict(..), "update") => self.update(receiver, name, call)?,
            (Ty::List(_), "extend") if call.keywords.is_empty() => {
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
            (Ty::Dict(..), "keys" | "values" | "items") if self.world.is_dynamic() => {
                self.arguments(call, name, [], [])?;
                return self.stand_in(&format!("dict_{name}"), std::slice::from_ref(receiver));
            }
            (Ty::Tuple(_), "index") if self.world.is_closed() => {
                let (items, index) = (self.tuple_as_list(receiver)?, self.library_function("index_in_tuple"));
                return self.call_generic(index.expect("the library has it"), &call.on(&items));
            }
            (Ty::Tuple(_), "count") if self.world.has_unions() => {
                let items = self.tuple_as_list(receiver)?;
                return self.call_method(&items, name, call);
            }
            (Ty::Tuple(_), "count" | "index") if self.world.is_dynamic() => {
                let (tuple, name) = (self.wrap(receiver.clone())?, if name == "count" { "count" } else { "index" });
                return self.call_dynamic_method(&tuple, name, call).and_then(|found| self.hand_over(found, &Ty::Int));
            }
            (Ty::Dict(..), _) if let (Some(view), true) = (super::View::named(name), self.world.has_unions()) => {
                return self
                    .arguments(call, name, [], [])
                    .map(|_| self.track(crate::tracked::Tracked::View(view), receiver));
            }
            (Ty::Dict(..), "keys" | "values" | "items") => {
                return self.unsupported(format!("keeping `{name}()` as a value"));
            }
            (Ty::Str | Ty::Bytes, "startswith" | "endswith") if let Some(affixes) = call.positional.first() => {
                let affixes = self.argument(affixes)?;
                if let (Ty::Wrapper(crate::wrappers::Wrapper::Tuple, _), 1, []) =
                    (&affixes.ty, call.positional.len(), &call.keywords[..])
                {
                    let each = self.open_value(&affixes)?;
                    return self
                        .search(&each, &mut |body, affix| body.library_method(receiver, name, &Call::of(&[affix])));
                }
                if affixes.ty.members().iter().any(Ty::is_wrapper) {
                    return self.unsupported(format!("`{name}` with a tuple of any length"));
                }
                let rest = call.positional[1..].iter().map(|it| self.argument(it)).collect::<Lowering<Vec<_>>>()?;
                if affixes.is_dynamic() && rest.len() <= 2 && call.keywords.is_empty() {
                    let first = [receiver.clone(), affixes, Value::bool(name == "endswith")];
                    return self.library("has_affix", &[&first[..], &rest].concat());
                }
                let affixes =
                    if matches!(affixes.ty, Ty::Tuple(_)) { self.tuple_items(&affixes)? } else { vec![affixes] };
                return affixes.iter().try_fold(Value::bool(false), |so_far, affix| {
                    let call = Call { keywords: call.keywords.clone(), ..Call::of(&rest).on(affix) };
                    self.or(&so_far, |body| body.library_method(receiver, name, &call))
                });
            }
            (Ty::Str, "split" | "splitlines")
                if self.world.is_dynamic() && (self.is_outlined() || !self.in_library()) =>
            {
                return self.library_method(receiver, name, call).and_then(|pieces| self.reopened(pieces));
            }
            _ => return self.library_method(receiver, name, call),
        }
        Ok(Value::none())
    }

    /// Adds the arguments of `dict(...)` or `update(...)` to the dict.
    pub(super) fn update(&mut self, dict: &Value, name: &str, call: &Call<'a>) -> Lowering<()> {
        let ([], [source]) = self.arguments(&Call { keywords: Vec::new(), ..call.clone() }, name, [], [""])?;
        if call.keywords.iter().any(|keyword| keyword.0.is_empty()) {
            if !self.world.is_closed() {
                return self.unsupported("unpacking into a call's arguments");
            }
            source.iter().try_for_each(|source| self.extend(dict, source))?;
            return call.keywords.iter().try_for_each(|(key, argument)| match *key {
                "" => self.extend(dict, argument),
                _ => self.argument(argument).and_then(|value| self.put(dict, Value::text(key), Some(value))),
            });
        }
        // Every argument is evaluated before the dict changes.
        let source = match source {
            Some(source) if !call.keywords.is_empty() => match self.open_lazy(&source)? {
                Some(_) => return self.unsupported(format!("`{name}` with both an iterator and keywords")),
                None => Some(Arg::Value(self.argument(&source)?)),
            },
            source => source,
        };
        let values = call.keywords.iter().map(|keyword| self.argument_for(&keyword.1, dict.ty.parts()[1]));
        let values = values.collect::<Lowering<Vec<_>>>()?;
        source.iter().try_for_each(|source| self.extend(dict, source))?;
        call.keywords.iter().zip(values).try_for_each(|((key, _), value)| self.put(dict, Value::text(key), Some(value)))
    }

    pub(super) fn has_builtin_method(&mut self, receiver: &Value, name: &str) -> bool {
        let hint = self.world.hint_of(&receiver.ty);
        matches!(hint, Hint::Outside(..)) && stubs::attribute(&hint, name) == Some(stubs::Attribute::Method)
    }

    fn library_method(&mut self, receiver: &Value, name: &str, call: &Call<'a>) -> Lowering<Value> {
        if matches!(name, "is_integer" | "hex") {
            let may_be_int = self.may_be_int(receiver);
            let fault = Fault::unsupported(
                self.span,
                format!("`{name}` of what may be an int in a place that is declared to hold floats"),
            );
            self.when(&may_be_int, |body| {
                body.leave_open(&fault, silu_ir::Replay::Unknown);
                Ok(())
            })?;
        }
        let promoted = self.promote(receiver.clone());
        let function = self.library_function(&format!("{}__{name}", self.world.class_name(&promoted.ty)));
        // Those that leave their result to be inferred are models, which only the prover has.
        match function.filter(|it| it.1.returns.is_some() || !self.world.is_static()) {
            Some(function) if function.1.returns.is_none() => {
                let (class, outside) =
                    (promoted.ty.builtin_name(), |body: &mut Self| body.opaque_method(receiver, name, call));
                self.modelled_or(
                    &format!("{class}.{name}"),
                    |body| body.call_generic(function, &call.on(&promoted)),
                    outside,
                )
            }
            Some(function) => self.call_generic(function, &call.on(&promoted)),
            None if self.world.is_open() && owners_of(name).any(|owner| owner == receiver.ty.builtin_name()) => {
                self.opaque_method(receiver, name, call)
            }
            None => self.no_attribute(&receiver.ty, name),
        }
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
        let class = if matches!(ty, Ty::Object(..)) { self.world.stands_for(ty) } else { Some(ty.builtin_name()) };
        if is_implicit(name) && !(name == "__name__" && self.world.is_closed())
            || owners_of(name).any(|owner| Some(owner) == class)
        {
            return self.unsupported(format!("`{}.{name}`", self.world.class_name(ty)));
        }
        let message = format!("'{}' object has no attribute '{name}'", self.world.class_name(ty));
        Err(Fault { kind: FaultKind::Inapplicable("AttributeError"), span: self.span, message })
    }
}
