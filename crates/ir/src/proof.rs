//! Code that exists for the runtime's proofs. It is ordinary IR, which the interpreter runs, in blocks whose reserved
//! labels tell the prover what it means and the compiler to leave it out.

use crate::{Block, Comparison, Constant, Effect, IntOp, Label, LocalId, Op, Operand, Span, Stmt};

/// What the names of ghost fields and variables start with.
pub const GHOST_PREFIX: &str = "ghost_";

/// How a function is proved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dialect {
    /// Its invariants are inferred, and its contracts are checked at run time.
    Ordinary,
    /// Its contracts and invariants are written out, and are for proofs only. Its `requires` also sets the locals that
    /// hold old values.
    Raw,
    /// It is a formula for those contracts to use.
    Specification,
}

impl Label {
    /// An assertion, or an assignment to ghost state.
    pub const GHOST: Label = Label(u32::MAX - 1);
    /// Opens the body of a loop.
    pub const INVARIANT: Label = Label(u32::MAX - 2);
    const COMPREHENSION: Label = Label(u32::MAX - 3);
    /// Halts only where a model of the standard library knows that no run gets, so only the prover looks inside.
    pub const ASSUMPTION: Label = Label(u32::MAX - 4);
}

/// A loop that evaluates an expression for each value of a counter, from its present one up to `stop`.
pub struct Comprehension<'a> {
    pub counter: LocalId,
    pub stop: &'a Operand,
    pub code: &'a [Stmt],
    pub value: &'a Operand,
    pub result: Collector,
}

#[derive(Clone, Copy)]
pub enum Collector {
    /// A bool that starts true, and ends as whether every value is.
    All(LocalId),
    /// A list that starts empty, and ends with the values.
    List(LocalId),
}

impl<'a> Comprehension<'a> {
    /// `more` is a spare bool.
    pub fn to_stmt(&self, more: LocalId, span: Span) -> Stmt {
        let (counter, exit) = (Operand::Local(self.counter), Stmt::Exit(Label::COMPREHENSION));
        let unless = |condition, otherwise: Block| Stmt::If { condition, then: Vec::new(), otherwise, span: None };
        let assign = |dest, op, args| Stmt::Assign { dest, op, args };
        let head = [
            assign(more, Op::Compare(Comparison::Less), vec![counter.clone(), self.stop.clone()]),
            unless(Operand::Local(more), vec![exit.clone()]),
        ];
        let collect = match self.result {
            Collector::All(all) => {
                let refuted = assign(all, Op::Copy, vec![Operand::Constant(Constant::Bool(false))]);
                unless(self.value.clone(), vec![refuted, exit])
            }
            Collector::List(list) => {
                Stmt::Effect { effect: Effect::Append, args: vec![Operand::Local(list), self.value.clone()] }
            }
        };
        let step = assign(self.counter, Op::Int(IntOp::Add), vec![counter, Operand::Constant(Constant::Int(1))]);
        let body = [&head, self.code, &[collect, step]].concat();
        Stmt::Block { label: Label::COMPREHENSION, body: vec![Stmt::Loop { body, span }] }
    }

    pub fn in_stmt(stmt: &'a Stmt) -> Option<Self> {
        let Stmt::Block { label: Label::COMPREHENSION, body } = stmt else { return None };
        let [Stmt::Loop { body, .. }] = &body[..] else { return None };
        let [test, _, code @ .., collect, step] = &body[..] else { return None };
        let (value, result) = match collect {
            Stmt::If { condition, otherwise, .. } => (condition, Collector::All(otherwise[0].dest()?)),
            _ => (&collect.operands()[1], Collector::List(collect.operands()[0].local()?)),
        };
        Some(Self { counter: step.dest()?, stop: &test.operands()[1], code, value, result })
    }
}
