//! What changes when two functions are run from one state, so that their runs can be compared.

use silu_ir::{FunctionId, Type};
use silu_smt::{Interval, Sort, Symbol, Term};

use super::calls::Returned;
use super::heap::Heap;
use super::layout::Value;
use super::state::State;
use super::{Duty, Executor, Frame, Step};

/// A call whose result the run does not pin down. Two such calls are related by what they were given.
pub struct Call {
    pub callee: FunctionId,
    pub arguments: Vec<Value>,
    pub result: Value,
    pub before: Heap,
    pub after: Heap,
    /// The condition under which `result` and `after` are those of a real call.
    pub path: Term,
    /// How the call aborts, or 0 if it returns.
    pub failure: Term,
    /// It is a recursive function's, so it may abort or never end, and the run answers for that.
    pub is_at_stake: bool,
}

/// Which of two functions.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    /// Its preconditions are assumed.
    First,
    /// To break its preconditions is to abort.
    Second,
}

impl<'a> Executor<'a, '_> {
    /// Follows the body even if the function is one whose calls are not followed.
    pub fn run_side(&mut self, id: FunctionId, side: Side, arguments: &[Value], state: State) -> Step<Returned> {
        let (call_site, preconditions) = match side {
            Side::First => (None, Duty::Assume),
            Side::Second => (Some(self.analysis.program[id].span), Duty::Prove),
        };
        self.run_body(&mut Frame::new(self.analysis, id, call_site, Duty::Prove), preconditions, arguments, state)
    }

    /// `before` has the heap and the highest reference, if the call is one to note.
    pub(super) fn note_call(
        &mut self,
        frame: &Frame,
        arguments: &[Value],
        before: Option<(Heap, i128)>,
        returned: Option<&mut (State, Value)>,
    ) {
        let Some(((before, floor), (state, result))) = before.zip(returned) else { return };
        let is_own = !frame.function.is_library();
        let failure = if is_own { self.terms.fresh(Sort::Int, Interval::NATURAL) } else { self.terms.int(0) };
        self.calls.as_mut().expect("the runs are paired").push(Call {
            callee: frame.id,
            arguments: arguments.to_vec(),
            result: result.clone(),
            before,
            after: state.heap.clone(),
            path: state.path.condition(),
            failure,
            is_at_stake: is_own && frame.duty == Duty::Prove,
        });
        let returns = self.terms.is(failure, 0);
        self.assume(returns, state);
        let is_new = !self.analysis.footprint(frame.id).returns_old && self.cells.top > floor;
        if is_own && is_new && frame.function.result.is_reference() {
            let is_above = self.terms.at_least(result[0], floor + 1);
            self.assume(is_above, state);
        }
    }

    /// A table's order is a function of its version. Two runs that each counted their changes would agree on the
    /// version whatever keys they had put in, so there a version stands for the whole history.
    pub(super) fn next_version(&mut self, ty: &Type, version: Term, change: &str, key: &[Term]) -> Term {
        if self.calls.is_none() {
            return self.terms.offset(version, 1);
        }
        let symbol = Symbol::new(Sort::Int, 1 + key.len(), Interval::ALL);
        let function = self.function_named(&format!("{change} {ty:?}"), |this| this.terms.declare(symbol));
        self.terms.call(function, &[&[version], key].concat())
    }

    /// The first heap if the selector holds, and otherwise the second.
    pub fn either_heap(&mut self, selector: Term, first: &Heap, second: &Heap) -> Heap {
        let mut merged = first.clone();
        self.merge_heaps(selector, &mut merged, second);
        merged
    }
}
