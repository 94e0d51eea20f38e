//! Python's own objects of which lowering knows where they come from: functions, generators, exceptions, matches.
//!
//! Each origin is a type of its own, so a place that may hold several has a union, and calling what it holds is a split
//! into cases like any other operation. In the IR each is a record whose first field is what the object holds.

use silu_ir::{Field, FunctionId, Type, Usage};
use silu_semantic::{Hint, stubs};

use crate::body::{Class, View};
use crate::ty::Ty;
use crate::world::{Source, World};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TrackedId(pub usize);

#[derive(Clone, PartialEq)]
pub enum Tracked<'a> {
    /// See [`crate::boxes`].
    Boxed,
    /// One that is written at the level of a module or a class.
    Function(FunctionId),
    /// It holds its computed defaults. What it captures are the record's further fields.
    Closure(FunctionId),
    /// A function or a class of outside code, by its name.
    Outside(String),
    /// It holds the receiver.
    Method(String),
    /// It holds the callee and then the arguments, of which the last have these names.
    Partial(Vec<&'a str>),
    /// A `**kwargs` whose names are known. It holds their values.
    Keywords(Vec<&'a str>),
    /// A variable that a function shares with those inside it. The second field says whether it is set.
    Cell,
    /// A generator that is kept as a value. It holds the arguments; see [`crate::suspend`].
    Suspended(FunctionId),
    /// A call of a coroutine or a context manager. It holds the arguments, and the second field says whether it has run.
    Pending(FunctionId),
    /// `contextlib.suppress`
    Suppress(Vec<Class>),
    /// One that was caught, and is an instance of this outside class.
    Exception(String),
    /// What carries one in a program that is run; see [`crate::raised`].
    Raised,
    /// The class of the exception that it holds.
    ExceptionClass,
    /// It holds the start, the stop and the step.
    Range,
    /// It holds the dict.
    View(View),
    Pattern(std::sync::Arc<silu_pattern::Pattern>),
    /// It holds what a [`silu_ir::Search`] gave.
    Match(std::sync::Arc<silu_pattern::Pattern>),
    /// The replacement of `re.sub`, while the library has it.
    Template(Vec<silu_pattern::Piece>),
    /// `operator.itemgetter` of literals, or of the keys that it holds.
    ItemGetter(Vec<silu_ir::Constant>),
    AttributeGetter(Vec<String>),
    Module(silu_semantic::ModuleId),
}

impl<'a> World<'a> {
    pub fn tracked(&self, ty: &Ty) -> Option<Tracked<'a>> {
        if let Ty::Tracked(id, _) = ty { Some(self.slots.catalog.tracked[id.0].0.clone()) } else { None }
    }

    /// What a caller has to do with the result of a call for the function's code to run.
    pub fn usage(&self, id: FunctionId) -> Usage {
        let routine = self.routine(id);
        let (Source::Def(def), Ok(signature)) = (routine.source, &routine.signature) else { return Usage::Call };
        match (def.syntax.is_async, signature.is_generator, self.project.traits(def).is_manager) {
            (false, false, _) => Usage::Call,
            (false, true, false) => Usage::Drain,
            (false, true, true) => Usage::Enter,
            (true, false, _) => Usage::Await,
            (true, true, false) => Usage::AsyncDrain,
            (true, true, true) => Usage::AsyncEnter,
        }
    }

    /// What typeshed would call it.
    pub fn hint_of_tracked(&mut self, kind: &Tracked<'a>, held: &Hint) -> Hint {
        let mut result_of = |id: FunctionId| {
            let result = self.routine(id).signature.as_ref().map_or(Ty::Any, |it| it.result.clone());
            // A generator may yield generators of its own kind.
            if self.slots.any_part(&result, |ty| matches!(ty, Ty::Tracked(..))) {
                Hint::Any
            } else {
                self.hint_of(&result)
            }
        };
        match kind {
            Tracked::Outside(name) if stubs::entity(name) == Some(stubs::Entity::Class) => Hint::named("type"),
            Tracked::Function(_)
            | Tracked::Closure(_)
            | Tracked::Outside(_)
            | Tracked::Method(_)
            | Tracked::Partial(_)
            | Tracked::ItemGetter(_)
            | Tracked::AttributeGetter(_) => Hint::named("typing.Callable"),
            Tracked::Pattern(_) => Hint::Outside("re.Pattern".into(), vec![Hint::named("str")]),
            Tracked::Match(_) => Hint::Outside("re.Match".into(), vec![Hint::named("str")]),
            Tracked::Suspended(id) => {
                Hint::Outside("typing.Generator".into(), vec![result_of(*id), Hint::Any, Hint::Any])
            }
            Tracked::Pending(id) => match (result_of(*id), self.usage(*id)) {
                (result, Usage::Await) => Hint::Outside("typing.Coroutine".into(), vec![Hint::Any, Hint::Any, result]),
                _ => Hint::Any,
            },
            Tracked::Exception(class) => Hint::named(class),
            Tracked::ExceptionClass => Hint::named("type"),
            Tracked::Range => Hint::named("range"),
            Tracked::View(view) => {
                Hint::Outside(stubs::canonical(&format!("_collections_abc.dict_{}", view.name())), held.parts().into())
            }
            Tracked::Boxed
            | Tracked::Raised
            | Tracked::Module(_)
            | Tracked::Keywords(_)
            | Tracked::Cell
            | Tracked::Template(_)
            | Tracked::Suppress(_) => Hint::unknown_object(),
        }
    }

    /// In a program that is run, a generator's type says only which function it is, and of a nested one its closure. So it
    /// can be given another of its own kind. This is the type of the arguments in its frame.
    pub fn frame_arguments(&self, generator: FunctionId, closure: &Ty) -> Ty {
        let parameters = self.routine(generator).signature.iter().flat_map(|it| &it.parameters).map(|it| it.ty.clone());
        Ty::Tuple(parameters.chain((*closure != Ty::None).then(|| closure.clone())).collect())
    }

    /// Those of its record, but for the locals that a suspended generator saves.
    pub fn fields_of_tracked(&mut self, kind: &Tracked<'a>, held: Type) -> Vec<Field> {
        let stable = |name: &str, ty| Field { is_stable: true, ..Field::plain(name, ty) };
        match kind {
            Tracked::Cell => vec![Field::plain("cell_contents", held), Field::plain("is_set", Type::Bool)],
            Tracked::Boxed => {
                vec![stable("contents", self.slots.resolve(&self.slots.box_contents.clone()).unwrap_or(Type::None))]
            }
            Tracked::Raised => self.fields_of_raised(),
            Tracked::Suspended(_) if self.is_open() => {
                vec![stable("arguments", held), Field::plain("state", Type::Int), Field::plain("is_spoilt", Type::Bool)]
            }
            Tracked::Suspended(id) => {
                let arguments = self.frame_arguments(*id, &self.restore(&held));
                let arguments = stable("arguments", self.slots.resolve(&arguments).unwrap_or(Type::None));
                vec![arguments, Field::plain("state", Type::Int), Field::plain("is_closing", Type::Bool)]
            }
            Tracked::Pending(_) => vec![stable("arguments", held), Field::plain("has_run", Type::Bool)],
            Tracked::Closure(id) => {
                let captured = self.captures(*id).into_iter().map(|(owner, name)| {
                    let ty = self.captured_type(owner, name);
                    stable(name, self.slots.resolve(&ty).unwrap_or(Type::None))
                });
                std::iter::once(stable("defaults", held)).chain(captured).collect()
            }
            _ => vec![stable("contents", held)],
        }
    }
}
