//! The methods of `deque`, which notices changes during a loop and may have a greatest length.

use silu_ir::{CheckKind, Comparison, Effect, IntOp, Op};
use silu_semantic::Known;
use silu_syntax::names::mentioned_in;

use super::Body;
use super::call::{Arg, Call};
use super::collections::Container;
use super::emit::{Failure, Value};
use crate::fault::Lowering;
use crate::ty::Ty;
use crate::wrappers::Wrapper;

/// See [`Wrapper::state`].
const CHANGES: usize = 1;
const BOUND: usize = 2;

impl<'a> Body<'_, 'a> {
    /// `deque(iterable, maxlen)`. `hint` is the type of its list.
    pub(super) fn bounded_deque(&mut self, call: &Call<'a>, hint: &Ty) -> Lowering<Value> {
        let ([], [source, limit]) = self.arguments(call, "deque", [], ["iterable", "maxlen"])?;
        if limit.is_some() && !self.bounds_deques() {
            return self.unsupported("this call of `deque`");
        }
        let items = self.empty(Container::List, hint);
        // The source is not walked before the limit is known, and that could change it.
        let limit = limit.unwrap_or(Arg::Value(Value::none()));
        let source = match source {
            Some(source) if matches!(limit, Arg::Expr(expr) if super::call::may_act(expr)) => {
                Some(Arg::Value(self.argument(&source)?))
            }
            source => source,
        };
        let limit = self.argument(&limit)?;
        source.iter().try_for_each(|source| self.extend(&items, source))?;
        let bound = self.library("deque_bound", &[limit])?;
        self.library("deque_trim", &[items.clone(), bound.clone(), Value::bool(true)])?;
        Ok(self.op(Op::NewRecord, &[&items, &Value::int(0), &bound], Wrapper::Deque.of(items.ty.clone())))
    }

    /// Otherwise no deque is taken to have a `maxlen`.
    fn bounds_deques(&self) -> bool {
        let project = self.world.project;
        *self.world.bounds_deques.get_or_init(|| {
            let files = std::collections::BTreeSet::from_iter(project.uses("deque").iter().map(|it| it.unit.file()));
            !project.uses("maxlen").is_empty()
                || files.into_iter().any(|file| {
                    mentioned_in(project.whole_body(file)).calls.iter().any(|call| {
                        let is_deque = || project.known(file, &call.func) == Some(Known::Deque);
                        call.arguments.find_keyword("maxlen").is_some() || call.arguments.args.len() == 2 && is_deque()
                    })
                })
        })
    }

    fn bound_of(&mut self, deque: &Value) -> Option<Value> {
        self.bounds_deques().then(|| self.op(Op::Field(BOUND), &[deque], Ty::Int))
    }

    pub(super) fn maxlen_of(&mut self, deque: &Value) -> Lowering<Value> {
        let bound = self.op(Op::Field(BOUND), &[deque], Ty::Int);
        self.library("deque_maxlen", &[bound])
    }

    pub(super) fn text_of_deque(&mut self, deque: &Value, items: &Value) -> Lowering<Value> {
        let bound = self.bound_of(deque).unwrap_or(Value::int(0));
        self.library("deque_text", &[items.clone(), bound])
    }

    pub(super) fn change_deque(
        &mut self,
        deque: &Value,
        items: &Value,
        name: &str,
        call: &Call<'a>,
    ) -> Lowering<Value> {
        if let ("extend" | "extendleft", [source]) = (name, &call.positional[..]) {
            return self.extend_deque(deque, items, source, name == "extendleft").map(|()| Value::none());
        }
        let values = call.positional.iter().map(|it| self.argument_for(it, items.ty.parts()[0]));
        let (values, length) = (values.collect::<Lowering<Vec<_>>>()?, self.len(items));
        let mut longer_than = |count| self.test(&Value::int(count), Comparison::Less, &length);
        let (has_one, has_two, always) = (longer_than(0), longer_than(1), Value::bool(true));
        let (result, is_change) = match (name, &values[..]) {
            ("append" | "appendleft", [item]) if let Some(bound) = self.bound_of(deque) => {
                let position = if name == "append" { length } else { Value::int(0) };
                self.call_method(items, "insert", &Call::of(&[position, item.clone()]))?;
                (self.library("deque_trim", &[items.clone(), bound, Value::bool(name == "append")])?, always)
            }
            ("insert", _) if let Some(bound) = self.bound_of(deque) => {
                self.library("check_deque_room", &[length, bound])?;
                (self.call_method(items, name, &Call::of(&values))?, always)
            }
            ("copy", []) => {
                let (copy, bound) =
                    (self.call_method(items, name, call)?, self.op(Op::Field(BOUND), &[deque], Ty::Int));
                return Ok(self.op(Op::NewRecord, &[&copy, &Value::int(0), &bound], deque.ty.clone()));
            }
            ("reverse", _) => return self.call_method(items, name, &Call::of(&values)),
            ("append" | "insert" | "remove", _) => (self.call_method(items, name, &Call::of(&values))?, always),
            ("appendleft", [_]) => (self.call_method(items, "insert", &Call::of(&values).on(&Value::int(0)))?, always),
            ("pop" | "popleft", []) => {
                self.check(&has_one, Failure::new(CheckKind::Index, "pop from an empty deque"));
                (self.library("list__pop", &[items.clone(), Value::int(if name == "pop" { -1 } else { 0 })])?, always)
            }
            ("clear", []) => (self.call_method(items, name, call)?, has_one),
            ("rotate", [] | [_]) => {
                (self.library("deque_rotate", &[std::slice::from_ref(items), &values].concat())?, has_two)
            }
            _ => return self.unsupported(format!("this use of `deque.{name}`")),
        };
        self.note_change(deque, &is_change).map(|()| result)
    }

    fn extend_deque(&mut self, deque: &Value, items: &Value, source: &Arg<'a>, at_left: bool) -> Lowering<()> {
        let iteration = match self.lazy_or_value(source)? {
            Ok(iteration) => iteration,
            Err(object @ Value { ty: Ty::Object(..), .. }) => self.open_value(&object)?,
            // The source may be the deque itself.
            Err(source) => {
                let added = self.items_of(&Arg::Value(source), None)?;
                self.library("list__copy", &[added]).and_then(|added| self.open_value(&added))?
            }
        };
        let method = if at_left { "appendleft" } else { "append" };
        self.for_each(&iteration, &mut |body, item| {
            body.change_deque(deque, items, method, &Call::of(&[item])).map(drop)
        })
    }

    pub(super) fn changes_of(&mut self, deque: &Value) -> Value {
        self.op(Op::Field(CHANGES), &[deque], Ty::Int)
    }

    pub(super) fn note_change(&mut self, deque: &Value, condition: &Value) -> Lowering<()> {
        self.when(condition, |body| {
            let changes = body.changes_of(deque);
            // Modulo a power of two, since an input may start at any count.
            let (wrapped, one) =
                (body.op(Op::Int(IntOp::Mod), &[&changes, &Value::int(1 << 62)], Ty::Int), Value::int(1));
            let next = body.op(Op::Int(IntOp::Add), &[&wrapped, &one], Ty::Int);
            body.effect(Effect::SetField(CHANGES), &[deque, &next]);
            Ok(())
        })
    }
}
