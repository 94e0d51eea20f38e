//! Which field a constructor or a changer puts each of its parameters in. It is only a guess, to aim a recipe with.

use std::collections::BTreeSet;

use silu_ir::{Effect, FunctionId, Op, Operand, Program, RecordId, Stmt, Type};

use crate::analysis::walk_running;

/// Bounds on how many of the user's own calls are followed, such as `super().__init__(...)`.
const MAX_DEPTH: usize = 6;
const MAX_CALLS: usize = 64;

/// The parameters that a value was made from.
type Origins = BTreeSet<usize>;

struct Tracer<'p> {
    program: &'p Program,
    family: RecordId,
    found: Vec<(usize, usize)>,
    calls_left: usize,
}

/// Each parameter with each field of the family that is set from it, in the order of the code.
pub fn stored_parameters(program: &Program, function: FunctionId, family: RecordId) -> Vec<(usize, usize)> {
    let mut tracer = Tracer { program, family, found: Vec::new(), calls_left: MAX_CALLS };
    tracer.follow(function, (0..program[function].parameter_count).map(|index| Origins::from([index])).collect(), 0);
    let mut seen = BTreeSet::new();
    tracer.found.retain(|pair| seen.insert(*pair));
    tracer.found
}

impl Tracer<'_> {
    fn follow(&mut self, id: FunctionId, mut locals: Vec<Origins>, depth: usize) {
        let (program, function) = (self.program, &self.program[id]);
        locals.resize(function.locals.len(), Origins::new());
        walk_running(function, &mut |stmt| {
            let of = |operand: &Operand| operand.local().map(|local| locals[local.index()].clone()).unwrap_or_default();
            let origins: Vec<Origins> = stmt.operands().iter().map(of).collect();
            let family = self.family;
            let is_own = |ty: Type| matches!(ty, Type::Record(record) if program[record].family == family);
            let mut changed = stmt.dest();
            match stmt {
                Stmt::Effect { effect: Effect::SetField(field), args } if is_own(function.type_of(&args[0])) => {
                    self.found.extend(origins[1].iter().map(|parameter| (*parameter, *field)));
                }
                Stmt::Assign { op: Op::NewRecord, dest, .. } if is_own(function.locals[dest.index()].ty.clone()) => {
                    self.found.extend(
                        origins.iter().enumerate().flat_map(|(field, from)| from.iter().map(move |it| (*it, field))),
                    );
                    return;
                }
                Stmt::Effect { args, .. } => changed = args.first().and_then(Operand::local),
                Stmt::Call { callee, .. }
                    if (!program[*callee].is_library()
                        || program[*callee].parameters().first().is_some_and(|it| is_own(it.ty.clone())))
                        && depth < MAX_DEPTH
                        && self.calls_left > 0 =>
                {
                    self.calls_left -= 1;
                    self.follow(*callee, origins.clone(), depth + 1);
                }
                _ => {}
            }
            changed.into_iter().for_each(|local| locals[local.index()].extend(origins.iter().flatten()));
        });
    }
}
