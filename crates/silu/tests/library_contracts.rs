//! The prover trusts the library's contracts. Here most are proved, and all are checked on every small argument.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use silu_interp::{Console, Limits, Machine};
use silu_ir::{Function, FunctionId, Integers, Origin, Program};
use silu_prover::{Options, Prover, Verdict};
use silu_smt::Solver;

const PROGRAM: &str = include_str!("../../../tests/programs/library.si");
/// These use the rest of the builtins, on fewer arguments.
const MORE_PROGRAMS: [&str; 2] = [
    include_str!("../../../tests/programs/standard_modules.si"),
    include_str!("../../../tests/programs/wrapped_containers.si"),
];

const MODELS: &str = include_str!("../../../tests/inputs/models.py");

/// `docs/runtime.md` says what each of these would take.
const ONLY_TESTED: &str = "counted float_text huge_logarithm int__bit_count int_text integer_root math__frexp \
    occurrences round_decimal set_become set_difference set_intersection set_union sorted_by sorted_items split_on \
    str__swapcase str__title unbounded_selections vector_length";

/// With 64-bit ints, and with unbounded ones.
fn programs(text: &str) -> [Program; 2] {
    ["library.si", "library.py"].map(|name| {
        let options = silu_lower::Options { checks_library: true, ..Default::default() };
        let lowered = silu_lower::lower_text(Path::new(name), text, options).expect("it parses");
        assert!(lowered.problems.is_empty(), "{:?}", lowered.problems);
        lowered.program
    })
}

fn solver() -> Solver {
    Solver::new(std::env::var_os("SILU_Z3").unwrap_or("z3".into()).into())
}

/// As an ordinary function its body is followed, and its contract is an obligation.
fn verdict_on_contract(program: &Program, id: FunctionId, timeout: Duration, solver: &mut Solver) -> Verdict {
    let mut alone = program.clone();
    alone.functions[id.index()].origin = Origin::TopLevel;
    let options =
        Options { unroll: 2, timeout, checks_overflow: false, checks_raise: true, explain: false, isolated: true };
    Prover::new(&alone, options).verify_function(id, solver).verdict.clone()
}

#[test]
fn builtins_keep_their_contracts_on_small_arguments() {
    for program in MORE_PROGRAMS.into_iter().chain([PROGRAM]).flat_map(programs) {
        let (mut input, mut output) = (std::io::empty(), Vec::new());
        let console = Console { input: &mut input, output: &mut output };
        let mut machine = Machine::new(&program, console, Limits { steps: u64::MAX, depth: 100 });
        machine.checks_library_contracts = true;
        let result = machine.run(program.main, Vec::new());
        let last_line = String::from_utf8_lossy(&output).lines().last().map(String::from);
        assert!(result.is_ok(), "{:?}: {result:?} after {last_line:?}", program.integers);
    }
}

#[test]
fn builtins_are_proved_to_keep_their_contracts() {
    let prove = || {
        let mut solver = solver();
        let (mut proved, mut open) = (BTreeSet::new(), Vec::new());
        for program in MORE_PROGRAMS.into_iter().chain([PROGRAM]).flat_map(programs) {
            for id in program.function_ids() {
                let Function { name, origin, .. } = &program[id];
                if *origin != (Origin::Library { summarized: true }) || ONLY_TESTED.split(' ').any(|it| it == name) {
                    continue;
                }
                // Writing out an unbounded int can fail, so there the prover follows the body and not the contract.
                if program.integers == Integers::Unbounded && name.starts_with("repr__") {
                    continue;
                }
                match verdict_on_contract(&program, id, Duration::from_secs(30), &mut solver) {
                    Verdict::Ok => proved.extend([name.clone()]),
                    verdict => open.push(format!("{name} for {:?} ints: {verdict:?}", program.integers)),
                }
            }
        }
        assert!(open.is_empty(), "{open:#?}");
        assert!(proved.contains("str__join"), "only {proved:?} were found");
        println!("proved: {proved:?}");
    };
    std::thread::Builder::new().stack_size(silu_lower::STACK_BYTES).spawn(prove).unwrap().join().unwrap();
}

/// Short of a proof, the prover runs a function on its edge cases and on the solver's models.
#[test]
fn no_argument_is_found_that_breaks_the_contract_of_a_model() {
    let search = || {
        let options =
            silu_lower::Options { checks_library: true, purpose: silu_lower::Purpose::Prove, ..Default::default() };
        let program = silu_lower::lower_text(Path::new("models.py"), MODELS, options).expect("it parses").program;
        let others = Vec::from_iter(MORE_PROGRAMS.into_iter().chain([PROGRAM]).flat_map(programs));
        let mut untested = BTreeSet::from_iter(program.files.iter().flat_map(|file| summarized_in(&file.text)));
        untested.retain(|name| others.iter().flat_map(|it| &it.functions).all(|it| it.name != *name));
        let (wanted, mut solver) = (untested.clone(), solver());
        for id in program.function_ids().filter(|id| wanted.contains(program[*id].name.as_str())) {
            let (name, verdict) =
                (&program[id].name, verdict_on_contract(&program, id, Duration::from_secs(1), &mut solver));
            assert!(!matches!(verdict, Verdict::Abort(_)), "{name}: {verdict:?}");
            untested.remove(name.as_str());
        }
        assert!(untested.is_empty(), "no test reaches {untested:?}");
    };
    std::thread::Builder::new().stack_size(silu_lower::STACK_BYTES).spawn(search).unwrap().join().unwrap();
}

fn summarized_in(library: &str) -> impl Iterator<Item = &str> {
    library.split("@summarized\n").skip(1).filter_map(|rest| rest.split_once("def ")?.1.split(['(', '[']).next())
}
