//! The programs that an executable is made of: the user's, and the Silu files that are embedded here.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use silu_ir::{CallGraph, CheckKind, Effect, FunctionId, Op, Program, SourceFile, Stmt, Type};

use crate::own::{self, Effects, Routine};
use crate::rings::Rings;
use crate::{prepare, speed};

macro_rules! embed {
    ($($folder:literal $name:literal),*) => {
        [$(($name, $folder, include_str!(concat!("../../../", $folder, "/", $name, ".si")))),*]
    };
}

const EMBEDDED: [(&str, &str, &str); 8] = embed!(
    "runtime" "effects", "runtime" "pyobj", "runtime" "rawdict", "runtime" "rawlist", "runtime" "rawring", "runtime" "rawstr",
    "runtime" "rawutf8", "library/compiled" "primitives"
);

/// A function up to this size is always inlined, since a C compiler takes checks for more code than they cost.
const LARGEST_INLINED: usize = 48;

pub struct Unit {
    /// Empty for the user's program.
    pub name: &'static str,
    pub program: Program,
    pub graph: CallGraph,
    /// Runtime code is proved, so it has no checks left. It counts no references either.
    pub is_raw: bool,
    pub effects: Effects,
    pub rings: Rings,
    /// The types of the objects in whose place the program carries an [`Op::Blank`].
    blanks: BTreeSet<Type>,
    /// For each function, whether a failure in it can be blamed on its caller's line.
    pub blames_caller: Vec<bool>,
    /// For each function, roughly its number of statements, those of inlined callees included.
    pub sizes: Vec<usize>,
}

impl Unit {
    pub fn of_program(program: Program) -> Self {
        Self::new("", program, false, false)
    }

    /// With `checks`, each function of the runtime has a twin that checks its preconditions.
    pub fn embedded(name: &str, checks: bool) -> Option<&'static Unit> {
        static UNITS: [[OnceLock<Unit>; 2]; EMBEDDED.len()] =
            [const { [const { OnceLock::new() }; 2] }; EMBEDDED.len()];
        let index = EMBEDDED.iter().position(|file| file.0 == name)?;
        let (name, folder, _) = EMBEDDED[index];
        let new = || Self::new(name, lower_embedded(name), folder == "runtime", checks);
        Some(UNITS[index][usize::from(checks)].get_or_init(new))
    }

    fn new(name: &'static str, mut program: Program, is_raw: bool, checks: bool) -> Self {
        prepare::fold_constants(&mut program, !name.is_empty());
        let twins = if is_raw && checks { prepare::checking_twins(&mut program) } else { Vec::new() };
        for function in &mut program.functions {
            if is_raw { prepare::erase_proofs(function) } else { prepare::prepare(function) }
        }
        program.functions.extend(twins);
        if name.is_empty() {
            let graph = CallGraph::new(&program.functions);
            prepare::inline_accessors(&mut program, &graph);
        }
        let (graph, rings) = (CallGraph::new(&program.functions), Rings::new(&program));
        let (effects, blames_caller) = (Effects::new(&program, &graph), blames_caller(&program, &graph));
        let blanks = blanks(&program).iter().map(|ty| effects.in_heap(ty)).collect();
        Self { sizes: sizes(&program, &graph), blanks, name, program, graph, is_raw, effects, rings, blames_caller }
    }

    /// The function as it is to be written out.
    pub fn routine(&self, id: FunctionId) -> Routine {
        let (function, mut routine) = (&self.program[id], own::routine(self, id));
        if self.is_users(id)
            && let Err(fault) = speed::improve(&mut routine, self)
        {
            panic!("moving the checks of '{}' went wrong: {fault:?}", function.name);
        }
        if !self.is_raw
            && let Err(fault) = own::validate(&routine, &self.effects)
        {
            panic!("the counts in '{}' are wrong: {fault:?}", function.name);
        }
        routine
    }

    pub fn may_be_blank(&self, ty: &Type) -> bool {
        self.blanks.contains(&self.effects.in_heap(ty))
    }

    /// Whether the user wrote the function.
    pub fn is_users(&self, id: FunctionId) -> bool {
        self.name.is_empty() && !self.program[id].is_library()
    }

    pub fn is_inlined(&self, id: FunctionId) -> bool {
        self.sizes[id.index()] <= LARGEST_INLINED && !self.graph.is_recursive(id)
    }

    pub fn function_named(&self, name: &str) -> FunctionId {
        let found = self.program.function_ids().find(|id| self.program[*id].name == name);
        found.unwrap_or_else(|| panic!("{} has no function '{name}'", self.name))
    }
}

pub fn lower_embedded(name: &str) -> Program {
    let options = silu_lower::Options { allows_raw: true, ..Default::default() };
    let files = EMBEDDED.map(|(name, _, text)| SourceFile::new(format!("{name}.si").into(), text));
    let index = EMBEDDED.iter().position(|file| file.0 == name).expect("the file is embedded");
    let lowered =
        silu_lower::lower_with(&files[index].path, &files[index].text, &silu_syntax::InMemory(&files), options);
    let lowered = lowered.unwrap_or_else(|error| panic!("{name} does not parse: {}", error.message));
    assert!(lowered.problems.is_empty(), "{name} is not valid Silu: {:?}", lowered.problems);
    lowered.program
}

fn blanks(program: &Program) -> BTreeSet<Type> {
    let (mut pending, mut found) = (Vec::new(), BTreeSet::new());
    for function in &program.functions {
        function.walk(&mut |stmt| {
            if let Stmt::Assign { dest, op: Op::Blank, .. } = stmt {
                pending.push(&function.locals[dest.index()].ty)
            }
        });
    }
    while let Some(ty) = pending.pop() {
        match ty {
            Type::Tuple(parts) | Type::Union(parts) => pending.extend(parts.iter()),
            _ => drop(found.insert(ty.clone())),
        }
    }
    found
}

fn blames_caller(program: &Program, graph: &CallGraph) -> Vec<bool> {
    let mut blames = vec![false; program.functions.len()];
    for &id in graph.groups.iter().flatten() {
        let is_library = program[id].is_library();
        let mut found = is_library && graph.is_recursive(id);
        program[id].walk(&mut |stmt| match stmt {
            Stmt::Check(check) => found |= is_library || check.kind == CheckKind::Precondition,
            Stmt::Call { callee, .. } => found |= is_library && blames[callee.index()],
            _ => {}
        });
        blames[id.index()] = found;
    }
    blames
}

fn sizes(program: &Program, graph: &CallGraph) -> Vec<usize> {
    let mut sizes = vec![usize::MAX; program.functions.len()];
    for &id in graph.groups.iter().flatten() {
        let mut size = 0;
        program[id].walk(&mut |stmt| {
            size += match stmt {
                Stmt::Call { callee, .. }
                    if sizes[callee.index()] <= LARGEST_INLINED && !graph.is_recursive(*callee) =>
                {
                    sizes[callee.index()]
                }
                Stmt::Assign { op: Op::Copy | Op::Not | Op::Fits(_) | Op::FromEnd, .. } => 0,
                Stmt::Assign { op: Op::NewList | Op::NewRecord | Op::NewTable | Op::Concat | Op::Slice, .. }
                | Stmt::Effect { effect: Effect::Append | Effect::Insert | Effect::Put, .. }
                | Stmt::Call { .. } => 8,
                Stmt::Loop { .. } => LARGEST_INLINED,
                _ => 1,
            }
        });
        sizes[id.index()] = size;
    }
    sizes
}
