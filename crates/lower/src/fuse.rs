//! Fuses each generator into the loops that consume it, so that no later stage meets one.
//!
//! Lowering marks a `yield` as a block that returns the item, and a consumer as a block that opens with the call. Here
//! the call gives way to the generator's code, with the rest of that block in place of each `yield`.

use silu_ir::{Block, Function, FunctionId, Label, LocalId, Op, Operand, Span, Stmt, walk, walk_mut};

pub const YIELD: Label = Label(u32::MAX - 10);
pub const CONSUMER: Label = Label(u32::MAX - 11);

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
}

pub fn fuse_generators(functions: &mut [Function], refuse: Refuse) {
    let mut fuser = Fuser { progress: vec![Progress::NotBegun; functions.len()], functions, refuse };
    (0..fuser.functions.len() as u32).for_each(|id| fuser.function(FunctionId(id)));
}

impl Fuser<'_, '_> {
    fn function(&mut self, id: FunctionId) {
        if self.progress[id.index()] == Progress::NotBegun {
            self.progress[id.index()] = Progress::UnderWay;
            let parts: [fn(&mut Function) -> Option<&mut Block>; 3] =
                [|it| Some(&mut it.requires), |it| Some(&mut it.body), |it| it.ensures.as_mut().map(|it| &mut it.code)];
            for part in parts {
                let Some(mut code) = part(&mut self.functions[id.index()]).map(std::mem::take) else { continue };
                let mut next_label = label_count(&code);
                self.block(id, &mut code, &mut next_label);
                part(&mut self.functions[id.index()]).into_iter().zip([code]).for_each(|(place, code)| *place = code);
            }
            self.progress[id.index()] = Progress::Done;
        }
    }

    fn block(&mut self, id: FunctionId, block: &mut Block, next_label: &mut u32) {
        for stmt in block {
            match stmt {
                Stmt::If { then, otherwise, .. } => {
                    [then, otherwise].into_iter().for_each(|arm| self.block(id, arm, next_label))
                }
                Stmt::Check(check) => self.block(id, &mut check.detail.code, next_label),
                Stmt::Loop { body, .. } => self.block(id, body, next_label),
                Stmt::Block { label, body } => {
                    self.block(id, body, next_label);
                    if *label == CONSUMER {
                        (*body, *label) = (self.fused(id, body, next_label), Label(*next_label));
                        *next_label += 1;
                    }
                }
                Stmt::Assign { .. }
                | Stmt::Effect { .. }
                | Stmt::Call { .. }
                | Stmt::Exit(_)
                | Stmt::Return(_)
                | Stmt::Halt(_) => {}
            }
        }
    }

    fn fused(&mut self, id: FunctionId, marked: &[Stmt], next_label: &mut u32) -> Block {
        let [Stmt::Call { dest: item, callee, args, span }, consumer @ ..] = marked else {
            unreachable!("a consumer opens with its call")
        };
        self.function(*callee);
        if self.progress[callee.index()] != Progress::Done {
            return (self.refuse)(&mut self.functions[id.index()], id, *span, "a recursive generator");
        }
        let generator = self.functions[callee.index()].clone();
        let (mut code, mut yields) = ([generator.requires, generator.body].concat(), 0);
        walk(&code, &mut |stmt| yields += usize::from(matches!(stmt, Stmt::Block { label: YIELD, .. })));
        if size(&code) + yields * size(consumer) > MAX_STATEMENTS || generator.ensures.is_some() {
            return (self.refuse)(
                &mut self.functions[id.index()],
                id,
                *span,
                "a loop over a generator as large as this, or with an `ensure`,",
            );
        }
        let (first_local, first_label) = (self.functions[id.index()].locals.len() as u32, *next_label);
        self.functions[id.index()].locals.extend(generator.locals);
        *next_label += label_count(&code);
        walk_mut(&mut code, &mut |stmt| renumber(stmt, first_local, first_label));
        replace_yields(&mut code, *item, consumer, next_label);
        let copy = |(index, argument): (u32, &Operand)| Stmt::Assign {
            dest: LocalId(first_local + index),
            op: Op::Copy,
            args: vec![argument.clone()],
        };
        (0..).zip(args).map(copy).chain(code).collect()
    }
}

fn size(code: &[Stmt]) -> usize {
    let mut count = 0;
    walk(code, &mut |_| count += 1);
    count
}

fn is_reserved(label: Label) -> bool {
    label.0 >= CONSUMER.0
}

fn label_count(code: &[Stmt]) -> u32 {
    let mut count = 0;
    walk(code, &mut |stmt| match stmt {
        Stmt::Block { label, .. } if !is_reserved(*label) => count = count.max(label.0 + 1),
        _ => {}
    });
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

fn replace_yields(code: &mut Block, item: LocalId, consumer: &[Stmt], next_label: &mut u32) {
    for stmt in code {
        match stmt {
            Stmt::Block { label, body } if *label == YIELD => {
                let taken = Stmt::Assign { dest: item, op: Op::Copy, args: body[0].operands().into() };
                (*body, *label) = ([&[taken], consumer].concat(), Label(*next_label));
                *next_label += 1;
            }
            Stmt::If { then, otherwise, .. } => {
                [then, otherwise].into_iter().for_each(|arm| replace_yields(arm, item, consumer, next_label))
            }
            Stmt::Loop { body, .. } | Stmt::Block { body, .. } => replace_yields(body, item, consumer, next_label),
            _ => {}
        }
    }
}
