//! Brings an input to life in the interpreter, as its source would under CPython.

use silu_interp::{Action, ActionKind, Datum, Machine, Object, Objects, Value};
use silu_ir::{DefaultValue, RecordId};

use super::makers::{Slot, slots};
use super::plan::Step;
use super::{Input, Obstacle, Root, Subject, objects_in};

pub struct Built {
    /// One for each object of the input.
    pub live: Vec<Value>,
    pub arguments: Vec<Value>,
}

struct Builder<'b, 'm> {
    subject: &'b Subject<'b>,
    machine: &'b mut Machine<'m>,
    objects: &'b Objects,
    /// Unset for an object that does not exist yet.
    live: Vec<Value>,
}

/// Whether a root is set before any constructor runs. Any other needs the objects first.
pub fn comes_first(root: Root, datum: Option<&Datum>) -> bool {
    matches!(root, Root::Global(_) | Root::Call(_)) && objects_in(datum).is_empty()
}

impl Subject<'_> {
    /// Also sets the machine's globals.
    pub(super) fn build(&self, machine: &mut Machine, input: &Input) -> Result<Built, Obstacle> {
        let steps = self.plan(input)?.steps;
        let named = self.analysis.traits[self.function.index()].compares_nans.then(|| with_named_nans(input.clone()));
        let input = named.as_ref().unwrap_or(input);
        machine.globals = self.globals.fresh();
        machine.checks_loads = self.analysis.aliasing.has_casts || self.footing.has_partners();
        let live =
            if steps.is_some() { vec![Value::Unset; input.objects.0.len()] } else { input.objects.instantiate() };
        let mut builder = Builder { subject: self, machine, objects: &input.objects, live };
        let roots = self.roots.iter().zip(&input.values).map(|(root, datum)| (root.0, datum.as_ref()));
        let (early, late): (Vec<_>, Vec<_>) = roots.partition(|(root, datum)| comes_first(*root, *datum));
        early.into_iter().try_for_each(|(root, datum)| builder.set(root, datum))?;
        steps.into_iter().flatten().try_for_each(|step| builder.step(step))?;
        late.into_iter().try_for_each(|(root, datum)| builder.set(root, datum))?;
        let arguments =
            builder.arguments(&slots(&self.analysis.program[self.function]), input.values.iter().flatten())?;
        Ok(Built { live: builder.live, arguments })
    }
}

impl Builder<'_, '_> {
    fn set(&mut self, root: Root, datum: Option<&Datum>) -> Result<(), Obstacle> {
        match root {
            Root::Global(global) => {
                self.machine.globals[global.index()] = datum.map(|it| self.value(it)).transpose()?
            }
            Root::CommandLine => {
                self.machine.arguments = datum.map(|it| self.value(it)).transpose()?.unwrap_or_default()
            }
            Root::Call(target) if let Some(Datum::Tuple(arguments)) = datum => {
                let function = self.subject.analysis.program.targets[target].function;
                let arguments = arguments.iter().map(|it| it.to_value(&[])).collect();
                self.machine.run(function, arguments).map_err(|_| Obstacle::Other)?;
            }
            Root::Call(_) | Root::Parameter(_) | Root::Stdin => {}
        }
        Ok(())
    }

    fn step(&mut self, step: Step) -> Result<(), Obstacle> {
        match step {
            Step::Make(index) => self.make(index),
            Step::Act(index, position) => {
                let Object::Recipe(class, actions) = &self.objects.0[index] else {
                    unreachable!("only a recipe has actions")
                };
                self.act(*class, &actions[position], Some(self.live[index].clone())).map(drop)
            }
        }
    }

    fn value(&mut self, datum: &Datum) -> Result<Value, Obstacle> {
        objects_in([datum]).into_iter().try_for_each(|index| self.make(index))?;
        Ok(datum.to_value(&self.live))
    }

    fn make(&mut self, index: usize) -> Result<(), Obstacle> {
        self.live[index] = match &self.objects.0[index] {
            _ if !matches!(self.live[index], Value::Unset) => return Ok(()),
            Object::Recipe(class, actions) => self.act(*class, &actions[0], None)?,
            object => {
                objects_in(object.contents()).into_iter().try_for_each(|inner| self.make(inner))?;
                object.to_value(&self.live)
            }
        };
        Ok(())
    }

    fn arguments<'d>(&mut self, slots: &[Slot], data: impl Iterator<Item = &'d Datum>) -> Result<Vec<Value>, Obstacle> {
        let each = slots.iter().zip(data).map(|(slot, datum)| match (datum, slot.default) {
            (Datum::Absent, Some(DefaultValue::Constant(constant))) => Ok(constant.into()),
            (Datum::Absent, Some(DefaultValue::Global(global))) => {
                let program = self.subject.analysis.program;
                // The default is what the global held when the function was defined.
                let is_original = !self.subject.globals.assigned.contains(global);
                let value = self.machine.globals[global.index()].clone();
                value.filter(|value| is_original && value.is_of(slot.ty, program)).ok_or(Obstacle::Global(*global))
            }
            _ => self.value(datum),
        });
        each.collect()
    }

    fn act(&mut self, class: RecordId, action: &Action, object: Option<Value>) -> Result<Value, Obstacle> {
        let (makers, program) = (&self.subject.makers, self.subject.analysis.program);
        let arguments = self.arguments(&makers.slots(class, action.kind), action.arguments.iter())?;
        match (makers.function(class, action.kind), action.kind, object) {
            (Some(function), _, object) => {
                self.machine.run(function, object.into_iter().chain(arguments).collect()).map_err(|stop| match stop {
                    silu_interp::Stop::Unknown(silu_interp::Unknown::Outside(outside)) => Obstacle::Outside(outside),
                    _ => Obstacle::State(class),
                })
            }
            (None, ActionKind::Tie(field), Some(Value::Record(instance))) => {
                let mut fields = instance.fields.borrow_mut();
                fields[field] = arguments[0].clone();
                program[class].fields[field].flag.into_iter().for_each(|flag| fields[flag] = Value::Bool(true));
                Ok(Value::None)
            }
            (None, ..) => Ok(Value::record(class, arguments)),
        }
    }
}

/// Each `float("nan")` in a witness is an object of its own.
fn with_named_nans(mut input: Input) -> Input {
    let mut pending = Vec::from_iter(
        input.objects.0.iter_mut().flat_map(Object::contents_mut).chain(input.values.iter_mut().flatten()),
    );
    let mut count = 0;
    while let Some(datum) = pending.pop() {
        match datum {
            Datum::Scalar(silu_ir::Constant::Float(value)) if value.is_nan() => {
                count += 1;
                *value = silu_interp::named_nan(count);
            }
            Datum::Tuple(items) => pending.extend(items),
            Datum::Scalar(_) | Datum::Object(_) | Datum::Absent => {}
        }
    }
    input
}
