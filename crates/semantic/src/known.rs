//! The outside names that have a meaning of their own to some stage.

macro_rules! known {
    ($($variant:ident = $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Known {
            $($variant,)*
        }

        impl Known {
            /// By its canonical name.
            pub fn named(name: &str) -> Option<Known> {
                match name {
                    $($name => Some(Known::$variant),)*
                    _ => None,
                }
            }

            pub fn name(self) -> &'static str {
                match self {
                    $(Known::$variant => $name,)*
                }
            }
        }
    };
}

known! {
    Abs = "abs",
    All = "all",
    Any = "any",
    Bool = "bool",
    Bytes = "bytes",
    Callable = "callable",
    ClassMethod = "classmethod",
    DelAttr = "delattr",
    Dict = "dict",
    DictFromKeys = "dict.fromkeys",
    DivMod = "divmod",
    Enumerate = "enumerate",
    Exec = "exec",
    Exit = "exit",
    Filter = "filter",
Float = "float",
    Format = "format",
    FrozenSet = "frozenset",
    GetAttr = "getattr",
    Globals = "globals",
    HasAttr = "hasattr",
    Input = "input",
    Int = "int",
    IsInstance = "isinstance",
    IsSubclass = "issubclass",
    Iter = "iter",
    Len = "len",
    List = "list",
    Map = "map",
    Max = "max",
    Min = "min",
    Name = "__name__",
    Next = "next",
    NotImplemented = "NotImplemented",
    Object = "object",
    ObjectSetAttr = "object.__setattr__",
    Ord = "ord",
    Pow = "pow",
    Print = "print",
    Property = "property",
    Range = "range",
    Repr = "repr",
    Reversed = "reversed",
    Round = "round",
    Set = "set",
    SetAttr = "setattr",
    Sorted = "sorted",
    StaticMethod = "staticmethod",
    Str = "str",
    Sum = "sum",
    Super = "super",
    Tuple = "tuple",
    Type = "type",
    Vars = "vars",
    Zip = "zip",

    Abc = "abc.ABC",
    AbcMeta = "abc.ABCMeta",
    AbstractMethod = "abc.abstractmethod",

    Insort = "bisect.insort",
    InsortLeft = "bisect.insort_left",
    InsortRight = "bisect.insort_right",

    Run = "asyncio.run",
Sleep = "asyncio.sleep",
Counter = "collections.Counter",
    DefaultDict = "collections.defaultdict",
    Deque = "collections.deque",

    AsyncContextManager = "contextlib.asynccontextmanager",
ContextManager = "contextlib.contextmanager",
Suppress = "contextlib.suppress",
Dataclass = "dataclasses.dataclass",
    Field = "dataclasses.field",
    InitVar = "dataclasses.InitVar",
    KeywordOnly = "dataclasses.KW_ONLY",
    Replace = "dataclasses.replace",

    Auto = "enum.auto",
    Enum = "enum.Enum",
    IntEnum = "enum.IntEnum",
    StrEnum = "enum.StrEnum",
    Unique = "enum.unique",

    Cache = "functools.cache",
    CachedProperty = "functools.cached_property",
    LruCache = "functools.lru_cache",
    Partial = "functools.partial",
TotalOrdering = "functools.total_ordering",
Wraps = "functools.wraps",

    HeapPush = "heapq.heappush",

    Ceil = "math.ceil",
    E = "math.e",
    Floor = "math.floor",
    Gcd = "math.gcd",
    Hypot = "math.hypot",
    Inf = "math.inf",
    Lcm = "math.lcm",
    Log = "math.log",
    Log10 = "math.log10",
    Log2 = "math.log2",
    Nan = "math.nan",
    Pi = "math.pi",
    Prod = "math.prod",
    Tau = "math.tau",
    Trunc = "math.trunc",

    Ensure = "silu.ensure",
    Require = "silu.require",
    Raw = "silu.raw",
    RawBuffer = "silu.raw.Buffer",
    RawBytes = "silu.raw.Bytes",
    RawInvariant = "silu.raw.invariant",
    RawOld = "silu.raw.old",
    Spec = "silu.raw.spec",
    RawTable = "silu.raw.table",

    Argv = "sys.argv",
    SysExit = "sys.exit",
    MaxSize = "sys.maxsize",
    Stdout = "sys.stdout",

    AbstractSet = "typing.AbstractSet",
    Annotated = "typing.Annotated",
    AnyType = "typing.Any",
    AssertNever = "typing.assert_never",
    CallableType = "typing.Callable",
    Cast = "typing.cast",
    ClassVar = "typing.ClassVar",
    Collection = "typing.Collection",
    Final = "typing.Final",
    FinalDecorator = "typing.final",
    Generator = "typing.Generator",
    Generic = "typing.Generic",
    Hashable = "typing.Hashable",
    Iterable = "typing.Iterable",
    Iterator = "typing.Iterator",
    Literal = "typing.Literal",
    LiteralString = "typing.LiteralString",
    Mapping = "typing.Mapping",
    MutableMapping = "typing.MutableMapping",
    MutableSequence = "typing.MutableSequence",
    MutableSet = "typing.MutableSet",
    NamedTuple = "typing.NamedTuple",
    Never = "typing.Never",
    NewType = "typing.NewType",
    NoReturn = "typing.NoReturn",
    NoTypeCheck = "typing.no_type_check",
    NotRequired = "typing.NotRequired",
    Optional = "typing.Optional",
    Override = "typing.override",
    Protocol = "typing.Protocol",
    ReadOnly = "typing.ReadOnly",
    Required = "typing.Required",
    RuntimeCheckable = "typing.runtime_checkable",
    SelfType = "typing.Self",
    Sequence = "typing.Sequence",
    TypeAlias = "typing.TypeAlias",
    TypeChecking = "typing.TYPE_CHECKING",
    TypedDict = "typing.TypedDict",
    TypeGuard = "typing.TypeGuard",
    TypeIs = "typing.TypeIs",
    TypeVar = "typing.TypeVar",
    Union = "typing.Union",
    Unpack = "typing.Unpack",
}
