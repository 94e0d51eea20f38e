//! Compares two functions.

use std::path::Path;
use std::time::Duration;

use serde::Serialize;
use silu_ir::{Construction, FunctionId, Origin, Program, Type};
use silu_prover::{Comparison, Equivalence, beyond_comparison};
use silu_smt::Solver;

use crate::program::without_problems;
use crate::{Diagnostic, Error, Event, Location, SCHEMA, with_large_stack, z3};

/// How to compare. Start from the default and set what differs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EquivOptions {
    /// How many iterations to search through where no proof is found. The default is 8.
    pub unroll: usize,
    /// It also scales the solver's budget of work. The default is 10 seconds.
    pub timeout: Duration,
    /// Is told if Z3 has to be fetched.
    pub notify: fn(Event),
}

impl Default for EquivOptions {
    fn default() -> Self {
        Self { unroll: 8, timeout: Duration::from_secs(10), notify: |_| {} }
    }
}

/// What is known of two functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum EquivVerdict {
    /// Proved alike on every input that meets the first one's preconditions, overflow aside.
    Equivalent,
    /// They differ on an input that was replayed in the interpreter.
    Differs,
    /// Alike within some number of iterations, but not proved.
    Bounded,
    /// Neither proved nor refuted.
    Unknown,
    /// One of them is outside what the prover can analyse.
    Skipped,
}

/// The result of [`equiv`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct EquivReport {
    schema: u32,
    /// The conclusion.
    pub verdict: EquivVerdict,
    /// For `Bounded`, `Unknown` and `Skipped`: why.
    pub reason: Option<String>,
    /// For `Differs`: Python source for each function, to be run in its module's namespace. Otherwise empty.
    pub replay: Vec<String>,
    /// The standard input for each replay.
    pub stdin: String,
    /// What each replay does, such as "returns 3".
    pub outcomes: Vec<String>,
}

impl EquivReport {
    /// As `silu equiv` exits.
    pub fn exit_code(&self) -> u8 {
        match self.verdict {
            EquivVerdict::Equivalent => 0,
            EquivVerdict::Differs => 1,
            EquivVerdict::Bounded | EquivVerdict::Unknown | EquivVerdict::Skipped => 3,
        }
    }

    pub(crate) fn new(verdict: EquivVerdict, reason: Option<String>) -> Self {
        Self { schema: SCHEMA, verdict, reason, replay: Vec::new(), stdin: String::new(), outcomes: Vec::new() }
    }
}

/// Proves that two functions, each given by its file and its `name` or `Class.method`, behave alike, or finds an input
/// that tells them apart.
pub fn equiv(first: (&Path, &str), second: (&Path, &str), options: &EquivOptions) -> Result<EquivReport, Error> {
    with_large_stack(|| {
        // Beside a `.si` file, a `.py` file has 64-bit ints too.
        let is_python = |file: &Path| file.extension().is_some_and(|extension| extension == "py");
        let has_narrow_ints = is_python(first.0) != is_python(second.0);
        let lowering =
            silu_lower::Options { purpose: silu_lower::Purpose::Prove, has_narrow_ints, ..Default::default() };
        let load = |file| without_problems(silu_lower::lower_file(file, lowering)?);
        let is_one_file = first.0.canonicalize().is_ok_and(|file| second.0.canonicalize().is_ok_and(|it| it == file));
        let (program, other) = (load(first.0)?, (!is_one_file).then(|| load(second.0)).transpose()?);
        let other = other.as_ref().unwrap_or(&program);
        compare([(&program, named(&program, first)?), (other, named(other, second)?)], options)
    })
}

/// [`Error::Usage`] says that the signatures differ.
pub(crate) fn compare(sides: [(&Program, FunctionId); 2], options: &EquivOptions) -> Result<EquivReport, Error> {
    if let Some(reason) = sides.into_iter().find_map(why_skipped) {
        return Ok(EquivReport::new(EquivVerdict::Skipped, Some(reason)));
    }
    let comparison = Comparison::new(sides).ok_or_else(|| signatures_differ(sides))?;
    let mut solver = Solver::new(z3::find(&options.notify)?);
    let decided = crate::guarded(|| comparison.decide(options.unroll, options.timeout, &mut solver));
    solver.failure.map_or(Ok(()), |how| Err(Error::Solver(how)))?;
    Ok(match decided.unwrap_or(Equivalence::Unknown(crate::STOPPED_BY_A_BUG.into())) {
        Equivalence::Equivalent => EquivReport::new(EquivVerdict::Equivalent, None),
        Equivalence::Differs(found) => EquivReport {
            replay: found.replays.into(),
            stdin: found.stdin,
            outcomes: found.outcomes.into(),
            ..EquivReport::new(EquivVerdict::Differs, None)
        },
        Equivalence::Bounded(depth) => {
            let reason = format!("no difference within {depth} iteration{}", if depth == 1 { "" } else { "s" });
            EquivReport::new(EquivVerdict::Bounded, Some(reason))
        }
        Equivalence::Unknown(reason) => EquivReport::new(EquivVerdict::Unknown, Some(reason)),
    })
}

fn named(program: &Program, (file, name): (&Path, &str)) -> Result<FunctionId, Error> {
    let origins = |id: &FunctionId| matches!(program[*id].origin, Origin::TopLevel | Origin::Method(_));
    let imported = || program.function_ids().filter(origins).filter(|id| program[*id].name == name).last();
    program
        .targets
        .iter()
        .rfind(|target| target.name == name)
        .map(|target| target.function)
        .or_else(imported)
        .ok_or_else(|| {
            let message = format!("there is no function named '{name}'");
            Error::Source(vec![Diagnostic { location: Location::whole(file), message }])
        })
}

fn why_skipped((program, id): (&Program, FunctionId)) -> Option<String> {
    let name = &program[id].name;
    let (reason, span) = match &program[id].skip {
        Some(skip) => (skip.reason.clone(), skip.span),
        None if let Some(class) = wrapper_seen_from_outside(program, id) => {
            return Some(format!("{name}: comparing a {class} is not supported"));
        }
        None => beyond_comparison(program, id)?,
    };
    Some(format!("{name}: {reason} ({}:{})", program[span.file].path.display(), program.position(span).line))
}

/// Such a class is a record in the IR, but Python does not compare it as one.
fn wrapper_seen_from_outside(program: &Program, id: FunctionId) -> Option<&str> {
    let parameters = program[id].parameters().iter().map(|parameter| &parameter.ty);
    let globals = program.globals.iter().map(|global| &global.ty);
    let (mut pending, mut seen) = (Vec::from_iter(parameters.chain(globals).chain([&program[id].result])), Vec::new());
    while let Some(ty) = pending.pop() {
        match ty {
            Type::Record(record) if matches!(program[*record].construction, Construction::Wrapper { .. }) => {
                return Some(&program[*record].name);
            }
            Type::Record(record) if !seen.contains(record) => {
                seen.push(*record);
                pending.extend(program[*record].fields.iter().map(|field| &field.ty));
            }
            Type::List(item) | Type::Dict(_, item) => pending.push(item),
            Type::Tuple(parts) | Type::Union(parts) => pending.extend(parts.iter()),
            _ => {}
        }
    }
    None
}

fn signatures_differ(sides: [(&Program, FunctionId); 2]) -> Error {
    let [first, second] = sides.map(|(program, id)| {
        let parameters = program[id].parameters().iter().enumerate().map(|(at, parameter)| {
            let is_named = program[id].signature.get(at).is_some_and(|it| it.passing == silu_ir::Passing::Keyword);
            let name = parameter.name.as_ref().filter(|_| is_named).map_or(String::new(), |name| format!("{name}: "));
            name + &program.type_name(&parameter.ty)
        });
        format!("({}) -> {}", Vec::from_iter(parameters).join(", "), program.type_name(&program[id].result))
    });
    let [one, other] = sides.map(|(program, id)| &program[id].name);
    Error::Usage(match first == second {
        true => format!("the signatures differ: both are {first}, but a class there has other fields in each file"),
        false => format!("the signatures differ: {one}{first} and {other}{second}"),
    })
}
