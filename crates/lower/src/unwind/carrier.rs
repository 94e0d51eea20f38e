//! How an exception travels in a program that is run: as a [record](crate::raised) that has its message and its place.

use silu_ir::{
    Block, Check, CheckKind, Constant, Detail, Effect, Function, FunctionId, Op, Operand, Origin, Span, Stmt, Type,
};

use crate::build::{self, int, truth};
use crate::helpers::Helper;
use crate::raised::{EXITS_WITH_MESSAGE, Part};
use crate::world::World;

pub struct Carrier {
    pub ty: Type,
    fields: Vec<Type>,
    /// Words an exception.
    pub describe: FunctionId,
    /// What [`Self::ending`] is in the program.
    pub end: FunctionId,
    /// And [`Self::making`], which follows it.
    pub make: FunctionId,
    places: Vec<Span>,
}

impl Carrier {
    /// Nothing for the prover, or if no exception is ever caught. `end` is the id that [`Self::ending`] is to have.
    pub fn new(world: &mut World, end: FunctionId) -> Option<Self> {
        let (_, ty, describe) = world.helpers.all.iter().find(|it| it.0 == Helper::Uncaught)?.clone();
        let fields = world.fields_of_raised().into_iter().map(|field| field.ty).collect();
        Some(Self { ty, fields, describe, end, make: FunctionId(end.0 + 1), places: Vec::new() })
    }

    /// The type of an exception where there may be none.
    pub fn optional(&self) -> Type {
        self.fields[Part::Cause as usize].clone()
    }

    /// Zero inside a builtin, whose caller fills it in.
    pub fn place(&mut self, span: Span) -> Operand {
        if silu_semantic::library::contains(span.file) {
            return int(0);
        }
        let known = self.places.iter().position(|it| *it == span).unwrap_or(self.places.len());
        self.places.extend((known == self.places.len()).then_some(span));
        int(known as i64 + 1)
    }

    /// One that a check, or `sys.exit`, raises. It still lacks its number and its place.
    fn raised(
        &self,
        function: &mut Function,
        code: &mut Block,
        class: Operand,
        message: Operand,
        status: Operand,
    ) -> Operand {
        let none = Operand::Constant(Constant::None);
        let mut parts = vec![none.clone(), int(0), int(0), class, message];
        for ty in [Part::Object, Part::Arguments, Part::Cause].map(|part| &self.fields[part as usize]) {
            parts.push(if *ty == Type::None {
                none.clone()
            } else {
                build::op(function, code, Op::Wrap, vec![none.clone()], ty.clone())
            });
        }
        parts.push(status);
        build::op(function, code, Op::NewRecord, parts, self.ty.clone())
    }

    /// A function from a class's name and a message to the record, for a check that has failed.
    pub fn making(&self, like: &Function) -> Function {
        let locals = vec![silu_ir::Local { name: None, ty: Type::Str }; 2];
        let mut function = Function {
            name: "rarely_raised".into(),
            locals,
            parameter_count: 2,
            result: self.ty.clone(),
            ..like.without_code()
        };
        let ([class, message], mut code) = ([0, 1].map(|it| Operand::Local(silu_ir::LocalId(it))), Vec::new());
        let raised = self.raised(&mut function, &mut code, class, message, int(0));
        code.push(Stmt::Return(raised));
        Function { body: code, ..function }
    }

    /// For the operand of a halt.
    pub fn exit(&self, function: &mut Function, code: &mut Block, status: &Operand) -> Operand {
        let (message, status) = match function.type_of(status) {
            Type::Int => {
                (build::op(function, code, Op::IntToStr, vec![status.clone(), int(10)], Type::Str), status.clone())
            }
            _ => (status.clone(), int(EXITS_WITH_MESSAGE)),
        };
        self.raised(function, code, Operand::Constant(Constant::text("SystemExit")), message, status)
    }

    /// A function that ends the program with an exception, at the place where that was raised.
    pub fn ending(&self, like: &Function) -> Function {
        let span = like.span;
        let mut function = Function {
            name: "rarely_uncaught".into(),
            origin: Origin::Nested,
            result: Type::None,
            ..like.without_code()
        };
        function.locals.truncate(1);
        let (exception, mut code) = (Operand::Local(silu_ir::LocalId(0)), Vec::new());
        let text = build::temporary(&mut function, Type::Str);
        code.push(Stmt::Call {
            dest: text,
            callee: self.describe,
            args: vec![exception.clone()],
            span: *self.places.first().unwrap_or(&span),
        });
        let place = get(&mut function, &mut code, &exception, Part::Place);
        for (number, span) in (1..).zip(&self.places) {
            let (is_here, detail) = (
                build::equals(&mut function, &mut code, &place, number),
                Detail { code: Vec::new(), text: Operand::Local(text) },
            );
            let (kind, summary, class) = (CheckKind::Raise, CheckKind::Raise.summary().into(), "".into());
            let check = Check { condition: truth(false), kind, span: *span, summary, class, detail, silu_only: false };
            code.push(build::when(is_here, vec![Stmt::Check(check.into())]));
        }
        code.push(Stmt::Halt(Operand::Local(text)));
        Function { body: code, ..function }
    }
}

/// Of a part that is an int.
pub fn get(function: &mut Function, code: &mut Block, exception: &Operand, part: Part) -> Operand {
    build::op(function, code, Op::Field(part as usize), vec![exception.clone()], Type::Int)
}

pub fn set(exception: &Operand, part: Part, value: Operand) -> Stmt {
    Stmt::Effect { effect: Effect::SetField(part as usize), args: vec![exception.clone(), value] }
}
