//! Running an import statement, and what else depends on the order in which files define things.

use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::Ranged;
use silu_ir::{CheckKind, GlobalId, Op, Origin};

use super::Body;
use super::emit::{Failure, Value};
use crate::fault::{Fault, Lowering};
use crate::imports::{Copied, imports_known_modules};
use crate::modules::Module;
use crate::names::imported_name;
use crate::scope::Binding;
use crate::ty::Ty;

impl<'a> Body<'_, 'a> {
    /// The statement is one of the file's own, not one nested in another.
    pub(super) fn import(&mut self, stmt: &'a Stmt, names: &'a [ast::Alias]) -> Lowering<()> {
        let (file, modules) = (self.span.file, self.world.modules);
        let Some((module, runs)) = modules.get(file).and_then(|it| Some((it, it.runs.get(&stmt.range())?))) else {
            return if self.is_hoisted_import(stmt) {
                Ok(())
            } else {
                self.unsupported("an import inside another statement")
            };
        };
        for alias in names {
            match (module.refusals.get(&alias.range), self.world.lookup(file, imported_name(alias))) {
                (Some(reason), _) => return Err(Fault::outside(self.span, reason)),
                (None, Binding::Refused(reason)) => return Err(Fault::outside(self.span, reason)),
                _ => {}
            }
        }
        for imported in runs.iter().filter_map(|name| modules.file_of(name)) {
            let code = self.world.scope(imported).code.expect("every file was declared");
            self.emit_call(code, &[], Ty::None);
        }
        let copies = self.world.scope(file).copies.get(&stmt.range()).cloned().unwrap_or_default();
        copies.into_iter().try_for_each(|copied| self.copy_imported(copied))
    }

    pub(super) fn is_hoisted_import(&self, stmt: &Stmt) -> bool {
        self.world.is_dynamic && imports_known_modules(stmt)
    }

    fn copy_imported(&mut self, Copied { source, name, by_star }: Copied<'a>) -> Lowering<()> {
        let is_set = self.op(Op::GlobalIsSet(source), &[], Ty::Bool);
        let copy = |body: &mut Self| body.load_global(source).and_then(|value| body.store_name(name, value));
        if by_star {
            return self.when(&is_set, copy);
        }
        let message = format!("cannot import name '{}'", self.world.globals[source.index()].name);
        self.check(&is_set, Failure::new(CheckKind::Unbound, &message).class("ImportError"));
        copy(self)
    }

    /// `m.x`, for a variable of the module `m`.
    pub(super) fn load_member(&mut self, global: GlobalId, attribute: &'a ast::ExprAttribute) -> Lowering<Value> {
        let module = match self.top_level(&attribute.value) {
            Some(Binding::Module(name)) => name,
            _ => unreachable!("only a module has variables as attributes"),
        };
        let is_set = self.op(Op::GlobalIsSet(global), &[], Ty::Bool);
        let message = format!("module '{module}' has no attribute '{}'", attribute.attr);
        self.check(&is_set, Failure::new(CheckKind::Unbound, &message).class("AttributeError"));
        self.load_global(global)
    }

    /// The module that this code is in, unless that is the entry file.
    pub(super) fn imported_module(&self) -> Option<&'a Module> {
        let modules = self.world.modules;
        modules.get(self.span.file).filter(|_| self.span.file != modules.entry())
    }

    /// Top-level code can call something only below the statement that binds its name.
    pub(super) fn require_defined(&self, callee: &Expr) -> Lowering<()> {
        let mut root = callee;
        while let Expr::Attribute(attribute) = root {
            root = &attribute.value;
        }
        if let (Origin::Module { .. }, Expr::Name(name)) = (self.world.routine(self.id).origin, root)
            && self.world.scope(self.span.file).bindings.get(name.id.as_str()).is_some_and(|it| it.1 > self.span.start)
        {
            return Err(Fault::outside(self.span, format!("this uses '{}' before its definition", name.id)));
        }
        Ok(())
    }
}
