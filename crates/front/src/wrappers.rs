//! The builtin classes that are a list or a dict with other behaviour, such as `deque`.
//!
//! While types are inferred, each is a [`Ty::Wrapper`]. In the IR it is a record whose first field is the container, one
//! record for each type of container, so later stages need nothing new. Programs with dynamic values have none.

use std::rc::Rc;

use ruff_python_ast::{Expr, Stmt};
use silu_ir::{Construction, Field, FileId, Record, RecordId, Span, Type};

use crate::fault::{Fault, Lowering};
use crate::scope::Binding;
use crate::ty::Ty;
use crate::world::World;

/// The classes that a `defaultdict` can make its values with.
pub const FACTORIES: [&str; 7] = ["bool", "int", "float", "str", "list", "dict", "set"];
pub const NEEDS_STATIC_TYPES: &str = "in a program with dynamic values";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wrapper {
    /// Of any length.
    Tuple,
    /// A view of a list or a tuple, which allows only what both do alike.
    Sequence,
    Deque,
    Counter,
    /// With an index into [`FACTORIES`].
    DefaultDict(usize),
}

impl Wrapper {
    pub fn name(self) -> &'static str {
        match self {
            Wrapper::Tuple => "tuple",
            Wrapper::Sequence => "Sequence",
            Wrapper::Deque => "deque",
            Wrapper::Counter => "Counter",
            Wrapper::DefaultDict(_) => "defaultdict",
        }
    }

    pub fn ordinal(self) -> usize {
        match self {
            Wrapper::Tuple => 0,
            Wrapper::Sequence => 1,
            Wrapper::Deque => 2,
            Wrapper::Counter => 3,
            Wrapper::DefaultDict(factory) => 4 + factory,
        }
    }

    pub fn is_dict(self) -> bool {
        matches!(self, Wrapper::Counter | Wrapper::DefaultDict(_))
    }

    pub fn of(self, container: Ty) -> Ty {
        Ty::Wrapper(self, Rc::new(container))
    }

    fn record(self, container: &Type) -> Record {
        let mut fields = vec![Field { name: "contents".into(), ty: container.clone() }];
        // A deque counts its changes, since one during iteration is an error.
        fields.extend((self == Wrapper::Deque).then(|| Field { name: "changes".into(), ty: Type::Int }));
        let class = format!("__import__(\"collections\").{}", self.name());
        let spelling = match self {
            Wrapper::Tuple => "tuple({})".into(),
            Wrapper::Sequence => "{}".into(),
            Wrapper::Deque | Wrapper::Counter => format!("{class}({{}})"),
            Wrapper::DefaultDict(factory) => format!("{class}({}, {{}})", FACTORIES[factory]),
        };
        let construction = Construction::Wrapper { copies: self != Wrapper::Sequence };
        Record { name: self.name().into(), spelling, fields, construction }
    }
}

/// The records made so far. Their ids follow those of the program's own classes.
#[derive(Default)]
pub struct Wrappers {
    pub first_id: usize,
    made: Vec<(Wrapper, Type)>,
}

impl Wrappers {
    pub fn id(&mut self, wrapper: Wrapper, container: Type) -> RecordId {
        let key = (wrapper, container);
        let index = self.made.iter().position(|known| *known == key).unwrap_or(self.made.len());
        self.made.extend((index == self.made.len()).then_some(key));
        RecordId((self.first_id + index) as u32)
    }

    pub fn get(&self, record: RecordId) -> Option<&(Wrapper, Type)> {
        self.made.get(record.index().checked_sub(self.first_id)?)
    }

    pub fn records(&self) -> impl Iterator<Item = Record> {
        self.made.iter().map(|(wrapper, container)| wrapper.record(container))
    }

    /// The type that was resolved to this one.
    pub fn restore(&self, ty: &Type) -> Ty {
        let inner = |ty: &Type| Rc::new(self.restore(ty));
        match ty {
            Type::Record(record) if let Some((wrapper, container)) = self.get(*record) => {
                Ty::Wrapper(*wrapper, inner(container))
            }
            Type::List(item) => Ty::List(inner(item)),
            Type::Dict(key, value) => Ty::Dict(inner(key), inner(value)),
            Type::Tuple(items) => Ty::Tuple(items.iter().map(|ty| self.restore(ty)).collect()),
            Type::Union(members) => Ty::Union(members.iter().map(|ty| self.restore(ty)).collect()),
            _ => ty.into(),
        }
    }
}

impl World<'_> {
    /// The type that a generic class of `typing` or `collections` names, if it is a wrapper.
    pub fn wrapper_annotation(&mut self, name: &str, arguments: &[Ty], span: Span) -> Lowering<Option<Ty>> {
        Ok(Some(match (name, arguments) {
            ("Sequence", [item]) => Wrapper::Sequence.of(Ty::list(item.clone())),
            ("deque", [item]) => Wrapper::Deque.of(Ty::list(item.clone())),
            ("Counter", [key]) => Wrapper::Counter.of(Ty::Dict(self.key_type(key, span)?, Rc::new(Ty::Int))),
            ("defaultdict", [key, value]) if let Some(index) = factory(value.builtin_name()) => {
                Wrapper::DefaultDict(index).of(Ty::Dict(self.key_type(key, span)?, Rc::new(value.clone())))
            }
            _ => return Ok(None),
        }))
    }

    /// In `counts: dict[str, int] = defaultdict(int)` the value says more than the annotation, which is in `body`.
    pub fn with_class_of_value(&self, annotated: Ty, annotation: &Expr, file: FileId, body: &[Stmt]) -> Ty {
        let builtin = |expr: &Expr| match self.lookup_path(file, expr)? {
            Binding::Builtin(name) => Some(name),
            _ => None,
        };
        let wrapper = || {
            let Ty::Dict(_, value) = &annotated else { return None };
            let all = crate::names::mentioned_in(body).annotations;
            let assign = all.into_iter().find(|assign| std::ptr::eq(&*assign.annotation, annotation))?;
            let call = assign.value.as_deref()?.as_call_expr()?;
            match class_named(&builtin(&call.func)?)? {
                "Counter" if **value == Ty::Int => Some(Wrapper::Counter),
                "defaultdict" => factory(&builtin(call.arguments.args.first()?)?).map(Wrapper::DefaultDict),
                _ => None,
            }
        };
        match wrapper().filter(|_| !self.is_dynamic) {
            Some(wrapper) => wrapper.of(annotated),
            None => annotated,
        }
    }

    pub fn admit_wrapper(&self, class: &str, span: Span) -> Lowering<()> {
        if self.is_dynamic { Err(Fault::unsupported(span, format!("`{class}` {NEEDS_STATIC_TYPES}"))) } else { Ok(()) }
    }
}

/// The wrapper's own name, given a full name for it. `tuple` is left out, since it may have a fixed length.
pub fn class_named(name: &str) -> Option<&'static str> {
    match name {
        "typing.Sequence" | "collections.abc.Sequence" => Some("Sequence"),
        "typing.Deque" | "collections.deque" => Some("deque"),
        "typing.Counter" | "collections.Counter" => Some("Counter"),
        "typing.DefaultDict" | "collections.defaultdict" => Some("defaultdict"),
        _ => None,
    }
}

pub fn factory(class: &str) -> Option<usize> {
    FACTORIES.iter().position(|known| *known == class)
}
