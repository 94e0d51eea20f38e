//! Iterators, ranges and views that are kept as values. Where one is walked on the spot, `iterate` needs no value.

use ruff_python_ast::{Expr, ExprGenerator};
use silu_ir::{CheckKind, Comparison, Effect, FunctionId, IntOp, Label, Meaning, Op, Reach, Replay, Usage};
use silu_semantic::{Hint, Known};

use super::Body;
use super::call::{Arg, Call};
use super::emit::{Failure, Flow, Value};
use super::exceptions::named;
use super::iterate::Iteration;
use super::split::Objector;
use crate::fault::{Fault, Lowering};
use crate::marks::Mark;
use crate::suspend::{IS_CLOSING, IS_SPOILT, STATE};
use crate::tracked::Tracked;
use crate::ty::Ty;
use crate::world::Source;
use crate::wrappers::{Interface, Wrapper};

const LIST_ITERATOR: Wrapper = Wrapper::View(Interface::Iterator);
/// Of a list iterator.
const POSITION: usize = 1;

impl<'a> Body<'_, 'a> {
    /// The value as one that can be stored: a generator that has not started gets a frame.
    pub(super) fn keep(&mut self, value: Value) -> Lowering<Value> {
        if !value.ty.members().iter().any(|member| matches!(member, Ty::Generator(..))) {
            return Ok(value);
        }
        if self.world.is_static() {
            return self.unsupported("a generator that is not consumed where it is called");
        }
        self.dispatch_as(&value, Objector::Operator, |body, member| {
            let Ty::Generator(function, _) = member.ty else { return Ok(member) };
            let arguments = body.held(&member)?;
            if let Some(eager) = body.world.eager_variant(function) {
                return body.held_arguments(function, &arguments).and_then(|it| body.call_with(eager, it));
            }
            let (arguments, held) = if body.world.is_open() {
                (arguments.clone(), arguments.ty)
            } else {
                body.for_frame(function, &arguments)?
            };
            let ty = body.world.slots.catalog.tracked(Tracked::Suspended(function), held);
            let frame = body.op(Op::NewRecord, &[], ty);
            body.effect(Effect::SetField(IS_CLOSING), &[&frame, &Value::bool(false)]);
            body.effect(Effect::SetField(0), &[&frame, &arguments]);
            body.effect(Effect::SetField(STATE), &[&frame, &Value::int(0)]);
            body.watch_frame(function, &frame).map(|()| frame)
        })
    }

    /// The arguments as [`World::frame_arguments`](crate::world::World::frame_arguments) has them, and the closure's type.
    fn for_frame(&mut self, generator: FunctionId, arguments: &Value) -> Lowering<(Value, Ty)> {
        let (parameters, mut values) = (self.signature_of(generator)?.parameters.clone(), self.tuple_items(arguments)?);
        for (value, parameter) in values.iter_mut().zip(&parameters) {
            *value = self.hand_over(value.clone(), &parameter.ty)?;
        }
        Ok((self.new_tuple(&values), values.get(parameters.len()).map_or(Ty::None, |closure| closure.ty.clone())))
    }

    /// Raises `GeneratorExit` where the generator stands.
    pub(super) fn close_generator(&mut self, generator: &Value) -> Lowering<Value> {
        self.effect(Effect::SetField(IS_CLOSING), &[generator, &Value::bool(true)]);
        self.labelled(|body, done| {
            body.until_raised("GeneratorExit", done, |body| body.next_of(generator, done))?;
            body.check(
                &Value::bool(false),
                Failure::new(CheckKind::Raise, "generator ignored GeneratorExit").class("RuntimeError"),
            );
            Ok(())
        })?;
        Ok(Value::none())
    }

    pub(super) fn resume_body(&mut self, generator: FunctionId, frame: &Value) -> Lowering<()> {
        let arguments = self.held(frame).and_then(|it| self.held_arguments(generator, &it))?;
        let item = self.signature_of(generator).and_then(|it| self.known(&it.result, "what this generator yields"))?;
        let call = self.arm(|body| Ok(body.emit_call(generator, &arguments, item)))?;
        let is_builtin = Value::bool(silu_semantic::library::contains(self.world.routine(generator).span.file));
        self.code.push(Mark::Resume.stmt(vec![frame.operand.clone(), is_builtin.operand], call.code));
        self.flow = Flow::unreachable();
        Ok(())
    }

    pub(super) fn is_iterator_value(&self, ty: &Ty) -> bool {
        matches!(ty, Ty::Wrapper(LIST_ITERATOR, _)) || matches!(self.world.tracked(ty), Some(Tracked::Suspended(_)))
    }

    /// `iter(value)`
    pub(super) fn iterator_of(&mut self, value: Value) -> Lowering<Value> {
        let value = self.keep(value)?;
        self.dispatch_on(&value, &["__iter__", "__getitem__"], |body, value| match &value.ty {
            ty if body.is_iterator_value(ty) => Ok(value),
            _ if let Some(iterator) = body.special(&value, "__iter__", &[]) => {
                let iterator = body.checked_iterator(&value, iterator?);
                body.keep(iterator)
            }
            Ty::Any | Ty::Outside(..) => {
                let item = body.opaque_items(&value).map(|ty| body.world.hint_of(&ty))?;
                let ty = body.world.slots.catalog.outside(Hint::Outside(Known::Iterator.name().into(), vec![item]));
                body.outside(&[value], ty, Reach::Shared, Replay::Unknown)
            }
            Ty::Tuple(_) => body.tuple_as_list(&value).map(|items| body.enclose(LIST_ITERATOR, &items)),
            Ty::Object(..) if !body.world.is_open() && body.has_special(&value, "__getitem__") => {
                body.library("by_subscripts", &[value]).and_then(|it| body.keep(it))
            }
            Ty::Object(..) | Ty::Enum(_) => body.unsupported("`iter` of such an object"),
            Ty::Wrapper(Wrapper::Deque, _) | Ty::Tracked(..) => body.walked(value),
            _ => match body.iterable(&value)? {
                items @ Value { ty: Ty::List(_), .. } => Ok(body.enclose(LIST_ITERATOR, &items)),
                other => body.walked(other),
            },
        })
    }

    fn walked(&mut self, container: Value) -> Lowering<Value> {
        let size = self.length_of(&container)?;
        self.library("walked", &[container, size]).and_then(|it| self.keep(it))
    }

    /// What a builtin that is lazy holds on to: the iterator, or a sequence itself, which comes to the same.
    pub(super) fn source(&mut self, iterable: &Arg<'a>) -> Lowering<Value> {
        let value = self.argument(iterable)?;
        match &value.ty {
            Ty::List(_) | Ty::Str | Ty::Bytes | Ty::Tuple(_) => Ok(value),
            Ty::Wrapper(Wrapper::Tuple | Wrapper::View(Interface::Sequence | Interface::Iterable), _) => {
                self.iterable(&value)
            }
            ty if self.world.tracked(ty) == Some(Tracked::Range) => Ok(value),
            _ => self.iterator_of(value),
        }
    }

    /// As `source`, for a builtin. In a program that may go on with it after an exception, the source keeps its own place.
    pub(super) fn lasting_source(&mut self, iterable: &Arg<'a>) -> Lowering<Value> {
        match self.world.is_closed() && self.has_handlers() {
            true => self.argument(iterable).and_then(|it| self.iterator_of(it)),
            false => self.source(iterable),
        }
    }

    pub(super) fn generator_value(&mut self, expr: &'a Expr, generator: &'a ExprGenerator) -> Lowering<Value> {
        const WHAT: &str = "a generator expression that is not consumed where it stands";
        if self.world.is_static() || generator.generators.iter().any(|clause| clause.is_async) {
            return self.unsupported(WHAT);
        }
        let (source, function) = (self.source(&Arg::Expr(&generator.generators[0].iter))?, self.anonymous(expr, WHAT)?);
        self.call_value(&function, &Call::of(&[source]), false)
    }

    /// `range`, `enumerate`, `zip`, `map` or `reversed`.
    pub(super) fn lazy_value(&mut self, name: Known, call: &Call<'a>) -> Lowering<Value> {
        let variant = match (name, &call.positional[..]) {
            _ if self.world.is_static() => None,
            (Known::Map, _) if let Err(fault) = self.refuse_stopping(call) => return Err(fault),
            (Known::Range, _)
                if let Some(Iteration::Range { counter, stop, step }) = self.open_builtin(name, call)? =>
            {
                let bounds = self.new_tuple(&[counter, stop, step]);
                return Ok(self.track(Tracked::Range, &bounds));
            }
            (Known::Reversed, [sequence]) if call.keywords.is_empty() => {
                let sequence = self.argument(sequence)?;
                let is_sequence = sequence.ty.is_sequence()
                    || matches!(sequence.ty, Ty::Tuple(_) | Ty::Wrapper(Wrapper::Tuple | Wrapper::SEQUENCE, _));
                if !is_sequence && self.world.tracked(&sequence.ty) != Some(Tracked::Range) {
                    if !self.world.is_open() {
                        return self.reversed_value(&sequence);
                    }
                    return self.unsupported("keeping `reversed(...)` of anything but a sequence");
                }
                return self.length_of(&sequence).and_then(|length| self.library("backwards", &[sequence, length]));
            }
            (_, given) => self.library_variant(&format!("builtin__{}", name.name()), given.len()),
        };
        match variant {
            Some(function) => self.call_generic(function, call),
            None => self.unsupported(format!("keeping `{}(...)` as a value", name.name())),
        }
    }

    /// In a program that is run.
    pub(super) fn reversed_value(&mut self, value: &Value) -> Lowering<Value> {
        self.dispatch_on(value, &["__reversed__"], |body, value| {
            let is_table = matches!(body.contents(&value).ty, Ty::Dict(..))
                || matches!(body.world.tracked(&value.ty), Some(Tracked::View(_)));
            let value = if is_table { body.items_of(&Arg::Value(value), None)? } else { value };
            body.special(&value, "__reversed__", &[])
                .unwrap_or_else(|| body.library("reversal", &[value]))
                .and_then(|it| body.keep(it))
        })
    }

    /// The loop that a range or a view stands for.
    pub(super) fn open_tracked(&mut self, value: &Value) -> Lowering<Iteration<'a>> {
        let held = self.held(value)?;
        match self.world.tracked(&value.ty) {
            Some(Tracked::Range) => {
                let [counter, stop, step] = [0, 1, 2].map(|index| self.tuple_item(&held, index));
                Ok(Iteration::Range { counter: counter?, stop: stop?, step: step? })
            }
            Some(Tracked::View(view))
                if let Iteration::Table { table, size, version, slot, count, is_ordered, .. } =
                    self.open_member(&held)? =>
            {
                Ok(Iteration::Table { table, view, size, version, slot, count, is_ordered })
            }
            _ => self.unsupported("a loop over such a value"),
        }
    }

    pub(super) fn next_call(&mut self, call: &Call<'a>) -> Lowering<Value> {
        let ([iterator], [default]) = self.arguments(call, "next", [""], [""])?;
        let iterator = self.argument(&iterator)?;
        let default = default.map(|it| self.argument(&it).and_then(|it| self.keep(it))).transpose()?;
        if let Ty::Generator(..) = iterator.ty {
            return self.first_of(&Iteration::Whole(iterator), default);
        }
        let iterator = self.keep(iterator)?;
        self.dispatch_on(&iterator, &["__next__"], |body, iterator| match body.has_special(&iterator, "__next__") {
            true if default.is_none() => body.call_attribute(&iterator, "__next__", &Call::default()),
            _ => body.first_of(&Iteration::Iterator(iterator), default.clone()),
        })
    }

    /// The next item, or a jump to `done`.
    pub(super) fn next_of(&mut self, iterator: &Value, done: Label) -> Lowering<Value> {
        self.dispatch_on(iterator, &["__next__"], |body, iterator| {
            match (&iterator.ty, body.world.tracked(&iterator.ty)) {
                (Ty::Wrapper(LIST_ITERATOR, _), _) => {
                    if body.world.is_open() && body.may_get_iterators() {
                        body.ask_outside_iterator();
                    }
                    let (items, position) =
                        (body.contents(&iterator), body.op(Op::Field(POSITION), &[&iterator], Ty::Int));
                    let (is_going, length) =
                        (body.test(&Value::int(0), Comparison::LessOrEqual, &position), body.len(&items));
                    let more = body.and(&is_going, |body| Ok(body.test(&position, Comparison::Less, &length)))?;
                    let ends = |body: &mut Self| {
                        body.effect(Effect::SetField(POSITION), &[&iterator, &Value::int(-1)]);
                        body.exit(done);
                        Ok(Value::none())
                    };
                    body.choose(&more, |_| Ok(Value::none()), ends)?;
                    let next = body.op(Op::Int(IntOp::Add), &[&position, &Value::int(1)], Ty::Int);
                    body.effect(Effect::SetField(POSITION), &[&iterator, &next]);
                    body.item_at(&items, &position)
                }
                // What it yields may wait for this very loop, whose other cases can go on without it.
                (_, Some(Tracked::Suspended(generator)))
                    if body.world.is_closed()
                        && body.split_depth > 0
                        && let result = body.signature_of(generator)?.result.clone()
                        && let Err(fault) = body.known(&result, "what this generator yields") =>
                {
                    body.world.demand(generator);
                    body.faults.push(fault);
                    body.exit(done);
                    Ok(Value::none())
                }
                (ty, Some(Tracked::Suspended(generator))) => {
                    let silu_ir::Type::Record(frame) = body.world.resolve(ty, body.span, "this generator")? else {
                        unreachable!("a frame is a record")
                    };
                    let resume = body.world.declare(Source::Resume(frame));
                    body.world.demand(resume);
                    let result = body.signature_of(resume)?.result.clone();
                    let routine = body.world.routine(generator);
                    let is_builtin = silu_semantic::library::contains(routine.span.file);
                    let is_endless = is_builtin && routine.name.starts_with("itertools__count");
                    let step =
                        |body: &mut Self| Ok(body.emit_call(resume, std::slice::from_ref(&iterator), result.clone()));
                    let pair = match is_builtin && body.world.is_open() {
                        true => body.step_of_builtin(&iterator, step)?,
                        false => step(body)?,
                    };
                    let more = body.tuple_item(&pair, 0)?;
                    if is_endless {
                        body.assume(|_| Ok(more.clone()))?;
                    }
                    body.exit_unless(&more, done, None)?;
                    body.tuple_item(&pair, 1)
                }
                _ if body.has_special(&iterator, "__next__") => body.until_raised("StopIteration", done, |body| {
                    body.call_attribute(&iterator, "__next__", &Call::default())
                }),
                (Ty::Any | Ty::Outside(..), _) => {
                    if body.declared_special(&iterator, "__next__", &[]).is_none() {
                        body.unknown_check(CheckKind::Type, "`next`");
                    }
                    let item = body.opaque_items(&iterator)?;
                    body.next_outside(&iterator, item, done)
                }
                (Ty::Wrapper(..), _) => body.unsupported("`next` of an iterable"),
                (ty, _) => body.inapplicable(format!("'{}' object is not an iterator", body.world.class_name(ty))),
            }
        })
    }

    /// A model of a builtin iterator is a generator, which ends with the first exception, and with its source. The real one
    /// goes on after an exception, and so may a source of the project's after its end.
    fn step_of_builtin(&mut self, frame: &Value, step: impl FnMut(&mut Self) -> Lowering<Value>) -> Lowering<Value> {
        let is_spoilt = self.op(Op::Field(IS_SPOILT), &[frame], Ty::Bool);
        self.when(&is_spoilt, |body| {
            body.give_up(&Fault::unsupported(
                body.span,
                "going on with a builtin iterator that has raised an exception",
            ));
            Ok(())
        })?;
        let spoil = |body: &mut Self| {
            body.effect(Effect::SetField(IS_SPOILT), &[frame, &Value::bool(true)]);
            Ok(())
        };
        let pair = self.if_caught_later(step, spoil)?;
        let project = self.world.project;
        let is_own_iterator =
            |ty: &Ty| matches!(ty, Ty::Object(class, _) if project.member(*class, "__next__").is_some());
        if self.world.slots.any_part(&frame.ty, is_own_iterator) {
            let has_ended = self.tuple_item(&pair, 0).map(|more| self.not(&more))?;
            self.when(&has_ended, spoil)?;
        }
        Ok(pair)
    }

    pub(super) fn next_outside(&mut self, source: &Value, item: Ty, done: Label) -> Lowering<Value> {
        let more = self.outside_meaning(
            std::slice::from_ref(source),
            Ty::Bool,
            (Reach::Shared, Replay::Unknown),
            Meaning::HasMore,
        )?;
        self.exit_unless(&more, done, Some(self.span))?;
        self.outside(&[], item, Reach::Nothing, Replay::Unknown)
    }

    /// An iterator that comes from outside is known by its items, but it may raise in place of any of them.
    pub(super) fn ask_outside_iterator(&mut self) {
        if self.world.is_open() && !self.in_library() {
            let replay = Replay::Returns(silu_ir::Constant::None);
            let asked = silu_ir::Outside { replay, ..self.described(&self.quoted(), Meaning::HasMore) };
            self.op(Op::Outside(asked.into()), &[], Ty::None);
            self.may_have_raised();
        }
    }

    /// In a file whose annotations admit none from outside, an iterator over a list is one that `iter` made.
    fn may_get_iterators(&self) -> bool {
        let mut uses = ["Iterator", "Iterable"].into_iter().flat_map(|name| self.world.project.uses(name));
        uses.any(|it| it.unit.file() == self.span.file)
    }

    /// What the code gives, or a jump to `done` if it raises the class.
    pub(super) fn until_raised(
        &mut self,
        class: &str,
        done: Label,
        mut give: impl FnMut(&mut Self) -> Lowering<Value>,
    ) -> Lowering<Value> {
        let mut item = Value::none();
        self.unless_raised(&named(class), &mut |body| give(body).map(|it| item = it), |body| {
            body.exit(done);
            Ok(())
        })?;
        Ok(item)
    }

    /// The first item, or else the default.
    pub(super) fn first_of(&mut self, items: &Iteration<'a>, default: Option<Value>) -> Lowering<Value> {
        let slot = self.site(crate::slots::Role::First);
        default.iter().for_each(|it| self.world.slots.widen(&slot, &it.ty));
        let first = self.temporary(slot.clone());
        let keep =
            |body: &mut Self, item| body.hand_over(item, &slot).map(|item| body.op_into(&first, Op::Copy, &[&item]));
        let found = self.search(items, &mut |body, item| keep(body, item).map(|()| Value::bool(true)))?;
        match default {
            Some(default) => {
                let is_empty = self.not(&found);
                self.when(&is_empty, |body| keep(body, default))?
            }
            None => {
                // For the prover, a generator converts whatever would leave it.
                let class = if self.generator_end.is_some() && self.world.is_static() {
                    "RuntimeError"
                } else {
                    "StopIteration"
                };
                self.check(&found, Failure::new(CheckKind::StopIteration, "").class(class))
            }
        }
        Ok(Value { ty: self.known(&slot, "this item")?, ..first })
    }

    /// A call that has been given its arguments, but that only runs once its result is used.
    pub(super) fn deferred(&mut self, function: FunctionId, arguments: &[Value]) -> Value {
        let held = self.new_tuple(arguments);
        match self.world.usage(function) {
            Usage::Drain => self.op(Op::NewRecord, &[&held], Ty::Generator(function, held.ty.clone().into())),
            _ => self.track_with(Tracked::Pending(function), &held, &[Value::bool(false)]),
        }
    }

    /// The arguments of a deferred call, from their tuple. That of a nested function ends in its closure.
    pub(super) fn held_arguments(&mut self, function: FunctionId, held: &Value) -> Lowering<Vec<Value>> {
        let (parameters, mut arguments) = (self.signature_of(function)?.parameters.clone(), Vec::new());
        for (index, ty) in held.ty.parts().into_iter().enumerate() {
            let value =
                self.known(ty, "this argument").map(|ty| self.place_value(Op::TupleItem(index), &[held], ty))?;
            match parameters.get(index) {
                // Its type may have widened since the call was stored in a variable.
                Some(parameter) => arguments.push(self.hand_over(value, &parameter.ty)?),
                None => arguments.extend(self.captured_arguments(function, Some(&value))?),
            }
        }
        Ok(arguments)
    }
}
