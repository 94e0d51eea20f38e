//! What an `ok` takes for granted. Whatever the function or a callee contains is listed, needed or not.

use std::collections::{BTreeSet, VecDeque};

use silu_ir::{Op, Stmt, Target, Type};

use crate::analysis::{Analysis, Objects, types_within, walk_running};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Assumption {
    Annotations,
    /// As the source has it.
    OutsideCall(String),
    /// Of this class.
    Subclasses(String),
    Constructed,
    Constants(Vec<String>),
    /// The function is private, and these are the public ones that lead to it.
    Callers(Vec<String>),
}

impl Assumption {
    pub fn sentence(&self) -> String {
        match self {
            Self::Annotations => "annotations hold".into(),
            Self::OutsideCall(code) => format!("`{code}` returns its declared type and changes only what it can reach"),
            Self::Subclasses(class) => format!("only the project's subclasses of {class} exist"),
            Self::Constructed => "objects are made by their constructors and changed only through their methods".into(),
            Self::Callers(names) => format!("it is called only by way of {}", names.join(", ")),
            Self::Constants(names) => format!("constants keep their initial values: {}", names.join(", ")),
        }
    }

    /// Nothing for what every proof assumes.
    pub fn in_short(&self) -> Option<String> {
        match self {
            Self::Annotations => None,
            Self::OutsideCall(code) => Some(format!("outside `{code}`")),
            Self::Subclasses(class) => Some(format!("known subclasses of {class}")),
            Self::Constructed => Some("constructed objects".into()),
            Self::Callers(_) => Some("the project's own calls".into()),
            Self::Constants(names) => Some(format!("constant {}", names.join(", "))),
        }
    }
}

pub fn of_proof(analysis: &Analysis, target: &Target) -> Vec<Assumption> {
    let (program, id) = (analysis.program, target.function);
    let parameters = Vec::from_iter(program[id].parameters().iter().map(|parameter| &parameter.ty));
    let (receiver, annotated) = parameters.split_at(usize::from(!target.receivers.is_empty()).min(parameters.len()));
    let mut trusts_annotations = annotated.iter().any(|ty| **ty != Type::Any);
    let (mut calls, mut classes) = (Vec::new(), Vec::from_iter(receiver.iter().map(|ty| (*ty).clone())));
    // Breadth first, so that the function's own calls come first.
    let (mut pending, mut seen) = (VecDeque::from([id]), BTreeSet::from([id]));
    while let Some(function) = pending.pop_front().map(|id| &program[id]) {
        walk_running(function, &mut |stmt| match stmt {
            Stmt::Assign { dest, op: Op::Outside(outside), .. } if outside.is_assumed => {
                trusts_annotations |= function.locals[dest.index()].ty != Type::Any;
                calls.push(Assumption::OutsideCall(outside.what.to_string()));
            }
            Stmt::Assign { op: Op::ClassOf | Op::IsClass(_), args, .. } => classes.push(function.type_of(&args[0])),
            Stmt::Call { callee, .. } if seen.insert(*callee) => pending.push_back(*callee),
            _ => {}
        });
    }
    let own_class = |ty: &Type| match ty {
        Type::Record(record) | Type::Class(record) => Some(&program[*record]).filter(|record| !record.is_builtin()),
        _ => None,
    };
    let mut all = Vec::from_iter(trusts_annotations.then_some(Assumption::Annotations));
    all.extend(calls);
    all.extend(classes.iter().filter_map(own_class).map(|it| Assumption::Subclasses(it.name.clone())));
    let is_object = |ty: &Type| matches!(ty, Type::Record(_)) && own_class(ty).is_some();
    if analysis.objects == Objects::Constructed && types_within(program, parameters).iter().any(is_object) {
        all.push(Assumption::Constructed);
    }
    let read = analysis.footprint(id).globals.iter().filter(|global| analysis.constants.values.contains_key(global));
    let names = Vec::from_iter(read.map(|global| &program[*global]).filter(|it| !it.hidden).map(|it| it.name.clone()));
    if !names.is_empty() && id != program.main {
        all.push(Assumption::Constants(names));
    }
    let mut listed = BTreeSet::new();
    all.retain(|it| listed.insert(it.clone()));
    all
}
