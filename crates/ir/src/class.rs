//! Classes: their fields, their subclasses, and how a witness makes an instance.

use std::sync::Arc;

use crate::{FunctionId, RecordId, Type};

#[derive(Clone, Debug)]
pub struct Record {
    pub name: String,
    /// How code in the entry file's namespace names the class, such as `shapes.Point`.
    pub spelling: String,
    /// One of the classes that inheritance connects with this one, and the same for them all. It stands for them in
    /// the heap.
    pub family: RecordId,
    /// Those of the whole family, so that a field has one index whatever the class.
    pub fields: Arc<[Field]>,
    /// The classes that a value of this type can have, in sorted order. There is at least one.
    pub instances: Vec<RecordId>,
    pub construction: Construction,
    /// What calling the class runs. It takes the call's arguments and returns the object. An abstract class has none,
    /// and nor has one whose spelling says all there is to say: a wrapper, a typed dict, a plain dataclass.
    pub constructor: Option<FunctionId>,
    /// The setters and public methods with which a witness may change an instance. Each takes it first.
    pub changers: Vec<(FunctionId, Invocation)>,
    /// Code that is not in the program may have handed an instance to outside code.
    pub is_exposed: bool,
    /// Two instances may be one key.
    pub compares_by_value: bool,
}

#[derive(Clone, Debug, Hash)]
pub struct Field {
    pub name: String,
    pub ty: Type,
    /// Only constructors assign it.
    pub is_stable: bool,
    /// For a field that an object may lack: the bool field that says whether it is there. Such a flag starts false.
    pub flag: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Construction {
    /// The constructor takes the fields in order, and does nothing else.
    Dataclass,
    /// A plain class with this `__init__`. Where states are arbitrary, a witness may assign its fields one by one.
    Init(FunctionId),
    /// Only its constructor makes one.
    Constructed,
    /// It is written as a dict display. These fields are its keys, and one with a flag may be left out.
    TypedDict(Vec<usize>),
    /// A builtin class such as `deque`, around the list, dict or set in its first field. The record's spelling has `{}`
    /// where that goes. With `copies` the constructor copies it, so nothing else can refer to it. A witness can only
    /// write one whose other fields are false or zero.
    Wrapper { copies: bool },
}

/// How source gets a function to run.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Invocation {
    /// `path(arguments)`
    Function(String),
    /// `first.name(rest)`, where the first argument is an object or a class.
    Method(String),
    /// `first.name`
    Property(String),
    /// `first.name = second`, or `setattr(first, "name", second)` where an expression is needed.
    Setter(String),
    /// `first(rest)`, where the first argument is a class.
    Construct,
    /// Top-level code, which a witness only sets the scene for.
    Module,
    /// No source calls it as it stands, for this reason.
    None(String),
}

/// A type with a few values, each known by its position: an `Enum`, or a `Literal`.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Choice {
    pub name: String,
    /// Source for each member. There is at least one.
    pub members: Vec<String>,
}

impl Field {
    /// Of a wrapper that stands for an `Iterable`.
    pub const IS_ITERATOR: &str = "is_iterator";
    /// Of an object whose class inherits from a builtin one: the value of that class which it also is.
    pub const BUILTIN: &str = "<builtin>";

    pub fn plain(name: &str, ty: Type) -> Self {
        Self { name: name.into(), ty, is_stable: false, flag: None }
    }
}

impl Record {
    /// Whether Python has some builtin container where the IR has this record.
    pub fn is_builtin(&self) -> bool {
        match self.construction {
            Construction::Wrapper { .. } | Construction::TypedDict(_) => true,
            Construction::Dataclass | Construction::Init(_) | Construction::Constructed => false,
        }
    }

    /// Whether source names it as a class, unlike a builtin container, a closure or a generator's frame.
    pub fn is_class(&self) -> bool {
        !self.is_builtin() && !self.spelling.is_empty()
    }

    /// Whether the field only says that another one is there.
    pub fn is_flag(&self, field: usize) -> bool {
        self.fields.iter().any(|other| other.flag == Some(field))
    }

    /// How source names a field of this object. A wrapper stands for what it holds.
    pub fn member(&self, object: &str, field: usize) -> String {
        let flagged = self.fields.iter().find(|it| it.flag == Some(field)).map(|it| &it.name);
        match self.construction {
            Construction::TypedDict(_) if let Some(key) = flagged => format!("({key:?} in {object})"),
            _ if let Some(name) = flagged => format!("hasattr({object}, {name:?})"),
            Construction::Wrapper { .. } if self.fields[field].name == Field::IS_ITERATOR => {
                format!("isinstance({object}, Iterator)")
            }
            Construction::Wrapper { .. } if field == 0 => object.into(),
            _ if self.fields[field].name == Field::BUILTIN => object.into(),
            Construction::TypedDict(_) => format!("{object}[{:?}]", self.fields[field].name),
            _ => format!("{object}.{}", self.fields[field].name),
        }
    }
}
