//! Closes a generator that is dropped half-way at the point where CPython does, so that its `finally` runs there.
//!
//! Each frame that has such code is also kept in a hidden list, and is closed once only that list holds it. This pass
//! makes the counts mean what CPython's do: a variable holds its value until it is assigned again or its function ends,
//! and a temporary no longer than it is needed. It then has the lists looked through wherever a count may have fallen.
//! A program without such a generator is left as it is.

use std::collections::{BTreeMap, BTreeSet};

use ruff_python_ast::visitor::{Visitor, walk_stmt};
use ruff_python_ast::{self as ast, ExceptHandler};
use silu_ir::{Block, Effect, Function, FunctionId, LocalId, Op, Operand, Record, Stmt, Type, walk};
use silu_semantic::{Def, Project};
use silu_syntax::names::{bound_in, mentioned_in};
use silu_syntax::shapes::is_name;

use crate::build::{blank, temporary, truth};
use crate::helpers::Hidden;
use crate::world::{Source, World};

impl<'a> World<'a> {
    /// Whether closing the generator half-way may run the project's code.
    pub fn cleans_up(&self, generator: FunctionId) -> bool {
        matches!(self.routine(generator).source, Source::Def(def)
            if !self.is_open() && !silu_semantic::library::contains(def.file) && cleans_up(self.project, def, &mut Vec::new()))
    }
}

/// The generators that it names may be fused into it.
fn cleans_up<'a>(project: &Project<'a>, def: Def<'a>, seen: &mut Vec<Def<'a>>) -> bool {
    if seen.contains(&def) || !bound_in(def.body()).yields {
        return false;
    }
    seen.push(def);
    let (mut search, mentions) = (GuardedYield(false), mentioned_in(def.body()));
    search.visit_body(def.body());
    let is_named = |other: &Def| {
        let name = other.syntax.name.as_str();
        name == "__iter__"
            || mentions.names.contains(name)
            || mentions.attributes.iter().any(|it| it.attr.as_str() == name)
    };
    let mut others = project.own_files().flat_map(|file| project.defs(file)).map(|it| it.0).filter(is_named);
    search.0 || others.any(|other| !project.traits(other).is_manager && cleans_up(project, other, seen))
}

struct GuardedYield(bool);

impl Visitor<'_> for GuardedYield {
    fn visit_stmt(&mut self, stmt: &ast::Stmt) {
        let takes_closing = |ExceptHandler::ExceptHandler(handler): &ExceptHandler| {
            handler
                .type_
                .as_deref()
                .is_none_or(|it| is_name(it, "GeneratorExit") || is_name(it, "BaseException") || it.is_tuple_expr())
        };
        let guards = match stmt {
            ast::Stmt::Try(attempt) => !attempt.finalbody.is_empty() || attempt.handlers.iter().any(takes_closing),
            _ => stmt.is_with_stmt(),
        };
        self.0 |= guards && bound_in(std::slice::from_ref(stmt)).yields;
        walk_stmt(self, stmt);
    }
}

/// `sweep` is [`Helper::CloseAbandoned`](crate::helpers::Helper::CloseAbandoned).
pub fn close_when_dropped(world: &World, functions: &mut [Function], records: &[Record], sweep: FunctionId) {
    let watched =
        world.helpers.globals.iter().filter_map(|it| if let Hidden::Frames(ty) = &it.0 { Some(ty) } else { None });
    let mut holders = BTreeSet::from_iter(watched.cloned());
    let family = |index: usize| Type::Record(records[index].family);
    while let Some(index) = (0..records.len()).find(|index| {
        let record = Type::Record(silu_ir::RecordId(*index as u32));
        !holders.contains(&record)
            && (holders.contains(&family(*index)) || records[*index].fields.iter().any(|it| holds(&holders, &it.ty)))
    }) {
        holders.extend([Type::Record(silu_ir::RecordId(index as u32)), family(index)]);
    }
    let drops = Vec::from_iter(functions.iter().map(|it| it.locals.iter().any(|local| holds(&holders, &local.ty))));
    for (id, function) in (0..).map(FunctionId).zip(functions).filter(|it| !it.1.is_library() && !it.1.body.is_empty())
    {
        let held = (0..).map(LocalId).zip(&function.locals).filter(|it| holds(&holders, &it.1.ty));
        let (variables, temporaries): (Vec<_>, Vec<_>) =
            held.partition(|(id, local)| local.name.is_some() || id.index() < function.parameter_count);
        let mut totals = BTreeMap::from_iter(temporaries.into_iter().map(|it| (it.0, 0)));
        let variables = Vec::from_iter(variables.into_iter().map(|it| it.0));
        function
            .walk(&mut |stmt| mentions(stmt).for_each(|local| _ = totals.entry(local).and_modify(|count| *count += 1)));
        let (mut body, nothing) = (std::mem::take(&mut function.body), temporary(function, Type::None));
        let sweep = |is_the_end| Stmt::Call {
            dest: nothing,
            callee: sweep,
            args: vec![truth(is_the_end)],
            span: function.span,
        };
        let at_end = (id == world.main).then(|| sweep(true));
        let pass = Pass { totals, variables, drops: &drops, nothing, sweep: sweep(false), at_end };
        pass.block(&mut body, false);
        let unset = pass.variables.iter().filter(|it| it.index() >= function.parameter_count);
        function.body = unset.copied().map(blank).chain(body).collect();
    }
}

fn holds(holders: &BTreeSet<Type>, ty: &Type) -> bool {
    match ty {
        Type::List(item) | Type::Set(item) => holds(holders, item),
        Type::Dict(key, value) => holds(holders, key) || holds(holders, value),
        Type::Tuple(parts) | Type::Union(parts) => parts.iter().any(|part| holds(holders, part)),
        _ => *ty == Type::Dynamic || holders.contains(ty),
    }
}

fn mentions(stmt: &Stmt) -> impl Iterator<Item = LocalId> {
    stmt.operands().iter().filter_map(Operand::local).chain(stmt.dest())
}

/// Over one function. It concerns only the locals that can hold a frame.
struct Pass<'p> {
    /// How often each temporary is mentioned.
    totals: BTreeMap<LocalId, usize>,
    variables: Vec<LocalId>,
    /// Whether each function has such locals.
    drops: &'p [bool],
    nothing: LocalId,
    sweep: Stmt,
    at_end: Option<Stmt>,
}

impl Pass<'_> {
    /// Gives the temporaries that it has let go of.
    fn block(&self, block: &mut Block, is_in_loop: bool) -> Vec<LocalId> {
        // For each temporary: the first statement that mentions it, the last, and the count.
        let mut spans: BTreeMap<LocalId, (usize, usize, usize)> = BTreeMap::new();
        for (position, outer) in block.iter().enumerate() {
            walk(std::slice::from_ref(outer), &mut |stmt| {
                for local in mentions(stmt).filter(|it| self.totals.contains_key(it)) {
                    let span = spans.entry(local).or_insert((position, position, 0));
                    (span.1, span.2) = (position, span.2 + 1);
                }
            });
        }
        let starts_afresh = |local: LocalId, stmt: &Stmt| {
            stmt.dest() == Some(local) && !stmt.operands().contains(&Operand::Local(local))
        };
        spans.retain(|local, (first, _, count)| {
            *count == self.totals[local] && (!is_in_loop || starts_afresh(*local, &block[*first]))
        });
        let mut ended = Vec::new();
        for (position, mut stmt) in std::mem::take(block).into_iter().enumerate() {
            let mut inner = match &mut stmt {
                Stmt::If { then, otherwise, .. } => {
                    [self.block(then, is_in_loop), self.block(otherwise, is_in_loop)].concat()
                }
                Stmt::Loop { body, .. } => self.block(body, true),
                Stmt::Block { body, .. } => self.block(body, is_in_loop),
                _ => Vec::new(),
            };
            let mut ending =
                Vec::from_iter(spans.iter().filter(|it| it.1.1 == position && !inner.contains(it.0)).map(|it| *it.0));
            ended.extend(ending.iter().chain(&inner));
            // A jump may have passed over their ends.
            if matches!(stmt, Stmt::Block { .. }) {
                ending.append(&mut inner);
            }
            let is_return = matches!(stmt, Stmt::Return(_));
            let kept = self.variables.iter().filter(|it| is_return || stmt.dest() == Some(**it));
            block.extend(kept.map(|it| Stmt::Assign {
                dest: self.nothing,
                op: Op::Keep,
                args: vec![Operand::Local(*it)],
            }));
            block.extend(self.at_end.clone().filter(|_| is_return));
            let may_drop = match &stmt {
                Stmt::Call { callee, .. } => self.drops[callee.index()],
                Stmt::Effect { effect: Effect::UnsetGlobal(_), .. } => true,
                Stmt::Effect { .. } => mentions(&stmt).any(|it| self.variables.contains(&it)),
                _ => false,
            } || stmt.dest().is_some_and(|it| self.variables.contains(&it));
            let goes_on = !matches!(stmt, Stmt::Return(_) | Stmt::Exit(_) | Stmt::Halt(_));
            block.push(stmt);
            if goes_on && (may_drop || !ending.is_empty()) {
                block.extend(ending.into_iter().map(blank).chain([self.sweep.clone()]));
            }
        }
        ended
    }
}
