//! Operations on values of `Any` or of an outside type. Each runs outside code, and one that can fail on a builtin
//! value is a check that stays open.

use ruff_python_ast::{Expr, Operator};
use silu_ir::{CheckKind, Op, Reach, Replay, Type};
use silu_semantic::stubs::{self, Arguments, Attribute, Outcome};
use silu_semantic::{ClassId, ClassKind, Hint, Known, Member};

use super::Body;
use super::call::Call;
use super::emit::Value;
use super::split::Objector;
use super::subscript::Index;
use crate::fault::{Fault, FaultKind, Lowering};

use crate::hints::is_unmodelled;
use crate::ty::Ty;
use crate::world::Source;

impl<'a> Body<'_, 'a> {
    /// The value as `Any` or an outside type.
    pub(super) fn as_opaque(&mut self, value: &Value, target: &Ty) -> Lowering<Value> {
        let project = self.world.project;
        let is_more = |class| {
            project[class].outside_bases().next().is_some()
                || !matches!(project[class].kind, ClassKind::Plain | ClassKind::Enum(None))
        };
        match &value.ty {
            ty if ty.shape() == target.shape() => Ok(value.clone()),
            ty if is_unmodelled(ty) => self.refuse_unmodelled(value).map(|()| value.clone()),
            // It is an instance of a builtin class too, which the IR does not say.
            Ty::Object(..) | Ty::Enum(_)
                if *target == Ty::Any && self.classes_of(value).iter().any(|it| is_more(*it)) =>
            {
                let hidden = self.as_outside(value, Hint::unknown_object())?;
                Ok(self.op(Op::Cast, &[&hidden], Ty::Any))
            }
            ty => {
                self.let_out(value, super::tracked::Recipient::Place)?;
                self.world.slots.widen_items(ty, &Ty::Any);
                Ok(self.op(Op::Cast, &[value], target.clone()))
            }
        }
    }

    /// A value that is taken to have the target's type, which has no `Any` among its members.
    pub(super) fn out_of_opaque(&mut self, value: &Value, target: &Ty, objector: Objector) -> Lowering<Value> {
        self.refuse_unmodelled(value)?;
        if objector != Objector::Annotation {
            self.unknown_check(CheckKind::Type, "a builtin operation");
        }
        let (any, result) = (self.as_opaque(value, &Ty::Any)?, self.temporary(target.clone()));
        let mut members = Vec::from_iter(
            target.members().iter().filter(|it| **it != Ty::None || value.ty == Ty::Any || target.members().len() == 1),
        );
        // Those that a test can tell come first.
        members.sort_by_key(|it| (**it != Ty::None, it.is_wrapper() || it.is_opaque()));
        self.labelled(|body, done| {
            for (index, member) in members.iter().enumerate() {
                let is_this = if index + 1 == members.len() { Value::bool(true) } else { body.any_is(&any, member)? };
                body.when(&is_this, |body| {
                    let held = if **member == Ty::None {
                        Value::none()
                    } else {
                        body.place_value(Op::Cast, &[&any], (*member).clone())
                    };
                    let held = body.as_member(held, target);
                    body.op_into(&result, Op::Copy, &[&held]);
                    body.exit(done);
                    Ok(())
                })?;
            }
            Ok(())
        })?;
        Ok(result)
    }

    /// Whether a value of `Any` is of the class that this type is.
    pub(super) fn any_is(&mut self, any: &Value, ty: &Ty) -> Lowering<Value> {
        let class = match ty {
            Ty::List(_) => Type::List(Type::Any.into()),
            Ty::Dict(..) => Type::Dict(Type::Any.into(), Type::Any.into()),
            Ty::Set(_) => Type::Set(Type::Any.into()),
            Ty::Object(..) if self.typed_dict_class(ty).is_none() => self.world.resolve(ty, self.span, "this class")?,
            Ty::None | Ty::Bool | Ty::Int | Ty::Float | Ty::Str | Ty::Bytes | Ty::Enum(_) => {
                self.world.resolve(ty, self.span, "this class")?
            }
            Ty::Wrapper(crate::wrappers::Wrapper::Tuple, _) => Type::Tuple([].into()),
            Ty::Outside(outside, _) => {
                let (class, is_none) = (Type::Outside(*outside), self.holds(any, &Ty::None));
                return self.choose(
                    &is_none,
                    |_| Ok(Value::bool(false)),
                    |body| Ok(body.op(Op::IsInstance(class), &[any], Ty::Bool)),
                );
            }
            _ => return self.undecided_test(),
        };
        Ok(self.op(Op::IsInstance(class), &[any], Ty::Bool))
    }

    pub(super) fn refuse_unmodelled(&mut self, value: &Value) -> Lowering<()> {
        if !is_unmodelled(&value.ty) {
            return Ok(());
        }
        let Some(cause) = self.world.cause_of(&value.ty).cloned() else {
            return self.unsupported("a value from code that is not modelled, so its use");
        };
        let message = format!(
            "{} ({}), and a value from there is used",
            cause.in_report(),
            self.world.place(cause.span, self.span)
        );
        self.root_cause = Some(cause);
        Err(Fault { kind: FaultKind::Inherited, span: self.span, message })
    }

    /// The outside class that the stubs describe the value by, with its hint.
    fn stub_of(&mut self, value: &Value) -> Option<(String, Hint)> {
        match self.world.hint_of(&value.ty) {
            Hint::Tuple(items) => Some(("tuple".into(), Hint::Outside("tuple".into(), vec![Hint::union(items)]))),
            Hint::Outside(name, arguments)
                if stubs::entity(&name).is_some() && name != "typing.Callable" && name != "type" =>
            {
                Some((name.clone(), Hint::Outside(name, arguments)))
            }
            _ => None,
        }
    }

    pub(super) fn opaque_attribute(&mut self, owner: &Value, name: &str) -> Lowering<Value> {
        self.refuse_unmodelled(owner)?;
        let (project, stub) = (self.world.project, self.stub_of(owner));
        self.world.fields.read_unseen.extend(stub.is_none().then(|| name.into()));
        let (hint, reach) = match (self.world.hint_of(&owner.ty), stub.as_ref().map(|it| stubs::attribute(&it.1, name)))
        {
            (_, Some(Some(Attribute::Value(hint)))) => (hint, Reach::Nothing),
            (_, Some(Some(Attribute::Method))) => return self.bound_method(owner, name),
            (_, Some(None)) => {
                self.unknown_check(CheckKind::Attribute, "reading an attribute that the declared class lacks");
                (Hint::Any, Reach::Shared)
            }
            (Hint::Class(protocol, _), _) => match project.member(protocol, name) {
                Some(Member::Property { getter, .. }) => (self.declared_result(getter), Reach::Shared),
                _ => {
                    let annotation =
                        project.ancestors(protocol).flat_map(|it| project.field_annotations(it, name)).next();
                    self.check_declared(protocol, name);
                    (
                        annotation.map_or(Hint::Any, |(annotation, context)| project.hint(annotation, context)),
                        Reach::Nothing,
                    )
                }
            },
            _ => (Hint::Any, Reach::Shared),
        };
        let (ty, is_name) = (self.world.open_ty(&hint), name == "__name__" && stub.is_none() && owner.ty != Ty::Any);
        if is_name {
            return Ok(self.ignorance(Ty::Str, Replay::Opaque));
        }
        self.outside(std::slice::from_ref(owner), ty, reach, Replay::Unknown)
    }

    fn check_declared(&mut self, protocol: ClassId, name: &str) {
        let project = self.world.project;
        if project.member(protocol, name).is_none()
            && project.ancestors(protocol).all(|it| project.field_annotations(it, name).is_empty())
            && name != "__class__"
        {
            self.unknown_check(CheckKind::Attribute, "reading an attribute that the protocol lacks");
        }
    }

    /// `object` has the type of `Any`, but unlike that it promises no attribute. Nor does a default such as `...`.
    /// `owner` is the value of `written`.
    pub(super) fn check_unless_object(&mut self, written: &Expr, owner: &Value, name: &str) -> Lowering<()> {
        let (Expr::Name(variable), Source::Def(def)) = (written, self.world.routine(self.id).source) else {
            return Ok(());
        };
        let Some(parameter) = def.syntax.parameters.find(&variable.id).filter(|_| !name.starts_with("__")) else {
            return Ok(());
        };
        let is_object =
            parameter.annotation().is_some_and(|it| self.world.project.known(def.file, it) == Some(Known::Object));
        let is_bare = |ty: &&Ty| match ty {
            Ty::Any => is_object,
            Ty::Outside(_, hint) => parameter.default().is_some() && **hint == Hint::unknown_object(),
            _ => false,
        };
        let Some(bare) = owner.ty.members().iter().find(is_bare) else { return Ok(()) };
        let is_unknown = self.holds(owner, bare);
        self.when(&is_unknown, |body| {
            body.unknown_check(CheckKind::Attribute, &format!("`.{name}`"));
            Ok(())
        })
    }

    pub(super) fn store_outside(&mut self, owner: &Value, name: &str, value: &Value) -> Lowering<Value> {
        self.refuse_unmodelled(owner)?;
        let value = self.keep(value.clone())?;
        if self.stub_of(owner).is_none() && !matches!(owner.ty, Ty::Object(..)) {
            self.world.store_unseen(name, &value.ty);
        }
        self.outside(&[owner.clone(), value], Ty::None, Reach::Shared, Replay::Unknown)
    }

    /// Also for a method of a builtin class that has no model.
    pub(super) fn opaque_method(&mut self, receiver: &Value, name: &str, call: &Call<'a>) -> Lowering<Value> {
        self.refuse_unmodelled(receiver)?;
        if let Hint::Class(protocol, _) = self.world.hint_of(&receiver.ty)
            && let Some(Member::Method(def)) = self.world.project.member(protocol, name)
        {
            return self.call_abstract(receiver, def, call);
        }
        if let Hint::Class(protocol, _) = self.world.hint_of(&receiver.ty) {
            self.check_declared(protocol, name);
        }
        self.world.fields.read_unseen.extend(name.starts_with('_').then(|| name.into()));
        let (mut handed, known) = self.handed(call)?;
        handed.insert(0, receiver.clone());
        match self.stub_of(receiver) {
            Some((class, hint)) => match stubs::call_method(&hint, name, &known) {
                Outcome::Missing if stubs::attribute(&hint, name).is_none() => {
                    self.unsupported(format!("`{name}`, which `{class}` does not declare,"))
                }
                outcome => self.run_outside(&format!("{class}.{name}"), &handed, outcome),
            },
            None => {
                if matches!(name, "pop" | "popleft" | "popitem" | "index" | "remove") && receiver.ty == Ty::Any {
                    self.unknown_check(CheckKind::Value, &format!("`{name}`"));
                }
                // The value may be one of the function's own containers.
                if silu_semantic::changes_a_container(name) {
                    handed.extend(self.parameter_values().into_iter().filter(|it| {
                        it.ty
                            .members()
                            .iter()
                            .any(|ty| ty.is_wrapper() || super::collections::Container::of(ty).is_some())
                    }));
                }
                self.outside(&handed, Ty::Any, Reach::Shared, Replay::Unknown)
            }
        }
    }

    pub(super) fn opaque_call(&mut self, callee: &Value, call: &Call<'a>) -> Lowering<Value> {
        self.refuse_unmodelled(callee)?;
        let result = match self.world.hint_of(&callee.ty) {
            Hint::Outside(name, arguments) if name == "typing.Callable" || name == "type" => {
                arguments.into_iter().next().unwrap_or(Hint::Any)
            }
            _ => return self.opaque_method(callee, "__call__", call),
        };
        let (handed, ty) = (self.handed(&call.on(callee))?.0, self.world.open_ty(&result));
        self.outside(&handed, ty, Reach::Shared, Replay::Unknown)
    }

    /// The result of a special method, if the value's declared class has one that takes these arguments.
    pub(super) fn declared_special(
        &mut self,
        value: &Value,
        name: &str,
        arguments: &[&Value],
    ) -> Option<(String, Hint)> {
        if let Hint::Class(protocol, _) = self.world.hint_of(&value.ty)
            && value.ty.is_opaque()
        {
            let Member::Method(def) = self.world.project.member(protocol, name)? else { return None };
            return Some((String::new(), self.declared_result(def)));
        }
        let ((class, hint), positional) =
            (self.stub_of(value)?, arguments.iter().map(|it| self.world.hint_of(&it.ty)).collect());
        match stubs::call_method(&hint, name, &Arguments { positional, ..Arguments::default() }) {
            Outcome::Returns(result) => Some((format!("{class}.{name}"), result)),
            Outcome::Mismatch | Outcome::Missing => None,
        }
    }

    /// Runs a special method. Where the class is not known to have it, that is a check, and the result has this type.
    pub(super) fn opaque_special(
        &mut self,
        operands: &[&Value],
        name: &str,
        what: &str,
        otherwise: Ty,
    ) -> Lowering<Value> {
        operands.iter().try_for_each(|it| self.refuse_unmodelled(it))?;
        let handed = Vec::from_iter(operands.iter().map(|it| (*it).clone()));
        match self.declared_special(operands[0], name, &operands[1..]).filter(|_| operands[0].ty.is_opaque()) {
            Some((method, _))
                if otherwise != Ty::Any
                    && super::outside::conduct(&method) != super::outside::Conduct::Unknown
                    && operands.len() == 1 =>
            {
                self.outside(&handed, otherwise, Reach::Nothing, Replay::Unknown)
            }
            Some((method, result)) if otherwise == Ty::Any => {
                self.run_outside(&method, &handed, Outcome::Returns(result))
            }
            Some((method, _)) => {
                self.run_outside(&method, &handed, Outcome::Returns(Hint::named(otherwise.builtin_name())))
            }
            None => {
                self.unknown_check(CheckKind::Type, what);
                self.outside(&handed, otherwise, Reach::Shared, Replay::Unknown)
            }
        }
    }

    pub(super) fn opaque_binary(&mut self, left: &Value, op: Operator, right: &Value) -> Lowering<Value> {
        let is_path = |body: &mut Self, it| {
            body.stub_of(it).is_some_and(|(class, _)| stubs::is_subclass(&class, "pathlib.PurePath"))
        };
        if matches!(op, Operator::Div | Operator::FloorDiv | Operator::Mod)
            && !is_path(self, left)
            && !is_path(self, right)
        {
            self.unknown_check(CheckKind::DivisionByZero, &format!("`{}`", op.as_str()));
        }
        let what = format!("`{}`", op.as_str());
        match left.ty.is_opaque() {
            true => self.opaque_special(&[left, right], op.dunder(), &what, Ty::Any),
            false => self.opaque_special(&[right, left], op.reflected_dunder(), &what, Ty::Any),
        }
    }

    pub(super) fn opaque_equal(&mut self, left: &Value, right: &Value) -> Lowering<Value> {
        [left, right].iter().try_for_each(|it| self.refuse_unmodelled(it))?;
        self.outside(&[left.clone(), right.clone()], Ty::Bool, Reach::Nothing, Replay::Equal)
    }

    pub(super) fn opaque_truth(&mut self, value: &Value) -> Lowering<Value> {
        self.refuse_unmodelled(value)?;
        let hint = self.world.hint_of(&value.ty);
        if matches!(&hint, Hint::Outside(name, _) if matches!(name.as_str(), "re.Match" | "re.Pattern" | "typing.Callable" | "pathlib.Path"))
        {
            return Ok(Value::bool(true));
        }
        let is_none = self.holds(value, &Ty::None);
        self.choose(
            &is_none,
            |_| Ok(Value::bool(false)),
            |body| body.outside(std::slice::from_ref(value), Ty::Bool, Reach::Nothing, Replay::Truth),
        )
    }

    pub(super) fn opaque_text(&mut self, value: &Value) -> Lowering<Value> {
        self.refuse_unmodelled(value)?;
        // Only behind an opaque type can a run meet an object whose text is the project's code.
        let looked_at = Vec::from_iter(value.ty.is_opaque().then(|| value.clone()));
        self.outside(&looked_at, Ty::Str, Reach::Nothing, Replay::Text)
    }

    pub(super) fn opaque_length(&mut self, value: &Value) -> Lowering<Value> {
        // Of some text, which has every length that a container can.
        self.opaque_special(&[value], "__len__", "`len`", Ty::Str).map(|text| self.len(&text))
    }

    /// Reads an item, stores one, or with `is_deletion` deletes one.
    pub(super) fn opaque_item(
        &mut self,
        container: &Value,
        index: &Index,
        stored: Option<&Value>,
        is_deletion: bool,
    ) -> Lowering<Value> {
        self.refuse_unmodelled(container)?;
        let is_mapping = self.stub_of(container).is_some_and(|(class, _)| stubs::is_subclass(&class, "typing.Mapping"));
        let key = match index {
            Index::Item(key) => key.clone(),
            Index::Slice(_) => self.outside_value(&Hint::named("slice"))?,
        };
        let is_total =
            (is_mapping && stored.is_some()) || (matches!(index, Index::Slice(_)) && self.stub_of(container).is_some());
        if !is_total {
            self.unknown_check_on(
                &[container],
                if is_mapping || key.ty == Ty::Str { CheckKind::Key } else { CheckKind::Index },
                "a subscript",
            );
        }
        let result =
            self.declared_special(container, "__getitem__", &[&key]).filter(|_| stored.is_none() && !is_deletion);
        let ty = self.world.open_ty(&result.map_or(Hint::Any, |it| it.1));
        let stored = stored.map(|it| self.keep(it.clone())).transpose()?;
        self.outside(
            &Vec::from_iter([container.clone(), key].into_iter().chain(stored)),
            ty,
            Reach::Shared,
            Replay::Unknown,
        )
    }

    /// The type of the items that walking the value gives.
    pub(super) fn opaque_items(&mut self, value: &Value) -> Lowering<Ty> {
        self.refuse_unmodelled(value)?;
        let Some((_, iterator)) = self.declared_special(value, "__iter__", &[]) else {
            self.unknown_check(CheckKind::Type, "a loop");
            return Ok(Ty::Any);
        };
        Ok(match stubs::call_method(&iterator, "__next__", &Arguments::default()) {
            Outcome::Returns(item) => self.world.open_ty(&item),
            Outcome::Mismatch | Outcome::Missing => Ty::Any,
        })
    }
}
