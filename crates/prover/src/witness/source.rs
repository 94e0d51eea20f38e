//! A witness as Python source.

use std::collections::{BTreeMap, BTreeSet};

use num_bigint::BigInt;
use silu_interp::{ActionKind, Datum, Object, Objects, TableKind};
use silu_ir::text::str_literal;
use silu_ir::{Constant, Construction, Effect, Invocation, Op, Operand, Passing, Program, RecordId, Stmt};

use super::build::comes_first;
use super::invocation::used;
use super::literal::{int_literal, namespace_of, set, tuple};
use super::makers::{Makers, slots};
use super::plan::{Step, leads_to, mentions};
use super::{Input, Root, Subject, objects_in};

/// This many equal items in a row are written as a repetition.
const LONG_RUN: usize = 8;

impl Subject<'_> {
    /// Statements that end in the call. For top-level code there is nothing to call. The input must be one that ran.
    pub fn replay_source(&self, input: &Input) -> String {
        let program = self.analysis.program;
        let (mentions, variables, statements) = (mentions(input), BTreeMap::new(), Vec::new());
        let steps = self.plan(input).expect("an input that ran can be written").steps;
        let (makers, is_planned) = (&self.makers, steps.is_some());
        let mut writer =
            Writer { program, makers, objects: &input.objects, is_planned, mentions, variables, statements };
        steps.iter().flatten().for_each(|step| writer.step(*step));
        let own = slots(&program[self.function]);
        let arguments = Vec::from_iter(input.values[..own.len()].iter().flatten());
        let call = writer.invocation(&self.target.invocation, &own, &arguments);
        let (mut early, mut late) = (Vec::new(), Vec::new());
        for ((root, _), datum) in self.roots.iter().zip(&input.values) {
            let assignment = match (root, datum) {
                (Root::Global(global), Some(datum)) => {
                    let names = std::iter::once(&program[*global].name).chain(&program[*global].aliases);
                    names.map(|name| format!("{name} = ")).chain([writer.expression(datum)]).collect()
                }
                (Root::Global(global), None) => {
                    let (namespace, name) = namespace_of(&program[*global].name);
                    format!("{namespace}.pop(\"{name}\", None)")
                }
                (Root::CommandLine, Some(datum)) => {
                    format!("__import__(\"sys\").argv[:] = {}", writer.expression(datum))
                }
                (Root::Call(target), Some(Datum::Tuple(arguments))) => {
                    let target = &program.targets[*target];
                    let call = writer.invocation(
                        &target.invocation,
                        &slots(&program[target.function]),
                        &Vec::from_iter(arguments),
                    );
                    call.expect("it is a function")
                }
                (Root::Call(_) | Root::CommandLine | Root::Parameter(_) | Root::Stdin, _) => continue,
            };
            if comes_first(*root, datum.as_ref()) { &mut early } else { &mut late }.push(assignment);
        }
        let call = call.map(|call| used(self.target.usage, &call));
        [early, writer.statements, late, Vec::from_iter(call)].concat().join("\n")
    }
}

pub(super) struct Writer<'a> {
    pub program: &'a Program,
    makers: &'a Makers<'a>,
    pub objects: &'a Objects,
    /// The order of the statements is given.
    is_planned: bool,
    mentions: BTreeMap<usize, usize>,
    variables: BTreeMap<usize, String>,
    statements: Vec<String>,
}

impl Writer<'_> {
    fn step(&mut self, step: Step) {
        let statement = match step {
            Step::Make(index) => {
                let value = self.object(index);
                if self.variables.contains_key(&index) {
                    return;
                }
                format!("{} = {value}", self.name(index))
            }
            Step::Act(index, position) => {
                let Object::Recipe(class, actions) = &self.objects.0[index] else {
                    unreachable!("only a recipe has actions")
                };
                let (record, action, name) =
                    (&self.program[*class], &actions[position], self.variables[&index].clone());
                let field = match action.kind {
                    ActionKind::Tie(field) => &record.fields[field].name,
                    ActionKind::Change(changer) => match &record.changers[changer] {
                        (_, Invocation::Setter(name)) if action.arguments[0] != Datum::Absent => name,
                        (function, invocation) => {
                            let object = Datum::Object(index);
                            let arguments = Vec::from_iter(std::iter::once(&object).chain(&action.arguments));
                            let call = self.invocation(invocation, &slots(&self.program[*function]), &arguments);
                            return self.statements.extend(call);
                        }
                    },
                    ActionKind::Construct => unreachable!("only the first action constructs"),
                };
                format!("{name}.{field} = {}", self.expression(&action.arguments[0]))
            }
        };
        self.statements.push(statement);
    }

    pub fn expression(&mut self, datum: &Datum) -> String {
        match datum {
            Datum::Scalar(Constant::Int(value)) => int_literal(&BigInt::from(*value)),
            Datum::Scalar(Constant::BigInt(value)) => int_literal(value),
            Datum::Scalar(Constant::Str(text)) => with_repetitions(text, |run| str_literal(run.iter().copied())),
            Datum::Scalar(constant) => self.program.spell(constant),
            Datum::Tuple(items) => tuple(items.iter().map(|item| self.expression(item)).collect()),
            Datum::Object(index) => self.variables.get(index).cloned().unwrap_or_else(|| self.object(*index)),
            Datum::Absent => unreachable!("what is absent is not written"),
        }
    }

    fn object(&mut self, index: usize) -> String {
        let (objects, object) = (self.objects, &self.objects.0[index]);
        // An object that leads back to itself has to exist before its contents do. A recipe's cycles are tied later.
        let is_cyclic = self.mentions[&index] > 1 && !self.is_planned && leads_to(objects, object.contents(), index);
        let early_name = is_cyclic.then(|| self.name(index));
        let display = match object {
            Object::Record(class, fields) => match &self.program[*class].construction {
                Construction::Wrapper { .. } => {
                    self.program[*class].spelling.replace("{}", &self.expression(&fields[0]))
                }
                Construction::TypedDict(keys) => {
                    let entries = keys.iter().filter(|key| fields[**key] != Datum::Absent).map(|key| {
                        let name = str_literal(self.program[*class].fields[*key].name.chars());
                        format!("{name}: {}", self.expression(&fields[*key]))
                    });
                    format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
                }
                Construction::Dataclass | Construction::Init(_) | Construction::Constructed => {
                    return self.record(index, *class, fields, early_name);
                }
            },
            Object::Recipe(class, actions) => {
                let slots = self.makers.slots(*class, ActionKind::Construct);
                format!(
                    "{}({})",
                    self.program[*class].spelling,
                    self.arguments(&slots, &Vec::from_iter(&actions[0].arguments))
                )
            }
            Object::Outside(ty) => {
                ty.and_then(|ty| self.program[ty].example.clone()).expect("an input has only examples")
            }
            Object::List(data) => {
                self.statements.extend(early_name.iter().map(|name| format!("{name} = []")));
                let items: Vec<String> = data.iter().map(|datum| self.expression(datum)).collect();
                let list = |run: &[String]| format!("[{}]", run.join(", "));
                if objects_in(data).is_empty() { with_repetitions(&items, list) } else { list(&items) }
            }
            Object::Table(TableKind::Dict, entries) => {
                self.statements.extend(early_name.iter().map(|name| format!("{name} = {{}}")));
                let entries =
                    entries.iter().map(|entry| format!("{}: {}", self.expression(&entry.0), self.expression(&entry.1)));
                format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
            }
            Object::Table(TableKind::Set, entries) => {
                self.statements.extend(early_name.iter().map(|name| format!("{name} = set()")));
                set(entries.iter().map(|entry| self.expression(&entry.0)).collect())
            }
        };
        match early_name {
            Some(name) => {
                let method = if matches!(object, Object::List(_)) { "extend" } else { "update" };
                self.statements.push(format!("{name}.{method}({display})"));
            }
            None if self.mentions[&index] == 1 => return display,
            None => {
                let name = self.name(index);
                self.statements.push(format!("{name} = {display}"));
            }
        }
        self.variables[&index].clone()
    }

    fn record(&mut self, index: usize, id: RecordId, fields: &[Datum], early_name: Option<String>) -> String {
        let record = &self.program[id];
        let mut unset =
            BTreeSet::from_iter((0..fields.len()).filter(|it| fields[*it] != Datum::Absent && !record.is_flag(*it)));
        let shortcut = constructor_fields(self.program, id, fields, self.objects);
        let construction = match shortcut.filter(|_| early_name.is_none() && !fields.contains(&Datum::Absent)) {
            Some((passed, defaulted)) => {
                let is_private = |field: &usize| objects_in([&fields[*field]]).iter().all(|it| self.mentions[it] == 1);
                unset.retain(|field| !(passed.contains(field) || defaulted.contains(field) && is_private(field)));
                let arguments = passed.iter().map(|field| self.expression(&fields[*field]));
                format!("{}({})", record.spelling, arguments.collect::<Vec<_>>().join(", "))
            }
            None => format!("{0}.__new__({0})", record.spelling),
        };
        if unset.is_empty() && self.mentions[&index] == 1 {
            return construction;
        }
        let name = early_name.unwrap_or_else(|| self.name(index));
        self.statements.push(format!("{name} = {construction}"));
        for field in unset {
            let value = self.expression(&fields[field]);
            self.statements.push(format!("{name}.{} = {value}", record.fields[field].name));
        }
        name
    }

    /// The witness runs in the module's namespace, so it must not take a name that the module has.
    fn name(&mut self, index: usize) -> String {
        let stem = match self.objects.0[index] {
            Object::List(_) => "xs",
            Object::Table(..) => "table",
            Object::Record(..) | Object::Recipe(..) | Object::Outside(_) => "obj",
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
        || slots(init).iter().any(|slot| !matches!(slot.passing, Passing::Position | Passing::Either))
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
        (Datum::Scalar(constant), Operand::Constant(stored)) => program.spell(constant) == program.spell(stored),
        (Datum::Object(index), _) => empty.contains(value) && objects.0[*index].contents().is_empty(),
        _ => false,
    });
    Some(((1..init.parameter_count).map(field_from).collect::<Option<_>>()?, already_right.map(|it| *it.0).collect()))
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
