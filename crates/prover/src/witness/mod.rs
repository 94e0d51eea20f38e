//! Concrete inputs: made from a model or at random, run in the interpreter, shrunk, and written as Python.

mod build;
mod generate;
mod globals;
mod invocation;
mod literal;
mod makers;
mod model;
mod outcome;
mod plan;
mod samples;
mod shrink;
mod source;
mod stores;

use std::cell::Cell;
use std::sync::Arc;

use silu_interp::{Console, Datum, Limits, Machine, Objects, Stop, Unknown, Value};
use silu_ir::{Constant, FunctionId, GlobalId, Invocation, Outside, Passing, Program, RecordId, Target, Type};

pub use self::generate::Generator;
use self::globals::Globals;
pub use self::globals::possible_runs;
pub use self::literal::{int_literal, namespace_of, repr};
use self::makers::{Makers, slots};
pub use self::model::{Reading, from_model, small_model_conditions};
pub use self::outcome::Outcome;
pub use self::shrink::shrink;
use crate::analysis::{Analysis, Footing, Site, types_within};
use silu_interp::SetOrder;

/// Below CPython's default limit of 1,000, so that a witness fails there as it does here.
const CALL_DEPTH: usize = 450;
/// A model's input is given this many steps to fail.
pub const REPLAY_STEPS: u64 = 3_000_000;

/// How hard to look: so many inputs, up to this size, each for so many steps and all for so many.
pub struct Look {
    pub inputs: usize,
    pub size: usize,
    pub steps_each: u64,
    pub steps: u64,
}

/// One value for each of the [`Subject`]'s roots. Only a global and a call can have none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Input {
    pub objects: Objects,
    pub values: Vec<Option<Datum>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Root {
    Parameter(usize),
    Global(GlobalId),
    /// The arguments for an earlier call of this target, if there is one.
    Call(usize),
    CommandLine,
    Stdin,
}

/// A target, with all that a run of it depends on.
pub struct Subject<'a> {
    pub analysis: &'a Analysis<'a>,
    pub target: Target,
    pub function: FunctionId,
    pub roots: Vec<(Root, Type)>,
    makers: Makers<'a>,
    globals: Globals,
    footing: Footing,
    /// Source can write every input that has the right types.
    is_plain: bool,
    /// The interpreter's steps in all runs so far.
    pub steps: Cell<u64>,
}

pub struct Run {
    pub result: Result<Value, Stop>,
    pub decisions: Vec<bool>,
    /// Why the target was never called.
    pub unbuilt: Option<Obstacle>,
    /// Outside code that was replayed as only one of the ways in which it may behave.
    pub guess: Option<Arc<Outside>>,
    pub met_blind_check: bool,
}

/// What keeps a state that the solver found from becoming a witness.
#[derive(Clone, Debug)]
pub enum Obstacle {
    Outside(Arc<Outside>),
    /// A witness may not assign it, and its value is not known or does not fail.
    Global(GlobalId),
    /// No way was found to bring an object of the class into that state.
    State(RecordId),
    /// No source is known for a value of the type.
    Type(Type),
    SetOrder,
    /// Code that is not modelled, or a value whose class is not known.
    Other,
}

impl Run {
    /// The check that failed, unless it was one of the function's own preconditions.
    pub fn failure(&self) -> Option<Site> {
        match &self.result {
            Err(Stop::Abort(abort)) if !abort.is_rejection => Some(Site {
                span: abort.span,
                kind: abort.kind,
                silu_only: abort.silu_only,
                summary: abort.summary.clone(),
                is_blind: false,
            }),
            _ => None,
        }
    }

    /// The class of the exception, if a check failed.
    pub fn exception(&self) -> Option<Arc<str>> {
        if let Err(Stop::Abort(abort)) = &self.result { Some(abort.class.clone()) } else { None }
    }

    pub fn is_rejected(&self) -> bool {
        self.unbuilt.is_some() || matches!(&self.result, Err(Stop::Abort(abort)) if abort.is_rejection)
    }
}

/// The function as a target, whether or not a report lists it.
pub fn target_for(program: &Program, function: FunctionId) -> Target {
    let listed = program.targets.iter().find(|target| target.function == function);
    let (name, span) = (program[function].name.clone(), program[function].span);
    let invocation = match listed {
        _ if function == program.main => return Target::of_module(program),
        Some(target) => target.invocation.clone(),
        None => Invocation::Function(name.clone()),
    };
    Target {
        name,
        span,
        function,
        invocation,
        usage: listed.map(|it| it.usage).unwrap_or_default(),
        receivers: Vec::new(),
    }
}

impl<'a> Subject<'a> {
    pub fn new(analysis: &'a Analysis<'a>, target: Target) -> Self {
        let (program, function) = (analysis.program, target.function);
        let (footprint, makers) = (analysis.footprint(function), Makers::new(analysis, function));
        let parameters = program[function].parameters().iter().enumerate();
        let mut roots =
            Vec::from_iter(parameters.map(|(index, parameter)| (Root::Parameter(index), parameter.ty.clone())));
        let globals = Globals::new(analysis, function, &makers);
        roots.extend(globals.assigned.iter().map(|global| (Root::Global(*global), program[*global].ty.clone())));
        // Twice, since it may take more than one call to empty or fill something.
        roots.extend(globals.changers.repeat(2).into_iter().map(|target| {
            let parameters = program[program.targets[target].function].parameters().iter();
            (Root::Call(target), Type::Tuple(parameters.map(|it| it.ty.clone()).collect()))
        }));
        roots.extend(footprint.reads_arguments.then(|| (Root::CommandLine, Type::List(Type::Str.into()))));
        roots.extend(footprint.reads_stdin.then_some((Root::Stdin, Type::Str)));
        let footing = Footing::new(analysis, function);
        let is_simple = |ty: &Type| match ty {
            Type::Record(_) | Type::Class(_) | Type::Any | Type::Outside(_) => false,
            Type::Dict(key, _) | Type::Set(key) => !types_within(program, [&**key]).contains(&Type::Float),
            _ => true,
        };
        let is_plain = !footing.has_partners()
            && types_within(program, roots.iter().map(|root| &root.1)).iter().all(is_simple)
            && slots(&program[function]).iter().all(|slot| {
                matches!(slot.passing, Passing::Either | Passing::Keyword)
                    || (slot.passing == Passing::Position && slot.default.is_none())
            });
        Self { analysis, target, function, roots, makers, globals, footing, is_plain, steps: 0.into() }
    }

    /// The same target in another lowering of the program, if it takes the same inputs there.
    pub fn moved_to(&self, analysis: &'a Analysis<'a>) -> Option<Self> {
        let (program, own) = (analysis.program, &self.target);
        let listed = program.targets.iter().find(|target| (&target.name, target.span) == (&own.name, own.span));
        let target = listed
            .cloned()
            .or_else(|| (own.invocation == Invocation::Module).then(|| target_for(program, program.main)))?;
        let moved = program[target.function].skip.is_none().then(|| Self::new(analysis, target))?;
        moved.roots.iter().map(|root| root.0).eq(self.roots.iter().map(|root| root.0)).then_some(moved)
    }

    /// Why no source calls the target, if none does.
    pub fn uncallable(&self) -> Option<&str> {
        if let Invocation::None(reason) = &self.target.invocation { Some(reason) } else { None }
    }

    /// False when some argument can be neither written nor left out.
    pub fn has_inputs(&self) -> bool {
        slots(&self.analysis.program[self.function]).iter().all(|slot| self.makers.rank_of_slot(slot).is_some())
    }

    /// What may have kept the run from going as the solver's model does.
    pub fn obstacle(&self, input: &Input, run: &Run) -> Option<Obstacle> {
        let stopped = match &run.result {
            Err(Stop::Unknown(Unknown::Outside(outside))) => Some(Obstacle::Outside(outside.clone())),
            Err(Stop::Unknown(Unknown::Global(global))) => Some(Obstacle::Global(*global)),
            Err(Stop::Unknown(Unknown::Field(class, _))) => Some(Obstacle::State(*class)),
            Err(Stop::Unknown(Unknown::SetOrder)) => Some(Obstacle::SetOrder),
            Err(Stop::Unknown(Unknown::Code | Unknown::Value)) => Some(Obstacle::Other),
            Ok(_) | Err(Stop::Abort(_) | Stop::Exit(..) | Stop::Exhausted(..) | Stop::Io(_)) => None,
        };
        let built = input.objects.0.iter().find_map(|object| match object {
            silu_interp::Object::Recipe(class, _) => Some(Obstacle::State(*class)),
            _ => None,
        });
        let guessed = run.guess.clone().map(Obstacle::Outside);
        run.unbuilt.clone().or(stopped).or(built).or(guessed).or(self.globals.first_fixed.map(Obstacle::Global))
    }

    pub fn stdin(&self, input: &Input) -> String {
        match self.roots.last().zip(input.values.last()) {
            Some(((Root::Stdin, _), Some(Datum::Scalar(Constant::Str(text))))) => text.iter().collect(),
            _ => String::new(),
        }
    }

    pub fn run(&self, input: &Input, steps: u64) -> Run {
        self.run_with(input, steps, None)
    }

    /// Also records the branches taken.
    pub fn trace(&self, input: &Input, steps: u64) -> Run {
        self.run_with(input, steps, Some(Vec::new()))
    }

    /// CPython has an order of its own for each set, so a failure counts only if it comes in every order that is tried.
    fn run_with(&self, input: &Input, steps: u64, decisions: Option<Vec<bool>>) -> Run {
        let (mut run, has_walked_set) = self.run_in_order(input, steps, decisions, SetOrder::default());
        if let Some(site) = run.failure().filter(|_| has_walked_set)
            && SetOrder::others()
                .any(|order| self.run_in_order(input, steps, None, order).0.failure().as_ref() != Some(&site))
        {
            run.result = Err(Stop::Unknown(Unknown::SetOrder));
        }
        run
    }

    fn run_in_order(&self, input: &Input, steps: u64, decisions: Option<Vec<bool>>, order: SetOrder) -> (Run, bool) {
        let (program, stdin, mut output) = (self.analysis.program, self.stdin(input), std::io::sink());
        let mut stdin = stdin.as_bytes();
        let console = Console { input: &mut stdin, output: &mut output };
        let mut machine = Machine::new(program, console, Limits { steps, depth: CALL_DEPTH });
        machine.set_order = order;
        let (result, unbuilt) = match self.build(&mut machine, input) {
            Ok(built) => {
                (machine.decisions, machine.guess, machine.met_blind_check) = (decisions, None, false);
                (machine.run(self.function, built.arguments), None)
            }
            Err(obstacle) => (Err(Stop::Unknown(Unknown::Value)), Some(obstacle)),
        };
        let setup = 20 + input.objects.0.len() as u64 + self.globals.size / 4;
        self.steps.set(self.steps.get() + (steps - machine.limits.steps) + setup);
        let met_blind_check = machine.met_blind_check && unbuilt.is_none();
        (
            Run {
                result,
                decisions: machine.decisions.unwrap_or_default(),
                unbuilt,
                guess: machine.guess,
                met_blind_check,
            },
            machine.has_walked_set,
        )
    }
}

fn text_datum(text: Vec<char>, ty: &Type) -> Datum {
    Datum::Scalar(match ty {
        Type::Bytes => Constant::Bytes(Vec::from_iter(text.into_iter().map(|c| c as u8)).into()),
        _ => Constant::Str(text.into()),
    })
}

/// The objects that the data are, or that their tuples hold.
fn objects_in<'d>(data: impl IntoIterator<Item = &'d Datum>) -> Vec<usize> {
    let found = data.into_iter().flat_map(|datum| match datum {
        Datum::Object(index) => vec![*index],
        Datum::Tuple(items) => objects_in(items.iter().collect::<Vec<_>>()),
        Datum::Scalar(_) | Datum::Absent => Vec::new(),
    });
    found.collect()
}
