//! The builtins that ask what a value has or can do: `hasattr`, `getattr`, `callable` and `hash`, and the getters of
//! `operator`.

use silu_ir::{CheckKind, Constant, Operand, Reach, Replay};
use silu_semantic::{Binding, ClassId, ClassKind, Hint, Known, Member, Owner, stubs};

use super::Body;
use super::call::{Arg, Call};
use super::emit::Value;
use super::exceptions::named;
use super::instances::Class;
use super::methods::is_implicit;
use super::subscript::Index;
use crate::fault::{Fault, Lowering};
use crate::marks::Mark;
use crate::tracked::Tracked;
use crate::ty::Ty;
use crate::wrappers::Wrapper;

const EXCEPTIONS_WITH_FIELDS: [&str; 6] =
    ["BaseException", "ImportError", "OSError", "StopIteration", "SystemExit", "UnicodeDecodeError"];
const PROTOCOL_METHODS: [&str; 5] = ["__contains__", "__getitem__", "__iter__", "__len__", "__next__"];

impl<'a> Body<'_, 'a> {
    pub(super) fn call_reflection(&mut self, builtin: Known, call: &Call<'a>) -> Lowering<Value> {
        if call.is_spread() || !call.keywords.is_empty() {
            return self.unsupported(format!("`{}` with these arguments", builtin.name()));
        }
        let values = call.positional.iter().map(|it| self.argument(it).and_then(|it| self.keep(it)));
        let values = values.collect::<Lowering<Vec<_>>>()?;
        if values.iter().any(Value::is_dynamic) && builtin != Known::Hash {
            return self.unsupported(format!("`{}` of a value that has no single type", builtin.name()));
        }
        let constants =
            values.iter().map(|it| if let Operand::Constant(it) = &it.operand { Some(it.clone()) } else { None });
        let constants = constants.collect::<Option<Vec<_>>>().filter(|all| !all.is_empty());
        match (builtin, &values[..]) {
            (Known::HasAttr, [object, name]) if let Some(name) = text_of(&name.operand) => {
                self.dispatch(object, |body, object| body.has_attribute(&object, &name))
            }
            (Known::HasAttr, [object, Value { ty: Ty::Str, .. }]) if is_outside(object) => self.undecided_test(),
            (Known::GetAttr, [object, name]) if let Some(name) = text_of(&name.operand) => {
                self.get_attribute(object, &name)
            }
            (Known::GetAttr, [object, name, default]) if let Some(name) = text_of(&name.operand) => {
                self.dispatch(object, |body, object| {
                    if body.has_getter(&object, &name) {
                        return body.unsupported("`getattr` with a default, of a property or through `__getattr__`,");
                    }
                    let has = body.has_attribute(&object, &name)?;
                    let read = |body: &mut Self| match body.world.hint_of(&object.ty) {
                        hint if object.ty.is_opaque() && body.declares(&hint, &name).is_none() => {
                            body.outside(std::slice::from_ref(&object), Ty::Any, Reach::Shared, Replay::Unknown)
                        }
                        _ => body.get_attribute(&object, &name),
                    };
                    body.choose(&has, read, |_| Ok(default.clone()))
                })
            }
            (Known::GetAttr, [object, Value { ty: Ty::Str, .. }, default @ ..])
                if is_outside(object) && default.len() <= 1 =>
            {
                if default.is_empty() {
                    self.unknown_check(CheckKind::Attribute, "`getattr` with a computed name");
                }
                self.outside(&values, Ty::Any, Reach::Shared, Replay::Unknown)
            }
            (Known::GetAttr | Known::HasAttr, [object, name @ Value { ty: Ty::Str, .. }, default @ ..])
                if self.world.is_closed() && default.len() <= 1 =>
            {
                let name = (name, fixed_start(&call.positional[1]));
                self.dispatch(object, |body, object| body.by_computed_name(builtin, &object, name, default.first()))
            }
            (Known::Callable, [value]) => self.dispatch(value, |body, value| body.is_callable(&value)),
            (Known::Hash, [value]) => self.hash_of(value),
            (Known::ItemGetter, _)
                if let Some(keys) = constants
                    .clone()
                    .filter(|all| all.iter().all(|it| matches!(it, Constant::Int(_) | Constant::Str(_)))) =>
            {
                Ok(self.track(Tracked::ItemGetter(keys), &Value::none()))
            }
            (Known::AttrGetter, [_, ..])
                if let Some(paths) = values.iter().map(|it| text_of(&it.operand)).collect() =>
            {
                Ok(self.track(Tracked::AttributeGetter(paths), &Value::none()))
            }
            (Known::ItemGetter, [_, ..]) if self.world.is_closed() => {
                let keys = self.new_tuple(&values);
                Ok(self.track(Tracked::ItemGetter(Vec::new()), &keys))
            }
            (Known::AttrGetter, [name]) if self.world.is_closed() => {
                Ok(self.track(Tracked::AttributeGetter(Vec::new()), name))
            }
            _ => self.unsupported(format!("`{}` with a computed argument", builtin.name())),
        }
    }

    /// `getattr` or `hasattr` in a program that is run, as a choice among the names that the object's classes have. The
    /// name is known to start with the text.
    fn by_computed_name(
        &mut self,
        builtin: Known,
        object: &Value,
        (name, start): (&Value, &str),
        default: Option<&Value>,
    ) -> Lowering<Value> {
        let project = self.world.project;
        let is_plain = matches!(object.ty, Ty::None | Ty::Bool | Ty::Int | Ty::Float | Ty::Str | Ty::List(_));
        if is_plain && self.split_depth > 0 {
            // A field that is assigned what the attribute gives may get such a member, whether or not a run does.
            self.give_up(&Fault::unsupported(self.span, "a computed attribute of a value that is no object"));
            return Ok(default.cloned().unwrap_or(Value::none()));
        }
        if !matches!(object.ty, Ty::Object(..))
            || self.classes_of(object).iter().any(|it| project.member(*it, "__getattr__").is_some())
        {
            return self.unsupported(format!("`{}` of such a value with a computed name", builtin.name()));
        }
        let classes = Vec::from_iter(self.classes_of(object).iter().flat_map(|it| project.ancestors(*it)));
        let names = classes.iter().flat_map(|it| {
            project.names_in_class(*it).into_iter().map(String::from).chain(project.stored_on_self(*it))
        });
        let names =
            std::collections::BTreeSet::from_iter(names.filter(|it| it.starts_with(start) && !it.starts_with("__")));
        self.first_named(builtin, [object, name], &Vec::from_iter(names), default)
    }

    fn first_named(
        &mut self,
        builtin: Known,
        [object, name]: [&Value; 2],
        names: &[String],
        default: Option<&Value>,
    ) -> Lowering<Value> {
        let Some((first, rest)) = names.split_first() else {
            if builtin == Known::HasAttr {
                return self.has_computed(object, name);
            }
            return self.computed_or((object, name), |body| {
                if default.is_none() {
                    let detail = body.detail(|body| {
                        body.class_name_of(object).and_then(|it| body.library("lacking_attribute", &[it, name.clone()]))
                    })?;
                    body.check(&Value::bool(false), super::emit::Failure::detailed(CheckKind::Attribute, detail));
                }
                Ok(default.cloned().unwrap_or(Value::none()))
            });
        };
        let is_this = self.test(name, silu_ir::Comparison::Equal, &Value::text(first));
        let known = Vec::from_iter([object.clone(), Value::text(first)].into_iter().chain(default.cloned()));
        self.choose(
            &is_this,
            |body| body.call_reflection(builtin, &Call::of(&known)),
            |body| body.first_named(builtin, [object, name], rest, default),
        )
    }

    /// `setattr` with a literal name.
    pub(super) fn set_by_name(
        &mut self,
        owner: &'a ruff_python_ast::Expr,
        name: &str,
        value: &Arg<'a>,
    ) -> Lowering<Value> {
        match self.top_level(owner).map(|it| self.world.project.lookup_in(&it, name)) {
            Some(Some(Binding::Variable(variable))) => {
                let (global, value) =
                    (self.world.global(&variable), self.require_defined(owner).and_then(|()| self.argument(value))?);
                self.store_global(global, value)?
            }
            Some(Some(_)) => return self.unsupported(format!("assigning '{name}' here")),
            _ => {
                let (owner, value) = (self.owner(owner)?, self.argument(value)?);
                self.set_attribute(&owner, name, value)?
            }
        }
        Ok(Value::none())
    }

    pub(super) fn call_getter(&mut self, getter: &Tracked<'a>, held: &Value, call: &Call<'a>) -> Lowering<Value> {
        let ([object], []) = self.arguments(call, "a getter", [""], [])?;
        let object = self.argument(&object)?;
        let parts: Lowering<Vec<Value>> = match getter {
            Tracked::ItemGetter(_) if held.ty != Ty::None => {
                self.tuple_items(held)?.into_iter().map(|key| self.get_item(&object, &Index::Item(key))).collect()
            }
            Tracked::AttributeGetter(_) if held.ty != Ty::None => {
                return self.call_reflection(Known::GetAttr, &Call::of(&[object, held.clone()]));
            }
            Tracked::ItemGetter(keys) => {
                keys.iter().map(|key| self.get_item(&object, &Index::Item(Value::constant(key.clone())))).collect()
            }
            Tracked::AttributeGetter(paths) => {
                let follow = |path: &String| {
                    path.split('.').try_fold(object.clone(), |owner, name| self.get_attribute(&owner, name))
                };
                paths.iter().map(follow).collect()
            }
            _ => unreachable!("it is a getter"),
        };
        Ok(match &parts?[..] {
            [only] => only.clone(),
            several => self.new_tuple(several),
        })
    }

    fn declares(&self, hint: &Hint, name: &str) -> Option<stubs::Attribute> {
        matches!(hint, Hint::Outside(..)).then(|| stubs::attribute(hint, name))?
    }

    /// Whether reading the attribute runs the project's code.
    fn has_getter(&mut self, object: &Value, name: &str) -> bool {
        let classes = if matches!(object.ty, Ty::Class(_)) { [].into() } else { self.classes_of(object) };
        let is_own = |class| self.world.modelled_name(class).is_none();
        let classes = Vec::from_iter(classes.iter().copied().filter(|class| is_own(*class)));
        classes.into_iter().any(|class| {
            let found = self.world.find_attribute(class, name);
            found.fallback.is_some() || matches!(found.in_class, Some(Member::Property { .. }))
        })
    }

    /// The value is not a union.
    fn has_attribute(&mut self, object: &Value, name: &str) -> Lowering<Value> {
        let project = self.world.project;
        if self.has_getter(object, name) {
            let has = self.copy(&Value::bool(true));
            let read = &mut |body: &mut Self| body.get_attribute(object, name).map(drop);
            self.unless_raised(&named("AttributeError"), read, |body| {
                body.op_into(&has, silu_ir::Op::Copy, &[&Value::bool(false)]);
                Ok(())
            })?;
            return Ok(has);
        }
        let hint = self.world.hint_of(&object.ty);
        match object.ty {
            Ty::Class(_) if self.world.is_closed() && !is_implicit(name) => {
                Ok(self.has_class(object, |class| project.member(class, name).is_some()))
            }
            _ if self.world.is_closed() && PROTOCOL_METHODS.contains(&name) => self.has_method(object, name),
            Ty::Tracked(..) if self.is_exception_value(object) && !is_implicit(name) => {
                let owners = EXCEPTIONS_WITH_FIELDS.iter().filter(|it| self.declares(&Hint::named(it), name).is_some());
                let owners = Vec::from_iter(owners.map(|it| Class::Outside((*it).into())));
                if owners.is_empty() {
                    return Ok(Value::bool(false));
                }
                self.held(object).map(|raised| self.test_exception(Mark::Matches, &raised, &owners))
            }
            Ty::Tracked(..) if self.world.is_closed() && !is_implicit(name) && crate::hints::is_callable(&hint) => {
                self.attributes_of(object).map(|attributes| self.has_key(&attributes, &Value::text(name)))
            }
            Ty::Object(..) => self.by_class(
                object,
                |_, class| class,
                |body, class, object| {
                    let found = body.world.find_attribute(*class, name);
                    let is_added =
                        project.uses(name).iter().any(|it| it.access.binds() && matches!(it.owner, Owner::Other(_)));
                    match (found.in_class, found.field) {
                        (Some(Member::Unmodelled(what)), _) => body.unsupported(what),
                        (Some(Member::Outside(_)), _) => body.undecided_test(),
                        (Some(_), _) => Ok(Value::bool(true)),
                        (None, Some(_)) => body.has_field(&object, *class, name),
                        (None, None)
                            if body.world.is_closed()
                                && !is_implicit(name)
                                && project[*class].kind == ClassKind::Plain =>
                        {
                            body.has_computed(&object, &Value::text(name))
                        }
                        (None, None)
                            if is_added
                                || is_implicit(name)
                                || name.starts_with('_') && !name.ends_with("__")
                                || project[*class].kind != ClassKind::Plain
                                || project.is_abstract(*class) =>
                        {
                            body.undecided_test()
                        }
                        (None, None) => Ok(Value::bool(false)),
                    }
                },
            ),
            Ty::None if !is_implicit(name) => Ok(Value::bool(false)),
            Ty::Bool | Ty::Int | Ty::Float | Ty::Str | Ty::Bytes | Ty::List(_) | Ty::Dict(..) | Ty::Set(_)
                if !is_implicit(name) =>
            {
                Ok(Value::bool(self.declares(&hint, name).is_some()))
            }
            _ => self.refuse_unmodelled(object).and_then(|()| self.undecided_test()),
        }
    }

    /// In a program that is run, for one of [`PROTOCOL_METHODS`]. The value is not a union.
    pub(super) fn has_method(&mut self, value: &Value, name: &str) -> Lowering<Value> {
        let (project, hint) = (self.world.project, self.world.hint_of(&value.ty));
        let builtin_has = |class: &str| stubs::attribute(&Hint::named(class), name).is_some();
        Ok(match &value.ty {
            Ty::Object(..) | Ty::Enum(_) => self.has_class(value, |class| match project[class].kind {
                _ if project.member(class, name).is_some() => true,
                ClassKind::NamedTuple => builtin_has("tuple"),
                ClassKind::Enum(Some(Known::Str | Known::StrEnum)) => builtin_has("str"),
                _ => false,
            }),
            Ty::Generator(..) => Value::bool(builtin_has("typing.Generator")),
            Ty::Tuple(_) => Value::bool(builtin_has("tuple")),
            _ => Value::bool(self.declares(&hint, name).is_some()),
        })
    }

    fn is_callable(&mut self, value: &Value) -> Lowering<Value> {
        let (project, hint) = (self.world.project, self.world.hint_of(&value.ty));
        match &value.ty {
            _ if crate::hints::is_callable(&hint) => Ok(Value::bool(true)),
            Ty::Class(_) => Ok(Value::bool(true)),
            Ty::Tracked(..) if !self.world.is_open() => Ok(Value::bool(hint == Hint::named("type"))),
            Ty::Object(..) | Ty::Enum(_) => self.by_class(
                value,
                |_, class| project.member(class, "__call__"),
                |body, member, _| match member {
                    Some(Member::Outside(_) | Member::Unmodelled(_)) => body.undecided_test(),
                    _ => Ok(Value::bool(member.is_some())),
                },
            ),
            Ty::Any | Ty::Outside(..) | Ty::Tracked(..) | Ty::Wrapper(Wrapper::View(_), _) => {
                let is_none = self.holds(value, &Ty::None);
                self.choose(&is_none, |_| Ok(Value::bool(false)), Self::undecided_test)
            }
            _ => Ok(Value::bool(false)),
        }
    }

    pub(super) fn may_fail_to_hash(&mut self, ty: &Ty) -> bool {
        self.world.slots.any_part(ty, |ty| {
            let is_scalar = matches!(ty, Ty::Bool | Ty::Int | Ty::Float | Ty::Str | Ty::Bytes | Ty::None);
            !is_scalar && !matches!(ty, Ty::Literal(_) | Ty::Enum(_) | Ty::Tuple(_) | Ty::Union(_))
        })
    }

    /// Which int it is differs from run to run, or is of no use to know.
    pub(super) fn hash_of(&mut self, value: &Value) -> Lowering<Value> {
        if !self.world.is_open() {
            return self.computed_hash(value);
        }
        self.dispatch(value, |body, value| {
            let project = body.world.project;
            match &value.ty {
                Ty::List(_) | Ty::Dict(..) | Ty::Set(_) => {
                    return body.inapplicable(format!("unhashable type: '{}'", value.ty.builtin_name()));
                }
                Ty::Tuple(_) => body.tuple_items(&value)?.iter().try_for_each(|item| body.hash_of(item).map(drop))?,
                Ty::Wrapper(Wrapper::Tuple, _) => {
                    let items = body.open(&Arg::Value(value.clone()))?;
                    body.for_each(&items, &mut |body, item| body.hash_of(&item).map(drop))?
                }
                Ty::Any => body.unknown_check_on(&[&value], CheckKind::Type, "hashing"),
                Ty::Outside(..) if body.declared_special(&value, "__hash__", &[]).is_some() => {}
                Ty::Object(..) if body.world.modelled(&value.ty).is_some_and(|it| it != Known::Decimal.name()) => {}
                Ty::Object(..) | Ty::Enum(_) => {
                    let hashed = body.by_class(
                        &value,
                        |_, class| class,
                        |body, class, object| {
                            let defines = |it: &_| {
                                ["__hash__", "__eq__"].iter().any(|name| project.own_member(*it, name).is_some())
                            };
                            let owner = project.ancestors(*class).find(defines);
                            let is_frozen = |it| project[it].dataclass.is_some_and(|it| it.frozen || it.unsafe_hash);
                            match owner.map(|it| (it, project.own_member(it, "__hash__"))) {
                                _ if project[*class].outside_bases().next().is_some()
                                    || project[*class].unmodelled.is_some() =>
                                {
                                    body.unsupported("`hash` of such an object")
                                }
                                Some((_, Some(Member::Method(def)))) => body
                                    .call_on(&object, def, &Call::default())
                                    .and_then(|it| body.operand_of_type(it, &Ty::Int)),
                                Some((owner, None)) if is_frozen(owner) => body
                                    .compared_fields(owner, &object)
                                    .and_then(|fields| body.hash_within(*class, &fields)),
                                None if project[*class].kind == ClassKind::NamedTuple => body
                                    .compared_fields(*class, &object)
                                    .and_then(|fields| body.hash_within(*class, &fields)),
                                None if matches!(project[*class].kind, ClassKind::Plain | ClassKind::Enum(_)) => {
                                    Ok(Value::int(0))
                                }
                                _ => body.unsupported("`hash` of such an object"),
                            }
                        },
                    );
                    hashed?;
                }
                Ty::None
                | Ty::Bool
                | Ty::Int
                | Ty::Float
                | Ty::Str
                | Ty::Bytes
                | Ty::Class(_)
                | Ty::Wrapper(Wrapper::FrozenSet, _) => {}
                _ => return body.unsupported("`hash` of such a value"),
            }
            Ok(body.ignorance(Ty::Int, Replay::Opaque))
        })
    }

    /// Of a dataclass's or a named tuple's fields, which could hold objects of its own class.
    fn hash_within(&mut self, class: ClassId, fields: &[Value]) -> Lowering<Value> {
        if self.hashing.contains(&class) {
            return self.unsupported("`hash` of an object that holds others of its class");
        }
        self.hashing.push(class);
        let hashed = fields.iter().try_for_each(|field| self.hash_of(field).map(drop));
        self.hashing.pop();
        hashed.map(|()| Value::int(0))
    }
}

/// What `"do_" + name` or `f"do_{name}"` starts with.
fn fixed_start<'a>(name: &Arg<'a>) -> &'a str {
    match *name {
        Arg::Expr(ruff_python_ast::Expr::BinOp(sum)) if sum.op.is_add() => {
            sum.left.as_string_literal_expr().map_or("", |it| it.value.to_str())
        }
        Arg::Expr(ruff_python_ast::Expr::FString(text)) if !text.value.is_implicit_concatenated() => {
            text.value.elements().next().and_then(|it| it.as_literal()).map_or("", |it| &it.value)
        }
        _ => "",
    }
}

fn text_of(operand: &Operand) -> Option<String> {
    if let Operand::Constant(Constant::Str(text)) = operand { Some(text.iter().collect()) } else { None }
}

fn is_outside(value: &Value) -> bool {
    value.ty.members().iter().all(|it| it.is_opaque() && !crate::hints::is_unmodelled(it))
}
