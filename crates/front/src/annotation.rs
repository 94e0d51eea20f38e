//! Reads annotations as types.

use std::cell::Cell;
use std::rc::Rc;

use ruff_python_ast::{Expr, Operator};
use ruff_text_size::Ranged;
use silu_ir::{FileId, Span};

use crate::fault::{Fault, Lowering};
use crate::read::{parse_annotation, span_in};
use crate::scope::Binding;
use crate::slots::LOOSE;
use crate::ty::Ty;
use crate::world::{World, dynamic};
use crate::wrappers::{Wrapper, class_named};

/// Aliases can refer to themselves, or double in size with each one.
const MAX_ANNOTATION_PARTS: usize = 300;

pub struct Context<'c> {
    span: Span,
    /// Whose names are in scope. An alias has its own.
    file: Cell<FileId>,
    /// What is annotated, for messages.
    what: &'c str,
    pub type_arguments: &'c [(&'c str, Ty)],
    parts_left: Cell<usize>,
}

impl<'c> Context<'c> {
    pub fn new(file: FileId, annotation: &Expr, what: &'c str) -> Self {
        Self {
            span: span_in(file, annotation.range()),
            file: file.into(),
            what,
            type_arguments: &[],
            parts_left: MAX_ANNOTATION_PARTS.into(),
        }
    }
}

pub fn is_builtin_class(name: &str) -> bool {
    matches!(name, "int" | "float" | "bool" | "str" | "bytes" | "list" | "dict" | "set" | "tuple" | "object")
}

impl World<'_> {
    pub fn annotation(&mut self, expr: &Expr, context: &Context) -> Lowering<Ty> {
        let unsupported = |world: &Self| {
            Fault::unsupported(context.span, format!("the type `{}` of {}", world.text(context.span), context.what))
        };
        if self.is_dynamic && context.parts_left.get() == 0 {
            return Ok(LOOSE);
        }
        context.parts_left.set(context.parts_left.get().checked_sub(1).ok_or_else(|| unsupported(self))?);
        let (head, arguments): (&Expr, Vec<&Expr>) = match expr {
            Expr::NoneLiteral(_) => return Ok(Ty::None),
            Expr::StringLiteral(quoted) => {
                let inner = parse_annotation(quoted.value.to_str()).ok_or_else(|| unsupported(self))?;
                return self.annotation(&inner, context);
            }
            Expr::BinOp(union) if union.op == Operator::BitOr => {
                let members = [self.annotation(&union.left, context)?, self.annotation(&union.right, context)?];
                return self.union_of(&members, context);
            }
            Expr::Name(name) if let Some((_, ty)) = context.type_arguments.iter().find(|bound| name.id == bound.0) => {
                return Ok(ty.clone());
            }
            Expr::Subscript(subscript) => match &*subscript.slice {
                Expr::Tuple(arguments) => (&subscript.value, arguments.iter().collect()),
                argument => (&subscript.value, vec![argument]),
            },
            _ => (expr, Vec::new()),
        };
        let name = match self.lookup_path(context.file.get(), head) {
            Some(Binding::Builtin(name)) => name,
            Some(Binding::Alias(file, aliased)) if arguments.is_empty() => {
                let outer = context.file.replace(file);
                let ty = self.annotation(aliased, context);
                context.file.set(outer);
                return ty;
            }
            Some(Binding::Class(record)) if arguments.is_empty() => return self.usable_class(record, context.span),
            _ => return Err(unsupported(self)),
        };
        if arguments.iter().any(|argument| argument.is_ellipsis_literal_expr()) {
            let is_tuple = matches!(name.as_str(), "tuple" | "typing.Tuple");
            return match arguments[..] {
                _ if is_tuple && self.is_dynamic => Ok(Ty::Dynamic),
                [item, _] if is_tuple => self.annotation(item, context).map(|item| Wrapper::Tuple.of(Ty::list(item))),
                _ => Err(unsupported(self)),
            };
        }
        if let Some(class) = class_named(&name) {
            self.admit_wrapper(class, context.span)?;
            let arguments = arguments.iter().map(|it| self.annotation(it, context)).collect::<Lowering<Vec<_>>>()?;
            return self.wrapper_annotation(class, &arguments, context.span)?.ok_or_else(|| unsupported(self));
        }
        let in_library = crate::library::contains(context.span.file);
        let stand_in = if name == "range" { "range_" } else { &name };
        if self.is_dynamic
            && (in_library || name == "range")
            && let Some(class) = crate::library::class(stand_in)
        {
            return Ok(Ty::Record(self.library_class(class)));
        }
        let name = match name.as_str() {
            "typing.List" => "list",
            "typing.Dict" => "dict",
            "typing.Set" => "set",
            "typing.Tuple" => "tuple",
            "Items" if in_library => "list",
            "silu.raw.Buffer" | "silu.raw.Bytes" if self.options.allows_raw => &name,
            "typing.Optional" | "typing.Union" | "typing.Final" | "typing.Any" => &name,
            name if is_builtin_class(name) => name,
            name if crate::lower::is_undefined(name) && !self.is_python(context.span.file) => {
                return Err(Fault::type_error(context.span, format!("the type '{name}' is not defined")));
            }
            _ => return Err(unsupported(self)),
        };
        let arguments: Vec<Ty> =
            arguments.iter().map(|expr| self.annotation(expr, context)).collect::<Lowering<_>>()?;
        let is_loose = self.is_dynamic
            && !in_library
            && (arguments.is_empty() || arguments.iter().any(|it| self.slots.any_part(it, |ty| *ty == Ty::Dynamic)));
        Ok(match (name, &arguments[..]) {
            // Such a place takes a container of any type, which could not be converted without a copy.
            ("list" | "set", [] | [_]) | ("dict", [] | [_, _]) if is_loose => LOOSE,
            ("tuple" | "object" | "typing.Any", []) if self.is_dynamic && !expr.is_subscript_expr() => Ty::Dynamic,
            ("int", []) => Ty::Int,
            ("float", []) => Ty::Float,
            ("bool", []) => Ty::Bool,
            ("str", []) => Ty::Str,
            ("bytes", []) => Ty::Bytes,
            ("list", [item]) => Ty::list(item.clone()),
            ("set", [key]) => Ty::Set(self.key_type(key, context.span)?),
            ("dict", [key, value]) => Ty::Dict(self.key_type(key, context.span)?, Rc::new(value.clone())),
            ("tuple", _) if expr.is_subscript_expr() => Ty::Tuple(arguments.into()),
            ("silu.raw.Buffer", [cell]) => Ty::list(self.union_of(&[cell.clone(), Ty::None], context)?),
            ("silu.raw.Bytes", []) => crate::lower::byte_buffer(),
            ("typing.Final", [ty]) => ty.clone(),
            ("typing.Optional", [ty]) => self.union_of(&[ty.clone(), Ty::None], context)?,
            ("typing.Union", [_, ..]) => self.union_of(&arguments, context)?,
            ("list" | "dict" | "set" | "tuple" | "object" | "typing.Any", []) => {
                return Err(dynamic(context.span, context.what));
            }
            _ => return Err(Fault::type_error(context.span, format!("wrong number of type arguments for '{name}'"))),
        })
    }

    fn union_of(&mut self, members: &[Ty], context: &Context) -> Lowering<Ty> {
        let union = members[1..].iter().fold(members[0].clone(), |union, member| self.slots.join(&union, member));
        match union {
            _ if members.contains(&LOOSE) => Ok(LOOSE),
            Ty::Dynamic if !self.is_dynamic => Err(dynamic(context.span, context.what)),
            _ => Ok(union),
        }
    }

    /// The type, unless it is known to be one that cannot be a key.
    pub fn key_type(&mut self, key: &Ty, span: Span) -> Lowering<Rc<Ty>> {
        match self.slots.read(key) {
            None | Some(Ty::Int | Ty::Bool | Ty::Str) => {}
            Some(Ty::Dynamic) if self.is_dynamic => {}
            Some(Ty::Tuple(items)) => items.iter().try_for_each(|item| self.key_type(item, span).map(drop))?,
            Some(_) => return Err(Fault::unsupported(span, format!("a key of type {}", self.type_name(key)))),
        }
        Ok(Rc::new(key.clone()))
    }
}
