//! Lists a function's feasible paths, each with an input that takes it.
//!
//! The executor is run once for each path, guided by the choices that lead to it. Past those, the solver is asked which
//! way each branch can go.

pub mod condition;
pub mod render;

use std::collections::BTreeMap;

use silu_interp::Objects;
use silu_ir::{CheckKind, Op, Span, Stmt, Target, Type};
use silu_smt::{Answer, Query, Term, Terms};

use crate::analysis::{Analysis, Site, Store, walk_running};
use crate::exec::heap::Heap;
use crate::exec::layout::Value;
use crate::exec::state::{Path, Source};
use crate::exec::{Executor, FUEL, Guide, Inputs, Settings, Stop, Strategy};
use crate::session::Session;
use crate::symbolic::condition::describe;
use crate::symbolic::render::Renderer;
use crate::witness::{
    Generator, Input, REPLAY_STEPS, Reading, Run, Subject, from_model, repr, shrink, small_model_conditions,
};

const REPR_DEPTH: usize = 12;
const RANDOM_INPUTS: usize = 300;

#[derive(Clone, Debug)]
pub struct Exploration {
    pub paths: Vec<ExploredPath>,
    /// False when a bound, the budget or the solver cut something off.
    pub complete: bool,
    /// What went wrong with the solver, or why some paths may be ones that no run takes.
    pub trouble: Option<String>,
    /// The conditions that never have this value.
    pub impossible: Vec<(Span, bool)>,
}

#[derive(Clone, Debug)]
pub struct ExploredPath {
    /// The condition of each fork on the way, as this path takes it.
    pub forks: Vec<String>,
    pub condition: String,
    pub ending: Ending,
    /// Absent when no input could be found that takes the path in the interpreter.
    pub example: Option<Example>,
}

#[derive(Clone, Debug)]
pub enum Ending {
    /// With the result in terms of the inputs.
    Return(String),
    Fail(Site),
    Exit,
    Cut,
}

#[derive(Clone, Debug)]
pub struct Example {
    pub replay: String,
    pub stdin: String,
    /// The `repr` of the result, or the class of the exception.
    pub outcome: Option<String>,
}

/// A choice, and whether the other one was open too.
type Choice = (bool, bool);

struct Explorer<'e, 's> {
    session: &'e mut Session<'s>,
    /// Those to repeat, and then those made.
    choices: Vec<Choice>,
    made: usize,
    forks: Vec<Term>,
    /// What the interpreter will record on this path.
    decisions: Vec<bool>,
    untried: &'e mut Vec<Vec<Choice>>,
    seen: &'e mut BTreeMap<Span, [bool; 2]>,
    is_certain: bool,
}

impl Explorer<'_, '_> {
    fn choose(&mut self, terms: &mut Terms, path: &Path, condition: Term) -> Option<bool> {
        if let Some(known) = condition.as_bool() {
            return Some(known);
        }
        if self.made == self.choices.len() {
            let possible = [condition, terms.not(condition)].map(|side| {
                let answer = self
                    .session
                    .solve_exactly(terms, Query { assertions: vec![path.condition(), side], ..Query::default() });
                self.is_certain &= !matches!(answer, Answer::Unknown(_));
                matches!(answer, Answer::Satisfiable(_))
            });
            if possible == [true, true] {
                self.untried.push([&self.choices[..], &[(false, true)]].concat());
            }
            self.choices.extend(possible.contains(&true).then_some((possible[0], possible[0] && possible[1])));
        }
        let (taken, is_fork) = *self.choices.get(self.made)?;
        self.made += 1;
        self.forks.extend(is_fork.then(|| if taken { condition } else { terms.not(condition) }));
        Some(taken)
    }
}

impl Guide for std::cell::RefCell<Explorer<'_, '_>> {
    fn branch(&self, terms: &mut Terms, path: &Path, condition: Term, span: Option<Span>) -> Option<bool> {
        let mut explorer = self.borrow_mut();
        let taken = explorer.choose(terms, path, condition)?;
        explorer.decisions.push(taken);
        span.into_iter().for_each(|span| explorer.seen.entry(span).or_default()[usize::from(taken)] = true);
        Some(taken)
    }

    fn passes(&self, terms: &mut Terms, path: &Path, condition: Term, _: &Site) -> Option<bool> {
        self.borrow_mut().choose(terms, path, condition)
    }

    fn enter_function(&self) {
        self.borrow_mut().decisions.push(true);
    }

    fn spell_call(&self, executor: &Executor, function: &str, arguments: &[(Type, Value)]) -> Option<String> {
        render::call(&executor.names, executor.analysis.program, &executor.terms, function, arguments)
    }
}

pub fn explore(
    analysis: &Analysis,
    target: &Target,
    unroll: usize,
    max_paths: usize,
    session: &mut Session,
) -> Exploration {
    let (function, proved) = (target.function, Default::default());
    let settings = Settings {
        strategy: Strategy::Unroll(unroll),
        checks_overflow: false,
        checks_raise: true,
        assumes_limits: true,
        fuel: FUEL,
        term_limit: None,
        deadline: session.deadline(),
        proved: &proved,
    };
    let subject = Subject::new(analysis, target.clone());
    let (mut paths, mut complete, mut seen, mut untried) = (Vec::new(), true, BTreeMap::new(), vec![Vec::new()]);
    while let Some(choices) = untried.pop() {
        if paths.len() == max_paths || session.is_spent() {
            complete = false;
            break;
        }
        let (forks, decisions) = (Vec::new(), Vec::new());
        let explorer = std::cell::RefCell::new(Explorer {
            session,
            choices,
            made: 0,
            forks,
            decisions,
            untried: &mut untried,
            seen: &mut seen,
            is_certain: true,
        });
        let explored = silu_smt::unless_overrun(|| {
            let mut executor = Executor::new(analysis, settings, Some(&explorer));
            let (inputs, mut state) = executor.enter(function);
            executor.assume_receiver(function, &target.receivers, &inputs, &mut state);
            let (path, ending) = match executor.run(function, &inputs, state) {
                Ok(Some((state, result))) => (
                    Some(state.path),
                    Ending::Return(show_value(&mut executor, &state.heap, &analysis.program[function].result, &result)),
                ),
                Ok(None) => (None, Ending::Exit),
                Err(Stop::Failed(site, path)) => (Some(path), Ending::Fail(site)),
                Err(Stop::Halted(path)) => (Some(path), Ending::Exit),
                Err(Stop::Abandoned(path)) => (Some(path), Ending::Cut),
                Err(Stop::TooLarge | Stop::Impure) => (None, Ending::Cut),
            };
            let explorer = &mut *explorer.borrow_mut();
            let found =
                path.map(|path| (find_example(&subject, &mut executor, &inputs, &path, &ending, explorer), path));
            complete &=
                explorer.is_certain && (!matches!(ending, Ending::Cut) || matches!(found, Some((Err(Infeasible), _))));
            if let Some((Ok(example), path)) = found {
                let condition = describe(&mut executor, &path, &[Source::Branch, Source::PassedCheck], usize::MAX);
                let renderer = Renderer::new(&executor.names, analysis.program, &executor.terms);
                paths.push(ExploredPath {
                    forks: explorer.forks.iter().map(|fork| renderer.term(*fork)).collect(),
                    condition,
                    ending,
                    example,
                });
            }
        });
        complete &= explored.is_some();
    }
    let own = &analysis.program[function];
    let mut written = Vec::new();
    silu_ir::walk(&own.body, &mut |stmt| {
        written.extend(if let silu_ir::Stmt::If { span, .. } = stmt { *span } else { None })
    });
    let doubt = approximation(analysis, target);
    complete &= doubt.is_none();
    let one_sided = seen.into_iter().filter(|(span, sides)| complete && sides[0] != sides[1] && written.contains(span));
    let impossible = one_sided.map(|(span, sides)| (span, sides[0])).collect();
    Exploration { paths, complete, trouble: session.trouble.as_ref().map(ToString::to_string).or(doubt), impossible }
}

fn approximation(analysis: &Analysis, target: &Target) -> Option<String> {
    let mut found = None;
    for function in analysis.graph.reachable([target.function]) {
        walk_running(&analysis.program[function], &mut |stmt| {
            if let (Stmt::Assign { op: Op::Outside(outside), .. }, None) = (stmt, &found) {
                let place = analysis.place(outside.span, target.span);
                found = Some(format!("`{}` ({place}) is taken to give any value of its type", outside.what));
            }
        });
    }
    found
}

/// The value as a Python expression. A short new list or a new record is spelled out.
fn show_value(executor: &mut Executor, heap: &Heap, ty: &Type, value: &[Term]) -> String {
    let program = executor.analysis.program;
    let is_new = ty.is_reference() && executor.terms.as_int(value[0]).is_some();
    let length = matches!(ty, Type::List(_)).then(|| executor.length(heap, ty, value[0]));
    match (ty, length.and_then(|length| executor.terms.as_small(length))) {
        (Type::List(item), Some(count @ ..=16)) if is_new && !matches!(**item, Type::Record(_)) => {
            let items = (0..count).map(|at| {
                let at = executor.terms.int(at);
                let leaves = executor.read_all(heap, &Store::Items(ty.clone()), &[value[0], at]);
                show_value(executor, heap, item, &leaves)
            });
            format!("[{}]", items.collect::<Vec<_>>().join(", "))
        }
        (Type::Record(record), _) if is_new => {
            let fields = program[*record].fields.iter().enumerate().map(|(index, field)| {
                let leaves = executor.read_all(heap, &Store::field(program, *record, index), value);
                format!(
                    "{}={}",
                    field.name,
                    Renderer::new(&executor.names, program, &executor.terms).value(&field.ty, &leaves)
                )
            });
            format!("{}({})", program[*record].name, fields.collect::<Vec<_>>().join(", "))
        }
        _ => Renderer::new(&executor.names, program, &executor.terms).value(ty, value),
    }
}

struct Infeasible;

fn find_example(
    subject: &Subject,
    executor: &mut Executor,
    inputs: &Inputs,
    path: &Path,
    ending: &Ending,
    explorer: &mut Explorer,
) -> Result<Option<Example>, Infeasible> {
    let decisions = &explorer.decisions;
    let follows = |run: &Run| match ending {
        Ending::Return(_) => run.decisions == *decisions && run.result.is_ok(),
        Ending::Fail(site) => run.decisions == *decisions && run.failure().as_ref() == Some(site),
        Ending::Exit => run.decisions == *decisions && matches!(run.result, Err(silu_interp::Stop::Exit(..))),
        Ending::Cut => run.decisions.starts_with(decisions),
    };
    let takes_path = |input: &Input| follows(&subject.trace(input, REPLAY_STEPS / 10));
    let wanted = executor.reads.iter().map(|read| read.0).collect();
    let query = Query { assertions: vec![path.condition()], wanted, wants_applications: true, ..Query::default() };
    let mut input = None;
    for (length, plain) in [(0, false), (4, true), (8, false), (400, false)] {
        let mut attempt = Query { seeds: length.min(8), ..query.clone() };
        if length > 0
            && let Answer::Satisfiable(model) = explorer.session.solve(&mut executor.terms, query.clone())
        {
            attempt.assertions.extend(small_model_conditions(executor, &model, length, plain));
        }
        match explorer.session.solve_exactly(&mut executor.terms, attempt) {
            Answer::Satisfiable(model) => {
                input = from_model(subject, executor, inputs, &model, Reading::Plain).filter(takes_path)
            }
            Answer::Unsatisfiable if length == 0 => return Err(Infeasible),
            Answer::Unsatisfiable | Answer::Unknown(_) => {}
        }
        if input.is_some() {
            break;
        }
    }
    let mut generator = Generator::new(subject);
    let input = input.or_else(|| (0..RANDOM_INPUTS).map(|round| generator.input(1 + round / 40)).find(takes_path));
    Ok(input.filter(|_| subject.uncallable().is_none()).map(|input| {
        let (input, program) = (shrink(subject, input, takes_path), subject.analysis.program);
        let run = subject.run(&input, REPLAY_STEPS);
        let outcome = match run.result {
            Ok(value) => {
                let (objects, data) = Objects::capture(&[value]);
                repr(program, &objects, &data[0], REPR_DEPTH)
                    .filter(|_| subject.target.usage == silu_ir::Usage::Call && run.guess.is_none())
            }
            Err(silu_interp::Stop::Abort(abort)) if abort.kind != CheckKind::MissingReturn && !abort.silu_only => {
                Some(abort.class.to_string())
            }
            Err(silu_interp::Stop::Exit(..)) => Some("SystemExit".into()),
            Err(_) => None,
        };
        Example {
            replay: subject.replay_source(&input),
            stdin: subject.stdin(&input),
            outcome: outcome.filter(|_| !matches!(ending, Ending::Cut)),
        }
    }))
}
