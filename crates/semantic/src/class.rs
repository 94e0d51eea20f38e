//! Classes: their bases, their method resolution order, their subclasses, and what kind of class each is.

use std::ops::Index;

use ruff_python_ast::{Expr, StmtClassDef};
use ruff_text_size::Ranged;
use silu_ir::{FileId, Span};
use silu_syntax::names::{mentioned_by, mentioned_in};
use silu_syntax::span_in;

use crate::dataclass::Options;
use crate::decorators::Hooks;
use crate::names::Query;
use crate::scope::{Kind, Place, Scope};
use crate::{Binding, DataField, Known, Project};

/// No real hierarchy is deeper, and one that refers to itself would have no end.
const MAX_DEPTH: usize = 60;
const FLAG: &str = "enum.Flag";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClassId(pub u32);

pub struct Class<'a> {
    pub id: ClassId,
    pub file: FileId,
    pub def: &'a StmtClassDef,
    /// After those of the classes around it.
    pub name: String,
    pub outer: Option<ClassId>,
    pub kind: ClassKind,
    /// The class itself, then its bases. Those that add nothing, such as `object` and `ABC`, are left out.
    pub mro: Vec<Base>,
    /// The class itself and all that inherit from it, in sorted order.
    pub descendants: Vec<ClassId>,
    /// The first of the classes that inheritance connects with this one.
    pub family: ClassId,
    pub dataclass: Option<Options>,
    /// By `functools.total_ordering`.
    pub derives_ordering: bool,
    /// Its metaclass is `ABCMeta`, so abstract methods keep it from having instances.
    pub enforces_abstract: bool,
    /// What may give the class, or one of its bases, any behaviour at all: a metaclass, a decorator, and so on.
    pub unmodelled: Option<String>,
    /// Its own decorators, and the `__init_subclass__` of its bases.
    pub hooks: Hooks<'a>,
    /// A metaclass decides what `isinstance` says of it.
    pub tests_instances: bool,
    pub(crate) scope: Scope<'a>,
    pub(crate) data_fields: Option<Vec<DataField<'a>>>,
    place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ClassKind {
    Plain,
    /// With the builtin class that its members also are, if any.
    Enum(Option<Known>),
    NamedTuple,
    TypedDict,
    Protocol,
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub enum Base {
    Project(ClassId),
    Outside(String),
}

impl ClassId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl<'a> Index<ClassId> for Project<'a> {
    type Output = Class<'a>;

    fn index(&self, id: ClassId) -> &Class<'a> {
        &self.classes[id.index()]
    }
}

impl<'a> Class<'a> {
    /// What depends on other names is filled in once every file has its scope.
    pub(crate) fn new(
        id: ClassId,
        file: FileId,
        def: &'a StmtClassDef,
        outer: Option<(ClassId, String)>,
        place: Place,
    ) -> Self {
        Self {
            id,
            file,
            def,
            name: outer.iter().map(|it| format!("{}.", it.1)).chain([def.name.to_string()]).collect(),
            outer: outer.map(|it| it.0),
            kind: ClassKind::Plain,
            mro: Vec::new(),
            descendants: Vec::new(),
            family: id,
            dataclass: None,
            derives_ordering: false,
            enforces_abstract: false,
            unmodelled: (place == Place::InFunction).then(|| format!("the class '{}' inside a function", def.name)),
            hooks: Hooks::default(),
            tests_instances: false,
            scope: Scope::default(),
            data_fields: None,
            place,
        }
    }

    /// Of its name.
    pub fn span(&self) -> Span {
        span_in(self.file, self.def.name.range)
    }

    /// Whether importing its file surely defines it.
    pub fn is_defined(&self) -> bool {
        self.place == Place::Always
    }

    pub fn outside_bases(&self) -> impl Iterator<Item = &str> {
        self.mro.iter().filter_map(|base| if let Base::Outside(name) = base { Some(name.as_str()) } else { None })
    }
}

impl<'a> Project<'a> {
    pub fn classes(&self) -> &[Class<'a>] {
        &self.classes
    }

    /// The class and its bases in the project, in resolution order.
    pub fn ancestors(&self, class: ClassId) -> impl DoubleEndedIterator<Item = ClassId> {
        self[class].mro.iter().filter_map(|base| if let Base::Project(id) = base { Some(*id) } else { None })
    }

    /// Whether it is an `IntEnum`, whose members print as their values, as opposed to an `Enum` with `int` as a base.
    pub fn is_int_enum(&self, class: ClassId) -> bool {
        self.ancestors(class)
            .any(|it| self[it].def.bases().iter().any(|base| self.known(self[it].file, base) == Some(Known::IntEnum)))
    }

    pub fn refuses_instance_tests(&self, class: ClassId) -> bool {
        let Class { kind, file, def, .. } = self[class];
        let is_checkable =
            def.decorator_list.iter().any(|it| self.known(file, &it.expression) == Some(Known::RuntimeCheckable));
        kind == ClassKind::TypedDict || kind == ClassKind::Protocol && !is_checkable
    }

    pub fn is_subclass(&self, class: ClassId, base: ClassId) -> bool {
        self[base].descendants.binary_search(&class).is_ok()
    }

    /// Whether one object can be an instance of both.
    pub fn are_related(&self, first: ClassId, second: ClassId) -> bool {
        self[first].family == self[second].family
            && self[first].descendants.iter().any(|it| self.is_subclass(*it, second))
    }

    /// The classes that an object declared as this one can have. An abstract class counts only if the project has no
    /// subclass of it, and then stands for the subclasses outside.
    pub fn instances(&self, class: ClassId) -> Vec<ClassId> {
        let exists = |it: &ClassId| *it == class || self[*it].place < Place::Typing;
        let can_be_made = |it: &ClassId| self[*it].descendants.len() == 1 || !self.is_abstract(*it);
        let instances = Vec::from_iter(self[class].descendants.iter().copied().filter(exists).filter(can_be_made));
        if instances.is_empty() { vec![class] } else { instances }
    }

    pub(crate) fn link_classes(&mut self) {
        (0..self.classes.len() as u32).for_each(|id| self.link(ClassId(id), 0));
        let mut leaders: Vec<usize> = (0..self.classes.len()).collect();
        for id in (0..self.classes.len() as u32).map(ClassId) {
            for base in Vec::from_iter(self.ancestors(id)) {
                self.classes[base.index()].descendants.push(id);
                unite(&mut leaders, base.index(), id.index());
            }
        }
        for (index, class) in self.classes.iter_mut().enumerate() {
            class.family = ClassId(leader(&mut leaders, index) as u32);
        }
        for base in self.bases_of_unknown_classes() {
            let why = format!("a subclass of '{}' whose bases are computed", self[base].name);
            for class in self[base].descendants.clone() {
                self.classes[class.index()].unmodelled.get_or_insert_with(|| why.clone());
            }
        }
    }

    /// The classes that a computed base, or a call `type(name, bases, members)`, may stand for.
    fn bases_of_unknown_classes(&self) -> Vec<ClassId> {
        let written = self.classes.iter().flat_map(|it| it.def.bases().iter().map(move |base| (it, base)));
        let is_computed = |(class, base): &(&Class, &Expr)| {
            !matches!(self.in_header(class.id, base), Some(Binding::Class(_) | Binding::Outside(_)))
        };
        let computed = written.filter(is_computed).map(|(class, base)| (class.file, base));
        let mut found = Vec::new();
        for (file, expr) in computed.chain(self.uses.computed_bases.iter().copied()) {
            let mut names = Vec::from_iter(mentioned_by(expr).names);
            for definition in names.clone().into_iter().flat_map(|name| self.scope(file).definitions(name)) {
                match definition.kind {
                    Kind::Value(value) => names.extend(mentioned_by(value).names),
                    Kind::Class(class) => found.push(class),
                    Kind::Def(def) => names.extend(mentioned_in(&def.body).names),
                    _ => {}
                }
            }
            let class_of = |name| if let Binding::Class(class) = self.lookup(file, name) { Some(class) } else { None };
            found.extend(names.into_iter().filter_map(class_of));
        }
        found
    }

    /// What a name in the class statement's own line means.
    fn in_header(&self, class: ClassId, expr: &Expr) -> Option<Binding<'a>> {
        let Class { file, outer, .. } = self[class];
        let head = expr.as_subscript_expr().map_or(expr, |generic| &generic.value);
        let beside =
            outer.zip(head.as_name_expr()).and_then(|(outer, name)| self.lookup_in(&Binding::Class(outer), &name.id));
        let query = if self[class].place == Place::Typing { Query::TYPING } else { Query::RUNNING };
        match beside.or_else(|| self.path(file, head, query))? {
            Binding::Alias(file, Expr::Subscript(generic), _) => self.lookup_path(file, &generic.value),
            binding => Some(binding),
        }
    }

    /// Only a program that is run has such classes.
    pub fn is_flag(&self, class: ClassId) -> bool {
        let is_it = |base: &Expr| self.in_header(class, base) == Some(Binding::Outside(FLAG.into()));
        self.sources.is_script && self[class].def.bases().iter().any(is_it)
    }

    fn link(&mut self, id: ClassId, depth: usize) {
        if !self[id].mro.is_empty() {
            return;
        }
        self.classes[id.index()].mro = vec![Base::Project(id)];
        let Class { def, file, .. } = self[id];
        let (mut bases, mut kind, mut enforces_abstract, mut unmodelled) = (Vec::new(), ClassKind::Plain, false, None);
        for expr in def.bases() {
            let binding = self.in_header(id, expr);
            match (binding.as_ref().and_then(Binding::known), binding) {
                (Some(Known::Object | Known::Generic), _) => {}
                (Some(Known::Abc), _) => enforces_abstract = true,
                (Some(Known::Protocol), _) => (kind, enforces_abstract) = (ClassKind::Protocol, true),
                (Some(Known::NamedTuple), _) => kind = ClassKind::NamedTuple,
                (_, Some(Binding::Outside(name))) if name == "collections.namedtuple" && !expr.is_call_expr() => {
                    kind = ClassKind::NamedTuple
                }
                (Some(Known::TypedDict), _) => kind = ClassKind::TypedDict,
                (_, Some(Binding::Outside(name))) if name == FLAG && self.sources.is_script => {
                    kind = ClassKind::Enum(None)
                }
                (Some(Known::IntEnum), _) => kind = ClassKind::Enum(Some(Known::Int)),
                (Some(Known::StrEnum), _) => kind = ClassKind::Enum(Some(Known::StrEnum)),
                (Some(Known::Enum), _) => match &bases[..] {
                    [Base::Outside(name)] if let mixin @ Some(Known::Int | Known::Str) = Known::named(name) => {
                        (kind, bases) = (ClassKind::Enum(mixin), Vec::new())
                    }
                    _ => kind = ClassKind::Enum(None),
                },
                // Their instances are classes, or their class attributes become members.
                (_, Some(Binding::Outside(name)))
                    if name == "type" || name.starts_with("enum.") || name == "abc.ABCMeta" =>
                {
                    unmodelled = Some(format!("the base `{name}` of '{}'", def.name))
                }
                (_, Some(Binding::Outside(name))) => bases.push(Base::Outside(name)),
                (_, Some(Binding::Class(base))) if depth < MAX_DEPTH && base != id => {
                    self.link(base, depth + 1);
                    enforces_abstract |= self[base].enforces_abstract;
                    self.classes[id.index()].tests_instances |= self[base].tests_instances;
                    unmodelled = unmodelled.or(self[base].unmodelled.clone());
                    kind = if matches!(self[base].kind, ClassKind::Plain | ClassKind::Protocol) {
                        kind
                    } else {
                        self[base].kind
                    };
                    bases.push(Base::Project(base));
                }
                _ => {
                    unmodelled =
                        Some(format!("the base `{}` of '{}'", self.text(span_in(file, expr.range())), def.name))
                }
            }
        }
        for keyword in def.keywords() {
            match (keyword.arg.as_deref(), self.known(file, &keyword.value)) {
                (Some("metaclass"), Some(Known::AbcMeta)) => enforces_abstract = true,
                (Some("metaclass"), _)
                    if let Some(is_abstract) = self.plain_metaclass(self.lookup_path(file, &keyword.value)) =>
                {
                    enforces_abstract |= is_abstract;
                    self.classes[id.index()].tests_instances = true;
                }
                (Some("total"), _) if kind == ClassKind::TypedDict && keyword.value.is_boolean_literal_expr() => {}
                _ => {
                    unmodelled =
                        Some(format!("`{}` on the class '{}'", self.text(span_in(file, keyword.range)), def.name))
                }
            }
        }
        let mro = self.linearized(id, &bases);
        let class = &mut self.classes[id.index()];
        let no_order = || mro.is_none().then(|| format!("the order of the bases of '{}'", def.name));
        class.unmodelled = class.unmodelled.take().or(unmodelled).or_else(no_order);
        (class.kind, class.enforces_abstract) = (kind, enforces_abstract);
        class.mro = mro.unwrap_or_else(|| [Base::Project(id)].into_iter().chain(bases).collect());
        self.read_decorators(id);
    }

    fn read_decorators(&mut self, id: ClassId) {
        let Class { def, file, kind, .. } = self[id];
        let mut hooks = Hooks::default();
        for decorator in &def.decorator_list {
            let call = decorator.expression.as_call_expr();
            let binding = self.lookup_path(file, call.map_or(&decorator.expression, |call| &call.func));
            let (known, keeps_class) =
                (binding.as_ref().and_then(Binding::known), self.decorator_keeps_class(binding, &mut hooks));
            let text = self.text(span_in(file, decorator.range)).split('(').next().unwrap_or("").to_string();
            let class = &mut self.classes[id.index()];
            match known {
                _ if crate::library::contains(file) => class.dataclass = Some(Options::default()),
                Some(Known::Dataclass) if let Some(options) = Options::of(call) => class.dataclass = Some(options),
                Some(Known::TotalOrdering) => class.derives_ordering = true,
                Some(Known::FinalDecorator | Known::RuntimeCheckable | Known::Unique) => {}
                _ if keeps_class => {}
                _ => class.unmodelled = Some(format!("the decorator `{text}` on the class '{}'", def.name)),
            }
        }
        let defines = |name: &str| self.ancestors(id).find(|it| self[*it].scope.names.contains_key(name));
        let mut hook = defines("__getattribute__").map(|it| format!("`{}.__getattribute__`", self[it].name));
        for base in self.ancestors(id).skip(1).filter(|it| self[*it].scope.names.contains_key("__init_subclass__")) {
            let method = self.methods(base).find(|it| it.syntax.name.as_str() == "__init_subclass__");
            hooks.defs.extend(method);
            if !method.is_some_and(|def| self.only_adds_to(def, &[], &mut hooks)) {
                hook = Some(format!("`{}.__init_subclass__`", self[base].name));
            }
        }
        // In a `.si` file a class with fields and no constructor is a dataclass.
        let is_implied = !self.is_python(file)
            && kind == ClassKind::Plain
            && self[id].mro.len() == 1
            && defines("__init__").is_none();
        let class = &mut self.classes[id.index()];
        class.unmodelled = class.unmodelled.take().or(hook);
        class.hooks = hooks;
        class.dataclass = class.dataclass.or(is_implied.then(Options::default));
    }

    /// C3, as CPython does it, taking an outside class to have no bases. Nothing if the bases admit no order.
    fn linearized(&self, id: ClassId, bases: &[Base]) -> Option<Vec<Base>> {
        let orders = bases.iter().map(|base| match base {
            Base::Project(base) => &self[*base].mro[..],
            outside => std::slice::from_ref(outside),
        });
        let (mut rests, mut order) = (Vec::from_iter(orders.chain([bases])), vec![Base::Project(id)]);
        loop {
            rests.retain(|rest| !rest.is_empty());
            if rests.is_empty() {
                return (!order[1..].contains(&order[0])).then_some(order);
            }
            let next = rests.iter().map(|rest| &rest[0]).find(|it| rests.iter().all(|rest| !rest[1..].contains(it)))?;
            order.push(next.clone());
            rests.iter_mut().filter(|rest| rest[0] == *next).for_each(|rest| *rest = &rest[1..]);
        }
    }
}

/// Union-find, in which the smallest member leads.
pub(crate) fn leader(leaders: &mut [usize], mut member: usize) -> usize {
    while leaders[member] != member {
        leaders[member] = leaders[leaders[member]];
        member = leaders[member];
    }
    member
}

pub(crate) fn unite(leaders: &mut [usize], first: usize, second: usize) {
    let (first, second) = (leader(leaders, first), leader(leaders, second));
    leaders[first.max(second)] = first.min(second);
}
