//! Instantiates the C in `glue/`, which puts counts around the runtime's containers.
//!
//! Blank lines separate its functions. `$self`, `$key` and `$item` are types, and `$self_f` and the like their functions.
//! `$text_f` is a function of strings, `$rawlist_f` one from that Silu file, and `$RawList` one of its classes.
//! `$positions` is `list[int]`, `$piece` three ints, and `$changes_upper` a table of cases with its length.

use silu_ir::unicode::Case;
use silu_ir::{RecordId, Type};

use super::Emitter;
use super::heat::Frequency;
use super::types::Scope;
use crate::prepare::twin_name;

const LIST: [&str; 3] =
    [include_str!("../../glue/list.c"), include_str!("../../glue/ring.c"), include_str!("../../glue/sort.c")];
const TABLE: [&str; 1] = [include_str!("../../glue/table.c")];
const TEXT: [&str; 3] =
    [include_str!("../../glue/text.c"), include_str!("../../glue/search.c"), include_str!("../../glue/checked.c")];

const CLASSES: [(&str, &str); 5] =
    [("RawList", "rawlist"), ("RawDict", "rawdict"), ("RawStr", "rawstr"), ("Utf8", "rawutf8"), ("Marks", "rawutf8")];

impl Emitter<'_> {
    pub(super) fn text_glue(&mut self, function: &str) -> String {
        self.glue(&Type::Str, function)
    }

    /// The name of a glue function for this type of container or string.
    pub(super) fn glue(&mut self, ty: &Type, function: &str) -> String {
        let (files, owner, prefix): (&[&str], _, _) = match ty {
            Type::List(_) => (&LIST, "self", self.type_name(ty)),
            Type::Dict(..) | Type::Set(_) => (&TABLE, "self", self.type_name(ty)),
            _ => (&TEXT, "text", "text".into()),
        };
        let name = format!("{prefix}_{function}");
        let define = |this: &mut Self, _: &str| {
            let head = format!(" ${owner}_{function}(");
            let mut definitions = files
                .iter()
                .flat_map(|file| file.split("\n\n"))
                .map(|it| it.split_once("*/\n").filter(|_| it.starts_with("/*")).map_or(it, |it| it.1));
            let found = definitions.find(|it| it.lines().next().is_some_and(|line| line.contains(&head)));
            let text = this.instantiate(ty, found.unwrap_or_else(|| panic!("there is no glue for{head})")));
            this.add_function(&text);
        };
        self.once(name.clone(), |_| name, define)
    }

    fn instantiate(&mut self, ty: &Type, template: &str) -> String {
        let mut pieces = template.split('$');
        let mut text = String::from(pieces.next().unwrap_or(""));
        for piece in pieces {
            let (word, rest) =
                piece.split_at(piece.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(piece.len()));
            self.writing.place = Frequency::of_glue_call(word);
            text += &self.placeholder(ty, word);
            text += rest;
        }
        text
    }

    pub(super) fn placeholder(&mut self, ty: &Type, word: &str) -> String {
        let checks = self.checks_runtime;
        let runtime =
            |file| Scope::runtime(file, ty, checks).unwrap_or_else(|| panic!("the glue names an unknown ${word}"));
        if let Some((_, file)) = CLASSES.iter().find(|class| class.0 == word) {
            let scope = runtime(file);
            let index = scope.unit.program.records.iter().position(|record| record.name == word);
            return self.raw_struct(&scope, RecordId(index.expect("the file defines its class") as u32));
        }
        let (owner, function) = word.split_once('_').unwrap_or((word, ""));
        let subject = match owner {
            "self" => ty.clone(),
            "text" => Type::Str,
            "positions" => Type::List(Type::Int.into()),
            "piece" => Type::Tuple(vec![Type::Int; 3].into()),
            "changes" => return self.case_table(if function == "upper" { Case::Upper } else { Case::Lower }),
            "key" => runtime("rawdict").key,
            "item" => runtime("rawlist").item,
            file => {
                let scope = runtime(file);
                let class = match function {
                    "init" => CLASSES.iter().find(|class| class.1 == file).map(|class| class.0),
                    _ => function.strip_suffix("_init"),
                };
                let name = class.map_or(function.into(), |class| format!("{class}.__init__"));
                // A buffer of items that take no room has no size to check.
                let has_twin = checks && file.starts_with("raw") && *ty != Type::List(Type::None.into());
                let id = scope.unit.function_named(&if has_twin { twin_name(&name) } else { name });
                return self.function(&scope, id);
            }
        };
        let is_computed = owner == "key" && self.user.program.keying(&subject).is_some();
        match function {
            "" => self.c_type(&subject),
            "is_computed" => is_computed.to_string(),
            // The program's own functions may allocate.
            "purity" => if is_computed { "OUTLINE" } else { "PURE" }.into(),
            "hash" if is_computed => self.keyed(&subject, "hash_key"),
            "retain" | "release" | "hash" | "order" | "rank" | "tiebreak" | "is_number" if owner != "text" => {
                self.support(&subject, function)
            }
            _ => self.glue(&subject, function),
        }
    }
}
