//! Hashes in a program that is run, and the keys that its tables compare by calling functions.

use silu_ir::{CheckKind, Op};
use silu_semantic::{ClassId, ClassKind, Member, Project};

use super::Body;
use super::call::{Arg, Call};
use super::emit::{Failure, Value};
use crate::fault::Lowering;
use crate::helpers::Helper;
use crate::tracked::Tracked;
use crate::ty::Ty;
use crate::world::World;
use crate::wrappers::Wrapper;

/// Whether the class has an `__eq__` and no `__hash__` to go with it.
fn is_unhashable(project: &Project, class: ClassId) -> bool {
    let defines = |it: &ClassId| ["__hash__", "__eq__"].iter().any(|name| project.own_member(*it, name).is_some());
    project.ancestors(class).find(defines).is_some_and(|owner| {
        project.own_member(owner, "__hash__").is_none()
            && !project[owner].dataclass.is_some_and(|it| it.frozen || it.unsafe_hash)
    })
}

impl World<'_> {
    /// Whether two keys of the type can be equal, and yet not have the same bits.
    pub fn needs_keying(&mut self, key: &Ty) -> bool {
        let Some(key) = self.slots.read(key) else { return false };
        let is_valued = |ty: &&Ty| matches!(ty, Ty::Enum(class) if self.project[*class].kind != ClassKind::Enum(None));
        let members = key.members().iter();
        let may_equal_another =
            members.clone().filter(|it| it.is_number() || **it == Ty::Str).count() + members.filter(is_valued).count();
        match &key {
            Ty::Float | Ty::Wrapper(..) => true,
            Ty::List(_) | Ty::Dict(..) | Ty::Set(_) => true,
            // Each mention of a function or a builtin class makes a new record.
            Ty::Tracked(..) => true,
            Ty::Object(class, _) | Ty::Enum(class) => !self.is_hashed_by_identity(*class),
            Ty::Tuple(parts) => parts.iter().any(|part| self.needs_keying(part)),
            Ty::Union(members) => may_equal_another > 1 || members.iter().any(|it| self.needs_keying(it)),
            _ => false,
        }
    }

    pub fn demand_keying(&mut self, key: &Ty, span: silu_ir::Span) -> Lowering<()> {
        if self.needs_keying(key) {
            let key = self.resolve(key, span, "this key")?;
            self.helper(Helper::Hash, &key);
            self.helper(Helper::Equal, &key);
            self.helpers.keys.insert(key);
        }
        Ok(())
    }
}

impl<'a> Body<'_, 'a> {
    /// A key that is about to be stored, without the members that cannot be one.
    pub(super) fn hashable(&mut self, key: Value) -> Lowering<Value> {
        let project = self.world.project;
        let is_refused = |ty: &Ty| match ty {
            Ty::Object(class, _) => project.instances(*class).into_iter().all(|it| is_unhashable(project, it)),
            _ => matches!(ty, Ty::List(_) | Ty::Dict(..) | Ty::Set(_)),
        };
        if !self.world.is_closed() || !key.ty.members().iter().any(is_refused) {
            return Ok(key);
        }
        self.dispatch(&key, |body, key| match is_refused(&key.ty) {
            true => body.inapplicable(format!("unhashable type: '{}'", body.world.class_name(&key.ty))),
            false => Ok(key),
        })
    }

    /// A number's is CPython's. Any other differs from run to run there too, or is of no use to know.
    pub(super) fn computed_hash(&mut self, value: &Value) -> Lowering<Value> {
        match value.ty {
            Ty::Int => self.library("hash_of_int", std::slice::from_ref(value)),
            _ => self.call_helper(Helper::Hash, value, Ty::Int),
        }
    }

    /// The body of [`Helper::Hash`].
    pub(super) fn hash_by_member(&mut self, value: &Value) -> Lowering<Value> {
        self.by_member("hash", value, Ty::Int, |body, value| match &value.ty {
            Ty::Bool | Ty::Int => {
                let number = body.promote(value);
                body.computed_hash(&number)
            }
            Ty::Float => body.library("hash_of_float", &[value]),
            Ty::Tuple(_) => body.tuple_items(&value).and_then(|items| body.hash_of_all(&items)),
            Ty::Wrapper(wrapper @ (Wrapper::Tuple | Wrapper::FrozenSet), _) => {
                let combine = if *wrapper == Wrapper::Tuple { "hash_in_order" } else { "hash_in_any_order" };
                let (hash, items) = (body.copy(&Value::int(0)), body.open(&Arg::Value(value.clone()))?);
                body.for_each(&items, &mut |body, item| {
                    let both = body.computed_hash(&item).and_then(|it| body.library(combine, &[hash.clone(), it]))?;
                    body.op_into(&hash, Op::Copy, &[&both]);
                    Ok(())
                })?;
                Ok(hash)
            }
            Ty::List(_) | Ty::Dict(..) | Ty::Set(_) | Ty::Wrapper(..) => Ok(body.unhashable(&value)),
            Ty::Object(..) | Ty::Enum(_) => {
                body.by_class(&value, |_, class| class, |body, class, object| body.hash_of_object(*class, object))
            }
            Ty::Tracked(..) => match body.world.tracked(&value.ty) {
                Some(Tracked::Range | Tracked::View(_)) => body.unsupported("`hash` of a range or a view"),
                Some(Tracked::Suspended(_)) => Ok(body.op(Op::Hash, &[&value], Ty::Int)),
                // A table has few functions or classes as keys.
                _ => Ok(Value::int(0)),
            },
            _ => Ok(body.op(Op::Hash, &[&value], Ty::Int)),
        })
    }

    fn hash_of_all(&mut self, items: &[Value]) -> Lowering<Value> {
        items.iter().try_fold(Value::int(0), |hash, item| {
            self.computed_hash(item).and_then(|item| self.library("hash_in_order", &[hash, item]))
        })
    }

    fn hash_of_object(&mut self, class: ClassId, object: Value) -> Lowering<Value> {
        let project = self.world.project;
        let defines = |it: &ClassId| ["__hash__", "__eq__"].iter().any(|name| project.own_member(*it, name).is_some());
        match project.ancestors(class).find(defines).map(|it| (it, project.own_member(it, "__hash__"))) {
            Some((_, Some(Member::Method(def)))) => {
                let hash =
                    self.call_on(&object, def, &Call::default()).and_then(|it| self.operand_of_type(it, &Ty::Int))?;
                self.library("hash_returned", &[hash])
            }
            Some((owner, None)) if !is_unhashable(project, class) => {
                self.compared_fields(owner, &object).and_then(|it| self.hash_of_all(&it))
            }
            Some(_) => Ok(self.unhashable(&object)),
            None => match self.as_builtin(object.clone())? {
                plain if plain.ty != object.ty => self.computed_hash(&plain),
                _ => Ok(self.op(Op::Hash, &[&object], Ty::Int)),
            },
        }
    }

    fn unhashable(&mut self, value: &Value) -> Value {
        let message = format!("unhashable type: '{}'", self.world.class_name(&value.ty));
        self.check(&Value::bool(false), Failure::new(CheckKind::Type, &message));
        Value::int(0)
    }
}
