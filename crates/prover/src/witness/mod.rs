//! Concrete inputs: made from a model or at random, run in the interpreter, shrunk, and written as Python.

mod generate;
mod model;
mod outcome;
mod shrink;
mod source;

use std::cell::Cell;

use silu_interp::{Console, Datum, Limits, Machine, Object, Objects, Stop, Value};
use silu_ir::{Constant, Construction, FunctionId, GlobalId, Origin, RecordId, Type};

pub use self::generate::Generator;
pub use self::model::{from_model, small_model_conditions};
pub use self::outcome::Outcome;
pub use self::shrink::shrink;
pub use self::source::{int_literal, namespace_of, repr};
use crate::analysis::Analysis;
use crate::exec::Site;

/// Below CPython's default limit of 1,000, so that a witness fails there as it does here.
const CALL_DEPTH: usize = 450;

/// One value for each of the [`Subject`]'s roots. Only a global can be absent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Input {
    pub objects: Objects,
    pub values: Vec<Option<Datum>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Root {
    Parameter(usize),
    Global(GlobalId),
    CommandLine,
    Stdin,
}

/// A function, with all that a run of it depends on.
pub struct Subject<'a> {
    pub analysis: &'a Analysis<'a>,
    pub function: FunctionId,
    pub roots: Vec<(Root, Type)>,
    /// For an `__init__`, whose `self` is no input.
    constructs: Option<RecordId>,
    constants: Vec<Option<Value>>,
    /// The interpreter's steps in all runs so far.
    pub steps: Cell<u64>,
}

pub struct Run {
    pub result: Result<Value, Stop>,
    pub decisions: Vec<bool>,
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
            }),
            _ => None,
        }
    }

    pub fn is_rejected(&self) -> bool {
        matches!(&self.result, Err(Stop::Abort(abort)) if abort.is_rejection)
    }
}

impl<'a> Subject<'a> {
    pub fn new(analysis: &'a Analysis<'a>, id: FunctionId) -> Self {
        let (program, footprint) = (analysis.program, analysis.footprint(id));
        let function = &program[id];
        let constructs = match function.origin {
            Origin::Method(record) if program[record].construction == Construction::Init(id) => Some(record),
            _ => None,
        };
        let parameters = function.parameters().iter().enumerate().skip(usize::from(constructs.is_some()));
        let mut roots: Vec<(Root, Type)> =
            parameters.map(|(index, parameter)| (Root::Parameter(index), parameter.ty.clone())).collect();
        let mut constants = vec![None; program.globals.len()];
        if !matches!(function.origin, Origin::Module { .. }) && !footprint.globals.is_empty() {
            let live = analysis.constants.objects.instantiate();
            analysis
                .constants
                .values
                .iter()
                .for_each(|(global, datum)| constants[global.index()] = Some(datum.to_value(&live)));
            let variables = footprint
                .globals
                .iter()
                .filter(|global| constants[global.index()].is_none() && !program[**global].hidden);
            roots.extend(variables.map(|global| (Root::Global(*global), program[*global].ty.clone())));
        }
        roots.extend(footprint.reads_arguments.then(|| (Root::CommandLine, Type::List(Type::Str.into()))));
        roots.extend(footprint.reads_stdin.then_some((Root::Stdin, Type::Str)));
        Self { analysis, function: id, roots, constructs, constants, steps: 0.into() }
    }

    /// The same function in another lowering of the program, if it takes the same inputs there.
    pub fn moved_to(&self, analysis: &'a Analysis<'a>) -> Option<Self> {
        let moved = Self::new(analysis, self.function);
        let has_same_roots = moved.roots.iter().map(|root| root.0).eq(self.roots.iter().map(|root| root.0));
        (has_same_roots && analysis.program[self.function].skip.is_none()).then_some(moved)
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

    fn run_with(&self, input: &Input, steps: u64, decisions: Option<Vec<bool>>) -> Run {
        let (program, stdin, mut output) = (self.analysis.program, self.stdin(input), std::io::sink());
        if !source::can_be_written(program, input) {
            self.steps.set(self.steps.get() + 20 + input.objects.0.len() as u64);
            return Run { result: Err(Stop::Exhausted(silu_interp::Resource::Steps, None)), decisions: Vec::new() };
        }
        let mut stdin = stdin.as_bytes();
        let mut machine = Machine::new(
            program,
            Console { input: &mut stdin, output: &mut output },
            Limits { steps, depth: CALL_DEPTH },
        );
        let (live, arguments) = self.prepare(&mut machine, input);
        let result = self.evaluate_defaults(&mut machine).and_then(|()| {
            machine.decisions = decisions;
            machine.run(self.function, arguments)
        });
        self.steps.set(self.steps.get() + (steps - machine.limits.steps) + 20 + live.len() as u64);
        Run { result, decisions: machine.decisions.unwrap_or_default() }
    }

    /// Sets the globals. Returns the input's objects, and the arguments.
    fn prepare(&self, machine: &mut Machine, input: &Input) -> (Vec<Value>, Vec<Value>) {
        let program = self.analysis.program;
        machine.globals.clone_from(&self.constants);
        let live = input.objects.instantiate();
        let blank = |record: RecordId| {
            Objects(vec![Object::Record(record, vec![Datum::NONE; program[record].fields.len()])]).instantiate()
        };
        let mut arguments = self.constructs.map(blank).unwrap_or_default();
        for ((root, _), datum) in self.roots.iter().zip(&input.values) {
            let value = datum.as_ref().map(|datum| datum.to_value(&live));
            match root {
                Root::Parameter(_) => arguments.extend(value),
                Root::Global(global) => machine.globals[global.index()] = value,
                Root::CommandLine => machine.arguments = value.unwrap_or_default(),
                Root::Stdin => {}
            }
        }
        (live, arguments)
    }

    /// A witness cannot set a default argument, so a mutable one starts as it was defined.
    fn evaluate_defaults(&self, machine: &mut Machine) -> Result<(), Stop> {
        let program = self.analysis.program;
        let is_module = matches!(program[self.function].origin, Origin::Module { .. });
        for &global in self
            .analysis
            .footprint(self.function)
            .globals
            .iter()
            .filter(|global| program[**global].hidden && !is_module)
        {
            match program[global].initializer {
                _ if machine.globals[global.index()].is_some() => {}
                Some(initializer) if self.analysis.constants.evaluated.contains(&global) => {
                    machine.globals[global.index()] = Some(machine.run(initializer, Vec::new())?);
                }
                _ => return Err(Stop::Exhausted(silu_interp::Resource::Steps, None)),
            }
        }
        Ok(())
    }
}

/// Which member of a union the datum is.
pub fn member_holding(members: &[Type], datum: &Datum, objects: &Objects) -> usize {
    let holds = |member: &Type| match (datum, member) {
        (Datum::Scalar(constant), _) => constant.ty() == *member,
        (Datum::Tuple(_), _) => matches!(member, Type::Tuple(_)),
        (Datum::Object(index), Type::Record(record)) => {
            matches!(&objects.0[*index], Object::Record(found, _) if found == record)
        }
        (Datum::Object(_), _) => member.is_reference(),
    };
    members.iter().position(holds).expect("a datum has the type of its place")
}

fn text_datum(text: Vec<char>, ty: &Type) -> Datum {
    Datum::Scalar(match ty {
        Type::Bytes => Constant::Bytes(Vec::from_iter(text.into_iter().map(|c| c as u8)).into()),
        _ => Constant::Str(text.into()),
    })
}

/// The data directly inside an object: a table's keys and values alternate.
fn contents(object: &Object) -> Vec<&Datum> {
    match object {
        Object::List(items) | Object::Record(_, items) => items.iter().collect(),
        Object::Table(entries) => entries.iter().flat_map(|(key, value)| [key, value]).collect(),
    }
}
