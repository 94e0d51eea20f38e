//! Calls into `library/running`: the parts of the standard library that a program which is run gets in place of the
//! prover's models. Also the helpers and hidden variables that such a program has.

use ruff_python_ast::Expr;
use silu_ir::{Effect, Op, SystemCall};
use silu_semantic::{Member, library};
use silu_syntax::shapes::parameters_of;

use super::Body;
use super::call::{Arg, Call};
use super::dynamic::Outline;
use super::emit::{Failure, Value};
use super::generic::LibraryFunction;
use super::subscript::Index;
use crate::fault::{Fault, FaultKind, Lowering};
use crate::helpers::{Helper, Hidden};
use crate::ty::Ty;

/// The module whose functions are the methods of one shared object, and the class of that.
const RANDOM: (&str, &str) = ("random.", "random.Random");

/// Such as `sys.stdin`. The library has a function that gives it.
pub fn running_value(name: &str) -> Option<LibraryFunction> {
    library::running(&format!("value__{}", name.replace('.', "__")))
}

/// What the library calls a builtin or a module's function.
fn spelled(name: &str) -> String {
    if name.contains('.') { name.replace('.', "__") } else { format!("builtin__{name}") }
}

impl<'a> Body<'_, 'a> {
    /// Nothing for the prover, or if the library has no such function.
    pub(super) fn call_running(&mut self, name: &str, call: &Call<'a>) -> Option<Lowering<Value>> {
        if self.world.is_open() {
            return None;
        }
        if let Some(method) = name.strip_prefix(RANDOM.0)
            && let Some(function) = library::running(&format!("Random__{method}"))
        {
            let class = self.world.model_of(RANDOM.1)?;
            let shared =
                self.hidden_value(Hidden::Shared(class), Ty::object(class), |body| body.library("random__Random", &[]));
            return Some(shared.and_then(|shared| self.call_generic(function, &call.on(&shared))));
        }
        if let Some(result) = self.call_data_view(name, call).or_else(|| self.call_introspection(name, call)) {
            return Some(result);
        }
        // A class whose constructor is written out needs no function to stand for it.
        let is_written =
            |class: &_| matches!(self.world.project.own_member(*class, "__init__"), Some(Member::Method(_)));
        if let Some(class) = self.world.model_of(name).filter(is_written).filter(|_| self.world.is_closed()) {
            return Some(self.construct(class, call, &Ty::None));
        }
        if let Some(result) = self.call_spread_variant(name, call) {
            return Some(result);
        }
        let name = spelled(name);
        let counted = format!("{name}__{}", call.positional.len());
        let exact = library::running(&counted).or_else(|| library::function(&counted));
        let function = library::running(&name).or(library::running(&counted).filter(|_| !call.is_spread()))?;
        let function =
            match library::running(&format!("{name}__binary")).map(|binary| (binary, is_binary(function, call))) {
                Some((binary, Some(true))) => binary,
                Some((_, None)) if let Some(either) = library::running(&format!("{name}__either")) => either,
                _ => exact.filter(|_| !call.is_spread()).unwrap_or(function),
            };
        Some(self.call_generic(function, call))
    }

    /// A call with a `*`, of a builtin that the library has in a form for any number of arguments.
    pub(super) fn call_spread_variant(&mut self, name: &str, call: &Call<'a>) -> Option<Lowering<Value>> {
        let is_spread = self.world.is_closed() && call.is_spread();
        let function = library::running(&format!("{}__spread", spelled(name))).filter(|_| is_spread)?;
        Some(self.call_generic(function, call))
    }

    /// Whether a program that is run can call the name.
    pub(super) fn is_runnable(&self, name: &str) -> bool {
        library::running(&spelled(name)).is_some()
            || name.strip_prefix(RANDOM.0).is_some_and(|it| library::running(&format!("Random__{it}")).is_some())
    }

    /// A generic method of one of the library's classes, or of an interface. It is written as a function.
    pub(super) fn generic_method(&self, receiver: &Value, name: &str) -> Option<LibraryFunction> {
        let Ty::Object(class, _) = receiver.ty else { return None };
        let (project, info) = (self.world.project, &self.world.project[class]);
        if library::is_running(info.file) {
            return library::running(&format!("{}__{name}", info.def.name));
        }
        let base = info.outside_bases().find_map(|it| it.strip_prefix("typing.")).filter(|_| self.world.is_closed())?;
        let inherits = |it: &_| matches!(project.member(*it, name), None | Some(Member::Outside(_)));
        let function = library::running(&format!("{}__{name}", base.trim_start_matches("Mutable")));
        function.filter(|_| self.classes_of(receiver).iter().all(inherits))
    }

    /// A subscript that is a `slice` object, as the slice that it stands for.
    pub(super) fn spelled_index(&mut self, index: &Index) -> Lowering<Option<Index>> {
        let Index::Item(object) = index else { return Ok(None) };
        if self.world.is_open() || self.world.modelled(&object.ty) != Some("slice") {
            return Ok(None);
        }
        let bounds = ["start", "stop", "step"].into_iter().map(|name| self.get_attribute(object, name));
        bounds.collect::<Lowering<_>>().map(|bounds| Some(Index::Slice(bounds)))
    }

    /// `_system("Call", data, other, first, second)`, where any of the four may be left out from the end of its kind.
    pub(super) fn system_call(&mut self, name: &str, arguments: &[Arg<'a>]) -> Lowering<Value> {
        let call = name.parse::<SystemCall>().unwrap_or_else(|_| panic!("there is no system call '{name}'"));
        let given = arguments.iter().map(|it| self.argument(it)).collect::<Lowering<Vec<_>>>()?;
        let (mut data, mut numbers): (Vec<_>, Vec<_>) = given.into_iter().partition(|it| it.ty == Ty::Bytes);
        data.resize(2, Value::constant(silu_ir::Constant::Bytes(Default::default())));
        numbers.resize(2, Value::int(0));
        let result = if call == SystemCall::Received { Ty::Bytes } else { Ty::Int };
        Ok(self.op(Op::System(call), &Vec::from_iter(data.iter().chain(&numbers)), result))
    }

    /// What a hidden global holds. `start` makes that, the first time.
    pub(super) fn hidden_value(
        &mut self,
        hidden: Hidden,
        ty: Ty,
        start: impl FnOnce(&mut Self) -> Lowering<Value>,
    ) -> Lowering<Value> {
        let global = self.world.hidden(hidden, ty);
        let is_set = self.op(Op::GlobalIsSet(global), &[], Ty::Bool);
        let is_first = self.not(&is_set);
        self.when(&is_first, |body| start(body).map(|value| body.effect(Effect::SetGlobal(global), &[&value])))?;
        self.load_global(global)
    }

    /// Visits what each hidden global of this kind holds, if it is set.
    pub(super) fn with_each_hidden(
        &mut self,
        is_wanted: fn(&Hidden) -> bool,
        visit: impl Fn(&mut Self, Value) -> Lowering<()>,
    ) -> Lowering<Value> {
        for global in Vec::from_iter(self.world.helpers.globals.iter().filter(|it| is_wanted(&it.0)).map(|it| it.1)) {
            let is_set = self.op(Op::GlobalIsSet(global), &[], Ty::Bool);
            self.when(&is_set, |body| body.load_global(global).and_then(|held| visit(body, held)))?;
        }
        Ok(Value::none())
    }

    pub(super) fn call_helper(&mut self, helper: Helper, value: &Value, result: Ty) -> Lowering<Value> {
        let ty = self.world.resolve(&value.ty, self.span, "this value")?;
        let function = self.world.helper(helper, &ty);
        Ok(self.emit_call(function, std::slice::from_ref(value), result))
    }

    pub(super) fn helper_body(&mut self, index: usize, arguments: &[Value]) -> Lowering<Value> {
        match self.world.helpers.all[index].0 {
            Helper::Hash => self.hash_by_member(&arguments[0]),
            Helper::Equal => self.equal_items(&arguments[0], &arguments[1]),
            Helper::DeepCopy => self.deep_copy_by_member(&arguments[0]),
            Helper::ForgetCopies => self.forget_copies(),
            Helper::CloseAbandoned => self.close_abandoned(&arguments[0]),
            Helper::Uncaught => self.uncaught(&arguments[0]),
        }
    }

    /// As `dispatch`, for a value that may also be dynamic. The name and the result are those of the shared function then.
    pub(super) fn by_member(
        &mut self,
        name: &str,
        value: &Value,
        result: Ty,
        operation: impl Fn(&mut Body<'_, 'a>, Value) -> Lowering<Value> + 'a,
    ) -> Lowering<Value> {
        match value.is_dynamic() {
            true => self.outlined(Outline::on_first(name, result), &[value], move |body, held| {
                operation(body, held[0].clone())
            }),
            false => self.dispatch(value, |body, member| operation(body, member)),
        }
    }

    /// Where a function's types are inferred, an operation that they do not allow may be in code that never runs with
    /// them. So it fails when it is reached, as it does under CPython.
    pub(super) fn failing_late<T>(&mut self, outcome: Lowering<T>, stand_in: T) -> Lowering<T> {
        let is_late = self.world.is_closed() && (self.world.routine(self.id).may_be_dead || self.try_depth > 0);
        match outcome {
            Err(fault) if is_late && !self.flow.is_reachable() && fault.kind != FaultKind::Undecided => Ok(stand_in),
            Err(Fault { kind: FaultKind::Inapplicable(class), span, message }) if is_late => {
                let outer = std::mem::replace(&mut self.span, span);
                self.check(&Value::bool(false), Failure::refusal(false, class, &message));
                self.span = outer;
                Ok(stand_in)
            }
            outcome => outcome,
        }
    }
}

/// Whether the call's `mode` is one for a binary file. Nothing if only a run can tell.
fn is_binary((_, function): LibraryFunction, call: &Call) -> Option<bool> {
    let (position, (mode, _)) = parameters_of(function).enumerate().find(|it| it.1.0.name() == "mode")?;
    let written = match call.positional.get(position).or(call.keywords.iter().find(|it| it.0 == "mode").map(|it| &it.1))
    {
        Some(Arg::Expr(written)) => Some(*written),
        Some(Arg::Value(_)) => None,
        None => mode.default(),
    };
    names_binary(written?)
}

fn names_binary(mode: &Expr) -> Option<bool> {
    match mode {
        Expr::StringLiteral(mode) => Some(mode.value.to_str().contains('b')),
        Expr::If(choice) => names_binary(&choice.body).filter(|it| Some(*it) == names_binary(&choice.orelse)),
        _ => None,
    }
}
