//! Reads `runtime/effects.si`, the table that the proofs of T1 and T2 rest on.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use silu_interp::{Console, Limits, Machine, Value};
use silu_ir::Effect;

#[derive(Clone, Copy)]
pub struct Row {
    pub overwrites: bool,
    pub resizes: bool,
}

/// By the name of the operation's constant.
static ROWS: LazyLock<FxHashMap<String, Row>> = LazyLock::new(|| {
    let program = crate::unit::lower_embedded("effects");
    let (mut input, mut output) = (std::io::empty(), std::io::sink());
    let console = Console { input: &mut input, output: &mut output };
    let mut machine = Machine::new(&program, console, Limits { steps: u64::MAX, depth: 10 });
    machine.run(program.main, Vec::new()).expect("the table only defines things");
    let operations = machine.globals.clone();
    let mut column = |name: &str, operation: &Value| {
        let function = program.function_ids().find(|id| program[*id].name == name).expect("the table has the column");
        matches!(machine.run(function, vec![operation.clone()]).expect("it has no checks"), Value::Bool(true))
    };
    let rows = program.globals.iter().zip(&operations).filter_map(|(global, operation)| {
        let [overwrites, resizes] = [column("overwrites", operation.as_ref()?), column("resizes", operation.as_ref()?)];
        Some((global.name.clone(), Row { overwrites, resizes }))
    });
    rows.collect()
});

pub fn row(effect: &Effect) -> Row {
    ROWS[match effect {
        Effect::SetItem => "SET_ITEM",
        Effect::Insert => "INSERT",
        Effect::Append => "APPEND",
        Effect::Delete => "DELETE",
        Effect::Splice => "SPLICE",
        Effect::Put => "PUT",
        Effect::Remove => "REMOVE",
        Effect::ClearTable => "CLEAR_TABLE",
        Effect::SetField(_) => "SET_FIELD",
        Effect::SetGlobal(_) => "SET_GLOBAL",
        Effect::UnsetGlobal(_) => "UNSET_GLOBAL",
        Effect::Write => "WRITE",
    }]
}
