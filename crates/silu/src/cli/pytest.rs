//! A pytest file with one test for each path. Everything from the user's program goes into it as a string literal.

use std::path::{Path, PathBuf};

use silu::internal::str_literal;
use silu::{Outcome, SymbolicPath, SymbolicReport};

const HARNESS: &str = include_str!("harness.py");

#[derive(Clone, Copy)]
pub enum Module<'a> {
    File(&'a Path),
    Text(&'a str),
}

fn literal(text: &str) -> String {
    str_literal(text.chars())
}

pub fn emit(report: &SymbolicReport, module: Module, destination: &Path) -> String {
    let (source, name) = match module {
        Module::File(file) => {
            let path = relative(file, destination).to_string_lossy().into_owned();
            (format!("(Path(__file__).resolve().parent / {}).read_bytes()", literal(&path)), path)
        }
        Module::Text(text) => (literal(text), "source.si".into()),
    };
    let harness = HARNESS.replace("SOURCE = b\"\"", "SOURCE = \0").replacen(
        "NAME = \"\"",
        &format!("NAME = {}", literal(&name)),
        1,
    );
    let mut text = harness.replacen('\0', &source, 1);
    for (number, function) in report.functions.iter().enumerate() {
        let stem: String = function.name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
        for (index, path) in function.paths.iter().enumerate() {
            let (marker, body) = match body(path) {
                Ok(body) => (String::new(), body),
                Err(why) => (format!("@pytest.mark.skip(reason={})\n", literal(why)), String::new()),
            };
            text += &format!(
                "\n\n{marker}def test_{}_{stem}_{}() -> None:\n    {}\n{body}",
                number + 1,
                index + 1,
                literal(&path.condition)
            );
        }
    }
    text
}

/// The statements of the test, or why CPython cannot check this path.
fn body(path: &SymbolicPath) -> Result<String, &'static str> {
    let replay = path.replay.as_ref().ok_or("no input was found that takes this path")?;
    let call = if path.stdin.is_empty() {
        format!("run({})", literal(replay))
    } else {
        format!("run({}, {})", literal(replay), literal(&path.stdin))
    };
    Ok(match (path.outcome, &path.value, &path.exception) {
        (Outcome::Cut, ..) => return Err("the path goes on past the bound"),
        (_, Some(value), _) if value.contains('{') => {
            format!("    assert sorted(repr({call})) == sorted({})  # A set has no fixed order.\n", literal(value))
        }
        (_, Some(value), _) => format!("    assert repr({call}) == {}\n", literal(value)),
        (Outcome::Return, ..) => format!("    assert {call} is not None\n"),
        (_, _, Some(class)) => format!(
            "    with pytest.raises(BaseException) as caught:\n        {call}\n    assert caught.typename == {}\n",
            literal(class)
        ),
        _ if path.check.as_ref().is_some_and(|check| check.kind == "missing-return") => {
            format!("    assert {call} is None\n")
        }
        _ => return Err("CPython does not stop where Silu does"),
    })
}

/// The way from the folder of `from` to `file`, so that the two can be moved together.
fn relative(file: &Path, from: &Path) -> PathBuf {
    let folder = from.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let (Ok(file), Ok(folder)) = (file.canonicalize(), folder.canonicalize()) else { return file.into() };
    let shared = file.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    folder
        .components()
        .skip(shared)
        .map(|_| std::path::Component::ParentDir)
        .chain(file.components().skip(shared))
        .collect()
}
