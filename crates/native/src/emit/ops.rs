//! Each primitive as a C expression.

use silu_ir::proof::Dialect;
use silu_ir::{
    Comparison, Constant, Effect, FloatOp, FloatStyle, GlobalId, IntOp, MathFunction, Op, Operand, RecordId, Rounding,
    Type,
};

use super::function::Writer;
use super::literal::suffix;
use super::types::nullable;
use crate::own::{Action, Arg, Step, has_step, is_counted};
use crate::rings::is_deque;

pub fn overflow_test(op: IntOp) -> &'static str {
    match op {
        IntOp::Add => "add_overflows",
        IntOp::Sub => "subtract_overflows",
        IntOp::Mul => "multiply_overflows",
        IntOp::FloorDiv => "floor_divide_overflows",
        IntOp::Pow => "power_overflows",
        IntOp::ShiftLeft => "shift_left_overflows",
        IntOp::Mod | IntOp::ShiftRight | IntOp::And | IntOp::Or | IntOp::Xor => unreachable!("{op:?} always fits"),
    }
}

pub fn wrapping(op: IntOp, operands: &[String]) -> String {
    let symbol = number_op(&Op::Int(op)).expect("it is an operation on ints");
    format!("(int64_t)((uint64_t){} {symbol} {})", operands[0], operands[1])
}

/// An infix operator, or the name of a function.
fn number_op(op: &Op) -> Option<&'static str> {
    Some(match op {
        Op::Int(IntOp::Add) | Op::Float(FloatOp::Add) => "+",
        Op::Int(IntOp::Sub) | Op::Float(FloatOp::Sub) => "-",
        Op::Int(IntOp::Mul) | Op::Float(FloatOp::Mul) => "*",
        Op::Int(IntOp::And) => "&",
        Op::Int(IntOp::Or) => "|",
        Op::Int(IntOp::Xor) => "^",
        Op::Int(IntOp::FloorDiv) => "floor_divide",
        Op::Int(IntOp::Mod) => "floor_modulo",
        Op::Int(IntOp::Pow) => "power",
        Op::Int(IntOp::ShiftLeft) => "shift_left",
        Op::Int(IntOp::ShiftRight) => "shift_right",
        Op::Float(FloatOp::Div) => "/",
        Op::Float(FloatOp::FloorDiv) => "float_floor_divide",
        Op::Float(FloatOp::Mod) => "float_modulo",
        Op::Float(FloatOp::Pow) => "float_power",
        Op::Compare(Comparison::Equal) => "==",
        Op::Compare(Comparison::Less) => "<",
        Op::Compare(Comparison::LessOrEqual) => "<=",
        Op::Not => "!",
        Op::Advance => "advance",
        Op::IntDivide => "divide",
        Op::MixedSign => "mixed_sign",
        Op::BoolToInt | Op::FloatToInt(Rounding::TowardZero) => "(int64_t)",
        Op::FloatToInt(Rounding::Down) => "round_down",
        Op::FloatToInt(Rounding::Up) => "round_up",
        Op::FloatToInt(Rounding::NearestEven) => "(int64_t)rint",
        Op::IntToFloat => "(double)",
        Op::Math(MathFunction::Negate) => "-",
        Op::Math(MathFunction::Abs) => "fabs",
        Op::Math(MathFunction::Floor) => "floor",
        Op::Math(MathFunction::Sqrt) => "sqrt",
        Op::Math(MathFunction::Exp) => "exp",
        Op::Math(MathFunction::Log) => "log",
        Op::Math(MathFunction::Log2) => "log2",
        Op::Math(MathFunction::Log10) => "log10",
        Op::Math(MathFunction::Sin) => "sin",
        Op::Math(MathFunction::Cos) => "cos",
        Op::Math(MathFunction::Tan) => "tan",
        Op::Math(MathFunction::Asin) => "asin",
        Op::Math(MathFunction::Acos) => "acos",
        Op::Math(MathFunction::Atan) => "atan",
        Op::Math(MathFunction::Sinh) => "sinh",
        Op::Math(MathFunction::Cosh) => "cosh",
        Op::Math(MathFunction::Tanh) => "tanh",
        Op::Math(MathFunction::Asinh) => "asinh",
        Op::Math(MathFunction::Acosh) => "acosh",
        Op::Math(MathFunction::Atanh) => "atanh",
        Op::Math(MathFunction::Log1p) => "log1p",
        Op::Math(MathFunction::Expm1) => "expm1",
        Op::Math(MathFunction::Exp2) => "exp2",
        Op::Math(MathFunction::Erf) => "erf",
        Op::Math(MathFunction::Erfc) => "erfc",
        Op::Float(FloatOp::Atan2) => "atan2",
        _ => return None,
    })
}

impl Writer<'_, '_> {
    pub(super) fn op(&mut self, op: &Op, args: &[Arg], result: &Type) -> String {
        let ty = args.first().map_or(Type::None, |arg| self.type_of(arg));
        let mut operands = match op {
            Op::Slice | Op::Concat | Op::Repeat => self.straightened(args),
            _ => self.operands(args),
        };
        if *op == Op::NewRecord && is_deque(&self.scope.unit.program, result) {
            operands[0] = format!("{}({})", self.emitter.glue(&ty, "as_ring"), operands[0]);
        }
        let (all, first) = (operands.join(", "), operands.first().map_or("", String::as_str));
        let is_text = matches!(ty, Type::Str | Type::Bytes);
        if let (Op::Int(op @ (IntOp::FloorDiv | IntOp::Mod)), Operand::Constant(Constant::Int(divisor @ 1..))) =
            (op, args.last().map_or(&Operand::Constant(Constant::None), |arg| &arg.operand))
        {
            return match (op, divisor.count_ones()) {
                (IntOp::Mod, 1) => format!("{first} & {}L", divisor - 1),
                (IntOp::Mod, _) => format!("modulo_constant({all})"),
                (_, 1) => format!("{first} >> {}", divisor.trailing_zeros()),
                _ => format!("divide_by_constant({all})"),
            };
        }
        if *op == Op::Int(IntOp::Mod) && self.is_sum(&args[0]) {
            return format!("floor_modulo_of_sum({all})");
        }
        if let Some(symbol) = number_op(op).filter(|_| !is_text) {
            return match &operands[..] {
                [left, right] if !symbol.starts_with(char::is_alphabetic) => format!("{left} {symbol} {right}"),
                _ => format!("{symbol}({all})"),
            };
        }
        let (owner, function) = match op {
            Op::Copy => return all,
            // This leaves a hoisted product free to be a shift or a sum.
            Op::Fits(IntOp::Mul)
                if let Some(at) =
                    args.iter().position(|it| matches!(it.operand, Operand::Constant(Constant::Int(1..)))) =>
            {
                return format!("fits_times({}, {})", operands[1 - at], operands[at]);
            }
            Op::Fits(op) => return format!("!{}({all}, &(int64_t){{0}})", overflow_test(*op)),
            Op::IsHuge => return "false".into(),
            Op::Same => match self.scope.resolve(&ty) {
                Some(ty) => {
                    let same = self.emitter.support(&ty, if self.scope.unit.is_raw { "same_key" } else { "same" });
                    return format!("{same}({all})");
                }
                // Buffers with no cells are all null, and still apart.
                None if self.scope.unit.program[self.id].dialect == Dialect::Specification => {
                    return format!("{first} && {}", operands.join(" == "));
                }
                None => return operands.join(" == "),
            },
            Op::Compare(Comparison::Equal) => (&ty, "text_same"),
            Op::Compare(Comparison::Less) => (&ty, "text_less"),
            Op::Compare(Comparison::LessOrEqual) => {
                return format!("!{}({}, {first})", self.emitter.text_glue("less"), operands[1]);
            }
            Op::InBounds => (&Type::None, "rawlist_in_bounds"),
            Op::FromEnd => (&Type::None, "rawlist_from_end"),

            Op::Item if ty == Type::Bytes => return self.byte(args),
            Op::Item if is_text && self.is_cached(&args[0]) => {
                return format!("{}({}, {all})", self.emitter.text_glue("cached_item"), self.header(&args[0]));
            }
            Op::Item if self.is_ring(&args[0]) => (&ty, "self_ring_get"),
            Op::Len if self.scope.unit.is_raw => return format!("raw_size({first})"),
            Op::Len if is_text && !self.is_cached(&args[0]) => (&ty, "text_len"),
            Op::Len => return format!("length(({})->len)", self.header(&args[0])),
            Op::Item => match ty {
                Type::Str => (&ty, "text_item"),
                Type::List(_) => return self.on_header("rawlist_get", args),
                _ => return self.on_header("rawdict_item_at", args),
            },
            Op::Slice => (&ty, "self_slice"),
            Op::Concat if args[0].is_moved && self.emitter.writing.place.repeats() => (&ty, "text_append"),
            Op::Concat if args[0].is_moved => (&ty, "text_any_append"),
            Op::Concat => (&ty, "self_concat"),
            Op::Repeat => (&ty, "self_repeat"),
            Op::NewList if self.scope.unit.is_raw => return format!("({})NULL", self.c_type(result)),
            Op::NewList if args.is_empty() => return format!("{}(0)", self.emitter.glue(result, "new")),
            Op::NewList => {
                let (of, item) = (self.emitter.glue(result, "of"), self.c_type(&ty));
                return format!("{of}(({item}[]){{{all}}}, {})", args.len());
            }

            Op::Chr => (&ty, "text_chr"),
            Op::Ord => (&ty, "text_ord"),
            Op::CharIs(class) => return format!("{}({all})", self.emitter.class_test(*class)),
            Op::CharCase(case) => return format!("{}({all})", self.emitter.case_change(*case)),
            Op::Encode => (&ty, "text_encode"),
            Op::IsUtf8 => (&ty, "text_is_utf8"),
            Op::Decode => (&ty, "text_decode"),
            Op::IntToStr => (&ty, "text_from_int"),
            Op::IsInt => (&ty, "text_is_int"),
            Op::IntTextFits => (&ty, "text_int_fits"),
            Op::ParseInt => (&ty, "text_parse_int"),
            Op::IsFloat => (&ty, "primitives_is_float"),
            Op::ParseFloat => (&ty, "text_parse_float"),
            Op::FloatToStr(FloatStyle::Shortest) => {
                return format!("{}({first})", self.emitter.text_glue("from_float"));
            }
            Op::FloatToStr(FloatStyle::Fixed) => (&ty, "text_fixed"),
            Op::FloatToStr(FloatStyle::Exponent) => {
                return format!("{}(\"%.*e\", {all})", self.emitter.text_glue("formatted"));
            }
            Op::ReadLine | Op::ReadAll => return format!("{}({})", self.emitter.text_glue("read"), *op == Op::ReadAll),
            Op::Arguments => (result, "self_arguments"),
            Op::System(call) => return self.emitter.system_call(*call, &all),
            Op::IsInstance(_) | Op::Outside(_) | Op::SameNan => unreachable!("{}", crate::REFUSED),
            Op::Blank if matches!(result, Type::Str | Type::Bytes) => {
                return self.emitter.constant(&Constant::text(""));
            }
            Op::Blank => return format!("({}){{0}}", self.c_type(result)),
            Op::Keep => return self.emitter.constant(&Constant::None),
            Op::IsSoleHolder => return format!("{}->count == 1", self.on_header("rawlist_get", args)),
            Op::Hash => return format!("(int64_t)({}(0, {first}) >> 1)", self.emitter.support(&ty, "hash")),

            Op::Cast if ty == Type::Bytes => (&ty, "text_as_text"),
            Op::Cast if ty == Type::Str => (&ty, "text_as_bytes"),
            Op::Cast => return all,
            Op::ClassOf if let Type::Record(record) = ty => {
                return if self.emitter.has_class_tag(record) {
                    format!("{first}->class")
                } else {
                    record.0.to_string()
                };
            }
            Op::IsClass(classes) => return is_among(first, classes),

            Op::NewTable => (result, "self_new"),
            Op::CopyTable => (&ty, "self_copy"),
            Op::Contains => (&ty, "self_contains"),
            Op::Lookup => (&ty, "self_lookup"),
            Op::Version => return format!("{first}->raw.version"),
            Op::Seek => return self.on_header("rawdict_seek", args),
            Op::KeyAt => return self.on_header("rawdict_key_at", &args[..2]),

            Op::NewTuple => return format!("({}){{{all}}}", self.c_type(result)),
            Op::TupleItem(index) => return format!("{first}.m{index}"),
            Op::NewRecord if let Type::Record(class) = result => {
                let tag = self.emitter.has_class_tag(*class).then(|| class.0.to_string());
                let parts =
                    Vec::from_iter([self.emitter.type_name(result), "1".into()].into_iter().chain(tag).chain(operands));
                return format!("NEW_RECORD({})", parts.join(", "));
            }
            Op::Field(field) => return self.field(&ty, first, *field),
            Op::Wrap if *result == Type::Dynamic => return self.emitter.wrap_dynamic(&ty, first),
            Op::Holds(member) if ty == Type::Dynamic => return self.emitter.dynamic_holds(first, member),
            Op::Unwrap if ty == Type::Dynamic => return self.emitter.unwrap_dynamic(first, result),
            Op::Wrap => return self.wrap(&ty, first, result),
            Op::Holds(member) => return self.holds(&ty, first, member),
            Op::Unwrap => return self.unwrap(&ty, first, result),
            Op::Global(global) if self.emitter.frozen.contains(global) && !is_counted(result) => {
                return self.emitter.frozen(*global);
            }
            Op::Global(global) => return self.global(*global),
            Op::GlobalIsSet(global) => return format!("{}_is_set", self.global(*global)),
            _ => unreachable!("{op:?} is an operation on numbers"),
        };
        format!("{}({all})", self.emitter.placeholder(owner, function))
    }

    pub(super) fn effect(&mut self, effect: &Effect, args: &[Arg]) -> String {
        let (mut operands, ty) = (self.operands(args), args.first().map_or(Type::None, |arg| self.type_of(arg)));
        let function = match effect {
            Effect::SetItem if self.is_ring(&args[0]) => "self_ring_set",
            Effect::Append if self.is_ring(&args[0]) => "self_ring_append",
            Effect::Insert if self.is_ring(&args[0]) => "self_ring_insert",
            Effect::Delete if self.is_ring(&args[0]) => "self_ring_delete",
            Effect::SetItem => return self.on_header("self_set", args),
            Effect::Append | Effect::Insert => {
                operands[0] = format!("&{}->raw", operands[0]);
                if *effect == Effect::Append { "rawlist_append" } else { "rawlist_insert" }
            }
            Effect::Delete => "self_delete",
            Effect::Splice => {
                operands = self.straightened(args);
                "self_splice"
            }
            Effect::Put => {
                operands.resize(3, "NONE".into());
                "self_put"
            }
            Effect::Remove => "self_remove",
            Effect::ClearTable => "self_clear",
            Effect::Write => "text_write",
            Effect::SetField(field) => {
                let cell = self.field(&ty, &operands[0], *field);
                return self.overwrite(&cell, &self.type_of(&args[1]), &operands[1]);
            }
            Effect::SetGlobal(global) => {
                let cell = self.global(*global);
                self.line(&format!("{cell}_is_set = true;"));
                return self.overwrite(&cell, &ty, &operands[0]);
            }
            // The value stays until the global is next set, so that nothing that borrows it need be thought of.
            Effect::UnsetGlobal(global) => return format!("{}_is_set = false", self.global(*global)),
        };
        format!("{}({})", self.emitter.placeholder(&ty, function), operands.join(", "))
    }

    /// (text, position), where each character is one byte.
    pub(super) fn byte(&mut self, args: &[Arg]) -> String {
        let operands = self.operands(args);
        match self.is_cached(&args[0]) {
            true => format!("{}({}, {})", self.emitter.text_glue("cached_byte"), self.header(&args[0]), operands[1]),
            false => format!("{}({})", self.emitter.text_glue("byte"), operands.join(", ")),
        }
    }

    fn is_sum(&self, value: &Arg) -> bool {
        let adds = |step: &Step| match step {
            Step::Do { action: Action::Op(Op::Int(IntOp::Add | IntOp::Sub)), dest, .. } => {
                *dest == value.operand.local()
            }
            _ => false,
        };
        value.operand.local().is_some_and(|it| self.routine.locals[it.index()].name.is_none())
            && has_step(&self.routine.steps, &adds)
    }

    fn is_ring(&self, list: &Arg) -> bool {
        list.operand.local().is_some_and(|local| self.routine.rings.contains(&local))
    }

    /// The operands, for glue that knows only plain lists.
    pub(super) fn straightened(&mut self, args: &[Arg]) -> Vec<String> {
        let each = args.iter().map(|arg| match (self.operand(&arg.operand), self.is_ring(arg)) {
            (ring, true) => format!("{}({ring})", self.emitter.glue(&self.type_of(arg), "straightened")),
            (other, false) => other,
        });
        each.collect()
    }

    pub(super) fn is_cached(&self, container: &Arg) -> bool {
        container.operand.local().is_some_and(|local| self.routine.cached.contains(&local))
    }

    /// A pointer to the container's header, or to the copy of it.
    pub(super) fn header(&mut self, container: &Arg) -> String {
        if let Some(global) = container.operand.local().and_then(|local| self.frozen_lists.get(&local)) {
            let (frozen, ty) = (self.emitter.frozen(*global), self.type_of(container));
            return format!("({} *)&{frozen}", self.emitter.placeholder(&ty, "RawList"));
        }
        match container.operand.local().filter(|_| self.is_cached(container)) {
            Some(list) => format!("&h{}", list.0),
            None => format!("&{}->raw", self.operand(&container.operand)),
        }
    }

    fn on_header(&mut self, function: &str, args: &[Arg]) -> String {
        let function = self.emitter.placeholder(&self.type_of(&args[0]), function);
        format!("{function}({}, {})", self.header(&args[0]), self.operands(&args[1..]).join(", "))
    }

    fn overwrite(&mut self, cell: &str, ty: &Type, value: &str) -> String {
        if self.scope.unit.is_raw || !is_counted(ty) {
            return format!("{cell} = {value}");
        }
        format!(
            "{{ {} old = {cell}; {cell} = {value}; {}(old, 0); }}",
            self.c_type(ty),
            self.emitter.support(ty, "release")
        )
    }

    fn field(&self, owner: &Type, value: &str, field: usize) -> String {
        match owner {
            Type::Record(record) if self.scope.unit.is_raw => {
                format!("{value}->{}", self.scope.unit.program[*record].fields[field].name)
            }
            _ => format!("{value}->m{field}"),
        }
    }

    fn global(&mut self, global: GlobalId) -> String {
        assert!(self.scope.unit.name.is_empty(), "an embedded file's globals are all constants");
        let declared = &self.scope.unit.program[global];
        let name = format!("g{}{}", global.0, suffix(&declared.name));
        self.emitter.once(
            name.clone(),
            |_| name,
            |emitter, name| {
                let ty = emitter.c_type(&declared.ty);
                emitter.functions.add_global(name, &ty);
            },
        )
    }

    fn wrap(&mut self, member: &Type, value: &str, union: &Type) -> String {
        match nullable(union) {
            Some(_) if *member == Type::None => "0".into(),
            Some(_) => value.into(),
            None => format!("({}){{.tag = {1}, .m{1} = {value}}}", self.c_type(union), tag(union, member)),
        }
    }

    fn holds(&mut self, union: &Type, value: &str, member: &Type) -> String {
        match nullable(union) {
            Some(_) => format!("{value} {} 0", if *member == Type::None { "==" } else { "!=" }),
            None => format!("{value}.tag == {}", tag(union, member)),
        }
    }

    fn unwrap(&mut self, union: &Type, value: &str, member: &Type) -> String {
        if nullable(union).is_some() { value.into() } else { format!("{value}.m{}", tag(union, member)) }
    }
}

fn is_among(class: &str, classes: &[RecordId]) -> String {
    let tests = classes.chunk_by(|a, b| a.0 + 1 == b.0).map(|run| match run {
        [only] => format!("{class} == {}", only.0),
        _ => format!("(uint32_t){class} - {} < {}", run[0].0, run.len()),
    });
    Vec::from_iter(tests).join(" || ")
}

fn tag(union: &Type, member: &Type) -> usize {
    union.members().iter().position(|candidate| candidate == member).expect("validated IR names a member")
}
