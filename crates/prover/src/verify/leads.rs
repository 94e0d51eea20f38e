//! Says what it would take for a check to fail, where no witness can bring that about.

use std::collections::BTreeSet;

use silu_ir::text::{float_literal, str_literal};
use silu_ir::{Meaning, Program, Type};
use silu_smt::{Answer, Interval, Model, ModelValue, Query, Term, Terms};

use super::encoding::Encoding;
use crate::analysis::Site;
use crate::exec::Executor;
use crate::exec::heap::Heap;
use crate::exec::layout::{Kind, part_range};
use crate::session::Session;
use crate::witness::{Obstacle, int_literal};

/// Texts are spelled out up to this length.
const SPELLED: i64 = 4;

pub fn from_state(program: &Program, obstacle: &Obstacle) -> Option<String> {
    match obstacle {
        Obstacle::State(class) => {
            Some(format!("if a `{}` gets into a state that no calls were found to build", program[*class].name))
        }
        Obstacle::Global(global) if !program[*global].hidden => {
            Some(format!("if `{}` has been changed by then", program[*global].name))
        }
        Obstacle::SetOrder => Some("if a set has a certain order".into()),
        Obstacle::Global(_) | Obstacle::Outside(_) | Obstacle::Type(_) | Obstacle::Other => None,
    }
}

/// The run must be unrolled, so that its models are runs too.
pub fn from_outside(run: &mut Encoding, site: &Site, session: &mut Session) -> Option<String> {
    let executor = &mut run.executor;
    let arrivals = executor.obligations.iter().filter(|it| it.site == *site && it.violation != Term::FALSE);
    let (violation, (index, is_result)) = arrivals.into_iter().find_map(|it| {
        let tested = executor.tested_by(it.condition).unwrap_or(vec![it.condition]);
        Some((
            it.violation,
            cause(executor, &tested).or_else(|| cause(executor, &[it.path]).filter(|_| !site.is_blind))??,
        ))
    })?;
    let given = &executor.given[index];
    let (outside, ty, value, heap) = (given.outside.clone(), given.ty.clone(), given.value.clone(), given.heap.clone());
    let mut parts = Parts::default();
    let shape = parts.of(executor, &heap, &ty, &value);
    let model = [parts.plain.clone(), Vec::new()].into_iter().find_map(|mut assertions| {
        assertions.push(violation);
        session.allow(0.2);
        match session.solve(&mut executor.terms, Query { assertions, wanted: parts.wanted.clone(), ..Query::default() })
        {
            Answer::Satisfiable(model) => Some(model),
            Answer::Unsatisfiable | Answer::Unknown(_) => None,
        }
    })?;
    let (what, holds) = (&outside.what, || model.holds(value[0]));
    Some(match outside.meaning {
        _ if !is_result => format!("if `{what}` changes what it can reach"),
        Meaning::Result if site.is_blind => format!("if `{what}` returns a value that does not allow this"),
        Meaning::Result => format!("if `{what}` returns {}", shape.spelled(&model)),
        Meaning::Variable if shape.spelled(&model) == "None" => format!("if the environment has no {what}"),
        Meaning::Variable => format!("if the environment's {what} is {}", shape.spelled(&model)),
        Meaning::Chance => format!("for some results of `{what}`"),
        Meaning::Raises => format!("if `{what}` {}", if holds() { "raises" } else { "returns" }),
        Meaning::CallsBack if holds() => format!("if `{what}` calls what it is given with the wrong values"),
        Meaning::HasMore => {
            format!("if `{what}` yields {}", if holds() { "a further item" } else { "no further item" })
        }
        Meaning::CallsBack | Meaning::Ignorance => return None,
    })
}

/// The latest outside code that the terms depend on, and whether that is through its result. The inner nothing says that
/// it only stands for what Silu does not know.
fn cause(executor: &Executor, roots: &[Term]) -> Option<Option<(usize, bool)>> {
    let (terms, mut parts) = (&executor.terms, BTreeSet::new());
    terms.walk(roots.iter().copied(), |term| parts.insert(term));
    let symbols = BTreeSet::from_iter(parts.iter().filter_map(|term| terms.symbol_of(*term)));
    let is_understood = |replay: &silu_ir::Replay| {
        matches!(replay, silu_ir::Replay::Pure(silu_ir::Pure::Pattern(..) | silu_ir::Pure::IsJson))
    };
    let mut latest_first = executor.given.iter().enumerate().rev().filter(|it| !is_understood(&it.1.outside.replay));
    let (index, given, is_result) = latest_first.find_map(|(index, given)| {
        let is_result = given.value.iter().any(|leaf| parts.contains(leaf));
        (is_result || symbols.range(given.changes.clone()).next().is_some()).then_some((index, given, is_result))
    })?;
    Some((given.outside.meaning != Meaning::Ignorance).then_some((index, is_result)))
}

/// The terms that are needed to spell a value.
#[derive(Default)]
struct Parts {
    wanted: Vec<Term>,
    /// What would make it short.
    plain: Vec<Term>,
}

enum Shape {
    Scalar(Term),
    /// Its length and its first characters, and whether it is bytes.
    Text(Term, Vec<Term>, bool),
    /// With its length, its empty display and its name.
    Container(Term, &'static str, &'static str),
    Tuple(Vec<Shape>),
    Union(Term, Vec<Shape>),
    Any(Term),
    Described(String),
}

impl Parts {
    fn want(&mut self, terms: &mut Terms, term: Term, plain: Option<Interval>) -> Term {
        self.wanted.push(term);
        self.plain.extend(plain.map(|range| terms.within(term, range)));
        term
    }

    fn of(&mut self, executor: &mut Executor, heap: &Heap, ty: &Type, value: &[Term]) -> Shape {
        let short = Some(Interval::new(0, SPELLED.into()));
        match ty {
            Type::None => Shape::Described("None".into()),
            Type::Bool | Type::Int | Type::Float => Shape::Scalar(self.want(&mut executor.terms, value[0], None)),
            Type::Str | Type::Bytes => {
                let terms = &mut executor.terms;
                let codes = Vec::from_iter((0..SPELLED).map(|at| terms.code_at(value[0], at)));
                let (length, printable) = (terms.text_length(value[0]), Some(Interval::new(32, 126)));
                let codes = codes.into_iter().map(|code| self.want(terms, code, printable)).collect();
                Shape::Text(self.want(terms, length, short), codes, *ty == Type::Bytes)
            }
            Type::List(_) | Type::Dict(..) | Type::Set(_) => {
                let length = executor.length(heap, ty, value[0]);
                let (empty, name) = match ty {
                    Type::List(_) => ("[]", "list"),
                    Type::Dict(..) => ("{}", "dict"),
                    _ => ("set()", "set"),
                };
                Shape::Container(self.want(&mut executor.terms, length, short), empty, name)
            }
            Type::Tuple(parts) | Type::Union(parts) => {
                let each = parts
                    .iter()
                    .enumerate()
                    .map(|(index, part)| self.of(executor, heap, part, &value[part_range(ty, index)]));
                let shapes = each.collect();
                if let Type::Tuple(_) = ty {
                    Shape::Tuple(shapes)
                } else {
                    Shape::Union(self.want(&mut executor.terms, value[0], None), shapes)
                }
            }
            Type::Any => Shape::Any(self.want(&mut executor.terms, value[0], None)),
            _ => Shape::Described(format!("a certain `{}`", executor.analysis.program.type_name(ty))),
        }
    }
}

impl Shape {
    fn spelled(&self, model: &Model) -> String {
        let small = |term: &Term| usize::try_from(model.int(*term)).unwrap_or(usize::MAX);
        match self {
            Shape::Scalar(term) => match model.value(*term) {
                ModelValue::Bool(flag) => if *flag { "True" } else { "False" }.into(),
                ModelValue::Int(number) => int_literal(number),
                ModelValue::Float(bits) => float_literal(f64::from_bits(*bits)),
            },
            Shape::Text(length, codes, is_bytes) if let Some(codes) = codes.get(..small(length)) => {
                let text = codes.iter().map(|code| char::from_u32(small(code) as u32).unwrap_or('?'));
                format!("{}{}", if *is_bytes { "b" } else { "" }, str_literal(text))
            }
            Shape::Text(length, ..) => format!("a certain text of length {}", small(length)),
            Shape::Container(length, empty, _) if small(length) == 0 => (*empty).into(),
            Shape::Container(length, _, name) => format!("a certain {name} of length {}", small(length)),
            Shape::Tuple(items) => format!("({})", Vec::from_iter(items.iter().map(|it| it.spelled(model))).join(", ")),
            Shape::Union(tag, members) => members[small(tag).min(members.len() - 1)].spelled(model),
            Shape::Any(kind) if small(kind) == Kind::None as usize => "None".into(),
            Shape::Any(kind) => format!("a certain {}", Kind::NAMES[small(kind).min(Kind::Other as usize)]),
            Shape::Described(text) => text.clone(),
        }
    }
}
