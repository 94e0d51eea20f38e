//! What a file's own names mean inside a function, and reading and storing its globals.

use ruff_python_ast::Expr;
use silu_ir::{CheckKind, Effect, GlobalId, Op, Origin};
use silu_semantic::{Binding, Known};

use super::Body;
use super::emit::{Failure, Value};
use super::variables::Meaning;
use crate::fault::{Fault, Lowering};
use crate::ty::Ty;

impl<'a> Body<'_, 'a> {
    /// What a name or a dotted name means, unless it starts with one of the function's variables.
    pub(super) fn top_level(&mut self, expr: &'a Expr) -> Option<Binding<'a>> {
        match expr {
            Expr::Name(name) if let Meaning::TopLevel(binding) = self.meaning(&name.id) => Some(binding),
            Expr::Attribute(attribute) => match self.top_level(&attribute.value)? {
                Binding::Outside(owner) if attribute.value.is_name_expr() && self.is_never_bound(&owner) => None,
                // What the stubs know to be a value has attributes of its own.
                Binding::Outside(owner)
                    if self.world.is_open() && super::builtins::is_outside_value(&owner, &attribute.attr) =>
                {
                    None
                }
                Binding::Outside(owner)
                    if !self.world.is_open()
                        && (super::running::running_value(&owner).is_some()
                            || super::standard::string_constant(&owner).is_some())
                        && silu_semantic::library::function(&format!(
                            "{}__{}",
                            owner.replace('.', "__"),
                            attribute.attr
                        ))
                        .is_none() =>
                {
                    None
                }
                owner => self.world.project.lookup_in(&owner, &attribute.attr),
            },
            _ => None,
        }
    }

    /// For what a name is taken to be outside the project: whether that is neither a builtin nor an imported module.
    fn is_never_bound(&self, outside: &str) -> bool {
        let project = self.world.project;
        !self.in_library()
            && super::is_undefined(outside)
            && project.own_files().all(|file| !project.imports_outside(file, outside))
    }

    pub(super) fn names_builtin(&mut self, expr: &'a Expr, name: Known) -> bool {
        self.top_level(expr).and_then(|binding| binding.known()) == Some(name)
    }

    /// An imported constant is the other file's own variable, which is set whether or not the import has run.
    pub(super) fn is_imported_in_doubt(&self, variable: &silu_semantic::Variable, name: &str) -> bool {
        let (project, file) = (self.world.project, self.span.file);
        self.world.is_open()
            && variable.file != file
            && variable.class.is_none()
            && !self.variables.imports(name)
            && !project.is_bound_at(file, name, self.span.start)
    }

    pub(super) fn load_top_level(&mut self, binding: Binding<'a>, name: &str) -> Lowering<Value> {
        match binding {
            Binding::Variable(variable)
                if variable.class.is_some()
                    && let Some(literal) = self.is_inlined(&variable) =>
            {
                self.in_file(variable.file, |body| body.expr(literal))
            }
            Binding::Variable(variable) => {
                let global = self.world.global(&variable);
                let is_set = self.op(Op::GlobalIsSet(global), &[], Ty::Bool);
                let failure =
                    Failure::new(CheckKind::Unbound, &format!("name '{name}' is not defined")).class("NameError");
                // CPython goes on with the builtin of that name.
                let hides_builtin = self.world.is_open() && variable.class.is_none() && !super::is_undefined(name);
                let project = self.world.project;
                let may_be_unset = || match self.world.routine(self.id).origin {
                    Origin::Module { .. } | Origin::Initializer(_) if variable.file == self.span.file => {
                        !project.hides_builtin_at(variable.file, name, self.span.start)
                    }
                    _ => !project.bindings(&variable, false).stays_set,
                };
                if hides_builtin && may_be_unset() {
                    return Err(Fault::outside(
                        self.span,
                        format!("'{name}' may be the builtin or the file's variable"),
                    ));
                }
                self.check_set(&is_set, &variable, if hides_builtin { failure.silu_only() } else { failure });
                self.load_global(global)
            }
            Binding::Outside(builtin) => self.builtin_value(&builtin),
            Binding::Refused(reason) => Err(Fault::outside(self.span, reason)),
            Binding::Class(class) => self.class_value(class),
            Binding::Anything => self.outside_value(&silu_semantic::Hint::Any),
            Binding::Function(def) => self.function_value(def),
            Binding::Functions(functions) => self.one_of_functions(&functions, name),
            Binding::Module(module) if self.world.is_open() => {
                Ok(self.track(crate::tracked::Tracked::Module(module), &Value::none()))
            }
            Binding::TypeVariable(..) if self.world.is_open() => {
                self.outside_value(&silu_semantic::Hint::unknown_object())
            }
            Binding::Alias(..) | Binding::TypeVariable(..) | Binding::NewType(..) | Binding::Module(_) => {
                self.unsupported(format!("using '{name}' as a value"))
            }
        }
    }

    pub(super) fn load_global(&mut self, global: GlobalId) -> Lowering<Value> {
        let what = format!("'{}'", self.world.globals.entries[global.index()].name);
        let ty = self.world.global_type(global)?;
        let ty = self.known(&ty, &what)?;
        Ok(self.op(Op::Global(global), &[], ty))
    }

    pub(super) fn variable_type(&mut self, variable: &silu_semantic::Variable) -> Option<Ty> {
        let global = self.world.global(variable);
        self.world.global_type(global).ok()
    }

    pub(super) fn store_global(&mut self, global: GlobalId, value: Value) -> Lowering<()> {
        let ty = self.world.global_type(global)?;
        let value = self.hand_over(value, &ty)?;
        self.effect(Effect::SetGlobal(global), &[&value]);
        Ok(())
    }
}
