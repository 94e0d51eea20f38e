//! Joins two programs into one, so that a function from each can be given the same input.
//!
//! Classes with one name and the same fields become one class, and variables with one name and type one variable.

use std::collections::BTreeSet;
use std::sync::Arc;

use silu_ir::{
    ChoiceId, Constant, Construction, DefaultValue, Effect, Field, Function, FunctionId, GlobalId, Op, Operand, Origin,
    OutsideId, Program, Record, RecordId, Span, Stmt, Target, Type,
};

use crate::analysis::{Analysis, types_within};
use silu_ir::Passing;

#[derive(Clone)]
pub struct Linked {
    pub program: Program,
    pub functions: [FunctionId; 2],
    /// The classes as the second program builds and names them.
    pub second_records: Vec<Record>,
    /// Those that each program has.
    pub globals: [BTreeSet<GlobalId>; 2],
}

/// The new id of each thing in the second program.
struct Renaming {
    first_file: u32,
    first_choice: u32,
    first_outside_type: u32,
    records: Vec<RecordId>,
    globals: Vec<GlobalId>,
    functions: Vec<FunctionId>,
}

pub fn link([(first, left), (second, right)]: [(&Program, FunctionId); 2]) -> Linked {
    let (mut program, mut second_records) = (first.clone(), first.records.clone());
    let own_globals = || (0..first.globals.len() as u32).map(GlobalId).collect();
    if std::ptr::eq(first, second) {
        return Linked { program, functions: [left, right], second_records, globals: [own_globals(), own_globals()] };
    }
    let mut renaming = Renaming {
        first_file: first.files.len() as u32,
        first_choice: first.choices.len() as u32,
        first_outside_type: first.outside_types.len() as u32,
        records: Vec::new(),
        globals: Vec::new(),
        functions: Vec::new(),
    };
    renaming.match_records(first, second);
    renaming.match_globals(first, second);
    renaming.match_builtins(first, second);

    program.files.extend(second.files.iter().cloned());
    program.choices.extend(second.choices.iter().cloned());
    program.outside_types.extend(second.outside_types.iter().cloned());
    // Only the way to call each is needed.
    let moved = |target: &Target| Target {
        function: renaming.functions[target.function.index()],
        receivers: Vec::new(),
        ..target.clone()
    };
    program.targets.extend(second.targets.iter().map(moved));
    program.functions.extend(second.functions.iter().map(|function| renaming.function(function.clone())));
    for (id, record) in renaming.records.iter().zip(&second.records) {
        let record = renaming.record(record.clone());
        if id.index() >= first.records.len() {
            program.records.push(record.clone());
            second_records.push(record.clone());
        }
        second_records[id.index()] = record;
    }
    for (id, global) in renaming.globals.iter().zip(&second.globals) {
        if let Some(shared) = program.globals.get_mut(id.index()) {
            (shared.initializer, shared.stays_set) = (None, shared.stays_set && global.stays_set);
        } else {
            let initializer = global.initializer.map(|id| renaming.functions[id.index()]);
            program.globals.push(silu_ir::Global { ty: renaming.ty(&global.ty), initializer, ..global.clone() });
        }
    }
    let functions = [left, renaming.functions[right.index()]];
    Linked { program, functions, second_records, globals: [own_globals(), renaming.globals.into_iter().collect()] }
}

impl Linked {
    pub fn has_one_signature(&self) -> bool {
        let [first, second] = self.functions.map(|id| &self.program[id]);
        super::model::have_one_signature(first, second)
    }

    /// Whether a name that both functions have is passed differently, so that calls by name differ from calls by position.
    pub fn has_moved_names(&self) -> bool {
        let [first, second] = self.functions.map(|id| {
            let function = &self.program[id];
            let each = function.parameters().iter().zip(&function.signature).enumerate();
            Vec::from_iter(
                each.map(|(at, (local, it))| (&local.name, it.passing, (it.passing != Passing::Keyword).then_some(at))),
            )
        });
        let is_moved = |a: &(_, Passing, _), b: &(_, Passing, _)| {
            a.0 == b.0 && a.2 != b.2 && ![a.1, b.1].contains(&Passing::Position)
        };
        first.iter().any(|a| second.iter().any(|b| is_moved(a, b)))
    }

    /// For calls that name every argument that they can.
    pub fn called_by_name(&self) -> Self {
        let mut linked = self.clone();
        for id in self.functions {
            let function = &mut linked.program.functions[id.index()];
            let named = function.signature.iter_mut().skip(usize::from(matches!(function.origin, Origin::Method(_))));
            named.filter(|it| it.passing == Passing::Either).for_each(|it| it.passing = Passing::Keyword);
        }
        linked
    }
}

/// Each keeps its match, or takes the next id from `count` on.
fn numbered(matches: &[Option<usize>], mut count: usize) -> impl Iterator<Item = u32> {
    matches.iter().map(move |found| {
        count += usize::from(found.is_none());
        found.unwrap_or(count - 1) as u32
    })
}

impl Renaming {
    /// Classes may refer to each other, so all are matched by name and then dropped until the rest agree.
    fn match_records(&mut self, first: &Program, second: &Program) {
        let mut matches: Vec<Option<usize>> = Vec::new();
        for record in &second.records {
            let is_alone = |program: &Program, record: &Record| {
                program.records.iter().filter(|it| it.family == record.family).count() == 1
            };
            let is_match = |at: &usize| {
                let other = &first.records[*at];
                other.name == record.name
                    && !matches.contains(&Some(*at))
                    && is_alone(first, other)
                    && is_alone(second, record)
            };
            matches.push((0..first.records.len()).find(is_match));
        }
        loop {
            self.records = numbered(&matches, first.records.len()).map(RecordId).collect();
            let differs = |(found, record): (&Option<usize>, &Record)| {
                let fields = record.fields.iter().map(|field| (&field.name, self.ty(&field.ty), field.flag));
                found.is_some_and(|at| {
                    fields.ne(first.records[at].fields.iter().map(|it| (&it.name, it.ty.clone(), it.flag)))
                })
            };
            let Some(wrong) = matches.iter().zip(&second.records).position(differs) else { return };
            matches[wrong] = None;
        }
    }

    /// A constant is not shared, since each program has its own value for it.
    fn match_globals(&mut self, first: &Program, second: &Program) {
        let [variables, others] = [first, second].map(|program| {
            let constants = Analysis::new(program).constants.values;
            let is_variable =
                |at: &usize| !program.globals[*at].hidden && !constants.contains_key(&GlobalId(*at as u32));
            Vec::from_iter((0..program.globals.len()).filter(is_variable))
        });
        let matches = second.globals.iter().enumerate().map(|(index, global)| {
            let is_match =
                |at: &usize| first.globals[*at].name == global.name && first.globals[*at].ty == self.ty(&global.ty);
            variables.iter().copied().find(is_match).filter(|_| others.contains(&index))
        });
        self.globals = numbered(&Vec::from_iter(matches), first.globals.len()).map(GlobalId).collect();
    }

    /// Calls of one builtin are known to agree. One that takes records may call their methods, which may not.
    fn match_builtins(&mut self, first: &Program, second: &Program) {
        fn signature(function: &Function) -> impl Iterator<Item = &Type> {
            function.parameters().iter().map(|parameter| &parameter.ty).chain([&function.result])
        }
        let renamed = second.functions.iter().zip(first.functions.len() as u32..).map(|(function, number)| {
            let is_shareable = function.is_library()
                && function.skip.is_none()
                && !types_within(second, signature(function))
                    .iter()
                    .any(|ty| matches!(ty, Type::Record(_) | Type::Class(_) | Type::Choice(_)) || ty.is_opaque());
            let is_match = |other: &Function| {
                (other.origin, &other.name) == (function.origin, &function.name)
                    && other.skip.is_none()
                    && signature(other).eq(signature(function))
            };
            first.function_ids().find(|id| is_shareable && is_match(&first[*id])).unwrap_or(FunctionId(number))
        });
        self.functions = renamed.collect();
    }

    fn ty(&self, ty: &Type) -> Type {
        let inner = |ty: &Arc<Type>| Arc::new(self.ty(ty));
        match ty {
            Type::Record(record) => Type::Record(self.records[record.index()]),
            Type::Class(record) => Type::Class(self.records[record.index()]),
            Type::Choice(choice) => Type::Choice(ChoiceId(choice.0 + self.first_choice)),
            Type::Outside(outside) => Type::Outside(OutsideId(outside.0 + self.first_outside_type)),
            Type::List(item) => Type::List(inner(item)),
            Type::Set(key) => Type::Set(inner(key)),
            Type::Dict(key, value) => Type::Dict(inner(key), inner(value)),
            Type::Tuple(items) => Type::Tuple(items.iter().map(|item| self.ty(item)).collect()),
            Type::Union(members) => {
                Type::Union(BTreeSet::from_iter(members.iter().map(|member| self.ty(member))).into_iter().collect())
            }
            Type::Bool | Type::Int | Type::Float | Type::Str | Type::Bytes | Type::None | Type::Any | Type::Dynamic => {
                ty.clone()
            }
        }
    }

    fn classes(&self, classes: &[RecordId]) -> Vec<RecordId> {
        BTreeSet::from_iter(classes.iter().map(|class| self.records[class.index()])).into_iter().collect()
    }

    fn record(&self, mut record: Record) -> Record {
        record.fields = record.fields.iter().map(|field| Field { ty: self.ty(&field.ty), ..field.clone() }).collect();
        (record.family, record.instances) = (self.records[record.family.index()], self.classes(&record.instances));
        let init = if let Construction::Init(init) = &mut record.construction { Some(init) } else { None };
        let functions =
            record.changers.iter_mut().map(|changer| &mut changer.0).chain(&mut record.constructor).chain(init);
        functions.for_each(|function| *function = self.functions[function.index()]);
        record
    }

    fn constant(&self, constant: &mut Constant) {
        match constant {
            Constant::Class(record) => *record = self.records[record.index()],
            Constant::Member(choice, _) => choice.0 += self.first_choice,
            _ => {}
        }
    }

    fn function(&self, mut function: Function) -> Function {
        let span = |span: &mut Span| span.file.0 += self.first_file;
        span(&mut function.span);
        function.skip.iter_mut().for_each(|skip| span(&mut skip.span));
        function.locals.iter_mut().for_each(|local| local.ty = self.ty(&local.ty));
        function.result = self.ty(&function.result);
        match &mut function.origin {
            Origin::Method(record) => *record = self.records[record.index()],
            Origin::Initializer(global) => *global = self.globals[global.index()],
            Origin::TopLevel | Origin::Nested | Origin::Module { .. } | Origin::Library { .. } => {}
        }
        for default in function.signature.iter_mut().filter_map(|parameter| parameter.default.as_mut()) {
            match default {
                DefaultValue::Constant(constant) => self.constant(constant),
                DefaultValue::Global(global) => *global = self.globals[global.index()],
            }
        }
        function.walk_mut(&mut |stmt| {
            for operand in stmt.operands_mut() {
                if let Operand::Constant(constant) = operand {
                    self.constant(constant);
                }
            }
        });
        function.walk_mut(&mut |stmt| match stmt {
            Stmt::Assign { op: Op::Global(global) | Op::GlobalIsSet(global), .. }
            | Stmt::Effect { effect: Effect::SetGlobal(global) | Effect::UnsetGlobal(global), .. } => {
                *global = self.globals[global.index()]
            }
            Stmt::Assign { op: Op::Holds(member) | Op::IsInstance(member), .. } => *member = self.ty(member),
            Stmt::Assign { op: Op::IsClass(classes), .. } => *classes = self.classes(classes).into(),
            Stmt::Call { callee, span: at, .. } => {
                *callee = self.functions[callee.index()];
                span(at);
            }
            Stmt::Check(check) => span(&mut check.span),
            Stmt::If { span: Some(at), .. } | Stmt::Loop { span: at, .. } => span(at),
            _ => {}
        });
        function
    }
}
