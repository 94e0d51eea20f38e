//! Texts that get past the patterns and parsers which a function uses.

use std::collections::BTreeSet;

use silu_ir::{FunctionId, Op, Program, Pure, Replay, Stmt};

const JSON_VALUES: [&str; 7] = ["{}", "[]", "0", "null", "\"\"", "[0]", "\"a\""];
const PATHS: [&str; 6] = ["a", "a.b", "a/b", "/", "/a", "a/b/c.d"];
const MAX_KEYS: usize = 8;

/// `texts` are the program's own, which may be keys.
pub fn samples(program: &Program, functions: &BTreeSet<FunctionId>, texts: &[Vec<char>]) -> Vec<Vec<char>> {
    let (mut patterns, mut samples) = (Vec::new(), BTreeSet::new());
    for function in functions.iter().map(|id| &program[*id]) {
        if function.is_library() && program[function.span.file].path.ends_with("paths.si") {
            samples.extend(PATHS.map(String::from));
        }
        function.walk(&mut |stmt| {
            let Stmt::Assign { op: Op::Outside(outside), .. } = stmt else { return };
            match &outside.replay {
                Replay::Pure(Pure::Pattern(pattern, _)) if !patterns.contains(&pattern) => patterns.push(pattern),
                Replay::Pure(Pure::IsJson) => samples.extend(json_texts(texts)),
                _ => {}
            }
        });
    }
    samples.extend(patterns.into_iter().flat_map(|pattern| pattern.samples()));
    samples.into_iter().map(|sample| sample.chars().collect()).collect()
}

fn json_texts(texts: &[Vec<char>]) -> Vec<String> {
    let is_word = |text: &&Vec<char>| !text.is_empty() && text.iter().all(|c| c.is_ascii_alphanumeric() || *c == '_');
    let keys = texts.iter().filter(is_word).take(MAX_KEYS).map(String::from_iter);
    let objects = keys.flat_map(|key| JSON_VALUES.map(|value| format!("{{\"{key}\": {value}}}")));
    objects.chain(JSON_VALUES.map(String::from)).collect()
}
