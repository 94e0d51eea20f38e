//! The program as the prover reads it when checks are to be dropped, with nothing assumed that the compiled code does
//! not enforce.
//!
//! Each function that is to be proved gets a copy that nothing calls. There each statement with a claim has its number
//! for a span, so a claim is one statement and never a place in the source.

use std::collections::{BTreeMap, BTreeSet};

use silu_ir::{
    Block, CallGraph, Check, CheckKind, Comparison, Constant, Detail, FileId, Function, FunctionId, IntOp, Local,
    LocalId, Op, Operand, Origin, Program, Span, Stmt, Type,
};

use crate::analysis::types_within;

const NUMBERED: FileId = FileId(u32::MAX);
/// In statements. A larger builtin is rarely worth following.
const LARGEST_BUILTIN: usize = 80;

pub struct Model {
    pub program: Program,
    pub roots: Vec<Root>,
    /// Builtins of which nothing is known but what they may change.
    pub unfollowed: Vec<FunctionId>,
}

pub struct Root {
    pub original: FunctionId,
    pub copy: FunctionId,
    pub claims: BTreeMap<u32, Claim>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Claim {
    /// A check passes, or a call meets its callee's preconditions.
    Passes(CheckKind),
    /// An index is not negative, or a counter does not reach the limit, so a plainer operation will do.
    IsPlain,
}

impl Model {
    pub fn new(source: &Program) -> Self {
        let (mut program, graph) = (source.clone(), CallGraph::new(&source.functions));
        for global in &mut program.globals {
            // Builtins compare records by identity, and the prover takes no argument to be part of a constant.
            let has_records = types_within(source, [&global.ty]).iter().any(|ty| matches!(ty, Type::Record(_)));
            global.initializer = global.initializer.filter(|_| !has_records);
        }
        let mut unfollowed = Vec::new();
        for (id, function) in source.function_ids().zip(&mut program.functions).filter(|it| it.1.is_library()) {
            // A builtin's contract is neither proved nor checked.
            function.ensures = None;
            let mut size = 0;
            function.walk(&mut |_| size += 1);
            if function.origin == (Origin::Library { summarized: true })
                || graph.is_recursive(id)
                || size > LARGEST_BUILTIN
            {
                function.origin = Origin::Nested;
                unfollowed.push(id);
            }
        }

        let (is_unmodelled, mut roots) = (reaches_unmodelled_values(source, &graph), Vec::new());
        for original in users_functions(source).into_iter().filter(|id| !is_unmodelled[id.index()]) {
            let (function, claims) = numbered_copy(source, original);
            if !claims.is_empty() {
                roots.push(Root { original, copy: FunctionId(program.functions.len() as u32), claims });
                program.functions.push(function);
            }
        }
        Self { program, roots, unfollowed }
    }
}

/// Those that can run.
pub fn users_functions(program: &Program) -> Vec<FunctionId> {
    let reached = CallGraph::new(&program.functions).reachable([program.main]);
    reached.into_iter().filter(|id| !program[*id].is_library()).collect()
}

/// Dynamic values, and tables that compare their keys by functions.
fn reaches_unmodelled_values(program: &Program, graph: &CallGraph) -> Vec<bool> {
    let mut reaches = vec![false; program.functions.len()];
    for group in graph.groups.iter().filter(|_| !program.dynamic_members.is_empty() || !program.keyings.is_empty()) {
        let mut types = BTreeSet::new();
        for function in group.iter().map(|id| &program[*id]) {
            types.extend(function.locals.iter().map(|local| &local.ty));
            function.walk(&mut |stmt| {
                if let Stmt::Assign { op: Op::GlobalIsSet(global), .. } = stmt {
                    types.insert(&program[*global].ty);
                }
            });
        }
        let found = group.iter().flat_map(|id| graph.callees(*id)).any(|callee| reaches[callee.index()])
            || types_within(program, types).iter().any(|ty| match ty {
                Type::Dict(key, _) | Type::Set(key) => program.keying(key).is_some(),
                _ => *ty == Type::Dynamic,
            });
        group.iter().for_each(|id| reaches[id.index()] = found);
    }
    reaches
}

/// What would have to be proved of each statement, by its number, and where it is in the source.
pub fn claims(program: &Program, id: FunctionId) -> BTreeMap<u32, (Claim, Option<Span>)> {
    let (mut claims, mut tests_global) = (BTreeMap::new(), BTreeSet::new());
    rebuild(&mut program[id].clone(), &mut |number, stmt, _| {
        let claim = match &stmt {
            Stmt::Assign { dest, op: Op::GlobalIsSet(_), .. } => {
                tests_global.insert(*dest);
                return;
            }
            Stmt::Assign { op: Op::FromEnd | Op::Advance, .. } => (Claim::IsPlain, None),
            // A check with no test ends its block, and the back end knows best which globals are set.
            Stmt::Check(check)
                if check.kind != CheckKind::Precondition
                    && check.condition.local().is_some_and(|local| !tests_global.contains(&local)) =>
            {
                (Claim::Passes(check.kind), Some(check.span))
            }
            Stmt::Call { callee, span, .. }
                if !program[*callee].is_library() && !program[*callee].requires.is_empty() =>
            {
                (Claim::Passes(CheckKind::Precondition), Some(*span))
            }
            _ => return,
        };
        claims.insert(number, claim);
    });
    claims
}

fn numbered_copy(program: &Program, id: FunctionId) -> (Function, BTreeMap<u32, Claim>) {
    let claims: BTreeMap<u32, Claim> = claims(program, id).into_iter().map(|(number, it)| (number, it.0)).collect();
    // As a nested function it gets no special start: no globals are known to be unset.
    let mut copy = Function { origin: Origin::Nested, ..program[id].clone() };
    let mut locals = std::mem::take(&mut copy.locals);
    rebuild(&mut copy, &mut |number, mut stmt, block| {
        let numbered = span_of(number);
        match &mut stmt {
            _ if !claims.contains_key(&number) => {}
            Stmt::Check(check) => check.span = numbered,
            Stmt::Call { span, .. } => *span = numbered,
            Stmt::Assign { op, args, .. } => {
                let dest = LocalId(locals.len() as u32);
                locals.push(Local { name: None, ty: Type::Bool });
                let (op, args) = match op {
                    Op::Advance => (Op::Fits(IntOp::Add), args.clone()),
                    _ => (
                        Op::Compare(Comparison::LessOrEqual),
                        vec![Operand::Constant(Constant::Int(0)), args[0].clone()],
                    ),
                };
                block.extend([Stmt::Assign { dest, op, args }, probe(dest, numbered)]);
            }
            _ => unreachable!("no other statement has a claim"),
        }
        block.push(stmt);
    });
    (Function { locals, ..copy }, claims)
}

fn probe(condition: LocalId, span: Span) -> Stmt {
    Stmt::Check(Box::new(Check {
        condition: Operand::Local(condition),
        kind: CheckKind::Assertion,
        span,
        summary: "".into(),
        class: "".into(),
        detail: Detail { code: Vec::new(), text: Operand::Constant(Constant::text("")) },
        silu_only: false,
    }))
}

pub fn span_of(number: u32) -> Span {
    Span { file: NUMBERED, start: number, end: number }
}

pub fn number_of(span: Span) -> Option<u32> {
    (span.file == NUMBERED).then_some(span.start)
}

/// Hands each statement to `place`, with its number and the new block to put it in. The code that words a failure is
/// passed over, as the prover passes over it.
pub fn rebuild(function: &mut Function, place: &mut impl FnMut(u32, Stmt, &mut Block)) {
    fn within(block: &mut Block, count: &mut u32, place: &mut impl FnMut(u32, Stmt, &mut Block)) {
        for mut stmt in std::mem::take(block) {
            match &mut stmt {
                Stmt::If { then, otherwise, .. } => {
                    [then, otherwise].into_iter().for_each(|it| within(it, count, place))
                }
                Stmt::Loop { body, .. } | Stmt::Block { body, .. } => within(body, count, place),
                _ => {}
            }
            *count += 1;
            place(*count, stmt, block);
        }
    }
    let (ensures, mut count) = (function.ensures.iter_mut().map(|ensures| &mut ensures.code), 0);
    [&mut function.requires, &mut function.body]
        .into_iter()
        .chain(ensures)
        .for_each(|it| within(it, &mut count, place));
}
