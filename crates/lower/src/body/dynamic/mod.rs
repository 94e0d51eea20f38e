//! Operations on dynamic values. Each becomes one shared function, which finds out what its operands hold and then
//! runs the code that those types would get anywhere else. Where that would be a type error, it aborts.

mod iterate;
mod keys;
mod members;
mod methods;
mod operators;

use std::rc::Rc;

use silu_ir::{Block, CheckKind, Op, Operand, Origin, Stmt, Type};

pub use self::iterate::Cursor;
use self::members::is_flat;
use super::Body;
use super::collections::Container;
use super::emit::{Arm, Failure, Flow, Value};
use crate::fault::{Fault, FaultKind, Lowering};
use crate::signature::{Parameter, Signature};
use crate::ty::Ty;
use crate::world::Source;

/// In a message, these stand for the class of the first operand and of the second.
const CLASS_MARKS: [char; 2] = ['\u{1}', '\u{2}'];

/// Which shared function is meant. Two with the same name and types of operand are one.
pub struct Outline {
    name: String,
    result: Ty,
    /// How many of the first operands are taken apart into members.
    split: usize,
    /// Short tuples arrive as such, not as the library's `tuple` record, which costs a list.
    takes_flat_tuples: bool,
}

impl Outline {
    pub fn whole(name: impl Into<String>, result: Ty) -> Self {
        Self { name: name.into(), result, split: 0, takes_flat_tuples: false }
    }

    pub fn on_first(name: impl Into<String>, result: Ty) -> Self {
        Self { split: 1, ..Self::whole(name, result) }
    }

    pub fn on_both(name: impl Into<String>, result: Ty) -> Self {
        Self { split: 2, ..Self::whole(name, result) }
    }

    pub fn flat(self) -> Self {
        Self { takes_flat_tuples: true, ..self }
    }
}

type Apply<'a> = dyn Fn(&mut Body<'_, 'a>, &[Value]) -> Lowering<Value> + 'a;

pub struct Operation<'a> {
    outline: Outline,
    /// The operands that are displays, by position.
    unshared: Vec<(usize, Container)>,
    apply: Box<Apply<'a>>,
}

/// What an operation does for some members of its operands.
enum Case {
    Code(Block),
    Plain(Plain),
    /// On this operand: the members, the code that takes one out, and what follows. Others get the default.
    Split(Value, Vec<(Vec<Type>, Block, Case)>, Option<Plain>),
}

/// An outcome that many members can share.
#[derive(Clone, PartialEq)]
enum Plain {
    Returns(Operand),
    Fails { class: &'static str, message: String, silu_only: bool },
}

impl<'a> Body<'_, 'a> {
    /// Calls the shared function. Operands other than numbers, text and `None` are passed as dynamic values.
    pub(super) fn outlined(
        &mut self,
        outline: Outline,
        operands: &[&Value],
        apply: impl Fn(&mut Body<'_, 'a>, &[Value]) -> Lowering<Value> + 'a,
    ) -> Lowering<Value> {
        let passed = operands.iter().map(|&operand| match operand.ty {
            Ty::None | Ty::Bool | Ty::Int | Ty::Float | Ty::Str | Ty::Bytes => Ok(operand.clone()),
            _ => self.wrap(operand.clone()),
        });
        let passed = passed.collect::<Lowering<Vec<_>>>()?;
        let unshared = operands.iter().enumerate().filter_map(|(index, it)| Some((index, self.unshared_kind(it)?)));
        let unshared: Vec<_> = unshared.filter(|(index, _)| *index >= outline.split && outline.split > 0).collect();
        let name =
            unshared.iter().fold(outline.name.clone(), |name, (index, kind)| format!("{name} {index}:new {kind:?}"));
        let types = passed.iter().map(|it| self.world.resolve(&it.ty, self.span, "this value"));
        let (key, result) = ((name, types.collect::<Lowering<Vec<_>>>()?), outline.result.clone());
        if !self.world.dynamics.outlined.contains_key(&key) {
            let (name, source) =
                (format!("dynamic {}", key.0), Source::Operation(self.world.dynamics.operations.len()));
            let span = silu_semantic::library::span_of("dynamic_items");
            let id = self.world.add_routine(name, Origin::Library { summarized: false }, span, source);
            let parameters = passed.iter().map(|operand| Parameter::plain("operand", operand.ty.clone()));
            self.world.routine_mut(id).signature = Ok(Signature::of(parameters.collect(), result.clone()));
            self.world.routine_mut(id).is_lenient = true;
            self.world.dynamics.operations.push(Rc::new(Operation { outline, unshared, apply: Box::new(apply) }));
            self.world.dynamics.outlined.insert(key.clone(), id);
        }
        Ok(self.emit_call(self.world.dynamics.outlined[&key], &passed, result))
    }

    pub(super) fn is_outlined(&self) -> bool {
        matches!(self.world.routine(self.id).source, Source::Operation(_))
    }

    /// The body of a shared function.
    pub(super) fn operation(&mut self, index: usize, operands: &[Value]) -> Lowering<()> {
        let operation = self.world.dynamics.operations[index].clone();
        self.unshared.extend(operation.unshared.iter().map(|(index, kind)| (operands[*index].local(), *kind)));
        if let (2, true, [left, right, ..]) = (operation.outline.split, operation.outline.takes_flat_tuples, operands)
            && left.is_dynamic()
            && right.is_dynamic()
        {
            self.tuples_of_one_length(&operation, operands)?;
        }
        let case = self.case(&operation, operands, operands.to_vec(), 0)?;
        self.place_case(case, operands, None)
    }

    fn tuples_of_one_length(&mut self, operation: &Operation<'a>, operands: &[Value]) -> Lowering<()> {
        for member in self.world.dynamics.members.clone().into_iter().filter(is_flat) {
            let first = self.holds_any(&operands[0], std::slice::from_ref(&member))?;
            let both = self.and(&first, |body| body.holds_any(&operands[1], std::slice::from_ref(&member)))?;
            self.when(&both, |body| {
                let tuples = [0, 1].map(|index| body.op(Op::Unwrap, &[&operands[index]], body.world.restore(&member)));
                (operation.apply)(body, &tuples).and_then(|result| body.return_value(result))
            })?;
        }
        Ok(())
    }

    /// `held` is the operands, with those before `next` replaced by their members.
    fn case(&mut self, operation: &Operation<'a>, operands: &[Value], held: Vec<Value>, next: usize) -> Lowering<Case> {
        let Outline { split, takes_flat_tuples, .. } = operation.outline;
        let Some(index) = (next..split).find(|index| operands[*index].is_dynamic()) else {
            return Ok(self.leaf(operation, operands, &held));
        };
        let mut arms = Vec::new();
        for members in self.member_groups(takes_flat_tuples && split == 1) {
            let (local_count, mut held) = (self.locals.len(), held.clone());
            let taken = self.arm(|body| body.member_of(&operands[index], &members, takes_flat_tuples && split == 1))?;
            held[index] = taken.value;
            let case = self.case(operation, operands, held, index + 1)?;
            let is_plain = matches!(case, Case::Plain(_));
            self.locals.truncate(if is_plain { local_count } else { self.locals.len() });
            arms.push((members, if is_plain { Vec::new() } else { taken.code }, case));
        }
        let plain = || {
            arms.iter().filter_map(|(_, _, case)| match case {
                Case::Plain(plain) | Case::Split(_, _, Some(plain)) => Some(plain),
                _ => None,
            })
        };
        let default = plain().max_by_key(|candidate| plain().filter(|it| it == candidate).count()).cloned();
        arms.retain(|(_, _, case)| !matches!(case, Case::Plain(plain) if Some(plain) == default.as_ref()));
        Ok(match default {
            Some(plain) if arms.is_empty() => Case::Plain(plain),
            _ => Case::Split(operands[index].clone(), arms, default),
        })
    }

    fn leaf(&mut self, operation: &Operation<'a>, operands: &[Value], held: &[Value]) -> Case {
        let lowered = self.arm(|body| match (operation.apply)(body, held)? {
            Value { operand: constant @ Operand::Constant(_), ty }
                if body.code.is_empty() && !matches!(ty, Ty::Class(_) | Ty::Enum(_) | Ty::NotImplemented) =>
            {
                Ok(Some(constant))
            }
            result if body.flow.is_reachable() => body.return_value(result).map(|()| None),
            _ => Ok(None),
        });
        let mut fault = match lowered {
            Ok(Arm { value: Some(constant), .. }) => return Case::Plain(Plain::Returns(constant)),
            Ok(arm) => return Case::Code(arm.code),
            Err(fault) => fault,
        };
        for index in (0..operation.outline.split).rev().filter(|index| operands[*index].is_dynamic()) {
            let name = self.world.class_name(&held[index].ty);
            let quoted = ['\'', '"'].iter().find_map(|quote| fault.message.rfind(&format!("{quote}{name}{quote}")));
            if let Some(at) = quoted.map(|at| at + 1).or(fault.message.strip_suffix(name).map(str::len)) {
                fault.message.replace_range(at..at + name.len(), &CLASS_MARKS[index].to_string());
            }
        }
        Case::Plain(self.failure_for(fault))
    }

    /// One that a later pass may clear, or that lies in the user's code, still counts against this function.
    fn failure_for(&mut self, fault: Fault) -> Plain {
        let class = if let FaultKind::Inapplicable(class) = fault.kind { class } else { "TypeError" };
        let plain =
            Plain::Fails { class, message: fault.in_error(), silu_only: fault.kind != FaultKind::Inapplicable(class) };
        self.faults.extend(matches!(fault.kind, FaultKind::Undecided | FaultKind::Inherited).then_some(fault));
        plain
    }

    /// Every path ends, or falls through to code that has the outcome `outer`.
    fn place_case(&mut self, case: Case, operands: &[Value], outer: Option<&Plain>) -> Lowering<()> {
        match case {
            Case::Code(code) => self.code.extend(code),
            Case::Plain(plain) => self.place_plain(&plain, operands)?,
            Case::Split(operand, arms, default) => {
                let last = arms.len() - 1;
                for (index, (members, taken, case)) in arms.into_iter().enumerate() {
                    let code = self.arm(|body| {
                        body.code.extend(taken);
                        body.place_case(case, operands, default.as_ref())
                    })?;
                    if index == last && default.is_none() {
                        self.code.extend(code.code);
                    } else {
                        let condition = self.holds_any(&operand, &members)?.operand;
                        self.code.push(Stmt::If { condition, then: code.code, otherwise: Vec::new(), span: None });
                    }
                }
                default.iter().filter(|it| Some(*it) != outer).try_for_each(|it| self.place_plain(it, operands))?;
            }
        }
        self.flow = Flow::unreachable();
        Ok(())
    }

    fn place_plain(&mut self, plain: &Plain, operands: &[Value]) -> Lowering<()> {
        let (class, message, silu_only) = match plain {
            Plain::Returns(Operand::Constant(constant)) => return self.return_value(Value::constant(constant.clone())),
            Plain::Returns(Operand::Local(_)) => unreachable!("only a constant is a plain outcome"),
            Plain::Fails { class, message, silu_only } => (class, message, *silu_only),
        };
        let detail = self.detail(|body| {
            let mut parts = Vec::new();
            for piece in message.split_inclusive(CLASS_MARKS) {
                parts.push(Value::text(piece.trim_end_matches(CLASS_MARKS)));
                if let Some(index) = CLASS_MARKS.iter().position(|mark| piece.ends_with(*mark)) {
                    parts.push(body.class_name_of(&operands[index])?);
                }
            }
            Ok(body.concatenate(parts))
        })?;
        let failure = Failure::detailed(CheckKind::Type, detail).class(class);
        self.check(&Value::bool(false), if silu_only { failure.silu_only() } else { failure });
        Ok(())
    }

    /// In a lenient function a fault becomes an abort at this point.
    pub(super) fn abort_for(&mut self, fault: Fault) {
        let plain = self.failure_for(fault);
        let placed = self.place_plain(&plain, &[]);
        self.faults.extend(placed.err());
    }

    /// `type(value).__name__`
    pub(super) fn class_name_of(&mut self, value: &Value) -> Lowering<Value> {
        self.by_member("type", value, Ty::Str, |body, member| match member.ty {
            Ty::Object(..) => body.by_class(
                &member,
                |_, class| class,
                |body, class, _| Ok(Value::text(body.world.class_name(&Ty::object(*class)))),
            ),
            _ => Ok(Value::text(body.world.class_name(&member.ty))),
        })
    }
}
