//! Reading attributes, on objects and on classes.

use silu_ir::{CheckKind, Effect, Op};
use silu_semantic::{Binding, ClassId, ClassKind, Hint, Member, MethodKind, ModuleId, Variable};
use silu_syntax::shapes::mangled;

use super::Body;
use super::call::Call;
use super::dynamic::Outline;
use super::emit::{Failure, Value};
use super::introspection::docstring;
use super::split::Objector;
use crate::fault::{Fault, FaultKind, Lowering};
use crate::fields::Field;
use crate::tracked::Tracked;
use crate::ty::Ty;
use crate::world::World;

/// Where an instance of some class finds an attribute.
#[derive(PartialEq)]
pub(super) struct Found<'a> {
    /// The index of its field, and whether it surely has that.
    pub field: Option<(usize, bool)>,
    pub in_class: Option<Member<'a>>,
    /// `__getattr__`, where that can matter.
    pub fallback: Option<Member<'a>>,
}

impl<'a> World<'a> {
    pub(super) fn find_attribute(&mut self, class: ClassId, name: &str) -> Found<'a> {
        let in_class = self.project.member(class, name);
        let takes_precedence =
            matches!(in_class, Some(Member::Property { .. } | Member::Method(_) | Member::Unmodelled(_)));
        let is_keyed = self.project[class].kind == ClassKind::TypedDict;
        let field = if takes_precedence || is_keyed {
            None
        } else {
            self.field(class, name).or_else(|| self.added_field(class, name))
        };
        let field = field
            .filter(|it| self.slots.read(&it.is_stored).is_some())
            .map(|it| (it.index, self.built(class).sure.contains(name)));
        let in_class = in_class.filter(|_| !matches!(field, Some((_, true))) && !is_keyed);
        let is_missing = in_class.is_none() && !matches!(field, Some((_, true)));
        let unseen = || {
            (self.project.is_reflected(class) && !self.is_closed()).then(|| {
                Member::Unmodelled(format!("an attribute that `setattr` may give '{}'", self.project[class].name))
            })
        };
        Found {
            field,
            in_class,
            fallback: is_missing.then(|| self.project.member(class, "__getattr__").or_else(unseen)).flatten(),
        }
    }
}

impl<'a> Body<'_, 'a> {
    /// The attribute as CPython stores it, when it is written here.
    pub(super) fn attribute_name(&self, written: &str) -> String {
        mangled(self.world.routine(self.id).class.map(|class| self.world.project[class].def.name.as_str()), written)
    }

    pub(super) fn get_attribute(&mut self, owner: &Value, name: &str) -> Lowering<Value> {
        if owner.is_dynamic() {
            let (outline, name) = (Outline::on_first(format!("get .{name}"), Ty::Dynamic), name.to_string());
            return self.outlined(outline, &[owner], move |body, held| body.get_attribute(&held[0], &name));
        }
        self.dispatch(owner, |body, owner| match owner.ty {
            Ty::Object(..) if name == "__class__" => body.class_of(&owner),
            Ty::Object(..) if name == "__dict__" && body.world.is_closed() => body.fields_by_name(&owner),
            Ty::Object(..) => body.by_class(
                &owner,
                |world, class| world.find_attribute(class, name),
                |body, found, object| body.read(&object, name, found),
            ),
            Ty::Class(_) if name != "__class__" => body.by_class(
                &owner,
                |world, class| world.class_key(class, name),
                |body, (member, _), class| body.read_on_class(&class, name, member.as_ref()),
            ),
            _ if name == "__class__" && !body.world.is_static() && !owner.ty.is_opaque() => body.type_of(&owner),
            Ty::Enum(class) => body.enum_attribute(class, &owner, name),
            Ty::Wrapper(crate::wrappers::Wrapper::Deque, _) if name == "maxlen" => body.maxlen_of(&owner),
            Ty::Any | Ty::Outside(..) => body.opaque_attribute(&owner, name),
            Ty::Tracked(..) if let Some(Tracked::Module(module)) = body.world.tracked(&owner.ty) => {
                body.module_attribute(module, name)
            }
            Ty::Tracked(..) if body.is_regex_method(&owner, name) => body.bound_method(&owner, name),
            Ty::Tracked(..) if !body.world.is_open() => body.tracked_attribute(&owner, name),
            Ty::Tracked(..) => body.blurred(&owner).and_then(|it| body.opaque_attribute(&it, name)),
            Ty::Generator(..) if body.world.is_closed() => {
                body.keep(owner).and_then(|it| body.get_attribute(&it, name))
            }
            ref ty if name == "__next__" && body.is_iterator_value(ty) => body.bound_method(&owner, name),
            _ if !body.world.is_static() && body.has_builtin_method(&owner, name) => body.bound_method(&owner, name),
            Ty::Wrapper(..) => body.unsupported(format!("this use of a {}", body.world.class_name(&owner.ty))),
            _ => body.no_attribute(&owner.ty, name),
        })
    }

    pub(super) fn module_attribute(&mut self, module: ModuleId, name: &str) -> Lowering<Value> {
        let project = self.world.project;
        match project.lookup_in(&Binding::Module(module), name) {
            Some(member) if project.file_of(module).is_none_or(|it| project.is_surely_bound(it, name)) => {
                self.load_top_level(member, name)
            }
            _ => Err(Fault::outside(self.span, format!("'{name}' is bound only under a condition"))),
        }
    }

    pub(super) fn read(&mut self, object: &Value, name: &str, found: &Found<'a>) -> Lowering<Value> {
        let class = self.classes_of(object)[0];
        let in_class = |body: &mut Self| match (&found.in_class, &found.fallback) {
            (Some(member), _) => body.read_member(object, name, member),
            (None, Some(fallback)) => {
                body.call_member(object, "__getattr__", fallback, &Call::of(&[Value::text(name)]))
            }
            (None, None) => body.missing_attribute(object, name),
        };
        let elsewhere = |body: &mut Self| match found.in_class {
            None | Some(Member::Variable(_)) => body.computed_or((object, &Value::text(name)), in_class),
            Some(_) => in_class(body),
        };
        match found.field {
            None => elsewhere(self),
            Some((_, true)) => self.read_field(object, class, name),
            // In `self.count += 1`, the class's value is all that says what type the field has.
            Some(_)
                if found.in_class.is_some()
                    && self.declared_field(class, name)?.ty.is_ok_and(|ty| self.world.slots.read(&ty).is_none()) =>
            {
                elsewhere(self)
            }
            Some((_, false)) => {
                let is_set = self.has_field(object, class, name)?;
                if found.in_class.is_some() || found.fallback.is_some() {
                    return self.choose(&is_set, |body| body.read_field(object, class, name), elsewhere);
                }
                let message = format!("'{}' object has no attribute '{name}'", self.world.project[class].def.name);
                self.check(&is_set, Failure::new(CheckKind::Attribute, &message));
                self.read_field(object, class, name)
            }
        }
    }

    pub(super) fn missing_attribute(&mut self, object: &Value, name: &str) -> Lowering<Value> {
        if let Some(value) = self.named_tuple_attribute(self.classes_of(object)[0], name) {
            return Ok(value);
        }
        let class = Ty::object(self.classes_of(object)[0]);
        let is_builtin = |it: ClassId| match self.world.project[it].kind {
            ClassKind::NamedTuple => name.starts_with('_') || matches!(name, "count" | "index"),
            kind => kind == ClassKind::TypedDict,
        };
        if self
            .classes_of(object)
            .iter()
            .any(|it| is_builtin(*it) || (self.world.is_open() && self.world.project.is_abstract(*it)))
        {
            return self.unsupported(format!("`{}.{name}`", self.world.class_name(&class)));
        }
        let is_added = self.world.is_added(self.classes_of(object)[0], name);
        if self.world.slots.read(&is_added).is_some() {
            return self.unsupported(format!("'{name}', which is added to an object from outside its class,"));
        }
        let may_be_computed = self.world.has_computed_attributes(self.classes_of(object)[0]);
        match self.no_attribute::<Value>(&class, name) {
            // With no other class to go on with, this is a crash and not just a case that is refused.
            Err(Fault { kind: FaultKind::Inapplicable(class), message, .. })
                if may_be_computed
                    || self.world.is_open() && self.world.is_python(self.span.file) && self.split_depth == 0 =>
            {
                self.check(&Value::bool(false), Failure::refusal(false, class, &message));
                Ok(if may_be_computed { Value::none() } else { self.temporary(Ty::Any) })
            }
            refusal => refusal,
        }
    }

    pub(super) fn declared_field(&mut self, class: ClassId, name: &str) -> Lowering<Field> {
        self.world.field(class, name).ok_or_else(|| Fault::unsupported(self.span, format!("the field '{name}'")))
    }

    pub(super) fn has_field(&mut self, object: &Value, class: ClassId, name: &str) -> Lowering<Value> {
        let flag = self.declared_field(class, name)?.flag.filter(|_| !self.world.built(class).sure.contains(name));
        Ok(flag.map_or(Value::bool(true), |flag| self.op(Op::Field(flag), &[object], Ty::Bool)))
    }

    /// A field that the object is known to have, as an instance of this class.
    pub(super) fn read_field(&mut self, object: &Value, class: ClassId, name: &str) -> Lowering<Value> {
        let field = self.declared_field(class, name)?;
        let ty = self.known(&field.ty?, &format!("the field '{name}'"))?;
        let value = self.op(Op::Field(field.index), &[object], ty);
        match &field.declared {
            Some((owner, hint)) => self.with_type_arguments(value, hint, object, *owner),
            None => Ok(value),
        }
    }

    /// A value whose hint has a type variable of `owner`, as what the object's type arguments make of that.
    pub(super) fn with_type_arguments(
        &mut self,
        value: Value,
        hint: &Hint,
        object: &Value,
        owner: ClassId,
    ) -> Lowering<Value> {
        let is_generic = |hint: &Hint| hint.any_part(&|part| matches!(part, Hint::Variable(..)));
        let (Ty::Object(class, arguments), true) = (&object.ty, self.world.is_open() && is_generic(hint)) else {
            return Ok(value);
        };
        let exact = hint.with_variables(&self.world.project.type_arguments(*class, arguments, owner));
        if exact == *hint || !self.world.slots.any_part(&value.ty, |ty| ty.is_opaque() || matches!(ty, Ty::Object(..)))
        {
            return Ok(value);
        }
        let exact = self.world.open_ty(&exact).without_literals();
        // What the code gives may be more than its annotation says.
        let members = value
            .ty
            .members()
            .iter()
            .filter(|it| **it == Ty::None && exact.member_like(it).is_none())
            .chain(exact.members());
        let exact = Ty::any_of(members.cloned().collect());
        Ok(self
            .arm(|body| body.convert(value.clone(), &exact, Objector::Annotation))
            .map_or(value, |arm| self.place(arm)))
    }

    /// What the class has under the name, read through an instance.
    pub(super) fn read_member(&mut self, object: &Value, name: &str, member: &Member<'a>) -> Lowering<Value> {
        match member {
            Member::Property { getter, .. } if self.world.project.traits(*getter).kind == MethodKind::CachedGetter => {
                if self.classes_of(object).iter().any(|it| self.world.project.slots(*it).is_some()) {
                    return self.unsupported("a cached property of a class with `__slots__`");
                }
                if !self.world.is_open() {
                    return self.cached_property(object, *getter);
                }
                let value = self.call_on(object, *getter, &Call::default())?;
                self.value_or_earlier(value)
            }
            Member::Property { getter, .. } => self.call_on(object, *getter, &Call::default()),
            Member::Variable(variable) => {
                let value = self.class_variable(object, variable)?;
                let is_descriptor = |it: &Ty| matches!(it, Ty::Object(class, _) if self.world.project.member(*class, "__get__").is_some());
                // A function that is found on the class is bound to the instance.
                let is_bound = |it: &Ty| {
                    matches!(self.world.tracked(it), Some(Tracked::Function(_) | Tracked::Closure(_)))
                        && !matches!(object.ty, Ty::Class(_))
                };
                let only_gets = |it: &Ty| {
                    let has_none = |class| {
                        ["__set__", "__delete__", "__set_name__"]
                            .iter()
                            .all(|name| self.world.project.member(class, name).is_none())
                    };
                    is_descriptor(it)
                        && matches!(it, Ty::Object(class, _) if self.world.project.instances(*class).into_iter().all(has_none))
                };
                if only_gets(&value.ty) && !self.world.is_static() && matches!(object.ty, Ty::Object(..)) {
                    let owner = self.class_of(object)?;
                    self.call_attribute(&value, "__get__", &Call::of(&[object.clone(), owner]))
                } else if value.ty.members().iter().any(|it| is_descriptor(it) || is_bound(it)) {
                    self.unsupported("a descriptor")
                } else {
                    Ok(value)
                }
            }
            Member::Class(class) => self.class_value(*class),
            Member::Outside(base) => {
                let class = self.classes_of(object)[0];
                if self.generic_method(object, name).is_some() {
                    return self.bound_method(object, name);
                } else if silu_semantic::library::is_running(self.world.project[class].file) {
                    return self.unsupported(format!("`{base}.{name}`"));
                }
                let base = self.as_outside(object, self.world.project.outside_base(class, base))?;
                if base.ty.is_tracked() {
                    self.tracked_attribute(&base, name)
                } else {
                    self.opaque_attribute(&base, name)
                }
            }
            Member::Method(_) => self.bound_method(object, name),
            Member::Derived(_) => self.unsupported(format!("using the method '{name}' as a value")),
            Member::Unmodelled(what) => self.unsupported(what),
        }
    }

    fn cached_property(&mut self, object: &Value, getter: silu_semantic::Def<'a>) -> Lowering<Value> {
        let (index, flag, ty) = self.cache_field(getter)?;
        let is_set = self.op(Op::Field(flag), &[object], Ty::Bool);
        let is_first = self.not(&is_set);
        self.when(&is_first, |body| {
            body.call_on(object, getter, &Call::default()).and_then(|it| body.set_cached(object, getter, Some(it)))
        })?;
        self.known(&ty, "this property").map(|ty| self.op(Op::Field(index), &[object], ty))
    }

    /// Of a cached property: the index of its hidden field, that of the flag, and the type.
    pub(super) fn cache_field(&mut self, getter: silu_semantic::Def<'a>) -> Lowering<(usize, usize, Ty)> {
        let (owner, name) =
            (getter.class.expect("it is a method"), format!("<{}>", self.world.project.name_of(getter)));
        let field = self.world.hidden_field(owner, &name, true, |world| world.slots.fresh());
        Ok((field.index, field.flag.expect("it was given one"), field.ty?))
    }

    pub(super) fn set_cached(
        &mut self,
        object: &Value,
        getter: silu_semantic::Def<'a>,
        value: Option<Value>,
    ) -> Lowering<()> {
        let ((index, flag, ty), is_set) = (self.cache_field(getter)?, Value::bool(value.is_some()));
        if let Some(value) = value {
            self.hand_over(value, &ty).map(|value| self.effect(Effect::SetField(index), &[object, &value]))?;
        }
        self.effect(Effect::SetField(flag), &[object, &is_set]);
        Ok(())
    }

    fn class_variable(&mut self, reader: &Value, variable: &Variable) -> Lowering<Value> {
        let (project, owner) = (self.world.project, variable.class.expect("it is a class's"));
        let bindings = project.bindings(variable, false);
        let is_transformed = project[owner].outside_bases().any(|base| silu_semantic::stubs::entity(base).is_none());
        match bindings.only_value {
            _ if is_transformed => self.outside_value(&Hint::Any),
            // Assigning through a subclass gives that subclass a variable of its own.
            None if !project.is_assigned_in_place(variable) && self.world.is_closed() => {
                self.read_inherited(reader, variable)
            }
            None if !project.is_assigned_in_place(variable) => self.unsupported(format!(
                "`{}.{}`, which may be assigned through a subclass,",
                project[owner].name, variable.name
            )),
            _ if let Some(literal) = self.is_inlined(variable) => {
                self.in_file(variable.file, |body| body.expr(literal))
            }
            _ => self.load_top_level(Binding::Variable(variable.clone()), &variable.name),
        }
    }

    pub(super) fn read_on_class(&mut self, class: &Value, name: &str, member: Option<&Member<'a>>) -> Lowering<Value> {
        let (first, is_exact) = (self.classes_of(class)[0], self.classes_of(class).len() == 1);
        match member {
            None if name == "__doc__"
                && is_exact
                && !self.world.is_open()
                && self.world.project[first].dataclass.is_none() =>
            {
                Ok(docstring(&self.world.project[first].def.body))
            }
            _ if matches!(self.world.project[first].kind, ClassKind::Enum(_)) && name == "__members__" => {
                self.members_by_name(first)
            }
            _ if matches!(self.world.project[first].kind, ClassKind::Enum(_)) && name != "__name__" => {
                self.enum_member(first, name)
            }
            Some(member @ (Member::Variable(_) | Member::Class(_) | Member::Unmodelled(_))) => {
                self.read_member(class, name, member)
            }
            Some(Member::Method(def)) if self.world.project.traits(*def).kind == MethodKind::Class => {
                self.bound_method(class, name)
            }
            Some(Member::Method(def)) => self.function_value(*def),
            None if let Some(value) = self.named_tuple_attribute(first, name) => Ok(value),
            None if name == "_make" && !self.world.is_open() => self.bound_method(class, name),
            None if name == "__name__" && is_exact => Ok(Value::text(&self.world.project[first].def.name)),
            None if matches!(name, "__name__" | "__qualname__" | "__module__") => {
                self.outside_value(&Hint::named("str"))
            }
            None if name == "__doc__" => self.outside_value(&Hint::union([Hint::named("str"), Hint::None])),
            _ => self.unsupported(format!("`{}.{name}` as a value", self.world.project[first].name)),
        }
    }
}

impl<'a> World<'a> {
    /// A class's own name sets it apart only where that is what is asked for.
    pub(super) fn class_key(&self, class: ClassId, name: &str) -> (Option<Member<'a>>, Option<ClassId>) {
        (self.project.member(class, name), (matches!(name, "__name__" | "__doc__") && !self.is_open()).then_some(class))
    }
}
