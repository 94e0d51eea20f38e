//! Reading, writing and deleting items and slices.

use ruff_python_ast::Expr;
use silu_ir::{CheckKind, Effect, IntOp, Op};

use super::Body;
use super::call::Arg;
use super::emit::{Failure, Value};
use crate::fault::{FaultKind, Lowering};
use crate::ty::Ty;

pub enum Index {
    Item(Value),
    /// The start and the stop, then the step if one is written.
    Slice(Vec<Value>),
}

impl<'a> Body<'_, 'a> {
    pub(super) fn index(&mut self, index: &'a Expr) -> Lowering<Index> {
        let Expr::Slice(slice) = index else { return self.expr(index).map(Index::Item) };
        let bounds = [&slice.lower, &slice.upper].into_iter().chain(slice.step.is_some().then_some(&slice.step));
        bounds
            .map(|bound| bound.as_ref().map_or(Ok(Value::none()), |it| self.expr(it)))
            .collect::<Lowering<_>>()
            .map(Index::Slice)
    }

    pub(super) fn get_item(&mut self, container: &Value, index: &Index) -> Lowering<Value> {
        if let Some(slice) = self.spelled_index(index)? {
            return self.get_item(container, &slice);
        }
        if container.is_dynamic() {
            return self
                .on_dynamic_item("get", container, index, None, |body, held, index| body.get_item(&held[0], index));
        }
        self.dispatch_on(
            container,
            if self.world.is_closed() { &["__getitem__", "__missing__"] } else { &["__getitem__"] },
            |body, container| match (&container.ty, index) {
                (Ty::Object(..), Index::Item(key)) if let Some(item) = body.item_or_missing(&container, key) => item,
                (Ty::Object(..) | Ty::Enum(_), _)
                    if let Some(item) = body.special_item("get", &container, index, None) =>
                {
                    item
                }
                (Ty::Any | Ty::Outside(..), _) => body.opaque_item(&container, index, None, false),
                (ty, Index::Item(key)) if body.typed_dict_class(ty).is_some() => body.get_entry(&container, key),
                (Ty::Class(class), Index::Item(name))
                    if matches!(body.world.project[*class].kind, silu_semantic::ClassKind::Enum(_)) =>
                {
                    body.enum_by_name(*class, name)
                }
                (Ty::Wrapper(wrapper, _), _) => body.get_wrapped(*wrapper, &container, index),
                (ty, Index::Item(group))
                    if let Some(crate::tracked::Tracked::Match(pattern)) = body.world.tracked(ty) =>
                {
                    body.group(&pattern, &container, group)
                }
                (Ty::Tracked(..), Index::Item(index)) => {
                    body.held(&container).and_then(|bounds| body.library("range_item", &[bounds, index.clone()]))
                }
                (Ty::Dict(..), Index::Item(key)) => {
                    let key = body.present_key(&container, key)?;
                    body.lookup(&container, &key)
                }
                (Ty::Tuple(items), Index::Item(index)) => match index.as_int() {
                    Some(known) if (-(items.len() as i64)..items.len() as i64).contains(&known) => {
                        body.tuple_item(&container, known.rem_euclid(items.len() as i64) as usize)
                    }
                    _ => {
                        let items = body.items_of(&Arg::Value(container), None)?;
                        let index = body.operand_or(
                            index.clone(),
                            &Ty::Int,
                            "tuple indices must be integers or slices, not {}",
                        )?;
                        let position = body.position(&items, &index, "tuple index out of range")?;
                        body.item_at(&items, &position)
                    }
                },
                (ty, Index::Item(index)) if ty.is_sequence() => {
                    let name = match ty {
                        Ty::List(_) => "list ",
                        Ty::Str => "string ",
                        _ => "",
                    };
                    let position = body.position(&container, index, &format!("{name}index out of range"))?;
                    body.item_at(&container, &position)
                }
                (ty, Index::Slice(bounds)) if ty.is_sequence() => body.slice_operation("get", &[container], bounds),
                (Ty::Tuple(_), Index::Slice(bounds)) => body.tuple_slice(&container, bounds),
                (ty, _) => body.inapplicable(format!("'{}' object is not subscriptable", body.world.class_name(ty))),
            },
        )
    }

    pub(super) fn set_item(&mut self, container: &Value, index: &Index, value: Value) -> Lowering<()> {
        if let Some(slice) = self.spelled_index(index)? {
            return self.set_item(container, &slice, value);
        }
        if container.is_dynamic() {
            let store = |body: &mut Body, held: &[Value], index: &Index| {
                body.set_item(&held[0], index, held[1].clone()).map(|()| Value::none())
            };
            return self.on_dynamic_item("set", container, index, Some(&value), store).map(drop);
        }
        let value = self.keep(value)?;
        let stored = self.dispatch_on(container, &["__setitem__"], |body, container| {
            match (&container.ty, index) {
                (Ty::Any | Ty::Outside(..), _) => drop(body.opaque_item(&container, index, Some(&value), false)?),
                (ty, Index::Item(key)) if body.typed_dict_class(ty).is_some() => {
                    body.set_entry(&container, key, value.clone())?
                }
                (Ty::Object(..), _) if let Some(done) = body.special_item("set", &container, index, Some(&value)) => {
                    drop(done?)
                }
                (Ty::Wrapper(..), _) => body.change_wrapped(&container, index, Some(value.clone()))?,
                (Ty::Dict(..), Index::Item(key)) => body.put(&container, key.clone(), Some(value.clone()))?,
                (Ty::List(item), Index::Item(index)) => {
                    body.world.slots.widen(item, &value.ty);
                    let position = body.position(&container, index, "list assignment index out of range")?;
                    let value = body.hand_over(value.clone(), item)?;
                    body.effect(Effect::SetItem, &[&container, &position, &value]);
                }
                (Ty::List(_), Index::Slice(bounds)) => {
                    let items = body.op(Op::NewList, &[], container.ty.clone());
                    body.extend(&items, &Arg::Value(value.clone()))?;
                    body.slice_operation("set", &[container, items], bounds)?;
                }
                (ty, _) => {
                    return body.inapplicable(format!(
                        "'{}' object does not support item assignment",
                        body.world.class_name(ty)
                    ));
                }
            }
            Ok(Value::none())
        });
        stored.map(drop)
    }

    pub(super) fn delete_item(&mut self, container: &Value, index: &Index) -> Lowering<()> {
        if let Some(slice) = self.spelled_index(index)? {
            return self.delete_item(container, &slice);
        }
        if container.is_dynamic() {
            let delete = |body: &mut Body, held: &[Value], index: &Index| {
                body.delete_item(&held[0], index).map(|()| Value::none())
            };
            return self.on_dynamic_item("del", container, index, None, delete).map(drop);
        }
        let deleted = self.dispatch_on(container, &["__delitem__"], |body, container| {
            match (&container.ty, index) {
                (Ty::Any | Ty::Outside(..), _) => drop(body.opaque_item(&container, index, None, true)?),
                (Ty::Object(..), _) if let Some(done) = body.special_item("del", &container, index, None) => {
                    drop(done?)
                }
                (Ty::Wrapper(..), _) => body.change_wrapped(&container, index, None)?,
                (Ty::Dict(..), Index::Item(key)) => {
                    let key = body.present_key(&container, key)?;
                    body.effect(Effect::Remove, &[&container, &key]);
                }
                (Ty::List(_), Index::Item(index)) => {
                    let position = body.position(&container, index, "list assignment index out of range")?;
                    let next = body.op(Op::Int(IntOp::Add), &[&position, &Value::int(1)], Ty::Int);
                    body.effect(Effect::Delete, &[&container, &position, &next]);
                }
                (Ty::List(_), Index::Slice(bounds)) => drop(body.slice_operation("delete", &[container], bounds)?),
                (ty, _) => {
                    let name = body.world.class_name(ty);
                    let verb = if ty.is_sequence() || matches!(name, "tuple" | "set" | "range") {
                        "doesn't"
                    } else {
                        "does not"
                    };
                    return body.inapplicable(format!("'{name}' object {verb} support item deletion"));
                }
            }
            Ok(Value::none())
        });
        deleted.map(drop)
    }

    /// The type of the result depends on the bounds, so they have to be literals.
    fn tuple_slice(&mut self, tuple: &Value, bounds: &[Value]) -> Lowering<Value> {
        let step = bounds.get(2).and_then(Value::as_int).unwrap_or(1);
        if step == 0 || bounds.iter().any(|bound| bound.ty != Ty::None && bound.as_int().is_none()) {
            if self.world.is_dynamic() {
                return self.wrap(tuple.clone()).and_then(|tuple| self.get_item(&tuple, &Index::Slice(bounds.into())));
            }
            return self.unsupported("slicing a tuple with bounds that are not literals");
        }
        let items = self.tuple_items(tuple)?;
        let length = items.len() as i64;
        let (lowest, highest) = if step > 0 { (0, length) } else { (-1, length - 1) };
        let clamped =
            |bound: &Value| bound.as_int().map(|at| if at < 0 { at + length } else { at }.clamp(lowest, highest));
        let (start, stop) = if step > 0 { (lowest, highest) } else { (highest, lowest) };
        let (start, stop) = (clamped(&bounds[0]).unwrap_or(start), clamped(&bounds[1]).unwrap_or(stop));
        let positions = std::iter::successors(Some(start), |at| at.checked_add(step))
            .take_while(|at| (stop - at).signum() == step.signum());
        Ok(self.new_tuple(&Vec::from_iter(positions.map(|at| items[at as usize].clone()))))
    }

    fn slice_operation(&mut self, verb: &str, operands: &[Value], bounds: &[Value]) -> Lowering<Value> {
        let name = format!("{verb}_{}slice", if bounds.len() == 3 { "stepped_" } else { "" });
        self.library(&name, &[operands, bounds].concat())
    }

    /// The checked position that an index means.
    pub(super) fn position(&mut self, sequence: &Value, index: &Value, message: &str) -> Lowering<Value> {
        let complaint = match sequence.ty {
            Ty::Str => "string indices must be integers, not '{}'",
            Ty::Bytes => "byte indices must be integers or slices, not {}",
            _ => "list indices must be integers or slices, not {}",
        };
        let is_tuple = |ty: &Ty| matches!(ty, Ty::Tuple(_) | Ty::Wrapper(crate::wrappers::Wrapper::Tuple, _));
        let index =
            match self.world.is_open() && matches!(&index.ty, Ty::Union(members) if members.iter().any(is_tuple)) {
                true => self.dispatch(index, |body, index| {
                    if !is_tuple(&index.ty) {
                        return body.operand_or(index, &Ty::Int, complaint);
                    }
                    let failure = Failure::new(CheckKind::Type, &complaint.replace("{}", "tuple"));
                    body.check(&Value::bool(false), failure);
                    Ok(Value::int(0))
                })?,
                false => self.operand_or(index.clone(), &Ty::Int, complaint)?,
            };
        let length = self.len(sequence);
        let valid = self.op(Op::InBounds, &[&index, &length], Ty::Bool);
        self.check(
            &valid,
            Failure::new(if sequence.ty == Ty::Str { CheckKind::StringIndex } else { CheckKind::Index }, message),
        );
        Ok(if index.as_int().is_some_and(|known| known >= 0) {
            index
        } else {
            self.op(Op::FromEnd, &[&index, &length], Ty::Int)
        })
    }

    pub(super) fn item_at(&mut self, sequence: &Value, position: &Value) -> Lowering<Value> {
        let ty = match &sequence.ty {
            Ty::List(item) => self.known(item, "this list's items")?,
            Ty::Str => Ty::Str,
            Ty::Dynamic => return self.get_item(sequence, &Index::Item(position.clone())),
            _ => Ty::Int,
        };
        Ok(self.op(Op::Item, &[sequence, position], ty))
    }

    pub(super) fn has_key(&mut self, table: &Value, key: &Value) -> Value {
        self.op(Op::Contains, &[table, key], Ty::Bool)
    }

    pub(super) fn lookup(&mut self, dict: &Value, key: &Value) -> Lowering<Value> {
        let ty = self.known(dict.ty.parts()[1], "this dict's values")?;
        let keys = self.known(dict.ty.parts()[0], "this dict's keys")?;
        let key = if keys.is_box() { self.hand_over(key.clone(), &keys)? } else { key.clone() };
        Ok(self.op(Op::Lookup, &[dict, &key], ty))
    }

    /// Stores a key, and in a dict its value.
    pub(super) fn put(&mut self, table: &Value, key: Value, value: Option<Value>) -> Lowering<()> {
        let value = value.map(|it| self.keep(it)).transpose()?;
        let (types, key) = (table.ty.parts(), self.hashable(key)?);
        let usable = Vec::from_iter(
            key.ty
                .members()
                .iter()
                .filter(|ty| **ty != Ty::None || self.world.is_dynamic() || self.world.is_closed())
                .cloned(),
        );
        let usable = if usable.is_empty() { Ty::None } else { self.world.slots.union(usable) };
        self.world.slots.widen(types[0], &usable);
        value.iter().for_each(|value| self.world.slots.widen(types[1], &value.ty));
        let key_type = self.key_type_of(table);
        self.world.key_type(types[0], self.span)?;
        let key = match key_type? {
            Ty::Dynamic => self.dynamic_key(key)?,
            Ty::Any => self.any_key(key)?,
            key_type => self.hand_over(key, &key_type).and_then(|key| self.canonical_key(table, key, true))?,
        };
        let mut operands = vec![table.clone(), key];
        operands.extend(value.map(|value| self.hand_over(value, types[1])).transpose()?);
        self.effect(Effect::Put, &Vec::from_iter(&operands));
        Ok(())
    }

    /// The IR compares keys by their bits, where `0.0 == -0.0`, a NaN equals only its own object, and an object may equal
    /// another that the table has.
    fn canonical_key(&mut self, table: &Value, key: Value, is_stored: bool) -> Lowering<Value> {
        match &key.ty {
            ty if self.world.is_closed() => self.world.demand_keying(ty, self.span).map(|()| key),
            ty if self.world.is_keyed_by_value(ty) => {
                let is_derived = self.world.has_derived_hash(ty);
                if !is_derived {
                    if self.classes_of(&key).iter().any(|class| self.world.hash_may_change(*class)) {
                        return self.unsupported("a key whose hash may change");
                    }
                    self.hash_of(&key)?;
                }
                let (is_present, found) = (self.has_key(table, &key), self.copy(&key));

                let is_other = self.not(&is_present);
                self.when(&is_other, |body| {
                    let keys = body.open_value(table)?;
                    body.search(&keys, &mut |body, candidate| {
                        // Only keys with one hash are compared.
                        let is_asked = if is_derived { Value::bool(true) } else { body.undecided_test()? };
                        let is_equal = body.and(&is_asked, |body| body.equal(&candidate, &key))?;
                        body.when(&is_equal, |body| {
                            body.op_into(&found, Op::Copy, &[&candidate]);
                            Ok(())
                        })
                        .map(|()| is_equal)
                    })
                    .map(drop)
                })?;
                Ok(found)
            }
            Ty::Float => {
                if is_stored {
                    let is_number = self.test(&key, silu_ir::Comparison::Equal, &key);
                    self.check(
                        &is_number,
                        Failure::new(CheckKind::Value, "NaN as a key is not supported")
                            .summary("NaN as a key")
                            .silu_only(),
                    );
                }
                let is_zero = self.test(&key, silu_ir::Comparison::Equal, &Value::float(0.0));
                self.choose(&is_zero, |_| Ok(Value::float(0.0)), |_| Ok(key))
            }
            Ty::Tuple(_) if self.world.slots.any_part(&key.ty, |ty| *ty == Ty::Float) => {
                let items = self
                    .tuple_items(&key)?
                    .into_iter()
                    .map(|item| self.canonical_key(table, item, is_stored))
                    .collect::<Lowering<Vec<_>>>()?;
                let tuple = self.new_tuple(&items);
                self.hand_over(tuple, &key.ty)
            }
            _ => Ok(key),
        }
    }

    /// The value as a key of a table whose keys may be anything.
    fn any_key(&mut self, key: Value) -> Lowering<Value> {
        self.dispatch(&key, |body, key| {
            match key.ty {
                Ty::Any if !body.in_library() => body.unknown_check(CheckKind::Type, "hashing"),
                Ty::Any | Ty::Outside(..) | Ty::None | Ty::Bool | Ty::Int | Ty::Str | Ty::Bytes => {}
                _ => return body.unsupported("such a key among keys of any type"),
            }
            body.hand_over(key, &Ty::Any)
        })
    }

    /// A value that may equal a key of this type, or may not.
    fn with_unknown_key(
        &mut self,
        key_type: &Ty,
        valid: impl FnOnce(&mut Self, Value) -> Lowering<Value>,
        invalid: impl FnOnce(&mut Self) -> Lowering<Value>,
    ) -> Lowering<Value> {
        let is_equal = self.undecided_test()?;
        let some_key = |body: &mut Self| {
            let key = body.unknown(key_type.clone())?;
            body.hand_over(key, key_type).and_then(|key| valid(body, key))
        };
        self.choose(&is_equal, some_key, invalid)
    }

    /// Runs `valid` with the value as a key of the table's type, or `invalid` when no key can equal it.
    pub(super) fn with_key(
        &mut self,
        table: &Value,
        key: &Value,
        mut valid: impl FnMut(&mut Self, Value) -> Lowering<Value>,
        mut invalid: impl FnMut(&mut Self) -> Lowering<Value>,
    ) -> Lowering<Value> {
        let key_type = self.key_type_of(table)?;
        if key_type == Ty::Dynamic {
            return self.dynamic_key(key.clone()).and_then(|key| valid(self, key));
        }
        if key_type == Ty::Any {
            return self.any_key(key.clone()).and_then(|key| valid(self, key));
        }
        let is_usual = |ty: &Ty| *ty == key_type || *ty == Ty::None;
        if self.world.is_dynamic() && !key.ty.members().iter().all(is_usual) {
            self.world.key_type(&key_type, self.span)?;
            let key = self.equal_key(key.clone(), &key_type)?;
            let is_absent = self.holds(&key, &Ty::None);
            return self.choose(&is_absent, invalid, |body| {
                let key = body.without_none(key);
                valid(body, key)
            });
        }
        self.dispatch(key, |body, key| match (&key.ty, &key_type) {
            (Ty::Any | Ty::Outside(..), _) => {
                if key.ty == Ty::Any && !body.in_library() {
                    body.unknown_check(CheckKind::Type, "hashing");
                }
                body.with_unknown_key(&key_type, &mut valid, &mut invalid)
            }
            (Ty::None, _) if key_type.member_like(&Ty::None).is_none() => invalid(body),
            (Ty::Str, Ty::Int) | (Ty::Int, Ty::Str) => invalid(body),
            (Ty::List(_) | Ty::Dict(..), _) if body.world.is_closed() => {
                body.inapplicable(format!("unhashable type: '{}'", key.ty.builtin_name()))
            }
            (Ty::Object(class, _), Ty::Str | Ty::Int)
                if body.world.is_open()
                    && body.world.project[*class].kind == silu_semantic::ClassKind::Plain
                    && body
                        .classes_of(&key)
                        .iter()
                        .all(|it| body.world.project[*it].outside_bases().next().is_none()) =>
            {
                body.hash_of(&key)?;
                if body.has_special(&key, "__eq__") {
                    body.with_unknown_key(&key_type, &mut valid, &mut invalid)
                } else {
                    invalid(body)
                }
            }
            (Ty::Str | Ty::Int, Ty::Enum(class))
                if body.world.project[*class].kind == silu_semantic::ClassKind::Enum(None) =>
            {
                invalid(body)
            }
            (Ty::Enum(class), Ty::Str | Ty::Int) if !body.has_special(&key, "__eq__") => {
                match body.world.project[*class].kind {
                    silu_semantic::ClassKind::Enum(Some(
                        silu_semantic::Known::Int | silu_semantic::Known::StrEnum | silu_semantic::Known::Str,
                    )) => {
                        let value = body.as_builtin(key)?;
                        if value.ty == key_type { valid(body, value) } else { invalid(body) }
                    }
                    _ => invalid(body),
                }
            }
            // Inferred keys make room for it.
            _ => match body.arm(|body| {
                body.hand_over(key.clone(), if body.world.is_closed() { table.ty.parts()[0] } else { &key_type })
            }) {
                Ok(converted) if converted.flow.is_reachable() => {
                    let key = body.place(converted);
                    body.canonical_key(table, key, false).and_then(|key| valid(body, key))
                }
                Err(fault) if fault.kind == FaultKind::Undecided => Err(fault),
                _ if body.world.is_closed()
                    && matches!(key_type, Ty::Int | Ty::Str | Ty::Bytes)
                    && matches!(key.ty, Ty::Object(..) | Ty::Int | Ty::Str | Ty::Bytes | Ty::None | Ty::Tuple(_))
                    && !body.classes_of(&key).iter().any(|it| {
                        matches!(body.world.project.member(*it, "__eq__"), Some(silu_semantic::Member::Method(_)))
                    }) =>
                {
                    invalid(body)
                }
                _ => {
                    let (wanted, found) = (body.world.type_name(&key_type), body.world.type_name(&key.ty));
                    body.unsupported(format!("looking up a key of type {found} among keys of type {wanted}"))
                }
            },
        })
    }

    /// The value as a key of the table's type, checked to be in the table.
    pub(super) fn present_key(&mut self, table: &Value, key: &Value) -> Lowering<Value> {
        let check = |body: &mut Self, present: &Value| {
            let detail = body.detail(|body| body.repr(key))?;
            body.check(present, Failure::detailed(CheckKind::Key, detail));
            Ok(())
        };
        let key_type = self.key_type_of(table)?;
        let valid = |body: &mut Self, key: Value| {
            let present = body.has_key(table, &key);
            check(body, &present).map(|()| key)
        };
        self.with_key(table, key, valid, |body| {
            check(body, &Value::bool(false)).map(|()| body.temporary(key_type.clone()))
        })
    }
}
