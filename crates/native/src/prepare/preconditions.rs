//! For testing the glue: gives each function of the runtime a twin that first checks what it can of its preconditions.
//!
//! Quantifiers and ghost state cannot be run, and are taken to hold. A buffer's size comes from AddressSanitizer.

use silu_ir::proof::{Comprehension, Dialect, GHOST_PREFIX};
use silu_ir::{Block, CheckKind, Constant, Detail, Function, Local, LocalId, Op, Operand, Program, Stmt, Type, walk};

pub fn twin_name(function: &str) -> String {
    format!("checked {function}")
}

/// Returns the twins, which go after the program's functions once the proofs of those are erased.
pub fn checking_twins(program: &mut Program) -> Vec<Function> {
    let mut twins = Vec::new();
    for id in program.function_ids() {
        let mut function = program[id].clone();
        if function.dialect == Dialect::Specification {
            drop_quantifiers(&mut function.body);
            if function.result == Type::Bool && reads_ghosts(program, &function, &function.body) {
                function.body = vec![Stmt::Return(Operand::Constant(Constant::Bool(true)))];
            }
            program.functions[id.index()] = function;
        } else if function.dialect == Dialect::Raw {
            drop_quantifiers(&mut function.requires);
            let is_precondition = |stmt: &Stmt| matches!(stmt, Stmt::Check(it) if it.kind == CheckKind::Precondition);
            let each = function.requires.split_inclusive(is_precondition);
            let runnable =
                each.filter(|it| it.last().is_some_and(is_precondition) && !reads_ghosts(program, &function, it));
            let mut body = Vec::from_iter(runnable.flatten().cloned());
            super::for_each_block(&mut body, &mut |block| {
                block.retain(|stmt| is_precondition(stmt) || !matches!(stmt, Stmt::Check(_)))
            });
            for stmt in &mut body {
                if let Stmt::Check(check) = stmt {
                    let text = Constant::text(&format!("the glue breaks a precondition of `{}`", function.name));
                    check.kind = CheckKind::Assertion;
                    check.detail = Detail { code: Vec::new(), text: Operand::Constant(text) };
                }
            }
            let dest = LocalId(function.locals.len() as u32);
            function.locals.push(Local { name: None, ty: function.result.clone() });
            let args = (0..function.parameter_count as u32).map(|index| Operand::Local(LocalId(index))).collect();
            body.extend([
                Stmt::Call { dest, callee: id, args, span: function.span },
                Stmt::Return(Operand::Local(dest)),
            ]);
            twins.push(Function { name: twin_name(&function.name), body, ..function.without_code() });
        }
    }
    twins
}

/// Each leaves its result true.
fn drop_quantifiers(block: &mut Block) {
    super::for_each_block(block, &mut |block| block.retain(|stmt| Comprehension::in_stmt(stmt).is_none()));
}

/// The hash of a `Key` is ghost state too.
fn reads_ghosts(program: &Program, function: &Function, code: &[Stmt]) -> bool {
    let mut found = false;
    walk(code, &mut |stmt| {
        if let Stmt::Assign { op: Op::Field(field), args, .. } = stmt
            && let Type::Record(record) = function.type_of(&args[0])
        {
            found |= program[record].name == "Key" || program[record].fields[*field].name.starts_with(GHOST_PREFIX);
        }
    });
    found
}
