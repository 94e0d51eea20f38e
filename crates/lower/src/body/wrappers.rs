//! What can be done with a [`Wrapper`]: mostly what can be done with the container inside it.

use std::rc::Rc;

use ruff_python_ast::{CmpOp, Operator};
use ruff_text_size::Ranged;
use silu_ir::{Effect, Op};

use super::Body;
use super::call::{Arg, Call};
use super::collections::Container;
use super::emit::Value;
use super::subscript::Index;
use crate::fault::Lowering;
use crate::slots::Role;
use crate::ty::Ty;
use crate::wrappers::{FACTORIES, Interface, Wrapper};
use silu_semantic::Known;

const CONTENTS: usize = 0;
/// See [`Wrapper::state`].
const STATE: usize = 1;

impl<'a> Body<'_, 'a> {
    /// The container inside a wrapper; any other value as it is.
    pub(super) fn contents(&mut self, value: &Value) -> Value {
        match &value.ty {
            Ty::Wrapper(_, container) => self.op(Op::Field(CONTENTS), &[value], (**container).clone()),
            _ => value.clone(),
        }
    }

    pub(super) fn enclose(&mut self, wrapper: Wrapper, container: &Value) -> Value {
        let state = Vec::from_iter(
            wrapper
                .state()
                .iter()
                .map(|it| if it.ty == silu_ir::Type::Int { Value::int(0) } else { Value::bool(false) }),
        );
        self.op(Op::NewRecord, &Vec::from_iter([container].into_iter().chain(&state)), wrapper.of(container.ty.clone()))
    }

    /// As `enclose`, for the contents of another wrapper, which may be an iterator that has been started.
    pub(super) fn enclose_like(&mut self, wrapper: Wrapper, container: &Value, original: &Value) -> Value {
        match original.ty {
            Ty::Wrapper(Wrapper::View(Interface::Iterable), _) => {
                let is_iterator = self.stands_for_iterator(original);
                self.op(Op::NewRecord, &[container, &is_iterator], wrapper.of(container.ty.clone()))
            }
            Ty::Wrapper(Wrapper::View(Interface::Iterator), _) => {
                // Nothing tracks how far it is walked under the other type.
                let position = self.ignorance(Ty::Int, silu_ir::Replay::Opaque);
                self.effect(Effect::SetField(STATE), &[original, &position]);
                let state = if wrapper == Wrapper::View(Interface::Iterator) { position } else { Value::bool(true) };
                self.op(Op::NewRecord, &[container, &state], wrapper.of(container.ty.clone()))
            }
            _ => self.enclose(wrapper, container),
        }
    }

    /// The container that a loop over the wrapper walks. An iterable that is an iterator may have been started, and so
    /// gives any items.
    pub(super) fn items_in(&mut self, value: &Value) -> Lowering<Value> {
        let contents = self.contents(value);
        match value.ty {
            Ty::Wrapper(Wrapper::View(Interface::Iterator), _) => self.items_of(&Arg::Value(value.clone()), None),
            Ty::Wrapper(Wrapper::View(Interface::Iterable), _) => {
                let (is_iterator, ty) = (self.stands_for_iterator(value), contents.ty.clone());
                let any_items = |body: &mut Self| {
                    body.ask_outside_iterator();
                    body.unknown(ty).and_then(|items| body.library("list__copy", &[items]))
                };
                self.choose(&is_iterator, any_items, |_| Ok(contents))
            }
            _ => Ok(contents),
        }
    }

    /// For an `Iterable`.
    pub(super) fn stands_for_iterator(&mut self, value: &Value) -> Value {
        self.op(Op::Field(STATE), &[value], Ty::Bool)
    }

    pub(super) fn wrapper_truth(&mut self, value: &Value) -> Lowering<Value> {
        let is_iterator = match value.ty {
            Ty::Wrapper(Wrapper::View(Interface::Iterable), _) => self.stands_for_iterator(value),
            _ => Value::bool(matches!(value.ty, Ty::Wrapper(Wrapper::View(Interface::Iterator), _))),
        };
        self.or(&is_iterator, |body| {
            let contents = body.contents(value);
            body.truth(&contents)
        })
    }

    /// A call of `tuple`, `deque`, `Counter` or `defaultdict`.
    pub(super) fn construct_wrapper(&mut self, class: Known, call: &Call<'a>, hint: &Ty) -> Lowering<Value> {
        let hinted = self.world.slots.read(hint).and_then(|hint| match &hint.members()[0] {
            Ty::Wrapper(wrapper, container) if wrapper.class() == class => Some((**container).clone()),
            _ => None,
        });
        match (class, &call.positional[..], &call.keywords[..]) {
            (Known::Tuple | Known::Deque, source @ ([] | [_]), []) => {
                let items = self.empty(Container::List, &hinted.unwrap_or(Ty::None));
                source.iter().try_for_each(|source| self.extend(&items, source))?;
                Ok(self.enclose(if class == Known::Tuple { Wrapper::Tuple } else { Wrapper::Deque }, &items))
            }
            (Known::Deque, ..) => self.bounded_deque(call, &hinted.unwrap_or(Ty::None)),
            (Known::OrderedDict, ..) if self.world.has_unions() => {
                let dict = self.empty(Container::Dict, &hinted.unwrap_or(Ty::None));
                self.update(&dict, "OrderedDict", call).map(|()| self.enclose(Wrapper::OrderedDict, &dict))
            }
            (Known::Counter, [], []) => {
                let ty = hinted.unwrap_or_else(|| Ty::Dict(Rc::new(self.site(Role::Key)), Rc::new(Ty::Int)));
                let counts = self.op(Op::NewTable, &[], ty);
                Ok(self.enclose(Wrapper::Counter, &counts))
            }
            (Known::Counter, [], keywords) if self.world.is_closed() => {
                let counts = Arg::Value(self.gathered_keywords(keywords)?);
                self.counts_of(&counts).map(|counts| self.enclose(Wrapper::Counter, &counts))
            }
            (Known::Counter, [source], []) => {
                self.counts_of(source).map(|counts| self.enclose(Wrapper::Counter, &counts))
            }
            (Known::DefaultDict, [Arg::Expr(factory)], [])
                if let Some(index) = FACTORIES.iter().position(|name| self.names_builtin(factory, *name)) =>
            {
                let dict = self.empty(Container::Dict, &hinted.unwrap_or(Ty::None));
                let example = self.at(factory.range(), |body| body.made_by(index, &dict))?;
                self.world.slots.widen(dict.ty.parts()[1], &example.ty);
                Ok(self.enclose(Wrapper::DefaultDict(index), &dict))
            }
            (Known::DefaultDict, [Arg::Expr(factory)], [])
                if self.world.is_closed() && self.needs_no_variable(factory) =>
            {
                let (index, dict) =
                    (self.world.other_factory(self.span.file, factory), self.empty(Container::Dict, &Ty::None));
                let example = self.arm(|body| body.made_by(index, &dict))?.value;
                self.world.slots.widen(dict.ty.parts()[1], &example.ty);
                Ok(self.enclose(Wrapper::DefaultDict(index), &dict))
            }
            (Known::DefaultDict, [factory, entries @ ..], keywords)
                if self.world.is_closed() && entries.len() + keywords.len() > 0 =>
            {
                let only_factory = Call { positional: vec![factory.clone()], keywords: Vec::new() };
                let dict = self.construct_wrapper(class, &only_factory, hint)?;
                let (contents, rest) = (self.contents(&dict), Call { positional: entries.into(), ..call.clone() });
                self.update(&contents, "defaultdict", &rest).map(|()| dict)
            }
            (Known::FrozenSet, source @ ([] | [_]), []) => {
                let keys = self.empty(Container::Set, &hinted.unwrap_or(Ty::None));
                source.iter().try_for_each(|source| self.extend(&keys, source))?;
                Ok(self.enclose(Wrapper::FrozenSet, &keys))
            }
            _ => self.unsupported(format!("`{}` with these arguments", class.name())),
        }
    }

    fn made_by(&mut self, factory: usize, dict: &Value) -> Lowering<Value> {
        match factory.checked_sub(FACTORIES.len()).map(|index| self.world.factories[index]) {
            Some((file, factory)) => self.made_by_factory(file, factory, dict.ty.parts()[1]),
            None => self.call_builtin(FACTORIES[factory].name(), &Call::default(), dict.ty.parts()[1]),
        }
    }

    /// Whether the expression means the same anywhere in its file.
    fn needs_no_variable(&mut self, expr: &'a ruff_python_ast::Expr) -> bool {
        let is_top_level = |body: &mut Self, name| matches!(body.meaning(name), super::variables::Meaning::TopLevel(_));
        silu_syntax::names::mentioned_by(expr).names.into_iter().all(|name| name == "_" || is_top_level(self, name))
    }

    /// A new dict of a mapping's counts, or of how often an iterable yields each item.
    fn counts_of(&mut self, source: &Arg<'a>) -> Lowering<Value> {
        let source = match source {
            Arg::Expr(expr) => self.gathered(expr)?,
            Arg::Value(value) => value.clone(),
        };
        let source = if source.ty.is_wrapper() { self.items_in(&source)? } else { source };
        let is_mapping = |ty: &Ty| {
            matches!(ty, Ty::Dict(..) | Ty::None) || matches!(ty, Ty::Wrapper(wrapper, _) if wrapper.is_dict())
        };
        let is_walked = self.world.is_closed() && !source.ty.members().iter().any(is_mapping);
        let source = if is_walked { self.items_of(&Arg::Value(source), None)? } else { source };
        match &source.ty {
            Ty::Union(_) | Ty::None | Ty::Any | Ty::Outside(..) | Ty::Object(..) | Ty::Dynamic => {
                self.unsupported("counting a value that may be None or a mapping")
            }
            Ty::Dict(key, _) => {
                let counts = self.hand_over(source.clone(), &Ty::Dict(key.clone(), Rc::new(Ty::Int)))?;
                Ok(self.op(Op::CopyTable, &[&counts], counts.ty.clone()))
            }
            _ => {
                let items = self.items_of(&Arg::Value(source), None)?;
                if self.world.is_open() && self.may_fail_to_hash(items.ty.parts()[0]) {
                    let each = self.open_value(&items)?;
                    self.for_each(&each, &mut |body, item| body.hash_of(&item).map(drop))?;
                }
                self.library("counted", &[items])
            }
        }
    }

    /// A tuple as one of any length, or a container under an interface that it has, if the target admits that.
    pub(super) fn as_wrapper(&mut self, value: &Value, target: &Ty) -> Option<Lowering<Value>> {
        target.members().iter().find_map(|member| match member {
            Ty::Wrapper(wrapper, container) => self.under(*wrapper, container, value),
            _ => None,
        })
    }

    fn under(&mut self, wrapper: Wrapper, container: &Ty, value: &Value) -> Option<Lowering<Value>> {
        use Interface::{
            AbstractSet, Collection, Iterable, Iterator, Mapping, MutableMapping, MutableSequence, MutableSet, Sequence,
        };
        let (own, inner) =
            if let Ty::Wrapper(own, inner) = &value.ty { (Some(*own), &**inner) } else { (None, &value.ty) };
        let shares = match (wrapper, own, inner) {
            (Wrapper::Tuple | Wrapper::View(Sequence | Collection | Iterable), None, Ty::Tuple(_)) => {
                let items = self.tuple_items(value).and_then(|items| self.new_list(items, container.clone()));
                return Some(items.map(|items| self.enclose(wrapper, &items)));
            }
            (Wrapper::View(Iterable), _, Ty::List(_)) => true,
            (Wrapper::View(Collection), _, Ty::List(_)) => !matches!(own, Some(Wrapper::View(Iterable | Iterator))),
            (Wrapper::View(Sequence), None | Some(Wrapper::Tuple | Wrapper::View(MutableSequence)), Ty::List(_)) => {
                true
            }
            (
                Wrapper::View(Mapping),
                None | Some(Wrapper::View(MutableMapping) | Wrapper::OrderedDict),
                Ty::Dict(..),
            )
            | (Wrapper::View(AbstractSet), _, Ty::Set(_)) => true,
            (Wrapper::View(MutableSequence), None, Ty::List(_))
            | (Wrapper::View(MutableMapping), None | Some(Wrapper::OrderedDict), Ty::Dict(..))
            | (Wrapper::View(MutableSet), None, Ty::Set(_)) => true,
            _ => false,
        };
        shares.then(|| {
            let contents = self.contents(value);
            let is_filled = !contents.ty.parts().into_iter().any(|part| self.world.slots.is_empty(part));
            let is_same = self
                .world
                .slots
                .resolve(&contents.ty)
                .ok()
                .is_some_and(|own| self.world.slots.resolve(container).ok() == Some(own));
            let is_read_only = !matches!(wrapper, Wrapper::View(interface) if interface.is_mutable());
            let contents = match (is_read_only && is_filled && !is_same)
                .then(|| self.with_other_items(&contents, container))
                .flatten()
            {
                Some(view) => view,
                None => self.hand_over(contents, container)?,
            };
            Ok(self.enclose_like(wrapper, &contents, value))
        })
    }

    pub(super) fn get_wrapped(&mut self, wrapper: Wrapper, owner: &Value, index: &Index) -> Lowering<Value> {
        let container = self.contents(owner);
        match (wrapper, index) {
            (Wrapper::Tuple | Wrapper::View(Interface::Sequence | Interface::MutableSequence), Index::Slice(_)) => {
                self.get_item(&container, index).map(|part| self.enclose(wrapper, &part))
            }
            (_, Index::Slice(_)) => self.unsupported(format!("slicing a {}", wrapper.name())),
            (
                Wrapper::View(
                    Interface::Sequence | Interface::MutableSequence | Interface::Mapping | Interface::MutableMapping,
                ),
                _,
            ) => self.get_item(&container, index),
            (Wrapper::View(_) | Wrapper::FrozenSet, _) => {
                self.unsupported(format!("a subscript of a {}", wrapper.name()))
            }
            (Wrapper::Tuple | Wrapper::Deque, Index::Item(index)) => {
                let position = self.position(&container, index, &format!("{} index out of range", wrapper.name()))?;
                self.item_at(&container, &position)
            }
            (Wrapper::OrderedDict, _) => self.get_item(&container, index),
            (Wrapper::Counter, Index::Item(key)) => {
                self.call_method(&container, "get", &Call::of(&[key.clone(), Value::int(0)]))
            }
            (Wrapper::DefaultDict(factory), Index::Item(key)) if self.world.is_closed() => {
                let missing = |body: &mut Self| {
                    let value =
                        body.made_by(factory, &container).and_then(|it| body.hand_over(it, container.ty.parts()[1]))?;
                    body.put(&container, key.clone(), Some(value.clone())).map(|()| value)
                };
                self.arm(missing)?;
                let valid = |body: &mut Self, key: Value| {
                    let is_present = body.has_key(&container, &key);
                    body.choose(&is_present, |body| body.lookup(&container, &key), missing)
                };
                self.with_key(&container, key, valid, missing)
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
            (Ty::Wrapper(Wrapper::View(Interface::MutableSequence | Interface::MutableMapping), _), _) => {}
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
            (Wrapper::Tuple, "index", ..) if let Some(index) = self.library_function("index_in_tuple") => {
                self.call_generic(index, &call.on(&container))
            }
            (Wrapper::View(Interface::Iterator), "__next__", [], []) if !self.world.is_static() => {
                self.next_call(&call.on(owner))
            }
            (_, "__iter__", [], []) if !self.world.is_static() => self.iterator_of(owner.clone()),
            (Wrapper::Counter, "update" | "subtract", [], [_, ..]) if self.world.is_closed() => {
                let counts = self.gathered_keywords(&call.keywords)?;
                self.call_wrapped(wrapper, owner, name, &Call::of(&[counts]))
            }
            (Wrapper::Tuple | Wrapper::SEQUENCE | Wrapper::Deque, "count" | "index", ..)
            | (Wrapper::View(Interface::Mapping), "get", ..)
            | (Wrapper::View(Interface::AbstractSet) | Wrapper::FrozenSet, "isdisjoint", ..)
            | (Wrapper::FrozenSet, "issubset" | "issuperset", ..)
            | (Wrapper::Counter | Wrapper::DefaultDict(_), "clear" | "get" | "pop" | "setdefault", ..)
            | (
                Wrapper::Counter | Wrapper::DefaultDict(_) | Wrapper::View(Interface::Mapping),
                "keys" | "values" | "items",
                ..,
            )
            | (Wrapper::DefaultDict(_), "update", ..) => self.call_method(&container, name, call),
            (
                Wrapper::OrderedDict | Wrapper::Counter | Wrapper::DefaultDict(_) | Wrapper::FrozenSet,
                "copy",
                [],
                [],
            ) => self.call_method(&container, name, call).map(|copy| self.enclose(wrapper, &copy)),
            (Wrapper::FrozenSet, "union" | "intersection" | "difference" | "symmetric_difference", ..) => {
                self.call_method(&container, name, call).map(|keys| self.enclose(wrapper, &keys))
            }
            (Wrapper::OrderedDict, "move_to_end" | "popitem", ..) => {
                let method =
                    silu_semantic::library::function(&format!("ordered_{name}")).expect("the library has both");
                self.call_generic(method, &call.on(&container))
            }
            (Wrapper::OrderedDict, ..) | (Wrapper::Counter | Wrapper::DefaultDict(_), "popitem", ..) => {
                self.call_method(&container, name, call)
            }
            (_, "__getitem__", [key], []) if self.has_builtin_method(owner, name) => {
                self.argument(key).and_then(|key| self.get_item(owner, &Index::Item(key)))
            }
            (Wrapper::Counter, "elements", [], []) => self.library("counter_elements", &[container]),
            (Wrapper::View(interface), ..)
                if interface.is_mutable()
                    && !matches!(name, "sort" | "copy" | "union" | "intersection" | "difference") =>
            {
                self.call_method(&container, name, call)
            }
            (Wrapper::Deque, _, _, []) => self.change_deque(owner, &container, name, call),
            (Wrapper::Counter, "update" | "subtract", [source], []) => {
                let sign = Value::int(if name == "update" { 1 } else { -1 });
                match self.lazy_or_value(source)? {
                    Ok(keys) => self
                        .for_each(&keys, &mut |body, key| {
                            let key = body.hand_over(key, container.ty.parts()[0])?;
                            body.library("counter_count", &[container.clone(), key, sign.clone()]).map(drop)
                        })
                        .map(|()| Value::none()),
                    Err(source) => {
                        let added = self
                            .counts_of(&Arg::Value(source))
                            .and_then(|added| self.hand_over(added, &container.ty))?;
                        self.library("counter_add", &[container, added, sign])
                    }
                }
            }
            (Wrapper::Counter, "most_common" | "total", ..) => {
                let method =
                    silu_semantic::library::function(&format!("counter_{name}")).expect("the library has both");
                self.call_generic(method, &call.on(&container))
            }
            _ if !wrapper.is_view()
                && self.world.is_open()
                && !name.starts_with('_')
                && silu_semantic::stubs::attribute(&silu_semantic::Hint::named(wrapper.class().name()), name)
                    .is_none() =>
            {
                self.no_attribute(&owner.ty, name)
            }
            _ => self.unsupported(format!("this use of `{}.{name}`", wrapper.name())),
        }
    }

    /// The containers inside two values that Python compares or joins as those containers.
    fn alike(&mut self, left: &Value, right: &Value) -> Lowering<Option<[Value; 2]>> {
        let family = |ty: &Ty| match ty {
            Ty::Wrapper(wrapper, _) if wrapper.is_dict() => "dict",
            Ty::Wrapper(Wrapper::FrozenSet, _) => "set",
            Ty::Object(..) => "",
            _ => ty.builtin_name(),
        };
        if [left, right].iter().any(|it| matches!(it.ty, Ty::Wrapper(Wrapper::View(_), _) | Ty::Object(..))) {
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
            let is_tuple_and_scalar = [(left, right), (right, left)]
                .iter()
                .any(|(a, b)| matches!(a.ty, Ty::Wrapper(Wrapper::Tuple, _)) && (b.ty.is_number() || b.ty == Ty::Str));
            if op != CmpOp::Eq && is_tuple_and_scalar {
                let (a, b) = (self.world.class_name(&left.ty), self.world.class_name(&right.ty));
                let message = format!("'{}' not supported between instances of '{a}' and '{b}'", op.as_str());
                self.check(&Value::bool(false), super::emit::Failure::new(silu_ir::CheckKind::Type, &message));
            }
            return if op == CmpOp::Eq || is_tuple_and_scalar {
                Ok(Value::bool(false))
            } else {
                self.unsupported("this comparison")
            };
        };
        if [left, right].iter().all(|it| matches!(it.ty, Ty::Wrapper(Wrapper::OrderedDict, _))) {
            return self.unsupported("comparing two ordered dicts");
        }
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
        use Operator::{BitAnd, BitOr, BitXor, Sub};
        use Wrapper::{Counter, FrozenSet, Tuple};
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
            (Ty::Wrapper(FrozenSet, _), BitAnd | BitOr | BitXor | Sub, Ty::Wrapper(FrozenSet, _) | Ty::Set(_)) => {
                (left.clone(), right.clone(), FrozenSet)
            }
            (Ty::Wrapper(wrapper @ (Wrapper::DefaultDict(_) | Wrapper::OrderedDict), _), BitOr, Ty::Dict(..))
                if self.world.is_closed() =>
            {
                (left.clone(), right.clone(), *wrapper)
            }
            (Ty::Set(_), BitAnd | BitOr | BitXor | Sub, Ty::Wrapper(FrozenSet, _)) => {
                let keys = self.contents(right);
                return self.binary(left, op, &keys);
            }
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
        self.refuse_unmodelled(&combined).map(|()| self.enclose(wrapper, &combined))
    }

    pub(super) fn repr_of_wrapper(&mut self, wrapper: Wrapper, value: &Value) -> Lowering<Value> {
        let container = self.contents(value);
        let opening = match wrapper {
            Wrapper::Tuple => return self.library("tuple_text", &[container]),
            Wrapper::Counter => return self.library("counter_text", &[container]),
            Wrapper::View(_) | Wrapper::FrozenSet | Wrapper::OrderedDict if self.world.is_open() => {
                return self.repr(&container).and_then(|_| self.opaque_text(value));
            }
            // Only a `**kwargs` is such a view in a program that is run.
            Wrapper::View(Interface::Mapping) if self.world.is_closed() => return self.repr(&container),
            Wrapper::FrozenSet => return self.library("frozenset_text", &[container]),
            Wrapper::OrderedDict => return self.library("ordered_dict_text", &[container]),
            Wrapper::DefaultDict(factory) if let Some(index) = factory.checked_sub(FACTORIES.len()) => {
                let (file, factory) = self.world.factories[index];
                let text = self.in_file(file, |body| body.outside_function(|body| body.expr(factory)))?;
                let parts = [Value::text("defaultdict("), self.repr(&text)?, Value::text(", "), self.repr(&container)?];
                return Ok(self.concatenate([&parts[..], &[Value::text(")")]].concat()));
            }
            Wrapper::View(_) => {
                return self.unsupported(format!("the text of a `{}`", wrapper.name()));
            }
            Wrapper::Deque => return self.text_of_deque(value, &container),
            Wrapper::DefaultDict(factory) => format!("defaultdict(<class '{}'>, ", FACTORIES[factory].name()),
        };
        let parts = vec![Value::text(&opening), self.repr(&container)?, Value::text(")")];
        Ok(self.concatenate(parts))
    }
}
