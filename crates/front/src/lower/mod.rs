//! One pass over one function: checks its types and emits its IR together.
//!
//! A statement that fails is recorded and passed over, because a later one may supply the type that it lacked.

mod advance;
mod arithmetic;
mod assign;
mod builtins;
mod call;
mod collections;
mod compare;
mod convert;
mod dynamic;
mod emit;
mod expr;
mod format;
mod generic;
mod imports;
mod iterate;
mod methods;
mod pattern;
mod pieces;
mod proof;
mod raw;
mod records;
mod standard;
mod stmt;
mod subscript;
mod templates;
mod variables;
mod wrappers;

use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::{Ranged, TextRange};
use silu_ir::{Block, CheckKind, Ensures, FileId, FunctionId, Label, Local, LocalId, Origin, Span, Type};

pub use self::builtins::is_undefined;
use self::collections::Container;
pub use self::dynamic::Operation;
use self::emit::{Failure, Flow, Value};
pub use self::raw::byte_buffer;
use self::variables::Variables;
use crate::fault::{Fault, FaultKind, Lowering};
use crate::read::span_in;
use crate::signature::{Passing, Signature, is_literal};
use crate::ty::Ty;
use crate::world::{Source, World};

/// Types only widen, so this many passes mean that some type grows without end.
const MAX_PASSES: usize = 2_000;

pub struct Output<'a> {
    pub function: silu_ir::Function,
    pub fault: Option<Fault>,
    /// The statements that could not be lowered.
    pub failed: Vec<&'a Stmt>,
    /// Of the top-level definitions that the function uses, the last in the file: its offset and name.
    pub latest_use: Option<(u32, &'a str)>,
    /// The objects that it makes into dynamic values.
    pub wrapped: Vec<Ty>,
    passes: usize,
}

struct Body<'w, 'a> {
    world: &'w mut World<'a>,
    id: FunctionId,
    /// The construct being lowered. Checks and faults point here.
    span: Span,
    result: Ty,
    locals: Vec<(Option<String>, Ty, Span)>,
    code: Block,
    flow: Flow,
    /// For each open block, what is assigned on every jump out of it.
    exits: Vec<(Label, Flow)>,
    label_count: u32,
    /// The targets of `break` and `continue`.
    loops: Vec<(Label, Label)>,
    variables: Variables<'a>,
    faults: Vec<Fault>,
    failed: Vec<&'a Stmt>,
    latest_use: Option<(u32, &'a str)>,
    wrapped: Vec<Ty>,
    /// The containers that nothing else refers to yet, so that a copy of another type can take their place.
    unshared: Vec<(LocalId, Container)>,
    requires: Block,
    ensures: Option<Ensures>,
}

pub fn lower<'a>(world: &mut World<'a>, id: FunctionId) -> Output<'a> {
    let routine = world.routine(id);
    let (span, signature) = (routine.span, routine.signature.clone());
    let passes = routine.output.as_ref().map_or(1, |output| output.passes + 1);
    let mut body = Body {
        world,
        id,
        span,
        result: Ty::None,
        locals: Vec::new(),
        code: Vec::new(),
        flow: Flow::start(),
        exits: Vec::new(),
        label_count: 0,
        loops: Vec::new(),
        variables: Variables::default(),
        faults: Vec::new(),
        failed: Vec::new(),
        latest_use: None,
        wrapped: Vec::new(),
        unshared: Vec::new(),
        requires: Vec::new(),
        ensures: None,
    };
    let lowered = match &signature {
        _ if passes > MAX_PASSES && !body.is_outlined() => Err(Fault::outside(span, "the types here do not settle")),
        Ok(signature) => body.routine(signature),
        Err(fault) => Err(fault.clone()),
    };
    lowered.unwrap_or_else(|fault| body.record_fault(fault));
    body.into_output(signature.as_deref().ok(), passes)
}

impl<'a> Body<'_, 'a> {
    fn routine(&mut self, signature: &Signature<'a>) -> Lowering<()> {
        self.result = signature.result.clone();
        let arguments = self.declare_parameters(signature)?;
        let result = match self.world.routine(self.id).source {
            Source::Def(def) => return self.def(def, signature, &arguments),
            Source::Operation(index) => return self.operation(index, &arguments),
            Source::Module(body) => {
                self.stmts(body);
                Value::none()
            }
            Source::Value(value) => self.expr_for_place(value, &signature.result)?,
            Source::RecordRepr(record) => self.record_repr(record, &arguments[0])?,
            Source::RecordEqual(record) => self.record_equal(record, &arguments[0], &arguments[1])?,
        };
        self.return_value(result)
    }

    fn def(&mut self, def: &'a ast::StmtFunctionDef, signature: &Signature<'a>, arguments: &[Value]) -> Lowering<()> {
        let prologue = self.declare_variables(def)?;
        let has_docstring = matches!(def.body.first(), Some(Stmt::Expr(first)) if is_literal(&first.value));
        let mut rest = &def.body[usize::from(has_docstring)..];
        let mut passed: Vec<_> =
            signature.parameters.iter().zip(arguments).map(|(it, value)| (it.name, value.clone())).collect();
        self.with_values(&passed, |body| {
            while let Some((condition, message)) = rest.first().and_then(|stmt| body.precondition_in(stmt)) {
                if !body.in_library() || body.world.options.checks_library {
                    body.assertion(condition, message, CheckKind::Precondition)?;
                }
                rest = &rest[1..];
            }
            Ok(())
        })?;
        self.requires = std::mem::replace(&mut self.code, prologue);
        self.start_initializing()?;
        self.stmts(rest);
        self.span = self.span_of(def.name.range);
        self.fall_off_end(signature)?;

        let contracts = Vec::from_iter(def.decorator_list.iter().filter(|it| !self.world.is_cache(self.span.file, it)));
        let postconditions = contracts.iter().rev().filter_map(|decorator| decorator.expression.as_call_expr());
        // The library's contracts are for the prover, which never sees a program with dynamic values.
        if postconditions.clone().next().is_some() && !(self.world.is_dynamic && self.in_library()) {
            let code = std::mem::take(&mut self.code);
            (self.flow, self.variables.initializing) = (Flow::start(), None);
            let result = self.known(&signature.result, "the result")?;
            let result = self.temporary(result);
            passed.push(("result", result.clone()));
            postconditions.into_iter().try_for_each(|call| self.postcondition(call, &passed))?;
            self.ensures = Some(Ensures { result: result.local(), code: std::mem::replace(&mut self.code, code) });
        }
        Ok(())
    }

    /// The condition and message, if the statement is one that can state a precondition.
    fn precondition_in(&mut self, stmt: &'a Stmt) -> Option<(&'a Expr, Option<&'a Expr>)> {
        let found = match stmt {
            Stmt::Assert(assert) if self.world.options.assume_leading_asserts => (&*assert.test, assert.msg.as_deref()),
            Stmt::Expr(expr) => {
                let call = expr.value.as_call_expr().filter(|call| self.names_builtin(&call.func, "silu.require"))?;
                let ([condition], []) = (&*call.arguments.args, &*call.arguments.keywords) else { return None };
                (condition, None)
            }
            _ => return None,
        };
        crate::names::bound_by(found.0).bindings.is_empty().then_some(found)
    }

    fn postcondition(&mut self, call: &'a ast::ExprCall, visible: &[(&'a str, Value)]) -> Lowering<()> {
        let [Expr::Lambda(lambda)] = &*call.arguments.args else {
            return Err(Fault::unsupported(self.span_of(call.range()), "`ensure` with anything but one lambda"));
        };
        let named = lambda.parameters.iter().flat_map(|parameters| parameters.iter()).map(|parameter| {
            let name = parameter.name().as_str();
            let found = visible.iter().rfind(|candidate| candidate.0 == name).cloned();
            let span = self.span_of(parameter.range());
            found.ok_or_else(|| Fault::type_error(span, format!("'{name}' is neither `result` nor a parameter")))
        });
        let named = named.collect::<Lowering<Vec<_>>>()?;
        self.outside_function(|body| {
            body.with_values(&named, |body| body.assertion(&lambda.body, None, CheckKind::Postcondition))
        })
    }

    fn fall_off_end(&mut self, signature: &Signature) -> Lowering<()> {
        if !self.flow.is_reachable() {
            return Ok(());
        }
        let admits_none = self
            .world
            .slots
            .read(&signature.result)
            .is_some_and(|ty| ty == Ty::Dynamic || ty.members().contains(&Ty::None));
        if admits_none || !signature.result_is_declared {
            return self.return_value(Value::none());
        }
        self.check(&Value::bool(false), Failure::new(CheckKind::MissingReturn, "function ends without a value"));
        Ok(())
    }

    fn return_value(&mut self, value: Value) -> Lowering<()> {
        self.require_initialized()?;
        let value = self.hand_over(value, &self.result.clone())?;
        self.code.push(silu_ir::Stmt::Return(value.operand));
        self.flow = Flow::unreachable();
        Ok(())
    }

    fn into_output(mut self, signature: Option<&Signature>, passes: usize) -> Output<'a> {
        let (parameter_count, dialect) = (self.finish_variables(), self.dialect());
        let mut resolve = |ty: &Ty, span, what: &str| {
            self.world.resolve(ty, span, what).unwrap_or_else(|fault| {
                self.faults.push(fault);
                Type::None
            })
        };
        let locals = self.locals.iter().map(|(name, ty, span)| {
            let what = name.as_ref().map_or("this value".into(), |name| format!("'{name}'"));
            Local { name: name.clone(), ty: resolve(ty, *span, &what) }
        });
        let locals = locals.collect();
        // A function that never returns has nothing to infer its result from.
        let result = self.world.slots.resolve(&self.result).unwrap_or(Type::None);
        let decisive = self.faults.iter().position(|fault| fault.kind != FaultKind::Undecided);
        let routine = self.world.routine(self.id);
        let positional = signature.iter().flat_map(|it| &it.parameters).filter(|it| it.passing != Passing::Keyword);
        let unannotated = match routine.source {
            Source::Def(def) => crate::signature::parameters_of(def).filter(|it| it.0.annotation().is_none()).collect(),
            _ => Vec::new(),
        };
        let is_int =
            |name: &&str| signature.iter().flat_map(|it| &it.parameters).any(|it| it.name == *name && it.ty == Ty::Int);
        let function = silu_ir::Function {
            assumed_ints: unannotated.iter().map(|it| it.0.name().as_str()).filter(is_int).map(String::from).collect(),
            name: routine.name.clone(),
            origin: routine.origin,
            dialect,
            span: routine.span,
            parameter_count,
            positional_count: positional.count(),
            locals,
            result,
            requires: self.requires,
            body: self.code,
            ensures: self.ensures,
            skip: None,
        };
        let fault = self.faults.into_iter().nth(decisive.unwrap_or(0));
        Output { function, fault, failed: self.failed, latest_use: self.latest_use, wrapped: self.wrapped, passes }
    }

    fn span_of(&self, range: TextRange) -> Span {
        span_in(self.span.file, range)
    }

    /// Lowers something with checks and faults pointing at `range`.
    fn at<T>(&mut self, range: TextRange, lower: impl FnOnce(&mut Self) -> T) -> T {
        let span = self.span_of(range);
        let outer = std::mem::replace(&mut self.span, span);
        let lowered = lower(self);
        self.span = outer;
        lowered
    }

    /// Lowers an expression that stands in another file.
    fn in_file<T>(&mut self, file: FileId, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.span, Span { file, start: 0, end: 0 });
        let lowered = lower(self);
        self.span = outer;
        lowered
    }

    fn in_library(&self) -> bool {
        matches!(self.world.routine(self.id).origin, Origin::Library { .. })
    }

    fn unsupported<T>(&self, what: impl std::fmt::Display) -> Lowering<T> {
        Err(Fault::unsupported(self.span, what))
    }

    fn inapplicable<T>(&self, message: impl Into<String>) -> Lowering<T> {
        Err(Fault::inapplicable(self.span, message))
    }

    fn type_error<T>(&self, message: impl Into<String>) -> Lowering<T> {
        Err(Fault::type_error(self.span, message))
    }

    /// The type with no slot at its top.
    fn known(&mut self, ty: &Ty, what: &str) -> Lowering<Ty> {
        match self.world.slots.read(ty) {
            None => Err(Fault::undecided(self.span, what)),
            Some(Ty::Dynamic) if !self.world.is_dynamic => Err(crate::world::dynamic(self.span, what)),
            Some(known) => Ok(known),
        }
    }
}
