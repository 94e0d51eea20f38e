//! Functions and methods: which of them a report lists, and what their decorators make of them.

use std::hash::{Hash, Hasher};

use ruff_python_ast::{Decorator, Expr, Stmt, StmtFunctionDef};
use silu_ir::{FileId, Span};
use silu_syntax::shapes::{first_parameter, is_literal, is_name, is_placeholder};
use silu_syntax::span_in;

use crate::scope::Place;
use crate::{Binding, ClassId, ClassKind, Known, Project};

/// A `def`, known by its place.
#[derive(Clone, Copy, Debug)]
pub struct Def<'a> {
    pub file: FileId,
    /// For its signature. What is inside is read through [`Self::body`], which keeps caches right.
    pub syntax: &'a StmtFunctionDef,
    /// The class whose body it stands in.
    pub class: Option<ClassId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MethodKind {
    /// A static method, or a function outside any class.
    Static,
    Instance,
    Class,
    Getter,
    CachedGetter,
    Setter,
    Deleter,
}

#[derive(Clone, Copy)]
pub struct Traits<'a> {
    pub kind: MethodKind,
    /// A subclass has to define it: it is marked so, or is a protocol's and has no code.
    pub is_abstract: bool,
    /// By `functools.cache` or `lru_cache`.
    pub is_cached: bool,
    /// The first decorator whose effect is not known, with whether it is outside code.
    pub unknown_decorator: Option<(&'a Decorator, bool)>,
    /// That one and all below it, if each is a function or a class of the project.
    pub wrappers: &'a [Decorator],
    /// The decorators whose effect is not known, if they stand together and above any cache or manager. A run calls them.
    pub applied: &'a [Decorator],
    /// By `contextlib.contextmanager` or its twin for `async`.
    pub is_manager: bool,
}

impl Def<'_> {
    /// Of its name.
    pub fn span(&self) -> Span {
        span_in(self.file, self.syntax.name.range)
    }
}

impl PartialEq for Def<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.span() == other.span()
    }
}

impl Eq for Def<'_> {}

impl Hash for Def<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.span().hash(state);
    }
}

impl<'a> Project<'a> {
    /// Every `def` at module or class level but the `@overload` stubs, with whether importing the file surely runs it.
    pub fn defs(&self, file: FileId) -> impl Iterator<Item = (Def<'a>, bool)> {
        let defs = self.scope(file).defs.iter().filter(|(def, _)| !is_overload(def.syntax));
        defs.map(|(def, place)| (*def, *place == Place::Always))
    }

    /// `f`, `Class.method` or `Class.name.setter`.
    pub fn name_of(&self, def: Def<'a>) -> String {
        let owner = def.class.map_or(String::new(), |class| format!("{}.", self[class].name));
        let role = match self.traits(def).kind {
            MethodKind::Setter => ".setter",
            MethodKind::Deleter => ".deleter",
            _ => "",
        };
        format!("{owner}{}{role}", def.syntax.name)
    }

    /// Whether later code gives the function's name to something else, so that a verdict on its body would mislead.
    pub fn is_replaced(&self, def: Def<'a>) -> bool {
        use crate::scope::Kind;
        let (traits, name) = (self.traits(def), def.syntax.name.to_string());
        let scope = def.class.map_or(self.scope(def.file), |class| &self[class].scope);
        let replaces = |it: &crate::scope::Definition| match (it.kind, it.place) {
            (Kind::Delete, _) => false,
            (_, Place::InFunction) => true,
            (Kind::Def(_), place) if place != Place::Always => false,
            (_, place) => place != Place::InMain && it.stmt.start() > def.syntax.range.end(),
        };
        matches!(traits.kind, MethodKind::Instance | MethodKind::Static | MethodKind::Class)
            && traits.unknown_decorator.is_none()
            && (Self::live(scope.definitions(&name), crate::names::Phase::Running).iter().any(replaces)
                || self.changes_from_elsewhere(&crate::Variable { file: def.file, class: def.class, name }).1)
    }

    pub fn traits(&self, def: Def<'a>) -> Traits<'a> {
        let kind = match def.syntax.name.as_str() {
            _ if def.class.is_none() => MethodKind::Static,
            "__new__" | "__init_subclass__" | "__class_getitem__" => MethodKind::Class,
            _ => MethodKind::Instance,
        };
        let in_protocol = def.class.is_some_and(|class| self[class].kind == ClassKind::Protocol);
        let is_abstract = in_protocol && is_placeholder(def.body());
        let mut traits = Traits {
            kind,
            is_abstract,
            is_cached: false,
            unknown_decorator: None,
            wrappers: &[],
            applied: &[],
            is_manager: false,
        };
        let is_in_library = crate::library::contains(def.file) && def.class.is_none();
        let decorators = if is_in_library { &[] } else { &def.syntax.decorator_list[..] };
        for (position, decorator) in decorators.iter().enumerate() {
            let call = decorator.expression.as_call_expr();
            let head = call.map_or(&decorator.expression, |call| &call.func);
            let has_plain_options = call.is_none_or(|call| {
                call.arguments.args.iter().chain(call.arguments.keywords.iter().map(|it| &it.value)).all(is_literal)
            });
            let accessor =
                head.as_attribute_expr().filter(|it| def.class.is_some() && is_name(&it.value, &def.syntax.name));
            let binding = self.lookup_path(def.file, head);
            match (accessor.map(|it| it.attr.as_str()), binding.as_ref().and_then(Binding::known)) {
                (Some("setter"), _) => traits.kind = MethodKind::Setter,
                (Some("deleter"), _) => traits.kind = MethodKind::Deleter,
                (_, Some(Known::StaticMethod)) if def.class.is_some() => traits.kind = MethodKind::Static,
                (_, Some(Known::ClassMethod)) if def.class.is_some() => traits.kind = MethodKind::Class,
                (_, Some(Known::Property)) if traits.kind == MethodKind::Instance => traits.kind = MethodKind::Getter,
                (_, Some(Known::CachedProperty)) if def.class.is_some() => traits.kind = MethodKind::CachedGetter,
                (_, Some(Known::AbstractMethod)) => traits.is_abstract = true,
                (_, Some(Known::Cache | Known::LruCache))
                    if (has_plain_options || self.sources.is_script)
                        && !def.syntax.is_async
                        && !silu_syntax::names::bound_in(def.body()).yields
                        && !def.syntax.returns.as_deref().is_some_and(names_iterator) =>
                {
                    traits.is_cached = true
                }
                (_, Some(Known::FinalDecorator | Known::Override | Known::NoTypeCheck | Known::Spec)) => {}
                (_, Some(Known::Ensure)) if call.is_some() => {}
                (_, None) if self.contracts(def).iter().any(|it| it.decorator.range == decorator.range) => {}
                (_, Some(Known::Deprecated | Known::DeprecatedBackport)) if call.is_some() && has_plain_options => {}
                // What other decorators make of a function may take no attributes.
                _ if call.is_none()
                    && binding.as_ref().is_some_and(|it| only_marks(it, position + 1 == decorators.len())) => {}
                (_, Some(Known::Wraps)) if call.is_some_and(|it| matches!(&*it.arguments.args, [Expr::Name(_)])) => {}
                (_, Some(Known::ContextManager | Known::AsyncContextManager))
                    if call.is_none() && !traits.is_manager =>
                {
                    traits.is_manager = true
                }
                _ => {
                    let rest = &decorators[position..];
                    if traits.unknown_decorator.is_none()
                        && !traits.is_cached
                        && !traits.is_manager
                        && rest.iter().all(|it| self.is_own_decorator(def.file, it))
                    {
                        traits.wrappers = rest;
                    }
                    let first = decorators.iter().position(|it| traits.applied.first() == Some(it)).unwrap_or(position);
                    let follows = first + traits.applied.len() == position
                        && traits.applied.is_empty() == traits.unknown_decorator.is_none();
                    traits.applied = if follows && !traits.is_cached && !traits.is_manager {
                        &decorators[first..=position]
                    } else {
                        &[]
                    };
                    let is_outside = matches!(&binding, Some(Binding::Outside(name)) if name.contains('.'));
                    if traits.unknown_decorator.is_none_or(|(_, was_outside)| was_outside && !is_outside) {
                        traits.unknown_decorator = Some((decorator, is_outside));
                    }
                }
            }
        }
        traits
    }

    fn is_own_decorator(&self, file: FileId, decorator: &Decorator) -> bool {
        let head = decorator.expression.as_call_expr().map_or(&decorator.expression, |call| &call.func);
        matches!(self.lookup_path(file, head), Some(Binding::Function(_) | Binding::Class(_)))
    }
}

/// Only by its spelling, since resolving a name needs to know this.
pub(crate) fn is_overload(def: &StmtFunctionDef) -> bool {
    def.decorator_list.iter().any(|decorator| match &decorator.expression {
        Expr::Name(name) => name.id == "overload",
        Expr::Attribute(attribute) => attribute.attr.as_str() == "overload",
        _ => false,
    })
}

fn names_iterator(annotation: &Expr) -> bool {
    let mentions = silu_syntax::names::mentioned_by(annotation);
    let mut names = mentions.names.iter().copied().chain(mentions.attributes.iter().map(|it| it.attr.as_str()));
    names.any(|it| matches!(it, "Generator" | "Iterable" | "Iterator"))
}

/// Whether the decorator returns the function that it is given, with at most some constants as new attributes.
fn only_marks(decorator: &Binding, may_assign: bool) -> bool {
    let def = match decorator {
        Binding::Function(def) => def.whole(),
        Binding::Functions(all) => return all.iter().all(|it| only_marks(it, may_assign)),
        other => return other.known() == Some(Known::Override),
    };
    let (Some(function), Some((Stmt::Return(returned), before))) = (first_parameter(def), def.body.split_last()) else {
        return false;
    };
    let is_mark = |target: &Expr| {
        target.as_attribute_expr().is_some_and(|it| is_name(&it.value, function) && !it.attr.starts_with("__"))
    };
    let is_harmless = |stmt: &Stmt| match stmt {
        Stmt::Assign(assign) => may_assign && is_literal(&assign.value) && assign.targets.iter().all(is_mark),
        other => is_placeholder(std::slice::from_ref(other)),
    };
    def.parameters.len() == 1
        && def.decorator_list.is_empty()
        && !def.is_async
        && returned.value.as_deref().is_some_and(|it| is_name(it, function))
        && before.iter().all(is_harmless)
}
