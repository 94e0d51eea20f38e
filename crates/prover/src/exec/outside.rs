//! Outside code: any value of its type, after any change that it can make.

use std::ops::Range;
use std::sync::Arc;

use silu_ir::{Outside, Pure, Reach, Replay, Type};
use silu_smt::{Symbol, SymbolId, Term};

use super::Executor;
use super::layout::{Value, leaves};
use super::names::Meaning;
use super::state::State;
use crate::analysis::Footprint;

/// One run of outside code, for a lead to speak of.
pub struct Given {
    pub outside: Arc<Outside>,
    pub ty: Type,
    pub value: Value,
    pub arguments: Vec<Term>,
    /// The state that it left.
    pub heap: super::heap::Heap,
    /// Those that stand for what it changed.
    pub changes: Range<SymbolId>,
}

impl Executor<'_, '_> {
    pub(super) fn outside(
        &mut self,
        outside: &Arc<Outside>,
        args: &[Value],
        result: &Type,
        state: &mut State,
    ) -> Value {
        // Even code that can reach nothing may raise.
        let runs_code = outside.is_assumed && matches!(outside.replay, Replay::Unknown | Replay::Text);
        if runs_code || outside.meaning == silu_ir::Meaning::HasMore || outside.reach != Reach::Nothing {
            self.hand_over_control(outside.span, state);
        }
        let changes = self.changes(&Footprint::of_outside(outside, result), state, &[]);
        let first_symbol = self.terms.next_symbol();
        self.forget(&mut state.heap, &changes);
        let changes = first_symbol..self.terms.next_symbol();
        if outside.reach == Reach::Shared {
            self.assume_invariants_of_given(state);
        }
        let value = match &outside.replay {
            Replay::Pure(function) => self.result_of(function, &outside.what, &args.concat(), result),
            _ => self.arbitrary(result, &outside.what),
        };
        self.outside_flags.extend(value.iter().filter(|_| *result == Type::Bool && outside.is_never_false()));
        let (outside, ty, heap) = (outside.clone(), result.clone(), state.heap.clone());
        self.given.push(Given { outside, ty, value: value.clone(), arguments: args.concat(), heap, changes });
        value
    }

    /// The operands that a blind check with this condition is about.
    pub fn tested_by(&self, condition: Term) -> Option<Vec<Term>> {
        let given = self.given.iter().filter(|_| self.outside_flags.contains(&condition));
        given.rev().find(|it| *it.value == [condition] && !it.arguments.is_empty()).map(|it| it.arguments.clone())
    }

    fn result_of(&mut self, function: &Pure, what: &str, arguments: &[Term], ty: &Type) -> Value {
        let identity = match function {
            Pure::Pattern(pattern, search) => format!("{search:?} {} {}", pattern.flags(), pattern.source()),
            Pure::IsJson | Pure::Environment => format!("{function:?}"),
        };
        let parts = leaves(ty).into_iter().enumerate().map(|(index, leaf)| {
            let symbol = Symbol::new(leaf.sort(), arguments.len(), self.range_of(&leaf, 0, true));
            let function = self.function_named(&format!("outside {index} {identity}"), |this| {
                let function = this.terms.declare(symbol);
                this.names.set_meaning(&this.terms, function, Meaning::Variable(what.into(), leaf));
                function
            });
            self.terms.call(function, arguments)
        });
        parts.collect()
    }
}
