//! The functions that every type has: `retain(value)`, `release(value, depth)`, `hash(hash, value)`, `same(a, b)`,
//! and `same_key(a, b)`, to which a dynamic bool and int can be equal.

use silu_ir::Type;

use super::Emitter;
use super::types::{Scope, nullable};
use crate::own::{is_counted, types_inside};

impl Emitter<'_> {
    pub(super) fn support(&mut self, ty: &Type, function: &str) -> String {
        match (ty, function) {
            (_, "retain" | "release") if !is_counted(ty) => return "IGNORE".into(),
            (_, "same_key") if self.user.program.keying(ty).is_some() => return self.keyed(ty, "same_key"),
            (_, "same_key")
                if *ty != Type::Dynamic && !types_inside(&self.user.program, ty).contains(&Type::Dynamic) =>
            {
                return self.support(ty, "same");
            }
            (Type::Str | Type::Bytes, _) => return self.text_glue(function),
            (_, "release") if let Some(member) = nullable(ty) => return self.support(member, function),
            _ => {}
        }
        let name = format!("{}_{function}", self.type_name(ty));
        let define = |this: &mut Self, name: &str| {
            let c_type = this.c_type(ty);
            let head = match function {
                "retain" => format!("static inline void {name}({c_type} a)"),
                "release" => format!("static inline void {name}({c_type} a, int depth)"),
                "drop" => format!("OUTLINE void {name}(void *object, int depth)"),
                "hash" => format!("static inline uint64_t {name}(uint64_t hash, {c_type} a)"),
                "order" => format!("static inline int {name}({c_type} a, {c_type} b)"),
                "rank" | "tiebreak" => format!("static inline uint64_t {name}({c_type} a)"),
                "is_number" => format!("static inline bool {name}({c_type} a)"),
                _ => format!("static inline bool {name}({c_type} a, {c_type} b)"),
            };
            let body = match function {
                _ if *ty == Type::Dynamic => this.dynamic_support(function),
                "retain" => this.retain(ty),
                "release" => this.release(ty),
                "drop" => this.drop_object(ty, name),
                "hash" => this.hash(ty),
                "same" | "same_key" => this.same(ty, function),
                "order" | "rank" | "tiebreak" | "is_number" => this.ordering(ty, function),
                _ => unreachable!("no type has a function '{function}'"),
            };
            let lines: String = body.iter().map(|line| format!("    {line}\n")).collect();
            this.add_function(&format!("{head} {{\n{lines}}}"));
        };
        self.once(name.clone(), |_| name, define)
    }

    /// `same_key` or `hash_key`, for a key that the program compares by its own functions.
    pub(super) fn keyed(&mut self, ty: &Type, function: &str) -> String {
        let (user, name) = (self.user, format!("{}_{function}", self.type_name(ty)));
        let keying = user.program.keying(ty).expect("the key has functions");
        let define = |this: &mut Self, name: &str| {
            let (id, c_type) = (if function == "same_key" { keying.equal } else { keying.hash }, this.c_type(ty));
            let (callee, place) = (
                this.function(&Scope::of(user), id),
                if user.blames_caller[id.index()] { ", program_name" } else { "" },
            );
            this.add_function(&match function {
                "same_key" => format!("static inline bool {name}({c_type} a, {c_type} b) {{\n    return {callee}(a, b{place});\n}}"),
                _ => format!("static inline uint64_t {name}(uint64_t hash, {c_type} a) {{\n    return mix(hash, {callee}(a{place}));\n}}"),
            });
        };
        self.once(format!("{function} {ty:?}"), |number| format!("{name}{number}"), define)
    }

    /// A statement for each part of `a` that it has, made from that part's function and how to get from a value to it.
    fn for_parts(&mut self, ty: &Type, function: &str, statement: impl Fn(&str, &str) -> String) -> Vec<String> {
        let parts = match ty {
            Type::Record(record) => self.user.program[*record].fields.iter().map(|field| field.ty.clone()).collect(),
            Type::Tuple(parts) | Type::Union(parts) => parts.to_vec(),
            _ => unreachable!("{ty:?} has no parts"),
        };
        if let Some(member) = nullable(ty) {
            return vec![format!("if (a) {}", statement(&self.support(member, function), ""))];
        }
        let statements = parts.iter().enumerate().filter_map(|(index, part)| {
            let name = Some(self.support(part, function)).filter(|name| name != "IGNORE")?;
            Some(match ty {
                Type::Record(_) => statement(&name, &format!("->m{index}")),
                Type::Union(_) => format!("if (a.tag == {index}) {}", statement(&name, &format!(".m{index}"))),
                _ => statement(&name, &format!(".m{index}")),
            })
        });
        statements.collect()
    }

    fn retain(&mut self, ty: &Type) -> Vec<String> {
        match ty.is_reference() {
            true if self.user.may_be_blank(ty) => vec!["if (a) a->count++;".into()],
            true => vec!["a->count++;".into()],
            false => self.for_parts(ty, "retain", |retain, part| format!("{retain}(a{part});")),
        }
    }

    fn release(&mut self, ty: &Type) -> Vec<String> {
        match ty.is_reference() {
            true => vec![format!("if (a && --a->count == 0) {}(a, depth);", self.support(ty, "drop"))],
            false => self.for_parts(ty, "release", |release, part| format!("{release}(a{part}, depth);")),
        }
    }

    fn drop_object(&mut self, ty: &Type, name: &str) -> Vec<String> {
        let can_chain = types_inside(&self.user.program, ty).contains(&self.user.effects.in_heap(ty));
        let depth = if can_chain { "depth + 1" } else { "depth" };
        let mut lines = vec![format!("{} a = object;", self.c_type(ty))];
        lines.extend(
            can_chain.then(|| format!("if (UNLIKELY(depth > DEEPEST_DROP)) {{ postpone(a, {name}); return; }}")),
        );
        match ty {
            Type::Record(_) => {
                lines.extend(self.for_parts(ty, "release", |it, part| format!("{it}(a{part}, {depth});")))
            }
            _ => {
                let dispose = if self.user.rings.types.contains(ty) { "ring_dispose" } else { "dispose" };
                lines.push(format!("{}(a, {depth});", self.glue(ty, dispose)))
            }
        }
        lines.push("deallocate(a, sizeof *a);".into());
        lines.extend(can_chain.then(|| "if (UNLIKELY(depth == 0 && postponed_count > 0)) drop_postponed();".into()));
        lines
    }

    fn same(&mut self, ty: &Type, function: &str) -> Vec<String> {
        let mut lines = match ty {
            Type::None => Vec::new(),
            Type::Float => return vec!["return float_bits(a) == float_bits(b);".into()],
            Type::Union(_) if nullable(ty).is_some() => vec!["if (!a != !b) return false;".into()],
            Type::Union(_) => vec!["if (a.tag != b.tag) return false;".into()],
            Type::Tuple(_) => Vec::new(),
            _ => return vec!["return a == b;".into()],
        };
        if *ty != Type::None {
            lines.extend(
                self.for_parts(ty, function, |same, part| format!("if (!{same}(a{part}, b{part})) return false;")),
            );
        }
        lines.push("return true;".into());
        lines
    }

    fn hash(&mut self, ty: &Type) -> Vec<String> {
        let mut lines = match ty {
            Type::None => Vec::new(),
            Type::Tuple(_) | Type::Union(_) => {
                self.for_parts(ty, "hash", |hash, part| format!("hash = {hash}(hash, a{part});"))
            }
            Type::Float => vec!["hash = mix(hash, float_bits(a));".into()],
            _ => vec!["hash = mix(hash, (uint64_t)a);".into()],
        };
        lines.push("return hash;".into());
        lines
    }
}
