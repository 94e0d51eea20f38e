//! Assigning and deleting attributes, on objects and on classes.

use silu_ir::{CheckKind, Effect, Op};
use silu_semantic::{ClassId, ClassKind, Member, MethodKind};

use super::Body;
use super::attributes::Found;
use super::call::Call;
use super::dynamic::Outline;
use super::emit::{Failure, Value};
use crate::fault::{FaultKind, Lowering};
use crate::tracked::Tracked;
use crate::ty::Ty;
use crate::world::World;

impl<'a> Body<'_, 'a> {
    pub(super) fn set_attribute(&mut self, owner: &Value, name: &str, value: Value) -> Lowering<()> {
        if owner.is_dynamic() {
            let (outline, name) = (Outline::on_first(format!("set .{name}"), Ty::None), name.to_string());
            let store = move |body: &mut Body<'_, 'a>, held: &[Value]| {
                body.set_attribute(&held[0], &name, held[1].clone()).map(|()| Value::none())
            };
            return self.outlined(outline, &[owner, &value], store).map(drop);
        }
        if matches!(name, "__dict__" | "__class__") {
            return self.unsupported(format!("assigning `{name}`"));
        }
        let key = |world: &mut World<'a>, class: ClassId| {
            let (project, member) = (world.project, world.project.member(class, name));
            let is_frozen = project[class].kind == ClassKind::NamedTuple && project[class].mro.len() == 1
                || project.ancestors(class).any(|it| {
                    project[it].dataclass.is_some_and(|it| it.frozen)
                        && (it == class || project.data_field(it, name).is_some())
                });
            let is_slot = project.slots(class).is_none_or(|slots| slots.iter().any(|it| it == name));
            let hook = project.member(class, "__setattr__").filter(|it| !matches!(it, Member::Outside(_)));
            (
                hook,
                member.filter(|it| !matches!(it, Member::Outside(_))),
                world.field(class, name).map(|it| it.index),
                is_frozen || !is_slot,
            )
        };
        let stored = self.dispatch(owner, |body, owner| match owner.ty {
            Ty::Object(..) if body.is_outlined() && body.world.stands_for(&owner.ty).is_some() => {
                body.no_attribute(&owner.ty, name)
            }
            Ty::Object(..) => body.by_class(&owner, key, |body, (hook, member, field, is_closed), object| {
                let class = body.classes_of(&object)[0];
                match (member, field) {
                    _ if hook.is_some() => {
                        body.unsupported(format!("`{}.__setattr__`", body.world.project[class].name))
                    }
                    (Some(Member::Property { setter: Some(setter), .. }), _) => {
                        body.call_on(&object, *setter, &Call::of(std::slice::from_ref(&value))).map(|_| Value::none())
                    }
                    (Some(Member::Property { getter, .. }), _)
                        if body.world.project.traits(*getter).kind != MethodKind::CachedGetter =>
                    {
                        body.read_only(&object, name)
                    }
                    (Some(member @ Member::Variable(_)), _)
                        if let Err(fault) = body.arm(|body| body.read_member(&object, name, member))
                            && fault.kind == FaultKind::Unsupported =>
                    {
                        Err(fault)
                    }
                    _ if *is_closed => body.read_only(&object, name),
                    (None | Some(Member::Variable(_)), Some(_)) => {
                        body.write_field(&object, class, name, value.clone()).map(|()| Value::none())
                    }
                    (Some(Member::Unmodelled(what)), _) => body.unsupported(what),
                    (None, None) if body.world.project[class].outside_bases().next().is_some() => {
                        body.store_outside(&object, name, &value)
                    }
                    // CPython would add the attribute, so this is no failure that a check could stand for.
                    (None, None) if !body.world.is_python(body.span.file) && !body.is_outlined() => body.type_error(
                        format!("'{}' object has no attribute '{name}'", body.world.project[class].def.name),
                    ),
                    (None, None) if body.world.is_open() => {
                        let is_added = body.world.is_added(class, name);
                        body.world.slots.widen(&is_added, &Ty::None);
                        body.store_outside(&object, name, &value)
                    }
                    (None, None) if body.world.is_closed() => {
                        let is_added = body.world.is_added(class, name);
                        body.world.slots.widen(&is_added, &Ty::None);
                        let adds_any = body.world.flag(&crate::helpers::Hidden::AddedAttributes);
                        body.world.slots.widen(&adds_any, &Ty::None);
                        body.classes_of(&object).iter().for_each(|class| _ = body.world.added_field(*class, name));
                        body.write_field(&object, class, name, value.clone()).map(|()| Value::none())
                    }
                    (Some(Member::Property { getter, .. }), _) if body.world.is_closed() => {
                        body.set_cached(&object, *getter, Some(value.clone())).map(|()| Value::none())
                    }
                    _ => body.unsupported(format!("adding the attribute '{name}' to an object from outside its class")),
                }
            }),
            Ty::Class(_) => body.set_on_class(&owner, name, value.clone()).map(|()| Value::none()),
            Ty::Any | Ty::Outside(..) => body.store_outside(&owner, name, &value),
            Ty::Enum(_) => body.unsupported("assigning to an enum's member"),
            Ty::Tracked(..) if !body.world.is_open() => {
                let attributes = body.attributes_of(&owner)?;
                body.put(&attributes, Value::text(name), Some(value.clone())).map(|()| Value::none())
            }
            Ty::Tracked(..)
                if matches!(body.world.tracked(&owner.ty), Some(Tracked::Exception(_))) && !name.starts_with("__") =>
            {
                body.blurred(&owner).and_then(|it| {
                    body.world.store_unseen(name, &value.ty);
                    body.store_outside(&it, name, &value)
                })
            }
            Ty::Wrapper(..) => body.unsupported(format!("this use of a {}", body.world.class_name(&owner.ty))),
            _ => body.no_attribute(&owner.ty, name),
        });
        stored.map(drop)
    }

    fn read_only(&mut self, object: &Value, name: &str) -> Lowering<Value> {
        let (project, class) = (self.world.project, self.classes_of(object)[0]);
        let (is_frozen, owner) = (project[class].dataclass.is_some_and(|it| it.frozen), &project[class].def.name);
        let message = match project.member(class, name) {
            _ if self.world.is_open() => {
                format!("cannot assign '{name}' of a '{}' object", self.world.class_name(&object.ty))
            }
            _ if is_frozen => format!("cannot assign to field '{name}'"),
            Some(Member::Property { .. }) => format!("property '{name}' of '{owner}' object has no setter"),
            _ if project.data_field(class, name).is_some() => "can't set attribute".into(),
            _ => format!("'{owner}' object has no attribute '{name}'"),
        };
        let failure = Failure::new(CheckKind::Attribute, &message).summary("attribute cannot be assigned");
        self.check(
            &Value::bool(false),
            if is_frozen { failure.class("dataclasses.FrozenInstanceError") } else { failure },
        );
        Ok(Value::none())
    }

    fn set_on_class(&mut self, owner: &Value, name: &str, value: Value) -> Lowering<()> {
        let (class, is_exact) = (self.classes_of(owner)[0], self.classes_of(owner).len() == 1);
        self.world.globals.rebound_unseen.insert(name.into());
        match self.world.project.own_member(class, name) {
            Some(Member::Variable(variable)) if is_exact => {
                let global = self.world.global(&variable);
                self.store_global(global, value)
            }
            _ if self.world.is_closed() => self.assign_inherited(owner, name, &value).map(drop),
            _ => self.unsupported(format!("assigning `{}.{name}`", self.world.project[class].name)),
        }
    }

    pub(super) fn write_field(&mut self, object: &Value, class: ClassId, name: &str, value: Value) -> Lowering<()> {
        let field = self.declared_field(class, name)?;
        self.world.slots.widen(&field.is_stored, &Ty::None);
        let value = self.hand_over(value, &field.ty?)?;
        self.effect(Effect::SetField(field.index), &[object, &value]);
        field.flag.into_iter().for_each(|flag| self.effect(Effect::SetField(flag), &[object, &Value::bool(true)]));
        Ok(())
    }

    /// In a program that is run: of a cached property, or of a field that an object need not have.
    pub(super) fn delete_attribute(&mut self, owner: &Value, name: &str) -> Lowering<Value> {
        let delete = |body: &mut Self, class: &ClassId, object: Value| {
            let flag = match body.world.find_attribute(*class, name) {
                Found { in_class: Some(Member::Property { getter, .. }), .. }
                    if body.world.project.traits(getter).kind == MethodKind::CachedGetter =>
                {
                    Some(body.cache_field(getter)?.1)
                }
                Found { field: Some((_, false)), .. } => body.declared_field(*class, name)?.flag,
                _ => None,
            };
            let Some(flag) = flag else { return body.unsupported(format!("deleting the attribute '{name}'")) };
            let is_set = body.op(Op::Field(flag), &[&object], Ty::Bool);
            body.check(&is_set, Failure::new(CheckKind::Attribute, name));
            body.effect(Effect::SetField(flag), &[&object, &Value::bool(false)]);
            Ok(Value::none())
        };
        self.dispatch(owner, |body, owner| match owner.ty {
            Ty::Object(..) => body.by_class(&owner, |_, class| class, delete),
            _ => body.unsupported(format!("deleting the attribute '{name}'")),
        })
    }
}
