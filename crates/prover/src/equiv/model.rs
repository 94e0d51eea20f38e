//! Adds to a program what comparing two of its functions takes.

use std::collections::BTreeSet;

use silu_ir::{
    CallGraph, Check, CheckKind, Constant, Detail, Effect, Function, FunctionId, Global, GlobalId, Local, LocalId, Op,
    Operand, Origin, Program, Stmt, Type, walk,
};

use crate::analysis::Analysis;
use crate::elide::rebuild;

/// Two functions that are claimed to be equivalent.
#[derive(Clone, Copy)]
pub struct Pair {
    pub sides: [FunctionId; 2],
    /// Takes their arguments and uses every global that either does, so its inputs are the pair's.
    pub both: FunctionId,
}

pub fn have_one_signature(first: &Function, second: &Function) -> bool {
    let [a, b] = [first, second].map(|function| real_parameters(function).map(|(at, ty)| (keyword(function, at), ty)));
    a.eq(b) && first.result == second.result
}

/// The name of a parameter that only its name can pass.
fn keyword(function: &Function, at: usize) -> Option<&str> {
    function.locals[at]
        .name
        .as_deref()
        .filter(|_| function.signature.get(at).is_some_and(|it| it.passing == silu_ir::Passing::Keyword))
}

/// Each with its position, in the order in which two functions' parameters correspond: keyword-only ones go by name.
/// A nested function also gets a `None` for each function that it names, which is left out.
pub fn real_parameters(function: &Function) -> impl Iterator<Item = (usize, &Type)> {
    let mut all = Vec::from_iter(function.parameters().iter().map(|parameter| &parameter.ty).enumerate());
    all.sort_by_key(|(at, _)| keyword(function, *at));
    all.into_iter().filter(|(_, ty)| function.origin != Origin::Nested || **ty != Type::None)
}

/// The arguments of one function, as another of its signature takes them.
pub fn passed_on<T: Clone>([from, to]: [&Function; 2], arguments: &[T], none: T) -> Vec<T> {
    let mut passed = vec![none; to.parameter_count];
    real_parameters(from).zip(real_parameters(to)).for_each(|(from, to)| passed[to.0] = arguments[from.0].clone());
    passed
}

/// The two functions, then the recursive helpers that only one of them calls, each with its likeliest counterpart.
pub fn add_pairs(program: &mut Program, sides: [FunctionId; 2]) -> Vec<Pair> {
    let graph = CallGraph::new(&program.functions);
    let reached = sides.map(|id| graph.reachable([id]));
    let is_helper = |id: &FunctionId| graph.is_recursive(*id) && !program[*id].is_library() && !sides.contains(id);
    let [helpers, mut others] =
        [0, 1].map(|side| Vec::from_iter(reached[side].difference(&reached[1 - side]).copied().filter(is_helper)));
    let mut pairs = vec![sides];
    for helper in helpers {
        let fitting = (0..others.len()).filter(|at| have_one_signature(&program[helper], &program[others[*at]]));
        let best = fitting.min_by_key(|at| program[others[*at]].name != program[helper].name);
        pairs.extend(best.map(|at| [helper, others.remove(at)]));
    }
    pairs.into_iter().map(|sides| Pair { sides, both: add_caller(program, &graph, sides) }).collect()
}

fn add_caller(program: &mut Program, graph: &CallGraph, sides: [FunctionId; 2]) -> FunctionId {
    let mut written = BTreeSet::new();
    for id in graph.reachable(sides) {
        program[id].walk(&mut |stmt| {
            if let Stmt::Effect { effect: Effect::SetGlobal(global) | Effect::UnsetGlobal(global), .. } = stmt {
                written.insert(*global);
            }
        });
    }
    let mut caller = Function { requires: Vec::new(), ..without_body(&program[sides[0]]) };
    let args = Vec::from_iter((0..caller.parameter_count as u32).map(|index| Operand::Local(LocalId(index))));
    for global in written {
        let dest = temporary(&mut caller.locals, program[global].ty.clone());
        caller.body.insert(0, Stmt::Assign { dest, op: Op::Global(global), args: Vec::new() });
    }
    for callee in sides {
        let dest = temporary(&mut caller.locals, program[callee].result.clone());
        let args = passed_on([&program[sides[0]], &program[callee]], &args, Operand::Constant(Constant::None));
        caller.body.insert(0, Stmt::Call { dest, callee, args, span: caller.span });
    }
    add(program, caller)
}

/// A function that returns just when the arguments meet this one's preconditions.
pub fn add_admission(program: &mut Program, id: FunctionId) -> FunctionId {
    add(program, without_body(&program[id]))
}

/// The second function, or where its parameters are in another order, one that calls it with the first's.
pub fn add_adapter(program: &mut Program, [first, second]: [FunctionId; 2]) -> FunctionId {
    let mut adapter =
        Function { requires: Vec::new(), result: program[first].result.clone(), ..without_body(&program[first]) };
    let own = Vec::from_iter((0..adapter.parameter_count as u32).map(|index| Operand::Local(LocalId(index))));
    let args = passed_on([&program[first], &program[second]], &own, Operand::Constant(Constant::None));
    if args == own {
        return second;
    }
    let dest = temporary(&mut adapter.locals, adapter.result.clone());
    adapter.body =
        vec![Stmt::Call { dest, callee: second, args, span: adapter.span }, Stmt::Return(Operand::Local(dest))];
    add(program, adapter)
}

fn without_body(function: &Function) -> Function {
    let body = vec![Stmt::Return(Operand::Constant(Constant::None))];
    Function { origin: Origin::Nested, result: Type::None, body, ensures: None, ..function.clone() }
}

fn add(program: &mut Program, function: Function) -> FunctionId {
    program.functions.push(function);
    FunctionId(program.functions.len() as u32 - 1)
}

fn temporary(locals: &mut Vec<Local>, ty: Type) -> LocalId {
    locals.push(Local { name: None, ty });
    LocalId(locals.len() as u32 - 1)
}

/// The program with the outside world in globals: the text printed, the place in the input, and how it exited.
/// Loops, calls and comparisons then treat those as they do any state.
pub fn with_world_as_state(source: &Program) -> Program {
    let mut program = source.clone();
    let [printed, message, status, place] = [Type::Str, Type::Str, Type::Int, Type::Int].map(|ty| {
        let (name, aliases) = ("<world>".into(), Vec::new());
        program.globals.push(Global {
            name,
            aliases,
            ty,
            initializer: None,
            changes_unseen: false,
            is_set_on_import: true,
            is_default: false,
            stays_set: true,
            hidden: true,
        });
        GlobalId(program.globals.len() as u32 - 1)
    });
    // Of a summarized builtin with no contract, the prover knows only that it is a function of its argument.
    let [line, rest, after_line, after_rest] = [Type::Str, Type::Str, Type::Int, Type::Int].map(|result| {
        let (origin, locals) = (Origin::Library { summarized: true }, vec![Local { name: None, ty: Type::Int }]);
        let blank = Function { skip: None, body: Vec::new(), ..without_body(&source[source.main]) };
        add(&mut program, Function { origin, locals, result, parameter_count: 1, signature: Vec::new(), ..blank })
    });
    let set = |global, value: Operand| Stmt::Effect { effect: Effect::SetGlobal(global), args: vec![value] };
    let get = |global, dest| Stmt::Assign { dest, op: Op::Global(global), args: Vec::new() };
    for function in &mut program.functions {
        let (mut locals, span) = (std::mem::take(&mut function.locals), function.span);
        rebuild(function, &mut |_, stmt, block| match stmt {
            Stmt::Effect { effect: Effect::Write, mut args } => {
                let text = temporary(&mut locals, Type::Str);
                args.insert(0, Operand::Local(text));
                let append = Stmt::Assign { dest: text, op: Op::Concat, args };
                block.extend([get(printed, text), append, set(printed, Operand::Local(text))]);
            }
            Stmt::Assign { dest, op: op @ (Op::ReadLine | Op::ReadAll), .. } => {
                let at = temporary(&mut locals, Type::Int);
                let call = |dest, callee| Stmt::Call { dest, callee, args: vec![Operand::Local(at)], span };
                let (text, next) = if op == Op::ReadLine { (line, after_line) } else { (rest, after_rest) };
                block.extend([get(place, at), call(dest, text), call(at, next), set(place, Operand::Local(at))]);
            }
            Stmt::Halt(value) => {
                let ty = match &value {
                    Operand::Local(local) => locals[local.index()].ty.clone(),
                    Operand::Constant(constant) => constant.ty(),
                };
                let (global, how) = if ty == Type::Str { (message, "exits with a message") } else { (status, "exits") };
                let exit = Check {
                    condition: Operand::Constant(Constant::Bool(false)),
                    kind: CheckKind::Raise,
                    span,
                    summary: how.into(),
                    class: how.into(),
                    detail: Detail { code: Vec::new(), text: Operand::Constant(Constant::text("")) },
                    silu_only: false,
                };
                // Reading the global makes it an input of any call that may exit.
                block.extend([get(global, temporary(&mut locals, ty)), set(global, value), Stmt::Check(exit.into())]);
            }
            _ => block.push(stmt),
        });
        function.locals = locals;
    }
    program
}

/// Whether a call has any way to end but by returning or overflowing.
pub fn may_abort(analysis: &Analysis, function: FunctionId) -> bool {
    let mut found = false;
    for id in analysis.graph.reachable([function]).into_iter().filter(|id| !analysis.is_summarized(*id)) {
        analysis.program[id].walk(&mut |stmt| {
            found |= matches!(stmt, Stmt::Check(check) if check.kind != CheckKind::Overflow);
        });
    }
    found
}

/// Of a builtin with a loop, all that is left is that equal arguments give equal results. That is enough where both
/// sides make the same calls, and keeps queries small.
pub fn with_opaque_builtins(analysis: &Analysis) -> Program {
    let mut program = analysis.program.clone();
    for (id, function) in program.function_ids().zip(&mut program.functions).filter(|it| it.1.is_library()) {
        let footprint = analysis.footprint(id);
        let only_computes = !footprint.changes_old_state() && footprint.globals.is_empty() && !may_abort(analysis, id);
        if only_computes && analysis.traits[id.index()].has_loop && !function.result.holds_references() {
            function.origin = Origin::Library { summarized: true };
        }
        function.ensures = None;
    }
    program
}

/// Each summarized builtin is unrolled like the user's code, since a contract does not say all that it does.
pub fn with_followed_builtins(analysis: &Analysis) -> Program {
    let mut program = analysis.program.clone();
    for (id, function) in program.function_ids().zip(&mut program.functions) {
        if analysis.is_summarized(id) && !function.body.is_empty() {
            (function.origin, function.ensures) = (Origin::Nested, None);
        }
    }
    program
}

/// The first turn of each of the function's innermost loops comes before the loop, which puts it in step with one
/// that starts a turn later. Nothing if there is no loop.
pub fn with_first_turns_apart(source: &Program, id: FunctionId) -> Option<Program> {
    let (mut program, mut has_loop) = (source.clone(), false);
    let function = &mut program.functions[id.index()];
    let requires = std::mem::take(&mut function.requires);
    rebuild(function, &mut |_, stmt, block| {
        if let Stmt::Loop { body, .. } = &stmt {
            let mut is_innermost = true;
            walk(body, &mut |inner| is_innermost &= !matches!(inner, Stmt::Loop { .. }));
            block.extend(body.iter().filter(|_| is_innermost).cloned());
            has_loop = true;
        }
        block.push(stmt);
    });
    function.requires = requires;
    has_loop.then_some(program)
}
