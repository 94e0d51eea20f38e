//! Control flow, calls and checks, within limits on steps and depth.

use std::io::{self, BufRead, Write};
use std::sync::Arc;

use rustc_hash::FxHashSet;
use silu_ir::proof::Dialect;
use silu_ir::{
    Check, CheckKind, Effect, Function, FunctionId, GlobalId, Label, Op, Operand, Outside, Program, RecordId, Span,
    Stmt, Type,
};

use crate::Value;
use crate::opaque::as_latin1;
use crate::opaque::vague_value;
use crate::opaque::{is_scalar, looked_into, vague_among};
use crate::table::SetOrder;

const COMPARED_DEPTH: usize = 8;

pub struct Console<'a> {
    pub input: &'a mut dyn BufRead,
    pub output: &'a mut dyn Write,
}

#[derive(Clone, Copy)]
pub struct Limits {
    /// One for each statement, and more for work that grows with its operands. It bounds memory too.
    pub steps: u64,
    pub depth: usize,
}

/// Why a run ended other than by returning.
#[derive(Debug)]
pub enum Stop {
    Abort(Box<Abort>),
    /// The status, and a message for standard error.
    Exit(i64, Option<String>),
    Exhausted(Resource, Option<Span>),
    Io(io::Error),
    /// What CPython does from here on is not known, so the run shows nothing.
    Unknown(Unknown),
}

#[derive(Clone, Debug)]
pub enum Unknown {
    Outside(Arc<Outside>),
    /// A check of the kind `NotModelled` did not pass.
    Code,
    /// An object of this class never had the field set.
    Field(RecordId, usize),
    Global(GlobalId),
    /// Runs that walk a set in different orders end differently.
    SetOrder,
    /// A value is not of the type that it was cast to, or its class is not known well enough.
    Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    Steps,
    Depth,
    Memory,
}

#[derive(Clone, Debug)]
pub struct Abort {
    pub kind: CheckKind,
    /// In the user's code: a broken precondition or a failure in a builtin is blamed on the call.
    pub span: Span,
    pub summary: Arc<str>,
    pub class: Arc<str>,
    pub message: String,
    pub silu_only: bool,
    /// The function that the run began with rejected its arguments.
    pub is_rejection: bool,
}

pub struct Machine<'a> {
    pub(crate) program: &'a Program,
    pub(crate) console: Console<'a>,
    pub limits: Limits,
    pub globals: Vec<Option<Value>>,
    pub arguments: Value,
    /// When present, receives the outcome of each `If` outside the library, and `true` for each call there.
    pub decisions: Option<Vec<bool>>,
    /// The library's contracts are for the prover. Tests turn this on to hold the library to them.
    pub checks_library_contracts: bool,
    /// A container may hold what its type does not allow. The first cast turns this on.
    pub checks_loads: bool,
    /// The latest outside code that was replayed as only one of the ways in which it may behave.
    pub guess: Option<Arc<Outside>>,
    /// The run came to a check that no run can be seen to fail.
    pub met_blind_check: bool,
    pub set_order: SetOrder,
    /// The run walked a set of several items, so CPython's order may take it another way.
    pub has_walked_set: bool,
    /// The classes and choices that were cast straight to `Any`, and so extend no builtin class.
    pub(crate) ordinary: FxHashSet<Type>,
    /// The outside code that can be replayed only once, and has been.
    pub(crate) visited: FxHashSet<Span>,
    pub(crate) runs_top_level: bool,
    /// Without one, a run stops where it would use it.
    pub system: Option<crate::System>,
}

struct Frame<'a> {
    function: &'a Function,
    locals: Vec<Value>,
    /// The user's call that led here.
    call_site: Option<Span>,
}

enum Flow {
    Next,
    Exit(Label),
    Return(Value),
}

impl<'a> Machine<'a> {
    pub fn new(program: &'a Program, console: Console<'a>, limits: Limits) -> Self {
        let (globals, arguments) = (vec![None; program.globals.len()], Value::list(Vec::new()));
        Self {
            program,
            console,
            limits,
            globals,
            arguments,
            decisions: None,
            checks_library_contracts: false,
            checks_loads: false,
            guess: None,
            met_blind_check: false,
            set_order: SetOrder::default(),
            has_walked_set: false,
            ordinary: FxHashSet::default(),
            visited: FxHashSet::default(),
            runs_top_level: false,
            system: None,
        }
    }

    pub fn set_arguments(&mut self, arguments: &[String]) {
        self.arguments = Value::list(arguments.iter().map(|argument| Value::text(argument)).collect());
    }

    pub fn run(&mut self, function: FunctionId, arguments: Vec<Value>) -> Result<Value, Stop> {
        self.runs_top_level = function == self.program.main;
        self.call(function, arguments, None)
    }

    /// For a function that only makes a value. It stops if that depends on the order of a set.
    pub fn evaluate(&mut self, function: FunctionId) -> Result<Value, Stop> {
        let limits = self.limits;
        self.has_walked_set = false;
        let first = self.run(function, Vec::new());
        let is_settled = !self.has_walked_set
            || SetOrder::others().all(|order| {
                (self.limits, self.set_order) = (limits, order);
                match (&first, self.run(function, Vec::new())) {
                    (Ok(first), Ok(other)) => first.is_like(&other, COMPARED_DEPTH),
                    (first, other) => first.is_err() && other.is_err(),
                }
            });
        self.set_order = SetOrder::default();
        if is_settled { first } else { Err(Stop::Unknown(Unknown::SetOrder)) }
    }

    pub(crate) fn spend(&mut self, steps: usize) -> Result<(), Stop> {
        self.limits.steps =
            self.limits.steps.checked_sub(steps as u64).ok_or(Stop::Exhausted(Resource::Steps, None))?;
        Ok(())
    }

    pub(crate) fn call(
        &mut self,
        id: FunctionId,
        mut locals: Vec<Value>,
        call_site: Option<Span>,
    ) -> Result<Value, Stop> {
        let function = &self.program[id];
        assert!(function.skip.is_none(), "'{}' is skipped and cannot run", function.name);
        // A builtin that cannot fail and has no effects need not look into what it is given.
        if function.origin == (silu_ir::Origin::Library { summarized: true })
            && let Some(source) = vague_among(&locals)
            && !function.parameters().iter().any(|it| it.ty.holds_references())
            && let Some(result) = vague_value(&function.result, source)
        {
            return Ok(result);
        }
        self.limits.depth = self.limits.depth.checked_sub(1).ok_or(Stop::Exhausted(Resource::Depth, call_site))?;
        self.decisions.iter_mut().filter(|_| !function.is_library()).for_each(|decisions| decisions.push(true));
        locals.resize(function.locals.len(), Value::None);
        let mut frame = Frame { function, locals, call_site };
        let result = stacker::maybe_grow(256 << 10, 8 << 20, || self.enter(&mut frame));
        self.limits.depth += 1;
        result
    }

    fn enter(&mut self, frame: &mut Frame<'a>) -> Result<Value, Stop> {
        let function = frame.function;
        match self.block(&function.requires, frame) {
            // The runtime's preconditions are formulas, which an input that cannot even evaluate them does not meet.
            Err(Stop::Abort(abort)) if function.dialect == Dialect::Raw && frame.call_site.is_none() => {
                return Err(Stop::Abort(Box::new(Abort { is_rejection: true, ..*abort })));
            }
            outcome => outcome?,
        };
        let Flow::Return(result) = self.block(&function.body, frame)? else {
            panic!("'{}' ran off the end of its IR", function.name);
        };
        if let Some(ensures) =
            function.ensures.as_ref().filter(|_| !function.is_library() || self.checks_library_contracts)
        {
            frame.locals[ensures.result.index()] = result.clone();
            self.block(&ensures.code, frame)?;
        }
        Ok(result)
    }

    fn block(&mut self, block: &'a [Stmt], frame: &mut Frame<'a>) -> Result<Flow, Stop> {
        self.spend(block.len() + 1)?;
        for (position, stmt) in block.iter().enumerate() {
            let flow = match stmt {
                Stmt::Assign { dest, op: Op::Concat, args }
                    if args[0].local() == Some(*dest) && args[0] != args[1] && self.guess.is_none() =>
                {
                    // Taking the string out leaves it unshared, so that it can grow in place.
                    let (left, right) = (std::mem::take(&mut frame.locals[dest.index()]), frame.get(&args[1]));
                    frame.locals[dest.index()] = self.concat(left, &right)?;
                    continue;
                }
                Stmt::Assign { dest, op: Op::Wrap, args }
                    if frame.function.locals[dest.index()].ty == Type::Dynamic =>
                {
                    frame.locals[dest.index()] = match frame.get(&args[0]) {
                        container @ (Value::List(_) | Value::Table(_)) => {
                            let index = self.program.dynamic_members.binary_search(&frame.function.type_of(&args[0]));
                            Value::Member(index.expect("validated IR wraps only members") as u32, container.into())
                        }
                        value => value,
                    };
                    continue;
                }
                Stmt::Assign { dest, op: Op::Holds(member), args } => {
                    let holds = self.holds(&frame.get(&args[0]), &frame.function.type_of(&args[0]), member);
                    frame.locals[dest.index()] = Value::Bool(holds);
                    continue;
                }
                Stmt::Assign { dest, op: Op::Cast, args }
                    if is_scalar(&frame.function.type_of(&args[0]))
                        && is_scalar(&frame.function.locals[dest.index()].ty) =>
                {
                    frame.locals[dest.index()] =
                        as_latin1(frame.get(&args[0]), &frame.function.locals[dest.index()].ty);
                    continue;
                }
                Stmt::Block { label: Label::ASSUMPTION, .. } => continue,
                Stmt::Assign { dest, op: Op::Same, args } => {
                    let ty = frame.function.type_of(&args[0]);
                    frame.locals[dest.index()] =
                        Value::Bool(self.same(&frame.get(&args[0]), &frame.get(&args[1]), &ty)?);
                    continue;
                }
                Stmt::Assign { dest, op: op @ (Op::Contains | Op::Lookup), args }
                    if let Some(keying) = self.keying_of(|| frame.function.type_of(&args[0])) =>
                {
                    let ty = &frame.function.locals[dest.index()].ty;
                    frame.locals[dest.index()] = frame.with(args, |args| self.keyed_op(keying, op, args, ty))?;
                    continue;
                }
                Stmt::Effect { effect: effect @ (Effect::Put | Effect::Remove), args }
                    if let Some(keying) = self.keying_of(|| frame.function.type_of(&args[0])) =>
                {
                    frame.with(args, |args| self.keyed_effect(keying, effect, args)).map(|()| Flow::Next)?
                }
                Stmt::Assign { dest, op, args } => {
                    if let (Op::Outside(outside), Some(Stmt::Check(check))) = (op, block.get(position + 1)) {
                        self.met_blind_check |= outside.is_never_false() && check.condition.local() == Some(*dest);
                    }
                    let ty = &frame.function.locals[dest.index()].ty;
                    frame.locals[dest.index()] = frame.with(args, |args| self.op(op, args, ty))?;
                    continue;
                }
                Stmt::Effect { effect, args } => {
                    frame.with(args, |args| self.effect(effect, args)).map(|()| Flow::Next)?
                }
                Stmt::Call { dest, callee, args, span } => {
                    let call_site = if frame.function.is_library() { frame.call_site } else { Some(*span) };
                    let mut arguments = Vec::with_capacity(self.program[*callee].locals.len());
                    arguments.extend(args.iter().map(|arg| frame.get(arg)));
                    frame.locals[dest.index()] = self.call(*callee, arguments, call_site)?;
                    continue;
                }
                Stmt::Check(check) if check.kind == CheckKind::NotModelled => {
                    self.met_blind_check = true;
                    if frame.holds(&check.condition)? { continue } else { return Err(Stop::Unknown(Unknown::Code)) }
                }
                Stmt::Check(check) if frame.holds(&check.condition)? => continue,
                Stmt::Check(check) => return Err(self.fail(check, frame)?),
                Stmt::If { condition, then, otherwise, .. } => {
                    let taken = frame.holds(condition)?;
                    if let Some(decisions) = self.decisions.as_mut().filter(|_| !frame.function.is_library()) {
                        decisions.push(taken);
                    }
                    self.block(if taken { then } else { otherwise }, frame)?
                }
                Stmt::Loop { body, .. } => loop {
                    match self.block(body, frame)? {
                        Flow::Next => {}
                        leaving => break leaving,
                    }
                },
                Stmt::Block { label, body } => match self.block(body, frame)? {
                    Flow::Exit(target) if target == *label => Flow::Next,
                    flow => flow,
                },
                Stmt::Exit(label) => Flow::Exit(*label),
                Stmt::Return(value) => Flow::Return(frame.get(value)),
                Stmt::Halt(status) => {
                    return Err(match frame.get(status) {
                        Value::Str(message) => Stop::Exit(1, Some(message.iter().collect())),
                        Value::Vague(vague) => looked_into(&vague.1),
                        status => Stop::Exit(status.clamped(), None),
                    });
                }
            };
            if !matches!(flow, Flow::Next) {
                return Ok(flow);
            }
        }
        Ok(Flow::Next)
    }

    fn fail(&mut self, check: &'a Check, frame: &mut Frame<'a>) -> Result<Stop, Stop> {
        let decisions = self.decisions.take();
        let message = match self.block(&check.detail.code, frame).map(|_| frame.get(&check.detail.text)) {
            Ok(Value::Str(message)) => message.iter().collect(),
            Ok(Value::Vague(_)) => String::new(),
            Ok(_) => panic!("a check's message is a string"),
            // The check has failed, however that would be worded.
            Err(Stop::Unknown(_)) => String::new(),
            Err(stop) => return Err(stop),
        };
        self.decisions = decisions;
        let is_precondition = check.kind == CheckKind::Precondition;
        Ok(Stop::Abort(Box::new(Abort {
            kind: check.kind,
            span: frame.call_site.filter(|_| is_precondition || frame.function.is_library()).unwrap_or(check.span),
            summary: check.summary.clone(),
            class: check.class.clone(),
            message,
            silu_only: check.silu_only,
            is_rejection: is_precondition && frame.call_site.is_none(),
        })))
    }
}

impl Frame<'_> {
    fn get(&self, operand: &Operand) -> Value {
        match operand {
            Operand::Local(local) => self.locals[local.index()].clone(),
            Operand::Constant(constant) => constant.into(),
        }
    }

    fn holds(&self, condition: &Operand) -> Result<bool, Stop> {
        match self.get(condition) {
            Value::Vague(vague) => Err(looked_into(&vague.1)),
            value => Ok(matches!(value, Value::Bool(true))),
        }
    }

    /// Most operations have few operands, and for those nothing is allocated.
    fn with<T>(&self, operands: &[Operand], use_values: impl FnOnce(&[Value]) -> T) -> T {
        match operands {
            [a] => use_values(&[self.get(a)]),
            [a, b] => use_values(&[self.get(a), self.get(b)]),
            [a, b, c] => use_values(&[self.get(a), self.get(b), self.get(c)]),
            _ => use_values(&operands.iter().map(|operand| self.get(operand)).collect::<Vec<_>>()),
        }
    }
}
