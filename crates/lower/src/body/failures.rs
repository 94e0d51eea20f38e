//! What becomes of a statement that cannot be lowered.

use ruff_python_ast::{ExprContext, Stmt};
use silu_ir::{Constant, Operand, Replay};
use silu_semantic::Binding;
use silu_syntax::names::{bound_in, mentioned_in};
use silu_syntax::shapes::is_name;

use super::Body;
use super::variables::Meaning;
use crate::fault::{Fault, FaultKind};
use crate::ty::Ty;
use crate::wrappers::Wrapper;

impl<'a> Body<'_, 'a> {
    /// For the prover, the runs that get here end and are left open. In a lenient function they abort.
    pub(super) fn record_fault(&mut self, fault: Fault) {
        if self.world.routine(self.id).is_lenient {
            return self.abort_for(fault);
        }
        if self.world.is_open() {
            self.leave_open(&fault, Replay::Unknown);
            self.code.push(silu_ir::Stmt::Halt(Operand::Constant(Constant::Int(0))));
        }
        self.faults.push(fault);
    }

    /// The type of a value that comes from the code with the latest fault.
    pub(super) fn unmodelled(&mut self) -> Ty {
        let cause = match (self.faults.last(), &self.root_cause) {
            (Some(fault), Some(cause)) if fault.kind == FaultKind::Inherited => cause.clone(),
            (Some(fault), _) => fault.clone(),
            (None, _) => Fault::unsupported(self.span, "this code"),
        };
        self.world.unmodelled(cause)
    }

    /// Treats what the statement binds as bound, so that no second fault follows from it.
    pub(super) fn pass_over(&mut self, stmt: &'a Stmt) {
        for bind in bound_in(std::slice::from_ref(stmt)).bindings {
            if let Meaning::Variable(index) = self.meaning(bind.name) {
                self.flow.assign(index);
            }
        }
        // What follows the loop must be lowered even if only this statement leads there.
        if let Some(&(broken, _)) = self.loops.last().filter(|_| breaks_out(stmt) && self.world.is_open()) {
            _ = self.arm(|body| {
                body.exit(broken);
                Ok(super::emit::Value::none())
            });
        }
        self.give_up_on(std::slice::from_ref(stmt));
    }

    /// Other functions rely on the inferred types of fields and globals, so those must allow for whatever this code may
    /// really store in them, directly or through a variable or a result.
    pub(super) fn give_up_on(&mut self, code: &'a [Stmt]) {
        if !self.world.routine(self.id).is_given_up {
            return;
        }
        match code {
            // What stands in a function is lowered with that, for whoever needs it.
            [Stmt::FunctionDef(def)] if self.is_at_top_level() => {
                let defaults = def.parameters.iter().filter_map(|it| it.default());
                return def
                    .decorator_list
                    .iter()
                    .map(|it| &it.expression)
                    .chain(defaults)
                    .for_each(|it| self.give_up_on_value(it));
            }
            [Stmt::ClassDef(class)] if self.is_at_top_level() => {
                class
                    .decorator_list
                    .iter()
                    .map(|it| &it.expression)
                    .chain(class.bases())
                    .for_each(|it| self.give_up_on_value(it));
                return class.body.iter().for_each(|stmt| self.give_up_on(std::slice::from_ref(stmt)));
            }
            _ => {}
        }
        let (mentions, unknown) = (mentioned_in(code), self.unmodelled());
        let mut bound = bound_in(code).bindings;
        for inner in
            mentions.definitions.iter().filter_map(|it| it.as_function_def_stmt()).map(|def| bound_in(&def.body))
        {
            bound.extend(
                inner.bindings.iter().filter(|it| inner.nonlocals.contains(it.name) || inner.globals.contains(it.name)),
            );
        }
        let mut names = Vec::from_iter(mentions.names.iter().copied().chain(bound.iter().map(|it| it.name)));
        names.sort_unstable();
        for name in names {
            // A class's body sees the global, where the function around it has a local of that name.
            let may_be_global = matches!(self.meaning(name), Meaning::TopLevel(Binding::Variable(_)))
                || mentions.definitions.iter().any(|it| it.is_class_def_stmt())
                    && matches!(self.world.project.lookup(self.span.file, name), Binding::Variable(_));
            if may_be_global && !self.only_inspects(name) {
                self.world.globals.named_unseen.insert(name.into());
            }
            let Some(ty) = self.type_of_name(name) else { continue };
            // The library's primitives rely on the types of its locals.
            if bound.iter().any(|it| it.name == name) && !self.in_library() {
                self.world.slots.widen(&ty, &unknown);
            }
            if !self.only_inspects(name) {
                self.world.slots.widen_items(&ty, &unknown);
            }
        }
        let written = Vec::from_iter(
            mentions
                .attributes
                .iter()
                .map(|it| (&*it.value, self.attribute_name(&it.attr), it.ctx != ExprContext::Load)),
        );
        let set_by_name = mentions.calls.iter().filter(|it| is_name(&it.func, "setattr")).filter_map(|call| {
            let [owner, name, _] = &*call.arguments.args else { return None };
            Some((owner, name.as_string_literal_expr()?.value.to_string(), true))
        });
        for (owner, name, is_stored) in written.into_iter().chain(set_by_name) {
            if is_stored {
                self.world.store_unseen(&name, &unknown);
                let owner = self.top_level(owner);
                if let Some(Binding::Variable(variable)) = owner.and_then(|it| self.world.project.lookup_in(&it, &name))
                    && let Some(ty) = self.variable_type(&variable)
                {
                    self.world.slots.widen(&ty, &unknown);
                }
                self.world.globals.rebound_unseen.extend((!self.is_on_receiver(&name)).then(|| name.clone()));
            }
            if !self.only_inspects(&name) {
                self.world.fill_unseen(&name, &unknown);
                self.world.globals.named_unseen.insert(name);
            }
        }
        if leaves_function(code) {
            self.world.slots.widen(&self.result.clone(), &unknown);
        }
    }

    fn is_at_top_level(&self) -> bool {
        matches!(self.world.routine(self.id).origin, silu_ir::Origin::Module { .. })
    }

    /// As `give_up_on`, for the expression of an initializer.
    pub(super) fn give_up_on_value(&mut self, value: &'a ruff_python_ast::Expr) {
        let mentions = silu_syntax::names::mentioned_by(value);
        let names = mentions.names.iter().copied().chain(mentions.attributes.iter().map(|it| it.attr.as_str()));
        let changed = Vec::from_iter(names.filter(|name| !self.only_inspects(name)).map(String::from));
        self.world.globals.named_unseen.extend(changed);
    }

    /// The uses of the name in the function or the top-level code that this code is part of.
    fn own_uses(&self, name: &str) -> impl Iterator<Item = &silu_semantic::Use<'a>> {
        let span = self.world.routine(self.id).span;
        self.world.project.uses(name).iter().filter(move |it| match it.unit {
            silu_semantic::Unit::Def(def) => def.file == span.file && def.syntax.range.contains(span.start.into()),
            silu_semantic::Unit::Module(file) => file == span.file,
        })
    }

    /// Whether the name is only bound and looked into here, and holds nothing that could be changed in turn.
    fn only_inspects(&mut self, name: &str) -> bool {
        use silu_semantic::Access;
        let globals = &self.world.globals.entries;
        let named = match self.world.project.lookup(self.span.file, name) {
            Binding::Variable(variable) if let Some(global) = self.world.declared_global(&variable) => {
                vec![globals[global.index()].ty.clone()]
            }
            Binding::Variable(_) => return false,
            // It may be a variable of a class or of another file, after a dot.
            _ => globals.iter().filter(|it| it.name == name).map(|it| it.ty.clone()).collect(),
        };
        named.into_iter().all(|ty| ty.is_ok_and(|ty| self.is_flat(&ty)))
            && self.own_uses(name).all(|it| !matches!(it.access, Access::Change | Access::Escape))
    }

    fn is_flat(&mut self, ty: &Ty) -> bool {
        self.world.slots.read(ty).is_some_and(|ty| {
            !ty.parts().into_iter().any(|part| self.world.slots.any_part(part, Ty::can_change))
                && !matches!(ty, Ty::Object(..) | Ty::Tracked(..) | Ty::Wrapper(Wrapper::DefaultDict(_), _))
        })
    }

    fn is_on_receiver(&self, name: &str) -> bool {
        self.own_uses(name)
            .filter(|it| it.access.binds())
            .all(|it| matches!(it.owner, silu_semantic::Owner::Instance(_)))
    }
}

/// Whether the code may return or yield.
fn leaves_function(code: &[Stmt]) -> bool {
    use ruff_python_ast::statement_visitor::{StatementVisitor, walk_stmt};
    struct Returns(bool);
    impl StatementVisitor<'_> for Returns {
        fn visit_stmt(&mut self, stmt: &Stmt) {
            self.0 |= stmt.is_return_stmt();
            walk_stmt(self, stmt);
        }
    }
    let mut returns = Returns(bound_in(code).yields);
    returns.visit_body(code);
    returns.0
}

/// Whether the statement holds a `break` of a loop around it.
fn breaks_out(stmt: &Stmt) -> bool {
    use ruff_python_ast::statement_visitor::{StatementVisitor, walk_stmt};
    struct Breaks(bool);
    impl StatementVisitor<'_> for Breaks {
        fn visit_stmt(&mut self, stmt: &Stmt) {
            match stmt {
                Stmt::Break(_) => self.0 = true,
                Stmt::For(inner) => self.visit_body(&inner.orelse),
                Stmt::While(inner) => self.visit_body(&inner.orelse),
                _ => walk_stmt(self, stmt),
            }
        }
    }
    let mut breaks = Breaks(false);
    breaks.visit_stmt(stmt);
    breaks.0
}
