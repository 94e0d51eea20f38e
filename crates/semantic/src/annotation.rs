//! Reads annotations. What cannot be read is `Any`.

use ruff_python_ast::{self as ast, Expr, Operator, TypeParam, UnaryOp};
use silu_ir::{Constant, FileId};
use silu_syntax::parse_annotation;
use silu_syntax::shapes::subscript_items;

use crate::names::{Phase, Query};
use crate::scope::Kind;
use crate::stubs::{self, Entity};
use crate::{Binding, ClassId, Def, Hint, Known, Project};

/// Aliases can double in size with each one.
const MAX_PARTS: usize = 300;

/// What the names in an annotation can see.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub file: FileId,
    pub class: Option<ClassId>,
    /// Those of a function or an alias, written in brackets after its name.
    pub type_parameters: Option<&'a ast::TypeParams>,
}

impl<'a> Context<'a> {
    pub fn of_file(file: FileId) -> Self {
        Self { file, class: None, type_parameters: None }
    }

    pub fn of_def(def: Def<'a>) -> Self {
        Self { file: def.file, class: def.class, type_parameters: def.syntax.type_params.as_deref() }
    }

    pub fn of_class(project: &Project<'a>, class: ClassId) -> Self {
        Self { class: Some(class), ..Self::of_file(project[class].file) }
    }
}

struct Reader<'p, 'a> {
    project: &'p Project<'a>,
    parts_left: usize,
    /// The aliases that are being read.
    aliases: Vec<&'a Expr>,
    qualifiers: Vec<Known>,
}

impl<'a> Project<'a> {
    pub fn hint(&self, annotation: &Expr, context: Context<'a>) -> Hint {
        self.reader().read(annotation, context)
    }

    /// Nothing for a bare `Final` or `ClassVar`, which leaves the type to the value.
    pub fn declared(&self, annotation: &Expr, context: Context<'a>) -> Option<Hint> {
        let mut reader = self.reader();
        let hint = reader.read(annotation, context);
        (hint != Hint::Any || reader.qualifiers.is_empty() || annotation.is_subscript_expr()).then_some(hint)
    }

    /// `ClassVar`, `NotRequired` and the like.
    pub fn qualifiers(&self, annotation: &Expr, context: Context<'a>) -> Vec<Known> {
        let mut reader = self.reader();
        reader.read(annotation, context);
        reader.qualifiers
    }

    fn reader(&self) -> Reader<'_, 'a> {
        Reader { project: self, parts_left: MAX_PARTS, aliases: Vec::new(), qualifiers: Vec::new() }
    }

    /// The names of a generic class's type variables, in order.
    pub fn type_parameters(&self, class: ClassId) -> Vec<String> {
        if let Some(spelled) = &self[class].def.type_params {
            return spelled.iter().map(|it| it.name().to_string()).collect();
        }
        let bases = self.base_hints(class);
        let is_list = |it: &&Hint| matches!(it, Hint::Outside(name, given) if !given.is_empty() && matches!(Known::named(name), Some(Known::Generic | Known::Protocol)));
        variables_in(bases.iter().find(is_list).map_or(&bases[..], std::slice::from_ref))
    }

    fn base_hints(&self, class: ClassId) -> Vec<Hint> {
        self[class].def.bases().iter().map(|base| self.hint(base, Context::of_class(self, class))).collect()
    }

    /// What the type variables of `owner` stand for in `class[arguments]`, which inherits from it.
    pub fn type_arguments(&self, class: ClassId, arguments: &[Hint], owner: ClassId) -> Vec<(String, Hint)> {
        let own = Vec::from_iter(self.type_parameters(class).into_iter().zip(arguments.iter().cloned()));
        let through = |base: Hint| match base.with_variables(&own) {
            Hint::Class(base, arguments) if self.is_subclass(base, owner) && !self.is_subclass(base, class) => {
                Some(self.type_arguments(base, &arguments, owner))
            }
            _ => None,
        };
        if class == owner { own } else { self.base_hints(class).into_iter().find_map(through).unwrap_or_default() }
    }

    /// An outside base, with the type arguments that the class gives it.
    pub fn outside_base(&self, class: ClassId, name: &str) -> Hint {
        let mut bases = self.ancestors(class).flat_map(|it| self.base_hints(it));
        bases.find(|it| matches!(it, Hint::Outside(found, _) if found == name)).unwrap_or_else(|| Hint::named(name))
    }
}

/// In the order of their first appearance.
fn variables_in(hints: &[Hint]) -> Vec<String> {
    let mut names = Vec::new();
    for hint in hints {
        let found = if let Hint::Variable(name, _) = hint { vec![name.clone()] } else { variables_in(hint.parts()) };
        names.extend(Vec::from_iter(found.into_iter().filter(|it| !names.contains(it))));
    }
    names
}

impl<'a> Reader<'_, 'a> {
    fn read(&mut self, expr: &Expr, context: Context<'a>) -> Hint {
        let Some(parts_left) = self.parts_left.checked_sub(1) else { return Hint::Any };
        self.parts_left = parts_left;
        let (head, arguments) = match expr {
            Expr::NoneLiteral(_) => return Hint::None,
            Expr::StringLiteral(quoted) => {
                return parse_annotation(quoted.value.to_str()).map_or(Hint::Any, |inner| self.read(&inner, context));
            }
            Expr::BinOp(union) if union.op == Operator::BitOr => {
                return Hint::union([self.read(&union.left, context), self.read(&union.right, context)]);
            }
            Expr::Name(name) if let Some(variable) = self.type_parameter(&name.id, context) => return variable,
            Expr::Subscript(subscript) => (&*subscript.value, Some(subscript_items(&subscript.slice))),
            _ => (expr, None),
        };
        let given = arguments.unwrap_or_default();
        match self.binding(head, context) {
            Some(Binding::Class(class)) => Hint::Class(class, self.all(given, context)),
            Some(Binding::Alias(file, aliased, type_parameters)) => {
                let hint = self.alias(aliased, Context { type_parameters, ..Context::of_file(file) });
                let spelled = type_parameters.map(|all| Vec::from_iter(all.iter().map(|it| it.name().to_string())));
                let names = spelled.unwrap_or_else(|| variables_in(std::slice::from_ref(&hint)));
                let given = self.all(given, context).into_iter().chain(std::iter::repeat(Hint::Any));
                hint.with_variables(&Vec::from_iter(names.into_iter().zip(given)))
            }
            Some(Binding::NewType(file, base)) => self.read(base, Context::of_file(file)),
            Some(Binding::TypeVariable(file, call)) => {
                let (context, arguments) = (Context::of_file(file), &call.arguments);
                let bound = match arguments.find_keyword("bound") {
                    Some(bound) => self.read(&bound.value, context),
                    None if arguments.args.len() > 1 => Hint::unknown_object(),
                    None => Hint::Any,
                };
                Hint::Variable(
                    arguments.args[0].as_string_literal_expr().map_or("", |it| it.value.to_str()).into(),
                    bound.into(),
                )
            }
            Some(Binding::Variable(variable))
                if let crate::Bindings { annotation: Some(marker), only_value: Some((aliased, _)), .. } =
                    self.project.bindings(&variable, false)
                    && self.project.known(variable.file, marker) == Some(Known::TypeAlias) =>
            {
                self.alias(aliased, Context::of_file(variable.file))
            }
            Some(Binding::Outside(name)) => self.outside(name, arguments, context),
            // A class of a module that is imported only if it is installed.
            None if let Expr::Attribute(member) = head
                && let Expr::Name(module) = &*member.value
                && self.binding(&member.value, context) == Some(Binding::Anything) =>
            {
                Hint::named(&format!("{}.{}", module.id, member.attr))
            }
            _ => Hint::Any,
        }
    }

    fn all(&mut self, exprs: &[Expr], context: Context<'a>) -> Vec<Hint> {
        exprs.iter().map(|expr| self.read(expr, context)).collect()
    }

    fn binding(&self, head: &Expr, context: Context<'a>) -> Option<Binding<'a>> {
        let inner = context.class.zip(head.as_name_expr()).and_then(|(class, name)| {
            match Project::live(self.project[class].scope.definitions(&name.id), Phase::Typing)[..] {
                [only] if let Kind::Class(inner) = only.kind => Some(Binding::Class(inner)),
                [only] if let Kind::Value(aliased @ (Expr::Subscript(_) | Expr::BinOp(_))) = only.kind => {
                    Some(Binding::Alias(context.file, aliased, None))
                }
                _ => None,
            }
        });
        inner.or_else(|| self.project.path(context.file, head, Query::TYPING))
    }

    fn type_parameter(&mut self, name: &str, context: Context<'a>) -> Option<Hint> {
        let of_class = context.class.and_then(|class| self.project[class].def.type_params.as_deref());
        let parameter = context
            .type_parameters
            .into_iter()
            .chain(of_class)
            .flat_map(|all| all.iter())
            .find(|it| it.name().as_str() == name)?;
        let TypeParam::TypeVar(variable) = parameter else { return Some(Hint::Any) };
        let bound = match variable.bound.as_deref() {
            Some(Expr::Tuple(_)) => Hint::unknown_object(),
            Some(bound) => self.read(bound, Context::of_file(context.file)),
            None => Hint::Any,
        };
        Some(Hint::Variable(name.into(), bound.into()))
    }

    /// A recursive alias is unfolded once inside itself. Below that it keeps its members that hold nothing, and the others
    /// are of an unknown class.
    fn alias(&mut self, aliased: &'a Expr, context: Context<'a>) -> Hint {
        let depth = self.aliases.iter().filter(|it| std::ptr::eq(**it, aliased)).count();
        // Aliases that refer to each other would unfold exponentially.
        let unfolded = usize::from(self.aliases.len() == depth);
        if depth > unfolded + 1 {
            return Hint::Any;
        }
        self.aliases.push(aliased);
        let hint = self.read(aliased, context);
        self.aliases.pop();
        let shallow = |member: &Hint| if member.parts().is_empty() { member.clone() } else { Hint::unknown_object() };
        if depth <= unfolded { hint } else { Hint::union(hint.members().iter().map(shallow)) }
    }

    fn outside(&mut self, name: String, arguments: Option<&[Expr]>, context: Context<'a>) -> Hint {
        let given = arguments.unwrap_or_default();
        let Some(known) = Known::named(&name) else {
            return match (!crate::library::contains(context.file)).then(|| stubs::entity(&name)).flatten() {
                Some(Entity::Alias(hint)) => hint,
                _ if let ([inner], Some(_)) = (given, crate::preconditions::shorthand(&name)) => {
                    self.read(inner, context)
                }
                _ if name == "typing.AnyStr" => Hint::Variable(name, Hint::unknown_object().into()),
                _ => Hint::Outside(name, self.all(given, context)),
            };
        };
        match (known, given) {
            (Known::AnyType | Known::Object | Known::Hashable | Known::Unpack | Known::TypeAlias, _) => Hint::Any,
            (Known::Never | Known::NoReturn, _) => Hint::Never,
            (Known::SelfType, _) => Hint::Receiver,
            (Known::LiteralString, _) => Hint::named("str"),
            (Known::TypeGuard | Known::TypeIs, _) => Hint::named("bool"),
            (Known::Optional, [inner]) => Hint::union([self.read(inner, context), Hint::None]),
            (Known::Union, [_, ..]) => Hint::union(self.all(given, context)),
            (Known::Literal, [_, ..]) => Hint::union(Vec::from_iter(given.iter().map(|it| self.literal(it, context)))),
            (Known::Annotated, [inner, ..]) => self.read(inner, context),
            (
                Known::Final
                | Known::ClassVar
                | Known::InitVar
                | Known::KeywordOnly
                | Known::Required
                | Known::NotRequired
                | Known::ReadOnly,
                _,
            ) => {
                self.qualifiers.push(known);
                given.first().map_or(Hint::Any, |inner| self.read(inner, context))
            }
            (Known::Type, [inner]) => Hint::Type(self.read(inner, context).into()),
            (Known::Tuple, [item, Expr::EllipsisLiteral(_)]) => Hint::Outside(name, vec![self.read(item, context)]),
            (Known::Tuple, _) if arguments.is_some() && !given.iter().any(|it| self.is_unpacked(it, context)) => {
                Hint::Tuple(self.all(given, context))
            }
            (Known::Tuple, _) => Hint::Outside(name, Vec::new()),
            (Known::CallableType, [_, result]) => Hint::Outside(name, vec![self.read(result, context)]),
            _ => Hint::Outside(name, self.all(given, context)),
        }
    }

    fn is_unpacked(&self, item: &Expr, context: Context<'a>) -> bool {
        item.is_starred_expr()
            || item
                .as_subscript_expr()
                .is_some_and(|it| self.project.known(context.file, &it.value) == Some(Known::Unpack))
    }

    fn literal(&mut self, value: &Expr, context: Context<'a>) -> Hint {
        let int = |expr: &Expr| expr.as_number_literal_expr()?.value.as_int()?.as_i64();
        Hint::Literal(vec![match value {
            Expr::StringLiteral(text) => Constant::text(text.value.to_str()),
            Expr::BytesLiteral(bytes) => Constant::Bytes(Vec::from_iter(bytes.value.bytes()).into()),
            Expr::BooleanLiteral(flag) => Constant::Bool(flag.value),
            _ if let Some(number) = int(value) => Constant::Int(number),
            Expr::UnaryOp(negated) if let (UnaryOp::USub, Some(number)) = (negated.op, int(&negated.operand)) => {
                Constant::Int(-number)
            }
            Expr::Attribute(member) if let Some(Binding::Class(class)) = self.binding(&member.value, context) => {
                return Hint::Members(class, vec![member.attr.to_string()]);
            }
            Expr::Attribute(_) => return Hint::unknown_object(),
            _ => return self.read(value, context),
        }])
    }
}
