//! Functions: their locals and control flow.

use std::collections::{BTreeMap, BTreeSet};

use silu_ir::{Constant, FunctionId, GlobalId, IntOp, Label, LocalId, Op, Operand, Type};

use super::Emitter;
use super::fold::{foldable, reads};
use super::heat::Frequency;
use super::literal::suffix;
use super::ops::{overflow_test, wrapping};
use super::select::branch_of;
use super::tables::frozen_lists;
use super::types::Scope;
use super::unroll;
use crate::own::{self, Action, Arg, Routine, Step};
use crate::speed::{GUARDED, has_long_loop, has_vector_loop};

/// Deeper nesting is not indented further, so that the text stays linear in size.
const DEEPEST_INDENT: usize = 24;

const LARGEST_UNROLLED: usize = 32;
const LONGEST_FOLDED: usize = 120;
const LOOP: &str = "for (;;)";

pub struct Writer<'e, 'a> {
    pub emitter: &'e mut Emitter<'a>,
    pub scope: &'e Scope<'e>,
    pub routine: &'e Routine,
    pub id: FunctionId,
    pub frozen_lists: BTreeMap<LocalId, GlobalId>,
    text: String,
    depth: usize,
    labels: Vec<(Label, usize)>,
    label_count: usize,
    used: BTreeSet<LocalId>,
    is_foldable: Vec<bool>,
    /// Temporaries that are not yet written out, each with its expression.
    folded: Vec<(LocalId, String)>,
}

impl Emitter<'_> {
    pub(super) fn function(&mut self, scope: &Scope, id: FunctionId) -> String {
        let unit = scope.unit;
        let key = format!("function {} {id:?} {:?} {:?}", unit.name, scope.key, scope.item);
        let name = |number| format!("f{number}{}{}", suffix(unit.name), suffix(&unit.program[id].name));
        self.once(key, name, |emitter, name| {
            let routine = &unit.routine(id);
            let ((text, labels, used, folded), is_foldable) = (Default::default(), foldable(routine));
            let frozen_lists = frozen_lists(&unit.program[id], &emitter.frozen);
            let writer = Writer {
                frozen_lists,
                emitter,
                scope,
                routine,
                id,
                text,
                depth: 1,
                labels,
                label_count: 0,
                used,
                is_foldable,
                folded,
            };
            let text = writer.write(name);
            emitter.writing.is_users = unit.is_users(id);
            emitter.functions.add(&emitter.writing, &text);
        })
    }
}

impl Writer<'_, '_> {
    fn write(mut self, name: &str) -> String {
        let (unit, routine) = (self.scope.unit, self.routine);
        self.steps(&routine.steps);
        let mut parameters: Vec<String> =
            (0..routine.parameter_count as u32).map(|it| self.declared(LocalId(it))).collect();
        parameters.extend(unit.blames_caller[self.id.index()].then(|| "const char *place".into()));
        let parameters = if parameters.is_empty() { "void".into() } else { parameters.join(", ") };

        let mut declarations = String::new();
        for local in std::mem::take(&mut self.used).into_iter().filter(|it| it.index() >= routine.parameter_count) {
            declarations += &format!("    {} = {};\n", self.declared(local), self.blank(local));
        }
        for &list in &routine.cached {
            declarations += &match &routine.locals[list.index()].ty {
                Type::Str | Type::Bytes => format!("    TextHeader h{0};\n    Text w{0};\n", list.0),
                ty => format!("    {} h{} = {{0}};\n", self.emitter.placeholder(ty, "RawList"), list.0),
            };
        }
        for (list, length) in &routine.framed {
            let item = self.c_type(routine.locals[list.index()].ty.item().expect("it is a list"));
            declarations += &format!("    {item} s{}[{length}];\n", list.0);
        }
        let function = &unit.program[self.id];
        let result = if function.result == Type::None { "void".into() } else { self.c_type(&function.result) };
        let is_entry = unit.is_users(self.id) && self.id == unit.program.main;
        let linkage = match unit.sizes[self.id.index()] {
            _ if unit.is_raw && self.emitter.checks_runtime => "static",
            _ if unit.is_inlined(self.id) && !is_entry => "INLINE",
            _ if unit.is_users(self.id) && has_vector_loop(routine, unit) => "CLONED",
            // Its loops get better registers in a function of their own, and a call is nothing beside them.
            _ if unit.is_users(self.id) && has_long_loop(routine) => "OUTLINE",
            _ if is_entry => "OUTLINE",
            // This has the C compiler unroll a recursion, which pays only where a call is most of the work.
            size if unit.graph.is_recursive(self.id) && size > LARGEST_UNROLLED => "static",
            _ => "static inline",
        };
        format!("{linkage} {result} {name}({parameters}) {{\n{declarations}{}}}", self.text)
    }

    fn blank(&mut self, local: LocalId) -> &'static str {
        let c_type = self.c_type(&self.routine.locals[local.index()].ty);
        if c_type.ends_with('*') || !(c_type.starts_with("struct") || c_type == "Unit") { "0" } else { "{}" }
    }

    pub fn c_type(&mut self, ty: &Type) -> String {
        self.emitter.c_type_in(self.scope, ty)
    }

    fn declared(&mut self, local: LocalId) -> String {
        format!("{} {}", self.c_type(&self.routine.locals[local.index()].ty), self.name_of(local))
    }

    fn name_of(&self, local: LocalId) -> String {
        format!("v{}{}", local.0, suffix(self.routine.locals[local.index()].name.as_deref().unwrap_or("")))
    }

    pub fn local(&mut self, local: LocalId) -> String {
        if self.routine.locals[local.index()].ty == Type::None {
            return "NONE".into();
        }
        if let Some((_, expression)) = self.folded.iter().find(|folded| folded.0 == local) {
            return expression.clone();
        }
        self.used.insert(local);
        self.name_of(local)
    }

    pub fn operand(&mut self, operand: &Operand) -> String {
        match operand {
            Operand::Local(local) => self.local(*local),
            Operand::Constant(constant) => self.emitter.constant(constant),
        }
    }

    pub fn operands(&mut self, args: &[Arg]) -> Vec<String> {
        args.iter().map(|arg| self.operand(&arg.operand)).collect()
    }

    pub fn line(&mut self, line: &str) {
        self.emitter.writing.note_line();
        self.text += &format!("{:1$}{line}\n", "", 4 * self.depth.min(DEEPEST_INDENT));
    }

    fn nested(&mut self, head: &str, steps: &[Step]) {
        let fails = |step: &Step| match step {
            Step::Do { action: Action::Call(callee, _), .. } => {
                self.scope.unit.program[*callee].name == "rarely_raised"
            }
            step => matches!(step, Step::Do { action: Action::Fail(_), .. }),
        };
        let outer = self.emitter.writing.place;
        self.emitter.writing.place = match head {
            _ if steps.iter().any(fails) => Frequency::RARE,
            LOOP => outer.in_loop(self.scope.unit.is_users(self.id)),
            _ => outer.in_branch(),
        };
        self.folded.clear();
        self.line(&format!("{head} {{"));
        self.depth += 1;
        self.steps(steps);
        self.depth -= 1;
        self.line("}");
        self.emitter.writing.place = outer;
    }

    fn steps(&mut self, mut steps: &[Step]) {
        let mut hoisted_from = None;
        while let Some((step, rest)) = steps.split_first() {
            if let Step::Do { action: Action::Op(op), args, dest: Some(dest) } = step
                && self.is_foldable[dest.index()]
                && self.routine.locals[dest.index()].ty != Type::None
                && self.folded.iter().all(|folded| folded.1.len() < LONGEST_FOLDED)
            {
                let expression = format!("({})", self.op(op, args, &self.routine.locals[dest.index()].ty));
                self.folded.retain(|folded| reads(step).all(|read| read != folded.0));
                self.folded.push((*dest, expression));
                steps = rest;
                continue;
            }
            self.unfold(Some(step));
            hoisted_from = branch_of(step).or(hoisted_from);
            steps = self.checked_arithmetic(steps).unwrap_or_else(|| {
                match step {
                    Step::If { condition, then, otherwise }
                        if hoisted_from.take_if(|it| *it == condition).is_some()
                            && let Some(line) = self.selection(condition, [then, otherwise]) =>
                    {
                        self.line(&format!("{line};"))
                    }
                    _ => self.step(step),
                }
                rest
            });
            self.folded.clear();
        }
        self.unfold(None);
    }

    /// Writes out the temporaries that the next step does not use, since it may change what they read.
    fn unfold(&mut self, next: Option<&Step>) {
        let is_used = |folded: &(LocalId, String)| next.is_some_and(|step| reads(step).any(|read| read == folded.0));
        let (kept, written): (Vec<_>, Vec<_>) = std::mem::take(&mut self.folded).into_iter().partition(is_used);
        for (local, expression) in written {
            let local = self.local(local);
            self.line(&format!("{local} = {expression};"));
        }
        self.folded = kept;
    }

    /// A test for overflow, its check and the operation are one instruction and a jump. Returns the steps after them.
    fn checked_arithmetic<'s>(&mut self, steps: &'s [Step]) -> Option<&'s [Step]> {
        let [
            Step::Do { action: Action::Op(Op::Fits(tested)), args, dest: fits },
            Step::If { condition, then, otherwise },
            Step::Do { action: Action::Op(Op::Int(op)), args: operands, dest: Some(dest) },
            rest @ ..,
        ] = steps
        else {
            return None;
        };
        // A division is better left for the optimiser to simplify, or to share.
        let divides = *op == IntOp::FloorDiv;
        let only_fails =
            !divides && then.is_empty() && matches!(otherwise[..], [Step::Do { action: Action::Fail(_), .. }]);
        (tested == op && args == operands && condition.local() == *fits && only_fails).then(|| {
            let (operands, dest) = (self.operands(args).join(", "), self.local(*dest));
            self.nested(&format!("if (UNLIKELY({}({operands}, &{dest})))", overflow_test(*op)), otherwise);
            rest
        })
    }

    fn step(&mut self, step: &Step) {
        let line = match step {
            Step::Do { args, dest: Some(list), .. } if self.routine.framed.contains_key(list) => {
                let (items, count, list) = (self.operands(args), args.len(), list.0);
                let stores =
                    String::from_iter(items.iter().enumerate().map(|(at, it)| format!("s{list}[{at}] = {it}, ")));
                format!("{stores}h{list}.len = h{list}.cap = {count}, h{list}.items = s{list}")
            }
            Step::Retain(list) | Step::Release(list) | Step::Cache(list) | Step::Guard(list)
                if self.routine.framed.contains_key(list) =>
            {
                return;
            }
            Step::Do { action, args, dest } => self.action(action, args, *dest),
            Step::If { condition: Operand::Constant(Constant::Bool(true)), then, .. } => return self.steps(then),
            Step::If { condition: Operand::Constant(Constant::Bool(false)), otherwise, .. } if !step.is_check() => {
                return self.steps(otherwise);
            }
            Step::If { condition, then, otherwise } => {
                let condition = self.operand(condition);
                if step.is_check() || otherwise[..] == [Step::Exit(GUARDED)] {
                    let fence = if branch_of(step).is_some() { " && apart(true)" } else { "" };
                    return self.nested(&format!("if (UNLIKELY(!{condition}){fence})"), otherwise);
                }
                if then.is_empty() {
                    return self.nested(&format!("if (!{condition})"), otherwise);
                }
                self.nested(&format!("if ({condition})"), then);
                if !otherwise.is_empty() {
                    self.nested("else", otherwise);
                }
                return;
            }
            Step::Loop(body) => {
                let program = &self.scope.unit.program;
                return self.nested(LOOP, &vec![&body[..]; unroll::copies(body, &program[self.id], program)].concat());
            }
            Step::Block(label, body) => {
                self.label_count += 1;
                self.labels.push((*label, self.label_count));
                self.steps(body);
                format!("end{}:", self.labels.pop().expect("blocks nest").1)
            }
            Step::Exit(label) => {
                format!("goto end{}", self.labels.iter().rfind(|open| open.0 == *label).expect("the block is open").1)
            }
            Step::Retain(local) => format!("{}({})", self.support(*local, "retain"), self.local(*local)),
            Step::Release(local) => format!("{}({}, 0)", self.support(*local, "release"), self.local(*local)),
            Step::Cache(text) if !self.routine.locals[text.index()].ty.is_reference() => {
                format!("h{0} = {1}(&w{0}, {2})", text.0, self.emitter.text_glue("header"), self.local(*text))
            }
            Step::Cache(list) if self.may_be_blank(*list) => {
                format!("h{0} = {1} ? {1}->raw : (__typeof__(h{0})){{0}}", list.0, self.local(*list))
            }
            Step::Cache(list) => format!("h{} = {}->raw", list.0, self.local(*list)),
            Step::Guard(list) => {
                let guard = self.emitter.placeholder(&self.routine.locals[list.index()].ty, "rawlist_guard");
                let test =
                    if self.may_be_blank(*list) { format!("if ({}) ", self.local(*list)) } else { String::new() };
                format!("{test}{guard}(&h{}, &{}->raw)", list.0, self.local(*list))
            }
        };
        if !line.is_empty() {
            self.line(&format!("{line};"));
        }
    }

    fn may_be_blank(&self, local: LocalId) -> bool {
        self.scope.unit.may_be_blank(&self.routine.locals[local.index()].ty)
    }

    fn support(&mut self, local: LocalId, function: &str) -> String {
        self.emitter.support(&self.routine.locals[local.index()].ty, function)
    }

    fn action(&mut self, action: &Action, args: &[Arg], dest: Option<LocalId>) -> String {
        let result = dest.map_or(&Type::None, |dest| &self.routine.locals[dest.index()].ty);
        let value = match action {
            Action::Op(_) if *result == Type::None => return String::new(),
            Action::Op(op) => self.op(op, args, result),
            Action::Effect(effect) => self.effect(effect, args),
            Action::Call(callee, span) if self.recurses(*callee) => {
                format!("{}; KEEP_FRAME()", self.call(*callee, args, *span))
            }
            Action::Call(callee, span) => self.call(*callee, args, *span),
            Action::Return if self.type_of(&args[0]) == Type::None => "return".into(),
            Action::Return => format!("return {}", self.operand(&args[0].operand)),
            Action::Halt if self.type_of(&args[0]) == Type::Int => format!("halt({})", self.operand(&args[0].operand)),
            Action::Halt => format!("{}({})", self.emitter.text_glue("halt"), self.operand(&args[0].operand)),
            Action::Fail(failure) => self.fail(failure, &args[0].operand),
            Action::Wrapping(op) => wrapping(*op, &self.operands(args)),
            Action::IsSet if self.is_cached(&args[0]) => "true".into(),
            Action::IsAscii if self.is_cached(&args[0]) => format!("({0})->len == ({0})->size", self.header(&args[0])),
            Action::IsSet => format!("{} != 0", self.operand(&args[0].operand)),
            Action::IsAscii => format!("{}({})", self.emitter.text_glue("is_ascii"), self.operand(&args[0].operand)),
            Action::AsciiItem => format!("ASCII({})", self.byte(args)),
        };
        match dest.filter(|_| *result != Type::None) {
            Some(dest) => format!("{} = {value}", self.local(dest)),
            None => value,
        }
    }

    pub fn type_of(&self, arg: &Arg) -> Type {
        own::type_of(&self.routine.locals, &arg.operand)
    }
}
