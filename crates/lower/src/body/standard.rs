//! The parts of the standard library that no single function in `library/` can stand for.

use ruff_python_ast::{Expr, Operator};
use ruff_text_size::Ranged;
use silu_ir::Op;

use super::Body;
use super::call::{Arg, Call};
use super::collections::Container;
use super::emit::Value;
use crate::fault::Lowering;
use crate::tracked::Tracked;
use crate::ty::Ty;
use silu_semantic::Known;

/// A constant of the module `string`.
pub fn string_constant(name: &str) -> Option<String> {
    let parts: &[&str] = match name.strip_prefix("string.")? {
        "ascii_lowercase" => return Some(('a'..='z').collect()),
        "ascii_uppercase" => return Some(('A'..='Z').collect()),
        "digits" => return Some(('0'..='9').collect()),
        "octdigits" => return Some(('0'..='7').collect()),
        "hexdigits" => return Some(('0'..='9').chain('a'..='f').chain('A'..='F').collect()),
        "punctuation" => return Some(('!'..='~').filter(char::is_ascii_punctuation).collect()),
        "whitespace" => return Some(" \t\n\r\x0b\x0c".into()),
        "ascii_letters" => &["ascii_lowercase", "ascii_uppercase"],
        "printable" => &["digits", "ascii_letters", "punctuation", "whitespace"],
        _ => return None,
    };
    parts.iter().map(|part| string_constant(&format!("string.{part}"))).collect()
}

impl<'a> Body<'_, 'a> {
    /// Nothing for a function that is not lowered here.
    pub(super) fn call_standard(&mut self, name: Known, call: &Call<'a>, hint: &Ty) -> Option<Lowering<Value>> {
        Some(match (name, &call.positional[..], &call.keywords[..]) {
            (Known::Lcm, numbers, []) => self.all_of_type(numbers, &Ty::Int).and_then(|numbers| {
                numbers
                    .into_iter()
                    .try_fold(Value::int(1), |so_far, next| self.library("least_multiple", &[so_far, next]))
            }),
            (Known::Hypot, sides, []) => self.all_of_type(sides, &Ty::Float).and_then(|sides| {
                let sides = self.op(Op::NewList, &Vec::from_iter(&sides), Ty::list(Ty::Float));
                self.library("vector_length", &[sides])
            }),
            (Known::HeapPush, [heap, item], []) => self
                .list_and_item(heap, item)
                .and_then(|(heap, item)| self.add(&heap, item).and_then(|()| self.library("heap_pushed", &[heap]))),
            (Known::Insort | Known::InsortLeft | Known::InsortRight, [list, item], keywords @ ([] | [("key", _)]))
                if keywords.is_empty() || !self.world.is_open() =>
            {
                self.list_and_item(list, item).and_then(|(list, item)| {
                    let search = if name == Known::InsortLeft { "bisect__bisect_left" } else { "bisect__bisect_right" };
                    self.world.slots.widen(list.ty.parts()[0], &item.ty);
                    let position = match keywords.first().map(|it| self.argument(&it.1)).transpose()? {
                        Some(key) => self.library(
                            "insertion_by_key",
                            &[list.clone(), item.clone(), key, Value::bool(name != Known::InsortLeft)],
                        )?,
                        None => self.library(search, &[list.clone(), item.clone()])?,
                    };
                    self.call_method(&list, "insert", &Call::of(&[position, item]))
                })
            }
            (Known::DictFromKeys, [keys, value @ ..], []) if value.len() <= 1 => self.open(keys).and_then(|keys| {
                let value = self.argument(value.first().unwrap_or(&Arg::Value(Value::none())))?;
                let (value, dict) = (self.snapshot(value), self.empty(Container::Dict, hint));
                self.start_late(&keys);
                self.for_each(&keys, &mut |body, key| body.put(&dict, key, Some(value.clone()))).map(|()| dict)
            }),
            (Known::Replace, [object], changes) => {
                self.argument(object).and_then(|object| self.replaced(&object, changes))
            }
            (Known::Cast, [Arg::Expr(annotation), value], []) => self.cast(annotation, value),
            (Known::Type, [object], []) => self.argument(object).and_then(|object| self.type_of(&object)),
            (Known::IsSubclass, [class, Arg::Expr(bases)], []) => {
                self.argument(class).and_then(|it| self.is_subclass(&it, bases))
            }
            (Known::AssertNever, [value], []) => self.argument(value).map(|_| {
                self.check(
                    &Value::bool(false),
                    super::emit::Failure::new(silu_ir::CheckKind::Assertion, "Expected code to be unreachable"),
                );
                Value::none()
            }),
            (Known::ObjectSetAttr, [object, Arg::Expr(Expr::StringLiteral(name)), value], []) => {
                self.set_past_hooks(object, name.value.to_str(), value)
            }
            _ => return None,
        })
    }

    /// `typing.cast` converts nothing, so it matters only for a value whose type is not known.
    fn cast(&mut self, annotation: &'a Expr, value: &Arg<'a>) -> Lowering<Value> {
        let wanted = self.local_annotation(annotation, "this cast").unwrap_or(Ty::None).without_literals();
        let value = self.argument_for(value, &wanted)?;
        let is_unknown = value.ty.is_opaque() && !crate::hints::is_unmodelled(&value.ty) && wanted != Ty::None;
        if is_unknown { self.hand_over(value, &wanted) } else { Ok(value) }
    }

    pub(super) fn type_of(&mut self, value: &Value) -> Lowering<Value> {
        if value.is_dynamic() {
            return self.unsupported("`type` of a value whose class is not known");
        }
        self.dispatch(value, |body, value| match value.ty {
            Ty::Object(..) | Ty::Enum(_) if body.typed_dict_class(&value.ty).is_none() => body.class_of(&value),
            ref ty if let Some(Tracked::Exception(_)) = body.world.tracked(ty) => {
                body.held(&value).map(|it| body.track(Tracked::ExceptionClass, &it))
            }
            ref ty if !body.world.is_open() && body.world.tracked(ty) == Some(Tracked::Range) => {
                Ok(body.track(Tracked::Outside("range".into()), &Value::none()))
            }
            ref ty if !body.world.is_open() && !ty.is_tracked() && !matches!(ty, Ty::Object(..)) => {
                Ok(body.track(Tracked::Outside(ty.builtin_name().into()), &Value::none()))
            }
            _ => body.outside_value(&silu_semantic::Hint::named("type")),
        })
    }

    fn is_subclass(&mut self, class: &Value, bases: &'a Expr) -> Lowering<Value> {
        let (project, mut classes) = (self.world.project, Vec::new());
        self.classes_in(bases, &mut classes, 0)?;
        let own = classes
            .iter()
            .map(|it| if let super::Class::Project(base) = it { Some(*base) } else { None })
            .collect::<Option<Vec<_>>>();
        self.dispatch(class, |body, class| match (&class.ty, &own) {
            (Ty::Class(_), Some(bases)) => {
                Ok(body.has_class(&class, |it| bases.iter().any(|base| project.is_subclass(it, *base))))
            }
            (ty, _) if body.world.tracked(ty) == Some(Tracked::ExceptionClass) => {
                body.held(&class).map(|it| body.test_exception(crate::marks::Mark::Matches, &it, &classes))
            }
            (Ty::Outside(_, hint), _) if matches!(&**hint, silu_semantic::Hint::Outside(name, _) if name == "type") => {
                body.undecided_test()
            }
            (Ty::Class(_), None) if !body.world.is_open() => {
                let is_base = |class, base: &super::Class| match base {
                    super::Class::Project(base) => project.is_subclass(class, *base),
                    super::Class::Outside(base) => {
                        project[class].outside_bases().any(|it| silu_semantic::stubs::is_subclass(it, base))
                    }
                };
                Ok(body.has_class(&class, |it| classes.iter().any(|base| is_base(it, base))))
            }
            (ty, _) if let (Some(Tracked::Outside(name)), false) = (body.world.tracked(ty), body.world.is_open()) => {
                let is_base = |base: &super::Class| {
                    matches!(base, super::Class::Outside(base) if silu_semantic::stubs::is_subclass(&name, base))
                };
                Ok(Value::bool(classes.iter().any(is_base)))
            }
            (Ty::None, _) => body.inapplicable("issubclass() arg 1 must be a class"),
            _ => body.unsupported("`issubclass` of such a value"),
        })
    }

    /// `object.__setattr__`, with which a frozen dataclass sets its own fields.
    fn set_past_hooks(&mut self, object: &Arg<'a>, name: &str, value: &Arg<'a>) -> Lowering<Value> {
        let (object, value, project) = (self.argument(object)?, self.argument(value)?, self.world.project);
        match object.ty {
            Ty::Object(class, _)
                if self
                    .classes_of(&object)
                    .iter()
                    .all(|it| matches!(project.member(*it, name), None | Some(silu_semantic::Member::Variable(_)))) =>
            {
                self.write_field(&object, class, name, value).map(|()| Value::none())
            }
            _ => self.unsupported("this use of `object.__setattr__`"),
        }
    }

    fn all_of_type(&mut self, arguments: &[Arg<'a>], ty: &Ty) -> Lowering<Vec<Value>> {
        let values = arguments.iter().map(|it| self.argument(it)).collect::<Lowering<Vec<_>>>()?;
        values.into_iter().map(|value| self.operand_of_type(value, ty)).collect()
    }

    fn list_and_item(&mut self, list: &Arg<'a>, item: &Arg<'a>) -> Lowering<(Value, Value)> {
        let list = self.argument(list)?;
        let Ty::List(ty) = &list.ty else { return self.unsupported("this call on anything but a typed list") };
        self.argument_for(item, ty).map(|item| (list.clone(), item))
    }

    /// The argument of a function that refuses complex numbers. In `int(n ** 0.5)` CPython does fail for a negative
    /// `n`, where the power alone would be beyond what is modelled.
    pub(super) fn real_argument(&mut self, expr: &'a Expr, consumer: &str) -> Lowering<Value> {
        let Expr::BinOp(binary) = expr else { return self.expr(expr) };
        let left = match binary.op {
            Operator::Pow => self.expr(&binary.left)?,
            Operator::Add | Operator::Sub if binary.right.is_number_literal_expr() => {
                self.real_argument(&binary.left, consumer)?
            }
            _ => return self.expr(expr),
        };
        let right = self.expr(&binary.right)?;
        if binary.op == Operator::Pow && right.ty == Ty::Float && left.ty.members().iter().all(Ty::is_number) {
            self.library("check_real_power", &[left.clone(), right.clone(), Value::text(consumer)])?;
        }
        self.at(expr.range(), |body| body.binary(&left, binary.op, &right))
    }
}
