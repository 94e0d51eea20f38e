//! Objects that are made without their constructor: `__new__`, copying a `__dict__`, and the module `copy`.

use ruff_python_ast::{Expr, Stmt};
use silu_ir::{Effect, Op, Reach, Replay};
use silu_semantic::{Binding, ClassId, ClassKind, Known, Member, Unit};
use silu_syntax::shapes::{StateCopy, delegated_new, forging, state_copy};

use super::Body;
use super::call::{Arg, Call};
use super::collections::Container;
use super::emit::Value;
use crate::fault::Lowering;
use crate::ty::Ty;
use crate::world::Source;

impl<'a> Body<'_, 'a> {
    /// Nothing for any other statement.
    pub(super) fn copying_stmt(&mut self, stmt: &'a Stmt) -> Option<Lowering<()>> {
        let (Source::Def(def), true) = (self.world.routine(self.id).source, self.world.has_unions()) else {
            return None;
        };
        if let Some(copy) = state_copy(stmt) {
            return Some(self.copy_state(copy));
        }
        if let Some(done) = self.delegate_new(stmt) {
            return Some(done);
        }
        // Only for these is it known which fields the new object gets.
        let (name, owner, class) = forging(stmt).filter(|_| self.world.routine(self.id).nesting.parent.is_none())?;
        self.world.project.class_named(Unit::Def(def), class)?;
        Some(self.forge(owner, class).and_then(|object| self.store_name(name, object)))
    }

    /// `copy.copy` or `copy.deepcopy`. Both are outside code for anything but builtin containers.
    pub(super) fn call_copy(&mut self, function: Known, call: &Call<'a>) -> Lowering<Value> {
        let model = |body: &mut Self| {
            let ([original], []) = body.arguments(call, function.name(), ["x"], [])?;
            let original = body.argument(&original)?;
            body.dispatch(&original, |body, original| body.copy_of(original, function == Known::DeepCopy))
        };
        self.modelled_or(function.name(), model, |body| body.call_outside(function.name(), call))
    }

    fn copy_of(&mut self, original: Value, is_deep: bool) -> Lowering<Value> {
        self.world.resolve(&original.ty, self.span, "this value")?;
        let holds_changing = |body: &mut Self, ty: &Ty| {
            let may_change = |it: &Ty| it.can_change() || it.is_opaque() || it.is_tracked();
            ty.parts().into_iter().any(|part| body.world.slots.any_part(part, may_change))
        };
        let inner = original.ty.parts().last().and_then(|it| self.world.slots.read(it));
        let holds_flat = inner.is_some_and(|it| Container::of(&it).is_some() && !holds_changing(self, &it));
        match &original.ty {
            ty if Container::of(ty).is_some() && !(is_deep && holds_changing(self, ty)) => {
                self.call_method(&original, "copy", &Call::default())
            }
            Ty::List(_) if holds_flat => self.library("with_copied_items", &[original]),
            Ty::Dict(key, _) if holds_flat && !self.world.slots.any_part(key, Ty::can_change) => {
                self.library("with_copied_values", &[original])
            }
            Ty::None | Ty::Bool | Ty::Int | Ty::Float | Ty::Str | Ty::Bytes => Ok(original),
            _ => self.unsupported("copying such a value"),
        }
    }

    fn forge(&mut self, owner: &'a Expr, class: &'a Expr) -> Lowering<Value> {
        let project = self.world.project;
        let maker = if self.names_builtin(owner, Known::Object) { None } else { Some(self.owner(owner)?) };
        let is_inherited = |it: &Value| {
            matches!(it.ty, Ty::Object(..) | Ty::Class(_))
                && self.classes_of(it).iter().all(|class| project.member(*class, "__new__").is_none())
        };
        if !maker.iter().all(is_inherited) {
            return self.unsupported("this `__new__`");
        }
        let class = self.owner(class)?;
        self.by_class(
            &class,
            |_, class| class,
            |body, class, _| match body.has_plain_state(*class) && !project.is_abstract(*class) {
                true => Ok(body.blank(*class)),
                false => body.unsupported(format!("`__new__` for '{}'", project[*class].name)),
            },
        )
    }

    /// A call of a class whose own `__new__` does nothing but have a base make the object. Nothing for any other class.
    pub(super) fn construct_through_new(&mut self, class: ClassId, call: &Call<'a>) -> Option<Lowering<Value>> {
        let Some(Member::Method(new)) = self.world.project.member(class, "__new__") else { return None };
        delegated_new(new.whole()).filter(|_| self.world.is_open() && self.world.built(class).early_use.is_none())?;
        Some(self.evaluated_if(true, call).and_then(|call| {
            let exact = self.class_value(class)?;
            let made = self.call_on(&exact, new, &call)?;
            let made = self.hand_over(made, &Ty::object(class))?;
            let object = self.narrow_to(&made, &[class]);
            match self.world.project.member(class, "__init__") {
                Some(init) => self.call_member(&object, "__init__", &init, &call).map(|_| object),
                None => Ok(object),
            }
        }))
    }

    /// The result of such a `__new__`. Nothing unless this is one.
    fn delegate_new(&mut self, stmt: &'a Stmt) -> Option<Lowering<()>> {
        let (Source::Def(def), project) = (self.world.routine(self.id).source, self.world.project) else { return None };
        let (owner, call) = (def.class?, delegated_new(def.whole()).filter(|_| stmt.is_return_stmt())?);
        let base = &*call.func.as_attribute_expr()?.value;
        let is_outside = self.is_super(base) || matches!(self.top_level(base), Some(Binding::Outside(_)));
        let is_last = project[owner].descendants.iter().all(|it| {
            !matches!(project.member_after(*it, owner, "__new__"), Some(Member::Method(_) | Member::Unmodelled(_)))
        });
        (is_outside && is_last).then(|| {
            let (handed, _) = self.handed(&Call::from(call))?;
            if project[owner].outside_bases().next().is_none() && handed.len() > 1 {
                return self.unsupported("`object.__new__` with these arguments");
            }
            let object = self.by_class(
                &handed[0],
                |_, class| class,
                |body, class, _| {
                    if project[*class].outside_bases().next().is_some() {
                        body.outside(&handed[1..], Ty::None, Reach::Shared, Replay::Unknown)?;
                    }
                    Ok(body.blank(*class))
                },
            )?;
            self.return_value(object)
        })
    }

    fn has_plain_state(&self, class: ClassId) -> bool {
        let info = &self.world.project[class];
        info.kind == ClassKind::Plain && info.unmodelled.is_none() && info.outside_bases().next().is_none()
    }

    fn copy_state(&mut self, copy: StateCopy<'a>) -> Lowering<()> {
        let (source, target, project) = (self.expr(copy.source)?, self.expr(copy.target)?, self.world.project);
        let copy_into = |body: &mut Self, class: ClassId, source: &Value, target: &Value| {
            if !body.has_plain_state(class) || project.slots(class).is_some() || project.is_reflected(class) {
                return body.unsupported("this use of `__dict__`");
            }
            body.by_class(
                source,
                |_, own| project.is_subclass(own, class),
                |body, is_alike, source| {
                    if !is_alike {
                        return body.unsupported("copying the `__dict__` of an object of another class");
                    }
                    body.copy_fields(class, &source, target, copy.is_merged, |_, value| Ok(value))
                        .map(|()| Value::none())
                },
            )
        };
        self.dispatch(&source, |body, source| {
            body.dispatch(&target, |body, target| match (&source.ty, &target.ty) {
                (Ty::Object(..), Ty::Object(..)) => body.by_class(
                    &target,
                    |_, class| class,
                    |body, class, target| copy_into(body, *class, &source, &target),
                ),
                _ => body.unsupported("this use of `__dict__`"),
            })
        })
        .map(drop)
    }

    /// `convert` gives a value of the type that it is given.
    pub(super) fn copy_fields(
        &mut self,
        class: ClassId,
        source: &Value,
        target: &Value,
        is_merged: bool,
        convert: fn(&mut Self, Value) -> Lowering<Value>,
    ) -> Lowering<()> {
        let project = self.world.project;
        let declared = project.ancestors(class).flat_map(|it| project.names_in_class(it)).map(String::from);
        let names = declared.chain(project.ancestors(class).flat_map(|it| project.stored_on_self(it)));
        let is_closed = self.world.is_closed();
        let added = project.stored_from_outside().filter(|_| is_closed).map(String::from);
        if let Some(computed) = self.computed_attributes(source).transpose()? {
            let entries = convert(self, computed)?;
            let copies = self.computed_attributes(target).expect("they are of one family")?;
            self.extend(&copies, &Arg::Value(entries))?;
        }
        for name in std::collections::BTreeSet::from_iter(names.chain(added)) {
            if self.world.find_attribute(class, &name).field.is_none() {
                continue;
            }
            let (field, is_set) = (self.declared_field(class, &name)?, self.has_field(source, class, &name)?);
            let ty = self.known(&field.ty?, &format!("the field '{name}'"))?;
            self.when(&is_set, |body| {
                let value = body.place_value(Op::Field(field.index), &[source], ty);
                convert(body, value).map(|value| body.effect(Effect::SetField(field.index), &[target, &value]))?;
                field
                    .flag
                    .into_iter()
                    .for_each(|flag| body.effect(Effect::SetField(flag), &[target, &Value::bool(true)]));
                Ok(())
            })?;
            field
                .flag
                .filter(|_| !is_merged)
                .into_iter()
                .for_each(|flag| self.effect(Effect::SetField(flag), &[target, &is_set]));
        }
        Ok(())
    }
}
