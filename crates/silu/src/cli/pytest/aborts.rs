//! One test for each place that fails, which is red for as long as it does.

use std::path::Path;

use silu::{Abort, Error, Report};
use silu_ir::CheckKind;

use super::{Module, Suite, Test, Way, indented, literal};
use crate::findings::findings;

const CRASHES: &str = include_str!("crashes.py");
const ABOUT: &str = "verify --emit-tests`: each test fails until its crash is fixed, or becomes a deliberate `raise`.";

pub fn for_aborts(report: &Report, destination: &Path) -> Result<(), Error> {
    let mut suite = Suite::new(destination);
    for finding in findings(report) {
        let (Abort { check, replay, stdin, exception, .. }, function) = (finding.abort, finding.function);
        let module = Module::File(&function.location.file);
        let (mut test, mut statements) = match function.name.as_str() {
            "<module>" => as_program(&mut suite, module, finding.abort),
            _ => suite.prepare(module, replay, stdin),
        };
        // The user has asked for a `raise` to count as a crash.
        if check.check_kind() != CheckKind::Raise {
            suite.support.insert(CRASHES);
            statements = ["with no_crash():".into()].into_iter().chain(indented(statements)).collect();
        }
        test.lines.extend(statements);
        let place = format!("{}:{}", suite.path_to(&check.location.file), check.location.line);
        suite.add(
            &format!("{} {}", function.name, check.kind),
            &format!("{place}: {exception}: {}", check.message),
            test,
        );
    }
    suite.write(ABOUT)
}

/// The witness of top-level code only sets the scene.
fn as_program(suite: &mut Suite, module: Module, abort: &Abort) -> (Test, Vec<String>) {
    let mut test = Test::default();
    let run = match suite.way_to(module, &mut test) {
        Way::Import(name) => {
            suite.imports.insert("import runpy".into());
            let is_package = matches!(module, Module::File(file) if file.ends_with("__init__.py"));
            let name = if is_package { format!("{name}.__init__") } else { name };
            format!("runpy.run_module({}, run_name='__main__')", literal(&name))
        }
        Way::Load(arguments) => format!("load({arguments}, '__main__')"),
    };
    suite.give_input(&abort.stdin, &mut test);
    (test, abort.replay.lines().map(String::from).chain([run]).collect())
}
