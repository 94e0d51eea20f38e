//! All that can be seen of one run, for comparing it with another.

use rustc_hash::FxHashSet;
use silu_interp::{Console, Datum, Limits, Machine, Object, Objects, Stop, Value};
use silu_ir::text::str_literal;
use silu_ir::{CheckKind, Constant, Construction, FunctionId};

use super::build::Built;
use super::{CALL_DEPTH, Input, Root, Subject, repr};
use silu_interp::SetOrder;

/// Values are shown to this depth and length.
const SHOWN_DEPTH: usize = 10;
const SHOWN_LENGTH: usize = 200;

pub struct Outcome {
    function: FunctionId,
    stop: Option<Stop>,
    printed: Vec<u8>,
    has_walked_set: bool,
    objects: Objects,
    result: Datum,
    /// As they are afterwards: each root, then each object of the input.
    state: Vec<Option<Datum>>,
}

impl Subject<'_> {
    /// Runs any function that takes the subject's arguments. Nothing if the run is one that is left out: it is too
    /// long, it overflows, it stops where CPython would go on, or it depends on the order of a set.
    pub fn outcome(&self, function: FunctionId, input: &Input, steps: u64) -> Option<Outcome> {
        let first = self.outcome_in_order(function, input, steps, SetOrder::default())?;
        let agrees = |order| self.outcome_in_order(function, input, steps, order).is_some_and(|it| it.is_like(&first));
        (!first.has_walked_set || SetOrder::others().all(agrees)).then_some(first)
    }

    fn outcome_in_order(&self, function: FunctionId, input: &Input, steps: u64, order: SetOrder) -> Option<Outcome> {
        let (program, stdin, mut printed) = (self.analysis.program, self.stdin(input), Vec::new());
        let mut stdin = stdin.as_bytes();
        let console = Console { input: &mut stdin, output: &mut printed };
        let mut machine = Machine::new(program, console, Limits { steps, depth: CALL_DEPTH });
        machine.set_order = order;
        let Built { live, arguments } = self.build(&mut machine, input).ok()?;
        let result = machine.run(function, arguments.clone());
        self.steps.set(self.steps.get() + (steps - machine.limits.steps) + 20 + 4 * live.len() as u64);
        let (result, stop) = match result {
            Ok(value) => (value, None),
            Err(Stop::Abort(abort))
                if abort.kind == CheckKind::Overflow || (abort.silu_only && program[abort.span.file].is_python()) =>
            {
                return None;
            }
            Err(Stop::Exhausted(..) | Stop::Io(_) | Stop::Unknown(_)) => return None,
            Err(stop) => (Value::None, Some(stop)),
        };
        let roots = self.roots.iter().map(|(root, _)| match root {
            Root::Parameter(index) => Some(arguments[*index].clone()),
            Root::Global(global) => machine.globals[global.index()].clone(),
            Root::CommandLine => Some(machine.arguments.clone()),
            Root::Call(_) | Root::Stdin => None,
        });
        let values: Vec<Option<Value>> = roots.chain(live.into_iter().map(Some)).collect();
        let (objects, mut data) = Objects::capture(&Vec::from_iter(values.iter().flatten().cloned().chain([result])));
        let (result, mut data) = (data.pop().expect("the result is last"), data.into_iter());
        let state = values.iter().map(|value| value.as_ref().and_then(|_| data.next())).collect();
        let has_walked_set = machine.has_walked_set;
        Some(Outcome { has_walked_set, function, stop, printed, objects, result, state })
    }

    /// How the run ends, and what else sets it apart from the other.
    pub fn describe(&self, outcome: &Outcome, other: &Outcome) -> String {
        // Every object is shown by its fields, as a dataclass is.
        let mut program = self.analysis.program.clone();
        program.records.iter_mut().for_each(|record| record.construction = Construction::Dataclass);
        let show = |datum| {
            let text = repr(&program, &outcome.objects, datum, SHOWN_DEPTH);
            shortened(&text.unwrap_or("a value too deep to show".into()))
        };
        let function = &program[outcome.function];
        let mut parts = vec![match &outcome.stop {
            None if other.stop.is_none() && outcome.same(other, [&outcome.result, &other.result]) => "returns".into(),
            None => format!("returns {}", show(&outcome.result)),
            Some(Stop::Abort(abort)) => {
                let lead = if abort.kind == CheckKind::Raise { "" } else { "aborts: " };
                format!("{lead}{} at line {}", abort.summary, program.position(abort.span).line)
            }
            Some(Stop::Exit(_, Some(message))) => format!("exits with {}", shortened(&str_literal(message.chars()))),
            Some(Stop::Exit(status, None)) => format!("exits with status {status}"),
            Some(Stop::Exhausted(..) | Stop::Io(_) | Stop::Unknown(_)) => unreachable!("such a run has no outcome"),
        }];
        if outcome.returns()
            && other.returns()
            && outcome.same(other, [&outcome.result, &other.result])
            && !outcome.shares_like(other)
        {
            let count = outcome.places_in_result().into_iter().collect::<FxHashSet<_>>().len();
            parts = vec![format!("returns {}, which is made of {count} distinct objects", show(&outcome.result))];
        }
        if outcome.printed != other.printed {
            parts
                .push(format!("prints {}", shortened(&str_literal(String::from_utf8_lossy(&outcome.printed).chars()))));
        }
        for (index, (root, _)) in self.roots.iter().enumerate().filter(|it| !outcome.same_state(other, it.0)) {
            let name = match root {
                Root::Parameter(index) => function.locals[*index].name.as_deref().unwrap_or("_"),
                Root::Global(global) => &program[*global].name,
                Root::Call(_) | Root::CommandLine | Root::Stdin => "sys.argv",
            };
            let value = outcome.state[index].as_ref().map_or("unset".into(), |datum| format!("as {}", show(datum)));
            parts.push(format!("leaves {name} {value}"));
        }
        let differs_at = |index| !outcome.same_state(other, index);
        if !(0..self.roots.len()).any(differs_at) && (self.roots.len()..outcome.state.len()).any(differs_at) {
            parts.push("and differs in an object that its arguments no longer hold".into());
        }
        parts.join(", ")
    }
}

fn shortened(text: &str) -> String {
    text.char_indices().nth(SHOWN_LENGTH).map_or(text.into(), |(end, _)| format!("{}...", &text[..end]))
}

impl Outcome {
    pub fn returns(&self) -> bool {
        self.stop.is_none()
    }

    pub fn is_like(&self, other: &Outcome) -> bool {
        let ends_alike = match (&self.stop, &other.stop) {
            (None, None) => self.same(other, [&self.result, &other.result]) && self.shares_like(other),
            (Some(Stop::Abort(a)), Some(Stop::Abort(b))) => {
                a.kind == b.kind && (a.kind != CheckKind::Raise || a.class == b.class)
            }
            (Some(Stop::Exit(a, first)), Some(Stop::Exit(b, second))) => a == b && first == second,
            _ => false,
        };
        let mut pairs = self.state.iter().zip(&other.state);
        let known = pairs.clone().filter_map(|(a, b)| Some([a.as_ref()?, b.as_ref()?]));
        ends_alike
            && self.printed == other.printed
            && self.all_same(other, known.collect())
            && pairs.all(|(a, b)| a.is_some() == b.is_some())
    }

    fn same_state(&self, other: &Outcome, index: usize) -> bool {
        match (&self.state[index], &other.state[index]) {
            (Some(a), Some(b)) => self.same(other, [a, b]),
            (a, b) => a == b,
        }
    }

    /// For results with the same contents: whether the places that hold one object are the same in both.
    fn shares_like(&self, other: &Outcome) -> bool {
        self.places_in_result() == other.places_in_result()
    }

    /// For each place in the result that holds an object, the first place that holds that object.
    fn places_in_result(&self) -> Vec<usize> {
        let (mut first_places, mut places, mut pending) =
            (rustc_hash::FxHashMap::default(), Vec::new(), super::objects_in([&self.result]));
        while let Some(object) = pending.pop() {
            let first = *first_places.entry(object).or_insert(places.len());
            if first == places.len() {
                pending.extend(super::objects_in(self.objects.0[object].contents()));
            }
            places.push(first);
        }
        places
    }

    fn same(&self, other: &Outcome, pair: [&Datum; 2]) -> bool {
        self.all_same(other, vec![pair])
    }

    /// By contents, through any cycles. The two zeros differ, NaN equals itself, and only a set has no order.
    fn all_same<'o>(&'o self, other: &'o Outcome, mut pending: Vec<[&'o Datum; 2]>) -> bool {
        let mut seen = FxHashSet::default();
        while let Some(pair) = pending.pop() {
            let [first, second]: [Vec<&Datum>; 2] = match pair {
                [Datum::Scalar(Constant::Float(a)), Datum::Scalar(Constant::Float(b))] => {
                    if a.to_bits() != b.to_bits() && !(a.is_nan() && b.is_nan()) {
                        return false;
                    }
                    continue;
                }
                [Datum::Scalar(a), Datum::Scalar(b)] if a == b => continue,
                [Datum::Absent, Datum::Absent] => continue,
                [Datum::Tuple(a), Datum::Tuple(b)] => [a, b].map(|items| items.iter().collect()),
                [Datum::Object(a), Datum::Object(b)] if !seen.insert((*a, *b)) => continue,
                [Datum::Object(a), Datum::Object(b)] => match [&self.objects.0[*a], &other.objects.0[*b]] {
                    [Object::Table(_, a), Object::Table(_, b)]
                        if a.iter().chain(b).all(|entry| entry.1 == Datum::NONE) =>
                    {
                        [a, b].map(|entries| {
                            let mut keys = Vec::from_iter(entries.iter().map(|entry| &entry.0));
                            keys.sort_by_cached_key(|key| format!("{key:?}"));
                            keys
                        })
                    }
                    [Object::Record(a, _), Object::Record(b, _)] if a != b => return false,
                    [a, b] if std::mem::discriminant(a) == std::mem::discriminant(b) => [a, b].map(Object::contents),
                    _ => return false,
                },
                _ => return false,
            };
            if first.len() != second.len() {
                return false;
            }
            pending.extend(first.into_iter().zip(second).map(<[_; 2]>::from));
        }
        true
    }
}
