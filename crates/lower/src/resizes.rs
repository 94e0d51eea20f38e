//! Keeps the library's unchecked reads in bounds where a user's `__eq__` or `__lt__` may resize what they read.
//!
//! A builtin that calls such code compares the size of each container that it was given, before and after. A program
//! in which no callback resizes a container of that type gets no such check.

use std::collections::BTreeSet;
use std::mem::discriminant;

use silu_ir::{
    Block, CallGraph, Check, CheckKind, Comparison, Constant, Detail, Effect, Function, FunctionId, LocalId, Op,
    Operand, Stmt, Type,
};
use silu_syntax::shapes::is_name;

use crate::build;
use crate::world::{Source, World};

pub fn guard_builtins(world: &World, functions: &mut [Function], graph: &CallGraph) {
    let mut calls_back = Vec::from_iter(functions.iter().map(|function| !function.is_library()));
    let mut callbacks = BTreeSet::new();
    for group in &graph.groups {
        let callees = |id: &FunctionId| graph.callees(*id).iter().copied();
        let found = group.iter().flat_map(callees).any(|callee| calls_back[callee.index()]);
        group.iter().for_each(|id| calls_back[id.index()] |= found);
        let from_builtins =
            group.iter().filter(|id| reads_unchecked(world, **id, functions).is_some()).flat_map(callees);
        callbacks.extend(from_builtins.filter(|callee| calls_back[callee.index()]));
    }
    let mut resized = BTreeSet::new();
    let users = graph.reachable(callbacks).into_iter().filter(|id| !functions[id.index()].is_library());
    for function in graph.reachable(users).into_iter().map(|id| &functions[id.index()]) {
        function.walk(&mut |stmt| {
            if let Stmt::Effect { effect, args } = stmt
                && resizes(effect)
            {
                // A mark carries its operands, if it has any, in such a statement.
                resized.extend(args.first().map(|it| function.type_of(it)).filter(Type::is_container));
            }
        });
    }
    // For the prover, one container can be seen with several types of items.
    let may_be = |a: &Type, b: &Type| {
        a == b
            || (world.is_open()
                && discriminant(a) == discriminant(b)
                && [a, b].iter().all(|it| it.item().is_some_and(Type::holds_references)))
    };
    for id in (0..functions.len() as u32).map(FunctionId).filter(|id| calls_back[id.index()]) {
        let Some(allowed) = reads_unchecked(world, id, functions) else { continue };
        let function = &mut functions[id.index()];
        let parameters = (0..).map(LocalId).zip(function.parameters());
        let watched =
            Vec::from_iter(parameters.filter(|(_, it)| resized.iter().any(|ty| may_be(ty, &it.ty))).map(|it| it.0));
        if !watched.is_empty() {
            let body = std::mem::take(&mut function.body);
            function.body = Guard { function, watched, allowed, calls_back: &calls_back }.block(body);
        }
    }
}

/// For one of the library's functions, how a list's new length must compare with the old.
fn reads_unchecked(world: &World, id: FunctionId, functions: &[Function]) -> Option<Comparison> {
    let Source::Def(def) = world.routine(id).source else { return None };
    let may_shrink = def.syntax.decorator_list.iter().any(|it| is_name(&it.expression, "allows_shrinking"));
    // The parts for programs that are run check what they read from a container that they are given.
    (functions[id.index()].is_library() && !silu_semantic::library::is_running(def.file)).then_some(if may_shrink {
        Comparison::LessOrEqual
    } else {
        Comparison::Equal
    })
}

fn resizes(effect: &Effect) -> bool {
    match effect {
        Effect::Insert | Effect::Append | Effect::Delete | Effect::Splice => true,
        Effect::Put | Effect::Remove | Effect::ClearTable => true,
        Effect::SetItem | Effect::SetField(_) | Effect::SetGlobal(_) | Effect::UnsetGlobal(_) | Effect::Write => false,
    }
}

struct Guard<'a> {
    function: &'a mut Function,
    watched: Vec<LocalId>,
    allowed: Comparison,
    calls_back: &'a [bool],
}

impl Guard<'_> {
    fn block(&mut self, block: Block) -> Block {
        let mut code = Vec::new();
        for mut stmt in block {
            match &mut stmt {
                Stmt::If { then, otherwise, .. } => {
                    [then, otherwise].into_iter().for_each(|arm| *arm = self.block(std::mem::take(arm)))
                }
                Stmt::Loop { body, .. } | Stmt::Block { body, .. } => *body = self.block(std::mem::take(body)),
                Stmt::Call { callee, span, .. } if self.calls_back[callee.index()] => {
                    let (span, before) = (*span, self.sizes(&mut code));
                    code.push(stmt);
                    for (after, before) in self.sizes(&mut code).into_iter().zip(before) {
                        let condition = build::op(
                            self.function,
                            &mut code,
                            Op::Compare(self.allowed),
                            vec![after, before],
                            Type::Bool,
                        );
                        let (kind, text) =
                            (CheckKind::Iteration, Constant::text("container changed size during a comparison"));
                        let detail = Detail { code: Vec::new(), text: Operand::Constant(text) };
                        let (summary, class) = ("container resized by a comparison".into(), kind.class().into());
                        code.push(Stmt::Check(
                            Check { condition, kind, span, summary, class, detail, silu_only: true }.into(),
                        ));
                    }
                    continue;
                }
                _ => {}
            }
            code.push(stmt);
        }
        code
    }

    /// A table's version stands for its size.
    fn sizes(&mut self, code: &mut Block) -> Vec<Operand> {
        let each = self.watched.iter().map(|local| {
            let op = if let Type::List(_) = self.function.locals[local.index()].ty { Op::Len } else { Op::Version };
            build::op(self.function, code, op, vec![Operand::Local(*local)], Type::Int)
        });
        each.collect()
    }
}
