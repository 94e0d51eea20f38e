//! Making [`Tracked`] objects, and what becomes of one where code does not know it for what it is.

use silu_ir::{Meaning, Op, Origin, Reach, Replay, Usage};
use silu_semantic::Member;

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
        let ty = self.known(tracked.ty.parts()[0], "this value")?;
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
            _ => self.blurred(&value),
        }
    }

    pub(super) fn tracked_method(
        &mut self,
        receiver: &Value,
        name: &str,
        call: &super::call::Call<'a>,
    ) -> Lowering<Value> {
        match self.world.tracked(&receiver.ty) {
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
            (Some(Tracked::Exception(_)), _) if !matches!(class, Class::Outside(name) if silu_semantic::stubs::is_protocol(name)) => {
                self.held(value)
                    .map(|exception| self.test_exception(Mark::Matches, &exception, std::slice::from_ref(class)))
            }
            (_, Class::Project(_)) => Ok(Value::bool(false)),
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
            _ => self.undecided_test(),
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
