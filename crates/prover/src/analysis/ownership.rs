//! Whether a field owns its container: each one that is stored there is new, and is never kept anywhere else.
//!
//! Only code that names the field can then change the container, and no two fields hold the same one.

use std::collections::BTreeSet;

use silu_ir::{Effect, FunctionId, LocalId, Op, Operand, Reach, RecordId, Stmt, Type};

use super::{Analysis, allocates, walk_running};

struct Tracer<'a> {
    analysis: &'a Analysis<'a>,
    family: RecordId,
    field: usize,
    /// The locals that may be the container, or a view or a tuple that holds it.
    holders: BTreeSet<(FunctionId, LocalId)>,
    /// The functions that make one for the field.
    makers: BTreeSet<FunctionId>,
    /// The builtins that may return a holder.
    returning: BTreeSet<FunctionId>,
}

pub fn is_owned(analysis: &Analysis, family: RecordId, field: usize) -> bool {
    let (holders, makers, returning) = Default::default();
    let (program, mut tracer) = (analysis.program, Tracer { analysis, family, field, holders, makers, returning });
    let mut holds = true;
    for id in program.function_ids() {
        walk_running(&program[id], &mut |stmt| match stmt {
            Stmt::Assign { dest, op: Op::Field(read), args } if tracer.is_field(id, &args[0], *read) => {
                tracer.holders.insert((id, *dest));
            }
            Stmt::Effect { effect: Effect::SetField(set), args } if tracer.is_field(id, &args[0], *set) => {
                holds &= tracer.is_receiver(id, &args[0]) && tracer.is_new(id, &args[1], &mut BTreeSet::new());
            }
            _ => {}
        });
    }
    while holds {
        let before = tracer.holders.len() + tracer.returning.len();
        let mut involved = BTreeSet::from_iter(tracer.holders.iter().map(|it| it.0));
        involved.extend(
            program
                .function_ids()
                .filter(|id| analysis.graph.callees(*id).iter().any(|it| tracer.returning.contains(it))),
        );
        involved.into_iter().for_each(|id| walk_running(&program[id], &mut |stmt| holds &= tracer.keeps(id, stmt)));
        if before == tracer.holders.len() + tracer.returning.len() {
            break;
        }
    }
    holds
}

impl Tracer<'_> {
    fn is_field(&self, id: FunctionId, object: &Operand, field: usize) -> bool {
        let program = self.analysis.program;
        field == self.field
            && matches!(program[id].type_of(object), Type::Record(it) if program[it].family == self.family)
    }

    fn definitions(&self, id: FunctionId, local: LocalId) -> Vec<&Stmt> {
        let mut found = Vec::new();
        walk_running(&self.analysis.program[id], &mut |stmt| {
            found.extend(Some(stmt).filter(|it| it.dest() == Some(local)))
        });
        found
    }

    /// Whether it is the function's first argument, so that all of one call's stores go to one object.
    fn is_receiver(&self, id: FunctionId, object: &Operand) -> bool {
        object.local().is_some_and(|local| match self.definitions(id, local)[..] {
            [] => local.index() == 0,
            [Stmt::Assign { op: Op::Copy | Op::Cast, args, .. }] => {
                args[0] != *object && self.is_receiver(id, &args[0])
            }
            _ => false,
        })
    }

    /// Also makes holders of the locals that the value comes through.
    fn is_new(&mut self, id: FunctionId, value: &Operand, seen: &mut BTreeSet<(FunctionId, LocalId)>) -> bool {
        let (program, function) = (self.analysis.program, &self.analysis.program[id]);
        let Some(local) = value.local().filter(|_| function.type_of(value).holds_references()) else { return true };
        if !seen.insert((id, local)) {
            return true;
        }
        self.holders.insert((id, local));
        let definitions = Vec::from_iter(self.definitions(id, local).into_iter().cloned());
        local.index() >= function.parameter_count
            && definitions.iter().all(|stmt| match stmt {
                Stmt::Assign { op: Op::Copy | Op::Wrap | Op::Unwrap | Op::Cast | Op::NewRecord, args, .. } => {
                    args.iter().all(|it| self.is_new(id, it, seen))
                }
                // As in `self.items += more`.
                Stmt::Assign { op: Op::Field(read), args, .. } => {
                    self.is_field(id, &args[0], *read) && self.is_receiver(id, &args[0]) && !self.makers.contains(&id)
                }
                Stmt::Assign { op, .. } => allocates(op),
                Stmt::Call { callee, .. } if program[*callee].is_library() => {
                    !self.analysis.footprint(*callee).returns_old
                }
                Stmt::Call { callee, .. } => {
                    let mut results = Vec::new();
                    walk_running(&program[*callee], &mut |it| {
                        results.extend(matches!(it, Stmt::Return(_)).then(|| &it.operands()[0]))
                    });
                    self.makers.insert(*callee);
                    !self.analysis.footprint(*callee).returns_old
                        && results.into_iter().all(|it| self.is_new(*callee, it, seen))
                }
                _ => false,
            })
    }

    /// Follows the container through one statement. False if that lets it go.
    fn keeps(&mut self, id: FunctionId, stmt: &Stmt) -> bool {
        let (program, function) = (self.analysis.program, &self.analysis.program[id]);
        let held = Vec::from_iter(
            stmt.operands().iter().map(|it| it.local().is_some_and(|it| self.holders.contains(&(id, it)))),
        );
        let is_class = |ty: &Type| matches!(ty, Type::Record(record) if program[*record].is_class());
        let mut spread = |function: FunctionId, local: LocalId| {
            let ty = &program[function].locals[local.index()].ty;
            self.holders.extend((ty.holds_references() && !is_class(ty)).then_some((function, local)));
        };
        match stmt {
            Stmt::Call { dest, callee, .. } => {
                (0..).map(LocalId).zip(&held).filter(|it| *it.1).for_each(|it| spread(*callee, it.0));
                self.returning.contains(callee).then(|| spread(id, *dest));
                true
            }
            _ if !held.contains(&true) => true,
            Stmt::Assign { dest, op, .. } => match (op, &function.locals[dest.index()].ty) {
                (Op::Outside(outside), _) => outside.reach == Reach::Nothing,
                (Op::NewList, _) => false,
                (Op::Cast, ty) if ty.is_opaque() => false,
                (Op::NewRecord, Type::Record(record)) if program[*record].is_class() => false,
                (
                    Op::Copy
                    | Op::Wrap
                    | Op::Unwrap
                    | Op::Cast
                    | Op::NewTuple
                    | Op::TupleItem(_)
                    | Op::NewRecord
                    | Op::Field(_),
                    _,
                ) => {
                    spread(id, *dest);
                    true
                }
                _ => true,
            },
            Stmt::Effect { effect: Effect::Splice, .. } => true,
            Stmt::Effect { effect: Effect::SetGlobal(_), .. } => false,
            Stmt::Effect { effect: Effect::SetField(set), args } if self.is_field(id, &args[0], *set) => true,
            Stmt::Effect { .. } => !held[1..].contains(&true),
            Stmt::Return(_) if function.is_library() => {
                self.returning.insert(id);
                true
            }
            Stmt::Return(_) => self.makers.contains(&id),
            _ => true,
        }
    }
}
