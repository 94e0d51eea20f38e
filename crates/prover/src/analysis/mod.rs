//! What can be told about a program without running it, computed once for all its functions.

mod constants;
mod footprint;

use std::collections::BTreeSet;

use silu_ir::{CallGraph, CheckKind, FunctionId, Label, Op, Origin, Program, Stmt, Type};

pub use self::constants::Constants;
pub use self::footprint::{Footprint, Place, Root, Store};

pub struct Analysis<'p> {
    pub program: &'p Program,
    pub graph: CallGraph,
    pub constants: Constants,
    pub footprints: Vec<Footprint>,
    pub traits: Vec<Traits>,
}

/// Each covers the function together with all that it calls.
#[derive(Clone, Copy, Default)]
pub struct Traits {
    /// The number of statements once every call is inlined.
    pub weight: usize,
    pub has_loop: bool,
    pub may_overflow: bool,
    /// It uses a union as one of its members, or writes out an int of any size. No contract accounts for those checks.
    has_uncovered_check: bool,
}

impl<'p> Analysis<'p> {
    pub fn new(program: &'p Program) -> Self {
        assert!(program.dynamic_members.is_empty(), "a program for the prover is lowered without dynamic values");
        Self::with_dynamic_code(program)
    }

    /// Only the functions that never reach a dynamic value may then be run on symbols.
    pub fn with_dynamic_code(program: &'p Program) -> Self {
        let graph = CallGraph::new(&program.functions);
        let footprints = footprint::of_functions(program, &graph);
        let constants = Constants::find(program, &graph, &footprints);
        let mut analysis =
            Self { program, graph, constants, footprints, traits: vec![Traits::default(); program.functions.len()] };
        for group in &analysis.graph.groups {
            let mut traits = Traits { has_loop: analysis.graph.is_recursive(group[0]), ..Traits::default() };
            for &member in group {
                program[member].walk(&mut |stmt| {
                    traits.weight = traits.weight.saturating_add(1);
                    match stmt {
                        Stmt::Loop { .. } => traits.has_loop = true,
                        Stmt::Assign { op: Op::IsHuge, .. } => traits.has_uncovered_check = true,
                        Stmt::Check(check) => {
                            traits.has_uncovered_check |= matches!(check.kind, CheckKind::None | CheckKind::Type);
                            traits.may_overflow |= check.kind == CheckKind::Overflow;
                        }
                        Stmt::Call { callee, .. } => {
                            let inner = analysis.traits[callee.index()];
                            traits.weight = traits.weight.saturating_add(if program[*callee].is_library() {
                                1
                            } else {
                                inner.weight
                            });
                            traits.has_loop |= inner.has_loop;
                            traits.has_uncovered_check |= inner.has_uncovered_check;
                            traits.may_overflow |=
                                inner.may_overflow && program[*callee].origin != Origin::Library { summarized: true };
                        }
                        _ => {}
                    }
                });
            }
            group.iter().for_each(|member| analysis.traits[member.index()] = traits);
        }
        analysis
    }

    /// A builtin that cannot abort, so that its contract can stand in for its body.
    pub fn is_summarized(&self, function: FunctionId) -> bool {
        let Origin::Library { summarized } = self.program[function].origin else { return false };
        (summarized || self.graph.is_recursive(function)) && !self.traits[function.index()].has_uncovered_check
    }

    /// Whether the function or a callee has a loop outside its contracts.
    pub fn has_written_loop(&self, function: FunctionId) -> bool {
        fn search(analysis: &Analysis, block: &[Stmt]) -> bool {
            block.iter().any(|stmt| match stmt {
                Stmt::Loop { .. } => true,
                Stmt::Block { label, body } => *label != Label::GHOST && search(analysis, body),
                Stmt::If { then, otherwise, .. } => search(analysis, then) || search(analysis, otherwise),
                Stmt::Call { callee, .. } => {
                    !analysis.program[*callee].is_library() && analysis.has_written_loop(*callee)
                }
                _ => false,
            })
        }
        self.graph.is_recursive(function) || search(self, &self.program[function].body)
    }

    pub fn footprint(&self, function: FunctionId) -> &Footprint {
        &self.footprints[function.index()]
    }

    /// Of part of a function. Its places start from the values that locals have on entry to that part.
    pub fn footprint_of(&self, function: FunctionId, block: &[Stmt]) -> Footprint {
        footprint::of_code(self.program, &self.footprints, &self.program[function], &[block])
    }
}

/// These types, and those of all that their values can hold.
pub fn types_within<'t>(program: &'t Program, types: impl IntoIterator<Item = &'t Type>) -> BTreeSet<Type> {
    let (mut found, mut pending) = (BTreeSet::new(), Vec::from_iter(types));
    while let Some(ty) = pending.pop() {
        match ty {
            _ if !found.insert(ty.clone()) => {}
            Type::Record(record) => pending.extend(program[*record].fields.iter().map(|field| &field.ty)),
            Type::List(item) | Type::Set(item) => pending.push(item),
            Type::Dict(key, value) => pending.extend([&**key, &**value]),
            Type::Tuple(parts) | Type::Union(parts) => pending.extend(parts.iter()),
            _ => {}
        }
    }
    found
}
