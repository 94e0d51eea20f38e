//! What can be done with a [`Wrapper`]: mostly what can be done with the container inside it.

use std::rc::Rc;

use ruff_python_ast::{CmpOp, Operator};
use ruff_text_size::Ranged;
use silu_ir::{CheckKind, Comparison, Effect, IntOp, Op};

use super::Body;
use super::call::{Arg, Call};
use super::collections::Container;
use super::emit::{Failure, Value};
use super::subscript::Index;
use crate::fault::Lowering;
use crate::slots::Role;
use crate::ty::Ty;
use crate::wrappers::{FACTORIES, Wrapper};

const CONTENTS: usize = 0;
const CHANGES: usize = 1;

impl<'a> Body<'_, 'a> {
    /// The container inside a wrapper; any other value as it is.
    pub(super) fn contents(&mut self, value: &Value) -> Value {
        match &value.ty {
            Ty::Wrapper(_, container) => self.op(Op::Field(CONTENTS), &[value], (**container).clone()),
            _ => value.clone(),
        }
    }

    fn enclose(&mut self, wrapper: Wrapper, container: &Value) -> Value {
        let fields = [container, &Value::int(0)];
        let count = if wrapper == Wrapper::Deque { 2 } else { 1 };
        self.op(Op::NewRecord, &fields[..count], wrapper.of(container.ty.clone()))
    }

    /// A call of `tuple`, `deque`, `Counter` or `defaultdict`.
    pub(super) fn construct_wrapper(&mut self, class: &str, call: &Call<'a>, hint: &Ty) -> Lowering<Value> {
        self.world.admit_wrapper(class, self.span)?;
        let hinted = self.world.slots.read(hint).and_then(|hint| match &hint.members()[0] {
            Ty::Wrapper(wrapper, container) if wrapper.name() == class => Some((**container).clone()),
            _ => None,
        });
        match (class, &call.positional[..], &call.keywords[..]) {
            ("tuple" | "deque", source @ ([] | [_]), []) => {
                let items = self.empty(Container::List, &hinted.unwrap_or(Ty::None));
                source.iter().try_for_each(|source| self.extend(&items, source))?;
                Ok(self.enclose(if class == "tuple" { Wrapper::Tuple } else { Wrapper::Deque }, &items))
            }
            ("Counter", [], []) => {
                let ty = hinted.unwrap_or_else(|| Ty::Dict(Rc::new(self.site(Role::Key)), Rc::new(Ty::Int)));
                let counts = self.op(Op::NewTable, &[], ty);
                Ok(self.enclose(Wrapper::Counter, &counts))
            }
            ("Counter", [source], []) => self.counts_of(source).map(|counts| self.enclose(Wrapper::Counter, &counts)),
            ("defaultdict", [Arg::Expr(factory)], [])
                if let Some(index) = FACTORIES.iter().position(|name| self.names_builtin(factory, name)) =>
            {
                let dict = self.empty(Container::Dict, &hinted.unwrap_or(Ty::None));
                let example = self.at(factory.range(), |body| body.made_by(index, &dict))?;
                self.world.slots.widen(dict.ty.parts()[1], &example.ty);
                Ok(self.enclose(Wrapper::DefaultDict(index), &dict))
            }
            _ => self.unsupported(format!("`{class}` with these arguments")),
        }
    }

    fn made_by(&mut self, factory: usize, dict: &Value) -> Lowering<Value> {
        self.call_builtin(FACTORIES[factory], &Call::default(), dict.ty.parts()[1])
    }

    /// A new dict of a mapping's counts, or of how often an iterable yields each item.
    fn counts_of(&mut self, source: &Arg<'a>) -> Lowering<Value> {
        let source = match source {
            Arg::Expr(expr) => self.gathered(expr)?,
            Arg::Value(value) => value.clone(),
        };
        let source = self.contents(&source);
        match &source.ty {
            Ty::Union(_) | Ty::None => self.unsupported("counting what may be None"),
            Ty::Dict(key, _) => {
                let counts = self.hand_over(source.clone(), &Ty::Dict(key.clone(), Rc::new(Ty::Int)))?;
                Ok(self.op(Op::CopyTable, &[&counts], counts.ty.clone()))
            }
            _ => self.items_of(&Arg::Value(source), None).and_then(|items| self.library("counted", &[items])),
        }
    }

    /// A tuple as one of any length, or a list or a tuple as a `Sequence`, if that is what the target admits.
    pub(super) fn as_wrapper(&mut self, value: &Value, target: &Ty) -> Option<Lowering<Value>> {
        let Ty::Wrapper(wrapper, container) = &target.members()[0] else { return None };
        let items = match (wrapper, &value.ty) {
            (Wrapper::Tuple | Wrapper::Sequence, Ty::Tuple(_)) => {
                self.tuple_items(value).and_then(|items| self.new_list(items, (**container).clone()))
            }
            (Wrapper::Sequence, Ty::List(_) | Ty::Wrapper(Wrapper::Tuple, _)) => {
                let items = self.contents(value);
                self.hand_over(items, container)
            }
            _ => return None,
        };
        Some(items.map(|items| self.enclose(*wrapper, &items)))
    }

    pub(super) fn get_wrapped(&mut self, wrapper: Wrapper, owner: &Value, index: &Index) -> Lowering<Value> {
        let container = self.contents(owner);
        match (wrapper, index) {
            (Wrapper::Tuple | Wrapper::Sequence, Index::Slice(_)) => {
                self.get_item(&container, index).map(|part| self.enclose(wrapper, &part))
            }
            (_, Index::Slice(_)) => self.unsupported(format!("slicing a {}", wrapper.name())),
            (Wrapper::Sequence, _) => self.get_item(&container, index),
            (Wrapper::Tuple | Wrapper::Deque, Index::Item(index)) => {
                let position = self.position(&container, index, &format!("{} index out of range", wrapper.name()))?;
                self.item_at(&container, &position)
            }
            (Wrapper::Counter, Index::Item(key)) => {
                self.call_method(&container, "get", &Call::of(&[key.clone(), Value::int(0)]))
            }
            (Wrapper::DefaultDict(factory), Index::Item(key)) => {
                let default = self.made_by(factory, &container)?;
                self.call_method(&container, "setdefault", &Call::of(&[key.clone(), default]))
            }
        }
    }

    /// Stores the value, or with none deletes the item.
    pub(super) fn change_wrapped(&mut self, owner: &Value, index: &Index, value: Option<Value>) -> Lowering<()> {
        let container = self.contents(owner);
        match (&owner.ty, index) {
            (Ty::Wrapper(Wrapper::Counter, _), Index::Item(key)) if value.is_none() => {
                return self.call_method(&container, "pop", &Call::of(&[key.clone(), Value::int(0)])).map(drop);
            }
            (Ty::Wrapper(Wrapper::Deque, _), Index::Item(index)) => {
                self.position(&container, index, "deque index out of range")?;
                self.note_change(owner, &Value::bool(value.is_none()))?;
            }
            (Ty::Wrapper(wrapper, _), Index::Item(_)) if wrapper.is_dict() => {}
            (ty, _) => return self.unsupported(format!("this change to a {}", ty.builtin_name())),
        }
        match value {
            Some(value) => self.set_item(&container, index, value),
            None => self.delete_item(&container, index),
        }
    }

    pub(super) fn call_wrapped(
        &mut self,
        wrapper: Wrapper,
        owner: &Value,
        name: &str,
        call: &Call<'a>,
    ) -> Lowering<Value> {
        let container = self.contents(owner);
        match (wrapper, name, &call.positional[..], &call.keywords[..]) {
            (Wrapper::Tuple | Wrapper::Sequence | Wrapper::Deque, "count" | "index", ..)
            | (Wrapper::Counter | Wrapper::DefaultDict(_), "clear" | "get" | "pop" | "setdefault", ..)
            | (Wrapper::DefaultDict(_), "update", ..) => self.call_method(&container, name, call),
            (Wrapper::Deque | Wrapper::Counter | Wrapper::DefaultDict(_), "copy", [], []) => {
                self.call_method(&container, name, call).map(|copy| self.enclose(wrapper, &copy))
            }
            (Wrapper::Deque, _, _, []) => self.change_deque(owner, &container, name, call),
            (Wrapper::Counter, "update" | "subtract", [source], []) => {
                let added = self.counts_of(source).and_then(|added| self.hand_over(added, &container.ty))?;
                self.library("counter_add", &[container, added, Value::int(if name == "update" { 1 } else { -1 })])
            }
            (Wrapper::Counter, "most_common" | "total", ..) => {
                let method = crate::library::function(&format!("counter_{name}")).expect("the library has both");
                self.call_generic(method, &call.on(&container))
            }
            _ => self.unsupported(format!("this use of `{}.{name}`", wrapper.name())),
        }
    }

    fn change_deque(&mut self, deque: &Value, items: &Value, name: &str, call: &Call<'a>) -> Lowering<Value> {
        if let ("extend" | "extendleft", [source]) = (name, &call.positional[..]) {
            return self.extend_deque(deque, items, source, name == "extendleft").map(|()| Value::none());
        }
        let values = call.positional.iter().map(|it| self.argument_for(it, items.ty.parts()[0]));
        let (values, length) = (values.collect::<Lowering<Vec<_>>>()?, self.len(items));
        let mut longer_than = |count| self.test(&Value::int(count), Comparison::Less, &length);
        let (has_one, has_two, always) = (longer_than(0), longer_than(1), Value::bool(true));
        let (result, is_change) = match (name, &values[..]) {
            ("append" | "insert" | "remove" | "reverse", _) => {
                (self.call_method(items, name, &Call::of(&values))?, always)
            }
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
        let iteration = match self.open_lazy(source)? {
            Some(iteration) => iteration,
            // The source may be the deque itself.
            None => {
                let added = self.items_of(source, None).and_then(|added| self.library("list__copy", &[added]))?;
                self.open_value(&added)?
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

    fn note_change(&mut self, deque: &Value, condition: &Value) -> Lowering<()> {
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

    /// The containers inside two values that Python compares or joins as those containers.
    fn alike(&mut self, left: &Value, right: &Value) -> Lowering<Option<[Value; 2]>> {
        let family = |ty: &Ty| match ty {
            Ty::Wrapper(wrapper, _) if wrapper.is_dict() => "dict",
            Ty::Record(_) => "",
            _ => ty.builtin_name(),
        };
        if [left, right].iter().any(|it| matches!(it.ty, Ty::Wrapper(Wrapper::Sequence, _) | Ty::Record(_))) {
            return self.unsupported("an operation whose outcome depends on the class of a `Sequence` or a record");
        }
        if family(&left.ty) != family(&right.ty) {
            return Ok(None);
        }
        let mut opened = |value: &Value| match value.ty {
            Ty::Tuple(_) => self.tuple_as_list(value),
            _ => Ok(self.contents(value)),
        };
        Ok(Some([opened(left)?, opened(right)?]))
    }

    /// `==` or an ordering, where either operand is a wrapper.
    pub(super) fn compare_wrapped(&mut self, left: &Value, op: CmpOp, right: &Value) -> Lowering<Value> {
        let has_none = left.ty == Ty::None || right.ty == Ty::None;
        let Some([ours, theirs]) = (if has_none { None } else { self.alike(left, right)? }) else {
            return if op == CmpOp::Eq { Ok(Value::bool(false)) } else { self.unsupported("this comparison") };
        };
        if ![left, right].iter().all(|it| matches!(it.ty, Ty::Wrapper(Wrapper::Counter, _))) {
            return self.compare(&ours, op, &theirs);
        }
        let within = self.library("counter_within", &[ours.clone(), theirs.clone()])?;
        let covers = self.library("counter_within", &[theirs, ours])?;
        match op {
            CmpOp::LtE => Ok(within),
            CmpOp::GtE => Ok(covers),
            CmpOp::Lt => self.and(&within, |body| Ok(body.not(&covers))),
            CmpOp::Gt => self.and(&covers, |body| Ok(body.not(&within))),
            _ => self.and(&within, |_| Ok(covers)),
        }
    }

    /// An operator, where either operand is a wrapper.
    pub(super) fn combine_wrapped(&mut self, left: &Value, op: Operator, right: &Value) -> Lowering<Value> {
        use Wrapper::{Counter, Tuple};
        let (left, right, wrapper) = match (&left.ty, op, &right.ty) {
            (Ty::Wrapper(Tuple, _), Operator::Add, Ty::Tuple(_)) => {
                (left.clone(), self.hand_over(right.clone(), &left.ty)?, Tuple)
            }
            (Ty::Tuple(_), Operator::Add, Ty::Wrapper(Tuple, _)) => {
                (self.hand_over(left.clone(), &right.ty)?, right.clone(), Tuple)
            }
            (Ty::Wrapper(Tuple, _), Operator::Add, Ty::Wrapper(Tuple, _))
            | (Ty::Wrapper(Tuple, _), Operator::Mult, Ty::Int)
            | (Ty::Int, Operator::Mult, Ty::Wrapper(Tuple, _)) => (left.clone(), right.clone(), Tuple),
            (
                Ty::Wrapper(Counter, _),
                Operator::Add | Operator::Sub | Operator::BitAnd | Operator::BitOr,
                Ty::Wrapper(Counter, _),
            ) => (left.clone(), right.clone(), Counter),
            (a, _, b) => {
                let (a, b) = (self.world.class_name(a), self.world.class_name(b));
                return self.unsupported(format!("`{}` on '{a}' and '{b}'", op.as_str()));
            }
        };
        let (left, right) = (self.contents(&left), self.contents(&right));
        let combined = match wrapper {
            Counter => self.library("counter_combined", &[left, right, Value::text(op.as_str())])?,
            _ => self.binary(&left, op, &right)?,
        };
        Ok(self.enclose(wrapper, &combined))
    }

    pub(super) fn repr_of_wrapper(&mut self, wrapper: Wrapper, value: &Value) -> Lowering<Value> {
        let container = self.contents(value);
        let opening = match wrapper {
            Wrapper::Tuple => return self.library("tuple_text", &[container]),
            Wrapper::Counter => return self.library("counter_text", &[container]),
            Wrapper::Sequence => return self.unsupported("the text of a `Sequence`, which depends on its class,"),
            Wrapper::Deque => "deque(".into(),
            Wrapper::DefaultDict(factory) => format!("defaultdict(<class '{}'>, ", FACTORIES[factory]),
        };
        let parts = vec![Value::text(&opening), self.repr(&container)?, Value::text(")")];
        Ok(self.concatenate(parts))
    }
}
