//! Proves that two functions behave alike, or finds an input that tells them apart.
//!
//! `Equivalent` rests on an over-approximation of both runs. `Differs` rests on running both in the interpreter.

mod limits;
mod link;
mod lockstep;
mod model;
mod product;
mod sharing;

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::time::Duration;

use silu_ir::{FunctionId, Integers, Program};
use silu_smt::{Answer, Model, Query, Reason, Solver, Term, Theory};

pub use self::limits::beyond_comparison;
use self::link::{Linked, link};
use self::lockstep::Lockstep;
use self::model::Pair;
use self::product::{Premises, Product};
use crate::analysis::Analysis;
use crate::exec::{FUEL, Settings, Strategy};
use crate::invariants::Tier;
use crate::session::Session;
use crate::witness::{
    Generator, Input, Look, Outcome, REPLAY_STEPS, Reading, Root, Subject, from_model, shrink, small_model_conditions,
    target_for,
};
use crate::{Options, Prover, Verdict};

const FIRST_LOOK: Look = Look { inputs: 1_000, size: 8, steps_each: 6_000, steps: 600_000 };
const DEEP_LOOK: Look = Look { inputs: 4_000, size: 3_000, steps_each: 300_000, steps: 20_000_000 };
const SHRINK_STEPS: u64 = 3_000_000;
/// When a model does not replay, a smaller one is asked for: its greatest length, and whether it must be plain.
const SMALLER_MODELS: [(usize, bool); 2] = [(3, true), (6, false)];

#[derive(Clone, Debug)]
pub enum Equivalence {
    Equivalent,
    Differs(Difference),
    /// They agree wherever each loop turns at most this many times.
    Bounded(usize),
    Unknown(String),
}

#[derive(Clone, Debug)]
pub struct Difference {
    pub replays: [String; 2],
    pub stdin: String,
    /// What each replay does, in words.
    pub outcomes: [String; 2],
}

/// Two functions, neither of them skipped or [beyond comparison](beyond_comparison), from one program or
/// from two with the same kind of int.
pub struct Comparison(Linked);

impl Comparison {
    /// Nothing unless some call suits both: they have the same types of parameters and result.
    pub fn new(sides: [(&Program, FunctionId); 2]) -> Option<Self> {
        let linked = link(sides);
        (linked.has_one_signature() || linked.called_by_name().has_one_signature()).then_some(Self(linked))
    }

    pub fn decide(self, unroll: usize, timeout: Duration, solver: &mut Solver) -> Equivalence {
        let (by_position, by_name) =
            (self.0.has_one_signature(), self.0.has_moved_names().then(|| self.0.called_by_name()));
        let unlike = Equivalence::Unknown(
            "a call that suits one function does not suit the other: their parameters differ".into(),
        );
        match by_name {
            None if by_position => Self::decide_one_way(self.0, unroll, timeout, solver),
            by_name => {
                let ways = [Some(self.0), by_name].map(|way| way.filter(Linked::has_one_signature));
                let verdicts = ways
                    .map(|way| way.map_or(unlike.clone(), |it| Self::decide_one_way(it, unroll, timeout / 2, solver)));
                let certainty = |verdict: &Equivalence| match verdict {
                    Equivalence::Differs(_) => 0,
                    Equivalence::Unknown(_) => 1,
                    Equivalence::Bounded(_) => 2,
                    Equivalence::Equivalent => 3,
                };
                verdicts.into_iter().min_by_key(certainty).expect("there are two")
            }
        }
    }

    fn decide_one_way(mut linked: Linked, unroll: usize, timeout: Duration, solver: &mut Solver) -> Equivalence {
        let pairs = model::add_pairs(&mut linked.program, linked.functions);
        let admission = model::add_admission(&mut linked.program, linked.functions[0]);
        let runnable = [linked.functions[0], model::add_adapter(&mut linked.program, linked.functions)];
        let with_world = model::with_world_as_state(&linked.program);
        let (concrete, symbolic) = (Analysis::new(&linked.program), Analysis::new(&with_world));
        let is_recursive = |id: &FunctionId| symbolic.graph.is_recursive(*id) && !with_world[*id].is_library();
        let reached = symbolic.graph.reachable(linked.functions);
        let recursive: BTreeSet<FunctionId> = reached.into_iter().filter(is_recursive).collect();
        let infallible = infallible(&symbolic, &recursive, timeout, solver);
        let subject = Subject::new(&concrete, target_for(&linked.program, pairs[0].both));
        let mut ladder = Ladder {
            symbolic: &symbolic,
            subject: &subject,
            recursive: &recursive,
            pair: pairs[0],
            premises: &Premises { equivalent: pairs, infallible },
            admission,
            runnable,
            generator: Generator::new(&subject),
            session: Session::new(solver, timeout),
            admitted: Vec::new(),
            has_compared: false,
            depth: None,
            has_stray_model: false,
        };
        match silu_smt::unless_overrun(|| ladder.climb(unroll)).unwrap_or(Ok(())) {
            Err(Conclusion::Proved) => {
                silu_smt::unless_overrun(|| ladder.unless_vacuous()).unwrap_or(Equivalence::Equivalent)
            }
            Err(Conclusion::Refuted(input)) => Equivalence::Differs(ladder.difference(&linked, input)),
            Ok(()) => ladder.doubt(),
        }
    }
}

/// Those of the functions that cannot abort. Calls of them can be made in any order.
fn infallible(
    analysis: &Analysis,
    functions: &BTreeSet<FunctionId>,
    timeout: Duration,
    solver: &mut Solver,
) -> BTreeSet<FunctionId> {
    let timeout = timeout / (4 + 4 * functions.len() as u32);
    let options =
        Options { unroll: 0, timeout, checks_overflow: false, checks_raise: true, explain: false, isolated: true };
    let prover = LazyCell::new(|| Prover::new(analysis.program, options));
    let is_infallible = |id: &FunctionId| {
        // `verify` takes `sys.argv` not to be empty.
        let is_general = !analysis.footprint(*id).reads_arguments;
        !model::may_abort(analysis, *id)
            || (is_general && matches!(prover.verify_function(*id, solver).verdict, Verdict::Ok))
    };
    functions.iter().copied().filter(is_infallible).collect()
}

/// Ends the climb.
enum Conclusion {
    Proved,
    Refuted(Input),
}

type Step = Result<(), Conclusion>;

struct Ladder<'a, 's> {
    symbolic: &'a Analysis<'a>,
    subject: &'a Subject<'a>,
    recursive: &'a BTreeSet<FunctionId>,
    pair: Pair,
    premises: &'a Premises,
    admission: FunctionId,
    /// Both take the same arguments.
    runnable: [FunctionId; 2],
    generator: Generator<'a>,
    session: Session<'s>,
    /// Some inputs that meet the preconditions.
    admitted: Vec<Input>,
    /// Both functions have run to an end on some input.
    has_compared: bool,
    /// There is no difference within this many turns of each loop.
    depth: Option<usize>,
    has_stray_model: bool,
}

impl<'a> Ladder<'a, '_> {
    fn climb(&mut self, unroll: usize) -> Step {
        self.fuzz(&FIRST_LOOK)?;
        let mut bound = unroll.min(2);
        let has_loops = self.unroll(self.symbolic, bound, false, 0.15)?;
        if has_loops || self.depth.is_none() {
            self.prove_in_step()?;
        }
        if self.has_stray_model && self.symbolic.program.integers == Integers::Signed64 {
            self.unroll(self.symbolic, bound, true, 0.1)?;
        }
        self.fuzz(&DEEP_LOOK)?;
        let followed = self.depth.is_none().then(|| model::with_followed_builtins(self.symbolic));
        let followed = followed.as_ref().map(Analysis::new);
        let has_loops =
            followed.as_ref().map_or(Ok(has_loops), |followed| self.unroll(followed, bound, false, 0.15))?;
        while has_loops && bound < unroll {
            bound = unroll.min(2 * bound);
            self.unroll(followed.as_ref().unwrap_or(self.symbolic), bound, false, 0.2)?;
        }
        Ok(())
    }

    fn settings(&self, strategy: Strategy, assumes_limits: bool) -> Settings<'a> {
        static NONE: BTreeSet<FunctionId> = BTreeSet::new();
        let (proved, deadline) =
            (if strategy == Strategy::Cut { self.recursive } else { &NONE }, self.session.deadline());
        Settings {
            strategy,
            checks_overflow: false,
            checks_raise: true,
            assumes_limits,
            deadline,
            fuel: FUEL,
            term_limit: None,
            proved,
        }
    }

    /// What each function does, if the input is one that counts and they differ on it.
    fn outcomes(&mut self, input: &Input, steps: u64) -> Option<[Outcome; 2]> {
        self.subject.outcome(self.admission, input, steps).filter(Outcome::returns)?;
        self.admitted.extend((self.admitted.len() < 32).then(|| input.clone()));
        let [first, second] = self.runnable;
        let outcomes = [self.subject.outcome(first, input, steps)?, self.subject.outcome(second, input, steps)?];
        self.has_compared = true;
        (!outcomes[0].is_like(&outcomes[1])).then_some(outcomes)
    }

    fn attempt(&mut self, input: Input, steps: u64) -> Step {
        self.outcomes(&input, steps).map_or(Ok(()), |_| Err(Conclusion::Refuted(input)))
    }

    fn fuzz(&mut self, effort: &Look) -> Step {
        let limit = self.subject.steps.get() + effort.steps;
        let (count, steps) =
            if self.subject.roots.is_empty() { (1, effort.steps) } else { (effort.inputs, effort.steps_each) };
        for round in 0..count {
            if self.subject.steps.get() >= limit || self.session.is_late() {
                break;
            }
            let size = ((effort.size + 1) as f64).powf((round + 1) as f64 / count as f64).round() as usize - 1;
            let input = match self.admitted.get(round / 3 % self.admitted.len().max(1)) {
                Some(seed) if round % 3 == 2 => self.generator.variation(seed, size),
                _ => self.generator.input(size),
            };
            self.attempt(input, steps)?;
        }
        Ok(())
    }

    /// Searches all runs within the bound. Returns whether there may be others.
    fn unroll(
        &mut self,
        analysis: &Analysis,
        bound: usize,
        assumes_limits: bool,
        share: f64,
    ) -> Result<bool, Conclusion> {
        let settings = self.settings(Strategy::Unroll(bound), assumes_limits);
        let Some(mut product) = Product::new(analysis, settings, self.pair, &Premises::default()) else {
            return Ok(true);
        };
        let ([first, second], terms) = (&product.runs, &mut product.executor.terms);
        let second_is_cut_off = terms.and(&[first.ends, second.is_cut_off]);
        let is_cut_off = terms.or(&[first.is_cut_off, second_is_cut_off]);
        self.session.allow(if is_cut_off == Term::FALSE { 4.0 * share } else { share });
        let mut is_clear = true;
        for goal in product.differences.clone() {
            is_clear &= self.search(&mut product, goal)?;
        }
        tracing::debug!(bound, is_clear, spent = self.session.spent(), "unrolled");
        if is_clear {
            self.depth = self.depth.max(Some(bound));
            let query = Query { assertions: vec![is_cut_off], ..Query::default() };
            if let Answer::Unsatisfiable = self.session.solve(&mut product.executor.terms, query) {
                return Err(Conclusion::Proved);
            }
        }
        Ok(is_cut_off != Term::FALSE)
    }

    /// Whether the goal is impossible. Arithmetic is made more exact for as long as models do not replay.
    fn search(&mut self, product: &mut Product, goal: Term) -> Result<bool, Conclusion> {
        let assertions = vec![goal, product.lemmas];
        let mut query = Query { assertions, wants_applications: true, ..Query::default() };
        loop {
            let model = match self.session.solve(&mut product.executor.terms, query.clone()) {
                Answer::Unsatisfiable => return Ok(true),
                Answer::Unknown(_) => return Ok(false),
                Answer::Satisfiable(model) => model,
            };
            self.replay(product, &model)?;
            for (length, plain) in SMALLER_MODELS.into_iter().filter(|_| query.theory != Theory::Floats) {
                let mut smaller = Query { seeds: length, ..query.clone() };
                smaller.assertions.extend(small_model_conditions(&mut product.executor, &model, length, plain));
                if let Answer::Satisfiable(model) = self.session.solve(&mut product.executor.terms, smaller) {
                    self.replay(product, &model)?;
                }
            }
            let Some(theory) = model.refinement else { break };
            query.theory = theory;
        }
        self.has_stray_model = true;
        Ok(false)
    }

    fn replay(&mut self, product: &mut Product, model: &Model) -> Step {
        let input = from_model(self.subject, &mut product.executor, &product.inputs, model, Reading::Plain);
        input.map_or(Ok(()), |input| self.attempt(input, REPLAY_STEPS))
    }

    /// Each pair may assume all of them for its calls, so all must be proved.
    fn prove_in_step(&mut self) -> Step {
        let (symbolic, opaque) = (self.symbolic, model::with_opaque_builtins(self.symbolic));
        let (analysis, limit) = (Analysis::new(&opaque), self.session.spent() + self.session.work / 2);
        let all_hold = self.premises.equivalent.iter().all(|pair| {
            let mut proves = |analysis: &Analysis, tiers: &[Option<Tier>]| {
                let product = Product::new(analysis, self.settings(Strategy::Cut, false), *pair, self.premises);
                product.map(Lockstep::new).is_some_and(|mut proof| {
                    tiers.iter().any(|tier| self.session.spent() < limit && proof.prove(&mut self.session, *tier, 0.12))
                })
            };
            let quick = [None, Some(Tier::Scalars)];
            let mut shifted = pair.sides.into_iter().filter_map(|id| model::with_first_turns_apart(&opaque, id));
            proves(&analysis, &quick)
                || shifted.any(|program| proves(&Analysis::new(&program), &quick))
                || proves(symbolic, &[None, Some(Tier::Guarded), Some(Tier::Items), Some(Tier::Wide)])
        });
        if all_hold { Err(Conclusion::Proved) } else { Ok(()) }
    }

    /// A function that always overflows, for one, would be like any other.
    fn unless_vacuous(&mut self) -> Equivalence {
        let settings = self.settings(Strategy::Cut, true);
        let product = (!self.has_compared).then(|| Product::new(self.symbolic, settings, self.pair, self.premises));
        let Some(mut product) = product.flatten() else { return Equivalence::Equivalent };
        let query = Query { assertions: product.runs.map(|run| run.ends).into(), seeds: 2, ..Query::default() };
        self.session.allow(0.2);
        match self.session.solve_exactly(&mut product.executor.terms, query) {
            Answer::Unsatisfiable => {
                Equivalence::Unknown("no input meets the preconditions and lets both end without overflow".into())
            }
            Answer::Satisfiable(_) | Answer::Unknown(_) => Equivalence::Equivalent,
        }
    }

    fn doubt(&self) -> Equivalence {
        Equivalence::Unknown(match (&self.session.trouble, self.depth) {
            (Some(broken @ Reason::Broken(_)), _) => broken.to_string(),
            (_, Some(depth)) => return Equivalence::Bounded(depth),
            _ if self.has_stray_model => "the solver's model does not replay".into(),
            _ => "out of time".into(),
        })
    }

    fn difference(&mut self, linked: &Linked, input: Input) -> Difference {
        let (subject, before) = (self.subject, self.subject.steps.get());
        self.outcomes(&input, u64::MAX);
        let (cost, limit) = (subject.steps.get() - before, subject.steps.get() + SHRINK_STEPS);
        let input = shrink(subject, input, |input| {
            subject.steps.get() < limit && self.outcomes(input, 2 * cost + 2_000).is_some()
        });
        let [first, second] = self.outcomes(&input, u64::MAX).expect("a difference shows each time");
        let second_program = Program { records: linked.second_records.clone(), ..linked.program.clone() };
        let analyses = [subject.analysis, &Analysis::new(&second_program)];
        let replays = [0, 1].map(|side| {
            let mut subject = Subject::new(analyses[side], target_for(&linked.program, self.pair.both));
            let is_foreign =
                |root: &Root| matches!(root, Root::Global(global) if !linked.globals[side].contains(global));
            let own = std::mem::take(&mut subject.roots).into_iter().zip(input.values.iter().cloned());
            let mut values: Vec<_>;
            (subject.roots, values) = own.filter(|((root, _), _)| !is_foreign(root)).unzip();
            let [from, to] = [0, side].map(|side| &linked.program[linked.functions[side]]);
            let arguments = model::passed_on([from, to], &values, None);
            values.splice(..from.parameter_count, arguments);
            let roots =
                to.parameters().iter().enumerate().map(|(at, parameter)| (Root::Parameter(at), parameter.ty.clone()));
            subject.roots.splice(..from.parameter_count, roots);
            (subject.function, subject.target) =
                (linked.functions[side], target_for(&linked.program, linked.functions[side]));
            subject.replay_source(&Input { objects: input.objects.clone(), values })
        });
        let outcomes = [subject.describe(&first, &second), subject.describe(&second, &first)];
        Difference { replays, stdin: subject.stdin(&input), outcomes }
    }
}
