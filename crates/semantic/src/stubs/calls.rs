//! Matches a call with overloads. The result covers every overload that may apply, up to the first that surely does.

use ruff_python_ast::{Expr, StmtFunctionDef};

use super::Arguments;
use super::classes::PROPERTIES;
use super::items::{Function, Item, Reader};
use super::module::{Class, last_name};
use super::names::{Definition, Place};
use super::solver::{Fit, Solver};
use super::types::Type;

/// Besides those of properties, the decorators that leave a signature as it is written.
const TRANSPARENT: &str = "abstractmethod classmethod deprecated final overload override staticmethod type_check_only";

const OPERATORS: &str = "add and divmod floordiv lshift matmul mod mul or pow rshift sub truediv xor ge gt le lt";

/// [`Arguments`] as types.
#[derive(Clone, Default)]
pub struct Passed {
    pub positional: Vec<Type>,
    pub keywords: Vec<(String, Type)>,
    pub is_open: bool,
}

impl Passed {
    pub fn new(arguments: &Arguments) -> Self {
        Passed {
            positional: arguments.positional.iter().map(Type::from_hint).collect(),
            keywords: arguments.keywords.iter().map(|(name, hint)| (name.clone(), Type::from_hint(hint))).collect(),
            is_open: arguments.is_open,
        }
    }

    pub fn positional(positional: Vec<Type>) -> Self {
        Passed { positional, ..Passed::default() }
    }
}

/// Its methods give the call's result, or `None` if no overload takes the arguments.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub passed: &'a Passed,
    /// How many protocols are being matched around it.
    pub depth: usize,
}

/// What a method is called on.
#[derive(Default)]
struct Binding {
    /// `self` or `cls`.
    first: Option<Type>,
    /// What `Self` stands for.
    this: Option<Type>,
    /// The type arguments of the class that defines the method.
    given: Vec<(Definition, Type)>,
    /// The call runs `__init__`, and its result is the new object.
    is_initialiser: bool,
}

impl<'a> Call<'a> {
    pub fn new(passed: &'a Passed) -> Self {
        Call { passed, depth: 0 }
    }

    pub fn item(self, callee: &Item) -> Option<Type> {
        match callee {
            Item::Class(class) => self.construct(class),
            Item::Function(function) => self.overloads(*function, &Binding::default()),
            Item::Method(Type::Class(instance), function) => self.on_class(instance.instance()?.0, *function),
            Item::Method(receiver, function) => self.method(receiver, *function),
            Item::Value(value) => self.value(value),
            Item::Alias(Type::Instance(class, _)) => self.construct(class),
            Item::Alias(_) | Item::Form(_) => Some(Type::Any),
            Item::Module(_) | Item::Variable(_) => None,
        }
    }

    fn value(self, callee: &Type) -> Option<Type> {
        match callee {
            Type::Union(members) => {
                let results: Vec<Type> = members.iter().filter_map(|member| self.value(member)).collect();
                (!results.is_empty()).then(|| Type::union(results))
            }
            Type::Callable(_, result) => Some(result.erased()),
            Type::None | Type::Literal(_) => None,
            Type::Instance(class, _) => match Reader::default().attribute(callee, "__call__") {
                Some(Item::Method(receiver, function)) => self.method(&receiver, function),
                None if class.module == "builtins" && !class.is("object") => None,
                _ => Some(Type::Any),
            },
            _ => Some(Type::Any),
        }
    }

    pub fn method(self, receiver: &Type, function: Function) -> Option<Type> {
        let (class, arguments) = receiver.instance()?;
        let given = function.place.class.and_then(|owner| class.view(&arguments, owner)).unwrap_or_default();
        let this = Type::Instance(class, arguments);
        if is_static(function) {
            return self.overloads(function, &Binding { this: Some(this), ..Binding::default() });
        }
        let first =
            if function.is_decorated(&["classmethod"]) { Type::Class(this.clone().into()) } else { receiver.clone() };
        self.overloads(function, &Binding { first: Some(first), this: Some(this), given, is_initialiser: false })
    }

    /// `class.function(...)`
    fn on_class(self, class: &'static Class, function: Function) -> Option<Type> {
        if function.is_decorated(&["classmethod"]) {
            return self.overloads(function, &class_binding(class, function));
        }
        if is_static(function) {
            return self.overloads(function, &Binding::default());
        }
        let Some((first, rest)) = self.passed.positional.split_first() else {
            return (self.passed.is_open || !self.passed.keywords.is_empty()).then_some(Type::Any);
        };
        let receiver = match first.instance() {
            Some((own, _)) if own.inherits(class) => first.clone(),
            _ => class.generic().erased(),
        };
        let passed = Passed { positional: rest.to_vec(), ..self.passed.clone() };
        Call { passed: &passed, ..self }.method(&receiver, function)
    }

    pub fn construct(self, class: &'static Class) -> Option<Type> {
        let unsolved = class.generic().erased();
        if class.is_enum() {
            // With more arguments it makes a new enum.
            let Passed { positional, keywords, is_open } = self.passed;
            return Some(if positional.len() + keywords.len() == 1 && !is_open { unsolved } else { Type::Any });
        }
        if class.is_typed_dict() || class.is("super") || class.name() == "typing.NamedTuple" {
            return Some(Type::Any);
        }
        let ancestors = &class.lineage().ancestors;
        // Their constructors are generated, and not in the stubs.
        if ancestors.iter().any(|(class, _)| class.path == "NamedTuple" || class.is_decorated("dataclass")) {
            return Some(unsolved);
        }
        let find = |name| {
            let (rank, found) = ancestors.iter().enumerate().find_map(|(rank, it)| Some((rank, it.0.own(name)?)))?;
            match Reader::default().definition(found) {
                Item::Function(function) if !ancestors[rank].0.is("object") => Some((rank, function)),
                _ => None,
            }
        };
        match (find("__new__"), find("__init__")) {
            (Some((rank, new)), init) if init.is_none_or(|(init_rank, _)| rank < init_rank) => {
                self.overloads(new, &class_binding(class, new))
            }
            (_, Some((_, init))) => self.initialise(class, init),
            _ => Some(unsolved),
        }
    }

    fn initialise(self, class: &'static Class, init: Function) -> Option<Type> {
        let owner = init.place.class.unwrap_or(class);
        let binding = Binding { this: Some(owner.generic()), is_initialiser: true, ..Binding::default() };
        let made = self.overloads(init, &binding)?;
        if owner == class && made != Type::Any {
            return Some(made);
        }
        // The ancestor's type arguments decide those of the class that it passes on.
        let (_, inherited) = class.lineage().ancestors.iter().find(|(ancestor, _)| *ancestor == owner)?;
        let mut solver = Solver::new(Vec::new(), self.depth);
        solver.fit(&made, &Type::Instance(owner, inherited.clone()));
        Some(solver.solve(&class.generic()))
    }

    fn overloads(self, function: Function, binding: &Binding) -> Option<Type> {
        let (mut results, mut best) = (Vec::new(), Fit::No);
        for node in function.overloads {
            let (fit, result) = self.overload(function.place, node, binding);
            best = best.max(fit);
            results.extend((fit >= Fit::Maybe).then_some(result));
            if fit == Fit::Yes {
                break;
            }
        }
        match best {
            Fit::No => None,
            // An operator declines an operand of the wrong class. Of any other function the stub says nothing here.
            Fit::IllTyped => (!is_operator(&function.overloads[0].name)).then_some(Type::Any),
            Fit::Maybe | Fit::Yes => Some(Type::union(results)),
        }
    }

    fn overload(self, place: Place, node: &'static StmtFunctionDef, binding: &Binding) -> (Fit, Type) {
        let is_transparent = |name: &str| TRANSPARENT.split(' ').any(|it| it == name) || PROPERTIES.contains(&name);
        let mut wrappers =
            node.decorator_list.iter().map(|it| last_name(&it.expression)).filter(|it| !is_transparent(it));
        let wrapper = wrappers.next();
        if wrapper.is_some_and(|wrapper| wrapper != "contextmanager") {
            return (Fit::Maybe, Type::Any);
        }
        let is_bound = binding.first.is_some() || binding.is_initialiser;
        let Some(slots) = self.slots(node, usize::from(is_bound)) else { return (Fit::No, Type::Any) };
        let read = |annotation: Option<&Expr>| {
            let written = annotation.map_or(Type::Any, |it| Reader::default().annotation(place, it));
            written.substitute(&mut |part| binding.this.clone().filter(|_| *part == Type::Receiver))
        };
        let mut solver = Solver::new(binding.given.clone(), self.depth);
        let mut fit = if self.passed.is_open { Fit::Maybe } else { Fit::Yes };
        let first = node.parameters.posonlyargs.iter().chain(&node.parameters.args).next();
        let first = first.and_then(|first| first.annotation()).filter(|_| is_bound);
        if let (Some(receiver), Some(_)) = (&binding.first, first) {
            fit = fit.min(solver.fit(receiver, &read(first)).max(Fit::IllTyped));
        }
        for (source, annotation) in slots {
            match source {
                Source::Argument(argument) => fit = fit.min(solver.fit(argument, &read(annotation))),
                Source::Unpacked => {
                    solver.give_up(&read(annotation));
                }
                // The default of `step: T = ...` is a `T` too, of a type that the stub does not give.
                Source::Default if annotation.is_some_and(|it| is_variable(place, it)) => {
                    solver.give_up(&read(annotation));
                }
                Source::Default => {}
            }
            if fit == Fit::No {
                return (fit, Type::Any);
            }
        }
        let result = solver.solve(&match &binding.this {
            Some(this) if binding.is_initialiser && first.is_none() => this.clone(),
            _ if binding.is_initialiser => read(first),
            _ => read(node.returns.as_deref()),
        });
        let result = match wrapper {
            Some(_) => {
                let item = result.instance().and_then(|(_, arguments)| arguments.into_iter().next());
                Type::named("contextlib._GeneratorContextManager", item.into_iter().collect())
            }
            None if node.is_async => Type::named("typing.Coroutine", vec![Type::Any, Type::Any, result]),
            None => result,
        };
        (fit, result)
    }

    /// Pairs each parameter's annotation, after the first `skipped`, with where its value comes from. `None` if the
    /// number of the arguments or their names rule the overload out.
    fn slots(self, node: &'static StmtFunctionDef, skipped: usize) -> Option<Vec<(Source<'a>, Option<&'static Expr>)>> {
        let (parameters, Passed { positional, keywords, is_open }) = (&node.parameters, self.passed);
        let mut positional = positional.iter();
        let mut keywords: Vec<&(String, Type)> = keywords.iter().collect();
        let mut slots = Vec::new();
        let ordered = parameters.posonlyargs.iter().chain(&parameters.args);
        let ordered_count = ordered.clone().count();
        for (index, parameter) in ordered.chain(&parameters.kwonlyargs).enumerate() {
            if index < skipped.min(ordered_count) {
                continue;
            }
            let by_position = if index < ordered_count { positional.next() } else { None };
            let named = keywords.iter().position(|(name, _)| name == parameter.name().as_str());
            let by_name = named.filter(|_| index >= parameters.posonlyargs.len()).map(|at| &keywords.remove(at).1);
            let source = match (by_position, by_name) {
                (Some(_), Some(_)) => return None,
                (Some(argument), None) | (None, Some(argument)) => Source::Argument(argument),
                (None, None) if *is_open => Source::Unpacked,
                (None, None) => parameter.default.as_ref().map(|_| Source::Default)?,
            };
            slots.push((source, parameter.annotation()));
        }
        for argument in positional {
            slots.push((Source::Argument(argument), parameters.vararg.as_ref()?.annotation()));
        }
        for (_, argument) in keywords {
            slots.push((Source::Argument(argument), parameters.kwarg.as_ref()?.annotation()));
        }
        if *is_open {
            slots.extend(
                parameters.vararg.iter().chain(&parameters.kwarg).map(|it| (Source::Unpacked, it.annotation())),
            );
        }
        Some(slots)
    }
}

enum Source<'a> {
    Argument(&'a Type),
    /// Perhaps a `*` or a `**`.
    Unpacked,
    Default,
}

/// For `__new__` and class methods, whose arguments decide the class's type arguments.
fn class_binding(class: &'static Class, function: Function) -> Binding {
    let unsolved = class.generic().erased();
    let (this, given) = match function.place.class {
        Some(owner) if owner != class && class.lineage().parameters.is_empty() => {
            (unsolved.clone(), class.view(&[], owner).unwrap_or_default())
        }
        Some(owner) if owner != class => (unsolved.clone(), Vec::new()),
        _ => (class.generic(), Vec::new()),
    };
    Binding { first: Some(Type::Class(unsolved.into())), this: Some(this), given, is_initialiser: false }
}

/// A constrained one does not count, since the other arguments settle it.
fn is_variable(place: Place, annotation: &Expr) -> bool {
    matches!(Reader::default().item(place, annotation), Some(Item::Variable(it)) if it.constraints().is_empty())
}

fn is_static(function: Function) -> bool {
    function.is_decorated(&["staticmethod"]) || function.overloads[0].name.as_str() == "__new__"
}

fn is_operator(method: &str) -> bool {
    let Some(name) = method.strip_prefix("__").and_then(|name| name.strip_suffix("__")) else { return false };
    OPERATORS.split(' ').any(|operator| name == operator || name.strip_prefix('r') == Some(operator))
}
