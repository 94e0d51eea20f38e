//! Making [`Tracked`] objects, and what becomes of one where code does not know it for what it is.

use silu_ir::{Meaning, Op, Origin, Reach, Replay, Usage};
use silu_semantic::Member;
use silu_semantic::{ClassKind, stubs};

use super::Body;
use super::emit::Value;
use super::instances::Class;
use crate::fault::Lowering;
use crate::marks::Mark;
use crate::tracked::Tracked;
use crate::ty::Ty;

/// Who gets a function that the project lets out.
#[derive(Clone, Copy, PartialEq)]
pub enum Recipient {
    /// What a function with a verdict of its own raises there is an exception from outside.
    OutsideCode,
    /// The project's own code may call it, and will take it for outside code.
    Place,
}

impl<'a> Body<'_, 'a> {
    pub(super) fn track(&mut self, kind: Tracked<'a>, held: &Value) -> Value {
        self.track_with(kind, held, &[])
    }

    /// `rest` are the record's further fields.
    pub(super) fn track_with(&mut self, kind: Tracked<'a>, held: &Value, rest: &[Value]) -> Value {
        let ty = self.world.slots.catalog.tracked(kind, held.ty.clone());
        self.op(Op::NewRecord, &Vec::from_iter(std::iter::once(held).chain(rest)), ty)
    }

    pub(super) fn held(&mut self, tracked: &Value) -> Lowering<Value> {
        let ty = match self.world.tracked(&tracked.ty) {
            Some(Tracked::Suspended(generator)) if !self.world.is_open() => {
                self.world.frame_arguments(generator, tracked.ty.parts()[0])
            }
            _ => self.known(tracked.ty.parts()[0], "this value")?,
        };
        Ok(self.op(Op::Field(0), &[tracked], ty))
    }

    /// Some outside value of the same class, for an operation that only looks at the object.
    pub(super) fn blurred(&mut self, tracked: &Value) -> Lowering<Value> {
        let ty = match self.world.hint_of(&tracked.ty) {
            silu_semantic::Hint::Any => self.world.slots.catalog.outside(silu_semantic::Hint::unknown_object()),
            hint => self.world.slots.catalog.outside(hint),
        };
        Ok(self.ignorance(ty, Replay::Opaque))
    }

    /// The object itself if lowering knows what the special method does on it, and otherwise an outside value.
    pub(super) fn for_special(&mut self, value: Value, method: &str) -> Lowering<Value> {
        match (self.world.tracked(&value.ty), method) {
            (None, _) | (_, "__bool__" | "__iter__" | "__next__") => Ok(value),
            (Some(Tracked::Suspended(_) | Tracked::Range | Tracked::View(_)), "__contains__") => Ok(value),
            (Some(Tracked::Range | Tracked::View(_)), "__len__")
            | (Some(Tracked::Range | Tracked::Match(_)), "__getitem__") => Ok(value),
            (Some(Tracked::ExceptionClass | Tracked::Outside(_)), "__eq__") => Ok(value),
            _ if !self.world.is_open() => Ok(value),
            _ => self.blurred(&value),
        }
    }

    /// In a program that is run.
    pub(super) fn tracked_attribute(&mut self, owner: &Value, name: &str) -> Lowering<Value> {
        let (kind, held) = (self.world.tracked(&owner.ty).expect("it is tracked"), self.held(owner)?);
        match (kind, name) {
            (Tracked::Exception(_), _) => self.exception_attribute(owner, name),
            (Tracked::ExceptionClass, "__name__" | "__qualname__") => self.class_name_of_raised(&held),
            (Tracked::Range, "start" | "stop" | "step") => {
                self.tuple_item(&held, ["start", "stop", "step"].iter().take_while(|it| **it != name).count())
            }
            (Tracked::Outside(whole) | Tracked::Method(whole), "__name__") => {
                Ok(Value::text(whole.rsplit('.').next().unwrap_or(&whole)))
            }
            (Tracked::Function(function) | Tracked::Closure(function), _)
                if let crate::world::Source::Def(def) = self.world.routine(function).source =>
            {
                self.function_attribute((owner, function), name, |body| {
                    body.own_attribute((owner, function), def, name)
                })
            }
            (Tracked::Suspended(_), "__next__" | "send" | "close") => self.bound_method(owner, name),
            (Tracked::Partial(_), "__name__") => self.no_attribute(&owner.ty, name),
            (Tracked::Partial(_), "func") => self.tuple_item(&held, 0),
            _ => self.unsupported(format!("`{name}` of a function or a generator")),
        }
    }

    /// What a function has without being given it.
    fn own_attribute(
        &mut self,
        (owner, function): (&Value, silu_ir::FunctionId),
        def: silu_semantic::Def<'a>,
        name: &str,
    ) -> Lowering<Value> {
        match (self.wrapped_by(owner, function, def)?, name) {
            (Some(wrapped), "__wrapped__") => Ok(wrapped),
            (Some(wrapped), "__name__" | "__doc__") => self.get_attribute(&wrapped, name),
            (None, "__name__") => Ok(Value::text(&def.syntax.name)),
            (None, "__doc__") => Ok(super::introspection::docstring(&def.syntax.body)),
            _ if name.starts_with("__") || name.starts_with("cache_") => {
                self.unsupported(format!("`{name}` of a function"))
            }
            _ => {
                let message = format!("'function' object has no attribute '{name}'");
                self.check(&Value::bool(false), super::emit::Failure::new(silu_ir::CheckKind::Attribute, &message));
                Ok(Value::none())
            }
        }
    }

    /// What a closure's `@wraps` names.
    fn wrapped_by(
        &mut self,
        closure: &Value,
        function: silu_ir::FunctionId,
        def: silu_semantic::Def<'a>,
    ) -> Lowering<Option<Value>> {
        let is_wraps = |call: &&ruff_python_ast::ExprCall| {
            self.world.project.known(def.file, &call.func) == Some(silu_semantic::Known::Wraps)
        };
        let Some(call) = def.syntax.decorator_list.iter().filter_map(|it| it.expression.as_call_expr()).find(is_wraps)
        else {
            return Ok(None);
        };
        let captured = self.captured_arguments(function, Some(closure))?;
        let mut named = self.world.captures(function).into_iter().zip(captured);
        match named
            .find(|((_, name), _)| call.arguments.args.first().is_some_and(|it| silu_syntax::shapes::is_name(it, name)))
        {
            Some((_, wrapped)) => Ok(Some(wrapped)),
            None => {
                let (owner, wrapped) = (
                    self.world.routine(function).nesting.parent,
                    call.arguments.args.first().and_then(|it| it.as_name_expr()),
                );
                match owner
                    .zip(wrapped)
                    .filter(|(owner, it)| self.world.routine(*owner).nesting.variables.contains_key(it.id.as_str()))
                {
                    Some((owner, wrapped)) => self.world.add_capture(function, owner, &wrapped.id),
                    None => return self.unsupported("the name of a function that wraps one from further out"),
                }
                Err(crate::fault::Fault::undecided(self.span, "the function that is wrapped"))
            }
        }
    }

    /// The `repr` of a class or of a tracked value, in a program that is run.
    pub(super) fn text_of_tracked(&mut self, value: &Value) -> Lowering<Value> {
        let (opening, closing) = match self.world.tracked(&value.ty) {
            None if matches!(value.ty, Ty::Class(class) if matches!(self.world.project[class].kind, ClassKind::Enum(_))) => {
                ("<enum '", "'>")
            }
            None => ("<class '__main__.", "'>"),
            Some(Tracked::Outside(name)) => {
                return Ok(Value::text(&match stubs::entity(&name) {
                    Some(stubs::Entity::Function) => {
                        format!("<built-in function {}>", name.rsplit('.').next().unwrap_or(&name))
                    }
                    _ if ["Counter", "OrderedDict", "defaultdict", "deque"].contains(&&*name) => {
                        format!("<class 'collections.{name}'>")
                    }
                    _ => format!("<class '{name}'>"),
                }));
            }
            Some(Tracked::ExceptionClass) => ("<class '", "'>"),
            Some(Tracked::Range) => return self.held(value).and_then(|it| self.library("range_text", &[it])),
            Some(Tracked::View(view)) => {
                let items =
                    self.items_of(&super::call::Arg::Value(value.clone()), None).and_then(|it| self.repr(&it))?;
                return Ok(self.concatenate(vec![
                    Value::text(&format!("dict_{}(", view.name())),
                    items,
                    Value::text(")"),
                ]));
            }
            Some(_) => {
                let (name, identity) =
                    (Value::text(&self.world.type_name(&value.ty)), self.op(Op::Hash, &[value], Ty::Int));
                return self.library("object_text", &[name, identity]);
            }
        };
        let name = self.get_attribute(value, "__name__")?;
        Ok(self.concatenate(vec![Value::text(opening), name, Value::text(closing)]))
    }

    pub(super) fn tracked_method(
        &mut self,
        receiver: &Value,
        name: &str,
        call: &super::call::Call<'a>,
    ) -> Lowering<Value> {
        match self.world.tracked(&receiver.ty) {
            Some(Tracked::Function(function) | Tracked::Closure(function))
                if let Some(result) = self.cache_method(function, name, call) =>
            {
                result
            }
            Some(Tracked::Exception(_)) if !self.world.is_open() && matches!(name, "__str__" | "__repr__") => {
                self.exception_text(receiver, name == "__repr__")
            }
            Some(Tracked::Suspended(_)) if !self.world.is_open() && name == "close" => self.close_generator(receiver),
            Some(Tracked::Suspended(_)) if !self.world.is_open() && name == "__next__" => {
                self.next_call(&call.on(receiver))
            }
            Some(Tracked::Suspended(_) | Tracked::Range | Tracked::View(_))
                if !self.world.is_open() && name == "__iter__" =>
            {
                self.iterator_of(receiver.clone())
            }
            Some(Tracked::Range) if self.world.is_closed() && matches!(name, "count" | "index") => {
                let items = self.items_of(&super::call::Arg::Value(receiver.clone()), None)?;
                self.call_method(&items, name, call)
            }
            Some(Tracked::View(_)) if self.world.is_closed() && name == "isdisjoint" => {
                self.merged(super::Container::Set, &[receiver]).and_then(|keys| self.call_method(&keys, name, call))
            }
            Some(Tracked::Suspended(_)) if self.world.is_closed() && name == "throw" => self.throw_into(receiver, call),
            Some(Tracked::Suspended(_)) if !self.world.is_open() && name == "send" => self.send(receiver, call),
            Some(
                Tracked::Exception(_) | Tracked::Range | Tracked::View(_) | Tracked::Function(_) | Tracked::Closure(_),
            ) if !self.world.is_open() => {
                let items = self.tracked_attribute(receiver, name)?;
                self.call_value(&items, call, false)
            }
            Some(Tracked::Exception(_) | Tracked::Range | Tracked::View(_)) => {
                self.blurred(receiver).and_then(|it| self.opaque_method(&it, name, call))
            }
            Some(Tracked::Pattern(_) | Tracked::Match(_)) => self.regex_method(receiver, name, call),
            Some(Tracked::Module(module)) => {
                self.module_attribute(module, name).and_then(|it| self.call_value(&it, call, false))
            }
            Some(Tracked::Outside(class)) => self.call_builtin(&format!("{class}.{name}"), call, &Ty::None),
            _ => self.unsupported(format!("`{name}` of a function or a generator")),
        }
    }

    pub(super) fn tracked_is(&mut self, value: &Value, class: &Class) -> Lowering<Value> {
        match (self.world.tracked(&value.ty), class) {
            (Some(Tracked::Exception(_)), Class::Outside(name))
                if !self.world.is_open() && !stubs::is_subclass(name, "BaseException") =>
            {
                Ok(Value::bool(false))
            }
            (Some(Tracked::Exception(_)), _) if !matches!(class, Class::Outside(name) if stubs::is_protocol(name)) => {
                self.held(value)
                    .map(|exception| self.test_exception(Mark::Matches, &exception, std::slice::from_ref(class)))
            }
            (_, Class::Project(_)) => Ok(Value::bool(false)),
            (_, Class::Outside(name)) if !self.world.is_open() => {
                let is_own = |own: &str| stubs::is_subclass(own, name);
                Ok(Value::bool(
                    matches!(self.world.hint_of(&value.ty), silu_semantic::Hint::Outside(own, _) if is_own(&own)),
                ))
            }
            (_, Class::Outside(name))
                if silu_semantic::Known::named(name).is_some_and(crate::hints::is_builtin_class) =>
            {
                Ok(Value::bool(false))
            }
            _ => self.blurred(value).and_then(|it| self.opaque_is(&it, class)),
        }
    }

    /// `is` or `==`, where either operand is tracked.
    pub(super) fn same_tracked(&mut self, left: &Value, right: &Value) -> Lowering<Value> {
        let as_class = |body: &Self, value: &Value| match (body.world.tracked(&value.ty), &value.ty) {
            (Some(Tracked::Outside(name)), _) => Some(Class::Outside(name)),
            (_, Ty::Class(class)) if value.operand.local().is_none() => Some(Class::Project(*class)),
            _ => None,
        };
        for (first, second) in [(left, right), (right, left)] {
            if let (Some(Tracked::ExceptionClass), Some(class)) =
                (self.world.tracked(&first.ty), as_class(self, second))
            {
                return self.held(first).map(|exception| self.test_exception(Mark::IsExactly, &exception, &[class]));
            }
        }
        match (self.world.tracked(&left.ty), self.world.tracked(&right.ty)) {
            _ if left.ty == Ty::None || right.ty == Ty::None => Ok(Value::bool(false)),
            (Some(Tracked::Function(a)), Some(Tracked::Function(b))) => Ok(Value::bool(a == b)),
            (Some(Tracked::Outside(a)), Some(Tracked::Outside(b))) if a == b => Ok(Value::bool(true)),
            _ if self.world.is_open() => self.undecided_test(),
            _ if let Some(is_same) = self.same_function(left, right) => is_same,
            (Some(Tracked::Exception(_)), Some(Tracked::Exception(_))) => {
                let (left, right) = (self.held(left)?, self.held(right)?);
                Ok(self.op(Op::Same, &[&left, &right], Ty::Bool))
            }
            (Some(Tracked::ExceptionClass), Some(Tracked::ExceptionClass)) => {
                let (left, right) = (self.get_attribute(left, "__name__")?, self.get_attribute(right, "__name__")?);
                self.equal(&left, &right)
            }
            (Some(Tracked::Suspended(a)), Some(Tracked::Suspended(b))) if a == b => {
                Ok(self.op(Op::Same, &[left, right], Ty::Bool))
            }
            (Some(Tracked::Range | Tracked::View(_) | Tracked::ExceptionClass), _)
            | (_, Some(Tracked::Range | Tracked::View(_))) => self.unsupported("comparing such values"),
            _ if left.ty.shape() != right.ty.shape() => Ok(Value::bool(false)),
            _ => self.unsupported("comparing such values"),
        }
    }

    /// The project's code in the value may now be run at any time, with any arguments. So its checks count here.
    pub(super) fn let_out(&mut self, value: &Value, recipient: Recipient) -> Lowering<()> {
        let runs_on_import =
            matches!(self.world.routine(self.id).origin, Origin::Module { .. } | Origin::Initializer(_));
        if runs_on_import
            && recipient == Recipient::Place
            && self.world.slots.any_part(&value.ty, |it| matches!(it, Ty::Tracked(..) | Ty::Class(_)))
        {
            self.world.slots.widen(&self.world.hides_callables.clone(), &Ty::None);
        }
        if !self.world.slots.any_part(&value.ty, Ty::is_tracked) || self.letting_out.contains(&value.ty) {
            return Ok(());
        }
        self.letting_out.push(value.ty.clone());
        let run = self.arm(|body| body.run_unseen(value, recipient));
        self.letting_out.pop();
        let (run, mut calls) = (run?, false);
        silu_ir::walk(&run.code, &mut |stmt| calls |= matches!(stmt, silu_ir::Stmt::Call { .. }));
        if !calls {
            return Ok(());
        }
        let what = self.quoted();
        let is_run = self.outside_flag(&what, Meaning::CallsBack);
        self.when(&is_run, |body| {
            let later = silu_ir::Outside {
                reach: Reach::Shared,
                is_assumed: false,
                ..body.described(&what, Meaning::Ignorance)
            };
            body.op(Op::Outside(later.into()), &[value], Ty::None);
            // No handler here can be relied on to see what it raises, and what follows is the other arm's business.
            body.code.push(Mark::Detached.stmt(Vec::new(), run.code));
            body.end_run();
            Ok(())
        })
    }

    fn run_unseen(&mut self, value: &Value, recipient: Recipient) -> Lowering<()> {
        let function = match (self.world.tracked(&value.ty), &value.ty) {
            (_, Ty::Union(_)) => {
                return self
                    .dispatch(value, |body, it| body.run_unseen(&it, recipient).map(|()| Value::none()))
                    .map(drop);
            }
            (Some(Tracked::Function(function)), _) if recipient == Recipient::Place => function,
            (Some(Tracked::Closure(function)), _) => function,
            (Some(Tracked::Method(name)), _) if recipient == Recipient::Place => {
                return self.run_method_unseen(value, &name);
            }
            (Some(Tracked::Suspended(_)), _) => return self.use_result(value, Usage::Drain),
            (Some(Tracked::Pending(function)), _) => return self.use_result(value, self.world.usage(function)),
            (Some(Tracked::Partial(_) | Tracked::Keywords(_)), _) => {
                return self.held(value).and_then(|it| self.run_unseen(&it, recipient));
            }
            (Some(Tracked::Module(_)), _) if recipient == Recipient::Place => {
                return self.unsupported("a module in a place of unknown type");
            }
            (Some(_), _) => return Ok(()),
            (None, ty) => {
                for part in ty.parts() {
                    if self.world.slots.any_part(part, Ty::is_tracked) {
                        let some = self.known(part, "this value").and_then(|ty| self.unknown(ty))?;
                        self.let_out(&some, recipient)?;
                    }
                }
                return Ok(());
            }
        };
        let arguments = self.any_arguments(function, 0)?;
        let closure = matches!(self.world.tracked(&value.ty), Some(Tracked::Closure(_))).then_some(value);
        let result = self.call_through(function, arguments, closure)?;
        self.use_result(&result, self.world.usage(function)).and_then(|()| self.let_out(&result, recipient))
    }

    fn run_method_unseen(&mut self, method: &Value, name: &str) -> Lowering<()> {
        let (receiver, project) = (self.held(method)?, self.world.project);
        if self.classes_of(&receiver).is_empty() {
            return Ok(());
        }
        let ran = self.by_class(
            &receiver,
            |_, class| project.member(class, name),
            |body, member, object| {
                let Some(Member::Method(def)) = member else { return Ok(Value::none()) };
                let function = body.world.declare(crate::world::Source::Def(*def));
                let first = usize::from(project.traits(*def).kind != silu_semantic::MethodKind::Static);
                let (arguments, signature) = (body.any_arguments(function, first)?, body.signature_of(function)?);
                let mut call = super::call::Call::default();
                for (parameter, value) in signature.parameters[first..].iter().zip(arguments) {
                    match parameter.passing {
                        silu_ir::Passing::Position | silu_ir::Passing::Either => {
                            call.positional.push(super::call::Arg::Value(value))
                        }
                        silu_ir::Passing::Keyword => {
                            call.keywords.push((parameter.name, super::call::Arg::Value(value)))
                        }
                        silu_ir::Passing::Rest | silu_ir::Passing::Keywords => {
                            return body.unsupported("passing on a method that takes `*` or `**`");
                        }
                    }
                }
                let result = body.call_on(&object, *def, &call)?;
                body.use_result(&result, body.world.usage(function)).map(|()| Value::none())
            },
        );
        ran.map(drop)
    }

    /// One for each parameter from the first that is wanted.
    fn any_arguments(&mut self, function: silu_ir::FunctionId, first: usize) -> Lowering<Vec<Value>> {
        let parameters = self.signature_of(function)?.parameters.clone();
        let any = parameters.iter().skip(first).map(|parameter| {
            if parameter.hint == silu_semantic::Hint::Any {
                self.world.slots.widen(&parameter.ty, &Ty::Any);
                self.world.slots.widen_items(&parameter.ty, &Ty::Any);
            }
            self.known(&parameter.ty, "this argument").and_then(|ty| self.unknown(ty))
        });
        any.collect()
    }
}
