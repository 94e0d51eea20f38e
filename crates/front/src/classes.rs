//! Classes as records: their fields, their methods and how they are constructed.

use ruff_python_ast::{Expr, ExprAttribute, Stmt, StmtClassDef, StmtFunctionDef};
use ruff_text_size::Ranged;
use silu_ir::{FileId, FunctionId, Origin, RecordId, Span};

use crate::annotation::Context;
use crate::fault::{Fault, Lowering};
use crate::names::mentioned_in;
use crate::read::span_in;
use crate::signature::{DefaultValue, Parameter, is_literal};
use crate::ty::Ty;
use crate::world::{Source, World};

/// Special methods that change what constructing a record or touching a field means.
const INTRUSIVE_METHODS: [&str; 7] =
    ["__new__", "__del__", "__post_init__", "__getattr__", "__getattribute__", "__setattr__", "__delattr__"];

/// The special methods that lowering calls where dynamic values are allowed.
const FOLLOWED_METHODS: &str = "repr str bool len contains getitem setitem delitem eq ne lt le gt ge neg pos invert add \
    sub mul truediv floordiv mod pow and or xor lshift rshift radd rsub rmul rtruediv iadd isub imul";

pub struct Class<'a> {
    pub name: &'a str,
    pub file: FileId,
    pub def: &'a StmtClassDef,
    /// Why the class is not a record.
    pub refusal: Option<Fault>,
    pub is_dataclass: bool,
    /// A dataclass's constructor takes exactly these.
    pub fields: Vec<Parameter<'a>>,
    pub methods: Vec<(&'a str, FunctionId)>,
}

impl Class<'_> {
    pub fn method(&self, name: &str) -> Option<FunctionId> {
        self.methods.iter().rfind(|method| method.0 == name).map(|method| method.1)
    }

    pub fn field(&self, name: &str) -> Option<usize> {
        self.fields.iter().position(|field| field.name == name)
    }

    /// A special method that may give an operator or a builtin a meaning that lowering does not know of.
    pub fn special_method(&self, is_dynamic: bool) -> Option<&str> {
        let is_followed = |name: &str| is_dynamic && FOLLOWED_METHODS.split(' ').any(|it| name.trim_matches('_') == it);
        self.methods
            .iter()
            .map(|method| method.0)
            .find(|name| name.starts_with("__") && name.ends_with("__") && *name != "__init__" && !is_followed(name))
    }
}

impl<'a> World<'a> {
    pub fn usable_class(&self, record: RecordId, span: Span) -> Lowering<Ty> {
        let class = &self.classes[record.index()];
        match &class.refusal {
            Some(fault) => {
                Err(Fault::outside(span, format!("class '{}' is not a record: {}", class.name, fault.message)))
            }
            None => Ok(Ty::Record(record)),
        }
    }

    pub fn declare_class(&mut self, file: FileId, def: &'a StmtClassDef) -> RecordId {
        let record = RecordId(self.classes.len() as u32);
        let methods = def.body.iter().filter_map(Stmt::as_function_def_stmt).map(|method| {
            let (name, span) = (format!("{}.{}", def.name, method.name), span_in(file, method.name.range));
            (method.name.as_str(), self.add_routine(name, Origin::Method(record), span, Source::Def(method)))
        });
        let methods = methods.collect();
        let mut class =
            Class { name: &def.name, file, def, refusal: None, is_dataclass: false, fields: Vec::new(), methods };
        class.is_dataclass =
            !def.decorator_list.is_empty() || (class.method("__init__").is_none() && !self.is_python(file));
        class.refusal = self.refuse_class(&class).err();
        self.classes.push(class);
        record
    }

    fn refuse_class(&self, class: &Class<'a>) -> Lowering<()> {
        let def = class.def;
        let refuse = |range, what: &str| Err(Fault::unsupported(span_in(class.file, range), what));
        if !def.keywords().is_empty() || def.bases().iter().any(|base| !self.is_builtin(class.file, base, "object")) {
            return refuse(def.name.range, "inheritance");
        }
        if def.type_params.is_some() {
            return refuse(def.name.range, "a generic class");
        }
        for decorator in &def.decorator_list {
            let bare = match &decorator.expression {
                Expr::Call(call)
                    if call.arguments.keywords.iter().all(|option| option.arg.as_deref() == Some("slots")) =>
                {
                    &call.func
                }
                other => other,
            };
            if !self.is_builtin(class.file, bare, "dataclasses.dataclass") {
                return refuse(
                    decorator.range,
                    &format!("the decorator `{}`", self.text(span_in(class.file, decorator.range))),
                );
            }
        }
        let has_init = class.method("__init__").is_some();
        for stmt in &def.body {
            match stmt {
                Stmt::FunctionDef(method) if INTRUSIVE_METHODS.contains(&method.name.as_str()) => {
                    return refuse(method.name.range, &format!("`{}`", method.name));
                }
                Stmt::FunctionDef(_) if has_init && class.is_dataclass => {
                    return refuse(def.name.range, "`__init__` in a dataclass");
                }
                Stmt::AnnAssign(_) if !has_init && !class.is_dataclass => {
                    return refuse(stmt.range(), "a field with neither `__init__` nor `@dataclass`");
                }
                Stmt::AnnAssign(field)
                    if field.target.is_name_expr() && (!has_init || field.value.as_deref().is_none_or(is_literal)) => {}
                Stmt::Expr(docstring) if is_literal(&docstring.value) => {}
                Stmt::FunctionDef(_) | Stmt::Pass(_) => {}
                _ => return refuse(stmt.range(), "a class-level statement other than a field or a method"),
            }
        }
        Ok(())
    }

    /// Gives the class its fields and its methods their signatures, once every top-level name is declared.
    pub fn define_class(&mut self, record: RecordId) {
        if self.classes[record.index()].refusal.is_none() {
            match self.fields_of(record) {
                Ok(fields) => self.classes[record.index()].fields = fields,
                Err(fault) => self.classes[record.index()].refusal = Some(fault),
            }
        }
        for (_, method) in self.classes[record.index()].methods.clone() {
            self.define_signature(method);
        }
    }

    fn fields_of(&mut self, record: RecordId) -> Lowering<Vec<Parameter<'a>>> {
        let Class { file, def, name: class_name, .. } = self.classes[record.index()];
        let init = def.body.iter().filter_map(Stmt::as_function_def_stmt).rfind(|def| def.name.as_str() == "__init__");
        let declared = def.body.iter().filter_map(Stmt::as_ann_assign_stmt).filter_map(|field| {
            Some((field.target.as_name_expr()?.id.as_str(), Some(&*field.annotation), field.value.as_deref()))
        });
        let assigned = init.into_iter().flat_map(fields_set_by).map(|(name, annotation)| (name, annotation, None));
        let mut fields: Vec<Parameter<'a>> = Vec::new();
        for (name, annotation, default) in declared.chain(assigned) {
            if fields.iter().any(|field| field.name == name) {
                continue;
            }
            let span = span_in(file, def.name.range);
            if self.classes[record.index()].method(name).is_some() || (name.starts_with("__") && !name.ends_with("__"))
            {
                return Err(Fault::unsupported(
                    span,
                    format!("a field named '{name}', like a method or a private name,"),
                ));
            }
            let ty = match annotation {
                Some(annotation) => {
                    let annotated =
                        self.annotation(annotation, &Context::new(file, annotation, &format!("field '{name}'")))?;
                    let annotated = self.with_class_of_value(annotated, annotation, file, &def.body);
                    self.declared(annotated, true, file, None)
                }
                None => self.slots.fresh(),
            };
            let default = default.map(|value| match self.default_factory(file, value) {
                Some(factory) => DefaultValue::Factory(factory),
                None => {
                    let value = self.field_option(file, value, "default").unwrap_or(value);
                    self.default_value(value, &ty, span, format!("{class_name}.{name}"))
                }
            });
            let is_shared = matches!(default, Some(DefaultValue::Stored(_)))
                && self.slots.read(&ty).is_some_and(|ty| ty.members()[0].is_reference());
            if is_shared {
                return Err(Fault::type_error(
                    span,
                    format!("the field '{name}' has a mutable default; use `field(default_factory=...)`"),
                ));
            }
            if init.is_none() && default.is_none() && fields.last().is_some_and(|field| field.default.is_some()) {
                return Err(Fault::type_error(
                    span,
                    format!("the field '{name}' has no default, but follows one that has"),
                ));
            }
            fields.push(Parameter { default, ..Parameter::plain(name, ty) });
        }
        Ok(fields)
    }

    /// The argument of `field(option=...)`.
    fn field_option(&self, file: FileId, value: &'a Expr, option: &str) -> Option<&'a Expr> {
        let call = value.as_call_expr().filter(|call| self.is_builtin(file, &call.func, "dataclasses.field"))?;
        call.arguments.find_keyword(option).filter(|_| call.arguments.len() == 1).map(|keyword| &keyword.value)
    }

    fn default_factory(&self, file: FileId, value: &'a Expr) -> Option<&'a Expr> {
        let factory = self.field_option(file, value, "default_factory")?;
        ["list", "dict", "set"].iter().any(|name| self.is_builtin(file, factory, name)).then_some(factory)
    }
}

/// Each `self.name` that `__init__` assigns, with its annotation.
fn fields_set_by(init: &StmtFunctionDef) -> Vec<(&str, Option<&Expr>)> {
    let receiver = init.parameters.iter().next().map(|parameter| parameter.name().as_str());
    let on_receiver =
        |attribute: &ExprAttribute| attribute.value.as_name_expr().map(|name| name.id.as_str()) == receiver;
    let mentions = mentioned_in(&init.body);
    let annotation_of = |name: &str| {
        let targets_field =
            |target: &Expr| target.as_attribute_expr().is_some_and(|it| on_receiver(it) && it.attr.as_str() == name);
        mentions.annotations.iter().find(|assign| targets_field(&assign.target)).map(|assign| &*assign.annotation)
    };
    let stored = mentions.stored_attributes.iter().filter(|attribute| on_receiver(attribute));
    stored.map(|attribute| (attribute.attr.as_str(), annotation_of(attribute.attr.as_str()))).collect()
}
