//! Writes small programs directly in the IR. Each check and outside call is on a line of its own.

use std::time::Duration;

use silu_ir::proof::Dialect;
use silu_ir::*;
use silu_prover::{Options, Prover, Report, Verdict};

/// The program, and how its one target is called.
pub struct Module(pub Program, pub Invocation, pub Vec<Receiver>);

#[derive(Default)]
pub struct Body {
    locals: Vec<Local>,
    code: Block,
}

pub fn int(value: i64) -> Operand {
    Operand::Constant(Constant::Int(value))
}

pub fn flag(value: bool) -> Operand {
    Operand::Constant(Constant::Bool(value))
}

pub const NONE: Operand = Operand::Constant(Constant::None);

pub fn list(item: Type) -> Type {
    Type::List(item.into())
}

pub fn union<const N: usize>(mut members: [Type; N]) -> Type {
    members.sort();
    Type::Union(members.into())
}

fn line(number: usize) -> Span {
    Span { file: FileId(0), start: number as u32 - 1, end: number as u32 - 1 }
}

impl Module {
    pub fn new() -> Self {
        let files = vec![SourceFile::new("case.py".into(), &"\n".repeat(500))];
        let (records, choices, outside_types, globals, functions, targets, dynamic_members) = Default::default();
        let (main, integers) = (FunctionId(0), Integers::Unbounded);
        let mut module = Self(
            Program {
                files,
                records,
                choices,
                outside_types,
                globals,
                functions,
                main,
                targets,
                access: Default::default(),
                integers,
                dynamic_members,
                keyings: Vec::new(),
            },
            Invocation::Function("f".into()),
            Vec::new(),
        );
        module.function("<module>", &[], |_, _| NONE);
        module.0.functions[0].origin = Origin::Module { acts: false };
        module
    }

    pub fn function(
        &mut self,
        name: &str,
        parameters: &[Type],
        write: impl FnOnce(&mut Body, &[Operand]) -> Operand,
    ) -> FunctionId {
        let named = parameters.iter().zip('a'..).map(|(ty, name)| Local { name: Some(name.into()), ty: ty.clone() });
        let mut body = Body { locals: named.collect(), code: Vec::new() };
        let result =
            write(&mut body, &Vec::from_iter((0..parameters.len() as u32).map(|it| Operand::Local(LocalId(it)))));
        body.code.push(Stmt::Return(result.clone()));
        let mut function = Function {
            name: name.into(),
            origin: Origin::TopLevel,
            dialect: Dialect::Ordinary,
            span: line(1),
            parameter_count: parameters.len(),
            signature: vec![Parameter { passing: Passing::Either, default: None }; parameters.len()],
            assumed_ints: Vec::new(),
            locals: body.locals,
            result: Type::None,
            requires: Vec::new(),
            body: body.code,
            ensures: None,
            skip: None,
        };
        function.result = function.type_of(&result);
        self.0.functions.push(function);
        FunctionId(self.0.functions.len() as u32 - 1)
    }

    /// A class with no constructor yet. One with a base takes its fields from there.
    pub fn class(&mut self, name: &str, base: Option<RecordId>, fields: &[Field]) -> RecordId {
        let id = RecordId(self.0.records.len() as u32);
        base.into_iter().for_each(|base| self.0.records[base.index()].instances.push(id));
        self.0.records.push(Record {
            name: name.into(),
            spelling: name.into(),
            family: base.unwrap_or(id),
            fields: base.map_or(fields.into(), |base| self.0[base].fields.clone()),
            instances: vec![id],
            construction: Construction::Constructed,
            constructor: None,
            changers: Vec::new(),
            is_exposed: false,
            compares_by_value: false,
        });
        id
    }

    pub fn constructor(
        &mut self,
        class: RecordId,
        parameters: &[Type],
        init: impl FnOnce(&mut Body, &Operand, &[Operand]),
    ) {
        let function = self.function("new", parameters, |body, arguments| {
            let object = body.op(Op::NewRecord, &[], Type::Record(class));
            init(body, &object, arguments);
            object
        });
        self.0.records[class.index()].constructor = Some(function);
    }

    pub fn global(&mut self, name: &str, write: impl FnOnce(&mut Body) -> Operand) -> GlobalId {
        let (id, initializer) =
            (GlobalId(self.0.globals.len() as u32), self.function(name, &[], |body, _| write(body)));
        self.0.functions[initializer.index()].origin = Origin::Initializer(id);
        let (name, ty, initializer) = (name.into(), self.0[initializer].result.clone(), Some(initializer));
        self.0.globals.push(Global {
            name,
            aliases: Vec::new(),
            ty,
            initializer,
            changes_unseen: false,
            is_set_on_import: true,
            is_default: false,
            stays_set: true,
            hidden: false,
        });
        id
    }

    /// Adds a function `f`, and gives its [`outcome`](Self::outcome).
    pub fn try_out(&mut self, parameters: &[Type], write: impl FnOnce(&mut Body, &[Operand])) -> String {
        let function = self.function("f", parameters, |body, arguments| {
            write(body, arguments);
            NONE
        });
        self.outcome(function)
    }

    /// `ok`, the first witness, or `unknown: ` and the reason.
    pub fn outcome(&mut self, function: FunctionId) -> String {
        match self.report(function).verdict {
            Verdict::Ok => "ok".into(),
            Verdict::Abort(findings) => findings[0].replay.replace('\n', "; "),
            Verdict::Unknown(reason, _) => format!("unknown: {reason}"),
            other => format!("{other:?}"),
        }
    }

    pub fn report(&mut self, function: FunctionId) -> Report {
        let (invocation, receivers) = (self.1.clone(), self.2.clone());
        self.0.targets = vec![Target {
            name: "f".into(),
            span: line(1),
            function,
            invocation,
            usage: silu_ir::Usage::Call,
            receivers,
        }];
        validate(&self.0).expect("the test's IR is well formed");
        let timeout = Duration::from_secs(10);
        let options = Options {
            unroll: 4,
            timeout,
            checks_overflow: false,
            checks_raise: false,
            explain: false,
            isolated: false,
        };
        let mut solver = silu_smt::Solver::new(std::env::var_os("SILU_Z3").unwrap_or("z3".into()).into());
        Prover::new(&self.0, options).verify(0, &mut solver).clone()
    }
}

impl Body {
    fn temporary(&mut self, ty: Type) -> LocalId {
        self.locals.push(Local { name: None, ty });
        LocalId(self.locals.len() as u32 - 1)
    }

    pub fn op(&mut self, op: Op, args: &[&Operand], ty: Type) -> Operand {
        let dest = self.temporary(ty);
        self.code.push(Stmt::Assign { dest, op, args: args.iter().copied().cloned().collect() });
        Operand::Local(dest)
    }

    pub fn effect(&mut self, effect: Effect, args: &[&Operand]) {
        self.code.push(Stmt::Effect { effect, args: args.iter().copied().cloned().collect() });
    }

    pub fn call(&mut self, callee: FunctionId, args: &[&Operand], ty: Type) -> Operand {
        let dest = self.temporary(ty);
        self.code.push(Stmt::Call { dest, callee, args: args.iter().copied().cloned().collect(), span: line(1) });
        Operand::Local(dest)
    }

    pub fn outside(&mut self, reach: Reach, replay: Replay, args: &[&Operand], ty: Type) -> Operand {
        let outside = Outside {
            what: "g()".into(),
            span: line(self.locals.len() + 1),
            reach,
            replay,
            is_assumed: true,
            meaning: silu_ir::Meaning::Result,
        };
        self.op(Op::Outside(outside.into()), args, ty)
    }

    pub fn check(&mut self, kind: CheckKind, condition: &Operand) {
        let detail = Detail { code: Vec::new(), text: Operand::Constant(Constant::text("")) };
        let (condition, span, summary, class) =
            (condition.clone(), line(self.locals.len() + 1), kind.summary().into(), kind.class().into());
        self.code.push(Stmt::Check(Check { condition, kind, span, summary, class, detail, silu_only: false }.into()));
    }

    pub fn assert(&mut self, condition: &Operand) {
        self.check(CheckKind::Assertion, condition);
    }

    pub fn not_modelled(&mut self) {
        let passes = self.outside(Reach::Everything, Replay::Unknown, &[], Type::Bool);
        self.check(CheckKind::NotModelled, &passes);
    }

    pub fn equal(&mut self, a: &Operand, b: &Operand) -> Operand {
        self.op(Op::Compare(Comparison::Equal), &[a, b], Type::Bool)
    }

    pub fn not(&mut self, condition: &Operand) -> Operand {
        self.op(Op::Not, &[condition], Type::Bool)
    }

    pub fn assert_differs(&mut self, a: &Operand, b: &Operand) {
        let equal = self.equal(a, b);
        let differs = self.not(&equal);
        self.assert(&differs);
    }

    pub fn has_items(&mut self, container: &Operand) -> Operand {
        let length = self.op(Op::Len, &[container], Type::Int);
        self.op(Op::Compare(Comparison::Less), &[&int(0), &length], Type::Bool)
    }

    pub fn clear(&mut self, list: &Operand) {
        let length = self.op(Op::Len, &[list], Type::Int);
        self.effect(Effect::Delete, &[list, &int(0), &length]);
    }

    fn nested(&mut self, write: impl FnOnce(&mut Body)) -> Block {
        let outer = std::mem::take(&mut self.code);
        write(self);
        std::mem::replace(&mut self.code, outer)
    }

    pub fn when(&mut self, condition: &Operand, write: impl FnOnce(&mut Body)) {
        let then = self.nested(write);
        self.code.push(Stmt::If { condition: condition.clone(), then, otherwise: Vec::new(), span: None });
    }

    pub fn repeat(&mut self, times: &Operand, write: impl FnOnce(&mut Body)) {
        let (counter, label) = (self.op(Op::Copy, &[&int(0)], Type::Int), Label(self.locals.len() as u32));
        let body = self.nested(|body| {
            let condition = body.op(Op::Compare(Comparison::Less), &[&counter, times], Type::Bool);
            body.code.push(Stmt::If { condition, then: Vec::new(), otherwise: vec![Stmt::Exit(label)], span: None });
            write(body);
            let dest = counter.local().expect("it is a temporary");
            body.code.push(Stmt::Assign { dest, op: Op::Int(IntOp::Add), args: vec![counter.clone(), int(1)] });
        });
        self.code.push(Stmt::Block { label, body: vec![Stmt::Loop { body, span: line(1) }] });
    }

    /// Asserts that a container that has items still has some after `change`.
    pub fn keeps_items(&mut self, container: &Operand, change: impl FnOnce(&mut Body)) {
        let before = self.has_items(container);
        self.when(&before, |body| {
            change(body);
            let after = body.has_items(container);
            body.assert(&after);
        });
    }
}
