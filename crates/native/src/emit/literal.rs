//! Constants and names as C spells them. Nothing that a user wrote reaches the C but through here.

use silu_ir::Constant;
use silu_ir::unicode::{Case, CharClass};

use super::Emitter;

const LONGEST_SHORT_TEXT: usize = 7;

pub fn c_string(bytes: &[u8]) -> String {
    let escaped = bytes.iter().map(|&byte| match byte {
        // Two question marks can start a trigraph.
        b' '..=b'~' if !b"\"\\?".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    });
    format!("\"{}\"", String::from_iter(escaped))
}

/// For the end of a C name that a number has already made unique.
pub fn suffix(name: &str) -> String {
    let words: Vec<&str> = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.iter().take(6).map(|word| format!("_{word:.24}")).collect()
}

impl Emitter<'_> {
    pub(super) fn constant(&mut self, constant: &Constant) -> String {
        match constant {
            Constant::None => "NONE".into(),
            Constant::Bool(value) => value.to_string(),
            Constant::Int(i64::MIN) => "INT64_MIN".into(),
            Constant::Int(value @ ..0) => format!("({value}L)"),
            Constant::Int(value) => format!("{value}L"),
            Constant::BigInt(_) => unreachable!("compiled code has 64-bit ints"),
            Constant::Class(record) => record.0.to_string(),
            Constant::Member(_, position) => position.to_string(),
            Constant::Float(value) if value.is_finite() => format!("({value:e})"),
            Constant::Float(value) if value.is_nan() => "(double)NAN".into(),
            Constant::Float(value) => if *value > 0.0 { "HUGE_VAL" } else { "(-HUGE_VAL)" }.into(),
            Constant::Str(text) => self.text(String::from_iter(text.iter()).as_bytes(), text.len()),
            Constant::Bytes(bytes) => self.text(bytes, bytes.len()),
        }
    }

    fn text(&mut self, bytes: &[u8], characters: usize) -> String {
        let size = bytes.len();
        if size <= LONGEST_SHORT_TEXT {
            let word = bytes.iter().rev().fold(0u64, |word, byte| word << 8 | u64::from(*byte));
            return format!("SHORT({word:#x}, {size}, {characters})");
        }
        let contents = format!("{{IMMORTAL, {size}, {size}, {characters}, NULL, 0, {}}}", c_string(bytes));
        let define = |this: &mut Self, name: &str| this.data += &format!("static LongText {name} = {contents};\n");
        format!("(Text)&{}", self.once(contents.clone(), |number| format!("text{number}"), define))
    }

    /// The name of a function from a code point to whether it is in the class.
    pub(super) fn class_test(&mut self, class: CharClass) -> String {
        let define = |this: &mut Self, name: &str| {
            let rows: String = class.ranges().iter().map(|(first, last)| format!("{{{first},{last}}},")).collect();
            this.data += &format!("static const uint32_t {name}_ranges[][2] = {{{rows}}};\n");
            let ascii = class.ranges().iter().filter(|range| range.0 < 128);
            let tests: Vec<String> =
                ascii.map(|(first, last)| format!("(code >= {first} && code <= {last})")).collect();
            let (tests, count) = (tests.join(" | "), class.ranges().len());
            this.add_function(&format!(
                "INLINE bool {name}(int64_t code) {{\n    \
                 return LIKELY(code < 128) ? {tests} : in_ranges({name}_ranges, {count}, code);\n}}"
            ));
        };
        self.once(format!("{class:?} class"), |_| format!("is_{class:?}").to_lowercase(), define)
    }

    /// The table of the code points that change in this case, and after a comma its length.
    pub(super) fn case_table(&mut self, case: Case) -> String {
        let define = |this: &mut Self, name: &str| {
            let rows = case.changes().iter().map(|(from, to)| {
                format!("{{{from}{}}},", String::from_iter(to.iter().map(|c| format!(",{}", u32::from(*c)))))
            });
            this.data += &format!("static const uint32_t {name}[][4] = {{{}}};\n", String::from_iter(rows));
        };
        let name = self.once(format!("{case:?} table"), |_| format!("{case:?}_changes").to_lowercase(), define);
        format!("{name}, {}", case.changes().len())
    }

    /// The name of a function from a code point to its text in this case.
    pub(super) fn case_change(&mut self, case: Case) -> String {
        let define = |this: &mut Self, name: &str| {
            let (first, shift) = if case == Case::Lower { ('A', 32) } else { ('a', -32) };
            let (search, table) = (this.text_glue("changed_case"), this.case_table(case));
            this.add_function(&format!(
                "INLINE Text {name}(int64_t code) {{\n    \
                 if (UNLIKELY(code >= 128)) return {search}({table}, code);\n    \
                 return SHORT(code >= '{first}' && code < '{first}' + 26 ? code + {shift} : code, 1, 1);\n}}"
            ));
        };
        self.once(format!("{case:?} case"), |_| format!("to_{case:?}").to_lowercase(), define)
    }
}
