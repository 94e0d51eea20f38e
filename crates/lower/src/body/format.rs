//! Values as text: `str`, `repr` and f-strings. A format spec is parsed here, unless more than its width and
//! precision is computed.

use crate::world::Derived;
use silu_semantic::{ClassKind, Member};
use std::iter::Peekable;

use ruff_python_ast::{self as ast, ConversionFlag, FStringPart, InterpolatedStringElement};
use silu_ir::Op;

use super::Body;
use super::dynamic::Outline;
use super::emit::Value;
use crate::fault::{Fault, FaultKind, Lowering};
use crate::ty::Ty;

pub enum SpecPart {
    Char(char),
    Field(Value),
}

/// `[[fill]align][sign][#][0][width][grouping][.precision][kind]`
#[derive(Clone, Debug, Default)]
struct Spec {
    fill: Option<char>,
    align: Option<char>,
    sign: Option<char>,
    alternate: bool,
    zero: bool,
    width: Option<Value>,
    grouping: Option<char>,
    precision: Option<Value>,
    kind: Option<char>,
}

impl<'a> Body<'_, 'a> {
    pub(super) fn str(&mut self, value: &Value) -> Lowering<Value> {
        if value.is_dynamic() {
            return self.outlined(Outline::on_first("str", Ty::Str), &[value], |body, held| body.str(&held[0]));
        }
        self.dispatch(value, |body, value| match value.ty {
            Ty::Str => Ok(value),
            _ if body.is_exception_value(&value) => body.exception_text(&value, false),
            Ty::Object(..) | Ty::Enum(_) => {
                let project = body.world.project;
                body.by_class(
                    &value,
                    |_, class| project.member(class, "__str__").map(|it| matches!(it, Member::Outside(_))),
                    |body, is_outside, object| match (body.special(&object, "__str__", &[]), &object.ty) {
                        (Some(text), _) => body.protocol_result(text?, &Ty::Str),
                        (None, Ty::Enum(class)) => body.enum_text(*class, &object, false),
                        (None, _) if let Some(exception) = body.exception_within(&object) => {
                            body.exception_text(&exception, false)
                        }
                        (None, _) if is_outside.is_some() && body.world.is_open() => body.opaque_text(&object),
                        (None, _) => body.repr(&object),
                    },
                )
            }
            _ => body.repr(&value),
        })
    }

    fn repr_of_object(&mut self, value: &Value) -> Lowering<Value> {
        let project = self.world.project;
        let is_own = |class| !matches!(project.member(class, "__repr__"), None | Some(Member::Outside(_)));
        self.by_class(
            value,
            |_, class| is_own(class),
            |body, _, object| match (body.special(&object, "__repr__", &[]), &object.ty) {
                (Some(text), _) => body.protocol_result(text?, &Ty::Str),
                (None, Ty::Enum(class)) => body.enum_text(*class, &object, true),
                (None, Ty::Object(class, _)) if project[*class].kind == ClassKind::NamedTuple => {
                    body.call_derived(*class, Derived::Repr, &[&object])
                }
                (None, _) if body.world.is_open() => body.opaque_text(&object),
                (None, _) if let Some(container) = body.container_within(&object) => body.repr(&container),
                (None, _) if let Some(exception) = body.exception_within(&object) => {
                    body.exception_text(&exception, true)
                }
                (None, _) => {
                    let (name, identity) = (body.class_name_of(&object)?, body.op(Op::Hash, &[&object], Ty::Int));
                    body.library("object_text", &[name, identity])
                }
            },
        )
    }

    pub(super) fn repr(&mut self, value: &Value) -> Lowering<Value> {
        if value.is_dynamic() {
            return self.outlined(Outline::on_first("repr", Ty::Str), &[value], |body, held| body.repr(&held[0]));
        }
        self.dispatch(value, |body, value| match &value.ty {
            Ty::None => Ok(Value::text("None")),
            Ty::Wrapper(wrapper, _) => body.repr_of_wrapper(*wrapper, &value),
            ty if body.typed_dict_class(ty).is_some() && !body.world.is_open() => {
                body.unsupported("the text of a typed dict")
            }
            Ty::Object(..) | Ty::Enum(_) => body.repr_of_object(&value),
            _ if body.is_exception_value(&value) => body.exception_text(&value, true),
            Ty::Class(_) | Ty::Tracked(..) if !body.world.is_open() => body.text_of_tracked(&value),
            Ty::Any | Ty::Outside(..) | Ty::Class(_) | Ty::Generator(..) | Ty::Tracked(..) | Ty::NotImplemented => {
                body.opaque_text(&value)
            }
            Ty::Tuple(_) if body.needs_own_function(&value) => body.library("repr_apart", &[value]),
            Ty::Tuple(types) => {
                let mut parts = vec![Value::text("(")];
                for (index, item) in body.tuple_items(&value)?.iter().enumerate() {
                    parts.extend((index > 0).then(|| Value::text(", ")));
                    parts.push(body.repr(item)?);
                }
                parts.push(Value::text(if types.len() == 1 { ",)" } else { ")" }));
                Ok(body.concatenate(parts))
            }
            Ty::Float => {
                let may_be_int = body.may_be_int(&value);
                body.choose(
                    &may_be_int,
                    |body| body.opaque_text(&value),
                    |body| body.library("repr__float", std::slice::from_ref(&value)),
                )
            }
            ty => body.library(&format!("repr__{}", ty.builtin_name()), &[value]),
        })
    }

    pub(super) fn concatenate(&mut self, parts: Vec<Value>) -> Value {
        parts
            .into_iter()
            .reduce(|left, right| self.op(Op::Concat, &[&left, &right], Ty::Str))
            .unwrap_or(Value::text(""))
    }

    pub(super) fn f_string(&mut self, string: &'a ast::ExprFString) -> Lowering<Value> {
        let mut parts = Vec::new();
        for part in &string.value {
            match part {
                FStringPart::Literal(literal) => parts.push(self.string(&literal.value)?),
                FStringPart::FString(inner) => {
                    for element in &inner.elements {
                        match element {
                            InterpolatedStringElement::Literal(literal) => parts.push(self.string(&literal.value)?),
                            InterpolatedStringElement::Interpolation(field) => {
                                parts.extend(field.debug_text.iter().map(|text| Value::text(text.as_str())));
                                parts.push(self.replacement_field(field)?);
                            }
                        }
                    }
                }
            }
        }
        Ok(self.concatenate(parts))
    }

    pub(super) fn spec_parts(
        &mut self,
        spec: impl Iterator<Item = &'a InterpolatedStringElement>,
    ) -> Lowering<Vec<SpecPart>> {
        let mut parts = Vec::new();
        for element in spec {
            match element {
                InterpolatedStringElement::Literal(literal) => parts.extend(literal.value.chars().map(SpecPart::Char)),
                InterpolatedStringElement::Interpolation(inner) => {
                    let is_bare = inner.format_spec.is_none() && inner.conversion.is_none();
                    parts.push(SpecPart::Field(if is_bare {
                        self.expr(&inner.expression)?
                    } else {
                        self.replacement_field(inner)?
                    }))
                }
            }
        }
        Ok(parts)
    }

    fn replacement_field(&mut self, field: &'a ast::InterpolatedElement) -> Lowering<Value> {
        let value = self.expr(&field.expression)?;
        let parts = self.spec_parts(field.format_spec.iter().flat_map(|spec| &spec.elements))?;
        let value = match field.conversion {
            ConversionFlag::Ascii => return self.unsupported("`!a`"),
            ConversionFlag::Repr => self.repr(&value)?,
            ConversionFlag::None if field.debug_text.is_some() && field.format_spec.is_none() => self.repr(&value)?,
            ConversionFlag::Str => self.str(&value)?,
            ConversionFlag::None => value,
        };
        self.format_by(value, parts)
    }

    pub(super) fn format_by(&mut self, value: Value, parts: Vec<SpecPart>) -> Lowering<Value> {
        let project = self.world.project;
        let has_own_format = |ty: &Ty| {
            match ty {
            Ty::Object(class, _) | Ty::Enum(class) => project
                .instances(*class)
                .into_iter()
                .any(|it| matches!(project.member(it, "__format__"), Some(Member::Method(def)) if !silu_semantic::library::contains(def.file))),
            _ => false,
        }
        };
        if self.world.modelled(&value.ty).is_some() && self.has_special(&value, "__format__") && !parts.is_empty() {
            return self
                .spec_text(parts)
                .and_then(|spec| self.call_attribute(&value, "__format__", &super::call::Call::of(&[spec])));
        }
        if value.ty.members().iter().any(has_own_format) && !self.world.is_open() {
            let spec = self.spec_text(parts)?;
            return self.dispatch_on(&value, &["__format__"], |body, value| {
                match body.special(&value, "__format__", std::slice::from_ref(&spec)) {
                    Some(text) => body.protocol_result(text?, &Ty::Str),
                    None => body.library("format_computed", &[value, spec.clone()]),
                }
            });
        }
        if value.ty.members().iter().any(has_own_format) {
            return self.unsupported("`__format__`");
        }
        if parts.is_empty() {
            return self.str(&value);
        }
        if parts.iter().any(|part| matches!(part, SpecPart::Field(field) if field.ty != Ty::Int)) {
            return self.formatted_at_run_time(value, parts);
        }
        let Some(spec) = parse_spec(parts) else { return self.unsupported("this format spec") };
        if value.is_dynamic() {
            return self.formatted_dynamic(&value, spec);
        }
        self.dispatch(&value, |body, value| body.formatted(value, &spec))
    }

    fn formatted_at_run_time(&mut self, value: Value, spec: Vec<SpecPart>) -> Lowering<Value> {
        let is_plain = |ty: &Ty| ty.is_number() || *ty == Ty::Str;
        if !(self.world.is_dynamic()
            || self.world.is_closed()
            || self.world.is_open() && value.ty.members().iter().all(is_plain))
        {
            return self.unsupported("a computed format spec, beyond an int for its width or precision,");
        }
        let spec = self.spec_text(spec)?;
        if self.world.is_dynamic() {
            return self
                .hand_over(value, &Ty::Dynamic)
                .and_then(|value| self.library("format_computed", &[value, spec]));
        }
        self.dispatch(&value, |body, value| {
            body.formatted_as(value).and_then(|it| body.library("format_computed", &[it, spec.clone()]))
        })
    }

    /// What an enum's member is formatted as, and anything else as it is.
    fn formatted_as(&mut self, value: Value) -> Lowering<Value> {
        let Ty::Enum(class) = value.ty else { return Ok(value) };
        match self.world.project[class].kind {
            ClassKind::Enum(Some(silu_semantic::Known::Int)) => self.as_builtin(value),
            _ => self.str(&value),
        }
    }

    fn spec_text(&mut self, spec: Vec<SpecPart>) -> Lowering<Value> {
        let mut pieces = Vec::new();
        for run in spec.chunk_by(|a, b| matches!((a, b), (SpecPart::Char(_), SpecPart::Char(_)))) {
            let chars = run.iter().filter_map(|part| if let SpecPart::Char(c) = part { Some(*c) } else { None });
            pieces.push(if let [SpecPart::Field(field)] = run {
                self.str(field)?
            } else {
                Value::text(&String::from_iter(chars))
            });
        }
        Ok(self.concatenate(pieces))
    }

    fn formatted_dynamic(&mut self, value: &Value, mut spec: Spec) -> Lowering<Value> {
        let [width, precision] = [spec.width.take(), spec.precision.take()].map(|it| it.unwrap_or(Value::none()));
        let outline = Outline::on_first(format!("format {spec:?}"), Ty::Str);
        self.outlined(outline, &[value, &width, &precision], move |body, held| {
            let [width, precision] = [&held[1], &held[2]].map(|it| (it.ty == Ty::Int).then(|| it.clone()));
            body.formatted(held[0].clone(), &Spec { width, precision, ..spec.clone() })
        })
    }

    fn formatted(&mut self, value: Value, spec: &Spec) -> Lowering<Value> {
        if value.ty.is_opaque() || matches!(value.ty, Ty::Enum(_) | Ty::Object(..)) && self.world.is_open() {
            self.unknown_check(silu_ir::CheckKind::Value, "a format spec");
            return self.opaque_text(&value);
        }
        let value = self.formatted_as(value).map(|it| self.promote(it))?;
        let text = |c: Option<char>| Value::text(&String::from_iter(c));
        let (width, precision) =
            (spec.width.clone().unwrap_or(Value::int(0)), spec.precision.clone().unwrap_or(Value::none()));
        let default_align = match value.ty {
            Ty::Str => '<',
            _ if spec.zero => '=',
            _ => '>',
        };
        let fill = spec.fill.unwrap_or(if spec.zero { '0' } else { ' ' });
        let layout = self.new_tuple(&[text(Some(fill)), text(Some(spec.align.unwrap_or(default_align))), width]);
        let (sign, grouping, kind) =
            (text(spec.sign.filter(|sign| *sign != '-')), text(spec.grouping), text(spec.kind));
        let is_plain = spec.sign.is_none() && spec.grouping.is_none() && !spec.alternate;
        let is_simple = is_plain && spec.align.unwrap_or(default_align) != '=';
        match (&value.ty, spec.kind) {
            (Ty::Str, None | Some('s')) if is_plain && spec.align != Some('=') => {
                self.library("format_str", &[value, layout, precision])
            }
            // The commonest specs need little of the general code, which would take long to compile.
            (Ty::Int, None | Some('d')) if is_simple && spec.precision.is_none() => {
                self.library("format_decimal", &[value, layout])
            }
            (Ty::Int | Ty::Float, Some('f')) if is_simple => self.library("format_fixed", &[value, layout, precision]),
            (Ty::Int, None | Some('d' | 'x' | 'X' | 'o' | 'b'))
                if spec.precision.is_none()
                    && (spec.grouping != Some(',') || matches!(spec.kind, None | Some('d'))) =>
            {
                self.library("format_int", &[value, layout, sign, grouping, kind, Value::bool(spec.alternate)])
            }
            (Ty::Int, Some('c')) if is_plain && spec.precision.is_none() => {
                let character = self.library("format_character", &[value])?;
                self.library("format_str", &[character, layout, precision])
            }
            // The locale is always C's.
            (Ty::Int | Ty::Float, Some('n')) if spec.grouping.is_none() => {
                let kind = Some(if value.ty == Ty::Int { 'd' } else { 'g' });
                self.formatted(value, &Spec { kind, ..spec.clone() })
            }
            (Ty::Float, None) | (Ty::Int | Ty::Float, Some('f' | 'F' | 'e' | 'E' | 'g' | 'G' | '%'))
                if !spec.alternate =>
            {
                self.library("format_float", &[value, layout, sign, grouping, kind, precision])
            }
            (Ty::Str, Some(kind @ ('d' | 'x' | 'X' | 'o' | 'b' | 'f' | 'F' | 'e' | 'E' | 'g' | 'G' | '%')))
            | (Ty::Float, Some(kind @ ('d' | 'x' | 'X' | 'o' | 'b' | 's')))
            | (Ty::Int, Some(kind @ 's'))
                if self.is_outlined() || self.world.is_closed() =>
            {
                let message = format!("Unknown format code '{kind}' for object of type '{}'", value.ty.builtin_name());
                Err(Fault { kind: FaultKind::Inapplicable("ValueError"), span: self.span, message })
            }
            (Ty::Str | Ty::Int | Ty::Float, _) => {
                self.unsupported(format!("this format spec for a value of type {}", value.ty.builtin_name()))
            }
            (ty, _) => self
                .inapplicable(format!("unsupported format string passed to {}.__format__", self.world.class_name(ty))),
        }
    }
}

fn parse_spec(parts: Vec<SpecPart>) -> Option<Spec> {
    let has_fill = matches!(parts[..], [SpecPart::Char(_), SpecPart::Char('<' | '>' | '^' | '='), ..]);
    let mut parts = parts.into_iter().peekable();
    let spec = Spec {
        fill: take_if(&mut parts, |_| has_fill),
        align: take_if(&mut parts, |c| "<>^=".contains(c)),
        sign: take_if(&mut parts, |c| "+- ".contains(c)),
        alternate: take_if(&mut parts, |c| c == '#').is_some(),
        zero: take_if(&mut parts, |c| c == '0').is_some(),
        width: take_number(&mut parts),
        grouping: take_if(&mut parts, |c| ",_".contains(c)),
        precision: if take_if(&mut parts, |c| c == '.').is_some() { Some(take_number(&mut parts)?) } else { None },
        kind: take_if(&mut parts, |_| true),
    };
    parts.next().is_none().then_some(spec)
}

fn take_if(parts: &mut Peekable<impl Iterator<Item = SpecPart>>, wanted: impl Fn(char) -> bool) -> Option<char> {
    match parts.next_if(|part| matches!(part, SpecPart::Char(c) if wanted(*c)))? {
        SpecPart::Char(c) => Some(c),
        SpecPart::Field(_) => None,
    }
}

fn take_number(parts: &mut Peekable<impl Iterator<Item = SpecPart>>) -> Option<Value> {
    if let Some(SpecPart::Field(number)) = parts.next_if(|part| matches!(part, SpecPart::Field(_))) {
        return Some(number);
    }
    let digits: String = std::iter::from_fn(|| take_if(parts, |c| c.is_ascii_digit())).take(9).collect();
    digits.parse().ok().map(Value::int)
}
