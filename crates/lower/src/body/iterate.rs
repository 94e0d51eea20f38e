//! Loops over containers, ranges, views and generators. None of these iterators exists as a value at run time.

use ruff_python_ast::{Comprehension, Expr};
use ruff_text_size::Ranged;
use silu_ir::Op;
use silu_semantic::{ClassKind, Known};

use super::Body;
use super::call::{Arg, Call};
use super::dynamic::Cursor;
use super::emit::Value;
use crate::fault::Lowering;
use crate::ty::Ty;
use crate::wrappers::{Interface, Wrapper};

/// An iteration that has been set up. Its locals say how far it has come.
pub enum Iteration<'a> {
    Range {
        counter: Value,
        stop: Value,
        step: Value,
    },
    /// A range of step 1, backwards. The counter is one above the next item.
    Countdown {
        counter: Value,
        start: Value,
    },
    Sequence {
        sequence: Value,
        position: Value,
    },
    Reversed {
        sequence: Value,
        position: Value,
    },
    Table {
        table: Value,
        view: View,
        size: Value,
        version: Value,
        slot: Value,
        count: Value,
        /// Any change of its keys or their order fails, except after the last key.
        is_ordered: bool,
    },
    /// A dict backwards, by a list of the keys that it had at the start. Compiled code has no such list: there `keys`
    /// only counts, and `last_seen` is a list of the latest key.
    ReversedTable {
        keys: Box<Iteration<'a>>,
        last_seen: Option<Value>,
        table: Value,
        view: View,
        size: Value,
        version: Value,
    },
    /// With the count of its changes at the start.
    Deque {
        items: Box<Iteration<'a>>,
        deque: Value,
        changes: Value,
    },
    Dynamic(Cursor),
    /// Over an `Iterable`, with whether that is an iterator, which may raise in place of any item.
    Fallible(Box<Iteration<'a>>, Value),
    /// Outside code gives each item, of this type.
    Outside(Value, Ty),
    /// See [`Body::for_each_of`].
    Whole(Value),
    /// One that is kept as a value.
    Iterator(Value),
    /// See [`Body::for_each_async`].
    Async(Value),
    Pieces(super::pieces::Pieces),
    Enumerate(Box<Iteration<'a>>, Value),
    Map(Box<Iteration<'a>>, Arg<'a>),
    /// `map` over several iterables, which are zipped.
    StarMap(Box<Iteration<'a>>, Arg<'a>),
    /// With whether they must all end together.
    Zip(Vec<Iteration<'a>>, Value),
    Generator {
        first: Box<Iteration<'a>>,
        clauses: &'a [Comprehension],
        item: &'a Expr,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum View {
    Keys,
    Values,
    Items,
}

impl View {
    pub fn named(method: &str) -> Option<View> {
        [View::Keys, View::Values, View::Items].into_iter().find(|view| view.name() == method)
    }

    pub fn name(self) -> &'static str {
        match self {
            View::Keys => "keys",
            View::Values => "values",
            View::Items => "items",
        }
    }
}

pub type Visit<'v, 'w, 'a, T = ()> = &'v mut dyn FnMut(&mut Body<'w, 'a>, Value) -> Lowering<T>;

impl<'w, 'a> Body<'w, 'a> {
    pub(super) fn open(&mut self, iterable: &Arg<'a>) -> Lowering<Iteration<'a>> {
        match self.open_lazy(iterable)? {
            Some(iteration) => Ok(iteration),
            None => self.argument(iterable).and_then(|value| self.open_value(&value)),
        }
    }

    /// As `open`, for an iteration whose items are asked for one at a time.
    pub(super) fn open_stepwise(&mut self, iterable: &Arg<'a>) -> Lowering<Iteration<'a>> {
        match self.open(iterable)? {
            Iteration::Whole(value) if !self.world.is_static() => self.iterator_of(value).map(Iteration::Iterator),
            iteration => Ok(iteration),
        }
    }

    /// A builtin starts to walk a container only once its later arguments are evaluated, and those may have changed it.
    pub(super) fn start_late(&mut self, iteration: &Iteration<'a>) {
        match iteration {
            Iteration::Table { table, size, version, .. } => {
                self.op_into(size, Op::Len, &[table]);
                self.op_into(version, Op::Version, &[table]);
            }
            Iteration::Deque { items, deque, changes } if !matches!(**items, Iteration::Reversed { .. }) => {
                let now = self.changes_of(deque);
                self.op_into(changes, Op::Copy, &[&now]);
            }
            _ => {}
        }
    }

    /// Sets up an iterable that is not a value, and emits nothing for any other.
    pub(super) fn open_lazy(&mut self, iterable: &Arg<'a>) -> Lowering<Option<Iteration<'a>>> {
        let Arg::Expr(expr) = *iterable else { return Ok(None) };
        self.at(expr.range(), |body| match expr {
            Expr::Generator(generator) if generator.generators.iter().any(|it| it.is_async) => {
                body.unsupported("an `async` generator expression")
            }
            Expr::Generator(generator) => {
                let first = Box::new(body.open_forwards(&generator.generators[0].iter)?);
                Ok(Some(Iteration::Generator { first, clauses: &generator.generators, item: &generator.elt }))
            }
            Expr::Call(call) => match (body.top_level(&call.func), &*call.func) {
                (Some(binding), _) => {
                    binding.known().map_or(Ok(None), |name| body.open_builtin(name, &Call::from(call)))
                }
                (None, Expr::Attribute(method)) if call.arguments.is_empty() && !body.is_super(&method.value) => {
                    View::named(&method.attr).map(|view| body.open_view(&method.value, view)).transpose()
                }
                _ => Ok(None),
            },
            _ => Ok(None),
        })
    }

    /// Whether the expression is one that `open_lazy` sets up.
    pub(super) fn is_iterator(&mut self, expr: &'a Expr) -> bool {
        let Expr::Call(call) = expr else { return expr.is_generator_expr() };
        let known = self.top_level(&call.func).and_then(|it| it.known());
        self.is_view_call(expr)
            || matches!(known, Some(Known::Enumerate | Known::Map | Known::Range | Known::Reversed | Known::Zip))
    }

    pub(super) fn is_view_call(&self, expr: &Expr) -> bool {
        expr.as_call_expr().is_some_and(|call| {
            call.arguments.is_empty() && call.func.as_attribute_expr().is_some_and(|it| View::named(&it.attr).is_some())
        })
    }

    fn open_view(&mut self, owner: &'a Expr, view: View) -> Lowering<Iteration<'a>> {
        let owner = self.expr(owner)?;
        if owner.is_dynamic() {
            return self.open_dynamic_view(&owner, view);
        }
        let is_table = |ty: &Ty| {
            matches!(ty, Ty::Dict(..)) || matches!(ty, Ty::Wrapper(_, inner) if matches!(**inner, Ty::Dict(..)))
        };
        if !owner.ty.members().iter().all(|it| is_table(it) || *it == Ty::None) {
            return self.call_on_value(&owner, view.name(), &Call::default()).and_then(|it| self.open_value(&it));
        }
        let is_ordered = is_ordered_dict(&owner.ty);
        let owner = self.dispatch(&owner, |body, owner| match owner.ty {
            Ty::Dict(..) => Ok(owner),
            Ty::Wrapper(..) => Ok(body.contents(&owner)),
            _ => body.call_method(&owner, view.name(), &Call::default()),
        })?;
        match self.open_value(&owner)? {
            Iteration::Table { table, size, version, slot, count, .. } if matches!(owner.ty, Ty::Dict(..)) => {
                Ok(Iteration::Table { table, view, size, version, slot, count, is_ordered })
            }
            _ => self.unsupported("a view of mappings of several types"),
        }
    }

    /// Whether the value has to be walked one case at a time, where `iterable` would make one value of them.
    pub(super) fn needs_cases(&self, value: &Value) -> bool {
        let is_special = |ty: &Ty| {
            ty.is_opaque()
                || matches!(
                    ty,
                    Ty::Generator(..)
                        | Ty::Enum(_)
                        | Ty::Tracked(..)
                        | Ty::Wrapper(Wrapper::View(Interface::Iterator), _)
                )
                || matches!(ty, Ty::Object(..)) && self.world.stands_for(ty).is_none()
        };
        value.ty.members().iter().any(is_special)
            || self.world.has_unions() && value.ty.members().iter().filter(|it| **it != Ty::None).count() > 1
    }

    /// As `iterable`, with a list of its items in place of an object.
    pub(super) fn walkable(&mut self, value: &Value) -> Lowering<Value> {
        if self.needs_cases(value) { self.items_of(&Arg::Value(value.clone()), None) } else { self.iterable(value) }
    }

    /// The value, checked to be something that can be iterated over.
    pub(super) fn iterable(&mut self, value: &Value) -> Lowering<Value> {
        if value.is_dynamic() || self.needs_cases(value) {
            return Ok(value.clone());
        }
        self.dispatch(value, |body, value| match &value.ty {
            ty if let Some(class) = body.world.stands_for(ty) => {
                if class == "tuple" {
                    body.first_field(&value)
                } else {
                    Ok(value)
                }
            }
            Ty::Wrapper(..) => body.items_in(&value),
            Ty::Class(class) if matches!(body.world.project[*class].kind, ClassKind::Enum(_)) => {
                body.enum_members(*class).and_then(|members| body.new_list(members, Ty::list(Ty::Enum(*class))))
            }
            Ty::List(_) | Ty::Str | Ty::Bytes | Ty::Dict(..) | Ty::Set(_) | Ty::Tuple(_) => Ok(value),
            ty => body.inapplicable(format!("'{}' object is not iterable", body.world.class_name(ty))),
        })
    }

    pub(super) fn open_value(&mut self, value: &Value) -> Lowering<Iteration<'a>> {
        match value.ty {
            Ty::Object(class, _)
                if self.world.project[class].kind == ClassKind::NamedTuple && !self.has_special(value, "__iter__") =>
            {
                self.as_builtin(value.clone()).and_then(|tuple| self.open_member(&tuple))
            }
            Ty::Tracked(..) | Ty::Wrapper(..) => self.open_member(value),
            _ if self.needs_cases(value) && !value.ty.is_opaque() => Ok(Iteration::Whole(self.snapshot(value.clone()))),
            _ => self.open_member(value),
        }
    }

    /// As `open_value`, for a value that needs no splitting.
    pub(super) fn open_member(&mut self, value: &Value) -> Lowering<Iteration<'a>> {
        if self.is_iterator_value(&value.ty) {
            return Ok(Iteration::Iterator(self.snapshot(value.clone())));
        }
        if let Some(class) = self.flag_class(value) {
            return self.flag_parts(class, value).and_then(|parts| self.open_member(&parts));
        }
        if value.ty.is_tracked() {
            return self.open_tracked(value);
        }
        if value.ty.is_opaque() {
            return Ok(Iteration::Outside(self.snapshot(value.clone()), self.opaque_items(value)?));
        }
        if self.needs_cases(value) {
            return self.inapplicable(format!("'{}' object is not iterable", self.world.class_name(&value.ty)));
        }
        let (whole, value) = (value, self.iterable(value)?);
        if let Ty::Wrapper(Wrapper::View(Interface::Iterable), _) = whole.ty
            && self.world.is_open()
        {
            return Ok(Iteration::Fallible(Box::new(self.open_value(&value)?), self.stands_for_iterator(whole)));
        }
        if let deque @ Ty::Wrapper(Wrapper::Deque, _) = &whole.ty.members()[0] {
            let deque = self.unwrap(whole, deque);
            let (deque, items) = (self.snapshot(deque), Box::new(self.open_value(&value)?));
            return Ok(Iteration::Deque { items, changes: self.changes_of(&deque), deque });
        }
        match value.ty {
            Ty::Object(..) if self.view_of(&value.ty).is_none() => {
                let [counter, stop, step] = [0, 1, 2].map(|field| self.field_at(&value, field));
                return Ok(Iteration::Range { counter: counter?, stop: stop?, step: step? });
            }
            Ty::Object(..) => {
                return self.first_field(&value).and_then(|it| self.open_dynamic(&it, self.view_of(&value.ty)));
            }
            Ty::Dynamic => return self.open_dynamic(&value, None),
            _ => {}
        }
        let (value, count) = (self.snapshot(value), self.copy(&Value::int(0)));
        Ok(match value.ty {
            Ty::Dict(..) | Ty::Set(_) => {
                let (size, version, slot) =
                    (self.len(&value), self.op(Op::Version, &[&value], Ty::Int), self.copy(&Value::int(0)));
                Iteration::Table {
                    table: value,
                    view: View::Keys,
                    size,
                    version,
                    slot,
                    count,
                    is_ordered: is_ordered_dict(&whole.ty),
                }
            }
            Ty::Tuple(_) => Iteration::Sequence { sequence: self.tuple_as_list(&value)?, position: count },
            _ => Iteration::Sequence { sequence: value, position: count },
        })
    }

    /// Names the hidden counters after the loop's variables, for proofs to be explained in.
    pub(super) fn name_counters(&mut self, iteration: &Iteration<'a>, target: &Expr) {
        let spelled = self.world.text(self.span_of(target.range())).to_string();
        let (counter, name) = match (iteration, target) {
            (Iteration::Range { counter, .. }, _) => (counter, spelled),
            (Iteration::Countdown { counter, .. }, _) => (counter, format!("({spelled} + 1)")),
            (Iteration::Sequence { position: count, .. } | Iteration::Table { count, .. }, _) => {
                (count, format!("position({spelled})"))
            }
            (Iteration::Reversed { position, .. }, _) => (position, format!("(position({spelled}) + 1)")),
            (Iteration::Enumerate(inner, counter), Expr::Tuple(pair)) if pair.len() == 2 => {
                self.name_counters(inner, &pair.elts[1]);
                (counter, self.world.text(self.span_of(pair.elts[0].range())).to_string())
            }
            (Iteration::Deque { items, .. } | Iteration::Fallible(items, _), _) => {
                return self.name_counters(items, target);
            }
            (Iteration::Zip(inner, _), Expr::Tuple(targets)) => {
                return inner.iter().zip(targets).for_each(|(inner, target)| self.name_counters(inner, target));
            }
            _ => return,
        };
        self.locals[counter.local().index()].0 = Some(name);
    }

    pub(super) fn for_each(&mut self, iteration: &Iteration<'a>, visit: Visit<'_, 'w, 'a>) -> Lowering<()> {
        match iteration {
            Iteration::Generator { first, clauses, item } => {
                let depth = self.variables.inner.len();
                self.in_comprehension(first, clauses, &mut |body| {
                    let item = body.generated(item)?;
                    // Whoever consumes the items cannot see the generator's variables.
                    let hidden = body.variables.inner.split_off(depth);
                    let visited = visit(body, item);
                    body.variables.inner.extend(hidden);
                    visited
                })
            }
            Iteration::Enumerate(inner, _) | Iteration::Map(inner, _) | Iteration::StarMap(inner, _) => {
                self.for_each(inner, &mut |body, item| body.adapt(iteration, item).and_then(|item| visit(body, item)))
            }
            Iteration::Whole(value) => self.for_each_of(value, visit),
            Iteration::Async(value) => self.for_each_async(value, visit),
            _ => self.repeat(|body, done| {
                let outcome = body.advance(iteration, done).map(|item| visit(body, item))?;
                body.failing_late(outcome, ())
            }),
        }
    }

    /// The item of a generator expression that is walked where it stands.
    pub(super) fn generated(&mut self, item: &'a Expr) -> Lowering<Value> {
        let may_stop = silu_syntax::names::mentioned_by(item).names.contains(Known::Next.name());
        let (converted, mut value) = (super::exceptions::named("StopIteration"), Value::none());
        let run = &mut |body: &mut Self| body.expr(item).map(|it| value = it);
        self.passing_on(crate::marks::Passing::Converted, if may_stop { &converted } else { &[] }, run)?;
        Ok(value)
    }

    /// Whether `test` holds for some item, stopping at the first.
    pub(super) fn search(&mut self, iteration: &Iteration<'a>, test: Visit<'_, 'w, 'a, Value>) -> Lowering<Value> {
        let found = self.temporary(Ty::Bool);
        self.labelled(|body, done| {
            body.for_each(iteration, &mut |body, item| {
                let matches = test(body, item)?;
                body.when(&matches, |body| {
                    body.op_into(&found, Op::Copy, &[&Value::bool(true)]);
                    body.exit(done);
                    Ok(())
                })
            })?;
            body.op_into(&found, Op::Copy, &[&Value::bool(false)]);
            Ok(())
        })?;
        Ok(found)
    }
}

fn is_ordered_dict(ty: &Ty) -> bool {
    matches!(ty.members(), [Ty::Wrapper(Wrapper::OrderedDict, _)] | [Ty::Wrapper(Wrapper::OrderedDict, _), Ty::None])
}

/// Whether a call of `zip` has no keyword but `strict=False`.
pub(super) fn is_lax(call: &Call) -> bool {
    call.keywords.iter().all(|it| matches!(it, ("strict", Arg::Expr(Expr::BooleanLiteral(flag))) if !flag.value))
}
