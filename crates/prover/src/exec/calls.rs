//! Calls. A callee's body is followed unless it is already known not to abort, and then its contract stands in for it.

use silu_ir::{Op, Stmt, Type};
use silu_smt::{Symbol, Term};

use super::layout::{Value, leaves};
use super::names::Meaning;
use super::state::State;
use super::{Duty, Executor, Frame, Step, Stop, Strategy};
use crate::analysis::Store;
use silu_interp::{Console, Datum, Limits, Machine, Objects};
use silu_ir::{Constant, FunctionId};

/// Recursion that constant arguments decide does not count against the unrolling bound, up to this depth.
const MAX_CALL_DEPTH: usize = 400;
const EVALUATION: Limits = Limits { steps: 20_000, depth: 50 };

pub(super) type Returned = Option<(State, Value)>;

impl<'a> Executor<'a, '_> {
    /// The state's locals are the callee's business, before and after.
    pub(super) fn call(&mut self, mut frame: Frame<'a>, arguments: &[Value], state: State) -> Step<Returned> {
        let (id, function) = (frame.id, frame.function);
        if self.settings.strategy == Strategy::Written && !function.is_library() {
            return self.written_call(frame, arguments, state);
        }
        self.guide.iter().filter(|_| !function.is_library()).for_each(|guide| guide.enter_function());
        if let Some(result) = self.evaluated(id, arguments) {
            return Ok(Some((state, result)));
        }
        let is_recursive = self.analysis.graph.is_recursive(id);
        let is_opaque =
            self.analysis.is_summarized(id) || (self.settings.proved.contains(&id) && frame.call_site.is_some());
        let cuts_recursion = is_recursive && (self.settings.strategy == Strategy::Cut || function.is_library());
        if let (Strategy::Unroll(bound), true) = (self.settings.strategy, is_recursive && !cuts_recursion) {
            let mut entries: Vec<usize> = self.stack.iter().filter(|call| call.0 == id).map(|call| call.1).collect();
            entries.push(state.path.steps.len());
            entries.dedup();
            if entries.len() > bound + 1 || self.stack.len() > MAX_CALL_DEPTH {
                return self.cut_off(state).map(|()| None);
            }
        }
        let is_inexact = is_opaque || (function.is_library() && self.analysis.traits[id.index()].has_loop);
        let before = (is_inexact && self.calls.is_some()).then(|| (state.heap.clone(), self.cells.top));
        let returned = if is_opaque || cuts_recursion {
            let Some(state) = self.check_preconditions(&mut frame, arguments, state)? else { return Ok(None) };
            let mut returned = if is_opaque {
                self.skip_body(&frame, arguments, state)
            } else {
                self.recursive_call(&frame, arguments, state)?
            };
            self.note_call(&frame, arguments, before, Some(&mut returned));
            self.assume_postconditions(&frame, arguments, returned)?
        } else {
            self.stack.push((id, state.path.steps.len()));
            let duty = frame.duty;
            let returned = self.run_body(&mut frame, duty, arguments, state);
            self.stack.pop();
            let mut returned = returned?;
            self.note_call(&frame, arguments, before, returned.as_mut());
            returned
        };
        Ok(returned.map(|(mut state, result)| {
            let result = if self.guide.is_some() && function.is_library() {
                self.name_result(&frame, arguments, result, &mut state)
            } else {
                result
            };
            (state, result)
        }))
    }

    pub(super) fn cut_off(&mut self, state: State) -> Step<()> {
        if self.guide.is_some() {
            return Err(Stop::Abandoned(state.path));
        }
        self.cut_offs.push(state.path.condition());
        Ok(())
    }

    /// A contract says less than running the builtin does, where its arguments are constants.
    fn evaluated(&mut self, id: FunctionId, arguments: &[Value]) -> Option<Value> {
        let (program, terms) = (self.analysis.program, &self.terms);
        if !self.analysis.is_summarized(id) || program[id].result.holds_references() || !program[id].requires.is_empty()
        {
            return None;
        }
        let known = program[id].parameters().iter().zip(arguments).map(|(parameter, value)| {
            Some(match parameter.ty {
                Type::Bool => Constant::Bool(value[0].as_bool()?),
                Type::Int => Constant::integer(terms.as_int(value[0])?.clone()),
                Type::Float => Constant::Float(terms.as_float(value[0])?),
                Type::Str => Constant::Str(self.known_text(value[0])?.into()),
                _ => return None,
            })
        });
        let known = known.map(|it| Some((&it?).into())).collect::<Option<_>>()?;
        let (mut input, mut output) = (std::io::empty(), std::io::sink());
        let mut machine = Machine::new(program, Console { input: &mut input, output: &mut output }, EVALUATION);
        let (_, result) = Objects::capture(&[machine.run(id, known).ok()?]);
        let scalars = match (&result[0], &program[id].result) {
            (Datum::Tuple(items), Type::Tuple(types)) => Vec::from_iter(items.iter().zip(types.iter())),
            whole => vec![whole],
        };
        let each = scalars.into_iter().map(|(datum, ty)| match datum {
            Datum::Scalar(constant) if constant.ty() == *ty => Some(self.constant(constant)),
            _ => None,
        });
        Some(each.collect::<Option<Vec<_>>>()?.concat().into())
    }

    pub(super) fn run_body(
        &mut self,
        frame: &mut Frame<'a>,
        preconditions: Duty,
        arguments: &[Value],
        state: State,
    ) -> Step<Returned> {
        let function = frame.function;
        let state = State { locals: frame.locals(arguments), ..state };
        let Some(state) = self.block(&function.requires, state, &mut frame.again(preconditions))? else {
            return Ok(None);
        };
        self.block(&function.body, state, frame)?;
        let Some(mut state) = self.merge_all(std::mem::take(&mut frame.returns)) else { return Ok(None) };
        let result = state.locals.pop().flatten().expect("a return leaves its value");
        if function.is_library() {
            Ok(Some((state, result)))
        } else {
            self.run_postconditions(frame, arguments, (state, result))
        }
    }

    fn run_postconditions(
        &mut self,
        frame: &mut Frame<'a>,
        arguments: &[Value],
        (mut state, result): (State, Value),
    ) -> Step<Returned> {
        let Some(ensures) = &frame.function.ensures else { return Ok(Some((state, result))) };
        state.locals = frame.locals(arguments);
        state.locals[ensures.result.index()] = Some(result.clone());
        Ok(self.block(&ensures.code, state, frame)?.map(|state| (state, result)))
    }

    /// Whatever evaluating them changes is left for the callee's own footprint or body to account for.
    fn check_preconditions(&mut self, frame: &mut Frame<'a>, arguments: &[Value], state: State) -> Step {
        let (heap, state) = (state.heap.clone(), State { locals: frame.locals(arguments), ..state });
        // A precondition that calls its own function would be followed without end.
        if !frame.function.requires.is_empty() && self.checking.contains(&frame.id) {
            return Err(Stop::TooLarge);
        }
        self.checking.push(frame.id);
        let checked = self.block(&frame.function.requires, state, frame);
        self.checking.pop();
        Ok(checked?.map(|state| State { heap, locals: frame.locals(arguments), path: state.path }))
    }

    /// They are checked at run time, so they hold whenever the call returns.
    fn assume_postconditions(
        &mut self,
        frame: &Frame<'a>,
        arguments: &[Value],
        returned: (State, Value),
    ) -> Step<Returned> {
        let code = frame.function.ensures.as_ref().map_or(&[][..], |ensures| &ensures.code);
        let footprint = self.analysis.footprint_of(frame.id, code);
        let is_repeatable = !footprint.changes_old_state() && !footprint.reads_stdin;
        if (frame.function.is_library() || is_repeatable) && !self.checking.contains(&frame.id) {
            self.checking.push(frame.id);
            let assumed = self.run_postconditions(&mut frame.again(Duty::Assume), arguments, returned);
            self.checking.pop();
            assumed
        } else {
            Ok(Some(returned))
        }
    }

    pub(super) fn skip_body(&mut self, frame: &Frame<'a>, arguments: &[Value], mut state: State) -> (State, Value) {
        let (function, mut footprint) = (frame.function, self.analysis.footprint(frame.id).clone());
        if function.is_library() {
            // A builtin leaves no new object behind but its result.
            footprint.writes.values_mut().for_each(|targets| targets.new = false);
        }
        let changes = self.changes(&footprint, &state, &function.locals);
        self.forget(&mut state.heap, &changes);
        let takes_objects = function.parameters().iter().any(|parameter| parameter.ty.holds_references());
        let result = match &function.result {
            ty if function.is_library() && ty.is_reference() => {
                let object = self.allocate_arbitrary(&mut state.heap, ty);
                self.havoc_partners(&mut state.heap, &Store::of_object(self.analysis.program, ty), object);
                [object].into()
            }
            ty if function.is_library() && !takes_objects && !ty.members().iter().any(Type::is_opaque) => {
                self.pure_result(frame, ty, &arguments.concat())
            }
            ty => self.arbitrary(ty, &format!("{}(...)", function.name)),
        };
        (state, result)
    }

    /// Equal arguments give equal results.
    fn pure_result(&mut self, frame: &Frame, ty: &Type, arguments: &[Term]) -> Value {
        let results = leaves(ty).into_iter().enumerate().map(|(index, leaf)| {
            let symbol = Symbol::new(leaf.sort(), arguments.len(), self.range_of(&leaf, 0, true));
            let function =
                self.function_named(&format!("call {} {index}", frame.id.0), |this| this.terms.declare(symbol));
            let result = self.terms.call(function, arguments);
            self.as_new_object(result)
        });
        results.collect()
    }

    /// Lets a path's condition speak of `s.find("=")` in place of the positions that the search went through.
    fn name_result(&mut self, frame: &Frame, arguments: &[Value], result: Value, state: &mut State) -> Value {
        let (function, [leaf]) = (frame.function, &leaves(&frame.function.result)[..]) else { return result };
        let parameters = function.parameters().iter().map(|parameter| parameter.ty.clone());
        let typed = Vec::from_iter(parameters.zip(arguments.iter().cloned()));
        let Some(call) = self.guide.and_then(|guide| guide.spell_call(self, &function.name, &typed)) else {
            return result;
        };
        let mut reads_input = false;
        function.walk(&mut |stmt| reads_input |= matches!(stmt, Stmt::Assign { op: Op::ReadLine | Op::ReadAll, .. }));
        let is_constant = self.terms.children(result[0]).next().is_none() && self.terms.symbol_of(result[0]).is_none();
        if leaf.ty.is_reference() || !(self.analysis.traits[frame.id.index()].has_loop || reads_input) || is_constant {
            if leaf.ty.is_reference() || (!is_constant && !arguments.contains(&result) && leaf.ty != Type::Bool) {
                self.names.label(result[0], &call);
            }
            return result;
        }
        let symbol = self.terms.fresh(leaf.sort(), self.terms.range(result[0]));
        self.names.set_meaning(&self.terms, symbol, Meaning::Variable(call, leaf.clone()));
        let same = self.terms.equal(symbol, result[0]);
        self.assume(same, state);
        [symbol].into()
    }

    /// The same symbol each time, made on first use.
    pub(super) fn function_named(&mut self, name: &str, declare: impl FnOnce(&mut Self) -> Term) -> Term {
        if let Some(known) = self.theory.get(name) {
            return *known;
        }
        let function = declare(self);
        self.shared.extend(self.terms.symbol_of(function));
        self.theory.insert(name.into(), function);
        function
    }
}
