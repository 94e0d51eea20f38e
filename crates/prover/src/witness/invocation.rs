//! A call as Python source.

use silu_interp::{Datum, Object};
use silu_ir::text::str_literal;
use silu_ir::{Constant, DefaultValue, Invocation, Passing};

use super::makers::Slot;
use super::plan::spread;
use super::source::Writer;
use silu_ir::Usage;

/// More arguments than this for `*args` are written as a list.
const MAX_SPREAD: usize = 8;
const KEYWORDS: &str = "and as assert async await break class continue def del elif else except finally for from \
    global if import in is lambda nonlocal not or pass raise return try while with yield";

impl Writer<'_> {
    /// Nothing where there is nothing to call.
    pub fn invocation(&mut self, invocation: &Invocation, slots: &[Slot], data: &[&Datum]) -> Option<String> {
        Some(match invocation {
            Invocation::Function(path) => format!("{path}({})", self.arguments(slots, data)),
            Invocation::Method(name) => {
                format!("{}.{name}({})", self.expression(data[0]), self.arguments(&slots[1..], &data[1..]))
            }
            Invocation::Construct => {
                format!("{}({})", self.expression(data[0]), self.arguments(&slots[1..], &data[1..]))
            }
            Invocation::Property(name) => format!("{}.{name}", self.expression(data[0])),
            Invocation::Setter(name) => {
                let object = self.expression(data[0]);
                let value = match (data[1], slots[1].default) {
                    (Datum::Absent, Some(DefaultValue::Constant(constant))) => self.program.spell(constant),
                    (Datum::Absent, Some(DefaultValue::Global(global))) => self.program[*global].name.clone(),
                    (datum, _) => self.expression(datum),
                };
                format!("setattr({object}, {}, {value})", str_literal(name.chars()))
            }
            Invocation::Module | Invocation::None(_) => return None,
        })
    }

    pub fn arguments(&mut self, slots: &[Slot], data: &[&Datum]) -> String {
        let (program, objects) = (self.program, self.objects);
        let is_default = |index: usize| match (data[index], slots[index].default) {
            (Datum::Absent, _) => true,
            (Datum::Scalar(given), Some(DefaultValue::Constant(default))) => {
                program.spell(given) == program.spell(default)
            }
            _ => false,
        };
        let needs_position = |index: usize| match slots[index].passing {
            Passing::Position | Passing::Either => !is_default(index),
            Passing::Rest => !spread(objects, data[index]).is_empty(),
            Passing::Keyword | Passing::Keywords => false,
        };
        let (mut written, mut has_gap) = (Vec::new(), false);
        for (index, (slot, &datum)) in slots.iter().zip(data).enumerate() {
            let is_needed = slot.passing != Passing::Keyword && !has_gap && (index..slots.len()).any(needs_position);
            match slot.passing {
                _ if *datum == Datum::Absent || (is_default(index) && !is_needed) => has_gap = true,
                Passing::Position => written.push(self.expression(datum)),
                Passing::Either if !has_gap => written.push(self.expression(datum)),
                Passing::Either | Passing::Keyword => written.push(format!("{}={}", slot.name, self.expression(datum))),
                Passing::Rest if spread(objects, datum).len() > MAX_SPREAD => {
                    written.push(format!("*{}", self.expression(datum)))
                }
                Passing::Rest => written.extend(spread(objects, datum).iter().map(|item| self.expression(item))),
                Passing::Keywords => written.extend(self.keywords(datum)),
            }
        }
        written.join(", ")
    }

    fn keywords(&mut self, dict: &Datum) -> Vec<String> {
        let name = |key: &Datum| {
            let Datum::Scalar(Constant::Str(text)) = key else { return None };
            let is_word = text.first().is_some_and(char::is_ascii_lowercase)
                && text.iter().all(|c| c.is_ascii_alphanumeric() || *c == '_');
            Some(String::from_iter(text.iter())).filter(|name| is_word && !KEYWORDS.split(' ').any(|word| word == name))
        };
        if let Datum::Object(index) = dict
            && let Object::Table(_, entries) = &self.objects.0[*index]
            && let Some(names) = entries.iter().map(|entry| name(&entry.0)).collect::<Option<Vec<String>>>()
            && (1..names.len()).all(|at| !names[..at].contains(&names[at]))
        {
            return names
                .iter()
                .zip(entries)
                .map(|(name, entry)| format!("{name}={}", self.expression(&entry.1)))
                .collect();
        }
        vec![format!("**{}", self.expression(dict))]
    }
}

/// The statements that use the result of the call as a caller would.
pub fn used(usage: Usage, call: &str) -> String {
    const RUN: &str = "__import__(\"asyncio\").run";
    let in_coroutine = |statement: &str| format!("async def _use(made):\n    {statement}\n{RUN}(_use({call}))");
    match usage {
        Usage::Call => call.into(),
        Usage::Drain => format!("list({call})"),
        Usage::Enter => format!("with {call}: pass"),
        Usage::Await => format!("{RUN}({call})"),
        Usage::AsyncDrain => in_coroutine("async for _ in made: pass"),
        Usage::AsyncEnter => in_coroutine("async with made: pass"),
    }
}
