//! What can be told about a program without running it, computed once for all its functions.

mod aliasing;
mod constants;
mod focus;
mod footprint;
mod ownership;
mod traits;

use std::collections::BTreeSet;
use std::sync::Arc;

use silu_ir::{CallGraph, FunctionId, Label, Origin, Program, RecordId, Span, Stmt, Target, Type};

use self::aliasing::Aliasing;
pub use self::aliasing::Footing;
pub use self::constants::Constants;
pub use self::focus::Focus;
pub use self::footprint::{Footprint, Place, Root, Store, allocates};
pub use self::ownership::is_owned;
pub use self::traits::{Site, Traits, walk_running};

pub struct Analysis<'p> {
    pub program: &'p Program,
    pub objects: Objects,
    pub graph: CallGraph,
    pub constants: Constants,
    pub aliasing: Aliasing,
    /// The families that have more than one class.
    pub hierarchies: BTreeSet<RecordId>,
    footprints: Vec<Arc<Footprint>>,
    pub traits: Vec<Traits>,
}

/// What is assumed of the objects that a function is given.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Objects {
    /// Their fields may hold anything of their types.
    Arbitrary,
    /// They were made by their constructors, and outside code changes them only through their methods.
    Constructed,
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
        let constants = Constants::find(program, &footprints);
        let (aliasing, traits) = (Aliasing::new(program, &constants), traits::of_functions(program, &graph));
        let members = (0..).map(RecordId).zip(&program.records).filter(|(id, record)| record.family != *id);
        let hierarchies = members.map(|(_, record)| record.family).collect();
        Self { hierarchies, program, objects: Objects::Arbitrary, graph, constants, aliasing, footprints, traits }
    }

    pub fn with_objects(self, objects: Objects) -> Self {
        Self { objects, ..self }
    }

    /// The target that [`silu_ir::Access`] knows by this span.
    pub fn entrance(&self, span: Span) -> Option<Target> {
        let program = self.program;
        let found = program.access.entrances.iter().chain(&program.targets).find(|it| it.span == span).cloned();
        found.or_else(|| (span == program[program.main].span).then(|| Target::of_module(program)))
    }

    /// Such as `line 12`, with the file's name unless `beside` is in that file too.
    pub fn place(&self, span: Span, beside: Span) -> String {
        let (line, path) = (self.program.line_label(span), &self.program[span.file].path);
        match path.file_name().filter(|_| span.file != beside.file) {
            Some(name) => format!("{}:{line}", name.display()),
            None => format!("line {line}"),
        }
    }

    /// A builtin that cannot abort, so that its contract can stand in for its body.
    pub fn is_summarized(&self, function: FunctionId) -> bool {
        let Origin::Library { summarized } = self.program[function].origin else { return false };
        (summarized || self.graph.is_recursive(function)) && !self.traits[function.index()].has_uncovered_check
    }

    /// Whether its loops need no invariants, as holds for a builtin that calls none of the user's code.
    pub fn only_searches(&self, function: FunctionId) -> bool {
        self.graph.callees(function).iter().chain([&function]).all(|id| self.program[*id].is_library())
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
