//! Fuses each generator into the code that consumes it, so that no later stage meets one.
//!
//! The call that opens a [`Mark::Consume`] gives way to the generator's code, with the rest of the mark in place of each
//! `yield`. For a generator that is kept as a value, [`crate::suspend`] cuts that code at each `yield` instead.

use silu_ir::{Block, Function, FunctionId, LocalId, Op, Operand, Span, Stmt, Type, walk, walk_mut};

use crate::build::{blank, copy, temporary};
use crate::marks::{Mark, is_reserved, next_label};
use crate::suspend::{self, Frames, Resuming};

/// Each `yield` repeats its consumer, so generators within generators multiply.
const MAX_STATEMENTS: usize = 20_000;

/// What stands in for a loop that cannot be fused, given its function, its place and the reason.
pub type Refuse<'r> = &'r mut dyn FnMut(&mut Function, FunctionId, Span, &str) -> Block;

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    NotBegun,
    UnderWay,
    Done,
}

struct Fuser<'f, 'r> {
    functions: &'f mut [Function],
    progress: Vec<Progress>,
    refuse: Refuse<'r>,
    frames: Frames,
    purpose: Resuming,
}

pub fn fuse_generators(functions: &mut [Function], purpose: Resuming, refuse: Refuse) -> Frames {
    let mut fuser = Fuser {
        progress: vec![Progress::NotBegun; functions.len()],
        functions,
        refuse,
        frames: Frames::default(),
        purpose,
    };
    (0..fuser.functions.len() as u32).for_each(|id| fuser.function(FunctionId(id)));
    fuser.frames
}

impl Fuser<'_, '_> {
    fn function(&mut self, id: FunctionId) {
        if self.progress[id.index()] == Progress::NotBegun {
            self.progress[id.index()] = Progress::UnderWay;
            let parts: [fn(&mut Function) -> Option<&mut Block>; 3] =
                [|it| Some(&mut it.requires), |it| Some(&mut it.body), |it| it.ensures.as_mut().map(|it| &mut it.code)];
            for part in parts {
                let Some(mut code) = part(&mut self.functions[id.index()]).map(std::mem::take) else { continue };
                let mut labels = next_label(&code);
                self.block(id, &mut code, &mut labels);
                part(&mut self.functions[id.index()]).into_iter().zip([code]).for_each(|(place, code)| *place = code);
            }
            self.progress[id.index()] = Progress::Done;
        }
    }

    fn block(&mut self, id: FunctionId, block: &mut Block, labels: &mut u32) {
        for mut stmt in std::mem::take(block) {
            match &mut stmt {
                Stmt::If { then, otherwise, .. } => {
                    [then, otherwise].into_iter().for_each(|arm| self.block(id, arm, labels))
                }
                Stmt::Check(check) => self.block(id, &mut check.detail.code, labels),
                Stmt::Loop { body, .. } | Stmt::Block { body, .. } => self.block(id, body, labels),
                Stmt::Assign { .. }
                | Stmt::Effect { .. }
                | Stmt::Call { .. }
                | Stmt::Exit(_)
                | Stmt::Return(_)
                | Stmt::Halt(_) => {}
            }
            match Mark::of(&stmt) {
                Some(marked @ (Mark::Consume | Mark::Manage | Mark::Resume, ..)) => {
                    block.extend(self.fused(id, marked, labels))
                }
                _ => block.push(stmt),
            }
        }
    }

    fn fused(
        &mut self,
        id: FunctionId,
        (mark, operands, marked): (Mark, &[Operand], &[Stmt]),
        labels: &mut u32,
    ) -> Block {
        let [Stmt::Call { dest: item, callee, args, span }, consumer @ ..] = marked else {
            unreachable!("a consumer opens with its call")
        };
        self.function(*callee);
        if self.progress[callee.index()] != Progress::Done {
            return (self.refuse)(
                &mut self.functions[id.index()],
                id,
                *span,
                "a generator that is recursive through another",
            );
        }
        let (generator, host) = (self.functions[callee.index()].clone(), &mut self.functions[id.index()]);
        let is_own = !generator.is_library();
        let is_blamed_on_call = !is_own && !host.is_library();
        let (mut code, mut yields) = ([generator.requires, generator.body].concat(), 0);
        walk(&code, &mut |stmt| yields += usize::from(matches!(Mark::of(stmt), Some((Mark::Yield, ..)))));
        let repeated = if mark == Mark::Resume { size(&code) } else { size(consumer) };
        if size(&code) + yields * repeated > MAX_STATEMENTS * if self.purpose == Resuming::Proved { 1 } else { 10 }
            || generator.ensures.is_some()
        {
            return (self.refuse)(host, id, *span, "a generator as large as this, or with an `ensure`,");
        }
        let (first_local, first_label) = (host.locals.len() as u32, *labels);
        // For [`crate::abandon`] they are the consumer's temporaries, which hold nothing once the loop is over.
        let is_watched = self.purpose == Resuming::Watched && mark != Mark::Resume;
        let locals = (first_local..).map(LocalId).zip(&generator.locals).filter(|_| is_watched && is_own);
        let variables =
            Vec::from_iter(locals.filter(|it| it.1.name.is_some() && it.1.ty.holds_references()).map(|it| it.0));
        host.locals.extend(
            generator.locals.into_iter().map(|it| silu_ir::Local { name: it.name.filter(|_| !is_watched), ..it }),
        );
        *labels += next_label(&code);
        walk_mut(&mut code, &mut |stmt| {
            renumber(stmt, first_local, first_label);
            if is_blamed_on_call || matches!(stmt, Stmt::Check(check) if check.span == blamed_on_consumer(check.span)) {
                move_to(stmt, *span);
            }
        });
        let passed = (first_local..).zip(args).map(|(local, argument)| copy(LocalId(local), argument.clone()));
        // Until then each variable holds its value, whether or not it is read again.
        let keep = |it: &LocalId| Stmt::Assign {
            dest: temporary(host, Type::None),
            op: Op::Keep,
            args: vec![Operand::Local(*it)],
        };
        let kept = Vec::from_iter(variables.iter().map(keep));
        let mut code = Vec::from_iter(variables.into_iter().map(blank).chain(passed).chain(code).chain(kept.clone()));
        if mark == Mark::Resume {
            return suspend::resumable(host, operands, *item, code, self.purpose, &mut self.frames);
        }
        let within =
            |around: Mark, code| if mark == Mark::Consume { vec![around.stmt(Vec::new(), code)] } else { code };
        replace_yields(&mut code, &mut |yielded| {
            within(Mark::Consumer, [&[copy(*item, yielded.clone())], consumer, &kept].concat())
        });
        within(Mark::Generator, code)
    }
}

/// The span for a generator's check that is to be reported where the generator is consumed.
pub fn blamed_on_consumer(span: Span) -> Span {
    Span { end: span.start, ..span }
}

fn size(code: &[Stmt]) -> usize {
    let mut count = 0;
    walk(code, &mut |_| count += 1);
    count
}

fn renumber(stmt: &mut Stmt, first_local: u32, first_label: u32) {
    let shift = |operand: &mut Operand| {
        if let Operand::Local(local) = operand {
            local.0 += first_local;
        }
    };
    stmt.operands_mut().iter_mut().for_each(shift);
    match stmt {
        Stmt::Assign { dest, .. } | Stmt::Call { dest, .. } => dest.0 += first_local,
        Stmt::Check(check) => shift(&mut check.detail.text),
        Stmt::Block { label, .. } | Stmt::Exit(label) if !is_reserved(*label) => label.0 += first_label,
        _ => {}
    }
}

/// Users cannot see inside a builtin.
fn move_to(stmt: &mut Stmt, call: Span) {
    match stmt {
        Stmt::Call { span, .. } | Stmt::Loop { span, .. } | Stmt::If { span: Some(span), .. } => *span = call,
        Stmt::Check(check) => check.span = call,
        Stmt::Assign { op: Op::Outside(outside), .. } => std::sync::Arc::make_mut(outside).span = call,
        _ => {}
    }
}

/// `replacement` is given the item.
pub fn replace_yields(code: &mut Block, replacement: &mut dyn FnMut(&Operand) -> Block) {
    for mut stmt in std::mem::take(code) {
        if let Some((Mark::Yield, operands, _)) = Mark::of(&stmt) {
            code.extend(replacement(&operands[0]));
            continue;
        }
        match &mut stmt {
            Stmt::If { then, otherwise, .. } => {
                [then, otherwise].into_iter().for_each(|arm| replace_yields(arm, replacement))
            }
            Stmt::Loop { body, .. } | Stmt::Block { body, .. } => replace_yields(body, replacement),
            _ => {}
        }
        code.push(stmt);
    }
}
