//! Which optional values cannot be `None` here, by the tests and the assignments on the way.
//!
//! The prover would find that out itself. But what is stored in a field or a container decides its type, and with
//! `None` in that type every other method needs a class invariant.

use ruff_python_ast::Stmt;
use ruff_text_size::Ranged;
use silu_ir::LocalId;
use silu_syntax::names::{Bind, How, Mentions};

use super::Body;
use super::emit::Value;
use crate::ty::Ty;

impl Body<'_, '_> {
    /// The subject is not `None` if the test has this outcome.
    pub(super) fn note_presence_test(&mut self, test: &Value, subject: &Value, outcome: bool) {
        let is_followed = |it: &LocalId| self.is_parameter(*it) || self.variables.followed.contains(it);
        if let (Some(test), Some(subject)) = (test.operand.local(), subject.operand.local().filter(is_followed))
            && self.world.ignores_annotations(self.span.file)
            && subject != test
        {
            self.presence_tests.insert(test, (subject, outcome));
        }
    }

    pub(super) fn note_opposite(&mut self, test: &Value, opposite: &Value) {
        if let Some(&(subject, outcome)) = test.operand.local().and_then(|it| self.presence_tests.get(&it)) {
            self.presence_tests.insert(opposite.local(), (subject, !outcome));
        }
    }

    /// For the arm in which the condition has this outcome.
    pub(super) fn given(&mut self, condition: &Value, outcome: bool) -> &mut Self {
        let test = condition.operand.local().and_then(|it| self.presence_tests.get(&it));
        self.flow.1.extend(test.filter(|it| it.1 == outcome).map(|it| it.0));
        self
    }

    pub(super) fn note_stored(&mut self, variable: &Value, stored: &Ty) {
        self.presence_tests.retain(|_, test| test.0 != variable.local());
        if self.variables.followed.contains(&variable.local())
            && !stored.members().iter().any(|it| matches!(it, Ty::None | Ty::Any))
        {
            self.flow.1.insert(variable.local());
        } else {
            self.flow.1.remove(&variable.local());
        }
    }

    /// A parameter or a variable, without `None` in its type where it cannot be that.
    pub(super) fn as_present(&mut self, value: Value) -> Value {
        let is_present = value.operand.local().is_some_and(|it| self.flow.1.contains(&it));
        if is_present && matches!(value.ty.members(), [member, Ty::None] if *member != Ty::Any) {
            self.without_none(value)
        } else {
            value
        }
    }
}

/// Whether control only ever passes the variable's assignments in the order of the text.
pub fn is_assigned_in_order(binds: &[Bind], code: &Mentions) -> bool {
    let is_winding = |it: &&Stmt| matches!(it, Stmt::For(_) | Stmt::While(_) | Stmt::Try(_) | Stmt::With(_));
    let mut winding = code.blocks.iter().copied().flatten().filter(is_winding);
    binds.iter().all(|it| matches!(it.how, How::Assign | How::Annotate(_)))
        && !winding.any(|stmt| binds.iter().any(|it| stmt.range().contains_range(it.range)))
}
