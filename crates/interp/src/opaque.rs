//! Casts, `Any` and outside code. Wherever CPython's answer is not certain, the run stops.

use std::rc::Rc;
use std::sync::Arc;

use silu_ir::{Construction, Outside, Reach, Replay, Type};

use crate::Value;
use crate::machine::{Machine, Stop, Unknown};
use crate::table::{TableKind, are_equal};
use crate::value::Foreign;
use silu_ir::Pure;

const UNSURE: Stop = Stop::Unknown(Unknown::Value);
/// What a search costs for each character.
const PATTERN_STEPS: usize = 8;

impl Machine<'_> {
    /// What was read from an object, which may have been written under another type.
    pub(crate) fn loaded(&self, value: &Value, ty: &Type) -> Result<Value, Stop> {
        if self.checks_loads && !value.is_of(ty, self.program) { Err(UNSURE) } else { Ok(value.clone()) }
    }

    /// Of members that overlap, a union holds the first, and `Any` only if it holds no other.
    pub(crate) fn holds(&self, value: &Value, union: &Type, member: &Type) -> bool {
        let fits = |member: &&Type| **member != Type::Any && value.is_of(member, self.program);
        match (union, member) {
            (Type::Union(members), Type::Any | Type::Record(_) | Type::Class(_)) => {
                members.iter().find(fits).unwrap_or(&Type::Any) == member
            }
            _ => fits(&member),
        }
    }

    pub(crate) fn cast(&mut self, value: &Value, ty: &Type) -> Result<Value, Stop> {
        // A program that is run casts only within a family of classes.
        if self.system.is_some() {
            return Ok(value.clone());
        }
        self.checks_loads = true;
        match (value, ty) {
            (_, Type::Any) => {
                self.ordinary.extend(class_of(value));
                Ok(value.clone())
            }
            (Value::None, Type::Outside(_)) => Err(UNSURE),
            (_, Type::Outside(outside)) => {
                Ok(Value::Outside(Rc::new(Foreign { ty: Some(*outside), inner: Some(value.bare().clone()) })))
            }
            _ => self.loaded(value.bare(), ty),
        }
    }

    pub(crate) fn is_instance(&self, value: &Value, class: &Type) -> Result<bool, Stop> {
        let is_container = |ty: &Type| ty.is_container() || matches!(ty, Type::Tuple(_));
        let is_sure = match (value, class) {
            (_, Type::None) => true,
            (_, Type::Any | Type::Outside(_) | Type::Union(_) | Type::Dynamic | Type::Class(_)) => false,
            (_, Type::Record(record)) if self.program[*record].is_builtin() => is_plain(value),
            (_, Type::Record(_) | Type::Choice(_)) => {
                let bare = value.bare();
                return if matches!(bare, Value::Outside(_)) {
                    Err(UNSURE)
                } else {
                    Ok(bare.is_of(class, self.program))
                };
            }
            (Value::Outside(_) | Value::Vague(_), _) => false,
            (Value::Tuple(_), _) => !is_container(class),
            (Value::Record(instance), _) => match self.program[instance.record].construction {
                Construction::Wrapper { .. } | Construction::TypedDict(_) => !is_container(class),
                Construction::Init(_) => true,
                Construction::Dataclass | Construction::Constructed => self.is_ordinary(value),
            },
            (Value::Choice(..), _) => is_container(class) || self.is_ordinary(value),
            _ => true,
        };
        match (is_sure, value) {
            (false, _) => Err(UNSURE),
            (true, Value::Table(table)) => {
                Ok(matches!(class, Type::Dict(..) | Type::Set(_)) && table.borrow().kind == TableKind::of(class))
            }
            (true, _) => Ok(value.is_of(class, self.program)),
        }
    }

    fn is_ordinary(&self, value: &Value) -> bool {
        class_of(value).is_some_and(|class| self.ordinary.contains(&class))
    }

    /// Under an opaque type this is Python's `is`, which equal numbers, strings and tuples may or may not meet.
    pub(crate) fn same(&self, a: &Value, b: &Value, ty: &Type) -> Result<bool, Stop> {
        if let (Value::Tuple(a), Value::Tuple(b), Type::Tuple(types)) = (a, b, ty) {
            let mut items = a.iter().zip(b.iter()).zip(types.iter());
            return items.try_fold(true, |all, ((a, b), ty)| Ok(all && self.same(a, b, ty)?));
        }
        let (a, b) = (a.bare(), b.bare());
        let has_identity = |value: &Value| match value {
            Value::Record(instance) => !self.program[instance.record].is_builtin(),
            Value::None | Value::Bool(_) | Value::Class(_) | Value::Choice(..) | Value::List(_) | Value::Table(_) => {
                true
            }
            _ => false,
        };
        vague_among([a, b]).map_or(Ok(()), |source| Err(looked_into(source)))?;
        let is_same = a.is_same(b);
        let is_sure = match (a, b) {
            _ if !ty.members().iter().any(Type::is_opaque) => true,
            (Value::None, _) | (_, Value::None) => true,
            (Value::Outside(_), _) | (_, Value::Outside(_)) => is_same,
            _ if is_plain(a) || is_plain(b) => !is_same || has_identity(a),
            _ => has_identity(a) && has_identity(b),
        };
        if is_sure { Ok(is_same) } else { Err(UNSURE) }
    }

    /// `ty` is the type of the result.
    pub(crate) fn outside(&mut self, outside: &Arc<Outside>, args: &[Value], ty: &Type) -> Result<Value, Stop> {
        let (result, is_guess) = match (&outside.replay, args) {
            (Replay::Returns(constant), _) => (Some(constant.into()), true),
            (Replay::ModuleName(name), _) => ((!self.runs_top_level).then(|| name.into()), true),
            (Replay::NotAtFirst, _) => (self.visited.insert(outside.span).then_some(Value::Bool(false)), true),
            (Replay::Text, [value])
                if !matches!(value.bare(), Value::Outside(_) | Value::Vague(_))
                    && (!is_plain(value) || matches!(value, Value::Big(_))) =>
            {
                (None, false)
            }
            (Replay::Opaque | Replay::Text, _) if is_scalar(ty) => {
                (Some(Value::Vague((ty.clone(), outside.clone()).into())), true)
            }
            (Replay::Opaque, _) => {
                let made = ty.members().iter().find_map(|member| match member {
                    Type::Outside(outside) => Some(Value::opaque(Some(*outside))),
                    Type::Any => Some(Value::opaque(None)),
                    _ => None,
                });
                // It is not known which member of a union it would be.
                (made.filter(|_| ty.members().len() == 1), outside.reach != Reach::Nothing)
            }
            // It is not known whether a container asks, which would find one NaN object equal to itself.
            (Replay::Equal, [Value::Float(a), Value::Float(b)]) if a.is_nan() && b.is_nan() => (None, false),
            (Replay::Equal, [a, b]) => ((is_plain(a) && is_plain(b)).then(|| Value::Bool(are_equal(a, b))), false),
            (Replay::Truth, [value]) => (truth(value).map(Value::Bool), false),
            (Replay::Json, [Value::Str(text)]) => (crate::json::load(text), false),
            (Replay::Pure(Pure::IsJson), [Value::Str(text)]) => (crate::json::is_valid(text).map(Value::Bool), false),
            (Replay::Pure(function), [text, ..]) => {
                self.spend(PATTERN_STEPS * (1 + text.size()))?;
                (crate::pattern::search(function, args), false)
            }
            (Replay::Unknown | Replay::Text | Replay::Equal | Replay::Truth | Replay::Json | Replay::Pure(_), _) => {
                (None, false)
            }
        };
        if is_guess {
            self.guess = Some(outside.clone());
        }
        result
            .filter(|value| value.is_of(ty, self.program))
            .ok_or_else(|| Stop::Unknown(Unknown::Outside(outside.clone())))
    }
}

fn class_of(value: &Value) -> Option<Type> {
    match value {
        Value::Record(instance) => Some(Type::Record(instance.record)),
        Value::Choice(choice, _) => Some(Type::Choice(*choice)),
        _ => None,
    }
}

/// `None`, a number, a string or bytes.
fn is_plain(value: &Value) -> bool {
    truth(value).is_some()
}

fn truth(value: &Value) -> Option<bool> {
    match value {
        Value::None => Some(false),
        Value::Bool(value) => Some(*value),
        Value::Int(value) => Some(*value != 0),
        Value::Float(value) => Some(*value != 0.0),
        Value::Big(_) | Value::Str(_) | Value::Bytes(_) => Some(value.size() > 0),
        _ => None,
    }
}

pub(crate) fn is_scalar(ty: &Type) -> bool {
    matches!(ty, Type::Bool | Type::Int | Type::Float | Type::Str | Type::Bytes)
}

/// The outside code that one of the values comes from, if it is vague.
pub(crate) fn vague_among<'v>(values: impl IntoIterator<Item = &'v Value>) -> Option<&'v Arc<Outside>> {
    values.into_iter().find_map(|value| if let Value::Vague(vague) = value { Some(&vague.1) } else { None })
}

pub(crate) fn looked_into(source: &Arc<Outside>) -> Stop {
    Stop::Unknown(Unknown::Outside(source.clone()))
}

/// Bytes as text, or text as bytes.
pub(crate) fn as_latin1(value: Value, ty: &Type) -> Value {
    match value {
        Value::Bytes(bytes) => Value::Str(Arc::new(bytes.iter().map(|byte| char::from(*byte)).collect())),
        Value::Str(text) => Value::Bytes(Arc::new(text.iter().map(|c| *c as u8).collect())),
        Value::Vague(vague) => Value::Vague((ty.clone(), vague.1.clone()).into()),
        _ => panic!("validated IR casts no other scalar"),
    }
}

/// Nothing unless the type is a scalar, or a tuple of those.
pub(crate) fn vague_value(ty: &Type, source: &Arc<Outside>) -> Option<Value> {
    match ty {
        Type::Tuple(items) => {
            items.iter().map(|item| vague_value(item, source)).collect::<Option<_>>().map(Value::Tuple)
        }
        _ => is_scalar(ty).then(|| Value::Vague((ty.clone(), source.clone()).into())),
    }
}
