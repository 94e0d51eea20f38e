//! The text that `silu ir` prints.

use std::fmt::{self, Display, Formatter};

use crate::text::{bytes_literal, float_literal, str_literal};
use crate::{Constant, Effect, Function, FunctionId, LocalId, Op, Operand, Program, Stmt, Type};

impl Display for Program {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        for record in &self.records {
            let fields = record.fields.iter().map(|field| format!("{}: {}", field.name, self.type_name(&field.ty)));
            writeln!(out, "record {}({})", record.name, commas(fields))?;
        }
        for global in &self.globals {
            writeln!(out, "global {}: {}", global.name, self.type_name(&global.ty))?;
        }
        self.function_ids().try_for_each(|id| Printer { program: self, function: &self[id], out }.function(id))
    }
}

impl Display for Constant {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Constant::None => write!(out, "None"),
            Constant::Bool(value) => write!(out, "{}", if *value { "True" } else { "False" }),
            Constant::Int(value) => write!(out, "{value}"),
            Constant::BigInt(value) => write!(out, "{value}"),
            Constant::Float(value) => write!(out, "{}", float_literal(*value)),
            Constant::Str(text) => write!(out, "{}", str_literal(text.iter().copied())),
            Constant::Bytes(bytes) => write!(out, "{}", bytes_literal(bytes)),
            Constant::Class(record) => write!(out, "class#{}", record.0),
            Constant::Member(_, position) => write!(out, "member#{position}"),
        }
    }
}

impl Program {
    /// As an annotation spells it.
    pub fn type_name(&self, ty: &Type) -> String {
        let name = |ty: &Type| self.type_name(ty);
        match ty {
            Type::None => "None".into(),
            Type::Dynamic => "object".into(),
            Type::Any => "Any".into(),
            Type::Bool => "bool".into(),
            Type::Int => "int".into(),
            Type::Float => "float".into(),
            Type::Str => "str".into(),
            Type::Bytes => "bytes".into(),
            Type::List(item) => format!("list[{}]", name(item)),
            Type::Set(item) => format!("set[{}]", name(item)),
            Type::Dict(key, value) => format!("dict[{}, {}]", name(key), name(value)),
            Type::Tuple(items) => format!("tuple[{}]", commas(items.iter().map(name))),
            Type::Record(record) => self[*record].name.clone(),
            Type::Class(record) => format!("type[{}]", self[*record].name),
            Type::Choice(choice) => self[*choice].name.clone(),
            Type::Outside(outside) => self[*outside].name.clone(),
            Type::Union(members) => members.iter().map(name).collect::<Vec<_>>().join(" | "),
        }
    }

    /// As source in the entry file's namespace spells it.
    pub fn spell(&self, constant: &Constant) -> String {
        match constant {
            Constant::Class(record) => self[*record].spelling.clone(),
            Constant::Member(choice, position) => self[*choice].members[*position as usize].clone(),
            _ => constant.to_string(),
        }
    }

    /// Instances of a generic builtin share a name, so theirs carry a number.
    fn callee_name(&self, id: FunctionId) -> String {
        if self[id].is_library() { format!("{}#{}", self[id].name, id.0) } else { self[id].name.clone() }
    }
}

fn commas(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

struct Printer<'a, 'f> {
    program: &'a Program,
    function: &'a Function,
    out: &'a mut Formatter<'f>,
}

impl Printer<'_, '_> {
    fn function(&mut self, id: FunctionId) -> fmt::Result {
        let Printer { program, function, .. } = *self;
        let parameters = commas((0..function.parameter_count).map(|index| self.declared(LocalId(index as u32))));
        writeln!(
            self.out,
            "\ndef {}({parameters}) -> {}:",
            program.callee_name(id),
            program.type_name(&function.result)
        )?;
        if let Some(skip) = &function.skip {
            return writeln!(self.out, "  skipped: {}", skip.reason);
        }
        if !function.requires.is_empty() {
            self.nested(1, "requires", &function.requires)?;
        }
        self.block(1, &function.body)?;
        match &function.ensures {
            Some(ensures) => self.nested(1, &format!("ensures {}", self.local(ensures.result)), &ensures.code),
            None => Ok(()),
        }
    }

    fn nested(&mut self, depth: usize, head: &str, body: &[Stmt]) -> fmt::Result {
        self.line(depth, &format!("{head}:"))?;
        self.block(depth + 1, body)
    }

    fn block(&mut self, depth: usize, block: &[Stmt]) -> fmt::Result {
        block.iter().try_for_each(|stmt| self.stmt(depth, stmt))
    }

    fn stmt(&mut self, depth: usize, stmt: &Stmt) -> fmt::Result {
        let operands = commas(stmt.operands().iter().map(|operand| self.operand(operand)));
        let text = match stmt {
            Stmt::Assign { dest, op: Op::Copy, .. } => format!("{} = {operands}", self.declared(*dest)),
            Stmt::Assign { dest, op, .. } => format!("{} = {}({operands})", self.declared(*dest), self.op(op)),
            Stmt::Effect { effect, .. } => format!("{}({operands})", self.effect(effect)),
            Stmt::Call { dest, callee, .. } => {
                format!("{} = call {}({operands})", self.declared(*dest), self.program.callee_name(*callee))
            }
            Stmt::Check(check) => {
                format!(
                    "check {operands} else {} at line {}",
                    check.kind.name(),
                    self.program.position(check.span).line
                )
            }
            Stmt::If { then, otherwise, .. } => {
                self.nested(depth, &format!("if {operands}"), then)?;
                return if otherwise.is_empty() { Ok(()) } else { self.nested(depth, "else", otherwise) };
            }
            Stmt::Loop { body, .. } => return self.nested(depth, "loop", body),
            Stmt::Block { label, body } => return self.nested(depth, &format!("block L{}", label.0), body),
            Stmt::Exit(label) => format!("exit L{}", label.0),
            Stmt::Return(_) => format!("return {operands}"),
            Stmt::Halt(_) => format!("halt {operands}"),
        };
        self.line(depth, &text)
    }

    fn line(&mut self, depth: usize, text: &str) -> fmt::Result {
        writeln!(self.out, "{:1$}{text}", "", 2 * depth)
    }

    fn op(&self, op: &Op) -> String {
        match op {
            Op::Holds(member) => format!("Holds[{}]", self.program.type_name(member)),
            Op::IsInstance(class) => format!("IsInstance[{}]", self.program.type_name(class)),
            Op::IsClass(classes) => {
                format!("IsClass[{}]", commas(classes.iter().map(|it| self.program[*it].name.clone())))
            }
            Op::Outside(outside) => {
                format!("Outside[{}; changes {:?}]", crate::text::visible(&outside.what), outside.reach)
            }
            Op::Global(global) => format!("Global[{}]", self.program[*global].name),
            Op::GlobalIsSet(global) => format!("GlobalIsSet[{}]", self.program[*global].name),
            _ => dotted(op),
        }
    }

    fn effect(&self, effect: &Effect) -> String {
        match effect {
            Effect::SetGlobal(global) => format!("SetGlobal[{}]", self.program[*global].name),
            Effect::UnsetGlobal(global) => format!("UnsetGlobal[{}]", self.program[*global].name),
            _ => dotted(effect),
        }
    }

    fn operand(&self, operand: &Operand) -> String {
        match operand {
            Operand::Local(local) => self.local(*local),
            Operand::Constant(constant) => self.program.spell(constant),
        }
    }

    fn local(&self, local: LocalId) -> String {
        format!("{}%{}", self.function.locals[local.index()].name.as_deref().unwrap_or(""), local.0)
    }

    fn declared(&self, local: LocalId) -> String {
        format!("{}: {}", self.local(local), self.program.type_name(&self.function.locals[local.index()].ty))
    }
}

/// `Int(Add)` as `Int.Add`, which leaves parentheses to the operands.
fn dotted(variant: &impl fmt::Debug) -> String {
    format!("{variant:?}").replace('(', ".").replace(')', "")
}
