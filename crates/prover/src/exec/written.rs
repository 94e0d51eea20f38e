//! [`Strategy::Written`]: loops are cut by their written invariants, and calls by their contracts.
//!
//! A contract is read as a formula over the heap. It is total: the checks inside it are not obligations, and reading
//! outside a list gives some fixed value. It has that one meaning both where it is proved and where it is assumed.

use silu_ir::proof::{Collector, Comprehension, Dialect, GHOST_PREFIX};
use silu_ir::{CheckKind, Constant, Effect, Label, Op, Operand, Stmt, Type};
use silu_smt::{Interval, Sort, Substitution, Symbol, Term};

use super::calls::Returned;
use super::layout::Value;
use super::state::State;
use super::{Duty, Executor, Frame, Step, Stop, Strategy};

/// Old values are named by references from here on, which no object has.
const FIRST_SNAPSHOT: i128 = 1 << 100;

impl<'a> Executor<'a, '_> {
    /// Whether the statement is one that this module gives its meaning.
    pub(super) fn is_written(&self, stmt: &Stmt, frame: &Frame) -> bool {
        if self.settings.strategy != Strategy::Written {
            let has_invariants = matches!(stmt, Stmt::Loop { body, .. } if after_invariants(body).len() < body.len());
            return has_invariants && self.settings.strategy == Strategy::Cut;
        }
        match stmt {
            Stmt::Block { label, .. } => *label == Label::GHOST || Comprehension::in_stmt(stmt).is_some(),
            Stmt::Loop { .. } => !frame.function.is_library() || frame.duty == Duty::Evaluate,
            _ if frame.duty == Duty::Evaluate && self.is_beyond_formulas(stmt, frame) => true,
            Stmt::Assign { op: Op::FromEnd | Op::Slice, .. } | Stmt::Check(_) | Stmt::Effect { .. } | Stmt::Halt(_) => {
                frame.duty == Duty::Evaluate
            }
            _ => false,
        }
    }

    /// What would lose paths, assume what was not shown, change a variable that runs, or not mean what it says.
    fn is_beyond_formulas(&self, stmt: &Stmt, frame: &Frame) -> bool {
        let name = stmt.dest().and_then(|dest| frame.function.locals[dest.index()].name.as_ref());
        let assigns_variable =
            frame.function.dialect == Dialect::Raw && name.is_some_and(|it| !it.starts_with(GHOST_PREFIX));
        assigns_variable
            || match (stmt, stmt.operands()) {
                (Stmt::Check(_), [Operand::Constant(Constant::Bool(false))]) => true,
                (Stmt::Assign { op: Op::FromEnd, .. }, [Operand::Constant(Constant::Int(..0)), _]) => true,
                (Stmt::Call { callee, .. }, _) => self.analysis.is_summarized(*callee),
                _ => false,
            }
    }

    pub(super) fn written_stmt(
        &mut self,
        stmt: &'a Stmt,
        args: &[Value],
        mut state: State,
        frame: &mut Frame<'a>,
    ) -> Step {
        let types: Vec<Type> = stmt.operands().iter().map(|operand| frame.function.type_of(operand)).collect();
        match (stmt, &types[..]) {
            _ if frame.duty == Duty::Evaluate && self.is_beyond_formulas(stmt, frame) => return Err(Stop::Impure),
            _ if let Some(comprehension) = Comprehension::in_stmt(stmt) => {
                self.comprehension(&comprehension, &mut state, frame)?
            }
            (Stmt::Block { body, .. }, _) => return self.claims(body, frame.duty, state, frame),
            (Stmt::Loop { body, .. }, _) if frame.duty != Duty::Evaluate => {
                return self.written_loop(body, state, frame);
            }
            (Stmt::Check(_), _) => {}
            (Stmt::Assign { dest, op: Op::FromEnd, .. }, _) => state.locals[dest.index()] = Some(args[0].clone()),
            (Stmt::Assign { dest, op: Op::Slice, .. }, _) if !frame.function.is_library() => {
                let snapshot = self.terms.int(FIRST_SNAPSHOT + self.snapshots.len() as i128);
                self.snapshots.insert(snapshot, (state.heap.clone(), args[0][0]));
                state.locals[dest.index()] = Some([snapshot].into());
            }
            (Stmt::Effect { effect: effect @ Effect::SetField(field), .. }, [Type::Record(record), _])
                if self.analysis.program[*record].fields[*field].name.starts_with(GHOST_PREFIX)
                    && frame.function.dialect == Dialect::Raw =>
            {
                self.effect(effect, args, &types, &mut state)
            }
            // The compiler drops this code, so it may not do anything.
            _ => return Err(Stop::Impure),
        }
        Ok(Some(state))
    }

    /// After a branch that may move a buffer, a read names either of two objects, and so matches no universal fact.
    /// A flag for the condition lets each side be asked about alone.
    pub(super) fn named_if_a_case(
        &mut self,
        condition: Term,
        arms: [&[Stmt]; 2],
        state: &mut State,
        frame: &Frame,
    ) -> Term {
        let is_written = self.settings.strategy == Strategy::Written && frame.function.dialect == Dialect::Raw;
        if !is_written
            || condition.as_bool().is_some()
            || !arms.iter().any(|arm| self.analysis.footprint_of(frame.id, arm).allocates())
        {
            return condition;
        }
        let flag = self.terms.fresh(Sort::Bool, Interval::ALL);
        let same = self.terms.equal(flag, condition);
        self.assume(same, state);
        self.cases.push(flag);
        flag
    }

    /// Evaluates contract code, and proves or assumes each claim that it makes.
    fn claims(&mut self, code: &'a [Stmt], duty: Duty, mut state: State, frame: &Frame<'a>) -> Step {
        for stmt in code {
            let is_claim = matches!(stmt, Stmt::Check(check)
                if matches!(check.kind, CheckKind::Assertion | CheckKind::Precondition | CheckKind::Postcondition));
            let frame = &mut frame.again(if is_claim { duty } else { Duty::Evaluate });
            let Some(next) = self.block(std::slice::from_ref(stmt), state, frame)? else { return Ok(None) };
            state = next;
        }
        Ok(Some(state))
    }

    fn comprehension(&mut self, each: &Comprehension<'a>, state: &mut State, frame: &Frame<'a>) -> Step<()> {
        let start = self.operand(&Operand::Local(each.counter), state, frame)[0];
        let stop = self.operand(each.stop, state, frame)[0];
        let range = if self.terms.range(start).low >= 0 { Interval::NATURAL } else { Interval::ALL };
        let counter = self.terms.declare(Symbol { is_position: true, ..Symbol::new(Sort::Int, 0, range) });
        let mut turn = state.clone();
        turn.locals[each.counter.index()] = Some([counter].into());
        let (first_symbol, top) = (self.terms.next_symbol(), self.cells.top);
        let turn = self.block(each.code, turn, &mut frame.again(Duty::Evaluate))?.ok_or(Stop::Impure)?;
        let value = self.operand(each.value, &turn, frame)[0];
        if self.cells.top != top {
            return Err(Stop::Impure);
        }
        // What the turn made up for itself would wrongly be the same in every turn.
        let made_up = self.own_symbols(value, first_symbol);
        if made_up.iter().any(|symbol| !self.terms.symbol(*symbol).is_position) {
            return Err(Stop::Impure);
        }
        let (dest, result) = match each.result {
            Collector::All(all) => {
                let inside = [self.terms.at_most(start, counter), self.terms.less(counter, stop)];
                let claim = self.terms.rule(&inside, &[value]);
                (all, self.terms.for_all(counter, claim))
            }
            Collector::List(list) => {
                let item = Substitution::of(&self.terms, [(counter, Term::POSITION)]).apply(&mut self.terms, value);
                let (is_natural, zero) = (self.terms.at_least(stop, 0), self.terms.int(0));
                let contents = (self.terms.ite(is_natural, stop, zero), [self.terms.lambda(item)].into());
                let table = self.allocate();
                self.set_contents(&mut state.heap, &frame.function.locals[list.index()].ty, table, contents);
                (list, table)
            }
        };
        state.locals[dest.index()] = Some([result].into());
        Ok(())
    }

    /// Proves or assumes the invariants that open a loop's body.
    fn invariants(&mut self, body: &'a [Stmt], duty: Duty, state: State, frame: &Frame<'a>) -> Step {
        let mut state = Some(state);
        for stmt in &body[..body.len() - after_invariants(body).len()] {
            let (Stmt::Block { body: code, .. }, Some(before)) = (stmt, state) else { return Ok(None) };
            state = match self.settings.strategy {
                Strategy::Written => self.claims(code, duty, before, frame)?,
                _ => self.block(code, before, &mut frame.again(duty))?,
            };
        }
        Ok(state)
    }

    fn written_loop(&mut self, body: &'a [Stmt], mut state: State, frame: &mut Frame<'a>) -> Step {
        self.invariants(body, frame.duty, state.clone(), frame)?;
        self.forget_for_loop(after_invariants(body), &mut state, frame);
        let Some(state) = self.invariants(body, Duty::Assume, state, frame)? else { return Ok(None) };
        if let Some(state) = self.block(after_invariants(body), state, frame)? {
            self.invariants(body, frame.duty, state, frame)?;
        }
        Ok(None)
    }

    /// The callee is proved on its own. Its body is followed if it has no loop, which leaves no frame to guess.
    pub(super) fn written_call(&mut self, mut frame: Frame<'a>, arguments: &[Value], state: State) -> Step<Returned> {
        let (function, is_root) = (frame.function, frame.call_site.is_none());
        if (function.dialect == Dialect::Specification) != (frame.duty == Duty::Evaluate) {
            return Err(Stop::Impure);
        }
        let (before, state) = (state.path.clone(), State { locals: frame.locals(arguments), ..state });
        let Some(mut state) = self.claims(&function.requires, frame.duty, state, &frame)? else { return Ok(None) };
        let on_entry = state.locals.clone();
        if !is_root {
            // What was just proved follows from the path, and would only give the solver more to instantiate.
            state.path = before;
            frame.duty = if frame.duty == Duty::Prove { Duty::Assume } else { frame.duty };
        }
        let is_followed = is_root || frame.duty == Duty::Evaluate || !self.analysis.has_written_loop(frame.id);
        let (mut state, result) = if is_followed {
            self.block(&function.body, state, &mut frame)?;
            let Some(mut state) = self.merge_all(std::mem::take(&mut frame.returns)) else { return Ok(None) };
            let result = state.locals.pop().flatten().expect("a return leaves its value");
            (state, result)
        } else {
            self.skip_body(&frame, arguments, state)
        };
        let Some(ensures) = function.ensures.as_ref().filter(|_| is_root || !is_followed) else {
            return Ok(Some((state, result)));
        };
        state.locals = on_entry;
        state.locals[ensures.result.index()] = Some(result.clone());
        Ok(self.claims(&ensures.code, frame.duty, state, &frame)?.map(|state| (state, result)))
    }

    /// All that the runtime needs of `&`, in a form that does not depend on the order in which terms were made.
    pub(super) fn bounded_and(&mut self, value: Term, mask: Term) -> Term {
        self.opaque("(({0}) & {1})", (Sort::Int, Interval::ALL), &[value, mask], |this, args, masked| {
            let (natural, within) = (this.terms.at_least(args[1], 0), this.terms.offset(args[1], 1));
            let within = this.terms.indexes(masked, within);
            this.terms.implies(natural, within)
        })
    }
}

fn after_invariants(body: &[Stmt]) -> &[Stmt] {
    &body[body.iter().take_while(|stmt| matches!(stmt, Stmt::Block { label: Label::INVARIANT, .. })).count()..]
}
