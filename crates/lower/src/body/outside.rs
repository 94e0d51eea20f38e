//! Calls of outside code, and checks that stay open because nothing is known about a value or a statement.

use std::sync::Arc;

use ruff_python_ast::Expr;
use silu_ir::{
    Block, Check, CheckKind, Constant, Detail, Function, Local, LocalId, Op, Operand, Outside, Reach, Replay, Stmt,
    Type,
};
use silu_semantic::stubs::{self, Arguments, Entity, Outcome};
use silu_semantic::{Def, Hint, MethodKind};
use silu_syntax::shapes::accepts;

use super::Body;
use super::call::{Arg, Call};
use super::emit::{Failure, Value};
use super::tracked::Recipient;
use crate::fault::{Fault, FaultKind, Lowering};
use crate::ty::Ty;
use silu_ir::Meaning;

/// Longer source is cut short where it names outside code.
const MAX_QUOTED: usize = 60;

/// How the standard library's functions and classes are taken. The longest prefix of a name decides.
#[derive(Clone, Copy, PartialEq)]
pub enum Conduct {
    /// It returns, and changes nothing that the project can see.
    Harmless,
    /// It keeps no argument and calls nothing back, but it may raise.
    Inert,
    /// Whether it fails depends on its arguments alone, so that is the project's to get right. It has no model yet.
    Unmodelled,
    Unknown,
}

const CONDUCTS: [(Conduct, &str); 4] = [
    (
        Conduct::Harmless,
        "logging.debug logging.info logging.warning logging.error logging.critical logging.exception logging.getLogger \
         logging.Logger.debug logging.Logger.info logging.Logger.warning logging.Logger.error logging.Logger.critical \
         logging.Logger.exception logging.Logger.isEnabledFor logging.Logger.getChild warnings.warn object id \
         gettext.gettext gettext.ngettext gettext.pgettext time.time time.time_ns time.monotonic time.monotonic_ns \
         time.perf_counter time.perf_counter_ns time.process_time os.getpid os.cpu_count uuid.uuid4 random.seed \
         threading.Lock threading.RLock threading.get_ident _thread.allocate_lock _thread.RLock \
         _thread.LockType.__enter__ _thread.LockType.__exit__ _thread.lock.__enter__ _thread.lock.__exit__ \
         threading._RLock.__enter__ threading._RLock.__exit__",
    ),
    (
        Conduct::Inert,
        "ascii base64 fnmatch operator.is_ operator.is_not gettext hashlib html logging open os.environ.get os.fspath os.getenv os.path \
         pathlib platform re shlex string sys.getsizeof textwrap time unicodedata urllib.parse uuid \
         datetime.timezone json.dumps threading.Lock.release threading.RLock.release _thread.RLock.release \
         str.casefold str.expandtabs str.isidentifier str.isnumeric str.translate bytes.startswith bytes.endswith \
         bytes.lower bytes.upper bytes.strip bytes.lstrip bytes.rstrip bytes.hex bytes.replace bytes.find bytes.splitlines",
    ),
    (
        Conduct::Unmodelled,
        "bisect calendar cmath collections datetime decimal fractions functools heapq itertools json.loads math operator \
         random re.Match statistics struct os.path.commonpath typing.Generator typing.Iterator",
    ),
    (Conduct::Unknown, "dir functools.update_wrapper json.dump collections.OrderedDict.__init__"),
];

/// The methods of paths that fail for some arguments, whatever the disk holds.
const FALLIBLE_ON_PATHS: [&str; 6] = ["relative_to", "with_name", "with_stem", "with_suffix", "as_uri", "match"];

/// The methods of dates and times that take no argument, and fail for no value.
const TOTAL_ON_DATES: &str = "ctime dst isocalendar isoweekday timetuple timetz toordinal tzname utcoffset weekday";

/// The methods of builtin classes that fail for no arguments of their types. They run as outside code where there is no
/// model, as on a subclass.
const TOTAL_METHODS: [(&str, &str); 6] = [
    (
        "dict list set frozenset tuple str bytes bytearray range int float",
        "__bool__ __contains__ __eq__ __iter__ __len__ __ne__ __repr__ __reversed__ __str__ clear copy",
    ),
    ("dict", "__init__ __or__ __setitem__ get items keys setdefault update values"),
    (
        "list tuple set frozenset",
        "__add__ __and__ __iadd__ __init__ __or__ __sub__ add append count difference discard extend insert intersection \
         isdisjoint issubset issuperset reverse union update",
    ),
    (
        "str bytes bytearray",
        "__add__ __iadd__ __ge__ __gt__ __le__ __lt__ capitalize endswith isalnum isalpha isascii isdigit islower isspace istitle \
         isupper lower lstrip removeprefix removesuffix replace rstrip splitlines startswith strip swapcase title upper",
    ),
    ("str int float tuple frozenset", "__init__"),
    (
        "int",
        "__abs__ __add__ __and__ __ge__ __gt__ __index__ __int__ __le__ __lt__ __mul__ __neg__ __or__ __sub__ bit_length",
    ),
];

/// They may raise, but return on the streams that a witness has.
const ON_OPEN_STREAMS: &str =
    "io.StringIO io.StringIO.write io.StringIO.getvalue typing.TextIO.write typing.TextIO.flush";

/// The classes whose `__init__` is harmless when it is given no arguments.
const PLAIN_BASES: &str = "logging.Filter logging.Formatter logging.Handler logging.NullHandler threading.Thread \
    json.encoder.JSONEncoder json.decoder.JSONDecoder textwrap.TextWrapper";

/// Of a function, a class, or `class.method`.
pub fn conduct(name: &str) -> Conduct {
    let rows =
        CONDUCTS.iter().flat_map(|(conduct, names)| names.split_whitespace().map(move |prefix| (*conduct, prefix)));
    let matching = rows
        .filter(|(_, prefix)| name.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with('.')));
    let (head, last) = (name.split('.').next().unwrap_or(name), name.rsplit('.').next().unwrap_or(name));
    match matching.max_by_key(|(_, prefix)| prefix.len()) {
        _ if head == "pathlib" && FALLIBLE_ON_PATHS.contains(&last) => Conduct::Unmodelled,
        _ if head == "datetime" && TOTAL_ON_DATES.split(' ').any(|it| it == last) => Conduct::Inert,
        Some((conduct, _)) => conduct,
        None if stubs::is_subclass(name.trim_end_matches(".__init__"), "BaseException") => Conduct::Harmless,
        None if name.split_once('.').is_some_and(|(class, method)| is_total(class, method)) => Conduct::Unknown,

        None if !stubs::has_module(head) && stubs::entity(head).is_some() => Conduct::Unmodelled,
        None => Conduct::Unknown,
    }
}

fn is_total(class: &str, method: &str) -> bool {
    let has = |names: &str, name: &str| names.split_whitespace().any(|it| it == name);
    TOTAL_METHODS.iter().any(|(classes, methods)| has(classes, class) && has(methods, method))
        || stubs::is_subclass(class, "BaseException")
}

/// Code that ends the runs which reach it, and leaves them open. For a function that has been lowered already.
pub fn not_modelled(function: &mut Function, fault: Fault) -> Block {
    function.locals.push(Local { name: None, ty: Type::Bool });
    let mut code = open_check(LocalId(function.locals.len() as u32 - 1), &fault, Replay::Unknown);
    code.push(Stmt::Halt(Operand::Constant(Constant::Int(0))));
    code
}

fn open_check(holds: LocalId, fault: &Fault, replay: Replay) -> Block {
    let (span, summary, kind) = (fault.span, Arc::<str>::from(fault.in_report()), CheckKind::NotModelled);
    let outside = Outside {
        what: summary.clone(),
        span,
        reach: Reach::Nothing,
        replay,
        is_assumed: false,
        meaning: Meaning::Ignorance,
    };
    let detail = Detail { code: Vec::new(), text: Operand::Constant(Constant::text("")) };
    let check = Check {
        condition: Operand::Local(holds),
        kind,
        span,
        summary,
        class: kind.class().into(),
        detail,
        silu_only: false,
    };
    vec![Stmt::Assign { dest: holds, op: Op::Outside(outside.into()), args: Vec::new() }, Stmt::Check(check.into())]
}

impl<'a> Body<'_, 'a> {
    /// Leaves open the runs that get here, and goes on.
    pub(super) fn leave_open(&mut self, fault: &Fault, replay: Replay) {
        if !self.world.is_open() {
            return self.faults.push(fault.clone());
        }
        let holds = self.temporary(Ty::Bool).local();
        self.code.extend(open_check(holds, fault, replay));
    }

    /// As `leave_open`, for code that few runs reach. A program that is run aborts there, and is not refused for it.
    pub(super) fn give_up(&mut self, fault: &Fault) {
        match self.world.is_open() {
            true => self.leave_open(fault, Replay::Unknown),
            false => {
                let ending = if fault.kind == FaultKind::Unsupported { " is not supported" } else { "" };
                let failure = Failure::new(CheckKind::Type, &format!("{}{ending}", fault.message));
                self.check(&Value::bool(false), failure.silu_only())
            }
        }
    }

    /// A check on a value of unknown type, which can be neither proved nor refuted.
    pub(super) fn unknown_check(&mut self, kind: CheckKind, operation: &str) {
        self.unknown_check_on(&[], kind, operation);
    }

    /// As `unknown_check`. A lead can then say where the operands come from.
    pub(super) fn unknown_check_on(&mut self, operands: &[&Value], kind: CheckKind, operation: &str) {
        self.blind_checks += 1;
        let summary = format!("{operation} on a value of unknown type");
        let holds = self.op(Op::Outside(self.described(&summary, Meaning::Ignorance).into()), operands, Ty::Bool);
        self.check(&holds, Failure::new(kind, "").summary(&summary).class("Exception"));
    }

    /// The source here, as a report names it.
    pub(super) fn quoted(&self) -> String {
        let text = self.world.text(self.span).split_whitespace().collect::<Vec<_>>().join(" ");
        match (text.char_indices().nth(MAX_QUOTED), text.find('(')) {
            _ if silu_semantic::library::contains(self.span.file) => "an operation on a value of unknown type".into(),
            (None, _) => text,
            (Some((end, _)), Some(open)) if open < end => format!("{}(...)", &text[..open]),
            (Some((end, _)), _) => format!("{}...", &text[..end]),
        }
    }

    /// Outside code here that changes nothing, cannot be replayed, and about which nothing is assumed.
    pub(super) fn described(&self, what: &str, meaning: Meaning) -> Outside {
        Outside {
            what: what.into(),
            span: self.span,
            reach: Reach::Nothing,
            replay: Replay::Unknown,
            is_assumed: false,
            meaning,
        }
    }

    /// Runs outside code, which is what the source here says.
    pub(super) fn outside(&mut self, handed: &[Value], result: Ty, reach: Reach, replay: Replay) -> Lowering<Value> {
        self.outside_meaning(handed, result, (reach, replay), Meaning::Result)
    }

    pub(super) fn outside_meaning(
        &mut self,
        handed: &[Value],
        result: Ty,
        (reach, replay): (Reach, Replay),
        meaning: Meaning,
    ) -> Lowering<Value> {
        let what = self.quoted();
        if !self.world.is_open() {
            return self.unsupported(format!("`{what}`"));
        }
        for value in handed.iter().filter(|_| reach != Reach::Nothing) {
            // It may put anything into a container that it is handed.
            self.world.slots.widen_items(&value.ty, &Ty::Any);
            self.let_out(value, Recipient::OutsideCode)?;
        }
        let outside = Outside { reach, replay, is_assumed: true, ..self.described(&what, meaning) };
        let value = self.op(Op::Outside(outside.into()), &Vec::from_iter(handed), result);
        if reach != Reach::Nothing {
            self.may_have_raised();
        }
        Ok(value)
    }

    /// Outside code that the source does not spell.
    pub(super) fn outside_as(
        &mut self,
        what: &str,
        handed: &[Value],
        result: Ty,
        (reach, replay): (Reach, Replay),
    ) -> Value {
        let outside =
            Outside { reach, replay, is_assumed: reach != Reach::Nothing, ..self.described(what, Meaning::Result) };
        self.op(Op::Outside(outside.into()), &Vec::from_iter(handed), result)
    }

    /// Whether outside code does something that a witness never does.
    pub(super) fn outside_flag(&mut self, what: &str, meaning: Meaning) -> Value {
        let outside = Outside { replay: Replay::Returns(Constant::Bool(false)), ..self.described(what, meaning) };
        self.op(Op::Outside(outside.into()), &[], Ty::Bool)
    }

    /// Any value of the type, where Silu does not know which it is.
    pub(super) fn unknown(&mut self, ty: Ty) -> Lowering<Value> {
        if self.world.is_open() {
            Ok(self.ignorance(ty, Replay::Unknown))
        } else {
            self.unsupported(format!("`{}`", self.quoted()))
        }
    }

    pub(super) fn ignorance(&mut self, ty: Ty, replay: Replay) -> Value {
        let outside = Outside { replay, ..self.described(&self.quoted(), Meaning::Ignorance) };
        self.op(Op::Outside(outside.into()), &[], ty)
    }

    /// Some value of this type, which no code has to run for.
    pub(super) fn outside_value(&mut self, hint: &Hint) -> Lowering<Value> {
        let ty = self.world.open_ty(hint);
        let replay = if matches!(ty, Ty::Outside(..)) { Replay::Opaque } else { Replay::Unknown };
        self.outside(&[], ty, Reach::Nothing, replay)
    }

    /// What a cached property gives: this value, or one that an earlier read left behind.
    pub(super) fn value_or_earlier(&mut self, value: Value) -> Lowering<Value> {
        let is_first = self.undecided_test()?;
        let ty = value.ty.clone();
        self.choose(&is_first, |_| Ok(value), |body| body.unknown(ty))
    }

    /// The arguments of a call of outside code, evaluated in order, and what the stubs may know of them.
    pub(super) fn handed(&mut self, call: &Call<'a>) -> Lowering<(Vec<Value>, Arguments)> {
        let (mut values, mut known) = (Vec::new(), Arguments::default());
        let named = call.keywords.iter().map(|(name, argument)| (Some(*name), argument));
        for (name, argument) in call.positional.iter().map(|it| (None, it)).chain(named) {
            let value = match argument {
                Arg::Expr(Expr::Starred(starred)) => self.gathered(&starred.value)?,
                // Outside code may ask for only some of the items.
                Arg::Expr(expr)
                    if expr.is_generator_expr()
                        || expr
                            .as_call_expr()
                            .is_some_and(|it| self.names_builtin(&it.func, silu_semantic::Known::Map)) =>
                {
                    self.expr(expr)?
                }
                Arg::Expr(expr) if self.is_iterator(expr) && !self.is_view_call(expr) => self.gathered(expr)?,
                _ => self.argument(argument)?,
            };
            let value = self.keep(value)?;
            let hint = match &value.operand {
                Operand::Constant(literal @ (Constant::Str(_) | Constant::Bool(_) | Constant::Int(_))) => {
                    Hint::Literal(vec![literal.clone()])
                }
                _ if matches!(argument, Arg::Expr(expr) if self.is_iterator(expr)) => Hint::Any,
                _ => self.world.hint_of(&value.ty),
            };
            known.is_open |= name == Some("") || matches!(argument, Arg::Expr(Expr::Starred(_)));
            match name {
                None if !known.is_open => known.positional.push(hint),
                Some(name) if !name.is_empty() => known.keywords.push((name.into(), hint)),
                _ => {}
            }
            values.push(self.snapshot(value));
        }
        Ok((values, known))
    }

    /// A function or a class of another package, or one of the standard library that has no model.
    pub(super) fn call_outside(&mut self, name: &str, call: &Call<'a>) -> Lowering<Value> {
        if self.world.is_beyond_static() && super::raising::is_exception_class(name) {
            return self.new_exception(name, call);
        }
        if !self.world.is_open() {
            return self.unsupported(format!("`{name}`"));
        }
        let (handed, known) = self.handed(call)?;
        if let ([Arg::Expr(Expr::Starred(_))], [], [items @ Value { ty: Ty::List(_), .. }]) =
            (&call.positional[..], &call.keywords[..], &handed[..])
            && stubs::call(name, &Arguments::default()) == Outcome::Mismatch
        {
            let is_filled = self.truth(items)?;
            self.check(
                &is_filled,
                Failure::new(CheckKind::Type, &format!("{name}() needs an argument")).summary("no argument to unpack"),
            );
        }
        self.run_outside(name, &handed, stubs::call(name, &known))
    }

    /// `name` is that of the function, or `class.method`.
    pub(super) fn run_outside(&mut self, name: &str, handed: &[Value], outcome: Outcome) -> Lowering<Value> {
        let is_whole_match = name.starts_with("re.Match.") && handed[1..].iter().all(|it| it.as_int() == Some(0));
        let is_plain_start = handed.len() == 1
            && name.strip_suffix(".__init__").is_some_and(|class| PLAIN_BASES.split_whitespace().any(|it| it == class));
        let (conduct, shown) = (
            if is_plain_start {
                Conduct::Harmless
            } else if is_whole_match {
                Conduct::Inert
            } else {
                conduct(name)
            },
            name.trim_start_matches("typing."),
        );
        let result = match outcome {
            Outcome::Returns(hint) => hint,
            Outcome::Mismatch => {
                return Err(Fault::outside(self.span, format!("`{shown}` may not take arguments of these types")));
            }
            Outcome::Missing
                if stubs::has_module(name.split('.').next().unwrap_or(name)) && name.matches('.').count() == 1 =>
            {
                return Err(Fault::outside(self.span, format!("Python 3.11 on Linux may not have `{shown}`")));
            }
            Outcome::Missing => Hint::Any,
        };
        let ty = self.world.open_ty(&result);
        let project = self.world.project;
        let is_plain = |ty: &Ty| match ty {
            Ty::Outside(_, hint) => {
                matches!(&**hint, Hint::Outside(name, _) if !name.starts_with('<') && name != "typing.Callable" && !project.extends_outside(name))
            }
            Ty::Object(class, _) => silu_semantic::library::contains(project[*class].file),
            _ => !matches!(ty, Ty::Any | Ty::Class(_) | Ty::Tracked(..)),
        };
        let may_be_ours = |ty: &Ty| matches!(ty, Ty::Object(..) | Ty::Any | Ty::Tracked(..));
        let mut holds_ours = |ty: &Ty| ty.parts().into_iter().any(|part| self.world.slots.any_part(part, may_be_ours));
        let runs_none_of_ours =
            handed.iter().all(|it| it.ty.members().iter().all(|ty| is_plain(ty) && !holds_ours(ty)));
        let (reach, replay) = match (conduct, &ty) {
            (Conduct::Harmless, Ty::None) => (Reach::Nothing, Replay::Returns(Constant::None)),
            (Conduct::Harmless, _) => (Reach::Nothing, Replay::Opaque),
            (Conduct::Inert, _) if runs_none_of_ours || !name.contains('.') => (Reach::Nothing, Replay::Unknown),
            (Conduct::Unmodelled, _) => {
                self.leave_open(&Fault::unsupported(self.span, format!("`{shown}`")), Replay::Unknown);
                (Reach::Shared, Replay::Unknown)
            }
            (_, ty) if runs_none_of_ours && ON_OPEN_STREAMS.split(' ').any(|it| it == name) => {
                (Reach::Shared, if *ty == Ty::None { Replay::Returns(Constant::None) } else { Replay::Opaque })
            }
            _ => (Reach::Shared, Replay::Unknown),
        };
        let value = self.outside(handed, ty, reach, replay)?;
        if conduct != Conduct::Harmless && reach == Reach::Nothing {
            self.may_have_raised();
        }
        if result == Hint::Never { self.halt(&Value::int(1)) } else { Ok(value) }
    }

    /// A variable, a function or a class of outside code, as a value.
    pub(super) fn outside_name(&mut self, name: &str) -> Lowering<Value> {
        match stubs::entity(name) {
            _ if let Some(attribute) = self.model_attribute(name) => attribute,
            _ if self.library_variant(&name.replace('.', "__"), 1).is_some() && name.contains('.') => {
                Ok(self.track(crate::tracked::Tracked::Outside(name.into()), &Value::none()))
            }
            Some(Entity::Value(hint)) => self.outside_value(&hint),
            Some(Entity::Function | Entity::Class) => {
                Ok(self.track(crate::tracked::Tracked::Outside(name.into()), &Value::none()))
            }
            Some(Entity::Module | Entity::Alias(_)) => self.outside_value(&Hint::unknown_object()),
            None => self.outside_value(&Hint::Any),
        }
    }

    /// A method that only subclasses outside the project define. `receiver` is handed to it.
    pub(super) fn call_abstract(&mut self, receiver: &Value, def: Def<'a>, call: &Call<'a>) -> Lowering<Value> {
        let is_bound = self.world.project.traits(def).kind != MethodKind::Static;
        let is_protocol = def.class.is_some_and(|it| self.world.project[it].kind == silu_semantic::ClassKind::Protocol);
        self.world.fields.read_unseen.extend(is_protocol.then(|| def.syntax.name.to_string()));
        if !call.is_spread()
            && !accepts(
                def.syntax,
                call.positional.len() + usize::from(is_bound),
                &Vec::from_iter(call.keywords.iter().map(|it| it.0)),
            )
        {
            return Err(Fault::outside(
                self.span,
                format!("these arguments do not fit the declaration of '{}'", def.syntax.name),
            ));
        }
        let (handed, hint) = (self.handed(&call.on(receiver))?.0, self.declared_result(def));
        let hint = match self.world.hint_of(&receiver.ty) {
            Hint::Class(class, arguments) if let Some(owner) = def.class => {
                hint.with_variables(&self.world.project.type_arguments(class, &arguments, owner))
            }
            _ => hint,
        };
        let ty = self.world.open_ty(&hint);
        let value = self.outside(&handed, ty, Reach::Shared, Replay::Unknown)?;
        if hint == Hint::Never { self.halt(&Value::int(1)) } else { Ok(value) }
    }
}
