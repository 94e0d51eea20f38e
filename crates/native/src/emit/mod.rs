//! Writes the C. Each type, function and table is written when something first needs it, so unused ones cost nothing.

mod calls;
mod definitions;
mod dynamic;
mod fold;
mod function;
mod glue;
mod heat;
mod literal;
mod ops;
mod ordering;
mod parts;
mod select;
mod shortcuts;
mod support;
mod tables;
mod types;
mod unroll;

use std::collections::{BTreeSet, VecDeque};

use rustc_hash::FxHashMap;
use silu_ir::{GlobalId, Program, SystemCall, Type};

use self::definitions::{Functions, Writing};
use self::literal::c_string;
use self::types::Scope;
use crate::Source;
use crate::unit::Unit;

const PRELUDE: &str = concat!(
    include_str!("../../../../runtime/host.c"),
    include_str!("../../glue/numbers.h"),
    include_str!("../../glue/sort.h"),
    include_str!("../../glue/text.h")
);
const SYSTEM: &str = include_str!("../../../../runtime/system.c");
const CHECKED_PRELUDE: &str = include_str!("../../glue/checked.h");

struct Emitter<'a> {
    user: &'a Unit,
    checks_runtime: bool,
    frozen: BTreeSet<GlobalId>,
    calls_system: bool,
    /// The C name of everything that has been started, by a description of it.
    names: FxHashMap<String, String>,
    type_numbers: FxHashMap<Type, usize>,
    /// The counted types whose structs are named but not yet defined. They may contain each other.
    undefined: VecDeque<Type>,
    structs: String,
    data: String,
    functions: Functions,
    writing: Writing,
}

pub fn emit(user: &Unit, checks_runtime: bool) -> Source {
    let mut emitter = Emitter {
        user,
        checks_runtime,
        frozen: tables::frozen_globals(&user.program),
        calls_system: false,
        names: FxHashMap::default(),
        type_numbers: FxHashMap::default(),
        undefined: VecDeque::new(),
        structs: String::new(),
        data: String::new(),
        functions: Functions::default(),
        writing: Writing::of(""),
    };
    let program = &user.program;
    let top_level = emitter.function(&Scope::of(user), program.main);
    while let Some(ty) = emitter.undefined.pop_front() {
        emitter.define_object(&ty);
    }
    let entry = program[program[program.main].span.file].path.file_name().unwrap_or_default();
    let run = match user.graph.reachable([program.main]).into_iter().any(|id| user.graph.is_recursive(id)) {
        true => format!("run_on_large_stack({top_level})"),
        false => format!("{top_level}()"),
    };
    let start = format!("start({}, count, given)", c_string(entry.as_encoded_bytes()));
    let Emitter { structs, data, functions, calls_system, .. } = emitter;
    let main =
        format!("int main(int count, char **given) {{\n    {start};\n    {run};\n    flush();\n    return 0;\n}}\n");
    let (functions, parts) = parts::lay_out(&functions, &top_level, &main, source_lines(program));
    let more = [if calls_system { SYSTEM } else { "" }, if checks_runtime { CHECKED_PRELUDE } else { "" }].concat();
    Source { text: format!("{PRELUDE}{more}\n/* The program */\n\n{structs}\n{data}{functions}"), parts }
}

fn source_lines(program: &Program) -> usize {
    let functions = program.functions.iter().filter(|function| !function.is_library());
    let files = BTreeSet::from_iter(functions.map(|function| function.span.file));
    files.into_iter().map(|file| program[file].text.lines().count()).sum()
}

impl Emitter<'_> {
    /// The name of a thing that `define` writes, which happens only the first time.
    fn once(
        &mut self,
        key: String,
        name: impl FnOnce(usize) -> String,
        define: impl FnOnce(&mut Self, &str),
    ) -> String {
        let is_new = !self.names.contains_key(&key);
        let number = self.names.len();
        let name = self.names.entry(key).or_insert_with(|| name(number)).clone();
        self.functions.note_use(&self.writing.name, &name, self.writing.place);
        if is_new {
            let outer = std::mem::replace(&mut self.writing, Writing::of(&name));
            define(self, &name);
            self.writing = outer;
        }
        name
    }

    fn system_call(&mut self, call: SystemCall, arguments: &str) -> String {
        self.calls_system = true;
        match call {
            SystemCall::Received => format!("{}()", self.text_glue("received")),
            _ => format!("{}(system_{call:?}, {arguments})", self.text_glue("system")),
        }
    }

    /// Adds the function that is being written, if it was not written line by line.
    fn add_function(&mut self, text: &str) {
        self.writing.note_whole(text);
        self.functions.add(&self.writing, text);
    }
}
