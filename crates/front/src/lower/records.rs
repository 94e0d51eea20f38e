//! Constructing records, their fields, and the equality and `repr` that a dataclass gets.

use ruff_python_ast::{Expr, ExprAttribute};
use silu_ir::{Effect, Op, Origin, RecordId, Type};

use super::Body;
use super::call::Call;
use super::dynamic::Outline;
use super::emit::Value;
use super::variables::Meaning;
use crate::fault::{Fault, FaultKind, Lowering};
use crate::signature::{DefaultValue, Parameter, Signature};
use crate::ty::Ty;
use crate::world::Source;

impl<'a> Body<'_, 'a> {
    pub(super) fn construct(&mut self, record: RecordId, call: &Call<'a>) -> Lowering<Value> {
        let (ty, class) = (self.world.usable_class(record, self.span)?, &self.world.classes[record.index()]);
        if let Some(init) = class.method("__init__") {
            let blank = self.op(Op::NewRecord, &[], ty);
            return self.call_function(init, &call.on(&blank)).map(|_| blank);
        }
        let fields = self.bind(class.name, &class.fields.clone(), call)?;
        Ok(self.op(Op::NewRecord, &Vec::from_iter(&fields), ty))
    }

    /// In `__init__`, starts to track which fields are set.
    pub(super) fn start_initializing(&mut self) -> Lowering<()> {
        let routine = self.world.routine(self.id);
        let (Origin::Method(record), Source::Def(def), Ok(signature)) =
            (routine.origin, routine.source, &routine.signature)
        else {
            return Ok(());
        };
        if def.name.as_str() != "__init__" {
            return Ok(());
        }
        let Meaning::Value(receiver) = self.meaning(signature.parameters[0].name) else {
            return self.unsupported("rebinding `self` in `__init__`");
        };
        if self.requires.iter().any(|stmt| stmt.operands().contains(&receiver.operand)) {
            return self.unsupported("a precondition on `self` in `__init__`");
        }
        let fields = self.world.classes[record.index()].fields.clone();
        let trackers: Vec<usize> =
            fields.iter().map(|field| self.add_variable(field.name, def.name.range, Ty::None)).collect();
        let first = trackers.first().copied().unwrap_or(0);
        self.variables.initializing = Some((receiver.local(), first..first + fields.len()));
        for (index, field) in fields.iter().enumerate() {
            if let Some(DefaultValue::Literal(_, default)) = field.default {
                let default = self.expr(default)?;
                self.set_field_at(&receiver, record, index, default)?;
            }
        }
        Ok(())
    }

    /// In `__init__`, refuses to let `self` out before all its fields are set.
    pub(super) fn require_initialized(&self) -> Lowering<()> {
        let Some((_, trackers)) = self.variables.initializing.clone() else { return Ok(()) };
        let Origin::Method(record) = self.world.routine(self.id).origin else { return Ok(()) };
        match trackers.into_iter().position(|tracker| !self.flow.is_assigned(tracker)) {
            Some(field) => self.unset_field(record, field),
            None => Ok(()),
        }
    }

    fn unset_field<T>(&self, record: RecordId, field: usize) -> Lowering<T> {
        let name = self.world.classes[record.index()].fields[field].name;
        Err(Fault::outside(self.span, format!("`__init__` may not have set the field '{name}' by here")))
    }

    /// The variable that tracks this field, if the owner is the record being initialized.
    fn tracker(&self, owner: &Value, field: usize) -> Option<usize> {
        let (receiver, trackers) = self.variables.initializing.as_ref()?;
        (owner.operand.local() == Some(*receiver)).then_some(trackers.start + field)
    }

    /// The object before the dot. Unlike any other use of `self`, this one is fine while `__init__` is under way.
    pub(super) fn field_owner(&mut self, attribute: &'a ExprAttribute) -> Lowering<Value> {
        match &*attribute.value {
            Expr::Name(name) if let Meaning::Value(parameter) = self.meaning(&name.id) => Ok(parameter),
            owner => self.expr(owner),
        }
    }

    pub(super) fn get_field(&mut self, owner: &Value, name: &'a str) -> Lowering<Value> {
        if owner.is_dynamic() {
            let outline = Outline::on_first(format!("get .{name}"), Ty::Dynamic);
            return self.outlined(outline, &[owner], move |body, held| body.get_field(&held[0], name));
        }
        self.dispatch(owner, |body, owner| {
            let (record, field) = body.find_field(&owner, name)?;
            body.field_at(&owner, record, field)
        })
    }

    pub(super) fn field_at(&mut self, owner: &Value, record: RecordId, field: usize) -> Lowering<Value> {
        if self.tracker(owner, field).is_some_and(|tracker| !self.flow.is_assigned(tracker)) {
            return self.unset_field(record, field);
        }
        let Parameter { name, ty, .. } = self.world.classes[record.index()].fields[field].clone();
        let ty = self.known(&ty, &format!("the field '{name}'"))?;
        Ok(self.op(Op::Field(field), &[owner], ty))
    }

    pub(super) fn set_field(&mut self, owner: &Value, name: &'a str, value: Value) -> Lowering<()> {
        if owner.is_dynamic() {
            let store = move |body: &mut Body<'_, 'a>, held: &[Value]| {
                body.set_field(&held[0], name, held[1].clone()).map(|()| Value::none())
            };
            return self
                .outlined(Outline::on_first(format!("set .{name}"), Ty::None), &[owner, &value], store)
                .map(drop);
        }
        let stored = self.dispatch(owner, |body, owner| match body.find_field(&owner, name) {
            Ok((record, field)) => body.set_field_at(&owner, record, field, value.clone()).map(|()| Value::none()),
            // CPython would add the attribute, so this is no failure that a check could stand for.
            Err(fault)
                if matches!(owner.ty, Ty::Record(_)) && fault.kind != FaultKind::Unsupported && !body.is_outlined() =>
            {
                body.type_error(fault.message)
            }
            Err(fault) => Err(fault),
        });
        stored.map(drop)
    }

    fn set_field_at(&mut self, owner: &Value, record: RecordId, field: usize, value: Value) -> Lowering<()> {
        self.tracker(owner, field).into_iter().for_each(|tracker| self.flow.assign(tracker));
        let value = self.hand_over(value, &self.world.classes[record.index()].fields[field].ty.clone())?;
        self.effect(Effect::SetField(field), &[owner, &value]);
        Ok(())
    }

    fn find_field(&mut self, owner: &Value, name: &str) -> Lowering<(RecordId, usize)> {
        if let Ty::Record(record) = owner.ty {
            self.world.usable_class(record, self.span)?;
            let class = &self.world.classes[record.index()];
            if let Some(field) = class.field(name) {
                return Ok((record, field));
            }
            if class.method(name).is_some() {
                return self.unsupported(format!("using the method '{name}' as a value"));
            }
        }
        self.no_attribute(&owner.ty, name)
    }

    pub(super) fn refuse_methods(&self, record: RecordId, names: &[&str]) -> Lowering<()> {
        let class = &self.world.classes[record.index()];
        match names.iter().find(|name| class.method(name).is_some()) {
            Some(name) => self.unsupported(format!("the special method `{}.{name}`", class.name)),
            None => Ok(()),
        }
    }

    pub(super) fn records_equal(&mut self, record: RecordId, left: &Value, right: &Value) -> Lowering<Value> {
        if self.world.classes[record.index()].is_dataclass {
            Ok(self.call_derived(record, "__eq__", Source::RecordEqual(record), &[left.clone(), right.clone()]))
        } else {
            self.identical(left, right)
        }
    }

    pub(super) fn repr_of_record(&mut self, record: RecordId, value: Value) -> Lowering<Value> {
        if let Some(text) = self.special(&value, "__repr__", &[]) {
            return self.hand_over(text?, &Ty::Str);
        }
        self.refuse_methods(record, &["__repr__"])?;
        if !self.world.classes[record.index()].is_dataclass {
            return self.unsupported("the text of an object that is not a dataclass");
        }
        Ok(self.call_derived(record, "__repr__", Source::RecordRepr(record), &[value]))
    }

    /// Records can be recursive, so these operations are functions of their own.
    fn call_derived(&mut self, record: RecordId, name: &'static str, source: Source<'a>, arguments: &[Value]) -> Value {
        let result = if matches!(source, Source::RecordRepr(_)) { Ty::Str } else { Ty::Bool };
        let key = (name, vec![Type::Record(record)]);
        if !self.instances(&key.1).contains_key(&key) {
            let class = &self.world.classes[record.index()];
            let (full_name, span) =
                (format!("{}.{name}", class.name), crate::read::span_in(class.file, class.def.name.range));
            let origin = Origin::Library { summarized: result == Ty::Str && !self.world.is_dynamic };
            let id = self.world.add_routine(full_name, origin, span, source);
            let parameters =
                ["self", "other"][..arguments.len()].iter().map(|name| Parameter::plain(name, Ty::Record(record)));
            self.world.routine_mut(id).signature = Ok(Signature::of(parameters.collect(), result.clone()));
            self.add_instance(key.clone(), id);
        }
        let id = self.instances(&key.1)[&key];
        self.emit_call(id, arguments, result)
    }

    fn fields(&mut self, record: RecordId, owner: &Value) -> Lowering<Vec<Value>> {
        (0..self.world.classes[record.index()].fields.len()).map(|field| self.field_at(owner, record, field)).collect()
    }

    pub(super) fn record_equal(&mut self, record: RecordId, left: &Value, right: &Value) -> Lowering<Value> {
        let (left, right) = (self.fields(record, left)?, self.fields(record, right)?);
        self.all_equal(&left, &right)
    }

    pub(super) fn record_repr(&mut self, record: RecordId, value: &Value) -> Lowering<Value> {
        let mut parts = vec![Value::text(&format!("{}(", self.world.classes[record.index()].name))];
        for (index, field) in self.fields(record, value)?.iter().enumerate() {
            let name = self.world.classes[record.index()].fields[index].name;
            parts.extend([Value::text(&format!("{}{name}=", if index > 0 { ", " } else { "" })), self.repr(field)?]);
        }
        parts.push(Value::text(")"));
        Ok(self.concatenate(parts))
    }
}
