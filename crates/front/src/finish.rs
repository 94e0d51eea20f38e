//! Assembles the program once types have settled, and spreads each failure to whatever depends on it.

use std::collections::BTreeSet;

use ruff_python_ast::visitor::Visitor;
use silu_ir::{
    CallGraph, Construction, Effect, Field, Function, FunctionId, Global, Op, Origin, Program, Record, Skip, Span,
    Stmt, Type,
};

use crate::caches::Caches;
use crate::fault::{Fault, FaultKind};
use crate::lower::Output;
use crate::names::Mentions;
use crate::ty::Ty;
use crate::world::{Source, World};
use crate::{Lowered, Problem};

pub fn finish(mut world: World) -> Lowered {
    let outputs: Vec<Output> =
        world.routines.iter_mut().map(|it| it.output.take().expect("all were lowered")).collect();
    let latest_uses: Vec<_> = outputs.iter().map(|output| output.latest_use).collect();
    let failed_code: Vec<_> = outputs.iter().flat_map(|output| output.failed.iter().copied()).collect();
    let (mut functions, mut faults): (Vec<Function>, Vec<Option<Fault>>) =
        outputs.into_iter().map(|output| (output.function, output.fault)).unzip();
    let graph = CallGraph::new(&functions);
    let direct_calls = world.is_dynamic.then(|| without_calls_by_builtins(&mut functions));
    for (file, _) in world.modules.iter() {
        let code = world.scope(file).code.expect("every file was declared").index();
        let in_file = latest_uses.iter().zip(&functions).map(|(latest, it)| latest.filter(|_| it.span.file == file));
        let early_use = || {
            use_before_definition(&functions[code], direct_calls.as_ref().unwrap_or(&graph), &Vec::from_iter(in_file))
        };
        faults[code] = faults[code].take().or_else(early_use);
    }

    let mut unseen = Mentions::default();
    failed_code.into_iter().for_each(|stmt| unseen.visit_stmt(stmt));
    for (routine, fault) in world.routines.iter().zip(&faults) {
        match routine.source {
            _ if fault.is_none() || crate::library::contains(routine.span.file) => {}
            Source::Def(def) => unseen.visit_body(&def.body),
            Source::Value(value) => unseen.visit_expr(value),
            Source::Module(_) | Source::RecordRepr(_) | Source::RecordEqual(_) | Source::Operation(_) => {}
        }
    }
    for class in world.classes.iter().filter(|class| class.refusal.is_some()) {
        unseen.visit_body(&class.def.body);
    }

    if world.modules.has_imported_files() {
        unseen.names.extend(&unseen.members);
        unseen.stored_names.extend(unseen.stored_attributes.iter().map(|stored| stored.attr.as_str()));
    }

    let any_failed = faults.iter().any(Option::is_some);
    let mut doubts = Doubts::default();
    let mut records = records(&mut world, &unseen, any_failed, &mut doubts);
    let mut globals = globals(&mut world, &unseen, any_failed, &mut doubts);
    records.extend(world.slots.wrappers.records());
    for (function, fault) in functions.iter_mut().zip(&mut faults) {
        *fault = fault.take().or_else(|| doubts.touching(function, &records, &globals));
    }
    let caches = Caches { functions: &functions, graph: &graph, records: &records, globals: &globals };
    for (id, fault) in (0..).map(FunctionId).zip(&mut faults) {
        *fault = fault.take().or_else(|| caches.fault(&world, id));
    }
    spread_skips(&mut functions, &mut faults, &graph);
    erase_skipped(&mut functions, &mut globals);

    let mut program = Program {
        files: world.files,
        records,
        globals,
        functions,
        main: world.main,
        integers: world.integers,
        dynamic_members: Vec::new(),
    };
    let kept = drop_unused_builtins(&mut program);
    let locals = program.functions.iter().flat_map(|it| it.locals.iter().map(|local| &local.ty).chain([&it.result]));
    let fields = program.records.iter().flat_map(|it| &it.fields).map(|field| &field.ty);
    if locals.chain(fields).chain(program.globals.iter().map(|global| &global.ty)).any(crate::dynamic::mentions_dynamic)
    {
        program.dynamic_members = world.dynamics.members;
    }
    program.functions.iter_mut().for_each(crate::tidy::fuse_copies);
    let own_faults = faults.into_iter().enumerate().filter(|(index, _)| kept.contains(&FunctionId(*index as u32)));
    let mut problems: Vec<Problem> = own_faults
        .filter_map(|(_, fault)| {
            fault.filter(|fault| fault.kind != FaultKind::Inherited && !crate::library::contains(fault.span.file))
        })
        .map(|Fault { kind, span, message }| {
            let is_type_error = match kind {
                FaultKind::Type | FaultKind::Inapplicable(_) => true,
                FaultKind::Undecided | FaultKind::Unsupported | FaultKind::Inherited => false,
            };
            Problem { is_type_error, span, message }
        })
        .collect();
    problems.sort_by_key(|problem| problem.span);
    problems.dedup_by_key(|problem| problem.span);
    Lowered { program, problems }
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

/// Inferred types that code which could not be lowered may have contradicted.
#[derive(Default)]
struct Doubts {
    globals: BTreeSet<usize>,
    records: std::collections::BTreeMap<usize, String>,
}

impl Doubts {
    fn touching(&self, function: &Function, records: &[Record], globals: &[Global]) -> Option<Fault> {
        let fault = |what: String| Fault::outside(function.span, format!("{what}, whose type depends on skipped code"));
        let mut found = None;
        function.walk(&mut |stmt| {
            if let Stmt::Assign { op: Op::Global(global), .. } | Stmt::Effect { effect: Effect::SetGlobal(global), .. } = stmt
                && self.globals.contains(&global.index())
            {
                found.get_or_insert_with(|| fault(format!("uses '{}'", globals[global.index()].name)));
            }
        });
        let mut pending: Vec<&Type> =
            function.locals.iter().map(|local| &local.ty).filter(|_| !self.records.is_empty()).collect();
        let mut seen = BTreeSet::new();
        while let Some(ty) = pending.pop() {
            match ty {
                Type::Record(record) if let Some(what) = self.records.get(&record.index()) => {
                    return Some(Fault::outside(function.span, what.clone()));
                }
                Type::Record(record) if seen.insert(*record) => {
                    pending.extend(records[record.index()].fields.iter().map(|it| &it.ty))
                }
                Type::List(item) | Type::Set(item) | Type::Dict(_, item) => pending.push(item),
                Type::Tuple(parts) | Type::Union(parts) => pending.extend(parts.iter()),
                _ => {}
            }
        }
        found
    }
}

fn records(world: &mut World, unseen: &Mentions, any_failed: bool, doubts: &mut Doubts) -> Vec<Record> {
    let (mut records, spellings) = (Vec::new(), world.spellings().classes);
    for (index, class) in world.classes.iter().enumerate() {
        if let Some(fault) = &class.refusal {
            doubts.records.insert(index, format!("class '{}' is not a record: {}", class.name, fault.message));
        }
        let fields = class.fields.iter().map(|field| {
            let resolved = world.slots.resolve(&field.ty).ok();
            let stored_unseen = unseen.stored_attributes.iter().any(|stored| stored.attr.as_str() == field.name);
            let inferred = matches!(field.ty, Ty::Slot(_));
            if resolved.is_none()
                || (inferred && (stored_unseen || any_failed && world.slots.rests_on_default(&field.ty)))
            {
                let doubt = format!("the field '{}.{}' has no single known type; annotate it", class.name, field.name);
                doubts.records.entry(index).or_insert(doubt);
            }
            Field { name: field.name.into(), ty: resolved.unwrap_or(Type::None) }
        });
        let construction = class.method("__init__").map_or(Construction::Dataclass, Construction::Init);
        let (fields, spelling) = (fields.collect(), spellings[index].first().map_or(class.name, |it| &it.1).into());
        records.push(Record { name: class.name.into(), spelling, fields, construction });
    }
    records
}

fn globals(world: &mut World, unseen: &Mentions, any_failed: bool, doubts: &mut Doubts) -> Vec<Global> {
    let spellings = world.spellings().globals;
    let globals = world.globals.iter().zip(spellings).enumerate().map(|(index, (entry, spellings))| {
        let resolved = entry.ty.as_ref().ok().and_then(|ty| world.slots.resolve(ty).ok());
        let named_unseen = spellings.iter().any(|(name, _)| unseen.names.contains(name));
        let guessed = any_failed && entry.ty.as_ref().is_ok_and(|ty| world.slots.rests_on_default(ty));
        let rebound = entry.initializer.is_none() && unseen.stored_names.contains(entry.name.as_str());
        if resolved.is_none() || (!entry.is_annotated && (rebound || named_unseen && guessed)) {
            doubts.globals.insert(index);
        }
        let mut spellings = spellings.into_iter().map(|(_, spelling)| spelling);
        Global {
            name: spellings.next().unwrap_or_else(|| entry.name.clone()),
            aliases: spellings.collect(),
            ty: resolved.unwrap_or(Type::None),
            initializer: entry.initializer.filter(|_| !named_unseen),
            stays_set: entry.stays_set,
            hidden: entry.hidden,
        }
    });
    globals.collect()
}

fn spread_skips(functions: &mut [Function], faults: &mut [Option<Fault>], graph: &CallGraph) {
    for (function, fault) in functions.iter_mut().zip(&*faults) {
        function.skip = fault.as_ref().map(|fault| Skip { reason: fault.message.clone(), span: fault.span });
    }
    for group in &graph.groups {
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for id in group.iter().map(|id| id.index()) {
                if let (None, Some((callee, span))) =
                    (&functions[id].skip, first_skipped_call(&functions[id], functions))
                {
                    let cause = callee.skip.clone().expect("the callee is skipped");
                    functions[id].skip = Some(match callee.origin {
                        // Users cannot see inside a builtin, so what went wrong there went wrong at the call.
                        Origin::Library { .. } => {
                            faults[id] = Some(Fault::outside(span, cause.reason.clone()));
                            Skip { span, ..cause }
                        }
                        Origin::Initializer(_) | Origin::Nested => cause,
                        Origin::Module { .. } => {
                            let module = callee.name.trim_end_matches(".<module>");
                            Skip { reason: format!("imports '{module}', whose top-level code is skipped"), span }
                        }
                        _ => Skip { reason: format!("calls '{}', which is skipped", callee.name), span },
                    });
                    changed = true;
                }
            }
        }
    }
}

/// Later stages will not see what this code does to the objects that it reads, so none of those is a constant.
fn erase_skipped(functions: &mut [Function], globals: &mut [Global]) {
    for function in functions.iter_mut().filter(|function| function.skip.is_some()) {
        function.walk(&mut |stmt| {
            if let Stmt::Assign { op: Op::Global(global), .. } = stmt
                && globals[global.index()].ty.holds_references()
            {
                globals[global.index()].initializer = None;
            }
        });
        (function.requires, function.body, function.ensures) = (Vec::new(), Vec::new(), None);
    }
}

fn first_skipped_call<'f>(function: &Function, functions: &'f [Function]) -> Option<(&'f Function, Span)> {
    let mut first = None;
    function.walk(&mut |stmt| {
        if let Stmt::Call { callee, span, .. } = stmt
            && functions[callee.index()].skip.is_some()
        {
            first.get_or_insert((&functions[callee.index()], *span));
        }
    });
    first
}

/// Early passes instantiate builtins for types that then widen. Returns the old ids of the functions that stay.
fn drop_unused_builtins(program: &mut Program) -> BTreeSet<FunctionId> {
    let roots = program.function_ids().filter(|id| !program[*id].is_library());
    let kept = CallGraph::new(&program.functions).reachable(roots);
    let order: Vec<FunctionId> = kept.iter().copied().collect();
    let renumber =
        |id: &mut FunctionId| *id = FunctionId(order.binary_search(id).expect("a used function is kept") as u32);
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
        if let Construction::Init(init) = &mut record.construction {
            renumber(init);
        }
    }
    program.globals.iter_mut().filter_map(|global| global.initializer.as_mut()).for_each(renumber);
    renumber(&mut program.main);
    kept
}
