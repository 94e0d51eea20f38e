//! Calls into the library's models of the standard library, and the primitives that only those use.
//!
//! A model covers the usual arguments. For any others the call is outside code, as it would be without a model.

use ruff_python_ast::Expr;
use silu_ir::{Label, Meaning, Op, Outside, Replay, Stmt};
use silu_semantic::{ClassId, Hint, Member};

use super::Body;
use super::call::{Arg, Call};
use super::emit::Value;
use super::outside::{Conduct, conduct};
use crate::fault::{FaultKind, Lowering};
use crate::ty::Ty;

impl<'a> Body<'_, 'a> {
    /// Nothing if the function, the class or its class method has no model.
    pub(super) fn call_model(&mut self, name: &str, call: &Call<'a>) -> Option<Lowering<Value>> {
        let outside = |body: &mut Self| body.call_outside(name, call);
        if let Some(class) = self.world.model_of(name) {
            return Some(self.modelled_or(name, |body| body.construct_model(class, call), outside));
        }
        if let Some((class, method, Member::Method(_))) = self.model_member(name) {
            let model = |body: &mut Self| body.class_value(class).and_then(|it| body.call_attribute(&it, method, call));
            return Some(self.modelled_or(name, model, outside));
        }
        let function = self.library_variant(&name.replace('.', "__"), call.positional.len());
        let function = function.filter(|_| !self.world.is_static() && name.contains('.'))?;
        Some(self.modelled_or(name, |body| body.call_generic(function, call), outside))
    }

    fn model_member<'n>(&self, name: &'n str) -> Option<(ClassId, &'n str, Member<'a>)> {
        let (owner, member) = name.rsplit_once('.')?;
        let class = self.world.model_of(owner)?;
        Some((class, member, self.world.project.member(class, member)?))
    }

    /// A constant such as `date.max`, which the model has as a class method `_max`.
    pub(super) fn model_attribute(&mut self, name: &str) -> Option<Lowering<Value>> {
        let (owner, constant) = name.rsplit_once('.')?;
        let maker = format!("{owner}._{constant}");
        matches!(self.model_member(&maker)?.2, Member::Method(_)).then(|| self.call_model(&maker, &Call::default()))?
    }

    /// `__init__` takes only what a witness needs to write. `_new` takes what programs pass, where that is more.
    fn construct_model(&mut self, class: ClassId, call: &Call<'a>) -> Lowering<Value> {
        match self.world.project.member(class, "_new") {
            Some(Member::Method(_)) => self.class_value(class).and_then(|it| self.call_attribute(&it, "_new", call)),
            _ => self.construct(class, call, &Ty::None),
        }
    }

    pub(super) fn call_on_model(
        &mut self,
        class: &str,
        receiver: &Value,
        name: &str,
        call: &Call<'a>,
    ) -> Lowering<Value> {
        if let Some(function) = self.generic_method(receiver, name) {
            if function.1.decorator_list.iter().any(|it| silu_syntax::shapes::is_name(&it.expression, "takes_partial"))
            {
                return self
                    .partial(call)
                    .and_then(|bound| self.call_generic(function, &Call::of(&[receiver.clone(), bound])));
            }
            return self.call_generic(function, &call.on(receiver));
        }
        let outside = |body: &mut Self| {
            body.as_outside(receiver, Hint::named(class)).and_then(|it| body.opaque_method(&it, name, call))
        };
        self.modelled_or(&format!("{class}.{name}"), |body| body.call_attribute(receiver, name, call), outside)
    }

    pub(super) fn modelled_or(
        &mut self,
        name: &str,
        model: impl FnOnce(&mut Self) -> Lowering<Value>,
        outside: impl FnOnce(&mut Self) -> Lowering<Value>,
    ) -> Lowering<Value> {
        let (faults, blind_checks) = (self.faults.len(), self.blind_checks);
        let is_only_way = conduct(name) == Conduct::Unmodelled || self.in_library() || !self.world.is_open();
        match self.arm(model) {
            Ok(arm) if is_only_way || (faults, blind_checks) == (self.faults.len(), self.blind_checks) => {
                Ok(self.place(arm))
            }
            Err(fault) if is_only_way || fault.kind == FaultKind::Undecided => Err(fault),
            _ => {
                self.faults.truncate(faults);
                self.blind_checks = blind_checks;
                outside(self)
            }
        }
    }

    /// Tells the prover what is true in every run. The interpreter does not evaluate it.
    pub(super) fn assume(&mut self, fact: impl FnOnce(&mut Self) -> Lowering<Value>) -> Lowering<Value> {
        if !self.world.is_open() {
            return Ok(Value::none());
        }
        let assumption = self.arm(|body| {
            let is_impossible = fact(body).map(|holds| body.not(&holds))?;
            body.when(&is_impossible, |body| {
                body.end_run();
                Ok(())
            })
        })?;
        self.code.push(Stmt::Block { label: Label::ASSUMPTION, body: assumption.code });
        Ok(Value::none())
    }

    /// A primitive that only models use, or `None` for any other.
    pub(super) fn model_primitive(&mut self, name: &str, call: &Call<'a>) -> Option<Lowering<Value>> {
        Some(match (name, &call.positional[..]) {
            ("assume", [Arg::Expr(fact)]) => self.assume(|body| body.condition(fact)),
            ("system", [Arg::Expr(Expr::StringLiteral(name)), rest @ ..]) => {
                self.system_call(name.value.to_str(), rest)
            }
            ("is_proving", []) => Ok(Value::bool(self.world.is_open())),
            ("is_opaque", [value]) => {
                self.argument(value).map(|it| Value::bool(it.ty.members().iter().any(Ty::is_opaque)))
            }
            // Any value of the example's type, because Silu does not know which. A run cannot go on.
            ("unknown", [example]) if !self.world.is_open() => self.argument(example).inspect(|_| {
                self.give_up(&crate::fault::Fault::unsupported(self.span, "this builtin, on such a value,"))
            }),
            ("unknown", [example]) => self.argument(example).map(|it| self.some(it.ty, Meaning::Ignorance)),
            // The same, because it differs from run to run.
            ("chance", [example]) => self.argument(example).map(|it| self.some(it.ty, Meaning::Chance)),
            ("as_text", [data]) => self.argument(data).map(|it| self.op(Op::Cast, &[&it], Ty::Str)),
            ("as_bytes", [text]) => self.argument(text).map(|it| self.op(Op::Cast, &[&it], Ty::Bytes)),
            ("matched", [Arg::Expr(Expr::StringLiteral(search)), rest @ ..]) => {
                self.matched(search.value.to_str(), rest)
            }
            ("found", [found]) => self.argument(found).and_then(|it| self.found(&it)),
            ("expanded", [found, Arg::Expr(replacement)]) => {
                self.argument(found).and_then(|it| self.expanded(&it, replacement))
            }
            _ => return None,
        })
    }

    fn some(&mut self, ty: Ty, meaning: Meaning) -> Value {
        let mut name = self.world.routine(self.id).name.replace("__", ".");
        if let Some(class) = self.world.routine(self.id).class.and_then(|class| self.world.modelled_name(class)) {
            name = format!("{class}.{}", name.split('.').skip(1).find(|part| !part.is_empty()).unwrap_or(""));
        }
        let what = name.trim_end_matches(|c: char| c == '.' || c.is_ascii_digit());
        self.op(Op::Outside(Outside { replay: Replay::Opaque, ..self.described(what, meaning) }.into()), &[], ty)
    }
}
