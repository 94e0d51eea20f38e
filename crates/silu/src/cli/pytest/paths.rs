//! One test for each path, which pins what the code does today.

use std::path::Path;

use silu::{Error, Outcome, SymbolicPath, SymbolicReport};

use super::{Module, Suite, Test, literal, witness};

const ABOUT: &str = "symbolic --emit-tests`: one test for each path, which pins what the code does today.";

pub fn for_paths(report: &SymbolicReport, module: Module, destination: &Path) -> Result<(), Error> {
    let mut suite = Suite::new(destination);
    suite.imports.insert("import pytest".into());
    for function in &report.functions {
        for (number, path) in (1..).zip(&function.paths) {
            let test = test_of(&mut suite, module, &function.name, path).unwrap_or_else(|why| Test {
                marker: Some(format!("@pytest.mark.skip(reason={})", literal(why))),
                ..Test::default()
            });
            suite.add(&format!("{} {number}", function.name), &path.condition, test);
        }
    }
    suite.write(ABOUT)
}

/// An error says why CPython cannot check this path.
fn test_of(suite: &mut Suite, module: Module, name: &str, path: &SymbolicPath) -> Result<Test, &'static str> {
    let replay = path.replay.as_ref().ok_or("no input was found that takes this path")?;
    let (mut test, mut statements) = suite.prepare(module, replay, &path.stdin);
    let call = statements.pop().ok_or("top-level code has no call to make")?;
    let lacks_return = path.check.as_ref().is_some_and(|check| check.kind == "missing-return");
    statements.extend(match (path.outcome, path.value.as_deref(), &path.exception) {
        (Outcome::Cut, ..) => return Err("the path goes on past the bound"),
        // The call is of the class, and gives the object.
        (Outcome::Return, ..) if name.ends_with(".__init__") || name.ends_with(".__post_init__") => vec![call],
        (_, Some(value @ ("None" | "True" | "False")), _) => vec![format!("assert {call} is {value}")],
        (_, Some(value), _) if witness::is_plain_value(value) => vec![format!("assert {call} == {value}")],
        (_, Some(value), _) if value.contains('{') => {
            vec![format!("assert sorted(repr({call})) == sorted({})  # A set has no fixed order.", literal(value))]
        }
        (_, Some(value), _) => vec![format!("assert repr({call}) == {}", literal(value))],
        (Outcome::Return, ..) => vec![format!("assert {call} is not None")],
        (_, _, Some(class)) if witness::is_builtin(class) => {
            vec![format!("with pytest.raises({class}):"), format!("    {call}")]
        }
        (_, _, Some(class)) => vec![
            "with pytest.raises(BaseException) as caught:".into(),
            format!("    {call}"),
            format!("assert caught.typename == {}", literal(class)),
        ],
        _ if lacks_return => vec![format!("assert {call} is None")],
        _ => return Err("CPython does not stop where Silu does"),
    });
    test.lines.extend(statements);
    Ok(test)
}
