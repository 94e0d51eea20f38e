//! Appends statements to the function, keeping track of which variables are certainly assigned.

use std::collections::BTreeSet;
use std::sync::Arc;

use silu_ir::{
    Block, Check, CheckKind, Comparison, Constant, Detail, Effect, IntOp, Label, LocalId, Op, Operand, Span, Stmt,
};

use super::Body;
use crate::fault::Lowering;
use crate::ty::Ty;

/// The result of an expression. Its type has no slot at the top.
#[derive(Clone, Debug)]
pub struct Value {
    pub operand: Operand,
    pub ty: Ty,
}

impl Value {
    pub fn constant(constant: Constant) -> Self {
        Self { ty: Ty::of(&constant), operand: Operand::Constant(constant) }
    }

    pub fn none() -> Self {
        Self::constant(Constant::None)
    }

    pub fn bool(value: bool) -> Self {
        Self::constant(Constant::Bool(value))
    }

    pub fn int(value: i64) -> Self {
        Self::constant(Constant::Int(value))
    }

    pub fn float(value: f64) -> Self {
        Self::constant(Constant::Float(value))
    }

    pub fn text(text: &str) -> Self {
        Self::constant(Constant::text(text))
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Operand::Constant(Constant::Bool(value)) = self.operand { Some(value) } else { None }
    }

    pub fn as_int(&self) -> Option<i64> {
        if let Operand::Constant(Constant::Int(value)) = self.operand { Some(value) } else { None }
    }

    pub fn is_dynamic(&self) -> bool {
        self.ty == Ty::Dynamic
    }

    pub fn local(&self) -> LocalId {
        self.operand.local().expect("the value was made as a local")
    }
}

/// The variables that are assigned on every path to this point, or nothing when no path reaches it. Then the members
/// that locals hold on none.
#[derive(Clone)]
pub struct Flow(Option<Vec<bool>>, pub super::narrowing::Exclusions);

impl Flow {
    pub fn start() -> Self {
        Self(Some(Vec::new()), BTreeSet::new())
    }

    pub fn unreachable() -> Self {
        Self(None, BTreeSet::new())
    }

    pub fn is_reachable(&self) -> bool {
        self.0.is_some()
    }

    pub fn is_assigned(&self, variable: usize) -> bool {
        self.0.as_ref().is_none_or(|assigned| assigned.get(variable) == Some(&true))
    }

    pub fn assign(&mut self, variable: usize) {
        if let Some(assigned) = &mut self.0 {
            assigned.resize(assigned.len().max(variable + 1), false);
            assigned[variable] = true;
        }
    }

    fn meet(self, other: Flow) -> Flow {
        match (self.0, other.0) {
            (Some(left), Some(right)) => {
                Flow(Some(left.into_iter().zip(right).map(|(a, b)| a && b).collect()), &self.1 & &other.1)
            }
            (None, right) => Flow(right, other.1),
            (left, None) => Flow(left, self.1),
        }
    }
}

/// How a check fails.
pub struct Failure {
    kind: CheckKind,
    class: Arc<str>,
    summary: Arc<str>,
    detail: Detail,
    silu_only: bool,
}

impl Failure {
    pub fn new(kind: CheckKind, message: &str) -> Self {
        Self::detailed(kind, Detail { code: Vec::new(), text: Value::text(message).operand })
    }

    pub fn detailed(kind: CheckKind, detail: Detail) -> Self {
        Self { kind, class: kind.class().into(), summary: kind.summary().into(), detail, silu_only: false }
    }

    pub fn class(self, class: &str) -> Self {
        Self { class: class.into(), ..self }
    }

    pub fn summary(self, summary: &str) -> Self {
        Self { summary: summary.into(), ..self }
    }

    pub fn silu_only(self) -> Self {
        Self { silu_only: true, ..self }
    }
}

/// Code that has been lowered but not yet placed.
pub struct Arm<T> {
    pub code: Block,
    pub flow: Flow,
    pub value: T,
}

impl Body<'_, '_> {
    pub(super) fn new_local(&mut self, name: Option<String>, ty: Ty) -> LocalId {
        self.locals.push((name, ty, self.span));
        LocalId(self.locals.len() as u32 - 1)
    }

    pub(super) fn temporary(&mut self, ty: Ty) -> Value {
        Value { operand: Operand::Local(self.new_local(None, ty.clone())), ty }
    }

    /// What is read from a place of a `Literal` type is given as the value that it stands for.
    pub(super) fn op(&mut self, op: Op, args: &[&Value], ty: Ty) -> Value {
        let result = self.place_value(op, args, ty);
        self.loaded(result)
    }

    /// As `op`, for a value that keeps the very type of its place.
    pub(super) fn place_value(&mut self, op: Op, args: &[&Value], ty: Ty) -> Value {
        let result = self.temporary(ty);
        self.op_into(&result, op, args);
        result
    }

    pub(super) fn op_into(&mut self, dest: &Value, op: Op, args: &[&Value]) {
        if matches!(op, Op::Outside(_)) && !self.world.is_open() && self.flow.is_reachable() {
            let what = if self.in_library() { "this use of a builtin".into() } else { format!("`{}`", self.quoted()) };
            self.faults.push(crate::fault::Fault::unsupported(self.span, what));
        }
        self.code.push(Stmt::Assign { dest: dest.local(), op, args: operands(args) });
    }

    pub(super) fn effect(&mut self, effect: Effect, args: &[&Value]) {
        self.code.push(Stmt::Effect { effect, args: operands(args) });
    }

    /// The value in a new local, which later assignments to its variable do not change.
    pub(super) fn copy(&mut self, value: &Value) -> Value {
        self.op(Op::Copy, &[value], value.ty.clone())
    }

    pub(super) fn snapshot(&mut self, value: Value) -> Value {
        if value.operand.local().is_some_and(|local| self.is_variable(local)) { self.copy(&value) } else { value }
    }

    pub(super) fn is_variable(&self, local: LocalId) -> bool {
        self.locals[local.index()].0.is_some() && !self.is_parameter(local)
    }

    pub(super) fn not(&mut self, value: &Value) -> Value {
        let opposite =
            value.as_bool().map_or_else(|| self.op(Op::Not, &[value], Ty::Bool), |known| Value::bool(!known));
        self.note_opposite(value, &opposite);
        opposite
    }

    pub(super) fn test(&mut self, left: &Value, comparison: Comparison, right: &Value) -> Value {
        match (left.as_int().zip(right.as_int()), comparison) {
            (Some((left, right)), Comparison::Equal) => Value::bool(left == right),
            (Some((left, right)), Comparison::Less) => Value::bool(left < right),
            (Some((left, right)), Comparison::LessOrEqual) => Value::bool(left <= right),
            (None, _) => self.op(Op::Compare(comparison), &[left, right], Ty::Bool),
        }
    }

    pub(super) fn len(&mut self, container: &Value) -> Value {
        let container = self.contents(container);
        self.op(Op::Len, &[&container], Ty::Int)
    }

    /// For counters that cannot overflow.
    pub(super) fn step(&mut self, counter: &Value, amount: i64) {
        self.op_into(counter, Op::Int(IntOp::Add), &[counter, &Value::int(amount)]);
    }

    pub(super) fn check(&mut self, condition: &Value, failure: Failure) {
        match condition.as_bool() {
            Some(true) => return,
            Some(false) => self.flow = Flow::unreachable(),
            None => {}
        }
        let Failure { kind, class, summary, detail, silu_only } = failure;
        let check =
            Check { condition: condition.operand.clone(), kind, span: self.span, summary, class, detail, silu_only };
        self.code.push(Stmt::Check(Box::new(check)));
    }

    /// A message that is computed only when its check fails.
    pub(super) fn detail(&mut self, text: impl FnOnce(&mut Self) -> Lowering<Value>) -> Lowering<Detail> {
        self.arm(text).map(|arm| Detail { code: arm.code, text: arm.value.operand })
    }

    /// Lowers code to one side, leaving the current block and flow as they were.
    pub(super) fn arm<T>(&mut self, lower: impl FnOnce(&mut Self) -> Lowering<T>) -> Lowering<Arm<T>> {
        self.resume(Arm { code: Vec::new(), flow: self.flow.clone(), value: () }, |body, ()| lower(body))
    }

    fn resume<T, U>(&mut self, arm: Arm<T>, lower: impl FnOnce(&mut Self, T) -> Lowering<U>) -> Lowering<Arm<U>> {
        let (outer_code, outer_flow) =
            (std::mem::replace(&mut self.code, arm.code), std::mem::replace(&mut self.flow, arm.flow));
        let value = lower(self, arm.value);
        let (code, flow) =
            (std::mem::replace(&mut self.code, outer_code), std::mem::replace(&mut self.flow, outer_flow));
        Ok(Arm { code, flow, value: value? })
    }

    pub(super) fn place<T>(&mut self, arm: Arm<T>) -> T {
        self.code.extend(arm.code);
        self.flow = arm.flow;
        arm.value
    }

    pub(super) fn place_if(&mut self, condition: &Value, then: Arm<()>, otherwise: Arm<()>, span: Option<Span>) {
        self.flow = then.flow.meet(otherwise.flow);
        self.code.push(Stmt::If {
            condition: condition.operand.clone(),
            then: then.code,
            otherwise: otherwise.code,
            span,
        });
    }

    /// Makes each arm leave its value in one new local, of a type that holds them all.
    pub(super) fn join_arms(&mut self, arms: Vec<Arm<Value>>) -> Lowering<(Vec<Arm<()>>, Value)> {
        let types = arms.iter().filter(|arm| arm.flow.is_reachable()).map(|arm| arm.value.ty.clone());
        let ty = types.reduce(|left, right| self.world.slots.join(&left, &right)).unwrap_or(arms[0].value.ty.clone());
        let ty = self.known(&ty, "this expression")?;
        let result = if ty == Ty::None { Value::none() } else { self.temporary(ty) };
        let arms = arms.into_iter().map(|arm| {
            self.resume(arm, |body, value| {
                if body.flow.is_reachable() && result.ty != Ty::None {
                    let value = body.convert(value, &result.ty, super::split::Objector::Annotation)?;
                    body.op_into(&result, Op::Copy, &[&value]);
                }
                Ok(())
            })
        });
        Ok((arms.collect::<Lowering<_>>()?, result))
    }

    /// `then if condition else otherwise`. An arm that a constant condition rules out is not lowered at all.
    pub(super) fn choose(
        &mut self,
        condition: &Value,
        then: impl FnOnce(&mut Self) -> Lowering<Value>,
        otherwise: impl FnOnce(&mut Self) -> Lowering<Value>,
    ) -> Lowering<Value> {
        self.branch(condition, None, then, otherwise)
    }

    /// As `choose`, with the span of a condition that the user wrote.
    pub(super) fn branch(
        &mut self,
        condition: &Value,
        span: Option<Span>,
        then: impl FnOnce(&mut Self) -> Lowering<Value>,
        otherwise: impl FnOnce(&mut Self) -> Lowering<Value>,
    ) -> Lowering<Value> {
        match condition.as_bool() {
            Some(true) => return then(self),
            Some(false) => return otherwise(self),
            None => {}
        }
        let (then, otherwise) = (
            self.arm(|body| then(body.given(condition, true))),
            self.arm(|body| otherwise(body.given(condition, false))),
        );
        let (arms, result) = self.join_arms(vec![then?, otherwise?])?;
        let Ok([then, otherwise]) = <[_; 2]>::try_from(arms) else { unreachable!("two arms went in") };
        self.place_if(condition, then, otherwise, span);
        Ok(result)
    }

    pub(super) fn when(&mut self, condition: &Value, then: impl FnOnce(&mut Self) -> Lowering<()>) -> Lowering<()> {
        self.choose(condition, |body| then(body).map(|()| Value::none()), |_| Ok(Value::none())).map(drop)
    }

    pub(super) fn and(&mut self, left: &Value, right: impl FnOnce(&mut Self) -> Lowering<Value>) -> Lowering<Value> {
        self.choose(left, right, |_| Ok(Value::bool(false)))
    }

    pub(super) fn or(&mut self, left: &Value, right: impl FnOnce(&mut Self) -> Lowering<Value>) -> Lowering<Value> {
        self.choose(left, |_| Ok(Value::bool(true)), right)
    }

    /// A block that its code can leave through the label.
    pub(super) fn labelled(&mut self, lower: impl FnOnce(&mut Self, Label) -> Lowering<()>) -> Lowering<()> {
        let (label, start) = (Label(self.label_count), self.code.len());
        self.label_count += 1;
        self.exits.push((label, Flow::unreachable()));
        let lowered = lower(self, label);
        let (_, exit_flow) = self.exits.pop().expect("blocks nest");
        if exit_flow.is_reachable() {
            let body = self.code.split_off(start);
            self.code.push(Stmt::Block { label, body });
            self.flow = std::mem::replace(&mut self.flow, Flow::unreachable()).meet(exit_flow);
        }
        lowered
    }

    pub(super) fn exit(&mut self, label: Label) {
        let flow = std::mem::replace(&mut self.flow, Flow::unreachable());
        if flow.is_reachable() {
            let (_, target) = self.exits.iter_mut().rfind(|exit| exit.0 == label).expect("the block is open");
            *target = flow.meet(target.clone());
            self.code.push(Stmt::Exit(label));
        }
    }

    /// Leaves the block unless the condition holds. `span` is that of a condition that the user wrote.
    pub(super) fn exit_unless(&mut self, condition: &Value, label: Label, span: Option<Span>) -> Lowering<()> {
        let leave = |body: &mut Self| {
            body.exit(label);
            Ok(Value::none())
        };
        self.branch(condition, span, |_| Ok(Value::none()), leave).map(drop)
    }

    /// A loop that its code leaves through the label.
    pub(super) fn repeat(&mut self, lower: impl FnOnce(&mut Self, Label) -> Lowering<()>) -> Lowering<()> {
        self.labelled(|body, done| {
            let turn = body.arm(|body| lower(body, done))?;
            body.code.push(Stmt::Loop { body: turn.code, span: body.span });
            body.flow = Flow::unreachable();
            Ok(())
        })
    }
}

fn operands(values: &[&Value]) -> Vec<Operand> {
    values.iter().map(|value| value.operand.clone()).collect()
}
