//! `isinstance` and its kin.
//!
//! An operation is lowered for each case of its operand that is [not excluded](super::narrowing), and the prover decides
//! which of those can get there. A value of `Any` is given cases for that purpose, one for each class that the function
//! tests it for.

use ruff_python_ast::{self as ast, CmpOp, Expr, Operator, Pattern};
use ruff_text_size::Ranged;
use silu_ir::Op;
use silu_semantic::{Binding, ClassId, ClassKind, Hint, Known, stubs};
use silu_syntax::names::mentioned_in;

use super::Body;
use super::dynamic::Outline;
use super::emit::Failure;
use super::emit::Value;
use crate::fault::{Fault, FaultKind, Lowering};
use crate::hints::is_builtin_class;
use crate::tracked::Tracked;
use crate::ty::Ty;
use crate::wrappers::{Interface, Wrapper};

/// Aliases can refer to themselves.
const MAX_DEPTH: usize = 20;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    /// By its canonical name.
    Outside(String),
    Project(ClassId),
}

impl<'a> Body<'_, 'a> {
    pub(super) fn is_instance(&mut self, value: &Value, classes: &'a Expr) -> Lowering<Value> {
        let mut found = Vec::new();
        if let Expr::Tuple(listed) = classes
            && let Some(wrong) = listed.iter().position(Expr::is_literal_expr)
        {
            listed.elts[..wrong].iter().try_for_each(|class| self.classes_in(class, &mut found, 1))?;
            let is_earlier = self.is_of_class(value, found)?;
            self.check(
                &is_earlier,
                Failure::new(
                    silu_ir::CheckKind::Type,
                    "isinstance() arg 2 must be a type, a tuple of types, or a union",
                ),
            );
            return Ok(is_earlier);
        }
        match self.classes_in(classes, &mut found, 0) {
            Err(fault) if self.is_computed(&fault) => self.expr(classes).and_then(|it| self.is_of_computed(value, &it)),
            listed => listed.and_then(|()| self.is_of_class(value, found)),
        }
    }

    /// For the fault that [`Self::classes_in`] gave.
    pub(super) fn is_computed(&self, fault: &Fault) -> bool {
        !self.world.is_static() && fault.kind == FaultKind::Unsupported
    }

    pub(super) fn is_of_computed(&mut self, value: &Value, classes: &Value) -> Lowering<Value> {
        self.dispatch(classes, |body, classes| match (&classes.ty, body.world.tracked(&classes.ty)) {
            (_, Some(Tracked::Outside(name))) if stubs::entity(&name) == Some(stubs::Entity::Class) => {
                body.is_of_class(value, vec![Class::Outside(name)])
            }
            (Ty::Class(_), _) if body.world.is_closed() => body.by_class(
                &classes,
                |_, class| class,
                |body, class, _| body.is_of_class(value, vec![Class::Project(*class)]),
            ),
            (Ty::Wrapper(Wrapper::Tuple, _), _) if body.world.is_closed() => body
                .open_value(&classes)
                .and_then(|each| body.search(&each, &mut |body, class| body.is_of_computed(value, &class))),
            (Ty::Tuple(_), _) => body.tuple_items(&classes)?.iter().try_fold(Value::bool(false), |so_far, class| {
                body.or(&so_far, |body| body.is_of_computed(value, class))
            }),
            (ty, _) => {
                body.refuse_unmodelled(&classes)?;
                if !names_classes(&body.world.hint_of(ty)) {
                    body.unknown_check(silu_ir::CheckKind::Type, "a test for a class");
                }
                body.undecided_test()
            }
        })
    }

    pub(super) fn is_of_class(&mut self, value: &Value, classes: Vec<Class>) -> Lowering<Value> {
        if value.is_dynamic() {
            let outline = Outline::on_first(format!("isinstance {classes:?}"), Ty::Bool);
            return self.outlined(outline, &[value], move |body, held| body.is_of_class(&held[0], classes.clone()));
        }
        let test = |body: &mut Self, member: &Value| {
            let names = |name: &str| classes.contains(&Class::Outside(name.into()));
            if member.ty == Ty::Float && names("int") && names("float") {
                return Ok(Value::bool(true));
            }
            // A string or bytes are held as the union's own member for them.
            let is_apart = |class: &&Class| {
                let (Ty::Wrapper(Wrapper::View(_), _), Class::Outside(name)) = (&member.ty, class) else {
                    return false;
                };
                value.ty.members().iter().any(|it| matches!(it, Ty::Str | Ty::Bytes) && it.builtin_name() == name)
            };
            let mut possible = classes.iter().filter(|class| !is_apart(class));
            possible
                .try_fold(Value::bool(false), |so_far, class| body.or(&so_far, |body| body.member_is(member, class)))
        };
        let is_sifted = classes.iter().all(|class| self.is_sifted_out(class, value));
        let mut answers = Vec::new();
        for member in value.ty.members() {
            answers.push(self.arm(|body| {
                if is_sifted && *member == Ty::Any {
                    return Ok(Value::bool(false));
                }
                let held = body.unwrap(value, member);
                test(body, &held)
            })?);
        }
        if answers.iter().all(|it| it.value.as_bool() == Some(true)) {
            return Ok(Value::bool(true));
        }
        let settled = Vec::from_iter(value.ty.members().iter().zip(answers.iter().map(|it| it.value.as_bool())));
        let mut possible = value.ty.members().iter().zip(answers).filter(|it| it.1.value.as_bool() != Some(false));
        let holds = possible.try_fold(Value::bool(false), |so_far, (member, answer)| {
            self.or(&so_far, |body| {
                let holds =
                    if matches!(value.ty, Ty::Union(_)) { body.is_member(value, member) } else { Value::bool(true) };
                if answer.value.as_bool().is_some() {
                    Ok(holds)
                } else {
                    body.and(&holds, |body| Ok(body.place(answer)))
                }
            })
        })?;
        self.note_test(&holds, value, |member| settled.iter().find(|it| it.0 == member)?.1);
        Ok(holds)
    }

    /// Whether the value's `Any` is no instance of the class, since those have members of their own.
    fn is_sifted_out(&mut self, class: &Class, value: &Value) -> bool {
        let Some(sifted) = value.operand.local().and_then(|it| self.narrowing.sifted.get(&it)).cloned() else {
            return false;
        };
        let (types, project) = (self.types_of(class), self.world.project);
        !types.is_empty()
            && types.iter().all(|it| sifted.contains(it))
            && !matches!(class, Class::Project(class) if project.has_virtual_subclasses(*class))
    }

    fn member_is(&mut self, value: &Value, class: &Class) -> Lowering<Value> {
        let project = self.world.project;
        match (&value.ty, class) {
            (_, Class::Outside(name)) if name == "object" => Ok(Value::bool(true)),
            (_, Class::Project(class)) if project[*class].kind == ClassKind::Protocol => self.undecided_test(),
            (ty, Class::Project(class)) if project.has_virtual_subclasses(*class) => {
                let is_object = matches!(ty, Ty::Object(..));
                let inherits = if is_object {
                    self.has_class(value, |it| project.is_subclass(it, *class))
                } else {
                    Value::bool(false)
                };
                self.or(&inherits, Self::undecided_test)
            }
            (_, Class::Outside(name)) if let Some(is) = self.has_protocol(value, name) => is,
            (Ty::Tracked(..), _) => self.tracked_is(value, class),
            (Ty::Object(..) | Ty::Enum(_), Class::Project(class)) => {
                Ok(self.has_class(value, |it| project.is_subclass(it, *class)))
            }
            (Ty::Any | Ty::Outside(..), _) => self.opaque_is(value, class),
            (Ty::Wrapper(Wrapper::View(_), _), Class::Project(class))
                if project[*class].outside_bases().next().is_some() =>
            {
                self.undecided_test()
            }
            (_, Class::Project(_)) => Ok(Value::bool(false)),
            (Ty::Object(..) | Ty::Enum(_), Class::Outside(name)) if self.world.stands_for(&value.ty).is_none() => {
                let modelled = self.world.modelled(&value.ty);
                let bases = |class: ClassId| {
                    let builtin = match project[class].kind {
                        ClassKind::NamedTuple => vec!["tuple"],
                        ClassKind::TypedDict => vec!["dict"],
                        ClassKind::Enum(Some(Known::Int)) => vec!["enum.Enum", "int"],
                        ClassKind::Enum(Some(_)) => vec!["enum.Enum", "str"],
                        ClassKind::Enum(None) => vec!["enum.Enum"],
                        ClassKind::Plain | ClassKind::Protocol => vec!["object"],
                    };
                    let answers = Vec::from_iter(
                        builtin.into_iter().chain(project[class].outside_bases()).map(|base| inherits(base, name)),
                    );
                    // A model stands for its subclasses in the standard library too.
                    let is_open = answers.contains(&None)
                        || project[class].unmodelled.is_some()
                        || name.starts_with("enum.")
                        || name == "abc.ABC"
                        || name.contains('.') && project.registers_outside()
                        || modelled.is_some_and(|own| stubs::is_subclass(name, own));
                    if answers.contains(&Some(true)) { Some(true) } else { (!is_open).then_some(false) }
                };
                self.by_class(
                    value,
                    |_, class| bases(class),
                    |body, answer, _| answer.map_or_else(|| body.undecided_test(), |it| Ok(Value::bool(it))),
                )
            }
            (Ty::Wrapper(wrapper @ Wrapper::View(interface), _), Class::Outside(name)) => {
                let is_apart = ["int", "float", "bool", "NoneType"].contains(&name.as_str())
                    || matches!(interface, Interface::Mapping | Interface::MutableMapping)
                        && ["str", "bytes", "list", "tuple"].contains(&name.as_str());
                match inherits(wrapper.class().name(), name) {
                    Some(true) => Ok(Value::bool(true)),
                    _ if is_apart => Ok(Value::bool(false)),
                    _ if self.world.is_open() => self.undecided_test(),
                    _ => self.unsupported(format!("asking for the class of a `{}`", wrapper.name())),
                }
            }
            (Ty::Generator(..), _) => self.undecided_test(),
            (Ty::Float, Class::Outside(name)) if name == "int" || name == "float" => {
                let may_be_int = self.may_be_int(value);
                self.choose(&may_be_int, Self::undecided_test, |_| Ok(Value::bool(name == "float")))
            }
            (ty, Class::Outside(name)) => {
                let own = match ty {
                    Ty::Wrapper(wrapper, _) => wrapper.class().name(),
                    _ => self.world.stands_for(ty).unwrap_or(ty.builtin_name()),
                };
                let is_stand_in = self.world.stands_for(ty).is_some();
                inherits(own, name)
                    .or(is_stand_in.then_some(own == name))
                    .map_or_else(|| self.undecided_test(), |it| Ok(Value::bool(it)))
            }
        }
    }

    /// In a program that is run, for the abstract classes that go by an object's methods. Nothing for any other.
    fn has_protocol(&mut self, value: &Value, class: &str) -> Option<Lowering<Value>> {
        let methods: &[&str] = match class.strip_prefix("typing.").filter(|_| self.world.is_closed())? {
            "Callable" => {
                return Some(
                    self.call_reflection(Known::Callable, &super::call::Call::of(std::slice::from_ref(value))),
                );
            }
            "Iterable" => &["__iter__"],
            "Iterator" => &["__iter__", "__next__"],
            "Sized" => &["__len__"],
            "Container" => &["__contains__"],
            "Collection" => &["__len__", "__iter__", "__contains__"],
            _ => return None,
        };
        Some(
            methods
                .iter()
                .try_fold(Value::bool(true), |so_far, name| self.and(&so_far, |body| body.has_method(value, name))),
        )
    }

    pub(super) fn undecided_test(&mut self) -> Lowering<Value> {
        self.unknown(Ty::Bool)
    }

    pub(super) fn opaque_is(&mut self, value: &Value, class: &Class) -> Lowering<Value> {
        if let (Hint::Outside(own, _), Class::Outside(name)) = (self.world.hint_of(&value.ty), class) {
            let is_scalar = ["int", "float", "bool", "str", "bytes", "list", "dict", "tuple"].contains(&name.as_str());
            match inherits(&own, name) {
                Some(true) => return Ok(Value::bool(true)),
                // A subclass could have both as bases, but no such class is to be expected.
                Some(false)
                    if is_scalar
                        && !own.starts_with("typing.")
                        && !stubs::is_protocol(&own)
                        && !stubs::is_subclass(name, &own) =>
                {
                    return Ok(Value::bool(false));
                }
                _ => {}
            }
        }
        let (types, any) =
            (self.types_of(class), self.op(if value.ty == Ty::Any { Op::Copy } else { Op::Cast }, &[value], Ty::Any));
        if types.is_empty() {
            let is_none = self.holds(value, &Ty::None);
            let is_abstract = matches!(class, Class::Outside(name) if inherits("NoneType", name).is_none());
            return self.choose(
                &is_none,
                |body| if is_abstract { body.undecided_test() } else { Ok(Value::bool(false)) },
                Self::undecided_test,
            );
        }
        types.iter().try_fold(Value::bool(false), |so_far, ty| self.or(&so_far, |body| body.any_is(&any, ty)))
    }

    /// The types that together are the class's instances, where there are such.
    fn types_of(&mut self, class: &Class) -> Vec<Ty> {
        match class {
            Class::Project(class) => match self.world.open_ty(&Hint::Class(*class, Vec::new())) {
                ty @ (Ty::Object(..) | Ty::Enum(_)) => vec![ty],
                _ => Vec::new(),
            },
            Class::Outside(name) => match Known::named(name) {
                Some(Known::Int) => vec![Ty::Bool, Ty::Int],
                Some(Known::Bool | Known::Float | Known::Str | Known::Bytes | Known::List | Known::Dict) => {
                    vec![self.world.open_ty(&Hint::named(name))]
                }
                _ if name == "NoneType" => vec![Ty::None],
                Some(Known::Tuple) => vec![self.world.open_ty(&Hint::named(name))],
                _ if is_plain_outside_class(name) => Vec::from_iter(
                    Some(self.world.open_ty(&Hint::named(name))).filter(|it| matches!(it, Ty::Outside(..))),
                ),
                _ => Vec::new(),
            },
        }
    }

    pub(super) fn classes_in(&mut self, classes: &'a Expr, found: &mut Vec<Class>, depth: usize) -> Lowering<()> {
        if self.top_level(classes).is_some_and(|it| !matches!(it, Binding::Variable(_))) {
            self.require_defined(classes).map_err(|fault| Fault { kind: FaultKind::Refused, ..fault })?;
        }
        let class = match (classes, self.top_level(classes)) {
            (Expr::Tuple(classes), _) => {
                return classes.iter().try_for_each(|it| self.classes_in(it, found, depth + 1));
            }
            (Expr::BinOp(union), _) if union.op == Operator::BitOr => {
                return [&union.left, &union.right].into_iter().try_for_each(|side| match **side {
                    Expr::NoneLiteral(_) => {
                        found.push(Class::Outside("NoneType".into()));
                        Ok(())
                    }
                    _ => self.classes_in(side, found, depth + 1),
                });
            }
            (Expr::Call(call), _)
                if self.names_builtin(&call.func, Known::Type)
                    && matches!(call.arguments.args[..], [Expr::NoneLiteral(_)]) =>
            {
                Class::Outside("NoneType".into())
            }
            (_, Some(Binding::Alias(file, aliased, _))) if depth < MAX_DEPTH => {
                return self.classes_elsewhere(file, aliased, found, depth);
            }
            (_, Some(Binding::Variable(variable)))
                if depth < MAX_DEPTH
                    && let Some((listed @ Expr::Tuple(_), _)) =
                        self.world.project.bindings(&variable, true).only_value =>
            {
                return self.classes_elsewhere(variable.file, listed, found, depth);
            }
            (_, Some(Binding::Class(class))) if self.world.project[class].tests_instances => {
                return Err(Fault::outside(self.span, "a metaclass decides this test, which is not modelled"));
            }
            (_, Some(Binding::Class(class))) if self.world.project.refuses_instance_tests(class) => {
                return Err(Fault::outside(
                    self.span,
                    "`isinstance` refuses a typed dict, and a protocol that is not `runtime_checkable`",
                ));
            }
            (_, Some(Binding::Class(class))) => Class::Project(class),
            (_, Some(Binding::Outside(name)))
                if Known::named(&name).is_some_and(|it| is_builtin_class(it) || it == Known::Range) =>
            {
                Class::Outside(name)
            }
            (_, Some(Binding::Outside(name)))
                if !self.world.is_static()
                    && (name.contains('.') || stubs::entity(&name) == Some(stubs::Entity::Class)) =>
            {
                Class::Outside(name)
            }
            _ => return self.unsupported("a test for a class that is computed"),
        };
        found.push(class);
        Ok(())
    }

    fn classes_elsewhere(
        &mut self,
        file: silu_ir::FileId,
        classes: &'a Expr,
        found: &mut Vec<Class>,
        depth: usize,
    ) -> Lowering<()> {
        let (span, inside) =
            (self.span, |body: &mut Self| body.outside_function(|body| body.classes_in(classes, found, depth + 1)));
        self.in_file(file, inside).map_err(|fault| Fault { span, ..fault })
    }

    /// Notes each expression whose class the function tests, with the classes.
    pub(super) fn note_class_tests(&mut self, code: &'a [ast::Stmt]) {
        let mentions = mentioned_in(code);
        let calls = mentions.calls.iter().filter(|call| silu_syntax::shapes::is_name(&call.func, "isinstance"));
        self.class_tests
            .extend(calls.filter_map(|call| Some((call.arguments.args.first()?, call.arguments.args.get(1)?))));
        for matching in mentions.patterns {
            let mut pending = Vec::from_iter(matching.cases.iter().map(|case| &case.pattern));
            while let Some(pattern) = pending.pop() {
                match pattern {
                    Pattern::MatchClass(class) => self.class_tests.push((&matching.subject, &class.cls)),
                    Pattern::MatchOr(choice) => pending.extend(&choice.patterns),
                    Pattern::MatchAs(capture) => pending.extend(capture.pattern.as_deref()),
                    _ => {}
                }
            }
        }
    }

    /// The value of the expression, with a member for each class that the function tests it for.
    pub(super) fn with_tested_classes(&mut self, expr: &'a Expr, value: Value) -> Lowering<Value> {
        if self.class_tests.is_empty() || !value.ty.members().iter().any(Ty::is_opaque) {
            return Ok(value);
        }
        let (mut classes, text) =
            (Vec::new(), |body: &Self, it: &Expr| body.world.text(body.span_of(it.range())).to_string());
        let is_own = |body: &Self, it: &Expr| {
            body.span.file == body.world.routine(body.id).span.file && text(body, it) == text(body, expr)
        };
        for (_, tested) in Vec::from_iter(self.class_tests.iter().copied().filter(|it| is_own(self, it.0))) {
            // What cannot be read is reported at the test.
            drop(self.classes_in(tested, &mut classes, 0));
        }
        let types = Vec::from_iter(classes.iter().flat_map(|class| self.types_of(class)));
        if types.is_empty() {
            return Ok(value);
        }
        let sifted = self.dispatch(&value, |body, member| {
            let (project, mut types) = (body.world.project, types.clone());
            // An instance of a class with stubs can only turn out to be of a subclass.
            if let Hint::Outside(name, _) = body.world.hint_of(&member.ty)
                && stubs::entity(&name).is_some()
                && !name.starts_with("typing.")
            {
                types.retain(|it| match it {
                    Ty::Object(class, _) => project[*class].outside_bases().any(|base| stubs::is_subclass(base, &name)),
                    Ty::Outside(_, hint) => {
                        matches!(&**hint, Hint::Outside(other, _) if *other != name && stubs::is_subclass(other, &name))
                    }
                    _ => false,
                });
            }
            if !member.ty.is_opaque() || crate::hints::is_unmodelled(&member.ty) || types.is_empty() {
                return Ok(member);
            }
            let any = body.op(if member.ty == Ty::Any { Op::Copy } else { Op::Cast }, &[&member], Ty::Any);
            body.first_instance(&any, &types, member)
        })?;
        self.note_same(&value, &sifted, Some(types));
        self.narrowed_here(sifted)
    }

    fn first_instance(&mut self, any: &Value, types: &[Ty], otherwise: Value) -> Lowering<Value> {
        let Some((ty, rest)) = types.split_first() else { return Ok(otherwise) };
        let is_this = self.any_is(any, ty)?;
        let held =
            |body: &mut Self| Ok(if *ty == Ty::None { Value::none() } else { body.op(Op::Cast, &[any], ty.clone()) });
        self.choose(&is_this, held, |body| body.first_instance(any, rest, otherwise))
    }

    /// `type(x) is int` and the like. Nothing for any other comparison.
    pub(super) fn exact_type_test(&mut self, test: &'a ast::ExprCompare) -> Option<Lowering<Value>> {
        let call = test.left.as_call_expr().filter(|call| self.names_builtin(&call.func, Known::Type))?;
        let ([subject], [], [op @ (CmpOp::Eq | CmpOp::Is | CmpOp::NotEq | CmpOp::IsNot)], [class]) =
            (&*call.arguments.args, &*call.arguments.keywords, &*test.ops, &*test.comparators)
        else {
            return None;
        };
        let class = self.top_level(class)?.known().filter(|it| is_builtin_class(*it) && *it != Known::Object)?;
        Some(self.expr(subject).and_then(|value| {
            if value.ty.members().iter().any(|it| {
                matches!(it, Ty::Dynamic | Ty::Tracked(..) | Ty::Wrapper(Wrapper::View(_), _))
                    || it.is_opaque()
                    || self.typed_dict_class(it).is_some()
                    || (*it == Ty::Float && self.world.slots.read(&self.world.stores_int_as_float.clone()).is_some())
            }) {
                return match self.world.is_open() {
                    true => value
                        .ty
                        .members()
                        .iter()
                        .try_for_each(|ty| self.refuse_unmodelled(&Value { ty: ty.clone(), ..Value::none() }))
                        .and_then(|()| self.undecided_test()),
                    false => self.unsupported("`type` of a value whose class is not known"),
                };
            }
            let members =
                Vec::from_iter(value.ty.members().iter().filter(|member| member.builtin_name() == class.name()));
            let holds = members.into_iter().try_fold(Value::bool(false), |so_far, member| {
                self.or(&so_far, |body| Ok(body.holds(&value, member)))
            })?;
            Ok(if matches!(op, CmpOp::Eq | CmpOp::Is) { holds } else { self.not(&holds) })
        }))
    }
}

/// Whether instances of exactly the first class are instances of the second. Nothing where the stubs cannot tell.
fn inherits(class: &str, base: &str) -> Option<bool> {
    let is_builtin = |name: &str| {
        name == "NoneType" || Known::named(name).is_some_and(|it| is_builtin_class(it) || it == Known::Range)
    };
    match (class, base) {
        _ if class == base => Some(true),
        ("bool", "int") => Some(true),
        _ if is_builtin(class) && is_builtin(base) => Some(false),
        _ if stubs::is_subclass(class, base) => Some(true),
        // An abstract class can claim others, by their methods or by `register`.
        _ if stubs::entity(base).is_none()
            || stubs::is_protocol(base)
            || base.starts_with("numbers.")
            || base == "typing.Callable"
            || base.starts_with("types.") =>
        {
            None
        }
        _ => (is_builtin(class) || stubs::entity(class).is_some()).then_some(false),
    }
}

fn names_classes(hint: &Hint) -> bool {
    match hint {
        Hint::Outside(name, items) if name == "tuple" => !items.is_empty() && items.iter().all(names_classes),
        Hint::Outside(name, _) => name == "type",
        Hint::Tuple(parts) | Hint::Union(parts) => parts.iter().all(names_classes),
        _ => matches!(hint, Hint::Type(_)),
    }
}

/// A class of the standard library that only inheritance makes an object an instance of.
fn is_plain_outside_class(name: &str) -> bool {
    stubs::entity(name) == Some(stubs::Entity::Class)
        && inherits("object", name) == Some(false)
        && !name.starts_with("typing.")
        && !matches!(name, "type" | "object")
}
