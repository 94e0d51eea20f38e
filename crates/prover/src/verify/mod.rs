//! Gives each target of a program its verdict.

mod assumptions;
mod doubt;
pub mod encoding;
mod fingerprint;
mod ladder;
mod leads;
mod private;
pub mod report;
pub mod search;

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use silu_ir::proof::Dialect;
use silu_ir::{CheckKind, FunctionId, Invocation, Origin, Program, RecordId, Stmt, Target, Type};
use silu_smt::Solver;

pub use self::assumptions::Assumption;
pub use self::fingerprint::{Fingerprints, Places};
use self::ladder::Ladder;
use self::report::{Report, Verdict};
use self::search::{Search, Sites};
use crate::analysis::{Analysis, Focus, Footing, Objects, Site, Store, walk_running};
use crate::exec::claims::ClassInvariant;
use crate::exec::{Executor, FUEL, Settings, Strategy};
use crate::invariants::{Explanation, Role};
use crate::session::{Session, TERMS_PER_WORK, work_in};
use crate::symbolic::{self, Exploration};
use crate::witness::{Subject, target_for};
use crate::{classes, runtime_proofs};
use silu_smt::unless_overrun;

/// A callee with more statements than this, counting its own callees, is verified first. If it is proved, its callers
/// start by relying on that, which keeps the cost of a long chain of calls linear.
const INLINE_WEIGHT: usize = 250;

#[derive(Clone, Debug)]
pub struct Options {
    pub unroll: usize,
    pub timeout: Duration,
    pub checks_overflow: bool,
    pub checks_raise: bool,
    pub explain: bool,
    /// The fields of an object may hold anything of their types. That is always so for a `.si` file.
    pub isolated: bool,
}

/// Gives the same program with `None` let through annotations. That shows where CPython fails, if it does, after Silu
/// would have stopped at handing `None` over.
pub type AsPython<'p> = &'p (dyn Fn() -> Option<&'p Program> + Sync);

/// Those of the classes that a function reads.
enum Invariants<'i> {
    Known(Vec<Arc<ClassInvariant>>),
    /// See [`Ladder::has_invariants`].
    Awaited(&'i dyn Fn(&mut Solver) -> bool),
}

/// Can be shared between threads, each with a solver of its own.
pub struct Prover<'p> {
    analysis: Analysis<'p>,
    as_python: AsPython<'p>,
    analysis_as_python: OnceLock<Option<Analysis<'p>>>,
    options: Options,
    accepts: Sites<'p>,
    targets: Vec<Target>,
    /// Of each target, for all its arguments.
    reports: Vec<OnceLock<Report>>,
    /// Of a private target, for the calls that the project makes.
    private_reports: Vec<OnceLock<Report>>,
    /// By class.
    invariants: Vec<OnceLock<Arc<ClassInvariant>>>,
    /// For a function, a target whose proof covers every call of it.
    covering: BTreeMap<FunctionId, usize>,
    /// By function, for those that have no such target.
    other_reports: Vec<OnceLock<Report>>,
}

impl<'p> Prover<'p> {
    pub fn new(program: &'p Program, options: Options) -> Self {
        let is_isolated = options.isolated || !program[program[program.main].span.file].is_python();
        let objects = if is_isolated { Objects::Arbitrary } else { Objects::Constructed };
        let (analysis, mut targets) = (Analysis::new(program).with_objects(objects), program.targets.clone());
        targets.retain(|target| program[target.function].dialect != Dialect::Specification);
        targets.extend(top_level_code_acts(&analysis).then(|| target_for(program, program.main)));
        let covering = targets.iter().enumerate().filter(|(_, target)| covers_every_call(program, target));
        Self {
            analysis,
            as_python: &|| None,
            analysis_as_python: OnceLock::new(),
            options,
            accepts: &|_| false,
            reports: vec![OnceLock::new(); targets.len()],
            private_reports: vec![OnceLock::new(); targets.len()],
            invariants: vec![OnceLock::new(); program.records.len()],
            covering: covering.map(|(index, target)| (target.function, index)).collect(),
            other_reports: vec![OnceLock::new(); program.functions.len()],
            targets,
        }
    }

    /// Failures of these checks are reported apart, and the other checks get the same effort as if there were none.
    pub fn accepting(self, accepts: Sites<'p>) -> Self {
        Self { accepts, ..self }
    }

    /// That program is asked for only once it is needed, which for most files is never.
    pub fn comparing_with(self, as_python: AsPython<'p>) -> Self {
        Self { as_python, ..self }
    }

    /// The program's targets, then its top-level code if that does more than define things. The other methods take an
    /// index into these.
    pub fn targets(&self) -> &[Target] {
        &self.targets
    }

    pub fn verify(&self, target: usize, solver: &mut Solver) -> &Report {
        let (alone, private) =
            (self.verify_alone(target, solver), self.analysis.program.access.private.get(&self.targets[target].span));
        match private.filter(|_| self.analysis.objects == Objects::Constructed) {
            Some(private) => self.private_reports[target]
                .get_or_init(|| self.through_callers(&self.targets[target], private, alone, solver)),
            None => alone,
        }
    }

    fn verify_alone(&self, target: usize, solver: &mut Solver) -> &Report {
        self.reports[target].get_or_init(|| self.report(&self.targets[target], solver))
    }

    /// For all arguments of its types, whether or not it is a target.
    pub fn verify_function(&self, function: FunctionId, solver: &mut Solver) -> &Report {
        match self.covering.get(&function) {
            Some(target) => self.verify_alone(*target, solver),
            None => self.other_reports[function.index()]
                .get_or_init(|| self.report(&target_for(self.analysis.program, function), solver)),
        }
    }

    fn report(&self, target: &Target, solver: &mut Solver) -> Report {
        let (function, traits) =
            (&self.analysis.program[target.function], &self.analysis.traits[target.function.index()]);
        if let Some(skip) = &function.skip {
            return Report::new(Verdict::Skipped(skip.reason.clone(), skip.span));
        }
        let mut report = self.without_checks(target).unwrap_or_else(|| self.decide(target, None, solver));
        if matches!(report.verdict, Verdict::Ok)
            && let Some(reason) = doubt::of_shared_table(&self.analysis, target.function)
        {
            report.verdict = Verdict::Unknown(reason, Vec::new());
        }
        report.raises.retain(|_| !self.options.checks_raise);
        report.overflow_unchecked = !self.options.checks_overflow && traits.may_overflow;
        if matches!(report.verdict, Verdict::Ok) && report.accepted.is_empty() {
            report.assumes = assumptions::of_proof(&self.analysis, target);
        }
        report
    }

    /// Whether the target or a callee has one that counts.
    fn has_checks(&self, target: &Target) -> bool {
        let unchecked =
            [(CheckKind::Overflow, self.options.checks_overflow), (CheckKind::Raise, self.options.checks_raise)];
        let unchecked = unchecked.into_iter().filter(|it| !it.1).map(|it| it.0);
        self.analysis.traits[target.function.index()].has_check_besides(unchecked)
            || self.analysis.program[target.function].dialect == Dialect::Raw
    }

    /// The report, if the target and its callees have no check that counts.
    fn without_checks(&self, target: &Target) -> Option<Report> {
        let (analysis, id, proved) = (&self.analysis, target.function, BTreeSet::new());
        let (traits, settings) = (&analysis.traits[id.index()], self.settings(&proved));
        if self.has_checks(target) {
            return None;
        }
        let raises = match traits.has_check(CheckKind::Raise) {
            false => BTreeSet::new(),
            // Running it tells exactly.
            true if id == analysis.program.main => return None,
            true => doubt::frugal(traits, settings)
                .and_then(|it| unless_overrun(|| reached_raises(analysis, target, it))?)
                .unwrap_or_else(|| written_raises(analysis, id)),
        };
        Some(Report { raises: raises.into_iter().collect(), ..Report::new(Verdict::Ok) })
    }

    fn decide(&self, target: &Target, focus: Option<&Focus>, solver: &mut Solver) -> Report {
        let id = target.function;
        let is_raw = self.analysis.program[id].dialect == Dialect::Raw;
        if let Some(reason) = is_raw.then(|| self.unproved_callee(id, solver)).flatten() {
            return Report::new(Verdict::Unknown(reason, Vec::new()));
        }
        let (proved, mut raises) = if is_raw { Default::default() } else { self.proved_callees(id, solver) };
        let (started, _span) = (Instant::now(), tracing::info_span!("verify", function = target.name).entered());
        let subject = Subject::new(&self.analysis, target.clone());
        let classes = self.classes_for(target);
        let invariants = |solver: &mut Solver| {
            let all = classes.iter().map(|class| self.invariant(*class, solver));
            Vec::from_iter(all.filter(|it| !it.claims.is_empty()))
        };
        let has_any = |solver: &mut Solver| !invariants(solver).is_empty();
        let first = if classes.is_empty() { Invariants::Known(Vec::new()) } else { Invariants::Awaited(&has_any) };
        let report = self.climb(&subject, &proved, focus, first, solver).unwrap_or_else(|| {
            let known = Invariants::Known(invariants(solver));
            self.climb(&subject, &proved, focus, known, solver).expect("there is nothing more to wait for")
        });
        tracing::info!(time = ?started.elapsed(), spent = solver.spent, "done");
        raises.extend(report.raises.iter().cloned());
        let transcript = solver.transcript.as_mut().map(std::mem::take);
        Report { raises: raises.into_iter().collect(), time: started.elapsed(), transcript, ..report }
    }

    /// Nothing if the cheap steps did not decide the function, and the awaited invariants may.
    fn climb(
        &self,
        subject: &Subject,
        proved: &BTreeSet<FunctionId>,
        focus: Option<&Focus>,
        invariants: Invariants,
        solver: &mut Solver,
    ) -> Option<Report> {
        let moved = LazyCell::new(|| {
            let analyse = || Some(Analysis::new((self.as_python)()?).with_objects(self.analysis.objects));
            subject.moved_to(self.analysis_as_python.get_or_init(analyse).as_ref()?)
        });
        let (in_python, settings) = (|| moved.as_ref(), self.settings(proved));
        let (mut search, session) =
            (Search::new(subject, &in_python, settings), Session::new(solver, self.options.timeout));
        if self.analysis.program[subject.function].dialect == Dialect::Raw {
            let settings = Settings { term_limit: None, ..settings };
            let verdict = unless_overrun(|| runtime_proofs::verify(settings, search, session));
            return Some(Report::new(verdict.unwrap_or(Verdict::Unknown("out of time".into(), Vec::new()))));
        }
        let (invariants, has_invariants) = match invariants {
            Invariants::Known(known) => (known, None),
            Invariants::Awaited(has_any) => (Vec::new(), Some(has_any)),
        };
        (search.accepts, search.focus, search.invariants) = (self.accepts, focus, invariants.clone());
        let mut ladder = Ladder::new(&self.options, settings, search, session);
        ladder.has_invariants = has_invariants;
        let (verdict, accepted) = (ladder.climb()?, ladder.accepted());
        let leads = unless_overrun(|| ladder.leads(&verdict)).unwrap_or_default();
        let mut explanations = ladder.explanations;
        if self.options.explain && matches!(verdict, Verdict::Ok) {
            explanations.splice(..0, invariants.iter().filter_map(|it| self.explained(it, subject.function)));
        }
        let (raises, rests_on_invariants) = (ladder.raises.into_iter().collect(), !invariants.is_empty());
        Some(Report { accepted, leads, explanations, raises, rests_on_invariants, ..Report::new(verdict) })
    }

    /// Those whose invariants the target may rely on. A private function may be called while an object is half changed,
    /// and so may one that builds the object.
    fn classes_for(&self, target: &Target) -> Vec<RecordId> {
        let name = target.name.trim_end_matches(".setter").rsplit('.').next().unwrap_or("");
        let builds = ["__init__", "__post_init__", "__setstate__", "__del__"].contains(&name)
            && target.invocation != Invocation::Construct;
        let starts_between_calls = self.analysis.objects == Objects::Constructed
            && !builds
            && (!name.starts_with('_') || name.ends_with("__"));
        if starts_between_calls { classes::classes_read_by(&self.analysis, target) } else { Vec::new() }
    }

    fn invariant(&self, class: RecordId, solver: &mut Solver) -> Arc<ClassInvariant> {
        let infer = || {
            let (proved, mut session) = (BTreeSet::new(), Session::new(solver, self.options.timeout));
            Arc::new(classes::infer(&self.analysis, class, self.settings(&proved), &mut session))
        };
        self.invariants[class.index()].get_or_init(infer).clone()
    }

    fn explained(&self, invariant: &ClassInvariant, function: FunctionId) -> Option<Explanation> {
        let (program, read) = (self.analysis.program, Footing::new(&self.analysis, function).stores);
        let facts =
            classes::spell(program, invariant, |field| read.contains(&Store::field(program, invariant.class, field)));
        let (record, role) = (&program[invariant.class], Role::ClassInvariant);
        let span = program[record.constructor?].span;
        (!facts.is_empty()).then(|| Explanation { role, function: record.name.clone(), span, facts })
    }

    /// Why the proof of a function in the runtime's dialect cannot rest on its callees' proofs.
    fn unproved_callee(&self, id: FunctionId, solver: &mut Solver) -> Option<String> {
        let Analysis { program, graph, .. } = &self.analysis;
        if graph.reachable([id]).into_iter().any(|function| graph.is_recursive(function)) {
            return Some("the runtime's dialect has no recursion".into());
        }
        let runs = |callee: &&FunctionId| {
            !program[**callee].is_library() && program[**callee].dialect != Dialect::Specification
        };
        let mut callees = graph.callees(id).iter().filter(runs);
        let unproved = callees.find(|callee| !matches!(self.verify_function(**callee, solver).verdict, Verdict::Ok));
        unproved.map(|callee| format!("calls '{}', which is not proved", program[*callee].name))
    }

    /// A cheap test that no check but an accepted one can fail, and that some input returns. False proves nothing.
    pub fn proves_quickly(&self, target: usize, solver: &mut Solver) -> bool {
        let (subject, proved) = (Subject::new(&self.analysis, self.targets[target].clone()), BTreeSet::new());
        let settings = self.settings(&proved);
        let mut search = Search::new(&subject, &|| None, settings);
        search.accepts = self.accepts;
        let mut ladder = Ladder::new(&self.options, settings, search, Session::new(solver, self.options.timeout));
        self.analysis.program[subject.function].dialect != Dialect::Raw
            && unless_overrun(|| ladder.proves_quickly()) == Some(true)
    }

    fn settings<'a>(&self, proved: &'a BTreeSet<FunctionId>) -> Settings<'a> {
        let Options { checks_overflow, checks_raise, timeout, .. } = self.options;
        let (strategy, deadline) = (Strategy::Cut, Instant::now() + timeout);
        Settings {
            strategy,
            checks_overflow,
            checks_raise,
            assumes_limits: checks_overflow,
            deadline,
            fuel: FUEL,
            term_limit: Some(work_in(timeout) * TERMS_PER_WORK),
            proved,
        }
    }

    /// The large callees that are proved, and what they may raise.
    fn proved_callees(&self, root: FunctionId, solver: &mut Solver) -> (BTreeSet<FunctionId>, BTreeSet<Site>) {
        let Analysis { program, graph, traits, .. } = &self.analysis;
        let (mut proved, mut raises, mut seen) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        // A function's proof takes the constants as set, which top-level code may not have done yet.
        let mut pending = if root == program.main { Vec::new() } else { vec![root] };
        while let Some(id) = pending.pop().filter(|_| seen.len() < 4 * INLINE_WEIGHT) {
            if traits[id.index()].weight <= INLINE_WEIGHT || !seen.insert(id) {
                continue;
            }
            // A callee with a blind check is seldom proved, and may itself be costly to give up on.
            // Its proof takes `sys.argv` as the program got it.
            let stands_alone = graph.group_index(id) != graph.group_index(root)
                && traits[id.index()].blind_check.is_none()
                && !self.analysis.footprint(id).reads_arguments;
            match self.covering.get(&id).filter(|_| stands_alone).map(|target| self.verify_alone(*target, solver)) {
                Some(report @ Report { verdict: Verdict::Ok, .. })
                    if report.accepted.is_empty() && !report.rests_on_invariants =>
                {
                    proved.insert(id);
                    raises.extend(report.raises.iter().cloned());
                }
                _ => pending.extend(graph.callees(id)),
            }
        }
        (proved, raises)
    }

    /// The number of the target's statements once every call is inlined.
    pub fn weight(&self, target: usize) -> usize {
        self.analysis.traits[self.targets[target].function.index()].weight
    }

    /// Code that is not modelled, or a check on a value of unknown type, in the target or a callee.
    pub fn blind_check(&self, target: usize) -> Option<String> {
        let target = &self.targets[target];
        let site = self.analysis.traits[target.function.index()].blind_check.as_ref()?;
        Some(doubt::of_blind_check(&self.analysis, site, target.span))
    }

    /// The target must not be skipped, nor have a [blind check](Self::blind_check).
    pub fn explore(&self, target: usize, max_paths: usize, solver: &mut Solver) -> Exploration {
        let mut session = Session::new(solver, self.options.timeout);
        symbolic::explore(&self.analysis, &self.targets[target], self.options.unroll, max_paths, &mut session)
    }
}

fn top_level_code_acts(analysis: &Analysis) -> bool {
    let (program, main) = (analysis.program, &analysis.program[analysis.program.main]);
    let may_fail = |id: FunctionId| {
        matches!(program[id].origin, Origin::Initializer(global) if !analysis.constants.harmless.contains(&global))
            && program[id].span.file == main.span.file
            && program[id].skip.is_none()
            && !analysis.traits[id.index()].has_check(CheckKind::NotModelled)
    };
    main.origin == Origin::Module { acts: true } || program.function_ids().any(may_fail)
}

fn covers_every_call(program: &Program, target: &Target) -> bool {
    let is_receiver = |class| target.receivers.iter().any(|receiver| receiver.class == class);
    match program[target.function].parameters().first().map(|parameter| &parameter.ty) {
        _ if target.receivers.is_empty() => true,
        Some(Type::Record(record)) => program[*record].instances.iter().copied().all(is_receiver),
        Some(Type::Class(record)) => program[*record].instances.iter().copied().chain([*record]).all(is_receiver),
        _ => true,
    }
}

fn reached_raises(analysis: &Analysis, target: &Target, settings: Settings) -> Option<BTreeSet<Site>> {
    let mut executor = Executor::new(analysis, settings, None);
    let (inputs, mut state) = executor.enter(target.function);
    executor.assume_receiver(target.function, &target.receivers, &inputs, &mut state);
    executor.run(target.function, &inputs, state).ok().map(|_| executor.raises)
}

fn written_raises(analysis: &Analysis, root: FunctionId) -> BTreeSet<Site> {
    let (program, mut raises) = (analysis.program, BTreeSet::new());
    for id in analysis.graph.reachable([root]).into_iter().filter(|id| !program[*id].is_library()) {
        walk_running(&program[id], &mut |stmt| match stmt {
            Stmt::Check(check) if check.kind == CheckKind::Raise => {
                raises.extend([Site::new(check, check.span, false)])
            }
            _ => {}
        });
    }
    raises
}
