//! Methods called on dynamic values.

use super::Outline;
use crate::body::Body;
use crate::body::call::{Arg, Call};
use crate::body::emit::Value;
use crate::body::iterate::{Iteration, View};
use crate::body::methods::is_unsupported_method;
use crate::body::subscript::Index;
use crate::fault::Lowering;
use crate::ty::Ty;

impl<'a> Body<'_, 'a> {
    pub(in crate::body) fn call_dynamic_method(
        &mut self,
        receiver: &Value,
        name: &str,
        call: &Call<'a>,
    ) -> Lowering<Value> {
        let is_users = self.some_class_has(name);
        if !is_users && is_unsupported_method(name) {
            return self.unsupported(format!("the method `{name}`"));
        }
        if name == "sort"
            && call.keywords.iter().any(|it| matches!(it, ("key", Arg::Expr(key)) if !key.is_none_literal_expr()))
        {
            return self.sort_dynamic(receiver, call);
        }
        let mut call = call.clone();
        // These take all that an iterator gives before they do anything else with it.
        for argument in call.positional.iter_mut().filter(|_| matches!(name, "extend" | "join" | "update")) {
            if matches!(argument, Arg::Expr(expr) if self.is_iterator(expr)) {
                *argument = Arg::Value(self.items_of(argument, None)?);
            }
        }
        let (outline, name) = (Outline::on_first(format!(".{name}"), Ty::Dynamic), name.to_string());
        self.outlined_call(outline, receiver, &call, move |body, receiver, call| {
            body.call_method(receiver, &name, call)
        })
    }

    /// Evaluates the arguments, and makes the call for whichever member `first` holds.
    pub(in crate::body) fn outlined_call(
        &mut self,
        outline: Outline,
        first: &Value,
        call: &Call<'a>,
        apply: impl Fn(&mut Body<'_, 'a>, &Value, &Call<'a>) -> Lowering<Value> + 'a,
    ) -> Lowering<Value> {
        let keywords: Vec<&'a str> = call.keywords.iter().map(|keyword| keyword.0).collect();
        if keywords.contains(&"") {
            return self.unsupported("unpacking into a call's arguments");
        }
        let arguments = call.positional.iter().chain(call.keywords.iter().map(|keyword| &keyword.1));
        let values = arguments.map(|argument| {
            let value = self.argument(argument)?;
            if let Arg::Expr(expr) = argument {
                self.note_single_use(expr, &value);
            }
            Ok(value)
        });
        let values = values.collect::<Lowering<Vec<_>>>()?;
        let name = keywords.iter().fold(outline.name, |name, keyword| format!("{name} {keyword}="));
        let operands: Vec<&Value> = std::iter::once(first).chain(&values).collect();
        self.outlined(Outline { name, ..outline }, &operands, move |body, held| {
            let (positional, named) = held[1..].split_at(held.len() - 1 - keywords.len());
            let keywords = keywords.iter().copied().zip(named.iter().cloned().map(Arg::Value)).collect();
            apply(body, &held[0], &Call { keywords, ..Call::of(positional) })
        })
    }

    pub(in crate::body) fn some_class_has(&self, method: &str) -> bool {
        self.world.project.classes().iter().any(|class| self.world.project.own_member(class.id, method).is_some())
    }

    /// Checks that the value is a list, for `sort`, or a dict, for any other method.
    fn require_owner_of(&mut self, value: &Value, method: &'static str) -> Lowering<()> {
        let outline = Outline::on_first(format!("has .{method}"), Ty::None);
        let checked = self.outlined(outline, &[value], move |body, held| match (&held[0].ty, method) {
            (Ty::List(_), "sort") | (Ty::Dict(..), "keys" | "values" | "items") => Ok(Value::none()),
            (Ty::Wrapper(wrapper, _), "keys" | "values" | "items") if wrapper.is_dict() => Ok(Value::none()),
            (Ty::Object(class, _), _) if body.world.project.member(*class, method).is_some() => {
                body.unsupported(format!("a function as an argument of the method `{method}`"))
            }
            (ty, _) => body.no_attribute(ty, method),
        });
        checked.map(drop)
    }

    /// A key function is lowered where it stands, so this sort cannot be shared.
    fn sort_dynamic(&mut self, list: &Value, call: &Call<'a>) -> Lowering<Value> {
        self.require_owner_of(list, "sort")?;
        let sorted = self.sort(&call.on(list), false)?;
        self.set_item(list, &Index::Slice(vec![Value::none(), Value::none()]), sorted).map(|()| Value::none())
    }

    pub(in crate::body) fn open_dynamic_view(&mut self, owner: &Value, view: View) -> Lowering<Iteration<'a>> {
        if self.some_class_has(view.name()) {
            return self.call_dynamic_method(owner, view.name(), &Call::default()).and_then(|it| self.open_value(&it));
        }
        self.require_owner_of(owner, view.name())?;
        self.open_dynamic(owner, Some(view))
    }

    /// `__getitem__`, `__setitem__` or `__delitem__`. Only the library's classes take slices.
    pub(in crate::body) fn special_item(
        &mut self,
        verb: &str,
        record: &Value,
        index: &Index,
        stored: Option<&Value>,
    ) -> Option<Lowering<Value>> {
        let method = format!("__{verb}item__");
        match index {
            Index::Item(key) => {
                self.special(record, &method, &Vec::from_iter([key].into_iter().chain(stored).cloned()))
            }
            Index::Slice(bounds) if self.world.stands_for(&record.ty).is_some() => {
                self.special(record, &format!("__{verb}slice__"), bounds)
            }
            Index::Slice(bounds) if self.world.is_closed() && self.has_special(record, &method) => {
                match self.library("builtin__slice", bounds) {
                    Ok(slice) => self.special_item(verb, record, &Index::Item(slice), stored),
                    Err(fault) => Some(Err(fault)),
                }
            }
            Index::Slice(_) => self.has_special(record, &method).then(|| self.unsupported("a slice of an object")),
        }
    }
}
