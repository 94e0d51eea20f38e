//! Handing a value to a place or an operation of another type.

use silu_ir::{CheckKind, Comparison, Constant, Integers, Op, Operand};
use silu_semantic::{ClassKind, Hint};

use super::Body;
use super::compare::EXACT_FLOAT_LIMIT;
use super::dynamic::Outline;
use super::emit::{Failure, Value};
use super::split::Objector;
use crate::catalog::ChoiceKind;
use crate::fault::{Fault, FaultKind, Lowering};
use crate::tracked::Tracked;
use crate::ty::Ty;
use crate::wrappers::Wrapper;

impl Body<'_, '_> {
    /// Converts a value for a variable, field, item, parameter or result of type `target`, widening an open slot.
    pub(super) fn hand_over(&mut self, value: Value, target: &Ty) -> Lowering<Value> {
        if self.world.is_closed() && !self.flow.is_reachable() {
            return self.known(target, "this value").map(|ty| self.temporary(ty));
        }
        let value = self.keep(value)?;
        self.world.slots.widen(target, &value.ty);
        self.convert(value, target, Objector::Annotation)
    }

    /// Converts an operand for a builtin operation that takes `target`.
    pub(super) fn operand_of_type(&mut self, value: Value, target: &Ty) -> Lowering<Value> {
        self.convert(value, target, Objector::Builtin)
    }

    /// As `operand_of_type`, with CPython's words for an operand of the wrong class, which is put in for `{}`.
    pub(super) fn operand_or(&mut self, value: Value, target: &Ty, complaint: &str) -> Lowering<Value> {
        if value.is_dynamic() {
            return self.narrow(&value, target, Some(complaint));
        }
        let message = complaint.replace("{}", self.world.class_name(&value.ty));
        self.operand_of_type(value, target).map_err(|fault| match fault.kind {
            FaultKind::Inapplicable(_) if self.is_outlined() => Fault { message, ..fault },
            _ => fault,
        })
    }

    pub(super) fn convert(&mut self, value: Value, target: &Ty, objector: Objector) -> Lowering<Value> {
        let target = self.known(target, "this value")?;
        if self.is_same_type(&value.ty, &target) {
            return Ok(Value { ty: target, ..value });
        }
        if target == Ty::Dynamic {
            return self.wrap(value);
        }
        if target.is_box() {
            let contents = self.hand_over(value, &self.world.slots.box_contents.clone())?;
            return Ok(self.place_value(Op::NewRecord, &[&contents], target));
        }
        let value = if value.ty.is_box() { self.loaded(value) } else { value };
        let complaint = match target.members() {
            _ if objector == Objector::Annotation => None,
            [Ty::Int] => Some("'{}' object cannot be interpreted as an integer"),
            [Ty::Int, Ty::None] => Some("slice indices must be integers or None or have an __index__ method"),
            [Ty::Float, ..] => Some("must be real number, not {}"),
            [Ty::Str] => Some("must be str, not {}"),
            _ => None,
        };
        if value.is_dynamic() {
            return self.narrow(&value, &target, complaint);
        }
        let result = self.temporary(target.clone());
        let is_single = !matches!(value.ty, Ty::Union(_));
        let outcome = self.dispatch_as(&value, objector, |body, member| {
            let converted = match (body.convert_member(member.clone(), &target, objector)?, complaint) {
                (Some(converted), _) => converted,
                (None, Some(complaint)) if body.is_outlined() => {
                    return body.inapplicable(complaint.replace("{}", body.world.class_name(&member.ty)));
                }
                (None, _) => return body.mismatch(&member.ty, &target, objector),
            };
            if is_single {
                return Ok(converted);
            }
            body.op_into(&result, Op::Copy, &[&converted]);
            Ok(Value::none())
        });
        outcome.map(|single| if is_single { single } else { result }).map_err(|fault| match fault.kind {
            FaultKind::Inapplicable(_) if objector == Objector::Annotation => {
                Fault { kind: FaultKind::Mismatch, ..fault }
            }
            _ => fault,
        })
    }

    fn mismatch<T>(&mut self, member: &Ty, target: &Ty, objector: Objector) -> Lowering<T> {
        let message = format!("expected {}, found {}", self.world.type_name(target), self.world.type_name(member));
        self.world.trusts_annotations |=
            self.world.is_closed() && objector == Objector::Annotation && *member != Ty::None;
        match member {
            _ if target.member_like(member).is_some() => self.type_error(message),
            Ty::Tracked(..) if !self.world.is_closed() => Err(Fault::outside(self.span, message)),
            // The library models the usual arguments only, and a class may convert itself.
            Ty::Object(..) | Ty::Tuple(_) | Ty::Bytes if objector == Objector::Builtin && self.world.is_open() => {
                Err(Fault::outside(self.span, message))
            }
            _ => self.inapplicable(message),
        }
    }

    pub(super) fn as_member(&mut self, member: Value, target: &Ty) -> Value {
        if matches!(target, Ty::Union(_)) { self.place_value(Op::Wrap, &[&member], target.clone()) } else { member }
    }

    /// Nothing if the target has no room for such a value.
    fn convert_member(&mut self, member: Value, target: &Ty, objector: Objector) -> Lowering<Option<Value>> {
        let wanted = target.member_like(&member.ty).or_else(|| match member.ty {
            Ty::Bool => target.member_like(&Ty::Int).or(target.member_like(&Ty::Float)),
            Ty::Int => target.member_like(&Ty::Float),
            _ => target.members().iter().find(|it| self.world.slots.is_subclass(&member.ty, it)),
        });
        let opaque = target.members().iter().rfind(|it| it.is_opaque() && (**it == Ty::Any || member.ty != Ty::None));
        let is_declared = objector == Objector::Annotation;
        if is_declared
            && member.ty == Ty::Int
            && wanted == Some(&Ty::Float)
            && opaque.is_none()
            && self.world.is_python(self.span.file)
        {
            self.world.trusts_annotations |= !self.world.is_open();
            self.world.slots.widen(&self.world.stores_int_as_float.clone(), &Ty::None);
        }
        let converted = match wanted {
            Some(wanted) if self.is_same_type(&member.ty, wanted) => Value { ty: wanted.clone(), ..member },
            Some(Ty::Literal(values)) if Ty::of(&values[0]) == member.ty => self.as_literal(&member, values.clone())?,
            Some(Ty::Int | Ty::Float)
                if member.ty == Ty::Bool && is_declared && opaque.is_none() && self.world.is_python(self.span.file) =>
            {
                return self.unsupported("a bool in a parameter, field or container that is declared to hold numbers");
            }
            Some(Ty::Int) if opaque.is_none() => self.promote(member),
            Some(Ty::Float)
                if is_declared
                    && opaque.is_none()
                    && self.world.ignores_annotations(self.span.file)
                    && member.as_int().is_none_or(|known| known.unsigned_abs() > EXACT_FLOAT_LIMIT) =>
            {
                self.library("same_as_float", &[member])?
            }
            Some(Ty::Float) if opaque.is_none() => self.as_float(member)?,
            Some(wanted @ (Ty::Object(..) | Ty::Class(_))) => self.op(Op::Cast, &[&member], wanted.clone()),
            Some(Ty::Tuple(types)) => {
                let items = self.tuple_items(&member)?.into_iter().zip(types.iter());
                let items = items.map(|(item, ty)| self.convert(item, ty, objector)).collect::<Lowering<Vec<_>>>()?;
                self.new_tuple(&items)
            }
            Some(wanted) if let Some(view) = self.with_other_items(&member, wanted) => view,
            _ if member.ty.is_opaque()
                && opaque.is_none_or(|it| *it != Ty::Any && !matches!(target, Ty::Outside(..))) =>
            {
                return self.out_of_opaque(&member, target, objector).map(Some);
            }
            None if let Some(wrapper) = self.as_wrapper(&member, target) => wrapper?,
            None if is_declared
                && self.world.has_unions()
                && matches!(member.ty, Ty::Wrapper(Wrapper::Tuple, _))
                && let Some(fixed @ Ty::Tuple(types)) =
                    target.members().iter().find(|it| matches!(it, Ty::Tuple(_))) =>
            {
                let (items, length) = (self.contents(&member), self.len(&member));
                let fits = self.test(&length, Comparison::Equal, &Value::int(types.len() as i64));
                self.check(&fits, Failure::new(CheckKind::Type, "the tuple has another length").silu_only());
                let items = (0..types.len()).map(|at| self.item_at(&items, &Value::int(at as i64)));
                let tuple = items.collect::<Lowering<Vec<_>>>().map(|items| self.new_tuple(&items))?;
                self.convert(tuple, fixed, objector)?
            }
            None if let Some(narrowed) = self.downcast(&member, target, opaque) => return narrowed.map(Some),
            _ if let Some(opaque) = opaque => self.as_opaque(&member, opaque)?,
            None => {
                let plain = self.as_builtin(member.clone())?;
                return if plain.ty == member.ty { Ok(None) } else { self.convert_plain(plain, target, objector) };
            }
            Some(_) => return Ok(None),
        };
        Ok(Some(self.as_member(converted, target)))
    }

    /// An enum's value or a named tuple's items, where a builtin type is wanted. Under an annotation the value would
    /// still be what it was, and print or compare by class as that.
    fn convert_plain(&mut self, plain: Value, target: &Ty, objector: Objector) -> Lowering<Option<Value>> {
        if objector == Objector::Annotation
            && !matches!(plain.ty, Ty::Tuple(_))
            && (self.world.is_open() || !self.in_library())
        {
            return self.unsupported("a member of an enum in a place that is declared to hold its value");
        }
        self.world.trusts_annotations |=
            objector == Objector::Annotation && !self.world.is_open() && self.world.is_python(self.span.file);
        self.convert_member(plain, target, objector)
    }

    /// An object where some of its subclasses are wanted. Nothing if the target has none of those.
    fn downcast(&mut self, object: &Value, target: &Ty, otherwise: Option<&Ty>) -> Option<Lowering<Value>> {
        let (project, classes) = (self.world.project, self.classes_of(object));
        let class_of = |ty: &Ty| match (&object.ty, ty) {
            (Ty::Object(..), Ty::Object(class, _)) | (Ty::Class(_), Ty::Class(class)) => Some(*class),
            _ => None,
        };
        let place_of = |class| {
            target.members().iter().find(|it| class_of(it).is_some_and(|base| project.is_subclass(class, base)))
        };
        classes.iter().find_map(|class| place_of(*class))?;
        if otherwise.is_none() {
            let (fits, message) = (
                self.has_class(object, |class| place_of(class).is_some()),
                format!("expected {}", self.world.type_name(target)),
            );
            self.check(&fits, Failure::new(CheckKind::Type, &message).silu_only());
        }
        let fitting = Vec::from_iter(classes.iter().copied().filter(|class| place_of(*class).or(otherwise).is_some()));
        let (object, result) = (self.narrow_to(object, &fitting), self.temporary(target.clone()));
        let placed = self.by_class(
            &object,
            |_, class| place_of(class).or(otherwise),
            |body, place, object| {
                let place = place.expect("the others were checked for");
                let member = if place.is_opaque() {
                    body.as_opaque(&object, place)?
                } else {
                    body.op(Op::Cast, &[&object], place.clone())
                };
                let wrapped = body.as_member(member, target);
                body.op_into(&result, Op::Copy, &[&wrapped]);
                Ok(Value::none())
            },
        );
        Some(placed.map(|_| result))
    }

    /// The same container or wrapper under a type whose items take in its own. Only the prover has that.
    pub(super) fn with_other_items(&mut self, container: &Value, wanted: &Ty) -> Option<Value> {
        if !self.world.is_open() || !self.takes_in(wanted, &container.ty) {
            return None;
        }
        if !self.world.slots.any_part(wanted, Ty::is_tracked) {
            self.let_out(container, super::tracked::Recipient::Place).ok()?;
        }
        match wanted {
            Ty::List(_) | Ty::Dict(..) | Ty::Set(_) => Some(self.op(Op::Cast, &[container], wanted.clone())),
            Ty::Wrapper(wrapper, inner) if wrapper.state().is_empty() || wrapper.is_view() => {
                let contents = self.contents(container);
                let contents = self.op(Op::Cast, &[&contents], (**inner).clone());
                Some(self.enclose_like(*wrapper, &contents, container))
            }
            _ => None,
        }
    }

    fn takes_in(&mut self, wide: &Ty, narrow: &Ty) -> bool {
        let (Some(wide), Some(narrow)) = (self.world.slots.read(wide), self.world.slots.read(narrow)) else {
            return false;
        };
        narrow.members().iter().all(|member| match wide.member_like(member) {
            Some(Ty::Wrapper(..) | Ty::List(_) | Ty::Dict(..) | Ty::Set(_) | Ty::Tuple(_)) => {
                let parts = wide.member_like(member).map(Ty::parts).unwrap_or_default();
                parts.into_iter().zip(member.parts()).all(|(wide, narrow)| self.takes_in(wide, narrow))
            }
            Some(_) => true,
            None => {
                member.is_opaque()
                    || wide.members().iter().any(|it| it.is_opaque() || self.world.slots.is_subclass(member, it))
            }
        })
    }

    fn as_literal(&mut self, value: &Value, values: std::rc::Rc<[Constant]>) -> Lowering<Value> {
        let (choice, ty) =
            (self.world.slots.catalog.choice(ChoiceKind::Literal(values.clone())), Ty::Literal(values.clone()));
        let member = |position: usize| Value {
            operand: Operand::Constant(Constant::Member(choice, position as u32)),
            ty: ty.clone(),
        };
        if let Some(position) = values.iter().position(|it| Operand::Constant(it.clone()) == value.operand) {
            return Ok(member(position));
        }
        let result = self.temporary(ty.clone());
        self.labelled(|body, done| {
            for (position, literal) in values.iter().enumerate() {
                let is_this = body.test(value, Comparison::Equal, &Value::constant(literal.clone()));
                body.when(&is_this, |body| {
                    body.op_into(&result, Op::Copy, &[&member(position)]);
                    body.exit(done);
                    Ok(())
                })?;
            }
            let failure = Failure::new(CheckKind::Type, "the value is not one of its literals")
                .summary("value outside its `Literal`");
            body.check(&Value::bool(false), failure.silu_only());
            Ok(())
        })?;
        Ok(result)
    }

    /// A value that was read from a place, with the literal that it stands for.
    pub(super) fn loaded(&mut self, value: Value) -> Value {
        let plain = value.ty.without_literals();
        let loaded = match &value.ty {
            ty if ty.is_box() => {
                let contents = self.known(&self.world.slots.box_contents.clone(), "this item");
                contents.map(|ty| self.place_value(Op::Field(0), &[&value], ty))
            }
            _ if plain == value.ty => return value,
            Ty::Literal(values) => {
                let choice = self.world.slots.catalog.choice(ChoiceKind::Literal(values.clone()));
                self.by_position(&value, choice, values.len(), |_, position| {
                    Ok(Value::constant(values[position].clone()))
                })
            }
            _ => self.convert(value.clone(), &plain, Objector::Annotation),
        };
        loaded.unwrap_or_else(|fault| {
            self.record_fault(fault);
            self.temporary(if plain.is_box() { Ty::None } else { plain })
        })
    }

    /// Whether an operation on the tuple has to be a function of its own, since it could meet such a tuple again.
    pub(super) fn needs_own_function(&self, tuple: &Value) -> bool {
        let is_there = self.world.routine(self.id).name.ends_with("_apart")
            && tuple.operand.local().is_some_and(|it| self.is_parameter(it));
        !is_there && tuple.ty.parts().into_iter().any(Ty::is_box)
    }

    pub(super) fn is_same_type(&mut self, left: &Ty, right: &Ty) -> bool {
        let (Some(left), Some(right)) = (self.world.slots.read(left), self.world.slots.read(right)) else {
            return false;
        };
        match left {
            _ if left.shape() != right.shape() => false,
            Ty::Tuple(_) | Ty::Union(_) => {
                left.parts().into_iter().zip(right.parts()).all(|(a, b)| self.is_same_type(a, b))
            }
            _ => self.world.slots.unify_with_place(&left, &right),
        }
    }

    /// A named tuple as a tuple, and a member of an `IntEnum` or the like as its value. Anything else is unchanged.
    pub(super) fn as_builtin(&mut self, value: Value) -> Lowering<Value> {
        match value.ty {
            Ty::Enum(class) if matches!(self.world.project[class].kind, ClassKind::Enum(Some(_))) => {
                self.enum_value(class, &value)
            }
            Ty::Object(class, _) if self.world.project[class].kind == ClassKind::NamedTuple => {
                let items = self
                    .world
                    .project
                    .data_fields(class)
                    .into_iter()
                    .map(|field| self.read_field(&value, class, field.name));
                items.collect::<Lowering<Vec<_>>>().map(|items| self.new_tuple(&items))
            }
            _ => Ok(value),
        }
    }

    /// An object as an instance of its outside base.
    pub(super) fn as_outside(&mut self, object: &Value, base: Hint) -> Lowering<Value> {
        if let Some(exception) = self.exception_within(object) {
            return Ok(exception);
        }
        if !self.world.is_open() {
            let is_stand_in = matches!(object.ty, Ty::Object(class, _) if silu_semantic::library::contains(self.world.project[class].file));
            let how = if is_stand_in { "this use of" } else { "inheriting from" };
            return self.unsupported(format!("{how} `{}`", self.world.hint_name(&base)));
        }
        let ty = self.world.slots.catalog.outside(base);
        Ok(self.op(Op::Cast, &[object], ty))
    }

    /// A bool as the int that it counts as; anything else unchanged.
    pub(super) fn promote(&mut self, value: Value) -> Value {
        match value.as_bool() {
            Some(known) => Value::int(known.into()),
            None if value.ty == Ty::Bool => self.op(Op::BoolToInt, &[&value], Ty::Int),
            None => value,
        }
    }

    pub(super) fn as_float(&mut self, number: Value) -> Lowering<Value> {
        let number = self.promote(number);
        match number.as_int() {
            Some(known) => Ok(Value::float(known as f64)),
            None if number.ty == Ty::Float => Ok(number),
            None if self.world.integers == Integers::Unbounded => self.library("float__int", &[number]),
            None => Ok(self.op(Op::IntToFloat, &[&number], Ty::Float)),
        }
    }

    /// Whether CPython may have an int where this value is a float: it converts none to fit an annotation.
    pub(super) fn may_be_int(&mut self, value: &Value) -> Value {
        if value.ty != Ty::Float
            || !self.world.is_open()
            || value.operand.local().is_none()
            || self.world.slots.read(&self.world.stores_int_as_float.clone()).is_none()
        {
            return Value::bool(false);
        }
        let floor = self.op(Op::Math(silu_ir::MathFunction::Floor), &[value], Ty::Float);
        self.test(&floor, Comparison::Equal, value)
    }

    fn may_be_falsy_exception(&self, ty: &Ty) -> bool {
        let project = self.world.project;
        let defines_truth = |class: silu_semantic::ClassId| {
            project[class].outside_bases().any(super::raising::is_exception_class)
                && ["__bool__", "__len__"].iter().any(|name| project.member(class, name).is_some())
        };
        matches!(self.world.tracked(ty), Some(Tracked::Exception(_)))
            && project.classes().iter().map(|it| it.id).any(defines_truth)
    }

    pub(super) fn truth(&mut self, value: &Value) -> Lowering<Value> {
        if value.is_dynamic() {
            return self.outlined(Outline::on_first("bool", Ty::Bool).flat(), &[value], |body, it| body.truth(&it[0]));
        }
        self.dispatch_on(value, &["__bool__", "__len__"], |body, value| {
            if let Some(answer) = body.special(&value, "__bool__", &[]) {
                return body.protocol_result(answer?, &Ty::Bool);
            }
            let is_empty = match &value.ty {
                _ if body.has_special(&value, "__len__") => {
                    let length = body.length_of(&value)?;
                    body.test(&length, Comparison::Equal, &Value::int(0))
                }
                Ty::Bool => return Ok(value),
                _ if body.flag_class(&value).is_some() => body.flag_is_empty(&value),
                Ty::None => Value::bool(true),
                Ty::Int => body.test(&value, Comparison::Equal, &Value::int(0)),
                Ty::Float => body.test(&value, Comparison::Equal, &Value::float(0.0)),
                Ty::Tuple(items) => Value::bool(items.is_empty()),
                Ty::Any | Ty::Outside(..) => return body.opaque_truth(&value),
                Ty::Object(class, _) if body.world.project[*class].kind == ClassKind::TypedDict => {
                    return body.has_any_key(&value);
                }
                Ty::Tracked(..) if matches!(body.world.tracked(&value.ty), Some(Tracked::Range | Tracked::View(_))) => {
                    let length = body.length_of(&value)?;
                    body.test(&length, Comparison::Equal, &Value::int(0))
                }
                Ty::Tracked(..) if body.may_be_falsy_exception(&value.ty) => {
                    return body.unsupported("the truth of an exception whose class may define it");
                }
                Ty::Object(..)
                | Ty::Enum(_)
                | Ty::Class(_)
                | Ty::Generator(..)
                | Ty::Tracked(..)
                | Ty::NotImplemented => Value::bool(false),
                Ty::Wrapper(..) => return body.wrapper_truth(&value),
                _ => {
                    let length = body.len(&value);
                    body.test(&length, Comparison::Equal, &Value::int(0))
                }
            };
            Ok(body.not(&is_empty))
        })
    }
}
