//! Assembles the program once types have settled.

use std::collections::BTreeSet;

use silu_ir::{
    CallGraph, Construction, Function, FunctionId, Global, Keying, Op, Origin, Program, Reach, Skip, Stmt, Type,
};
use silu_semantic::{Unit, library};

use crate::body::{not_modelled, placeholder};
use crate::caches::{Caches, return_earlier_result};
use crate::fault::{Fault, FaultKind};
use crate::helpers::Helper;
use crate::records::Namespace;
use crate::suspend::Resuming;
use crate::world::{Mode, Source, World};
use crate::{Lowered, Problem};

pub fn finish(mut world: World) -> Lowered {
    let (mut functions, mut faults, mut latest_uses) = (Vec::new(), Vec::new(), Vec::new());
    let (mut roots, mut others) = (Vec::new(), Vec::new());
    // Inference leaves functions behind that nothing calls any more. Of those, only the fully typed must be sound.
    let reached = world.is_closed().then(|| world.reached_when_run());
    for (id, routine) in (0..).map(FunctionId).zip(&mut world.routines) {
        let is_generator = routine.signature.as_ref().is_ok_and(|it| it.is_generator);
        let is_root = !is_generator && !matches!(routine.origin, Origin::Library { .. });
        let is_unused = reached.as_ref().is_some_and(|reached| reached.binary_search(&id).is_err());
        roots.extend((is_root && routine.output.is_some() && !is_unused).then_some(id));
        let mut output = routine.output.take();
        if let Some(output) = output.as_mut().filter(|_| world.mode != Mode::Open) {
            let is_typed = matches!(routine.origin, Origin::TopLevel | Origin::Method(_)) && !routine.may_be_dead;
            let counts = |fault: &&Fault| match fault.kind {
                FaultKind::Undecided | FaultKind::Inherited => false,
                kind => {
                    !is_unused && matches!(kind, FaultKind::Unsupported | FaultKind::Refused) || is_unused && is_typed
                }
            };
            others.extend(output.faults.iter().filter(counts).take(if is_unused { 1 } else { usize::MAX }).cloned());
            output.faults.retain(|_| !is_unused);
        }
        let output = output.filter(|_| !is_unused);
        latest_uses.push(output.as_ref().and_then(|it| it.latest_use));
        let (function, fault) =
            output.map_or((placeholder(routine), None), |it| (it.function, it.faults.into_iter().next()));
        functions.push(function);
        faults.push(fault);
    }
    let is_open = world.is_open();
    let sweep = world.helpers.find(Helper::CloseAbandoned, &Type::Bool);
    let purpose = if is_open { Resuming::Proved } else { sweep.map_or(Resuming::Run, |_| Resuming::Watched) };
    let frames = crate::fuse::fuse_generators(&mut functions, purpose, &mut |function, id, span, what| {
        not_modelled(function, faults[id.index()].get_or_insert(Fault::unsupported(span, what)).clone())
    });
    let namespace = world.namespace();
    let globals = globals(&mut world, &namespace);
    let records = world.records(&namespace, &frames, faults.iter().any(Option::is_some));
    let graph = CallGraph::new(&functions);
    let keyings = keyings(&world, &functions, &roots, &graph);
    for keying in keyings.iter().flat_map(|it| [it.hash, it.equal]) {
        let own = graph.reachable([keying]).into_iter().map(|id| &functions[id.index()]).find(|it| !it.is_library());
        let span = own.map_or(functions[world.main.index()].span, |it| it.span);
        let what = "a key whose `__hash__` or `__eq__` changes something";
        others.extend((!crate::purity::is_pure(&functions, &graph, keying)).then(|| Fault::unsupported(span, what)));
        others.extend(
            graph
                .reachable([keying])
                .iter()
                .filter_map(|id| faults[id.index()].as_ref())
                .map(|it| Fault { span, ..it.clone() })
                .take(1),
        );
    }
    let direct_calls = world.is_dynamic().then(|| without_calls_by_builtins(&mut functions));
    let caches = Caches { functions: &functions, graph: &graph, records: &records, globals: &globals };
    let mut cached = Vec::new();
    let late_faults = Vec::from_iter(roots.iter().filter_map(|id| match world.routine(*id).source {
        Source::Module(file) => {
            let in_file =
                latest_uses.iter().zip(&functions).map(|(latest, it)| latest.filter(|_| it.span.file == file));
            Some((
                *id,
                use_before_definition(
                    &functions[id.index()],
                    direct_calls.as_ref().unwrap_or(&graph),
                    &Vec::from_iter(in_file),
                )?,
            ))
        }
        _ => {
            cached.extend((is_open && caches.shows(&world, *id)).then_some(*id));
            None
        }
    }));
    cached.into_iter().for_each(|id| return_earlier_result(&mut functions[id.index()]));
    for (id, fault) in late_faults {
        let function = &mut functions[id.index()];
        function.body = [not_modelled(function, fault.clone()), std::mem::take(&mut function.body)].concat();
        faults[id.index()].get_or_insert(fault);
    }
    doubt_summaries(&mut functions, &graph);
    crate::resizes::guard_builtins(&world, &mut functions, &graph);
    roots.extend(keyings.iter().flat_map(|it| [it.hash, it.equal]));
    let describe = world.helpers.all.iter().filter(|it| it.0 == Helper::Uncaught).map(|it| it.2);
    let marked = graph.reachable(roots.iter().copied().chain(describe).chain(sweep));
    let problems = problems(&world, &functions, &faults, others, &marked);
    if is_open || problems.is_empty() {
        crate::unwind::unwind(&mut world, &mut functions, &marked);
        sweep.into_iter().for_each(|sweep| crate::abandon::close_when_dropped(&world, &mut functions, &records, sweep));
    }
    let kept = CallGraph::new(&functions).reachable(roots);
    let mut program = Program {
        choices: world.choices(&namespace),
        outside_types: world.outside_types(),
        files: std::mem::take(&mut world.files),
        records,
        globals,
        functions,
        main: world.main,
        targets: std::mem::take(&mut world.targets),
        access: std::mem::take(&mut world.access),
        integers: world.integers,
        dynamic_members: Vec::new(),
        keyings,
    };
    if !is_open && let Some(problem) = problems.first() {
        // Nothing of such a program is run.
        let skip = Skip { reason: problem.message.clone(), span: problem.span };
        program.functions.iter_mut().for_each(|function| function.skip = Some(skip.clone()));
    }
    keep_only(&mut program, &kept);
    let locals = program.functions.iter().flat_map(|it| it.locals.iter().map(|local| &local.ty).chain([&it.result]));
    let fields = program.records.iter().flat_map(|it| it.fields.iter()).map(|field| &field.ty);
    if locals.chain(fields).chain(program.globals.iter().map(|global| &global.ty)).any(crate::dynamic::mentions_dynamic)
    {
        program.dynamic_members = world.dynamics.members;
    }
    program.functions.iter_mut().for_each(crate::tidy::fuse_copies);
    let trusts_annotations = world.trusts_annotations;
    Lowered { program, problems, trusts_annotations }
}

/// For the tables that the program has.
fn keyings(world: &World, functions: &[Function], roots: &[FunctionId], graph: &CallGraph) -> Vec<Keying> {
    let reached = graph.reachable(roots.iter().copied().chain(world.helpers.roots()));
    let tables = reached.into_iter().flat_map(|id| &functions[id.index()].locals).map(|local| &local.ty);
    let keys =
        BTreeSet::from_iter(tables.filter(|ty| matches!(ty, Type::Dict(..) | Type::Set(_))).filter_map(Type::item));
    keys.into_iter().filter_map(|key| world.helpers.keying(key)).collect()
}

/// A bug in lowering one function then costs its verdict and its callers', not those of the whole project. Tests run
/// with debug assertions, and panic instead.
pub fn withdraw_ill_formed(program: &mut Program) {
    for index in 0..program.functions.len() {
        if silu_ir::validate_function(program, &program.functions[index]).is_err() {
            let function = &mut program.functions[index];
            let fault =
                Fault::outside(function.span, format!("a bug in Silu keeps it from reading '{}'", function.name));
            (function.requires, function.ensures, function.body) = (Vec::new(), None, not_modelled(function, fault));
        }
    }
}

fn problems(
    world: &World,
    functions: &[Function],
    faults: &[Option<Fault>],
    others: Vec<Fault>,
    kept: &BTreeSet<FunctionId>,
) -> Vec<Problem> {
    // Users cannot see inside a builtin, so what went wrong there went wrong at the call.
    let mut faults = faults.to_vec();
    let graph = CallGraph::new(functions);
    for id in graph
        .groups
        .iter()
        .flat_map(|group| std::iter::repeat_n(group, group.len().min(3)).flatten())
        .filter(|_| !world.is_open())
    {
        functions[id.index()].walk(&mut |stmt| {
            if let (Stmt::Call { callee, span, .. }, None) = (stmt, &faults[id.index()])
                && let Some(cause) = faults[callee.index()].as_ref().filter(|_| functions[callee.index()].is_library())
            {
                faults[id.index()] = Some(Fault::outside(*span, cause.in_error()));
            }
        });
    }
    let is_generator = |id: FunctionId| world.routine(id).signature.as_ref().is_ok_and(|it| it.is_generator);
    let own = (0..)
        .map(FunctionId)
        .zip(faults.clone())
        .filter(|(id, _)| kept.contains(id) || is_generator(*id))
        .filter_map(|it| it.1);
    let mut all = Vec::from_iter(own.chain(others).filter(|fault| !library::contains(fault.span.file)));
    // A helper has no call that could be blamed.
    let unblamed = kept
        .iter()
        .filter(|id| matches!(world.routine(**id).source, Source::Helper(_)))
        .find_map(|id| faults[id.index()].as_ref());
    let unblamed = unblamed.filter(|_| all.is_empty());
    all.extend(unblamed.map(|fault| Fault::outside(functions[world.main.index()].span, fault.in_error())));
    let follows =
        |fault: &Fault| fault.kind == FaultKind::Inherited || fault.kind == FaultKind::Undecided && world.is_closed();
    if !all.iter().all(follows) {
        all.retain(|fault| !follows(fault));
    }
    let mut problems = Vec::from_iter(all.iter().map(|it| Problem {
        is_type_error: it.is_type_error(),
        span: it.span,
        message: it.in_error(),
    }));
    problems.sort_by_key(|problem| problem.span);
    problems.dedup_by_key(|problem| problem.span);
    problems
}

/// A builtin's contract holds only while it runs nothing but builtins: a user's `__eq__` or `__lt__` may do anything.
fn doubt_summaries(functions: &mut [Function], graph: &CallGraph) {
    let mut is_foreign = vec![false; functions.len()];
    for group in &graph.groups {
        let mut found = group.iter().any(|id| {
            !functions[id.index()].is_library() || graph.callees(*id).iter().any(|it| is_foreign[it.index()])
        });
        for id in group {
            functions[id.index()].walk(&mut |stmt| {
                found |= match stmt {
                    Stmt::Assign { op: Op::Outside(outside), .. } => {
                        outside.reach != Reach::Nothing || !outside.is_assumed
                    }
                    // It was instantiated for items that it cannot compare.
                    Stmt::Check(check) => {
                        check.kind == silu_ir::CheckKind::Type
                            && check.condition == silu_ir::Operand::Constant(silu_ir::Constant::Bool(false))
                    }
                    _ => false,
                }
            });
        }
        for id in group.iter().filter(|_| found) {
            is_foreign[id.index()] = true;
            if let Origin::Library { summarized } = &mut functions[id.index()].origin {
                *summarized = false;
            }
        }
    }
}

/// A method call on a dynamic value seems to reach every class, even those that are not yet defined.
fn without_calls_by_builtins(functions: &mut [Function]) -> CallGraph {
    let bodies = functions.iter_mut().filter(|it| it.is_library()).map(|it| std::mem::take(&mut it.body));
    let bodies: Vec<_> = bodies.collect();
    let graph = CallGraph::new(functions);
    functions.iter_mut().filter(|it| it.is_library()).zip(bodies).for_each(|(function, body)| function.body = body);
    graph
}

/// Python defines a function only when it reaches the `def`, so earlier top-level code must not be able to call it.
fn use_before_definition(main: &Function, graph: &CallGraph, latest: &[Option<(u32, &str)>]) -> Option<Fault> {
    let mut by_group: Vec<Option<(u32, &str)>> = Vec::new();
    for group in &graph.groups {
        let callees = group.iter().flat_map(|id| graph.callees(*id));
        let below = callees.filter_map(|callee| *by_group.get(graph.group_index(*callee))?);
        let furthest = below.chain(group.iter().filter_map(|id| latest[id.index()])).max();
        by_group.push(furthest);
    }
    let mut fault = None;
    main.walk(&mut |stmt| {
        if let Stmt::Call { callee, span, .. } = stmt
            && let Some((offset, name)) = by_group[graph.group_index(*callee)]
            && offset >= span.start
        {
            fault.get_or_insert(Fault::outside(*span, format!("this may use '{name}' before its definition")));
        }
    });
    fault
}

fn globals(world: &mut World, namespace: &Namespace) -> Vec<Global> {
    let globals = (0..world.globals.entries.len()).map(|index| {
        let ty = world.globals.entries[index].ty.clone().ok().and_then(|ty| world.slots.resolve(&ty).ok());
        let (entry, unseen) = (&world.globals.entries[index], &world.globals);
        let mut names =
            entry.variable.iter().flat_map(|it| world.spell_variable(namespace, it)).collect::<Vec<_>>().into_iter();
        let is_named_unseen = |variable: &silu_semantic::Variable| {
            let is_taken = |class| {
                world.fields.read_unseen.contains(&variable.name)
                    || world.project.is_taken_by_name(class, &variable.name)
            };
            variable.class.is_some_and(is_taken)
                || unseen.named_unseen.contains(&entry.name)
                || world.project.uses_of(variable).iter().any(|(name, it)| {
                    unseen.named_unseen.contains(*name)
                        || world.project.is_tampered(it.unit.file(), name)
                        || matches!(it.unit, Unit::Def(def) if world.project.is_class_hook(def))
                })
        };
        let is_rebound =
            entry.variable.as_ref().is_some_and(|it| it.class.is_some() && unseen.rebound_unseen.contains(&it.name));
        Global {
            name: names.next().unwrap_or_else(|| entry.name.clone()),
            aliases: names.collect(),
            changes_unseen: ty.as_ref().is_some_and(Type::holds_references)
                && entry.variable.as_ref().is_some_and(is_named_unseen),
            ty: ty.unwrap_or(Type::None),
            initializer: entry.initializer.filter(|_| !is_rebound),
            stays_set: entry.stays_set,
            is_default: entry.is_default,
            is_set_on_import: entry
                .variable
                .as_ref()
                .is_none_or(|it| world.project.bindings(it, false).is_set_on_import),
            hidden: entry.variable.as_ref().is_none_or(|variable| {
                let is_public = |class| world.is_nameable(class) && !world.project[class].def.name.starts_with('_');
                (entry.initializer.is_none() || is_rebound) && world.is_open() && !variable.class.is_none_or(is_public)
            }),
        }
    });
    globals.collect()
}

/// Early passes instantiate builtins for types that then widen, and not every routine that is declared is demanded.
fn keep_only(program: &mut Program, kept: &BTreeSet<FunctionId>) {
    let order: Vec<FunctionId> = kept.iter().copied().collect();
    let moved = |id: FunctionId| order.binary_search(&id).ok().map(|index| FunctionId(index as u32));
    let renumber = |id: &mut FunctionId| *id = moved(*id).expect("a function that is used is kept");
    let mut ids = program.function_ids();
    program.functions.retain(|_| ids.next().is_some_and(|id| kept.contains(&id)));
    for function in &mut program.functions {
        function.walk_mut(&mut |stmt| {
            if let Stmt::Call { callee, .. } = stmt {
                renumber(callee);
            }
        });
    }
    for record in &mut program.records {
        if let Construction::Init(init) = record.construction {
            record.construction = moved(init).map_or(Construction::Constructed, Construction::Init);
        }
        record.constructor.iter_mut().chain(record.changers.iter_mut().map(|it| &mut it.0)).for_each(renumber);
    }
    program.globals.iter_mut().for_each(|global| global.initializer = global.initializer.and_then(moved));
    program.targets.retain(|target| kept.contains(&target.function));
    program.access.entrances.retain(|target| kept.contains(&target.function));
    program.targets.iter_mut().chain(&mut program.access.entrances).for_each(|target| renumber(&mut target.function));
    program.keyings.iter_mut().flat_map(|it| [&mut it.hash, &mut it.equal]).for_each(renumber);
    renumber(&mut program.main);
}
