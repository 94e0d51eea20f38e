//! What the interpreter runs and the compiler does not have yet.

use silu_ir::{Function, Op, Operand, Program, Stmt, Type};

use crate::Problem;

/// The first use of each such construct.
pub fn refusals(program: &Program) -> Vec<Problem> {
    let mut problems: Vec<Problem> = Vec::new();
    let mut functions = Vec::from_iter(&program.functions);
    functions.sort_by_key(|function| (function.is_library(), function.span));
    for function in functions {
        for what in constructs(program, function) {
            let message = format!("{what} is not supported by the compiler; `silu interpret` runs it");
            let is_new = problems.iter().all(|problem| problem.message != message);
            if is_new && (problems.is_empty() || !function.is_library()) {
                problems.push(Problem { is_type_error: false, span: function.span, message });
            }
        }
    }
    problems
}

fn constructs(program: &Program, function: &Function) -> Vec<String> {
    let mut types =
        Vec::from_iter(function.locals.iter().map(|local| local.ty.clone()).chain([function.result.clone()]));
    let mut found = Vec::new();
    function.walk(&mut |stmt| {
        types.extend(
            stmt.operands().iter().filter(|it| matches!(it, Operand::Constant(_))).map(|it| function.type_of(it)),
        );
        found.extend(matches!(stmt, Stmt::Assign { op: Op::Cast, .. }).then(|| "inheritance".to_string()));
    });
    let mut seen = std::collections::BTreeSet::new();
    while let Some(ty) = types.pop() {
        match &ty {
            _ if !seen.insert(ty.clone()) => {}
            Type::Class(id) if program[*id].instances == [*id] => found.push("a class as a value".into()),
            Type::Class(_) => found.push("inheritance".into()),
            Type::Choice(choice) => found.push(format!("the enum '{}'", program[*choice].name)),
            Type::Record(id) if program[*id].family != *id || program[*id].instances != [*id] => {
                found.push("inheritance".into())
            }
            Type::Record(id) => types.extend(program[*id].fields.iter().map(|field| field.ty.clone())),
            Type::List(item) | Type::Set(item) => types.push((**item).clone()),
            Type::Dict(key, value) => types.extend([(**key).clone(), (**value).clone()]),
            Type::Tuple(parts) | Type::Union(parts) => types.extend(parts.iter().cloned()),
            _ => {}
        }
    }
    found
}
