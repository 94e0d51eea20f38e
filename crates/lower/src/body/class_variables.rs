//! Class attributes that are assigned through a subclass, in a program that is run. Each such subclass then has a
//! variable of its own, which hides the inherited one from the first assignment on.

use silu_ir::{GlobalId, Op};
use silu_semantic::{Binding, ClassId, Member, Variable};

use super::Body;
use super::emit::Value;
use crate::fault::Lowering;
use crate::helpers::Hidden;
use crate::ty::Ty;

impl Body<'_, '_> {
    /// `owner` is an instance or a class.
    pub(super) fn read_inherited(&mut self, owner: &Value, variable: &Variable) -> Lowering<Value> {
        let project = self.world.project;
        self.by_class(
            owner,
            |_, class| class,
            |body, class, _| {
                let below = Vec::from_iter(project.ancestors(*class).take_while(|it| Some(*it) != variable.class));
                body.first_assigned(&below, variable)
            },
        )
    }

    fn first_assigned(&mut self, classes: &[ClassId], variable: &Variable) -> Lowering<Value> {
        let Some((class, rest)) = classes.split_first() else {
            return self.load_top_level(Binding::Variable(variable.clone()), &variable.name);
        };
        let global = self.own_variable(*class, variable)?;
        let is_set = self.op(Op::GlobalIsSet(global), &[], Ty::Bool);
        self.choose(&is_set, |body| body.load_global(global), |body| body.first_assigned(rest, variable))
    }

    fn own_variable(&mut self, class: ClassId, inherited: &Variable) -> Lowering<GlobalId> {
        let global = self.world.global(inherited);
        if inherited.class == Some(class) {
            return Ok(global);
        }
        let ty = self.world.global_type(global)?;
        Ok(self.world.hidden(Hidden::ClassVariable(class, global), ty))
    }

    pub(super) fn assign_inherited(&mut self, owner: &Value, name: &str, value: &Value) -> Lowering<Value> {
        let project = self.world.project;
        self.by_class(
            owner,
            |_, class| class,
            |body, class, _| match project.member(*class, name) {
                Some(Member::Variable(variable)) if project.bindings(&variable, false).only_value.is_none() => {
                    let global = body.own_variable(*class, &variable)?;
                    body.store_global(global, value.clone()).map(|()| Value::none())
                }
                _ => body.unsupported(format!("assigning `{}.{name}`", project[*class].name)),
            },
        )
    }
}
