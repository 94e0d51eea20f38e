//! Calls with `*sequence` or `**mapping`, where only the run tells which parameters those fill.

use ruff_python_ast::Expr;
use silu_ir::{CheckKind, Comparison, FunctionId, Passing};

use super::Body;
use super::call::{Arg, Call};
use super::emit::{Failure, Value};
use super::subscript::Index;
use crate::fault::{Fault, FaultKind, Lowering};
use crate::signature::Parameter;
use crate::ty::Ty;
use crate::world::Source;
use crate::wrappers::{Interface, Wrapper};

/// The most arguments that `*` can pass to a builtin that has to be given them one by one.
const MAX_SPREAD: i64 = 6;

/// A call's arguments, evaluated.
struct Spread<'a> {
    leading: Vec<Value>,
    /// The list of what follows them by `*`.
    items: Option<Value>,
    named: Vec<(&'a str, Value)>,
    /// The dict of what `**` adds.
    entries: Option<Value>,
    /// It passes on the function's own `*args` or `**kwargs`, so a misfit is some caller's fault.
    forwards: bool,
}

impl<'a> Body<'_, 'a> {
    /// A value for each parameter. Nothing unless there is at most one `*` and one `**`, each the last of its kind.
    pub(super) fn spread_arguments(
        &mut self,
        callee: &str,
        parameters: &[Parameter<'a>],
        call: &Call<'a>,
        nested: Option<(FunctionId, &[Value])>,
    ) -> Option<Lowering<Vec<Value>>> {
        let evaluated = self.arm(|body| body.evaluate_spread(call)).ok()?;
        let spread = self.place(evaluated);
        Some(self.check_fit(parameters, &spread).and_then(|()| {
            let each = parameters.iter().enumerate().map(|(index, parameter)| match parameter.passing {
                Passing::Rest => self.other_items(parameter, index, &spread),
                Passing::Keywords => self.other_entries(parameter, parameters, &spread),
                _ => self
                    .spread_argument(parameter, index, &spread, &mut |body| body.default_of(callee, parameter, nested)),
            });
            each.collect()
        }))
    }

    fn evaluate_spread(&mut self, call: &Call<'a>) -> Lowering<Spread<'a>> {
        let mut spread = Spread { leading: Vec::new(), items: None, named: Vec::new(), entries: None, forwards: false };
        for (position, argument) in call.positional.iter().enumerate() {
            match argument {
                Arg::Expr(Expr::Starred(_)) if self.world.is_closed() => {
                    spread.items = Some(self.gathered_arguments(&call.positional[position..])?);
                    break;
                }
                _ if spread.items.is_some() => return self.unsupported("an argument after `*`"),
                Arg::Expr(Expr::Starred(starred)) => {
                    let items = self.items_of(&Arg::Expr(&starred.value), None)?;
                    spread.items = Some(self.library("list__copy", &[items])?);
                    spread.forwards |= self.is_own_extra(&starred.value);
                }
                _ => spread.leading.push(self.kept_argument(argument)?),
            }
        }
        for (position, (name, argument)) in call.keywords.iter().enumerate() {
            if name.is_empty() && self.world.is_closed() {
                spread.entries = Some(self.gathered_keywords(&call.keywords[position..])?);
                break;
            }
            let value = self.kept_argument(argument)?;
            // CPython may unpack the items only after this.
            let may_change_items = spread.items.is_some()
                && self.world.is_open()
                && matches!(argument, Arg::Expr(expr) if super::call::may_act(expr));
            if spread.entries.is_some() || may_change_items {
                return self.unsupported("such a keyword beside `*` or `**`");
            } else if !name.is_empty() {
                spread.named.push((name, value));
                continue;
            }
            let is_mapping =
                matches!(value.ty, Ty::Wrapper(Wrapper::View(Interface::Mapping | Interface::MutableMapping), _));
            let entries = if is_mapping { self.contents(&value) } else { value };
            if !matches!(&entries.ty, Ty::Dict(key, _) if self.world.slots.read(key) == Some(Ty::Str)) {
                return self.unsupported("`**` of such a value");
            }
            spread.entries = Some(entries);
            spread.forwards |= matches!(argument, Arg::Expr(expr) if self.is_own_extra(expr));
        }
        Ok(spread)
    }

    /// A call of a builtin. Unless that takes `*sequence` as it is, there is one call for each number of arguments.
    pub(super) fn call_by_count(
        &mut self,
        call: &Call<'a>,
        run: impl Fn(&mut Self, &Call<'a>) -> Lowering<Value>,
    ) -> Lowering<Value> {
        let fault = match self.arm(|body| run(body, call)) {
            Ok(arm) => return Ok(self.place(arm)),
            Err(fault) if fault.kind == FaultKind::Undecided || call.keywords.iter().any(|it| it.0.is_empty()) => {
                return Err(fault);
            }
            Err(fault) => fault,
        };
        let arguments = self.gathered_arguments(&call.positional)?;
        let (length, with) = (self.len(&arguments), |body: &mut Self, count: i64| {
            let items = (0..count).map(|at| body.item_at(&arguments, &Value::int(at))).collect::<Lowering<Vec<_>>>()?;
            run(body, &Call { keywords: call.keywords.clone(), ..Call::of(&items) })
        });
        let mut counts = Vec::new();
        for count in 0..=MAX_SPREAD {
            match self.arm(|body| with(body, count)) {
                Err(fault) if fault.kind == FaultKind::Undecided => return Err(fault),
                tried => counts.extend(tried.is_ok().then_some(count)),
            }
        }
        if counts.is_empty() { Err(fault) } else { self.by_count(&length, &counts, &with) }
    }

    fn by_count(
        &mut self,
        length: &Value,
        counts: &[i64],
        with: &dyn Fn(&mut Self, i64) -> Lowering<Value>,
    ) -> Lowering<Value> {
        let Some((count, others)) = counts.split_first() else {
            self.give_up(&Fault::unsupported(self.span, "unpacking so many arguments into this builtin"));
            return Ok(Value::none());
        };
        let is_this = self.test(length, Comparison::Equal, &Value::int(*count));
        self.choose(&is_this, |body| with(body, *count), |body| body.by_count(length, others, with))
    }

    pub(super) fn gathered_keywords(&mut self, keywords: &[(&'a str, Arg<'a>)]) -> Lowering<Value> {
        let item = if keywords.is_empty() { Ty::Int } else { self.site(crate::slots::Role::Item) };
        let dict = self.op(silu_ir::Op::NewTable, &[], Ty::Dict(Ty::Str.into(), item.into()));
        self.update(&dict, "dict", &Call { positional: Vec::new(), keywords: keywords.into() }).map(|()| dict)
    }

    /// Whether it names the function's own `*args` or `**kwargs`.
    fn is_own_extra(&self, expr: &Expr) -> bool {
        let Source::Def(def) = self.world.routine(self.id).source else { return false };
        let parameters = &def.syntax.parameters;
        parameters.vararg.iter().chain(&parameters.kwarg).any(|it| silu_syntax::shapes::is_name(expr, it.name()))
    }

    /// A method's `**kwargs`, which is the last of the values, cannot get the name of its receiver.
    pub(super) fn check_receiver_is_unnamed(
        &mut self,
        parameters: &[Parameter<'a>],
        call: &Call<'a>,
        values: &[Value],
    ) {
        let ([receiver, .., last], Some(keywords)) = (parameters, values.last()) else { return };
        let may_name = |(name, argument): &(&str, Arg)| {
            *name == receiver.name || name.is_empty() && !matches!(argument, Arg::Expr(expr) if self.is_own_extra(expr))
        };
        if last.passing == Passing::Keywords
            && receiver.passing == Passing::Either
            && receiver.hint == silu_semantic::Hint::Never
            && matches!(keywords.ty, Ty::Dict(..))
            && call.keywords.iter().any(may_name)
        {
            let is_named = self.has_key(keywords, &Value::text(receiver.name));
            let (is_unnamed, message) =
                (self.not(&is_named), format!("got multiple values for argument '{}'", receiver.name));
            self.check(&is_unnamed, Failure::new(CheckKind::Type, &message).summary(&message));
        }
    }

    fn kept_argument(&mut self, argument: &Arg<'a>) -> Lowering<Value> {
        self.argument(argument).and_then(|it| self.keep(it)).map(|it| self.snapshot(it))
    }

    /// Every argument has one parameter, and every parameter without a default one argument.
    fn check_fit(&mut self, parameters: &[Parameter<'a>], spread: &Spread<'a>) -> Lowering<()> {
        let has = |passing| parameters.iter().any(|it| it.passing == passing);
        let positions = parameters.iter().filter(|it| is_positional(it)).count();
        if !has(Passing::Rest) {
            let has_surplus = self.has_position(spread, positions);
            self.misfit_if(&has_surplus, spread)?;
        }
        for (index, parameter) in parameters.iter().enumerate().filter(|it| is_positional(it.1) || takes_name(it.1)) {
            let by_position =
                if is_positional(parameter) { self.has_position(spread, index) } else { Value::bool(false) };
            let by_name =
                if takes_name(parameter) { self.has_name(spread, parameter.name)? } else { Value::bool(false) };
            let is_repeated = self.and(&by_position, |_| Ok(by_name.clone()))?;
            self.misfit_if(&is_repeated, spread)?;
            if parameter.default.is_none() {
                let is_missing = self.or(&by_position, |_| Ok(by_name)).map(|it| self.not(&it))?;
                self.misfit_if(&is_missing, spread)?;
            }
        }
        for (name, _) in &spread.named {
            let is_taken = has(Passing::Keywords) || parameters.iter().any(|it| takes_name(it) && it.name == *name);
            let is_misfit = if is_taken { self.has_entry_for(spread, name) } else { Value::bool(true) };
            self.misfit_if(&is_misfit, spread)?;
        }
        if let Some(entries) = spread.entries.as_ref().filter(|_| !has(Passing::Keywords)) {
            let keys = self.open_value(entries)?;
            let has_stranger = self.search(&keys, &mut |body, key| body.names_no_parameter(&key, parameters))?;
            self.misfit_if(&has_stranger, spread)?;
        }
        Ok(())
    }

    fn misfit_if(&mut self, condition: &Value, spread: &Spread<'a>) -> Lowering<()> {
        if !spread.forwards || !self.world.is_open() {
            let (fits, message) = (self.not(condition), "the unpacked arguments do not fit the parameters");
            self.check(&fits, Failure::new(CheckKind::Type, message).summary(message));
            return Ok(());
        }
        self.when(condition, |body| {
            body.leave_open(
                &Fault::outside(body.span, "the arguments that are passed on may not fit the parameters"),
                silu_ir::Replay::Unknown,
            );
            body.end_run();
            Ok(())
        })
    }

    fn has_position(&mut self, spread: &Spread<'a>, index: usize) -> Value {
        match (index.checked_sub(spread.leading.len()), &spread.items) {
            (Some(offset), Some(items)) => {
                let length = self.len(items);
                self.test(&Value::int(offset as i64), Comparison::Less, &length)
            }
            (offset, _) => Value::bool(offset.is_none()),
        }
    }

    fn has_name(&mut self, spread: &Spread<'a>, name: &str) -> Lowering<Value> {
        self.or(&Value::bool(spread.named.iter().any(|it| it.0 == name)), |body| Ok(body.has_entry_for(spread, name)))
    }

    fn has_entry_for(&mut self, spread: &Spread<'a>, name: &str) -> Value {
        spread.entries.as_ref().map_or(Value::bool(false), |entries| self.has_key(entries, &Value::text(name)))
    }

    fn names_no_parameter(&mut self, key: &Value, parameters: &[Parameter<'a>]) -> Lowering<Value> {
        let is_named = parameters.iter().filter(|it| takes_name(it)).try_fold(Value::bool(false), |so_far, it| {
            self.or(&so_far, |body| Ok(body.test(key, Comparison::Equal, &Value::text(it.name))))
        });
        is_named.map(|it| self.not(&it))
    }

    /// Once the arguments are known to fit.
    fn spread_argument(
        &mut self,
        parameter: &Parameter<'a>,
        index: usize,
        spread: &Spread<'a>,
        default: &mut dyn FnMut(&mut Self) -> Lowering<Value>,
    ) -> Lowering<Value> {
        let named = spread.named.iter().find(|it| takes_name(parameter) && it.0 == parameter.name).map(|it| &it.1);
        if let Some(written) = spread.leading.get(index).filter(|_| is_positional(parameter)).or(named) {
            return Ok(written.clone());
        }
        let is_item = if is_positional(parameter) { self.has_position(spread, index) } else { Value::bool(false) };
        let item = |body: &mut Self| {
            let items = spread.items.as_ref().expect("there is an item");
            body.item_at(items, &Value::int((index - spread.leading.len()) as i64))
                .and_then(|it| body.fitted(it, parameter))
        };
        self.choose(&is_item, item, |body| {
            let is_entry =
                if takes_name(parameter) { body.has_entry_for(spread, parameter.name) } else { Value::bool(false) };
            let entry = |body: &mut Self| {
                let entries = spread.entries.as_ref().expect("there is an entry");
                body.lookup(entries, &Value::text(parameter.name)).and_then(|it| body.fitted(it, parameter))
            };
            body.choose(&is_entry, entry, |body| match parameter.default {
                Some(_) => default(body).and_then(|it| body.fitted(it, parameter)),
                None => body.unreached(parameter),
            })
        })
    }

    /// The value as one of the parameter's type. The runs in which it is none are left open.
    fn fitted(&mut self, value: Value, parameter: &Parameter<'a>) -> Lowering<Value> {
        match self.arm(|body| body.hand_over(value, &parameter.ty)) {
            Err(fault) if fault.is_type_error() => {
                self.give_up(&fault);
                self.unreached(parameter)
            }
            fitting => fitting.map(|arm| self.place(arm)).map(|it| self.loaded(it)),
        }
    }

    fn unreached(&mut self, parameter: &Parameter<'a>) -> Lowering<Value> {
        self.end_run();
        self.known(&parameter.ty, "this argument").map(|ty| self.temporary(ty.without_literals()))
    }

    /// For `*args`, which comes after this many parameters.
    fn other_items(&mut self, parameter: &Parameter<'a>, taken: usize, spread: &Spread<'a>) -> Lowering<Value> {
        let all = self.gather_extra(parameter, &Call::of(spread.leading.get(taken..).unwrap_or_default()))?;
        if let Some(items) = &spread.items {
            let first = Value::int(taken.saturating_sub(spread.leading.len()) as i64);
            let (list, others) =
                (self.contents(&all), self.get_item(items, &Index::Slice(vec![first, Value::none()]))?);
            self.extend(&list, &Arg::Value(others))?;
        }
        Ok(all)
    }

    /// For `**kwargs`.
    fn other_entries(
        &mut self,
        parameter: &Parameter<'a>,
        parameters: &[Parameter<'a>],
        spread: &Spread<'a>,
    ) -> Lowering<Value> {
        let others =
            spread.named.iter().filter(|(name, _)| !parameters.iter().any(|it| takes_name(it) && it.name == *name));
        let keywords = others.map(|(name, value)| (*name, Arg::Value(value.clone()))).collect();
        let all = self.gather_extra(parameter, &Call { positional: Vec::new(), keywords })?;
        if let Some(entries) = &spread.entries {
            let keys = self.open_value(entries)?;
            self.for_each(&keys, &mut |body, key| {
                let is_other = body.names_no_parameter(&key, parameters)?;
                body.when(&is_other, |body| {
                    body.lookup(entries, &key).and_then(|value| body.put(&all, key, Some(value)))
                })
            })?;
        }
        Ok(all)
    }
}

fn is_positional(parameter: &Parameter) -> bool {
    matches!(parameter.passing, Passing::Position | Passing::Either)
}

fn takes_name(parameter: &Parameter) -> bool {
    matches!(parameter.passing, Passing::Either | Passing::Keyword)
}
