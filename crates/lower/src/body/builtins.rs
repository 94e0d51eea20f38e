//! Builtin functions and constants. Those that are not lowered here are looked up in the library.

use ruff_python_ast::{Expr, Operator};
use silu_ir::{CheckKind, Op, Origin};
use silu_semantic::{Known, stubs};

use super::Body;
use super::call::{Arg, Call};
use super::collections::Container;
use super::dynamic::Outline;
use super::emit::Value;
use super::iterate::Iteration;
use crate::fault::Lowering;
use crate::slots::LOOSE;
use crate::tracked::Tracked;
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
    let is_known = PYTHON_BUILTINS.split(' ').any(|known| known == name);
    !(is_known
        || is_exception(name)
        || name.contains(['.', '<'])
        || name.starts_with("__")
        || stubs::entity(name).is_some())
}

/// Whether `owner.attribute` is an attribute of a value that the stubs describe, and has no model under its full name.
pub fn is_outside_value(owner: &str, attribute: &str) -> bool {
    let is_modelled = silu_semantic::library::function(&format!("{}__{attribute}", owner.replace('.', "__"))).is_some();
    !is_modelled
        && owner.contains('.')
        && owner != Known::Environ.name()
        && matches!(stubs::entity(owner), Some(stubs::Entity::Value(_)))
}

impl<'a> Body<'_, 'a> {
    pub(super) fn builtin_value(&mut self, name: &str) -> Lowering<Value> {
        Ok(match Known::named(name) {
            Some(Known::Pi) => Value::float(std::f64::consts::PI),
            Some(Known::Tau) => Value::float(std::f64::consts::TAU),
            Some(Known::E) => Value::float(std::f64::consts::E),
            Some(Known::Inf) => Value::float(f64::INFINITY),
            Some(Known::Nan) => Value::float(f64::NAN),
            _ if let Some(text) = super::standard::string_constant(name) => Value::text(&text),
            _ if let Some(function) = super::running::running_value(name).filter(|_| !self.world.is_open()) => {
                return self.call_generic(function, &Call::default());
            }
            _ if !self.world.is_open()
                && let Some(value) = self.module_value(name) =>
            {
                value
            }
            Some(Known::MaxSize) => Value::int(i64::MAX),
            Some(Known::Argv) => self.op(Op::Arguments, &[], Ty::list(Ty::Str)),
            Some(Known::TypeChecking) => Value::bool(false),
            Some(Known::Name) if let Some(module) = self.imported_module() => Value::text(module),
            // The prover cannot tell whether a function's file is run or imported.
            Some(Known::Name)
                if self.world.is_dynamic()
                    || self.world.is_closed()
                    || matches!(self.world.routine(self.id).origin, Origin::Module { .. }) =>
            {
                Value::text("__main__")
            }
            Some(Known::NotImplemented) => self.not_implemented(),
            Some(Known::Name) if self.world.is_open() => {
                let module = self.world.project.module_of(self.span.file).map_or("", |it| it.name.as_str());
                let imported = silu_ir::Replay::ModuleName(silu_ir::Constant::text(module));
                let is_constant = matches!(self.world.routine(self.id).origin, Origin::Initializer(_));
                return self.outside(
                    &[],
                    Ty::Str,
                    silu_ir::Reach::Nothing,
                    if is_constant { silu_ir::Replay::Unknown } else { imported },
                );
            }
            // Whether it can be called with its arguments shows at the call.
            _ if !self.world.is_open()
                && !self.world.is_static()
                && (self.is_runnable(name)
                    || matches!(stubs::entity(name), Some(stubs::Entity::Function | stubs::Entity::Class))
                    || name.starts_with("str.")) =>
            {
                self.track(Tracked::Outside(name.into()), &Value::none())
            }
            _ => return self.require_builtin(name, "using `{}` as a value").and_then(|()| self.outside_name(name)),
        })
    }

    /// For a name that has no model: only the prover can go on, and only if it exists. The template says what is refused.
    fn require_builtin(&mut self, name: &str, template: &str) -> Lowering<()> {
        match name.split('.').next().unwrap_or(name) {
            root if is_undefined(name) && !self.world.project.imports_outside(self.span.file, root) => {
                let message = format!("name '{root}' is not defined");
                // As a test for IPython does. Elsewhere the name is more likely one that is added to `builtins`.
                let unit_tests_for_it = self.world.project.uses("NameError").iter().any(|it| {
                    matches!(it.unit, silu_semantic::Unit::Def(def) if def.file == self.span.file && def.syntax.range.contains(self.span.start.into()))
                });
                if !unit_tests_for_it || !self.world.is_open() {
                    return self.type_error(message);
                }
                let failure = super::emit::Failure::new(silu_ir::CheckKind::Unbound, &message).class("NameError");
                self.check(&Value::bool(false), failure);
                Ok(())
            }
            _ if self.world.is_open() || !self.world.is_static() && super::raising::is_exception_class(name) => Ok(()),
            _ => self.unsupported(template.replace("{}", name)),
        }
    }

    pub(super) fn call_builtin(&mut self, name: &str, call: &Call<'a>, hint: &Ty) -> Lowering<Value> {
        let call = &self.with_tuples_spread(call);
        match self.world.is_closed() && call.is_spread() {
            true => self.call_by_count(call, |body, call| body.call_unspread(name, call, hint)),
            false => self.call_unspread(name, call, hint),
        }
    }

    fn call_unspread(&mut self, name: &str, call: &Call<'a>, hint: &Ty) -> Lowering<Value> {
        if self.in_library()
            && let Some(result) = self.call_internal(name, call)
        {
            return result;
        }
        if let Some(result) = self
            .call_running(name, call)
            .or_else(|| self.call_regex(name, call))
            .or_else(|| self.call_environment(name, call, hint))
        {
            return result;
        }
        let Some(known) = Known::named(name) else { return self.call_library_builtin(name, call) };
        if let Some(result) = self.call_proof(known, call) {
            return result;
        }
        match known {
            Known::Print => self.print(call),
            Known::Len => self.length(call),
            Known::Min | Known::Max => self.extreme(name, call),
            Known::Sum => self.sum(call, Operator::Add),
            Known::Prod if call.positional.len() == 1 => self.sum(call, Operator::Mult),
            Known::Sorted => self.sort(call, false),
            Known::Next if let Some(first) = self.first_item(call) => first,
            Known::Next if !self.world.is_static() => self.next_call(call),
            Known::Iter
                if !self.world.is_static()
                    && let ([iterable], []) = (&call.positional[..], &call.keywords[..]) =>
            {
                self.argument(iterable).and_then(|it| self.iterator_of(it))
            }
            Known::Partial if !self.world.is_static() => self.partial(call),
            Known::SetAttr
                if !self.world.is_static()
                    && let ([Arg::Expr(owner), Arg::Expr(Expr::StringLiteral(attribute)), value], []) =
                        (&call.positional[..], &call.keywords[..]) =>
            {
                self.set_by_name(owner, attribute.value.to_str(), value)
            }
            Known::UpdateWrapper
                if !self.world.is_static()
                    && let ([Arg::Expr(wrapper), wrapped], []) = (&call.positional[..], &call.keywords[..])
                    && wrapper.as_name_expr().is_some_and(|it| self.nested_function(&it.id).is_some()) =>
            {
                let wrapper = self.expr(wrapper)?;
                self.argument(wrapped).map(|_| wrapper)
            }
            Known::Copy | Known::DeepCopy if self.world.is_open() => self.call_copy(known, call),
            Known::Copy | Known::DeepCopy => self.copied(call, known == Known::DeepCopy),
            Known::Run
                if self.world.is_open()
                    && let ([coroutine], []) = (&call.positional[..], &call.keywords[..]) =>
            {
                self.argument(coroutine).and_then(|it| self.run_coroutine(&it))
            }
            Known::Suppress if !self.world.is_static() && call.keywords.is_empty() => {
                let mut classes = Vec::new();
                for class in &call.positional {
                    let Arg::Expr(class) = class else { return self.unsupported("`suppress` of a computed class") };
                    self.classes_in(class, &mut classes, 0)?;
                }
                Ok(self.track(Tracked::Suppress(classes), &Value::none()))
            }
            Known::All | Known::Any => {
                let ([iterable], []) = self.arguments(call, name, [""], [])?;
                let (iteration, is_any) = (self.open(&iterable)?, name == "any");
                let flip = |body: &mut Self, value: Value| if is_any { value } else { body.not(&value) };
                let found =
                    self.search(&iteration, &mut |body, item| body.truth(&item).map(|holds| flip(body, holds)))?;
                Ok(flip(self, found))
            }
            Known::Dict => {
                let dict = self.empty(Container::Dict, hint);
                self.update(&dict, name, call).map(|()| dict)
            }
            Known::List | Known::Set if call.keywords.is_empty() => {
                let ([], [iterable]) = self.arguments(call, name, [], [""])?;
                let container = self.empty(if name == "list" { Container::List } else { Container::Set }, hint);
                iterable.iter().try_for_each(|iterable| self.extend(&container, iterable)).map(|()| container)
            }
            Known::IsInstance => match self.arguments(call, name, ["", ""], [])?.0 {
                [value, Arg::Expr(classes)] => {
                    self.argument(&value).and_then(|value| self.is_instance(&value, classes))
                }
                _ => self.unsupported("this use of `isinstance`"),
            },
            Known::Bool | Known::Str | Known::Repr | Known::SysExit | Known::Exit
                if call.positional.len() <= 1 && call.keywords.is_empty() =>
            {
                let value = call.positional.first().map(|value| self.argument(value)).transpose()?;
                match (name, value) {
                    ("bool", value) => self.truth(&value.unwrap_or(Value::none())),
                    ("str", value) => self.str(&value.unwrap_or(Value::text(""))),
                    ("repr", Some(value)) => self.repr(&value),
                    ("repr", None) => self.type_error("too few arguments for repr()"),
                    (_, status) => self.halt(&status.unwrap_or(Value::none())),
                }
            }
            Known::Str if call.positional.len() + call.keywords.len() > 1 => {
                self.call_generic(silu_semantic::library::function("bytes__decode").expect("the library decodes"), call)
            }
            Known::Input if let ([prompt], []) = (&call.positional[..], &call.keywords[..]) => {
                let prompt = self.argument(prompt).and_then(|prompt| self.str(&prompt))?;
                self.library("builtin__input", &[prompt])
            }

            Known::Format => self.format_builtin(call),
            Known::DivMod | Known::Pow if call.positional.len() == 2 && call.keywords.is_empty() => {
                let (left, right) = (self.argument(&call.positional[0])?, self.argument(&call.positional[1])?);
                if name == "pow" { self.binary(&left, Operator::Pow, &right) } else { self.divmod(&left, &right) }
            }
            Known::Gcd if call.positional.len() > 2 && call.keywords.is_empty() => {
                let values = call.positional.iter().map(|value| self.argument(value)).collect::<Lowering<Vec<_>>>()?;
                // Only the last divisor has to fit in 64 bits.
                let mut divisor = values[0].clone();
                for value in &values[1..values.len() - 1] {
                    divisor = self.library("common_divisor", &[divisor, value.clone()])?;
                }
                self.library("math__gcd", &[divisor, values[values.len() - 1].clone()])
            }
            Known::Int if call.positional.is_empty() && call.keywords.is_empty() => Ok(Value::int(0)),
            Known::Float if call.positional.is_empty() && call.keywords.is_empty() => Ok(Value::float(0.0)),
            Known::Round if call.positional.len() + call.keywords.len() == 2 => {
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
            Known::Ord => self.by_type_of_first(name, name, call),
            Known::Abs
            | Known::Int
            | Known::Float
            | Known::Round
            | Known::Floor
            | Known::Ceil
            | Known::Trunc
            | Known::Log
            | Known::Log2
            | Known::Log10 => self.by_type_of_first(name, name.trim_start_matches("math."), call),
            Known::Range if self.world.is_dynamic() => match self.open_builtin(known, call)? {
                Some(Iteration::Range { counter, stop, step }) => self.stand_in("range_", &[counter, stop, step]),
                _ => unreachable!("`range` opens as a range"),
            },
            Known::Tuple if self.world.is_dynamic() => {
                let ([], [iterable]) = self.arguments(call, name, [], [""])?;
                let items = self.empty(Container::List, &LOOSE);
                iterable.iter().try_for_each(|iterable| self.extend(&items, iterable))?;
                self.library("tuple_from", &[items])
            }
            Known::HasAttr | Known::GetAttr | Known::Hash | Known::Callable | Known::ItemGetter | Known::AttrGetter
                if !self.world.is_static() =>
            {
                self.call_reflection(known, call)
            }
            Known::OrderedDict
            | Known::Tuple
            | Known::Deque
            | Known::Counter
            | Known::DefaultDict
            | Known::FrozenSet => self.construct_wrapper(known, call, hint),
            _ if let Some(result) = self.call_standard(known, call, hint) => result,
            Known::Range | Known::Enumerate | Known::Zip | Known::Map | Known::Reversed => self.lazy_value(known, call),

            Known::Require => self.unsupported("`require` anywhere but at the start of a function"),
            _ => self.call_library_builtin(name, call),
        }
    }

    fn call_library_builtin(&mut self, name: &str, call: &Call<'a>) -> Lowering<Value> {
        match (name.split_once('.'), &call.positional[..]) {
            _ if let Some(primitive) = name.strip_prefix("silu.raw.") => self.call_raw(primitive, call),
            _ if name == "filter"
                && let Err(fault) = self.refuse_stopping(call) =>
            {
                Err(fault)
            }
            // `str.lower` as a key.
            (Some(("str", method)), [Arg::Value(receiver @ Value { ty: Ty::Str | Ty::Dynamic, .. })]) => {
                let receiver = self.operand_of_type(receiver.clone(), &Ty::Str)?;
                self.call_method(&receiver, method, &Call::default())
            }
            // As in `dict.clear(table)`.
            (Some((class @ ("list" | "dict" | "set" | "str"), method)), [first, rest @ ..])
                if self.world.has_unions()
                    && let Ok(receiver) = self.arm(|body| body.argument(first))
                    && receiver.value.ty.builtin_name() == class
                    && self.has_builtin_method(&receiver.value, method)
                    && !matches!(method, "fromkeys" | "maketrans")
                    && !method.starts_with('_') =>
            {
                let receiver = self.place(receiver);
                self.call_method(&receiver, method, &Call { positional: rest.into(), keywords: call.keywords.clone() })
            }
            (Some(("bisect" | "heapq" | "math" | "sys", _)), _)
                if let Some(function) =
                    silu_semantic::library::function(&name.replace('.', "__")).filter(|it| it.1.returns.is_some()) =>
            {
                self.call_generic(function, call)
            }
            (None, given)
                if let Some(function) = self
                    .library_variant(&format!("builtin__{name}"), given.len())
                    .filter(|it| !self.world.is_static() || it.1.returns.is_some()) =>
            {
                self.call_generic(function, call)
            }
            (Some((base @ ("list" | "dict" | "set" | "str"), method)), [first, rest @ ..])
                if self.world.is_open()
                    && let Ok(object) = self.arm(|body| body.argument(first))
                    && let Ty::Object(class, _) = object.value.ty
                    && self.world.builtin_field(class).is_some_and(|it| it.1.builtin_name() == base) =>
            {
                let (object, base) = (self.place(object), self.world.project.outside_base(class, base));
                self.call_on_base(
                    &object,
                    base,
                    method,
                    &Call { positional: rest.into(), keywords: call.keywords.clone() },
                )
            }
            _ if let Some(result) = self.call_model(name, call) => result,
            // As in `Exception.__init__(self, message)`.
            (_, [Arg::Expr(first), rest @ ..])
                if let Some(base) = name.strip_suffix(".__init__")
                    && !self.world.is_open()
                    && super::raising::is_exception_class(base) =>
            {
                let (object, call) =
                    (self.expr(first)?, Call { positional: rest.into(), keywords: call.keywords.clone() });
                self.call_on_base(&object, silu_semantic::Hint::named(base), "__init__", &call)
            }
            (_, [Arg::Expr(first), rest @ ..])
                if let Some(base) = name.strip_suffix(".__init__")
                    && self.world.is_open() =>
            {
                let object =
                    self.expr(first).and_then(|object| self.as_outside(&object, silu_semantic::Hint::named(base)))?;
                self.opaque_method(
                    &object,
                    "__init__",
                    &Call { positional: rest.into(), keywords: call.keywords.clone() },
                )
            }
            _ => self.require_builtin(name, "`{}`").and_then(|()| self.call_outside(name, call)),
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
        let mut rest = Call { positional: call.positional[1..].to_vec(), keywords: call.keywords.clone() };
        // The library's `None` stands for a base that is left out.
        if let ("log", [base]) = (stem, &mut rest.positional[..]) {
            let given = self.argument(base)?;
            *base = Arg::Value(if given.ty.members().contains(&Ty::None) {
                self.operand_of_type(given, &Ty::Float)?
            } else {
                given
            });
        }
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
        let method = format!("__{}__", stem.trim_end_matches("_digits"));
        self.dispatch_on(first, &[&method, "__index__", "__float__"], |body, first| {
            let is_alone = rest.positional.is_empty() && rest.keywords.is_empty();
            let result = match stem {
                "abs" | "round_digits" => Ty::Any,
                "float" | "log" | "log2" | "log10" => Ty::Float,
                _ => Ty::Int,
            };
            match first.ty {
                Ty::Any | Ty::Outside(..) => {
                    body.unknown_check_on(&[&first], CheckKind::Value, &format!("`{name}`"));
                    return body.handed(&rest.on(&first)).and_then(|(handed, _)| {
                        body.outside(&handed, result, silu_ir::Reach::Nothing, silu_ir::Replay::Unknown)
                    });
                }
                Ty::Object(..) if !is_alone && name == "round" && body.has_special(&first, &method) => {
                    return body.call_attribute(&first, &method, rest);
                }
                Ty::Object(..) | Ty::Enum(_) if is_alone && let Some(answer) = body.special(&first, &method, &[]) => {
                    return match stem {
                        "float" => body.returned_float(answer?),
                        "int" => body.operand_of_type(answer?, &result),
                        _ => answer,
                    };
                }
                Ty::Object(..) | Ty::Enum(_) | Ty::Bytes
                    if body.world.is_open()
                        && silu_semantic::library::function(&format!("{stem}__{}", first.ty.builtin_name()))
                            .is_none() =>
                {
                    return body.unsupported(format!("`{name}` of such a value"));
                }
                _ => {}
            }
            let first = body.promote(first);
            let class = body.world.class_name(&first.ty);
            match body.library_function(&format!("{stem}__{}", first.ty.builtin_name())) {
                Some(_) if name == "int" && !is_alone && first.ty.is_number() => {
                    body.inapplicable("int() can't convert non-string with explicit base")
                }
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
            Some(Iteration::Outside(view, _)) => view,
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
        self.dispatch_on(container, &["__len__"], |body, container| match &container.ty {
            _ if let Some(length) = body.special(&container, "__len__", &[]) => body.protocol_result(length?, &Ty::Int),
            Ty::Any | Ty::Outside(..) => body.opaque_length(&container),
            ty @ Ty::Tracked(..)
                if !body.world.is_closed()
                    || matches!(
                        body.world.tracked(ty),
                        Some(crate::tracked::Tracked::Range | crate::tracked::Tracked::View(_))
                    ) =>
            {
                match body.open_tracked(&container)? {
                    Iteration::Range { counter, stop, step } => body.library("range_size", &[counter, stop, step]),
                    _ => body.held(&container).map(|table| body.len(&table)),
                }
            }
            Ty::Class(class) => body.enum_members(*class).map(|members| Value::int(members.len() as i64)),
            Ty::Wrapper(
                crate::wrappers::Wrapper::View(
                    crate::wrappers::Interface::Iterable | crate::wrappers::Interface::Iterator,
                ),
                _,
            ) => body.unsupported("`len` of an iterable"),
            Ty::Tuple(items) => Ok(Value::int(items.len() as i64)),
            Ty::List(_) | Ty::Dict(..) | Ty::Set(_) | Ty::Str | Ty::Bytes | Ty::Wrapper(..) => Ok(body.len(&container)),
            ty => body.inapplicable(format!("object of type '{}' has no len()", body.world.class_name(ty))),
        })
    }
}
