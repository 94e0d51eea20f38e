//! Runs a function on symbols. Out come the conditions under which each check fails.
//!
//! Branches are merged where they join, so the cost follows the size of the code, not its number of paths. What is
//! done with loops and recursion depends on the [`Strategy`].

mod calls;
mod casts;
pub mod claims;
mod classes;
mod containers;
mod entry;
mod havoc;
pub mod heap;
mod keys;
pub mod layout;
mod loops;
pub mod names;
mod numbers;
mod ops;
mod outside;
mod paired;
mod recursion;
pub mod state;
mod strings;
mod written;

use std::collections::BTreeSet;
use std::time::Instant;

use rustc_hash::{FxHashMap, FxHashSet};
use silu_ir::{Check, CheckKind, Function, FunctionId, Label, Operand, RecordId, Span, Stmt, Type};
use silu_smt::{SymbolId, Term, Terms};

pub use self::entry::Inputs;
use self::heap::{Cells, Heap};
use self::layout::Value;
use self::names::Names;
pub use self::outside::Given;
pub use self::paired::{Call, Side};
use self::state::{Path, Source, State};
use crate::analysis::{Analysis, Focus, Footing, Site, Store, allocates};

/// Bounds on one run, in statements and in terms.
pub const FUEL: usize = 400_000;
const MAX_TERMS: usize = 1_200_000;
/// Work that is under way at the deadline gets this long to end by itself.
pub const GRACE: std::time::Duration = std::time::Duration::from_millis(200);

#[derive(Clone, Copy, PartialEq)]
pub enum Strategy {
    /// Runs each loop and each recursive function once, from an arbitrary state. This covers every real run.
    Cut,
    /// Follows them this many times, and notes where it stopped.
    Unroll(usize),
    /// Relies on the invariants and contracts that the runtime's dialect spells out.
    Written,
}

#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub strategy: Strategy,
    pub checks_overflow: bool,
    pub checks_raise: bool,
    /// A run that overflows or runs out of memory ends there. Leaving that out is sound and keeps queries small.
    pub assumes_limits: bool,
    pub deadline: Instant,
    /// The most statements to run.
    pub fuel: usize,
    /// The most terms to handle, if those count against the budget.
    pub term_limit: Option<u64>,
    /// Functions that are proved not to abort, whose calls are not followed.
    pub proved: &'a BTreeSet<FunctionId>,
}

impl Settings<'_> {
    pub fn checks(&self, kind: CheckKind) -> bool {
        match kind {
            CheckKind::Overflow => self.checks_overflow,
            CheckKind::Raise => self.checks_raise,
            _ => true,
        }
    }
}

/// One arrival at a check.
pub struct Obligation {
    pub site: Site,
    pub path: Term,
    pub condition: Term,
    /// Getting here with the condition false.
    pub violation: Term,
    /// The same for the path's outline, so it follows from `violation`.
    pub outline: Term,
    /// Kept when runs are paired, and when a class invariant is checked.
    pub heap: Option<Heap>,
    /// Only other checks stand between the entry and here.
    pub is_unconditional: bool,
}

/// An object that the run makes.
pub struct Made {
    pub class: RecordId,
    pub object: Term,
    pub path: Term,
    /// How many obligations there were when its `__init__` returned.
    pub built_at: Option<usize>,
    /// And when older objects or outside code may first have got hold of it.
    pub shown_at: Option<usize>,
}

/// Where a cut stands for a loop's head or for a recursive function's entry or return. Together the cuts of a run
/// form Horn clauses: any formula over `symbols` that holds at every arrival may be assumed at every use.
pub struct Cut {
    pub kind: CutKind,
    pub function: FunctionId,
    pub span: Span,
    pub symbols: Vec<Term>,
    /// Symbols older than this keep their values throughout.
    pub first_symbol: SymbolId,
    pub arrivals: Vec<Arrival>,
    /// A flag in some path, and the values there of the symbols.
    pub uses: Vec<(Term, Vec<Term>)>,
    /// Of a loop: the values that are linear in the number of turns, as equations.
    pub progressions: Vec<Term>,
    /// What the program can name here.
    pub views: Vec<View>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CutKind {
    /// Its first symbol counts the turns so far.
    Loop,
    Entry,
    /// The symbols from this index on describe the state on return.
    Summary(usize),
}

pub struct Arrival {
    pub path: Term,
    pub values: Vec<Term>,
}

#[derive(Clone)]
pub struct View {
    pub heap: Heap,
    pub variables: Vec<(String, Type, Value)>,
    /// The state on entry to a function, seen from its return.
    pub is_old: bool,
}

/// Chooses one path in the user's code, where the executor would otherwise follow all.
pub trait Guide {
    /// `None` ends the run.
    fn branch(&self, terms: &mut Terms, path: &Path, condition: Term, span: Option<Span>) -> Option<bool>;
    fn passes(&self, terms: &mut Terms, path: &Path, condition: Term, site: &Site) -> Option<bool>;
    fn enter_function(&self);
    /// A call of a builtin as the user would have written it.
    fn spell_call(&self, executor: &Executor, function: &str, arguments: &[(Type, Value)]) -> Option<String>;
}

/// Why a run gave no state.
pub enum Stop {
    /// It ran out of fuel, terms or time.
    TooLarge,
    /// A contract is more than a formula, or code that runs uses one.
    Impure,
    /// A guided run failed this check on this path.
    Failed(Site, Path),
    /// A guided run ended the program.
    Halted(Path),
    /// A guided run reached the unrolling bound, or its guide gave up.
    Abandoned(Path),
}

type Step<T = Option<State>> = Result<T, Stop>;

pub struct Executor<'a, 'g> {
    pub analysis: &'a Analysis<'a>,
    pub settings: Settings<'a>,
    pub terms: Terms,
    pub names: Names,
    pub cells: Cells,
    guide: Option<&'g dyn Guide>,
    pub obligations: Vec<Obligation>,
    pub cuts: Vec<Cut>,
    /// The conditions for reaching the unrolling bound.
    pub cut_offs: Vec<Term>,
    pub raises: BTreeSet<Site>,
    /// Flags that a written proof is better asked about one value at a time.
    pub cases: Vec<Term>,
    /// What was read from standard input, and under which condition.
    pub reads: Vec<(Term, Term)>,
    /// Present when runs are paired.
    pub calls: Option<Vec<Call>>,
    /// The checks at these places only ask a question: the run goes on whatever the answer.
    pub probes: FxHashSet<Span>,
    pub footing: Footing,
    /// Only these checks are obligations.
    pub focus: Option<&'a Focus>,
    invariance: claims::Invariance,
    /// Present when a class invariant is checked. Each way for outside code to get control is then an obligation too.
    pub made: Option<Vec<Made>>,
    /// How many assumptions of a model are being evaluated.
    assuming: usize,
    /// What outside code gave, in the order of the run.
    pub given: Vec<Given>,
    /// The run starts before any global is set.
    is_top_level: bool,
    /// The run asks whether two NaNs are one object, so each that it makes must be a new one.
    tracks_nans: bool,
    /// For each family that has several classes, a map from objects to theirs.
    classes: FxHashMap<RecordId, Term>,
    /// The bools that outside code gave, and that no replay can make false.
    outside_flags: FxHashSet<Term>,
    /// Flags in paths, each with the facts that it stands for.
    definitions: Vec<(Term, Term)>,
    /// The functions that model primitives, by a name of their own.
    theory: FxHashMap<String, Term>,
    /// Symbols that mean the same throughout a run, however late they were first needed.
    shared: FxHashSet<SymbolId>,
    recursions: Vec<recursion::Recursion>,
    /// The calls under way, each with the length of its path on entry.
    stack: Vec<(FunctionId, usize)>,
    /// The functions whose contracts are being evaluated in place of a call.
    checking: Vec<FunctionId>,
    /// For each reference that names an old value: the heap at the time, and the object.
    snapshots: FxHashMap<Term, (Heap, Term)>,
    fuel: usize,
}

struct Frame<'a> {
    id: FunctionId,
    function: &'a Function,
    /// The user's call that led here.
    call_site: Option<Span>,
    duty: Duty,
    exits: Vec<(Label, Vec<State>)>,
    /// The only local of each is the returned value.
    returns: Vec<State>,
}

/// What to do about checks.
#[derive(Clone, Copy, PartialEq)]
enum Duty {
    Prove,
    /// They are proved elsewhere.
    Assume,
    /// The code is a formula, in which they mean nothing.
    Evaluate,
}

impl<'a, 'g> Executor<'a, 'g> {
    pub fn new(analysis: &'a Analysis<'a>, settings: Settings<'a>, guide: Option<&'g dyn Guide>) -> Self {
        let mut terms = Terms::default();
        (terms.meter.deadline, terms.meter.limit) = (Some(settings.deadline + GRACE), settings.term_limit);
        Self {
            analysis,
            settings,
            terms,
            tracks_nans: false,
            names: Names::default(),
            cells: Cells::default(),
            guide,
            obligations: Vec::new(),
            cuts: Vec::new(),
            cut_offs: Vec::new(),
            raises: BTreeSet::new(),
            cases: Vec::new(),
            reads: Vec::new(),
            calls: None,
            probes: FxHashSet::default(),
            footing: Footing::default(),
            focus: None,
            invariance: Default::default(),
            made: None,
            assuming: 0,
            given: Vec::new(),
            is_top_level: false,
            classes: FxHashMap::default(),
            outside_flags: FxHashSet::default(),
            definitions: Vec::new(),
            theory: FxHashMap::default(),
            shared: FxHashSet::default(),
            recursions: Vec::new(),
            stack: Vec::new(),
            checking: Vec::new(),
            snapshots: FxHashMap::default(),
            fuel: settings.fuel,
        }
    }

    fn block(&mut self, block: &'a [Stmt], mut state: State, frame: &mut Frame<'a>) -> Step {
        for stmt in block {
            self.fuel = self.fuel.checked_sub(1).filter(|_| self.terms.size() < MAX_TERMS).ok_or(Stop::TooLarge)?;
            if self.fuel.is_multiple_of(64) && Instant::now() > self.settings.deadline {
                return Err(Stop::TooLarge);
            }
            match self.stmt(stmt, state, frame)? {
                Some(next) => state = next,
                None => return Ok(None),
            }
        }
        Ok(Some(state))
    }

    fn stmt(&mut self, stmt: &'a Stmt, mut state: State, frame: &mut Frame<'a>) -> Step {
        let args: Vec<Value> = stmt.operands().iter().map(|operand| self.operand(operand, &state, frame)).collect();
        if self.is_written(stmt, frame) {
            return self.written_stmt(stmt, &args, state, frame);
        }
        let types = || stmt.operands().iter().map(|operand| frame.function.type_of(operand)).collect::<Vec<_>>();
        if self.made.as_ref().is_some_and(|made| !made.is_empty()) {
            self.note_shown(stmt, &args, &types(), frame.function);
        }
        match stmt {
            Stmt::Assign { dest, op, .. } => {
                let ty = &frame.function.locals[dest.index()].ty;
                let result = self.op(op, &args, &types(), ty, &mut state);
                if allocates(op) && ty.is_container() {
                    self.havoc_partners(&mut state.heap, &Store::of_object(self.analysis.program, ty), result[0]);
                }
                state.locals[dest.index()] = Some(result);
            }
            Stmt::Effect { effect, .. } => self.effect(effect, &args, &types(), &mut state),
            Stmt::Call { dest, callee, span, .. } => {
                let locals = std::mem::take(&mut state.locals);
                let call_site = if frame.function.is_library() { frame.call_site } else { Some(*span) };
                let Some((after, result)) =
                    self.call(Frame::new(self.analysis, *callee, call_site, frame.duty), &args, state)?
                else {
                    return Ok(None);
                };
                let first = args.first().and_then(|it| it.first());
                for made in self.made.iter_mut().flatten().filter(|it| Some(&it.object) == first) {
                    made.built_at.get_or_insert(self.obligations.len());
                }
                state = State { locals, ..after };
                state.locals[dest.index()] = Some(result);
            }
            Stmt::Check(check) => return self.check(check, args[0][0], state, frame),
            Stmt::If { then, otherwise, span, .. } => {
                let condition = self.named_if_a_case(args[0][0], [then, otherwise], &mut state, frame);
                return self.branch(condition, [then, otherwise], *span, state, frame);
            }
            Stmt::Loop { body, span } => return self.run_loop(body, *span, state, frame).map(|()| None),
            Stmt::Block { label: Label::ASSUMPTION, .. } if self.guide.is_some() => {}
            Stmt::Block { label, body } => {
                frame.exits.push((*label, Vec::new()));
                self.assuming += usize::from(*label == Label::ASSUMPTION);
                let fallen = self.block(body, state, frame);
                self.assuming -= usize::from(*label == Label::ASSUMPTION);
                let (_, mut arrived) = frame.exits.pop().expect("blocks nest");
                arrived.extend(fallen?);
                return Ok(self.merge_all(arrived));
            }
            Stmt::Exit(label) => {
                frame
                    .exits
                    .iter_mut()
                    .rfind(|exit| exit.0 == *label)
                    .expect("validated IR jumps to an open block")
                    .1
                    .push(state);
                return Ok(None);
            }
            Stmt::Return(_) => {
                frame.returns.push(State { locals: vec![Some(args[0].clone())], ..state });
                return Ok(None);
            }
            Stmt::Halt(_) if self.guide.is_some() => return Err(Stop::Halted(state.path)),
            Stmt::Halt(_) => {
                self.hand_over_control(frame.function.span, &state);
                return Ok(None);
            }
        }
        Ok(Some(state))
    }

    fn operand(&mut self, operand: &Operand, state: &State, frame: &Frame) -> Value {
        match operand {
            Operand::Constant(constant) => self.constant(constant),
            // Only on a path that a failed check has already made impossible is a local read before it is assigned.
            Operand::Local(local) => state.locals[local.index()]
                .clone()
                .unwrap_or_else(|| self.arbitrary(&frame.function.locals[local.index()].ty, "?")),
        }
    }

    fn branch(
        &mut self,
        condition: Term,
        arms: [&'a [Stmt]; 2],
        span: Option<Span>,
        mut state: State,
        frame: &mut Frame<'a>,
    ) -> Step {
        let condition = state.path.simplify(&mut self.terms, condition);
        let sides = [condition, self.terms.not(condition)];
        let taken = match self.guide.filter(|_| !frame.function.is_library()) {
            Some(guide) => match guide.branch(&mut self.terms, &state.path, condition, span) {
                None => return Err(Stop::Abandoned(state.path)),
                taken => taken,
            },
            None => condition.as_bool(),
        };
        if let Some(side) = taken.map(|taken| usize::from(!taken)) {
            state.path.push(&mut self.terms, sides[side], Source::Branch);
            return self.block(arms[side], state, frame);
        }
        let mut arrived = Vec::new();
        for (mut state, (side, arm)) in [state.clone(), state].into_iter().zip(sides.into_iter().zip(arms)) {
            state.path.push_whole(&mut self.terms, side, Source::Branch);
            arrived.extend(self.block(arm, state, frame)?);
        }
        Ok(self.merge_all(arrived))
    }

    fn check(&mut self, check: &Check, condition: Term, mut state: State, frame: &Frame) -> Step {
        let tests_outside_code = self.outside_flags.contains(&condition);
        let condition = state.path.simplify(&mut self.terms, condition);
        let blames_call = check.kind == CheckKind::Precondition || frame.function.is_library();
        let span = frame.call_site.filter(|_| blames_call).unwrap_or(check.span);
        let site = Site::new(check, span, tests_outside_code);
        let is_own_precondition = check.kind == CheckKind::Precondition && frame.call_site.is_none();
        let is_wanted =
            self.settings.checks(check.kind) && !is_own_precondition && self.focus.is_none_or(|it| it.covers(&site));
        if check.kind == CheckKind::Raise {
            self.raises.insert(site.clone());
        }
        if is_wanted && frame.duty == Duty::Prove && condition != Term::TRUE {
            let broken = self.terms.not(condition);
            match self.guide.map(|guide| guide.passes(&mut self.terms, &state.path, condition, &site)) {
                None => self.obligations.push(Obligation {
                    site,
                    path: state.path.condition(),
                    condition,
                    violation: self.terms.and(&[state.path.condition(), broken]),
                    outline: self.terms.and(&[state.path.outline(), broken]),
                    heap: (self.calls.is_some() || self.made.is_some()).then(|| state.heap.clone()),
                    is_unconditional: state
                        .path
                        .steps
                        .iter()
                        .all(|step| matches!(step.source, Source::PassedCheck | Source::Declared)),
                }),
                Some(Some(true)) => {}
                Some(Some(false)) => {
                    state.path.push(&mut self.terms, broken, Source::Branch);
                    return Err(Stop::Failed(site, state.path));
                }
                Some(None) => return Err(Stop::Abandoned(state.path)),
            }
        }
        if self.probes.contains(&check.span) {
            return Ok(Some(state));
        }
        // Later checks may rest on the limit on digits, which is cheap to state.
        if check.kind == CheckKind::Overflow && !is_wanted && *check.class == *check.kind.class() {
            self.assume_limit(condition, &mut state);
        } else {
            state.path.push(&mut self.terms, condition, Source::PassedCheck);
        }
        Ok((condition != Term::FALSE).then_some(state))
    }

    /// Outside code gets to see the objects in this state.
    fn hand_over_control(&mut self, span: Span, state: &State) {
        if self.made.is_some() && self.assuming == 0 {
            let (kind, path) = (CheckKind::Raise, state.path.condition());
            let site = Site { span, kind, silu_only: false, summary: kind.summary().into(), is_blind: false };
            let heap = Some(state.heap.clone());
            self.obligations.push(Obligation {
                site,
                path,
                condition: Term::FALSE,
                violation: path,
                outline: path,
                heap,
                is_unconditional: false,
            });
        }
    }

    fn assume_limit(&mut self, within_limit: Term, state: &mut State) {
        if self.settings.assumes_limits {
            self.assume(within_limit, state);
        }
    }

    fn assume(&mut self, fact: Term, state: &mut State) {
        state.path.push(&mut self.terms, fact, Source::Model);
    }
}

impl<'a> Frame<'a> {
    fn new(analysis: &Analysis<'a>, id: FunctionId, call_site: Option<Span>, duty: Duty) -> Self {
        Self { id, function: &analysis.program[id], call_site, duty, exits: Vec::new(), returns: Vec::new() }
    }

    fn again(&self, duty: Duty) -> Self {
        Self { duty, exits: Vec::new(), returns: Vec::new(), ..*self }
    }

    fn locals(&self, arguments: &[Value]) -> Vec<Option<Value>> {
        let mut locals: Vec<_> = arguments.iter().cloned().map(Some).collect();
        locals.resize(self.function.locals.len(), None);
        locals
    }
}
