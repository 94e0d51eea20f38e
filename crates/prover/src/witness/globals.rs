//! The globals of a run: constants, those that the witness assigns, and those that keep their initial values.

use std::collections::BTreeSet;

use silu_interp::{Console, Datum, Limits, Machine, Objects, Value};
use silu_ir::{Constant, DefaultValue, FunctionId, GlobalId, Invocation, Operand, Origin, Reach, Target, Type, Usage};

use super::CALL_DEPTH;
use super::makers::Makers;
use crate::analysis::{self, Analysis, Store, types_within};

const INITIALIZER_STEPS: u64 = 3_000_000;
const MAX_CHANGERS: usize = 3;

#[derive(Default)]
pub struct Globals {
    pub assigned: Vec<GlobalId>,
    /// Those among them that a witness may leave unset.
    pub unsettable: BTreeSet<GlobalId>,
    /// The targets that a witness may call first, to change what it may not assign.
    pub changers: Vec<usize>,
    /// One that the function reads, which is no constant and which a witness may not assign.
    pub first_fixed: Option<GlobalId>,
    /// The constants, which all runs share. Any other global is unknown, or not yet set in top-level code.
    start: Vec<Option<Value>>,
    initial: Vec<(GlobalId, Datum)>,
    objects: Objects,
    /// How many values each run has to copy for those.
    pub size: u64,
}

impl Globals {
    pub fn new(analysis: &Analysis, function: FunctionId, makers: &Makers) -> Self {
        let program = analysis.program;
        if matches!(program[function].origin, Origin::Module { .. }) {
            return Self { start: vec![None; program.globals.len()], ..Self::default() };
        }
        let read_by = |functions: Vec<FunctionId>| -> BTreeSet<GlobalId> {
            functions
                .into_iter()
                .chain([function])
                .flat_map(|id| analysis.footprint(id).globals.iter().copied())
                .collect()
        };
        let is_variable = |global: &GlobalId| !analysis.constants.values.contains_key(global);
        let can_assign = |global: &GlobalId| is_variable(global) && is_assignable(analysis, makers, *global);
        let own = &analysis.footprint(function).globals;
        // What only a constructor reads is left as it starts, where that is known.
        let is_wanted = |global: &GlobalId| own.contains(global) || program[*global].initializer.is_none();
        let assigned =
            Vec::from_iter(read_by(makers.functions(false)).into_iter().filter(is_wanted).filter(can_assign));
        let first_fixed = own.iter().copied().find(|global| is_variable(global) && !can_assign(global));

        let changers =
            changers(analysis, &Vec::from_iter(own.iter().copied().filter(|it| is_variable(it) && !can_assign(it))));
        let called = Vec::from_iter(
            makers.functions(true).into_iter().chain(changers.iter().map(|it| program.targets[*it].function)),
        );
        let mut needed = read_by(called.clone());
        let signatures = called.into_iter().chain([function]).flat_map(|id| &program[id].signature);
        needed.extend(signatures.filter_map(|parameter| match parameter.default {
            Some(DefaultValue::Global(global)) => Some(global),
            Some(DefaultValue::Constant(_)) | None => None,
        }));
        let unsettable = unsettable(analysis, &assigned);
        let mut globals = Self {
            assigned,
            unsettable,
            changers,
            first_fixed,
            start: vec![Some(Value::Unset); program.globals.len()],
            ..Self::default()
        };
        if !needed.is_empty() {
            let live = analysis.constants.objects.instantiate();
            for (global, datum) in &analysis.constants.values {
                globals.start[global.index()] = Some(datum.to_value(&live));
            }
            needed.retain(|global| is_variable(global) && !globals.assigned.contains(global));
            globals.initialize(analysis, needed);
        }
        globals
    }

    fn initialize(&mut self, analysis: &Analysis, mut needed: BTreeSet<GlobalId>) {
        let program = analysis.program;
        for global in analysis.constants.order.iter().rev() {
            if let Some(initializer) = program[*global].initializer.filter(|_| needed.contains(global)) {
                let read = analysis.footprint(initializer).globals.iter();
                needed.extend(read.filter(|read| !analysis.constants.values.contains_key(read)));
            }
        }
        let (mut input, mut output) = (std::io::empty(), std::io::sink());
        let limits = Limits { steps: INITIALIZER_STEPS, depth: CALL_DEPTH };
        let mut machine = Machine::new(program, Console { input: &mut input, output: &mut output }, limits);
        (machine.globals, machine.checks_loads) = (self.start.clone(), analysis.aliasing.has_casts);
        for &global in &needed {
            if let (Type::Outside(outside), true) = (&program[global].ty, program[global].stays_set) {
                machine.globals[global.index()] = Some(Value::opaque(Some(*outside)));
            }
        }
        for &global in analysis.constants.order.iter().filter(|global| needed.contains(global)) {
            if let Some(Ok(value)) = initial_value_from(analysis, global).map(|id| machine.evaluate(id)) {
                machine.globals[global.index()] = Some(value);
            }
        }
        let is_unknown = |global: &GlobalId| {
            matches!(machine.globals[global.index()], Some(Value::Unset)) && !program[*global].changes_unseen
        };
        if needed.iter().any(is_unknown) && runs_alike_on_import(analysis) {
            let guessed = std::mem::replace(&mut machine.globals, vec![None; program.globals.len()]);
            (machine.limits, machine.has_walked_set) = (limits, false);
            if machine.run(program.main, Vec::new()).is_err() || machine.has_walked_set {
                machine.globals = guessed;
            } else {
                let unseen = needed.iter().filter(|global| program[**global].changes_unseen);
                unseen.for_each(|global| machine.globals[global.index()].clone_from(&guessed[global.index()]));
            }
        }
        let values =
            Vec::from_iter(needed.iter().map(|global| machine.globals[global.index()].clone().unwrap_or(Value::Unset)));
        let (objects, data) = Objects::capture(&values);
        self.size = objects.0.iter().map(|it| it.contents().len() as u64).sum();
        (self.objects, self.initial) = (objects, needed.into_iter().zip(data).collect());
    }

    /// As they are before a witness assigns any.
    pub fn fresh(&self) -> Vec<Option<Value>> {
        let (mut globals, live) = (self.start.clone(), self.objects.instantiate());
        self.initial.iter().for_each(|(global, datum)| globals[global.index()] = Some(datum.to_value(&live)));
        globals
    }
}

/// All that the runs for a function's witness may execute, apart from its callees and the initializers of globals.
pub struct PossibleRuns {
    pub functions: Vec<FunctionId>,
    /// Among the program's.
    pub targets: Vec<usize>,
    /// Of what else decides which values the globals start with, and how the functions are called.
    pub choices: u128,
}

pub fn possible_runs(analysis: &Analysis, function: FunctionId) -> PossibleRuns {
    let (program, makers) = (analysis.program, Makers::new(analysis, function));
    let is_variable = |global: &GlobalId| !analysis.constants.values.contains_key(global);
    let own = Vec::from_iter(analysis.footprint(function).globals.iter().copied().filter(is_variable));
    let targets =
        changers(analysis, &Vec::from_iter(own.into_iter().filter(|it| !is_assignable(analysis, &makers, *it))));
    let mut functions = makers.functions(true);
    let run = functions.iter().copied().chain([function]).chain(targets.iter().map(|it| program.targets[*it].function));
    let mut read = BTreeSet::from_iter(run.flat_map(|id| &analysis.footprint(id).globals).copied());
    read.retain(is_variable);
    let starts = Vec::from_iter(read.iter().map(|global| initial_value_from(analysis, *global).is_some()));
    functions.extend((!read.is_empty() && runs_alike_on_import(analysis)).then_some(program.main));
    PossibleRuns { functions, targets, choices: silu_ir::digest((starts, makers.invocations())) }
}

/// Whether the top-level code does the same for a witness, which imports it, as it does here.
fn runs_alike_on_import(analysis: &Analysis) -> bool {
    let (program, script) = (analysis.program, Operand::Constant(Constant::text("__main__")));
    let (footprint, mut knows_its_name) = (analysis.footprint(program.main), false);
    for id in analysis.graph.reachable([program.main]) {
        program[id].walk(&mut |stmt| knows_its_name |= stmt.operands().contains(&script));
    }
    program[program.main].skip.is_none() && !knows_its_name && !footprint.reads_stdin && !footprint.reads_arguments
}

fn is_assignable(analysis: &Analysis, makers: &Makers, id: GlobalId) -> bool {
    let global = &analysis.program[id];
    let (owner, name) = global.name.rsplit_once('.').unwrap_or(("", &global.name));
    let is_constant = name.chars().any(char::is_uppercase) && !name.chars().any(char::is_lowercase);
    let is_fixed = global.initializer.is_some() && !global.ty.holds_references();
    let is_off_limits = is_constant || is_fixed || (name.starts_with('_') && (!owner.is_empty() || global.stays_set));
    !global.hidden
        && !global.is_default
        && (analysis.objects == analysis::Objects::Arbitrary || !is_off_limits)
        && !matches!(global.ty, Type::Outside(_))
        && makers.rank(&global.ty).is_some()
}

/// The public functions that take only plain values, and may change one of the globals.
fn changers(analysis: &Analysis, globals: &[GlobalId]) -> Vec<usize> {
    let program = analysis.program;
    let may_change = |target: &Target| {
        let (function, footprint) = (&program[target.function], analysis.footprint(target.function));
        let changes = |global: &GlobalId| {
            footprint.writes.contains_key(&Store::Global(*global))
                || footprint.globals.contains(global)
                    && program[*global].ty.holds_references()
                    && footprint.writes.values().any(|it| it.reaches_old_objects())
        };
        matches!(&target.invocation, Invocation::Function(path) if !path.starts_with('_'))
            && target.usage == Usage::Call
            && function.skip.is_none()
            && function.parameters().iter().all(|it| !it.ty.holds_references())
            && !footprint.reads_stdin
            && !footprint.reads_arguments
            && globals.iter().any(changes)
    };
    (0..program.targets.len()).filter(|index| may_change(&program.targets[*index])).take(MAX_CHANGERS).collect()
}

/// Unless states are arbitrary, only those that an import leaves unset. The namespace of a class cannot be changed as a
/// dict.
fn unsettable(analysis: &Analysis, globals: &[GlobalId]) -> BTreeSet<GlobalId> {
    let program = analysis.program;
    let mut found = BTreeSet::from_iter(globals.iter().copied().filter(|global| {
        let owner = program[*global].name.rsplit_once('.').map(|parts| parts.0);
        !program[*global].stays_set && program.records.iter().all(|record| Some(record.spelling.as_str()) != owner)
    }));
    if !found.is_empty() && analysis.objects == analysis::Objects::Constructed {
        let (mut input, mut output) = (std::io::empty(), std::io::sink());
        let limits = Limits { steps: INITIALIZER_STEPS, depth: CALL_DEPTH };
        let mut machine = Machine::new(program, Console { input: &mut input, output: &mut output }, limits);
        let has_run =
            runs_alike_on_import(analysis) && machine.run(program.main, Vec::new()).is_ok() && machine.guess.is_none();
        found.retain(|it| if has_run { machine.globals[it.index()].is_none() } else { !program[*it].is_set_on_import });
    }
    found
}

/// The initializer, if what it gives is what the global holds once its module has been imported.
fn initial_value_from(analysis: &Analysis, id: GlobalId) -> Option<FunctionId> {
    let (program, global) = (analysis.program, &analysis.program[id]);
    let initializer = global.initializer.filter(|initializer| program[*initializer].skip.is_none())?;
    let footprint = analysis.footprint(initializer);
    let sets_global = footprint.writes.keys().any(|store| matches!(store, Store::Global(_)));
    let stores =
        Vec::from_iter(types_within(program, [&global.ty]).iter().flat_map(|ty| Store::of_object(program, ty)));
    let changes_it = |module: FunctionId| {
        let footprint = analysis.footprint(module);
        let is_written = |store| footprint.writes.get(store).is_some_and(|targets| targets.reaches_old_objects());
        let may_write =
            footprint.reach != Reach::Nothing || analysis.aliasing.has_casts || stores.iter().any(is_written);
        program[module].skip.is_some() || (footprint.globals.contains(&id) && may_write)
    };
    let mut modules = program.function_ids().filter(|id| matches!(program[*id].origin, Origin::Module { .. }));
    let is_as_made = !global.changes_unseen && (stores.is_empty() || global.hidden || !modules.any(changes_it));
    (is_as_made && !sets_global && !footprint.reads_stdin && !footprint.reads_arguments).then_some(initializer)
}
