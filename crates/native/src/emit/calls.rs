//! Calls and failures.
//!
//! A function whose failures are blamed on its caller also takes that `place`.

use std::path::Path;

use silu_ir::proof::Dialect;
use silu_ir::{Constant, FunctionId, Operand, Span, Type};

use super::function::Writer;
use super::literal::c_string;
use super::shortcuts::Shortcut;
use crate::own::{Arg, Failure};

impl Writer<'_, '_> {
    pub(super) fn recurses(&self, callee: FunctionId) -> bool {
        self.scope.unit.graph.group_index(callee) == self.scope.unit.graph.group_index(self.id)
    }

    pub(super) fn call(&mut self, callee: FunctionId, args: &[Arg], span: Span) -> String {
        let (function, operands) = (&self.scope.unit.program[callee], self.operands(args));
        if let Some(primitive) = function.name.strip_prefix("raw__").filter(|_| function.is_library()) {
            let is_new = args.get(1).is_some_and(|size| size.operand == Operand::Constant(Constant::Int(0)));
            let primitive = if is_new { primitive.replace("resize", "allocate") } else { primitive.into() };
            return format!("raw_{primitive}({})", operands.join(", "));
        }
        if function.dialect == Dialect::Specification && matches!(&*function.name, "is_text" | "is_utf8") {
            return format!("{}({})", self.emitter.text_glue(&format!("meets_{}", function.name)), operands[0]);
        }
        let mut shortcut = function.is_library().then(|| self.shortcut(&function.name, args)).flatten();
        if let Some(Shortcut { value, .. }) = shortcut.as_mut().filter(|_| function.result == Type::None) {
            *value = format!("({value}, {})", self.emitter.constant(&Constant::None));
        }
        match shortcut {
            Some(Shortcut { value, condition: None }) => value,
            Some(Shortcut { value, condition: Some(condition) }) => {
                format!("LIKELY({condition}) ? {value} : {}", self.plain_call(callee, operands, span))
            }
            None => self.plain_call(callee, operands, span),
        }
    }

    fn plain_call(&mut self, callee: FunctionId, mut operands: Vec<String>, span: Span) -> String {
        let (unit, place) = (self.scope.unit, self.place(span, false));
        let function = &unit.program[callee];
        operands.extend(unit.blames_caller[callee.index()].then(|| place.clone()));
        if self.recurses(callee) {
            self.line(&format!("check_stack({place});"));
        }
        let outer = self.emitter.writing.place;
        let starts_recursion = unit.graph.is_recursive(callee) && !self.recurses(callee);
        let place = if starts_recursion { outer.in_loop(unit.is_users(callee)).in_loop(false) } else { outer };
        self.emitter.writing.place = place.of_call(&function.name, &unit.program[function.span.file].path);
        let callee = self.emitter.function(self.scope, callee);
        self.emitter.writing.place = outer;
        format!("{callee}({})", operands.join(", "))
    }

    pub(super) fn fail(&mut self, failure: &Failure, message: &Operand) -> String {
        let place = self.place(failure.span, failure.is_precondition);
        match message {
            Operand::Constant(Constant::Str(text)) if !text.contains(&'\0') => {
                let error = format!(
                    "{}{}{}",
                    failure.class,
                    if text.is_empty() { "" } else { ": " },
                    String::from_iter(&**text)
                );
                format!("fail({place}, {})", c_string(error.as_bytes()))
            }
            _ => {
                let (fail, message) = (self.emitter.text_glue("fail"), self.operand(message));
                format!("{fail}({place}, {}, {message})", c_string(failure.class.as_bytes()))
            }
        }
    }

    fn place(&self, span: Span, blames_caller: bool) -> String {
        let program = &self.scope.unit.program;
        if blames_caller || program[self.id].is_library() {
            return "place".into();
        }
        let folder = program[program[program.main].span.file].path.parent().unwrap_or(Path::new(""));
        let path = &program[span.file].path;
        let file = path.strip_prefix(folder).unwrap_or(Path::new(path.file_name().unwrap_or_default()));
        c_string(format!("{}:{}", file.display(), program.position(span).line).as_bytes())
    }
}
