//! Functions as objects, in a program that is run: their attributes, and when two are the same.
//!
//! A function that is given attributes, or compared, gets a dict. A nested one's is what the variable of its name holds.

use silu_ir::{FunctionId, Op};

use super::Body;
use super::emit::Value;
use crate::fault::{Fault, Lowering};
use crate::helpers::Hidden;
use crate::tracked::Tracked;
use crate::ty::Ty;

impl<'a> Body<'_, 'a> {
    /// What the `def` of a nested function stores under its name.
    pub(super) fn new_attributes(&mut self, function: FunctionId) -> Value {
        match self.world.helpers.attributes.get(&function).cloned() {
            Some(ty) => self.op(Op::NewTable, &[], ty),
            None => Value::none(),
        }
    }

    /// The function around it, and its name there, if a `def` is all that the name ever means.
    fn named_in_parent(&self, function: FunctionId) -> Option<(FunctionId, &'a str)> {
        let owner = self.world.routine(function).nesting.parent?;
        self.world.routine(owner).nesting.named_children.iter().find(|it| *it.1 == function).map(|it| (owner, *it.0))
    }

    pub(super) fn attributes_of(&mut self, value: &Value) -> Lowering<Value> {
        let (function, place) = match self.world.tracked(&value.ty) {
            Some(Tracked::Function(function)) => (function, None),
            Some(Tracked::Closure(function)) if let Some(place) = self.named_in_parent(function) => {
                (function, Some(place))
            }
            _ => return self.unsupported("an attribute of such a function, of a generator or of a builtin exception"),
        };
        if !self.world.helpers.attributes.contains_key(&function) {
            let ty = Ty::Dict(Ty::Str.into(), self.world.slots.fresh().into());
            self.world.helpers.attributes.insert(function, ty);
            self.world.slots.stale.extend(place.map(|it| it.0));
            let has_attributes = self.world.flag(&Hidden::Attributes(function));
            self.world.slots.widen(&has_attributes, &Ty::None);
        }
        let ty = self.world.helpers.attributes[&function].clone();
        let Some((owner, name)) = place else {
            return self
                .hidden_value(Hidden::Attributes(function), ty.clone(), |body| Ok(body.op(Op::NewTable, &[], ty)));
        };
        let captured = self.captured_arguments(function, Some(value))?;
        let Some(position) = self.world.captures(function).iter().position(|it| *it == (owner, name)) else {
            self.world.add_capture(function, owner, name);
            return Err(Fault::undecided(self.span, "this function"));
        };
        let held = match self.world.tracked(&captured[position].ty) {
            Some(Tracked::Cell) => self.held(&captured[position])?,
            _ => captured[position].clone(),
        };
        if held.ty == Ty::None {
            Err(Fault::undecided(self.span, "this function"))
        } else {
            Ok(self.without_none(held))
        }
    }

    /// `otherwise` gives what the function has of itself.
    pub(super) fn function_attribute(
        &mut self,
        (value, function): (&Value, FunctionId),
        name: &str,
        otherwise: impl FnOnce(&mut Self) -> Lowering<Value>,
    ) -> Lowering<Value> {
        let has_attributes = self.world.flag(&Hidden::Attributes(function));
        if self.world.slots.read(&has_attributes).is_none() {
            return otherwise(self);
        }
        let (attributes, name) = (self.attributes_of(value)?, Value::text(name));
        let is_set = self.has_key(&attributes, &name);
        self.choose(&is_set, |body| body.lookup(&attributes, &name), otherwise)
    }

    /// Nothing unless both are closures, bound methods or partial applications.
    pub(super) fn same_function(&mut self, left: &Value, right: &Value) -> Option<Lowering<Value>> {
        let parts = match (self.world.tracked(&left.ty)?, self.world.tracked(&right.ty)?) {
            (Tracked::Method(a), Tracked::Method(b)) if a == b => {
                let receivers = self.held(left).and_then(|left| Ok((left, self.held(right)?)));
                return Some(receivers.and_then(|(left, right)| self.identical(&left, &right)));
            }
            (Tracked::Closure(a), Tracked::Closure(b)) if a == b && self.named_in_parent(a).is_some() => {
                self.attributes_of(left).and_then(|left| Ok([left, self.attributes_of(right)?]))
            }
            (Tracked::Closure(_) | Tracked::Partial(_), _) if self.is_same_type(&left.ty, &right.ty) => {
                Ok([left.clone(), right.clone()])
            }
            _ => return None,
        };
        Some(parts.map(|[left, right]| self.op(Op::Same, &[&left, &right], Ty::Bool)))
    }
}
