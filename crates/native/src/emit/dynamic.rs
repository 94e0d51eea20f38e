//! Dynamic values, as `runtime/pyobj.si` lays them out.

use silu_ir::Type;

use super::Emitter;

/// In the order of the tags that the runtime fixes.
const UNCOUNTED: [Type; 4] = [Type::None, Type::Bool, Type::Int, Type::Float];

/// What a tuple is kept in.
fn boxed() -> Type {
    Type::List(Type::Dynamic.into())
}

impl Emitter<'_> {
    fn counted_members(&self) -> impl Iterator<Item = &Type> {
        self.user.program.dynamic_members.iter().filter(|member| !UNCOUNTED.contains(member))
    }

    fn tag(&self, member: &Type) -> usize {
        UNCOUNTED.iter().chain(self.counted_members()).position(|it| it == member).expect("validated IR names a member")
    }

    fn pyobj(&mut self, function: &str) -> String {
        self.placeholder(&Type::None, &format!("pyobj_{function}"))
    }

    pub(super) fn wrap_dynamic(&mut self, member: &Type, value: &str) -> String {
        let word = match member {
            Type::None => "0".into(),
            Type::Float => format!("float_bits({value})"),
            Type::Tuple(items) if items.is_empty() => format!("{}(0)", self.glue(&boxed(), "new")),
            Type::Tuple(items) => {
                let parts = Vec::from_iter((0..items.len()).map(|index| format!("{value}.m{index}"))).join(", ");
                format!(
                    "{}(({}[]){{{parts}}}, {})",
                    self.glue(&boxed(), "of"),
                    self.c_type(&Type::Dynamic),
                    items.len()
                )
            }
            _ => value.into(),
        };
        format!("{}({}, (int64_t){word})", self.pyobj("wrap"), self.tag(member))
    }

    pub(super) fn dynamic_holds(&mut self, value: &str, member: &Type) -> String {
        format!("{}({value}, {})", self.pyobj("holds"), self.tag(member))
    }

    pub(super) fn unwrap_dynamic(&mut self, value: &str, member: &Type) -> String {
        let word = format!("{}({value})", self.pyobj("word_of"));
        match member {
            Type::Float => format!("float_from_bits({word})"),
            Type::Tuple(items) => {
                let (get, list) = (self.placeholder(&boxed(), "rawlist_get"), self.c_type(&boxed()));
                let parts = (0..items.len()).map(|index| format!("{get}(&(({list}){word})->raw, {index})"));
                format!("({}){{{}}}", self.c_type(member), Vec::from_iter(parts).join(", "))
            }
            _ => format!("({}){word}", self.c_type(member)),
        }
    }

    /// The body of one of the functions in `support`.
    pub(super) fn dynamic_support(&mut self, function: &str) -> Vec<String> {
        let (as_key, word) = (self.pyobj("as_key"), self.pyobj("word_of"));
        let mut lines = match function {
            "same_key" => vec![format!("a = {as_key}(a), b = {as_key}(b);")],
            "retain" | "release" => vec![format!("if (!{}(a)) return;", self.pyobj("is_counted"))],
            _ => Vec::new(),
        };
        for member in Vec::from_iter(self.counted_members().cloned()) {
            let [holds, other_holds] = ["a", "b"].map(|value| self.dynamic_holds(value, &member));
            let is_tuple = matches!(member, Type::Tuple(_));
            let statement = match function {
                "retain" | "release" => {
                    let (object, depth) =
                        (if is_tuple { boxed() } else { member }, if function == "release" { ", depth" } else { "" });
                    format!("{}({}{depth})", self.support(&object, function), self.unwrap_dynamic("a", &object))
                }
                _ if member.is_reference() => continue,
                "hash" => {
                    format!("return {}(hash, {})", self.support(&member, function), self.unwrap_dynamic("a", &member))
                }
                _ => {
                    let [a, b] = ["a", "b"].map(|value| self.unwrap_dynamic(value, &member));
                    format!("return {other_holds} && {}({a}, {b})", self.support(&member, function))
                }
            };
            lines.push(format!("if ({holds}) {statement};"));
        }
        match function {
            "hash" => lines.push(format!("return mix(hash, {word}(a));")),
            "same" | "same_key" => lines.push(format!("return {}(a, b);", self.pyobj("is_identical"))),
            _ => {}
        }
        lines
    }
}
