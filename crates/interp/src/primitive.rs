//! What each operation and effect does.

use std::sync::{Arc, LazyLock};

use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;
use silu_ir::{Comparison, Effect, IntOp, MAX_INT_DIGITS, MAX_LENGTH, Op, SystemCall, Type};

use crate::machine::{Machine, Resource, Stop, Unknown};
use crate::opaque::{is_scalar, looked_into, vague_among};
use crate::table::{Table, TableKind, hash_of, is_key};
use crate::{Value, float, int, parse_float, parse_int};

/// An int of more bits is treated as running out of memory.
const MAX_INT_BITS: u64 = 1 << 32;

static LEAST_HUGE_INT: LazyLock<BigUint> = LazyLock::new(|| BigUint::from(10u8).pow(MAX_INT_DIGITS as u32));

const OUT_OF_MEMORY: Stop = Stop::Exhausted(Resource::Memory, None);

impl Machine<'_> {
    /// `ty` is the type of the result.
    pub(crate) fn op(&mut self, op: &Op, args: &[Value], ty: &Type) -> Result<Value, Stop> {
        use Value::{Bool, Float, Int};
        let only_carries = || {
            matches!(
                op,
                Op::Copy
                    | Op::Wrap
                    | Op::Unwrap
                    | Op::Cast
                    | Op::NewList
                    | Op::NewTuple
                    | Op::NewRecord
                    | Op::Outside(_)
                    | Op::IsInstance(_)
            )
        };
        if let Some(source) = vague_among(args).filter(|_| !only_carries()) {
            return if is_scalar(ty) {
                Ok(Value::Vague((ty.clone(), source.clone()).into()))
            } else {
                Err(looked_into(source))
            };
        }
        Ok(match (op, args) {
            (Op::Unwrap, [Value::Member(_, held)]) => (**held).clone(),
            (Op::Copy | Op::Wrap | Op::Unwrap, [value]) => value.clone(),
            (Op::Not, [Bool(value)]) => Bool(!value),
            (Op::Compare(comparison), [a, b]) => Bool(compare(*comparison, a, b)),

            (Op::Int(op), [a, b]) => self.int_op(*op, a, b)?,
            (Op::Fits(op), [Int(a), Int(b)]) => Bool(int::small_op(*op, *a, *b).is_some()),
            (Op::Fits(_), _) => Bool(false),
            (Op::Advance, [a, b]) => self.int_op(IntOp::Add, a, b)?,
            (Op::IntDivide, [Int(a), Int(b)]) if (a.unsigned_abs() | b.unsigned_abs()) < 1 << 53 => {
                Float(*a as f64 / *b as f64)
            }
            (Op::IntDivide, [a, b]) => Float(int::divide(&a.big(), &b.big())),
            (Op::BoolToInt, [Bool(value)]) => Int((*value).into()),
            (Op::IntToFloat, [Int(value)]) => Float(*value as f64),
            (Op::IntToFloat, [value]) => Float(value.big().to_f64().expect("every int converts to a float")),
            (Op::MixedSign, [int, Float(x)]) => Float(float::mixed_sign(&int.big(), *x)),
            (Op::IsHuge, [value]) => Bool(matches!(value, Value::Big(value) if *value.magnitude() >= *LEAST_HUGE_INT)),
            (Op::Float(op), [Float(a), Float(b)]) => Float(float::unnamed(float::float_op(*op, *a, *b))),
            (Op::Math(function), [Float(x)]) => Float(float::unnamed(float::math_function(*function, *x))),
            (Op::SameNan, [Float(a), Float(b)]) => {
                Bool(float::is_same_nan(*a, *b).ok_or(Stop::Unknown(Unknown::Value))?)
            }
            (Op::FloatToInt(rounding), [Float(x)]) => {
                float::round(*rounding, *x).expect("a check found it finite").into()
            }

            (Op::Len, [container]) => Int(container.size() as i64),
            (Op::InBounds, [index, Int(length)]) => Bool((-length..*length).contains(&index.clamped())),
            (Op::FromEnd, [Int(index), Int(length)]) => Int(if *index < 0 { index + length } else { *index }),
            (Op::Item, [Value::List(items), at]) => self.loaded(&items.borrow()[at.index()], ty)?,
            (Op::Item, [Value::Str(text), at]) => Value::Str(Arc::new(vec![text[at.index()]])),
            (Op::Item, [Value::Bytes(bytes), at]) => Int(bytes[at.index()].into()),
            (Op::Slice, [sequence, Int(first), count, step]) => {
                let step = step.clamped();
                self.gather(sequence, count.index(), |index| (first + index as i64 * step) as usize)?
            }
            (Op::Repeat, [sequence, times]) => {
                let length = sequence.size();
                self.gather(sequence, length.saturating_mul(times.index()), |index| index % length)?
            }
            (Op::Concat, [left, right]) => self.concat(left.clone(), right)?,
            (Op::NewList, _) => Value::list(args.to_vec()),

            (Op::NewTable, []) => Value::table(Table::new(TableKind::of(ty))),
            (Op::CopyTable, [whole @ Value::Table(table)]) => {
                self.spend(whole.size()).map(|()| Value::table(table.borrow().clone()))?
            }
            (Op::Contains, [_, key]) if !is_key(key) => return Err(Stop::Unknown(Unknown::Value)),
            (Op::Contains, [Value::Table(table), key]) => Bool(table.borrow().get(key).is_some()),
            (Op::Lookup, [Value::Table(table), key]) => {
                self.loaded(table.borrow().get(key).expect("a check found the key"), ty)?
            }
            (Op::Version, [Value::Table(table)]) => Int(table.borrow().version),
            (Op::Seek, [Value::Table(table), slot]) => {
                self.has_walked_set |= table.borrow().kind == TableKind::Set && table.borrow().len() > 1;
                Int(table.borrow().seek(slot.index(), self.set_order).map_or(-1, |slot| slot as i64))
            }
            (Op::KeyAt, [Value::Table(table), slot, _]) => {
                self.loaded(table.borrow().key_at(slot.index(), self.set_order), ty)?
            }

            (Op::NewTuple, _) => Value::Tuple(args.into()),
            (Op::TupleItem(index), [Value::Tuple(items)]) => items[*index].clone(),
            (Op::NewRecord, _) if let Type::Record(record) = ty => {
                let (declared, mut fields) = (&self.program[*record].fields, args.to_vec());
                fields.resize(declared.len(), Value::Unset);
                for flag in declared.iter().filter_map(|field| field.flag).filter(|_| args.is_empty()) {
                    fields[flag] = Bool(false);
                }
                Value::record(*record, fields)
            }
            (Op::Field(index), [Value::Record(instance)]) => match &instance.fields.borrow()[*index] {
                Value::Unset => return Err(Stop::Unknown(Unknown::Field(instance.record, *index))),
                value => self.loaded(value, ty)?,
            },
            (Op::ClassOf, [Value::Record(instance)]) => Value::Class(instance.record),
            (Op::IsClass(classes), [Value::Class(class)]) => Bool(classes.binary_search(class).is_ok()),
            (Op::Cast, [Value::Choice(_, position)]) if *ty == Type::Int => Int((*position).into()),
            (Op::Cast, [Int(position)]) if let Type::Choice(choice) = ty => Value::Choice(*choice, *position as u32),
            (Op::Cast, [value]) => self.cast(value, ty)?,
            (Op::IsInstance(class), [value]) => Bool(self.is_instance(value, class)?),
            (Op::Outside(outside), _) => self.outside(outside, args, ty)?,

            (Op::Global(global) | Op::GlobalIsSet(global), [])
                if let Some(Value::Unset) = self.globals[global.index()] =>
            {
                return Err(Stop::Unknown(Unknown::Global(*global)));
            }
            // One that no source can name has no check, and is unset if its module has not run.
            (Op::Global(global), []) => {
                self.globals[global.index()].clone().ok_or(Stop::Unknown(Unknown::Global(*global)))?
            }
            (Op::GlobalIsSet(global), []) => Bool(self.globals[global.index()].is_some()),
            (Op::Arguments, []) => self.arguments.clone(),
            (Op::ReadLine | Op::ReadAll, []) => self.read(*op == Op::ReadAll).map_err(Stop::Io)?,
            (Op::System(call), _) => {
                if matches!(call, SystemCall::Write | SystemCall::Sleep) {
                    self.console.output.flush().map_err(Stop::Io)?;
                }
                self.system.as_mut().ok_or(Stop::Unknown(Unknown::Code))?.call(*call, args)
            }
            (Op::Blank | Op::Keep, _) => Value::None,
            (Op::IsSoleHolder, [Value::List(items), at]) => {
                Bool(matches!(&items.borrow()[at.index()], Value::Record(it) if std::rc::Rc::strong_count(it) == 1))
            }
            (Op::Hash, [value]) => Int(hash_of(value)),
            _ => self.text_op(op, args)?,
        })
    }

    fn text_op(&mut self, op: &Op, args: &[Value]) -> Result<Value, Stop> {
        use Value::{Bool, Bytes, Float, Int, Str};
        let character = |code: &i64| char::from_u32(*code as u32).expect("a check found it a code point");
        self.spend(args[0].size())?;
        Ok(match (op, args) {
            (Op::Chr, [Int(code)]) => Str(Arc::new(vec![character(code)])),
            (Op::Ord, [Str(text)]) => Int(u32::from(text[0]).into()),
            (Op::CharIs(class), [Int(code)]) => Bool(class.contains(*code as u32)),
            (Op::CharCase(case), [Int(code)]) => Str(Arc::new(case.apply(character(code)))),
            (Op::Encode, [Str(text)]) => Bytes(Arc::new(String::from_iter(text.iter()).into_bytes())),
            (Op::IsUtf8, [Bytes(bytes)]) => Bool(str::from_utf8(bytes).is_ok()),
            (Op::Decode, [Bytes(bytes)]) => Value::text(&String::from_utf8_lossy(bytes)),
            (Op::IntToStr, [value, Int(base)]) => {
                self.spend(value.size().saturating_mul(value.size() + 20))?;
                Value::text(&value.big().to_str_radix(*base as u32))
            }
            (Op::IsInt | Op::IntTextFits | Op::ParseInt, [Str(text), Int(base)]) => {
                match (op, parse_int(text, *base as u32)) {
                    (Op::IsInt, parsed) => Bool(parsed.is_some()),
                    (Op::IntTextFits, parsed) => Bool(parsed.is_some_and(|value| value.to_i64().is_some())),
                    (_, parsed) => parsed.expect("a check found it an int").into(),
                }
            }
            (Op::IsFloat, [Str(text)]) => Bool(parse_float(text).is_some()),
            (Op::ParseFloat, [Str(text)]) => Float(parse_float(text).expect("a check found it a float")),
            (Op::FloatToStr(style), [Float(x), precision]) => {
                self.spend(precision.index())?;
                Value::text(&float::format(*style, *x, precision.index()))
            }
            _ => panic!("validated IR applied {op:?} to {args:?}"),
        })
    }

    pub(crate) fn effect(&mut self, effect: &Effect, args: &[Value]) -> Result<(), Stop> {
        use Value::{List, Table};
        let is_stored = matches!(
            effect,
            Effect::SetItem
                | Effect::Insert
                | Effect::Append
                | Effect::Put
                | Effect::SetField(_)
                | Effect::SetGlobal(_)
                | Effect::Write
        );
        if let Some(source) = vague_among(&args[..args.len() - usize::from(is_stored)]) {
            return Err(looked_into(source));
        }
        match (effect, args) {
            (Effect::Write, [Value::Vague(_)]) => {}
            (Effect::SetItem, [List(items), at, value]) => items.borrow_mut()[at.index()] = value.clone(),
            (Effect::Append, [List(items), value]) => {
                items.borrow_mut().try_reserve(1).map_err(|_| OUT_OF_MEMORY)?;
                items.borrow_mut().push(value.clone());
            }
            (Effect::Insert, [list, at, value]) => self.splice(list, at, at, vec![value.clone()])?,
            (Effect::Delete, [list, start, stop]) => self.splice(list, start, stop, Vec::new())?,
            (Effect::Splice, [list, start, stop, List(new)]) => {
                let new = new.borrow().clone();
                self.splice(list, start, stop, new)?;
            }
            (Effect::Put, [_, key, ..]) if !is_key(key) => return Err(Stop::Unknown(Unknown::Value)),
            (Effect::Put, [Table(table), key, value @ ..]) => {
                table.borrow_mut().put(key.clone(), value.first().cloned().unwrap_or_default())
            }
            (Effect::Remove, [Table(table), key]) => table.borrow_mut().remove(key),
            (Effect::ClearTable, [Table(table)]) => table.borrow_mut().clear(),
            (Effect::SetField(index), [Value::Record(instance), value]) => {
                instance.fields.borrow_mut()[*index] = value.clone()
            }
            (Effect::SetGlobal(global), [value]) => self.globals[global.index()] = Some(value.clone()),
            (Effect::UnsetGlobal(global), []) => self.globals[global.index()] = None,
            (Effect::Write, [Value::Str(text)]) => {
                self.spend(text.len())?;
                self.console.output.write_all(String::from_iter(text.iter()).as_bytes()).map_err(Stop::Io)?;
            }
            _ => panic!("validated IR applied {effect:?} to {args:?}"),
        }
        Ok(())
    }

    fn int_op(&mut self, op: IntOp, a: &Value, b: &Value) -> Result<Value, Stop> {
        if let (Value::Int(a), Value::Int(b)) = (a, b)
            && let Some(result) = int::small_op(op, *a, *b)
        {
            return Ok(Value::Int(result));
        }
        let (a, b): (BigInt, BigInt) = (a.big(), b.big());
        let words = (int::result_bits(op, &a, &b).min(MAX_INT_BITS) / 64) as usize;
        let is_quadratic = matches!(op, IntOp::Mul | IntOp::FloorDiv | IntOp::Mod | IntOp::Pow);
        self.spend(4 + words / 4 + if is_quadratic { words * words / 64 } else { 0 })?;
        int::int_op(op, &a, &b, MAX_INT_BITS).map(Value::from).ok_or(OUT_OF_MEMORY)
    }

    /// A new sequence of `count` items, each from the position that `source` gives.
    fn gather(&mut self, sequence: &Value, count: usize, source: impl Fn(usize) -> usize) -> Result<Value, Stop> {
        fn pick<T: Clone>(items: &[T], count: usize, source: impl Fn(usize) -> usize) -> Result<Vec<T>, Stop> {
            let mut picked = Vec::new();
            picked.try_reserve_exact(count).map_err(|_| OUT_OF_MEMORY)?;
            picked.extend((0..count).map(|index| items[source(index)].clone()));
            Ok(picked)
        }
        if count as u64 > MAX_LENGTH as u64 {
            return Err(OUT_OF_MEMORY);
        }
        self.spend(count)?;
        Ok(match sequence {
            Value::Str(text) => Value::Str(Arc::new(pick(text, count, source)?)),
            Value::Bytes(bytes) => Value::Bytes(Arc::new(pick(bytes, count, source)?)),
            Value::List(items) => Value::list(pick(&items.borrow(), count, source)?),
            _ => panic!("validated IR took {sequence:?} for a sequence"),
        })
    }

    pub(crate) fn concat(&mut self, left: Value, right: &Value) -> Result<Value, Stop> {
        fn grown<T: Clone>(mut items: Arc<Vec<T>>, more: &[T]) -> Result<Arc<Vec<T>>, Stop> {
            let owned = Arc::make_mut(&mut items);
            owned.try_reserve(more.len()).map_err(|_| OUT_OF_MEMORY)?;
            owned.extend_from_slice(more);
            Ok(items)
        }
        let grows_in_place = matches!(&left, Value::Str(text) if Arc::strong_count(text) == 1);
        self.spend(right.size() + if grows_in_place { 0 } else { left.size() })?;
        Ok(match (left, right) {
            (Value::Str(left), Value::Str(right)) => Value::Str(grown(left, right)?),
            (Value::Bytes(left), Value::Bytes(right)) => Value::Bytes(grown(left, right)?),
            (Value::List(left), Value::List(right)) => Value::list([&left.borrow()[..], &right.borrow()[..]].concat()),
            (left, _) => panic!("validated IR joined {left:?} and {right:?}"),
        })
    }

    fn splice(&mut self, list: &Value, start: &Value, stop: &Value, new: Vec<Value>) -> Result<(), Stop> {
        let Value::List(items) = list else { panic!("validated IR took {list:?} for a list") };
        self.spend(new.len() + (list.size() - start.index()) / 16)?;
        let mut items = items.borrow_mut();
        items.try_reserve(new.len()).map_err(|_| OUT_OF_MEMORY)?;
        items.splice(start.index()..stop.index(), new);
        Ok(())
    }

    fn read(&mut self, to_end: bool) -> std::io::Result<Value> {
        self.console.output.flush()?;
        let mut text = String::new();
        if to_end {
            self.console.input.read_to_string(&mut text)?
        } else {
            self.console.input.read_line(&mut text)?
        };
        Ok(Value::text(&text))
    }
}

fn compare(comparison: Comparison, a: &Value, b: &Value) -> bool {
    let order = match (a, b) {
        (Value::Int(a), Value::Int(b)) => a.partial_cmp(b),
        (Value::Bool(a), Value::Bool(b)) => a.partial_cmp(b),
        (Value::Float(a), Value::Float(b)) => a.partial_cmp(b),
        (Value::Str(a), Value::Str(b)) => a.partial_cmp(b),
        (Value::Bytes(a), Value::Bytes(b)) => a.partial_cmp(b),
        _ => a.big().partial_cmp(&b.big()),
    };
    order.is_some_and(|order| match comparison {
        Comparison::Equal => order.is_eq(),
        Comparison::Less => order.is_lt(),
        Comparison::LessOrEqual => order.is_le(),
    })
}
