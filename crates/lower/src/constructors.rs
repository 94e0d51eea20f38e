//! What calling a class takes: the parameters of its `__init__`, written or derived from its fields.

use crate::fault::{Fault, Lowering};
use crate::hints::Site;
use crate::signature::{DefaultValue, Parameter};
use crate::ty::Ty;
use crate::world::{Derived, Source, World};
use ruff_python_ast::Expr;
use silu_ir::{FunctionId, Passing};
use silu_semantic::{ClassId, ClassKind, Context, DataField, FieldDefault, Member, Variable};
use silu_syntax::shapes::is_literal;

impl<'a> World<'a> {
    /// The routine that initializes an instance, unless outside code or nothing at all does.
    pub fn initializer_of(&mut self, class: ClassId) -> Lowering<Option<FunctionId>> {
        let (project, span) = (self.project, self.project[class].span());
        if matches!(project.member(class, "__new__"), Some(Member::Method(_))) {
            return Err(Fault::unsupported(span, format!("`{}.__new__`", project[class].name)));
        }
        Ok(match project.member(class, "__init__") {
            Some(Member::Method(init)) => Some(self.declare(Source::Def(init))),
            Some(Member::Derived(owner)) => Some(self.declare(Source::Derived(owner, Derived::Init))),
            Some(Member::Unmodelled(what)) => return Err(Fault::unsupported(span, what)),
            None if project[class].kind == ClassKind::NamedTuple => {
                let tuple = project.ancestors(class).last().expect("a class is among its ancestors");
                Some(self.declare(Source::Derived(tuple, Derived::Init)))
            }
            None | Some(Member::Outside(_)) => None,
            Some(_) => return Err(Fault::unsupported(span, format!("the `__init__` of '{}'", project[class].name))),
        })
    }

    pub fn constructor_parameters(&mut self, class: ClassId) -> Lowering<Vec<Parameter<'a>>> {
        let Some(init) = self.initializer_of(class)? else { return Ok(Vec::new()) };
        let parameters = self.routine(init).signature.clone()?.parameters.clone();
        match parameters.split_first() {
            Some((first, rest)) if matches!(first.ty, Ty::Object(..)) => Ok(rest.into()),
            _ => Err(Fault::unsupported(self.routine(init).span, "an `__init__` without `self`")),
        }
    }

    /// A default is computed once, for the class that declares it and all its subclasses.
    fn field_default(&mut self, field: &DataField<'a>, value: &'a Expr, ty: &Ty) -> DefaultValue<'a> {
        let (owner, key) = (&self.project[field.owner], (field.owner, field.name));
        if let Some(variable) = self.variable_with_default(field).filter(|_| !is_literal(value)) {
            let global = self.global(&variable);
            return self.stored_default(global, ty);
        }
        if let Some(default) = self.globals.field_defaults.get(&key) {
            return *default;
        }
        let (scope, name) = ((owner.file, Some(field.owner)), format!("{}.{}", owner.name, field.name));
        let default = self.default_value(value, ty, scope, name);
        self.globals.field_defaults.insert(key, default);
        default
    }

    /// The class attribute of the field's name, if that always holds the field's default.
    pub fn variable_with_default(&self, field: &DataField<'a>) -> Option<Variable> {
        let Member::Variable(variable) = self.project.own_member(field.owner, field.name)? else { return None };
        self.project.bindings(&variable, false).only_value.map(|_| variable)
    }

    /// Those of the `__init__` that a dataclass gets.
    pub fn data_parameters(&mut self, class: ClassId) -> Lowering<Vec<Parameter<'a>>> {
        let (project, span, mut parameters) = (self.project, self.project[class].span(), Vec::<Parameter>::new());
        for field in project.data_fields(class).into_iter().filter(|it| it.in_init) {
            let (name, file) = (field.name, project[field.owner].file);
            let hint = self
                .with_receiver(&project.hint(field.annotation, Context::of_class(project, field.owner)), Some(class));
            let widened = match field.default {
                Some(FieldDefault::Value(value)) if self.ignores_annotations(file) && value.is_none_literal_expr() => {
                    self.admitting(&hint, file, value)
                }
                _ => hint.clone(),
            };
            let what = format!("field '{name}'");
            let ty = self.ty_of(&widened, Site { takes_functions: true, ..Site::of(file, field.annotation, &what) })?;
            let ty = self.declared(ty, true, file, None);
            let default = match field.default {
                None => None,
                Some(FieldDefault::Factory(factory)) => Some(DefaultValue::Factory(file, factory)),
                Some(FieldDefault::Value(Expr::List(_) | Expr::Dict(_) | Expr::Set(_)))
                    if project[class].dataclass.is_some() =>
                {
                    return Err(Fault::type_error(
                        span,
                        format!("the field '{name}' has a mutable default; use `field(default_factory=...)`"),
                    ));
                }
                Some(FieldDefault::Value(value)) => Some(self.field_default(&field, value, &ty)),
                Some(FieldDefault::Unknown) => {
                    return Err(Fault::unsupported(span, format!("an option of the field '{name}'")));
                }
            };
            let passing = if field.is_keyword_only { Passing::Keyword } else { Passing::Either };
            if passing == Passing::Either
                && default.is_none()
                && parameters.iter().any(|it| it.passing == passing && it.default.is_some())
            {
                return Err(Fault::type_error(
                    span,
                    format!("the field '{name}' has no default, but follows one that has"),
                ));
            }
            parameters.push(Parameter { name, ty, default, passing, hint });
        }
        parameters.sort_by_key(|it| it.passing == Passing::Keyword);
        Ok(parameters)
    }
}
