//! Builtin functions and constants. Those that are not lowered here are looked up in the library.

use ruff_python_ast::{CmpOp, Expr, Operator};
use silu_ir::{CheckKind, Effect, Op, Origin};

use super::Body;
use super::call::{Arg, Call};
use super::collections::Container;
use super::dynamic::Outline;
use super::emit::{Failure, Value};
use super::iterate::Iteration;
use crate::fault::Lowering;
use crate::slots::{LOOSE, Role};
use crate::ty::Ty;

/// CPython's builtins, exceptions aside. A name that is not here is a mistake, not a gap in the subset.
const PYTHON_BUILTINS: &str = "Ellipsis NotImplemented abs aiter all anext any ascii bin bool breakpoint bytearray bytes \
    callable chr classmethod compile complex delattr dict dir divmod enumerate eval exec exit filter float format \
    frozenset getattr globals hasattr hash help hex id input int isinstance issubclass iter len list locals map max \
    memoryview min next object oct open ord pow print property quit range repr reversed round set setattr slice sorted \
    staticmethod str sum super tuple type vars zip";

const EXCEPTIONS: &str = "ArithmeticError AssertionError AttributeError BaseException BufferError ConnectionError \
    EOFError Exception FileExistsError FileNotFoundError FloatingPointError IOError ImportError IndexError KeyError \
    KeyboardInterrupt LookupError MemoryError NameError NotImplementedError OSError OverflowError PermissionError \
    RecursionError RuntimeError StopIteration SyntaxError SystemError SystemExit TimeoutError TypeError \
    UnboundLocalError UnicodeError ValueError Warning ZeroDivisionError";

pub fn is_exception(name: &str) -> bool {
    EXCEPTIONS.split(' ').any(|known| known == name)
}

pub fn is_undefined(name: &str) -> bool {
    let is_known = PYTHON_BUILTINS.split(' ').chain(crate::modules::KNOWN_MODULES).any(|known| known == name);
    !(is_known || is_exception(name) || name.contains('.') || name.starts_with("__"))
}

impl<'a> Body<'_, 'a> {
    pub(super) fn builtin_value(&mut self, name: &str) -> Lowering<Value> {
        Ok(match name {
            "math.pi" => Value::float(std::f64::consts::PI),
            "math.tau" => Value::float(std::f64::consts::TAU),
            "math.e" => Value::float(std::f64::consts::E),
            "math.inf" => Value::float(f64::INFINITY),
            "math.nan" => Value::float(f64::NAN),
            _ if let Some(text) = super::standard::string_constant(name) => Value::text(&text),
            "sys.maxsize" => Value::int(i64::MAX),
            "sys.argv" => self.op(Op::Arguments, &[], Ty::list(Ty::Str)),
            "typing.TYPE_CHECKING" => Value::bool(false),
            "__name__" if let Some(module) = self.imported_module() => Value::text(&module.name),
            // The prover cannot tell whether a function's file is run or imported.
            "__name__"
                if self.world.is_dynamic || matches!(self.world.routine(self.id).origin, Origin::Module { .. }) =>
            {
                Value::text("__main__")
            }
            _ => return self.unknown_builtin(name, "using `{}` as a value"),
        })
    }

    fn unknown_builtin<T>(&self, name: &str, template: &str) -> Lowering<T> {
        let root = name.split('.').next().unwrap_or(name);
        match root.strip_prefix("unimported ") {
            Some(module) => self.type_error(format!("name '{module}' is not defined; add `import {module}`")),
            None if is_undefined(root) => self.type_error(format!("name '{root}' is not defined")),
            None => self.unsupported(template.replace("{}", name)),
        }
    }

    pub(super) fn call_builtin(&mut self, name: &str, call: &Call<'a>, hint: &Ty) -> Lowering<Value> {
        if let Some(result) = self.call_proof(name, call) {
            return result;
        }
        if self.in_library()
            && let Some(result) = self.call_internal(name, call)
        {
            return result;
        }
        match name {
            "print" => self.print(call),
            "len" => self.length(call),
            "min" | "max" => self.extreme(name, call),
            "sum" => self.sum(call, Operator::Add),
            "math.prod" if call.positional.len() == 1 => self.sum(call, Operator::Mult),
            "sorted" => self.sort(call, false),
            "all" | "any" => {
                let ([iterable], []) = self.arguments(call, name, [""], [])?;
                let (iteration, is_any) = (self.open(&iterable)?, name == "any");
                let flip = |body: &mut Self, value: Value| if is_any { value } else { body.not(&value) };
                let found =
                    self.search(&iteration, &mut |body, item| body.truth(&item).map(|holds| flip(body, holds)))?;
                Ok(flip(self, found))
            }
            "dict" => {
                let dict = self.empty(Container::Dict, hint);
                self.update(&dict, name, call).map(|()| dict)
            }
            "list" | "set" if call.keywords.is_empty() => {
                let ([], [iterable]) = self.arguments(call, name, [], [""])?;
                let container = self.empty(if name == "list" { Container::List } else { Container::Set }, hint);
                iterable.iter().try_for_each(|iterable| self.extend(&container, iterable)).map(|()| container)
            }
            "isinstance" => match self.arguments(call, name, ["", ""], [])?.0 {
                [value, Arg::Expr(classes)] => {
                    self.argument(&value).and_then(|value| self.is_instance(&value, classes))
                }
                _ => self.unsupported("this use of `isinstance`"),
            },
            "bool" | "str" | "repr" | "sys.exit" | "exit" if call.positional.len() <= 1 && call.keywords.is_empty() => {
                let value = call.positional.first().map(|value| self.argument(value)).transpose()?;
                match (name, value) {
                    ("bool", value) => self.truth(&value.unwrap_or(Value::none())),
                    ("str", value) => self.str(&value.unwrap_or(Value::text(""))),
                    ("repr", Some(value)) => self.repr(&value),
                    ("repr", None) => self.type_error("too few arguments for repr()"),
                    (_, status) => self.halt(&status.unwrap_or(Value::none())),
                }
            }
            "str" if call.positional.len() + call.keywords.len() > 1 => {
                self.call_generic(crate::library::function("bytes__decode").expect("the library decodes"), call)
            }
            "input" if let ([prompt], []) = (&call.positional[..], &call.keywords[..]) => {
                let prompt = self.argument(prompt).and_then(|prompt| self.str(&prompt))?;
                self.library("builtin__input", &[prompt])
            }
            "format" if self.world.is_dynamic => {
                let ([value], [spec]) = self.arguments(call, name, [""], [""])?;
                let (value, spec) =
                    (self.argument(&value)?, self.argument(&spec.unwrap_or(Arg::Value(Value::text(""))))?);
                self.library("format_computed", &[value, spec])
            }
            "format" => self.format_builtin(call),
            "divmod" | "pow" if call.positional.len() == 2 && call.keywords.is_empty() => {
                let (left, right) = (self.argument(&call.positional[0])?, self.argument(&call.positional[1])?);
                if name == "pow" {
                    return self.binary(&left, Operator::Pow, &right);
                }
                let parts =
                    [self.binary(&left, Operator::FloorDiv, &right)?, self.binary(&left, Operator::Mod, &right)?];
                Ok(self.new_tuple(&parts))
            }
            "math.gcd" if call.positional.len() > 2 && call.keywords.is_empty() => {
                let values = call.positional.iter().map(|value| self.argument(value)).collect::<Lowering<Vec<_>>>()?;
                // Only the last divisor has to fit in 64 bits.
                let mut divisor = values[0].clone();
                for value in &values[1..values.len() - 1] {
                    divisor = self.library("common_divisor", &[divisor, value.clone()])?;
                }
                self.library("math__gcd", &[divisor, values[values.len() - 1].clone()])
            }
            "int" if call.positional.is_empty() && call.keywords.is_empty() => Ok(Value::int(0)),
            "float" if call.positional.is_empty() && call.keywords.is_empty() => Ok(Value::float(0.0)),
            "round" if call.positional.len() + call.keywords.len() == 2 => {
                let ([number], [digits]) = self.arguments(call, name, ["number"], ["ndigits"])?;
                let (number, digits) =
                    (self.argument(&number)?, self.argument(&digits.expect("there are two arguments"))?);
                let is_whole = self.holds(&digits, &Ty::None);
                let to_digits = |body: &mut Self| {
                    let digits = body.without_none(digits);
                    body.by_type_of(&number, (name, "round_digits"), &Call::of(&[digits]))
                };
                self.choose(&is_whole, |body| body.by_type_of(&number, (name, name), &Call::default()), to_digits)
            }
            "ord" => self.by_type_of_first(name, name, call),
            "abs" | "int" | "float" | "round" | "math.floor" | "math.ceil" | "math.trunc" | "math.log"
            | "math.log2" | "math.log10" => self.by_type_of_first(name, name.trim_start_matches("math."), call),
            "range" if self.world.is_dynamic => match self.open_builtin(name, call)? {
                Some(Iteration::Range { counter, stop, step }) => self.stand_in("range_", &[counter, stop, step]),
                _ => unreachable!("`range` opens as a range"),
            },
            "tuple" if self.world.is_dynamic => {
                let ([], [iterable]) = self.arguments(call, name, [], [""])?;
                let items = self.empty(Container::List, &LOOSE);
                iterable.iter().try_for_each(|iterable| self.extend(&items, iterable))?;
                self.library("tuple_from", &[items])
            }
            "tuple" => self.construct_wrapper(name, call, hint),
            "collections.deque" | "collections.Counter" | "collections.defaultdict" | "typing.Counter" => {
                self.construct_wrapper(name.rsplit('.').next().unwrap_or(name), call, hint)
            }
            _ if let Some(result) = self.call_standard(name, call, hint) => result,
            "range" | "enumerate" | "zip" | "map" | "reversed" => {
                self.unsupported(format!("keeping `{name}(...)` as a value"))
            }
            _ if let Some(primitive) = name.strip_prefix("silu.raw.") => self.call_raw(primitive, call),
            "silu.require" => self.unsupported("`require` anywhere but at the start of a function"),
            _ => self.call_library_builtin(name, call),
        }
    }

    fn call_library_builtin(&mut self, name: &str, call: &Call<'a>) -> Lowering<Value> {
        match (name.split_once('.'), &call.positional[..]) {
            // `str.lower` as a key.
            (Some(("str", method)), [Arg::Value(receiver @ Value { ty: Ty::Str | Ty::Dynamic, .. })]) => {
                let receiver = self.operand_of_type(receiver.clone(), &Ty::Str)?;
                self.call_method(&receiver, method, &Call::default())
            }
            (Some(("bisect" | "heapq" | "math" | "sys", _)), _)
                if let Some(function) = crate::library::function(&name.replace('.', "__")) =>
            {
                self.call_generic(function, call)
            }
            (None, _) if let Some(function) = crate::library::function(&format!("builtin__{name}")) => {
                self.call_generic(function, call)
            }
            _ => self.unknown_builtin(name, "`{}`"),
        }
    }

    /// Calls the library's `stem__int`, `stem__float` or `stem__str`.
    fn by_type_of_first(&mut self, name: &str, stem: &str, call: &Call<'a>) -> Lowering<Value> {
        let Some(first) = call.positional.first() else {
            return self.unsupported(format!("`{name}` without a positional argument"));
        };
        let first = match first {
            Arg::Expr(expr) if name != "abs" && self.world.is_python(self.span.file) => {
                self.real_argument(expr, name)?
            }
            _ => self.argument(first)?,
        };
        let rest = Call { positional: call.positional[1..].to_vec(), keywords: call.keywords.clone() };
        self.by_type_of(&first, (name, stem), &rest)
    }

    fn by_type_of(&mut self, first: &Value, (name, stem): (&str, &str), rest: &Call<'a>) -> Lowering<Value> {
        if first.is_dynamic() {
            let result = match stem {
                "abs" | "round_digits" => Ty::Dynamic,
                "float" | "log" | "log2" | "log10" => Ty::Float,
                _ => Ty::Int,
            };
            let (outline, name, stem) = (Outline::on_first(stem, result), name.to_string(), stem.to_string());
            return self.outlined_call(outline, first, rest, move |body, first, rest| {
                body.by_type_of(first, (&name, &stem), rest)
            });
        }
        self.dispatch(first, |body, first| {
            let first = body.promote(first);
            let class = body.world.class_name(&first.ty);
            match crate::library::function(&format!("{stem}__{}", first.ty.builtin_name())) {
                Some(function) => body.call_generic(function, &rest.on(&first)),
                None => body.inapplicable(match name {
                    "abs" => format!("bad operand type for abs(): '{class}'"),
                    "int" => {
                        format!("int() argument must be a string, a bytes-like object or a real number, not '{class}'")
                    }
                    "float" => format!("float() argument must be a string or a real number, not '{class}'"),
                    "ord" => format!("ord() expected string of length 1, but {class} found"),
                    "round" => format!("type {class} doesn't define __round__ method"),
                    _ => format!("must be real number, not {class}"),
                }),
            }
        })
    }

    fn length(&mut self, call: &Call<'a>) -> Lowering<Value> {
        let ([container], []) = self.arguments(call, "len", [""], [])?;
        let container = match self.open_lazy(&container)? {
            Some(Iteration::Range { counter, stop, step }) => {
                return self.library("range_size", &[counter, stop, step]);
            }
            Some(Iteration::Table { size, .. }) => return Ok(size),
            Some(Iteration::Dynamic(cursor)) => cursor.source,
            Some(_) => return self.unsupported("`len` of an iterator"),
            None => self.argument(&container)?,
        };
        self.length_of(&container)
    }

    pub(super) fn length_of(&mut self, container: &Value) -> Lowering<Value> {
        if container.is_dynamic() {
            let outline = Outline::on_first("len", Ty::Int).flat();
            return self.outlined(outline, &[container], |body, held| body.length_of(&held[0]));
        }
        self.dispatch(container, |body, container| match &container.ty {
            _ if let Some(length) = body.special(&container, "__len__", &[]) => body.operand_of_type(length?, &Ty::Int),
            Ty::Tuple(items) => Ok(Value::int(items.len() as i64)),
            Ty::List(_) | Ty::Dict(..) | Ty::Set(_) | Ty::Str | Ty::Bytes | Ty::Wrapper(..) => Ok(body.len(&container)),
            ty => body.inapplicable(format!("object of type '{}' has no len()", body.world.class_name(ty))),
        })
    }

    fn print(&mut self, call: &Call<'a>) -> Lowering<Value> {
        let mut values = Vec::new();
        for argument in &call.positional {
            values.push(match argument {
                Arg::Expr(Expr::Starred(starred)) => {
                    let items = self.items_of(&Arg::Expr(&starred.value), None)?;
                    (self.library("list__copy", &[items])?, true)
                }
                _ => (self.argument(argument)?, false),
            });
        }
        let (mut separator, mut end) = (Value::text(" "), Value::text("\n"));
        for (name, value) in &call.keywords {
            if matches!((*name, value), ("file", Arg::Expr(file)) if self.names_builtin(file, "sys.stdout")) {
                continue;
            }
            if !matches!(*name, "sep" | "end" | "flush") {
                return self.unsupported(format!(
                    "`print` with {}",
                    if *name == "file" { "a file other than `sys.stdout`".into() } else { format!("`{name}=`") }
                ));
            }
            match (*name, self.argument(value)?) {
                ("flush", _) => {}
                ("sep", value) => separator = self.text_or(value, separator)?,
                (_, value) => end = self.text_or(value, end)?,
            }
        }
        // With `*items`, only the run shows which value comes first.
        let started = values.iter().any(|(_, is_starred)| *is_starred).then(|| self.copy(&Value::bool(false)));
        for (index, (value, is_starred)) in values.iter().enumerate() {
            let mut write = |body: &mut Self, value: Value| {
                body.when(started.as_ref().unwrap_or(&Value::bool(index > 0)), |body| {
                    body.effect(Effect::Write, &[&separator]);
                    Ok(())
                })?;
                started.iter().for_each(|started| body.op_into(started, Op::Copy, &[&Value::bool(true)]));
                body.str(&value).map(|text| body.effect(Effect::Write, &[&text]))
            };
            if *is_starred {
                self.open_value(value).and_then(|items| self.for_each(&items, &mut write))?;
            } else {
                write(self, value.clone())?;
            }
        }
        self.effect(Effect::Write, &[&end]);
        Ok(Value::none())
    }

    fn text_or(&mut self, text: Value, default: Value) -> Lowering<Value> {
        let is_absent = self.holds(&text, &Ty::None);
        self.choose(
            &is_absent,
            |_| Ok(default),
            |body| {
                let text = body.without_none(text);
                body.hand_over(text, &Ty::Str)
            },
        )
    }

    /// `sum`, or with another operator `math.prod`.
    fn sum(&mut self, call: &Call<'a>, op: Operator) -> Lowering<Value> {
        let ([iterable], [start]) = self.arguments(call, "sum", [""], ["start"])?;
        let iteration = self.open(&iterable)?;
        let start = self.argument(&start.unwrap_or(Arg::Value(Value::int((op == Operator::Mult).into()))))?;
        let start = self.promote(start);
        if start.ty == Ty::Str {
            return self.type_error("sum() can't sum strings");
        }
        if start.is_dynamic() {
            self.library("check_summable", std::slice::from_ref(&start))?;
        }
        // Floats are added as floats throughout. Only a sum of none at all is the int that it started with.
        let (slot, any_item) = (self.site(Role::Variable), self.copy(&Value::bool(false)));
        let mut total = None;
        let adding = self.arm(|body| {
            body.for_each(&iteration, &mut |body, item| {
                let seed = if item.ty == Ty::Float && start.ty == Ty::Int { &item.ty } else { &start.ty };
                body.world.slots.widen(&slot, seed);
                let ty = body.known(&slot, "this sum")?;
                let running = total.insert(body.temporary(ty));
                let added = body.binary(running, op, &item).and_then(|added| body.hand_over(added, &slot))?;
                body.op_into(running, Op::Copy, &[&added]);
                if running.ty == Ty::Float {
                    body.op_into(&any_item, Op::Copy, &[&Value::bool(true)]);
                }
                Ok(())
            })
        })?;
        let total = total.expect("the loop's body was lowered");
        let first = self.hand_over(start.clone(), &total.ty)?;
        self.op_into(&total, Op::Copy, &[&first]);
        self.place(adding);
        if total.ty == Ty::Float && start.ty == Ty::Int {
            self.choose(&any_item, |_| Ok(total), |_| Ok(start))
        } else {
            Ok(total)
        }
    }

    fn key_function(key: Option<Arg<'a>>) -> Option<&'a Expr> {
        key.and_then(|key| if let Arg::Expr(function) = key { Some(function) } else { None })
            .filter(|it| !it.is_none_literal_expr())
    }

    /// A new list of the items, and one of their keys. With no key function the two are one.
    fn items_and_keys(
        &mut self,
        iteration: &Iteration<'a>,
        source: &Arg<'a>,
        key: Option<&'a Expr>,
    ) -> Lowering<(Value, Value)> {
        let items = self.scratch_list(source);
        let keys = key.map_or_else(|| items.clone(), |key| self.scratch_list(&Arg::Expr(key)));
        self.for_each(iteration, &mut |body, item| {
            body.add(&items, item.clone())?;
            key.map_or(Ok(()), |key| body.apply(key, &[item]).and_then(|key| body.add(&keys, key)))
        })?;
        Ok((items, keys))
    }

    /// `sorted`, or with `in_place` the method `sort`, whose list is the first argument.
    pub(super) fn sort(&mut self, call: &Call<'a>, in_place: bool) -> Lowering<Value> {
        let ([iterable], [key, reverse]) = self.arguments(call, "sorted", [""], ["*key", "*reverse"])?;
        let lazy = self.open_lazy(&iterable)?;
        let iterable = if lazy.is_some() { iterable } else { Arg::Value(self.argument(&iterable)?) };
        let reverse = self.argument(&reverse.unwrap_or(Arg::Value(Value::bool(false))))?;
        let items = match lazy {
            Some(iteration) => self.items_and_keys(&iteration, &iterable, None)?.0,
            None => self.items_of(&iterable, None)?,
        };
        let reverse = self.operand_of_type(reverse, &Ty::Int).and_then(|reverse| self.truth(&reverse))?;
        let sorted = match Self::key_function(key) {
            Some(key) => self.sorted_by(&items, key, reverse, in_place)?,
            None => self.library("sorted_items", &[items.clone(), reverse])?,
        };
        if !in_place {
            return Ok(sorted);
        }
        let length = self.len(&items);
        self.effect(Effect::Splice, &[&items, &Value::int(0), &length, &sorted]);
        Ok(Value::none())
    }

    /// The key function works on a copy, and while a list sorts itself CPython shows it as empty.
    fn sorted_by(&mut self, list: &Value, key: &'a Expr, reverse: Value, in_place: bool) -> Lowering<Value> {
        let items = self.library("list__copy", std::slice::from_ref(list))?;
        if in_place {
            self.library("list__clear", std::slice::from_ref(list))?;
        }
        let (iteration, keys) = (self.open_value(&items)?, self.scratch_list(&Arg::Expr(key)));
        self.for_each(&iteration, &mut |body, item| body.apply(key, &[item]).and_then(|key| body.add(&keys, key)))?;
        if in_place {
            let is_refilled = self.truth(list)?;
            let (is_intact, message) = (self.not(&is_refilled), "list modified during sort");
            self.check(&is_intact, Failure::new(CheckKind::Value, message).summary(message));
        }
        self.library("sorted_by", &[items, keys, reverse])
    }

    fn extreme(&mut self, name: &str, call: &Call<'a>) -> Lowering<Value> {
        let mut call = call.clone();
        if call.positional.len() > 1 {
            let values = call.positional.iter().map(|value| self.argument(value)).collect::<Lowering<Vec<_>>>()?;
            if let ([a, b], []) = (&values[..], &call.keywords[..])
                && a.ty == b.ty
                && matches!(a.ty, Ty::Int | Ty::Float)
            {
                return self.library(&format!("builtin__{name}"), &values);
            }
            if call.keywords.is_empty() {
                return values[1..].iter().try_fold(values[0].clone(), |best, value| {
                    let better = self.compare(value, if name == "max" { CmpOp::Gt } else { CmpOp::Lt }, &best)?;
                    self.choose(
                        &better,
                        |body| Ok(body.without_none(value.clone())),
                        |body| Ok(body.without_none(best)),
                    )
                });
            }
            call.positional = vec![Arg::Value(self.new_tuple(&values))];
        }
        let ([iterable], [key, default]) = self.arguments(&call, name, [""], ["*key", "*default"])?;
        let key = Self::key_function(key);
        let iteration = (key.is_some() || default.is_some()).then(|| self.open(&iterable)).transpose()?;
        let default = default.map(|default| self.argument(&default)).transpose()?;
        let (items, keys) = match iteration {
            Some(iteration) => self.items_and_keys(&iteration, &iterable, key)?,
            None => self.items_of(&iterable, None).map(|items| (items.clone(), items))?,
        };
        let any = self.truth(&keys)?;
        let best = |body: &mut Self| {
            let position = body.library(&format!("position_of_{name}"), &[keys])?;
            body.item_at(&items, &position)
        };
        if let Some(default) = default {
            return self.choose(&any, best, |_| Ok(default));
        }
        let failure = Failure::new(CheckKind::Value, &format!("{name}() arg is an empty sequence"));
        self.check(&any, failure.summary(&format!("{name}() of an empty sequence")));
        best(self)
    }
}
