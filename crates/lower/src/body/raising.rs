//! Exceptions as objects, in a program that is run: making them, raising them, and looking into them.
//!
//! A builtin one is a [`Tracked::Exception`] around its [record](crate::raised). An instance of the project's own class
//! keeps such a record in a hidden field, for what it has from `BaseException`.

use ruff_python_ast as ast;
use silu_ir::{CheckKind, Comparison, Effect, Op};
use silu_semantic::{Binding, ClassId, stubs};

use super::Body;
use super::call::Call;
use super::emit::{Failure, Value};
use super::exceptions::named;
use super::instances::Class;
use crate::fault::Lowering;
use crate::helpers::Helper;
use crate::marks::{Catching, Mark, Passing};
use crate::raised::{EXITS_WITH_MESSAGE, Part};
use crate::tracked::Tracked;
use crate::ty::Ty;
use crate::wrappers::Wrapper;

pub fn is_exception_class(name: &str) -> bool {
    !name.contains('.') && stubs::is_subclass(name, "BaseException")
}

impl<'a> Body<'_, 'a> {
    /// The type of what a handler gets.
    pub(super) fn exception_ty(&mut self) -> Lowering<Ty> {
        if self.world.is_open() {
            return Ok(self.world.restore(&crate::unwind::exception_type()));
        }
        let (ty, has_handlers) = (self.world.raised_ty(), self.world.flag(&crate::helpers::Hidden::Handlers));
        self.world.slots.widen(&has_handlers, &Ty::None);
        let resolved = self.world.resolve(&ty, self.span, "an exception")?;
        self.world.helper(Helper::Uncaught, &resolved);
        Ok(ty)
    }

    fn part(&mut self, raised: &Value, part: Part) -> Lowering<Value> {
        let ty = self.world.part_ty(part);
        self.known(&ty, "this exception").map(|ty| self.op(Op::Field(part as usize), &[raised], ty))
    }

    fn set_part(&mut self, raised: &Value, part: Part, value: Value) -> Lowering<()> {
        let ty = self.world.part_ty(part);
        self.hand_over(value, &ty).map(|value| self.effect(Effect::SetField(part as usize), &[raised, &value]))
    }

    fn new_raised(&mut self, class: &str, given: &[(Part, Value)]) -> Lowering<Value> {
        let mut parts = Vec::new();
        for part in Part::ALL {
            let ty = self.world.part_ty(part);
            let value = match (given.iter().find(|it| it.0 == part), part) {
                (Some((_, value)), _) => value.clone(),
                (None, Part::ClassName) => Value::text(class),
                (None, Part::Message) => Value::text(""),
                (None, Part::Number | Part::Place | Part::Status) => Value::int(0),
                (None, Part::Object | Part::Arguments | Part::Cause) => Value::none(),
            };
            parts.push(self.hand_over(value, &ty)?);
        }
        Ok(self.track_with(Tracked::Raised, &Value::none(), &parts))
    }

    /// The message, and the arguments if anything looks at them, for an instance of a builtin class or of its subclass.
    fn worded(&mut self, base: &str, arguments: &[Value]) -> Lowering<[(Part, Value); 2]> {
        let message = match arguments {
            [] => Value::text(""),
            [key] if stubs::is_subclass(base, "KeyError") => self.repr(key)?,
            [message] => self.str(message)?,
            [number, text] if base != "OSError" && stubs::is_subclass(base, "OSError") => {
                let parts = vec![Value::text("[Errno "), self.str(number)?, Value::text("] "), self.str(text)?];
                self.concatenate(parts)
            }
            [_, _, ..] if stubs::is_subclass(base, "OSError") => return self.unsupported("an `OSError` with a number"),
            several => {
                let tuple = self.new_tuple(several);
                self.repr(&tuple)?
            }
        };
        let list = match self.world.slots.read(&self.world.raised.keeps_arguments.clone()) {
            Some(_) => self.new_list(arguments.into(), Ty::list(self.world.raised.arguments.clone()))?,
            None => Value::none(),
        };
        Ok([(Part::Message, message), (Part::Arguments, list)])
    }

    fn values_of(&mut self, call: &Call<'a>) -> Lowering<Vec<Value>> {
        let call = self.spelled_out(call).map(|call| self.with_tuples_spread(&call))?;
        if call.is_spread() || !call.keywords.is_empty() {
            return self.unsupported("an exception with such arguments");
        }
        call.positional.iter().map(|it| self.argument(it).and_then(|it| self.keep(it))).collect()
    }

    fn builtin_raised(&mut self, class: &str, call: &Call<'a>) -> Lowering<Value> {
        let parts = self.values_of(call).and_then(|arguments| self.worded(class, &arguments))?;
        self.new_raised(&stubs::canonical(class), &parts)
    }

    /// A call of a builtin class, whose result is not raised on the spot. It gets its number from being caught.
    pub(super) fn new_exception(&mut self, class: &str, call: &Call<'a>) -> Lowering<Value> {
        let (raised, mut numbered) = (self.builtin_raised(class, call)?, Value::none());
        let raise = &mut |body: &mut Self| body.throw(class, &Value::none(), &raised);
        self.attempt(Catching::Possible, &named("BaseException"), raise, |_, caught| {
            numbered = caught.clone();
            Ok(())
        })?;
        Ok(self.as_exception(&numbered))
    }

    fn as_exception(&mut self, raised: &Value) -> Value {
        self.track(Tracked::Exception("BaseException".into()), raised)
    }

    pub(super) fn is_exception_value(&self, value: &Value) -> bool {
        !self.world.is_open() && matches!(self.world.tracked(&value.ty), Some(Tracked::Exception(_)))
    }

    /// Gives a new object its hidden field, as `BaseException.__new__` does, if its class is an exception's.
    pub(super) fn start_exception(&mut self, object: &Value, class: ClassId, arguments: &[Value]) -> Lowering<()> {
        let Some((index, base)) = self.world.exception_field(class) else { return Ok(()) };
        let project = self.world.project;
        let is_replaced = project.ancestors(class).any(|it| project.calls_super(it, "__init__"));
        let parts = self.worded(base, if is_replaced { &[] } else { arguments })?;
        let raised = self.new_raised(&project[class].def.name, &parts)?;
        self.effect(Effect::SetField(index), &[object, &raised]);
        Ok(())
    }

    /// An instance of the project's class as one of its builtin base. Nothing unless it is an exception.
    pub(super) fn exception_within(&mut self, object: &Value) -> Option<Value> {
        let (index, _) = self.world.exception_field(*self.classes_of(object).first()?)?;
        let ty = self.world.raised_ty();
        let raised = self.op(Op::Field(index), &[object], ty);
        Some(self.as_exception(&raised))
    }

    /// `super().__init__(...)`, in a class that has this builtin base.
    pub(super) fn restart_exception(&mut self, exception: &Value, base: &str, call: &Call<'a>) -> Lowering<Value> {
        let raised = self.held(exception)?;
        let restart = |body: &mut Self, call: &Call<'a>| {
            let parts = body.values_of(call).and_then(|it| body.worded(base, &it))?;
            parts.into_iter().try_for_each(|(part, value)| body.set_part(&raised, part, value)).map(|()| Value::none())
        };
        if self.world.is_closed() && call.is_spread() { self.call_by_count(call, restart) } else { restart(self, call) }
    }

    /// A `raise` of anything but the exception that is being handled.
    pub(super) fn raise_anew(&mut self, exception: &'a ast::Expr, cause: Option<&'a ast::Expr>) -> Lowering<()> {
        let (head, call) =
            exception.as_call_expr().map_or((exception, Call::default()), |it| (&*it.func, Call::from(it)));
        if let Some(Binding::Outside(class)) =
            self.top_level(head).filter(|it| matches!(it, Binding::Outside(name) if is_exception_class(name)))
        {
            if class == "SystemExit" {
                return self
                    .values_of(&call)
                    .and_then(|status| self.halt(status.first().unwrap_or(&Value::none())))
                    .map(drop);
            }
            let raised = self.builtin_raised(&class, &call)?;
            return self.note_cause(&raised, cause).and_then(|()| self.throw(&class, &Value::none(), &raised));
        }
        let value = self.expr(exception)?;
        let cause = cause.map(|it| self.expr(it).and_then(|it| self.carried(&it))).transpose()?;
        self.throw_value(&value, cause.as_ref()).map(drop)
    }

    pub(super) fn note_cause(&mut self, raised: &Value, cause: Option<&'a ast::Expr>) -> Lowering<()> {
        let Some(cause) = cause else { return Ok(()) };
        let cause = self.expr(cause).and_then(|it| self.carried(&it))?;
        self.set_part(raised, Part::Cause, cause)
    }

    /// The record for an exception, or `None` for `None`.
    fn carried(&mut self, exception: &Value) -> Lowering<Value> {
        let result = Ty::any_of(vec![self.world.raised_ty(), Ty::None]);
        self.by_member("cause", exception, result, |body, it| match &it.ty {
            Ty::None => Ok(it),
            _ if body.is_exception_value(&it) => body.held(&it),
            _ if body.exception_within(&it).is_some() => body.new_raised("", &[(Part::Object, it)]),
            _ => body.inapplicable("exception causes must derive from BaseException"),
        })
    }

    pub(super) fn throw_value(&mut self, value: &Value, cause: Option<&Value>) -> Lowering<Value> {
        if value.is_dynamic() {
            return self.unsupported("raising a value that has no single type");
        }
        self.dispatch(value, |body, value| {
            let note_cause = |body: &mut Self, exception: &Value| {
                let raised = body.held(exception)?;
                cause.iter().try_for_each(|it| body.set_part(&raised, Part::Cause, (*it).clone())).map(|()| raised)
            };
            match (&value.ty, body.world.tracked(&value.ty)) {
                (Ty::Class(_), _) | (_, Some(Tracked::Outside(_))) => {
                    body.call_value(&value, &Call::default(), false).and_then(|it| body.throw_value(&it, cause))
                }
                (_, Some(Tracked::Exception(_))) => note_cause(body, &value)
                    .map(|raised| body.reraise(&raised, Passing::Any, &[]))
                    .map(|()| Value::none()),
                (Ty::Object(..), _) => body.by_class(
                    &value,
                    |_, class| class,
                    |body, class, object| {
                        let Some(within) = body.exception_within(&object) else {
                            return body.inapplicable("exceptions must derive from BaseException");
                        };
                        note_cause(body, &within)?;
                        let (name, object) =
                            (&body.world.project[*class].def.name, body.op(Op::Cast, &[&object], Ty::object(*class)));
                        let raised = body.new_raised(name, &[(Part::Object, object.clone())])?;
                        body.throw(name, &object, &raised).map(|()| Value::none())
                    },
                ),
                _ => body.inapplicable("exceptions must derive from BaseException"),
            }
        })
    }

    /// `object` is `None` for a builtin class.
    fn throw(&mut self, class: &str, object: &Value, raised: &Value) -> Lowering<()> {
        let detail = self
            .detail(|body| if object.ty == Ty::None { body.part(raised, Part::Message) } else { body.str(object) })?;
        let failure = Failure::detailed(CheckKind::Raise, detail).class(class).summary(&format!("raises {class}"));
        self.check(&Value::bool(false), failure);
        let check = Vec::from_iter(self.code.pop());
        self.code.push(Mark::Raise.stmt(vec![object.operand.clone(), raised.operand.clone()], check));
        Ok(())
    }

    /// What a handler for these classes gets: the project's own object, or else the builtin exception.
    pub(super) fn caught_value(&mut self, raised: &Value, classes: &[Class]) -> Lowering<Value> {
        let (object, project) = (self.part(raised, Part::Object)?, self.world.project);
        let is_caught = |class: ClassId| {
            classes.iter().any(|wanted| match wanted {
                Class::Project(base) => project.is_subclass(class, *base),
                Class::Outside(base) => project[class].outside_bases().any(|it| stubs::is_subclass(it, base)),
            })
        };
        let takes_builtins = classes.iter().any(|it| matches!(it, Class::Outside(_)));
        if let [Class::Project(class)] = classes {
            // The slot then has a member for it, even if nothing raises one.
            self.world.slots.widen(&self.world.raised.objects.clone(), &Ty::object(*class));
        }
        self.dispatch(&object, |body, object| {
            let caught = Vec::from_iter(body.classes_of(&object).iter().copied().filter(|class| is_caught(*class)));
            match (&object.ty, classes) {
                (Ty::None, _) if takes_builtins => Ok(body.as_exception(raised)),
                (Ty::Object(..), [Class::Project(class)]) if !caught.is_empty() => {
                    Ok(body.op(Op::Cast, &[&object], Ty::object(*class)))
                }
                (Ty::Object(..), _) if !caught.is_empty() => Ok(object),
                _ => {
                    body.end_run();
                    Ok(Value::none())
                }
            }
        })
    }

    pub(super) fn class_name_of_raised(&mut self, raised: &Value) -> Lowering<Value> {
        self.part(raised, Part::ClassName)
    }

    pub(super) fn exception_text(&mut self, exception: &Value, is_repr: bool) -> Lowering<Value> {
        let raised = self.held(exception)?;
        let message = self.part(&raised, Part::Message)?;
        if !is_repr {
            return Ok(message);
        }
        let (name, given) = (self.part(&raised, Part::ClassName)?, self.given_arguments(&raised)?);
        self.dispatch(&given, |body, given| match given.ty {
            Ty::None => body.library("implied_repr", &[name.clone(), message.clone()]),
            _ => body.library("exception_repr", &[name.clone(), given]),
        })
    }

    fn given_arguments(&mut self, raised: &Value) -> Lowering<Value> {
        self.world.slots.widen(&self.world.raised.keeps_arguments.clone(), &Ty::None);
        self.part(raised, Part::Arguments)
    }

    pub(super) fn exception_attribute(&mut self, exception: &Value, name: &str) -> Lowering<Value> {
        let raised = self.held(exception)?;
        let (class, message) = (self.part(&raised, Part::ClassName)?, self.part(&raised, Part::Message)?);
        match name {
            "args" => {
                let given = self.given_arguments(&raised)?;
                let list = self.dispatch(&given, |body, given| {
                    if given.ty != Ty::None {
                        return Ok(given);
                    }
                    let list = body.new_list(Vec::new(), Ty::list(body.world.raised.arguments.clone()))?;
                    let implied = body.library("implied_arguments", &[class.clone(), message.clone()])?;
                    body.extend(&list, &super::call::Arg::Value(implied)).map(|()| list)
                })?;
                Ok(self.enclose(Wrapper::Tuple, &list))
            }
            "__cause__" => {
                let cause = self.part(&raised, Part::Cause)?;
                self.dispatch(&cause, |body, it| {
                    if it.ty == Ty::None { Ok(it) } else { body.caught_value(&it, &named("BaseException")) }
                })
            }
            "code" => {
                let status = self.part(&raised, Part::Status)?;
                let has_message = self.test(&status, Comparison::Equal, &Value::int(EXITS_WITH_MESSAGE));
                self.choose(&has_message, |_| Ok(message), |_| Ok(status))
            }
            "value" if !self.world.project.uses("StopIteration").is_empty() => {
                self.passed_along(crate::helpers::Hidden::Returned)
            }
            "errno" | "strerror" | "filename" => self.library(&format!("{name}_in"), &[message]),
            _ if !name.starts_with("__")
                && stubs::attribute(&silu_semantic::Hint::named("BaseException"), name).is_none() =>
            {
                let detail = self.detail(|body| body.library("lacking_attribute", &[class, Value::text(name)]))?;
                let is_known = ["UnicodeDecodeError", "StopIteration", "ImportError"]
                    .iter()
                    .any(|it| stubs::attribute(&silu_semantic::Hint::named(it), name).is_some());
                let failure = Failure::detailed(CheckKind::Attribute, detail);
                self.check(&Value::bool(false), if is_known { failure.silu_only() } else { failure });
                Ok(Value::none())
            }
            _ => self.unsupported(format!("`{name}` of an exception")),
        }
    }

    /// The body of [`Helper::Uncaught`].
    pub(super) fn uncaught(&mut self, raised: &Value) -> Lowering<Value> {
        let (class, message) = (self.part(raised, Part::ClassName)?, self.part(raised, Part::Message)?);
        let (is_exit, status) =
            (self.test(&class, Comparison::Equal, &Value::text("SystemExit")), self.part(raised, Part::Status)?);
        self.when(&is_exit, |body| {
            let has_message = body.test(&status, Comparison::Equal, &Value::int(EXITS_WITH_MESSAGE));
            body.choose(&has_message, |body| body.halt(&message), |body| body.halt(&status)).map(drop)
        })?;
        let object = self.part(raised, Part::Object)?;
        let text =
            self.dispatch(&object, |body, it| if it.ty == Ty::None { Ok(message.clone()) } else { body.str(&it) })?;
        self.library("uncaught_text", &[class, text])
    }
}
