//! What a name, or a chain of attributes, stands for.

use ruff_python_ast::{Expr, ExprCall, StmtFunctionDef};

use super::memo::Memo;
use super::module::{Class, Symbol, last_name};
use super::names::{self, Definition, Place, Target};
use super::types::Type;

#[derive(Clone)]
pub enum Item {
    Module(String),
    Class(&'static Class),
    Function(Function),
    /// One read from an instance, or from a class if the type is a [`Type::Class`].
    Method(Type, Function),
    Value(Type),
    Alias(Type),
    Variable(Definition),
    /// A special form of `typing`, such as `Optional`.
    Form(&'static str),
}

#[derive(Clone, Copy)]
pub struct Function {
    pub place: Place,
    pub overloads: &'static [&'static StmtFunctionDef],
}

impl Function {
    pub fn is_decorated(&self, names: &[&str]) -> bool {
        self.overloads[0].decorator_list.iter().any(|decorator| names.contains(&last_name(&decorator.expression)))
    }
}

pub fn find(name: &str) -> Option<Item> {
    static ITEMS: Memo<Option<Item>> = Memo::new();
    ITEMS.get(name, || {
        let mut reader = Reader::default();
        let (root, parts) = names::root(name)?;
        let root = reader.target(root);
        parts.into_iter().try_fold(root, |item, part| reader.step(&item, part))
    })
}

/// Evaluates the expressions of stubs.
#[derive(Default)]
pub struct Reader {
    /// The definitions being read. One that mentions itself is cut there.
    active: Vec<Definition>,
}

impl Reader {
    /// Of a name or a dotted name.
    pub fn item(&mut self, place: Place, expression: &Expr) -> Option<Item> {
        match expression {
            Expr::Name(name) => {
                // A method called `list` does not hide the class from the annotations around it.
                let inner = place.class.and_then(|class| class.own(&name.id)).filter(|inner| match inner.symbol {
                    Symbol::Variable { annotation, .. } => annotation.is_some_and(|it| last_name(it) == "TypeAlias"),
                    symbol => matches!(symbol, Symbol::Class(_)),
                });
                let target = inner.map(Target::Definition).or_else(|| names::global(place.module, &name.id))?;
                Some(self.target(target))
            }
            Expr::Attribute(attribute) => {
                let owner = self.item(place, &attribute.value)?;
                self.step(&owner, &attribute.attr)
            }
            _ => None,
        }
    }

    fn step(&mut self, owner: &Item, name: &str) -> Option<Item> {
        match owner {
            Item::Module(module) => Some(self.target(names::member(module, name)?)),
            Item::Class(class) => self.class_attribute(class, name),
            Item::Value(Type::Union(members)) => {
                // Only a value that is not `None` has the attribute.
                let rest = members.iter().filter(|member| !matches!(member, Type::None | Type::MaybeNone));
                self.attribute(&Type::union(rest.cloned()), name)
            }
            Item::Value(value) => self.attribute(value, name),
            Item::Function(_) | Item::Method(..) | Item::Alias(_) | Item::Variable(_) | Item::Form(_) => None,
        }
    }

    fn target(&mut self, target: Target) -> Item {
        match target {
            Target::Module(module) => Item::Module(module),
            Target::Definition(definition) => self.definition(definition),
        }
    }

    pub fn definition(&mut self, definition: Definition) -> Item {
        let Definition { place, name, symbol } = definition;
        let is_typing = matches!(place.module.name, "typing" | "typing_extensions") && place.class.is_none();
        match symbol {
            _ if is_typing && matches!(name, "Any" | "Generic" | "TypedDict") => Item::Form(name),
            _ if place.module.name == "_typeshed" && name == "MaybeNone" => Item::Alias(Type::MaybeNone),
            Symbol::Variable { annotation: Some(form), .. } if is_typing && last_name(form) == "_SpecialForm" => {
                Item::Form(name)
            }
            Symbol::Class(class) => Item::Class(class),
            Symbol::Function(overloads) => Item::Function(Function { place, overloads }),
            Symbol::Variable { annotation, value } if !self.active.contains(&definition) => {
                self.active.push(definition);
                let item = self.variable(definition, *annotation, *value);
                self.active.pop();
                item
            }
            Symbol::Variable { .. } | Symbol::Import { .. } => Item::Value(Type::Unknown),
        }
    }

    /// What the right side of `a = b` or `a = b.c` stands for.
    pub fn alias_target(&mut self, definition: Definition) -> Option<Item> {
        let Symbol::Variable { annotation, value: Some(value) } = definition.symbol else { return None };
        if annotation.is_some_and(|it| it.is_subscript_expr() || !matches!(last_name(it), "TypeAlias" | "Final")) {
            return None;
        }
        let sibling = || definition.place.class?.own(&value.as_name_expr()?.id).filter(|it| *it != definition);
        match sibling() {
            Some(sibling) => Some(self.definition(sibling)),
            None => self.item(definition.place, value),
        }
    }

    fn variable(&mut self, definition: Definition, annotation: Option<&Expr>, value: Option<&Expr>) -> Item {
        let place = definition.place;
        if let Some(item) = self.alias_target(definition) {
            return item;
        }
        let qualifier = annotation.filter(|it| !it.is_subscript_expr()).map(last_name);
        match (annotation, qualifier, value) {
            (_, Some("TypeAlias"), Some(value)) | (None, _, Some(value @ (Expr::Subscript(_) | Expr::BinOp(_)))) => {
                Item::Alias(self.annotation(place, value))
            }
            (_, Some("Final"), Some(value)) => Item::Value(self.literal(place, value)),
            (Some(annotation), ..) => Item::Value(self.annotation(place, annotation)),
            (None, _, Some(Expr::Call(call))) => match (last_name(&call.func), &*call.arguments.args) {
                ("TypeVar" | "_TypeVar" | "ParamSpec" | "TypeVarTuple", _) => Item::Variable(definition),
                ("NewType", [_, base]) => Item::Alias(Type::Subset(self.annotation(place, base).into())),
                _ => Item::Value(Type::Unknown),
            },
            (None, _, Some(value)) => Item::Value(self.literal(place, value).widened()),
            (None, _, None) => Item::Value(Type::Unknown),
        }
    }
}

/// What the `TypeVar(...)` of a type variable says.
impl Definition {
    fn declaration(&self) -> Option<&'static ExprCall> {
        let Symbol::Variable { value, .. } = self.symbol else { return None };
        (*value)?.as_call_expr()
    }

    /// `bound` or `default`.
    pub fn option(&self, keyword: &str) -> Option<Type> {
        let value = &self.declaration()?.arguments.find_keyword(keyword)?.value;
        Some(Reader::default().annotation(self.place, value))
    }

    pub fn constraints(&self) -> Vec<Type> {
        let written = self.declaration().into_iter().flat_map(|call| call.arguments.args.iter().skip(1));
        written.map(|constraint| Reader::default().annotation(self.place, constraint)).collect()
    }

    pub fn is_contravariant(&self) -> bool {
        self.declaration().is_some_and(|call| call.arguments.find_keyword("contravariant").is_some())
    }
}
