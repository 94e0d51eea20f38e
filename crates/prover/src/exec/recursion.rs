//! Recursion, cut like a loop. At the outermost call each function of the group runs once, from arbitrary arguments
//! and with all that the group may change unknown. Every call then arrives at its callee's entry cut, and goes on from
//! its summary cut. All else that the outer caller knows stays known inside.

use silu_ir::{FunctionId, Stmt};
use silu_smt::{Interval, Sort, Term};

use super::havoc::Unknown;
use super::layout::Value;
use super::state::State;
use super::{Arrival, Cut, CutKind, Duty, Executor, Frame, Step};

/// A group of functions whose outermost call is under way.
pub struct Recursion {
    group: usize,
    members: Vec<Member>,
}

#[derive(Clone)]
struct Member {
    id: FunctionId,
    /// Its summary cut is the next.
    entry_cut: usize,
    /// The parameters that are not the same in every call.
    varying: Vec<usize>,
    before: Vec<Unknown>,
    after: Vec<Unknown>,
}

/// Where a parameter's value comes from.
#[derive(Clone, Copy, PartialEq)]
enum Passed {
    NotYet,
    /// This argument of the outermost call, always.
    Outermost(usize),
    Varying,
}

impl<'a> Executor<'a, '_> {
    /// The state's locals hold the arguments.
    pub(super) fn recursive_call(
        &mut self,
        frame: &Frame<'a>,
        arguments: &[Value],
        mut state: State,
    ) -> Step<(State, Value)> {
        let group = self.analysis.graph.group_index(frame.id);
        let is_outermost = self.recursions.iter().all(|recursion| recursion.group != group);
        if is_outermost {
            self.run_group(frame, arguments, &state)?;
        }
        let members = self
            .recursions
            .iter()
            .filter(|recursion| recursion.group == group)
            .flat_map(|recursion| &recursion.members);
        let member =
            members.into_iter().find(|member| member.id == frame.id).expect("the group has the callee").clone();
        if is_outermost {
            self.recursions.pop();
        }

        let mut values: Vec<Term> = member.varying.iter().flat_map(|index| arguments[*index].iter().copied()).collect();
        values.extend(self.values_in(&state.heap, &member.before));
        let arrival = Arrival { path: state.path.condition(), values: values.clone() };
        let arrivals = &mut self.cuts[member.entry_cut].arrivals;
        arrivals.insert(if is_outermost { 0 } else { arrivals.len() }, arrival);

        let changes = self.changes(self.analysis.footprint(frame.id), &state, &frame.function.locals);
        self.forget(&mut state.heap, &changes);
        let result = self.arbitrary(&frame.function.result, &format!("{}(...)", frame.function.name));
        values.extend(result.iter());
        values.extend(self.values_in(&state.heap, &member.after));
        let flag = self.terms.fresh(Sort::Bool, Interval::ALL);
        self.cuts[member.entry_cut + 1].uses.push((flag, values));
        self.assume(flag, &mut state);
        Ok((state, result))
    }

    fn run_group(&mut self, outermost: &Frame<'a>, arguments: &[Value], state: &State) -> Step<()> {
        let analysis = self.analysis;
        let group = analysis.graph.group(outermost.id);
        let passed = self.passed_unchanged(outermost.id, group);
        let changes = self.changes(analysis.footprint(outermost.id), state, &outermost.function.locals);
        let (mut members, mut starts) = (Vec::new(), Vec::new());
        for (&id, passed) in group.iter().zip(passed) {
            let call_site = outermost.call_site.filter(|_| analysis.program[id].is_library());
            let (frame, first_symbol) = (Frame::new(analysis, id, call_site, outermost.duty), self.terms.next_symbol());
            let (mut start, mut symbols, mut varying) = (state.clone(), Vec::new(), Vec::new());
            let parameters =
                frame.function.parameters().iter().zip(passed).enumerate().map(|(index, (parameter, passed))| {
                    if let Passed::Outermost(source) = passed {
                        return arguments[source].clone();
                    }
                    let value = self.arbitrary(&parameter.ty, parameter.name.as_deref().unwrap_or("?"));
                    symbols.extend(value.iter());
                    varying.push(index);
                    value
                });
            let parameters: Vec<Value> = parameters.collect();
            start.locals = frame.locals(&parameters);
            let before = self.forget(&mut start.heap, &changes);
            symbols.extend(before.iter().map(|unknown| unknown.symbol));

            // These only ever stand in a summary, for objects that may be allocated at any time.
            let top = std::mem::replace(&mut self.cells.top, i128::MAX);
            let mut end = State { locals: start.locals.clone(), ..state.clone() };
            let result = self.arbitrary(&frame.function.result, "result");
            let after = self.forget(&mut end.heap, &changes);
            self.cells.top = top;

            let flag = self.terms.fresh(Sort::Bool, Interval::ALL);
            self.assume(flag, &mut start);
            let mut on_return = self.view(&end, &frame, false);
            on_return.variables.push(("result".into(), frame.function.result.clone(), result.clone()));
            let cut = |kind, symbols, uses, views| Cut {
                kind,
                function: id,
                span: frame.function.span,
                symbols,
                first_symbol,
                arrivals: Vec::new(),
                uses,
                progressions: Vec::new(),
                views,
            };
            let summarized = symbols
                .iter()
                .chain(result.iter())
                .copied()
                .chain(after.iter().map(|unknown| unknown.symbol))
                .collect();
            let summary = cut(
                CutKind::Summary(symbols.len()),
                summarized,
                Vec::new(),
                vec![on_return, self.view(&start, &frame, true)],
            );
            let entry =
                cut(CutKind::Entry, symbols.clone(), vec![(flag, symbols)], vec![self.view(&start, &frame, false)]);
            members.push(Member { id, entry_cut: self.cuts.len(), varying, before, after });
            self.cuts.extend([entry, summary]);
            starts.push((frame, parameters, start));
        }
        self.recursions.push(Recursion { group: analysis.graph.group_index(outermost.id), members: members.clone() });
        for (member, (mut frame, parameters, start)) in members.into_iter().zip(starts) {
            if let Some((end, result)) = self.run_body(&mut frame, Duty::Assume, &parameters, start)? {
                let values = [
                    self.cuts[member.entry_cut].symbols.clone(),
                    result.to_vec(),
                    self.values_in(&end.heap, &member.after),
                ]
                .concat();
                self.cuts[member.entry_cut + 1].arrivals.push(Arrival { path: end.path.condition(), values });
            }
        }
        Ok(())
    }

    /// For each parameter of each function in the group, what it receives.
    fn passed_unchanged(&self, outermost: FunctionId, group: &[FunctionId]) -> Vec<Vec<Passed>> {
        let program = self.analysis.program;
        let initial = |id: FunctionId, index| if id == outermost { Passed::Outermost(index) } else { Passed::NotYet };
        let mut passed: Vec<Vec<Passed>> = group
            .iter()
            .map(|&id| (0..program[id].parameter_count).map(|index| initial(id, index)).collect())
            .collect();
        loop {
            let before = passed.clone();
            for (caller, &id) in group.iter().enumerate() {
                program[id].walk(&mut |stmt| {
                    let Stmt::Call { callee, args, .. } = stmt else { return };
                    let Some(callee) = group.iter().position(|member| member == callee) else { return };
                    for (received, argument) in passed[callee].iter_mut().zip(args) {
                        *received = match argument.local().and_then(|local| before[caller].get(local.index())) {
                            Some(Passed::NotYet) => *received,
                            Some(&given) if *received == Passed::NotYet || *received == given => given,
                            _ => Passed::Varying,
                        };
                    }
                });
            }
            if passed == before {
                return passed;
            }
        }
    }
}
