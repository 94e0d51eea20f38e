//! A digest of all that one target's report depends on, so that the report can be kept across edits elsewhere.
//!
//! It covers the code that the prover may run for the target: its callees, what a witness may call, the code that must
//! keep a class's invariant, and a private function's callers. It also covers all that is known of the whole program,
//! such as its classes and what outside code can get to. Neither the numbers of functions nor places in files count.

use std::collections::BTreeSet;
use std::mem::discriminant;
use std::sync::OnceLock;

use silu_ir::{
    Check, Construction, DefaultValue, Digester, Function, FunctionId, Global, GlobalId, Op, Outside, Private, Record,
    RecordId, Span, Stmt, Target, digest,
};

use super::Prover;
use crate::analysis::{Analysis, Objects};
use crate::{classes, witness};

/// Says what stands in the source, whatever its position.
pub trait Places: Sync {
    fn add_span(&self, span: Span, sum: &mut Digester);
    /// The text may have [marks](silu_ir::SourceFile::line_label) for lines.
    fn add_message(&self, text: &str, sum: &mut Digester);
    fn add_source(&self, function: &Function, sum: &mut Digester);
}

pub struct Fingerprints<'f> {
    prover: &'f Prover<'f>,
    places: &'f dyn Places,
    of_program: u128,
    /// Each with all that it calls.
    of_functions: Vec<u128>,
    /// Each with its initializer, and the globals which that reads.
    of_globals: Vec<u128>,
    of_classes: Vec<OnceLock<u128>>,
    /// For all their arguments.
    of_targets: Vec<OnceLock<u128>>,
}

impl<'f> Fingerprints<'f> {
    pub fn new(prover: &'f Prover<'f>, places: &'f dyn Places) -> Self {
        let (analysis, program) = (&prover.analysis, prover.analysis.program);
        let mut all = Self {
            prover,
            places,
            of_program: of_program(analysis),
            of_functions: vec![0; program.functions.len()],
            of_globals: vec![0; program.globals.len()],
            of_classes: vec![OnceLock::new(); program.records.len()],
            of_targets: vec![OnceLock::new(); prover.targets.len()],
        };
        for group in &analysis.graph.groups {
            let mut sum = Digester::default();
            (0..).zip(group).for_each(|(position, id)| all.of_functions[id.index()] = position);
            group.iter().for_each(|id| all.add_function(&program[*id], &mut sum));
            (0u32..)
                .zip(group)
                .for_each(|(position, id)| all.of_functions[id.index()] = digest((sum.finish(), position)));
        }
        for global in &analysis.constants.order {
            all.of_globals[global.index()] = digest(program[*global].initializer.map(|id| all.of_code(id)));
        }
        all
    }

    /// `index` is among the prover's targets.
    pub fn of(&self, index: usize) -> u128 {
        let (analysis, target) = (&self.prover.analysis, &self.prover.targets[index]);
        let private = analysis.program.access.private.get(&target.span);
        digest((self.of_program, self.of_listed(index), private.map(|private| self.of_callers(target, private))))
    }

    fn of_listed(&self, index: usize) -> u128 {
        *self.of_targets[index].get_or_init(|| self.of_target(&self.prover.targets[index]))
    }

    fn of_target(&self, target: &Target) -> u128 {
        let (analysis, mut sum) = (&self.prover.analysis, Digester::default());
        self.add_call(target, &mut sum);
        if self.prover.has_checks(target) {
            let runs = witness::possible_runs(analysis, target.function);
            sum.add((runs.choices, Vec::from_iter(runs.functions.into_iter().map(|id| self.of_code(id)))));
            runs.targets.into_iter().for_each(|index| self.add_call(&analysis.program.targets[index], &mut sum));
            for class in self.prover.classes_for(target) {
                sum.add(self.of_classes[class.index()].get_or_init(|| self.of_class(class)));
            }
        }
        sum.finish()
    }

    fn add_call(&self, Target { name, span, function, invocation, usage, receivers }: &Target, sum: &mut Digester) {
        sum.add((name, invocation, usage, receivers, self.of_code(*function)));
        self.places.add_span(*span, sum);
        // Any other function may have emptied the command line.
        if self.prover.analysis.footprint(*function).reads_arguments {
            sum.add(&self.of_functions);
        }
    }

    /// With the values of the globals that it reads.
    fn of_code(&self, id: FunctionId) -> u128 {
        let analysis = &self.prover.analysis;
        let defaults = analysis.program[id].signature.iter().filter_map(|it| match &it.default {
            Some(DefaultValue::Global(global)) => Some(global),
            Some(DefaultValue::Constant(_)) | None => None,
        });
        let globals = analysis.footprint(id).globals.iter().chain(defaults);
        digest((self.of_functions[id.index()], Vec::from_iter(globals.map(|it| self.of_globals[it.index()]))))
    }

    fn of_class(&self, class: RecordId) -> u128 {
        let (analysis, mut sum) = (&self.prover.analysis, Digester::default());
        let (guessed, watches) = classes::guessed(analysis, class);
        sum.add((&guessed.claims, &guessed.owned, analysis.program[class].constructor.map(|id| self.of_code(id))));
        for (field, watch) in watches {
            sum.add((field, watch.stays_on_self));
            for keepers in [Some(watch.of_field), watch.of_contents, watch.of_items] {
                sum.add(keepers.as_ref().map(Vec::len));
                for entrance in keepers.into_iter().flatten().map(|span| analysis.entrance(span)) {
                    sum.add(entrance.is_some());
                    entrance.iter().for_each(|target| self.add_call(target, &mut sum));
                }
            }
        }
        sum.finish()
    }

    fn of_callers(&self, target: &Target, Private { extent, callers, is_complete }: &Private) -> u128 {
        let (Prover { analysis, targets, .. }, mut sum) = (self.prover, Digester::default());
        sum.add((is_complete, callers.len()));
        self.places.add_span(*extent, &mut sum);
        let is_listed = |span: &Span| targets.iter().any(|it| it.span == *span);
        for entrance in callers.iter().filter(|it| !is_listed(it)).filter_map(|span| analysis.entrance(*span)) {
            sum.add(self.of_target(&entrance));
        }
        // What a caller's docstring excuses is followed further up.
        let mut leading = BTreeSet::new();
        for group in &analysis.graph.groups {
            let leads = |id: &FunctionId| {
                analysis.program[*id].span == target.span
                    || analysis.graph.callees(*id).iter().any(|callee| leading.contains(callee))
            };
            if group.iter().any(leads) {
                leading.extend(group.iter().copied());
            }
        }
        for (index, other) in targets.iter().enumerate() {
            if callers.contains(&other.span) || leading.contains(&other.function) {
                let is_private = analysis.program.access.private.contains_key(&other.span);
                sum.add((self.of_listed(index), callers.contains(&other.span), is_private));
            }
        }
        sum.finish()
    }

    fn add_function(&self, function: &Function, sum: &mut Digester) {
        let Function {
            name,
            origin,
            dialect,
            span,
            parameter_count,
            signature,
            assumed_ints,
            locals,
            result,
            requires,
            body,
            ensures,
            skip,
        } = function;
        // After a `#` comes the number of a builtin's instance.
        sum.add((name.split('#').next(), origin, dialect, parameter_count, signature, assumed_ints, locals, result));
        sum.add((ensures.as_ref().map(|it| it.result), skip.as_ref().map(|it| &it.reason)));
        self.places.add_span(*span, sum);
        self.places.add_source(function, sum);
        [requires, body].into_iter().chain(ensures.iter().map(|it| &it.code)).for_each(|it| self.add_block(it, sum));
    }

    fn add_block(&self, block: &[Stmt], sum: &mut Digester) {
        sum.add(block.len());
        for stmt in block {
            sum.add((discriminant(stmt), stmt.dest(), stmt.operands()));
            match stmt {
                Stmt::Assign { op: Op::Outside(outside), .. } => {
                    let Outside { what, span, reach, replay, is_assumed, meaning } = &**outside;
                    sum.add((reach, replay, is_assumed, meaning));
                    self.places.add_message(what, sum);
                    self.places.add_span(*span, sum);
                }
                Stmt::Assign { op, .. } => sum.add(op),
                Stmt::Effect { effect, .. } => sum.add(effect),
                Stmt::Call { callee, span, .. } => {
                    sum.add(self.of_functions[callee.index()]);
                    self.places.add_span(*span, sum);
                }
                Stmt::Check(check) => {
                    let Check { condition: _, kind, span, summary, class, detail, silu_only } = &**check;
                    sum.add((kind, class, silu_only));
                    self.places.add_message(summary, sum);
                    self.places.add_span(*span, sum);
                    // No report has the text of the message, but the code that makes it may fail.
                    self.add_block(&detail.code, sum);
                }
                Stmt::If { then, otherwise, span, .. } => {
                    span.iter().for_each(|span| self.places.add_span(*span, sum));
                    [then, otherwise].into_iter().for_each(|arm| self.add_block(arm, sum));
                }
                Stmt::Loop { body, span } => {
                    self.places.add_span(*span, sum);
                    self.add_block(body, sum);
                }
                Stmt::Block { label, body } => {
                    sum.add(label);
                    self.add_block(body, sum);
                }
                Stmt::Exit(label) => sum.add(label),
                Stmt::Return(_) | Stmt::Halt(_) => {}
            }
        }
    }
}

fn of_program(analysis: &Analysis) -> u128 {
    let (program, constants, mut sum) = (analysis.program, &analysis.constants, Digester::default());
    sum.add((program.integers, &program.choices, &program.outside_types));
    sum.add((&analysis.aliasing, analysis.objects == Objects::Constructed));
    for record in &program.records {
        let Record {
            name,
            spelling,
            family,
            fields,
            instances,
            construction,
            constructor,
            changers: _,
            is_exposed,
            compares_by_value,
        } = record;
        sum.add((name, spelling, family, instances, constructor.is_some(), is_exposed, compares_by_value));
        sum.add((fields, discriminant(construction)));
        if !matches!(construction, Construction::Init(_)) {
            sum.add(construction);
        }
    }
    for (id, global) in (0..).map(GlobalId).zip(&program.globals) {
        let Global { name, aliases, ty, initializer, changes_unseen, stays_set, is_set_on_import, is_default, hidden } =
            global;
        sum.add((
            name,
            aliases,
            ty,
            initializer.is_some(),
            changes_unseen,
            stays_set,
            is_set_on_import,
            is_default,
            hidden,
        ));
        sum.add((constants.values.contains_key(&id), constants.harmless.contains(&id)));
    }
    sum.finish()
}
