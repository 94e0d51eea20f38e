//! Takes the marks out of one function.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use silu_ir::{
    Block, Check, CheckKind, Constant, Function, FunctionId, Label, LocalId, Meaning, Op, Operand, Origin, Outside,
    Reach, Replay, Span, Stmt, Type,
};

use super::carrier;
use super::sites::{Ending, Kind, KindId, SiteId};
use super::{Kinds, Unwinder, exception_type, object_type};
use crate::body::{Class, not_modelled};
use crate::build::{self, before_each, copy, int, when};
use crate::catalog::RecordKind;
use crate::fault::Fault;
use crate::marks::{Catching, Mark, next_label};
use crate::raised::Part;

#[derive(Clone)]
pub(super) struct Handler {
    pub catches: Kinds,
    pub exception: LocalId,
    pub exit: Label,
    /// It would run the project's code if a generator were closed here.
    pub cleans_up: bool,
}

pub struct Rewriter<'r, 'u, 'a> {
    pub(super) unwinder: &'r mut Unwinder<'u, 'a>,
    pub(super) original: &'u Function,
    pub(super) function: Function,
    /// Innermost last.
    pub(super) handlers: Vec<Handler>,
    /// For each fused generator that is under way, how many of the handlers lie outside it.
    generators: Vec<usize>,
    next_label: u32,
    /// The sites whose exceptions each handler's local can hold.
    pub(super) arrivals: FxHashMap<LocalId, BTreeSet<SiteId>>,
    /// Only the sites are wanted, so it asks for no copies.
    pub is_trial: bool,
}

impl<'r, 'u, 'a> Rewriter<'r, 'u, 'a> {
    pub fn new(unwinder: &'r mut Unwinder<'u, 'a>, id: FunctionId) -> Self {
        let (original, (handlers, generators, arrivals)) = (&unwinder.marked[id.index()], Default::default());
        let parts =
            [&original.requires, &original.body].into_iter().chain(original.ensures.as_ref().map(|it| &it.code));
        let next_label = parts.map(|part| next_label(part)).max().unwrap_or(0);
        Self {
            unwinder,
            original,
            function: original.without_code(),
            handlers,
            generators,
            next_label,
            arrivals,
            is_trial: false,
        }
    }

    pub fn in_place(mut self) -> Function {
        (self.function.requires, self.function.body) =
            (self.block(&self.original.requires), self.block(&self.original.body));
        let ensures =
            self.original.ensures.as_ref().map(|it| silu_ir::Ensures { result: it.result, code: self.block(&it.code) });
        Function { ensures, ..self.function }
    }

    /// A copy that returns exceptions of these kinds, and the sites of those.
    pub fn returning(mut self, catches: Kinds) -> (Function, BTreeSet<SiteId>) {
        let original = self.original;
        let ensures = original.ensures.as_ref().filter(|_| !original.is_library());
        let parts = [&original.requires[..], &original.body, ensures.map_or(&[], |it| &it.code)];
        let (returned, exit) = (self.label(), self.label());
        let result = ensures.map_or_else(|| self.temporary(original.result.clone()), |it| it.result);
        let (exception, unset) = (self.temporary(self.exception_type()), self.temporary(original.result.clone()));
        self.handlers.push(Handler { catches, exception, exit, cleans_up: false });

        let [requires, mut body, ensures] = parts.map(|part| self.block(part));
        before_each(&mut body, &mut |stmt| {
            let Stmt::Return(value) = stmt else { return Vec::new() };
            let keep = copy(result, value.clone());
            *stmt = Stmt::Exit(returned);
            vec![keep]
        });
        let mut code = [requires, vec![Stmt::Block { label: returned, body }], ensures].concat();
        self.function.result = self.paired(&original.result);
        let none =
            if self.is_run() { Operand::Constant(Constant::None) } else { self.exception(&mut code, int(0), None) };
        self.give(&mut code, none, result);
        let mut body = vec![Stmt::Block { label: exit, body: code }];
        body.extend(self.is_run().then(|| Stmt::Assign { dest: unset, op: Op::Blank, args: Vec::new() }));
        self.give(&mut body, Operand::Local(exception), unset);
        let origin = if original.is_library() { Origin::Library { summarized: false } } else { Origin::Nested };
        let sites = self.arrivals.remove(&exception).unwrap_or_default();
        // The compiler knows some builtins by name, and this is not one of those.
        let name = if self.is_run() { format!("{}_raising", original.name) } else { original.name.clone() };
        (Function { name, origin, requires: Vec::new(), body, ensures: None, ..self.function }, sites)
    }

    fn give(&mut self, code: &mut Block, exception: Operand, result: LocalId) {
        let exception = match self.unwinder.carrier.as_ref().map(|it| it.optional()) {
            Some(optional) => self.op(code, Op::Wrap, vec![exception], optional),
            None => exception,
        };
        let pair = self.op(code, Op::NewTuple, vec![exception, Operand::Local(result)], self.function.result.clone());
        code.push(Stmt::Return(pair));
    }

    pub(super) fn is_run(&self) -> bool {
        !self.unwinder.world.is_open()
    }

    fn exception_type(&self) -> Type {
        self.unwinder.carrier.as_ref().map_or_else(exception_type, |it| it.ty.clone())
    }

    /// Of a copy that returns exceptions.
    fn paired(&self, result: &Type) -> Type {
        Type::Tuple(
            [self.unwinder.carrier.as_ref().map_or_else(exception_type, |it| it.optional()), result.clone()].into(),
        )
    }

    pub(super) fn number_of(&mut self, code: &mut Block, exception: &Operand) -> Operand {
        match self.is_run() {
            true => carrier::get(&mut self.function, code, exception, Part::Number),
            false => self.op(code, Op::TupleItem(0), vec![exception.clone()], Type::Int),
        }
    }

    fn label(&mut self) -> Label {
        self.next_label += 1;
        Label(self.next_label - 1)
    }

    pub(super) fn temporary(&mut self, ty: Type) -> LocalId {
        build::temporary(&mut self.function, ty)
    }

    pub(super) fn op(&mut self, code: &mut Block, op: Op, args: Vec<Operand>, ty: Type) -> Operand {
        build::op(&mut self.function, code, op, args, ty)
    }

    fn block(&mut self, block: &[Stmt]) -> Block {
        let (mut code, mut outside) = (Vec::new(), None);
        for stmt in block {
            match stmt {
                _ if let Some((mark, operands, inner)) = Mark::of(stmt) => {
                    self.mark(&mut code, mark, operands, inner, outside)
                }
                Stmt::Check(check) => {
                    let is_blind = outside.is_some_and(|(dest, it): (LocalId, &Outside)| {
                        it.is_never_false() && check.condition.local() == Some(dest)
                    });
                    self.check(&mut code, check, is_blind, &[])
                }
                Stmt::Call { dest, callee, args, span } if self.handlers.iter().any(|it| !it.catches.is_empty()) => {
                    self.call(&mut code, *dest, *callee, args, *span)
                }
                Stmt::If { condition, then, otherwise, span } => code.push(Stmt::If {
                    condition: condition.clone(),
                    then: self.block(then),
                    otherwise: self.block(otherwise),
                    span: *span,
                }),
                Stmt::Loop { body, span } => code.push(Stmt::Loop { body: self.block(body), span: *span }),
                Stmt::Block { label, body } => code.push(Stmt::Block { label: *label, body: self.block(body) }),
                Stmt::Assign { dest, op: Op::Outside(it), .. } => {
                    outside = Some((*dest, &**it));
                    code.push(stmt.clone())
                }
                Stmt::Assign { .. }
                | Stmt::Effect { .. }
                | Stmt::Call { .. }
                | Stmt::Exit(_)
                | Stmt::Return(_)
                | Stmt::Halt(_) => code.push(stmt.clone()),
            }
        }
        code
    }

    /// `outside` is the latest outside code in the block.
    fn mark(
        &mut self,
        code: &mut Block,
        mark: Mark,
        operands: &[Operand],
        inner: &[Stmt],
        outside: Option<(LocalId, &Outside)>,
    ) {
        match (mark, inner) {
            (Mark::Try, [Stmt::Exit(exit), body @ ..]) => {
                let handler = self.handler(operands, *exit);
                self.arrivals.entry(handler.exception).or_default();
                self.handlers.push(handler);
                code.extend(self.block(body));
                self.handlers.pop();
            }
            (Mark::Generator, _) => {
                self.generators.push(self.handlers.len());
                code.extend(self.block(inner));
                self.generators.pop();
            }
            (Mark::Detached, _) => {
                let handlers = std::mem::take(&mut self.handlers);
                code.extend(self.block(inner));
                self.handlers = handlers;
            }
            (Mark::Consumer, _) => code.extend(self.consumer(inner)),
            (Mark::Suspend, _) if !self.is_run() && self.handlers.iter().any(|it| it.cleans_up) => {
                code.extend(self.unclosed())
            }
            (Mark::Suspend, _) => {}
            (Mark::Raise, [Stmt::Check(check)]) => self.check(code, check, false, operands),
            (Mark::Exit, [Stmt::Halt(status)]) if self.is_run() => {
                let raised = |this: &mut Self, code: &mut Block| {
                    this.unwinder.carrier.as_ref().map(|it| it.exit(&mut this.function, code, status))
                };
                code.extend(self.throw(Kind::exactly("SystemExit"), None, raised).unwrap_or_else(|| inner.into()))
            }
            (Mark::Exit, _) => code.extend(self.leaving(Kind::exactly("SystemExit")).unwrap_or_else(|| inner.into())),
            (Mark::Foreign, _) => {
                if let Some((caught, (_, cause))) = self.leaving(Kind::any("BaseException")).zip(outside) {
                    let replay = Replay::Returns(Constant::Bool(false));
                    let flag = Outside {
                        reach: Reach::Nothing,
                        replay,
                        is_assumed: false,
                        meaning: Meaning::Raises,
                        ..cause.clone()
                    };
                    let raises = self.op(code, Op::Outside(flag.into()), Vec::new(), Type::Bool);
                    code.push(when(raises, caught));
                }
            }
            (Mark::Matches | Mark::IsExactly, _) => self.matches(code, operands, mark),
            (Mark::IfRaised, _) => {
                let arrivals = operands[0].local().and_then(|exception| self.arrivals.get(&exception));
                if arrivals.is_some_and(|sites| !sites.is_empty()) {
                    code.extend(self.block(inner))
                }
            }
            (Mark::Reraise, _) => self.reraise(code, operands),
            (Mark::Try | Mark::Raise | Mark::Yield | Mark::Consume | Mark::Manage | Mark::Resume, _) => {
                unreachable!("{mark:?} is malformed, or was left by fusing")
            }
        }
    }

    pub(super) fn classes(&self, operands: &[Operand]) -> Vec<Class> {
        let records = &self.unwinder.world.slots.catalog.records;
        let class = |operand: &Operand| match operand {
            Operand::Constant(Constant::Str(name)) => Class::Outside(name.iter().collect()),
            Operand::Constant(Constant::Class(record)) if let RecordKind::Class(class) = records[record.index()] => {
                Class::Project(class)
            }
            _ => unreachable!("a mark lists classes by name or by record"),
        };
        operands.iter().map(class).collect()
    }

    pub(super) fn answer(&mut self, kind: KindId, classes: &[Class]) -> Option<bool> {
        self.unwinder.sites.matches(self.unwinder.world, kind, classes)
    }

    pub(super) fn handler(&mut self, operands: &[Operand], exit: Label) -> Handler {
        let (classes, is) = (self.classes(&operands[2..]), |catching: Catching| operands[1] == int(catching as i64));
        let mut catches = if is(Catching::Onward) { self.caught() } else { self.unwinder.all_kinds() };
        catches.retain(|kind| self.answer(*kind, &classes).unwrap_or(!is(Catching::Certain)));
        let takes_closing = classes
            .iter()
            .any(|it| matches!(it, Class::Outside(name) if name == "BaseException" || name == "GeneratorExit"));
        let exception = operands[0].local().expect("a handler has a local");
        Handler { catches, exception, exit, cleans_up: takes_closing && !is(Catching::Onward) }
    }

    fn caught(&self) -> Kinds {
        self.handlers.iter().flat_map(|it| &it.catches).copied().collect()
    }

    /// The generator's own handlers do not see what its consumer raises.
    fn consumer(&mut self, inner: &[Stmt]) -> Block {
        let first = self.generators.pop().expect("a consumer is inside its generator");
        let hidden = self.handlers.split_off(first);
        let mut code = self.block(inner);
        if hidden.iter().any(|it| it.cleans_up) {
            build::before_leaving(&mut code, || self.unclosed());
        }
        self.handlers.extend(hidden);
        self.generators.push(first);
        code
    }

    /// In a program that is run: the jump to the innermost handler that may catch such an exception, if one does. `raised`
    /// gives its record, and `place` is where it starts, unless it has one.
    fn throw(
        &mut self,
        kind: Kind,
        place: Option<Span>,
        raised: impl FnOnce(&mut Self, &mut Block) -> Option<Operand>,
    ) -> Option<Block> {
        let kind = self.unwinder.sites.kinds.iter().position(|known| *known == kind)?;
        let Handler { exception, exit, .. } = *self.handlers.iter().rfind(|it| it.catches.contains(&kind))?;
        let (site, mut code) = (self.unwinder.sites.site(kind, Ending::Leaves), Vec::new());
        self.arrivals.entry(exception).or_default().insert(site);
        let raised = raised(self, &mut code)?;
        code.push(carrier::set(&raised, Part::Number, int(self.unwinder.sites.number(site))));
        code.extend(
            place
                .zip(self.unwinder.carrier.as_mut())
                .map(|(span, it)| carrier::set(&raised, Part::Place, it.place(span))),
        );
        code.extend([copy(exception, raised), Stmt::Exit(exit)]);
        Some(code)
    }

    /// The record for a check that has failed.
    fn raised_by(&mut self, code: &mut Block, check: &Check) -> Option<Operand> {
        // Only the message of an `assert` is the user's code.
        let outer = (check.kind != CheckKind::Assertion).then(|| std::mem::take(&mut self.handlers));
        code.extend(self.block(&check.detail.code));
        self.handlers.extend(outer.into_iter().flatten());
        let class = check.class.rsplit('.').next().unwrap_or(&check.class);
        let (callee, dest) = (self.unwinder.carrier.as_ref()?.make, self.temporary(self.exception_type()));
        let args = vec![Operand::Constant(Constant::text(class)), check.detail.text.clone()];
        code.push(Stmt::Call { dest, callee, args, span: check.span });
        Some(Operand::Local(dest))
    }

    /// CPython runs the clean-up whenever the generator is freed.
    fn unclosed(&mut self) -> Block {
        let fault = Fault::unsupported(
            self.original.span,
            "leaving a generator half-way, where it has a `finally` or a `with` to run,",
        );
        not_modelled(&mut self.function, fault)
    }

    pub(super) fn exception(&mut self, code: &mut Block, number: Operand, object: Option<&Operand>) -> Operand {
        let object = match object.filter(|it| matches!(self.function.type_of(it), Type::Record(_))) {
            Some(object) => self.op(code, Op::Cast, vec![object.clone()], Type::Any),
            None => Operand::Constant(Constant::None),
        };
        let object = self.op(code, Op::Wrap, vec![object], object_type());
        self.op(code, Op::NewTuple, vec![number, object], exception_type())
    }

    /// The jump to the innermost handler that may catch the exception, if one does.
    pub(super) fn jump(
        &mut self,
        kind: Kind,
        ending: impl FnOnce() -> Ending,
        object: Option<&Operand>,
    ) -> Option<Block> {
        let kind = self.unwinder.sites.kinds.iter().position(|known| *known == kind)?;
        let Handler { exception, exit, .. } = *self.handlers.iter().rfind(|it| it.catches.contains(&kind))?;
        let (site, mut code) = (self.unwinder.sites.site(kind, ending()), Vec::new());
        self.arrivals.entry(exception).or_default().insert(site);
        let raised = self.exception(&mut code, int(self.unwinder.sites.number(site)), object);
        code.extend([copy(exception, raised), Stmt::Exit(exit)]);
        Some(code)
    }

    fn leaving(&mut self, kind: Kind) -> Option<Block> {
        self.jump(kind, || Ending::Leaves, None)
    }

    /// `raised` are the operands of its [`Mark::Raise`], if it has one.
    pub(super) fn check(&mut self, code: &mut Block, check: &Check, is_blind: bool, raised: &[Operand]) {
        let (object, record) = (raised.first(), raised.get(1).cloned());
        let ty = object.map(|it| self.function.type_of(it));
        let kind = (!self.handlers.is_empty())
            .then(|| Kind::of_check(self.unwinder.world, check, is_blind, ty.as_ref()))
            .flatten();
        let ending = || if is_blind { Ending::StaysOpen(check.clone()) } else { Ending::Fails(check.clone()) };
        let jump = kind.and_then(|kind| match self.is_run() {
            true => self.throw(kind, Some(check.span), |this, code| record.or_else(|| this.raised_by(code, check))),
            false => self.jump(kind, ending, object),
        });
        match jump {
            Some(jump) => {
                // Only the message of an `assert` is the user's code.
                let message = if check.kind == CheckKind::Assertion && !self.is_run() {
                    self.block(&check.detail.code)
                } else {
                    Vec::new()
                };
                code.push(Stmt::If {
                    condition: check.condition.clone(),
                    then: Vec::new(),
                    otherwise: [message, jump].concat(),
                    span: None,
                });
            }
            None => {
                let (handlers, mut check) = (std::mem::take(&mut self.handlers), check.clone());
                check.detail.code = self.block(&check.detail.code);
                self.handlers = handlers;
                code.push(Stmt::Check(check.into()));
            }
        }
    }

    fn call(&mut self, code: &mut Block, dest: LocalId, callee: FunctionId, args: &[Operand], span: Span) {
        let (escaping, caught) = (self.unwinder.escaping(callee), self.caught());
        let kind_of = |this: &Self, site: &SiteId| this.unwinder.sites.all[*site].kind;
        let kinds =
            Kinds::from_iter(escaping.iter().map(|site| kind_of(self, site)).filter(|kind| caught.contains(kind)));
        if kinds.is_empty() {
            return code.push(Stmt::Call { dest, callee, args: args.into(), span });
        }
        let (returning, kinds) = if self.is_trial { (callee, kinds) } else { self.unwinder.copy(callee, kinds) };
        let result = self.function.locals[dest.index()].ty.clone();
        let pair = self.temporary(self.paired(&result));
        code.push(Stmt::Call { dest: pair, callee: returning, args: args.into(), span });
        let mut raised = Vec::new();
        let (returned, exception) = self.outcome(code, &mut raised, Operand::Local(pair));
        if self.is_run()
            && self.unwinder.marked[callee.index()].is_library()
            && !silu_semantic::library::contains(span.file)
        {
            self.place_if_lacking(&mut raised, &exception, span);
        }
        let sites = Vec::from_iter(escaping.iter().copied().filter(|site| kinds.contains(&kind_of(self, site))));
        let moves = Vec::from_iter(sites.into_iter().map(|site| (site, self.blamed_on_call(site, callee, span))));
        self.send_on(&mut raised, &exception, &moves);
        code.push(Stmt::If { condition: returned, then: Vec::new(), otherwise: raised, span: None });
        code.push(Stmt::Assign { dest, op: Op::TupleItem(1), args: vec![Operand::Local(pair)] });
    }

    /// Whether a copy has returned a result, and the exception for the code that runs if not.
    pub(super) fn outcome(&mut self, code: &mut Block, raised: &mut Block, pair: Operand) -> (Operand, Operand) {
        let Some((optional, ty)) = self.unwinder.carrier.as_ref().map(|it| (it.optional(), it.ty.clone())) else {
            let exception = self.op(code, Op::TupleItem(0), vec![pair], exception_type());
            let number = self.number_of(code, &exception);
            return (build::equals(&mut self.function, code, &number, 0), exception);
        };
        let exception = self.op(code, Op::TupleItem(0), vec![pair], optional);
        let returned = self.op(code, Op::Holds(Type::None), vec![exception.clone()], Type::Bool);
        (returned, self.op(raised, Op::Unwrap, vec![exception], ty))
    }

    /// An exception from inside a builtin is reported at the user's call.
    fn place_if_lacking(&mut self, code: &mut Block, exception: &Operand, span: Span) {
        let Some(here) = self.unwinder.carrier.as_mut().map(|it| it.place(span)) else { return };
        let place = carrier::get(&mut self.function, code, exception, Part::Place);
        let is_lacking = build::equals(&mut self.function, code, &place, 0);
        code.push(when(is_lacking, vec![carrier::set(exception, Part::Place, here)]));
    }

    /// A failure in a builtin, or a broken precondition, is reported at the user's call.
    fn blamed_on_call(&mut self, id: SiteId, callee: FunctionId, span: Span) -> SiteId {
        let (site, callee) = (&self.unwinder.sites.all[id], &self.unwinder.marked[callee.index()]);
        let is_moved = |check: &&Check| {
            let is_own = |stmt: &Stmt| matches!(stmt, Stmt::Check(it) if it.span == check.span && it.kind == CheckKind::Precondition);
            silu_semantic::library::contains(check.span.file) || callee.requires.iter().any(is_own)
        };
        if self.original.is_library() || site.ending.check().filter(is_moved).is_none() {
            return id;
        }
        let (kind, ending) = (site.kind, site.ending.with_check(|check| check.span = span));
        self.unwinder.sites.site(kind, ending)
    }
}
