//! The operator `in`.

use super::Body;
use super::call::Arg;
use super::dynamic::Outline;
use super::emit::Value;
use super::iterate::{Iteration, View};
use crate::fault::Lowering;
use crate::ty::Ty;
use crate::wrappers::{Interface, Wrapper};
use ruff_python_ast::Expr;

impl<'a> Body<'_, 'a> {
    /// `item in container`, where the container may be a range, a view or a generator.
    pub(super) fn membership(&mut self, item: &Value, container: &'a Expr) -> Lowering<Value> {
        if self.is_environment(container) {
            return self.has_variable(item.clone());
        }
        match self.open_lazy(&Arg::Expr(container))? {
            None => self.expr(container).and_then(|container| self.contains(&container, item)),
            Some(source) => self.is_among(item, source),
        }
    }

    fn is_among(&mut self, item: &Value, source: Iteration<'a>) -> Lowering<Value> {
        match source {
            Iteration::Table { table, view: View::Keys, .. } => self.contains(&table, item),
            Iteration::Range { counter, stop, step } if item.ty == Ty::Int => {
                self.library("range_contains", &[counter, stop, step, item.clone()])
            }
            Iteration::Dynamic(cursor) if cursor.view == Some(View::Keys) => self.contains(&cursor.source, item),
            Iteration::Range { counter, stop, step } if item.is_dynamic() => {
                self.stand_in("range_", &[counter, stop, step]).and_then(|range| self.contains(&range, item))
            }
            source => self.search(&source, &mut |body, candidate| body.equal_items(&candidate, item)),
        }
    }

    pub(super) fn contains(&mut self, container: &Value, item: &Value) -> Lowering<Value> {
        if container.is_dynamic() {
            let outline = Outline::on_first("in", Ty::Bool).flat();
            return self.outlined(outline, &[container, item], |body, held| body.contains(&held[0], &held[1]));
        }
        self.dispatch_on(container, &["__contains__", "__iter__", "__getitem__"], |body, container| {
            match &container.ty {
                _ if let Some(answer) = body.special(&container, "__contains__", std::slice::from_ref(item)) => {
                    body.truth(&answer?)
                }
                _ if let Some(shared) = body.combine_flags(&container, ruff_python_ast::Operator::BitAnd, item) => {
                    body.identical(&shared, item)
                }
                Ty::Object(..) if let Some(base) = body.outside_base_with(&container, "__contains__") => {
                    body.as_base(&container, base).and_then(|container| body.contains(&container, item))
                }
                Ty::Any | Ty::Outside(..) => body.opaque_special(&[&container, item], "__contains__", "`in`", Ty::Bool),
                ty if body.typed_dict_class(ty).is_some() => body.has_entry(&container, item),
                Ty::Class(class) if body.world.is_closed() && item.ty == Ty::Enum(*class) => Ok(Value::bool(true)),
                Ty::Tracked(..) => body.open_member(&container).and_then(|source| body.is_among(item, source)),
                Ty::Object(..)
                | Ty::Generator(..)
                | Ty::Wrapper(Wrapper::View(Interface::Iterable | Interface::Iterator), _)
                    if body.world.stands_for(&container.ty).is_none() =>
                {
                    body.open_value(&container).and_then(|items| {
                        body.search(&items, &mut |body, candidate| body.equal_items(&candidate, item))
                    })
                }
                Ty::Wrapper(..) => {
                    let container = body.contents(&container);
                    body.contains(&container, item)
                }
                Ty::List(_) => body.library("list_contains", &[container, item.clone()]),
                Ty::Str => {
                    let item = body.operand_or(
                        item.clone(),
                        &Ty::Str,
                        "'in <string>' requires string as left operand, not {}",
                    )?;
                    body.library("str_contains", &[container, item])
                }
                Ty::Bytes => body.in_bytes(item, &container),
                Ty::Dict(..) | Ty::Set(_) => body.with_key(
                    &container,
                    item,
                    |body, key| Ok(body.has_key(&container, &key)),
                    |_| Ok(Value::bool(false)),
                ),
                Ty::Tuple(_) => {
                    body.tuple_items(&container)?.iter().try_fold(Value::bool(false), |so_far, candidate| {
                        body.or(&so_far, |body| body.equal_items(candidate, item))
                    })
                }
                ty => body.inapplicable(format!("argument of type '{}' is not iterable", body.world.class_name(ty))),
            }
        })
    }

    fn in_bytes(&mut self, item: &Value, data: &Value) -> Lowering<Value> {
        if item.is_dynamic() {
            let outline = Outline::on_first("in bytes", Ty::Bool);
            return self.outlined(outline, &[item, data], |body, held| body.in_bytes(&held[0], &held[1]));
        }
        self.dispatch(item, |body, item| match &item.ty {
            Ty::Bool | Ty::Int => body.library("bytes_contains", &[data.clone(), item]),
            Ty::Bytes => body.library("bytes_includes", &[data.clone(), item]),
            ty => body.inapplicable(format!("a bytes-like object is required, not '{}'", body.world.class_name(ty))),
        })
    }
}
