//! `%`, `str.format` and `format`. A template that is a literal becomes what the same f-string would.

use std::iter::Peekable;
use std::str::Chars;

use ruff_python_ast::{Expr, FStringPart};
use silu_ir::{Constant, Op, Operand, Reach, Replay};
use silu_semantic::Binding;

use super::Body;
use super::call::{Arg, Call};
use super::emit::Value;
use super::format::SpecPart;
use crate::fault::Lowering;
use crate::ty::Ty;

impl<'a> Body<'_, 'a> {
    fn template(&self, template: &Value, what: &str) -> Lowering<String> {
        match &template.operand {
            Operand::Constant(Constant::Str(text)) => Ok(text.iter().collect()),
            _ => self.unsupported(format!("{what} with a template that is not a literal")),
        }
    }

    fn with_spec(&mut self, value: Value, spec: &str) -> Lowering<Value> {
        self.format_by(value, spec.chars().map(SpecPart::Char).collect())
    }

    pub(super) fn percent_literal(&mut self, template: &Value, values: &Value) -> Lowering<Value> {
        if let (Operand::Constant(Constant::Bytes(bytes)), true) = (&template.operand, self.world.has_unions()) {
            return self.percent_bytes(bytes, values);
        }
        let template = self.template(template, "`%` formatting")?;
        let is_plain =
            |ty: &Ty| !matches!(ty, Ty::Tuple(_) | Ty::Any | Ty::Outside(..) | Ty::Object(..) | Ty::Wrapper(..));
        let is_object = matches!(&values.ty, Ty::Object(class, _) if self.world.project[*class].kind == silu_semantic::ClassKind::Plain);
        if !matches!(values.ty, Ty::Tuple(_)) && !is_object && !values.ty.members().iter().all(is_plain) {
            return self.unsupported("`%` with a value that may be a tuple");
        }
        let values = if matches!(values.ty, Ty::Tuple(_)) { self.tuple_items(values)? } else { vec![values.clone()] };
        let (mut values, mut rest, mut parts) = (values.into_iter(), template.chars().peekable(), Vec::new());
        loop {
            parts.push(Value::text(&take_while(&mut rest, |c| c != '%')));
            if rest.next().is_none() {
                break;
            }
            parts.push(match rest.next_if_eq(&'%').is_some() {
                true => Value::text("%"),
                false if let Some(value) = values.next() => self.percent_field(&mut rest, value)?,
                false => return self.type_error("not enough arguments for format string"),
            });
        }
        match values.next() {
            Some(_) => self.type_error("not all arguments converted during string formatting"),
            None => Ok(self.concatenate(parts)),
        }
    }

    /// As Latin-1 text. That comes to the same for numbers, and for bytes under `%s`.
    fn percent_bytes(&mut self, template: &[u8], values: &Value) -> Lowering<Value> {
        let values = if matches!(values.ty, Ty::Tuple(_)) { self.tuple_items(values)? } else { vec![values.clone()] };
        let kinds =
            template.split(|byte| *byte == b'%').skip(1).map(|field| field.iter().find(|it| !it.is_ascii_digit()));
        let fits = |(kind, value): (Option<&u8>, &Value)| {
            matches!((kind, &value.ty), (Some(b's'), Ty::Bytes) | (Some(b'd' | b'x' | b'X'), Ty::Int))
        };
        if kinds.clone().count() != values.len() || !kinds.zip(&values).all(fits) {
            return self.unsupported("this `%` formatting of bytes");
        }
        let texts = Vec::from_iter(
            values.into_iter().map(|it| if it.ty == Ty::Bytes { self.op(Op::Cast, &[&it], Ty::Str) } else { it }),
        );
        let (template, texts) =
            (String::from_iter(template.iter().map(|byte| char::from(*byte))), self.new_tuple(&texts));
        self.percent_literal(&Value::text(&template), &texts).map(|text| self.op(Op::Cast, &[&text], Ty::Bytes))
    }

    /// `[flags][width][.precision]kind`
    fn percent_field(&mut self, rest: &mut Peekable<Chars>, value: Value) -> Lowering<Value> {
        let (flags, width) = (take_while(rest, |c| "-+ #0".contains(c)), take_while(rest, |c| c.is_ascii_digit()));
        let precision = rest.next_if_eq(&'.').map(|_| format!(".0{}", take_while(rest, |c| c.is_ascii_digit())));
        let (kind, precision) = (rest.next().unwrap_or('%'), precision.unwrap_or_default());
        let flag = |choices: &str| String::from_iter(choices.chars().find(|choice| flags.contains(*choice)));
        let align = if flags.contains('-') { "<" } else { ">" };
        if matches!(kind, 's' | 'r') {
            let text = if kind == 's' { self.str(&value)? } else { self.repr(&value)? };
            let is_plain = width.is_empty() && precision.is_empty();
            return if is_plain { Ok(text) } else { self.with_spec(text, &format!("{align}{width}{precision}")) };
        }
        let (is_decimal, is_real) = ("diu".contains(kind), "eEfFgG".contains(kind));
        if value.is_dynamic() || !(is_real || "diuxXoc".contains(kind) && precision.is_empty()) {
            return self.unsupported("this `%` conversion");
        }
        let align = if flags.contains('0') && align == ">" && kind != 'c' { "0=" } else { align };
        let spec =
            format!("{align}{}{}{width}{precision}{}", flag("+ "), flag("#"), if is_decimal { 'd' } else { kind });
        let value =
            self.dispatch(&value, |body, it| if let Ty::Enum(_) = it.ty { body.as_builtin(it) } else { Ok(it) })?;
        self.dispatch(&value, |body, value| match value.ty {
            Ty::Float if is_decimal => body.library("int__float", &[value]).and_then(|it| body.with_spec(it, &spec)),
            Ty::Float if is_real => body.with_spec(value, &spec),
            Ty::Bool | Ty::Int => body.with_spec(value, &spec),
            Ty::Object(..) | Ty::Enum(_) => body.unsupported("this `%` conversion"),
            Ty::Str if kind == 'c' => body.unsupported("`%c` of a string"),
            ty => {
                body.inapplicable(format!("%{kind} format: a number is required, not {}", body.world.class_name(&ty)))
            }
        })
    }

    pub(super) fn braces_literal(&mut self, template: &Value, call: &Call<'a>) -> Lowering<Value> {
        let template = self.template(template, "`str.format`")?;
        let mut values = Vec::new();
        let numbered = call.positional.iter().enumerate().map(|(index, value)| (index.to_string(), value));
        for (name, argument) in numbered.chain(call.keywords.iter().map(|(name, value)| (name.to_string(), value))) {
            values.push((name, self.argument(argument).map(|value| self.snapshot(value))?));
        }
        let (mut rest, mut parts) = (template.chars().peekable(), Vec::new());
        let (mut automatic, mut has_numbers) = (0, false);
        loop {
            parts.push(Value::text(&take_while(&mut rest, |c| c != '{' && c != '}')));
            let Some(brace) = rest.next() else { return Ok(self.concatenate(parts)) };
            if rest.next_if_eq(&brace).is_some() {
                parts.push(Value::text(&brace.to_string()));
                continue;
            }
            let field = take_while(&mut rest, |c| c != '{' && c != '}');
            let (head, spec) = field.split_once(':').unwrap_or((&field, ""));
            let (name, conversion) = head.split_once('!').map_or((head, None), |(name, how)| (name, Some(how)));
            let (name, path) = name.split_at(name.find(['.', '[']).unwrap_or(name.len()));
            has_numbers |= name.starts_with(|c: char| c.is_ascii_digit());
            automatic += usize::from(name.is_empty());
            let name = if name.is_empty() { (automatic - 1).to_string() } else { name.into() };
            let is_well_formed = brace == '{' && rest.next() == Some('}') && !(has_numbers && automatic > 0);
            let value = values.iter().find(|it| it.0 == name).filter(|_| is_well_formed);
            let value = match (value.map(|it| self.field_path(it.1.clone(), path)).transpose()?, conversion) {
                (Some(value), None) => value,
                (Some(value), Some("s")) => self.str(&value)?,
                (Some(value), Some("r")) => self.repr(&value)?,
                _ => return self.unsupported("this field of `str.format`"),
            };
            parts.push(self.with_spec(value, spec)?);
        }
    }

    /// The literals that a call of `gettext` or `ngettext` translates.
    pub(super) fn untranslated(&mut self, expr: &'a Expr) -> Option<Vec<&'a str>> {
        let call = expr.as_call_expr().filter(|_| self.world.is_open())?;
        let count = match self.top_level(&call.func)? {
            Binding::Outside(name) if name == "gettext.gettext" => 1,
            Binding::Outside(name) if name == "gettext.ngettext" => 2,
            _ => return None,
        };
        call.arguments.args.get(..count)?.iter().map(|it| Some(it.as_string_literal_expr()?.value.to_str())).collect()
    }

    /// The project's own templates are checked. Whether a translation fits is the business of outside code.
    pub(super) fn format_translation(
        &mut self,
        translation: &'a Expr,
        originals: &[&str],
        call: &Call<'a>,
    ) -> Lowering<Value> {
        let (template, call) = (self.expr(translation)?, self.evaluated_if(true, call)?);
        let (first, last) = (Value::text(originals[0]), Value::text(originals[originals.len() - 1]));
        let is_first = if originals.len() == 1 { Value::bool(true) } else { self.undecided_test()? };
        self.choose(&is_first, |body| body.brace_format(&first, &call), |body| body.brace_format(&last, &call))?;
        let text = self.outside(&[template], Ty::Str, Reach::Nothing, Replay::Opaque)?;
        self.may_have_raised();
        Ok(text)
    }

    /// The builtin `format`, whose spec may be an f-string.
    pub(super) fn format_builtin(&mut self, call: &Call<'a>) -> Lowering<Value> {
        let ([value], [spec]) = self.arguments(call, "format", [""], [""])?;
        let value = self.argument(&value)?;
        if let Some(Arg::Expr(Expr::FString(spec))) = spec
            && let [FStringPart::FString(spec)] = spec.value.as_slice()
            && spec.elements.interpolations().all(|field| field.debug_text.is_none())
        {
            return self.spec_parts(spec.elements.iter()).and_then(|parts| self.format_by(value, parts));
        }
        let spec = self.argument(&spec.unwrap_or(Arg::Value(Value::text(""))))?;
        match self.template(&spec, "`format`") {
            Ok(spec) if !self.world.is_dynamic() => self.with_spec(value, &spec),
            _ => {
                self.operand_of_type(spec, &Ty::Str).and_then(|spec| self.format_by(value, vec![SpecPart::Field(spec)]))
            }
        }
    }
}

fn take_while(rest: &mut Peekable<Chars>, wanted: impl Fn(char) -> bool) -> String {
    std::iter::from_fn(|| rest.next_if(|c| wanted(*c))).collect()
}
