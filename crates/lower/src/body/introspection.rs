//! What a program that is run can learn about itself by name: an object's fields, a docstring, its own file.

use ruff_python_ast::{CmpOp, Expr, Stmt};
use silu_ir::{Comparison, Effect, Op};
use silu_semantic::{Access, ClassId, ClassKind, Member};
use silu_syntax::shapes::{is_name, mangled};

use super::Body;
use super::call::{Arg, Call};
use super::emit::Value;
use crate::fault::{Fault, Lowering};
use crate::helpers::Hidden;
use crate::slots::Role;
use crate::ty::Ty;
use crate::world::World;
use crate::wrappers::{Interface, Wrapper};

pub fn docstring(body: &[Stmt]) -> Value {
    let text = body.first().and_then(|it| it.as_expr_stmt()?.value.as_string_literal_expr());
    text.map_or(Value::none(), |it| Value::text(it.value.to_str()))
}

impl World<'_> {
    pub fn has_computed_attributes(&mut self, class: ClassId) -> bool {
        let flag = self.is_closed().then(|| self.flag(&Hidden::ComputedAttributes(self.project[class].family)));
        flag.is_some_and(|flag| self.slots.read(&flag).is_some())
    }
}

impl<'a> Body<'_, 'a> {
    /// `__doc__` or `__file__`. Nothing for any other name.
    pub(super) fn module_value(&mut self, name: &str) -> Option<Value> {
        let (project, file) = (self.world.project, self.span.file);
        match name {
            "__doc__" => Some(docstring(project.whole_body(file))),
            "__file__" => {
                let path = std::path::absolute(&project.files[file.0 as usize].path).ok()?;
                Some(Value::text(path.to_str()?))
            }
            _ => None,
        }
    }

    /// `vars`, `setattr` or `dataclasses.fields`. Nothing for any other function.
    pub(super) fn call_introspection(&mut self, name: &str, call: &Call<'a>) -> Option<Lowering<Value>> {
        if !self.world.is_closed() || call.is_spread() || !call.keywords.is_empty() {
            return None;
        }
        match (name, &call.positional[..]) {
            ("setattr", [_, Arg::Expr(Expr::StringLiteral(_)), _]) => return None,
            ("vars" | "dataclasses.fields", [_]) | ("setattr", [_, _, _]) => {}
            _ => return None,
        }
        let values = call.positional.iter().map(|it| self.argument(it).and_then(|it| self.keep(it)));
        Some(values.collect::<Lowering<Vec<_>>>().and_then(|values| {
            self.dispatch(&values[0], |body, object| match (name, &object.ty) {
                ("vars", Ty::Object(..)) => body.fields_by_name(&object),
                ("setattr", Ty::Object(..)) => body.set_by_computed_name(&object, &values[1], &values[2]),
                ("dataclasses.fields", Ty::Object(..) | Ty::Class(_)) => body.described_fields(&object),
                _ => body.unsupported(format!("`{name}` of such a value")),
            })
        }))
    }

    /// `vars(object)`, as a mapping that cannot be changed.
    pub(super) fn fields_by_name(&mut self, object: &Value) -> Lowering<Value> {
        let ty = Ty::Dict(Ty::Str.into(), self.site(Role::Item).into());
        let dict = self.op(Op::NewTable, &[], ty);
        let fill = |body: &mut Self, class: &ClassId, object: Value| {
            let Some(names) = body.fields_in_order(*class) else {
                return body.unsupported("listing the attributes of an object that may get some after its `__init__`");
            };
            for name in &names {
                let value = body.read_field(&object, *class, name)?;
                body.put(&dict, Value::text(name), Some(value))?;
            }
            let computed = body.computed_attributes(&object).transpose()?;
            computed.into_iter().try_for_each(|it| body.extend(&dict, &Arg::Value(it))).map(|()| Value::none())
        };
        self.by_class(object, |_, class| class, fill)?;
        Ok(self.enclose(Wrapper::View(Interface::Mapping), &dict))
    }

    /// In the order in which an object gets them. Nothing unless plain statements of its constructors set them all.
    fn fields_in_order(&mut self, class: ClassId) -> Option<Vec<String>> {
        let (project, mut names) = (self.world.project, Vec::new());
        self.note_stores(&Vec::from_iter(project.ancestors(class)), &mut names);
        let stored = Vec::from_iter(project.ancestors(class).flat_map(|it| project.stored_on_self(it)));
        let is_property = |name: &String| matches!(project.member(class, name), Some(Member::Property { .. }));
        let is_deleted = |name: &String| project.uses(name).iter().any(|it| matches!(it.access, Access::Delete));
        let adds_any = self.world.flag(&Hidden::AddedAttributes);
        let is_plain = project[class].kind == ClassKind::Plain
            && project.slots(class).is_none()
            && self.world.slots.read(&adds_any).is_none();
        (is_plain
            && stored.iter().all(|it| names.contains(it))
            && !names.iter().any(|it| is_property(it) || is_deleted(it)))
        .then_some(names)
    }

    /// Follows the first `__init__` in the rest of an MRO.
    fn note_stores(&self, mro: &[ClassId], names: &mut Vec<String>) {
        let project = self.world.project;
        let Some((at, init)) =
            mro.iter().enumerate().find_map(|(at, it)| Some((at, project.own_member(*it, "__init__")?)))
        else {
            return;
        };
        let def = match init {
            Member::Method(def) => Some(def),
            _ => {
                let fields = project.data_fields(mro[at]).into_iter().filter(|it| !it.is_init_only);
                names.extend(fields.filter(|it| it.in_init || it.default.is_some()).map(|it| it.name.into()));
                if let Some(Member::Method(def)) = project.member(mro[0], "__post_init__") { Some(def) } else { None }
            }
        };
        for stmt in def.iter().flat_map(|it| it.body()) {
            let targets = match stmt {
                Stmt::Assign(assign) => Vec::from_iter(&assign.targets),
                Stmt::AnnAssign(assign) if assign.value.is_some() => vec![&*assign.target],
                Stmt::Expr(call) if calls_super_init(&call.value) => {
                    self.note_stores(&mro[at + 1..], names);
                    continue;
                }
                Stmt::Expr(text) if text.value.is_string_literal_expr() => continue,
                Stmt::If(guard) if guard.elif_else_clauses.is_empty() && matches!(guard.body[..], [Stmt::Raise(_)]) => {
                    continue;
                }
                // Anything else might set a field first.
                _ => return,
            };
            let parts =
                targets.into_iter().flat_map(|it| it.as_tuple_expr().map_or(std::slice::from_ref(it), |it| &it.elts));
            for attribute in parts.filter_map(Expr::as_attribute_expr).filter(|it| is_name(&it.value, "self")) {
                let name = mangled(Some(&project[mro[at]].def.name), &attribute.attr);
                names.extend((!names.contains(&name)).then_some(name));
            }
        }
    }

    /// As a choice among the fields and properties that the object's classes have. Any other name goes into a dict.
    fn set_by_computed_name(&mut self, object: &Value, name: &Value, value: &Value) -> Lowering<Value> {
        let (project, name) = (self.world.project, self.operand_of_type(name.clone(), &Ty::Str)?);
        let store = |body: &mut Self, class: &ClassId, object: Value| {
            let has_setter =
                |name: &&str| matches!(project.member(*class, name), Some(Member::Property { setter: Some(_), .. }));
            let fields = project.data_fields(*class).into_iter().map(|it| it.name);
            let properties = project.ancestors(*class).flat_map(|it| project.names_in_class(it)).filter(has_setter);
            let stored = project.ancestors(*class).flat_map(|it| project.stored_on_self(it));
            let names = std::collections::BTreeSet::from_iter(fields.chain(properties).map(String::from).chain(stored));
            body.labelled(|body, done| {
                for known in &names {
                    let is_this = body.test(&name, Comparison::Equal, &Value::text(known));
                    body.when(&is_this, |body| {
                        body.set_attribute(&object, known, value.clone()).map(|()| body.exit(done))
                    })?;
                }
                let is_closed = project.slots(*class).is_some()
                    || project[*class].kind != ClassKind::Plain
                    || project.ancestors(*class).any(|it| project[it].dataclass.is_some_and(|it| it.frozen))
                    || project.member(*class, "__setattr__").is_some_and(|it| !matches!(it, Member::Outside(_)));
                let members = project.ancestors(*class).flat_map(|it| project.names_in_class(it));
                let mut is_free = Value::bool(!is_closed);
                for member in members.filter(|it| !matches!(project.member(*class, it), Some(Member::Variable(_)))) {
                    is_free = body.and(&is_free, |body| body.compare(&name, CmpOp::NotEq, &Value::text(member)))?;
                }
                let is_taken = body.not(&is_free);
                body.when(&is_taken, |body| {
                    body.give_up(&Fault::unsupported(body.span, "`setattr` of such an attribute"));
                    Ok(())
                })?;
                let flag = body.world.flag(&Hidden::ComputedAttributes(project[*class].family));
                body.world.slots.widen(&flag, &Ty::None);
                let computed = body.computed_attributes(&object).expect("the flag is set")?;
                body.put(&computed, name.clone(), Some(value.clone()))
            })?;
            Ok(Value::none())
        };
        self.by_class(object, |_, class| class, store)
    }

    /// The dict of what `setattr` has given the object beside its fields. Nothing if its family never gets any.
    pub(super) fn computed_attributes(&mut self, object: &Value) -> Option<Lowering<Value>> {
        let class = *self.classes_of(object).first().filter(|_| matches!(object.ty, Ty::Object(..)))?;
        if !self.world.has_computed_attributes(class) {
            return None;
        }
        let adds_any = self.world.flag(&Hidden::AddedAttributes);
        if self.world.slots.read(&adds_any).is_some() {
            return Some(self.unsupported("`setattr` in a program that also adds attributes from outside a class"));
        }
        let new_dict = |world: &mut World| Ty::Dict(Ty::Str.into(), world.slots.fresh().into());
        let field = self.world.hidden_field(class, "<attributes>", true, new_dict);
        let flag = field.flag.expect("it was given one");
        Some(field.ty.and_then(|ty| {
            let is_made = self.op(Op::Field(flag), &[object], Ty::Bool);
            let is_first = self.not(&is_made);
            self.when(&is_first, |body| {
                let dict = body.op(Op::NewTable, &[], ty.clone());
                body.effect(Effect::SetField(field.index), &[object, &dict]);
                body.effect(Effect::SetField(flag), &[object, &Value::bool(true)]);
                Ok(())
            })?;
            Ok(self.op(Op::Field(field.index), &[object], ty))
        }))
    }

    /// The attribute if `setattr` has given it to the object, and else what `otherwise` gives.
    pub(super) fn computed_or(
        &mut self,
        (object, name): (&Value, &Value),
        otherwise: impl FnOnce(&mut Self) -> Lowering<Value>,
    ) -> Lowering<Value> {
        let Some(computed) = self.computed_attributes(object).transpose()? else { return otherwise(self) };
        let is_there = self.has_key(&computed, name);
        self.choose(&is_there, |body| body.lookup(&computed, name), otherwise)
    }

    pub(super) fn has_computed(&mut self, object: &Value, name: &Value) -> Lowering<Value> {
        let computed = self.computed_attributes(object).transpose()?;
        Ok(computed.map_or(Value::bool(false), |it| self.has_key(&it, name)))
    }

    /// `dataclasses.fields`
    fn described_fields(&mut self, owner: &Value) -> Lowering<Value> {
        let project = self.world.project;
        let names = |body: &mut Self, class: &ClassId, _| {
            if !project.ancestors(*class).any(|it| project[it].dataclass.is_some()) {
                return body.inapplicable("must be called with a dataclass type or instance");
            }
            let fields = project.data_fields(*class).into_iter().filter(|it| !it.is_init_only);
            body.new_list(fields.map(|it| Value::text(it.name)).collect(), Ty::list(Ty::Str))
        };
        self.by_class(owner, |_, class| class, names).and_then(|names| self.library("fields_named", &[names]))
    }
}

fn calls_super_init(expr: &Expr) -> bool {
    let method = expr.as_call_expr().and_then(|call| call.func.as_attribute_expr());
    method.is_some_and(|it| {
        it.attr.as_str() == "__init__" && it.value.as_call_expr().is_some_and(|it| is_name(&it.func, "super"))
    })
}
