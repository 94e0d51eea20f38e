//! The prover trusts the library's contracts, so they are checked here on every small argument.

use std::path::Path;

use silu_interp::{Console, Limits, Machine};

const PROGRAM: &str = include_str!("../../../tests/programs/library.si");

#[test]
fn builtins_keep_their_contracts_with_either_kind_of_int() {
    for name in ["library.si", "library.py"] {
        let lowered = silu_front::lower_text(Path::new(name), PROGRAM, Default::default()).expect("it parses");
        assert!(lowered.problems.is_empty(), "{:?}", lowered.problems);
        let (mut input, mut output) = (std::io::empty(), Vec::new());
        let console = Console { input: &mut input, output: &mut output };
        let mut machine = Machine::new(&lowered.program, console, Limits { steps: u64::MAX, depth: 100 });
        machine.checks_library_contracts = true;
        let result = machine.run(lowered.program.main, Vec::new());
        let last_line = String::from_utf8_lossy(&output).lines().last().map(String::from);
        assert!(result.is_ok(), "{name}: {result:?} after {last_line:?}");
    }
}
