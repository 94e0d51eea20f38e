//! A class's ancestors, and the attributes that it and its instances have.

use ruff_python_ast::Expr;

use super::annotations::fill;
use super::calls::{Call, Passed};
use super::items::{Function, Item, Reader};
use super::module::{self, Class, Symbol, elements, last_name};
use super::names::{Definition, Place};
use super::types::Type;

pub const PROPERTIES: &[&str] =
    &["property", "cached_property", "abstractproperty", "DynamicClassAttribute", "_magic_enum_attr"];

pub struct Lineage {
    pub parameters: Vec<Definition>,
    /// In resolution order from the class itself to `object`, with type arguments in terms of `parameters`.
    pub ancestors: Vec<(&'static Class, Vec<Type>)>,
    /// It inherits from `Any`.
    pub is_open: bool,
}

impl Class {
    pub fn is(&self, builtin: &str) -> bool {
        self.module == "builtins" && self.path == builtin
    }

    pub fn is_decorated(&self, name: &str) -> bool {
        self.node.decorator_list.iter().any(|decorator| last_name(&decorator.expression) == name)
    }

    pub fn is_protocol(&self) -> bool {
        self.node.bases().iter().any(|base| last_name(base) == "Protocol")
    }

    pub fn is_typed_dict(&'static self) -> bool {
        self.node.bases().iter().any(|base| {
            let neighbour = base.as_name_expr().and_then(|name| self.place().module.scope.get(name.id.as_str()));
            last_name(base) == "TypedDict" || matches!(neighbour, Some(Symbol::Class(base)) if base.is_typed_dict())
        })
    }

    pub fn is_enum(&'static self) -> bool {
        self.lineage().ancestors.iter().any(|(class, _)| class.module == "enum" && class.path == "Enum")
    }

    pub fn inherits(&'static self, base: &Class) -> bool {
        self.lineage().ancestors.iter().any(|(class, _)| *class == base)
    }

    fn place(&'static self) -> Place {
        Place { module: module::load(self.module).expect("a class comes from a module"), class: Some(self) }
    }

    pub fn own(&'static self, name: &str) -> Option<Definition> {
        let (name, symbol) = self.scope.get_key_value(name)?;
        Some(Definition { place: self.place(), name, symbol })
    }

    pub fn member(&'static self, name: &str) -> Option<Definition> {
        self.lineage().ancestors.iter().find_map(|(class, _)| class.own(name))
    }

    /// The type arguments of `base` in an instance of this class that has `arguments`.
    pub fn view(&'static self, arguments: &[Type], base: &'static Class) -> Option<Vec<(Definition, Type)>> {
        let lineage = self.lineage();
        let (_, inherited) = lineage.ancestors.iter().find(|(class, _)| *class == base)?;
        let values = fill(&lineage.parameters, arguments);
        Some(base.lineage().parameters.iter().copied().zip(inherited.iter().map(|it| it.apply(&values))).collect())
    }

    /// An instance whose type arguments are the class's own variables.
    pub fn generic(&'static self) -> Type {
        Type::Instance(self, self.lineage().parameters.iter().copied().map(Type::Variable).collect())
    }

    pub fn lineage(&'static self) -> &'static Lineage {
        self.lineage.get_or_init(|| self.trace())
    }

    fn trace(&'static self) -> Lineage {
        let (mut reader, place) = (Reader::default(), Place { class: None, ..self.place() });
        let (mut declared, mut bases) = (None, Vec::new());
        for base in self.node.bases() {
            match (last_name(base), base) {
                ("Generic" | "Protocol", Expr::Subscript(base)) => {
                    declared = Some(reader.annotations(place, elements(&base.slice)));
                }
                ("Generic" | "Protocol", _) => {}
                _ => bases.push(reader.annotation(place, base)),
            }
        }
        let parameters = Type::Tuple(declared.unwrap_or_else(|| bases.clone())).variables();
        let mut ancestors = vec![(self, parameters.iter().copied().map(Type::Variable).collect())];
        let mut is_open = false;
        for base in &bases {
            let Some((base, arguments)) = base.instance() else {
                is_open = true;
                continue;
            };
            is_open |= base.lineage().is_open;
            let values = fill(&base.lineage().parameters, &arguments);
            for (class, inherited) in &base.lineage().ancestors {
                // A shared ancestor goes after all that inherit from it, as in C3.
                let earlier = ancestors.iter().position(|(known, _)| known == class).map(|at| ancestors.remove(at));
                ancestors
                    .push(earlier.unwrap_or_else(|| (class, inherited.iter().map(|it| it.apply(&values)).collect())));
            }
        }
        if ancestors.len() == 1 && !self.is("object") {
            ancestors.extend(Type::named("object", Vec::new()).instance());
        }
        Lineage { parameters, ancestors, is_open }
    }
}

impl Reader {
    /// What `receiver.name` gives.
    pub fn attribute(&mut self, receiver: &Type, name: &str) -> Option<Item> {
        match receiver {
            Type::Any | Type::Unknown | Type::MaybeNone => return Some(Item::Value(Type::Any)),
            Type::Callable(..) if name == "__call__" => return Some(Item::Value(receiver.clone())),
            Type::Class(inner) => return self.class_attribute(inner.instance()?.0, name),
            Type::Union(members) => {
                let values = members.iter().map(|member| match self.attribute(member, name)? {
                    Item::Value(value) => Some(value),
                    _ => Some(Type::Any),
                });
                return Some(Item::Value(Type::union(values.collect::<Option<Vec<_>>>()?)));
            }
            _ => {}
        }
        let (class, arguments) = receiver.instance()?;
        let Some(definition) = class.member(name) else { return self.dynamic_attribute(receiver, class, name) };
        Some(match self.member(definition) {
            Item::Function(function) if function.is_decorated(PROPERTIES) => {
                // Its setter and deleter follow.
                let getter = Function { overloads: &function.overloads[..1], ..function };
                Item::Value(Call::new(&Passed::default()).method(receiver, getter).unwrap_or(Type::Any))
            }
            Item::Function(function) => Item::Method(receiver.clone(), function),
            // Whether a descriptor runs depends on where it is stored, which a stub does not say.
            Item::Value(Type::Instance(field, _)) if field.member("__get__").is_some() => Item::Value(Type::Any),
            Item::Value(value) => {
                let value = value.apply(&class.view(&arguments, definition.place.class?)?);
                let this = Type::Instance(class, arguments);
                Item::Value(
                    value.substitute(&mut |it| Some(if *it == Type::Receiver { this.clone() } else { Type::Any })),
                )
            }
            other => other,
        })
    }

    fn dynamic_attribute(&mut self, receiver: &Type, class: &'static Class, name: &str) -> Option<Item> {
        if class.lineage().is_open {
            return Some(Item::Value(Type::Any));
        }
        // Python looks special methods up on the class alone.
        let fallback = class.member("__getattr__").filter(|_| !name.starts_with("__"))?;
        let Item::Function(fallback) = self.definition(fallback) else { return None };
        let passed = Passed::positional(vec![Type::Literal(silu_ir::Constant::text(name))]);
        Call::new(&passed).method(receiver, fallback).map(Item::Value)
    }

    /// What `class.name` gives.
    pub fn class_attribute(&mut self, class: &'static Class, name: &str) -> Option<Item> {
        let instance = Type::Instance(class, Vec::new());
        let Some(definition) = class.member(name) else {
            let metaclass = if class.is_enum() { "enum.EnumMeta" } else { "type" };
            return match self.attribute(&Type::named(metaclass, Vec::new()), name)? {
                Item::Method(..) => Some(Item::Value(Type::Callable(Vec::new(), Type::Any.into()))),
                other => Some(other),
            };
        };
        match self.member(definition) {
            Item::Function(function) if function.is_decorated(PROPERTIES) => Some(Item::Value(Type::Any)),
            Item::Function(function) => Some(Item::Method(Type::Class(instance.into()), function)),
            _ => self.attribute(&instance, name),
        }
    }

    fn member(&mut self, definition: Definition) -> Item {
        match (definition.symbol, definition.place.class) {
            (Symbol::Variable { annotation, value: Some(_) }, Some(class))
                if annotation.is_none_or(|it| it.is_name_expr() && last_name(it) == "Final")
                    && !definition.name.starts_with('_')
                    && class.is_enum() =>
            {
                Item::Value(Type::Instance(class, Vec::new()))
            }
            _ => self.definition(definition),
        }
    }
}
