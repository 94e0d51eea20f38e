//! Building lists, dicts, sets and tuples: displays, comprehensions, and collecting an iterable.

use std::rc::Rc;

use ruff_python_ast::{DictItem, Expr};
use ruff_text_size::Ranged;
use silu_ir::{Effect, Op};
use silu_semantic::{Hint, stubs};

use super::Body;
use super::call::Arg;
use super::dynamic::Outline;
use super::emit::Value;
use super::iterate::{Iteration, View};
use crate::fault::Lowering;
use crate::slots::{LOOSE, Role};
use crate::ty::Ty;
use crate::wrappers::Wrapper;

const MAX_PENDING_ITEMS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Container {
    List,
    Dict,
    Set,
}

impl Container {
    pub fn of(ty: &Ty) -> Option<Container> {
        match ty {
            Ty::List(_) => Some(Container::List),
            Ty::Dict(..) => Some(Container::Dict),
            Ty::Set(_) => Some(Container::Set),
            _ => None,
        }
    }
}

impl<'a> Body<'_, 'a> {
    /// The type of a new container: the hint's, if that is one of this kind, or else one to be inferred.
    fn container_type(&mut self, kind: Container, hint: &Ty) -> Ty {
        if *hint == LOOSE {
            let item = Rc::new(Ty::Dynamic);
            return match kind {
                Container::List => Ty::List(item),
                Container::Dict => Ty::Dict(item.clone(), item),
                Container::Set => Ty::Set(item),
            };
        }
        let is_view =
            |ty: &&Ty| matches!(ty, Ty::Wrapper(Wrapper::View(_), inner) if Container::of(inner) == Some(kind));
        if let Some(Ty::Wrapper(_, container)) =
            self.world.slots.read(hint).and_then(|hint| hint.members().iter().find(is_view).cloned())
            && !self.world.slots.any_part(&container, |it| *it == Ty::Any)
        {
            return self.container_type(kind, &container);
        }
        let is_wanted = |ty: &&Ty| Container::of(ty) == Some(kind);
        if let Some(hinted) =
            self.world.slots.read(hint).and_then(|hint| hint.members().iter().find(is_wanted).cloned())
        {
            return hinted;
        }
        let item = Rc::new(self.site(Role::Item));
        match kind {
            Container::List => Ty::List(item),
            Container::Dict => Ty::Dict(Rc::new(self.site(Role::Key)), item),
            Container::Set => Ty::Set(item),
        }
    }

    pub(super) fn empty(&mut self, kind: Container, hint: &Ty) -> Value {
        let ty = self.container_type(kind, hint);
        self.op(if matches!(kind, Container::List) { Op::NewList } else { Op::NewTable }, &[], ty)
    }

    pub(super) fn tuple_display(&mut self, items: &'a [Expr], hint: &Ty) -> Lowering<Value> {
        let otherwise = if *hint == LOOSE { LOOSE } else { Ty::None };
        let hint = self.world.slots.read(hint).unwrap_or(Ty::None);
        let hints = if let Ty::Tuple(hints) = &hint.members()[0] { &hints[..] } else { &[] };
        let mut values = Vec::new();
        for (index, item) in items.iter().enumerate() {
            match item {
                Expr::Starred(starred) => match self.gathered(&starred.value)? {
                    tuple @ Value { ty: Ty::Tuple(_), .. } => values.extend(self.tuple_items(&tuple)?),
                    source if self.world.is_dynamic() => {
                        let list = self.new_list(values, Ty::list(Ty::Dynamic))?;
                        self.extend(&list, &Arg::Value(source))?;
                        items[index + 1..].iter().try_for_each(|item| self.add_display_item(&list, item))?;
                        return self.library("tuple_from", &[list]);
                    }
                    source => {
                        let ty = Ty::list(self.site(Role::Item));
                        let list = self.new_list(values, ty)?;
                        self.extend(&list, &Arg::Value(source))?;
                        items[index + 1..].iter().try_for_each(|item| self.add_display_item(&list, item))?;
                        return Ok(self.enclose(Wrapper::Tuple, &list));
                    }
                },
                _ => values
                    .push(self.expr_for(item, hints.get(index).unwrap_or(&otherwise)).and_then(|it| self.keep(it))?),
            }
        }
        Ok(self.new_tuple(&values))
    }

    pub(super) fn list_display(&mut self, items: &'a [Expr], hint: &Ty) -> Lowering<Value> {
        let ty = self.container_type(Container::List, hint);
        // The compiler's analyses take time for each pair of values that are live together.
        let most = if self.world.options.purpose == crate::Purpose::Compile { MAX_PENDING_ITEMS } else { usize::MAX };
        let plain = items.iter().take(most).take_while(|item| !item.is_starred_expr()).count();
        let values = items[..plain].iter().map(|item| self.item_expr(item, ty.parts()[0])).collect::<Lowering<_>>()?;
        let list = self.new_list(values, ty)?;
        items[plain..].iter().try_for_each(|item| self.add_display_item(&list, item))?;
        Ok(list)
    }

    /// Displays nested in a container that is declared to be dynamic are dynamic too.
    fn item_expr(&mut self, item: &'a Expr, place: &Ty) -> Lowering<Value> {
        let is_literal = matches!(item, Expr::List(_) | Expr::Dict(_) | Expr::Set(_) | Expr::Tuple(_));
        self.expr_for_place(item, if *place == Ty::Dynamic && is_literal { &LOOSE } else { place })
    }

    /// A new list that a builtin made, with a type that can widen as if a display had made it.
    pub(super) fn reopened(&mut self, list: Value) -> Lowering<Value> {
        let (item, slot) = (list.ty.parts()[0].clone(), self.site(Role::Item));
        self.world.slots.widen(&slot, &item);
        if self.world.slots.read(&slot) == Some(item) {
            Ok(Value { ty: Ty::list(slot), ..list })
        } else {
            self.merged(Container::List, &[&list])
        }
    }

    pub(super) fn new_list(&mut self, values: Vec<Value>, ty: Ty) -> Lowering<Value> {
        let values = values.into_iter().map(|it| self.keep(it)).collect::<Lowering<Vec<_>>>()?;
        values.iter().for_each(|value| self.world.slots.widen(ty.parts()[0], &value.ty));
        let values =
            values.into_iter().map(|value| self.hand_over(value, ty.parts()[0])).collect::<Lowering<Vec<_>>>()?;
        Ok(self.op(Op::NewList, &Vec::from_iter(&values), ty))
    }

    pub(super) fn tuple_as_list(&mut self, tuple: &Value) -> Lowering<Value> {
        let values = self.tuple_items(tuple)?;
        let item =
            values.iter().map(|value| value.ty.clone()).reduce(|left, right| self.world.slots.join(&left, &right));
        self.new_list(values, Ty::list(item.unwrap_or(Ty::Int)))
    }

    pub(super) fn set_display(&mut self, items: &'a [Expr], hint: &Ty) -> Lowering<Value> {
        let set = self.empty(Container::Set, hint);
        items.iter().try_for_each(|item| self.add_display_item(&set, item)).map(|()| set)
    }

    fn add_display_item(&mut self, container: &Value, item: &'a Expr) -> Lowering<()> {
        match item {
            Expr::Starred(starred) => self.extend(container, &Arg::Expr(&starred.value)),
            _ => self.item_expr(item, container.ty.parts()[0]).and_then(|item| self.add(container, item)),
        }
    }

    pub(super) fn dict_display(&mut self, items: &'a [DictItem], hint: &Ty) -> Lowering<Value> {
        let dict = self.empty(Container::Dict, hint);
        for item in items {
            match &item.key {
                Some(key) => self.add_entry(&dict, key, &item.value)?,
                None => self.add_entries(&dict, &item.value)?,
            }
        }
        Ok(dict)
    }

    /// `**source` in a display.
    pub(super) fn add_entries(&mut self, dict: &Value, source: &'a Expr) -> Lowering<()> {
        let source = self.expr(source).and_then(|source| self.mapping(&source))?;
        self.extend(dict, &Arg::Value(source))
    }

    fn mapping(&mut self, value: &Value) -> Lowering<Value> {
        if value.is_dynamic() {
            return self.outlined(Outline::on_first("mapping", Ty::Dynamic), &[value], |body, it| body.mapping(&it[0]));
        }
        self.dispatch(value, |body, value| match &value.ty {
            Ty::Dict(..) => Ok(value),
            Ty::Wrapper(_, inner) if matches!(**inner, Ty::Dict(..)) => Ok(body.contents(&value)),
            ty if ty.is_opaque() || body.typed_dict_class(ty).is_some() => Ok(value),
            _ if let Some(entries) = body.entries_within(&value) => Ok(entries),
            Ty::Object(..) => body.unsupported("`**` on an object"),
            ty => body.inapplicable(format!("'{}' object is not a mapping", body.world.class_name(ty))),
        })
    }

    fn add_entry(&mut self, dict: &Value, key: &'a Expr, value: &'a Expr) -> Lowering<()> {
        let (key, value) = (self.expr(key)?, self.item_expr(value, dict.ty.parts()[1])?);
        self.put(dict, key, Some(value))
    }

    pub(super) fn comprehension(&mut self, expr: &'a Expr, hint: &Ty) -> Lowering<Value> {
        let (kind, clauses, key, item) = match expr {
            Expr::ListComp(it) => (Container::List, &it.generators, None, &it.elt),
            Expr::SetComp(it) => (Container::Set, &it.generators, None, &it.elt),
            Expr::DictComp(it) if it.key.is_some() => (Container::Dict, &it.generators, it.key.as_ref(), &it.value),
            _ => return self.unsupported("`**` unpacking"),
        };
        let first = self.open_clause(&clauses[0])?;
        let result = self.empty(kind, hint);
        self.in_comprehension(&first, clauses, &mut |body| match key {
            Some(key) => body.add_entry(&result, key, item),
            None => body.add_display_item(&result, item),
        })?;
        Ok(result)
    }

    /// Adds one item to a list or a set, or one pair to a dict.
    pub(super) fn add(&mut self, container: &Value, item: Value) -> Lowering<()> {
        match &container.ty {
            Ty::List(ty) => self.hand_over(item, ty).map(|item| self.effect(Effect::Append, &[container, &item])),
            Ty::Dict(..) => {
                self.unpack(&item, 2, None).and_then(|pair| self.put(container, pair[0].clone(), Some(pair[1].clone())))
            }
            _ => self.put(container, item, None),
        }
    }

    /// Adds everything that the iterable yields; to a dict, the pairs of another dict.
    pub(super) fn extend(&mut self, container: &Value, iterable: &Arg<'a>) -> Lowering<()> {
        let iteration = match self.open_lazy(iterable)? {
            Some(iteration) => iteration,
            None => {
                let source = self.argument_for(iterable, &container.ty)?;
                // A dynamic source may be the container itself, so it is read to its end first.
                let source = match (&source.ty, &container.ty) {
                    (Ty::Dynamic, Ty::Dict(..)) => self.library("dynamic_pairs", &[source])?,
                    (Ty::Dynamic, _) => self.library("dynamic_items", &[source])?,
                    (_, Ty::Dict(..))
                        if self.needs_cases(&source)
                            && !matches!(source.ty, Ty::Generator(..) | Ty::Tracked(..) | Ty::Wrapper(..)) =>
                    {
                        return self
                            .dispatch(&source, |body, source| body.fill_dict(container, source).map(|()| Value::none()))
                            .map(drop);
                    }
                    // One of the cases may be the list itself, which a loop would never get to the end of.
                    (Ty::Union(members), Ty::List(_))
                        if self.needs_cases(&source) && members.iter().any(|it| self.may_be_list(it)) =>
                    {
                        let extend =
                            |body: &mut Self, it| body.extend(container, &Arg::Value(it)).map(|()| Value::none());
                        return self.dispatch(&source, extend).map(drop);
                    }
                    (Ty::Object(..), Ty::List(_)) if self.may_be_list(&source.ty) => {
                        self.items_of(&Arg::Value(source), None)?
                    }
                    (Ty::Object(..), Ty::List(_)) if self.world.has_unions() && self.asks_own_length(&source) => {
                        self.length_of(&source).and_then(|_| self.iterable(&source))?
                    }
                    _ => self.iterable(&source)?,
                };
                if let (Ty::List(to), Ty::List(from)) = (&container.ty, &source.ty) {
                    let item = self.known(from, "this list's items")?;
                    self.world.slots.widen(to, &item);
                    if self.world.resolve(to, self.span, "this list's items")?
                        == self.world.resolve(from, self.span, "this list's items")?
                    {
                        let end = self.len(container);
                        self.effect(Effect::Splice, &[container, &end, &end, &source]);
                        return Ok(());
                    }
                }
                if let Some(function) = self.table_filler(container, &source) {
                    return self.library(function, &[container.clone(), source]).map(drop);
                }
                let mut iteration = self.open_value(&source)?;
                if let (Ty::Dict(..), Ty::Dict(..), Iteration::Table { view, .. }) =
                    (&container.ty, &source.ty, &mut iteration)
                {
                    *view = View::Items;
                }
                iteration
            }
        };
        self.for_each(&iteration, &mut |body, item| body.add(container, item))
    }

    /// The library's function for filling a table from one of its own type, which compiled code can copy whole.
    fn table_filler(&mut self, container: &Value, source: &Value) -> Option<&'static str> {
        let function = match (&container.ty, &source.ty) {
            _ if self.world.is_open() || self.world.is_dynamic() => return None,
            (Ty::Set(_), Ty::Set(_)) => "add_keys",
            (Ty::Dict(..), Ty::Dict(..)) => "add_entries",
            _ => return None,
        };
        for (to, from) in container.ty.parts().into_iter().zip(source.ty.parts()) {
            let item = self.world.slots.read(from)?;
            self.world.slots.widen(to, &item);
        }
        let [to, from] = [container, source].map(|it| self.world.slots.resolve(&it.ty).ok());
        (to.is_some() && to == from).then_some(function)
    }

    fn may_be_list(&self, ty: &Ty) -> bool {
        match ty {
            Ty::Object(class, _) => self
                .world
                .project
                .instances(*class)
                .iter()
                .any(|it| self.world.project[*it].outside_bases().any(|base| base == "list")),
            Ty::Wrapper(Wrapper::View(_), inner) => matches!(**inner, Ty::List(_)),
            _ => matches!(ty, Ty::List(_)),
        }
    }

    /// A list that is filled from an object asks for its length first, to make room.
    fn asks_own_length(&self, source: &Value) -> bool {
        let project = self.world.project;
        let has_length = |class: &silu_semantic::ClassId| matches!(project.member(*class, "__len__"), Some(silu_semantic::Member::Method(def)) if !silu_semantic::library::contains(def.file));
        self.classes_of(source).iter().all(has_length)
    }

    /// The dict inside an object of a subclass, which CPython copies directly unless the class has an `__iter__`.
    fn entries_within(&mut self, object: &Value) -> Option<Value> {
        let base = self.outside_base_with(object, "__iter__")?;
        self.builtin_within(object, &base).filter(|it| matches!(it.ty, Ty::Dict(..)))
    }

    /// From one member of a union.
    fn fill_dict(&mut self, dict: &Value, source: Value) -> Lowering<()> {
        if source.ty == Ty::None {
            return self.iterable(&source).map(drop);
        }
        if !self.needs_cases(&source) {
            return self.extend(dict, &Arg::Value(source));
        }
        if let Some(class) = self.typed_dict_class(&source.ty) {
            return self.put_entries(dict, class, &source);
        }
        if let Some(entries) = self.entries_within(&source) {
            return self.extend(dict, &Arg::Value(entries));
        }
        if !source.ty.is_opaque() {
            return self.unsupported("a dict filled from such a value");
        }
        self.refuse_unmodelled(&source)?;
        let pair = match self.world.hint_of(&source.ty) {
            Hint::Outside(class, parts) if stubs::is_subclass(&class, "typing.Mapping") => parts,
            _ => {
                self.unknown_check(silu_ir::CheckKind::Type, "filling a dict");
                Vec::new()
            }
        };
        let pair = self.world.open_ty(&Hint::Tuple(if pair.len() == 2 { pair } else { vec![Hint::Any; 2] }));
        self.for_each(&Iteration::Outside(source, pair), &mut |body, item| body.add(dict, item))
    }

    /// What the iterable yields, in a list that the caller will not change. It may be the iterable itself.
    /// With `wanted`, each item is checked to be of that type.
    pub(super) fn items_of(&mut self, iterable: &Arg<'a>, wanted: Option<&Ty>) -> Lowering<Value> {
        let iteration = match self.open_lazy(iterable)? {
            Some(iteration) => iteration,
            None => {
                let source = self.argument(iterable).and_then(|source| self.iterable(&source))?;
                match &source.ty {
                    Ty::List(_) if wanted.is_none() => return Ok(source),
                    Ty::List(item) if self.world.slots.read(item).as_ref() == wanted => {
                        // Handing the list itself to a builtin would keep its inferred items from widening later.
                        let exact = wanted.filter(|_| self.world.is_closed()).map(|it| Ty::list(it.clone()));
                        return Ok(Value { ty: exact.unwrap_or(source.ty), ..source });
                    }
                    Ty::List(item) if let (Some(wanted), None) = (wanted, self.world.slots.read(item)) => {
                        self.world.slots.widen(item, wanted);
                        return Ok(source);
                    }
                    Ty::Tuple(_) if wanted.is_none() => return self.tuple_as_list(&source),
                    _ => self.open_value(&source)?,
                }
            }
        };
        let list = match wanted {
            Some(wanted) => self.op(Op::NewList, &[], Ty::list(wanted.clone())),
            None => self.scratch_list(iterable),
        };
        self.for_each(&iteration, &mut |body, item| {
            let item = match wanted {
                Some(Ty::Str) if item.is_dynamic() || body.is_outlined() && item.ty != Ty::Str => {
                    let position = body.len(&list);
                    body.library("joined_item", &[item, position])?
                }
                Some(Ty::Str)
                    if body.world.is_closed() && item.ty != Ty::Str && item.ty.members().contains(&Ty::Str) =>
                {
                    let position = body.len(&list);
                    body.library("joined_text", &[item, position])?
                }
                Some(wanted) => body.operand_of_type(item, wanted)?,
                None => item,
            };
            body.add(&list, item)
        })?;
        Ok(list)
    }

    /// The value of the expression, or for an iterator a list of all that it yields.
    pub(super) fn gathered(&mut self, expr: &'a Expr) -> Lowering<Value> {
        self.gathered_up_to(expr, None)
    }

    pub(super) fn gathered_up_to(&mut self, expr: &'a Expr, most: Option<usize>) -> Lowering<Value> {
        match self.lazy_or_value(&Arg::Expr(expr))? {
            Ok(items) => self.gathered_from(&items, &Arg::Expr(expr), most),
            Err(value) => Ok(value),
        }
    }

    /// The iteration, if code may run for each of its items. Otherwise the argument's value.
    pub(super) fn lazy_or_value(&mut self, source: &Arg<'a>) -> Lowering<Result<Iteration<'a>, Value>> {
        if let Some(iteration) = self.open_lazy(source)? {
            return Ok(Ok(iteration));
        }
        let value = self.argument(source)?;
        let is_lazy = |ty: &Ty| matches!(ty, Ty::Generator(..)) || self.is_iterator_value(ty);
        Ok(if value.ty.members().iter().any(is_lazy) || self.has_special(&value, "__next__") {
            Ok(Iteration::Whole(value))
        } else {
            Err(value)
        })
    }

    pub(super) fn gathered_from(
        &mut self,
        items: &Iteration<'a>,
        source: &Arg<'a>,
        most: Option<usize>,
    ) -> Lowering<Value> {
        let list = self.scratch_list(source);
        let Some(most) = most else {
            return self.for_each(items, &mut |body, item| body.add(&list, item)).map(|()| list);
        };
        self.search(items, &mut |body, item| {
            let length = body.add(&list, item).map(|()| body.len(&list))?;
            Ok(body.test(&Value::int(most as i64), silu_ir::Comparison::LessOrEqual, &length))
        })?;
        Ok(list)
    }

    /// An empty list to gather what `source` gives, with a slot apart from any that `source` has itself.
    pub(super) fn scratch_list(&mut self, source: &Arg<'a>) -> Value {
        let item = match source {
            Arg::Expr(expr) => self.world.slots.at(expr.range(), Role::Gathered),
            Arg::Value(_) => self.site(Role::Gathered),
        };
        self.op(Op::NewList, &[], Ty::list(item))
    }
}
