//! Globals that are written out in numbers and never change, such as the steps to a cell's neighbours. The C compiler is
//! shown their contents.

use std::collections::{BTreeMap, BTreeSet};

use silu_ir::{Constant, Function, GlobalId, LocalId, Op, Operand, Program, Stmt, Type};

use super::Emitter;
use crate::own::is_counted;

const MOST_ITEMS: usize = 256;

/// The tuples, and the lists that nothing does more with than read their length and items.
pub fn frozen_globals(program: &Program) -> BTreeSet<GlobalId> {
    let is_display = |stmt: &Stmt| match stmt {
        Stmt::Assign { op: Op::NewTuple | Op::NewList, args, .. } => {
            (1..=MOST_ITEMS).contains(&args.len()) && !args.contains(&Operand::Constant(Constant::None))
        }
        _ => matches!(stmt, Stmt::Return(Operand::Local(_))),
    };
    let is_written_out = |global: &GlobalId| {
        let (ty, initializer) = (&program[*global].ty, program[*global].initializer);
        !is_counted(if let Type::List(item) = ty { item } else { ty })
            && initializer.is_some_and(|id| program[id].body.iter().all(is_display))
    };
    let mut frozen = BTreeSet::from_iter((0..program.globals.len() as u32).map(GlobalId).filter(is_written_out));
    for function in &program.functions {
        let mut lists: BTreeMap<LocalId, Vec<GlobalId>> = BTreeMap::new();
        function.walk(&mut |stmt| match stmt {
            Stmt::Assign { dest, op: Op::Global(global), .. } if is_counted(&program[*global].ty) => {
                lists.entry(*dest).or_default().push(*global)
            }
            _ => {}
        });
        function.walk(&mut |stmt| {
            let others =
                stmt.operands().iter().filter(|_| !matches!(stmt, Stmt::Assign { op: Op::Len | Op::Item, .. }));
            for global in others.filter_map(|operand| lists.get(&operand.local()?)).flatten() {
                frozen.remove(global);
            }
        });
    }
    frozen
}

/// The locals that never hold anything but one of those lists.
pub fn frozen_lists(function: &Function, frozen: &BTreeSet<GlobalId>) -> BTreeMap<LocalId, GlobalId> {
    let mut sources: BTreeMap<LocalId, Option<GlobalId>> = BTreeMap::new();
    function.walk(&mut |stmt| {
        let source = match stmt {
            Stmt::Assign { op: Op::Global(global), .. } if frozen.contains(global) => Some(*global),
            _ => None,
        };
        if let Some(dest) = stmt.dest() {
            sources.entry(dest).and_modify(|earlier| *earlier = None).or_insert(source);
        }
    });
    sources.into_iter().filter_map(|(local, source)| Some((local, source?))).collect()
}

impl Emitter<'_> {
    /// The name of a constant: the tuple, or a header for the list.
    pub(super) fn frozen(&mut self, global: GlobalId) -> String {
        let declared = &self.user.program[global];
        let define = |this: &mut Self, name: &str| {
            let (mut texts, mut last) = (BTreeMap::<LocalId, String>::new(), (String::new(), 0));
            for stmt in &this.user.program[declared.initializer.expect("it is written out")].body {
                let Some(dest) = stmt.dest() else { continue };
                let parts = stmt.operands().iter().map(|operand| match operand {
                    Operand::Local(local) => texts[local].clone(),
                    Operand::Constant(constant) => this.constant(constant),
                });
                last = (format!("{{{}}}", Vec::from_iter(parts).join(", ")), stmt.operands().len());
                texts.insert(dest, last.0.clone());
            }
            let (contents, count) = last;
            let definition = match &declared.ty {
                Type::List(item) => {
                    let (item, header) = (this.c_type(item), this.placeholder(&declared.ty, "RawList"));
                    format!(
                        "static const {item} {name}_items[] = {contents};\n\
                         static const {header} {name} = {{.len = {count}, .cap = {count}, .items = ({item} *){name}_items}};\n"
                    )
                }
                tuple => format!("static const {} {name} = {contents};\n", this.c_type(tuple)),
            };
            this.data += &definition;
        };
        self.once(format!("frozen {global:?}"), |_| format!("frozen{}", global.0), define)
    }
}
