//! Checks that IR is well formed: operands have the types that their operations take, and jumps have targets.

use crate::{Comparison, Effect, Function, Label, Op, Operand, Program, Stmt, SystemCall, Type};

/// An error here is a bug in the pass that made the program.
pub fn validate(program: &Program) -> Result<(), String> {
    program.functions.iter().try_for_each(|function| validate_function(program, function))
}

pub fn validate_function(program: &Program, function: &Function) -> Result<(), String> {
    let mut validator = Validator { program, function, labels: Vec::new() };
    let ensures = function.ensures.iter().map(|ensures| &ensures.code);
    let mut blocks =
        [&function.requires, &function.body].into_iter().chain(ensures).filter(|_| function.skip.is_none());
    blocks.try_for_each(|block| validator.block(block)).map_err(|fault| format!("in '{}': {fault}", function.name))
}

struct Validator<'a> {
    program: &'a Program,
    function: &'a Function,
    labels: Vec<Label>,
}

impl Validator<'_> {
    fn block(&mut self, block: &[Stmt]) -> Result<(), String> {
        block.iter().try_for_each(|stmt| self.stmt(stmt))
    }

    fn stmt(&mut self, stmt: &Stmt) -> Result<(), String> {
        let args: Vec<Type> = stmt.operands().iter().map(|operand| self.function.type_of(operand)).collect();
        let dest = stmt.dest().map_or(Type::None, |dest| self.function.type_of(&Operand::Local(dest)));
        let well_typed = match stmt {
            Stmt::Assign { op, .. } => self.op_fits(op, &args, &dest),
            Stmt::Effect { effect, .. } => self.effect_fits(effect, &args),
            Stmt::Call { callee, .. } => {
                let callee = &self.program[*callee];
                callee.skip.is_none()
                    && callee.parameters().iter().map(|local| &local.ty).eq(&args)
                    && callee.result == dest
            }
            Stmt::Check(check) => {
                self.block(&check.detail.code)?;
                args == [Type::Bool] && self.function.type_of(&check.detail.text) == Type::Str
            }
            Stmt::If { then, otherwise, .. } => {
                self.block(then)?;
                self.block(otherwise)?;
                args == [Type::Bool]
            }
            Stmt::Loop { body, .. } => return self.block(body),
            Stmt::Block { label, body } => {
                self.labels.push(*label);
                self.block(body)?;
                self.labels.pop();
                true
            }
            Stmt::Exit(label) => self.labels.contains(label),
            Stmt::Return(_) => args[0] == self.function.result,
            Stmt::Halt(_) => args == [Type::Int] || args == [Type::Str],
        };
        let assigns_parameter = stmt.dest().is_some_and(|dest| dest.index() < self.function.parameter_count);
        if well_typed && !assigns_parameter { Ok(()) } else { Err(format!("{stmt:?} on {args:?} giving {dest:?}")) }
    }

    fn op_fits(&self, op: &Op, args: &[Type], dest: &Type) -> bool {
        use Type::{Bool, Bytes, Dict, Dynamic, Float, Int, List, Record, Set, Str, Tuple, Union};
        let is_sequence = |ty: &Type| matches!(ty, List(_) | Str | Bytes);
        let result = match (op, args) {
            (Op::Copy, [value]) => value,
            (Op::Not, [Bool]) | (Op::Compare(Comparison::Equal), [Bool, Bool]) => &Bool,
            (Op::Compare(_), [left @ (Int | Float | Str | Bytes), right]) | (Op::Same, [left, right])
                if left == right =>
            {
                &Bool
            }
            (Op::Int(_) | Op::Advance | Op::FromEnd, [Int, Int]) => &Int,
            (Op::Fits(_) | Op::InBounds, [Int, Int]) | (Op::SameNan, [Float, Float]) => &Bool,
            (Op::IntDivide, [Int, Int]) | (Op::IntToFloat, [Int]) | (Op::MixedSign, [Int, Float]) => &Float,
            (Op::BoolToInt, [Bool]) | (Op::FloatToInt(_), [Float]) | (Op::Ord, [Str]) => &Int,
            (Op::Float(_), [Float, Float]) | (Op::Math(_), [Float]) | (Op::ParseFloat, [Str]) => &Float,
            (Op::Len, [container]) if container.item().is_some() => &Int,
            (Op::Item, [sequence, Int]) => return is_sequence(sequence) && sequence.item() == Some(dest),
            (Op::Slice, [sequence, Int, Int, Int]) | (Op::Repeat, [sequence, Int]) if is_sequence(sequence) => sequence,
            (Op::Concat, [left, right]) if left == right && is_sequence(left) => left,
            (Op::NewList, _) => return matches!(dest, List(item) if args.iter().all(|arg| arg == &**item)),
            (Op::Chr | Op::CharCase(_), [Int]) | (Op::Decode, [Bytes]) | (Op::IntToStr, [Int, Int]) => &Str,
            (Op::FloatToStr(_), [Float, Int]) | (Op::ReadLine | Op::ReadAll, []) => &Str,
            (Op::CharIs(_) | Op::IsHuge, [Int])
            | (Op::IsUtf8, [Bytes])
            | (Op::IsFloat, [Str])
            | (Op::GlobalIsSet(_), []) => &Bool,
            (Op::IsInt | Op::IntTextFits, [Str, Int]) => &Bool,
            (Op::Encode, [Str]) => &Bytes,
            (Op::ParseInt, [Str, Int]) => &Int,
            (Op::NewTable, []) => return matches!(dest, Dict(..) | Set(_)),
            (Op::CopyTable, [table @ (Dict(..) | Set(_))]) => table,
            (Op::Contains, [Dict(key, _) | Set(key), wanted]) if &**key == wanted => &Bool,
            (Op::Lookup, [Dict(key, value), wanted]) if &**key == wanted => value,
            (Op::Version, [Dict(..) | Set(_)]) | (Op::Seek, [Dict(..) | Set(_), Int]) => &Int,
            (Op::KeyAt, [Dict(key, _) | Set(key), Int, Int]) => key,
            (Op::NewTuple, _) => return matches!(dest, Tuple(items) if **items == *args),
            (Op::TupleItem(index), [Tuple(items)]) => return items.get(*index) == Some(dest),
            (Op::NewRecord, _) => {
                let Record(record) = dest else { return false };
                return args.is_empty() || self.program[*record].fields.iter().map(|field| &field.ty).eq(args);
            }
            (Op::Field(index), [Record(record)]) => &self.program[*record].fields[*index].ty,
            (Op::ClassOf, [Record(record)]) => return *dest == Type::Class(*record),
            (Op::IsClass(_), [Type::Class(_)]) | (Op::IsInstance(_), [Type::Any]) => &Bool,
            (Op::Cast, [value]) => return self.can_cast(value, dest),
            (Op::Outside(_), _) | (Op::Blank, []) => return true,
            (Op::System(SystemCall::Received), [Bytes, Bytes, Int, Int]) => &Bytes,
            (Op::System(_), [Bytes, Bytes, Int, Int]) | (Op::Hash, [_]) => &Int,
            (Op::Keep, [_]) => &Type::None,
            (Op::IsSoleHolder, [List(_), Int]) => &Bool,
            (Op::Wrap, [member]) if *dest == Dynamic => return self.program.dynamic_members.contains(member),
            (Op::Holds(member), [Dynamic]) if self.program.dynamic_members.contains(member) => &Bool,
            (Op::Unwrap, [Dynamic]) => return self.program.dynamic_members.contains(dest),
            (Op::Wrap, [member]) => return matches!(dest, Union(members) if members.contains(member)),
            (Op::Holds(member), [Union(members)]) if members.contains(member) => &Bool,
            (Op::Unwrap, [Union(members)]) => return members.contains(dest),
            (Op::Global(global), []) => &self.program[*global].ty,
            (Op::Arguments, []) => return matches!(dest, List(item) if **item == Str),
            _ => return false,
        };
        result == dest
    }

    fn can_cast(&self, from: &Type, to: &Type) -> bool {
        use Type::{Class, Dict, Dynamic, List, Record, Set, Union};
        match (from, to) {
            (Union(_) | Dynamic, _) | (_, Union(_) | Dynamic) => false,
            (Record(from), Record(to)) | (Class(from), Class(to)) => {
                self.program[*from].family == self.program[*to].family
            }
            (List(_), List(_)) | (Dict(..), Dict(..)) | (Set(_), Set(_)) => true,
            (Type::Str, Type::Bytes) | (Type::Bytes, Type::Str) => true,
            // A member's position.
            (Type::Choice(_), Type::Int) | (Type::Int, Type::Choice(_)) => true,
            _ => from.is_opaque() || to.is_opaque(),
        }
    }

    fn effect_fits(&self, effect: &Effect, args: &[Type]) -> bool {
        use Type::{Dict, Int, List, Record, Set, Str};
        match (effect, args) {
            (Effect::SetItem | Effect::Insert, [List(item), Int, value])
            | (Effect::Append, [List(item), value])
            | (Effect::Put, [Set(item), value])
            | (Effect::Remove, [Set(item) | Dict(item, _), value]) => &**item == value,
            (Effect::Splice, [list @ List(_), Int, Int, items]) => list == items,
            (Effect::Put, [Dict(key_type, value_type), key, value]) => &**key_type == key && &**value_type == value,
            (Effect::SetField(index), [Record(record), value]) => self.program[*record].fields[*index].ty == *value,
            (Effect::SetGlobal(global), [value]) => self.program[*global].ty == *value,
            (Effect::Delete, [List(_), Int, Int])
            | (Effect::ClearTable, [Dict(..) | Set(_)])
            | (Effect::UnsetGlobal(_), [])
            | (Effect::Write, [Str]) => true,
            _ => false,
        }
    }
}
