//! A witness as Python source, and a result as its `repr`.

use std::collections::{BTreeMap, BTreeSet};

use num_bigint::BigInt;
use num_traits::Signed;
use silu_interp::{Datum, Object, Objects};
use silu_ir::text::{float_repr, quote, str_literal};
use silu_ir::unicode::CharClass;
use silu_ir::{Constant, Construction, Effect, Op, Operand, Origin, Program, RecordId, Stmt, Type};

use super::{Input, Root, Subject, contents, member_holding};

/// This many equal items in a row are written as a repetition.
const LONG_RUN: usize = 8;

impl Subject<'_> {
    /// Statements that end in the call. For top-level code there is nothing to call.
    pub fn replay_source(&self, input: &Input) -> String {
        let program = self.analysis.program;
        let function = &program[self.function];
        let mut writer = Writer::new(program, input);
        let mut arguments = Vec::new();
        for ((root, ty), datum) in self.roots.iter().zip(&input.values).filter(|(root, _)| root.0 != Root::Stdin) {
            match (root, datum.as_ref().map(|datum| writer.expression(datum, ty))) {
                (Root::Parameter(index), Some(value)) if *index >= function.positional_count => {
                    arguments.push(format!("{}={value}", function.locals[*index].name.as_deref().unwrap_or("_")));
                }
                (Root::Global(global), Some(value)) => {
                    let names = std::iter::once(&program[*global].name).chain(&program[*global].aliases);
                    writer.assignments.push(names.map(|name| format!("{name} = ")).chain([value]).collect())
                }
                (Root::Global(global), None) => {
                    let (namespace, name) = namespace_of(&program[*global].name);
                    writer.assignments.push(format!("{namespace}.pop(\"{name}\", None)"))
                }
                (Root::CommandLine, Some(value)) => {
                    writer.assignments.push(format!("__import__(\"sys\").argv[:] = {value}"))
                }
                (_, value) => arguments.extend(value),
            }
        }
        let callee = match (function.origin, function.name.split_once('.')) {
            (Origin::Module { .. }, _) => return writer.assignments.join("\n"),
            (Origin::Method(_), Some((class, _))) if self.constructs.is_some() => class.into(),
            (Origin::Method(_), Some((class, method))) if method.starts_with("__") && !method.ends_with("__") => {
                format!("{}._{}{method}", arguments.remove(0), class.trim_start_matches('_'))
            }
            (Origin::Method(_), Some((_, method))) => format!("{}.{method}", arguments.remove(0)),
            _ => function.name.clone(),
        };
        [writer.statements, writer.assignments, vec![format!("{callee}({})", arguments.join(", "))]].concat().join("\n")
    }
}

/// The dict that holds a global, as source, and its key there.
pub fn namespace_of(global: &str) -> (String, &str) {
    global.rsplit_once('.').map_or(("globals()".into(), global), |(module, name)| (format!("vars({module})"), name))
}

struct Writer<'a> {
    program: &'a Program,
    objects: &'a Objects,
    mentions: BTreeMap<usize, usize>,
    variables: BTreeMap<usize, String>,
    statements: Vec<String>,
    /// To globals, after every object is built.
    assignments: Vec<String>,
}

fn objects_in<'d>(data: impl IntoIterator<Item = &'d Datum>) -> Vec<usize> {
    let found = data.into_iter().flat_map(|datum| match datum {
        Datum::Object(index) => vec![*index],
        Datum::Tuple(items) => objects_in(items.iter().collect::<Vec<_>>()),
        Datum::Scalar(_) => Vec::new(),
    });
    found.collect()
}

/// How often each object that can be reached is referred to.
fn mentions(input: &Input) -> BTreeMap<usize, usize> {
    let (mut mentions, mut pending) = (BTreeMap::new(), objects_in(input.values.iter().flatten()));
    while let Some(index) = pending.pop() {
        let count = mentions.entry(index).or_insert(0);
        *count += 1;
        if *count == 1 {
            pending.extend(objects_in(contents(&input.objects.0[index])));
        }
    }
    mentions
}

/// False when the input shares the inside of a wrapper that copies, or may have a cycle through one: `tuple(xs)` can
/// neither alias `xs` nor be filled in later.
pub fn can_be_written(program: &Program, input: &Input) -> bool {
    let wrapper = |index: usize| match &input.objects.0[index] {
        Object::Record(id, fields) if let Construction::Wrapper { copies } = program[*id].construction => {
            Some((copies, objects_in(&fields[..1])[0]))
        }
        _ => None,
    };
    if (0..input.objects.0.len()).all(|index| wrapper(index).is_none()) {
        return true;
    }
    let mentions = mentions(input);
    mentions.iter().all(|(index, count)| {
        wrapper(*index).is_none_or(|(copies, inner)| {
            (!copies || mentions[&inner] == 1)
                && (*count == 1 || objects_in(contents(&input.objects.0[inner])).is_empty())
        })
    })
}

impl<'a> Writer<'a> {
    fn new(program: &'a Program, input: &'a Input) -> Self {
        Self {
            program,
            objects: &input.objects,
            mentions: mentions(input),
            variables: BTreeMap::new(),
            statements: Vec::new(),
            assignments: Vec::new(),
        }
    }

    fn expression(&mut self, datum: &Datum, ty: &Type) -> String {
        match (datum, &ty.members()[member_holding(ty.members(), datum, self.objects)]) {
            (Datum::Scalar(Constant::Int(value)), _) => int_literal(&BigInt::from(*value)),
            (Datum::Scalar(Constant::BigInt(value)), _) => int_literal(value),
            (Datum::Scalar(Constant::Str(text)), _) => with_repetitions(text, |run| str_literal(run.iter().copied())),
            (Datum::Scalar(constant), _) => constant.to_string(),
            (Datum::Tuple(items), Type::Tuple(types)) => {
                tuple(items.iter().zip(types.iter()).map(|(item, ty)| self.expression(item, ty)).collect())
            }
            (Datum::Object(index), ty) => self.variables.get(index).cloned().unwrap_or_else(|| self.object(*index, ty)),
            (Datum::Tuple(_), _) => unreachable!("a datum has the type of its place"),
        }
    }

    fn object(&mut self, index: usize, ty: &Type) -> String {
        let objects = self.objects;
        // An object that leads back to itself has to exist before its contents do.
        let early_name = (self.mentions[&index] > 1 && self.is_on_cycle(index)).then(|| self.name(index, ty));
        let display = match (&objects.0[index], ty) {
            (Object::Record(record, fields), _)
                if matches!(self.program[*record].construction, Construction::Wrapper { .. }) =>
            {
                let record = &self.program[*record];
                record.spelling.replace("{}", &self.expression(&fields[0], &record.fields[0].ty))
            }
            (Object::Record(record, fields), _) => return self.record(index, *record, fields, early_name),
            (Object::List(items), Type::List(item)) => {
                self.statements.extend(early_name.iter().map(|name| format!("{name} = []")));
                let items: Vec<String> = items.iter().map(|datum| self.expression(datum, item)).collect();
                let list = |run: &[String]| format!("[{}]", run.join(", "));
                if item.holds_references() { list(&items) } else { with_repetitions(&items, list) }
            }
            (Object::Table(entries), Type::Dict(key, value)) => {
                self.statements.extend(early_name.iter().map(|name| format!("{name} = {{}}")));
                let entries = entries
                    .iter()
                    .map(|entry| format!("{}: {}", self.expression(&entry.0, key), self.expression(&entry.1, value)));
                format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
            }
            (Object::Table(entries), Type::Set(key)) => {
                set(entries.iter().map(|entry| self.expression(&entry.0, key)).collect())
            }
            _ => unreachable!("an object has the type of its place"),
        };
        match early_name {
            Some(name) => self
                .statements
                .push(format!("{name}.{}({display})", if matches!(ty, Type::List(_)) { "extend" } else { "update" })),
            None if self.mentions[&index] == 1 => return display,
            None => {
                let name = self.name(index, ty);
                self.statements.push(format!("{name} = {display}"));
            }
        }
        self.variables[&index].clone()
    }

    fn record(&mut self, index: usize, id: RecordId, fields: &[Datum], early_name: Option<String>) -> String {
        let record = &self.program[id];
        let mut unset: BTreeSet<usize> = (0..fields.len()).collect();
        let construction = match constructor_fields(self.program, id, fields, self.objects)
            .filter(|_| early_name.is_none())
        {
            Some((passed, defaulted)) => {
                let is_private = |field: &usize| objects_in([&fields[*field]]).iter().all(|it| self.mentions[it] == 1);
                unset.retain(|field| !(passed.contains(field) || defaulted.contains(field) && is_private(field)));
                let arguments = passed.iter().map(|field| self.expression(&fields[*field], &record.fields[*field].ty));
                format!("{}({})", record.spelling, arguments.collect::<Vec<_>>().join(", "))
            }
            None => format!("{0}.__new__({0})", record.spelling),
        };
        if unset.is_empty() && self.mentions[&index] == 1 {
            return construction;
        }
        let name = early_name.unwrap_or_else(|| self.name(index, &Type::Record(id)));
        self.statements.push(format!("{name} = {construction}"));
        for field in unset {
            let value = self.expression(&fields[field], &record.fields[field].ty);
            self.statements.push(format!("{name}.{} = {value}", record.fields[field].name));
        }
        name
    }

    fn is_on_cycle(&self, start: usize) -> bool {
        let (mut seen, mut pending) = (BTreeSet::new(), objects_in(contents(&self.objects.0[start])));
        while let Some(index) = pending.pop() {
            if seen.insert(index) {
                pending.extend(objects_in(contents(&self.objects.0[index])));
            }
        }
        seen.contains(&start)
    }

    /// The witness runs in the module's namespace, so it must not take a name that the module has.
    fn name(&mut self, index: usize, ty: &Type) -> String {
        let stem = match ty {
            Type::List(_) => "xs",
            Type::Record(_) => "obj",
            _ => "table",
        };
        let program = self.program;
        let in_use = program
            .functions
            .iter()
            .map(|it| &it.name)
            .chain(program.globals.iter().map(|it| &it.name))
            .chain(program.records.iter().map(|it| &it.name));
        let in_use: BTreeSet<&str> = in_use.chain(self.variables.values()).flat_map(|name| name.split('.')).collect();
        let entry = &program[program[program.main].span.file].text;
        let is_free = |name: &String| !in_use.contains(name.as_str()) && !entry.contains(&format!(" as {name}"));
        let mut candidates = (1..).map(|number| if number == 1 { stem.into() } else { format!("{stem}{number}") });
        let name = candidates.find(is_free).expect("there is no end to the candidates");
        self.variables.insert(index, name.clone());
        name
    }
}

/// If the constructor only stores things: the field that each of its arguments goes to, and the other fields that it
/// leaves with the values wanted.
fn constructor_fields(
    program: &Program,
    id: RecordId,
    wanted: &[Datum],
    objects: &Objects,
) -> Option<(Vec<usize>, Vec<usize>)> {
    let Construction::Init(init) = program[id].construction else {
        return Some(((0..wanted.len()).collect(), Vec::new()));
    };
    let init = &program[init];
    if init.skip.is_some()
        || !init.requires.is_empty()
        || init.ensures.is_some()
        || init.positional_count < init.parameter_count
    {
        return None;
    }
    let (mut sources, mut empty) = (BTreeMap::new(), Vec::new());
    for stmt in &init.body {
        match (stmt, stmt.operands()) {
            (Stmt::Assign { dest, op: Op::NewList | Op::NewTable, .. }, []) => empty.push(Operand::Local(*dest)),
            (Stmt::Effect { effect: Effect::SetField(field), .. }, [Operand::Local(owner), value]) if owner.0 == 0 => {
                sources.insert(*field, value);
            }
            (Stmt::Assign { op: Op::Wrap, .. } | Stmt::Return(_), _) => {}
            _ => return None,
        }
    }
    let field_from = |parameter: usize| {
        sources.iter().find(|(_, value)| value.local().is_some_and(|local| local.index() == parameter)).map(|it| *it.0)
    };
    let already_right = sources.iter().filter(|(field, value)| match (&wanted[**field], value) {
        (Datum::Scalar(constant), Operand::Constant(stored)) => constant.to_string() == stored.to_string(),
        (Datum::Object(index), _) => empty.contains(value) && contents(&objects.0[*index]).is_empty(),
        _ => false,
    });
    Some(((1..init.parameter_count).map(field_from).collect::<Option<_>>()?, already_right.map(|it| *it.0).collect()))
}

fn tuple(items: Vec<String>) -> String {
    format!("({}{})", items.join(", "), if items.len() == 1 { "," } else { "" })
}

fn set(keys: Vec<String>) -> String {
    if keys.is_empty() { "set()".into() } else { format!("{{{}}}", keys.join(", ")) }
}

/// As a sum of displays, in which long runs are repetitions.
fn with_repetitions<T: PartialEq>(items: &[T], display: impl Fn(&[T]) -> String) -> String {
    let (mut parts, mut start, mut at) = (Vec::new(), 0, 0);
    for run in items.chunk_by(PartialEq::eq) {
        if run.len() >= LONG_RUN {
            parts.extend((start < at).then(|| display(&items[start..at])));
            parts.push(format!("{} * {}", display(&run[..1]), run.len()));
            start = at + run.len();
        }
        at += run.len();
    }
    parts.extend((start < at || at == 0).then(|| display(&items[start..])));
    parts.join(" + ")
}

/// Large numbers at or next to a round one are written as such. CPython refuses very long decimal literals.
pub fn int_literal(value: &BigInt) -> String {
    let (sign, magnitude) = (if value.is_negative() { "-" } else { "" }, value.abs());
    let digits = magnitude.to_string();
    match magnitude.trailing_zeros() {
        _ if value.bits() <= 40 => value.to_string(),
        Some(zeros) if zeros + 1 == value.bits() => format!("{sign}2**{zeros}"),
        _ if digits.trim_end_matches('0') == "1" => format!("{sign}10**{}", digits.len() - 1),
        _ if digits.len() > 1000 => format!("{sign}{magnitude:#x}"),
        _ => value.to_string(),
    }
}

/// Nothing where CPython's text would hold an address, or would not end.
pub fn repr(program: &Program, objects: &Objects, datum: &Datum, ty: &Type, depth: usize) -> Option<String> {
    let inner = |datum: &Datum, ty: &Type| repr(program, objects, datum, ty, depth.checked_sub(1)?);
    let mark = |has: &dyn Fn(char) -> bool| if has('\'') && !has('"') { '"' } else { '\'' };
    Some(match (datum, &ty.members()[member_holding(ty.members(), datum, objects)]) {
        (Datum::Scalar(Constant::Float(value)), _) => float_repr(*value),
        (Datum::Scalar(Constant::Str(text)), _) => {
            quote(text.iter().copied(), mark(&|c| text.contains(&c)), |c| CharClass::Printable.contains(c as u32))
        }
        (Datum::Scalar(Constant::Bytes(bytes)), _) => {
            format!(
                "b{}",
                quote(bytes.iter().map(|byte| char::from(*byte)), mark(&|c| bytes.contains(&(c as u8))), |c| matches!(
                    c,
                    ' '..='~'
                ))
            )
        }
        (Datum::Scalar(Constant::BigInt(value)), _) if value.bits() > 14_000 => return None,
        (Datum::Scalar(constant), _) => constant.to_string(),
        (Datum::Tuple(items), Type::Tuple(types)) => {
            tuple(items.iter().zip(types.iter()).map(|(item, ty)| inner(item, ty)).collect::<Option<_>>()?)
        }
        (Datum::Object(index), ty) => match (&objects.0[*index], ty) {
            (Object::List(items), Type::List(ty)) => {
                format!("[{}]", items.iter().map(|item| inner(item, ty)).collect::<Option<Vec<_>>>()?.join(", "))
            }
            (Object::Table(entries), Type::Set(ty)) => {
                set(entries.iter().map(|entry| inner(&entry.0, ty)).collect::<Option<_>>()?)
            }
            (Object::Table(entries), Type::Dict(key, value)) => {
                let entries =
                    entries.iter().map(|entry| Some(format!("{}: {}", inner(&entry.0, key)?, inner(&entry.1, value)?)));
                format!("{{{}}}", entries.collect::<Option<Vec<_>>>()?.join(", "))
            }
            (Object::Record(record, fields), _) if program[*record].construction == Construction::Dataclass => {
                let fields = program[*record]
                    .fields
                    .iter()
                    .zip(fields)
                    .map(|(field, value)| Some(format!("{}={}", field.name, inner(value, &field.ty)?)));
                format!("{}({})", program[*record].name, fields.collect::<Option<Vec<_>>>()?.join(", "))
            }
            _ => return None,
        },
        (Datum::Tuple(_), _) => unreachable!("a datum has the type of its place"),
    })
}
