//! Constructing objects, and the methods that a dataclass or a named tuple gets.

use ruff_python_ast::Expr;
use silu_ir::{CheckKind, Constant, FunctionId, Op, Operand, Replay};
use silu_semantic::{ClassId, ClassKind, Context, FieldDefault, Hint, Known, Member};

use super::Body;
use super::call::{Arg, Call};
use super::emit::{Failure, Value};
use crate::fault::{Fault, Lowering};
use crate::signature::Signature;
use crate::ty::Ty;
use crate::world::{Derived, Source};

impl<'a> Body<'_, 'a> {
    pub(super) fn class_value(&mut self, class: ClassId) -> Lowering<Value> {
        self.world.fields.class_values.insert(class);
        Ok(Value {
            operand: Operand::Constant(Constant::Class(self.world.slots.catalog.class(class))),
            ty: Ty::Class(class),
        })
    }

    pub(super) fn class_of(&mut self, object: &Value) -> Lowering<Value> {
        match (&object.ty, &*self.classes_of(object)) {
            (_, [only]) => self.class_value(*only),
            (Ty::Object(class, _), classes) => {
                let found = self.op(Op::ClassOf, &[object], Ty::Class(*class));
                self.narrowed.insert(found.local(), classes.into());
                Ok(found)
            }
            _ => self.unsupported("the class of this value"),
        }
    }

    /// `hint` is the type of the place that the object goes to.
    pub(super) fn construct(&mut self, class: ClassId, call: &Call<'a>, hint: &Ty) -> Lowering<Value> {
        let (project, info) = (self.world.project, &self.world.project[class]);
        match info.kind {
            ClassKind::Enum(_) => return self.enum_by_value(class, call),
            ClassKind::TypedDict if self.world.is_closed() => return self.call_builtin("dict", call, &Ty::None),
            ClassKind::TypedDict if call.positional.is_empty() => return self.typed_dict(class, &call.keywords),
            ClassKind::TypedDict => return self.unsupported("a typed dict made from another mapping"),
            ClassKind::Protocol => return self.unsupported("calling a protocol"),
            _ if info.unmodelled.is_none() && project.is_abstract(class) && info.kind != ClassKind::Protocol => {
                return self.inapplicable(format!("Can't instantiate abstract class {}", info.def.name));
            }
            _ => {}
        }
        if let Some(object) = self.construct_through_new(class, call) {
            return object;
        }
        let Some(init) = self.world.initializer_of(class).map_err(|fault| Fault { span: self.span, ..fault })? else {
            return self.construct_without_init(class, call);
        };
        if let Source::Def(def) = self.world.routine(init).source {
            self.world.decorator_fault(def).map_or(Ok(()), Err)?;
        }
        let signature = self.signature_of(init)?;
        let parameters = signature.parameters.get(1..).unwrap_or_default();
        let values = self.evaluate_arguments(&info.def.name, parameters, call)?;
        self.check_receiver_is_unnamed(&signature.parameters, call, &values);
        let ty = Ty::Object(class, self.type_arguments_of(class, &signature, &values, hint).into());
        self.initialized(class, init, values, call.positional.len()).map(|object| Value { ty, ..object })
    }

    fn construct_without_init(&mut self, class: ClassId, call: &Call<'a>) -> Lowering<Value> {
        let object = self.blank(class);
        self.start_exception(&object, class, &[])?;
        match self.world.project.member(class, "__init__") {
            Some(member) => self.call_member(&object, "__init__", &member, call).map(|_| object),
            None if call.positional.is_empty() && call.keywords.is_empty() => Ok(object),
            None => self.type_error(format!("{}() takes no arguments", self.world.project[class].def.name)),
        }
    }

    pub(super) fn blank(&mut self, class: ClassId) -> Value {
        let object = self.op(Op::NewRecord, &[], Ty::object(class));
        self.world.fields.class_values.extend(self.world.project.is_abstract(class).then_some(class));
        self.narrowed.insert(object.local(), [class].into());
        self.start_builtin(&object, class, None);
        object
    }

    /// A new object, with a value for each parameter of its `__init__` but the first. So many were passed by position.
    fn initialized(
        &mut self,
        class: ClassId,
        init: FunctionId,
        values: Vec<Value>,
        positional: usize,
    ) -> Lowering<Value> {
        if self.world.is_plain_dataclass(class) {
            let fields = self.world.project.data_fields(class).into_iter().zip(values).map(|(field, value)| {
                let ty = self.declared_field(class, field.name)?.ty?;
                self.hand_over(value, &ty)
            });
            let fields = fields.collect::<Lowering<Vec<_>>>()?;
            return Ok(self.op(Op::NewRecord, &Vec::from_iter(&fields), Ty::object(class)));
        }
        if let Some(span) = self.world.built(class).early_use {
            let fault = Fault::outside(span, "`__init__` hands `self` on before it has set every field");
            match self.world.options.purpose {
                crate::Purpose::Prove => self.leave_open(&fault, Replay::Returns(Constant::Bool(true))),
                crate::Purpose::Interpret | crate::Purpose::Compile => return Err(fault),
            }
        }
        let object = self.blank(class);
        self.start_exception(&object, class, &values[..positional.min(values.len())])?;
        if let [text @ Value { ty: Ty::Str, .. }] = &values[..]
            && self.signature_of(init)?.parameters[1].default.is_none()
        {
            self.start_builtin(&object, class, Some(text));
        }
        let result = self.call_with(init, [object.clone()].into_iter().chain(values).collect())?;
        if result.ty != Ty::None && !result.is_dynamic() && self.flow.is_reachable() {
            let is_none = self.holds(&result, &Ty::None);
            self.check(&is_none, Failure::new(CheckKind::Type, "__init__() should return None"));
        }
        Ok(object)
    }

    /// From the place that the object goes to, or else from the constructor's arguments.
    fn type_arguments_of(&mut self, class: ClassId, init: &Signature<'a>, values: &[Value], place: &Ty) -> Vec<Hint> {
        let wanted = self.world.slots.read(place).and_then(|place| place.member_like(&Ty::object(class)).cloned());
        if let Some(Ty::Object(_, arguments)) = wanted.filter(|_| !self.world.slots.is_open(place)) {
            return arguments.to_vec();
        }
        let names = if self.world.is_open() { self.world.project.type_parameters(class) } else { Vec::new() };
        let is_own = matches!(init.parameters.first(), Some(first) if first.ty.shape() == Ty::object(class).shape());
        let mut found = Vec::new();
        for (parameter, value) in init.parameters.iter().skip(1).zip(values).filter(|_| is_own && !names.is_empty()) {
            match_variables(&parameter.hint, &self.world.hint_of(&value.ty), &mut found);
        }
        let argument = |name: &String| match Hint::union(found.iter().filter(|it| it.0 == *name).map(|it| it.1.clone()))
        {
            Hint::Never | Hint::None => Hint::Any,
            hint => hint,
        };
        names.iter().map(argument).collect()
    }

    /// The body of a constructor that a witness calls.
    pub(super) fn constructor(&mut self, class: ClassId, arguments: &[Value]) -> Lowering<Value> {
        match self.world.initializer_of(class)? {
            Some(init) => self.initialized(class, init, arguments.into(), arguments.len()),
            None => self.construct_without_init(class, &Call::default()),
        }
    }

    /// The body of the target for the `__init__` of `owner`.
    pub(super) fn constructor_of_any(&mut self, owner: ClassId, arguments: &[Value]) -> Lowering<Value> {
        let (project, init) = (self.world.project, self.world.project.member(owner, "__init__"));
        let mut classes =
            Vec::from_iter(project.instances(owner).into_iter().filter(|it| project.member(*it, "__init__") == init));
        classes.extend(classes.is_empty().then_some(owner));
        let class = self.narrow_to(&arguments[0], &classes);
        self.by_class(
            &class,
            |_, class| class,
            |body, class, _| body.constructor(*class, &arguments[1..]).map(|_| Value::none()),
        )
    }

    pub(super) fn call_derived_init(&mut self, owner: ClassId, call: &Call<'a>) -> Lowering<Value> {
        let init = self.world.declare(Source::Derived(owner, Derived::Init));
        self.call_function(init, call)
    }

    /// The body of a method that `@dataclass` writes.
    pub(super) fn derived(
        &mut self,
        class: ClassId,
        method: Derived,
        signature: &Signature<'a>,
        arguments: &[Value],
    ) -> Lowering<Value> {
        let (project, object) = (self.world.project, &arguments[0]);
        match method {
            Derived::Init => {
                let mut passed_on = Vec::new();
                for field in project.data_fields(class) {
                    let given = signature.parameters.iter().zip(arguments).skip(1).find(|it| it.0.name == field.name);
                    let ty = if field.is_init_only { Ty::None } else { self.declared_field(class, field.name)?.ty? };
                    let value = match (given, field.default) {
                        (Some((_, value)), _) => value.clone(),
                        (None, Some(FieldDefault::Factory(factory))) => {
                            self.made_by_factory(project[field.owner].file, factory, &ty)?
                        }
                        (None, Some(FieldDefault::Value(value))) if silu_syntax::shapes::is_literal(value) => {
                            self.in_file(project[field.owner].file, |body| body.expr(value))?
                        }
                        (None, Some(_)) => {
                            return self.unsupported(format!("the default of the field '{}'", field.name));
                        }
                        (None, None) => continue,
                    };
                    match project.member(class, field.name) {
                        _ if field.is_init_only => passed_on.push(value),
                        None | Some(Member::Variable(_)) if project.member(class, "__setattr__").is_none() => {
                            self.write_field(object, class, field.name, value)?
                        }
                        // The base is an exception's, or only names what a class of the library stands for.
                        None | Some(Member::Variable(_) | Member::Outside(_))
                            if !self.world.is_open()
                                && !matches!(project.member(class, "__setattr__"), Some(Member::Method(_))) =>
                        {
                            self.write_field(object, class, field.name, value)?
                        }
                        _ => {
                            return self.unsupported(format!(
                                "a field '{}' that the class also defines otherwise",
                                field.name
                            ));
                        }
                    }
                }
                let hook = project
                    .member(class, "__post_init__")
                    .filter(|it| project[class].dataclass.is_some() && !matches!(it, Member::Outside(_)));
                hook.map_or(Ok(Value::none()), |_| self.call_attribute(object, "__post_init__", &Call::of(&passed_on)))
                    .map(|_| Value::none())
            }
            Derived::Equal => {
                let (left, right) = (self.compared_fields(class, object)?, self.compared_fields(class, &arguments[1])?);
                self.all_equal(&left, &right)
            }
            Derived::Repr => {
                let mut parts = vec![self.by_class(
                    object,
                    |_, class| class,
                    |_, class, _| Ok(Value::text(&format!("{}(", project[*class].name))),
                )?];
                for (index, field) in
                    project.data_fields(class).iter().filter(|it| it.in_repr && !it.is_init_only).enumerate()
                {
                    let value = self.data_field(object, class, field.name)?;
                    parts.extend([
                        Value::text(&format!("{}{}=", if index > 0 { ", " } else { "" }, field.name)),
                        self.repr(&value)?,
                    ]);
                }
                parts.push(Value::text(")"));
                Ok(self.concatenate(parts))
            }
        }
    }

    fn data_field(&mut self, object: &Value, class: ClassId, name: &str) -> Lowering<Value> {
        if self.world.project[class].descendants.len() == 1 && self.world.built(class).sure.contains(name) {
            self.read_field(object, class, name)
        } else {
            self.get_attribute(object, name)
        }
    }

    pub(super) fn compared_fields(&mut self, class: ClassId, object: &Value) -> Lowering<Vec<Value>> {
        let fields =
            self.world.project.data_fields(class).into_iter().filter(|it| it.in_comparison && !it.is_init_only);
        fields.map(|field| self.data_field(object, class, field.name)).collect()
    }

    fn has_state(&mut self, factory: &'a Expr) -> bool {
        match factory {
            Expr::Call(call) if self.top_level(&call.func).and_then(|it| it.known()) == Some(Known::Partial) => {
                let keywords = call.arguments.keywords.iter().map(|it| &it.value);
                call.arguments.args.iter().chain(keywords).any(|it| !it.is_name_expr() && !it.is_literal_expr())
            }
            _ => !factory.is_lambda_expr() && super::call::may_act(factory),
        }
    }

    pub(super) fn made_by_factory(&mut self, file: silu_ir::FileId, factory: &'a Expr, hint: &Ty) -> Lowering<Value> {
        self.in_file(file, |body| {
            body.at(ruff_text_size::Ranged::range(factory), |body| {
                body.outside_function(|body| match factory {
                    Expr::Lambda(lambda) if lambda.parameters.is_none() => body.expr_for(&lambda.body, hint),
                    // CPython evaluates it once, and this does for each use.
                    _ if body.has_state(factory) => body.unsupported("a factory that is the result of a call"),
                    _ => body.call(factory, &Call::default(), hint),
                })
            })
        })
    }

    /// Objects can be recursive, so these methods are functions of their own.
    pub(super) fn call_derived(&mut self, class: ClassId, method: Derived, objects: &[&Value]) -> Lowering<Value> {
        let id = self.world.declare(Source::Derived(class, method));
        let objects = objects.iter().map(|it| {
            if it.ty.shape() == Ty::object(class).shape() {
                (*it).clone()
            } else {
                self.op(Op::Cast, &[it], Ty::object(class))
            }
        });
        let objects = Vec::from_iter(objects);
        Ok(self.emit_call(id, &objects, if method == Derived::Repr { Ty::Str } else { Ty::Bool }))
    }

    /// A method that a named tuple or a typed dict has from its builtin class. Nothing for any other class.
    pub(super) fn builtin_method(
        &mut self,
        class: ClassId,
        object: &Value,
        name: &str,
        call: &Call<'a>,
    ) -> Option<Lowering<Value>> {
        match (self.world.project[class].kind, name) {
            (ClassKind::NamedTuple, "_replace") if call.positional.is_empty() => {
                Some(self.replaced(object, &call.keywords))
            }
            (ClassKind::TypedDict, _) => Some(self.typed_dict_method(object, name, call)),
            _ => self.named_tuple_method(class, object, name, call),
        }
    }

    /// `dataclasses.replace`, and a named tuple's `_replace`.
    pub(super) fn replaced(&mut self, object: &Value, changes: &[(&'a str, Arg<'a>)]) -> Lowering<Value> {
        let changes = self.spelled_out(&Call { positional: Vec::new(), keywords: changes.into() })?;
        if changes.is_spread() && !self.world.is_closed() {
            return self.unsupported("`**` in a call of `replace`");
        }
        let changes = self.evaluated_if(true, &changes)?;
        self.dispatch(object, |body, object| match object.ty {
            Ty::Object(..) => body.by_class(
                &object,
                |_, class| class,
                |body, class, object| {
                    let (fields, mut call) = (body.world.project.data_fields(*class), changes.clone());
                    if fields.is_empty() || fields.iter().any(|it| it.is_init_only) {
                        return body.unsupported("`replace` on such a class");
                    }
                    for field in fields
                        .iter()
                        .filter(|it| it.in_init && changes.keywords.iter().all(|change| change.0 != it.name))
                    {
                        call.keywords.push((field.name, Arg::Value(body.get_attribute(&object, field.name)?)));
                    }
                    if call.is_spread() {
                        call.keywords.rotate_left(changes.keywords.len());
                        call.keywords = vec![("", Arg::Value(body.gathered_keywords(&call.keywords)?))];
                    }
                    // A field may hold what its parameter does not admit.
                    let project = body.world.project;
                    let only_stores = project.member(*class, "__init__") == Some(Member::Derived(*class))
                        && ["__post_init__", "__new__", "__setattr__"]
                            .iter()
                            .all(|it| project.member(*class, it).is_none());
                    let is_stored = |name: &str| {
                        fields.iter().any(|it| it.in_init && it.name == name)
                            && matches!(project.member(*class, name), None | Some(Member::Variable(_)))
                    };
                    if !body.world.is_open()
                        || !only_stores
                        || body.world.is_plain_dataclass(*class)
                        || call.keywords.len() != fields.len()
                        || !call.keywords.iter().all(|it| is_stored(it.0))
                    {
                        return body.construct(*class, &call, &Ty::None);
                    }
                    let copy = body.blank(*class);
                    for (name, value) in &call.keywords {
                        body.argument(value).and_then(|it| body.write_field(&copy, *class, name, it))?;
                    }
                    Ok(copy)
                },
            ),
            _ if body.world.is_closed() => body.inapplicable("replace() should be called on dataclass instances"),
            _ => body.unsupported("`replace` on such a value"),
        })
    }

    /// The type of a member of a protocol or an abstract class.
    pub(super) fn declared_result(&self, def: silu_semantic::Def<'a>) -> Hint {
        let hint =
            def.syntax.returns.as_deref().map_or(Hint::Any, |it| self.world.project.hint(it, Context::of_def(def)));
        let hint = self.world.with_receiver(&hint, def.class);
        if def.syntax.is_async {
            Hint::Outside("typing.Coroutine".into(), vec![Hint::Any, Hint::Any, hint])
        } else {
            hint
        }
    }
}

/// Adds what each type variable of the pattern would have to stand for.
fn match_variables(pattern: &Hint, given: &Hint, found: &mut Vec<(String, Hint)>) {
    match (pattern, given) {
        (Hint::Variable(name, _), _) => found.push((name.clone(), given.clone())),
        (Hint::Outside(_, parts), Hint::Outside(_, others)) | (Hint::Tuple(parts), Hint::Tuple(others))
            if parts.len() == others.len() =>
        {
            parts.iter().zip(others).for_each(|(part, other)| match_variables(part, other, found))
        }
        (Hint::Outside(_, parts), Hint::Tuple(items)) if parts.len() == 1 => {
            items.iter().for_each(|item| match_variables(&parts[0], item, found))
        }
        _ => pattern.parts().iter().for_each(|part| match_variables(part, &Hint::Any, found)),
    }
}
