//! Calling the methods of objects and classes, also through `super()`.

use super::Body;
use super::attributes::Found;
use super::call::{Arg, Call};
use super::emit::{Failure, Value};
use crate::fault::{Fault, Lowering};
use crate::ty::Ty;
use crate::world::Source;
use ruff_python_ast::Expr;
use silu_ir::{CheckKind, Op};
use silu_semantic::{Def, Member, MethodKind};

impl<'a> Body<'_, 'a> {
    /// `object.name(...)`, for an object, a class or a member of an enum.
    pub(super) fn call_attribute(&mut self, receiver: &Value, name: &str, call: &Call<'a>) -> Lowering<Value> {
        if name == "__class__" {
            return self.get_attribute(receiver, name).and_then(|class| self.call_value(&class, call, false));
        }
        if let Ty::Class(_) = receiver.ty {
            let call = self.evaluated_if(self.classes_of(receiver).len() > 1, call)?;
            return self.by_class(
                receiver,
                |world, class| world.class_key(class, name),
                |body, (member, _), class| match member {
                    Some(Member::Method(def)) if body.world.project.traits(*def).kind != MethodKind::Class => {
                        body.call_def(*def, &call)
                    }
                    Some(member @ (Member::Method(_) | Member::Outside(_))) => {
                        body.call_member(&class, name, member, &call)
                    }
                    Some(Member::Derived(owner)) if name == "__init__" => body.call_derived_init(*owner, &call),
                    None if let Some(result) =
                        body.named_tuple_method(body.classes_of(&class)[0], &class, name, &call) =>
                    {
                        result
                    }
                    _ => body
                        .read_on_class(&class, name, member.as_ref())
                        .and_then(|callee| body.call_value(&callee, &call, false)),
                },
            );
        }
        let mut found =
            Vec::from_iter(self.classes_of(receiver).iter().map(|class| self.world.find_attribute(*class, name)));
        found.dedup();
        if found.len() > 1 {
            // CPython looks the method up before it evaluates the arguments.
            let lacking = Vec::from_iter(self.classes_of(receiver).iter().copied().filter(|class| {
                self.world.find_attribute(*class, name) == Found { field: None, in_class: None, fallback: None }
            }));
            let lacks = self.has_class(receiver, |class| lacking.contains(&class));
            let (has, message) = (self.not(&lacks), format!("the object has no attribute '{name}'"));
            self.check(&has, Failure::new(CheckKind::Attribute, &message));
        }
        let call = self.evaluated_if(found.len() > 1, call)?;
        self.by_class(
            receiver,
            |world, class| world.find_attribute(class, name),
            |body, found, object| match (found, &object.ty) {
                (Found { field: None, in_class: Some(member @ (Member::Method(_) | Member::Outside(_))), .. }, _) => {
                    body.call_member(&object, name, member, &call)
                }
                (Found { field: None, in_class: None, .. }, Ty::Object(class, _))
                    if let Some(result) = body.builtin_method(*class, &object, name, &call) =>
                {
                    result
                }
                (Found { in_class: None, .. }, Ty::Enum(_)) => match body.as_builtin(object.clone())? {
                    plain if plain.ty != object.ty => body.call_method(&plain, name, &call),
                    _ => body.no_attribute(&object.ty, name),
                },
                _ => {
                    let is_given = found.in_class.is_none() && body.is_given_from_outside(name);
                    body.read(&object, name, found).and_then(|callee| body.call_value(&callee, &call, is_given))
                }
            },
        )
    }

    /// Whether the field only ever gets what a caller passes, so that calling it runs none of the project's own code.
    fn is_given_from_outside(&self, name: &str) -> bool {
        self.world.project.uses(name).iter().all(|it| match (it.access, it.unit) {
            (silu_semantic::Access::Store(Some(Expr::Name(value))), silu_semantic::Unit::Def(def)) => {
                def.syntax.parameters.includes(&value.id)
            }
            (silu_semantic::Access::Store(value), _) => value.is_none_or(Expr::is_none_literal_expr),
            _ => true,
        })
    }

    /// With its arguments evaluated, so that several arms can share them.
    pub(super) fn evaluated_if(&mut self, is_shared: bool, call: &Call<'a>) -> Lowering<Call<'a>> {
        let mut call = call.clone();
        let arguments =
            call.positional.iter_mut().chain(call.keywords.iter_mut().map(|it| &mut it.1)).filter(|_| is_shared);
        for argument in arguments.filter(|it| !matches!(it, Arg::Expr(Expr::Starred(_)))) {
            *argument = Arg::Value(self.argument(argument).map(|value| self.snapshot(value))?);
        }
        Ok(call)
    }

    /// Calls what the receiver's class has under this name.
    pub(super) fn call_member(
        &mut self,
        receiver: &Value,
        name: &str,
        member: &Member<'a>,
        call: &Call<'a>,
    ) -> Lowering<Value> {
        match member {
            Member::Method(def) => self.call_on(receiver, *def, call),
            Member::Outside(_) if let Some(function) = self.generic_method(receiver, name) => {
                self.call_generic(function, &call.on(receiver))
            }
            Member::Derived(owner) if name == "__init__" => self.call_derived_init(*owner, &call.on(receiver)),
            Member::Outside(base)
                if silu_semantic::library::is_running(self.world.project[self.classes_of(receiver)[0]].file) =>
            {
                self.unsupported(format!("`{base}.{name}`"))
            }
            Member::Outside(base) => self.call_on_base(
                receiver,
                self.world.project.outside_base(self.classes_of(receiver)[0], base),
                name,
                call,
            ),
            Member::Unmodelled(what) => self.unsupported(what),
            _ => self.unsupported(format!("calling `{name}` like this")),
        }
    }

    /// Calls a method, with the receiver or its class as the first argument unless it is static.
    pub(super) fn call_on(&mut self, receiver: &Value, def: Def<'a>, call: &Call<'a>) -> Lowering<Value> {
        let (traits, owner) = (self.world.project.traits(def), def.class.expect("it is a method"));
        let first = match (traits.kind, &receiver.ty) {
            (MethodKind::Static, _) => return self.call_def(def, call),
            (MethodKind::Class, Ty::Object(..) | Ty::Enum(_)) => self.class_of(receiver)?,
            (MethodKind::Class, Ty::Class(class)) if receiver.operand.local().is_none() => self.class_value(*class)?,
            _ => receiver.clone(),
        };
        let first = match first.ty {
            Ty::Object(class, _) if class != owner => self.op(Op::Cast, &[&first], Ty::object(owner)),
            Ty::Class(class) if class != owner => self.op(Op::Cast, &[&first], Ty::Class(owner)),
            _ => first,
        };
        // An abstract class stands for subclasses outside the project, which have their own code for this.
        if traits.is_abstract
            && self.world.is_open()
            && self.classes_of(receiver).iter().all(|class| self.world.project.is_abstract(*class))
        {
            return self.call_abstract(&first, def, call);
        }
        let result = self.call_def(def, &call.on(&first))?;
        match def.syntax.returns.as_deref() {
            Some(returns) if !matches!(result.ty, Ty::Generator(..) | Ty::Tracked(..)) => {
                let hint = self.world.project.hint(returns, silu_semantic::Context::of_def(def));
                self.with_type_arguments(result, &hint, receiver, owner)
            }
            _ => Ok(result),
        }
    }

    pub(super) fn call_def(&mut self, def: Def<'a>, call: &Call<'a>) -> Lowering<Value> {
        match self.world.decorator_fault(def) {
            Some(fault) => {
                Err(Fault { span: self.span, message: format!("{} on '{}'", fault.message, def.syntax.name), ..fault })
            }
            None if self.world.is_wrapped(def) => {
                self.function_value(def).and_then(|it| self.call_value(&it, call, false))
            }
            None => {
                let callee = self.world.declare(Source::Def(def));
                self.call_function(callee, call)
            }
        }
    }

    /// `super().name`, with the call of it if there is one.
    pub(super) fn on_super(&mut self, name: &str, call: Option<&Call<'a>>) -> Lowering<Value> {
        let (Source::Def(Def { class: Some(owner), syntax, .. }), project) =
            (self.world.routine(self.id).source, self.world.project)
        else {
            return self.unsupported("`super()` outside a method");
        };
        if self.world.is_python(self.span.file)
            && (!self.variables.inner.is_empty() || project[owner].dataclass.is_some_and(|it| it.slots))
        {
            return self.unsupported("`super()` in a comprehension, or in a dataclass with slots,");
        }
        let first =
            silu_syntax::shapes::first_parameter(syntax).map_or(self.unsupported("`super()` without `self`"), Ok)?;
        let receiver = self.load_name(first)?;
        if !matches!(receiver.ty, Ty::Object(..) | Ty::Class(_)) {
            return self.unsupported("this use of `super()`");
        }
        let call = call
            .map(|call| {
                self.evaluated_if(
                    self.classes_of(&receiver).len() > 1
                        && !project[owner].descendants.iter().all(|it| project[*it].def.bases().len() <= 1),
                    call,
                )
            })
            .transpose()?;
        self.by_class(
            &receiver,
            |_, class| project.member_after(class, owner, name),
            |body, member, receiver| match (member, &call) {
                (Some(Member::Method(def)), Some(call))
                    if project.traits(*def).is_abstract && project.traits(*def).kind == MethodKind::Instance =>
                {
                    let first = body.op(Op::Cast, &[&receiver], Ty::object(def.class.expect("it is a method")));
                    body.call_def(*def, &call.on(&first))
                }
                (Some(member), Some(call)) => body.call_member(&receiver, name, member, call),
                (Some(Member::Method(_)), None) => body.unsupported("using a method of `super()` as a value"),
                (Some(member), None) => body.read_member(&receiver, name, member),
                (None, Some(call))
                    if matches!(name, "__init__" | "__init_subclass__")
                        && call.positional.is_empty()
                        && call.keywords.is_empty() =>
                {
                    Ok(Value::none())
                }
                (None, Some(call)) if name == "__init__" && body.world.is_closed() && call.is_spread() => {
                    let call = body.spelled_out(call)?;
                    let rest = [body.gathered_arguments(&call.positional)?, body.gathered_keywords(&call.keywords)?];
                    let [arguments, keywords] = rest.map(|it| body.len(&it));
                    body.library("check_nothing_left", &[arguments, keywords])
                }
                (None, _) if name.starts_with("__") && name != "__post_init__" => {
                    body.unsupported(format!("`object.{name}` with these arguments"))
                }
                (None, _) => {
                    body.check(
                        &Value::bool(false),
                        Failure::new(CheckKind::Attribute, &format!("'super' object has no attribute '{name}'")),
                    );
                    Ok(Value::none())
                }
            },
        )
    }
}
