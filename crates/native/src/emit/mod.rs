//! Writes the C. Each type, function and table is written when something first needs it, so unused ones cost nothing.

mod dynamic;
mod function;
mod glue;
mod literal;
mod ops;
mod support;
mod types;

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use silu_ir::Type;

use self::literal::c_string;
use self::types::Scope;
use crate::unit::Unit;

const PRELUDE: &str = concat!(include_str!("../../../../runtime/host.c"), include_str!("../../glue/text.h"));

struct Emitter<'a> {
    user: &'a Unit,
    /// The C name of everything that has been started, by a description of it.
    names: FxHashMap<String, String>,
    type_numbers: FxHashMap<Type, usize>,
    /// The counted types whose structs are named but not yet defined. They may contain each other.
    undefined: VecDeque<Type>,
    structs: String,
    data: String,
    prototypes: String,
    functions: String,
}

pub fn emit(user: &Unit) -> String {
    let mut emitter = Emitter {
        user,
        names: FxHashMap::default(),
        type_numbers: FxHashMap::default(),
        undefined: VecDeque::new(),
        structs: String::new(),
        data: String::new(),
        prototypes: String::new(),
        functions: String::new(),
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
    let Emitter { structs, data, prototypes, functions, .. } = emitter;
    format!(
        "{PRELUDE}\n/* The program */\n\n{structs}\n{data}\n{prototypes}{functions}\n\
         int main(int count, char **given) {{\n    {start};\n    {run};\n    flush();\n    return 0;\n}}\n"
    )
}

impl Emitter<'_> {
    /// The name of a thing that `define` writes, which happens only the first time.
    fn once(
        &mut self,
        key: String,
        name: impl FnOnce(usize) -> String,
        define: impl FnOnce(&mut Self, &str),
    ) -> String {
        if let Some(known) = self.names.get(&key) {
            return known.clone();
        }
        let name = name(self.names.len());
        self.names.insert(key, name.clone());
        define(self, &name);
        name
    }

    /// Adds a function whose first line, up to its brace, is its head.
    fn add_function(&mut self, text: &str) {
        let (head, _) = text.split_once(" {\n").expect("a function has a body");
        self.prototypes += &format!("{head};\n");
        self.functions += &format!("\n{}\n", text.trim_end());
    }
}
