//! Asks Z3 one self-contained question at a time. Only a well-formed `unsat` is ever read as a proof.

use std::fmt::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use num_bigint::BigInt;
use rustc_hash::FxHashMap;

use crate::Horn;
use crate::ground::{Cache, Grounded, ground};
use crate::print::{Printer, float_of_rank, text_number};
use crate::process::{Process, Trouble};
use crate::sexp::{Sexp, parse};
use crate::term::{Node, Op, Sort, Term, Terms};

/// Z3 would otherwise copy every definition into each model, which can take seconds that count as no work.
const ARGUMENTS: [&str; 3] = ["-in", "-memory:900", "model.user_functions=false"];
const PROBE_TIME: Duration = Duration::from_secs(5);
/// Z3's own count leaves out parsing, and ours of building the query. Each term is charged this much for those.
const WORK_PER_TERM: u64 = 12;
/// A query that costs more than this to read is asked only if it may take as much again to solve.
const MOST_TO_READ: u64 = 40_000;
/// Z3's incremental core is about fifteen times slower on floats than this.
const FLOAT_TACTIC: &str = "(check-sat-using (then simplify fpa2bv simplify bit-blast smt))";

/// How much arithmetic is exact. What is not is opaque apart from lemmas, so a proof at any level stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Theory {
    #[default]
    Linear,
    Nonlinear,
    Floats,
}

#[derive(Clone, Default)]
pub struct Query {
    pub assertions: Vec<Term>,
    pub theory: Theory,
    /// Z3's `rlimit`: a measure of work that, unlike time, is the same on every machine.
    pub work: u64,
    /// The terms whose values a model should give.
    pub wanted: Vec<Term>,
    /// Also give the value of every application in the query, and of its arguments.
    pub wants_applications: bool,
    /// Also instantiate each universal fact at 0, 1 and so on, this many times.
    pub seeds: usize,
    /// Instantiate none at all, which is quicker and can only lose proofs.
    pub ignores_universals: bool,
    pub matching: Matching,
}

/// Where a universal fact is instantiated.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Matching {
    /// At each read that may be of the same object, within a budget.
    #[default]
    Loose,
    /// At each read that is spelled as of the same object, and at the reads that this brings in, for so many rounds.
    Exact { depth: usize },
}

pub enum Answer {
    Unsatisfiable,
    Satisfiable(Model),
    Unknown(Reason),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    GaveUp,
    Timeout,
    Broken(String),
}

impl fmt::Display for Reason {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Reason::GaveUp => write!(out, "the solver gave up"),
            Reason::Timeout => write!(out, "out of time"),
            Reason::Broken(how) => write!(out, "the solver failed: {how}"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ModelValue {
    Bool(bool),
    /// An int, or the number that identifies a text.
    Int(BigInt),
    /// The bits of an `f64`.
    Float(u64),
}

#[derive(Default)]
pub struct Model {
    values: FxHashMap<Term, ModelValue>,
    /// With `wants_applications`: each application of a symbol, each length and code point of a text, and each literal.
    pub applications: Vec<Term>,
    /// The next theory to try, if some of the query's arithmetic was opaque.
    pub refinement: Option<Theory>,
}

impl Model {
    pub fn value(&self, term: Term) -> &ModelValue {
        self.values.get(&term).expect("the query asked for this value")
    }

    pub fn holds(&self, term: Term) -> bool {
        *self.value(term) == ModelValue::Bool(true)
    }

    pub fn int(&self, term: Term) -> &BigInt {
        if let ModelValue::Int(value) = self.value(term) { value } else { panic!("the term is not an int") }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u32, pub u32);

/// The version of the Z3 at this path, or why it is not a working Z3.
pub fn probe(program: &Path) -> Result<Version, String> {
    let mut process = Process::spawn(program, &["--version"]).map_err(|error| error.to_string())?;
    let reply = process.exchange("", "\n", Instant::now() + PROBE_TIME).map_err(|trouble| match trouble {
        Trouble::Timeout | Trouble::OutOfMemory => "it does not answer".into(),
        Trouble::Broken(how) => how,
    })?;
    let mut numbers =
        reply.strip_prefix("Z3 version ").unwrap_or("").split(['.', ' ']).map(|number| number.parse().ok());
    let version = numbers.next().flatten().zip(numbers.next().flatten());
    version.map(|(major, minor)| Version(major, minor)).ok_or_else(|| "it does not identify itself as Z3".into())
}

/// The process starts with the first query, and again after any trouble.
pub struct Solver {
    program: PathBuf,
    process: Option<Process>,
    /// The arena whose terms the printer and the cache know.
    arena: Option<u64>,
    is_clean: bool,
    printer: Option<Printer>,
    cache: Cache,
    exchanges: u64,
    /// Z3's count of work, when it was last read.
    counter: u64,
    /// All the work done so far.
    pub spent: u64,
    pub deadline: Instant,
    /// How the process first died or misbehaved since this was last taken.
    pub failure: Option<String>,
    /// Since this was last reset, the clock ended some work long before its budget did.
    pub was_starved: bool,
    /// When present, receives all that is sent, and the replies as comments.
    pub transcript: Option<String>,
}

impl Solver {
    pub fn new(program: PathBuf) -> Self {
        let (cache, deadline) = (Cache::default(), Instant::now());
        Self {
            program,
            process: None,
            arena: None,
            is_clean: true,
            printer: None,
            cache,
            exchanges: 0,
            counter: 0,
            spent: 0,
            failure: None,
            was_starved: false,
            deadline,
            transcript: None,
        }
    }

    /// Starts afresh for each arena, so that answers do not depend on what was asked about another.
    fn switch_to(&mut self, terms: &Terms) {
        if self.arena.replace(terms.identity) != Some(terms.identity) {
            (self.is_clean, self.printer, self.cache) = (false, None, Cache::default());
        }
    }

    /// What follows then does not depend on what was asked before.
    pub fn forget(&mut self) {
        self.arena = None;
    }

    pub fn solve(&mut self, terms: &mut Terms, query: &Query) -> Answer {
        if query.assertions.contains(&Term::FALSE) {
            return Answer::Unsatisfiable;
        }
        let started = Instant::now();
        self.switch_to(terms);
        let grounded = ground(terms, &mut self.cache, query, self.deadline);
        let to_read = WORK_PER_TERM * grounded.terms.len() as u64;
        if to_read > MOST_TO_READ.max(query.work) {
            self.spent += to_read / 4;
            return Answer::Unknown(Reason::GaveUp);
        }
        self.spent += to_read;
        let answer = self.ask(terms, query, &grounded).unwrap_or_else(|trouble| Answer::Unknown(self.abandon(trouble)));
        if let Answer::Unknown(broken @ Reason::Broken(_)) = &answer {
            self.failure.get_or_insert_with(|| broken.to_string());
        }
        let outcome = match &answer {
            Answer::Unsatisfiable => "unsat",
            Answer::Satisfiable(_) => "sat",
            Answer::Unknown(_) => "unknown",
        };
        tracing::trace!(outcome, theory = ?query.theory, terms = grounded.terms.len(), spent = self.spent, time = ?started.elapsed(), "query");
        answer
    }

    /// A formula for each predicate that may solve the clauses, if Spacer finds any within this much work.
    pub fn solve_horn(&mut self, terms: &mut Terms, horn: &Horn, work: u64) -> Result<Vec<Term>, Reason> {
        let asked = self.prepare().and_then(|()| {
            (self.is_clean, self.printer, self.counter) = (false, None, 0);
            let is_solved = self.check(horn.script(terms), "(check-sat)", work)? == Some(true);
            if is_solved { self.exchange("(get-model)\n".into()) } else { Ok(String::new()) }
        });
        let reply = asked.map_err(|trouble| self.abandon(trouble))?;
        tracing::trace!(solved = !reply.is_empty(), spent = self.spent, "Horn clauses");
        match parse(&reply).as_deref() {
            Some([Sexp::List(definitions)]) => Ok(horn.read_model(terms, definitions)),
            _ => Err(Reason::GaveUp),
        }
    }

    fn abandon(&mut self, trouble: Trouble) -> Reason {
        (self.process, self.printer) = (None, None);
        match trouble {
            Trouble::Timeout => Reason::Timeout,
            Trouble::OutOfMemory => Reason::GaveUp,
            Trouble::Broken(how) => Reason::Broken(how),
        }
    }

    fn ask(&mut self, terms: &Terms, query: &Query, grounded: &Grounded) -> Result<Answer, Trouble> {
        self.prepare()?;
        let mut script = String::new();
        let mut printer = match self.printer.take() {
            Some(printer) if printer.theory == query.theory => printer,
            earlier => {
                script.push_str(if earlier.is_some() { "(pop 2)\n(push)\n" } else { "(push)\n" });
                let printer = Printer::open(query.theory, &mut script);
                script.push_str("(push)\n");
                printer
            }
        };
        script.push_str("(pop)\n");
        grounded.terms.iter().for_each(|term| printer.define(terms, *term, &mut script));
        script.push_str("(push)\n");
        grounded.terms.iter().for_each(|term| printer.constrain(terms, *term, &mut script));
        script.extend(grounded.facts.iter().map(|fact| format!("(assert {})\n", printer.name(terms, *fact))));
        let check = if query.theory == Theory::Floats { FLOAT_TACTIC } else { "(check-sat)" };
        let answer = match self.check(script, check, query.work)? {
            Some(true) => Answer::Satisfiable(self.model(terms, &printer, query, grounded)?),
            Some(false) => Answer::Unsatisfiable,
            None => Answer::Unknown(Reason::GaveUp),
        };
        self.printer = Some(printer);
        Ok(answer)
    }

    /// Whether the assertions are satisfiable, if the solver can tell within the work allowed.
    fn check(&mut self, mut script: String, command: &str, work: u64) -> Result<Option<bool>, Trouble> {
        let _ = write!(
            script,
            "(set-option :rlimit {})\n{command}\n(set-option :rlimit 0)\n(get-info :rlimit)\n",
            work.clamp(1, u32::MAX.into())
        );
        let reply = self.exchange(script)?;
        let parsed = parse(&reply);
        let Some([verdict, Sexp::List(info)]) = parsed.as_deref() else { return Err(garbage(&reply)) };
        let [Sexp::Atom(":rlimit"), Sexp::Atom(counter)] = info[..] else { return Err(garbage(&reply)) };
        let counter: u64 = counter.parse().map_err(|_| garbage(&reply))?;
        self.spent += counter.saturating_sub(std::mem::replace(&mut self.counter, counter));
        match verdict {
            Sexp::Atom("sat") => Ok(Some(true)),
            Sexp::Atom("unsat") => Ok(Some(false)),
            Sexp::Atom("unknown") => Ok(None),
            Sexp::List(_) if reply.contains("resource limit") || reply.contains("canceled") => Ok(None),
            _ => Err(garbage(&reply)),
        }
    }

    /// Starts or resets the solver. It must find the empty formula satisfiable, or its `unsat` would mean nothing.
    fn prepare(&mut self) -> Result<(), Trouble> {
        if self.process.is_none() {
            let spawned = Process::spawn(&self.program, &ARGUMENTS);
            self.process = Some(spawned.map_err(|error| Trouble::Broken(format!("it could not start: {error}")))?);
        } else if self.is_clean {
            return Ok(());
        }
        (self.is_clean, self.counter) = (true, 0);
        match self.check("(reset)\n(push)\n".into(), "(check-sat)", u64::MAX)? {
            Some(true) => Ok(()),
            _ => Err(Trouble::Broken("it got a trivial question wrong".into())),
        }
    }

    fn exchange(&mut self, mut script: String) -> Result<String, Trouble> {
        self.exchanges += 1;
        let _ = writeln!(script, "(echo \"end {}\")", self.exchanges);
        self.transcript.iter_mut().for_each(|transcript| transcript.push_str(&script));
        let process = self.process.as_mut().expect("the solver was started");
        let reply = process.exchange(&script, &format!("end {}\n", self.exchanges), self.deadline)?;
        if let Some(transcript) = &mut self.transcript {
            transcript.extend(reply.lines().map(|line| format!("; {line}\n")));
        }
        Ok(reply)
    }

    fn model(
        &mut self,
        terms: &Terms,
        printer: &Printer,
        query: &Query,
        grounded: &Grounded,
    ) -> Result<Model, Trouble> {
        let is_application = |term: &Term| {
            matches!(terms.node(*term), Node::Apply(..) | Node::Literal(_) | Node::Op(Op::TextLength | Op::TextCode, _))
        };
        let applications: Vec<Term> =
            grounded.terms.iter().copied().filter(|term| query.wants_applications && is_application(term)).collect();
        let mut asked: Vec<Term> = applications
            .iter()
            .flat_map(|term| terms.children(*term).chain([*term]))
            .chain(query.wanted.iter().copied())
            .collect();
        asked.sort();
        asked.dedup();
        let mut model = Model {
            applications,
            refinement: grounded.needs.iter().copied().find(|needed| *needed > query.theory),
            values: FxHashMap::default(),
        };
        asked.retain(|&term| {
            let known = match terms.node(term) {
                Node::Bool(value) => ModelValue::Bool(*value),
                Node::Int(value) => ModelValue::Int(value.clone()),
                Node::Float(bits) => ModelValue::Float(*bits),
                Node::Literal(codes) => ModelValue::Int(text_number(term, codes).into()),
                _ => return true,
            };
            model.values.insert(term, known);
            false
        });
        if asked.is_empty() {
            return Ok(model);
        }
        let names: Vec<String> = asked.iter().map(|term| printer.name(terms, *term)).collect();
        let reply = self.exchange(format!("(get-value ({}))\n", names.join(" ")))?;
        let parsed = parse(&reply);
        let Some([Sexp::List(pairs)]) = parsed.as_deref() else { return Err(garbage(&reply)) };
        for (index, term) in asked.into_iter().enumerate() {
            let value = match pairs.get(index) {
                Some(Sexp::List(pair)) if pair.len() == 2 => read_value(&pair[1], terms.sort(term)),
                _ => None,
            };
            model.values.insert(term, value.ok_or_else(|| garbage(&reply))?);
        }
        Ok(model)
    }
}

fn garbage(reply: &str) -> Trouble {
    Trouble::Broken(format!("it replied {:?}", reply.trim().chars().take(120).collect::<String>()))
}

fn read_value(value: &Sexp, sort: Sort) -> Option<ModelValue> {
    let words: Vec<&str> = match value {
        Sexp::Atom(word) => vec![word],
        Sexp::List(items) => items
            .iter()
            .map(|item| if let Sexp::Atom(word) = item { Some(*word) } else { None })
            .collect::<Option<_>>()?,
    };
    let bits = |word: &str| u64::from_str_radix(word.get(2..)?, if word.starts_with("#x") { 16 } else { 2 }).ok();
    let int = || match words[..] {
        [digits] => digits.parse::<BigInt>().ok(),
        ["-", digits] => digits.parse::<BigInt>().ok().map(|value| -value),
        _ => None,
    };
    Some(match (sort, &words[..]) {
        (Sort::Bool, [word]) => ModelValue::Bool(word.parse().ok()?),
        (Sort::Bool, _) => return None,
        (Sort::Int | Sort::Text, _) => ModelValue::Int(int()?),
        (Sort::Float, ["fp", sign, exponent, fraction]) => {
            ModelValue::Float(bits(sign)? << 63 | bits(exponent)? << 52 | bits(fraction)?)
        }
        (Sort::Float, ["_", special, ..]) => {
            ModelValue::Float(special.replace("zero", "0").replace("oo", "inf").parse::<f64>().ok()?.to_bits())
        }
        (Sort::Float, _) => ModelValue::Float(float_of_rank(int()?.try_into().ok()?).to_bits()),
    })
}
