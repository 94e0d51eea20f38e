//! Decides whether an argument fits a parameter, and gathers what flows into each type variable.
//!
//! A variable's solution is the union of all that may flow into it. Where that cannot be followed, it is `Any`.

use super::annotations::fill;
use super::calls::{Call, Passed};
use super::items::{Item, Reader};
use super::module::Class;
use super::names::Definition;
use super::types::Type;

/// Protocols are matched by calling their methods, whose parameters may be protocols again, to this depth.
const PROTOCOL_DEPTH: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    No,
    /// A type checker would refuse it, but it may well run: a tuple for a list, `1` for a bool.
    IllTyped,
    Maybe,
    Yes,
}

#[derive(Clone, Default)]
pub struct Solver {
    /// The receiver's type arguments.
    given: Vec<(Definition, Type)>,
    flows: Vec<(Definition, Type)>,
    /// An int was taken for a float, or a float for a complex.
    has_promoted: bool,
    depth: usize,
}

impl Solver {
    pub fn new(given: Vec<(Definition, Type)>, depth: usize) -> Self {
        Solver { given, depth, ..Solver::default() }
    }

    /// With each variable replaced by its solution.
    pub fn solve(&self, result: &Type) -> Type {
        result.substitute(&mut |part| {
            let Type::Variable(variable) = part else { return Some(Type::Any) };
            let known = self.given.iter().chain(&self.flows).filter(|(each, _)| each == variable);
            let values: Vec<Type> = known.map(|(_, value)| value.clone()).collect();
            Some(if values.is_empty() {
                variable.option("default").map_or(Type::Any, |default| default.erased())
            } else if values.iter().any(|value| matches!(value, Type::Any | Type::Unknown)) {
                Type::Any
            } else {
                Type::union(values)
            })
        })
    }

    /// Anything may flow into the variables of this parameter.
    pub fn give_up(&mut self, parameter: &Type) -> Fit {
        self.flows.extend(parameter.variables().into_iter().map(|variable| (variable, Type::Any)));
        Fit::Maybe
    }

    pub fn fit(&mut self, argument: &Type, parameter: &Type) -> Fit {
        match (argument, parameter) {
            (_, Type::Any | Type::MaybeNone) => Fit::Yes,
            (_, Type::Instance(class, _)) if class.is("object") => Fit::Yes,
            (Type::Union(members), _) => {
                let fits: Vec<Fit> = members.iter().map(|member| self.fit(member, parameter)).collect();
                match (fits.iter().min(), fits.iter().max()) {
                    (Some(worst), Some(best)) if worst != best => Fit::Maybe.min(*best),
                    (fit, _) => fit.copied().unwrap_or(Fit::Yes),
                }
            }
            (_, Type::Variable(variable)) => self.variable(argument, *variable),
            (_, Type::Union(members)) if !members.is_empty() => self.any_of(argument, members),
            (Type::Any | Type::Unknown | Type::MaybeNone | Type::Variable(_) | Type::Receiver, _)
            | (_, Type::Unknown | Type::Receiver) => self.give_up(parameter),
            (_, Type::Union(_)) => Fit::IllTyped,
            (Type::Subset(whole), _) => self.fit(whole, parameter),
            (_, Type::Subset(whole)) => self.fit(argument, whole).min(Fit::Maybe),
            (Type::None, Type::None) => Fit::Yes,
            (Type::Instance(class, _), Type::None) if class.is("object") || class.name() == "typing.Hashable" => {
                Fit::Maybe
            }
            (_, Type::None) | (Type::None, Type::Foreign(_)) => Fit::No,
            (Type::Foreign(own), Type::Foreign(wanted)) if own == wanted => Fit::Yes,
            (Type::Foreign(_), _) | (_, Type::Foreign(_)) => self.give_up(parameter),
            (Type::Literal(own), Type::Literal(wanted)) if own == wanted => Fit::Yes,
            (Type::Literal(_), Type::Literal(_)) => self.fit(argument, &parameter.widened()).min(Fit::IllTyped),
            (_, Type::Literal(_)) => self.fit(argument, &parameter.widened()).min(Fit::Maybe),
            (Type::Tuple(own), Type::Tuple(wanted)) if own.len() == wanted.len() => {
                let fits = own.iter().zip(wanted).map(|(own, wanted)| self.fit(own, wanted));
                fits.min().unwrap_or(Fit::Yes).max(Fit::IllTyped)
            }
            (Type::Tuple(_), Type::Tuple(_)) => Fit::IllTyped,
            (_, Type::Tuple(_)) => {
                self.give_up(parameter);
                self.fit(argument, &Type::named("tuple", Vec::new())).min(Fit::Maybe)
            }
            (Type::Class(own), Type::Class(wanted)) => self.fit(own, wanted).max(Fit::IllTyped),
            (_, Type::Class(_)) => {
                self.give_up(parameter);
                self.fit(argument, &Type::named("type", Vec::new())).min(Fit::Maybe)
            }
            (_, Type::Callable(_, result)) => self.callable(argument, result),
            (Type::Class(_), Type::Instance(class, _)) if class.is("type") => Fit::Yes,
            (Type::Class(_) | Type::Callable(..), Type::Instance(class, _)) if is_scalar(class) => Fit::No,
            (_, Type::Instance(class, wanted)) => self.instance(argument, class, wanted),
        }
    }

    fn variable(&mut self, argument: &Type, variable: Definition) -> Fit {
        let mut trial = Solver::new(Vec::new(), self.depth);
        if let Some((_, given)) = self.given.iter().find(|(each, _)| *each == variable) {
            // Nothing stops a `dict[str, int]` from being handed a str, and giving it back.
            if argument == given || trial.fit(argument, given) == Fit::Yes && !trial.has_promoted {
                return if *given == Type::Any { self.give_up(&Type::Variable(variable)) } else { Fit::Yes };
            }
            self.flows.push((variable, argument.widened()));
            return Fit::Maybe;
        }
        let constraints = variable.constraints();
        if constraints.is_empty() {
            self.flows.push((variable, argument.widened()));
            return variable.option("bound").map_or(Fit::Yes, |bound| trial.fit(argument, &bound));
        }
        let mut best = Fit::No;
        for constraint in constraints {
            let fit = trial.fit(argument, &constraint);
            best = best.max(fit);
            if fit == Fit::Yes {
                // `statistics.mean` of ints is declared a float, and may be an int.
                self.flows.extend(trial.has_promoted.then(|| (variable, argument.widened())));
                self.flows.push((variable, constraint));
                return fit;
            }
        }
        self.flows.push((variable, Type::Any));
        best
    }

    fn any_of(&mut self, argument: &Type, members: &[Type]) -> Fit {
        let (plain, generic): (Vec<&Type>, Vec<&Type>) = members.iter().partition(|it| it.variables().is_empty());
        let mut best = Fit::No;
        for member in plain {
            best = best.max(self.fit(argument, member));
            if best == Fit::Yes {
                return best;
            }
        }
        for member in generic {
            let mut trial = self.clone();
            let fit = trial.fit(argument, member);
            if fit >= Fit::Maybe {
                *self = trial;
            }
            best = best.max(fit);
        }
        best
    }

    /// Never sure, since a hint does not say what a callable takes.
    fn callable(&mut self, argument: &Type, wanted: &Type) -> Fit {
        let result = match (argument, argument.instance()) {
            (Type::Callable(_, result), _) => (**result).clone(),
            (Type::Class(inner), _) => match &**inner {
                Type::Instance(class, _) if self.depth < PROTOCOL_DEPTH => {
                    let passed = Passed { is_open: true, ..Passed::default() };
                    Call { passed: &passed, depth: self.depth + 1 }.construct(class).unwrap_or(Type::Any)
                }
                Type::Foreign(_) => (**inner).clone(),
                _ => Type::Any,
            },
            (_, Some((class, _))) if is_exact(class) && class.member("__call__").is_none() => return Fit::No,
            _ => Type::Any,
        };
        self.fit(&result, wanted);
        Fit::Maybe
    }

    fn instance(&mut self, argument: &Type, class: &'static Class, wanted: &[Type]) -> Fit {
        let parameter = Type::Instance(class, wanted.to_vec());
        let Some((own, arguments)) = argument.instance() else { return self.give_up(&parameter) };
        if let Some(view) = own.view(&arguments, class) {
            let fits = view.iter().zip(wanted).map(|((variable, own), wanted)| {
                let fit = self.fit(own, wanted);
                if variable.is_contravariant() { Fit::Maybe } else { fit }
            });
            // An empty container fits whatever its items were to be.
            let floor = if class.member("__iter__").is_some() { Fit::Maybe } else { Fit::IllTyped };
            return fits.min().unwrap_or(Fit::Yes).max(floor);
        }
        let is_int = own.lineage().ancestors.iter().any(|(class, _)| class.is("int"));
        if class.is("float") && is_int || class.is("complex") && (is_int || own.is("float")) {
            self.has_promoted = true;
            return Fit::Yes;
        }
        if class.is_protocol() {
            return self.protocol(argument, class, wanted);
        }
        self.give_up(&parameter);
        let is_constant = matches!(argument, Type::Literal(_) | Type::None) && class.module != "numbers";
        let fit = unrelated(own, class);
        let fit = if is_constant && !class.is_enum() { fit.min(Fit::IllTyped) } else { fit };
        // Any value has a truth value.
        if class.is("bool") { fit.max(Fit::IllTyped) } else { fit }
    }

    fn protocol(&mut self, argument: &Type, protocol: &'static Class, wanted: &[Type]) -> Fit {
        let parameter = Type::Instance(protocol, wanted.to_vec());
        let Some((own, _)) = argument.instance().filter(|_| self.depth < PROTOCOL_DEPTH) else {
            return self.give_up(&parameter);
        };
        let wanted: Vec<Type> = fill(&protocol.lineage().parameters, wanted).into_iter().map(|(_, it)| it).collect();
        let mut worst = Fit::Yes;
        for (ancestor, _) in protocol.lineage().ancestors.iter().filter(|(class, _)| class.is_protocol()) {
            let values = protocol.view(&wanted, ancestor).unwrap_or_default();
            let mut names: Vec<&str> = ancestor.scope.keys().copied().collect();
            names.retain(|name| !matches!(*name, "__slots__" | "__class_getitem__" | "__init__"));
            names.sort_unstable();
            for name in names {
                let fit = match (own.member(name), ancestor.own(name)) {
                    (Some(found), Some(required)) => self.method(argument, found, required, &values),
                    (None, _) if name == "__iter__" && own.member("__getitem__").is_some() => None,
                    (None, _) if is_exact(own) => return Fit::No,
                    _ => None,
                };
                worst = worst.min(fit.unwrap_or_else(|| self.give_up(&parameter)));
            }
        }
        worst
    }

    /// Calls the argument's method as the protocol would. `None` if that settles nothing.
    fn method(
        &mut self,
        argument: &Type,
        found: Definition,
        required: Definition,
        values: &[(Definition, Type)],
    ) -> Option<Fit> {
        let mut reader = Reader::default();
        let (Item::Function(found), Item::Function(required)) = (reader.definition(found), reader.definition(required))
        else {
            return None;
        };
        let [node] = required.overloads else { return None };
        let parameters = &node.parameters;
        if node.is_async || parameters.vararg.is_some() || !parameters.kwonlyargs.is_empty() {
            return None;
        }
        let mut read = |it: Option<&_>| it.map_or(Type::Any, |it| reader.annotation(required.place, it).apply(values));
        let inputs = parameters.posonlyargs.iter().chain(&parameters.args).skip(1);
        let passed = Passed::positional(inputs.map(|input| read(input.annotation()).erased()).collect());
        let result = Call { passed: &passed, depth: self.depth + 1 }.method(argument, found)?;
        self.depth += 1;
        let fit = self.fit(&result, &read(node.returns.as_deref())).max(Fit::IllTyped);
        self.depth -= 1;
        // An operator may decline the operand that it really gets.
        let is_sure = passed.positional.iter().all(|input| matches!(input, Type::Instance(..)));
        Some(if is_sure { fit } else { fit.min(Fit::Maybe) })
    }
}

/// How an instance of `own` fits a class that is neither its ancestor nor a protocol.
fn unrelated(own: &'static Class, class: &'static Class) -> Fit {
    let is_abstract = |class: &Class| class.is_protocol() || matches!(class.module, "typing" | "numbers");
    let is_virtual = own.module == "numbers" || class.module == "numbers";
    let is_met = own.is_protocol() && own.scope.keys().all(|name| *name == "__slots__" || class.member(name).is_some());
    let may_mix = is_abstract(own) && !is_exact(class) || is_abstract(class) && !is_exact(own);
    if class.inherits(own) || own.lineage().is_open || is_virtual || is_met || may_mix {
        Fit::Maybe
    } else if own.is("str") && (class.is("list") || class.is("tuple")) {
        Fit::IllTyped
    } else if is_scalar(own) || class.is("str") || class.is("int") {
        Fit::No
    } else {
        Fit::IllTyped
    }
}

fn is_scalar(class: &Class) -> bool {
    ["bool", "bytes", "complex", "float", "int", "str"].iter().any(|name| class.is(name)) || class.path == "NoneType"
}

/// Whether an instance is taken to have no more methods than the class declares.
fn is_exact(class: &'static Class) -> bool {
    let is_plain = class.module == "builtins" && !class.is("object") && !class.is("type");
    class.is_decorated("final") || is_plain && class.member("__traceback__").is_none()
}
