//! Objects that are made without their constructor: `__new__`, and copying a `__dict__`.

use ruff_python_ast::{Expr, Stmt};
use silu_ir::{Effect, Op};
use silu_semantic::{ClassId, ClassKind, Known, Unit};
use silu_syntax::shapes::{StateCopy, forging, state_copy};

use super::Body;
use super::emit::Value;
use crate::fault::Lowering;
use crate::ty::Ty;
use crate::world::Source;

impl<'a> Body<'_, 'a> {
    /// Nothing for any other statement.
    pub(super) fn copying_stmt(&mut self, stmt: &'a Stmt) -> Option<Lowering<()>> {
        let (Source::Def(def), true) = (self.world.routine(self.id).source, self.world.is_open()) else { return None };
        if let Some(copy) = state_copy(stmt) {
            return Some(self.copy_state(copy));
        }
        // Only for these is it known which fields the new object gets.
        let (name, owner, class) = forging(stmt).filter(|_| self.world.routine(self.id).nesting.parent.is_none())?;
        self.world.project.class_named(Unit::Def(def), class)?;
        Some(self.forge(owner, class).and_then(|object| self.store_name(name, object)))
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
                    body.copy_fields(class, &source, target, copy.is_merged).map(|()| Value::none())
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

    fn copy_fields(&mut self, class: ClassId, source: &Value, target: &Value, is_merged: bool) -> Lowering<()> {
        let project = self.world.project;
        let declared = project.ancestors(class).flat_map(|it| project.names_in_class(it)).map(String::from);
        let names = declared.chain(project.ancestors(class).flat_map(|it| project.stored_on_self(it)));
        for name in std::collections::BTreeSet::from_iter(names) {
            if self.world.find_attribute(class, &name).field.is_none() {
                continue;
            }
            let (field, is_set) = (self.declared_field(class, &name)?, self.has_field(source, class, &name)?);
            let ty = self.known(&field.ty?, &format!("the field '{name}'"))?;
            self.when(&is_set, |body| {
                let value = body.place_value(Op::Field(field.index), &[source], ty);
                body.effect(Effect::SetField(field.index), &[target, &value]);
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
