//! Calls into the library, whose generic functions are instantiated for each set of types, and the primitives that
//! only library code may name.

use ruff_python_ast::{Expr, StmtFunctionDef};
use rustc_hash::FxHashMap;
use silu_ir::unicode::{Case, CharClass};
use silu_ir::{
    CheckKind, Comparison, Effect, FileId, FloatOp, FloatStyle, FunctionId, IntOp, Integers, MathFunction, Op, Origin,
    Rounding, Type,
};

use super::Body;
use super::call::{Arg, Call, Slot};
use super::emit::{Failure, Value};
use crate::fault::{Fault, FaultKind, Lowering};
use crate::hints::Site;
use crate::ty::Ty;
use crate::world::Source;
use silu_semantic::{Context, Def};
use silu_syntax::shapes::{is_name, parameters_of};
use silu_syntax::span_in;

pub type LibraryFunction = (FileId, &'static StmtFunctionDef);

impl<'a> Body<'_, 'a> {
    pub(super) fn library(&mut self, name: &str, arguments: &[Value]) -> Lowering<Value> {
        let function = self.library_function(name).unwrap_or_else(|| panic!("the library has no function '{name}'"));
        self.call_generic(function, &Call::of(arguments))
    }

    pub(super) fn library_function(&self, name: &str) -> Option<LibraryFunction> {
        silu_semantic::library::running(name)
            .filter(|_| !self.world.is_open())
            .or_else(|| silu_semantic::library::function(name))
    }

    /// The function of this name, or its variant for so many positional arguments.
    pub(super) fn library_variant(&self, name: &str, count: usize) -> Option<LibraryFunction> {
        self.library_function(&format!("{name}__{count}")).or_else(|| self.library_function(name))
    }

    pub(super) fn call_generic(&mut self, (file, def): LibraryFunction, call: &Call<'a>) -> Lowering<Value> {
        let parameters: Vec<_> = parameters_of(def).collect();
        let slots: Vec<Slot> =
            parameters.iter().map(|(it, passing)| (it.name().as_str(), *passing, it.default.is_some())).collect();
        let annotation_of = |index: usize| parameters[index].0.annotation().expect("library parameters are annotated");
        let rest = (0..parameters.len())
            .find(|index| annotation_of(*index).as_subscript_expr().is_some_and(|it| is_name(&it.value, "Rest")));
        let call = &rest.map_or_else(|| Ok(call.clone()), |rest| self.with_rest_gathered(call, rest))?;
        // The library covers the usual arguments only, so a call that does not match may still be valid Python.
        let matched = self.match_arguments(
            def.name.rsplit("__").find(|part| part.parse::<u8>().is_err()).unwrap_or(""),
            &slots,
            call,
        );
        let matched = matched
            .map_err(|fault| if fault.is_type_error() { Fault { kind: FaultKind::Refused, ..fault } } else { fault })?;

        let mut values = vec![None; parameters.len()];
        for (index, argument) in matched {
            let items = annotation_of(index).as_subscript_expr().filter(|it| is_name(&it.value, "Items"));
            values[index] = Some(match items {
                Some(items) => self.items_of(&argument, is_name(&items.slice, "str").then_some(&Ty::Str))?,
                None if annotation_of(index).as_subscript_expr().is_some_and(|it| is_name(&it.value, "Source")) => {
                    self.lasting_source(&argument).and_then(|source| self.boxed_if_nesting(def, source))?
                }
                None => self
                    .argument(&argument)
                    .and_then(|it| if !self.world.is_static() { self.keep(it) } else { Ok(it) })?,
            });
        }
        let values = values.into_iter().zip(&parameters).map(|(value, (parameter, _))| match value {
            Some(value) => Ok(value),
            None => self.expr(parameter.default().expect("matching found the required arguments")),
        });
        let values = values.collect::<Lowering<Vec<_>>>()?;

        let mut bound: Vec<(&'static str, Ty)> = Vec::new();
        values
            .iter()
            .enumerate()
            .for_each(|(index, value)| bind_types(def, annotation_of(index), &value.ty, &mut bound));
        let annotated = |body: &mut Self, annotation: &Expr| {
            let site = Site { type_arguments: &bound, ..Site::of(file, annotation, "this argument") };
            body.world
                .annotation(annotation, Context::of_def(Def { file, syntax: def, class: None }), site)
                .map_err(|fault| Fault { span: body.span, ..fault })
        };
        let mut arguments = Vec::new();
        for (index, value) in values.into_iter().enumerate() {
            let ty = annotated(self, annotation_of(index))?;
            arguments.push(self.operand_of_type(value, &ty)?);
        }
        let Some(result) = &def.returns else {
            // The result is inferred. The arguments take the instance's own types, which would otherwise pin their slots.
            let instance = self.instance((file, def), &bound)?;
            let fixed = arguments
                .into_iter()
                .zip(&self.signature_of(instance)?.parameters)
                .map(|(it, parameter)| Value { ty: parameter.ty.clone(), ..it })
                .collect();
            return self.call_with(instance, fixed);
        };
        let result = annotated(self, result)?;
        let (result, instance) = (self.known(&result, "this result")?, self.instance((file, def), &bound)?);
        Ok(self.emit_call(instance, &arguments, result))
    }

    /// A builtin that is given its own result again and again would have no end of instances.
    fn boxed_if_nesting(&mut self, def: &StmtFunctionDef, source: Value) -> Lowering<Value> {
        let is_own = |ty: &Ty| matches!(self.world.tracked(ty), Some(crate::tracked::Tracked::Suspended(id)) if self.world.routine(id).name == def.name.as_str());
        let is_nesting = self.world.is_closed() && source.ty.members().iter().filter(|it| is_own(it)).count() > 1;
        if is_nesting { self.hand_over(source, &Ty::boxed()) } else { Ok(source) }
    }

    /// The call with a list in place of its positional arguments from this one on.
    fn with_rest_gathered(&mut self, call: &Call<'a>, first: usize) -> Lowering<Call<'a>> {
        let (fixed, rest) = call.positional.split_at(first.min(call.positional.len()));
        let mut whole = self.evaluated_if(true, &Call { positional: fixed.into(), keywords: Vec::new() })?;
        whole.positional.push(Arg::Value(self.gathered_arguments(rest)?));
        Ok(Call { keywords: call.keywords.clone(), ..whole })
    }

    pub(super) fn gathered_arguments(&mut self, arguments: &[Arg<'a>]) -> Lowering<Value> {
        // With a slot that stays empty, the callers would wait until inference gave up on some slot of theirs.
        let item = if arguments.is_empty() { Ty::Int } else { self.site(crate::slots::Role::Rest) };
        let list = self.op(Op::NewList, &[], Ty::list(item));
        self.add_arguments(&list, arguments, &Ty::None).map(|()| list)
    }

    pub(super) fn add_arguments(&mut self, list: &Value, arguments: &[Arg<'a>], hint: &Ty) -> Lowering<()> {
        arguments.iter().try_for_each(|argument| match argument {
            Arg::Expr(Expr::Starred(starred)) => self.extend(list, &Arg::Expr(&starred.value)),
            _ => self.argument_for(argument, hint).and_then(|item| self.add(list, item)),
        })
    }

    fn instance(&mut self, (file, def): LibraryFunction, bound: &[(&'static str, Ty)]) -> Lowering<FunctionId> {
        let types = bound.iter().map(|(_, ty)| self.world.resolve(ty, self.span, "this container's items"));
        let key = (def.name.as_str(), types.collect::<Lowering<Vec<_>>>()?);
        if let Some(instance) = self.instances(&key.1).get(&key) {
            return Ok(*instance);
        }
        let is_summarized = def.decorator_list.iter().any(|it| is_name(&it.expression, "summarized"));
        let origin = Origin::Library { summarized: is_summarized && !self.world.is_dynamic() };
        let id = self.world.add_routine(
            def.name.to_string(),
            origin,
            span_in(file, def.name.range),
            Source::Def(Def { file, syntax: def, class: None }),
        );
        self.world.routine_mut(id).type_arguments =
            bound.iter().zip(&key.1).map(|((name, _), ty)| (*name, self.world.restore(ty))).collect();
        self.world.define_signature(id);
        self.add_instance(key, id);
        Ok(id)
    }

    /// Whether an instance for these types has to be lenient, as this function is.
    fn passes_on_leniency(&self, types: &[Type]) -> bool {
        self.world.routine(self.id).is_lenient && types.iter().any(|ty| *ty != Type::Dynamic)
    }

    pub(super) fn instances(&mut self, types: &[Type]) -> &mut FxHashMap<(&'a str, Vec<Type>), FunctionId> {
        if self.passes_on_leniency(types) {
            &mut self.world.dynamics.lenient_instances
        } else {
            &mut self.world.instances
        }
    }

    pub(super) fn add_instance(&mut self, key: (&'a str, Vec<Type>), id: FunctionId) {
        self.world.routine_mut(id).is_lenient = self.passes_on_leniency(&key.1);
        self.instances(&key.1).insert(key, id);
    }

    /// A call that only library code can make, or `None` for any other.
    pub(super) fn call_internal(&mut self, name: &str, call: &Call<'a>) -> Option<Lowering<Value>> {
        if let Some(function) = self.library_function(name) {
            return Some(self.call_generic(function, call));
        }
        if name.ends_with('_')
            && let Some(class) = self.world.library_class(name)
        {
            return Some(self.construct(class, call, &Ty::None));
        }
        let name = name.strip_prefix('_')?;
        if let Some(result) = self.model_primitive(name, call) {
            return Some(result);
        }
        if matches!(name, "check" | "limit") {
            return Some(self.library_check(call, name == "limit"));
        }
        // Whether code may see what a failure leaves behind.
        if name == "may_be_caught" {
            return Some(Ok(Value::bool(self.world.is_open() || self.has_handlers())));
        }
        if let ("fits", [Arg::Expr(condition)]) = (name, &call.positional[..]) {
            return Some(self.condition(condition).map(|fits| {
                self.check_fits(&fits);
                Value::none()
            }));
        }
        let values = call.positional.iter().map(|value| self.argument(value)).collect::<Lowering<Vec<_>>>();
        Some(values.and_then(|values| self.primitive(name, &values)))
    }

    /// `_check(condition, "kind Class", summary, message)`, or `_limit(...)` where CPython would carry on.
    fn library_check(&mut self, call: &Call<'a>, silu_only: bool) -> Lowering<Value> {
        let [
            Arg::Expr(condition),
            Arg::Expr(Expr::StringLiteral(kind)),
            Arg::Expr(Expr::StringLiteral(summary)),
            message,
        ] = &call.positional[..]
        else {
            panic!("a check in the library is malformed");
        };
        let (kind, class) = kind
            .value
            .to_str()
            .split_once(' ')
            .map_or((kind.value.to_str(), None), |(kind, class)| (kind, Some(class)));
        let kind = CheckKind::from_name(kind).expect("the library names a kind of check");
        let condition = self.condition(condition)?;
        let mut failure =
            Failure::detailed(kind, self.detail(|body| body.argument(message))?).class(class.unwrap_or(kind.class()));
        if !summary.value.is_empty() {
            failure = failure.summary(summary.value.to_str());
        }
        self.check(&condition, if silu_only { failure.silu_only() } else { failure });
        Ok(Value::none())
    }

    /// `_fits(condition)`: that an int stays within 64 bits. CPython's do not overflow, so no handler may see that.
    fn check_fits(&mut self, fits: &Value) {
        let failure = Failure::new(CheckKind::Overflow, "integer overflow");
        self.check(fits, if self.world.is_beyond_static() { failure.silu_only() } else { failure });
    }

    /// Whether comparing the value may run the project's code.
    pub(super) fn holds_objects(&mut self, value: &Value) -> bool {
        self.world
            .slots
            .any_part(&value.ty, |ty| matches!(ty, Ty::Object(..) | Ty::Enum(_) | Ty::Dynamic) || ty.is_box())
    }

    fn primitive(&mut self, name: &str, values: &[Value]) -> Lowering<Value> {
        let operands = Vec::from_iter(values);
        if self.world.options.checks_library && matches!(name, "item" | "set_item") {
            let length = self.len(&values[0]);
            let natural = self.test(&Value::int(0), Comparison::LessOrEqual, &values[1]);
            let inside = self.and(&natural, |body| Ok(body.test(&values[1], Comparison::Less, &length)))?;
            self.check(&inside, Failure::new(CheckKind::Index, "the library reads out of range"));
        }
        let effect = match name {
            "set_item" => Effect::SetItem,
            "delete" => Effect::Delete,
            "splice" => Effect::Splice,
            "write" => Effect::Write,
            "unbounded" => return Ok(Value::bool(self.world.integers == Integers::Unbounded)),
            "are_ints" => return Ok(Value::bool([Ty::Int, Ty::list(Ty::Int)].contains(&values[0].ty))),
            "hold_objects" => return Ok(Value::bool(values.iter().any(|value| self.holds_objects(value)))),
            "halt" => return self.halt(&values[0]),
            "unreplayable" => return if self.world.is_open() { self.unknown(Ty::None) } else { Ok(Value::none()) },

            "as_manager" => return self.as_manager(&values[0]),
            "present" => return Ok(self.without_none(values[0].clone())),
            "class_name" => return self.class_name_of(&values[0]),
            "tuple_member" => return Ok(self.tuple_member(values)),
            "item" => return self.item_at(&values[0], &values[1]),
            "lookup" if self.world.is_keyed_by_value(&values[1].ty) => {
                return self.get_item(&values[0], &super::subscript::Index::Item(values[1].clone()));
            }
            "lookup" => return self.lookup(&values[0], &values[1]),
            "equal" => return self.equal_items(&values[0], &values[1]),
            "slice" => return Ok(self.op(Op::Slice, &operands, values[0].ty.clone())),
            // The first value, or the second in place of `None`.
            "or" => {
                let absent = self.holds(&values[0], &Ty::None);
                return self.choose(
                    &absent,
                    |_| Ok(values[1].clone()),
                    |body| Ok(body.without_none(values[0].clone())),
                );
            }
            _ => {
                let (op, ty) = primitive_op(name).unwrap_or_else(|| panic!("there is no primitive '_{name}'"));
                for member in values.iter().flat_map(|value| value.ty.members()) {
                    self.refuse_unmodelled(&Value { ty: member.clone(), ..Value::none() })?;
                }
                return Ok(self.op(op, &operands, ty));
            }
        };
        self.effect(effect, &operands);
        Ok(Value::none())
    }
}

/// Binds each type parameter to the first type that stands in its place.
fn bind_types(def: &StmtFunctionDef, annotation: &'static Expr, ty: &Ty, bound: &mut Vec<(&'static str, Ty)>) {
    match annotation {
        Expr::Name(name) => {
            let is_parameter = def.type_params.iter().flat_map(|all| all.iter()).any(|it| it.name().id == name.id);
            if is_parameter && bound.iter().all(|found| name.id != found.0) {
                bound.push((&name.id, ty.clone()));
            }
        }
        Expr::BinOp(optional) => bind_types(def, &optional.left, &ty.members()[0], bound),
        Expr::Subscript(source) if is_name(&source.value, "Source") => bind_types(def, &source.slice, ty, bound),
        Expr::Subscript(subscript) => {
            let inner = subscript.slice.as_tuple_expr().map_or(std::slice::from_ref(&*subscript.slice), |it| &it.elts);
            inner
                .iter()
                .zip(ty.members()[0].parts())
                .for_each(|(annotation, ty)| bind_types(def, annotation, ty, bound));
        }
        _ => {}
    }
}

fn primitive_op(name: &str) -> Option<(Op, Ty)> {
    if let Some(class) = CharClass::ALL.into_iter().find(|class| name == format!("is_{class:?}").to_lowercase()) {
        return Some((Op::CharIs(class), Ty::Bool));
    }
    Some(match name {
        "same" => (Op::Same, Ty::Bool),
        "hash" => (Op::Hash, Ty::Int),
        "is_sole_holder" => (Op::IsSoleHolder, Ty::Bool),
        "add" => (Op::Int(IntOp::Add), Ty::Int),
        "subtract" => (Op::Int(IntOp::Sub), Ty::Int),
        "int_divide" => (Op::IntDivide, Ty::Float),
        "to_float" => (Op::IntToFloat, Ty::Float),
        "power" => (Op::Float(FloatOp::Pow), Ty::Float),
        "abs" => (Op::Math(MathFunction::Abs), Ty::Float),
        "floor" => (Op::Math(MathFunction::Floor), Ty::Float),
        "sqrt" => (Op::Math(MathFunction::Sqrt), Ty::Float),
        "exp" => (Op::Math(MathFunction::Exp), Ty::Float),
        "log" => (Op::Math(MathFunction::Log), Ty::Float),
        "log2" => (Op::Math(MathFunction::Log2), Ty::Float),
        "log10" => (Op::Math(MathFunction::Log10), Ty::Float),
        "sin" => (Op::Math(MathFunction::Sin), Ty::Float),
        "cos" => (Op::Math(MathFunction::Cos), Ty::Float),
        "tan" => (Op::Math(MathFunction::Tan), Ty::Float),
        "asin" => (Op::Math(MathFunction::Asin), Ty::Float),
        "acos" => (Op::Math(MathFunction::Acos), Ty::Float),
        "atan" => (Op::Math(MathFunction::Atan), Ty::Float),
        "sinh" => (Op::Math(MathFunction::Sinh), Ty::Float),
        "cosh" => (Op::Math(MathFunction::Cosh), Ty::Float),
        "tanh" => (Op::Math(MathFunction::Tanh), Ty::Float),
        "asinh" => (Op::Math(MathFunction::Asinh), Ty::Float),
        "acosh" => (Op::Math(MathFunction::Acosh), Ty::Float),
        "atanh" => (Op::Math(MathFunction::Atanh), Ty::Float),
        "log1p" => (Op::Math(MathFunction::Log1p), Ty::Float),
        "expm1" => (Op::Math(MathFunction::Expm1), Ty::Float),
        "exp2" => (Op::Math(MathFunction::Exp2), Ty::Float),
        "erf" => (Op::Math(MathFunction::Erf), Ty::Float),
        "erfc" => (Op::Math(MathFunction::Erfc), Ty::Float),
        "atan2" => (Op::Float(FloatOp::Atan2), Ty::Float),
        "truncate" => (Op::FloatToInt(Rounding::TowardZero), Ty::Int),
        "round_down" => (Op::FloatToInt(Rounding::Down), Ty::Int),
        "round_up" => (Op::FloatToInt(Rounding::Up), Ty::Int),
        "round_even" => (Op::FloatToInt(Rounding::NearestEven), Ty::Int),
        "chr" => (Op::Chr, Ty::Str),
        "ord" => (Op::Ord, Ty::Int),
        "to_lower" => (Op::CharCase(Case::Lower), Ty::Str),
        "to_upper" => (Op::CharCase(Case::Upper), Ty::Str),
        "to_title" => (Op::CharCase(Case::Title), Ty::Str),
        "encode" => (Op::Encode, Ty::Bytes),
        "is_utf8" => (Op::IsUtf8, Ty::Bool),
        "decode" => (Op::Decode, Ty::Str),
        "is_huge" => (Op::IsHuge, Ty::Bool),
        "digits" => (Op::IntToStr, Ty::Str),
        "is_int" => (Op::IsInt, Ty::Bool),
        "int_text_fits" => (Op::IntTextFits, Ty::Bool),
        "parse_int" => (Op::ParseInt, Ty::Int),
        "is_float" => (Op::IsFloat, Ty::Bool),
        "parse_float" => (Op::ParseFloat, Ty::Float),
        "shortest" => (Op::FloatToStr(FloatStyle::Shortest), Ty::Str),
        "fixed" => (Op::FloatToStr(FloatStyle::Fixed), Ty::Str),
        "scientific" => (Op::FloatToStr(FloatStyle::Exponent), Ty::Str),
        "read_line" => (Op::ReadLine, Ty::Str),
        "read_all" => (Op::ReadAll, Ty::Str),
        _ => return None,
    })
}
