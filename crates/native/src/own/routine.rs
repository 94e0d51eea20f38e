//! A function's statements, with room for counts, moves and cached headers.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use silu_ir::{CheckKind, Effect, Function, FunctionId, IntOp, Label, Local, LocalId, Op, Operand, Span, Stmt, Type};

pub struct Routine {
    pub locals: Vec<Local>,
    pub parameter_count: usize,
    pub steps: Vec<Step>,
    /// The lists that are read through a copy of their header.
    pub cached: Vec<LocalId>,
    /// Those of them that have nothing but that header, each with its length.
    pub framed: BTreeMap<LocalId, usize>,
    /// The lists that may be a deque's ring.
    pub rings: BTreeSet<LocalId>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Do {
        action: Action,
        args: Vec<Arg>,
        dest: Option<LocalId>,
    },
    /// A check is an `If` whose `otherwise` ends in [`Action::Fail`].
    If {
        condition: Operand,
        then: Vec<Step>,
        otherwise: Vec<Step>,
    },
    Loop(Vec<Step>),
    Block(Label, Vec<Step>),
    Exit(Label),
    Retain(LocalId),
    Release(LocalId),
    /// Copies a list's header.
    Cache(LocalId),
    /// Brings that copy up to date.
    Guard(LocalId),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Op(Op),
    Effect(Effect),
    Call(FunctionId, Span),
    Return,
    Halt,
    /// (message)
    Fail(Box<Failure>),
    /// The operation modulo 2^64.
    Wrapping(IntOp),
    /// Whether a list, a record or a string is not blank.
    IsSet,
    IsAscii,
    /// (text, position), for a text that is ASCII.
    AsciiItem,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub span: Span,
    /// Of the exception.
    pub class: Arc<str>,
    pub is_precondition: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Arg {
    pub operand: Operand,
    /// The action takes over one count.
    pub is_moved: bool,
}

/// Where a result comes from, which decides who holds its count.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    /// It arrives with a count.
    New,
    /// It is new, and holds its operand.
    Boxed,
    /// It needs no count.
    Immediate,
    /// It is its operands in another form.
    Repackaged,
    /// It lies inside an immutable operand.
    Part,
    /// It lies in a cell that may be overwritten.
    Stored,
}

impl Routine {
    pub fn new(function: &Function, rings: BTreeSet<LocalId>) -> Self {
        let (locals, parameter_count) = (function.locals.clone(), function.parameter_count);
        Self {
            locals,
            parameter_count,
            steps: steps(&function.body),
            cached: Vec::new(),
            framed: BTreeMap::new(),
            rings,
        }
    }
}

pub fn type_of(locals: &[Local], operand: &Operand) -> Type {
    match operand {
        Operand::Local(local) => locals[local.index()].ty.clone(),
        Operand::Constant(constant) => constant.ty(),
    }
}

/// At any depth.
pub fn has_step(steps: &[Step], is_wanted: &dyn Fn(&Step) -> bool) -> bool {
    let mut found = false;
    steps.iter().for_each(|step| step.walk(&mut |inner| found = found || is_wanted(inner)));
    found
}

fn steps(block: &[Stmt]) -> Vec<Step> {
    let act = |action, operands: &[Operand], dest| {
        let args = operands.iter().map(|operand| Arg { operand: operand.clone(), is_moved: false }).collect();
        Step::Do { action, args, dest }
    };
    let converted = block.iter().map(|stmt| match stmt {
        Stmt::Assign { dest, op, args } => act(Action::Op(op.clone()), args, Some(*dest)),
        Stmt::Effect { effect, args } => act(Action::Effect(effect.clone()), args, None),
        Stmt::Call { dest, callee, args, span } => act(Action::Call(*callee, *span), args, Some(*dest)),
        Stmt::Return(_) => act(Action::Return, stmt.operands(), None),
        Stmt::Halt(_) => act(Action::Halt, stmt.operands(), None),
        Stmt::Check(check) => {
            let mut otherwise = steps(&check.detail.code);
            let is_precondition = check.kind == CheckKind::Precondition;
            let failure = Failure { span: check.span, class: check.class.clone(), is_precondition };
            otherwise.push(act(Action::Fail(failure.into()), std::slice::from_ref(&check.detail.text), None));
            Step::If { condition: check.condition.clone(), then: Vec::new(), otherwise }
        }
        Stmt::If { condition, then, otherwise, .. } => {
            Step::If { condition: condition.clone(), then: steps(then), otherwise: steps(otherwise) }
        }
        Stmt::Loop { body, .. } => Step::Loop(steps(body)),
        Stmt::Block { label, body } => Step::Block(*label, steps(body)),
        Stmt::Exit(label) => Step::Exit(*label),
    });
    converted.collect()
}

impl Step {
    /// Visits the step and all inside it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Step)) {
        visit(self);
        match self {
            Step::If { then, otherwise, .. } => then.iter().chain(otherwise).for_each(|step| step.walk(visit)),
            Step::Loop(body) | Step::Block(_, body) => body.iter().for_each(|step| step.walk(visit)),
            _ => {}
        }
    }

    /// Whether it does nothing if its condition holds, and otherwise fails or may.
    pub fn is_check(&self) -> bool {
        let fails = |steps: &[Step]| matches!(steps.last(), Some(Step::Do { action: Action::Fail(_), .. }));
        match self {
            Step::If { then, otherwise, .. } if then.is_empty() => match &otherwise[..] {
                [Step::If { then, otherwise, .. }] => fails(then) || fails(otherwise),
                _ => fails(otherwise),
            },
            _ => false,
        }
    }

    /// Whether it does nothing if its condition holds, and otherwise ends in a jump, as a loop's test does.
    pub fn is_exit_test(&self) -> bool {
        matches!(self, Step::If { then, otherwise, .. } if then.is_empty() && matches!(otherwise.last(), Some(Step::Exit(_))))
    }

    /// The locals that the step itself names.
    pub fn locals(&self) -> impl Iterator<Item = LocalId> {
        let (args, other) = match self {
            Step::Do { args, dest, .. } => (&args[..], *dest),
            Step::Retain(local) | Step::Release(local) | Step::Cache(local) | Step::Guard(local) => {
                (&[][..], Some(*local))
            }
            Step::If { condition, .. } => (&[][..], condition.local()),
            Step::Loop(_) | Step::Block(..) | Step::Exit(_) => (&[][..], None),
        };
        args.iter().filter_map(|arg| arg.operand.local()).chain(other)
    }
}

impl Action {
    pub fn leaves_function(&self) -> bool {
        matches!(self, Action::Return | Action::Halt | Action::Fail(_))
    }

    pub fn source(&self, locals: &[Local], args: &[Arg], dest: Option<LocalId>) -> Source {
        let (Action::Op(op), Some(dest)) = (self, dest) else {
            return if *self == Action::AsciiItem { Source::Immediate } else { Source::New };
        };
        let ends = || (type_of(locals, &args[0].operand), &locals[dest.index()].ty);
        match op {
            Op::Wrap if matches!(ends(), (Type::Tuple(_), Type::Dynamic)) => Source::Boxed,
            Op::Unwrap if matches!(ends(), (Type::Dynamic, Type::Tuple(_))) => Source::Part,
            Op::Cast if matches!(ends().0, Type::Record(_)) => Source::Repackaged,
            Op::Copy | Op::Wrap | Op::Unwrap | Op::NewTuple => Source::Repackaged,
            Op::TupleItem(_) => Source::Part,
            Op::Chr | Op::Blank => Source::Immediate,
            Op::Item if type_of(locals, &args[0].operand) == Type::Str => Source::Immediate,
            Op::Item | Op::Lookup | Op::KeyAt | Op::Field(_) | Op::Global(_) | Op::Arguments => Source::Stored,
            _ => Source::New,
        }
    }

    /// Whether the operand at this position, of so many, ends up in something that holds a count of it.
    pub fn keeps(&self, position: usize, count: usize) -> bool {
        match self {
            Action::Op(op) => matches!(op, Op::NewList | Op::NewRecord),
            Action::Effect(Effect::Put) => position == 2,
            Action::Effect(
                Effect::SetItem | Effect::Insert | Effect::Append | Effect::SetField(_) | Effect::SetGlobal(_),
            ) => position + 1 == count,
            Action::Return => true,
            Action::Effect(_) | Action::Call(..) | Action::Halt | Action::Fail(_) => false,
            Action::Wrapping(_) | Action::IsSet | Action::IsAscii | Action::AsciiItem => false,
        }
    }
}
